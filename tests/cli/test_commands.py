"""The `lsq` command's errors and exit statuses."""

import json
import subprocess
import sys
import zipfile

import pytest
from classroom import (
    LAB,
    ORDINARY,
    RECORDS,
    configure,
    make_course,
    run,
    solved,
    submit,
    tiny_lab,
    write_source,
)

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.release.handout import write_release


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["grade", "lab9"], f"Choose from: {LAB}, {ORDINARY}"),
        (["grade", "lab"], "Run `lsq collect"),
        (["init", "."], "not empty"),
    ],
)
def test_an_error_is_one_line_that_says_what_to_do(course, command, words):
    (line,) = run(course.root, "lsq", *command, status=2).strip().splitlines()
    assert words in line


def test_outside_a_course_and_with_a_wrong_setting(course):
    with pytest.raises(CourseError, match="lsq init DIR"):
        Course.open(course.root / "source")
    with pytest.raises(CourseError, match="wrong setting"):
        configure(course.root, "c.Limits.cell_seconds = -1")
    with pytest.raises(CourseError, match="c.Limits.cell_secs, which does not exist"):
        configure(course.root, "c.Limits.cell_secs = 1")


def test_an_unreadable_notebook_leaves_the_rest_of_the_class_graded(course):
    submit(course, "right", solved(course))
    submit(course, "[bold]empty", b"")
    printed = run(course.root, "lsq", "grade", "lab", status=1)
    assert "6/8" in printed
    assert f"[bold]empty: {LAB}.ipynb is empty. Ask the student" in printed


def test_release_reports_drift_and_mends_it(course):
    assert "Outdated" in run(course.root, "lsq", "release", "--check", status=1)
    assert not course.release(LAB).exists()
    run(course.root, "lsq", "release")
    run(course.root, "lsq", "release", "--check")
    with zipfile.ZipFile(course.handout(LAB)) as handout:
        wanted = {f"{LAB}/{name}" for name in (f"{LAB}.ipynb", "checks.json", "lsq_kit/plots.py")}
        assert wanted < set(handout.namelist())


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("float(x.sum())", "1 / 0"), "gives no result on the case"),
        (("float(centre(x) @ centre(x))", "float(np.var(x))"), "solution spread fails the case"),
        (("total", "sum_up"), "no place for the exercise sum_up"),
        (("import numpy", "import nump"), "cannot be imported"),
    ],
)
def test_a_faulty_record_is_not_released(course, edit, words):
    (course.root / "tiny_reference" / f"{LAB}.py").write_text(RECORDS.replace(*edit))
    assert words in run(course.root, "lsq", "release", LAB, status=2)
    assert not course.release(LAB).exists()


def test_a_release_does_not_overwrite_work_done_in_its_folder(course):
    write_release(Assignment(course, LAB))
    worked = json.dumps(solved(course))
    (course.release(LAB) / "mine.ipynb").write_text(worked)
    with pytest.raises(CourseError, match="Somebody has answered in .*mine.ipynb"):
        write_release(Assignment(course, LAB))
    assert (course.release(LAB) / "mine.ipynb").read_text() == worked


def test_a_model_answer_in_an_ordinary_cell_is_not_released(course):
    cells = tiny_lab()
    cells[-1].metadata = {}
    write_source(course.root, LAB, cells)
    with pytest.raises(CourseError, match="would give students a model answer"):
        write_release(Assignment(course, LAB))


def test_help_needs_none_of_the_heavy_packages():
    code = "import sys, lsq_grader.cli; print({'nbgrader', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
