"""Bring a later version's files into a course folder, and leave the instructor's edits alone.

An assignment is updated together with all the files that it uses, or not at all. It stays as it is
if it has submissions, if the instructor has changed one of those files, or if one of them has to
stay for another assignment.
"""

import re
from dataclasses import dataclass

from lsq_grader.authoring.other_files import names_file
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.release.materials import (
    Files,
    course_files,
    fingerprints,
    quiz_files,
    read_chosen_units,
    read_given,
    write_files,
    write_given,
)
from lsq_grader.release.new_course import release_each
from lsq_grader.release.tailoring import tailor
from lsq_grader.settings import CONFIG_FILE


@dataclass
class Update:
    taken: list[str]
    left_alone: dict[str, str]  # by file, why
    changed_labs: list[str]
    not_released: list[str]


def update_course(course: Course, shipped: Files) -> Update:
    """An interrupted update is completed by the next, since the record is written last."""
    with course.lock():
        units = read_chosen_units(course.root)
        shipped = tailor(shipped, units)
        files = course_files(course) | {CONFIG_FILE: (course.root / CONFIG_FILE).read_bytes()}
        given, present, new = read_given(course.root), fingerprints(files), fingerprints(shipped)
        # The quiz may have been handed out, so it stays as the folder was given it.
        quiz = quiz_files([*given, *new], shipped)
        new = {name: new[name] for name in new.keys() - quiz}
        new |= {name: given[name] for name in given.keys() & quiz}
        ours = given.keys() | new.keys()
        _require_our_layout(course, ours & present.keys())
        # A deleted file counts as edited, and so does the instructor's own under a name we add.
        edited = {
            name for name in ours if present.get(name) not in (given.get(name), new.get(name))
        }
        revised = {name for name in ours if given.get(name) != new.get(name)}
        offered = {name for name in revised if present.get(name) != new.get(name)}

        used = _files_used(course, dict.fromkeys(given, b""), files, shipped)
        held = {
            name: "you have changed it" if name in present else "you have deleted it"
            for name in offered & edited
        }
        stay = _assignments_that_stay(course, used, edited, offered)
        for lab, why in stay.items():
            held = dict.fromkeys(used[lab] & offered, why) | held
        # The package's first module imports all the others, so it can only change with them.
        package = f"{course.package}/"
        if any(name.startswith(package) for name in held):
            last = {
                f"{package}__init__.py",
                *(n for n in ours - new.keys() if n.startswith(package)),
            }
            held = dict.fromkeys(last & offered, "other solutions stay as they are") | held

        taken = sorted(offered - held.keys())
        write_files(course.root, {name: shipped[name] for name in taken if name in shipped})
        for name in set(taken) - shipped.keys():
            (course.root / name).unlink()
        changed = [lab for lab in course.labs() if lab not in stay and used[lab] & revised]
        not_released = release_each(course, changed)
        # A file that was held back is still the one that the folder was given before.
        kept = {name: given[name] for name in given.keys() & held.keys()}
        write_given(
            course.root, {name: new[name] for name in new.keys() - held.keys()} | kept, units
        )
    return Update(taken, dict(sorted(held.items())), changed, not_released)


def _require_our_layout(course: Course, our_files: set[str]) -> None:
    has_our_package = any(name.startswith(f"{course.package}/") for name in our_files)
    if not has_our_package or course.source(".") != course.root / "source":
        raise CourseError(
            f"{course.root} was not made by `lsq init`, or its source/ or its package of "
            "solutions has been renamed. Make a new folder, and copy from that what you want."
        )


def _assignments_that_stay(
    course: Course, used: dict[str, set[str]], edited: set[str], offered: set[str]
) -> dict[str, str]:
    """With the reason for each."""
    stay = {}
    for lab, names in used.items():
        if names & edited:
            stay[lab] = f"it belongs with {min(names & edited)}, which you have changed"
        elif course.submitters(lab):
            stay[lab] = f"{lab} has submissions"
    for first in (staying := list(stay)):
        for lab in sorted(used.keys() - stay.keys()):
            if shared := used[lab] & used[first] & offered:
                stay[lab] = f"{lab} needs a new {min(shared)}, which has to stay for {first}"
                staying.append(lab)
    return stay


def _files_used(course: Course, *versions: Files) -> dict[str, set[str]]:
    """By assignment: its folder, its records, and the solutions and data that those lead to."""
    names = {name for files in versions for name in files}
    package = {name for name in names if name.startswith(f"{course.package}/")}
    mentions = {}
    for module in (name for name in package if name.endswith(".py")):
        text = b"\n".join(files.get(module, b"") for files in versions).decode(errors="ignore")
        mentions[module] = {name for name in package if names_file(text, name)}

    used = {}
    notebooks = filter(None, (re.fullmatch(r"source/([^/]+)/[^/]+\.ipynb", name) for name in names))
    for lab in sorted({notebook[1] for notebook in notebooks}):
        found = [f"{course.settings.exercises.replace('.', '/')}/{lab}.py"]
        for name in found:
            found += mentions.get(name, set()).difference(found)
        used[lab] = {*found, *(name for name in names if name.startswith(f"source/{lab}/"))}
    return used
