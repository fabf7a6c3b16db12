"""The paper's q-value: the B-score, corrected within its own gene."""

import numpy as np

from mutsift.arrays import Array, look_up
from mutsift.background.mutability import Mutabilities
from mutsift.cohort.cohort import Cohort
from mutsift.reference.changes import Changes
from mutsift.stats.adjustment import benjamini_hochberg
from mutsift.stats.tails import log_binomial_tail


def gene_qvalues(cohort: Cohort, changes: Changes, bscore: Array, model: Mutabilities) -> Array:
    """The q-value of each change, which does not depend on what else was asked about."""
    carriers, counts = cohort.carriers(changes.level), cohort.territory.counts
    possible = counts.changes(changes.level).sum(axis=1)
    seen = carriers.changes
    if changes is seen:
        return benjamini_hochberg(seen.gene, bscore, possible)
    tails = log_binomial_tail(carriers.observed, cohort.patients_for(seen), model.of(seen))
    qvalues = benjamini_hochberg(seen.gene, np.exp(tails), possible)
    return look_up(seen.ids, qvalues, changes.ids, missing=1)
