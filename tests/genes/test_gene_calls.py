"""Which genes are called in simulated cohorts, and in the real ones that the method must suit."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import mutsift
from calls_support import benchmark, everything, reference
from mutsift.cohort.panels import Panels, Territory
from mutsift.drivers.genes.table import score_genes
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE, Impact
from mutsift.simulation.cohort import AGEING, CancerType, CohortSimulator
from support import REAL_DATA

PATIENTS = 200
KIND = CancerType("", AGEING, burden=8, spread=0.3)
ONCOGENE, SUPPRESSOR, CLUSTERED = 20, 41, 62


def name(gene):
    return reference().genes["gene"][gene]


def possible(gene, impact):
    changes = everything()
    is_kind = changes.consequence == MISSENSE if impact is None else changes.impact == impact
    return changes.ids[is_kind & (changes.gene == gene)]


def spread_over(ids, count):
    return ids[np.linspace(0, len(ids) - 1, count).astype(int)]


def rows_of(ids, samples):
    sites = pa.table(Changes(reference(), np.array(ids)).genomic_columns()).to_pandas()
    return sites.assign(sample=samples, substitution=ids)


@cache
def passengers(patients=PATIENTS, burden=KIND.burden):
    simulator = CohortSimulator(reference(), gene_shape=5, seed=2)
    return simulator.draw(patients, [replace(KIND, burden=burden)]).mutations.drop(columns="vaf")


def in_as_many_patients(ids):
    return rows_of(ids, np.resize(passengers()["sample"].unique(), len(ids)))


def cohort_with(*planted, base=None, without_silent=False):
    rows = pd.concat([passengers() if base is None else base, *planted])
    return benchmark.as_cohort(reference(), rows, without_silent)


def by_gene(cohort, **options):
    return score_genes(cohort, **options).table.astype({"gene": str}).set_index("gene")


def called(table):
    return set(table.index[table["call"] == "driver"])


@cache
def drivers():
    hotspot = [possible(ONCOGENE, None)[300]] * 15
    stops = spread_over(possible(SUPPRESSOR, Impact.TRUNCATING), 14)
    return in_as_many_patients([*hotspot, *stops, *possible(CLUSTERED, None)[400:460:5]])


@pytest.mark.parametrize("without_silent", [False, True])
def test_each_kind_of_selection_is_found_and_named(without_silent):
    table = by_gene(cohort_with(drivers(), without_silent=without_silent))
    assert called(table) == set(map(name, (ONCOGENE, SUPPRESSOR, CLUSTERED)))
    for gene, role, evidence, planted in [
        (ONCOGENE, "oncogene", "clustering", 15),
        (SUPPRESSOR, "suppressor", "truncating", 14),
        (CLUSTERED, "oncogene", "clustering", 12),
    ]:
        row = table.loc[name(gene)]
        assert row["role"] == role and evidence in row["evidence"]
        assert row["probability"] > 0.9
        assert row["expected_drivers"] == pytest.approx(planted, abs=5)


def test_without_selection_nothing_is_called_and_dnds_is_one():
    scores = score_genes(cohort_with(base=passengers(burden=100)))
    table, summary = scores.table, scores.summary["all"]
    assert scores.drivers.empty and (table["role"] == "unclear").all()
    for kind in ("missense", "truncating"):
        covers = (table[f"dnds_{kind}_low"] <= 1) & (table[f"dnds_{kind}_high"] >= 1)
        assert covers.mean() > 0.93
    assert summary["dnds"]["all"]["estimate"] == pytest.approx(1, abs=0.05)
    assert table["dnds_missense"].median() == pytest.approx(1, abs=0.06)


def test_drivers_per_tumour_are_those_planted():
    missense = everything().ids[everything().consequence == MISSENSE]
    extra = in_as_many_patients(np.random.default_rng(0).choice(missense, 5 * PATIENTS, False))
    found = score_genes(cohort_with(extra)).summary["all"]["drivers_per_tumour"]
    assert found["estimate"] == pytest.approx(5, rel=0.25)
    assert 3 < found["low"] < found["estimate"] < found["high"] < 7


def test_many_mutations_of_one_gene_in_one_tumour_are_no_evidence():
    stops = spread_over(possible(SUPPRESSOR, Impact.TRUNCATING), 14)
    table = by_gene(cohort_with(rows_of(stops, passengers()["sample"].iloc[0])))
    assert not called(table)
    assert table.loc[name(SUPPRESSOR), ["nonsense", "splice"]].sum() >= 14


def test_the_many_clones_of_a_few_donors_are_evidence():
    donors = passengers(patients=3, burden=500)
    stops = spread_over(possible(SUPPRESSOR, Impact.TRUNCATING), 15)
    clones = rows_of(stops, np.resize(donors["sample"].unique(), len(stops)))
    table = by_gene(cohort_with(clones, base=donors))
    assert called(table) == {name(SUPPRESSOR)}
    assert table.loc[name(SUPPRESSOR), "mutated_patients"] == 3


def test_a_gene_that_is_mutable_in_silent_changes_too_is_not_called():
    ids = everything().ids[everything().gene == ONCOGENE]
    assert not called(by_gene(cohort_with(in_as_many_patients(spread_over(ids, 60)))))


def test_silent_hotspots_withhold_missense_ones_of_their_size():
    sites = np.random.default_rng(1).choice(everything().ids, 60, replace=False)
    is_silent = Changes(reference(), sites).impact == Impact.SILENT
    with_decoys, without = (
        called(by_gene(cohort_with(in_as_many_patients(np.repeat(each, 7)))))
        for each in (sites, sites[~is_silent])
    )
    assert len(without) > 30 and len(with_decoys) <= 3


def test_a_hotspot_in_few_reads_does_not_make_its_gene_significant():
    hotspot = in_as_many_patients([possible(ONCOGENE, None)[300]] * 15)
    base = passengers(burden=40).assign(vaf=0.35)
    sound, faint = (cohort_with(hotspot.assign(vaf=vaf), base=base) for vaf in (0.35, 0.03))
    assert called(by_gene(sound)) == {name(ONCOGENE)} and not called(by_gene(faint))


def test_genes_on_a_panel_are_judged_by_the_patients_who_had_it():
    cohort = cohort_with(drivers(), base=passengers(burden=30))
    panel = Territory.of_genes(reference(), np.arange(70))
    on_panel = np.arange(len(cohort.samples)) % 10 > 0
    is_seen = ~on_panel[cohort.hits["sample"]] | panel.holds(
        cohort.hits["substitution"].values >> 2
    )
    mixed = replace(
        cohort,
        samples=cohort.samples.assign(panel=np.where(on_panel, "small", "")),
        hits=cohort.hits[is_seen],
        panels=Panels(reference(), {"small": panel}),
    )
    table = by_gene(mixed, genes=list(reference().genes["gene"]))
    assert called(table) == set(map(name, (ONCOGENE, SUPPRESSOR, CLUSTERED)))
    assert table.loc[[name(0), name(200)], "patients"].tolist() == [PATIENTS, PATIENTS // 10]


@pytest.mark.parametrize("impact", list(Impact))
def test_a_cohort_of_one_mutation_has_a_row_and_no_call(impact):
    table = by_gene(cohort_with(base=rows_of(possible(ONCOGENE, impact)[:1], "only")))
    assert table.index.tolist() == [name(ONCOGENE)] and not called(table)
    assert table[["pvalue", "qvalue", "probability"]].stack().between(0, 1).all()


def test_normal_skin_has_notch1_and_tp53(grch37_reference):
    folder = REAL_DATA / "cohorts" / "dndscv"
    skin = mutsift.read_cohort(
        folder / "normalskin.tsv.gz",
        mutsift.open_reference(grch37_reference),
        panel=folder / "normalskin_genes.txt",
    )
    assert {"NOTCH1", "TP53"} <= called(by_gene(skin))


def test_leukaemia_agrees_with_dndscv(grch37_reference):
    files = (REAL_DATA / "cohorts" / "tcga").glob("LAML.*")
    ours = called(by_gene(mutsift.read_cohort(files, mutsift.open_reference(grch37_reference))))
    peer = pd.read_csv(REAL_DATA / "peers" / "dndscv_genes.tsv.gz", sep="\t")
    theirs = set(peer.query("cohort == 'LAML' and qglobal_cv < 0.05")["gene"])
    assert {"NPM1", "FLT3"} <= ours and len(ours & theirs) > 0.85 * len(ours | theirs)
