"""What `nbgrader_config.py` plugs into nbgrader, so that its own commands use our engine."""

import csv
import fnmatch
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbconvert.exporters.exporter import FilenameExtension
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import ExportPlugin
from traitlets import Bool
from traitlets.config import Configurable

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.notebooks import choose_notebooks
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.machine import usable_cores
from lsq_grader.core.nbgrader_settings import NbgraderSettings
from lsq_grader.core.standing import Standing
from lsq_grader.core.tables import as_text
from lsq_grader.core.wording import attention_text
from lsq_grader.gradebook.database import open_gradebook
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.standings import standings
from lsq_grader.gradebook.structure import register_assignment
from lsq_grader.grading.engine import Engine
from lsq_grader.grading.whole_class import GradingQueue, save
from lsq_grader.release.handout import remove_all_but
from lsq_grader.reports.feedback.publish import feedback_page
from lsq_grader.reports.refresh import refresh_from_marks
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.settings import CONFIG_FILE

_NAMES = ["last_name", "first_name", "email"]
_COLUMNS = ["assignment", "duedate", "timestamp", "student_id", *_NAMES]
_COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score", "status", "note"]


def _course(plugin: Configurable) -> Course:
    directory = getattr(plugin.parent, "coursedir", None) or CourseDirectory(config=plugin.config)
    return Course(plugin.config, directory)


class _Step(Exporter):
    """nbgrader hands an exporter each notebook's path, and writes the text that it returns."""

    file_extension = FilenameExtension(".ipynb")

    @cached_property
    def course(self) -> Course:
        return _course(self)

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> None:
        """The engine does their work, and nbgrader would make them afresh for every student."""

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        names = resources["nbgrader"]
        resources["output_extension"] = self.file_extension
        with self.reporting_errors():
            text = self.convert(names["assignment"], names["student"], names["notebook"], resources)
        return text, resources

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def refuse_unsupported_settings(self) -> None:
        """Call this before nbgrader starts, since it first deletes what it is going to write."""
        with self.reporting_errors():
            NbgraderSettings(self.config)

    def convert(self, lab: str, student: str, notebook: str, resources: dict[str, Any]) -> str:
        raise NotImplementedError


class Release(_Step):
    """For `nbgrader generate_assignment`: the same files as `lsq release`, kit included."""

    def __init__(self, **kwargs: Any) -> None:
        """nbgrader has listed the notebooks by now, and has not yet touched `release/`."""
        super().__init__(**kwargs)
        self.refuse_unsupported_settings()
        self._releases: dict[str, tuple[Assignment, dict[str, bytes]]] = {}
        course = self.course
        labs = {course.source(lab).resolve(): lab for lab in course.labs()}
        for folder, notebooks in getattr(self.parent, "assignments", {}).items():
            lab = labs.get(Path(folder).resolve(), Path(folder).name)
            with self.reporting_errors():
                assignment = Assignment(course, lab, releasing=True)
                files = assignment.released_files()
            self._releases[lab] = assignment, files
            for name, why in assignment.left_out.items():
                self.log.warning("Left out %s: %s.", name, why)
            notebooks[:] = [path for path in notebooks if Path(path).name in files]
            if not notebooks:
                raise NbGraderException(f"That notebook is not one of those of {lab}.")

    def convert(self, lab: str, student: str, notebook: str, resources: dict[str, Any]) -> str:
        assignment, files = self._releases[lab]
        # nbgrader has just copied every file in the assignment's folder.
        remove_all_but(files, assignment.course.release(lab))
        if not getattr(self.parent, "no_database", False):
            register_assignment(assignment)
        notebooks = {f"{master.name}.ipynb" for master in assignment.masters}
        resources["outputs"] = {name: files[name] for name in files.keys() - notebooks}
        return files[f"{notebook}.ipynb"].decode()


def expect_every_notebook(notebooks: list[str], **_: Any) -> None:
    """A pre-convert hook: nbgrader gives up on a renamed notebook, but the engine will find it."""
    course, folder = Course.open(Path.cwd()), Path(notebooks[0]).parent
    for lab in course.labs():
        if any(course.submitted(lab, part) == folder.resolve() for part in folder.parts):
            masters, _left_out = choose_notebooks(course, lab)
            notebooks[:] = [str(folder / path.name) for path in masters]


class Grade(_Step):
    """For `nbgrader autograde`, which asks twice for each notebook. The first time grades them."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.refuse_unsupported_settings()
        self._queues: dict[str, GradingQueue] = {}
        self._final_student: dict[str, str] = {}
        self._last: tuple[str, str] | None = None
        self._running = ExitStack()
        weakref.finalize(self, self._running.close)

    def convert(self, lab: str, student: str, notebook: str, resources: dict[str, Any]) -> str:
        if self._last != (lab, student):
            try:
                with self.course.lock():
                    self._grade(lab, student)
            except KeyboardInterrupt:
                self._running.close()  # or Python would wait for students' code as it exits
                raise
            self._last = (lab, student)
        graded = self.course.autograded(lab, student) / f"{notebook}.ipynb"
        return graded.read_text(encoding="utf-8")

    def _grade(self, lab: str, student: str) -> None:
        if lab not in self._queues:
            self._start(lab)
        queue = self._queues[lab]
        graded = queue.take(student)
        with open_gradebook(self.course) as database:
            changes = save(queue.engine, database, student, graded)
        for note in [*graded.result.repairs, *changes]:
            self.log.warning("%s: %s", student, note)
        if student == self._final_student[lab]:
            refresh_from_marks(self.course, lab, queue.engine.checks)
        if attention := graded.result.attention:
            raise CourseError(f"{student} needs attention. {attention_text(attention)}")

    def _start(self, lab: str) -> None:
        course = self.course
        by_folder = {course.submitted(lab, each).resolve(): each for each in course.submitters(lab)}
        folders = [Path(each).resolve() for each in sorted(getattr(self.parent, "assignments", {}))]
        students = [
            by_folder[each] for each in folders if each in by_folder and self._is_sent(each)
        ]
        engine = Engine(self._running.enter_context(Launcher(course)), lab)
        queue = GradingQueue(engine, students, usable_cores())
        self._queues[lab] = self._running.enter_context(closing(queue))
        self._final_student[lab] = students[-1] if students else ""
        for notice in engine.scorer.notices:
            self.log.warning("%s", notice)

    def _is_sent(self, folder: Path) -> bool:
        """nbgrader reports a folder whose time it cannot read, and never asks us about it."""
        try:
            self.course.directory.get_existing_timestamp(str(folder))
        except (NbGraderException, ValueError):
            return False
        return True


class Feedback(_Step):
    """For `nbgrader generate_feedback`."""

    file_extension = FilenameExtension(".html")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._standings: dict[str, dict[str, Standing]] = {}

    def convert(self, lab: str, student: str, notebook: str, resources: dict[str, Any]) -> str:
        course = self.course
        if lab not in self._standings:
            self._standings[lab] = standings(course, lab)
        standing = self._standings[lab].get(student)
        if standing is None or standing.result is None:
            raise CourseError(f"{student} has no feedback. {standing.cause if standing else ''}")
        return feedback_page(course, lab, standing, notebook)


class ReleaseFeedback(ExchangeReleaseFeedback):
    """For `nbgrader release_feedback`, which waits as `lsq export` does."""

    now = Bool(False, help="Release it although somebody is not yet due.").tag(config=True)

    def start(self) -> None:
        if self.config.ExchangeFactory.keys() != {"release_feedback"}:
            self.fail(f"With another exchange, delete c.ExchangeFactory's line in {CONFIG_FILE}.")
        try:
            course = Course(self.config, self.coursedir)
            if not self.now:
                for lab in fnmatch.filter(course.labs(), self.coursedir.assignment_id):
                    if why := LatePolicy(course, lab).why_feedback_waits(standings(course, lab)):
                        self.fail(f"{why} To release it now, add --ReleaseFeedback.now=True.")
        except CourseError as error:
            self.fail(str(error))
        super().start()


class Export(ExportPlugin):
    """For `nbgrader export`: its usual columns and a status, with no 0 where there is no score."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            self._write(_course(self), gradebook)
        except CourseError as error:
            raise SystemExit(str(error)) from None

    def _write(self, course: Course, gradebook: Gradebook) -> None:
        people = {student.id: student for student in gradebook.students}
        rows = []
        for lab in (assignment.name for assignment in gradebook.assignments):
            if self.assignment and lab not in map(str, self.assignment):
                continue
            if lab not in course.labs():
                self.log.warning("Left out %s, since source/ no longer has it.", lab)
                continue
            for student, standing in standings(course, lab).items():
                if self.student and student not in map(str, self.student):
                    continue
                scores = [standing.raw_score, standing.penalty, standing.score]
                names = [getattr(people.get(student), column, None) or "" for column in _NAMES]
                rows.append(
                    [lab, standing.due, standing.timestamp]
                    + [as_text(text) for text in (student, *names)]
                    + (scores if standing.has_score else [None] * 3)
                    + [standing.max_score, standing.status, as_text(" ".join(standing.decided))]
                )
        with Path(self.to or "grades.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([_COLUMNS, *rows])
