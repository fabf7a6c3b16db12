"""Cohorts whose samples differ in build, assay or origin, though no file says so."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar

import mutsift
from handmade import HEADER, bases, coding_positions, observed, other, sites, skipped, snv
from mutation_files import vcf_text, write
from mutsift import InputError
from mutsift.arrays import run_starts
from mutsift.cohort.mixtures import second_kind
from mutsift.cohort.relatives import related_pairs
from mutsift.cohort.tables import annotated_mutations


def tumours(prefix, count, burden, pool, seed=0):
    random = np.random.default_rng(seed)
    chosen = (random.choice(len(pool), burden, replace=False) for _ in range(count))
    return [
        snv(f"{prefix}{n}", pool[at], step=int(random.integers(1, 4)))
        for n, each in enumerate(chosen)
        for at in each
    ]


def panel_of(genes):
    return [site for gene in list(coding_positions())[genes] for site in coding_positions()[gene]]


def by_prefix(cohort, column):
    return cohort.samples[column].groupby(cohort.samples["sample"].str[0])


def test_the_mixture_reaches_the_maximum_of_its_likelihood():
    log_ratio = np.random.default_rng(0).normal(np.repeat([-4, 4], [70, 30]), 3)
    best = minimize_scalar(
        lambda share: -np.log(1 - share + share * np.exp(log_ratio)).sum(), bounds=(0, 1)
    )
    probability, evidence = second_kind(log_ratio, np.zeros(100, int))
    assert (probability.mean(), evidence[0]) == pytest.approx((best.x, -best.fun), rel=1e-4)


def test_panel_samples_are_told_from_exomes_in_one_file(shop):
    exomes = tumours("E", 40, 25, sites())
    cohort = shop.read(exomes + tumours("P", 200, 12, panel_of(slice(10, 19))))
    assert by_prefix(cohort, "panel").agg(set).to_dict() == {"E": {""}, "P": {"inferred"}}
    assert cohort.panels.named["inferred"].size < 0.25 * cohort.territory.size
    assert shop.read(exomes + tumours("P", 200, 3, sites())).samples["panel"].eq("").all()


def test_an_inferred_panel_holds_the_genes_that_have_only_indels(shop):
    site = coding_positions()["GENE40"][0]
    rows = [*tumours("P", 200, 12, panel_of(slice(10, 19))), ("P0", *site, bases(site), "-")]
    cohort = shop.read(rows)
    assert not cohort.territory.is_whole
    assert cohort.territory.holds(cohort.events.site[cohort.event_hits["event"]]).tolist() == [True]


def test_samples_without_silent_changes_are_told_from_the_rest_of_their_file(shop):
    whole = shop.read(tumours("I", 40, 50, sites()) + tumours("S", 30, 50, sites(), seed=1))
    assert not whole.samples["lacks_silent"].any()
    rows = annotated_mutations(whole).astype({"sample": str})
    is_removed = rows["mutation"].str.endswith("=") & rows["sample"].str.startswith("S")
    rows = rows[~is_removed.groupby([rows["sample"], rows["pos"]]).transform("any")]
    cohort = mutsift.read_cohort(rows[["sample", "chrom", "pos", "ref", "alt"]], shop.reference)
    assert by_prefix(cohort, "lacks_silent").mean().to_dict() == {"I": 0, "S": 1}


def test_mismatches_that_gather_in_a_few_samples_are_another_build(shop):
    rows = tumours("S", 100, 10, sites())

    def spoilt(chosen):
        wrong = [(*row[:3], other(row[3]), row[3]) for row in rows]
        return [wrong[at] if at in chosen else row for at, row in enumerate(rows)]

    assert skipped(shop.read(spoilt(range(0, 1000, 25))))["reference_mismatch"] == 40
    with pytest.raises(InputError, match=r"in 4 samples \(S0, .*another genome build"):
        shop.read(spoilt(range(40)))


def regions(trunk):
    rows = [snv(f"R{n}", at) for n in range(8) for at in range(trunk)]
    return rows + tumours("R", 8, 20 - trunk, sites()[trunk:], seed=2)


def test_regions_of_one_tumour_are_one_patient(shop, caplog):
    rows = regions(12) + tumours("S", 30, 20, sites()[20:])
    cohort = shop.read(rows)
    assert cohort.account.findings["samples_united"] == {"R0": [f"R{n}" for n in range(8)]}
    assert len(cohort.patients) == 31
    assert max(observed(cohort)) < 4
    assert "Counted 8 samples as 1 patient" in caplog.text
    assert len(shop.read(rows, one_sample=True).samples) == 31
    assert len(shop.read(rows, keep="duplicates").patients) == 38
    names = sorted({row[0] for row in rows})
    assert len(shop.read(rows, samples=pd.DataFrame({"sample": names})).patients) == 31
    sheet = pd.DataFrame({"sample": names, "patient": names})
    assert len(shop.read(rows, samples=sheet).patients) == 38
    assert "said to be of different patients" in caplog.text


def pairs_in(carried):
    change, sample = np.nonzero(carried.T)
    return set(zip(*related_pairs(sample, run_starts(change), len(carried)), strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_relatives_are_found_among_hotspots_and_polymorphisms_make_none(seed):
    random = np.random.default_rng(seed)
    hotspots = random.random((300, 10)) < 0.3
    private = random.random((300, 20_000)) < random.uniform(5, 200, (300, 1)) / 20_000
    private[:5] = random.random((5, 20_000)) < 100 / 20_000
    private[:5, :80] = True
    assert pairs_in(np.hstack([hotspots, private])) == set(combinations(range(5), 2))
    assert not pairs_in(random.random((80, 2_000)) < random.uniform(0, 0.5, 2_000))


def record(site, verdict, cells):
    _, chrom, pos, ref, alt = snv("", site)
    return f"{chrom} {pos} . {ref} {alt} . {verdict} . GT {cells}"


def test_a_pipelines_files_of_one_tumour_are_one_sample(shop):
    roles = ["source=Mutect2", "tumor_sample=p_T", "normal_sample=p_N"]
    raw = [record(0, ".", "0/0 0/1"), record(1, ".", "0/0 0/1")]
    files = {
        "mutect2/T_vs_N/T_vs_N.mutect2.vcf": vcf_text(
            "p_N p_T", *raw, meta=[*roles, "filtering_status=Warning"]
        ),
        "mutect2/T_vs_N/T_vs_N.mutect2.filtered.vcf": vcf_text(
            "p_N p_T", record(0, "PASS", "0/0 0/1"), meta=roles
        ),
        "muse/T_vs_N/T_vs_N.muse.vcf": vcf_text("NORMAL TUMOR", record(2, "PASS", "0/0 0/1")),
        "strelka/N/N.strelka.variants.vcf": vcf_text(
            "p_N", record(3, "PASS", "0/1"), meta=["content=strelka germline calls"]
        ),
        "bcftools/N/N.bcftools.vcf": vcf_text("p_N", record(3, "PASS", "0/1")),
    }
    for name, text in files.items():
        write(shop.folder / "variant_calling" / name, text)
    sheet = pd.DataFrame({"patient": "p", "sample": ["T", "N"], "status": [1, 0], "bam": "x"})
    for options in ({}, {"samples": sheet}):
        cohort = mutsift.read_cohort(shop.folder / "variant_calling", shop.reference, **options)
        assert (cohort.samples["sample"].tolist(), observed(cohort)) == (["p_T"], [1, 1])
        assert skipped(cohort) == {"superseded": 2, "normal_sample": 1}


def test_a_file_that_can_show_no_mutation_is_not_in_n(shop):
    sound = shop.maf([snv("A", 0, "Somatic"), snv("B", 1, "Germline")], "Mutation_Status")
    germline = shop.maf([snv("C", 2, "Germline")], "Mutation_Status", "germline.maf")
    foreign = shop.table("foreign", HEADER, [("D", "scaffold9", 5, bases(sites()[0]), "-")])
    cohort = mutsift.read_cohort([sound, germline, foreign], shop.reference)
    assert cohort.samples["sample"].tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("meta", "verdicts", "superseded"),
    [
        (["filtering_status=Warning"], ["PASS"], 12),
        ([], ["PASS", "weak"], 12),
        ([], ["PASS"] * 10, 12),
        ([], ["PASS"], 0),  # as a second caller might give
    ],
)
def test_raw_calls_yield_to_their_filtered_copy(shop, meta, verdicts, superseded):
    raw = (record(site, ".", "0/1") for site in range(12))
    judged = (record(site, verdict, "0/1") for site, verdict in enumerate(verdicts))
    write(shop.folder / "in/raw/S.vcf", vcf_text("S", *raw, meta=meta))
    write(shop.folder / f"in/done/S{'' if meta else '.x'}.vcf", vcf_text("S", *judged))
    cohort = mutsift.read_cohort(shop.folder / "in", shop.reference)
    assert skipped(cohort).get("superseded", 0) == superseded
