"""The one-page summary of patient-score."""

import re

import pandas as pd

from mutsift.report.patient_page import patient_page
from report_pages import PATIENT, text_of

FACTS = {
    "version": "9",
    "model_file": "study.mutsift",
    "files": ["study.maf"],
    "patients": 10_109,
    "cancer_types": {"LUAD": 1200, "PAAD": 400},
    "panels": ["IMPACT410"],
    "build": "GRCh37",
    "genes": 191,
    "cancer_type": None,
}
HOTSPOT = "hotspot, 266 of 10,109 patients"


def variants(count, call, note, sample="T1", **more):
    rows = {"sample": sample, "chrom": "7", "pos": range(1, count + 1), "ref": "A", "alt": "T"}
    rows |= {"vaf": 0.31, "gene": "BRAF", "mutation": [f"p.V{600 + at}E" for at in range(count)]}
    rows |= {"consequence": "missense", "driver_probability": 0.1, "role": "oncogene"}
    return pd.DataFrame(rows | {"call": call, "note": note} | more)


def tumour(sample):
    unscored = {"gene": None, "mutation": "", "driver_probability": float("nan"), "role": None}
    return pd.concat(
        [
            variants(3000, "not_scored", "outside coding sequence", sample, **unscored),
            variants(200, "not_significant", "never seen in 10,109 patients", sample),
            variants(3, "potential_driver", "seen once", sample, gene="NF1"),
            variants(5, "driver", HOTSPOT, sample, driver_probability=0.999),
        ]
    )


def test_each_tumour_of_thousands_of_variants_prints_on_one_sheet(visit):
    page = visit(patient_page(pd.concat([tumour("T1"), tumour(PATIENT)]), FACTS))
    assert page.locator("h1").all_text_contents() == [
        f"{sample}: 5 drivers and 3 potential drivers" for sample in ("T1", PATIENT)
    ]
    assert page.locator("script").count() == 0
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 2


def test_it_says_what_it_rests_on_and_accounts_for_every_variant():
    text = text_of(patient_page(tumour("T1"), FACTS))
    assert "For research use only" in text and "Among 3,208 variants" in text
    assert "10,109 patients with 2 cancer types, sequenced in 191 genes on IMPACT410" in text
    assert "Not significant: 200" in text and "3,000 variants: outside coding sequence" in text
    assert text.count(HOTSPOT) == 5 and text.index(HOTSPOT) < text.index("NF1")


def test_a_change_that_only_the_pool_calls_is_listed():
    pool = {"pooled_call": "driver", "pooled_driver_probability": 0.97}
    table = variants(1, "not_significant", "never seen", sample="", **pool)
    text = text_of(patient_page(table, FACTS | {"cancer_type": "PAAD"}))
    assert "In PAAD In all types" in text and "400 of them with PAAD" in text
    assert "not significant probability 0.10 driver probability 0.97" in text
