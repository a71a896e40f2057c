"""Lab 02: fit many features to a chemical plant's records, whatever the shape of X."""

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.multiple_regression import (
    add_intercept,
    added_variable,
    fit_min_norm,
    fit_normal_equations,
    projection_matrix,
    sse_gradient,
    sse_loss,
)


def features(seed: int, N: int, p: int) -> np.ndarray:
    """Columns with different means and spreads."""
    rng = np.random.default_rng(seed)
    return rng.normal(rng.uniform(-2, 2, p), rng.uniform(1, 4, p), (N, p))


def design(seed: int, N: int, p: int) -> np.ndarray:
    """A column of ones, and p - 1 features."""
    return np.insert(features(seed, N, p - 1), 0, 1, axis=1)


def with_y(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return X, np.random.default_rng(X.shape).normal(1.5, 5.0, len(X))


def with_y_and_theta(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return *with_y(X), 2 * np.random.default_rng(X.size).standard_normal(X.shape[1:])


def with_sum_of_columns(X: np.ndarray) -> np.ndarray:
    """Whole numbers, so that the extra column is exactly the sum of the others."""
    whole = np.round(3 * X)
    return np.column_stack([whole.sum(axis=1), whole])


TALL = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]])
TALL_Y = np.array([1.0, 4.0, 3.0])
SQUARE = np.array([[2.0, -1.0], [0.5, 3.0]])
SQUARE_Y = np.array([4.0, -2.0])
NO_ONES = np.array([[2.0, -1.0], [0.5, 3.0], [-1.0, 1.0]])
MIXED_UNITS = np.array([1.0, 100.0, 0.05])

# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = np.array(
    [[0.7, -1.3, 2.1], [1.9, 0.4, -0.6], [-0.8, 2.3, 1.2], [1.4, 1.7, 0.3], [2.6, -0.9, 1.8]]
)
UNTIDY_Y = np.array([2.6, -1.9, 3.7, 6.2, 1.1])

ANY_THETA_PUBLIC = [
    Case("three samples and an intercept", TALL, TALL_Y, np.array([2.0, 1.0])),
    Case("a square X without a column of ones", SQUARE, SQUARE_Y, np.array([1.0, -2.0])),
    Case("untidy numbers", UNTIDY, UNTIDY_Y, np.array([0.6, -1.4, 2.3])),
]
ANY_THETA_HIDDEN = [
    Case("thirty samples and five columns", *with_y_and_theta(design(1, 30, 5))),
    Case("more columns than samples", *with_y_and_theta(features(2, 3, 7))),
    Case("a single column", *with_y_and_theta(features(3, 6, 1))),
    Case("a single sample", *with_y_and_theta(features(4, 1, 3))),
    Case("columns in very different units", *with_y_and_theta(design(5, 12, 3) * MIXED_UNITS)),
    Case("all coefficients zero", *with_y(design(6, 8, 4)), np.zeros(4)),
]


ADD_INTERCEPT = Exercise(
    add_intercept,
    points=2,
    revisit="Lecture 02: The design matrix",
    public=[
        Case("three samples and two features", np.array([[2.0, 5.0], [3.0, -1.5], [4.0, 0.0]])),
        Case("a feature that is already all ones", np.array([[1.0], [1.0]])),
        Case("untidy numbers", UNTIDY),
    ],
    hidden=[
        Case("twenty samples and four features", features(7, 20, 4)),
        Case("a single feature", features(8, 5, 1)),
        Case("a single sample", features(9, 1, 3)),
        Case("more features than samples", features(10, 2, 6)),
        Case("as many features as samples", features(11, 3, 3)),
        Case("a first feature that is all ones", design(12, 4, 3)),
    ],
    hints=[
        "How many ones do you need? Read that number from the shape of `X`.",
        "`np.column_stack` takes a list of arrays and sets them side by side. "
        "It treats a one-dimensional array as one column.",
    ],
)


@ADD_INTERCEPT.mistake("The ones are last. In this course they go first, to pair with theta[0].")
def ones_last(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X, np.ones(len(X))])


@ADD_INTERCEPT.mistake(
    "This adds a row, which is an extra sample. Every sample needs its own 1.", share=0
)
def row_of_ones(X: np.ndarray) -> np.ndarray:
    return np.vstack([np.ones(X.shape[1]), X])


@ADD_INTERCEPT.mistake(
    "The ones have replaced the first feature. The result needs one more column."
)
def first_column_overwritten(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X[:, 1:]])


@ADD_INTERCEPT.mistake(
    "The features have lost their fractions. An array of integers cuts off whatever is put in it."
)
def integer_result(X: np.ndarray) -> np.ndarray:
    result = np.full((len(X), X.shape[1] + 1), 1)
    result[:, 1:] = X
    return result


@ADD_INTERCEPT.mistake(
    "This adds 1 to every entry. The ones are a new column, beside the old ones.", share=0
)
def one_added_to_entries(X: np.ndarray) -> np.ndarray:
    return X + 1


@ADD_INTERCEPT.mistake("The new column holds zeros, so the intercept would be multiplied away.")
def column_of_zeros(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.zeros(len(X)), X])


@ADD_INTERCEPT.mistake("No column is added when X seems to have one already. Always add it.")
def only_if_missing(X: np.ndarray) -> np.ndarray:
    return X if np.all(X[:, 0] == 1) else add_intercept(X)


@ADD_INTERCEPT.mistake("There is a column of ones for every feature. One is enough.")
def block_of_ones(X: np.ndarray) -> np.ndarray:
    return np.hstack([np.ones_like(X), X])


@ADD_INTERCEPT.mistake(
    "The result is flat, with a single 1 in front. Without an axis, NumPy joins arrays as one "
    "long row.",
    share=0,
)
def single_one_flattened(X: np.ndarray) -> np.ndarray:
    return np.append(1, X)


@ADD_INTERCEPT.mistake(
    "The result is flat: all the ones, then all the features. They have to stand side by side."
)
def ones_flattened(X: np.ndarray) -> np.ndarray:
    return np.append(np.ones(len(X)), X)


@ADD_INTERCEPT.mistake("This is only the column of ones. The features have to follow it.", share=0)
def only_the_ones(X: np.ndarray) -> np.ndarray:
    return np.ones((len(X), 1))


@ADD_INTERCEPT.alternative
def row_by_row(X: np.ndarray) -> list[list[float]]:
    return [[1, *row] for row in X]


@ADD_INTERCEPT.alternative
def by_inserting(X: np.ndarray) -> np.ndarray:
    return np.insert(X, 0, 1, axis=1)


SSE_LOSS = Exercise(
    sse_loss,
    points=2,
    revisit="Lecture 02: The loss and its gradient",
    public=ANY_THETA_PUBLIC,
    hidden=ANY_THETA_HIDDEN,
    hints=[
        "Find all $N$ predictions first. Check that they have the same shape as `y`.",
        "In NumPy, `@` is the matrix product and `*` multiplies entry by entry. "
        "The squared length of a vector is its dot product with itself.",
    ],
)


@SSE_LOSS.mistake("This is the mean of the squares. Our loss does not divide by N.")
def mean_square(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.mean((y - X @ theta) ** 2)


@SSE_LOSS.mistake("This is the length of the residual vector. The loss is the square of that.")
def length_not_squared(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return float(np.linalg.norm(y - X @ theta))


@SSE_LOSS.mistake("This is half the loss. Some books include a factor 1/2, but we do not.")
def half_the_loss(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum((y - X @ theta) ** 2) / 2


@SSE_LOSS.mistake(
    "Every target is being compared with every prediction. Subtracting shapes (N, 1) and (N,) "
    "gives an N by N table, so print the shape of your residuals."
)
def column_minus_row(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum((y.reshape(-1, 1) - X @ theta) ** 2)


@SSE_LOSS.mistake(
    "These are the residuals. The loss is one number, made from their squares.", share=0
)
def residual_vector(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return y - X @ theta


@SSE_LOSS.mistake("The residuals are added up before squaring, so misses above and below cancel.")
def square_of_sum(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum(y - X @ theta) ** 2


@SSE_LOSS.mistake(
    "The residuals are added without being squared, so misses above and below cancel."
)
def plain_sum(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum(y - X @ theta)


@SSE_LOSS.mistake("This adds up the sizes of the residuals. Our loss adds up their squares.")
def sum_of_sizes(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.abs(y - X @ theta).sum()


@SSE_LOSS.mistake(
    "Targets and predictions are squared separately. It is their difference that gets squared."
)
def difference_of_squares(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return y @ y - np.sum((X @ theta) ** 2)


@SSE_LOSS.mistake(
    "`X * theta` multiplies entry by entry. A prediction adds up those products along its row."
)
def products_not_added(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum((y - X * theta) ** 2)


@SSE_LOSS.mistake(
    "Each feature's term is compared with the target on its own. A prediction adds up the terms "
    "first."
)
def each_product_against_y(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum((y[:, None] - X * theta) ** 2)


@SSE_LOSS.mistake(
    "This is the loss of the best fit. Use the theta that is passed in, good or bad.", share=0
)
def smallest_loss(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return sse_loss(X, y, np.linalg.lstsq(X, y)[0])


@SSE_LOSS.mistake(
    "theta[0] is added as an intercept of its own. Use X as it is given: its first column need "
    "not be ones."
)
def first_coefficient_as_intercept(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return np.sum((y - theta[0] - X[:, 1:] @ theta[1:]) ** 2)


@SSE_LOSS.alternative
def sample_by_sample(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return sum((y[n] - sum(X[n] * theta)) ** 2 for n in range(len(y)))


@SSE_LOSS.alternative
def expanded_square(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    return y @ y - 2 * theta @ X.T @ y + theta @ X.T @ X @ theta


SSE_GRADIENT = Exercise(
    sse_gradient,
    points=3,
    revisit="Lecture 02: The loss and its gradient",
    public=ANY_THETA_PUBLIC,
    hidden=ANY_THETA_HIDDEN,
    uses=[sse_loss],
    hints=[
        "Entry $j$ is a multiple of the dot product of column $j$ with the residuals.",
        "The columns of `X` are the rows of `X.T`, so one product gives all $p$ dot products. "
        "Follow the shapes: `(p, N)` times `(N,)` is `(p,)`.",
    ],
)


@SSE_GRADIENT.mistake("Every sign is reversed, so this points downhill. A gradient points uphill.")
def downhill(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.T @ (y - X @ theta)


@SSE_GRADIENT.mistake("This is half the gradient. Our loss has no 1/2 to cancel the square's 2.")
def half_the_gradient(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return X.T @ (X @ theta - y)


@SSE_GRADIENT.mistake("This is the gradient of the mean square. Our loss is the sum.")
def gradient_of_mean(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.T @ (X @ theta - y) / len(y)


@SSE_GRADIENT.mistake(
    "This pairs the residuals with the rows of X, which only runs when X is square. "
    "Each coefficient belongs to a column."
)
def transpose_lost(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X @ (X @ theta - y)


@SSE_GRADIENT.mistake(
    "There is one entry per sample: the columns of X never come in. A gradient has one per "
    "coefficient.",
    share=0,
)
def by_the_predictions(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * (X @ theta - y)


@SSE_GRADIENT.mistake(
    "Every coefficient gets the intercept's derivative. Each has its own column of X.", share=0
)
def same_for_every_coefficient(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.full(len(theta), 2 * np.sum(X @ theta - y))


@SSE_GRADIENT.mistake(
    "There is a term for each sample and coefficient. Each derivative is a sum over the samples."
)
def terms_not_added(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X * (X @ theta - y)[:, None]


@SSE_GRADIENT.mistake(
    "`*` multiplies entry by entry, so the terms are never added up over the samples."
)
def terms_entry_by_entry(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.T * (X @ theta - y)


@SSE_GRADIENT.mistake(
    "Two sums are multiplied. Each residual has to meet its own row of X before adding up."
)
def product_of_sums(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.sum(axis=0) * np.sum(X @ theta - y)


@SSE_GRADIENT.mistake("The residuals are still squared. Differentiating a square lowers its power.")
def squares_kept(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return -2 * X.T @ (y - X @ theta) ** 2


@SSE_GRADIENT.mistake(
    "The targets stand where the residuals belong, so theta has no effect.", share=0
)
def targets_as_residuals(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return -2 * X.T @ y


@SSE_GRADIENT.mistake(
    "The predictions stand where the residuals belong, so y has no effect.", share=0
)
def predictions_as_residuals(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return -2 * X.T @ X @ theta


@SSE_GRADIENT.alternative
def column_by_column(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> list[float]:
    r = y - X @ theta
    return [-2 * sum(X[n, j] * r[n] for n in range(len(y))) for j in range(len(theta))]


@SSE_GRADIENT.alternative
def multiplied_out(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * (X.T @ X @ theta - X.T @ y)


FIT_NORMAL_EQUATIONS = Exercise(
    fit_normal_equations,
    points=3,
    revisit="Lecture 02: The normal equations",
    public=[
        Case("a line through three points", TALL, TALL_Y),
        Case("a square X without a column of ones", SQUARE, SQUARE_Y),
        Case("untidy numbers", UNTIDY, UNTIDY_Y),
    ],
    hidden=[
        Case("forty samples and five columns", *with_y(design(13, 40, 5))),
        Case("a tall X without a column of ones", *with_y(features(14, 15, 3))),
        Case("a single column", *with_y(features(15, 7, 1))),
        Case("as many columns as samples", *with_y(design(16, 4, 4))),
        Case("columns in very different units", *with_y(design(17, 20, 3) * MIXED_UNITS)),
        Case("small entries", *with_y(features(18, 10, 2) / 1000)),
    ],
    uses=[sse_loss, sse_gradient],
    forbidden=["lstsq"],
    hints=[
        r"The normal equations have the form $A\theta = b$, with $A$ square. What are $A$ and $b$?",
        "`np.linalg.solve(A, b)` solves such a system. `X` already has every column that it needs.",
    ],
)


@FIT_NORMAL_EQUATIONS.mistake(
    "There is one coefficient too many. Use X as it is given: adding ones is the caller's job."
)
def ones_added_again(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    X = np.insert(X, 0, 1, axis=1)
    return np.linalg.pinv(X.T @ X) @ X.T @ y


@FIT_NORMAL_EQUATIONS.mistake(
    "The matrix is being inverted entry by entry. 1 / A and A ** -1 are not the matrix inverse."
)
def reciprocal_entries(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (X.T @ X) ** -1 @ X.T @ y


@FIT_NORMAL_EQUATIONS.mistake(
    "This asks for every residual to be zero, which a tall X cannot offer. "
    "The normal equations are a different, square system.",
    share=0,
)
def solved_as_if_square(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X, y)


@FIT_NORMAL_EQUATIONS.mistake(
    "The result is a matrix. The last product uses *, which multiplies entry by entry."
)
def star_for_product(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X) * (X.T @ y)


@FIT_NORMAL_EQUATIONS.mistake(
    "`/` divides entry by entry. There is no division by a matrix: the equations have to be solved."
)
def divides_by_the_matrix(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (X.T @ y) / (X.T @ X)


@FIT_NORMAL_EQUATIONS.mistake(
    "Each column is fitted on its own, which ignores how the columns overlap. The equations are "
    "solved together.",
    share=0,
)
def column_by_column_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (X.T @ y) / np.diag(X.T @ X)


@FIT_NORMAL_EQUATIONS.mistake(
    "This is only the right-hand side of the equations. They have still to be solved.", share=0
)
def right_hand_side(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X.T @ y


@FIT_NORMAL_EQUATIONS.mistake(
    "This multiplies by the matrix on the left-hand side. To get theta alone, its effect has to "
    "be undone."
)
def not_inverted(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X.T @ X @ X.T @ y


@FIT_NORMAL_EQUATIONS.mistake(
    "These are the fitted values. Return the coefficients that give them."
)
def fit_in_place_of_coefficients(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X @ fit_normal_equations(X, y)


@FIT_NORMAL_EQUATIONS.mistake(
    "This matrix turns targets into coefficients, but it has not been applied to y."
)
def never_meets_y(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.pinv(X)


@FIT_NORMAL_EQUATIONS.mistake(
    "This solves the first p equations exactly and ignores the other samples. Least squares uses "
    "them all.",
    share=0,
)
def first_rows_only(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X[: X.shape[1]], y[: X.shape[1]])


@FIT_NORMAL_EQUATIONS.alternative
def by_inverse(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X) @ X.T @ y


@FIT_NORMAL_EQUATIONS.alternative
def by_cholesky(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    lower = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve(lower.T, np.linalg.solve(lower, X.T @ y))


@FIT_NORMAL_EQUATIONS.alternative
def by_qr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


PROJECTION_MATRIX = Exercise(
    projection_matrix,
    points=3,
    revisit="Lecture 02: Least squares as a projection",
    public=[
        Case("a line through three points", TALL),
        Case("only a column of ones, which averages", np.ones((3, 1))),
        Case("a square X, which can fit any y", SQUARE),
        Case("untidy numbers", UNTIDY),
    ],
    hidden=[
        Case("twelve samples and four columns", design(19, 12, 4)),
        Case("no column of ones", features(20, 7, 3)),
        Case("a single feature", features(21, 5, 1)),
        Case("one more sample than columns", design(22, 4, 3)),
        Case("columns in very different units", design(23, 9, 3) * MIXED_UNITS),
        Case("small entries", features(24, 6, 2) / 1000),
    ],
    uses=[fit_normal_equations],
    hints=[
        r"Put the solution of the normal equations into $\hat y = X\hat\theta$. "
        "Everything to the left of $y$ is $P$.",
        "To compute $A^{-1}B$, `np.linalg.solve(A, B)` accepts a matrix `B`. So does "
        "`np.linalg.inv(A) @ B`. The result should be $N \\times N$.",
    ],
)


@PROJECTION_MATRIX.mistake(
    "This matrix turns y into the coefficients. One more step turns those into fitted values."
)
def gives_coefficients(X: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X) @ X.T


@PROJECTION_MATRIX.mistake(
    "This is a projection only if the columns are orthonormal. "
    "Otherwise it needs an inverse, to allow for their lengths and angles.",
    share=0,
)
def assumes_orthonormal(X: np.ndarray) -> np.ndarray:
    return X @ X.T


@PROJECTION_MATRIX.mistake("This matrix turns y into the residuals, not the fitted values.")
def gives_residuals(X: np.ndarray) -> np.ndarray:
    return np.eye(len(X)) - X @ np.linalg.inv(X.T @ X) @ X.T


@PROJECTION_MATRIX.mistake(
    "The factors are in an order that cancels to the p by p identity. Which one meets y first?",
    share=0,
)
def factors_cancel(X: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X) @ X.T @ X


@PROJECTION_MATRIX.mistake(
    "These are the leverages, which are only the diagonal. Return the whole matrix."
)
def only_the_leverages(X: np.ndarray) -> np.ndarray:
    return np.diag(projection_matrix(X))


@PROJECTION_MATRIX.mistake(
    "The matrix in the middle is not inverted. Projecting twice would not be the same as once."
)
def middle_not_inverted(X: np.ndarray) -> np.ndarray:
    return X @ X.T @ X @ X.T


@PROJECTION_MATRIX.mistake(
    "The matrix in the middle is inverted entry by entry. 1 / A and A ** -1 are not the matrix "
    "inverse."
)
def middle_entry_by_entry(X: np.ndarray) -> np.ndarray:
    return X @ (1 / (X.T @ X)) @ X.T


@PROJECTION_MATRIX.mistake(
    "This is only the p by p inverse. P takes N targets to N fitted values.", share=0
)
def only_the_inverse(X: np.ndarray) -> np.ndarray:
    return np.linalg.inv(X.T @ X)


@PROJECTION_MATRIX.mistake(
    "This is the matrix of the normal equations. P takes N targets to N fitted values.", share=0
)
def only_the_gram_matrix(X: np.ndarray) -> np.ndarray:
    return X.T @ X


@PROJECTION_MATRIX.mistake(
    "This is the identity. The inverse of a product cannot be split up, because a tall X has no "
    "inverse.",
    share=0,
)
def identity(X: np.ndarray) -> np.ndarray:
    return np.eye(len(X))


@PROJECTION_MATRIX.mistake(
    "This divides by one number, as for a single column. Several columns need a matrix inverse.",
    share=0,
)
def as_for_one_column(X: np.ndarray) -> np.ndarray:
    return X @ X.T / np.sum(X**2)


@PROJECTION_MATRIX.mistake(
    "This projects on each column separately and adds up, which is right only if they are "
    "perpendicular.",
    share=0,
)
def columns_one_by_one(X: np.ndarray) -> np.ndarray:
    return X / np.sum(X**2, axis=0) @ X.T


@PROJECTION_MATRIX.alternative
def with_an_inverse(X: np.ndarray) -> np.ndarray:
    return X @ np.linalg.inv(X.T @ X) @ X.T


@PROJECTION_MATRIX.alternative
def by_fitting_unit_vectors(X: np.ndarray) -> np.ndarray:
    return np.column_stack([X @ fit_normal_equations(X, unit) for unit in np.eye(len(X))])


@PROJECTION_MATRIX.alternative
def from_an_orthonormal_basis(X: np.ndarray) -> np.ndarray:
    Q = np.linalg.qr(X).Q
    return Q @ Q.T


THREE_COLUMNS = np.array([[1.0, 0.0, 1.0], [1.0, 1.0, 0.0], [1.0, 2.0, 2.0], [1.0, 4.0, 3.0]])

ADDED_VARIABLE = Exercise(
    added_variable,
    points=3,
    revisit="Lecture 02: What a coefficient means",
    public=[
        Case("the only other column is the ones", TALL, TALL_Y, 1),
        Case("the middle column of three", THREE_COLUMNS, np.array([2.0, 1.0, 5.0, 4.0]), 1),
        Case("column 0 of an X without ones", NO_ONES, TALL_Y, 0),
        Case("untidy numbers", UNTIDY, UNTIDY_Y, 2),
    ],
    hidden=[
        Case("a middle column of five", *with_y(design(25, 25, 5)), 2),
        Case("the last column", *with_y(design(26, 12, 4)), 3),
        Case("the column of ones itself", *with_y(design(27, 10, 3)), 0),
        Case("no column of ones", *with_y(features(28, 9, 3)), 1),
        Case("columns in very different units", *with_y(design(29, 15, 3) * MIXED_UNITS), 2),
    ],
    uses=[fit_normal_equations, projection_matrix],
    hints=[
        "`np.delete(X, j, axis=1)` is a copy of `X` without column `j`.",
        "Fit twice with that smaller matrix: once with `X[:, j]` as the target, and once with "
        "`y`. Return what each fit leaves over.",
    ],
)


@ADDED_VARIABLE.mistake("These are the two fits. Return what they leave over.")
def fitted_values(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    P = projection_matrix(np.delete(X, j, axis=1))
    return P @ X[:, j], P @ y


@ADDED_VARIABLE.mistake(
    "x_tilde is zero, because column j is being used to fit itself. Leave it out of both fits.",
    share=0,
)
def column_left_in(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    P = projection_matrix(X)
    return X[:, j] - P @ X[:, j], y - P @ y


@ADDED_VARIABLE.mistake(
    "x_tilde is right, but y_tilde comes from the full model. Column j stays out of both."
)
def full_model_residuals(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    P = projection_matrix(np.delete(X, j, axis=1))
    return X[:, j] - P @ X[:, j], y - projection_matrix(X) @ y


@ADDED_VARIABLE.mistake("The two arrays are right, but the column's residuals come first.")
def target_first(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    P = projection_matrix(np.delete(X, j, axis=1))
    return y - P @ y, X[:, j] - P @ X[:, j]


@ADDED_VARIABLE.mistake(
    "Only the columns before column j are used. The later ones belong in both fits too."
)
def only_earlier_columns(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    P = X[:, :j] @ np.linalg.pinv(X[:, :j])
    return X[:, j] - P @ X[:, j], y - P @ y


@ADDED_VARIABLE.mistake(
    "x_tilde is right, but y comes back as it was. It has a fit to be taken away too."
)
def target_untouched(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    return added_variable(X, y, j)[0], y


@ADDED_VARIABLE.mistake(
    "This is the slope between the two residual vectors. Return the vectors themselves."
)
def slope_in_place_of_residuals(X: np.ndarray, y: np.ndarray, j: int) -> float:
    return fit_normal_equations(X, y)[j]


@ADDED_VARIABLE.mistake(
    "These are the coefficients of the two fits. Return what the fits leave over."
)
def coefficients_of_the_fits(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    others = np.delete(X, j, axis=1)
    return fit_normal_equations(others, X[:, j]), fit_normal_equations(others, y)


@ADDED_VARIABLE.mistake(
    "y_tilde is right, but column j comes back as it was. It has a fit to be taken away too."
)
def column_untouched(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    return X[:, j], added_variable(X, y, j)[1]


@ADDED_VARIABLE.mistake(
    "Only the means are taken away. Everything that the other columns explain has to go.", share=0
)
def only_centred(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    return X[:, j] - X[:, j].mean(), y - y.mean()


@ADDED_VARIABLE.mistake(
    "The fit to y is taken away from column j too. The column needs a fit of its own."
)
def one_fit_for_both(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    y_tilde = added_variable(X, y, j)[1]
    return X[:, j] - (y - y_tilde), y_tilde


@ADDED_VARIABLE.mistake("The fit to column j is taken away from y too. y needs a fit of its own.")
def column_fit_for_both(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    x_tilde = added_variable(X, y, j)[0]
    return x_tilde, y - (X[:, j] - x_tilde)


@ADDED_VARIABLE.mistake("y is fitted by column j. Both fits use the other columns.")
def y_on_column_j(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    column = X[:, j]
    return added_variable(X, y, j)[0], y - column * (column @ y) / (column @ column)


@ADDED_VARIABLE.mistake(
    "y_tilde reuses the full model's coefficients. Without column j, the others have to be fitted "
    "afresh."
)
def coefficients_of_the_full_model(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    theta = fit_normal_equations(X, y)
    return added_variable(X, y, j)[0], y - X @ theta + theta[j] * X[:, j]


@ADDED_VARIABLE.mistake("This takes the column before column j. Columns are counted from 0.")
def counts_from_one(X: np.ndarray, y: np.ndarray, j: int) -> tuple:
    return added_variable(X, y, (j - 1) % X.shape[1])


@ADDED_VARIABLE.alternative
def by_projection(X: np.ndarray, y: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
    others = [k for k in range(X.shape[1]) if k != j]
    leftover = np.eye(len(X)) - projection_matrix(X[:, others])
    return leftover @ X[:, j], leftover @ y


TWINS = np.array([[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]])

FIT_MIN_NORM = Exercise(
    fit_min_norm,
    points=4,
    revisit="Lecture 02: The pseudo-inverse",
    public=[
        Case("one equation and two unknowns", np.array([[1.0, 2.0]]), np.array([5.0])),
        Case("a tall X with independent columns", TALL, TALL_Y),
        Case("a square X with independent columns", THREE_COLUMNS[1:], TALL_Y),
        Case("one column is twice the other", TWINS, TALL_Y),
        Case("tiny entries", 1e-20 * TALL, 1e-20 * TALL_Y),
        Case("untidy numbers, in very different units", UNTIDY * [1, 1e3, 1e-2], UNTIDY_Y),
    ],
    hidden=[
        Case("tall, with five independent columns", *with_y(design(30, 25, 5))),
        Case("square and invertible", *with_y(features(31, 4, 4))),
        Case("wide, with independent rows", *with_y(design(32, 4, 9))),
        Case("one column is the sum of others", *with_y(with_sum_of_columns(design(33, 12, 3)))),
        Case("wide, with dependent rows", *with_y(with_sum_of_columns(features(34, 8, 3)).T)),
        Case("square and singular", *with_y(with_sum_of_columns(features(35, 5, 4)))),
        Case("a column of zeros", *with_y(design(36, 7, 3) * [1, 0, 1])),
        Case("columns in very different units", *with_y(design(37, 10, 3) * MIXED_UNITS)),
        Case("wide, with tiny entries", *with_y(1e-20 * features(38, 3, 5))),
    ],
    uses=[fit_normal_equations],
    forbidden=["lstsq", "pinv"],
    hints=[
        "`U, s, Vt = np.linalg.svd(X, full_matrices=False)` gives $u_i$ as `U[:, i]`, $s_i$ as "
        "`s[i]` and $v_i$ as `Vt[i]`: a column of one matrix, but a row of the other.",
        "Start from `np.zeros(p)` and add one term for each singular value above the cut-off. "
        "`np.finfo(float).eps` is $\\varepsilon$, and `s[0]` is the largest singular value.",
    ],
)


@FIT_MIN_NORM.mistake(
    "This works until the columns are dependent. A singular value that should be zero is then "
    "a rounding error, and dividing by it swamps the answer.",
    erratic=True,
)
def no_cut_off(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


@FIT_MIN_NORM.mistake(
    "The cut-off is a fixed number, so it depends on the units of X. "
    "A singular value is small only in comparison with the largest."
)
def fixed_cut_off(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > 1e-10
    return Vt[keep].T @ (U[:, keep].T @ y / s[keep])


@FIT_MIN_NORM.mistake("X stretches each direction by a singular value. To undo that, divide.")
def multiplies_by_singular_values(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y * s)


@FIT_MIN_NORM.mistake(
    "The normal equations single out one answer only if the columns are independent. "
    "A wide X never has independent columns, and a tall one may not.",
    erratic=True,
)
def normal_equations_only(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, X.T @ y)


def _kept_terms(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > 1e-12 * s[0]
    return U[:, keep], s[keep], Vt[keep]


@FIT_MIN_NORM.mistake(
    "Only the largest singular value is used. Every one above the cut-off adds a term."
)
def first_term_only(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = _kept_terms(X)
    return U[:, 0] @ y / s[0] * Vt[0]


@FIT_MIN_NORM.mistake("Only the last term is left. Does your loop add to theta, or replace it?")
def last_term_only(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = _kept_terms(X)
    return U[:, -1] @ y / s[-1] * Vt[-1]


@FIT_MIN_NORM.mistake(
    "The singular values are left out, so the stretching by X is never undone.", share=0
)
def no_singular_values(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, _, Vt = _kept_terms(X)
    return Vt.T @ U.T @ y


@FIT_MIN_NORM.mistake(
    "This divides by the squares of the singular values. Those belong to X.T @ X, not to X."
)
def squared_singular_values(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = _kept_terms(X)
    return Vt.T @ (U.T @ y / s**2)


@FIT_MIN_NORM.mistake("This is the pseudo-inverse itself. It has still to be applied to y.")
def pseudo_inverse_alone(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = _kept_terms(X)
    return Vt.T / s @ U.T


@FIT_MIN_NORM.alternative
def term_by_term(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    U, s, Vt = np.linalg.svd(X)
    theta = np.zeros(X.shape[1])
    for i in range(np.linalg.matrix_rank(X)):
        theta += (U[:, i] @ y) / s[i] * Vt[i]
    return theta


@FIT_MIN_NORM.alternative
def within_the_row_space(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    basis = Vt[s > 1e-8 * s[0]].T
    return basis @ fit_normal_equations(X @ basis, y)


@FIT_MIN_NORM.alternative
def from_eigenvectors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(X.T @ X)
    keep = values > 1e-12 * values.max()
    return vectors[:, keep] @ (vectors[:, keep].T @ X.T @ y / values[keep])
