"""What the carriers' read fractions say against a change: an artefact, or a germline variant."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mutsift.arrays import Array, look_up
from mutsift.cohort.cohort import Carriers, Cohort
from mutsift.reference.changes import Changes, Level

FLAGS = ("", "low_vaf", "half_vaf", "artefact", "germline")
NONE, LOW_VAF, HALF_VAF, ARTEFACT, GERMLINE = range(len(FLAGS))
# The likelihood ratios that flag a change, and that withhold its call.
SOME_EVIDENCE, STRONG_EVIDENCE = 10, 1000

# A carrier has the change low if it is under this share of the tumour's median fraction.
LOW = 1 / 3
# It has it at one half if it is this close, in a tumour whose own mutations stay below that range.
NEAR_HALF = 0.08
# The chance of such a carrier, for a false change and at worst for a real one. A subclone of any
# size is low in a third of tumours; the loss of the other allele lifts a driver to a half as often.
IF_FALSE, IF_REAL = 0.8, 1 / 3
# Fewer mutations say too little about a tumour.
LEAST_MUTATIONS = 4

# Fractions are held in thousandths, which sort quickly and store small.
STEPS = 1000
UNKNOWN = np.iinfo(np.uint16).max


def quantiles(owner: Array, vaf: Array, size: int, *shares: float) -> tuple[Array, list[Array]]:
    """How many known fractions each owner has, and their quantiles (NaN without any)."""
    is_known = np.isfinite(vaf)
    owner, steps = owner[is_known], np.rint(vaf[is_known].clip(0, 1) * STEPS).astype(np.int64)
    count = np.bincount(owner, minlength=size)
    ordered = np.sort(owner.astype(np.int64) << 10 | steps) & 1023
    rows = np.flatnonzero(count)
    first, results = (np.cumsum(count) - count)[rows], []
    for share in shares:
        results.append(np.full(size, np.nan, dtype=np.float32))
        if len(rows):
            at = first + share * (count[rows] - 1)
            below = at.astype(np.intp)
            rise = ordered.take(below + 1, mode="clip") - ordered[below]
            results[-1][rows] = (ordered[below] + rise * (at - below)) / STEPS
    return count, results


@dataclass(frozen=True, eq=False)
class Tumours:
    """For each patient, the fractions of their mutations; NaN where there are too few."""

    median: Array
    upper_quartile: Array

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        patient, vaf = (cohort.snvs[name].to_numpy() for name in ("patient", "vaf"))
        count, levels = quantiles(patient, vaf, len(cohort.patients), 0.5, 0.75)
        return cls(*(np.where(count >= LEAST_MUTATIONS, each, np.nan) for each in levels))


@dataclass(frozen=True, eq=False)
class Fractions:
    """The carriers' median fraction for each change of a cohort, and the changes with a flag."""

    ids: Array
    thousandths: Array
    flagged_ids: Array
    flags: Array  # indices into FLAGS

    @classmethod
    def fit(cls, carriers: Carriers, tumours: Tumours, fractions: Array) -> Self:
        ids, observed = carriers.changes.ids, carriers.observed
        owner = np.repeat(np.arange(len(ids)), observed)
        _, (median,) = quantiles(owner, fractions, len(ids), 0.5)
        thousandths = np.nan_to_num(np.rint(median * STEPS), nan=UNKNOWN).astype(np.uint16)

        rows = np.flatnonzero((observed > 1)[owner] & np.isfinite(fractions))
        recurrent, owner = np.unique(owner[rows], return_inverse=True)
        vaf, patient = fractions[rows], carriers.patient[rows]
        usual, clonal = tumours.median[patient], tumours.upper_quartile[patient]
        low = _evidence(owner, vaf < LOW * usual, np.isfinite(usual))
        half = _evidence(owner, np.abs(vaf - 0.5) <= NEAR_HALF, clonal < 0.5 - NEAR_HALF)
        strong, some = np.log(STRONG_EVIDENCE), np.log(SOME_EVIDENCE)
        flags = np.select(
            [low >= strong, half >= strong, low >= some, half >= some],
            [ARTEFACT, GERMLINE, LOW_VAF, HALF_VAF],
        ).astype(np.int8)
        return cls(ids, thousandths, ids[recurrent[flags > NONE]], flags[flags > NONE])

    def vaf_of(self, ids: Array) -> Array:
        """NaN for a change that was not seen, or seen without read counts."""
        found = self.thousandths
        if ids is not self.ids:
            found = look_up(self.ids, found, ids, UNKNOWN)
        return np.where(found == UNKNOWN, np.nan, found / STEPS)

    def flag_of(self, ids: Array) -> Array:
        return look_up(self.flagged_ids, self.flags, ids, NONE)

    def is_flagged(self, ids: Array) -> Array:
        """Such a change is no evidence for its gene."""
        return self.flag_of(ids) != NONE


def is_withheld(flags: Array) -> Array:
    return flags >= ARTEFACT


def _evidence(owner: Array, is_suspect: Array, tells: Array) -> Array:
    """For each change, the log likelihood ratio of false to real, from the carriers who tell."""
    logs = np.log([(1 - IF_FALSE) / (1 - IF_REAL), IF_FALSE / IF_REAL])
    return np.bincount(owner, logs.take(is_suspect) * tells)


def carrier_fractions(cohort: Cohort, level: Level) -> Array:
    """The fraction for each entry of `cohort.carriers(level).patient`."""
    snvs, size = cohort.snvs, len(cohort.patients)
    changes = Changes.of_substitutions(cohort.reference, snvs["substitution"].to_numpy(), level)
    pairs = changes.ids * size + snvs["patient"].to_numpy()
    return snvs["vaf"].to_numpy()[np.unique(pairs, return_index=True)[1]]
