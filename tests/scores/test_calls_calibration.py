"""Quick versions of benchmarks/calls.py."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import mutsift
from calls_support import benchmark, cohort_of, everything, reference
from mutsift.drivers.model import fit_model
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE, SLOTS, Impact
from mutsift.simulation.cohort import CohortSimulator
from support import REAL_DATA

# As many mutations for each site as 150 a patient give on the partial GRCh37.
BURDEN = 10


@cache
def simulator(name="gamma", seed=0):
    return CohortSimulator(reference(), **benchmark.LANDSCAPES[name], seed=seed)


def with_planted(substitutions, carriers, patients=500):
    drivers = pd.DataFrame({"substitution": substitutions, "patients": carriers})
    return cohort_of(simulator().draw(patients, benchmark.cancer_types(BURDEN), drivers))


def test_cohorts_without_selection_seldom_get_a_call():
    kinds = [(1, False), (10, False), (100, False), (1000, False), (1000, True)]
    called = [
        benchmark.has_a_call(simulator(name, seed), patients, seed, BURDEN, without_silent)
        for name in ("gamma", "log-normal")
        for seed in range(4)
        for patients, without_silent in kinds
    ]
    called.append(benchmark.has_a_call(simulator(), 10_000, 0, BURDEN))
    assert np.mean(called) <= 0.05


@pytest.mark.parametrize("genes", [100, 10])
def test_planted_drivers_are_found(genes):
    found, false = benchmark.found_and_false(simulator(), 0, genes, burden=BURDEN)
    assert found >= 85 and false <= 0.1 * (found + false)


def test_recurrent_artefacts_are_withheld_and_a_far_stronger_change_is_not():
    ids = np.random.default_rng(0).choice(everything().ids, 80, replace=False)
    hotspot = everything().ids[everything().consequence == MISSENSE][12_345]
    scores = mutsift.score_mutations(with_planted([*ids, hotspot], [7] * 80 + [150]))
    assert scores.table.query("call == 'driver'")["observed"].tolist() == [150]
    assert scores.summary["all"]["qvalue_follows_decoys"]


def test_a_gene_is_selected_by_its_other_changes_in_other_patients():
    possible = everything("codon")
    stops = possible.ids[(possible.gene == 7) & (possible.impact == Impact.TRUNCATING)][::3][:25]

    def calls(cohort):
        caller = fit_model(cohort, per_type=False).pooled.callers["codon"]
        rows = np.isin(cohort.carriers("codon").changes.ids, stops)
        return caller.own.in_selected_gene[rows], caller.own.qvalue[rows]

    spread = with_planted(stops, 1, patients=50)
    in_gene, qvalue = calls(spread)
    assert in_gene.all() and np.median(qvalue) < 0.05

    hits = spread.hits
    clustered = hits.assign(sample=hits["sample"].mask(hits["substitution"].isin(stops), 0))
    in_gene, qvalue = calls(replace(spread, hits=clustered))
    assert not in_gene.any() and qvalue.min() > 0.25

    in_gene, qvalue = calls(with_planted(stops[:1], 25, patients=50))
    assert not in_gene.any() and qvalue.max() < 0.05


def test_stray_silent_changes_of_stripped_patients_are_no_decoys():
    possible = everything("codon")
    silent = possible.ids[possible.impact == Impact.SILENT][777]
    cohort = with_planted([silent], 200)
    hits, stripped = cohort.hits, cohort.hits["sample"][cohort.hits["substitution"] == silent]
    is_silent = Changes(reference(), hits["substitution"].to_numpy()).impact == Impact.SILENT
    is_removed = is_silent & hits["sample"].isin(stripped) & (hits["substitution"] != silent)
    samples = cohort.samples.assign(lacks_silent=cohort.samples.index.isin(stripped))
    table = mutsift.score_mutations(replace(cohort, samples=samples, hits=hits[~is_removed])).table
    assert table.query("observed >= 200")["pvalue"].tolist() == [1]
    assert table.notna().all(axis=None)


def test_held_out_silent_changes_reach_no_fit_and_are_judged():
    is_held = np.arange(len(reference().codes) // 3) % 2 == 0
    reduced, possible = benchmark.without_silent_sites(reference(), is_held), everything("codon")
    ids = possible.ids[(possible.impact == Impact.SILENT) & is_held[possible.ids // SLOTS]][::999]
    drivers = possible.ids[possible.consequence == MISSENSE][::20_000]
    cohort = with_planted([*ids, *drivers], 15)
    clean = replace(cohort, hits=cohort.hits[~cohort.hits["substitution"].isin(ids)])
    (calls, silent, false), (clean_calls, clean_silent, _) = (
        benchmark.held_out_calls(each, reduced, is_held) for each in (cohort, clean)
    )
    assert calls == clean_calls >= len(drivers)
    assert silent - clean_silent >= 0.9 * len(ids) and 4 < false / silent < 8


def test_tcga_cohorts(grch37_reference):
    real = mutsift.open_reference(grch37_reference)
    known = pd.read_csv(REAL_DATA / "truth" / "bailey2018_tableS1.tsv", sep="\t")["Gene"]
    is_held = np.random.default_rng(0).random(len(real.codes) // 3) < 0.5
    reduced, held_out = benchmark.without_silent_sites(real, is_held), []
    for name, least in {"COAD": 15, "BRCA": 55, "UCEC": 61, "GBM": 33, "BLCA": 43}.items():
        cohort = mutsift.read_cohort((REAL_DATA / "cohorts" / "tcga").glob(f"{name}.*"), real)
        drivers = benchmark.driver_calls(cohort).query("consequence != 'silent'")
        assert len(drivers) >= least and drivers["gene"].isin(known).mean() >= 0.8
        held_out.append(benchmark.held_out_calls(cohort, reduced, is_held))
    calls, _, false = np.sum(held_out, axis=0)
    assert false <= 0.1 * calls
