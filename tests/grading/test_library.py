"""What a program may rely on: one function to grade with, and readings that change nothing."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from classroom import AUTOMATIC_POINTS, LAB, configure, grade, make_course, solved, submit

from lsq_grader.core import reasons, wording
from lsq_grader.core.course import Course
from lsq_grader.core.incidents import Incident
from lsq_grader.gradebook.standings import standings
from lsq_grader.grading import grade_submission
from lsq_kit import compare


def everything_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_one_submission_is_graded_with_no_gradebook(tmp_path):
    course = make_course(tmp_path / "course")
    wrong = solved(course, centre="def centre(x):\n    return x - np.median(x)")
    notebook = submit(course, "student", wrong, name="mine.ipynb")
    report = submit(course, "other", b"%PDF", name="mine.pdf")
    before = everything_in(course.root)

    result = grade_submission(course.root, "lab", notebook)
    assert (result.attention, result.points) == (None, AUTOMATIC_POINTS[LAB] - 1)
    assert {each.fault for each in result.scores[0].failures} == {compare.Fault.VALUES}
    attention = grade_submission(course.root, "lab", report.parent).attention
    assert attention.cause is reasons.Cause.NO_NOTEBOOK
    assert attention.rejected[0].fault is reasons.FileFault.PDF
    assert everything_in(course.root) == before


def test_standings_are_read_from_several_threads_and_nothing_is_written(tmp_path):
    course = make_course(tmp_path)
    submit(course, "late", solved(course))
    submit(course, "late", b"2027-01-02 12:00:00 UTC", name="timestamp.txt")
    before = everything_in(tmp_path)
    assert standings(course, LAB)["late"].attention.cause is reasons.Cause.NOT_GRADED
    assert everything_in(tmp_path) == before

    grade(course)
    penalty = "c.Deadlines.due = {'lab': '2027-01-02 10:00Z'}\nc.Deadlines.percent_per_day = 50"
    configure(tmp_path, penalty)
    before, folder = everything_in(tmp_path), os.getcwd()
    with ThreadPoolExecutor(4) as threads:
        read = list(threads.map(lambda _: standings(Course.open(tmp_path), LAB), range(12)))
    assert [each["late"].score for each in read] == [AUTOMATIC_POINTS[LAB] / 2] * 12
    assert (everything_in(tmp_path), os.getcwd()) == (before, folder)


@pytest.mark.parametrize(
    ("kinds", "words"),
    [
        (compare.Fault, compare.SUMMARIES),
        (reasons.StopKind, wording.STOPS),
        (reasons.NoteKind, wording.NOTES),
        ([*reasons.ReferralKind, *Incident], wording.REFERRALS),
        (reasons.FileFault, wording.FILE_FAULTS),
        (reasons.Cause, wording.CAUSES),
    ],
)
def test_every_reason_has_words(kinds, words):
    assert set(kinds) == set(words)
