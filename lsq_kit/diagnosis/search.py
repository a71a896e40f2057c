"""Experiments with a student's own function: which other input, or small edit, makes it pass?"""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from lsq_kit.calling import Outcome, call
from lsq_kit.compare import Example, find_problem, leaves, same_outcome
from lsq_kit.diagnosis.edits import Edit, Vocabulary, edits_of
from lsq_kit.diagnosis.relations import VAGUE, factors, relations
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.diagnosis.workbench import BUDGET, Workbench
from lsq_kit.examples import Checks
from lsq_kit.guard import TooLong
from lsq_kit.plain import decode, encode

# An edit of these kinds loses nothing, so it cannot make up a second slip by cutting code out.
REVERSIBLE = (Slip.SIGN, Slip.TRANSPOSE, Slip.BRACKETS, Slip.POWER)
# These may cut code out, so the second slip has to be a plain relation, and no known mistake.
COMBINABLE = (*REVERSIBLE, Slip.ORDER, Slip.AXIS, Slip.FACTOR, Slip.INDEX, Slip.FUNCTION)
PLAIN = (Slip.SWAPPED, Slip.TRANSPOSED, Slip.RESHAPED, Slip.NO_FIRST, Slip.NEGATED, Slip.SCALED)
FEWEST_DIGITS = 6
KINDS = list(Slip)


class Search:
    def __init__(self, bench: Workbench, checks: Checks, outcomes: Sequence[Outcome]) -> None:
        self.bench, self.checks, self.outcomes = bench, checks, outcomes
        self.examples = checks.examples
        self.arguments = list(inspect.signature(bench.names[bench.name]).parameters)
        # Most experiments fail, so each is first tried on the quickest example that went wrong.
        costs, again = {}, {}
        for i, example in enumerate(self.examples):
            if find_problem(example, outcomes[i]) and bench.left > BUDGET * 0.9:
                before = bench.left
                (again[i],) = self._outcomes([example], BUDGET // 4)
                costs[i] = before - bench.left
        self.first = min(costs, key=lambda i: costs[i] // 50)
        self.again = again[self.first]
        self.most = min(5 * costs[self.first] + 2000, BUDGET // 10)
        self.error = self._first_value(self.examples[self.first])

    @property
    def is_steady(self) -> bool:
        first, again = self.outcomes[self.first], self.again
        is_identical = repr(encode(first.value)) == repr(encode(again.value))
        return first.error == again.error and (
            is_identical or same_outcome(first, again, 1e-6, 1e-9)
        )

    def _outcomes(self, examples: Sequence[Example], most: int, text: bytes = b"") -> list[Outcome]:
        try:
            return self.bench.run(lambda f: [call(f, each.inputs) for each in examples], most, text)
        except (TooLong, SyntaxError):
            return [Outcome(error="TooLong")] * len(examples)

    def _first_value(self, example: Example, text: bytes = b"") -> Any:
        """Much quicker than `call`. An exception is returned like a value."""
        try:
            arguments = decode(example.inputs, trusted=True)
            return decode(encode(self.bench.run(lambda f: f(*arguments), self.most, text)))
        except (Exception, SystemExit, TooLong) as error:
            return error

    def _is_promising(self, value: Any) -> bool:
        example = self.examples[self.first]
        if isinstance(value, BaseException):
            return type(value).__name__ == example.raises
        if example.compare != "values":
            return find_problem(example, Outcome(value)) is None
        return same_outcome(Outcome(value), Outcome(example.expected), example.rtol, example.atol)

    def _passes(self, examples: Sequence[Example], text: bytes = b"") -> bool:
        def passes(function: Callable[..., Any]) -> bool:
            return not any(find_problem(each, call(function, each.inputs)) for each in examples)

        self.bench.left -= 100  # the comparisons take time too
        try:
            return self.bench.run(passes, BUDGET // 2, text)
        except TooLong:
            return False

    def _resembles_a_slip(self, value: Any) -> bool:
        example = self.examples[self.first]
        if isinstance(value, BaseException) or example.raises:
            return False
        known = filter(None, (mistake.outcomes[self.first] for mistake in self.checks.mistakes))
        if any(same_outcome(Outcome(value), each, 1e-6, 1e-9) for each in known):
            return True
        return any(each.slip not in (*VAGUE, Slip.OFFSET) for each in relations(example, value))

    def _second_slip(self, outcomes: Sequence[Outcome]) -> list[Finding]:
        found = self.checks.recognise(outcomes, strictly=True)
        # One that shows on few examples is weak evidence: the experiment may have caused it.
        failed = [bool(each) for each in map(find_problem, self.examples, outcomes)]
        # And it surely has, if an example fails now that passed before.
        before = map(find_problem, self.examples, self.outcomes)
        is_worse = any(now and not then for now, then in zip(failed, before, strict=True))
        return found if 2 * sum(failed) > len(failed) and not is_worse else []

    def list_from_helper(self) -> list[Finding]:
        """An earlier exercise passes with a list for an array, but its caller may fail on it."""
        helpers = [name for name in self.checks.uses if name in self.bench.texts]
        for name in helpers if isinstance(self.error, TypeError | AttributeError) else []:
            as_array = f"{name} = lambda *a, _own={name}, **k: _np.array(_own(*a, **k), float)"
            value = self._first_value(self.examples[self.first], as_array.encode())
            if not isinstance(value, BaseException):
                return [Finding(Slip.HELPER_LIST, name)]
        return []

    def other_inputs(self, *, alone: bool) -> list[Finding]:
        """Is it right for floats, or for a multiple of a setting such as the step size?

        With `alone`, that change has to make it right. Without, it has to leave one plain slip.
        """
        matches = []
        for finding, changed in self._changed_examples():
            value = self._first_value(changed(self.examples[self.first]))
            if self._is_promising(value) if alone else self._resembles_a_slip(value):
                examples = [changed(each) for each in self.examples]
                if alone and self._passes(examples):
                    matches.append([finding])
                elif not alone and (
                    second := self._second_slip(self._outcomes(examples, self.most))
                ):
                    matches.append([finding, *second])
        return matches[0] if len(matches) == 1 else []

    def _changed_examples(self) -> Iterator[tuple[Finding, Callable[[Example], Example]]]:
        def as_floats(example: Example) -> Example:
            inputs = decode(example.inputs, trusted=True)
            floats = [1.0 * each if isinstance(each, np.ndarray) else each for each in inputs]
            return replace(example, inputs=encode(floats))

        first = self.examples[self.first]
        if as_floats(first).inputs != first.inputs:
            yield Finding(Slip.INTEGER_INPUT), as_floats
        for position, name in enumerate(self.arguments[: len(first.inputs)]):
            is_setting = position in self.checks.settings and isinstance(
                first.inputs[position], float
            )
            for factor in factors(first) if is_setting else []:
                finding = Finding(Slip.CONVENTION, f"`{name}` were {factor} times what it is")
                yield finding, partial(scaled, position=position, factor=factor, power=-1)

    def small_edit(self) -> list[Finding]:
        """The likeliest kind of edit that passes every example, or that leaves one plain slip."""
        if not _rule_out_luck(self.examples):
            return []
        tried: set[bytes] = set()
        near = []
        for (_, slip), group in groupby(self._edits(), key=lambda each: each[0]):
            places = []
            for _, edit, text, lines in group:
                if self.bench.left <= BUDGET // 10:
                    break
                if (edited := edit.apply(text)) in tried:
                    continue
                tried.add(edited)
                value = self._first_value(self.examples[self.first], edited)
                finding = _finding(edit, lines)
                if self._is_promising(value):
                    if self._passes(self.examples, edited):
                        places.append(finding)
                elif (
                    KINDS[slip] in COMBINABLE
                    and not edit.adds
                    and not isinstance(value, BaseException)
                ):
                    near.append((value, edited, finding))
            if places:
                return [_merged(places)]
        for value, edited, finding in near:
            self.bench.left -= 60
            if self.bench.left > 0 and self._resembles_a_slip(value):
                second = self._second_slip(self._outcomes(self.examples, self.most, edited))
                if second and (finding.slip in REVERSIBLE or second[0].slip in PLAIN):
                    return [finding, *second]
        return []

    def _edits(self) -> list[tuple[tuple[bool, int], Edit, list[bytes], dict[int, str]]]:
        """Each edit in the order of likelihood, with its function's text and the lines as typed."""
        inputs = decode(self.examples[self.first].inputs, trusted=True)
        sizes = [
            f"{name}.shape[{axis}]"
            for name, value in zip(self.arguments, inputs, strict=False)
            for axis in range(getattr(value, "ndim", 0))
        ]
        pairs = zip(self.arguments, inputs, strict=False)
        numbers = [name for name, value in pairs if isinstance(value, int | float)]
        words = Vocabulary(
            sizes, numbers, [name for name in self.checks.uses if name in self.bench.texts]
        )
        found = []
        for name, definition in self.bench.suspects.items():
            text = self.bench.texts[name]
            tree: Any = ast.parse(text).body[0]
            twins = zip(ast.walk(tree), ast.walk(definition.tree), strict=False)
            typed = {a.lineno: definition.line(b) for a, b in twins if isinstance(a, ast.stmt)}
            lines = text.encode().splitlines()
            for edit in edits_of(tree, words):
                is_late = edit.adds and edit.slip is not Slip.TRANSPOSE
                found.append(((is_late, KINDS.index(edit.slip)), edit, lines, typed))
        return sorted(found, key=lambda each: each[0])


def _rule_out_luck(examples: Sequence[Example]) -> bool:
    """Do the expected results hold too many digits for a wrong edit to hit them all?"""
    results = leaves([each.expected for each in examples if not each.raises])
    numbers = [f"{abs(number):.6g}" for leaf in results for number in np.ravel(leaf)]
    return sum(len(number.replace(".", "").strip("0")) for number in numbers) >= FEWEST_DIGITS


def _finding(edit: Edit, typed: dict[int, str]) -> Finding:
    subject = edit.subject if "{subject}" in edit.slip.value else ""
    numbers = sorted({(edit.moved or node).lineno for node in edit.nodes})
    return Finding(edit.slip, subject, tuple(typed[each] for each in numbers if each in typed))


def _merged(places: list[Finding]) -> Finding:
    """Where several edits of one kind pass, the examples cannot tell which is meant."""
    subjects = dict.fromkeys(each.subject for each in places)
    lines = dict.fromkeys(line for each in places for line in each.lines)
    joint = " or " if places[0].slip is Slip.NUMBER else "` or `"
    return Finding(places[0].slip, joint.join(list(subjects)[:3]), tuple(lines)[:3])


def scaled(example: Example, position: int, factor: str, power: int = 1) -> Example:
    """The example with one of its inputs multiplied by a power of the named factor."""
    inputs = list(example.inputs)
    inputs[position] *= (factors(example).get(factor) or 1) ** power
    return replace(example, inputs=inputs)
