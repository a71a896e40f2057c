"""The worked solutions, as students may have them once an assignment is over."""

import copy
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import preprocessors, utils

from lsq_grader.authoring.assignment import Assignment, Master, notebook_bytes
from lsq_grader.authoring.leftovers import remove_leftovers
from lsq_grader.authoring.other_files import names_file
from lsq_grader.authoring.secrets import SCHEME_HEADING, SecretKind
from lsq_grader.authoring.unpacking import Sealed
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically, zip_folder


def write_solutions(assignment: Assignment) -> Path:
    """Into a folder that neither the site, the exchange nor a handout reads."""
    name = f"{assignment.name}-solutions"
    files = assignment.released_files()
    for master in assignment.masters:
        notebook = _worked(assignment, master)
        files[f"{master.name}.ipynb"] = notebook_bytes(notebook)
        files |= _files_for(notebook, assignment)
    path = assignment.course.root / "solutions" / f"{name}.zip"
    write_atomically(path.with_name(".gitignore"), "*\n")  # whatever the course's own file says
    write_atomically(path, zip_folder(name, files))
    return path


def _worked(assignment: Assignment, master: Master) -> NotebookNode:
    """The released notebook with the answers put back, so that nothing else can come with them."""
    notebook = copy.deepcopy(master.released)
    for cell, solved in zip(notebook.cells, master.solved.cells, strict=True):
        if utils.is_solution(cell):
            cell.source = _answer(assignment, solved)
            if "attachments" in solved:
                cell.attachments = copy.deepcopy(solved.attachments)
        for key in ("nbgrader", "editable", "deletable"):
            cell.metadata.pop(key, None)
    remove_leftovers(notebook, master.solved)
    return notebook


def _answer(assignment: Assignment, solved: NotebookNode) -> str:
    config, cell = assignment.course.config, copy.deepcopy(solved)
    for step in (preprocessors.ClearHiddenTests, preprocessors.ClearMarkScheme):
        options = {"enforce_metadata": False}
        if step.class_traits().get("check_attachment_leakage"):
            options["check_attachment_leakage"] = False  # those pictures are removed afterwards
        step(config=config, **options).preprocess_cell(cell, {}, 0)
    markers = preprocessors.ClearSolutions(config=config)
    kept, in_scheme = [], False
    for line in cell.source.splitlines():
        is_marker = (
            markers.begin_solution_delimeter in line or markers.end_solution_delimeter in line
        )
        # In code, a scheme is a comment, and the solution goes on below it.
        is_code = cell.cell_type == "code" and not line.lstrip().startswith("#")
        if is_marker or is_code:
            in_scheme = False
        elif not in_scheme and (heading := SCHEME_HEADING.search(line)):
            kept.append(line[: heading.start()])
            in_scheme = True
        if not (is_marker or in_scheme):
            kept.append(line)
    return "\n".join(kept).rstrip()


def _files_for(notebook: NotebookNode, assignment: Assignment) -> dict[str, bytes]:
    """Those that the handout lacks, such as a picture in a model answer."""
    text = unquote("\n".join(cell.source for cell in notebook.cells))
    files = {}
    for name in assignment.left_out.keys() & assignment.files.keys():
        if names_file(text, name):
            files[name] = assignment.files[name]
            with suppress(Sealed):
                kinds = (SecretKind.HIDDEN_TEST, SecretKind.SCHEME)
                if secret := assignment.handout_filter.secrets.found_in(files[name], kinds=kinds):
                    raise CourseError(f"A solution uses {name}, but that file holds {secret}.")
    return dict(sorted(files.items()))
