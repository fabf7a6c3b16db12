"""What all figures share: their look, panels, box plots and their way into a file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY, INK = "#56B4E9", "#CC79A7", "#999999", "#222222"

# A small part of DejaVu Sans (see scripts/bundle-font): the whole takes most of a PDF's time.
fontManager.addfont(Path(__file__).with_name("sans.ttf"))

_STYLE: Any = {
    "font.family": ["Mutsift Sans", "DejaVu Sans"],
    "text.hinting": "none",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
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
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 2}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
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
    figure.savefig(image, format=image_format, dpi=dpi, **_SAVING[image_format])
    return image.getvalue()


def short(name: object) -> str:
    text = str(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"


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
