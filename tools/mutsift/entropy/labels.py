"""Named sets of genes, codons or amino acid changes, and what their scored codons show.

The comparisons take `group` (an index into the names of the groups of patients), the Z-scores by
score, and the masks of the sets. A codon without a Z-score is left out.
"""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort.known_drivers import Drivers, locate_names
from mutsift.entropy.groups import CodonGroups
from mutsift.errors import InputError, some_of
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout
from mutsift.io.lists import GENE_HEADERS
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.reference.codons import SLOTS
from mutsift.reference.index import Reference
from mutsift.reference.protein_names import CHANGE_HEADERS

log = logging.getLogger(__name__)

DRIVER, OTHER = "driver", "other"
SEPARATOR = ";"
MOST_SETS = 30

LABELS = Layout(
    "a table of labels",
    {
        "gene": GENE_HEADERS,
        "label": ("label", "set", "role"),
        "mutation": CHANGE_HEADERS,
        "codon": ("codon", "residue"),
    },
    ("gene", "label"),
)

Labelled = tuple[str, Drivers]

PERCENTILES = (5, 1)
# With fewer, even the 5th percentile is just the lowest driver, which chance often undercuts.
FEWEST_DRIVERS = 20

DISTRIBUTION_COLUMNS = ("group", "score", "set", "codons", "mean", "sd", "q25", "median", "q75")
COMPARISON_COLUMNS = (
    *("group", "score", "first", "second", "first_codons", "second_codons"),
    *("first_q25", "first_median", "first_q75", "second_q25", "second_median", "second_q75"),
    *("u", "first_is_lower", "pvalue", "bonferroni"),
)

ByName = dict[str, Array]


def read_labels(source: TableLike, reference: Reference) -> list[Labelled]:
    """A row labels a gene, a codon (`V600`, `600`) or an amino acid change (`p.V600E`)."""
    table = read_table(source, LABELS)
    rows = table.frame.reindex(columns=list(LABELS.columns), fill_value="")
    rows = rows.mask(rows.isin(MISSING), "").assign(label=lambda r: r["label"].map(set_name))
    rows = rows[rows["label"] != ""]
    if rows.empty:
        raise InputError("no row has a label", "Fill the label column", path=table.name)
    if unlabelled := len(table.frame) - len(rows):
        log.info(f"{table.name}: skipped {unlabelled:,} rows without a label.")
    reference.find_genes(rows["gene"].unique(), table.name)
    rows = rows.assign(gene=reference.gene_rows(rows["gene"])).query("gene >= 0")
    text = rows["mutation"].where(rows["mutation"] != "", rows["codon"])
    site, change = locate_names(text, rows["gene"].to_numpy(), reference)
    rows = rows.assign(is_gene=text == "", site=site, change=change)
    if (is_lost := ~rows["is_gene"] & (rows["site"] < 0)).any():
        cause = (
            f"{is_lost.sum():,} of {len(rows):,} rows name no codon or amino acid change of the "
            f"reference's transcripts ({some_of(text[is_lost].str[:40])})"
        )
        if is_lost.all():
            raise InputError(cause, "Write them like V600 or p.V600E", path=table.name)
        log.warning(f"{table.name}: {cause}; they are skipped.")

    sets = []
    for name, members in rows[~is_lost].groupby("label"):
        genes, placed = members["gene"].to_numpy(), members[~members["is_gene"]]
        codons, changes = placed[placed["change"] == ""], placed[placed["change"] != ""]
        pairs = pd.MultiIndex.from_frame(changes[["gene", "change"]])
        sets += [
            (name, Drivers(genes[members["is_gene"]])),
            (name, Drivers(genes, sites=codons["site"].to_numpy())),
            (name, Drivers(genes, protein_changes=pairs)),
        ]
    return sets


def set_name(label: str) -> str:
    """One spelling for `GOF` and `gof`, which can stand in a list."""
    return unicodedata.normalize("NFKC", label).strip(" .").lower().replace(SEPARATOR, ",")


def memberships(groups: CodonGroups, sets: Iterable[Labelled]) -> dict[str, Array]:
    """Which rows each set holds: the drivers first, and last all that are not drivers.

    Without drivers, `other` is the rows that have no label. Sets of one name are united.
    """
    held: dict[str, Array] = {}
    for label, members in sets:
        name = set_name(label)
        held[name] = held.get(name, False) | _holds(members, groups)
        if len(held) > MOST_SETS:
            cause = f"there are over {MOST_SETS} different labels ({some_of(held)})"
            raise InputError(cause, "Label rows with the sets to compare, such as gain and loss")
    if held and OTHER not in held:
        held[OTHER] = ~held[DRIVER] if DRIVER in held else ~np.any(list(held.values()), axis=0)
    return {name: held[name] for name in sorted(held, key=lambda n: (n != DRIVER, n == OTHER, n))}


def _holds(members: Drivers, groups: CodonGroups) -> Array:
    """A position labels its whole codon; an amino acid change, a codon where it was observed."""
    if members.sites is not None:
        return np.isin(groups.commonest.ids // SLOTS, members.sites // 3)
    rows = groups.change_row[members.holds(groups.changes)]
    return np.bincount(rows, minlength=len(groups.draws)) > 0


def slices(group: Array) -> Iterator[tuple[int, slice]]:
    """The rows of each group of patients; `group` is sorted."""
    for index, start, size in zip(
        *np.unique(group, return_index=True, return_counts=True), strict=True
    ):
        yield index, slice(start, start + size)


def candidates(group: Array, z: ByName, is_driver: Array) -> tuple[Array, dict[int, dict]]:
    """The lowest percentile of the drivers' Z-scores that both of a codon's lie below, or 0.

    Also each group's limits, by percentile and score.
    """
    both, percentile = np.column_stack(list(z.values())), np.zeros(len(group), dtype=np.int64)
    limits: dict[int, dict] = {}
    for index, rows in slices(group):
        drivers = both[rows][is_driver[rows]]
        if np.isfinite(drivers).sum(axis=0).min() >= FEWEST_DRIVERS:
            for rank in PERCENTILES:
                limit = np.nanpercentile(drivers, rank, axis=0)
                percentile[rows][(both[rows] < limit).all(axis=1) & ~is_driver[rows]] = rank
                limits.setdefault(index, {})[str(rank)] = dict(zip(z, limit.tolist(), strict=True))
    return percentile, limits


def compare(
    names: list[str], group: Array, z: ByName, sets: ByName
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each set's distribution, and a two-sided Mann-Whitney test for each pair of sets."""
    distributions, comparisons = [], []
    for index, rows in slices(group) if sets else ():
        for score, values in z.items():
            scored, lead = np.isfinite(values[rows]), (names[index], score)
            samples = {name: values[rows][held[rows] & scored] for name, held in sets.items()}
            samples = {name: sample for name, sample in samples.items() if len(sample)}
            quartiles = {name: np.percentile(each, [25, 50, 75]) for name, each in samples.items()}
            for name, sample in samples.items():
                spread = sample.std(ddof=1) if len(sample) > 1 else np.nan
                distributions.append(
                    (*lead, name, len(sample), sample.mean(), spread, *quartiles[name])
                )
            pairs = list(combinations(samples, 2))
            for a, b in pairs:
                u, lower, pvalue = _mann_whitney(samples[a], samples[b])
                described = (len(samples[a]), len(samples[b]), *quartiles[a], *quartiles[b])
                adjusted = np.minimum(pvalue * len(pairs), 1)
                comparisons.append((*lead, a, b, *described, u, lower, pvalue, adjusted))
    return (
        pd.DataFrame(distributions, columns=DISTRIBUTION_COLUMNS),
        pd.DataFrame(comparisons, columns=COMPARISON_COLUMNS),
    )


def _mann_whitney(first: Array, second: Array) -> tuple[float, float, float]:
    # Imported here: a run without labels need not wait for scipy.
    from mutsift.stats.ranks import RankSums

    ranks = RankSums.of_samples(first, second)
    u, pvalue = ranks.mann_whitney()
    return float(u), 1 - float(ranks.auroc), float(pvalue)
