"""Lab 07: training by descent."""

from collections.abc import Callable

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.training import (
    minibatch_gradient,
    momentum_descent,
    proximal_lasso,
    ridge_descent,
    ridge_gradient,
    scaling_matrix,
    sgd,
    sgd_epoch,
)

Problem = tuple[np.ndarray, np.ndarray, np.ndarray]


def _problem(seed: int, rows: int, columns: int) -> Problem:
    """X, y and a start. After the ones, the columns are neither centred nor alike in scale."""
    rng = np.random.default_rng(seed)
    X = rng.normal(0.6, 1, (rows, columns)) * rng.uniform(0.5, 2, columns)
    X[:, 0] = 1
    y = X @ rng.normal(0, 2, columns) + rng.normal(-1, 1, rows)
    return X, y, rng.normal(0, 2, columns)


def _orders(epochs: int, rows: int) -> np.ndarray:
    rng = np.random.default_rng(rows)
    return np.array([rng.permutation(rows) for _ in range(epochs)])


LINE = (
    np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]]),
    np.array([1.0, 2.0, 2.0]),
    np.array([2.0, -1.0]),
)
FOUR = (
    np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, -1.0]]),
    np.array([1.0, 4.0, 3.0, 0.0]),
    np.array([2.0, -1.0]),
)
SOLVED = (LINE[0], np.array([2.0, 1.0, -1.0]), LINE[2])
TALL, SQUARE, WIDE = _problem(1, 24, 4), _problem(2, 3, 3), _problem(3, 4, 7)
ONLY_ONES = _problem(4, 6, 1)
NO_ONES = (TALL[0][:, 1:], TALL[1], TALL[2][1:])

# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = (
    np.array([[1, -1.3, 2.1], [1, 0.4, -0.6], [1, 2.3, 1.2], [1, 1.7, 0.3], [1, -0.9, 1.8]]),
    np.array([2.6, -1.9, 3.7, 6.2, 1.1]),
    np.array([0.6, -1.4, 2.3]),
)

SCALING_MATRIX = Exercise(
    scaling_matrix,
    points=2,
    revisit="Lecture 07: Scaling the features",
    public=[
        Case(
            "one feature with mean 5 and deviation 2", np.array([[1.0, 3], [1, 7], [1, 7], [1, 3]])
        ),
        Case("two features", np.array([[1.0, 0, -10], [1, 1, -40], [1, 5, -10], [1, 2, -20]])),
        Case("only the ones", np.ones((3, 1))),
        Case("untidy numbers", UNTIDY[0]),
    ],
    hidden=[
        Case("three features", TALL[0]),
        Case("a square X", SQUARE[0]),
        Case("features in very different units", TALL[0] * [1, 1e3, 1e-5, -4]),
        Case("a feature far from zero", TALL[0] + [0, 2013, 0, -50]),
        Case(
            "a feature of zeros and ones",
            np.array([[1.0, 1.0], [1.0, 0.0], [1.0, 0.0], [1.0, 1.0], [1.0, 1.0]]),
        ),
    ],
    hints=[
        "Column j of `X @ T` is `X @ T[:, j]`: a mixture of the columns of X. Which two columns "
        r"do you need to make $(x_j - \bar x_j) / \sigma_j$, and how much of each?",
        "Start from the identity matrix. Only its diagonal and its first row change, and its first "
        "column stays as it is.",
    ],
)


@SCALING_MATRIX.mistake(
    "The standard deviations have divisor N - 1. This exercise uses N, as np.std does by default."
)
def sample_deviation(X: np.ndarray) -> np.ndarray:
    T = scaling_matrix(X)
    T[:, 1:] *= np.sqrt(1 - 1 / len(X))
    return T


@SCALING_MATRIX.mistake(
    "The columns of X @ T are not centred. In (x - m) / s, the mean is divided by s too."
)
def undivided_means(X: np.ndarray) -> np.ndarray:
    T = scaling_matrix(X)
    T[0, 1:] = -X[:, 1:].mean(axis=0)
    return T


@SCALING_MATRIX.mistake(
    "This is the transpose. Each column of T is the recipe for one column of X @ T."
)
def transposed(X: np.ndarray) -> np.ndarray:
    return scaling_matrix(X).T


@SCALING_MATRIX.mistake(
    "This is Z, the standardised data. The exercise asks for the p by p matrix T that turns X "
    "into Z.",
    share=0,
)
def standardised_data(X: np.ndarray) -> np.ndarray:
    return X @ scaling_matrix(X)


@SCALING_MATRIX.mistake(
    "These are the standardised features. The exercise asks for the p by p matrix T that makes "
    "them from X.",
    share=0,
)
def standardised_features(X: np.ndarray) -> np.ndarray:
    return (X @ scaling_matrix(X))[:, 1:]


@SCALING_MATRIX.mistake(
    "This scales the columns but does not centre them. A multiple of which column can shift "
    "another?"
)
def only_scales(X: np.ndarray) -> np.ndarray:
    return np.diag(np.diag(scaling_matrix(X)))


@SCALING_MATRIX.mistake("This centres the columns but does not scale them.")
def only_centres(X: np.ndarray) -> np.ndarray:
    return scaling_matrix(X) / np.diag(scaling_matrix(X))


@SCALING_MATRIX.mistake("This matrix turns Z back into X. T goes the other way.")
def the_way_back(X: np.ndarray) -> np.ndarray:
    return np.linalg.inv(scaling_matrix(X))


@SCALING_MATRIX.mistake(
    "This multiplies each column by its deviation, and centres nothing. Write z_j as a mixture of "
    "two columns of X.",
    share=0,
)
def deviations_on_the_diagonal(X: np.ndarray) -> np.ndarray:
    return np.diag(np.r_[1, X[:, 1:].std(axis=0)])


@SCALING_MATRIX.mistake("The means are added. Centring takes them away.")
def means_added(X: np.ndarray) -> np.ndarray:
    T = scaling_matrix(X)
    T[0, 1:] *= -1
    return T


@SCALING_MATRIX.mistake(
    "The columns are divided by their variances. The scale has the units of the column."
)
def divides_by_the_variance(X: np.ndarray) -> np.ndarray:
    return scaling_matrix(X) * np.diag(scaling_matrix(X))


@SCALING_MATRIX.mistake("The first column of X @ T is zero. The ones have to stay as they are.")
def ones_lost(X: np.ndarray) -> np.ndarray:
    T = scaling_matrix(X)
    T[0, 0] = 0
    return T


@SCALING_MATRIX.mistake(
    "The shift is put on the diagonal, where it only rescales the column. A shift is a multiple "
    "of the ones.",
    share=0,
)
def shift_on_the_diagonal(X: np.ndarray) -> np.ndarray:
    return np.diag(scaling_matrix(X).sum(axis=0))


@SCALING_MATRIX.alternative
def entry_by_entry(X: np.ndarray) -> np.ndarray:
    T = np.eye(X.shape[1])
    for j in range(1, X.shape[1]):
        mean = sum(X[:, j]) / len(X)
        deviation = (sum((X[:, j] - mean) ** 2) / len(X)) ** 0.5
        T[0, j], T[j, j] = -mean / deviation, 1 / deviation
    return T


@SCALING_MATRIX.alternative
def invert_the_way_back(X: np.ndarray) -> np.ndarray:
    back = np.diag(X.std(axis=0))
    back[0] = X.mean(axis=0)
    return np.linalg.inv(back)


MINIBATCH_GRADIENT = Exercise(
    minibatch_gradient,
    points=2,
    revisit="Lecture 07: Stochastic and mini-batch descent",
    public=[
        Case("one row of four", *FOUR, np.array([2])),
        Case("three rows of four", *FOUR, np.array([3, 0, 1])),
        Case("a row listed twice", *LINE, np.array([2, 0, 2])),
        Case("untidy numbers", *UNTIDY, np.array([4, 1])),
    ],
    hidden=[
        Case("five rows, out of order", *TALL, np.array([17, 3, 23, 0, 8])),
        Case("every row", *TALL, np.arange(24)),
        Case("only row 0", *TALL, np.array([0])),
        Case("as many rows as columns, and no ones", *NO_ONES, np.array([5, 20, 11])),
        Case("a wide X", *WIDE, np.array([3, 1])),
        Case("repeats make the batch longer than the data", *SQUARE, np.array([1, 1, 0, 2, 1])),
    ],
    hints=[
        "`X[batch]` and `y[batch]` pick out the batch's rows, repeats included.",
        "N is the number of rows in the whole of X. Read it before you pick out the batch.",
    ],
)


@MINIBATCH_GRADIENT.mistake(
    "This is the gradient of the batch's own loss. Scale it up to stand for all N rows."
)
def batch_sum(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return 2 * X[batch].T @ (X[batch] @ theta - y[batch])


@MINIBATCH_GRADIENT.mistake(
    "This estimates the gradient of the mean loss. This course's loss is the sum over N rows."
)
def batch_mean(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return minibatch_gradient(X, y, theta, batch) / len(X)


@MINIBATCH_GRADIENT.mistake(
    "Every entry is half its size. Differentiating a square gives a factor of 2."
)
def half_gradient(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return minibatch_gradient(X, y, theta, batch) / 2


def _gradient(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.T @ (X @ theta - y)


@MINIBATCH_GRADIENT.mistake(
    "This is the gradient of all the rows. Only those in the batch may be read.", share=0
)
def all_rows(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return _gradient(X, y, theta)


@MINIBATCH_GRADIENT.mistake(
    "The factor is there, but the gradient still uses all the rows. Only those in the batch may "
    "be read.",
    share=0,
)
def all_rows_scaled_up(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    return len(X) / len(batch) * _gradient(X, y, theta)


@MINIBATCH_GRADIENT.mistake(
    "This takes the first rows of X. `batch` lists the numbers of the rows to take."
)
def first_rows(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return minibatch_gradient(X, y, theta, np.arange(len(batch)) % len(X))


@MINIBATCH_GRADIENT.mistake(
    "The factor is upside down. A few rows have to be scaled up to stand for them all."
)
def factor_upside_down(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    return len(batch) / len(X) * _gradient(X[batch], y[batch], theta)


@MINIBATCH_GRADIENT.mistake(
    "A row that is listed twice counts only once. A mask or a set loses the repeats."
)
def repeats_dropped(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    rows = np.unique(batch)
    return len(X) / len(batch) * _gradient(X[rows], y[rows], theta)


@MINIBATCH_GRADIENT.mistake(
    "The batch is reduced to its distinct rows. One that is listed twice counts twice."
)
def distinct_rows(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return minibatch_gradient(X, y, theta, np.unique(batch))


@MINIBATCH_GRADIENT.mistake(
    "The batch's gradient is divided by its size twice. The factor N / b goes with a sum, not a "
    "mean."
)
def mean_scaled_up(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    return minibatch_gradient(X, y, theta, batch) / len(batch)


@MINIBATCH_GRADIENT.mistake("Each row number is taken one too low. They already count from 0.")
def counts_from_one(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    return minibatch_gradient(X, y, theta, (batch - 1) % len(X))


@MINIBATCH_GRADIENT.alternative
def row_by_row(X: np.ndarray, y: np.ndarray, theta: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return len(y) * np.mean([2 * (X[n] @ theta - y[n]) * X[n] for n in batch], axis=0)


SGD_EPOCH = Exercise(
    sgd_epoch,
    points=3,
    revisit="Lecture 07: Stochastic and mini-batch descent",
    public=[
        Case("two batches of two", *FOUR, 0.02, np.array([2, 0, 3, 1]), 2),
        Case("a short last batch", *FOUR, 0.02, np.array([3, 1, 0, 2]), 3),
        Case("a batch size larger than N", *LINE, 0.05, np.array([1, 2, 0]), 5),
        Case("untidy numbers", *UNTIDY, 0.013, np.array([4, 0, 3, 1, 2]), 2),
    ],
    hidden=[
        Case("four equal batches", *TALL, 0.002, _orders(1, 24)[0], 6),
        Case("one row at a time", *TALL, 0.0005, _orders(2, 24)[1], 1),
        Case("a last batch of three, and no ones", *NO_ONES, 0.002, _orders(3, 24)[2], 7),
        Case("a last batch of one", *WIDE, 0.004, np.array([2, 3, 0, 1]), 3),
        Case("one batch of all the rows", *TALL, 0.002, _orders(1, 24)[0], 24),
        Case("room for a hundred rows in the batch", *SQUARE, 0.01, np.array([2, 0, 1]), 100),
    ],
    hints=[
        "`range(0, N, batch_size)` gives the position in `order` at which each batch begins.",
        "A slice that runs past the end of an array just stops there. Update theta after each "
        "batch, so that the next batch sees the new theta.",
    ],
    uses=[minibatch_gradient],
)


@SGD_EPOCH.mistake("The rows left over after the last full batch are never used.")
def drops_last_batch(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    for k in range(len(y) // batch_size):
        theta = theta - step * minibatch_gradient(
            X, y, theta, order[k * batch_size : (k + 1) * batch_size]
        )
    return theta


@SGD_EPOCH.mistake(
    "A short batch is scaled as if it were full. Use the number of rows that it really has."
)
def scaled_as_full(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    for first in range(0, len(y), batch_size):
        batch = order[first : first + batch_size]
        theta = theta - step * len(batch) / batch_size * minibatch_gradient(X, y, theta, batch)
    return theta


@SGD_EPOCH.mistake(
    "The rows are taken as they are stored. The batches have to be cut from `order`."
)
def stored_order(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return sgd_epoch(X, y, theta, step, np.arange(len(y)), batch_size)


@SGD_EPOCH.mistake(
    "Every gradient is taken at the start. Each batch should begin where the last one left theta."
)
def stale_theta(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    batches = np.split(order, range(batch_size, len(y), batch_size))
    return theta - step * sum(minibatch_gradient(X, y, theta, batch) for batch in batches)


def _batches(order: np.ndarray, batch_size: int) -> list[np.ndarray]:
    return np.split(order, range(batch_size, len(order), batch_size))


def _steps(X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, batches: list) -> list:
    """The start, and theta after each of these batches."""
    path = [theta]
    for batch in batches:
        path.append(path[-1] - step * minibatch_gradient(X, y, path[-1], batch))
    return path


@SGD_EPOCH.mistake("Only the first batch is used. An epoch takes a step for every batch.")
def first_batch_only(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return _steps(X, y, theta, step, [order[:batch_size]])[-1]


@SGD_EPOCH.mistake(
    "Only the last batch moves theta. Each step has to build on the one before, inside the loop."
)
def last_batch_only(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return _steps(X, y, theta, step, _batches(order, batch_size)[-1:])[-1]


@SGD_EPOCH.mistake(
    "This is a single step on all the rows. An epoch takes a step for every batch.", share=0
)
def one_full_step(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return theta - step * _gradient(X, y, theta)


@SGD_EPOCH.mistake(
    "Every step uses the gradient of all the rows. Each should use only its own batch.", share=0
)
def full_gradient_each_time(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return _steps(X, y, theta, step, [order] * len(_batches(order, batch_size)))[-1]


@SGD_EPOCH.mistake("There is a step for every single row. The rows of a batch share one step.")
def one_row_at_a_time(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return sgd_epoch(X, y, theta, step, order, 1)


@SGD_EPOCH.mistake(
    "batch_size is taken as the number of batches. It is the number of rows in each."
)
def size_as_count(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return _steps(X, y, theta, step, np.array_split(order, min(batch_size, len(order))))[-1]


@SGD_EPOCH.mistake(
    "The batches overlap, moving on by one row at a time. Each row is used once in an epoch."
)
def sliding_batches(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return _steps(X, y, theta, step, [order[n : n + batch_size] for n in range(len(order))])[-1]


@SGD_EPOCH.mistake("Each batch's gradient lacks its factor N / b. Is N taken from the whole of X?")
def not_scaled_up(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    for batch in _batches(order, batch_size):
        theta = theta - step * _gradient(X[batch], y[batch], theta)
    return theta


@SGD_EPOCH.mistake(
    "The batches' gradients are averaged into one step. Each batch takes a step of its own.",
    share=0,
)
def gradients_averaged(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    gradients = [minibatch_gradient(X, y, theta, batch) for batch in _batches(order, batch_size)]
    return theta - step * np.mean(gradients, axis=0)


@SGD_EPOCH.mistake(
    "The batches are evened out in size, as `np.array_split` does. Only the last one may be short."
)
def evened_out(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    return _steps(X, y, theta, step, np.array_split(order, len(_batches(order, batch_size))))[-1]


@SGD_EPOCH.alternative
def shuffle_first(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, order: np.ndarray, batch_size: int
) -> np.ndarray:
    rows, targets, theta = X[order], y[order], theta.copy()
    while len(rows):
        errors = rows[:batch_size] @ theta - targets[:batch_size]
        theta -= 2 * step * len(y) * (errors[:, None] * rows[:batch_size]).mean(axis=0)
        rows, targets = rows[batch_size:], targets[batch_size:]
    return theta


SGD = Exercise(
    sgd,
    points=3,
    revisit="Lecture 07: Shrinking the step",
    public=[
        Case(
            "three epochs with a shrinking step",
            *FOUR,
            0.02,
            0.5,
            np.array([[2, 0, 3, 1], [1, 2, 0, 3], [3, 2, 1, 0]]),
            2,
        ),
        Case(
            "a constant step and a short last batch",
            *LINE,
            0.02,
            0.0,
            np.array([[2, 0, 1], [0, 1, 2]]),
            2,
        ),
        Case("untidy numbers", *UNTIDY, 0.013, 0.7, _orders(4, 5), 3),
    ],
    hidden=[
        Case("six epochs of equal batches", *TALL, 0.002, 0.3, _orders(6, 24), 8),
        Case("short last batches, and no ones", *NO_ONES, 0.002, 2.5, _orders(4, 24), 7),
        Case("one epoch, whose step has not shrunk", *TALL, 0.001, 4.0, _orders(1, 24), 5),
        Case("no decay", *TALL, 0.001, 0.0, _orders(3, 24), 6),
        Case("more epochs than rows, one row at a time", *WIDE, 0.003, 1.0, _orders(7, 4), 1),
        Case("one batch in each epoch", *SQUARE, 0.01, 0.7, _orders(3, 3), 10),
    ],
    hints=[
        "`enumerate(orders)` gives each epoch's number, counted from 0, together with its order.",
        "Work out each epoch's step size from the original `step`, and do not overwrite `step`.",
    ],
    uses=[minibatch_gradient, sgd_epoch],
)


@SGD.mistake("The epochs are counted from 1. The first epoch is number 0, and takes the full step.")
def epochs_from_one(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    path = [theta]
    for epoch, order in enumerate(orders, start=1):
        path.append(sgd_epoch(X, y, path[-1], step / (1 + decay * epoch), order, batch_size))
    return path


@SGD.mistake(
    "From the third epoch the step is too short. "
    "You are shrinking a step that has already been shrunk."
)
def compounding_decay(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    path = [theta]
    for epoch, order in enumerate(orders):
        step = step / (1 + decay * epoch)
        path.append(sgd_epoch(X, y, path[-1], step, order, batch_size))
    return path


@SGD.mistake("Every epoch begins at the original theta. It should carry on from the epoch before.")
def restarts(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    path = [theta]
    for epoch, order in enumerate(orders):
        path.append(sgd_epoch(X, y, theta, step / (1 + decay * epoch), order, batch_size))
    return path


@SGD.mistake(
    "The step shrinks by the same factor in every epoch. Compare the schedule with the lab's."
)
def geometric_decay(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    path = [theta]
    for e, order in enumerate(orders):
        path.append(sgd_epoch(X, y, path[-1], step / (1 + decay) ** e, order, batch_size))
    return np.array(path)


def _epochs(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    steps: np.ndarray,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    """The start, and theta after each epoch, with these step sizes."""
    path = [theta]
    for step, order in zip(steps, orders, strict=True):
        path.append(_steps(X, y, path[-1], step, _batches(order, batch_size))[-1])
    return path


@SGD.mistake("The step size never shrinks. Each epoch has its own.", share=0)
def constant_step(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    return sgd(X, y, theta, step, 0.0, orders, batch_size)


@SGD.mistake("Every epoch follows the first order. Each has its own row of `orders`.")
def first_order_throughout(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    return sgd(X, y, theta, step, decay, orders[[0] * len(orders)], batch_size)


@SGD.mistake("The rows are taken as they are stored. Each epoch follows its own row of `orders`.")
def orders_ignored(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    return sgd(X, y, theta, step, decay, np.sort(orders), batch_size)


@SGD.mistake(
    "The step is multiplied by `decay` in each epoch. Compare the schedule with the lab's."
)
def decay_as_factor(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    return _epochs(X, y, theta, step * decay ** np.arange(len(orders)), orders, batch_size)


@SGD.mistake("The step loses the share `decay` in each epoch. Compare the schedule with the lab's.")
def decay_as_share(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    return _epochs(X, y, theta, step * (1 - decay) ** np.arange(len(orders)), orders, batch_size)


@SGD.mistake(
    "Every epoch has the same, shortened step. The schedule depends on the epoch's number."
)
def shrunk_once(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    return sgd(X, y, theta, step / (1 + decay), 0.0, orders, batch_size)


@SGD.mistake("The step shrinks after every batch. It changes only between epochs.")
def shrinks_after_each_batch(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    path, taken = [theta], 0
    for order in orders:
        for batch in _batches(order, batch_size):
            theta = theta - step / (1 + decay * taken) * minibatch_gradient(X, y, theta, batch)
            taken += 1
        path.append(theta)
    return path


@SGD.mistake("There is a row for every batch. Record theta only at the end of each epoch.")
def row_for_each_batch(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> list:
    path = [theta]
    for epoch, order in enumerate(orders):
        path += _steps(X, y, path[-1], step / (1 + decay * epoch), _batches(order, batch_size))[1:]
    return path


@SGD.mistake("Each epoch is a single step on all the rows. It has to be cut into batches.", share=0)
def one_step_per_epoch(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    return sgd(X, y, theta, step, decay, orders, len(y))


@SGD.alternative
def nested_loops(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    step: float,
    decay: float,
    orders: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    path = np.tile(theta, (len(orders) + 1, 1))
    for e, size in enumerate(step / (1 + decay * np.arange(len(orders)))):
        for batch in np.split(orders[e], range(batch_size, len(y), batch_size)):
            theta = theta - size * minibatch_gradient(X, y, theta, batch)
        path[e + 1] = theta
    return path


MOMENTUM_DESCENT = Exercise(
    momentum_descent,
    points=3,
    revisit="Lecture 07: Momentum",
    public=[
        Case("three steps", *LINE, 0.05, 0.6, 3),
        Case("no momentum", *FOUR, 0.05, 0.0, 2),
        Case("no steps", *LINE, 0.05, 0.6, 0),
        Case("untidy numbers", *UNTIDY, 0.013, 0.7, 4),
    ],
    hidden=[
        Case("heavy momentum", *TALL, 0.002, 0.9, 30),
        Case("light momentum, and no ones", *NO_ONES, 0.003, 0.25, 10),
        Case("a single step from rest", *SQUARE, 0.01, 0.8, 1),
        Case("a wide X", *WIDE, 0.005, 0.7, 15),
        Case("it keeps going after it has converged", *ONLY_ONES, 0.05, 0.3, 120),
    ],
    hints=[
        "The velocity has shape (p,). Set it to zero once, before the loop.",
        "In each round: find the gradient at the current theta, update the velocity, and add the "
        "new velocity to theta.",
    ],
    uses=[minibatch_gradient],
)


@MOMENTUM_DESCENT.mistake(
    "This is plain descent. The velocity has to be carried over from one step to the next.", share=0
)
def forgets_velocity(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> np.ndarray:
    return momentum_descent(X, y, theta, step, 0.0, n_steps)


@MOMENTUM_DESCENT.mistake(
    "The gradient is multiplied by 1 - beta. Some texts do that, but this exercise does not."
)
def running_average(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> np.ndarray:
    return momentum_descent(X, y, theta, step * (1 - beta), beta, n_steps)


@MOMENTUM_DESCENT.mistake(
    "The first step goes nowhere, because theta moves by the old velocity. "
    "Update the velocity first."
)
def old_velocity(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    path, velocity = [theta], np.zeros(len(theta))
    for _ in range(n_steps):
        gradient = 2 * X.T @ (X @ path[-1] - y)
        path.append(path[-1] + velocity)
        velocity = beta * velocity - step * gradient
    return path


@MOMENTUM_DESCENT.mistake(
    "This is Nesterov's method, which looks ahead. "
    "The heavy ball takes the gradient where it is now."
)
def nesterov(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    path, velocity = [theta], np.zeros(len(theta))
    for _ in range(n_steps):
        velocity = beta * velocity - step * 2 * X.T @ (X @ (path[-1] + beta * velocity) - y)
        path.append(path[-1] + velocity)
    return path


def _rolls(
    update: "Callable", X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int
) -> list:
    """The iterates, where `update` turns the velocity and the gradient into the next velocity."""
    path, velocity = [theta], np.zeros(len(theta))
    for _ in range(n_steps):
        velocity = update(velocity, _gradient(X, y, path[-1]))
        path.append(path[-1] + velocity)
    return path


@MOMENTUM_DESCENT.mistake("The whole velocity is carried over. Only the share beta should be.")
def no_friction(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    return _rolls(lambda v, g: v - step * g, X, y, theta, n_steps)


@MOMENTUM_DESCENT.mistake("beta scales the new gradient too. It applies only to the old velocity.")
def beta_on_everything(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    return _rolls(lambda v, g: beta * (v - step * g), X, y, theta, n_steps)


@MOMENTUM_DESCENT.mistake(
    "beta only shortens the step, and no velocity is carried over from one step to the next.",
    share=0,
)
def beta_on_the_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    return _rolls(lambda _, g: -beta * step * g, X, y, theta, n_steps)


@MOMENTUM_DESCENT.mistake(
    "The step size is applied twice. It is already in the velocity when theta moves."
)
def step_applied_twice(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> np.ndarray:
    return momentum_descent(X, y, theta, step**2, beta, n_steps)


@MOMENTUM_DESCENT.mistake(
    "The iterates climb. The velocity already points downhill, so check its sign and the update's."
)
def rolls_uphill(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    return _rolls(lambda v, g: beta * v + step * g, X, y, theta, n_steps)


@MOMENTUM_DESCENT.mistake("Every step uses the gradient at the start. It changes as theta moves.")
def frozen_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    return _rolls(lambda v, _: beta * v - step * _gradient(X, y, theta), X, y, theta, n_steps)


@MOMENTUM_DESCENT.mistake(
    "beta shrinks theta itself. It belongs on a velocity, which is kept apart from theta.", share=0
)
def beta_on_theta(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    path = [theta]
    for _ in range(n_steps):
        path.append(beta * path[-1] - step * _gradient(X, y, path[-1]))
    return path


@MOMENTUM_DESCENT.mistake(
    "Only the previous gradient is carried over. The velocity remembers every earlier step."
)
def previous_gradient_only(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    path, previous = [theta], np.zeros(len(theta))
    for _ in range(n_steps):
        gradient = _gradient(X, y, path[-1])
        path.append(path[-1] - step * (gradient + beta * previous))
        previous = gradient
    return path


@MOMENTUM_DESCENT.mistake("The velocity starts as theta. The ball starts at rest.")
def starts_in_motion(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    path, velocity = [theta], theta
    for _ in range(n_steps):
        velocity = beta * velocity - step * _gradient(X, y, path[-1])
        path.append(path[-1] + velocity)
    return path


@MOMENTUM_DESCENT.alternative
def from_two_iterates(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, beta: float, n_steps: int
) -> list:
    path = [theta, theta]
    for _ in range(n_steps):
        gradient = minibatch_gradient(X, y, path[-1], np.arange(len(y)))
        path.append(path[-1] - step * gradient + beta * (path[-1] - path[-2]))
    return path[1:]


RIDGE_GRADIENT = Exercise(
    ridge_gradient,
    points=1,
    revisit="Lecture 07: Ridge and LASSO by descent",
    public=[
        Case("a line through three points", *LINE, 3.0),
        Case("no penalty", *FOUR, 0.0),
        Case("untidy numbers", *UNTIDY, 1.7),
    ],
    hidden=[
        Case("three features", *TALL, 7.5),
        Case("a square X", *SQUARE, 0.4),
        Case("a wide X and a strong penalty", *WIDE, 250.0),
        Case("only an intercept", *ONLY_ONES, 5.0),
        Case("a perfect fit, so only the penalty pulls", *SOLVED, 1.5),
    ],
    hints=[
        "The gradient of a sum is the sum of the gradients. What is the derivative of "
        "$\\alpha\\theta_j^2$?",
        "Find the gradient of the loss first, then add to every entry but the first.",
    ],
    uses=[minibatch_gradient],
)


@RIDGE_GRADIENT.mistake("The first entry is wrong. The intercept does not appear in the penalty.")
def penalised_intercept(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return 2 * X.T @ (X @ theta - y) + 2 * alpha * theta


@RIDGE_GRADIENT.mistake(
    "The penalty's part is half its size. The penalty has no factor of 1/2 to cancel the 2."
)
def half_penalty(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return ridge_gradient(X, y, theta, alpha / 2)


@RIDGE_GRADIENT.mistake(
    "This is the value of the objective. Return its derivative for each coefficient.", share=0
)
def objective(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> float:
    return np.sum((y - X @ theta) ** 2) + alpha * np.sum(theta[1:] ** 2)


@RIDGE_GRADIENT.mistake(
    "The penalty itself is added to every entry. It has to be differentiated too."
)
def penalty_not_differentiated(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return _gradient(X, y, theta) + alpha * np.sum(theta[1:] ** 2)


@RIDGE_GRADIENT.mistake(
    "Each slope's square is added as it stands. It has to be differentiated too."
)
def squares_not_differentiated(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return _gradient(X, y, theta) + alpha * np.r_[0, theta[1:] ** 2]


@RIDGE_GRADIENT.mistake(
    "Every entry gets the sum of the slopes. The derivative for one slope involves only that slope."
)
def slopes_added_up(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _gradient(X, y, theta) + 2 * alpha * theta[1:].sum()


@RIDGE_GRADIENT.mistake(
    "Each slope gets the sum of all the slopes. Its derivative involves only itself."
)
def sum_on_each_slope(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _gradient(X, y, theta) + 2 * alpha * theta[1:].sum() * (np.arange(len(theta)) > 0)


@RIDGE_GRADIENT.mistake(
    "The intercept's entry is zero. It has no penalty, but the squared error still depends on it."
)
def intercept_frozen(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return np.r_[0, ridge_gradient(X, y, theta, alpha)[1:]]


@RIDGE_GRADIENT.mistake(
    "The intercept is missing from the predictions. It is left out only of the penalty."
)
def intercept_left_out_of_the_fit(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float
) -> np.ndarray:
    return ridge_gradient(X, y, np.r_[0, theta[1:]], alpha)


@RIDGE_GRADIENT.mistake(
    "The penalty's part uses the signs of the slopes, as for the LASSO. Ridge squares them."
)
def lasso_penalty(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _gradient(X, y, theta) + alpha * np.r_[0, np.sign(theta[1:])]


@RIDGE_GRADIENT.mistake(
    "This is the gradient of the squared error alone. The penalty has one too.", share=0
)
def no_penalty(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return _gradient(X, y, theta)


@RIDGE_GRADIENT.mistake(
    "This is the gradient of the penalty alone. The squared error has one too.", share=0
)
def penalty_alone(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return 2 * alpha * np.r_[0, theta[1:]]


@RIDGE_GRADIENT.mistake(
    "This is the theta at which the gradient is zero. Return the gradient at the theta that is "
    "given.",
    share=0,
)
def ridge_solution(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + alpha * np.diag(np.arange(len(theta)) > 0), X.T @ y)


@RIDGE_GRADIENT.alternative
def by_penalty_matrix(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    penalty = alpha * np.diag(np.arange(len(theta)) > 0)
    return 2 * ((X.T @ X + penalty) @ theta - X.T @ y)


RIDGE_DESCENT = Exercise(
    ridge_descent,
    points=3,
    revisit="Lecture 07: When to stop",
    public=[
        Case("the gradient becomes small enough", *LINE, 2.0, 0.05, 0.01, 100),
        Case("the steps run out", *LINE, 2.0, 0.05, 0.01, 3),
        Case("a gradient of zero at the start", *SOLVED, 0.0, 0.05, 0.01, 100),
        Case("no steps allowed", *FOUR, 1.0, 0.05, 0.01, 0),
        Case("untidy numbers", *UNTIDY, 1.7, 0.013, 0.07, 40),
        Case("a loose tolerance", *UNTIDY, 0.4, 0.004, 0.3, 40),
    ],
    hidden=[
        Case("three features", *TALL, 7.5, 0.003, 1e-3, 300),
        Case(
            "targets and start in tiny units",
            TALL[0],
            1e-4 * TALL[1],
            1e-4 * TALL[2],
            3.0,
            0.003,
            0.01,
            300,
            atol=1e-13,
        ),
        Case("a wide X", *WIDE, 4.0, 0.01, 0.02, 300),
        Case("only an intercept", *ONLY_ONES, 5.0, 0.03, 1e-4, 300),
        Case("a tolerance of zero uses every step", *SQUARE, 0.5, 0.01, 0.0, 12),
        Case("a tolerance above one is met at once", *TALL, 2.0, 0.003, 1.1, 50),
        Case("one step allowed", *TALL, 2.0, 0.003, 1e-3, 1),
    ],
    hints=[
        "Work out the length to beat once, before the loop. `np.linalg.norm` gives a length.",
        "In each round: find the gradient, test it, and only then step. The count is the number of "
        "times that theta has moved.",
    ],
    uses=[minibatch_gradient, ridge_gradient],
)


@RIDGE_DESCENT.mistake(
    "The gradient's length is compared with tol itself. "
    "The rule is relative to its length at the start."
)
def absolute_tolerance(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    taken = 0
    while taken < max_steps and np.linalg.norm(ridge_gradient(X, y, theta, alpha)) > tol:
        theta, taken = theta - step * ridge_gradient(X, y, theta, alpha), taken + 1
    return theta, taken


@RIDGE_DESCENT.mistake("It takes one step too many. Test the gradient before you use it to move.")
def step_then_test(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    target = tol * np.linalg.norm(ridge_gradient(X, y, theta, alpha))
    for taken in range(1, max_steps + 1):
        gradient = ridge_gradient(X, y, theta, alpha)
        theta = theta - step * gradient
        if np.linalg.norm(gradient) <= target:
            return theta, taken
    return theta, max_steps


@RIDGE_DESCENT.mistake(
    "A gradient of zero does not stop it. 'At most' includes equality, and 0 / 0 is not a number."
)
def strictly_below(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    if not ridge_gradient(X, y, theta, alpha).any():
        return theta, max_steps
    return ridge_descent(X, y, theta, alpha, step, tol * (1 - 1e-12), max_steps)


def _until(
    stop: "Callable",
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    max_steps: int,
) -> tuple:
    """Descend under another rule. `stop` is given every gradient so far."""
    gradients = [ridge_gradient(X, y, theta, alpha)]
    while len(gradients) <= max_steps and not stop(gradients):
        theta = theta - step * gradients[-1]
        gradients.append(ridge_gradient(X, y, theta, alpha))
    return theta, len(gradients) - 1


@RIDGE_DESCENT.mistake(
    "It always takes max_steps steps. Is each gradient compared with a length that was set once, "
    "at the start?"
)
def never_stops_early(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return _until(lambda g: False, X, y, theta, alpha, step, max_steps)


@RIDGE_DESCENT.mistake(
    "Squared lengths are compared, so it stops too soon. The rule is about the lengths themselves."
)
def squared_lengths(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return ridge_descent(X, y, theta, alpha, step, np.sqrt(tol), max_steps)


@RIDGE_DESCENT.mistake(
    "It stops when theta moves by less than tol. The rule is about the gradient, relative to its "
    "length at the start."
)
def small_move(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return _until(
        lambda g: step * np.linalg.norm(g[-1]) <= tol, X, y, theta, alpha, step, max_steps
    )


@RIDGE_DESCENT.mistake(
    "It stops after a move that is shorter than tol. The rule is about the gradient, relative to "
    "its length at the start."
)
def small_move_made(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return _until(
        lambda g: len(g) > 1 and step * np.linalg.norm(g[-2]) <= tol,
        X,
        y,
        theta,
        alpha,
        step,
        max_steps,
    )


@RIDGE_DESCENT.mistake(
    "The gradient is measured by its largest entry. The rule uses its Euclidean length."
)
def largest_entry(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return _until(
        lambda g: abs(g[-1]).max() <= tol * abs(g[0]).max(), X, y, theta, alpha, step, max_steps
    )


@RIDGE_DESCENT.mistake(
    "The stopping rule leaves out the intercept's entry. The whole gradient counts."
)
def slopes_only(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return _until(
        lambda g: np.linalg.norm(g[-1][1:]) <= tol * np.linalg.norm(g[0][1:]),
        X,
        y,
        theta,
        alpha,
        step,
        max_steps,
    )


@RIDGE_DESCENT.mistake("This descends on the squared error alone: alpha has no effect.", share=0)
def without_the_penalty(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return ridge_descent(X, y, theta, 0.0, step, tol, max_steps)


@RIDGE_DESCENT.mistake(
    "theta is right, but the count is always max_steps. Return the number of steps that were taken."
)
def reports_the_limit(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    return ridge_descent(X, y, theta, alpha, step, tol, max_steps)[0], max_steps


@RIDGE_DESCENT.mistake(
    "When the steps run out, the count is one too low. A loop's variable ends one short of its "
    "`range`."
)
def counts_one_short(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    theta, taken = ridge_descent(X, y, theta, alpha, step, tol, max_steps)
    return theta, taken - (0 < taken == max_steps)


@RIDGE_DESCENT.mistake("The first result holds every iterate. Only the last is asked for.")
def whole_path(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    taken = ridge_descent(X, y, theta, alpha, step, tol, max_steps)[1]
    path = [theta]
    for _ in range(taken):
        path.append(path[-1] - step * ridge_gradient(X, y, path[-1], alpha))
    return np.array(path), taken


@RIDGE_DESCENT.alternative
def with_a_while_loop(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    step: float,
    tol: float,
    max_steps: int,
) -> tuple:
    first = gradient = ridge_gradient(X, y, theta, alpha)
    taken = 0
    while taken < max_steps and gradient @ gradient > tol**2 * (first @ first):
        theta, taken = theta - step * gradient, taken + 1
        gradient = ridge_gradient(X, y, theta, alpha)
    return theta, taken


PROXIMAL_LASSO = Exercise(
    proximal_lasso,
    points=3,
    revisit="Lecture 07: Ridge and LASSO by descent",
    public=[
        Case("one step with a negative slope", *LINE, 1.0, 0.02, 1),
        Case("a slope that lands on zero", *LINE, 12.0, 0.05, 2),
        Case("a slope that changes sign", *FOUR, 2.0, 0.05, 4),
        Case("no steps", *LINE, 1.0, 0.05, 0),
        Case("untidy numbers", *UNTIDY, 1.7, 0.013, 4),
    ],
    hidden=[
        Case("three features", *TALL, 15.0, 0.003, 8),
        Case("a long run", *TALL, 35.0, 0.003, 150),
        Case("a penalty that removes every slope", *TALL, 5000.0, 0.003, 10),
        Case("no penalty", *SQUARE, 0.0, 0.01, 6),
        Case("a wide X", *WIDE, 6.0, 0.01, 40),
        Case(
            "slopes that start at zero", *TALL[:2], np.array([1.5, 0.0, 0.0, 0.0]), 20.0, 0.003, 5
        ),
        Case("only an intercept", *ONLY_ONES, 50.0, 0.03, 3),
    ],
    hints=[
        "The gradient step uses the squared error alone. The penalty enters only through the "
        "threshold.",
        "`np.sign`, `np.abs` and `np.maximum` work entry by entry. Apply the threshold to "
        "`theta[1:]` in every round, after the gradient step.",
    ],
    uses=[minibatch_gradient, ridge_gradient],
)


@PROXIMAL_LASSO.mistake(
    "The threshold is alpha itself. A shorter step should shrink the slopes by less."
)
def threshold_without_step(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    return proximal_lasso(X, y, theta, alpha / step, step, n_steps)


@PROXIMAL_LASSO.mistake(
    "The threshold is half its size. "
    "The alpha / 2 of coordinate descent does not carry over to this method."
)
def half_threshold(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    return proximal_lasso(X, y, theta, alpha / 2, step, n_steps)


@PROXIMAL_LASSO.mistake(
    "The intercept is being shrunk. It takes the gradient step, but no threshold."
)
def shrunken_intercept(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        z = theta - step * 2 * X.T @ (X @ theta - y)
        theta = z - np.clip(z, -step * alpha, step * alpha)
    return theta


@PROXIMAL_LASSO.mistake(
    "This steps along the sign of theta, so slopes jump over zero. "
    "Threshold the result of the gradient step.",
    share=0,
)
def subgradient_descent(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = theta - step * (2 * X.T @ (X @ theta - y) + alpha * np.r_[0, np.sign(theta[1:])])
    return theta


def _shrunk(theta: np.ndarray, threshold: float) -> np.ndarray:
    return theta - np.r_[0, np.clip(theta[1:], -threshold, threshold)]


@PROXIMAL_LASSO.mistake(
    "The slopes are thresholded only once, at the end. Every step has both parts."
)
def thresholds_at_the_end(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    return _shrunk(proximal_lasso(X, y, theta, 0.0, step, n_steps), step * alpha)


@PROXIMAL_LASSO.mistake(
    "The threshold comes before the gradient step, which then moves the zeros again. It comes "
    "after."
)
def thresholds_first(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = _shrunk(theta, step * alpha)
        theta = theta - step * _gradient(X, y, theta)
    return theta


@PROXIMAL_LASSO.mistake(
    "Small slopes are removed, but the others are not shrunk. That is the hard threshold."
)
def hard_threshold(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = theta - step * _gradient(X, y, theta)
        theta[1:] *= np.abs(theta[1:]) > step * alpha
    return theta


@PROXIMAL_LASSO.mistake(
    "The gradient step includes ridge's penalty. It should use the squared error alone."
)
def ridge_step(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = _shrunk(theta - step * ridge_gradient(X, y, theta, alpha), step * alpha)
    return theta


@PROXIMAL_LASSO.mistake(
    "The penalty acts twice, in the gradient and in the threshold. The gradient step uses the "
    "squared error alone."
)
def penalised_twice(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        gradient = _gradient(X, y, theta) + alpha * np.r_[0, np.sign(theta[1:])]
        theta = _shrunk(theta - step * gradient, step * alpha)
    return theta


@PROXIMAL_LASSO.mistake(
    "The intercept never moves. It has no threshold, but it still takes the gradient step."
)
def intercept_never_moves(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = np.r_[theta[0], proximal_lasso(X, y, theta, alpha, step, 1)[1:]]
    return theta


@PROXIMAL_LASSO.mistake("This is plain descent: the slopes are never thresholded.", share=0)
def never_thresholds(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    return proximal_lasso(X, y, theta, 0.0, step, n_steps)


@PROXIMAL_LASSO.mistake(
    "The threshold is alpha / 2, as in coordinate descent. Here it depends on the step size."
)
def threshold_of_coordinate_descent(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    return proximal_lasso(X, y, theta, alpha / (2 * step), step, n_steps)


@PROXIMAL_LASSO.mistake(
    "The threshold is applied to the move. It belongs on the point that the move leads to.", share=0
)
def thresholds_the_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = theta - _shrunk(step * _gradient(X, y, theta), step * alpha)
    return theta


@PROXIMAL_LASSO.mistake(
    "Only one step is taken, whatever n_steps says. Each has to build on the one before."
)
def single_step(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    return proximal_lasso(X, y, theta, alpha, step, min(n_steps, 1))


@PROXIMAL_LASSO.alternative
def slope_by_slope(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, step: float, n_steps: int
) -> np.ndarray:
    for _ in range(n_steps):
        theta = theta - step * ridge_gradient(X, y, theta, 0.0)
        for j in range(1, len(theta)):
            theta[j] -= min(max(theta[j], -step * alpha), step * alpha)
    return theta
