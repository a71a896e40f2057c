"""What holds for everything that students receive."""

import ast
import inspect
import json
import re
import sys

import nbformat
import pytest
from classroom import ROOT, run

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.course import Course
from lsq_grader.core.statements import parse
from lsq_grader.release.handout import drift

COURSE = Course.open(ROOT)
LECTURES = sorted((ROOT / "course" / "lectures").glob("*.ipynb"))
# A single library call, or a short expression such as `y - X @ theta`, is common vocabulary.
TELLING_LENGTH = 30


@pytest.fixture(scope="module")
def assignments():
    return [Assignment(COURSE, lab) for lab in COURSE.labs()]


@pytest.fixture(scope="module")
def received(assignments):
    files = {path.name: path.read_bytes() for path in (ROOT / "course").rglob("*.ipynb")}
    for each in assignments:
        files |= {f"{each.name}/{name}": data for name, data in each.released_files().items()}
    texts = {}
    for name, data in files.items():
        cells = json.loads(data)["cells"] if name.endswith(".ipynb") else []
        texts[name] = ["".join(cell["source"]) for cell in cells] or [data.decode()]
    return texts


def test_the_release_is_current(assignments):
    outdated = [path for each in assignments for path in drift(each)]
    assert [path for path in outdated if "lsq_kit" not in path.parts] == []  # git ignores those


def test_the_labs_hold_enough_work(assignments):
    labs = [each for each in assignments if each.name.startswith("lab")]
    cells = [cell for lab in labs for cell in lab.masters[0].released.cells]
    assert len(labs) == len(LECTURES) == 10
    assert sum(len(lab.exercises) for lab in labs) >= 52
    assert sum(cell.source == "YOUR ANSWER HERE" for cell in cells) >= 16


def operations(expression):
    return sum(isinstance(node, ast.Call | ast.BinOp) for node in ast.walk(expression))


def telling_expressions(function):
    statements = ast.walk(ast.parse(inspect.getsource(inspect.unwrap(function))))
    values = [node.value for node in statements if isinstance(node, ast.Return | ast.Assign)]
    texts = {ast.unparse(value) for value in values if value and operations(value) > 1}
    return {text for text in texts if len(text) >= TELLING_LENGTH}


def test_nothing_that_students_receive_holds_a_solution(assignments, received):
    expressions = {
        expression: exercise.name
        for each in assignments
        for exercise in each.exercises
        for expression in telling_expressions(exercise.solution)
    }
    assert len(expressions) > 52
    leaks = []
    for name, texts in received.items():
        for text in texts:
            tree = parse(text) if name.endswith((".py", ".ipynb")) else None
            code = ast.unparse(tree) if tree else text
            leaks += [(name, expressions[each], each) for each in expressions if each in code]
            assert not re.search("BEGIN SOLUTION|MARK SCHEME|lsq_reference", text), name
    assert leaks == []


def test_model_answers_hidden_cases_and_quiz_answers_stay_behind(assignments, received):
    for each in assignments:
        everything = "".join("".join(received[name]) for name in received if each.name in name)
        (master,) = each.masters
        for solved, released in zip(master.solved.cells, master.released.cells, strict=True):
            if released.source == "YOUR ANSWER HERE":
                assert max(solved.source.split("\n"), key=len) not in everything
        frozen = json.loads(each.files["checks.json"])
        for exercise in each.exercises:
            shown = [example["name"] for example in frozen[exercise.name]["examples"]]
            assert shown == [case.example.name for case in exercise.public]
            assert not (exercise.is_question and frozen[exercise.name]["mistakes"])


@pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
def test_a_lecture_is_saved_complete(path):
    cells = nbformat.read(path, 4).cells
    tags = {tag for cell in cells for tag in cell.metadata.get("tags", [])}
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert path.stat().st_size < 1_000_000
    assert tags == {"slider", "nbval-check-output"}
    assert len(figures) >= 3 and all(figure.metadata["image/png"]["alt"] for figure in figures)
    assert not [each for each in outputs if "ename" in each or each.get("name") == "stderr"]
    assert (ROOT / "teaching" / f"{path.stem}.md").is_file()


def test_imports_run_one_way():
    assert "4 kept, 0 broken" in run(ROOT, "lint-imports", "--no-cache")
    for path in (ROOT / "lsq_reference").glob("*.py"):
        imported = set(
            re.findall(r"^\s*(?:from|import) (\w+)[\w.]*(?: import| as|$)", path.read_text(), re.M)
        )
        assert imported - sys.stdlib_module_names <= {"numpy", "lsq_reference"}, path.name
