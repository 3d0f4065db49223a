"""The way into every two-set method: columns centred, cleared of covariates and of length 1."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Literal

import numpy as np

from ccalearn.aliases import Array
from ccalearn.inputs.errors import DataError
from ccalearn.inputs.limits import NUMBERS_PER_BATCH, watched
from ccalearn.inputs.sample import Sample, centred_within, group_means
from ccalearn.methods import linalg
from ccalearn.methods.linalg import EPS, column_lengths, raw_weights, reciprocal
from ccalearn.results.solution import Side


@dataclass(frozen=True, eq=False)
class Standardised:
    """One set, centred and with the covariates removed, and what was taken out of it.

    Its `values` may be stand-ins, with the same angles in fewer rows: see `standardise`.
    """

    values: Array  # each column has the given `length`, or is all zero if it never varies
    length: Array
    side: Side  # so far only its means, standard deviations and slopes
    covariate_mean: Array
    covariate_weights: Array
    dimensions: int

    @cached_property
    def axes(self) -> tuple[Array, Array, Array]:
        """The set's principal axes, which serve for every penalty."""
        X = self.values
        if X.shape[1] > len(X) > 50:  # a resample repeats rows, and each need be counted only once
            angles = np.arange(X.shape[1])
            key = X @ np.cos(angles) + 1j * (X @ np.sin(angles))  # two numbers to know a row by
            key = (key / np.abs(key).max()).round(14)
            _, first, back, copies = np.unique(
                key, return_index=True, return_inverse=True, return_counts=True
            )
            if len(first) < len(X):
                weight = np.sqrt(copies)[:, None]
                Q, d, V = linalg.principal_axes(X[first] * weight)
                return (Q / weight)[back], d, V
        return linalg.principal_axes(X)

    def unit_variates(self, A: Array) -> Array:
        """The weights A, rescaled so that each of their variates has length 1."""
        return A * reciprocal(column_lengths(self.values @ A))

    def weighted(self, A: Array) -> Side:
        """Just enough to score new rows: A in the columns' own units."""
        # Weights that make length 1 from columns of length 1 also make SD 1 from columns of SD 1.
        # So it only remains to divide by the SDs, and the variates have variance 1.
        return replace(self.side, weights=raw_weights(A * self.length[:, None], self.side.sd))


def standardise(sample: Sample, names: str = "XY") -> list[Standardised]:
    """Centre the named sets, remove the covariates, and scale each column to length 1.

    Without covariates, a set's `values` have the lengths and angles of::

        centred = X - X.mean(axis=0)
        centred / np.linalg.norm(centred, axis=0)

    CCA needs nothing but those, so two tall sets come back as stand-ins with far fewer rows: the
    second matrix of np.linalg.qr. Every later step then costs the same for any n. The rest of this
    file serves covariates, speed and rounding, and no lesson depends on it.
    """
    n, strata = len(sample.X), sample.strata
    blocks = [sample.Z, *(getattr(sample, name) for name in names)]
    columns, mean, sd, size = _centre(blocks, strata, shorten=len(names) == 2)
    edges = accumulate((block.shape[1] for block in blocks), initial=0)
    z, *sets = starmap(slice, pairwise(edges))
    Qz, Wz = linalg.whiten(without_rounding(columns[:, z], size[z]))
    Wz, found = raw_weights(Wz, sd[z]), []
    dimensions = n - Qz.shape[1] - (1 if strata is None else len(np.unique(strata)))
    for name, own in zip(names, sets, strict=True):
        X, left = columns[:, own], np.ones(len(sd[own]))
        shared = Qz.T @ X
        if shared.size:
            X = X - Qz @ shared
            left = column_lengths(X)
            left[left <= 8 * EPS * np.maximum(n, size[own])] = 0  # nothing left but rounding
            X *= reciprocal(left)
        if not (sd[own] * left).any():
            after = " once the covariates are removed" if dimensions < n - 1 else ""
            raise DataError(
                f"Nothing in {name} varies{after}, so there is nothing to correlate. "
                "Use other columns, or more rows."
            )
        side = Side(mean[own], sd[own] * left, Wz @ (shared * sd[own]))
        if strata is not None:
            rest = getattr(sample, name) - side.mean - (sample.Z - mean[z]) @ side.slopes
            side = replace(side, offsets=group_means(rest, strata))
        X = without_rounding(X, size[own] * reciprocal(left))
        found.append(Standardised(X, np.ones(len(left)), side, mean[z], Wz, dimensions))
    return found


def _centre(blocks: list[Array], strata: Array | None, shorten: bool) -> tuple[Array, ...]:
    """Centred columns of length 1, their means and SDs, and their magnitudes in SDs."""
    n, blocks = len(blocks[0]), [block for block in blocks if block.size]
    mean = np.concatenate([np.full(n, 1 / n) @ block for block in blocks])
    glance = np.concatenate([np.abs(block[:: 1 + n // 16]).max(axis=0) for block in blocks])
    magnitude, width = np.maximum(glance, np.abs(mean)), len(mean)
    # Squares of extreme values would overflow or vanish. Dividing by a power of two rounds nothing.
    power = np.frexp(magnitude)[1]
    unit = np.ldexp(1.0, power - 1) if np.abs(power).max() > 200 else None
    origin = mean if strata is None else 0 * mean
    if strata is not None:
        blocks = [centred_within(block, strata) for block in blocks]

    order: Literal["C", "F"] = "F" if np.isfortran(max(blocks, key=np.size)) else "C"  # as stored

    def rows(part: slice) -> Array:
        """Some rows, centred, after a column of ones: the data are never copied whole."""
        chunk, done = np.empty((part.stop - part.start, 1 + width), order=order), 0
        chunk[:, 0] = 1
        for block in blocks:
            own, done = slice(done, done + block.shape[1]), done + block.shape[1]
            np.subtract(block[part], origin[own], out=chunk[:, 1:][:, own])
        if unit is not None:
            chunk[:, 1:] /= unit
        return chunk

    def chunks() -> Iterator[Array]:
        step = max(NUMBERS_PER_BATCH // (4 * width), 5 * width)
        for start in watched(range(0, n, step), "Reading rows", long=n * width > 1e7):
            yield rows(slice(start, min(start + step, n)))

    # The mean was itself rounded, so both branches centre a second time.
    if shorten and n > width:
        R = linalg.triangular_factor(chunks)
        columns, rest = R[1:, 1:], R[0, 1:] / R[0, 0]
    else:
        columns = rows(slice(0, n))[:, 1:]
        columns -= (rest := columns.mean(axis=0))
    length, scale = column_lengths(columns), 1 if unit is None else unit
    sd = length / np.sqrt(n - 1) * scale
    sd[sd <= 4 * EPS * magnitude] = 0  # constant but for rounding, like 0.1 + 0.2 beside 0.3
    columns *= reciprocal(length * (sd > 0))
    return columns, mean + rest * scale, sd, magnitude * reciprocal(sd)


def without_rounding(X: Array, size: Array) -> Array:
    """X without directions that are only the rounding error of values `size` SDs from zero."""
    rounding = 4 * EPS * size.max(initial=0) * (1 + np.sqrt(X.shape[1] / len(X)))
    if rounding < linalg.ROUNDING:  # whitening will drop them anyway
        return X
    Q, d, V = linalg.principal_axes(X)
    real = d > min(rounding, d[0] / 2)
    return X if real.all() else Q[:, real] * d[real] @ V[:, real].T * (size > 0)
