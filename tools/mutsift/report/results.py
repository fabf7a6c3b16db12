"""The results that a report shows, the same whether they come from memory or from files."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.panels import Territory
from mutsift.cohort.samples import POOLED
from mutsift.drivers.model import Model
from mutsift.io.tsv import Frame
from mutsift.reference.changes import Level
from mutsift.reference.index import Reference
from mutsift.report.layouts import SHOWN

Summary = dict[str, Any]

# Where a summary keeps all the names of a warning that shows only some.
LISTS = "warning_lists"

_TYPES = {"text": pa.string(), "integer": pa.int64(), "number": pa.float64()}
_SINGLE_PRECISION = ("selection", "selection_low", "selection_high", "vaf")
# Where summaries say the same thing, the earlier command is believed.
_COMMANDS = ("run", "demo", "bscore", "entropy-score", "profile-builder", "cohort-builder")


@dataclass(eq=False, repr=False)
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
    is_refitted: bool = False
    files: list[Path] = field(default_factory=list)  # those that were read

    def __repr__(self) -> str:
        return f"<Results: {', '.join(self.tables) or 'no table'}>"

    def add_tables(self, **tables: Frame) -> None:
        """Keep the columns that are shown, with the types that their files would give."""
        for name, table in tables.items():
            if name in SHOWN:
                frame = self.tables[name] = _plain_frame(name, table)
                if "group" in SHOWN[name].kinds and "group" not in frame:
                    frame["group"] = POOLED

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
        lists = {text: listing for s in every for text, listing in s.get(LISTS, {}).items()}
        return joined | {"warnings": list(warnings), LISTS: lists, "options": options}

    def option(self, section: str, name: str) -> Any:
        """An option of the command whose summary has this section."""
        return next((s["options"].get(name) for s in self.summaries if section in s), None)

    def call_facts(self, group: str = POOLED) -> Summary:
        return self.fact("bscore", {}).get(group, {})

    def territory(self, group: str = POOLED) -> Territory | None:
        """What was sequenced in a group, if that is known."""
        if self.model is not None and group in self.model.groups:
            return self.model.groups[group].counts.territory
        return self.cohort.territory if self.cohort is not None and group == POOLED else None

    def sequenced_genes(self, group: str = POOLED) -> Array | None:
        """Rows of `reference.genes`."""
        territory = self.territory(group)
        if territory is None:
            return None
        return np.flatnonzero(territory.counts.codon_changes.any(axis=1))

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

    @property
    def has_probabilities(self) -> bool:
        """Version 0.1 tested each substitution alone, and no indel."""
        return "driver_probability" in self.tables.get("bscore", ())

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
            cells = cells.cast(pa.float32() if column in _SINGLE_PRECISION else _TYPES[kind])
            is_text = kind == "text"
            columns[column] = pc.if_else(pc.equal(cells, ""), None, cells) if is_text else cells
    return pa.table(columns).to_pandas()
