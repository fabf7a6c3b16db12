"""From a table of scores to effects, with each row checked against the reference's protein."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from mutsift.arrays import Array, expand_ranges, run_starts, stable_order
from mutsift.cohort.placement import MAX_MISMATCH_RATE
from mutsift.effects.effects import COLUMN_OF_AMINO_ACID, COLUMN_OF_ENTRY, COLUMNS, Effects
from mutsift.effects.formats import NONE, Block, Places, Substitutions, read_blocks
from mutsift.errors import InputError, counted, warn_of
from mutsift.io.sources import TableLike, name_of
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import N
from mutsift.reference.contigs import POSITION_BITS, locus
from mutsift.reference.counting import batches
from mutsift.reference.gene_names import genes_of_protein
from mutsift.reference.index import Reference
from mutsift.runtime import in_threads

log = logging.getLogger(__name__)

# A row's fate is the last of these that it reaches in any gene.
FATES = (
    "no_score",
    "not_missense",
    "not_in_reference",
    "other_base",
    "other_residue",
    "needs_several_bases",
    "used",
)
NO_SCORE, NOT_MISSENSE, NOT_IN_REFERENCE, OTHER_BASE, OTHER_RESIDUE, SEVERAL_BASES, USED = range(7)
OTHER_ISOFORM = "other_isoform"

# Under a wrong numbering one residue in 14 still agrees, and up to half in repeats such as
# collagen's. So a residue is trusted only if most of the nearest listed ones agree as well.
NEIGHBOURS, LEAST_AGREEMENT = 21, 0.75

# A cell is `codon * CELLS + column`. Two more columns stand for rows that are only evidence.
_AGREES, _DIFFERS = COLUMNS, COLUMNS + 1
_CELLS = COLUMNS + 2
_CODONS_PER_BATCH = 200_000
_ROWS_TO_JUDGE_A_BUILD = 1000


@dataclass(frozen=True, eq=False)
class _Placed:
    """A block's rows in the reference, sorted by cell. A row may lie in several genes."""

    proteins: list[str]
    protein: Array
    cell: Array
    score: Array
    is_counted: Array  # true once for each row whose fate is USED
    fates: Array  # the number of rows with each


def effects_from_table(
    path: TableLike,
    reference: Reference,
    *,
    genes: Array | None = None,
    score_column: str | None = None,
) -> tuple[Effects, dict[str, Any]]:
    """The effects, in `genes` if those rows are given, and an account of the table's rows."""
    name = name_of(path)
    is_wanted = np.zeros(len(reference.genes), bool)
    is_wanted[slice(None) if genes is None else genes] = True
    unknown: set[str] = set()

    @cache
    def genes_named(protein: str) -> list[int]:
        if not (rows := _genes_named(reference, protein)):
            unknown.add(protein)
        return rows

    place = partial(_place, reference, is_wanted, genes_named)
    blocks, fates = [], np.zeros(len(FATES), np.int64)
    for block in in_threads(place, read_blocks(path, score_column)):
        fates += block.fates
        _require_same_build(fates, _ROWS_TO_JUDGE_A_BUILD, name)
        if len(block.cell):
            blocks.append(block)
    _require_same_build(fates, 1, name)

    tally = Counter(dict(zip(FATES, fates.tolist(), strict=True)))
    tables = _gene_tables(reference, blocks, tally)
    effects = Effects.from_genes(reference, tables, Path(name).name)
    read, used = tally.total(), tally.pop("used")
    skipped = {reason: rows for reason, rows in sorted(tally.items()) if rows}
    told = f"used {used:,} of {counted(read, 'row')}"
    if skipped:
        reasons = ", ".join(f"{reason} {rows:,}" for reason, rows in skipped.items())
        told += f" ({reasons.replace('_', ' ')})"
    if not len(effects.genes):
        cause = f"no gene has two missense changes with different scores: {told}"
        raise InputError(cause, "Give scores for the reference's species and proteins", path=name)
    log.info(f"{name}: {told}.")
    if unknown := unknown - {""}:
        warn_of(log, f"{name}: these genes or proteins are not in the reference", sorted(unknown))
    if misnumbered := tally["other_residue"] + tally[OTHER_ISOFORM]:
        log.warning(
            f"{name}: {counted(misnumbered, 'row')} left out, because the reference's protein has "
            "other residues there. They are probably of other isoforms."
        )
    return effects, {"rows_read": read, "rows_used": used, "skipped": skipped}


def _require_same_build(fates: Array, least_rows: int, name: str) -> None:
    wrong, checked = fates[OTHER_BASE], fates[OTHER_BASE:].sum()
    if checked >= least_rows and wrong > MAX_MISMATCH_RATE * checked:
        cause = f"{wrong:,} of {checked:,} reference alleles differ from the genome"
        raise InputError(cause, "Give the table for the reference's genome build", path=name)


def _genes_named(reference: Reference, name: str) -> list[int]:
    """A UniProt entry may be the product of several genes, and be written sp|P04637|P53_HUMAN."""
    for word in name.split("|"):
        for names in ([word], genes_of_protein(word)):
            if rows := sorted(set(reference.gene_rows(names).tolist()) - {-1}):
                return rows
    return []


def _place(
    reference: Reference, is_wanted: Array, genes_named: Callable[[str], list[int]], block: Block
) -> _Placed:
    with np.errstate(over="ignore"):
        score = block.score.astype(np.float32)
    is_missense = np.ones(len(score), bool) if block.names is None else block.names.new != NONE
    fate = np.select(
        [~np.isfinite(score), ~is_missense], [NO_SCORE, NOT_MISSENSE], NOT_IN_REFERENCE
    )
    rows = np.flatnonzero(fate == NOT_IN_REFERENCE)
    if block.places is not None:
        row, gene, codon, column = _by_position(reference, rows, block.places, block.names, fate)
    else:
        assert block.names is not None
        genes = list(map(genes_named, block.proteins))
        sizes, protein = np.array(list(map(len, genes))), block.protein[rows]
        at, owner = expand_ranges((np.cumsum(sizes) - sizes)[protein], sizes[protein])
        row, gene = rows[owner], np.fromiter(chain.from_iterable(genes), np.intp)[at]
        codon, column = _by_number(reference, row, gene, block.names)
    row, codon, column = (each[is_wanted[gene]] for each in (row, codon, column))

    reached = np.select(
        [column == _DIFFERS, column == _AGREES], [OTHER_RESIDUE, SEVERAL_BASES], USED
    )
    np.maximum.at(fate, row, reached)
    is_counted = np.zeros(len(row), bool)
    scored = np.flatnonzero(reached == USED)
    is_counted[scored[run_starts(row[scored])]] = True

    cell = codon * _CELLS + column
    order = stable_order(cell)
    protein = block.protein[row[order]]
    # One row of evidence for a residue is as good as twelve.
    is_kept = (column[order] < COLUMNS) | run_starts(cell[order], protein)
    order = order[is_kept]
    return _Placed(
        block.proteins,
        protein[is_kept].astype(np.min_scalar_type(len(block.proteins))),
        cell[order].astype(np.min_scalar_type(len(reference.codes) // 3 * _CELLS)),
        score[row[order]],
        is_counted[order],
        np.bincount(fate, minlength=len(FATES)),
    )


def _by_number(
    reference: Reference, row: Array, gene: Array, names: Substitutions
) -> tuple[Array, Array]:
    """The codon that each row names in its gene, and the row's column there."""
    bounds = reference.coding_bounds // 3
    named = bounds[gene] + names.number[row] - reference.genes["first_codon"].to_numpy()[gene]
    codon = np.clip(named, bounds[gene], bounds[gene + 1] - 1)
    state = reference.codon_state(codon)
    agrees = (codon == named) & (codons.OLD_AMINO_ACID[state * codons.SLOTS] == names.old[row])
    column = COLUMN_OF_AMINO_ACID[state, names.new[row]]
    return codon, np.select([~agrees, column < 0], [_DIFFERS, _AGREES], column)


def _by_position(
    reference: Reference, rows: Array, places: Places, names: Substitutions | None, fate: Array
) -> tuple[Array, Array, Array, Array]:
    """Row, gene, codon and column wherever a row's bases fit a gene. Sets the others' `fate`."""
    ref, alt, position = places.ref[rows], places.alt[rows], places.pos[rows]
    is_snv = (ref != NONE) & (alt != NONE) & (ref != alt)
    fate[rows[~is_snv]] = NOT_MISSENSE
    rows = rows[is_snv & (position > 0) & (position >> POSITION_BITS == 0)]
    contig = reference.contigs.find(places.chroms)[places.chrom[rows]]
    at, site = reference.intervals.locate(locus(contig, places.pos[rows]))
    row, gene, base = rows[at], reference.gene_of(site), reference.base_at(site)
    flip = (reference.genes["strand"].to_numpy() < 0)[gene] * 3
    fits = base == places.ref[row] ^ flip
    fate[row[~fits & (base != N)]] = OTHER_BASE
    changes = Changes(reference, (site * 4 + (places.alt[row] ^ flip))[fits])
    row, gene, column = row[fits], gene[fits], COLUMN_OF_ENTRY[changes.entry]
    if names is None:
        fate[row] = NOT_MISSENSE
        is_kept = column >= 0
    else:
        agrees = (changes.old_amino_acid == names.old[row]) & (
            changes.new_amino_acid == names.new[row]
        )
        fate[row[agrees]] = NOT_MISSENSE  # a lost start, unless the row is used
        column = np.where(agrees, column, _DIFFERS)
        is_kept = (column >= 0) & (changes.consequence != codons.SPLICE)
    return row[is_kept], gene[is_kept], changes.ids[is_kept] // codons.SLOTS, column[is_kept]


def _gene_tables(
    reference: Reference, blocks: list[_Placed], tally: Counter[str]
) -> Iterator[tuple[int, Array]]:
    """Each gene's scores. Rows that are not trusted move from `used` to OTHER_ISOFORM."""
    # Numbered by name, so that the order of the rows decides nothing.
    number = {name: at for at, name in enumerate(sorted({n for b in blocks for n in b.proteins}))}
    numbers = [np.array([number[name] for name in block.proteins]) for block in blocks]
    bounds = reference.coding_bounds // 3
    groups = batches(np.diff(bounds), _CODONS_PER_BATCH)
    edges = bounds[[*(group[0] for group in groups), -1]] * _CELLS
    cuts = np.array([np.searchsorted(b.cell, edges.astype(b.cell.dtype)) for b in blocks])
    for at, group in enumerate(groups if blocks else []):
        parts = [
            (
                numbers[b][blocks[b].protein[own]],
                blocks[b].cell[own],
                blocks[b].score[own],
                blocks[b].is_counted[own],
            )
            for b in np.flatnonzero(cuts[:, at] < cuts[:, at + 1])
            for own in [slice(*cuts[b, at : at + 2])]
        ]
        if not parts:
            continue
        protein, cell, score, is_counted = map(np.concatenate, zip(*parts, strict=True))
        cell = cell.astype(np.int64) - edges[at]
        order = stable_order(protein * (edges[at + 1] - edges[at]) + cell)
        starts = bounds[group[0] : group[-1] + 2] - bounds[group[0]]
        table, is_trusted = _trusted_scores(protein[order], cell[order], score[order], starts)
        doubted = np.count_nonzero(is_counted[order] & ~is_trusted)
        tally.update({"used": -int(doubted), OTHER_ISOFORM: int(doubted)})
        yield from zip(group, np.split(table[:, :COLUMNS], starts[1:-1]), strict=True)


def _trusted_scores(
    protein: Array, cell: Array, score: Array, starts: Array
) -> tuple[Array, Array]:
    """Codons x _CELLS for the genes at `starts`, and which rows were trusted.

    The rows are sorted by protein and cell. Rows of one protein and cell give their mean. Where
    several proteins score a cell, the one with the most trusted residues in that gene counts.
    """
    codon, column = np.divmod(cell, _CELLS)
    opens_residue = run_starts(protein, codon, column == _DIFFERS)
    residue, first = np.cumsum(opens_residue) - 1, np.flatnonzero(opens_residue)
    opens_pair = run_starts(protein[first], np.searchsorted(starts, codon[first], side="right"))
    pair = np.cumsum(opens_pair) - 1
    is_trusted = _mostly_agree(column[first] != _DIFFERS, np.flatnonzero(opens_pair), pair)

    distinct = np.flatnonzero(run_starts(protein, cell))
    mean = np.add.reduceat(score, distinct, dtype=np.float64) / np.diff(distinct, append=len(cell))
    merit = (np.bincount(pair, is_trusted).astype(np.int64)[pair] * is_trusted)[residue[distinct]]
    order = stable_order(merit)[np.count_nonzero(merit == 0) :]
    table = np.full(starts[-1] * _CELLS, np.nan, np.float32)
    table[cell[distinct[order]]] = mean[order]  # of several values for a cell, the last stays
    return table.reshape(-1, _CELLS), is_trusted[residue]


def _mostly_agree(agrees: Array, firsts: Array, run: Array) -> Array:
    """Whether each residue agrees, and most of its NEIGHBOURS within its run."""
    first, end = firsts[run], np.append(firsts[1:], len(agrees))[run]
    size = np.minimum(end - first, NEIGHBOURS)
    low = np.clip(np.arange(len(agrees)) - NEIGHBOURS // 2, first, end - size)
    before = np.append(0, np.cumsum(agrees))
    return agrees & (before[low + size] - before[low] >= LEAST_AGREEMENT * size)
