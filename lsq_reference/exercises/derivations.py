"""The derivations. Their prose is in `source/derivations/`.

Students receive each `Problem`, so none states a formula that another one asks for. Where a problem
builds on an earlier result, it has the equation that the result solves, among its `facts`.
"""

from lsq_grader.authoring.derivations import Problem, Waypoint, derivation

SIZES = {"n": "N", "d": "p"}
LINE = {"x": "N", "y": "N", "theta0": "", "theta1": ""}
LINE_NAMES = {
    "n": "N",
    "theta_0": "theta0",
    "theta_1": "theta1",
    "theta0_hat": "theta0",
    "theta1_hat": "theta1",
    "x_bar": "mean(x)",
    "y_bar": "mean(y)",
    "r": "y - theta0 - theta1 * x",
    "L": "sum(r**2)",
}
ONE_COLUMN = [{"N": 7}, {"N": 3}, {"N": 10}]
MATRIX = {"X": "N p", "y": "N", "theta": "p"}
MATRIX_NAMES = SIZES | {"r": "y - X @ theta", "L": "r @ r"}
SOLVING_FOR_THETA = MATRIX_NAMES | {"theta_hat": "theta"}
BEST_FIT = {"theta_hat": "grad(norm(y - X @ theta_hat)**2, theta_hat) = 0"}
ANY_SHAPE = [{"N": 6, "p": 3}, {"N": 2, "p": 4}, {"N": 5, "p": 2}]
FEATURE = {"x": "N", "y": "N", "theta": ""}
FEATURE_NAMES = {"n": "N", "theta_hat": "theta", "z": "x @ y", "L": "sum((y - theta * x)**2)"}
CORNERS = ["abs", "sign", "max", "min"]

DIFFERENTIATED = Waypoint(
    "an equation without `grad`, and with no inverse yet", without=["grad", "inv", "pinv"]
)
COLLECTED = Waypoint(
    "an equation of the form `matrix @ theta = vector`, with no inverse yet",
    without=["grad", "inv", "pinv"],
    unknown="in a product",
)
SOLVED = Waypoint(
    "`theta` alone on one side, and a formula with `inv` or `solve` on the other",
    without=["grad", "pinv"],
    unknown="alone",
)
CASE_WAYPOINTS = [
    Waypoint(
        "an equation without `grad`, `abs` or `sign`, in which `theta` is not yet alone",
        without=["grad", *CORNERS],
    ),
    Waypoint(
        "`theta` alone on one side, and no `theta`, `abs`, `sign` or `max` on the other",
        without=["grad", *CORNERS],
        unknown="alone",
    ),
]

# Unit 01

INTERCEPT = derivation(
    "intercept",
    Problem(
        "grad(L, theta0) = 0",
        LINE,
        unknown="theta0",
        short=LINE_NAMES,
        sizes=ONE_COLUMN,
        waypoints=[
            Waypoint(
                "an equation without `grad`, in which `theta0` is not yet alone", without=["grad"]
            ),
            Waypoint(
                "`theta0` alone on one side, and not on the other",
                without=["grad"],
                unknown="alone",
            ),
        ],
    ),
    """
    -2 * sum(y - theta0 - theta1 * x) = 0
    sum(y) - N * theta0 - theta1 * sum(x) = 0
    theta0 = y_bar - theta1 * x_bar
    """,
    points=2,
    revisit="Lecture 01: Two partial derivatives",
    hints=[
        "Differentiate one squared residual by the chain rule, and then add them all up.",
        "Split the sum into three. What do $N$ copies of the same number add up to?",
    ],
)

SLOPE = derivation(
    "slope",
    Problem(
        "grad(L, theta1) = 0",
        LINE,
        unknown="theta1",
        short=LINE_NAMES,
        facts={"theta0": "grad(L, theta0) = 0"},
        sizes=ONE_COLUMN,
        waypoints=[
            Waypoint(
                "an equation without `grad`, with no `x` or `y` in a denominator yet",
                without=["grad", "divisions"],
            ),
            Waypoint(
                "an equation without `grad`, `theta0` or `r`, in which `theta1` is not yet alone",
                without=["grad", "theta0"],
            ),
            Waypoint(
                "`theta1` alone on one side, and no `theta0` on the other",
                without=["grad", "theta0"],
                unknown="alone",
            ),
        ],
    ),
    """
    -2 * sum(x * (y - theta0 - theta1 * x)) = 0
    sum(x * ((y - y_bar) - theta1 * (x - x_bar))) = 0
    sum((x - x_bar) * (y - y_bar)) - theta1 * sum((x - x_bar)**2) = 0  # the residuals add up to 0
    theta1 = sum((x - x_bar) * (y - y_bar)) / sum((x - x_bar)**2)
    """,
    points=3,
    revisit="Lecture 01: The closed form",
    hints=[
        "This time the inner derivative differs from sample to sample, so it stays inside the sum.",
        "Put your intercept in the place of `theta0`. Then gather the terms that hold `theta1`.",
    ],
)

WEIGHTED_SLOPE = derivation(
    "weighted_slope",
    Problem(
        "grad(sum(w * (y - theta * x)**2), theta) = 0",
        FEATURE | {"w": "N"},
        unknown="theta",
        short={"n": "N", "theta_hat": "theta"},
        signs={"w": 1},
        sizes=ONE_COLUMN,
        waypoints=[
            Waypoint(
                "an equation without `grad`, in which `theta` is not yet alone", without=["grad"]
            ),
            Waypoint(
                "`theta` alone on one side, and not on the other", without=["grad"], unknown="alone"
            ),
        ],
    ),
    """
    -2 * sum(w * x * (y - theta * x)) = 0
    sum(w * x * y) = theta * sum(w * x**2)
    theta = sum(w * x * y) / sum(w * x**2)
    """,
    points=2,
    revisit="Lecture 01: Two partial derivatives",
    hints=[
        "A weight does not depend on `theta`, so it passes through the derivative untouched.",
        "`theta` is the same in every term, and may leave the sum. May `w`?",
    ],
)

# Unit 02

EXPAND_LOSS = derivation(
    "expand_loss",
    Problem(
        "(y - X @ theta).T @ (y - X @ theta)",
        MATRIX,
        short=MATRIX_NAMES,
        waypoints=[
            Waypoint(
                "four terms, with no sum or difference left inside brackets",
                without=["bracketed sums"],
                at_least={"terms": 4},
            ),
            Waypoint(
                "three terms, with no sum or difference inside brackets",
                without=["bracketed sums"],
                at_most={"terms": 3},
            ),
        ],
    ),
    """
    = y.T @ y - y.T @ X @ theta - (X @ theta).T @ y + (X @ theta).T @ (X @ theta)
    = y.T @ y - y.T @ X @ theta - theta.T @ X.T @ y + theta.T @ X.T @ X @ theta
    = y.T @ y - 2 * theta.T @ X.T @ y + theta.T @ X.T @ X @ theta
    """,
    points=2,
    revisit="Lecture 02: The loss and its gradient",
    hints=[
        "Multiply out as you would $(a - b)(a - b)$, but keep the factors in their order.",
        "Each of the two middle terms is a single number, and a number is its own transpose.",
    ],
)

LOSS_GRADIENT = derivation(
    "loss_gradient",
    Problem(
        "grad(L, theta)",
        MATRIX,
        short=MATRIX_NAMES,
        waypoints=[
            Waypoint(
                "no `grad`, and multiplied out: no `r`, and no sum or difference inside brackets",
                without=["grad", "bracketed sums"],
            ),
            Waypoint(
                "no `grad`, and factorised into a single product",
                without=["grad"],
                at_most={"terms": 1},
            ),
        ],
    ),
    """
    = grad(y.T @ y - 2 * theta.T @ X.T @ y + theta.T @ X.T @ X @ theta, theta)
    = -2 * X.T @ y + 2 * X.T @ X @ theta
    = 2 * X.T @ (X @ theta - y)
    """,
    points=2,
    revisit="Lecture 02: The loss and its gradient",
    hints=[
        "Put your expanded loss inside `grad(..., theta)`, and take one term at a time.",
        "Match each term with one of the two rules. What are $b$ and $A$? Is that $A$ symmetric?",
    ],
)

NORMAL_EQUATIONS = derivation(
    "normal_equations",
    Problem(
        "grad(L, theta) = 0",
        MATRIX,
        unknown="theta",
        short=SOLVING_FOR_THETA,
        waypoints=[COLLECTED, SOLVED],
    ),
    """
    2 * X.T @ (X @ theta - y) = 0
    X.T @ X @ theta = X.T @ y
    theta = inv(X.T @ X) @ X.T @ y
    """,
    points=2,
    revisit="Lecture 02: The normal equations",
    hints=[
        "Write out the gradient, and move the term without `theta` to the other side.",
        "Write down the shape of each matrix. Which product is square, and so can be inverted?",
    ],
)

ORTHOGONAL_RESIDUAL = derivation(
    "orthogonal_residual",
    Problem(
        "X.T @ (y - X @ theta_hat)",
        {"X": "N p", "y": "N", "theta_hat": "p"},
        short=SIZES | {"r": "y - X @ theta_hat"},
        facts=BEST_FIT,
        waypoints=[
            Waypoint(
                "multiplied out into two terms, before anything is cancelled",
                without=["bracketed sums", "grad"],
                at_least={"terms": 2, "X": 3},
            ),
            Waypoint("`0`", without=["X", "y", "theta_hat"]),
        ],
    ),
    """
    = X.T @ y - X.T @ X @ theta_hat
    = X.T @ y - X.T @ X @ inv(X.T @ X) @ X.T @ y
    = X.T @ y - X.T @ y
    = 0
    """,
    points=2,
    revisit="Lecture 02: Least squares as a projection",
    hints=[
        "Multiply out first. Then use what the previous problem says about `theta_hat`.",
        "Look for a matrix that stands next to its own inverse.",
    ],
)

SMALLEST_LOSS = derivation(
    "smallest_loss",
    Problem(
        "(y - X @ theta_hat).T @ (y - X @ theta_hat)",
        {"X": "N p", "y": "N", "theta_hat": "p"},
        short=SIZES | {"r": "y - X @ theta_hat", "y_hat": "X @ theta_hat"},
        facts=BEST_FIT,
        waypoints=[
            Waypoint(
                "three or four terms, with no `r`, and no sum or difference inside brackets",
                without=["bracketed sums"],
                at_least={"terms": 3},
            ),
            Waypoint(
                "two terms, with no `r`, and no sum or difference inside brackets",
                without=["bracketed sums"],
                at_most={"terms": 2},
            ),
        ],
    ),
    """
    = y.T @ y - 2 * theta_hat.T @ X.T @ y + theta_hat.T @ X.T @ X @ theta_hat
    = y.T @ y - 2 * theta_hat.T @ X.T @ X @ theta_hat + theta_hat.T @ X.T @ X @ theta_hat
    = norm(y)**2 - norm(X @ theta_hat)**2
    """,
    points=2,
    revisit="Lecture 02: Least squares as a projection",
    hints=[
        "You have expanded this loss before, at any `theta`.",
        "The normal equations turn one of the terms into a multiple of another.",
    ],
)

# Unit 04

RIDGE = derivation(
    "ridge",
    Problem(
        "grad(L + alpha * theta @ theta, theta) = 0",
        MATRIX | {"alpha": ""},
        unknown="theta",
        short=SOLVING_FOR_THETA,
        signs={"alpha": 1},
        sizes=ANY_SHAPE,
        waypoints=[DIFFERENTIATED, COLLECTED, SOLVED],
    ),
    """
    2 * X.T @ (X @ theta - y) + 2 * alpha * theta = 0
    X.T @ X @ theta + alpha * theta = X.T @ y
    (X.T @ X + alpha * I) @ theta = X.T @ y
    theta = inv(X.T @ X + alpha * I) @ X.T @ y
    """,
    points=3,
    revisit="Lecture 04: The closed form",
    hints=[
        "The gradient of a sum is the sum of the gradients, and you know that of `L`.",
        "A number cannot be added to a matrix. Which matrix does to `theta` what `alpha` does?",
    ],
)

RIDGE_TO_A_GUESS = derivation(
    "ridge_to_a_guess",
    Problem(
        "grad(L + alpha * norm(theta - guess)**2, theta) = 0",
        MATRIX | {"alpha": "", "guess": "p"},
        unknown="theta",
        short=SOLVING_FOR_THETA,
        signs={"alpha": 1},
        sizes=ANY_SHAPE,
        waypoints=[DIFFERENTIATED, COLLECTED, SOLVED],
    ),
    """
    2 * X.T @ (X @ theta - y) + 2 * alpha * (theta - guess) = 0
    (X.T @ X + alpha * I) @ theta = X.T @ y + alpha * guess
    theta = inv(X.T @ X + alpha * I) @ (X.T @ y + alpha * guess)
    """,
    points=3,
    revisit="Lecture 04: The closed form",
    hints=[
        "If you are unsure of the penalty's gradient, multiply the penalty out first.",
        "`guess` is known, so its term belongs with the data. The inverse acts on that whole side.",
    ],
)

# Unit 05


def one_case(sign: int) -> Problem:
    return Problem(
        "grad(L + alpha * abs(theta), theta) = 0",
        FEATURE | {"alpha": ""},
        unknown="theta",
        short=FEATURE_NAMES,
        signs={"alpha": 1, "theta": sign},
        sizes=ONE_COLUMN,
        waypoints=CASE_WAYPOINTS,
    )


LASSO_POSITIVE = derivation(
    "lasso_positive",
    one_case(1),
    """
    grad(L + alpha * theta, theta) = 0
    -2 * z + 2 * theta * (x @ x) + alpha = 0
    theta = (z - alpha / 2) / (x @ x)
    """,
    points=2,
    revisit="Lecture 05: One feature and the soft threshold",
    hints=[
        "For a positive `theta`, how can you write `abs(theta)` more simply?",
        "Our loss has no ½ in front. Keep track of the 2 when you divide.",
    ],
)

LASSO_NEGATIVE = derivation(
    "lasso_negative",
    one_case(-1),
    """
    grad(L - alpha * theta, theta) = 0
    -2 * z + 2 * theta * (x @ x) - alpha = 0
    theta = (z + alpha / 2) / (x @ x)
    """,
    points=2,
    revisit="Lecture 05: One feature and the soft threshold",
    hints=[
        "What is the slope of $|\\theta|$ to the left of its corner?",
        "Only the penalty's term differs from the previous case.",
    ],
)

LASSO_ZERO = derivation(
    "lasso_zero",
    Problem(
        "grad(L, theta) + alpha * m = 0",
        FEATURE | {"alpha": "", "m": ""},
        unknown="m",
        short=FEATURE_NAMES,
        facts={"theta": "theta = 0"},
        signs={"alpha": 1},
        sizes=ONE_COLUMN,
        waypoints=[
            Waypoint("an equation without `grad`, in which `m` is not yet alone", without=["grad"]),
            Waypoint(
                "`m` alone on one side, and no `theta` on the other",
                without=["grad", "theta"],
                unknown="alone",
            ),
        ],
    ),
    """
    -2 * z + 2 * theta * (x @ x) + alpha * m = 0
    -2 * z + alpha * m = 0
    m = 2 * z / alpha
    """,
    points=2,
    revisit="Lecture 05: One feature and the soft threshold",
    hints=[
        "Differentiate first, and put in `theta = 0` afterwards.",
        "The unknown is `m` this time.",
    ],
)

ELASTIC_NET = derivation(
    "elastic_net",
    Problem(
        "grad(L + alpha1 * abs(theta) + alpha2 * theta**2, theta) = 0",
        FEATURE | {"alpha1": "", "alpha2": ""},
        unknown="theta",
        short=FEATURE_NAMES | {"alpha_1": "alpha1", "alpha_2": "alpha2"},
        signs={"alpha1": 1, "alpha2": 1, "theta": 1},
        sizes=ONE_COLUMN,
        waypoints=CASE_WAYPOINTS,
    ),
    """
    -2 * z + 2 * theta * (x @ x) + alpha1 + 2 * alpha2 * theta = 0
    (x @ x + alpha2) * theta = z - alpha1 / 2
    theta = (z - alpha1 / 2) / (x @ x + alpha2)
    """,
    points=2,
    revisit="Lecture 05: One feature and the soft threshold",
    hints=[
        "You have differentiated each of the three terms before.",
        "Two terms now hold `theta`. Gather them before you divide.",
    ],
)

# Unit 06

NEWTON_STEP = derivation(
    "newton_step",
    Problem(
        "theta - inv(H) @ grad(L, theta)",
        MATRIX | {"theta_hat": "p"},
        short=MATRIX_NAMES | {"H": "2 * X.T @ X"},
        facts=BEST_FIT,
        waypoints=[
            Waypoint(
                "no `grad`, with `theta` still there", without=["grad"], at_least={"theta": 1}
            ),
            Waypoint(
                "a formula in `X` and `y`, without `theta` or `theta_hat`",
                without=["grad", "theta", "theta_hat"],
            ),
        ],
    ),
    """
    = theta - inv(2 * X.T @ X) @ (2 * X.T @ X @ theta - 2 * X.T @ y)
    = theta - inv(X.T @ X) @ X.T @ X @ theta + inv(X.T @ X) @ X.T @ y
    = inv(X.T @ X) @ X.T @ y
    """,
    points=2,
    revisit="Lecture 06: One Newton step solves least squares",
    hints=[
        "Write out `H` and the gradient. What is the inverse of twice a matrix?",
        "Multiply out the bracket, and mind the minus in front of it.",
    ],
)

DESCENT_ERROR = derivation(
    "descent_error",
    Problem(
        "theta - eta * grad(L, theta) - theta_hat",
        MATRIX | {"theta_hat": "p", "eta": ""},
        short=MATRIX_NAMES | {"e": "theta - theta_hat"},
        facts=BEST_FIT,
        signs={"eta": 1},
        waypoints=[
            Waypoint("no `grad`, and not yet factorised", without=["grad"]),
            Waypoint("no `grad`, `y` or `r`, and not yet factorised", without=["grad", "y"]),
            Waypoint(
                "`matrix @ e`, where the matrix is made of `I`, `eta` and `X`",
                without=["grad", "y"],
                at_most={"theta": 1, "theta_hat": 1, "terms": 1},
            ),
        ],
    ),
    """
    = e - 2 * eta * (X.T @ X @ theta - X.T @ y)
    = e - 2 * eta * (X.T @ X @ theta - X.T @ X @ theta_hat)
    = e - 2 * eta * X.T @ X @ e
    = (I - 2 * eta * X.T @ X) @ e
    """,
    points=3,
    revisit="Lecture 06: Gradient descent",
    hints=[
        "Write out the gradient. The normal equations let you replace the term that holds `y`.",
        "`e` is a factor of both terms. On which side does it come out, and what does it leave?",
    ],
)
