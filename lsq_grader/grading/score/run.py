"""What the run of a lab and of an ordinary assignment have in common: its cells and its files."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.incidents import Incident
from lsq_grader.core.results import NotebookResult
from lsq_grader.grading.repair.rebuild import Part, Rebuilt
from lsq_grader.grading.repair.slots import Slot
from lsq_grader.grading.score.stand_ins import Remembered
from lsq_grader.sandbox.known_figures import KnownFigure
from lsq_grader.sandbox.protocol import Origin
from lsq_grader.sandbox.session import CellRun


@dataclass
class Baseline:
    """What a notebook may do, and what is known from the solved notebook's run."""

    cell_seconds: float
    total_seconds: float
    data_to_restore: Mapping[Slot, list[str]] = field(default_factory=dict)
    harmless_incidents: Mapping[Slot | None, set[Incident]] = field(default_factory=dict)
    known_figures: Sequence[KnownFigure] = ()
    ends_in_number: Collection[Slot | None] = ()
    solved_outputs: Mapping[Slot | None, list[NotebookNode]] = field(default_factory=dict)
    stand_in_results: Remembered = field(default_factory=dict)  # filled as the class is graded


@dataclass
class NotebookRun:
    rebuilt: Rebuilt
    cells: dict[Part, CellRun] = field(default_factory=dict)
    result: NotebookResult = field(default_factory=NotebookResult)
    # By the last test of each exercise, the arrays and lists that its tests left as they were.
    unchanged_data: dict[Slot, list[str]] = field(default_factory=dict)

    @property
    def first_error(self) -> str:
        errors = (cell.error for cell in self.cells.values())
        return next((" ".join(error.evalue.split())[-300:] for error in errors if error), "")


def parts_to_run(rebuilt: Rebuilt) -> list[Part]:
    """The code cells, but for any untouched stub that would replace the student's definition."""
    code = [part for part in rebuilt.parts if part.cell.kind == "code" and not part.is_skipped]

    def is_answered_elsewhere(part: Part) -> bool:
        names = part.slot.names if part.slot and part.blank else set()
        defined = (each.cell.defines for each in code if each.is_work)
        return bool(names) and names <= set().union(*defined)

    return [part for part in code if not is_answered_elsewhere(part)]


def as_released(part: Part) -> str:
    """The cell's code as the student had it: without any hidden tests."""
    return part.slot.released.source if part.slot and not part.is_work else part.cell.source


def origin_of(part: Part) -> Origin:
    if part.role is Role.TEST:
        return Origin.TEST
    return Origin.STUDENT if part.is_work else Origin.GIVEN


@dataclass(frozen=True)
class Workspace:
    given: dict[str, bytes]
    own: dict[str, bytes]  # the student's


def solved_workspace(assignment: Assignment, notebooks: Mapping[str, Rebuilt]) -> Workspace:
    return Workspace(assignment.files | _notebook_files(assignment, notebooks), {})


def student_workspace(
    assignment: Assignment, notebooks: Mapping[str, Rebuilt], handed_in: Mapping[str, bytes]
) -> Workspace:
    """Our files replace the student's, except those that they were to edit."""
    editable = assignment.course.nbgrader.editable_files(assignment.name)
    # Our copy of an editable file may be the solution, so it never stands in for theirs.
    given = {name: data for name, data in assignment.files.items() if name not in editable}
    own = {name: data for name, data in handed_in.items() if name not in given}
    for name in editable - own.keys():
        if name.endswith(".py"):
            given[name] = f"raise NotImplementedError({name + ' was not handed in'!r})".encode()
    return Workspace(given | _notebook_files(assignment, notebooks), own)


def _notebook_files(assignment: Assignment, notebooks: Mapping[str, Rebuilt]) -> dict[str, bytes]:
    """For `%run helper.ipynb`, and tests that read a notebook. They hold no hidden test."""
    if assignment.exercises:
        return {}
    return {f"{name}.ipynb": _notebook_file(notebook) for name, notebook in notebooks.items()}


def _notebook_file(notebook: Rebuilt) -> bytes:
    to_run = parts_to_run(notebook)
    cells = []
    for part in notebook.parts:
        labels = part.slot.graded.metadata if part.slot else {}
        cell = {"cell_type": part.cell.kind, "metadata": labels, "source": as_released(part)}
        if part.cell.kind != "code":
            cells.append(cell)
        elif part in to_run:
            cells.append(cell | {"outputs": [], "execution_count": None})
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}).encode()
