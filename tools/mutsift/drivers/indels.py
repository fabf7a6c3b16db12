"""Scores of indels and multi-base changes: the B-score, `selection`, and the share of drivers.

Few of these events recur, so much rests on a prior: how far the changes around an event exceed
their background. It is estimated in two steps, a wide and a narrow one, without the event itself.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mutsift.arrays import Array, look_up
from mutsift.background.fit import Background
from mutsift.background.indel_classes import SHIFTS_FRAME, classify
from mutsift.background.indel_routes import routes_among
from mutsift.background.indels import INFRAME, IS_ORDINARY, TRUNCATING, IndelBackground
from mutsift.background.mutability import Mutabilities
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import LEVELS
from mutsift.drivers.bscore import bscores
from mutsift.drivers.selection.fit import COLUMNS
from mutsift.drivers.selection.posterior import Lattice
from mutsift.drivers.selection.tallies import rows_in_genes
from mutsift.reference.changes import Changes, Level
from mutsift.reference.codons import SLOTS, Impact
from mutsift.reference.events import Events
from mutsift.stats.adjustment import benjamini_hochberg
from mutsift.stats.tails import log_negative_binomial_tail

# One hotspot says little more of its neighbours than this many patients do.
MOST_PATIENTS = 3
# Residues on either side: of missense changes, of in-frame indels and of frameshifts.
MISSENSE_REACH, INFRAME_REACH, FRAMESHIFT_REACH = 5, 10, 30
# Each step starts from the one before, which weighs as much as this many mutations.
GENE_WEIGHT, MISSENSE_WEIGHT, INFRAME_WEIGHT, FRAMESHIFT_WEIGHT = 0.2, 0.5, 0.2, 2
# The deviation of ln s around the prior, and the share of carriers whose event may have any s.
SPREAD, HOTSPOT_SHARE = 0.5, 0.05
# Of the prior of `selection`. An event with over 1 / this many patients keeps its own ratio.
LOGISTIC_SCALE = 0.4
_LOG_STRENGTHS = np.arange(-1.5, 20, 0.5)


class _Counts(NamedTuple):
    mutability: Array
    observed: Array
    expected: Array
    dispersion: Array


@dataclass(frozen=True, eq=False, repr=False)
class IndelScores:
    """What scores any event, seen or not. At codon level, only its gene and name matter."""

    background: IndelBackground
    substitutions: Background
    mutabilities: Mutabilities
    seen: dict[Level, Events]
    observed: dict[Level, Array]
    ids: dict[Level, Array]  # of `seen`
    rates: Array  # of `seen["codon"]`: the background's `mutability`
    priors: Array  # likewise: the mean s that the other changes suggest
    twins: Array  # the rows of `seen["codon"]` that have a twin, in the order of the twins
    twin_ids: Array

    def observed_for(self, events: Events) -> Array:
        return look_up(self.ids[events.level], self.observed[events.level], events.ids)

    def twins_of(self, changes: Changes) -> tuple[Array, Events]:
        """Which changes the cohort shows as indels too, and the events that stand for them."""
        twin_ids = self.twin_ids if changes.level == "codon" else self.twin_ids[:0]
        rows = np.flatnonzero(np.isin(changes.ids, twin_ids))
        seen = self.seen[changes.level]
        return rows, seen.take(self.twins[np.searchsorted(twin_ids, changes.ids[rows])])

    def yields_to_twin(self, events: Events) -> Array:
        """Where an event is no row of its own, but one more route to an SNV's protein change."""
        return (events.level == "codon") & (events.twin >= 0) & (self.observed_for(events) == 0)

    def columns(self, events: Events) -> dict[str, Any]:
        """The table's numbers but for the verdict, and `log_pvalue`."""
        own = self._counts(events)
        columns = self._bscores(events, own)
        seen = self.seen[events.level]
        if events is not seen:
            seen = seen.take(self._rows_in(events.level, events.gene))
        of_seen = columns if events is seen else self._bscores(seen, self._counts(seen))
        possible = self.background.coverage.territory.counts.changes(events.level).sum(axis=1)
        qvalues = benjamini_hochberg(seen.gene, of_seen["bscore"], possible)
        log_pvalue = log_negative_binomial_tail(own.observed, own.expected, own.dispersion)

        counts = own if events.level == "codon" else self._counts(events.as_proteins())
        prior = self._recalled(events, self.priors, self.estimate_priors)
        return columns | {
            "gene_qvalue": look_up(seen.ids, qvalues, events.ids, missing=1),
            "expected": own.expected,
            "pvalue": np.exp(log_pvalue),
            "log_pvalue": log_pvalue,
            **dict(zip(COLUMNS, _selection(counts, prior), strict=True)),
        }

    def share(self, events: Events, is_wanted: Array) -> Array:
        """Each event's `driver_share`, and 0 where it is not wanted."""
        share, proteins = np.zeros(len(events)), events.take(is_wanted).as_proteins()
        prior = self._recalled(proteins, self.priors, self.estimate_priors)
        share[is_wanted] = driver_share(*self._counts(proteins)[1:], prior)
        return share

    def _recalled(self, events: Events, kept: Array, compute: Callable[[Events], Array]) -> Array:
        """A value of each event's protein change: the fit kept those of the seen ones."""
        values = look_up(self.ids["codon"], kept, events.protein_ids, missing=np.nan)
        if (is_new := np.isnan(values)).any():
            values[is_new] = compute(events.take(is_new).as_proteins())
        return values

    def _bscores(self, events: Events, counts: _Counts) -> dict[str, Array]:
        patients = self.background.coverage.patients_at(events.site)
        return bscores(counts.observed, np.maximum(patients, counts.observed), counts.mutability)

    def _counts(self, events: Events) -> _Counts:
        background, observed = self.background, self.observed_for(events)
        if events.level == "codon":
            rate = self._recalled(events, self.rates, background.mutability)
        else:
            rate = background.mutability(events)
        expected = rate * background.exposure(events.site)
        mutability = self.mutabilities.weighted(rate, Changes(events.reference, events.site * 4))
        if events.level == "codon" and (rows := np.flatnonzero(events.twin >= 0)).size:
            twins = Changes(events.reference, events.twin[rows], "codon")
            as_snv = self.substitutions.counts.observed_for(twins)
            observed[rows] = np.maximum(observed[rows], as_snv)
            expected[rows] += self.substitutions.predict(twins)[0]
            # A change that the cohort shows as an SNV keeps the paper's mutability.
            mutability[rows] = self.mutabilities.of(twins) + mutability[rows] * (as_snv == 0)
        dispersion = np.full(len(events), background.total_dispersion)
        return _Counts(mutability, observed, expected, dispersion)

    def _rows_in(self, level: Level, genes: Array) -> Array:
        return np.flatnonzero(np.isin(self.seen[level].gene, genes))

    def estimate_priors(self, events: Events) -> Array:
        """The mean s of each codon-level event, as the other changes of its gene suggest it."""
        reference, gene, protein = events.reference, events.gene, events.protein
        background, bounds = self.background, reference.coding_bounds // 3
        is_asked = np.bincount(gene, minlength=len(reference.genes)) > 0

        def around(reach: int, length: Array | int = 1) -> tuple[Array, Array]:
            first = np.maximum(protein.codon - reach, bounds[gene])
            return first, np.minimum(protein.codon + length + reach, bounds[gene + 1])

        def summed(codon: Array, weights: Array, window: tuple[Array, Array]) -> Array:
            first, end = np.searchsorted(codon, window)
            totals = np.append(0, np.cumsum(weights))
            return totals[end] - totals[first]

        snvs = self.substitutions.counts.seen["codon"]
        snvs = snvs.take(rows_in_genes(snvs, is_asked))
        counts = self.substitutions.comparable(snvs, self.substitutions.counts.observed_for(snvs))
        counts, by_gene = np.minimum(counts, MOST_PATIENTS), self.substitutions.by_gene[gene]
        twin = look_up(snvs.ids, counts, events.twin)

        def by_missense(window: tuple[Array, Array], wider: Array | float) -> Array:
            found = summed(snvs.ids // SLOTS, counts * (snvs.impact == Impact.ALTERING), window)
            per_codon = by_gene[:, Impact.ALTERING] / np.diff(bounds)[gene]
            expected = per_codon * (window[1] - window[0])
            return _updated(wider, found - twin, expected, MISSENSE_WEIGHT)

        rows = self._rows_in("nucleotide", gene)
        indels = self.seen["nucleotide"].take(rows)
        classes, protein_ids = classify(indels.alleles)[0], indels.protein_ids
        weights = (
            np.minimum(self.observed["nucleotide"][rows], MOST_PATIENTS) * IS_ORDINARY[classes]
        )
        distinct, inverse = np.unique(protein_ids, return_inverse=True)

        def own(values: Array) -> Array:
            return look_up(distinct, np.bincount(inverse, values), events.ids)

        def by_indels(column: int, reach: int, wider: Array, weight: float) -> Array:
            alike, window = (
                weights * (SHIFTS_FRAME[classes] == (column == TRUNCATING)),
                around(reach),
            )
            found = summed(indels.site // 3, alike, window) - own(alike)
            rate = 3 * background.ordinary_rates[column] * background.exposure(events.site)
            return _updated(wider, found, rate * (window[1] - window[0]), weight)

        stops = np.bincount(snvs.gene, counts * (snvs.impact == Impact.TRUNCATING), len(is_asked))
        found = stops[gene] - twin + background.observed[gene, TRUNCATING]
        found = found - own(SHIFTS_FRAME[classes] | indels.is_splice)
        expected = by_gene[:, Impact.TRUNCATING] + background.expected[gene, TRUNCATING]
        in_gene = _updated(1, found, expected, GENE_WEIGHT)
        span = np.maximum(protein.removed, 1)
        in_region = by_missense(around(MISSENSE_REACH, span), 1)
        size = protein.peptide.lengths
        return np.select(
            [
                events.impact == Impact.SILENT,
                events.is_splice,
                (events.impact == Impact.TRUNCATING) | (protein.removed + size == 0),
                protein.removed == size,
            ],
            [
                1,
                in_gene,
                by_indels(TRUNCATING, FRAMESHIFT_REACH, in_gene, FRAMESHIFT_WEIGHT),
                by_missense(around(0, span), in_region),
            ],
            by_indels(INFRAME, INFRAME_REACH, in_region, INFRAME_WEIGHT),
        )


def _updated(ratio: Array | float, observed: Array, expected: Array, weight: float) -> Array:
    """The mean of a ratio with a gamma prior of this mean and shape, after these counts."""
    return (weight + np.maximum(observed, 0)) / (weight / ratio + expected)


def _selection(counts: _Counts, prior: Array) -> Array:
    """The `COLUMNS`, under a logistic prior of ln s as for SNVs; NaN where nobody was sequenced."""
    values, rows = np.full((len(COLUMNS), len(prior)), np.nan, np.float32), counts.expected > 0
    location = np.log(prior[rows] * np.sinc(LOGISTIC_SCALE))  # so that the mean of s is `prior`
    log_scale = np.full(len(location), np.log(LOGISTIC_SCALE))
    lattice = Lattice(counts.observed[rows])
    ratios = lattice.ratios(np.log(counts.expected[rows]) + location, log_scale)
    values[:, rows] = np.exp(location + ratios)
    return values


def driver_share(observed: Array, expected: Array, dispersion: Array, prior: Array) -> Array:
    """The chance that a carrier's event is a driver, if its gene is selected: E[1 - 1/s].

    To ask about a carrier is to suppose one. So the prior is that of the events that carriers
    have, and the evidence is the other carriers, whose number is negative binomial.
    """
    steps = _LOG_STRENGTHS - np.log(np.maximum(prior, 1))[:, None]
    near, above = np.exp(-((steps / SPREAD) ** 2) / 2), steps > 0
    mass = sum(
        share * part / part.sum(axis=1, keepdims=True).clip(1e-300)
        for share, part in ((1 - HOTSPOT_SHARE, near), (HOTSPOT_SHARE, above))
    )
    strengths = np.exp(np.maximum(_LOG_STRENGTHS, 0))
    others, odds = (
        np.maximum(observed - 1, 0)[:, None],
        (expected * dispersion)[:, None] * strengths,
    )
    logs = others * np.log(strengths) - (others + 1 + 1 / dispersion[:, None]) * np.log1p(odds)
    logs += np.log(np.maximum(mass, 1e-300))
    posterior = np.exp(logs - logs.max(axis=1, keepdims=True))
    return (posterior * (1 - 1 / strengths)).sum(axis=1) / posterior.sum(axis=1) * (expected > 0)


def fit_indels(
    cohort: Cohort,
    substitutions: Background,
    background: IndelBackground,
    mutabilities: Mutabilities,
) -> IndelScores:
    carriers = {level: cohort.event_carriers(level) for level in LEVELS}
    seen = {level: each.changes for level, each in carriers.items()}
    twin = seen["codon"].twin
    twins = np.argsort(twin)[np.count_nonzero(twin < 0) :]
    observed = {level: each.observed for level, each in carriers.items()}
    ids = {level: each.ids for level, each in seen.items()}
    routes = routes_among(seen["codon"], cohort.events.at_codon_level[0])
    rates = background.mutability(seen["codon"], routes)
    scores = IndelScores(
        background,
        substitutions,
        mutabilities,
        seen,
        observed,
        ids,
        rates,
        rates,
        twins,
        twin[twins],
    )
    return replace(scores, priors=scores.estimate_priors(seen["codon"]))
