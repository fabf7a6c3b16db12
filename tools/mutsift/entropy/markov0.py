"""The zero-order background of Mattiuz et al. 2018: 12 rates on the coding strand."""

from functools import cache
from importlib.resources import files
from itertools import permutations

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.panels import Territory
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import BASES, NO_CHANNEL, WIDE_CHANNEL, Role

BASE_CHANGES = tuple(f"{old}>{new}" for old, new in permutations(BASES, 2))
# Only patients with more coding mutations than this contribute.
BURDEN_THRESHOLD = 100
# What a change that was never seen is taken to have, since a rate of 0 has no logarithm.
LEAST_COUNT = 0.5
CODONS_AT_ONCE = 100_000

_HAS_CONTEXT = (WIDE_CHANNEL.reshape(-1, 4) != NO_CHANNEL).any(axis=1)


def _index(old: Array, new: Array) -> Array:
    return old * 3 + new - (new >= old)


def base_change(substitutions: Changes) -> Array:
    """Indices into BASE_CHANGES; meaningless where the base stays the same."""
    old = substitutions.reference.base_at(substitutions.site).astype(np.intp) & 3
    return _index(old, substitutions.ids & 3)


@cache
def bundled_average() -> Array:
    """The average model of the TCGA cancer types, as scripts/bundle_markov0.py computes it."""
    lines = (files("mutsift.entropy") / "markov0.tsv").read_text().splitlines()[1:]
    rates = dict(line.split("\t") for line in lines)
    return np.array([float(rates[change]) for change in BASE_CHANGES])


def silent_counts(cohort: Cohort) -> tuple[Array, Array]:
    """Silent changes seen and possible, summed over the patients who contribute.

    Each is model x base change: first the whole cohort, then each of its cancer types.
    """
    patients, snvs = cohort.patients, cohort.snvs
    patient = snvs["patient"].to_numpy()
    seen = Changes(cohort.reference, snvs["substitution"].to_numpy())
    is_coding = (seen.consequence != codons.SPLICE) & ~snvs["is_repeat"].to_numpy()
    burden = np.bincount(patient[is_coding], minlength=len(patients))
    contributes = (burden > BURDEN_THRESHOLD) & ~patients["lacks_silent"].to_numpy()
    kind = pd.Index(cohort.cancer_types).get_indexer(patients["cancer_type"]) + 1

    count = np.zeros((len(cohort.cancer_types) + 1, len(BASE_CHANGES)), dtype=np.int64)
    is_used = (seen.consequence == codons.SILENT) & contributes[patient]
    np.add.at(count, (kind[patient[is_used]], base_change(seen.take(is_used))), 1)
    possible, territory = np.zeros_like(count), patients["territory"].to_numpy()
    for index in np.unique(territory[contributes]):
        members = np.bincount(kind[contributes & (territory == index)], minlength=len(count))
        possible += np.outer(members, possible_silent(cohort.territories[index]))
    # So far the first row holds only the patients without a type.
    count[0], possible[0] = count.sum(axis=0), possible.sum(axis=0)
    return count, possible


def possible_silent(territory: Territory) -> Array:
    """How many silent substitutions of each kind the territory allows."""
    reference = territory.reference
    first = territory.starts // 3
    last = (np.minimum(territory.ends, reference.coding_bounds[-1]) + 2) // 3
    first[1:] = np.maximum(first[1:], last[:-1])
    touched, _ = expand_ranges(first, np.maximum(last - first, 0))
    # How often each base of each codon state can be seen to mutate.
    sites = np.zeros((len(Role) * 64, 3), dtype=np.int64)
    for start in range(0, len(touched), CODONS_AT_ONCE):
        codon = touched[start : start + CODONS_AT_ONCE]
        state = reference.codon_entry(codon * codons.SLOTS) // codons.SLOTS
        for position in range(3):
            site = codon * 3 + position
            is_seen = _HAS_CONTEXT[reference.codes[site]] & territory.holds(site)
            sites[:, position] += np.bincount(state[is_seen], minlength=len(sites))
    state, place, new = np.indices((*sites.shape, 4)).reshape(3, -1)
    old = state >> 2 * (2 - place) & 3
    is_silent = (codons.CONSEQUENCE == codons.SILENT) & (old != new)
    totals = np.bincount(_index(old, new)[is_silent], sites[state, place][is_silent])
    return totals.astype(np.int64)


def relative_rates(count: Array, possible: Array) -> Array:
    """Each model's 12 rates, scaled to sum to 1; NaN where there is nothing to learn from."""
    has_model = count.any(axis=1, keepdims=True) & possible.all(axis=1, keepdims=True)
    rate = np.maximum(count, LEAST_COUNT) / np.where(has_model, possible, np.nan)
    return rate / rate.sum(axis=1, keepdims=True)
