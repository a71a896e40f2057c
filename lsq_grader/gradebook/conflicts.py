"""Whether a marker's mark can be stored, and those that met another mark and wait for a person."""

from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache, partial
from typing import NamedTuple

from pydantic import Field
from sqlalchemy.orm import Session

from lsq_grader.core.rubric import Award, points_of
from lsq_grader.core.standing import GivenMark, Mark
from lsq_grader.core.values import DECIMALS
from lsq_grader.gradebook.aside import ASIDE, Why
from lsq_grader.gradebook.database import read_result, rows_of
from lsq_grader.gradebook.marks import HISTORY, Place

LONGEST_COMMENT = 10_000


class SentMark(GivenMark, frozen=True):
    """As a page sends it: within limits, and addressed to one student's answer."""

    id: str = Field(min_length=1, max_length=64)
    comment: str = Field(max_length=LONGEST_COMMENT)
    marker: str = Field(min_length=1, max_length=128)
    question: str
    handle: str
    version: str  # the id of the mark that the marker saw there


class SaveStatus(StrEnum):
    STORED = auto()
    KNOWN = auto()  # it was stored or declined before, or the same packet has a later mark
    CONFLICT = auto()
    ANSWER_CHANGED = auto()
    OUT_OF_RANGE = auto()


def open_conflicts(
    database: Session, lab: str, mark_at: Callable[[Place], Mark | None]
) -> list[tuple[SentMark, Mark]]:
    """Each mark that met another, with that one, until a person has chosen between them."""
    conflicts, record_of = {}, cache(partial(read_record, database, lab))
    for row in rows_of(database, ASIDE, assignment=lab, why=Why.CONFLICT):
        sent = SentMark.model_validate_json(row.given)
        place = row.student, row.notebook, row.grade_id
        found = mark_at(place)
        if found and judge(record_of(row.student), sent, found) is SaveStatus.CONFLICT:
            conflicts[place, sent.id] = (sent, found)
    return list(conflicts.values())


class Record(NamedTuple):
    """What the gradebook has of one student."""

    answers: dict[str, str] | None  # None if the work has no score now
    known_ids: set[str]  # of the marks that were stored or declined


def read_record(database: Session, lab: str, student: str) -> Record:
    result = read_result(database, lab, student)
    known = {row.id for row in rows_of(database, HISTORY, assignment=lab, student=student)}
    declined = rows_of(database, ASIDE, assignment=lab, student=student, why=Why.DECLINED)
    known.update(GivenMark.model_validate_json(row.given).id for row in declined)
    return Record(result.answers if result and not result.attention else None, known)


def judge(record: Record, sent: SentMark, found: Mark) -> SaveStatus:
    there = found.given
    if record.answers is None or record.answers.get(sent.question, "") != sent.digest:
        return SaveStatus.ANSWER_CHANGED
    # A packet's mark is stored again if the gradebook has lost it.
    if sent.id in record.known_ids and (there.award or not sent.packet):
        return SaveStatus.KNOWN
    if sent.award and not _is_in_range(sent.award, found.max_points):
        return SaveStatus.OUT_OF_RANGE
    if sent.version == there.id:
        return SaveStatus.STORED
    if (there.award, there.comment) == (sent.award, sent.comment):
        return SaveStatus.KNOWN
    if sent.packet and sent.packet == there.packet:
        return SaveStatus.STORED if sent.time > there.time else SaveStatus.KNOWN
    return SaveStatus.CONFLICT if there.award or there.comment else SaveStatus.STORED


def _is_in_range(award: Award, out_of: float) -> bool:
    if award.rubric and points_of(award.rubric) != round(out_of, DECIMALS):
        return False
    has_real_ticks = len(set(award.ticks) & set(range(len(award.rubric)))) == len(award.ticks)
    return has_real_ticks and award.out_of == out_of and 0 <= award.points <= out_of
