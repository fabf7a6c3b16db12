"""Telling from the mutations what a file does not say: a panel, or stripped silent changes."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.panels import WHOLE_REFERENCE, Panels, Territory
from mutsift.errors import some_of
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

log = logging.getLogger(__name__)

INFERRED_PANEL = "inferred"
# Genes hit, over those that as many random sites would hit: TCGA exomes give 0.73 to 0.98.
PANEL_GENE_RATIO, EXOME_GENE_RATIO = 0.45, 0.7
MIN_SITES_TO_TELL_A_PANEL, MIN_SITES_TO_TELL_AN_EXOME = 100, 200
MIN_EXPECTED_GENES = 50
# About a quarter of coding SNVs are silent.
STRIPPED_SILENT_SHARE, INTACT_SILENT_SHARE = 0.05, 0.1
MIN_SNVS_TO_TELL_STRIPPING, MIN_SILENT_TO_TELL_INTACT = 40, 3

# Given each sample's part, says for each part "surely so" and "surely not".
Test = Callable[[Array], tuple[Array, Array]]


def _affected(part: Array, is_candidate: Array, test: Test) -> Array:
    """Judge each part of a cohort. Those too small to tell are judged with all the uncleared."""
    part = np.where(is_candidate, part + 1, 0)
    is_so, is_not = (verdict[part] & is_candidate for verdict in test(part))
    is_open = is_candidate & ~is_not
    if (is_open == is_so).all() or part.max() == 1:
        return is_so
    return is_open if test(is_open.astype(np.intp))[0][1] else is_so


def _whose(samples: pd.DataFrame, chosen: Array) -> str:
    types = sorted(set(samples["cancer_type"][chosen]))
    return "the cohort" if chosen.all() else some_of(name or "untyped samples" for name in types)


def infer_panel(samples: pd.DataFrame, snvs: Changes, sample: Array, panels: Panels) -> Array:
    """Each sample's panel, with the mutated genes standing in for one that was not given."""
    changes = panels.reference.counts.codon_changes.sum(axis=1)
    share = changes / max(changes.sum(), 1)

    def test(part: Array) -> tuple[Array, Array]:
        # Counting a site once keeps hotspots from looking like a narrow territory.
        rows = np.flatnonzero(run_starts(snvs.site, part[sample]))
        owner, parts = part[sample[rows]], part.max() + 1
        is_hit = np.zeros((parts, len(share)), dtype=bool)
        is_hit[owner, snvs.gene[rows]] = True
        sites = np.bincount(owner, minlength=parts)
        expected = np.array([-np.expm1(-count * share).sum() for count in sites])
        ratio = is_hit.sum(axis=1) / np.maximum(expected, 1)
        may_tell = (sites >= MIN_SITES_TO_TELL_A_PANEL) & (expected >= MIN_EXPECTED_GENES)
        is_exome = (sites >= MIN_SITES_TO_TELL_AN_EXOME) & (ratio > EXOME_GENE_RATIO)
        return may_tell & (ratio < PANEL_GENE_RATIO), is_exome

    panel = samples["panel"].to_numpy(dtype=object, copy=True)
    is_panel = _affected(pd.factorize(samples["cancer_type"])[0], panel == WHOLE_REFERENCE, test)
    if is_panel.any():
        genes = np.unique(snvs.gene[is_panel[sample]])
        panels.named[INFERRED_PANEL] = Territory.of_genes(panels.reference, genes)
        panel[is_panel] = INFERRED_PANEL
        log.warning(
            f"The mutations of {_whose(samples, is_panel)} look like panel data: they lie in only "
            f"{len(genes):,} of {len(share):,} genes. Those genes are taken as the panel; give the "
            "true one with --panel, or overrule this with --exome."
        )
    return panel


def lacks_silent(samples: pd.DataFrame, snvs: Changes, sample: Array) -> Array:
    """For each sample, whether its cohort, cancer type or panel was stripped of silent changes."""
    is_silent = snvs.impact == Impact.SILENT

    def test(part: Array) -> tuple[Array, Array]:
        is_new = run_starts(snvs.ids, part[sample])
        total, silent = (
            np.bincount(part[sample[rows]], minlength=part.max() + 1)
            for rows in (is_new, is_new & is_silent)
        )
        return (
            (total >= MIN_SNVS_TO_TELL_STRIPPING) & (silent < STRIPPED_SILENT_SHARE * total),
            (silent >= MIN_SILENT_TO_TELL_INTACT) & (silent > INTACT_SILENT_SHARE * total),
        )

    part = samples.groupby(["cancer_type", "panel"]).ngroup().to_numpy()
    is_stripped = _affected(part, np.ones(len(samples), dtype=bool), test)
    if is_stripped.any():
        log.warning(
            f"There are almost no silent mutations in {_whose(samples, is_stripped)}, so they were "
            "probably removed. Rates there are taken over non-silent sites."
        )
    return is_stripped
