"""The mutability of every possible change, made a batch of genes at a time."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.background.mutability import (
    Mutabilities,
    MutabilityModel,
    chance_of_any,
    substitution_rates,
)
from mutsift.background.profile_files import burden_of
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.panels import WHOLE_REFERENCE, Panels, Territory, read_panel
from mutsift.errors import InputError, counted
from mutsift.io.sources import TableLike
from mutsift.reference import codons
from mutsift.reference.changes import Changes, Level, labelled
from mutsift.reference.counting import batches
from mutsift.reference.index import Reference
from mutsift.runtime import in_threads, settings, track

log = logging.getLogger(__name__)

# Shared among the threads, so that more of them need little more memory.
SITES_IN_WORK = 100_000
_CHANGES_PER_CODON = 9


@dataclass(frozen=True, eq=False, repr=False)
class PossibleChanges:
    """Tables over some genes. Each method yields one in parts: an exome has 100 million rows.

    `summary` gains a table's row counts as it is consumed.
    """

    territory: Territory
    genes: Array
    mutabilities: Mutabilities
    summary: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<PossibleChanges in {counted(len(self.genes), 'gene')}>"

    def table(self, level: Level = "codon") -> pd.DataFrame:
        return pa.concat_tables(self.changes(level)).to_pandas()

    def changes(self, level: Level = "codon") -> Iterator[pa.Table]:
        """A row for each change that the territory allows."""

        def part(sites: Array) -> dict[str, Any]:
            changes = Changes.possible_at(self.territory.reference, sites, level)
            if not self.territory.is_whole:
                routes, owner = changes.routes
                changes = changes.take(np.unique(owner[self.territory.holds(routes.site)]))
            return {**changes.columns(), "mutability": self.mutabilities.of(changes)}

        return self._tables("changes", part)

    def site_totals(self) -> Iterator[pa.Table]:
        """A row for each base: the chance of any substitution there."""

        def part(sites: Array) -> dict[str, Any]:
            possible, rates = self._substitutions(sites[self.territory.holds(sites)])
            first = possible.take(slice(None, None, 3))
            place = first.genomic_columns()
            return {
                **first.gene_columns(),
                **{name: place[name] for name in ("chrom", "pos", "ref")},
                "codon": pa.array(first.codon_number, mask=first.consequence == codons.SPLICE),
                "mutability": self._total(rates, possible, possible.site, first),
            }

        return self._tables("sites", part)

    def codon_totals(self) -> Iterator[pa.Table]:
        """A row for each codon: the chance of any substitution there, and of each kind."""

        def part(sites: Array) -> dict[str, Any]:
            sites = sites[sites < self.territory.reference.coding_bounds[-1]]
            is_sequenced = self.territory.holds(sites).reshape(-1, 3).any(axis=1)
            possible, rates = self._substitutions(sites[np.repeat(is_sequenced, 3)])
            first = possible.take(slice(None, None, _CHANGES_PER_CODON))
            kinds = {"mutability": np.True_} | {
                codons.CONSEQUENCES[kind]: possible.consequence == kind
                for kind in (codons.MISSENSE, codons.NONSENSE, codons.SILENT)
            }
            codon = possible.ids // codons.SLOTS
            return {
                **first.gene_columns(),
                "codon": first.codon_number,
                "amino_acid": labelled(first.old_amino_acid, list(codons.AMINO_ACIDS)),
                **{
                    n: self._total(rates * is_it, possible, codon, first)
                    for n, is_it in kinds.items()
                },
            }

        return self._tables("codons", part)

    def _substitutions(self, sites: Array) -> tuple[Changes, Array]:
        possible = Changes.possible_at(self.territory.reference, sites, "nucleotide")
        return possible, substitution_rates(possible, self.mutabilities.rates)

    def _total(self, rates: Array, possible: Changes, owner: Array, first: Changes) -> Array:
        return self.mutabilities.weighted(chance_of_any(rates, possible.site, owner), first)

    def _tables(self, rows: str, part: Callable[[Array], dict[str, Any]]) -> Iterator[pa.Table]:
        reference = self.territory.reference

        def known(batch: Array) -> tuple[pa.Table, int]:
            columns = part(reference.sites_of(self.genes[batch]))
            table, is_unknown = pa.table(columns), np.isnan(columns["mutability"])
            return table.filter(~is_unknown) if is_unknown.any() else table, int(is_unknown.sum())

        lengths = np.diff(reference.coding_bounds)[self.genes]
        parts = batches(lengths, SITES_IN_WORK // max(settings.threads, 2))
        counts = self.summary[rows] = {"written": 0, "unknown_context": 0}
        for table, unknown in in_threads(known, track(parts, rows.capitalize())):
            counts["written"] += table.num_rows
            counts["unknown_context"] += unknown
            yield table
        left_out = f"; left out {counts['unknown_context']:,} whose context is unknown"
        log.info(
            f"Listed {counts['written']:,} {rows}{left_out * bool(counts['unknown_context'])}."
        )


def possible_changes(
    source: Reference | Cohort,
    model: MutabilityModel | None = None,
    *,
    genes: Iterable[str] | None = None,
    panel: Iterable[TableLike] = (),
) -> PossibleChanges:
    """Everything that can happen in a reference, or in what a cohort had sequenced.

    `genes` limits the rows and changes no number. `panel` is for a reference; a cohort has its own.
    """
    if isinstance(source, Cohort):
        cohort, territory = source, source.territory
    else:
        named = {f"panel {at}": read_panel(each, source)[1] for at, each in enumerate(panel)}
        cohort, territory = None, Panels(source, named).covering(named or [WHOLE_REFERENCE])
    reference = territory.reference
    is_chosen = np.zeros(len(reference.genes), dtype=bool)
    is_chosen[slice(None) if genes is None else reference.find_genes(genes)] = True
    if not territory.is_whole:
        is_chosen &= _is_touched(territory)
    if not is_chosen.any():
        raise InputError("none of --genes is on the panel", "Choose others, or leave out the panel")
    mutabilities = (model or MutabilityModel()).for_territory(territory, cohort)
    summary = {"genes": int(is_chosen.sum()), "burden": burden_of(mutabilities.rates)}
    return PossibleChanges(territory, np.flatnonzero(is_chosen), mutabilities, summary)


def _is_touched(territory: Territory) -> Array:
    """Whether the territory holds any site of each gene."""
    reference = territory.reference
    is_touched = np.zeros(len(reference.genes), dtype=bool)
    is_touched[reference.gene_of(territory.intervals.site)] = True
    return is_touched
