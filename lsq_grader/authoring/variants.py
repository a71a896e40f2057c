"""A question with its numbers filled in: all that a student is shown, and all that marks it."""

import io
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from string import ascii_lowercase
from typing import Any

from lsq_grader.core.errors import CourseError


@dataclass(frozen=True)
class Right:
    text: str


@dataclass(frozen=True)
class Wrong:
    text: str
    message: str  # for a student who chose it


@dataclass(frozen=True)
class Figure:
    description: str  # the alternative text, from which the question can be answered too
    draw: Callable[[Any], object]  # on Matplotlib axes

    def png(self) -> bytes:
        """Of 600 by 390 pixels, to be shown about 10 cm wide. Nothing is drawn until now."""
        from matplotlib import figure

        canvas, image = figure.Figure(figsize=(4, 2.6), dpi=150), io.BytesIO()
        # Fixed margins, because an automatic layout would draw everything twice.
        self.draw(canvas.add_axes((0.15, 0.18, 0.81, 0.78)))
        canvas.savefig(image, format="png", metadata={"Software": None})
        return image.getvalue()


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
    def is_ambiguous(self) -> bool:
        """Could one answer, even if it is rounded, be taken for another?"""
        if self.options:
            return len(set(self.options)) < len(self.options)
        pairs = combinations([self.answer, *(value for value, _ in self.mistakes)], 2)
        return any(abs(a - b) <= 3 * self.rtol * max(abs(a), abs(b)) + 1e-8 for a, b in pairs)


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
