"""No stored mark silently becomes wrong, whatever happens to rubrics, answers and packets."""

import json
import uuid
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
from classroom import LAB, ROOT, feedback, grade, mark
from marked_class import SCHEME, editing_source, hand_in
from rich.console import Console

from lsq_grader.authoring.schemes import parse_scheme, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.standings import standings
from lsq_grader.marking.desk import Desk
from lsq_grader.marking.packets import import_marks, write_packets
from lsq_grader.reports.feedback.publish import feedback_notebook
from lsq_grader.transfer.export import export

WHY = f"{LAB}/why"
NOW = datetime.now(UTC)


def sent(desk, student, points, ticks=(), comment="", minutes=0):
    question = desk.questions[WHY]
    (answer,) = (each for each in question.answers.values() if each.student == student)
    rubric = [item.model_dump() for item in desk.scheme(question).rubric] if ticks else []
    award = {"points": points, "out_of": 2, "rubric": rubric, "ticks": ticks}
    return {
        "id": uuid.uuid4().hex,
        "question": WHY,
        "handle": answer.handle,
        "digest": answer.digest,
        "version": "none seen",
        "award": award,
        "comment": comment,
        "marker": "Simulated A",
        "time": (NOW + timedelta(minutes=minutes)).isoformat(),
    }


def why(course, student="first"):
    return standings(course, LAB, student)[student].marks[LAB]["why"]


def test_every_written_question_of_the_course_has_a_rubric():
    course = Course.open(ROOT)
    schemes = [each for lab in course.labs() for each in read_schemes(course, lab).items()]
    assert len(schemes) >= 23
    assert [(name, scheme.problem) for name, scheme in schemes if not scheme.rubric] == []


def test_notes_for_markers_are_not_taken_for_a_rubric():
    old = "**Marking scheme**\n\n- 1 point: names it (0.5), and says why (0.5).\n- 1 point: LWR."
    assert parse_scheme(old, 2, {}).rubric == ()


SMOOTH, UNIQUE, CLOSED = SCHEME.split("\n")[4:7]


@pytest.mark.parametrize(
    ("items", "points"),
    [
        ([SMOOTH.replace("Says that", "Notes that the"), UNIQUE, CLOSED], 1.5),
        ([CLOSED, SMOOTH, UNIQUE], 1.5),
        ([SMOOTH, UNIQUE.replace("0.5", "1"), CLOSED.replace("1", "0.5")], 1),
        ([SMOOTH.replace("0.5", "1"), CLOSED], 2),
        ([SMOOTH, UNIQUE, CLOSED.replace("1", "0.5"), "- 0.5 points: Mentions outliers."], None),
        ([SMOOTH, "- 0.5 points: Mentions outliers.", CLOSED], None),
        (["- 1 point: (a) Says that squares are smooth and unique.", CLOSED], None),
        ([SMOOTH, CLOSED], None),
    ],
    ids=["reworded", "moved", "reweighed", "removed", "added", "replaced", "merged", "broken"],
)
def test_a_mark_follows_the_rubric_in_source_or_waits_for_a_person(course, items, points):
    desk = Desk(course, LAB)
    desk.save([sent(desk, "first", 1.5, ticks=(0, 2))])
    with editing_source(course, "why") as cell:
        cell.source = SCHEME.replace("\n".join([SMOOTH, UNIQUE, CLOSED]), "\n".join(items))
    assert why(course).points == points
    desk.overview()  # which brings nbgrader's own column into line
    assert why(course).points == points
    if points is None:
        assert "Look at it again" in standings(course, LAB)["first"].cause
        with editing_source(course, "why") as cell:
            cell.source = SCHEME
        assert why(course).points == 1.5


def test_rewording_or_a_new_look_rewrites_pages_and_regrades_nobody(course, monkeypatch):
    desk = Desk(course, LAB)
    desk.save([sent(desk, "first", 1.75, ticks=(0, 2))])
    with editing_source(course, "why") as cell:
        cell.source = SCHEME.replace("are smooth", "are so smooth")
    assert grade(course).graded == []
    page = feedback(course, "first")
    assert "are so smooth" in page and "+0.25" in page
    assert "are so smooth" in (course.autograded(LAB, "twin") / f"{LAB}.ipynb").read_text()
    monkeypatch.setattr(
        "lsq_grader.reports.feedback.publish._design_digest", lambda: "another page.css"
    )
    assert grade(course).graded == []
    assert feedback(course, "first") != page


def test_no_mark_stays_above_a_lowered_maximum(course):
    mark(course, "first", "more", 3)
    mark(course, "twin", "more", 1)
    mark(course, "first", "why", 2)
    for grade_id, maximum in [("more", 2), ("why", 0)]:
        with editing_source(course, grade_id) as cell:
            cell.metadata.nbgrader.points = maximum
    everybody = grade(course).standings
    assert [everybody[name].marks[LAB]["more"].points for name in ("first", "twin")] == [None, 1]
    assert everybody["first"].marks[LAB]["why"].points == 0


def test_a_resubmission_keeps_extra_credit_and_says_so(course):
    mark(course, "first", "why", 2, extra_credit=1)
    hand_in(course, "first", "Something else.", "More.")
    assert "1 of extra credit was kept" in " ".join(grade(course).changes["first"])
    mark(course, "first", "why", 0.5)
    assert why(course).points == 1.5


def test_the_export_lists_extra_credit_and_likely_slips(course, tmp_path):
    desk = Desk(course, LAB)
    desk.save([sent(desk, "other", 1.5), sent(desk, "first", 1)])
    mark(course, "other", "why", 0.5)
    mark(course, "twin", "why", 2)
    mark(course, "first", "more", 3, "Mostly wrong.")
    mark(course, "twin", "more", 1, extra_credit=2)
    report = export(course, LAB, None, tmp_path / "upload")
    assert report.extra_credit == ["twin: 2 for more"]
    assert report.likely_slips == [
        'first: more has 3 and a comment. Formgrader can turn "0,5" into full marks.',
        "other: why has 0.5 in place of the 1.5 that Simulated A gave.",
        "twin: why has 2 although an identical answer has 1.",
    ]


def test_canvas_feedback_says_all_that_the_page_says(course):
    desk = Desk(course, LAB)
    desk.save([sent(desk, "other", 1, ticks=(2,), comment="Is $R^2 < 1$?")])
    mark(course, "other", "centre-check", 1.5, extra_credit=0.25)
    notebook = json.loads(feedback_notebook(course, LAB, standings(course, LAB)["other"]))
    nbformat.validate(notebook)
    text = "\n".join(cell["source"] for cell in notebook["cells"])
    for expected in [
        "<table>",
        "That takes away the median.",
        "To revisit: Lecture 01: Means.",
        "0.25 of extra credit",
        "✗ 0 of 0.5",
        "Gives the closed form $\\bar x$.",
        "Is $R^2 < 1$?",
    ]:
        assert expected in text
    assert "-secret" not in text.replace("solution-secret", "") and "<script" not in text


def test_import_is_repeatable_and_overwrites_nobody(course, tmp_path):
    desk = Desk(course, LAB)

    def take_back(*marks, lab=LAB):
        path = tmp_path / "marks.json"
        file = {"format": 1, "assignment": lab, "packet": "packet-1", "decisions": marks}
        path.write_text(json.dumps(file))
        console = Console(record=True, width=200)
        import_marks(Desk(course, LAB), [path], console)
        return console.export_text()

    early, late = sent(desk, "first", 1), sent(desk, "first", 2, minutes=2)
    between = sent(desk, "first", 0, minutes=1)
    stored = ["Marks stored: 1" in take_back(each) for each in (early, early, late, between, early)]
    assert stored == [True, False, True, False, False]
    assert why(course).points == 2
    assert "That does not fit the question" in take_back(sent(desk, "twin", 2.5))

    mark(course, "twin", "why", 0.5)
    hand_in(course, "other", "A new answer.", "Less.")
    grade(course)
    said = take_back(sent(desk, "twin", 1), sent(desk, "other", 1))
    assert "Simulated A gave 1 of 2. The gradebook keeps 0.5 of 2, from Formgrader." in said
    assert "other, why: Simulated A gave 1 of 2. The answer has changed" in said
    assert [why(course, name).points for name in ("twin", "other")] == [0.5, None]
    with pytest.raises(CourseError, match="holds marks for 'quiz'"):
        take_back(early, lab="quiz")


def test_no_answer_is_in_two_packets_unless_asked(course, tmp_path):
    desk = Desk(course, LAB)
    packets = write_packets(desk, 2, tmp_path, again=False)
    assert sorted(packets.values()) == [2, 3]
    with pytest.raises(CourseError, match="--again"):
        write_packets(desk, 1, tmp_path, again=False)
    assert list(write_packets(desk, 1, tmp_path, again=True).values()) == [5]
    with pytest.raises(CourseError, match="not a file of marks"):
        import_marks(desk, list(packets), Console())
