"""Records with pandas, scikit-learn and classes, and what a record cannot hold."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from classroom import LAB, RECORDS, ROOT, feedback, grade, make_course, solved, submit, write_source
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.core.errors import CourseError
from lsq_grader.release.handout import write_release
from lsq_grader.release.record_checks import record_faults
from lsq_grader.release.verify import verify
from lsq_grader.sandbox.launcher import Launcher
from lsq_kit.calling import Outcome, call
from lsq_kit.compare import Example, Fault, find_problem
from lsq_kit.diagnosis.relations import relations
from lsq_kit.diagnosis.slips import Slip
from lsq_kit.plain import NotPlain, decode, encode

USES_THE_CLASS = '''
import scipy.linalg

def training_error(X, y, alpha):
    """Return the length of the residual."""
    return scipy.linalg.norm(y - ShrunkMean(alpha=alpha).fit(X, y).predict(X))

ERROR = Exercise(training_error, points=2, uses=[ShrunkMean], revisit="",
                 public=RIDGE_SLOPES.public, hidden=RIDGE_SLOPES.hidden)
'''
NAMES = ["best_constant", "mean_mass", "ridge_slopes", "ShrunkMean", "training_error"]


def guides_code(heading):
    section = (ROOT / "docs/authors.md").read_text("utf-8").split(f"\n## {heading}\n")[1]
    return re.findall(r"```python\n(.*?)```", section.split("\n## ")[0], re.S)


def test_the_guides_examples_are_released_and_graded(tmp_path):
    course, lab = make_course(tmp_path), "homework1"
    first, setup = guides_code("Add an assignment")
    records = "\n\n".join([first, *guides_code("Other libraries, and classes"), USES_THE_CLASS])
    (tmp_path / "tiny_reference" / f"{lab}.py").write_text(records)
    setup = new_code_cell(f"import pandas as pd\nimport sklearn.linear_model\n{setup}")
    write_source(tmp_path, lab, [setup, *(new_markdown_cell(f"## `{name}`") for name in NAMES)])
    assignment = Assignment(course, lab, releasing=True)
    with Launcher(course, trusted=True) as launcher:
        assert verify(assignment, launcher) == []
    write_release(assignment)
    handout = (course.release(lab) / f"{lab}.ipynb").read_text("utf-8")
    assert "scikit-learn unless it says so" in handout and "You may use scikit-learn" in handout
    assert "def predict" in handout and not re.search("constant_|groupby|import Ridge", handout)

    wrong = {
        "best_constant": "def best_constant(y):\n    from sklearn.dummy import DummyRegressor\n"
        "    return DummyRegressor().fit(y, y).constant_.item()",
        "mean_mass": "def mean_mass(b):\n    return b.groupby('species').mass.mean().values",
        "ShrunkMean": cell_source(assignment.exercises[3].solution).replace(" + self.alpha", ""),
    }
    submit(course, "wrong", solved(course, lab, **wrong), lab)
    marks = grade(course, lab).standings["wrong"].marks[lab]
    assert [mark.points for mark in marks.values()] == [0, 1.5, 2, 1, 2]
    page = feedback(course, "wrong", lab)
    assert "This is the plain mean" in page and "with the labels asked for" in page
    assert "X_new = " in page  # the self-check names the inputs


FRAME = pd.DataFrame(
    {"n": [1, 2, 3], "x": [0.5, np.nan, 2], "kind": ["a", None, "b"], 7: [True, False, True]},
    index=pd.Index(["p", "q", "p"], name="who"),
)
TABLES = [
    FRAME,
    FRAME["x"],
    FRAME.iloc[:0],
    FRAME.convert_dtypes(),
    FRAME.set_index(["n", 7]),
    FRAME.groupby("who").agg({"x": ["mean", "max"]}),
    FRAME.astype({"kind": pd.CategoricalDtype(["b", "c", "a"], ordered=True), "x": "float32"}),
]


@pytest.mark.parametrize("table", TABLES)
def test_a_table_comes_through_as_it_was(table):
    inputs = json.loads(json.dumps(encode([table], exactly=True)))
    outcome = call(lambda given: given, inputs)
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(outcome.value, table)
    assert find_problem(Example("", inputs, table, 1e-6, 1e-9), outcome) is None


@pytest.mark.parametrize(
    ("result", "expected", "fault"),
    [
        (FRAME.assign(x=FRAME.x + 1e-12, n=1.0 * FRAME.n), FRAME, None),
        (FRAME.assign(kind=["A", None, "b"]), FRAME, Fault.VALUES),
        (FRAME.assign(x=["a", "b", "c"]), FRAME, Fault.VALUES),
        (FRAME.reset_index(drop=True), FRAME, Fault.LABELS),
        (FRAME.iloc[:, ::-1], FRAME, Fault.LABELS),
        (FRAME.n.to_numpy(), FRAME.n, Fault.TYPE),
        (FRAME[["n"]], FRAME.n, Fault.TYPE),
        (FRAME.n, np.array([1, 2, 3]), None),
        (FRAME.n, (1, 2, 3), None),
        (FRAME, np.zeros((3, 4)), Fault.TYPE),
    ],
)
def test_a_table_is_compared_with_its_labels(result, expected, fault):
    problem = find_problem(Example("", [], expected, 1e-6, 1e-9), Outcome(decode(encode(result))))
    assert (problem and problem.fault) == fault


def test_right_values_under_other_labels_are_a_slip_of_form():
    table = FRAME.reset_index().dropna()
    example = Example("", [], table, 1e-6, 1e-9)
    for result in (table[::-1], table.iloc[:, ::-1], table.add_prefix("my_")):
        assert [each.slip for each in relations(example, result)] == [Slip.LABELS]
    assert relations(example, table.assign(n=0)[::-1]) == []


@pytest.mark.parametrize(
    "damage", [{"labels": []}, {"labels": [3]}, {"columns": [{"type": "U9999999", "entries": [1]}]}]
)
def test_a_damaged_table_is_not_plain(damage):
    with pytest.raises(NotPlain):
        decode(encode(pd.Series([1.0])) | damage)


def test_the_kit_imports_no_other_library():
    code = (
        "import sys, lsq_kit.plain as p, lsq_kit.selfcheck; p.decode(p.encode([range(2), 1.0]))\n"
    )
    code += "assert not {'pandas', 'scipy', 'sklearn'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


def as_input(text):
    return f"Case('mine', {text})"


def as_total(body, head="total(x)"):
    return f"def {head}:\n    {body}\nTOTAL = Exercise(total, points=1, **CASES)"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (as_input("lambda x: x"), "'mine' holds a value of type function"),
        (as_input("sparse.eye(2, format='csr')"), "'mine' holds a value of type csr_"),
        ("Case(np.ones(2))", "begins with its name"),
        (as_input("{1, 2}"), "type set"),
        (as_input("(x for x in [1])"), "type generator"),
        (as_input("{1: 2}"), "keys that are not text"),
        (as_input("np.ma.array([1], mask=[True])"), "type MaskedArray"),
        (as_input("np.array([1j])"), "type complex128"),
        (as_input("pd.DataFrame({'day': pd.to_datetime(['2027-01-01'])})"), "type datetime64"),
        (as_input("pd.Series([[1], [2]])"), "lists or arrays in its cells"),
        (as_input("1, expected={1}"), "type set"),
        ("Exercise(lambda x: x, points=1, **CASES)", "has a lambda where"),
        ("Exercise(partial(total), points=1, **CASES)", "has a partial where"),
        ("Exercise(np.sqrt, points=1, **CASES)", "has a ufunc where"),
        ("Exercise(Ridge(), points=1, **CASES)", "has a Ridge where"),
        ("Exercise(dict, points=1, **CASES)", "needs the methods fit and predict"),
        ("Exercise(total, points=1, revisit='', public=[1], hidden=[])", "as Case"),
        ("Exercise(total, points=1, allowed='sklearn', **CASES)", "as lists"),
        ("TOTAL.mistake('No.')(partial(total))", "has a partial where"),
        ("TOTAL.alternative(lambda x: x)", "has a lambda where"),
        ("@TOTAL.alternative\ndef other(x): return sum(x)", "below its head"),
        (as_total("return Ridge().fit(x[:, None], x)"), "returns a value of type Ridge"),
        (as_total("yield x"), "returns a value of type generator"),
        (as_total("return {'sum': x.sum()}"), "returns a dict"),
        (as_total("return x.sum(), None"), "returns a dict, None"),
        (as_total("return Ridge(0).fit(x[:, None], x).intercept_ + sum(x)"), "`allowed`"),
        ("add = partial(sum)\n" + as_total("return add(x)"), "names add, which cannot"),
        ("W = np.ones(1)\n" + as_total("return sum(x * W)"), "names W, which cannot"),
        (as_total("return first(x).sum()", "total(x, first=by_median)"), "names by_median"),
    ],
    ids=lambda value: value[:30],
)
def test_what_a_record_cannot_hold_is_refused_in_one_line(tmp_path, text, words):
    course = make_course(tmp_path)
    imports = "from functools import partial\nimport pandas as pd\nfrom scipy import sparse\n"
    imports += "from sklearn.linear_model import Ridge\n"
    (tmp_path / "tiny_reference" / f"{LAB}.py").write_text(f"{imports}{RECORDS}\n{text}\n")
    try:
        assignment = Assignment(course, LAB, releasing=True)
        assignment.released_files()
        (said,) = record_faults(assignment.exercises)
    except CourseError as error:
        said = str(error)
    assert words in said and "\n" not in said
