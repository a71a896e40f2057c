"""Lab 01: fit a line to Engel's household budgets, and judge it."""

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.simple_regression import (
    fit_line,
    fit_power_law,
    leave_one_out_slopes,
    line_gradient,
    r_squared,
    residuals,
    sum_of_squares,
)


def points(x: list[float], y: list[float]) -> tuple[np.ndarray, np.ndarray]:
    return np.array(x), np.array(y)


def cloud(
    seed: int, size: int, low: float, high: float, slope: float, noise: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Unsorted points scattered about a line, with x between `low` and `high`."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(low, high, size)
    return x, slope * x + noise * rng.normal(2.7, 1.0, size)


def power_cloud(
    seed: int, size: int, low: float, high: float, c: float, k: float
) -> tuple[np.ndarray, np.ndarray]:
    """Positive points scattered about the curve c * x**k."""
    rng = np.random.default_rng(seed)
    x = np.exp(rng.uniform(np.log(low), np.log(high), size))
    return x, c * x**k * rng.lognormal(0.0, 0.2, size)


THREE_POINTS = points([1.0, 2.0, 4.0], [2.0, 7.0, 6.0])
MIXED_SIGNS = points([3.0, -1.0, 0.0, 2.0], [-2.0, 4.0, 1.5, 0.5])

# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = points([1.3, -0.7, 4.1, 2.9, 0.4], [2.6, -1.9, 3.7, 6.2, 1.1])

ANY_LINE_PUBLIC = [
    Case("points above and below the line", *THREE_POINTS, 1.0, 2.0),
    Case("a falling line and negative values", *MIXED_SIGNS, 2.0, -0.5),
    Case("untidy numbers", *UNTIDY, 0.6, 1.3),
    Case(
        "small misses of large values",
        *points([420.2, 541.4, 901.2], [255.8, 311.0, 485.7]),
        53.7,
        0.48,
    ),
]
ANY_LINE_HIDDEN = [
    Case("forty scattered points", *cloud(1, 40, -3, 8, 1.7), 2.3, 1.4),
    Case("every point below the line", *cloud(2, 9, 1, 5, -0.8), 11.5, 0.25),
    Case("negative x, intercept and slope", *cloud(3, 12, -9, -2, -2.2), -1.25, -3.1),
    Case("a flat line", *cloud(4, 7, 0, 4, 0.3), 3.6, 0.0),
    Case("values in the thousands", *cloud(5, 25, 400, 5000, 0.5, 80), 140.5, 0.47),
    Case("a single point", *points([2.5], [-0.75]), 0.4, 1.3),
]


RESIDUALS = Exercise(
    residuals,
    points=2,
    revisit="Lecture 01: Lines and their residuals",
    public=ANY_LINE_PUBLIC,
    hidden=ANY_LINE_HIDDEN,
    hints=[
        "Work out the line's prediction at every `x` first. Then compare it with `y`.",
        "Arithmetic between a number and an array applies to every entry, so you need no loop. "
        "Test your sign on a point that lies above the line.",
    ],
)


@RESIDUALS.mistake("Every sign is reversed. A point above the line has a positive residual.")
def prediction_minus_target(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> np.ndarray:
    return theta0 + theta1 * x - y


@RESIDUALS.mistake("These are distances. A residual keeps its sign, to say which side it is on.")
def distances(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return np.abs(y - theta0 - theta1 * x)


@RESIDUALS.mistake(
    "The minus sign reaches the intercept but not the slope's term. Check your brackets."
)
def missing_brackets(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return y - theta0 + theta1 * x


@RESIDUALS.mistake("The intercept and the slope have changed places. Which one multiplies x?")
def slope_as_intercept(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return y - (theta0 * x + theta1)


@RESIDUALS.mistake(
    "These are the line's predictions. A residual says how far each one misses its target.", share=0
)
def predictions(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return theta0 + theta1 * x


@RESIDUALS.mistake(
    "These residuals are squared. Squaring belongs to the loss, in the next exercise."
)
def squared_residuals(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return residuals(x, y, theta0, theta1) ** 2


@RESIDUALS.mistake("This is one number, the loss. The exercise asks for each point's own residual.")
def total_loss(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum(residuals(x, y, theta0, theta1) ** 2)


@RESIDUALS.mistake(
    "This line passes through the origin: the intercept is left out of the prediction."
)
def without_intercept(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return y - theta1 * x


@RESIDUALS.mistake(
    "These are the residuals of the best line. Use the line that is passed in, good or bad.",
    share=0,
)
def own_best_line(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return y - np.polyval(np.polyfit(x, y, 1), x)


@RESIDUALS.mistake(
    "These are distances from the mean of y. A residual is measured from the line.", share=0
)
def from_the_mean(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return y - y.mean()


@RESIDUALS.mistake(
    "These are measured at right angles to the line. A residual is measured vertically."
)
def perpendicular(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return residuals(x, y, theta0, theta1) / np.hypot(1, theta1)


@RESIDUALS.mistake("The line is applied to y and compared with x. It predicts y from x.")
def x_from_y(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> np.ndarray:
    return residuals(y, x, theta0, theta1)


@RESIDUALS.alternative
def point_by_point(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> list[float]:
    return [y[n] - theta1 * x[n] - theta0 for n in range(len(x))]


SUM_OF_SQUARES = Exercise(
    sum_of_squares,
    points=2,
    revisit="Lecture 01: The loss surface",
    public=ANY_LINE_PUBLIC,
    hidden=ANY_LINE_HIDDEN,
    uses=[residuals],
    hints=[
        "You already have a function that gives every residual.",
        "There are two steps left, squaring and adding. In which order can misses not cancel?",
    ],
)


@SUM_OF_SQUARES.mistake("This is the mean of the squares. Our loss does not divide by N.")
def mean_of_squares(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.mean((y - theta0 - theta1 * x) ** 2)


@SUM_OF_SQUARES.mistake(
    "This is the square of the sum, in which misses above and below the line cancel."
)
def square_of_sum(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum(y - theta0 - theta1 * x) ** 2


@SUM_OF_SQUARES.mistake("This is half the loss. Some books include a factor 1/2, but we do not.")
def half_the_sum(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum((y - theta0 - theta1 * x) ** 2) / 2


@SUM_OF_SQUARES.mistake("This is the square root of the loss, which is what a norm gives.")
def root_of_sum(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return float(np.linalg.norm(y - theta0 - theta1 * x))


@SUM_OF_SQUARES.mistake("This adds up the sizes of the residuals. Our loss adds up their squares.")
def sum_of_distances(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.abs(residuals(x, y, theta0, theta1)).sum()


@SUM_OF_SQUARES.mistake(
    "The residuals are added without being squared, so misses above and below cancel."
)
def plain_sum(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return residuals(x, y, theta0, theta1).sum()


@SUM_OF_SQUARES.mistake(
    "Targets and predictions are squared separately. It is their difference that gets squared."
)
def difference_of_squares(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum(y**2 - (theta0 + theta1 * x) ** 2)


@SUM_OF_SQUARES.mistake(
    "This is the spread of y about its mean, whatever the line. The loss measures the line's "
    "misses.",
    share=0,
)
def around_the_mean(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum((y - y.mean()) ** 2)


@SUM_OF_SQUARES.mistake(
    "This squares the predictions. The loss squares how far they are from the targets.", share=0
)
def squared_predictions(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum((theta0 + theta1 * x) ** 2)


@SUM_OF_SQUARES.mistake(
    "The predictions are compared with the mean of y. Each has a target of its own.", share=0
)
def explained_squares(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sum((theta0 + theta1 * x - y.mean()) ** 2)


@SUM_OF_SQUARES.mistake("This is the root mean square error. Our loss takes no mean and no root.")
def root_mean_square(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return np.sqrt(np.mean(residuals(x, y, theta0, theta1) ** 2))


@SUM_OF_SQUARES.mistake(
    "Only the last point counts. Does your loop add to the total, or replace it?"
)
def last_square(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    return residuals(x, y, theta0, theta1)[-1] ** 2


@SUM_OF_SQUARES.alternative
def running_total(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> float:
    total = 0.0
    for x_n, y_n in zip(x, y, strict=True):
        total += (theta0 + theta1 * x_n - y_n) ** 2
    return total


LINE_GRADIENT = Exercise(
    line_gradient,
    points=3,
    revisit="Lecture 01: Two partial derivatives",
    public=ANY_LINE_PUBLIC,
    hidden=ANY_LINE_HIDDEN,
    uses=[residuals, sum_of_squares],
    hints=[
        r"Differentiate one term, $r_n^2$, by the chain rule. Then add up over $n$.",
        r"If $\theta_0$ grows by 1, how much does $r_n$ change, and in which direction? "
        r"What if $\theta_1$ grows by 1? Those two answers are the inner derivatives.",
    ],
)


@LINE_GRADIENT.mistake(
    "Both signs are reversed. Raising the line makes each residual smaller, "
    "and the chain rule has to include that."
)
def inner_sign_lost(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple[float, float]:
    r = y - theta0 - theta1 * x
    return 2 * r.sum(), 2 * x @ r


@LINE_GRADIENT.mistake("Both values are half what they should be. What is the derivative of r**2?")
def factor_two_lost(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple[float, float]:
    r = y - theta0 - theta1 * x
    return -r.sum(), -x @ r


@LINE_GRADIENT.mistake("These are the derivatives of the mean square. Our loss is the sum.")
def gradient_of_mean(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple[float, float]:
    r = y - theta0 - theta1 * x
    return -2 * r.mean(), -2 * (x * r).mean()


@LINE_GRADIENT.mistake(
    "The intercept's derivative is right, but not the slope's. "
    "Tilting the line moves it further at a point with a large x."
)
def inner_x_lost(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple[float, float]:
    r = y - theta0 - theta1 * x
    return -2 * r.sum(), -2 * r.sum()


@LINE_GRADIENT.mistake(
    "There is a value for each point. The loss is a sum over the points, and so is each derivative."
)
def terms_not_added(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple[np.ndarray, np.ndarray]:
    r = y - theta0 - theta1 * x
    return -2 * r, -2 * x * r


@LINE_GRADIENT.mistake(
    "The residuals are still squared. Differentiating a square lowers its power."
)
def squares_kept(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple:
    r = residuals(x, y, theta0, theta1)
    return -2 * np.sum(r**2), -2 * np.sum(x * r**2)


@LINE_GRADIENT.mistake(
    "These are the derivatives of the residuals. The loss squares them, so the chain rule has an "
    "outer factor too.",
    share=0,
)
def inner_derivatives_only(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple:
    return -len(x), -x.sum()


@LINE_GRADIENT.mistake(
    "The slope's derivative multiplies two sums. Each residual has to meet its own x before "
    "adding up."
)
def product_of_sums(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple:
    r = residuals(x, y, theta0, theta1)
    return -2 * r.sum(), -2 * r.sum() * x.sum()


@LINE_GRADIENT.mistake(
    "The slope's derivative is multiplied by theta1. When theta1 is the variable, what is the "
    "constant beside it?"
)
def slope_as_inner_derivative(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple:
    r = residuals(x, y, theta0, theta1)
    return -2 * r.sum(), -2 * r.sum() * theta1


@LINE_GRADIENT.mistake(
    "Each derivative is multiplied by its own coefficient. How fast does a residual change with "
    "that coefficient?"
)
def coefficients_as_inner_derivatives(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple:
    r = residuals(x, y, theta0, theta1)
    return -2 * r.sum() * theta0, -2 * r.sum() * theta1


@LINE_GRADIENT.mistake(
    "The chain rule stops halfway: neither sum has the derivative of the residual itself."
)
def no_inner_derivatives(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple:
    r = residuals(x, y, theta0, theta1)
    return 2 * r.sum(), 2 * r.sum()


@LINE_GRADIENT.mistake(
    "This is the line at which both derivatives are zero. Return their values at the line that is "
    "given.",
    share=0,
)
def best_line_instead(x: np.ndarray, y: np.ndarray, theta0: float, theta1: float) -> tuple:
    return fit_line(x, y)


@LINE_GRADIENT.alternative
def from_expanded_sums(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple[float, float]:
    by_intercept = 2 * (len(x) * theta0 + theta1 * sum(x) - sum(y))
    by_slope = 2 * (theta0 * sum(x) + theta1 * sum(x * x) - sum(x * y))
    return by_intercept, by_slope


@LINE_GRADIENT.alternative
def by_central_differences(
    x: np.ndarray, y: np.ndarray, theta0: float, theta1: float
) -> tuple[float, float]:
    h = 1e-3
    raised = sum_of_squares(x, y, theta0 + h, theta1) - sum_of_squares(x, y, theta0 - h, theta1)
    tilted = sum_of_squares(x, y, theta0, theta1 + h) - sum_of_squares(x, y, theta0, theta1 - h)
    return raised / (2 * h), tilted / (2 * h)


FIT_LINE = Exercise(
    fit_line,
    points=4,
    revisit="Lecture 01: The closed form",
    public=[
        Case("three points on a line", *points([0.0, 1.0, 2.0], [1.0, 3.0, 5.0])),
        Case("three points that no line passes through", *THREE_POINTS),
        Case("a falling line and unsorted x", *MIXED_SIGNS),
        Case("untidy numbers", *UNTIDY),
    ],
    hidden=[
        Case("sixty scattered points", *cloud(6, 60, -2, 9, 1.3)),
        Case("only two points", *points([4.5, -1.5], [0.25, 7.0])),
        Case("negative x and a negative slope", *cloud(7, 15, -12, -3, -0.6)),
        Case("repeated x values", *points([1.5, 1.5, 4.0, 4.0, 1.5], [2.0, 3.5, -1.0, 0.5, 2.2])),
        Case("all y values equal", *points([0.5, 2.0, 7.25], [-3.5, -3.5, -3.5])),
        Case("x values that are calendar years", *cloud(8, 20, 1960, 2020, 0.04)),
        Case("x values close to zero", *cloud(9, 10, 0.0001, 0.0009, 5000)),
    ],
    uses=[residuals, sum_of_squares, line_gradient],
    forbidden=["lstsq", "polyfit", "linregress"],
    hints=[
        "Find the slope first, because the intercept depends on it.",
        "Subtract the mean from `x`, and the mean from `y`. The top and the bottom of the "
        "slope's fraction are each a sum of products of those two arrays' entries.",
    ],
)


@FIT_LINE.mistake("The two numbers are right, but in the wrong order: the intercept comes first.")
def slope_first(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    theta1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return theta1, y.mean() - theta1 * x.mean()


@FIT_LINE.mistake(
    "This slope belongs to a line that is forced through the origin. "
    "From which point should x and y be measured?"
)
def not_centred(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    theta1 = np.sum(x * y) / np.sum(x**2)
    return y.mean() - theta1 * x.mean(), theta1


@FIT_LINE.mistake(
    "The slope is too steep by a factor N/(N - 1). By default np.cov divides by N - 1 "
    "and np.var by N, so the divisors do not cancel."
)
def mixed_divisors(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    theta1 = np.cov(x, y)[0, 1] / np.var(x)
    return y.mean() - theta1 * x.mean(), theta1


@FIT_LINE.mistake(
    "The slope is right, but this line misses the point of means. Check the intercept's signs."
)
def intercept_sign(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    theta1 = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() + theta1 * x.mean(), theta1


@FIT_LINE.mistake(
    "This slope is the correlation, which has no units. A slope has those of y over x.", share=0
)
def correlation_as_slope(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    slope = np.corrcoef(x, y)[0, 1]
    return y.mean() - slope * x.mean(), slope


@FIT_LINE.mistake("This fits x from y. The two have changed places.")
def x_on_y(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    return fit_line(y, x)


@FIT_LINE.mistake(
    "This line joins the first and last points. Least squares gives every point a say.", share=0
)
def end_points(x: np.ndarray, y: np.ndarray) -> tuple:
    slope = (y[-1] - y[0]) / (x[-1] - x[0])
    return y[0] - slope * x[0], slope


@FIT_LINE.mistake(
    "This slope comes from the first and last points alone. Least squares gives every point a say.",
    share=0,
)
def end_point_slope(x: np.ndarray, y: np.ndarray) -> tuple:
    slope = (y[-1] - y[0]) / (x[-1] - x[0])
    return y.mean() - slope * x.mean(), slope


@FIT_LINE.mistake(
    "This line joins the leftmost and rightmost points. Least squares gives every point a say.",
    share=0,
)
def outermost_points(x: np.ndarray, y: np.ndarray) -> tuple:
    left, right = x.argmin(), x.argmax()
    slope = (y[right] - y[left]) / (x[right] - x[left])
    return y[left] - slope * x[left], slope


@FIT_LINE.mistake(
    "This is the best line through the origin. The line needs an intercept of its own.", share=0
)
def no_intercept(x: np.ndarray, y: np.ndarray) -> tuple:
    return 0.0, x @ y / (x @ x)


@FIT_LINE.mistake(
    "This slope is the mean of y over the mean of x, which ignores how they vary together.", share=0
)
def ratio_of_means(x: np.ndarray, y: np.ndarray) -> tuple:
    return 0.0, y.mean() / x.mean()


@FIT_LINE.mistake(
    "The slope is right, but the intercept is the mean of y. That is the line's height at the "
    "mean of x, not at 0."
)
def mean_as_intercept(x: np.ndarray, y: np.ndarray) -> tuple:
    return y.mean(), fit_line(x, y)[1]


@FIT_LINE.mistake(
    "This slope is one spread over another. It ignores whether x and y move together.", share=0
)
def ratio_of_spreads(x: np.ndarray, y: np.ndarray) -> tuple:
    slope = y.std() / x.std()
    return y.mean() - slope * x.mean(), slope


@FIT_LINE.mistake(
    "The slope is divided by the spread of y. Which variable does the formula have below the line?"
)
def spread_of_y_below(x: np.ndarray, y: np.ndarray) -> tuple:
    slope = np.cov(x, y, ddof=0)[0, 1] / y.var()
    return y.mean() - slope * x.mean(), slope


@FIT_LINE.mistake(
    "Each point's fraction is worked out on its own. The top and the bottom are summed separately.",
    share=0,
)
def sum_of_ratios(x: np.ndarray, y: np.ndarray) -> tuple:
    slope = np.sum((y - y.mean()) / (x - x.mean()))
    return y.mean() - slope * x.mean(), slope


@FIT_LINE.mistake(
    "There is a slope for each point, because the top and the bottom of the fraction are not "
    "summed.",
    share=0,
)
def one_slope_per_point(x: np.ndarray, y: np.ndarray) -> tuple:
    slopes = (y - y.mean()) / (x - x.mean())
    return y.mean() - slopes * x.mean(), slopes


@FIT_LINE.mistake(
    "The slope is right, but the intercept is 0. Are the means taken before x and y are centred?"
)
def intercept_of_centred_data(x: np.ndarray, y: np.ndarray) -> tuple:
    return 0.0, fit_line(x, y)[1]


@FIT_LINE.alternative
def from_raw_sums(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    N = len(x)
    theta1 = (N * sum(x * y) - sum(x) * sum(y)) / (N * sum(x * x) - sum(x) ** 2)
    return (sum(y) - theta1 * sum(x)) / N, theta1


@FIT_LINE.alternative
def from_covariances(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    theta1 = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return np.mean(y - theta1 * x), theta1


@FIT_LINE.alternative
def by_inverting_two_equations(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.inv([[len(x), x.sum()], [x.sum(), x @ x]]) @ [y.sum(), x @ y]


R_SQUARED = Exercise(
    r_squared,
    points=3,
    revisit="Lecture 01: Judging the fit",
    public=[
        Case("good predictions", np.array([1.0, 3.0, 5.0, 7.0]), np.array([2.0, 3.0, 5.0, 8.0])),
        Case("worse than the mean", np.array([1.0, 2.0, 3.0]), np.array([4.0, 2.0, 1.0])),
        Case("always predicting the mean", np.array([1.0, 2.0, 6.0]), np.array([3.0, 3.0, 3.0])),
        Case("untidy numbers", UNTIDY[1], UNTIDY[0]),
    ],
    hidden=[
        Case("thirty noisy predictions", *cloud(10, 30, -20, 45, 0.9)),
        Case("perfect predictions", np.array([2.5, -1.0, 0.3]), np.array([2.5, -1.0, 0.3])),
        Case("predictions that are all too high", *cloud(11, 12, 1, 6, 1.0)),
        Case("negative targets", *cloud(12, 8, -90, -40, 1.1)),
        Case("targets close to zero", *cloud(13, 10, 1e-5, 9e-5, 0.8, 3e-6)),
        Case("only two targets", np.array([0.5, 4.25]), np.array([1.0, 3.5])),
    ],
    uses=[residuals, sum_of_squares],
    hints=[
        "You need two sums of squares: the model's, and that of a rival who always predicts "
        "the mean of `y`.",
        "Check your formula at both ends: perfect predictions give 1, and the rival gets 0.",
    ],
)


@R_SQUARED.mistake("This is the share of the variation that is left over. Perfect would score 0.")
def share_unexplained(y: np.ndarray, y_hat: np.ndarray) -> float:
    return np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)


@R_SQUARED.mistake(
    "This is the squared correlation, which is never negative. It agrees with R squared for a "
    "least squares line, but not for every model.",
    share=0,
)
def squared_correlation(y: np.ndarray, y_hat: np.ndarray) -> float:
    return np.corrcoef(y, y_hat)[0, 1] ** 2


@R_SQUARED.mistake("This compares the model with predicting zero. What should the rival predict?")
def against_zero(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.sum(y**2)


@R_SQUARED.mistake(
    "This measures how much the predictions vary, not how close they come. "
    "That shortcut holds for a least squares fit, but not for every model.",
    share=0,
)
def spread_of_predictions(y: np.ndarray, y_hat: np.ndarray) -> float:
    return np.sum((y_hat - y.mean()) ** 2) / np.sum((y - y.mean()) ** 2)


@R_SQUARED.mistake(
    "A variance subtracts the residuals' own mean, so predictions that are all too high "
    "go unpunished."
)
def variance_of_residuals(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.var(y - y_hat) / np.var(y)


@R_SQUARED.mistake(
    "The rival's errors are measured on the predictions. It predicts the mean of the targets."
)
def roles_swapped(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y_hat - y_hat.mean()) ** 2)


@R_SQUARED.mistake(
    "The denominator compares the predictions with the mean. The rival is judged on the targets."
)
def predictions_around_the_mean(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y_hat - y.mean()) ** 2)


@R_SQUARED.mistake("The rival predicts the mean of y_hat here. It knows only the targets.")
def mean_of_predictions(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y - y_hat.mean()) ** 2)


@R_SQUARED.mistake(
    "This is the correlation. R squared compares two sums of squared errors.", share=0
)
def plain_correlation(y: np.ndarray, y_hat: np.ndarray) -> float:
    return np.corrcoef(y, y_hat)[0, 1]


@R_SQUARED.mistake(
    "Negative scores are cut off at 0. A model that is worse than the mean should show it."
)
def never_negative(y: np.ndarray, y_hat: np.ndarray) -> float:
    return max(r_squared(y, y_hat), 0)


@R_SQUARED.mistake("This compares the sizes of the errors. R squared compares their squares.")
def absolute_errors(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.abs(y - y_hat).sum() / np.abs(y - y.mean()).sum()


@R_SQUARED.mistake(
    "A sum of squares is divided by a variance, which is a mean. Top and bottom have to be alike."
)
def sum_over_mean(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.var(y)


@R_SQUARED.mistake("A mean square is divided by a sum of squares. Top and bottom have to be alike.")
def mean_over_sum(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.mean((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)


@R_SQUARED.mistake(
    "Each point gets a fraction of its own. The top and the bottom are summed separately.", share=0
)
def ratio_per_point(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2 / (y - y.mean()) ** 2)


@R_SQUARED.mistake(
    "The squared errors are not compared with those of the rival, so the result depends on the "
    "units of y.",
    share=0,
)
def no_rival(y: np.ndarray, y_hat: np.ndarray) -> float:
    return 1 - np.sum((y - y_hat) ** 2)


@R_SQUARED.alternative
def from_mean_squares(y: np.ndarray, y_hat: np.ndarray) -> float:
    return (np.var(y) - np.mean((y_hat - y) ** 2)) / np.var(y)


FIT_POWER_LAW = Exercise(
    fit_power_law,
    points=3,
    revisit="Lecture 01: Legendre and the shape of the Earth",
    public=[
        Case("points on the curve 3 * x**2", *points([1.0, 2.0, 4.0], [3.0, 12.0, 48.0])),
        Case("scattered points that fall", *points([0.5, 1.0, 2.0, 5.0], [9.0, 4.0, 3.0, 0.5])),
        Case("untidy numbers", *points([0.7, 3.1, 1.9, 6.4, 4.3], [1.8, 5.3, 4.9, 13.6, 7.7])),
    ],
    hidden=[
        Case("forty scattered points", *power_cloud(14, 40, 1, 50, 2.4, 1.5)),
        Case("values below one", *power_cloud(15, 12, 0.002, 0.8, 0.3, 0.6)),
        Case("a negative exponent", *power_cloud(16, 15, 0.5, 20, 70, -1.8)),
        Case("values in the thousands", *power_cloud(17, 25, 400, 5000, 1.7, 0.85)),
        Case("only two points", *points([6.5, 1.5], [0.4, 2.25])),
    ],
    uses=[fit_line],
    hints=[
        r"Compare $\log \hat y = \log c + k \log x$ with $\hat y = \theta_0 + \theta_1 x$. "
        "What plays each part?",
        "Give `fit_line` two transformed arrays. One of its results is ready to return, and the "
        "other has to be transformed back.",
    ],
)


@FIT_POWER_LAW.mistake("The exponent is right, but the line's intercept is log(c), not c.")
def intercept_left_as_log(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    return fit_line(np.log(x), np.log(y))


@FIT_POWER_LAW.mistake(
    "Only y has been transformed, which fits the exponential curve c * exp(k * x)."
)
def exponential_curve(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    log_c, k = fit_line(x, np.log(y))
    return np.exp(log_c), k


@FIT_POWER_LAW.mistake("The bases do not match: np.exp undoes np.log, but not np.log10.")
def mixed_bases(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    log_c, k = fit_line(np.log10(x), np.log10(y))
    return np.exp(log_c), k


@FIT_POWER_LAW.mistake(
    "c is right, but k has been transformed too. Which of the two is inside a logarithm?"
)
def both_transformed_back(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    log_c, k = fit_line(np.log(x), np.log(y))
    return np.exp(log_c), np.exp(k)


@FIT_POWER_LAW.mistake(
    "This is the straight line through the raw data. The power law is a line only in the "
    "logarithms.",
    share=0,
)
def straight_line(x: np.ndarray, y: np.ndarray) -> tuple:
    return fit_line(x, y)


@FIT_POWER_LAW.mistake(
    "The line is fitted to the raw data, and only its intercept is transformed. The fit itself "
    "needs logarithms.",
    share=0,
)
def line_transformed_back(x: np.ndarray, y: np.ndarray) -> tuple:
    intercept, slope = fit_line(x, y)
    return np.exp(intercept), slope


@FIT_POWER_LAW.mistake(
    "The logarithms are taken after the fit. They belong on the data that go into it.", share=0
)
def logarithms_afterwards(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.log(fit_line(x, y))


@FIT_POWER_LAW.mistake(
    "Only x has been transformed. The power law is a line when both axes are logarithmic."
)
def only_x_transformed(x: np.ndarray, y: np.ndarray) -> tuple:
    intercept, slope = fit_line(np.log(x), y)
    return np.exp(intercept), slope


@FIT_POWER_LAW.mistake(
    "This fits y to the logarithm of x. The power law is a line when both axes are logarithmic."
)
def logarithmic_curve(x: np.ndarray, y: np.ndarray) -> tuple:
    return fit_line(np.log(x), y)


@FIT_POWER_LAW.mistake(
    "This fits the logarithm of y to x itself. The power law is a line when both axes are "
    "logarithmic."
)
def exponential_left_as_log(x: np.ndarray, y: np.ndarray) -> tuple:
    return fit_line(x, np.log(y))


@FIT_POWER_LAW.mistake(
    "The intercept is already a logarithm, and this takes another. Undo it instead."
)
def logarithm_again(x: np.ndarray, y: np.ndarray) -> tuple:
    log_c, k = fit_line(np.log(x), np.log(y))
    return np.log(log_c), k


@FIT_POWER_LAW.mistake(
    "The line's two results are mixed up. Which of them is log(c), and which is k?"
)
def slope_as_log_c(x: np.ndarray, y: np.ndarray) -> tuple:
    k, log_c = fit_line(np.log(x), np.log(y))
    return np.exp(log_c), k


@FIT_POWER_LAW.mistake("The bases do not match: a power of 10 does not undo np.log.")
def ten_to_the_power(x: np.ndarray, y: np.ndarray) -> tuple:
    log_c, k = fit_line(np.log(x), np.log(y))
    return 10**log_c, k


@FIT_POWER_LAW.alternative
def in_base_ten(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    u, v = np.log10(x), np.log10(y)
    k = np.cov(u, v)[0, 1] / np.var(u, ddof=1)
    return 10 ** np.mean(v - k * u), k


LEAVE_ONE_OUT_SLOPES = Exercise(
    leave_one_out_slopes,
    points=3,
    revisit="Lecture 01: The closed form",
    public=[
        Case("one point off the line", *points([0.0, 1.0, 2.0, 5.0], [1.0, 3.0, 5.0, 2.0])),
        Case("a repeated x and a repeated y", *points([3.0, 1.0, 1.0, 2.0], [4.0, 0.5, 2.0, 2.0])),
        Case("untidy numbers", *UNTIDY),
    ],
    hidden=[
        Case("twenty scattered points", *cloud(18, 20, -4, 7, 0.7)),
        Case("only three points", *points([2.5, -1.0, 0.5], [1.25, 4.0, -3.0])),
        Case("negative x and negative slopes", *cloud(19, 9, -15, -5, -1.4)),
        Case("the same point twice", *points([1.5, 4.0, 1.5, -2.0], [2.5, 0.3, 2.5, 1.0])),
        Case("values in the thousands", *cloud(20, 12, 400, 5000, 0.5, 80)),
    ],
    uses=[residuals, fit_line],
    hints=[
        "Loop over the positions `n`, and call `fit_line` once for each.",
        "`np.delete(a, n)` returns a copy of `a` without entry `n`. Start from the full "
        "arrays every time, and keep only the slope.",
    ],
)


@LEAVE_ONE_OUT_SLOPES.mistake("These are the intercepts. In which order does fit_line return?")
def intercepts(x: np.ndarray, y: np.ndarray) -> list[float]:
    return [fit_line(np.delete(x, n), np.delete(y, n))[0] for n in range(len(x))]


@LEAVE_ONE_OUT_SLOPES.mistake(
    "Every slope is that of the full data. np.delete returns a shorter copy, "
    "and leaves the array that you gave it as it was.",
    share=0,
)
def copy_discarded(x: np.ndarray, y: np.ndarray) -> list[float]:
    return [fit_line(x, y)[1]] * len(x)


@LEAVE_ONE_OUT_SLOPES.mistake(
    "Points that share an x value are being left out together. Choose by position, not by value."
)
def removed_by_value(x: np.ndarray, y: np.ndarray) -> list[float]:
    return [fit_line(x[x != value], y[x != value])[1] for value in x]


@LEAVE_ONE_OUT_SLOPES.mistake(
    "The means still include the point that is left out. They have to be found afresh too."
)
def stale_means(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    u, v = x - x.mean(), y - y.mean()
    return (u @ v - u * v) / (u @ u - u * u)


@LEAVE_ONE_OUT_SLOPES.mistake("Each entry holds the whole line. Keep only its slope.")
def whole_lines(x: np.ndarray, y: np.ndarray) -> list:
    return [fit_line(np.delete(x, n), np.delete(y, n)) for n in range(len(x))]


@LEAVE_ONE_OUT_SLOPES.mistake("These say how much the slope changes. Return the slopes themselves.")
def changes_in_slope(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return leave_one_out_slopes(x, y) - fit_line(x, y)[1]


@LEAVE_ONE_OUT_SLOPES.mistake(
    "The point is moved to the origin, where it still pulls on the line. It has to be removed."
)
def zeroed(x: np.ndarray, y: np.ndarray) -> list:
    return [fit_line(x * keep, y * keep)[1] for keep in ~np.eye(len(x), dtype=bool)]


@LEAVE_ONE_OUT_SLOPES.mistake(
    "The same point, the last, is left out every time. Each entry leaves out another."
)
def always_the_last(x: np.ndarray, y: np.ndarray) -> list:
    return [fit_line(x[:-1], y[:-1])[1]] * len(x)


@LEAVE_ONE_OUT_SLOPES.mistake(
    "The same point, the first, is left out every time. Each entry leaves out another."
)
def always_the_first(x: np.ndarray, y: np.ndarray) -> list:
    return [fit_line(x[1:], y[1:])[1]] * len(x)


@LEAVE_ONE_OUT_SLOPES.mistake(
    "Only the points before position n are kept. Those after it stay in too.", share=0
)
def only_earlier_points(x: np.ndarray, y: np.ndarray) -> list:
    return [np.cov(x[:n], y[:n], ddof=0)[0, 1] / np.var(x[:n]) for n in range(len(x))]


@LEAVE_ONE_OUT_SLOPES.mistake(
    "Every point up to position n is gone. Leave out just one, starting from the full arrays each "
    "time.",
    share=0,
)
def only_later_points(x: np.ndarray, y: np.ndarray) -> list:
    rests = [(x[n + 1 :], y[n + 1 :]) for n in range(len(x))]
    return [np.cov(u, v, ddof=0)[0, 1] / np.var(u) for u, v in rests]


@LEAVE_ONE_OUT_SLOPES.mistake(
    "Each line is forced through the origin. It needs an intercept, as in fit_line."
)
def slopes_through_the_origin(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (x @ y - x * y) / (x @ x - x * x)


@LEAVE_ONE_OUT_SLOPES.alternative
def with_a_mask(x: np.ndarray, y: np.ndarray) -> list[float]:
    return [fit_line(x[keep], y[keep])[1] for keep in ~np.eye(len(x), dtype=bool)]


@LEAVE_ONE_OUT_SLOPES.alternative
def by_subtracting_from_sums(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    N, sum_x, sum_y = len(x) - 1, x.sum() - x, y.sum() - y
    return (N * (x @ y - x * y) - sum_x * sum_y) / (N * (x @ x - x * x) - sum_x**2)
