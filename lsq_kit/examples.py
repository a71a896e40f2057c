"""The public examples of a lab, as stored in the `checks.json` beside its notebook.

The file holds inputs and outputs, including those of common mistakes, and no code that solves.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lsq_kit.calling import Outcome
from lsq_kit.compare import Example, Fault, Problem, find_problem, same_outcome
from lsq_kit.diagnosis.relations import VAGUE, common_relation
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.plain import decode, encode

FILE_NAME = "checks.json"
# These are made apart from a known mistake. Other relations to one are more often chance.
SECOND_SLIPS = {Slip.SCALED, Slip.NEGATED, Slip.ROOTED, Slip.SQUARED, Slip.NOT_SUMMED}
SECOND_SLIPS |= {Slip.SWAPPED, Slip.TRANSPOSED, Slip.RESHAPED, Slip.NO_FIRST, Slip.NO_LAST}
SECOND_SLIPS |= {Slip.LAST_ONLY, Slip.WHOLE_PATH, Slip.OFFSET}


@dataclass(frozen=True)
class KnownMistake:
    """What a common wrong answer does on each example, and what to tell its author.

    An outcome of None stands for any failure: rounding errors differ from machine to machine.
    """

    message: str
    outcomes: list[Outcome | None]

    def explains(self, examples: Sequence[Example], outcomes: Sequence[Outcome]) -> bool:
        return all(
            _inaccurate(example, outcome)
            if known is None
            else same_outcome(outcome, known, max(example.rtol, 1e-6), _slack(example))
            for example, outcome, known in zip(examples, outcomes, self.outcomes, strict=True)
        )

    def is_only_inaccurate(self, examples: Sequence[Example], outcomes: Sequence[Outcome]) -> bool:
        """Is the function right, but for just those examples on which this mistake is erratic?"""
        spoilt = [known is None for known in self.outcomes]
        wrong = [problem is not None for problem in map(find_problem, examples, outcomes)]
        return wrong == spoilt and not all(wrong) and self.explains(examples, outcomes)

    def evidence(self, examples: Sequence[Example], outcomes: Sequence[Outcome]) -> int:
        """How many wrong results it explains, if that is at least half of them, and two or more.

        Two students with one misunderstanding seldom treat the special examples alike.
        """
        explained = unexplained = 0
        for example, outcome, known in zip(examples, outcomes, self.outcomes, strict=True):
            if known and outcome.value is not None and _is_a_result(find_problem(example, outcome)):
                outcome = replace(outcome, changed_input=known.changed_input)
                is_same = same_outcome(outcome, known, 1e-6, _slack(example))
                explained += is_same and _is_a_result(find_problem(example, known))
                unexplained += not is_same
        return explained if explained >= max(unexplained, 2) else 0

    def as_expected(self, examples: Sequence[Example]) -> list[Example]:
        """The examples as they would be if this mistake were right."""
        pairs = zip(examples, self.outcomes, strict=True)
        return [replace(example, expected=known and known.value) for example, known in pairs]


def _inaccurate(example: Example, outcome: Outcome) -> bool:
    # NumPy, or a helper's own guard, may refuse a matrix that rounding has made singular.
    ran = outcome.error in ("", "LinAlgError", "ValueError") and not outcome.forbidden
    return ran and find_problem(example, outcome) is not None


def _is_distinctive(mistake: KnownMistake, examples: Sequence[Example]) -> bool:
    """Many different slips end in the same error, in NaN, or in a loss of accuracy."""
    if None in mistake.outcomes:
        return False
    problems = map(find_problem, examples, filter(None, mistake.outcomes))
    return any(map(_is_a_result, problems))


def _is_a_result(problem: Problem | None) -> bool:
    """Is it wrong, and in a way that tells one slip from another?"""
    return problem is not None and problem.fault not in (Fault.RAISED, Fault.NOT_FINITE)


def _slack(example: Example) -> float:
    return 1e-9 if example.compare == "rmse" else example.atol


@dataclass(frozen=True)
class Checks:
    """All that the self-check knows about one exercise. A quiz question has no examples."""

    examples: list[Example]
    mistakes: list[KnownMistake]
    forbidden: list[str]
    uses: list[str]
    choices: list[str]
    settings: list[int]  # the positions of arguments such as a penalty or a step size
    derivation: dict[str, Any] | None = None  # its `Problem`, if the function returns a working

    def recognise(self, outcomes: Sequence[Outcome], *, strictly: bool = False) -> list[Finding]:
        """What the results alone reveal. If `strictly`, only what leaves no doubt of the cause."""
        examples = self.examples
        faults = {each.fault for each in map(find_problem, examples, outcomes) if each}
        known = [each for each in self.mistakes if each.explains(examples, outcomes)]
        relation = common_relation(examples, outcomes)
        if known and (not strictly or _is_distinctive(known[0], examples)):
            return [Finding(Slip.KNOWN, known[0].message)]
        if faults == {Fault.NO_RESULT}:
            return [Finding(Slip.NO_RETURN)]
        if relation and relation.slip not in VAGUE:
            return [relation]
        if strictly or not faults:
            return []
        if faults == {Fault.CHANGED_INPUT}:
            return [Finding(Slip.CHANGES_INPUT)]
        if nearly_known := self._nearly_known(outcomes):
            return nearly_known
        if faults == {Fault.NOT_FINITE}:
            return [Finding(Slip.NOT_A_NUMBER)]
        return [relation] if relation else []

    def _nearly_known(self, outcomes: Sequence[Outcome]) -> list[Finding]:
        """A known mistake that explains most results, or else all of them with a second slip."""
        evidence = [each.evidence(self.examples, outcomes) for each in self.mistakes]
        if any(evidence):
            return [Finding(Slip.KNOWN, self.mistakes[evidence.index(max(evidence))].message)]
        for mistake in self.mistakes:
            second = common_relation(mistake.as_expected(self.examples), outcomes)
            if second and second.slip in SECOND_SLIPS:
                known = Finding(Slip.KNOWN, mistake.message)
                # Where the mistake returns another kind of thing, its factor or form is no matter.
                problems = map(find_problem, self.examples, filter(None, mistake.outcomes))
                is_other = any(
                    each and each.fault in (Fault.SHAPE, Fault.PARTS) for each in problems
                )
                if not is_other:
                    return [known, second]
                if second.slip in (Slip.SCALED, Slip.NEGATED, Slip.NO_FIRST, Slip.RESHAPED):
                    return [known]
        return []

    def to_plain(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None} | {
            "examples": [
                vars(each) | {"expected": encode(each.expected)} for each in self.examples
            ],
            "mistakes": [
                vars(each) | {"outcomes": [known and known.to_plain() for known in each.outcomes]}
                for each in self.mistakes
            ],
        }

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> "Checks":
        examples = [
            Example(**each | {"expected": decode(each["expected"])}) for each in data["examples"]
        ]
        mistakes = [
            KnownMistake(each["message"], [k and Outcome.from_plain(k) for k in each["outcomes"]])
            for each in data["mistakes"]
        ]
        return replace(cls(**data), examples=examples, mistakes=mistakes)
