"""The one reader of rosters, groups and decisions."""

from datetime import datetime

import openpyxl
import pytest
from downloads import MOODLE, PLAIN, empty_course, write

from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.decisions import read_decisions
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.groups import read_groups

HEADINGS = ["assignment", "student", "decision", "value", "reason"]
HEADER = ",".join(HEADINGS) + "\n"
EXCUSAL = ["lab01", "s1", "excuse", None, "Ill"]


@pytest.fixture
def course(tmp_path):
    return empty_course(tmp_path)


def workbook(path, *sheets, formats=None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    for cell, shown_as in (formats or {}).items():
        book.active[cell].number_format = shown_as
    book.save(path)
    return path


@pytest.mark.parametrize(
    "later",
    ["", "lab01,s2,grade,0,A hearing", 'lab01,s2,grade,0,"A hearing"', 'lab01,s2,grade,0,Said no"'],
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_an_open_quote_in_a_reason_is_refused_at_its_line(course, later, separator):
    text = f'Decisions\n{HEADER}lab01,s1,excuse,,"Ill\n{later}\nlab01,s3,excuse,,Away\n'
    write(course.root / "decisions.csv", text.replace(",", separator))
    with pytest.raises(CourseError, match="line 3: .*closing quote"):
        read_decisions(course)


@pytest.mark.parametrize(
    "rows", ['00701,"A\n00702,A\n', '00701,"A\n00702,A"\n', '"00701,A\n00702",A\n']
)
@pytest.mark.parametrize("header", ["id,group", "id,group,note"])
def test_an_open_quote_in_the_groups_is_refused_at_its_line(tmp_path, header, rows):
    roster = read_roster(write(tmp_path / "roster.csv", PLAIN))
    with pytest.raises(CourseError, match="line 2: .*closing quote"):
        read_groups(write(tmp_path / "groups.csv", f"{header}\n{rows}"), roster)


def test_quotes_and_line_breaks_that_are_meant_stay(course, tmp_path):
    rows = 'lab01,s1,excuse,,"Ill, with\na ""note""" \nlab01,s2,excuse,,Said "no"\n'
    write(course.root / "decisions.csv", f'"Spring" term\n{HEADER}{rows}')
    assert [row.reason for row in read_decisions(course)] == ['Ill, with\na "note"', 'Said "no"']
    essay = MOODLE.replace("- see me", '"First\n' + "and, " * 30 + '"')
    assert len(read_roster(write(tmp_path / "roster.csv", essay)).students) == 3


@pytest.mark.parametrize(
    ("value", "shown_as", "text"),
    [
        (0.5, "0%", "50%"),
        (0.125, "0.0%", "12.5%"),
        (0.5, "General", "0.5"),
        (703, "00000", "00703"),
        (datetime(2027, 2, 15), "dd/mm/yyyy", "2027-02-15"),
        (datetime(2027, 2, 15), "dd/mm/yyyy hh:mm", "2027-02-15 00:00:00"),
    ],
)
def test_a_workbooks_cell_is_the_text_that_was_typed(course, value, shown_as, text):
    rows = [HEADINGS, ["lab01", "s1", "grade", value, "Why"]]
    workbook(course.root / "decisions.xlsx", rows, formats={"D2": shown_as})
    assert [row.value for row in read_decisions(course)] == [text]


@pytest.mark.parametrize("second", [[HEADINGS, EXCUSAL], [EXCUSAL]])
def test_rows_on_a_second_sheet_are_not_passed_over(course, second):
    workbook(course.root / "decisions.xlsx", [HEADINGS, EXCUSAL], second)
    with pytest.raises(CourseError, match="several sheets"):
        read_decisions(course)


def test_the_table_may_be_behind_a_sheet_of_notes(course):
    workbook(course.root / "decisions.xlsx", [["Ask the office"]], [], [HEADINGS, EXCUSAL])
    assert [row.reason for row in read_decisions(course)] == ["Ill"]


@pytest.mark.parametrize(
    "name",
    ["decisions.csv.txt", "decision.csv", "desicions.csv", "Copy of decisions.csv", "decisions"],
)
@pytest.mark.parametrize("beside_the_right_one", [False, True])
def test_a_misnamed_file_of_decisions_is_refused(course, name, beside_the_right_one):
    for each in [name, *["decisions.csv"] * beside_the_right_one]:
        write(course.root / each, HEADER)
    with pytest.raises(CourseError, match=f"{name} would not be read"):
        read_decisions(course)


def test_capitals_are_read_and_other_files_are_left_alone(course):
    for name in ["~$decisions.xlsx", ".~lock.decisions.csv#", "decisions.csv~", "precision.csv"]:
        write(course.root / name, "")
    write(course.root / "DECISIONS.CSV", f"{HEADER}lab01,s1,excuse,,Ill")
    assert [row.reason for row in read_decisions(course)] == ["Ill"]


def test_an_error_says_that_the_encoding_was_guessed(course):
    write(course.root / "decisions.csv", f"{HEADER}lab01,Niccolò,pardon,,Why".encode("cp1252"))
    with pytest.raises(CourseError, match="line 2 .read as .*a guess"):
        read_decisions(course)


def test_a_group_may_be_called_average(tmp_path):
    roster = read_roster(write(tmp_path / "roster.csv", PLAIN))
    groups = write(tmp_path / "groups.csv", "group,id\nAverage,00701\nMedian,00702\nTotal,2\n")
    assert read_groups(groups, roster).groups == {"00701": "Average", "00702": "Median"}
