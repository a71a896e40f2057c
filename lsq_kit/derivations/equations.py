"""Whether equations hold on given numbers, and where else they do."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lsq_kit.derivations.arithmetic import Values, alike, evaluate
from lsq_kit.derivations.notation import Fault, Sides

TOLERANCE = 1e-8
HUGE = 1e100  # or more, or NaN, counts as no value
BUDGET = 400_000  # operations for one working, so that no text can keep the grader busy


class Exhausted(Exception):
    """The budget is spent."""


class Calculator:
    def __init__(self) -> None:
        self.operations_left = BUDGET

    def pairs(self, sides: Sides, values: Values) -> list[tuple[Any, Any]]:
        """The two values at each equals sign."""
        self.operations_left -= sum(side.size for side in sides)
        if self.operations_left < 0:
            raise Exhausted
        results = [evaluate(side, values) for side in sides]
        if not all(np.abs(result).max() < HUGE for result in results):
            raise Fault("This divides by zero, or has no value for some other reason.")
        return [alike(left, right, values) for left, right in pairwise(results)]

    def holds(self, sides: Sides, samples: Sequence[Values]) -> bool:
        return all(
            np.abs(left - right).max() <= TOLERANCE * (1 + np.abs(left).max())
            for values in samples
            for left, right in self.pairs(sides, values)
        )

    def solve(
        self, system: list[Sides], unknowns: list[str], guess: Values, known: Values | None = None
    ) -> Values | None:
        """A solution that Newton's method finds from `guess`, unless it is the `known` one."""
        try:
            for values in self._newton(system, unknowns, guess):
                if known and all(np.abs(values[n] - known[n]).max() < 1e-3 for n in unknowns):
                    return None
            return values if all(self.holds(sides, [values]) for sides in system) else None
        except (Fault, np.linalg.LinAlgError):
            return None

    def _newton(self, system: list[Sides], unknowns: list[str], guess: Values) -> Iterator[Values]:
        ends = np.cumsum([guess[name].size for name in unknowns])

        def at(point: np.ndarray) -> Values:
            return guess | {
                name: point[end - guess[name].size : end].reshape(guess[name].shape)
                for name, end in zip(unknowns, ends, strict=True)
            }

        def gaps(point: np.ndarray) -> np.ndarray:
            pairs = [pair for sides in system for pair in self.pairs(sides, at(point))]
            return np.concatenate([np.ravel(left - right) for left, right in pairs])

        point = np.concatenate([np.ravel(guess[name]) for name in unknowns])
        for _ in range(30):
            yield at(point)
            here = gaps(point)
            if np.abs(here).max() < 1e-12 or np.abs(point).max() > 1e4:
                return
            slopes = [(gaps(point + h) - here) / 1e-5 for h in 1e-5 * np.eye(len(point))]
            step = np.linalg.lstsq(np.transpose(slopes), here, rcond=1e-8)[0]
            if np.abs(step).max() < 1e-13:
                return
            point = point - step
