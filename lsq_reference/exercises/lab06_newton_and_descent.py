"""Lab 06: Newton's method and gradient descent."""

from collections.abc import Callable

import numpy as np

from lsq_grader.authoring.records import Case, Exercise, Formula
from lsq_reference.newton_and_descent import (
    descent_rate,
    exact_line_search,
    gradient_descent,
    largest_stable_step,
    line_search_descent,
    newton_root,
    newton_step,
    numerical_gradient,
)

Problem = tuple[np.ndarray, np.ndarray, np.ndarray]


def _problem(seed: int, rows: int, columns: int) -> Problem:
    """X, y and a start. The columns are neither centred nor alike in scale, and none is ones."""
    rng = np.random.default_rng(seed)
    X = rng.normal(0.6, 1, (rows, columns)) * rng.uniform(0.5, 2, columns)
    return X, rng.normal(-1, 3, rows), rng.normal(0, 2, columns)


def _step(X: np.ndarray, share: float) -> float:
    """About this share of the largest stable step, rounded to be the same on every machine."""
    return float(f"{share * largest_stable_step(X):.2g}")


LINE = (
    np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]]),
    np.array([1.0, 2.0, 2.0]),
    np.array([2.0, -1.0]),
)
COLUMN = (np.array([[1.0], [2.0]]), np.array([3.0, 1.0]), np.array([-2.0]))
ONE_ROW = (np.array([[1.0, 2.0]]), np.array([4.0]), np.array([1.0, -1.0]))
SOLVED = (LINE[0], np.array([2.0, 1.0, -1.0]), LINE[2])
TALL, SQUARE, WIDE = _problem(1, 30, 4), _problem(2, 3, 3), _problem(3, 3, 6)
SINGLE = _problem(4, 7, 1)
REPEATED = (TALL[0][:, [0, 1, 1, 2]], *TALL[1:])
MIXED_UNITS = (TALL[0] * [1, 40, 0.1, 5], *TALL[1:])
EXACT = (
    np.array([[1.0, -2.0], [3.0, 0.5], [-1.0, 4.0]]),
    np.array([4.5, 0.5, -8.5]),
    np.array([0.5, -2.0]),
)

SQUARE_LESS_TWO = (Formula("lambda x: x**2 - 2"), Formula("lambda x: 2 * x"))
CYCLING = (Formula("lambda x: x**3 - 2 * x + 2"), Formula("lambda x: 3 * x**2 - 2"))
NO_ROOT = (Formula("lambda x: x**2 + 1"), Formula("lambda x: 2 * x"))

# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = (
    np.array(
        [[0.7, -1.3, 2.1], [1.9, 0.4, -0.6], [-0.8, 2.3, 1.2], [1.4, 1.7, 0.3], [2.6, -0.9, 1.8]]
    ),
    np.array([2.6, -1.9, 3.7, 6.2, 1.1]),
    np.array([0.6, -1.4, 2.3]),
)

NEWTON_ROOT = Exercise(
    newton_root,
    points=2,
    revisit="Lecture 06: Newton's method for roots",
    public=[
        Case("the square root of two", *SQUARE_LESS_TWO, 1.5, 2),
        Case("an integer start", *SQUARE_LESS_TWO, -3, 3),
        Case("no steps, so a flat tangent does no harm", *SQUARE_LESS_TWO, 0.0, 0),
        Case("the first step lands on a flat tangent", *NO_ROOT, 1.0, 2, raises=ValueError),
        Case(
            "a tiny slope, and more steps than it needs",
            Formula("lambda x: 1e-13 * (x**2 - 3)"),
            Formula("lambda x: 2e-13 * x"),
            1.3,
            8,
        ),
    ],
    hidden=[
        Case(
            "a falling curve",
            Formula("lambda x: np.cos(x) - x"),
            Formula("lambda x: -np.sin(x) - 1"),
            -0.4,
            4,
        ),
        Case("a start at zero, where the slope is not zero", *CYCLING, 0.0, 3),
        Case("more steps than it needs", *SQUARE_LESS_TWO, 7, 30),
        Case("iterates that go round in a cycle", *CYCLING, 0.05, 7),
        Case(
            "iterates that run away",
            Formula("lambda x: np.arctan(x)"),
            Formula("lambda x: 1 / (1 + x**2)"),
            1.5,
            4,
        ),
        Case(
            "a tiny slope that is not zero",
            Formula("lambda x: 1e-14 * (x**2 - 5)"),
            Formula("lambda x: 2e-14 * x"),
            0.5,
            3,
        ),
        Case("the last iterate has a flat tangent", *NO_ROOT, -1.0, 1),
        Case(
            "a flat tangent at the start",
            Formula("lambda x: np.cos(x)"),
            Formula("lambda x: -np.sin(x)"),
            0.0,
            3,
            raises=ValueError,
        ),
    ],
    hints=[
        "`f` and `slope` are functions: call them as `f(x)` and `slope(x)`.",
        "Keep a list that begins with `start`. In each round, test the slope at the list's last "
        "entry, then append the next iterate.",
    ],
)


@NEWTON_ROOT.mistake("The start is missing. Taking n steps visits n + 1 points.")
def root_without_start(f: "Callable", slope: "Callable", start: float, n_steps: int) -> np.ndarray:
    return newton_root(f, slope, start, n_steps)[1:]


@NEWTON_ROOT.mistake("Every step uses the slope at the start. Each iterate has its own tangent.")
def frozen_slope(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    iterates = [start]
    for _ in range(n_steps):
        iterates.append(iterates[-1] - f(iterates[-1]) / slope(start))
    return iterates


@NEWTON_ROOT.mistake(
    "The steps are right, but a flat tangent has to raise ValueError. "
    "Test the slope before dividing."
)
def unguarded(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    iterates = [start]
    for _ in range(n_steps):
        iterates.append(iterates[-1] - f(iterates[-1]) / slope(iterates[-1]))
    return iterates


def _iterates(update: "Callable", start: float | np.ndarray, n_steps: int) -> list:
    iterates = [start]
    for _ in range(n_steps):
        iterates.append(update(iterates[-1]))
    return iterates


@NEWTON_ROOT.mistake("This is only the last iterate. Return all of them, beginning with the start.")
def last_iterate(f: "Callable", slope: "Callable", start: float, n_steps: int) -> float:
    return newton_root(f, slope, start, n_steps)[-1]


@NEWTON_ROOT.mistake("These are the values of f at the iterates. Return the iterates themselves.")
def values_of_f(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    return [f(x) for x in newton_root(f, slope, start, n_steps)]


@NEWTON_ROOT.mistake(
    "Every step is taken from the start. Each should begin where the last one ended."
)
def always_from_the_start(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    return _iterates(lambda _: start - f(start) / slope(start), start, n_steps)


@NEWTON_ROOT.mistake(
    "The fraction is upside down. A steeper tangent reaches zero sooner, so it should give a "
    "shorter step."
)
def fraction_upside_down(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    return _iterates(lambda x: x - slope(x) / f(x), start, n_steps)


@NEWTON_ROOT.mistake(
    "This steps down the slope, as when minimising. A root is found where the tangent crosses "
    "zero.",
    share=0,
)
def down_the_slope(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    return _iterates(lambda x: x - slope(x), start, n_steps)


@NEWTON_ROOT.mistake(
    "Each move is taken as the next iterate. It has to be made from the current one."
)
def moves_as_iterates(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    return _iterates(lambda x: -f(x) / slope(x), start, n_steps)


@NEWTON_ROOT.mistake(
    "This stops once f is nearly zero. Take exactly n_steps steps, even after the iterates have "
    "settled."
)
def stops_when_close(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    iterates = [start]
    while len(iterates) <= n_steps and abs(f(iterates[-1])) > 1e-10:
        iterates.append(newton_root(f, slope, iterates[-1], 1)[1])
    return iterates


@NEWTON_ROOT.mistake(
    "At a flat tangent this just stops. It has to raise ValueError, so that the caller knows."
)
def stops_at_a_flat_tangent(f: "Callable", slope: "Callable", start: float, n_steps: int) -> list:
    iterates = [start]
    while len(iterates) <= n_steps and slope(iterates[-1]) != 0:
        iterates.append(iterates[-1] - f(iterates[-1]) / slope(iterates[-1]))
    return iterates


@NEWTON_ROOT.alternative
def root_in_an_array(f: "Callable", slope: "Callable", start: float, n_steps: int) -> np.ndarray:
    x = np.full(n_steps + 1, start, dtype=float)
    for k in range(n_steps):
        if not slope(x[k]):
            raise ValueError("flat tangent")
        x[k + 1] = (x[k] * slope(x[k]) - f(x[k])) / slope(x[k])
    return x


CUBIC = Formula("lambda t: t[0] ** 3 + t[0] * t[1]")

NUMERICAL_GRADIENT = Exercise(
    numerical_gradient,
    points=3,
    revisit="Lecture 06: Checking a gradient",
    public=[
        Case("a bowl", Formula("lambda t: t[0] ** 2 + 3 * t[1] ** 2"), np.array([1.0, -2.0]), 0.1),
        Case("a cubic, where the spacing shows", CUBIC, np.array([2.0, 1.0]), 0.5),
        Case("theta holds integers", CUBIC, np.array([1, 3]), 0.25),
        Case(
            "untidy numbers", Formula("lambda t: np.exp(t[0] * t[1]) + t[2] ** 4"), UNTIDY[2], 0.3
        ),
    ],
    hidden=[
        Case("one coefficient", Formula("lambda t: np.exp(-t[0])"), np.array([-0.7]), 0.2),
        Case(
            "five coefficients that interact",
            Formula("lambda t: np.sin(t).sum() * np.prod(t)"),
            np.array([0.5, -1.2, 2.1, 0.8, -0.3]),
            0.05,
        ),
        Case(
            "a small spacing",
            Formula("lambda t: np.log(1 + t @ t)"),
            np.array([1.5, -0.4, 0.9]),
            1e-5,
        ),
        Case(
            "a coefficient that is zero, and one that f ignores",
            CUBIC,
            np.array([0.0, -2.5, 4.0]),
            0.3,
        ),
        Case(
            "a corner within reach of the spacing",
            Formula("lambda t: np.abs(t).sum()"),
            np.array([0.1, -3.0, -0.2]),
            0.4,
        ),
        Case("negative integers", Formula("lambda t: (t**4).sum()"), np.array([-2, 5, -1]), 0.1),
    ],
    hints=[
        "Entry j needs two values of `f`, at points that differ from `theta` in entry j alone.",
        "The rows of `np.eye(p)` are the unit vectors. Adding a multiple of one to `theta` makes a "
        "new array of floats, and leaves `theta` as it was.",
    ],
)


@NUMERICAL_GRADIENT.mistake(
    "This is a one-sided difference. A central one looks both ways from theta."
)
def one_sided(f: "Callable", theta: np.ndarray, h: float) -> list:
    return [(f(theta + h * unit) - f(theta)) / h for unit in np.eye(len(theta))]


@NUMERICAL_GRADIENT.mistake("Every entry is twice too large. How far apart are the two points?")
def over_h(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    return 2 * numerical_gradient(f, theta, h)


@NUMERICAL_GRADIENT.mistake(
    "A copy of an integer array holds integers, so your small nudge is cut off. Use floats."
)
def integer_copy(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    gradient = np.zeros(len(theta))
    for j in range(len(theta)):
        above, below = theta.copy(), theta.copy()
        above[j] += h
        below[j] -= h
        gradient[j] = (f(above) - f(below)) / (2 * h)
    return gradient


@NUMERICAL_GRADIENT.mistake(
    "The entries have lost their fractions. An array made like theta holds integers if theta does."
)
def integer_result(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    gradient = np.zeros_like(theta)
    for j, unit in enumerate(np.eye(len(theta))):
        gradient[j] = (f(theta + h * unit) - f(theta - h * unit)) / (2 * h)
    return gradient


@NUMERICAL_GRADIENT.mistake(
    "The entries are multiplied by h, not divided. Python reads a / 2 * h as (a / 2) * h."
)
def missing_brackets(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    return numerical_gradient(f, theta, h) * h**2


@NUMERICAL_GRADIENT.mistake(
    "Every coordinate is nudged at once, which gives a single slope. Each entry needs a nudge in "
    "its own place alone."
)
def all_at_once(f: "Callable", theta: np.ndarray, h: float) -> float:
    return (f(theta + h) - f(theta - h)) / (2 * h)


@NUMERICAL_GRADIENT.mistake(
    "Every entry is the same, because all the coordinates are nudged together. Entry j needs a "
    "nudge in place j alone."
)
def all_at_once_repeated(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    return np.full(len(theta), (f(theta + h) - f(theta - h)) / (2 * h))


@NUMERICAL_GRADIENT.mistake(
    "The earlier coordinates are still nudged when the next takes its turn. Start from theta each "
    "time."
)
def nudges_pile_up(f: "Callable", theta: np.ndarray, h: float) -> list:
    return [(f(theta + nudge) - f(theta - nudge)) / (2 * h) for nudge in h * np.tri(len(theta))]


@NUMERICAL_GRADIENT.mistake(
    "One of the two points is theta itself, so they are only h apart. Does the second nudge "
    "merely undo the first?"
)
def one_side_over_two_h(f: "Callable", theta: np.ndarray, h: float) -> list:
    return [(f(theta + nudge) - f(theta)) / (2 * h) for nudge in h * np.eye(len(theta))]


@NUMERICAL_GRADIENT.mistake(
    "This difference looks only backwards from theta. A central one looks both ways."
)
def backward(f: "Callable", theta: np.ndarray, h: float) -> list:
    return [(f(theta) - f(theta - nudge)) / h for nudge in h * np.eye(len(theta))]


@NUMERICAL_GRADIENT.mistake(
    "The spacing is a small number of your own. Use the h that is given, even if it is large."
)
def own_spacing(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    return numerical_gradient(f, theta, 1e-5)


@NUMERICAL_GRADIENT.mistake(
    "These are differences of f. A slope divides them by the distance between the two points."
)
def differences_only(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    return 2 * h * numerical_gradient(f, theta, h)


@NUMERICAL_GRADIENT.mistake("The nudges have length 1, although the divisor assumes h.")
def unit_nudges(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    return numerical_gradient(f, theta, 1.0) / h


@NUMERICAL_GRADIENT.mistake("Each nudge is a share of its coordinate. It should be h itself.")
def relative_nudges(f: "Callable", theta: np.ndarray, h: float) -> list:
    return [(f(theta + nudge) - f(theta - nudge)) / (2 * h) for nudge in h * np.diag(theta)]


@NUMERICAL_GRADIENT.alternative
def nudge_a_copy(f: "Callable", theta: np.ndarray, h: float) -> np.ndarray:
    gradient = np.zeros(len(theta))
    for j in range(len(theta)):
        point = theta.astype(float)
        point[j] += h
        above = f(point)
        point[j] -= 2 * h
        gradient[j] = (above - f(point)) / (2 * h)
    return gradient


NEWTON_STEP = Exercise(
    newton_step,
    points=2,
    revisit="Lecture 06: One Newton step solves least squares",
    public=[
        Case("a line through three points", *LINE),
        Case("one column", *COLUMN),
        Case("untidy numbers", *UNTIDY),
    ],
    hidden=[
        Case("four columns, none of them ones", *TALL),
        Case("a square X", *SQUARE),
        Case("a start far away", *TALL[:2], 500 * TALL[2], atol=1e-8),
        Case("a start at the minimum", *EXACT),
        Case("columns in different units", *MIXED_UNITS, atol=1e-8),
    ],
    hints=[
        "Build the gradient, shape (p,), and the Hessian, shape (p, p). Each has a factor of 2.",
        "Dividing by a matrix means solving a linear system: `np.linalg.solve`.",
    ],
    forbidden=["lstsq", "pinv"],
)


@NEWTON_STEP.mistake(
    "The step is twice too long. Do the gradient and the Hessian both have their factor of 2?"
)
def half_hessian(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - np.linalg.solve(X.T @ X, 2 * X.T @ (X @ theta - y))


@NEWTON_STEP.mistake(
    "The step leads away from the minimum. Check the sign of the gradient and of the update."
)
def newton_uphill(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - np.linalg.solve(X.T @ X, X.T @ (y - X @ theta))


@NEWTON_STEP.mistake("This is the move. Return the point that the move leads to.")
def only_the_move(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, X.T @ (y - X @ theta))


def _gradient(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 2 * X.T @ (X @ theta - y)


@NEWTON_STEP.mistake(
    "`/` divides entry by entry. The Hessian is a matrix, so there is a system to solve."
)
def divides_by_the_hessian(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - _gradient(X, y, theta) / (2 * X.T @ X)


@NEWTON_STEP.mistake(
    "The Hessian is inverted entry by entry. 1 / H and H ** -1 are not the matrix inverse."
)
def reciprocal_hessian(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - 1 / (2 * X.T @ X) @ _gradient(X, y, theta)


@NEWTON_STEP.mistake(
    "Only the diagonal of the Hessian is used. Its other entries say how the coefficients interact."
)
def diagonal_hessian(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - _gradient(X, y, theta) / np.diag(2 * X.T @ X)


@NEWTON_STEP.mistake(
    "The gradient is multiplied by the Hessian itself. More curvature should give a shorter step."
)
def multiplies_by_the_hessian(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - 2 * X.T @ X @ _gradient(X, y, theta)


@NEWTON_STEP.mistake(
    "This is a step of gradient descent. Newton's step allows for the curvature too.", share=0
)
def no_hessian(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - _gradient(X, y, theta)


@NEWTON_STEP.mistake(
    "The step is half as long as it should be. Do the gradient and the Hessian both have their "
    "factor of 2?"
)
def half_gradient(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return (theta + newton_step(X, y, theta)) / 2


@NEWTON_STEP.mistake(
    "This divides the loss by its gradient, as if seeking a root of the loss. A minimum is a root "
    "of the gradient.",
    share=0,
)
def root_of_the_loss(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - np.sum((y - X @ theta) ** 2) / _gradient(X, y, theta)


@NEWTON_STEP.mistake(
    "This is what the formula takes away from theta. Return the point that it leads to."
)
def move_not_made(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta - newton_step(X, y, theta)


@NEWTON_STEP.alternative
def by_inverse(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return theta + np.linalg.inv(X.T @ X) @ X.T @ (y - X @ theta)


@NEWTON_STEP.alternative
def by_cholesky(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    lower = np.linalg.cholesky(X.T @ X)
    return theta + np.linalg.solve(lower.T, np.linalg.solve(lower, X.T @ (y - X @ theta)))


@NEWTON_STEP.alternative
def by_summing_over_rows(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> np.ndarray:
    gradient = sum(2 * (row @ theta - target) * row for row, target in zip(X, y, strict=True))
    hessian = sum(2 * np.outer(row, row) for row in X)
    return theta - np.linalg.solve(hessian, gradient)


GRADIENT_DESCENT = Exercise(
    gradient_descent,
    points=4,
    revisit="Lecture 06: Gradient descent",
    public=[
        Case("two steps", *LINE, 0.05, 2),
        Case("a step so long that the loss rises", *COLUMN, 0.3, 3),
        Case("more columns than rows", *ONE_ROW, 0.05, 2),
        Case("no steps", *LINE, 0.05, 0),
        Case("untidy numbers", *UNTIDY, 0.013, 4),
    ],
    hidden=[
        Case("four columns, none of them ones", *TALL, _step(TALL[0], 0.3), 12),
        Case("a single step with a square X", *SQUARE, _step(SQUARE[0], 0.5), 1),
        Case("a wide X", *WIDE, _step(WIDE[0], 0.7), 25),
        Case("a repeated column", *REPEATED, _step(REPEATED[0], 0.5), 20),
        Case("it keeps going after it has converged", *SINGLE, _step(SINGLE[0], 0.4), 150),
        Case("an unstable step", *TALL, _step(TALL[0], 1.2), 15),
        Case("no steps with four columns", *TALL, 0.001, 0),
    ],
    hints=[
        "The gradient depends on theta, so compute it afresh inside the loop.",
        "Keep a list that begins with the start, and append each new theta. `theta = theta - ...` "
        "makes a new array, but `theta -= ...` overwrites the one that is already in your list.",
    ],
)


@GRADIENT_DESCENT.mistake(
    "Each step is half as long as it should be. This course's loss has no factor of 1/2."
)
def halved_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return gradient_descent(X, y, theta, step / 2, n_steps)


@GRADIENT_DESCENT.mistake("The gradient is divided by N. This course's loss is a sum, not a mean.")
def mean_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return gradient_descent(X, y, theta, step / len(y), n_steps)


@GRADIENT_DESCENT.mistake(
    "The iterates climb. The gradient points uphill: check its sign and the update's."
)
def ascent(X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int) -> list:
    iterates = [theta]
    for _ in range(n_steps):
        iterates.append(iterates[-1] - step * 2 * X.T @ (y - X @ iterates[-1]))
    return iterates


@GRADIENT_DESCENT.mistake(
    "Every row is the last iterate. "
    "`-=` changes an array in place, and your list holds that one array many times."
)
def one_array_many_times(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> list:
    iterates = [theta]
    for _ in range(n_steps):
        theta -= step * 2 * X.T @ (X @ theta - y)
        iterates.append(theta)
    return iterates


@GRADIENT_DESCENT.mistake(
    "The first row is not the start. Begin from the theta that is passed in, not from zeros."
)
def from_zeros(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return gradient_descent(X, y, np.zeros(len(theta)), step, n_steps)


@GRADIENT_DESCENT.mistake(
    "Each coefficient's update sees the ones before it. One step moves them all from the same "
    "theta."
)
def one_coefficient_at_a_time(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    path = np.tile(theta, (n_steps + 1, 1))
    for k, j in np.ndindex(n_steps, len(theta)):
        path[k + 1 :, j] -= step * 2 * X[:, j] @ (X @ path[k + 1] - y)
    return path


def _path(update: "Callable", theta: np.ndarray, n_steps: int) -> np.ndarray:
    return np.array(_iterates(update, theta, n_steps))


@GRADIENT_DESCENT.mistake("Every step uses the gradient at the start. It changes as theta moves.")
def frozen_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return _path(lambda t: t - step * _gradient(X, y, theta), theta, n_steps)


@GRADIENT_DESCENT.mistake(
    "Every step is taken from the start. Each should begin where the last one ended."
)
def same_step_again(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return _path(lambda _: theta - step * _gradient(X, y, theta), theta, n_steps)


@GRADIENT_DESCENT.mistake("These are the losses along the way. Return the iterates themselves.")
def losses(X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int) -> list:
    return [np.sum((y - X @ t) ** 2) for t in gradient_descent(X, y, theta, step, n_steps)]


@GRADIENT_DESCENT.mistake(
    "The gradient is scaled to length 1. The step size multiplies the gradient as it is."
)
def unit_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return _path(
        lambda t: t - step * _gradient(X, y, t) / np.linalg.norm(_gradient(X, y, t)), theta, n_steps
    )


@GRADIENT_DESCENT.mistake("Each move replaces theta. It has to be made from the current theta.")
def move_as_iterate(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return _path(lambda t: -step * _gradient(X, y, t), theta, n_steps)


@GRADIENT_DESCENT.mistake(
    "Every coefficient makes the same move. Each entry of the gradient has its own column of X.",
    share=0,
)
def same_move_for_all(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    return _path(lambda t: t - step * 2 * np.sum(X @ t - y), theta, n_steps)


@GRADIENT_DESCENT.mistake("This stops when the loss rises. Take every step, even then.")
def stops_when_the_loss_rises(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    path = gradient_descent(X, y, theta, step, n_steps)
    rises = np.diff(np.sum((path @ X.T - y) ** 2, axis=1)) > 0
    return path[: rises.argmax() + 1] if rises.any() else path


@GRADIENT_DESCENT.alternative
def with_gram_matrix(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    gram, moments = X.T @ X, X.T @ y
    path = np.tile(theta, (n_steps + 1, 1))
    for k in range(n_steps):
        path[k + 1] = path[k] - 2 * step * (gram @ path[k] - moments)
    return path


@GRADIENT_DESCENT.alternative
def row_by_row(X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float, n_steps: int) -> list:
    path = [theta]
    for _ in range(n_steps):
        gradient = sum(2 * (X[n] @ path[-1] - y[n]) * X[n] for n in range(len(y)))
        path.append(path[-1] - step * gradient)
    return path


AXES = np.array([[1.0, 0.0], [0.0, 2.0], [0.0, 0.0]])

LARGEST_STABLE_STEP = Exercise(
    largest_stable_step,
    points=2,
    revisit="Lecture 06: The largest stable step",
    public=[
        Case("perpendicular columns", AXES),
        Case("a line through three points", LINE[0]),
        Case("more columns than rows", ONE_ROW[0]),
        Case("untidy numbers", UNTIDY[0]),
        Case("the longest column in the middle", np.diag([1.3, 4.1, 0.7])),
    ],
    hidden=[
        Case("four columns, none of them ones", TALL[0]),
        Case("a square X", SQUARE[0]),
        Case("a wide X", WIDE[0]),
        Case("one column", SINGLE[0]),
        Case("a repeated column", REPEATED[0]),
        Case("large values, so a tiny step", 1e4 * MIXED_UNITS[0], atol=0),
    ],
    hints=[
        "Solve $1 - 2\\eta\\lambda = -1$ for $\\eta$. Which eigenvalue gives the smallest answer?",
        "`np.linalg.eigvalsh` returns the eigenvalues of a symmetric matrix, smallest first.",
    ],
)


@LARGEST_STABLE_STEP.mistake(
    "Twice too large. The rule 2 / (largest eigenvalue) is about the Hessian, which is not X.T @ X."
)
def limit_for_half_loss(X: np.ndarray) -> float:
    return 2 * largest_stable_step(X)


@LARGEST_STABLE_STEP.mistake(
    "Half the limit. At this step the steepest factor is 0, but it may fall as far as -1."
)
def limit_without_overshoot(X: np.ndarray) -> float:
    return largest_stable_step(X) / 2


@LARGEST_STABLE_STEP.mistake(
    "This is the limit in the flattest direction. The step has to be safe in every direction."
)
def flattest_direction(X: np.ndarray) -> float:
    return 1 / np.linalg.eigvalsh(X.T @ X)[0]


@LARGEST_STABLE_STEP.mistake(
    "This uses a singular value of X. How is that related to an eigenvalue of X.T @ X?"
)
def singular_value(X: np.ndarray) -> float:
    return 1 / np.linalg.norm(X, 2)


@LARGEST_STABLE_STEP.mistake(
    "This is the largest eigenvalue. A steeper direction allows only a shorter step."
)
def eigenvalue_itself(X: np.ndarray) -> float:
    return 1 / largest_stable_step(X)


@LARGEST_STABLE_STEP.mistake(
    "There is a limit for each eigenvalue. Return the one that is reached first."
)
def limit_for_each_direction(X: np.ndarray) -> np.ndarray:
    return 1 / np.linalg.eigvalsh(X.T @ X).round(12)


@LARGEST_STABLE_STEP.mistake(
    "An entry of X.T @ X stands in for its largest eigenvalue. They agree only for perpendicular "
    "columns.",
    share=0,
)
def largest_diagonal_entry(X: np.ndarray) -> float:
    return 1 / np.diag(X.T @ X).max()


@LARGEST_STABLE_STEP.mistake(
    "This uses the sum of the eigenvalues, which is the trace. Only one of them sets the limit."
)
def sum_of_eigenvalues(X: np.ndarray) -> float:
    return 1 / np.trace(X.T @ X)


@LARGEST_STABLE_STEP.mistake(
    "This uses the mean eigenvalue. The step has to be safe in every direction."
)
def mean_eigenvalue(X: np.ndarray) -> float:
    return X.shape[1] / np.trace(X.T @ X)


@LARGEST_STABLE_STEP.mistake(
    "This is the step that converges fastest. The exercise asks where descent stops converging.",
    share=0,
)
def fastest_step(X: np.ndarray) -> float:
    return 1 / np.linalg.eigvalsh(X.T @ X)[[0, -1]].sum()


@LARGEST_STABLE_STEP.mistake(
    "The eigenvalue is squared. It is already the square of a singular value."
)
def squared_eigenvalue(X: np.ndarray) -> float:
    return largest_stable_step(X) ** 2


@LARGEST_STABLE_STEP.alternative
def by_svd(X: np.ndarray) -> float:
    return np.linalg.svd(X, compute_uv=False)[0] ** -2


@LARGEST_STABLE_STEP.alternative
def by_hessian(X: np.ndarray) -> float:
    return 2 / np.linalg.eigvals(2 * X.T @ X).real.max()


DESCENT_RATE = Exercise(
    descent_rate,
    points=2,
    revisit="Lecture 06: The condition number sets the speed",
    public=[
        Case("a short step", AXES, 0.1),
        Case("a step near the limit", AXES, 0.24),
        Case("an unstable step", LINE[0], 0.2),
        Case("more columns than rows, so one eigenvalue is zero", ONE_ROW[0], 0.05),
        Case("untidy numbers", UNTIDY[0], 0.013),
        Case("a step that is too long in every direction", UNTIDY[0], 0.7),
    ],
    hidden=[
        Case("four columns and a short step", TALL[0], _step(TALL[0], 0.3)),
        Case("four columns and a step near the limit", TALL[0], _step(TALL[0], 0.98)),
        Case("a square X and an unstable step", SQUARE[0], _step(SQUARE[0], 2.5)),
        Case("one column", SINGLE[0], _step(SINGLE[0], 0.6)),
        Case("a wide X", WIDE[0], _step(WIDE[0], 0.5)),
        Case("a repeated column", REPEATED[0], _step(REPEATED[0], 0.5)),
    ],
    hints=[
        "Work out one factor for each of the p eigenvalues of `X.T @ X`.",
        "A factor of -0.9 shrinks the error no faster than a factor of 0.9 does.",
    ],
    uses=[largest_stable_step],
)


@DESCENT_RATE.mistake(
    "Negative factors are overlooked. An error that changes sign at each step still has a length."
)
def signed_factors(X: np.ndarray, step: float) -> float:
    return (1 - 2 * step * np.linalg.eigvalsh(X.T @ X)).max()


@DESCENT_RATE.mistake(
    "This looks only at the steepest direction. With a short step, which direction is slowest?"
)
def steepest_only(X: np.ndarray, step: float) -> float:
    return abs(1 - 2 * step * np.linalg.eigvalsh(X.T @ X).max())


@DESCENT_RATE.mistake("The factors lack the 2 that comes from the gradient.")
def rate_for_half_loss(X: np.ndarray, step: float) -> float:
    return descent_rate(X, step / 2)


@DESCENT_RATE.mistake(
    "A wide X has only N singular values, but X.T @ X has p eigenvalues. The missing ones are zero."
)
def too_few_eigenvalues(X: np.ndarray, step: float) -> float:
    return np.abs(1 - 2 * step * np.linalg.svd(X, compute_uv=False) ** 2).max()


def _factors(X: np.ndarray, step: float) -> np.ndarray:
    return 1 - 2 * step * np.linalg.eigvalsh(X.T @ X)


@DESCENT_RATE.mistake(
    "This looks only at the flattest direction. With a long step, another factor can be larger in "
    "size."
)
def flattest_only(X: np.ndarray, step: float) -> float:
    return abs(_factors(X, step)[0])


@DESCENT_RATE.mistake(
    "This is the steepest direction's factor, with its sign. The rate is the largest size among "
    "all the factors."
)
def signed_steepest(X: np.ndarray, step: float) -> float:
    return _factors(X, step)[-1]


@DESCENT_RATE.mistake(
    "This is the smallest factor. The error is ruled by the direction that shrinks most slowly."
)
def fastest_factor(X: np.ndarray, step: float) -> float:
    return np.abs(_factors(X, step)).min()


@DESCENT_RATE.mistake("These are the sizes of all the factors. The rate is the worst of them.")
def every_factor(X: np.ndarray, step: float) -> np.ndarray:
    return np.abs(_factors(X, step))


@DESCENT_RATE.mistake("This is the mean of the factors' sizes. The rate is the worst of them.")
def mean_factor(X: np.ndarray, step: float) -> float:
    return np.abs(_factors(X, step)).mean()


@DESCENT_RATE.mistake(
    "The factors use singular values of X. How are those related to the eigenvalues of X.T @ X?"
)
def singular_values(X: np.ndarray, step: float) -> float:
    return np.abs(1 - 2 * step * np.linalg.svd(X, compute_uv=False)).max()


@DESCENT_RATE.mistake(
    "The diagonal of X.T @ X stands in for its eigenvalues. They agree only for perpendicular "
    "columns.",
    share=0,
)
def diagonal_entries(X: np.ndarray, step: float) -> float:
    return np.abs(1 - 2 * step * np.diag(X.T @ X)).max()


@DESCENT_RATE.mistake(
    "This is the rate of the best step size, from the condition number. Use the step that is "
    "given.",
    share=0,
)
def best_possible_rate(X: np.ndarray, step: float) -> float:
    low, high = np.linalg.eigvalsh(X.T @ X)[[0, -1]]
    return (high - low) / (high + low)


@DESCENT_RATE.alternative
def by_matrix_norm(X: np.ndarray, step: float) -> float:
    return float(np.linalg.norm(np.eye(X.shape[1]) - 2 * step * X.T @ X, 2))


DIRECTION = np.array([0.7, -1.3, 0.4, 2.2])

EXACT_LINE_SEARCH = Exercise(
    exact_line_search,
    points=2,
    revisit="Lecture 06: Line search",
    public=[
        Case("changing only the slope", *LINE, np.array([0.0, 2.0])),
        Case("a direction that points uphill", *LINE, np.array([1.0, -1.0])),
        Case("a very short direction", *COLUMN, np.array([1e-10])),
        Case("a direction that changes no prediction", *ONE_ROW, np.array([2.0, -1.0])),
        Case("untidy numbers", *UNTIDY, np.array([0.7, 1.9, -0.4])),
    ],
    hidden=[
        Case("four columns, none of them ones", *TALL, DIRECTION),
        Case("the opposite direction, ten times as long", *TALL, -10 * DIRECTION),
        Case("a tiny direction in four columns", *TALL, 1e-12 * DIRECTION),
        Case("a wide X", *WIDE, np.linspace(-1, 2, 6)),
        Case("a square X", *SQUARE, DIRECTION[:3]),
        Case(
            "a direction that leaves one prediction alone",
            *EXACT[:2],
            np.array([3.0, 1.5]),
            np.array([2.0, 1.0]),
        ),
        Case("a direction of zeros", *TALL, np.zeros(4)),
    ],
    hints=[
        "Expand $\\|r - s u\\|^2$ as a quadratic in $s$, and set its derivative to zero.",
        "You know this problem: it is a fit of $r$ on the single column $u$, with no intercept.",
    ],
)


@EXACT_LINE_SEARCH.mistake(
    "The sign is reversed. "
    "The new point is theta + s * direction, and residuals are y minus predictions."
)
def reversed_search(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    return -exact_line_search(X, y, theta, direction)


@EXACT_LINE_SEARCH.mistake(
    "This is the lecture's formula for the negative gradient. "
    "Here the direction can be anything, so y and theta matter.",
    share=0,
)
def assumes_gradient(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    change = X @ direction
    return direction @ direction / (2 * change @ change) if change.any() else 0.0


@EXACT_LINE_SEARCH.mistake(
    "When X @ direction is zero, this divides 0 by 0. Deal with that case first."
)
def zero_over_zero(X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray) -> float:
    change = X @ direction
    return change @ (y - X @ theta) / (change @ change)


@EXACT_LINE_SEARCH.mistake(
    "A short direction is treated as zero. "
    "Gradients become tiny near a minimum, so test for exactly zero."
)
def nearly_zero(X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray) -> float:
    return 0.0 if np.allclose(X @ direction, 0) else exact_line_search(X, y, theta, direction)


@EXACT_LINE_SEARCH.mistake(
    "This is the point that the search reaches. Return the number s that leads there."
)
def point_reached(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> np.ndarray:
    return theta + exact_line_search(X, y, theta, direction) * direction


@EXACT_LINE_SEARCH.mistake(
    "This is the smallest loss along the line. Return the number s that gives it."
)
def loss_reached(X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray) -> float:
    return np.sum((y - X @ (theta + exact_line_search(X, y, theta, direction) * direction)) ** 2)


@EXACT_LINE_SEARCH.mistake(
    "The step is fitted to y, so theta has no effect. It should explain what theta leaves over."
)
def fits_the_targets(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    return exact_line_search(X, y, 0 * theta, direction)


@EXACT_LINE_SEARCH.mistake(
    "The direction is scaled to length 1 first. s multiplies the direction as it is given."
)
def unit_direction(X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray) -> float:
    return exact_line_search(X, y, theta, direction) * np.linalg.norm(direction)


@EXACT_LINE_SEARCH.mistake(
    "The divisor is the length of u. Differentiating the parabola gives its square."
)
def unsquared_length(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    return exact_line_search(X, y, theta, direction) * np.linalg.norm(X @ direction)


@EXACT_LINE_SEARCH.mistake(
    "The divisor is made from the direction itself. The loss depends on the change in the "
    "predictions."
)
def length_of_the_direction(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    return (X @ direction) @ (y - X @ theta) / (direction @ direction)


@EXACT_LINE_SEARCH.mistake("The divisor is made from the residuals. Which vector does s multiply?")
def residual_below(X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray) -> float:
    r = y - X @ theta
    return (X @ direction) @ r / (r @ r)


@EXACT_LINE_SEARCH.mistake("A negative s is replaced by 0. The best point may lie behind theta.")
def never_backwards(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    return max(exact_line_search(X, y, theta, direction), 0.0)


@EXACT_LINE_SEARCH.mistake(
    "This is one length over another, as if u pointed straight along r. Only part of r lies along "
    "u.",
    share=0,
)
def ratio_of_lengths(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    change = X @ direction
    return float(np.linalg.norm(y - X @ theta) / np.linalg.norm(change)) if change.any() else 0.0


@EXACT_LINE_SEARCH.mistake(
    "r is divided by u entry by entry. One s has to serve all the samples, so minimise their sum "
    "of squares.",
    share=0,
)
def ratio_per_sample(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> np.ndarray:
    return (y - X @ theta) / (X @ direction)


@EXACT_LINE_SEARCH.alternative
def as_a_fit(X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray) -> float:
    return np.linalg.lstsq((X @ direction)[:, None], y - X @ theta)[0][0]


@EXACT_LINE_SEARCH.alternative
def slope_over_curvature(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, direction: np.ndarray
) -> float:
    curvature = 2 * np.sum((X @ direction) ** 2)
    return -(2 * X.T @ (X @ theta - y)) @ direction / curvature if curvature else 0


LINE_SEARCH_DESCENT = Exercise(
    line_search_descent,
    points=3,
    revisit="Lecture 06: Line search",
    public=[
        Case("three steps", *LINE, 3),
        Case("a start at the minimum", *SOLVED, 2),
        Case("no steps", *LINE, 0),
        Case("untidy numbers", *UNTIDY, 4),
    ],
    hidden=[
        Case("four columns, none of them ones", *TALL, 10),
        Case("a single step with a square X", *SQUARE, 1),
        Case("a wide X", *WIDE, 5),
        Case("a repeated column", *REPEATED, 6),
        Case("one column, so the first step finishes", *SINGLE, 4),
        Case("a gradient that is zero from the start", *EXACT, 3),
    ],
    hints=[
        "Start from your loop in `gradient_descent`. Only the step size changes.",
        "Search along the negative gradient, and then move along that same vector.",
    ],
    uses=[gradient_descent, exact_line_search],
)


@LINE_SEARCH_DESCENT.mistake(
    "Only the first step size is searched for. Each new direction needs its own search."
)
def search_once(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> list:
    step = exact_line_search(X, y, theta, 2 * X.T @ (y - X @ theta))
    path = [theta]
    for _ in range(n_steps):
        path.append(path[-1] + step * 2 * X.T @ (y - X @ path[-1]))
    return path


@LINE_SEARCH_DESCENT.mistake(
    "The loss rises. You search along one vector and then move along its opposite."
)
def search_and_turn_back(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> list:
    path = [theta]
    for _ in range(n_steps):
        gradient = 2 * X.T @ (X @ path[-1] - y)
        path.append(path[-1] - exact_line_search(X, y, path[-1], gradient) * gradient)
    return path


@LINE_SEARCH_DESCENT.mistake(
    "At a zero gradient this returns too few rows. Repeat the point for the remaining steps."
)
def leaves_early(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> np.ndarray:
    at_minimum = not (X.T @ (X @ theta - y)).any()
    return line_search_descent(X, y, theta, 0 if at_minimum else n_steps)


def _best_move(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> tuple[float, np.ndarray]:
    downhill = -_gradient(X, y, theta)
    return exact_line_search(X, y, theta, downhill), downhill


@LINE_SEARCH_DESCENT.mistake(
    "After the first step it goes nowhere. Do the gradient and the search both use the current "
    "theta?"
)
def frozen_direction(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> np.ndarray:
    size, downhill = _best_move(X, y, theta)
    return _path(lambda _: theta + size * downhill, theta, n_steps)


@LINE_SEARCH_DESCENT.mistake(
    "The first move is repeated. Each step needs a new gradient and a new search."
)
def same_move_again(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> np.ndarray:
    size, downhill = _best_move(X, y, theta)
    return _path(lambda t: t + size * downhill, theta, n_steps)


@LINE_SEARCH_DESCENT.mistake(
    "The number s is added to every coefficient. It says how far to go along the direction.",
    share=0,
)
def size_as_move(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> np.ndarray:
    return _path(lambda t: t + _best_move(X, y, t)[0], theta, n_steps)


@LINE_SEARCH_DESCENT.mistake(
    "The step size is fixed at the limit of stability. Each step needs a search of its own.",
    share=0,
)
def largest_stable_size(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int
) -> np.ndarray:
    return gradient_descent(X, y, theta, largest_stable_step(X), n_steps)


@LINE_SEARCH_DESCENT.mistake("These are the step sizes. Return the iterates that they lead to.")
def step_sizes(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> list:
    return [_best_move(X, y, t)[0] for t in line_search_descent(X, y, theta, n_steps)[:-1]]


@LINE_SEARCH_DESCENT.alternative
def by_the_gradient_formula(X: np.ndarray, y: np.ndarray, theta: np.ndarray, n_steps: int) -> list:
    path = [theta]
    for _ in range(n_steps):
        g = 2 * (X.T @ X @ path[-1] - X.T @ y)
        path.append(path[-1] - g @ g / (2 * g @ X.T @ X @ g) * g if g.any() else path[-1])
    return path
