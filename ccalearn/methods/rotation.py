"""Varimax, and turning the first pairs of a CCA so that each variable loads on few of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.columns import has_names
from ccalearn.inputs.errors import DataError, announce, counted, require_choice, require_count
from ccalearn.inputs.limits import slices
from ccalearn.inputs.matrices import check_loadings
from ccalearn.inputs.sample import Sample
from ccalearn.results.display import leading_signs, numbered
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import CCAFit, RotatedFit, VarimaxResult
from ccalearn.results.solution import Side, Solution

TARGETS: dict[str, Callable[[Side, Side], Array]] = {
    "loadings": lambda x, y: np.vstack([x.loadings, y.loadings]),
    "weights": lambda x, y: np.vstack([(s.weights * s.sd[:, None])[s.sd > 0] for s in (x, y)]),
    "x_loadings": lambda x, y: x.loadings,
    "y_loadings": lambda x, y: y.loadings,
}
FIRST_STARTS, ALL_STARTS = 24, 240
MOST_SWEEPS = 1000


def turn_planes(L: Array, T: Array, tolerance: float) -> Array:
    """Varimax: turn each two columns of the loadings L @ T to their best angle, until none gains.

    Best means that the squared loadings vary most: that variance is the "criterion". T is a stack
    of starting rotations, such as np.eye(k)[None], which climb at once. Returns where each ends.
    """
    T, moving = T.copy(), np.arange(len(T))
    for _ in range(MOST_SWEEPS):
        turning, gain = T[moving], np.zeros(len(moving))
        for i, j in combinations(range(L.shape[1]), 2):
            # Read columns i and j as complex numbers: multiplying by exp(−iθ) turns them by θ.
            plane = turning[:, :, i] + 1j * turning[:, :, j]
            squares = (plane @ L.T) ** 2
            # As θ grows the criterion rises and falls, as the real part of wave·exp(−4iθ) does.
            wave = np.sum(squares**2, axis=1) - np.sum(squares, axis=1) ** 2 / len(L)
            angle = np.angle(wave + 1e-13) / 4  # the peak; a flat plane stays as it is
            plane *= np.exp(-1j * angle)[:, None]
            turning[:, :, i], turning[:, :, j] = plane.real, plane.imag
            gain += np.abs(wave * angle)
        T[moving] = turning
        moving = moving[gain > tolerance]
        if not moving.size:
            break
    return T


def varimax_criterion(L: Array, normalize: bool = True) -> float:
    """The variance of the squared entries of each column, summed over the columns."""
    return float(np.var(_counted_rows(L, normalize) ** 2, axis=0).sum())


def varimax(L: Any, *, normalize: bool = True) -> VarimaxResult:
    """Rotate a matrix so that each column has a few large entries and many near zero.

    Parameters
    ----------
    L : DataFrame or array
        Loadings or weights, with a row per variable and a column per dimension.
    normalize : bool
        Kaiser's normalisation: give every row the same say, whatever its length.

    Returns
    -------
    VarimaxResult
        Columns are sorted by their sums of squares, and each one's largest entry is positive.
        The criterion is the summed variance of the squared (normalised) entries of each column.
    """
    values, frame = check_loadings(L)
    T = best_rotation(values, normalize, progress=True)
    T = _tidy(T, values, np.nansum((values @ T) ** 2, axis=0))
    after = numbered(len(T), frame.columns.name or "dimension")
    return VarimaxResult(
        pd.DataFrame(values @ T, frame.index, after),
        pd.DataFrame(T, frame.columns if has_names(L) else after, after),
        varimax_criterion(values @ T, normalize),
    )


def rotate(fit: Fit, k: int, *, target: str = "loadings", normalize: bool = True) -> RotatedFit:
    """Turn the first k pairs of a CCA towards simple structure, with one rotation for both sets.

    The sum of the correlations, each variable's sum of squared loadings and the total redundancy
    stay as they were. X and Y variates of different pairs become correlated.

    Parameters
    ----------
    fit : CCAFit
        From `cca` or `cca_from_correlation`.
    k : int
        How many pairs to rotate. Leave out those that may be noise: rotation mixes them in.
    target : {"loadings", "weights", "x_loadings", "y_loadings"}
        What varimax simplifies: both sets' loadings, their standardised weights, or the loadings
        of one set.
    normalize : bool
        As for `varimax`.

    Returns
    -------
    RotatedFit
    """
    if not isinstance(fit, CCAFit):
        raise DataError(
            f"rotate needs the result of cca or cca_from_correlation, not a {type(fit).__name__}: "
            "it relies on pairs that are uncorrelated with each other. For a plain matrix of "
            "loadings, use varimax."
        )
    require_choice("target", target, TARGETS)
    solution = _rotated(fit.solution, require_count("k", k), target, normalize, progress=True)
    procedure = partial(_refit, fit.procedure, k, target, normalize)
    forced = ["Rotation spreads the forced correlations of 1 over all the pairs."]
    notes = (*fit.notes, *announce(forced if fit.n_forced else []))
    criterion = varimax_criterion(TARGETS[target](solution.x, solution.y), normalize)
    return RotatedFit(fit.sets, solution, procedure, fit, target, normalize, criterion, notes=notes)


def _refit(
    solve: Callable[[Sample], Solution], k: int, target: str, normalize: bool, sample: Sample
) -> Solution:
    return _rotated(solve(sample), k, target, normalize)


def _rotated(
    solution: Solution, k: int, target: str, normalize: bool, progress: bool = False
) -> Solution:
    r = solution.correlations[:k]
    if len(r) < k:
        raise DataError(f"k is {k}, but these data have only {counted(len(r), 'pair')}. Lower k.")
    L = TARGETS[target](solution.x, solution.y)[:, :k]
    T = best_rotation(L, normalize, progress)
    T = _tidy(T, L, r @ T**2)

    def turned(side: Side) -> Side:
        tables = ("weights", "loadings", "cross_loadings")
        return replace(side, **{name: getattr(side, name)[:, :k] @ T for name in tables})

    x, y = turned(solution.x), turned(solution.y)
    return replace(solution, x=x, y=y, correlations=r @ T**2, rotation=T)


def best_rotation(L: Array, normalize: bool, progress: bool = False) -> Array:
    """The orthogonal T that maximises the varimax criterion of L @ T."""
    L, k = _counted_rows(L, normalize), L.shape[1]
    if k == 1 or not L.any():
        return np.eye(k)
    L = L / np.abs(L).max()
    L /= np.sum(np.sum(L**2, axis=1) ** 2) ** 0.25  # so that tolerances need no units
    best = np.eye(k)[None]
    # One plane has one peak. With more there can be several, and if the first starts end on
    # different ones, many more are tried.
    for starts in np.split(_starts(k), [FIRST_STARTS]) if k > 2 else ():
        parts = (
            slices(len(starts), L.size * (1 + k // 8), "Rotating") if progress else [slice(None)]
        )
        ends = np.concatenate([*(turn_planes(L, starts[part], 1e-5) for part in parts), best])
        heights = np.array([np.var((L @ T) ** 2, axis=0).sum() for T in ends])
        best = ends[[heights.argmax()]]
        if heights[:-1].min() > heights.max() * (1 - 1e-5):
            break
    return turn_planes(L, best, 1e-12)[0]


@cache
def _starts(k: int) -> Array:
    """No rotation, then random ones that are the same on every run."""
    starts = np.linalg.qr(np.random.default_rng(0).standard_normal((ALL_STARTS, k, k)))[0]
    starts[0] = np.eye(k)
    return starts


def _counted_rows(L: Array, normalize: bool) -> Array:
    """The rows that varimax looks at. Kaiser's normalisation gives each a length of 1."""
    L = L[~np.isnan(L).any(axis=1)]
    if not normalize or not L.any():
        return L
    L = L / np.abs(L).max()
    lengths = np.linalg.norm(L, axis=1)
    return L[lengths > 1e-12] / lengths[lengths > 1e-12, None]  # a zero row has no direction


def _tidy(T: Array, L: Array, strength: Array) -> Array:
    """T with its strongest column first, and signs that make each largest entry of LT positive."""
    T = T[:, np.argsort(-np.round(strength / (strength.max() or 1), 9), kind="stable")]
    return T * leading_signs(L @ T)
