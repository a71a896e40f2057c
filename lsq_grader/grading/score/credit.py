"""The share of its points that an answer earns when it fails a case.

Each lab prints the rule, which is `CREDIT_RULE` in `authoring/derive.py`. It looks only at results.
"""

import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import combinations, product
from json import dumps, loads

import numpy as np

from lsq_grader.authoring.records import Exercise, Function, Mistake
from lsq_grader.core.reasons import Failure, NoteKind
from lsq_kit.calling import Outcome, call
from lsq_kit.compare import Example, as_numbers, find_problem, same_outcome
from lsq_kit.diagnosis.relations import RIGHT, close, relations
from lsq_kit.diagnosis.search import scaled
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.plain import encode

Credit = tuple[float, NoteKind]
Version = Callable[[Example], Example]  # a method, as what it expects of a case
Results = Sequence[Outcome | Failure]

UNSEEN_SLIP = 0.75, NoteKind.UNSEEN_SLIP
WRONG_FORM = 0.75, NoteKind.WRONG_FORM
ONE_SLIP = 0.5, NoteKind.NEAR_MISS
TWO_SLIPS = 0.25, NoteKind.TWO_SLIPS
NOTHING = 0.0, NoteKind.TOO_FAR

FORMS = {Slip.SWAPPED, Slip.TRANSPOSED, Slip.RESHAPED, Slip.REVERSED, Slip.REORDERED}
FORMS |= {Slip.NO_FIRST, Slip.ONE_EXTRA, Slip.WHOLE_PATH, Slip.CONTAINED, Slip.LABELS}
# Every relation between two results counts, unless it shows no work that is right.
FIRST_SLIPS = set(Slip) - {Slip.KNOWN, Slip.WRONG_START, Slip.INACCURATE, Slip.AN_INPUT}
# A wrong part beside a part that has another slip is too little to go on.
SECOND_SLIPS = FIRST_SLIPS - {Slip.ONE_PART}
CONVENTIONS = ["2", "1/2", "N", "1/N", "2N", "1/(2N)"]
_CALLING = threading.Lock()  # `call` changes the warning filters, which all threads share


def share_earned(exercise: Exercise, outcomes: Results, passed: Sequence[bool]) -> Credit:
    """The share, and the part of the rule that decided it."""
    known = next((each for each in exercise.mistakes if _is_made(each, exercise, outcomes)), None)
    if known and known.share is not None:
        return known.share, NoteKind.KNOWN_SHARE if known.share else NoteKind.BESIDE_THE_TASK
    public, hidden = passed[: len(exercise.public)], passed[len(exercise.public) :]
    if any(example.compare == "rmse" for example in exercise.examples):
        return (sum(passed) / len(passed), NoteKind.BARS) if any(hidden) else NOTHING
    if all(public) and _mostly(exercise, passed):
        return UNSEEN_SLIP
    if all(map(_is_an_input, exercise.examples, outcomes)):
        return NOTHING
    best = ONE_SLIP if known or _mostly(exercise, passed) else NOTHING
    for slips, version in _versions(exercise):
        if slips and best >= [ONE_SLIP, TWO_SLIPS][len(slips) - 1]:
            break  # no later version can earn more
        counted = [FIRST_SLIPS, SECOND_SLIPS, set()][len(slips)]
        for more, is_exact in _further_slips(exercise, outcomes, passed, version, counted):
            # What a mistake does on the special cases depends on how it is written.
            found = slips + more if is_exact or slips else [*more, ONE_SLIP]
            if len(found) in (1, 2):
                best = max(best, found[0] if len(found) == 1 else TWO_SLIPS)
    return TWO_SLIPS if best == NOTHING and _makes_two_mistakes(exercise, outcomes) else best


def _mostly(exercise: Exercise, good: Sequence[bool]) -> bool:
    public, hidden = good[: len(exercise.public)], good[len(exercise.public) :]
    return 2 * sum(public) >= len(public) and 2 * sum(hidden) >= len(hidden)


def _is_an_input(example: Example, outcome: Outcome | Failure) -> bool:
    return isinstance(outcome, Outcome) and encode(outcome.value) in example.inputs


def _is_made(mistake: Mistake, exercise: Exercise, outcomes: Results) -> bool:
    """It has to match on the hidden cases too, since students can read its public results."""
    cases = zip(exercise.examples, outcomes, strict=True)
    return not mistake.erratic and all(_agrees(mistake.function, *case) for case in cases)


def _agrees(function: Function, example: Example, outcome: Outcome | Failure) -> bool:
    return isinstance(outcome, Outcome) and same_outcome(
        outcome, _result(function, example), max(example.rtol, 1e-6), example.atol
    )


def _single_slips(exercise: Exercise) -> list[Function]:
    slips = [each for each in exercise.mistakes if each.share is None or each.share >= ONE_SLIP[0]]
    return [each.function for each in slips if not each.erratic]


def _makes_two_mistakes(exercise: Exercise, outcomes: Results) -> bool:
    """Two known mistakes, each of which can be seen in some result, and no sign of a third.

    Where only one of them shows, the result has to be that one's. Where both do, the result can
    be foreseen only if they scale it, so any other result there is no evidence either way.
    """
    cases = dict(enumerate(zip(exercise.examples, outcomes, strict=True)))
    shows, agrees = {}, {}
    for slip in _single_slips(exercise):
        shows[slip] = {n for n, (e, _) in cases.items() if find_problem(e, _result(slip, e))}
        agrees[slip] = {n for n, case in cases.items() if _agrees(slip, *case)}
    for first, second in combinations(shows, 2):
        both = shows[first] & shows[second]
        explained = (agrees[first] - shows[second]) | (agrees[second] - shows[first])
        if explained | both == set(cases):
            products = {n for n in both if _is_scaled_by_both(first, second, *cases[n])}
            if 2 * len(products) > len(both):  # a few can agree by chance
                explained |= products
            if explained & shows[first] and explained & shows[second]:
                return True
    return False


def _is_scaled_by_both(
    first: Function, second: Function, example: Example, outcome: Outcome | Failure
) -> bool:
    values = [_result(first, example).value, _result(second, example).value, example.expected]
    one, other, right = map(as_numbers, values)
    if one is None or other is None or right is None or not isinstance(outcome, Outcome):
        return False
    with np.errstate(all="ignore"):
        is_alike = one.shape == other.shape == right.shape and one.any() and other.any()
        return bool(is_alike) and close(example, as_numbers(outcome.value), one * other / right)


def _versions(exercise: Exercise) -> Iterator[tuple[list[Credit], Version]]:
    """The right method, and then each that is one or two slips from it."""
    yield [], lambda example: example
    factors = list(product(exercise.settings, CONVENTIONS))
    solution = inspect.unwrap(exercise.solution)
    mistakes = _single_slips(exercise)
    yield from (([ONE_SLIP], partial(_as_if, solution, factor)) for factor in factors)
    yield from (([ONE_SLIP], partial(_as_if, mistake, None)) for mistake in mistakes)
    for mistake, factor in product(mistakes, factors):
        yield [ONE_SLIP, ONE_SLIP], partial(_as_if, mistake, factor)


def _further_slips(
    exercise: Exercise,
    outcomes: Results,
    passed: Sequence[bool],
    version: Version,
    counted: set[Slip],
) -> Iterator[tuple[list[Credit], bool]]:
    """The slips that would give these results from that version, and whether on every case."""
    values = {case: each for case, each in enumerate(outcomes) if isinstance(each, Outcome)}
    changes = [WRONG_FORM] if any(each.changed_input for each in values.values()) else []

    @cache
    def differences(case: int) -> set[Finding]:
        if case not in values:
            return set()
        example, outcome = version(exercise.examples[case]), values[case]
        if not find_problem(example, replace(outcome, changed_input=False)):
            return {RIGHT}
        if not counted or outcome.value is None or example.raises:
            return set()
        return {each for each in relations(example, outcome.value) if each.slip in counted}

    def explains(difference: Finding, case: int) -> bool:
        return bool({RIGHT, difference} & differences(case))

    wrong = [case for case, each in values.items() if each.value is not None and not passed[case]]
    if not wrong:
        return
    for difference in differences(wrong[0]):
        # One wrong result has some factor or offset by chance, so a difference has to explain two.
        if difference is RIGHT or all(explains(difference, case) for case in wrong[1:2]):
            cost = WRONG_FORM if difference.slip in FORMS else ONE_SLIP
            slips = changes + ([] if difference is RIGHT else [cost])
            good = [explains(difference, case) for case in range(len(outcomes))]
            if _mostly(exercise, good):
                yield slips, all(good)


def _as_if(function: Function, factor: tuple[int, str] | None, example: Example) -> Example:
    """The case as it would be if `function` were right, with a factor in one of its settings."""
    has_setting = factor and isinstance(dict(enumerate(example.inputs)).get(factor[0]), float)
    outcome = _result(function, scaled(example, *factor) if factor and has_setting else example)
    raises = (outcome.error or "no result") if outcome.value is None else ""
    return replace(example, expected=outcome.value, raises=raises, compare="values")


def _result(function: Function, example: Example) -> Outcome:
    return _remembered(function, dumps(example.inputs))


@lru_cache(maxsize=8192)
def _remembered(function: Function, inputs: str) -> Outcome:
    """Worked out once for a class, and only if some answer needs it."""
    with _CALLING:
        return call(function, loads(inputs))
