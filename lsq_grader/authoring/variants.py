"""A question with its numbers filled in: all that a student is shown, and all that marks it."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from string import ascii_lowercase
from typing import Any, Protocol

from lsq_grader.core.errors import CourseError


@dataclass(frozen=True)
class Right:
    text: str


@dataclass(frozen=True)
class Wrong:
    text: str
    message: str  # for a student who chose it


class Figure(Protocol):
    @property
    def description(self) -> str:
        """The alternative text, from which the question can be answered too."""

    def png(self) -> bytes:
        """To be shown about 10 cm wide. Nothing is drawn until this is called."""


@dataclass(frozen=True)
class Variant:
    """The text, options and solution are Markdown with TeX. Messages are plain text."""

    text: str
    answer: Any  # a number, or the letter of the right option
    mistakes: Sequence[tuple[Any, str]] = ()  # wrong answers, each with its message
    solution: str = ""
    figure: Figure | None = None
    options: Sequence[str] = ()
    rtol: float = 1e-2

    @property
    def lettered(self) -> dict[str, str]:
        return dict(zip(ascii_lowercase, self.options, strict=False))

    @property
    def instruction(self) -> str:
        if self.options:
            return "Choose one option."
        return f"Give a number. It has to be within {self.rtol * 100:g}% of the exact value."

    @property
    def is_fair(self) -> bool:
        """No answer can be taken for another, even if it is rounded, and the key is not 0."""
        if self.options:
            return len(set(self.options)) == len(self.options)
        values = [self.answer, *(value for value, _ in self.mistakes)]
        pairs = [(self.answer, 0), *combinations(values, 2)]
        return all(abs(a - b) > 3 * self.rtol * max(abs(a), abs(b)) + 1e-8 for a, b in pairs)


def choice(
    text: str, options: Sequence[Right | Wrong], solution: str = "", figure: Figure | None = None
) -> Variant:
    """The options are lettered in the order given."""
    lettered = dict(zip(ascii_lowercase, options, strict=False))
    right = [letter for letter, option in lettered.items() if isinstance(option, Right)]
    if len(right) != 1 or not 2 <= len(options) <= len(lettered):
        raise CourseError(f"{text[:40]!r} needs 2 to 26 options, of which one is Right.")
    wrong = [(letter, each.message) for letter, each in lettered.items() if isinstance(each, Wrong)]
    return Variant(text, right[0], wrong, solution, figure, [option.text for option in options])


def statements(
    rng: random.Random, setting: str, *, true: Mapping[str, str], false: Mapping[str, str]
) -> Variant:
    """One true statement among three false ones, or the reverse. Each maps to its reason."""
    pools = {"true": true, "false": false}
    asked, other = rng.sample(list(pools), 2)
    right, wrong = rng.choice(list(pools[asked])), rng.sample(list(pools[other]), 3)
    reasons = {right: f"This is {asked}. {pools[asked][right]}"}
    reasons |= {each: f"This is {other}. {pools[other][each]}" for each in wrong}
    shown = rng.sample(list(reasons), len(reasons))
    return choice(
        f"{setting} Which one of these statements is **{asked}**?",
        [Right(each) if each == right else Wrong(each, reasons[each]) for each in shown],
        "\n".join(f"- “{each}” {reason}" for each, reason in reasons.items()),
    )
