"""Deciding whose grade is exported, and why not the others'."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from lsq_grader.core.errors import CourseError
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.students import Student
from lsq_grader.core.values import share_of, total
from lsq_grader.gradebook.ledger import ClassList, kept_roster
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.roster import GradeColumn, Roster
from lsq_grader.lms.system import ExportedGrade, Upload
from lsq_grader.transfer.export.report import ExportReport

NOT_ON_ROSTER = "The roster has no row that is this student's for certain. Give a newer one."
NOT_COLLECTED = "The roster shows another time or another group since the download. Collect again."


def decide_grades(
    everybody: Mapping[str, Standing], to: Upload, class_list: ClassList, report: ExportReport
) -> list[ExportedGrade]:
    """One for each student, in the roster's order, and each noted in the report."""
    present = {id_: each for id_, each in everybody.items() if each.status is not Status.MISSING}
    if to.roster:
        rows = [(each, present.get(class_list.id_of(each.id))) for each in to.roster.students]
    else:
        rows = [(_unlisted(everybody[id_]), present.get(id_)) for id_ in sorted(everybody)]
    changed = _changed_since_download(class_list, to.roster) if to.roster else set()
    scaled_to = _other_maximum(max(each.max_score for each in present.values()), to.column, report)

    grades = []
    for student, standing in rows:
        grade = ExportedGrade(student, standing, None, standing.status if standing else "missing")
        is_excused = student.id in to.column.excused
        is_decided = standing is not None and standing.is_decided
        if student.id in changed and not is_excused and not is_decided:
            grade.status, grade.cause = Status.NEEDS_ATTENTION, NOT_COLLECTED
        elif standing and not is_excused and not standing.is_left_out:
            _score_or_hold_back(grade, standing, to.column, scaled_to)
        attempt = class_list.ledger.attempts.get(standing.holder) if standing else None
        if attempt and attempt.system == report.system:
            # Feedback under the name of a member who has left could reach that student.
            is_theirs = class_list.was_sent_by(attempt, class_list.team_of(student.id))
            grade.attempt = attempt if is_theirs else None
        grades.append(grade)
    _hold_back_groups(grades, to)
    for grade in grades:
        _note(grade, to.column, report)

    report.waivers = next((each.waivers for each in present.values() if each.waivers), [])

    placed = {standing.student for _, standing in rows if standing}
    for id_ in sorted(present.keys() - placed):
        if not present[id_].is_left_out:
            report.names[id_], report.held_back[id_] = present[id_].name, NOT_ON_ROSTER
            student = _unlisted(present[id_])
            grades.append(ExportedGrade(student, None, None, "not on roster", NOT_ON_ROSTER))
    return grades


def _other_maximum(max_score: float, column: GradeColumn, report: ExportReport) -> float | None:
    if not column.maximum or not max_score or total([column.maximum]) == max_score:
        return None
    report.notes.append(
        f"Scores are scaled from {max_score:g} points to the {column.maximum:g} that the "
        f"assignment has in {report.system}."
    )
    return column.maximum


def _score_or_hold_back(
    grade: ExportedGrade, standing: Standing, column: GradeColumn, scaled_to: float | None
) -> None:
    if standing.status is not Status.GRADED or standing.score is None:
        grade.cause = standing.cause or standing.status
    elif grade.student.id in column.locked:
        grade.cause = column.locked[grade.student.id]
    elif scaled_to:
        grade.score = share_of(scaled_to, standing.score / standing.max_score)
    else:
        grade.score = standing.score


def _hold_back_groups(grades: list[ExportedGrade], to: Upload) -> None:
    members_by_holder = defaultdict(list)
    for grade in grades:
        standing, is_excused = grade.standing, grade.student.id in to.column.excused
        if standing and standing.partners and not standing.is_left_out and not is_excused:
            members_by_holder[standing.holder].append(grade)
    for members in members_by_holder.values():
        if to.roster and (why := to.why_group_cannot_be_graded(members)):
            for grade in members:
                grade.score, grade.cause = None, grade.cause or why


def _note(grade: ExportedGrade, column: GradeColumn, report: ExportReport) -> None:
    listed = grade.student.id
    id_ = grade.standing.student if grade.standing else listed
    report.names[id_] = grade.student.name
    if listed in column.excused:
        report.excused.append(id_)
    elif grade.status is Status.EXCUSED:
        report.to_excuse.append(id_)
    elif grade.status is Status.DROPPED:
        report.dropped.append(id_)
    elif grade.score is not None:
        report.exported[id_] = grade.score
        if grade.standing and grade.standing.set_score is not None:
            report.set_grades[id_] = " ".join(grade.standing.rulings)
        if column.grades.get(listed, grade.score) != grade.score:
            report.overwritten[id_] = column.grades[listed]
    elif grade.cause:
        report.held_back[id_] = grade.cause
    else:
        report.missing.append(id_)


def _unlisted(standing: Standing) -> Student:
    name = "" if standing.name == standing.student else standing.name
    return Student(id=standing.student, last_name=name)


def check_is_for_download(class_list: ClassList, roster: Roster) -> None:
    """Another assignment's worksheet has the same students, under other numbers."""
    kept = kept_roster(class_list.course, class_list.lab)
    if kept and any(each.system == roster.title for each in class_list.ledger.attempts.values()):
        earlier = read_roster(kept)
        numbers = earlier.directory.by_lms_id if earlier.title == roster.title else {}
        if numbers and numbers.keys().isdisjoint(roster.directory.by_lms_id):
            raise CourseError(
                f"{roster.table.path} lists nobody from the download, so it is another "
                f"assignment's or course's. Give --roster with {roster.how_to_get}."
            )


def _changed_since_download(class_list: ClassList, roster: Roster) -> set[str]:
    """Those who have another time or group than in the roster that was collected."""
    if not (kept := kept_roster(class_list.course, class_list.lab)):
        return set()
    earlier = read_roster(kept)
    rows = {class_list.id_of(id_): id_ for id_ in earlier.rows}
    row_then = {id_: rows.get(class_list.id_of(id_), "") for id_ in roster.rows}
    changed = set()
    if (times := earlier.times()) is not None:
        for id_, time in (roster.times() or {}).items():
            if row_then[id_] not in times or _minute(time) != _minute(times[row_then[id_]]):
                changed.add(id_)
    for id_, group in roster.groups.items():
        if earlier.groups.get(row_then[id_], group) != group:
            changed.add(id_)
    return changed


def _minute(time: datetime) -> datetime:
    return time.replace(second=0, microsecond=0)  # a spreadsheet drops the seconds
