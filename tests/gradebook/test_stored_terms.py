"""Each `stored/*/term.zip` is a course folder that its release collected, graded and exported.

Its first assignment was collected anonymously from Moodle, marked, and then collected with names,
so that formats 1 and 2 had two records for each student who had handed in.
"""

import csv
import zipfile
from pathlib import Path

import pytest
from classroom import feedback, grade

from lsq_grader.core.course import Course
from lsq_grader.reports.term.overview import read_overview
from lsq_grader.reports.term.totals import write_totals
from lsq_grader.transfer.export import export

STORED = Path(__file__).with_name("stored")
# The sums of each student's rows in the table of that release, or in its two exports.
POINTS = {
    "format1": {"s0": "8.25", "s5": "7.65"},
    "format2": {"s0": "8.25", "s1": "4.25", "s4": "4.8", "s5": "7.05"},
    "format3": {"s0": "8.25", "s1": "5.25", "s2": "", "s3": "", "s4": "4.8", "s5": "7.05"},
}


def column(path, key, value):
    with path.open(encoding="utf-8-sig") as file:
        return {row[key]: row[value] for row in csv.DictReader(file)}


@pytest.mark.parametrize("version", sorted(each.parent.name for each in STORED.glob("*/term.zip")))
def test_a_term_has_the_same_grades_and_one_row_for_each_student(tmp_path, version):
    with zipfile.ZipFile(STORED / version / "term.zip") as archive:
        archive.extractall(tmp_path / "course")
    course = Course.open(tmp_path / "course")

    def check_totals():
        overview = read_overview(course)
        write_totals(course, overview, tmp_path / "term.csv")
        points = column(tmp_path / "term.csv", "id", "points")
        expected = {f"s{n}@example.edu": POINTS[version].get(f"s{n}", "0") for n in range(10)}
        assert points == expected and not overview.questions

    for lab in course.labs():
        grade(course, lab, jobs=1)
    check_totals()  # before anything is stored in today's format
    for lab in course.labs():
        then = column(course.root / "upload" / lab / "grades.csv", "Identifier", "Grade")
        now = column(export(course, lab, None, tmp_path).grades_file, "Identifier", "Grade")
        assert then and then.items() <= now.items()
    check_totals()
    assert "A simulated comment." in feedback(course, "participant-21", "ordinary")
