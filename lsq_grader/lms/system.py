"""What the module for a system provides: how it names files, and what it takes back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import PurePosixPath
from typing import ClassVar, Protocol

from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.students import Student
from lsq_grader.gradebook.ledger import Attempt
from lsq_grader.lms.roster import GradeColumn, Roster


class Unmatched(Exception):
    """A file belongs to nobody for certain. The message says why."""

    def __init__(self, why: str = "", candidates: Sequence[str] = ()) -> None:
        super().__init__(why or f"it could belong to {' or '.join(candidates)}")
        self.candidates = candidates


@dataclass(frozen=True)
class Claim:
    """Whose a file in the download is, what they called it, and what else its name tells."""

    student: str
    path: PurePosixPath
    account: str = ""
    """The system's number for the sender, if the roster lacks it. Two are never one student."""
    downloaded_name: str = ""
    """The part of the name that the system needs to take feedback back."""
    named_after_group: bool = False
    group: str = ""
    """Set if the name is that of one of the assignment's groups."""
    time: datetime | None = None
    marked_late: bool | None = None
    """None where the system does not judge."""
    upload_number: int = 0
    """Higher for a later upload, where the system numbers them."""
    spelled_id: str = ""
    """The id as the file's name has it, where the roster may have lost its leading zeros."""
    inferred_from: str = ""
    """The name of the file or folder, if only a part of it identifies the student."""


class Download(ABC):
    """The names in one download."""

    sorted_by_hand: ClassVar[bool] = False
    """Such work may stand in for what a student has handed in through an LMS."""

    def __init__(
        self, paths: Sequence[PurePosixPath], roster: Roster | None, groups: Mapping[str, str]
    ) -> None:
        self.paths, self.roster, self.groups = paths, roster, groups

    @staticmethod
    @abstractmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        """Is this named as the system names files? It is `expected` to be, given its roster."""

    @staticmethod
    @abstractmethod
    def goes_with(roster: Roster | None) -> bool:
        """Can the names be read with this roster, or with none?"""

    def is_systems_own(self, path: PurePosixPath) -> bool:
        """An index or a receipt, which is nobody's work."""
        return False

    @abstractmethod
    def claim(self, path: PurePosixPath) -> Claim:
        """Raises Unmatched."""


class FeedbackFiles(Protocol):
    """One student's feedback, made only in the form that the system asks for."""

    def pages(self) -> dict[str, bytes]: ...

    def notebook(self) -> bytes: ...

    def for_group(self) -> "FeedbackFiles":
        """Without anything that the student's partners may not see."""


@dataclass
class ExportedGrade:
    """A student as the roster lists them, with their grade."""

    student: Student
    standing: Standing | None
    score: float | None
    """On the scale of the system's column. None if it is not to be exported."""
    status: str
    cause: str = ""
    attempt: Attempt | None = None
    """The student's or their group's, if it came through the system that is exported to."""
    with_feedback: bool = True

    @property
    def downloaded_names(self) -> list[str]:
        """What the download called the files that are this student's in the system."""
        if not (self.attempt and self.standing):
            return []
        if self.attempt.named_after_group:
            return self.attempt.all_downloaded_names
        return self.attempt.downloaded_names.get(self.standing.student, [])

    @property
    def marks(self) -> dict[tuple[str, str], Mark]:
        """By notebook and exercise."""
        by_notebook = self.standing.marks if self.standing else {}
        return {
            (notebook, exercise): mark
            for notebook, marks in by_notebook.items()
            for exercise, mark in marks.items()
        }

    @property
    def decided(self) -> str:
        """The instructor's decisions, with their reasons."""
        return " ".join(self.standing.decided) if self.standing else ""

    @property
    def comments(self) -> str:
        """All that the marker wrote, on code as well as on written answers."""
        by_notebook = (
            self.standing.comments.values() if self.standing and self.with_feedback else []
        )
        return " / ".join(
            f"{cell}: {text}" for comments in by_notebook for cell, text in sorted(comments.items())
        )


class Upload(ABC):
    how_to_upload: ClassVar[str] = ""
    how_to_excuse: ClassVar[str] = "Excused, with no grade; record that in your LMS as well"

    @abstractmethod
    def grades_file(
        self,
        roster: Roster,
        column: GradeColumn,
        grades: Sequence[ExportedGrade],
        zone: tzinfo | None,
    ) -> str:
        """`zone` is that of the times in the roster."""

    def feedback_files(
        self, roster: Roster | None, grade: ExportedGrade, feedback: FeedbackFiles
    ) -> dict[str, bytes]:
        """The student's entries in feedback.zip. Empty if the system could not place them."""
        return pages_under(f"{grade.student.id}/", feedback)

    def why_group_cannot_be_graded(self, members: Sequence[ExportedGrade]) -> str:
        """Empty, unless the system would give some member a grade that is not theirs."""
        return ""

    def advice(self, column: GradeColumn, max_score: float) -> list[str]:
        """What the instructor is told about the two files."""
        lines = [f"The grades are in the column {column.title!r}.", self.how_to_upload]
        if not column.maximum:
            lines.insert(0, f"The roster gives no maximum. Scores are out of {max_score:g}.")
        return lines


def pages_under(prefix: str, feedback: FeedbackFiles) -> dict[str, bytes]:
    return {prefix + page: content for page, content in feedback.pages().items()}


@dataclass(frozen=True)
class System:
    roster: type[Roster]
    download: type[Download]
    upload: Upload

    @property
    def title(self) -> str:
        return self.roster.title
