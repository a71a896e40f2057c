"""An assignment as it stands today: its master notebooks, records and other files."""

import copy
import logging
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import nbformat
from nbformat import NotebookNode, ValidationError
from nbgrader import preprocessors, utils

import lsq_kit
from lsq_grader.authoring.derive import derive, frozen_checks, self_checked
from lsq_grader.authoring.leftovers import find_exposed, remove_leftovers
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.authoring.notebooks import choose_notebooks, labels, nbgrader_cells, notebooks_in
from lsq_grader.authoring.other_files import (
    CLUTTER,
    DATA_SETS,
    HandoutFilter,
    list_files,
    matches,
    names_file,
)
from lsq_grader.authoring.records import Exercise
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import working_in
from lsq_kit import datasets
from lsq_kit.examples import FILE_NAME

# The steps of `nbgrader generate_assignment`, apart from the one that writes to the gradebook,
# and a slow second check of the metadata, which the last steps leave as it is.
_TO_MASTER = ["IncludeHeaderFooter", "InstantiateTests", "LockCells", "ClearOutput"]
_TO_GRADED = ["ClearSolutions", "CheckCellMetadata", "ComputeChecksums"]
_TO_RELEASED = ["ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums"]
# The steps log a traceback for each error that they also raise.
_QUIET = logging.Logger(__name__, logging.CRITICAL)


@dataclass(frozen=True)
class Master:
    """One notebook in its four forms. The last three have the same cells, in the same order."""

    name: str
    source: NotebookNode  # as `source/` should hold it
    solved: NotebookNode  # with the header, the footer and generated tests
    graded: NotebookNode  # without solutions
    released: NotebookNode  # without hidden tests and marking schemes either
    exercises: list[Exercise]

    @property
    def points(self) -> float:
        return sum(labels(cell).get("points", 0) for cell in self.graded.cells)


class Assignment:
    """As it is graded: a notebook that appeared after the release counts only when `releasing`."""

    def __init__(self, course: Course, name: str, *, releasing: bool = False) -> None:
        self.course = course
        self.name = name
        self.folder = course.source(name)
        self.exercises = load_exercises(course, name)
        paths, self._set_aside = choose_notebooks(
            course, name, only_one=bool(self.exercises), releasing=releasing
        )
        # None while it is still to be decided what is handed out.
        is_released = notebooks_in(course.release(name)) and not releasing
        self._release = course.release(name) if is_released else None
        self.masters = [self._read_master(path) for path in paths]
        self._reasons: dict[str, str] = {}
        if not self._release:
            self._set_aside_ungraded_leaks(releasing)

    @cached_property
    def saved_files(self) -> dict[str, bytes]:
        """The files that can decide a score. A stray one that appears later is not among them."""
        return {
            name: path.read_bytes()
            for name, path in self._paths.items()
            if self.handout_filter.is_used(name) or self._was_handed_out(name)
        }

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What goes beside the notebooks when they are graded, by relative path."""
        files = dict(self.saved_files)
        if self.exercises:
            return files | {FILE_NAME: self._checks_file}
        # As with nbgrader, a test may read a file that was added after the release.
        later = self._paths.keys() - files.keys()
        return files | {n: self._paths[n].read_bytes() for n in later if not self._why_left_out(n)}

    def released_files(self) -> dict[str, bytes]:
        """All that a student receives, by relative path. Refuses to give away a secret."""
        for master in self.masters:
            path = self.folder / f"{master.name}.ipynb"
            if exposed := find_exposed(master.released, master.solved, path, bool(self.exercises)):
                raise CourseError(f"{path}: {exposed}")
        files = {f"{each.name}.ipynb": notebook_bytes(each.released) for each in self.masters}
        if self.exercises:
            files[FILE_NAME] = self._checks_file
        if self.exercises or "lsq_kit" in self._text:
            files |= kit_files()
        allowed = [name for name in self._paths if not self._why_left_out(name)]
        return files | {name: self._paths[name].read_bytes() for name in allowed}

    @property
    def left_out(self) -> dict[str, str]:
        """By name, why something in the assignment's folder is not handed out."""
        _, not_followed = self._listing
        files = {name: why for name in self._paths if (why := self._why_left_out(name))}
        return self._set_aside | not_followed | files

    def check_against_release(self) -> None:
        """Refuse to grade an answer that no handout asked for, or to drop a whole notebook."""
        if not self._release:
            return
        again = f"run `lsq release {self.name}`"
        asked = {p.stem: nbgrader_cells(p, "solution", "task") for p in notebooks_in(self._release)}
        for master in self.masters:
            for grade_id in _answer_ids(master):
                if grade_id not in asked.get(master.name, {}):
                    raise CourseError(
                        f"{grade_id} in {master.name}.ipynb was never released, so nobody could "
                        f"answer it. Take it out again, or {again} if it is to count."
                    )
        graded = {master.name: set(_answer_ids(master)) for master in self.masters}
        for name in asked.keys() - graded.keys():
            is_stray_copy = any(asked[name].keys() <= ids for ids in graded.values())
            if not is_stray_copy:
                raise CourseError(
                    f"{name}.ipynb was released, but is no longer in {self.folder}. "
                    f"Put it back, or {again} if it is not to count."
                )

    @cached_property
    def handout_filter(self) -> HandoutFilter:
        # A notebook with nothing to grade is filtered itself, so it cannot vouch for a secret.
        masters = [master for master in self.masters if _is_graded(master)] or self.masters
        pairs = [zip(each.solved.cells, each.released.cells, strict=True) for each in masters]
        return HandoutFilter(self.course, list(chain(*pairs)), self._paths)

    @cached_property
    def _listing(self) -> tuple[dict[str, Path], dict[str, str]]:
        return list_files(self.course, self.folder, [*self.course.directory.ignore, *CLUTTER])

    @cached_property
    def _paths(self) -> dict[str, Path]:
        """The files other than the notebooks and what is generated."""
        paths, _ = self._listing
        skipped = {path.name for path in notebooks_in(self.folder)}
        skipped |= {FILE_NAME} if self.exercises else set()
        own = {name: path for name, path in paths.items() if name not in skipped}
        return own_data(self.course, self._text) | own

    @cached_property
    def _text(self) -> str:
        return "\n".join(cell.source for master in self.masters for cell in master.solved.cells)

    @cached_property
    def _checks_file(self) -> bytes:
        saved = self.folder / FILE_NAME
        return frozen_checks(self.exercises, saved.read_bytes() if saved.is_file() else b"")

    def _was_handed_out(self, name: str) -> bool:
        if self._release:
            return (self._release / name).is_file()
        return not self._why_left_out(name)

    def _why_left_out(self, name: str) -> str:
        if name not in self._reasons:
            self._reasons[name] = self.handout_filter.why_left_out(
                name, self._paths[name].read_bytes()
            )
        return self._reasons[name]

    def _set_aside_ungraded_leaks(self, releasing: bool) -> None:
        """nbgrader hands out a notebook without its metadata as it is, solutions and all."""
        ungraded = [master for master in self.masters if not _is_graded(master)]
        if len(ungraded) == len(self.masters):
            return
        for master in ungraded:
            name = f"{master.name}.ipynb"
            if self.handout_filter.is_used(name) and not releasing:
                continue  # grading needs it, whatever it holds
            if why := self.handout_filter.why_left_out(name, notebook_bytes(master.released)):
                self._set_aside[name] = why
                self.masters.remove(master)

    def _read_master(self, path: Path) -> Master:
        try:
            source = derive(nbformat.read(path, 4), self.exercises, self.course.limits)
            solved = self._apply(_TO_MASTER, source, path)
            graded = self._apply(_TO_GRADED, solved, path)
            released = self._apply(_TO_RELEASED, graded, path)
        except Exception as error:
            # nbgrader's check of the metadata keeps its finding in the error behind its own.
            found = error.__context__ if isinstance(error, ValidationError) else None
            cause = " ".join(str(found or error).split())[:300]
            raise CourseError(f"{path} needs correcting: {cause}") from error
        if not self.exercises and self_checked(source):
            package = self.course.settings.exercises or "c.Grader.exercises"
            raise CourseError(
                f"{path} has self-checks, but there are no exercise records in "
                f"{package}.{self.name}. Name the records' module as the assignment's folder."
            )
        remove_leftovers(released, solved)
        return Master(path.stem, source, solved, graded, released, self.exercises)

    def _apply(self, steps: list[str], notebook: NotebookNode, path: Path) -> NotebookNode:
        notebook = copy.deepcopy(notebook)
        resources = {
            "metadata": {"path": str(self.folder), "name": path.stem},
            "nbgrader": {"assignment": self.name, "notebook": path.stem},
        }
        with working_in(self.course.root):
            for step in steps:
                has_autotests = any("AUTOTEST" in cell.source for cell in notebook.cells)
                if step == "InstantiateTests" and not has_autotests:
                    continue  # it would start a kernel for nothing
                preprocessor = getattr(preprocessors, step)(config=self.course.config, log=_QUIET)
                notebook, _ = preprocessor.preprocess(notebook, resources)
        return notebook


def _answer_ids(master: Master) -> list[str]:
    answers = [
        cell for cell in master.graded.cells if utils.is_solution(cell) or utils.is_task(cell)
    ]
    return [cell.metadata.nbgrader.grade_id for cell in answers]


def _is_graded(master: Master) -> bool:
    return bool(master.points or _answer_ids(master))


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.v4.writes(notebook) + "\n").encode(errors="replace")


def kit_files() -> dict[str, bytes]:
    kit = read_folder(Path(lsq_kit.__file__).parent, ["__pycache__", ".*"])
    return {f"lsq_kit/{name}": content for name, content in kit.items()}


def own_data(course: Course, text: str) -> dict[str, Path]:
    """The data sets in the course folder's `lsq_kit/data/` whose names the text has in quotes."""
    own = {}
    for path in sorted((course.root / DATA_SETS).glob("[!.]*")):
        name = f"{DATA_SETS}/{path.name}"
        if path.suffix in (".csv", ".md") and names_file(text, name):
            installed = datasets.DATA / path.name
            if not (installed.is_file() and installed.read_bytes() == path.read_bytes()):
                own[name] = path
    return own


def read_folder(folder: Path, ignore: list[str]) -> dict[str, bytes]:
    """Every file below `folder`, unless a part of its path matches a pattern in `ignore`."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not matches(path.as_posix(), ignore)
    }
