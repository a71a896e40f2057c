"""Store a marker's marks, from the page or from a packet, unless that would be wrong."""

from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cache, partial
from typing import NamedTuple

from pydantic import Field
from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.rubric import Award, points_of
from lsq_grader.core.standing import GivenMark, Mark
from lsq_grader.core.text import printable
from lsq_grader.core.values import DECIMALS
from lsq_grader.gradebook.aside import ASIDE, Why, put_aside
from lsq_grader.gradebook.database import change_gradebook, read_gradebook, read_result, rows_of
from lsq_grader.gradebook.marks import HISTORY, write_mark
from lsq_grader.marking.questions import QuestionToMark, read_questions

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


def save(
    course: Course, lab: str, questions: dict[str, QuestionToMark], sent_marks: Iterable[SentMark]
) -> list[tuple[SaveStatus, Mark | None]]:
    """In one transaction, and in order. Return what became of each, and what it found there."""
    schemes = read_schemes(course, lab)
    saved: list[tuple[SaveStatus, Mark | None]] = []
    with change_gradebook(course) as database:
        marks: dict[str, dict[str, Mark]] = {}
        record_of = cache(partial(_read_record, database, lab))
        for sent in sent_marks:
            question = questions.get(sent.question)
            # Each mark is taken out as it is used, so that a second one for it reads it afresh.
            if question and sent.handle not in marks.get(question.key, {}):
                marks[question.key] = question.marks(database, lab, schemes)
            if not question or not (found := marks[question.key].pop(sent.handle, None)):
                saved.append((SaveStatus.ANSWER_CHANGED, None))
                continue
            texts = {"comment": printable(sent.comment), "marker": printable(sent.marker)}
            given = sent.model_copy(update=texts)
            place = question.place_of(question.answers[sent.handle])
            status = _judge(record_of(place[0]), given, found)
            if status is SaveStatus.STORED:
                write_mark(database, lab, place, given, question.comment_id)
                record_of(place[0]).known_ids.add(given.id)
            elif status is SaveStatus.CONFLICT:
                put_aside(database, lab, place, Why.CONFLICT, given)
            saved.append((status, found))
    return saved


def open_conflicts(
    database: Session, course: Course, lab: str, questions: dict[str, QuestionToMark]
) -> list[tuple[SentMark, Mark]]:
    """Each mark that met another, with that one, until a person has chosen between them."""
    schemes, conflicts = read_schemes(course, lab), {}
    for row in rows_of(database, ASIDE, assignment=lab, why=Why.CONFLICT):
        sent = SentMark.model_validate_json(row.given)
        question = questions.get(sent.question)
        marks = question.marks(database, lab, schemes, student=row.student) if question else {}
        found, record = marks.get(sent.handle), _read_record(database, lab, row.student)
        if found and _judge(record, sent, found) is SaveStatus.CONFLICT:
            conflicts[row.student, sent.question, sent.id] = (sent, found)
    return list(conflicts.values())


def holders_in_conflict(course: Course, lab: str) -> set[str]:
    """Whose submissions have an answer with an open conflict."""
    with read_gradebook(course) as database:
        if not rows_of(database, ASIDE, assignment=lab, why=Why.CONFLICT):
            return set()  # reading the questions means reading every notebook
        questions, _ = read_questions(course, lab)
        conflicts = open_conflicts(database, course, lab, questions)
    return {questions[sent.question].answers[sent.handle].student for sent, _ in conflicts}


class _Record(NamedTuple):
    """What the gradebook has of one student."""

    answers: dict[str, str] | None  # None if the work has no score now
    known_ids: set[str]  # of the marks that were stored or declined


def _read_record(database: Session, lab: str, student: str) -> _Record:
    result = read_result(database, lab, student)
    known = {row.id for row in rows_of(database, HISTORY, assignment=lab, student=student)}
    declined = rows_of(database, ASIDE, assignment=lab, student=student, why=Why.DECLINED)
    known.update(GivenMark.model_validate_json(row.given).id for row in declined)
    return _Record(result.answers if result and not result.attention else None, known)


def _judge(record: _Record, sent: SentMark, found: Mark) -> SaveStatus:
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
