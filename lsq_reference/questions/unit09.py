"""Questions on unit 09, how sure the fit is."""

import math
from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Right, Variant, Wrong, choice, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    added,
    dot,
    frac,
    increasing,
    integers,
    matrix,
    nonzero,
    num,
    printed_by,
    products,
    squares,
    tidy,
    times,
    vec,
)


@in_bank("Lecture 09: Estimating the noise")
def estimate_of_the_noise(rng: Random) -> Variant:
    features, freedom = rng.randint(2, 6), rng.choice([4, 5, 6, 8, 10, 12])
    sigma = rng.choice([0.5, 1.5, 2, 2.5, 3, 4, 5, 6])
    count, loss = freedom + features + 1, freedom * sigma**2
    return Variant(
        rf"A model with {features} features and an intercept is fitted by least squares to "
        rf"$N = {count}$ samples, and leaves $\|r\|^2 = {num(loss)}$. What is $\hat\sigma$, the "
        "square root of the unbiased estimate of the noise's variance?",
        answer=sigma,
        mistakes=[
            (
                math.sqrt(loss / count),
                "Dividing by N gives too little: the fit absorbs some noise.",
            ),
            (math.sqrt(loss / (freedom + 1)), "The intercept uses up a degree of freedom too."),
            (sigma**2, "This is the variance. Take its square root."),
        ],
        solution=f"With the ones there are $p = {features + 1}$ columns. The fit absorbs the noise "
        f"along that many of the {count} directions, and leaves {freedom} degrees of freedom. So "
        rf"$\hat\sigma^2 = {frac(loss, freedom)} = {num(sigma**2)}$, and $\hat\sigma = {sigma}$.",
    )


@in_bank("Lecture 09: Confidence intervals")
def end_of_a_confidence_interval(rng: Random) -> Variant:
    other, root = rng.sample([0.2, 0.3, 0.4, 0.5, 0.6], 2)
    sigma, q = rng.choice([2, 3, 4, 5, 10]), rng.choice([2, 2.1, 2.2, 2.5])
    theta, cross = nonzero(rng, 2, 6), -rng.randint(1, 4) / 100
    inverse, error = [[other**2, cross], [cross, root**2]], sigma * root
    end = theta[1] + q * error
    return Variant(
        rf"A line has the coefficients $\hat\theta = {vec(theta)}$, with the intercept first. The "
        rf"fit gives $\hat\sigma^2 = {sigma**2}$ and $(X^\top X)^{{-1}} = {matrix(inverse)}$. With "
        rf"the multiplier $q = {q}$, what is the upper end of the confidence interval for the "
        "slope?",
        answer=end,
        mistakes=[
            (theta[1] + q * error**2, "This uses the variance. The standard error is its root."),
            (
                theta[1] + q * root,
                "The covariance matrix is the inverse times the noise's variance.",
            ),
            (theta[1] + q * sigma * other, "That diagonal entry belongs to the intercept."),
        ],
        solution=r"The slope's variance is $\hat\sigma^2$ times the second diagonal entry: "
        rf"${products([sigma**2], [root**2])} = {num(error**2)}$. Its standard error is the root, "
        rf"${num(error)}$. The interval reaches $q$ of those to each side, so its upper end is "
        rf"${theta[1]} + {products([q], [error])} = {num(end)}$.",
    )


@in_bank("Lecture 09: Prediction intervals", exam_only=True)
def end_of_a_prediction_interval(rng: Random) -> Variant:
    root, sigma = rng.choice([1.1, 1.2, 1.25, 1.3, 1.5]), rng.choice([2, 3, 4, 5])
    q, fit, leverage = rng.choice([2, 2.5]), rng.randint(20, 45), root**2 - 1
    end = fit - q * sigma * root
    return Variant(
        rf"A fit with $\hat\sigma^2 = {sigma**2}$ predicts a strength of "
        rf"$\hat y = {fit}$ for a mix "
        rf"of concrete whose leverage is $h = {num(leverage)}$. A builder will pour one new batch "
        rf"of that mix. With the multiplier $q = {q}$, what is the lower end of the interval for "
        "that batch's strength?",
        answer=end,
        mistakes=[
            (
                fit - q * sigma * math.sqrt(leverage),
                "This interval is for the mix's mean strength. One batch has its own noise too.",
            ),
            (fit - q * sigma, "This allows for the batch's noise, but the fit is uncertain too."),
            (
                fit - q * sigma * (1 + math.sqrt(leverage)),
                "It is the variances that add, and not the standard deviations.",
            ),
        ],
        solution=r"The batch misses the prediction through the fit's error, with the variance "
        r"$\hat\sigma^2 h$, and through its own noise, with $\hat\sigma^2$. These add, so the "
        rf"standard deviation is ${sigma}\sqrt{{{num(root**2)}}} = {num(sigma * root)}$. The "
        rf"prediction interval starts at ${fit} - {products([q], [sigma * root])} = {num(end)}$.",
    )


@in_bank("Lecture 09: Prediction intervals")
def leverage_of_a_new_row(rng: Random) -> Variant:
    count, spread = rng.choice([4, 5, 10, 20]), rng.choice([10, 20, 25, 50, 100])
    middle, x = rng.randint(1, 4), rng.randint(2, 8)
    a, b, c = 1 / count + middle**2 / spread, -middle / spread, 1 / spread
    terms = [a, 2 * b * x, c * x * x]
    return Variant(
        r"The first column of $X$ is ones, and the second is a feature. They give "
        rf"$(X^\top X)^{{-1}} = {matrix([[a, b], [b, c]])}$. What is the leverage of a new sample "
        f"whose feature has the value {x}?",
        answer=sum(terms),
        mistakes=[
            (a + c * x * x, "The entries off the diagonal count too."),
            (a + b * x + c * x * x, "The entry off the diagonal appears twice."),
            (c * x * x, "The new row has a leading 1, like the rows of X."),
        ],
        solution=rf"The new row is $x = (1, {x})$, and its leverage is $x^\top(X^\top X)^{{-1}}x$. "
        rf"That is ${num(a)} + 2 \cdot {products([b], [x])} + {products([c], [x * x])} = "
        rf"{num(sum(terms))}$. The variance of the fitted value there is that many times the "
        "noise's.",
    )


@in_bank("Lecture 09: Leverage and Cook's distance", exam_only=True)
def cooks_distance(rng: Random) -> Variant:
    leverage, (r,) = rng.choice([0.2, 0.6, 0.75, 0.8, 0.9]), nonzero(rng, 1, 6)
    p, variance = (
        rng.choice([3, 4, 5, 6, 8]),
        rng.choice([2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16, 20, 25]),
    )
    held_out = r / (1 - leverage)
    tidy(held_out, places=1)
    moved = held_out**2 * leverage
    distance = moved / (p * variance)
    tidy(distance)
    require(r * r <= 9 * variance * (1 - leverage))  # a residual that noise could have made
    return Variant(
        rf"A fit with {p - 1} features and an intercept has "
        rf"$\hat\sigma^2 = {variance}$. One sample "
        rf"has the residual $r_n = {r}$ and the leverage $h_n = {leverage}$. Its Cook's distance "
        r"is the squared length by which the vector of fitted values moves when it is left out, "
        r"divided by $p\hat\sigma^2$, where $p$ is the number of columns. What is that distance?",
        answer=distance,
        mistakes=[
            (distance * (1 - leverage), "The held-out error is squared, and so is its 1 − h."),
            (distance / leverage, "The fit moves far only if the sample has leverage."),
            (distance * p / (p - 1), "The column of ones counts in p."),
        ],
        solution=rf"The held-out error is $r_n/(1 - h_n) = {num(held_out)}$. "
        rf"Leaving the sample out "
        r"is like moving its target by that much, which moves the fitted values by a "
        r"squared length "
        rf"of $h_n$ times its square: ${products([leverage], [held_out**2])} = {num(moved)}$. So "
        rf"$D_n = {frac(moved, products([p], [variance]))} = {num(distance)}$.",
    )


@in_bank("Lecture 09: Unequal variances", exam_only=True)
def sandwich_variance(rng: Random) -> Variant:
    sizes = rng.choice([(1, 1, 2, 2), (1, 1, 3, 3), (0, 1, 2), (0, 1, 3), (0, 2, 4), (0, 3, 4)])
    x = sorted(size * rng.choice([-1, 1]) for size in (*sizes, 0)[:4])
    r = nonzero(rng, 4, 4)
    require(dot(x, r) == 0 and x.count(0) < 2)
    bread, filling = dot(x, x), dot(times(x, r), times(x, r))
    return Variant(
        rf"The line $\hat y = \theta x$, with no intercept, is fitted by least squares at "
        rf"$x = {vec(x)}$, and leaves the residuals $r = {vec(r)}$. The noise may have a different "
        r"variance at each sample. What is the sandwich estimate of the **variance** of "
        r"$\hat\theta$, with no correction for the degrees of freedom?",
        answer=filling / bread**2,
        mistakes=[
            (dot(r, r) / 3 / bread, "This is the usual estimate, which assumes equal variances."),
            (filling / bread, "The sandwich has the inverse of XᵀX on both sides."),
            (math.sqrt(filling) / bread, "This is the standard error. The variance is its square."),
        ],
        solution=r"Each squared residual stands in for its sample's variance, so the filling is "
        rf"$\sum_n x_n^2 r_n^2 = {squares(times(x, r))} = {filling}$. The bread on each side is "
        rf"$1/\sum_n x_n^2 = 1/{bread}$. The estimate is ${frac(filling, f'{bread}^2')} = "
        rf"{num(filling / bread**2)}$.",
    )


@in_bank("Lecture 09: Leverage and Cook's distance")
def unusual_samples_in_a_picture(rng: Random) -> Variant:
    (side, up, other), tilt = nonzero(rng, 3, 1), rng.choice([-0.3, 0.3])
    cloud = [(n / 2 - 4.75, rng.uniform(-0.4, 0.4)) for n in range(20)]
    # How far each lies along the others' line, and how far off it.
    special = {
        "the largest leverage": (side * rng.uniform(8.7, 9.3), 0),
        "the largest residual in size": (rng.uniform(-0.4, 0.4), up * rng.uniform(5.2, 5.6)),
        "the largest Cook's distance": (-side * rng.uniform(6.5, 7), other * rng.uniform(4, 4.4)),
        "nothing": (side * rng.uniform(5.8, 6.5), 0),
    }
    points = [
        (round(10 + x, 1), round(8 + tilt * x + y, 1)) for x, y in [*cloud, *special.values()]
    ]
    letters = dict(zip(special, rng.sample("ABCD", 4), strict=True))
    labels = dict(sorted(zip(letters.values(), points[-4:], strict=True)))
    reasons = [
        "is furthest from the mean of x, but in line with the others, so it changes little.",
        "is furthest from the line, but in the middle of the inputs, where it cannot "
        "tilt the line.",
        "is both far out in x and well off the line, so the fit changes most without it.",
        "is neither the furthest out in x, nor far from the line.",
    ]
    described = dict(sorted(zip(letters.values(), reasons, strict=True)))
    asked = rng.choice(list(special)[:3])
    return choice(
        "A line with an intercept is fitted by least squares to all the samples in the figure. "
        f"Which of the four labelled ones has {asked}?",
        [
            Right(f"Sample {name}")
            if name == letters[asked]
            else Wrong(f"Sample {name}", f"It {why}")
            for name, why in described.items()
        ],
        "Leverage depends on the inputs alone, and a residual on the vertical miss. "
        "Cook's distance "
        f"needs both. So sample {letters[asked]} has {asked}.\n\n"
        + "\n".join(f"- Sample {name} {why}" for name, why in described.items()),
        Graph(
            f"Twenty samples lie close to a line, from {vec(points[0])} to {vec(points[19])}. Four "
            f"more are labelled: {', '.join(f'{name} {vec(at)}' for name, at in labels.items())}.",
            ("x", range(0, 25, 5)),
            ("y", range(0, 17, 4)),
            points=points,
            labels=labels,
        ),
    )


@in_bank("Lecture 09: The bootstrap")
def code_for_a_resample(rng: Random) -> Variant:
    x, y = increasing(rng, 3, 1, 4), integers(rng, 3, 1, 9)
    draws = [integers(rng, 3, 0, 2) for _ in range(2)]
    require(len(set(draws[1])) == 2)

    def fit(rows: list[int]) -> float:
        return sum(x[n] * y[n] for n in rows) / sum(x[n] ** 2 for n in rows)

    tidy(fit(draws[1]))
    drawn_x, drawn_y = [x[n] for n in draws[1]], [y[n] for n in draws[1]]
    return Variant(
        printed_by(f"""
            x = np.array({x})
            y = np.array({y})
            draws = np.array({draws})
            fits = [x[d] @ y[d] / (x[d] @ x[d]) for d in draws]
            print(fits[1])
        """),
        answer=fit(draws[1]),
        mistakes=[
            (fit(sorted(set(draws[1]))), "A sample that is drawn twice counts twice."),
            (fit(draws[0]), "This is the first resample. Positions are counted from 0."),
            (fit([0, 1, 2]), "This is the fit to the original samples."),
        ],
        solution=f"`fits[1]` uses the second row of `draws`, which picks $x = {vec(drawn_x)}$ and "
        f"$y = {vec(drawn_y)}$. Their slope through the origin is "
        f"${frac(added(times(drawn_x, drawn_y)), squares(drawn_x))} = {num(fit(draws[1]))}$. This "
        "is one fit of the bootstrap, and the spread of many estimates the standard error.",
    )


@in_bank("Lecture 09: Confidence intervals")
def facts_about_uncertainty(rng: Random) -> Variant:
    return statements(
        rng,
        "A model with an intercept and independent columns is right on average, but the targets "
        "are noisy. It is fitted by least squares, and the standard errors come from "
        r"$\hat\sigma^2 (X^\top X)^{-1}$. A statement counts as true only if it always holds.",
        true={
            "The samples' leverages add up to the number of columns.": (
                "Their sum is the trace of the hat matrix, which is p."
            ),
            "Changing a target leaves all the leverages unchanged.": (
                "They are computed from X alone."
            ),
            "Entering every sample twice makes the standard errors smaller.": (
                "The formula takes the copies for new evidence, although they are none."
            ),
            "Multiplying a feature by 10 divides its slope's standard error by 10.": (
                "Its coefficient is divided by 10 too, so their ratio stays the same."
            ),
            "The coefficients are unbiased even if the samples' noise variances differ.": (
                "That needs only noise of mean zero. It is the standard errors that go wrong."
            ),
            "A prediction interval contains the confidence interval at the same row.": (
                "It has the same centre, and adds the new sample's own noise."
            ),
        },
        false={
            "The sample with the largest residual has the largest Cook's distance.": (
                "Influence takes leverage too. A far sample can pull the fit, and so look close."
            ),
            "With enough samples, a prediction interval becomes as narrow as you like.": (
                "More samples pin down the fit, but a new target still has its own noise."
            ),
            "About 95% of new targets fall in the 95% confidence interval at their row.": (
                "That interval is for the mean. New targets need the prediction interval."
            ),
            r"Adding a feature cannot raise $\hat\sigma^2$.": (
                "The loss cannot rise, but it is divided by fewer degrees of freedom."
            ),
            "Adding a feature cannot raise the other features' standard errors.": (
                "It can leave little that is new in another column, which widens that error."
            ),
            "Doubling every target multiplies the standard errors by four.": (
                "The variances grow fourfold, so their roots only double."
            ),
            "A 95% interval keeps its coverage if its feature was picked as the best of 20.": (
                "Picking the most striking result favours the intervals that miss."
            ),
        },
    )
