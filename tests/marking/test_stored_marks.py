"""No stored mark silently becomes wrong, whatever happens to rubrics, answers and packets."""

import json
import shutil
import sqlite3
import threading
import urllib.request
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import pytest
from classroom import LAB, ROOT, decide, feedback, grade, mark, submit
from marked_class import SCHEME, course_with_rubric, editing_source, hand_in, marking_page
from rich.console import Console

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.schemes import parse_scheme, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook import marks
from lsq_grader.gradebook.standings import standings
from lsq_grader.marking.desk import Desk
from lsq_grader.marking.packets import import_marks, write_packets
from lsq_grader.release.verify import verify
from lsq_grader.reports.feedback.publish import feedback_notebook
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.transfer.export import export
from lsq_grader.transfer.export.slips import likely_slips

WHY = f"{LAB}/why"
STORED = Path(__file__).with_name("stored")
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
    return standings(course, LAB)[student].marks[LAB]["why"]


def edit_rubric(desk, *rows):
    """Each row of the dialog: which item it was, its points, and its text if that was changed."""
    seen = desk.open(WHY)["rubric"]
    items = [
        {"points": row[1], "text": row[2] if row[2:] else seen[row[0]]["text"]} for row in rows
    ]
    desk.rubric(question=WHY, seen=seen, items=items, origins=[row[0] for row in rows])


def take_back(course, *sent_marks, lab=LAB, packet="packet-1"):
    path = course.root / "marks.json"
    file = {"format": 1, "assignment": lab, "packet": packet, "decisions": sent_marks}
    path.write_text(json.dumps(file))
    console = Console(record=True, width=200)
    import_marks(Desk(course, LAB), [path], console)
    return console.export_text()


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
        ([SMOOTH.replace("Says that", "Notes that the"), UNIQUE, CLOSED], None),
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
    edit_rubric(desk, (0, 0.5, "(a) Says that squares are so smooth."), (1, 0.5), (2, 1))
    assert grade(course).graded == []
    page = feedback(course, "first")
    assert "are so smooth" in page and "+0.25" in page
    assert "are so smooth" in (course.autograded(LAB, "twin") / f"{LAB}.ipynb").read_text()
    monkeypatch.setattr(
        "lsq_grader.reports.feedback.publish._design_digest", lambda: "another page.css"
    )
    assert grade(course).graded == []
    assert feedback(course, "first") != page


@pytest.mark.parametrize("maximum", [2, 6])
def test_no_mark_silently_counts_out_of_another_maximum(course, maximum):
    mark(course, "first", "more", 3)
    mark(course, "twin", "more", 1)
    mark(course, "first", "why", 2)
    for grade_id, points in [("more", maximum), ("why", 0)]:
        with editing_source(course, grade_id) as cell:
            cell.metadata.nbgrader.points = points
    everybody = grade(course).standings
    assert [everybody[name].unmarked for name in ("first", "twin")] == [["more"], ["more", "why"]]
    assert everybody["first"].marks[LAB]["why"].points == 0
    mark(course, "twin", "more", 2)
    assert standings(course, LAB)["twin"].marks[LAB]["more"].points == 2


def test_the_page_offers_what_waits_and_not_what_is_decided(course):
    mark(course, "other", "total-check", 0.5)
    records = course.root / "tiny_reference" / f"{LAB}.py"
    records.write_text(records.read_text().replace("total, points=1", "total, points=4"))
    grade(course)
    decide(course, f"{LAB},other,points,why: 1")
    waiting = {
        each["title"]: each["total"] - each["marked"] for each in Desk(course, LAB).progress()
    }
    assert waiting == {"why": 2, "more": 3, "total": 1}


@pytest.mark.parametrize(
    ("rows", "proposed"),
    [
        ([(0, 0.5), (None, 0.5, "(a) Says that the minimum is not unique."), (2, 1)], [0]),
        ([(0, 0.5), (None, 0.5, "Mentions outliers."), (2, 1)], [0]),
        ([(None, 0.5, "Is tidy."), (0, 0.5, "Knows calculus."), (1, 0.5), (2, 0.5)], [1, 2]),
    ],
    ids=["replaced by its opposite", "replaced in its place", "reworded while one is added"],
)
def test_a_new_item_inherits_no_ticks_and_the_others_keep_theirs(course, rows, proposed):
    desk = Desk(course, LAB)
    desk.save([given := sent(desk, "first", 1, ticks=(0, 1))])
    edit_rubric(desk, *rows)
    opened = desk.open(WHY)
    (shown,) = (row["mark"] for row in opened["rows"] if row["handle"] == given["handle"])
    assert (why(course).points, list(shown["ticks"]), opened["unclear"]) == (None, proposed, {})


def test_a_packet_that_was_out_during_two_rewordings_keeps_its_ticks(course):
    desk = Desk(course, LAB)
    from_packet = sent(desk, "first", 0.5, ticks=(0,))
    edit_rubric(desk, (0, 0.5, "Knows calculus."), (1, 0.5), (2, 1))
    edit_rubric(desk, (2, 0.5), (1, 0.5), (0, 1, "Differentiates."))
    take_back(course, from_packet)
    assert (why(course).points, why(course).award.ticks) == (1, (2,))


@pytest.mark.parametrize(
    ("items", "why_not"),
    [
        (["- 0.1 points: Says so."] * 10 + ["- 1 point: Says more."], "There are 11 items"),
        (["- 3 points: Says so.", "- -1 point: Rambles."], "An item has -1 points"),
        (["- 1 point: Says so.", "- Says more (1 point)."], "Each item needs its points"),
        (["- 1 point: any two of these.", "- 1 point: LWR.", "- be kind"], None),
    ],
)
def test_release_says_why_a_scheme_is_no_rubric(course, items, why_not):
    with editing_source(course, "why") as cell:
        cell.source = "\n".join(["Model.\n\n**Marking scheme**\n", *items])
    with Launcher(course, trusted=True) as launcher:
        remarks = verify(Assignment(course, LAB, releasing=True), launcher)
    assert [why_not in remark for remark in remarks] == ([True] if why_not else [])


def test_a_reading_during_an_import_sees_all_of_it_or_nothing(course, monkeypatch):
    desk = Desk(course, LAB)
    desk.save([first := sent(desk, "first", 1)])
    second = sent(desk, "first", 2) | {"version": first["id"]}
    importing, read_history = (
        threading.Thread(target=desk.save, args=[[second]]),
        marks.read_history,
    )

    def interrupted(*arguments, **only):
        history = read_history(*arguments, **only)
        monkeypatch.undo()
        importing.start()
        importing.join(1)
        return history

    monkeypatch.setattr(marks, "read_history", interrupted)
    during = standings(course, LAB)
    importing.join()
    assert during["first"].marks[LAB]["why"].points == 1
    assert likely_slips(during.values()) == [] and why(course).points == 2


def test_marking_works_without_the_signals_and_modules_that_windows_lacks(course, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import asyncio, signal, sys\n"
        "del signal.SIGHUP, asyncio.SelectorEventLoop.add_signal_handler\n"
        "sys.modules.update(resource=None)\n"
    )
    with marking_page(course, PYTHONPATH=str(tmp_path)) as address:
        assert f"Marking {LAB}" in urllib.request.urlopen(address).read().decode()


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

    early, late = sent(desk, "first", 1), sent(desk, "first", 2, minutes=2)
    between = sent(desk, "first", 0, minutes=1)
    stored = [
        "Marks stored: 1" in take_back(course, each)
        for each in (early, early, late, between, early)
    ]
    assert stored == [True, False, True, False, False]
    assert why(course).points == 2
    assert "That does not fit the question" in take_back(course, sent(desk, "twin", 2.5))

    mark(course, "twin", "why", 0.5)
    hand_in(course, "other", "A new answer.", "Less.")
    grade(course)
    said = take_back(course, sent(desk, "twin", 1), sent(desk, "other", 1))
    assert "Simulated A gave 1 of 2. The gradebook keeps 0.5 of 2, from Formgrader." in said
    assert "other, why: Simulated A gave 1 of 2. The answer has changed" in said
    assert [why(course, name).given.points for name in ("twin", "other")] == [0.5, None]
    assert why(course, "twin").points is None  # until somebody chooses
    with pytest.raises(CourseError, match="holds marks for 'quiz'"):
        take_back(course, early, lab="quiz")


def test_no_answer_is_in_two_packets_unless_asked(course, tmp_path):
    desk = Desk(course, LAB)
    packets = write_packets(desk, 2, tmp_path, again=False)
    assert sorted(packets.values()) == [2, 3]
    with pytest.raises(CourseError, match="--again"):
        write_packets(desk, 1, tmp_path, again=False)
    assert list(write_packets(desk, 1, tmp_path, again=True).values()) == [5]
    with pytest.raises(CourseError, match="not a file of marks"):
        import_marks(desk, list(packets), Console())


def test_a_packet_that_has_come_back_holds_no_answer(course, tmp_path):
    desk = Desk(course, LAB)
    (packet,) = write_packets(desk, 1, tmp_path, again=False)
    name = packet.stem.removeprefix(f"{LAB}-")
    take_back(course, *(sent(desk, each, 2, (0, 1, 2)) for each in ("first", "other")), packet=name)
    edit_rubric(desk, (0, 0.5), (1, 0.5), (None, 1, "Mentions outliers."))
    assert list(write_packets(desk, 1, tmp_path, again=False).values()) == [2]


def test_a_mark_returns_with_its_answer(course):
    desk = Desk(course, LAB)
    take_back(course, from_packet := sent(desk, "first", 1.5, (0, 2), "Good."))
    mark(course, "first", "more", 2, "From Formgrader.", extra_credit=0.5)
    mark(course, "first", "centre-check", 1)
    before = standings(course, LAB)["first"]

    hand_in(course, "first", "Second thoughts.", "Others.", centre="def centre(x):\n    return x")
    changes = " ".join(grade(course).changes["first"])
    assert "sets aside its mark of 2 and its 0.5 of extra credit and its comment" in changes
    mark(course, "first", "why", 1.5)
    now = standings(course, LAB)["first"]
    assert now.comments == {} and now.marks[LAB]["why"].award.ticks == ()
    assert [each.score.name for each in now.all_marks if each.by_marker] == ["why"]

    submit(course, "first", b"%PDF")
    grade(course)
    hand_in(course, "first", "Squares are smooth.", "More.")
    after = grade(course).standings["first"]
    assert (after.score, after.comments) == (before.score, before.comments)
    assert why(course).award.ticks == (0, 2) and why(course).given.marker == "Simulated A"
    assert "Already there: 1" in take_back(course, from_packet)


def move(course, student, to):
    shutil.move(course.submitted(LAB, student), course.submitted(LAB, to))


@pytest.mark.parametrize("heir", ["a-partner", "z-partner"], ids=["graded first", "graded last"])
def test_marks_move_with_the_files_and_reach_no_other_work(course, heir):
    desk = Desk(course, LAB)
    desk.save([sent(desk, "first", 1.5, (0, 2), "Good."), sent(desk, "twin", 0)])
    mark(course, "first", "more", 2, extra_credit=0.5)

    move(course, "first", heir)
    (course.submitted(LAB, heir) / "timestamp.txt").write_text("2027-01-01 12:00:00 UTC")
    hand_in(course, "first", "My own.", "Mine.")
    hand_in(course, "stranger", "Squares are smooth.", "Something.")
    shutil.copytree(course.submitted(LAB, "twin"), course.submitted(LAB, "copier"))
    everybody = grade(course).standings
    marked = {name: each.marks[LAB]["why"].points for name, each in everybody.items()}
    assert {name: points for name, points in marked.items() if points is not None} == {
        heir: 1.5,
        "twin": 0,
    }
    assert (everybody[heir].score, everybody["first"].score) == (10, 6)
    assert [name for name, each in everybody.items() if each.comments] == [heir]

    # A mark that is changed meanwhile goes back with the work.
    mark(course, heir, "why", 2)
    shutil.rmtree(course.submitted(LAB, "first"))
    move(course, heir, "first")
    assert grade(course).standings["first"].score == 10.5


def test_identical_files_with_different_marks_are_left_to_a_person_when_they_move(course):
    shutil.copytree(course.submitted(LAB, "first"), course.submitted(LAB, "copier"))
    grade(course)
    mark(course, "first", "why", 2)
    mark(course, "copier", "why", 0)
    move(course, "first", "one")
    move(course, "copier", "another")
    grade(course)
    assert [why(course, name).points for name in ("one", "another")] == [None, None]


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_stored_ticks_and_packets_open_whole(tmp_path, stored):
    """Never edit the files in `stored/`."""
    course = course_with_rubric(tmp_path / "course")
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.executescript((stored / "gradebook.sql").read_text(encoding="utf-8"))
    # The work has moved to another id before the new version ever saw it.
    submit(course, "renamed", (stored / "first.json").read_bytes())
    submit(course, "other", (stored / "other.json").read_bytes())
    grade(course)
    assert import_marks(Desk(course, LAB), [stored / "marks.json"], Console())

    first, other = (standings(course, LAB)[name] for name in ("renamed", "other"))
    assert (first.score, other.score) == (10.25, 8)
    ticked = first.marks[LAB]["why"]
    assert (ticked.award.ticks, ticked.award.adjustment) == ((0, 2), 0.25)
    assert ticked.given.marker == "Simulated marker"
    assert first.comments == {LAB: {"why": "A simulated comment.", "more": "From Formgrader."}}
    assert other.marks[LAB]["why"].award.ticks == (2,)
    assert other.comments == {LAB: {"why": "From a packet."}}
