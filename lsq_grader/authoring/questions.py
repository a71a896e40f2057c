"""Quiz questions. One declaration gives the wording, the answer and what each wrong one is told."""

import linecache
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

from lsq_grader.authoring.records import Exercise, Function, question
from lsq_grader.authoring.variants import Right, Variant, Wrong, choice
from lsq_grader.core.files import digest_of

__all__ = ["FromBank", "Right", "Wrong", "multiple_choice", "numeric"]


@dataclass
class Question(Exercise):
    """An exercise whose cell of prose is generated too."""

    wording: str = ""
    wording_id: str = ""  # of that cell
    is_drawn: bool = False  # so that another course's notebook has other wording


@dataclass(frozen=True)
class FromBank:
    """Stands for so many questions from each of these units, if the course has the unit."""

    units: Sequence[int]
    per_unit: int = 2


def multiple_choice(
    number: int,
    wording: str,
    options: Sequence[Right | Wrong],
    *,
    revisit: str,
    points: float = 1,
) -> Question:
    """The options are lettered in the order given."""
    return in_notebook(number, choice(wording, options), revisit, points)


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
    variant = Variant(wording, answer, list(mistakes.items()), rtol=rtol)
    return in_notebook(number, variant, revisit, points)


def in_notebook(number: int, variant: Variant, revisit: str, points: float = 1) -> Question:
    name, letters = f"question_{number:02}", "".join(variant.lettered)
    form = f"one letter, from a to {letters[-1]}, in quotes" if letters else "a number"

    def returning(value: Any) -> Function:
        return function_returning(value if letters else float(value), name, f"Return {form}.")

    solution = returning(variant.answer)
    record = question(solution, revisit=revisit, points=points, choices=letters, rtol=variant.rtol)
    for value, message in variant.mistakes:
        record.mistake(message)(returning(value))
    listed = "\n".join(f"- **({letter})** {text}" for letter, text in variant.lettered.items())
    parts = [f"## Question {number}: `{name}`", cleandoc(variant.text), listed]
    wording = "\n\n".join(filter(None, parts))
    return Question(**vars(record), wording=wording, wording_id=f"q{number:02}")


def function_returning(value: str | float, name: str, docstring: str) -> Function:
    """A function that has source code, because answers are copied into notebooks as text."""
    literal = f'"{value}"' if isinstance(value, str) else repr(value)
    if "\n" in literal:
        literal = f'"""\n{value}"""'.replace("\n", "\n    ")
    source = f'def {name}() -> {type(value).__name__}:\n    """{docstring}"""\n'
    source += f"    return {literal}\n"
    filename = f"<question {digest_of(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]
