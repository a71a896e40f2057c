"""The term's table: a row for each student, with each assignment and the total."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from traitlets import Dict, Float
from traitlets.config import Configurable

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.standing import Status
from lsq_grader.core.tables import as_text, write_table
from lsq_grader.core.values import share_of, write_points
from lsq_grader.gradebook.decisions import DecisionKind, read_decisions
from lsq_grader.gradebook.people import Person, is_lasting
from lsq_grader.reports.term.overview import AssignmentState, Overview
from lsq_grader.settings import CONFIG_FILE

TOTAL = "total_percent"
NOT_ON_ROSTER, NOT_DUE, NOT_GRADED = "not on roster", "not due yet", "not graded"


class Term(Configurable):
    weights = Dict(Float(min=0), help="Assignment -> its weight in the total.").tag(config=True)


def read_weights(course: Course) -> dict[str, float] | None:
    """None if every point is to count the same."""
    written = course.read_settings(Term).weights
    if not written:
        return None
    weights = course.by_lab(written, "c.Term.weights")
    if not 0 < sum(weights.values()) < math.inf:
        raise CourseError(f"Correct c.Term.weights in {CONFIG_FILE}: they add up to no total.")
    return weights


def write_totals(course: Course, overview: Overview, path: Path) -> int:
    """Returns the number of students."""
    _check_may_replace(path)
    weights = read_weights(course)
    begun = [each for each in overview.assignments if each.is_collected]
    for row in read_decisions(course):
        if row.kind is DecisionKind.GRADE and all(each.name != row.lab for each in begun):
            raise row.error(f"this grade can be in no total until you collect work for {row.lab}")
    if weights and (unweighted := [each.name for each in begun if each.name not in weights]):
        raise CourseError(
            f"c.Term.weights in {CONFIG_FILE} has no weight for {', '.join(unweighted)}. "
            "Give 0 to leave an assignment out of the total."
        )
    labs = [each.name for each in overview.assignments]
    rows = [["id", "name", *map(as_text, labs), "points", "out_of", TOTAL, "note"]]
    rows += sorted(_row(person, overview, begun, weights) for person in overview.ids)
    # Without the byte-order mark, Excel garbles accents.
    write_atomically(path, "\ufeff" + write_table(rows))
    return len(overview.ids)


def _row(
    person: Person,
    overview: Overview,
    begun: Sequence[AssignmentState],
    weights: Mapping[str, float] | None,
) -> list[str]:
    ids = overview.ids[person]
    # The id in the last assignment comes first.
    student, *others = dict.fromkeys(filter(is_lasting, reversed(ids.values()))) or [person.main.id]
    identity = [as_text(student), as_text(overview.names.get(student) or person.name)]
    entries = {each.name: _entry(ids.get(each.name, ""), each, overview) for each in begun}
    if Status.DROPPED in entries.values():
        return [*identity, *[""] * (len(overview.assignments) + 3), Status.DROPPED]

    points = out_of = weighted = total_weight = 0.0
    labs_by_remark = defaultdict(list)
    for state in begun:
        entry = entries[state.name]
        weight = state.max_score if weights is None else weights[state.name]
        if not weight or not state.max_score:
            continue
        if isinstance(entry, str):
            effect = "counted as 0" if entry is Status.MISSING else "left out"
            labs_by_remark[f"{entry}, {effect}"].append(state.name)
            if entry is not Status.MISSING:
                continue
        score = 0.0 if isinstance(entry, str) else entry
        points, out_of = points + score, out_of + state.max_score
        weighted, total_weight = weighted + weight * score / state.max_score, total_weight + weight

    cells = (entries.get(each.name, "") for each in overview.assignments)
    question = overview.questions.get(person, "")
    has_total = total_weight and not question
    totals = [points, out_of, share_of(100.0, weighted / total_weight)] if has_total else [""] * 3
    notes = [f"{remark}: {' '.join(labs)}" for remark, labs in labs_by_remark.items()]
    notes += (f"also listed as {other}" for other in others)
    return [*identity, *map(_cell, [*cells, *totals]), as_text(question or "; ".join(notes))]


def _entry(student: str, state: AssignmentState, overview: Overview) -> float | str:
    """The final score, or the reason why there is none."""
    standing = state.standings.get(student)
    if standing is None:
        return NOT_ON_ROSTER
    status, attention = standing.status, standing.attention
    if status is Status.MISSING and standing.due and standing.due > overview.now:
        return NOT_DUE
    if status is Status.NEEDS_ATTENTION and attention and attention.needs_grading:
        return NOT_GRADED
    return float(standing.score or 0) if status is Status.GRADED else status


def _cell(value: object) -> str:
    return write_points(value) if isinstance(value, float) else str(value)


def _check_may_replace(path: Path) -> None:
    """A slip of the tab key must not cost the decisions or a roster."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if TOTAL.encode() not in file.readline(10_000):
                raise CourseError(f"{path} is not an earlier term table. Choose another --output.")
