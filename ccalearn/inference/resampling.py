"""Repeating a fit on other rows: the one mechanism behind folds, halves and the bootstrap."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inference.design import Design
from ccalearn.inference.products import CrossProducts, Refits
from ccalearn.inference.wide import Reduction, reduce_if_wide
from ccalearn.inputs.errors import DataError, counted
from ccalearn.inputs.limits import NUMBERS_PER_BATCH, slices
from ccalearn.inputs.sample import Sample
from ccalearn.methods.linalg import column_lengths, reciprocal
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import CCAFit, PenalisedFit, RotatedFit
from ccalearn.results.solution import Solution


@dataclass(frozen=True, eq=False)
class Resampler:
    """A fit, the rows to repeat it on, and which of those rows belong together."""

    fit: Fit
    sample: Sample
    design: Design

    @classmethod
    def of(cls, fit: Fit, groups: Any = None, within: Any = None) -> "Resampler":
        """Prepare to repeat a fit, with the user's groups and blocks if there are any."""
        design = Design.of(fit, groups, within)
        return cls(fit, replace(fit.sets.sample, groups=design.groups), design)

    @property
    def n(self) -> int:
        return self.fit.n

    @property
    def chooses(self) -> bool:
        """Whether the fit keeps a few directions out of many, by a penalty or by components."""
        fit = self.fit
        return isinstance(fit, PenalisedFit) or (isinstance(fit, CCAFit) and fit.pca is not None)

    @cached_property
    def rows_needed(self) -> int:
        """With fewer distinct rows than this, a refit has a correlation forced to 1."""
        fit = self.fit.original if isinstance(self.fit, RotatedFit) else self.fit
        if not isinstance(fit, CCAFit):
            return 0
        return fit.solution.x.rank + fit.solution.y.rank + fit.n - fit.solution.dimensions

    def require_rows(self, count: int, what: str) -> None:
        """Refuse to go on if a refit to `count` rows would owe its correlation to the sizes."""
        if count < (needed := max(self.rows_needed, 3)):
            raise DataError(
                f"{what} would fit {counted(count, 'row')}, and with fewer than {needed} the sizes "
                "force a correlation of 1. Use more rows, fewer variables, or ridge_cca."
            )

    @cached_property
    def products(self) -> CrossProducts | None:
        """The shortcut, which only a plain CCA with no forced correlation has."""
        fit = self.fit
        if isinstance(fit, CCAFit) and not (fit.n_forced or fit.pca) and self.sample.strata is None:
            return CrossProducts(self.sample, fit.solution)
        return None

    @cached_property
    def reduced(self) -> Reduction:
        """The sample and the procedure that a refit runs, if it cannot take the shortcut."""
        return reduce_if_wide(self.fit, self.sample)

    def cost(self, rows_each: int) -> int:
        """A refit's share of a batch. A slow one takes it all, to keep the progress bar moving."""
        if self.products is None:
            return NUMBERS_PER_BATCH
        width = self.products.columns.shape[1]
        return width * (width + rows_each // 8)

    def refit(self, subsets: Sequence[Array], *, leave_out: bool = False) -> Refits:
        """Fit each subset of the rows, or all but each subset, signed like the fit itself."""
        full = self.fit.solution
        k, columns = len(full.correlations), len(full.x.sd) + len(full.y.sd)
        tables, scores = (0, max(map(len, subsets))) if leave_out else (columns, 0)
        shapes = [(k,), (k, k), (2,), (k,), (2, tables, k), (2, scores, k)]
        refits = Refits(*(np.full((len(subsets), *shape), np.nan) for shape in shapes))
        slow = np.ones(len(subsets), dtype=bool)
        if self.products is not None:
            slow = ~self.products.fill(refits, subsets, leave_out)
        for i in slow.nonzero()[0].tolist():
            with suppress(DataError):
                self._fill(refits, i, subsets[i], leave_out)
        signs = np.where(refits.agreement.diagonal(0, 1, 2) < 0, -1.0, 1.0)[:, None, None]
        for both_sets in (refits.tables, refits.scores):
            both_sets *= signs  # the two members of a pair flip together
        return refits

    def correlations_without(self, subsets: Sequence[Array]) -> Array:
        """The correlations when each subset of rows is left out."""
        parts = slices(len(subsets), self.cost(len(subsets[0])), "Leaving out rows")
        return np.concatenate([self.refit(subsets[p], leave_out=True).correlations for p in parts])

    def penalty_shares(self, chosen: Array) -> pd.Series | None:
        """How often the refits chose each candidate, or None if the fit was not tuned."""
        if not (isinstance(self.fit, PenalisedFit) and self.fit.procedure.folds):
            return None
        grid = self.fit.procedure.grid
        counts = (chosen[:, None] == grid).all(axis=2).sum(axis=0)
        index = pd.MultiIndex.from_arrays(list(grid.T), names=["x_penalty", "y_penalty"])
        return pd.Series(counts / np.isfinite(chosen[:, 0]).sum(), index, name="chosen")

    def for_shuffles(self) -> tuple[Sample, Any]:
        """The sample and procedure, with the wider set as X: the work on X is done only once."""
        sample, procedure = self.reduced.sample, self.reduced.procedure
        if isinstance(self.fit, PenalisedFit) and sample.Y.shape[1] > sample.X.shape[1]:
            sample = replace(sample, X=sample.Y, Y=sample.X)
            procedure = replace(procedure, grid=procedure.grid[:, ::-1])
        return sample, procedure

    @cached_property
    def _covariances(self) -> list[Array]:
        """Those of the columns that are refitted with the fit's own variates."""
        sample, scores = self.reduced.sample, self.fit.solution.scores(self.sample)
        pairs = zip((sample.X, sample.Y), scores, strict=True)
        return [sample.adjusted(values).T @ U / (self.n - 1) for values, U in pairs]

    def _fill(self, refits: Refits, i: int, subset: Array, leave_out: bool) -> None:
        sample, (x, y) = self.reduced.sample, self._covariances
        rows = np.delete(np.arange(self.n), subset) if leave_out else subset
        new = self.reduced.procedure(sample.take(rows))
        agreement = new.x.weights.T @ x + new.y.weights.T @ y
        found = places = np.arange(min(agreement.shape))
        if isinstance(self.fit, RotatedFit):  # its pairs come in no particular order
            from scipy.optimize import linear_sum_assignment  # slow to import, and rarely needed

            found, places = linear_sum_assignment(np.abs(agreement), maximize=True)
        refits.correlations[i, places] = new.correlations[found]
        refits.agreement[i, places] = agreement[found]
        refits.penalties[i, : len(new.penalty)] = new.penalty
        if leave_out:
            scores = np.array(new.scores(sample.take(subset)))
            refits.scores[i][:, : len(subset), places] = scores[..., found]
            return
        refits.tables[i][..., places] = tables_of(self.reduced.expand(new, rows))[..., found]
        if self.chooses and len(rest := np.delete(np.arange(self.n), rows)):
            U, V = new.scores(undrawn := sample.take(rest))
            if sample.has_covariates:  # the offset of a site that was never drawn is no link
                U = undrawn.adjusted(U)
            refits.undrawn[i, places] = np.mean(U * V, axis=0)[found]


def tables_of(solution: Solution) -> Array:
    """A solution's loadings and standardised weights, with X's columns above Y's."""
    sides = [[side.loadings, side.weights * side.sd[:, None]] for side in (solution.x, solution.y)]
    return np.concatenate(sides, axis=1)


def shuffled(sample: Sample, order: Array) -> Sample:
    """The sample with Y's rows, less what the covariates explain, in another order."""
    if not sample.has_covariates:
        return replace(sample, Y=sample.Y[order])
    Y = sample.adjusted(sample.Y)
    before = column_lengths(Y)
    before[before < 1e-12 * column_lengths(sample.Y)] = 0  # only rounding is left
    # Removing the covariates a second time must not shrink Y.
    Y = sample.adjusted(Y[order])
    return replace(sample, Y=Y * before * reciprocal(column_lengths(Y)))
