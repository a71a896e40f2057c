"""Right work that was run in another order, and saved without outputs, is never a silent zero."""

import copy
import html
import re

import pytest
from classroom import (
    LAB,
    ORDINARY,
    ROOT,
    cell,
    feedback,
    grade,
    make_course,
    released,
    solved,
    submit,
)
from nbformat.v4 import new_code_cell

from lsq_grader.authoring.assignment import Assignment, notebook_bytes
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.core.submission import Submission
from lsq_grader.grading.engine import Engine
from lsq_grader.sandbox.launcher import Launcher

# By assignment: the function, its grade id, its cell's id, and its right result.
TARGET = {
    LAB: ("total", "total-check", "total-solution", "x.sum()"),
    ORDINARY: ("double", "test_double", "double", "2 * x"),
}
GOOD, BAD = "def helper(x):\n    return {right}", "def helper(x):\n    return 0 * x"
HELPED = "def {f}(x):\n    return helper(x)"
WRONG = "def {f}(x):\n    return np.cos(x) + sum(x)"


def times(factor):
    return f"def {{f}}(x):\n    return {factor} * {{right}}"


# The name that a person is told of, the answer, and cells "above" it, "below" it or at the "end".
# `order` is how the student ran them: A is the answer, T its test, and 0, 1, … the added cells.
OTHER_ORDER = {
    "module_reused": ("np", times("np.cos(0)"), [("above", "n, p = 3, 2\nnp = n * p")], "AT0"),
    "builtin_reused": ("sum", times("sum([1])"), [("above", "sum = 0")], "AT0"),
    "default_below": (
        "ONE",
        "def {f}(x, one=ONE):\n    return one * {right}",
        [("end", "ONE = 1")],
        "0AT",
    ),
    "hint_below": (
        "Vector",
        "def {f}(x: Vector):\n    return {right}",
        [("end", "Vector = np.ndarray")],
        "0AT",
    ),
    "decorator_below": ("keep", "@keep\n" + times(1), [("end", "keep = lambda f: f")], "0AT"),
    "abandoned_helper": ("helper", HELPED, [("above", GOOD), ("above", BAD)], "10AT"),
    "abandoned_below_answer": ("helper", f"{GOOD}\n{HELPED}", [("below", BAD)], "0AT"),
    "abandoned_at_the_end": ("helper", HELPED, [("end", GOOD), ("end", BAD)], "10AT"),
    "helper_of_a_helper": (
        "one",
        HELPED,
        [
            ("above", "one = 1"),
            ("above", "one = 2"),
            ("above", GOOD + " * one"),
        ],
        "102AT",
    ),
    "constant_from_below": (
        "two",
        times("one"),
        [("above", "def half():\n    return two / 2\none = half()"), ("end", "two = 2")],
        "10AT",
    ),
    "other_import": (
        "cos",
        times("cos(0 * x).max()"),
        [("above", "from numpy import cos"), ("above", "from math import cos")],
        "10AT",
    ),
    "changed_in_place": (
        "ones",
        times("ones[0]"),
        [("above", "ones = [1]"), ("above", "ones[0] = 5")],
        "0AT1",
    ),
    "deleted": ("one", times("one"), [("above", "one = 1"), ("above", "del one")], "0AT1"),
}
SIMPLY_WRONG = {
    "undefined_name": (times("one"), [("above", "other = 1"), ("end", "other = 2")]),
    "imports_again": (
        WRONG,
        [("above", "import math, numpy as np"), ("end", "import numpy as np")],
    ),
    "tries_it_out": (WRONG, [(at, f"x = data + {n}") for n, at in enumerate(["above", "below"])]),
    "reuses_names_later": (WRONG, [("end", "sum = 0\nnp = 6")]),
    "wrong_helper": (HELPED, [("above", BAD), ("above", BAD)]),
    "wrong_helper_below": (HELPED, [("end", BAD)]),
    "from_colab": (
        "def {f}(x):\n    return len([*zip(x, x)]) * x",
        [("above", "!unzip -o lab_tiny.zip\n%cd lab_tiny")],
    ),
}


def with_cells(course, lab, answer, added):
    """The notebook, and its added cells."""
    name, _, cell_id, right = TARGET[lab]
    notebook = solved(course, lab, **{name: answer.format(f=name, right=right)})
    cells = [new_code_cell(source.format(right=right)) for _, source in added]
    for (where, _), new in zip(added, cells, strict=True):
        position = notebook.cells.index(cell(notebook, cell_id))
        places = {"above": position, "below": position + 1, "end": len(notebook.cells)}
        notebook.cells.insert(places[where], new)
    return notebook, cells


@pytest.fixture(scope="module", params=[LAB, ORDINARY])
def graded(request, tmp_path_factory):
    lab, course = request.param, make_course(tmp_path_factory.mktemp("course"))
    students = {name: each[1:3] for name, each in OTHER_ORDER.items()} | SIMPLY_WRONG
    for student, (answer, added) in students.items():
        submit(course, student, with_cells(course, lab, answer, added)[0], lab)
    standings = grade(course, lab).standings
    scores = {name: each.marks[lab][TARGET[lab][1]].score for name, each in standings.items()}
    return course, lab, scores


@pytest.mark.parametrize("student", OTHER_ORDER)
def test_a_person_is_told_which_name_depends_on_the_order(graded, student):
    course, lab, scores = graded
    assert scores[student].points is None
    assert f"“{OTHER_ORDER[student][0]}” is set twice" in feedback(course, student, lab)


@pytest.mark.parametrize("student", SIMPLY_WRONG)
def test_a_wrong_answer_needs_no_person(graded, student):
    assert graded[2][student].points == 0


def test_the_cell_for_colab_shows_no_error(graded):
    course, lab, _ = graded
    page = feedback(course, "from_colab", lab)
    assert "%cd" in html.unescape(re.sub("<.*?>", "", page))
    assert "PermissionError" not in page and "cannot find" not in page


def test_answers_that_are_variables(tmp_path):
    course = make_course(tmp_path)
    double = "def double(x):\n    return 2 * x"
    students = {
        "imports_in_a_later_answer": solved(
            course,
            ORDINARY,
            double=times("math.cos(0)").format(f="double", right="2 * x"),
            mean="import math\nmean = 4",
        ),
        "builtin_in_an_earlier_answer": solved(course, ORDINARY, double=f"sum = 0\n{double}"),
        "abandoned_copy": solved(course, ORDINARY),
        "own_total": solved(course, ORDINARY, mean="sum = 0\nfor x in data: sum += x\nmean = sum"),
        "same_name_twice": solved(
            course, ORDINARY, double=f"n = 2\n{double}", mean="n = 4\nmean = data.sum() / n"
        ),
        "blank": released(course, ORDINARY),
    }
    cells = students["abandoned_copy"].cells
    answer = cell(students["abandoned_copy"], "mean")
    cells.insert(cells.index(answer) + 1, copy.deepcopy(answer) | {"source": "mean = data.max()"})
    for student, notebook in students.items():
        submit(course, student, notebook, ORDINARY)
    standings = grade(course, ORDINARY).standings.values()
    scores = [(each.student, score) for each in standings for score in each.result.scores]
    assert {student: score.referral.subject for student, score in scores if score.referral} == {
        "imports_in_a_later_answer": "math",
        "builtin_in_an_earlier_answer": "sum",
        "abandoned_copy": "mean",
    }


def test_the_known_mistakes_of_a_lab_refer_nobody():
    course = Course.open(ROOT)
    lab = course.find_lab("lab01")
    (master,) = Assignment(course, lab).masters
    with Launcher(course, trusted=True) as launcher:
        answers = {each.name: each.mistakes[0].function for each in master.exercises}
        notebook = solve(master, answers)
        notebook.cells.insert(4, new_code_cell("import numpy as np\nx = y = np.ones(3)"))
        submission = Submission({"lab.ipynb": notebook_bytes(notebook)})
        scores = Engine(launcher, lab).grade(submission).result.scores
    wrong = [score for score in scores if score.name in answers and not score.has_full_marks]
    assert len(wrong) > 5 and not any(score.referral for score in wrong)


@pytest.mark.parametrize(("lab", "prose"), [(LAB, "total-hints"), (ORDINARY, "intro")])
def test_an_answer_in_prose_that_was_turned_into_code(tmp_path, lab, prose):
    course = make_course(tmp_path)
    _, grade_id, cell_id, _ = TARGET[lab]
    for student in ("replaced", "appended"):
        notebook = solved(course, lab)
        text, answer = cell(notebook, prose), cell(notebook, cell_id)
        text.source = (f"{text.source}\n" if student == "appended" else "") + answer.source
        text.cell_type, answer.source = "code", cell(released(course, lab), cell_id).source
        submit(course, student, notebook, lab)
    for standing in grade(course, lab).standings.values():
        assert standing.marks[lab][grade_id].score.has_full_marks


def test_lines_added_inside_a_provided_block_run_and_are_shown(tmp_path):
    course = make_course(tmp_path)
    for student, lines in {
        "code": "\n    print('twice', 2 * spread(data))\nprint('after', 6 * 7)",
        "comment": "\n    # It is larger than I expected.",
    }.items():
        notebook = solved(course)
        cell(notebook, "result").source += lines
        cell(notebook, "setup").source += "\ndata = 31337 * data"
        submit(course, student, notebook)
    assert {each.score for each in grade(course).standings.values()} == {6}
    assert "twice 9.33" in feedback(course, "code") and "after 42" in feedback(course, "code")
    assert "# data = 31337 * data" in feedback(course, "code")
    assert "larger than I expected" in feedback(course, "comment")
