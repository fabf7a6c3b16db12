"""From a raw cohort's variants to the changes that its samples carry."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts, stable_order
from mutsift.cohort.cohort import Cohort, sorted_hits
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.panels import Panels
from mutsift.cohort.placement import Placement
from mutsift.cohort.raw import Account, RawCohort
from mutsift.cohort.sample_filters import Roster
from mutsift.cohort.variants import NO_BASES
from mutsift.errors import InputError
from mutsift.io.cells import per_value
from mutsift.reference.contexts import BASES, NO_CHANNEL
from mutsift.reference.index import Reference


@dataclass(frozen=True, eq=False)
class Annotated:
    """What the variants do. `sample` is a row of the roster, which holds every sample."""

    hits: pd.DataFrame
    joined: Array

    def of_samples(self, is_kept: Array) -> "Annotated":
        return (
            self if is_kept.all() else replace(self, hits=self.hits[is_kept[self.hits["sample"]]])
        )


def annotate(
    variants: pd.DataFrame,
    placement: Placement,
    ledger: Ledger,
    roster: Roster,
    panels: Panels,
    joins_neighbours: bool,
) -> Annotated:
    unscored = _unscored_classes(variants)
    may_join = ledger.is_open & (unscored == 0) & joins_neighbours
    joined = with_neighbour(placement.loci, roster.of_variant, may_join)
    unscored[joined] = Reason.multi_base_change
    placement = _within_territory(placement, ledger, roster, panels)
    ledger.skip(unscored > 0, unscored[unscored > 0])
    return Annotated(_hits(variants, placement, ledger, panels.reference, roster), joined)


def assemble(
    raw: RawCohort,
    annotated: Annotated,
    vaf: Array,
    ledger: Ledger,
    roster: Roster,
    panels: Panels,
    findings: dict[str, Any],
) -> Cohort:
    """The cohort of the samples that were kept."""
    hits, joined, reference = annotated.hits, annotated.joined, panels.reference
    variant, sample, ids = (hits[name].to_numpy() for name in ("variant", "sample", "substitution"))
    findings = findings | {"adjacent_snvs_joined": len(joined)}
    patient = pd.factorize(roster.table["patient"])[0]
    ledger.skip(variant[~run_starts(ids, patient[sample])], Reason.repeated_in_patient)

    findings |= roster.findings
    columns = ["sample", "patient", "cancer_type", "panel", "lacks_silent"]
    return Cohort(
        reference,
        roster.table.loc[roster.is_kept, columns].reset_index(drop=True),
        pd.DataFrame(
            {
                "substitution": ids,
                "sample": (np.cumsum(roster.is_kept, dtype=np.int32) - 1)[sample],
                "vaf": vaf[variant],
                "is_repeat": hits["is_repeat"].to_numpy(),
            },
            copy=False,
        ),
        panels,
        Account(raw, ledger, roster.finished(), roster.of_variant, joined, findings),
    )


def _unscored_classes(variants: pd.DataFrame) -> Array:
    """`indel` or `multi_base_change`, and 0 for an SNV."""
    ref, alt = (
        per_value(variants[name], lambda allele: len(allele.strip(NO_BASES)), np.int32)
        for name in ("ref", "alt")
    )
    return np.select([ref != alt, ref > 1], [Reason.indel, Reason.multi_base_change]).astype(
        np.int8
    )


def with_neighbour(loci: Array, sample: Array, is_snv: Array) -> Array:
    """The SNVs that lie beside another of their sample: together they are one change."""
    rows = np.flatnonzero(is_snv)
    # Calls are sorted by locus, so most can be ruled out before they are sorted by sample.
    is_close = np.abs(np.diff(loci[rows])) <= 1
    rows = rows[(np.append(is_close, False) | np.append(False, is_close))[: len(rows)]]
    rows = rows[stable_order(sample[rows])]
    is_first = run_starts(sample[rows], loci[rows])
    sites = rows[is_first]
    touches_next = (np.diff(loci[sites]) == 1) & (np.diff(sample[sites]) == 0)
    has_neighbour = np.zeros(len(sites), dtype=bool)
    has_neighbour[1:] = touches_next
    has_neighbour[:-1] |= touches_next
    return rows[has_neighbour[np.cumsum(is_first) - 1]]


def _skip_unless_among(variants: Array, ledger: Ledger, reason: Reason) -> None:
    is_absent = np.ones(len(ledger.reasons), dtype=bool)
    is_absent[variants] = False
    ledger.skip(is_absent, reason)


def _within_territory(
    placed: Placement, ledger: Ledger, roster: Roster, panels: Panels
) -> Placement:
    _skip_unless_among(placed.variant, ledger, Reason.outside_genes)
    if not panels.named:
        return placed
    panel, names = pd.factorize(roster.table["panel"])
    panel = panel[roster.of_variant[placed.variant]]
    inside = np.zeros(len(panel), dtype=bool)
    for index, name in enumerate(names):
        holds = inside[panel == index] = panels.covering([name]).holds(placed.site[panel == index])
        # Neither sign will do alone: a panel may tile introns, or be cut from an exome.
        if name and panels.named[name].misses_exons and 2 * holds.sum() < len(holds):
            cause = (
                f"panel {name} misses most of the coding mutations, and most of its regions in "
                "genes miss the exons, so it is probably on another genome build"
            )
            raise InputError(cause, "Use the file for the reference's build, or a list of genes")
    _skip_unless_among(placed.variant[inside], ledger, Reason.outside_panel)
    return replace(
        placed,
        variant=placed.variant[inside],
        site=placed.site[inside],
        is_reversed=placed.is_reversed[inside],
    )


def _hits(
    variants: pd.DataFrame, placed: Placement, ledger: Ledger, reference: Reference, roster: Roster
) -> pd.DataFrame:
    alt = per_value(variants["alt"], lambda allele: BASES.find(allele) & 3, np.uint8)
    substitution = placed.site * 4 + (alt[placed.variant] ^ placed.is_reversed * np.uint8(3))
    is_scorable = ledger.is_open[placed.variant] & (
        reference.wide_channel(substitution) != NO_CHANNEL
    )
    variant = placed.variant[is_scorable]
    _skip_unless_among(variant, ledger, Reason.unknown_context)
    columns = {
        "substitution": substitution[is_scorable],
        "sample": roster.of_variant[variant],
        "variant": variant,
        "is_repeat": ~run_starts(variant),
    }
    return sorted_hits(columns, len(roster.table))
