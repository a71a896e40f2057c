"""The check of a derivation: its notation, its verdicts and its limits."""

import numpy as np
import pytest
from classroom import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from lsq_grader.core.course import Course
from lsq_kit import check
from lsq_kit.derivations import Problem, judge, try_working
from lsq_kit.derivations.arithmetic import evaluate
from lsq_kit.derivations.causes import Cause
from lsq_kit.derivations.notation import read
from lsq_kit.derivations.showing import Typeset, tex
from lsq_kit.selfcheck import CheckFailed
from tools.workings import problems_of, read_workings

PROBLEMS = problems_of(Course.open(ROOT))
SHAPES = {"X": "N p", "y": "N", "t": "p", "a": ""}
seeded = settings(max_examples=50, derandomize=True, deadline=None, database=None)


def test_workings_in_other_styles_are_judged_as_labelled():
    workings = read_workings(ROOT / "tests" / "kit" / "workings.txt")
    assert {each.problem for each in workings} == PROBLEMS.keys()
    assert [w for w in workings if not w.agrees_with(judge(PROBLEMS[w.problem], w.text))] == []


@pytest.mark.parametrize(
    ("start", "line", "said"),
    [
        ("(X @ t).T @ y", "X.T @ t.T @ y", Cause.NOT_REVERSED.value),
        ("X.T @ X @ t", "X @ X.T @ t", Cause.COMMUTED.value),
        ("y - (X @ t - y)", "y - X @ t - y", Cause.SIGN.value),
        ("y @ X", "X @ y", "The shapes do not fit: (N, p) @ (N,)."),
        ("grad(t @ t, t)", "t", Cause.FACTOR.value),
        ("a * (y + X @ t)", "a * y", Cause.TERM.value),
        ("y @ y", "y * y", Cause.OPERATOR.value),
        ("X.T @ X @ t + a * t", "(X.T @ X + a) @ t", Cause.IDENTITY.value),
        ("pinv(X) @ y", "inv(X) @ y", "Only a square matrix has an inverse, and this is (N, p)."),
        ("a", "sqrt(a**2)", "It does not equal the line above."),
        ("a", "a / (a - a)", "divides by zero"),
    ],
)
def test_a_slip_is_named(start, line, said):
    assert said in str(judge(Problem(start, SHAPES), line).first_wrong.fault)


@pytest.mark.parametrize(
    ("line", "culprit"),
    [
        ("2 y", "y"),
        ("y ^ 2", "^"),
        ("y + why", "why"),
        ("y − y", "−"),
        ("y[0]", "[0]"),
        ("y)", ")"),
    ],
)
def test_a_typing_error_is_pointed_at(line, culprit):
    typed, pointer = judge(Problem("y", SHAPES), f"# first\n\n  = {line}").first_wrong.quoted
    assert typed.startswith("line 1: ") and typed[pointer.index("^") :].startswith(culprit)


def test_a_working_is_not_executed(tmp_path):
    path = tmp_path / "made"
    for line in [f"open({str(path)!r}, 'w')", f"y.tofile({str(path)!r})", "y.__class__"]:
        assert "no such function" in str(judge(Problem("y", SHAPES), line).first_wrong.fault)
    assert not path.exists()


@pytest.mark.parametrize(
    ("working", "said"),
    [
        ("y\n" * 41, "The limit is 40 lines"),
        ("#" * 200_000, "10,000 characters"),
        ("y" + " " * 400 + "+ 0", "at most 400 characters"),
        ("(" * 150 + "y" + ")" * 150, "too deeply nested"),
        ("y" + ".T" * 150, "too deeply nested"),
        ("b0 = y\n" + "".join(f"b{n + 1} = b{n} + b{n}\n" for n in range(38)), "too long"),
        ("eye(10**9)", "cannot be applied"),
        ("9**9**9**9 * y", "no value"),
    ],
    ids=range(8),
)
def test_input_past_a_limit_is_refused(working, said):
    assert said in str(judge(Problem("y", SHAPES), working).first_wrong.fault)


def test_a_working_cannot_keep_the_grader_busy():
    heavy = "s = " + "+".join(["norm(X.T @ r)**8"] * 10) + "\n" + "s + s + s = 0 * s\n" * 39
    judgement = judge(PROBLEMS["normal_equations"], heavy)
    assert "takes too long" in str(judgement.lines[-1].fault) and not judgement.share


def formula(template, *parts):
    return st.tuples(*parts).map(lambda texts: template.format(*texts))


VECTORS = st.recursive(
    st.sampled_from(["y", "X @ t", "X.dot(t).T", "-y**2", "abs(y) / 3", "a * y / N", "y - a"]),
    lambda vectors: st.one_of(
        formula(template, vectors, vectors)
        for template in ("{} - {}", "{} * -({})", "({}) @ ({}) * y", "np.mean({}) ** 2 + {}")
    ),
    max_leaves=5,
)


@seeded
@given(VECTORS)
def test_a_line_means_what_numpy_computes(text):
    problem = Problem("y", SHAPES)
    (node,), values = read(text, problem.names), problem.samples[0][0]
    assert np.allclose(evaluate(node, values), eval(text, {"np": np} | values))
    assert tex(node).count(r"\left") == tex(node).count(r"\right")


@seeded
@given(
    st.lists(
        st.sampled_from(
            ["3 * ({})", "-({})", "{} + guess", "(X.T @ X + I) @ ({})", "({}) / alpha"]
        ),
        max_size=3,
    ),
    st.booleans(),
    st.sampled_from(["", "X @ ({})", "theta @ ({})", "0 * ({})"]),
)
def test_only_steps_that_can_be_undone_keep_an_equation(steps, swapped, spoiler):
    sides, lines = ["X.T @ X @ theta + alpha * theta", "X.T @ y + alpha * guess"], []
    for step in [*steps, spoiler or "{}"]:
        sides = [step.format(side) for side in sides][:: -1 if swapped else 1]
        lines.append(" == ".join(sides))
    wrong = judge(PROBLEMS["ridge_to_a_guess"], "\n".join(lines)).first_wrong
    assert (wrong and wrong.number) == (len(lines) if spoiler else None)


WORDS = "X y theta alpha r L I N 0 2 1e400 B + - * / @ ** ( ) ( ) , = .T .shape[0] [ ] . \n # é"
WORDS += " inv( sum( grad( eye( norm( diag( solve( max( len( pinv( outer( trace( ones("


@seeded
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join) | st.text())
def test_any_text_gets_a_verdict_and_earns_nothing(text):
    for name in ("ridge", "loss_gradient"):
        judgement = judge(PROBLEMS[name], text)
        assert judgement.share == 0
        assert Typeset(judgement)._repr_latex_().endswith("\\end{array}$$")


def test_check_in_the_released_folder(monkeypatch, capsys):
    monkeypatch.chdir(ROOT / "release" / "derivations")

    def intercept():
        return working

    for working, said in [  # noqa: B007
        (None, "return your working as text"),
        ("sum(r) = 0", "more to do.*\n*.*`theta0` alone on one side"),
        ("sum(r) = 0\ntheta0 = y_bar + theta1 * x_bar", "line 2(.|\n)*A sign is wrong"),
    ]:
        with pytest.raises(CheckFailed, match=said):
            check(intercept)
    working = "sum(r) = 0\ntheta0 = y_bar - theta1 * x_bar"
    check(intercept)
    assert "✓ intercept" in capsys.readouterr().out


def test_trying_a_working_of_ones_own(capsys):
    try_working("u @ v\n= v @ u", u="N", v="N")
    try_working("u @ w", u="N")
    printed = capsys.readouterr().out
    assert "✓ Every line follows." in printed and "`w` is not a name" in printed
