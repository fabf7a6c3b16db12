"""Which genes get a view, and their maps of mutability and selection. gene.js draws them."""

from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.background.mutability import mutability
from mutsift.reference.changes import Changes
from mutsift.reference.codons import AMINO_ACIDS, SPLICE
from mutsift.reference.contexts import CHANNELS
from mutsift.report.findings import LEADERS, Group, non_silent_drivers
from mutsift.report.results import Results

POOLED_GENES, GENES_OF_A_TYPE, MOST_GENES = 20, 4, 60
# What all views together may add to the page.
MOST_ROWS, MOST_CODONS = 20_000, 32_000
# Maps hold 100 times the decimal logarithm, as whole numbers.
LOG_STEPS = 100


def leading_genes(results: Results, groups: list[Group]) -> list[str]:
    """Those of the first screen, those with the most driver mutations, and a few of each type."""
    pooled = groups[0].ranked
    if pooled is None:
        return []
    strongest = pooled.loc[pooled["consequence"] != "silent", "gene"]
    chosen = [*strongest.head(LEADERS), *_by_drivers(pooled)[:POOLED_GENES]]
    of_types = [_by_drivers(group.ranked) for group in groups[1:]]
    chosen += [genes[at] for at in range(GENES_OF_A_TYPE) for genes in of_types if at < len(genes)]
    sizes, room = results.tables["bscore"]["gene"].value_counts(), MOST_ROWS
    kept: list[str] = []
    for gene in dict.fromkeys(chosen):
        if sizes[gene] <= room or not kept:
            kept.append(gene)
            room -= sizes[gene]
    return kept[:MOST_GENES]


def _by_drivers(ranked: pd.DataFrame) -> list[str]:
    patients = non_silent_drivers(ranked).groupby("gene", sort=False)["observed"].sum()
    return patients.sort_values(ascending=False, kind="stable").index.tolist()


def gene_views(results: Results, names: list[str]) -> list[dict[str, Any]]:
    genes, profile = results.reference.genes, results.tables.get("profile")
    rates = None
    if profile is not None and len(profile):
        own = profile[profile["group"] == profile["group"].iloc[0]]
        rates = own.set_index("channel")["rate"].reindex(CHANNELS).to_numpy()
    views, room = [], MOST_CODONS
    for name, row in zip(names, results.reference.gene_rows(names), strict=True):
        if row < 0:
            continue
        codons, first = (int(genes[column].iat[row]) for column in ("codons", "first_codon"))
        view = {"name": name, "transcript": genes["transcript"].iat[row]}
        view |= {"first": first, "codons": codons}
        if rates is not None and codons <= room:
            view["map"] = _codon_map(results, row, rates)
            room -= codons
        view["isTooLong"] = rates is not None and "map" not in view
        views.append(view)
    return views


def _codon_map(results: Results, gene: int, rates: Array) -> dict[str, Any]:
    """`outcomes` has a word for each codon, and the lists a value for each of its letters."""
    reference, letters = results.reference, np.array(list(AMINO_ACIDS))
    changes = Changes.possible_at(reference, reference.sites_of(np.array([gene])), "codon")
    changes = changes.take(changes.consequence != SPLICE)
    starts = np.flatnonzero(run_starts(changes.codon_number))
    outcomes = np.insert(letters[changes.new_amino_acid], starts[1:], " ")
    fit = results.model and results.model.pooled
    return {
        "protein": "".join(letters[changes.old_amino_acid[starts]]),
        "outcomes": "".join(outcomes),
        "mutability": _logs(fit.mutabilities.of(changes) if fit else mutability(changes, rates)),
        "selection": _logs(fit.selection.estimate(changes)[0]) if fit else None,
    }


def _logs(values: Array) -> list[int | None]:
    is_known = values > 0
    steps = np.rint(LOG_STEPS * np.log10(np.where(is_known, values, 1))).astype(int)
    return np.where(is_known, steps, np.array(None)).tolist()
