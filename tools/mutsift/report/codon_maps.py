"""Mutability and selection of every possible substitution, in each group's leading genes."""

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.background.mutability import Mutabilities
from mutsift.reference.changes import Changes
from mutsift.reference.codons import AMINO_ACIDS, SPLICE
from mutsift.reference.contexts import CHANNELS
from mutsift.report.results import Results

# Each codon adds about 17 bytes to the page.
MOST_CODONS = 50_000
# So many genes of a group may be mapped though they are no drivers.
FEWEST_GENES = 3
# Maps hold this many times the decimal logarithm, as whole numbers, and NO_VALUE for none.
LOG_STEPS, NO_VALUE = 100, -(2**15)


def codon_maps(results: Results, genes: pd.DataFrame) -> pd.DataFrame | None:
    """A row for each change. Without a model, a profile gives mutability alone."""
    mutabilities = _mutabilities(results)
    chosen = _leading(results, genes[genes["group"].isin(list(mutabilities))])
    reference, letters, parts = results.reference, list(AMINO_ACIDS), []
    for name, rows in chosen.groupby("group", sort=False)["row"]:
        sites = np.sort(reference.sites_of(rows.to_numpy()))
        changes = Changes.possible_at(reference, sites, "codon")
        changes = changes.take(changes.consequence != SPLICE)
        part = {
            "group": pd.Categorical.from_codes(np.zeros(len(changes), int), [name]),
            "gene_row": changes.gene,
            "codon": changes.codon_number,
            "old": pd.Categorical.from_codes(changes.old_amino_acid, letters),
            "new": pd.Categorical.from_codes(changes.new_amino_acid, letters),
            "mutability": _steps(mutabilities[name].of(changes)),
        }
        if results.model is not None:
            part["selection"] = _steps(results.model.groups[name].selection.estimate(changes)[0])
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True) if parts else None


def _mutabilities(results: Results) -> dict[str, Mutabilities]:
    if results.model is not None:
        return results.model.mutabilities
    if (profile := results.tables.get("profile")) is None:
        return {}
    by_group = profile.set_index("channel").groupby("group")["rate"]
    return {name: Mutabilities(rates.reindex(CHANNELS).to_numpy()) for name, rates in by_group}


def _leading(results: Results, genes: pd.DataFrame) -> pd.DataFrame:
    """Until the page is full, the groups take turns in proportion to their patients."""
    by_group = genes.groupby("group")["patients"]
    place = by_group.cumcount()
    turn = (place + 0.5) / by_group.transform("max")
    wanted = genes[["group", "gene"]].assign(turn=turn)
    wanted = wanted[(genes["call"] == "driver") | (place < FEWEST_GENES)]
    wanted = wanted.sort_values("turn", kind="stable")
    wanted["row"] = results.reference.gene_rows(wanted["gene"])
    wanted = wanted[wanted["row"] >= 0]
    fits, room = [], MOST_CODONS
    for codons in results.reference.genes["codons"].to_numpy()[wanted["row"]]:
        fits.append(codons <= room)
        room -= codons * fits[-1]
    return wanted[np.array(fits, bool)]


def _steps(values: Array) -> Array:
    is_known = values > 0
    steps = np.rint(LOG_STEPS * np.log10(np.where(is_known, values, 1)))
    return np.where(is_known, steps, NO_VALUE).astype(np.int16)
