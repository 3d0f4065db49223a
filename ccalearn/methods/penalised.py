"""Ridge CCA and PLS: whiten each set only part of the way, then take one SVD."""

from typing import Any

import numpy as np

from ccalearn.aliases import Array, Seed
from ccalearn.inputs.sample import Sets
from ccalearn.inputs.sets import check_sets
from ccalearn.inputs.settings import Penalty
from ccalearn.methods.cca import solve
from ccalearn.methods.linalg import principal_axes
from ccalearn.methods.standardising import Standardised
from ccalearn.methods.tuning import Weights, fit_and_tune
from ccalearn.results import diagnosis
from ccalearn.results.kinds import PenalisedFit
from ccalearn.results.solution import Solution

Axes = tuple[Array, Array, Array]


def ridge_pairs(
    x_axes: Axes, y_axes: Axes, M: Array, shrinkage: Array, k: int
) -> tuple[Array, ...]:
    """The weights A and B of the first k pairs, and the objective that each maximises.

    A set comes as `principal_axes(X)`, its SVD X = (Qx * dx) @ Hx.T, with X scaled so that X.T @ X
    is its covariance matrix. Along each principal axis it then has the variance dx². M is CCA's
    matrix, Qx.T @ Qy. The objective is a covariance over shrunken SDs: with no shrinkage, it is r.
    """
    (_, dx, Hx), (_, dy, Hy) = x_axes, y_axes

    # 1. Shrink each axis's variance towards 1. With no shrinkage sx is dx; with all, sx is 1.
    sx = np.sqrt((1 - shrinkage[0]) * dx**2 + shrinkage[0])
    sy = np.sqrt((1 - shrinkage[1]) * dy**2 + shrinkage[1])

    # 2. Divide each axis by that, and not by its own SD: those with little variance count for less.
    M = (dx / sx)[:, None] * M * (dy / sy)

    # 3. As in CCA, take the SVD, and express its turns as weights on the columns.
    G, objective, Ht = _leading_svd(M, k)
    A, B = Hx @ (G / sx[:, None]), Hy @ (Ht.T / sy[:, None])
    return A, B, objective


def pls(
    X: Any,
    Y: Any,
    *,
    covariates: Any = None,
    n_pairs: int | None = None,
    standardize: bool = True,
    keep_codes: bool = False,
) -> PenalisedFit:
    """PLS-SVD: the weights of length 1 whose variates have the largest covariance, pair by pair.

    The weights are the SVD of X.T @ Y. That is also what `ridge_cca` gives at a shrinkage of 1.

    Parameters
    ----------
    X, Y, covariates, keep_codes
        As for `cca`.
    n_pairs : int, optional
        By default 5, or as many as the data have.
    standardize : bool
        If False, the columns keep their units, and those that vary most dominate.

    Returns
    -------
    PenalisedFit
        Its `objective` holds the singular values of the cross-correlation (or cross-covariance)
        matrix. As in every fit, the weights are then rescaled to give scores of variance 1.
    """
    sets = check_sets(X, Y, covariates, keep_codes)
    return fit_and_tune("pls", shrunk_pairs, sets, 1.0, n_pairs=n_pairs, standardize=standardize)


def ridge_cca(
    X: Any,
    Y: Any,
    *,
    shrinkage: Penalty,
    covariates: Any = None,
    n_pairs: int | None = None,
    standardize: bool = True,
    folds: int = 5,
    groups: Any = None,
    rng: Seed = 0,
    keep_codes: bool = False,
) -> PenalisedFit:
    """CCA with each set's covariance matrix S replaced by C = (1 − shrinkage)·S + shrinkage·I.

    The method is `ridge_pairs`, at the top of this file.

    Parameters
    ----------
    X, Y, covariates, keep_codes
        As for `cca`.
    shrinkage : float, tuple or list
        From 0, which is CCA, to 1, which is PLS. A tuple gives X and Y their own values. A list
        (of numbers or tuples) is a grid, of which the best for the first pair's held-out
        correlation is used. Resampling the fit repeats that choice every time.
    n_pairs, standardize
        As for `pls`.
    folds : int
        The number of folds for tuning.
    groups : array_like, optional
        A label per row, such as the person. Tuning keeps rows that share one in the same fold.
    rng : int or numpy.random.Generator
        Deals the folds. The default is fixed, so that the same call gives the same fit.

    Returns
    -------
    PenalisedFit
        Its `objective` is a′Sxy b for weights with a′Cx a = b′Cy b = 1, and can exceed 1.
    """
    sets = check_sets(X, Y, covariates, keep_codes)
    return fit_and_tune(
        "ridge_cca",
        shrunk_pairs,
        sets,
        shrinkage,
        n_pairs=n_pairs,
        standardize=standardize,
        folds=folds,
        groups=groups,
        rng=rng,
        more_notes=_unshrunk_notes,
    )


def shrunk_pairs(x: Standardised, y: Standardised, grid: Array, k: int) -> Weights:
    """`ridge_pairs` for each row of a grid of shrinkages."""
    X, Y = x.values, y.values
    if grid.tolist() == [[1, 1]] and min(X.shape[1], Y.shape[1]) < len(X):
        A, objective, B = principal_axes(X.T @ Y, k)  # PLS whitens nothing, so it needs no axes
        if len(objective) == k:
            return Weights(A, B, objective)
    M = x.axes[0].T @ y.axes[0]
    return Weights.joined([ridge_pairs(x.axes, y.axes, M, shrinkage, k) for shrinkage in grid])


def _leading_svd(M: Array, k: int) -> tuple[Array, Array, Array]:
    G, d, H = principal_axes(M, k)
    if len(d) == min(k, *M.shape):
        return G, d, H.T
    G, d, Ht = np.linalg.svd(M, full_matrices=False)  # it keeps pairs with no covariance too
    return G[:, :k], d[:k], Ht[:k]


def _unshrunk_notes(sets: Sets, solution: Solution) -> list[str]:
    """A set without shrinkage is open to all the troubles of CCA, so it gets the same notes."""
    bare = solution.penalty == 0
    return list(diagnosis.of_unshrunk(sets, solve(sets.sample), bare)) if bare.any() else []
