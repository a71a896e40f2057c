"""Right work gets full marks or a person, whatever the grader's restrictions did to it."""

import base64
import io
import json
import shutil
from collections import namedtuple

import pytest
from classroom import (
    LAB,
    ORDINARY,
    cell,
    feedback,
    grade,
    make_course,
    ordinary_assignment,
    solved,
    submit,
    write_source,
)
from nbformat.v4 import new_code_cell
from PIL import Image
from rich.console import Console

from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import ReferralKind
from lsq_grader.grading.summary import print_summary
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session

FULL, ZERO = "full marks", "zero"
# By assignment: the function, its grade id, its cell's id, and its right result.
TARGET = {
    LAB: ("total", "total-check", "total-solution", "x.sum()"),
    ORDINARY: ("double", "test_double", "double", "2 * x"),
}
USES_ONE = "def {f}(x):\n    return one * {right}"
WRONG = "def {f}(x):\n    return 99 * x[0] + x"
ABSENT = "open('/nowhere/one.txt').read()"
# An added cell above the answer, the answer, and what becomes of it.
STUDENTS = {
    "pool": (
        "from multiprocessing import Pool",
        "def {f}(x):\n    pool = Pool()\n    return pool.apply(abs, [-1]) * {right}",
        FULL,
    ),
    "executor": (
        "from concurrent.futures import ProcessPoolExecutor\n"
        "with ProcessPoolExecutor() as pool:\n    one = pool.submit(abs, -1).result()",
        USES_ONE,
        FULL,
    ),
    "reserved_memory": ("one = np.zeros((20000, 20000))[3, 3] + 1", USES_ONE, FULL),
    "preset_variable": ("one = 0\nimport absent\none = absent.one", USES_ONE, "missing_package"),
    "caught_import": (
        "try:\n    from absent import one\nexcept ImportError:\n    one = 0",
        USES_ONE,
        "missing_package",
    ),
    "star_import": ("one = 0\n---\nfrom absent import *", USES_ONE, "missing_package"),
    "optional_dependency": (
        "import pandas as pd\none = 0\none = len(pd.DataFrame([1]).to_xarray().index)",
        USES_ONE,
        "missing_package",
    ),
    "socket_caught_in_function": (
        "import socket",
        "def {f}(x):\n    try:\n        socket.socket()\n"
        "    except OSError:\n        return 0 * x\n"
        "    return {right}",
        "network",
    ),
    "retries_for_ever": (
        "import socket",
        "def {f}(x):\n    while True:\n        try:\n            socket.socket()\n"
        "            return {right}\n        except OSError:\n            pass",
        "network",
    ),
    "fills_a_list_elsewhere": (
        f"ones = [0]\n---\nones.append(int({ABSENT}))",
        "def {f}(x):\n    return ones[-1] * {right}",
        "missing_file",
    ),
    "sets_it_in_a_magic": (f"one = 0\n---\n%time one = int({ABSENT})", USES_ONE, "missing_file"),
    "through_a_helper": (
        f"def fetch():\n    global one\n    one = int({ABSENT})\none = 0\n---\nfetch()",
        USES_ONE,
        "missing_file",
    ),
    "asks": ("one = 0\none = int(input())", USES_ONE, "asks_for_input"),
    "crashes": ("", "def {f}(x):\n    import os; os.abort()", "stopped"),
    "wrong_beside_colab": ("from google.colab import drive", WRONG, ZERO),
    "wrong_beside_an_experiment": (f"mine = {ABSENT}\n!ls", WRONG, ZERO),
    "wrong_with_an_error": ("import warnings; warnings.warn('!')", "def {f}(x):\n    1 / 0", ZERO),
    "endless": ("", "def {f}(x):\n    while True: pass", ZERO),
}


@pytest.fixture(scope="module", params=[LAB, ORDINARY])
def graded(request, tmp_path_factory):
    lab = request.param
    name, _, cell_id, right = TARGET[lab]
    limits = "c.Limits.cell_seconds = 2\nc.Limits.case_seconds = 1"
    course = make_course(tmp_path_factory.mktemp("course"), limits)
    for student, (above, answer, _) in STUDENTS.items():
        notebook = solved(course, lab, **{name: answer.format(f=name, right=right)})
        position = notebook.cells.index(cell(notebook, cell_id))
        notebook.cells[position:position] = map(new_code_cell, above.split("\n---\n"))
        submit(course, student, notebook, lab)
    return course, lab, grade(course, lab)


@pytest.mark.parametrize("student", STUDENTS)
def test_points_are_lost_only_with_evidence(graded, student):
    _, lab, run = graded
    scores = run.standings[student].result.notebooks[lab].scores
    score, expected = scores[TARGET[lab][1]], STUDENTS[student][2]
    if expected in (FULL, ZERO):
        assert score.points == (score.max_points if expected == FULL else 0)
    else:
        assert (score.points, score.referral.kind) == (None, expected)
    assert all(each.has_full_marks for each in scores.values() if each.automatic and each != score)


def test_the_summary_and_the_feedback_give_the_true_cause(graded):
    course, lab, run = graded
    console = Console(file=io.StringIO(), width=200)
    print_summary(run, console)
    stops, referrals = console.file.getvalue().split("Stopped at a limit (1)")[1].split("Left for")
    assert "endless: " in stops and "still running at the limit" in stops
    assert "caught_import: " in referrals and "not installed here" in referrals
    page = feedback(course, "caught_import", lab)
    assert "not installed here" in page and "was repaired" not in page


def test_a_right_function_is_found_before_many_experiments(tmp_path):
    course = make_course(tmp_path)
    for experiments in (5, 30):
        notebook = solved(course)
        notebook.cells += [
            new_code_cell(f"def total(x):\n    return x[0] + {n}") for n in range(experiments)
        ]
        submit(course, str(experiments), notebook)
    standings = grade(course).standings
    assert standings["5"].marks[LAB]["total-check"].points == 1
    assert standings["30"].marks[LAB]["total-check"].points is None


def test_installing_a_missing_package_is_enough(tmp_path, tmp_path_factory, monkeypatch):
    packages = tmp_path_factory.mktemp("packages")
    course = make_course(tmp_path, f"c.Grader.readable = [{str(packages)!r}]")
    monkeypatch.setenv("PYTHONPATH", str(packages))
    submit(course, "student", solved(course, total="from later import total"))
    assert grade(course).standings["student"].marks[LAB]["total-check"].points is None
    (packages / "later.py").write_text("def total(x):\n    return x.sum()")
    assert grade(course).standings["student"].marks[LAB]["total-check"].points == 1


@pytest.mark.parametrize(
    ("setting", "seconds"),
    [
        ("", 30),
        ("c.Execute.timeout = 90", 90),
        ("c.ExecutePreprocessor.timeout = 45", 45),
        ("c.Execute.timeout = -1", 600),
        ("c.Execute.timeout = 90\nc.Limits.cell_seconds = 5", 5),
    ],
)
def test_a_cell_gets_the_time_that_nbgrader_would_give_it(tmp_path, setting, seconds):
    assert make_course(tmp_path, setting).limits.cell_seconds == seconds


def test_a_full_disk_stops_the_run_and_a_rerun_grades(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    writes = "def total(x):\n    open('fills', 'w').close()\n    raise OSError(28, 'No space')"
    submit(course, "student", solved(course, total=writes))

    def disk_usage(folder):
        return namedtuple("Usage", "free")(0 if any(folder.rglob("fills")) else 10**9)

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    with pytest.raises(CourseError, match="is full"):
        grade(course)
    monkeypatch.undo()
    assert grade(course).graded == ["student"]


def test_running_on_after_an_error_costs_no_right_answer(tmp_path):
    course = make_course(tmp_path)
    submit(course, "right", solved(course, ORDINARY, mean="mean = 4\ntypo\nmean = 5"), ORDINARY)
    tries = "x = 1\ntypo\nx = 2\nmean = x"
    submit(course, "wrong", solved(course, ORDINARY, mean=tries), ORDINARY)
    standings = grade(course, ORDINARY).standings
    points = {name: each.marks[ORDINARY]["test_mean"].points for name, each in standings.items()}
    assert points == {"right": None, "wrong": 0}


def as_run(notebook, cell_id, *printed):
    outputs = [{"output_type": "stream", "name": "stdout", "text": text} for text in printed]
    cell(notebook, cell_id).update(execution_count=9, outputs=outputs)
    return notebook


def test_cells_that_were_run_in_another_order(tmp_path):
    course = make_course(tmp_path)
    negative = "def double(x):\n    return 2 * abs(x)"
    for student, (answers, below) in {
        "corrected_below": ({"mean": "mean = np.max(data)"}, "mean = np.mean(data)"),
        "constant_below": ({"mean": "mean = data.sum() / count"}, "count = 3"),
        "deleted_import": ({"mean": "mean = statistics.mean(data)"}, ""),
        "wrong": ({"mean": "mean = 5"}, "print(mean)\nother = 1"),
        "wrong_where_hidden": ({"double": negative}, ""),
    }.items():
        notebook = as_run(solved(course, ORDINARY, **answers), "test_double")
        notebook.cells.append(new_code_cell(below))
        if student == "deleted_import":
            as_run(notebook, "test_mean")
        submit(course, student, notebook, ORDINARY)
    tick, circle = "✓ total: passed, on 2 examples.", "○ total: not attempted yet."
    deleted = "def total(x):\n    return math.fsum(x)"
    submit(course, "deleted_import", as_run(solved(course, total=deleted), "total-check", tick))
    submit(course, "never_worked", as_run(solved(course, total=deleted), "total-check", circle))
    submit(course, "renamed", solved(course, total="def Total(x):\n    return x.sum()"))

    def referrals(lab):
        graded = [each for each in grade(course, lab).standings.values() if each.result]
        scores = [(each.student, score) for each in graded for score in each.result.scores]
        return {name: score.referral.kind for name, score in scores if score.referral}

    assert referrals(ORDINARY) == {
        "corrected_below": ReferralKind.OTHER_ORDER,
        "constant_below": ReferralKind.OTHER_ORDER,
        "deleted_import": ReferralKind.PASSED_FOR_STUDENT,
    }
    assert referrals(LAB) == {
        "deleted_import": ReferralKind.PASSED_FOR_STUDENT,
        "renamed": ReferralKind.OTHER_NAME,
    }


def test_what_the_solution_meets_too_is_no_excuse(tmp_path):
    course = make_course(tmp_path)
    cells = ordinary_assignment()
    cells[1].source += "\ntry:\n    import absent\nexcept ImportError:\n    pass"
    write_source(tmp_path, ORDINARY, cells)
    submit(course, "student", solved(course, ORDINARY, mean="mean = 5"), ORDINARY)
    assert grade(course, ORDINARY).standings["student"].marks[ORDINARY]["test_mean"].points == 0


@pytest.mark.parametrize("lab", [LAB, ORDINARY])
def test_no_output_in_feedback_depends_on_a_hidden_test(tmp_path, lab):
    course = make_course(tmp_path)
    hidden = "### BEGIN HIDDEN TESTS\nprobe = 31337\nassert spy(probe)\n### END HIDDEN TESTS"
    cells = json.loads((course.source(lab) / f"{lab}.ipynb").read_text())["cells"]
    template = next(each for each in ordinary_assignment() if each.id == "test_mean")
    for name, source in {"secret": hidden, "open": "assert not seen[0], seen"}.items():
        test = template | {"id": name, "source": source}
        test["metadata"] = {"nbgrader": template.metadata.nbgrader | {"grade_id": name}}
        cells.append(test)
    spy = "seen = [0]\ndef spy(x):\n    seen.append(x)\n    return True"
    cells.insert(2, new_code_cell(spy, id="spy"))
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (course.source(lab) / f"{lab}.ipynb").write_text(json.dumps(notebook))

    work = solved(course, lab)
    position = work.cells.index(cell(work, "open"))
    work.cells.insert(position, new_code_cell("seen[0] = 1"))
    work.cells.append(new_code_cell("%whos\nprint('seen', seen)"))
    submit(course, "student", work, lab)
    marks = grade(course, lab).standings["student"].marks[lab]
    assert (marks["secret"].points, marks["open"].score.points_as_run) == (3, 0)
    page = feedback(course, "student", lab)
    assert "seen [1]" in page and "31337" not in page


def test_jpeg_and_svg_outputs_are_kept_as_pictures(tmp_path):
    jpeg = io.BytesIO()
    Image.new("RGB", (2, 2)).save(jpeg, "jpeg")
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><circle r="1"/></svg>'
    code = f"from IPython.display import SVG, Image\ndisplay(Image('a.jpg'), SVG({svg!r}))"
    course = make_course(tmp_path)
    with Launcher(course) as launcher, Session(launcher, {"a.jpg": jpeg.getvalue()}, 60) as session:
        photograph, drawing = session.run_cell(code, 30).outputs
    assert base64.b64decode(photograph.data["image/jpeg"]) == jpeg.getvalue()
    assert drawing.data["image/svg+xml"] == svg
