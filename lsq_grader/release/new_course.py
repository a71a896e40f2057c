"""Make a course folder: from the installed package, or from last term's folder."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.bank import BANK, course_seed
from lsq_grader.authoring.drawn_quiz import DRAWN
from lsq_grader.authoring.notebooks import choose_notebooks
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.release.handout import write_release
from lsq_grader.release.materials import (
    Files,
    course_files,
    fingerprints,
    quiz_files,
    read_chosen_units,
    read_given,
    shipped_files,
    write_files,
    write_given,
)
from lsq_grader.release.tailoring import tailor
from lsq_grader.settings import CONFIG_FILE

# Any other setting may name a student, a date, or last term's gradebook or exchange.
_LASTING_SETTINGS = """
    Grader.exercises Grader.allow_unconfined Grader.start_method Grader.readable Limits.* Site.*
    Deadlines.timezone Deadlines.grace_minutes Deadlines.percent_per_day Term.weights
    CourseDirectory.course_id CourseDirectory.ignore CourseDirectory.include
    Autograde.exclude_overwriting Execute.timeout ExecutePreprocessor.timeout
    LateSubmissionPlugin.penalty_method IncludeHeaderFooter.* InstantiateTests.* LockCells.*
    ClearSolutions.* ClearHiddenTests.* ClearMarkScheme.*
""".split()  # noqa: SIM905


@dataclass
class NewTerm:
    files_left: list[str]
    settings_left: list[str]
    not_released: list[str]  # why, for each assignment


def init_course(root: Path, only: str = "", units: list[int] | None = None) -> Course:
    """Copy the course and its solutions, and release every assignment, or `only` one."""
    files = tailor(shipped_files(), units)
    course = _make_folder(root, files, fingerprints(files), units)
    for lab in [course.find_lab(only)] if only else course.labs():
        write_release(Assignment(course, lab))
    return course


def start_term(root: Path, last: Course) -> NewTerm:
    """Copy the course as the instructor has edited it, without anything about students."""
    if root.resolve().is_relative_to(last.root):
        raise CourseError(f"{root} is inside last term's folder. Choose one beside it.")
    files = course_files(last)
    # A copy of an assignment's notebook may be a student's, put there to try it out.
    copies = [
        f"source/{lab}/{name}"
        for lab in last.labs()
        for name in choose_notebooks(last, lab, releasing=True)[1]
    ]
    files = {name: content for name, content in files.items() if name not in copies}
    # Written afresh, because even a comment in the old file may be about a student.
    units = read_chosen_units(last.root)
    shipped, given = tailor(shipped_files(), units), read_given(last.root)
    renewed = {CONFIG_FILE: shipped[CONFIG_FILE]} | _todays_quiz(files, given, shipped)
    made = _make_folder(root, files | renewed, given | fingerprints(renewed), units)
    settings_left = _carry_settings(last, made)

    course = Course.open(root)
    copied = {name.partition("/")[0] for name in [*files, CONFIG_FILE]}
    others = sorted(path.name for path in last.root.glob("[!.]*") if path.name not in copied)
    return NewTerm([*others, *copies], settings_left, release_each(course, course.labs()))


def _todays_quiz(files: Files, given: dict[str, str], shipped: Files) -> Files:
    """No update changes a quiz, so a new term does, unless the instructor has edited it."""
    ours = quiz_files(given, shipped)
    present = fingerprints({name: files[name] for name in ours & files.keys()})
    if not ours or any(present.get(name) != given[name] for name in ours):
        return {}
    bank = {name for name in shipped if name.split("/")[1:2] == [BANK]}
    needed = quiz_files(shipped, shipped) | (bank if bank.isdisjoint(files) else set())
    return {name: shipped[name] for name in needed}


def release_each(course: Course, labs: Iterable[str]) -> list[str]:
    """Return the reasons why any could not be released."""
    refusals = []
    for lab in labs:
        try:
            write_release(Assignment(course, lab, releasing=True))
        except CourseError as error:
            refusals.append(str(error))
    return refusals


def _make_folder(
    root: Path, files: Files, given: dict[str, str], units: list[int] | None
) -> Course:
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise CourseError(f"{root} is not empty. Choose a new folder.")
    # The folder gets a seed of its own, and draws its quiz from that.
    write_files(root, {name: files[name] for name in files if not name.endswith(DRAWN)})
    write_given(root, {name: given[name] for name in given if not name.endswith(DRAWN)}, units)
    (root / "submitted").mkdir()
    course = Course.open(root)
    course_seed(course)
    return course


def _carry_settings(last: Course, new: Course) -> list[str]:
    """Return the names of those that stay behind."""
    present = _settings(new)
    lines, left = [], []
    for name, value in _settings(last).items():
        if name == "CourseDirectory.root" or (name in present and present[name] == value):
            continue
        if any(fnmatchcase(name, each) for each in _LASTING_SETTINGS) and _is_literal(value):
            lines.append(f"c.{name} = {value!r}\n")
        else:
            left.append(f"c.{name}")
    if lines:
        with (new.root / CONFIG_FILE).open("a", encoding="utf-8") as file:
            file.writelines(["\n# From last term.\n", *lines])
    return left


def _settings(course: Course) -> dict[str, Any]:
    settings = {
        f"{section}.{name}": value
        for section, values in course.config.items()
        if isinstance(values, dict)
        for name, value in values.items()
    }
    # `c.CourseDirectory.ignore.append(…)` has no value until it is applied.
    return settings | {"CourseDirectory.ignore": course.directory.ignore}


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False
