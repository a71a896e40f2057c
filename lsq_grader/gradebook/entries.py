"""What nbgrader's gradebook has no column for: who gave a mark, when, and for which items.

Entries are only ever added. The latest one describes a mark for as long as nbgrader's own column
still holds its points: Formgrader and a resubmission change that column and add no entry.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import sqlalchemy as sql
from sqlalchemy.orm import Session

from lsq_grader.core.rubric import Award, Rubric

ENTRIES = sql.Table(
    "lsq_mark",
    sql.MetaData(),
    sql.Column("number", sql.Integer, primary_key=True),
    sql.Column("assignment", sql.String(128), nullable=False),
    sql.Column("notebook", sql.String(128), nullable=False),
    sql.Column("grade_id", sql.String(128), nullable=False),
    sql.Column("student", sql.String(128), nullable=False),
    sql.Column("id", sql.String(64), nullable=False),
    sql.Column("answer", sql.String(64), nullable=False),
    sql.Column("award", sql.Text),
    sql.Column("comment", sql.Text, nullable=False),
    sql.Column("marker", sql.String(128), nullable=False),
    sql.Column("time", sql.DateTime, nullable=False),
    sql.Column("packet", sql.String(64), nullable=False),
    sql.Index("lsq_mark_by_student", "assignment", "student"),
)


@dataclass(frozen=True)
class Entry:
    notebook: str
    grade_id: str
    student: str
    id: str  # of the marker's action. It stays when a changed rubric moves the points.
    answer: str  # a digest of the work that was marked
    award: Award | None  # None if the mark was taken away
    comment: str
    marker: str
    time: datetime  # UTC
    packet: str = ""

    def describes(self, manual_score: float | None) -> bool:
        return manual_score == (self.award.points if self.award else None)


def add_entries(database: Session, lab: str, entries: Iterable[Entry]) -> None:
    rows = [
        vars(entry) | {"assignment": lab, "award": entry.award and entry.award.model_dump_json()}
        for entry in entries
    ]
    if rows:
        ENTRIES.create(database.connection(), checkfirst=True)
        database.execute(ENTRIES.insert(), rows)


def read_entries(database: Session, lab: str, **only: str) -> list[Entry]:
    """Oldest first. `only` narrows them down by column."""
    if not sql.inspect(database.connection()).has_table(ENTRIES.name):
        return []
    columns = [ENTRIES.c[name] for name in Entry.__dataclass_fields__]
    query = sql.select(*columns).filter_by(assignment=lab, **only).order_by(ENTRIES.c.number)
    rows = database.execute(query).mappings()
    return [Entry(**{**row, "award": _award(row["award"])}) for row in rows]


def latest_entries(database: Session, lab: str, **only: str) -> dict[tuple[str, str, str], Entry]:
    """By student, notebook and grade id."""
    entries = read_entries(database, lab, **only)
    return {(each.student, each.notebook, each.grade_id): each for each in entries}


@lru_cache(maxsize=1024)
def _award(stored: str | None) -> Award | None:
    return Award.model_validate_json(stored) if stored else None


def award_given(manual_score: float, entry: Entry | None, out_of: float) -> Award:
    if entry and entry.award and entry.describes(manual_score):
        return entry.award
    return Award(points=manual_score, out_of=out_of)


@lru_cache(maxsize=1024)
def award_today(given: Award, rubric: Rubric, out_of: float) -> Award | None:
    """What a stored mark is worth now. None if a person has to look at it again."""
    today = given.under(rubric, out_of)
    return today if today and 0 <= today.points <= out_of else None
