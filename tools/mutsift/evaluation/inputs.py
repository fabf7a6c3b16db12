"""Tables of scores and of labels, with one spelling for the mutations that they name."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.readers.dialects import MAF
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError, some_of
from mutsift.io.cells import MISSING, per_value, relabelled
from mutsift.io.layouts import Kind, Layout, header_key
from mutsift.io.lists import GENE_HEADERS
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.reference.contigs import plain_name
from mutsift.reference.protein_names import CHANGE_HEADERS, canonical_name

COORDINATES = ("chrom", "pos", "ref", "alt")
PROTEIN = ("gene", "mutation")

NAME_HEADERS = {
    **{name: (name, *MAF.columns[name]) for name in COORDINATES},
    "pos": ("pos", *MAF.columns["pos"], "pos(1-based)"),  # the last is dbNSFP's
    "gene": (*GENE_HEADERS, "hugo"),
    "mutation": (*CHANGE_HEADERS, "HGVSp", "protein_variant", "alteration"),
}


_SPELLINGS: dict[str, Callable[[str], str]] = {
    "chrom": plain_name,
    "mutation": canonical_name,
    **dict.fromkeys(("ref", "alt", "gene"), str.upper),
}

BSCORE, FREQUENCY = "bscore", "frequency"
DEFAULT_SCORES = (
    BSCORE,
    "selection",
    "driver_probability",
    "priority",
    FREQUENCY,
    "mutability",
    "score",
)
LOW_IS_DRIVER = (
    BSCORE,
    "log10_bscore",
    "mutability",
    "pvalue",
    "qvalue",
    "within_gene_qvalue",
    "gene_qvalue",
)
MAX_SCORES = 50

_SUPPORTING = ("log10_bscore", "mutability", "observed", "patients")
_OURS = (*DEFAULT_SCORES, *LOW_IS_DRIVER, *_SUPPORTING)

LABEL_HEADERS = ("label", "truth", "class", "is_driver", "driver", "oncogenic", "classification")

_DRIVER = r"1|true|t|yes|y|positive|driver|non ?neutral|oncogenic|pathogenic|damaging|deleterious"
_PASSENGER = r"0|false|f|no|n|negative|passenger|non ?driver|neutral|benign|tolerated"
_UNDECIDED = r"|unknown|inconclusive|vus|(uncertain|conflicting).*"


def _layouts(
    name: str,
    columns: Mapping[str, tuple[str, ...]],
    required: tuple[str, ...],
    kinds: Mapping[str, Kind],
) -> list[Layout]:
    """A table with these columns that names its mutations in either way, or both."""
    return [
        Layout(
            f"{name} by {way}",
            {**NAME_HEADERS, **columns},
            (*key, *required),
            {"pos": "integer", **kinds},
        )
        for way, key in (("coordinates", COORDINATES), ("protein change", PROTEIN))
    ]


def with_plain_names(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with each name spelled one way; a missing one is "", and a missing position 0.

    The table's own spelling stays in `written_gene` and so on.
    """
    plain = {"pos": rows["pos"].fillna(0).astype(np.int64)} if "pos" in rows else {}
    for name in _SPELLINGS.keys() & set(rows):
        # In a table of alleles, "-" is the empty allele and no missing value.
        blanks = ("",) if name in ("ref", "alt") else MISSING
        plain[name] = _respelled(rows[name], _SPELLINGS[name], blanks)
        plain[f"written_{name}"] = rows[name]
    return rows.assign(**plain)


def as_written(names: pd.Series, *tables: pd.DataFrame) -> pd.Series:
    """A column of plain names, as the first of the tables that has each name spells it."""
    plain, written = names.name, f"written_{names.name}"
    spelling: dict[str, str] = {}
    for rows in reversed(tables):
        if plain in rows:
            pairs = rows[[plain, written]].drop_duplicates().dropna().astype(str)
            spelling.update(pairs.groupby(plain)[written].min())
    return names.map(lambda name: spelling.get(name, name))


def _respelled(
    column: pd.Series, spell: Callable[[str], str], blanks: tuple[str, ...] = MISSING
) -> pd.Categorical:
    coded = column.astype("category")
    if coded.hasnans:
        coded = coded.astype(object).fillna("").astype("category")
    return relabelled(coded, lambda text: "" if text in blanks else spell(str(text)))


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
    source: TableLike, wanted: Sequence[str] = (), group: str | None = None
) -> ScoreTable:
    """The scores in `wanted`, or else those of DEFAULT_SCORES that the table has."""
    scores = [Score.named(text) for text in dict.fromkeys(wanted or DEFAULT_SCORES)]
    _check_choice(scores)
    numbers = {n: (n,) for n in _OURS if n != "score"} | {s.column: (s.name,) for s in scores}
    # A column that merely shares one of our names must not stop the run.
    kinds: dict[str, Kind] = dict.fromkeys(numbers, "optional_number")
    kinds |= dict.fromkeys([*_SUPPORTING, *(score.column for score in scores)], "number")
    columns = {**numbers, "group": ("group",)}
    table = read_table(source, *_layouts("a table of scores", columns, (), kinds))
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


@dataclass(frozen=True, eq=False)
class Labels:
    """`rows` names the mutations; its `is_driver` is 1, 0, or NaN for a row without a verdict."""

    name: str
    rows: pd.DataFrame


def read_labels(
    source: TableLike,
    column: str | None = None,
    drivers: Sequence[str] = (),
    passengers: Sequence[str] = (),
) -> Labels:
    """`drivers` and `passengers` replace the usual spellings; any other label is then left out."""
    headers = {"label": (column,) if column else LABEL_HEADERS}
    table = read_table(source, *_layouts("a table of labels", headers, ("label",), {}))
    name, rows = table.name, table.arrow.to_pandas()
    if both := set(map(_plain_label, drivers)) & set(map(_plain_label, passengers)):
        raise InputError(f"{some_of(sorted(both))} cannot mean driver and passenger alike")

    words = _respelled(rows["label"], _plain_label)
    is_driver, is_passenger = _means(words, drivers, _DRIVER), _means(words, passengers, _PASSENGER)
    is_driver &= ~(is_passenger & bool(passengers))
    is_unknown = ~(is_driver | is_passenger | _means(words, (), _UNDECIDED))
    if is_unknown.any() and not (drivers and passengers):
        first = rows[is_unknown].iloc[0]
        raise InputError(
            f"the label {str(first['label'])[:40]!r} is neither driver nor passenger",
            "Name the labels with --driver-label and --passenger-label; others are then left out",
            path=name,
            line=first["line"],
        )
    verdict = np.select([is_driver, is_passenger], [1.0, 0.0], np.nan)
    return Labels(name, with_plain_names(rows.reset_index(drop=True)).assign(is_driver=verdict))


def _plain_label(text: str) -> str:
    return re.sub(r"(?<=[a-z])[-_\s]+", " ", re.sub(r"[.,]0+$", "", text.strip().lower()))


def _means(words: pd.Categorical, given: Sequence[str], usual: str) -> np.ndarray:
    if given:
        return words.isin([_plain_label(label) for label in given])
    # ClinVar writes "Pathogenic/Likely pathogenic".
    one = f"(likely )?({usual})"
    return per_value(words, lambda word: bool(re.fullmatch(f"{one}(/{one})*", word)), bool)
