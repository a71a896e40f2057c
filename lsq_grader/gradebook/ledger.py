"""What `lsq collect` remembers about an assignment in `collected/LAB/`, and whose each work is.

A group's work is filed once, under one member: its holder.
"""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lsq_grader.core.collecting import NoTime
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.students import id_from_cell
from lsq_grader.core.submission import TIMESTAMP, timestamp_text
from lsq_grader.core.values import is_later
from lsq_grader.gradebook.decisions import EVERYBODY
from lsq_grader.gradebook.people import People, Person, read_people

LEDGER_FILE = "ledger.json"
ROSTER_FILE = "roster.csv"


class Attempt(BaseModel):
    """A student's or a group's current attempt, as the download had it."""

    system: str
    digest: str
    senders: list[str] = []
    """Those whom the download gave it to, as the roster had them."""
    by_group: bool = False
    """It came under the name of their group, and so stays the group's if they leave."""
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
    collected: datetime | None = None
    """When these files were first collected, in UTC. They had arrived by then."""
    outdated_time: datetime | None = None
    """A time in the roster that belongs to an earlier attempt."""
    earlier_digests: list[str] = []
    stands_in_for: str = ""
    """For work that was sent by other means, the digest of what is in the LMS."""

    @property
    def all_downloaded_names(self) -> list[str]:
        return [name for names in self.downloaded_names.values() for name in names]


class Ledger(BaseModel):
    format: Literal[3] = 3
    students: list[str] | None = None
    """The ids under which this assignment files those on its roster."""
    attempts: dict[str, Attempt] = {}
    groups: dict[str, str] = {}
    """For each student who hands in with others, the group's name."""
    tied: dict[str, dict[str, str]] = {}
    """For each decision that is about particular work, the digests of that work: see `ties.py`."""
    extensions: dict[str, datetime] = {}
    """Those that the LMS has granted, as its rosters give them."""
    unplaced: dict[str, str] = {}
    """For a student of whom nothing was collected, why they may have handed in all the same."""

    def extend(self, extensions: Mapping[str, datetime]) -> None:
        """A roster that is used again must not take back what a newer one granted."""
        for student, time in extensions.items():
            if not is_later(self.extensions.get(student), time):
                self.extensions[student] = time

    def save(self, folder: Path) -> None:
        write_atomically(folder / LEDGER_FILE, self.model_dump_json(indent=1))

    @classmethod
    def load(cls, course: Course, lab: str) -> "Ledger":
        if incoming(course, lab).is_dir():
            raise CourseError(f"Collecting {lab} was interrupted. Run `lsq collect` for it again.")
        path = collected_folder(course, lab) / LEDGER_FILE
        try:
            fields = json.loads(path.read_bytes())
            for format_, upgrade in enumerate([_upgrade_format_1, _upgrade_format_2], start=1):
                if fields.get("format", 1) == format_:
                    upgrade(fields)
            return cls.model_validate(fields)
        except FileNotFoundError:
            return cls()
        except (ValueError, AttributeError):
            raise CourseError(
                f"{path} is damaged, or a newer version of lsq wrote it. Update lsq, or move the "
                "file away and run `lsq collect` again."
            ) from None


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


def _upgrade_format_2(ledger: dict[str, Any]) -> None:
    """It had its own list of people, which `people.py` takes over."""
    ledger["format"] = 3
    ledger["students"] = ledger.get("students") and [each["id"] for each in ledger["students"]]
    for student, attempt in ledger.get("attempts", {}).items():
        attempt["senders"] = list(attempt.get("downloaded_names") or [student])
        is_in_group = student in ledger.get("groups", {})
        attempt["by_group"] = is_in_group and attempt.get("named_after_group", False)


def collected_folder(course: Course, lab: str) -> Path:
    return course.root / "collected" / lab


def incoming(course: Course, lab: str) -> Path:
    """This exists only while `submitted/` and the ledger may disagree."""
    return collected_folder(course, lab) / "incoming"


def kept_roster(course: Course, lab: str) -> Path | None:
    path = collected_folder(course, lab) / ROSTER_FILE
    return path if path.is_file() else None


@dataclass(frozen=True)
class Owners:
    members: tuple[str, ...]
    holders: tuple[str, ...]
    """The ids of their folders in `submitted/`. If there are several, a person has to choose."""

    def holder_for(self, student: str) -> str:
        return student if student in self.holders or not self.holders else self.holders[0]


class ClassList:
    """One assignment's students, each under one id, however many the course knows them by."""

    def __init__(
        self, course: Course, lab: str, ledger: Ledger | None = None, people: People | None = None
    ) -> None:
        self.course, self.lab = course, lab
        self.ledger = ledger or Ledger.load(course, lab)
        self.people = people or read_people(course)
        # Of two folders with the same work, the one that was collected first has the marks.
        rank = {id_: number for number, id_ in enumerate(self.ledger.attempts)}
        self.holders = sorted(course.submitters(lab), key=lambda id_: rank.get(id_, len(rank)))
        self._ids: dict[Person, str] = {}
        for id_ in [*self.holders, *(self.ledger.students or []), *self.ledger.groups]:
            self._ids.setdefault(self.people.of(lab, id_), id_)
        self.listed = dict.fromkeys(map(self.id_of, self.ledger.students or []))
        # Somebody who has left the roster may still hold their partners' work.
        present = {*self.listed, *self.holders}
        groups = ((self.id_of(id_), group) for id_, group in self.ledger.groups.items())
        self.groups = {student: group for student, group in groups if student in present}
        members, holders = defaultdict(set), defaultdict(list)
        for student, group in self.groups.items():
            members[group, ""].add(student)
        for holder in self.holders:
            student = self.id_of(holder)
            team = (self.groups[student], "") if student in self.groups else ("", student)
            members[team].add(student)
            holders[team].append(holder)
        teams = (Owners(tuple(sorted(members[each])), tuple(holders[each])) for each in members)
        self._teams = {member: team for team in teams for member in team.members}
        # For each student who has work, alone or in a group, who shares it.
        self.owners = {member: team for member, team in self._teams.items() if team.holders}
        # Those whose work came under some group's name, although they are in no group.
        self.ungrouped = [
            holder
            for holder, attempt in self.ledger.attempts.items()
            if attempt.named_after_group and self.id_of(holder) not in self.groups
        ]

    def folder(self, student: str) -> Path:
        return self.course.submitted(self.lab, student)

    def id_of(self, id_: str) -> str:
        """The id that this assignment has for the student with that one."""
        person = self.people.of(self.lab, id_)
        return self._ids.get(person) or person.spelling(person.main.id)

    def id_for_row(self, id_: str) -> str:
        """The same, but somebody who is new to this assignment keeps the roster's id."""
        person = self.people.of(self.lab, id_)
        return self._ids.get(person) or person.spelling(id_)

    def team_of(self, id_: str) -> Owners:
        student = self.id_of(id_)
        return self._teams.get(student) or Owners((student,), ())

    def find(self, text: str) -> str:
        """The id of whom the instructor means. A ValueError's message completes "The text ..."."""
        found = self.people.called(text)
        here = [self._ids[each] for each in found if each in self._ids]
        ids = sorted(here or (each.spelling(each.main.id) for each in found))
        if len(ids) > 1:
            raise ValueError(f"could be {' or '.join(ids)}. Use the id")
        if ids:
            return ids[0]
        if self.ledger.students is None:
            return id_from_cell(text)  # perhaps somebody who has yet to hand in
        raise ValueError(f"is not on the roster of {self.lab}, and has been on no other")

    def attempt_of(self, student: str) -> str:
        """Names the student's present attempt. Empty if there is none."""
        holder = self.team_of(student).holder_for(student)
        attempt = self.ledger.attempts.get(holder)
        # One from nbgrader's exchange is told by its time.
        stamp = self.folder(holder) / TIMESTAMP
        time = stamp.read_text(errors="replace").strip() if stamp.is_file() else ""
        is_collected = attempt and time in ("", timestamp_text(attempt.timestamp))
        return attempt.digest if attempt and is_collected else time

    def attempts_meant_by(self, student: str) -> dict[str, str]:
        """What a new `handed in` row is about: each attempt, by those who share it."""
        if student == EVERYBODY:
            return {each: self.attempt_of(each) for each in self.owners}
        return dict.fromkeys(self.team_of(student).members, self.attempt_of(student))

    def unplaced(self) -> dict[str, str]:
        """Why those of whom nothing was collected may have handed in all the same."""
        found = {self.id_of(id_): why for id_, why in self.ledger.unplaced.items()}
        if not self.ungrouped:
            return found
        why = f"the work of {self.ungrouped[0]} has a group's name, and no --groups list has them"
        return dict.fromkeys(self.listed.keys() - self.owners, why) | found

    def why_no_single_submission(self, owners: Owners) -> Attention | None:
        if len(owners.holders) > 1:
            folders = map(self.folder, owners.holders)
            files = tuple(os.path.relpath(each, self.course.root) for each in folders)
            return Attention(cause=Cause.GROUP_HAS_SEVERAL, files=files)
        attempt = self.ledger.attempts.get(owners.holders[0])
        if attempt and not attempt.by_group and not self.was_sent_by(attempt, owners):
            return Attention(cause=Cause.OTHER_SENDER, subject=attempt.senders[0])
        return None

    def was_sent_by(self, attempt: Attempt, owners: Owners) -> bool:
        return any(self.id_of(sender) in owners.members for sender in attempt.senders)
