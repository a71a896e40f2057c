"""Answer a student's calls to an earlier exercise with our solution, so that a mistake costs once.

The solutions run in a confined process of their own: only their results reach the student's.
A result depends on its inputs alone, so a class shares them.
"""

import inspect
from collections.abc import Collection, Sequence
from functools import lru_cache

from lsq_grader.authoring.function_source import solutions_source
from lsq_grader.authoring.records import Exercise, Function
from lsq_grader.core.files import digest_of
from lsq_grader.sandbox.protocol import CallSolution, StandInResult, StandInWanted
from lsq_grader.sandbox.session import Session
from lsq_kit.plain import NotPlain, decode

# A loop over a stand-in makes thousands of small calls, much the same for each student.
MOST_REMEMBERED, LONGEST_REMEMBERED = 20_000, 2_000
Remembered = dict[str, StandInResult]  # by a digest of the call


class StandIns:
    """For one notebook. The solutions' process starts only when it is needed."""

    def __init__(
        self, session: Session, exercises: Sequence[Exercise], remembered: Remembered
    ) -> None:
        """`session` is a new one, and never the student's."""
        self._session, self._remembered = session, remembered
        self._solutions = {exercise.name: exercise.solution for exercise in exercises}
        session.begin_with(solutions_source(*self._solutions.values()))
        self._offered: Collection[str] = ()
        self.used: set[str] = set()

    def offer(self, names: Collection[str]) -> None:
        """From now on, answer for these exercises alone, and note afresh which are used."""
        self._offered, self.used = names, set()

    def answer(self, wanted: StandInWanted) -> StandInResult:
        if wanted.name not in self._offered:
            return StandInResult()
        try:
            decode(wanted.inputs)
        except NotPlain:
            return StandInResult()
        self.used.add(wanted.name)
        # The student's version may take further arguments, such as `verbose`.
        inputs = wanted.inputs[: _count_parameters(self._solutions[wanted.name])]
        call = CallSolution(wanted.name, inputs)
        if result := self._remembered.get(key := digest_of(call)):
            return result
        result = self._session.call_solution(call)
        is_small = len(repr(result)) <= LONGEST_REMEMBERED
        if result.value is not None and is_small and len(self._remembered) < MOST_REMEMBERED:
            self._remembered[key] = result
        return result


@lru_cache(maxsize=256)
def _count_parameters(solution: Function) -> int:
    return len(inspect.signature(solution).parameters) + 3 * isinstance(solution, type)
