"""Likeliness and entropy of a cohort's recurrently mutated codons."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.background.profile import Profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.known_drivers import Drivers
from mutsift.entropy.backgrounds import BackgroundKind, Models, fit_models, read_models
from mutsift.entropy.groups import FEWEST_PATIENTS, CodonGroups, find_groups
from mutsift.entropy.labels import (
    DRIVER,
    FEWEST_DRIVERS,
    OTHER,
    SEPARATOR,
    Labelled,
    candidates,
    compare,
    memberships,
    slices,
)
from mutsift.entropy.null import SCORES, Standing, standings
from mutsift.errors import InputError, counted, some_of
from mutsift.io.sources import TableLike
from mutsift.reference.changes import labelled
from mutsift.runtime import generator_for
from mutsift.stats.adjustment import benjamini_hochberg

log = logging.getLogger(__name__)

# Z-scores that are equal on paper must tie in a rank test, whatever their last bits are.
Z_DECIMALS = 10


@dataclass(frozen=True, eq=False, repr=False)
class EntropyScores:
    """`distributions` and `comparisons` have no rows unless drivers or labels were given."""

    arrow: pa.Table
    models: Models
    distributions: pd.DataFrame
    comparisons: pd.DataFrame
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return f"<EntropyScores of {counted(len(self.arrow), 'codon')}, {self.models.background}>"

    @property
    def table(self) -> pd.DataFrame:
        return self.arrow.to_pandas()

    @property
    def candidates(self) -> pd.DataFrame:
        return self.arrow.filter(self.arrow["candidate"].is_valid()).to_pandas()


def score_entropy(
    cohort: Cohort,
    *,
    background: BackgroundKind | None = None,
    models: Models | TableLike | None = None,
    profiles: Mapping[str, Profile] | None = None,
    per_type: bool = False,
    drivers: Drivers | None = None,
    labels: Iterable[Labelled] = (),
    seed: int = 0,
) -> EntropyScores:
    """A row for each codon that three patients have changed, the least expected first.

    The background (trinucleotide by default) is fitted to the cohort, unless `models` are given.
    `profiles`, a fitted model's, spare fitting those groups again.
    `labels` are pairs of a name and its members, as `read_labels` returns them.
    """
    if models is None:
        models = fit_models(cohort, background or "trinucleotide", profiles)
    elif not isinstance(models, Models):
        models = read_models(models)
    if background not in (None, models.background):
        cause = f"these are {models.background} models, not {background}"
        raise InputError(cause, "Leave out --background", path=models.origin)
    groups = find_groups(cohort, models, per_type)
    sets = memberships(groups, [*([] if drivers is None else [(DRIVER, drivers)]), *labels])
    scores = score_groups(groups, seed)
    z = {name: score.z.round(Z_DECIMALS) for name, score in scores.items()}
    is_driver = sets.get(DRIVER, np.zeros(len(groups.group), dtype=bool))
    percentile, limits = candidates(groups.group, z, is_driver)

    columns = groups.columns()
    for name in SCORES:
        columns |= {name: scores[name].value, f"{name}_z": z[name]}
    for name in SCORES:
        columns |= _evidence(name, scores[name], groups.group)
    columns["labels"] = _label_lists(sets, len(percentile))
    columns["candidate"] = pa.array(percentile, mask=percentile == 0)
    table = pa.table({name: _nan_as_empty(values) for name, values in columns.items()})
    least = np.minimum(*(score.log_tail for score in scores.values()))

    summary: dict[str, Any] = {
        "background": models.background,
        "average_model_used_for": models.borrowed,
        "groups": {
            groups.names[index]: _group_summary(table[rows], limits.get(index))
            for index, rows in slices(groups.group)
        },
    }
    if note := _note(groups, sets, 0 in limits):
        summary["note"] = note
        log.warning(note)
    if len(table):
        pooled = np.count_nonzero(groups.group == 0)
        log.info(f"Scored {pooled:,} codons changed in {FEWEST_PATIENTS} or more patients.")
        if empty := [name for name, held in sets.items() if name != OTHER and not held.any()]:
            log.warning(f"No scored codon is labelled {some_of(empty)}, so that is not compared.")
    described = compare(groups.names, groups.group, z, sets)
    return EntropyScores(table.take(np.lexsort((least, groups.group))), models, *described, summary)


def score_groups(groups: CodonGroups, seed: int = 0) -> dict[str, Standing]:
    """Random numbers follow the codon's name, so no other codon or cancer type affects them."""
    codon = groups.commonest
    transcripts, number = codon.reference.genes["transcript"].tolist(), codon.codon_number
    return standings(
        groups.draws,
        lambda row: generator_for(seed, transcripts[codon.gene[row]], str(number[row])),
    )


def _evidence(name: str, score: Standing, group: Array) -> dict[str, Array]:
    pvalue = np.exp(score.log_tail)
    return {
        f"{name}_pvalue": pvalue,
        f"{name}_log10_pvalue": score.log_tail / np.log(10),
        f"{name}_qvalue": benjamini_hochberg(group, pvalue, np.bincount(group)),
        f"{name}_mean": score.mean,
        f"{name}_sd": score.deviation,
    }


def _label_lists(sets: dict[str, Array], rows: int) -> pa.Array:
    bits = sum((held << bit for bit, held in enumerate(sets.values())), np.zeros(rows, np.int64))
    kinds, kind = np.unique(bits, return_inverse=True)
    lists = [[name for bit, name in enumerate(sets) if each >> bit & 1] for each in kinds]
    return labelled(kind, [SEPARATOR.join(names) for names in lists])


def _nan_as_empty(values: Array | pa.Array) -> pa.Array:
    return pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values


def _group_summary(table: pa.Table, limits: dict | None) -> dict[str, Any]:
    summary: dict[str, Any] = {"codons": len(table)}
    for name in SCORES:
        summary[f"{name}_q_below_0.05"] = int((table[f"{name}_qvalue"].to_numpy() < 0.05).sum())
    if limits:
        percentile = table["candidate"].drop_null().to_numpy()
        summary["candidates"] = {rank: int((percentile <= int(rank)).sum()) for rank in limits}
        summary["driver_percentiles"] = limits
    return summary


def _note(groups: CodonGroups, sets: dict[str, Array], has_limits: bool) -> str:
    if not len(groups.group):
        return (
            f"No codon has non-silent SNVs in {FEWEST_PATIENTS} or more patients, "
            "so the entropy table has only a header."
        )
    if DRIVER in sets and not has_limits:
        return (
            f"Fewer than {FEWEST_DRIVERS} scored codons lie in the drivers: "
            "too few for percentiles, so there are no candidates."
        )
    return ""
