"""What `lsq release` proves, and how the release decides what is graded."""

import shutil
from types import SimpleNamespace

import pytest
from classroom import (
    LAB,
    ORDINARY,
    RECORDS,
    configure,
    grade,
    graded_cell,
    make_course,
    mark,
    ordinary_assignment,
    run,
    solved,
    submit,
    tiny_lab,
    write_source,
    written,
)
from nbformat.v4 import new_code_cell

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.gradebook.standings import standings
from lsq_grader.grading.engine import Engine
from lsq_grader.release.handout import drift, write_release
from lsq_grader.release.verify import verify
from lsq_grader.sandbox.launcher import Launcher
from lsq_kit.datasets import read_table


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("released"))
    for lab in course.labs():
        write_release(Assignment(course, lab))
    with Launcher(course, trusted=True) as launcher:
        yield launcher


@pytest.fixture
def course(tmp_path, launcher):
    shutil.copytree(launcher.course.root, tmp_path, dirs_exist_ok=True)
    return Course.open(tmp_path)


@pytest.fixture
def release(course, launcher):
    def release(lab=LAB):
        assignment = Assignment(course, lab, releasing=True)
        remarks = verify(assignment, launcher)
        write_release(assignment)
        return remarks

    return release


def records(course, lab=LAB):
    return course.root / "tiny_reference" / f"{lab}.py"


def declared(decorator, body):
    return f"{RECORDS}\n@{decorator}\ndef other(x):\n    return {body}\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (declared("TOTAL.alternative", "x[:2].sum()"), "alternative other fails the case"),
        (declared("TOTAL.alternative", "x.sum() * (1 + 5e-7)"), "only just passes"),
        (declared("SPREAD.alternative", "np.var(x) * len(x)"), "alternative other fails"),
        (declared("TOTAL.mistake('No.')", "sum(x)"), "mistake other .* earns full marks"),
        (declared("TOTAL.mistake('No.')", "x.sum() + (len(x) == 1)"), "passes the self-check"),
        (declared("TOTAL.mistake('No.')", "nmupy.sum(x)"), "only ever raises NameError"),
        (declared("CENTRE.mistake('No.')", "x - np.median(x)"), "its own message"),
        (RECORDS.replace("float(x.sum())", "1.0"), "always returning"),
        (RECORDS.replace("uses=[centre], ", ""), "list that in `uses`"),
        (RECORDS.replace('"two"', '"one"'), "two cases are named 'one'"),
        (RECORDS + "AGAIN = Exercise(total, points=2, **CASES)", "total has two records"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_faulty_record_is_refused(course, release, text, words):
    records(course).write_text(text)
    with pytest.raises(CourseError, match=words):
        release()


@pytest.mark.parametrize(
    "stated", ["**3 points.**", "(1 point) and (2 points)", "\n| For | Points |\n|-|-|\n| A | 3 |"]
)
def test_prose_that_states_other_points_is_refused(course, release, stated):
    cells = tiny_lab()
    cells[-2].source += stated
    write_source(course.root, LAB, cells)
    with pytest.raises(CourseError, match="why is worth 2, but .* says 3"):
        release()
    write_source(course.root, LAB, [*cells[:-1], written("why", 3)])
    assert release() == []


def test_a_lab_without_its_records_is_neither_released_nor_graded(course, release):
    course.source(LAB).rename(course.source("midterm"))
    with pytest.raises(CourseError, match="no exercise records in tiny_reference.midterm"):
        Assignment(course, "midterm")
    cells = tiny_lab()
    cells[2].source = "## Exercise 1: `centre`"
    write_source(course.root, "new", cells)
    with pytest.raises(CourseError, match="centre has a heading, but no record"):
        release("new")


@pytest.mark.parametrize(("lab", "module"), [("hw-1", "hw-1"), ("hw 1.2", "hw_1_2")])
def test_an_assignments_name_need_not_be_an_identifier(course, lab, module):
    write_source(course.root, lab, tiny_lab())
    records(course, module).write_text(RECORDS)
    assert Assignment(course, lab).masters[0].points == 8


def test_points_for_a_blank_ordinary_notebook_are_announced_or_refused(course, release):
    free = graded_cell(new_code_cell, "assert callable(double)", "free", grade=True, points=1)
    write_source(course.root, ORDINARY, [*ordinary_assignment(), free])
    assert release(ORDINARY) == ["A blank ordinary.ipynb earns 1 of 7 points: free."]
    write_source(course.root, ORDINARY, [*ordinary_assignment()[:3], free])
    with pytest.raises(CourseError, match="earns 1 of 1 points"):
        release(ORDINARY)


@pytest.mark.parametrize("lab", [LAB, ORDINARY])
def test_what_appears_after_the_release_counts_for_nothing(course, lab):
    before = checks_digest(Assignment(course, lab))  # which a change of the total would change
    folder = course.source(lab)
    shutil.copy(folder / f"{lab}.ipynb", folder / f"{lab}-Copy1.ipynb")
    shutil.copy(folder / f"{lab}.ipynb", folder / f"{lab}.ipynb.orig")
    (folder / ".DS_Store").write_bytes(b"\0")
    assert drift(Assignment(course, lab, releasing=True)) == []
    write_source(course.root, lab, [written("next-year", 5)], name="draft")
    (folder / "todo.txt").write_text("Book a room.")
    assert checks_digest(Assignment(course, lab)) == before
    Assignment(course, lab).check_against_release()


def test_a_fault_is_placed_by_the_cells_of_the_file_that_has_it(course):
    def fault(header, cells):
        write_source(course.root, ".", [new_code_cell("pass"), header], name="header")
        write_source(course.root, ORDINARY, [*ordinary_assignment(), *cells])
        with_header = configure(course.root, "c.IncludeHeaderFooter.header = 'source/header.ipynb'")
        with pytest.raises(CourseError) as refused:
            Assignment(with_header, ORDINARY, releasing=True).released_files()
        return str(refused.value)

    misspelt = new_code_cell("### BEGIN HIDDEN TEST\nassert True")
    assert f"Cell {len(ordinary_assignment()) + 1} (" in fault(new_code_cell("1"), [misspelt])
    assert "A header" in fault(misspelt, [])


def test_a_data_set_of_a_hidden_test_is_listed_only_as_left_out(course):
    cells = ordinary_assignment()
    cells[1].source += "\nfrom lsq_kit.datasets import load\nload('mine')"
    cells[3].source = cells[3].source.replace("### END", "load('exam')\n### END")
    write_source(course.root, ORDINARY, cells)
    for name in ("mine", "exam"):
        write_atomically(course.root / f"lsq_kit/data/{name}.csv", f"{name}\n1\n")
    printed = run(course.root, "lsq", "release", ORDINARY)
    assert "It also holds lsq_kit/data/mine.csv." in printed
    assert printed.count("exam.csv") == 1 and "Left out lsq_kit/data/exam.csv" in printed


def test_an_unreleased_answer_or_a_lost_notebook_stops_the_grading(course):
    launcher = SimpleNamespace(course=course)  # it is refused before any code runs
    write_source(course.root, ORDINARY, [*ordinary_assignment(), written("more", 5)])
    with pytest.raises(CourseError, match="more in ordinary.ipynb was never released"):
        Engine(launcher, ORDINARY)
    write_source(course.root, ORDINARY, [written("second", 5)], name="part2")
    write_release(Assignment(course, ORDINARY, releasing=True))
    (course.source(ORDINARY) / "part2.ipynb").unlink()
    with pytest.raises(CourseError, match="part2.ipynb was released, but is no longer"):
        Engine(launcher, ORDINARY)


def test_renaming_a_marked_assignment_is_noticed_and_can_be_undone(course, release):
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    folder = course.source(ORDINARY)
    shutil.copy(folder / f"{ORDINARY}.ipynb", folder / f"{ORDINARY}-Copy1.ipynb")
    assert grade(course, ORDINARY).standings["s1"].max_score == 6
    mark(course, "s1", "explain", 1, lab=ORDINARY)
    course.source(ORDINARY).rename(course.source("ordinary_2"))
    with pytest.raises(CourseError, match="seems to be ordinary renamed"):
        release("ordinary_2")
    with pytest.raises(CourseError, match="give it back its name"):
        course.find_lab(ORDINARY)
    shutil.copytree(course.source("ordinary_2"), course.source(ORDINARY))
    assert release("ordinary_2") == []
    assert standings(course, ORDINARY)["s1"].score == 6


def test_a_solved_file_that_students_are_to_edit_is_refused(course, launcher):
    test = graded_cell(new_code_cell, "import mine\nassert mine.one", "file", grade=True, points=1)
    write_source(course.root, ORDINARY, [*ordinary_assignment(), test])
    (course.source(ORDINARY) / "mine.py").write_text("one = 1")
    course = configure(course.root, "c.Autograde.exclude_overwriting = {'ordinary': ['mine.py']}")
    with pytest.raises(CourseError, match="Students get mine.py"):
        verify(Assignment(course, ORDINARY, releasing=True), launcher)


@pytest.mark.parametrize(
    ("text", "words"),
    [("x;y\n1,5;2", "'1,5'"), ("A title\nx,y\n1,2", "any title"), ("x,x\n1,2", "its own name")],
)
def test_an_ambiguous_data_set_is_not_guessed_at(tmp_path, text, words):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(ValueError, match=words):
        read_table(tmp_path / "mine.csv")


def test_the_courses_own_data_set_loads_everywhere_and_is_handed_out(course, release):
    write_atomically(course.root / "lsq_kit/data/mine.csv", "\ufeffx;y\r\n1;2\r\n\r\n3;5.5\r\n")
    write_atomically(course.root / "lsq_kit/data/exam.csv", "x\n1\n")
    case = 'from lsq_kit import load\nMINE = Case("mine", load("mine")["y"])\nCASES = {'
    records(course).write_text(
        RECORDS.replace("CASES = {", case).replace('[Case("far', '[MINE, Case("far')
    )
    loading = "from lsq_kit import load\nassert load('mine')['x'][1] == 3"
    write_source(course.root, LAB, [*tiny_lab(), new_code_cell(loading)])
    assert release() == []  # which runs that cell, confined
    data = course.release(LAB) / "lsq_kit" / "data"
    assert (data / "mine.csv").is_file() and not (data / "exam.csv").exists()
