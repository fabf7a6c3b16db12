"""What the reads say of a call and of a VCF's columns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mutation_files import cells, rows_of, tabbed, vcf_text, write
from mutsift.cohort.read import read_cohort
from mutsift.cohort.readers.vcf import GERMLINE_CALLER, STRUCTURAL
from mutsift.cohort.variants import trimmed_change
from mutsift.errors import InputError
from mutsift.reference.storage import open_reference
from support import TEST_DATA

TABLE = "sample chrom pos ref alt"
SEEN, CLEAN = "0/1:30,10", "0/0:40,0"


@pytest.fixture
def table(tmp_path):
    def read(columns, *rows):
        return rows_of(write(tmp_path / "f", tabbed(f"{TABLE} {columns}", *rows)))

    return read


@pytest.fixture
def vcf(tmp_path):
    def read(columns, *samples, meta=(), tumours=(), keys="GT:AD", step=50_000):
        records = [f"1 {at * step + 1} . C T . PASS . {keys} {s}" for at, s in enumerate(samples)]
        return rows_of(write(tmp_path / "f", vcf_text(columns, *records, meta=meta)), *tumours)

    return read


def owners(rows):
    return {sample.sample: sample.patient for sample in rows.samples}


def test_a_row_needs_a_read(table):
    rows = table(
        "t_ref_count t_alt_count",
        *("a 1 5 C T 30 9", "a 1 6 C T 0 0", "b 1 5 C T 50 0", "c 1 7 C T 0 0", "d 1 8 C T . ."),
    )
    # Sample c has no counts at all, so its zeros say nothing.
    assert cells(rows, "flaw") == ["", "not_in_tumour", "not_in_tumour", "", ""]
    assert list(owners(rows)) == list("abcd")


def test_a_fraction_of_zero_is_absence_only_where_another_sample_has_the_change(table):
    filled_out = table("vaf", "a 1 5 C T 0.3", "b 1 5 C T 0")
    unmeasured = table("vaf", "a 1 5 C T 0.3", "b 1 9 - T 0")
    assert cells(filled_out, "flaw") == ["", "not_in_tumour"]
    assert cells(unmeasured, "flaw") == ["", ""]


@pytest.mark.parametrize(
    ("tumour", "normal", "is_called_somatic", "flaw"),
    [
        ((50, 50), (30, 30), False, "not_somatic"),
        ((50, 50), (30, 30), True, "not_somatic"),
        ((5, 95), (30, 25), False, "not_somatic"),
        ((80, 20), (82, 18), False, "not_somatic"),
        ((80, 20), (82, 18), True, ""),
        ((50, 50), (85, 15), False, ""),
        ((50, 50), (2, 2), False, ""),
        ((97, 3), (96, 4), False, ""),
    ],
)
def test_the_normals_reads_count_alike_in_both_formats(
    table, tmp_path, tumour, normal, is_called_somatic, flaw
):
    counts = " ".join(map(str, [*tumour, *normal]))
    header = "t_ref_count t_alt_count n_ref_count n_alt_count Mutation_Status"
    status, info = ("Somatic", "SOMATIC") if is_called_somatic else ("~", ".")
    record = "1 5 . C T . PASS {} GT:AD 0/1:{},{} 0/0:{},{}".format(info, *tumour, *normal)
    assert cells(table(header, f"a 1 5 C T {counts} {status}"), "flaw") == [flaw]
    assert cells(rows_of(write(tmp_path / "v", vcf_text("TUMOR NORMAL", record))), "flaw") == [flaw]


def test_the_normals_genotype(table):
    header = "Match_Norm_Seq_Allele1 Match_Norm_Seq_Allele2 Mutation_Status"
    changes = ["C T C T", "C T T T", "C T C C", "CA - CA -", "CA - - -", "- A - -", "C T ~ ~"]
    rows = table(header, *(f"a 1 5 {change} ~" for change in changes))
    assert [bool(flaw) for flaw in cells(rows, "flaw")] == [True, True, False, True, *[False] * 3]
    assert cells(table(header, *["a 1 5 C T C T Somatic"] * 3), "flaw") == [""] * 3


def test_the_best_population_column_with_a_value_is_used(table):
    rows = table(
        "MAX_AF gnomAD_AFR_AF gnomAD_exome_ALL gnomAD_genome_ALL AF",
        *("a 1 5 C T 0.5 0.5 0.25 . 1", "a 1 6 C T 0.5 0.5 . 0.125 1", "a 1 7 C T 0.5 0 . . 1"),
    )
    assert cells(rows, "population_af") == [0.25, 0.125, 0.5]


def test_only_common_alleles_are_dropped_by_default(tmp_path, toy_reference):
    lines = (TEST_DATA / "vcf" / "V3.vcf").read_text().splitlines()
    sites = [line.split("\t") for line in lines if not line.startswith("#")][:3]
    rows = [
        f"a {chrom} {pos} {ref} {alt} {frequency}"
        for (chrom, pos, _, ref, alt, *_), frequency in zip(sites, (0.3, 0.01, "."), strict=True)
    ]
    path = write(tmp_path / "calls.tsv", tabbed(f"{TABLE} gnomAD_AF", *rows))
    reference = open_reference(toy_reference)
    for rules, dropped in (({}, 1), ({"max_population_af": 1}, 0)):
        skipped = read_cohort(path, reference, **rules).account.row_counts()["skipped"]
        assert skipped.get("common_in_population", 0) == dropped


@pytest.mark.parametrize("info", ["GermlineStatus=Germline_Proxi", "GERMLINE", "STATUS=Germline"])
def test_a_germline_tag_outweighs_a_pass(tmp_path, info):
    records = [f"1 5 . C T . PASS {each} GT:AD {SEEN}" for each in (info, "GermlineStatus=Somatic")]
    rows = rows_of(write(tmp_path / "f", vcf_text("t", *records)))
    assert cells(rows, "flaw") == ["not_somatic", ""]


def test_a_genotype_without_a_read_is_no_call(vcf):
    rows = vcf("t", "0/1:40,0", "0/1:0,0", "./.:40,0", "./.:30,10", "|0|1:30,10")
    assert cells(rows, "flaw") == ["not_in_tumour", "", "not_in_tumour", "", ""]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("normal", [CLEAN, "./.:59,1"])
def test_the_reads_show_the_tumour_of_a_pair(vcf, normal, step):
    rows = vcf(" ".join("ab"[::step]), *[" ".join([normal, SEEN][::step])] * 3)
    assert (cells(rows, "sample", "flaw"), rows.normals) == ([("b", "")] * 3, ("a",))


def test_a_command_line_names_the_tumour(vcf):
    meta = ['Command=<Options="--tumor-bam x.bam --RGSM-tumor b --RGSM a">']
    assert owners(vcf("a b", meta=meta)) == {"b": ""}


@pytest.mark.parametrize(
    ("meta", "tumours"),
    [((), ()), (("normal_sample=x", "tumor_sample=y"), ()), ((), ("y", "z"))],
)
def test_regions_called_against_one_normal_are_one_patient(vcf, meta, tumours):
    calls = [f"{CLEAN} {SEEN} {SEEN}", f"{CLEAN} {CLEAN} {SEEN}", f"{CLEAN} {SEEN} {CLEAN}"]
    assert owners(vcf("x y z", *calls, meta=meta, tumours=tumours)) == {"y": "x", "z": "x"}


def test_a_cohorts_columns_stay_apart(vcf):
    own = [f"{CLEAN} {SEEN} {CLEAN}", f"{CLEAN} {CLEAN} {SEEN}"]
    assert owners(vcf("x y z", *own)) == dict.fromkeys("xyz", "")
    # One control for unrelated tumours, which share a hotspot.
    assert owners(vcf("x y z", *own * 12, f"{CLEAN} {SEEN} {SEEN}")) == dict.fromkeys("yz", "")


def test_a_tumour_with_only_a_hotspot_is_not_taken_for_a_normal(vcf):
    own = [f"{CLEAN} {SEEN} {CLEAN}", f"{CLEAN} {CLEAN} {SEEN}"] * 12
    rows = vcf("x y z", *own, f"{SEEN} {SEEN} {CLEAN}")
    assert (owners(rows), set(cells(rows, "flaw"))) == (dict.fromkeys("xyz", ""), {""})


def test_several_pairs_in_one_file(vcf):
    rows = vcf("1N 1T 2N 2T", f"{CLEAN} {SEEN} {CLEAN} {CLEAN}", f"{CLEAN} {CLEAN} {CLEAN} {SEEN}")
    assert owners(rows) == {"1T": "", "2T": ""}


@pytest.mark.parametrize("named", [{"tumours": ["a"]}, {"meta": ["tumor_sample=a"]}])
def test_a_normal_named_as_the_tumour_is_refused(vcf, named):
    with pytest.raises(InputError, match="a carries 1 of the 13 variants, and b"):
        vcf("a b", *[f"{CLEAN} {SEEN}"] * 12, f"{SEEN} {SEEN}", **named)


def test_a_list_of_absent_hotspots_is_a_tumour_without_mutations(vcf):
    rows = vcf("t", *[CLEAN] * 30, step=3)
    assert (owners(rows), set(cells(rows, "flaw"))) == ({"t": ""}, {"not_in_tumour"})


def test_structural_variants_alone_add_no_sample(tmp_path):
    records = [
        f"1 5 . C <DUP> . PASS . GT:AD {SEEN}",
        f"1 9 . CAA C . PASS SVTYPE=DEL GT:AD {SEEN}",
    ]
    rows = rows_of(write(tmp_path / "f", vcf_text("t", *records)))
    assert (rows.samples, rows.table.num_rows, rows.warnings) == ([], 0, (STRUCTURAL,))


def test_a_germline_callers_file_is_judged_by_its_fractions(vcf):
    meta, inherited = ["DeepVariant_version=1"], ["0/1:20,20", "0/1:22,18", "1/1:0,40"] * 20
    with pytest.raises(InputError, match="inherited"):
        vcf("t", *inherited, meta=meta)
    assert vcf("t", *inherited, meta=meta, tumours=["t"]).warnings == (GERMLINE_CALLER,)
    assert vcf("t", SEEN, meta=[*meta, "source=DeepSomatic"]).warnings == ()


def test_phase(vcf):
    calls = ["0|1:.:.:7", "1|0:.:.:7", "0/1:0|1:9_C_T:.", "0|1:.:.:.", "1|1:.:.:7", "0/1"]
    assert cells(vcf("t", *calls, keys="GT:PGT:PID:PS"), "phase") == [7, -7, 9, 0, 0, 0]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(1, 99), min_size=2, max_size=5), min_size=1, max_size=8))
def test_each_alt_has_its_own_share_of_the_reads(tmp_path_factory, depths):
    records = [
        f"1 5 . C {','.join('C' + 'A' * n for n in range(1, len(each)))} . . . "
        f"{'AD' if at % 2 else 'DP:AD'} {'' if at % 2 else '7:'}{','.join(map(str, each))}"
        for at, each in enumerate(depths)
    ]
    rows = rows_of(write(tmp_path_factory.getbasetemp() / "alts", vcf_text("t", *records)))
    expected = [reads / sum(each) for each in depths for reads in each[1:]]
    assert cells(rows, "vaf") == pytest.approx(expected)


def test_indels_without_their_bases():
    assert trimmed_change("GA", "DEL", "")[:2] == ("GA", "-")
    assert trimmed_change("G", "INS", "")[3].name == "symbolic_allele"
