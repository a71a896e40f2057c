"""Questions on unit 04, ridge regression."""

import math
from random import Random

from lsq_grader.authoring.bank import in_bank, require
from lsq_grader.authoring.variants import Variant, statements
from lsq_reference.questions._graph import Graph
from lsq_reference.questions._writing import (
    added,
    centred,
    dot,
    frac,
    increasing,
    integers,
    matrix,
    mean,
    minus,
    nonzero,
    num,
    pairs,
    par,
    printed_by,
    products,
    slope,
    solve_two,
    squares,
    tidy,
    vec,
)

RIDGE = r"$\|y - X\theta\|^2 + \alpha\|\theta\|^2$"


@in_bank("Lecture 04: The intercept and the units")
def ridge_with_a_free_intercept(rng: Random) -> Variant:
    x, alpha = increasing(rng, 3, 0, 6), rng.choice([1, 2, 3, 4, 6, 8, 12])
    tidy(mean(x), places=0)
    y = integers(rng, 3, 0, 9)
    tidy(mean(y), places=0)
    dx, dy = centred(x), centred(y)
    tilt = dot(dx, dy) / (dot(dx, dx) + alpha)
    intercept = mean(y) - tilt * mean(x)
    tidy(tilt)
    penalised = solve_two([[3 + alpha, sum(x)], [sum(x), dot(x, x) + alpha]], [sum(y), dot(x, y)])
    return Variant(
        r"Ridge with a free intercept minimises "
        r"$\sum_n (y_n - \theta_0 - \theta_1 x_n)^2 + \alpha\theta_1^2$. Let "
        rf"$x = {vec(x)}$, $y = {vec(y)}$ and $\alpha = {alpha}$. What is the intercept "
        r"$\hat\theta_0$?",
        answer=intercept,
        mistakes=[
            (
                mean(y) - slope(x, y) * mean(x),
                "This is the least squares intercept. A free one still has to follow the slope.",
            ),
            (mean(y), "The intercept is the mean of y only when x is centred."),
            (penalised[0], "This penalises the intercept as well as the slope."),
        ],
        solution=rf"Centre the data: $x - {num(mean(x))} = {vec(dx)}$ and "
        rf"$y - {num(mean(y))} = {vec(dy)}$. Ridge adds $\alpha$ to the denominator of the slope, "
        rf"so $\hat\theta_1 = {frac(dot(dx, dy), added([dot(dx, dx), alpha]))} = {num(tilt)}$. "
        "A free intercept makes the fit pass through the means, so "
        rf"$\hat\theta_0 = {num(mean(y))} - {products([tilt], [mean(x)])} = {num(intercept)}$.",
    )


@in_bank("Lecture 04: The closed form", exam_only=True)
def ridge_in_closed_form(rng: Random) -> Variant:
    (a, d), b, alpha = integers(rng, 2, 2, 6), rng.choice([-2, -1, 1, 2, 3]), rng.randint(1, 4)
    require(a * d > b * b)
    gram, system = [[a, b], [b, d]], [[a + alpha, b], [b, d + alpha]]
    theta = nonzero(rng, 2, 5)
    right = [dot(row, theta) for row in system]
    plain = solve_two(gram, right)[0]
    everywhere = [[each + alpha for each in row] for row in gram]
    top, bottom = (d + alpha) * right[0] - b * right[1], (a + alpha) * (d + alpha) - b * b
    return Variant(
        rf"Ridge minimises {RIDGE}, with both coefficients penalised. Let $X^\top X = "
        rf"{matrix(gram)}$, $X^\top y = {vec(right)}$ and $\alpha = {alpha}$. What is the first "
        "coefficient?",
        answer=theta[0],
        mistakes=[
            (plain, "This is the least squares coefficient, without the penalty."),
            (
                solve_two(everywhere, right)[0],
                "α is added to the diagonal only, and not everywhere.",
            ),
            (plain / (1 + alpha), "Dividing by 1 + α works only for orthonormal columns."),
        ],
        solution=r"The gradient is zero where $(X^\top X + \alpha I)\,\theta = X^\top y$, and that "
        rf"matrix is ${matrix(system)}$. To remove the second coefficient, take ${d + alpha}$ "
        rf"times the first equation minus ${par(b)}$ times the second. That leaves ${bottom}$ "
        rf"times the first coefficient equal to ${top}$, so it is ${theta[0]}$.",
    )


@in_bank("Lecture 04: What ridge shrinks")
def effective_number_of_parameters(rng: Random) -> Variant:
    alpha = rng.choice([4, 6, 9, 12, 16, 24, 36, 64, 144])
    suitable = [s for s in range(1, 25) if 100 * s * s % (s * s + alpha) == 0]
    s = sorted(rng.choices(suitable, k=rng.randint(3, 4)), reverse=True)
    require(len(set(s)) > 1)
    factors = [each**2 / (each**2 + alpha) for each in s]
    return Variant(
        rf"Ridge minimises {RIDGE}, with $\alpha = {alpha}$ and an intercept that is left out of "
        rf"the penalty. The centred feature columns have the singular values $s = {vec(s)}$. What "
        "is the effective number of parameters (the hat matrix's trace), including the intercept?",
        answer=1 + sum(factors),
        mistakes=[
            (sum(factors), "The intercept is not shrunk, and counts as one whole parameter."),
            (
                1 + sum(each / (each + alpha) for each in s),
                "α is added to the eigenvalues of XᵀX, which are the squared singular values.",
            ),
            (1 + len(s) - sum(factors), "This adds up what ridge removes, and not what it keeps."),
        ],
        solution=r"Ridge keeps the share $s_i^2/(s_i^2 + \alpha)$ of each direction. Here these "
        f"are ${', '.join(frac(each**2, each**2 + alpha) for each in s)}$. The intercept is kept "
        f"whole, so the total is ${added([1, *factors])} = {num(1 + sum(factors))}$, where least "
        f"squares would have {len(s) + 1}.",
    )


@in_bank("Lecture 04: Leave one out for the price of one fit")
def prediction_without_a_sample(rng: Random) -> Variant:
    leverage = rng.choice([0.2, 0.25, 0.4, 0.6, 0.75, 0.8])
    y, error = rng.randint(5, 25), rng.choice([-10, -8, -5, -4, 4, 5, 8, 10])
    r = error * (1 - leverage)
    tidy(r, places=1)
    return Variant(
        rf"Ridge is fitted to all the samples. One of them has the target $y_n = {y}$, the fitted "
        rf"value $\hat y_n = {num(y - r)}$ and the leverage $H_{{nn}} = {leverage}$. The model is "
        r"fitted again without this sample, with the same $\alpha$. What does it now predict for "
        "the sample?",
        answer=y - error,
        mistakes=[
            (error, "This is the held-out error. The question asks for the prediction."),
            (
                y - r * (1 - leverage),
                "A fit that has not seen a sample misses it by more, not less.",
            ),
            (
                y - r / leverage,
                "With no leverage, leaving out must change nothing. Test your rule.",
            ),
        ],
        solution=rf"The residual is ${y} - {par(y - r)} = {num(r)}$. It is flattering, because the "
        r"sample pulled the fit towards itself. The held-out error is $r_n/(1 - H_{nn}) = "
        rf"{frac(r, 1 - leverage)} = {error}$, so the prediction is ${y} - {par(error)} = "
        rf"{y - error}$.",
    )


@in_bank("Lecture 04: Choosing the penalty by cross-validation", exam_only=True)
def error_over_two_folds(rng: Random) -> Variant:
    folds, y = rng.sample([0, 0, 1, 1, 1], 5), integers(rng, 5, 1, 9)
    parts = [[each for each, fold in zip(y, folds, strict=True) if fold == k] for k in (0, 1)]
    means = [mean(part) for part in parts]
    tidy(*means, places=0)
    errors = [[each - means[1 - k] for each in parts[k]] for k in (0, 1)]
    first, second = (dot(each, each) for each in errors)
    within = sum(dot(centred(part), centred(part)) for part in parts)
    return Variant(
        r"Take $\alpha$ so large that ridge keeps only its free intercept, and predicts "
        r"the mean of "
        rf"the targets that it was fitted to. The targets are $y = {vec(y)}$, and their folds are "
        rf"$f = {vec(folds)}$. What is the cross-validated error, taken as one mean of all five "
        "squared held-out errors?",
        answer=(first + second) / 5,
        mistakes=[
            ((first / 2 + second / 3) / 2, "This averages the folds, whose sizes are not equal."),
            (within / 5, "This predicts each fold from itself. Use the fit to the other fold."),
            (dot(centred(y), centred(y)) / 5, "This is the training error of one fit to all five."),
        ],
        solution=f"Fold 0 holds ${vec(parts[0])}$, and is predicted by the mean of fold 1, which "
        f"is ${num(means[1])}$. Fold 1 holds ${vec(parts[1])}$, and is predicted by "
        f"${num(means[0])}$. The errors are ${vec(errors[0])}$ and ${vec(errors[1])}$, so the mean "
        f"of their squares is ${frac(added([first, second]), 5)} = {num((first + second) / 5)}$.",
    )


@in_bank("Lecture 04: Tikhonov regularisation", exam_only=True)
def tikhonov_objective(rng: Random) -> Variant:
    theta, c, r = integers(rng, 3, -2, 5), rng.randint(2, 3), nonzero(rng, 3, 4)
    steps, loss = minus(theta[1:], theta[:-1]), dot(r, r)
    stacked = [c * step for step in steps]
    return Variant(
        r"Tikhonov regularisation minimises $\|y - X\theta\|^2 + \|\Gamma\theta\|^2$. Let "
        rf"$\Gamma = {matrix([[-c, c, 0], [0, -c, c]])}$. At $\theta = {vec(theta)}$ the residuals "
        rf"are $r = {vec(r)}$. What is the value of the objective there?",
        answer=loss + dot(stacked, stacked),
        mistakes=[
            (loss + c * dot(steps, steps), "Γ is inside the square, so its factor is squared too."),
            (loss + c * c * dot(theta, theta), "This Γ charges for differences, and not for size."),
            (loss + sum(stacked) ** 2, "Square each entry of Γθ, and only then add."),
        ],
        solution=rf"The residuals cost ${squares(r)} = {loss}$. Each row of $\Gamma$ takes {c} "
        rf"times a difference between neighbours, so $\Gamma\theta = {vec(stacked)}$, which costs "
        rf"${squares(stacked)}$. The total is ${loss + dot(stacked, stacked)}$. Equal coefficients "
        "would cost nothing, however large they were.",
    )


@in_bank("Lecture 04: What ridge shrinks")
def singular_value_from_a_path(rng: Random) -> Variant:
    s = rng.choice([2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 20])
    step, half = s * s / rng.randint(1, 4), rng.choice([1, 2, 3, 4, 5, 6, 10, 15, 20])
    tidy(step, places=0)
    alphas = [step * k / 8 for k in range(49)]
    path = [(alpha, 2 * half * s * s / (s * s + alpha)) for alpha in alphas]
    return Variant(
        rf"Ridge minimises {RIDGE}. The figure shows the component of its solution along one "
        r"singular direction of $X$, as $\alpha$ grows. That direction's singular value is a whole "
        "number. What is it?",
        answer=s,
        mistakes=[
            (s * s, "This is the α that halves the component. How does that depend on s?"),
            (2 * half, "This is the least squares component. Look at how fast it shrinks."),
        ],
        solution=r"Ridge multiplies the least squares component by $s^2/(s^2 + \alpha)$, which is "
        rf"one half when $\alpha = s^2$. The curve starts at {2 * half}, and has fallen to {half} "
        rf"at $\alpha = {s * s}$. So $s = {s}$.",
        figure=Graph(
            "A falling curve of the component against alpha, through "
            f"{pairs((alpha, round(value, 2)) for alpha, value in path[::8])}.",
            ("α", alphas[::8]),
            ("component", [half * k / 2 for k in range(5)]),
            curves={"component": path},
        ),
    )


@in_bank("Lecture 04: The intercept and the units")
def code_for_standardising(rng: Random) -> Variant:
    sd, offsets = rng.choice(
        [(2, [-2, -2, 2, 2]), (4, [-4, -4, 4, 4]), (5, [-7, -1, 1, 7]), (10, [-14, -2, 2, 14])]
    )
    middle, (first, second) = rng.randint(15, 30), rng.sample(range(-12, 13), 2)
    train, new = (
        [middle + each for each in rng.sample(offsets, 4)],
        [middle + first, middle + second],
    )
    return Variant(
        printed_by(f"""
            train = np.array({train})
            new = np.array({new})
            z = (new - train.mean()) / train.std()
            print(z[0])
        """),
        answer=first / sd,
        mistakes=[
            (first / sd**2, "This divides by the variance. `std` is its square root."),
            (first / sd * math.sqrt(3 / 4), "NumPy's `std` divides by N, and not by N − 1."),
            (1 if first > second else -1, "This uses the new rows' own mean and deviation."),
        ],
        solution=f"The training mean is {middle}. The squared distances from it average "
        f"${frac(squares(minus(train, [middle] * 4)), 4)} = {sd**2}$, so `std` is {sd}. The code "
        f"prints ${frac(f'{new[0]} - {middle}', sd)} = {num(first / sd)}$. New rows must be scaled "
        "with the training figures like this, because the coefficients were fitted on that scale.",
    )


@in_bank("Lecture 04: The intercept and the units")
def facts_about_ridge(rng: Random) -> Variant:
    return statements(
        rng,
        r"Ridge is fitted with $\alpha > 0$ and a free intercept, to features that are neither "
        "centred nor scaled. A statement counts as true only if it holds for every data set.",
        true={
            "Adding 100 to every target leaves the slopes unchanged.": (
                "The free intercept takes up the shift at no cost."
            ),
            "There is a single best fit, even with more columns than rows.": (
                "The penalty makes the objective curve upwards in every direction of the slopes."
            ),
            r"Raising $\alpha$ cannot lower the training error.": (
                "A larger penalty gives up more of the fit in return for smaller slopes."
            ),
            "If two features are identical, they are given identical slopes.": (
                "For a given total, an equal split has the smallest sum of squares."
            ),
            "The residuals on the training samples add up to zero.": (
                "The intercept has no penalty, so its derivative is −2 times their sum."
            ),
            r"Raising $\alpha$ cannot lengthen the vector of slopes.": (
                "Its component along every singular direction shrinks."
            ),
        },
        false={
            r"Raising $\alpha$ cannot move any slope further from zero.": (
                "The whole vector shortens, but one slope can grow as it takes over from another."
            ),
            "Changing a feature's units leaves the predictions unchanged.": (
                "New units need another size of slope, and so change what that slope costs."
            ),
            r"A large enough $\alpha$ makes some slope exactly zero.": (
                "The penalty's pull fades near zero, so slopes usually only approach it."
            ),
            "The residuals are perpendicular to each feature.": (
                "That holds for least squares. In ridge, their product is α times the slope."
            ),
            "Entering every sample twice leaves the slopes unchanged.": (
                "That doubles the squared error and not the penalty, which is like halving α."
            ),
            "The intercept is the same as in least squares.": (
                "It is not penalised, but it moves with the slopes unless the features are centred."
            ),
            "Each slope has the same sign as its least squares slope.": (
                "With correlated features a slope can change sign, as that of GNP did."
            ),
        },
    )
