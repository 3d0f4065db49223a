"""Orthonormal bases, and the one shortcut: work from cross-products wherever that is accurate."""

from collections.abc import Callable, Iterator
from types import ModuleType

import numpy as np

from ccalearn.aliases import Array

EPS = float(np.finfo(float).eps)
# Cross-products lose about EPS / (their smallest eigenvalue, as a share of the largest).
# Above this share that is near 1e-11 at worst. Below it we work on the rows themselves.
SAFE_EIGENVALUE = 1e-5
ROUNDING = 1000 * EPS  # a direction this much shorter than the longest is only rounding error


def whiten(X: Array) -> tuple[Array, Array]:
    """An orthonormal basis Q of X's columns, and the weights W that build it: Q = X @ W."""
    # np.linalg.qr(X) gives Q and a second matrix R, with X = Q @ R. So W is the inverse of R, and
    # we need only R, which has a quicker route.
    if 0 < X.shape[1] <= len(X) and (R := _r_of_qr(X.T @ X)) is not None:
        W = _lapack().dtrtri(R)[0]  # np.linalg.inv(R), using the zeros below R's diagonal
        return X @ W, W
    # If a column (nearly) repeats the others, the principal components are the basis.
    Q, d, H = principal_axes(X)
    return Q, H / d


def principal_axes(X: Array, keep: int | None = None) -> tuple[Array, Array, Array]:
    """The SVD X = (Q * d) @ H.T, without the directions in which X does not vary."""
    if not X.size:
        return X[:, :0], np.empty(0), X.T[:, :0]
    if X.shape[1] > len(X):  # work with whichever side is shorter
        return principal_axes(X.T, keep)[::-1]
    # The eigenvalues of X.T @ X are d², and are quick to find. They serve if each is either safe
    # or belongs to a direction that is only rounding error.
    squares, H = _leading_eigenvectors(X.T @ X, keep)
    safe = np.count_nonzero(squares > SAFE_EIGENVALUE * squares[0])
    rounding = max(ROUNDING, EPS * len(X)) * np.sqrt(squares[0])
    if safe == len(squares) or np.linalg.norm(X @ H[:, safe:]) <= rounding:
        d, H = np.sqrt(squares[:safe]), H[:, :safe].copy()
        return ((H / d).T @ X.T).T, d, H  # X @ (H / d), with each column stored in one piece
    Q, d, Ht = np.linalg.svd(X, full_matrices=False)
    rank = np.count_nonzero(d[:keep] > rounding)
    return Q[:, :rank], d[:rank], Ht[:rank].T


def squared_singular_values(M: Array) -> Array:
    """For each matrix in a stack, its d² in rising order. Only the large ones are accurate."""
    Mt = M.swapaxes(-1, -2)
    return np.linalg.eigvalsh(Mt @ M if M.shape[-2] > M.shape[-1] else M @ Mt)


def triangular_factor(chunks: Callable[[], Iterator[Array]]) -> Array:
    """R of the QR decomposition of a tall table that comes a few rows at a time.

    R has only as many rows as columns, yet its columns have the table's lengths and angles.
    """
    products = np.asarray(sum(chunk.T @ chunk for chunk in chunks()))
    if (R := _r_of_qr(products)) is None:
        R = products[:0]
        for chunk in chunks():
            R = np.asarray(np.linalg.qr(np.vstack([R, chunk]), mode="r"))
    return R


def _r_of_qr(products: Array) -> Array | None:
    """The R of X's QR decomposition from the cross-products X.T @ X, or None if that is not safe.

    R.T @ R is also X.T @ X, and Cholesky's method finds such an R without looking at X again.
    """
    cholesky, lowered = _lapack().dpotrf, products.copy()
    np.fill_diagonal(lowered, (1 - SAFE_EIGENVALUE) * products.diagonal())
    # With the diagonal lowered, it fails unless every eigenvalue of the columns' cosines is safe.
    failed = cholesky(lowered.T, overwrite_a=True, clean=False)[1]
    return None if failed else cholesky(products.T)[0]


def _leading_eigenvectors(products: Array, keep: int | None) -> tuple[Array, Array]:
    """The `keep` largest eigenvalues, or all, and their eigenvectors."""
    size = len(products)
    if keep and size > 8 * keep:  # this routine can stop after the few that are wanted
        values, H, found, *_ = _lapack().dsyevr(products.T, range="I", il=size - keep + 1, iu=size)
        if found == keep:  # ties can defeat it
            return values[keep - 1 :: -1], H[:, ::-1]
    values, H = np.linalg.eigh(products)
    return values[::-1][:keep], H[:, ::-1][:, :keep]


def _lapack() -> ModuleType:
    from scipy.linalg import lapack  # slow to import, and many analyses never need it

    return lapack


def reciprocal(lengths: Array) -> Array:
    """1 / length, or 0 for a column that never varies."""
    return 1 / np.where(lengths > 0, lengths, np.inf)


def raw_weights(standardised: Array, sd: Array) -> Array:
    """Weights for the columns in their own units. A column that never varies gets 0."""
    return standardised * reciprocal(sd)[:, None] + 0.0  # adding 0 turns −0 into 0


def column_lengths(X: Array) -> Array:
    """The length of each column, without a squared copy of X."""
    return np.sqrt(np.einsum("ij,ij->j", X, X))
