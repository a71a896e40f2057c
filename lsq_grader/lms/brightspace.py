"""Brightspace: the zip of an assignment's submissions, and the export of Grades.

The download's names are known only from third parties' scripts, so only exact matches count.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from lsq_grader.core.students import Student, id_from_cell, words
from lsq_grader.core.tables import Row, Table, write_table
from lsq_grader.core.values import read_time, write_points
from lsq_grader.lms.roster import GradeColumn, Roster, choose_column
from lsq_grader.lms.system import (
    Claim,
    Download,
    ExportedGrade,
    FeedbackPlace,
    System,
    Unmatched,
    Upload,
)

# USER-ASSIGNMENT - NAME - Mar 3, 2026 941 PM, then a folder's contents or, in a flat zip, - FILE.
# Some sites join the parts with "_". The time is whichever part has a year in it.
FILE = re.compile(
    r"(?:^|/)(?P<prefix>(?P<account>\d+)-\d+ - (?P<name>[^/]+?)(?: ?- |_)"
    r"(?P<time>(?=(?:(?!- )[^/_])*(?<!\d)20\d\d\D)(?:(?!- )[^/_]){10,40}?)(?:/| - |_))(?P<file>.+)"
)
# 941 PM, 0941, 9 h 41 or 9.41 p. m., after the day.
TIME = re.compile(r"(?i)(.+?),? (\d\d?)(?: h |[:.h])?(\d\d)(?:\s([ap])\.?\s?m\.?)?")
# Lab 1 Points Grade <Numeric MaxPoints:20 Weight:10>
ASSIGNMENT = re.compile(r"(?P<title>.*) Points Grade\s*(?:<.*>)?", re.IGNORECASE)
KEYS = ("OrgDefinedId", "Username")
END_OF_LINE = "End-of-Line Indicator"


class BrightspaceRoster(Roster):
    title = "Brightspace"
    how_to_get = "Brightspace's grades (Grades > Export, with first and last names)"
    headings = (*KEYS, "Last Name", "First Name", "Email", END_OF_LINE)

    @classmethod
    def recognises(cls, table: Table) -> bool:
        return table.column(["OrgDefinedId", END_OF_LINE]) is not None

    def _read_students(self) -> Iterator[tuple[Row, Student]]:
        number, username, last, first, email, _ = (self.table.column([h]) for h in self.headings)
        for row in self.table.rows:
            keys = [key for key in (_key(row[username]), _key(row[number])) if key]
            student = Student(
                id=keys[0] if keys else "",
                first_name=row[first],
                last_name=row[last],
                email=row[email],
                other_ids=keys,
            )
            yield row, student

    def grade_column(self, lab: str, chosen: str | None) -> GradeColumn:
        heading = choose_column(self.table, ASSIGNMENT, lab, chosen)[0]
        column = self.table.header.index(heading)
        maximum = re.search(r"Max ?Points: ?([\d.,]+)", heading, re.IGNORECASE)
        return GradeColumn(
            heading,
            maximum=self.maximum_in(heading, maximum[1]) if maximum else None,
            grades=self.points_in(column),
            excused=self.students_with(column, "Exempt"),
        )


def _key(cell: str) -> str:
    """The "#" in front only protects leading zeros."""
    return id_from_cell(cell.removeprefix("#"))


class BrightspaceDownload(Download):
    @staticmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        return bool(FILE.search(str(path)))

    def is_systems_own(self, path: PurePosixPath) -> bool:
        return path.name.lower() == "index.html" and not FILE.search(str(path))

    def claim(self, path: PurePosixPath) -> Claim:
        if not (named := FILE.search(str(path))):
            raise Unmatched("it is not named as Brightspace names files")
        # The roster has no column for the number in front, so the name must decide.
        students = sorted(self._by_name.get(words(named["name"]), ()))
        if not students:
            raise Unmatched(f"{named['name']} is not a full name on the roster")
        if len(students) > 1:
            raise Unmatched(candidates=students)
        return Claim(
            students[0],
            PurePosixPath(named["file"]),
            account=named["account"],
            downloaded_name=named["prefix"],
            time=None if named["account"] in self._undated else _time(named["time"]),
        )

    @cached_property
    def _undated(self) -> set[str]:
        """The accounts with a time that cannot be read, so that their last attempt is unknown."""
        named = filter(None, (FILE.search(str(path)) for path in self.paths))
        return {each["account"] for each in named if not _time(each["time"])}

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], set[str]]:
        """Some sites put the last name first, or add a username or number to the name."""
        assert self.roster
        found = defaultdict(set)
        for student in self.roster.students:
            for name in (student.name, f"{student.last_name} {student.first_name}"):
                for key in ("", student.id, *student.other_ids):
                    found[words(f"{key} {name}")].add(student.id)
                    found[words(f"{name} {key}")].add(student.id)
        return found


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        if parts := TIME.fullmatch(text):
            return read_time(parts.expand(r"\1 \2:\3 \4m" if parts[4] else r"\1 \2:\3"))
    return None


class BrightspaceUpload(Upload):
    how_to_upload = (
        "In Brightspace, give grades.csv to Grades > Import, which publishes the grades at once, "
        "and feedback.zip to the assignment's Add Feedback Files."
    )

    def grades_file(self, roster: Roster, grades: Sequence[ExportedGrade]) -> str:
        places = {key: roster.table.column([key]) for key in KEYS}
        places = {key: place for key, place in places.items() if place is not None}
        rows = [[*places, self.column.title, END_OF_LINE]]
        for grade in grades:
            if grade.score is not None:
                keys = (_key(roster.rows[grade.student.id][place]) for place in places.values())
                rows.append([*(key and f"#{key}" for key in keys), write_points(grade.score), "#"])
        return write_table(rows)

    def feedback_place(self, grade: ExportedGrade) -> FeedbackPlace | None:
        names = grade.downloaded_names
        return FeedbackPlace(names[-1]) if names else None


BRIGHTSPACE = System(BrightspaceRoster, BrightspaceDownload, BrightspaceUpload)
