"""Files as their producers wrote them, against counts made here from their plain text."""

import csv
import gzip

import pytest

from mutation_files import cells, rows_of
from mutsift.cohort.read import read_cohort
from mutsift.errors import InputError
from mutsift.reference.storage import open_reference
from support import REAL_DATA, needs_real_data

pytestmark = needs_real_data

VCFS = REAL_DATA / "formats" / "vcf"
TABLES = [
    path
    for pattern in ("formats/maf/*", "formats/icgc/*", "cohorts/*/*.[mt][as][fv].gz")
    for path in sorted(REAL_DATA.glob(pattern))
]
ON_GRCH38 = ("gdc", "38")
# Where a call lies says nothing of how it was read.
SOUND = {"outside_genes", "indel", "multi_base_change", "unknown_contig", "unknown_context"}


def text_lines(path):
    data = path.read_bytes()
    lines = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).splitlines()
    return [line.decode("latin-1") for line in lines if line and not line.startswith(b"#")]


def passes(record):
    return record[6] == "PASS"


def is_rare(record):
    return float(record[7].partition("POP_AF=")[2].partition(";")[0]) <= 0.01


@pytest.fixture
def reference_for(request):
    def opened(path):
        build = 38 if any(sign in path.name for sign in ON_GRCH38) else 37
        return open_reference(request.getfixturevalue(f"grch{build}_reference"))

    return opened


CALLERS = {
    "caveman_flagged.vcf": ("PDtesta", passes, 1),
    "caveman_pindel_mixed.vcf.gz": ("COLO-829", passes, 3),
    "muse.vcf": ("TCGA-BT-A20W-01A-21D-A14W-08", lambda r: r[6] != "Tier5", 405),
    "mutect1.vcf": ("mutect1", passes, 5),
    "mutect2_paired_bcbio.vcf.gz": ("tumor_downsample", passes, 1),
    "mutect2_tumor_only_hg38.vcf.gz": ("EU_It", is_rare, 10),
    "sigprofiler_headerless_PD3851a.vcf": ("sigprofiler_headerless_PD3851a", bool, 300),
    "strelka1.vcf": ("strelka1", passes, 240),
    "strelka2_paired_bcbio.vcf.gz": ("tumor_downsample", passes, 1),
    "varscan2.vcf": ("varscan2", lambda r: passes(r) and "SS=2" in r[7].split(";"), 31),
}
ON_A_TOY_CONTIG = {
    "mutect2_paired_toyref.vcf.gz": 119,
    "strelka2_indel_toyref.vcf.gz": 52,
    "strelka2_snv_toyref.vcf.gz": 70,
}
REFUSED = {
    "organoid_colon1-sample.vcf": "PD21928b carries none of the 196 variants",
    "strelka2_hg38.vcf.gz": "germline calls",
}


def test_no_vcf_is_left_untested():
    assert {path.name for path in VCFS.iterdir()} == {*CALLERS, *ON_A_TOY_CONTIG, *REFUSED}


@pytest.mark.parametrize("name", CALLERS)
def test_each_callers_kept_count(reference_for, name):
    sample, is_kept, count = CALLERS[name]
    records = [line.split("\t") for line in text_lines(VCFS / name)]
    cohort = read_cohort(VCFS / name, reference_for(VCFS / name))
    counts = cohort.account.row_counts()
    kept = counts["rows_used"] + sum(n for why, n in counts["skipped"].items() if why in SOUND)
    assert kept == sum(map(is_kept, records)) == count
    assert counts["rows_read"] == len(records)
    assert cohort.samples["sample"].tolist() == [sample]


@pytest.mark.parametrize("name", ON_A_TOY_CONTIG)
def test_kept_calls_on_a_toy_contig(name):
    records = [line.split("\t") for line in text_lines(VCFS / name)]
    expected = [(int(r[1]), alt) for r in records if passes(r) for alt in r[4].split(",")]
    rows = cells(rows_of(VCFS / name), "pos", "alt", "filter", "flaw")
    assert [row[:2] for row in rows if row[2:] == ("PASS", "")] == expected
    assert len(expected) == ON_A_TOY_CONTIG[name]


@pytest.mark.parametrize("name", REFUSED)
def test_files_that_hold_no_somatic_calls_are_refused(name):
    with pytest.raises(InputError, match=REFUSED[name]):
        rows_of(VCFS / name)


def test_germline_calls_lose_what_the_normal_shares():
    rows = rows_of(VCFS / "strelka2_hg38.vcf.gz", "TC_098_1.2")
    records = [line.split("\t") for line in text_lines(VCFS / "strelka2_hg38.vcf.gz")]
    shared = {int(r[1]) for r in records if "1" in r[9][:3] and "1" in r[10][:3] and "GT" in r[8]}
    assert {pos for pos, flaw in cells(rows, "pos", "flaw") if flaw == "not_somatic"} >= shared
    assert len(shared) >= 10


def test_varscans_fractions_are_its_own_percentages():
    stated = [line.split("\t")[10].split(":")[5] for line in text_lines(VCFS / "varscan2.vcf")]
    expected = [float(text.rstrip("%")) / 100 for text in stated]
    assert cells(rows_of(VCFS / "varscan2.vcf"), "vaf") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.name)
def test_every_table_is_read_whole(reference_for, path):
    header, *rows = csv.reader(text_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE)
    named = [n for n in ("Tumor_Sample_Barcode", "icgc_sample_id") if n in header] or header
    at = header.index(named[0])
    account = read_cohort(path, reference_for(path)).account
    assert account.row_counts()["rows_read"] == len(rows)
    assert len(account.samples) == len({row[at] for row in rows})
    assert account.row_counts()["skipped"].get("reference_mismatch", 0) < 0.005 * len(rows)


def test_icgc_rows_collapse_to_their_mutations(reference_for):
    (path,) = (REAL_DATA / "formats" / "icgc").iterdir()
    counts = read_cohort(path, reference_for(path)).account.row_counts()
    assert counts["rows_read"] - counts["skipped"]["repeated_row"] == 72
