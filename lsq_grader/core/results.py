"""What grading found out about one submission. The gradebook stores a Result as JSON."""

from typing import Literal

from pydantic import BaseModel, Field

from lsq_grader.core.reasons import Attention, Failure, Note, Referral, Stop
from lsq_grader.core.values import total
from lsq_grader.core.wording import failure_text, note_text, referral_text


class CaseResult(BaseModel):
    name: str
    failure: Failure | None = None

    @property
    def passed(self) -> bool:
        return self.failure is None

    @property
    def problem(self) -> str:
        """The failure in words."""
        return failure_text(self.failure) if self.failure else ""


class Score(BaseModel):
    """The automatic marks for one graded cell. `points` is None where a person has to mark."""

    name: str
    max_points: float
    points: float | None = 0.0
    automatic: bool = True  # False for an answer that a person marks
    attempted: bool = True
    cases: list[CaseResult] = Field(default_factory=list)
    diagnosis: str = ""  # the known mistake or the kind of slip, in words
    # Of the student's code, where the self-check found the slip.
    lines: list[str] = Field(default_factory=list)
    notes: list[Note] = Field(default_factory=list)
    referral: Referral | None = None
    points_as_run: float | None = None  # what a referred exercise would have earned
    detail: str = ""  # what the self-check or a visible test said
    revisit: str = ""
    output_digest: str = ""  # equal for unrecognised wrong answers with equal outputs

    @property
    def has_full_marks(self) -> bool:
        return self.points == self.max_points

    @property
    def failures(self) -> list[Failure]:
        return [case.failure for case in self.cases if case.failure]

    @property
    def stops(self) -> list[Stop]:
        return [failure.stop for failure in self.failures if failure.stop]

    @property
    def note(self) -> str:
        """The referral, or else the notes, in words."""
        if self.referral:
            return (
                f"Left for the marker: {referral_text(self.referral)}. "
                f"As it ran here, it earns {self.points_as_run:g}."
            )
        return " ".join(map(note_text, self.notes))

    def refer(self, referral: Referral) -> None:
        """Leave the mark to a person."""
        self.referral, self.points_as_run = referral, self.points
        self.automatic, self.points = False, None


class NotebookResult(BaseModel):
    scores: dict[str, Score] = {}  # by nbgrader's grade id
    answers: dict[str, str] = {}  # by grade id, a digest of the work that a mark there is for
    repairs: list[str] = Field(default_factory=list)


class Result(BaseModel):
    format: Literal[3] = 3
    content: str  # a digest of the submitted files
    work: str = ""  # of those that the marks are for, without their names and time
    checks: str  # of the assignment
    grader: str  # of the settings and the grader's code
    attention: Attention | None = None  # why there is no score
    notebooks: dict[str, NotebookResult] = {}

    @property
    def scores(self) -> list[Score]:
        return [score for each in self.notebooks.values() for score in each.scores.values()]

    @property
    def answers(self) -> dict[str, str]:
        """The digest of each, by NOTEBOOK/GRADE_ID."""
        return {
            f"{name}/{grade_id}": digest
            for name, notebook in self.notebooks.items()
            for grade_id, digest in notebook.answers.items()
        }

    @property
    def points(self) -> float:
        """The automatic points, without any manual marks."""
        return total(score.points for score in self.scores)

    @property
    def repairs(self) -> list[str]:
        return [repair for each in self.notebooks.values() for repair in each.repairs]
