"""The course's records pass what `lsq release` checks, and meet the course's own standard."""

import inspect
import re

import pytest
from classroom import ROOT

import lsq_reference
from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.core.course import Course
from lsq_grader.grading.score.points import score_outcomes
from lsq_grader.release.prose_checks import lost_sections, prose_faults
from lsq_grader.release.record_checks import record_faults
from lsq_kit.calling import call

COURSE = Course.open(ROOT)
EXERCISES = [
    pytest.param(lab, exercise, id=f"{lab}-{exercise.name}")
    for lab in COURSE.labs()
    for exercise in load_exercises(COURSE, lab)
]
every_exercise = pytest.mark.parametrize(("lab", "exercise"), EXERCISES)


def score(exercise, function):
    outcomes = [call(function, each.inputs, exercise.off_limits) for each in exercise.examples]
    return score_outcomes(exercise, outcomes)


@pytest.mark.parametrize("lab", COURSE.labs())
def test_a_release_finds_no_fault(lab):
    assignment = Assignment(COURSE, lab, releasing=True)
    assert list(record_faults(assignment.exercises)) == []
    assert [*prose_faults(assignment), *lost_sections(assignment), *assignment.left_out] == []


@every_exercise
def test_the_solution_is_importable_and_accepts_every_case(lab, exercise):
    solution = exercise.solution if exercise.is_question else getattr(lsq_reference, exercise.name)
    assert score(exercise, solution).points == exercise.points


@every_exercise
def test_a_stub_is_not_attempted(lab, exercise):
    def stub(*inputs):
        raise NotImplementedError

    assert (score(exercise, stub).points, score(exercise, stub).attempted) == (0, False)


@every_exercise
def test_the_record_is_complete(lab, exercise):
    assert inspect.getdoc(exercise.solution)
    assert exercise.alternatives or exercise.is_question
    assert len({mistake.message for mistake in exercise.mistakes}) == len(exercise.mistakes)
    assert len(exercise.hints if lab == "derivations" else exercise.mistakes) >= 2
    lecture = re.fullmatch(r"Lecture (\d\d): .+", exercise.revisit)[1]
    assert list((ROOT / "course" / "lectures").glob(f"{lecture}_*.ipynb"))
    if lab.startswith("lab"):
        assert len(exercise.hints) >= 2
        assert len(exercise.public) >= 2
        assert len(exercise.hidden) >= 4
