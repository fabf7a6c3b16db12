"""Tables of scores to be evaluated: ours, or another tool's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.samples import POOLED
from mutsift.cohort.variant_names import NAME_HEADERS, layouts, require_columns, with_plain_names
from mutsift.errors import InputError, some_of
from mutsift.io.layouts import Kind, header_key
from mutsift.io.sources import PathLike
from mutsift.io.tables import read_table

BSCORE, FREQUENCY = "bscore", "frequency"
DEFAULT_SCORES = (BSCORE, "selection", FREQUENCY, "mutability", "score")
LOW_IS_DRIVER = (BSCORE, "log10_bscore", "mutability", "pvalue", "qvalue", "gene_qvalue")
MAX_SCORES = 50

_SUPPORTING = ("log10_bscore", "mutability", "observed", "patients")
_OURS = (*DEFAULT_SCORES, *LOW_IS_DRIVER, *_SUPPORTING)


@dataclass(frozen=True)
class Score:
    name: str
    low_is_driver: bool

    @classmethod
    def named(cls, text: str) -> "Score":
        """`SIFT:low`, `REVEL:high` or a bare name, which is high unless it is one of ours."""
        name, _, direction = text.rpartition(":")
        if direction.lower() not in ("low", "high") or not name:
            name, direction = text, ""
        name = next((ours for ours in _OURS if header_key(ours) == header_key(name)), name)
        return cls(name, direction.lower() == "low" if direction else name in LOW_IS_DRIVER)

    @property
    def column(self) -> str:
        """Its column in `ScoreTable.rows`, where a user's name must not pass for one of ours."""
        return self.name if self.name in _OURS else f"score:{self.name}"

    def values(self, rows: pd.DataFrame) -> Array:
        """What is ranked. For the B-score that is its log, since the score itself underflows."""
        return rows["log10_bscore" if self.name == BSCORE else self.column].to_numpy(float)

    def strength(self, rows: pd.DataFrame) -> Array:
        """A dense rank that is higher for a likelier driver, and NaN without a score."""
        values = self.values(rows)
        keys = [values]
        if self.name in (BSCORE, "log10_bscore") and "mutability" in rows:
            keys.insert(0, rows["mutability"].fillna(np.inf).to_numpy())
        order = np.lexsort(keys)
        rank = np.empty(len(rows))
        rank[order] = np.cumsum(run_starts(*(key[order] for key in keys)))
        return np.where(np.isnan(values), np.nan, -rank if self.low_is_driver else rank)


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """One group's rows."""

    name: str
    rows: pd.DataFrame
    scores: list[Score]
    group: str | None
    rows_of_other_groups: int


def read_scores(
    source: PathLike | pd.DataFrame, wanted: Sequence[str] = (), group: str | None = None
) -> ScoreTable:
    """The scores in `wanted`, or else those of DEFAULT_SCORES that the table has."""
    scores = [Score.named(text) for text in dict.fromkeys(wanted or DEFAULT_SCORES)]
    _check_choice(scores)
    if isinstance(source, pd.DataFrame):
        name, headers = "the scores", list(source)
        require_columns(source, name)
        rows = source.rename(columns={score.name: score.column for score in scores})
    else:
        numbers = {n: (n,) for n in _OURS if n != "score"} | {s.column: (s.name,) for s in scores}
        # A column that merely shares one of our names must not stop the run.
        kinds: dict[str, Kind] = dict.fromkeys(numbers, "optional_number")
        kinds |= dict.fromkeys([*_SUPPORTING, *(score.column for score in scores)], "number")
        columns = {**numbers, "group": ("group",)}
        table = read_table(source, *layouts("a table of scores", columns, (), kinds))
        name, headers, rows = table.name, table.header.cells, table.arrow.to_pandas()

    rows = _with_derived_scores(rows, name)
    absent = [score.name for score in scores if score.column not in rows]
    if absent and (wanted or len(absent) == len(scores)):
        cause = f"there is no column {some_of(absent)}" if wanted else "no column is a known score"
        remedy = f"Name one of its columns with --score: {some_of(headers, 30)}"
        raise InputError(cause, remedy, path=name)
    group, kept = _one_group(rows, group, name)
    present = [score for score in scores if score.name not in absent]
    plain = with_plain_names(kept.reset_index(drop=True))
    return ScoreTable(name, plain, present, group, len(rows) - len(kept))


def _check_choice(scores: list[Score]) -> None:
    if len(scores) > MAX_SCORES:
        raise InputError(f"there are over {MAX_SCORES} scores", "Evaluate them in several runs")
    keys = [header_key(score.name) for score in scores]
    naming = ["group", *(header for headers in NAME_HEADERS.values() for header in headers)]
    for score, key in zip(scores, keys, strict=True):
        if keys.count(key) > 1:
            raise InputError(f"--score names {score.name} twice", "Give it one direction")
        if not key or key in map(header_key, naming):
            raise InputError(f"{score.name!r} cannot be a score", "Name a column of numbers")


def _with_derived_scores(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    if "log10_bscore" in rows:
        rows = rows.assign(bscore=rows["log10_bscore"])
    elif BSCORE in rows:
        if (rows[BSCORE] < 0).any():
            raise InputError("a bscore is negative", "Name logs log10_bscore", path=name)
        rows = rows.assign(log10_bscore=np.log10(rows[BSCORE].clip(lower=np.nextafter(0, 1))))
    if "observed" in rows and FREQUENCY not in rows:
        patients = rows["patients"].clip(lower=1) if "patients" in rows else 1
        rows = rows.assign(frequency=rows["observed"] / patients)
    return rows


def _one_group(rows: pd.DataFrame, group: str | None, name: str) -> tuple[str | None, pd.DataFrame]:
    groups = sorted(rows["group"].unique()) if "group" in rows else []
    if group is None and len(groups) < 2:
        return next(iter(groups), None), rows
    chosen = POOLED if group is None else group
    matches = [each for each in groups if each.lower() == chosen.lower()]
    if not matches:
        remedy = f"Choose one with --group: {some_of(groups, 40)}" if groups else "Omit --group"
        raise InputError(f"there is no group {chosen}", remedy, path=name)
    chosen = chosen if chosen in matches else matches[0]
    return chosen, rows[rows["group"] == chosen]
