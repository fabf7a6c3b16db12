"""Filters that judge a variant by its own row: FILTER, allele fractions and repeats."""

import logging
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.readers.evidence import ALLOWED_FLAGS, flags_of
from mutsift.cohort.rules import MAX_POPULATION_AF, Rules
from mutsift.errors import InputError, counted, some_of
from mutsift.io.cells import codes_of, values_of

log = logging.getLogger(__name__)

ANY_FLAG = "any"


def failed_flags(text: str, rules: Rules) -> list[str]:
    flags = flags_of(text)
    allowed = ALLOWED_FLAGS.union(rules.allow_filter)
    return [flag for flag in flags if flag.lower() not in allowed and ANY_FLAG not in allowed]


def apply_filter(
    variants: pd.DataFrame, ledger: Ledger, rules: Rules
) -> tuple[Array, dict[str, int]]:
    """Skip rows that fail FILTER. Returns which rows fail, and how many each flag removed."""
    flags = [failed_flags(text, rules) for text in values_of(variants["filter"])]
    codes = codes_of(variants["filter"])
    fails = np.array([bool(each) for each in flags], dtype=bool)[codes]
    removed = np.bincount(codes[fails & ledger.is_open], minlength=len(flags)).tolist()
    by_flag: Counter[str] = Counter()
    for names, count in zip(flags, removed, strict=True):
        by_flag.update(dict.fromkeys(names if count else (), count))
    ledger.skip(fails, Reason.failed_filter)
    return fails, dict(sorted(by_flag.items()))


def apply_fractions(variants: pd.DataFrame, ledger: Ledger, rules: Rules) -> dict[str, Any]:
    """Skip rows by VAF and population frequency. A row without the figure is kept."""
    findings: dict[str, Any] = {}
    if rules.min_vaf is not None:
        vaf = variants["vaf"].to_numpy()
        if len(vaf) and np.isnan(vaf).all():
            cause = "no row has an allele fraction or read counts"
            raise InputError(cause, "Leave out --min-vaf, or add a vaf column")
        if unknown := int((np.isnan(vaf) & ledger.is_open).sum()):
            log.warning(f"--min-vaf kept {counted(unknown, 'row')} without an allele fraction.")
        findings["rows_without_vaf"] = unknown
        ledger.skip(vaf < np.float32(rules.min_vaf), Reason.low_vaf)
    frequency = variants["population_af"].to_numpy()
    is_asked = rules.max_population_af is not None
    if is_asked and rules.population_limit < 1 and np.isnan(frequency).all():
        log.warning("No row has a population frequency, so --max-population-af removed none.")
    is_common = (frequency > np.float32(rules.population_limit)) & ledger.is_open
    if is_common.any() or is_asked:
        ledger.skip(is_common, Reason.common_in_population)
        findings["recurrent_sites_removed_as_common"] = sites = _recurrent(variants[is_common])
        # Above the default, a recurrent site is a polymorphism; far below it, perhaps a hotspot.
        if sites and rules.population_limit < MAX_POPULATION_AF:
            log.warning(
                f"--max-population-af removed recurrent sites; check that none is a true hotspot: "
                f"{some_of(sites)}."
            )
    return findings


def _recurrent(variants: pd.DataFrame, least: int = 3, most: int = 100) -> list[str]:
    counts = variants.groupby(["chrom", "pos", "ref", "alt"], observed=True)["sample"].nunique()
    top = counts[counts >= least].sort_values(ascending=False, kind="stable")[:most]
    return [f"{c}:{p} {ref}>{alt} ({n} samples)" for (c, p, ref, alt), n in top.items()]


def skip_repeated_rows(variants: pd.DataFrame, ledger: Ledger) -> Array:
    """Count a sample's variant once. Returns each row's VAF, the highest of its repeats."""
    rows = np.flatnonzero(ledger.is_open)
    keys = [codes_of(variants[name])[rows] for name in ("chrom", "ref", "alt", "sample")]
    is_first = run_starts(variants["pos"].to_numpy()[rows], *keys)
    ledger.skip(rows[~is_first], Reason.repeated_row)
    vaf = variants["vaf"].to_numpy().copy()
    first_of = np.maximum.accumulate(rows * is_first)
    np.fmax.at(vaf, first_of[~is_first], vaf[rows[~is_first]])
    return vaf
