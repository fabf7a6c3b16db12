"""The B-score of Brown et al. (2019), and their q-value: the score corrected within its gene."""

import numpy as np

from mutsift.arrays import Array, look_up
from mutsift.background.mutability import Mutabilities
from mutsift.cohort.counts import Counts
from mutsift.drivers.selection.tallies import rows_in_genes
from mutsift.reference.changes import Changes
from mutsift.stats.adjustment import benjamini_hochberg
from mutsift.stats.tails import log_binomial_tail


def bscores(observed: Array, patients: Array, mutability: Array) -> dict[str, Array]:
    log_bscore = log_binomial_tail(observed, patients, mutability)
    return {
        "mutability": mutability,
        "observed": observed,
        "patients": patients,
        "bscore": np.exp(log_bscore),
        "log10_bscore": log_bscore / np.log(10),
    }


def bscore_columns(
    counts: Counts, mutabilities: Mutabilities, changes: Changes
) -> dict[str, Array]:
    """No change's q-value depends on what else was asked about."""

    def columns_of(changes: Changes) -> dict[str, Array]:
        patients = counts.coverage.patients_for(changes)
        return bscores(counts.observed_for(changes), patients, mutabilities.of(changes))

    columns, seen = columns_of(changes), counts.seen[changes.level]
    possible = counts.territory.counts.changes(changes.level).sum(axis=1)
    if changes is seen:
        qvalues = benjamini_hochberg(seen.gene, columns["bscore"], possible)
    else:
        seen = seen.take(rows_in_genes(seen, np.bincount(changes.gene) > 0))
        of_seen = benjamini_hochberg(seen.gene, columns_of(seen)["bscore"], possible)
        qvalues = look_up(seen.ids, of_seen, changes.ids, missing=1)
    return columns | {"gene_qvalue": qvalues}
