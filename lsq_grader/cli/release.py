"""`lsq release`."""

import os
import shutil
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from lsq_grader.cli.common import LAB_HELP, console, this_course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.text import say

if TYPE_CHECKING:
    from lsq_grader.core.course import Course
    from lsq_grader.sandbox.launcher import Launcher

MOST_NAMED = 20  # of the other files in a handout


def release(
    lab: Annotated[str | None, typer.Argument(help=f"{LAB_HELP} All, if left out.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Only list outdated files.")] = False,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Only write a zip of LAB's worked solutions.")
    ] = False,
    gradescope: Annotated[
        bool, typer.Option("--gradescope", help="Only write LAB's autograder for Gradescope.")
    ] = False,
) -> None:
    """Verify an assignment, and write its student copy and a zip to hand out."""
    from lsq_grader.release.handout import leftover_handouts
    from lsq_grader.sandbox.launcher import Launcher

    if solutions and (check or not lab):
        raise CourseError("Name one assignment, as in `lsq release lab01 --solutions`.")
    if gradescope and (check or solutions or not lab):
        raise CourseError("Name one assignment, as in `lsq release lab01 --gradescope`.")
    course = this_course()
    labs = [course.find_lab(lab)] if lab else course.labs()
    if not labs:
        course.find_lab("")
    if gradescope:
        return _write_autograder(course, labs[0])
    if solutions:
        raise typer.Exit(_write_solutions(course, labs[0]))
    if check:
        raise typer.Exit(_list_outdated(course, labs))
    refused, remarks = 0, []
    with course.lock(), Launcher(course, trusted=True) as launcher:
        for path in leftover_handouts(course):
            (shutil.rmtree if path.is_dir() else os.remove)(path)
            say(console, f"Removed {os.path.relpath(path)}, since source/ no longer has it.")
        for name in labs:
            try:
                remarks += _release_one(launcher, name)
            except CourseError as error:
                # One faulty assignment is no reason to hold up the others.
                print(error, file=sys.stderr)
                refused += 1
    if refused == len(labs):
        raise typer.Exit(2)
    raise typer.Exit(1 if refused or remarks else 0)


def _release_one(launcher: "Launcher", lab: str) -> list[str]:
    """Return the remarks that need the instructor."""
    from lsq_grader.authoring.assignment import Assignment
    from lsq_grader.release.dropping import settle_dropped_exercises
    from lsq_grader.release.handout import write_release
    from lsq_grader.release.verify import verify
    from lsq_kit.examples import FILE_NAME

    for changed in settle_dropped_exercises(launcher.course, lab):
        say(console, f"Renumbered the exercises in {os.path.relpath(changed)}")
    assignment = Assignment(launcher.course, lab, releasing=True)
    remarks = verify(assignment, launcher)
    path = os.path.relpath(write_release(assignment))
    say(console, f"{'Released' if remarks else 'Verified and released'}. Hand out {path}")
    left_out = assignment.left_out
    if others := [name for name in assignment.files if name not in {FILE_NAME, *left_out}]:
        more = f", and {len(others) - MOST_NAMED} more" if others[MOST_NAMED:] else ""
        say(console, f"  It also holds {', '.join(others[:MOST_NAMED])}{more}.")
    for name, why in left_out.items():
        say(console, f"  Left out {name}: {why}.")
    for remark in remarks:
        say(console, f"  {remark}", "yellow")
    return remarks


def _write_solutions(course: "Course", lab: str) -> int:
    from lsq_grader.authoring.assignment import Assignment
    from lsq_grader.release.solutions import write_solutions
    from lsq_grader.release.verify import verify
    from lsq_grader.sandbox.launcher import Launcher

    with course.lock(), Launcher(course, trusted=True) as launcher:
        assignment = Assignment(course, lab)
        remarks = verify(assignment, launcher)
        path = os.path.relpath(write_solutions(assignment))
    say(console, f"The worked solutions are in {path}. Share them once all work is in.")
    for remark in remarks:
        say(console, f"  {remark}", "yellow")
    return 1 if remarks else 0


def _write_autograder(course: "Course", lab: str) -> None:
    from lsq_grader.transfer.gradescope.archive import write_autograder

    with course.lock():
        written = write_autograder(course, lab)
    path = os.path.relpath(written.path)
    say(console, f"Upload {path} as the autograder. It holds the solutions.")
    say(console, f"Autograder points: {written.automatic_points:g}")
    for score in written.by_hand:
        say(console, f"To mark by hand: {score.name}, out of {score.max_points:g}")


def _list_outdated(course: "Course", labs: list[str]) -> int:
    from lsq_grader.authoring.assignment import Assignment
    from lsq_grader.release.handout import drift, leftover_handouts

    outdated = [path for lab in labs for path in drift(Assignment(course, lab, releasing=True))]
    outdated += leftover_handouts(course)
    for path in outdated:
        say(console, f"Outdated: {os.path.relpath(path)}")
    say(console, "Run `lsq release`." if outdated else "The release is current.")
    return 1 if outdated else 0
