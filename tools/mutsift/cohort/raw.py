"""A cohort as it was read, and the account of what became of each row and sample."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort.ledger import Ledger
from mutsift.cohort.panels import Territory
from mutsift.cohort.readers.rows import Sample
from mutsift.cohort.rules import Rules
from mutsift.errors import counted


@dataclass(frozen=True)
class Remarks:
    """What the readers noticed, to be judged once all files are read."""

    vcf_columns: list[str] = field(default_factory=list)
    warnings: list[tuple[str, str]] = field(default_factory=list)  # each with its file's name
    tumours: list[tuple[str, str]] = field(default_factory=list)  # a VCF's path, and its one sample
    normals: list[str] = field(default_factory=list)  # the normals that tumours were called against
    unpaired: list[str] = field(default_factory=list)  # the samples of VCFs without a normal
    named_columns: list[str] = field(default_factory=list)  # the roles of --column that were met

    def extend(self, other: "Remarks") -> None:
        for name, noticed in vars(other).items():
            getattr(self, name).extend(noticed)


@dataclass(frozen=True, eq=False)
class RawCohort:
    """All that a cohort is made from, and all that a cohort file stores."""

    variants: pd.DataFrame  # see `variants.to_variants`
    samples: list[Sample]  # sorted by name
    panels: dict[str, Territory]  # a study may name further panels, without saying what they hold
    rules: Rules
    remarks: Remarks | None = None  # only in a batch, whose merge judges them
    vcf_columns: tuple[str, ...] = ()  # what --tumor-sample could name; not stored
    named_columns: tuple[str, ...] = ()  # the roles of --column whose header was met; not stored
    # Every column of the sample sheets, as text, indexed by sample.
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    excluded: pd.DataFrame | None = None  # see `sites.read_sites`

    def __repr__(self) -> str:
        rows = counted(len(self.variants), "row")
        return f"RawCohort({rows}, {counted(len(self.samples), 'sample')})"


@dataclass(frozen=True, eq=False)
class Account:
    raw: RawCohort
    ledger: Ledger  # per variant
    samples: pd.DataFrame  # every sample, with `rows`, `snvs` and `left_out` (a reason, or "")
    sample_of_variant: Array  # rows of `samples`
    findings: dict[str, Any]  # for the summary

    def __repr__(self) -> str:
        used = int(self.ledger.is_open.sum())
        return f"Account({used:,} of {counted(len(self.raw.variants), 'row')} used)"

    def row_counts(self) -> dict[str, Any]:
        skipped = self.ledger.totals()
        used = skipped.pop("used", 0)
        return {"rows_read": len(self.raw.variants), "rows_used": used, "skipped": skipped}
