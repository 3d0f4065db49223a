"""How well a fit's weights work on rows that did not choose them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ccalearn.aliases import Array, Seed
from ccalearn.inference.chance import correlate, shuffled_chance, without_covariates
from ccalearn.inference.products import padded
from ccalearn.inference.resampling import Resampler
from ccalearn.inputs.errors import DataError, announce, counted, require_count
from ccalearn.inputs.groups import fold_labels, members
from ccalearn.inputs.limits import NUMBERS_PER_BATCH, batches, require_draws, slices
from ccalearn.results.display import Result, by_pair, numbered, pair_table
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import PenalisedFit

# The composite has settled once several splits in a row each hardly move its Fisher's z.
TOLERANCE, IN_A_ROW, FEWEST_SPLITS, MOST_SPLITS = 0.001, 10, 50, 2000


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Result):
    """The `in_sample` and `held_out` correlation of each pair, and the chance level of each.

    A chance level is the 95th percentile when Y's rows are shuffled. That repeats all the work
    `n_shuffles` times, so it is done only once a level is read or displayed. For a tuned fit,
    `penalties` is how often the folds chose each candidate.
    """

    folds: int
    n_shuffles: int
    penalties: pd.Series | None
    _work: Resampler
    _scores: Array
    _seed: int

    @property
    def in_sample(self) -> pd.Series:
        """Each pair's correlation on the rows that chose its weights."""
        return by_pair(self._work.fit.solution.correlations, "in_sample")

    @property
    def held_out(self) -> pd.Series:
        """Each pair's correlation when every row is scored by weights fitted without it."""
        return by_pair(correlate(*self._scores), "held_out")

    @property
    def x_scores(self) -> pd.DataFrame:
        """Each row's held-out X variates."""
        return pair_table(self._scores[0], self._work.fit.sets.rows)

    @property
    def y_scores(self) -> pd.DataFrame:
        """Each row's held-out Y variates."""
        return pair_table(self._scores[1], self._work.fit.sets.rows)

    @property
    def in_sample_chance(self) -> pd.Series:
        """What `in_sample` must exceed to beat chance, supposing that earlier pairs are real."""
        return by_pair(self._chance[0], "in_sample_chance")

    @property
    def held_out_chance(self) -> pd.Series:
        """What `held_out` must exceed to beat chance, on the same supposition."""
        return by_pair(self._chance[1], "held_out_chance")

    @cached_property
    def _chance(self) -> Array:
        rng = np.random.default_rng(self._seed)
        return shuffled_chance(self._work, self.folds, self.n_shuffles, rng)

    def title(self) -> str:
        unit = "row" if self._work.sample.groups is None else "group"
        if self.folds == self._work.design.n_units:
            return f"Cross-validation, leaving out one {unit} at a time"
        whole = " of whole groups" if unit == "group" else ""
        return f"Cross-validation with {self.folds} folds{whole}"

    def summary(self) -> pd.DataFrame:
        columns = [self.in_sample, self.in_sample_chance, self.held_out, self.held_out_chance]
        return pd.concat(columns, axis=1)


def cross_validate(
    fit: Fit,
    *,
    folds: int | Literal["loo"] = 10,
    groups: Any = None,
    within: Any = None,
    n_shuffles: int | None = None,
    rng: Seed = None,
) -> CrossValidation:
    """Score every row with weights fitted on the other folds, then correlate all the scores.

    Each fold repeats the whole fit, with its covariates, scaling, components, tuning and rotation.
    Covariates are removed from the pooled scores once more, so that the offset of a site that a
    fold never saw does not count. The result estimates how these weights will do on new rows,
    which is below the population's correlation. With as few as 20 rows or groups, noise averages
    about +0.05: negative results come with more scattered scores, which shrinks them.

    Parameters
    ----------
    fit : Fit
    folds : int or "loo"
        How many parts to deal the rows into. "loo", or as many folds as rows, leaves out one row
        (or group) at a time.
    groups : Series or array, optional
        A label for each row, such as the person measured. Rows that share one stay together.
    within : Series or array, optional
        A label for each row, such as the site. The shuffles behind the chance levels then move
        rows only inside their block. To hold out whole sites instead, pass them as `groups`.
    n_shuffles : int, optional
        How many shuffles estimate the chance levels: by default 199, or 39 for a penalised fit.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    CrossValidation
        `in_sample`, `held_out`, `in_sample_chance` and `held_out_chance` by pair, and the held-out
        `x_scores` and `y_scores`.
    """
    work, rng = Resampler.of(fit, groups, within), np.random.default_rng(rng)
    usual, units = 39 if isinstance(fit, PenalisedFit) else 199, work.design.n_units
    n_shuffles = usual if n_shuffles is None else n_shuffles
    n_shuffles = require_draws("n_shuffles", n_shuffles, 1 if work.products else work.n, least=19)
    count = min(units if folds == "loo" else require_count("folds, unless 'loo',", folds, 2), units)
    labels = fold_labels(work.n, count, work.sample.groups, rng)
    if (fewest := work.n - np.bincount(labels).max()) < 2:
        raise DataError("A fold would leave only 1 row to fit. Use more rows or more groups.")
    parts, scores, chosen = members(labels), np.empty((2, work.n, len(fit.correlations))), []
    for batch in slices(count, work.cost(work.n // count), "Validating"):
        refits, (rows, real) = work.refit(parts[batch], leave_out=True), padded(parts[batch])
        scores[:, rows[real]] = refits.scores.swapaxes(0, 1)[:, real]
        chosen.append(refits.penalties)
    scores = without_covariates(scores, work.sample)
    held_out, notes = correlate(*scores), work.design.notes(work.sample)
    if np.isnan(held_out[0]):
        raise DataError(
            "Without one of the folds, too little varies to repeat the fit and any tuning. Use "
            "more rows, groups or folds, or leave out columns that vary in only a few rows."
        )
    if np.isnan(held_out).any():
        notes.append(
            f"Only {counted(np.isfinite(held_out).sum(), 'pair')} could be fitted in every fold: "
            "there are too few rows, or a column varies in only a few."
        )
    if fewest < work.rows_needed:
        notes.append(
            f"A fit to {fewest} rows has correlations forced to 1, and weights that are partly "
            "arbitrary. Use fewer variables, or ridge_cca."
        )
    notes = list(announce(notes))
    if obstacle := work.design.obstacle:  # no cause for a warning, as the held-out r is sound
        notes.append(f"There are no chance levels: {obstacle}")
    seed, penalties = int(rng.integers(2**63)), work.penalty_shares(np.concatenate(chosen))
    return CrossValidation(count, n_shuffles, penalties, work, scores, seed, notes=tuple(notes))


@dataclass(frozen=True, repr=False, eq=False)
class SplitHalf(Result):
    """The `held_out` correlation by pair, and its `history`: the composite after each split.

    `within_halves` pools each half's own correlation instead, which overfits more than `in_sample`.
    """

    in_sample: pd.Series
    within_halves: pd.Series
    held_out: pd.Series
    history: pd.DataFrame

    def title(self) -> str:
        return f"Split-half validation, pooled over {counted(len(self.history), 'split')}"

    def summary(self) -> pd.DataFrame:
        return pd.concat([self.in_sample, self.held_out], axis=1)


def split_half(
    fit: Fit, *, n_splits: int | None = None, groups: Any = None, rng: Seed = None
) -> SplitHalf:
    """Fit each random half, score the other half, and keep a running mean in Fisher's z.

    The result describes a fit to half the rows, so it is steadier than `cross_validate` on noise
    and lower when there is a real link.

    Parameters
    ----------
    fit : Fit
    n_splits : int, optional
        By default, at least 50 and until 10 in a row each move every pair's z by under 0.001.
    groups : Series or array, optional
        A label for each row. Rows that share one stay in the same half.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    SplitHalf
    """
    work, rng = Resampler.of(fit, groups), np.random.default_rng(rng)
    pairs = len(fit.solution.correlations)
    most = MOST_SPLITS if n_splits is None else require_draws("n_splits", n_splits, 8 * pairs)
    z, notes = np.empty((0, 2, pairs)), []  # split, held out or own, pair
    # Small batches, so that little is wasted when the composite settles.
    cost = max(2 * work.cost(work.n // 2), NUMBERS_PER_BATCH // FEWEST_SPLITS)
    for count in batches(most, cost, "Halving"):
        splits = [members(fold_labels(work.n, 2, work.sample.groups, rng)) for _ in range(count)]
        halves = [half for split in splits for half in split]
        work.require_rows(min(map(len, halves)), "Splitting in half")
        refits, held = work.refit(halves, leave_out=True), []
        for half, scores in zip(halves, refits.scores, strict=True):
            scores = scores[:, : len(half)]
            if work.sample.has_covariates:
                scores = without_covariates(scores, work.sample.take(half))
            held.append(correlate(*scores))
        both = np.arctanh(np.clip([held, refits.correlations], -1 + 1e-15, 1 - 1e-15))
        z = np.concatenate([z, both.reshape(2, count, 2, pairs).mean(axis=2).swapaxes(0, 1)])
        usable = np.cumsum(np.isfinite(z), axis=0)
        composite = np.nancumsum(z, axis=0) / np.where(usable, usable, np.nan)
        if n_splits is None and (settled := _settled(composite[:, 0])):
            composite, z = composite[:settled], z[:settled]
            break
    else:
        if n_splits is None:
            notes.append(f"The composite had not settled after {most:,} splits.")
    if lost := int(np.isnan(z).any(axis=(1, 2)).sum()):
        notes.append(
            f"In {counted(lost, 'split')}, too little varied in a half to give every pair. "
            "Each pair pools the splits that gave it."
        )
    r = np.tanh(composite)
    return SplitHalf(
        in_sample=by_pair(fit.solution.correlations, "in_sample"),
        within_halves=by_pair(r[-1, 1], "within_halves"),
        held_out=by_pair(r[-1, 0], "held_out"),
        history=pair_table(r[:, 0], numbered(len(r), "split")),
        notes=announce(notes),
    )


def _settled(composite: Array) -> int:
    """After how many splits the composite first counted as settled, or 0 if it has not yet."""
    moved = (np.abs(np.diff(composite, axis=0, prepend=0)) >= TOLERANCE).any(axis=1)
    split = np.arange(1, len(composite) + 1)
    quiet_for = split - np.maximum.accumulate(split * moved)
    done = split[(quiet_for >= IN_A_ROW) & (split >= FEWEST_SPLITS)]
    return int(done[0]) if len(done) else 0
