"""A fitted multiple correspondence analysis, with its labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs import answers as inputs
from ccalearn.inputs.errors import DataError, counted
from ccalearn.results.display import Formats, Result, Table, numbered
from ccalearn.results.points import ActivePoints, Points, poles

NO_INERTIA = 1e-11  # inertias lie between 0 and 1, and differences below this mean nothing


@dataclass(frozen=True, repr=False, eq=False)
class Inertias(Result):
    """One way of counting an MCA's inertia: `eigenvalues`, `total_inertia` and `percent`."""

    name: str
    eigenvalues: pd.Series
    total_inertia: float

    @classmethod
    def of(cls, name: str, values: Array, total: float | None = None) -> "Inertias":
        """Label the inertias of the axes. Their total is their sum, unless it is given."""
        by_axis = pd.Series(values, numbered(len(values), "axis"), name="inertia")
        return cls(name, by_axis, float(values.sum() if total is None else total))

    @property
    def percent(self) -> pd.Series:
        """Each axis's share of the total."""
        return (100 * self.eigenvalues / self.total_inertia).rename("percent")

    def title(self) -> str:
        return f"{self.name} inertias: total {self.total_inertia:.4f}"

    def summary(self) -> pd.DataFrame:
        return pd.concat([self.eigenvalues, self.percent], axis=1)

    def formats(self) -> Formats:
        return {"percent": 2}


@dataclass(frozen=True, repr=False, eq=False)
class SupplementaryVariables(Points):
    """Supplementary categories as points, and the numbers' `correlations` with the axes."""

    variable_of: pd.Series
    correlations: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        numeric = self.correlations.iloc[:, :2].add_prefix("r with axis ")
        parts = [part for part in (super().summary(), numeric) if len(part)]
        return pd.concat(parts or [numeric])


@dataclass(frozen=True, repr=False, eq=False)
class MCAResult(Result):
    """A fitted multiple correspondence analysis. Coordinates are those of the raw inertias.

    Attributes
    ----------
    answers : Answers
        The checked input. ``data`` holds the rows and the variables that were analysed.
    raw : Inertias
        Of the 0/1 table, as are ``eigenvalues``, ``total_inertia`` and ``percent``.
    categories : ActivePoints
        Labelled ``variable=level``.
    passive : Points
        The categories that `exclude` named.
    sup_columns : SupplementaryVariables
        ``principal`` and ``cos2`` of categories, and ``correlations`` of numbers.
    """

    answers: inputs.Answers
    raw: Inertias
    categories: ActivePoints
    passive: Points
    sup_columns: Any = None

    data = property(lambda self: self.answers.data, doc="What was analysed.")
    codes = property(lambda self: self.answers.codes.copy(), doc="Its categories' positions.")
    eigenvalues = property(lambda self: self.raw.eigenvalues, doc="The raw inertias.")
    total_inertia = property(lambda self: self.raw.total_inertia, doc="Their total.")
    percent = property(lambda self: self.raw.percent, doc="Their shares of it.")
    rows = property(lambda self: self.individuals, doc="The rows of the 0/1 table: individuals.")
    columns = property(lambda self: self.categories, doc="Its columns: the categories.")

    @property
    def n(self) -> int:
        """The number of cases: the rows, or the sum of their frequencies. Weights add none."""
        answers = self.answers
        frequencies = answers.weights if answers.frequencies else None
        return len(answers.data) if frequencies is None else round(frequencies.sum())

    @property
    def burt(self) -> Inertias:
        """The inertias of the Burt table, which are the squares of the raw ones."""
        return Inertias.of("Burt", self.eigenvalues.to_numpy() ** 2)

    @property
    def benzecri(self) -> Inertias:
        """The inertias above 1/Q, for Q variables, less what each variable's own table adds."""
        Q, raw = len(self.answers.codes), self.eigenvalues.to_numpy()
        return Inertias.of("Benzécri", (Q / (Q - 1) * (raw[raw > 1 / Q + NO_INERTIA] - 1 / Q)) ** 2)

    @cached_property
    def greenacre(self) -> Inertias:
        """Benzécri's inertias, out of the inertia of the tables between different variables."""
        Q, variable = len(self.answers.codes), pd.factorize(self.variable_of)[0]
        shares = np.bincount(variable, Q * self.categories.mass)  # of rows with an active answer
        within = np.sum(np.bincount(variable) - 2 * shares + shares**2) / Q**2
        between = max(0.0, Q / (Q - 1) * (self.burt.total_inertia - within))
        return Inertias.of("Greenacre", self.benzecri.eigenvalues.to_numpy(), between)

    @property
    def variable_of(self) -> pd.Series:
        """The variable that each active category belongs to."""
        return self.answers.categories["variable"][self.answers.categories["active"]]

    @cached_property
    def individuals(self) -> ActivePoints:
        """The rows, each at the average of its categories' standard coordinates."""
        index, weights = self.answers.data.index, self.answers.weights
        mass = np.full(len(index), 1 / len(index)) if weights is None else weights / weights.sum()
        principal, distance = self._project(self.answers.codes)
        return ActivePoints.at(principal, mass, distance, index, self.eigenvalues)

    def place_rows(self, rows: Any) -> Points:
        """Put new rows on the fitted axes: a table, or one row as a Series or a dict."""
        codes, index = inputs.check_new_answers(rows, self.answers)
        principal, distance = self._project(codes)
        return Points.at(
            principal, np.full(len(index), 1 / self.n), distance, index, self.eigenvalues
        )

    def _project(self, codes: Array) -> tuple[Array, Array]:
        """The principal coordinates of coded rows, and their distances from the centroid."""
        from scipy.sparse import csr_array  # slow to import, and many uses need no individuals

        (Q, n), active = codes.shape, self.answers.categories["active"].to_numpy()
        chosen = np.append(active, False)[codes.T].ravel() / Q  # a passive answer counts as none
        layout = chosen, codes.T.ravel().clip(min=0), np.arange(n + 1) * Q
        profiles = csr_array(layout, (n, len(active)))
        masses, B = np.ones(len(active)), np.zeros((len(active), len(self.eigenvalues)))
        masses[active], B[active] = self.categories.mass, self.categories.standard
        principal = profiles @ B
        principal -= masses @ B  # the centroid, which is zero unless some categories are passive
        squares = profiles @ (1 / (Q * masses) - 2) + masses[active].sum()
        return principal, np.sqrt(squares.clip(min=0))

    @property
    def eta2(self) -> pd.DataFrame:
        """The share of each axis's variance that lies between a variable's active categories."""
        shares = self.categories.contributions.groupby(self.variable_of, sort=False).sum() / 100
        return shares * self.eigenvalues * len(self.answers.codes)

    @property
    def rare_axes(self) -> dict[int, list[str]]:
        """Of the first three axes, those that rare or missing answers mostly make, with these."""
        table = self.answers.categories.query("active")
        levels = table.groupby("variable", sort=False)["level"].transform("size")
        share = self.categories.mass * len(self.answers.codes)
        suspect = (share < np.minimum(0.05, 0.5 / levels)) | (table["level"] == inputs.MISSING)
        found = {}
        for axis in self.eigenvalues.index[:3]:
            percent = self.categories.contribution_to(axis)
            percent = percent[suspect & (percent > 100 / len(table))]
            if percent.sum() > 50:
                found[axis] = list(percent.sort_values(ascending=False).index)
        return found

    def describe_axis(self, axis: int = 1, *, everything: bool = False) -> Table:
        """An axis by its poles: the categories that contribute most, or all, sorted along it."""
        return poles({"category": self.categories}, axis, everything)

    def title(self) -> str:
        answers = self.answers
        size = counted(len(answers.data), "row" if answers.weights is None else "weighted row")
        return (
            f"Multiple correspondence analysis of "
            f"{counted(self.n, 'case') if answers.frequencies else size}, {len(answers.codes)} "
            f"variables and {len(self.categories)} categories: the leading axes"
        )

    def summary(self) -> pd.DataFrame:
        kinds = {"raw": self.raw, "benzecri": self.benzecri, "greenacre": self.greenacre}
        percents = {f"{name} %": kind.percent for name, kind in kinds.items()}
        return pd.DataFrame({"inertia": self.eigenvalues, **percents}).head(10)

    def formats(self) -> Formats:
        return dict.fromkeys(self.summary().columns[1:], 2)


def place_variables(fit: MCAResult) -> SupplementaryVariables:
    """Each supplementary category at the mean of its rows, and each number's correlations.

    Rows that lack the variable are left out of its own figures only.
    """
    extra, axes = fit.answers.supplementary, fit.eigenvalues.index
    levels, correlations = {}, {}
    means: list[Array] = [np.empty((0, len(axes)))]
    shares: list[Array] = [np.empty(0)]
    if extra.shape[1]:
        A, mass = fit.individuals.standard.to_numpy(), fit.individuals.mass.to_numpy()
    for name, column in extra.items():
        codes, own = inputs.category_codes(column)
        if len(own) < 2 or (own.dtype.kind == "f" and np.isinf(own).any()):
            raise DataError(f"The supplementary column '{name}' must be finite and must vary.")
        if column.dtype.kind in "iuf":
            x = column.to_numpy(float, na_value=np.nan)
            correlations[name] = _correlate(x[codes >= 0], A[codes >= 0], mass[codes >= 0])
            if own.dtype.kind == "f" or len(own) > min(inputs.MOST_SUP_CODES, len(x) / 2):
                continue
        inputs.require_categories(column, len(own), fit.n)
        levels[name] = list(map(str, own))
        shares.append(np.bincount(codes + 1, mass)[1:])
        sums = np.column_stack([np.bincount(codes + 1, mass * axis)[1:] for axis in A.T])
        means.append(sums / shares[-1][:, None])
    table, share = inputs.list_categories(levels), np.concatenate(shares)
    return SupplementaryVariables.at(
        np.vstack(means),
        share / len(fit.answers.codes),
        np.sqrt((1 / share - 1).clip(min=0)),
        table.index,
        fit.eigenvalues,
        table["variable"],
        pd.DataFrame(list(correlations.values()), list(correlations), axes, dtype=float),
    )


def _correlate(x: Array, A: Array, mass: Array) -> Array:
    """The weighted correlation of x with each column of A."""
    x, A = x - np.average(x, weights=mass), A - np.average(A, axis=0, weights=mass)
    return (mass * x) @ A / np.sqrt((mass @ x**2) * (mass @ A**2)).clip(min=1e-300)
