"""Questions on unit 10, least squares again and again."""

from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Variant, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    added,
    dot,
    frac,
    increasing,
    integers,
    listed,
    mean,
    nonzero,
    num,
    printed_by,
    products,
    squares,
    tidy,
    times,
    vec,
)

HUBER = r"Huber's loss is $r^2$ up to the threshold $\delta$, and follows its tangent beyond."


def _weights(residuals: list[int], threshold: int) -> list[float]:
    return [threshold / max(abs(each), threshold) for each in residuals]


@in_bank("Lecture 10: The Huber loss")
def huber_loss_of_residuals(rng: Random) -> Variant:
    r, delta = nonzero(rng, 4, 8), rng.randint(2, 4)
    small, large = (
        [each for each in r if abs(each) <= delta],
        [abs(each) for each in r if abs(each) > delta],
    )
    require(small and large)
    tails = [2 * delta * each - delta**2 for each in large]
    loss = dot(small, small) + sum(tails)
    return Variant(
        rf"{HUBER} With $\delta = {delta}$, what is the total loss of the residuals "
        rf"$r = {vec(r)}$?",
        answer=loss,
        mistakes=[
            (dot(r, r), "This squares the large residuals too."),
            (loss + len(large) * delta**2, "The straight part has to meet the parabola at δ."),
            (dot(small, small) + len(large) * delta**2, "Beyond δ the loss goes on rising."),
            (loss / 2, "Many books halve Huber's loss. This course does not."),
        ],
        solution=rf"At $|r| = \delta$ the parabola has the height {delta**2} and the slope "
        rf"{2 * delta}, so its tangent is ${2 * delta}|r| - {delta**2}$. Within the threshold, the "
        rf"residuals cost ${squares(small)}$. Beyond it, they cost ${added(tails)}$. The total is "
        rf"${loss}$.",
    )


@in_bank("Lecture 10: Iteratively reweighted least squares")
def round_of_reweighting(rng: Random) -> Variant:
    theta, delta = rng.randint(3, 12), rng.randint(1, 3)
    far = delta * rng.choice([2, 4, 5, 10])
    r = rng.sample([*integers(rng, 3, -delta, delta), far], 4)
    y, w = [theta + each for each in r], _weights(r, delta)
    new = dot(w, y) / sum(w)
    tidy(new)
    require(round(new, 9) != theta)
    return Variant(
        rf"{HUBER} A constant $\theta$ is fitted to $y = {vec(y)}$ by iteratively reweighted least "
        rf"squares, with $\delta = {delta}$. It is now $\theta = {theta}$. What is it after one "
        "more round?",
        answer=new,
        mistakes=[
            (mean(y), "This is the plain mean. The far sample gets a smaller weight."),
            (dot(w, y) / 4, "A weighted mean divides by the sum of the weights."),
            ((sum(y) - theta - far) / 3, "The far sample counts for less, but it is not dropped."),
        ],
        solution=rf"The residuals are ${vec(r)}$. The weight is 1 within the threshold and "
        rf"$\delta/|r|$ beyond it, so $w = {vec(w)}$. The weighted fit of a constant is the "
        rf"weighted mean, ${frac(added(times(w, y)), sum(w))} = {num(new)}$.",
    )


@in_bank("Lecture 10: Gauss–Newton")
def gauss_newton_move(rng: Random) -> Variant:
    x, r, theta = increasing(rng, 2, 1, 4), nonzero(rng, 2, 9), rng.randint(1, 5)
    f, J = [theta**2 * each for each in x], [2 * theta * each for each in x]
    y = [fit + miss for fit, miss in zip(f, r, strict=True)]
    move = dot(J, r) / dot(J, J)
    tidy(move)
    require(min(y) > 0)
    return Variant(
        rf"The model $f_n(\theta) = \theta^2 x_n$ is fitted to $x = {vec(x)}$ and "
        rf"$y = {vec(y)}$ by "
        rf"Gauss–Newton, starting from $\theta = {theta}$. What is $\theta$ after one step?",
        answer=theta + move,
        mistakes=[
            (theta - move, "With r = y − f, the fitted move is added. Check the sign."),
            (move, "This is the move. Add it to the starting point."),
            (
                theta + dot(x, r) / dot(x, x),
                "The Jacobian is the derivative for θ, and not x itself.",
            ),
        ],
        solution=rf"The model predicts ${vec(f)}$, so $r = {vec(r)}$. The Jacobian is the column "
        rf"$2\theta x = {vec(J)}$. Fit $r$ by that column, to get the move "
        rf"$d = J^\top r / J^\top J "
        rf"= {frac(dot(J, r), dot(J, J))} = {num(move)}$. "
        rf"So $\theta$ becomes ${num(theta + move)}$.",
    )


@in_bank("Lecture 10: Levenberg–Marquardt", exam_only=True)
def damped_step(rng: Random) -> Variant:
    J, r = nonzero(rng, 3, 3), nonzero(rng, 3, 5)
    theta, alpha = rng.randint(1, 4), rng.choice([2, 3, 4, 6, 8, 10])
    product, length = dot(J, r), dot(J, J)
    move = product / (length + alpha)
    tidy(move)
    return Variant(
        rf"A nonlinear model has one coefficient. At $\theta = {theta}$, its residuals $y - f$ are "
        rf"$r = {vec(r)}$, and the Jacobian $\partial f / \partial \theta$ is the column "
        rf"$J = {vec(J)}$. Levenberg–Marquardt "
        rf"damps with $\alpha I$, and now has $\alpha = {alpha}$. Which $\theta$ does it try next?",
        answer=theta + move,
        mistakes=[
            (theta + product / length, "This is the Gauss–Newton step, without damping."),
            (
                theta + (product - alpha * theta) / (length + alpha),
                "Damping penalises the move, and not θ itself.",
            ),
            (theta - move, "With r = y − f, the fitted move is added. Check the sign."),
        ],
        solution=r"The move minimises $\|r - Jd\|^2 + \alpha d^2$, which is ridge "
        r"regression of $r$ "
        rf"on $J$. So $d = J^\top r/(J^\top J + \alpha) = {frac(product, f'{length} + {alpha}')} = "
        rf"{num(move)}$, and the method tries $\theta + d = {num(theta + move)}$.",
    )


@in_bank("Lecture 10: Levenberg–Marquardt", exam_only=True)
def damping_after_five_tries(rng: Random) -> Variant:
    start, tries = rng.randrange(40, 70, 5), rng.sample(range(10, 80), 5)
    alpha, losses = rng.choice([1, 2, 5, 10]), [start, *tries]
    accepted = [each for n, each in enumerate(tries) if each < min(losses[: n + 1])]
    falls = sum(after < before for before, after in zip(losses, tries, strict=False))
    require(start not in tries and 1 <= len(accepted) <= 4)

    def after(successes: int) -> float:
        return alpha * 10 ** (5 - successes) / 10**successes

    return Variant(
        rf"Levenberg–Marquardt starts with the loss $L = {start}$ and the damping "
        rf"$\alpha = {alpha}$. After each try it changes $\alpha$ by a factor of 10, in the usual "
        rf"direction. The points that it tries have the losses $t = {vec(tries)}$, in that order. "
        r"What is $\alpha$ after these five tries?",
        answer=after(len(accepted)),
        mistakes=[
            (after(5 - len(accepted)), "Success earns less damping, and failure needs more."),
            (after(falls), "A rejected point is forgotten. Compare with the last accepted loss."),
        ],
        solution="A try is accepted only if it beats the loss of the current point, which a "
        f"rejected try does not change. That leaves ${listed(accepted)}$ as accepted. Each success "
        r"divides $\alpha$ by 10, for a bolder move, and each failure multiplies it by 10. So it "
        rf"ends at ${alpha} \cdot 10^{5 - len(accepted)} / 10^{len(accepted)} = "
        rf"{num(after(len(accepted)))}$.",
    )


@in_bank("Lecture 10: Recursive least squares", exam_only=True)
def recursive_update(rng: Random) -> Variant:
    theta, x, gamma = rng.randint(1, 5), rng.randint(1, 4), rng.choice([0.5, 0.6, 0.75, 0.8])
    known, (surprise,) = rng.choice([2, 4, 5, 8, 10, 20]), nonzero(rng, 1, 10)
    C, y = 1 / known, theta * x + surprise
    gain = C * x / (gamma + C * x * x)
    tidy(gain)
    new = theta + gain * surprise
    return Variant(
        rf"Recursive least squares fits $\hat y = \theta x$, with the forgetting factor "
        rf"$\gamma = {gamma}$. So far $\theta = {theta}$ and $C = {num(C)}$, where $C$ is "
        r"$1/\sum_n w_n x_n^2$. A new sample arrives, with "
        rf"$x = {x}$ and $y = {y}$, and gets the weight 1, while every earlier weight is "
        r"multiplied by $\gamma$. What is the new $\theta$?",
        answer=new,
        mistakes=[
            (theta + x / (known + x * x) * surprise, "The old samples' weights fade by γ first."),
            (theta + C * x * surprise, "The gain uses the new C, which includes this sample."),
            (theta + gain * y, "The gain multiplies the surprise, and not the target."),
        ],
        solution=rf"The sum $1/C = {known}$ fades by $\gamma$ and gains $x^2$, to become "
        rf"${num(gamma * known + x * x)}$. The gain is $x$ divided by that: $g = {num(gain)}$. The "
        rf"surprise is $y - \theta x = {surprise}$. So the new fit is "
        rf"${theta} + {products([gain], [surprise])} = {num(new)}$.",
    )


@in_bank("Lecture 10: Iteratively reweighted least squares")
def weights_from_a_residual_plot(rng: Random) -> Variant:
    delta, sizes = rng.choice([(2, [4, 5, 8]), (3, [4, 5, 6])])
    large = [size * rng.choice([-1, 1]) for size in rng.sample(sizes, 2)]
    r = rng.sample([*large, *nonzero(rng, 4, delta)], 6)
    w = _weights(r, delta)
    return Variant(
        rf"{HUBER} The figure shows the residuals of the current fit, which are whole numbers. "
        "The next round of iteratively reweighted least squares gives each sample a weight, which "
        rf"is 1 for the residuals nearest to zero. With $\delta = {delta}$, what is the sum of "
        "the six weights?",
        answer=sum(w),
        mistakes=[
            (4, "The samples beyond the threshold count for less, but they are not dropped."),
            (sum(delta / abs(each) for each in r), "No weight is larger than 1."),
            (
                dot(w, w),
                "Beyond the threshold the weight falls like 1/|r|, and not like its square.",
            ),
        ],
        solution=rf"The residuals are ${vec(r)}$. "
        rf"Four lie within the threshold, and get the weight "
        rf"1. The others get $\delta/|r|$, so that they pull only as hard as a residual of "
        rf"{delta}. The sum is ${added([4, *(each for each in w if each < 1)])} = {num(sum(w))}$.",
        figure=Graph(
            f"The residuals of samples 1 to 6 are {listed(r)}.",
            ("sample", range(1, 7)),
            ("residual", range(-8, 9, 2)),
            points=list(enumerate(r, start=1)),
        ),
    )


@in_bank("Lecture 10: Recursive least squares")
def code_that_forgets(rng: Random) -> Variant:
    y, w = integers(rng, 4, 1, 16), [0.125, 0.25, 0.5, 1]
    fit = dot(w, y) / sum(w)
    tidy(fit, places=0)
    tops, bottoms = ([dot(w[-n:], each[:n]) for n in range(1, 5)] for each in (y, [1] * 4))
    return Variant(
        printed_by(f"""
            A, b = 0, 0
            for y in np.array({y}):
                A = 0.5 * A + 1
                b = 0.5 * b + y
            print(b / A)
        """),
        answer=fit,
        mistakes=[
            (
                dot(w[::-1], y) / sum(w),
                "It is the earliest sample that has been halved most often.",
            ),
            (mean(y), "The old samples fade, so this is not the plain mean."),
            (dot(w, y) / 4, "`A` fades too, so it does not count the samples."),
        ],
        solution=f"`A` becomes ${listed(bottoms)}$, and `b` becomes ${listed(tops)}$. The code "
        f"prints ${frac(tops[-1], bottoms[-1])} = {num(fit)}$. This is the least squares constant "
        f"with a forgetting factor of $0.5$: a mean with the weights ${vec(w)}$, found without "
        "storing a sample.",
    )


@in_bank("Lecture 10: Levenberg–Marquardt")
def facts_about_repeated_fits(rng: Random) -> Variant:
    return statements(
        rng,
        "Matrices have independent columns, arithmetic is exact, and recursive least squares "
        "starts from an exact fit. A statement counts as true only if it always holds.",
        true={
            "A round of reweighting cannot raise the Huber loss.": (
                "It minimises a bowl that lies above that loss, and touches it at the current fit."
            ),
            "Moving a target further beyond the threshold leaves the Huber fit alone.": (
                "Beyond the threshold a sample pulls equally hard, however far away it is."
            ),
            "On a linear model, Gauss–Newton reaches the minimum in one step.": (
                "The Jacobian is X, so the tangent is the model itself."
            ),
            "With heavy damping, the move points almost straight against the gradient.": (
                "When αI swamps JᵀJ, the move is about Jᵀr/α."
            ),
            "Without forgetting, recursive least squares equals a fit to all the samples so far.": (
                "Its update solves the same normal equations exactly, from an exact start."
            ),
            "With a large enough threshold, the Huber fit is the least squares fit.": (
                "Every residual is then within it, and gets the weight 1."
            ),
        },
        false={
            "A step of Gauss–Newton cannot raise the loss.": (
                "It trusts the tangent, which can be far off after a long move."
            ),
            "A sample with a wild input gets a small weight in the Huber fit.": (
                "It can drag the fit to itself, and then has a small residual and full weight."
            ),
            "Deleting a sample that is beyond the threshold leaves the Huber fit alone.": (
                "Its pull is limited, but it is not zero."
            ),
            "At a minimum of the loss, damping moves the coefficients towards zero.": (
                "It shrinks the move, and not θ. At a minimum the move is zero for every α."
            ),
            "Levenberg–Marquardt finds the same minimum from every start.": (
                "A nonlinear model's loss can have several minima, as the robot arm's does."
            ),
            "With forgetting, no entry of the matrix $C$ of recursive least squares can grow.": (
                "C grows in any direction that the new rows tell nothing about."
            ),
            "Doubling every target doubles the Huber fit, with the threshold unchanged.": (
                "More residuals then pass the threshold, so it would have to be doubled too."
            ),
        },
    )
