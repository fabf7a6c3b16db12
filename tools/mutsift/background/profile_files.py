"""Tables of the 96 channels (ours, MutaGene's, SigProfiler's and COSMIC's), and their sites.

`genome` and `exome` are SigProfilerMatrixGenerator's counts for GRCh37 (Bergstrom et al. 2019), and
`mutagene` is the exome that MutaGene divides by (Goncearenco et al. 2017).
"""

import csv
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError, some_of
from mutsift.io.layouts import Layout, header_key
from mutsift.io.sources import PathLike, open_source
from mutsift.io.tables import Table, parse_table
from mutsift.reference.contexts import CHANNELS

TRINUCLEOTIDE_OF_CHANNEL = tuple(channel[0] + channel[2] + channel[6] for channel in CHANNELS)

_LABEL_HEADERS = ("Somatic Mutation Type", "MutationType", "Mutation Types", "channel", "Type")
_CHANGE_HEADERS = ("Substitution Type", "Type", "Mutation type", "Substitution")
_CONTEXT_HEADERS = ("Trinucleotide", "SubType")

_OURS = Layout(
    "a profile",
    {"channel": ("channel",), "rate": ("rate",), "group": ("group",)},
    ("channel", "rate"),
    {"rate": "number"},
)
_CHANGE_AND_CONTEXT = Layout(
    "a table of signatures",
    {"change": _CHANGE_HEADERS, "context": _CONTEXT_HEADERS, "label": _LABEL_HEADERS[:1]},
    ("change", "context"),
    others="number",
)
_MATRIX = Layout("an SBS96 matrix", {"channel": _LABEL_HEADERS}, ("channel",), others="number")
# R and pandas write no header above row names. Punctuation stands for an empty cell.
_ROW_NAMES = replace(_MATRIX, columns={"channel": ("-",)})
_UNNAMED_CORNER = re.compile(rb'("")?[\t,;]"?\w[^\r\n]*\r?\n"?\w\[\w>\w\]')
_MUTAGENE = Layout(
    "a MutaGene profile",
    {"channel": ("channel",), "count": ("count",)},
    ("channel", "count"),
    {"count": "number"},
    positional=("channel", "count"),
    row_pattern=r"\w\[\w>\w\]\w\t[^\t]+\t*$",
)

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_ROW_OF_LABEL = {
    spelling: row
    for row, label in enumerate(CHANNELS)
    for spelling in (label, (label[6] + label[1:6] + label[0]).translate(_COMPLEMENT))
}


@cache
def channel_sites(territory: str) -> Array:
    """How many substitutions of each channel are possible in `genome`, `exome` or `mutagene`."""
    lines = (files("mutsift.background") / "trinucleotides.tsv").read_text().splitlines()
    sites = {row["trinucleotide"]: row[territory] for row in csv.DictReader(lines, delimiter="\t")}
    return np.array([sites[each] for each in TRINUCLEOTIDE_OF_CHANNEL], dtype=np.int64)


def burden_of(rates: Array) -> float:
    """The substitutions that these rates give one patient in a megabase of human exome."""
    sites = channel_sites("exome")
    return float((rates * sites).sum() / (sites.sum() / 3) * 1e6)


@dataclass(frozen=True, eq=False)
class Spectra:
    """A file's columns or groups, each with a value for every one of CHANNELS."""

    names: list[str]
    values: Array  # name x channel
    are_rates: bool = False
    is_mutagene: bool = False
    patients: int | None = None  # MutaGene's #NSAMPLES

    @property
    def are_counts(self) -> bool:
        return bool((self.values % 1 == 0).all())


def read_spectra(path: PathLike) -> Spectra:
    table = _read_table(path)
    layout, rows = table.header.layout, table.frame
    if layout is _CHANGE_AND_CONTEXT:
        change, context = rows["change"].str.upper(), rows["context"].str.upper()
        is_sound = (context.str.len() == 3) & (context.str[1] == change.str[0])
        table.refuse(~is_sound, "{context} is no context of {change}", "Write them as C>A and ACG")
        labels = context.str[0] + "[" + change + "]" + context.str[2]
    else:
        labels = rows["channel"].str.upper()
    channel = labels.map(_ROW_OF_LABEL)
    label = "{change}" if layout is _CHANGE_AND_CONTEXT else "{channel}"
    remedy = "Give the 96 single-base channels, written like A[C>T]G"
    table.refuse(channel.isna(), f"'{label}' is no channel", remedy)
    channel = channel.to_numpy(np.intp)

    if layout is _OURS:
        group, names = pd.factorize(rows.get("group", pd.Series(POOLED, rows.index)))
        values = _arranged(table, group, list(names), channel, ["rate"])[:, :, 0]
        table.refuse(rows["rate"] >= 1, "rate {rate} is no probability", "Give it per site")
        return Spectra(list(names), values, are_rates=True)
    names = ["count"] if layout is _MUTAGENE else _value_columns(table)
    values = _arranged(table, np.zeros(len(rows), np.intp), [""], channel, names)[0].T
    spectra = Spectra(names, values, patients=_declared_patients(table))
    return replace(spectra, is_mutagene=layout is _MUTAGENE or spectra.patients is not None)


def _read_table(path: PathLike) -> Table:
    with open_source(path) as source:
        # A title row has empty cells too, so a missing header is looked for more strictly.
        has_row_names = _UNNAMED_CORNER.match(source.head)
        layouts = [_OURS, _CHANGE_AND_CONTEXT, _MATRIX, _MUTAGENE]
        return parse_table(source, *([_ROW_NAMES] if has_row_names else layouts))


def _value_columns(table: Table) -> list[str]:
    names = [name for name in table.header.positions if name not in table.header.layout.columns]
    # Our own table without its rates: the other numbers are no samples.
    if not names or "sites" in map(header_key, names):
        cause = "there is no column of rates, counts or fractions"
        raise InputError(cause, "Give the whole table", path=table.name)
    return names


def _arranged(
    table: Table, group: Array, groups: list[str], channel: Array, columns: list[str]
) -> Array:
    """The numbers as group x channel x column, once each channel is known to be there once."""
    numbers = table.frame[columns].to_numpy(float)
    is_sound = (np.isfinite(numbers) & (numbers >= 0)).all(axis=1)
    table.refuse(~is_sound, "a value is missing, negative or infinite", "Write 0 for none")
    is_repeat = pd.Index(group * len(CHANNELS) + channel).duplicated()
    table.refuse(is_repeat, "this channel came before", "Give each of the 96 once")
    values = np.full((max(len(groups), 1), len(CHANNELS), len(columns)), np.nan)
    values[group, channel] = numbers
    for name, is_missing in zip(groups or [""], np.isnan(values[:, :, 0]), strict=True):
        if is_missing.any():
            missing = some_of(np.array(CHANNELS)[is_missing], 3)
            cause = f"{f'group {name}' if name else 'the table'} lacks {missing}"
            remedy = "Check that the file is whole, and write 0 for a channel without mutations"
            raise InputError(cause, remedy, path=table.name)
    return values


def _declared_patients(table: Table) -> int | None:
    for line in table.header.preamble:
        if declared := re.match(r"[\s\"]*#\s*NSAMPLES[\s\",;|:=]*(.*?)[\s\",;|]*$", line, re.I):
            if not re.fullmatch(r"[1-9]\d*(\.0)?", declared[1]):
                cause = f"#NSAMPLES {declared[1]!r} is no number of patients"
                raise InputError(cause, "Write it in plain digits", path=table.name)
            return int(float(declared[1]))
    return None
