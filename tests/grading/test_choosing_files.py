"""Of all that a student handed in, the real work is graded, or a person is told."""

import base64
import io
import json
import random

import nbformat
import pytest
from classroom import (
    ORDINARY,
    cell,
    feedback,
    grade,
    graded_cell,
    make_course,
    released,
    solved,
    submit,
    write_source,
)
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.files import zip_folder

NAME = f"{ORDINARY}.ipynb"
DOUBLE, MEAN = "def double(x):\n    return x + x", "mean = sum(data) / 3"


def as_bytes(notebook):
    return json.dumps(notebook).encode()


def photograph():
    noise = Image.frombytes("L", (600, 450), random.Random(1).randbytes(600 * 450))
    file = io.BytesIO()
    noise.resize((4000, 3000), Image.NEAREST).save(file, "JPEG", quality=100)
    return {"image/jpeg": base64.b64encode(file.getvalue()).decode()}


def printout(text):
    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0, text)
    figure.savefig(file, format="pdf")
    return file.getvalue()


def folders(course):
    """What each student handed in."""
    right, wrong = (as_bytes(solved(course, ORDINARY, mean=each)) for each in (MEAN, "mean = 0"))
    half = as_bytes(solved(course, ORDINARY, mean=None))
    noisy, pictured = solved(course, ORDINARY), solved(course, ORDINARY)
    cell(noisy, "mean").outputs = [new_output("stream", text="[1 2 3 4]\n" * 3_000_000)]
    cell(pictured, "explain").source += "\n\n![](attachment:1.jpg) ![](attachment:2.jpg)"
    cell(pictured, "explain").attachments = dict.fromkeys(["1.jpg", "2.jpg"], photograph())
    old_attempt = as_bytes(solved(course, ORDINARY, double=f"{DOUBLE} + 1", mean=None))
    script = f"{DOUBLE}\n\n{MEAN}\n".encode()
    export = f"get_ipython().system('ls')\n'''Prose'''\n# In[1]:\n{DOUBLE}\n".encode()
    with_module = solved(course, ORDINARY, double="from mine import double", mean=None)
    return {
        "outputs_alone": {NAME: as_bytes(noisy)},
        "outputs_beside_draft": {NAME: half, "final.ipynb": as_bytes(noisy)},
        "photographs_beside_draft": {"draft.ipynb": half, "final.ipynb": as_bytes(pictured)},
        "format_3": {NAME: nbformat.writes(solved(course, ORDINARY), 3).encode()},
        "right_beside_cut_off": {NAME: right, "old.ipynb": right[:900]},
        "right_beside_old_attempt": {NAME: old_attempt, "final.ipynb": right},
        "wrong_beside_draft": {NAME: half, "final.ipynb": wrong},
        "wrong_beside_printout": {NAME: wrong, "printout.pdf": b"%PDF-1.7"},
        "draft_beside_its_export": {NAME: half, "export.py": export},
        "draft_beside_its_page": {NAME: half, "export.html": f"<pre>{DOUBLE}</pre>".encode()},
        "draft_beside_its_module": {NAME: as_bytes(with_module), "mine.py": DOUBLE.encode()},
        "draft_beside_its_printout": {NAME: half, "a.pdf": printout("raise NotImplementedError()")},
        "draft_beside_data": {NAME: half, "a.csv": b"mean,x\n1,2", "b.zip": zip_folder("b", {})},
        "cut_off": {NAME: half, "final.ipynb": right[:900]},
        "cut_off_beside_wrong": {NAME: wrong, "final.ipynb": right[:900]},
        "empty": {"draft.ipynb": half, NAME: b""},
        "script": {NAME: half, "final.py": script},
        "script_beside_wrong": {NAME: wrong, "final.txt": script.replace(b"\n", b"\r\n")},
        "page": {NAME: wrong, "final.html": b"<pre><b>mean</b> = data.mean()</pre>"},
        "pdf": {NAME: half, "final.pdf": printout(script.decode())},
        "archive": {NAME: half, "final.zip": zip_folder("work", {NAME: right})},
        "wrong_beside_old_attempt": {NAME: old_attempt, "final.ipynb": wrong},
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    for student, files in folders(course).items():
        for name, content in files.items():
            submit(course, student, content, ORDINARY, name)
    return course, grade(course, ORDINARY).standings


def test_the_real_work_is_graded(graded):
    expected = {
        **dict.fromkeys(["outputs_alone", "outputs_beside_draft", "photographs_beside_draft"], 5),
        **dict.fromkeys(["format_3", "right_beside_cut_off", "right_beside_old_attempt"], 5),
        **dict.fromkeys(["wrong_beside_draft", "wrong_beside_printout", "draft_beside_data"], 2),
        **{f"draft_beside_its_{what}": 2 for what in ("export", "page", "module", "printout")},
    }
    assert {student: graded[1][student].score for student in expected} == expected
    assert "old.ipynb is cut short" in graded[1]["right_beside_cut_off"].result.repairs[0]


@pytest.mark.parametrize(
    ("student", "named"),
    [
        ("cut_off", "final.ipynb is cut short"),
        ("cut_off_beside_wrong", "final.ipynb is cut short"),
        ("empty", "is empty"),
        ("script", "final.py"),
        ("script_beside_wrong", "final.txt"),
        ("page", "final.html"),
        ("pdf", "final.pdf"),
        ("archive", "final.zip"),
        ("wrong_beside_old_attempt", "different worked copies"),
    ],
)
def test_what_may_be_better_is_never_passed_over(graded, student, named):
    standing = graded[1][student]
    assert (standing.status, standing.score) == ("needs attention", None)
    assert named in standing.cause


def test_photographs_are_shown_smaller(graded):
    page = feedback(graded[0], "photographs_beside_draft", ORDINARY)
    _, *pictures = page.split("data:image/jpeg;base64,")
    files = [io.BytesIO(base64.b64decode(each.partition('"')[0])) for each in pictures]
    assert [Image.open(file).size for file in files] == [(2000, 1500)] * 2


def problem(name):
    """Both notebooks have the same heading and the same ids."""
    solution = f"def {name}():\n    ### BEGIN SOLUTION\n    return '{name}'\n    ### END SOLUTION"
    test = f"assert {name}() == '{name}'"
    return [
        new_markdown_cell("# Problem set", id="heading"),
        new_markdown_cell(f"Write `{name}`.", id="ask"),
        graded_cell(new_code_cell, solution, "answer", solution=True),
        graded_cell(new_code_cell, test, "test", grade=True, locked=True, points=1),
    ]


def test_two_notebooks_in_one_file(tmp_path):
    course = make_course(tmp_path)
    for name in ("one", "two"):
        write_source(tmp_path, "set", problem(name), name)
    one, two = (master.released for master in Assignment(course, "set").masters)
    submit(course, "pasted", two, "set", "two.ipynb")
    cell(one, "answer").source = "def one():\n    return 'one'"
    cell(two, "answer").source = "def two():\n    return 'two'"
    pasted = new_code_cell(cell(two, "answer").source)
    submit(course, "only_one", one, "set", "one.ipynb")
    submit(course, "merged", {"cells": one.cells + two.cells}, "set", "one.ipynb")
    submit(course, "pasted", {"cells": [*one.cells, pasted]}, "set", "one.ipynb")
    cell(two, "answer").source = "def two():\n    return 2"
    submit(course, "merged_and_wrong", {"cells": two.cells + one.cells}, "set", "all.ipynb")
    found = grade(course, "set").standings
    scores = {student: standing.score for student, standing in found.items()}
    assert scores == {"only_one": 1, "merged": 2, "pasted": None, "merged_and_wrong": None}
    assert "one.ipynb holds work for two.ipynb" in found["pasted"].cause


def test_a_file_that_students_edit_is_never_replaced_by_ours(tmp_path):
    course = make_course(tmp_path, "c.Autograde.exclude_overwriting = {'mod': ['./mymath.py']}")
    test = "import mymath\nassert mymath.double(2) == 4"
    write_source(tmp_path, "mod", [graded_cell(new_code_cell, test, "t", grade=True, points=1)])
    (course.source("mod") / "mymath.py").write_text(DOUBLE)
    files = {
        "right": {"mymath.py": DOUBLE, "notes.txt": "It doubles."},
        "wrong": {"mymath.py": "double = abs"},
        "none": {},
        "renamed": {"mymath (1).py": DOUBLE},
        "in_a_folder": {"code/mymath.py": DOUBLE},
    }
    for student, own in files.items():
        submit(course, student, released(course, "mod"), "mod")
        for name, text in own.items():
            submit(course, student, text.encode(), "mod", name)
    found = grade(course, "mod").standings
    assert [found[student].score for student in files] == [1, 0, 0, None, None]
    assert found["none"].status == "graded" and not found["none"].result.scores[0].attempted
    assert "mymath.py was not handed in" in feedback(course, "none", "mod")
