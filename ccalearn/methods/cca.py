"""Canonical correlation analysis: centre, whiten, take one SVD."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ccalearn.aliases import Array, Seed
from ccalearn.inputs.sample import Sample, Sets
from ccalearn.inputs.sets import check_sets
from ccalearn.inputs.settings import Components, Keep, check_components, is_list
from ccalearn.methods.linalg import principal_axes, whiten
from ccalearn.methods.loadings import solution_of
from ccalearn.methods.standardising import Standardised, standardise
from ccalearn.methods.tuning import Weights, fit_and_tune
from ccalearn.results import diagnosis
from ccalearn.results.kinds import CCAFit, PenalisedFit
from ccalearn.results.solution import Solution


def canonical_pairs(X: Array, Y: Array) -> tuple[Array, Array, Array]:
    """The canonical correlations r and weights A and B of two arrays of centred columns.

    The variates are U = X @ A and V = Y @ B, and here they have length 1. Times √(n − 1) they have
    variance 1, and then A and B are the weights that `cca` reports, but for sign.
    """
    # 1. Whiten: swap each set for an orthonormal basis, Qx = X @ Wx. It has the same linear
    #    combinations as X, but its columns are uncorrelated and have length 1.
    Qx, Wx = whiten(X)
    Qy, Wy = whiten(Y)

    # 2. Correlate every column of one basis with every column of the other.
    M = Qx.T @ Qy

    # 3. The SVD turns both bases, into Qx @ G and Qy @ Ht.T, until each column correlates only
    #    with its partner. Those correlations r are the singular values, largest first.
    #    Without full_matrices=False, the wider set also keeps its spare columns, for the tests.
    G, r, Ht = np.linalg.svd(M)

    # 4. Whitening and then turning, as weights on the columns that we began with.
    A, B = Wx @ G, Wy @ Ht.T
    return r, A, B


def cca(
    X: Any,
    Y: Any,
    *,
    covariates: Any = None,
    pca: Components = None,
    keep_codes: bool = False,
    folds: int = 5,
    groups: Any = None,
    rng: Seed = 0,
) -> CCAFit | PenalisedFit:
    """Find the linear combinations of X's columns and of Y's that correlate most, pair by pair.

    This is lesson 01's method, which `ccalearn.methods.cca.canonical_pairs` spells out::

        Qx, Qy = orthonormal bases of the centred X and Y
        M = Qx.T @ Qy
        G, r, Ht = np.linalg.svd(M, full_matrices=False)   # r holds the canonical correlations
        U, V = Qx @ G, Qy @ Ht.T                           # the variates, but for scale and sign

    Parameters
    ----------
    X, Y : DataFrame, Series or array
        The two sets, with a row per case. A row with a missing value leaves both.
    covariates : DataFrame, Series or array, optional
        Variables to regress out of both sets first (partial CCA). Text and categorical columns
        count as categories; numbers count as measurements.
    pca : int, tuple or list, optional
        Use only this many principal components of each standardised set, taken after the
        covariates: ``(20, None)`` reduces X and leaves Y whole. Weights and loadings are still for
        the original columns. A list gives candidates to choose from, as in `ridge_cca`.
    keep_codes : bool
        Take the numbers as they stand, even if they look like missing-value codes (such as −99),
        a row of totals, or category codes in a covariate.
    folds, groups, rng
        For choosing from a list for `pca`, as in `ridge_cca`.

    Returns
    -------
    CCAFit
        One pair for each dimension of the narrower set, strongest first. Its `notes` say what
        was unusual about the data. A list for `pca` gives a `PenalisedFit`, with its `tuning`.
    """
    sets = check_sets(X, Y, covariates, keep_codes)  # complete rows, as plain numbers
    if pca is not None:  # an option for later lessons
        return cca_of_components(sets, pca, folds, groups, rng)

    # To save time, `values` are not rows of data. They are short stand-ins that have the same
    # dot products as the standardised columns, and CCA needs nothing else.
    x, y = standardise(sets.sample)
    r, A, B = canonical_pairs(x.values, y.values)
    # Scale the weights, choose the signs, and add loadings: columns' correlations with variates.
    solution = canonical_solution(x, y, r, A, B)

    notes = diagnosis.of_cca(sets, solution)  # anything odd about the data, in words
    return CCAFit(sets, solution, procedure=solve, notes=notes)  # it keeps `solve` for refitting


def solve(sample: Sample) -> Solution:
    """The same steps with no checks, labels or notes, for resampling to repeat on other rows."""
    x, y = standardise(sample)
    return canonical_solution(x, y, *canonical_pairs(x.values, y.values))


def canonical_solution(x: Standardised, y: Standardised, r: Array, A: Array, B: Array) -> Solution:
    """The pairs as a Solution, with what the tests of their correlations need."""
    r = np.minimum(r, 1)  # rounding can carry it just past 1
    # Two sets that together need more dimensions than the rows have must overlap, and give r = 1.
    forced = min(len(r), max(0, A.shape[1] + B.shape[1] - x.dimensions))
    r[:forced] = 1
    solution = solution_of(x, y, r, A, B, canonical=True)  # the loadings, signs and units

    unexplained = 1 - r**2  # the tests are built from this
    if r[0] > 0.999:  # subtraction would lose the digits, so measure what one set leaves
        narrow, wide = sorted([x.values @ A, y.values @ B], key=lambda Q: Q.shape[1])
        left = narrow - wide @ np.linalg.lstsq(wide, narrow, rcond=None)[0]
        unexplained = np.linalg.svd(left, compute_uv=False)[::-1] ** 2
        unexplained[:forced] = 0
    return replace(solution, unexplained=unexplained, n_forced=forced)  # a copy, with these added


def cca_of_components(
    sets: Sets, pca: Components, folds: int, groups: Any, rng: Seed
) -> CCAFit | PenalisedFit:
    """CCA after PCA, with the numbers of components given, or tuned among a list."""
    if is_list(pca):
        return fit_and_tune("cca", component_pairs, sets, pca, folds=folds, groups=groups, rng=rng)
    [keep] = check_components(pca, sets)
    procedure = partial(solve_components, keep=keep)
    solution = procedure(sets.sample)
    return CCAFit(sets, solution, procedure, keep, notes=diagnosis.of_cca(sets, solution, keep))


def solve_components(sample: Sample, keep: Keep) -> Solution:
    """`solve`, on each set's leading principal components."""
    x, y = standardise(sample)
    Qx, dx, Hx = principal_axes(x.values, keep[0])  # the components are Qx = X @ (Hx / dx)
    Qy, dy, Hy = principal_axes(y.values, keep[1])
    r, A, B = canonical_pairs(Qx, Qy)
    return canonical_solution(x, y, r, (Hx / dx) @ A, (Hy / dy) @ B)


def component_pairs(x: Standardised, y: Standardised, grid: Array, k: int) -> Weights:
    """`canonical_pairs` for each row of a grid of sizes, whitening only once."""
    (Qx, dx, Hx), (Qy, dy, Hy) = x.axes, y.axes
    M, found = Qx.T @ Qy, []
    for p, q in grid.astype(int):
        G, r, Ht = np.linalg.svd(M[:p, :q], full_matrices=False)
        A, B = Hx[:, :p] @ (G[:, :k] / dx[:p, None]), Hy[:, :q] @ (Ht[:k].T / dy[:q, None])
        found.append((A, B, r[:k]))
    return Weights.joined(found)
