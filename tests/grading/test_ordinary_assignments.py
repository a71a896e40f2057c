"""Assignments written for plain nbgrader, with the habits of real instructors and students."""

import base64
import json

import pytest
from classroom import (
    cell,
    feedback,
    grade,
    graded_cell,
    make_course,
    released,
    submit,
    write_source,
    written,
)
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.core.errors import CourseError

LAB = "homework"
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def answer(name, solution, after=""):
    source = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION{after}"
    return graded_cell(new_code_cell, source, name, solution=True)


def check(name, source):
    return graded_cell(new_code_cell, source, name, grade=True, locked=True, points=1)


def locked(name, source):
    return graded_cell(new_code_cell, source, name, locked=True)


SQUARE = "def square(x):\n    return x * x"
RIGHT = {
    "square": SQUARE,
    "median": "def median(values):\n    return sorted(values)[1]",
    "store": "seen = {}\ndef add(x):\n    seen[x] = 1\n    return len(seen)",
    "metres": "mean = heights.mean()",
    "centre": "def centre(v):\n    return v - v.mean()",
}
CELLS = [
    new_markdown_cell("# Homework\n\n![A diagram](diagram.gif)", id="title"),
    locked("setup", "import sys\nimport numpy as np\ndata = [3, 1, 2]"),
    locked("helper", "def expect(right):\n    right or print('Wrong', file=sys.stderr)"),
    answer("square", SQUARE),
    check("history", "assert 'square' in In[-2] and 'raise' not in In[-2]"),
    check("plain", "%load_ext autoreload\n%autoreload 2\nassert square(3) == 9"),
    check("captured", "%%capture\nassert square(3) == 9"),
    check("script", "%run -i checks.py"),
    check("stderr", "if square(3) != 9:\n    print('Wrong', file=sys.stderr)"),
    check("by_helper", "expect(square(3) == 9)"),
    locked("capture", "%%capture shown\nprint('one')\n2"),
    check("output", "assert shown.stdout == 'one\\n' and square(1) == 1"),
    answer("median", RIGHT["median"]),
    check("middle", "assert median(data) == 2"),
    check("input_kept", "assert data == [3, 1, 2]"),
    locked("vector", "v = np.array([1.0, 3.0])"),
    answer("centre", RIGHT["centre"]),
    check("rebinds", "v = centre(v)"),
    answer("store", RIGHT["store"]),
    check("first_item", "assert add(data[0]) == 1 and data[0] == 3 and v[0] == -1"),
    check("second_item", "assert add(4) == 2"),
    locked("units", "heights = np.array([150.0, 170.0])\nheights/=100\nnp.random.seed(0)"),
    answer("metres", RIGHT["metres"], after="\ncount = len(heights)"),
    check("count", "assert count == 2"),
    check("mean", "assert abs(mean - 1.6) < 1e-9 and round(np.random.rand(), 2) == 0.55"),
    check("third_item", "assert add(5) == 3"),
    written("why", 1),
]
TESTS = {each.id for each in CELLS if each.cell_type == "code" and each.metadata.nbgrader.grade}
OF_SQUARE = {"plain", "captured", "script", "stderr", "by_helper", "output"}

# What each student has in place of the right cells, and the tests that should then fail.
STUDENTS = {
    "right": ({}, set()),
    "wrong": ({"square": "def square(x):\n    return 0"}, OF_SQUARE),
    "future_import": (
        {"square": "from __future__ import annotations\ndef square(x: Real):\n    return x * x"},
        set(),
    ),
    "awaits": (
        {"square": "async def make():\n    return lambda x: x * x\nsquare = await make()"},
        set(),
    ),
    "hides_the_error": (
        {
            "square": "from IPython.display import clear_output\n"
            "def square(x):\n    clear_output()\n    return 0"
        },
        OF_SQUARE,
    ),
    "sorts_in_place": (
        {"median": "def median(values):\n    values.sort()\n    return values[1]"},
        {"input_kept"},
    ),
    "logs_from_a_module": ({"square": "from mine import square"}, set()),
    "wrong_and_lists_files": ({"square": "!ls\ndef square(x):\n    return 0"}, OF_SQUARE),
    "centres_in_place": ({"centre": "def centre(v):\n    v -= v.mean()\n    return v"}, set()),
    "keeps_a_list": (
        {"store": "items = []\ndef add(x):\n    items.append(x)\n    return len(items)"},
        set(),
    ),
    "ran_a_formatter": (
        {"units": "heights = np.array([150.0, 170.0])\nheights /= 100\nnp.random.seed(0)"},
        set(),
    ),
    "edited_our_lines": (
        {"units": "heights = np.array([150.0, 170.0])\nheights *= 0.01\nnp.random.seed(42)"},
        set(),
    ),
    "edited_a_test": ({"first_item": "add(7)"}, set()),
    "left_a_stub": (
        {"metres": "# No idea\nraise NotImplementedError()\ncount = len(heights)"},
        {"count", "mean"},
    ),
}
OTHERS = {
    "starts_a_process": {"square": "import multiprocessing\nsquare = multiprocessing.Pool(1)"},
    "runs_a_program": {"square": "nine = !cat ../../nine\nsquare = lambda x: int(nine[0])"},
    "lacks_a_package": {
        "setup": "import sys\nimport numpy as np\ndata = [3, 1, 2]\nimport absent",
        "square": "square = absent.square",
    },
    "too_slow": {"square": "import time\nsquare = time.sleep(99)"},
    "answers_in_a_comment": {"third_item": "assert add(5) == 3\n# Because it is convex."},
    "rich": {
        "why": "For a<b and c>0, a List<int> is <b>enough</b>. End.\n\n<mean>\nLast.",
        "square": "from IPython.display import HTML, Markdown\nfrom mine import square\n"
        "display(Markdown('In **Markdown**'), HTML('<p>In <i>HTML</i></p>'))",
    },
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), "c.Limits.cell_seconds = 2")
    write_source(course.root, LAB, CELLS)
    (course.source(LAB) / "checks.py").write_text("assert square(3) == 9")
    (course.source(LAB) / "diagram.gif").write_bytes(base64.b64decode(PIXEL))
    right = RIGHT | {"metres": RIGHT["metres"] + "\ncount = len(heights)"}
    for student, changes in ({name: pair[0] for name, pair in STUDENTS.items()} | OTHERS).items():
        notebook = released(course, LAB)
        for name, source in (right | changes).items():
            cell(notebook, name).source = source
        submit(course, student, notebook, LAB)
    logs = "import logging\ndef square(x):\n    logging.warning('!')\n    return x * x"
    (course.submitted(LAB, "logs_from_a_module") / "mine.py").write_text(logs)
    (course.submitted(LAB, "rich") / "mine.py").write_text(f"{SQUARE}  # <my module>")
    submit(course, "blank", released(course, LAB), LAB)
    return course, grade(course, LAB).standings


def points(standing):
    return {name: standing.marks[LAB][name].points for name in TESTS}


@pytest.mark.parametrize("student", STUDENTS)
def test_exactly_the_tests_that_should_fail_do(graded, student):
    failing = STUDENTS[student][1]
    assert points(graded[1][student]) == {name: int(name not in failing) for name in TESTS}


def test_a_blank_notebook_earns_only_what_needs_no_work(graded):
    assert [name for name, each in points(graded[1]["blank"]).items() if each] == ["input_kept"]


def test_data_that_was_put_back_is_listed(graded):
    assert graded[1]["sorts_in_place"].result.repairs[-1].endswith("later exercises: data.")
    assert not graded[1]["keeps_a_list"].result.repairs


@pytest.mark.parametrize("student", ["starts_a_process", "runs_a_program", "lacks_a_package"])
def test_work_that_the_grader_cannot_run_goes_to_the_marker(graded, student):
    course, standings = graded
    assert standings[student].status == "needs marking"
    assert points(standings[student])["plain"] is None
    assert points(standings[student])["middle"] == 1
    assert "Left for the marker" in feedback(course, student, LAB)


def test_a_test_that_fails_because_its_answer_was_stopped_names_the_limit(graded):
    (case,) = graded[1]["too_slow"].result.notebooks[LAB].scores["plain"].cases
    assert "still running at the limit" in case.problem


def test_a_comment_in_one_of_our_cells_may_be_a_written_answer(graded):
    course, standings = graded
    assert standings["answers_in_a_comment"].marks[LAB]["why"].points is None
    assert "Because it is convex." in feedback(course, "answers_in_a_comment", LAB)


def test_markers_and_students_see_all_of_the_work(graded):
    course, _ = graded
    folder = course.autograded(LAB, "rich")
    for_markers = json.dumps(json.loads((folder / f"{LAB}.ipynb").read_bytes()))
    page = feedback(course, "rich", LAB)
    text = "For a&lt;b and c&gt;0, a List&lt;int&gt; is <b>enough</b>. End."
    for expected in [text, "&lt;mean&gt;", "Last.", "In **Markdown**", "In HTML"]:
        assert expected in page and expected in for_markers
    assert "&lt;my module&gt;" in for_markers
    assert PIXEL in page and (folder / "diagram.gif").is_file()
    assert "Line 3 of the test" in feedback(course, "wrong", LAB)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import unittest\nunittest.main(argv=[''], exit=False);", "wrote to standard error"),
        ("import absent", "ModuleNotFoundError"),
    ],
)
def test_a_test_that_cannot_judge_stops_the_run(tmp_path, source, cause):
    course = make_course(tmp_path)
    write_source(course.root, LAB, [answer("square", SQUARE), check("check", source)])
    submit(course, "blank", released(course, LAB), LAB)
    with pytest.raises(CourseError, match=cause):
        grade(course, LAB)
