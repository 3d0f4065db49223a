"""What the tests of a CCA take for granted, and whether a fit supplies it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from ccalearn.aliases import Array
from ccalearn.inputs.errors import DataError, counted
from ccalearn.inputs.sample import Sample
from ccalearn.methods.linalg import principal_axes
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import CCAFit
from ccalearn.results.solution import Solution

ALPHA = 0.05
TOLERATED_RATE = 0.07  # tails count as heavy once they would lift a 5% test's error rate to this
SHARED_TAILS_LIMIT = 1.2  # a κ that is heavy at any size


def testable(fit: Fit, test: str) -> Solution:
    """The solution of a plain CCA, or a DataError that says why `test` cannot judge this fit."""
    if not isinstance(fit, CCAFit):
        raise DataError(
            f"{test} needs the result of cca(X, Y), not a {type(fit).__name__}: its theory holds "
            "only for correlations that were maximised with no penalty and no rotation."
        )
    solution = fit.solution
    if solution.n_forced:
        raise DataError(
            f"{test} cannot judge this fit: its sizes force "
            f"{counted(solution.n_forced, 'correlation')} to equal 1 whatever the data. Use at "
            f"most {solution.dimensions} variables in all, more rows, or ridge_cca."
        )
    if solution.perfect:
        raise DataError(
            f"{test} cannot judge this fit: a formula ties the two sets, so the first correlation "
            "is exactly 1. Leave out one of the columns that the fit's notes name."
        )
    return solution


def resampled_pvalue(observed: float | Array, null: Array) -> Array:
    """The share of resamples that reach the observed value, counting the data as one of them.

    `null` has a row per resample. Values that tie but for rounding count as reaching it.
    """
    scale = np.max(null, where=np.isfinite(null), initial=np.max(observed))
    bar = observed - 1e-9 * np.abs(observed) - 1e-14 * scale
    return (1 + np.sum(null >= bar, axis=0)) / (1 + len(null))


def borderline(pvalues: ArrayLike, n_resamples: int) -> bool:
    """Whether a simulated p-value lies within two of its standard errors of the level."""
    error = np.sqrt(ALPHA * (1 - ALPHA) / n_resamples)
    return bool((np.abs(np.subtract(pvalues, ALPHA)) < 2 * error).any())


def standardised(sample: Sample, solution: Solution) -> list[Array]:
    """X and Y less the covariates, with variance 1. A column that never varies is all zero."""
    return [
        sample.adjusted(values) / np.where(side.sd > 0, side.sd, np.inf)
        for side, values in ((solution.x, sample.X), (solution.y, sample.Y))
    ]


def complete_variates(sample: Sample, solution: Solution) -> list[Array]:
    """All the X and all the Y variates of a CCA, with variance 1, unpaired ones included."""
    return [
        sample.adjusted(values) @ side.all_weights
        for side, values in ((solution.x, sample.X), (solution.y, sample.Y))
    ]


@dataclass(frozen=True)
class Tails:
    """κ is near 1 unless the same rows are extreme in both sets. Above `limit`, that misleads.

    The measure and its limit are our own, and rest on simulation.
    """

    kappa: float
    limit: float

    @property
    def heavy(self) -> bool:
        """Whether an ordinary test could take the shared extremes for a link."""
        return self.kappa > self.limit

    @property
    def notes(self) -> list[str]:
        """What to tell someone who runs an ordinary test all the same."""
        if self.kappa <= SHARED_TAILS_LIMIT:
            return []
        return [
            f"The same rows tend to be extreme in both sets (κ = {self.kappa:.2f}, against 1 for "
            "normal data), so these p-values may be too small. Look for outliers, and confirm "
            "with permutation_test(fit, statistic='robust')."
        ]


def shared_tails(U: Array, V: Array) -> Tails:
    """Measure the shared tails of two sets of centred columns, scaled as the method sees them."""
    u, v = np.sum(U**2, axis=1), np.sum(V**2, axis=1)
    (A, a, _), (B, b, _) = principal_axes(U), principal_axes(V)
    normal = u.sum() * v.sum() + 2 * np.sum(((A * a).T @ (B * b)) ** 2)
    kappa = float(np.mean(u * v) * (len(U) - 1) ** 2 / normal)
    # Shared tails multiply a χ² statistic by κ, which matters more the more variables there are.
    # Correlated columns count as fewer.
    df = np.prod([np.sum(s**2) ** 2 / np.sum(s**4) for s in (a, b)])
    limit = float(chdtri(df, ALPHA) / chdtri(df, TOLERATED_RATE))
    return Tails(kappa, min(limit, SHARED_TAILS_LIMIT))
