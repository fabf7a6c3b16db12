"""Samples and their patients: from the files, from TCGA barcodes and from a sample sheet."""

import re
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from mutsift.cohort.ledger import Reason
from mutsift.cohort.readers.rows import MODEL_SAMPLE, Sample
from mutsift.errors import InputError, some_of
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout
from mutsift.io.sources import PathLike
from mutsift.io.tables import read_table

POOLED = "all"

SAMPLE_SHEET = Layout(
    "a sample sheet",
    {
        "sample": ("sample", "SAMPLE_ID", "Tumor_Sample_Barcode", "sample_name"),
        "patient": ("patient", "PATIENT_ID", "donor"),
        "cancer_type": ("cancer_type", "ONCOTREE_CODE", "tumor_type", "tumour_type"),
        "panel": ("panel", "gene_panel", "SEQ_ASSAY_ID"),
        "sample_type": ("SAMPLE_TYPE",),
        "sample_class": ("SAMPLE_CLASS",),
        "matched": ("MATCHED_STATUS", "SOMATIC_STATUS"),
    },
    ("sample",),
)

_BARCODE = re.compile(r"(TCGA-\w\w-\w{4})(?:-(\d\d)[\w-]*)?", re.I)
_BARCODE_LENGTHS = (16, 15, 12)
_PRIMARY_CODES = ("01", "03", "09")


def read_sample_sheet(path: PathLike) -> list[Sample]:
    table = read_table(path, SAMPLE_SHEET)
    table.refuse(table.frame["sample"] == "", "this row names no sample", "Fill it in or remove it")
    if table.frame.empty:
        raise InputError("the sample sheet lists no sample", "Add a row for each", path=path)
    samples = []
    for row in table.frame.to_dict("records"):
        said = {name: text for name, text in row.items() if text not in MISSING}
        sample_type = said.get("sample_type", "").lower()
        flaw = ""
        if MODEL_SAMPLE.search(sample_type + said.get("sample_class", "")):
            flaw = Reason.cell_line_or_xenograft.name
        elif re.match("unmatched|tumou?r.?only", said.get("matched", ""), re.I):
            flaw = Reason.no_matched_normal.name
        stage = "primary" if sample_type.startswith("primary") else ""
        stage = "later" if re.search("metasta|recurr|relaps", sample_type) else stage
        facts = {name: said.get(name, "") for name in ("patient", "cancer_type", "panel")}
        samples.append(Sample(row["sample"], **facts, stage=stage, flaw=flaw, is_listed=True))
    return unite(samples, path)


def unite(samples: Iterable[Sample], origin: object = None) -> list[Sample]:
    """One entry for each sample, sorted, with all that is known of it."""
    known: dict[str, Sample] = {}
    for sample in samples:
        earlier = known.setdefault(sample.sample, sample)
        if earlier is not sample and earlier != sample:
            for name in ("patient", "cancer_type", "panel"):
                first, second = getattr(earlier, name), getattr(sample, name)
                if first and second and first.casefold() != second.casefold():
                    cause = f"sample {sample.sample} has {name} {first} and also {second}"
                    remedy = "Give different samples different names, and each one " + name
                    raise InputError(cause, remedy, path=origin)
            known[sample.sample] = _overlaid(earlier, sample)
    return [known[name] for name in sorted(known)]


def _overlaid(under: Sample, over: Sample) -> Sample:
    facts = {name: fact for name, fact in vars(over).items() if fact and name != "sample"}
    facts = vars(under) | facts
    # A cohort file's sheet may have lacked a sample that another sheet lists.
    if facts["is_listed"] and facts["flaw"] == Reason.sample_not_in_sheet.name:
        facts["flaw"] = under.flaw if under.is_listed else ""
    return Sample(**facts)


def apply_sheet(found: list[Sample], sheet: list[Sample], path: PathLike) -> list[Sample]:
    """The sheet defines the cohort: its samples join it, and all others leave."""
    entries = {entry.sample.casefold(): entry for entry in sheet} | {e.sample: e for e in sheet}
    samples, matched = [], set()
    for sample in found:
        names = [sample.sample, sample.sample.casefold()]
        if _BARCODE.fullmatch(sample.sample):
            names += [sample.sample[:length].casefold() for length in _BARCODE_LENGTHS]
        if entry := next((entries[name] for name in names if name in entries), None):
            matched.add(entry.sample)
            samples.append(_overlaid(sample, entry))
        else:
            samples.append(replace(sample, flaw=Reason.sample_not_in_sheet.name, is_listed=False))
    if found and not matched:
        cause = (
            f"it lists none of the samples in the mutation files (it has "
            f"{some_of((entry.sample for entry in sheet), 2)}; they have "
            f"{some_of((sample.sample for sample in found), 2)})"
        )
        raise InputError(cause, "Use the same sample names in both", path=path)
    return unite(samples + [entry for entry in sheet if entry.sample not in matched])


def sample_table(samples: list[Sample]) -> pd.DataFrame:
    """A row for each sample, with what a TCGA barcode says filled in."""
    table = pd.DataFrame(
        [_with_barcode(sample) for sample in samples],
        columns=[f.name for f in fields(Sample)],
    )
    # "Colon" and "colon" are one type, under the more frequent spelling.
    spellings = table["cancer_type"].value_counts().sort_index().sort_values(kind="stable").index
    usual = {spelling.casefold(): spelling for spelling in spellings}
    table["cancer_type"] = table["cancer_type"].map({s: usual[s.casefold()] for s in spellings})
    if (table["cancer_type"] == POOLED).any():
        cause = f"a cancer type is named {POOLED!r}, which stands for the pooled cohort"
        raise InputError(cause, "Rename it (for the leukaemia, write ALL)")
    return table


def _with_barcode(sample: Sample) -> dict[str, Any]:
    barcode = _BARCODE.fullmatch(sample.sample)
    if barcode is None:
        return vars(sample) | {"patient": sample.patient or sample.sample}
    patient, code = barcode[1].upper(), barcode[2] or ""
    stage = code and ("primary" if code in _PRIMARY_CODES else "later")
    flaw = Reason.normal_sample.name if code[:1] in ("1", "2") else ""
    flaw = Reason.cell_line_or_xenograft.name if code[:1] in ("5", "6") else flaw
    # A file's own patient column must not split a patient whom another file knows by barcode.
    patient = (sample.is_listed and sample.patient) or patient
    said = {"patient": patient, "stage": sample.stage or stage, "flaw": sample.flaw or flaw}
    return vars(sample) | said
