"""Moodle: the zip from Download all submissions, and the offline grading worksheet."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import Student, id_from_email, split_name, words
from lsq_grader.core.tables import Row, Table, as_text, heading_key, write_table
from lsq_grader.core.values import read_points, write_points
from lsq_grader.lms.roster import GradeColumn, Roster
from lsq_grader.lms.system import (
    Claim,
    Download,
    ExportedGrade,
    FeedbackPlace,
    System,
    Unmatched,
    Upload,
)

IDENTIFIER = ("Identifier", "ID")
FULL_NAME = ("Full name", "Vollständiger Name")
EMAIL = ("Email address", "E-Mail-Adresse")
USERNAME = ("Username", "Anmeldename")
ID_NUMBER = ("ID number", "ID-Nummer")
STATUS = ("Status",)
DUE = ("Due date", "Fälligkeitsdatum")  # only where somebody has an override
GROUP = ("Group", "Gruppe")
GRADE = ("Grade", "Bewertung")
MAXIMUM = ("Maximum grade", "Bestwertung")
CAN_CHANGE = ("Grade can be changed", "Bewertung kann geändert werden")
SUBMITTED = ("Last modified (submission)", "Zuletzt geändert (Abgabe)")
GRADED = ("Last modified (grade)", "Zuletzt geändert (Bewertung)")
COMMENTS = ("Feedback comments", "Feedback als Kommentar")

# NAME_NUMBER_assignsubmission_TYPE, then a folder's contents or, in a flat zip, _FILE.
FILE = re.compile(r"(?:^|/)([^/]*?)_(\d+)_assignsubmission_[a-z0-9]+(?:_?/|_)(.+)")
# Of the parts of a status, only "Extension granted until: DATE" has a colon and then a clock.
EXTENSION = r"(?<=: )(?:(?! - ).)*\d:\d\d(?:\s[AaPp][Mm])?"
DRAFT = ("Draft", "Entwurf")  # how a status starts
ANONYMOUS = ("participant", "teilnehmerin")
OUR_COMMENTS = "Comments on your answers: "
LOCKED = "The worksheet says that this grade cannot be changed."
IN_ENGLISH = "add &lang=en to the assignment's address, both to download it and to upload grades"


class MoodleRoster(Roster):
    title = "Moodle"
    how_to_get = (
        "this assignment's grading worksheet from Moodle (turn on Offline grading worksheet under "
        f"Feedback types; unless your Moodle is in English or German, {IN_ENGLISH})"
    )
    headings = (*IDENTIFIER, *FULL_NAME, *EMAIL, *GRADE, *MAXIMUM, *SUBMITTED, *GRADED)
    time_headings = SUBMITTED
    group_headings = GROUP
    shows_excused = False

    @classmethod
    def recognises(cls, table: Table) -> bool:
        if (identifier := table.column(IDENTIFIER)) is None:
            return False
        if table.column([*GRADED, *SUBMITTED, *MAXIMUM]) is not None:
            return True
        if table.rows and all(
            re.fullmatch(r"\D+[ /]\D*\d+", row[identifier]) for row in table.rows
        ):
            raise CourseError(
                f"{table.path} has ids such as {table.rows[0][identifier]!r}, but an id has no "
                f"space or slash. If it is Moodle's worksheet, get it in English: {IN_ENGLISH}."
            )
        return False

    def _read_students(self) -> Iterator[tuple[Row, Student]]:
        identifier, name, email, username, number = map(
            self.table.column, (IDENTIFIER, FULL_NAME, EMAIL, USERNAME, ID_NUMBER)
        )
        # Participant ids differ from one assignment to the next, so they are the last resort.
        lasting = {
            row[identifier]: id_from_email(row[email] or row[username]) for row in self.table.rows
        }
        uses = Counter(lasting.values())
        for row in self.table.rows:
            participant = re.fullmatch(r"\D+(\d+)", row[identifier])
            if not participant:
                raise self.table.error(
                    row,
                    f"{row[identifier][:60]!r} is not an identifier such as 'Participant 58213'. "
                    "Download the worksheet again.",
                )
            id_ = lasting[row[identifier]]
            first_name, last_name = split_name(row[name])
            student = Student(
                id=id_ if id_ and uses[id_] == 1 else f"participant-{participant[1]}",
                lms_id=participant[1],
                first_name=first_name,
                last_name=last_name,
                email=row[email],
                other_ids=[other for other in (row[username], row[number]) if other],
            )
            yield row, student

    def drafts(self) -> set[str]:
        status = self.table.column(STATUS)
        return {student for student, row in self.rows.items() if row[status].startswith(DRAFT)}

    def extensions(self) -> dict[str, datetime]:
        due = self.times_in(self.table.column(DUE))
        usual = min(due.values(), default=datetime.max)
        overrides = {student: time for student, time in due.items() if time > usual}
        return overrides | self.times_in(self.table.column(STATUS), EXTENSION)

    def grade_column(self, lab: str, chosen: str | None) -> GradeColumn:
        grade, maximum, can_change = map(self.table.column, (GRADE, MAXIMUM, CAN_CHANGE))
        if grade is None or self.table.column(GRADED) is None:
            raise CourseError(
                f"Moodle needs the columns {GRADE[0]!r} and {GRADED[0]!r}, and {self.table.path} "
                "lacks one. Download the worksheet again."
            )
        maxima = {read_points(row[maximum]) for row in self.rows.values()}
        if len(maxima) > 1:
            raise CourseError(
                f"The rows of {self.table.path} differ in {MAXIMUM[0]!r}. Download it again."
            )
        if not all(maxima):
            raise CourseError(
                f"{self.table.path} gives no {MAXIMUM[0]!r}. Set the assignment's grade "
                "type to Point in Moodle, and download the worksheet again."
            )
        return GradeColumn(
            self.table.header[grade],
            maximum=maxima.pop(),
            grades=self.points_in(grade),
            locked=dict.fromkeys(self.students_with(can_change, "No", "Nein"), LOCKED),
        )


class MoodleDownload(Download):
    takes_any_roster = False

    @staticmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        return "_assignsubmission_" in str(path)

    def claim(self, path: PurePosixPath) -> Claim:
        """The number is a participant's or a group's, and only the name tells which."""
        assert self.roster
        if not (match := FILE.search(str(path))):
            raise Unmatched("its name has no number, as for students who are in no group")
        name, number, file = match.groups()
        if groups := self._groups.get(_without_marks(name)):
            if len(groups) > 1:
                raise Unmatched(f"it could belong to {' or '.join(groups)}")
            ((group, members),) = groups.items()
            return Claim(
                members[0],
                PurePosixPath(file),
                account=number,
                downloaded_name=f"{name}_{number}",
                named_after_group=True,
                group=group,
            )

        if not (student := self.roster.directory.by_lms_id.get(number)):
            raise Unmatched(f"participant {number} is not in the worksheet")
        # Before Moodle 4.1, each member has a copy of the group's work, named GROUP-STUDENT.
        group = self.roster.groups.get(student.id, "")
        in_group = bool(group) and _without_marks(name).startswith(f"{_without_marks(group)}-")
        is_anonymous = heading_key(name.rpartition("-")[2] if in_group else name) in ANONYMOUS
        if not (is_anonymous or _has_name_of(student, name, self.roster.table)):
            raise Unmatched(f"participant {number} is {student.name or 'anonymous'}, not {name}")
        return Claim(student.id, PurePosixPath(file), group=group if in_group else "")

    @cached_property
    def _groups(self) -> dict[str, dict[str, list[str]]]:
        """By the name as a folder has it, the groups of that name and their members."""
        assert self.roster
        groups: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for student, group in self.roster.groups.items():
            groups[_without_marks(group)].setdefault(group, []).append(student)
        return groups


def _without_marks(name: str) -> str:
    """Without all that Moodle drops or replaces when it makes a file's name."""
    return re.sub(r"""[\s_&<>"`|':\\/]""", "", html.unescape(name))


def _has_name_of(student: Student, name: str, table: Table) -> bool:
    certain = (
        part for part in student.name.split() if part.isascii() or not table.guessed_encoding
    )
    wanted = words(" ".join(certain))
    return bool(wanted) and all(word in heading_key(name) for word in wanted)


class MoodleUpload(Upload):
    how_to_upload = (
        "In Moodle, first give grades.csv to Upload grading worksheet, then feedback.zip to Upload "
        "multiple feedback files in a zip, which needs Feedback files on under Feedback types. "
        "If this assignment has had an upload since the worksheet was downloaded, Moodle skips "
        "changed grades: export with a fresh worksheet as --roster, or tick 'Allow updating "
        "records that have been modified more recently in Moodle than in the spreadsheet'."
    )

    def grades_file(self, roster: Roster, grades: Sequence[ExportedGrade]) -> str:
        points, modified, comments = map(roster.table.column, (GRADE, GRADED, COMMENTS))
        assert points is not None and modified is not None
        last_modified = roster.times_in(modified)
        rows = [roster.table.header]
        for grade in grades:
            if grade.score is None:
                continue
            row = roster.rows[grade.student.id]
            cells = list(map(as_text, row.cells))
            # Moodle skips a grade above the maximum, and reads a point in every language.
            cells[points] = write_points(min(grade.score, self.column.maximum or grade.score))
            # It reads no translated date, and would skip the row as out of date.
            if time := last_modified.get(grade.student.id):
                time = time.replace(tzinfo=time.tzinfo or self.zone)
                cells[modified] = time.isoformat(" ", "minutes")
            if comments is not None and grade.with_feedback:
                cells[comments] = _comment(row[comments], grade)
            rows.append(cells)
        return write_table(rows)

    def feedback_place(self, grade: ExportedGrade) -> FeedbackPlace | None:
        if self.roster is None:
            return None
        if grade.attempt and grade.attempt.named_after_group:
            name, _, number = grade.downloaded_names[0].rpartition("_")
            if _is_outsiders_number(number, self.roster, grade.student):
                return None
            return FeedbackPlace(_feedback_folder(name, number), for_group=True)
        if not grade.attempt and self.roster.table.column(GROUP) is not None:
            return None  # the participant's number could be read as some group's
        return FeedbackPlace(_feedback_folder(grade.student.name, grade.student.lms_id))


def _is_outsiders_number(number: str, roster: Roster, member: Student) -> bool:
    """Some releases read a group's number as a participant's, who would get the group's work."""
    participant, group = roster.directory.by_lms_id.get(number), roster.groups.get(member.id)
    return participant is not None and (not group or roster.groups.get(participant.id) != group)


def _feedback_folder(name: str, number: str) -> str:
    # Moodle splits the name at underscores, and skips names that start with "." or "~".
    name = " ".join(re.findall(r"[^\W_]+", name)) or "Participant"
    return f"{name}_{number}_assignsubmission_file_/"


def _comment(existing: str, grade: ExportedGrade) -> str:
    """The decisions and the marker's comments, unless somebody has written one in Moodle."""
    if existing and not existing.startswith(OUR_COMMENTS):
        return existing
    # Moodle shows the cell as HTML.
    text = f"{grade.decided} {grade.comments}".strip()
    return text and OUR_COMMENTS + html.escape(text, quote=False)


MOODLE = System(MoodleRoster, MoodleDownload, MoodleUpload)
