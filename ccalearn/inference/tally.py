"""What the bootstrap remembers of its resamples, which are too many to keep whole."""

import numpy as np

from ccalearn.aliases import Array
from ccalearn.inference.products import Refits
from ccalearn.inputs.limits import require_memory


class RefitTally:
    """Running counts over refits, and the few extreme values that percentile limits need."""

    def __init__(self, estimate: Array, n_resamples: int, tail: float) -> None:
        self.tail, self.keep = tail, int(tail * (n_resamples + 1)) + 1
        require_memory(8 * self.keep * estimate.size, "The bootstrap", "Lower n_resamples.")
        pairs = estimate.shape[-1]
        self.known = np.zeros(estimate.shape, dtype=int)  # refits that gave each value
        self.nonzero = np.zeros(estimate.shape, dtype=int)
        self.swaps = np.zeros((pairs, pairs))  # a refit's pair (down) was most like another
        self.contradicted = np.zeros(pairs)  # by the rows that were not drawn
        self.correlations: list[Array] = []
        self.penalties: list[Array] = []
        self._extremes: list[Array] = []  # values and their negatives; refits on the last axis

    def add(self, refits: Refits) -> None:
        self.known += np.isfinite(refits.tables).sum(axis=0)
        self.nonzero += (np.abs(refits.tables) > 0).sum(axis=0)
        likest = np.abs(refits.agreement).argmax(axis=2)[..., None] == np.arange(len(self.swaps))
        self.swaps += (likest & np.isfinite(refits.agreement)).sum(axis=0)
        np.fill_diagonal(self.swaps, 0)
        self.contradicted += (refits.undrawn < -1e-9).sum(axis=0)
        self.correlations.append(refits.correlations)
        self.penalties.append(refits.penalties)
        self._extremes.append(np.moveaxis(np.array([refits.tables, -refits.tables]), 1, -1))
        if sum(part.shape[-1] for part in self._extremes) > 2 * self.keep:
            self._extremes = [self._lowest()]

    def percentiles(self) -> tuple[Array, Array]:
        """Of the m values that are known, number tail × (m + 1) from each end."""
        place = np.maximum((self.tail * (self.known + 1) + 1e-9).astype(int) - 1, 0)
        low, negated = np.take_along_axis(self._lowest(), place[None, ..., None], -1)[..., 0]
        return low, -negated

    def _lowest(self) -> Array:
        values = np.concatenate(self._extremes, axis=-1)
        values.sort()  # missing values go last
        return values[..., : self.keep].copy()
