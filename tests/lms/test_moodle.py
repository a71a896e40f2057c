"""With the worksheets that a running Moodle 4.5 wrote for ten simulated students."""

import csv
import json
import shutil
from datetime import datetime
from pathlib import Path

import classroom
import pytest
from classroom import LAB, configure, decide, feedback, mark, run
from downloads import printed, write, zipped

from lsq_grader.core.course import Course
from lsq_grader.gradebook.standings import standings
from lsq_grader.lms.detect import read_roster
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export, print_report

WORKSHEET = (Path(__file__).parent / "moodle" / "plain-worksheet.csv").read_text("utf-8")
GRANTED = "Extension granted until: Tuesday, 22 December 2026, 5:00 PM"
RIGHT, LATE, ABSENT, EXTENDED, DRAFT = (f"s{number}@example.edu" for number in (0, 5, 6, 8, 9))
FOLDERS = ["Sim Right_5", "Sim Under Late, Jr._3", "Sim Extension_9"]
DEADLINES = """
c.Deadlines.timezone = "Europe/Berlin"
c.Deadlines.due = {"lab": "2026-12-20 17:00"}
c.Deadlines.percent_per_day = 25
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moodle")
    course = classroom.make_course(folder / "course", DEADLINES)
    work = json.dumps(classroom.solved(course))
    files = {f"{name}_assignsubmission_file/a.ipynb": work for name in FOLDERS}
    download = write(course.root / "download.zip", zipped(files))
    collect(course, LAB, download, write(folder / "worksheet.csv", WORKSHEET))
    classroom.grade(course)
    for student in (RIGHT, LATE, EXTENDED):
        mark(course, student, "why", 2, "The answer is 42.")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


def upload(course, worksheet=None):
    roster = worksheet and write(course.root / "fresh.csv", worksheet)
    return export(course, LAB, roster, course.root / "upload")


def test_an_extension_that_was_granted_in_moodle_holds(course):
    assert upload(course).exported == {RIGHT: 100, LATE: 75, EXTENDED: 100}
    assert "extended to 2026-12-22 17:00" in feedback(course, EXTENDED)
    decide(course, f"lab,{EXTENDED},extension,2026-12-20 18:00")
    assert upload(course).exported[EXTENDED] == 100


def test_so_does_one_that_was_granted_after_collecting(course):
    assert upload(course, WORKSHEET.replace("5 hours late", GRANTED)).exported[LATE] == 100
    assert upload(course).exported[LATE] == upload(course, WORKSHEET).exported[LATE] == 100


def test_collecting_with_a_new_worksheet_takes_one_back(course):
    worksheet = write(course.root / "fresh.csv", WORKSHEET.replace(GRANTED, "5 hours late"))
    collect(course, LAB, course.root / "download.zip", worksheet)
    assert standings(course, LAB)[EXTENDED].score == 6


@pytest.mark.parametrize(
    "status",
    [
        f"Assignment is overdue by: 2 days 3 hours - Not marked - {GRANTED}",
        "Verlängertes Abgabeende bis: Dienstag, 22. Dezember 2026, 17:00",
    ],
)
def test_an_extension_among_other_words(tmp_path, status):
    roster = read_roster(write(tmp_path / "r.csv", WORKSHEET.replace(GRANTED, status)))
    assert roster.extensions() == {EXTENDED: datetime(2026, 12, 22, 17)}


def test_an_override_of_the_due_date_is_an_extension(tmp_path):
    text = "Identifier,Email address,Due date,Last modified (grade)\n"
    text += 'Participant 1,a@example.edu,"Sunday, 20 December 2026, 5:00 PM",-\n'
    text += 'Participant 2,b@example.edu,"Tuesday, 22 December 2026, 5:00 PM",-\n'
    roster = read_roster(write(tmp_path / "r.csv", text))
    assert roster.extensions() == {"b@example.edu": datetime(2026, 12, 22, 17)}


def test_work_that_the_worksheet_shows_and_the_zip_lacks_is_no_zero(graded):
    everybody = standings(graded, LAB)
    assert "the roster says that they handed in" in everybody[DRAFT].cause
    assert everybody[ABSENT].status == "missing"


def hand_in_draft(course, worksheet):
    files = {"Sim Draft_10_assignsubmission_file/a.ipynb": json.dumps(classroom.solved(course))}
    download = write(course.root / "draft.zip", zipped(files))
    report = collect(course, LAB, download, write(course.root / "fresh.csv", worksheet))
    classroom.grade(course, jobs=1)
    mark(course, DRAFT, "why", 2)
    return report


@pytest.mark.parametrize("status", ["Draft (not submitted)", "Entwurf (nicht abgegeben)"])
def test_a_person_decides_whether_a_draft_counts_even_with_no_deadline(course, status):
    course = configure(course.root, "c.Deadlines.due = {}\nc.Deadlines.percent_per_day = 0")
    report = hand_in_draft(course, WORKSHEET.replace("Draft (not submitted)", status))
    assert [student for student, _ in report.questions] == [DRAFT]
    assert "a draft that was not submitted" in upload(course).held_back[DRAFT]
    for row, grade in [("handed in,2026-12-20T16:50", 100), ("grade,0", 0)]:
        decide(course, f"lab,{DRAFT},{row}")
        assert upload(course).exported[DRAFT] == grade


def test_a_draft_that_is_submitted_later_has_the_later_time(course):
    hand_in_draft(course, WORKSHEET)
    others, draft = WORKSHEET.split("Draft (not submitted)")
    submitted = f"{others}Submitted for grading{draft.replace('4:50 PM', '9:00 PM')}"
    assert not hand_in_draft(course, submitted).needs_instructor
    assert upload(course).exported[DRAFT] == 75


def test_a_misguessed_name_is_still_matched(course, misguessing):
    worksheet = "Identifier,Full name,Email address,Last modified (grade)\n"
    worksheet += "Participant 5,Niccolò Simulated,n@example.edu,-\n"
    roster = write(course.root / "r.csv", worksheet.encode("cp1252"))
    assert read_roster(roster).students[0].first_name != "Niccolò"
    files = {"Niccolò Simulated_5_assignsubmission_file/a.ipynb": "{}"}
    report = collect(
        course, classroom.ORDINARY, write(course.root / "d.zip", zipped(files)), roster
    )
    assert report.collected == ["n@example.edu"]


def test_export_says_how_to_make_moodle_take_a_second_upload(course):
    said = printed(print_report, upload(course))
    assert "fresh worksheet" in said and "Allow updating records" in said


def test_grades_go_but_feedback_and_comments_wait_for_an_extension(course):
    later = WORKSHEET.replace("Assignment is overdue by: 12 days 22 hours", GRANTED)
    later = later.replace("Tuesday, 22 December 2026", "22 December 2999", 1)
    report = upload(course, later)
    assert f"{ABSENT} has until 2999-12-22 17:00 CET" in printed(print_report, report)
    with report.grades_file.open(encoding="utf-8") as file:
        rows = [(row["Grade"], row["Feedback comments"]) for row in csv.DictReader(file)]
    assert rows == [("100", ""), ("75", ""), ("100", "")]
    assert not report.feedback_file.exists()

    run(course.root, "lsq", "export", "lab", "--output", "upload", "--feedback-now", status=1)
    assert report.feedback_file.exists() and "is 42" in report.grades_file.read_text("utf-8")


def test_feedback_waits_for_the_whole_class_due_time(course):
    course = configure(course.root, "c.Deadlines.due = {'lab': '2999-01-01 17:00'}")
    assert "the class has until" in upload(course).feedback_waits
