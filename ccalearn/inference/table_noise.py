"""What noise looks like in a two-way table: the p-values of a CA's axes, one at a time."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
from numpy.random import Generator

from ccalearn.aliases import Array
from ccalearn.inference.assumptions import resampled_pvalue
from ccalearn.inputs.limits import batches
from ccalearn.methods.ca import correspondence, standardised_residuals
from ccalearn.methods.linalg import squared_singular_values
from ccalearn.results.ca_result import CAResult


def axis_pvalue(observed: float | Array, null: list[Array]) -> float:
    """One axis's p-value, from resampled values that came in batches."""
    return float(resampled_pvalue(observed, np.concatenate(null)))


def case_pvalues(fit: CAResult, n_resamples: int, rng: Generator) -> Iterator[float]:
    """Each axis's p-value, from multinomial tables that have only the axes before it."""
    table = fit.table.to_numpy()
    for k in count():
        model, null = fit.reconstruct(k).to_numpy().clip(min=0).ravel(), []
        for size in batches(n_resamples, table.size, f"Axis {k + 1}"):
            drawn = rng.multinomial(round(fit.n), model / model.sum(), size)
            null.append(_inertia_beyond(drawn.reshape(size, *table.shape), k))
        yield axis_pvalue(_inertia_beyond(table[None], k)[0], null)


def _inertia_beyond(tables: Array, k: int) -> Array:
    """For a stack of tables, the inertia after the first k axes, per degree of freedom."""
    M, r, c = standardised_residuals(tables)
    if k == 0:
        inertia = np.einsum("bij,bij->b", M, M)
    else:
        inertia = squared_singular_values(M)[:, :-k].sum(axis=1)
    # A rare row can vanish from a resample and take its share of the noise with it. Compared as
    # they stand, such smaller tables would make any sparse table look significant.
    rows, columns = ((mass > 0).sum(axis=1) - 1 - k for mass in (r, c))
    return np.where((rows > 0) & (columns > 0), inertia / np.maximum(rows * columns, 1), np.inf)


def abundance_pvalues(fit: CAResult, n_resamples: int, rng: Generator) -> Iterator[float]:
    """Each axis's p-value, by its share of the inertia that the axes before it leave.

    A share does not grow with clumping, as the inertia itself does. It must beat two kinds of
    noise, neither of which is enough alone: negative binomial tables as clumped as this one, and
    this table's own residuals with their signs flipped at random. One line that is far more clumped
    than the rest would beat both, so the axis must also survive the loss of its main contributor.
    """
    N = fit.table.to_numpy()
    M, row_masses, column_masses = standardised_residuals(N)
    expected = fit.n * np.outer(row_masses, column_masses)
    # A count's variance is expected + clumping × expected². The fitted margins hide some of it.
    excess = fit.n * M**2 / np.outer(1 - row_masses, 1 - column_masses) - 1
    clumping = (excess.sum(axis=0) / expected.sum(axis=0)).clip(min=1e-9)
    clumping = np.maximum(clumping, excess.sum() / fit.n)  # one column can easily understate it
    drawn = []
    for size in batches(n_resamples, N.size, "Clumped tables"):
        tables = rng.poisson(expected * rng.gamma(1 / clumping, clumping, (size, *N.shape)))
        drawn.append(_leading_share(standardised_residuals(tables)[0]))

    for k in count():
        contributions = [points.contributions[k + 1] for points in (fit.rows, fit.columns)]
        side = int(contributions[1].max() >= contributions[0].max())
        without = np.delete(N, contributions[side].argmax(), axis=side)
        share = _leading_share(_beyond_axes(N, k)(M))
        yield max(
            axis_pvalue(share, drawn),
            _by_flipping(N, k, n_resamples, rng),
            _by_flipping(without, k, n_resamples, rng),
        )


def _by_flipping(N: Array, k: int, n_resamples: int, rng: Generator) -> float:
    """The p-value of axis k + 1's share, against residuals whose signs are flipped at random."""
    N = N[np.ix_(N.any(axis=1), N.any(axis=0))]
    if min(N.shape) < k + 3:  # there is no later axis to set it against
        return 1.0
    beyond = _beyond_axes(N, k)
    rest = beyond(standardised_residuals(N)[0])
    flipped = [
        _leading_share(beyond(rest * rng.choice([-1, 1], (size, *N.shape))))
        for size in batches(n_resamples, N.size, f"Axis {k + 1}")
    ]
    return axis_pvalue(_leading_share(rest), flipped)


def _beyond_axes(N: Array, k: int) -> Callable[[Array], Array]:
    """A function that takes the margins and the first k axes of N out of any residuals."""
    _, A, B, row_masses, column_masses = correspondence(N)
    G = np.c_[np.ones(len(A)), A[:, :k]] * np.sqrt(row_masses)[:, None]
    H = np.c_[np.ones(len(B)), B[:, :k]] * np.sqrt(column_masses)[:, None]

    def beyond(residuals: Array) -> Array:
        residuals = residuals - G @ (G.T @ residuals)
        return residuals - residuals @ H @ H.T

    return beyond


def _leading_share(M: Array) -> Array:
    """The first axis's share of the inertia, for each matrix in a stack."""
    inertias = squared_singular_values(M)
    return inertias[..., -1] / inertias.sum(axis=-1).clip(min=1e-300)
