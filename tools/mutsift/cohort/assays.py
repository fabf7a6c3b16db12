"""Telling from the mutations what a file does not say: a panel, or stripped silent changes.

Each is looked for in two ways: in a part of the cohort as a whole, which is the samples of one
file and cancer type, and sample by sample, where one file holds both kinds.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.mixtures import DECISIVE, second_kind
from mutsift.cohort.panels import WHOLE_REFERENCE, Panels, Territory
from mutsift.errors import counted, some_of
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

log = logging.getLogger(__name__)

INFERRED_PANEL = "inferred"
# Genes hit, over those that as many random sites would hit: TCGA exomes give 0.73 to 1.
PANEL_GENE_RATIO, EXOME_GENE_RATIO = 0.45, 0.75
MIN_SITES_TO_TELL_A_PANEL, MIN_SITES_TO_TELL_AN_EXOME = 100, 200
MIN_EXPECTED_GENES = 50
# Drivers put many mutations in a few genes. A panel makes many genes repeat, even in few tumours.
MIN_REPEATED_GENES, MIN_REPEATED_SHARE = 7, 0.2
MAX_SHARE_OF_A_PANEL = 0.25
# An exome's drivers lie in panel genes too, so this many say nothing about the assay.
DRIVER_GENES_IN_A_TUMOUR = 2
# How much of the other files' mutations a file must miss, beyond chance, to have its own panel.
MISSED_BY_A_SMALLER_PANEL = 0.2
_GENES_PER_SAMPLE, _ROUNDS = 20, 8

# About a quarter of coding SNVs are silent; fewer where most are drivers.
USUAL_SILENT_SHARE, LOW_SILENT_SHARE, LEFTOVER_SILENT_SHARE = 0.25, 0.12, 0.005
STRIPPED_SILENT_SHARE, INTACT_SILENT_SHARE = 0.05, 0.1
MIN_SNVS_TO_TELL_STRIPPING, MIN_SILENT_TO_TELL_INTACT = 40, 3

# Given each sample's part, says for each part "surely so" and "surely not".
Test = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Assays:
    """The samples, with `rows`, and their SNVs in the order of substitutions."""

    samples: pd.DataFrame
    file_of_sample: Array  # -1 for a sample without rows
    snvs: Changes
    sample: Array
    event_gene: Array  # a panel holds the genes that have only indels, such as NPM1, too
    event_sample: Array

    @cached_property
    def file(self) -> Array:
        """Each sample's file. Those of a single sample count as one."""
        has_rows, file = self.file_of_sample >= 0, self.file_of_sample + 1
        file = np.where(np.bincount(file)[file] > 1, file, 0)
        if has_rows.all() or not has_rows.any():
            return file
        # A sample without rows goes with the file whose samples of its type have the fewest.
        kind = pd.factorize(self.samples["cancer_type"])[0]
        weight = has_rows / np.maximum(self.samples["rows"].to_numpy(), 1)
        votes = pd.Series(weight).groupby([kind, file]).sum().unstack(fill_value=0)
        usual = (votes + 1e-6 * votes.sum() / weight.sum()).idxmax(axis="columns")
        return np.where(has_rows, file, usual.to_numpy()[kind])

    @cached_property
    def part(self) -> Array:
        return self.samples.groupby([self.file, "cancer_type"]).ngroup().to_numpy()

    @cached_property
    def gene_share(self) -> Array:
        changes = self.snvs.reference.counts.codon_changes.sum(axis=1)
        return changes / max(changes.sum(), 1)

    def sites_by_gene(self, part: Array) -> Array:
        """Parts by genes. Each site counts once, or hotspots would look like a panel."""
        owner, genes = part[self.sample], len(self.gene_share)
        rows = run_starts(self.snvs.site, owner)
        cells = owner[rows] * genes + self.snvs.gene[rows]
        return np.bincount(cells, minlength=(part.max() + 1) * genes).reshape(-1, genes)

    def whose(self, chosen: Array) -> str:
        if chosen.all():
            return "the cohort"
        names = self.samples["sample"][chosen]
        return f"{counted(len(names), 'sample')} ({some_of(names, 2)})"


def _affected(part: Array, is_candidate: Array, test: Test) -> Array:
    """Judge each part of a cohort. Those too small to tell are judged with all the uncleared."""
    if not is_candidate.any():
        return is_candidate
    part = np.where(is_candidate, part + 1, 0)
    is_so, is_not = (verdict[part] & is_candidate for verdict in test(part))
    is_open = is_candidate & ~is_not
    if (is_open == is_so).all() or part.max() == 1:
        return is_so
    return is_open if test(is_open.astype(np.intp))[0][1] else is_so


def _judge_territory(assays: Assays, part: Array) -> tuple[Array, Array]:
    """For each part, whether it is surely a panel, and whether surely an exome."""
    share = assays.gene_share
    is_panel, is_exome = np.zeros((2, part.max() + 1), dtype=bool)
    # A part with next to no SNVs tells nothing, and there may be thousands of them.
    snvs = np.bincount(part[assays.sample], minlength=len(is_panel))
    may_tell = snvs >= 2 * MIN_REPEATED_GENES
    by_gene = assays.sites_by_gene((np.cumsum(may_tell) * may_tell)[part])
    for index, counts in zip(np.flatnonzero(may_tell), by_gene[1:], strict=True):
        sites, hit, repeated = counts.sum(), np.count_nonzero(counts), (counts > 1).sum()
        expected = -np.expm1(-sites * share).sum()
        mean = (hit + repeated) * share
        excess = repeated - (1 - np.exp(-mean) * (1 + mean)).sum()
        is_narrow = sites >= MIN_SITES_TO_TELL_A_PANEL and expected >= MIN_EXPECTED_GENES
        is_narrow &= hit < PANEL_GENE_RATIO * expected
        is_crowded = excess >= max(MIN_REPEATED_GENES, MIN_REPEATED_SHARE * hit)
        is_crowded &= hit < min(EXOME_GENE_RATIO * expected, MAX_SHARE_OF_A_PANEL * len(share))
        is_panel[index] = is_narrow or is_crowded
        is_exome[index] = sites >= MIN_SITES_TO_TELL_AN_EXOME and hit > EXOME_GENE_RATIO * expected
    return is_panel, is_exome


def _panel_samples(assays: Assays, is_candidate: Array) -> Array:
    """The samples whose mutations keep within the genes that others of their kind keep within."""
    share, count = assays.gene_share, len(is_candidate)
    # A few of each sample's SNVs tell as much as all, and keep the time short.
    rate = _GENES_PER_SAMPLE / np.maximum(np.bincount(assays.sample, minlength=count), 1)
    draws = np.random.default_rng(0).random(len(assays.sample), np.float32)
    rows = draws < (rate * is_candidate).astype(np.float32)[assays.sample]
    # One patient's samples would vouch for each other's genes, so the first stands for them all.
    _, first, owner = np.unique(
        pd.factorize(assays.samples["patient"])[0] * (assays.part.max() + 1) + assays.part,
        return_index=True,
        return_inverse=True,
    )
    lead = first[owner]
    pairs = np.sort(lead[assays.sample[rows]] * len(share) + assays.snvs.gene[rows])
    sample, gene = np.divmod(pairs[run_starts(pairs)], len(share))
    genes = np.bincount(sample, minlength=count)
    nobody = np.zeros(count, dtype=bool)
    if not len(sample):
        return nobody
    in_panel = (genes <= np.median(genes[genes > 0])).astype(float)
    for _ in range(_ROUNDS):
        weight = in_panel[sample]
        hits = np.bincount(gene, weight, len(share))
        least = np.maximum(hits.sum() * share, 0.5)
        is_inside = hits[gene] - weight >= least[gene]
        inside = np.bincount(sample, is_inside, count)
        # The chance that a gene lies inside, for a panel's sample and for an exome.
        of_panel = np.clip((weight @ is_inside + 1) / (weight.sum() + 1), 0.7, 0.99)
        by_size = share[hits >= least].sum()
        of_exome = ((1 - weight) @ is_inside + 100 * by_size) / ((1 - weight).sum() + 100)
        of_exome = np.clip(of_exome, max(by_size, 0.01), 0.6)
        gain = np.log(of_panel / of_exome)
        log_ratio = inside * gain + (genes - inside) * np.log((1 - of_panel) / (1 - of_exome))
        in_panel = second_kind(log_ratio, assays.part)[0]
    if by_size > MAX_SHARE_OF_A_PANEL:
        return nobody
    file = np.where(is_candidate, assays.file + 1, 0)
    beyond_drivers = log_ratio - np.minimum(inside, DRIVER_GENES_IN_A_TUMOUR) * gain
    has_panels = second_kind(beyond_drivers, file)[1][file] > DECISIVE
    has_exomes = second_kind(-log_ratio, file)[1][file] > DECISIVE
    if not has_panels.any():
        return nobody
    # A sample with hardly a mutation belongs to the kind that has few.
    means = [(kind @ genes + 1) / (kind.sum() + 1) for kind in (in_panel, 1 - in_panel)]
    log_ratio += (genes == 0) * np.log((1 + means[1]) / (1 + means[0])) * 2
    is_likely = second_kind(log_ratio, assays.part)[0] > 0.5
    is_chosen = is_candidate & has_panels & (is_likely[lead] | ~has_exomes)
    # Exomes with some genes sequenced deeply on top crowd into those, but do not keep within.
    part = file * is_chosen
    may_tell = (
        np.bincount(part[assays.sample], minlength=part.max() + 1) >= MIN_SITES_TO_TELL_AN_EXOME
    )
    return is_chosen & (_judge_territory(assays, part)[0][part] | ~may_tell[part])


def infer_panels(assays: Assays, labels: Array, panels: Panels) -> Array:
    """Each sample's panel, with the mutated genes standing in for one that was not given.

    `labels` may name panels that `panels` lacks.
    """
    panel = labels.copy()
    undefined = sorted(set(labels) - {WHOLE_REFERENCE, *panels.named})
    if undefined:
        part = pd.Index(undefined).get_indexer(labels) + 1
        panel[(part > 0) & _judge_territory(assays, part)[1][part]] = WHOLE_REFERENCE
    is_unlabelled = labels == WHOLE_REFERENCE
    is_panel = _panel_samples(assays, is_unlabelled)
    is_panel |= _affected(
        assays.part, is_unlabelled & ~is_panel, lambda part: _judge_territory(assays, part)
    )
    if is_panel.any():
        panel[is_panel] = _names_by_file(assays, is_panel)[is_panel]
    if not (inferred := sorted(set(panel) - {WHOLE_REFERENCE, *panels.named})):
        return panel
    by_gene = assays.sites_by_gene(pd.Index(inferred).get_indexer(panel) + 1)[1:]
    for name, counts in zip(inferred, by_gene, strict=True):
        of_events = assays.event_gene[(panel == name)[assays.event_sample]]
        genes = np.union1d(np.flatnonzero(counts), of_events)
        panels.named[name] = Territory.of_genes(panels.reference, genes)
        taken = f"{len(genes):,} of {len(counts):,} genes. Those genes are taken as the panel"
        if name in undefined:
            log.warning(
                f"The study does not say what panel {name} covers. Its mutations lie in {taken}; "
                "give the true one with --panel."
            )
        else:
            log.warning(
                f"The mutations of {assays.whose(panel == name)} look like panel data: they lie in "
                f"only {taken}; give the true one with --panel, or overrule this with --exome."
            )
    return panel


def _names_by_file(assays: Assays, is_panel: Array) -> Array:
    """One panel for all these samples, except where a file misses many of the others' genes."""
    part = np.where(is_panel, pd.factorize(np.where(is_panel, assays.file, -1))[0] + 1, 0)
    by_gene = assays.sites_by_gene(part)
    by_gene[0] = 0
    sites, of_others = by_gene.sum(axis=1), by_gene.sum(axis=0) - by_gene
    missed = (of_others * (by_gene == 0)).sum(axis=1) / np.maximum(of_others.sum(axis=1), 1)
    # Good and Turing: the share of genes hit once is the share that more samples would add.
    unseen = ((by_gene == 1).sum(axis=1) + 1) / np.maximum(sites, 1)
    is_own = missed > 2 * unseen + MISSED_BY_A_SMALLER_PANEL
    numbers = (np.cumsum(is_own) + 1) * is_own
    names = [f"{INFERRED_PANEL} ({number})" if number else INFERRED_PANEL for number in numbers]
    return np.array(names, dtype=object)[part]


def lacks_silent(assays: Assays, panel: Array) -> Array:
    """For each sample, whether its data were stripped of silent changes."""
    snvs, sample = assays.snvs, assays.sample
    is_silent = snvs.impact == Impact.SILENT

    def test(part: Array) -> tuple[Array, Array]:
        owner = part[sample]
        is_new = run_starts(snvs.ids, owner)
        total, silent = (
            np.bincount(owner[rows], minlength=part.max() + 1)
            for rows in (is_new, is_new & is_silent)
        )
        return (
            (total >= MIN_SNVS_TO_TELL_STRIPPING) & (silent < STRIPPED_SILENT_SHARE * total),
            (silent >= MIN_SILENT_TO_TELL_INTACT) & (silent > INTACT_SILENT_SHARE * total),
        )

    total, silent = (
        np.bincount(each, minlength=len(panel)) for each in (sample, sample[is_silent])
    )

    def log_ratio(intact: float) -> Array:
        leftover = LEFTOVER_SILENT_SHARE
        return silent * np.log(leftover / intact) + (total - silent) * np.log(
            (1 - leftover) / (1 - intact)
        )

    kind = pd.factorize(panel)[0]
    part, source = (
        pd.factorize(each * (kind.max() + 1) + kind)[0] for each in (assays.part, assays.file)
    )
    is_stripped = _affected(part, np.ones(len(panel), dtype=bool), test)
    has_stripped = second_kind(log_ratio(LOW_SILENT_SHARE) * ~is_stripped, source)[1] > DECISIVE
    is_likely = second_kind(log_ratio(USUAL_SILENT_SHARE), part)[0] > 0.5
    is_stripped |= has_stripped[source] & is_likely
    if is_stripped.any():
        log.warning(
            f"There are almost no silent mutations in {assays.whose(is_stripped)}, so they were "
            "probably removed. Rates there are taken over non-silent sites."
        )
    return is_stripped
