"""Labs in Chromium, with the real Pyodide and NumPy. Starting Python is slow, so tests are long."""

import os

import nbformat
import pytest
from classroom import cell, run, submit

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.gradebook.standings import standings
from tools.browser.runtime import FULL_DISTRIBUTION

LAB = "lab01_simple_regression"
RESIDUALS = "def residuals(x, y, theta0, theta1):\n    "
ANSWERS = {
    "residuals-solution": RESIDUALS + "return y - theta0 - theta1 * x",
    "sum_of_squares-solution": "def sum_of_squares(x, y, theta0, theta1):\n"
    "    return np.mean(residuals(x, y, theta0, theta1) ** 2)",  # earns a part
}
SLIDER = """from ipywidgets import interact
@interact(n=(1, 9))
def explore(n=3):
    print(f"{n} squared is {n * n}")"""
FIGURE = ".jp-OutputArea-output img"

AFRESH_IN = """import os, sys
os.chdir("/drive/{folder}")
for name in [name for name in sys.modules if name.startswith("lsq_kit")]:
    del sys.modules[name]
%reset -f"""


def test_a_student_mends_a_mistake_reloads_and_hands_in(new_student, site, tmp_path):
    student = new_student(LAB)
    student.wait_for_notebook()
    student.run("setup", "data")
    picture = student.cell("data").locator(FIGURE)
    assert picture.evaluate("async image => { await image.decode(); return image.naturalWidth; }")

    student.write("residuals-solution", SLIDER)
    student.run("residuals-solution")
    student.cell("residuals-solution").locator(".noUi-handle").press("ArrowRight")
    student.jupyter.get_by_text("4 squared is 16").wait_for()

    def check(source):
        student.write("residuals-solution", source)
        return student.run("residuals-solution", "residuals-check")

    assert "sign" in check(RESIDUALS + "return theta0 + theta1 * x - y")
    assert "still running" in check(RESIDUALS + "while True: pass")
    assert "✗" in check(ANSWERS["residuals-solution"] + " + (np.array([1947]) ** 4 > 0)")  # 64 bits
    assert "✓" in check(ANSWERS["residuals-solution"])
    student.write("sum_of_squares-solution", ANSWERS["sum_of_squares-solution"])
    report = student.run(student.cells()[-1]["id"])
    assert f"Checking {LAB}.ipynb" in report
    assert "✓ residuals" in report and "✗ sum_of_squares" in report
    assert student.jupyter.locator(".jp-Dialog").count() == 0

    student.wait_until_saved()
    student.page.reload()
    student.wait_for_notebook()
    downloaded = student.download(tmp_path)
    student.page.close()

    run(tmp_path, "lsq", "init", "course")
    course = Course.open(tmp_path / "course")
    in_jupyter = nbformat.read(course.release(LAB) / f"{LAB}.ipynb", 4)
    for cell_id, source in ANSWERS.items():
        cell(in_jupyter, cell_id).source = source
    submit(course, "browser", downloaded.read_bytes(), LAB)
    submit(course, "jupyter", in_jupyter, LAB)
    run(course.root, "lsq", "grade", LAB)
    points = {
        student: {name: mark.points for name, mark in standing.marks[LAB].items()}
        for student, standing in standings(course, LAB).items()
    }
    assert points["browser"] == points["jupyter"]
    assert points["browser"]["residuals-check"] == 2
    assert 0 < points["browser"]["sum_of_squares-check"] < 2


@pytest.mark.skipif(not os.environ.get("LSQ_ALL_LABS"), reason="slow: set LSQ_ALL_LABS=1")
def test_every_solved_assignment_passes_its_checks(new_student, site):
    course, student = Course.open(site.parent), new_student(LAB)
    student.wait_for_python()
    for lab in course.labs():  # in this one kernel, to save time
        (master,) = Assignment(course, lab).masters
        if not master.exercises:
            continue
        student.page.evaluate("lab => storeJsonAsText(lab, ['checks.json'])", lab)
        student.execute(AFRESH_IN.format(folder=lab))
        code = [each.source for each in solve(master).cells if each.cell_type == "code"]
        printed = {each: student.execute(each) for each in code if "check_notebook(" not in each}
        assert [text for text in printed.values() if "ERROR" in text] == []
        for exercise in master.exercises:
            assert printed[f"check({exercise.name})"].splitlines()[-1].startswith("✓")


@pytest.mark.skipif(not FULL_DISTRIBUTION, reason="LSQ_PYODIDE names no full distribution")
def test_a_lecture_runs_and_each_slider_changes_its_figure(new_student, lecture):
    student = new_student(f"lecture{lecture}")
    student.wait_for_python()
    cells = student.run_all()
    outputs = [output for each in cells for output in each.get("outputs", [])]
    assert [each for each in outputs if each["output_type"] == "error"] == []
    sliders = [each["id"] for each in cells if "slider" in each["metadata"].get("tags", [])]
    assert sliders
    for slider in map(student.cell, sliders):
        slider.scroll_into_view_if_needed()
        before = slider.locator(FIGURE).first.get_attribute("src")
        slider.locator(".noUi-handle").first.press("ArrowRight")
        slider.locator(f"{FIGURE}:not([src='{before}'])").first.wait_for()
