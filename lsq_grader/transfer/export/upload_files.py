"""Write the two files to upload: grades.csv and feedback.zip."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import replacing, write_atomically
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.tables import SAVE_AS_CSV
from lsq_grader.gradebook.deadlines import Deadlines, LatePolicy
from lsq_grader.gradebook.decisions import read_decisions
from lsq_grader.gradebook.ledger import ClassList, collected_folder, kept_roster
from lsq_grader.lms.detect import read_roster, system_called
from lsq_grader.lms.plain import results_table
from lsq_grader.lms.roster import GradeColumn
from lsq_grader.lms.system import ExportedGrade
from lsq_grader.reports.feedback.publish import feedback_notebook, feedback_page, feedback_paths
from lsq_grader.reports.refresh import refresh_from_marks
from lsq_grader.reports.term.overview import LastExport
from lsq_grader.transfer.export.decide import (
    Destination,
    changed_since_download,
    check_is_for_download,
    decide_grades,
)
from lsq_grader.transfer.export.report import ExportReport
from lsq_grader.transfer.export.slips import extra_credit, likely_slips
from lsq_grader.transfer.rosters import enrol, note_excused


def export(
    course: Course,
    lab: str,
    roster: Path | None,
    output: Path,
    column: str | None = None,
    *,
    feedback_now: bool = False,
) -> ExportReport:
    """`column` is the assignment's title or number in the LMS, where its name leaves doubt."""
    grades_file, feedback_file = output / "grades.csv", output / "feedback.zip"
    if roster and roster.exists() and grades_file.exists() and grades_file.samefile(roster):
        raise CourseError(f"That would overwrite the roster {roster}. Choose another --output.")
    to = _destination(ClassList(course, lab), roster, column)
    class_list = ClassList(course, lab)  # as it is with the roster's news
    refreshed = refresh_from_marks(course, lab)
    everybody = refreshed.standings
    if all(standing.status is Status.MISSING for standing in everybody.values()):
        raise CourseError(f"Nobody's {lab} is here to export. Run `lsq collect` and `lsq grade`.")

    how_to_excuse = to.system.upload.how_to_excuse if to.roster else "Excused, with no grade"
    report = ExportReport(lab, to.system.title, grades_file, feedback_file, how_to_excuse)
    report.notes += refreshed.rubric_changes
    for guess in {each.guessed_encoding for each in read_decisions(course)} - {""}:
        report.notes.append(f"The decisions were read as {guess}, a guess. {SAVE_AS_CSV}")
    report.extra_credit = extra_credit(everybody.values())
    report.likely_slips = likely_slips(everybody.values())
    newer = changed_since_download(class_list, to.roster) if to.roster else set()
    grades = decide_grades(everybody, to, class_list, newer, report)
    if not feedback_now:
        report.feedback_waits = LatePolicy(course, lab).why_feedback_waits(
            everybody, report.excused
        )
    for grade in grades:
        grade.with_feedback = not report.feedback_waits
    if to.roster:
        upload = to.system.upload
        table = upload.grades_file(to.roster, to.column, grades, Deadlines.of(course).zone)
        report.notes += upload.advice(to.column, max(s.max_score for s in everybody.values()))
    else:
        table = results_table(grades)
        report.notes.append("For grades to import into an LMS, give its class list as --roster.")
    try:
        if report.feedback_waits:
            feedback_file.unlink(missing_ok=True)  # or an earlier one would be uploaded
        else:
            report.without_feedback = write_feedback_zip(
                course, lab, to, grades, report.names, feedback_file
            )
        write_atomically(grades_file, table)
    except OSError as error:
        raise CourseError(f"Nothing can be written to {output}: {error}.") from None
    last = LastExport.load(course, lab)
    last.scores = {id_: everybody[id_].score for id_ in [*report.exported, *report.to_excuse]}
    last.held_back = set(report.held_back)
    last.feedback_waited = bool(report.feedback_waits)
    last.save(course, lab)
    return report


def _destination(class_list: ClassList, given: Path | None, title: str | None) -> Destination:
    course, lab = class_list.course, class_list.lab
    if not (path := given or kept_roster(course, lab)):
        # The download may still be from a system that takes feedback back.
        sources = {attempt.system for attempt in class_list.ledger.attempts.values()}
        return Destination(system_called(sources), None, GradeColumn("score"))
    roster = read_roster(path)
    column = roster.grade_column(lab, title)
    check_is_for_download(class_list, roster)
    people = enrol(course, lab, roster.students, roster)
    if extensions := roster.extensions():
        known = ClassList(course, lab)
        known.ledger.extend({known.id_of(student): time for student, time in extensions.items()})
        known.ledger.save(collected_folder(course, lab))
    if given or column.title != LastExport.load(course, lab).column:
        note_excused(course, lab, people, roster, column)
    excused = {people.of(lab, id_) for id_ in LastExport.load(course, lab).excused_in_lms}
    column = replace(column, excused={id_ for id_ in roster.rows if people.of(lab, id_) in excused})
    return Destination(system_called([roster.title]), roster, column)


@dataclass(frozen=True)
class PublishedFeedback:
    course: Course
    lab: str
    standing: Standing
    owners_names: str
    own_pages: Sequence[Path] = ()
    """Those in feedback/. A group has none."""

    def pages(self) -> dict[str, bytes]:
        if self.own_pages or not self.standing.result:
            return {path.name: path.read_bytes() for path in self.own_pages}
        return {
            f"{name}.html": feedback_page(self.course, self.lab, self.standing, name).encode(
                errors="replace"
            )
            for name in self.standing.result.notebooks
        }

    def notebook(self) -> bytes:
        return feedback_notebook(self.course, self.lab, self.standing)

    def for_group(self) -> "PublishedFeedback":
        return replace(self, standing=self.standing.for_group(self.owners_names), own_pages=())


def write_feedback_zip(
    course: Course,
    lab: str,
    to: Destination,
    grades: Sequence[ExportedGrade],
    names: Mapping[str, str],
    path: Path,
) -> list[str]:
    """Returns the exported students whose feedback the system could not place."""
    unreached, written = [], set()
    with (
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for grade in grades:
            if (standing := grade.standing) is None:
                continue
            is_sent = grade.score is not None or standing.status is Status.EXCUSED
            pages = feedback_paths(course, lab, standing) if is_sent else []
            if not pages:
                continue  # with a set grade, there may be no work to give feedback on
            owners = sorted(names.get(id_) or id_ for id_ in (standing.student, *standing.partners))
            feedback = PublishedFeedback(course, lab, standing, " and ".join(owners), pages)
            files = to.system.upload.feedback_files(to.roster, grade, feedback)
            for name, content in files.items():
                if name not in written:  # partners may share a file
                    archive.writestr(name, content)
                    written.add(name)
            if not files and grade.score is not None:
                unreached.append(standing.student)
    return unreached
