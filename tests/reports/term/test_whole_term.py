import csv
import os
import shutil

import pytest
from classroom import LAB, ORDINARY, configure, grade, mark, run, solved, submit, write_source
from downloads import files_in, printed
from nbformat.v4 import new_code_cell
from reports.term.conftest import THIRD, UNSET, hand_in

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.reports.term.overview import read_overview
from lsq_grader.reports.term.progress import print_progress
from lsq_grader.reports.term.totals import write_totals
from lsq_grader.transfer.export import export


def read_rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def table(course):
    course, path = Course.open(course.root), course.root.parent / "term.csv"
    write_totals(course, read_overview(course), path)
    return read_rows(path)


def progress(course):
    return printed(print_progress, read_overview(Course.open(course.root)))


def decide(course, row):
    with (course.root / "decisions.csv").open("a") as file:
        file.write(f"{row}\n")


def test_the_table_equals_totals_worked_out_by_hand(finished_term, tmp_path):
    before = files_in(finished_term.root)
    shown = run(finished_term.root, "lsq", "status", "--output", tmp_path / "term.csv")
    assert files_in(finished_term.root) == before

    columns = [LAB, ORDINARY, THIRD, UNSET, "points", "out_of", "total_percent"]
    rows = read_rows(tmp_path / "term.csv")
    # The assignments are out of 8, 6 and 6. The waiver is worth 3.
    assert {id_: [row[name] for name in columns] for id_, row in rows.items()} == {
        "author": ["8", "6", "needs marking", "", "14", "14", "100"],
        "copier": ["7", "0", "6", "", "13", "20", "65"],
        "dropped": ["", "", "", "", "", "", ""],
        "ill": ["3", "excused", "5", "", "8", "14", "57.14"],
        "late": ["6.4", "2.5", "missing", "", "8.9", "20", "44.5"],  # 8 less 20%
        "pair1": ["6.3", "6", "5.5", "", "17.8", "20", "89"],  # 7 less 10%
        "pair2": ["7", "6", "5.5", "", "18.5", "20", "92.5"],  # with an extension
    }
    assert rows["late"]["note"] == "missing, counted as 0: third"
    assert rows["dropped"]["note"] == "dropped"
    assert "third 2020-01-22 17:00 5 4 1 0 0" in " ".join(shown.split())
    assert "lsq mark third" in shown and "Students' code" in shown


def test_weights(term):
    configure(term.root, "c.Term.weights = {'lab': 2, 'ordinary': 1, 'third': 1, 'unset': 5}")
    totals = {id_: row["total_percent"] for id_, row in table(term).items()}
    assert totals == {
        "author": "100",
        "copier": "68.75",  # (2 * 7/8 + 0 + 1) / 4
        "dropped": "",
        "ill": "52.78",  # (2 * 3/8 + 5/6) / 3
        "late": "50.42",
        "pair1": "87.29",
        "pair2": "91.67",
    }
    for weights, message in [
        ("{'lab': 1}", "no weight for ordinary, third"),
        ("{'lab': -1}", "wrong setting"),
        ("{'exam': 1}", "'exam' is not an assignment"),
    ]:
        configure(term.root, f"c.Term.weights = {weights}")
        with pytest.raises(CourseError, match=message):
            table(term)


def test_the_table_replaces_no_other_file(term):
    with pytest.raises(CourseError, match="not an earlier term table"):
        write_totals(term, read_overview(term), term.root / "decisions.csv")


def test_the_next_command_follows_the_work(term):
    assert "lsq export ordinary --output upload  (6 to export)" in progress(term)
    export(term, ORDINARY, None, term.root / "upload")
    assert "lsq export ordinary" not in progress(term)
    mark(term, "late", "explain", 1, lab=ORDINARY)
    assert "lsq export ordinary --output upload  (1 to export)" in progress(term)
    submit(term, "late", solved(term, ORDINARY), ORDINARY)
    assert "lsq grade ordinary  (1 to grade)" in progress(term)
    configure(term.root, "c.Deadlines.due['unset'] = '2020-02-01 12:00'")
    assert "lsq collect unset" in progress(term)


def edit(path, old, new):
    """Keeps the size and the time of the last change, as some tools do."""
    before, text = path.stat(), path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("file", "old", "new", "student", "expected"),
    [
        (f"submitted/author/{LAB}/author.ipynb", "x.sum", "x.max", "author", "not graded"),
        (f"tiny_reference/{LAB}.py", "4231", "4232", "author", "not graded"),
        (f"source/{LAB}/{LAB}.ipynb", '"points": 2', '"points": 3', "author", "not graded"),
        (
            "nbgrader_config.py",
            "\nc.Deadlines.percent_per_day = 10",
            "\nc.Deadlines.percent_per_day = 25",
            "late",
            "4",
        ),
        ("nbgrader_config.py", "2020-01-22", "2020-01-23", "late", "7.2"),
        ("decisions.csv", "waive,spread", "waive,centre", "copier", "4"),
        ("decisions.csv", ",dropped,drop,,Withdrew", "", "dropped", "needs marking"),
        (f"collected/{LAB}/ledger.json", '"pair2": "A"', '"pair2": "B"', "pair2", "missing"),
    ],
)
def test_no_change_leaves_a_stale_grade(term, file, old, new, student, expected):
    edit(term.root / file, old, new)
    assert table(term)[student][LAB] == expected


def test_a_new_mark_and_a_new_decision_count_at_once(term):
    mark(term, "author", "explain", 0, lab=THIRD)
    decide(term, ",Simulated late,drop,,Withdrew")
    rows = table(term)
    assert (rows["author"][THIRD], rows["late"]["note"]) == ("5", "dropped")


def test_a_changed_header_notebook_leaves_no_stale_grade(term):
    write_source(term.root, ".", [new_code_cell("import os")], "header")
    configure(term.root, "c.IncludeHeaderFooter.header = 'source/header.ipynb'")
    assert table(term)["author"][ORDINARY] == "not graded"


def test_work_that_is_not_due_yet_is_no_zero(term):
    decide(term, "third,late,extension,2099-01-01T12:00,Agreed")
    row = table(term)["late"]
    assert (row[THIRD], row["out_of"]) == ("not due yet", "14")


def test_the_report_alone_shows_the_copy_and_leaves_out_the_pair(finished_term):
    report = finished_term.report(ORDINARY).read_text()
    assert "Show the 1 pair<" in report and "Simulated author and Simulated copier" in report
    assert "&lt;script&gt;" in report and "<script>alert" not in report
    page = (finished_term.feedback(ORDINARY, "author") / f"{ORDINARY}.html").read_text()
    assert "copier" not in page


def test_the_list_of_pairs_follows_the_work(term):
    assert "Show the 1 pair<" in grade(term, ORDINARY).report.read_text()
    submit(term, "copier", solved(term, ORDINARY), ORDINARY, "copier.ipynb")
    assert "Simulated author and" not in grade(term, ORDINARY).report.read_text()


def test_last_years_work_is_not_a_repeating_students_grade(term):
    this_year = ["author", "new1", "new2", "new3"]
    report = hand_in(term, THIRD, {"new1": solved(term, THIRD)}, this_year)
    assert "author" in report.missing and report.needs_instructor
    assert list((term.root / "collected" / THIRD / "attempts" / "author").glob("*/*.ipynb"))
    grade(term, THIRD)
    assert "author" in export(term, THIRD, None, term.root / "upload").missing


def test_a_download_of_late_work_alone_keeps_the_rest(term):
    report = hand_in(term, THIRD, {"late": solved(term, THIRD)})
    assert "author" in report.kept and not report.questions


def test_a_student_who_was_held_back_and_is_now_marked_only_waits_for_an_export(term):
    assert list(export(term, THIRD, None, term.root / "upload").held_back) == ["author"]
    mark(term, "author", "explain", 1, lab=THIRD)
    assert "lsq export third --output upload  (1 to export)" in progress(term)


def test_a_deleted_assignment_does_not_leave_the_totals_unnoticed(term):
    shutil.rmtree(term.source(THIRD))
    configure(term.root, "c.Deadlines.due.pop('third')")
    assert table(term)["copier"]["out_of"] == "14"
    assert "source/ no longer has them (1) third" in " ".join(
        progress(term).replace(":", "").split()
    )


def test_nbgraders_export_names_a_deleted_assignment_and_a_wrong_decision(term):
    shutil.rmtree(term.source(THIRD))
    configure(term.root, "c.Deadlines.due.pop('third')")
    assert "Left out third" in run(term.root, "nbgrader", "export")
    decide(term, "lab,,wave,centre,Misprinted")
    shown = run(term.root, "nbgrader", "export", status=1)
    assert "'wave' is no decision" in shown and "Traceback" not in shown


def test_a_script_with_the_course_folders_name_beside_it_changes_no_grade(term):
    term.root.with_suffix(".py").write_text("")
    assert table(term)["author"][LAB] == "8"
