"""Questions on unit 02, multiple regression."""

import math
from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Variant, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    LOSS,
    added,
    centred,
    combination,
    dot,
    frac,
    increasing,
    integers,
    matrix,
    minus,
    nonzero,
    num,
    printed_by,
    slope,
    squares,
    tidy,
    times,
    vec,
)

THETA_1 = r"\theta_1"


@in_bank("Lecture 02: The loss and its gradient")
def entry_of_the_gradient(rng: Random) -> Variant:
    X = [[1, *integers(rng, 2, -1, 3)] for _ in range(3)]
    theta, r, j = nonzero(rng, 3, 2), nonzero(rng, 3, 3), rng.randint(1, 2)
    y_hat, column = [dot(row, theta) for row in X], [row[j] for row in X]
    y = [fit + miss for fit, miss in zip(y_hat, r, strict=True)]
    entry = -2 * dot(column, r)
    return Variant(
        rf"Let $X = {matrix(X)}$ and $y = {vec(y)}$, with the loss {LOSS}. The coefficients are "
        rf"numbered from 0. What is $\partial L / \partial\theta_{j}$ at $\theta = {vec(theta)}$?",
        answer=entry,
        mistakes=[
            (-entry, "This points downhill. The gradient points uphill, so check the sign."),
            (entry / 2, "The loss has no ½ in front, so the 2 from the square stays."),
            (-2 * dot(X[j], r), "This uses a row of X. Each coefficient multiplies a column."),
        ],
        solution=rf"The predictions are $X\theta = {vec(y_hat)}$, so $r = y - X\theta = {vec(r)}$. "
        rf"The gradient is $-2X^\top r$. Its entry {j} needs only column {j} of $X$, which is "
        rf"${vec(column)}$, and comes to $-2\,({added(times(column, r))}) = {num(entry)}$.",
    )


@in_bank("Lecture 02: The normal equations", exam_only=True)
def solving_the_normal_equations(rng: Random) -> Variant:
    count, total = rng.randint(3, 6), rng.randint(2, 6)
    square = total**2 // count + rng.randint(1, 5)
    gram, (intercept, tilt) = [[count, total], [total, square]], nonzero(rng, 2, 4)
    right = [dot(row, [intercept, tilt]) for row in gram]
    return Variant(
        r"The first column of $X$ is ones, and the second is a feature. The data give "
        rf"$X^\top X = {matrix(gram)}$ and $X^\top y = {vec(right)}$. What is the least squares "
        r"slope $\hat\theta_1$?",
        answer=tilt,
        mistakes=[
            (right[1] / square, "Dividing by the diagonal works only for orthogonal columns."),
            (dot(gram[1], right), "This multiplies by XᵀX. The equations have to be solved."),
            (intercept, "This is the intercept, which belongs to the column of ones."),
        ],
        solution=r"The normal equations $X^\top X\theta = X^\top y$ read "
        rf"${count}\theta_0 + {total}\theta_1 = {right[0]}$ and "
        rf"${total}\theta_0 + {combination([square], [THETA_1])} = {right[1]}$. To remove "
        rf"$\theta_0$, take {count} times the second minus {total} times the first. That leaves "
        rf"${combination([count * square - total**2], [THETA_1])} = "
        rf"{count * right[1] - total * right[0]}$, so $\hat\theta_1 = {tilt}$.",
    )


@in_bank("Lecture 02: Least squares as a projection")
def loss_from_two_lengths(rng: Random) -> Variant:
    fitted = rng.randint(4, 30)
    whole = fitted + rng.randint(1, 10)
    loss = whole**2 - fitted**2
    return Variant(
        rf"The targets have the length $\|y\| = {whole}$, and their least squares fit "
        rf"$\hat y = X\hat\theta$ has the length $\|\hat y\| = {fitted}$. What is the loss "
        r"$\|y - \hat y\|^2$?",
        answer=loss,
        mistakes=[
            (
                (whole - fitted) ** 2,
                "Lengths subtract only when vectors point the same way. What is the angle "
                "between the residuals and the fitted values?",
            ),
            (math.sqrt(loss), "This is the length of the residual vector. The loss is its square."),
            (whole**2 + fitted**2, "The right angle is not between y and ŷ. Draw the triangle."),
        ],
        solution=r"$\hat y$ is the projection of $y$ onto the column space, so the residual is "
        r"perpendicular to it. That makes a right-angled triangle whose longest side is $y$. By "
        rf"Pythagoras, $\|y - \hat y\|^2 = {whole}^2 - {fitted}^2 = {loss}$.",
    )


@in_bank("Lecture 02: The pseudo-inverse", exam_only=True)
def shortest_exact_fit(rng: Random) -> Variant:
    row, multiple = integers(rng, 3, 1, 5), rng.choice([-2, -1, 0.5, 1.5, 2, 3, 4])
    y, last = multiple * dot(row, row), row[-1]
    tidy(y, places=0)
    return Variant(
        rf"There is one sample and no intercept: $X = {matrix([row])}$ and $y = {num(y)}$. Many "
        r"vectors $\theta$ fit it exactly. What is the last entry of the one that the "
        "pseudo-inverse gives?",
        answer=multiple * last,
        mistakes=[
            (y / last, "One column alone fits exactly, but sharing gives a shorter vector."),
            (y / sum(row), "Equal entries fit exactly, but they do not make the shortest vector."),
            (
                y * last / math.sqrt(dot(row, row)),
                "This has the right direction, but does not fit. Check it by computing Xθ.",
            ),
        ],
        solution=r"The pseudo-inverse gives the shortest exact fit. Any part of $\theta$ that is "
        r"perpendicular to the row adds length and predicts nothing, so $\theta$ is a multiple "
        rf"$c\,{vec(row)}$ of the row. It fits when $c\,({squares(row)}) = {num(y)}$, so "
        rf"$c = {num(multiple)}$, and the last entry is ${num(multiple * last)}$.",
    )


@in_bank("Lecture 02: What a coefficient means", exam_only=True)
def slope_within_groups(rng: Random) -> Variant:
    starts, gaps, y = integers(rng, 2, 0, 5), rng.sample([2, 4, 6], 2), integers(rng, 4, 1, 12)
    x = [starts[0], starts[0] + gaps[0], starts[1], starts[1] + gaps[1]]
    new_x, new_y = centred(x[:2]) + centred(x[2:]), centred(y[:2]) + centred(y[2:])
    tidy(*new_y, places=0)
    best = dot(new_x, new_y) / dot(new_x, new_x)
    tidy(best)
    return Variant(
        rf"Four samples have $x = {vec(x)}$ and $y = {vec(y)}$. The first two belong to one group, "
        "and the last two to another. The design matrix has a column of ones, the column $x$, and "
        "an indicator for the second group. What is the least squares coefficient of $x$?",
        answer=best,
        mistakes=[
            (slope(x, y), "This ignores the groups. The indicator gives each its own intercept."),
            (
                (slope(x[:2], y[:2]) + slope(x[2:], y[2:])) / 2,
                "The groups' slopes do not count equally: a wider spread in x counts for more.",
            ),
        ],
        solution="A coefficient uses only what is new in its column. The other two columns fit "
        "each group by its mean, so subtract those means: "
        rf"$\tilde x = {vec(new_x)}$ and $\tilde y = {vec(new_y)}$. The coefficient is "
        r"$\tilde x^\top\tilde y / \tilde x^\top\tilde x = "
        rf"{frac(dot(new_x, new_y), dot(new_x, new_x))} = {num(best)}$.",
    )


@in_bank("Lecture 02: Square, tall and wide")
def rank_of_a_design(rng: Random) -> Variant:
    rows, measured = rng.randrange(100, 600, 100), rng.randint(2, 7)
    sites, machines = rng.sample(range(2, 8), 2)
    columns = 1 + measured + 1 + sites + machines
    return Variant(
        f"A design matrix has {rows} rows. Its columns are ones, {measured} measurements, an "
        f"indicator for each of {sites} sites, and an indicator for each of {machines} suppliers. "
        "Every sample has one site and one supplier. The first measurement is a temperature in °C, "
        "and one more column repeats it in °F, as $32 + 1.8C$. The columns are dependent only "
        "where this description forces them to be. What is the rank?",
        answer=columns - 3,
        mistakes=[
            (columns, "This counts the columns. The rank counts only independent ones."),
            (columns - 1, "There is more than one dependence. Add up a full set of indicators."),
            (columns - 2, "One dependence is left. Look at both sets of indicators, and at °F."),
        ],
        solution=f"There are $1 + {measured} + {sites} + {machines} + 1 = {columns}$ columns. The "
        "sites' indicators add up to the column of ones, so one of them is redundant. So is one of "
        "the suppliers'. And °F is a combination of the ones and °C. That leaves a rank of "
        f"${columns} - 3 = {columns - 3}$, however many rows there are.",
    )


@in_bank("Lecture 02: Least squares as a projection")
def projection_in_a_picture(rng: Random) -> Variant:
    x, y = (rng.randint(-4, 4), rng.randint(1, 4)), (rng.randint(-5, 4), rng.randint(-2, 4))
    require(x[0] and dot(x, y) and math.dist(x, y) > 1.5)
    best = dot(x, y) / dot(x, x)
    tidy(best)
    return Variant(
        "There are two samples, and the figure has one axis for each. The design matrix is the "
        "single column $x$, and $y$ holds the targets. Both have whole numbers as entries. Which "
        r"$\theta$ minimises $\|y - \theta x\|^2$?",
        answer=best,
        mistakes=[
            (y[0] / x[0], "This fits the first sample only. Drop a perpendicular from y instead."),
            (dot(x, y) / dot(y, y), "This projects x onto y. It is y that has to be projected."),
            (
                dot(x, y) / math.sqrt(dot(x, x)),
                "This measures the projection in grid units. θ measures it in multiples of x.",
            ),
        ],
        solution=rf"Read off $x = {vec(x)}$ and $y = {vec(y)}$. The point $\theta x$ is nearest to "
        r"$y$ when the residual is perpendicular to $x$, so that $x^\top(y - \theta x) = 0$. Hence "
        rf"$\hat\theta = x^\top y / x^\top x = {frac(added(times(x, y)), squares(x))} = "
        rf"{num(best)}$.",
        figure=Graph(
            f"Two vectors from the origin: x ends at {vec(x)}, and y ends at {vec(y)}.",
            ("sample 1", range(-5, 6)),
            ("sample 2", range(-2, 6)),
            points=[x, y],
            curves={"x": [(0, 0), x], "y": [(0, 0), y]},
            labels={"x": x, "y": y},
            equal=True,
        ),
    )


@in_bank("Lecture 02: The loss and its gradient")
def code_with_a_column_of_targets(rng: Random) -> Variant:
    x, theta = increasing(rng, 2, 0, 4), [rng.randint(0, 3), rng.randint(1, 2)]
    y, y_hat = integers(rng, 2, 1, 8), [theta[0] + theta[1] * each for each in x]
    table, r = [[target - fit for fit in y_hat] for target in y], minus(y, y_hat)
    entries = [*table[0], *table[1]]
    return Variant(
        printed_by(f"""
            X = np.array({[[1, each] for each in x]})
            y = np.array({[[each] for each in y]})
            theta = np.array({theta})
            r = y - X @ theta
            print(np.sum(r**2))
        """),
        answer=dot(entries, entries),
        mistakes=[
            (
                dot(r, r),
                "This is the loss that was meant. Compare the shapes of `y` and `X @ theta`.",
            ),
            (sum(entries) ** 2, "`r**2` squares each entry, before anything is added."),
        ],
        solution=f"`X @ theta` is ${vec(y_hat)}$, with the shape `(2,)`, but `y` has the shape "
        "`(2, 1)`. NumPy subtracts every prediction from every target, without a warning, and `r` "
        f"becomes ${matrix(table)}$. The code prints ${squares(entries)} = "
        f"{num(dot(entries, entries))}$. With a one-dimensional `y` it would print the loss, "
        f"${num(dot(r, r))}$.",
    )


@in_bank("Lecture 02: Square, tall and wide")
def facts_about_minimisers(rng: Random) -> Variant:
    return statements(
        rng,
        f"The loss is {LOSS}, and $X$ need not have a column of ones. A statement counts as true "
        "only if it holds for every $X$ and $y$ that it describes.",
        true={
            "All the minimisers give the same fitted values.": (
                "The column space has just one point that is nearest to y."
            ),
            "At a minimiser, the residual is perpendicular to each column.": (
                "That is what the normal equations say: Xᵀr = 0."
            ),
            "Adding a column of random numbers cannot raise the smallest loss.": (
                "The larger model can give that column a zero, and copy the old fit."
            ),
            "With more columns than rows, there are many minimisers.": (
                "Some z ≠ 0 has Xz = 0, and adding any multiple of it changes no prediction."
            ),
            "Multiplying a column by 10 leaves the fitted values unchanged.": (
                "The column space is the same. The coefficient becomes a tenth, to make up."
            ),
            "Fitting the fitted values again, with the same $X$, gives zero loss.": (
                "They already lie in the column space, so projecting again moves nothing."
            ),
        },
        false={
            r"If $X^\top X$ has no inverse, the loss has no minimiser.": (
                "A nearest point in the column space always exists. Only the formula fails."
            ),
            "With more rows than columns, the minimiser is unique.": (
                "Shape is not enough: a tall X can still have dependent columns."
            ),
            "At a minimiser, the residual is perpendicular to the targets.": (
                "It is perpendicular to the fitted values. Its product with y equals the loss."
            ),
            "At a minimiser, the residuals add up to zero.": (
                "That needs the ones to be in the column space, as they are with an intercept."
            ),
            "Adding a column of random numbers leaves the other coefficients alone.": (
                "A coefficient describes what its column adds to the others, so it depends on them."
            ),
            "With as many columns as rows, the smallest loss is zero.": (
                "That needs independent columns. Two equal rows cannot fit two different targets."
            ),
            "If a column is repeated, the pseudo-inverse gives one copy a zero.": (
                "It shares the coefficient equally, because that makes the shortest vector."
            ),
        },
    )
