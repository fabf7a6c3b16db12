"""The figures of mutability against recurrence, drawn from its tables alone."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mutsift.figures import canvas
from mutsift.figures.canvas import draw_boxes
from mutsift.stats.ranks import BINS

SIGNIFICANT = 0.01
PANELS_IN_A_ROW = 4
_COLOURS = {"missense": canvas.BLUE, "nonsense": canvas.VERMILION, "silent": canvas.GREEN}


@canvas.house_style()
def draw_figure(name: str, tables: Mapping[str, pd.DataFrame]) -> Figure | None:
    """`recurrence`, `roles`, `types` or `genes`; None if there is nothing to show.

    The first three need only the table `recurrence`.
    """
    if name == "genes":
        return _gene_correlations(tables["gene_tests"])
    boxes = tables["recurrence"]
    boxes = boxes[boxes["consequence"].isin(_COLOURS) & (boxes["p5"] > 0)]
    if boxes.empty:
        return None
    is_pooled, is_any_role = boxes["group"] == boxes["group"].iloc[0], boxes["role"] == "all"
    if name == "types":
        return _panels(boxes[~is_pooled & is_any_role], "group")
    if name == "roles":
        return _panels(boxes[is_pooled & ~is_any_role], "role")
    return _panels(boxes[is_pooled & is_any_role], None)


def _panels(boxes: pd.DataFrame, by: str | None) -> Figure | None:
    if boxes.empty:
        return None
    parts = list(boxes.groupby(by, sort=False)) if by else [("", boxes)]
    columns, rows = min(len(parts), PANELS_IN_A_ROW), -(-len(parts) // PANELS_IN_A_ROW)
    figure = Figure((max(2.9 * columns, 5.5), 0.8 + 2.6 * rows), layout="constrained")
    handles: dict[object, Patch] = {}
    for index, (title, part) in enumerate(parts, start=1):
        axes = figure.add_subplot(rows, columns, index)
        patches = draw_boxes(axes, part, BINS, "consequence", _COLOURS)
        handles |= {patch.get_label(): patch for patch in patches}
        axes.set_title({"none": "no role given"}.get(title, title.replace("_", " ")), fontsize=9)
    if by == "role":
        limits = [axes.get_ylim() for axes in figure.axes]
        for axes in figure.axes:
            axes.set_ylim(np.min(limits), np.max(limits))
    figure.legend(handles=list(handles.values()), loc="outside upper center", ncols=len(handles))
    figure.supxlabel("Patients with the change", fontsize=9)
    figure.supylabel(f"{boxes['level'].iloc[0].capitalize()} mutability", fontsize=9)
    return figure


def _gene_correlations(tests: pd.DataFrame) -> Figure | None:
    tests = tests[tests["consequence"].isin(_COLOURS) & tests["spearman"].notna()]
    if tests.empty:
        return None
    shown = [name for name in _COLOURS if (tests["consequence"] == name).any()]
    figure = Figure((max(3 * len(shown), 4), 3), layout="constrained")
    edges = np.histogram_bin_edges(tests["spearman"].to_numpy(float), 30)
    panels = figure.subplots(1, len(shown), sharex=True, squeeze=False)[0]
    for axes, name in zip(panels, shown, strict=True):
        own = tests[tests["consequence"] == name]
        clear = own[own["spearman_p"] < SIGNIFICANT]
        for rows, is_filled in ((own, False), (clear, True)):
            counts = np.histogram(rows["spearman"], edges)[0]
            axes.stairs(counts, edges, color=_COLOURS[name], fill=is_filled)
        axes.axvline(0, color=canvas.GREY, linewidth=0.6, linestyle=":")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        title = f"{name}: {len(own):,} genes\nfilled: {len(clear):,} with p < {SIGNIFICANT}"
        axes.set_title(title, fontsize=9)
    panels[0].set_ylabel("Genes")
    figure.supxlabel("Spearman's correlation of mutability with recurrence", fontsize=9)
    return figure
