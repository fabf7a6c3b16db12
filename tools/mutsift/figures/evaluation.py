"""The figures of score-eval, drawn from its tables alone."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mutsift.evaluation.metrics import BASELINE, MAX_FPR
from mutsift.figures import canvas
from mutsift.figures.canvas import draw_boxes
from mutsift.stats.ranks import BINS

Tables = Mapping[str, pd.DataFrame]

MOST_GENES_DRAWN = 40
_COLOURS = (canvas.BLUE, canvas.VERMILION, canvas.GREEN, canvas.ORANGE, canvas.PURPLE, canvas.SKY)


@canvas.house_style()
def draw_figure(name: str, tables: Tables) -> Figure | None:
    """`roc`, `precision_recall`, `genes` or `mutability`; None if there is nothing to show."""
    if name == "genes":
        return _genes(tables["genes"], _colours(tables["metrics"]))
    if name == "mutability":
        return _mutability(tables["mutability"])
    return _curves(tables["curves"], tables["metrics"], is_roc=name == "roc")


def _colours(metrics: pd.DataFrame) -> dict[str, str]:
    scores = [score for score in metrics["score"].unique() if score != BASELINE]
    return {**dict(zip(scores, cycle(_COLOURS))), BASELINE: canvas.GREY}


def _curves(curves: pd.DataFrame, metrics: pd.DataFrame, is_roc: bool) -> Figure | None:
    subsets, colours = curves["subset"].unique(), _colours(metrics)
    if not len(subsets):
        return None
    figure = Figure((max(2.9 * len(subsets), 4), 3.5 + 0.17 * len(colours)), layout="constrained")
    panels = figure.subplots(1, len(subsets), sharey=True, squeeze=False)[0]
    for axes, subset in zip(panels, subsets, strict=True):
        lines = metrics[metrics["subset"] == subset].set_index("score")
        for score, curve in curves[curves["subset"] == subset].groupby("score", sort=False):
            area = lines.loc[score, "auroc" if is_roc else "aupr"]
            style = {"color": colours[score], "linestyle": "--" if score == BASELINE else "-"}
            if is_roc:
                x, y, steps = curve["fpr"], curve["sensitivity"], "default"
            else:
                x, y, steps = curve["sensitivity"], curve["precision"].bfill(), "steps-pre"
            axes.plot(x, y, drawstyle=steps, label=f"{area:.3f}  {score}", linewidth=1.2, **style)
        drivers, passengers = lines[["drivers", "passengers"]].max()
        if is_roc:
            axes.axvline(MAX_FPR, color=canvas.GREY, linewidth=0.6, linestyle=":")
        chance = [0, 1] if is_roc else [drivers / (drivers + passengers)] * 2
        axes.plot([0, 1], chance, color=canvas.GREY, linewidth=0.6, linestyle=":")
        title = subset.replace("_", " ").capitalize()
        axes.set(xlabel="False positive rate" if is_roc else "Recall", ylim=(-0.02, 1.02))
        axes.set_title(f"{title}\n{drivers:,} drivers, {passengers:,} passengers", fontsize=9)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18))
    panels[0].set_ylabel("Sensitivity" if is_roc else "Precision")
    return figure


def _genes(genes: pd.DataFrame, colours: Mapping[str, str]) -> Figure | None:
    rows = genes[(genes["subset"] == "all") & (genes["in_mean"] == "yes")]
    if rows.empty:
        return None
    sizes = rows.groupby("gene")[["drivers", "passengers"]].max()
    sizes = sizes.loc[sizes.min(axis=1).nlargest(MOST_GENES_DRAWN).index]
    scores = rows["score"].unique()
    figure = Figure((6.5, 1.3 + len(sizes) * (0.15 + 0.06 * len(scores))), layout="constrained")
    axes = figure.subplots()
    for index, score in enumerate(scores):
        own = rows[rows["score"] == score].set_index("gene").reindex(sizes.index)
        y = np.arange(len(sizes)) + (index - (len(scores) - 1) / 2) * 0.7 / len(scores)
        axes.hlines(y, own["auroc_low"], own["auroc_high"], color=colours[score], linewidth=1)
        axes.plot(own["auroc"], y, "o", color=colours[score], markersize=3.5, label=f" {score}")
    axes.axvline(0.5, color=canvas.GREY, linewidth=0.6, linestyle=":")
    labels = [f"{gene} ({a:,} / {b:,})" for gene, a, b in sizes.itertuples()]
    axes.set_yticks(np.arange(len(sizes)), labels)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(sizes) - 0.5, -0.5), ylabel="Drivers / passengers")
    axes.set_xlabel("AUROC within the gene, with its 95% interval")
    figure.legend(loc="outside upper center", ncols=min(len(scores), 4))
    return figure


def _mutability(boxes: pd.DataFrame) -> Figure | None:
    boxes = boxes[boxes["p5"] > 0]
    if boxes.empty:
        return None
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.subplots()
    pvalues = boxes.groupby(boxes["bin"].astype(str))["mann_whitney_p"].first()
    bins = [name for name in ("all", *BINS) if name in pvalues]
    colours = {"driver": canvas.VERMILION, "passenger": canvas.BLUE}
    figure.legend(
        handles=draw_boxes(axes, boxes, bins, "label", colours), loc="outside upper center", ncols=2
    )
    notes = [f"\np = {p:.1g}" if np.isfinite(p) else "" for p in pvalues[bins]]
    axes.set_xticks(range(len(bins)), [name + note for name, note in zip(bins, notes, strict=True)])
    axes.set(xlabel="Patients with the mutation (p: Mann-Whitney)", ylabel="Mutability")
    return figure
