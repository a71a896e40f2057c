"""Read and write the marks that people give, while other programs may be doing the same.

nbgrader's columns hold the points and the comment. Our own table adds who gave them, when, and for
which items. Its latest row describes a mark for as long as nbgrader's column holds that row's
points, because Formgrader changes the column and adds no row.
"""

from collections import defaultdict
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import Schemes, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of
from lsq_grader.core.results import Score
from lsq_grader.core.rubric import Award
from lsq_grader.core.standing import GivenMark, Mark
from lsq_grader.gradebook.database import (
    add_row,
    cell_table,
    change_gradebook,
    read_gradebook,
    rows_of,
)

HISTORY = cell_table(
    "lsq_mark",
    sql.Column("student", sql.String(128), nullable=False),
    sql.Column("id", sql.String(64), nullable=False),
    sql.Column("answer", sql.String(64), nullable=False, key="digest"),
    sql.Column("award", sql.Text),
    sql.Column("comment", sql.Text, nullable=False),
    sql.Column("marker", sql.String(128), nullable=False),
    sql.Column("time", sql.DateTime, nullable=False),
    sql.Column("packet", sql.String(64), nullable=False),
    sql.Index("lsq_mark_by_student", "assignment", "student"),
)

# The wordings that each rubric item has had. They are kept here, and not in the notebook, which is
# handed out and whose changes regrade. The latest row for a wording counts.
WORDINGS = cell_table(
    "lsq_wording",
    sql.Column("wording", sql.Text, nullable=False),
    sql.Column("identity", sql.Text, nullable=False),
)

Place = tuple[str, str, str]  # student, notebook, grade id
_PLACE = {
    "student": api.SubmittedAssignment.student_id,
    "notebook": api.Notebook.name,
    "grade_id": api.BaseCell.name,
}


def read_history(database: Session, lab: str, **only: str) -> list[tuple[Place, GivenMark]]:
    """Oldest first. Here and below, `only` narrows the rows down by column."""
    history = []
    for row in rows_of(database, HISTORY, assignment=lab, **only):
        award = row.award and Award.model_validate_json(row.award)
        given = GivenMark.model_validate(row._asdict() | {"award": award})
        history.append(((row.student, row.notebook, row.grade_id), given))
    return history


def read_comments(database: Session, lab: str, **only: str) -> dict[Place, str]:
    query = _select(api.Comment, lab, only, *_PLACE.values(), api.Comment.manual_comment)
    rows = database.execute(query.where(api.Comment.manual_comment != ""))
    return {(student, notebook, cell): comment for student, notebook, cell, comment in rows}


def is_marked(database: Session, lab: str) -> bool:
    """Whether anybody has given a mark or written a comment."""
    by_hand = sql.or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit != 0)
    marked = _select(api.Grade, lab, {}, api.Grade.id).where(by_hand)
    return bool(database.scalar(marked.limit(1)) or read_comments(database, lab))


def read_marks(
    database: Session, lab: str, schemes: Schemes, comment_id: str = "", **only: str
) -> dict[Place, Mark]:
    """Each with what it is worth under today's rubric.

    The comment on a test is kept with the answer above it, `comment_id`.
    """
    commented = only | {"grade_id": comment_id} if comment_id else only
    grade = (api.Grade.cell_id, api.Grade.auto_score, api.Grade.manual_score)
    query = _select(api.Grade, lab, only, *_PLACE.values(), *grade, api.Grade.extra_credit)
    with database.begin_nested():  # so that no save falls between two of these readings
        comments = read_comments(database, lab, **commented)
        latest = dict(read_history(database, lab, **only))
        identities = read_identities(database, lab)
        grades = database.execute(query).all()
        maxima = {
            cell_id: points
            for kind in (api.GradeCell, api.TaskCell)
            for cell_id, points in database.execute(sql.select(kind.id, kind.max_score))
        }
    marks = {}
    for student, notebook, grade_id, cell_id, automatic, manual, extra in grades:
        place, out_of = (student, notebook, grade_id), maxima[cell_id]
        comment = comments.get((student, notebook, comment_id or grade_id), "")
        ours, score = latest.get(place), Score(name=grade_id, max_points=out_of, points=automatic)
        given = _as_it_stands(ours, manual, out_of, comment)
        mark = marks[place] = Mark(score, automatic, given, extra_credit=extra or 0.0)
        if given.award:
            rubric = schemes[notebook, grade_id].rubric if (notebook, grade_id) in schemes else ()
            mark.origins = given.award.origins(rubric, identities[notebook, grade_id])
            mark.award = given.award.under(rubric, out_of, mark.origins)
            mark.points = mark.award.points if mark.award else None
            mark.overwritten = ours if ours and ours.marker and ours.points != manual else None
        if mark.points is not None:
            mark.points += mark.extra_credit
    return marks


def read_identities(database: Session, lab: str) -> dict[tuple[str, str], dict[str, str]]:
    """Of the rubrics' items, by notebook and grade id."""
    identities: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in rows_of(database, WORDINGS, assignment=lab):
        identities[row.notebook, row.grade_id][row.wording] = row.identity
    return identities


def record_wordings(
    database: Session, lab: str, notebook: str, grade_id: str, earlier: dict[str, str]
) -> None:
    """`earlier` leads from an item's wording to the one that it had, or to itself if it is new."""
    known = read_identities(database, lab)[notebook, grade_id]
    question = {"assignment": lab, "notebook": notebook, "grade_id": grade_id}
    for wording, was in earlier.items():
        own, identity = known.get(wording, wording), known.get(was, was)
        # Marks may already have been given under the new wording, or under a rewording of that.
        for each in {wording, own, *(text for text in known if known[text] == own)}:
            add_row(database, WORDINGS, question | {"wording": each, "identity": identity})


def _as_it_stands(
    latest: GivenMark | None, points: float | None, out_of: float, comment: str
) -> GivenMark:
    """Our latest row, with whatever has been changed in nbgrader's columns since."""
    if latest and (latest.points, latest.comment) == (points, comment):
        return latest
    version = digest_of(points, comment, latest and latest.id)
    if latest and latest.points == points:
        return latest.model_copy(update={"id": version, "comment": comment, "packet": ""})
    award = None if points is None else Award(points=points, out_of=out_of)
    return GivenMark(id=version, award=award, comment=comment)


def write_mark(
    database: Session, lab: str, place: Place, given: GivenMark, comment_id: str = "", **grade: Any
) -> None:
    """`grade` holds other columns of nbgrader's to set, such as `extra_credit`."""
    at = dict(zip(_PLACE, place, strict=True))
    waits = given.points is None and api.Grade.auto_score.is_(None)
    grade |= {"manual_score": given.points, "needs_manual_grade": waits}
    _update(database, api.Grade, lab, at, **grade)
    commented = at | {"grade_id": comment_id} if comment_id else at
    _update(database, api.Comment, lab, commented, manual_comment=given.comment or None)
    row = {name: getattr(given, name) for name in GivenMark.model_fields}
    row |= {"assignment": lab, "award": given.award and given.award.model_dump_json()}
    add_row(database, HISTORY, row | at)


def remember_maximum(database: Session, lab: str, notebook: str, grade_id: str) -> None:
    """Before a question's points change. Formgrader does not say what its marks were out of."""
    for place, mark in read_marks(database, lab, {}, notebook=notebook, grade_id=grade_id).items():
        if mark.given.award and not mark.given.marker:
            write_mark(database, lab, place, mark.given)


def follow_rubrics(course: Course, lab: str) -> list[str]:
    """Bring nbgrader's column into line with `source/`, and say what that changed.

    Standings do not wait for this: they apply today's rubric at each reading.
    """
    with read_gradebook(course) as database:
        if not sql.inspect(database.connection()).has_table(HISTORY.name):
            return []
    moved = defaultdict(list)
    with change_gradebook(course) as database:
        for place, mark in read_marks(database, lab, read_schemes(course, lab)).items():
            if mark.given.marker and mark.award and mark.award != mark.given.award:
                write_mark(
                    database, lab, place, mark.given.model_copy(update={"award": mark.award})
                )
                moved[mark.score.name].append(mark.award.points != mark.given.points)
    return [
        f"The rubric of {grade_id} has changed. {len(marks)} marks keep their ticks, "
        f"and {sum(marks)} of them now have other points."
        for grade_id, marks in moved.items()
    ]


def _select(table: Any, lab: str, only: dict[str, str], *columns: Any) -> sql.Select:
    """From nbgrader's grades or its comments."""
    return (
        sql.select(*columns)
        .join_from(table, api.SubmittedNotebook, table.notebook_id == api.SubmittedNotebook.id)
        .join(api.BaseCell, table.cell_id == api.BaseCell.id)
        .join(api.Notebook, api.SubmittedNotebook.notebook_id == api.Notebook.id)
        .join(api.SubmittedNotebook.assignment)
        .join(api.SubmittedAssignment.assignment)
        .where(api.Assignment.name == lab, api.BaseCell.notebook_id == api.Notebook.id)
        .where(*(_PLACE[name] == value for name, value in only.items()))
    )


def _update(database: Session, table: Any, lab: str, at: dict[str, str], **values: Any) -> None:
    row = database.scalar(_select(table, lab, at, table.id))
    database.execute(sql.update(table).where(table.id == row).values(values))
