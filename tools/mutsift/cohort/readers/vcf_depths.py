"""Each caller's way of writing how many reads show an allele."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.cohort.readers.fields import Split, numbers
from mutsift.io.cells import per_value

_BASES = ("A", "C", "G", "T")


@dataclass(frozen=True)
class Cells:
    """The sample cells of some records. Arrays have a row for each ALT, or broadcast to that."""

    keys: set[str]  # of FORMAT, in any of the records
    field: Callable[[str], pa.Array]  # a key's text in every cell
    cell: Array  # ALT x sample column: where in `field`
    index: Array  # of the ALT in its record, from 1
    alts: Array  # how many the record has
    ref: pa.DictionaryArray
    alt: pa.DictionaryArray

    def listed(self, key: str) -> Split:
        return Split(self.field(key), ",")

    def number(self, key: str, at: int = 0) -> Array:
        return self.listed(key).number(at, self.cell)


Counts = tuple[Array, Array]  # the allele's reads, and all reads


def _by_depths(cells: Cells) -> Counts:
    depths = cells.listed("AD")
    at = np.where(depths.sizes[cells.cell] == cells.alts + 1, cells.index, -1)
    return depths.number(at, cells.cell), depths.total(cells.cell)


def _by_ref_and_alts(ref: str, alt: str, cells: Cells) -> Counts:
    alts = cells.listed(alt)
    reads = alts.of_allele(cells.index, cells.alts, cells.cell)
    return reads, cells.number(ref) + alts.total(cells.cell)


def _by_alt_and_all(alt: str, every: str, cells: Cells) -> Counts:
    return cells.listed(alt).of_allele(cells.index, cells.alts, cells.cell), cells.number(every)


def _by_tiers(ref: Array, alt: Array) -> Counts:
    """Strelka's strict first tier, unless only the second holds a read of the allele."""
    ref, alt = (np.where((alt[0] == 0) & (alt[1] > 0), tiers[1], tiers[0]) for tiers in (ref, alt))
    return alt, ref + alt


def _tiers(cells: Cells, key: str) -> Array:
    return cells.listed(key).number(np.arange(2)[:, None, None], cells.cell)


def _by_base_tiers(cells: Cells) -> Counts:
    counts = [_tiers(cells, f"{base}U") for base in _BASES]
    bases = (per_value(allele, _base_number, np.int8)[:, None] for allele in (cells.ref, cells.alt))
    return _by_tiers(*(np.choose(base, [*counts, np.nan]) for base in bases))


def _base_number(allele: str) -> int:
    return _BASES.index(allele.upper()) if allele.upper() in _BASES else len(_BASES)


def _by_indel_tiers(cells: Cells) -> Counts:
    return _by_tiers(_tiers(cells, "TAR"), _tiers(cells, "TIR"))


def _by_pindel(cells: Cells) -> Counts:
    plus, minus, all_plus, all_minus = map(cells.number, ("PU", "NU", "PR", "NR"))
    return plus + minus, all_plus + all_minus


def _by_strands(cells: Cells) -> Counts:
    counts = cells.listed("DP4")
    return counts.number(2, cells.cell) + counts.number(3, cells.cell), counts.total(cells.cell)


def _stated(key: str, cells: Cells) -> Array:
    if key != "FREQ":
        return cells.listed(key).of_allele(cells.index, cells.alts, cells.cell)
    # VarScan follows the locale, and so may write 38,46%.
    text = pc.replace_substring(cells.field(key), ",", ".")
    return numbers(pc.replace_substring(text, "%", "e-2"))[cells.cell]


_COUNTED: dict[tuple[str, ...], Callable[[Cells], Counts]] = {
    ("AU", "CU", "GU", "TU"): _by_base_tiers,  # Strelka
    ("TAR", "TIR"): _by_indel_tiers,  # Strelka
    ("AD",): _by_depths,
    ("RD", "AD"): partial(_by_ref_and_alts, "RD", "AD"),  # VarScan
    ("RO", "AO"): partial(_by_ref_and_alts, "RO", "AO"),  # FreeBayes, Ion Torrent
    ("PU", "NU", "PR", "NR"): _by_pindel,
    ("NV", "NR"): partial(_by_alt_and_all, "NV", "NR"),  # Platypus
    ("DP4",): _by_strands,  # SomaticSniper
}
_STATED = ("AF", "VAF", "FA", "PM", "VF", "FREQ")


def read_support(cells: Cells) -> tuple[Array, Array]:
    """The allele's reads and its fraction. Counts come first, as in a MAF; NaN where unknown."""
    reads, fraction = np.full((2, *cells.cell.shape), np.nan)

    def fill(share: Array) -> Array:
        is_new = np.isnan(fraction) & (share >= 0) & (share <= 1)
        np.copyto(fraction, share, where=is_new)
        return is_new

    for keys, count in _COUNTED.items():
        if cells.keys.issuperset(keys) and np.isnan(fraction).any():
            part, whole = count(cells)
            np.copyto(reads, part, where=fill(part / whole) | np.isnan(reads))
    for key in _STATED:
        if key in cells.keys and np.isnan(fraction).any():
            fill(_stated(key, cells))
    return reads, fraction
