"""The project's solutions against other libraries, and the fairness of its scoring."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lsq_grader.grading.score.points import score_outcomes
from lsq_kit.calling import call
from lsq_reference.exercises.project import (
    HELD_OUT,
    KIT,
    PREDICT_STRENGTH,
    log_age_alone,
)
from lsq_reference.project import (
    cross_validate_by_mix,
    label_mixes,
    predict_nearest_row,
    predict_plane,
    predict_strength,
)

X, y = KIT[:, :8], KIT[:, 8]
X_HELD, Y_HELD = HELD_OUT[:, :8], HELD_OUT[:, 8]


def points(predict):
    outcomes = [call(predict, example.inputs) for example in PREDICT_STRENGTH.examples]
    return score_outcomes(PREDICT_STRENGTH, outcomes).points


def held_out_error(predict):
    return np.sqrt(np.mean((predict(X, y, X_HELD) - Y_HELD) ** 2))


def test_mixes_are_scipys_clusters():
    clusters = fcluster(linkage(X[:, :7], "single", "chebyshev"), 2, "distance")
    labels = label_mixes(X, 2)
    assert np.array_equal(labels[:, None] == labels, clusters[:, None] == clusters)


@pytest.mark.parametrize("k", [2, 5, 9])
def test_cross_validation_of_the_plane_agrees_with_scikit_learn(k):
    labels = label_mixes(X, 2)
    folds = [sorted(set(labels)).index(label) % k for label in labels]
    expected = cross_val_predict(LinearRegression(), X, y, cv=PredefinedSplit(folds))
    error, y_hat = cross_validate_by_mix(predict_plane, X, y, labels, k)
    assert y_hat == pytest.approx(expected)
    assert error == pytest.approx(np.linalg.norm(y - expected) / np.sqrt(len(y)))


@pytest.mark.parametrize("shape", [(60, 3), (4, 9)])
def test_the_nearest_row_agrees_with_scikit_learn_on_badly_scaled_columns(shape):
    rng = np.random.default_rng(0)
    old, new = rng.normal(2, 1, (2, *shape)) * np.logspace(-4, 4, shape[1])
    target = rng.normal(size=len(old))
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(1)).fit(old, target)
    assert predict_nearest_row(old, target, new) == pytest.approx(model.predict(new))


def test_the_model_treats_each_new_row_alone_and_follows_the_unit_of_y():
    together = predict_strength(X, y, X_HELD)
    assert predict_strength(X, 145 * y, X_HELD[7:8]) == pytest.approx(145 * together[7:8])


def test_no_held_out_mix_is_in_the_kit():
    assert (len(KIT), len(HELD_OUT)) == (721, 309)
    assert cdist(X_HELD[:, :7], X[:, :7], "chebyshev").min() > 2


def test_the_baselines_score_what_the_notebook_says():
    baselines = [predict_plane, predict_nearest_row, log_age_alone]
    assert [round(held_out_error(each), 1) for each in baselines] == [10.5, 9.8, 7.4]
    assert [points(each) for each in baselines] == [3, 3, 9]


@pytest.mark.parametrize("neighbours", [1, 3, 5, 10])
def test_looking_up_similar_rows_misses_the_top_two_bars(neighbours):
    def look_up(X, y, X_new):
        old, new = (np.c_[rows[:, :7], np.log(rows[:, 7])] for rows in (X, X_new))
        model = make_pipeline(StandardScaler(), KNeighborsRegressor(neighbours))
        return model.fit(old, y).predict(new)

    assert held_out_error(look_up) > 8


@pytest.mark.parametrize("table", [KIT, np.vstack([KIT, HELD_OUT])], ids=["kit", "all public rows"])
def test_pasted_strengths_earn_nothing(table):
    def recall(X, y, X_new):
        return table[cdist(X_new, table[:, :8]).argmin(axis=1), 8]

    assert points(recall) == 0


@pytest.mark.parametrize("predict", PREDICT_STRENGTH.alternatives, ids=lambda each: each.__name__)
def test_other_honest_models_clear_the_top_bar_with_room_to_spare(predict):
    assert held_out_error(predict) < 6.8


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (label_mixes, (X, -1), "tolerance"),
        (cross_validate_by_mix, (predict_plane, X, y, np.arange(5), 2), "labels"),
        (cross_validate_by_mix, (predict_plane, X, y, np.arange(721) % 3, 4), "number of mixes"),
        (predict_plane, (X[:, [0, 0]], y, X[:, :2]), "dependent"),
        (predict_plane, (X[:5], y[:5], X), "dependent"),
        (predict_plane, (X, y, X[0]), "X_new"),
        (predict_nearest_row, (X, y, X[:, :1]), "X_new"),
        (predict_nearest_row, (np.ones((3, 1)), y[:3], [[2]]), "constant"),
        (predict_strength, (X, y, np.zeros((1, 8))), "cement"),
        (predict_strength, (X[:, :7], y, X[:, :7]), "8 values"),
        (predict_strength, (X, y, np.full((1, 8), np.nan)), "NaN"),
    ],
)
def test_input_without_an_answer_is_refused(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
