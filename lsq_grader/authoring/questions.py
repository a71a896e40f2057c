"""Quiz questions. One declaration gives the wording, the answer and what each wrong one is told."""

import linecache
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

from lsq_grader.authoring.records import Exercise, Function, question
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of

__all__ = ["Right", "Wrong", "multiple_choice", "numeric"]


@dataclass(frozen=True)
class Right:
    text: str


@dataclass(frozen=True)
class Wrong:
    text: str
    message: str  # for a student who chose it


@dataclass
class Question(Exercise):
    """An exercise whose cell of prose is generated too."""

    wording: str = ""
    wording_id: str = ""  # of that cell


def multiple_choice(
    number: int,
    wording: str,
    options: Sequence[Right | Wrong],
    *,
    revisit: str,
    points: float = 1,
) -> Question:
    """The options are lettered in the order given."""
    lettered = dict(zip(string.ascii_lowercase, options, strict=False))
    right = [letter for letter, option in lettered.items() if isinstance(option, Right)]
    if len(right) != 1 or not 2 <= len(options) <= len(lettered):
        raise CourseError(f"Question {number} needs 2 to 26 options, of which one is Right.")
    letters = "".join(lettered)
    listed = "\n".join(f"- **({letter})** {option.text}" for letter, option in lettered.items())
    wrong = {letter: each.message for letter, each in lettered.items() if isinstance(each, Wrong)}
    return _declare(
        number,
        f"{cleandoc(wording)}\n\n{listed}",
        f"Return one letter, from a to {letters[-1]}, in quotes.",
        right[0],
        wrong,
        revisit=revisit,
        points=points,
        choices=letters,
    )


def numeric(
    number: int,
    wording: str,
    *,
    answer: float,
    mistakes: Mapping[float, str] = {},
    revisit: str,
    points: float = 1,
    rtol: float = 1e-2,
) -> Question:
    """`mistakes` maps each common wrong number to the message for a student who gave it."""
    return _declare(
        number,
        cleandoc(wording),
        "Return a number.",
        float(answer),
        {float(value): message for value, message in mistakes.items()},
        revisit=revisit,
        points=points,
        rtol=rtol,
    )


def _declare(
    number: int,
    wording: str,
    docstring: str,
    answer: str | float,
    mistakes: Mapping[Any, str],
    **options: Any,
) -> Question:
    name = f"question_{number:02}"
    record = question(_returning(answer, name, docstring), **options)
    for value, message in mistakes.items():
        record.mistake(message)(_returning(value, name, docstring))
    heading = f"## Question {number}: `{name}`"
    return Question(**vars(record), wording=f"{heading}\n\n{wording}", wording_id=f"q{number:02}")


def _returning(value: str | float, name: str, docstring: str) -> Function:
    """A function that has source code, because answers are copied into notebooks as text."""
    literal = f'"{value}"' if isinstance(value, str) else repr(value)
    source = f'def {name}() -> {type(value).__name__}:\n    """{docstring}"""\n'
    source += f"    return {literal}\n"
    filename = f"<question {digest_of(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]
