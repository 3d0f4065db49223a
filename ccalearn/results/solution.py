"""The numbers of a fit, without labels: what resampling computes again and again."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.sample import Sample, centred_within

_empty = partial(np.empty, 0)  # what a field holds until a method fills it


@dataclass(frozen=True, eq=False)
class Side:
    """One set's half of a solution. Matrices have a row per variable and a column per pair."""

    mean: Array
    sd: Array  # of what the covariates leave
    slopes: Array  # a row per column of Z
    weights: Array = field(default_factory=_empty)
    loadings: Array = field(default_factory=_empty)
    cross_loadings: Array = field(default_factory=_empty)
    # A CCA's wider set also has variates without a partner. These two tables include them.
    all_weights: Array = field(default_factory=_empty)
    all_loadings: Array = field(default_factory=_empty)
    offsets: pd.DataFrame | None = None  # a row per stratum

    @property
    def rank(self) -> int:
        """How many dimensions the set brought to a CCA."""
        return self.all_weights.shape[-1]

    def variate_correlations(self) -> Array:
        """The correlations among this set's variates, which for a CCA are all zero."""
        return (self.weights * self.sd[:, None]).T @ np.nan_to_num(self.loadings)

    def inverse_correlations(self, pairs: list[int]) -> Array:
        """The inverse of that matrix for some of the pairs, for regressing on their variates."""
        return np.linalg.pinv(self.variate_correlations()[np.ix_(pairs, pairs)], 1e-10)


@dataclass(frozen=True, eq=False)
class Solution:
    """Both sides and their correlations, with whatever else the method found."""

    x: Side
    y: Side
    correlations: Array
    covariate_mean: Array
    covariate_weights: Array = field(default_factory=_empty)
    dimensions: int = 0  # the room left by centring and the covariates: n − 1 − z
    # From a CCA:
    unexplained: Array = field(default_factory=_empty)  # 1 − r², accurate even where r rounds to 1
    n_forced: int = 0
    # From a penalised method:
    objective: Array = field(default_factory=_empty)
    unsettled: tuple[int, ...] = ()  # the pairs, from 1, whose weights had not stopped moving
    penalty: Array = field(default_factory=_empty)  # for X and for Y
    curve: Array | None = None  # the inner held-out r at each candidate, if tuned
    # From a rotation:
    rotation: Array = field(default_factory=_empty)

    @property
    def perfect(self) -> bool:
        """Whether a CCA's first correlation is 1, but for rounding error."""
        return bool(self.unexplained[0] < 1e-20)

    def residuals(self, side: Side, values: Array, Z: Array, strata: Array | None = None) -> Array:
        """Rows of one set, less the fitted means and the fitted part of the covariates."""
        left = values - side.mean
        if Z.size:
            left = left - (Z - self.covariate_mean) @ side.slopes
        if strata is None or side.offsets is None:
            return left
        # A stratum that the fit never saw is centred on its own rows. Code −1 is a missing one.
        unseen = ~np.isin(strata, side.offsets.index) & (strata >= 0)
        known = left - side.offsets.reindex(strata).to_numpy()
        if not unseen.any():
            return known
        return np.where(unseen[:, None], centred_within(left, strata), known)

    def scores(self, sample: Sample) -> tuple[Array, Array]:
        """The X and Y variates of any rows."""
        return (
            self.residuals(self.x, sample.X, sample.Z, sample.strata) @ self.x.weights,
            self.residuals(self.y, sample.Y, sample.Z, sample.strata) @ self.y.weights,
        )

    def covariate_scores(self, sample: Sample) -> Array:
        """Z as uncorrelated linear combinations with variance 1."""
        Z = sample.Z - self.covariate_mean
        if sample.strata is not None:
            Z = centred_within(Z, sample.strata)
        return Z @ self.covariate_weights
