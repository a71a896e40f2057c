"""Bring a later version's files into a course folder, and leave the instructor's edits alone.

A lab is its notebook, its records and its solutions, which share helpers with other labs. So an
update is first tried on a copy. Every lab there has to come out wholly as it is now or wholly as
the new version has it, and files are held back until that is so.
"""

import copy
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from nbgrader import utils
from nbgrader.coursedir import CourseDirectory

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.authoring.other_files import names_file
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.release.materials import (
    Files,
    course_files,
    fingerprints,
    read_given,
    reference_package,
    write_files,
    write_given,
)
from lsq_grader.release.new_course import release_each
from lsq_grader.settings import CONFIG_FILE


@dataclass
class Update:
    taken: list[str]
    left_alone: dict[str, str]  # by file, why
    changed_labs: list[str]
    not_released: list[str]


@dataclass(frozen=True)
class LabState:
    checks: str
    questions: str  # what students are asked to write, and for how many points


def update_course(course: Course, shipped: Files) -> Update:
    """An interrupted update is completed by the next, since the record is written last."""
    with course.lock():
        plan = _Plan(course, shipped)
        changed_labs = plan.settle()
        taken = sorted(plan.offered - plan.held.keys())
        write_files(course.root, {name: shipped[name] for name in taken if name in shipped})
        for name in set(taken) - shipped.keys():
            (course.root / name).unlink()
        not_released = release_each(course, changed_labs)
        # A file that was held back is still the one that the folder was given before.
        given = {name: plan.new[name] for name in plan.new.keys() - plan.held.keys()}
        given |= {name: plan.given[name] for name in plan.given.keys() & plan.held.keys()}
        write_given(course.root, given)
    return Update(taken, dict(sorted(plan.held.items())), changed_labs, not_released)


class _Plan:
    def __init__(self, course: Course, shipped: Files) -> None:
        self._course, self._shipped = course, shipped
        self._files = course_files(course) | {CONFIG_FILE: (course.root / CONFIG_FILE).read_bytes()}
        self.given, self.new = read_given(course.root), fingerprints(shipped)
        present = fingerprints(self._files)
        ours = self.given.keys() | self.new.keys()
        self._package = f"{reference_package(course)}/"
        has_our_layout = course.source(".") == course.root / "source" and any(
            name.startswith(self._package) for name in ours & present.keys()
        )
        if not has_our_layout:
            raise CourseError(
                f"{course.root} was not made by `lsq init`, or its source/ or its package of "
                "solutions has been renamed. Make a new folder, and copy from that what you want."
            )

        def is_edited(name: str) -> bool:
            """A deleted file counts, and so does the instructor's own under a name that is new."""
            return present.get(name) not in (self.given.get(name), self.new.get(name))

        self._edited = set(filter(is_edited, ours))
        differing = {name for name in ours if present.get(name) != self.new.get(name)}
        self.offered = {name for name in differing if self.given.get(name) != self.new.get(name)}
        self.held = {
            name: "you have changed it" if name in present else "you have deleted it"
            for name in self.offered & self._edited
        }
        # Such as a module that the instructor's own `__init__.py` imports.
        their_code = self._text(self._edited | (present.keys() - ours))
        for name in self.offered - self.new.keys():
            if names_file(their_code, name):
                self.held.setdefault(name, "a file of yours still uses it")
        notebooks = (
            re.fullmatch(r"source/([^/]+)/[^/]+\.ipynb", name) for name in [*present, *ours]
        )
        self._labs = sorted({notebook[1] for notebook in notebooks if notebook})

    def settle(self) -> list[str]:
        """Hold back files until no lab would be mixed. Return the labs that then change."""
        of_labs = {name for name in self.offered if name.startswith((self._package, "source/"))}
        if not of_labs:
            return []
        old, new = self._try(set()), self._try(self.offered)
        allowed = {lab: {old[lab], new[lab]} for lab in self._labs}
        for lab in self._labs:
            before, after = old[lab], new[lab]
            if edited := self._own_files(lab) & self._edited:
                self._hold_lab(lab, f"it belongs with {min(edited)}, which you have changed")
            asks_otherwise = before and after and before.questions != after.questions
            if asks_otherwise and self._course.submitters(lab):
                self._hold_lab(lab, f"{lab} has submissions, and its questions would change")
                allowed[lab] = {before}

        while True:
            taken = self.offered - self.held.keys()
            tried = new if of_labs <= taken else self._try(taken)
            changing = [
                lab for lab in self._labs if tried[lab] != old[lab] or self._own_files(lab) & taken
            ]
            broken = [lab for lab in changing if not tried[lab] and self._has_folder(lab, taken)]
            mixed = [lab for lab in changing if tried[lab] not in allowed[lab] or lab in broken]
            if not mixed:
                return [lab for lab in changing if tried[lab]]
            for lab in mixed:
                self._hold_all_it_needs(lab)
            if taken == self.offered - self.held.keys():
                why = f"{mixed[0]} would be half old and half new"
                self.held = dict.fromkeys(of_labs, why) | self.held
                return []

    def _hold_lab(self, lab: str, why: str) -> None:
        for name in self._own_files(lab) & self.offered:
            # The package's `__init__.py` imports a new module, whether or not its lab is taken.
            is_new_module = name not in self._files and name in self._named_by({self._record(lab)})
            if not is_new_module:
                self.held.setdefault(name, why)

    def _hold_all_it_needs(self, lab: str) -> None:
        why = f"{lab} would be half old and half new"
        needed = self._own_files(lab)
        while more := self._named_by(needed) - needed:
            needed |= more
        for name in needed & self.offered & self._files.keys():
            self.held.setdefault(name, why)
        for other in self._labs:
            if other == lab or self._own_files(other) & self.held.keys():
                self._hold_lab(other, why)

    def _has_folder(self, lab: str, taken: set[str]) -> bool:
        names = (self._files.keys() - taken) | (self._shipped.keys() & taken)
        return any(name.startswith(f"source/{lab}/") and name.endswith(".ipynb") for name in names)

    def _record(self, lab: str) -> str:
        return f"{self._course.settings.exercises.replace('.', '/')}/{lab}.py"

    def _own_files(self, lab: str) -> set[str]:
        """Its folder, its records, and the solutions and data that those name."""
        folder = {name for name in [*self.given, *self.new] if name.startswith(f"source/{lab}/")}
        record = {self._record(lab)}
        return folder | record | self._named_by(record)

    def _named_by(self, names: set[str]) -> set[str]:
        text = self._text(names)
        package = {
            name for name in [*self._files, *self._shipped] if name.startswith(self._package)
        }
        return {name for name in package - names if names_file(text, name)}

    def _text(self, names: set[str]) -> str:
        """Of those that are Python, in both versions."""
        modules = [name for name in names if name.endswith(".py")]
        versions = [
            files.get(name, b"") for name in modules for files in (self._files, self._shipped)
        ]
        return b"\n".join(versions).decode(errors="ignore")

    def _try(self, taken: set[str]) -> dict[str, LabState | None]:
        """Each lab as it would be with these files updated, or None if it would not load."""
        files = {name: content for name, content in self._files.items() if name not in taken}
        files |= {name: self._shipped[name] for name in taken & self._shipped.keys()}
        with tempfile.TemporaryDirectory() as scratch:
            write_files(Path(scratch), files)
            config = copy.deepcopy(self._course.config)
            config.CourseDirectory.root = scratch
            trial = Course(config, CourseDirectory(config=config))
            return {lab: _state(trial, lab) if lab in trial.labs() else None for lab in self._labs}


def _state(course: Course, lab: str) -> LabState | None:
    try:
        assignment = Assignment(course, lab)
        checks = checks_digest(assignment)
    except CourseError:
        return None
    cells = [cell for master in assignment.masters for cell in master.released.cells]
    answers = [(c.metadata.nbgrader.grade_id, c.source) for c in cells if utils.is_solution(c)]
    points = [cell.metadata.nbgrader.points for cell in cells if utils.is_grade(cell)]
    return LabState(checks, digest_of(answers, points))
