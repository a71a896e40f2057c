"""A class list as a system exports it: the students, and the place for their grades."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import ClassVar

from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import SAFE_ID, Directory, Student, words
from lsq_grader.core.tables import Headings, Row, Table
from lsq_grader.core.values import could_be_thousands, read_points, read_time


@dataclass(frozen=True)
class GradeColumn:
    """The place for an assignment's grades, and what is there now."""

    title: str
    maximum: float | None = None
    grades: dict[str, float] = field(default_factory=dict)
    excused: Collection[str] = ()
    locked: dict[str, str] = field(default_factory=dict)
    """Students whose grade the system would not take, and why."""


class Roster(ABC):
    title: ClassVar[str]
    """The system's name. The ledger stores it, so a released one never changes."""
    how_to_get: ClassVar[str]
    headings: ClassVar[Headings]
    """By which the header row is told from a title."""
    time_headings: ClassVar[Headings] = ()
    group_headings: ClassVar[Headings] = ()
    shows_excused: ClassVar[bool] = True
    lms_id_headings: ClassVar[Headings] = ()
    """What the system's list of groups calls a student's `lms_id`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.students: list[Student] = []
        self.rows: dict[str, Row] = {}
        first_rows: dict[str, Row] = {}
        for row, student in self._read_students():
            self._check(row, student)
            first = first_rows.setdefault(student.id.casefold(), row)
            if first is row:
                self.students.append(student)
                self.rows[student.id] = row
            elif first.cells != row.cells:
                raise table.error(row, f"the id {student.id} is on line {first.line} as well.")
        if not self.students:
            raise CourseError(f"{table.path} lists no students.")

    @classmethod
    @abstractmethod
    def recognises(cls, table: Table) -> bool: ...

    @abstractmethod
    def _read_students(self) -> Iterator[tuple[Row, Student]]: ...

    @abstractmethod
    def grade_column(self, lab: str, chosen: str | None) -> GradeColumn:
        """`chosen` is what the instructor gave as --column."""

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.students)

    @cached_property
    def groups(self) -> dict[str, str]:
        """Each student's group, if the system's own roster tells who hands in together."""
        column = self.table.column(self.group_headings)
        return {student: row[column] for student, row in self.rows.items() if row[column]}

    def times(self) -> dict[str, datetime] | None:
        """When each student handed in, if the roster has a column for it."""
        column = self.table.column(self.time_headings)
        return None if column is None else self.times_in(column)

    def drafts(self) -> set[str]:
        """Those whose work is in the download although they have not submitted it."""
        return set()

    def extensions(self) -> dict[str, datetime] | None:
        """The later due times that some students have been given, if the roster tells."""
        return None

    def times_in(self, column: int | None, pattern: str = r"(?s)^(?!-$).+") -> dict[str, datetime]:
        """`pattern` finds the time in a cell that has one."""
        times = {}
        for student, row in self.rows.items():
            if found := re.search(pattern, row[column]):
                try:
                    times[student] = read_time(found[0])
                except ValueError as error:
                    raise self.table.error(
                        row, f"{found[0]!r} {error}. Write it as 2027-01-22 17:00."
                    ) from None
        return times

    def maximum_in(self, heading: str, written: str) -> float | None:
        """The heading is in English, and writes no zero after the last decimal."""
        if could_be_thousands(written) and "." in written and written.endswith("0"):
            raise CourseError(
                f"In the heading {heading!r} of {self.table.path}, {written} could be decimals or "
                "thousands. Write it there without the point."
            )
        return read_points(written.replace(",", "") if could_be_thousands(written) else written)

    def points_in(self, column: int) -> dict[str, float]:
        cells = {student: read_points(row[column]) for student, row in self.rows.items()}
        return {student: points for student, points in cells.items() if points is not None}

    def students_with(self, column: int | None, *texts: str) -> set[str]:
        """Those whose cell is one of these texts, in any letter case."""
        wanted = {text.casefold() for text in texts}
        return {student for student, row in self.rows.items() if row[column].casefold() in wanted}

    def _check(self, row: Row, student: Student) -> None:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student.id, re.IGNORECASE):
            raise self.table.error(
                row, f"a spreadsheet has rounded the id to {student.id}. Get the roster again."
            )
        if not SAFE_ID.fullmatch(student.id):
            raise self.table.error(
                row,
                f"{student.id[:60]!r} cannot be a student's id, which is made of letters, digits "
                "and . _ @ + -. Correct or remove the row.",
            )


def choose_column(table: Table, pattern: re.Pattern, lab: str, chosen: str | None) -> re.Match:
    """`pattern` matches an assignment's heading, and captures its `title` and any `number`."""
    assignments = list(filter(None, map(pattern.fullmatch, table.header)))
    if not assignments:
        raise CourseError(
            f"{table.path} has no assignment's column. Publish the assignment, and export the "
            "gradebook again."
        )
    if chosen:
        fitting = [each for each in assignments if _is_called(each, chosen)]
    else:
        fitting = [each for each in assignments if _is_title_of(lab, each["title"])]
    if len(fitting) == 1:
        return fitting[0]
    problem = (
        f"Several columns in {table.path} fit" if fitting else f"No column in {table.path} fits"
    )
    raise CourseError(
        f"{problem} {chosen or lab!r}. Give --column with the title or number of one of: "
        f"{'; '.join(each[0] for each in fitting or assignments)}."
    )


def _is_called(assignment: re.Match, chosen: str) -> bool:
    names = [assignment[0], assignment["title"], assignment.groupdict().get("number", "")]
    return chosen.strip().casefold() in map(str.casefold, names)


def _is_title_of(lab: str, title: str) -> bool:
    """The titles of lab01_lines are "Lab 1" and "Lab 1: Lines", but not "Lab 1 quiz"."""
    lab_words, title_words = (
        words(re.sub(r"(\d+)", r" \1 ", text)) for text in (lab, title.replace("&", " and "))
    )
    numbered = next((at + 1 for at, word in enumerate(lab_words) if word.isdigit()), None)
    return title_words in (lab_words, lab_words[:numbered])
