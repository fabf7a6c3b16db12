"""Driver probabilities and calls in simulations: quick versions of benchmarks/calls.py."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import mutsift
from calls_support import benchmark, cohort_of, everything, reference
from mutsift.drivers.places import Places
from mutsift.drivers.scores import score_changes
from mutsift.drivers.verdicts import is_beside_intron
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE, NONSENSE, SILENT, Impact
from support import REAL_DATA, ROOT

GENE = 7


@cache
def simulator():
    return benchmark.simulator_for(reference(), "gamma")


def with_planted(substitutions, carriers, patients=500):
    drivers = pd.DataFrame({"substitution": substitutions, "patients": carriers})
    return cohort_of(simulator().draw(patients, benchmark.cancer_types(reference()), drivers))


def in_gene(consequence, gene=GENE):
    possible = everything("codon")
    return possible.take((possible.gene == gene) & (possible.consequence == consequence))


def verdicts(fit, changes):
    return pd.DataFrame(score_changes(fit, changes))


@pytest.fixture(scope="module")
def suppressor():
    return benchmark.fitted(with_planted(in_gene(NONSENSE).ids[::2], 2, patients=100))


def test_cohorts_without_selection_seldom_get_a_call():
    # So small a genome has too few silent germline variants to show them up: see the next test.
    cohorts = (
        each for seed in (0, 1) for each in benchmark.null_cohorts(reference(), seed, 1, 1000)
    )
    called = [benchmark.has_a_call(cohort) for name, cohort in cohorts if "germline" not in name]
    assert len(called) == 25 and sum(called) <= 1


def test_shared_germline_variants_get_no_call():
    larger = benchmark.simulated_reference(600)
    mutations = benchmark.with_germline(benchmark.simulator_for(larger, "gamma"), 500, seed=0)
    assert (mutations["substitution"].value_counts() >= 10).sum() >= 10
    assert not benchmark.has_a_call(benchmark.as_cohort(larger, mutations))


@pytest.mark.parametrize(("share", "by_codon"), [(0.1, False), (0.1, True), (0.5, False)])
def test_the_probability_is_the_share_that_is_truly_selected(share, by_codon):
    cohorts = (benchmark.with_selection(simulator(), 3000, share, s, by_codon) for s in (0, 1))
    rows = pd.concat(benchmark.judged(*each) for each in cohorts)
    errors = [
        part["driver_probability"].mean() - part["is_selected"].mean()
        for _, part in benchmark.binned(rows)
        if len(part) >= 400
    ]
    assert len(errors) >= 2 and -0.15 <= min(errors) <= max(errors) <= 0.07
    calls = rows["is_selected"][rows["qvalue"] < 0.05]
    assert len(calls) >= 50 and calls.mean() >= 0.92


def test_one_half_of_the_patients_confirms_the_other():
    cohort, _ = benchmark.with_selection(simulator(), 3000, None, 0)
    table = benchmark.confirmation(cohort).query("carriers >= 200")
    assert set(table["seen"]) == {"never", "once", "more often"}
    assert (table["confirmed"] > table["probability"] - 0.1).all()


def test_a_stop_that_nobody_has_is_a_driver_in_a_suppressor_and_nowhere_else(suppressor):
    unseen = verdicts(suppressor, in_gene(NONSENSE)).query("observed == 0")
    assert len(unseen) > 10 and (unseen["call"] == "driver").mean() > 0.8
    for others in (in_gene(MISSENSE), in_gene(SILENT), in_gene(NONSENSE, GENE + 1)):
        assert (verdicts(suppressor, others)["call"] != "driver").all()


def test_a_missense_change_needs_carriers_near_it_to_be_a_driver():
    missense = in_gene(MISSENSE)
    number = missense.codon_number
    is_planted = (np.arange(len(missense)) % 20 == 0) & (number < 120)
    is_planted[np.argmax(number == 170)] = True
    fit = benchmark.fitted(with_planted(missense.ids[is_planted], 1, patients=40))
    columns = fit.verdicts.columns(missense)
    is_likely, call = columns["driver_probability"] > 0.5, np.array(columns["call"])
    observed = fit.counts.observed_for(missense).clip(0, 2)
    carriers = (np.abs(number[:, None] - number) <= 4) @ observed
    average = 9 * observed.sum() / reference().genes["codons"][GENE]
    is_alone = (carriers < max(2, average)) & (observed < 2)
    assert np.array_equal(columns["isolated"], is_likely & is_alone)
    assert columns["isolated"][is_planted][-1] and call[is_planted][-1] == "potential_driver"
    assert (call[is_alone] != "driver").all()
    assert (call[is_planted] == "driver").mean() > 0.8
    assert fit.verdicts.summary("codon")["calls"]["driver"] == (call[is_planted] == "driver").sum()


def test_a_change_whose_carriers_count_for_nothing_has_no_place():
    ids = in_gene(MISSENSE).ids[100:104]
    cohort = with_planted(ids, 1, patients=40)
    fit, changes = benchmark.fitted(cohort), Changes(reference(), ids, "codon")
    noisy = replace(fit.background, discounted=ids[:1], discounts=np.array([0.9]))
    is_wanted = np.ones(len(reference().genes), bool)
    for background, wanted in ((fit.background, 0), (noisy, 1)):
        places = Places.of(cohort, background, fit.verdicts.reads, is_wanted)
        assert places.is_isolated(changes).tolist() == [wanted, 0, 0, 0]


def test_no_missense_change_overtakes_a_commoner_one_at_its_codon():
    cohort, _ = benchmark.with_selection(simulator(), 3000, 0.2, 0, by_codon=True, genes=5)
    rows = mutsift.score_mutations(cohort).table.query("consequence == 'missense'")
    rows = rows.assign(codon=rows["mutation"].astype(str).str[:-1])
    pairs = rows.merge(rows, on=["gene", "codon"]).query("driver_probability_x > 0")
    led = pairs.query("observed_x >= 2 * observed_y and pvalue_x < pvalue_y")
    assert len(led) > 200 and (led["driver_probability_x"] >= led["driver_probability_y"]).all()


def test_a_verdict_does_not_depend_on_what_else_is_asked(suppressor):
    every = everything("codon").take(np.isin(everything("codon").gene, [3, GENE]))
    whole, rows = verdicts(suppressor, every), np.flatnonzero(every.gene == GENE)[::97]
    names = ["selection", "driver_probability", "qvalue"]
    for chosen in (rows, rows[:1]):
        found = verdicts(suppressor, every.take(chosen))
        assert np.array_equal(found[names], whole[names].iloc[chosen])


def test_a_hotspot_is_called_and_does_not_carry_the_rest_of_its_gene():
    missense = in_gene(MISSENSE)
    table = verdicts(benchmark.fitted(with_planted(missense.ids[[500]], 30)), missense)
    assert table["driver_probability"][500] > 0.95 and table["call"][500] == "driver"
    elsewhere = table[np.abs(missense.codon_number - missense.codon_number[500]) > 20]
    assert (elsewhere["call"] != "driver").all() and elsewhere["driver_probability"].mean() < 0.5


def test_recurrent_artefacts_are_withheld_and_a_far_stronger_change_is_not():
    ids = np.random.default_rng(0).choice(everything().ids, 80, replace=False)
    hotspot = everything().ids[everything().consequence == MISSENSE][12_345]
    table = mutsift.score_mutations(with_planted([*ids, hotspot], [7] * 80 + [150])).table
    called = table.query("call == 'driver'")
    assert called["observed"].iloc[0] == 150 and len(called) <= 3


@pytest.mark.parametrize("beside_intron", [False, True])
def test_silent_hotspots_of_a_selected_gene_veto_unless_they_may_break_splicing(beside_intron):
    introns = reference().genes["introns"].to_numpy()
    gene = int(np.argmax(introns))
    silent, stops = in_gene(SILENT, gene), in_gene(NONSENSE, gene).ids[-60::2]
    silent = silent.ids[is_beside_intron(silent) == beside_intron][::7][:3]
    cohort = with_planted([*silent, *stops], [20] * 3 + [2] * len(stops), patients=100)
    facts = mutsift.score_mutations(cohort).summary["all"]
    assert facts["drivers_without_decoys"] >= len(stops) / 2
    assert facts["qvalue_follows_decoys"] != beside_intron


def test_the_codons_beside_an_intron_are_those_that_border_a_splice_site():
    possible = everything()
    position = np.array(possible.genomic_columns()["pos"]) + possible.gene * 10**9
    is_coding = possible.site < reference().coding_bounds[-1]
    splice = position[~is_coding]
    borders = is_coding & (np.isin(position + 1, splice) | np.isin(position - 1, splice))
    wanted = np.isin(possible.site // 3, possible.site[borders] // 3)
    assert borders.any() and np.array_equal(is_beside_intron(possible), wanted)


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


def test_tcga_cohorts(grch37_reference):
    real = mutsift.open_reference(grch37_reference)
    known = pd.read_csv(REAL_DATA / "truth" / "bailey2018_tableS1.tsv", sep="\t")["Gene"]
    for name in ("LUAD", "GBM"):
        cohort = mutsift.read_cohort((REAL_DATA / "cohorts" / "tcga").glob(f"{name}.*"), real)
        scores = mutsift.score_mutations(cohort)
        assert len(scores.drivers) >= 150 and scores.drivers["gene"].isin(known).mean() >= 0.9
        assert benchmark.inversions(scores.table).empty


@pytest.mark.parametrize("script", ["calls.py", "selection.py"])
def test_the_benchmarks_run(script):
    command = [sys.executable, ROOT / "benchmarks" / script, "--tiny"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(lines) > 10 and all("\t" in line for line in lines)
