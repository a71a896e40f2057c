"""Each question of the bank, answered from what a student sees, and by another method.

Nothing here is imported from the course. A function has the name of its question.
"""

import io
import re
from contextlib import redirect_stdout
from itertools import product

import numpy as np

NUMBER = r"-?\d+(?:\.\d+)?"


def numbers(text):
    return np.array(re.findall(NUMBER, text), float)


class Shown:
    """A variant without its key, its mistakes and its solution."""

    def __init__(self, variant):
        self.text, self.options, self.figure = variant.text, variant.options, variant.figure

    def __getitem__(self, symbol):
        """The number, vector or matrix in `$symbol = …$`."""
        (value,) = re.findall(rf"\${re.escape(symbol)} = ([-(\d][^$]*|\\begin[^$]*)\$", self.text)
        if value.startswith("\\begin"):
            return np.array([numbers(row) for row in value.split("\\\\")])
        return numbers(value) if value.startswith("(") else float(value)

    def number(self, phrase):
        """The number that stands in place of the #."""
        return float(re.search(re.escape(phrase).replace(r"\#", f"({NUMBER})"), self.text)[1])

    def polynomial(self, symbol):
        formula = re.search(rf"\${re.escape(symbol)} = ([^$]*x[^$]*)\$", self.text)[1]
        return eval("lambda x: " + re.sub(r"(\d)x", r"\1*x", formula).replace("^", "**"))

    def points(self, curve=None):
        return np.array(self.figure.curves[curve] if curve else self.figure.points, float).T

    def letter(self, is_right):
        return "".join(
            letter for letter, text in zip("abcd", self.options, strict=True) if is_right(text)
        )


def printed(q):
    with redirect_stdout(io.StringIO()) as output:
        exec(re.search(r"```python\n(.*)```", q.text, re.S)[1], {"np": np})
    return float(output.getvalue())


def fit(X, y):
    return np.linalg.lstsq(X, y)[0]


def with_ones(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def loss(X, y, theta):
    return np.sum((y - X @ theta) ** 2)


def gradient(f, theta, h=1e-4):
    return np.array([(f(theta + e) - f(theta - e)) / (2 * h) for e in h * np.eye(len(theta))])


def lowest(f, width=100):
    """The minimum of a convex function that takes arrays, by finer and finer grids."""
    middle = 0
    for _ in range(5):
        grid = middle + np.linspace(-width, width, 101)
        middle, width = grid[np.argmin(f(grid))], width / 50
    return middle


def edge(holds, low, high):
    """Where something that holds at `low` stops holding."""
    for _ in range(36):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def data_with(gram, right):
    X = np.linalg.cholesky(gram).T
    return X, np.linalg.solve(X.T, right)


def ridge(X, y, alpha, free=0):
    invented = np.sqrt(alpha) * np.eye(X.shape[1])[free:]
    return fit(np.vstack([X, invented]), np.r_[y, np.zeros(len(invented))])


def one_lasso(x, y, alpha):
    return lowest(lambda t: ((y - t[:, None] * x) ** 2).sum(1) + alpha * abs(t))


def huber(r, delta):
    """As the cheapest way to split a residual into a squared part and a linear one."""
    inner = np.clip(r, -delta, delta)
    return inner**2 + 2 * delta * abs(r - inner)


def huber_weights(r, delta):
    """The slope of the loss as a function of the squared residual."""
    return (huber(np.sqrt(r**2 + 1e-7), delta) - huber(r, delta)) / 1e-7


def cooks(X, y):
    theta, (count, p) = fit(X, y), X.shape

    def without(n):
        moved = X @ (theta - fit(np.delete(X, n, 0), np.delete(y, n)))
        return moved @ moved / (p * loss(X, y, theta) / (count - p))

    return without


def data_with_leverage(h):
    """One column, whose first row has that leverage."""
    return np.array([[np.sqrt(h)], [np.sqrt(1 - h)]])


# Unit 01


def loss_of_a_line(q):
    return np.linalg.norm(q["y"] - q.polynomial(r"\hat y")(q["x"])) ** 2


def derivative_for_the_slope(q):
    X, y, theta = with_ones(q["x"]), q["y"], np.array([q[r"\theta_0"], q[r"\theta_1"]])
    return gradient(lambda t: loss(X, y, t), theta)[1]


def least_squares_slope(q):
    return fit(with_ones(q["x"]), q["y"])[1]


def prediction_from_sums(q):
    dx = np.sqrt(q[r"\sum_n (x_n - \bar x)^2"] / 2) * np.array([-1, 1])
    dy = q[r"\sum_n (x_n - \bar x)(y_n - \bar y)"] / 2 / dx
    return fit(with_ones(q[r"\bar x"] + dx), q[r"\bar y"] + dy) @ [1, q["x"]]


def r_squared_of_predictions(q):
    return 1 - np.mean((q["y"] - q[r"\hat y"]) ** 2) / np.var(q["y"])


def power_law_prediction(q):
    intercept = np.log(q[r"\hat y"]) - q["k"] * np.log(q["x"])
    return np.exp(intercept + q["k"] * np.log(q.number("$x$ is $#$")))


def pattern_in_residuals(q):
    x, r = q.points()
    assert np.allclose(fit(with_ones(x), r), 0, atol=0.1)
    X, sizes, ends = with_ones(x, x**2), np.sort(abs(r)), [r[:8].std(), r[-8:].std()]
    seen = {
        "curved": loss(X, r, fit(X, r)) < 0.3 * r @ r,
        "single sample": sizes[-1] > 2.2 * sizes[-2],
        "two groups": sizes[0] > 0.35 * sizes[-1],
        "one end": max(ends) > 2 * min(ends) and sizes[-1] < 2.2 * sizes[-2],
    }
    return q.letter(lambda text: any(seen[words] for words in seen if words in text))


# Unit 02


def entry_of_the_gradient(q):
    X, y = q["X"], q["y"]
    return gradient(lambda t: loss(X, y, t), q[r"\theta"])[int(q.number(r"\partial\theta_#"))]


def solving_the_normal_equations(q):
    return fit(*data_with(q[r"X^\top X"], q[r"X^\top y"]))[1]


def loss_from_two_lengths(q):
    angle, X = np.arccos(q[r"\|\hat y\|"] / q[r"\|y\|"]), np.array([[1.0], [0]])
    y = q[r"\|y\|"] * np.array([np.cos(angle), np.sin(angle)])
    return loss(X, y, fit(X, y))


def shortest_exact_fit(q):
    return np.linalg.pinv(q["X"])[-1, 0] * q["y"]


def slope_within_groups(q):
    return fit(with_ones(q["x"], [0, 0, 1, 1]), q["y"])[1]


def rank_of_a_design(q):
    rng, rows = np.random.default_rng(0), 100
    assert q.number("# rows") >= rows
    measured = rng.normal(size=(rows, int(q.number("# measurements"))))
    counts = int(q.number("# sites")), int(q.number("# suppliers"))
    indicators = [np.eye(count)[rng.integers(count, size=rows)] for count in counts]
    return np.linalg.matrix_rank(with_ones(measured, 32 + 1.8 * measured[:, 0], *indicators))


def projection_in_a_picture(q):
    return fit(np.c_[list(q.figure.labels["x"])], q.figure.labels["y"])[0]


# Unit 03


def linear_in_the_coefficients(q):
    def is_linear(option):
        code = option.strip("$").removeprefix(r"\hat y = ")
        code = re.sub(r"\\(sin|cos) (\d)x", r"\\\1(\2x)", code)
        code = re.sub(r"\\theta_(\d)", r"t[\1]", code).replace("e^", r"\exp").replace("^", "**")
        code = code.replace("{", "(").replace("}", ")").replace(r"\max", r"\maximum")
        code = re.sub(r"([\]\dx]) ?(?=[\\(]|x\b)", r"\1*", code).replace("\\", "np.")
        model, x = eval(f"lambda t, x: {code}"), np.linspace(0.1, 9, 30)
        a, b = np.array([1, 2, 0.7]), np.array([3, 1, 1.9])
        return np.allclose(model(a + b, x), model(a, x) + model(b, x))

    return q.letter(lambda option: is_linear(option) == ("**can**" in q.text))


def rescaling_a_new_input(q):
    ends = np.array([q["x"].min(), q["x"].max()])
    return fit(with_ones(ends), [-1, 1]) @ [1, q.number("the year #")]


def prediction_from_waves(q):
    angle = 2 * np.pi * q["x"] / q["T"]
    return q[r"\theta"] @ [1, *(wave(k * angle) for k in (1, 2) for wave in (np.sin, np.cos))]


def back_substitution(q):
    Q = np.linalg.qr(np.vander([1.0, 2, 3, 5], 3))[0]
    return fit(Q @ q["R"], Q @ q[r"Q^\top y"])[0]


def digits_after_the_normal_equations(q):
    X = np.diag(q["s"])
    return q.number("hold # digits") - np.log10(np.linalg.cond(X.T @ X))


def held_out_rmse(q):
    return np.linalg.norm(q["y"] - q.polynomial(r"\hat y")(q["x"])) / np.sqrt(len(q["y"]))


def degree_from_two_curves(q):
    degrees, errors = q.points("held out")
    assert np.all(np.diff(q.points("training")[1]) <= 0) and np.diff(np.sort(errors))[0] > 0.3
    return np.polynomial.polynomial.polyvander([1], int(degrees[errors.argmin()])).size


# Unit 04


def ridge_with_a_free_intercept(q):
    return ridge(with_ones(q["x"]), q["y"], q[r"\alpha"], free=1)[0]


def ridge_in_closed_form(q):
    return ridge(*data_with(q[r"X^\top X"], q[r"X^\top y"]), q[r"\alpha"])[0]


def effective_number_of_parameters(q):
    """The trace of the hat matrix."""
    p = len(q["s"])
    X = with_ones(np.linalg.qr(np.vander(np.arange(6.0), p + 1, True))[0][:, 1:] * q["s"])
    return sum(X[n] @ ridge(X, y, q[r"\alpha"], free=1) for n, y in enumerate(np.eye(6)))


def prediction_without_a_sample(q):
    X, y = data_with_leverage(q["H_{nn}"]), q["y_n"]
    first, second = X[:, 0]
    other = (q[r"\hat y_n"] / first - first * y) / second
    assert np.isclose(X[0] @ fit(X, [y, other]), q[r"\hat y_n"])
    return X[0] @ fit(X[1:], [other])


def error_over_two_folds(q):
    X, y, folds = with_ones([3, 1, 4, 1, 5]), q["y"], q["f"]
    fits = {k: ridge(X[folds != k], y[folds != k], 1e12, free=1) for k in set(folds)}
    return np.mean([(y[n] - X[n] @ fits[k]) ** 2 for n, k in enumerate(folds)])


def tikhonov_objective(q):
    return np.linalg.norm(np.r_[q["r"], q[r"\Gamma"] @ q[r"\theta"]]) ** 2


def singular_value_from_a_path(q):
    """The reciprocal of the component is linear in alpha."""
    alphas, components = q.points("component")
    intercept, slope = fit(with_ones(alphas), 1 / components)
    return np.sqrt(intercept / slope)


# Unit 05


def lasso_objective(q):
    theta = q[r"\theta"]
    return loss(q["X"], q["y"], theta) + q[r"\alpha"] * np.linalg.norm(theta[1:], 1)


def lasso_with_orthonormal_columns(q):
    return sum(abs(one_lasso(np.ones(1), z, q[r"\alpha"])) for z in q["z"])


def coordinate_update(q):
    x, r, now, alpha = q["x_j"], q["r"], q[r"\theta_j"], q[r"\alpha"]
    return lowest(lambda t: ((r - (t - now)[:, None] * x) ** 2).sum(1) + alpha * abs(t))


def smallest_alpha_for_no_slopes(q):
    """The most that a tiny slope of either sign gains, for each unit of its size."""
    y, tiny = q["y"], 1e-7
    rests = [y - sign * tiny * q[x] for x, sign in product(["x_1", "x_2"], [-1, 1])]
    return max(len(y) * (np.var(y) - np.var(rest)) / tiny for rest in rests)


def penalty_for_a_library(q):
    """The weight at which their objective is level at our minimum."""
    theta = lowest(lambda t: (t - 1000) ** 2 + q[r"\alpha"] * abs(t), width=1000)
    return (1000 - theta) / q["N"]


def pulls_at_the_minimum(q):
    def is_possible(option):
        y = q[r"\theta"] + numbers(option) / 2  # with X = I
        found = [one_lasso(np.ones(1), each, q[r"\alpha"]) for each in y]
        return np.allclose(found, q[r"\theta"], atol=1e-4)

    return q.letter(is_possible)


def product_from_a_path(q):
    """Find the column whose coefficient starts there and falls at that rate."""
    (_, end, _), (start, _, _) = q.points(q.text[-2])
    x = np.sqrt([end / 2 / abs(start)])
    assert np.isclose(one_lasso(x, start * x, end / 2), start / 2)
    return x @ (start * x)


# Unit 06


def newton_step_to_a_root(q):
    f, x = q.polynomial("f(x)"), q["x_0"] + np.array([-1e-5, 1e-5])
    return fit(with_ones(f(x)), x)[0]


def one_step_of_descent(q):
    X, y, theta = q["X"], q["y"], q[r"\theta"]
    return (theta - q[r"\eta"] * gradient(lambda t: loss(X, y, t), theta))[1]


def limit_of_the_step(q):
    hessian = (2 * q[r"\lambda"]).tolist()
    return edge(lambda step: all(abs(1 - step * each) < 1 for each in hessian), 0, 2)


def rate_of_descent(q):
    X = np.diag(np.sqrt(q[r"\lambda"]))
    steps = [e - q[r"\eta"] * gradient(lambda t: loss(X, 0, t), e) for e in np.eye(3)]
    return np.linalg.norm(steps, 2)


def best_step_along_a_line(q):
    X, r, d = q["X"], q["r"], q["d"]
    return lowest(lambda s: ((r - np.outer(s, d) @ X.T) ** 2).sum(1))


def newton_step_to_the_minimum(q):
    gram = q[r"X^\top X"]
    return fit(*data_with(gram, gram @ q[r"\theta"] - q[r"\nabla L"] / 2))[0]


def limit_from_the_iterates(q):
    errors = q.points()[1] - q.points("minimiser")[1, 0]
    (curvature,) = fit(q[r"\eta"] * errors[:-1, None], -np.diff(errors))
    return edge(lambda step: abs(1 - step * curvature) < 1, 0, 2)


# Unit 07


def intercept_in_raw_units(q):
    raw = np.array([[1, 2], [5, 3], [2, 7]])
    predictions = with_ones((raw - q[r"\bar x"]) / q[r"\sigma"]) @ q[r"\phi"]
    return fit(with_ones(raw), predictions)[0]


def gradient_from_a_batch(q):
    """If every batch were like this one, the estimate would have to be exact."""
    X, y = (np.repeat(q[name], q["N"] // 2, axis=0) for name in ("X_B", "y_B"))
    return gradient(lambda t: loss(X, y, t), q[r"\theta"])[1]


def two_steps_with_momentum(q):
    best, path = q.number(r"(\theta - #)^2"), [np.array([q[r"\theta"]])] * 2
    for _ in range(2):
        downhill = -gradient(lambda t: (t[0] - best) ** 2, path[-1])
        path.append(path[-1] + q[r"\eta"] * downhill + q[r"\beta"] * (path[-1] - path[-2]))
    return path[-1][0]


def proximal_step(q):
    now, slope = q[r"\theta_j"], q[r"\partial L/\partial\theta_j"]
    step, alpha = q[r"\eta"], q[r"\alpha"]
    return lowest(lambda u: slope * (u - now) + (u - now) ** 2 / (2 * step) + alpha * abs(u))


def ridge_gradient_length(q):
    plain, alpha = q[r"\nabla L"], q[r"\alpha"]
    return np.linalg.norm(gradient(lambda t: plain @ t + alpha * t[1] ** 2, q[r"\theta"]))


def step_size_on_a_schedule(q):
    batches, first, decay = range(0, int(q["N"]), int(q["b"])), q[r"\eta_0"], q[r"\gamma"]
    steps = [first / (1 + decay * epoch) for epoch in range(9) for _ in batches]
    return steps[int(q.number("update number #")) - 1]


def noise_floor_from_a_curve(q):
    """From the variance at which a running average of independent batches settles."""

    def variance(share, batch):
        return share**2 / batch / (1 - (1 - share) ** 2)

    (_, losses), minimum = q.points("loss"), q.points("minimum")[1, 0]
    level = min(q.figure.y_axis[1], key=lambda line: abs(line - losses[30:].mean()))
    new = variance(1e-7 * q.number("step size by $#$"), q.number("batch size by $#$"))
    return minimum + (level - minimum) * new / variance(1e-7, 1)


# Unit 08


def _neighbours(X, y, query, k):
    distances = np.linalg.norm(X - query, axis=1)
    near = distances <= np.sort(distances)[int(k) - 1]
    assert near.sum() == k
    return fit(np.ones((int(k), 1)), y[near])[0]


def neighbours_in_two_inputs(q):
    return _neighbours(q["X"], q["y"], q["x"], q["k"])


def weighted_slope(q):
    x, y = (np.repeat(q[name], q["w"].astype(int)) for name in "xy")
    return fit(x[:, None], y)[0]


def ratio_of_two_activations(q):
    distances = np.linalg.norm(q["x"] - [q["c_1"], q["c_2"]], axis=1)
    first, second = np.exp(-(distances**2) / (2 * q[r"\sigma"] ** 2))
    return np.log(first / second)


def blend_of_local_lines(q):
    return np.average(q["a"] * q["x"] + q["b"], weights=q["g"])


def height_of_a_bump(q):
    inputs = np.array([0, np.sqrt(-2 * np.log(q["g"]))])
    return fit(np.exp(-((inputs[:, None] - inputs) ** 2) / 2), q["y"])[0]


def neighbours_in_a_picture(q):
    x, y = q.points()
    return _neighbours(x[:, None], y, q["x"], q["k"])


def samples_in_a_neighbourhood(q):
    sides = np.ones(int(q.number("# inputs")))
    density = q.number("hold # of") / np.prod(q.number("side is #") * sides)
    return density * np.prod(q.number("from 0 to #") * sides)


# Unit 09


def estimate_of_the_noise(q):
    """Noise of variance 1 leaves, on average, the summed losses of the unit vectors."""
    X = with_ones(np.random.default_rng(0).normal(size=(int(q["N"]), int(q.number("# features")))))
    noise = np.eye(len(X))
    return np.sqrt(q[r"\|r\|^2"] / loss(X, noise, fit(X, noise)))


def _response(q):
    """How the coefficients respond to each target."""
    return np.linalg.pinv(data_with(np.linalg.inv(q[r"(X^\top X)^{-1}"]), [0, 0])[0])


def end_of_a_confidence_interval(q):
    spread = np.sqrt(q[r"\hat\sigma^2"]) * np.linalg.norm(_response(q)[1])
    return q[r"\hat\theta"][1] + q["q"] * spread


def end_of_a_prediction_interval(q):
    response = np.sqrt(q["h"]) * np.linalg.pinv(np.ones((4, 1)) / 2)[0]
    spread = np.sqrt(q[r"\hat\sigma^2"]) * np.linalg.norm(np.r_[1, -response])
    return q[r"\hat y"] - q["q"] * spread


def leverage_of_a_new_row(q):
    return np.linalg.norm([1, q.number("the value #")] @ _response(q)) ** 2


def cooks_distance(q):
    X = data_with_leverage(q["h_n"])
    y = q["r_n"] * np.array([1, -X[0, 0] / X[1, 0]])
    moved = X @ (fit(X, y) - fit(X[1:], y[1:]))
    return moved @ moved / ((q.number("# features") + 1) * q[r"\hat\sigma^2"])


def sandwich_variance(q):
    """The variance of the fit when each residual takes either sign at random."""
    X, r = q["x"][:, None], q["r"]
    assert np.isclose(fit(X, r)[0], 0)
    return np.var(fit(X, (r * list(product([-1, 1], repeat=4))).T))


def unusual_samples_in_a_picture(q):
    x, y = q.points()
    X = with_ones(x)
    hat = X @ np.linalg.pinv(X)
    measures = {"leverage": lambda n: hat[n, n], "residual": lambda n: abs(y - hat @ y)[n]}
    measures["Cook"] = cooks(X, y)
    measure = measures[re.search(r"largest (\w+)", q.text)[1]]
    values = {name: measure(q.figure.points.index(at)) for name, at in q.figure.labels.items()}
    second, first = sorted(values.values())[-2:]
    assert first > 1.25 * second  # so that the eye can tell
    return q.letter(lambda text: values[text[-1]] == first)


# Unit 10


def huber_loss_of_residuals(q):
    return huber(q["r"], q[r"\delta"]).sum()


def round_of_reweighting(q):
    roots = np.sqrt(huber_weights(q["y"] - q[r"\theta"], q[r"\delta"]))
    return fit(roots[:, None], roots * q["y"])[0]


def gauss_newton_move(q):
    x, theta = q["x"], np.array([q[r"\theta"]])
    J = gradient(lambda t: t[0] ** 2 * x, theta).T
    return theta[0] + fit(J, q["y"] - theta**2 * x)[0]


def damped_step(q):
    return q[r"\theta"] + ridge(q["J"][:, None], q["r"], q[r"\alpha"])[0]


def damping_after_five_tries(q):
    current, alpha = q["L"], q[r"\alpha"]
    for tried in q["t"]:
        current, alpha = (tried, alpha / 10) if tried < current else (current, alpha * 10)
    return alpha


def recursive_update(q):
    """One old sample stands for them all, and the fit is made from scratch."""
    old = np.sqrt(q[r"\gamma"] / q["C"])
    return fit([[old], [q["x"]]], [old * q[r"\theta"], q["y"]])[0]


def weights_from_a_residual_plot(q):
    return huber_weights(q.points()[1], q[r"\delta"]).sum()
