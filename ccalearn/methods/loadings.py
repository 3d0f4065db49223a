"""The way out of every two-set method: from weights to loadings, signs and the data's units."""

from dataclasses import replace

import numpy as np

from ccalearn.aliases import Array
from ccalearn.methods.standardising import Standardised
from ccalearn.results.display import leading_signs
from ccalearn.results.solution import Side, Solution


def loadings_of(columns: Standardised, source: Standardised, weights: Array) -> Array:
    """Loadings: each column's correlation with each variate, source.values @ weights, of length 1.

    A correlation is a cosine (lesson 00b): the product of two vectors, divided by their lengths.
    """
    X, Y = columns.values, source.values
    # The same product either way, in whichever order is quicker.
    products = (X.T @ Y) @ weights if weights.shape[1] >= X.shape[1] else X.T @ (Y @ weights)
    length = np.where(columns.side.sd > 0, columns.length, np.nan)  # a constant has no correlation
    return products / length[:, None]


def solution_of(
    x: Standardised, y: Standardised, r: Array, A: Array, B: Array, canonical: bool = False
) -> Solution:
    """A Solution from the pairs' correlations r, and weights that give variates of length 1.

    `canonical` pairs are a CCA's, whose A or B may end in columns that are in no pair. The signs
    of A and B are changed in place.
    """
    k = len(r)
    x_loadings, y_loadings = loadings_of(x, x, A), loadings_of(y, y, B)
    signs = leading_signs(x_loadings[:, :k])  # these make each pair's largest X loading positive
    for table in (A, B, x_loadings, y_loadings):
        table[:, :k] *= signs

    def side(
        own: Standardised, weights: Array, loadings: Array, other: Standardised, partners: Array
    ) -> Side:
        # A cross-loading is a column's correlation with a variate of the other set. If the column
        # is made of its own set's canonical variates, only the partner carries that link.
        if canonical and weights.shape[1] == np.count_nonzero(own.side.sd):
            cross = loadings[:, :k] * r
        else:
            cross = loadings_of(own, other, partners[:, :k])
        weights = own.weighted(weights).weights  # for the columns in their own units
        whole = replace(own.side, all_weights=weights, all_loadings=loadings, cross_loadings=cross)
        return replace(whole, weights=weights[:, :k], loadings=loadings[:, :k])

    sides = side(x, A, x_loadings, y, B), side(y, B, y_loadings, x, A)
    return Solution(*sides, r, x.covariate_mean, x.covariate_weights, x.dimensions)
