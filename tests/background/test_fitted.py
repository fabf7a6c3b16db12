from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import optimize, stats

from calls_support import benchmark, cohort_of, everything, reference
from mutsift.background.fit import fit_background
from mutsift.cohort.panels import Panels, Territory
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE, Impact
from mutsift.reference.contexts import OUTER_PAIRS
from mutsift.simulation.cohort import APOBEC, SMOKING, CancerType, CohortSimulator
from mutsift.stats.gamma_poisson import Belief, variance_at_sites, variance_between

FLAT_BELIEF = Belief(median=1, log_deviation=100)
# The base two steps before the site matters eightfold.
WIDE = np.outer(APOBEC, np.repeat([0.25, 1, 1, 2], OUTER_PAIRS // 4)).ravel()
KIND = CancerType("wide", WIDE, burden=100, spread=0)


@cache
def varied():
    simulator = CohortSimulator(reference(), gene_shape=3, site_shape=2, seed=1)
    return simulator, cohort_of(simulator.draw(600, [KIND], seed=1))


def test_variance_between_is_the_likelihoods_maximum():
    random = np.random.default_rng(0)
    mean = random.lognormal(1, 1, 5000)
    counts = random.poisson(mean * random.gamma(2.5, 0.4, len(mean)))

    def cost(variance):
        return -stats.nbinom.logpmf(counts, 1 / variance, 1 / (1 + mean * variance)).sum()

    best = optimize.minimize_scalar(cost, bounds=(0.01, 10)).x
    assert variance_between(counts, mean, FLAT_BELIEF) == pytest.approx(best, rel=0.05)


def test_variance_at_sites_needs_only_the_mutated_ones():
    random = np.random.default_rng(0)
    mean = random.lognormal(-3, 1, 500_000)
    counts = random.poisson(mean * random.gamma(1 / 1.5, 1.5, len(mean)))
    hit = counts > 0
    found = variance_at_sites(counts[hit], mean[hit], np.zeros(hit.sum()), FLAT_BELIEF)
    assert found == pytest.approx(1.5, rel=0.12)


def test_dispersions_and_gene_factors_are_recovered():
    simulator, cohort = varied()
    background = fit_background(cohort)
    assert background.gene_dispersion == pytest.approx(1 / 3, rel=0.3)
    assert background.dispersion == pytest.approx(1 / 2, rel=0.3)
    assert np.corrcoef(background.gene_factor, simulator.gene_factor)[0, 1] > 0.85


def test_expected_counts_follow_the_true_rates_in_wide_contexts():
    simulator, cohort = varied()
    possible = everything()
    expected = fit_background(cohort).expected(possible)
    truth = simulator.rates(possible.ids, WIDE) * 600 * KIND.burden
    classes = possible.wide_channel // 256 * 4 + possible.wide_channel // 4 % 4
    ratios = np.bincount(classes, expected) / np.bincount(classes, truth)
    assert np.abs(np.log(ratios)).max() < 0.3
    assert expected.sum() == pytest.approx(truth.sum(), rel=0.05)


def test_levels_and_gene_totals_agree():
    background = fit_background(varied()[1])
    totals = []
    for changes in (everything("nucleotide"), everything("codon")):
        changes = changes.take(changes.impact != Impact.SILENT)
        totals.append(np.bincount(changes.gene, background.expected(changes)))
    np.testing.assert_allclose(*totals, rtol=1e-2)
    np.testing.assert_allclose(totals[0], background.by_gene[:, 1:].sum(axis=1), rtol=0.15)


@pytest.mark.parametrize("impact", [Impact.ALTERING, Impact.SILENT])
def test_a_hotspot_does_not_explain_itself(impact):
    simulator, possible = CohortSimulator(reference()), everything()
    spot = possible.take(np.flatnonzero(possible.impact == impact)[5000:5001])
    drivers = pd.DataFrame({"substitution": spot.ids, "patients": 150})
    drawn = (simulator.draw(200, [KIND], each) for each in (drivers.assign(patients=0), drivers))
    plain, hot = (fit_background(cohort_of(each)).expected(spot) for each in drawn)
    assert hot == pytest.approx(plain, rel=0.25)


def test_each_panel_adds_its_own_patients_rate_inside_it_alone():
    simulator = CohortSimulator(reference())
    kinds = [replace(KIND, name="exome", burden=40), replace(KIND, name="panel", burden=200)]
    cohort = typed_cohort(simulator.draw(300, kinds).mutations)
    panel = Territory.of_genes(reference(), np.arange(100))
    on_panel = (cohort.samples["cancer_type"] == "panel").to_numpy()
    is_seen = ~on_panel[cohort.hits["sample"]] | panel.holds(
        cohort.hits["substitution"].values >> 2
    )
    cohort = replace(
        cohort,
        samples=cohort.samples.assign(panel=np.where(on_panel, "small", "")),
        hits=cohort.hits[is_seen],
        panels=Panels(reference(), {"small": panel}),
    )
    possible = everything().take(everything().consequence == MISSENSE)
    ratio = fit_background(cohort).expected(possible), simulator.rates(possible.ids, WIDE) * 150
    for rows, burden in [(possible.gene < 100, 240), (possible.gene >= 100, 40)]:
        assert ratio[0][rows].sum() / ratio[1][rows].sum() == pytest.approx(burden, rel=0.08)


def test_without_silent_changes_rates_hold_and_the_dispersion_is_cautious():
    simulated = CohortSimulator(reference()).draw(300, [KIND])
    whole, bare = (fit_background(cohort_of(simulated, each)) for each in (False, True))
    assert bare.by_gene[:, 1:].sum() == pytest.approx(whole.by_gene[:, 1:].sum(), rel=0.03)
    assert (bare.gene_factor == 1).all() and not bare.has_silent
    assert bare.dispersion > 5 * whole.dispersion


def test_a_prior_shapes_a_thin_cohort_and_yields_to_a_rich_one():
    possible, simulator = everything().take(slice(None, None, 50)), CohortSimulator(reference())
    moved = []
    for patients, burden in [(2, 4), (300, 100)]:
        cohort = cohort_of(simulator.draw(patients, [replace(KIND, burden=burden)]))
        shaped = [fit_background(cohort, p).expected(possible) for p in (None, SMOKING)]
        moved.append(np.abs(np.log(shaped[0] / shaped[1])).mean())
    assert moved[0] > 0.2 and moved[1] < 0.05


@cache
def pool_of_three():
    simulator = CohortSimulator(reference(), gene_shape=2, seed=3)
    kinds = [replace(KIND, name=name, burden=40) for name in ("clean", "dirty", "other")]
    return simulator, simulator.draw(450, kinds).mutations.drop(columns="vaf")


def typed_cohort(mutations):
    cohort = benchmark.as_cohort(reference(), mutations)
    types = dict(zip(mutations["sample"], mutations["cancer_type"], strict=True))
    return replace(
        cohort, samples=cohort.samples.assign(cancer_type=cohort.samples["sample"].map(types))
    )


def with_false_calls(ids):
    mutations = pool_of_three()[1]
    samples = mutations.query("cancer_type == 'dirty'")["sample"].unique()
    sites = pa.table(Changes(reference(), ids).genomic_columns()).to_pandas()
    false = sites.assign(sample=np.resize(samples, len(ids)), cancer_type="dirty")
    return fit_background(typed_cohort(pd.concat([mutations, false])))


def test_one_sources_false_calls_in_some_genes_do_not_lift_their_pooled_rate():
    clean = fit_background(typed_cohort(pool_of_three()[1]))
    genes = np.arange(10, 300, 40)
    ids = everything().ids[np.isin(everything().gene, genes)]
    dirty = with_false_calls(np.random.default_rng(0).choice(ids, 4000, replace=False))
    assert not clean.sources.noisy() and list(dirty.sources.noisy()) == ["dirty"]
    # Counted in full, they would raise these genes' rate about tenfold.
    assert dirty.by_gene[genes].sum() < 2 * clean.by_gene[genes].sum()
    seen = dirty.counts.seen["codon"]
    counted = dirty.comparable(seen, dirty.counts.observed["codon"])[np.isin(seen.gene, genes)]
    assert counted.sum() < 2 * dirty.by_gene[genes].sum()


def test_one_sources_recurrent_artefacts_count_for_less():
    ids = np.sort(np.random.default_rng(0).choice(everything().ids, 400, replace=False))
    dirty = with_false_calls(np.repeat(ids, 6))
    artefacts = Changes(reference(), ids)
    assert np.median(dirty.comparable(artefacts, dirty.counts.observed_for(artefacts))) <= 2


def test_a_type_borrows_gene_rates_from_the_other_types_alone():
    simulator, mutations = pool_of_three()
    pool = typed_cohort(mutations)
    small = pool.subset((pool.samples["cancer_type"] == "clean").to_numpy(), "clean")
    alone, helped = (fit_background(small, pooled=each) for each in (None, fit_background(pool)))
    errors = [np.std(np.log(each.gene_factor / simulator.gene_factor)) for each in (alone, helped)]
    assert errors[1] < 0.85 * errors[0] and helped.gene_dispersion < alone.gene_dispersion / 3

    gene = everything().ids[(everything().gene == 10) & (everything().impact == Impact.SILENT)]
    before, after = (each.sources for each in (fit_background(pool), with_false_calls(gene[:100])))
    assert after.factors_for("dirty")[10] == pytest.approx(
        before.factors_for("dirty")[10], rel=0.05
    )


def test_a_selected_silent_change_does_not_widen_the_background():
    simulator, possible = CohortSimulator(reference()), everything()
    spot = possible.ids[possible.impact == Impact.SILENT][7000:7001]
    drivers = pd.DataFrame({"substitution": spot, "patients": 60})
    drawn = (simulator.draw(200, [KIND], each) for each in (drivers.assign(patients=1), drivers))
    plain, hot = (fit_background(cohort_of(each)).dispersion for each in drawn)
    assert hot == pytest.approx(plain, rel=0.15)


def test_drivers_do_not_lift_the_rate_of_the_other_genes():
    simulator, possible = CohortSimulator(reference()), everything()
    ids = possible.ids[(possible.gene < 10) & (possible.consequence == MISSENSE)]
    drivers = pd.DataFrame({"substitution": ids[:: len(ids) // 3000], "patients": 1})
    kinds = [replace(KIND, burden=10)]
    drawn = (simulator.draw(600, kinds, each) for each in (drivers.assign(patients=0), drivers))
    plain, lifted = (fit_background(cohort_of(each)).by_gene[10:, 1].sum() for each in drawn)
    assert lifted == pytest.approx(plain, rel=0.06)
