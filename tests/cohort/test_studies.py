"""A cBioPortal or GENIE study as one input, and what a sample sheet says."""

import io
import shutil
import tarfile

import pandas as pd
import pytest

import mutsift
from handmade import HEADER, coding_positions, observed, snv, write_maf, write_rows
from mutation_files import write
from mutsift import InputError
from mutsift.cohort.read import sample_column
from mutsift.cohort.storage import write_cohort

FIRST, SECOND = "GENE20", "GENE30"
CLINICAL = "PATIENT_ID SAMPLE_ID ONCOTREE_CODE ORGAN"


def at(gene):
    return coding_positions()[gene][0]


def make_study(folder):
    """Five samples of four patients: c has no mutation, and d was not sequenced."""
    write(folder / "meta_study.txt", "cancer_study_identifier: x\n")
    write(folder / "meta_muts.txt", "datatype: MAF\nstable_id: mutations\ndata_filename: m.txt\n")
    write_maf(folder / "m.txt", [snv("a1", at(FIRST)), snv("a2", at(FIRST)), snv("b", at(SECOND))])
    write_maf(folder / "data_mutations_uncalled.txt", [snv("b", at(FIRST))])
    listed = [("A", "a1", "IDC"), ("A", "a2", "IDC"), ("B", "b", "ILC"), ("C", "c", "ILC")]
    listed = [(*row, "Breast") for row in [*listed, ("D", "d", "IDC")]]
    write_rows(folder / "data_clinical_sample.txt", listed, CLINICAL)
    write_rows(folder / "data_clinical_patient.txt", [("A", "F"), ("C", "M")], "PATIENT_ID SEX")
    write(folder / "case_lists/any.txt", "stable_id: x_sequenced\ncase_list_ids: a1\ta2\tb\tc\n")
    return folder


def stored(cohort, path):
    with path.open("wb") as stream:
        write_cohort(cohort, stream)
    return path


def patients_by_gene(cohort):
    table = mutsift.score_mutations(cohort).table
    return dict(zip(table["gene"], table["patients"], strict=True))


@pytest.mark.parametrize("form", ["folder", "parent", "gztar", "zip"])
def test_a_study_is_one_input(shop, form):
    given = make_study(shop.folder / "all" / "study")
    if form == "parent":
        given = given.parent
    elif form != "folder":
        given = shutil.make_archive(shop.folder / "packed", form, given.parent)
        given = shutil.move(given, shop.folder / "dataset.dat")
    cohort = mutsift.read_cohort(given, shop.reference)
    assert (cohort.patients["patient"].tolist(), observed(cohort)) == (["A", "B", "C"], [1, 1])
    assert cohort.account.findings["samples_left_out"] == {"not_sequenced": ["d"]}
    assert sample_column(cohort, "sex").tolist() == ["F", "F", "", "M"]


def test_a_studys_sheet_brings_its_case_list(shop):
    study = make_study(shop.folder / "study")
    sheet = study / "data_clinical_sample.txt"
    assert len(mutsift.read_cohort(study / "m.txt", shop.reference, samples=sheet).patients) == 3


@pytest.mark.parametrize(("burden", "patients"), [(1, 35), (12, 20)])
def test_without_a_case_list_the_burdens_tell_who_was_sequenced(shop, burden, patients):
    rows = [snv(f"S{n}", n * burden + k) for n in range(20) for k in range(burden)]
    sheet = shop.table("sheet", "PATIENT_ID SAMPLE_ID", [(f"P{n}", f"S{n}") for n in range(35)])
    assert len(shop.read(rows, samples=sheet).patients) == patients
    own = shop.table("own", "sample", [[f"S{n}"] for n in range(35)])
    assert len(shop.read(rows, samples=own).patients) == 35


def test_a_studys_panels_are_read_or_else_inferred(shop):
    study = make_study(shop.folder / "study")
    matrix = [("a1", "SMALL"), ("a2", "SMALL"), ("b", "BIG"), ("c", "WES"), ("d", "NA")]
    write_rows(study / "data_gene_panel_matrix.txt", matrix, "SAMPLE_ID mutations")
    write(study / "data_gene_panel_big.txt", f"stable_id: BIG\ngene_list: {FIRST}\t{SECOND}\n")
    cohort = mutsift.read_cohort(study, shop.reference)
    assert patients_by_gene(cohort) == {FIRST: 3, SECOND: 2}
    small = write(shop.folder / "small", f"stable_id: SMALL\ngene_list: {FIRST} {SECOND}\n")
    later = mutsift.read_cohort(stored(cohort, shop.folder / "c"), shop.reference, panel=small)
    assert patients_by_gene(later) == {FIRST: 3, SECOND: 3}


def test_one_table_holds_the_regions_of_every_assay(shop):
    study = shop.folder / "release"
    study.mkdir()
    write_maf(study / "data_mutations_extended.txt", [snv("a", at(FIRST)), snv("a", at(SECOND))])
    listed = [(name, name, assay) for name, assay in ("aX", "bY", "cY", "dZ")]
    write_rows(study / "data_clinical_sample.txt", listed, "PATIENT_ID SAMPLE_ID SEQ_ASSAY_ID")
    covered = [(FIRST, "X", True), (SECOND, "X", True), (FIRST, "Y", True), (SECOND, "Y", False)]
    regions = [(at(g)[0], at(g)[1] - 3, at(g)[1] + 3, *rest) for g, *rest in covered]
    header = "Chromosome Start_Position End_Position SEQ_ASSAY_ID includeInPanel"
    write_rows(study / "genomic_information.txt", [*regions, ("1", 1, 2, "Z", True)], header)
    assert patients_by_gene(mutsift.read_cohort(study, shop.reference)) == {FIRST: 3, SECOND: 1}


def test_an_archive_writes_nothing_outside_and_damage_is_refused(shop):
    study = make_study(shop.folder / "study")
    with tarfile.open(archive := shop.folder / "study.tar.gz", "w:gz") as tar:
        tar.add(study, "study")
        stray = tarfile.TarInfo(str(shop.folder / "meta_stray.txt"))
        tar.addfile(stray, io.BytesIO())
    assert len(mutsift.read_cohort(archive, shop.reference).patients) == 3
    assert not (shop.folder / "meta_stray.txt").exists()
    archive.write_bytes(archive.read_bytes()[:-20])
    with pytest.raises(InputError, match="truncated"):
        mutsift.read_cohort(archive, shop.reference)
    other = shutil.make_archive(shop.folder / "other", "zip", study / "case_lists")
    with pytest.raises(InputError, match="no cBioPortal study"):
        mutsift.read_cohort(other, shop.reference)


def test_any_column_of_the_sheet_can_be_the_grouping_even_later(shop):
    cohort = mutsift.read_cohort(make_study(shop.folder / "study"), shop.reference)
    assert mutsift.cohort_summary(cohort)["types_in_pool_only"] == ["IDC", "ILC"]
    file = stored(cohort, shop.folder / "cohort")
    regrouped = mutsift.read_cohort(file, shop.reference, columns={"cancer_type": "organ"})
    assert regrouped.cancer_types == ["Breast"]
    assert sample_column(regrouped, "ONCOTREE_CODE").tolist() == ["IDC", "IDC", "ILC", "ILC"]
    lenient = mutsift.read_cohort(file, shop.reference, min_type_size=2)
    assert mutsift.cohort_summary(lenient)["types_in_pool_only"] == ["IDC"]
    with pytest.raises(InputError, match=r"no input has a column ORGNA.*ORGAN"):
        mutsift.read_cohort(file, shop.reference, columns={"cancer_type": "ORGNA"})


def test_a_chosen_column_of_the_mutations_goes_before_the_sheets_usual_one(shop):
    sheet = shop.table("sheet", "sample cancer_type", [("a", "x"), ("b", "x")])
    rows = [snv("a", 0, "lung"), snv("b", 0, "skin")]
    cohort = shop.read(rows, "Site", samples=sheet, columns={"cancer_type": "Site"})
    assert cohort.cancer_types == ["lung", "skin"]


@pytest.mark.parametrize("header", ["Participant_ID", "patinet", "bcr_patient_barcode"])
def test_a_near_miss_of_the_patients_header_is_refused(shop, header):
    sheet = shop.table("sheet", f"sample {header}", [("a", "p"), ("b", "p")])
    rows = [snv("a", 0), snv("b", 0)]
    with pytest.raises(InputError, match=f"--column patient={header}"):
        shop.read(rows, samples=sheet)
    assert observed(shop.read(rows, samples=sheet, columns={"patient": header})) == [1]


def test_other_near_misses_are_named_and_other_columns_are_free(shop, caplog):
    header = "sample cancer_typ line patient_age note note"
    sheet = shop.table("sheet", header, [("a", "x", 1, 50, "", ""), ("b", "y", 2, 50, "", "")])
    cohort = shop.read([snv("a", 0)], samples=sheet)
    assert "--column cancer_type=cancer_typ" in caplog.text
    assert sample_column(cohort, "line").tolist() == ["1", "2"]


def test_an_accent_is_one_however_it_is_encoded(shop):
    names = ["R\N{LATIN SMALL LETTER E WITH ACUTE}nal", "Re\N{COMBINING ACUTE ACCENT}nal"]
    files = [shop.maf([snv(f"S{n}", 0)], name=f"{name}.{n}.maf") for n, name in enumerate(names)]
    assert mutsift.read_cohort(files, shop.reference, by_file=True).cancer_types == names[:1]


def test_every_table_may_be_a_data_frame(shop):
    rows = [snv("a", at(FIRST)), snv("b", at(SECOND)), snv("b", coding_positions()[FIRST][1])]
    cohort = mutsift.read_cohort(
        pd.DataFrame(rows, columns=HEADER.split()),
        shop.reference,
        samples=pd.DataFrame({"sample": [*"abc"]}),
        inputs=pd.DataFrame({"path": [shop.maf([snv("c", at(FIRST))])]}),
        panel=pd.DataFrame({"gene": [FIRST]}),
        exclude_sites=pd.DataFrame([rows[2][1:3]], columns=["chrom", "pos"]),
        keep="models",
    )
    assert observed(cohort) == [2]
    assert cohort.account.row_counts()["skipped"] == {"excluded_site": 1, "outside_panel": 1}
    assert max(map(len, map(repr, (cohort.account, cohort.account.raw, cohort.panels)))) < 80
