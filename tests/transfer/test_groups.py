"""Pairs and groups: collected once, marked once, and exported for every member."""

import csv
import io
import json
import shutil
from datetime import datetime, timedelta

import classroom
import pytest
from classroom import configure, decide, mark
from downloads import CANVAS, LAB, PLAIN, empty_course, files_in, unzipped, write, zipped
from nbgrader.api import Gradebook

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import Cause
from lsq_grader.gradebook.ledger import ClassList, Owners
from lsq_grader.gradebook.standings import standings
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export

TINY = classroom.LAB
CANVAS_GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Één, Simulated",4821,00731901,sim1,Section 01,Team 7,55,
"02, Simulated",4822,00731902,sim2,Section 01,Team 7,55,
"03, Simulated",4823,00731903,sim3,Section 01,,,
"""
PAIR = "email,group\nsim1@example.edu,Team 7\nsim2@example.edu,team  7\nsim3@example.edu,-\n"
WORKSHEET = """\
Identifier,Full name,Email address,Group,Grade,Maximum grade,Last modified (submission),\
Last modified (grade)
Participant 11,Simulated Één,sim1@example.edu,Team_7: A,,8,2021-01-22 18:00,-
Participant 13,Simulated 02,sim2@example.edu,Team_7: A,,8,2021-01-22 18:00,-
Participant 12,Simulated 03,sim3@example.edu,Default group,,8,-,-
"""
ANONYMOUS = """\
Identifier,Group,Grade,Maximum grade,Last modified (grade)
Participant 11,Team 7,,8,-
Participant 13,Team 7,,8,-
Participant 12,Team 8,,8,-
"""
TINY_CANVAS = CANVAS.replace("Lab 1 (", "Lab tiny (").replace("20.50", "8.00")


def collect_files(course, lab, files, roster, groups=None):
    folder = course.root.parent
    roster = roster and write(folder / "roster.csv", roster)
    groups = groups and write(folder / "groups.csv", groups)
    return collect(course, lab, write(folder / "d.zip", zipped(files)), roster, groups)


@pytest.fixture
def course(tmp_path):
    return empty_course(tmp_path / "course")


@pytest.fixture
def hand_in(course):
    return lambda *arguments: collect_files(course, LAB, *arguments)


def test_canvas_needs_its_list_of_groups_once(course, hand_in):
    files = {"team7_4822_9001_a.ipynb": "1"}
    assert "--groups" in hand_in(files, CANVAS).notes[0]
    report = hand_in(files, None, CANVAS_GROUPS)
    assert (report.shared, report.missing, report.notes) == ({"4821": "4822"}, ["4823"], [])
    # Canvas may name another member next time. The work stays where its marks are.
    report = hand_in({"team7_4821_9002_a.ipynb": "2"}, None)
    assert (report.replaced, report.shared) == (["4822"], {"4821": "4822"})
    assert ClassList(course, LAB).owners["4821"] == Owners(("4821", "4822"), ("4822",))


def test_nobody_is_missing_while_a_canvas_groups_members_are_unknown(course, hand_in):
    files = {"team7_4822_9001_a.ipynb": "1"}
    hand_in(files, CANVAS)
    assert all("--groups" in standings(course, LAB)[id_].cause for id_ in ("4821", "4823"))
    hand_in(files, None, CANVAS_GROUPS)
    everybody = standings(course, LAB)
    assert (everybody["4821"].holder, everybody["4823"].status) == ("4822", "missing")


def test_one_other_name_among_students_own_is_no_group(course, hand_in):
    names = ["éénsimulated_4821", "02simulated_4822", "nickname_4823"]
    roster = CANVAS + '"04, Simulated",4824,00731904,sim4,Section 01,,,\n'
    report = hand_in({f"{name}_9001_a.ipynb": name for name in names}, roster)
    assert not report.notes and standings(course, LAB)["4824"].status == "missing"


def test_copies_for_each_member_become_one_submission(course, hand_in):
    files = {"éénsimulated_4821_9001_a.ipynb": "1", "02simulated_4822_9001_a.ipynb": "1"}
    assert hand_in(files, CANVAS).collected == ["4821", "4822"]
    for _ in range(2):
        report = hand_in(files, CANVAS, CANVAS_GROUPS)
        assert (report.unchanged, course.submitters(LAB)) == (["4821"], ["4821"])
    assert files_in(course.root / "collected" / LAB / "attempts") == {"4822/1/a.ipynb": b"1"}


def test_a_person_chooses_between_partners_different_work(course, hand_in):
    files = {"00701.ipynb": "draft", "00702.ipynb": "final"}
    assert "more than once" in hand_in(files, PLAIN, PAIR).questions[0][1]
    causes = [each.attention and each.attention.cause for each in standings(course, LAB).values()]
    assert causes == [Cause.GROUP_HAS_SEVERAL, Cause.GROUP_HAS_SEVERAL, None]

    shutil.rmtree(course.submitted(LAB, "00701"))
    report = hand_in(files, PLAIN)
    assert report.shared == {"00701": "00702"} and not report.needs_instructor


@pytest.mark.parametrize("name", ["team 7/a.ipynb", "sim1_and_sim2.ipynb", "00702/a.ipynb"])
def test_a_plain_folder_is_named_after_the_group_or_any_members(hand_in, name):
    report = hand_in({name: "1"}, PLAIN, PAIR)
    assert sorted([*report.collected, *report.shared]) == ["00701", "00702"]
    assert report.missing == ["00703"]


def test_a_rosters_group_column_may_mean_tutorials_so_it_counts_only_if_given(hand_in):
    roster = "id,group\ns1,Monday\ns2,Monday\ns3,n/a\ns4,n/a\n"
    files = {"s1.ipynb": "1", "s3.ipynb": "3"}
    assert hand_in(files, roster).missing == ["s2", "s4"]
    assert hand_in(files, roster, roster).missing == ["s4"]
    assert hand_in(files, roster, "id,group\n").missing == ["s2", "s4"]


@pytest.mark.parametrize(
    ("roster", "groups", "message"),
    [
        (None, PAIR, "needs the class list"),
        (PLAIN, PLAIN, "who is in which group"),
        (PLAIN, "id,group\n00701,A\n00701,B\n", "line 3: 00701 is in A as well"),
        (PLAIN, "id,group\n9,A\n", "nobody from the roster"),
        (PLAIN.replace("03,sim3", "02,sim3"), "name,team\nSimulated 02,A\n", "00702 or 00703"),
    ],
    ids=range(5),
)
def test_bad_groups_change_nothing(course, hand_in, roster, groups, message):
    before = files_in(course.root)
    with pytest.raises(CourseError, match=message):
        hand_in({"00701.ipynb": "1"}, roster, groups)
    assert files_in(course.root) == before


def test_a_mistyped_member_is_asked_about(hand_in):
    report = hand_in({"00701.ipynb": "1"}, PLAIN, "id,group\n00701,A\n00720,A\n")
    assert "'00720' (line 3)" in report.questions[0][1]


@pytest.mark.parametrize(
    "folders",
    [["Team 7 A_12"], ["Team 7 A-Simulated Één_11", "Team 7 A-Simulated 02_13"]],
    ids=["from 4.1", "before 4.1"],
)
def test_moodles_worksheet_says_who_is_in_a_group(hand_in, folders):
    files = {f"{each}_assignsubmission_file/a.ipynb": "1" for each in [*folders, "Default group"]}
    report = hand_in(files, WORKSHEET)
    assert report.shared == {"sim2@example.edu": "sim1@example.edu"}
    assert (report.missing, len(report.unmatched)) == (["sim3@example.edu"], 1)


def test_a_groups_number_is_never_an_anonymous_participants(hand_in):
    files = {"Team 7_12_assignsubmission_file/a.ipynb": "1"}
    without_column = ANONYMOUS.replace("Group", "Status")
    with pytest.raises(CourseError, match="participant 12 is anonymous, not Team 7"):
        hand_in(files, without_column)
    report = hand_in(files, ANONYMOUS)
    assert (report.collected, report.missing) == (["participant-11"], ["participant-12"])


@pytest.fixture(scope="module")
def marked_pair(tmp_path_factory):
    """Graded and marked under 4821, and handed in an hour late."""
    course = classroom.make_course(tmp_path_factory.mktemp("pair") / "course")
    work = json.dumps(classroom.solved(course))
    collect_files(course, TINY, {"team7_LATE_4821_9001_a.ipynb": work}, TINY_CANVAS, CANVAS_GROUPS)
    assert classroom.grade(course, jobs=1).graded == ["4821"]
    mark(course, "4821", "why", 2, "A simulated comment.")
    return course, work


@pytest.fixture
def pair(marked_pair, tmp_path):
    return Course.open(shutil.copytree(marked_pair[0].root, tmp_path / "course"))


def with_extension(course, student, handed_in=""):
    times = [f"{TINY},{handed_in},handed in,2021-01-22 18:00"] if handed_in else []
    decide(course, f"{TINY},{student},extension,2021-01-29 17:00", *times)
    return configure(
        course.root,
        f"""
c.Deadlines.timezone = "UTC"
c.Deadlines.percent_per_day = 25
c.Deadlines.due = {{"{TINY}": "2021-01-22 17:00"}}
""",
    )


def upload(course):
    report = export(course, TINY, None, course.root.parent / "upload")
    rows = list(csv.reader(io.StringIO(report.grades_file.read_text(encoding="utf-8-sig"))))
    return report, rows, unzipped(report.feedback_file.read_bytes())


def test_each_member_has_the_marks_and_their_own_penalty(pair):
    course = with_extension(pair, "4821", handed_in="4821")
    first, second, third = standings(course, TINY).values()
    assert (first.score, second.score, third.status) == (8, 6, "missing")
    assert (second.holder, second.partners, second.is_holder) == ("4821", ("4821",), False)
    assert second.comments == {TINY: {"why": "A simulated comment."}}


def test_an_extension_in_formgrader_is_only_the_holders(pair):
    with Gradebook(pair.directory.db_url) as gradebook:
        gradebook.find_assignment(TINY).duedate = datetime(2021, 1, 22)
        gradebook.find_submission(TINY, "4821").extension = timedelta(days=2)
        gradebook.db.commit()
    assert [standings(pair, TINY)[each].due.day for each in ("4821", "4822")] == [24, 22]


def test_on_time_for_one_with_an_extension_says_nothing_of_the_other(pair, marked_pair):
    course = with_extension(pair, "4821")
    report = collect_files(course, TINY, {"team7_4821_9001_a.ipynb": marked_pair[1]}, None)
    assert "who has an extension" in report.questions[0][1]
    first, second, _ = standings(course, TINY).values()
    assert (first.score, second.attention.cause) == (8, Cause.NO_ARRIVAL_TIME)


def test_each_members_feedback_has_its_own_files_for_the_exchange(pair):
    upload(pair)
    folders = [pair.feedback(TINY, student) for student in ("4821", "4822")]
    assert all((folder / "timestamp.txt").is_file() for folder in folders)
    assert len({(folder / "submission_secret.txt").read_bytes() for folder in folders}) == 2


def test_canvas_gets_a_row_for_each_member_and_one_file(pair):
    report, rows, feedback = upload(pair)
    assert [(row[1], row[-1]) for row in rows[1:]] == [("4821", "8"), ("4822", "8")]
    assert list(feedback) == ["team7_LATE_4821_9001_a.ipynb"] and not report.needs_instructor


def test_different_grades_wait_until_canvas_grades_members_individually(pair, marked_pair):
    course = with_extension(pair, "4821", handed_in="4821")
    report, rows, feedback = upload(course)
    assert "individually" in report.held_back["4822"] and (len(rows), feedback) == (1, {})

    names = ["éénsimulated_4821_9001_a.ipynb", "02simulated_LATE_4822_9001_a.ipynb"]
    collect_files(course, TINY, dict.fromkeys(names, marked_pair[1]), None)
    report, _, feedback = upload(course)
    assert report.exported == {"4821": 8, "4822": 6} and not report.needs_instructor
    (shared,) = feedback.values()
    assert b"<strong>8</strong> / 8" in shared and b"A simulated comment." in shared
    assert b"25%" not in shared and b"2021-01" not in shared
    assert "25% off" in classroom.feedback(course, "4822")
    assert "25% off" not in classroom.feedback(course, "4821")


def test_moodle_gets_a_row_for_each_member_and_the_groups_folder(tmp_path, marked_pair):
    course = with_extension(classroom.make_course(tmp_path / "course"), "sim1@example.edu")

    def hand_in(number):
        files = {f"Team 7 A_{number}_assignsubmission_file/a.ipynb": marked_pair[1]}
        collect_files(course, TINY, files, WORKSHEET)

    hand_in(312)
    classroom.grade(course, jobs=1)
    mark(course, "sim1@example.edu", "why", 2)
    _, rows, feedback = upload(course)
    assert [(row[0], row[4]) for row in rows[1:]] == [
        ("Participant 11", "8"),
        ("Participant 13", "6"),
    ]
    ((name, page),) = feedback.items()
    assert name == f"Team 7 A_312_assignsubmission_file_/{TINY}.html"
    assert "Simulated 02 and Simulated Één".encode() in page
    assert b"25%" not in page and b"2021-01" not in page

    # An older Moodle would hand this folder to participant 12, who is not in the group.
    hand_in(12)
    report, _, feedback = upload(course)
    assert (feedback, len(report.without_feedback)) == ({}, 2)


THREE = "id,group\n{},Team 7\n{},Team 7\n{},{}\n"
REGROUPED = {
    "plain": (
        ["Team 7/a.ipynb"] * 2,
        [(PLAIN, THREE.format("00702", "00703", "00701", group)) for group in ("Team 7", "")],
    ),
    "Moodle": (
        ["Team 7 A_312_assignsubmission_file/a.ipynb"] * 2,
        [
            (WORKSHEET.replace("Default group", "Team_7: A").replace("Team_7: A", each, 1), None)
            for each in ("Team_7: A", "Default group")
        ],
    ),
    "Canvas, the same download": (
        ["team7_4821_9001_a.ipynb"] * 2,
        [(CANVAS, THREE.format(4822, 4823, 4821, group)) for group in ("Team 7", "")],
    ),
    "Canvas, under another member and name": (
        ["reds_4821_9001_a.ipynb", "reds_4822_9001_a.ipynb"],
        [(CANVAS, THREE.format(4822, 4823, 4821, group)) for group in ("Team 7", "")],
    ),
}


@pytest.mark.parametrize("system", REGROUPED)
def test_work_stays_with_the_group_when_its_holder_is_taken_out(course, hand_in, system):
    names, lists = REGROUPED[system]
    (leaver,) = hand_in({names[0]: "1"}, *lists[0]).collected
    for _ in range(2):
        report = hand_in({names[1]: "1"}, *lists[1])
        assert report.missing == [leaver] and not report.needs_instructor
        assert len(report.shared) == len(course.submitters(LAB)) == 1


def test_groups_that_swap_their_holders_keep_their_work_and_its_corrections(course, hand_in):
    roster, groups = "id\na\nb\nc\nd\ne\n", "id,group\na,T1\nb,T1\nc,T2\nd,T2\n"
    hand_in({"T1/x.ipynb": "first", "T2/x.ipynb": "second"}, roster, groups)
    write(course.submitted(LAB, "a") / "x.ipynb", "first, corrected")

    def work_after(groups):
        report = hand_in({"e.ipynb": "late"}, None, groups)
        owners = ClassList(course, LAB).owners
        folders = {
            id_: course.submitted(LAB, owners[id_].holders[0]) for id_ in owners.keys() - "e"
        }
        return report, {id_: (each / "x.ipynb").read_text() for id_, each in folders.items()}

    expected = dict.fromkeys("bc", "first, corrected") | dict.fromkeys("ad", "second")
    swapped = "id,group\nc,T1\nb,T1\na,T2\nd,T2\n"
    assert work_after(swapped)[1] == work_after(swapped.replace("T", "Renamed "))[1] == expected
    report, work = work_after("id,group\n")
    assert work == {} and "no longer exists" in report.questions[0][1]


def test_work_under_a_students_own_name_stays_theirs_and_is_asked_about(hand_in):
    hand_in({"00701.ipynb": "1"}, PLAIN, PAIR)
    report = hand_in({"00701.ipynb": "1"}, None, "id,group\n00702,Team 7\n00703,Team 7\n")
    assert report.missing == ["00702", "00703"] and "own name" in report.questions[0][1]
    assert hand_in({"Team 7/00701.ipynb": "1"}, None).collected == ["00702"]


def test_the_marks_follow_the_group_and_the_leaver_has_no_page(pair, marked_pair):
    groups = THREE.format(4822, 4823, 4821, "")
    collect_files(pair, TINY, {"team7_LATE_4821_9001_a.ipynb": marked_pair[1]}, None, groups)
    scores = {id_: each.score for id_, each in classroom.grade(pair, jobs=1).standings.items()}
    assert scores == {"4821": None, "4822": 8, "4823": 8}
    assert "A simulated comment." in classroom.feedback(pair, "4823")
    assert not list(pair.feedback(TINY, "4821").glob("*.html")) and upload(pair)[2] == {}


def test_a_worksheet_with_other_groups_than_the_download_holds_back_who_moved(tmp_path):
    course = classroom.make_course(tmp_path / "course")
    collect_files(course, TINY, {"Team 7 A_312_assignsubmission_file/a.ipynb": "1"}, WORKSHEET)
    newer = write(course.root / "newer.csv", WORKSHEET.replace("Default group", "Team_7: A"))
    report = export(course, TINY, newer, course.root / "upload")
    assert "another group" in report.held_back["sim3@example.edu"]


@pytest.mark.parametrize(
    "cell",
    ["individual", "Indiv.", "Working alone", "SOLO", "no partner", "(none)", "TBD", "ohne Gruppe"],
)
def test_words_for_working_alone_make_no_group(hand_in, cell):
    report = hand_in({"00701.ipynb": "1"}, PLAIN, f"id,group\n00701,{cell}\n00702,{cell}\n")
    assert report.missing == ["00702", "00703"]


@pytest.mark.parametrize("cell", ["freelance", "0"])
def test_an_unknown_word_among_numbered_groups_is_not_guessed(hand_in, cell):
    groups = f"id,group\na,Team 1\nb,Team 2\nc,{cell}\nd,{cell}\n"
    with pytest.raises(CourseError, match=f"'{cell}' is not named like the other groups"):
        hand_in({"c.ipynb": "1"}, groups, groups)


def test_marks_follow_the_work_when_groups_are_corrected(tmp_path):
    course = classroom.make_course(tmp_path / "course")

    def work(answer):
        notebook = classroom.solved(course)
        classroom.cell(notebook, "why").source = answer
        return json.dumps(notebook)

    def scores(groups):
        collect_files(course, TINY, files, "id\na\nb\nc\nd\n", f"id,group\n{groups}")
        return {id_: each.score for id_, each in classroom.grade(course).standings.items()}

    files = {"T1/x.ipynb": work("One."), "T2/x.ipynb": work("Two.")}
    scores("a,T1\nb,T1\nc,T2\nd,T2\n")
    mark(course, "a", "why", 2)
    mark(course, "c", "why", 1)
    assert scores("c,T1\nb,T1\na,T2\nd,T2\n") == {"a": 7, "b": 8, "c": 8, "d": 7}
    assert scores("a,T1\nc,T2\nd,T2\n") == {"a": 8, "b": None, "c": 7, "d": 7}
