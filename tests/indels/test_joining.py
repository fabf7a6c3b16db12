"""Which calls of a sample are one event, and the tables of a cohort that has such events."""

import pytest
from Bio.Seq import reverse_complement

import mutsift
from gene_models import lay_out, write_inputs
from handmade import skipped, write_maf, write_rows
from mutsift.reference.build import build_reference

#          M1  G2  V3  K4  K5  K6  L7  Y8  P9  R10 H11 W12
CDS = "ATG" "GGT" "GTG" "AAA" "AAA" "AAG" "CTG" "TAC" "CCC" "CGA" "CAT" "TGG" "TAA"  # fmt: skip
DNA = "c" * 100 + CDS + "c" * 20


@pytest.fixture
def read(tmp_path):
    dna, model = lay_out(DNA)
    reference = build_reference(*write_inputs(tmp_path, {"1": dna}, [model]))

    def cohort(calls, extra="", **options):
        rows = [(sample, "1", 100 + at, *rest) for sample, at, *rest in calls]
        return mutsift.read_cohort(write_maf(tmp_path / "maf", rows, extra), reference, **options)

    return cohort


def names(cohort):
    return sorted(mutsift.annotated_mutations(cohort)["mutation"])


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([(7, "G", "A"), (8, "T", "A")], ["p.V3K"]),
        ([(4, "G", "T"), (6, "T", "G")], ["p.G2W"]),
        ([(5, "G", "T"), (7, "G", "A")], ["p.G2V", "p.V3M"]),
        ([(6, "T", "A"), (7, "G", "A")], ["p.V3M"]),
        ([(7, "GT", "AA"), (7, "G", "A"), (8, "T", "A")], ["p.V3K"]),
        ([(7, "G", "A"), (7, "G", "C")], ["p.V3L", "p.V3M"]),
        ([(19, "CTG", "-"), (22, "T", "C")], ["p.L7_Y8delinsH"]),
        # The deletion could be spelled beside the SNV.
        ([(10, "AAA", "-"), (18, "G", "T")], ["p.K5_K6delinsN"]),
        ([(10, "A", "-"), (12, "-", "A")], ["p.K6fs", "p.L7fs"]),
        ([(4, CDS[3:33], "-"), (19, "C", "A")], ["p.G2_H11del", "p.L7M"]),
        ([(34, "T", "-"), (34, "-", "C")], ["p.W12R"]),
    ],
)
def test_calls_that_touch_or_share_a_codon_are_one_event(read, calls, expected):
    cohort = read([("A", *call) for call in calls])
    assert (names(cohort), skipped(cohort)) == (expected, {})


def test_calls_of_two_samples_are_never_joined(read):
    assert names(read([("A", 7, "G", "A"), ("B", 8, "T", "A")])) == ["p.V3E", "p.V3M"]


def test_a_second_spelling_is_a_repeated_row(read):
    cohort = read([("A", 10, "A", "-"), ("A", 15, "A", "-")])
    assert (names(cohort), skipped(cohort)) == (["p.K6fs"], {"repeated_row": 1})


@pytest.mark.parametrize(("vaf", "expected"), [(0.3, ["p.V3K"]), (0.1, ["p.V3E", "p.V3M"])])
def test_very_different_fractions_keep_calls_apart(read, vaf, expected):
    assert names(read([("A", 7, "G", "A", 0.4), ("A", 8, "T", "A", vaf)], "vaf")) == expected


@pytest.mark.parametrize(
    ("second", "expected"), [("0|1:90,10", ["p.V3K"]), ("1|0:60,40", ["p.V3E", "p.V3M"])]
)
def test_phase_overrules_the_fractions(read, tmp_path, second, expected):
    lines = [
        "##fileformat=VCFv4.2",
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT A",
        "1 107 . G A . PASS SOMATIC GT:AD:PS 0|1:60,40:107",
        f"1 108 . T A . PASS SOMATIC GT:AD:PS {second}:107",
    ]
    (tmp_path / "a.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    reference = read([("A", 7, "G", "A")]).reference
    assert names(mutsift.read_cohort(tmp_path / "a.vcf", reference)) == expected


def test_all_routes_to_a_protein_change_share_a_row(read):
    valine = [("A", 5, "G", "T"), ("B", 5, "GT", "TC"), ("B", 30, "A", "G")]
    stop = [("A", 24, "C", "A"), ("B", 23, "-", "A"), ("C", 23, "-", "G")]
    cohort = read(valine + stop)
    table = mutsift.score_mutations(cohort).table.set_index("mutation")
    assert table["observed"].to_dict() == {"p.G2V": 2, "p.Y8*": 3, "p.R10=": 1}
    assert len(table) == 3
    assert len(mutsift.score_mutations(cohort, level="nucleotide").table) == 6
    # An indel may be slippery, so it stays out of what is fitted to the SNVs.
    assert cohort.carriers("codon").observed.tolist() == [2, 1, 1]


def test_indels_leave_the_profile_of_snvs_alone(read):
    snvs = [("A", 5, "G", "T"), ("B", 28, "C", "T"), ("C", 34, "T", "A")]
    others = [("A", 12, "A", "-"), ("B", 7, "GT", "AA"), ("C", 21, "-", "TTT")]
    plain, mixed = (mutsift.build_profiles(read(rows)).table for rows in (snvs, snvs + others))
    assert plain.equals(mixed)


def test_a_type_has_its_own_unscored_changes_and_samples(read, tmp_path):
    types = {"A": "skin", "B": "skin", "C": "skin", "D": "lung", "E": "lung"}
    sheet = write_rows(tmp_path / "sheet", types.items(), "sample cancer_type")
    calls = [(sample, -59, "C", "T") for sample in "ABD"] + [(s, 50, "CC", "-") for s in "DE"]
    cohort = read(
        [*calls, ("C", 5, "G", "T"), ("C", -70, "C", "A")], samples=sheet, min_type_size=1
    )
    table = mutsift.unscored_changes(cohort, per_type=True)
    shown = ["group", "mutation", "location", "distance", "observed", "patients"]
    assert table[shown].to_numpy().tolist() == [
        ["all", "g.41C>T", "upstream", 60, 3, 5],
        ["all", "g.150_151del", "downstream", 11, 2, 5],
        ["lung", "g.150_151del", "downstream", 11, 2, 2],
        ["skin", "g.41C>T", "upstream", 60, 2, 3],
    ]
    assert set(table["gene"]) == {"A"} and set(table["reason"]) == {"outside_genes"}
    _, lung, skin = cohort.groups()
    assert mutsift.unscored_changes(skin).equals(table[3:].reset_index(drop=True))
    assert mutsift.sample_counts(lung)["sample"].tolist() == ["D", "E"]
    assert len(mutsift.sample_counts(cohort)) == 5


@pytest.mark.parametrize("strand", "+-")
def test_classes_are_cosmics(tmp_path, strand):
    cds = "ATG" + "GCAAAAAAAGT" + "GCACACATG" + "TAGCATTAGCC" + "GGCCT" + "TGA"
    dna, model = lay_out("cccccc" + cds + "cccccc", strand)
    reference = build_reference(*write_inputs(tmp_path, {"1": dna}, [model]))
    cases = {
        "1:Del:T:5": (6, 1, ""),
        "1:Del:C:0": (4, 1, ""),
        "1:Ins:T:5": (8, 0, "A"),
        "1:Ins:C:0": (8, 0, "G"),
        "2:Del:R:2": (15, 2, ""),
        "2:Ins:R:3": (15, 0, "CA"),
        "3:Ins:R:0": (8, 0, "CGC"),
        "5:Del:M:4": (23, 6, ""),
        "CC>TT": (36, 2, "TT"),
        "AC>CA": (12, 2, "TG"),
    }
    rows = []
    for label, (at, size, put) in cases.items():
        at += 6
        if strand == "-":
            at, put = len(dna) - at - size, reverse_complement(put)
        rows.append((label, "1", at + bool(size), dna[at : at + size] or "-", put or "-"))
    cohort = mutsift.read_cohort(write_maf(tmp_path / "maf", rows), reference)
    table = mutsift.annotated_mutations(cohort)
    assert table["channel"].tolist() == table["sample"].tolist() and len(table) == len(cases)

    profiles = mutsift.build_profiles(cohort)
    for kind, size in (("ID83", 83), ("DBS78", 78)):
        matrix = profiles.event_matrix(kind, by_sample=True).to_pandas().set_index("MutationType")
        assert len(matrix) == size
        assert all(label == sample for label, sample in matrix.stack()[lambda n: n > 0].index)
        assert profiles.event_matrix(kind)["all"].to_pylist() == matrix.sum(axis=1).tolist()
        assert matrix.sum().sum() == sum((">" in label) == (kind == "DBS78") for label in cases)
