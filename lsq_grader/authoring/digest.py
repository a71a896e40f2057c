"""A fingerprint of all that an assignment checks. When it changes, the class is graded again."""

import json

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import Assignment, Master
from lsq_grader.authoring.derivations import Derivation
from lsq_grader.authoring.derive import LAST_CHECK_ID
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.records import Exercise
from lsq_grader.authoring.schemes import is_written_answer
from lsq_grader.core.files import digest_of, files_digest
from lsq_kit.plain import encode


def checks_digest(assignment: Assignment) -> str:
    """Of code and inputs, and not of computed results, which differ from machine to machine."""
    # Without cell ids, which are random each time if the file has none.
    notebooks = [(master.name, _graded_cells(master)) for master in assignment.masters]
    records = [_what_decides_points(exercise) for exercise in assignment.exercises]
    return digest_of(
        json.dumps([notebooks, records], sort_keys=True), files_digest(assignment.saved_files)
    )


def _graded_cells(master: Master) -> list[tuple]:
    pairs = zip(master.solved.cells, master.graded.cells, strict=True)
    return [_what_is_graded(*pair) for pair in pairs if pair[0].get("id") != LAST_CHECK_ID]


def _what_is_graded(solved: NotebookNode, graded: NotebookNode) -> tuple:
    """A model answer and its rubric decide nothing that the grader does."""
    source = graded.source if is_written_answer(solved) else solved.source
    return source, solved.metadata.get("nbgrader")


def _what_decides_points(exercise: Exercise) -> tuple:
    rules = (exercise.revisit, exercise.off_limits, [helper.__name__ for helper in exercise.uses])
    examples = [case.example for case in exercise.cases]
    cases = [vars(example) | {"expected": encode(example.expected)} for example in examples]
    mistakes = [
        (cell_source(mistake.function), mistake.message, mistake.erratic, mistake.share)
        for mistake in exercise.mistakes
    ]
    problem = [exercise.problem.to_plain()] if isinstance(exercise, Derivation) else []
    return rules, cases, mistakes, *problem
