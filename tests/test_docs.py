"""The manual's commands run as written, and its links lead somewhere."""

import gzip
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from ensembl_mirror import serve_build
from mutation_files import vcf_text, write
from support import BIN, REAL_DATA, ROOT, TEST_DATA, needs_real_data, read_tsv

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run_in_shell(script, folder):
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
    command = ["bash", "-euc", script]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_readmes_example_runs(tmp_path):
    """Its set-up commands are what started this test, and `.ci/install` runs its installation."""
    (example,) = [block for block in blocks("README.md", "bash") if "mutsift run" in block]
    (tmp_path / "test-data").symlink_to(TEST_DATA)
    run_in_shell(example, tmp_path)
    assert (read_tsv(tmp_path / "results" / "bscore.tsv")["call"] == "driver").any()
    assert (tmp_path / "results" / "report.html").is_file()


@needs_real_data
def test_the_tutorial_runs(tmp_path):
    study = tmp_path / "thca_tcga_pan_can_atlas_2018"
    maf = gzip.decompress((REAL_DATA / "cohorts" / "tcga" / "THCA.mc3.maf.gz").read_bytes())
    write(study / "data_mutations.txt", maf)
    samples = sorted(set(re.findall(r"TCGA-\w\w-\w{4}-\d\d", maf.decode())))
    listed = [*samples, "TCGA-00-0000-01"]
    rows = "".join(f"{sample[:12]}\t{sample}\tThyroid Cancer\n" for sample in listed)
    header = "#Patient Identifier\tSample Identifier\tType\nPATIENT_ID\tSAMPLE_ID\tCANCER_TYPE\n"
    write(study / "data_clinical_sample.txt", header + rows)
    write(study / "case_lists/cases_sequenced.txt", "case_list_ids: " + "\t".join(samples))
    shutil.make_archive(study, "gztar", tmp_path, study.name)
    genome, annotation = (REAL_DATA / "reference" / f"GRCh37.{n}.gz" for n in ("partial.fa", "gtf"))
    with serve_build(tmp_path, "GRCh37", genome.read_bytes(), annotation.read_bytes()) as mirror:
        local = f'command reference-builder "$@" --mirror {mirror} --cache cache'
        script = [f"reference-builder() {{ {local}; }}", *blocks("docs/tutorial.md", "bash")]
        shown = run_in_shell("\n".join(script), tmp_path).splitlines()
    assert shown[:2] == ["gene\tmutation\tobserved\tpatients", "BRAF\tp.V600E\t287\t492"]
    assert set(read_tsv(tmp_path / "answers.tsv")["mutation"]) == {"p.K601E", "p.R175H"}
    assert len(read_tsv(tmp_path / "braf.tsv")) > 5_000


@needs_real_data
def test_the_patient_tutorial_runs(tmp_path, grch37_reference):
    """On the study's lung adenocarcinomas and melanomas, which keeps it quick."""
    source, study = REAL_DATA / "cohorts" / "msk-impact", tmp_path / "msk_impact_2017"
    read = {"sep": "\t", "comment": "#", "dtype": str}
    sheet = pd.read_csv(source / "MSK-IMPACT-2017.clinical_sample.txt.gz", **read)
    sheet = sheet.query("ONCOTREE_CODE in ['LUAD', 'SKCM']")
    maf = pd.read_csv(source / "MSK-IMPACT-2017.maf.gz", **read)
    maf = maf[maf["Tumor_Sample_Barcode"].isin(sheet["SAMPLE_ID"])]
    for name, table in {"data_mutations.txt": maf, "data_clinical_sample.txt": sheet}.items():
        write(study / name, table.to_csv(sep="\t", index=False))
    write(tmp_path / "tumour.vcf", vcf_text("", "12 25398284 . C T . PASS ."))
    (tmp_path / "GRCh37.ref").symlink_to(grch37_reference)
    run_in_shell("\n".join(blocks("docs/patient.md", "bash")), tmp_path)
    notes = read_tsv(tmp_path / "names.tsv")["note"].str.split("[,;]").str[0]
    assert notes.tolist() == ["hotspot", "hotspot", "truncates a tumour suppressor"]
    (row,) = read_tsv(tmp_path / "tumour.tsv").itertuples()
    assert (row.gene, row.mutation, row.group, row.call) == ("KRAS", "p.G12D", "LUAD", "driver")


@needs_real_data
def test_the_sarek_tutorial_runs(tmp_path, grch38_reference):
    kras = "chr12 25245350 . C T . PASS . GT 0/0 0/1"
    sheet = ["patient,sample,status,bam,bai"]
    for name in "ABC":
        pair = f"{name}t_vs_{name}n"
        roles = [f"tumor_sample={name}_{name}t", f"normal_sample={name}_{name}n"]
        files = {
            "mutect2.filtered": vcf_text(f"{name}_{name}n {name}_{name}t", kras, meta=roles),
            "strelka.somatic_snvs": vcf_text("NORMAL TUMOR", kras),
        }
        for ending, text in files.items():
            folder = tmp_path / "sarek" / "variant_calling" / ending.partition(".")[0] / pair
            write(folder / f"{pair}.{ending}.vcf", text)
        sheet += [f"{name},{name}t,1,t.bam,t.bai", f"{name},{name}n,0,n.bam,n.bai"]
    write(tmp_path / "samplesheet.csv", "\n".join(sheet))
    # The first tutorial's test covers the download.
    built = f"reference-builder() {{ cp {grch38_reference} GRCh38.ref; }}"
    run_in_shell("\n".join([built, *blocks("docs/tutorial-sarek.md", "bash")]), tmp_path)
    scores = read_tsv(tmp_path / "results" / "bscore.tsv")
    assert scores[["mutation", "observed", "patients"]].to_numpy().tolist() == [["p.G12D", 3, 3]]
    assert read_tsv(tmp_path / "samples.tsv")["rows"].tolist() == [2, 0] * 3


def test_the_python_example_runs():
    (example,) = blocks("docs/python.md", "python")
    script = example + "assert len(codons) > 10 and len(fits) > 10"
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
