"""Deciding whose grade is exported, and why not the others'."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.students import Student
from lsq_grader.core.values import is_later
from lsq_grader.gradebook.ledger import Ledger, kept_roster
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.roster import GradeColumn, Roster
from lsq_grader.lms.system import ExportedGrade, System
from lsq_grader.transfer.export.report import ExportReport

NOT_ON_ROSTER = "The roster has no row that is this student's for certain. Give a newer one."
NOT_COLLECTED = "The roster shows work handed in since the download. Collect and grade again."


@dataclass(frozen=True)
class Destination:
    system: System
    roster: Roster | None
    column: GradeColumn


def decide_grades(
    everybody: Mapping[str, Standing],
    to: Destination,
    ledger: Ledger,
    handed_in_since: Collection[str],
    report: ExportReport,
) -> list[ExportedGrade]:
    """One for each student, in the roster's order, and each noted in the report."""
    present = {id_: each for id_, each in everybody.items() if each.status is not Status.MISSING}
    if to.roster:
        paired = {listed: present[id_] for id_, listed in pair(to.roster, ledger, present).items()}
        rows = [(student, paired.get(student.id)) for student in to.roster.students]
    else:
        rows = [(_unlisted(everybody[id_]), present.get(id_)) for id_ in sorted(everybody)]
    scale = _scale(max(standing.max_score for standing in present.values()), to, report)

    grades = []
    for student, standing in rows:
        grade = ExportedGrade(student, standing, None, standing.status if standing else "missing")
        is_excused = student.id in to.column.excused
        is_decided = standing is not None and standing.is_decided
        if student.id in handed_in_since and not is_excused and not is_decided:
            grade.status, grade.cause = Status.NEEDS_ATTENTION, NOT_COLLECTED
        elif standing and not is_excused and not standing.is_left_out:
            _score_or_hold_back(grade, standing, to.column, scale)
        attempt = ledger.attempts.get(standing.holder) if standing else None
        if attempt and attempt.system == to.system.title:
            grade.attempt = attempt
        grades.append(grade)
    _hold_back_groups(grades, to)
    for grade in grades:
        _note(grade, to.column, report)

    report.waivers = next((each.waivers for each in present.values() if each.waivers), [])

    placed = {standing.student for _, standing in rows if standing}
    for id_ in sorted(present.keys() - placed):
        if present[id_].is_left_out:
            continue
        report.names[id_], report.held_back[id_] = present[id_].name, NOT_ON_ROSTER
        grades.append(
            ExportedGrade(_unlisted(present[id_]), None, None, "not on roster", NOT_ON_ROSTER)
        )
    return grades


def _scale(max_score: float, to: Destination, report: ExportReport) -> float:
    maximum = to.column.maximum
    if not maximum or not max_score or round(maximum, 2) == round(max_score, 2):
        return 1.0
    report.notes.append(
        f"Scores are scaled from {max_score:g} points to the {maximum:g} that the "
        f"assignment has in {to.system.title}."
    )
    return maximum / max_score


def _score_or_hold_back(
    grade: ExportedGrade, standing: Standing, column: GradeColumn, scale: float
) -> None:
    if standing.status is not Status.GRADED or standing.score is None:
        grade.cause = standing.cause or standing.status
    elif grade.student.id in column.locked:
        grade.cause = column.locked[grade.student.id]
    else:
        grade.score = round(standing.score * scale, 2)


def _hold_back_groups(grades: list[ExportedGrade], to: Destination) -> None:
    members_by_holder = defaultdict(list)
    for grade in grades:
        standing = grade.standing
        if standing is None or standing.is_left_out or grade.student.id in to.column.excused:
            continue
        if standing.partners:
            members_by_holder[standing.holder].append(grade)
    for members in members_by_holder.values():
        if to.roster and (why := to.system.upload.why_group_cannot_be_graded(members)):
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


def pair(roster: Roster, ledger: Ledger, students: Collection[str]) -> dict[str, str]:
    """The gradebook's id -> the roster's, where there is no doubt.

    They differ for work from nbgrader's exchange, which goes by login, and when a roster has
    lost its leading zeros or its anonymity since collection.
    """
    lms_ids = ledger.lms_ids(roster.title)
    by_lms_id = roster.directory.by_lms_id
    if lms_ids and by_lms_id.keys().isdisjoint(lms_ids.values()):
        raise CourseError(
            f"{roster.table.path} lists nobody from the download, so it is another assignment's "
            f"or course's. Give --roster with {roster.how_to_get}."
        )

    pairs = {}
    for student in students:
        if student in lms_ids:
            found = [by_lms_id[lms_ids[student]].id] if lms_ids[student] in by_lms_id else []
        else:
            found = roster.directory.find(student)
        if len(found) == 1:
            pairs[student] = found[0]
    claims = Counter(pairs.values())
    return {student: listed for student, listed in pairs.items() if claims[listed] == 1}


def handed_in_since(course: Course, lab: str, roster: Roster) -> set[str]:
    """Those whose time in this roster is later than in the one that the work was collected with."""
    kept = kept_roster(course, lab)
    if not kept or kept == roster.table.path or not (now := roster.times()):
        return set()
    earlier = read_roster(kept)
    if (then := earlier.times()) is None:
        return set()

    def time_then(student: Student) -> datetime | None:
        same = earlier.directory.by_lms_id.get(student.lms_id)
        ids = [same.id] if same else earlier.directory.find(student.id)
        return then.get(ids[0]) if ids else None

    times = ((each.id, time_then(each)) for each in roster.students if each.id in now)
    return {id_ for id_, time in times if time is None or is_later(now[id_], time)}
