"""CCA of a published correlation or covariance matrix, without the rows behind it."""

from typing import Any

import numpy as np

from ccalearn.inputs.matrices import check_matrix
from ccalearn.methods.cca import canonical_pairs, canonical_solution, solve
from ccalearn.methods.linalg import EPS
from ccalearn.methods.standardising import Standardised, without_rounding
from ccalearn.results import diagnosis
from ccalearn.results.kinds import CCAFit
from ccalearn.results.solution import Side


def cca_from_correlation(R: Any, x: Any, y: Any, *, n: int) -> CCAFit:
    """CCA from a correlation or covariance matrix.

    CCA needs only the angles between columns, so any columns with these correlations will do::

        root = a matrix with root.T @ root = R
        r, A, B = canonical_pairs(root[:, :p], root[:, p:])    # X has the first p variables

    Parameters
    ----------
    R : DataFrame or array
        With the variables' names on its rows and columns; an array's are 0, 1, 2, … One triangle
        is enough, and a correlation matrix may leave its diagonal empty.
        Any other diagonal is read as variances, so replace reliabilities there by 1.
    x, y : list of names
        The two sets. Other variables in R are ignored.
    n : int
        The number of cases behind the matrix, which the tests need.

    Returns
    -------
    CCAFit
        With weights, loadings and redundancy, ready for `wilks_test`, `multivariate_tests` and
        `rotate`. Scores and resampling need rows, and are refused.
    """
    sets, root, sd = check_matrix(R, x, y, n)
    p = len(sets.x_names)

    def standardised(own: slice) -> Standardised:
        """One set, as `standardise` would give it, with no means and no covariates."""
        ones = np.ones(len(sd[own]))
        X = without_rounding(root[:, own], ones / EPS**0.5)  # R's rounding error, rooted
        side = Side(0 * ones, sd[own], np.empty((0, len(ones))))
        return Standardised(X, ones, side, np.empty(0), np.empty((0, 0)), len(sets.rows) - 1)

    X, Y = standardised(slice(p)), standardised(slice(p, None))
    solution = canonical_solution(X, Y, *canonical_pairs(X.values, Y.values))
    return CCAFit(sets, solution, solve, notes=diagnosis.of_cca(sets, solution))
