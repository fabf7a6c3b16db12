"""Judging scores against labelled mutations, and choosing thresholds from them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.drivers.thresholds import CALLS, FORMAT
from mutsift.errors import InputError, some_of
from mutsift.evaluation.inputs import (
    BSCORE,
    COORDINATES,
    PROTEIN,
    Labels,
    ScoreTable,
    as_written,
    read_labels,
    read_scores,
)
from mutsift.evaluation.matching import USED, Matched, Missing, account, match
from mutsift.evaluation.metrics import (
    BASELINE,
    MAX_FPR,
    Ranking,
    Settings,
    mutability_by_label,
    performance_tables,
)
from mutsift.io.sources import TableLike
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

WORRYING_SHARE_UNSCORED = 0.1

_THRESHOLD_COLUMNS = [
    "format",
    "call",
    "log10_bscore",
    "rule",
    "sensitivity",
    "fpr",
    "mcc",
    "patients",
]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`tables` go by the names of their files, without `.tsv`."""

    tables: dict[str, pd.DataFrame]
    summary: dict[str, Any]

    def __repr__(self) -> str:
        labels = f"{self.summary['drivers']:,} drivers, {self.summary['passengers']:,} passengers"
        return f"<Evaluation of {some_of(self.summary['driver_end'])}: {labels}>"


def evaluate_scores(
    scores: TableLike,
    truth: TableLike,
    *,
    score: Sequence[str] = (),
    group: str | None = None,
    reference: Reference | None = None,
    label_column: str | None = None,
    driver_label: Sequence[str] = (),
    passenger_label: Sequence[str] = (),
    missing: Missing = "skip",
    min_per_gene: int = Settings.min_per_gene,
    resamples: int = Settings.resamples,
    seed: int = 0,
) -> Evaluation:
    """The arguments are score-eval's options."""
    table = read_scores(scores, score, group)
    if any(each.name == BASELINE for each in table.scores):
        raise InputError(f"{BASELINE} is the baseline's name", "Rename the column", path=table.name)
    labels = read_labels(truth, label_column, driver_label, passenger_label)
    matched = match(table, labels, reference, missing)
    mutations, counts = matched.mutations, account(matched.label_fates)
    drivers = int(mutations["is_driver"].sum())
    skipped = ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in counts["skipped"].items())
    used = f"{drivers:,} drivers and {len(mutations) - drivers:,} passengers have a score"
    used += f" (skipped: {skipped})" * bool(skipped)
    if not 0 < drivers < len(mutations):
        remedy = "Both are needed; check the labels, and score the labelled list with --query"
        raise InputError(used, remedy, path=labels.name)
    log.info(f"Joined on {', '.join(matched.key)}: {used}.")

    tables = performance_tables(matched, Settings(resamples, seed, min_per_gene))
    tables["mutability"] = mutability_by_label(mutations)
    tables["thresholds"] = calibrate(
        matched.values.reindex(columns=[BSCORE])[BSCORE].to_numpy(float),
        mutations["is_driver"].to_numpy(),
        mutations.reindex(columns=["patients"])["patients"].max(),
    )
    tables["mutations"] = _used_rows(matched)
    for name, column in (("genes", "gene"), ("mutations", "gene"), ("mutations", "chrom")):
        if column in tables[name]:
            tables[name][column] = as_written(tables[name][column], table.rows, labels.rows)
    tables["skipped"] = _skipped_rows(labels, matched)
    _log_findings(table, labels, matched, tables, reference is not None)
    summary = {
        **counts,
        "scores_table": {**matched.score_account, "group": table.group},
        "joined_on": list(matched.key),
        "drivers": drivers,
        "passengers": len(mutations) - drivers,
        "driver_end": {each.name: "low" if each.low_is_driver else "high" for each in table.scores},
        "thresholds": tables["thresholds"].set_index("call")["log10_bscore"].to_dict(),
    }
    return Evaluation(tables, summary)


def calibrate(log10_bscore: Array, is_driver: Array, patients: float) -> pd.DataFrame:
    """The cuts at the best MCC and at 10% FPR among observed mutations, the stricter first.

    There are no rows unless both labels were observed and some cut is better than chance.
    """
    ranking = Ranking.of(np.where(log10_bscore < 0, -log10_bscore, np.nan), is_driver)
    curve = ranking.curve()
    if not curve.mcc.max() > 0:
        return pd.DataFrame(columns=_THRESHOLD_COLUMNS)
    levels = log10_bscore[ranking.rows[ranking.cuts[:-1]]]
    # Halfway to the next mutation, so that rounding cannot move one across.
    limits = (np.append(levels[0] - 1, levels) + np.append(levels, 0)) / 2
    rules = {"best_mcc": curve.mcc.argmax(), "10_fpr": np.flatnonzero(curve.fpr <= MAX_FPR)[-1]}
    ordered = sorted(rules, key=rules.__getitem__)
    at = [rules[rule] for rule in ordered]
    reached = [curve.sensitivity[at], curve.fpr[at], curve.mcc[at]]
    columns = [FORMAT, CALLS[:2], limits[at], ordered, *reached, patients]
    return pd.DataFrame(dict(zip(_THRESHOLD_COLUMNS, columns, strict=True)))


def _used_rows(matched: Matched) -> pd.DataFrame:
    rows = matched.mutations.drop(columns="row").rename(columns={"is_driver": "label"})
    rows["label"] = np.where(rows["label"], "driver", "passenger")
    values = matched.values.rename(columns={BSCORE: "log10_bscore"})
    return rows.assign(**{name: v for name, v in values.items() if name not in rows})


def _skipped_rows(labels: Labels, matched: Matched) -> pd.DataFrame:
    names = [name for name in ("line", *PROTEIN, *COORDINATES, "label") if name in labels.rows]
    written = {name: labels.rows.get(f"written_{name}", labels.rows[name]) for name in names}
    return pd.DataFrame(written | {"reason": matched.label_fates})[matched.label_fates != USED]


def _log_findings(
    table: ScoreTable,
    labels: Labels,
    matched: Matched,
    tables: dict[str, pd.DataFrame],
    has_reference: bool,
) -> None:
    absent = int((matched.label_fates == "not_in_scores").sum())
    if absent > WORRYING_SHARE_UNSCORED * len(labels.rows):
        log.warning(
            f"{absent:,} of {len(labels.rows):,} labelled mutations are not in {table.name}. "
            "bscore lists unobserved ones only with --query."
        )
    if absent and matched.key == PROTEIN and "pos" in labels.rows and not has_reference:
        log.info("With --reference, the labels' coordinates would decide their protein changes.")
    if conflicts := int((matched.label_fates == "conflicting_labels").sum()):
        log.warning(f"Left out {conflicts:,} rows that give one mutation both labels.")
    metrics = tables["metrics"].query("score != @BASELINE")
    overall = metrics[metrics["subset"] == "all"]
    if overall["missing"].any():
        lacking = overall[overall["missing"] > 0]
        log.warning(
            f"Some mutations have no {some_of(lacking['score'])}, so the scores are judged on "
            "different rows. Compare them by auroc_less_first, or use --missing common or last."
        )
    if backwards := overall["score"][overall["auroc_high"] < 0.5].tolist():
        log.warning(
            f"Worse than chance: {some_of(backwards)}. If a score's other end means driver, "
            "say so with --score NAME:low or NAME:high."
        )
    for score, lines in metrics.dropna(subset="auroc").groupby("score", sort=False):
        areas = (f"{line.auroc:.3f} {line.subset.replace('_', ' ')}" for line in lines.itertuples())
        log.info(f"AUROC of {score}: {', '.join(areas)}.")
    if BSCORE in matched.values and tables["thresholds"].empty:
        log.warning("No thresholds: the B-score separates no observed drivers from passengers.")
