"""What a table's read counts and genotypes say of its calls."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.cohort.readers.evidence import MIN_NORMAL_FRACTION, passes, reads_show_normal_has
from mutsift.cohort.readers.rows import Columns
from mutsift.io.cells import codes_of, per_value

_NORMAL_ALLELES = ("normal_allele", "normal_other_allele")


def _numbers(columns: Columns, name: str) -> Array:
    if name not in columns:
        return np.full(1, np.nan, np.float32)
    values = columns[name].cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
    # cBioPortal writes -1 for a count that it lacks.
    return np.where((values >= 0) & np.isfinite(values), values, np.nan)


def _depth(columns: Columns, whose: str = "") -> Array:
    reads = _numbers(columns, f"{whose}alt_count") + _numbers(columns, f"{whose}ref_count")
    return np.where(np.isnan(reads), _numbers(columns, f"{whose}depth"), reads)


def allele_fraction(columns: Columns, whose: str = "") -> Array:
    """The tumour's, or with "normal_" the normal's. A lone NaN if the table has none."""
    stated, reads = _numbers(columns, f"{whose}vaf"), _depth(columns, whose)
    # One stray value above 1 does not turn a column of fractions into percentages.
    is_percentage = (stated > 1).sum() > 0.1 * (stated > 0).sum()
    # A normal's percentages are mostly below 1, so the tumour's column tells the unit.
    if is_percentage or (whose and np.nanmax(_numbers(columns, "vaf"), initial=0) > 1):
        stated = stated / 100
    counted = _numbers(columns, f"{whose}alt_count") / np.where(reads > 0, reads, np.nan)
    return np.where(counted <= 1, counted, np.where(stated <= 1, stated, np.nan))


def is_unsupported(columns: Columns, vaf: Array) -> Array:
    """Whether no read shows the change. Some tables write 0 for a figure that they lack."""
    reads, sample = _numbers(columns, "alt_count"), codes_of(columns["sample"])
    is_absent = np.zeros(len(sample), dtype=bool)
    if (is_zero := (reads == 0) & ~(vaf > 0)).any():
        is_counted = (reads > 0) | (_depth(columns) > 0)
        is_absent |= is_zero & ((np.bincount(sample, is_counted) > 0)[sample] | is_counted)
        is_absent |= _is_filled_out(columns, is_zero & ~is_absent, reads > 0)
    return is_absent | _is_filled_out(columns, (vaf == 0) & np.isnan(reads), vaf > 0)


def _is_filled_out(columns: Columns, is_zero: Array, is_seen: Array) -> Array:
    """The rows of `is_zero`, if most are there because another sample has their change."""
    if is_zero.any():
        place = columns["pos"].fill_null(0).to_numpy() << 20 | codes_of(columns["chrom"])
        if pd.Index(place[is_zero]).isin(place[is_seen]).mean() > 0.5:
            return is_zero
    return np.zeros(len(is_zero), dtype=bool)


def is_in_normal(columns: Columns, vaf: Array) -> Array:
    """Whether the matched normal has a change that passes FILTER, by reads or else by genotype."""
    if not any(name.startswith("normal_") for name in columns):
        return np.zeros(len(columns["line"]), dtype=bool)
    fraction = allele_fraction(columns, "normal_")
    is_somatic = np.zeros(len(columns["line"]), dtype=bool)
    if "status" in columns:
        is_somatic = per_value(columns["status"], lambda status: status.lower() == "somatic")
    has = reads_show_normal_has(_numbers(columns, "normal_alt_count"), fraction, vaf, is_somatic)
    if alleles := [columns[name] for name in _NORMAL_ALLELES if name in columns]:
        has |= _genotype_has(columns, alleles, is_somatic) & ~(fraction < MIN_NORMAL_FRACTION)
    return has & per_value(columns["filter"], passes) if "filter" in columns and has.any() else has


def _genotype_has(columns: Columns, alleles: list[pa.Array], is_somatic: Array) -> Array:
    def equal(first: pa.Array, second: pa.Array) -> Array:
        code = pc.index_in(first.dictionary, second.dictionary).fill_null(-1).to_numpy()
        return code[codes_of(first)] == codes_of(second)

    ref, alt = columns["ref"], columns["alt"]
    has = np.any([equal(allele, alt) for allele in alleles], axis=0) & ~equal(ref, alt)
    # Two dashes may stand for an unknown genotype, so a deletion needs the reference beside it.
    is_heterozygous = np.any([equal(allele, ref) for allele in alleles], axis=0)
    has &= per_value(alt, str.isalpha) | (is_heterozygous & per_value(alt, "-".__eq__))
    is_copy_of_tumours = (has & is_somatic).sum() > is_somatic.sum() / 2
    return has & ~is_somatic if is_copy_of_tumours else has
