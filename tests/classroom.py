"""Tiny courses and submissions for tests: one lab with records, and one ordinary assignment."""

import copy
import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.grading.whole_class import grade_class
from lsq_grader.sandbox.launcher import Launcher

ROOT = Path(__file__).parents[1]
LAB = "lab_tiny"  # centre: 2 points, spread: 3, total: 1, and the written answer `why`: 2
ORDINARY = "ordinary"  # test_double: 2 points, test_mean: 3, and the written answer `explain`: 1
AUTOMATIC_POINTS = {LAB: 6, ORDINARY: 5}
SECRETS = ["hidden-secret", "scheme-secret", "solution-secret", "4242.125"]

RULES = """
from lsq_grader.authoring.records import CourseRules

RULES = CourseRules(forbidden_packages={"sklearn": "scikit-learn"})
"""
RECORDS = '''
import numpy as np

from lsq_grader.authoring.records import Case, Exercise


def centre(x: np.ndarray) -> np.ndarray:
    """Return x with its mean taken away."""
    return x - x.mean()  # solution-secret


def spread(x: np.ndarray) -> float:
    """Return the sum of squared distances from the mean."""
    return float(centre(x) @ centre(x))


def total(x: np.ndarray) -> float:
    """Return the sum of x."""
    return float(x.sum())


CASES = {
    "revisit": "Lecture 01: Means",
    "public": [Case("three numbers", np.array([1.0, 2, 6])), Case("two", np.array([3.0, -1]))],
    "hidden": [Case("far out", np.array([4242.125, 4240, 4231])), Case("one", np.array([2.5]))],
}
CENTRE = Exercise(centre, points=2, hints=["Subtract."], **CASES)
SPREAD = Exercise(spread, points=3, uses=[centre], forbidden=["var"], **CASES)
TOTAL = Exercise(total, points=1, **CASES)


@CENTRE.mistake("That takes away the median.", share=0.5)
def by_median(x):
    return x - np.median(x)
'''


def graded_cell(make, source, name, **flags):
    metadata = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return make(source, id=name, metadata={"nbgrader": metadata | flags | {"grade_id": name}})


def written(name, points):
    source = "Model answer, with a scheme-secret."
    return graded_cell(new_markdown_cell, source, name, grade=True, solution=True, points=points)


def tiny_lab():
    setup = "import matplotlib.pyplot as plt\nimport numpy as np\n\n"
    setup += "from lsq_kit import check, ready, show\n\ndata = np.array([1.0, 4.0, 2.0])"
    return [
        new_markdown_cell("# A tiny lab about $\\bar x = \\frac1N \\sum_n x_n$", id="title"),
        new_code_cell(setup, id="setup"),
        new_markdown_cell("## `centre`\n\nMove the values so that their mean is 0.", id="first"),
        new_markdown_cell("## `spread`\n\nMeasure how far apart they lie.", id="second"),
        new_code_cell("if ready(spread):\n    print('spread', spread(data))", id="result"),
        new_markdown_cell("## `total`\n\nAdd everything up.", id="third"),
        new_markdown_cell("## Question\n\nWhy do we square the distances?", id="question"),
        written("why", 2),
    ]


def ordinary_assignment():
    def answer(name, source):
        return graded_cell(new_code_cell, source, name, solution=True)

    def test(name, points, source):
        return graded_cell(new_code_cell, source, name, grade=True, locked=True, points=points)

    setup = "import numpy as np\ndata = np.array([1.0, 4.0, 7.0])"
    begin, end = "### BEGIN SOLUTION", "### END SOLUTION"
    hidden = (
        "### BEGIN HIDDEN TESTS\nassert double(-3) == -6, 'hidden-secret'\n### END HIDDEN TESTS"
    )
    return [
        new_markdown_cell("# An ordinary assignment\n\nWrite a function that doubles.", id="intro"),
        graded_cell(new_code_cell, setup, "data", locked=True),
        answer("double", f"def double(x):\n    {begin}\n    return 2 * x\n    {end}"),
        test("test_double", 2, f"assert double(data)[1] == 8\n{hidden}"),
        new_markdown_cell("Now store the mean of the data in `mean`.", id="ask-mean"),
        answer("mean", f"{begin}\nmean = data.mean()  # solution-secret\n{end}"),
        test("test_mean", 3, "assert data[0] == 1\nnp.float64(3.0 if mean == 4 else 0.0)"),
        new_markdown_cell("Explain what a mean is for.", id="ask-explain"),
        written("explain", 1),
    ]


def write_source(root, lab, cells, name=None):
    (root / "source" / lab).mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, root / "source" / lab / f"{name or lab}.ipynb")


def make_course(root, settings=""):
    """A course with the project's own configuration, followed by the lines in `settings`."""
    (root / "tiny_reference").mkdir(parents=True)
    (root / "tiny_reference" / "__init__.py").write_text(RULES)
    (root / "tiny_reference" / f"{LAB}.py").write_text(RECORDS)
    write_source(root, LAB, tiny_lab())
    write_source(root, ORDINARY, ordinary_assignment())
    shutil.copy(ROOT / "nbgrader_config.py", root)
    return configure(root, f"c.Grader.exercises = 'tiny_reference'\n{settings}")


def configure(root, settings):
    with (root / "nbgrader_config.py").open("a") as file:
        file.write(f"\n{settings}\n")
    return Course.open(root)


def decide(course, *rows):
    """Replace the instructor's decisions with these rows, which lack only their reason."""
    lines = ["assignment,student,decision,value,reason", *(f"{row},Agreed" for row in rows)]
    (course.root / "decisions.csv").write_text("\n".join(lines) + "\n")


def released(course, lab=LAB):
    return copy.deepcopy(Assignment(course, lab).masters[0].released)


def solved(course, lab=LAB, **answers):
    """A student's notebook with every answer right, apart from the cells given as `answers`."""
    master = Assignment(course, lab).masters[0]
    if master.exercises:
        return solve(master, answers)
    notebook = solve(master)
    right = {"double": "def double(x):\n    return x + x", "mean": "mean = sum(data) / 3"}
    for name, source in (right | answers).items():
        if source is not None:
            cell(notebook, name).source = source
    return notebook


def cell(notebook, cell_id):
    return next(each for each in notebook.cells if each.get("id") == cell_id)


def submit(course, student, work, lab=LAB, name=None):
    """`work` is a notebook or bytes. Returns the file's path."""
    path = course.submitted(lab, student) / (name or f"{lab}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(work if isinstance(work, bytes) else json.dumps(work).encode())
    return path


def grade(course, lab=LAB, jobs=2):
    with Launcher(course) as launcher:
        return grade_class(launcher, lab, jobs)


def feedback(course, student, lab=LAB):
    return (course.feedback(lab, student) / f"{lab}.html").read_text(encoding="utf-8")


def mark(course, student, grade_id, points, comment=None, lab=LAB, extra_credit=None):
    """Enter a mark as Formgrader does."""
    from nbgrader.api import Gradebook

    with Gradebook(course.directory.db_url) as gradebook:
        entry = gradebook.find_grade(grade_id, lab, lab, student)
        entry.manual_score, entry.needs_manual_grade = points, False
        if extra_credit:
            entry.extra_credit = extra_credit
        if comment:
            gradebook.find_comment(grade_id, lab, lab, student).manual_comment = comment
        gradebook.db.commit()


def make_environment(folder):
    """A virtual environment that borrows this one's libraries, but not the project itself."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    borrowed = [path for path in sys.path if path.endswith("site-packages")]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    return packages


SCRIPTS = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "200"}


def run(root, *command, status=0, **environment):
    """Run `lsq` or `nbgrader` in a process of its own, and return what it printed."""
    done = subprocess.run(
        [SCRIPTS / command[0], *map(str, command[1:])],
        cwd=root,
        env=ENVIRONMENT | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout
