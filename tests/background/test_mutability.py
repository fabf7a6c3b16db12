"""Every mutability, against one worked out with strings."""

import json

import pandas as pd
import pytest

import mutsift
from background import slow
from gene_models import lay_out, write_inputs
from mutsift.reference.build import build_reference
from support import REAL_DATA, TEST_DATA, read_tsv, refusal, run

# High enough for the product over a codon's positions to differ from the sum.
RATES = {channel: (at + 1) / 1000 for at, channel in enumerate(slow.CHANNELS)}


@pytest.fixture
def profile(shop):
    return shop.table("profile.tsv", "channel rate", RATES.items())


def same(table, keys, expected, column="mutability"):
    found = dict(
        zip(zip(*(table[key].tolist() for key in keys), strict=True), table[column], strict=True)
    )
    assert len(found) == len(table)
    assert found.keys() == expected.keys()
    assert max(abs(found[key] - value) / (value or 1) for key, value in expected.items()) < 1e-12


def calculate(shop, *arguments):
    run("mutability-calc", *arguments, "-o", shop.folder / "out.tsv")
    return read_tsv(shop.folder / "out.tsv")


def test_every_change_and_total_of_the_toy_genome(shop, profile):
    rows, common = slow.substitutions(shop.reference), ("--reference", shop.reference_path)
    table = calculate(shop, *common, "--profile", profile, "--level", "nucleotide")
    expected = {(r.gene, r.name, r.chrom, r.pos, r.ref, r.alt): RATES[r.channel] for r in rows}
    same(table, ["gene", "mutation", "chrom", "pos", "ref", "alt"], expected)

    totals = ("--site-totals", shop.folder / "sites", "--codon-totals", shop.folder / "codons")
    table = calculate(shop, *common, "--profile", profile, *totals)
    assert list(table) == ["gene", "transcript", "mutation", "consequence", "mutability"]
    same(table, ["gene", "mutation"], slow.chances_by(lambda r: (r.gene, r.name), rows, RATES))
    by_site = slow.chances_by(lambda r: (r.gene, r.chrom, r.pos, r.ref), rows, RATES)
    same(read_tsv(shop.folder / "sites"), ["gene", "chrom", "pos", "ref"], by_site)

    def codon(row):
        return row.gene, row.codon, row.name[2]

    codons, keys = read_tsv(shop.folder / "codons"), ["gene", "codon", "amino_acid"]
    same(codons, keys, slow.chances_by(codon, [row for row in rows if row.codon], RATES))
    silent = slow.chances_by(codon, [row for row in rows if row.name.endswith("=")], RATES)
    same(codons[codons["silent"] > 0], keys, silent, "silent")


def test_a_panel_and_genes_limit_the_rows_and_change_no_number(shop, profile):
    rows = slow.substitutions(shop.reference)
    gene, chrom, start = next((r.gene, r.chrom, r.pos) for r in rows if r.codon == 20)
    bed = shop.table("panel.bed", "chrom start end", [(chrom, start, start + 10_000)])
    arguments = ["--reference", shop.reference_path, "--profile", profile, "--panel", bed]
    own = [row for row in rows if row.gene == gene]
    inside = {(gene, row.name) for row in own if start < row.pos <= start + 10_000}
    whole = slow.chances_by(lambda row: (gene, row.name), own, RATES)
    assert len(inside) < len(whole)
    table = calculate(shop, *arguments, "--genes", gene.lower())
    same(table, ["gene", "mutation"], {key: whole[key] for key in inside})
    far = next(row.gene for row in rows if row.chrom != chrom)
    message = refusal("mutability-calc", *arguments, "--genes", far, output=shop.folder / "no")
    assert "none of --genes is on the panel" in message


def test_a_bare_coding_sequence_leaves_out_and_counts_its_ends(shop, profile):
    (shop.folder / "cds.fa").write_text(">demo\nATGAAATTTGGGTAA\n")
    arguments = ["--cds", shop.folder / "cds.fa", "--profile", profile]
    table = calculate(shop, *arguments, "--level", "nucleotide", "--summary", shop.folder / "json")
    assert sorted(set(table["pos"])) == list(range(2, 15))
    counts = json.loads((shop.folder / "json").read_text())["mutability"]["changes"]
    assert counts == {"written": 39, "unknown_context": 6}
    # The paper's example: TTT between A and G has three ways to leucine.
    found = calculate(shop, *arguments).set_index("mutation")["mutability"]["p.F3L"]
    third = RATES["T[T>A]G"] + RATES["T[T>G]G"]
    assert found == pytest.approx(1 - (1 - RATES["A[T>C]T"]) * (1 - third))


def test_an_unknown_neighbour_leaves_out_the_change_and_its_totals(tmp_path, profile):
    dna, gene = lay_out("ccATGAAATTTnnaagtttttttcagGGGTAAcc")
    reference = build_reference(*write_inputs(tmp_path, {"1": dna}, [gene]))
    model = mutsift.mutability_model(reference, profile=profile)
    possible = mutsift.possible_changes(reference, model)
    names = set(possible.table()["mutation"])
    assert "p.F3S" in names
    assert not names & {"p.F3L", "p.F3="}
    codons = pd.concat(part.to_pandas() for part in possible.codon_totals())
    assert list(codons["codon"]) == [1, 2, 4, 5]
    assert possible.summary["codons"] == {"written": 4, "unknown_context": 1}


def test_bscore_and_mutability_calc_agree_at_any_thread_count(shop):
    arguments = [TEST_DATA / "cohort.maf", "--reference", shop.reference_path]
    arguments += ["--profile", "skcm", "--gene-weight", "sites"]
    texts = [
        run("mutability-calc", *arguments, "--threads", threads, "-o", "-").stdout
        for threads in (1, 3)
    ]
    assert texts[0] == texts[1]
    (shop.folder / "all.tsv").write_text(texts[0])
    run("bscore", *arguments, "-o", shop.folder / "bscore.tsv")
    scores, every = (read_tsv(shop.folder / name) for name in ("bscore.tsv", "all.tsv"))
    # A stop that an indel makes too has the chance of either.
    both = scores.query("consequence != 'nonsense'").merge(every, on=["gene", "mutation"])
    assert len(both) > 1000 and both["mutability_x"].equals(both["mutability_y"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "there is no profile"),
        (["--profile", "brca", "--cds", TEST_DATA / "genome.fa"], "either --reference or --cds"),
        (["--profile", "brca", "--gene-weight", "silent"], "counted in a cohort"),
        (["--profile", "brca", "--gene-weight", "snp"], "--snps"),
        (["--profile", "brca", "--burden", "nan"], "--burden nan"),
        (["--profile", "brca", "--weights-out", "-"], "need a --gene-weight"),
        (["--profile", "brca", "--one-sample"], "--one-sample needs mutation files"),
    ],
)
def test_options_that_do_not_fit_together(shop, arguments, cause):
    arguments = ["--reference", shop.reference_path, *arguments]
    assert cause in refusal("mutability-calc", *arguments, output=shop.folder / "out.tsv")


def test_the_papers_two_tp53_mutabilities(shop, grch37_reference):
    profile = REAL_DATA / "profiles/mutagene_pancancer.profile"
    table = calculate(
        shop, "--reference", grch37_reference, "--profile", profile, "--genes", "TP53"
    )
    found = table.set_index("mutation")["mutability"]
    assert [f"{found[name]:.2e}" for name in ("p.E11K", "p.C135G")] == ["1.18e-05", "2.20e-07"]
