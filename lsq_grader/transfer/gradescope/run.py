"""Grade the one submission in Gradescope's container. `autograder` is its /autograder folder."""

import json
from pathlib import Path

from traitlets import Integer
from traitlets.config import Configurable

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.reasons import Referral, ReferralKind, StopKind
from lsq_grader.core.results import Result
from lsq_grader.core.submission import read_handed_in
from lsq_grader.grading.engine import Engine
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.transfer.gradescope.results import as_gradescope, not_graded


class Gradescope(Configurable):
    """These have to match the assignment's settings on Gradescope, and default as they do."""

    memory_mb = Integer(768, min=768, help="The container's memory.").tag(config=True)
    minutes = Integer(10, min=2, help="The autograder's timeout.").tag(config=True)


# For the grader, the warm parent, and what a notebook takes between two measurements.
RESERVED_MB = 518


def check(autograder: Path) -> None:
    """Raises CourseError unless the solved notebook earns full marks here."""
    course, _ = _open_course(autograder)
    with Launcher(course) as launcher:
        solved = Engine(launcher, _lab(autograder)).scorer.solved
    print(f"The solved {', '.join(solved)} earns full marks.")


def grade(autograder: Path) -> None:
    try:
        course, has_less_memory = _open_course(autograder)
        with Launcher(course) as launcher:
            submission = read_handed_in(course, autograder / "submission")
            result = Engine(launcher, _lab(autograder)).grade(submission).result
        if has_less_memory:
            _refer_what_lacked_memory(result)
        results = as_gradescope(result)
    except CourseError as error:
        results = not_graded(str(error))
    write_atomically(autograder / "results" / "results.json", json.dumps(results, indent=1))


def _lab(autograder: Path) -> str:
    return (autograder / "source" / "assignment").read_text(encoding="utf-8")


def _open_course(autograder: Path) -> tuple[Course, bool]:
    """Also tells whether its limit on memory had to be lowered."""
    course = Course.open(autograder / "source" / "course")
    promised = course.limits.memory_mb
    available = course.read_settings(Gradescope).memory_mb - RESERVED_MB
    course.limits.memory_mb = min(promised, available)
    return course, available < promised


def _refer_what_lacked_memory(result: Result) -> None:
    """With the memory that the course allows, it might have been right."""
    for score in result.scores:
        stops = score.stops
        stop = next((each for each in stops if each.kind is StopKind.MEMORY), None)
        if stop and score.automatic and not score.has_full_marks:
            score.refer(Referral(kind=ReferralKind.STOPPED, stop=stop))
