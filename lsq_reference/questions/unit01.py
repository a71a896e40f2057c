"""Questions on unit 01, simple regression."""

from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Right, Variant, Wrong, choice, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    added,
    centred,
    combination,
    dot,
    frac,
    increasing,
    integers,
    listed,
    mean,
    minus,
    nonzero,
    num,
    printed_by,
    products,
    slope,
    squares,
    tidy,
    times,
    vec,
)


@in_bank("Lecture 01: The loss surface")
def loss_of_a_line(rng: Random) -> Variant:
    x, r = increasing(rng, 4, 0, 5), integers(rng, 4, -3, 3)
    intercept, tilt = rng.randint(1, 5), rng.choice([-1, 1, 2, 3])
    y_hat = [intercept + tilt * each for each in x]
    y = [fit + miss for fit, miss in zip(y_hat, r, strict=True)]
    loss = dot(r, r)
    return Variant(
        rf"Four samples have $x = {vec(x)}$ and $y = {vec(y)}$. What is the loss $L$, the sum of "
        rf"squared residuals, of the line $\hat y = {combination([intercept, tilt], ['', 'x'])}$?",
        answer=loss,
        mistakes=[
            (sum(map(abs, r)), "This adds up the sizes of the residuals. Square each one first."),
            (sum(r) ** 2, "This squares the total, in which misses cancel. Square before you add."),
            (loss / 4, "This is the mean of the squares. The loss is their sum."),
            (loss / 2, "Some books put ½ in front of the loss. This course does not."),
        ],
        solution=rf"The line predicts $\hat y = {vec(y_hat)}$, so the residuals are "
        rf"$y - \hat y = {vec(r)}$. Squaring stops misses above and below the line from "
        rf"cancelling: $L = {squares(r)} = {loss}$.",
    )


@in_bank("Lecture 01: Two partial derivatives", exam_only=True)
def derivative_for_the_slope(rng: Random) -> Variant:
    x, r = increasing(rng, 3, 1, 5), nonzero(rng, 3, 3)
    intercept, tilt = rng.randint(1, 5), rng.choice([-2, -1, 1, 2, 3])
    y = [intercept + tilt * each + miss for each, miss in zip(x, r, strict=True)]
    derivative = -2 * dot(x, r)
    return Variant(
        rf"Three samples have $x = {vec(x)}$ and $y = {vec(y)}$. The loss is "
        r"$L = \sum_n (y_n - \theta_0 - \theta_1 x_n)^2$. What is $\partial L / \partial\theta_1$ "
        rf"at $\theta_0 = {intercept}$ and $\theta_1 = {tilt}$?",
        answer=derivative,
        mistakes=[
            (-derivative, "Check the sign: raising θ₁ lowers a residual where x is positive."),
            (derivative / 2, "The derivative of a square brings down a factor 2."),
            (-2 * sum(r), "This is the derivative for θ₀. For θ₁, the chain rule brings in x."),
        ],
        solution=rf"The residuals are $r = {vec(r)}$. Raising $\theta_1$ by 1 lowers $r_n$ by "
        r"$x_n$, so the chain rule gives $\partial L / \partial\theta_1 = -2\sum_n x_n r_n$. Here "
        rf"that is $-2\,({added(times(x, r))}) = {derivative}$. Its sign says that a slightly "
        f"{'smaller' if derivative > 0 else 'larger'} slope would fit better.",
    )


@in_bank("Lecture 01: The closed form")
def least_squares_slope(rng: Random) -> Variant:
    x = increasing(rng, 4, 0, 8)
    tidy(mean(x), places=0)
    y = integers(rng, 4, 0, 9)
    tidy(mean(y), places=0)
    dx, dy, best = centred(x), centred(y), slope(x, y)
    tidy(best)
    require(best)
    return Variant(
        rf"A line $\hat y = \theta_0 + \theta_1 x$ is fitted by least squares to $x = {vec(x)}$ "
        rf"and $y = {vec(y)}$. What is its slope $\hat\theta_1$?",
        answer=best,
        mistakes=[
            (
                dot(x, y) / dot(x, x),
                "This forces the line through (0, 0). Subtract the means.",
            ),
            (slope(y, x), "This slope predicts x from y. Divide by the spread of x, and not of y."),
            (
                (y[-1] - y[0]) / (x[-1] - x[0]),
                "This joins the first point to the last. Least squares uses all of them.",
            ),
        ],
        solution=rf"The best line passes through the means, $\bar x = {num(mean(x))}$ and "
        rf"$\bar y = {num(mean(y))}$, so measure from there: $x - \bar x = {vec(dx)}$ and "
        rf"$y - \bar y = {vec(dy)}$. The products of these add up to "
        rf"${added(times(dx, dy))} = {num(dot(dx, dy))}$, and the squares of $x - \bar x$ to "
        rf"${num(dot(dx, dx))}$. So "
        rf"$\hat\theta_1 = {frac(dot(dx, dy), dot(dx, dx))} = {num(best)}$.",
    )


@in_bank("Lecture 01: The closed form", exam_only=True)
def prediction_from_sums(rng: Random) -> Variant:
    x_bar, y_bar, new = rng.randint(2, 9), rng.randint(10, 30), rng.randint(1, 12)
    spread, best = rng.choice([10, 20, 40, 50]), rng.choice([-2, -1.5, -0.5, 0.5, 1.5, 2, 2.5, 3])
    intercept = y_bar - best * x_bar
    prediction = intercept + best * new
    return Variant(
        rf"A data set has the means $\bar x = {x_bar}$ and $\bar y = {y_bar}$, with "
        rf"$\sum_n (x_n - \bar x)^2 = {spread}$ and "
        rf"$\sum_n (x_n - \bar x)(y_n - \bar y) = {num(best * spread)}$. What does the least "
        rf"squares line, with an intercept, predict at $x = {new}$?",
        answer=prediction,
        mistakes=[
            (y_bar + best * new, "The mean of y is the line's height at the mean of x, not at 0."),
            (best * new, "This leaves out the intercept."),
            (y_bar + (new - x_bar) / best, "The slope is upside down: the squares of x go below."),
        ],
        solution=rf"The slope is $\hat\theta_1 = {frac(best * spread, spread)} = {num(best)}$. The "
        r"line passes through the point of means, so "
        rf"$\hat\theta_0 = {y_bar} - {products([best], [x_bar])} = {num(intercept)}$. The "
        rf"prediction is ${num(intercept)} + {products([best], [new])} = {num(prediction)}$.",
    )


@in_bank("Lecture 01: Judging the fit")
def r_squared_of_predictions(rng: Random) -> Variant:
    y = integers(rng, 4, 1, 10)
    tidy(mean(y), places=0)
    r, dy = integers(rng, 4, -3, 3), centred(y)
    y_hat, loss, rival = minus(y, r), dot(r, r), dot(dy, dy)
    require(loss and loss < 2 * rival)
    score = 1 - loss / rival
    tidy(score)
    explained = sum((each - mean(y)) ** 2 for each in y_hat)
    return Variant(
        rf"The targets are $y = {vec(y)}$, and a model predicts $\hat y = {vec(y_hat)}$. The "
        "model was not fitted to these samples. What is its $R^2$ on them?",
        answer=score,
        mistakes=[
            (loss / rival, "This is the share of the loss that remains. R² is the share removed."),
            (1 - loss / dot(y, y), "This compares with predicting 0. The rival predicts the mean."),
            (
                explained / rival,
                "The spread of the predictions gives R² only for a least squares fit to these "
                "samples. Start from the residuals.",
            ),
        ],
        solution=rf"The residuals are ${vec(r)}$, so the model's loss is ${loss}$. A rival who "
        rf"always predicts the mean, ${num(mean(y))}$, has the loss "
        rf"${squares(dy)} = {num(rival)}$. "
        rf"So $R^2 = 1 - {frac(loss, rival)} = {num(score)}$."
        + (" It is negative because the model does worse than the rival." if score < 0 else ""),
    )


@in_bank("Lecture 01: Legendre and the shape of the Earth", exam_only=True)
def power_law_prediction(rng: Random) -> Variant:
    ratio, k = rng.choice(
        [(4, 0.5), (9, 0.5), (4, 1.5), (4, -0.5), (3, 2), (2, 3), (2, -2), (5, 2)]
    )
    x, y = rng.choice([2, 3, 5, 10, 20, 50]), rng.randrange(4, 44, 4)
    factor = round(ratio**k, 9)
    return Variant(
        r"A straight line is fitted to the points $(\log x_n, \log y_n)$. Its slope is "
        rf"$k = {k}$. Turned back into the original units, the model predicts $\hat y = {y}$ at "
        rf"$x = {x}$. What does it predict when $x$ is ${x * ratio}$?",
        answer=y * factor,
        mistakes=[
            (y + k * x * (ratio - 1), "The slope belongs to the logarithms, and not to x and y."),
            (y * ratio * k, "The slope of the logarithms becomes a power, and not a factor."),
            (y * ratio, "The prediction is proportional to x only if the slope is 1."),
        ],
        solution=r"The line $\log\hat y = \log c + k\log x$ is the power law $\hat y = c\,x^k$. "
        rf"Multiplying $x$ by ${ratio}$ therefore multiplies the prediction by "
        rf"${ratio}^{{{k}}} = {num(factor)}$, whatever $c$ is. That gives "
        rf"${y} \cdot {num(factor)} = {num(y * factor)}$.",
    )


@in_bank("Lecture 01: Judging the fit")
def pattern_in_residuals(rng: Random) -> Variant:
    x, stray = range(1, 25), rng.randint(7, 18)
    side, widens = rng.choice([-1, 1]), rng.choice([True, False])
    # Neighbours get opposite signs, so that chance draws no second pattern.
    signs = [sign for _ in range(12) for sign in rng.sample([-1, 1], 2)]
    noise = [sign * rng.uniform(0.2, 1) for sign in signs]
    sizes = [size for _ in range(8) for size in rng.sample([0.15, 0.6, 1], 3)]
    patterns = {
        "The relation is curved, so a straight line is the wrong model.": (
            [side * (n - 12.5) ** 2 / 20 + noise[n - 1] for n in x],
            "A curve puts both ends on one side of zero, and the middle on the other.",
        ),
        "The noise is much larger at one end of the range than at the other.": (
            [signs[n - 1] * sizes[n - 1] * (n if widens else 25 - n) / 4.5 for n in x],
            "Unequal noise makes a fan, which is narrow at one end and wide at the other.",
        ),
        "A single sample lies far from the pattern of all the others.": (
            [noise[n - 1] + (5 * side if n == stray else 0) for n in x],
            "An outlier shows as one residual that is several times as large as any other.",
        ),
        "The samples form two groups, which need different intercepts.": (
            [3 * signs[n - 1] + rng.uniform(-0.6, 0.6) for n in x],
            "Two groups make two level bands, with an empty strip between them.",
        ),
    }
    shown = rng.choice(list(patterns))
    y, appearance = patterns[shown]
    tilt = slope(x, y)
    r = [round(each - tilt * (n - 12.5), 1) for n, each in zip(x, centred(y), strict=True)]
    require(max(map(abs, r)) < 6)
    return choice(
        "The figure shows the residuals of a least squares line. What do they suggest?",
        [
            Right(each) if each == shown else Wrong(each, f"{patterns[each][1]} Is that so here?")
            for each in rng.sample(list(patterns), 4)
        ],
        f"{appearance} That is what this plot shows. The residuals of a least squares line always "
        "balance and have no overall tilt, so it is only such shapes that tell us anything.",
        Graph(
            f"Residuals against x. For x from 1 to 24 they are {listed(r)}.",
            ("x", range(0, 26, 5)),
            ("residual", range(-6, 7, 3)),
            points=list(zip(x, r, strict=True)),
        ),
    )


@in_bank("Lecture 01: The closed form")
def code_leaving_one_out(rng: Random) -> Variant:
    x, y, n = increasing(rng, 4, 0, 7), integers(rng, 4, 0, 9), rng.randint(1, 3)
    kept_x, kept_y = x[:n] + x[n + 1 :], y[:n] + y[n + 1 :]
    tidy(mean(kept_x), places=0)
    dx, best = centred(kept_x), slope(kept_x, kept_y)
    tidy(best)
    return Variant(
        printed_by(f"""
            x = np.array({x})
            y = np.array({y})
            keep = np.arange(4) != {n}
            dx = x[keep] - x[keep].mean()
            print(dx @ y[keep] / (dx @ dx))
        """),
        answer=best,
        mistakes=[
            (slope(x, y), "This is the slope for all four points. `keep` leaves one out."),
            (
                slope(x[: n - 1] + x[n:], y[: n - 1] + y[n:]),
                "This leaves out the wrong point. Positions are counted from 0.",
            ),
        ],
        solution=f"`keep` drops position {n}, counted from 0, which leaves $x = {vec(kept_x)}$ and "
        f"$y = {vec(kept_y)}$. So `dx` is ${vec(dx)}$, and the code prints "
        f"${frac(added(times(dx, kept_y)), squares(dx))} = {num(best)}$. This is the least squares "
        "slope without that point. There is no need to centre $y$, because `dx` adds up to zero.",
    )


@in_bank("Lecture 01: The closed form")
def facts_about_the_line(rng: Random) -> Variant:
    return statements(
        rng,
        "A line with an intercept is fitted by least squares to points whose $x$ are not all "
        "equal. A statement counts as true only if it holds for every such data set.",
        true={
            "The positive and the negative residuals cancel exactly.": (
                "The derivative for the intercept is −2 times their sum, and it is zero."
            ),
            r"The line passes through the point $(\bar x, \bar y)$.": (
                "The residuals add up to zero, so the mean prediction is the mean target."
            ),
            "Adding 10 to every $x$ leaves the slope as it was.": (
                "The slope uses only distances from the means, which a shift does not change."
            ),
            "Doubling every $y$ doubles both the slope and the intercept.": (
                "Both coefficients are weighted sums of the targets."
            ),
            r"A line fitted to the residuals against $x$ has slope zero.": (
                "Any trend left in the residuals could be moved into the line, to lower the loss."
            ),
            "Entering every point twice leaves the line as it was.": (
                "That doubles the loss of every line, so the same line wins."
            ),
        },
        false={
            "As many of the points lie above the line as below it.": (
                "Distances balance, and counts need not: one far point can offset many near ones."
            ),
            "The line passes through at least one of the points.": (
                "For (0, 0), (1, 1) and (2, 0), the line is level at ⅓ and misses all three."
            ),
            "Adding 10 to every $x$ leaves the intercept as it was.": (
                "The line moves sideways with the points, so its height at x = 0 changes."
            ),
            "Fitting $x$ from $y$ instead gives the same line.": (
                "That fit minimises horizontal misses, and this one minimises vertical ones."
            ),
            "Doubling every $y$ doubles the best line's sum of squared residuals.": (
                "Every residual doubles, so the sum of their squares is four times as large."
            ),
            "No other line has a smaller sum of absolute residuals.": (
                "The line is best for squares. Absolute values usually prefer another one."
            ),
            r"Raising any one target raises the slope, or leaves it alone.": (
                "Raising a target to the left of the mean of x tilts the line downwards."
            ),
        },
    )
