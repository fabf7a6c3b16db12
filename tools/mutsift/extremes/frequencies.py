"""The frequencies to be fitted: a cohort's MFaT, or a plain column of values."""

import logging
import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.known_drivers import Drivers
from mutsift.errors import InputError
from mutsift.io.layouts import Layout
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.reference import codons
from mutsift.reference.changes import Changes

log = logging.getLogger(__name__)

Method = Literal["mle", "censored"]

# Frequencies that were rounded for print are still counts if they come this near to one.
COUNT_TOLERANCE = 0.05

NAMING_COLUMNS = ("gene", "mutation", "chrom", "pos", "ref", "alt")
MIN_PATIENTS = 2
CLONAL_VAF = 0.25
PROTEIN_ALTERING = (codons.MISSENSE, codons.NONSENSE, codons.STOP_LOST, codons.START_LOST)

# With fewer values above the smallest, true counts could all be even by chance.
FEWEST_FOR_A_STEP = 10
# Counts over N that were rounded for print can show any step between these, in patients.
STEPS_OF_COUNTS = (0.51, 1.49)
# The bootstrap's time grows with the number of values; the paper fits 200.
MAX_VALUES = 10_000
_VALUE_HEADERS = ("mfat", "frequency", "frequencies", "freq", "value", "values", "x")
VALUES = Layout(
    "a column of frequencies",
    {"value": _VALUE_HEADERS},
    required=("value",),
    kinds={"value": "number"},
    positional=("value",),
    row_pattern=r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?\s?%?\t*$",
    # The other columns are read only to see whether they name a total.
    matching={f"(?!({'|'.join(_VALUE_HEADERS)}|line)$).*": "text"},
)
_SUMMARY_ROW = r"(grand |sub ?)?(totals?|sum|mean|average|median|overall)( .*)?:?"
# How near to the sum of the others a last value may come, if all were rounded for print.
SUM_TOLERANCE = 0.002


@dataclass(frozen=True)
class Sample:
    """Frequencies in rising order, and the number of patients behind each."""

    values: Array
    patients: Array

    @classmethod
    def of(cls, values: Array, patients: Array | float) -> Self:
        values = np.asarray(values, dtype=float)
        each = np.broadcast_to(patients, values.shape).astype(float)
        order = np.lexsort((each, values))
        return cls(values[order], each[order])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def method(self) -> Method:
        """The likelihood that suits these values: `censored` if they are counts, or much tied."""
        counts = self.values * self.patients
        are_counts = np.abs(counts - counts.round().clip(1)).max() < COUNT_TOLERANCE
        are_tied = len(np.unique(self.values)) <= len(self) / 2
        return "censored" if are_counts or are_tied else "mle"

    @property
    def floor(self) -> float:
        """The smallest count less a half, as a frequency.

        Under mixed panels, that of the sites with the commonest N: the wider interval of a
        rarely sequenced site would open a gap that the other sites could not have filled.
        """
        sizes, first, sites = np.unique(self.patients, return_index=True, return_counts=True)
        usual = sites.argmax()
        return float(min(self.values[first[usual]] - 0.5 / sizes[usual], self.values[0]))

    def repeated(self, method: Method, times: int = 1) -> "Batch":
        return Batch.tally(
            method, *(np.tile(each, (times, 1)) for each in (self.values, self.patients))
        )


@dataclass(frozen=True)
class Batch:
    """Sets of values, one in each column, as distinct values and how often each occurs.

    `edges` is indexed by edge, value and set. An exact value has one edge and a censored value
    two, its bounds. Short sets are padded with their first value, at weight 0.
    """

    edges: Array
    weights: Array

    @classmethod
    def tally(cls, method: Method, sorted_values: Array, patients: Array) -> Self:
        """From one set in each row, and the number of patients behind each value."""
        sets, size = sorted_values.shape
        is_new = np.ones((sets, size), dtype=bool)
        is_new[:, 1:] = sorted_values[:, 1:] != sorted_values[:, :-1]
        is_new[:, 1:] |= patients[:, 1:] != patients[:, :-1]
        starts = np.flatnonzero(is_new)
        distinct = np.count_nonzero(is_new, axis=1)
        slots = np.arange(distinct.max())[:, None]
        is_real = slots < distinct
        runs = np.cumsum(distinct) - distinct + slots * is_real
        weights = np.diff(starts, append=sets * size).astype(float)[runs] * is_real
        firsts = starts[runs]
        values = sorted_values.take(firsts)
        if method == "mle":
            return cls(values[None], weights)
        half = 0.5 / patients.take(firsts)
        return cls(np.stack([values - half, values + half]), weights)

    def reweighted(self, counts: Array) -> Self:
        """From this one set, one for each row of `counts`: how often it holds each value."""
        distinct = np.count_nonzero(counts, axis=1)
        slots = np.arange(distinct.max())[:, None]
        is_real = slots < distinct
        cells = np.flatnonzero(counts)[np.cumsum(distinct) - distinct + slots * is_real]
        edges = self.edges[..., 0].take(cells % counts.shape[1], axis=1)
        return type(self)(edges, counts.take(cells) * is_real)

    def __len__(self) -> int:
        return self.weights.shape[1]

    @property
    def lowest_top(self) -> Array:
        """In each set, a point that no lower end of a distribution can pass."""
        return self.edges[-1].min(axis=0)


def recurrent_sites(cohort: Cohort, drivers: Drivers, clonal: bool) -> pd.DataFrame:
    """One row for each position with a recurrent protein-altering SNV, largest MFaT first."""
    substitutions = cohort.snvs["substitution"].to_numpy()
    if clonal:
        # A call without a VAF stays: its patient is in N, so dropping it would lower the MFaT.
        substitutions = substitutions[~(cohort.snvs["vaf"].to_numpy() < CLONAL_VAF)]
    ids, observed = count_runs(substitutions)
    is_recurrent = observed >= MIN_PATIENTS
    changes, observed = Changes(cohort.reference, ids[is_recurrent]), observed[is_recurrent]
    is_kept = np.isin(changes.consequence, PROTEIN_ALTERING) & drivers.holds(changes)
    changes, observed = changes.take(is_kept), observed[is_kept]
    patients = cohort.patients_for(changes)
    mfat = observed / patients
    order = np.argsort(-mfat, kind="stable")
    loci = cohort.reference.intervals.loci(changes.site)[order]
    rows = order[np.sort(np.unique(loci, return_index=True)[1])]
    columns = changes.take(rows).columns()
    named = {name: columns[name].to_pylist() for name in NAMING_COLUMNS}
    counted = {"observed": observed[rows], "patients": patients[rows], "mfat": mfat[rows]}
    return pd.DataFrame(named | counted)


def larger_ranks(values: Array) -> Array:
    """Rank 1 is the largest value, and tied values all take the largest of their ranks."""
    return len(values) - np.searchsorted(np.sort(values), values)


def top_sites(sites: pd.DataFrame, group: str, last_rank: int) -> dict[str, Any]:
    """Those of a group's sorted sites that the paper's rank rule keeps, numbered from 1."""
    rank = larger_ranks(sites["mfat"].to_numpy())
    kept = np.flatnonzero(rank <= last_rank)
    columns = {name: column.to_numpy()[kept] for name, column in sites.items()}
    return columns | {"group": group, "site": kept + 1, "rank": rank[kept]}


def read_values(source: TableLike) -> Array:
    table = read_table(source, VALUES)
    values = table.frame["value"].to_numpy(float)
    if not len(values):
        raise InputError("there are no values", "Write one frequency on each line", path=table.name)
    if len(values) > MAX_VALUES:
        cause = f"there are {len(values):,} values, and at most {MAX_VALUES:,} can be fitted"
        raise InputError(cause, "Keep the largest", path=table.name)
    table.refuse(table.frame["value"].isna(), "the value is missing", "Remove the line")
    table.refuse(_is_summary(table.frame), "this row sums up the others", "Remove it")
    table.refuse(
        (values <= 0) | (values > 1),
        "{value:g} is not a frequency",
        "Give mutated patients over all patients: above 0, at most 1",
    )
    return values


def _is_summary(rows: pd.DataFrame) -> Array:
    """Rows such as a spreadsheet's total, which would pass for the commonest driver."""
    is_summary = np.zeros(len(rows), dtype=bool)
    for _, cells in rows.drop(columns=["line", "value"]).items():
        is_named = cells.str.fullmatch(_SUMMARY_ROW, case=False).to_numpy()
        is_summary |= is_named & (is_named.mean() < 0.5)
    *others, last = rows["value"]
    is_summary[-1] |= len(others) > 3 and math.isclose(last, sum(others), rel_tol=SUM_TOLERANCE)
    return is_summary


def sample_of(values: Array, patients: int) -> Sample:
    """Each value stands for an interval one patient wide, or as wide as the step it was rounded to.

    Narrower intervals would leave gaps between the ties, which a fit takes for a heavy tail.
    """
    if (values * patients < 0.5).any():
        cause = f"the frequency {values.min():g} is less than one of {patients:,} patients"
        raise InputError(cause, "Give --patients the number that the counts were divided by")
    # Rounding joins values that differ only in their last bits, which would pass for a step.
    sample, distinct = Sample.of(values, patients), np.unique(values.round(12))
    if (values > values.min(initial=1)).sum() < FEWEST_FOR_A_STEP or sample.method != "censored":
        return sample
    step = np.diff(distinct, prepend=0).min()
    multiples = distinct / step
    is_regular = np.abs(multiples - multiples.round()).max() < COUNT_TOLERANCE
    if not is_regular or STEPS_OF_COUNTS[0] < step * patients < STEPS_OF_COUNTS[1]:
        return sample
    log.warning(
        f"The values are multiples of {step:.3g}, not of one in {patients:,} patients, and are "
        "fitted as rounded to that step. If they were not rounded, check --patients."
    )
    return Sample.of(values, 1 / step)
