"""Prove that an assignment can be graded, before anybody receives it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace

from lsq_grader.authoring.assignment import Assignment, Master
from lsq_grader.authoring.schemes import broken_rubrics
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import working_in
from lsq_grader.grading.repair.rebuild import blank_notebook
from lsq_grader.grading.score.scorer import Scorer
from lsq_grader.release.prose_checks import lost_sections, prose_faults
from lsq_grader.release.quoted_results import outdated_quotations
from lsq_grader.release.record_checks import record_faults
from lsq_grader.sandbox.launcher import Launcher


def verify(assignment: Assignment, launcher: Launcher) -> list[str]:
    """Raise CourseError if it must not be released. Return what the instructor should know."""
    assignment.released_files()  # which refuses to give away a secret
    with working_in(assignment.course.root), _silenced():
        faults = [*record_faults(assignment.exercises), *prose_faults(assignment)]
    if faults:
        raise CourseError("\n  ".join([f"Correct {assignment.name}:", *faults]))
    scorer = Scorer(assignment, launcher)  # the solved notebooks earn full marks
    remarks = [each for master in assignment.masters for each in _try_blank(scorer, master)]
    if not any(master.points for master in assignment.masters):
        remarks.append("It has no exercise records and no graded cells, so it is worth 0 points.")
    remarks += broken_rubrics(assignment.course, assignment.name)
    return [*scorer.notices, *remarks, *lost_sections(assignment), *outdated_quotations(scorer)]


@contextmanager
def _silenced() -> Iterator[None]:
    """A mistake may print, and LAPACK complains about one without going through Python."""
    sys.stdout.flush()
    terminal = os.dup(1)
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(terminal, 1)
            os.close(terminal)


def _try_blank(scorer: Scorer, master: Master) -> Iterator[str]:
    """A lab also has to run without an error, both blank and solved."""
    untouched = blank_notebook(scorer.repairer.slots[master.name])
    given = scorer.assignment.files
    editable = {name: given[name] for name in scorer.repairer.editable_files & given.keys()}
    blank = scorer.score(master, replace(untouched, files=editable))
    tests = [score for score in blank.result.scores.values() if score.automatic]
    free = sum(score.points or 0 for score in tests)
    if free:
        names = ", ".join(score.name for score in tests if score.points)
        finding = (
            f"A blank {master.name}.ipynb earns {free:g} of {master.points:g} points: {names}."
        )
        if editable:
            names = " and ".join(sorted(editable))
            raise CourseError(f"{finding} Students get {names} from source/, so keep a stub there.")
        # An ordinary assignment may mean to give a point for running its first cell.
        if master.exercises or all(score.points for score in tests if score.max_points):
            raise CourseError(f"{finding} Make those tests fail until there is an answer.")
        yield finding
    for state, run in {"solved": scorer.solved[master.name], "blank": blank}.items():
        if master.exercises and run.first_error:
            raise CourseError(f"Correct the {state} {master.name}: {run.first_error}")
