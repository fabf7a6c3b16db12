"""Calls by two B-score thresholds, as Brown et al. (2019) make them."""

import logging
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.errors import InputError
from mutsift.io.layouts import Layout
from mutsift.io.sources import TableLike, name_of
from mutsift.io.tables import read_table
from mutsift.reference.changes import labelled

log = logging.getLogger(__name__)

FORMAT = 1
CALLS = ("driver", "potential_driver", "passenger", "not_significant")
# A B-score depends on N, so thresholds do not carry to a cohort this many times larger or smaller.
WORRYING_SIZE_RATIO = 2

_NUMBERS = ("format", "log10_bscore", "patients")
_LAYOUT = Layout(
    "a table of thresholds",
    {name: (name,) for name in ("call", *_NUMBERS)},
    ("call", "log10_bscore"),
    {"format": "integer", "log10_bscore": "number", "patients": "integer"},
)


@dataclass(frozen=True)
class Thresholds:
    """The highest log10 B-scores that earn each call, and the N at which they were calibrated."""

    driver: float
    potential_driver: float
    patients: float | None = None

    def calls(self, log10_bscore: Array, patients: Array) -> pa.Array:
        """The `call` column. A site that nobody had sequenced is not called a passenger."""
        index = np.digitize(log10_bscore, [self.driver, self.potential_driver], right=True)
        return labelled(np.where(patients > 0, index, CALLS.index("not_significant")), CALLS)

    def summary(self, calls: pa.Array) -> dict[str, Any]:
        counts = np.bincount(calls.indices, minlength=len(CALLS)).tolist()
        limits = {"driver": self.driver, "potential_driver": self.potential_driver}
        return {"log10_bscore": limits, "rows": dict(zip(CALLS, counts, strict=True))}

    def check_size(self, patients: int) -> None:
        if self.patients and abs(math.log(patients / self.patients, WORRYING_SIZE_RATIO)) > 1:
            log.warning(
                f"The thresholds were calibrated on about {self.patients:,.0f} patients, and "
                f"this cohort has {patients:,}. They do not carry over; trust qvalue instead."
            )


PUBLISHED = Thresholds(math.log10(8.03e-5), math.log10(3.44e-3), 10_000)


def read_thresholds(source: TableLike) -> Thresholds:
    """`published`, or the file that score-eval wrote."""
    if name_of(source).lower() == "published":
        return PUBLISHED
    table = read_table(source, _LAYOUT)
    rows = table.frame.reindex(columns=["call", *_NUMBERS])
    is_other_format = rows["format"].fillna(FORMAT) != FORMAT
    table.refuse(is_other_format, "this is format {format:g}", "Run this version's score-eval")
    call = rows["call"].str.lower().str.replace(r"[\s-]", "_", regex=True)
    if sorted(call) != list(CALLS[:2]):
        raise InputError(
            "there must be one row for driver and one for potential_driver",
            "Run score-eval on a B-score table with observed drivers and passengers",
            path=table.name,
        )
    is_log = np.isfinite(rows["log10_bscore"]) & (rows["log10_bscore"] < 0)
    table.refuse(~is_log, "log10_bscore is not below 0", "Give the log, such as -4 for 0.0001")
    driver, potential = rows["log10_bscore"].set_axis(call)[list(CALLS[:2])]
    if driver > potential:
        cause = "the threshold for driver is looser than that for potential_driver"
        raise InputError(cause, "Swap them", path=table.name)
    patients = float(rows["patients"].max())
    return Thresholds(driver, potential, patients if 0 < patients < math.inf else None)
