"""The background of indels and multi-base changes, and what is called against it."""

import itertools
import runpy
import sys
from collections import Counter
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import mutsift
from mutsift.background import indel_classes
from mutsift.background.indel_classes import CLASSES, IS_TRACT, classify, tracts_in
from mutsift.background.indel_routes import routes_to
from mutsift.background.indels import TRUNCATING, fit_indel_background
from mutsift.drivers.indels import driver_share
from mutsift.drivers.scores import score_changes
from mutsift.reference.alleles import LETTERS, Alleles, genome_bases
from mutsift.reference.events import Events
from mutsift.reference.protein_names import parse_change
from mutsift.reference.sequences import Sequences
from mutsift.simulation.indels import UNREPAIRED_SLIPPAGE
from support import REAL_DATA, ROOT, TEST_DATA, needs_real_data, read_tsv, run

with mock.patch.object(sys, "path", [str(ROOT / "benchmarks"), *sys.path]):
    benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "indels.py")))

KEY = ["gene", "mutation"]


@pytest.fixture(scope="module")
def demo(toy_reference):
    reference = mutsift.open_reference(toy_reference)
    cohort = mutsift.read_cohort(
        TEST_DATA / "cohort.maf", reference, samples=TEST_DATA / "samples.tsv"
    )
    return cohort, mutsift.score_mutations(cohort)


@pytest.fixture(scope="module")
def slippery():
    simulators = benchmark.simulators_for(benchmark.simulated_reference(300), "gamma", 0)
    return simulators[1], benchmark.simulated(simulators, 400, 1, 0)


def test_the_planted_events_are_called_and_their_carriers_listed(demo):
    cohort, scores = demo
    events = pa.table(cohort.event_carriers("codon").changes.columns()).to_pandas()[KEY]
    planted = read_tsv(TEST_DATA / "planted.tsv").merge(events.astype(str))
    rows = planted.merge(scores.table.astype({"gene": str}), on=KEY, suffixes=("", "_sequenced"))
    assert len(rows) == len(planted) > 40
    assert (rows["observed"] == rows["patients"]).all()
    assert (rows["call"] == "driver").mean() > 0.9
    assert {"frameshift", "inframe_deletion", "inframe_insertion", "missense"} <= set(
        rows["consequence"]
    )
    tail = stats.binom.sf(rows["observed"] - 1, 300, rows["mutability"])
    assert rows["bscore"].to_numpy() == pytest.approx(tail, rel=1e-6, abs=0)
    carriers = scores.patients.to_pandas().astype({"gene": str}).value_counts(KEY)
    called = rows[rows["call"] == "driver"].set_index(KEY)["observed"]
    assert carriers[called.index].tolist() == called.tolist()


def test_a_name_scores_as_its_coordinates_do_seen_or_not(demo, slippery):
    cohort, scores = demo
    simulator = type(slippery[0])(cohort.reference, seed=9)
    people = pd.DataFrame({"sample": list("abc"), "cancer_type": ["colon", "lung", "skin"]})
    calls = simulator.draw(people.assign(burden=2000.0), seed=9).drop(columns="vaf")
    unseen = benchmark.as_cohort(cohort.reference, calls).events
    events = cohort.events.followed_by(unseen).at_codon_level[0]
    names = np.array(events.names().to_pylist())
    events = events.take(np.array([name[0] == "p" and name[-1] not in "=?" for name in names]))
    parts = [parse_change(name) for name in events.names().to_pylist()]
    fields = ([getattr(part, name) for part in parts] for name in ("kind", "first", "last", "new"))
    named = Events.from_protein(cohort.reference, events.gene, *fields)

    fit = scores.model.pooled
    by_place, by_name = (pa.table(score_changes(fit, each)).to_pandas() for each in (events, named))
    assert (by_name["observed"] == 0).sum() > 100 < (by_name["observed"] > 0).sum()
    pd.testing.assert_frame_equal(by_place, by_name, check_categorical=False)
    alone = pa.table(score_changes(fit, named.take(slice(40, 45)))).to_pandas()
    assert alone["driver_probability"].tolist() == by_name["driver_probability"][40:45].tolist()
    listed = by_name[by_name["observed"] > 0].merge(scores.table, on=KEY)
    assert listed["driver_probability_x"].tolist() == listed["driver_probability_y"].tolist()
    assert fit.indels.estimate_priors(fit.indels.seen["codon"]) == pytest.approx(fit.indels.priors)


def every_plain_change(reference, start, end):
    """All deletions, duplications and doublets between two loci, each once."""
    text = "".join(LETTERS[base] for base in genome_bases(reference, np.arange(start, end)))
    rows = []
    for at in range(len(text) - 12):
        for size in (1, 2, 3, 4, 5, 6, 9, 12):
            rows += [(at, text[at : at + size], ""), (at, "", text[at : at + size])]
        pair = text[at : at + 2]
        others = itertools.product(*("ACGT".replace(base, "") for base in pair))
        rows += [(at, pair, "".join(new)) for new in others]
    at, *alleles = zip(*rows, strict=True)
    ref, alt = (Sequences.of_text(each, LETTERS) for each in alleles)
    aligned = Alleles.of(start + np.array(at), ref, alt).aligned(reference)
    return Events.of_alleles(reference, aligned)[0].distinct()[0]


@pytest.mark.parametrize("step", [1, -1])
def test_a_protein_change_has_every_route_that_a_search_finds(demo, step):
    reference = demo[0].reference
    runs = reference.intervals
    exon = np.argmax(runs.length * (runs.step == step))
    start, end = runs.start[exon], runs.start[exon] + runs.length[exon]
    events = every_plain_change(reference, start, end)
    proteins, row = events.at_codon_level
    loci = runs.loci(proteins.site)
    is_inner = (loci > start + 60) & (loci < end - 60) & (proteins.twin < 0)
    classes, growth = classify(events.alleles)[0], events.alleles.growth
    # In-frame stops are rare enough to be left to the flat rate.
    is_listed = np.where(growth % 3, IS_TRACT[classes], (growth == 0) | ~events.makes_stop)
    is_inner &= ~(proteins.makes_stop & (proteins.protein.peptide.lengths > 1))
    searched = Counter(zip(row[is_listed], classes[is_listed], strict=True))
    routes = routes_to(proteins)
    found = Counter(zip(routes.owner, routes.classes, strict=True))
    inner = [{key: n for key, n in each.items() if is_inner[key[0]]} for each in (searched, found)]
    assert inner[0] == inner[1]
    assert len(inner[0]) > 2000 and sum(IS_TRACT[key[1]] for key in inner[0]) > 3


def test_repeats_are_counted_as_a_plain_scan_counts_them(demo, monkeypatch):
    reference = demo[0].reference
    text = "".join(LETTERS[b] for b in reference.base_at(np.arange(reference.coding_bounds[-1])))
    runs = Counter((base in "AT", len(list(run))) for base, run in itertools.groupby(text))
    monkeypatch.setattr(indel_classes, "_SITES_PER_SCAN", 1000)
    indel_classes._tracts.cache_clear()
    tracts = tracts_in.__wrapped__(demo[0].territory)
    counts = dict(
        zip(CLASSES, np.bincount(tracts.classes, tracts.count, len(CLASSES)), strict=True)
    )
    for is_weak, length in itertools.product([False, True], range(4, 9)):
        assert counts[f"del:{'CT'[is_weak]}:{length - 1}"] == runs[is_weak, length]
    lone = indel_classes.events_per_site(reference)[CLASSES.index("del:C:0")]
    assert lone == pytest.approx(runs[False, 1] / len(text), rel=0.02)


def test_the_fit_finds_the_slippage_and_its_spread(slippery):
    background = fit_indel_background(slippery[1])
    rates = background.rates[[CLASSES.index(f"del:C:{slack}") for slack in range(7)]]
    assert np.exp(np.polyfit(range(7), np.log(rates), 1)[0]) == pytest.approx(
        UNREPAIRED_SLIPPAGE, rel=0.15
    )
    assert 0.7 < background.dispersion < 1.6
    observed, expected = background.observed[:, TRUNCATING], background.expected[:, TRUNCATING]
    assert observed.sum() == pytest.approx(expected.sum(), rel=0.05)
    assert ((observed - expected) ** 2 / expected).mean() < 1.3


def test_a_slippery_repeat_is_no_driver_but_as_many_patients_elsewhere_are(slippery):
    simulator, cohort = slippery
    fit, table = benchmark.event_table(cohort)
    assert table["observed"].max() >= 30
    assert not table["is_called"].any() and not fit.genes.is_driver.any()

    calls = mutsift.annotated_mutations(cohort)[["sample", "chrom", "pos", "ref", "alt"]]
    lone = every_plain_change(cohort.reference, *simulator.runs[[500, 530]])
    lone = lone.take((lone.alleles.growth == -1) & (lone.alleles.slack == 0)).take(slice(1))
    row = pa.table(lone.genomic_columns()).to_pandas()
    planted = row.loc[[0] * 30].assign(sample=cohort.samples["sample"][:30].to_numpy())
    both = pd.concat([calls, planted]).astype(str)
    _, table = benchmark.event_table(benchmark.as_cohort(cohort.reference, both))
    assert table.query("is_called")["mutation"].tolist() == lone.names().to_pylist()


def test_the_share_of_drivers_is_that_of_simulated_carriers():
    """Among events with k carriers, a carrier's is a driver in 1 - 1/s of cases."""
    random, size = np.random.default_rng(0), 2_000_000
    prior, expected, dispersion = 3.0, 0.02, 1.0
    # What carriers have, weighed by 1/s, is what there is.
    logs = np.where(
        random.random(size) < 0.95,
        random.normal(np.log(prior), 0.5, size),
        random.uniform(np.log(prior), 20, size),
    )
    strength = np.exp(logs.clip(0))
    count = random.poisson(expected * strength * random.gamma(1 / dispersion, dispersion, size))
    for k in (1, 2, 4):
        truth = np.average(1 - 1 / strength[count == k], weights=1 / strength[count == k])
        ours = driver_share(*(np.array([x]) for x in (k, expected, dispersion, prior)))
        assert ours[0] == pytest.approx(truth, abs=0.02)


def test_a_cohort_of_indels_alone_is_scored(shop):
    rows = read_tsv(TEST_DATA / "cohort.maf").query("Variant_Type in ['INS', 'DEL']")
    rows.to_csv(shop.folder / "indels.maf", sep="\t", index=False)
    table = mutsift.score_mutations(mutsift.read_cohort(shop.folder / "indels.maf", shop.reference))
    assert table.table["mutability"].gt(0).all()
    assert "p.E536_I540del" in table.drivers["mutation"].tolist()


def test_profile_builder_writes_and_draws_indels_and_doublets(demo, toy_reference, tmp_path):
    names = ("id83", "id83-samples", "dbs78", "dbs78-samples", "indel-rates")
    options = [word for name in names for word in (f"--{name}", tmp_path / name)]
    inputs = TEST_DATA / "cohort.maf", "--samples", TEST_DATA / "samples.tsv"
    options += ["--figure", tmp_path / "p.svg", "-o", tmp_path / "profile"]
    run("profile-builder", *inputs, "--reference", toy_reference, *options)
    indels, doublets = (read_tsv(tmp_path / n).set_index("MutationType") for n in names[:4:2])
    assert (indels["all"] == indels[["colon", "lung", "skin"]].sum(axis=1)).all()
    assert doublets["skin"].idxmax() == "CC>TT"
    assert read_tsv(tmp_path / "id83-samples").shape == (83, 1 + len(demo[0].samples))
    assert read_tsv(tmp_path / "dbs78-samples").shape == (78, 1 + len(demo[0].samples))
    rates = read_tsv(tmp_path / "indel-rates").query("group == 'all'")["rate"]
    assert rates.to_numpy() == pytest.approx(fit_indel_background(demo[0]).rates)
    figure = (tmp_path / "p.svg").read_text()
    assert "Microhomology" in figure and "Doublets in genes" in figure


def test_the_benchmark_runs():
    options = benchmark.parse(["--tiny"])
    assert not benchmark.null(options)["indel"].any()
    counts = benchmark.planted(options).set_index("kind")
    assert counts.at["frameshift", "called"] > 0.8 * counts.at["frameshift", "changes"]


@needs_real_data
def test_known_indels_are_named_and_called(grch37_reference):
    options = benchmark.parse(["--reference", str(grch37_reference), "--data", str(REAL_DATA)])
    assert benchmark.names(options).set_index("name").at["same", "share"] >= 0.95
    found = benchmark.real(options).set_index("cohort")
    assert found.at["MSK-IMPACT", "named_and_called"] == len(benchmark.NAMED)
    assert found.at["STAD", "outside_bailey"] <= 15
    patients = dict(each.split() for each in found.at["LAML", "leading_genes"].split(", "))
    assert min(int(patients["NPM1"]), int(patients["FLT3"])) >= 29
