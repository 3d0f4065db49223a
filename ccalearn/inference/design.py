"""Which rows belong together when they are shuffled or drawn: whole groups, and blocks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import gammaln

from ccalearn.aliases import Array
from ccalearn.inference.assumptions import ALPHA
from ccalearn.inputs.errors import DataError, counted, listing
from ccalearn.inputs.groups import group_codes, members
from ccalearn.inputs.sample import Sample
from ccalearn.results.fit import Fit

FEWEST_TO_SHUFFLE = 4  # a size with fewer groups than this is shuffled with the next size


@dataclass(frozen=True, eq=False)
class Design:
    """Each row's unit, which moves as a whole, and each unit's block, which it never leaves."""

    units: Array
    blocks: Array

    @classmethod
    def of(cls, fit: Fit, groups: Any = None, within: Any = None) -> "Design":
        """Read the user's labels. Without `groups`, those that the fit was tuned with apply."""
        if not isinstance(fit, Fit):
            raise DataError(f"This needs a fit, such as cca(X, Y), not a {type(fit).__name__}.")
        own = fit.sets.sample.groups
        units = own if groups is None else group_codes(groups, fit.sets)
        units = np.arange(fit.n) if units is None else units
        blocks = np.zeros(units.max() + 1, dtype=int)
        if within is not None:
            blocks[units] = codes = group_codes(within, fit.sets, "within")
            if (astray := np.isin(units, units[blocks[units] != codes])).any():
                raise DataError(
                    f"Rows {listing(fit.sets.rows[astray])} are in groups that span two blocks "
                    "of within, so they cannot both stay together and stay in their blocks. Give "
                    "all the rows of such a group one block, which can be a block of its own."
                )
        return cls(units, blocks)

    @property
    def n_units(self) -> int:
        return len(self.blocks)

    @property
    def groups(self) -> Array | None:
        """Each row's group, or None if no two rows share one."""
        return self.units if self.n_units < len(self.units) else None

    @property
    def n_blocks(self) -> int:
        return int(self.blocks.max()) + 1

    @property
    def obstacle(self) -> str:
        """Why no shuffle test could reach significance, or nothing if one could."""
        orders = np.exp(min(gammaln(np.bincount(self._bands) + 1).sum(), 50)).round()
        if orders * ALPHA >= 1:
            return ""
        units = counted(self.n_units, "row" if self.groups is None else "group")
        remedy = "Use more rows."
        if self.n_blocks > 1:
            units += f" in {self.n_blocks:,} blocks"
            remedy = "Pass larger blocks as within=, and as groups= only what lies inside them."
        elif self.groups is not None:
            remedy = (
                "If they are sites or batches, pass them as within= instead of groups=, and as a "
                "categorical covariate of the fit."
            )
        return (
            f"{units} can be shuffled in only {counted(int(orders), 'way')}, so not even a perfect "
            f"link could reach p = {ALPHA}. {remedy}"
        )

    def blocks_remain(self, sample: Sample) -> bool:
        """Whether there are blocks, and the covariates leave their differences in the sets."""
        marks = np.cos(self.blocks[self.units])[:, None]  # a different number for each block
        return self.n_blocks > 1 and bool(np.abs(sample.adjusted(marks)).max() >= 1e-6)

    def notes(self, sample: Sample) -> list[str]:
        """A note if differences between the blocks, which no shuffle breaks, are in the fit."""
        if not self.blocks_remain(sample):
            return []
        return [
            "The shuffles allow for the blocks, but the fit does not, so its pairs may describe "
            "differences between them. Pass the blocks to the fit as a categorical covariate."
        ]

    def draws(self, count: int, rng: np.random.Generator) -> list[Array]:
        """The rows of bootstrap resamples, in which whole units are drawn with replacement."""
        drawn = rng.integers(self.n_units, size=(count, self.n_units))
        if self.groups is None:
            return list(drawn)
        copies = (np.bincount(units, minlength=self.n_units)[self.units] for units in drawn)
        return [np.arange(len(self.units)).repeat(each) for each in copies]

    def shuffles(self, count: int, rng: np.random.Generator) -> Array:
        """Random orders of the rows.

        Rows of a group are not independent, so each group takes all its rows from one other of
        about its size, cut short or repeated to fit. Mixing groups would understate chance.
        """
        if self.groups is None and self.n_blocks == 1:
            return rng.permuted(np.tile(np.arange(self.n_units), (count, 1)), axis=1)
        bands, donors = self._bands, np.empty((count, self.n_units), dtype=int)
        donors[:, np.argsort(bands, kind="stable")] = np.argsort(bands + rng.random(donors.shape))
        sizes, rows = np.bincount(self.units), np.argsort(self.units, kind="stable")
        starts = np.cumsum(sizes) - sizes
        position, donors = np.argsort(rows) - starts[self.units], donors[:, self.units]
        return rows[starts[donors] + position % sizes[donors]]

    @cached_property
    def _bands(self) -> Array:
        """A number shared by the units of one block and size, or of near sizes if those are few."""
        if self.groups is None:
            return self.blocks
        bands, band, sizes = np.zeros(self.n_units, dtype=int), 0, np.bincount(self.units)
        for block in members(self.blocks):
            own, waiting = sizes[block], 0
            for size in np.unique(own)[::-1]:
                bands[block[own == size]] = band
                waiting += np.sum(own == size)
                if min(waiting, np.sum(own < size)) >= FEWEST_TO_SHUFFLE:
                    band, waiting = band + 1, 0
            band += 1
        return bands
