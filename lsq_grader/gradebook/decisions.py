"""The instructor's decisions: read afresh from `decisions.csv`. `rulings.py` applies them.

The file is never written, and the gradebook keeps the marks as they were earned.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

from rapidfuzz.distance import OSA

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of, signature
from lsq_grader.core.students import words
from lsq_grader.core.tables import heading_key, read_table
from lsq_grader.core.values import could_be_thousands, read_points, read_time, total

DECISIONS_FILE, DECISIONS_WORKBOOK = "decisions.csv", "decisions.xlsx"
_SPREADSHEETS = (".csv", ".xlsx", ".xls", ".ods", ".numbers", ".tsv", ".txt", ".xlsm", "")
COLUMNS = ("assignment", "student", "decision", "value", "reason")
HOW_TO_DECIDE = f"to {DECISIONS_FILE}, under the headings {','.join(COLUMNS)}"
EVERYBODY = "*"  # in place of the student, in a `handed in` row


class DecisionKind(StrEnum):
    WAIVE = "waive"
    EXCUSE = "excuse"
    DROP = "drop"
    GRADE = "grade"
    POINTS = "points"
    EXTENSION = "extension"
    HANDED_IN = "handed in"
    SAME_AS = "same as"
    DIFFERENT_FROM = "different from"


# Every other cell of a row is filled in.
_LEFT_EMPTY = {
    DecisionKind.WAIVE: {"student"},
    DecisionKind.EXCUSE: {"value"},
    DecisionKind.DROP: {"assignment", "value"},
    DecisionKind.SAME_AS: {"assignment"},
    DecisionKind.DIFFERENT_FROM: {"assignment"},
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
    guessed_encoding: str = field(default="", repr=False, compare=False)

    @property
    def key(self) -> str:
        """What a spreadsheet does to the row on saving it does not make it a new one."""
        value = read_time(self.value) if self.kind is DecisionKind.HANDED_IN else words(self.value)
        return digest_of(words(self.student), value, words(self.reason))

    def explain(self, effect: str) -> str:
        return f"{effect}. Reason: {self.reason.rstrip('.')}."

    def points(self, written: str, most: float) -> float:
        points = read_points(written)
        if points is None or total([points]) > total([most]):
            raise self.error(f"{written!r} is not a number of points from 0 to {most:g}")
        if could_be_thousands(written) and 1000 * points <= most:
            raise self.error(f"{written} could be decimals or thousands. Write it another way")
        return points

    def error(self, problem: str) -> CourseError:
        return CourseError(f"{self.place}: {problem}.")


class Decisions:
    """Those that concern one assignment."""

    def __init__(self, course: Course, lab: str, find_student: Callable[[str], str]) -> None:
        self.waivers: list[Decision] = []
        self.points: list[tuple[str, Decision]] = []  # a student may have several
        self.about: dict[DecisionKind, dict[str, Decision]] = defaultdict(dict)  # by student
        for decision in read_decisions(course):
            if decision.kind is DecisionKind.WAIVE and decision.lab == lab:
                self.waivers.append(decision)
            elif decision.kind is DecisionKind.DROP or decision.lab == lab:
                self._add(decision, find_student)
        for student, grade in self.about[DecisionKind.GRADE].items():
            if student in self.about[DecisionKind.EXCUSE]:
                raise grade.error(
                    f"{student} is both excused from {lab} and given a grade. Keep one row"
                )

    def by_student(self) -> list[tuple[str, Decision]]:
        rows = [*self.points, *(row for each in self.about.values() for row in each.items())]
        return [(student, row) for student, row in rows if student != EVERYBODY]

    def _add(self, decision: Decision, find_student: Callable[[str], str]) -> None:
        is_for_all = (decision.kind, decision.student) == (DecisionKind.HANDED_IN, EVERYBODY)
        try:
            student = EVERYBODY if is_for_all else find_student(decision.student)
        except ValueError as error:
            raise decision.error(f"{decision.student!r} {error}") from None
        if decision.kind is DecisionKind.POINTS:
            self.points.append((student, decision))
            return
        earlier = self.about[decision.kind].setdefault(student, decision)
        if earlier.value != decision.value:
            raise decision.error(
                f"another row has '{decision.kind}' for {student}, with {earlier.value}. Keep one"
            )


def read_decisions(course: Course) -> Iterable[Decision]:
    names = (DECISIONS_FILE, DECISIONS_WORKBOOK)
    paths = sorted(filter(_looks_like_decisions, course.root.iterdir()))
    if misnamed := [path for path in paths if path.name.lower() not in names]:
        raise CourseError(
            f"{misnamed[0]} would not be read. Put its rows into {' or '.join(names)}, and move "
            "it out of the course folder."
        )
    if len(paths) > 1:
        raise CourseError(f"There is both {paths[0]} and {paths[1].name}. Keep one.")
    return _read(course, paths[0], signature(paths[0])) if paths else ()


def _looks_like_decisions(path: Path) -> bool:
    name = path.name.lower()
    if path.suffix.lower() not in _SPREADSHEETS or name.startswith((".", "~")) or path.is_dir():
        return False  # such as a spreadsheet's lock file
    is_misspelt = name.startswith("de") and OSA.distance(name.split(".")[0], "decisions") <= 2
    return is_misspelt or "decisions" in name


@lru_cache(maxsize=1)
def _read(course: Course, path: Path, _version: object) -> tuple[Decision, ...]:
    """`_version` changes when the file does, so that it is read again."""
    table = read_table(path, COLUMNS, f"it the headings {', '.join(COLUMNS)}")
    columns = {name: table.column([name]) for name in COLUMNS}
    if absent := [name for name, column in columns.items() if column is None]:
        raise CourseError(
            f"{path} has no column {absent[0]!r}. Its headings are {', '.join(COLUMNS)}."
        )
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
            if bool(cell) == (name in _LEFT_EMPTY.get(kind, ())):
                problem = f"takes no {name}" if cell else f"needs the {name} filled in"
                raise table.error(row, f"'{kind}' {problem}.")
        if read_points(cells["reason"]) is not None:
            raise table.error(row, "the reason is only a number. Write 1.5 for 1,5, and a reason.")
        try:
            lab = cells["assignment"] and find_lab(cells["assignment"])
        except CourseError as error:
            raise table.error(row, str(error)) from None
        said = cells["student"], cells["value"], cells["reason"]
        decisions.append(Decision(kind, lab, *said, table.place(row), table.guessed_encoding))
    return tuple(decisions)


def check_students(decisions: Decisions, known: Collection[str]) -> None:
    """For an assignment without a roster, where a misspelt id would otherwise go unnoticed."""
    for student, decision in decisions.by_student():
        # Somebody may have yet to hand in, but an accent may also have been misread.
        is_a_time = decision.kind in (DecisionKind.EXTENSION, DecisionKind.HANDED_IN)
        if student not in known and not (is_a_time and student.isascii() and " " not in student):
            raise decision.error(f"the gradebook has no student {decision.student!r}")


def check_participants(decisions: Decisions, here: Collection[str]) -> None:
    """For an anonymous assignment, where a row about a name would miss that student's work."""
    for student, decision in decisions.by_student():
        if decision.lab and student not in here:
            raise decision.error(
                f"{decision.lab} is anonymous, so it is unknown whose work is {student}'s. Use the "
                "participant's id, as in submitted/, or reveal the identities"
            )
