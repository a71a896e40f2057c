"""Lab 10: least squares again and again."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lsq_grader.authoring.records import Case, Exercise, Formula
from lsq_reference.iterated_least_squares import (
    arm_jacobian,
    damped_move,
    fit_damped,
    fit_huber,
    gauss_newton_step,
    huber_loss,
    huber_weights,
    rls_update,
)

RESIDUALS_SHOWN = [
    Case("small and large residuals of both signs", np.array([0.4, -3.5, 6.2, -1.8]), 2.5),
    Case("a threshold below 1, and a residual of zero", np.array([-0.9, 0.0, 0.2]), 0.3),
    Case("integers, one of them on the threshold", np.array([7, -2, 3, -12, 5]), 3),
]
MANY = np.random.default_rng(1).standard_t(2, 40)
RESIDUALS_HIDDEN = [
    Case("forty residuals with heavy tails", MANY, 1.345),
    Case("one large negative residual", np.array([-8.5]), 0.7),
    Case("residuals on both sides of the threshold", np.array([-1.61, -1.59, 1.59, 1.61]), 1.6),
    Case("a wild value among exact fits", np.array([0.0, -4e5, 0.0, 2.2, -0.6]), 1.5),
    Case("tiny units", 1e-9 * MANY[:9], 4e-10, atol=0),
    Case("negative integers", np.array([-9, -1, -4, -30, -5, -6]), 4),
]

HUBER_LOSS = Exercise(
    huber_loss,
    points=2,
    revisit="Lecture 10: The Huber loss",
    public=RESIDUALS_SHOWN,
    hidden=RESIDUALS_HIDDEN,
    hints=[
        "Both the test and the second formula use the size of a residual, not its sign.",
        "`np.where(condition, a, b)` chooses between two arrays entry by entry. Then add up.",
    ],
)


@HUBER_LOSS.mistake("This is half the loss. Many books have r^2 / 2, but this course has no 1/2.")
def halved_loss(r: np.ndarray, delta: float) -> float:
    return huber_loss(r, delta) / 2


@HUBER_LOSS.mistake("This is the mean. This course's losses are sums.")
def mean_loss(r: np.ndarray, delta: float) -> float:
    return huber_loss(r, delta) / len(r)


@HUBER_LOSS.mistake("Large negative residuals are still squared. Compare sizes with delta.")
def signed_test(r: np.ndarray, delta: float) -> float:
    return np.where(r <= delta, r**2, 2 * delta * np.abs(r) - delta**2).sum()


@HUBER_LOSS.mistake("Large negative residuals lower your loss. The straight part needs |r| too.")
def signed_line(r: np.ndarray, delta: float) -> float:
    return np.where(np.abs(r) <= delta, r**2, 2 * delta * r - delta**2).sum()


@HUBER_LOSS.mistake("Your h jumps at the threshold. Do its two pieces agree where |r| = delta?")
def without_the_constant(r: np.ndarray, delta: float) -> float:
    return np.where(np.abs(r) <= delta, r**2, 2 * delta * np.abs(r)).sum()


@HUBER_LOSS.mistake("A residual exactly on the threshold is in neither of your two groups.")
def threshold_left_out(r: np.ndarray, delta: float) -> float:
    return huber_loss(r[np.abs(r) != delta], delta)


@HUBER_LOSS.mistake("These are the separate terms. The loss is one number: their sum.")
def not_summed(r: np.ndarray, delta: float) -> np.ndarray:
    return np.where(np.abs(r) <= delta, r**2, 2 * delta * np.abs(r) - delta**2)


@HUBER_LOSS.mistake(
    "Every residual is squared, as in least squares. The large ones have a formula of their own.",
    share=0,
)
def all_squared(r: np.ndarray, delta: float) -> float:
    return np.sum(r**2)


@HUBER_LOSS.mistake(
    "Every residual is charged by the straight part. The small ones are squared.", share=0
)
def all_straight(r: np.ndarray, delta: float) -> float:
    return np.sum(2 * delta * np.abs(r) - delta**2)


@HUBER_LOSS.mistake(
    "One test chooses the formula for the whole array. Each residual is tested on its own.", share=0
)
def one_test_for_all(r: np.ndarray, delta: float) -> float:
    total = np.abs(r).sum()
    return total**2 if total <= delta else 2 * delta * total - delta**2


@HUBER_LOSS.mistake(
    "h is applied to the length of the whole vector. It applies to each residual on its own.",
    share=0,
)
def length_of_the_vector(r: np.ndarray, delta: float) -> float:
    return huber_loss(np.array([np.linalg.norm(r)]), delta)


@HUBER_LOSS.mistake(
    "The large residuals are squared and the small ones are not. The two pieces have changed "
    "places."
)
def pieces_swapped(r: np.ndarray, delta: float) -> float:
    return np.where(np.abs(r) > delta, r**2, 2 * delta * np.abs(r) - delta**2).sum()


@HUBER_LOSS.mistake(
    "A large residual costs no more than one on the threshold. Its cost should keep growing, in a "
    "straight line."
)
def large_ones_capped(r: np.ndarray, delta: float) -> float:
    return np.minimum(r**2, delta**2).sum()


@HUBER_LOSS.mistake(
    "The large residuals cost nothing. They should cost less than their squares, but still count."
)
def large_ones_dropped(r: np.ndarray, delta: float) -> float:
    return np.sum(r[np.abs(r) <= delta] ** 2)


@HUBER_LOSS.mistake(
    "A large residual costs just its size, so h jumps at the threshold. Compare the straight part "
    "with the lab's."
)
def plain_sizes(r: np.ndarray, delta: float) -> float:
    return np.where(np.abs(r) <= delta, r**2, np.abs(r)).sum()


@HUBER_LOSS.mistake(
    "The square of a residual is compared with delta. The threshold is for its size."
)
def square_against_threshold(r: np.ndarray, delta: float) -> float:
    return np.where(r**2 <= delta, r**2, 2 * delta * np.abs(r) - delta**2).sum()


@HUBER_LOSS.alternative
def term_by_term(r: np.ndarray, delta: float) -> float:
    return sum(each**2 if abs(each) < delta else delta * (2 * abs(each) - delta) for each in r)


@HUBER_LOSS.alternative
def by_clipping(r: np.ndarray, delta: float) -> float:
    clipped = np.clip(r, -delta, delta)
    return clipped @ (2 * r - clipped)


HUBER_WEIGHTS = Exercise(
    huber_weights,
    points=2,
    revisit="Lecture 10: Iteratively reweighted least squares",
    public=RESIDUALS_SHOWN,
    hidden=RESIDUALS_HIDDEN,
    hints=[
        "Every weight is above 0 and at most 1, whatever the residual's sign.",
        "Start from `np.ones(len(r))`, which holds floats, and change only the entries whose "
        "residuals are large. Then you never divide by zero.",
    ],
)


@HUBER_WEIGHTS.mistake("Large negative residuals keep their full weight. Compare sizes with delta.")
def signed_weights(r: np.ndarray, delta: float) -> np.ndarray:
    return delta / np.maximum(r, delta)


@HUBER_WEIGHTS.mistake("Some weights are negative. Divide by the size of the residual.")
def negative_weights(r: np.ndarray, delta: float) -> list:
    return [1.0 if abs(each) <= delta else delta / each for each in r]


@HUBER_WEIGHTS.mistake("Small residuals get weights above 1. Inside the threshold, all are equal.")
def uncapped(r: np.ndarray, delta: float) -> np.ndarray:
    return delta / np.abs(r)


@HUBER_WEIGHTS.mistake("Your weights jump at the threshold. What is missing from the numerator?")
def one_over_size(r: np.ndarray, delta: float) -> list:
    return [1.0 if abs(each) <= delta else 1 / abs(each) for each in r]


@HUBER_WEIGHTS.mistake(
    "The weights have lost their fractions. An array made like r holds integers if r does."
)
def integer_weights(r: np.ndarray, delta: float) -> np.ndarray:
    weights = np.ones_like(r)
    large = np.abs(r) > delta
    weights[large] = delta / np.abs(r[large])
    return weights


@HUBER_WEIGHTS.mistake("A residual of zero gives 0 / 0. Its weight should be 1.")
def slope_over_residual(r: np.ndarray, delta: float) -> np.ndarray:
    return np.clip(r, -delta, delta) / r


@HUBER_WEIGHTS.mistake(
    "Large residuals get weight 0. They should count for less, but still count.", share=0
)
def outliers_removed(r: np.ndarray, delta: float) -> np.ndarray:
    return 1.0 * (np.abs(r) <= delta)


@HUBER_WEIGHTS.mistake(
    "Large residuals get weights above 1. They should count for less, so the fraction is upside "
    "down."
)
def fraction_upside_down(r: np.ndarray, delta: float) -> np.ndarray:
    return np.maximum(np.abs(r) / delta, 1)


@HUBER_WEIGHTS.mistake(
    "The large residuals keep weight 1 and the small ones are changed. The two cases have changed "
    "places."
)
def cases_swapped(r: np.ndarray, delta: float) -> np.ndarray:
    return np.where(np.abs(r) > delta, 1, delta / np.abs(r))


@HUBER_WEIGHTS.mistake("These are the residuals times their weights. Return the weights alone.")
def weighted_residuals(r: np.ndarray, delta: float) -> np.ndarray:
    return np.clip(r, -delta, delta)


@HUBER_WEIGHTS.mistake("These are the slopes of h. Return only the weight that stands in them.")
def slopes_of_the_loss(r: np.ndarray, delta: float) -> np.ndarray:
    return 2 * np.clip(r, -delta, delta)


@HUBER_WEIGHTS.mistake("The weights are scaled to sum to 1. A small residual has weight 1 itself.")
def summing_to_one(r: np.ndarray, delta: float) -> np.ndarray:
    return huber_weights(r, delta) / huber_weights(r, delta).sum()


@HUBER_WEIGHTS.mistake(
    "These are the terms of the Huber loss. The weights have a formula of their own.", share=0
)
def terms_of_the_loss(r: np.ndarray, delta: float) -> np.ndarray:
    return np.where(np.abs(r) <= delta, r**2, 2 * delta * np.abs(r) - delta**2)


@HUBER_WEIGHTS.alternative
def by_mask(r: np.ndarray, delta: float) -> np.ndarray:
    weights = np.ones(len(r))
    large = np.abs(r) > delta
    weights[large] = delta / np.abs(r[large])
    return weights


@HUBER_WEIGHTS.alternative
def by_minimum(r: np.ndarray, delta: float) -> np.ndarray:
    return np.minimum(1, delta / np.abs(r))


@HUBER_WEIGHTS.alternative
def weight_by_weight(r: np.ndarray, delta: float) -> list:
    return [1 if abs(each) <= delta else delta / abs(each) for each in r]


def _spoilt(seed: int, rows: int, columns: int, errors: list[float]) -> tuple[np.ndarray, ...]:
    """X and y with noise of size 1, and with these errors added to the first targets."""
    rng = np.random.default_rng(seed)
    X = rng.normal(0.6, 1, (rows, columns)) * rng.uniform(0.5, 2, columns)
    y = X @ rng.normal(0, 3, columns) + rng.normal(0, 1, rows)
    y[: len(errors)] += errors
    return X, y


# Each stopping rule ends at a slightly different point, so only three digits are compared.
Converged = partial(Case, rtol=1e-3, atol=1e-3)
SPOILT = _spoilt(2, 40, 4, [25, -40, 18, 60])
TIMES = np.arange(12)

FIT_HUBER = Exercise(
    fit_huber,
    points=4,
    revisit="Lecture 10: Iteratively reweighted least squares",
    public=[
        Converged(
            "a line with one target far too low",
            np.column_stack([np.ones(6), [0.5, 2, 3, 4.5, 6, 7]]),
            np.array([3.4, 6.3, 7.8, 11.4, -19.0, 16.1]),
            1.5,
        ),
        Converged(
            "one column, which is not ones, and integers",
            np.array([[2], [3], [5], [4], [6]]),
            np.array([-7, -10, 40, -13, -21]),
            2,
        ),
        Converged(
            "three columns, with errors in both directions",
            np.array(
                [
                    [1, 2, -3],
                    [1, -2, 4],
                    [1, 3, 2],
                    [1, 5, -2],
                    [1, -4, -3],
                    [1, 2, 5],
                    [1, 0.5, 2],
                    [1, -3, 0.5],
                ]
            ),
            np.array([17.2, -12.1, 34.0, 20.6, 4.9, -5.3, -14.0, -3.2]),
            0.6,
        ),
    ],
    hidden=[
        Converged("four columns, none of them ones", *SPOILT, 1.3),
        Converged("a wider threshold", *SPOILT, 7.0),
        Converged("a threshold that no residual reaches", *SPOILT, 500.0),
        Converged("a target that is wrong by a million", *_spoilt(3, 25, 3, [1e6]), 2.2),
        Converged("a quarter of the targets too low", *_spoilt(4, 60, 2, [-30] * 15), 1.7),
        Converged("targets in large units", SPOILT[0], -1000 * SPOILT[1], 1800.0),
        Converged(
            "a constant model, which needs many rounds",
            np.ones((9, 1)),
            np.array([2.1, 2.4, 1.7, 2.2, 2.6, 50, 70, 90, 60]),
            2.5,
        ),
        Converged(
            "integers on a line, all but two",
            np.column_stack([np.ones(12, dtype=int), TIMES]),
            5 - 3 * TIMES + 45 * np.isin(TIMES, [2, 9]),
            3,
        ),
    ],
    hints=[
        "Each round has two halves: residuals give weights, and weights give a new `theta`. "
        "Always take the residuals from the original `X` and `y`.",
        "For the weighted fit, multiply row n of `X` and of `y` by the *square root* of its "
        "weight and call `np.linalg.lstsq`. Or solve $X^\\top W X\\theta = X^\\top W y$.",
        "Keep the previous `theta`, and leave the loop when the largest *absolute* change is tiny.",
    ],
    uses=[huber_loss, huber_weights],
    forbidden=["scipy"],
)


def _weighted_fit(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ (weights[:, None] * X), X.T @ (weights * y))


@FIT_HUBER.mistake(
    "This is ordinary least squares. Do the new weights ever reach the solver?", share=0
)
def never_reweighted(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@FIT_HUBER.mistake(
    "This is the fit after one reweighting. New coefficients give new residuals and new weights: "
    "are those computed inside the loop, and does the loop go on?"
)
def reweighted_once(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return _weighted_fit(X, y, huber_weights(y - X @ np.linalg.lstsq(X, y)[0], delta))


@FIT_HUBER.mistake(
    "The weights are squared. The loss squares each row, so by what should a row be multiplied?"
)
def rows_times_weights(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.linalg.lstsq(X, y)[0]
    for _ in range(200):
        theta = _weighted_fit(X, y, huber_weights(y - X @ theta, delta) ** 2)
    return theta


@FIT_HUBER.mistake(
    "The weights count only by their square roots. Roots belong on the rows that go to lstsq, "
    "but the normal equations take the weights themselves."
)
def roots_in_normal_equations(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.linalg.lstsq(X, y)[0]
    for _ in range(200):
        theta = _weighted_fit(X, y, np.sqrt(huber_weights(y - X @ theta, delta)))
    return theta


@FIT_HUBER.mistake(
    "The weights pile up from round to round. Weight the original X and y afresh each time."
)
def overwritten_data(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    for _ in range(200):
        theta = np.linalg.lstsq(X, y)[0]
        roots = np.sqrt(huber_weights(y - X @ theta, delta))
        X, y = roots[:, None] * X, roots * y
    return theta


@FIT_HUBER.mistake(
    "The loop ends while coefficients are still falling. A change is small only if its size is."
)
def signed_change(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.linalg.lstsq(X, y)[0]
    for _ in range(1000):
        previous, theta = theta, _weighted_fit(X, y, huber_weights(y - X @ theta, delta))
        if (theta - previous).max() < 1e-8:
            break
    return theta


def _rounds(
    update: "Callable", X: np.ndarray, y: np.ndarray, delta: float, count: int = 60
) -> np.ndarray:
    """Start from least squares, and let `update` turn each round's weights into the next theta."""
    theta = np.linalg.lstsq(X, y)[0]
    for _ in range(count):
        theta = update(huber_weights(y - X @ theta, delta))
    return theta


@FIT_HUBER.mistake(
    "The weights come from y itself. They should come from the residuals of the current fit.",
    share=0,
)
def weights_of_the_targets(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return _weighted_fit(X, y, huber_weights(y, delta))


@FIT_HUBER.mistake(
    "Only y is weighted, which changes the targets instead of how much each sample counts."
)
def only_y_weighted(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return _rounds(lambda w: np.linalg.lstsq(X, w * y)[0], X, y, delta)


@FIT_HUBER.mistake("y is rescaled and the rows of X are not. A residual involves both.")
def only_y_rescaled(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return _rounds(lambda w: np.linalg.lstsq(X, np.sqrt(w) * y)[0], X, y, delta)


@FIT_HUBER.mistake(
    "The samples beyond the threshold are deleted once. They should stay, with weights that are "
    "found again in each round.",
    share=0,
)
def outliers_deleted(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    near = np.abs(y - X @ np.linalg.lstsq(X, y)[0]) <= delta
    return np.linalg.lstsq(X[near], y[near])[0]


@FIT_HUBER.mistake("The loop ends after two reweightings. It has to go on until theta settles.")
def two_rounds(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return _rounds(lambda w: _weighted_fit(X, y, w), X, y, delta, 2)


@FIT_HUBER.mistake("These are the final weights. Return the coefficients.")
def final_weights(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    return huber_weights(y - X @ fit_huber(X, y, delta), delta)


@FIT_HUBER.mistake("This is the smallest Huber loss. Return the coefficients that reach it.")
def final_loss(X: np.ndarray, y: np.ndarray, delta: float) -> float:
    return huber_loss(y - X @ fit_huber(X, y, delta), delta)


@FIT_HUBER.mistake("The threshold is scaled by the residuals' spread. Keep delta as it is given.")
def threshold_rescaled(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.linalg.lstsq(X, y)[0]
    for _ in range(60):
        r = y - X @ theta
        theta = _weighted_fit(X, y, huber_weights(r, delta * r.std()))
    return theta


@FIT_HUBER.alternative
def until_allclose(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.linalg.inv(X.T @ X) @ X.T @ y
    while True:
        W = np.diag(huber_weights(y - X @ theta, delta))
        previous, theta = theta, np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y
        if np.allclose(theta, previous):
            return theta


@FIT_HUBER.alternative
def a_hundred_rounds_from_zero(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.zeros(X.shape[1])
    for _ in range(100):
        theta = _weighted_fit(X, y, huber_weights(y - X @ theta, delta))
    return theta


@FIT_HUBER.alternative
def until_the_loss_settles(X: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    theta = np.linalg.pinv(X) @ y
    for _ in range(1000):
        r = y - X @ theta
        theta = theta + _weighted_fit(X, r, huber_weights(r, delta))
        if huber_loss(r, delta) - huber_loss(y - X @ theta, delta) < 1e-8:
            break
    return theta


# Wide enough for derivatives that are estimated by finite differences.
Derivatives = partial(Case, rtol=1e-4, atol=1e-4)
POSES = np.random.default_rng(5).uniform(-3, 3, (20, 2))
ARM = np.array([0.55, 0.35, -0.2, 0.45])

ARM_JACOBIAN = Exercise(
    arm_jacobian,
    points=2,
    revisit="Lecture 10: Gauss–Newton",
    public=[
        Derivatives(
            "three poses",
            np.array([[0.3, 0.9], [1.2, -0.4], [-0.7, 2.1]]),
            np.array([0.5, 0.4, 0.15, -0.25]),
        ),
        Derivatives("one pose", np.array([[2.2, 0.6]]), np.array([0.3, 0.8, -0.35, 0.2])),
    ],
    hidden=[
        Derivatives("twenty poses", POSES, ARM),
        Derivatives("four poses, so a square result", POSES[:4], ARM * [2, 3, -1, 2]),
        Derivatives("two poses, so a square q", POSES[4:6], ARM[[1, 0, 3, 2]]),
        Derivatives("readings in whole radians", np.array([[1, 2], [-2, 3], [0, -1]]), ARM),
        Derivatives("lengths in centimetres", POSES[6:13], ARM * [4e1, 6e1, 1, 1], atol=1e-3),
    ],
    hints=[
        "Work out the two angles inside the sines first. Each has shape (N,).",
        "A length's column is whatever that length multiplies. For an offset, use the chain rule "
        "on every term in which it appears. `np.column_stack` joins the four columns.",
    ],
)


@ARM_JACOBIAN.mistake("The third column lacks a term. Turning the shoulder moves both links.")
def shoulder_moves_one_link(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    J = arm_jacobian(q, theta)
    J[:, 2] -= J[:, 3]
    return J


@ARM_JACOBIAN.mistake("The last two columns lack the lengths that stand in front of the sines.")
def without_lengths(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, np.array([1, 1, *theta[2:]]))


@ARM_JACOBIAN.mistake("The angles lack their offsets. Evaluate the derivatives at this theta.")
def without_offsets(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta * [1, 1, 0, 0])


@ARM_JACOBIAN.mistake("The second link's angle lacks the shoulder's offset. It has four terms.")
def one_offset_each(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta - [0, 0, 0, theta[2]])


@ARM_JACOBIAN.mistake("Every sign is reversed. Differentiate the predictions, not the residuals.")
def of_the_residuals(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return -arm_jacobian(q, theta)


@ARM_JACOBIAN.mistake("This is the transpose. Like X, a Jacobian has one row for each sample.")
def columns_as_rows(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta).T


def _angles(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Each link's angle from the horizontal."""
    return np.cumsum(q + theta[2:], axis=1)


@ARM_JACOBIAN.mistake(
    "These are the heights of the hand. The Jacobian holds their derivatives.", share=0
)
def heights(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.sin(_angles(q, theta)) @ theta[:2]


@ARM_JACOBIAN.mistake(
    "There are only two columns, as for the derivatives by the angles. Each of the four "
    "coefficients needs one."
)
def by_the_readings(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta)[:, 2:]


@ARM_JACOBIAN.mistake(
    "The second link's angle leaves out the shoulder. The elbow turns with the first link."
)
def elbow_from_the_horizontal(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    a, b = (q + theta[2:]).T
    return np.column_stack([np.sin(a), np.sin(b), theta[0] * np.cos(a), theta[1] * np.cos(b)])


@ARM_JACOBIAN.mistake(
    "The second link's angle is the elbow's alone. It includes the shoulder's too."
)
def elbow_angle_alone(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q - np.outer(q[:, 0] + theta[2], [0, 1]), theta)


@ARM_JACOBIAN.mistake(
    "The first two columns still hold the lengths. What is the derivative of a length times a "
    "constant?"
)
def lengths_kept(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta) * [theta[0], theta[1], 1, 1]


@ARM_JACOBIAN.mistake(
    "The sines are differentiated in the lengths' columns too. With respect to a length, a sine "
    "is a constant."
)
def cosines_throughout(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(_angles(q, theta)), arm_jacobian(q, theta)[:, 2:]])


@ARM_JACOBIAN.mistake(
    "The offsets' columns still hold sines. An offset is inside a sine, which has to be "
    "differentiated."
)
def sines_throughout(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    terms = np.sin(_angles(q, theta)) * theta[:2]
    return np.column_stack([arm_jacobian(q, theta)[:, :2], terms.sum(axis=1), terms[:, 1]])


@ARM_JACOBIAN.mistake(
    "The offsets' columns have the wrong sign. It is the cosine whose derivative has a minus."
)
def negative_cosines(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta) * [1, 1, -1, -1]


@ARM_JACOBIAN.mistake(
    "The fourth column has a term too many. Turning the elbow moves only the second link."
)
def elbow_moves_both_links(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(q, theta)[:, [0, 1, 2, 2]]


@ARM_JACOBIAN.mistake(
    "The readings are converted as if they were degrees. They are already in radians."
)
def in_degrees(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return arm_jacobian(np.radians(q), theta)


@ARM_JACOBIAN.alternative
def pose_by_pose(q: np.ndarray, theta: np.ndarray) -> list:
    rows = []
    for shoulder, elbow in q:
        a, b = shoulder + theta[2], shoulder + theta[2] + elbow + theta[3]
        reach = theta[0] * np.cos(a) + theta[1] * np.cos(b)
        rows.append([np.sin(a), np.sin(b), reach, theta[1] * np.cos(b)])
    return rows


@ARM_JACOBIAN.alternative
def by_differences(q: np.ndarray, theta: np.ndarray) -> np.ndarray:
    def heights(t: np.ndarray) -> np.ndarray:
        return np.sin(np.cumsum(q + t[2:], axis=1)) @ t[:2]

    return np.array([(heights(theta + 1e-6 * e) - heights(theta)) / 1e-6 for e in np.eye(4)]).T


def _model(prediction: str, derivatives: str, xs: list[float]) -> tuple[Formula, Formula]:
    """f and its Jacobian as functions of the coefficients t, from their formulas at one x."""
    return (
        Formula(f"lambda t: np.array([{prediction} for x in {xs}])"),
        Formula(f"lambda t: np.array([[{derivatives}] for x in {xs}])"),
    )


_decay = partial(_model, "np.exp(-t[0] * x)", "-x * np.exp(-t[0] * x)")
_growth = partial(
    _model, "t[0] * np.exp(t[1] * x)", "np.exp(t[1] * x), t[0] * x * np.exp(t[1] * x)"
)
_saturation = partial(
    _model, "t[0] * x / (t[1] + x)", "x / (t[1] + x), -t[0] * x / (t[1] + x) ** 2"
)
_wave = partial(
    _model,
    "t[0] + t[1] * np.sin(t[2] * x)",
    "1, np.sin(t[2] * x), t[1] * x * np.cos(t[2] * x)",
)
_logarithm = partial(_model, "np.log(t[0] * x)", "1 / t[0]")
_cubic = partial(_model, "t @ x ** np.arange(4)", "1, x, x**2, x**3")

GROWTH = (*_growth([0.5, 2, 3]), np.array([3.1, 6.2, 11.5]))
DECAY = (*_decay([0.5, 2]), np.array([0.8, 0.3]))
WAVE = (*_wave([0.4, 1.1, 1.9, 2.5, 3.2]), np.array([3.4, 4.9, 3.7, 1.8, -0.6]))
ENZYME = (*_saturation([0.2, 0.5, 1.2, 2.5, 4, 9]), np.array([1.3, 2.4, 4.6, 5.7, 6.9, 7.3]))
FADING = (*_growth([-1, 0.3, 1.4, 2, 3.5, 5, 6]), -np.array([9.4, 5.1, 3.3, 2.1, 1.2, 0.4, 0.5]))
LONG_WAVE = (
    *_wave([0.3, 0.9, 1.4, 2.2, 2.8, 3.7, 4.1, 5]),
    np.array([-0.4, 1.8, 2.3, 0.7, -1.9, -4.8, -5.2, -2.9]),
)
TWO_POINTS = (*_growth([0.7, 2.4]), np.array([4.5, 1.5]))
ONE_RATE = (*_decay([0.3, 1.1, 2, 4]), np.array([0.9, 0.6, 0.5, 0.1]))
CUBIC = (*_cubic([-2, -0.5, 0.4, 1.5, 2, 3]), np.array([-6.5, 1.2, 2.4, 0.3, 1.9, 8.8]))

GAUSS_NEWTON_STEP = Exercise(
    gauss_newton_step,
    points=2,
    revisit="Lecture 10: Gauss–Newton",
    public=[
        Case("exponential growth", *GROWTH, np.array([2.0, 0.7])),
        Case("a step that raises the loss, from an integer", *DECAY, np.array([3])),
        Case("a wave with three coefficients", *WAVE, np.array([1.5, 2.5, 1.4])),
    ],
    hidden=[
        Case("a curve that levels off", *ENZYME, np.array([6.0, 0.6])),
        Case("negative targets", *FADING, np.array([-4.0, -0.3])),
        Case("a poor guess at a wave", *LONG_WAVE, np.array([0.5, 1.5, 1.7])),
        Case("as many coefficients as samples", *TWO_POINTS, np.array([5.0, -0.4])),
        Case("a linear model, solved in one step", *CUBIC, np.array([3.0, -2.0, 0.5, 4.0])),
        Case("an integer start", *ENZYME, np.array([9, 2])),
    ],
    hints=[
        "`f` and `jacobian` are functions. Call each once, at `theta`.",
        "The Jacobian plays the part of X, and the residuals play the part of y. What that fit "
        "returns is the move.",
    ],
)


@GAUSS_NEWTON_STEP.mistake("This is the move. Return the point that the move leads to.")
def only_the_move(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return gauss_newton_step(f, jacobian, y, theta) - theta


@GAUSS_NEWTON_STEP.mistake(
    "The move is reversed. With residuals y - f(theta), is the move added or subtracted?"
)
def reversed_move(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return 2 * theta - gauss_newton_step(f, jacobian, y, theta)


@GAUSS_NEWTON_STEP.mistake("The move is fitted to y. It should explain what is left of y.")
def fitted_to_targets(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return theta + np.linalg.lstsq(jacobian(theta), y)[0]


@GAUSS_NEWTON_STEP.mistake(
    "The residuals are those of a linear model. Here the predictions are f(theta), not J @ theta."
)
def linear_residuals(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return np.linalg.lstsq(jacobian(theta), y)[0]


@GAUSS_NEWTON_STEP.mistake(
    "The move is twice too long. The gradient's factor of 2 cancels against the Hessian's."
)
def doubled_move(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return 2 * gauss_newton_step(f, jacobian, y, theta) - theta


@GAUSS_NEWTON_STEP.mistake(
    "This moves along J.T @ r, as gradient descent does. The move is the solution of a least "
    "squares problem.",
    share=0,
)
def along_the_gradient(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return theta + jacobian(theta).T @ (y - f(theta))


@GAUSS_NEWTON_STEP.mistake(
    "`/` divides entry by entry. There is no division by a matrix: the equations have to be solved."
)
def divides_by_the_matrix(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    J = jacobian(theta)
    return theta + J.T @ (y - f(theta)) / (J.T @ J)


@GAUSS_NEWTON_STEP.mistake(
    "The residuals are divided by J entry by entry. One move has to serve all the samples, by "
    "least squares.",
    share=0,
)
def divides_by_the_jacobian(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return theta + (y - f(theta)) / jacobian(theta)


@GAUSS_NEWTON_STEP.mistake(
    "This multiplies by J.T @ J. To get the move alone, that matrix's effect has to be undone."
)
def matrix_not_inverted(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    J = jacobian(theta)
    return theta + J.T @ J @ J.T @ (y - f(theta))


@GAUSS_NEWTON_STEP.mistake(
    "The move drives the predictions to zero. It should bring them to y.", share=0
)
def ignores_the_targets(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return gauss_newton_step(f, jacobian, 0 * y, theta)


@GAUSS_NEWTON_STEP.mistake("A step that raises the loss is refused. This exercise takes it anyway.")
def only_if_better(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    moved = gauss_newton_step(f, jacobian, y, theta)
    return moved if np.linalg.norm(y - f(moved)) < np.linalg.norm(y - f(theta)) else theta


@GAUSS_NEWTON_STEP.mistake("These are the predictions after the step. Return the coefficients.")
def new_predictions(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    return f(gauss_newton_step(f, jacobian, y, theta))


@GAUSS_NEWTON_STEP.alternative
def by_normal_equations(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    J = jacobian(theta)
    return theta - np.linalg.inv(J.T @ J) @ J.T @ (f(theta) - y)


@GAUSS_NEWTON_STEP.alternative
def by_shifted_targets(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    J = jacobian(theta)
    return np.linalg.pinv(J) @ (y - f(theta) + J @ theta)


DAMPED_MOVE = Exercise(
    damped_move,
    points=2,
    revisit="Lecture 10: Levenberg–Marquardt",
    public=[
        Case(
            "four residuals and two coefficients",
            np.array([[2.0, 0.5], [-1.5, 3.0], [0.4, 2.5], [3.0, -2.0]]),
            np.array([1.5, -2.0, 0.7, 4.0]),
            2.5,
        ),
        Case(
            "more coefficients than residuals, in integers",
            np.array([[2, -3, 4], [5, 2, -2]]),
            np.array([3, -4]),
            0.3,
        ),
        Case(
            "untidy numbers",
            np.array([[0.7, -1.3, 2.1], [1.9, 0.4, -0.6], [-0.8, 2.3, 1.2], [1.4, 1.7, 0.3]]),
            np.array([2.6, -1.9, 3.7, 6.2]),
            1.7,
        ),
    ],
    hidden=[
        Case("four columns", *SPOILT, 12.0),
        Case("heavy damping", *SPOILT, 1e7, atol=1e-12),
        Case("a repeated column", SPOILT[0][:, [0, 1, 1]], SPOILT[1], 0.05),
        Case("a column of zeros", SPOILT[0] * [1, 0, 1, 1], SPOILT[1], 4.5),
        Case("a square J", *_spoilt(6, 3, 3, []), 0.8),
        Case("one column", *_spoilt(7, 5, 1, []), 6),
    ],
    hints=[
        "This is ridge regression with every coefficient penalised: no column is an intercept.",
        "Solve the p × p system. Or stack $\\sqrt\\alpha\\,I$ under $J$ and zeros under $r$, and "
        "call `np.linalg.lstsq`.",
    ],
)


@DAMPED_MOVE.mistake("The damping has no effect on your move. Where does alpha enter?", share=0)
def undamped(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(J, r)[0]


@DAMPED_MOVE.mistake("The damping is alpha squared. Rows that are stacked under J get squared.")
def stacked_without_root(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return damped_move(J, r, alpha**2)


@DAMPED_MOVE.mistake("alpha is added to every entry of J.T @ J. It belongs on the diagonal only.")
def added_everywhere(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(J.T @ J + alpha, J.T @ r)


@DAMPED_MOVE.mistake("The first coefficient is not damped. Here there is no free intercept.")
def free_intercept(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(J.T @ J + alpha * np.diag(np.arange(J.shape[1]) > 0), J.T @ r)


@DAMPED_MOVE.mistake(
    "This is Marquardt's variant, which scales the damping by the diagonal of J.T @ J. "
    "This exercise damps every coefficient equally."
)
def scaled_by_the_diagonal(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    gram = J.T @ J
    return np.linalg.solve(gram + alpha * np.diag(np.diag(gram)), J.T @ r)


@DAMPED_MOVE.mistake("The sign is reversed. J @ d should approximate r, not cancel it.")
def against_the_residuals(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return -damped_move(J, r, alpha)


@DAMPED_MOVE.mistake(
    "The undamped move is shortened afterwards. Damping also turns the move, so it belongs in the "
    "system.",
    share=0,
)
def shortened_afterwards(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(J, r)[0] / (1 + alpha)


@DAMPED_MOVE.mistake(
    "alpha multiplies the undamped move, like a step size. It is a penalty, and belongs in the "
    "system.",
    share=0,
)
def alpha_as_step_size(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return alpha * np.linalg.lstsq(J, r)[0]


@DAMPED_MOVE.mistake(
    "`/` divides entry by entry. There is no division by a matrix: the system has to be solved."
)
def divides_entry_by_entry(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return J.T @ r / (J.T @ J + alpha * np.eye(J.shape[1]))


@DAMPED_MOVE.mistake(
    "This multiplies by the matrix on the left-hand side. To get the move alone, its effect has "
    "to be undone."
)
def system_not_solved(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return (J.T @ J + alpha * np.eye(J.shape[1])) @ J.T @ r


@DAMPED_MOVE.mistake(
    "The damping is added after inverting. It is part of the matrix that gets inverted."
)
def damping_after_inverting(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return (np.linalg.pinv(J.T @ J, rcond=1e-12) + alpha * np.eye(J.shape[1])) @ J.T @ r


@DAMPED_MOVE.mistake(
    "The damping is the root of alpha. The root belongs only to the route that stacks rows under J."
)
def root_in_the_system(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return damped_move(J, r, np.sqrt(alpha))


@DAMPED_MOVE.alternative
def by_solving(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(J.T @ J + alpha * np.eye(J.shape[1]), J.T @ r)


@DAMPED_MOVE.alternative
def by_svd(J: np.ndarray, r: np.ndarray, alpha: float) -> np.ndarray:
    U, s, Vt = np.linalg.svd(J, full_matrices=False)
    return Vt.T @ (s / (s**2 + alpha) * (U.T @ r))


# At the minimum, rounding errors decide whether a try is accepted, but the move is tiny.
Tries = partial(Case, rtol=1e-5, atol=1e-6)
LOGARITHM = (*_logarithm([2, 3, 5, 8]), np.array([-0.6, -0.2, 0.5, 0.8]))

FIT_DAMPED = Exercise(
    fit_damped,
    points=3,
    revisit="Lecture 10: Levenberg–Marquardt",
    public=[
        Tries("three tries, all accepted", *GROWTH, np.array([2.0, 0.7]), 4.0, 3),
        Tries("some tries are rejected, from an integer", *DECAY, np.array([4]), 0.0003, 5),
        Tries("a wave with three coefficients", *WAVE, np.array([0.5, 0.4, 2.3]), 0.02, 6),
        Tries("a try whose loss is NaN", *LOGARITHM, np.array([2.5]), 0.06, 1),
        Tries("no tries", *CUBIC, np.array([3.0, -2.0, 0.5, 4.0]), 0.7, 0),
    ],
    hidden=[
        Tries("a curve that levels off", *ENZYME, np.array([2.0, 6.0]), 0.003, 8),
        Tries("negative targets", *FADING, np.array([-0.5, 0.4]), 0.5, 9),
        Tries("a poor guess at a wave", *LONG_WAVE, np.array([0.5, 1.5, 1.7]), 0.04, 7),
        Tries("a start where one column of J is zero", *FADING, np.array([0.0, -0.2]), 2.0, 5),
        Tries("it recovers from a loss of NaN", *LOGARITHM, np.array([1.7]), 0.004, 7),
        Tries("a single try", *TWO_POINTS, np.array([5.0, -0.4]), 0.25, 1),
        Tries("an integer start and damping", *ENZYME, np.array([9, 2]), 30, 4),
        Tries("it keeps going after it has converged", *ONE_RATE, np.array([2.5]), 0.002, 25),
    ],
    hints=[
        "Keep a list that begins with the start. Append to it once in every try, whether the try "
        "is accepted or not.",
        "Give the trial point a name of its own, so that `theta` survives a rejection. Compare its "
        "loss with the loss at the *current* `theta`.",
        "Every comparison with NaN is false. So test `trial_loss < loss`, and not the opposite.",
    ],
    uses=[damped_move],
    forbidden=["scipy"],
)


def _tries(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
    *,
    accept: "Callable" = np.less,
    after_success: float = 0.1,
    after_failure: float = 10,
) -> list:
    """The iterates under another rule. `accept` is given the trial's loss and the current one."""
    path = [theta]
    for _ in range(n_tries):
        r = y - f(path[-1])
        J = jacobian(path[-1])
        trial = path[-1] + np.linalg.solve(J.T @ J + alpha * np.eye(len(theta)), J.T @ r)
        accepted = accept(np.sum((y - f(trial)) ** 2), r @ r)
        path.append(trial if accepted else path[-1])
        alpha *= after_success if accepted else after_failure
    return path


@FIT_DAMPED.mistake("The start is missing. The result has one row more than there are tries.")
def without_start(*problem: "Any") -> np.ndarray:
    return fit_damped(*problem)[1:]


@FIT_DAMPED.mistake("Rejected tries leave no row. Each should repeat the row before it.")
def accepted_only(*problem: "Any") -> np.ndarray:
    path = fit_damped(*problem)
    return path[np.append(True, np.diff(path, axis=0).any(axis=1))]


@FIT_DAMPED.mistake("Every try is accepted. If the loss does not fall, theta has to stay put.")
def never_rejects(*problem: "Any") -> list:
    return _tries(*problem, accept=lambda trial, current: True)


@FIT_DAMPED.mistake(
    "A try whose loss is NaN is accepted. Every comparison with NaN is false, so ask whether the "
    "loss has fallen, and not whether it has risen."
)
def accepts_nan(*problem: "Any") -> list:
    return _tries(*problem, accept=lambda trial, current: not trial >= current)


@FIT_DAMPED.mistake(
    "Each try is compared with the loss at the start. After a success, the loss to beat is lower."
)
def stale_loss(
    f: "Callable", jacobian: "Callable", y: np.ndarray, theta: np.ndarray, *settings: "Any"
) -> list:
    first = np.sum((y - f(theta)) ** 2)
    return _tries(f, jacobian, y, theta, *settings, accept=lambda trial, current: trial < first)


@FIT_DAMPED.mistake("alpha changes the wrong way. A success should make the next move bolder.")
def swapped_factors(*problem: "Any") -> list:
    return _tries(*problem, after_success=10, after_failure=0.1)


@FIT_DAMPED.mistake("alpha never falls, so the moves stay short. What follows a success?")
def never_bolder(*problem: "Any") -> list:
    return _tries(*problem, after_success=1)


@FIT_DAMPED.mistake("After a rejection, the same move is tried again. What should change?")
def never_more_careful(*problem: "Any") -> list:
    return _tries(*problem, after_failure=1)


@FIT_DAMPED.mistake("alpha never changes. Each try starts with the damping that the last one left.")
def constant_damping(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    return _tries(f, jacobian, y, theta, alpha, n_tries, after_success=1, after_failure=1)


@FIT_DAMPED.mistake(
    "Every move is taken, always with the same damping. A try has to be judged by its loss.",
    share=0,
)
def constant_and_unchecked(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    return _tries(
        f, jacobian, y, theta, alpha, n_tries, accept=lambda trial, current: True, after_success=1
    )


@FIT_DAMPED.mistake(
    "alpha rises after a bad try, but theta moves all the same. A rejected try leaves it where it "
    "was."
)
def moves_although_rejected(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    path = [theta]
    for _ in range(n_tries):
        r, J = y - f(path[-1]), jacobian(path[-1])
        path.append(path[-1] + np.linalg.solve(J.T @ J + alpha * np.eye(len(theta)), J.T @ r))
        alpha *= 0.1 if np.sum((y - f(path[-1])) ** 2) < r @ r else 10
    return path


@FIT_DAMPED.mistake("A rejected trial is recorded. Its row should repeat the theta before it.")
def records_the_trials(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    path = [theta]
    for _ in range(n_tries):
        r = y - f(theta)
        path.append(theta + damped_move(jacobian(theta), r, alpha))
        accepted = np.sum((y - f(path[-1])) ** 2) < r @ r
        theta, alpha = (path[-1], alpha / 10) if accepted else (theta, alpha * 10)
    return path


@FIT_DAMPED.mistake(
    "It keeps trying until a move is accepted, and counts that as one try. A rejected try counts "
    "too."
)
def rejections_not_counted(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> np.ndarray:
    path = fit_damped(f, jacobian, y, theta, alpha, 2 * n_tries + 6)
    return path[np.append(True, np.diff(path, axis=0).any(axis=1))][: n_tries + 1]


@FIT_DAMPED.mistake("The Jacobian is that of the start. It changes as theta moves.")
def frozen_jacobian(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    return _tries(f, lambda _: jacobian(theta), y, theta, alpha, n_tries)


@FIT_DAMPED.mistake(
    "r and J are computed only at the start. Each try needs those of the current theta."
)
def frozen_tangent(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    path, r, J = [theta], y - f(theta), jacobian(theta)
    for _ in range(n_tries):
        trial = path[-1] + damped_move(J, r, alpha)
        accepted = np.sum((y - f(trial)) ** 2) < np.sum((y - f(path[-1])) ** 2)
        path.append(trial if accepted else path[-1])
        alpha *= 0.1 if accepted else 10
    return path


@FIT_DAMPED.mistake("alpha changes by a factor of 2. This variant uses another.")
def halves_and_doubles(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> list:
    return _tries(f, jacobian, y, theta, alpha, n_tries, after_success=0.5, after_failure=2)


@FIT_DAMPED.alternative
def with_a_remembered_loss(
    f: "Callable",
    jacobian: "Callable",
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    n_tries: int,
) -> np.ndarray:
    path = np.zeros((n_tries + 1, len(theta)))
    path[0], loss = theta, np.mean((y - f(theta)) ** 2)
    for k in range(n_tries):
        J = jacobian(path[k])
        trial = path[k] + np.linalg.inv(J.T @ J + alpha * np.eye(len(theta))) @ J.T @ (
            y - f(path[k])
        )
        trial_loss = np.mean((y - f(trial)) ** 2)
        if trial_loss <= loss:
            path[k + 1], loss, alpha = trial, trial_loss, alpha * 0.1
        else:
            path[k + 1], alpha = path[k], alpha * 10
    return path


@FIT_DAMPED.alternative
def with_a_list(*problem: "Any") -> list:
    return _tries(*problem)


def _fitted(seed: int, columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """theta and C after some samples, and then one more row with its target."""
    X, y = _spoilt(seed, 3 * columns + 1, columns, [4])
    C = np.linalg.inv(X[1:].T @ X[1:])
    return np.linalg.lstsq(X[1:], y[1:])[0], (C + C.T) / 2, X[0], float(y[0])


FOUR = _fitted(8, 4)

RLS_UPDATE = Exercise(
    rls_update,
    points=3,
    revisit="Lecture 10: Recursive least squares",
    public=[
        Case(
            "two coefficients",
            np.array([1.5, -0.4]),
            np.array([[0.8, -0.3], [-0.3, 0.5]]),
            np.array([2.0, 3.0]),
            4.2,
            0.9,
        ),
        Case("one coefficient", np.array([2.5]), np.array([[0.4]]), np.array([-3.0]), -5.5, 0.6),
        Case(
            "three coefficients in integers, and no forgetting",
            np.array([2, -3, 4]),
            np.array([[5, 2, -2], [2, 4, 3], [-2, 3, 9]]),
            np.array([3, 2, -2]),
            7,
            1,
        ),
    ],
    hidden=[
        Case("four coefficients", *FOUR, 0.95),
        Case("four coefficients and no forgetting", *FOUR, 1.0),
        Case("a very short memory", *_fitted(9, 3), 0.2),
        Case("one coefficient and a long memory", *_fitted(10, 1), 0.99),
        Case("a start that knows nearly nothing", np.zeros(4), 1e3 * np.eye(4), *FOUR[2:], 0.98),
        Case("a target that was predicted exactly", *FOUR[:3], float(FOUR[2] @ FOUR[0]), 0.8),
    ],
    hints=[
        "Work out the gain first, with the old `C`. It has shape (p,), and its denominator is a "
        "number.",
        "$g\\,x^\\top C$ is a p × p matrix. For one-dimensional arrays, `.T` does nothing and `@` "
        "gives a number: use `np.outer`.",
    ],
)

Update = tuple[np.ndarray, np.ndarray]


@RLS_UPDATE.mistake("theta is right, but C is too small by a factor. Where else does gamma appear?")
def not_divided(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    theta, C = rls_update(theta, C, row, target, gamma)
    return theta, C * gamma


@RLS_UPDATE.mistake("The gain is that of no forgetting. Look at its denominator.")
def one_in_the_denominator(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    theta, C = rls_update(theta, C, row, target, 1)
    return theta, C / gamma


@RLS_UPDATE.mistake("Nothing is ever forgotten: gamma has no effect on your result.")
def never_forgets(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    return rls_update(theta, C, row, target, 1)


@RLS_UPDATE.mistake(
    "In the update of C, the gain times the row has become a number. It should be a matrix: "
    "for one-dimensional arrays, .T does nothing."
)
def inner_product(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    gain = C @ row / (gamma + row @ C @ row)
    return theta + gain * (target - row @ theta), (C - gain @ row.T * C) / gamma


@RLS_UPDATE.mistake(
    "The same number is subtracted from every entry of C. A column times a row is a matrix, but "
    "@ between one-dimensional arrays gives a number."
)
def number_subtracted(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    gain = C @ row / (gamma + row @ C @ row)
    return theta + gain * (target - row @ theta), (C - gain @ (row @ C)) / gamma


@RLS_UPDATE.mistake("The outer product multiplies C entry by entry. It needs a matrix product.")
def entrywise_product(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    gain = C @ row / (gamma + row @ C @ row)
    return theta + gain * (target - row @ theta), (C - np.outer(gain, row) * C) / gamma


@RLS_UPDATE.mistake(
    "theta moves away from the new sample. The surprise is target minus prediction."
)
def reversed_surprise(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    moved, C = rls_update(theta, C, row, target, gamma)
    return 2 * theta - moved, C


@RLS_UPDATE.mistake("C is right, but theta moves too little. The gain's formula uses the old C.")
def gain_from_the_new_matrix(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    C = rls_update(theta, C, row, target, gamma)[1]
    return rls_update(theta, C, row, target, gamma)[0], C


def _gain(C: np.ndarray, row: np.ndarray, gamma: float) -> np.ndarray:
    return C @ row / (gamma + row @ C @ row)


@RLS_UPDATE.mistake("theta is right, but C comes back as it was. The new sample changes it too.")
def matrix_unchanged(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    return rls_update(theta, C, row, target, gamma)[0], C


@RLS_UPDATE.mistake(
    "theta is right, but C is only divided by gamma. The new sample also makes it smaller."
)
def matrix_only_faded(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    return rls_update(theta, C, row, target, gamma)[0], C / gamma


@RLS_UPDATE.mistake(
    "The gain and the row are multiplied entry by entry, which gives a vector. A column times a "
    "row is a matrix."
)
def vector_subtracted(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    return rls_update(theta, C, row, target, gamma)[0], (C - _gain(C, row, gamma) * row @ C) / gamma


@RLS_UPDATE.mistake(
    "In the update of C, every product is entry by entry. A column times a row is a matrix, which "
    "then multiplies C."
)
def all_entry_by_entry(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    return rls_update(theta, C, row, target, gamma)[0], (C - _gain(C, row, gamma) * row * C) / gamma


@RLS_UPDATE.mistake(
    "In the update of C, two vectors are multiplied entry by entry. A column times a row is a "
    "matrix."
)
def vector_times_vector(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    return rls_update(theta, C, row, target, gamma)[0], (
        C - _gain(C, row, gamma) * (row @ C)
    ) / gamma


@RLS_UPDATE.mistake(
    "C is multiplied by gamma. It is an inverse, so fading the old samples makes it larger."
)
def multiplied_by_gamma(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    theta, C = rls_update(theta, C, row, target, gamma)
    return theta, C * gamma**2


@RLS_UPDATE.mistake(
    "theta moves by the whole target. It should move only by what its prediction missed."
)
def target_as_surprise(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    return theta + _gain(C, row, gamma) * target, rls_update(theta, C, row, target, gamma)[1]


@RLS_UPDATE.mistake("The first result is the change in theta. Return the new theta.")
def only_the_change(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    moved, C = rls_update(theta, C, row, target, gamma)
    return moved - theta, C


@RLS_UPDATE.mistake("The gain has no denominator, so every update overshoots.")
def gain_without_denominator(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> tuple:
    gain = C @ row
    return theta + gain * (target - row @ theta), (C - np.outer(gain, row @ C)) / gamma


@RLS_UPDATE.alternative
def matrix_first(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    x = row.reshape(-1, 1)
    C = (C - C @ x @ x.T @ C / (gamma + x.T @ C @ x)) / gamma
    return theta + C @ row * (target - theta @ row), C


@RLS_UPDATE.alternative
def by_inverting(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> "Update":
    faded = gamma * np.linalg.inv(C)
    A = faded + np.outer(row, row)
    return np.linalg.solve(A, faded @ theta + row * target), np.linalg.inv(A)


@RLS_UPDATE.alternative
def by_symmetry(
    theta: np.ndarray, C: np.ndarray, row: np.ndarray, target: float, gamma: float
) -> list:
    u = C.dot(row)
    size = gamma + u.dot(row)
    return [theta - u * (row.dot(theta) - target) / size, (C - np.outer(u, u) / size) / gamma]
