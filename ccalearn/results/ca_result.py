"""A fitted correspondence analysis, with its labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ccalearn.inputs.counts import Counts, check_new_lines
from ccalearn.inputs.errors import DataError, counted, require_count
from ccalearn.results.display import Formats, Result, Table, format_pvalue
from ccalearn.results.points import ActivePoints, Points, poles


@dataclass(frozen=True, repr=False, eq=False)
class Profiles(Points):
    """Rows or columns of a table. `counts` has a line for each point, so columns lie down it."""

    counts: pd.DataFrame

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Each point's counts divided by their total."""
        return self.counts.div(self.counts.sum(axis=1), axis=0)


@dataclass(frozen=True, repr=False, eq=False)
class ActiveProfiles(Profiles, ActivePoints):
    """The rows, or the columns, that were fitted. `principal` holds their places on the map."""


@dataclass(frozen=True, repr=False, eq=False)
class CAResult(Result):
    """A fitted correspondence analysis.

    Attributes
    ----------
    counts : Counts
        The checked input. ``table`` is its active part.
    n : float
        The table's total.
    whole : bool
        Whether it holds whole numbers, as the chi-square test needs.
    eigenvalues : Series
        The inertia of each axis. Axes without any are dropped.
    rows, columns : ActiveProfiles
        ``mass``, ``profiles``, ``principal``, ``standard``, ``contributions``, ``cos2``,
        ``inertia``, ``distance_to_centroid`` and ``chi2_distances()``.
    """

    counts: Counts
    n: float
    whole: bool
    eigenvalues: pd.Series
    rows: ActiveProfiles
    columns: ActiveProfiles

    @property
    def total_inertia(self) -> float:
        """The inertia of all the axes together."""
        return float(self.eigenvalues.sum())

    @property
    def chi2(self) -> float | None:
        """Pearson's statistic for independence, or None unless the table holds whole numbers."""
        return self.n * self.total_inertia if self.whole else None

    @property
    def df(self) -> int:
        """The degrees of freedom of `chi2`."""
        return (len(self.rows) - 1) * (len(self.columns) - 1)

    @property
    def pvalue(self) -> float | None:
        """The p-value of `chi2`, if there is one."""
        return float(chdtrc(self.df, self.chi2)) if self.whole else None

    @property
    def percentages(self) -> str | None:
        """The side, "row" or "column", whose lines all add up to about 100, if there is one."""
        for side, points in (("row", self.rows), ("column", self.columns)):
            if len(points) > 2 and np.abs(self.n * points.mass.to_numpy() - 100).max() < 2.5:
                return side
        return None

    @property
    def small_expected(self) -> float:
        """The share of cells whose expected count is below 5."""
        rows, columns = self.n * self.rows.mass.to_numpy(), np.sort(self.columns.mass.to_numpy())
        small = np.searchsorted(columns, (5 - 1e-9) / rows)  # with no table of expected counts
        return float(small.mean() / len(columns))

    @property
    def table(self) -> pd.DataFrame:
        """The table that was analysed: no totals, empty lines or supplementary ones."""
        return self.counts.table

    @property
    def singular_values(self) -> pd.Series:
        """The roots of the eigenvalues: the canonical correlations of the two variables."""
        return (self.eigenvalues**0.5).rename("singular_value")

    @property
    def percent(self) -> pd.Series:
        """Each axis's share of the total inertia."""
        return (100 * self.eigenvalues / self.total_inertia).rename("percent")

    @property
    def expected(self) -> pd.DataFrame:
        """The counts that independence predicts."""
        return self.reconstruct(0)

    @property
    def residuals(self) -> pd.DataFrame:
        """Pearson's residuals, (observed − expected) / √expected. Their squares sum to χ²."""
        expected = self.expected
        return (self.table - expected) / expected**0.5

    @cached_property
    def sup_rows(self) -> Profiles:
        """The supplementary rows, on the fitted axes."""
        return self._project(self.counts.sup_rows, self.columns)

    @cached_property
    def sup_columns(self) -> Profiles:
        """The supplementary columns, on the fitted axes."""
        return self._project(self.counts.sup_columns, self.rows)

    def reconstruct(self, k: int) -> pd.DataFrame:
        """The table rebuilt from its first k axes. With few axes, a cell can be negative."""
        if require_count("k", k, least=0) > len(self.eigenvalues):
            raise DataError(f"k can be at most {len(self.eigenvalues)}, the number of axes.")
        F, B = self.rows.principal.to_numpy()[:, :k], self.columns.standard.to_numpy()[:, :k]
        expected = self.n * np.outer(self.rows.mass, self.columns.mass)
        return pd.DataFrame(expected * (1 + F @ B.T), *self.table.axes, copy=False)

    def place_rows(self, rows: Any) -> Profiles:
        """Put new rows on the fitted axes. Columns that have names are matched by name."""
        lines = check_new_lines(rows, self.table.columns, self.counts.sup_columns.index, "column")
        return self._project(lines, self.columns)

    def place_columns(self, columns: Any) -> Profiles:
        """Put new columns, laid out as in the table, on the fitted axes."""
        lines = check_new_lines(columns, self.table.index, self.counts.sup_rows.index, "row")
        return self._project(lines, self.rows)

    def describe_axis(self, axis: int = 1, *, everything: bool = False) -> Table:
        """An axis by its poles: the rows and columns that contribute most, sorted along it.

        These are the points with at least the average contribution, and the leader of each pole.
        `everything` lists all points.
        """
        return poles({"row": self.rows, "column": self.columns}, axis, everything)

    def _project(self, lines: pd.DataFrame, other: Points) -> Profiles:
        """Each profile lies at the weighted average of the other side's standard coordinates."""
        totals, average = lines.to_numpy().sum(axis=1), other.mass.to_numpy()
        gaps = lines.to_numpy() / totals[:, None] - average
        principal, distance = gaps @ other.standard.to_numpy(), np.sqrt(gaps**2 @ (1 / average))
        return Profiles.at(
            principal, totals / self.n, distance, lines.index, self.eigenvalues, lines
        )

    def title(self) -> str:
        shape = f"{counted(len(self.rows), 'row')} and {counted(len(self.columns), 'column')}"
        title = f"Correspondence analysis of {shape}: total inertia {self.total_inertia:.4f}"
        if self.pvalue is None or self.percentages:
            return title
        p = format_pvalue(self.pvalue)
        test = f"χ²({self.df}) = {self.chi2:.2f}, p {p if p[0] == '<' else '= ' + p}"
        return f"{title}, n = {self.n:,.0f}, {test}"

    def summary(self) -> pd.DataFrame:
        percent = self.percent
        return pd.concat([self.eigenvalues, percent, percent.cumsum().rename("cumulative")], axis=1)

    def formats(self) -> Formats:
        return {"percent": 2, "cumulative": 2}
