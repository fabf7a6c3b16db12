"""What the carriers' read fractions say against a change: an artefact, or a germline variant."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutsift.arrays import Array, expand_ranges, look_up
from mutsift.cohort.cohort import Carriers, Cohort
from mutsift.cohort.counts import LEVELS
from mutsift.reference.changes import Changes, Level
from mutsift.reference.codons import Impact
from mutsift.reference.events import Events
from mutsift.stats.evidence import mixture_share

FLAGS = ("", "low_vaf", "half_vaf", "artefact", "germline")
NONE, LOW_VAF, HALF_VAF, ARTEFACT, GERMLINE = range(len(FLAGS))
# The likelihood ratios that flag a change, and that withhold its call.
SOME_EVIDENCE, STRONG_EVIDENCE = 10, 1000
# Of the changes with three carriers or more, until a cohort says otherwise.
USUAL_FALSE_SHARE = 0.02

# A carrier has the change low if it is under this share of the tumour's median fraction.
LOW = 1 / 3
# It has it at one half if it is this close, in a tumour whose own mutations stay below that range.
NEAR_HALF = 0.08
# The carriers' median must be closer still: a founding driver of pure tumours falls just short.
MEDIAN_NEAR_HALF = 0.04
# The chance of such a carrier, for a false change and at worst for a real one. A subclone of any
# size is low in a third of tumours; the loss of the other allele lifts a driver to a half as often.
IF_FALSE, IF_REAL = 0.8, 1 / 3
# Fewer mutations say too little about a tumour.
LEAST_MUTATIONS = 3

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
    """For each patient, the fractions of the SNVs that nobody else has; NaN if too few."""

    median: Array
    upper_quartile: Array

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        carriers = cohort.carriers("nucleotide")
        is_private = np.repeat(carriers.observed == 1, carriers.observed)
        patient, vaf = carriers.patient[is_private], carriers.vaf[is_private]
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
    def fit(cls, carriers: Carriers[Any], tumours: Tumours) -> Self:
        ids, observed = carriers.changes.ids, carriers.observed
        first, recurrent = np.cumsum(observed) - observed, np.flatnonzero(observed > 1)
        rows, owner = expand_ranges(first[recurrent], observed[recurrent])
        median, vaf, patient = carriers.vaf[first], carriers.vaf[rows], carriers.patient[rows]
        median[recurrent] = quantiles(owner, vaf, len(recurrent), 0.5)[1][0]
        thousandths = np.where(np.isnan(median), UNKNOWN, np.rint(median * STEPS)).astype(np.uint16)

        is_known = np.isfinite(vaf)
        usual, clonal = tumours.median[patient], tumours.upper_quartile[patient]
        low = _evidence(owner, vaf < LOW * usual, is_known & np.isfinite(usual))
        is_impure = is_known & (clonal < 0.5 - NEAR_HALF)
        half = _evidence(owner, np.abs(vaf - 0.5) <= NEAR_HALF, is_impure)
        half = np.where(np.abs(median[recurrent] - 0.5) > MEDIAN_NEAR_HALF, -np.inf, half)
        strong, is_common = np.log(STRONG_EVIDENCE), observed[recurrent] >= 3
        flags = np.select(
            [
                low >= strong,
                half >= strong,
                _is_notable(low, is_common),
                _is_notable(half, is_common),
            ],
            [ARTEFACT, GERMLINE, LOW_VAF, HALF_VAF],
        ).astype(np.int8)
        return cls(ids, thousandths, ids[recurrent[flags > NONE]], flags[flags > NONE])


@dataclass(frozen=True, eq=False)
class Reads:
    """A cohort's `Fractions` at each level."""

    of_substitutions: dict[Level, Fractions]
    of_events: dict[Level, Fractions]

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        tumours = Tumours.of(cohort)
        return cls(
            {level: Fractions.fit(cohort.carriers(level), tumours) for level in LEVELS},
            {level: Fractions.fit(cohort.event_carriers(level), tumours) for level in LEVELS},
        )

    def _fractions(self, changes: Changes | Events) -> Fractions:
        by_level = self.of_events if isinstance(changes, Events) else self.of_substitutions
        return by_level[changes.level]

    def vaf(self, changes: Changes | Events) -> Array:
        """NaN for a change that was not seen, or seen without read counts."""
        fractions = self._fractions(changes)
        found = fractions.thousandths
        if changes.ids is not fractions.ids:
            found = look_up(fractions.ids, found, changes.ids, UNKNOWN)
        return np.where(found == UNKNOWN, np.nan, found / STEPS)

    def flags(self, changes: Changes | Events) -> Array:
        """Indices into FLAGS."""
        fractions = self._fractions(changes)
        return look_up(fractions.flagged_ids, fractions.flags, changes.ids, NONE)

    def is_suspect(self, changes: Changes | Events) -> Array:
        """What may not speak for its gene. Silent changes stay, as decoys for what has no flag."""
        return (self.flags(changes) != NONE) & (changes.impact != Impact.SILENT)

    def is_withheld(self, changes: Changes | Events) -> Array:
        return self.flags(changes) >= ARTEFACT

    def summary(self, level: Level) -> dict[str, int]:
        flags = np.append(self.of_substitutions[level].flags, self.of_events[level].flags)
        return dict(zip(FLAGS[1:], np.bincount(flags, None, len(FLAGS))[1:].tolist(), strict=True))


def _evidence(owner: Array, is_suspect: Array, tells: Array) -> Array:
    """For each change, the log likelihood ratio of false to real, from the carriers who tell."""
    logs = np.log([(1 - IF_FALSE) / (1 - IF_REAL), IF_FALSE / IF_REAL])
    return np.bincount(owner, logs.take(is_suspect) * tells)


def _is_notable(evidence: Array, is_common: Array) -> Array:
    """Less evidence will do in a cohort where many recurrent changes are false in this way."""
    share = mixture_share(evidence[is_common], USUAL_FALSE_SHARE)
    return evidence > np.log(np.clip((1 - share) / share, 1, SOME_EVIDENCE))
