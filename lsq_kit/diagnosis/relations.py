"""How a wrong result relates to the expected one: by a factor, a transpose, a missing row..."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from lsq_kit.calling import Outcome
from lsq_kit.compare import Example, as_numbers, find_problem, within_tolerance
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.plain import decode, encode, is_table

RIGHT = Finding(Slip.KNOWN, "right")
# These say where the results differ, but not why.
VAGUE: tuple[Slip, ...] = (Slip.WRONG_START, Slip.INACCURATE, Slip.ONE_WRONG, Slip.AN_INPUT)
VAGUE += (Slip.ONE_PART, Slip.IN_ONE_PART)


def factors(example: Example) -> dict[str, float]:
    """The factors by which conventions differ, for an example with N rows and p columns."""
    arrays = [each for each in decode(example.inputs, trusted=True) if isinstance(each, np.ndarray)]
    shape = np.shape(arrays[0]) if arrays else ()
    named = {"2": 2.0, "1/2": 0.5, "4": 4.0, "1/4": 0.25}
    if shape and (N := shape[0]):
        named |= {"N": N, "1/N": 1 / N, "2N": 2 * N, "1/(2N)": 0.5 / N, "N/2": N / 2, "2/N": 2 / N}
        named |= {"N/(N - 1)": N / max(N - 1, 1), "(N - 1)/N": (N - 1) / N}
        named |= {"1/(N - 1)": 1 / max(N - 1, 1)}
    if len(shape) == 2 and (p := shape[1]):
        named |= {"p": p, "1/p": 1 / p}
    return named


def common_relation(examples: Sequence[Example], outcomes: Sequence[Outcome]) -> Finding | None:
    """The relation that holds wherever there is a result, if the examples tell it from others."""
    found = []
    for example, outcome in zip(examples, outcomes, strict=True):
        if example.compare == "values" and not example.raises and not outcome.error:
            found.append(relations(example, outcome.value))
            if not set(found[0]).intersection(*found):
                return None
    wrong = [each for each in found if RIGHT not in each]
    if len(found) < 2 or not wrong:
        return None
    shared = [relation for relation in wrong[0] if all(relation in each for each in found)]
    if len(wrong) == 1:  # one example can agree by chance
        shared = [relation for relation in shared if relation.slip in VAGUE]
    scaled = [each for each in shared if each.slip is Slip.SCALED and not _is_unnamed(each)]
    if len(scaled) > 1:
        return Finding(Slip.SCALED, " or ".join(each.subject for each in scaled))
    if shared and shared[0].slip is Slip.OFFSET:
        return Finding(Slip.OFFSET)
    return shared[0] if shared else None


def _is_unnamed(relation: Finding) -> bool:
    return relation.subject.startswith("about")


def relations(example: Example, value: Any) -> list[Finding]:
    """Every relation between `value` and the example's expected result, the plainest first."""
    expected = example.expected
    with np.errstate(all="ignore"):
        is_sequence = isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0
        if isinstance(expected, tuple):
            parts = [as_numbers(part) for part in value] if is_sequence else []
            return list(_of_parts(example, parts, as_numbers(value)))
        wanted = as_numbers(expected)
        found = list(_of_arrays(example, as_numbers(value), wanted))
        if is_table(expected) and _only_labels_differ(example, value):
            return [Finding(Slip.LABELS)]
        if isinstance(value, tuple) and any(
            close(example, as_numbers(each), wanted) for each in value
        ):
            found.append(Finding(Slip.CONTAINED))
        return found


def _only_labels_differ(example: Example, value: Any) -> bool:
    """Would it be right with the expected table's labels, or put in their order?"""
    table = example.expected
    if not find_problem(example, Outcome(value)):
        return False
    mended = []
    with suppress(ValueError, TypeError):
        entries = value.to_numpy() if is_table(value) else value
        if np.shape(entries) == table.shape:
            mended.append(type(table)(entries, *table.axes))
            mended += [value.reindex_like(table)] if is_table(value) else []
    return any(not find_problem(example, Outcome(each)) for each in mended)


def _of_parts(example: Example, parts: list, whole: np.ndarray | None) -> Iterator[Finding]:
    """For a function that returns several results."""
    wanted = [as_numbers(part) for part in example.expected]
    right = [close(example, whole, each) for each in wanted]  # perhaps it returned only one
    if len(parts) == len(wanted) and not any(right):
        if all(close(example, *pair) for pair in zip(parts[::-1], wanted, strict=True)):
            yield Finding(Slip.SWAPPED)
        each = [list(_of_arrays(example, *pair)) for pair in zip(parts, wanted, strict=True)]
        for relation in each[0]:
            if relation.slip not in VAGUE and all(relation in other for other in each):
                yield relation
        right = [RIGHT in found for found in each]
        if sorted(right) == [False, True]:
            for found in each[right.index(False)]:
                if found.slip not in (*VAGUE, Slip.OFFSET):
                    yield Finding(Slip.IN_ONE_PART, found.message)
    if len(right) == 2:
        names = [
            name for name, is_right in zip(["first", "second"], right, strict=True) if is_right
        ]
        yield from (Finding(Slip.ONE_PART, name) for name in names)


def close(example: Example, got: np.ndarray | None, wanted: np.ndarray | None) -> bool:
    if got is None or wanted is None or got.shape != wanted.shape:
        return False
    return within_tolerance(got, wanted, example.rtol, example.atol)


def _of_arrays(example: Example, got: Any, wanted: Any) -> Iterator[Finding]:
    if got is None or wanted is None:
        return
    if close(example, got, wanted):
        yield RIGHT
    if got.ndim and encode(got) in example.inputs:
        yield Finding(Slip.AN_INPUT)
    for slip, subject, first, second in _pairs(got, wanted):
        if close(example, first, second):
            yield Finding(slip, subject)
    if got.shape == wanted.shape and got.size:
        yield from _factors_and_offsets(example, got, wanted)
        if abs(got - wanted).max() <= example.atol + 0.01 * abs(wanted).max():
            yield Finding(Slip.INACCURATE)
    if got.shape == wanted.shape and got.ndim:
        row = "row" if got.ndim > 1 else "entry"
        has_start = got.ndim == 2 and got.size and encode(wanted[0]) in example.inputs
        if has_start and not close(example, got[0], wanted[0]):
            yield Finding(Slip.WRONG_START)
        for place, rest in [("first", slice(1, None)), ("last", slice(-1))]:
            if close(example, got[rest], wanted[rest]):
                yield Finding(Slip.ONE_WRONG, f"{place} {row}")
            if got.ndim > 1 and close(example, got[:, rest], wanted[:, rest]):
                yield Finding(Slip.ONE_WRONG, f"{place} column")


def _pairs(got: np.ndarray, wanted: np.ndarray) -> Iterator[tuple[Slip, str, Any, Any]]:
    """Each slip, with two arrays that are equal if it was made."""
    yield Slip.TRANSPOSED, "", got.T, wanted
    yield Slip.RESHAPED, "", got.ravel(), wanted.ravel()
    yield Slip.NOT_SUMMED, "", got.sum(), wanted
    yield Slip.SUMMED, "", got, wanted.sum()
    views = [("row" if wanted.ndim > 1 else "entry", got, wanted), ("column", got.T, wanted.T)]
    for name, a, b in views[: wanted.ndim] if got.ndim else []:
        yield Slip.REVERSED, "", a[::-1], b
        if got.shape == wanted.shape:
            yield Slip.REORDERED, "", np.sort(got, axis=None), np.sort(wanted, axis=None)
        yield Slip.NO_FIRST, name, a.ravel(), b[1:].ravel()
        yield Slip.NO_LAST, name, a.ravel(), b[:-1].ravel()
        yield Slip.ONE_EXTRA, name, a[1:], b
        yield Slip.ONE_EXTRA, name, a[:-1], b
        yield Slip.SHIFTED, name, a[1:], b[:-1]
        yield Slip.SHIFTED, name, a[:-1], b[1:]
    if wanted.ndim == 2 and wanted.size:
        yield Slip.LAST_ONLY, "", got, wanted[-1]
    if got.ndim == 2 and got.size:
        yield Slip.WHOLE_PATH, "", got[-1], wanted
        for part in (got[:, 0], got[:, -1], got.diagonal()):
            yield Slip.CONTAINED, "", part, wanted
    if got.shape == wanted.shape:
        yield Slip.NEGATED, "", -got, wanted
        yield Slip.UNSIGNED, "", got, abs(wanted)
        yield Slip.SQUARED, "", got, wanted**2
        yield Slip.ROOTED, "", got**2, wanted
        yield Slip.INVERTED, "", 1 / got, wanted
        yield Slip.ROUNDED, "", got, np.trunc(wanted)
        yield from ((Slip.ROUNDED, "", got, wanted.round(digits)) for digits in range(5))


def _factors_and_offsets(example: Example, got: Any, wanted: Any) -> Iterator[Finding]:
    largest = abs(wanted).argmax()
    ratio = got.flat[largest] / wanted.flat[largest]
    both_zero = close(example, got, 0 * got) and close(example, wanted, 0 * wanted)
    if both_zero or close(example, got / ratio, wanted):
        for name, factor in factors(example).items():
            for sign, signed in [("", factor), ("-", -factor)]:
                if both_zero or abs(ratio / signed - 1) < 1e-4:
                    yield Finding(Slip.SCALED, sign + name)
        if abs(ratio - 1) > 1e-3:
            yield Finding(Slip.SCALED, f"about {ratio:.3g}")
    offset = got.flat[largest] - wanted.flat[largest]
    if close(example, got - offset, wanted):
        yield Finding(Slip.OFFSET, f"{offset:.5g}")
