"""Lab 09: standard errors, intervals, influence and the bootstrap."""

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.uncertainty import (
    bootstrap_fits,
    confidence_intervals,
    cooks_distances,
    leverages,
    noise_variance,
    prediction_intervals,
    sandwich_errors,
    standard_errors,
)


def _with_ones(*columns: list[float]) -> np.ndarray:
    return np.column_stack([np.ones(len(columns[0])), *columns])


def _sample(seed: int, N: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Ones, then correlated columns that are neither centred nor scaled, and a noisy target."""
    rng = np.random.default_rng(seed)
    columns = rng.normal(rng.uniform(-3, 3, features), rng.uniform(0.5, 3, features), (N, features))
    X = np.insert(columns + rng.normal(size=(N, 1)), 0, 1, axis=1)
    return X, X @ rng.normal(0, 2, features + 1) + rng.normal(-4, 1.7, N)


def _new_rows(seed: int, M: int, features: int) -> np.ndarray:
    return _sample(seed, M, features)[0]


def _draws(seed: int, B: int, N: int) -> np.ndarray:
    return np.random.default_rng(seed).integers(N, size=(B, N))


# N, p and N - p all differ between the public examples, so that each wrong divisor looks different.
LINE = _with_ones([2, 3, 5, 6, 9]), np.array([7.0, 4, 12, 9, 18])
PLANE = (
    _with_ones([2, -3, 4, 7, 5, -2, 3, 6], [5, 2, -4, 3, 8, -2, 6, 4]),
    np.array([-3.0, 4, 13, 2, -9, 8, -7, 5]),
)
MEAN = np.ones((3, 1)), np.array([2.5, 4, 8.5])
NEW_ON_LINE = _with_ones([4, 14, -2])
NEW_ON_PLANE = _with_ones([3, 9], [2, -5])

TALL = _sample(1, 23, 4)
LONG = _sample(2, 150, 2)
MANY_COLUMNS = _sample(3, 19, 11)
ONE_SPARE_ROW = _sample(4, 5, 3)
UNITS = np.array([1, 0.05, 1, 40, 0.2])
MIXED_UNITS = TALL[0] * UNITS, TALL[1]
FAR_FROM_ZERO = TALL[0], TALL[1] + 1000
SMALL_TARGETS = TALL[0], TALL[1] / 100
GROUPS = np.column_stack([TALL[0][:, :2], np.arange(23) % 3 == 0]), TALL[1]
FAN = LONG[0], LONG[1] + np.exp(LONG[0][:, 1] / 2) * np.random.default_rng(5).normal(size=150)
FAR_ROW = np.vstack([TALL[0], [1, 25, -20, 3, 9]]), np.append(TALL[1], 6.5)

PUBLIC_FITS = [
    Case("a line through five points", *LINE),
    Case("a plane through eight points", *PLANE),
    Case("only an intercept, so the fit is the mean", *MEAN),
]
HIDDEN_FITS = [
    Case("correlated columns that are not centred", *TALL),
    Case("many columns", *MANY_COLUMNS),
    Case("columns in very different units", *MIXED_UNITS),
    Case("targets far from zero", *FAR_FROM_ZERO),
    Case("small targets", *SMALL_TARGETS),
    Case("a column of zeros and ones", *GROUPS),
    Case("noise that grows with a feature", *FAN),
]
BARELY_TALL = Case("one more row than columns", *ONE_SPARE_ROW)


def _theta(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, X.T @ y)


def _residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return y - X @ _theta(X, y)


def _inverse(X: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X)


def _around(centre: np.ndarray, margin: np.ndarray) -> np.ndarray:
    return np.column_stack([centre - margin, centre + margin])


NOISE_VARIANCE = Exercise(
    noise_variance,
    points=2,
    revisit="Lecture 09: Estimating the noise",
    public=PUBLIC_FITS,
    hidden=[*HIDDEN_FITS, BARELY_TALL],
    hints=[
        "Fit first, by any method: `np.linalg.lstsq(X, y)[0]` will do. Then form the residuals.",
        "`N, p = X.shape` gives both counts. The column of ones is already one of the `p`.",
    ],
)


@NOISE_VARIANCE.mistake(
    "This divides by N, which is too small on average: the fit has absorbed some of the noise. "
    "How many directions are left for the residual?"
)
def divides_by_samples(X: np.ndarray, y: np.ndarray) -> float:
    return np.mean(_residuals(X, y) ** 2)


@NOISE_VARIANCE.mistake(
    "N - 1 is the divisor when only a mean has been fitted. Each coefficient uses up a direction."
)
def divides_as_for_a_mean(X: np.ndarray, y: np.ndarray) -> float:
    return np.var(_residuals(X, y), ddof=1)


@NOISE_VARIANCE.mistake("N - 2 is the divisor for a line. X may have any number of columns.")
def divides_as_for_a_line(X: np.ndarray, y: np.ndarray) -> float:
    return np.sum(_residuals(X, y) ** 2) / (len(y) - 2)


@NOISE_VARIANCE.mistake(
    "The intercept is counted twice. Books that write N - p - 1 leave the ones out of p."
)
def counts_the_intercept_twice(X: np.ndarray, y: np.ndarray) -> float:
    return np.sum(_residuals(X, y) ** 2) / (len(y) - X.shape[1] - 1)


@NOISE_VARIANCE.mistake("The intercept is not counted. It is fitted, like any other coefficient.")
def does_not_count_the_intercept(X: np.ndarray, y: np.ndarray) -> float:
    return np.sum(_residuals(X, y) ** 2) / (len(y) - X.shape[1] + 1)


@NOISE_VARIANCE.mistake("This is the noise's standard deviation. Return the variance.")
def returns_the_root(X: np.ndarray, y: np.ndarray) -> float:
    return np.std(_residuals(X, y), ddof=X.shape[1])


@NOISE_VARIANCE.mistake("This is the length of the residual over N - p. The formula squares it.")
def unsquared_length(X: np.ndarray, y: np.ndarray) -> float:
    return np.linalg.norm(_residuals(X, y)) / (len(y) - X.shape[1])


@NOISE_VARIANCE.mistake(
    "This is the variance of y itself, signal included. The noise is estimated from what the fit "
    "leaves over.",
    share=0,
)
def variance_of_the_targets(X: np.ndarray, y: np.ndarray) -> float:
    return np.var(y)


@NOISE_VARIANCE.mistake(
    "This is the sample variance of y, signal included. The noise is estimated from what the fit "
    "leaves over.",
    share=0,
)
def sample_variance_of_the_targets(X: np.ndarray, y: np.ndarray) -> float:
    return np.var(y, ddof=1)


@NOISE_VARIANCE.mistake(
    "The divisor is right, but y is measured from its mean. The residuals come from the least "
    "squares fit.",
    share=0,
)
def deviations_from_the_mean(X: np.ndarray, y: np.ndarray) -> float:
    return np.var(y, ddof=X.shape[1])


@NOISE_VARIANCE.mistake(
    "y itself is taken as the residual. Fit first, and use what is left over.", share=0
)
def targets_as_residuals(X: np.ndarray, y: np.ndarray) -> float:
    return y @ y / (len(y) - X.shape[1])


@NOISE_VARIANCE.mistake(
    "This is the sum of the squared residuals. A variance divides it by the degrees of freedom."
)
def not_divided(X: np.ndarray, y: np.ndarray) -> float:
    return np.sum(_residuals(X, y) ** 2)


@NOISE_VARIANCE.mistake(
    "A variance is already a mean, and this divides it again. The formula starts from the sum of "
    "squares."
)
def variance_divided_again(X: np.ndarray, y: np.ndarray) -> float:
    return np.var(_residuals(X, y)) / (len(y) - X.shape[1])


@NOISE_VARIANCE.mistake(
    "This divides by p. The degrees of freedom are the directions that the fit does not use."
)
def divides_by_coefficients(X: np.ndarray, y: np.ndarray) -> float:
    return np.sum(_residuals(X, y) ** 2) / X.shape[1]


@NOISE_VARIANCE.alternative
def variance_by_inverse(X: np.ndarray, y: np.ndarray) -> float:
    theta = np.linalg.inv(X.T @ X) @ X.T @ y
    return np.sum((y - X @ theta) ** 2) / (X.shape[0] - X.shape[1])


@NOISE_VARIANCE.alternative
def variance_from_lstsq(X: np.ndarray, y: np.ndarray) -> float:
    _, squares, rank, _ = np.linalg.lstsq(X, y)
    return squares[0] / (len(y) - rank)


@NOISE_VARIANCE.alternative
def variance_with_ddof(X: np.ndarray, y: np.ndarray) -> float:
    return np.var(y - X @ np.linalg.pinv(X) @ y, ddof=X.shape[1])


@NOISE_VARIANCE.alternative
def variance_by_loop(X: np.ndarray, y: np.ndarray) -> float:
    theta, total = _theta(X, y), 0.0
    for row, target in zip(X, y, strict=True):
        total += (target - row @ theta) ** 2
    return total / (len(X) - len(theta))


STANDARD_ERRORS = Exercise(
    standard_errors,
    points=3,
    revisit="Lecture 09: The covariance of the coefficients",
    uses=[noise_variance],
    forbidden=["curve_fit"],
    public=PUBLIC_FITS,
    hidden=[*HIDDEN_FITS, BARELY_TALL],
    hints=[
        "The covariance matrix has shape `(p, p)`. Which of its entries are variances?",
        "Invert the whole of $X^\\top X$, and only then take `np.diag`. Multiply by the noise's "
        "variance, and take the square root last.",
    ],
)


@STANDARD_ERRORS.mistake("These are variances. A standard error has its coefficient's units.")
def returns_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return noise_variance(X, y) * np.diag(_inverse(X))


@STANDARD_ERRORS.mistake(
    "The noise's variance stands where its standard deviation belongs. Doubling y should double "
    "a standard error, and this quadruples it."
)
def variance_outside_the_root(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return noise_variance(X, y) * np.sqrt(np.diag(_inverse(X)))


@STANDARD_ERRORS.mistake(
    "The noise's standard deviation is inside the square root, so its root is taken twice."
)
def deviation_inside_the_root(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.sqrt(noise_variance(X, y)) * np.diag(_inverse(X)))


@STANDARD_ERRORS.mistake(
    "This inverts the diagonal entries one by one, which ignores how the columns overlap. "
    "`1 / A` and `A ** -1` are not the inverse of a matrix."
)
def inverts_the_diagonal(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(noise_variance(X, y) / np.diag(X.T @ X))


@STANDARD_ERRORS.mistake("The noise is missing: these numbers would be the same for any y.")
def leaves_out_the_noise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diag(_inverse(X)))


@STANDARD_ERRORS.mistake("The noise's variance has the divisor N here. Exercise 1 has another.")
def mean_square_as_noise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(_residuals(X, y) ** 2) * np.diag(_inverse(X)))


@STANDARD_ERRORS.mistake(
    "These are too small by the root of N. The inverse matrix already shrinks as rows are added."
)
def divides_by_root_n(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(noise_variance(X, y) * np.diag(_inverse(X)) / len(y))


@STANDARD_ERRORS.mistake(
    "This is the whole covariance matrix. Each standard error comes from one of its entries."
)
def covariance_matrix(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return noise_variance(X, y) * _inverse(X)


@STANDARD_ERRORS.mistake(
    "This is the noise's standard deviation. Each coefficient's error also depends on X.", share=0
)
def noise_deviation(X: np.ndarray, y: np.ndarray) -> float:
    return np.sqrt(noise_variance(X, y))


@STANDARD_ERRORS.mistake(
    "This is the standard error of a mean. Each coefficient has its own, which depends on X.",
    share=0,
)
def error_of_a_mean(X: np.ndarray, y: np.ndarray) -> float:
    return np.sqrt(noise_variance(X, y) / len(y))


@STANDARD_ERRORS.mistake(
    "Every coefficient gets the standard error of a mean. Each has its own, which depends on X.",
    share=0,
)
def error_of_a_mean_for_all(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.full(X.shape[1], np.sqrt(noise_variance(X, y) / len(y)))


@STANDARD_ERRORS.mistake(
    "These are the standard errors of the columns' means. The exercise is about the fitted "
    "coefficients.",
    share=0,
)
def spread_of_the_columns(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X.std(axis=0) / np.sqrt(len(y))


@STANDARD_ERRORS.mistake(
    "The matrix is not inverted. More data should make a standard error smaller."
)
def matrix_not_inverted(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(noise_variance(X, y) * np.diag(X.T @ X))


@STANDARD_ERRORS.mistake(
    "The variance of y stands in for the noise's. It includes what the fit explains."
)
def variance_of_y_as_noise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.var(y) * np.diag(_inverse(X)))


@STANDARD_ERRORS.mistake(
    "The sample variance of y stands in for the noise's. It includes what the fit explains."
)
def sample_variance_of_y_as_noise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.var(y, ddof=1) * np.diag(_inverse(X)))


@STANDARD_ERRORS.alternative
def errors_by_inverse(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diag(noise_variance(X, y) * np.linalg.inv(X.T @ X)))


@STANDARD_ERRORS.alternative
def errors_by_solve(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    columns = np.eye(X.shape[1])
    return np.sqrt([noise_variance(X, y) * e @ np.linalg.solve(X.T @ X, e) for e in columns])


@STANDARD_ERRORS.alternative
def errors_by_pseudo_inverse(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (noise_variance(X, y) * np.linalg.pinv(X.T @ X).diagonal()) ** 0.5


@STANDARD_ERRORS.alternative
def errors_by_qr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    inverse = np.linalg.inv(np.linalg.qr(X)[1])
    return np.sqrt(noise_variance(X, y) * (inverse**2).sum(axis=1))


@STANDARD_ERRORS.alternative
def errors_by_what_is_new_in_each_column(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    errors = []
    for j in range(X.shape[1]):
        others = np.delete(X, j, axis=1)
        new = X[:, j] - others @ np.linalg.lstsq(others, X[:, j])[0]
        errors.append(np.sqrt(noise_variance(X, y) / (new @ new)))
    return np.array(errors)


CONFIDENCE_INTERVALS = Exercise(
    confidence_intervals,
    points=2,
    revisit="Lecture 09: Confidence intervals",
    uses=[noise_variance, standard_errors],
    forbidden=["curve_fit"],
    public=[
        Case("a line through five points", *LINE, 3.18),
        Case("a plane through eight points", *PLANE, 2.57),
        Case("only an intercept, so the fit is the mean", *MEAN, 4.3),
    ],
    hidden=[
        Case("correlated columns that are not centred", *TALL, 2.1),
        Case("many columns", *MANY_COLUMNS, 3.5),
        Case("one more row than columns", *ONE_SPARE_ROW, 12.71),
        Case("columns in very different units", *MIXED_UNITS, 1.73),
        Case("targets far from zero", *FAR_FROM_ZERO, 2.88),
        Case("a multiplier below 1", *LONG, 0.68),
    ],
    hints=[
        "You need two arrays of shape `(p,)`: the coefficients, and how far to go from each.",
        "`np.column_stack([a, b])` makes `a` the first column and `b` the second.",
    ],
)


@CONFIDENCE_INTERVALS.mistake(
    "The limits are right, but they lie in two rows. Give each coefficient a row of its own."
)
def limits_in_rows(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), q * standard_errors(X, y)).T


@CONFIDENCE_INTERVALS.mistake("Each upper limit comes before its lower limit.")
def upper_limit_first(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), -q * standard_errors(X, y))


@CONFIDENCE_INTERVALS.mistake(
    "The multiplier is always 1.96, which suits only 95% and many rows. Use the one that is given."
)
def always_the_normal_multiplier(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), 1.96 * standard_errors(X, y))


@CONFIDENCE_INTERVALS.mistake(
    "The intervals are half as wide as they should be. They reach q standard errors to each side."
)
def half_as_wide(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), q * standard_errors(X, y) / 2)


@CONFIDENCE_INTERVALS.mistake(
    "The margins are divided by the root of N. A standard error already allows for the number "
    "of samples."
)
def margin_over_root_n(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), q * standard_errors(X, y) / np.sqrt(len(y)))


@CONFIDENCE_INTERVALS.mistake(
    "The intervals are centred on zero. Each belongs around its own coefficient."
)
def around_zero(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(np.zeros(X.shape[1]), q * standard_errors(X, y))


@CONFIDENCE_INTERVALS.mistake(
    "These are only the margins. An interval has a limit on each side of the coefficient."
)
def margins_only(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return q * standard_errors(X, y)


@CONFIDENCE_INTERVALS.mistake(
    "Each row holds a coefficient and its margin. It should hold the two limits."
)
def estimate_and_margin(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return np.column_stack([_theta(X, y), q * standard_errors(X, y)])


@CONFIDENCE_INTERVALS.mistake(
    "The intervals reach one standard error to each side. q has no effect."
)
def no_multiplier(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), standard_errors(X, y))


@CONFIDENCE_INTERVALS.mistake("q itself is the margin. It is a number of standard errors.", share=0)
def q_as_margin(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), np.full(X.shape[1], q))


@CONFIDENCE_INTERVALS.mistake(
    "Every coefficient gets the noise's standard deviation. Each has a standard error of its own."
)
def noise_as_margin(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), q * np.sqrt(noise_variance(X, y)))


@CONFIDENCE_INTERVALS.mistake(
    "The margins use the coefficients' variances. They need the units of the coefficients."
)
def variances_as_margins(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), q * standard_errors(X, y) ** 2)


@CONFIDENCE_INTERVALS.mistake(
    "The root of each standard error is taken. It is already a standard deviation."
)
def rooted_again(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(_theta(X, y), q * np.sqrt(standard_errors(X, y)))


@CONFIDENCE_INTERVALS.mistake(
    "The intervals are centred on the mean of y. Each belongs around its own coefficient.", share=0
)
def around_the_mean_target(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    return _around(y.mean(), q * standard_errors(X, y))


@CONFIDENCE_INTERVALS.alternative
def intervals_by_loop(X: np.ndarray, y: np.ndarray, q: float) -> list[list[float]]:
    theta, errors = np.linalg.lstsq(X, y)[0], standard_errors(X, y)
    return [[theta[j] - q * errors[j], theta[j] + q * errors[j]] for j in range(len(theta))]


@CONFIDENCE_INTERVALS.alternative
def intervals_by_broadcasting(X: np.ndarray, y: np.ndarray, q: float) -> np.ndarray:
    inverse = np.linalg.inv(X.T @ X)
    errors = np.sqrt(noise_variance(X, y) * np.diag(inverse))
    return (inverse @ X.T @ y)[:, None] + np.outer(errors, [-q, q])


LEVERAGES = Exercise(
    leverages,
    points=2,
    revisit="Lecture 09: Prediction intervals",
    public=[
        Case("new points on a line, near and far", LINE[0], NEW_ON_LINE),
        Case("a plane's own rows", PLANE[0], PLANE[0]),
        Case("only an intercept, and one new row", MEAN[0], np.ones((1, 1))),
    ],
    hidden=[
        Case("correlated columns that are not centred", TALL[0], _new_rows(6, 9, 4)),
        Case("one new row", TALL[0], _new_rows(7, 1, 4)),
        Case("as many new rows as columns", TALL[0], _new_rows(8, 5, 4)),
        Case("as many new rows as old ones", MANY_COLUMNS[0], _new_rows(9, 19, 11)),
        Case("columns in very different units", MIXED_UNITS[0], _new_rows(10, 7, 4) * UNITS),
        Case("a row far from the others", FAR_ROW[0], FAR_ROW[0]),
        Case("a square X", ONE_SPARE_ROW[0][1:], _new_rows(11, 6, 3)),
    ],
    hints=[
        "The matrix in the middle comes from `X` alone. The vector on each side of it is one row "
        "of `X_new`.",
        "Loop over the rows of `X_new`, with one number for each. Or treat them all at once: "
        "that gives an `(M, M)` matrix, of which you need only the diagonal.",
    ],
)


@LEVERAGES.mistake(
    "The matrix in the middle is made from the new rows. It describes what the fit has seen."
)
def inverse_from_the_new_rows(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.diag(X_new @ _inverse(X_new) @ X_new.T)


@LEVERAGES.mistake("These are the leverages of the rows of X. The rows of X_new are asked for.")
def ignores_the_new_rows(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.diag(X @ _inverse(X) @ X.T)


@LEVERAGES.mistake(
    "This matrix pairs every new row with every other. A leverage pairs a row with itself."
)
def every_pair_of_rows(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new @ _inverse(X) @ X_new.T


@LEVERAGES.mistake(
    "The matrix in the middle is not inverted. More data should make a leverage smaller."
)
def no_inverse(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.diag(X_new @ X.T @ X @ X_new.T)


@LEVERAGES.mistake(
    "Only the diagonal of the inverse is used. The other entries say how the coefficients' "
    "errors cancel."
)
def diagonal_of_the_inverse(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new**2 @ np.diag(_inverse(X))


@LEVERAGES.mistake(
    "These are the rows' squared lengths, whatever X holds. Leverage measures a row against the "
    "data.",
    share=0,
)
def squared_lengths(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.sum(X_new**2, axis=1)


@LEVERAGES.mistake(
    "The matrix in the middle is inverted entry by entry. 1 / A and A ** -1 are not the matrix "
    "inverse."
)
def reciprocal_entries(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.diag(X_new @ (1 / (X.T @ X)) @ X_new.T)


@LEVERAGES.mistake(
    "Each row of the (M, M) matrix is added up. A leverage pairs a row only with itself."
)
def whole_rows_added(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new @ _inverse(X) @ X_new.T).sum(axis=1)


@LEVERAGES.mistake("One side of the product is a row of X. The same new row stands on both sides.")
def old_rows_on_one_side(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.diag(X_new @ _inverse(X) @ X.T)


@LEVERAGES.mistake(
    "This matrix pairs each new row with each row of X. A leverage pairs a new row with itself.",
    share=0,
)
def new_against_old(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new @ _inverse(X) @ X.T


@LEVERAGES.mistake("The row stands on only one side of the inverse. It belongs on both.")
def one_side_only(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return (X_new @ _inverse(X)).sum(axis=1)


@LEVERAGES.mistake("The new rows are added to X before inverting. The fit has not seen them.")
def new_rows_join_the_fit(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return leverages(np.vstack([X, X_new]), X_new)


@LEVERAGES.mistake(
    "This is the plain distance from the mean row. Leverage also allows for how the data spread "
    "in each direction.",
    share=0,
)
def distance_from_the_middle(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.linalg.norm(X_new - X.mean(axis=0), axis=1)


@LEVERAGES.alternative
def leverages_from_a_diagonal(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.diag(X_new @ np.linalg.inv(X.T @ X) @ X_new.T)


@LEVERAGES.alternative
def leverages_row_by_row(X: np.ndarray, X_new: np.ndarray) -> list[float]:
    return [row @ np.linalg.solve(X.T @ X, row) for row in X_new]


@LEVERAGES.alternative
def leverages_by_pseudo_inverse(X: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return ((X_new @ np.linalg.pinv(X)) ** 2).sum(axis=1)


PREDICTION_INTERVALS = Exercise(
    prediction_intervals,
    points=3,
    revisit="Lecture 09: Prediction intervals",
    uses=[noise_variance, leverages],
    public=[
        Case("new points on a line, near and far", *LINE, NEW_ON_LINE, 3.18),
        Case("two new points on a plane", *PLANE, NEW_ON_PLANE, 2.57),
        Case("only an intercept, and one new row", *MEAN, np.ones((1, 1)), 4.3),
    ],
    hidden=[
        Case("correlated columns that are not centred", *TALL, _new_rows(6, 9, 4), 2.1),
        Case("one new row", *FAR_FROM_ZERO, _new_rows(7, 1, 4), 2.88),
        Case("as many new rows as columns", *SMALL_TARGETS, _new_rows(8, 5, 4), 0.69),
        Case("as many new rows as old ones", *MANY_COLUMNS, _new_rows(9, 19, 11), 3.5),
        Case("columns in very different units", *MIXED_UNITS, _new_rows(10, 7, 4) * UNITS, 1.73),
        Case("one more row than columns", *ONE_SPARE_ROW, _new_rows(11, 6, 3), 12.71),
        Case("the fit's own rows", *FAR_ROW, FAR_ROW[0], 2.09),
    ],
    hints=[
        "The fit and the noise come from `X` and `y`. The centre of each interval, and its "
        "leverage, come from a row of `X_new`.",
        "Find the variance of each miss first, as an array of shape `(M,)`. Take its root, and "
        "finish as in Exercise 3.",
    ],
)


@PREDICTION_INTERVALS.mistake(
    "These intervals are for the mean target at each row. One new target brings its own noise too."
)
def interval_for_the_mean(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return _around(X_new @ _theta(X, y), q * np.sqrt(noise_variance(X, y) * leverages(X, X_new)))


@PREDICTION_INTERVALS.mistake(
    "Every interval has the same width, as if the fit were exact. Where is it less sure?"
)
def noise_alone(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return _around(X_new @ _theta(X, y), q * np.sqrt(noise_variance(X, y)))


@PREDICTION_INTERVALS.mistake(
    "Two standard deviations are added. For uncorrelated errors it is the variances that add."
)
def adds_deviations(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    spread = np.sqrt(noise_variance(X, y)) * (1 + np.sqrt(leverages(X, X_new)))
    return _around(X_new @ _theta(X, y), q * spread)


@PREDICTION_INTERVALS.mistake(
    "The noise's variance stands where its standard deviation belongs. A margin has the units of y."
)
def variance_as_margin(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    spread = noise_variance(X, y) * np.sqrt(1 + leverages(X, X_new))
    return _around(X_new @ _theta(X, y), q * spread)


@PREDICTION_INTERVALS.mistake(
    "The factor with the leverage is outside the square root. It multiplies a variance."
)
def leverage_unrooted(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    spread = np.sqrt(noise_variance(X, y)) * (1 + leverages(X, X_new))
    return _around(X_new @ _theta(X, y), q * spread)


@PREDICTION_INTERVALS.mistake(
    "The limits are right, but they lie in two rows. Give each new sample a row of its own."
)
def predictions_in_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    spread = np.sqrt(noise_variance(X, y) * (1 + leverages(X, X_new)))
    return _around(X_new @ _theta(X, y), q * spread).T


def _spreads(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.sqrt(noise_variance(X, y) * (1 + leverages(X, X_new)))


@PREDICTION_INTERVALS.mistake(
    "These intervals are for the rows of X. The rows of X_new are asked for."
)
def for_the_old_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return prediction_intervals(X, y, X, q)


@PREDICTION_INTERVALS.mistake("The margin uses the variance of the miss. It needs the units of y.")
def without_a_root(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return _around(X_new @ _theta(X, y), q * _spreads(X, y, X_new) ** 2)


@PREDICTION_INTERVALS.mistake(
    "The leverage is added to the noise's variance. It is a multiple of that variance."
)
def leverage_not_scaled(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return _around(X_new @ _theta(X, y), q * np.sqrt(noise_variance(X, y) + leverages(X, X_new)))


@PREDICTION_INTERVALS.mistake(
    "The noise's variance is missing: these widths would be the same for any y."
)
def noise_left_out(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return _around(X_new @ _theta(X, y), q * np.sqrt(1 + leverages(X, X_new)))


@PREDICTION_INTERVALS.mistake("The leverages are those of the rows of X. Each new row has its own.")
def leverages_of_the_old_rows(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float
) -> np.ndarray:
    return _around(X_new @ _theta(X, y), q * _spreads(X, y, X[: len(X_new)]))


@PREDICTION_INTERVALS.mistake(
    "The leverages are measured among the new rows. They describe what the fit has seen."
)
def leverages_among_the_new_rows(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float
) -> np.ndarray:
    h = np.diag(X_new @ np.linalg.pinv(X_new))
    return _around(X_new @ _theta(X, y), q * np.sqrt(noise_variance(X, y) * (1 + h)))


@PREDICTION_INTERVALS.mistake(
    "This predicts with the ends of the coefficients' intervals. That ignores how their errors "
    "cancel, and the new noise.",
    share=0,
)
def limits_of_the_coefficients(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float
) -> np.ndarray:
    return X_new @ confidence_intervals(X, y, q)


@PREDICTION_INTERVALS.mistake(
    "The intervals are centred on zero. Each belongs around its row's prediction."
)
def centred_on_zero(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    return _around(np.zeros(len(X_new)), q * _spreads(X, y, X_new))


@PREDICTION_INTERVALS.mistake("q is inside the square root. It multiplies a standard deviation.")
def multiplier_inside_the_root(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float
) -> np.ndarray:
    return prediction_intervals(X, y, X_new, np.sqrt(q))


@PREDICTION_INTERVALS.alternative
def from_the_covariance(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    variance, inverse = noise_variance(X, y), np.linalg.inv(X.T @ X)
    spread = np.sqrt(variance + np.diag(X_new @ (variance * inverse) @ X_new.T))
    centre = X_new @ inverse @ X.T @ y
    return np.array([centre - q * spread, centre + q * spread]).T


@PREDICTION_INTERVALS.alternative
def one_row_at_a_time(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, q: float) -> np.ndarray:
    theta, sigma = np.linalg.lstsq(X, y)[0], noise_variance(X, y) ** 0.5
    limits = np.zeros((len(X_new), 2))
    for m, h in enumerate(leverages(X, X_new)):
        margin = q * sigma * (1 + h) ** 0.5
        limits[m] = X_new[m] @ theta - margin, X_new[m] @ theta + margin
    return limits


COOKS_DISTANCES = Exercise(
    cooks_distances,
    points=2,
    revisit="Lecture 09: Leverage and Cook's distance",
    uses=[noise_variance, leverages],
    public=PUBLIC_FITS,
    hidden=[*HIDDEN_FITS, Case("a row far from the others", *FAR_ROW)],
    hints=[
        "The leverages of the fit's own samples are `leverages(X, X)`.",
        "The residuals and the leverages both have shape `(N,)`, so the second formula needs no "
        "loop. Put brackets around the whole of each denominator.",
    ],
)


@COOKS_DISTANCES.mistake("These are p times too large. The distance is taken per coefficient.")
def not_per_coefficient(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    r, h = _residuals(X, y), leverages(X, X)
    return r**2 / noise_variance(X, y) * h / (1 - h) ** 2


@COOKS_DISTANCES.mistake(
    "Each distance is too small by a factor 1 - h. In the second form, is that factor squared? "
    "In the first, do all N fitted values count, the left-out sample's too?"
)
def unsquared_divisor(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    r, h = _residuals(X, y), leverages(X, X)
    return r**2 / (X.shape[1] * noise_variance(X, y)) * h / (1 - h)


@COOKS_DISTANCES.mistake(
    "The noise's variance multiplies where it should divide. Python reads `a / b * c` as "
    "`(a / b) * c`."
)
def missing_brackets(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    r, h = _residuals(X, y), leverages(X, X)
    return r**2 / X.shape[1] * noise_variance(X, y) * h / (1 - h) ** 2


@COOKS_DISTANCES.mistake("The noise's variance is squared again. It is already a square.")
def squares_the_variance(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    r, h = _residuals(X, y), leverages(X, X)
    return r**2 / (X.shape[1] * noise_variance(X, y) ** 2) * h / (1 - h) ** 2


def _refits(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Row n holds the coefficients without sample n."""
    return np.array([_theta(X[keep], y[keep]) for keep in ~np.eye(len(y), dtype=bool)])


@COOKS_DISTANCES.mistake(
    "These are the leverages. A sample's influence also depends on its residual.", share=0
)
def only_the_leverages(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return leverages(X, X)


@COOKS_DISTANCES.mistake(
    "The leverages are missing. The same residual moves the fit more at an unusual row.", share=0
)
def without_leverages(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _residuals(X, y) ** 2 / (X.shape[1] * noise_variance(X, y))


@COOKS_DISTANCES.mistake(
    "These are the squared moves of the fitted values. They have still to be compared with the "
    "noise."
)
def not_scaled(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) * X.shape[1] * noise_variance(X, y)


@COOKS_DISTANCES.mistake("The residual is not squared, so some distances are negative.")
def unsquared_residual(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) / _residuals(X, y)


@COOKS_DISTANCES.mistake(
    "This measures how far the coefficients move. Cook's distance measures the fitted values."
)
def moves_of_the_coefficients(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sum((_refits(X, y) - _theta(X, y)) ** 2, axis=1) / (X.shape[1] * noise_variance(X, y))


@COOKS_DISTANCES.mistake(
    "Only the left-out sample's own fitted value is compared. All N of them move."
)
def own_fitted_value_only(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) * leverages(X, X)


@COOKS_DISTANCES.mistake(
    "The noise's variance comes from each refit. It should come from the fit to all the samples."
)
def noise_of_each_refit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    variances = [noise_variance(X[keep], y[keep]) for keep in ~np.eye(len(y), dtype=bool)]
    return cooks_distances(X, y) * noise_variance(X, y) / np.array(variances)


@COOKS_DISTANCES.mistake(
    "The leverage is missing from the numerator, so this measures the held-out error and not the "
    "move."
)
def held_out_errors_only(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) / leverages(X, X)


@COOKS_DISTANCES.mistake(
    "This divides by the noise's standard deviation. The squared move needs a variance."
)
def deviation_for_variance(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) * np.sqrt(noise_variance(X, y))


@COOKS_DISTANCES.mistake("This divides by the number of samples. p is the number of columns.")
def samples_for_coefficients(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) * X.shape[1] / len(y)


@COOKS_DISTANCES.mistake("The noise's variance has the divisor N here. Exercise 1 has another.")
def mean_square_for_variance(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cooks_distances(X, y) * len(y) / (len(y) - X.shape[1])


@COOKS_DISTANCES.alternative
def distances_by_the_projection(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    P = X @ np.linalg.inv(X.T @ X) @ X.T
    held_out = (y - P @ y) / (1 - np.diag(P))
    return np.diag(P) * held_out**2 / X.shape[1] / noise_variance(X, y)


@COOKS_DISTANCES.alternative
def distances_by_refitting(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    fitted, moves = X @ np.linalg.lstsq(X, y)[0], np.zeros(len(y))
    for n in range(len(y)):
        without = np.linalg.lstsq(np.delete(X, n, axis=0), np.delete(y, n))[0]
        moves[n] = np.sum((fitted - X @ without) ** 2)
    return moves / (X.shape[1] * noise_variance(X, y))


SANDWICH_ERRORS = Exercise(
    sandwich_errors,
    points=3,
    revisit="Lecture 09: Unequal variances",
    public=PUBLIC_FITS,
    hidden=[*HIDDEN_FITS, Case("a row far from the others", *FAR_ROW)],
    hints=[
        "Build the bread and the filling separately. Each has shape `(p, p)`.",
        "`np.diag` turns a vector into a diagonal matrix, and a matrix into its diagonal. You "
        "can use it once in each direction. Join the layers with `@`.",
    ],
)


def _filling(X: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return X.T @ (variances[:, None] * X)


def _sandwich(X: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return np.diag(_inverse(X) @ _filling(X, variances) @ _inverse(X))


@SANDWICH_ERRORS.mistake("These are variances. One step is left to make them standard errors.")
def sandwich_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _sandwich(X, _residuals(X, y) ** 2)


@SANDWICH_ERRORS.mistake(
    "The residuals in the filling are not squared. Each stands in for a variance."
)
def unsquared_residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, _residuals(X, y)))


@SANDWICH_ERRORS.mistake(
    "Every sample gets the mean squared residual, which assumes equal variances again. Each "
    "needs its own.",
    share=0,
)
def pooled_residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, np.full(len(y), np.mean(_residuals(X, y) ** 2))))


@SANDWICH_ERRORS.mistake(
    "The variances are enlarged by N / (N - p). That variant is called HC1. This exercise asks "
    "for no correction."
)
def corrected_for_the_count(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, _residuals(X, y) ** 2) * len(y) / (len(y) - X.shape[1]))


@SANDWICH_ERRORS.mistake("The three layers are multiplied entry by entry. They are matrices.")
def layers_entry_by_entry(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diag(_inverse(X) * _filling(X, _residuals(X, y) ** 2) * _inverse(X)))


@SANDWICH_ERRORS.mistake("The sandwich has bread on one side only.")
def open_sandwich(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diag(_inverse(X) @ _filling(X, _residuals(X, y) ** 2)))


@SANDWICH_ERRORS.mistake(
    "This is the whole covariance matrix. Each standard error comes from one of its entries."
)
def whole_sandwich(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _inverse(X) @ _filling(X, _residuals(X, y) ** 2) @ _inverse(X)


@SANDWICH_ERRORS.mistake(
    "These are the standard errors of Exercise 2, with one variance for all. Each sample needs "
    "its own.",
    share=0,
)
def ordinary_errors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return standard_errors(X, y)


@SANDWICH_ERRORS.mistake(
    "The sandwich is multiplied by the noise's variance. The squared residuals already stand in "
    "for it."
)
def times_the_noise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return sandwich_errors(X, y) * np.sqrt(noise_variance(X, y))


@SANDWICH_ERRORS.mistake("This is only the filling. It needs its bread on both sides.", share=0)
def filling_alone(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diag(_filling(X, _residuals(X, y) ** 2)))


@SANDWICH_ERRORS.mistake(
    "The bread is not inverted. More data should make a standard error smaller."
)
def bread_not_inverted(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diag(X.T @ X @ _filling(X, _residuals(X, y) ** 2) @ X.T @ X))


@SANDWICH_ERRORS.mistake(
    "Every sample gets the sum of all the squared residuals. Each needs its own, on a diagonal."
)
def total_for_every_sample(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, np.full(len(y), np.sum(_residuals(X, y) ** 2))))


@SANDWICH_ERRORS.mistake(
    "The filling holds the squared targets. The variances are estimated by what the fit leaves "
    "over."
)
def targets_in_the_filling(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, y**2))


@SANDWICH_ERRORS.mistake(
    "The filling holds the sizes of the residuals. Each stands in for a variance, so it is squared."
)
def absolute_residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, np.abs(_residuals(X, y))))


@SANDWICH_ERRORS.mistake(
    "The residuals are squared twice. Whatever multiplies the rows of X on both sides gets squared."
)
def fourth_powers(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, _residuals(X, y) ** 4))


@SANDWICH_ERRORS.mistake(
    "The residuals are enlarged by their leverages. That variant is called HC3. This exercise "
    "asks for no correction."
)
def enlarged_by_leverage(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(_sandwich(X, (_residuals(X, y) / (1 - leverages(X, X))) ** 2))


@SANDWICH_ERRORS.alternative
def sandwich_as_written(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    bread = np.linalg.inv(X.T @ X)
    r = y - X @ bread @ X.T @ y
    return np.sqrt(np.diag(bread @ X.T @ np.diag(r**2) @ X @ bread))


@SANDWICH_ERRORS.alternative
def sandwich_by_outer_products(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    theta, filling = np.linalg.lstsq(X, y)[0], np.zeros((X.shape[1], X.shape[1]))
    for n in range(len(y)):
        filling += (y[n] - X[n] @ theta) ** 2 * np.outer(X[n], X[n])
    half = np.linalg.solve(X.T @ X, filling)
    return np.sqrt(np.linalg.solve(X.T @ X, half.T).diagonal())


@SANDWICH_ERRORS.alternative
def sandwich_by_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    weights = np.linalg.pinv(X)
    return np.sqrt(weights**2 @ (y - X @ (weights @ y)) ** 2)


BOOTSTRAP_FITS = Exercise(
    bootstrap_fits,
    points=3,
    revisit="Lecture 09: The bootstrap",
    public=[
        Case(
            "three resamples of five points",
            *LINE,
            np.array([[3, 0, 3, 4, 1], [2, 2, 4, 0, 2], [1, 4, 3, 1, 2]]),
        ),
        Case(
            "two resamples of eight points",
            *PLANE,
            np.array([[7, 2, 2, 5, 0, 3, 7, 4], [1, 6, 4, 4, 3, 1, 5, 1]]),
        ),
        Case(
            "only an intercept, so each fit is a mean",
            *MEAN,
            np.array([[2, 0, 2], [1, 1, 1], [0, 1, 0], [2, 1, 0]]),
        ),
    ],
    hidden=[
        Case("correlated columns that are not centred", *TALL, _draws(1, 12, 23)),
        Case("a single resample", *FAR_FROM_ZERO, _draws(2, 1, 23)),
        Case("as many resamples as columns", *SMALL_TARGETS, _draws(3, 5, 23)),
        Case("as many resamples as samples", *GROUPS, _draws(4, 23, 23)),
        Case("columns in very different units", *MIXED_UNITS, _draws(5, 7, 23)),
        Case("noise that grows with a feature", *FAN, _draws(6, 4, 150)),
    ],
    hints=[
        "An array of integers can be an index: `y[np.array([2, 0, 2])]` holds three targets, one "
        "of them twice. The same index picks rows of `X`.",
        "For each row of `draws`, pick those samples from both `X` and `y`, fit, and keep the "
        "coefficients. Draw no random numbers yourself.",
    ],
)


@BOOTSTRAP_FITS.mistake(
    "Only the targets are resampled, so they no longer belong to their rows of X."
)
def resamples_only_y(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.array([_theta(X, y[rows]) for rows in draws])


@BOOTSTRAP_FITS.mistake("Only the rows of X are resampled. Each must take its target with it.")
def resamples_only_x(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.array([_theta(X[rows], y) for rows in draws])


@BOOTSTRAP_FITS.mistake("The repeats are dropped. A sample that is drawn twice has to count twice.")
def drops_repeats(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.array([_theta(X[np.unique(rows)], y[np.unique(rows)]) for rows in draws])


@BOOTSTRAP_FITS.mistake(
    "Each resample is drawn from the one before it. Are X and y overwritten inside the loop?"
)
def resamples_the_resample(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    fits = []
    for rows in draws:
        X, y = X[rows], y[rows]
        fits.append(np.linalg.lstsq(X, y)[0])
    return np.array(fits)


@BOOTSTRAP_FITS.mistake(
    "This resamples the residuals and keeps X fixed. That is another bootstrap, which assumes "
    "equal variances. Resample whole samples.",
    share=0,
)
def resamples_residuals(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    r = _residuals(X, y)
    return np.array([_theta(X, y - r + r[rows]) for rows in draws])


@BOOTSTRAP_FITS.mistake("The fits are right, but each lies in a column. Give each resample a row.")
def fits_in_columns(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.column_stack([_theta(X[rows], y[rows]) for rows in draws])


@BOOTSTRAP_FITS.mistake("This is the mean of the fits. Return every resample's coefficients.")
def mean_of_the_fits(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return bootstrap_fits(X, y, draws).mean(axis=0)


@BOOTSTRAP_FITS.mistake("This is the spread of the fits. Return every resample's coefficients.")
def spread_of_the_fits(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return bootstrap_fits(X, y, draws).std(axis=0)


@BOOTSTRAP_FITS.mistake(
    "These are the bootstrap's standard errors. Return every resample's coefficients."
)
def sample_spread_of_the_fits(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return bootstrap_fits(X, y, draws).std(axis=0, ddof=1)


@BOOTSTRAP_FITS.mistake(
    "Every row is the fit to the original data. Each fit has to use its own resample.", share=0
)
def original_data_each_time(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> list:
    return [_theta(X, y)] * len(draws)


@BOOTSTRAP_FITS.mistake(
    "Every row is the fit to the first resample. Each has its own row of `draws`."
)
def first_resample_each_time(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return bootstrap_fits(X, y, draws[[0] * len(draws)])


@BOOTSTRAP_FITS.mistake(
    "The entries of `draws` are used as weights. They are the numbers of the samples to take.",
    share=0,
)
def draws_as_weights(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> list:
    return [np.linalg.lstsq(np.sqrt(w)[:, None] * X, np.sqrt(w) * y)[0] for w in draws]


@BOOTSTRAP_FITS.mistake("Each sample's number is taken one too low. They already count from 0.")
def counts_from_one(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return bootstrap_fits(X, y, (draws - 1) % len(y))


@BOOTSTRAP_FITS.mistake("All the resamples are pooled into one fit. Each needs its own.", share=0)
def one_pooled_fit(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return _theta(X[draws.ravel()], y[draws.ravel()])


@BOOTSTRAP_FITS.alternative
def refits_by_lstsq(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    fits = np.zeros((len(draws), X.shape[1]))
    for b in range(len(draws)):
        fits[b] = np.linalg.lstsq(X[draws[b]], y[draws[b]])[0]
    return fits


@BOOTSTRAP_FITS.alternative
def refits_by_inverse(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> list[np.ndarray]:
    return [np.linalg.inv(X[rows].T @ X[rows]) @ X[rows].T @ y[rows] for rows in draws]


@BOOTSTRAP_FITS.alternative
def refits_with_counts_as_weights(X: np.ndarray, y: np.ndarray, draws: np.ndarray) -> np.ndarray:
    weighted = [X.T * np.bincount(rows, minlength=len(y)) for rows in draws]
    return np.array([np.linalg.solve(each @ X, each @ y) for each in weighted])
