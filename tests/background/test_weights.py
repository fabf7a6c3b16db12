"""The gene weights, against the paper's formulas."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import mutsift
from background import slow
from handmade import genome
from mutsift.background.gene_weights import read_covariates, read_snps
from support import TEST_DATA, read_tsv, run

PATIENTS = [f"P{number:02}" for number in range(40)]


@pytest.fixture
def models(shop):
    return slow.gene_models(frozenset(shop.reference.genes["transcript"]))


def weights_of(source, reference, **options):
    model = mutsift.mutability_model(reference, profile="pan-cancer", **options)
    return mutsift.possible_changes(source, model).mutabilities.weights


def check(reference, weights, count, exposure, length):
    """The counts, and the posterior means under the fitted gamma prior, normalised."""
    genes = reference.genes["gene"].tolist()
    count, exposure, length = (np.array([d[g] for g in genes]) for d in (count, exposure, length))
    assert list(weights.count) == list(count)
    expected = exposure * count.sum() / exposure.sum()
    assert weights.expected == pytest.approx(expected)

    # The median of the variance's posterior, under its wide log-normal prior.
    shapes = np.geomspace(1000, 0.01, 2000)[:, None]
    logs = stats.nbinom.logpmf(count, shapes, shapes / (shapes + expected)).sum(axis=1)
    logs += stats.norm.logpdf(np.log(shapes[:, 0]), np.log(10), 3)
    below = np.cumsum(np.exp(logs - logs.max()))
    median = shapes[np.searchsorted(below, below[-1] / 2), 0]
    strength = weights.prior_strength
    assert strength == pytest.approx(max(median, 1), rel=0.06)
    shrunken = (count + strength) / (expected + strength)
    assert weights.weight == pytest.approx(shrunken * length.sum() / (shrunken * length).sum())
    assert weights.weight.min() > 0


@pytest.mark.parametrize("kind", ["sites", "silent", "no-outlier"])
@pytest.mark.parametrize("has_panels", [False, True])
def test_weights_from_mutations(shop, models, kind, has_panels):
    rows = slow.substitutions(shop.reference)
    busy, hotspots = set(list(models)[::4]), [row for row in rows if row.codon == 50][:20]
    candidates = [*rows, *[row for row in rows if row.gene in busy] * 3, *hotspots * 300]
    calls = slow.draw_calls(candidates, PATIENTS, 100)
    chrom, _, positions = next(iter(models.values()))
    shop.table("bed", "chrom start end", [(chrom, positions[100], positions[100] + 20_000)])
    on_panel = set(PATIENTS[:10] * has_panels)
    sheet = [(patient, "bed" if patient in on_panel else "exome") for patient in PATIENTS]
    cohort = shop.read(slow.maf_rows(calls), samples=shop.table("sheet", "sample panel", sheet))

    def is_on_panel(contig, pos):
        return contig == chrom and positions[100] < pos <= positions[100] + 20_000

    carriers = Counter(
        row.key
        for patient, own in calls.items()
        for row in own
        if patient not in on_panel or is_on_panel(row.chrom, row.pos)
    )
    seen = [row for row in rows if row.codon and row.key in carriers]
    count = Counter(gene for gene, _ in {(row.gene, row.pos) for row in seen})
    if kind != "sites":
        by_codon = {gene: [0] * (len(sites) // 3) for gene, (_, _, sites) in models.items()}
        for row in seen:
            if kind == "no-outlier" or row.name.endswith("="):
                by_codon[row.gene][row.codon - 1] += carriers[row.key]
        count = {gene: sum(counts) for gene, counts in by_codon.items()}
    if kind == "no-outlier":
        for gene, counts in by_codon.items():
            most = max(np.percentile(counts, 99, method="inverted_cdf"), 1)
            count[gene] = sum(each for each in counts if each <= most)
        assert sum(count.values()) < sum(map(sum, by_codon.values()))
    length = {gene: len(sites) for gene, (_, _, sites) in models.items()}
    exposure = {
        gene: sum(len(PATIENTS) - len(on_panel) * (not is_on_panel(contig, pos)) for pos in sites)
        for gene, (contig, _, sites) in models.items()
    }
    weights = weights_of(cohort, shop.reference, gene_weight=kind)
    check(shop.reference, weights, count, exposure, length)


def test_the_silent_weight_is_refused_on_stripped_data(shop):
    loud = [row for row in slow.substitutions(shop.reference) if not row.name.endswith("=")]
    cohort = shop.read(slow.maf_rows(slow.draw_calls(loud, PATIENTS, 20)))
    with pytest.raises(mutsift.InputError, match="silent changes were stripped"):
        weights_of(cohort, shop.reference, gene_weight="silent")


@pytest.mark.parametrize("form", ["vcf", "bed"])
def test_snp_weights(shop, models, form):
    snps = [(chrom, at * at // 40 + at) for chrom in genome() for at in range(1, 1500)]
    snps = [(chrom, pos) for chrom, pos in snps if pos <= len(genome()[chrom])]
    if form == "vcf":
        rows = [(f"chr{chrom}", pos, ".", "A", alt) for chrom, pos in snps for alt in ("C", "G,T")]
        rows += [("chr1", 1001, ".", "AT", "A"), ("chr1", 1002, ".", "A", "AT")]
        path = shop.table("snps", "#CHROM POS ID REF ALT", rows)
    else:
        rows = [(chrom, pos - 1, pos) for chrom, pos in snps] + [("1", 1000, 1002)]
        path = shop.table("snps", "track name=snps", rows)
    count, span = {}, {}
    for gene, (chrom, _, sites) in models.items():
        window = range(max(min(sites) - 700, 1), min(max(sites) + 700, len(genome()[chrom])) + 1)
        count[gene], span[gene] = sum(c == chrom and pos in window for c, pos in snps), len(window)
    weights = weights_of(shop.reference, shop.reference, snps=path, snp_window=700)
    length = {gene: len(sites) for gene, (_, _, sites) in models.items()}
    check(shop.reference, weights, count, span, length)


def test_a_contig_without_snps_is_unknown_rather_than_cold(shop):
    path = shop.table("snps", "chrom pos", [("1", pos) for pos in range(1, 9000, 7)])
    weights = weights_of(shop.reference, shop.reference, snps=path, snp_window=0)
    elsewhere = (shop.reference.genes["chrom"] != "1").to_numpy()
    assert weights.weight[elsewhere] == pytest.approx(1, abs=0.1)
    assert weights.weight[~elsewhere].min() < 0.1


def test_the_tables_of_weights_and_correlations(shop, models):
    generator = np.random.default_rng(0)
    expression = {gene: generator.normal() for gene in list(models)[5:]}
    rows = [(gene, value, "text", 1) for gene, value in expression.items()]
    arguments = [TEST_DATA / "cohort.maf", "--reference", shop.reference_path, "--genes", "GENE07"]
    run("mutability-calc", *arguments, "-o", shop.folder / "plain")
    run(
        "mutability-calc",
        *(*arguments, "-o", shop.folder / "weighted", "--gene-weight", "no-outlier"),
        *("--covariates", shop.table("covariates", "gene expr note flat", rows)),
        *("--weights-out", shop.folder / "weights", "--correlations-out", shop.folder / "cor"),
        *("--summary", shop.folder / "summary"),
    )
    weights = read_tsv(shop.folder / "weights").set_index("gene")
    assert np.average(weights["weight"], weights=weights["length"]) == pytest.approx(1)
    plain, weighted = (read_tsv(shop.folder / name)["mutability"] for name in ("plain", "weighted"))
    assert (weighted / plain).to_numpy() == pytest.approx(weights["weight"]["GENE07"])

    pair = weights["weight"][list(expression)], list(expression.values())
    found = read_tsv(shop.folder / "cor").set_index("covariate")
    assert list(found.index) == ["expr", "flat"]
    expected = [len(expression), *stats.pearsonr(*pair), *stats.spearmanr(*pair)]
    assert list(found.loc["expr"])[1:] == pytest.approx(expected)
    summary = json.loads((shop.folder / "summary").read_text())
    assert summary["gene_weights"]["correlations"][1]["spearman"] is None


@pytest.mark.parametrize(
    ("read", "header", "rows", "cause"),
    [
        (read_snps, "chrom pos", [("Z", 5)], "are not the reference's"),
        (read_snps, "chrom pos", [("1", 5), ("1", 10**9)], "line 3: this lies past the end"),
        (read_snps, "chrom start end", [("1", 5, 500)], "no single-base variant"),
        (read_covariates, "gene x", [("GENE01", 1), ("gene01", 2)], "line 3: gene gene01 came"),
        (read_covariates, "gene x", [("GENE01", "high")], "no column of numbers"),
        (read_covariates, "gene x", [("GENE01", 5), ("GENE02", "1,200")], "line 3: x '1,200' may"),
        (read_covariates, "gene x", [("GENE01", 950), ("GENE02", "1.200")], "x '1.200' may"),
        (read_covariates, "gene x", [("TP53", 1)], "none of these genes"),
    ],
)
def test_bad_files_are_named(shop, read, header, rows, cause):
    with pytest.raises(mutsift.InputError, match=cause):
        read(shop.table("file", header, rows), shop.reference)
