"""Exercise records for lab 03: basis functions."""

import fractions
import math

import numpy as np

from lsq_grader.authoring.records import Case, Exercise
from lsq_reference.basis_functions import (
    accurate_product,
    back_substitute,
    fit_qr,
    fit_refined,
    fourier_features,
    holdout_errors,
    polynomial_features,
    rescale_inputs,
)

LINEAR = "Lecture 03: Linear in the coefficients"
OVERFITTING = "Lecture 03: Overfitting and held-out error"
CONDITIONING = "Lecture 03: The condition number"
SOLVING = "Lecture 03: Solving without squaring"

rng = np.random.default_rng(3)
# Sizes and values with nothing in common, so that different slips give different results.
UNTIDY = (
    np.array([1.3, -0.7, 4.1, 2.9, 0.4, 5.6, -2.2]),
    np.array([2.6, -1.9, 3.7, 6.2, 1.1, 8.3, 0.5]),
)


def powers(x: np.ndarray, degree: int) -> np.ndarray:
    return np.vander(np.asarray(x, dtype=float), degree + 1, increasing=True)


POLYNOMIAL_FEATURES = Exercise(
    polynomial_features,
    points=2,
    revisit=LINEAR,
    forbidden=["vander", "polyvander"],
    public=[
        Case("three points, degree 3", np.array([2.0, -1.0, 0.5]), 3),
        Case("degree 0", np.array([4.0, 0.0]), 0),
        Case("years given as integers", np.array([1960, 2000]), 6),
    ],
    hidden=[
        Case("a straight line", np.array([-2.5, 0.0, 7.25, 1.5]), 1),
        Case("one point", np.array([-1.5]), 4),
        Case("many unsorted points", rng.uniform(-2, 3, 40), 7),
        Case("degree 0 with negative x", np.array([-3.5, -0.25, 8.0]), 0),
        Case("integers with huge powers", np.array([-30, 7, 90, 7]), 12),
    ],
    hints=[
        "Count the columns: a parabola has three coefficients.",
        "Convert `x` to floats first. Then build one column per power, or raise a column of "
        "shape (N, 1) to a row of exponents and let broadcasting fill the matrix.",
    ],
)


@POLYNOMIAL_FEATURES.mistake("The highest power is missing. `range(n)` stops just before n.")
def stops_short(x: np.ndarray, degree: int) -> np.ndarray:
    return x.astype(float)[:, None] ** np.arange(degree)


@POLYNOMIAL_FEATURES.mistake("The power 0 is missing, so the model would have no intercept.")
def starts_at_one(x: np.ndarray, degree: int) -> np.ndarray:
    return x.astype(float)[:, None] ** np.arange(1, degree + 1)


@POLYNOMIAL_FEATURES.mistake("The powers run along the rows. Each sample needs a row of its own.")
def one_row_per_power(x: np.ndarray, degree: int) -> np.ndarray:
    return np.array([x.astype(float) ** j for j in range(degree + 1)])


@POLYNOMIAL_FEATURES.mistake(
    "The powers are taken in integers, which silently wrap around beyond about 9e18. "
    "Converting afterwards is too late."
)
def integer_powers(x: np.ndarray, degree: int) -> np.ndarray:
    return (x[:, None] ** np.arange(degree + 1)).astype(float)


@POLYNOMIAL_FEATURES.mistake("Column j is x times j. It should be a power of x.", share=0)
def multiples(x: np.ndarray, degree: int) -> np.ndarray:
    return np.outer(x, np.arange(degree + 1.0))


@POLYNOMIAL_FEATURES.mistake(
    "This is only the highest power. Every power from 0 up needs a column.", share=0
)
def highest_power_only(x: np.ndarray, degree: int) -> np.ndarray:
    return x.astype(float) ** degree


@POLYNOMIAL_FEATURES.mistake(
    "Every column holds the highest power. The exponent has to change from column to column."
)
def same_power_throughout(x: np.ndarray, degree: int) -> np.ndarray:
    return x.astype(float)[:, None] ** np.full(degree + 1, degree)


@POLYNOMIAL_FEATURES.mistake(
    "The powers run from 1 to degree + 1. The first column is the power 0."
)
def powers_from_one(x: np.ndarray, degree: int) -> np.ndarray:
    return x.astype(float)[:, None] ** np.arange(1, degree + 2)


@POLYNOMIAL_FEATURES.mistake(
    "This raises j to the power x. The base and the exponent have changed places."
)
def base_and_exponent_swapped(x: np.ndarray, degree: int) -> np.ndarray:
    return np.arange(degree + 1.0) ** x[:, None]


@POLYNOMIAL_FEATURES.mistake(
    "These are the columns of a straight line, whatever the degree.", share=0
)
def only_a_line(x: np.ndarray, degree: int) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), x])


@POLYNOMIAL_FEATURES.alternative
def by_repeated_multiplication(x: np.ndarray, degree: int) -> np.ndarray:
    X = np.ones((len(x), degree + 1))
    for j in range(degree):
        X[:, j + 1] = X[:, j] * x
    return X


FOURIER_FEATURES = Exercise(
    fourier_features,
    points=3,
    revisit=LINEAR,
    public=[
        Case("the quarters of a year", np.array([0.0, 0.25, 0.5, 0.75]), 1.0, 1),
        Case("months given as integers, two harmonics", np.array([1, 3, 14]), 12, 2),
        Case("untidy numbers", np.array([0.4, -1.7]), 2.3, 3),
    ],
    hidden=[
        Case("one point", np.array([0.3]), 2.0, 3),
        Case("negative x and a short period", rng.uniform(-3, 0, 9), 0.7, 2),
        Case("calendar years", rng.uniform(1958, 2002, 30), 1.0, 4),
        Case("hours given as integers", np.arange(0, 50, 7), 24, 1),
        Case("more columns than rows", np.array([5.5, -1.25]), 11.3, 6),
    ],
    hints=[
        "When x grows by one period, the angle of harmonic k has to grow by k full turns.",
        "Loop over k = 1, 2, ..., append the sine and then the cosine to a list, and finish "
        "with `np.column_stack`.",
    ],
)


@FOURIER_FEATURES.mistake("All the sines come first. Each sine belongs beside its own cosine.")
def sines_then_cosines(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    angles = 2 * np.pi * np.outer(x, np.arange(1, n_harmonics + 1)) / period
    return np.hstack([np.sin(angles), np.cos(angles)])


@FOURIER_FEATURES.mistake("The harmonics start at 0, whose sine and cosine do not vary at all.")
def harmonics_from_zero(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    angles = [2 * np.pi * k * x / period for k in range(n_harmonics)]
    return np.column_stack([wave(angle) for angle in angles for wave in (np.sin, np.cos)])


@FOURIER_FEATURES.mistake("These waves repeat too slowly. NumPy measures a full turn in radians.")
def without_two_pi(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    angles = [k * x / period for k in range(1, n_harmonics + 1)]
    return np.column_stack([wave(angle) for angle in angles for wave in (np.sin, np.cos)])


@FOURIER_FEATURES.mistake("These waves make only half a turn where they should make a full one.")
def half_turns(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    angles = [np.pi * k * x / period for k in range(1, n_harmonics + 1)]
    return np.column_stack([wave(angle) for angle in angles for wave in (np.sin, np.cos)])


@FOURIER_FEATURES.mistake("These waves repeat when x grows by 1, whatever `period` says.")
def ignores_the_period(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    angles = [2 * np.pi * k * x for k in range(1, n_harmonics + 1)]
    return np.column_stack([wave(angle) for angle in angles for wave in (np.sin, np.cos)])


def _waves(angles: list[np.ndarray]) -> np.ndarray:
    return np.column_stack([wave(angle) for angle in angles for wave in (np.sin, np.cos)])


@FOURIER_FEATURES.mistake(
    "Every pair of columns is the first harmonic. Harmonic k has to turn k times as fast."
)
def same_harmonic_throughout(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return _waves([2 * np.pi * x / period] * n_harmonics)


@FOURIER_FEATURES.mistake(
    "Only the highest harmonic is there. Each one from 1 up needs its two columns."
)
def highest_harmonic_only(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return _waves([2 * np.pi * n_harmonics * x / period])


@FOURIER_FEATURES.mistake(
    "Every pair of columns is the highest harmonic. The angle has to use k, which changes."
)
def highest_harmonic_throughout(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return _waves([2 * np.pi * n_harmonics * x / period] * n_harmonics)


@FOURIER_FEATURES.mistake(
    "The angle is multiplied by the period. A longer period should make the waves slower."
)
def period_as_frequency(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return _waves([2 * np.pi * k * x * period for k in range(1, n_harmonics + 1)])


@FOURIER_FEATURES.mistake(
    "The higher harmonics are slower here. Harmonic k fits k cycles into one period."
)
def slower_harmonics(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return _waves([2 * np.pi * x / (k * period) for k in range(1, n_harmonics + 1)])


@FOURIER_FEATURES.mistake("The angles are in degrees. NumPy's sine and cosine take radians.")
def in_degrees(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return _waves([360 * k * x / period for k in range(1, n_harmonics + 1)])


@FOURIER_FEATURES.mistake(
    "k scales the height of each wave. It belongs inside, where it sets the speed.", share=0
)
def taller_harmonics(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return np.hstack([k * _waves([2 * np.pi * x / period]) for k in range(1, n_harmonics + 1)])


@FOURIER_FEATURES.mistake(
    "Each sine is added to its cosine. They need a column each, so that each gets its own "
    "coefficient."
)
def sine_plus_cosine(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    waves = fourier_features(x, period, n_harmonics)
    return waves[:, ::2] + waves[:, 1::2]


@FOURIER_FEATURES.mistake("The cosines are missing. Each harmonic takes two columns.")
def sines_only(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return fourier_features(x, period, n_harmonics)[:, ::2]


@FOURIER_FEATURES.mistake("There is a column of ones in front. This exercise leaves it out.")
def with_ones(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return np.insert(fourier_features(x, period, n_harmonics), 0, 1, axis=1)


@FOURIER_FEATURES.mistake("The highest harmonic is missing. A `range` leaves out its end point.")
def stops_a_harmonic_short(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    return fourier_features(x, period, n_harmonics)[:, :-2]


@FOURIER_FEATURES.alternative
def by_complex_powers(x: np.ndarray, period: float, n_harmonics: int) -> np.ndarray:
    turn = np.exp(2j * np.pi * (x % period) / period)
    columns = []
    for k in range(1, n_harmonics + 1):
        columns += [(turn**k).imag, (turn**k).real]
    return np.array(columns).T


RESCALE_INPUTS = Exercise(
    rescale_inputs,
    points=2,
    revisit=CONDITIONING,
    public=[
        Case("the training inputs themselves", np.array([2.0, 3, 10]), np.array([2.0, 3, 10])),
        Case("a year beyond unsorted years", np.array([1980, 2020]), np.array([2000, 1960, 1970])),
        Case("untidy numbers", np.array([-2.9, 0.4, 5.3]), np.array([1.3, -0.7, 4.1, 2.9])),
    ],
    hidden=[
        Case("one new input", np.array([0.3]), np.array([-1.5, 4.25, 0.5])),
        Case("negative inputs", rng.uniform(-9, -2, 6), rng.uniform(-8, -3, 11)),
        Case("a narrow range far from zero", 1e4 + rng.random(5), 1e4 + rng.random(8)),
        Case("inputs on both sides of the range", np.array([-40.0, 55.5]), np.array([2.5, 1.0])),
        Case("repeated training inputs", np.arange(5), np.array([3, 0, 3, 3, 0, 1])),
    ],
    hints=[
        "Which of the two arrays may decide what the map is?",
        "First map the training range to [0, 1]. Then stretch and shift that to [-1, 1].",
    ],
)


@RESCALE_INPUTS.mistake(
    "The map is taken from x itself, so the same year would get different values in training "
    "and in prediction."
)
def by_its_own_range(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return 2 * (x - x.min()) / (x.max() - x.min()) - 1


@RESCALE_INPUTS.mistake("This sends the training range to [0, 1]. One more step is needed.")
def to_zero_and_one(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return (x - x_train.min()) / (x_train.max() - x_train.min())


@RESCALE_INPUTS.mistake("The mean is not always the middle of the range.")
def centred_on_the_mean(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return 2 * (x - x_train.mean()) / (x_train.max() - x_train.min())


@RESCALE_INPUTS.mistake("The first and last training inputs need not be the least and greatest.")
def assumes_sorted(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return 2 * (x - x_train[0]) / (x_train[-1] - x_train[0]) - 1


@RESCALE_INPUTS.mistake(
    "This standardises by the mean and the deviation. The map is set by the two ends of the range.",
    share=0,
)
def standard_scores(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return (x - x_train.mean()) / x_train.std()


@RESCALE_INPUTS.mistake(
    "Inputs outside the training range are cut off at -1 and 1. They should land outside."
)
def clipped(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return np.clip(rescale_inputs(x, x_train), -1, 1)


@RESCALE_INPUTS.mistake(
    "These are the training inputs, rescaled. They only set the map, which is then applied to x."
)
def rescales_the_training_inputs(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return rescale_inputs(x_train, x_train)


@RESCALE_INPUTS.mistake(
    "The range is taken over x and x_train together. New inputs must not change the map."
)
def range_of_both(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return rescale_inputs(x, np.concatenate([x, x_train]))


@RESCALE_INPUTS.mistake("x sets the map and x_train is rescaled. The two have changed roles.")
def roles_swapped(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return rescale_inputs(x_train, x)


@RESCALE_INPUTS.mistake(
    "This only divides by the largest training input. The least one has to land on -1, which "
    "takes a shift too.",
    share=0,
)
def divided_by_the_largest(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return x / np.abs(x_train).max()


@RESCALE_INPUTS.mistake(
    "The divisor is the greatest training input. It should be the length of their range."
)
def largest_as_range(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return 2 * (x - x_train.min()) / x_train.max() - 1


@RESCALE_INPUTS.mistake(
    "The inputs are scaled without first being measured from the start of the range."
)
def not_shifted(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return 2 * x / np.ptp(x_train) - 1


@RESCALE_INPUTS.alternative
def from_the_middle(x: np.ndarray, x_train: np.ndarray) -> np.ndarray:
    return (x - (max(x_train) + min(x_train)) / 2) / (np.ptp(x_train) / 2)


def triangle(p: int) -> np.ndarray:
    return np.triu(rng.uniform(-1, 1, (p, p)), 1) + np.diag(rng.choice([-3.5, -2, 1.5, 4], p))


BACK_SUBSTITUTE = Exercise(
    back_substitute,
    points=3,
    revisit=SOLVING,
    forbidden=["solve", "inv", "pinv", "lstsq", "scipy"],
    public=[
        Case("two unknowns", np.array([[2.0, 1.0], [0.0, 4.0]]), np.array([5.0, 12.0])),
        Case(
            "integers in, fractions out",
            np.array([[2, -1, 3], [0, -4, 1], [0, 0, 2]]),
            np.array([1, 2, 3]),
        ),
        Case(
            "untidy numbers",
            np.array(
                [[1.3, -0.7, 2.1, 0.4], [0, -1.9, 0.6, 1.7], [0, 0, 0.8, -2.3], [0, 0, 0, 3.1]]
            ),
            np.array([2.6, -1.9, 3.7, 6.2]),
        ),
    ],
    hidden=[
        Case("one unknown", np.array([[-2.5]]), np.array([4.0])),
        Case("a diagonal matrix", np.diag([0.5, -3.0, 8.0]), np.array([1.5, 2.0, -1.0])),
        Case("twelve unknowns", triangle(12), rng.normal(size=12)),
        Case("tiny entries", 1e-12 * triangle(4), 1e-12 * rng.normal(size=4)),
        Case(
            "four unknowns given as integers",
            np.array([[3, 1, -2, 5], [0, 7, 4, -1], [0, 0, -2, 6], [0, 0, 0, 4]]),
            np.array([-1, 5, 2, 9]),
        ),
    ],
    hints=[
        "One of the equations has a single unknown. Start there.",
        "Begin with `np.zeros(p)` and let i run from p - 1 down to 0. In row i, every "
        "coefficient to the right of the diagonal multiplies an unknown that you have found.",
    ],
)


@BACK_SUBSTITUTE.mistake(
    "The other unknowns count as zero in each row. Have they been found by then, and are you "
    "reading R above its diagonal?"
)
def from_the_top(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    theta = np.zeros(len(z))
    for i in range(len(z)):
        theta[i] = (z[i] - R[i] @ theta) / R[i, i]
    return theta


@BACK_SUBSTITUTE.mistake("The loop never reaches row 0. A `range` leaves out its end point.")
def skips_the_first_row(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    theta = np.zeros(len(z))
    for i in range(len(z) - 1, 0, -1):
        theta[i] = (z[i] - R[i] @ theta) / R[i, i]
    return theta


@BACK_SUBSTITUTE.mistake(
    "The result is stored in an array of integers, which drops the fractions. "
    "`zeros_like` and `copy` keep the type of their input."
)
def stored_as_integers(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    theta = np.zeros_like(z)
    for i in reversed(range(len(z))):
        theta[i] = (z[i] - R[i] @ theta) / R[i, i]
    return theta


@BACK_SUBSTITUTE.mistake(
    "This is right only if the diagonal is all ones. What multiplies the unknown in its own row?"
)
def unit_diagonal(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return back_substitute(np.triu(R, 1) + np.eye(len(z)), z)


@BACK_SUBSTITUTE.mistake(
    "The entries of z stand in for the later unknowns. Use the values that you have found for them."
)
def z_for_the_unknowns(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return (z - np.triu(R, 1) @ z) / np.diag(R)


@BACK_SUBSTITUTE.mistake(
    "Only the next unknown is taken away in each row. Every later one appears in it."
)
def next_unknown_only(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return back_substitute(np.tril(R, 1), z)


@BACK_SUBSTITUTE.mistake(
    "The known terms are added. They change sign when they move to the other side."
)
def known_terms_added(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return back_substitute(np.diag(np.diag(R)) - np.triu(R, 1), z)


@BACK_SUBSTITUTE.mistake(
    "The entries of R are taken away as they are. Each multiplies an unknown.", share=0
)
def entries_without_unknowns(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return (z - np.triu(R, 1).sum(axis=1)) / np.diag(R)


@BACK_SUBSTITUTE.mistake(
    "This multiplies z by R. The exercise asks for the vector that R turns into z.", share=0
)
def multiplies_by_the_matrix(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return R @ z


@BACK_SUBSTITUTE.mistake(
    "`/` divides entry by entry, which does not solve a system. Take the rows one at a time."
)
def divides_by_the_matrix(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return z / R


@BACK_SUBSTITUTE.mistake(
    "This solves the system of R's transpose, from the top. Row i of R holds equation i."
)
def forward_with_the_transpose(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    return back_substitute(R.T[::-1, ::-1], z[::-1])[::-1]


@BACK_SUBSTITUTE.alternative
def column_by_column(R: np.ndarray, z: np.ndarray) -> np.ndarray:
    theta = z.astype(float)
    for j in range(len(z) - 1, -1, -1):
        theta[j] /= R[j, j]
        for i in range(j):
            theta[i] -= R[i, j] * theta[j]
    return theta


STEEP = powers(np.linspace(0, 1, 30), 11)
TWINS = rng.normal(size=(15, 1)) + 1e-8 * rng.normal(size=(15, 3))

FIT_QR = Exercise(
    fit_qr,
    points=3,
    revisit=SOLVING,
    uses=[back_substitute],
    forbidden=["lstsq", "pinv", "scipy"],
    public=[
        Case("a line through four points", powers(np.arange(4), 1), np.array([1.0, 3, 2, 5])),
        Case("a square X", np.array([[1.0, 2.0], [3.0, -1.0]]), np.array([4.0, 1.5])),
        Case(
            "columns that differ by 1e-8",
            np.array([[1.0, 1.0], [1e-8, 0.0], [0.0, 1e-8]]),
            np.array([3.0, 1e-8, 2e-8]),
            rtol=1e-5,
        ),
        Case("untidy numbers", powers(UNTIDY[0], 2), UNTIDY[1]),
    ],
    hidden=[
        Case("one column", rng.normal(2, 1, (6, 1)), rng.normal(size=6)),
        Case("no column of ones", rng.normal(-1, 3, (25, 4)), rng.normal(5, 2, 25)),
        Case(
            "columns in very different units",
            rng.normal(1, 1, (12, 3)) * [1e-3, 1, 1e3],
            rng.normal(size=12),
        ),
        Case("a polynomial of degree 11", STEEP, STEEP @ rng.uniform(1, 2, 12), rtol=1e-5),
        Case("three nearly equal columns", TWINS, TWINS @ [2.0, -1.5, 3.0], rtol=1e-5),
    ],
    hints=[
        "`Q, R = np.linalg.qr(X)` gives a Q of shape (N, p) and an R of shape (p, p).",
        "You need one product with y, which has p entries, and one triangular system.",
    ],
)


@FIT_QR.mistake(
    "This is right on easy problems and fails on nearly dependent columns. Does it form "
    "X.T @ X or R.T @ R? Either product squares the condition number.",
    erratic=True,
)
def normal_equations(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, X.T @ y)


@FIT_QR.mistake("These are the coefficients of the columns of Q. Those of X take one more step.")
def stops_at_the_projection(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.qr(X)[0].T @ y


@FIT_QR.mistake("This multiplies by R, but R stands on the side of the unknown theta.")
def multiplies_by_r(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return R @ Q.T @ y


@FIT_QR.mistake("`/` divides entry by entry. R is a matrix, so there is a system to solve.")
def divides_by_r(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return Q.T @ y / R


@FIT_QR.mistake("Only the diagonal of R is used. The entries above it tie the unknowns together.")
def diagonal_of_r(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return Q.T @ y / np.diag(R)


@FIT_QR.mistake(
    "The system is solved for y itself, so Q is never used. The right-hand side has to be "
    "transformed too.",
    share=0,
)
def y_not_rotated(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return back_substitute(np.linalg.qr(X)[1], y[: X.shape[1]])


@FIT_QR.mistake("These are the fitted values. Return the coefficients that give them.")
def projection_of_y(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X @ fit_qr(X, y)


@FIT_QR.mistake(
    "The right-hand side is that of the normal equations. One factor cancels from both sides."
)
def normal_right_hand_side(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return back_substitute(np.linalg.qr(X)[1], X.T @ y)


@FIT_QR.mistake("The system has the transpose of R in it. That is the factor that cancels.")
def transposed_r(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R.T, Q.T @ y)


@FIT_QR.mistake(
    "R is undone by its transpose. That works for Q, whose columns are orthonormal, but not for R."
)
def r_as_orthogonal(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return R.T @ Q.T @ y


@FIT_QR.alternative
def by_inverting_r(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    return np.linalg.inv(R) @ Q.T @ y


@FIT_QR.alternative
def by_gram_schmidt_with_y_appended(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    A, p = np.column_stack([X, y]), X.shape[1]
    R = np.zeros((p, p + 1))
    for j in range(p):
        q = A[:, j] / np.linalg.norm(A[:, j])
        R[j, j:] = q @ A[:, j:]
        A[:, j:] -= np.outer(q, R[j, j:])
    return np.linalg.solve(R[:, :p], R[:, p])


YEARS = rng.uniform(1958, 2002, 60)
LEVELS = 315 + 0.03 * (YEARS - 1958) ** 2 + rng.normal(0, 2, 60)

HOLDOUT_ERRORS = Exercise(
    holdout_errors,
    points=4,
    revisit=OVERFITTING,
    uses=[polynomial_features, rescale_inputs, fit_qr],
    public=[
        Case(
            "a line, with the last two points held out",
            np.arange(5.0),
            np.array([1.0, 3.0, 2.0, 6.0, 4.0]),
            np.array([False, False, False, True, True]),
            1,
        ),
        Case(
            "degree 0, with one point held out",
            np.array([2.0, -1.0, 0.5, 4.0]),
            np.array([1.0, 7.0, 2.0, 6.0]),
            np.array([False, True, False, False]),
            0,
        ),
        Case(
            "calendar years and degree 5",
            np.arange(1991.0, 2000.0),
            np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5]),
            np.arange(9) % 4 == 2,
            5,
        ),
        Case("untidy numbers", *UNTIDY, np.arange(7) % 2 == 1, 2),
    ],
    hidden=[
        Case(
            "unsorted negative x",
            rng.uniform(-5, -1, 20),
            rng.normal(-3, 2, 20),
            np.arange(20) % 3 == 0,
            2,
        ),
        Case(
            "a polynomial through every training point",
            np.array([-1.5, 0.25, 3.0, 1.0, 2.0, -0.5]),
            rng.normal(size=6),
            np.array([False, True, False, False, True, False]),
            3,
        ),
        Case("forecasting the last years", YEARS, LEVELS, YEARS > 1990, 3),
        Case("calendar years and degree 7", YEARS, LEVELS, np.arange(60) % 4 == 1, 7),
        Case("more held out than kept", rng.normal(size=15), LEVELS[:15], np.arange(15) > 4, 1),
    ],
    hints=[
        "`x[held_out]` selects the held-out samples, and `x[~held_out]` the others.",
        "Rescale all of x with the training inputs, and build one design matrix. Fit on its "
        "training rows, compute every residual, and summarise the two groups separately.",
    ],
)


@HOLDOUT_ERRORS.mistake(
    "The fit has seen the held-out samples, so their error flatters it.", share=0
)
def fits_everything(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    squares = (y - np.polynomial.Polynomial.fit(x, y, degree)(x)) ** 2
    return np.sqrt(squares[~held_out].mean()), np.sqrt(squares[held_out].mean())


@HOLDOUT_ERRORS.mistake(
    "The inputs are rescaled one way for the fit and another way for the predictions. "
    "The coefficients are right only for the map that they were fitted with."
)
def two_maps(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    seen = x[~held_out]
    theta = fit_qr(polynomial_features(rescale_inputs(seen, seen), degree), y[~held_out])
    squares = (y - polynomial_features(rescale_inputs(x, x), degree) @ theta) ** 2
    return np.sqrt(squares[~held_out].mean()), np.sqrt(squares[held_out].mean())


@HOLDOUT_ERRORS.mistake("These are mean squared errors. An RMSE has the units of y.")
def without_the_root(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    squares = (y - np.polynomial.Polynomial.fit(x[~held_out], y[~held_out], degree)(x)) ** 2
    return squares[~held_out].mean(), squares[held_out].mean()


@HOLDOUT_ERRORS.mistake("Each sum of squares has to be divided by the size of its own group.")
def divides_by_everything(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    squares = (y - np.polynomial.Polynomial.fit(x[~held_out], y[~held_out], degree)(x)) ** 2
    return np.sqrt((squares * ~held_out).mean()), np.sqrt((squares * held_out).mean())


@HOLDOUT_ERRORS.mistake(
    "This is right for small x but not for calendar years, whose powers differ hugely in size "
    "and are nearly parallel. What does an earlier exercise do about that?",
    erratic=True,
)
def raw_powers(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    X = polynomial_features(x, degree)
    squares = (y - X @ np.linalg.lstsq(X[~held_out], y[~held_out])[0]) ** 2
    return np.sqrt(squares[~held_out].mean()), np.sqrt(squares[held_out].mean())


def _misses(x: np.ndarray, y: np.ndarray, seen: np.ndarray, degree: int) -> np.ndarray:
    """Every sample's residual, from a fit to those that are `seen`."""
    X = polynomial_features(rescale_inputs(x, x), degree)
    return y - X @ np.linalg.lstsq(X[seen], y[seen])[0]


def _rmse(r: np.ndarray) -> float:
    return np.sqrt(np.mean(r**2))


@HOLDOUT_ERRORS.mistake(
    "The held-out samples get a fit of their own. They are there to test the training fit.", share=0
)
def a_fit_for_each_group(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    return tuple(_rmse(_misses(x, y, rows, degree)[rows]) for rows in (~held_out, held_out))


@HOLDOUT_ERRORS.mistake(
    "The fit uses the samples marked True. Those are the ones that it must not see."
)
def mask_reversed(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    r = _misses(x, y, held_out, degree)
    return _rmse(r[held_out]), _rmse(r[~held_out])


@HOLDOUT_ERRORS.mistake("The fit is made on the held-out samples. It should see only the others.")
def fits_the_held_out(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    r = _misses(x, y, held_out, degree)
    return _rmse(r[~held_out]), _rmse(r[held_out])


@HOLDOUT_ERRORS.mistake(
    "The held-out inputs are rescaled by their own range. The coefficients are right only for the "
    "training map."
)
def each_group_its_own_map(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int
) -> tuple:
    seen, new = x[~held_out], x[held_out]
    theta = fit_qr(polynomial_features(rescale_inputs(seen, seen), degree), y[~held_out])
    t = 2 * (new - new.min()) / np.ptp(new) - 1
    r = y[held_out] - t[:, None] ** np.arange(degree + 1) @ theta
    return holdout_errors(x, y, held_out, degree)[0], _rmse(r)


@HOLDOUT_ERRORS.mistake(
    "The fit uses rescaled inputs, but the held-out ones go in raw. Both need the same map."
)
def held_out_not_rescaled(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    seen = x[~held_out]
    theta = fit_qr(polynomial_features(rescale_inputs(seen, seen), degree), y[~held_out])
    r = y[held_out] - polynomial_features(x[held_out], degree) @ theta
    return holdout_errors(x, y, held_out, degree)[0], _rmse(r)


@HOLDOUT_ERRORS.mistake(
    "The sums of squares are not divided by the sizes of the groups, so a larger group looks worse."
)
def root_of_the_sum(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    r = _misses(x, y, ~held_out, degree)
    return np.linalg.norm(r[~held_out]), np.linalg.norm(r[held_out])


@HOLDOUT_ERRORS.mistake("The group's size divides outside the square root. Take the mean first.")
def divides_after_the_root(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int
) -> tuple:
    r = _misses(x, y, ~held_out, degree)
    return tuple(np.linalg.norm(r[rows]) / rows.sum() for rows in (~held_out, held_out))


@HOLDOUT_ERRORS.mistake("These are sums of squares. An RMSE is the root of their mean.")
def sums_of_squares(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    r = _misses(x, y, ~held_out, degree)
    return np.sum(r[~held_out] ** 2), np.sum(r[held_out] ** 2)


@HOLDOUT_ERRORS.mistake(
    "These are mean absolute errors. In an RMSE, the root is taken after the mean."
)
def mean_absolute_errors(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int) -> tuple:
    r = np.abs(_misses(x, y, ~held_out, degree))
    return r[~held_out].mean(), r[held_out].mean()


@HOLDOUT_ERRORS.mistake(
    "The first error is taken over all the samples. It belongs to the training group alone."
)
def training_error_on_everything(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int
) -> tuple:
    r = _misses(x, y, ~held_out, degree)
    return _rmse(r), _rmse(r[held_out])


@HOLDOUT_ERRORS.alternative
def standardised_normal_equations(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int
) -> list:
    X = polynomial_features((x - x.mean()) / x.std(), degree)
    A = X[~held_out]
    theta = np.linalg.inv(A.T @ A) @ A.T @ y[~held_out]
    return [
        np.linalg.norm(y[rows] - X[rows] @ theta) / np.sqrt(rows.sum())
        for rows in (~held_out, held_out)
    ]


@HOLDOUT_ERRORS.alternative
def by_chebyshev_polynomials(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, degree: int
) -> tuple:
    squares = (y - np.polynomial.Chebyshev.fit(x[~held_out], y[~held_out], degree)(x)) ** 2
    return squares[~held_out].mean() ** 0.5, squares[held_out].mean() ** 0.5


def cancelling(name: str, A: np.ndarray, v: np.ndarray) -> Case:
    """Append the column that cancels the first 14 digits of A @ v."""
    sums = np.array([float(f"{math.fsum(row * v):.13e}") for row in A])
    return Case(name, np.column_stack([A, sums]), np.append(v, -1.0), rtol=1e-10, atol=0)


ACCURATE_PRODUCT = Exercise(
    accurate_product,
    points=1,
    revisit=SOLVING,
    public=[
        Case(
            "nothing cancels",
            np.array([[1.0, 2.0], [3.0, -4.0], [0.5, 0.0]]),
            np.array([2.0, 1.0]),
            rtol=1e-10,
            atol=0,
        ),
        Case(
            "a small term between two large ones",
            np.array([[1e20, 3.0, -1e20], [0.25, 1e18, -1e18]]),
            np.ones(3),
            rtol=1e-10,
            atol=0,
        ),
        Case(
            "a product that has to be rounded",
            np.array([[0.1, -1.0], [0.7, -7.0]]),
            np.array([10.0, 1.0]),
            rtol=1e-10,
            atol=0,
        ),
        cancelling(
            "untidy numbers that cancel",
            np.sqrt([[2, 3, 5], [7, 11, 13]]),
            np.log([3.0, 0.7, 19]),
        ),
    ],
    hidden=[
        cancelling("one row", rng.normal(size=(1, 5)), rng.normal(size=5)),
        cancelling("many short rows", rng.normal(size=(20, 2)), rng.normal(size=2)),
        cancelling("long rows", rng.normal(size=(3, 40)), rng.normal(size=40)),
        cancelling(
            "terms of very different sizes",
            rng.normal(size=(6, 5)) * [1e-6, 1e9, 1, 1e4, 1e12],
            rng.normal(size=5),
        ),
        cancelling("tiny numbers", 1e-30 * rng.normal(size=(4, 4)), 1e-9 * rng.normal(size=4)),
    ],
    hints=[
        "Write steps 1 to 3 as small functions and try them: step 1 on `1e20` and `3.0` gives "
        "`(1e20, 3.0)`, and the error of `0.1 * 10.0` is about 5.55e-17.",
        "The steps work on whole arrays. Keep two vectors of shape (m,), the running sums and "
        "their errors, and loop over the k columns of A.",
    ],
)


@ACCURATE_PRODUCT.mistake(
    "This is no more accurate than A @ v. The errors are zero in exact arithmetic, so keep "
    "every bracket as written, and remember to add them at the end.",
    erratic=True,
)
def plain_sums(A: np.ndarray, v: np.ndarray) -> np.ndarray:
    return (A * v).sum(axis=1)


@ACCURATE_PRODUCT.mistake(
    "The sums are accurate, but each product was rounded before it got there."
)
def rounded_products(A: np.ndarray, v: np.ndarray) -> np.ndarray:
    return np.array([math.fsum(row * v) for row in A])


@ACCURATE_PRODUCT.mistake(
    "The products' errors are kept, but not those of the running sum. Both go into `lost`."
)
def sums_uncorrected(A: np.ndarray, v: np.ndarray) -> np.ndarray:
    terms = A * v
    lost = [
        accurate_product(np.r_[row, q][None], np.r_[v, -np.ones(len(v))])[0]
        for row, q in zip(A, terms, strict=True)
    ]
    return np.cumsum(terms, axis=1)[:, -1] + lost


@ACCURATE_PRODUCT.alternative
def product_in_fractions(A: np.ndarray, v: np.ndarray) -> list:
    exact = fractions.Fraction
    return [sum(exact(a) * exact(b) for a, b in zip(row, v, strict=True)) for row in A]


@ACCURATE_PRODUCT.alternative
def product_as_the_lab_describes(A: np.ndarray, v: np.ndarray) -> np.ndarray:
    def split(a: np.ndarray) -> tuple:
        c = (2**27 + 1) * a
        high = c - (c - a)
        return high, a - high

    total, lost = np.zeros(len(A)), np.zeros(len(A))
    for a, b in zip(A.T, v, strict=True):
        q, (a1, a2), (b1, b2) = a * b, split(a), split(b)
        s = total + q
        t = s - total
        lost += (((a1 * b1 - q) + a1 * b2) + a2 * b1) + a2 * b2
        lost += (total - (s - t)) + (q - t)
        total = s
    return total + lost


def exacting(name: str, X: np.ndarray, y: np.ndarray) -> Case:
    return Case(name, X, y, rtol=1e-13, atol=0)


def zigzag(N: int) -> np.ndarray:
    """Orthogonal to every polynomial of degree below N - 1 on N equally spaced points."""
    return np.array([(-1.0) ** n * math.comb(N - 1, n) for n in range(N)])


DECADE = powers(np.arange(1991, 1997), 2)
WAMPLER = powers(np.arange(21), 5)
NEARLY_EQUAL = rng.normal(size=(12, 1)) + 1e-11 * rng.normal(size=(12, 3))

FIT_REFINED = Exercise(
    fit_refined,
    points=2,
    revisit=SOLVING,
    uses=[back_substitute, fit_qr, accurate_product],
    public=[
        exacting("an easy line", powers(np.arange(4), 1), np.array([1.0, 3, 2, 5])),
        exacting("a parabola in calendar years, no residual", DECADE, DECADE @ [3.0, -2, 1]),
        exacting("the same with a large residual", DECADE, DECADE @ [3.0, -2, 1] + 1e4 * zigzag(6)),
        exacting(
            "a quartic in calendar years, which takes several rounds",
            powers(np.arange(1970, 2001, 5), 4),
            np.array([3.0, 1, 4, 1, 5, 9, 2]),
        ),
    ],
    hidden=[
        exacting("a quintic with no residual", WAMPLER, WAMPLER @ [1.0, -2, 3, 1, -1, 2]),
        exacting("a quintic with a huge residual", WAMPLER, WAMPLER.sum(axis=1) + 99 * zigzag(21)),
        exacting(
            "degree 10 on negative x", powers(rng.uniform(-9, -3, 30), 10), rng.normal(size=30)
        ),
        exacting("three nearly equal columns", NEARLY_EQUAL, rng.normal(size=12)),
        exacting(
            "nearly equal columns in very different units",
            NEARLY_EQUAL * [1e-8, 1, 1e8],
            1e-6 * rng.normal(size=12),
        ),
        exacting("a square X", 1 / (np.arange(7)[:, None] + np.arange(1, 8)), rng.normal(size=7)),
    ],
    hints=[
        "Factorise once, before the loop. Only f and g need `accurate_product`: everything "
        "else may be rounded as usual.",
        "For f, join y, r and X side by side with `np.column_stack`, and multiply by the "
        "vector that holds 1, -1 and then the entries of -theta.",
        "`R.T` is lower triangular, so `back_substitute` cannot take it as it is. "
        "`np.linalg.solve` is allowed here.",
    ],
)


@FIT_REFINED.mistake(
    "The rounds are not gaining digits. Are both defects computed by accurate_product, each "
    "in a single call and with the right signs, and are both corrections added?",
    erratic=True,
)
def defects_in_plain_floats(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    theta = np.linalg.solve(R, Q.T @ y)
    r = y - X @ theta
    for _ in range(10):
        f = y - r - X @ theta
        step = np.linalg.solve(R, Q.T @ f - np.linalg.solve(R.T, -X.T @ r))
        theta, r = theta + step, r + (f - X @ step)
    return theta


@FIT_REFINED.mistake(
    "This works when the residual is zero, but not when it is large, so look at r, g and h. "
    "Is r refined together with theta? Is h found by a method that suits a lower triangle?",
    erratic=True,
)
def refines_theta_alone(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    theta = fit_qr(X, y)
    for _ in range(10):
        theta = theta + fit_qr(X, accurate_product(np.column_stack([y, X]), np.append(1, -theta)))
    return theta


@FIT_REFINED.alternative
def refined_as_the_lab_describes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    Q, R = np.linalg.qr(X)
    theta = np.linalg.solve(R, Q.T @ y)
    r = y - X @ theta
    for _ in range(10):
        f = accurate_product(np.column_stack([y, r, X]), np.concatenate([[1, -1], -theta]))
        g = accurate_product(X.T, -r)
        z = Q.T @ f - np.linalg.solve(R.T, g)
        theta, r = theta + np.linalg.solve(R, z), r + (f - Q @ z)
    return theta


@FIT_REFINED.alternative
def normal_equations_in_fractions(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    A = np.array([[fractions.Fraction(a) for a in row] for row in np.column_stack([X, y])])
    system = A[:, :-1].T @ A
    for j in range(len(system)):
        system[j] = system[j] / system[j, j]
        for i in range(len(system)):
            if i != j:
                system[i] = system[i] - system[i, j] * system[j]
    return system[:, -1]
