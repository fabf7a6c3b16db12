"""Known drivers: genes, positions in the genome, or protein changes."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges
from mutsift.cohort.placement import MAX_MISMATCH_RATE
from mutsift.cohort.regions import is_bed, parse_bed
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.layouts import Layout, find_header
from mutsift.io.lists import GENE_HEADERS, gene_names, names_a_file, parse_names
from mutsift.io.sources import Source, TableLike, open_source
from mutsift.io.tables import parse_table
from mutsift.reference.changes import Changes
from mutsift.reference.codons import AMINO_ACIDS
from mutsift.reference.contigs import locus
from mutsift.reference.index import Reference
from mutsift.reference.protein_names import CHANGE_HEADERS, NamedChange, parse_change

log = logging.getLogger(__name__)

_VERDICT = {"verdict": ("call", "label")}
_VERDICTS = ("driver", "potential_driver", "not_significant", "passenger", "neutral")
POSITIONS = Layout(
    "a list of driver sites",
    {
        "chrom": ("chrom", "Chromosome", "chr", "contig"),
        "pos": ("pos", "Start_Position", "position"),
        "ref": ("ref", "Reference_Allele", "reference"),
        **_VERDICT,
    },
    ("chrom", "pos"),
    {"pos": "integer"},
    positional=("chrom", "pos", "ref"),
    row_pattern=r"(chr\w+|\d+|[xy]|mt?)\t\d+(\t[acgt]+(\t|$)|\t*$)",
)
PROTEIN_CHANGES = Layout(
    "a list of driver changes",
    {
        "gene": GENE_HEADERS,
        "mutation": CHANGE_HEADERS,
        **_VERDICT,
    },
    ("gene", "mutation"),
    positional=("gene", "mutation"),
    row_pattern=r"[^\t]+\tp\.\(?[a-z*]{1,3}\d+",
)
_NOWHERE = NamedChange("residue", 0, 0)
_JOINED_POSITION = re.compile(r"(?P<chrom>[^:]+):(?P<pos>\d{1,10})(?:[:_]?(?P<ref>[ACGT])[:>/].*)?")


@dataclass(frozen=True, eq=False, repr=False)
class Drivers:
    """Rows of `reference.genes`, narrowed to some sites or to (gene row, "p.V600E") pairs."""

    genes: Array
    sites: Array | None = None
    protein_changes: pd.MultiIndex | None = None

    def __repr__(self) -> str:
        return f"<Drivers in {counted(len(self.genes), 'gene')}>"

    @classmethod
    def of_genes(cls, reference: Reference, names: Iterable[str]) -> Self:
        rows = reference.gene_rows(names)
        return cls(np.unique(rows[rows >= 0]))

    def holds(self, substitutions: Changes) -> Array:
        is_held = np.isin(substitutions.gene, self.genes)
        if self.sites is not None:
            is_held &= np.isin(substitutions.site, self.sites)
        if self.protein_changes is not None:
            pairs = [substitutions.gene, substitutions.names().to_pandas()]
            is_held &= pd.MultiIndex.from_arrays(pairs).isin(self.protein_changes)
        return is_held


def read_drivers(file_or_list: TableLike, reference: Reference) -> Drivers:
    """A table of genes, positions or protein changes, told by its content; or `TP53,KRAS`."""
    if not names_a_file(file_or_list):
        return Drivers(reference.find_genes(gene_names(file_or_list), "--drivers"))
    with open_source(file_or_list) as source:
        source.require_text()
        try:
            layout = find_header(source, [POSITIONS, PROTEIN_CHANGES]).layout
        except InputError:
            return _without_columns(source, reference)
        table = parse_table(source, layout)
    rows = table.frame
    if "verdict" in rows and (verdict := rows["verdict"].str.lower()).isin(_VERDICTS).any():
        rows = rows[verdict == "driver"]
    if rows.empty:
        raise source.error("the table lists no driver", "Give one on each row")
    if layout is PROTEIN_CHANGES:
        return _at_protein_changes(source, rows, reference)
    table.refuse(table.frame["pos"].isna(), "the position is missing", "Remove the row")
    return _at_positions(source, rows, reference)


def _without_columns(source: Source, reference: Reference) -> Drivers:
    if is_bed(source):
        held = reference.intervals.clip(*parse_bed(source, reference.contigs))
        return _at_sites(source, expand_ranges(held.lowest_site, held.length)[0], reference)
    names = parse_names(source, GENE_HEADERS)
    joined = [match.groupdict("") for name in names if (match := _JOINED_POSITION.fullmatch(name))]
    if len(joined) > len(names) / 2:
        return _at_positions(source, pd.DataFrame(joined), reference)
    return Drivers(reference.find_genes(names, source.name))


def _at_positions(source: Source, rows: pd.DataFrame, reference: Reference) -> Drivers:
    contig = reference.contigs.find(rows["chrom"])
    row, sites = reference.intervals.locate(locus(contig, rows["pos"].to_numpy().astype(np.int64)))
    if "ref" in rows:
        claimed = rows["ref"].str.upper().to_numpy()[row]
        actual = np.array(Changes(reference, sites * 4).genomic_columns()["ref"].to_pylist())
        is_base = np.isin(claimed, list("ACGT"))
        if (wrong := (claimed != actual)[is_base].sum()) > MAX_MISMATCH_RATE * is_base.sum():
            cause = f"{wrong:,} of {is_base.sum():,} reference alleles differ from the genome"
            raise source.error(cause, "List the sites on the reference's genome build")
    drivers = _at_sites(source, sites, reference)
    if outside := len(rows) - len(np.unique(row)):
        log.warning(f"{source.name}: {outside:,} of {len(rows):,} sites lie in no reference gene.")
    return drivers


def _at_sites(source: Source, sites: Array, reference: Reference) -> Drivers:
    if not len(sites):
        cause = "none of these sites lies in the reference's genes"
        raise source.error(cause, "Check that both are on the same genome build")
    return Drivers(np.unique(reference.gene_of(sites)), np.unique(sites))


def _at_protein_changes(source: Source, rows: pd.DataFrame, reference: Reference) -> Drivers:
    genes = reference.find_genes(rows["gene"].unique(), source.name)
    rows = rows.assign(row=reference.gene_rows(rows["gene"])).query("row >= 0")
    sites, names = locate_names(rows["mutation"], rows["row"].to_numpy(), reference)
    if not (is_found := (sites >= 0) & (names != "")).all():
        lost = (rows["gene"] + " " + rows["mutation"].str[:40])[~is_found]
        cause = f"{counted(len(lost), 'row')} with no substitution of the reference's transcripts"
        if not is_found.any():
            raise source.error(f"{cause} ({some_of(lost)})", "Write them like p.V600E")
        warn_of(log, f"{source.name}: skipped {cause}", lost)
    pairs = pd.MultiIndex.from_arrays([rows["row"][is_found], names[is_found]])
    return Drivers(genes, protein_changes=pairs)


def locate_names(texts: Iterable[str], gene: Array, reference: Reference) -> tuple[Array, Array]:
    """For names of codons or substitutions: the codon's first site, and our name of the change.

    The site is -1 if the transcript has no such residue, and the name is "" for a whole codon.
    """
    named = [parse_change(text) or _NOWHERE for text in texts]
    named = [each if each.kind in ("residue", "substitution") else _NOWHERE for each in named]
    parts = pd.DataFrame(named)
    number = parts["first"].to_numpy()
    offset = number - reference.genes["first_codon"].to_numpy()[gene]
    is_inside = (offset >= 0) & (offset < reference.genes["codons"].to_numpy()[gene])
    site = reference.coding_bounds[gene] + 3 * offset * is_inside
    old = np.array(list(AMINO_ACIDS))[Changes(reference, site * 4).old_amino_acid]
    is_right = is_inside & ((parts["old"] == "") | (parts["old"] == old)).to_numpy()
    change = ("p." + (old + number.astype(str) + parts["new"])).where(parts["new"] != "", "")
    return np.where(is_right, site, -1), change.to_numpy()
