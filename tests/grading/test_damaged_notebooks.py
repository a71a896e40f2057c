"""Whatever happened to the file, a right function earns its points, or a person is told."""

import copy
import json
import re

import pytest
from classroom import (
    AUTOMATIC_POINTS,
    LAB,
    ORDINARY,
    cell,
    feedback,
    grade,
    make_course,
    released,
    solved,
    submit,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.core.submission import read_submission
from lsq_grader.grading.engine import Engine
from lsq_grader.sandbox.launcher import Launcher

# For each assignment: an answer, its test, the set-up and the written answer.
CELLS = {
    LAB: ("centre-solution", "centre-check", "setup", "why"),
    ORDINARY: ("double", "test_double", "data", "explain"),
}
DAMAGE = {}


def damage(function):
    DAMAGE[function.__name__] = function
    return function


def insert_after(notebook, anchor, new):
    notebook.cells.insert(notebook.cells.index(anchor) + 1, new)


@damage
def answer_duplicated(notebook, answer, **_):
    insert_after(notebook, answer, copy.deepcopy(answer))


@damage
def stub_pasted_after_the_answer(notebook, answer, stub, **_):
    insert_after(notebook, answer, stub)


@damage
def check_duplicated(notebook, test, **_):
    notebook.cells.append(copy.deepcopy(test))


@damage
def older_metadata_schema(notebook, **_):
    for each in notebook.cells:
        each.metadata.get("nbgrader", {}).update(schema_version=1)


@damage
def check_and_setup_deleted(notebook, test, setup, **_):
    notebook.cells = [each for each in notebook.cells if each not in (test, setup)]


@damage
def cells_reversed(notebook, **_):
    notebook.cells.reverse()


@damage
def check_edited_to_fail(test, **_):
    test.source = "assert False"


@damage
def setup_data_edited(setup, **_):
    setup.source = setup.source.replace("4.0", "400.0")


@damage
def types_changed(answer, test, setup, written, **_):
    answer.cell_type, test.cell_type, setup.cell_type = "markdown", "raw", "markdown"
    written.cell_type = "code"


@damage
def import_added_to_a_locked_cell(answer, setup, **_):
    setup.source = f"import math\n{setup.source}"
    answer.source = answer.source.replace("return ", "return math.cos(0) * ")


@damage
def metadata_and_ids_stripped(notebook, **_):
    for each in notebook.cells:
        each.metadata = {}
        del each["id"]


@damage
def metadata_nested(notebook, **_):
    for number, each in enumerate(notebook.cells):
        each.update(metadata={"custom": {"metadata": each.metadata}}, id=f"other-{number}")


@damage
def answer_in_a_new_cell_above(notebook, answer, stub, **_):
    notebook.cells.insert(notebook.cells.index(answer), new_code_cell(answer.source))
    answer.source = stub.source


@damage
def answer_and_its_helper_below_the_test(notebook, answer, test, stub, **_):
    insert_after(notebook, test, new_code_cell(answer.source.replace("return ", "return one() * ")))
    insert_after(notebook, test, new_code_cell("def one():\n    return 1"))
    answer.source = stub.source


@damage
def answer_below_the_test_after_a_cell_that_it_needs(notebook, answer, test, stub, **_):
    uses_it = answer.source.replace("return ", "return one * ")
    uses_it = re.sub(r"\)( -> .*)?:", ", one=tuned):", uses_it, count=1)
    for source in [uses_it, "for tuned in [0, first]:\n    pass", "first = 1"]:
        insert_after(notebook, test, new_code_cell(source))
    answer.source = stub.source


@damage
def earlier_attempt_kept_as_a_raw_cell(notebook, answer, **_):
    attempt = copy.deepcopy(answer)
    attempt.update(cell_type="raw", source=answer.source.replace("return ", "return 5 * "))
    insert_after(notebook, answer, attempt)


@damage
def import_added_beside_an_edited_line(answer, setup, **_):
    setup.source = setup.source.replace("4.0", "4.5") + "\ntry: import math\nexcept: pass"
    answer.source = answer.source.replace("return ", "return math.cos(0) * ")


@damage
def answer_typed_in_the_test_cell(answer, test, stub, **_):
    test.source = f"{answer.source}\n{test.source}"
    answer.source = stub.source


@damage
def written_answer_in_a_new_cell(notebook, written, **_):
    insert_after(notebook, written, new_markdown_cell(written.source))
    written.source = "YOUR ANSWER HERE"


@damage
def written_answer_typed_into_the_question(notebook, written, **_):
    notebook.cells[notebook.cells.index(written) - 1].source += f"\n\n{written.source}"
    written.source = "YOUR ANSWER HERE"


@damage
def older_release(notebook, **_):
    for number, each in enumerate(notebook.cells):
        each.id = f"old-{number}"
        each.metadata.get("nbgrader", {}).update(grade_id=f"old-{number}")
        each.source = each.source.replace("Move the", "Shift the").replace("[1] == 8", "[1] == 9")


@damage
def windows_line_endings(notebook, **_):
    for each in notebook.cells:
        each.source = each.source.replace("\n", "\r\n")


def as_bytes(notebook):
    return json.dumps(notebook).encode()


def files_of(course, lab):
    """Folders that can be graded, and folders that need attention with words from the cause."""
    right, blank = as_bytes(solved(course, lab)), as_bytes(released(course, lab))
    other = solved(course, lab)
    cell(other, CELLS[lab][0]).source += " + 0"
    name, other_lab = f"{lab}.ipynb", ORDINARY if lab == LAB else LAB
    notes = {"cells": [{"cell_type": "code", "source": "import numpy as np"}]}
    gradable = {
        "brackets": {f"{lab} (1).ipynb": right},
        "json_suffix": {f"{lab}.ipynb.json": right},
        "byte_order_mark": {name: b"\xef\xbb\xbf" + right},
        "sub_folder": {f"work/{name}": right},
        "worked_beside_blank": {name: blank, f"{lab}-1.ipynb": right},
        "identical_copies": {name: right, "copy.ipynb": right},
        "printout_beside": {name: right, "printout.pdf": b"%PDF-1.7"},
    }
    attention = {
        "two_worked": ({name: right, "v2.ipynb": as_bytes(other)}, "different worked copies"),
        "empty": ({name: b""}, "is empty"),
        "truncated": ({name: right[:900]}, "cut short"),
        "truncated_beside_blank": ({name: blank, "mine.ipynb": right[:900]}, "cut short"),
        "pdf": ({name: b"%PDF-1.7"}, "is a PDF"),
        "other_lab": ({name: as_bytes(solved(course, other_lab))}, f"belongs to {other_lab}"),
        "unrelated": ({name: as_bytes(notes)}, "is not a copy"),
        "script_beside_blank": ({name: blank, "mine.py": b"x = 1"}, "may be in mine.py"),
        "script": ({"lab.py": b"def centre(x): ..."}, "is not a notebook"),
        "too_large": ({name: right + b" " * 1_000_000}, "limit of 1 MB"),
        "bad_timestamp": ({name: right, "timestamp.txt": b"soon"}, "holds no time"),
    }
    return gradable, attention


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module", params=[LAB, ORDINARY])
def graded(request, tmp_path_factory):
    lab = request.param
    course = make_course(tmp_path_factory.mktemp("course"), "c.Limits.notebook_mb = 1")
    for student, harm in DAMAGE.items():
        notebook = solved(course, lab)
        answer, test, setup, written = (cell(notebook, name) for name in CELLS[lab])
        stub = cell(released(course, lab), answer.id)
        harm(notebook=notebook, answer=answer, test=test, setup=setup, written=written, stub=stub)
        submit(course, student, notebook, lab)
    gradable, attention = files_of(course, lab)
    for student, files in (gradable | {s: files for s, (files, _) in attention.items()}).items():
        for name, content in files.items():
            submit(course, student, content, lab, name)
    submit(course, "undamaged", solved(course, lab), lab)
    submit(course, "blank", released(course, lab), lab)
    before = contents(course.root / "submitted")
    standings = grade(course, lab).standings
    assert contents(course.root / "submitted") == before
    return course, lab, standings


@pytest.mark.parametrize("student", DAMAGE)
def test_damage_costs_nothing(graded, student):
    course, lab, standings = graded
    assert standings[student].score == AUTOMATIC_POINTS[lab]
    assert standings[student].status == "needs marking"
    assert feedback(course, student, lab).count("A simulated answer") == 1


def test_files_are_recognised_by_content(graded):
    course, lab, standings = graded
    scores = {student: standings[student].score for student in files_of(course, lab)[0]}
    assert scores == dict.fromkeys(scores, AUTOMATIC_POINTS[lab])


def test_what_cannot_be_graded_has_a_cause_and_no_score(graded):
    course, lab, standings = graded
    for student, (_, cause) in files_of(course, lab)[1].items():
        standing = standings[student]
        assert (standing.status, standing.score) == ("needs attention", None), student
        assert cause in standing.cause and "\n" not in standing.cause


def test_repairs_are_listed_for_both_student_and_instructor(graded):
    course, lab, standings = graded
    assert standings["undamaged"].result.repairs == []
    for student in ["check_and_setup_deleted", "cells_reversed", "types_changed", "brackets"]:
        repair = standings[student].result.repairs[0]
        assert repair in feedback(course, student, lab)
        assert repair in course.report(lab).read_text()


def test_an_untouched_notebook_is_a_real_zero(graded):
    blank = graded[2]["blank"]
    assert (blank.status, blank.score) == ("graded", 0)


@pytest.fixture(scope="module", params=[LAB, ORDINARY])
def engine(request, tmp_path_factory):
    with Launcher(make_course(tmp_path_factory.mktemp("course"))) as launcher:
        engine = Engine(launcher, request.param)
        yield engine, solved(engine.course, engine.lab)


EDITS = st.tuples(
    st.sampled_from(
        ["move", "copy", "delete", "retype", "strip metadata", "strip id", "strip all"]
    ),
    st.integers(0, 99),
    st.integers(0, 99),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(edits=st.lists(EDITS, max_size=10), name=st.sampled_from(["a (1).ipynb", "b.json", "c"]))
def test_any_mix_of_harmless_edits_leaves_the_score_unchanged(engine, edits, name):
    engine, original = engine
    notebook = copy.deepcopy(original)
    answers = {
        each.source for each in original.cells if each.metadata.get("nbgrader", {}).get("solution")
    }
    for edit, here, there in edits:
        cells = notebook.cells
        here, there = here % len(cells), there % len(cells)
        if edit == "move":
            cells.insert(there, cells.pop(here))
        elif edit == "copy":
            cells.insert(there, copy.deepcopy(cells[here]))
        elif edit == "delete" and cells[here].source not in answers:
            del cells[here]
        elif edit == "retype":
            cells[here].cell_type = ["code", "markdown", "raw"][there % 3]
        for each in cells if edit == "strip all" else cells[here : here + 1]:
            if edit in ("strip metadata", "strip all"):
                each.metadata = {}
            if edit in ("strip id", "strip all"):
                each.pop("id", None)
    path = submit(engine.course, "student", notebook, engine.lab, name)
    result = engine.grade(read_submission(engine.course, engine.lab, "student")).result
    path.unlink()
    assert (result.attention, result.points) == (None, AUTOMATIC_POINTS[engine.lab])
    assert [score.points for score in result.scores if not score.automatic] == [None]
