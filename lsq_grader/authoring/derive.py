"""Bring a master notebook's generated cells into line with its exercise records."""

import copy
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.authoring.derivations import Derivation
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.notebooks import labels
from lsq_grader.authoring.questions import Question
from lsq_grader.authoring.records import Exercise
from lsq_grader.core.errors import CourseError
from lsq_grader.settings import Limits
from lsq_kit.calling import Outcome
from lsq_kit.compare import same_outcome
from lsq_kit.plain import decode

RULES_ID = "how-it-works"
LAST_CHECK_ID = "check-the-saved-file"
GENERATED_ID = re.compile(rf"\w+-(hints|solution|check)|{RULES_ID}|{LAST_CHECK_ID}")
# In the metadata of a question's wording, whose id does not tell it from an author's own cell.
_GENERATED = "lsq_generated"

CREDIT_RULE = """\
An answer that fails a case is judged by the slips that its results show. A slip is a result \
that is off by a factor, by a sign or in one part, a common mistake that the grader knows, or \
anything that spoils at most half of the examples and half of the hidden cases. One slip earns \
half the points, and two earn a quarter. A single slip earns three quarters if no example shows \
it, or if only the form is wrong (swapped, transposed, without the first row, or with an input \
changed). Any other answer earns nothing, such as one that always raises an error or leaves out \
what the exercise is about."""
HOW_IT_WORKS = """\
**How this works.** The exercises carry {automatic:g} points and the written answers {written:g}. \
Run the cells from the top. In each exercise, replace `raise \
NotImplementedError()` with your code, run that cell, and then run the `check` below it.

- Any correct method earns full marks, unless the exercise rules it out. Write the functions \
yourself{ruled_out}.
- Return the result with the shape that the docstring gives, and leave the inputs unchanged. \
Assume that the inputs are valid unless the docstring says what to do when they are not.
- `check` tries a few small examples, and names the slip where it can. The grader adds others \
that the docstring allows, and gives each {seconds:g} seconds.
- {credit}
- Add cells and helper functions wherever you like. The grader runs them too, and stops any \
statement after {cell_seconds:g} seconds.
- Only the exercises and the numbered questions are marked. Save the notebook and \
hand in this one file."""

# It has no nbgrader label, so nothing misses it in a notebook that was handed out without it.
LAST_CHECK = """\
# Last of all, save the notebook and run this cell. It runs the saved file afresh from the top,
# as the grader will, and lists what passes and what is missing. It changes nothing.
from lsq_kit import check_notebook

check_notebook()"""


def check_id(exercise: str) -> str:
    return f"{exercise}-check"


def self_checked(notebook: NotebookNode) -> list[str]:
    """The exercises that a notebook has generated cells for."""
    names = []
    for cell in notebook.cells:
        called = re.fullmatch(r"check\((\w+)\)", cell.source.strip())
        if called and labels(cell).get("grade_id") == check_id(called[1]):
            names.append(called[1])
    return names


def is_generated(cell: Mapping[str, Any]) -> bool:
    return bool(GENERATED_ID.fullmatch(cell.get("id", ""))) or _GENERATED in cell["metadata"]


def derive(master: NotebookNode, exercises: Sequence[Exercise], limits: Limits) -> NotebookNode:
    """A copy of `master` in which each exercise has its hints, solution and check cells."""
    notebook = copy.deepcopy(master)
    if not exercises:
        return notebook
    wording_ids = {each.wording_id for each in exercises if isinstance(each, Question)}
    cells: list[NotebookNode] = []  # the author's own, at first
    # A generated cell stays after the cell it follows now, so authors can add prose before it.
    follows: dict[str, NotebookNode] = {}
    for cell in notebook.cells:
        if not is_generated(cell) and cell.id not in wording_ids:
            cells.append(cell)
        elif cells:
            follows[cell.id] = cells[-1]
    for cell in cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
            if not labels(cell):
                cell.metadata.update(_nbgrader(cell.id, locked=True))
    names = [exercise.name for exercise in exercises]
    anchors = _anchors(exercises, cells, follows)
    for exercise in reversed(exercises):
        position = cells.index(anchors[exercise.name]) + 1
        generated = _exercise_cells(exercise, names)
        tags = anchors[exercise.name].metadata.get("tags", [])
        if units := [tag for tag in tags if tag.startswith("unit-")]:
            for cell in generated:
                cell.metadata.tags = units
        cells[position:position] = generated
    if not all(exercise.is_question for exercise in exercises):
        automatic = sum(exercise.points for exercise in exercises)
        total = sum(labels(cell).get("points", 0) for cell in cells)
        packages = " or ".join(exercises[0].rules.forbidden_packages.values())
        unless = " unless it says so" if any(each.allowed for each in exercises) else ""
        has_shares = any(each.share for exercise in exercises for each in exercise.mistakes)
        text = HOW_IT_WORKS.format(
            ruled_out=packages and f": no exercise allows {packages}{unless}",
            credit=CREDIT_RULE + " Some common mistakes have a fixed share instead." * has_shares,
            automatic=automatic,
            written=total - automatic,
            seconds=limits.case_seconds,
            cell_seconds=limits.cell_seconds,
        )
        first_code = next(i for i, cell in enumerate(cells) if cell.cell_type == "code")
        cells.insert(first_code, new_markdown_cell(text, id=RULES_ID))
    notebook.cells = [*cells, new_code_cell(LAST_CHECK, id=LAST_CHECK_ID)]
    return notebook


def frozen_checks(exercises: Sequence[Exercise], existing: bytes = b"") -> bytes:
    """The text of `checks.json`. The existing text is kept if only rounding errors differ."""
    plain = {exercise.name: exercise.public_checks.to_plain() for exercise in exercises}
    text = (json.dumps(plain, separators=(",", ":"), ensure_ascii=False) + "\n").encode()
    try:
        return existing if _agree(json.loads(existing), json.loads(text)) else text
    except ValueError:
        return text


def _agree(old: Any, new: Any) -> bool:
    """Are two pieces of encoded data the same, apart from rounding errors?"""
    if old == new:
        return True
    if type(old) is not type(new):
        return False
    is_array = isinstance(new, dict) and "array" in new
    if is_array or isinstance(new, float):
        return same_outcome(Outcome(decode(old)), Outcome(decode(new)), rtol=1e-8, atol=1e-11)
    if isinstance(new, dict):
        return list(old) == list(new) and all(_agree(old[key], new[key]) for key in new)
    if isinstance(new, list):
        return len(old) == len(new) and all(map(_agree, old, new))
    return False


def _anchors(
    exercises: Sequence[Exercise], cells: list[NotebookNode], follows: dict[str, NotebookNode]
) -> dict[str, NotebookNode]:
    """For each exercise, the author's cell that its generated cells come after."""
    anchors: dict[str, NotebookNode] = {}
    for exercise in exercises:
        if anchor := follows.get(f"{exercise.name}-solution"):
            anchors[exercise.name] = anchor
        elif isinstance(exercise, Question):
            # A new question goes after the one that is declared before it.
            earlier = [*anchors.values()] or [*follows.values()][:1] or cells
            anchors[exercise.name] = earlier[-1]
        else:
            anchors[exercise.name] = _heading(cells, exercise.name)
    return anchors


def _heading(cells: list[NotebookNode], name: str) -> NotebookNode:
    for cell in cells:
        if cell.cell_type == "markdown" and re.search(rf"^#+ .*`{name}`", cell.source, re.M):
            return cell
    raise CourseError(
        f"The notebook has no place for the exercise {name}. "
        f"Add a Markdown cell whose heading includes `{name}` in backticks."
    )


def _exercise_cells(exercise: Exercise, names: list[str]) -> list[NotebookNode]:
    name = exercise.name
    solution = cell_source(exercise.solution, available=names, marked=True)
    solution_id = f"{name}-solution"
    wording = []
    if isinstance(exercise, Question):
        metadata = {_GENERATED: True}
        wording = [new_markdown_cell(exercise.wording, id=exercise.wording_id, metadata=metadata)]
    return [
        *wording,
        new_markdown_cell(_rules_and_hints(exercise), id=f"{name}-hints"),
        new_code_cell(solution, id=solution_id, metadata=_nbgrader(solution_id, solution=True)),
        new_code_cell(
            f"check({name})",
            id=check_id(name),
            metadata=_nbgrader(check_id(name), grade=True, locked=True, points=exercise.points),
        ),
    ]


def _rules_and_hints(exercise: Exercise) -> str:
    rules = [f"**{exercise.points:g} point{'' if exercise.points == 1 else 's'}.**"]
    if exercise.uses:
        rules.append(f"You may call your {_listed([f.__name__ for f in exercise.uses], 'and')}.")
    if exercise.allowed:
        packages = [exercise.rules.forbidden_packages.get(name, name) for name in exercise.allowed]
        rules.append(f"You may use {' and '.join(packages)}.")
    if exercise.forbidden:
        rules.append(
            f"Do not use {_listed(exercise.forbidden, 'or')}, even through another function."
        )
    hints = [
        f"<details>\n<summary>Hint {number}</summary>\n\n{hint}\n\n</details>"
        for number, hint in enumerate(exercise.hints, start=1)
    ]
    task = [exercise.problem.as_markdown()] if isinstance(exercise, Derivation) else []
    return "\n\n".join([*task, " ".join(rules), *hints])


def _listed(names: Sequence[str], conjunction: str) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _nbgrader(grade_id: str, **flags: Any) -> dict[str, Any]:
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, **defaults, **flags}}
