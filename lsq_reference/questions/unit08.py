"""Questions on unit 08, local models."""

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
    matrix,
    mean,
    minus,
    nonzero,
    num,
    pairs,
    printed_by,
    products,
    tidy,
    times,
    vec,
)


@in_bank("Lecture 08: Nearest neighbours", exam_only=True)
def neighbours_in_two_inputs(rng: Random) -> Variant:
    cells = rng.sample([(a, b) for a in range(7) for b in range(7)], 6)
    query, rows, y = cells[0], cells[1:], rng.sample(range(2, 21), 5)
    distances = [dot(minus(row, query), minus(row, query)) for row in rows]
    across = [abs(row[0] - query[0]) for row in rows]
    require(len(set(distances)) == 5 and sorted(across)[1] < sorted(across)[2])
    nearest = [target for _, target in sorted(zip(distances, y, strict=True))]
    by_first_input = [target for _, target in sorted(zip(across, y, strict=True))]
    return Variant(
        rf"Five samples have two inputs each, in the rows of $X = {matrix(rows)}$, and the targets "
        rf"$y = {vec(y)}$. What does nearest neighbours predict at $x = {vec(query)}$, with "
        "$k = 2$ and Euclidean distance? Do not rescale the inputs.",
        answer=mean(nearest[:2]),
        mistakes=[
            (nearest[0], "This uses only the nearest sample."),
            (mean(by_first_input[:2]), "These are nearest in the first input. Use both inputs."),
            (sum(nearest[:2]), "The prediction is the mean of the neighbours' targets."),
        ],
        solution="Squared distances give the same order as distances, and need no roots. They are "
        f"${vec(distances)}$. The two smallest belong to the targets {nearest[0]} and "
        f"{nearest[1]}, and the constant that fits those best is their mean, "
        f"${num(mean(nearest[:2]))}$.",
    )


@in_bank("Lecture 08: Weighted least squares")
def weighted_slope(rng: Random) -> Variant:
    x, y, w = increasing(rng, 3, 1, 4), integers(rng, 3, 1, 8), integers(rng, 3, 1, 4)
    wx = times(w, x)
    best = dot(wx, y) / dot(wx, x)
    tidy(best)
    return Variant(
        rf"The line $\hat y = \theta x$, with no intercept, is fitted to $x = {vec(x)}$ and "
        rf"$y = {vec(y)}$ by minimising $\sum_n w_n r_n^2$. The weights are $w = {vec(w)}$. What "
        r"is $\hat\theta$?",
        answer=best,
        mistakes=[
            (dot(x, y) / dot(x, x), "This ignores the weights."),
            (dot(wx, times(w, y)) / dot(wx, wx), "Multiplying the rows by w squares the weights."),
            (dot(wx, y) / dot(x, x), "The weights appear on both sides of the normal equations."),
        ],
        solution=r"The weighted normal equations, $X^\top WX\theta = X^\top Wy$, are one equation "
        r"here. So $\hat\theta = \sum_n w_n x_n y_n / \sum_n w_n x_n^2 = "
        rf"{frac(added(times(wx, y)), added(times(wx, x)))} = {num(best)}$. It is the ordinary fit "
        r"with sample $n$ entered $w_n$ times.",
    )


@in_bank("Lecture 08: Weighted least squares")
def ratio_of_two_activations(rng: Random) -> Variant:
    x, first, second = (integers(rng, 2, -2, 5) for _ in range(3))
    width = rng.choice([0.5, 2, 5])
    near, far = (dot(minus(x, centre), minus(x, centre)) for centre in (first, second))
    require(0 < near < far <= 40)
    exponent = (far - near) / (2 * width**2)
    tidy(exponent)
    return Variant(
        r"A Gaussian bump is $g(x) = \exp(-\|x - c\|^2/(2\sigma^2))$. Two bumps have the centres "
        rf"$c_1 = {vec(first)}$ and $c_2 = {vec(second)}$, and the width $\sigma = {width}$. At "
        rf"$x = {vec(x)}$, the **normalised** activation of the first is $1/(1 + e^{{-u}})$. What "
        "is $u$?",
        answer=exponent,
        mistakes=[
            (-exponent, "The nearer centre has to get more than half. Check the sign."),
            (
                near / (2 * width**2),
                "Normalising divides by the sum, so the other bump counts too.",
            ),
            (exponent * width, "The width is squared in the exponent."),
        ],
        solution=rf"The squared distances are {near} and {far}, and $2\sigma^2 = "
        rf"{num(2 * width**2)}$. Divide the top and bottom of $g_1/(g_1 + g_2)$ by $g_1$, to get "
        rf"$1/(1 + g_2/g_1)$. So $u = {frac(f'{far} - {near}', 2 * width**2)} = {num(exponent)}$. "
        "Only the difference of the exponents matters, which is why subtracting the largest one "
        "can prevent $0/0$ far from all the centres.",
    )


@in_bank("Lecture 08: Locally weighted regression")
def blend_of_local_lines(rng: Random) -> Variant:
    tenths, x = rng.sample(range(1, 10), 2), rng.randint(2, 5)
    g, shares = [each / 10 for each in tenths], [each / sum(tenths) for each in tenths]
    tidy(*shares)
    slopes, offsets = nonzero(rng, 2, 3), integers(rng, 2, 1, 9)
    local = [a * x + b for a, b in zip(slopes, offsets, strict=True)]
    blend = dot(shares, local)
    return Variant(
        r"Locally weighted regression has fitted two lines $a_e x + b_e$, with the slopes "
        rf"$a = {vec(slopes)}$ and the offsets $b = {vec(offsets)}$. At $x = {x}$ their Gaussian "
        rf"bumps have the raw activations $g = {vec(g)}$. It blends the lines by the "
        "normalised ones. What does it predict there?",
        answer=blend,
        mistakes=[
            (dot(g, local), "Normalise the activations first, so that they add up to 1."),
            (mean(local), "The lines do not count equally. The more active one counts for more."),
            (local[g.index(max(g))], "This uses only the more active line. Blend them."),
        ],
        solution=rf"The lines predict ${local[0]}$ and ${local[1]}$. Dividing the activations by "
        rf"their sum, ${num(sum(g))}$, gives the shares ${vec(shares)}$. The blend is "
        rf"${products(shares, local)} = {num(blend)}$.",
    )


@in_bank("Lecture 08: Radial basis function networks", exam_only=True)
def height_of_a_bump(rng: Random) -> Variant:
    overlap = rng.choice([0.2, 0.25, 0.4, 0.5, 0.6, 0.8])
    heights = nonzero(rng, 2, 12)
    y = [heights[0] + overlap * heights[1], overlap * heights[0] + heights[1]]
    tidy(*y, places=1)
    return Variant(
        "An RBF network has two Gaussian bumps, with raw activations and no intercept. It is "
        rf"fitted to two samples, one at each centre, with the targets $y = {vec(y)}$. Each bump "
        rf"is 1 at its own centre, and $g = {overlap}$ at the other. What height does least "
        "squares give the first bump?",
        answer=heights[0],
        mistakes=[
            (y[0], "The other bump adds to the prediction at this centre too."),
            (
                (y[0] + overlap * y[1]) / (1 + overlap),
                "A height is not a local average. The heights are fitted together.",
            ),
            (y[0] - overlap * y[1], "The other bump's height is not its target either."),
        ],
        solution="Two heights can fit two samples exactly: "
        rf"$b_1 + {overlap}\,b_2 = {num(y[0])}$ and ${overlap}\,b_1 + b_2 = {num(y[1])}$. Take "
        rf"${overlap}$ times the second from the first, to get ${num(1 - overlap**2)}\,b_1 = "
        rf"{num(y[0] - overlap * y[1])}$. So $b_1 = {heights[0]}$. Where bumps overlap, each "
        "height has to allow for the other.",
    )


@in_bank("Lecture 08: Nearest neighbours")
def neighbours_in_a_picture(rng: Random) -> Variant:
    x, y, query = increasing(rng, 7, 0, 12), integers(rng, 7, 1, 10), rng.randint(1, 11)
    ranked = sorted(zip(x, y, strict=True), key=lambda point: abs(point[0] - query))
    require(query not in x and abs(ranked[2][0] - query) < abs(ranked[3][0] - query))
    targets = [target for _, target in ranked]
    tidy(mean(targets[:3]), places=0)
    return Variant(
        "The figure shows seven training samples, all at whole numbers. What does nearest "
        f"neighbours predict at $x = {query}$, with $k = 3$ and equal weights?",
        answer=mean(targets[:3]),
        mistakes=[
            (
                sorted(targets[:3])[1],
                "This is the neighbours' median. Least squares takes the mean.",
            ),
            (sum(targets[:3]), "The prediction is the mean of the neighbours' targets."),
            (mean(y), "This is the mean of all the samples, and not of the nearest."),
        ],
        solution="Nearness is measured in the input alone, since the query has no target. The "
        f"three nearest samples are ${pairs(sorted(ranked[:3]))}$. "
        f"The constant that fits them best "
        f"is the mean of their targets, ${num(mean(targets[:3]))}$.",
        figure=Graph(
            f"Seven points (x, y): {pairs(zip(x, y, strict=True))}.",
            ("x", range(13)),
            ("y", range(12)),
            points=list(zip(x, y, strict=True)),
        ),
    )


@in_bank("Lecture 08: Where local models fail", exam_only=True)
def samples_in_a_neighbourhood(rng: Random) -> Variant:
    parts, inputs = rng.choice(
        [(2, 5), (2, 6), (2, 7), (2, 8), (4, 3), (4, 4), (5, 3), (5, 4), (10, 4)]
    )
    width, wanted = rng.choice([1, 2, 3, 4, 5, 6]), rng.choice([3, 5, 8, 10, 12, 20])
    whole, needed = parts * width, wanted * parts**inputs
    return Variant(
        f"A model has {inputs} inputs, and the samples are spread evenly over the cube in which "
        f"each input runs from 0 to {whole}. A local fit uses a smaller cube inside it, whose side "
        f"is {width}. How many samples are needed in all, for that cube to hold {wanted} of them "
        "on average?",
        answer=needed,
        mistakes=[
            (
                wanted * parts,
                "This would do for one input. A sample has to be near in all of them.",
            ),
            (
                wanted * parts * inputs,
                "The shares of the inputs' ranges multiply. They do not add.",
            ),
            (parts**inputs, "This puts just one sample into the small cube."),
        ],
        solution=f"The small cube covers $1/{parts}$ of each input's range, and so "
        f"$1/{parts}^{inputs} = 1/{parts**inputs}$ of the volume. It takes "
        f"${products([wanted], [parts**inputs])} = {needed}$ samples. Each further input would "
        f"multiply that by {parts}: the curse of dimensionality.",
    )


@in_bank("Lecture 08: Weighted least squares")
def code_that_scales_rows(rng: Random) -> Variant:
    w, y = integers(rng, 3, 1, 4), integers(rng, 3, 1, 12)
    squared = times(w, w)
    fit = dot(squared, y) / sum(squared)
    tidy(fit, places=1)
    return Variant(
        printed_by(f"""
            X = np.ones((3, 1))
            y = np.array({y})
            w = np.array({w})
            theta = np.linalg.lstsq(w[:, None] * X, w * y)[0]
            print(theta[0])
        """),
        answer=fit,
        mistakes=[
            (
                dot(w, y) / sum(w),
                "This weights by w. Scaling a row scales its residual, before squaring.",
            ),
            (mean(y), "The factors do not cancel: they change how much each row counts."),
        ],
        solution="Multiplying a row by $w_n$ multiplies its squared residual by $w_n^2$. So this "
        f"fits a constant with the weights ${vec(squared)}$, and prints the weighted mean "
        f"${frac(added(times(squared, y)), added(squared))} = {num(fit)}$. To get the weights `w`, "
        "scale the rows by `np.sqrt(w)`.",
    )


@in_bank("Lecture 08: One model behind them all")
def facts_about_local_models(rng: Random) -> Variant:
    return statements(
        rng,
        "LWR blends separately fitted lines with normalised Gaussian bumps. The RBF network has "
        "raw bumps and no intercept. The samples have different inputs, and arithmetic is exact. A "
        "statement counts as true only if it holds for every such data set.",
        true={
            "If the targets are linear in the inputs, LWR fits them exactly.": (
                "Every local fit finds that line, and their shares add up to 1."
            ),
            "With a single centre, LWR gives the same fit as ordinary least squares does.": (
                "One bump divided by itself is 1, so all the weights are equal."
            ),
            "Far from all its centres, the RBF network predicts nearly zero.": (
                "Every bump fades, and there is no intercept to remain."
            ),
            "Nearest neighbours never predicts more than the largest training target.": (
                "Its prediction is a mean of some of the targets."
            ),
            "Doubling all the weights leaves a weighted fit unchanged.": (
                "That doubles the loss of every fit, so the same one wins."
            ),
            "With one neighbour, the error on the training samples is zero.": (
                "Each sample is its own nearest neighbour. That says nothing about new ones."
            ),
        },
        false={
            "If the targets are linear in the inputs, the RBF network fits them exactly.": (
                "A sum of bumps can only come close to a line, and it fades beyond them."
            ),
            "Far from all its centres, LWR predicts nearly zero.": (
                "Its shares still add up to 1, so it follows the nearest centre's line."
            ),
            "If all the targets are positive, so are the RBF network's heights.": (
                "A height may have to be negative, to offset the bumps that overlap it."
            ),
            "Nearest neighbours does not depend on the inputs' units.": (
                "Distance adds up the inputs' differences, so the units decide which counts most."
            ),
            "Adding 1 to all the weights leaves a weighted fit unchanged.": (
                "It is the ratios of the weights that matter, and this evens them out."
            ),
            "No other lines, blended with the same shares, beat LWR's training error.": (
                "LWR fits each line alone. Fitting them jointly usually gets a lower error."
            ),
            "Adding 10 to every target adds 10 to the RBF network's predictions.": (
                "That needs an intercept, or bumps that add up to 1, and it has neither."
            ),
        },
    )
