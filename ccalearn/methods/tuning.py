"""Fitting with a penalty, which cross-validation may first have to choose from a list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ccalearn.aliases import Array, Seed
from ccalearn.inputs.errors import DataError, counted, require_count
from ccalearn.inputs.groups import fold_labels, group_codes
from ccalearn.inputs.limits import watched
from ccalearn.inputs.sample import Sample, Sets
from ccalearn.inputs.settings import check_grid, is_list, require_moderate_units
from ccalearn.methods.linalg import column_lengths, reciprocal
from ccalearn.methods.loadings import solution_of
from ccalearn.methods.standardising import Standardised, standardise
from ccalearn.results import diagnosis
from ccalearn.results.display import leading_signs
from ccalearn.results.kinds import PENALTY_NAMES, ComponentFit, PenalisedFit
from ccalearn.results.solution import Solution

USUAL_PAIRS = {"pls": 5, "ridge_cca": 5, "sparse_cca": 3, "cca": 10**9}


class Weights(NamedTuple):
    """The weights and the objective of k pairs, for each row of a grid in turn."""

    A: Array
    B: Array
    objective: Array
    unsettled: tuple[int, ...] = ()  # the pairs, from 1, for which a search ran out of steps

    @classmethod
    def joined(cls, parts: Sequence[tuple[Array, ...]]) -> "Weights":
        """The A, B and objective of each part, side by side."""
        A, B, objective = map(np.hstack, zip(*parts, strict=True))
        return cls(A, B, objective)


Pairs: TypeAlias = Callable[[Standardised, Standardised, Array, int], Weights]  # sets, grid, k
Memo: TypeAlias = dict[int | None, Standardised] | None


@dataclass(frozen=True, eq=False)
class Procedure:
    """A whole penalised method. Calling it on a sample scales, tunes and fits, always alike.

    Calls that change only Y, as shuffles do, may share a `memo`: a dict that starts empty and
    keeps the work done on X.
    """

    method: str
    pairs: Pairs
    grid: Array  # a row per candidate, holding the penalties of X and of Y
    n_pairs: int
    standardize: bool
    folds: int | None  # None if there is nothing to tune
    seed: int

    def __call__(self, sample: Sample, memo: Memo = None, progress: bool = False) -> Solution:
        x, y = self._prepare(sample, slice(None), memo, None)
        curve = self.curve(sample, memo, progress) if self.folds else None
        penalty = self.chosen(curve)
        A, B, objective, unsettled = self.pairs(x, y, penalty[None], self.n_pairs)
        A, B = x.unit_variates(A), y.unit_variates(B)
        r = np.sum((x.values @ A) * (y.values @ B), axis=0).clip(-1, 1)
        solution = solution_of(x, y, r, A, B)
        return replace(
            solution, objective=objective, unsettled=unsettled, penalty=penalty, curve=curve
        )

    def chosen(self, curve: Array | None) -> Array:
        """The best candidate. Rounding settles ties in favour of the first, on every machine."""
        return self.grid[0 if curve is None else curve.round(10).argmax()]

    def curve(self, sample: Sample, memo: Memo = None, progress: bool = False) -> Array:
        """The first pair's pooled held-out correlation at each candidate."""
        labels = fold_labels(len(sample.X), self.folds or 1, sample.groups, self.seed)
        if len(labels) - np.bincount(labels).max() < 3:
            raise DataError(
                f"There are too few rows or groups to tune: a fold would leave under 3 of the "
                f"{len(labels)} rows to fit. Give one value instead of a list."
            )
        (U, V), folds = np.zeros((2, len(labels), len(self.grid))), int(labels.max()) + 1
        arbitrary = np.zeros(len(self.grid), dtype=bool)
        long = progress and folds * len(self.grid) * (sample.X.size + sample.Y.size) > 2e5
        for fold in watched(range(folds), "Tuning", long=long):
            try:
                x, y = self._prepare(sample, labels != fold, memo, fold)
            except DataError:  # a set varies only in this fold, so the rest can predict nothing
                continue
            A, B, *_ = self.pairs(x, y, self.grid, 1)
            signs, held = leading_signs(A), labels == fold
            sides = x.weighted(x.unit_variates(A * signs)), y.weighted(y.unit_variates(B * signs))
            trained = Solution(*sides, np.empty(0), x.covariate_mean)
            U[held], V[held] = trained.scores(sample.take(held))
            arbitrary |= self._arbitrary(x, y)
        if sample.Z.size:  # the offset of a site that its fold's fit never saw is no link
            U, V = sample.adjusted(U), sample.adjusted(V)
        # The training means did the centring, so a fold's sign cancels here.
        r = np.sum(U * V, axis=0) * reciprocal(column_lengths(U) * column_lengths(V))
        return np.where(arbitrary, 0, r)

    def _arbitrary(self, x: Standardised, y: Standardised) -> Array:
        """Which candidates force several correlations to 1, so that rounding picks the first."""
        if self.method == "sparse_cca":
            return np.zeros(len(self.grid), dtype=bool)
        ranks = np.array([len(x.axes[1]), len(y.axes[1])])
        free = np.minimum(self.grid, ranks) if self.method == "cca" else ranks * (self.grid == 0)
        return free.sum(axis=1) > x.dimensions + 1

    def _prepare(
        self, sample: Sample, rows: Array | slice, memo: Memo, fold: int | None
    ) -> list[Standardised]:
        if memo is None:
            return self._scaled(sample.take(rows), "XY")
        if fold not in memo:
            [memo[fold]] = self._scaled(sample.take(rows), "X")
        return [memo[fold], *self._scaled(replace(sample, X=sample.X[:, :0]).take(rows), "Y")]

    def _scaled(self, sample: Sample, names: str) -> list[Standardised]:
        """The sets as a penalty sees them: columns whose cross-products are the covariances."""
        sets = standardise(sample, names)
        if self.standardize:
            return sets
        for name, one in zip(names, sets, strict=True):
            require_moderate_units(name, one.side.sd)
        return [replace(s, values=s.values * s.side.sd, length=s.side.sd) for s in sets]


def fit_and_tune(
    method: str,
    pairs: Pairs,
    sets: Sets,
    setting: Any,
    *,
    n_pairs: int | None = None,
    standardize: bool = True,
    folds: int = 5,
    groups: Any = None,
    rng: Seed = 0,
    more_notes: Callable[[Sets, Solution], list[str]] = lambda *_: [],
) -> PenalisedFit:
    """Check the options that the penalised methods share, run one, and label its result."""
    grid = check_grid(PENALTY_NAMES[method], setting, sets)
    k = USUAL_PAIRS[method] if n_pairs is None else require_count("n_pairs", n_pairs)
    folds, tuned = require_count("folds", folds, least=2), is_list(setting)
    seed = int(np.random.default_rng(rng).integers(2**63)) if tuned else 0
    if groups is not None:
        sets = replace(sets, data=replace(sets.sample, groups=group_codes(groups, sets)))
    procedure = Procedure(method, pairs, grid, k, standardize, folds if tuned else None, seed)
    solution = procedure(sets.sample, progress=True)
    found = len(solution.objective)
    if n_pairs is not None and found < n_pairs:
        raise DataError(f"These data have only {counted(found, 'pair')}. Lower n_pairs.")
    notes = diagnosis.of_penalised(sets, solution, method, more_notes(sets, solution))
    kind = ComponentFit if method == "cca" else PenalisedFit
    return kind(sets, solution, replace(procedure, n_pairs=found), notes=notes)
