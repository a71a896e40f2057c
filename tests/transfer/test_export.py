"""From a download, through the real grader and gradebook, to the files to upload."""

import csv
import io
import json
import shutil

import classroom
import nbformat
import pytest
from classroom import LAB, configure, decide, mark, submit
from downloads import files_in, printed, unzipped, write, zipped

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export, print_report

CANVAS = """\
Student;ID;SIS User ID;SIS Login ID;Section;Other (1);Lab tiny (2);Current Score
    Points Possible;;;;;5,00;8,00;(read only)
Één, Simulated;1;001;sim1;A;4,00;3,50;
=Two, Simulated;2;002;sim2;A;;;
Unmarked, Simulated;3;003;sim3;A;;;
Broken, Simulated;4;004;sim4;A;;;
Absent, Simulated;5;005;sim5;A;;;
"""
MOODLE = """\
Identifier,Full name,Email address,Grade,Maximum grade,Grade can be changed,\
Last modified (grade),Feedback comments
Participant 71,Simulated_Één,1@example.edu,,100.00,Yes,-,
Participant 72,Simulated Two,2@example.edu,,100.00,Yes,-,- see me
Participant 73,Simulated Unmarked,3@example.edu,40.00,100.00,Yes,-,
"""
NOTEBOOK, ZIP = "een_1_9001_my lab-1.ipynb", "two_LATE_2_9003_lab.zip"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    course = classroom.make_course(folder / "course")
    work = json.dumps(classroom.solved(course))
    files = {
        "éénsimulated_1_9000_notes.pdf": "%PDF",
        NOTEBOOK: work,
        ZIP: zipped({f"{LAB}/{LAB}.ipynb": work}),
        "unmarkedsimulated_3_9004_lab.ipynb": work,
        "brokensimulated_4_9005_lab.zip": "not a zip",
    }
    collect(course, LAB, write(folder / "d.zip", zipped(files)), write(folder / "r.csv", CANVAS))
    classroom.grade(course)
    mark(course, "1", "why", 1.5, "Say why a < b, too.")
    mark(course, "2", "why", 2)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def upload(course, tmp_path):
    def upload(roster=None, separator=","):
        path = roster and write(tmp_path / "roster.csv", roster)
        report = export(Course.open(course.root), LAB, path, tmp_path / "upload")
        text = report.grades_file.read_text(encoding="utf-8-sig")
        rows = list(csv.reader(io.StringIO(text), delimiter=separator))
        return report, rows, unzipped(report.feedback_file.read_bytes())

    return upload


def test_canvas_gets_one_column_with_only_the_graded(upload):
    report, rows, _ = upload()
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab tiny (2)"],
        ["Één, Simulated", "1", "001", "sim1", "A", "7.5"],
        ["'=Two, Simulated", "2", "002", "sim2", "A", "8"],
    ]
    assert report.grades_file.read_bytes().startswith(b"Student,")
    assert (list(report.held_back), report.missing) == (["3", "4"], ["5"])
    assert report.needs_instructor
    text = printed(print_report, report)
    assert "lab.zip is damaged" in report.held_back["4"]
    assert "3 (Simulated Unmarked): Not marked yet" in text and "3.5 becomes 7.5" in text


def test_canvas_feedback_has_the_downloaded_name_and_kind(upload):
    _, _, feedback = upload()
    assert list(feedback) == [NOTEBOOK, ZIP]
    nbformat.validate(json.loads(feedback[NOTEBOOK]))
    assert (
        b"<strong>7.5</strong> / 8" in feedback[NOTEBOOK]
        and b"Say why a &lt; b, too." in feedback[NOTEBOOK]
    )
    assert b"<strong>8</strong> / 8" in unzipped(feedback[ZIP])["feedback.ipynb"]


def test_scores_are_scaled_to_the_columns_maximum(upload):
    report, rows, _ = upload(CANVAS.replace("8,00", "10,00"))
    assert [row[-1] for row in rows[1:]] == ["9.38", "10"]
    assert "scaled from 8 points to the 10" in report.notes[0]


def test_the_excused_stay_excused_and_the_unlisted_are_held_back(upload):
    roster = CANVAS.replace("3,50", "ex").replace("=Two, Simulated;2;002;sim2;A;;;\n", "")
    report, rows, feedback = upload(roster)
    assert (report.excused, len(rows), feedback) == (["1"], 1, {})
    assert "roster" in report.held_back["2"]


def test_late_work_is_held_back_until_its_time_is_known(course, upload):
    configure(course.root, f"c.Deadlines.due = {{'{LAB}': '2021-01-22 17:00Z'}}")
    configure(course.root, "c.Deadlines.percent_per_day = 25")
    report, _, _ = upload()
    assert report.exported == {"1": 7.5} and "handed in" in report.held_back["2"]

    decide(course, f"{LAB},2,handed in,2021-01-22 18:00Z")
    report, _, feedback = upload()
    assert report.exported["2"] == 6
    assert b"25% off" in unzipped(feedback[ZIP])["feedback.ipynb"]


def test_a_new_attempt_is_not_exported_with_the_old_grade(course, tmp_path, upload):
    collect(course, LAB, write(tmp_path / "d.zip", zipped({"een_1_9009_a.zip": "broken"})), None)
    report, _, feedback = upload()
    assert "1" in report.held_back and list(feedback) == [ZIP]


def test_moodle_gets_its_worksheet_back_with_pages_in_its_folders(course, upload):
    mark(course, "2", "why", 2, "More than the maximum.", extra_credit=1)
    _, rows, feedback = upload(MOODLE)
    original = list(csv.reader(io.StringIO(MOODLE)))
    original[1][3], original[2][3] = "93.75", "100"
    original[1][7] = "Comments on your answers: why: Say why a &lt; b, too."
    assert rows == original[:3]
    assert list(feedback) == [
        f"Simulated Één_71_assignsubmission_file_/{LAB}.html",
        f"Simulated Two_72_assignsubmission_file_/{LAB}.html",
    ]
    assert b"Say why a &lt; b, too." in next(iter(feedback.values()))


@pytest.mark.parametrize(("zone", "offset"), [("Europe/Berlin", "+01:00"), ("", "")])
def test_a_german_worksheet_goes_back_with_a_date_that_moodle_reads(course, upload, zone, offset):
    configure(course.root, f"c.Deadlines.timezone = {zone!r}")
    _, rows, _ = upload(
        "ID;E-Mail-Adresse;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in71;1@example.edu;;16,000;Dienstag, 2. März 2027, 21:41\n"
    )
    assert rows[1] == [
        "Teilnehmer/in71",
        "1@example.edu",
        "15",
        "16,000",
        f"2027-03-02 21:41{offset}",
    ]


def test_canvas_does_not_take_feedback_for_a_link(course, tmp_path, upload):
    work = (course.submitted(LAB, "1") / "my lab-1.ipynb").read_bytes()
    download = write(tmp_path / "d.zip", zipped({"een_1_9009_my_link.ipynb": work}))
    collect(course, LAB, download, None)
    classroom.grade(course, jobs=1)
    assert "een_1_9009_my_-link.ipynb" in upload()[2]


def test_moodle_students_are_found_by_this_assignments_numbers(tmp_path):
    course = classroom.make_course(tmp_path / "course")
    files = {"Participant_71_assignsubmission_file/a.ipynb": json.dumps(classroom.solved(course))}
    anonymous = "Identifier,Grade,Maximum grade,Last modified (grade)\nParticipant 71,,8,-\n"
    roster = write(tmp_path / "roster.csv", anonymous)
    collect(course, LAB, write(tmp_path / "d.zip", zipped(files)), roster)
    classroom.grade(course, jobs=1)
    mark(course, "participant-71", "why", 2)

    report = export(course, LAB, write(roster, MOODLE), tmp_path / "upload")
    assert report.exported == {"participant-71": 100} and not report.needs_instructor
    report = export(course, LAB, write(roster, MOODLE.replace("Yes", "No")), tmp_path / "upload")
    assert "cannot be changed" in report.held_back["participant-71"]
    with pytest.raises(CourseError, match="another assignment's"):
        export(course, LAB, write(roster, MOODLE.replace("ant 7", "ant 8")), tmp_path / "upload")


def test_without_a_roster_everybody_has_a_status(course, upload):
    shutil.rmtree(course.root / "collected")
    _, (header, *rows), feedback = upload()
    table = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(row["id"], row["status"], row["score"]) for row in table] == [
        ("1", "graded", "7.5"),
        ("2", "graded", "8"),
        ("3", "needs marking", ""),
        ("4", "needs attention", ""),
        ("5", "missing", ""),
    ]
    assert [float(cell) for cell in rows[0][8:-2]] == [2, 3, 1, 1.5]
    assert table[0]["comments"] == "why: Say why a < b, too."
    assert set(rows[2][4:-1]) == {""} and "Not marked" in table[2]["note"]
    assert list(feedback) == [f"1/{LAB}.html", f"2/{LAB}.html"]


def test_a_plain_roster_keeps_its_ids_and_its_way_with_numbers(upload):
    _, rows, _ = upload("id;name\n001;=Simulated\n", separator=";")
    assert rows[1][:5] == ["001", "'=Simulated", "", "graded", "7,5"]
    assert {row[3] for row in rows[2:]} == {"not on roster"}


def test_work_from_the_exchange_is_found_by_login(course, upload):
    submit(course, "sim5", classroom.solved(course))
    classroom.grade(course, jobs=1)
    mark(course, "sim5", "why", 0)
    report, rows, _ = upload()
    assert (rows[-1][1], rows[-1][-1], report.without_feedback) == ("5", "6", ["sim5"])


def test_a_refused_export_leaves_the_last_one(course, tmp_path, upload):
    report, _, _ = upload()
    before = files_in(tmp_path / "upload")
    with pytest.raises(CourseError, match="--column"):
        upload(CANVAS.replace("Lab tiny", "Homework"))
    with pytest.raises(CourseError, match="overwrite the roster"):
        export(course, LAB, report.grades_file, tmp_path / "upload")
    with pytest.raises(CourseError, match="Nothing can be written"):
        export(course, LAB, None, report.grades_file)
    with pytest.raises(CourseError, match="lsq collect"):
        export(course, classroom.ORDINARY, None, tmp_path / "upload")
    assert files_in(tmp_path / "upload") == before


def test_work_handed_in_since_the_download_is_held_back(course, upload, tmp_path):
    roster = "id,submitted\n1,2027-01-22 16:00\n2,2027-01-22 16:00\n5,\n"
    work = json.dumps(classroom.solved(course))
    download = write(tmp_path / "work.zip", zipped({"1.ipynb": work, "2.ipynb": work}))
    collect(course, LAB, download, write(tmp_path / "first.csv", roster))
    classroom.grade(course)
    report, _, _ = upload(roster.replace("16:00\n5,", "16:55\n5,2027-01-22 16:56"))
    assert list(report.exported) == ["1"]
    assert all("since the download" in report.held_back[student] for student in "25")


def test_canvas_gets_no_notebook_under_the_name_of_a_pdf(course, upload, tmp_path):
    collect(course, LAB, write(tmp_path / "d.zip", zipped({"absent_5_9009_lab.pdf": "%PDF"})), None)
    submit(course, "5", classroom.solved(course))
    classroom.grade(course)
    mark(course, "5", "why", 2)
    report, _, files = upload()
    assert report.without_feedback == ["5"] and sorted(files) == [NOTEBOOK, ZIP]


def test_full_marks_are_never_rounded_down(tmp_path):
    course, cells = classroom.make_course(tmp_path / "course"), classroom.ordinary_assignment()[:-2]
    for name, points in {"test_double": 1, "test_mean": 0.125}.items():
        next(each for each in cells if each.id == name).metadata.nbgrader.points = points
    cells[-1].source = "assert mean == 4"
    classroom.write_source(course.root, "eighths", cells)
    submit(course, "sim1", classroom.solved(course, "eighths"), "eighths")
    standing = classroom.grade(course, "eighths").standings["sim1"]
    assert standing.score == standing.result.points == 1.125
    assert "<strong>1.125</strong> / 1.125" in classroom.feedback(course, "sim1", "eighths")

    def exported(roster=None):
        path = roster and write(tmp_path / "roster.csv", roster)
        return export(course, "eighths", path, tmp_path / "upload").grades_file.read_text("utf-8")

    assert "graded,1.125,1.125,1.125,0,1,0.125" in exported()
    canvas = "Student,ID,SIS Login ID,Section,Eighths (7)\nPoints Possible,,,,%s\nOne,1,sim1,A,\n"
    for maximum in ("1.13", "100", "0.0625"):
        assert exported(canvas % maximum).endswith(f",{maximum}\n")
    standing.late_fraction = 1.0
    assert standing.score == 0
