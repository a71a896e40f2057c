"""Time whole commands, as an instructor waits for them, on a machine that is otherwise idle."""

import argparse
import compileall
import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from nbgrader.api import Gradebook

import lsq_grader
import lsq_kit
from lsq_grader.core.course import Course
from lsq_grader.core.machine import ONE_THREAD, usable_cores
from lsq_grader.release.new_course import init_course
from tools.benchmark.classes import ORDINARY, hand_in, ordinary_course
from tools.benchmark.commands import with_a_class, without_a_class
from tools.benchmark.timing import timed


def scores(course: Course) -> dict[str, float]:
    with Gradebook(course.directory.db_url) as gradebook:
        return {each.student_id: each.score for each in gradebook.assignment_submissions(ORDINARY)}


def compare(folder: Path, students: int) -> None:
    ours = ordinary_course(folder / "ours", students)
    stock = ordinary_course(folder / "stock", students, stock=True)
    lsq = timed(ours.root, "lsq", "grade", ORDINARY).seconds
    timed(stock.root, "nbgrader", "generate_assignment", ORDINARY)
    steps = ("autograde", "generate_feedback")
    nbgrader = sum(timed(stock.root, "nbgrader", step, ORDINARY).seconds for step in steps)
    if scores(ours) != scores(stock) or len(scores(ours)) != students:
        sys.exit("lsq and nbgrader gave different scores.")
    print(f"{students} submissions of an ordinary assignment, with equal scores:")
    print(f"  nbgrader {nbgrader:.1f} s, lsq {lsq:.1f} s: {nbgrader / lsq:.1f} times as fast")


def labs(folder: Path, students: int, prefixes: tuple[str, ...], against: Path | None) -> None:
    """Another version grades the same files straight afterwards, since a machine's speed drifts."""
    course, theirs, ratios = init_course(folder / "ours"), folder / "theirs", []
    if against:
        timed(folder, against, "init", theirs)
    print(f"{students} submissions of each assignment, in seconds:")
    for lab in (name for name in course.labs() if name.startswith(prefixes)):
        hand_in(course, lab, students)
        seconds = timed(course.root, "lsq", "grade", lab).seconds
        row = f"| {lab} | {seconds:.1f} |"
        if against and (theirs / "source" / lab).is_dir():
            shutil.copytree(course.root / "submitted", theirs / "submitted", dirs_exist_ok=True)
            their_seconds = timed(theirs, against, "grade", lab).seconds
            ratios.append(their_seconds / seconds)
            row += f" {their_seconds:.1f} | {ratios[-1]:.1f} |"
        print(row, flush=True)
    if ratios:
        print(f"On average, {mean(ratios):.2f} times as fast as {against}")


def commands(folder: Path, students: int) -> None:
    with_a_class(folder, [students // 10, students, 10 * students])
    without_a_class(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="compare, labs or commands; all if left out")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--labs", nargs="+", default=[""], help="such as lab05 quiz")
    parser.add_argument("--against", type=Path, help="another version's lsq, to time on the labs")
    arguments = parser.parse_args()
    against = arguments.against and arguments.against.absolute()
    parts: dict[str, Callable[[Path, int], None]] = {
        "compare": compare,
        "labs": partial(labs, prefixes=tuple(arguments.labs), against=against),
        "commands": commands,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part named {min(unknown)}")

    os.environ.update(ONE_THREAD)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    for code in (sysconfig.get_path("purelib"), *lsq_grader.__path__, *lsq_kit.__path__):
        compileall.compile_dir(code, quiet=2)
    print(f"Cores: {usable_cores()}")
    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), arguments.students)


if __name__ == "__main__":
    main()
