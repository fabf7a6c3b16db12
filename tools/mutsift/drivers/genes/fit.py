"""Is each gene selected? The evidence of rate and of clustering, joined in one Bayes factor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.drivers.backgrounds import Backgrounds
from mutsift.drivers.calls import CALLS, DRIVER, POTENTIAL_DRIVER, calls_of
from mutsift.drivers.genes.decoys import checked_clustering
from mutsift.drivers.genes.overall import Overall, fit_overall
from mutsift.drivers.genes.rates import CLASSES_OF_KIND, KIND_SHARES, Kind, RateTest
from mutsift.drivers.genes.tally import Class, GeneCounts, tally_genes
from mutsift.stats.adjustment import benjamini_hochberg
from mutsift.stats.evidence import log_factor_of, mixture_share, pvalue_of

ROLES = ("oncogene", "suppressor", "unclear")
EVIDENCE = ("missense", "truncating", "inframe", "clustering")

# The share of selected genes that show repeats, regions, and repeats of an indel.
CLUSTER_SHARES = np.array([0.4, 0.3, 0.1])
USUAL_SELECTED_SHARE = 0.003
# More than this share of a suppressor's drivers truncate, and less of an oncogene's.
TRUNCATING_SHARE = 0.1
SURE_SUPPRESSOR, SURE_ONCOGENE = 0.95, 0.8


@dataclass(frozen=True, eq=False, repr=False)
class GeneTests:
    """Arrays have a row for each gene of the reference."""

    background: Background
    counts: GeneCounts
    trusted: Array  # gene x class: see `Tally`
    expected: Array  # gene x class: of `trusted`, with the gene's factor
    log_evidence: Array  # the log Bayes factor for selection
    is_known: Array  # in a cancer type: the genes that its pool calls
    selected_shares: Array  # of the other genes that were sequenced, and of those
    if_selected: Array  # gene x kind: the chance that this kind is selected, if the gene is
    shows: Array  # gene x `EVIDENCE`: the same, for each kind of evidence
    overall: Overall

    @cached_property
    def is_tested(self) -> Array:
        return self.expected[:, Class.MISSENSE] > 0

    @cached_property
    def probability(self) -> Array:
        prior = special.logit(self.selected_shares)[self.is_known.astype(np.intp)]
        return special.expit(prior + self.log_evidence) * self.is_tested

    @cached_property
    def by_kind(self) -> Array:
        return self.if_selected * self.probability[:, None]

    @cached_property
    def pvalue(self) -> Array:
        return np.where(self.counts.mutated_patients > 0, pvalue_of(self.log_evidence), 1)

    @cached_property
    def qvalue(self) -> Array:
        qvalue, tests = np.ones(len(self.pvalue)), self.is_tested.sum(keepdims=True)
        family = np.zeros(tests[0], np.intp)
        qvalue[self.is_tested] = benjamini_hochberg(family, self.pvalue[self.is_tested], tests)
        return qvalue

    @property
    def call(self) -> Array:
        """Indices into `CALLS`."""
        return calls_of(self.qvalue)

    @property
    def is_driver(self) -> Array:
        return self.qvalue < DRIVER

    @cached_property
    def drivers(self) -> Array:
        """Gene x kind: the expected number of mutations that are drivers."""
        excess = self.trusted - self.expected
        excess = np.stack([excess[:, classes].sum(axis=1) for classes in CLASSES_OF_KIND], axis=1)
        return excess.clip(0) * self.by_kind

    @cached_property
    def role(self) -> Array:
        """Indices into `ROLES`."""
        total, truncating = self.drivers.sum(axis=1), self.drivers[:, Kind.TRUNCATING]
        _, by_truncating, by_inframe, by_clustering = (self.shows > 0.5).T
        below = special.betainc(truncating + 0.5, total - truncating + 0.5, TRUNCATING_SHARE)
        is_oncogene = by_clustering | by_inframe | (below > SURE_ONCOGENE)
        is_oncogene &= truncating < TRUNCATING_SHARE * total
        is_suppressor = by_truncating & (1 - below > SURE_SUPPRESSOR)
        is_called = self.qvalue < POTENTIAL_DRIVER
        return np.select([is_called & is_oncogene, is_called & is_suppressor], [0, 1], 2)

    def summary(self) -> dict[str, Any]:
        counts = self.background.counts
        called = np.flatnonzero(self.is_driver)
        called = called[np.argsort(-self.log_evidence[called], kind="stable")]
        calls = np.bincount(self.call[self.is_tested], minlength=len(CALLS))
        in_called = float(self.drivers[called].sum()) / counts.coverage.patients
        return {
            "patients": counts.coverage.patients,
            "tested": int(self.is_tested.sum()),
            "calls": dict(zip(CALLS, calls.tolist(), strict=True)),
            "driver_genes": counts.reference.genes["gene"].iloc[called].tolist(),
            **self.overall.summary(),
            "drivers_per_tumour_in_driver_genes": in_called,
            "notes": self._notes(),
        }

    def _notes(self) -> list[str]:
        notes, sources = [], self.background.sources
        if not self.background.has_silent:
            notes.append(
                "There are no silent changes, so dN/dS compares each gene with the typical gene, "
                "and clustering has no decoys."
            )
        if sources is not None and (noisy := sources.noisy()):
            shares = ", ".join(f"{name} ({lost:.0%} less)" for name, lost in noisy.items())
            notes.append(f"Silent changes show false calls, so these count for less: {shares}.")
        return notes


def fit_genes(
    cohort: Cohort, backgrounds: Backgrounds, pooled: GeneTests | None = None
) -> GeneTests:
    """A gene that drives some cancers is likelier than most to drive another, so a cancer type
    learns the share of selected genes apart for those that its pool calls. No q-value uses it.
    """
    background, tally = backgrounds.substitutions, tally_genes(cohort, backgrounds)
    rates = RateTest.of(tally, background.gene_dispersion)
    by_rate, without_kind = rates.evidence(rates.genes, tally.events)
    of_indels = log_factor_of(backgrounds.indels.log_recurrence.astype(float))
    clusters = np.column_stack([checked_clustering(background, rates, by_rate), of_indels])

    # Each line of evidence is present or not by its own share; a selected gene has at least one.
    log_absent = np.log1p(-np.concatenate([KIND_SHARES, CLUSTER_SHARES]))
    by_cluster = np.logaddexp(log_absent[len(Kind) :], np.log(CLUSTER_SHARES) + clusters)
    log_any = by_rate + by_cluster.sum(axis=1)
    some = np.maximum(-np.expm1(log_absent.sum() - log_any), 1e-12)
    log_evidence = log_any + np.log(some / -np.expm1(log_absent.sum()))

    def present(*log_absences: Array) -> Array:
        chances = -np.expm1(np.stack(log_absences, axis=1)) / some[:, None]
        return chances.clip(0, 1).astype(np.float32)

    absent = np.hstack([without_kind - by_rate[:, None], -by_cluster]) + log_absent
    missense, truncating, inframe, repeats, regions, indel_repeats = absent.T
    expected = tally.expected_trusted * (background.gene_factor / background.borrowed)[:, None]
    excess = tally.trusted - expected
    shifts = excess[:, Class.FRAMESHIFT] > excess[:, Class.INFRAME]
    is_known = np.zeros(len(log_evidence), bool) if pooled is None else pooled.is_driver
    kinds = (rates.genes[is_known[rates.genes] == kind] for kind in (False, True))
    shares = [mixture_share(log_evidence[genes], USUAL_SELECTED_SHARE) for genes in kinds]
    return GeneTests(
        background=background,
        counts=tally.counts,
        trusted=tally.trusted.astype(np.float32),
        expected=expected.astype(np.float32),
        log_evidence=log_evidence,
        is_known=is_known,
        selected_shares=np.array(shares),
        if_selected=present(
            missense + repeats + regions,
            truncating + indel_repeats * shifts,
            inframe + indel_repeats * ~shifts,
        ),
        shows=present(missense, truncating, inframe, repeats + regions + indel_repeats),
        overall=fit_overall(cohort, background),
    )
