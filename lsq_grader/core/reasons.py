"""Why a case, a cell or a submission failed. Code decides by these, and `wording.py` words them.

The gradebook stores the members' names, so a released one is never renamed.
"""

from enum import StrEnum, auto

from pydantic import BaseModel

from lsq_grader.core.incidents import Incident
from lsq_kit.compare import Fault


class StopKind(StrEnum):
    TIME = auto()
    MEMORY = auto()
    PROCESSES = auto()
    DISK = auto()
    CRASH = auto()
    UNREADABLE_REPLY = auto()


class Stop(BaseModel, frozen=True):
    """Why a student's process ended, or had to be ended."""

    kind: StopKind
    limit: float | None = None


class FailureKind(StrEnum):
    WRONG = auto()  # the function ran, and `fault` says what the comparison found
    STOPPED = auto()
    NOT_TRIED = auto()  # earlier cases had to be stopped
    NOT_DEFINED = auto()
    TEST_RAISED = auto()  # an ordinary assignment's test cell
    FORMAT_1 = auto()  # stored as text


class Failure(BaseModel, frozen=True):
    """Why one case, or one test cell, did not pass."""

    kind: FailureKind
    fault: Fault | None = None
    error: str = ""  # an exception's name, if it is well known and so not the student's text
    stop: Stop | None = None
    subject: str = ""  # the function that is not defined, or the text from format 1

    @property
    def raised(self) -> bool:
        return self.fault is Fault.RAISED or self.kind is FailureKind.TEST_RAISED


class NoteKind(StrEnum):
    USES_FORBIDDEN = auto()
    CONSTANT = auto()
    ONLY_PUBLIC_CASES = auto()  # only in results of format 2, like the next
    EASY_CASES = auto()
    UNSEEN_SLIP = auto()
    WRONG_FORM = auto()
    NEAR_MISS = auto()
    TWO_SLIPS = auto()
    TOO_FAR = auto()
    BESIDE_THE_TASK = auto()
    BARS = auto()
    KNOWN_SHARE = auto()
    BEST_OF_SEVERAL = auto()
    NAME_REUSED = auto()
    STAND_INS = auto()
    FORMAT_1 = auto()


class Note(BaseModel, frozen=True):
    """A rule that was applied to an exercise as a whole."""

    kind: NoteKind
    subject: str = ""


class ReferralKind(StrEnum):
    NEEDS_STOPPED_CELL = auto()
    STOPPED = auto()
    CONTINUES_BELOW = auto()  # only in results of format 2
    OTHER_ORDER = auto()
    PASSED_FOR_STUDENT = auto()
    OTHER_NAME = auto()
    RAN_ON_AFTER_ERROR = auto()
    NO_SAVED_OUTPUT = auto()


class Referral(BaseModel, frozen=True):
    """Why a person has to mark an exercise: the grader may have caused its failure."""

    kind: ReferralKind | Incident
    stop: Stop | None = None
    subject: str = ""  # a name in the code


class FileFault(StrEnum):
    EMPTY = auto()
    PDF = auto()
    DAMAGED = auto()
    NOT_A_NOTEBOOK = auto()
    TOO_LARGE = auto()
    TOO_MANY_CELLS = auto()
    TOO_MUCH_TEXT = auto()
    OTHER_ASSIGNMENT = auto()
    OTHER_QUESTIONS = auto()
    UNRELATED = auto()


class RejectedFile(BaseModel, frozen=True):
    """Why a file that was handed in is not a notebook to grade."""

    name: str
    fault: FileFault
    limit: int | None = None
    assignment: str = ""


class Cause(StrEnum):
    # In the files
    NOT_COLLECTED = auto()
    FOLDER_TOO_LARGE = auto()
    FOLDER_UNREADABLE = auto()
    BAD_TIMESTAMP = auto()
    NO_NOTEBOOK = auto()
    NO_WORKED_COPY = auto()
    SEVERAL_COPIES = auto()
    WORK_MAY_BE_ELSEWHERE = auto()
    BETTER_WORK_POSSIBLE = auto()
    NOTEBOOK_TOO_LARGE = auto()
    MERGED_NOTEBOOKS = auto()
    FILE_MISPLACED = auto()
    # In the run
    TOTAL_TIME = auto()
    TOO_MANY_STOPS = auto()
    NO_PROGRESS = auto()
    TEST_GAVE_NO_SCORE = auto()
    GRADER_FAILED = auto()
    # Since the run
    NOT_GRADED = auto()
    ASSIGNMENT_CHANGED = auto()
    MARKS_INCOMPLETE = auto()
    NO_TIME_ZONE = auto()
    NO_ARRIVAL_TIME = auto()
    GROUP_HAS_SEVERAL = auto()
    OTHER_SENDER = auto()
    NOT_MATCHED = auto()
    POINTS_WITHOUT_WORK = auto()
    POINTS_OUTDATED = auto()

    FORMAT_1 = auto()


class Attention(BaseModel, frozen=True):
    """Why a submission has no score."""

    cause: Cause
    subject: str = ""  # the assignment, notebook or test that it is about, or a quoted error
    limit: float | None = None
    files: tuple[str, ...] = ()
    rejected: tuple[RejectedFile, ...] = ()

    @property
    def may_pass(self) -> bool:
        """The cause is not in the submission, so the next run grades it again."""
        return self.cause in (Cause.NO_PROGRESS, Cause.GRADER_FAILED)

    @property
    def needs_grading(self) -> bool:
        """The next `lsq grade` may settle it, with nothing else for the instructor to do."""
        outdated = (Cause.NOT_GRADED, Cause.ASSIGNMENT_CHANGED, Cause.MARKS_INCOMPLETE)
        return self.cause in outdated or self.may_pass


class NeedsAttention(Exception):
    """One submission cannot be given a score."""

    def __init__(self, attention: Attention) -> None:
        super().__init__(attention)
        self.attention = attention
