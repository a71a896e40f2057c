"""An assignment's standings in brief, kept so that a whole term can be read in a moment.

Grading and exporting keep an outline, with a fingerprint of all that it came from. Once that has
changed, the outline is not used, and the standings are worked out in full.
"""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from sqlalchemy.orm import Session

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.core.course import Course
from lsq_grader.core.files import write_atomically
from lsq_grader.core.reasons import Cause
from lsq_grader.core.standing import Standing, Status
from lsq_grader.gradebook.class_list import students_called
from lsq_grader.gradebook.database import read_gradebook
from lsq_grader.gradebook.decisions import DecisionKind, read_decisions
from lsq_grader.gradebook.standings import standings
from lsq_grader.reports.term.inputs import Inputs

_MENDED_BY_GRADING = (Cause.NOT_GRADED, Cause.ASSIGNMENT_CHANGED, Cause.MARKS_INCOMPLETE)


class Line(NamedTuple):
    status: Status
    score: float | None = None  # only if it is final
    has_work: bool = False
    needs_grading: bool = False
    due: datetime | None = None  # only for missing work


class Outline(BaseModel):
    max_score: float
    lines: dict[str, Line]  # by student

    @classmethod
    def of(cls, course: Course, lab: str, everybody: Mapping[str, Standing]) -> "Outline":
        holders = course.submitted_folders(lab)
        lines = {id_: _line(each, each.holder in holders) for id_, each in everybody.items()}
        max_score = max((each.max_score for each in everybody.values()), default=0)
        return cls(max_score=max_score, lines=lines)

    def those(self, status: Status) -> set[str]:
        return {student for student, line in self.lines.items() if line.status is status}


class _Kept(BaseModel):
    class_inputs: str
    assignment_inputs: str
    checks: str
    dropped: dict[str, list[str]]
    outline: Outline


class OutlineKeeper:
    """Make this before the assignment is loaded, and hold the course's lock.

    Each fingerprint is taken before what it stands for is read, so that a change made in
    between outdates the outline.
    """

    def __init__(self, course: Course, lab: str) -> None:
        self._course, self._lab, self._inputs = course, lab, Inputs(course)
        self._assignment_inputs = self._inputs.of_assignment(lab)

    def standings(self, checks: str = "") -> dict[str, Standing]:
        """The whole class in full. Its outline is kept."""
        course, lab = self._course, self._lab
        with read_gradebook(course) as database:
            class_inputs = self._inputs.of_class(lab, database)
        everybody = standings(course, lab, checks=checks)
        kept = _Kept(
            class_inputs=class_inputs,
            assignment_inputs=self._assignment_inputs,
            checks=next((each.result.checks for each in everybody.values() if each.result), ""),
            dropped=_dropped(course, {}),
            outline=Outline.of(course, lab, everybody),
        )
        write_atomically(_path(course, lab), kept.model_dump_json())
        return everybody


def current_outlines(course: Course, database: Session) -> dict[str, Outline]:
    """Of every assignment. This writes nothing."""
    inputs = Inputs(course)
    kept = {lab: _kept_if_current(course, lab, inputs, database) for lab in course.labs()}
    known = {name: ids for each in kept.values() if each for name, ids in each.dropped.items()}
    meant = _dropped(course, known).values()
    dropped = {id_ for ids in meant for id_ in ids}
    names_are_clear = all(len(ids) == 1 for ids in meant)
    outlines = {}
    for lab, each in kept.items():
        # Dropping a student concerns every assignment, and should not outdate them all.
        if each and names_are_clear and each.outline.those(Status.DROPPED) <= dropped:
            lines = each.outline.lines
            lines |= dict.fromkeys(lines.keys() & dropped, Line(Status.DROPPED))
            outlines[lab] = each.outline
        else:
            outlines[lab] = Outline.of(course, lab, standings(course, lab))
    return outlines


def _dropped(course: Course, known: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Whom each name could mean. Looking one up takes reading every roster."""
    names = (each.student for each in read_decisions(course) if each.kind is DecisionKind.DROP)
    return {name: known.get(name) or students_called(course, name) for name in names}


def _kept_if_current(course: Course, lab: str, inputs: Inputs, database: Session) -> _Kept | None:
    try:
        kept = _Kept.model_validate_json(_path(course, lab).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    if kept.class_inputs != inputs.of_class(lab, database):
        return None
    if kept.assignment_inputs == inputs.of_assignment(lab):
        return kept
    return kept if kept.checks == checks_digest(Assignment(course, lab)) else None


def _line(standing: Standing, has_work: bool) -> Line:
    if standing.status is Status.DROPPED:
        return Line(Status.DROPPED)
    attention = standing.attention
    return Line(
        standing.status,
        score=standing.score if standing.status is Status.GRADED else None,
        has_work=has_work,
        needs_grading=bool(
            attention and (attention.cause in _MENDED_BY_GRADING or attention.may_pass)
        ),
        due=standing.due if standing.status is Status.MISSING else None,
    )


def _path(course: Course, lab: str) -> Path:
    return course.report(lab).with_name(f".{lab}.outline.json")
