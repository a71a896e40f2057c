"""Questions on unit 03, basis functions."""

import math
from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Right, Variant, Wrong, choice, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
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
    printed_by,
    squares,
    tidy,
    times,
    vec,
)


@in_bank("Lecture 03: Linear in the coefficients")
def linear_in_the_coefficients(rng: Random) -> Variant:
    k = rng.randint(2, 5)
    linear = {
        rf"\theta_1 x + \theta_2 x^{k}": "A power of x can be computed before the fit.",
        rf"\theta_1 \sin {k}x + \theta_2 \cos {k}x": "Waves of a known period are fixed columns.",
        rf"\theta_1 e^{{-x}} + \theta_2 x e^{{-{k}x}}": "A product of known functions is known.",
        rf"\theta_1 x + \theta_2 \max(0, x - {k})": "A hinge at a known point is a fixed column.",
        rf"\theta_1 \log({k}x) + \theta_2 x": "Curves in x are columns like any others.",
        rf"(\theta_1 + \theta_2 x) / (x + {k})": "Split the fraction, to get two fixed columns.",
    }
    nonlinear = {
        rf"\theta_1 (x + {k})^{{\theta_2}}": "No column can hold an unknown power.",
        rf"\theta_1 \cos {k}x + \sin(\theta_2 x)": "No column can hold an unknown frequency.",
        rf"\theta_1 e^{{-{k}x}} + x e^{{-\theta_2 x}}": "No column can hold an unknown rate.",
        rf"\theta_1 x + \max(0, {k}x - \theta_2)": "No column can hold an unknown corner.",
        rf"\theta_1 \log({k}x + \theta_2)": "No column can hold an unknown shift.",
        rf"\theta_1 x / ({k}x + \theta_2)": "No column can hold an unknown divisor.",
    }
    verb, one, others = rng.choice([("can", linear, nonlinear), ("cannot", nonlinear, linear)])
    right, wrong = rng.choice(list(one)), rng.sample(list(others), 3)
    options: list[Right | Wrong] = [Right(rf"$\hat y = \theta_0 + {right}$")]
    options += [Wrong(rf"$\hat y = \theta_0 + {each}$", others[each]) for each in wrong]
    return choice(
        rf"Which one of these models **{verb}** be written as $\hat y = X\theta$, with a matrix "
        "$X$ that is computed from the inputs $x > 0$ alone?",
        rng.sample(options, 4),
        r"“Linear” means linear in $\theta$: each coefficient multiplies a function of $x$ that is "
        rf"known before the fit, however curved it is. The odd one out is {options[0].text}. "
        f"{one[right]}",
    )


@in_bank("Lecture 03: The condition number")
def rescaling_a_new_input(rng: Random) -> Variant:
    first, span = rng.randrange(1950, 1990, 2), rng.choice([8, 10, 20, 40])
    last, inner = first + span, [first + each for each in increasing(rng, 2, 1, span - 1)]
    new, train = last + rng.randint(1, span), [first, *inner, last]
    t = 2 * (new - first) / span - 1
    return Variant(
        rf"A polynomial is fitted to the training years $x = {vec(train)}$. First they are mapped "
        "linearly to $t$, so that the earliest becomes $-1$ and the latest $1$. At which $t$ must "
        f"the polynomial be evaluated, to forecast the year {new}?",
        answer=t,
        mistakes=[
            (1, "The map is fixed by the training years. A later year has to land beyond 1."),
            ((new - first) / span, "This maps the training years to the range from 0 to 1."),
            (t + 1, "This maps the training years to the range from 0 to 2."),
        ],
        solution="The map is part of the model, so new inputs go through the same one. The middle "
        f"of the training range is {first + span // 2}, and its ends are {span // 2} years from "
        f"there. So $t = {frac(f'{new} - {first + span // 2}', span // 2)} = {num(t)}$. That it "
        "lies beyond 1 is a warning: the polynomial is extrapolating.",
    )


@in_bank("Lecture 03: Linear in the coefficients", exam_only=True)
def prediction_from_waves(rng: Random) -> Variant:
    quarter, quarters = rng.choice([1, 2, 3, 6, 7]), rng.choice([1, 3, 5, 7, 9, 11])
    theta = [rng.randint(5, 20), *nonzero(rng, 4, 5)]
    sine = 1 if quarters % 4 == 1 else -1
    row = [1, sine, 0, 0, -1]
    return Variant(
        rf"A model has the period $T = {4 * quarter}$. Its five columns are ones, "
        r"$\sin(2\pi x/T)$, $\cos(2\pi x/T)$, and then the sine and the cosine of the second "
        rf"harmonic. Its coefficients are $\theta = {vec(theta)}$. What does it predict at "
        rf"$x = {quarter * quarters}$?",
        answer=dot(row, theta),
        mistakes=[
            (dot([1, 0, sine, -1, 0], theta), "This swaps the sines and the cosines."),
            (dot([1, sine, 0, sine, 0], theta), "The second harmonic turns twice as fast."),
            (dot(row[1:], theta[1:]), "This leaves out the column of ones."),
        ],
        solution=rf"$x$ is ${num(quarters / 4)}$ periods. Whole periods change nothing, so the "
        f"first harmonic is {'a quarter' if sine == 1 else 'three quarters'} of the way round, "
        f"where the sine is ${sine}$ and the cosine $0$. The second has turned twice as far, to an "
        f"odd number of half turns, where they are $0$ and $-1$. The row of $X$ is ${vec(row)}$, "
        f"and the prediction is ${added(filter(None, times(row, theta)))} = {dot(row, theta)}$.",
    )


@in_bank("Lecture 03: Solving without squaring", exam_only=True)
def back_substitution(rng: Random) -> Variant:
    diagonal, above, theta = integers(rng, 3, 2, 5), nonzero(rng, 3, 3), nonzero(rng, 3, 5)
    R = [[diagonal[0], *above[:2]], [0, diagonal[1], above[2]], [0, 0, diagonal[2]]]
    z = [dot(row, theta) for row in R]
    known = times(above[:2], theta[1:])
    second_if_added = (z[1] + above[2] * theta[2]) / diagonal[1]
    return Variant(
        rf"A design matrix has the factorisation $X = QR$, with $R = {matrix(R)}$, and the targets "
        rf"give $Q^\top y = {vec(z)}$. "
        rf"What is the first least squares coefficient, $\hat\theta_0$?",
        answer=theta[0],
        mistakes=[
            (z[0] / diagonal[0], "The top row has three unknowns. Start from the bottom row."),
            (dot(R[0], z), "This multiplies by R. The system Rθ = Qᵀy has to be solved."),
            (
                (z[0] + above[0] * second_if_added + above[1] * theta[2]) / diagonal[0],
                "The known terms change their sign when they move to the other side.",
            ),
        ],
        solution=r"With $X = QR$, the normal equations reduce to $R\hat\theta = Q^\top y$. Solve "
        rf"from the bottom up: $\hat\theta_2 = {frac(z[2], diagonal[2])} = {theta[2]}$, then "
        rf"$\hat\theta_1 = {frac(added([z[1], -above[2] * theta[2]]), diagonal[1])} = {theta[1]}$, "
        rf"and last $\hat\theta_0 = {frac(added([z[0], -known[0], -known[1]]), diagonal[0])} = "
        rf"{theta[0]}$.",
    )


@in_bank("Lecture 03: Solving without squaring")
def digits_after_the_normal_equations(rng: Random) -> Variant:
    top, lost, factor = rng.randint(-1, 3), rng.randint(2, 7), rng.randint(2, 9)
    powers = [top, top - rng.randint(1, lost - 1), top - lost]
    s = [f"{factor * 10.0**power:.{max(-power, 0)}f}" for power in powers]
    require(powers[-1] >= -5)
    return Variant(
        f"A design matrix has the singular values $s = ({', '.join(s)})$. Floats hold 16 digits. "
        "By the rule of thumb that links digits to the condition number, how many correct digits "
        "can you count on if you solve the **normal equations**?",
        answer=16 - 2 * lost,
        mistakes=[
            (16 - lost, "QR would keep this many. The normal equations solve with XᵀX, not X."),
            (2 * lost, "This many digits may be lost. The question asks how many are left."),
            (lost, "This many may be lost by the best method. What does forming XᵀX do?"),
        ],
        solution=rf"The condition number is $\kappa(X) = {s[0]} / {s[-1]} = 10^{lost}$. The normal "
        rf"equations solve with $X^\top X$, whose condition number is its square, "
        rf"$10^{{{2 * lost}}}$. So {2 * lost} digits may go, which leaves {16 - 2 * lost}. QR "
        rf"never forms $X^\top X$, and would keep about {16 - lost}.",
    )


@in_bank("Lecture 03: Overfitting and held-out error", exam_only=True)
def held_out_rmse(rng: Random) -> Variant:
    r = integers(rng, 4, -6, 6)
    tidy(math.sqrt(dot(r, r)), places=0)
    x, theta = increasing(rng, 4, -2, 3), [rng.randint(1, 6), *nonzero(rng, 2, 2)]
    y_hat = [dot([1, each, each**2], theta) for each in x]
    y, loss = [fit + miss for fit, miss in zip(y_hat, r, strict=True)], dot(r, r)
    return Variant(
        rf"The parabola $\hat y = {combination(theta, ['', 'x', 'x^2'])}$ was fitted to training "
        rf"samples. Four others were held out, with $x = {vec(x)}$ and $y = {vec(y)}$. What is "
        "its root mean square error on these four?",
        answer=math.sqrt(loss / 4),
        mistakes=[
            (loss / 4, "This is the mean square error. Take its root, to get the units of y."),
            (math.sqrt(loss), "Take the mean of the squares, and not their sum, before the root."),
            (sum(map(abs, r)) / 4, "This is the mean size of the errors. Square them first."),
        ],
        solution=rf"The parabola is not fitted again. It predicts ${vec(y_hat)}$, so the errors "
        rf"are ${vec(r)}$. The mean of their squares is ${frac(squares(r), 4)} = {num(loss / 4)}$, "
        rf"and its root is ${num(math.sqrt(loss / 4))}$.",
    )


@in_bank("Lecture 03: Overfitting and held-out error")
def degree_from_two_curves(rng: Random) -> Variant:
    best, lowest = rng.randint(2, 6), rng.uniform(2.5, 4)
    training, held_out = [lowest - 0.6] * 9, [lowest] * 9
    for degree in reversed(range(best)):
        training[degree] = training[degree + 1] + rng.uniform(3, 5) / best
        held_out[degree] = training[degree] + rng.uniform(0.6, 0.9)
    for degree in range(best + 1, 9):
        training[degree] = training[degree - 1] * rng.uniform(0.7, 0.9)
        held_out[degree] = held_out[degree - 1] + rng.uniform(3.5, 6) / (8 - best)
    training, held_out = ([round(each, 1) for each in curve] for curve in (training, held_out))
    return Variant(
        "Polynomials in one input, with all the powers from 0 up to their degree, were fitted to "
        "the same training samples. The figure shows their errors. You want the one that predicts "
        "new samples best. How many **columns** does its design matrix have?",
        answer=best + 1,
        mistakes=[
            (best, "This is the degree. Count the columns, starting with the power 0."),
            (9, "The training error never rises with the degree, so it cannot choose one."),
        ],
        solution="The training error falls with every degree, as it would even for pure noise. "
        f"Only the held-out error says how well a fit predicts, and it is lowest at degree {best}. "
        f"The powers from 0 to {best} make {best + 1} columns.",
        figure=Graph(
            f"RMSE for the degrees 0 to 8. On the training samples it is {listed(training)}. On "
            f"the held-out samples it is {listed(held_out)}.",
            ("degree", range(9)),
            ("RMSE", range(0, 13, 2)),
            curves={"training": list(enumerate(training)), "held out": list(enumerate(held_out))},
            legend=True,
        ),
    )


@in_bank("Lecture 03: Linear in the coefficients")
def code_for_powers(rng: Random) -> Variant:
    x, theta, n = rng.sample([-3, -2, 2, 3, 4], 3), nonzero(rng, 3, 4), rng.randint(1, 2)
    row = [1, x[n], x[n] ** 2]
    return Variant(
        printed_by(f"""
            x = np.array({x})
            theta = np.array({theta})
            X = x[:, None] ** np.arange(3)
            print((X @ theta)[{n}])
        """),
        answer=dot(row, theta),
        mistakes=[
            (dot(row[::-1], theta), "The powers rise from left to right, so the ones come first."),
            (x[n] * dot(row, theta), "`np.arange(3)` starts at 0, and stops before 3."),
            (dot([1, x[n - 1], x[n - 1] ** 2], theta), "Positions are counted from 0."),
        ],
        solution="`x[:, None]` is a column, and it is raised to the powers 0, 1 and 2. So `X` is "
        f"the design matrix of a parabola, with one sample in each row. "
        f"Row {n}, counted from 0, is "
        f"${vec(row)}$, and its prediction is ${added(times(row, theta))} = {dot(row, theta)}$.",
    )


@in_bank("Lecture 03: The condition number")
def facts_about_conditioning(rng: Random) -> Variant:
    return statements(
        rng,
        r"$X$ is tall and has independent columns, $X = QR$ is its factorisation with a square "
        r"$R$, and $\kappa$ is the condition number. Arithmetic is exact. A statement counts as "
        "true only if it holds for every such $X$, and for any targets.",
        true={
            r"$R$ has the same $\kappa$ as $X$ has.": (
                "Q keeps lengths, so R stretches every vector exactly as X does."
            ),
            r"Multiplying all of $X$ by 1000 leaves $\kappa$ as it was.": (
                "Every singular value grows by that factor, and κ is a ratio of two of them."
            ),
            r"$QQ^\top y$ is the vector of fitted values.": (
                "The fit is QRθ, and Rθ = Qᵀy. So QQᵀ is the projection matrix."
            ),
            r"$R^\top R$ is the same matrix as $X^\top X$.": (
                "XᵀX is RᵀQᵀQR, and the QᵀQ in the middle is the identity."
            ),
            "QR and the normal equations give the same coefficients.": (
                "They solve the same problem, and differ only in their rounding errors."
            ),
            r"Putting the rows in another order leaves $\kappa$ as it was.": (
                "That reorders the entries of Xθ, which does not change its length."
            ),
        },
        false={
            r"$X^\top X$ has the same $\kappa$ as $X$ has.": (
                "Its singular values are the squares of those of X, so κ is squared too."
            ),
            r"Multiplying one column by 1000 leaves $\kappa$ as it was.": (
                "The fit stays the same, but κ depends on the columns' sizes."
            ),
            r"$QQ^\top$ is the identity matrix.": (
                "QᵀQ is. For a tall X, QQᵀ is a projection, which loses the residual."
            ),
            r"If the columns are perpendicular, then $\kappa = 1$.": (
                "They need equal lengths too. Otherwise κ is the longest over the shortest."
            ),
            r"If every column has length 1, then $\kappa = 1$.": (
                "Such columns can still be nearly parallel, which makes κ huge."
            ),
            r"$Q^\top y$ is the vector of fitted coefficients.": (
                "Those are the coefficients for the columns of Q. For X, solve Rθ = Qᵀy."
            ),
            r"The diagonal of $R$ holds the singular values of $X$.": (
                "It holds, up to sign, the length of what each column adds to the earlier ones."
            ),
        },
    )
