from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

import mutsift
from handmade import bases, observed, other, sites, skipped, snv
from mutsift import InputError
from mutsift.cohort.relatives import representatives
from mutsift.cohort.tables import sample_counts


def test_a_change_counts_once_for_a_patient(shop):
    samples = ["TCGA-AA-0001-01A-11D", "TCGA-AA-0001-06A-11D", "TCGA-AA-0002-01A"]
    cohort = shop.read([snv(sample, 0) for sample in [*samples, samples[0]]])
    assert (len(cohort.patients), observed(cohort)) == (2, [2])
    assert skipped(cohort) == {"repeated_row": 1, "repeated_in_patient": 1}


def test_other_names_are_never_cut(shop):
    cohort = shop.read([snv("PROJECT-0001-A", 0), snv("PROJECT-0001-B", 0)])
    assert observed(cohort) == [2]


def test_patients_without_a_coding_snv_count(shop):
    intergenic = ("1", 3)
    rows = [snv("A", 0), ("B", *sites()[1], bases(sites()[1]), "-")]
    cohort = shop.read([*rows, ("C", *intergenic, "A", other("A"))])
    assert len(cohort.patients) == 3
    assert skipped(cohort) == {"outside_genes": 1}


def test_a_patient_whose_rows_all_fail_leaves_unless_listed(shop):
    rows = [snv("A", 0, "PASS"), snv("B", 1, "oxog")]
    cohort = shop.read(rows, "FILTER")
    assert cohort.patients["patient"].tolist() == ["A"]
    assert cohort.account.findings["samples_left_out"] == {"failed_filter": ["B"]}
    sheet = shop.table("sheet", "sample", [["A"], ["B"]])
    assert len(shop.read(rows, "FILTER", samples=sheet).patients) == 2


def test_the_filter_that_empties_the_data_is_named(shop):
    with pytest.raises(InputError, match="--allow-filter"):
        shop.read([snv("A", 0, "oxog")], "FILTER")
    with pytest.raises(InputError, match="--max-mutations"):
        shop.read([snv("A", 0), snv("A", 1)], max_mutations=1)


def test_the_sheet_defines_the_cohort(shop):
    listed = [("a1", "a", "lung"), ("a2", "a", "lung"), ("b", "", "skin"), ("quiet", "q", "skin")]
    sheet = shop.table("sheet", "sample patient cancer_type", listed)
    cohort = shop.read(
        [snv(name, 0) for name in ("a1", "a2", "B", "stranger")], samples=sheet, min_type_size=1
    )
    assert skipped(cohort) == {"sample_not_in_sheet": 1, "repeated_in_patient": 1}
    sizes = {group.name: (len(group.patients), observed(group)) for group in cohort.groups()}
    assert sizes == {"all": (3, [2]), "lung": (1, [1]), "skin": (2, [1])}


def test_a_sheet_may_hold_short_barcodes(shop):
    sheet = shop.table("sheet", "SAMPLE_ID", [["TCGA-AA-0001-01"], ["TCGA-AA-0002"]])
    rows = [snv("TCGA-AA-0001-01A-11D", 0), snv("TCGA-AA-0002-06A-11D", 0)]
    cohort = shop.read(rows, samples=sheet, one_sample=True)
    assert (len(cohort.samples), observed(cohort)) == (2, [2])


def test_a_sheet_that_matches_nothing_or_contradicts_itself_is_refused(shop):
    with pytest.raises(InputError, match="lists none of the samples"):
        shop.read([snv("A", 0)], samples=shop.table("sheet", "sample", [["Z"]]))
    sheet = shop.table("sheet", "sample patient", [("A", "p"), ("A", "q")])
    with pytest.raises(InputError, match="patient p and also q"):
        shop.read([snv("A", 0)], samples=sheet)


def test_a_patient_with_two_cancers_is_in_each_with_its_own_mutations(shop):
    sheet = shop.table(
        "sheet", "sample patient cancer_type", [("x", "p", "lung"), ("y", "p", "skin")]
    )
    cohort = shop.read([snv("x", 0), snv("y", 1), snv("y", 2)], samples=sheet, min_type_size=1)
    assert [len(observed(group)) for group in cohort.groups()] == [3, 1, 2]


def test_by_file_names_the_types(shop):
    files = [shop.maf([snv(name, 0)], name=f"{name}.calls.maf") for name in ("LUAD", "BRCA")]
    assert mutsift.read_cohort(files, shop.reference, by_file=True).cancer_types == ["BRCA", "LUAD"]
    with pytest.raises(InputError, match="pooled"):
        mutsift.read_cohort(shop.maf([snv("A", 0)], name="all.maf"), shop.reference, by_file=True)


def test_one_sample_keeps_the_primary(shop):
    listed = [("a", "p", "Metastasis"), ("b", "p", "Primary"), ("c", "q", "Metastasis")]
    sheet = shop.table("sheet", "SAMPLE_ID PATIENT_ID SAMPLE_TYPE", listed)
    cohort = shop.read([snv("a", 0), snv("b", 1), snv("c", 2)], samples=sheet, one_sample=True)
    assert cohort.samples["sample"].tolist() == ["b", "c"]
    assert skipped(cohort) == {"not_primary_sample": 1}


def test_models_normals_and_unmatched_tumours_leave(shop):
    names = ["tumour1", "line", "lone", "TCGA-AA-0001-10A", "TCGA-AA-0002-60A"]
    facts = {"line": ("CellLine", "Matched"), "lone": ("Tumor", "Unmatched")}
    listed = [(name, *facts.get(name, ("Tumor", "Matched"))) for name in names]
    sheet = shop.table("sheet", "SAMPLE_ID SAMPLE_CLASS MATCHED_STATUS", listed)
    rows = [snv(name, 0) for name in names]
    expected = {"normal_sample": 1, "cell_line_or_xenograft": 2, "no_matched_normal": 1}
    assert skipped(shop.read(rows, samples=sheet)) == expected
    assert observed(shop.read(rows, samples=sheet, keep=["models", "unmatched"])) == [4]


def test_a_duplicate_leaves_but_a_shared_hotspot_does_not(shop):
    rows = [snv("full", n) for n in range(10)] + [snv("copy", n) for n in range(7)]
    rows += [snv("cousin", n) for n in range(6)] + [snv("cousin", 50), snv("cousin", 51)]
    rows += [snv(name, n) for name in ("few1", "few2") for n in range(20, 25)]
    cohort = shop.read(rows)
    assert cohort.account.findings["duplicate_of"] == {"copy": "full"}
    assert (len(cohort.patients), skipped(cohort)) == (4, {"duplicate_sample": 7})
    assert len(shop.read(rows, keep=["duplicates"]).patients) == 5


@given(st.integers(0, 10_000))
def test_duplicates_equal_dense_complete_linkage(seed):
    random = np.random.default_rng(seed)
    tumours = random.random((4, 400)) < 0.2
    carried = tumours[random.integers(4, size=12)] & (random.random((12, 400)) < 0.85)
    distances = [1 - (a & b).sum() / (a | b).sum() for a, b in combinations(carried, 2)]
    close = [distance for distance in distances if distance <= 0.3]
    if len(set(close)) < len(close):
        return  # with ties, complete linkage has several right answers
    expected = fcluster(linkage(distances, "complete"), 0.3 + 1e-9, "distance")
    loci, sample = np.nonzero(carried.T)
    chosen = representatives(sample, loci, len(carried))
    assert ((chosen[:, None] == chosen) == (expected[:, None] == expected)).all()


def test_hypermutated_samples_are_named_and_can_be_capped(shop):
    rows = [snv(f"S{n}", n) for n in range(9)] + [snv("big", n) for n in range(100, 160)]
    assert shop.read(rows).account.findings["hypermutated"] == {"big": 60}
    capped = shop.read(rows, max_mutations=59)
    assert (len(capped.patients), skipped(capped)) == (9, {"hypermutated_sample": 60})
    counts = sample_counts(capped).set_index("sample").loc["big"]
    assert (counts["snvs"], counts["left_out"]) == (60, "hypermutated_sample")
    assert len(shop.read(rows, max_mutations=60).patients) == 10


def test_letter_case_does_not_split_a_cancer_type(shop):
    listed = [("a", "Colon"), ("b", "colon"), ("c", "Colon")]
    cohort = shop.read([snv("a", 0)], samples=shop.table("sheet", "sample cancer_type", listed))
    assert mutsift.cohort_summary(cohort)["cancer_types"] == {"Colon": 3}
