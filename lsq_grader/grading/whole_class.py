"""Grade a class, and store the results.

Threads repair, run and score submissions side by side. Only the calling thread writes, and in an
order that makes an interrupted run safe: the notebook, then the gradebook, then the feedback.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nbgrader import api
from sqlalchemy.orm import Session

from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.reasons import ReferralKind
from lsq_grader.core.results import Result
from lsq_grader.core.standing import Standing
from lsq_grader.core.submission import read_submission
from lsq_grader.gradebook.database import open_gradebook, read_results
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.marks import follow_rubrics
from lsq_grader.gradebook.recording import store_penalties, store_result
from lsq_grader.gradebook.structure import register_assignment
from lsq_grader.grading.engine import Engine, Graded
from lsq_grader.reports.feedback.refresh import prepare_pages, refresh_pages
from lsq_grader.reports.term.outline import OutlineKeeper
from lsq_grader.sandbox.launcher import Launcher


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
    """Grade every submission whose files, checks or settings have changed since the last run.

    This closes the launcher.
    """
    course = launcher.course
    students = course.submitters(lab)
    if not students:
        raise CourseError(
            f"There is nothing to grade in {course.submitted(lab, 'STUDENT')}. "
            f"Run `lsq collect {lab} DOWNLOAD --roster FILE` first."
        )
    LatePolicy(course, lab)  # a wrong deadline is better reported before the work than after it
    changes = {}
    with (
        course.lock(),
        ThreadPoolExecutor(jobs) as threads,
        launcher,  # closed before the threads, so that Ctrl-C need not wait for students' code
        open_gradebook(course) as database,
    ):
        outline = OutlineKeeper(course, lab)
        engine = Engine(launcher, lab)
        if not course.nbgrader.creates_students:
            _refuse_unknown(database, students)
        pending = _outdated(engine, database, students)
        if pending:
            progress(0, len(pending))
            threads.submit(prepare_pages, engine.assignment)  # while only one notebook runs
            prepare(engine)
        finished = _side_by_side(threads, engine, pending, jobs)
        for done, (student, graded) in enumerate(finished, start=1):
            if changed := save(engine, database, student, graded):
                changes[student] = changed
            progress(done, len(pending))
        rubric_changes = follow_rubrics(course, lab)
        everyone = outline.standings(engine.checks)
        store_penalties(course, lab, everyone)
        report = refresh_pages(course, lab, everyone.values())
        notices = [*(engine.scorer.notices if pending else []), *rubric_changes]
        return ClassRun(everyone, pending, changes, report, notices)


def prepare(engine: Engine) -> None:
    """Grade the solved notebook. Only if it passes does the gradebook learn of the assignment."""
    register_assignment(engine.scorer.assignment)


def save(engine: Engine, database: Session, student: str, graded: Graded) -> list[str]:
    """Return what this changed about the student's earlier marks. Hold the course's lock."""
    folder = engine.course.autograded(engine.lab, student)
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in graded.files.items():
        write_atomically(folder / name, content)
    return store_result(database, engine.lab, student, graded.result, graded.timestamp)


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
    if ReferralKind.MISSING_PACKAGE in referred_for and not result.attention:
        return False  # it may have been installed since
    folder = engine.course.autograded(engine.lab, student)
    graded_notebooks = [] if result.attention else [f"{name}.ipynb" for name in result.notebooks]
    if not all((folder / name).is_file() for name in graded_notebooks):
        return False
    return result.content == read_submission(engine.course, engine.lab, student).digest


def _side_by_side(
    threads: ThreadPoolExecutor, engine: Engine, students: Iterable[str], jobs: int
) -> Iterator[tuple[str, Graded]]:
    """Few are under way at once, so memory does not grow with the class."""

    def grade(student: str) -> tuple[str, Graded]:
        return student, engine.grade(read_submission(engine.course, engine.lab, student))

    waiting = iter(students)
    running: set[Future[tuple[str, Graded]]] = set()
    while True:
        for student in islice(waiting, 2 * jobs - len(running)):
            running.add(threads.submit(grade, student))
        if not running:
            return
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)
