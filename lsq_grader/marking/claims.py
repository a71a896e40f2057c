"""Who has which answer, so that no two markers are given the same one.

The gradebook holds the claims, since markers may each run their own `lsq mark`.
"""

import time
from collections.abc import Iterable

import sqlalchemy as sql
from sqlalchemy.orm import Session

LEASE_SECONDS = 150  # an open page renews its claims several times within this

CLAIMS = sql.Table(
    "lsq_claim",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("question", sql.String(300), primary_key=True),
    sql.Column("answer", sql.String(64), primary_key=True),
    sql.Column("owner", sql.String(64), nullable=False),  # a window or a packet
    sql.Column("name", sql.String(128), nullable=False),
    sql.Column("until", sql.Float),  # a packet's claim does not lapse
)


def release(database: Session, lab: str, owner: str) -> None:
    """Give up the owner's claims, and those that have lapsed."""
    CLAIMS.create(database.connection(), checkfirst=True)
    is_over = sql.or_(CLAIMS.c.owner == owner, CLAIMS.c.until < time.time())
    database.execute(CLAIMS.delete().where(CLAIMS.c.assignment == lab, is_over))


def release_packets(database: Session, lab: str) -> None:
    release(database, lab, owner="")
    database.execute(CLAIMS.delete().filter_by(assignment=lab, until=None))


def release_answers(
    database: Session, lab: str, question: str, answers: list[str], owner: str
) -> None:
    CLAIMS.create(database.connection(), checkfirst=True)
    theirs = CLAIMS.delete().filter_by(assignment=lab, question=question, owner=owner)
    database.execute(theirs.where(CLAIMS.c.answer.in_(answers)))


def claims_on(database: Session, lab: str, question: str) -> dict[str, sql.Row]:
    rows = database.execute(CLAIMS.select().filter_by(assignment=lab, question=question))
    return {row.answer: row for row in rows}


def claim(
    database: Session,
    lab: str,
    question: str,
    answers: Iterable[str],
    owner: str,
    name: str,
    seconds: float | None,
) -> None:
    until = seconds and time.time() + seconds
    row = {"assignment": lab, "question": question, "owner": owner, "name": name, "until": until}
    if rows := [row | {"answer": answer} for answer in set(answers)]:
        database.execute(CLAIMS.insert(), rows)
