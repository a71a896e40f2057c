"""Questions on unit 07, training by descent."""

import math
from random import Random

from lsq_grader.authoring.bank import in_bank
from lsq_grader.authoring.variants import Variant, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    LOSS,
    added,
    dot,
    frac,
    increasing,
    integers,
    listed,
    matrix,
    mean,
    nonzero,
    num,
    printed_by,
    products,
    soft,
    squares,
    tidy,
    times,
    vec,
)


@in_bank("Lecture 07: Scaling the features")
def intercept_in_raw_units(rng: Random) -> Variant:
    means, sds = integers(rng, 2, 2, 12), rng.sample([2, 4, 5, 10], 2)
    slopes = [each / 2 for each in nonzero(rng, 2, 6)]
    phi = [rng.randrange(10, 65, 5), *times(slopes, sds)]
    tidy(*phi, places=0)
    shift = dot(slopes, means)
    return Variant(
        rf"Two features have the means $\bar x = {vec(means)}$ and the standard deviations "
        rf"$\sigma = {vec(sds)}$. They are standardised, and a fit gives the coefficients "
        rf"$\phi = {vec(phi)}$, with the intercept first. What is the intercept of the same model "
        "in the raw units?",
        answer=phi[0] - shift,
        mistakes=[
            (phi[0], "This is the prediction at the means. The intercept is the one at zero."),
            (phi[0] - dot(phi[1:], means), "Turn the slopes into raw units first."),
            (phi[0] + shift, "Standardising subtracts the means. Check the sign."),
        ],
        solution=r"The model is $\phi_0 + \sum_j \phi_j (x_j - \bar x_j)/\sigma_j$, so its raw "
        rf"slopes $\phi_j/\sigma_j$ are ${vec(slopes)}$. The raw intercept is its prediction when "
        rf"both features are zero: ${phi[0]} - ({products(slopes, means)}) = "
        rf"{num(phi[0] - shift)}$.",
    )


@in_bank("Lecture 07: Stochastic and mini-batch descent")
def gradient_from_a_batch(rng: Random) -> Variant:
    count, x, r = (
        rng.choice([10, 20, 40, 50, 100, 200]),
        increasing(rng, 2, 1, 4),
        nonzero(rng, 2, 3),
    )
    theta = integers(rng, 2, 1, 4)
    y = [theta[0] + theta[1] * each + miss for each, miss in zip(x, r, strict=True)]
    own = -2 * dot(x, r)
    return Variant(
        rf"The loss {LOSS} is a sum over $N = {count}$ rows. A random batch of two of them has "
        rf"$X_B = {matrix([1, each] for each in x)}$ and $y_B = {vec(y)}$. Use it to estimate "
        rf"$\nabla L$ at $\theta = {vec(theta)}$, scaled to be right on average. What is the "
        "estimate's second entry?",
        answer=own * count / 2,
        mistakes=[
            (own, "This is the gradient of two rows. They have to stand in for all of them."),
            (own * count, "Scale by N divided by the size of the batch."),
            (own / 2, "This estimates the gradient of the mean loss. Ours is a sum."),
            (-own * count / 2, "This points downhill. The gradient points uphill."),
        ],
        solution=rf"The batch's residuals are ${vec(r)}$, so its own gradient has the second entry "
        rf"$-2\,({added(times(x, r))}) = {own}$. Each of its rows stands for $N/b = {count // 2}$ "
        rf"rows, so the estimate is ${products([count // 2], [own])} = {own * count // 2}$.",
    )


@in_bank("Lecture 07: Momentum", exam_only=True)
def two_steps_with_momentum(rng: Random) -> Variant:
    best, start = rng.randint(1, 9), rng.randint(-12, 20)
    step, beta = rng.choice([0.1, 0.2, 0.25]), rng.choice([0.5, 0.6, 0.8, 0.9])
    first_move = -2 * step * (start - best)
    tidy(first_move, places=0)
    middle = start + first_move
    push = -2 * step * (middle - best)
    end = middle + beta * first_move + push
    return Variant(
        rf"The heavy ball method minimises $L(\theta) = (\theta - {best})^2$ by the steps "
        r"$v \leftarrow \beta v - \eta L'(\theta)$ and then $\theta \leftarrow \theta + v$. Let "
        rf"$\eta = {step}$ and $\beta = {beta}$. It starts at rest, from $\theta = {start}$. "
        r"What is $\theta$ after two steps?",
        answer=end,
        mistakes=[
            (middle + push, "This is plain descent. The second move keeps a share of the first."),
            (middle + (1 + beta) * first_move, "Work out the derivative again at the new point."),
            (middle + first_move + push, "Only the share β of the old velocity is kept."),
        ],
        solution=rf"At rest $v = 0$, so the first step is a plain one: "
        rf"$L' = {2 * (start - best)}$, "
        rf"$v = {num(first_move)}$ and $\theta = {num(middle)}$. There "
        rf"$L' = {num(2 * (middle - best))}$, so $v = {products([beta], [first_move])} - "
        rf"{products([step], [2 * (middle - best)])} = {num(end - middle)}$, and "
        rf"$\theta = {num(end)}$.",
    )


@in_bank("Lecture 07: Ridge and LASSO by descent")
def proximal_step(rng: Random) -> Variant:
    (theta,), gradient = nonzero(rng, 1, 4), rng.choice([-1, 1]) * rng.randrange(10, 65, 5)
    step, alpha = rng.choice([0.02, 0.05, 0.1]), rng.randrange(4, 22, 2)
    z = theta - step * gradient
    new = soft(z, step * alpha)
    return Variant(
        r"Proximal gradient descent minimises $L(\theta) + \alpha\sum_{j \ge 1}|\theta_j|$, where "
        rf"$L$ is the sum of squared residuals. Let $\alpha = {alpha}$, with the step size "
        rf"$\eta = {step}$. One slope is $\theta_j = {theta}$, and there "
        rf"$\partial L/\partial\theta_j = {gradient}$. What is that slope after one step?",
        answer=new,
        mistakes=[
            (z, "This is only the gradient step. The soft threshold follows it."),
            (
                soft(z, step * alpha / 2),
                "α/2 belongs to coordinate descent. Here nothing is halved.",
            ),
            (
                soft(z, alpha),
                "The threshold shrinks with the step size, as the gradient's move does.",
            ),
        ],
        solution="First take a plain step on the squared error: "
        rf"$z = {theta} - {products([step], [gradient])} = {num(z)}$. Then move towards zero by "
        rf"$\eta\alpha = {num(step * alpha)}$, stopping there if you reach it. That gives "
        rf"${num(new)}$.",
    )


@in_bank("Lecture 07: Ridge and LASSO by descent", exam_only=True)
def ridge_gradient_length(rng: Random) -> Variant:
    *sides, length = rng.choice([(3, 4, 5), (6, 8, 10), (5, 12, 13), (9, 12, 15), (8, 15, 17)])
    total = times(rng.sample(sides, 2), nonzero(rng, 2, 1))
    theta, alpha = nonzero(rng, 2, 4), rng.randint(1, 4)
    plain = [total[0], total[1] - 2 * alpha * theta[1]]
    return Variant(
        r"Ridge descent minimises $L(\theta) + \alpha\theta_1^2$, where $L$ is the sum of squared "
        rf"residuals, $\theta_0$ is the intercept and $\alpha = {alpha}$. To decide whether to "
        rf"stop, it measures the gradient of that whole objective. At $\theta = {vec(theta)}$ we "
        rf"have $\nabla L = {vec(plain)}$. What is the Euclidean length of the gradient that it "
        "measures?",
        answer=length,
        mistakes=[
            (math.hypot(*plain), "This leaves out the penalty. ∇L is not zero at the ridge fit."),
            (
                math.hypot(total[0] + 2 * alpha * theta[0], total[1]),
                "The intercept has no penalty.",
            ),
            (
                math.hypot(total[0], plain[1] + alpha * theta[1]),
                "The derivative of the penalty's square brings down a factor 2.",
            ),
        ],
        solution=rf"The penalty adds $2\alpha\theta_1 = {2 * alpha * theta[1]}$ to the slope's "
        rf"entry, and nothing to the intercept's. The gradient is ${vec(total)}$, and its length "
        rf"is $\sqrt{{{squares(total)}}} = {length}$.",
    )


@in_bank("Lecture 07: Shrinking the step", exam_only=True)
def step_size_on_a_schedule(rng: Random) -> Variant:
    size, full = rng.choice([10, 20, 30, 50]), rng.randint(3, 7)
    count, batches = size * full + rng.randrange(5, size, 5), full + 1
    first, decay = rng.choice([0.06, 0.12, 0.2, 0.3, 0.6]), rng.choice([0.5, 1, 2])
    update = rng.randint(batches + 1, 6 * batches)
    epoch = (update - 1) // batches
    step = first / (1 + decay * epoch)
    tidy(step, places=3)
    return Variant(
        rf"Stochastic descent cuts $N = {count}$ rows into batches of $b = {size}$, and uses the "
        "shorter last batch too. Each batch makes one update. The epochs are numbered from 0, and "
        rf"epoch $e$ has the step size $\eta_0/(1 + \gamma e)$, with $\eta_0 = {first}$ and "
        rf"$\gamma = {decay}$. Counting the first update as number 1, what is the step size of "
        f"update number {update}?",
        answer=step,
        mistakes=[
            (
                first / (1 + decay * (epoch + 1)),
                "This is one epoch too late. The first is number 0, and a short batch counts.",
            ),
            (first / (1 + decay * (update - 1)), "The step size changes only between epochs."),
        ],
        solution=f"An epoch has {full} full batches and one of {count - size * full} rows, so it "
        f"makes {batches} updates. Those numbered {epoch * batches + 1} to {(epoch + 1) * batches} "
        f"belong to epoch {epoch}, whose step size is "
        f"${frac(first, f'1 + {products([decay], [epoch])}')} = {num(step)}$.",
    )


@in_bank("Lecture 07: Stochastic and mini-batch descent")
def noise_floor_from_a_curve(rng: Random) -> Variant:
    grid = rng.choice([1, 2, 5, 10, 20, 50])
    lowest, gap = rng.randint(1, 3), rng.randint(2, 4)
    minimum, excess = grid * lowest, grid * gap
    slower, larger = rng.choice([(2, 4), (4, 2), (5, 2), (2, 5), (4, 0.5), (0.5, 4), (0.5, 5)])
    new = excess / slower / larger
    tidy(new, places=1)
    jitter = [sign * rng.uniform(0, 0.3) for _ in range(30) for sign in rng.sample([-1, 1], 2)]
    fall = [(10 - lowest - gap) * 0.7**epoch for epoch in range(60)]
    losses = [minimum + excess + grid * (a + b) for a, b in zip(fall, jitter, strict=True)]
    return Variant(
        "The figure shows the loss of stochastic descent with a fixed step, far below its limit, "
        "and rows that are drawn independently. The loss settles around a grid line, and the "
        "dashed line is the smallest possible loss. You multiply the step size by "
        f"${num(1 / slower)}$ and the batch size by ${num(larger)}$, and run it for long enough. "
        "Around what value does the loss settle now?",
        answer=minimum + new,
        mistakes=[
            (new, "This is the height above the minimum. The question asks for the loss itself."),
            (minimum + excess / slower, "The size of the batch changes the noise too."),
            (minimum + excess * larger / slower, "A larger batch makes less noise, and not more."),
            (minimum, "A fixed step leaves some noise, however long it runs."),
        ],
        solution=f"The loss settles at {minimum + excess}, which is {excess} above the minimum of "
        rf"{minimum}. Only that excess is due to the batches' noise. For small steps it is "
        rf"proportional to $\eta/b$, so it becomes ${excess} \cdot {num(1 / slower)} / "
        rf"{num(larger)} = {num(new)}$. The loss settles around ${num(minimum + new)}$.",
        figure=Graph(
            f"The loss falls from about {10 * grid} for ten epochs, and then jitters around "
            f"{minimum + excess} until epoch 60. The smallest possible loss is {minimum}.",
            ("epoch", range(0, 70, 10)),
            ("loss", range(0, 11 * grid, grid)),
            curves={"loss": list(enumerate(losses)), "minimum": [(0, minimum), (60, minimum)]},
        ),
    )


@in_bank("Lecture 07: Stochastic and mini-batch descent")
def code_for_an_epoch(rng: Random) -> Variant:
    y, order = [2 * each for each in rng.sample(range(1, 10), 5)], rng.sample(range(5), 5)

    def epoch(rows: list[int]) -> tuple[list[float], list[float]]:
        means = [mean([y[n] for n in rows[start : start + 2]]) for start in (0, 2, 4)]
        path = [0.0]
        for each in means:
            path.append((path[-1] + each) / 2)
        return means, path[1:]

    means, path = epoch(order)
    return Variant(
        printed_by(f"""
            y = np.array({y})
            order, theta = {order}, 0.0
            for start in range(0, 5, 2):
                batch = order[start : start + 2]
                g = 5 / len(batch) * 2 * np.sum(theta - y[batch])
                theta -= 0.05 * g
            print(theta)
        """),
        answer=path[2],
        mistakes=[
            (path[1], "There is a third batch, with just one row."),
            (epoch(sorted(order))[1][2], "The batches take the rows in `order`."),
            (path[1] + (means[2] - path[1]) / 4, "`len(batch)` is 1 for the last batch."),
        ],
        solution="This is one epoch of stochastic descent for a constant model. `g` is 10 times "
        "`theta` minus 10 times the batch's mean, so each step moves `theta` halfway to that mean. "
        f"The batches are the rows `{order[:2]}`, `{order[2:4]}` and `{order[4:]}`, with the means "
        f"${listed(means)}$. So `theta` goes from 0 to ${listed(path)}$.",
    )


@in_bank("Lecture 07: Scaling the features")
def facts_about_training(rng: Random) -> Variant:
    return statements(
        rng,
        "A linear model with an intercept is trained on the sum of squared residuals. A batch's "
        "gradient is scaled by $N/b$. A statement counts as true only if it holds for every data "
        "set.",
        true={
            "Standardising the features leaves the best fit's predictions unchanged.": (
                "With an intercept, the column space is the same. Only the way there changes."
            ),
            "Over all possible batches of one size, the gradients average to the full one.": (
                "Each row is in a share b/N of the batches, which the factor N/b cancels."
            ),
            "A standardised feature is perpendicular to the ones.": (
                "Its mean is zero, and that product is N times its mean."
            ),
            "From rest, the first step with momentum is a plain step of descent.": (
                "There is no earlier velocity to remember."
            ),
            "An epoch with a single batch of all the rows is one step of full descent.": (
                "The factor N/b is then 1, and the sum runs over every row."
            ),
            "A proximal step for the LASSO is a plain step as far as the intercept goes.": (
                "The intercept has no penalty, so it is not thresholded."
            ),
        },
        false={
            r"Standardising the features makes the condition number of $X^\top X$ equal to 1.": (
                "It removes units and offsets, but not the correlation between features."
            ),
            "Stochastic descent that starts at the best fit stays there.": (
                "The rows' gradients add up to zero there, but a single batch's is not zero."
            ),
            "The order of the rows does not affect where an epoch ends.": (
                "Each gradient is taken at the latest θ, and the last batches count most."
            ),
            "A step size that is stable for full descent is stable for single rows.": (
                "One extreme row, scaled up by N, can be far steeper than the whole loss."
            ),
            "With momentum, a run that converges lowers the loss at every step.": (
                "A heavy ball can overshoot, and climb for a while."
            ),
            "Scaling new rows by their own means and deviations gives the same predictions.": (
                "The coefficients belong to the training rows' scale, so new rows need that one."
            ),
            "If a step hardly changes the loss, the fit is close to the best one.": (
                "A tiny step size has the same effect, anywhere. Watch the gradient instead."
            ),
        },
    )
