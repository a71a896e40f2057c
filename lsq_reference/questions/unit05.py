"""Questions on unit 05, the LASSO."""

import math
from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Right, Variant, Wrong, choice, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    added,
    centred,
    dot,
    frac,
    integers,
    matrix,
    mean,
    nonzero,
    num,
    printed_by,
    products,
    soft,
    tidy,
    vec,
)

LASSO = r"$\|y - X\theta\|^2 + \alpha\|\theta\|_1$"


@in_bank("Lecture 05: The L1 penalty", exam_only=True)
def lasso_objective(rng: Random) -> Variant:
    X = [[1, *integers(rng, 2, 0, 3)] for _ in range(3)]
    theta, r, alpha = nonzero(rng, 3, 3), integers(rng, 3, -3, 3), rng.randint(2, 5)
    y_hat, slopes = [dot(row, theta) for row in X], theta[1:]
    y = [fit + miss for fit, miss in zip(y_hat, r, strict=True)]
    loss, size = dot(r, r), sum(map(abs, slopes))
    return Variant(
        rf"Let $X = {matrix(X)}$ and $y = {vec(y)}$. The LASSO's objective is the sum of squared "
        rf"residuals plus the L1 penalty, with the weight $\alpha = {alpha}$ and a free intercept. "
        rf"What is its value at $\theta = {vec(theta)}$?",
        answer=loss + alpha * size,
        mistakes=[
            (loss + alpha * (size + abs(theta[0])), "A free intercept is left out of the penalty."),
            (loss + alpha * sum(slopes), "A negative slope costs as much as a positive one."),
            (loss + alpha * dot(slopes, slopes), "Squared slopes make the penalty of ridge."),
        ],
        solution=rf"The predictions are ${vec(y_hat)}$, so the residuals are ${vec(r)}$ and cost "
        rf"${loss}$. The first coefficient belongs to the ones, and is free. The others cost "
        rf"${alpha}\,({added(map(abs, slopes))}) = {alpha * size}$. The total is "
        rf"${loss + alpha * size}$.",
    )


@in_bank("Lecture 05: Orthogonal columns")
def lasso_with_orthonormal_columns(rng: Random) -> Variant:
    z, alpha = nonzero(rng, 4, 9), rng.choice([4, 6, 8, 10])
    theta, sizes = [soft(each, alpha / 2) for each in z], [abs(each) for each in z]
    size = sum(map(abs, theta))
    return Variant(
        rf"The LASSO minimises {LASSO}, with $\alpha = {alpha}$ and no intercept. The columns of "
        rf"$X$ are orthonormal, and the least squares coefficients are $z = {vec(z)}$. What is "
        r"$\|\hat\theta\|_1$ for the LASSO's solution?",
        answer=size,
        mistakes=[
            (
                sum(soft(each, alpha) for each in sizes),
                "A threshold of α belongs to a loss with ½ in front. This one has none.",
            ),
            (
                sum(abs(each - alpha / 2) for each in sizes),
                "A small coefficient stops at zero. It does not pass through.",
            ),
            (
                sum(each for each in sizes if each > alpha / 2),
                "The coefficients that survive are shrunk as well.",
            ),
        ],
        solution="With orthonormal columns, each coefficient is a problem of its own. It moves "
        rf"towards zero by $\alpha/2 = {alpha // 2}$, and stops if it gets there. So "
        rf"$\hat\theta = {vec(theta)}$, whose sizes add up to ${num(size)}$.",
    )


@in_bank("Lecture 05: Coordinate descent")
def coordinate_update(rng: Random) -> Variant:
    x, r = nonzero(rng, 3, 2), integers(rng, 3, -4, 4)
    (theta,), alpha = nonzero(rng, 1, 3), rng.choice([2, 4, 6, 8])
    length = dot(x, x)
    z = dot(x, r) + length * theta
    new = soft(z, alpha / 2) / length
    tidy(new)
    require(new != theta)
    return Variant(
        rf"Coordinate descent minimises {LASSO}, with $\alpha = {alpha}$. It has come to the "
        rf"column $x_j = {vec(x)}$, whose coefficient is now $\theta_j = {theta}$. The residuals "
        rf"of the whole current fit are $r = {vec(r)}$. What does $\theta_j$ become?",
        answer=new,
        mistakes=[
            (
                soft(dot(x, r), alpha / 2) / length,
                "First put this column's own contribution back into the residuals.",
            ),
            (soft(z, alpha) / length, "A threshold of α belongs to a loss with ½ in front."),
            (soft(z, alpha / 2), "This column is not of length 1. Divide by its squared length."),
        ],
        solution="Put the column's own contribution back, and see how much of it the data want: "
        rf"$z = x_j^\top r + \|x_j\|^2\theta_j = {dot(x, r)} + {products([length], [theta])} = "
        rf"{z}$. The soft threshold moves that towards zero by $\alpha/2 = {alpha // 2}$. Dividing "
        rf"by $\|x_j\|^2$ then gives ${frac(soft(z, alpha / 2), length)} = {num(new)}$.",
    )


@in_bank("Lecture 05: The optimality conditions", exam_only=True)
def smallest_alpha_for_no_slopes(rng: Random) -> Variant:
    y = integers(rng, 4, 0, 8)
    tidy(mean(y), places=0)
    columns, r = [integers(rng, 4, 0, 4) for _ in range(2)], centred(y)
    pulls = [2 * dot(column, r) for column in columns]
    largest = max(map(abs, pulls))
    return Variant(
        rf"The LASSO minimises $\|y - X\theta\|^2 + \alpha\,(|\theta_1| + |\theta_2|)$. "
        rf"The columns "
        rf"of $X$ are ones, $x_1 = {vec(columns[0])}$ and $x_2 = {vec(columns[1])}$, and "
        rf"$y = {vec(y)}$. What is the smallest $\alpha$ at which both slopes are zero?",
        answer=largest,
        mistakes=[
            (largest / 2, "The loss has no ½ in front, so its derivative has a factor 2."),
            (
                2 * max(abs(dot(column, y)) for column in columns),
                "Even with no slopes, the intercept is fitted. Use what it leaves of y.",
            ),
            (sum(map(abs, pulls)), "The penalty holds each slope by itself, so pulls do not add."),
        ],
        solution=rf"With no slopes, the free intercept is the mean, ${num(mean(y))}$, and leaves "
        rf"$r = {vec(r)}$. The data then pull on the slopes with $2x_1^\top r = {num(pulls[0])}$ "
        rf"and $2x_2^\top r = {num(pulls[1])}$. The penalty holds a slope at zero against any pull "
        rf"up to $\alpha$, in either direction, so it takes $\alpha = {num(largest)}$.",
    )


@in_bank("Lecture 05: The L1 penalty")
def penalty_for_a_library(rng: Random) -> Variant:
    count = rng.choice([20, 25, 40, 50, 80, 100, 125, 200, 250, 400, 500])
    theirs = rng.randint(1, 40) / 20
    ours = 2 * count * theirs
    tidy(ours, places=0)
    return Variant(
        rf"You have chosen $\alpha = {num(ours)}$ in {LASSO}, for $N = {count}$ samples. "
        r"scikit-learn's `Lasso` minimises $\frac{1}{2N}\|y - X\theta\|^2 + a\|\theta\|_1$. Which "
        "$a$ gives the same coefficients?",
        answer=theirs,
        mistakes=[
            (ours, "A factor on the whole objective changes nothing, but this one is on one term."),
            (2 * theirs, "The two squared errors differ by more than the number of samples."),
            (2 * count * ours, "If the squared error counts for less, the penalty has to as well."),
        ],
        solution="Dividing a whole objective by a positive number does not move its minimum. "
        f"Divide ours by $2N = {2 * count}$, so that the first terms agree. The penalty's weight "
        f"is then $a = {frac(ours, 2 * count)} = {num(theirs)}$.",
    )


@in_bank("Lecture 05: The optimality conditions", exam_only=True)
def pulls_at_the_minimum(rng: Random) -> Variant:
    alpha, theta = rng.randrange(4, 12, 2), rng.sample([0, *nonzero(rng, 2, 3)], 3)
    require(max(map(abs, theta)) > 1)
    signs = [(each > 0) - (each < 0) for each in theta]
    (side,), half = nonzero(rng, 1, 1), alpha // 2
    small, large = side * rng.randint(1, half), side * (alpha + rng.randint(1, 3))

    def pulls(on_the_others: list[int], on_the_zero: int) -> str:
        return f"${vec(each or on_the_zero for each in on_the_others)}$"

    held = [alpha * sign for sign in signs]
    reverse, ridge = [-each for each in held], [alpha * each for each in theta]
    options: list[Right | Wrong] = [
        Wrong(pulls(held, large), "A pull stronger than α would move the zero coefficient."),
        Wrong(pulls(reverse, small), "The data must pull each coefficient away from zero."),
        Wrong(pulls(ridge, small), "A pull that grows with the coefficient is the mark of ridge."),
        Wrong(pulls([half * sign for sign in signs], small), "The pull has to balance all of α."),
        # With these, the right option is not the one that has most in common with the others.
        Wrong(pulls(reverse, large), "Check the signs, and the size of the pull on the zero."),
        Wrong(pulls(ridge, large), "The L1 penalty never pulls harder than α."),
    ]
    options = [Right(pulls(held, small)), *rng.sample(options, 3)]
    return choice(
        rf"With $\alpha = {alpha}$ and no intercept, $\theta = {vec(theta)}$ minimises {LASSO}. "
        r"Let $r = y - X\theta$. Which one of these could be the vector of pulls, $2X^\top r$?",
        rng.sample(options, 4),
        r"Away from zero, the penalty pulls a coefficient back with exactly $\alpha$, whatever its "
        r"size. The data must balance that with $\alpha\operatorname{sign}(\theta_j)$. At zero, "
        rf"the penalty withstands any pull from $-{alpha}$ to ${alpha}$. Only {options[0].text} "
        "meets both conditions.",
    )


@in_bank("Lecture 05: The path")
def product_from_a_path(rng: Random) -> Variant:
    step = rng.choice([2, 4, 10, 20])
    ends = [step * each for each in rng.sample(range(1, 7), 3)]
    starts, asked = rng.sample([-4, -3, -2, -1, 1, 2, 3, 4], 3), rng.randrange(3)
    start, end = starts[asked], ends[asked]
    product = math.copysign(end / 2, start)
    lines = dict(zip("ABC", zip(starts, ends, strict=True), strict=True))
    return Variant(
        rf"The LASSO minimises {LASSO}, with no intercept. The three columns of $X$ are "
        "perpendicular, but their lengths differ. The figure shows the path of each coefficient. "
        rf"What is $x^\top y$ for the column $x$ of coefficient {'ABC'[asked]}?",
        answer=product,
        mistakes=[
            (2 * product, "The threshold is not α itself, because the loss has no ½ in front."),
            (start, "That is the least squares coefficient, and the column is not of length 1."),
            (-product, "The product has the same sign as the coefficient."),
        ],
        solution=r"With perpendicular columns, a coefficient is $S(x^\top y, \alpha/2)/\|x\|^2$. "
        r"Whatever the length is, it reaches zero when $\alpha/2 = |x^\top y|$. Path "
        rf"{'ABC'[asked]} gets there at $\alpha = {end}$, from the "
        rf"{'positive' if start > 0 else 'negative'} side, so $x^\top y = {num(product)}$.",
        figure=Graph(
            "Three coefficients against alpha. Each runs straight to zero and stays there. "
            + " ".join(f"{n} starts at {a} and is zero from {b}." for n, (a, b) in lines.items()),
            ("α", range(0, 8 * step, step)),
            ("coefficient", range(-4, 6)),
            curves={name: [(0, a), (b, 0), (7 * step, 0)] for name, (a, b) in lines.items()},
            legend=True,
        ),
    )


@in_bank("Lecture 05: The optimality conditions")
def code_for_violations(rng: Random) -> Variant:
    theta, g, alpha = (
        rng.sample([0, 0, *nonzero(rng, 2, 3)], 4),
        nonzero(rng, 4, 8),
        rng.randint(3, 5),
    )
    signs = [(each > 0) - (each < 0) for each in theta]
    moving = [abs(pull - alpha * sign) for pull, sign in zip(g, signs, strict=True) if sign]
    resting = [abs(pull) - alpha for pull, sign in zip(g, signs, strict=True) if not sign]
    beyond = [max(each, 0) for each in resting]
    return Variant(
        printed_by(f"""
            theta = np.array({theta})
            g = np.array({g})
            alpha = {alpha}
            a = np.abs(g - alpha * np.sign(theta))
            b = np.maximum(np.abs(g) - alpha, 0)
            print(np.where(theta != 0, a, b).sum())
        """),
        answer=sum(moving) + sum(beyond),
        mistakes=[
            (sum(moving) + sum(resting), "`np.maximum` replaces each negative entry by 0."),
            (
                sum(moving) + sum(resting) + 2 * alpha,
                "Where `theta` is 0, `np.where` takes its entry from `b`.",
            ),
        ],
        solution=f"Where `theta` is not zero, `np.where` takes `a`, which is {moving[0]} and "
        f"{moving[1]} there. At the zeros it takes `b`, which is {beyond[0]} and {beyond[1]}. The "
        f"sum is {sum(moving) + sum(beyond)}. If `g` holds the pulls, these are the violations of "
        "the LASSO's optimality conditions, and they would all be zero at the minimum.",
    )


@in_bank("Lecture 05: Why there is no closed form")
def facts_about_the_lasso(rng: Random) -> Variant:
    return statements(
        rng,
        rf"The LASSO minimises {LASSO}, with $\alpha > 0$ and no intercept. A statement counts as "
        "true only if it holds for every data set.",
        true={
            r"A large enough $\alpha$ makes every coefficient exactly zero.": (
                "Once α is as large as the strongest pull at θ = 0, nothing can move."
            ),
            "All the minimisers give the same fitted values.": (
                "Halfway between two different fits, the objective would be lower than at either."
            ),
            "An update of coordinate descent cannot raise the objective.": (
                "It picks the best value for one coefficient, and the old value was a candidate."
            ),
            "Refitting the kept columns by least squares cannot raise the training error.": (
                "The LASSO's coefficients are one of the candidates in that refit."
            ),
            r"Raising $\alpha$ cannot raise the sum of the coefficients' sizes.": (
                "A higher price on that sum never leads to buying more of it."
            ),
            "Changing the sign of a column leaves the fitted values unchanged.": (
                "Its coefficient changes sign too, at the same cost."
            ),
        },
        false={
            r"Soft-thresholding the least squares coefficients by $\alpha/2$ solves it.": (
                "That needs orthonormal columns. Otherwise each depends on the others."
            ),
            r"A coefficient that is zero stays zero when $\alpha$ is raised.": (
                "With correlated columns, one can leave zero again, even with the opposite sign."
            ),
            "A column whose coefficient is zero is perpendicular to $y$.": (
                "Zero means only that the column is not worth its price beside the others."
            ),
            "One sweep of coordinate descent reaches the minimum.": (
                "Unless the columns are orthogonal, each update changes what is best for the rest."
            ),
            "Multiplying a column by 10 leaves the fitted values unchanged.": (
                "That column then does the same work for a tenth of the penalty."
            ),
            "Doubling every target doubles every coefficient.": (
                "The threshold stays as it was, so α would have to be doubled as well."
            ),
            "The residuals are perpendicular to each column that is kept.": (
                "The pull on a kept column is ±α, and not zero. That is why it is shrunk."
            ),
        },
    )
