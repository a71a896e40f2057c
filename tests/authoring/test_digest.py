"""The checks' digest follows what the author wrote, as far as that decides points."""

import ast
import json

import pytest
from classroom import LAB, RECORDS, feedback, grade, make_course, solved, submit

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.authoring.written import outline
from lsq_grader.core.files import digest_of, write_atomically
from lsq_grader.gradebook.standings import standings

MODULE, SOURCE = f"tiny_reference/{LAB}.py", f"source/{LAB}/{LAB}.ipynb"
SHARED, DEEP = "tiny_reference/shared.py", "tiny_reference/deep.py"
QUIZ, DRAWN = "tiny_reference/quiz.py", "tiny_reference/quiz.drawn.json"
FILES = {
    MODULE: RECORDS
    + """
import os
from tiny_reference.shared import sample
from . import deep

ROUNDING = float(os.environ.get("ROUNDING", 0))
TOTAL.hidden = [*TOTAL.hidden, Case("more", sample() * deep.SCALE + ROUNDING, rtol=1e-5)]
""",
    SHARED: """
from pathlib import Path
import numpy as np
from .deep import shifted, unused

DATA = Path(__file__).parent / "data"
SIZES = [3]
SIZES.append(4)
OTHER = 11

def sample():
    parts = [np.loadtxt(DATA / "rows.csv"), *map(np.loadtxt, sorted(DATA.glob("part*")))]
    return shifted(np.concatenate(parts))[: sum(SIZES)]

def another_labs():
    return np.loadtxt(DATA / "others.csv") * OTHER * unused()
""",
    DEEP: "SCALE = 2\ndef shifted(x):\n    return x + 7\ndef unused():\n    return 13\n",
    **{f"tiny_reference/data/{name}.csv": "1\n2\n" for name in ("rows", "part1", "others")},
}
DECIDES_POINTS = {
    "data": (MODULE, "4242.125", "4242.25"),
    "tolerance": (MODULE, "rtol=1e-5", "rtol=1e-4"),
    "solution": (MODULE, "x - x.mean()", "x.mean() - x"),
    "points": (MODULE, "points=3", "points=4"),
    "share": (MODULE, "share=0.5", "share=0.25"),
    "helper": (SHARED, "sum(SIZES)", "max(SIZES)"),
    "a helper's helper": (DEEP, "x + 7", "x + 8"),
    "a module's constant": (DEEP, "SCALE = 2", "SCALE = 3"),
    "a list that is added to": (SHARED, "append(4)", "append(0)"),
    "a named file": ("tiny_reference/data/rows.csv", "2", "3"),
    "a file of a folder": ("tiny_reference/data/part1.csv", "2", "3"),
    "the course's rules": ("tiny_reference/__init__.py", "sklearn", "scipy"),
    "provided code": (SOURCE, "4.0, 2.0", "5.0, 2.0"),
}
DECIDES_NONE = {
    "comment": (MODULE, "# solution-secret", "# reworded"),
    "comment in the notebook": (SOURCE, "2.0])", "2.0])  # three numbers"),
    "docstring": (MODULE, "Return the sum of x.", "Add x up."),
    "layout": (MODULE, "points=3, ", "points=3,\n    "),
    "hint": (MODULE, '["Subtract."]', '["Take away.", "The mean."]'),
    "first hint": (MODULE, "points=1,", "points=1, hints=['Add.'],"),
    "message": (MODULE, "That takes away", "This subtracts"),
    "another lab's function": (DEEP, "13", "14"),
    "another lab's constant": (SHARED, "11", "12"),
    "another lab's import": (SHARED, "shifted, unused", "SCALE, shifted, unused"),
    "another lab's file": ("tiny_reference/data/others.csv", "2", "3"),
}


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path)
    for name, text in FILES.items():
        write_atomically(tmp_path / name, text)
    return course


def edit(course, name, old, new):
    text = (course.root / name).read_text()
    assert old in text
    (course.root / name).write_text(text.replace(old, new))


def changes_the_digest(course, change, lab=LAB):
    before = checks_digest(Assignment(course, lab))
    edit(course, *change)
    return checks_digest(Assignment(course, lab)) != before


@pytest.mark.parametrize("what", DECIDES_POINTS | DECIDES_NONE)
def test_it_changes_with_just_what_decides_points(course, what):
    change = (DECIDES_POINTS | DECIDES_NONE)[what]
    assert changes_the_digest(course, change) == (what in DECIDES_POINTS)


def test_it_is_the_same_where_inputs_are_rounded_otherwise(course, monkeypatch):
    here = Assignment(course, LAB)
    monkeypatch.setenv("ROUNDING", "1e-12")
    there = Assignment(course, LAB)
    assert here.exercises[2].examples[-1].inputs != there.exercises[2].examples[-1].inputs
    assert checks_digest(here) == checks_digest(there)


def test_it_is_the_same_in_a_clone_that_has_the_grader_beside_the_records(course):
    before = checks_digest(Assignment(course, LAB))
    write_atomically(course.root / "lsq_grader/authoring/records.py", "class Case: pass")
    assert checks_digest(Assignment(course, LAB)) == before


def test_it_is_the_same_in_every_python():
    code = "def f(x, *, y=1):\n    return [f'a{x=}' 'b' f'{y:>{x}.2f}' for _ in x[1:, ...]]"
    digest = digest_of(json.dumps(outline(ast.parse(code)), sort_keys=True))
    assert digest == "e8a1ef41b7cf60c8ead57767599809f1"


def test_a_drawn_question_counts_as_written(course):
    variant = {"text": "How many?", "answer": 3, "mistakes": [[5, "Too many."]], "rtol": 0.01}
    question = {"number": 1, "unit": 1, "revisit": "", "variant": variant}
    drawn = {"format": 3, "units": [1], "per_unit": 2, "questions": [question]}
    write_atomically(course.root / DRAWN, json.dumps(drawn))
    records = "from lsq_grader.authoring.questions import FromBank\nALL = FromBank(units=[1])"
    write_atomically(course.root / QUIZ, records)
    write_atomically(course.source("quiz") / "quiz.ipynb", (course.root / SOURCE).read_bytes())
    assert not changes_the_digest(course, (DRAWN, "Too many.", "Fewer."), "quiz")
    for old, new in [('"answer": 3', '"answer": 4'), ("0.01", "0.02"), ("How many", "How few")]:
        assert changes_the_digest(course, (DRAWN, old, new), "quiz")


def test_a_reworded_message_holds_nobody_back_and_arrives_with_the_next_run(course):
    submit(course, "student", solved(course, centre="def centre(x):\n    return x - np.median(x)"))
    score = grade(course).standings["student"].score
    edit(course, *DECIDES_NONE["message"])
    assert standings(course, LAB)["student"].score == score == 5
    grade(course)
    assert "This subtracts the median" in feedback(course, "student")
