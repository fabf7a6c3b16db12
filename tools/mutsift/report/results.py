"""The results that a report shows, the same whether they come from memory or from files."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.cohort.cohort import Cohort
from mutsift.cohort.samples import POOLED
from mutsift.drivers.model import Model
from mutsift.drivers.selection.fit import COLUMNS as SELECTION_COLUMNS
from mutsift.drivers.selection.fit import Selection
from mutsift.extremes.tables import COLUMNS as EXTREME_COLUMNS
from mutsift.io.layouts import Kind, Layout
from mutsift.io.tsv import Frame
from mutsift.reference.changes import Level
from mutsift.reference.index import Reference

_TEXT = (
    "group gene transcript mutation consequence call chrom ref alt channel class patient "
    "cancer_type amino_acid changes labels candidate level role bin model method parameter "
    "interval series status tail note prior_group prior_method subset score in_mean label"
)
_WHOLE = (
    "observed patients pos codon count site rank sites recurrent_sites resamples failed "
    "drivers passengers"
)
KINDS: dict[str, Kind] = dict.fromkeys(_TEXT.split(), "text")
KINDS |= dict.fromkeys(_WHOLE.split(), "integer")

_PLACE = "chrom pos ref alt"
_BOX = "p5 q1 median q3 p95"
# The columns that a table must have, and those that it may have.
_SHOWN = {
    "bscore": (
        "group gene transcript mutation consequence mutability observed patients log10_bscore "
        "expected pvalue qvalue selection call",
        f"{_PLACE} selection_low selection_high",
    ),
    "patients": ("group patient cancer_type gene mutation consequence call", ""),
    "unscored": (f"gene mutation class codon {_PLACE} observed patients", ""),
    "profile": ("group channel count sites rate", ""),
    "entropy": (
        "group gene codon amino_acid observed changes likeliness_z entropy_z labels candidate",
        "",
    ),
    "recurrence": (f"group level role consequence bin {_BOX}", ""),
    "curves": ("subset score fpr sensitivity precision", ""),
    "metrics": ("subset score drivers passengers missing auroc aupr", ""),
    **{
        name: (" ".join(columns), "")
        for name, columns in EXTREME_COLUMNS.items()
        if name not in ("replicates", "models")
    },
}
# Our other tables. They may be named with the rest, as `results/*.tsv` does.
_NOT_SHOWN = (
    f"group level gene role consequence bin {_BOX}",
    "group level role consequence spearman",
    "group level role among kruskal_wallis_h",
    "group score first second pvalue",
    "group score set codons",
    "group channel rate source",
    "group gene raw_weight weight",
    "gene transcript mutation consequence mutability",
    "gene transcript codon mutability",
    "sample patient cancer_type gene mutation channel",
    "sample patient cancer_type snvs left_out",
    "file line reason sample",
    "subset gene score auroc in_mean",
    f"bin label {_BOX}",
    "gene mutation label frequency",
    "line label reason",
    "format call log10_bscore rule",
    *(" ".join(EXTREME_COLUMNS[name]) for name in ("replicates", "models")),
)
# A ranked table that has lost a column must be refused, and not taken for mutability-calc's.
_INCOMPLETE = (
    "group gene mutation consequence mutability observed",
    "observed patients log10_bscore expected pvalue qvalue",
)

Summary = dict[str, Any]

_TYPES = {"text": pa.string(), "integer": pa.int64(), "number": pa.float64()}
# Where summaries say the same thing, the earlier command is believed.
_COMMANDS = ("run", "demo", "bscore", "entropy-score", "profile-builder", "cohort-builder")


def _layout(name: str, required: str, optional: str = "") -> Layout:
    columns = f"{required} {optional}".split()
    kinds = {column: KINDS.get(column, "number") for column in columns}
    return Layout(name, {column: (column,) for column in columns}, tuple(required.split()), kinds)


SHOWN = {name: _layout(name, *columns) for name, columns in _SHOWN.items()}
# The most demanding first, since some tables have all the columns of another.
LAYOUTS = sorted(
    [
        *SHOWN.values(),
        *(_layout("bscore", columns) for columns in _INCOMPLETE),
        *(_layout("another table", columns) for columns in _NOT_SHOWN),
    ],
    key=lambda layout: -len(layout.required),
)


@dataclass(eq=False)
class Results:
    """Any subset of an analysis. `tables` go by the names of `layouts.SHOWN`.

    `model` is the fit behind the tables; without one, the cohort is fitted again.
    """

    reference: Reference
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    summaries: list[Summary] = field(default_factory=list)
    cohort: Cohort | None = None
    cohort_facts: Summary = field(default_factory=dict)
    model: Model | None = None
    selection: Selection | None = None
    extreme_images: dict[str, bytes] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # those that were read

    def add_tables(self, **tables: Frame) -> None:
        """Keep the columns that are shown, with the types that their files would give."""
        for name, table in tables.items():
            if name in SHOWN:
                self.tables[name] = _plain_frame(name, table)

    def add_summary(self, summary: Summary) -> None:
        copy = json.loads(json.dumps(summary))
        if copy not in self.summaries:
            self.summaries.append(copy)
            self.summaries.sort(key=_precedence)

    def fact(self, key: str, default: Any = None) -> Any:
        """What the summaries say under this key, or else the cohort."""
        sources = [*self.summaries, self.cohort_facts]
        # Those about a cohort come first: score-eval's `rows_read` counts labels.
        sources.sort(key=lambda summary: "samples" not in summary)
        return next((summary[key] for summary in sources if key in summary), default)

    def joined_summary(self, own: Summary) -> Summary:
        """`own`, with the findings, warnings and chosen options of all the summaries."""
        keys = dict.fromkeys(key for summary in self.summaries for key in summary)
        joined = {key: self.fact(key) for key in keys} | own
        every = [*self.summaries, own]
        options: Summary = {}
        for summary in every:
            given = summary["options"].items()
            options |= {name: value for name, value in given if not options.get(name)}
        warnings = dict.fromkeys(warning for summary in every for warning in summary["warnings"])
        return joined | {"warnings": list(warnings), "options": options}

    def option(self, section: str, name: str) -> Any:
        """An option of the command whose summary has this section."""
        return next((s["options"].get(name) for s in self.summaries if section in s), None)

    def call_facts(self, group: str = POOLED) -> Summary:
        return self.fact("bscore", {}).get(group, {})

    def rows(self, name: str, group: str) -> pd.DataFrame | None:
        """One group's rows, or None if there is no such table."""
        table = self.tables.get(name)
        return None if table is None else table[table["group"] == group]

    @property
    def main(self) -> str | None:
        """The table whose rows the page lists."""
        return next((n for n in ("bscore", "entropy", "selection") if n in self.tables), None)

    @property
    def level(self) -> Level:
        return "nucleotide" if "pos" in self.tables.get("bscore", ()) else "codon"

    @cached_property
    def is_query(self) -> bool:
        """The ranked table lists changes that were asked about, not those of the cohort."""
        table = self.tables.get("bscore")
        has_unseen = table is not None and bool((table["observed"] == 0).any())
        return has_unseen or bool(self.option("bscore", "query"))

    @property
    def is_partial(self) -> bool:
        return self.is_query or bool(self.option("bscore", "genes"))

    @cached_property
    def uses_thresholds(self) -> bool:
        table = self.tables.get("bscore")
        has_passengers = table is not None and bool((table["call"] == "passenger").any())
        return has_passengers or "thresholds" in self.call_facts()


def _precedence(summary: Summary) -> tuple[int, str]:
    command = summary.get("command")
    rank = _COMMANDS.index(command) if command in _COMMANDS else len(_COMMANDS)
    return rank, json.dumps(summary, sort_keys=True)


def _plain_frame(name: str, table: Frame) -> pd.DataFrame:
    columns = {}
    present = table.column_names if isinstance(table, pa.Table) else table.columns
    for column, kind in SHOWN[name].kinds.items():
        if column in present:
            cells = table[column]
            if isinstance(cells, pd.Series):
                cells = pa.array(cells, from_pandas=True)
            # Selection is written to single precision.
            cells = cells.cast(pa.float32() if column in SELECTION_COLUMNS else _TYPES[kind])
            is_text = kind == "text"
            columns[column] = pc.if_else(pc.equal(cells, ""), None, cells) if is_text else cells
    return pa.table(columns).to_pandas()
