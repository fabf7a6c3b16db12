"""Profiles and their exports, against counts made with strings."""

import os
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mutsift
from background import slow
from handmade import genome, other
from mutsift.background.profile import bundled_profiles, shrunken_rates
from mutsift.background.supplied_profile import read_profile
from support import REAL_DATA, ROOT, TEST_DATA, needs_real_data, read_tsv, refusal, run

PATIENTS = [f"P{number:02}" for number in range(40)]
GENOME = TEST_DATA / "genome.fa"


@pytest.fixture
def everything(shop):
    return slow.substitutions(shop.reference)


def lone_genes(everything):
    """The genes that overlap no other."""
    genes_at = Counter(row.key for row in everything)
    shared = {row.gene for row in everything if genes_at[row.key] > 1}
    assert shared
    return sorted({row.gene for row in everything} - shared)


def check(cohort, calls, readable, group="all"):
    table = mutsift.build_profiles(cohort).table
    table = table[table["group"] == group].set_index("channel")
    count, sites, rate = slow.profile(calls, readable, slow.pan_cancer_rates())
    assert list(table.index) == slow.CHANNELS
    assert Counter(table["count"].to_dict()) == count
    assert Counter(table["sites"].to_dict()) == sites
    assert table["rate"].to_dict() == pytest.approx(rate, rel=1e-12, abs=0)


def test_pool_and_types_count_singletons_over_unmutated_sites(shop, everything):
    calls = slow.draw_calls(everything, PATIENTS[:-2], 200)
    assert max(Counter(row.key for rows in calls.values() for row in rows).values()) > 1
    kind = {patient: "skin" if at % 4 else "lung" for at, patient in enumerate(PATIENTS)}
    sheet = shop.table("sheet.tsv", "sample cancer_type", kind.items())
    cohort = shop.read(slow.maf_rows(calls), samples=sheet, min_type_size=1)
    check(cohort, calls, dict.fromkeys(PATIENTS, everything))
    check(cohort, calls, {p: everything for p in PATIENTS if kind[p] == "lung"}, "lung")


def test_mixed_panels_give_each_site_its_own_patients(shop, everything):
    genes = lone_genes(everything)[:12]
    chrom, middle = next((row.chrom, row.pos) for row in everything if row.codon == 100)
    shop.table("list", "gene", [[gene] for gene in genes])
    shop.table("bed", "chrom start end", [(chrom, middle, middle + 20_000)])
    on_panel = {
        "list": [row for row in everything if row.gene in genes],
        "bed": [r for r in everything if r.chrom == chrom and middle < r.pos <= middle + 20_000],
    }
    panel = {patient: "list" if at % 3 else "bed" for at, patient in enumerate(PATIENTS)}
    calls = slow.draw_calls(everything, PATIENTS, 200)
    sheet = shop.table("sheet.tsv", "sample panel", panel.items())
    cohort = shop.read(slow.maf_rows(calls), samples=sheet)
    check(cohort, calls, {patient: on_panel[panel[patient]] for patient in PATIENTS})


@pytest.mark.parametrize("stripped", [PATIENTS, PATIENTS[:15]], ids=["all", "one type"])
def test_stripped_patients_are_not_exposed_at_silent_sites(shop, everything, stripped):
    genes = set(lone_genes(everything)[:20])
    possible = [row for row in everything if row.gene in genes]
    loud = [row for row in possible if not row.name.endswith("=")]
    calls = slow.draw_calls(possible, PATIENTS, 60) | slow.draw_calls(loud, stripped, 60, seed=1)
    calls[stripped[0]] = [next(row for row in possible if row.name.endswith("="))]
    sheet = shop.table("sheet.tsv", "sample cancer_type", [(p, p in stripped) for p in PATIENTS])
    panel = shop.table("panel", "gene", [[gene] for gene in sorted(genes)])
    cohort = shop.read(slow.maf_rows(calls), samples=sheet, panel=panel)
    check(cohort, calls, {p: loud if p in stripped else possible for p in PATIENTS})


@given(
    arrays(int, 96, elements=st.integers(0, 50)), arrays(int, 96, elements=st.integers(1, 10**9))
)
def test_shrinkage_keeps_the_total_and_leaves_no_zero(count, exposure):
    rate = shrunken_rates(count, exposure)
    assert (rate > 0).all()
    assert (rate * exposure).sum() == pytest.approx(max(count.sum(), 0.5))


def test_a_cohort_without_coding_snvs_has_rates(shop):
    cohort = shop.read([("P1", "1", 20, genome()["1"][19], other(genome()["1"][19]))])
    table = mutsift.build_profiles(cohort).table
    assert table["count"].sum() == 0
    assert (table["rate"] * table["sites"]).sum() == pytest.approx(0.5)


def scattered(samples, each, seed=0):
    """SNVs all over the genome, as (sample, chrom, pos, ref, alt); some lie side by side."""
    generator = random.Random(seed)
    places = [(c, at + 1, b) for c, dna in genome().items() for at, b in enumerate(dna) if b != "N"]
    return [
        (sample, chrom, pos, ref, other(ref, generator.randint(1, 3)))
        for sample in samples
        for chrom, pos, ref in generator.sample(places, each)
    ]


@pytest.mark.parametrize("with_genome", [False, True])
def test_sbs96_equals_a_brute_force_count(shop, everything, with_genome):
    rows = scattered(PATIENTS[:10], 400)
    # Two bases apart, SNVs are one change only within a codon, which this count knows nothing of.
    taken = {row[:3] for row in rows}
    rows = [r for r in rows if (*r[:2], r[2] + 2) not in taken]
    rows += [("P00-again", *row[1:]) for row in rows[:50]]
    patient = {sample: sample[:3] for sample in [*PATIENTS[:11], "P00-again"]}
    kind = {sample: "lung" if sample < "P03" else "skin" for sample in patient}
    sheet = [(sample, patient[sample], kind[sample]) for sample in patient]
    run(
        "profile-builder",
        *(shop.maf([*rows, ("P01", "1", 30, genome()["1"][29], "-")]), "--reference"),
        *(shop.reference_path, "-o", shop.folder / "profile.tsv", "--keep", "duplicates"),
        *("--samples", shop.table("sheet.tsv", "sample patient cancer_type", sheet)),
        *("--sbs96", shop.folder / "groups", "--sbs96-samples", shop.folder / "samples"),
        *("--min-type-size", 1),
        *["--genome", GENOME] * with_genome,
    )
    taken, coding = {row[:3] for row in rows}, {row.key for row in everything}
    lone = [r for r in rows if not any((*r[:2], r[2] + shift) in taken for shift in (-1, 1))]
    assert len(lone) < len(rows)
    snvs = [
        (sample, (chrom, pos, alt), channel)
        for sample, chrom, pos, _, alt in lone
        if (channel := slow.channel_at(chrom, pos, alt))
        and (with_genome or (chrom, pos, alt) in coding)
    ]
    by_sample, by_group = (read_tsv(shop.folder / name) for name in ("samples", "groups"))
    assert list(by_sample) == ["MutationType", *sorted(patient)]
    assert list(by_sample["MutationType"]) == sorted(slow.CHANNELS)
    cells = by_sample.set_index("MutationType").stack()
    assert Counter(cells.to_dict()) == Counter((channel, sample) for sample, _, channel in snvs)
    once = {(patient[s], key, c, group) for s, key, c in snvs for group in ("all", kind[s])}
    cells = by_group.set_index("MutationType").stack()
    assert Counter(cells.to_dict()) == Counter(row[2:] for row in once)

    carriers = Counter((key, channel) for _, key, channel, group in once if group == "all")
    pooled = read_tsv(shop.folder / "profile.tsv").head(96).set_index("channel")
    single = Counter(channel for (_, channel), patients in carriers.items() if patients == 1)
    assert Counter(pooled["count"].to_dict()) == single


def test_whole_genomes_give_the_true_rate_over_the_genomes_sites(shop):
    cohort = shop.read(scattered(PATIENTS, 150))
    profiles = mutsift.build_profiles(cohort, genome=GENOME)
    sites = Counter(
        slow.channel_at(chrom, at + 1, alt)
        for chrom, dna in genome().items()
        for at, ref in enumerate(dna)
        for alt in "ACGT"
        if alt != ref
    )
    del sites[None]
    table = profiles.table
    assert dict(zip(table["channel"], table["sites"], strict=True)) == sites
    assert profiles.summary["groups"]["all"]["rates_from"] == "genome"
    assert (table["rate"] * table["sites"]).sum() == pytest.approx(150, rel=0.02)


def test_exomes_keep_the_rates_of_their_genes_under_genome(shop, everything, caplog):
    exome = slow.maf_rows(slow.draw_calls(everything, PATIENTS, 150))
    cohort = shop.read(exome + scattered(PATIENTS, 5))
    plain, wide = (mutsift.build_profiles(cohort, genome=g).table for g in (None, GENOME))
    assert wide["count"].sum() > plain["count"].sum()
    assert list(wide["rate"]) == list(plain["rate"])
    assert "rates come from the genes alone" in caplog.text


def test_alleles_outside_genes_are_checked(shop, everything):
    coding = {row.key[:2] for row in everything}
    rows = scattered(PATIENTS[:5], 100)
    outside = [at for at, row in enumerate(rows) if row[1:3] not in coding]

    def spoiled(indices):
        return [(*r[:3], r[4], r[3]) if at in indices else r for at, r in enumerate(rows)]

    profiles = mutsift.build_profiles(shop.read(spoiled(outside[:2])), genome=GENOME)
    assert profiles.summary["outside_genes"]["skipped"]["reference_mismatch"] == 2
    with pytest.raises(mutsift.InputError, match="outside genes differ from the genome"):
        mutsift.build_profiles(shop.read(spoiled(outside[::2])), genome=GENOME)


@pytest.mark.parametrize(
    ("fasta", "cause"), [(">1\nACGT\n", "1 has 4 bases, not"), (">Z\nACGT\n", "lacks the contigs")]
)
def test_another_genome_is_refused(shop, fasta, cause):
    (shop.folder / "other.fa").write_text(fasta)
    arguments = [TEST_DATA / "cohort.maf", "--reference", shop.reference_path]
    arguments += ["--genome", shop.folder / "other.fa"]
    assert cause in refusal("profile-builder", *arguments, output=shop.folder / "profile.tsv")


@pytest.fixture(scope="module")
def exported(tmp_path_factory, toy_reference):
    folder = tmp_path_factory.mktemp("exported")
    run(
        "profile-builder",
        *(TEST_DATA / "cohort.maf", "--samples", TEST_DATA / "samples.tsv"),
        *("--reference", toy_reference, "-o", folder / "ours", "--mutagene", folder / "mutagene"),
    )
    return folder


def test_exports_read_back_as_the_same_rates(exported):
    rates = read_tsv(exported / "ours").head(96)["rate"].to_numpy()
    assert (read_profile(exported / "ours").rates() == rates).all()
    assert read_profile(exported / "mutagene").rates() == pytest.approx(rates, rel=1e-12, abs=0)


@pytest.mark.skipif(
    "MUTAGENE_PYTHON" not in os.environ, reason="MUTAGENE_PYTHON names no Python with MutaGene"
)
def test_mutagene_takes_our_rates_from_the_export(exported):
    script = (
        "import sys\n"
        "from mutagene.dna import exome_trinucleotides as sites\n"
        "from mutagene.io.cohorts import read_cohort_size_from_profile_file as size\n"
        "from mutagene.io.profile import get_profile_attributes_dict, read_profile_file\n"
        "for about, count in zip(get_profile_attributes_dict(), read_profile_file(sys.argv[1])):\n"
        "    (a, b), (x, y) = about['context'], about['mutation']\n"
        "    print(f'{a}[{x}>{y}]{b}', count / size(sys.argv[1]) / sites[a + x + b])\n"
    )
    command = [os.environ["MUTAGENE_PYTHON"], "-c", script, exported / "mutagene"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    theirs = {channel: float(rate) for channel, rate in map(str.split, lines)}
    ours = read_tsv(exported / "ours").head(96).set_index("channel")["rate"].to_dict()
    assert theirs == pytest.approx(ours, rel=1e-12, abs=0)


@needs_real_data
def test_the_bundled_profiles_are_those_of_the_tcga_cohorts(grch37_reference, tmp_path):
    script = [sys.executable, ROOT / "scripts/bundle-profiles"]
    subprocess.run(
        [*script, REAL_DATA / "cohorts/tcga", grch37_reference, tmp_path / "new.tsv"], check=True
    )
    table, bundled = read_tsv(tmp_path / "new.tsv"), bundled_profiles()
    assert list(table["group"].unique()) == list(bundled)
    assert len(bundled) == 34
    rates = np.concatenate([profile.rate for profile in bundled.values()])
    assert table["rate"].to_numpy() == pytest.approx(rates, rel=0.01, abs=0)
