"""Sparse CCA: the penalised matrix decomposition of Witten, Tibshirani and Hastie."""

from typing import Any

import numpy as np

from ccalearn.aliases import Array, Seed
from ccalearn.inputs.limits import watched
from ccalearn.inputs.sets import check_sets
from ccalearn.inputs.settings import Penalty
from ccalearn.methods.penalised import shrunk_pairs
from ccalearn.methods.standardising import Standardised
from ccalearn.methods.tuning import Weights, fit_and_tune
from ccalearn.results.kinds import PenalisedFit

ROUGH, FINE = 3e-3, 1e-6  # climbing stops when no weight moves by more than this
MOST_STEPS = 20_000
CANDIDATES = 64  # the columns of the narrower set that are searched for one strong link


def sparse_pair(X: Array, Y: Array, b: Array, bounds: Array, tolerance: float) -> tuple[Array, ...]:
    """Weights a and b of length 1, with bounded sums of sizes, and the covariance of Xa with Yb.

    X and Y are centred, and scaled so that X.T @ Y holds their covariances. Each row of the matrix
    `b` is a starting point, with its own row of `bounds`, so that many climb at once. The variates
    U and V are then rows too. Last come the starts that were still moving when the steps ran out.
    """
    a, b, moving = np.ones((len(b), X.shape[1])), b.astype(float), np.arange(len(b))
    for _ in range(MOST_STEPS):
        before, (x_bound, y_bound) = b[moving], bounds[moving].T
        # The best a for this b: each X column's covariance with V, with the small ones cut to 0.
        V = _variates(Y, before)
        a[moving] = soft_threshold(V @ X, x_bound)
        # Then the best b for that a, in the same way.
        U = _variates(X, a[moving])
        b[moving] = soft_threshold(U @ Y, y_bound)
        moving = moving[np.abs(np.abs(b[moving]) - np.abs(before)).max(axis=1) > tolerance]
        if not moving.size:
            break
    return a, b, np.sum(_variates(X, a) * _variates(Y, b), axis=1), moving


def sparse_cca(
    X: Any,
    Y: Any,
    *,
    sparsity: Penalty,
    covariates: Any = None,
    n_pairs: int | None = None,
    standardize: bool = True,
    folds: int = 5,
    groups: Any = None,
    rng: Seed = 0,
    keep_codes: bool = False,
) -> PenalisedFit:
    """Pairs built from few columns: Witten, Tibshirani and Hastie's penalised matrix decomposition.

    Like PLS, it maximises covariance over weights of length 1, but the sum of their sizes may
    not exceed √(p^(1 − sparsity)) in a set of p columns. That makes most weights exactly zero.
    The method is `sparse_pair`, at the top of this file.

    Parameters
    ----------
    X, Y, covariates, keep_codes
        As for `cca`.
    sparsity : float, tuple or list
        From 0, which is PLS and keeps every column, to 1, which keeps one. At 0.5 somewhat more
        than √p are kept. Tuples and lists work as in `ridge_cca`.
    n_pairs : int, optional
        By default 3, or as many as the data have.
    standardize, folds, groups, rng
        As for `ridge_cca`.

    Returns
    -------
    PenalisedFit
        Its `objective` is each pair's covariance once the earlier pairs are subtracted from the
        cross-correlation matrix. `bootstrap` shows how often each column is selected again.
    """
    sets = check_sets(X, Y, covariates, keep_codes)
    return fit_and_tune(
        "sparse_cca",
        _pairs,
        sets,
        sparsity,
        n_pairs=n_pairs,
        standardize=standardize,
        folds=folds,
        groups=groups,
        rng=rng,
    )


def soft_threshold(z: Array, bound: Array) -> Array:
    """For each row, the u of length 1 with Σ|u| ≤ bound that has the largest u′z.

    That is z with one amount taken off every size, down to zero at most. It is found exactly.
    """
    size = np.abs(z)
    top = size.max(axis=1, keepdims=True)
    # Measured down from the top, near ties lose no digits. If z is zero, all its entries tie.
    gap = (top - size) / np.maximum(top, 1e-300)
    level = _level(np.sort(gap, axis=1), bound**2, int(8 * bound.max() ** 2))[:, None]
    u = level - gap
    u *= u > 1e-9 * level
    return np.copysign(u, z) / np.sqrt(np.einsum("ij,ij->i", u, u))[:, None]


def _level(gaps: Array, ratio: Array, guess: int) -> Array:
    """The level at which u = max(level − gaps, 0) has (Σu)² / Σu² = ratio, or 1 if it never does.

    At most `guess` entries are expected to stay, which saves looking at the rest.
    """
    first = gaps[:, :guess]
    sums, squares = first.cumsum(axis=1), (first * first).cumsum(axis=1)
    # While k entries stay, the level can rise as far as the next gap.
    ceiling = np.concatenate([gaps[:, 1 : guess + 1], np.ones((len(gaps), 1))], axis=1)[:, :guess]
    total = np.arange(1, first.shape[1] + 1) * ceiling - sums
    over = total**2 > ratio[:, None] * (1 + 1e-12) * (ceiling * (total - sums) + squares)
    at = np.arange(len(gaps)), over.argmax(axis=1)
    if guess < gaps.shape[1] and not over[at].all():
        return _level(gaps, ratio, gaps.shape[1])
    k = at[1] + 1
    mean = sums[at] / k
    rise = np.sqrt(ratio * np.abs(squares[at] / k - mean**2) / np.maximum(k - ratio, 1e-12))
    return np.where(over[at], np.maximum(mean + rise, 1e-12), 1)  # ties at the top share the weight


def _variates(X: Array, a: Array) -> Array:
    """X's variate for each row of weights, skipping the many columns that none of them uses."""
    if a.shape[1] > 1000 and 8 * len(used := np.flatnonzero(a.any(axis=0))) < a.shape[1]:
        return a[:, used] @ X[:, used].T
    return a @ X.T


def _best_climb(X: Array, Y: Array, starts: Array, bounds: Array) -> tuple[Array, ...]:
    """For each row of bounds, the highest of the local maxima that several starts lead to."""
    # Among thousands of columns the PLS start is mostly noise, so try the strongest link too.
    candidates = np.argsort(-np.abs(starts[-1]), kind="stable")[:CANDIDATES]
    strongest = candidates[np.abs(Y[:, candidates].T @ X).max(axis=1).argmax()]
    starts = np.vstack([starts, np.arange(Y.shape[1]) == strongest])
    each, count = len(starts), len(bounds)
    a, b, heights, _ = sparse_pair(
        X, Y, np.tile(starts, (count, 1)), bounds.repeat(each, axis=0), ROUGH
    )
    best = heights.reshape(count, each).argmax(axis=1) + each * np.arange(count)
    return a[best], b[best], heights[best]


def _pairs(x: Standardised, y: Standardised, grid: Array, k: int) -> Weights:
    """A, B and the covariances of k pairs for one row of sparsities, or of one for each of many.

    Many rows mean tuning, which needs only rough weights.
    """
    X, Y = x.values, y.values
    if X.shape[1] < Y.shape[1]:
        swapped = _pairs(y, x, grid[:, ::-1], k)
        return swapped._replace(A=swapped.B, B=swapped.A)
    # The bound on Σ|a| is √p at sparsity 0, where it never binds, and 1 at sparsity 1.
    bounds = np.array([X.any(axis=0).sum(), Y.any(axis=0).sum()]) ** ((1 - grid) / 2)
    starts = shrunk_pairs(x, y, np.ones((1, 2)), k).B.T  # PLS
    found, unsettled = [], []
    for j in watched(range(len(starts)), "Finding pairs", long=X.size * k > 1e6):
        a, b, d = _best_climb(X, Y, starts[: j + 1], bounds)
        if len(grid) > 1:
            return Weights(a.T, b.T, d)
        a, b, d, moving = sparse_pair(X, Y, b, bounds, FINE)
        found.append((a.T, b.T, d))
        if moving.size:
            unsettled.append(j + 1)
        if j + 1 < len(starts):  # one more row subtracts this pair, d·ab′, from X.T @ Y
            X, Y = np.vstack([X, -d * a]), np.vstack([Y, b])
    return Weights.joined(found)._replace(unsettled=tuple(unsettled))
