"""Options where two inputs meet: a cohort and its query, or a cohort file and later options."""

import numpy as np
import pytest

import mutsift
from handmade import HEADER, coding_positions, observed, skipped, snv
from mutation_files import vcf_text, write
from mutsift import InputError
from mutsift.reference.contigs import locus
from support import REAL_DATA, needs_real_data, read_tsv, refusal, run


def paired_vcf(path, columns, site):
    """The second column carries the change."""
    _, chrom, pos, ref, alt = snv("", site)
    return write(path, vcf_text(columns, f"{chrom} {pos} . {ref} {alt} . PASS . GT 0/0 0/1"))


def built(shop, name, *arguments):
    run("cohort-builder", *arguments, "--reference", shop.reference_path, "-o", shop.folder / name)
    return shop.folder / name


def test_tumor_sample_may_name_only_the_querys_column(shop):
    cohort = paired_vcf(shop.folder / "a.vcf", "NORMAL TUMOR", 0)
    query = paired_vcf(shop.folder / "q.vcf", "blood biopsy", 0)
    common = (cohort, "--reference", shop.reference_path, "--tumor-sample", "biopsy")
    output = shop.folder / "scores.tsv"
    assert "biopsy is no column" in refusal("bscore", *common, output=output)
    misspelt = ("--query", query, "--tumor-sample", "TUMUR")
    assert "TUMUR is no column" in refusal("bscore", *common, *misspelt, output=output)
    run("bscore", *common, "--query", query, "-o", output)
    assert read_tsv(output)[["observed", "patients"]].to_numpy().tolist() == [[2, 2]]


def test_a_query_with_nothing_to_score_says_so(shop, caplog):
    cohort = shop.read([snv("A", 0)])
    caplog.set_level("INFO")
    query = shop.table("q", "chrom pos ref alt", [snv("", (snv("", 0)[1], 3))[1:]])
    mutsift.read_query(query, cohort)
    assert caplog.records[-1].levelname == "WARNING"
    assert "1 of the query's 1 rows are not scored" in caplog.text
    assert "Named" not in caplog.text  # a bare list has no sample


def test_a_header_only_file_among_others_is_named(shop, caplog):
    files = [shop.maf([snv("A", 0)]), shop.table("empty.maf", HEADER, [])]
    mutsift.read_cohort(files, shop.reference)
    assert "add nothing to N: empty.maf" in caplog.text


def test_a_later_sheet_brings_a_sample_back(shop):
    maf = shop.maf([snv("A", 0), snv("B", 0)])
    only_a, only_b = (shop.table(name, "sample", [[name]]) for name in "AB")
    first = built(shop, "first", maf, "--samples", only_a)
    both = shop.table("both", "sample", [["A"], ["B"]])
    assert observed(mutsift.read_cohort(first, shop.reference, samples=both)) == [2]
    assert observed(mutsift.read_cohort(first, shop.reference)) == [1]
    second = built(shop, "second", maf, "--samples", only_b)
    assert observed(mutsift.read_cohort([first, second], shop.reference)) == [2]


def test_by_file_keeps_the_types_of_a_cohort_file(shop):
    files = [shop.maf([snv(name, 0)], name=f"{name}.maf") for name in ("BRCA", "LUAD", "OV")]
    stored = [built(shop, "cohort", *files[:2], "--by-file"), built(shop, "OV.parquet", files[2])]
    merged = mutsift.read_cohort(stored, shop.reference, by_file=True)
    assert merged.cancer_types == ["BRCA", "LUAD", "OV"]


@pytest.mark.parametrize("pipe", ["-", "/dev/fd/63"])
def test_by_file_refuses_a_pipe(shop, pipe):
    with pytest.raises(InputError, match="a pipe has no name"):
        mutsift.read_cohort(pipe, shop.reference, by_file=True)


def test_an_excluded_site_stays_out_when_snps_are_kept(shop):
    header = "COSMIC_SAMPLE_ID CHROMOSOME GENOME_START GENOMIC_WT_ALLELE GENOMIC_MUT_ALLELE SNP"
    export = shop.table("cosmic", header, [snv("A", 0, "y"), snv("A", 1, "y")])
    sites = shop.table("sites", "chrom pos", [snv("", 0)[1:3]])
    cohort = mutsift.read_cohort(export, shop.reference, exclude_sites=sites, keep=["snps"])
    assert skipped(cohort) == {"excluded_site": 1}


def test_a_panel_that_misses_both_exons_and_mutations_is_refused(shop):
    genes = shop.reference.genes
    in_introns = []
    for chrom, start, end in genes[["chrom", "start", "end"]].to_numpy():
        places = locus(shop.reference.contigs.find([chrom]), np.arange(start, end))
        coding = set(shop.reference.intervals.locate(places)[0] + start)
        if free := [pos for pos in range(start, end) if pos not in coding]:
            in_introns.append((chrom, free[0]))
    covered, *others = [sites[0] for sites in coding_positions().values()][:4]
    regions = [(chrom, pos - 1, pos) for chrom, pos in [*in_introns, covered]]
    bed = shop.table("panel.bed", "chrom start end", regions)
    assert observed(shop.read([snv("A", covered)], panel=bed)) == [1]
    with pytest.raises(InputError, match=r"panel\.bed misses .* another genome build"):
        shop.read([snv("A", site) for site in (covered, *others)], panel=bed)


@needs_real_data
def test_a_real_grch37_panel_is_refused_on_grch38(grch38_reference):
    formats = REAL_DATA / "formats"
    maf, bed = formats / "maf/gdc_2017_project_LUSC.maf.gz", formats / "bed/amplicon_panel.bed"
    with pytest.raises(InputError, match="probably on another genome build"):
        mutsift.read_cohort(maf, mutsift.open_reference(grch38_reference), panel=bed)


def test_an_output_below_a_file_is_refused_under_its_own_name(shop):
    maf = shop.maf([snv("A", 0)])
    arguments = (maf, "--reference", shop.reference_path, "-o", maf / "out")
    result = run("cohort-builder", *arguments, check=False)
    assert f"Error: {maf / 'out'}: Not a directory" in result.stderr
    assert "N is 1 patient." in result.stderr


def test_a_piped_reference_is_not_called_missing():
    with pytest.raises(InputError, match="cannot be piped"):
        mutsift.open_reference("-")


def test_a_query_is_read_under_the_rules_and_sites_of_a_cohort_file(shop):
    listed = shop.table("sites", "chrom pos ref alt", [snv("", 1)[1:]])
    rules = ("--min-vaf", 0.2, "--max-population-af", 0.001, "--exclude-sites", listed)
    file = built(shop, "cohort", shop.maf([snv("A", 0, 0.5)], "vaf"), *rules)
    cohort = mutsift.read_cohort(file, shop.reference)
    rows = [snv("Q", 1, 0.5, 0), snv("Q", 2, 0.1, 0), snv("Q", 3, 0.5, 0.005), snv("Q", 4, 0.5, 0)]
    query = mutsift.read_query(shop.maf(rows, "vaf gnomAD_AF", "query.maf"), cohort)
    assert query.is_found.tolist() == [False, False, False, True]
    assert len(query.reasons(~query.is_found)) == 3
    bare = shop.table("bare", "chrom pos ref alt", [snv("", 2)[1:]])
    assert mutsift.read_query(bare, cohort).is_found.all()


def test_earlier_results_below_an_input_folder_are_not_merged(shop, caplog):
    folder = shop.folder / "input"
    results = write(folder / "results" / "report.html", "<html>").parent
    built(shop, "input/results/cohort.parquet", shop.maf([snv("old", 0)]), "--one-sample")
    assert mutsift.read_cohort(folder, shop.reference).samples["sample"].tolist() == ["old"]
    shop.maf([snv("old", 0)], name=results / "patients.tsv")
    shop.maf([snv("new", 0)], name=folder / "new.maf")
    cohort = mutsift.read_cohort(folder, shop.reference)
    assert cohort.samples["sample"].tolist() == ["new"]
    assert not cohort.account.raw.rules.one_sample
    assert "passed over 1 cohort file" in caplog.text


def test_regions_on_an_unknown_contig_are_named(shop, caplog):
    _, chrom, pos, *_ = snv("", 0)
    bed = shop.table("panel.bed", "chrom start end", [(chrom, pos - 1, pos), ("chr1l", 5, 9)])
    shop.read([snv("A", 0)], panel=bed)
    assert "1 row, the first on line 3, on contigs that the genome lacks: chr1l" in caplog.text
