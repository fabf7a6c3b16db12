"""What all figures share: their look, panels, box plots and their way into a file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

from mutsift.arrays import Array

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY, INK = "#56B4E9", "#CC79A7", "#999999", "#222222"

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a "$" in a user's name stays a "$"
    "axes.formatter.use_mathtext": False,
    "svg.hashsalt": "mutsift",
    "pdf.fonttype": 42,
}
# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}

MODEL_NAMES = {
    "gev": "GEV",
    "gev_bayes": "GEV, posterior mean",
    "gpd": "Generalised Pareto",
    "pareto": "Pareto",
}
LONGEST_NAME = 22

_SHARE_OF_A_SLOT = 0.8


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and render inside this; it also works as a decorator, `@house_style()`."""
    with mpl.rc_context(_STYLE):
        yield


@house_style()
def render(figure: Figure, image_format: str, dpi: int = 150) -> bytes:
    """The figure as PNG, PDF or SVG."""
    image = BytesIO()
    figure.savefig(image, format=image_format, dpi=dpi, metadata=_METADATA[image_format])
    return image.getvalue()


def short(name: object) -> str:
    text = str(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"


def panels(
    title: str,
    count: int,
    most_columns: int,
    size: tuple[float, float],
    labels: tuple[str, str],
    gaps: tuple[float, float] = (0.55, 0.6),
    left: float = 0.8,
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels. Lengths are inches: a layout engine would draw it twice."""
    columns = min(count, most_columns)
    rows = math.ceil(count / columns)
    top, bottom = 0.65, gaps[1]
    width = max(left + columns * (size[0] + gaps[0]) - gaps[0] + 0.3, 5.0)
    height = top + rows * (size[1] + gaps[1]) - gaps[1] + bottom
    figure = Figure(figsize=(width, height))
    # Not bold: embedding a second font takes as long as the rest of a PDF.
    figure.text(0.15 / width, 1 - 0.12 / height, title, va="top", size=11.5)
    figure.text(0.5, 0.1 / height, labels[0], ha="center")
    figure.text(0.12 / width, 0.5, labels[1], va="center", rotation=90)
    axes = []
    for at in range(count):
        row, column = divmod(at, columns)
        x = left + column * (size[0] + gaps[0])
        y = height - top - size[1] - row * (size[1] + gaps[1])
        panel = figure.add_axes((x / width, y / height, size[0] / width, size[1] / height))
        panel.tick_params(labelsize=8)
        panel.locator_params(nbins=4)
        axes.append(panel)
    return figure, axes


def heading(panel: Axes, text: str) -> None:
    # A given height spares matplotlib a measurement of everything in the panel.
    panel.set_title(text, loc="left", size=9, y=1.0)


def as_powers_of_ten(axis: Axis, most: int) -> None:
    """Label an axis that holds decimal logarithms with the numbers themselves."""
    low, high = axis.get_view_interval()
    decades = 10.0 ** np.arange(math.floor(low), math.ceil(high))
    for steps in ([1], [1, 2, 5], [1, 1.5, 2, 3, 4, 6, 8]):
        ticks = np.outer(decades, steps).ravel()
        ticks = ticks[(ticks >= 10**low) & (ticks <= 10**high)]
        if len(ticks) >= 3:
            break
    ticks = ticks[:: max(math.ceil(len(ticks) / most), 1)]
    axis.set_ticks(np.log10(ticks), [f"{tick:g}" for tick in ticks])


def log10(values: Array) -> Array:
    """NaN, which is not drawn, for what is not positive."""
    values = np.asarray(values, dtype=float)
    return np.log10(np.where(values > 0, values, np.nan))


def violin(place: float, values: Array, density: Array) -> Array:
    """The corners of an upright violin."""
    half = 0.42 * density / density.max()
    return np.column_stack([np.r_[place - half, place + half[::-1]], np.r_[values, values[::-1]]])


def draw_boxes(
    axes: Axes, boxes: pd.DataFrame, bins: Sequence[str], by: str, colours: Mapping[str, str]
) -> list[Patch]:
    """A box for each bin and each value of the column `by`; whiskers span 5% to 95%."""
    shown = [name for name in colours if (boxes[by] == name).any()]
    width = _SHARE_OF_A_SLOT / max(len(shown), 1)
    for index, name in enumerate(shown):
        rows = boxes[(boxes[by] == name) & boxes["bin"].astype(str).isin(bins)]
        x = (
            pd.Index(bins).get_indexer(rows["bin"].astype(str))
            + (index - (len(shown) - 1) / 2) * width
        )
        axes.vlines(x, rows["p5"], rows["p95"], color=colours[name], linewidth=1)
        height = rows["q3"] - rows["q1"]
        axes.bar(x, height, width * 0.85, bottom=rows["q1"], color=colours[name])
        axes.hlines(rows["median"], x - width * 0.42, x + width * 0.42, color=INK, linewidth=1.2)
    axes.use_sticky_edges = False
    axes.set(yscale="log", xlim=(-0.6, len(bins) - 0.4))
    axes.set_xticks(np.arange(len(bins)), bins)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0e}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    # At least two powers of ten stay in sight, or the axis would have no scale.
    low, high = np.log10([boxes["p5"].min(), boxes["p95"].max()])
    axes.set_ylim(10 ** np.floor(low - 0.01), 10 ** np.ceil(high + 0.01))
    return [Patch(color=colours[name], label=name.replace("_", " ")) for name in shown]
