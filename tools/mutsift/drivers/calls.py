"""Driver calls: each change's count against the fitted background."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.drivers.decoys import DecoyCheck, Decoys
from mutsift.drivers.genes import SelectedGenes
from mutsift.drivers.strata import ORDINARY, Correction, Strata, families
from mutsift.errors import counted
from mutsift.reference.changes import Changes, Level
from mutsift.reference.codons import Impact
from mutsift.stats.gamma_poisson import combined
from mutsift.stats.tails import log_negative_binomial_tail

CALLS = ("driver", "potential_driver", "not_significant")
DRIVER, POTENTIAL_DRIVER = 0.05, 0.25
MOST_COUNTS_TRIED = 1000

# Few drivers are commoner than this, so a cohort that needs more can call little.
COMMON_DRIVER_SHARE = 0.2
# Decoys withhold a few calls by chance in any cohort.
MANY_WITHHELD = 10


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Arrays with an entry for each change."""

    expected: Array
    log_pvalue: Array
    stratum: Array
    qvalue: Array

    @property
    def in_selected_gene(self) -> Array:
        return self.stratum != ORDINARY

    @property
    def call(self) -> Array:
        """Indices into CALLS."""
        return (self.qvalue >= DRIVER).astype(np.int8) + (self.qvalue >= POTENTIAL_DRIVER)


class Caller:
    """The rule for calls that a cohort's own changes set. `own` is the evidence for those."""

    def __init__(self, background: Background, genes: SelectedGenes, level: Level) -> None:
        self.background, self.genes = background, genes
        changes = background.counts.seen[level]
        self._is_silent = is_silent = changes.impact == Impact.SILENT
        expected, log_pvalue = self._test(changes, background.counts.observed[level])
        in_selected = self.genes.holds(changes)

        counts = background.counts.territory.counts
        self._possible = counts.changes(level)
        # Silent changes in selected genes may be drivers themselves, as at splice junctions.
        plain = ~self.genes.is_selected, Impact.SILENT
        self._decoys = Decoys(
            np.sort(log_pvalue[is_silent & ~self.genes.is_selected[changes.gene]]),
            self._possible[plain].sum(),
            background.by_gene[plain].sum(),
        )
        self._strata = Strata(self.genes, self._hotspots(changes, log_pvalue))
        stratum = self._strata.of(changes, in_selected)
        self._tests, exposure = map(self._strata.totals, (self._possible, background.by_gene))
        self._correction = Correction(stratum, log_pvalue, self._tests, exposure, self._decoys)

        silent = background.by_gene[:, Impact.SILENT].sum()
        self.ratio = float(exposure[ORDINARY] / silent - 1) if silent else 0
        qvalue = self._correction.qvalues(stratum, log_pvalue)
        self._checks = [DecoyCheck(qvalue[r], is_silent[r], self.ratio) for r in families(stratum)]
        self.own = Verdicts(expected, log_pvalue, stratum, self._checked(stratum, qvalue))

    def verdicts(self, changes: Changes) -> Verdicts:
        """For any changes. A change of the cohort gets what `own` has."""
        counts = self.background.counts
        if changes is counts.seen[changes.level]:
            return self.own
        observed = counts.observed_for(changes)
        expected, log_pvalue = self._test(changes, observed)
        stratum = self._strata.of(changes, self.genes.holds(changes))
        qvalue = self._checked(stratum, self._correction.qvalues(stratum, log_pvalue))
        return Verdicts(expected, log_pvalue, stratum, qvalue)

    def _test(self, changes: Changes, observed: Array) -> tuple[Array, Array]:
        mean, dispersion = self.background.predict(changes)
        observed = self.background.comparable(changes, observed)
        return mean, log_negative_binomial_tail(observed, mean, dispersion)

    def _hotspots(self, changes: Changes, log_pvalue: Array) -> Changes:
        """The non-silent changes that pass Bonferroni's correction and the decoys, unaided."""
        tests, exposure = (np.array([a.sum()]) for a in (self._possible, self.background.by_gene))
        rows = np.flatnonzero((log_pvalue < np.log(DRIVER / max(tests[0], 1))) & ~self._is_silent)
        tested = np.zeros_like(rows), log_pvalue[rows]
        qvalue = Correction(*tested, tests, exposure, self._decoys).qvalues(*tested)
        return changes.take(rows[qvalue < DRIVER])

    def _checked(self, stratum: Array, qvalue: Array) -> Array:
        """Genes with evidence answer to their own silent changes too."""
        for check, rows in zip(self._checks, families(stratum), strict=True):
            qvalue[rows] = check.checked(qvalue[rows])
        return qvalue

    def smallest_callable_count(self) -> int | None:
        """The count that makes a driver of a change of average rate, in an ordinary gene."""
        background = self.background
        counts = np.arange(1, min(background.counts.coverage.patients, MOST_COUNTS_TRIED) + 1)
        mean = background.by_gene.sum() / max(self._tests[ORDINARY], 1)
        shape = np.median(background.gene_shape[background.by_gene.any(axis=1)], keepdims=True)
        logs = log_negative_binomial_tail(counts, mean, combined(background.dispersion, 1 / shape))
        qvalue = self._correction.qvalues(np.full_like(counts, ORDINARY), logs)
        return next(iter(counts[qvalue < DRIVER].tolist()), None)

    def _drivers_without_decoys(self) -> int:
        tested = self.own.stratum, self.own.log_pvalue
        plain = Correction(*tested, self._tests, np.zeros(len(self._tests)), self._decoys)
        return int(((plain.qvalues(*tested) < DRIVER) & ~self._is_silent).sum())

    def summary(self) -> dict[str, Any]:
        background, call = self.background, self.own.call
        altering, silent = (
            np.bincount(call[kind], minlength=len(CALLS)).tolist()
            for kind in (~self._is_silent, self._is_silent)
        )
        has_decoys, by_model = background.has_silent, self._drivers_without_decoys()
        silent_fdr = self.ratio * silent[0] / altering[0] if has_decoys and altering[0] else None
        names = background.counts.reference.genes["gene"]
        return {
            "tests": int(self._tests[ORDINARY]),
            "dispersion": background.dispersion,
            "gene_dispersion": background.gene_dispersion,
            "dispersion_from": "silent changes" if has_decoys else "cautious default",
            "calls": dict(zip(CALLS, altering, strict=True)),
            "silent_calls": dict(zip(CALLS, silent, strict=True)),
            "non_silent_per_silent": self.ratio if has_decoys else None,
            "silent_fdr": silent_fdr,
            "qvalue_follows_decoys": by_model > altering[0],
            "drivers_without_decoys": by_model,
            "selected_genes": sorted(names[self.genes.is_selected]),
            "smallest_callable_count": self.smallest_callable_count(),
        }


def advice(summary: dict[str, Any], is_query: bool) -> list[str]:
    notes = []
    patients, least = summary["patients"], summary["smallest_callable_count"]
    calls_by_qvalue = "thresholds" not in summary
    if calls_by_qvalue and (least is None or least > COMMON_DRIVER_SHARE * patients):
        needs = "cannot be called" if least is None else f"needs {least:,} of them to be called"
        remedy = "" if is_query else " Score these mutations against a larger cohort with --query."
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
