"""COSMIC's classes of indels (ID83) and doublet substitutions (DBS78), in SigProfiler's order."""

from itertools import product

import numpy as np

from mutsift.arrays import Array
from mutsift.reference.alleles import Alleles
from mutsift.reference.contexts import BASES, NO_CHANNEL

ID83 = (
    *(f"1:{kind}:{base}:{n}" for kind, base, n in product(("Del", "Ins"), "CT", range(6))),
    *(f"{size}:{kind}:R:{n}" for kind, size, n in product(("Del", "Ins"), range(2, 6), range(6))),
    *(f"{size}:Del:M:{n}" for size in range(2, 6) for n in range(1, size + (size == 5))),
)
_DOUBLETS = {
    "AC": "CA CG CT GA GG GT TA TG TT",
    "AT": "CA CC CG GA GC TA",
    "CC": "AA AG AT GA GG GT TA TG TT",
    "CG": "AT GC GT TA TC TT",
    "CT": "AA AC AG GA GC GG TA TC TG",
    "GC": "AA AG AT CA CG TA",
    "TA": "AT CG CT GC GG GT",
    "TC": "AA AG AT CA CG CT GA GG GT",
    "TG": "AA AC AT CA CC CT GA GC GT",
    "TT": "AA AC AG CA CC CG GA GC GG",
}
DBS78 = tuple(f"{old}>{new}" for old, outcomes in _DOUBLETS.items() for new in outcomes.split())


def _doublet_table() -> Array:
    table = np.full((5, 5, 5, 5), NO_CHANNEL, np.int8)
    for index, label in enumerate(DBS78):
        a, b, x, y = map(BASES.index, label.replace(">", ""))
        table[a, b, x, y] = table[3 - b, 3 - a, 3 - y, 3 - x] = index
    return table


# Indexed by the two old bases and the two new ones, on either strand.
DOUBLET_CLASS = _doublet_table()
_MICROHOMOLOGY_START = np.array([0, 0, *(ID83.index(f"{size}:Del:M:1") for size in range(2, 6))])


def doublet_classes(alleles: Alleles) -> Array:
    """Indices into DBS78, or NO_CHANNEL for what is no doublet."""
    rows = np.arange(len(alleles))
    bases = [each.at(rows, 0 * rows + k) for each in (alleles.ref, alleles.alt) for k in (0, 1)]
    is_doublet = (alleles.ref.lengths == 2) & (alleles.alt.lengths == 2)
    return np.where(is_doublet, DOUBLET_CLASS[tuple(bases)], NO_CHANNEL)


def first_bases(alleles: Alleles) -> Array:
    """The first base that each plain indel adds or removes."""
    rows = np.arange(len(alleles))
    added, removed = (each.at(rows, 0 * rows) for each in (alleles.alt, alleles.ref))
    return np.where(alleles.growth > 0, added, removed)


def indel_classes(alleles: Alleles) -> Array:
    """Indices into ID83 of aligned alleles, or NO_CHANNEL for all but plain indels."""
    length, is_insertion = np.maximum(np.abs(alleles.growth), 1), alleles.growth > 0
    size, copies = np.minimum(length, 5), np.minimum(alleles.slack // length, 5)
    is_weak = np.isin(first_bases(alleles), [BASES.index("A"), BASES.index("T")])
    return np.select(
        [~alleles.is_plain, size == 1, is_insertion | (copies > 0) | (alleles.slack == 0)],
        [
            NO_CHANNEL,
            is_insertion * 12 + is_weak * 6 + copies,
            24 + is_insertion * 24 + (size - 2) * 6 + copies,
        ],
        _MICROHOMOLOGY_START[size] + np.minimum(alleles.slack, 5) - 1,
    )
