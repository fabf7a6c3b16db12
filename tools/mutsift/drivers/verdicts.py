"""The probability that a change is a driver: is its gene selected, and is it one of the reasons?"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import Counts
from mutsift.drivers.calls import CALLS, DRIVER, Caller, calls_of
from mutsift.drivers.flags import FLAGS, Reads
from mutsift.drivers.places import Places
from mutsift.drivers.selection.fit import BLOCK, Selection, protein_changes
from mutsift.drivers.selection.tallies import rows_in_genes
from mutsift.drivers.strengths import LIKELY, Strengths, evidence_for, fit_strengths
from mutsift.errors import counted
from mutsift.reference.changes import Changes, Level, labelled
from mutsift.reference.codons import MISSENSE, SLOTS, Impact
from mutsift.reference.events import Events
from mutsift.stats.gamma_poisson import combined
from mutsift.stats.tails import log_negative_binomial_tail

# A gene that is less likely than this to be selected counts as not selected.
NEGLIGIBLE = 0.01

MOST_COUNTS_TRIED = 1000
# Few drivers are commoner than this, so a cohort that needs more can call little.
COMMON_DRIVER_SHARE = 0.2
# Decoys withhold a few calls by chance in any cohort.
MANY_WITHHELD = 10


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What judges any change, seen or not, by a cohort's fit."""

    selection: Selection
    gene_probability: Array
    strengths: Strengths
    reads: Reads
    places: Places
    callers: dict[Level, Caller] = field(default_factory=dict)
    facts: dict[Level, dict[str, Any]] = field(default_factory=dict)  # `Caller.summary`

    @property
    def background(self) -> Background:
        return self.selection.background

    def columns(self, changes: Changes) -> dict[str, Any]:
        """The table's columns, and `log_pvalue`."""
        background = self.background
        expected, dispersion = background.predict(changes)
        observed = background.comparable(changes, background.counts.observed_for(changes))
        log_pvalue = log_negative_binomial_tail(observed, expected, dispersion)
        return {
            "expected": expected,
            "pvalue": np.exp(log_pvalue),
            "log_pvalue": log_pvalue,
            **self.judge(changes, self.share(changes)),
        }

    def judge(self, changes: Changes | Events, share: Array) -> dict[str, Any]:
        """`share` is the probability of each change if its gene is selected."""
        probability = self.probability(changes, share)
        is_isolated = self.is_isolated(changes, probability)
        qvalue = self.callers[changes.level].qvalues(probability, is_isolated)
        return {
            "driver_probability": probability,
            "qvalue": qvalue,
            "call": labelled(calls_of(qvalue), CALLS),
            "isolated": is_isolated,
            "in_selected_gene": self.gene_probability[changes.gene] >= LIKELY,
            "vaf": pa.array(self.reads.vaf(changes), from_pandas=True),
            "flags": labelled(self.reads.flags(changes), FLAGS),
        }

    def probability(self, changes: Changes | Events, share: Array) -> Array:
        return share * self.gene_probability[changes.gene] * ~self.reads.is_withheld(changes)

    def is_isolated(self, changes: Changes | Events, probability: Array) -> Array:
        """Which changes are likely drivers on their gene's word alone."""
        rows, is_isolated = np.flatnonzero(probability >= LIKELY), np.zeros(len(changes), bool)
        is_isolated[rows] = self.places.is_isolated(changes.take(rows))
        return is_isolated

    def share(self, changes: Changes) -> Array:
        """That of the protein change; 0 in an unselected gene, and where nobody was sequenced."""
        counts = self.background.counts
        members = np.flatnonzero(self.gene_probability[changes.gene])
        asked, seen = protein_changes(changes.take(members)), counts.seen["codon"]
        # The recurrent changes of these genes are judged too, since `in_order` goes by them.
        is_asked = np.bincount(asked.gene, minlength=len(self.gene_probability)) > 0
        rows = rows_in_genes(seen, is_asked)
        recurrent = seen.ids[rows[counts.observed["codon"][rows] > 1]]
        ids, place = np.unique(np.append(asked.ids, recurrent), return_inverse=True)
        judged = replace(asked, ids=ids)

        rows, evidence = evidence_for(self.selection, judged)
        found, share = np.zeros(len(ids)), np.zeros(len(changes))
        for start in range(0, len(rows), BLOCK):
            block = slice(start, start + BLOCK)
            found[rows[block]] = self.strengths.share(*(part[block] for part in evidence))
        found[rows] = in_order(judged.take(rows), found[rows], counts, *evidence[:3])
        share[members] = found[place[: len(asked)]]
        return share

    def summary(self, level: Level) -> dict[str, Any]:
        background = self.background
        tests = int(background.counts.territory.counts.changes(level).sum())
        names = background.counts.reference.genes["gene"]
        return {
            "tests": tests,
            "dispersion": background.dispersion,
            "gene_dispersion": background.gene_dispersion,
            "dispersion_from": "silent changes" if background.has_silent else "cautious default",
            **self.facts[level],
            "flags": self.reads.summary(level),
            "selected_genes": sorted(names[self.gene_probability >= LIKELY]),
            "smallest_callable_count": smallest_callable_count(background, max(tests, 1)),
        }


def fit_verdicts(
    cohort: Cohort,
    selection: Selection,
    gene_probability: Array,
    reads: Reads,
    events: dict[Level, tuple[Events, Array]],
) -> Verdicts:
    """`events` has each level to be called, with the cohort's indels and the `share` of each."""
    gene_probability = gene_probability * (gene_probability >= NEGLIGIBLE)
    plain, background = replace(selection, effects=None), selection.background
    strengths = fit_strengths(plain, gene_probability)
    places = Places.of(cohort, background, reads, gene_probability >= LIKELY)
    verdicts = Verdicts(selection, gene_probability, strengths, reads, places)
    without_effects = replace(verdicts, selection=plain)
    expected = background.by_gene.sum(axis=0)
    ratio = float(expected.sum() / expected[Impact.SILENT] - 1) if background.has_silent else 0

    callers, facts = {}, {}
    for level, others in events.items():
        # Effects only move changes along the list, so a gene without them keeps its calls.
        probability, is_silent, is_isolated, decoys = _seen(without_effects, *others)
        callers[level] = Caller.fit(probability[~is_silent], decoys, ratio)
        if selection.effects is not None:
            probability, is_silent, is_isolated, _ = _seen(verdicts, *others)
        facts[level] = callers[level].summary(probability, is_silent, is_isolated)
    return replace(verdicts, callers=callers, facts=facts)


def _seen(verdicts: Verdicts, events: Events, share: Array) -> tuple[Array, Array, Array, Array]:
    """The arguments of `Caller.summary` for the cohort's changes, and the decoys' probabilities."""
    seen = verdicts.background.counts.seen[events.level]
    rows, probability = rows_in_genes(seen, verdicts.gene_probability > 0), np.zeros(len(seen))
    changes = seen.take(rows)
    probability[rows] = verdicts.probability(changes, verdicts.share(changes))
    silent = rows[changes.impact == Impact.SILENT]
    decoys = probability[silent[~is_beside_intron(seen.take(silent))]]
    # An indel takes over the row of the substitution that makes the same protein.
    stays = ~np.isin(seen.ids, events.twin) if events.level == "codon" else slice(None)
    of_events = verdicts.probability(events, share)
    return (
        np.append(probability[stays], of_events),
        np.append(seen.impact[stays], events.impact) == Impact.SILENT,
        np.append(
            verdicts.is_isolated(seen, probability)[stays], verdicts.is_isolated(events, of_events)
        ),
        decoys,
    )


def in_order(
    changes: Changes, share: Array, counts: Counts, count: Array, expected: Array, dispersion: Array
) -> Array:
    """No missense change leads one at its codon with twice the patients and a smaller p-value.

    Each borrows from the other's count, so that the rarer could otherwise overtake the commoner.
    """
    observed, codon = counts.observed_for(changes), changes.ids // SLOTS
    leaders = np.flatnonzero((changes.consequence == MISSENSE) & (observed > 1))
    first, end = np.searchsorted(codon, [codon[leaders], codon[leaders] + 1])
    other, owner = expand_ranges(first, end - first)
    pair, count = np.stack([leaders[owner], other]), np.where(observed > 0, count, 1)
    ahead, behind = (log_negative_binomial_tail(count[r], expected[r], dispersion[r]) for r in pair)
    is_led = (ahead < behind) & (observed[pair[0]] >= 2 * observed[other])
    leader, led = pair[:, is_led & (changes.consequence[other] == MISSENSE)]
    result = share.copy()
    np.minimum.at(result, led, share[leader])
    return result


def is_beside_intron(changes: Changes) -> Array:
    """In the codons on either side of an intron, a silent change may break splicing."""
    reference = changes.reference
    first_codon, introns = (reference.genes[name].to_numpy() for name in ("first_codon", "introns"))
    start = reference.coding_bounds[:-1] - 3 * (first_codon - 1)
    after = np.repeat(start, introns) + reference.intron_offsets
    first = changes.ids // SLOTS * 3
    return np.searchsorted(after, first + 3, side="right") > np.searchsorted(after, first)


def smallest_callable_count(background: Background, tests: int) -> int | None:
    """The count at which a change of average rate stands out from all tests, unaided."""
    counts = np.arange(1, min(background.counts.coverage.patients, MOST_COUNTS_TRIED) + 1)
    shape = np.median(background.gene_shape[background.by_gene.any(axis=1)], keepdims=True)
    dispersion = combined(background.dispersion, 1 / shape)
    logs = log_negative_binomial_tail(counts, background.by_gene.sum() / tests, dispersion)
    return next(iter(counts[logs < np.log(DRIVER / tests)].tolist()), None)


def advice(summary: dict[str, Any], is_query: bool) -> list[str]:
    notes = []
    patients, least = summary["patients"], summary["smallest_callable_count"]
    calls_by_qvalue = "thresholds" not in summary
    if calls_by_qvalue and (least is None or least > COMMON_DRIVER_SHARE * patients):
        needs = "cannot be called" if least is None else f"needs {least:,} of them to be called"
        remedy = (
            "" if is_query else " For a few tumours, use patient-score with a large cohort's model."
        )
        notes.append(f"With {counted(patients, 'patient')}, a typical change {needs}.{remedy}")
    if summary["non_silent_per_silent"] is None:
        notes.append(
            "There are no silent changes to fit gene rates to or to check the calls against, "
            "so a cautious dispersion is used."
        )
    kept, by_model = summary["calls"]["driver"], summary["drivers_without_decoys"]
    if calls_by_qvalue and by_model - kept >= max(MANY_WITHHELD, kept / 2):
        notes.append(
            "Silent changes recur more than the background explains, as germline variants and "
            f"artefacts do. The q-values follow them, which leaves {kept:,} of {by_model:,} calls."
        )
    if count := summary["left_out_without_context"]:
        notes.append(f"Changes left out for an N in their sequence context: {count:,}.")
    if count := summary["rows_not_sequenced"]:
        notes.append(f"Changes outside what was sequenced, whose `patients` is 0: {count:,}.")
    return notes
