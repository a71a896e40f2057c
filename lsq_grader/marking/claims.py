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


class Claims:
    """One assignment's, in a transaction that changes the gradebook. Those that lapsed are gone."""

    def __init__(self, database: Session, lab: str) -> None:
        self._database, self._lab = database, lab
        CLAIMS.create(database.connection(), checkfirst=True)
        self._release(CLAIMS.c.until < time.time())

    def on(self, question: str) -> dict[str, sql.Row]:
        query = CLAIMS.select().filter_by(assignment=self._lab, question=question)
        return {row.answer: row for row in self._database.execute(query)}

    def add(self, question: str, answers: Iterable[str], owner: str, marker: str | None) -> None:
        """Of those that are still free. A packet has no `marker`."""
        until = None if marker is None else time.time() + LEASE_SECONDS
        row = {"assignment": self._lab, "question": question, "owner": owner, "until": until}
        row["name"] = owner if marker is None else marker
        if free := set(answers) - self.on(question).keys():
            self._database.execute(CLAIMS.insert(), [row | {"answer": each} for each in free])

    def release(self, owner: str) -> None:
        self._release(CLAIMS.c.owner == owner)

    def release_packets(self) -> None:
        self._release(CLAIMS.c.until.is_(None))

    def release_answers(self, question: str, answers: list[str], owner: str) -> None:
        is_theirs = CLAIMS.c.owner == owner
        self._release(is_theirs, CLAIMS.c.question == question, CLAIMS.c.answer.in_(answers))

    def _release(self, *conditions: sql.ColumnElement[bool]) -> None:
        self._database.execute(CLAIMS.delete().where(CLAIMS.c.assignment == self._lab, *conditions))
