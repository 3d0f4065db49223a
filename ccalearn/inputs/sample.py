"""Checked data: a Sample holds the numbers, and Sets their labels."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.covariates import Coding
from ccalearn.inputs.errors import DataError


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows as plain numbers. Z holds the coded covariates, and may have no columns."""

    X: Array
    Y: Array
    Z: Array
    groups: Array | None = None  # an integer per row; tuning never splits rows that share one
    strata: Array | None = None  # the codes of a covariate with too many categories to go in Z

    @property
    def has_covariates(self) -> bool:
        """Whether there is more to remove from the sets than their means."""
        return bool(self.Z.size) or self.strata is not None

    def take(self, rows: Array | slice) -> "Sample":
        """The given rows, which may repeat. Copies of one row share a group."""
        groups = np.arange(len(self.X)) if self.groups is None else self.groups
        strata = None if self.strata is None else self.strata[rows]
        return Sample(self.X[rows], self.Y[rows], self.Z[rows], groups[rows], strata)

    def adjusted(self, values: Array) -> Array:
        """Any columns with a row per case, less their means and all that the covariates explain."""
        values, Z = centred_within(values, self.strata), centred_within(self.Z, self.strata)
        # Scaled by its values before centring, a covariate that is constant drops below the cut.
        Z = Z / np.maximum(np.abs(self.Z).max(axis=0), 1e-300)
        Q, d, _ = np.linalg.svd(Z, full_matrices=False)
        Q = Q[:, d > 1e-13 * np.sqrt(len(Z))]
        return values - Q @ (Q.T @ values)


def group_means(values: Array, codes: Array) -> pd.DataFrame:
    """The mean of the rows that share each code."""
    return pd.DataFrame(values, copy=False).groupby(codes).mean()


def centred_within(values: Array, codes: Array | None) -> Array:
    """Each row less the mean of its group, or of all the rows if there are no groups."""
    if codes is None:
        return values - values.mean(axis=0)
    return values - group_means(values, codes).reindex(codes).to_numpy()


@dataclass(frozen=True, eq=False)
class Sets:
    """A sample with its labels, and what it takes to read new rows in the same way."""

    data: Sample | None  # None for a fit made from a correlation matrix
    x_names: pd.Index
    y_names: pd.Index
    rows: pd.Index  # the labels of the rows used
    used: Array  # for each row given, whether it was complete
    notes: tuple[str, ...]
    coding: Coding = field(default_factory=dict)
    named: dict[str, bool] = field(default_factory=dict)  # whether each table came with names
    codes: dict[str, list[tuple[int, float]]] = field(default_factory=dict)  # column, missing code

    @property
    def positions(self) -> Array:
        """Where each row used stood in the data as given, counting from 0."""
        return np.flatnonzero(self.used)

    @property
    def has_rows(self) -> bool:
        """Whether the rows themselves are known, and not only their correlations."""
        return self.data is not None

    @property
    def sample(self) -> Sample:
        """The rows, or a DataError if there are none."""
        if self.data is None:
            raise DataError(
                "This fit was made from a correlation matrix, so it has no means, and no rows to "
                "score, resample or plot. Its weights, loadings, wilks_test and rotate work; for "
                "the rest, pass the raw data to cca(X, Y)."
            )
        return self.data
