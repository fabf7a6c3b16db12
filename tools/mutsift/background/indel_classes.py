"""The classes of indels and multi-base changes that share a rate, and how many each could hold.

A deletion or tandem duplication is classed by its length and by its slack: the bases of repeat or
microhomology that it could slip along. These classes are finer than COSMIC's, whose last one for
single bases holds runs of 6 to 12 and more, with rates that differ a hundredfold.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from mutsift.arrays import Array, count_runs, stable_order
from mutsift.cohort.panels import Territory
from mutsift.reference.alleles import Alleles
from mutsift.reference.contexts import BASE_OF_CODE, BASES, NO_CHANNEL, N
from mutsift.reference.event_classes import DBS78, DOUBLET_CLASS, doublet_classes, first_bases
from mutsift.reference.index import Reference
from mutsift.reference.sequences import leading_run
from mutsift.runtime import in_threads

LONGEST_UNIT = 6
_UNITS = ("C", "T", "2", "3", "4", "5", "6", "long_inframe", "long_frameshift")
_SLACKS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20])
MOST_SLACK = int(_SLACKS[-1])
_OTHERS = ("new_base", "other_frameshift", "other_inframe", "other_substitution")
CLASSES = (
    *(f"{kind}:{unit}:{slack}" for kind in ("del", "dup") for unit in _UNITS for slack in _SLACKS),
    *_OTHERS,
    *DBS78,
)
# Add this to a deletion's class for the duplication of the same bases.
TO_DUPLICATION = len(_UNITS) * len(_SLACKS)
NEW_BASE, OTHER_FRAMESHIFT, OTHER_INFRAME, OTHER_SUBSTITUTION, FIRST_DOUBLET = range(
    2 * TO_DUPLICATION, 2 * TO_DUPLICATION + len(_OTHERS) + 1
)
# An insertion of new bases, or a complex change, is taken as one of so many outcomes at its site.
OUTCOMES = 100


def _by_class(plain: Array, others: list, doublets: int) -> Array:
    """From unit x slack, the same for deletions and duplications."""
    plain = np.broadcast_to(plain, (2, len(_UNITS), len(_SLACKS))).ravel()
    return np.concatenate([plain, others, np.broadcast_to(doublets, len(DBS78))])


_UNIT = np.arange(len(_UNITS))[:, None]
IS_SLIPPERY = _by_class(np.where(_UNIT < 2, 3, 6) <= _SLACKS, [False] * 4, False)
# The repeats of short units are found one by one; those of long ones only by sampling.
IS_TRACT = IS_SLIPPERY & _by_class(_UNIT <= LONGEST_UNIT, [False] * 4, False)
SHIFTS_FRAME = _by_class(~np.isin(_UNIT, [3, 6, 7]), [True, True, False, False], False)
IS_SUBSTITUTION = np.arange(len(CLASSES)) >= OTHER_SUBSTITUTION

_PLAIN = np.indices((2, len(_UNITS), len(_SLACKS)))
_FAMILY = np.where(IS_SLIPPERY[:NEW_BASE].reshape(_PLAIN[0].shape), 1 + (_PLAIN[1] < 2), 0)
# Ever finer groups of classes, for the fit.
GROUPINGS = (
    _by_class(_FAMILY, [0, 0, 0, 3], 3),
    _by_class(
        3 + (_PLAIN[0] * 3 + _FAMILY) * 16 + np.where(_FAMILY == 2, _PLAIN[2], _PLAIN[1]),
        [0, 1, 1, 1],
        2,
    ),
    np.arange(len(CLASSES)),
)

# Within a class of long events, a length's share falls with its square.
_LONG = np.arange(LONGEST_UNIT + 1, 301)
_LONG_TOTALS = np.bincount(_LONG % 3 != 0, _LONG**-2.0)
_SAMPLED_SITES = 50_000
_SITES_PER_SCAN = 1 << 20


def rising_with_slack(rates: Array) -> Array:
    """The rates, each raised to the highest of its unit's with less slack."""
    plain = np.maximum.accumulate(rates[:NEW_BASE].reshape(-1, len(_SLACKS)), axis=1)
    return np.append(plain, rates[NEW_BASE:])


def coding_bases(reference: Reference, sites: Array | slice) -> Array:
    codes = reference.codes[: reference.coding_bounds[-1]]
    return BASE_OF_CODE.take(
        codes[sites] if isinstance(sites, slice) else codes.take(sites, mode="clip")
    )


def deletion_classes(length: Array, slack: Array, first_base: Array) -> Array:
    is_weak = (first_base == BASES.index("A")) | (first_base == BASES.index("T"))
    unit = np.select(
        [length == 1, length <= LONGEST_UNIT],
        [is_weak, length],
        LONGEST_UNIT + 1 + (length % 3 > 0),
    )
    return unit * len(_SLACKS) + np.searchsorted(_SLACKS, slack, side="right") - 1


def length_shares(length: Array) -> Array:
    """The share of its class's rate that a deletion or duplication of this length has."""
    long = np.maximum(length, 1) ** -2.0 / _LONG_TOTALS[np.minimum(length % 3, 1)]
    return np.where(length > LONGEST_UNIT, long, 1)


def classify(alleles: Alleles) -> tuple[Array, Array]:
    """Each aligned allele's class, and its share of that class's rate."""
    length, is_insertion = np.abs(alleles.growth), alleles.growth > 0
    slack, doublet = alleles.slack - length * is_insertion, doublet_classes(alleles).astype(int)
    plain = deletion_classes(length, slack, first_bases(alleles)) + is_insertion * TO_DUPLICATION
    kinds = [
        alleles.is_plain & (slack >= 0),
        doublet != NO_CHANNEL,
        alleles.is_plain & (length == 1),
    ]
    other = np.select(
        [length == 0, length % 3 == 0], [OTHER_SUBSTITUTION, OTHER_INFRAME], OTHER_FRAMESHIFT
    )
    classes = np.select(kinds, [plain, FIRST_DOUBLET + doublet, NEW_BASE], other)
    return classes, np.select(kinds, [length_shares(length), 1, 1 / 2], 1 / OUTCOMES)


def deletions_at(reference: Reference, site: Array, length: Array) -> tuple[Array, Array]:
    """Whether deleting so many bases from each site on is spelled 3'-most, and its class."""

    def repeats(rows: Array, k: Array) -> Array:
        before = site[rows] - 1 - k
        return coding_bases(reference, before) == coding_bases(reference, before + length[rows])

    base = coding_bases(reference, site)
    is_last = base != coding_bases(reference, site + length)
    return is_last, deletion_classes(length, leading_run(repeats, is_last * MOST_SLACK), base)


def find_tracts(bases: Array, length: int) -> tuple[Array, Array]:
    """The repeats of a unit so long: where the last copy begins, and its deletion's class."""
    least = 3 if length == 1 else 6
    agrees = (bases[:-length] == bases[length:]) & (bases[length:] != N)
    ends = ~agrees[least:]
    for back in range(1, least + 1):
        ends &= agrees[least - back : len(agrees) - back]
    at = np.flatnonzero(ends) + least
    more = leading_run(
        lambda rows, k: agrees[at[rows] - least - 1 - k], np.minimum(at, MOST_SLACK) - least
    )
    return at, deletion_classes(np.full(len(at), length), least + more, bases[at])


@lru_cache(maxsize=1)
def _tracts(reference: Reference) -> tuple[Array, Array]:
    def scan(start: int) -> list[tuple[Array, Array]]:
        found, first = [], max(start - MOST_SLACK, 0)
        bases = coding_bases(reference, slice(first, start + _SITES_PER_SCAN + LONGEST_UNIT))
        for length in range(1, LONGEST_UNIT + 1):
            at, classes = find_tracts(bases, length)
            is_own = (at + first >= start) & (at + first < start + _SITES_PER_SCAN)
            found.append((at[is_own] + first, classes[is_own]))
        return found

    scans = in_threads(scan, range(0, int(reference.coding_bounds[-1]), _SITES_PER_SCAN))
    site, classes = map(np.concatenate, zip(*chain.from_iterable(scans), strict=True))
    order = stable_order(site)
    return site[order], classes[order]


@lru_cache(maxsize=1)
def events_per_site(reference: Reference) -> Array:
    """For each class but those of tracts, how many of its events a coding site has on average."""
    size = int(reference.coding_bounds[-1])
    site = np.linspace(0, size - 1, min(size, _SAMPLED_SITES)).astype(np.int64)
    lengths = [np.full(len(site), length) for length in range(1, LONGEST_UNIT + 1)]
    for shifts_frame, total in enumerate(_LONG_TOTALS):
        long = _LONG[shifts_frame == (_LONG % 3 != 0)]
        spread = np.arange(len(site)) * (5**0.5 - 1) / 2 % 1
        lengths.append(long[np.searchsorted(np.cumsum(long[:-1] ** -2.0) / total, spread)])
    is_last, classes = deletions_at(reference, np.tile(site, len(lengths)), np.concatenate(lengths))
    deletions = np.bincount(classes[is_last], minlength=TO_DUPLICATION)
    doublets = DOUBLET_CLASS[coding_bases(reference, site), coding_bases(reference, site + 1)]
    doublets = np.bincount(doublets[doublets != NO_CHANNEL], minlength=len(DBS78))
    counts = np.concatenate([deletions, deletions, [len(site)] * len(_OTHERS), doublets])
    return np.maximum(counts, 0.5) / len(site) * ~IS_TRACT


@dataclass(frozen=True, eq=False)
class Tracts:
    """How many slippery events of each class each gene has; pairs without any are left out."""

    gene: Array
    classes: Array
    count: Array


@lru_cache(maxsize=4)
def tracts_in(territory: Territory) -> Tracts:
    site, classes = _tracts(territory.reference)
    is_held = territory.holds(site)
    cells = territory.reference.gene_of(site[is_held]) * TO_DUPLICATION + classes[is_held]
    cells, count = count_runs(np.sort(cells))
    gene, classes = np.divmod(cells, TO_DUPLICATION)
    return Tracts(np.tile(gene, 2), np.append(classes, classes + TO_DUPLICATION), np.tile(count, 2))
