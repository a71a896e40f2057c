"""A derivation: an exercise whose function returns a working, as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from inspect import cleandoc
from typing import Any

from lsq_grader.authoring.questions import function_returning
from lsq_grader.authoring.records import Exercise, question
from lsq_kit.derivations import Problem, Waypoint, judge
from lsq_kit.derivations.notation import Fault
from lsq_kit.examples import Checks

__all__ = ["Problem", "Waypoint", "derivation"]


@dataclass(kw_only=True)
class Derivation(Exercise):
    problem: Problem

    @property
    def public_checks(self) -> Checks:
        return replace(super().public_checks, derivation=self.problem.to_plain())

    def faults(self) -> Iterator[str]:
        try:
            solved = judge(self.problem, self.solution())
        except Fault as fault:
            yield f"its problem cannot be set. {fault}".rstrip(".")
            return
        if wrong := solved.first_wrong:
            yield f"line {wrong.number} of its working is not accepted. {wrong.fault}".rstrip(".")
        elif not self.problem.waypoints or solved.still_to_do:
            yield f"its working has to reach a goal. {solved.still_to_do}".rstrip(". ")
        elif judge(self.problem, self.problem.start).share:
            yield "repeating the start earns points. Tighten the first waypoint"


def derivation(
    name: str, problem: Problem, working: str, *, hints: Sequence[str] = (), **options: Any
) -> Derivation:
    """`working` is the model answer. The options are `revisit` and `points`."""
    docstring = "Return your working as text in triple quotes, with one step on each line."
    record = question(function_returning(cleandoc(working) + "\n", name, docstring), **options)
    return Derivation(**vars(replace(record, hints=hints)), problem=problem)
