"""What the module for a system provides: how it names files, and what it takes back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import PurePosixPath
from typing import ClassVar

from lsq_grader.core.standing import Standing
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
    needs_roster: ClassVar[bool] = True
    takes_any_roster: ClassVar[bool] = True
    """False if the names can be read only with the system's own."""

    def __init__(
        self, paths: Sequence[PurePosixPath], roster: Roster | None, groups: Mapping[str, str]
    ) -> None:
        self.paths, self.roster, self.groups = paths, roster, groups

    @staticmethod
    @abstractmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        """Is this named as the system names files? It is `expected` to be, given its roster."""

    def is_systems_own(self, path: PurePosixPath) -> bool:
        """An index or a receipt, which is nobody's work."""
        return False

    @abstractmethod
    def claim(self, path: PurePosixPath) -> Claim:
        """Raises Unmatched."""


@dataclass(frozen=True)
class FeedbackPlace:
    """Where one student's feedback goes in feedback.zip."""

    name: str
    """What comes before each page's name, or the notebook's whole name."""
    as_notebook: bool = False
    for_group: bool = False
    """Their partners get it too, so it must hold nothing personal."""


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
    def decided(self) -> str:
        """The instructor's decisions, with their reasons."""
        return " ".join(self.standing.decided) if self.standing else ""

    @property
    def comments(self) -> str:
        """All that the marker wrote, on code as well as on written answers."""
        if not (self.standing and self.with_feedback):
            return ""
        by_notebook = (sorted(each.items()) for each in self.standing.comments.values())
        return " / ".join(f"{cell}: {text}" for comments in by_notebook for cell, text in comments)


@dataclass(frozen=True)
class Upload(ABC):
    roster: Roster | None
    column: GradeColumn
    zone: tzinfo | None  # of the times in the roster

    how_to_upload: ClassVar[str] = ""
    how_to_excuse: ClassVar[str] = "Excused, with no grade; record that in your LMS as well"

    @abstractmethod
    def grades_file(self, roster: Roster, grades: Sequence[ExportedGrade]) -> str: ...

    def feedback_place(self, grade: ExportedGrade) -> FeedbackPlace | None:
        """None if the system could not give it to this student."""
        return FeedbackPlace(f"{grade.student.id}/")

    def why_group_cannot_be_graded(self, members: Sequence[ExportedGrade]) -> str:
        """Empty, unless the system would give some member a grade that is not theirs."""
        return ""

    def advice(self, max_score: float) -> list[str]:
        """What the instructor is told about the two files."""
        lines = [f"The grades are in the column {self.column.title!r}.", self.how_to_upload]
        if not self.column.maximum:
            lines.insert(0, f"The roster gives no maximum. Scores are out of {max_score:g}.")
        return lines


@dataclass(frozen=True)
class System:
    roster: type[Roster]
    download: type[Download]
    upload: type[Upload]

    @property
    def title(self) -> str:
        return self.roster.title
