"""The share of its points that an answer earns when it fails a case.

Each lab states the rule, in `HOW_IT_WORKS`. It looks only at results.
"""

import inspect
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from json import dumps, loads

import numpy as np

from lsq_grader.authoring.records import Exercise, Function
from lsq_grader.core.reasons import Failure, NoteKind
from lsq_kit.calling import Outcome, call
from lsq_kit.compare import Example, as_numbers, find_problem, same_outcome
from lsq_kit.diagnosis.relations import relations
from lsq_kit.diagnosis.search import scaled
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.plain import decode

SHARES = {NoteKind.WRONG_FORM: 0.75, NoteKind.NEAR_MISS: 0.5}
RULES = dict.fromkeys(
    [
        *(Slip.SWAPPED, Slip.TRANSPOSED, Slip.RESHAPED, Slip.REVERSED, Slip.REORDERED),
        *(Slip.NO_FIRST, Slip.ONE_EXTRA, Slip.WHOLE_PATH, Slip.CONTAINED, Slip.CHANGES_INPUT),
    ],
    NoteKind.WRONG_FORM,
) | dict.fromkeys(
    [
        *(Slip.NO_LAST, Slip.SHIFTED, Slip.LAST_ONLY, Slip.NOT_SUMMED, Slip.NEGATED, Slip.SCALED),
        *(Slip.SQUARED, Slip.ROOTED, Slip.ROUNDED, Slip.ONE_PART, Slip.CONVENTION),
        *(Slip.OFFSET, Slip.UNSIGNED, Slip.INVERTED, Slip.ONE_WRONG),
    ],
    NoteKind.NEAR_MISS,
)
LEAST_SHARE = 1 / 3  # an answer that passes fewer cases passes them because its slip cannot show
CONVENTIONS = ["2", "1/2", "N", "1/N", "2N", "1/(2N)"]
_CALLING = threading.Lock()  # `call` changes the warning filters, which all threads share


def share_earned(
    exercise: Exercise, outcomes: Sequence[Outcome | Failure], passed: Sequence[bool]
) -> tuple[float, NoteKind | None]:
    """The share, and the rule that decided it, if that is not simply the share of the cases."""
    if exercise.is_question:
        return 0, None
    if (share := _share_of_known_mistake(exercise, outcomes)) is not None:
        return share, NoteKind.KNOWN_SHARE
    has_bars = any(example.compare == "rmse" for example in exercise.examples)
    easy = [_is_easy(example) for example in exercise.examples]
    if all(easy[len(exercise.public) :]):
        easy = [False] * len(easy)

    def share_of(good: Sequence[bool]) -> float:
        if not any(good[len(exercise.public) :]):
            return 0
        counted = [
            is_good
            for is_good, is_easy in zip(good, easy, strict=True)
            if not (is_good and is_easy)
        ]
        share = sum(counted) / len(counted)
        return share if share >= LEAST_SHARE or has_bars else 0

    best, rule = share_of(passed), None
    if any(passed) and not any(passed[len(exercise.public) :]):
        rule = NoteKind.ONLY_PUBLIC_CASES
    elif best < sum(passed) / len(passed):
        rule = NoteKind.EASY_CASES
    if best >= max(SHARES.values()):
        return best, rule

    slips = [
        set() if is_right else set(_slips(example, outcome))
        for is_right, example, outcome in zip(passed, exercise.examples, outcomes, strict=True)
    ]
    for name, cases in _conventions(exercise, outcomes, passed):
        for case in cases:
            slips[case].add(Finding(Slip.CONVENTION, name))
    for slip, count in Counter(slip for each in slips for slip in each).items():
        good = [is_right or slip in each for is_right, each in zip(passed, slips, strict=True)]
        # A slip that explains only a few of the failures does so by chance.
        is_the_cause = count >= 2 and 2 * count > passed.count(False)
        share = SHARES[RULES[slip.slip]] * share_of(good)
        if is_the_cause and share > best:
            best, rule = share, RULES[slip.slip]
    return best, rule


def _share_of_known_mistake(
    exercise: Exercise, outcomes: Sequence[Outcome | Failure]
) -> float | None:
    """It has to match on the hidden cases too, since students can read its public results."""
    for mistake in exercise.mistakes:
        if mistake.share is not None and all(
            isinstance(outcome, Outcome)
            and same_outcome(
                outcome, _result(mistake.function, example), max(example.rtol, 1e-6), example.atol
            )
            for example, outcome in zip(exercise.examples, outcomes, strict=True)
        ):
            return mistake.share
    return None


def _is_easy(example: Example) -> bool:
    """Has it a setting of zero, such as no steps, or an answer that needs no work?"""
    if example.compare == "rmse" or example.raises:
        return bool(example.raises)
    inputs = decode(example.inputs, trusted=True)
    if any(isinstance(each, int | float) and each == 0 for each in inputs):
        return True
    if (result := as_numbers(example.expected)) is None:
        return False
    given = [each for each in inputs if isinstance(each, np.ndarray) and each.dtype.kind in "if"]
    copies = [each for each in given if each.shape in (result.shape, result.shape[1:])]
    return any(
        np.allclose(result, each, rtol=0, atol=example.atol) for each in [0 * result, *copies]
    )


def _slips(example: Example, outcome: Outcome | Failure) -> Iterator[Finding]:
    """Each slip that earns a share, and that would explain this result."""
    if isinstance(outcome, Failure) or outcome.value is None or example.raises:
        return
    if outcome.changed_input and not find_problem(example, replace(outcome, changed_input=False)):
        yield Finding(Slip.CHANGES_INPUT)
    elif example.compare != "rmse":
        yield from (each for each in relations(example, outcome.value) if each.slip in RULES)


def _conventions(
    exercise: Exercise, outcomes: Sequence[Outcome | Failure], passed: Sequence[bool]
) -> Iterator[tuple[str, list[int]]]:
    """Each factor in a setting that explains the first failure, with all the cases it explains."""
    solution = inspect.unwrap(exercise.solution)
    failed = [case for case, is_right in enumerate(passed) if not is_right]

    def explains(case: int, position: int, factor: str) -> bool:
        example, outcome = exercise.examples[case], outcomes[case]
        if isinstance(outcome, Failure) or outcome.value is None:
            return False
        other = _result(solution, scaled(example, position, factor)).value
        as_wanted = replace(example, expected=other)
        return other is not None and not find_problem(as_wanted, Outcome(outcome.value))

    for position, value in enumerate(exercise.examples[failed[0]].inputs):
        is_setting = position in exercise.checks.settings and isinstance(value, float)
        for factor in CONVENTIONS if is_setting else []:
            if explains(failed[0], position, factor):
                yield (
                    f"{position} {factor}",
                    [each for each in failed if explains(each, position, factor)],
                )


def _result(function: Function, example: Example) -> Outcome:
    return _remembered(function, dumps(example.inputs))


@lru_cache(maxsize=4096)
def _remembered(function: Function, inputs: str) -> Outcome:
    """Worked out once for a class, and only if some answer needs it."""
    with _CALLING:
        return call(function, loads(inputs))
