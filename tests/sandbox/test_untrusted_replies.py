"""Whatever a student's process sends, and whatever a file holds, the grader stays in control."""

import json
from contextlib import suppress

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from lsq_grader.authoring.records import Case, Exercise
from lsq_grader.core.statements import split_statements
from lsq_grader.grading.repair.cells import Unreadable, read_cells
from lsq_grader.grading.score.points import score_outcomes
from lsq_grader.sandbox.protocol import Called, CellEnded
from lsq_grader.sandbox.replies import OutputFilter, Stopped, read_outcome, read_reply
from lsq_grader.settings import Limits
from lsq_kit.plain import NotPlain, decode, encode

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)
KEYS = "array shape data tuple dict texts formula value error detail forbidden png alt text message"
KEYS += " name cells source metadata id cell_type"
WORDS = st.sampled_from([*KEYS.split(), "<f8", "|b1", "O", "AAAAAAAA8D8=", "iVBORw0KGgo", "\ud800"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)
ARRAYS = arrays.arrays(
    st.sampled_from([float, int, bool]), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
)
VALUES = st.recursive(
    ARRAYS | st.floats() | st.text(max_size=2) | st.none() | st.just(np.array(["a", "b"])),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
    max_leaves=4,
).filter(lambda value: str(value).count("[") < 30)
OUTPUTS = st.one_of(
    st.fixed_dictionaries(dict.fromkeys(keys, WORDS | st.text()))
    for keys in (["text"], ["png", "alt"], ["name", "message"])
)
CASES = [Case("a", np.eye(2), compare="fit"), Case("b", np.eye(2), compare="rmse")]


def first_row(X):
    return X[0] + 0.317


def two_parts(x):
    return x, np.array([x, x])


def repeated_text(x):
    return "right" * x


EXERCISES = [
    Exercise(solution, points=1, revisit="", public=cases[:1], hidden=cases[1:])
    for solution, cases in [
        (first_row, CASES),
        (two_parts, [Case("a", 0.317), Case("b", 0.912)]),
        (repeated_text, [Case("a", 1), Case("b", 2)]),
    ]
]


def received(kind, **fields):
    return read_reply(json.dumps({"type": kind.__name__, **fields}).encode() + b"\n", kind)


def plain(value):
    with suppress(NotPlain):
        return encode(value)


@seeded
@given(
    reply=st.dictionaries(WORDS, JSON) | st.fixed_dictionaries({"value": JSON | VALUES.map(plain)})
)
def test_any_reply_is_scored_as_wrong(reply):
    outcome = read_outcome(received(Called, outcome=reply).outcome)
    for exercise in EXERCISES:
        score = score_outcomes(exercise, [outcome, outcome])
        assert score.points == 0
        assert len(score.model_dump_json()) < 5000


@pytest.mark.parametrize(
    "line",
    [b"[]\n", b"{}", b"\xff\n", b"[" * 10**5 + b"\n", b'{"a": [' + b"[]," * 10**6 + b"1]}\n"],
    ids=["a list", "unfinished", "not text", "deep", "wide"],
)
def test_a_malformed_reply_stops_the_process(line):
    with pytest.raises(Stopped):
        read_reply(line, Called)


@pytest.mark.parametrize(
    "data",
    [
        {"formula": "1 / 0"},
        {"array": "O", "shape": [1], "data": "AAAAAAAAAAA="},
        {"array": "<f8", "shape": [10**12, 0], "data": ""},
        {"texts": ["x" * 10**5] + [""] * 10**5},
        10**400,
    ],
    ids=["code", "pointers", "huge shape", "padding", "huge integer"],
)
def test_data_that_could_run_or_swell_is_refused(data):
    with pytest.raises(NotPlain):
        decode(data)


@seeded
@given(reported=JSON | st.lists(OUTPUTS))
def test_any_reported_outputs_make_a_valid_cell(reported):
    try:
        outputs = OutputFilter(Limits())(received(CellEnded, outputs=reported).outputs)
    except Stopped:
        return
    nbformat.v4.new_code_cell(outputs=outputs)  # raises unless it matches the schema
    assert all(set(output.get("data", ())) <= {"image/png", "text/plain"} for output in outputs)


@seeded
@given(cells=st.lists(st.dictionaries(WORDS, JSON)) | JSON)
def test_any_json_is_read_as_cells_or_refused(cells):
    with suppress(Unreadable):
        for cell in read_cells(json.dumps({"cells": cells}).encode()):
            assert cell.source.encode() is not None and cell.kind in ("code", "markdown")


@seeded
@given(
    st.lists(st.sampled_from(["a = 1", "def f():", "    pass", "@g", '"""', "%x", "b; c", "", "("]))
)
def test_splitting_a_cell_loses_nothing(lines):
    source = "\n".join(lines)
    assert "".join(split_statements(source)) == source
