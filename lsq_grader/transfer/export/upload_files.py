"""Write the two files to upload: grades.csv and feedback.zip."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import replacing, write_atomically, zip_folder
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.tables import SAVE_AS_CSV
from lsq_grader.gradebook.deadlines import Deadlines
from lsq_grader.gradebook.decisions import read_decisions
from lsq_grader.gradebook.ledger import ClassList, collected_folder, kept_roster
from lsq_grader.lms.detect import read_roster, system_called
from lsq_grader.lms.plain import results_table
from lsq_grader.lms.roster import GradeColumn
from lsq_grader.lms.system import ExportedGrade, FeedbackPlace, System, Upload
from lsq_grader.reports.feedback.publish import feedback_notebook, feedback_page, feedback_paths
from lsq_grader.reports.refresh import refresh_from_marks
from lsq_grader.reports.term.overview import LastExport
from lsq_grader.transfer.export.decide import check_is_for_download, decide_grades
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
    system, to = _destination(ClassList(course, lab), roster, column)
    refreshed = refresh_from_marks(course, lab)
    everybody, policy = refreshed.standings, refreshed.policy
    if all(standing.status is Status.MISSING for standing in everybody.values()):
        raise CourseError(f"Nobody's {lab} is here to export. Run `lsq collect` and `lsq grade`.")

    how_to_excuse = to.how_to_excuse if to.roster else "Excused, with no grade"
    report = ExportReport(lab, system.title, grades_file, feedback_file, how_to_excuse)
    report.notes += refreshed.rubric_changes
    for guess in {each.guessed_encoding for each in read_decisions(course)} - {""}:
        report.notes.append(f"The decisions were read as {guess}, a guess. {SAVE_AS_CSV}")
    report.extra_credit = extra_credit(everybody.values())
    report.likely_slips = likely_slips(everybody.values())
    grades = decide_grades(everybody, to, policy.class_list, report)
    if not feedback_now:
        report.feedback_waits = policy.why_feedback_waits(everybody, report.excused)
    for grade in grades:
        grade.with_feedback = not report.feedback_waits
    if to.roster:
        table = to.grades_file(to.roster, grades)
        report.notes += to.advice(max(each.max_score for each in everybody.values()))
    else:
        table = results_table(grades)
        report.notes.append("For grades to import into an LMS, give its class list as --roster.")
    try:
        if report.feedback_waits:
            feedback_file.unlink(missing_ok=True)  # or an earlier one would be uploaded
        else:
            _write_feedback_zip(course, to, grades, report)
        write_atomically(grades_file, table)
    except OSError as error:
        raise CourseError(f"Nothing can be written to {output}: {error}.") from None
    unfinished = {id_ for id_, standing in everybody.items() if standing.cause}
    last = LastExport.load(course, lab)
    last.scores = {id_: everybody[id_].score for id_ in [*report.exported, *report.to_excuse]}
    last.held_back = {id_ for id_ in report.held_back if id_ not in unfinished}
    last.feedback_waited = bool(report.feedback_waits)
    last.save(course, lab)
    return report


def _destination(
    class_list: ClassList, given: Path | None, title: str | None
) -> tuple[System, Upload]:
    course, lab, zone = class_list.course, class_list.lab, Deadlines.of(class_list.course).zone
    if not (path := given or kept_roster(course, lab)):
        # The download may still be from a system that takes feedback back.
        system = system_called({attempt.system for attempt in class_list.ledger.attempts.values()})
        return system, system.upload(None, GradeColumn("score"), zone)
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
    system = system_called([roster.title])
    return system, system.upload(roster, column, zone)


def _write_feedback_zip(
    course: Course, to: Upload, grades: Sequence[ExportedGrade], report: ExportReport
) -> None:
    written = set()
    with (
        replacing(report.feedback_file) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for grade in grades:
            standing = grade.standing
            if standing is None or standing.result is None:
                continue  # with a set grade, there may be no work to give feedback on
            if grade.score is None and standing.status is not Status.EXCUSED:
                continue
            if (place := to.feedback_place(grade)) is None:
                if grade.score is not None:
                    report.without_feedback.append(standing.student)
            elif place.name not in written:  # partners may share it
                written.add(place.name)
                for name, content in _feedback_files(course, standing, place, report).items():
                    archive.writestr(name, content)


def _feedback_files(
    course: Course, standing: Standing, place: FeedbackPlace, report: ExportReport
) -> Mapping[str, bytes]:
    lab, pages = report.lab, feedback_paths(course, report.lab, standing)
    if place.for_group:
        owners = (report.names.get(id_) or id_ for id_ in (standing.student, *standing.partners))
        standing = standing.for_group(" and ".join(sorted(owners)))
    if place.as_notebook:
        notebook = feedback_notebook(course, lab, standing)
        is_zip = place.name.lower().endswith(".zip")
        return {place.name: zip_folder("", {"feedback.ipynb": notebook}) if is_zip else notebook}
    if place.for_group:
        texts = {page.name: feedback_page(course, lab, standing, page.stem) for page in pages}
        return {place.name + name: text.encode(errors="replace") for name, text in texts.items()}
    return {place.name + page.name: page.read_bytes() for page in pages}
