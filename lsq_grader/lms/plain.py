"""No system: a folder with one sub-folder or file per student, and a simple CSV file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import (
    SAFE_ID,
    Directory,
    Student,
    id_from_cell,
    id_from_email,
    split_name,
    words,
)
from lsq_grader.core.tables import Row, Table, as_text, write_table
from lsq_grader.core.values import write_points
from lsq_grader.lms.roster import GradeColumn, Roster
from lsq_grader.lms.system import Claim, Download, ExportedGrade, System, Unmatched, Upload

ID = ("id", "student id", "student number", "id number", "user id", "Matrikelnummer")
LOGIN = ("username", "login", "NetID", "login id")
EMAIL = ("email", "email address", "E-Mail-Adresse")
NAME = ("name", "full name", "student name", "student")
FIRST_NAME = ("first name", "given name", "Vorname")
LAST_NAME = ("last name", "surname", "family name", "Nachname")
TIME = ("submitted", "submitted at", "handed in", "timestamp")
_DAY = r"(?:[012]?\d|3[01])"
_DATE = re.compile(rf"(?<!\d)(?:20\d\d[-_.]{_DAY}[-_.]{_DAY}|{_DAY}[-.]{_DAY}[-.]20\d\d)(?!\d)")
_NO_NAME = re.compile(r".*\d.*|lab|hw|homework|assignment|quiz|project")


class PlainRoster(Roster):
    title = "plain"
    headings = (*ID, *LOGIN, *EMAIL, *NAME, *FIRST_NAME, *LAST_NAME, *TIME)
    time_headings = TIME
    shows_excused = False
    how_to_get = "a CSV file with a column called id"

    @classmethod
    def recognises(cls, table: Table) -> bool:
        return True

    def _read_students(self) -> Iterator[tuple[Row, Student]]:
        id_, login, email, name, first, last = map(
            self.table.column, ((*ID, *LOGIN), LOGIN, EMAIL, NAME, FIRST_NAME, LAST_NAME)
        )
        if id_ is None and email is None:
            id_ = self.table.column(["student"])
            if id_ is None:
                raise CourseError(f"{self.table.path} needs a column called id, username or email.")
        for row in self.table.rows:
            if last is not None or first is not None:
                names = row[first], row[name if last is None else last]
            else:
                names = split_name("" if name == id_ else row[name])
            student = Student(
                id=id_from_email(row[email]) if id_ is None else id_from_cell(row[id_]),
                first_name=names[0],
                last_name=names[1],
                email=row[email],
                other_ids=[row[login]] if row[login] else [],
            )
            yield row, student

    def grade_column(self, lab: str, chosen: str | None) -> GradeColumn:
        return GradeColumn("score")


class PlainDownload(Download):
    sorted_by_hand = True
    needs_roster = False

    @staticmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        return True

    def claim(self, path: PurePosixPath) -> Claim:
        """The outermost folder or file whose name tells whose it is decides."""
        if self.roster is None:
            return _claim_without_roster(path)
        directory = self.roster.directory
        for depth, label in enumerate([*path.parts[:-1], path.stem], start=1):
            members = None if directory.find(label) else self._members_by_group.get(words(label))
            exact = members or directory.find(label)
            ids = exact or _mentioned(label, directory)
            if not ids:
                continue
            if len(ids) > 1 and not self._are_partners(ids):
                raise Unmatched(candidates=ids)
            with_zeros = re.search(rf"(?<!\d)0+{ids[0]}(?!\d)", label) if ids[0].isdigit() else None
            return Claim(
                ids[0],
                PurePosixPath(*path.parts[depth:] or [path.name]),
                group=self.groups[members[0]] if members else "",
                spelled_id=with_zeros[0] if with_zeros else "",
                inferred_from="" if exact else label,
            )
        raise Unmatched("its name has no id, login or full name from the roster")

    def _are_partners(self, ids: Sequence[str]) -> bool:
        groups = {self.groups.get(id_) for id_ in ids}
        return len(groups) == 1 and None not in groups

    @cached_property
    def _members_by_group(self) -> dict[tuple[str, ...], list[str]]:
        members = defaultdict(list)
        for student, group in sorted(self.groups.items()):
            members[words(group)].append(student)
        return members


def _claim_without_roster(path: PurePosixPath) -> Claim:
    in_folder = len(path.parts) > 1
    if not in_folder and path.suffix.lower() not in (".ipynb", ".zip"):
        raise Unmatched("it is no notebook or zip, and in no student's folder")
    label = path.parts[0] if in_folder else path.stem
    if not SAFE_ID.fullmatch(label):
        raise Unmatched(f"{label!r} cannot be an id; give --roster to match names")
    return Claim(label, path.relative_to(label) if in_folder else path)


def _mentioned(label: str, directory: Directory) -> list[str]:
    """Everybody whom some part of the label could mean."""
    parts = words(_DATE.sub(" ", label))
    found: set[str] = set()
    for start, end in _longest_known_runs(parts, directory):
        owners = directory.by_words[parts[start:end]]
        is_one_word = end == start + 1
        namesakes = directory.by_name_word.get(parts[start], set()) if is_one_word else set()
        neighbours = parts[max(start - 1, 0) : start] + parts[end : end + 1]
        may_be_in_a_name = bool(namesakes) and not all(map(_NO_NAME.fullmatch, neighbours))
        is_login = any(parts[start] in directory.logins(id_) for id_ in owners)
        # "Sam Smith" is not everybody whose address starts with sam@.
        if is_login or not may_be_in_a_name:
            found |= owners | namesakes
    return sorted(found)


def _longest_known_runs(parts: tuple[str, ...], directory: Directory) -> list[tuple[int, int]]:
    """Where some student is named. The login "will" within "Will Brown" does not count."""
    runs = [
        (start, end)
        for start in range(len(parts))
        for end in range(start + 1, len(parts) + 1)
        if parts[start:end] in directory.by_words
        # The 1 in "lab 1" or "copy (1)" is not an id.
        and not (start and re.fullmatch(r"\d{1,3}", "".join(parts[start:end])))
    ]

    def lies_within(inner: tuple[int, int], outer: tuple[int, int]) -> bool:
        return inner != outer and outer[0] <= inner[0] and inner[1] <= outer[1]

    return [run for run in runs if not any(lies_within(run, other) for other in runs)]


class PlainUpload(Upload):
    def grades_file(self, roster: Roster, grades: Sequence[ExportedGrade]) -> str:
        return results_table(grades, roster.table.separator)

    def advice(self, max_score: float) -> list[str]:
        return []


PLAIN = System(PlainRoster, PlainDownload, PlainUpload)


def results_table(results: Sequence[ExportedGrade], separator: str = ",") -> str:
    """Every student's status and, for those who are graded, every exercise's score."""
    standings = [result.standing for result in results if result.standing]
    exercises = list(dict.fromkeys(cell for each in standings for cell in each.marks_by_cell))
    several = len({notebook for notebook, _ in exercises}) > 1
    titles = [f"{notebook}/{exercise}" if several else exercise for notebook, exercise in exercises]
    header = ["id", "name", "email", "status", "score", "max_score", "raw_score", "late_penalty"]
    rows = [[*header, *titles, "comments", "note"]]
    # Spreadsheets that save semicolons do so because their numbers have a comma.
    decimal_mark = "," if separator == ";" else "."
    for result in results:
        student, standing = result.student, result.standing
        points: list[float | None] = [None] * (4 + len(titles))
        if standing and result.score is not None:
            marks = map(standing.marks_by_cell.get, exercises)
            points = [result.score, standing.max_score, standing.raw_score, standing.penalty]
            points += [mark.points if mark else None for mark in marks]
        identity = [student.id, student.name, student.email, result.status]
        rows.append(
            [
                *map(as_text, identity),
                *(write_points(each, decimal_mark) for each in points),
                as_text("" if result.score is None else result.comments),
                as_text(f"{result.cause} {result.decided}".strip()),
            ]
        )
    # Without the byte-order mark, Excel garbles accents.
    return "\ufeff" + write_table(rows, separator)
