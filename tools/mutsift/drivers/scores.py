"""Every score of any changes, seen or not, read from one group's fit."""

from typing import Any

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.drivers.bscore import bscore_columns, bscores
from mutsift.drivers.model import GroupModel
from mutsift.drivers.selection.fit import COLUMNS
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.events import Events
from mutsift.runtime import side_by_side

# In the order of the table, which uses `log_pvalue` only for sorting.
SCORES = (
    *("mutability", "observed", "patients", "bscore", "log10_bscore", "expected", "pvalue"),
    *("qvalue", *COLUMNS, "call", "in_selected_gene", "within_gene_qvalue"),
    *("driver_probability", "vaf", "flags", "isolated", "log_pvalue"),
)


def score_changes(fit: GroupModel, changes: Changes | Events) -> dict[str, Any]:
    """The table's columns for any changes, seen or not.

    A protein change that both an SNV and an indel can make has one score, however it is asked for.
    """
    if isinstance(changes, Events):
        rows = np.flatnonzero(fit.indels.yields_to_twin(changes))
        twins: Changes | Events = Changes(changes.reference, changes.twin[rows], "codon")
    else:
        rows, twins = fit.indels.twins_of(changes)
    columns = own_columns(fit, changes)
    if not len(rows):
        return columns
    source = np.arange(len(changes))
    source[rows] = len(changes) + np.arange(len(rows))
    both = stacked(columns, own_columns(fit, twins))
    return {name: values.take(source) for name, values in both.items()}


def own_columns(fit: GroupModel, changes: Changes | Events) -> dict[str, Any]:
    """As `score_changes`, but with no regard to a change of the other kind that has one's name."""
    if isinstance(changes, Events):
        names, scores = changes.columns(), fit.indels.columns(changes)
        share = fit.indels.share(changes, fit.verdicts.gene_probability[changes.gene] > 0)
        scores |= fit.verdicts.judge(changes, share)
    else:
        estimates, verdicts, binomial, names = side_by_side(
            lambda: dict(zip(COLUMNS, fit.selection.estimate(changes), strict=True)),
            lambda: fit.verdicts.columns(changes),
            lambda: bscore_columns(fit.counts, fit.mutabilities, changes),
            changes.columns,
        )
        scores = estimates | verdicts | binomial
    scores["within_gene_qvalue"] = scores.pop("gene_qvalue")
    group = labelled(np.zeros(len(changes), np.int8), [fit.name])
    columns = {"group": group, **names, **{name: scores[name] for name in SCORES}}
    if (effects := fit.selection.effects) is not None:
        none = np.full(len(changes), np.nan, np.float32)
        effect = effects.of(changes) if isinstance(changes, Changes) else none
        columns["effect"] = pa.array(effect, from_pandas=True)
        columns["priority"] = np.log(columns["selection"]) + np.nan_to_num(effect)
    return columns


def stacked(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """The rows of both. `first` is emptied on the way, so that no long column is held twice."""

    def both(ours: Array | pa.Array, theirs: Any) -> Array | pa.Array:
        if isinstance(ours, np.ndarray):
            return np.concatenate([ours, theirs], dtype=ours.dtype)
        return pa.concat_arrays([ours, theirs.cast(ours.type)])

    return {name: both(first.pop(name), second[name]) for name in list(first)}


def counted_in(columns: dict[str, Any], carriers: Array, patients: Array | int) -> dict[str, Array]:
    """The counts and the B-score with further patients, as the paper scores one. No fit changes."""
    is_sequenced = columns["patients"] > 0
    return bscores(
        columns["observed"] + carriers * is_sequenced,
        columns["patients"] + patients * is_sequenced,
        columns["mutability"],
    )
