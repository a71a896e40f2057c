"""A fingerprint of what decides an assignment's points. When it changes, no old score is exported.

It is of what the author wrote. A computed number would differ from computer to computer.
"""

import ast
import inspect
import json
from pathlib import Path

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import Assignment, Master
from lsq_grader.authoring.derive import is_generated
from lsq_grader.authoring.other_files import DATA_SETS
from lsq_grader.authoring.questions import Question
from lsq_grader.authoring.records import Exercise
from lsq_grader.authoring.schemes import is_written_answer
from lsq_grader.authoring.written import code_behind, outline
from lsq_grader.core.files import digest_of, files_digest
from lsq_grader.core.statements import parse
from lsq_kit import datasets
from lsq_kit.examples import FILE_NAME

_NOT_DATA = (".py", ".pyc", ".md", ".ipynb")


def checks_digest(assignment: Assignment) -> str:
    notebooks = [(master.name, _graded_cells(master)) for master in assignment.masters]
    records = _records(assignment) if assignment.exercises else []
    return digest_of(
        json.dumps([notebooks, records], sort_keys=True), files_digest(assignment.saved_files)
    )


def _graded_cells(master: Master) -> list[tuple]:
    """Without ids, which are random each time if the file has none, or what the records write."""
    pairs = zip(master.solved.cells, master.graded.cells, strict=True)
    return [_what_is_graded(*p) for p in pairs if not (master.exercises and is_generated(p[0]))]


def _what_is_graded(solved: NotebookNode, graded: NotebookNode) -> tuple:
    """A model answer and its rubric decide nothing that the grader does."""
    source = graded.source if is_written_answer(solved) else solved.source
    tree = parse(source) if solved.cell_type == "code" else None
    return outline(tree) if tree else source, solved.metadata.get("nbgrader")


def _records(assignment: Assignment) -> list[object]:
    exercises, package = assignment.exercises, assignment.course.settings.exercises.split(".")
    module = exercises[0].declared_in
    top = module.parents[len(package) + (module.stem == "__init__")]
    own = {package[0], *(path.stem for path in assignment.course.root.iterdir())}
    code = code_behind(module, top, own - {"lsq_grader", "lsq_kit"})  # which a clone has there
    remarks = {hint for each in exercises for hint in each.hints}
    remarks |= {mistake.message for each in exercises for mistake in each.mistakes}
    shared = [datasets.DATA, assignment.course.root / DATA_SETS, assignment.folder]
    data = _data_files(code, top / package[0], shared)
    return [outline(code, remarks), [*map(_declared, exercises)], sorted(map(files_digest, data))]


def _declared(exercise: Exercise) -> list[object]:
    """What is not in the records' module: the course's rules, and a question that was drawn."""
    rules: list[object] = [exercise.name, exercise.off_limits, exercise.rules.not_settings]
    if isinstance(exercise, Question) and exercise.is_drawn:
        rules += [exercise.wording, inspect.getsource(exercise.solution)]
        rules += [case.example.rtol for case in exercise.cases]
    return rules


def _data_files(code: list[ast.stmt], package: Path, shared: list[Path]) -> list[dict[str, bytes]]:
    """Those that the code names, and those of a folder that it names which no module names."""
    nodes = (node for statement in code for node in ast.walk(statement))
    texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    named = {part for text in texts for part in text.split("/")}
    paths = [path for folder in [package, *shared] for path in folder.rglob("[!.]*")]
    modules = "".join(path.read_text(errors="replace") for path in package.rglob("[!.]*.py"))
    return [
        {path.name: path.read_bytes()}
        for path in paths
        if path.is_file() and path.suffix not in _NOT_DATA and path.name != FILE_NAME
        if {path.name, path.stem} & named
        or (path.parent.name in named and package in path.parents and path.stem not in modules)
    ]
