"""Tables of scores in each published form, against z-scores worked out by name."""

import gzip
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mutsift.effects import tables
from mutsift.effects.effects import Effects
from mutsift.effects.storage import read_effects, write_effects
from mutsift.effects.tables import effects_from_table
from mutsift.errors import InputError
from mutsift.io import sources
from mutsift.reference.changes import Changes
from mutsift.reference.storage import open_reference
from support import ROOT, read_tsv, refusal, run

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
# Real symbols, so that UniProt's accessions lead to them.
GENES = {"TP53": "P04637", "WHSC1": "O96028", "KRAS": "P01116"}
NOTICE = "# Copyright 2023\n#\n# Licensed under a licence, with commas\n"


@pytest.fixture(scope="module")
def reference():
    toy = open_reference(ROOT / "tests/stored/1/reference.ref")
    genes = toy.genes.copy()
    genes.loc[: len(GENES) - 1, "gene"] = list(GENES)
    assert set(genes["strand"][: len(GENES)]) == {1, -1}
    return replace(toy, genes=genes)


def every_change(reference, level="codon"):
    changes = Changes.possible_at(reference, reference.sites_of(np.arange(len(GENES) + 1)), level)
    text = {name: column.to_pylist() for name, column in changes.columns().items()}
    return changes, pd.DataFrame(text)


@pytest.fixture(scope="module")
def scores(reference):
    """All 19 replacements of each residue, with skewed scores."""
    missense = every_change(reference)[1].query("consequence == 'missense' and gene in @GENES")
    residues = missense.assign(place=missense["mutation"].str[2:-1])[["gene", "place"]]
    rows = residues.drop_duplicates().merge(pd.Series(list(AMINO_ACIDS), name="new"), "cross")
    rows = rows[rows["place"].str[0] != rows["new"]].reset_index(drop=True)
    score = np.random.default_rng(1).gamma(2, size=len(rows)).round(4)
    return rows.assign(mutation=rows["place"] + rows["new"], score=score)


def check(effects, scores):
    """The effects are the z-scores of these rows, over the changes that one base can make."""
    changes, rows = every_change(effects.reference)
    given = scores.assign(mutation="p." + scores["mutation"])[["gene", "mutation", "score"]]
    score = rows.merge(given, how="left")["score"].where(rows["consequence"] == "missense")
    expected = score.groupby(rows["gene"]).transform(lambda x: (x - x.mean()) / x.std(ddof=0))
    assert expected.notna().any()
    np.testing.assert_allclose(effects.of(changes), expected, atol=0.03)


def by_position(reference, scores):
    rows = every_change(reference, "nucleotide")[1]
    rows = (
        rows.assign(mutation=rows["mutation"].str[2:]).merge(scores).sort_values(["chrom", "pos"])
    )
    return pd.DataFrame(
        {
            "#CHROM": "chr" + rows["chrom"],
            **{name.upper(): rows[name] for name in ("pos", "ref", "alt")},
            "genome": "hg19",
            "uniprot_id": rows["gene"].map(GENES),
            "transcript_id": rows["transcript"] + ".4",
            "protein_variant": rows["mutation"],
            "am_pathogenicity": rows["score"],
            "am_class": "ambiguous",
        }
    )


def saved(path, rows):
    path.write_bytes(gzip.compress((NOTICE + rows.to_csv(sep="\t", index=False)).encode(), 1))
    return path


def shifted(names, by):
    return names.str[0] + (names.str[1:-1].astype(int) + by).astype(str) + names.str[-1]


def test_alphamissense_by_position_in_any_isoforms_numbering(reference, scores, tmp_path):
    rows = by_position(reference, scores)
    rows["protein_variant"] = shifted(rows["protein_variant"], 40)
    effects, account = effects_from_table(saved(tmp_path / "am", rows), reference)
    check(effects, scores)
    assert account == {"rows_read": len(rows), "rows_used": len(rows), "skipped": {}}


def test_positions_alone_with_a_named_score_column(reference, scores):
    rows = by_position(reference, scores).rename(columns={"am_pathogenicity": "REVEL"})
    rows = rows[["#CHROM", "POS", "REF", "ALT", "REVEL"]]
    check(effects_from_table(rows, reference, score_column="revel")[0], scores)


def test_another_reading_frame_at_the_same_positions_is_not_applied(reference, scores):
    rows = by_position(reference, scores)
    other = rows.assign(transcript_id="ENST0", am_pathogenicity=99.0)
    other["protein_variant"] = np.random.default_rng(2).permutation(rows["protein_variant"])
    effects, account = effects_from_table(pd.concat([other, rows]), reference)
    check(effects, scores)
    assert account["rows_used"] == len(rows)
    assert account["skipped"]["other_isoform"] > 0


def test_another_build_is_refused(reference, scores):
    rows = by_position(reference, scores)
    with pytest.raises(InputError, match="reference alleles differ from the genome"):
        effects_from_table(rows.assign(POS=rows["POS"] + 7), reference)


def test_alphamissense_by_protein_in_any_order_and_batches(
    reference, scores, tmp_path, monkeypatch
):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(tables, "_CODONS_PER_BATCH", 100)
    names = {"mutation": "protein_variant", "score": "am_pathogenicity"}
    rows = scores.assign(uniprot_id=scores["gene"].map(GENES)).rename(columns=names)
    rows = rows[["uniprot_id", *names.values()]].sample(frac=1, random_state=1)
    effects, account = effects_from_table(saved(tmp_path / "am", rows), reference)
    check(effects, scores)
    assert (
        account["rows_used"] == effects.summary()["changes"] == effects.coverage()["scored"].sum()
    )
    assert account["skipped"] == {"needs_several_bases": len(rows) - account["rows_used"]}


def test_esm1b_matrices_are_negated_and_the_fitting_isoform_wins(reference, scores, tmp_path):
    def matrix(rows):
        rows = rows.assign(place=rows["mutation"].str[0] + " " + rows["mutation"].str[1:-1])
        ratios = -rows.pivot(index="new", columns="place", values="score").fillna(0)
        return ratios[rows["place"].unique()].to_csv(index_label="")

    tp53 = scores.query("gene == 'TP53'")
    with zipfile.ZipFile(tmp_path / "esm1b.dat", "w", zipfile.ZIP_DEFLATED) as archive:
        for gene, rows in scores.groupby("gene"):
            archive.writestr(f"content/ALL/{GENES[gene]}_LLR.csv", matrix(rows))
        archive.writestr("content/ALL/P04637-2_LLR.csv", matrix(tp53[:950].assign(score=50.0)))
        longer = tp53.assign(mutation=shifted(tp53["mutation"], 39), score=50.0)
        archive.writestr("content/ALL/P04637-3_LLR.csv", matrix(longer))
        archive.extractall(tmp_path / "unpacked")
    check(read_effects(tmp_path / "esm1b.dat", reference), scores)
    check(read_effects(tmp_path / "unpacked", reference), scores)

    cut = tmp_path / "P04637_LLR.csv"
    cut.write_text(matrix(tp53)[:-200])
    with pytest.raises(InputError, match="not a whole matrix"):
        read_effects(cut, reference)

    melted = {
        "seq_id": scores["gene"],
        "mut_name": scores["mutation"],
        "esm_score": -scores["score"],
    }
    check(read_effects(pd.DataFrame(melted), reference), scores)


def test_residues_that_agree_by_chance_under_another_numbering_are_not_applied(reference, scores):
    rows = scores[["gene", "mutation", "score"]].copy()
    number = rows["mutation"].str[1:-1].astype(int)
    # KRAS as an isoform with a longer start; TP53 as one with an extra exon after residue 100.
    is_moved = (rows["gene"] == "KRAS") | ((rows["gene"] == "TP53") & (number > 100))
    rows.loc[is_moved, "mutation"] = shifted(rows["mutation"], 12)
    effects, account = effects_from_table(rows, reference)
    changes, named = every_change(reference)
    is_scored = ~np.isnan(effects.of(changes))
    assert set(named["gene"][is_scored]) == {"TP53", "WHSC1"}
    assert 90 <= changes.codon_number[is_scored & (named["gene"] == "TP53")].max() <= 100
    assert account["skipped"]["other_isoform"] > 0


def test_every_row_is_used_or_counted_under_a_reason(reference, tmp_path, caplog):
    names = every_change(reference)[1].query("gene == 'WHSC1' and consequence == 'missense'")
    good = names["mutation"].str[2:].iloc[::30].tolist()[:8]
    spelled = [f"p.{good[0]}", f" {good[1].lower()} ", f"NP_01.2:p.({good[2]})", *good[3:]]
    rows = [("NSD2", name, at) for at, name in enumerate(spelled)]
    rows += [("NSD2", good[7], 9), ("NSD2", "W99999C", 1), ("NSD2", good[0], "NA")]
    rows += [
        ("NSD2", name, 1) for name in ("R5*", "A5A", "E7_A9del", "c.35G>A", "", "A1234567890C")
    ]
    rows += [("NOSUCH", "V600E", 1)]
    path = tmp_path / "scores.csv"
    path.write_text("Gene,Mutation,Score\n" + "".join(f"{g},{m},{s}\n" for g, m, s in rows))
    effects, account = effects_from_table(path, reference)
    check(effects, pd.DataFrame({"gene": "WHSC1", "mutation": good, "score": [*range(7), 8]}))
    skipped = {"no_score": 1, "not_in_reference": 1, "not_missense": 6, "other_residue": 1}
    assert account == {"rows_read": len(rows), "rows_used": 9, "skipped": skipped}
    assert "not in the reference: NOSUCH" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene\tmutation\tscore\n", "used 0 of 0 rows"),
        ("gene\tmutation\tscore\nTrp53\tR172H\t1\n", r"not in reference 1"),
        ("gene\tmutation\tscore\nTP53\t\t1\n", r"not missense 1"),
        ("gene\tmutation\tscore\nTP53\tR175H\thigh\n", r"line 2: score 'high'"),
        ("gene\tmutation\tREVEL\nTP53\tR175H\t1\n", "no column score"),
    ],
)
def test_a_table_without_usable_scores_is_refused(reference, tmp_path, text, message):
    (tmp_path / "scores").write_text(text)
    with pytest.raises(InputError, match=message):
        read_effects(tmp_path / "scores", reference)


def test_each_route_to_a_change_has_its_effect(reference):
    changes, _ = every_change(reference)
    effects = Effects.from_changes(changes, np.random.default_rng(3).normal(size=len(changes)))
    routes, owner = changes.routes
    np.testing.assert_array_equal(effects.of(routes), effects.of(changes)[owner])


def test_the_file_comes_back_whole_or_is_refused(reference, scores, tmp_path, caplog):
    write_effects(read_effects(scores, reference), stream := io.BytesIO())
    whole, path = stream.getvalue(), tmp_path / "effects"
    path.write_bytes(whole)
    check(read_effects(path, reference), scores)

    codes = reference.codes.copy()
    codes[30] = (codes[30] + 25) % 125
    check(
        read_effects(path, replace(reference, codes=codes, checksum="another")),
        scores.query("gene != 'TP53'"),
    )
    assert "their sequence differs here: TP53" in caplog.text
    with pytest.raises(InputError, match="fit none of this one's genes"):
        read_effects(path, replace(reference, codes=codes[::-1].copy(), checksum="another"))

    levels = pa.ipc.open_file(buffer := pa.py_buffer(whole)).get_batch(0)["levels"].values
    at = levels.buffers()[1].address - buffer.address + 99
    flipped = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
    for name, content in {"damaged": flipped, "not the whole": whole[:-9]}.items():
        (tmp_path / name[0]).write_bytes(content)
        with pytest.raises(InputError, match=name):
            read_effects(tmp_path / name[0], reference)


def test_the_command_keeps_the_called_genes_of_a_gene_table(reference, scores, tmp_path):
    path = ROOT / "tests/stored/1/reference.ref"
    toy = open_reference(path)
    rows = scores.assign(gene=scores["gene"].map(dict(zip(GENES, toy.genes["gene"], strict=False))))
    first, second, third, fourth = toy.genes["gene"][:4]
    calls = {
        first: "driver",
        second: "not_significant",
        third: "potential_driver",
        fourth: "driver",
    }
    genes = tmp_path / "genes.tsv"
    genes.write_text("group\tgene\tcall\n" + "".join(f"all\t{g}\t{c}\n" for g, c in calls.items()))
    options = ["--table", saved(tmp_path / "scores", rows), "--genes", genes, "--reference", path]
    outputs = ["--summary", tmp_path / "summary", "--genes-out", tmp_path / "coverage"]
    result = run("effect-builder", *options, *outputs, "-o", tmp_path / "effects")

    check(read_effects(tmp_path / "effects", toy), rows[rows["gene"] != second])
    assert f"have no effects: {fourth}" in result.stderr
    coverage = read_tsv(tmp_path / "coverage")
    assert (coverage["scored"] / coverage["missense_changes"]).tolist() == [1, 1, 0]
    assert json.loads((tmp_path / "summary").read_text())["rows_read"] == len(rows)
    assert "either --table or --esm" in refusal("effect-builder", *options, "--esm", output=genes)
