"""Canvas: the zip from Download Submissions, and the gradebook's CSV export."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from lsq_grader.core.standing import Status
from lsq_grader.core.students import Directory, Student, id_from_cell, split_name
from lsq_grader.core.tables import Row, Table, as_text, heading_key, write_table
from lsq_grader.core.values import could_be_thousands, read_points, write_points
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

# NAME_[LATE_]USER_ATTACHMENT_FILE. A lookahead, to find every way in which a name can be read.
IDS_AND_FILE = re.compile(r"(?=_(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$)")
ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_\d+_(.+)")
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<number>\d+)\)", re.DOTALL)
NOT_ASSIGNED = "Canvas shows N/A: it is not assigned to this student, or is still anonymous."
ONE_GRADE_FOR_ALL = (
    "Canvas would give the whole group one grade, but its members' differ or are not all ready. "
    "Settle them, or turn on 'Assign grades to each student individually', then download and "
    "collect again."
)
_DOCUMENTS = (".pdf", ".html", ".docx", ".png", ".jpg", ".jpeg")


class CanvasRoster(Roster):
    title = "Canvas"
    how_to_get = "Canvas's gradebook (Grades > Export)"
    headings = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Section")
    lms_id_headings = ("canvas_user_id",)

    @classmethod
    def recognises(cls, table: Table) -> bool:
        if table.column(["ID"]) is None:
            return False
        if table.column(["SIS Login ID", "SIS User ID"]) is not None:
            return True
        has_assignment = any(map(ASSIGNMENT.fullmatch, table.header))
        return has_assignment and table.column(["Section"]) is not None

    def _read_students(self) -> Iterator[tuple[Row, Student]]:
        name, last, first, id_, sis_id, login, _ = (self.table.column([h]) for h in self.headings)
        for row in self.table.rows:
            if not row[id_] and not row[login] and self._is_about_columns(row):
                continue
            canvas_id = id_from_cell(row[id_])
            if not (canvas_id.isascii() and canvas_id.isdigit()):
                raise self.table.error(
                    row, f"{row[id_][:60]!r} is not a Canvas ID. Export the gradebook again."
                )
            names = split_name(row[name]) if name is not None else (row[first], row[last])
            if names == ("Test", "Student") and not row[sis_id]:
                continue
            student = Student(
                id=canvas_id,
                lms_id=canvas_id,
                first_name=names[0],
                last_name=names[1],
                email=row[login] if "@" in row[login] else "",
                other_ids=[other for other in (row[login], row[sis_id]) if other],
            )
            yield row, student

    def _is_about_columns(self, row: Row) -> bool:
        """The posting policy and Points Possible, even if translated or sorted to the end."""
        return not self.students or heading_key(row[0]) in ("", "pointspossible")

    def grade_column(self, lab: str, chosen: str | None) -> GradeColumn:
        heading = choose_column(self.table, ASSIGNMENT, lab, chosen)[0]
        column = self.table.header.index(heading)
        return GradeColumn(
            heading,
            maximum=self._points_possible(column),
            grades=self.points_in(column),
            excused=self.students_with(column, "EX"),
            locked=dict.fromkeys(self.students_with(column, "N/A"), NOT_ASSIGNED),
        )

    def _points_possible(self, column: int) -> float | None:
        id_column = self.table.column(["ID"])
        for row in self.table.rows:
            if row[id_column] or (points := read_points(row[column])) is None:
                continue
            # Canvas writes two decimals, so a spreadsheet has been at it.
            if could_be_thousands(row[column]):
                raise self.table.error(
                    row, f"{row[column]} could be decimals or thousands. Export the file again."
                )
            return points
        return None


class CanvasDownload(Download):
    needs_roster = takes_any_roster = False

    @staticmethod
    def names_file(path: PurePosixPath, expected: bool) -> bool:
        if expected and IDS_AND_FILE.search(path.name):
            return True
        # Attachment ids run into the thousands, unlike the 01 and 22 in name_01_22_lab.ipynb.
        return bool(
            re.match(r"[^A-Z .]*(_LATE)?_\d+_(\d{3,}_.|text\.html|link\.html)", path.name)
            or ANONYMOUS.fullmatch(path.name)
        )

    def claim(self, path: PurePosixPath) -> Claim:
        name, directory = path.name, self.roster.directory if self.roster else None
        if anonymous := ANONYMOUS.fullmatch(name):
            late, id_, file = anonymous.groups()
            if directory is None:
                return Claim(
                    f"anon_{id_}", PurePosixPath(file), downloaded_name=name, marked_late=bool(late)
                )
            if id_ not in directory.by_lms_id:
                raise Unmatched("it is anonymous; collect such a download without a roster")

        readings = list(IDS_AND_FILE.finditer(name))
        if not readings:
            raise Unmatched("it is not named as Canvas names files")
        if directory is not None:
            readings = _on_roster(readings, directory)
        if len(readings) > 1:
            ids = " or ".join(reading[1] for reading in readings)
            raise Unmatched(f"the Canvas ID in its name could be {ids}", [r[1] for r in readings])
        (reading,) = readings
        id_, attachment, file, text_entry = reading.groups()
        group, written = self.groups.get(id_, ""), _before_ids(reading).removesuffix("_LATE")
        group = group if heading_key(group) == heading_key(written) else ""
        has_other_name = directory is not None and not _has_students_name(reading, directory)
        return Claim(
            id_,
            PurePosixPath(file or text_entry),
            group=group,
            downloaded_name=name,
            named_after_group=has_other_name and (bool(group) or not self._is_individual),
            marked_late=_before_ids(reading).upper().endswith("_LATE"),
            upload_number=int(attachment or 0),
        )

    @cached_property
    def _is_individual(self) -> bool:
        """Canvas puts last names first only in a download that has no group's file."""
        assert self.roster
        names = {heading_key(each.last_name + each.first_name) for each in self.roster.students}
        last_name_first = [heading_key(path.name.split("_")[0]) in names for path in self.paths]
        return 2 * sum(last_name_first) > len(self.paths)


def _before_ids(reading: re.Match) -> str:
    return reading.string[: reading.start()]


def _has_students_name(reading: re.Match, directory: Directory) -> bool:
    """In a group assignment, somebody without a group has their first name first."""
    student = directory.by_lms_id[reading[1]]
    written = heading_key(_before_ids(reading).removesuffix("_LATE"))
    names = (student.last_name + student.first_name, student.first_name + student.last_name)
    return any(written == heading_key(re.sub(r"\W", "", name)) for name in names)


def _on_roster(readings: list[re.Match], directory: Directory) -> list[re.Match]:
    """Numbers in a group's name, or at the start of the file's own, look like ids too."""
    listed = [reading for reading in readings if reading[1] in directory.by_lms_id]
    for reading in listed:
        if _has_students_name(reading, directory):
            return [reading]
    # Only a small number, as in team_7, may come before the id.
    listed = [reading for reading in listed if not re.search(r"_\d{3}", _before_ids(reading))]
    if not listed:
        if readings[0].string.startswith(("studenttest_", "teststudent_")):
            raise Unmatched("it is from Canvas's test student")
        raise Unmatched(f"the Canvas ID {readings[0][1]} is not on the roster")
    return listed


class CanvasUpload(Upload):
    how_to_upload = (
        "In Canvas, give grades.csv to Grades > Import, and feedback.zip to the assignment's "
        "Re-Upload Submissions."
    )
    how_to_excuse = "Excused, as EX in grades.csv"

    def grades_file(self, roster: Roster, grades: Sequence[ExportedGrade]) -> str:
        # Canvas accepts only certain runs of identity columns, and finds students by ID.
        further = ["SIS User ID", "SIS Login ID", "Section"]
        if roster.table.column(["SIS Login ID"]) is None:
            further = ["Section"]
        elif roster.table.column(["SIS User ID"]) is None:
            further = ["SIS Login ID", "Section"]
        places = [roster.table.column([heading]) for heading in further]
        name = roster.table.column(["Student"])

        # With a row for Points Possible, an old roster would bring an old maximum back.
        rows = [["Student", "ID", *further, self.column.title]]
        for grade in grades:
            is_excused = (
                grade.status is Status.EXCUSED and grade.student.id not in self.column.locked
            )
            if grade.score is not None or is_excused:
                student, row = grade.student, roster.rows[grade.student.id]
                label = row[name] or f"{student.last_name}, {student.first_name}"
                identity = [label, student.id, *(row[place] for place in places)]
                entry = "EX" if is_excused else write_points(grade.score)
                rows.append([*map(as_text, identity), entry])
        return write_table(rows)

    def why_group_cannot_be_graded(self, members: Sequence[ExportedGrade]) -> str:
        """Where a grade is copied to all members, their files are listed once, as the group's."""
        attempt = members[0].attempt
        graded_as_one = attempt and attempt.named_after_group and len(attempt.downloaded_names) == 1
        grades_differ = len({each.score for each in members}) > 1
        return ONE_GRADE_FOR_ALL if graded_as_one and grades_differ else ""

    def feedback_place(self, grade: ExportedGrade) -> FeedbackPlace | None:
        """Canvas shows the file under the name of the student's own, so its kind must agree."""
        attachments = filter(_attachment_onwards, grade.downloaded_names)
        usable = [name for name in attachments if not name.lower().endswith(_DOCUMENTS)]
        if not usable:
            return None
        name = max(
            usable, key=lambda name: (".ipynb" in name.lower(), name.lower().endswith(".zip"))
        )
        is_shared = bool(grade.standing and grade.standing.partners)
        if grade.attempt and is_shared:
            # Canvas gives each file to every member, so they all take the first one's name.
            names, attachment = grade.attempt.all_downloaded_names, _attachment_onwards(name)
            name = next(each for each in names if _attachment_onwards(each) == attachment)
        # Canvas would take a last part that starts with "link" for a URL, and ignore the file.
        name = re.sub(r"_(link[^_]*)$", r"_-\1", name)
        return FeedbackPlace(name, as_notebook=True, for_group=is_shared)


def _attachment_onwards(name: str) -> str:
    """ATTACHMENT_FILE, which partners have in common. Empty for a text or URL entry."""
    found = re.search(r"_(?:\d+|(?<=anon_)[A-Za-z0-9]+)_(\d+_.*)", name)
    return found[1] if found else ""


CANVAS = System(CanvasRoster, CanvasDownload, CanvasUpload)
