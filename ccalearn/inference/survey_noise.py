"""What noise looks like in a survey: the p-values of an MCA's axes, one at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from ccalearn.aliases import Array
from ccalearn.inference.table_noise import axis_pvalue
from ccalearn.inputs.counts import is_whole
from ccalearn.inputs.errors import DataError
from ccalearn.inputs.limits import batches, require_memory
from ccalearn.methods.ca import standardised_residuals
from ccalearn.methods.linalg import squared_singular_values
from ccalearn.results.mca_result import MCAResult

MOST_TESTED_CATEGORIES = 500  # time grows as their cube, in every resample


def answer_pvalues(
    fit: MCAResult, counts: str, n_resamples: int, rng: Generator
) -> Iterator[float]:
    """Each axis's p-value, against the first axis of unrelated variables.

    Shuffling each variable is exact for axis 1 of unweighted rows. But real axes, and weights, make
    some categories noisier than a shuffle does, so then an axis must also beat the data with the
    sign of each answer flipped at random, which keeps that noise.
    """
    codes, weights = fit.answers.codes, fit.answers.weights
    active = fit.answers.categories["active"].to_numpy()
    if (J := len(active)) > MOST_TESTED_CATEGORIES:
        raise DataError(
            f"axis_test takes {MOST_TESTED_CATEGORIES} categories, not {J:,}. Merge some."
        )
    if counts == "cases" and weights is not None:
        if not is_whole(weights):
            raise DataError(
                "These weights are not whole, so they count no cases. Leave counts out."
            )
        require_memory(3 * J * weights.sum(), "Shuffling so many cases", "Test a sample of them.")
        codes, weights = np.repeat(codes, np.rint(weights).astype(int), axis=1), None
    Q, n = codes.shape
    require_memory(3 * J * n, "Shuffling so many rows", "Test a sample of them.")
    row_masses = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    variable = pd.factorize(fit.answers.categories["variable"])[0][active]

    def residuals(codes: Array) -> Array:
        """M′ of the 0/1 table, without the passive categories, for each in a stack of codes."""
        Zt = np.zeros((len(codes), J, n))
        np.put_along_axis(Zt, codes, row_masses, axis=1)
        return standardised_residuals(Zt)[0][:, active]

    def first_inertia(Mt: Array) -> Array:
        return squared_singular_values(Mt)[:, -1]

    shuffled = [
        first_inertia(residuals(rng.permuted(np.tile(codes, (size, 1, 1)), axis=2)))
        for size in batches(n_resamples, n * J, "Shuffling")
    ]
    inertias = fit.eigenvalues.tolist()
    if weights is None:
        yield axis_pvalue(inertias.pop(0), shuffled)
    Mt = residuals(codes[None])
    flipped = [
        first_inertia(Mt * rng.choice([-1.0, 1.0], (size, Q, n))[:, variable])
        for size in batches(n_resamples, n * J, "Flipping signs")
    ]
    for inertia in inertias:
        yield max(axis_pvalue(inertia, shuffled), axis_pvalue(inertia, flipped))
