"""What every fit of two sets offers: weights, loadings and scores, with their labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.errors import DataError, listing, require_count
from ccalearn.inputs.sample import Sample, Sets
from ccalearn.inputs.sets import check_new_rows
from ccalearn.results.display import Result, by_pair, pair_table
from ccalearn.results.solution import Solution


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """Pairs of variates, one from each set. Tables have variables down and pairs across.

    Scores have variance 1, with divisor n − 1. Each pair is signed so that its largest X loading
    is positive. With covariates, everything refers to the residuals. Every table is a fresh
    copy, so changing one leaves the fit as it was.
    """

    sets: Sets
    solution: Solution
    # The whole method, silent and unlabelled, for validation to repeat on other rows.
    procedure: Callable[[Sample], Solution]

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.sets.rows)

    @property
    def correlations(self) -> pd.Series:
        """The correlation between the two variates of each pair."""
        return by_pair(self.solution.correlations, "correlation")

    @property
    def x_weights(self) -> pd.DataFrame:
        """Multiply the centred X columns by these to build the X variates."""
        return pair_table(self.solution.x.weights, self.sets.x_names)

    @property
    def y_weights(self) -> pd.DataFrame:
        """Multiply the centred Y columns by these to build the Y variates."""
        return pair_table(self.solution.y.weights, self.sets.y_names)

    @property
    def x_weights_std(self) -> pd.DataFrame:
        """The X weights for standardised columns, which are free of units."""
        return self.x_weights * self.solution.x.sd[:, None]

    @property
    def y_weights_std(self) -> pd.DataFrame:
        """The Y weights for standardised columns, which are free of units."""
        return self.y_weights * self.solution.y.sd[:, None]

    @property
    def x_loadings(self) -> pd.DataFrame:
        """The correlation of each X column with the X variates."""
        return pair_table(self.solution.x.loadings, self.sets.x_names)

    @property
    def y_loadings(self) -> pd.DataFrame:
        """The correlation of each Y column with the Y variates."""
        return pair_table(self.solution.y.loadings, self.sets.y_names)

    @property
    def x_cross_loadings(self) -> pd.DataFrame:
        """The correlation of each X column with the Y variates."""
        return pair_table(self.solution.x.cross_loadings, self.sets.x_names)

    @property
    def y_cross_loadings(self) -> pd.DataFrame:
        """The correlation of each Y column with the X variates."""
        return pair_table(self.solution.y.cross_loadings, self.sets.y_names)

    @property
    def x_scores(self) -> pd.DataFrame:
        """Each row's value on the X variates, U."""
        return pair_table(self._scores[0], self.sets.rows)

    @property
    def y_scores(self) -> pd.DataFrame:
        """Each row's value on the Y variates, V."""
        return pair_table(self._scores[1], self.sets.rows)

    def table(self, pairs: int | Sequence[int] | None = None) -> pd.DataFrame:
        """The standard results table, with a row for each variable of each set.

        For each pair it has the standardised `weight`, the `loading` and the `squared` loading.
        The `communality` is the share of a variable's variance that those variates carry together.
        `pairs` is how many to show, or a list of their numbers; by default, all.
        """
        chosen, parts = self._chosen("pairs", pairs), {}
        for name, side, labels in (
            ("X", self.solution.x, self.sets.x_names),
            ("Y", self.solution.y, self.sets.y_names),
        ):
            L, table = side.loadings[:, chosen], {}
            for j in chosen:
                table[f"weight {j + 1}"] = side.weights[:, j] * side.sd
                table[f"loading {j + 1}"] = side.loadings[:, j]
                table[f"squared {j + 1}"] = side.loadings[:, j] ** 2
            table["communality"] = np.sum(L @ side.inverse_correlations(chosen) * L, axis=1)
            parts[name] = pd.DataFrame(table, labels.to_flat_index())
        return pd.concat(parts, names=["set", "variable"])

    def transform(self, X: Any = None, Y: Any = None, covariates: Any = None) -> Any:
        """Score new rows with the fit's own means and weights: U for X, V for Y, or (U, V).

        Columns are matched by name where both the fit and the new rows have names. A row with a
        missing value gets missing scores for that set.
        """
        rows, new = check_new_rows(self.sets, X, Y, covariates)
        scores = [
            pair_table(
                self.solution.residuals(side, values, new.Z, new.strata) @ side.weights, rows
            )
            for side, values in ((self.solution.x, new.X), (self.solution.y, new.Y))
            if values.size
        ]
        return tuple(scores) if len(scores) == 2 else scores[0]

    def predict(
        self, X: Any, covariates: Any = None, *, n_pairs: int | None = None
    ) -> pd.DataFrame:
        """Predict Y in its own units, by its regression on the first `n_pairs` X variates.

        With all the pairs of a CCA, which is the default, that is least squares on X itself.
        """
        chosen, found, y = self._chosen("n_pairs", n_pairs), self.solution, self.solution.y
        rows, new = check_new_rows(self.sets, X, None, covariates)
        U = found.residuals(found.x, new.X, new.Z, new.strata) @ found.x.weights[:, chosen]
        covariances = np.nan_to_num(y.cross_loadings[:, chosen]).T * y.sd
        explained = U @ found.x.inverse_correlations(chosen) @ covariances
        # A Y of zeros has as its residuals minus what the means and the covariates predict.
        baseline = -found.residuals(y, np.zeros_like(explained), new.Z, new.strata)
        return pd.DataFrame(baseline + explained, rows, self.sets.y_names)

    def _chosen(self, name: str, pairs: Any) -> list[int]:
        """The positions of the first few pairs, of listed ones, or of all."""
        k = len(self.solution.correlations)
        given = list(pairs) if np.iterable(pairs) else [k if pairs is None else pairs]
        numbers = [require_count(name, number) for number in given]
        if not numbers or max(numbers) > k:
            raise DataError(f"{name} is {pairs}, but the fit's pairs run from 1 to {k}.")
        return [j - 1 for j in dict.fromkeys(numbers)] if np.iterable(pairs) else [*range(*numbers)]

    def _sizes(self) -> str:
        """The end of a title: what was fitted."""
        sets = self.sets
        given = f", given {listing(sets.coding)}" if sets.coding else ""
        rows = f"on {self.n:,} rows" if sets.has_rows else f"from a matrix, n = {self.n:,}"
        return f"{len(sets.x_names):,} X and {len(sets.y_names):,} Y variables {rows}{given}"

    @cached_property
    def _scores(self) -> tuple[Array, Array]:
        return self.solution.scores(self.sets.sample)


@dataclass(frozen=True, repr=False, eq=False)
class OrthogonalFit(Fit):
    """A `Fit` whose variates are uncorrelated within each set, so that their shares add up."""

    @property
    def x_variance_extracted(self) -> pd.Series:
        """The share of the standardised X columns' variance that each X variate carries."""
        return (self.x_loadings**2).mean().rename("x_variance_extracted")

    @property
    def y_variance_extracted(self) -> pd.Series:
        """The share of the standardised Y columns' variance that each Y variate carries."""
        return (self.y_loadings**2).mean().rename("y_variance_extracted")

    @property
    def x_redundancy(self) -> pd.Series:
        """The share of the standardised X columns' variance that each Y variate explains."""
        return (self.x_cross_loadings**2).mean().rename("x_redundancy")

    @property
    def y_redundancy(self) -> pd.Series:
        """The share of the standardised Y columns' variance that each X variate explains."""
        return (self.y_cross_loadings**2).mean().rename("y_redundancy")
