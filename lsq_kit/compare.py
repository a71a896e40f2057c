"""Decide whether a result is right. The self-check and the grader both use this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Literal

import numpy as np

from lsq_kit.calling import Outcome
from lsq_kit.plain import columns_of, decode, entries_of, is_table

# values      every entry is close to the expected one
# fit         the coefficients need not be unique, so compare X @ result (X is the first input)
# fit and l1  as "fit", and the entries after the first have the expected sum of magnitudes
# rmse        the root mean square difference from the expected values is at most `atol`
Comparison = Literal["values", "fit", "fit and l1", "rmse"]


@dataclass(frozen=True)
class Example:
    """Encoded inputs, and what a right function does with them."""

    name: str
    inputs: Any
    expected: Any
    rtol: float
    atol: float
    compare: Comparison = "values"
    raises: str = ""


class Fault(StrEnum):
    """The ways in which a result can be wrong."""

    FORBIDDEN = auto()
    SHOULD_RAISE = auto()
    RAISED = auto()
    NO_RESULT = auto()
    TYPE = auto()
    PARTS = auto()
    SHAPE = auto()
    LABELS = auto()
    NOT_FINITE = auto()
    ERROR_TOO_LARGE = auto()
    VALUE = auto()
    VALUES = auto()
    CHANGED_INPUT = auto()


SUMMARIES = {
    Fault.FORBIDDEN: "it calls something that this exercise rules out",
    Fault.SHOULD_RAISE: "it should raise {error}, because this input has no answer",
    Fault.RAISED: "it raised an error",
    Fault.NO_RESULT: "it returned nothing",
    Fault.TYPE: "the result has the wrong type",
    Fault.PARTS: "the result has the wrong number of parts",
    Fault.SHAPE: "the result has the wrong shape",
    Fault.LABELS: "the result has the wrong labels",
    Fault.NOT_FINITE: "the result holds NaN or infinity",
    Fault.ERROR_TOO_LARGE: "the error is too large",
    Fault.VALUE: "the result is wrong",
    Fault.VALUES: "the values are wrong",
    Fault.CHANGED_INPUT: "it changed one of its inputs",
}


@dataclass(frozen=True)
class Problem:
    """Why a result is wrong. `summary` reveals nothing about the inputs, but `detail` may."""

    fault: Fault
    detail: str = ""
    error: str = ""  # the exception that was raised, or that should have been

    @property
    def summary(self) -> str:
        return SUMMARIES[self.fault].format(error=self.error)


def find_problem(example: Example, outcome: Outcome) -> Problem | None:
    """Test in order: returned something, type, shape, finite, value, inputs left unchanged."""
    if outcome.forbidden:
        detail = f"It uses {outcome.forbidden}, directly or through another function."
        return Problem(Fault.FORBIDDEN, detail)
    if example.raises:
        if outcome.error == example.raises:
            return None
        return Problem(Fault.SHOULD_RAISE, error=example.raises)
    if outcome.error:
        return Problem(Fault.RAISED, f"{outcome.error}: {outcome.detail}", outcome.error)
    if outcome.not_plain:
        return Problem(Fault.TYPE, f"It returned {outcome.not_plain}.")
    if outcome.value is None:
        return Problem(Fault.NO_RESULT, "Does every path through it end with `return`?")
    if problem := _form_problem(outcome.value, example.expected):
        return problem
    if problem := _value_problem(example, outcome.value):
        return problem
    if outcome.changed_input:
        return Problem(
            Fault.CHANGED_INPUT,
            "The result is right, but `a -= b` and `a[i] = b` also alter the caller's array. "
            "Work on a copy.",
        )
    return None


def same_outcome(first: Outcome, second: Outcome, rtol: float, atol: float) -> bool:
    """Did two calls do the same thing, right or wrong?"""
    if (first.error, first.changed_input) != (second.error, second.changed_input):
        return False
    if first.value is None or second.value is None:
        return first.value is None and second.value is None
    return _form_problem(first.value, second.value) is None and _close(
        first.value, second.value, rtol, atol
    )


def within_tolerance(got: np.ndarray, wanted: Any, rtol: float, atol: float) -> bool:
    return bool((abs(got - wanted) <= atol + rtol * np.abs(wanted)).all())


def side_by_side(example: Example, value: Any) -> str:
    """The detail for wrong values. It is slow to write, and most comparisons need none."""
    label = "Expected" if example.compare == "values" else "One right answer"
    text = f"{label}:\n{display(example.expected)}\nIt returned:\n{display(value)}"
    if _close(value, example.expected, 1e-4, 1e-6):
        text += f"\nThat is close, but the relative error has to be below {example.rtol:.0e}."
    return text


def is_comparable(expected: Any) -> bool:
    """Some plain data can only be an input."""
    if isinstance(expected, tuple | list):
        return all(map(is_comparable, expected))
    return isinstance(expected, str) or is_table(expected) or as_numbers(expected) is not None


def leaves(value: Any) -> Iterator[Any]:
    """The numbers, texts and arrays inside nested containers."""
    if isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    elif is_table(value):
        for column in map(entries_of, columns_of(value)):
            numbers = as_numbers(column)
            yield from leaves(column) if numbers is None else [numbers]
    else:
        yield value


def display(value: Any) -> str:
    """A short printable form of a value."""
    if isinstance(value, tuple | list):
        parts = ", ".join(map(display, value[:40]))
        text = f"({parts})" if isinstance(value, tuple) else f"[{parts}]"
    else:
        with np.printoptions(precision=6, threshold=40, edgeitems=3, linewidth=76):
            text = f"{value:.8}" if isinstance(value, float) else repr(value)
        text = re.sub(r",\s+dtype=int64", "", text)  # which NumPy adds only in a browser
    return text if len(text) <= 600 else text[:600] + " ..."


def as_letter(answer: str) -> str:
    """A choice as the quiz prints it, such as "(c)", is the same as "c"."""
    return answer.strip().strip("().").strip().lower()


def as_numbers(value: Any) -> np.ndarray | None:
    if not all(
        isinstance(leaf, int | float) or (isinstance(leaf, np.ndarray) and leaf.dtype.kind != "U")
        for leaf in leaves(value)
    ):
        return None
    try:
        return np.asarray(value, dtype=float)
    except (ValueError, TypeError):
        return None


def _form_problem(value: Any, expected: Any) -> Problem | None:
    """Check type and shape. Lists, tuples and arrays may stand in for each other."""
    if is_table(expected):
        return _labels_problem(value, expected)
    value = _without_labels(value)
    if isinstance(expected, str):
        wrong_type = Problem(Fault.TYPE, "Expected text in quotes.")
        return None if isinstance(value, str) else wrong_type
    if isinstance(expected, tuple | list):
        is_sequence = isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0
        if not is_sequence or len(value) != len(expected):
            found = len(value) if is_sequence else "one"
            return Problem(
                Fault.PARTS,
                f"Expected {len(expected)} parts, but it returned {found}.",
            )
        parts = value.tolist() if getattr(value, "ndim", 0) == 1 else value
        return next(filter(None, map(_form_problem, parts, expected)), None)
    numbers = as_numbers(value)
    if numbers is None:
        return Problem(
            Fault.TYPE,
            f"Expected {_shape_in_words(expected)}, but it returned {display(value)}.",
        )
    if numbers.shape != np.shape(expected):
        return Problem(
            Fault.SHAPE,
            f"Expected {_shape_in_words(expected)}, but it returned {_shape_in_words(numbers)}.",
        )
    return None


def _labels_problem(value: Any, expected: Any) -> Problem | None:
    if not is_table(value) or value.ndim != expected.ndim:
        kind = type(expected).__name__
        return Problem(Fault.TYPE, f"Expected a pandas {kind}, but it returned {display(value)}.")
    for axis, got, wanted in zip(["rows", "columns"], value.axes, expected.axes, strict=False):
        if entries_of(got) != entries_of(wanted):
            shown = display(entries_of(wanted)), display(entries_of(got))
            detail = "Expected the {} {}, in that order, but it returned {}."
            return Problem(Fault.LABELS, detail.format(axis, *shown))
    return None


def _without_labels(value: Any) -> Any:
    """A table may stand in for an array, but an array not for a table."""
    if not is_table(value):
        return value
    numbers = as_numbers(value)
    return value.to_numpy().tolist() if numbers is None else numbers


def _shape_in_words(value: Any) -> str:
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "a single number"


def _value_problem(example: Example, value: Any) -> Problem | None:
    expected = example.expected
    if _finite(expected) and not _finite(value):
        return Problem(Fault.NOT_FINITE, f"It returned {display(value)}.")
    with np.errstate(all="ignore"):
        if example.compare == "rmse":
            error = np.sqrt(np.mean((np.asarray(value, dtype=float) - expected) ** 2))
            detail = f"The RMSE is {error:.4g}, and it has to be at most {example.atol:.4g}."
            return None if error <= example.atol else Problem(Fault.ERROR_TOO_LARGE, detail)
        if _close(_view(example, value), _view(example, expected), example.rtol, example.atol):
            return None
    several = isinstance(expected, tuple | list) or np.ndim(expected) > 0
    return Problem(Fault.VALUES if several else Fault.VALUE)


def _view(example: Example, theta: Any) -> Any:
    """The part of a result that all right answers share."""
    if example.compare == "values":
        return theta
    theta = np.asarray(theta, dtype=float)
    fitted = decode(example.inputs, trusted=True)[0] @ theta
    return fitted if example.compare == "fit" else (fitted, np.abs(theta[1:]).sum())


def _finite(value: Any) -> bool:
    return all(isinstance(leaf, str) or np.isfinite(leaf).all() for leaf in leaves(value))


def _same_column(column: list[Any], expected: list[Any], rtol: float, atol: float) -> bool:
    got, wanted = as_numbers(column), as_numbers(expected)
    if got is None or wanted is None or got.shape != wanted.shape:
        return column == expected
    return _close(got, wanted, rtol, atol)


def _close(value: Any, expected: Any, rtol: float, atol: float) -> bool:
    if is_table(expected):
        pairs = zip(columns_of(value), columns_of(expected), strict=True)
        return all(_same_column(entries_of(a), entries_of(b), rtol, atol) for a, b in pairs)
    value = _without_labels(value)
    if isinstance(expected, str):
        return as_letter(value) == as_letter(expected)
    if isinstance(expected, tuple | list):
        return all(_close(*pair, rtol, atol) for pair in zip(value, expected, strict=True))
    value = np.asarray(value, dtype=float)
    if np.isfinite(expected).all():  # the usual case, in a fifth of the time
        return within_tolerance(value, expected, rtol, atol)
    return np.allclose(value, expected, rtol, atol, equal_nan=True)
