"""A cohort as it was read, and the account of what became of each row and sample."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort.ledger import Ledger
from mutsift.cohort.panels import Territory
from mutsift.cohort.readers.rows import Sample
from mutsift.cohort.rules import Rules


@dataclass(frozen=True)
class Remarks:
    """What the readers noticed, to be judged once all files are read."""

    vcf_columns: list[str] = field(default_factory=list)
    warnings: list[tuple[str, str]] = field(default_factory=list)  # each with its file's name


@dataclass(frozen=True, eq=False)
class RawCohort:
    """All that a cohort is made from, and all that a cohort file stores."""

    variants: pd.DataFrame  # see `calls.to_calls`
    samples: list[Sample]  # sorted by name
    panels: dict[str, Territory]
    rules: Rules
    remarks: Remarks | None = None  # only in a batch, whose merge judges them
    vcf_columns: tuple[str, ...] = ()  # what --tumor-sample could name; not stored


@dataclass(frozen=True, eq=False)
class Account:
    raw: RawCohort
    ledger: Ledger  # per call
    samples: pd.DataFrame  # every sample, with `rows`, `snvs` and `left_out` (a reason, or "")
    sample_of_variant: Array  # rows of `samples`
    findings: dict[str, Any]  # for the summary

    def row_counts(self) -> dict[str, Any]:
        skipped = self.ledger.totals()
        used = skipped.pop("used", 0)
        return {"rows_read": len(self.raw.variants), "rows_used": used, "skipped": skipped}
