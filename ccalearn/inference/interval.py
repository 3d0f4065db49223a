"""A confidence interval for the first canonical correlation, honest even near zero."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ccalearn.aliases import Array, Seed
from ccalearn.inference.assumptions import complete_variates, shared_tails, testable
from ccalearn.inference.resampling import Resampler
from ccalearn.inference.wishart import draw_factors
from ccalearn.inputs.errors import DataError, require_share
from ccalearn.inputs.groups import fold_labels, members
from ccalearn.inputs.limits import batches, watched
from ccalearn.methods.linalg import squared_singular_values
from ccalearn.results.display import Result, numbered
from ccalearn.results.fit import Fit

FEWEST_DIMENSIONS = 19  # heavy tails shrink the effective sample, but not below 20 rows
JACKKNIFE_PARTS = 500  # with more rows than this, they are left out several at a time
MOST_NUMBERS_KEPT = 4e7  # beyond this, the simulated studies are drawn again at each step
USUAL_STEPS = 14  # of the search for both limits


@dataclass(frozen=True, repr=False, eq=False)
class CorrelationInterval(Result):
    """The sample's first `correlation`, and the limits `low` and `high` for the population's."""

    correlation: float
    low: float
    high: float
    level: float

    def title(self) -> str:
        return f"{100 * self.level:g}% interval for the population's first canonical correlation"

    def summary(self) -> pd.DataFrame:
        values = {"correlation": self.correlation, "low": self.low, "high": self.high}
        return pd.DataFrame(values, numbered(1))


def correlation_interval(
    fit: Fit, *, level: float = 0.95, groups: Any = None, rng: Seed = None
) -> CorrelationInterval:
    """Find the population correlations that could plausibly have given this first correlation.

    The limits come from simulated normal samples. The later correlations also push r₁ up, so they
    are set as high as the sample allows for the lower limit, and to zero for the upper. The result
    is widened to hold the jackknife's interval, which guards against heavy tails. As r₁ is biased
    upwards, it can lie above the whole interval. This method is our own, and rests on simulation.

    Parameters
    ----------
    fit : CCAFit
        From `cca`, or from `cca_from_correlation`, for which the data must be close to normal.
    level : float
    groups : Series or array, optional
        A label for each row, such as the person measured. Rows that share one count for less.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    CorrelationInterval
    """
    tail, rng = (1 - require_share("level", level, 0.95)) / 2, np.random.default_rng(rng)
    if level > 0.999:
        raise DataError(f"level can be at most 0.999, as the limits are simulated, not {level!r}.")
    solution = testable(fit, "The interval")
    q, p = sorted([solution.x.rank, solution.y.rank])
    r, m, limits = solution.correlations, float(solution.dimensions), []
    z = np.arcsinh(r / np.sqrt(solution.unexplained))  # Fisher's z, accurate near r = 1
    if fit.sets.has_rows or groups is not None:
        work, (U, V) = Resampler.of(fit, groups), complete_variates(fit.sets.sample, solution)
        inflation = max(shared_tails(U, V).kappa, _clustering(U, V, work.design.groups))
        m = min(m, max(m / inflation, min(FEWEST_DIMENSIONS, work.design.n_units - 1), p + q))
        limits += _jackknife(work, z[0], tail, rng)
    limits += _inversion(z, m, p, tail, rng)
    low, high = np.tanh([max(min(limits), 0), max(limits)])
    return CorrelationInterval(float(r[0]), float(low), float(high), level)


def _clustering(U: Array, V: Array, groups: Array | None) -> float:
    """The design effect: the variance of U′V from whole groups, over that from independent rows."""
    if groups is None:
        return 1.0
    R, count = U.T @ V / len(U), groups.max() + 1
    spread = sum(np.sum((U[g].T @ V[g] - len(g) * R) ** 2) for g in members(groups))
    return float(spread * count / (count - 1) / len(U) / (R.size + np.sum(R**2)))


def _inversion(z: Array, m: float, p: int, tail: float, rng: np.random.Generator) -> list[float]:
    """In Fisher's z, the ρ that would make the observed r₁ unusually high, and unusually low."""
    from scipy.optimize import brentq  # slow to import

    q, se = len(z), m**-0.5
    # With many variables r₁ varies little, so fewer draws will do.
    size = round(max(min(40_000 / (p * q), 4000), 10 / tail))

    def draws(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
        for count in batches(size, p * q, "Simulating studies"):
            yield draw_factors(m, p, q, count, rng, x_columns=q)

    kept = list(draws(rng)) if 3 * size * p * q < MOST_NUMBERS_KEPT else None
    progress = watched(range(USUAL_STEPS), "Finding a limit", long=q > 30)

    @cache
    def simulated(true_z: float, others: bool) -> Array:
        """The z of r₁ in each study. The same draws serve every ρ, so quantiles are smooth."""
        next(progress, None)
        delta = np.sinh(np.r_[true_z, np.minimum(z[1:] + 2 * se, true_z) * others])
        explained = ((X * delta + E) @ unmix for X, E, unmix in kept or draws(deepcopy(rng)))
        odds = [squared_singular_values(M)[:, -1] for M in explained]
        return np.arcsinh(np.sqrt(np.concatenate(odds)))

    def solve(others: bool, share: float, target: float) -> float:
        """The true z at which this quantile of r₁ meets the target."""

        def gap(true_z: float) -> float:
            return float(np.quantile(simulated(true_z, others and true_z > 0), share) - target)

        high = target + 3 * se
        while gap(high) < 0:
            high *= 2
        return 0.0 if gap(0) >= 0 else float(brentq(gap, 0, high, xtol=0.02 * se))

    # An r₁ below what noise typically gives must not collapse the interval to [0, 0].
    typical = float(np.median(simulated(0, False)))
    return [solve(True, 1 - tail, z[0]), solve(False, tail, max(z[0], typical))]


def _jackknife(work: Resampler, z: float, tail: float, rng: np.random.Generator) -> list[float]:
    """The bias-corrected jackknife limits in Fisher's z, or none if a row cannot be spared."""
    most = JACKKNIFE_PARTS if work.products else JACKKNIFE_PARTS // 5
    parts = members(fold_labels(work.n, most, work.design.groups, rng))
    if work.n - max(map(len, parts)) < work.rows_needed:
        return []
    r = np.nan_to_num(work.correlations_without(parts)[:, 0])
    values, others = np.arctanh(np.minimum(r, 1 - 1e-16)), len(parts) - 1
    centre, squares = z - others * (values.mean() - z), (values - values.mean()) ** 2
    # A variance that a few rows make is itself uncertain: Satterthwaite's degrees of freedom.
    df = min(others, 2 * others * squares.mean() ** 2 / (squares.var() + 1e-300))
    reach = -stdtrit(max(df, 1), tail) * np.sqrt(others * squares.mean())
    return [centre - reach, centre + reach]
