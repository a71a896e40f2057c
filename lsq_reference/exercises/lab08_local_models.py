"""Exercise records for lab 08: local models."""

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.local_models import (
    fit_lwr,
    fit_rbf_network,
    fit_weighted,
    gaussian_activations,
    knn_predict,
    normalised_activations,
    predict_unified,
)

NEIGHBOURS = "Lecture 08: Nearest neighbours"
WEIGHTED = "Lecture 08: Weighted least squares"
LWR = "Lecture 08: Locally weighted regression"
RBF = "Lecture 08: Radial basis function networks"
UNIFIED = "Lecture 08: One model behind them all"

rng = np.random.default_rng(8)


def column(*values: float) -> np.ndarray:
    return np.array(values, dtype=float)[:, None]


def cloud(N: int, p: int) -> np.ndarray:
    return rng.uniform(-2, 3, (N, p))


def samples(N: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    X = cloud(N, p)
    return X, 4 * np.sin(X.sum(axis=1)) - 1.5 + rng.normal(0, 0.3, N)


# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = (
    np.array([[-1.3, 2.1], [0.4, -0.6], [2.3, 1.2], [1.7, 0.3], [-0.9, 1.8]]),
    np.array([2.6, -1.9, 3.7, 6.2, 1.1]),
)
UNTIDY_CENTRES = np.array([[0.7, 1.9], [-0.8, 0.2], [1.4, -0.3]])

KNN_PREDICT = Exercise(
    knn_predict,
    points=3,
    revisit=NEIGHBOURS,
    public=[
        Case("one input", column(0, 1, 3, 7), np.array([1.0, 2, 9, 4]), column(0.2, 6), 3),
        Case(
            "two inputs, one neighbour",
            np.array([[2.0, 2.0], [0.0, 3.0], [-4.0, 1.0]]),
            np.array([10.0, 20.0, 30.0]),
            np.array([[0.0, 0.0], [-4.0, 1.0]]),
            1,
        ),
        Case("many ties", column(*[3, 1, -1, 2] * 5), np.arange(20.0) ** 2, column(0, 2.5), 3),
        Case(
            "a tie, the larger target first", column(4, 2, 9), np.array([7.0, 1, 5]), column(3), 1
        ),
        Case("untidy numbers", *UNTIDY, UNTIDY_CENTRES, 2),
    ],
    hidden=[
        Case("three inputs", *samples(30, 3), cloud(7, 3), 4),
        Case("every sample is a neighbour", *samples(6, 2), cloud(3, 2), 6),
        Case("one query", *samples(12, 2), cloud(1, 2), 5),
        Case("more queries than samples", *samples(5, 1), 3 * cloud(9, 1), 1),
        Case(
            "ties on a grid",
            np.array([[0.0, 1], [2, 2], [1, 0], [-1, 0], [0, -1], [0, 0]]),
            rng.normal(size=6),
            np.array([[0.0, 0], [1, 1]]),
            2,
        ),
    ],
    hints=[
        "Solve it for one query first: N distances, the indices of the k smallest, and a mean.",
        '`np.argsort(distances, kind="stable")` keeps equal distances in their original order. '
        "The default kind need not.",
    ],
)


@KNN_PREDICT.mistake("This adds up absolute differences. Euclidean distance is a straight line.")
def city_blocks(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> list:
    return [y[np.argsort(np.abs(X - q).sum(axis=1), kind="stable")[:k]].mean() for q in queries]


@KNN_PREDICT.mistake("Every row tied for the last place is included, which makes more than k.")
def keeps_all_ties(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> list:
    distances = [np.linalg.norm(X - q, axis=1) for q in queries]
    return [y[d <= np.sort(d)[k - 1]].mean() for d in distances]


@KNN_PREDICT.mistake("The nearest row is skipped. It counts, even at distance 0.")
def skips_the_nearest(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> list:
    orders = [np.argsort(np.linalg.norm(X - q, axis=1), kind="stable") for q in queries]
    return [y[order[1 : k + 1]].mean() for order in orders]


@KNN_PREDICT.mistake("These are the farthest rows. `argsort` puts the smallest first.")
def farthest(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> list:
    orders = [np.argsort(np.linalg.norm(X - q, axis=1), kind="stable") for q in queries]
    return [y[order[-k:]].mean() for order in orders]


@KNN_PREDICT.mistake(
    "Only the ties go wrong. Does your way of sorting keep equal distances in their order?",
    erratic=True,
)
def later_row_wins(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> list:
    orders = [np.argsort(-np.linalg.norm(X - q, axis=1), kind="stable") for q in queries]
    return [y[order[-k:]].mean() for order in orders]


def _distances(X: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(X[:, None] - others, axis=2)


def _nearest(distances: np.ndarray, k: int) -> np.ndarray:
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


@KNN_PREDICT.mistake("Only the single nearest row is used, whatever k is.")
def nearest_only(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return knn_predict(X, y, queries, 1)


@KNN_PREDICT.mistake("Only the kth nearest row is used. The prediction averages all k.")
def kth_only(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return y[_nearest(_distances(queries, X), k)[:, -1]]


@KNN_PREDICT.mistake(
    "This is the mean distance to the neighbours. The distances only choose them: average their "
    "targets.",
    share=0,
)
def mean_distance(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return np.sort(_distances(queries, X))[:, :k].mean(axis=1)


@KNN_PREDICT.mistake(
    "These are the neighbours' row numbers. Look up their targets, and average those."
)
def neighbours_numbers(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return _nearest(_distances(queries, X), k)


@KNN_PREDICT.mistake("This averages the neighbours' row numbers. It should average their targets.")
def mean_row_number(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return _nearest(_distances(queries, X), k).mean(axis=1)


@KNN_PREDICT.mistake("These are the neighbours' targets. Each query needs their mean.")
def targets_not_averaged(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return y[_nearest(_distances(queries, X), k)]


@KNN_PREDICT.mistake(
    "This is the median of the neighbours' targets. The exercise asks for their mean."
)
def median_target(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return np.median(y[_nearest(_distances(queries, X), k)], axis=1)


@KNN_PREDICT.mistake("Nearer neighbours count for more here. The exercise asks for the plain mean.")
def weighted_by_distance(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    distances = _distances(queries, X)
    weights = 1 / (np.sort(distances)[:, :k] + 1e-12)
    return np.average(y[_nearest(distances, k)], axis=1, weights=weights)


@KNN_PREDICT.mistake("The distance uses only the first column. Every input counts.")
def first_input_only(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return knn_predict(X[:, :1], y, queries[:, :1], k)


@KNN_PREDICT.mistake(
    "The differences are added up before squaring, so they can cancel between columns."
)
def differences_cancel(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return knn_predict(X.sum(axis=1, keepdims=True), y, queries.sum(axis=1, keepdims=True), k)


@KNN_PREDICT.mistake(
    "The differences keep their signs, so a row far below the query looks nearest. A distance is "
    "never negative."
)
def signed_differences(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return y[_nearest((X - queries[:, None]).sum(axis=2), k)].mean(axis=1)


@KNN_PREDICT.mistake(
    "This averages the first k targets, whatever the query. Sorting the distances does not "
    "reorder y.",
    share=0,
)
def first_rows(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    return np.full(len(queries), y[:k].mean())


@KNN_PREDICT.mistake("A row at distance 0 is left out. It is a neighbour like any other.")
def skips_exact_matches(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    distances = _distances(queries, X)
    return y[_nearest(np.where(distances > 0, distances, np.inf), k)].mean(axis=1)


@KNN_PREDICT.mistake("Of two rows equally far away, the one with the smaller target is preferred.")
def smaller_target_wins(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    by_target = np.argsort(y)
    return knn_predict(X[by_target], y[by_target], queries, k)


@KNN_PREDICT.alternative
def by_sorting_pairs(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> list:
    predictions = []
    for query in queries:
        pairs = sorted((np.linalg.norm(row - query), n) for n, row in enumerate(X))
        predictions.append(sum(y[n] for _, n in pairs[:k]) / k)
    return predictions


LINE = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 3.0]])

FIT_WEIGHTED = Exercise(
    fit_weighted,
    points=3,
    revisit=WEIGHTED,
    public=[
        Case("one heavy point", LINE, np.array([1.0, 3, 2, 5]), np.array([1.0, 1, 4, 1])),
        Case("an outlier with weight 0", LINE, np.array([1.0, 3, 50, 7]), np.array([2.0, 1, 0, 3])),
        Case(
            "one column, tiny weights", column(1, 2), np.array([3.0, 1]), np.array([1e-12, 3e-12])
        ),
        Case("untidy numbers", *UNTIDY, np.array([0.3, 1.7, 0.9, 2.4, 0.6])),
    ],
    hidden=[
        Case("equal weights", *samples(10, 3), np.full(10, 0.3)),
        Case("no column of ones", *samples(25, 4), rng.uniform(0.1, 5, 25)),
        Case("half of the weights are zero", *samples(14, 2), rng.random(14) * (np.arange(14) % 2)),
        Case("a square X", *samples(3, 3), np.array([0.5, 7.0, 2.0])),
        Case("weights from tiny to huge", *samples(40, 2), np.logspace(-6, 6, 40)),
        Case("all weights tiny", *samples(9, 2), 1e-14 * rng.uniform(1, 4, 9)),
        Case("negative columns", -LINE, np.array([0.5, -2, 4, 1.5]), np.array([0.0, 2, 1, 0.5])),
    ],
    hints=[
        "Either solve the weighted normal equations, or rescale the rows so that the problem "
        "becomes an ordinary one.",
        "`v[:, None] * X` multiplies row n of X by `v[n]`, with no N by N matrix. By what must "
        "a residual be multiplied, for its square to be multiplied by the weight?",
    ],
)


@FIT_WEIGHTED.mistake("The weights count twice: whatever multiplies a row gets squared with it.")
def without_square_roots(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(weights[:, None] * X, weights * y)[0]


@FIT_WEIGHTED.mistake("The rows of X are rescaled and y is not. A residual involves both.")
def forgets_y(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(np.sqrt(weights)[:, None] * X, y)[0]


@FIT_WEIGHTED.mistake(
    "This uses the square roots as weights. In X.T @ W @ X the matrix W appears only once."
)
def roots_in_the_normal_equations(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    W = np.diag(np.sqrt(weights))
    return np.linalg.solve(X.T @ W @ X, X.T @ W @ y)


@FIT_WEIGHTED.mistake(
    "This is ordinary least squares. The weights never reach the solver.", share=0
)
def ignores_the_weights(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y, rcond=None)[0]


@FIT_WEIGHTED.mistake(
    "Only y is weighted, which changes the targets instead of how much each sample counts. A "
    "residual involves X too."
)
def only_y_weighted(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, weights * y)[0]


@FIT_WEIGHTED.mistake("y is rescaled and the rows of X are not. A residual involves both.")
def only_y_rescaled(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, np.sqrt(weights) * y)[0]


@FIT_WEIGHTED.mistake("Only the rows of X are weighted. A residual involves y too.")
def only_x_weighted(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(weights[:, None] * X, y)[0]


@FIT_WEIGHTED.mistake(
    "The weights are on only the left-hand side of the equations. Both sides have them."
)
def right_side_unweighted(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T * weights @ X, X.T @ y)


@FIT_WEIGHTED.mistake("The weights only decide which samples are kept. Their sizes matter too.")
def weights_as_a_mask(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return fit_weighted(X, y, 1.0 * (weights > 0))


@FIT_WEIGHTED.mistake(
    "The weights are taken as variances, so a larger one counts for less. It should count for more."
)
def reciprocal_weights(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return fit_weighted(X, y, np.where(weights > 0, 1 / weights, 0))


@FIT_WEIGHTED.mistake("This is the smallest weighted loss. Return the coefficients that reach it.")
def weighted_loss(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    return weights @ (y - X @ fit_weighted(X, y, weights)) ** 2


@FIT_WEIGHTED.mistake("These are the fitted values. Return the coefficients that give them.")
def weighted_predictions(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return X @ fit_weighted(X, y, weights)


@FIT_WEIGHTED.mistake(
    "`/` divides entry by entry. There is no division by a matrix: the equations have to be solved."
)
def divides_by_the_matrix(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (X.T * weights @ y) / (X.T * weights @ X)


@FIT_WEIGHTED.mistake(
    "There is one coefficient too many. Use X as it is given, without adding ones."
)
def ones_added(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    roots = np.sqrt(weights)
    return np.linalg.lstsq(roots[:, None] * np.insert(X, 0, 1, axis=1), roots * y)[0]


@FIT_WEIGHTED.alternative
def by_the_inverse(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    W = np.diag(weights)
    return np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y


@FIT_WEIGHTED.alternative
def by_sums_and_cholesky(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    L = np.linalg.cholesky(sum(w * np.outer(x, x) for w, x in zip(weights, X, strict=True)))
    return np.linalg.solve(L.T, np.linalg.solve(L, X.T @ (weights * y)))


CORNERS = np.array([[0.0, 0.0], [1.0, 2.0], [-1.0, 1.0]])
TWO_CENTRES = np.array([[0.0, 1.0], [1.0, 2.0]])

GAUSSIAN_ACTIVATIONS = Exercise(
    gaussian_activations,
    points=2,
    revisit=LWR,
    public=[
        Case("one input", column(0, 1, 3), column(0, 2), 1.0),
        Case("two inputs, width 2", CORNERS, TWO_CENTRES, 2.0),
        Case("untidy numbers", UNTIDY[0], UNTIDY_CENTRES, 1.3),
        Case("as many centres as samples", CORNERS, UNTIDY_CENTRES, 0.9),
    ],
    hidden=[
        Case("three inputs", cloud(8, 3), cloud(5, 3), 1.7),
        Case("one centre", cloud(6, 2), cloud(1, 2), 2.5),
        Case("one sample", cloud(1, 2), cloud(4, 2), 3.0),
        Case("as many centres as samples and inputs", cloud(3, 3), cloud(3, 3), 1.4),
        Case("a narrow width", cloud(9, 1) / 10, cloud(3, 1) / 10, 0.08),
    ],
    hints=[
        "Fill one column at a time: `X - centre` subtracts a centre from every row.",
        "Without a loop: `X[:, None, :] - centres[None, :, :]` has shape (N, E, p). "
        "Over which axis does a squared distance sum?",
    ],
)


@GAUSSIAN_ACTIVATIONS.mistake("These bumps are too narrow. At one width they should be 0.61 high.")
def without_the_half(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((X[:, None] - centres) ** 2).sum(axis=2) / width**2)


@GAUSSIAN_ACTIVATIONS.mistake("This treats the width as a variance. It has the units of x.")
def width_not_squared(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((X[:, None] - centres) ** 2).sum(axis=2) / (2 * width))


@GAUSSIAN_ACTIVATIONS.mistake("The distance is not squared, which gives each bump a sharp peak.")
def distance_not_squared(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-np.linalg.norm(X[:, None] - centres, axis=2) / (2 * width**2))


@GAUSSIAN_ACTIVATIONS.mistake(
    "There is a factor in front, as in a probability density. These bumps have height 1."
)
def as_a_density(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return gaussian_activations(X, centres, width) / (width * np.sqrt(2 * np.pi))


@GAUSSIAN_ACTIVATIONS.mistake(
    "Each row is divided by its sum. That comes in the next exercise: these are the raw Gaussians."
)
def rows_normalised(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return normalised_activations(X, centres, width)


@GAUSSIAN_ACTIVATIONS.mistake("These are the exponents. The activation is their exponential.")
def exponents_only(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return -(_distances(X, centres) ** 2) / (2 * width**2)


@GAUSSIAN_ACTIVATIONS.mistake(
    "The differences are added up before squaring, so they can cancel between columns."
)
def squared_sum_of_differences(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((X[:, None] - centres).sum(axis=2) ** 2) / (2 * width**2))


@GAUSSIAN_ACTIVATIONS.mistake("The distance uses only the first column. Every input counts.")
def first_column_only(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return gaussian_activations(X[:, :1], centres[:, :1], width)


@GAUSSIAN_ACTIVATIONS.mistake(
    "Each input gets a Gaussian of its own. Their squared differences belong in one distance, "
    "inside the exponential."
)
def bump_for_each_input(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((X[:, None] - centres) ** 2) / (2 * width**2))


@GAUSSIAN_ACTIVATIONS.mistake(
    "Each input's Gaussian is added up. The sum over the inputs belongs inside the exponential."
)
def bumps_added_over_inputs(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((X[:, None] - centres) ** 2) / (2 * width**2)).sum(axis=2)


@GAUSSIAN_ACTIVATIONS.mistake(
    "Row n is compared only with centre n. Every sample has to meet every centre.", share=0
)
def paired_rows(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-np.sum((X - centres) ** 2, axis=1) / (2 * width**2))


@GAUSSIAN_ACTIVATIONS.mistake("The 2 is squared along with the width, so these bumps are too wide.")
def two_inside_the_square(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return gaussian_activations(X, centres, np.sqrt(2) * width)


@GAUSSIAN_ACTIVATIONS.alternative
def as_a_product_of_bumps(X: np.ndarray, centres: np.ndarray, width: float) -> list:
    return [[np.prod(np.exp(-0.5 * ((x - c) / width) ** 2)) for c in centres] for x in X]


NORMALISED_ACTIVATIONS = Exercise(
    normalised_activations,
    points=3,
    revisit=LWR,
    uses=[gaussian_activations],
    public=[
        Case("one input", column(0, 1, 3), column(0, 2), 1.0),
        Case("two inputs, width 2", CORNERS, TWO_CENTRES, 2.0),
        Case("a sample far from both centres", column(0, 100), column(0, 0.01), 1.0),
        Case("two centres near and one very far", column(0, 1), column(0, 2, 50), 1.0),
        Case("untidy numbers", UNTIDY[0], UNTIDY_CENTRES, 1.3),
    ],
    hidden=[
        Case("three inputs", cloud(8, 3), cloud(5, 3), 1.7),
        Case("one centre", cloud(4, 2), cloud(1, 2), 0.9),
        Case("as many centres as samples", cloud(4, 2), cloud(4, 2), 1.3),
        Case("a very narrow width", cloud(10, 2), cloud(3, 2), 0.02),
        Case(
            "near and far samples together",
            np.array([[0.5, 0.2], [0.4, 60.0], [0.9, -80.0]]),
            np.array([[0.0, 0.0], [1.0, 0.0], [-1.5, 0.0]]),
            0.8,
        ),
    ],
    hints=[
        "`keepdims=True` makes a sum or a maximum over `axis=1` line up with the rows again.",
        "Compute the exponents, not the Gaussians. Shift each row so that its largest exponent "
        "is 0, and only then call `np.exp`.",
    ],
)


@NORMALISED_ACTIVATIONS.mistake(
    "Far from the centres every Gaussian rounds to 0, and 0 / 0 is NaN. Each row needs its own "
    "shift, before the exponential."
)
def divides_zero_by_zero(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    g = gaussian_activations(X, centres, width)
    return g / g.sum(axis=1, keepdims=True)


@NORMALISED_ACTIVATIONS.mistake(
    "A small number in the denominator hides the 0 / 0, but the far row then sums to 0, not 1."
)
def pads_the_denominator(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    g = gaussian_activations(X, centres, width)
    return g / (g.sum(axis=1, keepdims=True) + 1e-12)


@NORMALISED_ACTIVATIONS.mistake(
    "The shift makes the smallest term 1, so the largest can overflow. The exponents are "
    "negative: which centre has the largest?"
)
def shifts_by_the_minimum(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    exponents = -((X[:, None] - centres) ** 2).sum(axis=2) / (2 * width**2)
    g = np.exp(exponents - exponents.min(axis=1, keepdims=True))
    return g / g.sum(axis=1, keepdims=True)


@NORMALISED_ACTIVATIONS.mistake("The columns sum to 1. It is each sample that is shared out.")
def normalises_columns(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    g = gaussian_activations(X, centres, width)
    return g / g.sum(axis=0)


def _exponents(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return -(_distances(X, centres) ** 2) / (2 * width**2)


def _shares(terms: np.ndarray) -> np.ndarray:
    return terms / terms.sum(axis=1, keepdims=True)


@NORMALISED_ACTIVATIONS.mistake(
    "These are the raw Gaussians. Each row has still to be shared out.", share=0
)
def not_normalised(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return gaussian_activations(X, centres, width)


@NORMALISED_ACTIVATIONS.mistake(
    "The largest entry of each row is 1. The shift only prevents underflow: each row still has to "
    "sum to 1."
)
def largest_is_one(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    u = _exponents(X, centres, width)
    return np.exp(u - u.max(axis=1, keepdims=True))


@NORMALISED_ACTIVATIONS.mistake("The whole table sums to 1. Each row should.")
def whole_table_sums_to_one(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    g = gaussian_activations(X, centres, width)
    return g / g.sum()


@NORMALISED_ACTIVATIONS.mistake(
    "The rows are shifted, but then divided by the sum of the whole table. Each needs its own sum."
)
def shifted_rows_over_the_total(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    u = _exponents(X, centres, width)
    terms = np.exp(u - u.max(axis=1, keepdims=True))
    return terms / terms.sum()


@NORMALISED_ACTIVATIONS.mistake(
    "The shift and the sum run down the columns. It is each sample that is shared out."
)
def shifted_columns(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    u = _exponents(X, centres, width).T
    return _shares(np.exp(u - u.max(axis=1, keepdims=True))).T


@NORMALISED_ACTIVATIONS.mistake(
    "The identity is applied to the finished Gaussians, so the exponential is taken twice. It is "
    "for the exponents."
)
def exponential_twice(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return _shares(np.exp(gaussian_activations(X, centres, width)))


@NORMALISED_ACTIVATIONS.mistake(
    "The exponents themselves are shared out, which favours the farthest centre. The exponential "
    "is missing.",
    share=0,
)
def shares_of_the_exponents(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return _shares(_exponents(X, centres, width))


@NORMALISED_ACTIVATIONS.mistake(
    "Only the numerator is shifted. The identity needs the same shift above and below."
)
def shift_on_top_only(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    u = _exponents(X, centres, width)
    return np.exp(u - u.max(axis=1, keepdims=True)) / np.exp(u).sum(axis=1, keepdims=True)


@NORMALISED_ACTIVATIONS.mistake(
    "A far sample is shared equally among the centres. Its true shares are not equal: work with "
    "the exponents."
)
def equal_shares_far_away(X: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return _shares(gaussian_activations(X, centres, width) + 1e-300)


@NORMALISED_ACTIVATIONS.alternative
def through_logarithms(X: np.ndarray, centres: np.ndarray, width: float) -> list:
    exponents = [-0.5 * (np.linalg.norm(centres - x, axis=1) / width) ** 2 for x in X]
    return [np.exp(row - np.logaddexp.reduce(row)) for row in exponents]


FIVE = column(-2, -1, 0, 1, 2)
SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [2.0, 1.0]])
PLANE = cloud(15, 2)

FIT_LWR = Exercise(
    fit_lwr,
    points=4,
    revisit=LWR,
    uses=[fit_weighted, gaussian_activations, normalised_activations],
    public=[
        Case("a valley, two centres", FIVE, np.array([5.0, 2, 1, 2, 4]), column(-1, 1), 1.0),
        Case("one centre", FIVE, np.array([5.0, 2, 1, 2, 4]), column(1), 0.5),
        Case("two inputs, three centres", SQUARE, np.array([1.0, 2, 0, 4, 3]), CORNERS, 2.0),
        Case("untidy numbers", *UNTIDY, UNTIDY_CENTRES, 1.3),
    ],
    hidden=[
        Case("a wave, five centres", *samples(40, 1), column(-2, -0.5, 0.3, 1.5, 3), 0.6),
        Case("three inputs", *samples(50, 3), cloud(4, 3), 1.5),
        Case("points on a plane", PLANE, PLANE @ [1.5, -2.0] - 4, cloud(3, 2), 1.2),
        Case("one centre, two inputs", *samples(12, 2), cloud(1, 2), 0.7),
        Case("as many centres as inputs", *samples(20, 2), cloud(2, 2), 1.1),
        Case("more centres than samples", *samples(6, 1), cloud(8, 1), 1.8),
    ],
    hints=[
        "All E problems share one design matrix, X with a column of ones in front, and one y. "
        "Only the weights change.",
        "Collect the E coefficient vectors as the rows of a matrix. Its first column and its "
        "other columns are the two results.",
    ],
)


@FIT_LWR.mistake("The weights are the raw Gaussians. This variant trains with normalised ones.")
def raw_weights(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    g = gaussian_activations(X, centres, width)
    thetas = np.array([fit_weighted(np.insert(X, 0, 1, axis=1), y, w) for w in g.T])
    return thetas[:, 0], thetas[:, 1:]


@FIT_LWR.mistake("These offsets are each model's value at its centre. They belong at x = 0.")
def offsets_at_centres(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    pairs = zip(centres, normalised_activations(X, centres, width).T, strict=True)
    thetas = np.array([fit_weighted(np.insert(X - c, 0, 1, axis=1), y, w) for c, w in pairs])
    return thetas[:, 0], thetas[:, 1:]


@FIT_LWR.mistake("The ones are the last column, but the first coefficient is taken as the offset.")
def ones_last(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    design = np.column_stack([X, np.ones(len(X))])
    phi = normalised_activations(X, centres, width)
    thetas = np.array([fit_weighted(design, y, w) for w in phi.T])
    return thetas[:, 0], thetas[:, 1:]


def _local_fits(X: np.ndarray, y: np.ndarray, phi: np.ndarray) -> np.ndarray:
    """One row of coefficients for each column of weights."""
    roots = np.sqrt(phi.T)
    return np.array([np.linalg.lstsq(root[:, None] * X, root * y)[0] for root in roots])


def _offsets_and_slopes(X: np.ndarray, y: np.ndarray, phi: np.ndarray) -> tuple:
    thetas = _local_fits(np.insert(X, 0, 1, axis=1), y, phi)
    return thetas[:, 0], thetas[:, 1:]


@FIT_LWR.mistake(
    "Every centre gets the same, unweighted fit. Each model has its own column of weights.", share=0
)
def one_global_fit(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    return _offsets_and_slopes(X, y, np.ones((len(X), len(centres))))


@FIT_LWR.mistake("The models have no column of ones, so each is forced through the origin.")
def no_ones(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    return np.zeros(len(centres)), _local_fits(X, y, normalised_activations(X, centres, width))


@FIT_LWR.mistake("No column of ones is added, so the first slope is taken for the offset.")
def first_slope_as_offset(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    thetas = _local_fits(X, y, normalised_activations(X, centres, width))
    return thetas[:, 0], thetas[:, 1:]


@FIT_LWR.mistake(
    "The offsets are weighted means of y, found apart from the slopes. Fit both together, with a "
    "column of ones."
)
def mean_as_offset(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    phi = normalised_activations(X, centres, width)
    return y @ phi / phi.sum(axis=0), _local_fits(X, y, phi)


@FIT_LWR.mistake("Each model is only a weighted mean of y. It needs slopes too.", share=0)
def local_averages_only(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    phi = normalised_activations(X, centres, width)
    return y @ phi / phi.sum(axis=0), np.zeros(centres.shape)


@FIT_LWR.mistake("The weights count twice: whatever multiplies a row gets squared with it.")
def squared_weights(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    return _offsets_and_slopes(X, y, normalised_activations(X, centres, width) ** 2)


@FIT_LWR.mistake(
    "All the models are fitted together, in one problem. This variant fits each on its own.",
    share=0,
)
def one_joint_fit(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    phi, design = normalised_activations(X, centres, width), np.insert(X, 0, 1, axis=1)
    joint = (phi[:, :, None] * design[:, None]).reshape(len(X), -1)
    thetas = np.linalg.lstsq(joint, y)[0].reshape(len(centres), -1)
    return thetas[:, 0], thetas[:, 1:]


@FIT_LWR.mistake(
    "The coefficients come back in one table. Return the offsets and the slopes separately."
)
def not_split(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.column_stack(fit_lwr(X, y, centres, width))


@FIT_LWR.mistake("Only the last centre's model is returned. Collect one for each centre.")
def last_model_only(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    offsets, slopes = fit_lwr(X, y, centres, width)
    return offsets[-1], slopes[-1]


@FIT_LWR.alternative
def from_weighted_means(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> tuple:
    g = gaussian_activations(X, centres, width)
    offsets, slopes = [], []
    for e in range(len(centres)):
        w = g[:, e] / g.sum(axis=1)
        x_mean, y_mean = w @ X / w.sum(), w @ y / w.sum()
        moments = (X - x_mean).T * w
        slopes.append(np.linalg.inv(moments @ (X - x_mean)) @ moments @ (y - y_mean))
        offsets.append(y_mean - slopes[-1] @ x_mean)
    return offsets, slopes


FIT_RBF_NETWORK = Exercise(
    fit_rbf_network,
    points=2,
    revisit=RBF,
    uses=[fit_weighted, gaussian_activations],
    public=[
        Case("a valley, two centres", FIVE, np.array([5.0, 2, 1, 2, 4]), column(-1, 1), 1.0),
        Case("two inputs, three centres", SQUARE, np.array([1.0, 2, 0, 4, 3]), CORNERS, 1.5),
        Case("untidy numbers", *UNTIDY, UNTIDY_CENTRES, 1.3),
    ],
    hidden=[
        Case("a wave, five centres", *samples(40, 1), column(-2, -0.5, 0.3, 1.5, 3), 0.6),
        Case("three inputs", *samples(50, 3), cloud(6, 3), 1.5),
        Case("one centre", *samples(9, 2), cloud(1, 2), 2.2),
        Case("a centre on every sample", SQUARE, rng.normal(size=5), SQUARE, 0.7),
        Case("targets far from zero", PLANE, rng.normal(300, 1, 15), cloud(4, 2), 1.3),
    ],
    hints=[
        "The prediction is linear in the heights. Which matrix multiplies them?",
        "It is one ordinary least squares problem with E columns, and no loop.",
    ],
)


@FIT_RBF_NETWORK.mistake("The activations are normalised. This variant uses the raw Gaussians.")
def normalised_network(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> list:
    return list(np.linalg.lstsq(normalised_activations(X, centres, width), y)[0])


@FIT_RBF_NETWORK.mistake(
    "Each height is a local average, found on its own. The bumps overlap and add up, so their "
    "heights have to be found together.",
    share=0,
)
def local_averages(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    g = gaussian_activations(X, centres, width)
    return y @ g / g.sum(axis=0)


@FIT_RBF_NETWORK.mistake("There is one coefficient too many: this network has no intercept.")
def with_intercept(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.linalg.lstsq(np.insert(gaussian_activations(X, centres, width), 0, 1, axis=1), y)[0]


@FIT_RBF_NETWORK.mistake(
    "Each height is fitted as if its bump were alone. The bumps overlap, so the heights have to "
    "be found together.",
    share=0,
)
def one_bump_at_a_time(
    X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float
) -> np.ndarray:
    g = gaussian_activations(X, centres, width)
    return y @ g / np.sum(g**2, axis=0)


@FIT_RBF_NETWORK.mistake(
    "Each height is a weighted mean of y. The heights are the coefficients of one least squares "
    "fit.",
    share=0,
)
def normalised_averages(
    X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float
) -> np.ndarray:
    phi = normalised_activations(X, centres, width)
    return y @ phi / phi.sum(axis=0)


@FIT_RBF_NETWORK.mistake(
    "This is only the right-hand side of the normal equations. They have still to be solved.",
    share=0,
)
def weighted_sums(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return y @ gaussian_activations(X, centres, width)


@FIT_RBF_NETWORK.mistake(
    "Each height is the target nearest to its centre. The heights are the coefficients of one "
    "least squares fit.",
    share=0,
)
def nearest_target(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return y[_distances(centres, X).argmin(axis=1)]


@FIT_RBF_NETWORK.mistake("These are the network's predictions. Return the heights that give them.")
def network_predictions(
    X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float
) -> np.ndarray:
    return gaussian_activations(X, centres, width) @ fit_rbf_network(X, y, centres, width)


@FIT_RBF_NETWORK.mistake(
    "The fit has an intercept, which is dropped afterwards. This network has none to begin with."
)
def intercept_dropped_afterwards(
    X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float
) -> np.ndarray:
    design = np.insert(gaussian_activations(X, centres, width), 0, 1, axis=1)
    return np.linalg.lstsq(design, y)[0][1:]


@FIT_RBF_NETWORK.mistake(
    "This fits y to the inputs themselves. The columns of this model are the activations.", share=0
)
def fits_the_inputs(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


@FIT_RBF_NETWORK.mistake(
    "These are the offsets of LWR's separate models. A network finds all its heights in one fit.",
    share=0,
)
def offsets_of_lwr(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return fit_lwr(X, y, centres, width)[0]


@FIT_RBF_NETWORK.alternative
def by_normal_equations(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float) -> list:
    g = gaussian_activations(X, centres, width)
    return list(np.linalg.inv(g.T @ g) @ g.T @ y)


def mixture(N: int, p: int, E: int) -> tuple[np.ndarray, ...]:
    return cloud(N, p), rng.random((N, E)), rng.normal(size=E), rng.normal(size=(E, p))


PREDICT_UNIFIED = Exercise(
    predict_unified,
    points=3,
    revisit=UNIFIED,
    public=[
        Case(
            "two lines blended",
            column(0, 1, 2),
            np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]),
            np.array([1.0, 6.0]),
            column(2, -1),
        ),
        Case(
            "two inputs, and rows of phi that do not sum to 1",
            CORNERS,
            np.array([[0.5, 0.25], [1.0, 1.0], [0.0, 0.5]]),
            np.array([4.0, -2.0]),
            np.array([[1.0, 0.0], [3.0, -1.0]]),
        ),
        Case(
            "untidy numbers",
            UNTIDY[0],
            np.linspace(0.1, 1.5, 15).reshape(5, 3),
            np.array([0.6, -1.4, 2.3]),
            UNTIDY_CENTRES,
        ),
    ],
    hidden=[
        Case("three inputs, five models", *mixture(8, 3, 5)),
        Case("one model", *mixture(6, 2, 1)),
        Case("one sample", *mixture(1, 2, 4)),
        Case("as many models as samples and inputs", *mixture(3, 3, 3)),
        Case("all slopes zero", *mixture(7, 2, 3)[:3], np.zeros((3, 2))),
    ],
    hints=[
        "First make the (N, E) table of what every model predicts for every sample.",
        "That table has the shape of `phi`. Combine them entry by entry, and sum over models.",
    ],
)


@PREDICT_UNIFIED.mistake("This normalises phi. An RBF network needs it as it is.")
def averages(X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray) -> list:
    return list(np.average(offsets + X @ slopes.T, axis=1, weights=phi))


@PREDICT_UNIFIED.mistake("The offsets escape the weighting. phi multiplies each model as a whole.")
def unweighted_offsets(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return (phi * (X @ slopes.T) + offsets).sum(axis=1)


@PREDICT_UNIFIED.mistake("This is the mean of the weighted models. The formula has their sum.")
def mean_of_models(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return (phi * (offsets + X @ slopes.T)).mean(axis=1)


@PREDICT_UNIFIED.mistake("The slopes are left out, so each model is a constant.")
def offsets_only(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return phi @ offsets


@PREDICT_UNIFIED.mistake("The offsets are left out, so each model goes through the origin.")
def slopes_only(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return (phi * (X @ slopes.T)).sum(axis=1)


@PREDICT_UNIFIED.mistake(
    "The models are added up without phi. It says how much each counts for each sample.", share=0
)
def unweighted_sum(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return (offsets + X @ slopes.T).sum(axis=1)


@PREDICT_UNIFIED.mistake(
    "The models are averaged without phi. It says how much each counts for each sample.", share=0
)
def unweighted_mean(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return (offsets + X @ slopes.T).mean(axis=1)


@PREDICT_UNIFIED.mistake(
    "The slopes' part escapes the weighting. phi multiplies each model as a whole."
)
def unweighted_slopes(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return phi @ offsets + (X @ slopes.T).sum(axis=1)


@PREDICT_UNIFIED.mistake(
    "Each sample uses only its most active model. The prediction blends all of them.", share=0
)
def strongest_model(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return (offsets + X @ slopes.T)[np.arange(len(X)), phi.argmax(axis=1)]


@PREDICT_UNIFIED.mistake("There is a column for each model. They have still to be added up.")
def models_not_added(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return phi * (offsets + X @ slopes.T)


@PREDICT_UNIFIED.mistake(
    "Each sample's weights meet every sample's predictions. They belong together only in the same "
    "row."
)
def every_pair_of_samples(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return phi @ (offsets + X @ slopes.T).T


@PREDICT_UNIFIED.mistake(
    "Only the last model counts. Does your loop add to the total, or replace it?"
)
def last_model(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    return phi[:, -1] * (offsets[-1] + X @ slopes[-1])


@PREDICT_UNIFIED.alternative
def blends_coefficients(
    X: np.ndarray, phi: np.ndarray, offsets: np.ndarray, slopes: np.ndarray
) -> list:
    return [row @ offsets + (row @ slopes) @ x for x, row in zip(X, phi, strict=True)]
