"""The record of an exercise: the one place where it is declared."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lsq_grader.core.errors import CourseError
from lsq_kit.calling import Outcome, call, input_names
from lsq_kit.compare import Comparison, Example, find_problem, is_comparable
from lsq_kit.examples import Checks, KnownMistake
from lsq_kit.plain import Formula, NotPlain, decode, encode

__all__ = ["Case", "CourseRules", "Exercise", "Formula", "question"]

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
PLAIN_DATA = (
    "Use numbers, text, NumPy arrays, DataFrames or Series of numbers and text, or tuples of those."
)


class Case:
    """Inputs to try, under a name that a student understands.

    A result passes within `atol + rtol * |expected|` of the solution's, or of `expected` if
    that is given. With `raises`, the function has to raise that exception instead.
    """

    def __init__(
        self,
        name: str,
        *inputs: Any,
        rtol: float = 1e-6,
        atol: float = 1e-9,
        compare: Comparison = "values",
        expected: Any = None,
        raises: type[Exception] | None = None,
    ) -> None:
        if not isinstance(name, str):
            raise CourseError("A case begins with its name, as in Case('two points', x, y).")
        error = raises.__name__ if raises else ""
        try:
            plain, expected = encode(list(inputs), exactly=True), decode(encode(expected))
        except NotPlain as what:
            raise CourseError(f"The case {name!r} holds {what}. {PLAIN_DATA}") from None
        self.example = Example(name, plain, expected, rtol, atol, compare, error)


@dataclass(frozen=True)
class Mistake:
    function: Function
    message: str
    erratic: bool = False
    share: float | None = None


@dataclass(frozen=True)
class CourseRules:
    """What holds for all of a course's exercises. Its package of records states it as `RULES`."""

    # By the name that imports it, what each package is called in the rules that students read.
    forbidden_packages: Mapping[str, str] = field(default_factory=dict)
    # How the names of arguments begin that are no settings. A float argument is otherwise taken for
    # a setting, such as a step size, of which a student may have used another multiple.
    not_settings: tuple[str, ...] = ()


@dataclass
class Exercise:
    solution: Function
    _: KW_ONLY
    points: float
    revisit: str  # the heading of the lecture section that teaches it
    public: Sequence[Case]
    hidden: Sequence[Case]
    hints: Sequence[str] = ()
    uses: Sequence[Function] = ()
    forbidden: Sequence[str] = ()
    allowed: Sequence[str] = ()  # of the course's forbidden packages
    choices: Sequence[str] = ()
    mistakes: list[Mistake] = field(default_factory=list)
    alternatives: list[Function] = field(default_factory=list)
    rules: CourseRules = CourseRules()  # set as the records are loaded
    declared_in: Path = Path()  # the module's file, which is set then too

    def __post_init__(self) -> None:
        for function in [self.solution, *self.uses]:
            _require_definition(function)
        if not all(isinstance(each, Case) for each in self.cases):
            raise CourseError(f"Write each case of {self.name} as Case(name, *inputs).")
        if any(isinstance(each, str) for each in (self.hints, self.forbidden, self.allowed)):
            raise CourseError(f"Give the hints, forbidden and allowed of {self.name} as lists.")

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def cases(self) -> list[Case]:
        return [*self.public, *self.hidden]

    @property
    def is_question(self) -> bool:
        return not self.public

    @property
    def off_limits(self) -> list[str]:
        packages = [
            f"{name}.*" for name in self.rules.forbidden_packages if name not in self.allowed
        ]
        return [] if self.is_question else [*self.forbidden, *packages]

    @property
    def settings(self) -> list[int]:
        """The positions of the arguments that steer the method, such as a step size."""
        most = max((len(case.example.inputs) for case in self.cases), default=0)
        names = input_names(self.solution, most)
        inputs = (
            each for case in self.cases for each in enumerate(case.example.inputs[: len(names)])
        )
        floats = {position for position, value in inputs if isinstance(value, float)}
        return sorted(at for at in floats if not names[at].startswith(self.rules.not_settings))

    def mistake(
        self, message: str, *, erratic: bool = False, share: float | None = None
    ) -> Callable[[F], F]:
        """Declare a wrong answer. It is `erratic` if rounding errors decide what it returns.

        It counts as one slip. With `share`, it earns that part of the points instead.
        """
        if share is not None and (erratic or not 0 <= share < 1):
            raise CourseError(
                f"A mistake in {self.name} has share={share}. A share is at least 0 and below 1, "
                "and an erratic mistake cannot have one."
            )

        def declare(function: F) -> F:
            _require_definition(function)
            self.mistakes.append(Mistake(function, message, erratic, share))
            return function

        return declare

    def alternative(self, function: F) -> F:
        """Declare a right answer that is written differently from the solution."""
        _require_definition(function)
        self.alternatives.append(function)
        return function

    @cached_property
    def examples(self) -> list[Example]:
        """The public cases and then the hidden ones, each with its expected result."""
        return [self._solve(case.example) for case in self.cases]

    @cached_property
    def checks(self) -> Checks:
        """What recognises a known mistake: the public examples, or a question's one case."""
        examples = self.examples[: len(self.public) or None]
        mistakes = [
            KnownMistake(mistake.message, [_fingerprint(mistake, each) for each in examples])
            for mistake in self.mistakes
        ]
        uses = [function.__name__ for function in self.uses]
        return Checks(examples, mistakes, self.off_limits, uses, list(self.choices), self.settings)

    @property
    def public_checks(self) -> Checks:
        """What students receive. For a question, that is only the form of the answer."""
        return replace(self.checks, examples=[], mistakes=[]) if self.is_question else self.checks

    def _solve(self, example: Example) -> Example:
        if example.raises or example.expected is not None:
            return example
        outcome = call(inspect.unwrap(self.solution), example.inputs)
        if outcome.value is None and not outcome.not_plain:
            cause = f"{outcome.error} {outcome.detail}"
            raise CourseError(
                f"The solution {self.name} gives no result on the case {example.name!r}. "
                f"Correct one of them. {' '.join(cause.split())}"
            )
        if outcome.not_plain or not is_comparable(outcome.value):
            what = outcome.not_plain or "a dict, None or an array of text"
            raise CourseError(f"{self.name} returns {what} on {example.name!r}. {PLAIN_DATA}")
        return replace(example, expected=outcome.value)


def _require_definition(function: Any) -> None:
    """Its text is copied into notebooks."""
    if isinstance(function, type):
        if not (hasattr(function, "fit") and hasattr(function, "predict")):
            raise CourseError(f"The class {function.__name__} needs the methods fit and predict.")
    elif not inspect.isfunction(inspect.unwrap(function)) or function.__name__ == "<lambda>":
        kind = "lambda" if inspect.isfunction(function) else type(function).__name__
        raise CourseError(f"A record has a {kind} where it needs a def, or a class.")


def question(
    solution: Function,
    *,
    revisit: str,
    points: float = 1,
    choices: str = "",
    rtol: float = 1e-2,
) -> Exercise:
    """A quiz question: a function without inputs that returns a letter or a number."""
    case = Case("your answer", rtol=rtol)
    return Exercise(
        solution, points=points, revisit=revisit, public=[], hidden=[case], choices=list(choices)
    )


def _fingerprint(mistake: Mistake, example: Example) -> Outcome | None:
    outcome = call(mistake.function, example.inputs)
    if mistake.erratic and find_problem(example, outcome):
        return None
    # The error's text quotes a line of the mistake's code, which is nearly the solution's.
    return replace(outcome, detail="")
