import math

import pandas as pd
import pytest

import mutsift
from mutsift.cohort.tables import annotated_mutations
from support import REAL_DATA, needs_real_data, refusal

pytestmark = needs_real_data

THCA = REAL_DATA / "cohorts" / "tcga" / "THCA.mc3.maf.gz"


def protein_changes(maf, reference):
    """Missense SNVs with the MAF's name for them and ours, where the transcript is the same."""
    ours = annotated_mutations(mutsift.read_cohort(maf, reference)).astype(str)
    theirs = pd.read_csv(maf, sep="\t", dtype=str).query(
        "Variant_Classification == 'Missense_Mutation'"
    )
    return ours.merge(
        theirs,
        left_on=["sample", "pos", "alt", "transcript"],
        right_on=["Tumor_Sample_Barcode", "Start_Position", "Tumor_Seq_Allele2", "Transcript_ID"],
    )


@pytest.mark.parametrize("name", ["tcga/HNSC.mc3.maf.gz", "msk-impact/MSK-IMPACT-2017.maf.gz"])
def test_protein_changes_agree_with_the_mafs(grch37_reference, name):
    both = protein_changes(REAL_DATA / "cohorts" / name, mutsift.open_reference(grch37_reference))
    assert len(both) > 5_000
    assert (both["mutation"] == both["HGVSp_Short"]).mean() > 0.999


def test_braf_leads_thyroid_cancer(grch37_reference):
    cohort = mutsift.read_cohort(THCA, mutsift.open_reference(grch37_reference))
    top = mutsift.score_mutations(cohort).table.iloc[0]
    assert top[["gene", "mutation", "observed", "patients"]].tolist() == [
        "BRAF",
        "p.V600E",
        287,
        492,
    ]
    assert -math.inf < top["log10_bscore"] < -1000


def test_no_tcga_type_is_taken_for_a_panel_or_for_stripped(grch37_reference):
    files = sorted(THCA.parent.iterdir())
    cohort = mutsift.read_cohort(files, mutsift.open_reference(grch37_reference), by_file=True)
    assert (len(cohort.cancer_types), len(cohort.patients)) == (33, 9_324)
    assert cohort.territory.is_whole
    assert not (cohort.samples["lacks_silent"].any() or cohort.samples["panel"].any())


def test_the_wrong_build_is_named(grch37_reference, tmp_path):
    maf = REAL_DATA / "formats" / "maf" / "gdc_2017_project_LUSC.maf.gz"
    message = refusal("bscore", maf, "--reference", grch37_reference, output=tmp_path / "out")
    assert "on genome build GRCh38, but the reference is GRCh37" in message
