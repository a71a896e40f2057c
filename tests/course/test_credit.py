"""The grader follows the rule for partial credit that the labs print."""

import inspect
import json

import numpy as np
import pytest
from classroom import ROOT

from lsq_grader.authoring.derive import CREDIT_RULE
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.authoring.records import Case, Exercise
from lsq_grader.core.course import Course
from lsq_grader.core.reasons import NoteKind
from lsq_grader.grading.score.points import score_outcomes
from lsq_kit.calling import Outcome, call

COURSE = Course.open(ROOT)
LABS = [lab for lab in COURSE.labs() if lab.startswith("lab")]
EXERCISES = {each.name: each for lab in LABS for each in load_exercises(COURSE, lab)}


def score(exercise, function):
    return score_outcomes(exercise, [call(function, each.inputs) for each in exercise.examples])


def share_with(exercise, change):
    """What the right results earn, once each of their parts has been changed."""
    outcomes = []
    for example in exercise.examples:
        if example.raises:
            outcomes.append(Outcome(error=example.raises))
        elif isinstance(example.expected, tuple):
            outcomes.append(Outcome(tuple(change(np.array(x, float)) for x in example.expected)))
        else:
            outcomes.append(Outcome(change(np.array(example.expected, float))))
    return score_outcomes(exercise, outcomes).points / exercise.points


def test_the_labs_and_the_manual_print_the_same_rule():
    manual = (ROOT / "docs" / "grading.md").read_text().replace("\n> ", " ")
    assert CREDIT_RULE in manual
    for lab in LABS:
        cells = json.loads((ROOT / "release" / lab / f"{lab}.ipynb").read_bytes())["cells"]
        assert any(f"- {CREDIT_RULE}\n" in "".join(cell["source"]) for cell in cells)


@pytest.mark.parametrize(
    ("change", "share"),
    [(np.negative, 0.5), (lambda a: 2 * a, 0.5), (lambda a: a[..., None], 0.75)],
    ids=["sign", "factor", "shape"],
)
def test_the_same_slip_earns_the_same_share_in_every_exercise(change, share):
    assert {share_with(exercise, change) for exercise in EXERCISES.values()} == {share}


def test_the_course_fixes_no_share_but_zero():
    shares = {each.share for exercise in EXERCISES.values() for each in exercise.mistakes}
    assert shares == {None, 0}


@pytest.mark.parametrize(
    ("public_failures", "hidden_failures", "share"),
    [(0, 1, 0.75), (0, 3, 0.75), (0, 4, 0), (1, 0, 0.5), (2, 3, 0.5), (1, 4, 0), (3, 0, 0)],
)
def test_a_slip_that_spoils_some_of_six_hidden_cases(public_failures, hidden_failures, share):
    exercise = EXERCISES["residuals"]
    outcomes = [Outcome(example.expected) for example in exercise.examples]
    outcomes[:public_failures] = [Outcome(error="KeyError")] * public_failures
    outcomes[len(outcomes) - hidden_failures :] = [Outcome(error="KeyError")] * hidden_failures
    assert score_outcomes(exercise, outcomes).points == share * exercise.points


def test_a_function_that_raises_is_not_called_constant():
    exercise = EXERCISES["newton_root"]

    def misspelt(f, slope, start, n_steps):
        if n_steps:
            raise NameError("x_k")
        return [start]

    assert [note.kind for note in score(exercise, misspelt).notes] == [NoteKind.TOO_FAR]


def test_a_result_that_is_only_rounded_to_single_precision_is_right():
    exercise = EXERCISES["residuals"]
    solution = inspect.unwrap(exercise.solution)
    assert score(exercise, lambda *inputs: np.float32(solution(*inputs))).has_full_marks


@pytest.mark.parametrize(("share", "points"), [(None, 2), (0, 0), (0.25, 1), (0.75, 3)])
def test_an_instructors_own_share_holds(share, points):
    def largest(y):
        return y.max()

    public = [Case("three", np.array([1.0, 7, 3])), Case("two", np.array([-2.5, 4]))]
    hidden = [Case("four", np.array([2.0, 9, 4, 1.5])), Case("negative", np.array([-3.0, -8]))]
    exercise = Exercise(largest, points=4, revisit="", public=public, hidden=hidden)
    exercise.mistake("This is the mean.", share=share)(np.mean)
    assert score(exercise, np.mean).points == points


def kfold_with(*, mean_of_means=False, penalised_intercept=False):
    def answer(X, y, alpha, folds):
        penalty = np.sqrt(alpha) * np.eye(X.shape[1])[0 if penalised_intercept else 1 :]
        squares = []
        for out in (folds == label for label in np.unique(folds)):
            rows, targets = np.vstack([X[~out], penalty]), np.r_[y[~out], np.zeros(len(penalty))]
            squares.append((y[out] - X[out] @ np.linalg.lstsq(rows, targets)[0]) ** 2)
        return np.mean([each.mean() for each in squares] if mean_of_means else np.hstack(squares))

    return answer


def test_two_known_mistakes_earn_less_than_either_and_more_than_skipping_the_task():
    exercise = EXERCISES["kfold_error"]
    answers = [
        kfold_with(),
        kfold_with(mean_of_means=True),
        kfold_with(penalised_intercept=True),
        kfold_with(mean_of_means=True, penalised_intercept=True),
        lambda X, y, alpha, folds: np.mean((y - X @ np.linalg.lstsq(X, y)[0]) ** 2),
    ]
    assert [score(exercise, answer).points for answer in answers] == [4, 2, 2, 1, 0]


def test_two_known_mistakes_that_only_scale_the_result_earn_a_quarter():
    def unsquared_and_one_row_too_few(X, y):
        residuals = y - X @ np.linalg.lstsq(X, y)[0]
        return np.linalg.norm(residuals) / (len(y) - X.shape[1] - 1)

    exercise = EXERCISES["noise_variance"]
    assert score(exercise, unsquared_and_one_row_too_few).points == exercise.points / 4
