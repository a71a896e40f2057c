"""Read and write the marks that people give, while other programs may be doing the same."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of
from lsq_grader.core.rubric import Award
from lsq_grader.gradebook.database import RESULTS, open_gradebook, read_gradebook
from lsq_grader.gradebook.entries import (
    ENTRIES,
    Entry,
    add_entries,
    award_given,
    award_today,
    latest_entries,
)


@dataclass(frozen=True)
class StoredMark:
    """One of nbgrader's grades, with our latest entry about it."""

    row_id: str
    student: str
    notebook: str
    grade_id: str
    out_of: float
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    comment_row_id: str | None
    comment: str
    entry: Entry | None

    @property
    def own_entry(self) -> Entry | None:
        """None if the mark was given in Formgrader, or was cleared by a resubmission."""
        return self.entry if self.entry and self.entry.describes(self.manual_score) else None

    @property
    def award(self) -> Award | None:
        if self.manual_score is None:
            return None
        return award_given(self.manual_score, self.entry, self.out_of)

    @property
    def version(self) -> str:
        """Changes whenever a person changes the mark or the comment."""
        if self.own_entry and self.own_entry.comment == self.comment:
            return self.own_entry.id
        return digest_of(self.manual_score, self.comment, self.entry and self.entry.id)


def begin_writing(database: Session) -> None:
    """Wait for the database's write lock, so that what is read next stays true until the commit."""
    database.execute(RESULTS.update().where(sql.false()).values(result=""))


def read_marks(
    database: Session, lab: str, notebook: str, grade_id: str, comment_id: str = ""
) -> dict[str, StoredMark]:
    """By student. The comment on a test is kept with the answer above it, `comment_id`."""
    Submission, Copy = api.SubmittedAssignment, api.SubmittedNotebook
    master = database.scalars(
        sql.select(api.Notebook)
        .join(api.Assignment)
        .where(api.Assignment.name == lab, api.Notebook.name == notebook)
    ).one_or_none()
    graded = [*master.grade_cells, *master.task_cells] if master else []
    cell = next((each for each in graded if each.name == grade_id), None)
    if not master or not cell:
        return {}
    commented = {each.name: each.id for each in [*master.solution_cells, *master.task_cells]}
    is_its_comment = sql.and_(
        api.Comment.notebook_id == Copy.id,
        api.Comment.cell_id == commented.get(comment_id or grade_id, ""),
    )
    query = (
        sql.select(Submission.student_id, api.Grade.id, api.Comment.id, api.Comment.manual_comment)
        .add_columns(api.Grade.auto_score, api.Grade.manual_score, api.Grade.extra_credit)
        .join_from(Submission, Copy)
        .join(api.Grade, api.Grade.notebook_id == Copy.id)
        .outerjoin(api.Comment, is_its_comment)
        .where(api.Grade.cell_id == cell.id)
    )
    entries = latest_entries(database, lab, notebook=notebook, grade_id=grade_id)
    return {
        student: StoredMark(
            row_id=row_id,
            student=student,
            notebook=notebook,
            grade_id=grade_id,
            out_of=cell.max_score,
            auto_score=auto,
            manual_score=manual,
            extra_credit=extra,
            comment_row_id=comment_row_id,
            comment=comment or "",
            entry=entries.get((student, notebook, grade_id)),
        )
        for student, row_id, comment_row_id, comment, auto, manual, extra in database.execute(query)
    }


def write_mark(database: Session, lab: str, mark: StoredMark, entry: Entry) -> None:
    _write_award(database, lab, mark, entry)
    comment = sql.update(api.Comment).where(api.Comment.id == mark.comment_row_id)
    database.execute(comment.values(manual_comment=entry.comment or None))


def move_award(database: Session, lab: str, mark: StoredMark, award: Award) -> None:
    """Restate a mark under a changed rubric. It keeps its marker and its time."""
    assert mark.own_entry
    _write_award(database, lab, mark, replace(mark.own_entry, award=award))


def follow_rubrics(course: Course, lab: str) -> list[str]:
    """Bring nbgrader's column into line with `source/`, and say what that changed.

    Standings do not wait for this: they apply today's rubric at each reading.
    """
    changes: list[str] = []
    with read_gradebook(course) as database:
        if not sql.inspect(database.connection()).has_table(ENTRIES.name):
            return changes
    with open_gradebook(course) as database:
        begin_writing(database)
        for (notebook, grade_id), scheme in read_schemes(course, lab).items():
            moved = []
            for mark in _given_here(read_marks(database, lab, notebook, grade_id).values()):
                assert mark.award
                today = award_today(mark.award, scheme.rubric, mark.out_of)
                if today and today != mark.award:
                    move_award(database, lab, mark, today)
                    moved.append(today.points != mark.manual_score)
            if moved:
                changes.append(
                    f"The rubric of {grade_id} has changed. {len(moved)} marks keep their ticks, "
                    f"and {sum(moved)} of them now have other points."
                )
        database.commit()
    return changes


def _given_here(marks: Iterable[StoredMark]) -> list[StoredMark]:
    return [mark for mark in marks if mark.own_entry and mark.award]


def _write_award(database: Session, lab: str, mark: StoredMark, entry: Entry) -> None:
    points = entry.award.points if entry.award else None
    waits = points is None and mark.auto_score is None
    grade = sql.update(api.Grade).where(api.Grade.id == mark.row_id)
    database.execute(grade.values(manual_score=points, needs_manual_grade=waits))
    add_entries(database, lab, [entry])
