"""A cohort's mutation rate in each of the 96 channels."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from mutsift.arrays import Array, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import CHANNELS

PAN_CANCER = "pan-cancer"
# The pan-cancer shape weighs as much as this many of a cohort's own mutations.
PRIOR_MUTATIONS = 32
# What a cohort without a single usable mutation is taken to have, so that no rate is 0.
LEAST_TOTAL = 0.5


@dataclass(frozen=True, eq=False)
class Profile:
    """Arrays in the order of CHANNELS. `rate` is per site and patient."""

    count: Array
    sites: Array
    rate: Array


@cache
def bundled_profiles() -> dict[str, Profile]:
    lines = (files("mutsift.background") / "profiles.tsv").read_text().splitlines()[1:]
    rows = list(csv.reader(lines, delimiter="\t"))
    numbers = np.array([row[2:] for row in rows], dtype=float).reshape(-1, len(CHANNELS), 3)
    groups = [row[0] for row in rows[:: len(CHANNELS)]]
    return {group: Profile(*each.T) for group, each in zip(groups, numbers, strict=True)}


def build_profile(cohort: Cohort) -> Profile:
    """Rates from the substitutions seen in exactly one patient; recurrent ones may be selected."""
    count, exposure = singletons(cohort)
    sites = cohort.territory.counts.distinct
    is_stripped = cohort.patients["lacks_silent"].all()
    sites = sites.sum(axis=0) - is_stripped * sites[Impact.SILENT]
    return Profile(count, sites, shrunken_rates(count, exposure))


def singletons(cohort: Cohort) -> tuple[Array, Array]:
    """For each channel, the substitutions seen in one patient, and the exposure that gave them.

    Exposure is the number of patients sequenced, summed over the substitutions that nobody has.
    The ratio of the two estimates the rate even where passengers recur.
    """
    carriers, patients = cohort.carriers("nucleotide"), cohort.patients
    seen, has_silent = carriers.changes, ~patients["lacks_silent"].to_numpy()
    first = np.flatnonzero(run_starts(cohort.snvs["substitution"].to_numpy()))
    counts_here = ~cohort.snvs["is_repeat"].to_numpy()[first]
    channel, observed, sequenced = seen.channel, carriers.observed, cohort.patients_at(seen.site)
    # Where silent changes were stripped, the few that are left say nothing about rates.
    if not has_silent.all():
        is_silent = seen.impact == Impact.SILENT
        informative = np.add.reduceat(has_silent[carriers.patient], first, dtype=np.int64)
        observed = np.where(is_silent, informative, observed)
        sequenced[is_silent] = cohort.patients_at(seen.site[is_silent], with_silent=True)
    count = np.bincount(channel[counts_here & (observed == 1)], minlength=len(CHANNELS))

    exposure = np.zeros(len(CHANNELS))
    for index, territory in enumerate(cohort.territories):
        members, sites = patients["territory"].to_numpy() == index, territory.counts.distinct
        exposure += members.sum() * sites.sum(axis=0)
        exposure -= (members & ~has_silent).sum() * sites[Impact.SILENT]
    exposure -= np.bincount(channel, sequenced * (counts_here & (observed > 0)), len(CHANNELS))
    # A channel whose every site is mutated is taken to have one that is not.
    return count, np.maximum(exposure, (count > 0) * len(patients))


def scaled_to(shape: Array, count: Array, exposure: Array) -> Array:
    """The multiple of these rates that gives, at this exposure, as many mutations as `count`."""
    return shape * max(count.sum(), LEAST_TOTAL) / ((shape * exposure).sum() or shape.sum())


def shrunken_rates(count: Array, exposure: Array, shape: Array | None = None) -> Array:
    """`count / exposure`, moved toward the pan-cancer shape without changing the total."""
    shape = bundled_profiles()[PAN_CANCER].rate if shape is None else shape
    own = np.divide(count, exposure, out=np.zeros(len(count)), where=exposure > 0)
    trust = count.sum() / (count.sum() + PRIOR_MUTATIONS)
    return trust * own + (1 - trust) * scaled_to(shape, count, exposure)
