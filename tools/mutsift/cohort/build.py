"""The one path from a raw cohort to an annotated one: the filters, in their order."""

from typing import Any

import numpy as np
import pandas as pd

from mutsift.cohort import assays, filters
from mutsift.cohort.annotate import annotate, assemble
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.ledger import Ledger, reason_named
from mutsift.cohort.panels import Panels
from mutsift.cohort.placement import place
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.sample_filters import KEPT_BY, Roster
from mutsift.errors import InputError
from mutsift.io.cells import per_value
from mutsift.reference.changes import Changes
from mutsift.reference.index import Reference


def build_cohort(
    raw: RawCohort, reference: Reference, is_query: bool = False, joins_neighbours: bool = True
) -> Cohort:
    """Apply the rules in their order.

    A query is a selection, so nothing is inferred from what it lacks; and in a bare list of
    changes, neighbours are not one event.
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
    roster.drop_failed(fails_filter)
    findings: dict[str, Any] = {"failed_filter_flags": by_flag}
    findings |= filters.apply_fractions(variants, ledger, rules)
    vaf = filters.skip_repeated_rows(variants, ledger)
    placement, findings["reference_mismatches"] = place(variants, ledger, reference)
    roster.drop_duplicates(placement.loci)
    if rules.one_sample:
        roster.drop_later_samples()

    panels = Panels(reference, dict(raw.panels))
    annotated = annotate(variants, placement, ledger, roster, panels, joins_neighbours)
    panel, panel_names = pd.factorize(roster.table["panel"])
    sizes = np.array([panels.covering([name]).size for name in panel_names])
    if not is_query:
        roster.judge_burden(roster.count(ledger.is_open), sizes[panel])
    annotated = annotated.of_samples(roster.is_kept)
    sample = annotated.hits["sample"].to_numpy()
    snvs = Changes(reference, annotated.hits["substitution"].to_numpy())
    if not (rules.exome or is_query):
        roster.table["panel"] = assays.infer_panel(roster.table, snvs, sample, panels)
    roster.table["lacks_silent"] = not is_query and assays.lacks_silent(roster.table, snvs, sample)
    return assemble(raw, annotated, vaf, ledger, roster, panels, findings)
