import gzip
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mutation_files import as_bcf, bgzipped, cells, rows_of, tabbed, vcf_text, write
from mutsift.cohort.readers import vcf
from mutsift.cohort.readers.vcf import TUMOUR_ONLY, UNFILTERED
from mutsift.errors import InputError
from mutsift.io import sources
from support import TEST_DATA, refusal, run

SITE = "1 100 . C T . PASS ."
MUTATED, CLEAN = "0/1:30,10", "0/0:40,0"
SMALL_VCF = TEST_DATA / "vcf" / "V3.vcf"


@pytest.fixture
def read(tmp_path):
    def read(columns, *records, meta=(), tumours=()):
        return rows_of(write(tmp_path / "f", vcf_text(columns, *records, meta=meta)), *tumours)

    return read


@pytest.mark.parametrize("tumour_first", [True, False])
@pytest.mark.parametrize(
    ("tumour", "normal", "meta", "sample"),
    [
        ("a", "b", ["tumor_sample=a", "normal_sample=b"], "a"),
        ("a", "b", ["normal_sample=b"], "a"),
        ("a", "b", ["PEDIGREE=<Derived=a,Original=b>"], "a"),
        ("a", "b", ["SAMPLE=<ID=a,Genomes=Tumor>", "SAMPLE=<ID=b,Genomes=Germline>"], "a"),
        ("a", "b", ['GATKCommandLine=<ID=MuTect,Options="x=1 tumor_sample_name=a y=2">'], "a"),
        ("TUMOUR", "NORMAL", ["SAMPLE=<ID=TUMOUR,Platform=<A,B>,SampleName=PD1a>"], "PD1a"),
        ("TUMOR", "NORMAL", ["SAMPLE=<ID=TUMOR,NAME=case7>"], "case7"),
        ("TUMOR", "NORMAL", ['TUMOR="Sample=case7,File=t.bam"'], "case7"),
        ("TUMOR", "NORMAL", ["tumor_sample=case7"], "case7"),
        ("TUMOR", "NORMAL", [], ""),
        ("p1_Tumor", "p1_blood", [], "p1_Tumor"),
        ("TCGA-AA-0001-01A", "TCGA-AA-0001-10A", [], "TCGA-AA-0001-01A"),
    ],
)
def test_the_tumour_is_found_in_either_column(read, tumour, normal, meta, sample, tumour_first):
    columns, values = [tumour, normal], [MUTATED, CLEAN]
    step = 1 if tumour_first else -1
    rows = read(" ".join(columns[::step]), f"{SITE} GT:AD {' '.join(values[::step])}", meta=meta)
    assert cells(rows, "sample", "vaf", "flaw") == [(sample, 0.25, "")]


@pytest.mark.parametrize(
    "pairs",
    [
        [(MUTATED, MUTATED)],
        [(CLEAN, MUTATED)] * 30 + [(MUTATED, CLEAN)],
        [("./.:.", MUTATED)] * 5,
    ],
    ids=["shared", "each has its own", "merged"],
)
def test_two_columns_that_the_reads_do_not_tell_apart_need_the_option(read, pairs):
    records = [f"{SITE} GT:AD {first} {second}" for first, second in pairs]
    with pytest.raises(InputError, match=r"which column is the tumour \(a, b\).*--tumor-sample"):
        read("a b", *records)
    assert set(cells(read("a b", *records, tumours=["z", "b"]), "sample")) == {"b"}


def test_a_normal_alone_is_refused(read):
    with pytest.raises(InputError, match="only normal"):
        read("NORMAL", f"{SITE} GT:AD {MUTATED}")


@pytest.mark.parametrize(
    ("alleles", "keys", "cell", "vaf"),
    [
        ("C T", "GT:AD:AF", "0/1:30,10:0.26", 0.25),
        ("C T", "GT:AF", "0/1:0.26", 0.26),
        ("C T", "GT:AD:AF", "0/1:.:0.26", 0.26),
        ("c t", "DP:AU:CU:GU:TU", "50:5,5:30,35:0,0:10,15", 0.25),
        ("CA C", "DP:TAR:TIR", "50:15,20:5,9", 0.25),
        ("C T", "GT:RD:AD:FREQ", "0/1:30:10:24%", 0.25),
        ("C T", "GT:FREQ", "0/1:38,46%", 0.3846),
        ("C T", "GT:PM", "0|1:3.1e-01", 0.31),
        ("CA C", "GT:PU:NU:PR:NR", "./.:2:3:8:12", 0.25),
        ("C T", "GT:RO:AO", "0/1:30:10", 0.25),
        ("C T", "GT:DP4", "0/1:10,20,4,6", 0.25),
        ("C T", "GT:AD:AF", "0/1", math.nan),
    ],
)
def test_each_callers_allele_fraction(read, alleles, keys, cell, vaf):
    rows = read("t", f"1 100 . {alleles} . PASS . {keys} {cell}")
    assert cells(rows, "vaf") == [pytest.approx(vaf, nan_ok=True)]
    assert cells(rows, "flaw") == [""]


def test_only_the_alleles_that_the_tumour_carries_are_kept(read):
    rows = read(
        "t",
        "1 100 . C T,G,<DEL>,* . PASS . GT:AD 0/2:30,0,10,0,0",
        "1 200 . C T,G . PASS . GT:AD 0/1/2:20,20,0",
        "1 300 . C T,G . PASS AS_FilterStatus=weak_evidence|SITE GT:AD 0/1/2:20,10,10",
        "1 400 . C C[2:5[ . PASS . GT 0/1",
    )
    assert cells(rows, "line", "alt", "filter", "flaw") == [
        (3, "T", "PASS", "not_in_tumour"),
        (3, "G", "PASS", ""),
        (3, "<DEL>", "PASS", "symbolic_allele"),
        (3, "*", "PASS", "symbolic_allele"),
        (4, "T", "PASS", ""),
        (4, "G", "PASS", "not_in_tumour"),
        (5, "T", "weak_evidence", ""),
        (5, "G", "PASS", ""),
        (6, "C[2:5[", "PASS", "symbolic_allele"),
    ]


@pytest.mark.parametrize(
    ("info", "normal", "tumour", "flaw"),
    [
        ("SS=2", CLEAN, MUTATED, ""),
        ("SS=1", MUTATED, MUTATED, "not_somatic"),
        ("SS=3", MUTATED, "1/1:0,40", "loss_of_heterozygosity"),
        ("SS=5", CLEAN, MUTATED, "not_somatic"),
        ("STATUS=LikelySomatic", "0/1:39,1", MUTATED, ""),
        ("STATUS=Germline", MUTATED, MUTATED, "not_somatic"),
        (".", MUTATED, MUTATED, "not_somatic"),
        (".", CLEAN, "0/0:38,2", ""),
        ("SOMATIC", MUTATED, "0/0:38,2", "not_in_tumour"),
        (".", CLEAN, CLEAN, "not_in_tumour"),
    ],
)
def test_only_somatic_calls_are_kept(read, info, normal, tumour, flaw):
    rows = read("NORMAL TUMOR", f"1 100 . C T . PASS {info} GT:AD {normal} {tumour}")
    assert cells(rows, "flaw") == [flaw]


@given(st.lists(st.tuples(*[st.sampled_from(["0/0", "0/1", "./.", "1|2", "2", "./1"])] * 5)))
def test_a_joint_file_gives_each_carriers_alleles(tmp_path_factory, genotypes):
    records = [f"1 {at + 1} . C T,G . . . GT {' '.join(row)}" for at, row in enumerate(genotypes)]
    carried = {
        (at + 1, "abcde"[column], alt)
        for at, row in enumerate(genotypes)
        for column, genotype in enumerate(row)
        for index, alt in (("1", "T"), ("2", "G"))
        if index in genotype
    }
    text = vcf_text("a b c d e", *records, "1 999 . C T . . . GT 0 0 0 0 1")
    rows = rows_of(write(tmp_path_factory.getbasetemp() / "joint", text))
    found = [row[:3] for row in cells(rows, "pos", "sample", "alt", "flaw") if not row[3]]
    assert sorted(found) == sorted({*carried, (999, "e", "T")})
    assert [sample.sample for sample in rows.samples] == list("abcde")


def test_one_patients_tumours_called_together_need_reads(read):
    meta = ["source=Mutect2", "normal_sample=n", "tumor_sample=t1", "tumor_sample=t2"]
    rows = read("n t1 t2", f"{SITE} GT:AD {CLEAN} 0/1:40,0 {MUTATED}", meta=meta)
    assert cells(rows, "sample", "flaw") == [("t2", "")]
    assert [(each.sample, each.patient) for each in rows.samples] == [("t1", "n"), ("t2", "n")]


@pytest.mark.parametrize("normal", [["NORMAL"], []])
def test_a_patient_is_not_named_after_a_role(read, normal):
    meta = ["source=Mutect2", "tumor_sample=t1", "tumor_sample=t2"]
    meta += [f"normal_sample={name}" for name in normal]
    record = " ".join([SITE, "GT:AD", MUTATED, MUTATED, *[CLEAN] * len(normal)])
    rows = read(" ".join(["t1", "t2", *normal]), record, meta=meta)
    assert {each.patient for each in rows.samples} == {"t1"}


def test_merged_files_do_not_all_go_to_the_first_tumour(read):
    meta = ["source=Mutect2", "tumor_sample=a", "normal_sample=an"]
    records = [f"{SITE} GT:AD {MUTATED} {CLEAN} ./.:. ./.:."]
    records += [f"1 200 . C T . PASS . GT:AD ./.:. ./.:. {MUTATED} {CLEAN}"]
    with pytest.raises(InputError, match="no role to b, bn"):
        read("a an b bn", *records, meta=meta)
    with pytest.raises(InputError, match="no role to b,"):
        read("a b", f"{SITE} GT:AD ./.:. {MUTATED}", meta=[*meta[:2], "bcftools_mergeVersion=1.21"])
    both = read("a an b bn", *records, meta=meta, tumours=["a", "b"])
    assert cells(both, "sample", "pos", "flaw") == [("a", 100, ""), ("b", 200, "")]
    assert {each.patient for each in both.samples} == {""}
    first = read("a an b bn", *records, meta=meta, tumours=["a"])
    assert cells(first, "pos", "flaw") == [(100, ""), (200, "not_in_tumour")]


@pytest.mark.parametrize(
    ("info", "frequencies"),
    [
        ("gnomAD_AF=0.1,.", [0.1, math.nan]),
        ("POPAF=2,6", [0.01, 1e-6]),
        ("POP_AF=0.5,0.25;gnomAD_AF=.,0.125", [0.5, 0.125]),
        ("AF=0.5,0.5", [math.nan, math.nan]),
    ],
)
def test_population_frequencies(read, info, frequencies):
    rows = read("", f"1 100 . C T,G . PASS {info}")
    assert cells(rows, "population_af") == pytest.approx(frequencies, nan_ok=True)


def test_population_frequency_from_vep(read):
    meta = ['INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|gnomADe_AF|X">']
    rows = read("", "1 100 . C T . PASS CSQ=T|0.25|a,T|0.25|b", meta=meta)
    assert cells(rows, "population_af") == [0.25]


def test_a_fraction_above_one_is_unknown(read):
    assert math.isnan(*cells(read("", "1 100 . C T . PASS VAF=1e30"), "vaf"))


def test_a_header_may_name_two_builds(read):
    meta = ["reference=file:///b37/Homo_sapiens.hg38.fa", "contig=<ID=1,length=249250621>"]
    assert cells(read("", SITE, meta=meta), "build") == ["GRCh37 or GRCh38"]


def test_the_build_comes_from_contig_lengths(read):
    meta = ["contig=<ID=chr10,length=249250621>", "contig=<ID=chr1,assembly=x,length=248956422>"]
    assert cells(read("", SITE, meta=meta), "build") == ["GRCh38"]


def test_unfiltered_and_tumour_only_mutect2_files_are_pointed_out(read):
    meta = ["source=Mutect2", "filtering_status=Warning: unfiltered", "tumor_sample=t"]
    assert read("t", meta=meta).warnings == (UNFILTERED, TUMOUR_ONLY)
    assert read("t n", meta=[*meta, "source=FilterMutectCalls"]).warnings == ()
    annotated = read("t", f"1 5 . C T . . POPAF=6 GT:AD {MUTATED}", meta=meta)
    assert annotated.warnings == (UNFILTERED,)


def test_a_file_without_records_still_gives_its_sample(read):
    rows = read("t n", meta=["tumor_sample=t"])
    assert (rows.table.num_rows, [each.sample for each in rows.samples]) == (0, ["t"])


def test_a_column_that_carries_nothing_is_refused(read):
    with pytest.raises(InputError, match="t carries none of the 30 variants"):
        read("t", *[f"{SITE} GT:AD {CLEAN}"] * 30)


def test_files_without_a_header(tmp_path):
    rows = rows_of(write(tmp_path / "f", tabbed("1 100 PD1a C T", "X 200 PD1a G A,C")))
    assert cells(rows, "line", "pos", "alt") == [(1, 100, "T"), (2, 200, "A"), (2, 200, "C")]
    with pytest.raises(InputError, match="several samples"):
        rows_of(write(tmp_path / "f", tabbed("1 100 p C T", "1 200 p C T", "1 300 q C T")))


def test_a_sloppy_header_is_read_in_silence(read, capfd):
    meta = ['FORMAT=<ID=AD,Number=1,Type=Integer,Description="unclosed>', "no key", "INFO=<ID"]
    rows = read("t", "odd|name 7 . C T . low;odd NEW=1;FLAG GT:AD:XX 0/1:7.5,2.5:y", meta=meta)
    assert cells(rows, "chrom", "filter", "vaf") == [("odd|name", "low;odd", 0.25)]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_numbers_hold_across_blocks_and_blank_lines(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 50)
    records = [f"1 {n} . C T . PASS ." if n % 7 else "" for n in range(4, 60)]
    text = vcf_text("", *records, meta=["source=" + "long" * 40]).replace("\n", ending)
    rows = rows_of(write(tmp_path / "f", text))
    assert cells(rows, "line") == cells(rows, "pos") == [n for n in range(4, 60) if n % 7]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (f"{SITE} GT", "has 9 cells and the header 10"),
        ("1 x . C T . PASS . GT 0/1", "not a valid VCF record"),
        ("1 1e+05 . C T . PASS . GT 0/1", "not a valid VCF record"),
        (f"{SITE} GT het", "not a valid VCF record"),
        (f"{SITE} GT 0/1:5", "not a valid VCF record"),
        (f"{SITE}\0 GT 0/1", "zero bytes"),
        ("#CHROM POS ID REF ALT", "second header"),
    ],
)
def test_a_bad_record_is_named_by_its_line(read, record, cause):
    with pytest.raises(InputError, match=f"line 4: .*{cause}"):
        read("t", f"{SITE} GT 0/1", record, f"{SITE} GT 0/1")


def test_input_past_the_limits_is_refused(read, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 50)
    monkeypatch.setattr(vcf, "MAX_HEADER_BYTES", 200)
    monkeypatch.setattr(vcf, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="the header is over"):
        read("", meta=["contig=<ID=x>"] * 50)
    with pytest.raises(InputError, match="over 10 rows"):
        read("", *[SITE] * 11)


ENCODINGS = {
    "plain": lambda target: write(target, SMALL_VCF.read_bytes()),
    "gzip": lambda target: write(target, gzip.compress(SMALL_VCF.read_bytes())),
    "bgzip": lambda target: bgzipped(SMALL_VCF, target),
    "bcf": lambda target: as_bcf(SMALL_VCF, target),
    "raw bcf": lambda t: write(t, gzip.decompress(as_bcf(SMALL_VCF, t).read_bytes())),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_rows_under_any_name(tmp_path, encoding):
    names = ("line", "sample", "chrom", "pos", "ref", "alt", "filter", "vaf", "flaw")
    rows = rows_of(ENCODINGS[encoding](tmp_path / "dataset.maf.gz"))
    assert cells(rows, *names) == cells(rows_of(SMALL_VCF), *names)
    assert rows.table.num_rows == 11


@pytest.mark.parametrize("lost", [9, 28, 200])  # 28 is exactly bgzip's end block
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_truncated_file_is_refused(tmp_path, encoding, lost):
    whole = ENCODINGS[encoding](tmp_path / "whole").read_bytes()
    with pytest.raises(InputError, match="truncated"):
        rows_of(write(tmp_path / "cut", whole[:-lost]))


def test_a_piped_bcf_scores_like_the_vcf(tmp_path, toy_reference):
    command = ("bscore", "--reference", toy_reference, "-o", "-")
    piped = run(*command, "-", stdin=as_bcf(SMALL_VCF, tmp_path / "f").read_bytes())
    assert piped.stdout == run(*command, SMALL_VCF).stdout
    assert piped.stdout.count("\n") == 11


def test_a_misspelt_tumour_is_refused_even_if_the_header_names_one(tmp_path, toy_reference):
    arguments = ("--reference", toy_reference, SMALL_VCF, "--tumor-sample", "v3")
    assert "The columns are V3, V3-N" in refusal("bscore", *arguments, output=tmp_path / "o")
