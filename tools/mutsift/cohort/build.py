"""The one path from a raw cohort to an annotated one: the filters, in their order."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort import filters
from mutsift.cohort.annotate import Annotated, annotate, assemble
from mutsift.cohort.assays import Assays, infer_panels, lacks_silent
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.ledger import Ledger, reason_named
from mutsift.cohort.panels import WHOLE_REFERENCE, Panels
from mutsift.cohort.placement import place
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.sample_filters import KEPT_BY, Roster
from mutsift.errors import InputError
from mutsift.io.cells import codes_of, per_value
from mutsift.reference.changes import Changes
from mutsift.reference.index import Reference


def build_cohort(
    raw: RawCohort, reference: Reference, is_query: bool = False, joins_neighbours: bool = True
) -> Cohort:
    """Apply the rules in their order.

    A query is a selection, so nothing is inferred from what it lacks, and no sample is judged by
    another. In a bare list of changes, neighbours are not one event.
    """
    variants, rules = raw.variants, raw.rules
    if not raw.samples:
        cause = "the input holds no mutation and names no sample"
        raise InputError(cause, "Check the step that wrote it")
    kept = {reason.name for reason, word in KEPT_BY.items() if word in rules.keep}
    ledger = Ledger(
        per_value(variants["flaw"], lambda f: 0 if f in kept else reason_named(f), np.int8)
    )
    roster = Roster(raw, ledger)

    fails_filter, by_flag = filters.apply_filter(variants, ledger, rules)
    if not is_query:
        roster.drop_failed(fails_filter)
    elif variants["vaf"].isna().all():
        rules = replace(rules, min_vaf=None)
    findings: dict[str, Any] = {"failed_filter_flags": by_flag}
    findings |= filters.apply_fractions(variants, ledger, rules)
    vaf = filters.skip_repeated_rows(variants, ledger)
    placement, findings["reference_mismatches"] = place(variants, ledger, reference)
    file = codes_of(variants["file"])
    if not is_query:
        roster.drop_void(file)
        roster.drop_duplicates(placement.loci)
        roster.unite_relatives(variants, placement.loci)
        if rules.one_sample:
            roster.drop_later_samples()

    # A panel that a study names but does not define limits nothing until it has been inferred.
    table, panels = roster.table, Panels(reference, dict(raw.panels))
    labels = table["panel"].to_numpy(dtype=object, copy=True)
    table["panel"] = table["panel"].where(table["panel"].isin(list(panels.named)), WHOLE_REFERENCE)
    annotated = annotate(variants, placement, ledger, roster, panels, joins_neighbours)
    table["lacks_silent"] = False
    if not is_query:
        roster.cap_burden(roster.count(ledger.is_open & annotated.is_snv))
    annotated = annotated.of_samples(roster.is_kept)
    if not is_query:
        _judge_assays(roster, annotated, file, labels, panels)
        panel, panel_names = pd.factorize(table["panel"])
        sizes = np.array([panels.covering([name]).size for name in panel_names])
        roster.name_hypermutated(sizes[panel])
    return assemble(raw, annotated, vaf, ledger, roster, panels, findings)


def _judge_assays(
    roster: Roster, annotated: Annotated, file: Array, labels: Array, panels: Panels
) -> None:
    """Fill in the kept samples' `panel` and `lacks_silent`."""
    table, is_kept = roster.table, roster.is_kept
    file_of_sample = np.full(len(table), -1)
    file_of_sample[roster.of_variant] = file
    hits, event_hits = annotated.hits, annotated.event_hits
    kept_row = np.cumsum(is_kept, dtype=np.int32) - 1
    assays = Assays(
        table[is_kept],
        file_of_sample[is_kept],
        Changes(panels.reference, hits["substitution"].to_numpy()),
        kept_row[hits["sample"].to_numpy()],
        annotated.events.gene[event_hits["event"].to_numpy()],
        kept_row[event_hits["sample"].to_numpy()],
    )
    if not roster.rules.exome:
        table.loc[is_kept, "panel"] = infer_panels(assays, labels[is_kept], panels)
    table.loc[is_kept, "lacks_silent"] = lacks_silent(assays, table["panel"].to_numpy()[is_kept])
