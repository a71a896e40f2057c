import csv
from datetime import datetime

import downloads
import openpyxl
import pytest
from classroom import LAB, ORDINARY, feedback, grade, run, solved, submit
from downloads import CANVAS, empty_course, unzipped, write, zipped
from reports.term.conftest import DECISIONS, THIRD

from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.ledger import Ledger
from lsq_grader.gradebook.standings import standings
from lsq_grader.reports.feedback.publish import feedback_page
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export

HEADINGS = "assignment,student,decision,value,reason\n"
DEADLINES = [
    'c.Deadlines.timezone = "UTC"',
    'c.Deadlines.due = {"lab01": "2027-01-22 17:00"}',
    "c.Deadlines.percent_per_day = 10",
]
LATE_FILES = {"een_LATE_4821_9001_a.ipynb": "1", "two_LATE_4822_9002_a.ipynb": "2"}


def exported(course, lab, roster=None, column=None):
    folder = course.root / "upload"
    report = export(course, lab, roster and write(course.root / "lms.csv", roster), folder, column)
    with (folder / "grades.csv").open(encoding="utf-8-sig") as file:
        return report, list(csv.DictReader(file)), unzipped((folder / "feedback.zip").read_bytes())


def test_feedback_gives_each_student_their_own_reasons(finished_term):
    assert "The task was misprinted" in feedback(finished_term, "copier")
    assert "A private matter" in feedback(finished_term, "pair2")
    assert "A private matter" not in feedback(finished_term, "pair1")
    page = feedback(finished_term, "copier", ORDINARY)
    assert "set the grade to 0 of 6. Reason: Copied &lt;from&gt; a classmate." in page


def test_a_set_grade_outlasts_a_resubmission_and_is_exported(term):
    submit(term, "copier", solved(term, ORDINARY), ORDINARY, "copier.ipynb")
    assert standings(term, ORDINARY)["copier"].score == 0
    grade(term, ORDINARY)
    report, rows, pages = exported(term, ORDINARY)
    rows = {row["id"]: row for row in rows}
    assert rows["copier"]["score"] == "0" and "Copied" in rows["copier"]["note"]
    assert [rows[id_]["status"] for id_ in ("ill", "dropped")] == ["excused", "dropped"]
    assert not report.needs_instructor and not report.missing
    assert b"Copied" in pages[f"copier/{ORDINARY}.html"]


def test_a_grade_needs_no_work_and_a_changed_reason_reaches_the_page(term):
    changed = DECISIONS.replace("A private matter", "Agreed") + "third,late,grade,4.5,Oral exam\n"
    write(term.root / "decisions.csv", changed)
    report, rows, _ = exported(term, THIRD)
    assert report.exported["late"] == 4.5 and not report.without_feedback
    assert "Oral exam" in next(row for row in rows if row["id"] == "late")["note"]
    assert b"Reason: Agreed" in exported(term, LAB)[2][f"pair2/{LAB}.html"]


def with_rows(term, *rows):
    write(term.root / "decisions.csv", DECISIONS + "".join(f"{row}\n" for row in rows))


def test_set_points_keep_the_late_penalty_and_show_in_the_feedback(term):
    with_rows(term, "lab,late,points,centre: 1,A regrade", 'lab,late,points,"Why:0,5",Read again')
    report, rows, pages = exported(term, LAB)
    assert report.exported["late"] == 4.4  # 8 - 1 - 1.5, less 20%
    assert next(row for row in rows if row["id"] == "late")["centre-check"] == "1"
    page = pages[f"late/{LAB}.html"].decode()
    assert "set centre to 1 of 2. Reason: A regrade." in page and "Set by the instructor" in page

    with_rows(term, "lab,late,points,centre: 1,One", "lab,late,points,centre: 0,Another")
    with pytest.raises(CourseError, match="line 10: another row gives late 1 for centre"):
        standings(term, LAB)
    with_rows(term, "lab,late,points,spread: 1,Before it was waived")
    assert standings(term, LAB)["late"].raw_score == 8


def test_set_points_are_one_members_alone(term):
    with_rows(term, "lab,pair1,points,centre: 0,Did no part of it")
    everybody = standings(term, LAB)
    assert (everybody["pair1"].raw_score, everybody["pair2"].raw_score) == (5, 7)
    shared = feedback_page(term, LAB, everybody["pair1"].for_group("The pair"), LAB)
    assert "<strong>7</strong>" in shared and "instructor" not in shared


def test_set_points_stand_in_for_a_mark_but_not_for_work(term):
    with_rows(term, "third,author,points,explain: 1,Heard", "third,late,points,explain: 1,Heard")
    everybody = standings(term, THIRD)
    assert (everybody["author"].status, everybody["author"].score) == ("graded", 6)
    assert "line 10 sets points, but there is no work" in everybody["late"].cause


def test_set_points_do_not_pass_to_a_new_answer(term):
    def resubmit(**answers):
        submit(term, "author", solved(term, **answers), LAB, "author.ipynb")
        return grade(term, LAB).standings["author"]

    with_rows(term, "lab,author,points,centre: 1,A regrade")
    assert resubmit(total=None).marks[LAB]["centre-check"].points == 1
    changed = resubmit(centre="def centre(x):\n    return x - sum(x) / len(x)")
    assert changed.score is None and "line 9 sets points for an answer that" in changed.cause
    with_rows(term, "lab,author,points,centre: 1,Still so")
    assert standings(term, LAB)["author"].score == 7


def test_the_ledger_alone_ties_rows_to_work_and_its_damage_is_named(term):
    with_rows(term, "lab,author,points,centre: 1,A regrade")
    exported(term, LAB)
    assert len(Ledger.load(term, LAB).tied) == 3  # with the two `handed in` rows
    folder = term.root / "collected" / LAB
    assert {path.name for path in folder.glob("*.json")} == {"ledger.json", "exported.json"}
    write(folder / "ledger.json", '{"format": 3, "tied": {"a": 1}}')
    with pytest.raises(CourseError, match="ledger.json is damaged"):
        standings(term, LAB)


@pytest.mark.parametrize(("student", "waits"), [("late", True), ("ill", False), ("dropped", False)])
def test_feedback_waits_for_somebody_who_can_still_hand_in(term, student, waits):
    exported(term, ORDINARY)
    with_rows(term, f"ordinary,{student},extension,2999-01-01T17:00,Sits it later")
    report = export(term, ORDINARY, None, term.root / "upload")
    assert report.exported["author"] == 6
    assert (report.feedback_file.exists(), report.needs_instructor) == (not waits, waits)


def test_canvas_gets_the_zero_and_the_excusal(term):
    students = ["author", "copier", "dropped", "ill", "late", "pair1", "pair2"]
    roster = "Student,ID,SIS Login ID,Section,Ordinary (7)\nPoints Possible,,,,12\n"
    roster += "".join(f"Simulated {id_},{900 + n},{id_},A,\n" for n, id_ in enumerate(students))
    _, rows, _ = exported(term, ORDINARY, roster)
    grades = {row["SIS Login ID"]: row["Ordinary (7)"] for row in rows}
    assert grades == {"author": "12", "copier": "0", "ill": "EX", "late": "5"} | {
        "pair1": "12",
        "pair2": "12",
    }


def test_nbgraders_export_has_the_decisions(finished_term, tmp_path):
    run(finished_term.root, "nbgrader", "export", "--to", tmp_path / "grades.csv")
    with (tmp_path / "grades.csv").open() as file:
        rows = {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}
    assert float(rows[LAB, "copier"]["score"]) == 7 and "waived" in rows[LAB, "copier"]["note"]
    assert float(rows[ORDINARY, "copier"]["score"]) == 0
    for key, status in {(ORDINARY, "ill"): "excused", (LAB, "dropped"): "dropped"}.items():
        assert (rows[key]["score"], rows[key]["status"]) == ("", status)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("lab,late,pardon,,Why", "'pardon' is no decision"),
        ("lab,late,excuse,,", "needs the reason"),
        ("lab,,excuse,,Why", "needs the student"),
        ("lab,late,waive,centre,Why", "takes no student"),
        ("lab,late,drop,,Why", "takes no assignment"),
        ("exam,late,excuse,,Why", "'exam' is not an assignment"),
        ("lab,laet,grade,0,Why", "'laet' is not on the roster"),
        ("lab,,waive,center,Why", "no exercise 'center'. Choose from: centre"),
        ("lab,late,grade,9,Why", "from 0 to 8"),
        ("lab,late,grade,50%,Why", "from 0 to 8"),
        ("lab,late,grade,7,5", "only a number"),
        ("lab,late,points,centre: 1,5", "only a number"),
        ("lab,late,points,2,Why", "names no exercise"),
        ("lab,late,points,center: 2,Why", "no exercise 'center'"),
        ("lab,late,points,centre: 2.5,Why", "from 0 to 2"),
        ("lab,late,points,centre: -1,Why", "from 0 to 2"),
        ("lab,late,extension,2/3/2020 17:00,Why", "day or the month first"),
        ("lab,late,extension,2019-01-25 17:00,Why", "before"),
        ("lab,late,handed in,2020-01-25 17:00,Why", "another row"),
        ("lab,late,grade,1,Why\nlab,late,excuse,,Why", "both excused"),
    ],
)
def test_a_bad_row_is_named(term, row, message):
    write(term.root / "decisions.csv", f"{DECISIONS}{row}\n")
    with pytest.raises(CourseError, match=f"decisions.csv, line 9: .*{message}"):
        standings(term, LAB)


def test_the_file_as_spreadsheets_save_it(term):
    rows = "Decisions;;;;\r\n\r\nReason;Student;Assignment;Decision;Value\r\n"
    write(term.root / "decisions.csv", f"{rows}Geprüft;LATE;Lab;Grade;4,5\r\n".encode("cp1252"))
    assert standings(term, LAB)["late"].score == 4.5
    assert "a guess" in " ".join(exported(term, LAB)[0].notes)

    workbook = openpyxl.Workbook()
    workbook.active.append(HEADINGS.strip().split(","))
    workbook.active.append(["lab", "late", "handed in", datetime(2020, 2, 1, 9), "Why"])
    workbook.save(term.root / "decisions.xlsx")
    with pytest.raises(CourseError, match="Keep one"):
        standings(term, LAB)
    (term.root / "decisions.csv").unlink()
    assert "2020-02-01 09:00" in standings(term, LAB)["late"].lateness


@pytest.mark.parametrize("name", ["decisions.ods", "decisions.csv.csv", "Decisions (1).xlsx"])
def test_decisions_under_another_name_are_not_ignored(tmp_path, name):
    course = empty_course(tmp_path)
    write(tmp_path / name, HEADINGS)
    with pytest.raises(CourseError, match="would not be read"):
        LatePolicy(course, downloads.LAB)


def test_without_a_roster_a_misspelt_student_is_still_named(tmp_path):
    course = empty_course(tmp_path)
    write(course.submitted(downloads.LAB, "007") / "a.ipynb", "{}")
    write(tmp_path / "decisions.csv", HEADINGS + "lab01,7,excuse,,Why")
    assert standings(course, downloads.LAB)["007"].status == "excused"
    write(tmp_path / "decisions.csv", HEADINGS + "lab01,008,excuse,,Why")
    with pytest.raises(CourseError, match="line 2: the gradebook has no student '008'"):
        standings(course, downloads.LAB)


def collect_late_work(tmp_path, roster=CANVAS, *settings):
    course = empty_course(tmp_path / "course", *DEADLINES, *settings)
    download = write(tmp_path / "download.zip", zipped(LATE_FILES))
    return course, collect(course, downloads.LAB, download, write(tmp_path / "roster.csv", roster))


def test_the_advice_for_a_missing_time_works_twice(tmp_path):
    course, report = collect_late_work(tmp_path)
    rows = [question.rpartition(": ")[2] for _, question in report.questions]
    times = ["2027-01-23T09:00", "2027-01-24T09:00"]
    rows = [row.replace("YYYY-MM-DDTHH:MM", time) for row, time in zip(rows, times, strict=True)]
    write(course.root / "decisions.csv", HEADINGS + "\n".join(rows))
    policy = LatePolicy(course, downloads.LAB)
    assert [policy.lateness(id_, None).fraction for id_ in ("4821", "4822")] == [0.1, 0.2]


def test_a_student_with_an_extension_leaves_the_roster(tmp_path):
    course, _ = collect_late_work(tmp_path, CANVAS)
    write(
        course.root / "decisions.csv",
        HEADINGS + "lab01,Simulated 03,excuse,,Why\nlab01,sim3,extension,2027-01-25T17:00Z,Why",
    )
    without = "".join(line for line in CANVAS.splitlines(True) if "4823" not in line)
    for _ in range(2):
        course, _ = collect_late_work(tmp_path, without)
        assert standings(course, downloads.LAB)["4823"].status == "excused"


def test_a_handed_in_row_does_not_pass_to_a_later_attempt_from_the_exchange(term):
    write(term.submitted(LAB, "late") / "timestamp.txt", "2020-01-27 09:00:00.000000 UTC")
    assert grade(term, LAB).standings["late"].score == 4
    assert "Seen in the LMS" not in feedback(term, "late")
