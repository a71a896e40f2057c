"""What follows a change of marks, whichever command made it."""

from dataclasses import dataclass

from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.standing import Standing
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.marks import follow_rubrics
from lsq_grader.gradebook.recording import store_penalties
from lsq_grader.gradebook.standings import standings_under
from lsq_grader.gradebook.ties import tie_decisions
from lsq_grader.reports.class_report import write_report
from lsq_grader.reports.feedback.for_markers import refresh_model_answers
from lsq_grader.reports.feedback.publish import refresh_feedback


@dataclass(frozen=True)
class Refreshed:
    standings: dict[str, Standing]  # which the pages now show
    policy: LatePolicy  # under which they were worked out
    rubric_changes: list[str]


def refresh_from_marks(course: Course, lab: str, checks: str = "") -> Refreshed:
    """Bring nbgrader's columns, the feedback and the class report up to date.

    Hold the course's lock. `checks` is the assignment's digest, if the caller has it.
    """
    policy = LatePolicy(course, lab)
    tie_decisions(policy)
    rubric_changes = follow_rubrics(course, lab)
    everyone = standings_under(policy, checks)
    store_penalties(course, lab, everyone)
    schemes = read_schemes(course, lab)
    for standing in everyone.values():
        for name in standing.notebooks:
            graded = course.autograded(lab, standing.holder) / f"{name}.ipynb"
            master = course.source(lab) / graded.name
            if graded.is_file() and master.stat().st_mtime > graded.stat().st_mtime:
                refresh_model_answers(graded, schemes)
    refresh_feedback(course, lab, everyone.values())
    write_report(course, lab, everyone.values())
    return Refreshed(everyone, policy, rubric_changes)
