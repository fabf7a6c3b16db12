import logging
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mutation_files import tabbed, vcf_text, write
from mutsift.cohort.identities import names_from_paths
from mutsift.cohort.read import read_cohort
from mutsift.errors import InputError
from mutsift.reference.storage import open_reference
from support import TEST_DATA

NAMES = {
    "/w/sampleA/somatic.snvs.vcf.gz": "sampleA",
    "/w/sampleA/somatic.indels.vcf.gz": "sampleA",
    "/w/sampleB/strelka/results/variants/somatic.snvs.vcf.gz": "sampleB",
    "/w/P1.T1.vcf": "P1.T1",
    "/w/P1.T2.vcf": "P1.T2",
    "/w/P2.snp.Somatic.hc.vcf": "P2",
    "/w/P2.indel.vcf": "P2",
    "/w/snvs/P3.vcf": "P3",
    "/w/indels/P3.vcf": "P3",
    "/w/T_vs_N.strelka.somatic_snvs.vcf.gz": "T_vs_N",
    "/w/batch1/S1.vcf": "batch1/S1",
    "/w/batch2/S1.vcf": "batch2/S1",
    "/w/varscan2.vcf": "varscan2",
    "/w/tumor_1.maf": "tumor_1",
    "/w/Passau7.vcf": "Passau7",
}
SNVS = [line.split("\t") for line in (TEST_DATA / "query.tsv").read_text().splitlines()[1:]]


@pytest.fixture(scope="module")
def reference(toy_reference):
    return open_reference(toy_reference)


def unnamed_vcf(path, number):
    chrom, pos, ref, alt = SNVS[number]
    return write(path, vcf_text("NORMAL TUMOR", f"{chrom} {pos} . {ref} {alt} . . . GT 0/0 0/1"))


def calls(cohort, *columns):
    return sorted(cohort.account.raw.variants[list(columns)].itertuples(index=False, name=None))


@given(st.permutations(list(NAMES)))
def test_names_tell_tumours_apart_in_any_order(paths):
    assert names_from_paths([PurePath(path) for path in paths]) == [NAMES[path] for path in paths]


def test_names_do_not_depend_on_the_working_directory(tmp_path, monkeypatch, reference):
    unnamed_vcf(tmp_path / "A" / "somatic.snvs.vcf", 0)
    unnamed_vcf(tmp_path / "A" / "somatic.indels.vcf", 1)
    unnamed_vcf(tmp_path / "B" / "somatic.snvs.vcf", 2)
    monkeypatch.chdir(tmp_path / "A")
    inside = read_cohort(["somatic.snvs.vcf", "somatic.indels.vcf", "../B"], reference)
    assert calls(inside, "sample") == [("A",), ("A",), ("B",)]
    assert calls(inside, "sample", "pos") == calls(
        read_cohort(tmp_path, reference), "sample", "pos"
    )


def test_a_folder_says_what_it_passed_over(tmp_path, caplog, reference):
    unnamed_vcf(tmp_path / "deep" / "er" / "a.vcf", 0)
    write(tmp_path / "b.txt", tabbed("sample chr pos ref alt", "b " + " ".join(SNVS[1])))
    unnamed_vcf(tmp_path / ".cache" / "c.vcf", 2)
    for name in ("a.vcf.gz.tbi", "._a.vcf", "MANIFEST.txt"):
        write(tmp_path / name, "id\tfilename\n")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    with caplog.at_level(logging.INFO):
        assert read_cohort(tmp_path, reference).samples["sample"].tolist() == ["a", "b"]
    assert "3 hidden or index files: ._a.vcf, .cache, a.vcf.gz.tbi" in caplog.text
    assert "1 file in no mutation format: MANIFEST.txt" in caplog.text


def test_a_broken_vcf_in_a_folder_is_never_passed_over(tmp_path, reference):
    with pytest.raises(InputError, match="holds no mutation file"):
        read_cohort(tmp_path, reference)
    unnamed_vcf(tmp_path / "a.vcf", 0)
    write(tmp_path / "b.vcf", "")
    with pytest.raises(InputError, match=r"b\.vcf: the file is empty"):
        read_cohort(tmp_path, reference)


def test_a_file_given_twice_is_read_once(tmp_path, reference):
    path = unnamed_vcf(tmp_path / "in" / "a.vcf", 0)
    (tmp_path / "link.vcf").symlink_to(path)
    listed = write(tmp_path / "inputs.tsv", tabbed("path sample", "in/a.vcf x", "in/a.vcf x"))
    assert calls(read_cohort([tmp_path / "link.vcf", path, path], reference), "sample") == [("a",)]
    assert calls(read_cohort(path.parent, reference, inputs=listed), "sample") == [("x",)]


def test_real_names_stand_in_for_stored_ones(tmp_path, reference):
    for number in range(3):
        unnamed_vcf(tmp_path / f"{number}.dat", number)
    rows = ["0.dat lung.P1.vcf ~", "1.dat skin.vcf given", "2.dat B/somatic.snvs.vcf ~"]
    listed = write(tmp_path / "inputs.tsv", tabbed("path name sample", *rows))
    cohort = read_cohort([], reference, inputs=listed, by_file=True)
    assert calls(cohort, "sample", "file") == [
        ("B", "somatic.snvs.vcf"),
        ("given", "skin.vcf"),
        ("lung.P1", "lung.P1.vcf"),
    ]
    assert cohort.cancer_types == ["lung", "skin", "somatic"]
    write(tmp_path / "1.dat", "nonsense\n")
    with pytest.raises(InputError, match=r"^skin\.vcf, line 1"):
        read_cohort([], reference, inputs=listed)


def test_a_listed_sample_names_a_table_without_one(tmp_path, reference):
    write(tmp_path / "a.tsv", tabbed("chr pos ref alt", " ".join(SNVS[0])))
    write(tmp_path / "b.tsv", tabbed("chr pos ref alt"))
    listed = write(tmp_path / "inputs.tsv", tabbed("path sample", "a.tsv x", "b.tsv y"))
    assert read_cohort([], reference, inputs=listed).samples["sample"].tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["a ~ ~", "lost ~ ~"], "line 3: there is no file .*lost"),
        (["~ x ~"], "line 2: this row has no path"),
        (["a x ~", "./a y ~"], "line 3: ./a is listed before"),
        (["a ~ same.vcf", "b ~ same.vcf"], "several files are called same.vcf"),
        ([f"{TEST_DATA / 'cohort.maf'} x ~"], "holds several samples"),
        ([], "lists no file"),
    ],
)
def test_faults_in_the_list_of_inputs(tmp_path, reference, rows, message):
    unnamed_vcf(tmp_path / "a", 0)
    unnamed_vcf(tmp_path / "b", 1)
    listed = write(tmp_path / "inputs.tsv", tabbed("path sample name", *rows))
    with pytest.raises(InputError, match=message):
        read_cohort([], reference, inputs=listed)
