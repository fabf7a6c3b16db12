"""What was sequenced: panels, and the territory that a patient's panels cover together."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mutsift.arrays import Array, merge_intervals, within_ranges
from mutsift.cohort.readers.rows import Sample
from mutsift.cohort.regions import BED, region_rows
from mutsift.cohort.sample_sheet import Sheet
from mutsift.errors import InputError, counted, some_of
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout, find_header
from mutsift.io.lists import GENE_HEADERS, parse_names
from mutsift.io.sources import TableLike, name_of, open_source
from mutsift.io.tables import parse_rows
from mutsift.reference.contigs import locus
from mutsift.reference.counting import count_sites
from mutsift.reference.index import Reference, SiteCounts
from mutsift.reference.intervals import Intervals

WHOLE_REFERENCE = ""
MAX_PANELS = 200
MIN_REGIONS_TO_DOUBT = 20
_MEANS_WHOLE = ("", "exome", "genome", "wes", "wxs", "wgs")

# GENIE's genomic_information.txt: the BED files of all assays, one below the other.
ASSAY_REGIONS = Layout(
    "a table of assays' regions",
    {
        "chrom": BED.columns["chrom"],
        "start": ("Start_Position", *BED.columns["start"]),
        "end": ("End_Position", *BED.columns["end"]),
        "assay": ("SEQ_ASSAY_ID",),
        "is_included": ("includeInPanel",),
    },
    ("chrom", "start", "end", "assay"),
    BED.kinds,
)


@dataclass(frozen=True, eq=False)
class Territory:
    """Disjoint, sorted, half-open ranges of a reference's sites."""

    reference: Reference
    starts: Array
    ends: Array
    misses_exons: bool = False  # from a BED file that looks like another build's

    @classmethod
    def of_ranges(cls, reference: Reference, starts: Array, ends: Array) -> "Territory":
        filled = ends > starts
        return cls(reference, *merge_intervals(starts[filled], ends[filled]))

    @classmethod
    def of_genes(cls, reference: Reference, genes: Array) -> "Territory":
        bounds = np.stack([reference.coding_bounds, reference.splice_bounds])
        return cls.of_ranges(reference, bounds[:, genes].ravel(), bounds[:, genes + 1].ravel())

    def __repr__(self) -> str:
        return f"Territory({counted(self.size, 'site')})"

    @property
    def size(self) -> int:
        return int((self.ends - self.starts).sum())

    @property
    def is_whole(self) -> bool:
        return self.size == self.reference.splice_bounds[-1]

    def holds(self, sites: Array) -> Array:
        if self.is_whole:
            return np.ones(len(sites), dtype=bool)
        return within_ranges(self.starts, self.ends, sites)

    @cached_property
    def intervals(self) -> Intervals:
        return self.reference.intervals.transposed.clip(self.starts, self.ends).transposed

    @cached_property
    def counts(self) -> SiteCounts:
        reference = self.reference
        return reference.counts if self.is_whole else count_sites(reference, self.intervals)


@dataclass(frozen=True, eq=False)
class Panels:
    """A cohort's panels by name. Unions are kept, since counting their sites takes a while."""

    reference: Reference
    named: dict[str, Territory] = field(default_factory=dict)
    undefined: set[str] = field(default_factory=set)  # named by a study that lacks their files
    _unions: dict[bytes, Territory] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Panels({some_of(self.named)})"

    def covering(self, names: Iterable[str]) -> Territory:
        reference = self.reference
        whole = Territory(reference, np.array([0]), reference.splice_bounds[-1:])
        parts = [whole if name == WHOLE_REFERENCE else self.named[name] for name in set(names)]
        starts, ends = (
            np.concatenate(a) for a in zip(*((p.starts, p.ends) for p in parts), strict=True)
        )
        union = Territory.of_ranges(reference, starts, ends)
        return self._unions.setdefault(union.starts.tobytes() + union.ends.tobytes(), union)


def read_panels(path: TableLike, reference: Reference, name: str = "") -> dict[str, Territory]:
    """By name: the panel of a BED file, gene list or cBioPortal file, or a table's assays."""
    with open_source(path, name) as source:
        name = Path(source.name).name
        try:
            header = find_header(source, [ASSAY_REGIONS, BED])
        except InputError:
            facts = parse_facts(source.head)
            if "gene_list" in facts:
                name, genes = facts.get("stable_id", name), listed_names(facts["gene_list"])
            else:
                genes = parse_names(source, GENE_HEADERS)
            return {name: Territory.of_genes(reference, reference.find_genes(genes, source.name))}
        table = parse_rows(source, header)
    starts, ends, is_held = region_rows(table, reference.contigs)
    if "is_included" in table.frame:
        is_held &= table.frame["is_included"].str.lower().to_numpy() != "false"
    rows = {name: is_held}
    if "assay" in table.frame:
        assays = table.frame["assay"]
        table.refuse(assays.isin(MISSING), "this row names no assay", "Fill it in or remove it")
        by_spelling = assays.groupby(assays.str.casefold()).indices.values()
        rows = {assays.iat[chosen[0]]: chosen for chosen in by_spelling}
    panels = {}
    for assay, chosen in rows.items():
        regions = (bound[chosen][is_held[chosen]] for bound in (starts, ends))
        panels[assay] = _territory_of(*merge_intervals(*regions), reference)
    if not any(territory.size for territory in panels.values()):
        cause = "the panel covers no coding base of the reference"
        raise InputError(cause, "Check that both are on the same genome build", path=table.name)
    return panels


def read_panel(path: TableLike, reference: Reference) -> tuple[str, Territory]:
    """The name of a panel file, and all that it covers."""
    named = read_panels(path, reference)
    return ", ".join(named), Panels(reference, named).covering(named)


def parse_facts(text: bytes) -> dict[str, str]:
    """The `key: value` lines of cBioPortal's meta files, case lists and panels."""
    pairs = re.findall(r"(?:^|\r)(\w+):([^\r\n]*)", text.decode(errors="replace"), re.M)
    return {key.lower(): value.strip() for key, value in pairs}


def listed_names(value: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', value)


def _territory_of(starts: Array, ends: Array, reference: Reference) -> Territory:
    held = reference.intervals.clip(starts, ends)
    first = held.lowest_site.astype(np.int64)
    territory = Territory.of_ranges(reference, first, first + held.length)
    return replace(territory, misses_exons=_misses_exons(starts, held, reference))


def _misses_exons(starts: Array, held: Intervals, reference: Reference) -> bool:
    """Whether most of the regions that start inside genes hold no coding base."""
    genes = reference.genes
    contig = reference.contigs.find(genes["chrom"].tolist())
    spans = merge_intervals(*(locus(contig, genes[end].to_numpy()) for end in ("start", "end")))
    is_in_gene = within_ranges(*spans, starts)
    is_coding = np.zeros(len(starts), dtype=bool)
    is_coding[np.searchsorted(starts, held.start, side="right") - 1] = True
    return bool(is_in_gene.sum() >= MIN_REGIONS_TO_DOUBT and is_coding[is_in_gene].mean() < 0.5)


def assign_panels(
    samples: list[Sample], files: Sequence[TableLike], sheet: Sheet | None, panels: Panels
) -> list[Sample]:
    """Read the panels of the options and the sheet into `panels`; give each sample its own."""
    by_label = {name.casefold(): name for name in (*panels.undefined, *panels.named)}

    def load(file: TableLike) -> dict[str, str]:
        """The panels' names, by each label that a sheet may use for one."""
        names = {}
        for label, territory in read_panels(file, panels.reference).items():
            names[label] = _free_name(label, territory, panels)
            panels.named[names[label]] = territory
        if len(panels.named) > MAX_PANELS:
            raise InputError(f"there are over {MAX_PANELS} panels", "Group samples by their assay")
        if len(names) == 1:
            (name,), path = names.values(), Path(name_of(file))
            labels = (name_of(file), path.name, path.name.partition(".")[0], path.stem)
            names |= dict.fromkeys(labels, name)
        return {label.casefold(): name for label, name in names.items()}

    offered = {label: name for file in files for label, name in load(file).items()}
    given, wanted = sorted(set(offered.values())), sorted({sample.panel for sample in samples})
    if len(given) == 1 and not any(label.casefold() in offered for label in wanted):
        return [replace(sample, panel=given[0]) for sample in samples]
    if given and not any(wanted):
        cause = "several panels were given, but no sample is assigned to one"
        raise InputError(cause, "Name each sample's in the `panel` column of --samples")

    by_label |= dict.fromkeys(_MEANS_WHOLE, WHOLE_REFERENCE) | offered
    for label in wanted:
        if label.casefold() not in by_label:
            places = [(sheet.folder if sheet else Path()) / label, Path(label)]
            if os.environ.get("MUTSIFT_NO_PANEL_PATHS"):
                places = []  # on a shared server, a sheet must not reach other people's files
            place = next((each for each in places if each.is_file()), None)
            if place is None or (name := load(place).get(place.name.casefold())) is None:
                cause = f"panel {label} is neither a file of one panel nor given with --panel"
                cause += f" (given: {some_of(given)})" if given else ""
                raise InputError(cause, "Add its file with --panel", path=sheet and sheet.name)
            by_label[label.casefold()] = name
    return [replace(s, panel=by_label[s.panel.casefold()]) if s.panel else s for s in samples]


def _free_name(name: str, territory: Territory, panels: Panels) -> str:
    """`name`, numbered if another panel has it."""
    for number in range(1, len(panels.named) + 2):
        candidate = name if number == 1 else f"{name} ({number})"
        taken = panels.named.get(candidate, territory)
        if np.array_equal(taken.starts, territory.starts) and np.array_equal(
            taken.ends, territory.ends
        ):
            break
    return candidate


def adopt_panels(
    samples: list[Sample], stored: dict[str, Territory], panels: Panels
) -> list[Sample]:
    """Add a cohort file's or a study's panels to `panels`, renamed where a name is taken."""
    renamed = dict.fromkeys(_MEANS_WHOLE, WHOLE_REFERENCE)
    for name, territory in stored.items():
        renamed[name.casefold()] = renamed[name] = _free_name(name, territory, panels)
        panels.named[renamed[name]] = territory
    for label in {sample.panel for sample in samples} - renamed.keys():
        renamed[label] = renamed.get(label.casefold(), label)
        if label.casefold() not in (*_MEANS_WHOLE, *map(str.casefold, stored)):
            panels.undefined.add(label)
    return [replace(s, panel=renamed[s.panel]) if s.panel else s for s in samples]
