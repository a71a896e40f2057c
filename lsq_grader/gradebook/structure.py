"""Keep the gradebook's list of notebooks and cells equal to the assignment's.

nbgrader refuses to add or remove a cell once there are submissions. This does it, and keeps
their marks.
"""

import json
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy.orm import Session

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.database import change_gradebook
from lsq_grader.gradebook.marks import remember_maximum
from lsq_grader.gradebook.recording import has_manual_work

_KINDS = {
    api.GradeCell: utils.is_grade,
    api.SolutionCell: utils.is_solution,
    api.TaskCell: utils.is_task,
}


def register_assignment(assignment: Assignment) -> None:
    with change_gradebook(assignment.course) as database:
        row = database.query(api.Assignment).filter_by(name=assignment.name).one_or_none()
        if not (row and row.submissions):
            _refuse_if_renamed(database, assignment)
        if row is None:
            course_id = assignment.course.directory.course_id or "default_course"
            course = database.merge(api.Course(id=course_id))
            database.add(row := api.Assignment(assignment.name, course_id=course.id))
        _update_notebooks(database, row, {each.name: each.graded for each in assignment.masters})


def stranded_assignments(course: Course, database: Session) -> list[api.Assignment]:
    """Those that have graded submissions, and no folder in `source/` any more."""
    gone = database.query(api.Assignment).filter(api.Assignment.name.not_in(course.labs()))
    return [assignment for assignment in gone if assignment.submissions]


def _refuse_if_renamed(database: Session, assignment: Assignment) -> None:
    """Marks, submissions and decisions are all filed under an assignment's name."""
    cells = {
        (cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        for master in assignment.masters
        for cell in master.graded.cells
    }
    for old in stranded_assignments(assignment.course, database):
        theirs = {(cell.name, cell.source) for each in old.notebooks for cell in each.source_cells}
        if len(theirs & cells) > len(theirs) / 2:
            raise CourseError(
                f"{assignment.name} seems to be {old.name} renamed, and {old.name} has marks. "
                "To keep them, give the folder back its old name, and its records too if it has "
                "any. To set the same work again, copy it instead of moving it."
            )


def _update_notebooks(
    database: Session, assignment: api.Assignment, notebooks: Mapping[str, NotebookNode]
) -> None:
    known = {notebook.name: notebook for notebook in assignment.notebooks}
    for name, notebook in known.items():
        if name not in notebooks:
            if any(has_manual_work(each.grades, each.comments) for each in notebook.submissions):
                raise CourseError(
                    f"{name}.ipynb is no longer in source/{assignment.name}, but it has manual "
                    "marks or comments. Give it back its name, or clear those in Formgrader first."
                )
            _update_cells(database, notebook, [])
            for row in [*notebook.submissions, notebook]:
                database.delete(row)
    for name, master in notebooks.items():
        notebook = known.get(name) or api.Notebook(name=name, assignment=assignment)
        notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
        database.add(notebook)
        _update_cells(database, notebook, master.cells)


def _update_cells(database: Session, notebook: api.Notebook, cells: list[NotebookNode]) -> None:
    wanted: dict[tuple[type, str], dict[str, Any]] = {}
    for cell in cells:
        metadata = cell.metadata.get("nbgrader", {})
        kinds = [kind for kind, applies in _KINDS.items() if applies(cell)]
        for kind in kinds:
            graded = {"max_score": float(metadata.get("points", 0)), "cell_type": cell.cell_type}
            wanted[kind, metadata["grade_id"]] = {} if kind is api.SolutionCell else graded
        if kinds or utils.is_locked(cell):
            wanted[api.SourceCell, metadata["grade_id"]] = {
                "cell_type": cell.cell_type,
                "locked": utils.is_locked(cell),
                "source": cell.source,
                "checksum": metadata.get("checksum"),
            }
    rows = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    known = {(type(row), row.name): row for row in [*rows, *notebook.source_cells]}
    for key in known.keys() - wanted.keys():
        _remove(database, known[key])
    for (kind, name), columns in wanted.items():
        row = known.get((kind, name)) or kind(name=name, notebook=notebook)
        if (kind, name) in known and columns.get("max_score") != getattr(row, "max_score", None):
            remember_maximum(database, notebook.assignment.name, notebook.name, name)
        for column, value in columns.items():
            setattr(row, column, value)
        database.add(row)


def _remove(database: Session, cell: Any) -> None:
    grades, comments = (getattr(cell, rows, None) or [] for rows in ("grades", "comments"))
    if has_manual_work(grades, comments):
        raise CourseError(
            f"The cell {cell.name} is no longer in source/, but it has manual marks or comments. "
            "Give it back its id, or clear those in Formgrader first."
        )
    for row in [*grades, *comments, cell]:
        database.delete(row)
