"""Lab 05: the LASSO."""

from typing import Any

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.lasso import (
    alpha_max,
    fit_lasso,
    lasso_loss,
    lasso_orthonormal,
    lasso_refit,
    lasso_sweep,
    lasso_violations,
    soft_threshold,
)


def _sample(seed: int, N: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Ones, then unscaled columns, and a noisy target.

    The columns are off centre by less than their spread. Much more would make descent crawl for
    students who treat the intercept as a coordinate.
    """
    rng = np.random.default_rng(seed)
    columns = rng.normal(rng.uniform(-0.7, 0.7, features), 1, (N, features))
    X = np.insert(columns * rng.uniform(0.5, 3, features), 0, 1, axis=1)
    return X, X @ rng.normal(0, 2, features + 1) + rng.normal(-4, 1.5, N)


def _orthonormal(seed: int, N: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    return np.linalg.qr(rng.normal(size=(N, p))).Q, rng.normal(1, 4, N)


LINE = np.array([[1.0, -1], [1, 0], [1, 1], [1, 4]]), np.array([1.0, 3, 2, 8])
PLANE = (
    np.array([[1.0, -1, 2], [1, 0, -1], [1, 1, 0], [1, 3, -2], [1, 2, 3]]),
    np.array([-2.0, 5, 3, 12, 1]),
)
ZERO_COLUMN = np.insert(LINE[0], 1, 0, axis=1), LINE[1]
TWINS = LINE[0][:, [0, 1, 1]], LINE[1]
FEW_ROWS = np.array([[1.0, 2, 0, 1], [1, -2, 1, 0], [1, 1, -1, -2]]), np.array([6.0, -2, 1])
ALIKE = np.array([[1.0, -3, -3], [1, -1, -2], [1, 1, 2], [1, 3, 3]]), np.array([-7.0, -3, 5, 9])

TALL = _sample(1, 25, 5)
WIDE = _sample(2, 7, 9)
MIXED_UNITS = TALL[0] * [1, 1e-3, 1, 1e3, 0.1, 10], TALL[1]
FAR_FROM_ZERO = TALL[0], TALL[1] + 100
THETA = np.array([-2.5, 1.25, 0, -0.75, 0, 3.5])


# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = (
    np.array(
        [
            [1, -1.3, 2.1, 0.7],
            [1, 0.4, -0.6, 1.9],
            [1, 2.3, 1.2, -0.8],
            [1, 1.7, 0.3, 1.4],
            [1, -0.9, -1.8, -2.6],
        ]
    ),
    np.array([2.6, -1.9, 3.7, 6.2, 1.1]),
)

LASSO_LOSS = Exercise(
    lasso_loss,
    points=1,
    revisit="Lecture 05: The L1 penalty",
    public=[
        Case("a line", *LINE, np.array([2.0, 1.5]), 4.0),
        Case("a negative slope", *PLANE, np.array([3.0, 2, -1]), 10.0),
        Case("untidy numbers", *UNTIDY, np.array([-0.6, 1.4, -2.3, 0.8]), 1.7),
    ],
    hidden=[
        Case("slopes of both signs", *TALL, THETA, 7.3),
        Case("no penalty", *TALL, -THETA, 0.0),
        Case("only an intercept", *FAR_FROM_ZERO, np.array([95.5, 0, 0, 0, 0, 0]), 250.0),
        Case("a wide X", *WIDE, np.linspace(-2, 1.5, 10), 0.6),
    ],
    hints=[
        "The first term is a sum, with no ½ and no mean.",
        "`theta[1:]` holds the penalised coefficients. Take absolute values before adding up.",
    ],
)


@LASSO_LOSS.mistake("The intercept is penalised too. It should be free.")
def loss_with_intercept(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * np.abs(theta).sum()


@LASSO_LOSS.mistake("A negative slope lowers this penalty. Every slope should pay for its size.")
def signed_penalty(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * theta[1:].sum()


@LASSO_LOSS.mistake("This is the Euclidean length of the slopes. The L1 norm adds up their sizes.")
def euclidean_penalty(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * np.linalg.norm(theta[1:])


@LASSO_LOSS.mistake(
    "The slopes are squared, which is ridge's penalty. The LASSO charges for their sizes."
)
def ridge_penalty(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * np.sum(theta[1:] ** 2)


@LASSO_LOSS.mistake(
    "The slopes are added up before the absolute value is taken, so opposite signs cancel."
)
def size_of_the_sum(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * abs(theta[1:].sum())


@LASSO_LOSS.mistake("This counts the slopes that are not zero. The L1 norm adds up their sizes.")
def counts_the_slopes(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * np.count_nonzero(theta[1:])


@LASSO_LOSS.mistake(
    "The residuals enter by their sizes. Only the penalty uses the L1 norm: the residuals are "
    "still squared."
)
def absolute_residuals(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.abs(y - X @ theta).sum() + alpha * np.abs(theta[1:]).sum()


@LASSO_LOSS.mistake("The squared residuals are averaged. This course's loss is their sum.")
def mean_square_error(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.mean((y - X @ theta) ** 2) + alpha * np.abs(theta[1:]).sum()


@LASSO_LOSS.mistake(
    "The squared residuals are divided by 2N, as in scikit-learn. This course's loss is their "
    "plain sum."
)
def library_convention(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.mean((y - X @ theta) ** 2) / 2 + alpha * np.abs(theta[1:]).sum()


@LASSO_LOSS.mistake(
    "The penalty is added once for every sample. It belongs outside the sum over the samples."
)
def penalty_for_every_sample(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> float:
    return lasso_loss(X, y, theta, alpha * len(y))


@LASSO_LOSS.mistake(
    "The intercept is missing from the predictions. It is left out only of the penalty."
)
def intercept_left_out_of_the_fit(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> float:
    return lasso_loss(X, y, np.r_[0, theta[1:]], alpha)


@LASSO_LOSS.mistake("This is only the penalty. The loss has the squared residuals too.", share=0)
def penalty_alone(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return alpha * np.abs(theta[1:]).sum()


@LASSO_LOSS.alternative
def loss_by_norms(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.linalg.norm(X @ theta - y) ** 2 + alpha * np.linalg.norm(theta[1:], 1)


SOFT_THRESHOLD = Exercise(
    soft_threshold,
    points=2,
    revisit="Lecture 05: One feature and the soft threshold",
    public=[
        Case("above, inside and below", np.array([5.0, 1, 0, -1.5, -3]), 2.0),
        Case("a single number", -3.5, 1.0),
        Case("a matrix", np.array([[4.0, -0.5, 1], [-1, 2.5, -6]]), 1.0),
        Case("a first entry that becomes zero", np.array([0.3, -2.6, 1.9, -0.7]), 0.7),
    ],
    hidden=[
        Case("entries exactly at the threshold", np.array([0.75, -0.75, 0.76, -0.76]), 0.75),
        Case("a threshold of zero", np.array([-2.25, 0, 1e-3, 40.5]), 0.0),
        Case("a single positive number", 12.25, 0.5),
        Case("a single number inside the threshold", -0.3, 0.4),
        Case("a wide matrix", WIDE[0], 1.3),
        Case("very large and very small entries", np.array([-1e6, 3e-5, -3e-5, 5e-6]), 1e-5),
    ],
    hints=[
        "Treat size and sign separately. The size falls by `t`, but never below zero.",
        "`np.abs`, `np.sign` and `np.maximum` all work entry by entry, on numbers and on arrays. "
        "`if`, `max` and `np.max` do not.",
    ],
)


@SOFT_THRESHOLD.mistake(
    "This is the hard threshold: it removes small entries, but does not shrink the others."
)
def hard_threshold(z: np.ndarray, t: float) -> np.ndarray:
    return np.where(np.abs(z) > t, z, 0.0)


@SOFT_THRESHOLD.mistake("The sizes are right, but negative entries have lost their sign.")
def loses_the_sign(z: np.ndarray, t: float) -> np.ndarray:
    return np.maximum(np.abs(z) - t, 0)


@SOFT_THRESHOLD.mistake("Small entries cross zero and come out on the other side. Stop them at 0.")
def overshoots(z: np.ndarray, t: float) -> np.ndarray:
    return z - t * np.sign(z)


@SOFT_THRESHOLD.mistake("Every negative entry becomes 0. Those below -t should survive.")
def one_sided(z: np.ndarray, t: float) -> np.ndarray:
    return np.maximum(z - t, 0)


@SOFT_THRESHOLD.mistake(
    "This cuts entries off at the threshold. It returns the part that should be removed.", share=0
)
def clipped(z: np.ndarray, t: float) -> np.ndarray:
    return np.clip(z, -t, t)


@SOFT_THRESHOLD.mistake(
    "t is taken from every entry. Negative ones have to move up, and small ones stop at zero.",
    share=0,
)
def always_subtracts(z: np.ndarray, t: float) -> np.ndarray:
    return z - t


@SOFT_THRESHOLD.mistake("Negative entries move away from zero. Both sides move towards it.")
def subtracts_on_both_sides(z: np.ndarray, t: float) -> np.ndarray:
    return np.where(np.abs(z) > t, z - t, 0.0)


@SOFT_THRESHOLD.mistake("The entries move away from zero by t. They should move towards it.")
def grows(z: np.ndarray, t: float) -> np.ndarray:
    return np.where(np.abs(z) > t, z + t * np.sign(z), 0.0)


@SOFT_THRESHOLD.mistake(
    "Entries within the threshold are left as they were. They should become zero."
)
def small_entries_kept(z: np.ndarray, t: float) -> np.ndarray:
    return np.where(np.abs(z) > t, z - t * np.sign(z), z)


@SOFT_THRESHOLD.mistake(
    "An entry that one case has moved is caught again by the next. Decide every case from the "
    "original z."
)
def cases_in_sequence(z: np.ndarray, t: float) -> np.ndarray:
    z = np.where(z > t, z - t, np.where(z < -t, z + t, z))
    return np.where(np.abs(z) <= t, 0.0, z)


@SOFT_THRESHOLD.mistake(
    "The threshold is halved. This function moves by t itself: any halving is the caller's job."
)
def half_threshold(z: np.ndarray, t: float) -> np.ndarray:
    return soft_threshold(z, t / 2)


@SOFT_THRESHOLD.alternative
def sign_times_size(z: np.ndarray, t: float) -> np.ndarray:
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


@SOFT_THRESHOLD.alternative
def three_cases(z: np.ndarray, t: float) -> np.ndarray:
    return np.where(z > t, z - t, np.where(z < -t, z + t, 0.0))


HALVES = np.array([[1.0, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]]) / 2

LASSO_ORTHONORMAL = Exercise(
    lasso_orthonormal,
    points=2,
    revisit="Lecture 05: Orthogonal columns",
    uses=[soft_threshold],
    public=[
        Case("four samples and three columns", HALVES, np.array([1.0, 7, 2, 4]), 3.0),
        Case("the identity", np.eye(3), np.array([5.0, -0.5, -3]), 2.0),
        Case(
            "untidy numbers",
            np.array([[0.6, 0], [0, -1], [0.8, 0], [0, 0], [0, 0]]),
            UNTIDY[1],
            1.7,
        ),
    ],
    hidden=[
        Case("a tall X", *_orthonormal(1, 12, 5), 3.7),
        Case("a square X that is not symmetric", *_orthonormal(2, 6, 6), 2.9),
        Case("one column", *_orthonormal(3, 5, 1), 0.45),
        Case("no penalty", *_orthonormal(4, 8, 3), 0.0),
        Case("a penalty that removes everything", *_orthonormal(5, 7, 4), 90.0),
    ],
    hints=[
        r"With $X^\top X = I$, what are the least squares coefficients?",
        r"Threshold all of them at once. The threshold is not $\alpha$ itself.",
    ],
)


@LASSO_ORTHONORMAL.mistake(
    "The threshold is twice too large. Our loss has no ½, so its derivative carries a factor 2."
)
def threshold_alpha(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return soft_threshold(X.T @ y, alpha)


@LASSO_ORTHONORMAL.mistake("The first coefficient is left free, but here there is no intercept.")
def spares_the_first(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[X[:, 0] @ y, soft_threshold(X[:, 1:].T @ y, alpha / 2)]


@LASSO_ORTHONORMAL.mistake(
    "This thresholds the targets. It is the coefficients that the penalty shrinks."
)
def thresholds_y(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return X.T @ soft_threshold(y, alpha / 2)


@LASSO_ORTHONORMAL.mistake(
    "These are the least squares coefficients. The penalty has not shrunk them.", share=0
)
def not_thresholded(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return X.T @ y


@LASSO_ORTHONORMAL.mistake(
    "This shrinks every coefficient by the same factor, as ridge does. The LASSO moves each by "
    "the same amount.",
    share=0,
)
def ridge_shrinkage(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return X.T @ y / (1 + alpha)


@LASSO_ORTHONORMAL.mistake(
    "Small coefficients are removed, but the others are not shrunk. That is the hard threshold."
)
def only_removes(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.where(np.abs(X.T @ y) > alpha / 2, X.T @ y, 0.0)


@LASSO_ORTHONORMAL.mistake(
    "The threshold is taken from every coefficient. Negative ones have to move up, and small ones "
    "stop at zero.",
    share=0,
)
def shifted_down(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return X.T @ y - alpha / 2


@LASSO_ORTHONORMAL.mistake(
    "This thresholds y and never uses X. It is the coefficients that the penalty shrinks.", share=0
)
def thresholded_targets(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return soft_threshold(y, alpha / 2)


@LASSO_ORTHONORMAL.mistake("These are the fitted values. Return the coefficients that give them.")
def shrunken_fit(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return X @ lasso_orthonormal(X, y, alpha)


@LASSO_ORTHONORMAL.mistake(
    "Each sample's product is thresholded before adding up. Threshold the whole dot product."
)
def thresholds_each_product(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return soft_threshold(X.T * y, alpha / 2).sum(axis=1)


@LASSO_ORTHONORMAL.alternative
def from_least_squares(X: np.ndarray, y: np.ndarray, alpha: float) -> list[float]:
    return [np.sign(z) * max(abs(z) - alpha / 2, 0) for z in np.linalg.lstsq(X, y)[0]]


LASSO_VIOLATIONS = Exercise(
    lasso_violations,
    points=3,
    revisit="Lecture 05: The optimality conditions",
    uses=[soft_threshold],
    public=[
        Case("a minimiser", *LINE, np.array([2.5, 1]), 10.0),
        Case("slopes of both signs", *PLANE, np.array([3.0, 2, -1]), 4.0),
        Case("one zero that may stay and one that may not", *PLANE, np.array([4.0, 0, 0]), 60.0),
        Case("a tiny slope is not zero", *LINE, np.array([0.0, 1e-12]), 100.0),
        Case("untidy numbers", *UNTIDY, np.array([-0.6, 2.9, -2.3, 0]), 1.7),
        Case("a zero with a negative pull", *UNTIDY, np.array([5.3, 0, 0, 3.1]), 1.7),
    ],
    hidden=[
        Case("zero and non-zero slopes", *TALL, THETA, 7.3),
        Case("slopes with the wrong signs", *TALL, -THETA, 150.5),
        Case("all coefficients zero", *TALL, np.zeros(6), 200.0),
        Case("a negative intercept and a large penalty", *FAR_FROM_ZERO, THETA, 1e4),
        Case("no penalty", *TALL, THETA, 0.0),
        Case("a wide X", *WIDE, np.array([1.5, 0, -2, 0, 0, 0.25, 0, -1e-3, 0, 1]), 35.0),
    ],
    hints=[
        "Compute all the pulls $g_j$ first, with one matrix product.",
        "Loop over $j$, with a branch for each line of the definition. Test for $j = 0$ first: "
        "the intercept has its own rule even when it is zero.",
    ],
)


def _violations(pull: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    result = [abs(pull[0])]
    for g, value in zip(pull[1:], theta[1:], strict=True):
        result.append(abs(g - alpha * np.sign(value)) if value else max(abs(g) - alpha, 0))
    return np.array(result)


@LASSO_VIOLATIONS.mistake("The pulls are half their size. Differentiating a square gives a 2.")
def half_pull(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _violations(X.T @ (y - X @ theta), theta, alpha)


@LASSO_VIOLATIONS.mistake(
    "The pulls have the wrong sign. They point downhill, so the residual is target minus fit."
)
def uphill(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _violations(2 * X.T @ (X @ theta - y), theta, alpha)


@LASSO_VIOLATIONS.mistake(
    "A zero slope is required to have no pull at all. The corner of |theta| can hold back any "
    "pull up to alpha."
)
def sign_of_zero(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return np.abs(2 * X.T @ (y - X @ theta) - alpha * np.r_[0, np.sign(theta[1:])])


@LASSO_VIOLATIONS.mistake("The intercept is treated as a slope. No penalty balances its pull.")
def intercept_as_slope(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _violations(np.r_[0, 2 * X.T @ (y - X @ theta)], np.r_[0, theta], alpha)[1:]


def _pulls(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.T @ (y - X @ theta)


@LASSO_VIOLATIONS.mistake(
    "These are the pulls. A violation says how far a pull is from what the penalty can balance.",
    share=0,
)
def only_the_pulls(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _pulls(X, y, theta)


@LASSO_VIOLATIONS.mistake(
    "These are the sizes of the pulls. For a slope, the penalty balances some of that.", share=0
)
def sizes_of_the_pulls(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return np.abs(_pulls(X, y, theta))


@LASSO_VIOLATIONS.mistake(
    "Every slope is treated by the rule for zeros. One that is not zero needs its pull to match "
    "the penalty exactly."
)
def every_slope_as_zero(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return _violations(_pulls(X, y, theta), 0 * theta, alpha)


@LASSO_VIOLATIONS.mistake(
    "Every coefficient is treated by the rule for zero slopes. There are three cases.", share=0
)
def one_rule_for_all(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return np.maximum(np.abs(_pulls(X, y, theta)) - alpha, 0)


@LASSO_VIOLATIONS.mistake(
    "Every coefficient is treated by the rule for slopes that are not zero. There are three cases.",
    share=0,
)
def active_rule_for_all(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return np.abs(_pulls(X, y, theta) - alpha * np.sign(theta))


@LASSO_VIOLATIONS.mistake(
    "The penalty takes its sign from the pull. It pushes against the sign of the coefficient."
)
def sign_of_the_pull(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    pulls = _pulls(X, y, theta)
    return _violations(pulls, np.abs(theta) * np.sign(pulls), alpha)


@LASSO_VIOLATIONS.mistake(
    "The penalty ignores the sign of the slope. It pushes a negative slope the other way."
)
def always_positive(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _violations(_pulls(X, y, theta), np.abs(theta), alpha)


@LASSO_VIOLATIONS.mistake("This is only the largest violation. Return one for each coefficient.")
def largest_violation(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return lasso_violations(X, y, theta, alpha).max()


@LASSO_VIOLATIONS.mistake("This says only whether each condition is broken. Return by how much.")
def yes_or_no(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return 1.0 * (lasso_violations(X, y, theta, alpha) > 1e-9)


@LASSO_VIOLATIONS.mistake(
    "A tiny slope is treated as zero. Only an exact zero gets the rule for zeros."
)
def nearly_zero(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _violations(_pulls(X, y, theta), theta.round(8), alpha)


@LASSO_VIOLATIONS.mistake(
    "The rules for slopes that are zero and slopes that are not have changed places."
)
def cases_swapped(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    pulls = np.abs(_pulls(X, y, theta))
    return np.r_[pulls[0], np.where(theta == 0, pulls, np.maximum(pulls - alpha, 0))[1:]]


@LASSO_VIOLATIONS.mistake(
    "An intercept of zero gets the rule for zero slopes. It has its own rule, whatever its value."
)
def zero_intercept_as_slope(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    violations = lasso_violations(X, y, theta, alpha)
    if theta[0] == 0:
        violations[0] = max(violations[0] - alpha, 0)
    return violations


@LASSO_VIOLATIONS.alternative
def branch_by_branch(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _violations(2 * (X.T @ y - X.T @ X @ theta), theta, alpha)


ALPHA_MAX = Exercise(
    alpha_max,
    points=2,
    revisit="Lecture 05: The optimality conditions",
    uses=[lasso_violations],
    public=[
        Case("a rising line", *LINE),
        Case("the strongest pull is negative", *PLANE),
        Case("untidy numbers", UNTIDY[0], 7.3 - UNTIDY[1]),
        Case("pulls of many sizes", UNTIDY[0] * [1, 0.4, -1, 1.9], UNTIDY[1]),
    ],
    hidden=[
        Case("columns that are not centred", *TALL),
        Case("the same targets with the opposite sign", TALL[0], -TALL[1]),
        Case("targets far from zero", WIDE[0][:, :4], WIDE[1] + 1000),
        Case("columns in very different units", *MIXED_UNITS),
        Case("a wide X", *WIDE),
        Case("constant targets", TALL[0], np.full(25, 2.5)),
    ],
    hints=[
        "If every slope is zero, which intercept is best? What are the residuals then?",
        r"Each zero slope needs $|g_j| \le \alpha$. Which column is the last to be satisfied as "
        r"$\alpha$ grows?",
    ],
)


@ALPHA_MAX.mistake("This is half the answer. Look again at the factor in the pull.")
def half_alpha_max(X: np.ndarray, y: np.ndarray) -> float:
    return np.abs(X[:, 1:].T @ (y - y.mean())).max()


@ALPHA_MAX.mistake(
    "This takes y itself as the residual. The intercept is free, so it is still fitted when "
    "every slope is zero."
)
def no_intercept(X: np.ndarray, y: np.ndarray) -> float:
    return 2 * np.abs(X[:, 1:].T @ y).max()


@ALPHA_MAX.mistake("Negative pulls are ignored, but they move a slope from zero just as well.")
def signed_pull(X: np.ndarray, y: np.ndarray) -> float:
    return 2 * (X[:, 1:].T @ (y - y.mean())).max()


def _slope_pulls(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 2 * np.abs(X[:, 1:].T @ (y - y.mean()))


@ALPHA_MAX.mistake(
    "This is the weakest pull, which holds only one slope at zero. The penalty has to hold them "
    "all."
)
def weakest_pull(X: np.ndarray, y: np.ndarray) -> float:
    return _slope_pulls(X, y).min()


@ALPHA_MAX.mistake("The pulls are added up. The same alpha acts on each slope separately.")
def sum_of_pulls(X: np.ndarray, y: np.ndarray) -> float:
    return _slope_pulls(X, y).sum()


@ALPHA_MAX.mistake(
    "This is the Euclidean length of the pulls. The same alpha acts on each slope separately."
)
def length_of_pulls(X: np.ndarray, y: np.ndarray) -> float:
    return float(np.linalg.norm(_slope_pulls(X, y)))


@ALPHA_MAX.mistake("There is a value for each slope. Which single alpha is enough for all of them?")
def one_for_each_slope(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _slope_pulls(X, y)


@ALPHA_MAX.mistake("This is the position of the strongest pull. Return its size.")
def position_of_the_pull(X: np.ndarray, y: np.ndarray) -> float:
    return float(_slope_pulls(X, y).argmax())


@ALPHA_MAX.mistake(
    "y is taken as the residual, and the ones as a penalised column. The intercept is free, and "
    "is still fitted."
)
def ones_included(X: np.ndarray, y: np.ndarray) -> float:
    return 2 * np.abs(X.T @ y).max()


@ALPHA_MAX.mistake(
    "This comes from the least squares slopes. What the penalty has to hold back is the pull on a "
    "slope that is zero.",
    share=0,
)
def largest_coefficient(X: np.ndarray, y: np.ndarray) -> float:
    return np.abs(np.linalg.lstsq(X, y)[0][1:]).max()


@ALPHA_MAX.mistake("The columns are standardised, which changes their pulls. Use them as they are.")
def standardised_pulls(X: np.ndarray, y: np.ndarray) -> float:
    return (_slope_pulls(X, y) / X[:, 1:].std(axis=0)).max()


@ALPHA_MAX.alternative
def from_the_violations(X: np.ndarray, y: np.ndarray) -> float:
    return lasso_violations(X, y, np.r_[y.mean(), np.zeros(X.shape[1] - 1)], 0).max()


@ALPHA_MAX.alternative
def centred_columns(X: np.ndarray, y: np.ndarray) -> float:
    return max(abs(2 * (column - column.mean()) @ y) for column in X.T[1:])


LASSO_SWEEP = Exercise(
    lasso_sweep,
    points=4,
    revisit="Lecture 05: Coordinate descent",
    uses=[soft_threshold],
    public=[
        Case("a line, starting from zero", *LINE, np.zeros(2), 9.0),
        Case("a start that is not zero", *PLANE, np.array([1.0, -2, 3]), 4.0),
        Case("a column of zeros", *ZERO_COLUMN, np.array([0.0, 5, 1]), 2.0),
        Case("a slope that returns to zero", *UNTIDY, np.array([0.9, -0.4, 1.3, 0.6]), 11.0),
        Case("untidy numbers", *UNTIDY, np.array([-0.6, 1.4, -2.3, 0.8]), 1.7),
    ],
    hidden=[
        Case("five slopes, starting from zero", *TALL, np.zeros(6), 7.3),
        Case("slopes that return to zero", *TALL, THETA, 260.0),
        Case("no penalty", *TALL, -THETA, 0.0),
        Case("columns in very different units", *MIXED_UNITS, THETA / 100, 0.04),
        Case("a penalty that leaves only the intercept", *FAR_FROM_ZERO, THETA, 1e5),
        Case("a wide X", *WIDE, np.linspace(-2, 1.5, 10), 3.5),
        Case("zeros in the last column", TALL[0] * [1, 1, 1, 1, 1, 0], TALL[1], THETA, 12.5),
    ],
    hints=[
        "Start with `theta = theta.copy()`. Then loop over $j$, writing each new value into "
        "`theta` at once.",
        "Inside the loop: find the residual of the current `theta`, form $z_j$, threshold it "
        r"unless $j = 0$, and divide by $\|x_j\|^2$ unless that is zero.",
    ],
)


def _update(x: np.ndarray, z: float, threshold: float) -> float:
    return np.sign(z) * max(abs(z) - threshold, 0) / (x @ x) if x.any() else 0.0


@LASSO_SWEEP.mistake(
    "Every update uses the residual from before the sweep. Each must see the updates before it."
)
def stale_residual(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> list[float]:
    r = y - X @ theta
    return [_update(x, x @ (r + x * theta[j]), alpha / 2 * (j > 0)) for j, x in enumerate(X.T)]


@LASSO_SWEEP.mistake(
    "This works only from zero. Coefficient j is being replaced, so its own contribution has to "
    "go back into the residual first."
)
def full_residual(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] = _update(x, x @ (y - X @ theta), alpha / 2 * (j > 0))
    return theta


@LASSO_SWEEP.mistake("The intercept is thresholded too. Its threshold should be zero.")
def thresholds_all(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] = _update(x, x @ (y - X @ theta + x * theta[j]), alpha / 2)
    return theta


@LASSO_SWEEP.mistake(
    "This divides by the squared length and thresholds afterwards. That order is right only for "
    "columns of length 1."
)
def divides_first(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] = _update(x, x @ (y - X @ theta + x * theta[j]), alpha / 2 * (j > 0) * (x @ x))
    return theta


@LASSO_SWEEP.mistake("The threshold is alpha. For a loss without ½, it is half of that.")
def sweep_at_alpha(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] = _update(x, x @ (y - X @ theta + x * theta[j]), alpha * (j > 0))
    return theta


@LASSO_SWEEP.mistake(
    "The updates are not divided by the columns' squared lengths. That suits only columns of "
    "length 1."
)
def never_divides(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] = soft_threshold(x @ (y - X @ theta + theta[j] * x), alpha / 2 if j else 0)
    return theta


@LASSO_SWEEP.mistake(
    "Nothing is thresholded, so this is a sweep for least squares: alpha has no effect.", share=0
)
def no_threshold(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return lasso_sweep(X, y, theta, 0.0)


@LASSO_SWEEP.mistake(
    "The intercept is never updated. It has no penalty, but it still takes its turn."
)
def intercept_skipped(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T[1:], start=1):
        theta[j] = _update(x, x @ (y - X @ theta + x * theta[j]), alpha / 2)
    return theta


@LASSO_SWEEP.mistake(
    "The sweep starts from zeros. It should carry on from the theta that is passed in."
)
def from_zero(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return lasso_sweep(X, y, 0 * theta, alpha)


@LASSO_SWEEP.mistake("The new value is added to the old coefficient. It replaces it.")
def added_to_the_old_value(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] += _update(x, x @ (y - X @ theta + x * theta[j]), alpha / 2 * (j > 0))
    return theta


@LASSO_SWEEP.mistake(
    "The columns' lengths are not squared. `np.linalg.norm` gives the length itself."
)
def unsquared_lengths(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        length = np.linalg.norm(x)
        z = x @ (y - X @ theta) + length * theta[j]
        theta[j] = length * _update(x, z, alpha / 2 * (j > 0))
    return theta


@LASSO_SWEEP.mistake(
    "Each column is fitted to y itself, as if it were alone. It should fit what the others leave "
    "over.",
    share=0,
)
def targets_as_residual(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> list:
    return [_update(x, x @ y, alpha / 2 * (j > 0)) for j, x in enumerate(X.T)]


@LASSO_SWEEP.mistake(
    "The intercept is set to the mean of y. It has to fit what the current slopes leave over."
)
def mean_as_intercept(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = np.r_[y.mean(), theta[1:]]
    for j, x in enumerate(X.T[1:], start=1):
        theta[j] = _update(x, x @ (y - X @ theta + x * theta[j]), alpha / 2)
    return theta


@LASSO_SWEEP.mistake(
    "Small values are removed, but the others are not shrunk. The update uses the soft threshold."
)
def hard_thresholds(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        z = x @ (y - X @ theta + x * theta[j])
        theta[j] = _update(x, z, 0) * (j == 0 or abs(z) > alpha / 2)
    return theta


@LASSO_SWEEP.mistake(
    "This keeps sweeping until it converges. The exercise asks for exactly one sweep."
)
def sweeps_until_settled(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return _settle(X, y, alpha, 80)


@LASSO_SWEEP.mistake("A column of zeros keeps its old coefficient. It should get 0.")
def zero_column_skipped(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return np.where(X.any(axis=0), lasso_sweep(X, y, theta, alpha), theta)


@LASSO_SWEEP.alternative
def zero_then_refit(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    theta = theta.copy()
    for j, x in enumerate(X.T):
        theta[j] = 0
        theta[j] = _update(x, x @ (y - X @ theta), alpha / 2 * (j > 0))
    return theta


def _lasso_case(name: str, X: np.ndarray, y: np.ndarray, alpha: float, **options: Any) -> Case:
    """A case at the accuracy that the lab states, which the lab's stopping rule far exceeds."""
    return Case(name, X, y, alpha, rtol=1e-4, atol=1e-4, **options)


FIT_LASSO = Exercise(
    fit_lasso,
    points=4,
    revisit="Lecture 05: Coordinate descent",
    uses=[lasso_loss, soft_threshold, lasso_violations, alpha_max, lasso_sweep],
    public=[
        _lasso_case("a line", *LINE, 10.0),
        _lasso_case("one slope is removed", *PLANE, 54.0),
        _lasso_case("similar columns, which need hundreds of sweeps", *ALIKE, 2.0),
        _lasso_case("columns in different units", PLANE[0] * [1, 100, 0.1], PLANE[1], 1.0),
        _lasso_case(
            "columns and targets in the thousands", ALIKE[0] * [1, 3e3, 3e3], ALIKE[1] * 3e3, 2e7
        ),
        _lasso_case("a column of zeros", *ZERO_COLUMN, 3.0),
        _lasso_case("two equal columns", *TWINS, 10.0, compare="fit and l1"),
        _lasso_case("more columns than rows", *FEW_ROWS, 4.0, compare="fit and l1"),
        _lasso_case(
            "coefficients that only fall",
            np.array([[1, -1.3, 0.7], [1, -0.4, 1.9], [1, 0.6, -0.8], [1, 1.1, -1.8]]),
            np.array([2.6, -4.9, -3.3, -5.2]),
            1.7,
        ),
    ],
    hidden=[
        _lasso_case("columns that are neither centred nor scaled", *TALL, 60.5),
        _lasso_case("targets far from zero", *FAR_FROM_ZERO, 150.0),
        _lasso_case("no penalty", *_sample(5, 12, 3), 0.0),
        _lasso_case("a penalty that leaves only the intercept", *TALL, 5000.0),
        _lasso_case("a penalty that leaves one small slope", *TALL, 0.97 * alpha_max(*TALL)),
        _lasso_case("columns in very different units", *MIXED_UNITS, 0.02, compare="fit and l1"),
        _lasso_case("long, similar columns", ALIKE[0] * [1, -1e4, 1e4], ALIKE[1] * 1e3, 3e7),
        _lasso_case("a wide X", *WIDE, 12.0, compare="fit and l1"),
        _lasso_case(
            "a column and its negative",
            np.column_stack([TALL[0], -TALL[0][:, 2]]),
            TALL[1],
            25.0,
            compare="fit and l1",
        ),
        _lasso_case(
            "similar columns with negative slopes",
            ALIKE[0] * [1, 1.5, 1.5],
            np.array([15.5, 9.25, -8.5, -14.75]),
            1.5,
        ),
        _lasso_case(
            "similar columns, of which one is removed",
            np.column_stack([ALIKE[0][:, 0], -1.5 * ALIKE[0][:, 1:]]),
            np.array([-4.25, -5.5, 3.5, 2.75]),
            6.0,
        ),
    ],
    hints=[
        "Start from `np.zeros(p)` and call `lasso_sweep` in a loop, keeping the previous "
        "coefficients to compare with.",
        r"`np.linalg.norm(X, axis=0)` gives every $\|x_j\|$. Return from inside the loop when the "
        "rule is met, and put the `raise` after the loop.",
    ],
)


def _settle(X: np.ndarray, y: np.ndarray, alpha: float, sweeps: int = 1000) -> np.ndarray:
    gram, pulls, theta = X.T @ X, X.T @ y, np.zeros(X.shape[1])
    for _ in range(sweeps):
        for j in np.flatnonzero(np.diag(gram)):
            z = pulls[j] - gram[j] @ theta + gram[j, j] * theta[j]
            theta[j] = np.sign(z) * max(abs(z) - alpha / 2 * (j > 0), 0) / gram[j, j]
    return theta


@FIT_LASSO.mistake(
    "This is the result of a single sweep. Later updates disturb earlier ones, so keep sweeping. "
    "If you do loop, is the previous theta a separate array from the new one?"
)
def one_sweep(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return lasso_sweep(X, y, np.zeros(X.shape[1]), alpha)


@FIT_LASSO.mistake(
    "This stops after 100 sweeps, converged or not. Let the stopping rule decide when to return."
)
def hundred_sweeps(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return _settle(X, y, alpha, 100)


@FIT_LASSO.mistake(
    "This thresholds the least squares coefficients. That is the LASSO only for orthonormal "
    "columns: in general there is no closed form.",
    share=0,
)
def thresholded_least_squares(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    theta = np.linalg.lstsq(X, y)[0]
    return np.r_[theta[0], soft_threshold(theta[1:], alpha / 2)]


@FIT_LASSO.mistake(
    "This standardises the columns and converts back, which changes the penalty on each slope. "
    "Minimise the loss for X as it is given."
)
def standardises_inside(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return _settle(X / spread, y, alpha, 400) / spread


@FIT_LASSO.mistake(
    "This stops as soon as any one coefficient has settled. The rule has to hold for all of them."
)
def any_has_settled(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    theta = np.zeros(X.shape[1])
    while True:
        previous, theta = theta, lasso_sweep(X, y, theta, alpha)
        if np.any(abs(theta - previous) * np.linalg.norm(X, axis=0) <= 1e-10 * np.linalg.norm(y)):
            return theta


@FIT_LASSO.mistake(
    "This stops too soon when the columns are long. Does a longer column make a change in its "
    "coefficient matter more, or less?"
)
def divides_by_the_lengths(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    theta = np.zeros(X.shape[1])
    while True:
        previous, theta = theta, lasso_sweep(X, y, theta, alpha)
        if np.all(abs(theta - previous) <= 1e-10 * np.linalg.norm(y) * np.linalg.norm(X, axis=0)):
            return theta


@FIT_LASSO.mistake(
    "This stops after 10 sweeps, converged or not. Let the stopping rule decide when to return."
)
def ten_sweeps(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return _settle(X, y, alpha, 10)


@FIT_LASSO.mistake("This is ordinary least squares: alpha has no effect.", share=0)
def least_squares(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@FIT_LASSO.mistake(
    "This is ridge regression. The LASSO has no such closed form, and has to be found by sweeps.",
    share=0,
)
def ridge(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + alpha * np.diag(np.arange(X.shape[1]) > 0), X.T @ y)


@FIT_LASSO.mistake(
    "This is the closed form for orthonormal columns. Other columns affect each other, so it "
    "takes sweeps.",
    share=0,
)
def as_if_orthonormal(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return soft_threshold(X.T @ y, alpha / 2)


@FIT_LASSO.mistake(
    "The slopes are right, but the intercept is that of the centred data. It has to be recovered "
    "from the means."
)
def intercept_of_the_centred_data(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[0, fit_lasso(X, y, alpha)[1:]]


@FIT_LASSO.mistake(
    "The slopes are right, but the intercept is the mean of y. That holds only for centred columns."
)
def intercept_is_the_mean(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[y.mean(), fit_lasso(X, y, alpha)[1:]]


@FIT_LASSO.mistake(
    "These are the coefficients of standardised columns, which is another problem. Use X as it is "
    "given."
)
def slopes_of_standardised_columns(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return fit_lasso(np.insert(((X - X.mean(axis=0)) / spread)[:, 1:], 0, 1, axis=1), y, alpha)


@FIT_LASSO.alternative
def plain_sweeps(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    theta = np.zeros(X.shape[1])
    for _ in range(10_000):
        previous, theta = theta, lasso_sweep(X, y, theta, alpha)
        moved = np.abs(theta - previous) * np.linalg.norm(X, axis=0)
        if moved.max() <= 1e-10 * np.linalg.norm(y):
            return theta
    raise RuntimeError("no convergence")


@FIT_LASSO.alternative
def naive_with_intercept(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    N, p = X.shape
    theta = np.zeros(p)
    while True:
        previous = theta.copy()
        for j in np.flatnonzero(X.any(axis=0)):
            others = [sum(X[n, k] * theta[k] for k in range(p) if k != j) for n in range(N)]
            z = X[:, j] @ (y - others)
            theta[j] = soft_threshold(z, alpha / 2 if j else 0.0) / (X[:, j] @ X[:, j])
        if np.all(abs(theta - previous) * np.linalg.norm(X, axis=0) <= 1e-10 * np.linalg.norm(y)):
            return theta


@FIT_LASSO.alternative
def naive_after_centring(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    means = X[:, 1:].mean(axis=0)
    Z, slopes = X[:, 1:] - means, np.zeros(len(means))
    while True:
        previous = slopes.copy()
        for j in np.flatnonzero(Z.any(axis=0)):
            slopes[j] = 0
            z = Z[:, j] @ (y - y.mean() - Z @ slopes)
            slopes[j] = soft_threshold(z, alpha / 2) / (Z[:, j] @ Z[:, j])
        if np.all(abs(slopes - previous) * np.linalg.norm(Z, axis=0) <= 1e-10 * np.linalg.norm(y)):
            return np.r_[y.mean() - means @ slopes, slopes]


@FIT_LASSO.alternative
def running_residual_with_intercept(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    theta, residual, moved = np.zeros(X.shape[1]), y.copy(), np.inf
    while moved > 1e-10 * np.linalg.norm(y):
        moved = 0.0
        for j in np.flatnonzero(X.any(axis=0)):
            x = X[:, j]
            new = soft_threshold(x @ residual + x @ x * theta[j], alpha / 2 if j else 0.0) / (x @ x)
            residual -= (new - theta[j]) * x
            moved, theta[j] = max(moved, abs(new - theta[j]) * np.linalg.norm(x)), new
    return theta


@FIT_LASSO.alternative
def running_residual_after_centring(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    means = X[:, 1:].mean(axis=0)
    Z, slopes, residual, moved = X[:, 1:] - means, np.zeros(len(means)), y - y.mean(), np.inf
    while moved > 1e-10 * np.linalg.norm(y):
        moved = 0.0
        for j in np.flatnonzero(Z.any(axis=0)):
            x = Z[:, j]
            new = soft_threshold(x @ residual + x @ x * slopes[j], alpha / 2) / (x @ x)
            residual -= (new - slopes[j]) * x
            moved, slopes[j] = max(moved, abs(new - slopes[j]) * np.linalg.norm(x)), new
    return np.r_[y.mean() - means @ slopes, slopes]


@FIT_LASSO.alternative
def until_the_conditions_hold(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    theta = np.zeros(X.shape[1])
    while lasso_violations(X, y, theta, alpha).max() > 1e-6:
        theta = lasso_sweep(X, y, theta, alpha)
    return theta


@FIT_LASSO.alternative
def until_the_coefficients_settle(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    previous, theta = np.zeros(X.shape[1]), np.linalg.lstsq(X, y)[0]
    while np.abs(theta - previous).max() > 1e-7:
        previous, theta = theta, lasso_sweep(X, y, theta, alpha)
    return theta


@FIT_LASSO.alternative
def by_the_gram_matrix(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return _settle(X, y, alpha)


LASSO_REFIT = Exercise(
    lasso_refit,
    points=2,
    revisit="Lecture 05: The path",
    public=[
        Case("one negative slope is kept", *PLANE, np.array([4.0, 0, -0.5])),
        Case("an intercept of zero is still fitted", *PLANE, np.array([0.0, 1, 0])),
        Case("no slope is kept", *LINE, np.array([1.0, 0])),
        Case("a tiny slope is kept", *LINE, np.array([1.0, 1e-12])),
        Case("untidy numbers", *UNTIDY, np.array([-0.6, 1.4, 0, -0.8])),
    ],
    hidden=[
        Case("three of five slopes", *TALL, THETA),
        Case("every column is kept", *FAR_FROM_ZERO, THETA - 0.1),
        Case("all coefficients zero", *TALL, np.zeros(6)),
        Case("a wide X", *WIDE, np.array([1.5, 0, -2, 0, 0, 0.25, 0, 0, 0, -1e-3])),
        Case("a dropped column repeats a kept one", TALL[0][:, [0, 1, 1, 3, 3, 5]], TALL[1], THETA),
    ],
    hints=[
        "Make a Boolean mask of the columns to keep, and force its first entry to `True`.",
        "Fit `X[:, mask]` by least squares, with `np.linalg.lstsq` if you like. Write the result "
        "into an array of $p$ zeros through the same mask.",
    ],
)


def _fit_on(X: np.ndarray, y: np.ndarray, kept: np.ndarray) -> np.ndarray:
    theta = np.zeros(X.shape[1])
    theta[kept] = np.linalg.inv(X[:, kept].T @ X[:, kept]) @ X[:, kept].T @ y
    return theta


@LASSO_REFIT.mistake(
    "This fits every column and erases some coefficients afterwards. The others have to adjust "
    "to the loss of those columns.",
    share=0,
)
def erases_afterwards(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0] * np.r_[True, theta[1:] != 0]


@LASSO_REFIT.mistake("The ones are dropped when theta[0] is zero. They are always kept.")
def drops_the_ones(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return _fit_on(X, y, theta != 0)


@LASSO_REFIT.mistake("Columns with negative coefficients are dropped. Only zeros should be.")
def keeps_positives(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return _fit_on(X, y, np.r_[True, theta[1:] > 0])


@LASSO_REFIT.mistake(
    "There are coefficients only for the kept columns. Put them back in their places, with zeros "
    "between."
)
def only_the_kept(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X[:, np.r_[True, theta[1:] != 0]], y)[0]


@LASSO_REFIT.mistake(
    "The new coefficients are packed at the front. Each belongs in its own column's place."
)
def packed_at_the_front(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    fitted = np.linalg.lstsq(X[:, np.r_[True, theta[1:] != 0]], y)[0]
    return np.r_[fitted, np.zeros(len(theta) - len(fitted))]


@LASSO_REFIT.mistake(
    "Every column is fitted. Those whose coefficient in theta is zero have to stay out.", share=0
)
def keeps_everything(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@LASSO_REFIT.mistake("This fits the columns that the LASSO dropped, and drops those that it kept.")
def keeps_the_dropped(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return _fit_on(X, y, np.r_[True, theta[1:] == 0])


@LASSO_REFIT.mistake("A tiny slope is treated as zero. Only an exact zero drops its column.")
def drops_tiny_slopes(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return _fit_on(X, y, np.r_[True, np.abs(theta[1:]) > 1e-8])


@LASSO_REFIT.mistake("The ones are left out of the fit. They are always kept.")
def never_the_ones(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return _fit_on(X, y, np.r_[False, theta[1:] != 0])


@LASSO_REFIT.mistake(
    "The intercept is copied from theta. It has to be fitted again, together with the kept slopes."
)
def old_intercept(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.r_[theta[0], lasso_refit(X, y, theta)[1:]]


@LASSO_REFIT.mistake(
    "This gives back theta's own values. It only chooses the columns: the coefficients come from "
    "a new fit to y.",
    share=0,
)
def fits_the_lasso_predictions(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta.copy()


@LASSO_REFIT.alternative
def refit_by_inverse(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return _fit_on(X, y, np.r_[True, theta[1:] != 0])


@LASSO_REFIT.alternative
def blank_the_dropped_columns(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.linalg.pinv(X * np.r_[True, theta[1:] != 0], rcond=1e-12) @ y
