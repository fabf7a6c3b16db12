"""From a raw cohort's variants to the changes that its samples carry."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.cohort.cohort import Cohort, Fates, sorted_hits
from mutsift.cohort.joining import Joined, join_calls
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.panels import Panels
from mutsift.cohort.placement import Placement
from mutsift.cohort.raw import Account, RawCohort
from mutsift.cohort.sample_filters import Roster
from mutsift.errors import InputError
from mutsift.reference.contexts import NO_CHANNEL, N
from mutsift.reference.events import Events
from mutsift.reference.index import Reference


@dataclass(frozen=True, eq=False)
class Annotated:
    """What the variants do. `sample` is a row of the roster, which holds every sample."""

    hits: pd.DataFrame
    events: Events
    event_hits: pd.DataFrame
    joined: Joined

    @property
    def is_snv(self) -> Array:
        """For each variant, whether it is an SNV that is part of nothing larger."""
        return self.joined.base < N

    def of_samples(self, is_kept: Array) -> "Annotated":
        if is_kept.all():
            return self
        hits, event_hits = (rows[is_kept[rows["sample"]]] for rows in (self.hits, self.event_hits))
        return replace(self, hits=hits, event_hits=event_hits)


def annotate(
    variants: pd.DataFrame,
    placement: Placement,
    ledger: Ledger,
    roster: Roster,
    panels: Panels,
    joins_neighbours: bool,
) -> Annotated:
    reference = panels.reference
    joined = join_calls(
        variants, placement.loci, roster.of_variant, ledger, reference, joins_neighbours
    )
    snv_variant, substitution = _substitutions(placement, joined, reference)
    events, allele = Events.of_alleles(reference, joined.alleles)
    events, event = events.distinct()
    first = np.searchsorted(allele, joined.allele)
    at, owner = expand_ranges(first, np.searchsorted(allele, joined.allele, "right") - first)
    event_variant, event = joined.variant[owner], event[at]

    variant = np.append(snv_variant, event_variant)
    _skip_unless_among(variant, joined, ledger, Reason.outside_genes)
    counts = _is_sequenced(
        variant, np.append(substitution >> 2, events.site[event]), roster, panels
    )
    _skip_unless_among(variant[counts], joined, ledger, Reason.outside_panel)
    counts &= ledger.is_open[variant]
    counts &= np.append(
        reference.wide_channel(substitution) != NO_CHANNEL, events.has_context[event]
    )
    _skip_unless_among(variant[counts], joined, ledger, Reason.unknown_context)

    def hits(name: str, change: Array, variant: Array, counts: Array) -> pd.DataFrame:
        variant = variant[counts]
        columns = {
            name: change[counts],
            "sample": roster.of_variant[variant],
            "variant": variant,
            "is_repeat": ~run_starts(variant),
        }
        return sorted_hits(columns, len(roster.table))

    snvs_count, events_count = np.split(counts, [len(substitution)])
    return Annotated(
        hits("substitution", substitution, snv_variant, snvs_count),
        events,
        hits("event", event, event_variant, events_count),
        joined,
    )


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
    patient, leader = pd.factorize(roster.table["patient"])[0], annotated.joined.leader
    parts = np.flatnonzero(leader != np.arange(len(leader)))
    np.fmax.at(vaf, leader[parts], vaf[parts])

    def finished(hits: pd.DataFrame) -> pd.DataFrame:
        name = hits.columns[0]
        change, variant, sample = (hits[each].to_numpy() for each in (name, "variant", "sample"))
        ledger.skip(variant[~run_starts(change, patient[sample])], Reason.repeated_in_patient)
        columns = {
            name: change,
            "sample": (np.cumsum(roster.is_kept, dtype=np.int32) - 1)[sample],
            "vaf": vaf[variant],
            "is_repeat": hits["is_repeat"].to_numpy(),
        }
        return pd.DataFrame(columns, copy=False)

    hits, event_hits = finished(annotated.hits), finished(annotated.event_hits)
    ledger.skip(parts, ledger.reasons[leader[parts]])
    findings = findings | {"rows_joined": int(annotated.joined.is_joined.sum())} | roster.findings
    columns = ["sample", "patient", "cancer_type", "panel", "lacks_silent"]
    fates = Fates(
        leader,
        annotated.is_snv,
        annotated.hits[["variant", "substitution"]],
        annotated.event_hits[["variant", "event"]],
    )
    return Cohort(
        panels.reference,
        roster.table.loc[roster.is_kept, columns].reset_index(drop=True),
        hits,
        annotated.events,
        event_hits,
        panels,
        Account(raw, ledger, roster.finished(), roster.of_variant, findings),
        fates,
    )


def _substitutions(placed: Placement, joined: Joined, reference: Reference) -> tuple[Array, Array]:
    """Pairs of an SNV's variant and its substitution in a gene."""
    is_alone = ((joined.base < N) & ~joined.is_joined)[placed.variant]
    # A deletion and an insertion may come to an SNV, elsewhere than either was placed.
    at, site = reference.intervals.locate(joined.snv_loci)
    is_reversed = reference.genes["strand"].to_numpy()[reference.gene_of(site)] < 0
    variant = np.append(placed.variant[is_alone], joined.snv_variant[at])
    flip = np.append(placed.is_reversed[is_alone], is_reversed) * np.uint8(3)
    return variant, np.append(placed.site[is_alone], site) * 4 + (joined.base[variant] ^ flip)


def _skip_unless_among(variants: Array, joined: Joined, ledger: Ledger, reason: Reason) -> None:
    is_among = np.zeros(len(ledger.reasons), dtype=bool)
    is_among[variants] = True
    ledger.skip(~is_among[joined.leader], reason)


def _is_sequenced(variant: Array, site: Array, roster: Roster, panels: Panels) -> Array:
    inside = np.ones(len(site), dtype=bool)
    if not panels.named:
        return inside
    panel, names = pd.factorize(roster.table["panel"])
    panel = panel[roster.of_variant[variant]]
    for index, name in enumerate(names):
        holds = inside[panel == index] = panels.covering([name]).holds(site[panel == index])
        # Neither sign will do alone: a panel may tile introns, or be cut from an exome.
        if name and panels.named[name].misses_exons and 2 * holds.sum() < len(holds):
            cause = (
                f"panel {name} misses most of the coding mutations, and most of its regions in "
                "genes miss the exons, so it is probably on another genome build"
            )
            raise InputError(cause, "Use the file for the reference's build, or a list of genes")
    return inside
