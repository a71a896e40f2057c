"""nbgrader's own late penalties keep their meaning."""

from datetime import datetime

import pytest
from classroom import ORDINARY, configure, grade, make_course, mark, solved, submit
from nbgrader.api import Gradebook

from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.standings import standings

ZERO = "c.LateSubmissionPlugin.penalty_method = 'zero'"
BY_THE_HOUR = """
from nbgrader.plugins import BasePlugin

class OnePoint(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return None if student_id == "excused" else total_seconds_late // 3600
"""
ARRIVALS = {
    "on_time": "12:00:00",
    "seconds": "12:00:20",
    "hours": "14:30:00",
    "more_than_the_score": "23:00:00",
    "excused": "23:00:00",
}


def test_nbgraders_method_and_a_courses_own_plugin(tmp_path):
    course = make_course(tmp_path)
    for student, time in ARRIVALS.items():
        submit(course, student, solved(course, ORDINARY), ORDINARY)
        submit(course, student, f"2027-01-22 {time} UTC".encode(), ORDINARY, "timestamp.txt")
    grade(course, ORDINARY)
    with Gradebook(course.directory.db_url) as gradebook:
        gradebook.update_or_create_assignment(ORDINARY, duedate=datetime(2027, 1, 22, 12))
    mark(course, "hours", "explain", 1, lab=ORDINARY)

    def scores(setting):
        found = standings(configure(tmp_path, setting), ORDINARY)
        return [found[student].score for student in ARRIVALS]

    assert scores(ZERO) == [5, 0, 0, 0, 0]
    (tmp_path / "by_the_hour.py").write_text(BY_THE_HOUR)
    assert scores("c.AssignLatePenalties.plugin_class = 'by_the_hour.OnePoint'") == [5, 5, 4, 0, 5]
    assert scores("c.AssignLatePenalties.enabled = False") == [5, 5, 6, 5, 5]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (f"{ZERO}\nc.Deadlines.percent_per_day = 10", "percent_per_day.*penalty_method"),
        (ZERO.replace("zero", "half"), "penalty_method"),
        ("c.AssignLatePenalties.plugin_class = 'absent.Plugin'", "plugin_class.*absent"),
    ],
)
def test_a_penalty_that_is_unclear_stops_the_command(tmp_path, settings, named):
    with pytest.raises(CourseError, match=named):
        LatePolicy(make_course(tmp_path, settings), ORDINARY)
