"""One student has one record, whatever the rosters call them.

`tests/lms/moodle/` has the worksheets of a running Moodle 4.5 with simulated students, unchanged,
and the names in its downloads.
"""

import csv
import json
import shutil
import subprocess

import classroom
import pytest
from classroom import ORDINARY, ROOT, decide, ordinary_assignment, run, write_source
from downloads import CANVAS, LAB, MOODLE, PLAIN, empty_course, files_in, printed, write, zipped

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import Cause
from lsq_grader.gradebook.standings import standings
from lsq_grader.reports.term.overview import read_overview
from lsq_grader.reports.term.progress import print_progress
from lsq_grader.reports.term.totals import write_totals
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export

SECOND = "lab02_planes"
SAMPLES = ROOT / "tests/lms/moodle"
ADDRESSES = [f"s{number}@example.edu" for number in range(10)]


def hand_in(course, lab, files, roster):
    files = files if isinstance(files, dict) else dict.fromkeys(files, "work")
    download = write(course.root.parent / "download.zip", zipped(files))
    return collect(course, lab, download, roster and write(course.root.parent / "r.csv", roster))


def worksheet(name):
    return (SAMPLES / f"{name}-worksheet.csv").read_text(encoding="utf-8")


def download(name):
    return (SAMPLES / f"{name}-download.txt").read_text(encoding="utf-8").splitlines()


def table(course):
    path = course.root.parent / "term.csv"
    write_totals(course, read_overview(course), path)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def ids(course):
    return [row["id"] for row in table(course)]


def questions(course):
    return sorted(set(read_overview(course).questions.values()))


@pytest.fixture
def course(tmp_path):
    return empty_course(tmp_path / "course")


@pytest.fixture(scope="module")
def graded_term(tmp_path_factory):
    """Participant 21, who is s0, has 5 of 6 in an anonymous assignment and in a named one."""
    course = classroom.make_course(tmp_path_factory.mktemp("people") / "course")
    write_source(course.root, "named", ordinary_assignment())
    notebook = classroom.solved(course, ORDINARY)
    classroom.cell(notebook, "explain").source = "YOUR ANSWER HERE"
    for lab, name, sender in [(ORDINARY, "blind", "_21_"), ("named", "plain", "_5_")]:
        files = {each: json.dumps(notebook) for each in download(name) if sender in each}
        hand_in(course, lab, files, worksheet(name))
        classroom.grade(course, lab, jobs=1)
    return course


@pytest.fixture
def term(graded_term, tmp_path):
    return Course.open(shutil.copytree(graded_term.root, tmp_path / "course"))


def test_an_anonymous_assignment_counts_once_the_export_has_revealed_it(term):
    assert "ordinary is still anonymous" in run(term.root, "lsq", "status", status=1)
    assert {row["points"] for row in table(term) if row["id"].startswith("participant")} == {""}

    report = export(term, ORDINARY, SAMPLES / "revealed-worksheet.csv", term.root / "upload")
    assert report.exported == {"participant-21": 21.67}
    rows = table(term)
    assert [row["id"] for row in rows] == ADDRESSES and not questions(term)
    assert (rows[0]["name"], rows[0]["points"], rows[0]["out_of"]) == ("Sim Right", "10", "12")
    decide(term, f"{ORDINARY},s0@example.edu,grade,1")
    assert table(term)[0]["points"] == "6"


def test_another_assignments_worksheet_reveals_nobody(term):
    before = files_in(term.root)
    with pytest.raises(CourseError, match="another assignment's"):
        export(term, ORDINARY, SAMPLES / "workflow-worksheet.csv", term.root / "upload")
    assert files_in(term.root) == before


def test_a_name_alone_gives_a_question_and_no_total_until_it_is_answered(term):
    hand_in(term, ORDINARY, download("blind")[:1], worksheet("revealed").replace("s0@", "new@"))
    shown = run(term.root, "lsq", "status", "--output", term.root / "term.csv", status=1)
    assert "Are new@example.edu and s0@example.edu one person?" in shown
    assert [row["points"] for row in table(term) if row["name"] == "Sim Right"] == ["", ""]

    for answer, points in {"same as": ["10"], "different from": ["5", "5"]}.items():
        decide(term, f",s0@example.edu,{answer},new@example.edu")
        assert [row["points"] for row in table(term) if row["name"] == "Sim Right"] == points
        assert not questions(term)


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (2, 0, 3, 4, 1)])
def test_moodles_own_files_give_ten_people_in_any_order(course, order):
    steps = [
        (LAB, "blind", "blind"),
        (LAB, "blind", "revealed"),
        (SECOND, "plain", "plain"),
        ("lab03", "group", "group"),
        ("lab04", "workflow", "workflow"),
    ]
    for lab, names, sheet in (steps[each] for each in order):
        write(course.source(lab) / f"{lab}.ipynb", "{}")
        report = hand_in(course, lab, download(names), worksheet(sheet))
        assert not report.unmatched and all("a draft" in each for _, each in report.questions)
    rows = table(course)
    assert [row["id"] for row in rows] == ADDRESSES and not questions(course)
    assert [row["id"] for row in rows if row[LAB] == "missing"] == ["s6@example.edu"]
    assert len(course.submitters(LAB)) == 9


def test_a_participant_number_belongs_to_one_assignment(course):
    anonymous = "Identifier,Grade,Maximum grade\nParticipant 581,,8\nParticipant 582,,8\n"
    swapped = MOODLE.replace("581", "x").replace("582", "581").replace("ant x", "ant 582")
    for lab, revealed in {LAB: MOODLE, SECOND: swapped}.items():
        for roster in (anonymous, revealed):
            hand_in(course, lab, ["Participant_581_assignsubmission_file/a.ipynb"], roster)
    assert [(row[LAB], row[SECOND]) for row in table(course)] == [
        ("not graded", "needs attention"),  # the worksheet shows work that the download lacks
        ("needs attention", "not graded"),
        ("missing", "missing"),
    ]


@pytest.mark.parametrize("column", ["ID number", "Username"])
def test_a_new_address_with_the_same_number_is_the_same_student(course, column):
    def sheet(number, address):
        return (
            f"Identifier,Full name,{column},Email address,Grade,Maximum grade\n"
            f"Participant {number},Simulated One,0071,{address},,8\n"
        )

    for lab, number, address in [(LAB, 1, "old@example.edu"), (SECOND, 2, "new@example.edu")]:
        files = [f"Simulated One_{number}_assignsubmission_file/a.ipynb"]
        assert not hand_in(course, lab, files, sheet(number, address)).needs_instructor
    (row,) = table(course)
    assert (row["id"], row[LAB], row[SECOND]) == ("new@example.edu", "not graded", "not graded")
    assert row["note"] == "also listed as old@example.edu"
    decide(course, ",old@example.edu,drop,")
    assert standings(course, SECOND)["new@example.edu"].status == "dropped"


def test_of_two_namesakes_only_the_one_whose_address_changed_is_asked_about(course):
    hand_in(course, LAB, download("plain"), worksheet("plain"))
    report = hand_in(course, SECOND, download("group"), worksheet("group").replace("s4@", "t4@"))
    ((_, question),) = report.questions
    assert "s4@example.edu and t4@example.edu" in question and len(ids(course)) == 11
    assert question in printed(print_progress, read_overview(course))

    write(course.root / "decisions.csv", "assignment,student,decision,value,reason\n")
    with (course.root / "decisions.csv").open("a") as file:
        file.write(question.rpartition(": ")[2])
    assert len(ids(course)) == 10 and not questions(course)


@pytest.mark.parametrize("roster", [PLAIN, "id\n00701\n00702\n00703\n"], ids=["addresses", "ids"])
@pytest.mark.parametrize("excel_first", [False, True])
def test_lost_zeros_make_no_second_student(course, roster, excel_first):
    rosters = [roster, roster.replace("0070", "70")]
    name = "Simulated 02" if "name" in roster else "702"
    for lab, each in zip((LAB, SECOND), rosters[:: -1 if excel_first else 1], strict=True):
        assert not hand_in(course, lab, [f"{name}.ipynb"], each).needs_instructor
    assert ids(course) == ["00701", "00702", "00703"]


def test_what_two_rows_of_one_roster_share_joins_nobody(course):
    roster = (
        "id,name,email\n007,Simulated A,office@example.edu\n07,Simulated B,office@example.edu\n"
    )
    hand_in(course, LAB, ["007.ipynb"], roster)
    hand_in(course, SECOND, ["9.ipynb"], "id,name,email\n9,Simulated C,office@example.edu\n")
    assert ids(course) == ["007", "07", "9"] and not questions(course)


def test_an_address_that_went_to_somebody_else_is_parted_by_a_decision(course):
    roster = "id,name,email\n1,Simulated A,a@example.edu\n2,Simulated B,b@example.edu\n"
    hand_in(course, LAB, ["1.ipynb"], roster)
    later = roster.replace("1,Simulated A", "3,Simulated C")
    for lab in (LAB, SECOND):
        hand_in(course, lab, {"3.ipynb": "C's work"}, later)
    assert ids(course) == ["2", "3"]

    decide(course, ",1,different from,3")
    assert ids(course) == ["1", "2", "3"]
    assert standings(course, LAB)["1"].attention.cause is Cause.OTHER_SENDER
    hand_in(course, LAB, {"3.ipynb": "C's work"}, later)
    assert course.submitters(LAB) == ["3"]


def test_a_new_id_within_one_assignment_keeps_the_folder_and_the_group(course):
    groups = write(course.root.parent / "groups.csv", "id,group\n00701,A\n00702,A\n")
    files = write(course.root.parent / "d.zip", zipped({"A/a.ipynb": "1"}))
    collect(course, LAB, files, write(course.root.parent / "r.csv", PLAIN), groups)
    report = hand_in(course, LAB, {"A/a.ipynb": "1"}, PLAIN.replace("0070", "s"))
    assert (report.unchanged, report.shared) == (["00701"], {"00702": "00701"})


def test_a_partner_whose_new_id_is_settled_later_is_still_in_the_group(course):
    roster = "id,name,group\n1,Simulated A,G\n2,Simulated B,G\n4,Simulated C,\n"
    table, files = write(course.root / "r.csv", roster), {"G/a.ipynb": "1"}
    collect(course, LAB, write(course.root / "d.zip", zipped(files)), table, table)
    assert hand_in(course, LAB, files, roster.replace("2,", "3,")).missing == ["3", "4"]
    decide(course, ",2,same as,3")
    assert standings(course, LAB)["3"].holder == "1"


def test_work_under_two_ids_of_one_student_waits_for_a_choice(course):
    hand_in(course, LAB, ["4821.ipynb"], CANVAS)
    write(course.submitted(LAB, "sim1") / "a.ipynb", "from the exchange")
    assert standings(course, LAB)["4821"].attention.cause is Cause.GROUP_HAS_SEVERAL
    shutil.rmtree(course.submitted(LAB, "4821"))
    assert list(standings(course, LAB)) == ["4822", "4823", "sim1"]


def test_a_folder_that_is_named_like_a_student_is_asked_about(course):
    hand_in(course, LAB, ["simulated_02/a.ipynb"], None)
    assert (
        "00702 and simulated_02" in hand_in(course, SECOND, ["00701.ipynb"], PLAIN).questions[0][1]
    )


def test_canvas_work_loses_its_anonymous_folder_when_it_comes_by_name(course):
    hand_in(course, LAB, ["anon_k3Xq9_9001_a.ipynb"], None)
    hand_in(course, LAB, ["éénsimulated_4821_9001_a.ipynb"], CANVAS)
    assert ids(course) == ["4821", "4822", "4823"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([",00701,same as,00799"], "line 2: '00799' is on no roster"),
        ([",00701,same as,"], "needs the value"),
        ([",00701,different from,00702", ",00702,same as,00701"], "line 2: .*another row joins"),
    ],
)
def test_a_bad_row_about_people_is_named(course, rows, message):
    hand_in(course, LAB, ["00701.ipynb"], PLAIN)
    decide(course, *rows)
    with pytest.raises(CourseError, match=message):
        standings(course, LAB)


def test_git_ignores_the_list_and_a_damaged_one_is_not_replaced(course):
    hand_in(course, LAB, ["00701.ipynb"], PLAIN)
    (path,) = course.root.glob("collected/*.json")
    shutil.copy(ROOT / ".gitignore", course.root)
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    subprocess.run(["git", "check-ignore", "-q", path], cwd=course.root, check=True)
    write(path, '{"format": 99}')
    with pytest.raises(CourseError, match="newer version"):
        hand_in(course, LAB, ["00701.ipynb"], PLAIN)


def gradebook(first="", second=""):
    return (
        "Student,ID,SIS Login ID,Section,Homework (1),Named (2)\nPoints Possible,,,,6,6\n"
        f"Sim Right,900,s0@example.edu,A,,{second}\nSim Absent,906,s6@example.edu,A,{first},\n"
    )


def test_the_newest_roster_says_who_is_excused(term):
    shutil.rmtree(term.root / "collected" / ORDINARY)
    shutil.rmtree(term.root / "submitted" / "participant-21")
    files = ["rightsim_900_9001_a.ipynb"]

    def upload(lab, roster=None, column=None):
        path = roster and write(term.root.parent / "newer.csv", roster)
        return export(term, lab, path, term.root / "upload", column)

    def absent():
        return next(row[ORDINARY] for row in table(term) if row["name"] == "Sim Absent")

    hand_in(term, ORDINARY, files, gradebook())
    upload(ORDINARY, column="Homework")
    assert absent() == "missing"
    for cell, state in [("EX", "excused"), ("", "missing")]:
        hand_in(term, ORDINARY, files, gradebook(cell))
        assert absent() == state

    # The gradebook that comes with a later assignment has this one's column too.
    upload("named", gradebook("EX", "1"))
    assert absent() == "excused"
    upload("named", gradebook())  # the first file once more
    assert upload(ORDINARY, column="Homework").excused == ["906"] and absent() == "excused"


FIRST_OWNER = "id,name,email\n00703,Simulated C,c@example.edu\n"


@pytest.mark.parametrize(("answer", "rows"), [("same as", 1), ("different from", 2)])
def test_the_same_digits_with_another_name_and_address_are_asked_about(course, answer, rows):
    hand_in(course, LAB, ["00703.ipynb"], FIRST_OWNER)
    report = hand_in(course, SECOND, ["703.ipynb"], "id,name,email\n703,Simulated D,d@example.edu")
    ((_, question),) = report.questions
    assert "Are 00703 and 703 one person? They have only the digits" in question
    assert questions(course) == [question]
    decide(course, f",00703,{answer},703")
    assert len(ids(course)) == rows and not questions(course)


def test_the_same_id_with_another_name_and_address_is_refused_until_confirmed(course):
    hand_in(course, LAB, ["00703.ipynb"], FIRST_OWNER)
    before, later = files_in(course.root), FIRST_OWNER.replace("C,c@", "D,d@")
    with pytest.raises(CourseError, match=r"was Simulated C, and is now.*,00703,same as,00703"):
        hand_in(course, SECOND, ["00703.ipynb"], later)
    assert files_in(course.root) == before
    decide(course, ",00703,same as,00703")
    assert not hand_in(course, SECOND, ["00703.ipynb"], later).needs_instructor
    assert ids(course) == ["00703"]


def test_a_row_about_a_name_is_refused_while_the_work_is_anonymous(term):
    decide(term, ",s0@example.edu,drop,", f"{ORDINARY},participant-21,grade,1")
    assert standings(term, ORDINARY)["participant-21"].score == 1
    decide(term, f"{ORDINARY},s0@example.edu,extension,2021-01-25T17:00Z")
    with pytest.raises(CourseError, match="line 2: ordinary is anonymous"):
        export(term, ORDINARY, None, term.root / "upload")
    assert export(term, ORDINARY, SAMPLES / "revealed-worksheet.csv", term.root / "upload").exported


def test_a_roster_of_part_of_the_class_spares_nobody_their_zero(course):
    files = ["Simulated Één_581_assignsubmission_file/a.ipynb"]
    extended = 'Submitted - Extension granted until: Monday, 25 January 2027, 5:00 PM"'
    hand_in(course, LAB, files, MOODLE.replace("No submission", f'"{extended}'))
    due = standings(course, LAB)["sim3@example.edu"].due
    part = MOODLE.partition("Participant 583")[0]
    for _ in range(2):
        ((_, question),) = hand_in(course, LAB, files, part).questions
        assert "No longer on the roster" in question and "Simulated 03" in question
        left = standings(course, LAB)["sim3@example.edu"]
        assert due and (left.status, left.due) == ("missing", due)
    decide(course, ",sim3@example.edu,drop,")
    assert not hand_in(course, LAB, files, part).needs_instructor


def test_a_grade_with_nothing_collected_is_not_left_out_in_silence(course):
    hand_in(course, LAB, ["00701.ipynb"], PLAIN)
    decide(course, f"{SECOND},00701,grade,3")
    with pytest.raises(CourseError, match=f"line 2: .* until you collect work for {SECOND}"):
        table(course)


def test_a_time_that_was_corrected_to_an_earlier_one_is_collected_first(term):
    roster = "id,email,submitted\nu0,s0@example.edu,2021-01-23 18:00:30\n"
    work = {"u0.ipynb": next(term.submitted("named", "s0@example.edu").glob("*.ipynb")).read_text()}
    hand_in(term, "named", work, roster)
    classroom.grade(term, "named", jobs=1)

    def upload(text):
        return export(term, "named", write(term.root.parent / "e.csv", text), term.root / "upload")

    assert upload(roster.replace(":30", "")).exported
    corrected = roster.replace("01-23", "01-21")
    assert "Collect again" in upload(corrected).held_back["s0@example.edu"]
    hand_in(term, "named", work, corrected)
    assert upload(corrected).exported
