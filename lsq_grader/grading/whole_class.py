"""Grade a class, and store the results.

Threads repair, run and score submissions side by side. Only the calling thread writes, and in an
order that makes an interrupted run safe: the notebook, then the gradebook, then the feedback.
"""

import shutil
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api
from sqlalchemy.orm import Session

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.incidents import Incident
from lsq_grader.core.results import Result
from lsq_grader.core.standing import Standing
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.database import open_gradebook, read_results
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.recording import store_result
from lsq_grader.gradebook.structure import register_assignment
from lsq_grader.gradebook.ties import tie_decisions
from lsq_grader.grading.engine import Engine, Graded
from lsq_grader.reports.feedback.publish import prepare_pages
from lsq_grader.reports.refresh import refresh_from_marks
from lsq_grader.sandbox.launcher import Launcher

# Enough to keep the other cores busy while one slow submission is awaited, and few enough that
# memory does not grow with the class.
AHEAD_PER_JOB = 16


@dataclass
class ClassRun:
    standings: dict[str, Standing]
    graded: list[str]  # the students whose submissions were run this time
    changes: dict[str, list[str]]
    report: Path
    notices: list[str]  # about the assignment, if any submission was run


def grade_class(
    launcher: Launcher,
    lab: str,
    jobs: int,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> ClassRun:
    """Grade every submission whose files, checks or settings have changed since the last run."""
    course = launcher.course
    students = course.submitters(lab)
    if not students:
        raise CourseError(
            f"There is nothing to grade in {course.submitted(lab, 'STUDENT')}. "
            f"Run `lsq collect {lab} DOWNLOAD --roster FILE` first."
        )
    LatePolicy(course, lab)  # a wrong deadline is better reported before the work than after it
    changes = {}
    with course.lock(), open_gradebook(course) as database:
        engine = Engine(launcher, lab)
        if not course.nbgrader.creates_students:
            _refuse_unknown(database, students)
        pending = _outdated(engine, database, students)
        notices = []
        if pending:
            progress(0, len(pending))
            with closing(GradingQueue(engine, pending, jobs)) as queue:
                for done, student in enumerate(pending, start=1):
                    changes[student] = save(engine, database, student, queue.take(student))
                    progress(done, len(pending))
            notices = engine.scorer.notices
        refreshed = refresh_from_marks(course, lab, engine.checks)
    notices = [*notices, *refreshed.rubric_changes]
    changes = {student: changed for student, changed in changes.items() if changed}
    return ClassRun(refreshed.standings, pending, changes, course.report(lab), notices)


class GradingQueue:
    """Grades on every core, a little ahead of a caller who takes the results one at a time."""

    def __init__(self, engine: Engine, students: Iterable[str], jobs: int) -> None:
        """`students` are in the order in which they will be taken."""
        self.engine, self._waiting, self._most_ahead = engine, deque(students), AHEAD_PER_JOB * jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._started: dict[str, Future[Graded]] = {}
        self._threads.submit(prepare_pages, engine.assignment)
        # The solved notebook is graded here. Only if it passes does the gradebook learn of it.
        register_assignment(engine.scorer.assignment)
        tie_decisions(LatePolicy(engine.course, engine.lab))

    def take(self, student: str) -> Graded:
        while self._waiting and len(self._started) < self._most_ahead:
            following = self._waiting.popleft()
            self._started[following] = self._threads.submit(self._grade, following)
        started = self._started.pop(student, None)
        return started.result() if started else self._grade(student)

    def close(self) -> None:
        """This does not wait, so that Ctrl-C need not wait for students' code."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _grade(self, student: str) -> Graded:
        return self.engine.grade(read_submission(self.engine.course, self.engine.lab, student))


def save(engine: Engine, database: Session, student: str, graded: Graded) -> list[str]:
    """Return what this changed about the student's earlier marks. Hold the course's lock."""
    folder = engine.course.autograded(engine.lab, student)
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in graded.files.items():
        write_atomically(folder / name, content)
    return store_result(
        engine.course, database, engine.lab, student, graded.result, graded.timestamp
    )


def _refuse_unknown(database: Session, students: list[str]) -> None:
    if unknown := [student for student in students if database.get(api.Student, student) is None]:
        raise CourseError(
            f"c.Autograde.create_student is off, and the gradebook lacks {', '.join(unknown)}. "
            "Add them with `nbgrader db student add`, or move their folders away."
        )


def _outdated(engine: Engine, database: Session, students: list[str]) -> list[str]:
    outdated = set(students)
    for student, result in read_results(database, engine.lab):
        if student in outdated and _is_current(engine, student, result):
            outdated.remove(student)
    database.rollback()
    return sorted(outdated)


def _is_current(engine: Engine, student: str, result: Result) -> bool:
    if (result.checks, result.grader) != (engine.checks, engine.grader):
        return False
    if result.attention and result.attention.may_pass:
        return False
    referred_for = {score.referral.kind for score in result.scores if score.referral}
    if Incident.MISSING_PACKAGE in referred_for and not result.attention:
        return False  # it may have been installed since
    folder = engine.course.autograded(engine.lab, student)
    graded_notebooks = [] if result.attention else [f"{name}.ipynb" for name in result.notebooks]
    if not all((folder / name).is_file() for name in graded_notebooks):
        return False
    return result.content == read_submission(engine.course, engine.lab, student).digest
