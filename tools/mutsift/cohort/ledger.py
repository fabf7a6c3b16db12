"""Why a row was not scored, and the ledger that gives each row at most one such reason."""

from enum import IntEnum, auto

import numpy as np

from mutsift.arrays import Array


class Reason(IntEnum):
    """Users see the names, and cohort files store them."""

    used = 0
    no_position = auto()
    unreadable_allele = auto()
    symbolic_allele = auto()
    same_as_reference = auto()
    not_in_tumour = auto()
    not_somatic = auto()
    loss_of_heterozygosity = auto()
    known_snp = auto()
    excluded_site = auto()
    sample_not_in_sheet = auto()
    not_sequenced = auto()
    superseded = auto()
    normal_sample = auto()
    cell_line_or_xenograft = auto()
    no_matched_normal = auto()
    failed_filter = auto()
    low_vaf = auto()
    common_in_population = auto()
    unknown_contig = auto()
    repeated_row = auto()
    reference_mismatch = auto()
    duplicate_sample = auto()
    not_primary_sample = auto()
    hypermutated_sample = auto()
    outside_genes = auto()
    outside_panel = auto()
    unknown_context = auto()
    repeated_in_patient = auto()


REASON_NAMES = [reason.name for reason in Reason]


def reason_named(name: str) -> Reason:
    return Reason[name or "used"]


class Ledger:
    """Each row's fate. The first reason to skip a row stands."""

    def __init__(self, reasons: Array) -> None:
        self.reasons = reasons.astype(np.int8)

    @property
    def is_open(self) -> Array:
        return self.reasons == 0

    def skip(self, rows: Array, reason: Reason | Array) -> None:
        """`rows` is a mask or indices; `reason` is one for all, or one for each row chosen."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        before = self.reasons[rows]
        self.reasons[rows] = np.where(before == 0, reason, before)

    def totals(self) -> dict[str, int]:
        counts = np.bincount(self.reasons, minlength=len(Reason)).tolist()
        return {name: count for name, count in zip(REASON_NAMES, counts, strict=True) if count}
