"""Simulated students, who write their answers from the exercise records."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader import utils

from lsq_grader.authoring.assignment import Master, notebook_bytes
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.records import Exercise, Function

WRITTEN_ANSWER = (
    "A simulated answer. The fit makes $\\sum_n (y_n - \\hat y_n)^2$ as small as it can."
)


@dataclass
class SimulatedStudent:
    id: str  # digits, as Canvas's ids are
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # empty if nothing was handed in


def solve(master: Master, answers: Mapping[str, Function | str | None] = {}) -> NotebookNode:
    """The released notebook with each exercise solved, unless `answers` says otherwise.

    An answer is a function to copy, the text of a cell, or None to leave the stub.
    """
    notebook = copy.deepcopy(master.released)
    names = {exercise.name for exercise in master.exercises}
    for cell in notebook.cells:
        if utils.is_solution(cell) and cell.cell_type == "markdown":
            cell.source = WRITTEN_ANSWER
    for exercise in master.exercises:
        answer = answers.get(exercise.name, exercise.solution)
        if callable(answer):
            answer = cell_source(answer, name=exercise.name, available=names - {exercise.name})
        if answer is not None:
            answer_cell(notebook, exercise).source = answer
    return notebook


def answer_cell(notebook: NotebookNode, exercise: Exercise) -> NotebookNode:
    return next(cell for cell in notebook.cells if cell.id == f"{exercise.name}-solution")


def simulated_class(master: Master) -> list[SimulatedStudent]:
    """Right answers, known mistakes, unfinished work and accidents, in about equal parts."""
    exercises, name = master.exercises, f"{master.name}.ipynb"
    middle, last = exercises[len(exercises) // 2], exercises[-1]

    def file(answers: Mapping[str, Function | str | None] = {}) -> dict[str, bytes]:
        return {name: notebook_bytes(solve(master, answers))}

    def mistakes(*pairs: tuple[Exercise, int]) -> dict[str, bytes]:
        return file({each.name: each.mistakes[index].function for each, index in pairs})

    def damaged(damage: Callable[[NotebookNode], object]) -> dict[str, bytes]:
        notebook = solve(master)
        damage(notebook)
        return {name: notebook_bytes(notebook)}

    def strip_metadata(notebook: NotebookNode) -> None:
        for number, cell in enumerate(notebook.cells):
            cell.update(metadata={}, id=f"new-{number}")

    def delete_checks(notebook: NotebookNode) -> None:
        notebook.cells = [cell for cell in notebook.cells if not cell.id.endswith("-check")]

    def mount_a_drive(notebook: NotebookNode) -> None:
        cell = answer_cell(notebook, exercises[0])
        cell.source = f"from google.colab import drive\n%pip install numpy\n\n{cell.source}"

    def returning(body: str) -> dict[str, bytes]:
        return file({last.name: f"def {last.name}(*inputs):\n    {body}"})

    hand_ins = [
        ("with mistakes", mistakes((middle, 0), (exercises[1], 0))),
        ("right", file()),
        ("right", file()),
        ("other methods", file({each.name: each.alternatives[0] for each in exercises})),
        ("other methods", file({each.name: each.alternatives[-1] for each in exercises})),
        ("with mistakes", mistakes((middle, 0))),
        ("with mistakes", mistakes((middle, 0), (last, 1))),
        ("with mistakes", mistakes((middle, 1), (exercises[1], 0))),
        ("constant answer", returning("return 1.0")),
        ("partly done", file({each.name: None for each in exercises[3:]})),
        ("blank", {name: notebook_bytes(master.released)}),
        ("renamed", {f"{master.name} (1).ipynb": file()[name]}),
        ("metadata lost", damaged(strip_metadata)),
        ("checks deleted", damaged(delete_checks)),
        ("from Colab", damaged(mount_a_drive)),
        ("endless loop", returning("while True:\n        pass")),
        ("crash", returning("import os\n    os._exit(1)")),
        ("cut short", {name: file()[name][:5000]}),
        ("a PDF", {f"{master.name}.pdf": b"%PDF-1.7\n"}),
        ("absent", {}),
    ]
    return [
        SimulatedStudent(
            str(1000 + number), f"Simulated {number:02}-{kind.replace(' ', '-')}", files
        )
        for number, (kind, files) in enumerate(hand_ins, start=1)
    ]
