"""What each method adds to a fit."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ccalearn.inputs.errors import DataError
from ccalearn.inputs.settings import Keep
from ccalearn.results.display import Result, by_pair, numbered, pair_table
from ccalearn.results.fit import Fit, OrthogonalFit

NAMES = {"pls": "PLS", "ridge_cca": "Ridge CCA", "sparse_cca": "Sparse CCA", "cca": "CCA"}
PENALTY_NAMES = {
    "pls": "shrinkage",
    "ridge_cca": "shrinkage",
    "sparse_cca": "sparsity",
    "cca": "pca",
}


@dataclass(frozen=True, repr=False, eq=False)
class CCAFit(OrthogonalFit):
    """The result of `cca`. It has everything that an `OrthogonalFit` has, and the following."""

    _keep: Keep = (None, None)

    @property
    def pca(self) -> Keep | None:
        """How many principal components of X and of Y were used, or None if neither was reduced."""
        return self._keep if any(self._keep) else None

    @property
    def n_forced(self) -> int:
        """How many correlations equal 1 only because there are too few rows."""
        return self.solution.n_forced

    def title(self) -> str:
        parts = [f"{k:,} of {name}" for name, k in zip("XY", self._keep, strict=True) if k]
        reduced = f", through principal components ({' and '.join(parts)})" if parts else ""
        return f"CCA of {self._sizes()}{reduced}"

    def summary(self) -> pd.DataFrame:
        return self.correlations.to_frame()


@dataclass(frozen=True, repr=False, eq=False)
class PenalisedFit(Fit):
    """The result of `pls`, `ridge_cca` or `sparse_cca`: a `Fit`, with the following as well.

    Pairs follow the `objective`, so their `correlations` need not descend. Those are in-sample
    values, and flatter wide data: judge them with `cross_validate`. The variates of one set may
    be correlated, so there is no variance extracted or redundancy.
    """

    procedure: Any  # a methods.tuning.Procedure

    @property
    def method(self) -> str:
        """The function that made the fit: "pls", "ridge_cca", "sparse_cca" or a tuned "cca"."""
        return self.procedure.method

    @property
    def penalty_name(self) -> str:
        """The argument that sets the penalty: "shrinkage", "sparsity" or "pca"."""
        return PENALTY_NAMES[self.method]

    @property
    def objective(self) -> pd.Series:
        """The penalised covariance that each pair maximises. It is no correlation."""
        return by_pair(self.solution.objective, "objective")

    @property
    def penalty(self) -> tuple[float, float]:
        """The shrinkage, sparsity or components used for X and for Y, whether given or chosen."""
        return float(self.solution.penalty[0]), float(self.solution.penalty[1])

    @property
    def tuning(self) -> pd.DataFrame:
        """A row per candidate: `x_penalty`, `y_penalty` and the first pair's inner `held_out` r.

        The best value was picked for being high. `cross_validate` gives an honest one.
        """
        if self.solution.curve is None:
            raise DataError(
                "This fit was not tuned. Give ridge_cca or sparse_cca a list of penalties, such "
                "as [0.1, 0.5, 0.9]."
            )
        table = pd.DataFrame(self.procedure.grid, columns=["x_penalty", "y_penalty"], copy=True)
        return table.assign(held_out=self.solution.curve)

    @property
    def x_selected(self) -> pd.DataFrame:
        """Whether each X column has a weight other than zero."""
        return self.x_weights != 0

    @property
    def y_selected(self) -> pd.DataFrame:
        """Whether each Y column has a weight other than zero."""
        return self.y_weights != 0

    def title(self) -> str:
        title, procedure = f"{NAMES[self.method]} of {self._sizes()}", self.procedure
        x, y = self.penalty
        if self.method != "pls":
            title += f", {self.penalty_name} {x:.3g}"
            title += f" for X and {y:.3g} for Y" if x != y else ""
        if procedure.folds:
            title += f" (tuned among {len(procedure.grid)})"
        return title + ("" if procedure.standardize else ", not standardised")

    def summary(self) -> pd.DataFrame:
        table = pd.concat([self.objective, self.correlations], axis=1)
        if self.method != "sparse_cca":
            return table
        return table.assign(x_selected=self.x_selected.sum(), y_selected=self.y_selected.sum())


@dataclass(frozen=True, repr=False, eq=False)
class ComponentFit(PenalisedFit, OrthogonalFit):
    """A CCA whose numbers of principal components were tuned, and so are judged as a penalty is."""

    @property
    def pca(self) -> Keep:
        """The numbers of components of X and of Y that tuning chose."""
        return int(self.penalty[0]), int(self.penalty[1])

    def summary(self) -> pd.DataFrame:
        return self.correlations.to_frame()


@dataclass(frozen=True, repr=False, eq=False)
class RotatedFit(OrthogonalFit):
    """The result of `rotate`: an `OrthogonalFit`, with the following as well.

    Its `correlations` are no longer maxima, so the tests of a CCA do not apply to them. Pairs
    descend by correlation, and each is signed so that its largest entry in the target is positive.
    `original` is the fit that was rotated, and `criterion` the varimax criterion reached.
    """

    original: CCAFit
    target: str
    normalize: bool
    criterion: float

    @property
    def rotation(self) -> pd.DataFrame:
        """The orthogonal matrix T, with the original pairs down and the rotated ones across."""
        return pair_table(self.solution.rotation, numbered(len(self.correlations), "original pair"))

    @property
    def correlation_matrix(self) -> pd.DataFrame:
        """T′DT: the correlation of each rotated X variate with each rotated Y variate."""
        T = self.solution.rotation
        r = self.original.solution.correlations[: len(T)]
        table = pair_table(T.T * r @ T, self.correlations.index)
        return table.rename_axis(index="X variate", columns="Y variate")

    def title(self) -> str:
        return (
            f"Correlations of X variates (down) with Y variates after varimax of the {self.target}"
            f"{'' if self.normalize else ', not normalised'}: {self._sizes()}"
        )

    def summary(self) -> pd.DataFrame:
        return self.correlation_matrix


@dataclass(frozen=True, repr=False, eq=False)
class VarimaxResult(Result):
    """The rotated `loadings`, which equal L @ `rotation`, and the `criterion` that they reach."""

    loadings: pd.DataFrame
    rotation: pd.DataFrame
    criterion: float

    def title(self) -> str:
        return f"Varimax rotation, with criterion {self.criterion:.4f}"

    def summary(self) -> pd.DataFrame:
        return self.loadings
