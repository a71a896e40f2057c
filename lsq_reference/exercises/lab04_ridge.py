"""Lab 04: ridge regression and cross-validation."""

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.ridge import (
    effective_parameters,
    fit_ridge,
    fit_tikhonov,
    kfold_error,
    loo_error,
    ridge_closed_form,
    standardize,
)


def _sample(seed: int, N: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Ones, then columns that are neither centred nor scaled, and a noisy target."""
    rng = np.random.default_rng(seed)
    columns = rng.normal(rng.uniform(-3, 3, features), rng.uniform(0.5, 3, features), (N, features))
    X = np.insert(columns, 0, 1, axis=1)
    return X, X @ rng.normal(0, 2, features + 1) + rng.normal(-4, 1.5, N)


LINE = np.array([[1.0, 0], [1, 1], [1, 2], [1, 5]]), np.array([1.0, 3, 2, 8])
PLANE = (
    np.array([[1.0, 0, 2], [1, 1, -1], [1, 2, 0], [1, 4, 3], [1, 3, 1]]),
    np.array([3.0, -1, 2, 9, 4]),
)
TWINS = np.array([[1.0, 0, 0], [1, 1, 1], [1, 2, 2], [1, 5, 5]]), LINE[1]
FEW_ROWS = np.array([[1.0, 2, 0, 1], [1, -1, 3, 0], [1, 0, 1, 4]]), np.array([4.0, -2, 1])

TALL = _sample(1, 23, 4)
WIDE = _sample(2, 7, 11)
SQUARE = _sample(3, 5, 4)
DEPENDENT = np.column_stack([TALL[0], TALL[0][:, 1] - 2 * TALL[0][:, 3]]), TALL[1]
WITH_CONSTANT = np.insert(TALL[0], 2, 2.5, axis=1), TALL[1]
WITH_ZEROS = TALL[0] * [1, 1, 0, 1, 1], TALL[1]
MIXED_UNITS = TALL[0] * [1, 0.01, 1, 100, 0.1], TALL[1]
FAR_FROM_ZERO = TALL[0], TALL[1] + 1000


# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = (
    np.array(
        [
            [1, -1.3, 2.1],
            [1, 0.4, -0.6],
            [1, 2.3, 1.2],
            [1, 1.7, 0.3],
            [1, -0.9, 1.8],
            [1, 3.2, 4.4],
            [1, 0.8, -1.5],
        ]
    ),
    np.array([2.6, -1.9, 3.7, 6.2, 1.1, 8.3, -0.4]),
)

STANDARDIZE = Exercise(
    standardize,
    points=2,
    revisit="Lecture 04: The intercept and the units",
    public=[
        Case("the training rows themselves", PLANE[0][:, 1:], PLANE[0][:, 1:]),
        Case("new rows", np.array([[1.0, 10], [3, 50]]), np.array([[2.0, 70], [5, 30], [0, 0]])),
        Case("a constant column", np.array([[4.0, 1], [4, 5]]), np.array([[4.0, 2], [7, 9]])),
        Case(
            "a constant column whose mean is rounded",
            np.array([[0.1, 1], [0.1, 5], [0.1, 6]]),
            np.array([[0.1, 2], [0.6, 9]]),
        ),
        Case("untidy numbers, some of them small", *np.split(UNTIDY[0][:, 1:] * [1, 1e-4], [4])),
    ],
    hidden=[
        Case("one new row", TALL[0][:20, 1:], TALL[0][20:21, 1:]),
        Case("one training row, so every column is constant", *np.split(TALL[0][:4, 1:], [1])),
        Case("one column", TALL[0][:9, 2:3], TALL[0][9:, 2:3]),
        Case("more columns than rows", WIDE[0][:4, 1:], WIDE[0][4:, 1:]),
        Case("as many columns as rows", SQUARE[0][:4, 1:], SQUARE[0][1:, 1:]),
        Case("a column of small numbers", *np.split(TALL[0][:, 1:] * [1e-4, 1, 1e4, 1], [15])),
        Case("a column that varies only in the new rows", WITH_CONSTANT[0][:8, 1:], TALL[0][8:]),
        Case(
            "several constant columns of decimals",
            np.column_stack([TALL[0][:7, 1], np.tile([0.1, -0.7, 98.6], (7, 1))]),
            TALL[0][7:12, 1:],
        ),
    ],
    hints=[
        "Every mean and standard deviation comes from `X`. With `axis=0` you get one per column.",
        "A column is constant when its largest and smallest entries are equal. Before dividing, "
        "replace the standard deviation of each such column by 1. `np.where` can do that.",
    ],
)


@STANDARDIZE.mistake(
    "The new rows are scaled by their own statistics. A fitted model expects the shift and the "
    "scale that its training rows had."
)
def own_statistics(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    spread = X_new.std(axis=0)
    return (X_new - X_new.mean(axis=0)) / np.where(spread > 0, spread, 1)


@STANDARDIZE.mistake("These standard deviations use the divisor N - 1. This lab uses N.")
def sample_deviation(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    spread = X.std(axis=0, ddof=1)
    return (X_new - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


@STANDARDIZE.mistake("A constant column has standard deviation 0. What should happen to it?")
def divides_by_zero(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new - X.mean(axis=0)) / X.std(axis=0)


@STANDARDIZE.mistake(
    "Rounding has left a constant column with a tiny standard deviation that is not exactly 0, "
    "and this divides by it. How else can you tell that all of a column's entries are equal?"
)
def trusts_an_exact_zero(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    spread = X.std(axis=0)
    return (X_new - X.mean(axis=0)) / np.where(spread == 0, 1, spread)


@STANDARDIZE.mistake("One mean and one spread serve the whole table. Each column needs its own.")
def whole_table(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new - X.mean()) / X.std()


def _spreads(X: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)


@STANDARDIZE.mistake(
    "These are the training rows, standardised. They only supply the statistics for X_new."
)
def training_rows_returned(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return standardize(X, X)


@STANDARDIZE.mistake(
    "The statistics come from the training and new rows together. New rows must not change them."
)
def pooled_statistics(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return standardize(np.vstack([X, X_new]), X_new)


@STANDARDIZE.mistake("The columns are shifted but not scaled, so their units still differ.")
def only_centred(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new - X.mean(axis=0)


@STANDARDIZE.mistake(
    "The columns are scaled but not shifted, so the training rows would not have mean 0."
)
def only_scaled(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new / _spreads(X)


@STANDARDIZE.mistake("This divides by the variance. The scale has the units of the column.")
def divides_by_the_variance(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return standardize(X, X_new) / _spreads(X)


@STANDARDIZE.mistake(
    "This maps each column's range to [0, 1]. Standardising uses the mean and the standard "
    "deviation.",
    share=0,
)
def to_the_range(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new - X.min(axis=0)) / np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)


@STANDARDIZE.mistake(
    "Each row is standardised by its own entries. The statistics belong to the columns of X.",
    share=0,
)
def row_by_row(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return standardize(X_new.T, X_new.T).T


@STANDARDIZE.mistake(
    "The new rows are centred on their own mean. The shift comes from the training rows too."
)
def own_mean(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new - X_new.mean(axis=0)) / _spreads(X)


@STANDARDIZE.mistake(
    "The new rows are scaled by their own spread. The scale comes from the training rows too."
)
def own_spread(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new - X.mean(axis=0)) / _spreads(X_new)


@STANDARDIZE.mistake(
    "A column that is constant in X becomes all zeros. New rows may differ there, so it is only "
    "shifted."
)
def constant_column_zeroed(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return standardize(X, X_new) * (np.ptp(X, axis=0) > 0)


@STANDARDIZE.mistake(
    "A column that is constant in X is left as it was. It is not scaled, but it is still shifted."
)
def constant_column_untouched(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(X, axis=0) > 0, standardize(X, X_new), X_new)


@STANDARDIZE.alternative
def column_by_column(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    result = np.empty(X_new.shape)
    for j in range(X.shape[1]):
        mean = sum(X[:, j]) / len(X)
        spread = (sum((X[:, j] - mean) ** 2) / len(X)) ** 0.5
        result[:, j] = (X_new[:, j] - mean) / (spread if spread > 1e-8 else 1)
    return result


@STANDARDIZE.alternative
def by_the_range(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new - X.mean(axis=0)) / np.where(X.max(axis=0) == X.min(axis=0), 1, X.std(axis=0))


RIDGE_CLOSED_FORM = Exercise(
    ridge_closed_form,
    points=3,
    revisit="Lecture 04: The closed form",
    public=[
        Case("one column", np.array([[1.0], [2]]), np.array([3.0, 6]), 10.0),
        Case("ones are penalised like any column", *PLANE, 2.0),
        Case("no penalty", *LINE, 0.0),
        Case("two equal columns", *TWINS, 0.5),
        Case("more columns than rows", *FEW_ROWS, 3.0),
        Case("untidy numbers", *UNTIDY, 1.7),
    ],
    hidden=[
        Case("no column of ones", TALL[0][:, 1:], TALL[1], 7.3),
        Case("a square X", *SQUARE, 0.6),
        Case("a wide X", *WIDE, 1.7, atol=1e-8),
        Case("one column made from two others", *DEPENDENT, 0.25, atol=1e-8),
        Case("columns in very different units", *MIXED_UNITS, 0.04, atol=1e-8),
        Case("a very large penalty", *TALL, 1e5),
        Case("a column of zeros", *WITH_ZEROS, 3.5),
        Case("one sample", WIDE[0][:1, 1:], WIDE[1][:1], 4.5),
    ],
    hints=[
        r"$X^\top X$ has shape `(p, p)`. Which of its entries does $\alpha I$ change?",
        "`np.eye(p)` is the identity, and `np.linalg.solve(A, b)` solves $A\\theta = b$. "
        "For the stacked route, `np.vstack` joins matrices and `np.concatenate` joins vectors.",
    ],
)


@RIDGE_CLOSED_FORM.mistake(
    "Adding a number to a matrix adds it to every entry. The penalty belongs on the diagonal."
)
def alpha_everywhere(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + alpha, X.T @ y)


@RIDGE_CLOSED_FORM.mistake(
    "The penalty is N times too strong. That formula is for a mean of squares, and ours is a sum."
)
def mean_loss(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + len(y) * alpha * np.eye(X.shape[1]), X.T @ y)


@RIDGE_CLOSED_FORM.mistake(
    "The penalty is twice too strong. Differentiating gives both terms a factor 2, which cancels."
)
def doubled_penalty(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + 2 * alpha * np.eye(X.shape[1]), X.T @ y)


@RIDGE_CLOSED_FORM.mistake(
    "The penalty is alpha squared. Extra rows are squared in the loss, so what should they hold?"
)
def stacked_without_root(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    p = X.shape[1]
    return np.linalg.lstsq(np.vstack([X, alpha * np.eye(p)]), np.r_[y, np.zeros(p)])[0]


@RIDGE_CLOSED_FORM.mistake(
    "The first coefficient is left free. In this exercise every coefficient is penalised."
)
def frees_the_first(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    penalty = np.diag(np.r_[0.0, np.full(X.shape[1] - 1, alpha)])
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


@RIDGE_CLOSED_FORM.mistake("This is ordinary least squares: alpha has no effect.", share=0)
def no_penalty(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@RIDGE_CLOSED_FORM.mistake(
    "This shrinks the least squares coefficients afterwards, which suits only orthonormal "
    "columns. The penalty belongs in the system.",
    share=0,
)
def shrunk_afterwards(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0] / (1 + alpha)


@RIDGE_CLOSED_FORM.mistake(
    "The penalty is added after inverting. It is part of the matrix that gets inverted."
)
def penalty_after_inverting(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return (np.linalg.pinv(X.T @ X, rcond=1e-12) + alpha * np.eye(X.shape[1])) @ X.T @ y


@RIDGE_CLOSED_FORM.mistake(
    "`/` divides entry by entry. There is no division by a matrix: the system has to be solved."
)
def divides_by_the_matrix(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return X.T @ y / (X.T @ X + alpha * np.eye(X.shape[1]))


@RIDGE_CLOSED_FORM.mistake(
    "The matrix is inverted entry by entry. 1 / A and A ** -1 are not the matrix inverse."
)
def reciprocal_entries(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return 1 / (X.T @ X + alpha * np.eye(X.shape[1])) @ X.T @ y


@RIDGE_CLOSED_FORM.mistake(
    "This multiplies by the matrix on the left-hand side. To get theta alone, its effect has to "
    "be undone."
)
def not_inverted(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return (X.T @ X + alpha * np.eye(X.shape[1])) @ X.T @ y


@RIDGE_CLOSED_FORM.mistake(
    "The penalty is the root of alpha. The root belongs only to the route that stacks rows under X."
)
def root_in_the_system(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return ridge_closed_form(X, y, np.sqrt(alpha))


@RIDGE_CLOSED_FORM.mistake(
    "There is one coefficient too many. Use X as it is given, without adding ones."
)
def ones_added(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(
        np.vstack([np.insert(X, 0, 1, axis=1), np.sqrt(alpha) * np.eye(X.shape[1] + 1)]),
        np.r_[y, np.zeros(X.shape[1] + 1)],
    )[0]


@RIDGE_CLOSED_FORM.alternative
def ridge_by_inverse(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.inv(X.T @ X + alpha * np.eye(X.shape[1])) @ X.T @ y


@RIDGE_CLOSED_FORM.alternative
def ridge_by_cholesky(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    lower = np.linalg.cholesky(X.T @ X + alpha * np.eye(X.shape[1]))
    return np.linalg.solve(lower.T, np.linalg.solve(lower, X.T @ y))


@RIDGE_CLOSED_FORM.alternative
def ridge_by_svd(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (s / (s**2 + alpha) * (U.T @ y))


FIT_RIDGE = Exercise(
    fit_ridge,
    points=4,
    revisit="Lecture 04: The intercept and the units",
    uses=[standardize, ridge_closed_form],
    public=[
        Case("a line", *LINE, 6.0),
        Case("the same line, 100 higher", LINE[0], LINE[1] + 100, 6.0),
        Case("no penalty", *PLANE, 0.0),
        Case("two equal columns", *TWINS, 0.5),
        Case("more columns than rows", *FEW_ROWS, 3.0),
        Case("untidy numbers", *UNTIDY, 1.7),
    ],
    hidden=[
        Case("columns that are not centred", *TALL, 7.3),
        Case("targets far from zero", *FAR_FROM_ZERO, 40.0),
        Case("a wide X", *WIDE, 1.7, atol=1e-8),
        Case("one column made from two others", *DEPENDENT, 0.25, atol=1e-8),
        Case("a second constant column", *WITH_CONSTANT, 2.2, atol=1e-8),
        Case("one sample", TALL[0][:1], TALL[1][:1], 4.5),
        Case("columns in very different units", *MIXED_UNITS, 0.04, atol=1e-8),
        Case("a penalty so large that only the mean is left", *TALL, 1e8),
    ],
    hints=[
        r"Which entry of $\alpha I$ is the one that penalises $\theta_0$?",
        "Either set that entry to zero, or take three steps: centre `y` and `X[:, 1:]`, find the "
        "slopes with `ridge_closed_form`, and recover the intercept from the means.",
    ],
)


@FIT_RIDGE.mistake(
    "The intercept is penalised too. Raising every target by 100 should raise theta[0] by 100 "
    "and leave the slopes alone."
)
def penalised_intercept(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


@FIT_RIDGE.mistake(
    "The slopes are right, but the intercept is the mean of y. That holds only for centred "
    "columns. Which point must the fit pass through?"
)
def mean_as_intercept(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    centred = X[:, 1:] - X[:, 1:].mean(axis=0)
    return np.r_[y.mean(), ridge_closed_form(centred, y - y.mean(), alpha)]


@FIT_RIDGE.mistake("y is centred but the columns are not. Removing the intercept takes both.")
def centres_only_y(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    slopes = ridge_closed_form(X[:, 1:], y - y.mean(), alpha)
    return np.r_[y.mean() - X[:, 1:].mean(axis=0) @ slopes, slopes]


@FIT_RIDGE.mistake("The last coefficient is left free. In this course the ones come first.")
def frees_the_last(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    penalty = alpha * np.eye(X.shape[1])
    penalty[-1, -1] = 0
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


@FIT_RIDGE.mistake(
    "The columns are standardised and the slopes converted back, which changes the penalty on "
    "each. Use the columns as they are."
)
def scales_the_columns(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    scales = np.r_[1.0, X[:, 1:].std(axis=0)]
    scales[scales < 1e-12] = 1
    return fit_ridge(X / scales, y, alpha) / scales


@FIT_RIDGE.mistake("This is ordinary least squares: the slopes are not penalised at all.", share=0)
def least_squares(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@FIT_RIDGE.mistake(
    "The intercept is set to 0 after a fit that penalises it. It is its penalty that should be "
    "zero."
)
def intercept_zeroed(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[0, ridge_closed_form(X, y, alpha)[1:]]


@FIT_RIDGE.mistake(
    "The fit penalises the intercept, which is then replaced by the mean of y. The slopes have "
    "already made up for that penalty."
)
def intercept_replaced_by_the_mean(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[y.mean(), ridge_closed_form(X, y, alpha)[1:]]


@FIT_RIDGE.mistake(
    "The fit penalises the intercept, which is mended only afterwards. The slopes have already "
    "made up for that penalty."
)
def intercept_mended_afterwards(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    slopes = ridge_closed_form(X, y, alpha)[1:]
    return np.r_[y.mean() - X[:, 1:].mean(axis=0) @ slopes, slopes]


@FIT_RIDGE.mistake(
    "The slopes come from a fit without the ones, which goes through the origin. That works only "
    "after centring."
)
def ones_dropped(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    slopes = ridge_closed_form(X[:, 1:], y, alpha)
    return np.r_[y.mean() - X[:, 1:].mean(axis=0) @ slopes, slopes]


@FIT_RIDGE.mistake(
    "The slopes come from a fit through the origin, with the mean of y put in front. Dropping the "
    "ones works only after centring."
)
def nothing_centred(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[y.mean(), ridge_closed_form(X[:, 1:], y, alpha)]


@FIT_RIDGE.mistake(
    "Only y is centred, and its mean is taken as the intercept. That is right only if the columns "
    "are centred too."
)
def mean_taken_off_y(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[y.mean(), ridge_closed_form(X[:, 1:], y - y.mean(), alpha)]


@FIT_RIDGE.mistake(
    "The slopes are right, but the intercept is that of the centred data. It has to be recovered "
    "from the means."
)
def intercept_left_at_zero(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[0, fit_ridge(X, y, alpha)[1:]]


@FIT_RIDGE.mistake(
    "Only the intercept is penalised. It is the one coefficient that should be free."
)
def only_the_intercept_penalised(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.lstsq(np.vstack([X, np.sqrt(alpha) * np.eye(X.shape[1])[0]]), np.r_[y, 0])[0]


@FIT_RIDGE.mistake(
    "These are the coefficients of standardised columns. Use the columns as they are."
)
def standardised_slopes(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return fit_ridge(np.insert(standardize(X[:, 1:], X[:, 1:]), 0, 1, axis=1), y, alpha)


@FIT_RIDGE.alternative
def zero_in_the_corner(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    penalty = alpha * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.linalg.inv(X.T @ X + penalty) @ X.T @ y


@FIT_RIDGE.alternative
def extra_rows(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    rows = np.sqrt(alpha) * np.eye(X.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([X, rows]), np.r_[y, np.zeros(len(rows))])[0]


EFFECTIVE_PARAMETERS = Exercise(
    effective_parameters,
    points=2,
    revisit="Lecture 04: What ridge shrinks",
    uses=[ridge_closed_form, fit_ridge],
    public=[
        Case("a slope that is shrunk by half", LINE[0], 14.0),
        Case("no penalty", PLANE[0], 0.0),
        Case("two equal columns", TWINS[0], 4.0),
        Case("more columns than rows", FEW_ROWS[0], 3.0),
        Case("untidy numbers", UNTIDY[0], 1.7),
    ],
    hidden=[
        Case("columns that are not centred", TALL[0], 37.5),
        Case("a wide X", WIDE[0], 1.7),
        Case("one column made from two others", DEPENDENT[0], 0.25),
        Case("a second constant column", WITH_CONSTANT[0], 2.2),
        Case("columns in very different units", MIXED_UNITS[0], 0.04),
        Case("a very large penalty", TALL[0], 1e5),
        Case("two nearly equal columns", TWINS[0] + np.outer([1, -1, 2, 0], [0, 0, 0.05]), 0.01),
    ],
    hints=[
        "Set the ones aside, and centre the other columns.",
        "`np.linalg.svd(A, compute_uv=False)` returns just the singular values of `A`.",
    ],
)


@EFFECTIVE_PARAMETERS.mistake("This is exactly 1 too small. Which parameter is never shrunk?")
def forgets_the_intercept(X: np.ndarray, alpha: float) -> float:
    s = np.linalg.svd(X[:, 1:] - X[:, 1:].mean(axis=0), compute_uv=False)
    return np.sum(s**2 / (s**2 + alpha))


@EFFECTIVE_PARAMETERS.mistake(
    "These are the singular values of X with its ones, so the intercept is shrunk as well."
)
def shrinks_the_intercept(X: np.ndarray, alpha: float) -> float:
    s = np.linalg.svd(X, compute_uv=False)
    return np.sum(s**2 / (s**2 + alpha))


@EFFECTIVE_PARAMETERS.mistake(
    "The columns are not centred. With a free intercept, only their variation about the mean "
    "is left for the slopes."
)
def uncentred_values(X: np.ndarray, alpha: float) -> float:
    s = np.linalg.svd(X[:, 1:], compute_uv=False)
    return 1 + np.sum(s**2 / (s**2 + alpha))


@EFFECTIVE_PARAMETERS.mistake("alpha competes with the squares of the singular values.")
def unsquared_values(X: np.ndarray, alpha: float) -> float:
    s = np.linalg.svd(X[:, 1:] - X[:, 1:].mean(axis=0), compute_uv=False)
    return 1 + np.sum(s / (s + alpha))


def _kept(columns: np.ndarray, alpha: float) -> np.ndarray:
    s = np.linalg.svd(columns, compute_uv=False)
    return s**2 / (s**2 + alpha)


def _centred_features(X: np.ndarray) -> np.ndarray:
    return X[:, 1:] - X[:, 1:].mean(axis=0)


@EFFECTIVE_PARAMETERS.mistake(
    "The singular values are those of the whole X, so the intercept is counted twice. They belong "
    "to the centred features."
)
def intercept_counted_twice(X: np.ndarray, alpha: float) -> float:
    return 1 + _kept(X, alpha).sum()


@EFFECTIVE_PARAMETERS.mistake(
    "This counts the columns, whatever alpha is. Each direction counts only by the fraction that "
    "ridge keeps.",
    share=0,
)
def counts_columns(X: np.ndarray, alpha: float) -> float:
    return X.shape[1]


@EFFECTIVE_PARAMETERS.mistake(
    "The eigenvalues of X.T @ X are squared again. They are already the squares of the singular "
    "values."
)
def eigenvalues_squared(X: np.ndarray, alpha: float) -> float:
    centred = _centred_features(X)
    return 1 + _kept(centred.T @ centred, alpha).sum()


@EFFECTIVE_PARAMETERS.mistake(
    "The sums are taken above and below a single fraction. Each singular value has a fraction of "
    "its own."
)
def one_fraction(X: np.ndarray, alpha: float) -> float:
    squares = np.linalg.svd(_centred_features(X), compute_uv=False) ** 2
    return 1 + squares.sum() / (squares + alpha).sum()


@EFFECTIVE_PARAMETERS.mistake(
    "All the squares are pooled into one fraction. Each singular value has a fraction of its own."
)
def alpha_once(X: np.ndarray, alpha: float) -> float:
    total = np.sum(_centred_features(X) ** 2)
    return 1 + total / (total + alpha)


@EFFECTIVE_PARAMETERS.mistake(
    "The columns' lengths stand in for the singular values. They agree only for perpendicular "
    "columns.",
    share=0,
)
def column_lengths(X: np.ndarray, alpha: float) -> float:
    squares = np.sum(_centred_features(X) ** 2, axis=0)
    return 1 + np.sum(squares / (squares + alpha))


@EFFECTIVE_PARAMETERS.mistake(
    "The columns' standard deviations stand in for the singular values, which come from the SVD.",
    share=0,
)
def column_deviations(X: np.ndarray, alpha: float) -> float:
    variances = X[:, 1:].var(axis=0)
    return 1 + np.sum(variances / (variances + alpha))


@EFFECTIVE_PARAMETERS.mistake(
    "The columns are scaled as well as centred, which changes the singular values. Only centre "
    "them."
)
def standardised_columns(X: np.ndarray, alpha: float) -> float:
    return 1 + _kept(standardize(X[:, 1:], X[:, 1:]), alpha).sum()


@EFFECTIVE_PARAMETERS.mistake(
    "One mean is taken from the whole table. Each column is centred on its own."
)
def one_mean_for_all(X: np.ndarray, alpha: float) -> float:
    return 1 + _kept(X[:, 1:] - X[:, 1:].mean(), alpha).sum()


@EFFECTIVE_PARAMETERS.mistake(
    "This adds up the fractions that ridge removes. The count is of what it keeps."
)
def fractions_removed(X: np.ndarray, alpha: float) -> float:
    return 1 + np.sum(1 - _kept(_centred_features(X), alpha))


@EFFECTIVE_PARAMETERS.alternative
def trace_of_the_hat_matrix(X: np.ndarray, alpha: float) -> float:
    penalty = np.diag([0] + [alpha] * (X.shape[1] - 1))
    return np.trace(X @ np.linalg.inv(X.T @ X + penalty) @ X.T)


@EFFECTIVE_PARAMETERS.alternative
def by_eigenvalues(X: np.ndarray, alpha: float) -> float:
    centred = X[:, 1:] - X[:, 1:].mean(axis=0)
    return 1 + sum(value / (value + alpha) for value in np.linalg.eigvalsh(centred.T @ centred))


FIT_TIKHONOV = Exercise(
    fit_tikhonov,
    points=2,
    revisit="Lecture 04: Tikhonov regularisation",
    uses=[ridge_closed_form],
    public=[
        Case("ridge with alpha = 4", *PLANE, 2 * np.eye(3)),
        Case("one row that pulls two slopes together", *PLANE, np.array([[0.0, 3, -3]])),
        Case("two equal columns", *TWINS, np.diag([0.0, 1, 2])),
        Case("more columns than rows", *FEW_ROWS, np.diff(np.eye(4), axis=0)),
        Case(
            "untidy numbers", *UNTIDY, np.array([[0.3, -1.1, 0.6], [0, 1.7, -0.9], [1.2, 0.4, 2.1]])
        ),
    ],
    hidden=[
        Case("a square Gamma that is not symmetric", *TALL, SQUARE[0] / 2),
        Case("a Gamma with more rows than columns", *TALL, WIDE[0][:, 3:8]),
        Case("a column of zeros in X", *WITH_ZEROS, np.diff(np.eye(5), axis=0)),
        Case("a Gamma of zeros", *TALL, np.zeros((2, 5))),
        Case("a wide X and second differences", *WIDE, np.diff(np.eye(12), 2, axis=0), atol=1e-8),
        Case("no column of ones", TALL[0][:, 1:], TALL[1], np.diag([0.5, -4, 0, 12.5])),
        Case("one column made from two others", *DEPENDENT, 1.5 * np.eye(6)[1:], atol=1e-8),
    ],
    hints=[
        r"Compare the equation with that of Exercise 2. What shape has $\Gamma^\top\Gamma$?",
        r"Put a `(p, p)` matrix made from $\Gamma$ where ridge has $\alpha I$. Or stack $\Gamma$ "
        "under $X$, as extra samples whose targets are 0.",
    ],
)


@FIT_TIKHONOV.mistake(
    "Gamma itself is added to the matrix. The penalty is a squared length, so Gamma enters twice."
)
def adds_gamma(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X + Gamma, X.T @ y)


@FIT_TIKHONOV.mistake(
    "The two factors of Gamma are in the wrong order. Their product must have shape (p, p)."
)
def wrong_order(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X + Gamma @ Gamma.T, X.T @ y)


@FIT_TIKHONOV.mistake(
    "Gamma is squared entry by entry. That equals the matrix product only for a diagonal Gamma."
)
def squares_entries(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X + Gamma**2, X.T @ y)


@FIT_TIKHONOV.mistake("This is ordinary least squares: Gamma has no effect.", share=0)
def gamma_ignored(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@FIT_TIKHONOV.mistake(
    "Gamma is reduced to one number, which makes this plain ridge. Its rows say which "
    "combinations are penalised.",
    share=0,
)
def gamma_as_one_number(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return ridge_closed_form(X, y, np.sum(Gamma**2))


@FIT_TIKHONOV.mistake(
    "The size of Gamma is used as a ridge penalty. Its rows say which combinations are penalised.",
    share=0,
)
def gamma_as_its_norm(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return ridge_closed_form(X, y, float(np.linalg.norm(Gamma)))


@FIT_TIKHONOV.mistake(
    "The first coefficient is spared. Gamma holds the whole penalty, so use it as it is."
)
def first_column_freed(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return fit_tikhonov(X, y, Gamma * (np.arange(X.shape[1]) > 0))


@FIT_TIKHONOV.mistake(
    "Only the diagonal of the penalty matrix is used. Its other entries tie coefficients together."
)
def diagonal_of_the_penalty(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return fit_tikhonov(X, y, np.diag(np.linalg.norm(Gamma, axis=0)))


@FIT_TIKHONOV.mistake(
    "Gamma is multiplied by itself without a transpose. That is a squared length only if Gamma is "
    "symmetric."
)
def gamma_times_gamma(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X + Gamma @ Gamma, X.T @ y)


@FIT_TIKHONOV.mistake(
    "`/` divides entry by entry. There is no division by a matrix: the system has to be solved."
)
def divides_by_the_sum(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return X.T @ y / (X.T @ X + Gamma.T @ Gamma)


@FIT_TIKHONOV.alternative
def tikhonov_by_inverse(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X + Gamma.T @ Gamma) @ X.T @ y


@FIT_TIKHONOV.alternative
def tikhonov_by_stacking(X: np.ndarray, y: np.ndarray, Gamma: np.ndarray) -> np.ndarray:
    return ridge_closed_form(np.vstack([X, Gamma]), np.r_[y, np.zeros(len(Gamma))], 0)


KFOLD_ERROR = Exercise(
    kfold_error,
    points=4,
    revisit="Lecture 04: Choosing the penalty by cross-validation",
    uses=[ridge_closed_form, fit_ridge, fit_tikhonov],
    public=[
        Case("two folds of two", *LINE, 1.0, np.array([0, 1, 0, 1])),
        Case("folds of different sizes", *PLANE, 2.0, np.array([0, 1, 2, 0, 1])),
        Case("labels that do not count from 0", *PLANE, 0.5, np.array([7, 7, -2, 30, -2])),
        Case("untidy numbers", *UNTIDY, 1.7, np.array([2, 1, 3, 1, 2, 1, 4])),
    ],
    hidden=[
        Case("five folds dealt in turn", *TALL, 7.3, np.arange(23) % 5),
        Case("folds in blocks", *FAR_FROM_ZERO, 40.0, np.arange(23) // 10),
        Case("years as labels", *TALL, 0.8, np.random.default_rng(4).integers(2019, 2023, 23)),
        Case("one sample in each fold", *SQUARE, 1.5, np.array([3, 0, 4, 1, 2])),
        Case("a wide X", *WIDE, 1.7, np.arange(7) % 3),
        Case("no penalty", *TALL, 0.0, np.arange(23) % 4),
        Case("columns in very different units", *MIXED_UNITS, 0.04, np.arange(23) % 2),
    ],
    hints=[
        "`np.unique(folds)` lists the labels. `folds == label` is a mask for one fold's rows, and "
        "`~` turns a mask into its opposite.",
        "For each label, fit on the other rows, predict this fold, and add its squared errors to "
        "a total. Divide only once, at the end.",
    ],
)


@KFOLD_ERROR.mistake(
    "This is the training error. The fit that predicts a fold must not have seen that fold.",
    share=0,
)
def fits_on_everything(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    return np.mean((y - X @ fit_ridge(X, y, alpha)) ** 2)


@KFOLD_ERROR.mistake(
    "This averages the folds' means, so a sample in a small fold counts for more. Take one mean "
    "over all samples."
)
def mean_of_means(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in np.unique(folds)]
    return np.mean([np.mean((y[m] - X[m] @ fit_ridge(X[~m], y[~m], alpha)) ** 2) for m in masks])


@KFOLD_ERROR.mistake("The roles are swapped: this fits on one fold and predicts all the others.")
def swapped_roles(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in np.unique(folds)]
    return sum(np.sum((y[~m] - X[~m] @ fit_ridge(X[m], y[m], alpha)) ** 2) for m in masks) / len(y)


@KFOLD_ERROR.mistake("Some folds are never held out. The labels need not be 0, 1, ..., k - 1.")
def counts_from_zero(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in range(len(set(folds)))]
    return sum(np.sum((y[m] - X[m] @ fit_ridge(X[~m], y[~m], alpha)) ** 2) for m in masks) / len(y)


@KFOLD_ERROR.mistake("This is N times too large: the total of the squared errors, not their mean.")
def total_error(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in np.unique(folds)]
    return sum(np.sum((y[m] - X[m] @ fit_ridge(X[~m], y[~m], alpha)) ** 2) for m in masks)


def _fold_errors(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> list[np.ndarray]:
    masks = [folds == label for label in np.unique(folds)]
    return [y[m] - X[m] @ fit_ridge(X[~m], y[~m], alpha) for m in masks]


def _mean_square(errors: list[np.ndarray]) -> float:
    return np.mean(np.concatenate(errors) ** 2)


@KFOLD_ERROR.mistake(
    "Each fit is scored on the rows that it was fitted to. It should predict the fold that it has "
    "not seen.",
    share=0,
)
def scored_on_the_training_rows(
    X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray
) -> float:
    masks = [folds != label for label in np.unique(folds)]
    return _mean_square([y[m] - X[m] @ fit_ridge(X[m], y[m], alpha) for m in masks])


@KFOLD_ERROR.mistake(
    "This averages the fits' errors on their own training rows. Each should predict the fold that "
    "it has not seen.",
    share=0,
)
def training_errors_averaged(
    X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray
) -> float:
    masks = [folds != label for label in np.unique(folds)]
    return np.mean([np.mean((y[m] - X[m] @ fit_ridge(X[m], y[m], alpha)) ** 2) for m in masks])


@KFOLD_ERROR.mistake(
    "Each fold is predicted by a fit to itself. The fit should use all the other folds.", share=0
)
def fits_within_each_fold(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in np.unique(folds)]
    return _mean_square([y[m] - X[m] @ fit_ridge(X[m], y[m], alpha) for m in masks])


@KFOLD_ERROR.mistake(
    "Each fit sees one fold and is tested on the rest. It should be the other way round."
)
def swapped_and_pooled(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in np.unique(folds)]
    return _mean_square([y[~m] - X[~m] @ fit_ridge(X[m], y[m], alpha) for m in masks])


@KFOLD_ERROR.mistake(
    "One fit to all the samples is scored fold by fold. Each fold needs a fit that has not seen "
    "it.",
    share=0,
)
def one_fit_scored_by_fold(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    r = y - X @ fit_ridge(X, y, alpha)
    return np.mean([np.mean(r[folds == label] ** 2) for label in np.unique(folds)])


@KFOLD_ERROR.mistake(
    "The fits penalise the intercept. Cross-validate fit_ridge, which leaves it free."
)
def intercept_penalised(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    masks = [folds == label for label in np.unique(folds)]
    return _mean_square([y[m] - X[m] @ ridge_closed_form(X[~m], y[~m], alpha) for m in masks])


@KFOLD_ERROR.mistake("Only the first fold is held out. Every fold takes its turn.")
def first_fold_only(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    return _mean_square(_fold_errors(X, y, alpha, folds)[:1])


@KFOLD_ERROR.mistake(
    "Only the last fold's errors count. Does your loop add to them, or replace them?"
)
def last_fold_only(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    return _mean_square(_fold_errors(X, y, alpha, folds)[-1:])


@KFOLD_ERROR.mistake("There is an error for each fold. Return one mean over all the samples.")
def one_error_per_fold(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> list:
    return [np.mean(r**2) for r in _fold_errors(X, y, alpha, folds)]


@KFOLD_ERROR.mistake("The total is divided by the number of folds. The mean is over the samples.")
def divides_by_the_folds(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    return np.mean([r @ r for r in _fold_errors(X, y, alpha, folds)])


@KFOLD_ERROR.mistake("The folds' mean errors are added up. Return one mean over all the samples.")
def sum_of_means(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    return sum(np.mean(r**2) for r in _fold_errors(X, y, alpha, folds))


@KFOLD_ERROR.mistake(
    "The folds are cut as consecutive blocks. The labels in `folds` say which samples belong "
    "together."
)
def own_blocks(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    blocks = np.array_split(y, len(np.unique(folds)))
    return kfold_error(X, y, alpha, np.repeat(np.arange(len(blocks)), [len(b) for b in blocks]))


@KFOLD_ERROR.mistake(
    "This leaves out one sample at a time. Samples with the same label are held out together."
)
def one_sample_at_a_time(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    return kfold_error(X, y, alpha, np.arange(len(y)))


@KFOLD_ERROR.mistake(
    "The columns are standardised inside each fit. This exercise uses them as they are."
)
def standardises_each_fit(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    errors = []
    for label in np.unique(folds):
        m = folds == label
        Z = np.insert(standardize(X[~m, 1:], X[:, 1:]), 0, 1, axis=1)
        errors.append(y[m] - Z[m] @ fit_ridge(Z[~m], y[~m], alpha))
    return _mean_square(errors)


@KFOLD_ERROR.alternative
def sample_by_sample(X: np.ndarray, y: np.ndarray, alpha: float, folds: np.ndarray) -> float:
    penalty, total = np.diag([0] + [alpha] * (X.shape[1] - 1)), 0.0
    for n in range(len(y)):
        rows = [m for m in range(len(y)) if folds[m] != folds[n]]
        theta = np.linalg.solve(X[rows].T @ X[rows] + penalty, X[rows].T @ y[rows])
        total += (y[n] - X[n] @ theta) ** 2
    return total / len(y)


LOO_ERROR = Exercise(
    loo_error,
    points=3,
    revisit="Lecture 04: Leave one out for the price of one fit",
    uses=[ridge_closed_form, fit_ridge, fit_tikhonov, kfold_error],
    public=[
        Case("a line", *LINE, 6.0),
        Case("no penalty", *PLANE, 0.0),
        Case("two equal columns", *TWINS, 0.5),
        Case("more columns than rows", *FEW_ROWS, 3.0),
        Case("untidy numbers", *UNTIDY, 1.7),
    ],
    hidden=[
        Case("columns that are not centred", *TALL, 7.3),
        Case("targets far from zero", *FAR_FROM_ZERO, 40.0),
        Case("a wide X", *WIDE, 1.7),
        Case("one column made from two others", *DEPENDENT, 0.25),
        Case("columns in very different units", *MIXED_UNITS, 0.04),
        Case("a penalty so large that only the mean is left", *TALL, 1e8),
    ],
    hints=[
        "Build $D$ from `np.eye(p)`, then $H$. The fitted values are `H @ y`, and `np.diag(H)` "
        "holds the leverages.",
        "Divide each residual by its own $1 - H_{nn}$, and square afterwards. To test yourself, "
        "compare with `kfold_error` and `folds = np.arange(N)`.",
    ],
)


def _hat(X: np.ndarray, alpha: float) -> np.ndarray:
    penalty = np.diag([0] + [alpha] * (X.shape[1] - 1))
    return X @ np.linalg.inv(X.T @ X + penalty) @ X.T


@LOO_ERROR.mistake("The residual is squared but its divisor is not. Correct it first, then square.")
def squares_too_soon(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = _hat(X, alpha)
    return np.mean((y - H @ y) ** 2 / (1 - np.diag(H)))


@LOO_ERROR.mistake("This hat matrix penalises the intercept, which fit_ridge leaves free.")
def hat_with_full_identity(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = X @ np.linalg.inv(X.T @ X + alpha * np.eye(X.shape[1])) @ X.T
    return np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2)


@LOO_ERROR.mistake(
    "Every sample gets the average leverage. That is an approximation, called generalised "
    "cross-validation. The exact error needs each sample's own."
)
def average_leverage(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = _hat(X, alpha)
    return np.mean(((y - H @ y) / (1 - np.trace(H) / len(y))) ** 2)


@LOO_ERROR.mistake(
    "This divides by every entry of 1 - H. The leverages are only the diagonal of H."
)
def whole_hat_matrix(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = _hat(X, alpha)
    return np.mean(((y - H @ y) / (1 - H)) ** 2)


@LOO_ERROR.mistake("This is the root mean squared error. Return the mean of the squares.")
def takes_the_root(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = _hat(X, alpha)
    return np.sqrt(np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2))


@LOO_ERROR.mistake(
    "This is the training error. Each residual has to be corrected for its sample's own pull "
    "on the fit.",
    share=0,
)
def without_leverages(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean((y - X @ fit_ridge(X, y, alpha)) ** 2)


def _corrected(X: np.ndarray, y: np.ndarray, alpha: float, divisors: np.ndarray) -> np.ndarray:
    return (y - _hat(X, alpha) @ y) / divisors


@LOO_ERROR.mistake(
    "The residuals are multiplied by their correction, which shrinks them. A held-out error is "
    "larger than the residual."
)
def multiplies_by_the_correction(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean(_corrected(X, y, alpha, 1 / (1 - np.diag(_hat(X, alpha)))) ** 2)


@LOO_ERROR.mistake(
    "The residuals are divided by the leverages themselves. A sample with no leverage needs no "
    "correction."
)
def divides_by_the_leverage(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean(_corrected(X, y, alpha, np.diag(_hat(X, alpha))) ** 2)


@LOO_ERROR.mistake(
    "The leverages are those of ordinary least squares. The hat matrix has the penalty in it too."
)
def leverages_without_penalty(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean(_corrected(X, y, alpha, 1 - np.diag(X @ np.linalg.pinv(X)).round(12)) ** 2)


@LOO_ERROR.mistake(
    "This is the error of ordinary least squares: alpha has no effect. The hat matrix has the "
    "penalty in it.",
    share=0,
)
def hat_without_penalty(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = (X @ np.linalg.pinv(X)).round(12)
    return np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2)


@LOO_ERROR.mistake(
    "The fit leaves the intercept free, but the leverages come from a hat matrix that penalises it."
)
def leverages_with_full_identity(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = X @ np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T)
    return np.mean(_corrected(X, y, alpha, 1 - np.diag(H)) ** 2)


@LOO_ERROR.mistake("These are the held-out errors themselves. Return the mean of their squares.")
def separate_errors(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return _corrected(X, y, alpha, 1 - np.diag(_hat(X, alpha)))


@LOO_ERROR.mistake("The held-out errors are averaged without being squared, so they cancel.")
def errors_not_squared(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean(_corrected(X, y, alpha, 1 - np.diag(_hat(X, alpha))))


@LOO_ERROR.mistake(
    "The whole diagonal is added up into one divisor. Each sample has its own leverage."
)
def divides_by_the_trace(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean(_corrected(X, y, alpha, 1 - np.trace(_hat(X, alpha))) ** 2)


@LOO_ERROR.mistake(
    "The errors of the refits are corrected by the leverages as well. The shortcut replaces "
    "refitting."
)
def corrected_twice(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return np.mean(_corrected(X, y, alpha, (1 - np.diag(_hat(X, alpha))) ** 2) ** 2)


@LOO_ERROR.alternative
def by_the_hat_matrix(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    H = _hat(X, alpha)
    return np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2)


@LOO_ERROR.alternative
def by_refitting(X: np.ndarray, y: np.ndarray, alpha: float) -> float:
    return kfold_error(X, y, alpha, np.arange(len(y)))
