"""Stretches of the genome and the sites that they hold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mutsift.arrays import Array, expand_ranges, stable_order
from mutsift.errors import counted


@dataclass(frozen=True, eq=False, repr=False)
class Intervals:
    """Runs of sites, sorted by `start`, the lowest locus of each. Those of two genes may overlap.

    `site` is the site at `start`, and `step` is 1 or -1 for a gene on the plus or minus strand.
    """

    start: Array
    length: Array
    site: Array
    step: Array

    def __repr__(self) -> str:
        return f"<Intervals of {counted(self.length.sum(), 'site')}>"

    @cached_property
    def reach(self) -> Array:
        """The end of the furthest-reaching interval so far."""
        return np.maximum.accumulate(self.start + self.length)

    @cached_property
    def lowest_site(self) -> Array:
        return self.site - (self.step < 0) * (self.length - 1)

    @cached_property
    def transposed(self) -> Self:
        """The same runs with sites and loci swapped: `start` is a site, and `site` its locus."""
        far_end = self.start + (self.step < 0) * (self.length - 1)
        swapped = type(self)(self.lowest_site.astype(np.int64), self.length, far_end, self.step)
        return swapped.take(stable_order(swapped.start))

    def take(self, chosen: Array) -> Self:
        return type(self)(*(a[chosen] for a in (self.start, self.length, self.site, self.step)))

    def overlaps(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Pairs of a half-open range of loci and an interval that it meets."""
        first = np.searchsorted(self.reach, starts, side="right")
        stop = np.searchsorted(self.start, ends)
        interval, query = expand_ranges(first, np.maximum(stop - first, 0))
        overlaps = self.start[interval] + self.length[interval] > starts[query]
        return query[overlaps], interval[overlaps]

    def locate(self, loci: Array) -> tuple[Array, Array]:
        """Pairs of an index into `loci` and a site there. Sorted loci are found much faster."""
        query, at = self.overlaps(loci, loci + 1)
        return query, self.site[at] + self.step[at] * (loci[query] - self.start[at])

    def clip(self, starts: Array, ends: Array) -> Self:
        """The parts that lie within disjoint, half-open ranges of loci."""
        query, at = self.overlaps(starts, ends)
        start = np.maximum(self.start[at], starts[query])
        length = np.minimum(self.start[at] + self.length[at], ends[query]) - start
        site = self.site[at] + self.step[at] * (start - self.start[at])
        return type(self)(start, length, site, self.step[at]).take(np.lexsort((at, start)))

    def repeats(self) -> Self:
        """The parts whose loci an earlier interval holds too."""
        earlier_reach = np.concatenate([[0], self.reach])[:-1]
        length = np.minimum(self.start + self.length, earlier_reach) - self.start
        return type(self)(self.start, length, self.site, self.step).take(length > 0)

    def loci(self, sites: Array) -> Array:
        runs = self.transposed
        at = np.searchsorted(runs.start, sites, side="right") - 1
        return runs.site[at] + runs.step[at] * (sites - runs.start[at])
