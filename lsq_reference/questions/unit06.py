"""Questions on unit 06, Newton's method and gradient descent."""

from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Variant, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    LOSS,
    added,
    combination,
    dot,
    frac,
    increasing,
    integers,
    listed,
    matrix,
    nonzero,
    num,
    par,
    printed_by,
    products,
    squares,
    tidy,
    times,
    vec,
)

DESCENT = rf"Gradient descent takes the steps $\theta \leftarrow \theta - \eta\nabla L$ on {LOSS}."


@in_bank("Lecture 06: Newton's method for roots")
def newton_step_to_a_root(rng: Random) -> Variant:
    (linear, constant), x = nonzero(rng, 2, 9), rng.choice([-3, -2, -1, 1, 2, 3])
    value, tangent = x**3 + linear * x + constant, 3 * x**2 + linear
    require(value and tangent)
    new = x - value / tangent
    tidy(new)
    return Variant(
        rf"Newton's method looks for a root of $f(x) = "
        rf"{combination([1, linear, constant], ['x^3', 'x', ''])}$, starting from $x_0 = {x}$. "
        "What is the next guess, $x_1$?",
        answer=new,
        mistakes=[
            (x + value / tangent, "This follows the tangent away from zero. Check the sign."),
            (x - tangent / value, "The fraction is upside down: a steep slope means a short move."),
            (-value / tangent, "This is the move. Add it to the starting point."),
        ],
        solution=rf"At the start, $f = {value}$ and "
        rf"$f' = {combination([3, linear], ['x^2', ''])} = "
        rf"{tangent}$. The tangent there reaches zero at $x_1 = x_0 - f/f' = "
        rf"{x} - {frac(value, tangent)} = {num(new)}$.",
    )


@in_bank("Lecture 06: Gradient descent")
def one_step_of_descent(rng: Random) -> Variant:
    x, r, theta = increasing(rng, 3, 0, 3), nonzero(rng, 3, 4), integers(rng, 2, 1, 3)
    step = rng.choice([0.01, 0.02, 0.05])
    y = [theta[0] + theta[1] * each + miss for each, miss in zip(x, r, strict=True)]
    derivative = -2 * dot(x, r)
    move = -step * derivative
    return Variant(
        rf"{DESCENT} Let $X = {matrix([1, each] for each in x)}$, $y = {vec(y)}$ and "
        rf"$\eta = {step}$. It starts from $\theta = {vec(theta)}$. What is the slope $\theta_1$, "
        "the second entry, after one step?",
        answer=theta[1] + move,
        mistakes=[
            (theta[1] - move, "This step goes uphill. Check the sign of the gradient."),
            (theta[1] + move / 2, "The loss has no ½ in front, so its gradient has a factor 2."),
            (theta[1] + move / 3, "The loss is a sum, so its gradient is not divided by N."),
        ],
        solution=rf"The residuals are $r = y - X\theta = {vec(r)}$. The gradient is $-2X^\top r$, "
        rf"and its second entry is $-2\,({added(times(x, r))}) = {derivative}$. The step goes "
        rf"against it, to "
        rf"${theta[1]} - {products([step], [derivative])} = {num(theta[1] + move)}$.",
    )


@in_bank("Lecture 06: The largest stable step", exam_only=True)
def limit_of_the_step(rng: Random) -> Variant:
    largest = rng.choice([8, 10, 20, 25, 40, 50, 100])  # Canvas keeps four decimals of the key
    smallest, middle = increasing(rng, 2, 1, min(largest - 1, 60))
    eigenvalues = rng.sample([smallest, middle, largest], 3)
    return Variant(
        rf"{DESCENT} The eigenvalues of $X^\top X$ are $\lambda = {vec(eigenvalues)}$. "
        rf"It converges "
        r"from every start exactly when $0 < \eta < c$. What is $c$?",
        answer=1 / largest,
        mistakes=[
            (2 / largest, "This takes XᵀX as the Hessian. The loss has no ½ in front."),
            (1 / smallest, "That step is stable only along the flattest axis. All must be."),
            (0.5 / largest, "Above this step the iterates overshoot, but they can still converge."),
            (1 / (largest + smallest), "This step converges fastest. Where does convergence stop?"),
        ],
        solution=r"Along an eigenvector, each step multiplies the error by $1 - 2\eta\lambda$. The "
        r"error dies away as long as that stays above $-1$, which means $\eta < 1/\lambda$. The "
        rf"steepest axis fails first, so $c = {frac(1, largest)} = {num(1 / largest)}$.",
    )


@in_bank("Lecture 06: The condition number sets the speed")
def rate_of_descent(rng: Random) -> Variant:
    step = rng.choice([0.01, 0.02, 0.025, 0.05])
    eigenvalues = increasing(rng, 3, 1, round(1 / step) - 1)
    factors = [1 - 2 * step * each for each in eigenvalues]
    rate, (low, _, high) = max(map(abs, factors)), eigenvalues
    return Variant(
        rf"{DESCENT} The eigenvalues of $X^\top X$ are $\lambda = {vec(eigenvalues)}$, and "
        rf"$\eta = {step}$. What is the rate: the largest factor by which one step can multiply "
        r"the length of the error $\theta - \hat\theta$?",
        answer=rate,
        mistakes=[
            (1 - step * low, "The loss has no ½ in front, so its gradient has a factor 2."),
            (
                min(abs(factors[0]), abs(factors[-1])),
                "Try both extreme eigenvalues. The factor that is larger in size decides.",
            ),
            (
                (high - low) / (high + low),
                "This is the rate of the best step, and not of this one.",
            ),
        ],
        solution=r"Along an eigenvector, each step multiplies the error by $1 - 2\eta\lambda$. The "
        rf"three factors are ${listed(factors)}$. A negative one only means that the error changes "
        rf"sides, so it is the largest size that counts: ${num(rate)}$.",
    )


@in_bank("Lecture 06: Line search", exam_only=True)
def best_step_along_a_line(rng: Random) -> Variant:
    x, d, r = increasing(rng, 3, -1, 3), nonzero(rng, 2, 2), integers(rng, 3, -5, 5)
    u = [d[0] + d[1] * each for each in x]
    best = dot(r, u) / dot(u, u)
    tidy(best)
    return Variant(
        rf"Let $X = {matrix([1, each] for each in x)}$, with the loss {LOSS}. At the current "
        rf"$\theta$, the residuals $y - X\theta$ are $r = {vec(r)}$. You move along the direction "
        rf"$d = {vec(d)}$. Which $s$, of either sign, minimises $L(\theta + sd)$?",
        answer=best,
        mistakes=[
            (dot(r, u) / dot(d, d), "Divide by the squared length of Xd, and not of d."),
            (-best, "Moving by s adds s times Xd to the predictions. Check the sign."),
            (best / 2, "Both terms of the derivative have a factor 2, so it cancels."),
        ],
        solution=rf"One unit of $s$ changes the predictions by $u = Xd = {vec(u)}$, so the loss "
        r"along the line is $\|r - su\|^2$. That is least squares with the single column $u$, and "
        rf"$s = u^\top r / u^\top u = {frac(added(times(u, r)), squares(u))} = {num(best)}$.",
    )


@in_bank("Lecture 06: One Newton step solves least squares", exam_only=True)
def newton_step_to_the_minimum(rng: Random) -> Variant:
    (a, c), b = integers(rng, 2, 2, 5), rng.choice([-1, 1, 2])
    require(a * c > b * b)
    theta, move = integers(rng, 2, -4, 6), nonzero(rng, 2, 3)
    gram, hessian = [[a, b], [b, c]], [[2 * a, 2 * b], [2 * b, 2 * c]]
    gradient = [-dot(row, move) for row in hessian]
    return Variant(
        rf"The loss {LOSS} has $X^\top X = {matrix(gram)}$. At $\theta = {vec(theta)}$ its "
        rf"gradient is $\nabla L = {vec(gradient)}$. What is the first entry of $\theta$ after one "
        "step of Newton's method?",
        answer=theta[0] + move[0],
        mistakes=[
            (theta[0] + 2 * move[0], "The loss has no ½ in front, so its Hessian is twice XᵀX."),
            (theta[0] - move[0], "This moves away from the minimum. Check the sign."),
            (theta[0] - gradient[0] / (2 * a), "Use the whole Hessian, and not only its diagonal."),
        ],
        solution=rf"The Hessian is $H = 2X^\top X = {matrix(hessian)}$. The move $d$ solves "
        rf"$Hd = -\nabla L$, that is ${combination(hessian[0], ['d_0', 'd_1'])} = {-gradient[0]}$ "
        rf"and ${combination(hessian[1], ['d_0', 'd_1'])} = {-gradient[1]}$. So $d = {vec(move)}$, "
        rf"and the first entry becomes ${added([theta[0], move[0]])} = {theta[0] + move[0]}$. The "
        "loss is quadratic, so this is already the minimum.",
    )


@in_bank("Lecture 06: The largest stable step")
def limit_from_the_iterates(rng: Random) -> Variant:
    start, following = rng.choice(
        [(4, 3), (4, 2), (4, -1), (4, -2), (2, 1), (3, 1), (3, -2), (3, 2)]
    )
    (side,), best = nonzero(rng, 1, 1), rng.randint(4, 6)
    step, factor = rng.choice([0.01, 0.02, 0.03, 0.05, 0.06, 0.1, 0.15]), following / start
    limit = 2 * step / (1 - factor)
    tidy(limit, places=3)
    path = [(k, best + side * start * factor**k) for k in range(7)]
    return Variant(
        rf"{DESCENT} There is one coefficient, and $\eta = {step}$. The figure shows the iterates, "
        "of which the first two are whole numbers, and a dashed line at the minimiser. What is the "
        r"largest stable step: the $\eta$ above which descent diverges?",
        answer=limit,
        mistakes=[
            (limit / 2, "This step lands on the minimiser at once. A longer one still converges."),
            (2 * step / (1 + factor), "Check the factor's sign: does the error change sides?"),
            (1 / limit, "This is the eigenvalue. How does the limit depend on it?"),
        ],
        solution=rf"The error goes from ${side * start}$ to ${side * following}$, so the factor "
        rf"$1 - 2\eta\lambda$ is ${frac(following, start)}$, and $2\eta\lambda = "
        rf"{frac(start - following, start)}$. Descent fails when the factor reaches $-1$, where "
        rf"$2\eta\lambda = 2$. So $\eta$ can grow to ${step} \cdot 2 \cdot "
        rf"{frac(start, start - following)} = {num(limit)}$.",
        figure=Graph(
            f"The iterates at steps 0 to 6 are {listed(round(each, 2) for _, each in path)}. The "
            f"minimiser is {best}.",
            ("step", range(7)),
            ("θ", range(11)),
            points=path,
            curves={"iterates": path, "minimiser": [(0, best), (6, best)]},
        ),
    )


@in_bank("Lecture 06: Checking a gradient")
def code_for_a_central_difference(rng: Random) -> Variant:
    a, b, j = rng.randint(1, 3), rng.randint(2, 6), rng.randint(0, 1)
    theta, h = integers(rng, 2, 1, 4), rng.randint(1, 2)
    own, other = theta[j], theta[1 - j]
    low, here, high = (a * t**3 + b * t * other for t in (own - h, own, own + h))
    cubic, exact = f"{a} * t[{j}] ** 3".removeprefix("1 * "), 3 * a * own**2 + b * other
    return Variant(
        printed_by(f"""
            def f(t):
                return {cubic} + {b} * t[0] * t[1]

            theta, h = np.array({theta}), {h}
            u = np.eye(2)[{j}]
            print((f(theta + h * u) - f(theta - h * u)) / (2 * h))
        """),
        answer=(high - low) / (2 * h),
        mistakes=[
            (exact, "This is the exact derivative. With so large an h, the difference misses it."),
            ((high - here) / h, "This is a forward difference. The code steps to both sides."),
            ((high - low) / h, "The two points are 2h apart."),
        ],
        solution=f"`u` moves only entry {j}, to {own + h} and to ${own - h}$. "
        f"There `f` is ${high}$ "
        f"and ${low}$, so the code prints ${frac(f'{high} - {par(low)}', 2 * h)} = "
        f"{num((high - low) / (2 * h))}$. This central difference estimates the partial "
        f"derivative, which is {exact}. Its error is proportional to $h^2$.",
    )


@in_bank("Lecture 06: The condition number sets the speed")
def facts_about_newton_and_descent(rng: Random) -> Variant:
    return statements(
        rng,
        f"The loss is {LOSS}, the columns of $X$ are independent, and arithmetic is exact. A "
        "statement counts as true only if it holds for every such problem and every start.",
        true={
            "Newton's method reaches the minimum in a single step.": (
                "It jumps to the bottom of a quadratic model, and this loss is that quadratic."
            ),
            "Entering every sample twice halves the largest stable step.": (
                "The loss is a sum, so XᵀX and its eigenvalues double."
            ),
            "The targets do not affect the largest stable step.": (
                "It is 1 over the largest eigenvalue of XᵀX, in which y has no part."
            ),
            "After an exact line search, the new gradient is perpendicular to the old.": (
                "At the lowest point of the line, the slope along the line is zero."
            ),
            "A central difference gives this loss's derivatives exactly, for any $h$.": (
                "Its error comes from third and higher derivatives, and a quadratic has none."
            ),
            "Below the largest stable step, no step of descent raises the loss.": (
                "The error shrinks along every axis of the bowl, even where it changes sides."
            ),
        },
        false={
            "Descent with an exact line search reaches the minimum in a single step.": (
                "The gradient points at the minimum only along an axis of the bowl."
            ),
            "Above the largest stable step, the first step of descent raises the loss.": (
                "Gains on the flat axes can hide the growth on the steep one, for a while."
            ),
            "Among stable steps, a longer one gives a better rate.": (
                "Near the limit the steepest axis bounces, and hardly shrinks at all."
            ),
            "Changing a column's units leaves the largest stable step as it was.": (
                "The fit stays the same, but XᵀX and its eigenvalues change."
            ),
            "The Hessian gets smaller on the way to the minimum.": (
                "It is 2XᵀX everywhere. It is the gradient that gets smaller."
            ),
            "Doubling all of $X$ halves the largest stable step.": (
                "The eigenvalues of XᵀX grow fourfold, so the limit falls to a quarter."
            ),
            "A stable step of descent brings each coefficient closer to its best value.": (
                "The error as a whole shrinks, but one of its entries can grow."
            ),
        },
    )
