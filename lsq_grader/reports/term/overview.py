"""Everything that `lsq status` reads, and what the last export of each assignment held."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from nbgrader import api
from pydantic import BaseModel, ValidationError

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.reasons import Attention
from lsq_grader.core.standing import Status
from lsq_grader.gradebook.database import read_gradebook
from lsq_grader.gradebook.deadlines import Deadlines
from lsq_grader.gradebook.ledger import collected_folder, kept_roster
from lsq_grader.gradebook.people import Person, read_people
from lsq_grader.gradebook.standings import standings, student_names
from lsq_grader.gradebook.structure import stranded_assignments
from lsq_grader.lms.detect import read_roster

ANONYMOUS = (
    "{lab} is still anonymous, so its grades are in nobody's total. Once the names are revealed, "
    "give `lsq export {lab}` Moodle's new worksheet, or collect Canvas's new download."
)


class LastExport(BaseModel):
    scores: dict[str, float | None] = {}  # in the assignment's own points; None for an excusal
    held_back: set[str] = set()  # although their score was final
    feedback_waited: bool = False
    excused_in_lms: set[str] = set()  # by the newest roster, which may be newer than the export
    column: str | None = None  # the heading that they are excused under

    @classmethod
    def load(cls, course: Course, lab: str) -> "LastExport":
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json(_path(course, lab).read_bytes())
        return cls(excused_in_lms=_excused_in_kept_roster(course, lab))

    def save(self, course: Course, lab: str) -> None:
        write_atomically(_path(course, lab), self.model_dump_json())


def _excused_in_kept_roster(course: Course, lab: str) -> set[str]:
    if roster := kept_roster(course, lab):
        with suppress(CourseError):  # the export will ask which column is this assignment's
            return set(read_roster(roster).grade_column(lab, None).excused)
    return set()


def _path(course: Course, lab: str) -> Path:
    return collected_folder(course, lab) / "exported.json"


@dataclass
class BriefStanding:
    """What totals need of a standing. A whole term's results would fill the memory."""

    student: str
    holder: str
    status: Status
    attention: Attention | None
    due: datetime | None
    score: float | None
    max_score: float


def _brief_standings(root: Path, lab: str) -> dict[str, BriefStanding]:
    names = [each.name for each in fields(BriefStanding)]
    return {
        student: BriefStanding(*(getattr(standing, name) for name in names))
        for student, standing in standings(Course.open(root), lab).items()
    }


@dataclass(frozen=True)
class AssignmentState:
    name: str
    due: datetime | None
    standings: dict[str, BriefStanding]
    holders: set[str]  # the students with a folder in `submitted/`
    last_export: LastExport

    @cached_property
    def max_score(self) -> float:
        return max((each.max_score for each in self.standings.values()), default=0)

    @property
    def is_collected(self) -> bool:
        return bool(self.holders)


@dataclass(frozen=True)
class Overview:
    assignments: list[AssignmentState]
    deleted: list[str]  # the assignments that were graded, and are no longer in `source/`
    names: dict[str, str]
    ids: dict[Person, dict[str, str]]  # everybody, with their id in each collected assignment
    questions: dict[Person, str]  # about those who may be in the table twice
    deadlines: Deadlines
    now: datetime  # UTC without a zone, like the due times


def read_overview(course: Course, map_: Callable[..., Iterable[Any]] = map) -> Overview:
    """Give a process pool's `map` to read the assignments side by side."""
    deadlines = Deadlines.of(course)
    with read_gradebook(course) as database:
        names = student_names(database)
        deleted = sorted(each.name for each in stranded_assignments(course, database))
        in_formgrader = database.query(api.Assignment.name, api.Assignment.duedate)
        due = {row.name: row.duedate for row in in_formgrader} | deadlines.due_times(course)
    assignments, people = [], read_people(course)
    ids: dict[Person, dict[str, str]] = defaultdict(dict)
    labs = course.labs()
    by_lab = map_(partial(_brief_standings, course.root), labs)
    for lab, everybody in zip(labs, by_lab, strict=True):
        last_export = LastExport.load(course, lab)
        excused = {people.of(lab, student) for student in last_export.excused_in_lms}
        last_export.excused_in_lms = {each for each in everybody if people.of(lab, each) in excused}
        holders = set(course.submitters(lab))
        for student, standing in everybody.items():
            if student in last_export.excused_in_lms and standing.status is not Status.DROPPED:
                standing.status = Status.EXCUSED
            if holders:
                ids[people.of(lab, student)][lab] = student
        assignments.append(AssignmentState(lab, due.get(lab), everybody, holders, last_export))
    questions = people.questions(ids)
    if sum(each.is_collected for each in assignments) > 1:
        anonymous = (person for person in ids if person.is_anonymous)
        questions |= {person: ANONYMOUS.format(lab=min(ids[person])) for person in anonymous}
    now = datetime.now(UTC).replace(tzinfo=None)
    return Overview(assignments, deleted, names, ids, questions, deadlines, now)
