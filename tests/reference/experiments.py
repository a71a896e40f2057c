"""Each statement of the bank's pools, tried on random problems.

It is true if it holds on all of them. Here a statement goes by a phrase that only it has, and
each function gives its verdicts on one problem. Nothing is imported from the course.
"""

import numpy as np
from numpy import allclose as same
from numpy.linalg import cond, eigvalsh, norm, pinv
from reference.second_opinions import cooks, fit, gradient, huber, loss, ridge, with_ones
from scipy import stats
from scipy.optimize import least_squares, lsq_linear

SLACK = 1e-8


def problem(rng, rows=8, columns=3):
    """With correlated columns of different sizes."""
    X = rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns))
    return X, X @ rng.normal(size=columns) + rng.normal(size=rows)


def fitted(X, y):
    return X @ fit(X, y)


def twice(*arrays):
    return [np.concatenate([each, each]) for each in arrays]


def scaled(X, factor):
    """In its last column."""
    return np.c_[X[:, :-1], factor * X[:, -1]]


def facts_about_the_line(rng):
    x, y = rng.normal(size=(2, 6))
    X = with_ones(x)
    theta, r = fit(X, y), y - fitted(X, y)
    shifted, backwards = fit(with_ones(x + 10), y), fit(with_ones(y), x)
    others = [abs(y - X @ (theta + nudge)).sum() for nudge in rng.normal(0, 0.1, (9, 2))]
    return {
        "cancel exactly": same(r.sum(), 0),
        "through the point": same(theta @ [1, x.mean()], y.mean()),
        "leaves the slope": same(shifted[1], theta[1]),
        "doubles both": same(fit(X, 2 * y), 2 * theta),
        "fitted to the residuals": same(fit(X, r)[1], 0),
        "every point twice": same(fit(*twice(X, y)), theta),
        "As many": sum(r > 0) == sum(r < 0),
        "at least one": same(abs(r).min(), 0),
        "leaves the intercept": same(shifted[0], theta[0]),
        "instead": same(1 / backwards[1], theta[1]),
        "doubles the best line's sum": same(loss(X, 2 * y, fit(X, 2 * y)), 2 * r @ r),
        "absolute residuals": abs(r).sum() <= min(others),
        "Raising any": fit(X, y + np.eye(6)[0])[1] >= theta[1],
    }


def facts_about_minimisers(rng):
    X, y = problem(rng)
    dependent, wide = np.c_[X, X[:, 0]], X[:2]
    theta, r, shared = fit(X, y), y - fitted(X, y), pinv(dependent) @ y
    larger, square = np.c_[X, rng.normal(size=8)], dependent[:4]
    unseen = np.linalg.svd(wide)[2][-1]
    return {
        "All the minimisers": same(dependent @ shared, dependent @ np.r_[theta, 0]),
        "to each column": same(X.T @ r, 0),
        "cannot raise": loss(larger, y, fit(larger, y)) <= r @ r,
        "more columns than": same(wide @ (fit(wide, y[:2]) + unseen), fitted(wide, y[:2])),
        "by 10": same(fitted(scaled(X, 10), y), y - r),
        "again": same(fitted(X, y - r), y - r),
        "no inverse": not same(dependent.T @ (y - dependent @ shared), 0),
        "more rows than": not same(loss(dependent, y, np.r_[theta, 0]), loss(dependent, y, shared)),
        "to the targets": same(r @ y, 0),
        "add up to zero": same(r.sum(), 0),
        "other coefficients": same(fit(larger, y)[:3], theta),
        "as many columns": same(fitted(square, y[:4]), y[:4]),
        "repeated": same(shared[0] * shared[-1], 0),
    }


def facts_about_conditioning(rng):
    X, y = problem(rng)
    Q, R = np.linalg.qr(X)
    return {
        "$R$ has the same": same(cond(R), cond(X)),
        "all of": same(cond(1000 * X), cond(X)),
        "fitted values": same(Q @ Q.T @ y, fitted(X, y)),
        "same matrix": same(R.T @ R, X.T @ X),
        "QR and": same(np.linalg.solve(R, Q.T @ y), np.linalg.solve(X.T @ X, X.T @ y)),
        "another order": same(cond(rng.permutation(X)), cond(X)),
        r"\top X$ has the same": same(cond(X.T @ X), cond(X)),
        "one column by": same(cond(scaled(X, 1000)), cond(X)),
        "identity": same(Q @ Q.T, np.eye(8)),
        "perpendicular": same(cond(Q * [1, 2, 3]), 1),
        "length 1": same(cond(X / norm(X, axis=0)), 1),
        "fitted coefficients": same(Q.T @ y, fit(X, y)),
        "diagonal": same(np.sort(abs(np.diag(R)))[::-1], np.linalg.svd(X)[1]),
    }


def facts_about_ridge(rng):
    features, y = problem(rng)
    X, alpha = with_ones(features), rng.exponential(3)
    theta, stronger = ridge(X, y, alpha, free=1), ridge(X, y, 2 * alpha, free=1)
    r, copied = y - X @ theta, ridge(np.c_[X, X[:, 1]], y, alpha, free=1)
    rescaled = scaled(X, 10)
    return {
        "Adding 100": same(ridge(X, y + 100, alpha, free=1)[1:], theta[1:]),
        "single best": eigvalsh(X[:2].T @ X[:2] + alpha * np.diag([0, 1, 1, 1]))[0] > SLACK,
        "training error": loss(X, y, stronger) >= r @ r,
        "identical": same(copied[1], copied[-1]),
        "add up to zero": same(r.sum(), 0),
        "lengthen": norm(stronger[1:]) <= norm(theta[1:]),
        "any slope": all(abs(stronger[1:]) <= abs(theta[1:])),
        "units": same(rescaled @ ridge(rescaled, y, alpha, free=1), y - r),
        "exactly zero": not all(ridge(X, y, 1e9, free=1)),
        "perpendicular": same(features.T @ r, 0),
        "twice": same(ridge(*twice(X, y), alpha, free=1), theta),
        "intercept is the same": same(fit(X, y)[0], theta[0]),
        "same sign": all(fit(X, y)[1:] * theta[1:] > 0),
    }


def lasso(X, y, alpha):
    """Exactly, from the dual problem: the residual is a projection onto a polytope."""
    sides = np.vstack([X.T, -X.T])
    system = np.vstack([-sides.T, sides @ y - alpha / 2])
    weights = lsq_linear(system, np.eye(len(system))[-1], (0, np.inf), "bvls", tol=1e-14).x
    weights /= 1 - system[-1] @ weights
    return weights[: X.shape[1]] - weights[X.shape[1] :]


def facts_about_the_lasso(rng):
    X, y = problem(rng, columns=4)
    alpha = rng.exponential(2)
    theta, stronger = lasso(X, y, alpha), lasso(X, y, 3 * alpha)
    kept, y_hat, plain = abs(theta) > SLACK, X @ theta, fit(X, y)
    swept, objectives = np.zeros(4), [y @ y]
    for j in range(4):
        swept[j] = lasso(X[:, [j]], y - X @ swept, alpha)[0]
        objectives.append(loss(X, y, swept) + alpha * norm(swept, 1))

    def predicts_alike(other):
        return same(other @ lasso(other, y, alpha), y_hat, atol=1e-6)

    return {
        "large enough": same(lasso(X, y, 1e4), 0),
        "All the minimisers": predicts_alike(np.c_[X[:, ::-1], X]),
        "An update": all(np.diff(objectives) <= SLACK),
        "Refitting": norm(y - fitted(X[:, kept], y)) <= norm(y - y_hat) + SLACK,
        "sizes": norm(stronger, 1) <= norm(theta, 1) + SLACK,
        "sign of a column": predicts_alike(scaled(X, -1)),
        "Soft-thresholding": same(plain - np.clip(plain, -alpha / 2, alpha / 2), theta),
        "stays zero": same(stronger[~kept], 0),
        "perpendicular to $y$": same(y @ X[:, ~kept], 0),
        "One sweep": same(swept, theta),
        "by 10": predicts_alike(scaled(X, 10)),
        "Doubling": same(lasso(X, 2 * y, alpha), 2 * theta),
        "column that is kept": same((y - y_hat) @ X[:, kept], 0),
    }


def facts_about_newton_and_descent(rng):
    X, y = problem(rng)
    start, best = rng.normal(size=3), fit(X, y)

    def slope(theta, X=X, y=y, h=1):
        return gradient(lambda t: loss(X, y, t), theta, h)

    def hessian(at, X=X, y=y):
        return gradient(lambda t: slope(t, X, y), at, 1)

    def limit(X=X, y=y):
        return 2 / norm(hessian(start, X, y), 2)

    def rate(step):
        return norm(np.eye(3) - step * H, 2)

    g, H, largest = slope(start), hessian(start), limit()
    parabola = np.polyfit([0, 1, 2], [loss(X, y, start - s * g) for s in (0, 1, 2)], 2)
    searched = start + parabola[1] / (2 * parabola[0]) * g
    stable, unstable = start - rng.uniform() * largest * g, start - 1.01 * largest * g
    return {
        "Newton's": same(start - np.linalg.solve(H, g), best, atol=1e-4),
        "every sample twice": same(limit(*twice(X, y)), largest / 2),
        "The targets": same(limit(X, y + rng.normal(size=8)), largest),
        "After an exact": abs(slope(searched) @ g) < 1e-6 * g @ g,
        "central difference": same(slope(start, h=7), 2 * X.T @ (X @ start - y)),
        "Below the": loss(X, y, stable) <= loss(X, y, start),
        "Descent with an exact": same(searched, best),
        "Above the": loss(X, y, unstable) > loss(X, y, start),
        "Among stable": rate(0.99999 * largest) < rate(0.9 * largest),
        "units": same(limit(scaled(X, 10)), largest),
        "Hessian": norm(hessian(best)) < 0.999 * norm(H),
        "Doubling all": same(limit(2 * X), largest / 2),
        "each coefficient": all(abs(stable - best) <= abs(start - best)),
    }


def facts_about_training(rng):
    features, y = problem(rng, columns=2)
    X, Z = with_ones(features), with_ones(stats.zscore(features))
    start, best, step = rng.normal(size=3), fit(Z, y), 0.4 / norm(Z, 2) ** 2
    full = gradient(lambda t: loss(Z, y, t), start)

    def estimate(theta, rows):
        return 8 / len(rows) * 2 * Z[rows].T @ (Z[rows] @ theta - y[rows])

    def epoch(theta, order, size, step=step):
        for first in range(0, 8, size):
            theta = theta - step * estimate(theta, order[first : first + size])
        return theta

    rows, path = list(range(8)), [start, start]
    for _ in range(60):
        path.append(epoch(path[-1], rows, 8) + 0.8 * (path[-1] - path[-2]))
    pairs = [[first, second] for first in rows for second in rows[:first]]
    plain, penalties = start - step * full, np.array([0, 1, 1])
    proximal = plain - np.clip(plain, -step * penalties, step * penalties)
    crept = epoch(start, rows, 8, 1e-12)
    return {
        "best fit's predictions": same(Z @ best, fitted(X, y)),
        "all possible": same(np.mean([estimate(start, pair) for pair in pairs], axis=0), full),
        "to the ones": same(Z[:, 0] @ Z[:, 1:], 0),
        "From rest": same(path[2], plain),
        "single batch": same(epoch(start, rows[::-1], 8), plain),
        "proximal": same(proximal[0], plain[0]),
        "condition number": same(cond(Z.T @ Z), 1),
        "stays there": same(epoch(best, rows, 2), best),
        "order of the rows": same(epoch(start, rows, 2), epoch(start, rows[::-1], 2)),
        "single rows": all(2 * step * 8 * norm(Z, axis=1) ** 2 < 1),
        "With momentum, a": all(np.diff([loss(Z, y, each) for each in path]) <= SLACK),
        "new rows": same(with_ones(stats.zscore(features[:4])) @ best, Z[:4] @ best),
        "hardly": not same(loss(Z, y, crept), loss(Z, y, start)) or same(crept, best, atol=0.1),
    }


def facts_about_local_models(rng):
    x, y, w = rng.uniform(0, 3, (3, 10))
    centres, line, far = np.array([0.5, 1.5, 2.5]), 2 + 3 * x, np.array([20.0])

    def bumps(at, centres=centres):
        return np.exp(-((at[:, None] - centres) ** 2) / 2)

    def shares(at, centres=centres):
        return bumps(at, centres) / bumps(at, centres).sum(1, keepdims=True)

    def weighted(y, w):
        return np.polyfit(x, y, 1, w=np.sqrt(w))

    def lwr(y, at, centres=centres):
        lines = [np.polyval(weighted(y, each), at) for each in shares(x, centres).T]
        return (shares(at, centres) * np.transpose(lines)).sum(1)

    def network(y, at):
        return bumps(at) @ fit(bumps(x), y)

    def nearest(inputs, k):
        return norm(inputs[:, None] - inputs, axis=2).argsort(axis=1)[:, :k]

    two, jointly = np.c_[x, w], fitted(np.c_[shares(x), shares(x) * x[:, None]], y)
    return {
        "LWR fits them": same(lwr(line, x), line),
        "single centre": same(lwr(y, x, centres[:1]), fitted(with_ones(x), y)),
        "RBF network predicts": same(network(y, far), 0),
        "never predicts": y[nearest(two, 3)].mean(1).max() <= y.max(),
        "Doubling": same(weighted(y, 2 * w), weighted(y, w)),
        "one neighbour": same(y[nearest(two, 1)].mean(1), y),
        "network fits them": same(network(line, x), line),
        "LWR predicts": same(lwr(y, far), 0, atol=0.1),
        "are positive": all(fit(bumps(x), y) > 0),
        "units": same(nearest(scaled(two, 100), 3), nearest(two, 3)),
        "Adding 1 to": same(weighted(y, w + 1), weighted(y, w)),
        "No other lines": norm(y - lwr(y, x)) <= norm(y - jointly) + SLACK,
        "Adding 10": same(network(y + 10, x), network(y, x) + 10),
    }


def facts_about_uncertainty(rng):
    features, y = problem(rng, columns=2)
    X, truth = with_ones(features), rng.normal(size=3)
    larger = np.c_[X, features[:, 0] + rng.normal(0, 0.3, 8)]

    def variance(X, y):
        return loss(X, y, fit(X, y)) / (len(X) - X.shape[1])

    def errors(X, y):
        return np.sqrt(variance(X, y)) * norm(pinv(X), axis=1)

    def leverages(y):
        return np.array([(fitted(X, y + e) - fitted(X, y)) @ e for e in np.eye(8)])

    h, usual, unequal = leverages(y), errors(X, y), rng.normal(size=8) * np.arange(8)
    balanced = (fit(X, X @ truth + unequal) + fit(X, X @ truth - unequal)) / 2
    many, new = rng.normal(size=(2, 1000))
    x, noise = stats.zscore(rng.normal(size=(30, 20))), stats.zscore(rng.normal(size=(30, 100)))
    correlations = abs(x.T @ noise / 30).max(axis=0)
    best_t = correlations * np.sqrt(28 / (1 - correlations**2))
    return {
        "leverages add up": same(h.sum(), 3),
        "Changing a target": same(leverages(y + 5 * np.eye(8)[0]), h),
        "twice": all(errors(*twice(X, y)) < usual),
        "by 10": same(errors(scaled(X, 10), y)[-1], usual[-1] / 10),
        "unbiased": same(balanced, truth),
        "contains": all(np.sqrt(1 + h) > np.sqrt(h)),
        "largest residual": np.argmax([*map(cooks(X, y), range(8))])
        == abs(y - fitted(X, y)).argmax(),
        "as narrow": np.quantile(abs(new - many.mean()), 0.95) < 0.5,
        "About 95%": np.mean(abs(new - many.mean()) < 1.96 * stats.sem(many)) > 0.8,
        r"raise $\hat": variance(larger, y) <= variance(X, y),
        "other features": all(errors(larger, y)[:3] <= usual),
        "by four": same(errors(X, 2 * y), 4 * usual),
        "best of 20": np.mean(best_t < stats.t.ppf(0.975, 28)) > 0.8,
    }


def facts_about_repeated_fits(rng):
    x = rng.normal(size=12)
    X, y, start = with_ones(x), x + rng.normal(size=12) + 20 * np.eye(12)[0], rng.normal(size=2)

    def reweighted(theta, X=X, y=y, delta=1):
        roots = np.minimum(1, delta / np.maximum(abs(y - X @ theta), SLACK)) ** 0.5
        return fit(roots[:, None] * X, roots * y)

    def robust(X=X, y=y, delta=1):
        theta = fit(X, y)
        for _ in range(60):
            theta = reweighted(theta, X, y, delta)
        return theta

    def misses(theta):
        return np.sin(2 * x) - theta[0] * np.sin(theta[1] * x)

    def jacobian(theta):
        return -gradient(misses, theta).T

    def recursive(rows, targets, gamma):
        C, theta = np.linalg.inv(X[:3].T @ X[:3]), fit(X[:3], y[:3])
        first = C
        for row, target in zip(rows, targets, strict=True):
            gain = C @ row / (gamma + row @ C @ row)
            theta, C = theta + gain * (target - row @ theta), (C - np.outer(gain, row @ C)) / gamma
        return theta, all(np.diag(C) <= np.diag(first))

    best, wild = robust(), with_ones(np.r_[1000, x[1:]])
    J, r, exact = jacobian(start), misses(start), np.array([1.0, 2.0])
    damped, downhill = ridge(J, r, 1e9), -gradient(lambda t: norm(misses(t)) ** 2, start)
    ends = [least_squares(misses, each, method="lm").cost for each in (exact, 5 * start)]
    return {
        "A round": huber(y - X @ reweighted(start), 1).sum() <= huber(y - X @ start, 1).sum(),
        "Moving a target": same(robust(y=y + 50 * np.eye(12)[0]), best, atol=1e-3),
        "linear model": same(start + fit(X, y - X @ start), fit(X, y)),
        "heavy damping": same(damped / norm(damped), downhill / norm(downhill), atol=1e-4),
        "Without forgetting": same(recursive(X[3:], y[3:], 1)[0], fit(X, y)),
        "large enough": same(reweighted(fit(X, y), delta=1e3), fit(X, y)),
        "A step of": norm(misses(start + fit(J, r))) <= norm(r),
        "wild input": abs(y - wild @ robust(wild))[0] > 2,
        "Deleting": same(robust(X[1:], y[1:]), best, atol=1e-3),
        "towards zero": norm(exact + ridge(jacobian(exact), misses(exact), 1))
        < 0.999 * norm(exact),
        "every start": same(*ends),
        "With forgetting": recursive([X[3]] * 30, [y[3]] * 30, 0.8)[1],
        "Doubling": same(robust(y=2 * y), 2 * best, atol=1e-3),
    }
