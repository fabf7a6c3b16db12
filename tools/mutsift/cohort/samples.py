"""Samples and their patients: what the files, a sample sheet and TCGA barcodes say."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import pandas as pd

from mutsift.cohort.ledger import Reason
from mutsift.cohort.readers.rows import Sample
from mutsift.errors import InputError

POOLED = "all"

BARCODE = re.compile(r"(TCGA-\w\w-\w{4})(?:-(\d\d)[\w-]*)?", re.I)
_PRIMARY_CODES = ("01", "03", "09")


def unite(samples: Iterable[Sample], origin: object = None) -> list[Sample]:
    """One entry for each sample, sorted, with all that is known of it."""
    known: dict[str, Sample] = {}
    for sample in samples:
        earlier = known.setdefault(sample.sample, sample)
        if earlier is not sample and earlier != sample:
            for name in ("patient", "cancer_type", "panel"):
                first, second = getattr(earlier, name), getattr(sample, name)
                if first and second and _folded(first) != _folded(second):
                    cause = f"sample {sample.sample} has {name} {first} and also {second}"
                    remedy = "Give different samples different names, and each one " + name
                    raise InputError(cause, remedy, path=origin)
            known[sample.sample] = overlaid(earlier, sample)
    return [known[name] for name in sorted(known)]


def _composed(name: str) -> str:
    """An accent is one character on some systems and two on others."""
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name).casefold()


def overlaid(under: Sample, over: Sample) -> Sample:
    facts = {name: fact for name, fact in vars(over).items() if fact and name != "sample"}
    facts = vars(under) | facts
    # A cohort file's sheet may have lacked a sample that another sheet lists.
    if facts["is_listed"] and facts["flaw"] == Reason.sample_not_in_sheet.name:
        facts["flaw"] = under.flaw if under.is_listed else ""
    if over.flaw == Reason.not_sequenced.name and under.flaw == Reason.normal_sample.name:
        facts["flaw"] = under.flaw
    return Sample(**facts)


def sample_table(samples: list[Sample]) -> pd.DataFrame:
    """A row for each sample, with what a TCGA barcode says filled in.

    `has_patient` is False where the sample's name only stands in for its patient's.
    """
    table = pd.DataFrame(
        [_with_barcode(sample) for sample in samples],
        columns=[f.name for f in fields(Sample)] + ["has_patient"],
    )
    for name in ("patient", "cancer_type"):
        table[name] = table[name].map(_composed)
    # "Colon" and "colon" are one type, under the more frequent spelling.
    spellings = table["cancer_type"].value_counts().sort_index().sort_values(kind="stable").index
    usual = {spelling.casefold(): spelling for spelling in spellings}
    table["cancer_type"] = table["cancer_type"].map({s: usual[s.casefold()] for s in spellings})
    if (table["cancer_type"] == POOLED).any():
        cause = f"a cancer type is named {POOLED!r}, which stands for the pooled cohort"
        raise InputError(cause, "Rename it (for the leukaemia, write ALL)")
    return table


def _with_barcode(sample: Sample) -> dict[str, Any]:
    barcode = BARCODE.fullmatch(sample.sample)
    if barcode is None:
        # A table without a sample column has its patient column read for both.
        has_patient = bool(sample.patient) and (sample.is_listed or sample.patient != sample.sample)
        return vars(sample) | {
            "patient": sample.patient or sample.sample,
            "has_patient": has_patient,
        }
    patient, code = barcode[1].upper(), barcode[2] or ""
    stage = code and ("primary" if code in _PRIMARY_CODES else "later")
    flaw = Reason.normal_sample.name if code[:1] in ("1", "2") else ""
    flaw = Reason.cell_line_or_xenograft.name if code[:1] in ("5", "6") else flaw
    # A file's own patient column must not split a patient whom another file knows by barcode.
    patient = (sample.is_listed and sample.patient) or patient
    said = {"patient": patient, "stage": sample.stage or stage, "flaw": sample.flaw or flaw}
    return vars(sample) | said | {"has_patient": True}
