"""Blackboard: the zip from Assignment File Download, and the Grade Center's download.

The names and headings are known only from third parties' scripts, so only exact matches count.
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import Student, id_from_cell
from lsq_grader.core.tables import Row, Table, as_text, write_table
from lsq_grader.core.values import write_points
from lsq_grader.lms.roster import GradeColumn, Roster, choose_column
from lsq_grader.lms.system import Claim, Download, ExportedGrade, System, Unmatched, Upload

# TITLE_USERNAME_attempt_TIME_FILE, or ..._TIME.txt for the receipt.
FILE = re.compile(
    r"(?P<sender>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
)
# Lab 1 [Total Pts: 20 Score] |660123
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\[(?P<scale>[^\[]*)\]\s*\|(?P<number>\d+)")
SCORE_SCALE = re.compile(r"Total Pts: ([\d.,]+)(?: Score)?", re.IGNORECASE)


class BlackboardRoster(Roster):
    title = "Blackboard"
    how_to_get = "Blackboard's gradebook (Work Offline > Download)"
    headings = ("Last Name", "First Name", "Username", "Student ID")

    @classmethod
    def recognises(cls, table: Table) -> bool:
        has_assignment = any(map(ASSIGNMENT.fullmatch, table.header))
        return has_assignment and table.column(["Username"]) is not None

    def _read_students(self) -> Iterator[tuple[Row, Student]]:
        last, first, username, number = (self.table.column([each]) for each in self.headings)
        for row in self.table.rows:
            if not row[username]:
                raise self.table.error(row, "there is no username. Download the gradebook again.")
            student = Student(
                id=id_from_cell(row[number] or row[username]),
                first_name=row[first],
                last_name=row[last],
                other_ids=[row[username]],
            )
            yield row, student

    def grade_column(self, lab: str, chosen: str | None) -> GradeColumn:
        assignment = choose_column(self.table, ASSIGNMENT, lab, chosen)
        if not (scale := SCORE_SCALE.fullmatch(assignment["scale"])):
            raise CourseError(
                f"The column {assignment[0]!r} does not hold points. Have Blackboard display it as "
                "Score, and download the gradebook again, in English."
            )
        column = self.table.header.index(assignment[0])
        return GradeColumn(
            assignment[0],
            maximum=self.maximum_in(assignment[0], scale[1]),
            grades=self.points_in(column),
            excused=self.students_with(column, "Exempt"),
        )


class BlackboardDownload(Download):
    @staticmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        return bool(FILE.fullmatch(path.name))

    def is_systems_own(self, path: PurePosixPath) -> bool:
        """A receipt, unless it is all that there is of its attempt."""
        named = FILE.fullmatch(path.name)
        return bool(named and not named["file"] and named["time"] in self._uploads[named["sender"]])

    def claim(self, path: PurePosixPath) -> Claim:
        if not (named := FILE.fullmatch(path.name)):
            raise Unmatched("it is not named as Blackboard names files")
        students = {
            student
            for title, username in _readings(named["sender"])
            if title in self._titles
            for student in self._by_username.get(username.casefold(), [])
        }
        if not students:
            raise Unmatched("its name is not this assignment's title and a listed username")
        if len(students) > 1:
            raise Unmatched(candidates=sorted(students))
        if not named["file"] and self._uploads[named["sender"]]:
            raise Unmatched("it is an attempt with no file, so another attempt counts. Read it")
        try:
            time = datetime.strptime(named["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            raise Unmatched(f"{named['time']} is not a time") from None
        file = PurePosixPath(named["file"] or "receipt.txt")
        return Claim(students.pop(), file, account=named["sender"], time=time)

    @cached_property
    def _uploads(self) -> dict[str, set[str]]:
        """For each sender, the times of the attempts that have a file."""
        times = defaultdict(set)
        for named in (FILE.fullmatch(path.name) for path in self.paths):
            if named and named["file"]:
                times[named["sender"]].add(named["time"])
        return times

    @cached_property
    def _titles(self) -> set[str]:
        """Titles and usernames may both hold "_". The title is what most names start with."""
        named = filter(None, (FILE.fullmatch(path.name) for path in self.paths))
        senders = {each["sender"] for each in named}
        uses = Counter(title for sender in senders for title, _ in _readings(sender))
        return {title for title, count in uses.items() if 2 * count > len(senders)}

    @cached_property
    def _by_username(self) -> dict[str, list[str]]:
        assert self.roster
        found = defaultdict(list)
        for student in self.roster.students:
            for username in student.other_ids or [student.id]:
                found[username.casefold()].append(student.id)
        return found


def _readings(sender: str) -> list[tuple[str, str]]:
    """Every way to split TITLE_USERNAME."""
    return [(sender[: at.start()], sender[at.end() :]) for at in re.finditer("_", sender)]


class BlackboardUpload(Upload):
    how_to_upload = (
        "In Blackboard, give grades.csv to Work Offline > Upload. It takes no zip of feedback, so "
        "send each student their folder from feedback.zip."
    )

    def grades_file(self, roster: Roster, grades: Sequence[ExportedGrade]) -> str:
        places = [roster.table.column([heading]) for heading in roster.headings]
        # Without the number in the heading, Blackboard would make a new column.
        rows = [[*roster.headings, self.column.title]]
        for grade in grades:
            if grade.score is not None:
                row = roster.rows[grade.student.id]
                rows.append([*(as_text(row[place]) for place in places), write_points(grade.score)])
        return write_table(rows, quoting=csv.QUOTE_ALL)


BLACKBOARD = System(BlackboardRoster, BlackboardDownload, BlackboardUpload)
