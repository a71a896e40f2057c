"""Marks that do not count at present: their answer has gone, or they met another marker's.

A mark belongs to an answer. It is set aside when a folder's files are replaced, and counts again
when that answer returns to the folder, or when those very files move to another student's.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto

import sqlalchemy as sql
from sqlalchemy.orm import Session

from lsq_grader.core.course import Course
from lsq_grader.core.results import Result
from lsq_grader.core.standing import GivenMark
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.database import (
    RESULTS,
    add_row,
    cell_table,
    change_gradebook,
    read_result,
    rows_of,
)
from lsq_grader.gradebook.marks import Place, is_marked, read_comments, read_marks, write_mark

ASIDE = cell_table(
    "lsq_mark_aside",
    sql.Column("student", sql.String(128), nullable=False, index=True),
    sql.Column("why", sql.String(16), nullable=False),
    sql.Column("given", sql.Text, nullable=False),
    sql.Column("extra_credit", sql.Float),
    sql.Column("answer", sql.String(64)),
    sql.Column("work", sql.String(64), index=True),
)


class Why(StrEnum):
    REPLACED = auto()  # the folder has other files now
    PASSED_ON = auto()  # and the earlier ones have taken this mark to another folder
    CONFLICT = auto()  # it arrived after another mark, and a person has to choose
    DECLINED = auto()  # and they chose the other


def put_aside(
    database: Session, lab: str, place: Place, why: Why, given: GivenMark, **about: object
) -> None:
    row = dict(zip(("student", "notebook", "grade_id"), place, strict=True)) | about
    row |= {"assignment": lab, "why": why, "given": given.model_dump_json()}
    add_row(database, ASIDE, row)


def follow_answers(
    course: Course, database: Session, lab: str, student: str, old: Result | None, new: Result
) -> list[str]:
    """Give the student's folder the marks of the work that is in it now, and say what changed."""
    if old and old.work in (new.work, new.content):
        return []
    marked = _set_aside(database, lab, student, old) if old else {}
    has_moved = _take_over(course, database, lab, student, new)
    before, now = _answers(old) if old else {}, _answers(new)
    returning = {
        (row.notebook, row.grade_id): row
        for row in rows_of(database, ASIDE, assignment=lab, student=student)
        if row.work in (new.work, new.content)
        or (row.answer and row.answer == now.get((row.notebook, row.grade_id)))
    }
    changes = []
    for cell in [cell for cell in now if has_moved or before.get(cell) != now[cell]]:
        place, row = (student, *cell), returning.get(cell)
        if cell in marked:
            _clear(database, lab, place)
            changes.append(f"The answer for {cell[1]} changed, which sets aside {marked[cell]}.")
        given = GivenMark.model_validate_json(row.given) if row else None
        if row and given and (what := _in_words(given, row.extra_credit)):
            write_mark(database, lab, place, given, extra_credit=row.extra_credit)
            changes.append(f"The answer for {cell[1]} was marked before, and has {what} again.")
    return changes


def pass_on(course: Course, lab: str, successors: Mapping[str, str]) -> None:
    """These folders move to other ids. So do their marks, and those of their earlier attempts."""
    with change_gradebook(course) as database:
        for student in [*successors.values(), *successors]:
            _vacate(database, lab, student)
        theirs = [rows_of(database, ASIDE, assignment=lab, student=each) for each in successors]
        for rows, successor in zip(theirs, successors.values(), strict=True):
            moved = ASIDE.c.number.in_([row.number for row in rows])
            if rows:
                database.execute(ASIDE.update().where(moved).values(student=successor))


def _vacate(database: Session, lab: str, student: str) -> None:
    if result := read_result(database, lab, student):
        for cell in _set_aside(database, lab, student, result):
            _clear(database, lab, (student, *cell))
        database.execute(RESULTS.delete().filter_by(assignment=lab, student=student))


def _answers(result: Result) -> dict[tuple[str, str], str]:
    """What each mark is for. One that overrides an automatic score is for that score too."""
    answers: dict[tuple[str, str], str] = {}
    for name, notebook in result.notebooks.items():
        answers |= {(name, cell): digest for cell, digest in notebook.answers.items()}
        for cell, score in notebook.scores.items():
            if score.automatic:
                answers[name, cell] = f"{notebook.answers.get(cell)} {score.points}"
    return answers


def _set_aside(
    database: Session, lab: str, student: str, result: Result
) -> dict[tuple[str, str], str]:
    """Keep a copy of how each answer stands, marked or not. Return the marks, in words."""
    marks = read_marks(database, lab, {}, student=student)
    comments, marked = read_comments(database, lab, student=student), {}
    for cell, answer in _answers(result).items():
        place = (student, *cell)
        mark = marks.get(place)
        given = mark.given if mark else GivenMark(id="", comment=comments.get(place, ""))
        extra = (mark and mark.extra_credit) or None
        about = {"extra_credit": extra, "answer": answer, "work": result.work}
        put_aside(database, lab, place, Why.REPLACED, given, **about)
        if what := _in_words(given, extra):
            marked[cell] = what
    return marked


def _take_over(course: Course, database: Session, lab: str, student: str, new: Result) -> bool:
    """Bring the marks along if these files have left another folder. A mere copy gets none."""
    # Results of format 2 know their files only by `content`.
    names = {new.work, new.content}

    def has_left(other: str) -> bool:
        return read_submission(course, lab, other).work != new.work

    # Strangers hand in the same untouched handout.
    if not any(score.attempted for score in new.scores):
        return False
    mentions = sql.or_(*(RESULTS.c.result.contains(name) for name in names))
    query = sql.select(RESULTS.c.student).filter_by(assignment=lab).where(mentions)
    if (graded := set(database.scalars(query))) and is_marked(database, lab):
        for other in filter(has_left, graded):
            _vacate(database, lab, other)

    left: dict[str, dict[tuple[str, str], sql.Row]] = defaultdict(dict)
    for name in names:
        for row in rows_of(database, ASIDE, assignment=lab, work=name, why=Why.REPLACED):
            left[row.student][row.notebook, row.grade_id] = row
    if student in left:
        return False
    holders = list(filter(has_left, left))
    # Where identical files were marked differently, nobody can tell whose these are.
    if len({_judgement(list(left[holder].values())) for holder in holders}) != 1:
        return False
    for row in left[holders[0]].values():
        copy = {name: value for name, value in row._asdict().items() if name != "number"}
        add_row(database, ASIDE, copy | {"student": student})
    passed_on = ASIDE.update().filter_by(assignment=lab, student=holders[0])
    database.execute(passed_on.where(ASIDE.c.work.in_(names)).values(why=Why.PASSED_ON))
    return True


def _judgement(rows: Sequence[sql.Row]) -> str:
    given = [(row, json.loads(row.given)) for row in rows]
    return repr([(each["award"], each["comment"], row.extra_credit) for row, each in given])


def _clear(database: Session, lab: str, place: Place) -> None:
    write_mark(database, lab, place, GivenMark(id=uuid.uuid4().hex), extra_credit=None)


def _in_words(given: GivenMark, extra_credit: float | None) -> str:
    parts = [
        given.award and f"its mark of {given.points:g}",
        extra_credit and f"its {extra_credit:g} of extra credit",
        given.comment and "its comment",
    ]
    return " and ".join(str(part) for part in parts if part)
