import csv
import io
import re
import unicodedata
from datetime import datetime

import openpyxl
import pytest
from downloads import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    GERMAN_MOODLE,
    LAB,
    MOODLE,
    PLAIN,
    write,
    zipped,
)

from lsq_grader.core.errors import CourseError
from lsq_grader.core.values import read_points, read_time
from lsq_grader.lms.detect import read_roster


@pytest.fixture
def read(tmp_path):
    return lambda content: read_roster(write(tmp_path / "roster.csv", content))


def resaved(text, change=str, **dialect):
    saved = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(saved, **dialect).writerows([map(change, row) for row in rows])
    return saved.getvalue()


def with_header(text, change):
    header, _, rest = text.partition("\n")
    return f"{change(header)}\n{rest}"


def as_workbook(text):
    """With numbers as numbers, except where that would lose leading zeros."""
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        workbook.active.append([float(c) if re.fullmatch(r"[1-9][\d.]*", c) else c for c in row])
    workbook.save(saved)
    return saved.getvalue()


SAVED = {
    "workbook": as_workbook,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Windows": lambda text: resaved(text).encode("cp1252"),
    "Excel's Unicode text": lambda text: resaved(text, delimiter="\t").encode("utf-16"),
    "German Excel": lambda text: resaved(text, lambda c: c.replace(".50", ",5"), delimiter=";"),
    "separator hint": lambda text: "sep=;\n" + resaved(text, delimiter=";"),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "padded": lambda text: resaved(text, lambda cell: f" {cell} "),
    "old Mac lines": lambda text: text.replace("\n", "\r"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "title": lambda text: "Student\nLeast squares, spring; all sections\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "capital headings": lambda text: with_header(text, str.upper),
    "pasted twice": lambda text: text + text,
    "exponents": lambda text: text.replace("17.50,", "1.75E+01,"),
    "control characters": lambda text: text.replace("Simulated", "Simulated\x1b[0m"),
    "total row": lambda text: text + "Total,,\n",
    "ids with decimals": lambda text: text.replace(",4821,", ",4821.0,"),
    "ids kept as text": lambda text: text.replace("00702", '="00702"').replace("00703", "'00703"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [CANVAS, MOODLE, BRIGHTSPACE, BLACKBOARD, PLAIN],
    ids=["Canvas", "Moodle", "Brightspace", "Blackboard", "plain"],
)
def test_a_roster_reads_the_same_however_it_was_saved(read, text, save):
    def meaning(roster):
        column = roster.grade_column(LAB, None)
        return roster.title, roster.students, roster.times(), column.maximum, column.grades

    assert meaning(read(save(text))) == meaning(read(text))


@pytest.mark.parametrize(
    ("text", "system", "ids"),
    [
        (CANVAS, "Canvas", ["4821", "4822", "4823"]),
        (MOODLE, "Moodle", ["sim1@example.edu", "sim2@example.edu", "sim3@example.edu"]),
        (GERMAN_MOODLE, "Moodle", ["sim1@example.edu"]),
        (PLAIN, "plain", ["00701", "00702", "00703"]),
        ("Student,ID,Section\nSimulated Één,s1,A\n", "plain", ["s1"]),
        ("Vorname;Nachname;E-Mail\nSimulated;Één;S1@example.edu", "plain", ["s1@example.edu"]),
        ("LastName,FirstName,ID,SIS Login ID,Section\nÉén,Simulated,7,s,A", "Canvas", ["7"]),
    ],
)
def test_the_system_ids_and_names_are_recognised(read, text, system, ids):
    roster = read(text)
    assert (roster.title, [student.id for student in roster.students]) == (system, ids)
    assert (roster.students[0].first_name, roster.students[0].last_name) == ("Simulated", "Één")


def test_a_german_worksheet_gives_its_time_and_maximum(read):
    roster = read(GERMAN_MOODLE)
    assert roster.times() == {"sim1@example.edu": datetime(2027, 3, 2, 21, 41)}
    assert roster.grade_column(LAB, None).maximum == 20.5


@pytest.mark.parametrize("maximum", ["26", "26.000", '"26,000"', "26.00000"])
def test_moodles_maximum_has_any_number_of_decimals(read, maximum):
    assert read(MOODLE.replace("100.00", maximum)).grade_column(LAB, None).maximum == 26


def test_canvas_writes_two_decimals_so_three_are_in_doubt(read):
    with pytest.raises(CourseError, match="line 3: 1.000 could be decimals or thousands"):
        read(CANVAS.replace("20.50", "1.000")).grade_column(LAB, None)


@pytest.mark.parametrize(
    "text",
    [
        "Identifiant,Nom complet,Statut,Note\nParticipant581,Simulated 01,Remis,\n",
        "ID,Volledige naam,Status,Cijfer\nDeelnemer 581,Simulated 01,Ingestuurd,\n",
    ],
)
def test_a_worksheet_in_another_language_says_how_to_get_one_in_english(read, text):
    with pytest.raises(CourseError, match="&lang=en"):
        read(text)


SIMULATED_NAMES = {
    "cp1250": ["Łukasz Żółć", "Jiří Dvořák", "Małgorzata Wiśniewska"],
    "cp1251": ["Иван Иванов", "Мария Петрова", "Пётр Сидоров"],
    "cp1252": ["João Gonçalves", "Søren Kierkegård", "Iñaki Peña"],
    "cp932": ["太郎 山田", "花子 佐藤", "一郎 鈴木"],
    "gbk": ["伟 王", "娜 李", "敏 张"],
}


@pytest.mark.parametrize("encoding", SIMULATED_NAMES)
def test_a_roster_in_a_windows_code_page(read, encoding):
    names = SIMULATED_NAMES[encoding]
    rows = [f"s{number},{name},s{number}@example.edu" for number, name in enumerate(names)]
    roster = read("\n".join(["id,name,email", *rows]).encode(encoding))
    assert [student.name for student in roster.students] == names


def test_students_who_share_an_email_address_stay_apart(read):
    students = read(MOODLE.replace("sim2@", "sim1@")).students
    assert [student.id for student in students[:2]] == ["participant-581", "participant-582"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (zipped({"xl/workbook.xml": "<x/>"}), "save it as CSV"),
        ("colour,size\nred,1\n", "no header row"),
        ("name\nSimulated 01\n", "needs a column called id"),
        ("id,name\n", "lists no students"),
        ("id,id\n1,2\n", "two columns"),
        ("id,name\n../up,Simulated 01\n", "line 2: '../up' cannot be"),
        ("id,name\n,Simulated 01\n", "line 2: '' cannot be"),
        ("id,name\n1.23457E+11,Simulated 01\n", "line 2: a spreadsheet has rounded"),
        ("id,name\ns1,Simulated 01\nS1,Simulated 02\n", "line 3: the id S1 is on line 2"),
        ("id,name\ns1,01, Simulated\n", "line 2: there are more cells"),
        ('id,name\ns1,"Simulated 01\ns2,Simulated 02\n', "closing quote"),
        ("id,submitted\ns1,3/2/2027 18:30\n", "line 2: '3/2/2027 18:30' could have the day"),
        ("id\n" + "s\n" * 20_001, "more than 20,000 rows"),
    ],
    ids=range(14),
)
def test_a_bad_roster_is_refused_in_one_line(read, content, message):
    with pytest.raises(CourseError, match=message) as error:
        read(content).times()
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("titles", "chosen", "found"),
    [
        ("Lab 10 (1),Lab 1 quiz (2),LAB01 (3)", None, "LAB01 (3)"),
        ("Lab 1: Lines (1),Lab 2 (2)", None, "Lab 1: Lines (1)"),
        ("Homework (1),Lab 1 (2)", "homework", "Homework (1)"),
        ("Lab 1 (1),Lab 1 (2)", "2", "Lab 1 (2)"),
        ("Lab 1 (1),Lab 1 (2)", None, None),
        ("Lab 1 quiz (1)", None, None),
        ("Lab 1 (1)", "Lab 7", None),
    ],
)
def test_the_canvas_column_is_never_a_guess(read, titles, chosen, found):
    roster = read(f"Student,ID,Section,{titles}\nSimulated 01,4821,A\n")
    if found:
        assert roster.grade_column(LAB, chosen).title == found
    else:
        with pytest.raises(CourseError, match="Give --column"):
            roster.grade_column(LAB, chosen)


def test_a_moodle_scale_is_refused(read):
    with pytest.raises(CourseError, match="grade type to Point"):
        read(MOODLE.replace("Maximum grade", "Scale")).grade_column(LAB, None)


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-13 17:00",
        "2027-02-13T17:00:00",
        "13.02.2027 17:00",
        "2/13/2027 5:00 PM",
        "13/02/2027 17:00",
        "Feb 13, 2027 at 5pm",
        "Samstag, 13. Februar 2027, 17:00",
        "13 februari 2027 17:00",
        "13 févr. 2027 17:00",
        "13 de febrero de 2027 17:00",
        "Saturday, 13 February 2027, 5:00\u202fPM",
    ],
)
def test_spellings_of_a_time(text):
    assert read_time(text) == datetime(2027, 2, 13, 17)


def test_spellings_of_points():
    texts = ["17.50", "17,5", "1,000.00", "1.000,00", "1,000,000", "26.000", "EX", ""]
    assert list(map(read_points, texts)) == [17.5, 17.5, 1000, 1000, 1e6, 26, None, None]


@pytest.mark.parametrize(
    ("written", "maximum"), [("1,000", 1000), ("1,250.5", 1250.5), ("17,5", 17.5), ("1.125", 1.125)]
)
def test_a_maximum_in_a_heading_may_have_thousands(read, written, maximum):
    blackboard = BLACKBOARD.replace("Pts: 20", f"Pts: {written}".replace(",", "~"))
    brightspace = BRIGHTSPACE.replace("Points:20", f"Points:{written}".replace(",", "~"))
    for text in (blackboard, brightspace):
        roster = read(resaved(text, lambda cell: cell.replace("~", ",")))
        assert roster.grade_column(LAB, None).maximum == maximum


def test_a_maximum_that_could_be_either_is_refused(read):
    with pytest.raises(CourseError, match="1.000 could be decimals or thousands"):
        read(BLACKBOARD.replace("Pts: 20", "Pts: 1.000")).grade_column(LAB, None)
