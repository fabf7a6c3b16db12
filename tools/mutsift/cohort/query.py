"""Mutations to be scored against a cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mutsift.cohort.cohort import Cohort, sorted_hits


def including(cohort: Cohort, query: Cohort) -> Cohort:
    """The cohort with those of the query's patients that it lacks, within what it sequenced."""
    ours, theirs = cohort.samples, query.samples
    is_new = ~(
        theirs["patient"].isin(ours["patient"]) | theirs["sample"].isin(ours["sample"])
    ).to_numpy()
    if not is_new.any():
        return cohort
    # Nothing is known of the rates outside the cohort's territory, so newcomers are held to it.
    panel = "" if cohort.territory.is_whole else "the cohort's territory"
    panels = replace(cohort.panels, named=cohort.panels.named | {panel: cohort.territory})
    types = cohort.cancer_types
    newcomers = theirs.assign(panel=panel, lacks_silent=ours["lacks_silent"].all())
    if len(types) == 1:
        newcomers["cancer_type"] = newcomers["cancer_type"].replace("", types[0])
    samples = pd.concat([ours, newcomers[is_new]], ignore_index=True)
    samples = samples.sort_values("patient", kind="stable")
    new_row = np.argsort(samples.index.to_numpy()).astype(np.int32)

    sample = query.hits["sample"].to_numpy()
    counts = is_new[sample] & cohort.territory.holds(query.hits["substitution"].to_numpy() >> 2)
    added = query.hits.assign(sample=(len(ours) + np.cumsum(is_new) - 1)[sample])[counts]
    columns = {name: np.concatenate([cohort.hits[name], added[name]]) for name in cohort.hits}
    columns["sample"] = new_row[columns["sample"]]
    hits = sorted_hits(columns, len(samples))
    return replace(cohort, samples=samples.reset_index(drop=True), hits=hits, panels=panels)
