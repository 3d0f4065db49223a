"""How much the loadings and weights would change in another sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array, Seed
from ccalearn.inference.resampling import Resampler, tables_of
from ccalearn.inference.tally import RefitTally
from ccalearn.inputs.errors import DataError, announce, counted, joined, plural, require_share
from ccalearn.inputs.limits import batches, require_draws
from ccalearn.results.display import Result, by_pair, numbered, pair_table
from ccalearn.results.fit import Fit

SWAP_LIMIT = 0.05
CLOSE_SWAPS = 0.01  # equal population correlations often swap less than the limit, but seldom this
SALIENT = 0.3  # the size from which, by convention, a loading is interpreted
FEWEST_UNITS = 10  # rows or groups, below which the limits are far too narrow


@dataclass(frozen=True, repr=False, eq=False)
class Tables(Result):
    """One number for each of a fit's loadings and standardised weights."""

    name: str
    x_loadings: pd.DataFrame
    y_loadings: pd.DataFrame
    x_weights_std: pd.DataFrame
    y_weights_std: pd.DataFrame

    def title(self) -> str:
        return f"{self.name} of the loadings"

    def summary(self) -> pd.DataFrame:
        sets = {"X": self.x_loadings, "Y": self.y_loadings}
        return pd.concat({name: t.set_axis(t.index.to_flat_index()) for name, t in sets.items()})


@dataclass(frozen=True, repr=False, eq=False)
class BootstrapResult(Result):
    """The fit's `estimate` and the limits `low` and `high`, each with loadings and weights.

    `swap_rate` is how often each pair looked more like a different pair of the fit. `x_selected`
    and `y_selected` are how often each weight was not zero, which is of interest for sparse fits,
    and `penalties` is how often tuning chose each candidate. `correlations` has a row per
    resample; they are biased upwards, so make no interval of them. `reliable` is False if there
    were too few rows or groups to believe the limits.
    """

    level: float
    estimate: Tables
    low: Tables
    high: Tables
    swap_rate: pd.Series
    x_selected: pd.DataFrame
    y_selected: pd.DataFrame
    correlations: pd.DataFrame
    penalties: pd.Series | None
    reliable: bool

    @property
    def stable(self) -> pd.DataFrame:
        """Whether each loading can be interpreted, with the sets down and the pairs across.

        To two decimals, it reaches 0.30 in size and its interval excludes zero. The limits must
        be `reliable`, and its pair must swap places in at most 5% of the resamples.
        """
        value, low, high = (t.summary().round(2) for t in (self.estimate, self.low, self.high))
        steady = (self.swap_rate <= SWAP_LIMIT) & self.reliable
        return (value.abs() >= SALIENT) & (low * high > 0) & steady

    def title(self) -> str:
        return (
            f"{100 * self.level:g}% intervals for the loadings of pair 1, "
            f"from {len(self.correlations):,} resamples"
        )

    def summary(self) -> pd.DataFrame:
        parts = {"loading": self.estimate, "low": self.low, "high": self.high}
        table = pd.DataFrame({name: part.summary()[1] for name, part in parts.items()})
        selected = np.concatenate([self.x_selected[1], self.y_selected[1]])
        sparse = (selected[table["loading"].notna()] < 1).any()
        return table.assign(selected=selected) if sparse else table


def bootstrap(
    fit: Fit, *, n_resamples: int = 1999, level: float = 0.95, groups: Any = None, rng: Seed = None
) -> BootstrapResult:
    """Refit on rows drawn with replacement, for intervals of the loadings and weights.

    Each resample repeats the whole fit, with its covariates, components, tuning and rotation. Its
    pairs are flipped to agree in sign with the fit, but never reordered or turned towards it, as
    that would hide real uncertainty. Only rotated pairs, which have no order, are matched to the
    fit's. For the correlation itself, use `correlation_interval`.

    The limits start as percentiles. Those cover too seldom, so they are widened in two ways that
    are our own and rest on simulation. A loading is biased, so both arms of its interval take the
    length of the longer. And a pair that swaps places in over 5% of resamples cannot be told from
    its rival, so its intervals hold every mixture of the two. They are intervals for what the same
    method, penalty and all, would find in the population.

    With a penalty or `pca`, resamples can repeat a pair that is only this sample's noise. So a pair
    must also hold on the rows that were not drawn: if its covariance there is negative in over 5%
    of resamples, the data do not locate it, and its loadings' limits are −1 and 1.

    Parameters
    ----------
    fit : Fit
    n_resamples : int
    level : float
    groups : Series or array, optional
        A label for each row, such as the person measured. Whole groups are then drawn.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    BootstrapResult
    """
    tail, rng = (1 - require_share("level", level, 0.95)) / 2, np.random.default_rng(rng)
    work = Resampler.of(fit, groups)
    work.require_rows(work.n, "The bootstrap")
    estimate = tables_of(fit.solution)
    n_resamples = require_draws("n_resamples", n_resamples, estimate.shape[-1])

    # 1. Draw rows, and refit.
    tally, forced = RefitTally(estimate, n_resamples, tail), 0
    for count in batches(n_resamples, work.cost(work.n), "Resampling"):
        drawn = work.design.draws(count, rng)
        tally.add(work.refit(drawn))
        forced += sum(int(np.count_nonzero(np.bincount(rows))) < work.rows_needed for rows in drawn)
    r = np.concatenate(tally.correlations)
    fitted = np.isfinite(r).sum(axis=0)
    if not fitted[0]:
        raise DataError("Too little varies in the resamples to repeat the fit. Use more rows.")
    fitted = np.where(fitted, fitted, np.nan)

    # 2. Take percentiles, and widen them.
    swap_rate = tally.swaps.sum(axis=1) / fitted
    unsteady, unfounded = swap_rate > SWAP_LIMIT, tally.contradicted / fitted > SWAP_LIMIT
    low, high = _limits(tally, estimate, unsteady, unfounded)

    # 3. Say what bears on them. Weak later pairs are nearly always wide, so that is no warning.
    doubts = list(_doubts(forced, work.design.n_units, n_resamples, tail))
    notes = announce([*doubts, *_lost_pairs(r, tail)]) + tuple(_wide_pairs(unsteady, unfounded))

    def tables(name: str, values: Array) -> Tables:
        x, y = fit.sets.x_names, fit.sets.y_names
        parts = [part for table in values for part in np.split(table, [len(x)])]
        return Tables(name, *map(pair_table, parts, [x, y, x, y]))

    selected = tables("Selection", tally.nonzero / fitted)
    return BootstrapResult(
        level=level,
        estimate=tables("Estimates", estimate),
        low=tables("Lower limits", low),
        high=tables("Upper limits", high),
        swap_rate=by_pair(swap_rate, "swap_rate"),
        x_selected=selected.x_weights_std,
        y_selected=selected.y_weights_std,
        correlations=pd.DataFrame(r, columns=numbered(r.shape[1])),
        penalties=work.penalty_shares(np.concatenate(tally.penalties)),
        reliable=not doubts,
        notes=notes,
    )


def _limits(
    tally: RefitTally, estimate: Array, unsteady: Array, unfounded: Array
) -> tuple[Array, Array]:
    """The widened percentiles. Like the estimate, each has the loadings and then the weights."""
    low, high = tally.percentiles()
    arm = np.maximum(estimate[0] - low[0], high[0] - estimate[0])
    low[0], high[0] = estimate[0] - arm, estimate[0] + arm

    rivals = tally.swaps.argmax(axis=1)
    mixture = np.hypot(estimate, estimate[..., rivals])  # the largest a·cos θ + b·sin θ
    low = np.where(unsteady, np.minimum(low, -mixture), low)
    high = np.where(unsteady, np.maximum(high, mixture), high)
    low[0], high[0] = low[0].clip(-1, 1), high[0].clip(-1, 1)

    anything = np.array([np.where(np.isnan(estimate[0]), np.nan, 1), np.maximum(-low[1], high[1])])
    return np.where(unfounded, -anything, low), np.where(unfounded, anything, high)


def _doubts(forced: int, n_units: int, n_resamples: int, tail: float) -> Iterator[str]:
    """Reasons not to believe the limits."""
    if forced > tail * n_resamples:
        yield (
            f"{forced / n_resamples:.0%} of the resamples have so few distinct rows that a "
            "correlation of 1 is forced. Their weights are partly arbitrary, so "
            "distrust the limits."
        )
    elif n_units < FEWEST_UNITS:
        yield f"With only {n_units} rows or groups to draw, the limits are far too narrow."
    if tail * (n_resamples + 1) < 1 - 1e-9:
        yield f"Intervals at this level need at least {1 / tail - 1:,.0f} resamples."


def _lost_pairs(r: Array, tail: float) -> Iterator[str]:
    if (lost := int(np.isnan(r).any(axis=1).sum())) > tail * len(r):
        yield (
            f"In {counted(lost, 'resample')}, too little varied to give every pair. "
            "Each interval uses the resamples that gave its pair."
        )


def _wide_pairs(unsteady: Array, unfounded: Array) -> Iterator[str]:
    def named(flags: Array) -> str:
        return f"{plural('pair', flags.sum())} {joined(np.flatnonzero(flags) + 1, 6)}"

    if unsteady.any():
        yield (
            f"In over {SWAP_LIMIT:.0%} of resamples, another pair took the place of "
            f"{named(unsteady)}. Such a pair's intervals are widened to hold any mixture of the "
            "two."
        )
    if unfounded.any():
        yield (
            f"In over {SWAP_LIMIT:.0%} of resamples, the rows that were not drawn contradicted "
            f"{named(unfounded)}. Such a pair may be noise, so its loadings could be anything "
            "from −1 to 1."
        )
