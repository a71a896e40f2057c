"""The project: from the raw concrete data to a model that is scored on held-out mixes."""

from pathlib import Path

import numpy as np

from lsq_grader.authoring.records import Case, Exercise, Formula
from lsq_kit.datasets import load, read_table
from lsq_reference.project import (
    cross_validate_by_mix,
    label_mixes,
    predict_nearest_row,
    predict_plane,
    predict_strength,
)

# Eight inputs and then the strength in MPa.
KIT = np.column_stack(list(load("concrete").values()))
HELD_OUT = np.column_stack(
    list(read_table(Path(__file__).parent / "data" / "concrete_held_out.csv").values())
)


def _table(seed: int, rows: int, columns: int) -> np.ndarray:
    """Columns that are neither centred nor on one scale."""
    rng = np.random.default_rng(seed)
    return rng.normal(0.5, 1, (rows, columns)) * 4.0 ** np.arange(columns)


def _target(seed: int, rows: int) -> np.ndarray:
    return np.random.default_rng(seed).normal(3, 5, rows)


# Exercise 1

LABEL_MIXES = Exercise(
    label_mixes,
    points=2,
    revisit="Lecture 04: Choosing the penalty by cross-validation",
    public=[
        Case(
            "one mix at two ages",
            np.array([[300.0, 180, 7], [250, 190, 7], [300, 180, 28], [400, 180, 7]]),
            0.0,
        ),
        Case(
            "rounded copies, one of them exactly at the tolerance",
            np.array([[250.0, 190, 28], [301.5, 178.5, 28], [300, 180, 28], [252, 190, 28]]),
            2.0,
        ),
        Case("a chain of close rows", np.array([[100.0, 3], [101.5, 3], [103, 3], [90, 3]]), 2.0),
        Case(
            "three ingredients, some a little higher and some lower",
            np.array(
                [
                    [310.0, 90, 180, 7],
                    [290, 90, 180, 7],
                    [291, 89, 181, 28],
                    [310, 95, 180, 3],
                    [309, 96, 179, 90],
                    [250, 60, 170, 7],
                    [311, 91, 178.5, 28],
                    [250, 60, 150, 7],
                ]
            ),
            1.5,
        ),
        Case(
            "small differences in both ingredients",
            np.array(
                [
                    [200.0, 160, 7],
                    [201.2, 161.2, 7],
                    [200.4, 159.7, 28],
                    [230, 150, 3],
                    [230.3, 150.2, 7],
                ]
            ),
            2.0,
        ),
    ],
    hidden=[
        Case("one row", np.array([[310.5, 170.25, 28]]), 1.0),
        Case("no two rows alike", _table(1, 12, 4), 0.01),
        Case("many overlapping matches", _table(2, 30, 3), 1.25),
        Case("real rows that must match exactly", KIT[::6, :8], 0.0),
        Case("real rows with rounded copies", KIT[-300:, :8], 2.0),
    ],
    hints=[
        "Start with one row. `np.abs(ingredients - row)` compares it with all rows at once. "
        "Which of those have no entry above the tolerance?",
        "`np.argmax` of an array of `True` and `False` is the index of the first `True`. "
        "There always is one, because a row matches itself.",
    ],
)


@LABEL_MIXES.mistake("The age is being compared too. A mix is the same mix at every age.")
def with_the_age(X: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.abs(X[:, None] - X).max(axis=2) <= tolerance).argmax(axis=1)


@LABEL_MIXES.mistake(
    "The differences are being combined into one distance. The tolerance applies to each "
    "ingredient on its own."
)
def by_euclidean_distance(X: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.linalg.norm(X[:, None, :-1] - X[:, :-1], axis=2) <= tolerance).argmax(axis=1)


@LABEL_MIXES.mistake(
    "Rows match here as soon as one ingredient agrees. Two mixes often have the same amount "
    "of water and differ in everything else."
)
def any_ingredient(X: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.abs(X[:, None, :-1] - X[:, :-1]) <= tolerance).any(axis=2).argmax(axis=1)


@LABEL_MIXES.mistake(
    "A difference that equals the tolerance is being refused. It counts as a match: otherwise, "
    "with a tolerance of 0, a row would not even match itself."
)
def strictly_below(X: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.abs(X[:, None, :-1] - X[:, :-1]) < tolerance).all(axis=2).argmax(axis=1)


def _matches(ingredients: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.abs(ingredients[:, None] - ingredients) <= tolerance).all(axis=2)


@LABEL_MIXES.mistake(
    "The mixes are numbered 0, 1, 2 in turn. A label is the index of the first matching row."
)
def numbered_in_turn(X: np.ndarray, tolerance: float) -> np.ndarray:
    return np.unique(label_mixes(X, tolerance), return_inverse=True)[1]


@LABEL_MIXES.mistake(
    "A row takes over the label of the row that it matches, which follows a chain. Use that row's "
    "own index."
)
def follows_chains(X: np.ndarray, tolerance: float) -> np.ndarray:
    labels = label_mixes(X, tolerance)
    for n in range(len(X)):
        labels[n] = labels[labels[n]]
    return labels


@LABEL_MIXES.mistake(
    "A row is compared only with rows that began a mix. Any earlier row can be its match."
)
def only_first_rows_of_mixes(X: np.ndarray, tolerance: float) -> list:
    matches, firsts, labels = _matches(X[:, :-1], tolerance), np.zeros(len(X), dtype=bool), []
    for n in range(len(X)):
        firsts[n] = not (matches[n] & firsts).any()
        labels.append((matches[n] & firsts).argmax())
    return labels


@LABEL_MIXES.mistake("Each row gets the last row that it matches. Stop at the first.")
def last_match(X: np.ndarray, tolerance: float) -> np.ndarray:
    return len(X) - 1 - _matches(X[:, :-1], tolerance)[:, ::-1].argmax(axis=1)


@LABEL_MIXES.mistake("Only identical ingredients match here. The tolerance has no effect.", share=0)
def exact_matches(X: np.ndarray, tolerance: float) -> np.ndarray:
    return label_mixes(X, 0.0)


@LABEL_MIXES.mistake(
    "The amounts are rounded and then compared exactly. Two close amounts can round to different "
    "values.",
    share=0,
)
def rounded_to_a_grid(X: np.ndarray, tolerance: float) -> np.ndarray:
    return label_mixes(np.round(X / (tolerance or 1)), 0.0)


@LABEL_MIXES.mistake(
    "The differences keep their signs, so any smaller amount matches. Compare their sizes."
)
def signed_differences(X: np.ndarray, tolerance: float) -> np.ndarray:
    return (X[:, None, :-1] - X[:, :-1] <= tolerance).all(axis=2).argmax(axis=1)


@LABEL_MIXES.mistake(
    "The differences are added up. The tolerance applies to each ingredient on its own."
)
def differences_added(X: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.abs(X[:, None, :-1] - X[:, :-1]).sum(axis=2) <= tolerance).argmax(axis=1)


@LABEL_MIXES.mistake(
    "A row is compared only with the one before it. Its match can be anywhere in X."
)
def previous_row_only(X: np.ndarray, tolerance: float) -> list:
    matches, labels = _matches(X[:, :-1], tolerance), [0]
    for n in range(1, len(X)):
        labels.append(labels[-1] if matches[n, n - 1] else n)
    return labels


@LABEL_MIXES.mistake("This table says which rows match. Each row needs one label from it.")
def table_of_matches(X: np.ndarray, tolerance: float) -> np.ndarray:
    return _matches(X[:, :-1], tolerance)


@LABEL_MIXES.alternative
def by_two_loops(X: np.ndarray, tolerance: float) -> list[int]:
    labels = []
    rows = X[:, :-1].tolist()
    for row in rows:
        for index, other in enumerate(rows):
            if all(abs(a - b) <= tolerance for a, b in zip(row, other, strict=True)):
                labels.append(index)
                break
    return labels


# Exercise 2

MEAN = Formula("lambda X, y, X_new: np.full(len(X_new), y.mean())")
RATIO = Formula("lambda X, y, X_new: X_new[:, 0] * y.sum() / X[:, 0].sum()")
BLEND = Formula("lambda X, y, X_new: np.tanh(X_new @ X.T / 500) @ y / len(y) + y.max()")

CROSS_VALIDATE_BY_MIX = Exercise(
    cross_validate_by_mix,
    points=3,
    revisit="Lecture 04: Choosing the penalty by cross-validation",
    public=[
        Case(
            "three mixes in two folds of unequal size",
            MEAN,
            np.array([[1.0], [1], [2], [3], [3]]),
            np.array([10.0, 14, 20, 30, 34]),
            np.array([0, 0, 2, 3, 3]),
            2,
        ),
        Case(
            "labels that are out of order and have gaps",
            RATIO,
            np.array([[1.0], [2], [4], [3], [5]]),
            np.array([2.0, 5, 7, 6, 12]),
            np.array([9, 2, 6, 2, 4]),
            3,
        ),
        Case(
            "untidy numbers",
            RATIO,
            _table(31, 9, 2).round(1),
            _target(32, 9).round(1),
            np.array([7, 0, 3, 7, 12, 0, 5, 3, 7]),
            2,
        ),
    ],
    hidden=[
        Case("every row its own mix", BLEND, _table(3, 11, 3), _target(4, 11), np.arange(11), 4),
        Case(
            "as many folds as mixes",
            RATIO,
            _table(5, 7, 2),
            _target(6, 7),
            np.array([5, 1, 5, 8, 1, 1, 8]),
            3,
        ),
        Case(
            "mixes scattered through the table",
            BLEND,
            _table(7, 40, 4),
            _target(8, 40),
            np.random.default_rng(9).integers(0, 15, 40) * 5,
            5,
        ),
        Case("real rows", RATIO, KIT[:150, :8], KIT[:150, 8], label_mixes(KIT[:150, :8], 2), 6),
    ],
    hints=[
        "First give every row a fold number. `np.unique(labels, return_inverse=True)` also "
        "returns the position of each row's label among the sorted labels.",
        "For each fold, make a mask of its rows. Call `predict` with the other rows as training "
        "data, and store the result in `y_hat[mask]`. Compute the error once, at the end.",
    ],
)


@CROSS_VALIDATE_BY_MIX.mistake(
    "Rows are being dealt to the folds, so one mix can be on both sides. Deal the mixes.", share=0
)
def deals_rows(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat = np.zeros(len(y))
    for fold in range(k):
        out = np.arange(len(y)) % k == fold
        y_hat[out] = predict(X[~out], y[~out], X[out])
    return np.sqrt(np.mean((y - y_hat) ** 2)), y_hat


@CROSS_VALIDATE_BY_MIX.mistake(
    "The fold comes from the label's value. Labels have gaps, so that can leave a fold empty. "
    "Use the label's position among the distinct labels."
)
def label_modulo_k(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat = np.zeros(len(y))
    for fold in range(k):
        out = labels % k == fold
        y_hat[out] = predict(X[~out], y[~out], X[out])
    return np.sqrt(np.mean((y - y_hat) ** 2)), y_hat


@CROSS_VALIDATE_BY_MIX.mistake(
    "The predictions are right, but the error is the average of the folds' errors. The folds "
    "differ in size, and every row should count equally."
)
def averages_folds(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat, errors = np.zeros(len(y)), []
    for fold in range(k):
        out = np.isin(labels, np.unique(labels)[fold::k])
        y_hat[out] = predict(X[~out], y[~out], X[out])
        errors.append(np.sqrt(np.mean((y - y_hat)[out] ** 2)))
    return np.mean(errors), y_hat


@CROSS_VALIDATE_BY_MIX.mistake(
    "The predictions are right, but the error is in squared units. An RMSE has the units of y."
)
def without_the_root(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat = np.zeros(len(y))
    for fold in range(k):
        out = np.isin(labels, np.unique(labels)[fold::k])
        y_hat[out] = predict(X[~out], y[~out], X[out])
    return np.mean((y - y_hat) ** 2), y_hat


def _by_folds(predict: "Formula", X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> tuple:
    y_hat = np.zeros(len(y))
    for fold in np.unique(folds):
        out = folds == fold
        y_hat[out] = predict(X[~out], y[~out], X[out])
    return np.sqrt(np.mean((y - y_hat) ** 2)), y_hat


def _dealt(labels: np.ndarray, k: int) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1] % k


@CROSS_VALIDATE_BY_MIX.mistake(
    "The model has seen the rows that it predicts. Each fold is predicted from the others alone.",
    share=0,
)
def trains_on_everything(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat = predict(X, y, X)
    return np.sqrt(np.mean((y - y_hat) ** 2)), y_hat


@CROSS_VALIDATE_BY_MIX.mistake(
    "Each fold is predicted from its own rows. It should be predicted from all the others.", share=0
)
def trains_on_the_fold(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat, folds = np.zeros(len(y)), _dealt(labels, k)
    for fold in range(k):
        out = folds == fold
        y_hat[out] = predict(X[out], y[out], X[out])
    return np.sqrt(np.mean((y - y_hat) ** 2)), y_hat


@CROSS_VALIDATE_BY_MIX.mistake(
    "Every mix is a fold of its own, whatever k is. Deal the mixes to k folds."
)
def one_mix_at_a_time(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    return _by_folds(predict, X, y, labels)


@CROSS_VALIDATE_BY_MIX.mistake(
    "The mixes are cut into consecutive blocks. Deal them in turn, like cards."
)
def blocks_of_mixes(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    blocks = np.array_split(np.unique(labels), k)
    return _by_folds(predict, X, y, np.searchsorted([block[-1] for block in blocks], labels))


@CROSS_VALIDATE_BY_MIX.mistake(
    "The rows are cut into consecutive blocks, so one mix can be on both sides. Deal the mixes.",
    share=0,
)
def blocks_of_rows(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    sizes = [len(block) for block in np.array_split(y, k)]
    return _by_folds(predict, X, y, np.repeat(np.arange(k), sizes))


@CROSS_VALIDATE_BY_MIX.mistake(
    "The mixes are dealt in the order in which they appear. Sort their labels first."
)
def order_of_appearance(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    return _by_folds(predict, X, y, _dealt((labels[:, None] == labels).argmax(axis=1), k))


@CROSS_VALIDATE_BY_MIX.mistake(
    "The error is right, but the predictions come fold after fold. Each belongs in its own row's "
    "place."
)
def fold_after_fold(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    error, y_hat = cross_validate_by_mix(predict, X, y, labels, k)
    return error, y_hat[np.argsort(_dealt(labels, k), kind="stable")]


@CROSS_VALIDATE_BY_MIX.mistake(
    "The predictions come fold after fold, so they are compared with the wrong targets. Each "
    "belongs in its own row's place."
)
def compared_out_of_order(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat = cross_validate_by_mix(predict, X, y, labels, k)[1]
    y_hat = y_hat[np.argsort(_dealt(labels, k), kind="stable")]
    return np.sqrt(np.mean((y - y_hat) ** 2)), y_hat


@CROSS_VALIDATE_BY_MIX.mistake(
    "The predictions are right, but this is their mean absolute error. In an RMSE, the root is "
    "taken after the mean."
)
def mean_absolute_error(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    y_hat = cross_validate_by_mix(predict, X, y, labels, k)[1]
    return np.abs(y - y_hat).mean(), y_hat


@CROSS_VALIDATE_BY_MIX.alternative
def by_dealing_labels(
    predict: "Formula", X: np.ndarray, y: np.ndarray, labels: np.ndarray, k: int
) -> tuple:
    fold_of = {label: i % k for i, label in enumerate(sorted(set(labels)))}
    y_hat = np.empty(len(y))
    for fold in range(k):
        test = [n for n, label in enumerate(labels) if fold_of[label] == fold]
        y_hat[test] = predict(np.delete(X, test, axis=0), np.delete(y, test), X[test])
    return np.linalg.norm(y - y_hat) / np.sqrt(len(y)), y_hat


# Exercise 3

PREDICT_PLANE = Exercise(
    predict_plane,
    points=1,
    revisit="Lecture 02: The normal equations",
    public=[
        Case(
            "a line that misses the origin",
            np.array([[0.0], [1], [2]]),
            np.array([5.0, 7, 9]),
            np.array([[3.0], [10]]),
        ),
        Case(
            "two columns and one new row",
            np.array([[0.0, 1], [1, 0], [2, 2], [3, 1]]),
            np.array([1.0, 3, 2, 6]),
            np.array([[2.0, 3]]),
        ),
        Case(
            "untidy numbers",
            _table(33, 7, 3).round(1),
            _target(34, 7).round(1),
            _table(35, 5, 3).round(1),
        ),
    ],
    hidden=[
        Case("columns on different scales", _table(10, 25, 4), _target(11, 25), _table(12, 6, 4)),
        Case("more new rows than old", _table(13, 6, 2), _target(14, 6), _table(15, 20, 2)),
        Case("just enough rows", _table(16, 4, 3), _target(17, 4), _table(18, 3, 3)),
        Case("real rows", KIT[::5, :8], KIT[::5, 8], KIT[1::40, :8], rtol=1e-5),
    ],
    hints=[
        "This is lab 02 in one function, and `np.linalg.lstsq` is allowed.",
        "Whatever you do to `X` before fitting, do to `X_new` before predicting.",
    ],
)


@PREDICT_PLANE.mistake("This plane is forced through the origin. It needs an intercept.")
def through_the_origin(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new @ np.linalg.lstsq(X, y)[0]


@PREDICT_PLANE.mistake(
    "The new rows are centred on their own mean. A row's prediction must not depend on which "
    "other rows are asked about: reuse what you computed from the training rows."
)
def centres_new_rows_alone(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    theta = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    return y.mean() + (X_new - X_new.mean(axis=0)) @ theta


def _coefficients(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(np.insert(X, 0, 1, axis=1), y)[0]


@PREDICT_PLANE.mistake("These are the plane's coefficients. Use them to predict the rows of X_new.")
def coefficients(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return _coefficients(X, y)


@PREDICT_PLANE.mistake("These are the predictions for the rows of X. Those of X_new are asked for.")
def predicts_the_old_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return predict_plane(X, y, X)


@PREDICT_PLANE.mistake("The fit has an intercept, but the predictions leave it out.")
def intercept_not_added(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X_new @ _coefficients(X, y)[1:]


@PREDICT_PLANE.mistake(
    "The slopes come from a fit through the origin, and the mean of y is added afterwards. Fit "
    "the intercept together with them."
)
def mean_added_afterwards(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y.mean() + X_new @ np.linalg.lstsq(X, y)[0]


@PREDICT_PLANE.mistake("y is centred but the columns are not. Removing the intercept takes both.")
def only_y_centred(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y.mean() + X_new @ np.linalg.lstsq(X, y - y.mean())[0]


@PREDICT_PLANE.mistake(
    "The fit uses centred columns, but the new rows go in raw. Treat both alike."
)
def new_rows_not_centred(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y.mean() + X_new @ _coefficients(X, y)[1:]


@PREDICT_PLANE.mistake("The ones are first in one matrix and last in the other. Treat both alike.")
def ones_on_different_sides(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.c_[X_new, np.ones(len(X_new))] @ _coefficients(X, y)


@PREDICT_PLANE.mistake(
    "Each column's slope is fitted on its own, which ignores how the columns overlap. Fit them "
    "together.",
    share=0,
)
def separate_lines(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    centred = X - X.mean(axis=0)
    return y.mean() + (X_new - X.mean(axis=0)) @ (y @ centred / np.sum(centred**2, axis=0))


@PREDICT_PLANE.alternative
def by_inverse(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    A, A_new = np.c_[X, np.ones(len(X))], np.c_[X_new, np.ones(len(X_new))]
    return A_new @ (np.linalg.inv(A.T @ A) @ A.T @ y)


# Exercise 4

PREDICT_NEAREST_ROW = Exercise(
    predict_nearest_row,
    points=1,
    revisit="Lecture 04: The intercept and the units",
    public=[
        Case(
            "columns in different units",
            np.array([[100.0, 1], [200, 3], [300, 2], [400, 0]]),
            np.array([10.0, 20, 30, 40]),
            np.array([[120.0, 3], [190, 0.8], [160, 2.9]]),
        ),
        Case(
            "two identical rows",
            np.array([[5.0], [1], [1], [9]]),
            np.array([7.0, 3, 4, 8]),
            np.array([[0.0], [2.5]]),
        ),
        Case(
            "untidy numbers",
            _table(28, 7, 3).round(1),
            _target(29, 7).round(1),
            _table(30, 8, 3).round(1),
        ),
        Case(
            "many new rows",
            _table(36, 9, 2).round(1),
            _target(37, 9).round(1),
            _table(38, 16, 2).round(1),
        ),
    ],
    hidden=[
        Case("four columns", _table(19, 30, 4), _target(20, 30), _table(21, 25, 4)),
        Case("one new row", _table(22, 9, 3), _target(23, 9), _table(24, 1, 3)),
        Case("new rows off to one side", _table(25, 15, 2), _target(26, 15), _table(27, 20, 2) + 2),
        Case("real rows", KIT[::9, :8], KIT[::9, 8], KIT[4::30, :8]),
    ],
    hints=[
        "Compute `X.std(axis=0)` once, and divide both matrices by it.",
        "For one new row, the squared distances to all training rows are a sum along `axis=1`. "
        "`np.argmin` returns the first of several equal minima.",
    ],
)


@PREDICT_NEAREST_ROW.mistake(
    "The columns are not scaled, so the one with the largest numbers decides what is near."
)
def unscaled(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[((X_new[:, None] - X) ** 2).sum(axis=2).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "The new rows are scaled by their own spread, which puts them in other units than the "
    "training rows. Both need the same scale."
)
def scales_new_rows_alone(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    Z, Z_new = X / X.std(axis=0), X_new / X_new.std(axis=0)
    return y[((Z_new[:, None] - Z) ** 2).sum(axis=2).argmin(axis=1)]


def _squares(Z: np.ndarray, Z_new: np.ndarray) -> np.ndarray:
    return ((Z_new[:, None] - Z) ** 2).sum(axis=2)


@PREDICT_NEAREST_ROW.mistake("These are the numbers of the nearest rows. Return their targets.")
def row_numbers(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return _squares(X / X.std(axis=0), X_new / X.std(axis=0)).argmin(axis=1)


@PREDICT_NEAREST_ROW.mistake("These are the nearest rows of X. Return their targets.")
def nearest_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return X[_squares(X / X.std(axis=0), X_new / X.std(axis=0)).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "These are the distances to the nearest rows. Return those rows' targets."
)
def smallest_distances(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return np.sqrt(_squares(X / X.std(axis=0), X_new / X.std(axis=0)).min(axis=1))


@PREDICT_NEAREST_ROW.mistake(
    "This takes the farthest row. The most similar one has the smallest distance."
)
def farthest_row(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[_squares(X / X.std(axis=0), X_new / X.std(axis=0)).argmax(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "Only the training rows are scaled, so the new ones are in other units. Both need the same "
    "scale."
)
def new_rows_unscaled(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[_squares(X / X.std(axis=0), X_new).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "The training rows are standardised, but the new ones go in raw. Treat both alike."
)
def only_training_rows_standardised(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[_squares((X - X.mean(axis=0)) / X.std(axis=0), X_new).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "The new rows are standardised by their own mean and spread. Both come from the training rows."
)
def each_standardised_alone(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    Z, Z_new = ((rows - rows.mean(axis=0)) / rows.std(axis=0) for rows in (X, X_new))
    return y[_squares(Z, Z_new).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "The standard deviations come from X_new. They should come from the training rows."
)
def scale_of_the_new_rows(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[_squares(X / X_new.std(axis=0), X_new / X_new.std(axis=0)).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "The columns are divided by their variances. The scale has the units of the column."
)
def divides_by_the_variance(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[_squares(X / X.var(axis=0), X_new / X.var(axis=0)).argmin(axis=1)]


@PREDICT_NEAREST_ROW.mistake(
    "This adds up absolute differences. Euclidean distance adds up their squares."
)
def city_blocks(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return y[np.abs((X_new[:, None] - X) / X.std(axis=0)).sum(axis=2).argmin(axis=1)]


@PREDICT_NEAREST_ROW.alternative
def row_by_row(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> list[float]:
    mean, scale = X.mean(axis=0), X.std(axis=0, ddof=1)
    Z = (X - mean) / scale
    return [y[np.linalg.norm(Z - (row - mean) / scale, axis=1).argmin()] for row in X_new]


# Exercise 5

BARS_MPA = (11.0, 9.0, 8.0, 7.0)
PSI_PER_MPA = 145.038


def _fifth_of_the_mixes(seed: int) -> np.ndarray:
    labels = label_mixes(KIT[:, :8], 2)
    return np.isin(labels, np.random.default_rng(seed).permutation(np.unique(labels))[::5])


def _bars(trial: str, train: np.ndarray, test: np.ndarray, per_mpa: float) -> list[Case]:
    """One case for each bar, with the strengths in a unit of 1 / `per_mpa` MPa."""
    return [
        Case(
            f"bar {number} ({bar:g} MPa), {trial}",
            train[:, :8],
            train[:, 8] * per_mpa,
            test[:, :8],
            compare="rmse",
            expected=test[:, 8] * per_mpa,
            atol=bar * per_mpa,
        )
        for number, bar in enumerate(BARS_MPA, start=1)
    ]


# With this seed, a range of models score much as they do on the held-out mixes.
PRACTICE = _fifth_of_the_mixes(seed=0)

PREDICT_STRENGTH = Exercise(
    predict_strength,
    points=13,
    revisit="Lecture 04: Choosing the penalty by cross-validation",
    public=[
        *_bars("on the practice mixes", KIT[~PRACTICE], KIT[PRACTICE], 1),
        _bars("on the practice mixes in psi", KIT[~PRACTICE], KIT[PRACTICE], PSI_PER_MPA)[-1],
    ],
    hidden=[
        *_bars("on the held-out mixes", KIT, HELD_OUT, 23.0),
        *_bars(
            "on the held-out mixes, from less training data",
            KIT[~_fifth_of_the_mixes(seed=4)],
            HELD_OUT,
            0.37,
        ),
    ],
    uses=[label_mixes, predict_plane, predict_nearest_row],
    hints=[
        "Start from the plane's residuals. Concrete gains strength quickly in its first week "
        "and slowly after a month. Which function of age behaves like that?",
        "Write a helper that turns a table of 8 columns into a table of features, and apply it "
        "to both `X` and `X_new`. Change one thing at a time, and note the cross-validated error.",
        "Bar 4 takes more than one new column. An ingredient may help up to a point and then "
        "stop helping, and slag and fly ash harden more slowly than cement. Powers and roots "
        "can express the first, and products the second. With many columns, standardise them "
        "and add a penalty.",
    ],
)


@PREDICT_STRENGTH.mistake(
    "This is the plane of exercise 3, which is a good start. To go further, look at its "
    "residuals against age."
)
def the_plane(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return predict_plane(X, y, X_new)


@PREDICT_STRENGTH.mistake(
    "This copies the nearest row. The new rows are other mixes, so one old test is a noisy "
    "guide to them. A fitted model pools what all the rows say."
)
def the_nearest_row(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return predict_nearest_row(X, y, X_new)


@PREDICT_STRENGTH.mistake(
    "One transformed column has taken you past bar 3. Every ingredient still acts in a "
    "straight line, and in the same way at every age. Plot the new residuals to see what is left."
)
def log_age_alone(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    features, new = (np.c_[rows[:, :7], np.log(rows[:, 7])] for rows in (X, X_new))
    return predict_plane(features, y, new)


def _standardised(features: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, scale = features.mean(axis=0), features.std(axis=0)
    return (features - mean) / scale, (new - mean) / scale


def _with_log_age(X: np.ndarray, X_new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _standardised(*(np.c_[rows[:, :7], np.log(rows[:, 7])] for rows in (X, X_new)))


def _with_products(Z: np.ndarray) -> np.ndarray:
    first, second = np.triu_indices(Z.shape[1])
    return np.hstack([Z, Z[:, first] * Z[:, second]])


def _ridge(features: np.ndarray, y: np.ndarray, new: np.ndarray, alpha: float) -> np.ndarray:
    Z, Z_new = _standardised(features, new)
    theta = np.linalg.solve(Z.T @ Z + alpha * np.eye(Z.shape[1]), Z.T @ (y - y.mean()))
    return y.mean() + Z_new @ theta


def _bumps(Z: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((Z[:, None] - centres) ** 2).sum(axis=2) / (2 * width**2))


# The first three need nothing from units 03 and 08.


def _log_age(X: np.ndarray) -> np.ndarray:
    return np.c_[X[:, :7], np.log(X[:, 7])]


@PREDICT_STRENGTH.mistake(
    "The training rows are transformed, but the new rows go in raw. Treat both alike.", share=0
)
def new_rows_untransformed(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return predict_plane(_log_age(X), y, X_new)


@PREDICT_STRENGTH.mistake(
    "These are predictions of the logarithm of the strength. Transform them back.", share=0
)
def left_as_logarithms(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return predict_plane(_log_age(X), np.log(y), _log_age(X_new))


@PREDICT_STRENGTH.mistake(
    "These predictions are still logarithms. Answer in the units of y.", share=0
)
def plane_of_logarithms(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    return predict_plane(X, np.log(y), X_new)


@PREDICT_STRENGTH.alternative
def by_powers_of_each_column(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    features, new = (np.hstack([Z, Z**2, Z**3]) for Z in _with_log_age(X, X_new))
    return predict_plane(features, y, new)


@PREDICT_STRENGTH.alternative
def by_ridge_on_products(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    roots = (np.c_[np.sqrt(rows[:, :7]), np.log(rows[:, 7])] for rows in (X, X_new))
    features, new = map(_with_products, _standardised(*roots))
    return _ridge(features, y, new, alpha=20)


@PREDICT_STRENGTH.alternative
def by_lasso_on_products(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    Z, Z_new = _standardised(*map(_with_products, _with_log_age(X, X_new)))
    gram, correlations = Z.T @ Z, Z.T @ (y - y.mean())
    alpha = 0.012 * np.abs(2 * correlations).max()
    theta = np.zeros(Z.shape[1])
    for _ in range(100):
        for j in range(len(theta)):
            z = correlations[j] - gram[j] @ theta + gram[j, j] * theta[j]
            theta[j] = np.sign(z) * max(abs(z) - alpha / 2, 0) / gram[j, j]
    return y.mean() + Z_new @ theta


@PREDICT_STRENGTH.alternative
def by_rbf_network(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    Z, Z_new = _with_log_age(X, X_new)
    features, new = (np.hstack([rows, _bumps(rows, Z[::5], width=2)]) for rows in (Z, Z_new))
    return _ridge(features, y, new, alpha=3)


@PREDICT_STRENGTH.alternative
def by_local_planes(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> list[float]:
    Z, Z_new = _with_log_age(X, X_new)
    predictions = []
    for row, weights in zip(Z_new, _bumps(Z_new, Z, width=1.3), strict=True):
        A = np.insert(Z - row, 0, 1, axis=1)
        theta = np.linalg.solve(A.T * weights @ A + 1e-3 * np.eye(9), A.T @ (weights * y))
        predictions.append(theta[0])
    return predictions
