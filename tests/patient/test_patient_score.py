"""`patient-score`, and `bscore --query`, which reads and scores by the same code."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from Bio.SeqUtils import seq3
from scipy import stats

import mutsift
from handmade import bases, coding_positions, genome, other, snv
from support import REAL_DATA, TEST_DATA, needs_real_data, read_tsv, refusal, run

MAF, VCF = TEST_DATA / "cohort.maf", TEST_DATA / "vcf" / "V1.vcf"
KEY, VERDICT = ["gene", "mutation"], ["driver_probability", "call"]
SHIFT = 777


def answers(variants, model, **options):
    table = mutsift.score_patient(variants, model, **options).table
    text = [name for name in table if "call" in name or name in (*KEY, "note", "sample")]
    return table.astype(dict.fromkeys(text, str))


def assert_as_in(ranked, table):
    both = table.merge(ranked, on=KEY, suffixes=("", "_ranked"))
    assert len(both) == len(table) > 0
    assert (both["call"] == both["call_ranked"]).all()
    assert np.allclose(both["driver_probability"], both["driver_probability_ranked"], atol=1e-6)


@pytest.fixture(scope="module")
def maf():
    return pd.read_csv(MAF, sep="\t", comment="#", dtype={"Chromosome": str})


@pytest.fixture(scope="module")
def by_coordinates(model):
    return answers(MAF, model)


def test_every_row_of_a_file_is_answered_in_order_and_as_in_the_cohort(maf, by_coordinates, ranked):
    table = by_coordinates
    assert table["sample"].tolist() == maf["Tumor_Sample_Barcode"].tolist()
    assert table["pos"].tolist() == maf["Start_Position"].tolist()
    failed = maf["FILTER"] != "PASS"
    assert set(table.loc[failed, "note"]) == {"failed the caller's filter"}
    assert set(table.query("call == 'not_scored'")["note"][~failed]) == {"outside coding sequence"}
    assert_as_in(ranked.query("group == 'all'"), table.query("call != 'not_scored'"))


def test_every_name_is_answered_as_in_the_cohort(model, ranked):
    lung = ranked.query("group == 'lung'")
    # A splice-site indel has coordinates only.
    lung = lung[~lung["mutation"].str.contains(r"^c\..*(?:del|dup|ins)|\?")]
    assert lung["consequence"].nunique() > 6
    table = answers(lung[KEY], model, cancer_type="Lung")
    assert_as_in(lung, table)
    assert table["observed"].tolist() == lung["observed"].tolist()
    pooled = table[KEY].join(table.filter(like="pooled_").rename(columns=lambda name: name[7:]))
    assert_as_in(ranked.query("group == 'all'"), pooled)


def test_spellings_of_one_change(model, ranked, tmp_path):
    gene, name = ranked.query("consequence == 'missense'").iloc[0][KEY]
    old, number, new = re.fullmatch(r"p\.(\D)(\d+)(\D)", name).groups()
    long = f"p.{seq3(old)}{number}{seq3(new)}"
    spellings = [
        f"{gene} {name[2:]}",
        f"{gene}:{long}",
        f"{gene}\t{name}".lower(),
        f"{gene},{name}",
    ]
    (tmp_path / "list.txt").write_text(
        "\r\n".join(["# asked", *spellings, "", f"{spellings[0]}; {spellings[0]}"])
    )
    table = answers(tmp_path / "list.txt", model)
    assert table[KEY].to_numpy().tolist() == [[gene, name]] * 6
    assert table["note"][0] == f"hotspot, {table['observed'][0]} of 300 patients"
    assert answers(spellings[:2], model).equals(table[:2])


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("NOSUCH V600E", "the reference has no gene NOSUCH"),
        ("p.Val600Glu", "no gene is named"),
        ("GENE58 promoter", "outside coding sequence"),
        ("GENE58 c.-124C>T", "outside coding sequence"),
        ("GENE58 W1R", "is M, not W"),
        ("GENE58 V99999E", "has no residue 99999"),
        ("GENE58 M1", "a residue, not a change"),
        ("GENE58 amplification", "not the name of a change"),
        ("GENE58 c.1C>T", "that base of"),
    ],
)
def test_what_cannot_be_scored_gets_a_row_that_says_why(model, name, note):
    (row,) = answers(name, model).itertuples()
    assert row.call == "not_scored" and np.isnan(row.driver_probability)
    assert note in row.note


def test_a_coding_position_names_the_change_too(model):
    assert answers("GENE58 c.1A>G", model)["mutation"].tolist() == ["p.M1V"]


def test_only_the_counts_and_the_bscore_take_the_patient_in(model):
    patient = answers(VCF, model).query("call != 'not_scored'")
    names = answers(patient[KEY], model)
    assert patient["observed"].tolist() == (names["observed"] + 1).tolist()
    assert set(patient["patients"]) == {301}
    tail = stats.binom.sf(names["observed"], 301, names["mutability"])
    assert np.allclose(patient["bscore"], tail, rtol=1e-9, atol=0)
    assert_as_in(names, patient)


def test_bscore_query_gives_the_same_answers(cohort, fitted, model):
    query = mutsift.read_query(VCF, cohort)
    asked = mutsift.score_mutations(cohort, query=query, model=fitted).table.query("group == 'all'")
    patient = answers(VCF, model).query("call != 'not_scored'")
    assert_as_in(asked.astype(dict.fromkeys([*KEY, "call"], str)), patient)
    both = patient.merge(asked, on=KEY)
    assert np.array_equal(both["log10_bscore_x"], both["log10_bscore_y"])


def test_neighbours_are_one_change_and_a_repeated_row_is_answered_twice(model, shop):
    chrom, pos = coding_positions()["GENE58"][3]
    rows = [snv("A", (chrom, pos + 1)), snv("A", 9), snv("A", (chrom, pos)), snv("A", 9)]
    whole = ("B", chrom, pos, bases((chrom, pos), 2), other(bases((chrom, pos), 2)))
    table = answers(shop.maf([*rows, whole]), model)
    assert table["mutation"][0] == table["mutation"][2] == table["mutation"][4]
    assert table["note"].str.contains("neighbouring").tolist() == [True, False, True, False, False]
    assert table.iloc[1].equals(table.iloc[3]) and table["call"][1] != "not_scored"


def test_a_gene_that_the_cohort_did_not_sequence_is_not_scored(shop):
    (inside, sites), (_, elsewhere) = list(coding_positions().items())[:2]
    cohort = shop.read(
        [snv(f"S{n}", sites[n]) for n in range(9)], panel=shop.table("p", "gene", [[inside]])
    )
    table = answers(shop.maf([snv("A", elsewhere[3])]), mutsift.fit_model(cohort))
    assert table[["call", "note"]].to_numpy().tolist() == [
        ["not_scored", "not sequenced in this cohort"]
    ]


def test_another_build_gets_the_same_answers_unless_its_transcript_differs(
    model, maf, by_coordinates, tmp_path
):
    fasta = "".join(f">{name}\n{'A' * SHIFT}{sequence}\n" for name, sequence in genome().items())
    (tmp_path / "genome.fa").write_text(fasta)
    gtf = pd.read_csv(TEST_DATA / "annotation.gtf", sep="\t", comment="#", header=None, quoting=3)
    gtf[[3, 4]] += SHIFT
    # Two genes trade their names and IDs, so that neither is the protein that the model knows.
    ids = [
        gtf[8][gtf[8].str.contains(f'"{g}"')].iloc[0].split('"')[1] for g in ("GENE58", "GENE13")
    ]
    trade = {"GENE58": "GENE13", ids[0]: ids[1]}
    trade |= {second: first for first, second in trade.items()}
    gtf[8] = gtf[8].str.replace("|".join(trade), lambda match: trade[match[0]], regex=True)
    gtf.to_csv(tmp_path / "genes.gtf", sep="\t", header=False, index=False, quoting=3)
    theirs = mutsift.build_reference(tmp_path / "genome.fa", tmp_path / "genes.gtf")
    moved = maf.assign(Start_Position=maf["Start_Position"] + SHIFT)

    table = answers(moved, model, reference=theirs)
    is_traded = by_coordinates["gene"].isin(["GENE58", "GENE13"])
    columns = [*KEY, *VERDICT, "observed", "note"]
    pd.testing.assert_frame_equal(
        table.loc[~is_traded, columns], by_coordinates.loc[~is_traded, columns]
    )
    traded = table[is_traded & (by_coordinates["call"] != "not_scored")]
    assert set(traded["call"]) == {"not_scored"}
    assert traded["note"].str.startswith("the model's transcript differs here").all()
    with pytest.raises(mutsift.InputError, match="another genome build"):
        answers(moved, model)


def test_the_command_writes_the_table_the_page_and_a_summary(model_path, tmp_path):
    extras = ["--html", tmp_path / "p.html", "--summary", tmp_path / "s.json", "--min-vaf", 0.3]
    arguments = [TEST_DATA / "vcf", "--model", model_path, "--cancer-type", "lung"]
    run("patient-score", *arguments, *extras, "-o", tmp_path / "p.tsv")
    table, summary = read_tsv(tmp_path / "p.tsv"), json.loads((tmp_path / "s.json").read_text())
    design = "sample chrom pos ref alt vaf gene mutation consequence observed patients selection "
    assert " ".join(table).startswith(design + "driver_probability call role note")
    assert table["sample"].nunique() == 3
    assert set(table.query("vaf < 0.3")["call"]) == {"not_scored"}
    assert len(table) == summary["rows_used"] + sum(summary["skipped"].values())
    page = (tmp_path / "p.html").read_text()
    assert "research" in page and "cohort.maf" in page


def test_an_unknown_type_and_a_missing_file_are_refused(model_path, tmp_path):
    output = tmp_path / "p.tsv"
    message = refusal(
        "patient-score", VCF, "--model", model_path, "--cancer-type", "x", output=output
    )
    assert "no cancer type x" in message and "lung" in message
    assert "no such file" in refusal(
        "patient-score", "typo.vcf", "--model", model_path, output=output
    )


@needs_real_data
def test_textbook_answers_from_msk_impact_on_either_build(grch37_reference, grch38_reference):
    folder, reference = (
        REAL_DATA / "cohorts" / "msk-impact",
        mutsift.open_reference(grch37_reference),
    )
    cohort = mutsift.read_cohort(
        folder / "MSK-IMPACT-2017.maf.gz",
        reference,
        panel=folder / "MSK-IMPACT.gene_panel_impact410.txt",
    )
    model = mutsift.fit_model(cohort, per_type=False)
    named = answers(["BRAF V600K", "EGFR E746_A750del", "RB1 R455*", "TP53 P72R"], model)
    assert (named["call"] == "driver").tolist() == [True, True, True, False]
    assert named["note"][2].startswith("truncates a tumour suppressor")
    grch38 = pd.DataFrame(
        [
            ("7", 140753336, "AC", "TT"),
            ("7", 55174772, "GGAATTAAGAGAAGC", "-"),
            ("5", 1295113, "G", "A"),
        ],
        columns=["chrom", "pos", "ref", "alt"],
    )
    lifted = answers(grch38, model, reference=mutsift.open_reference(grch38_reference))
    assert lifted[:2][KEY + VERDICT].equals(named[:2][KEY + VERDICT])
    assert (lifted["gene"][2], lifted["note"][2]) == ("TERT", "outside coding sequence")
