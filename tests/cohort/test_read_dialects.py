"""Annotators' tables, other people's headers, workbooks and data frames."""

import pandas as pd
import pytest

from mutation_files import cells, rows_of, tabbed, workbook, write
from mutsift.errors import InputError
from mutsift.reference.storage import open_reference
from support import TEST_DATA

CALL = ("sample", "chrom", "pos", "ref", "alt")
ANNOVAR = "Chr Start End Ref Alt Func.refGene"
VEP = "#Uploaded_variation Location Allele Consequence Codons Extra"


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: rows_of(write(tmp_path / "f", text), **options)


@pytest.fixture
def snvs():
    lines = (TEST_DATA / "vcf" / "V3.vcf").read_text().splitlines()
    records = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(r[0], int(r[1]), r[3], r[4]) for r in records if len(r[3] + r[4]) == 2]


def test_any_header_can_be_given_a_role(read):
    text = tabbed("Kürzel sample chr Ort ref alt", "p1 1 1 5 C T")
    rows = read(text, columns={"sample": "kürzel", "pos": "Ort", "vaf": "absent"})
    assert cells(rows, *CALL) == [("p1", "1", 5, "C", "T")]
    assert rows.named_columns == ("sample", "pos")
    with pytest.raises(InputError, match=r"no column Start_Position.*--column"):
        read(text)


def test_a_table_with_one_tumour_allele(read):
    text = "Chromosome,Start_position,Reference_Allele,Tumor_Seq_Allele1,DepMap_ID\n1,5,C,T,L1\n"
    assert cells(read(text), *CALL) == [("L1", "1", 5, "C", "T")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["a 1 5 C C ~"], "line 2: Tumor_Seq_Allele2 holds no bases"),
        (["a 1 5 ~ C T"], "line 2: ref holds no bases"),
        (["a 1 5 C C T"] * 9 + ["b 1 5 C C ~"] * 5, "line 11: Tumor_Seq_Allele2"),
        (["a 1 ~ C C T"], "no row has a chromosome and a position"),
    ],
)
def test_samples_without_readable_changes_are_refused(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(tabbed("sample chrom pos ref Tumor_Seq_Allele1 Tumor_Seq_Allele2", *rows))


@pytest.mark.parametrize(
    ("rows", "message"),
    [(["a 1 5 C T", "b 2 6 C T", "Total 3 11 ~ ~"], "a total"), (["~ 1 5 C T"] * 2, "names none")],
)
def test_totals_and_blank_names_make_no_sample(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(tabbed("sample chrom pos ref alt", *rows))


def test_annovar_holds_one_tumour(read):
    rows = read(tabbed(f"{ANNOVAR} Otherinfo", "1 5 5 C T exonic het", "1 9 9 - A exonic het"))
    assert cells(rows, *CALL) == [("", "1", 5, "C", "T"), ("", "1", 9, "-", "A")]
    with pytest.raises(InputError, match=r"line 3: .*several samples.*--column"):
        read(tabbed(f"{ANNOVAR} Who", "1 5 5 C T exonic a", "1 5 5 C T exonic b"))


def test_annovar_is_judged_by_the_records_that_it_keeps(read):
    several = "1 9 . G A,GC . PASS . GT:AD 0/2:30,0,10 0/0:40,0,0"
    rows = read(
        tabbed(
            f"{ANNOVAR} ExAC_ALL Otherinfo",
            "1 5 5 C T exonic 0.5 0.25 8 40 1 5 . C T . PASS . GT:AD 0/1:20,20 0/0:40,0",
            "1 7 7 C T exonic . 0.25 8 40 1 7 . C T . weak . GT:AD 0/1:30,10 0/0:40,0",
            f"1 9 9 G A exonic . 0.25 8 40 {several}",
            f"1 9 9 - C exonic . 0.25 8 40 {several}",
        )
    )
    assert cells(rows, "line", "alt", "filter", "vaf", "flaw") == [
        (2, "T", "PASS", 0.5, ""),
        (3, "T", "weak", 0.25, ""),
        (4, "A", "PASS", 0, "not_in_tumour"),
        (5, "GC", "PASS", 0.25, ""),
    ]
    assert cells(rows, "population_af")[0] == 0.5


def test_vep_takes_its_reference_alleles_from_the_reference(read, snvs, toy_reference):
    reference = open_reference(toy_reference)
    lines = [f"rs1 {chrom}:{pos} {alt} x - IND=a" for chrom, pos, _, alt in snvs]
    rows = read(tabbed(VEP, *lines), reference=reference)
    assert cells(rows, *CALL) == [("a", *snv) for snv in snvs]
    unchanged = [f". {chrom}:{pos} {ref} x - -" for chrom, pos, ref, _ in snvs]
    with pytest.raises(InputError, match="another genome build"):
        read(tabbed(VEP, *unchanged), reference=reference)


def test_vep_indels(read, snvs, toy_reference):
    chrom, pos, ref, _ = snvs[0]
    pair = f"{chrom}:{pos}-{pos + 1}"
    lines = [
        f". {chrom}:{pos} - frameshift_variant Gca/ca -",
        f". {pair} T frameshift_variant gca/gTca -",
        f". {pair} AA intron_variant - -",
        f". {pair} AA frameshift_variant gca/gAAca -",
        f". {pair} TT missense_variant GCa/TTa gnomADe_AF=0.25",
        f"{chrom}_7_CG/- {chrom}:7-8 - x - -",
        f". {chrom}:1 A x - -",
    ]
    rows = read(tabbed(VEP, *lines), reference=open_reference(toy_reference))
    refs = cells(rows, "ref")
    assert (refs[:4], refs[4][0], len(refs[4]), refs[5]) == ([ref, "-", "-", "-"], ref, 2, "CG")
    assert cells(rows, "pos")[:5] == [pos] * 5
    assert (cells(rows, "population_af")[4], cells(rows, "flaw")[6]) == (0.25, "outside_genes")


HEADER = ["Sample", "Chr", "Position", "Ref", "Alt", "VAF"]


def test_a_workbook_is_turned_to_the_sheet_with_the_table(tmp_path):
    calls = [["Table 1"], [], HEADER, [7, 1, 140453136, "A", "T", 0.25]]
    path = write(tmp_path / "b.xlsx", workbook(legend=[["What the columns mean"]], calls=calls))
    assert cells(rows_of(path), "line", *CALL, "vaf") == [(4, "7", "1", 140453136, "A", "T", 0.25)]


def test_a_name_merged_over_several_rows_holds_for_each(tmp_path):
    calls = [HEADER, ["a", 1, 5, "A", "T"], ["", 1, 6, "A", "T"], ["b", 1, 7, "A", "T"]]
    path = write(tmp_path / "b.xlsx", workbook("A2:A3", calls=calls))
    assert cells(rows_of(path), "sample") == ["a", "a", "b"]


def test_no_sheet_of_mutations_is_passed_over(tmp_path):
    sheets = {name: [HEADER, [name, 1, 5, "A", "T"]] for name in ("one", "two")}
    path = write(tmp_path / "b.xlsx", workbook(**sheets))
    with pytest.raises(InputError, match=r"several sheets .*b\.xlsx#one"):
        rows_of(path)
    assert cells(rows_of(f"{path}#two"), "sample") == ["two"]
    with pytest.raises(InputError, match="damaged"):
        rows_of(write(path, path.read_bytes()[:-30]))


def test_a_data_frame_is_read_as_its_file_would_be():
    rows = [["-a", 1, 140453136.0, "A", "T", 1e-7], ["007", "X", 5.0, "-", "T", 0.5]]
    frame = pd.DataFrame(rows, columns=HEADER, index=[3, 3])
    expected = [("-a", "1", 140453136, "A", "T"), ("007", "X", 5, "-", "T")]
    assert cells(rows_of(frame), *CALL) == expected
    assert cells(rows_of(frame.set_index("Sample")), *CALL) == expected
