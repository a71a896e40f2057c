"""Where a student stands in one assignment: results, manual marks, lateness and decisions."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from lsq_grader.core.reasons import Attention
from lsq_grader.core.results import NotebookResult, Result, Score
from lsq_grader.core.rubric import Award, Origins
from lsq_grader.core.values import share_of, total
from lsq_grader.core.wording import attention_text


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs marking"
    NEEDS_ATTENTION = "needs attention"
    MISSING = "missing"
    EXCUSED = "excused"
    DROPPED = "dropped"


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


class GivenMark(BaseModel, frozen=True):
    """What a person gave one answer. Formgrader leaves no marker, time or digest."""

    id: str  # changes whenever a person changes the mark, and stays when the rubric changes
    award: Award | None = None  # None if there are no points, or they were taken away
    comment: str = ""
    digest: str = ""  # of the answer that the marker saw
    marker: str = ""
    time: Annotated[datetime, AfterValidator(_in_utc)] = datetime.min
    packet: str = ""

    @property
    def points(self) -> float | None:
        return self.award.points if self.award else None


@dataclass
class Mark:
    """What one graded cell counts for now."""

    score: Score  # what the grader found
    points: float | None  # None while it waits for a person
    given: GivenMark = GivenMark(id="")
    award: Award | None = None  # the given one, under today's rubric
    extra_credit: float = 0.0  # which `points` includes
    origins: Origins = ()  # of today's items, in the rubric that the marker saw
    overwritten: GivenMark | None = None  # the marking page's, if Formgrader has changed its points
    disputed: bool = False  # another marker gave other points, and nobody has chosen yet
    waived: bool = False  # everybody has full points for it
    replaced: "Mark | None" = None  # what counted before the instructor set one student's points

    @property
    def max_points(self) -> float:
        return self.score.max_points

    @property
    def by_marker(self) -> bool:
        return bool(self.given.award or self.extra_credit)

    @property
    def outdated(self) -> bool:
        """It was marked, but no longer fits the question's points or rubric."""
        return self.given.award is not None and self.award is None


@dataclass
class Standing:
    student: str
    name: str
    max_score: float
    status: Status = Status.MISSING
    attention: Attention | None = None
    # Both by notebook and grade id. A code answer has a comment, and its test has the mark.
    marks: dict[str, dict[str, Mark]] = field(default_factory=dict)
    comments: dict[str, dict[str, str]] = field(default_factory=dict)
    result: Result | None = None  # None unless it is for the files as they are now
    timestamp: datetime | None = None
    due: datetime | None = None
    late_fraction: float = 0.0
    lateness: str = ""
    partners: tuple[str, ...] = ()  # the others who share this submission
    holder: str = ""  # the owner whose id its folders, result and marks are filed under
    set_score: float | None = None  # a grade that the instructor has put in place of the marks
    # The instructor's decisions, in words for the student: about everybody, and about them.
    waivers: list[str] = field(default_factory=list)
    rulings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.holder = self.holder or self.student
        self.max_score = total([self.max_score])

    @property
    def is_holder(self) -> bool:
        """True for one owner of each submission, so filter by it to see each submission once."""
        return self.holder == self.student

    @property
    def decided(self) -> list[str]:
        return [*self.rulings, *self.waivers]

    @property
    def is_left_out(self) -> bool:
        return self.status in (Status.EXCUSED, Status.DROPPED)

    @property
    def is_decided(self) -> bool:
        """No mark can change this student's grade."""
        return self.is_left_out or self.set_score is not None

    def for_group(self, name: str) -> "Standing":
        """Only what all the owners may see. Whatever is not listed here stays personal."""
        marks = {
            notebook: {cell: mark.replaced or mark for cell, mark in its.items()}
            for notebook, its in self.marks.items()
        }
        group = Standing(
            student=name,
            name=name,
            max_score=self.max_score,
            marks=marks,
            comments=self.comments,
            result=self.result,
            lateness="This is the group's score. A member's own grade may differ, as for lateness.",
            holder=self.holder,
            waivers=self.waivers,
        )
        group.status = Status.NEEDS_MARKING if group.unmarked else Status.GRADED
        return group

    @property
    def notebooks(self) -> dict[str, NotebookResult]:
        return self.result.notebooks if self.result else {}

    @property
    def marks_by_cell(self) -> dict[tuple[str, str], Mark]:
        """By notebook and grade id."""
        return {(name, cell): its[cell] for name, its in self.marks.items() for cell in its}

    @property
    def all_marks(self) -> list[Mark]:
        return [mark for notebook in self.marks.values() for mark in notebook.values()]

    def earned_in(self, notebook: str) -> float:
        return sum(mark.points or 0 for mark in self.marks.get(notebook, {}).values())

    @property
    def unmarked(self) -> list[str]:
        """The grade ids that wait for a person."""
        return sorted(cell for (_, cell), mark in self.marks_by_cell.items() if mark.points is None)

    @property
    def cause(self) -> str:
        """In words, why there is no final score."""
        if self.attention:
            return attention_text(self.attention)
        if self.status is Status.NEEDS_MARKING:
            marks = self.marks_by_cell.items()
            waiting = {cell: mark for (_, cell), mark in marks if mark.points is None}
            if disputed := [cell for cell, mark in waiting.items() if mark.disputed]:
                return f"There are two marks for {', '.join(disputed)}. Choose one with `lsq mark`."
            if outdated := [cell for cell, mark in waiting.items() if mark.outdated]:
                return (
                    f"The mark for {', '.join(outdated)} does not fit the question's present "
                    "points or rubric. Look at it again with `lsq mark`."
                )
            return f"Not marked yet: {', '.join(self.unmarked)}."
        return ""

    @property
    def has_score(self) -> bool:
        return self.status in (Status.GRADED, Status.NEEDS_MARKING)

    @property
    def raw_score(self) -> float:
        if self.set_score is not None:
            return self.set_score
        return total(mark.points for mark in self.all_marks)

    @property
    def penalty(self) -> float:
        return share_of(self.raw_score, self.late_fraction)

    @property
    def score(self) -> float | None:
        return total([self.raw_score, -self.penalty]) if self.has_score else None
