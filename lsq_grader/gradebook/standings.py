"""Read where each student stands now. This writes nothing, and is safe from several threads."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from nbgrader import api
from sqlalchemy.orm import Session

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.authoring.schemes import Schemes, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.results import Result
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.conflicts import open_conflicts
from lsq_grader.gradebook.database import read_gradebook, read_results
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.decisions import DecisionKind, check_participants, check_students
from lsq_grader.gradebook.marks import read_comments, read_marks
from lsq_grader.gradebook.people import is_lasting
from lsq_grader.gradebook.rulings import MarkRulings, rule


def standings(course: Course, lab: str) -> dict[str, Standing]:
    """The whole class. Each member of a group has a standing of their own."""
    return standings_under(LatePolicy(course, lab))


def standings_under(policy: LatePolicy, checks: str = "") -> dict[str, Standing]:
    """`checks` is the assignment's digest. A caller that has it saves loading the assignment."""
    class_list = policy.class_list
    course, lab, owners = class_list.course, class_list.lab, class_list.owners
    with read_gradebook(course) as database:
        assignment = database.query(api.Assignment).filter_by(name=lab).one_or_none()
        found = _everybody(policy, student_names(database), assignment)
        rulings = MarkRulings(policy.decisions, assignment)
        results = dict(read_results(database, lab))
        if assignment:
            _read_marks(database, assignment, found.values(), read_schemes(course, lab))

    if not checks and owners.keys() & results.keys():
        checks = checks_digest(Assignment(course, lab))
    unplaced = class_list.unplaced()
    for standing in found.values():
        standing.due = policy.extensions.get(standing.student, standing.due)
        standing.rulings = policy.rulings(standing.student)
        if its_owners := owners.get(standing.student):
            result = results.get(standing.holder)
            standing.attention = class_list.why_no_single_submission(its_owners) or _why_unusable(
                course, lab, standing, result, checks
            )
            if result and not standing.attention:
                _take_result(standing, result)
                rulings.waive(standing)
        elif evidence := unplaced.get(standing.student):
            standing.attention = Attention(cause=Cause.NOT_MATCHED, subject=evidence)
        rulings.set_points(standing, class_list.ledger.tied)
        if standing.result:
            _apply_lateness(standing, policy)
        if standing.attention:
            standing.status = Status.NEEDS_ATTENTION
        elif its_owners:
            standing.status = Status.NEEDS_MARKING if standing.unmarked else Status.GRADED
        rule(standing, policy.decisions)
    return found


def _everybody(
    policy: LatePolicy, names: dict[str, str], assignment: api.Assignment | None
) -> dict[str, Standing]:
    """An empty standing for each student who is expected, has work, or has been given a grade."""
    class_list, owners = policy.class_list, policy.class_list.owners
    if any(class_list.people.of(class_list.lab, each).is_anonymous for each in owners):
        check_participants(policy.decisions, {*class_list.listed, *owners})
    if owners and not class_list.listed:
        check_students(policy.decisions, set(map(class_list.id_of, [*names, *owners])))
    expected = class_list.listed or map(class_list.id_of, filter(is_lasting, names))
    wanted = sorted({*expected, *owners, *policy.decisions.about[DecisionKind.GRADE]})
    max_score = assignment.max_score if assignment else 0.0
    due = policy.due or (assignment.duedate if assignment else None)
    found = {id_: Standing(id_, names.get(id_) or id_, max_score, due=due) for id_ in wanted}
    for student, its in owners.items():
        found[student].holder = its.holder_for(student)
        found[student].partners = tuple(each for each in its.members if each != student)
    return found


def _why_unusable(
    course: Course, lab: str, standing: Standing, result: Result | None, checks: str
) -> Attention | None:
    if not result or result.content != read_submission(course, lab, standing.holder).digest:
        return Attention(cause=Cause.NOT_GRADED, subject=lab)
    if result.attention:
        return result.attention
    if result.checks != checks:
        return Attention(cause=Cause.ASSIGNMENT_CHANGED, subject=lab)
    scored = {(name, cell) for name, each in result.notebooks.items() for cell in each.scores}
    if standing.marks_by_cell.keys() != scored:
        return Attention(cause=Cause.MARKS_INCOMPLETE, subject=lab)
    return None


def _take_result(standing: Standing, result: Result) -> None:
    standing.result = result
    # In the notebook's order, which the gradebook does not keep.
    standing.marks = {
        name: {
            cell: replace(standing.marks[name][cell], score=score)
            for cell, score in notebook.scores.items()
        }
        for name, notebook in result.notebooks.items()
    }


def _apply_lateness(standing: Standing, policy: LatePolicy) -> None:
    scores = map(standing.earned_in, standing.marks)
    lateness = policy.lateness(standing.student, standing.timestamp, standing.due, scores)
    standing.late_fraction, standing.lateness = lateness.fraction, lateness.explanation
    standing.attention = standing.attention or lateness.unknown


def student_names(database: Session) -> dict[str, str]:
    rows = database.query(api.Student.id, api.Student.first_name, api.Student.last_name)
    return {row.id: " ".join(filter(None, [row.first_name, row.last_name])) for row in rows}


def _read_marks(
    database: Session, assignment: api.Assignment, found: Iterable[Standing], schemes: Schemes
) -> None:
    """Fill in marks, comments and times with a few queries, however large the class is."""
    lab, by_holder = assignment.name, defaultdict(list)
    for standing in found:
        by_holder[standing.holder].append(standing)
    for (holder, notebook, name), comment in read_comments(database, lab).items():
        for standing in by_holder[holder]:
            standing.comments.setdefault(notebook, {})[name] = comment
    marks = read_marks(database, lab, schemes)
    for other, mark in open_conflicts(database, lab, marks.get):
        if other.points != mark.given.points:  # two comments are no reason to hold a grade back
            mark.points, mark.disputed = None, True
    for (holder, notebook, name), mark in marks.items():
        for standing in by_holder[holder]:
            standing.marks.setdefault(notebook, {})[name] = mark
    Submission = api.SubmittedAssignment
    times = database.query(Submission.student_id, Submission.timestamp, Submission.extension)
    for submission in times.filter_by(assignment_id=assignment.id):
        for standing in by_holder[submission.student_id]:
            standing.timestamp = submission.timestamp
            # An extension in Formgrader is one student's.
            if standing.due and submission.extension and standing.is_holder:
                standing.due += submission.extension
