"""The instructor's decisions: read afresh from `decisions.csv`, and applied to a standing.

The file is never written, and the gradebook keeps the marks as they were earned.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

from nbgrader import api

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import signature
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.students import words
from lsq_grader.core.tables import Table, heading_key, read_table
from lsq_grader.core.values import read_points

DECISIONS_FILE, DECISIONS_WORKBOOK = "decisions.csv", "decisions.xlsx"
_SPREADSHEETS = (".csv", ".xlsx", ".xls", ".ods", ".numbers", ".tsv")
COLUMNS = ("assignment", "student", "decision", "value", "reason")
HOW_TO_DECIDE = f"to {DECISIONS_FILE}, under the headings {','.join(COLUMNS)}"


class DecisionKind(StrEnum):
    WAIVE = "waive"
    EXCUSE = "excuse"
    DROP = "drop"
    GRADE = "grade"
    EXTENSION = "extension"
    HANDED_IN = "handed in"
    SAME_AS = "same as"
    DIFFERENT_FROM = "different from"


_FILLED_IN = {
    DecisionKind.WAIVE: {"assignment", "value", "reason"},
    DecisionKind.EXCUSE: {"assignment", "student", "reason"},
    DecisionKind.DROP: {"student", "reason"},
    DecisionKind.GRADE: {"assignment", "student", "value", "reason"},
    DecisionKind.EXTENSION: {"assignment", "student", "value", "reason"},
    DecisionKind.HANDED_IN: {"assignment", "student", "value", "reason"},
    DecisionKind.SAME_AS: {"student", "value", "reason"},
    DecisionKind.DIFFERENT_FROM: {"student", "value", "reason"},
}
_SPELLINGS = {heading_key(kind): kind for kind in DecisionKind} | {
    "waived": DecisionKind.WAIVE,
    "excused": DecisionKind.EXCUSE,
    "dropped": DecisionKind.DROP,
}


@dataclass(frozen=True)
class Decision:
    """One row, with the student and the value as they were written."""

    kind: DecisionKind
    lab: str
    student: str
    value: str
    reason: str
    place: str = field(repr=False, compare=False)

    def explain(self, effect: str) -> str:
        return f"{effect}. Reason: {self.reason.rstrip('.')}."

    def error(self, problem: str) -> CourseError:
        return CourseError(f"{self.place}: {problem}.")


class Decisions:
    """Those that concern one assignment."""

    def __init__(self, course: Course, lab: str, find_student: Callable[[str], str]) -> None:
        self.waivers: list[Decision] = []
        self.about: dict[DecisionKind, dict[str, Decision]] = defaultdict(dict)  # by student
        for decision in read_decisions(course):
            if decision.kind is DecisionKind.WAIVE and decision.lab == lab:
                self.waivers.append(decision)
            elif decision.kind is DecisionKind.DROP or decision.lab == lab:
                self._add(decision, find_student)
        for student in (
            self.about[DecisionKind.GRADE].keys() & self.about[DecisionKind.EXCUSE].keys()
        ):
            raise self.about[DecisionKind.GRADE][student].error(
                f"{student} is both excused from {lab} and given a grade. Keep one row"
            )

    def _add(self, decision: Decision, find_student: Callable[[str], str]) -> None:
        try:
            student = find_student(decision.student)
        except ValueError as error:
            raise decision.error(f"{decision.student!r} {error}") from None
        earlier = self.about[decision.kind].setdefault(student, decision)
        if earlier.value != decision.value:
            raise decision.error(
                f"another row has '{decision.kind}' for {student}, with {earlier.value}. Keep one"
            )


def read_decisions(course: Course) -> Iterable[Decision]:
    names = (DECISIONS_FILE, DECISIONS_WORKBOOK)
    similar = sorted(course.root.glob("[Dd]ecisions*"))
    paths = [path for path in similar if path.name.lower() in names]
    if not paths and (misnamed := [path for path in similar if path.suffix in _SPREADSHEETS]):
        raise CourseError(f"{misnamed[0]} would not be read. Save it as {' or '.join(names)}.")
    if len(paths) > 1:
        raise CourseError(f"There is both {paths[0]} and {paths[1].name}. Keep one.")
    return _read(course, paths[0], signature(paths[0])) if paths else ()


@lru_cache(maxsize=1)
def _read(course: Course, path: Path, _version: object) -> tuple[Decision, ...]:
    """`_version` changes when the file does, so that it is read again."""
    table = read_table(path, COLUMNS, f"it the headings {', '.join(COLUMNS)}")
    columns = _columns(table)
    find_lab = cache(course.find_lab)
    decisions = []
    for row in table.rows:
        cells = {name: row[column] for name, column in columns.items()}
        kind = _SPELLINGS.get(heading_key(written := cells.pop("decision")))
        if kind is None:
            raise table.error(
                row, f"{written!r} is no decision. Choose from: {', '.join(DecisionKind)}."
            )
        for name, cell in cells.items():
            if bool(cell) != (name in _FILLED_IN[kind]):
                problem = f"takes no {name}" if cell else f"needs the {name} filled in"
                raise table.error(row, f"'{kind}' {problem}.")
        try:
            lab = cells["assignment"] and find_lab(cells["assignment"])
        except CourseError as error:
            raise table.error(row, str(error)) from None
        place = f"{path}, line {row.line}"
        decisions.append(
            Decision(kind, lab, cells["student"], cells["value"], cells["reason"], place)
        )
    return tuple(decisions)


def _columns(table: Table) -> dict[str, int | None]:
    columns = {name: table.column([name]) for name in COLUMNS}
    if absent := [name for name, column in columns.items() if column is None]:
        raise CourseError(
            f"{table.path} has no column {absent[0]!r}. Its headings are {', '.join(COLUMNS)}."
        )
    return columns


Waived = dict[tuple[str, str], Decision]  # by notebook and grade id


def waived_exercises(decisions: Decisions, assignment: api.Assignment) -> Waived:
    exercises = [
        (notebook.name, cell.name)
        for notebook in assignment.notebooks
        for cell in [*notebook.grade_cells, *notebook.task_cells]
    ]
    waived = {}
    for decision in decisions.waivers:
        found = [
            (notebook, name)
            for notebook, name in exercises
            if words(decision.value) in _spellings(notebook, name)
        ]
        if len(found) > 1:
            choices = " or ".join(f"{notebook}/{_title(name)}" for notebook, name in found)
            raise decision.error(f"{decision.value!r} could be {choices}. Write one of those")
        if not found:
            choices = ", ".join(sorted({_title(name) for _, name in exercises}))
            raise decision.error(
                f"{assignment.name} has no exercise {decision.value!r}. Choose from: {choices}"
            )
        waived[found[0]] = decision
    return waived


def _spellings(notebook: str, grade_id: str) -> list[tuple[str, ...]]:
    return [words(each) for each in (grade_id, _title(grade_id), f"{notebook}/{_title(grade_id)}")]


def _title(grade_id: str) -> str:
    """As feedback shows it: a lab's exercise has its points in the cell that checks it."""
    return grade_id.removesuffix("-check")


def check_students(decisions: Decisions, known: Collection[str]) -> None:
    """For an assignment without a roster, where a misspelt id would otherwise go unnoticed."""
    for kind in (DecisionKind.GRADE, DecisionKind.EXCUSE, DecisionKind.DROP):
        for student, decision in decisions.about[kind].items():
            if student not in known:
                raise decision.error(f"the gradebook has no student {decision.student!r}")


def waive(standing: Standing, waived: Waived) -> None:
    for (notebook, name), decision in waived.items():
        if not (mark := standing.marks.get(notebook, {}).get(name)):
            continue
        points = max(mark.points or 0, mark.max_points)  # extra credit stays
        standing.marks[notebook][name] = replace(mark, points=points, waived=True)
        standing.waivers.append(
            decision.explain(f"{_title(name)} is waived: everybody has full points for it")
        )


def rule(standing: Standing, decisions: Decisions) -> None:
    """The decisions about this student. They come last, and outrank all else."""

    def decided(kind: DecisionKind) -> Decision | None:
        return decisions.about[kind].get(standing.student)

    if decision := decided(DecisionKind.DROP):
        _settle(standing, Status.DROPPED, decision.explain("Dropped from the course"))
    elif decision := decided(DecisionKind.EXCUSE):
        _settle(standing, Status.EXCUSED, decision.explain("Excused from this assignment"))
    # Until the assignment is first graded, its maximum is unknown.
    elif (decision := decided(DecisionKind.GRADE)) and standing.max_score:
        standing.set_score = _points(decision, standing.max_score)
        text = f"The instructor set the grade to {standing.set_score:g} of {standing.max_score:g}"
        _settle(standing, Status.GRADED, decision.explain(text))


def _settle(standing: Standing, status: Status, ruling: str) -> None:
    standing.status, standing.attention = status, None
    standing.late_fraction, standing.lateness = 0.0, ""
    standing.rulings = [ruling]
    if standing.result is None:
        standing.marks, standing.comments = {}, {}  # they are for other files than today's


def _points(decision: Decision, max_score: float) -> float:
    points = read_points(decision.value)
    if points is None or points > max_score:
        raise decision.error(
            f"{decision.value!r} is not a number of points from 0 to {max_score:g}"
        )
    return round(points, 2)
