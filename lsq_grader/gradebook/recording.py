"""Write students, results and late penalties into the gradebook."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from nbgrader import api
from sqlalchemy.orm import Session

from lsq_grader.core.course import Course
from lsq_grader.core.results import NotebookResult, Result
from lsq_grader.core.standing import Standing
from lsq_grader.core.students import Student
from lsq_grader.core.values import share_of
from lsq_grader.gradebook.aside import follow_answers
from lsq_grader.gradebook.database import (
    RESULTS,
    change_gradebook,
    read_result,
    result_to_json,
)


def add_students(course: Course, students: Iterable[Student]) -> None:
    """A blank name or address does not replace what is known."""
    with change_gradebook(course) as database:
        known = {row.id: row for row in database.query(api.Student)}
        for student in students:
            row = known.setdefault(student.id, api.Student(id=student.id))
            if student.name:
                row.first_name = student.first_name or None
                row.last_name = student.last_name or None
            row.email = student.email or row.email
            database.add(row)


def store_penalties(course: Course, lab: str, standings: Mapping[str, Standing]) -> None:
    """We work penalties out afresh at each reading. They are stored for nbgrader's own views."""
    Submission, Copy = api.SubmittedAssignment, api.SubmittedNotebook
    with change_gradebook(course) as database:
        copies = (
            database.query(Copy, Submission.student_id, api.Notebook.name)
            .join(Submission, Copy.assignment_id == Submission.id)
            .join(api.Notebook, Copy.notebook_id == api.Notebook.id)
            .join(api.Assignment, Submission.assignment_id == api.Assignment.id)
            .filter(api.Assignment.name == lab)
        )
        for copy, student, notebook in copies.all():
            standing = standings.get(student)
            if standing and standing.result:
                penalty = share_of(standing.earned_in(notebook), standing.late_fraction)
                copy.late_submission_penalty = penalty or None


def has_manual_work(grades: Iterable[api.Grade], comments: Iterable[api.Comment]) -> bool:
    marked = any(grade.manual_score is not None or grade.extra_credit for grade in grades)
    return marked or any(comment.manual_comment for comment in comments)


def store_result(
    course: Course,
    database: Session,
    lab: str,
    student: str,
    result: Result,
    timestamp: datetime | None,
) -> list[str]:
    """In one transaction. Return what this changed about the student's earlier marks."""
    previous = read_result(database, lab, student)
    # Writing first makes a marker wait, so that no mark for the old answer can slip in unseen.
    row = {"assignment": lab, "student": student}
    database.execute(RESULTS.delete().filter_by(**row))
    if database.get(api.Student, student) is None:
        database.add(api.Student(id=student))
    assignment = database.query(api.Assignment).filter_by(name=lab).one()
    key = {"assignment_id": assignment.id, "student_id": student}
    submission = database.query(api.SubmittedAssignment).filter_by(**key).one_or_none()
    changes = []
    if result.attention:
        _withhold(database, submission)
        # Remember which answers the manual marks were for.
        marked = previous or Result(content="", checks="", grader="")
        result = result.model_copy(update={"notebooks": marked.notebooks, "work": marked.work})
    else:
        submission = submission or api.SubmittedAssignment(**key)
        submission.timestamp = timestamp
        database.add(submission)
        for notebook in assignment.notebooks:
            _record_notebook(database, submission, notebook, result.notebooks[notebook.name])
        database.flush()
        if previous and previous.notebooks and previous.points != result.points:
            was, now = previous.points, result.points
            changes.append(f"The automatic score changed from {was:g} to {now:g}.")
        changes += follow_answers(course, database, lab, student, previous, result)
    database.execute(RESULTS.insert().values(**row, result=result_to_json(result)))
    database.commit()
    return changes


def _withhold(database: Session, submission: api.SubmittedAssignment | None) -> None:
    """Formgrader shows any submission as having a score, so keep only one with manual marks."""
    if submission is None:
        return
    grades = [grade for notebook in submission.notebooks for grade in notebook.grades]
    comments = [comment for notebook in submission.notebooks for comment in notebook.comments]
    if has_manual_work(grades, comments) or submission.extension:
        for grade in grades:
            grade.auto_score, grade.needs_manual_grade = None, True
    else:
        for row in [*grades, *comments, *submission.notebooks, submission]:
            database.delete(row)


def _record_notebook(
    database: Session,
    submission: api.SubmittedAssignment,
    notebook: api.Notebook,
    result: NotebookResult,
) -> None:
    row = next((each for each in submission.notebooks if each.notebook is notebook), None)
    row = row or api.SubmittedNotebook(assignment=submission, notebook_id=notebook.id)
    database.add(row)
    grades = {grade.cell_id: grade for grade in row.grades}
    comments = {comment.cell_id: comment for comment in row.comments}
    for cell in [*notebook.grade_cells, *notebook.task_cells]:
        grade = grades.get(cell.id) or api.Grade(cell_id=cell.id, notebook=row)
        grade.auto_score = result.scores[cell.name].points
        grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
        database.add(grade)
    for cell in [*notebook.solution_cells, *notebook.task_cells]:
        database.add(comments.get(cell.id) or api.Comment(cell_id=cell.id, notebook=row))
