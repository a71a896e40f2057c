"""What `lsq collect` remembers about an assignment in `collected/LAB/`, and whose each work is.

A group's work is filed once, under one member: its holder.
"""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lsq_grader.core.collecting import NoTime
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.students import Student

LEDGER_FILE = "ledger.json"
ROSTER_FILE = "roster.csv"


class Attempt(BaseModel):
    """A student's or a group's current attempt, as the download had it."""

    system: str
    digest: str
    lms_id: str = ""
    downloaded_names: dict[str, list[str]] = {}
    """For each student whom the download named, what the system needs to take feedback back."""
    named_after_group: bool = False
    upload_number: int = 0
    refused_bytes: int | None = None
    """The size of what was handed in, if it was refused."""
    marked_late: bool = False
    marked_on_time: bool = False
    time: datetime | None = None
    """As the roster or the download gives it, so usually without a time zone."""
    timestamp: datetime | None = None
    """What was written to timestamp.txt."""
    why_no_time: NoTime | None = None
    """Set when the time matters and is unknown."""
    outdated_time: datetime | None = None
    """A time in the roster that belongs to an earlier attempt."""
    earlier_digests: list[str] = []
    stands_in_for: str = ""
    """For work that was sent by other means, the digest of what is in the LMS."""

    @property
    def all_downloaded_names(self) -> list[str]:
        return [name for names in self.downloaded_names.values() for name in names]


class Ledger(BaseModel):
    format: Literal[2] = 2
    students: list[Student] | None = None
    former_students: list[Student] = []
    """Those on an earlier roster only, whom a deadline or a decision may still name."""
    attempts: dict[str, Attempt] = {}
    groups: dict[str, str] = {}
    """For each student who hands in with others, the group's name."""

    @classmethod
    def load(cls, course: Course, lab: str) -> "Ledger":
        if incoming(course, lab).is_dir():
            raise CourseError(f"Collecting {lab} was interrupted. Run `lsq collect` for it again.")
        return cls.read(collected_folder(course, lab) / LEDGER_FILE)

    @classmethod
    def read(cls, path: Path) -> "Ledger":
        try:
            fields = json.loads(path.read_bytes())
            if fields.get("format", 1) == 1:
                _upgrade_format_1(fields)
            return cls.model_validate(fields)
        except FileNotFoundError:
            return cls()
        except (ValueError, AttributeError):
            raise CourseError(
                f"{path} is damaged, or a newer version of lsq wrote it. Update lsq, or move the "
                "file away and run `lsq collect` again."
            ) from None

    def take_roster(self, students: list[Student]) -> None:
        known = {each.id: each for each in [*self.former_students, *(self.students or [])]}
        staying = {each.id for each in students}
        self.former_students = [each for id_, each in known.items() if id_ not in staying]
        self.students = students

    def lms_ids(self, system: str) -> dict[str, str]:
        """The system's id for each student whose work, or whose group's work, came through it."""
        ids = {
            student: attempt.lms_id
            for student, attempt in self.attempts.items()
            if attempt.lms_id and attempt.system == system
        }
        groups = {self.groups[student] for student in ids if student in self.groups}
        for student in self.students or []:
            if student.lms_id and self.groups.get(student.id) in groups:
                ids.setdefault(student.id, student.lms_id)
        return ids


def _upgrade_format_1(ledger: dict[str, Any]) -> None:
    """It had no groups, and a sentence for why there is no time. Other fields tell that reason."""
    ledger["format"] = 2
    for student, attempt in ledger.get("attempts", {}).items():
        attempt["downloaded_names"] = {student: attempt.get("downloaded_names", [])}
        is_late = attempt.get("marked_late")
        attempt["marked_on_time"] = attempt.get("system") == "Canvas" and not is_late
        if not attempt.pop("why_no_time", ""):
            continue
        if attempt.get("outdated_time"):
            attempt["why_no_time"] = NoTime.ROSTER_OUTDATED
        else:
            attempt["why_no_time"] = NoTime.MARKED_LATE if is_late else NoTime.NOT_IN_ROSTER


def collected_folder(course: Course, lab: str) -> Path:
    return course.root / "collected" / lab


def incoming(course: Course, lab: str) -> Path:
    """This exists only while `submitted/` and the ledger may disagree."""
    return collected_folder(course, lab) / "incoming"


def kept_roster(course: Course, lab: str) -> Path | None:
    path = collected_folder(course, lab) / ROSTER_FILE
    return path if path.is_file() else None


def expected_students(course: Course, lab: str) -> list[str] | None:
    """The ids on the roster that this assignment was collected with, if there was one."""
    students = Ledger.load(course, lab).students
    return None if students is None else [student.id for student in students]


@dataclass(frozen=True)
class Owners:
    members: tuple[str, ...]
    holders: tuple[str, ...]
    """The members with a folder in `submitted/`. If there are several, a person has to choose."""

    def holder_for(self, student: str) -> str:
        return student if student in self.holders else self.holders[0]

    def partners_of(self, student: str) -> tuple[str, ...]:
        return tuple(member for member in self.members if member != student)


def read_owners(course: Course, lab: str) -> dict[str, Owners]:
    """For each student who has work, alone or in a group, who shares it."""
    submitters = set(course.submitters(lab))
    owners = {student: Owners((student,), (student,)) for student in submitters}
    members_by_group = defaultdict(list)
    for student, group in sorted(Ledger.load(course, lab).groups.items()):
        members_by_group[group].append(student)
    for members in members_by_group.values():
        if holders := tuple(member for member in members if member in submitters):
            owners.update(dict.fromkeys(members, Owners(tuple(members), holders)))
    return owners


def why_no_single_submission(course: Course, lab: str, owners: Owners) -> Attention | None:
    if len(owners.holders) == 1:
        return None
    folders = (os.path.relpath(course.submitted(lab, each), course.root) for each in owners.holders)
    return Attention(cause=Cause.GROUP_HAS_SEVERAL, files=tuple(folders))
