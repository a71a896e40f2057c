"""Store a marker's decisions, from the page or from a packet, unless that would be wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto

from pydantic import AwareDatetime, BaseModel, Field
from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.rubric import Award, points_of
from lsq_grader.core.text import printable
from lsq_grader.gradebook.database import open_gradebook, read_results
from lsq_grader.gradebook.entries import Entry, award_today, read_entries
from lsq_grader.gradebook.marks import StoredMark, begin_writing, read_marks, write_mark
from lsq_grader.marking.questions import QuestionToMark

LONGEST_COMMENT = 10_000


class Decision(BaseModel):
    """One mark for one student's answer."""

    id: str = Field(min_length=1, max_length=64)
    question: str
    handle: str
    digest: str  # of the answer that the marker saw
    version: str  # of the mark that they saw
    award: Award | None  # None takes the mark away
    comment: str = Field(max_length=LONGEST_COMMENT)
    marker: str = Field(min_length=1, max_length=128)
    time: AwareDatetime

    @property
    def utc(self) -> datetime:
        return self.time.astimezone(UTC).replace(tzinfo=None)


class SaveStatus(StrEnum):
    STORED = auto()
    KNOWN = auto()  # it was stored before, or replaced by the same packet's later mark
    CONFLICT = auto()
    ANSWER_CHANGED = auto()
    OUT_OF_RANGE = auto()


@dataclass(frozen=True)
class Saved:
    decision: Decision
    outcome: SaveStatus
    found: StoredMark | None = None  # what the gradebook held


def save(
    course: Course,
    lab: str,
    questions: dict[str, QuestionToMark],
    decisions: Iterable[Decision],
    packet: str = "",
) -> list[Saved]:
    """In one transaction, and in order."""
    schemes, saved = read_schemes(course, lab), []
    with open_gradebook(course) as database:
        begin_writing(database)
        marks: dict[str, dict[str, StoredMark]] = {}
        for decision in decisions:
            question = questions.get(decision.question)
            answer = question and question.answers.get(decision.handle)
            if not question or not answer:
                saved.append(Saved(decision, SaveStatus.ANSWER_CHANGED))
                continue
            # Each mark is taken out as it is used, so that a second decision on it reads it afresh.
            if answer.student not in marks.get(question.key, {}):
                marks[question.key] = marks_of(database, lab, question)
            mark = marks[question.key].pop(answer.student, None)
            outcome = _judge(database, lab, decision, mark, packet)
            if mark and outcome is SaveStatus.STORED:
                scheme = schemes.get((question.notebook, question.grade_id))
                award = decision.award
                today = award and award_today(award, scheme.rubric if scheme else (), mark.out_of)
                write_mark(database, lab, mark, _entry(decision, mark, today or award, packet))
            saved.append(Saved(decision, outcome, mark))
        database.commit()
    return saved


def marks_of(database: Session, lab: str, question: QuestionToMark) -> dict[str, StoredMark]:
    return read_marks(database, lab, question.notebook, question.grade_id, question.comment_id)


def _judge(
    database: Session, lab: str, decision: Decision, mark: StoredMark | None, packet: str
) -> SaveStatus:
    if mark is None or _digest_now(database, lab, mark) != decision.digest:
        return SaveStatus.ANSWER_CHANGED
    if mark.entry and read_entries(database, lab, student=mark.student, id=decision.id):
        return SaveStatus.KNOWN
    if decision.award and not _is_in_range(decision.award, mark.out_of):
        return SaveStatus.OUT_OF_RANGE
    if decision.version == mark.version:
        return SaveStatus.STORED
    if (mark.award, mark.comment) == (decision.award, decision.comment):
        return SaveStatus.KNOWN
    if packet and mark.entry and (mark.entry.packet, mark.entry.id) == (packet, mark.version):
        return SaveStatus.STORED if decision.utc > mark.entry.time else SaveStatus.KNOWN
    return SaveStatus.CONFLICT if mark.award or mark.comment else SaveStatus.STORED


def _digest_now(database: Session, lab: str, mark: StoredMark) -> str | None:
    result = dict(read_results(database, lab, mark.student)).get(mark.student)
    if result is None or result.attention or mark.notebook not in result.notebooks:
        return None
    return result.notebooks[mark.notebook].answers.get(mark.grade_id, "")


def _is_in_range(award: Award, out_of: float) -> bool:
    if award.rubric and points_of(award.rubric) != round(out_of, 2):
        return False
    has_real_ticks = len(set(award.ticks) & set(range(len(award.rubric)))) == len(award.ticks)
    return has_real_ticks and award.out_of == out_of and 0 <= award.points <= out_of


def _entry(decision: Decision, mark: StoredMark, award: Award | None, packet: str) -> Entry:
    return Entry(
        notebook=mark.notebook,
        grade_id=mark.grade_id,
        student=mark.student,
        id=decision.id,
        answer=decision.digest,
        award=award,
        comment=printable(decision.comment),
        marker=printable(decision.marker),
        time=decision.utc,
        packet=packet,
    )
