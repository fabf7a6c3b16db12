"""The spectra of SNVs, indels and doublets, mutability along genes, and each sample's burden."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter

from mutsift.arrays import Array
from mutsift.figures.canvas import BLUE, INK, VERMILION, heading, house_style, short
from mutsift.reference.contexts import CHANNELS
from mutsift.reference.event_classes import DBS78, ID83

if TYPE_CHECKING:
    from mutsift.background.possible_changes import PossibleChanges


class _Spectrum(NamedTuple):
    """Each block has its name and its place as well, so none relies on colour."""

    name: str
    blocks: list[str]  # for each bar
    bars: list[str]
    colours: Sequence[str]  # for each block, after COSMIC's
    remark: str = ""


def _indel_names(label: str) -> tuple[str, str]:
    size, kind, unit, copies = label.split(":")
    longer = size + "+" * (size == "5")
    if unit == "M":
        return "Microhomology", f"{longer}:{copies}" + "+" * (copies == "5")
    block = f"{kind} {longer if unit == 'R' else unit}"
    return block, str(int(copies) + (kind == "Del")) + "+" * (copies == "5")


_SNVS = _Spectrum(
    "Substitutions",
    [channel[2:5] for channel in CHANNELS],
    [channel[0] + channel[2] + channel[6] for channel in CHANNELS],
    ("#03BCEE", "#010101", "#E32926", "#CAC9C9", "#A1CE63", "#EBC6C4"),
)
_INDELS = _Spectrum(
    "Indels",
    [_indel_names(label)[0] for label in ID83],
    [_indel_names(label)[1] for label in ID83],
    (
        *("#FDBE6F", "#FF8002", "#B0DD8B", "#36A12E", "#FDCAB5", "#FC8A6A", "#F14432"),
        *("#BC191A", "#D0E1F2", "#94C4DF", "#4A98C9", "#1764AB", "#8683BD"),
    ),
    "Copies of the base or unit in the reference; for microhomology, bases deleted : bases shared",
)
_DOUBLETS = _Spectrum(
    "Doublets",
    [f"{label[:2]}>NN" for label in DBS78],
    [label[3:] for label in DBS78],
    (
        *("#03BDEF", "#0366CC", "#A2CF63", "#016601", "#FF9999"),
        *("#E42926", "#FFB266", "#FF8001", "#CC99FF", "#4C0199"),
    ),
)
# Lengths are inches.
WIDTH, MARGIN, HEADER_HEIGHT, PANEL_HEIGHT, LABELS = 11.5, 0.9, 0.7, 1.5, 0.3
TYPES_IN_A_ROW, MOST_TYPES, TYPE_HEIGHT = 6, 40, 0.7
LONGEST_TYPE = 18
MOST_GENES, GENE_HEIGHT = 8, 1.5
PER_MILLION, RATE_LABEL = 1e6, "Rate per million\nsites and patient"


@house_style()
def profile_figure(
    profile: pd.DataFrame, indels: Array | None = None, doublets: Array | None = None
) -> Figure:
    """The counts and rates of the table's first group, over the counts of each cancer type.

    Between them come the group's counts in the classes of ID83 and DBS78, if it has any.
    """
    by_group = profile.set_index("channel").groupby("group", sort=False)
    (_, pooled), *types = ((name, rows.reindex(CHANNELS)) for name, rows in by_group)
    types = types if len(types) > 1 else []
    largest = sorted(types, key=lambda each: -each[1]["count"].sum())[:MOST_TYPES]
    rows, above = -(-len(largest) // TYPES_IN_A_ROW), HEADER_HEIGHT + 2 * PANEL_HEIGHT + LABELS
    spectra = [(_INDELS, indels), (_DOUBLETS, doublets)]
    shown = [(kind, counts) for kind, counts in spectra if counts is not None and counts.any()]
    step = HEADER_HEIGHT + PANEL_HEIGHT + LABELS
    figure = Figure((WIDTH, above + len(shown) * step + (rows and 0.3) + rows * TYPE_HEIGHT))
    for kind, counts in shown:
        title = f"{kind.name} in genes, once for each patient ({counts.sum():,})"
        _draw_profile(figure, {kind.name: counts}, title, kind, above)
        above += step
    panels = {"Substitutions": pooled["count"], RATE_LABEL: pooled["rate"] * PER_MILLION}
    title = f"Substitutions seen in one patient each ({pooled['count'].sum():,.0f}), and the rates"
    _draw_profile(figure, {name: each.to_numpy(float) for name, each in panels.items()}, title)
    if largest:
        some = f"The {len(largest)} most mutated of {len(types)}" if len(types) > MOST_TYPES else ""
        words = f"{some or 'All'} cancer types: substitutions, each on its own scale"
        figure.text(MARGIN / WIDTH, 1 - (above + 0.15) / figure.get_figheight(), words)
    step = (WIDTH - MARGIN) / TYPES_IN_A_ROW
    for at, (name, own) in enumerate(sorted(largest, key=lambda each: each[0])):
        row, column = divmod(at, TYPES_IN_A_ROW)
        top = above + 0.45 + row * TYPE_HEIGHT
        axes = _axes_at(figure, MARGIN + column * step, top, step - 0.15, TYPE_HEIGHT - 0.3)
        _draw_bars(axes, own["count"].to_numpy(float))
        axes.set_axis_off()
        label = f"{short(name)[:LONGEST_TYPE]} ({own['count'].sum():,.0f})"
        axes.text(0, 1.05, label, transform=axes.transAxes, size=8)
    return figure


@house_style()
def mutability_figure(rates: Array, codons: pd.DataFrame | None) -> Figure:
    """The rates in use, and below them each codon's total, from a table of --codon-totals."""
    genes = [] if codons is None else list(codons.groupby("gene", sort=False, observed=True))
    above = HEADER_HEIGHT + PANEL_HEIGHT + LABELS
    figure = Figure((WIDTH, above + len(genes) * GENE_HEIGHT + 0.1))
    _draw_profile(figure, {RATE_LABEL: rates * PER_MILLION}, "Rates behind the mutabilities")
    for at, (gene, rows) in enumerate(genes):
        top = above + 0.3 + at * GENE_HEIGHT
        axes = _axes_at(figure, MARGIN, top, WIDTH - MARGIN - 0.15, GENE_HEIGHT - 0.6)
        first, last = rows["codon"].min(), rows["codon"].max()
        heights = rows.set_index("codon")["mutability"].reindex(range(first, last + 1)).fillna(0)
        axes.stairs(heights * PER_MILLION, np.arange(first, last + 2) - 0.5, fill=True, color=BLUE)
        axes.set(xlim=(first - 0.5, last + 0.5), ylabel="Per million")
        heading(axes, f"{short(gene)}: the chance of any substitution in one patient, by codon")
    return figure


def _axes_at(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Lengths are inches from the top left corner."""
    across, down = figure.get_size_inches()
    return figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )


def _draw_profile(
    figure: Figure, heights: dict[str, Array], title: str, kind: _Spectrum = _SNVS, above: float = 0
) -> None:
    """A panel for each label of `heights`, between the names of the blocks and of the bars."""
    panels = []
    for at, (name, values) in enumerate(heights.items()):
        top = above + HEADER_HEIGHT + at * PANEL_HEIGHT
        panels.append(
            axes := _axes_at(figure, MARGIN, top, WIDTH - MARGIN - 0.15, PANEL_HEIGHT - 0.15)
        )
        _draw_bars(axes, values, kind)
        axes.set(xticks=[], ylabel=name)
        axes.locator_params("y", nbins=4, integer=True)
    first, last = panels[0], panels[-1]
    style = {"family": "monospace", "size": 7, "rotation": 90, "ha": "center", "va": "top"}
    for at, name in enumerate(kind.bars):
        last.text(at, -0.03, name, style, transform=last.get_xaxis_transform())
    last.text(0.5, -0.17, kind.remark, transform=last.transAxes, size=8, ha="center", va="top")
    left = -0.4
    for (name, size), colour in zip(Counter(kind.blocks).items(), kind.colours, strict=True):
        first.axvspan(left, left + size - 0.2, 1.02, 1.08, color=colour, lw=0, clip_on=False)
        middle = left + size / 2 - 0.1
        first.text(middle, 1.12, name, transform=first.get_xaxis_transform(), ha="center")
        left += size
    first.text(0, 1.32, title, transform=first.transAxes, size=10)


def _draw_bars(axes: Axes, heights: Array, kind: _Spectrum = _SNVS) -> None:
    """One collection, since 96 patches for each cancer type would take seconds."""
    heights = np.nan_to_num(heights)
    x = np.arange(len(heights))[:, None] + [-0.38, -0.38, 0.38, 0.38]
    corners = np.stack([x, heights[:, None] * [0, 1, 1, 0]], axis=2)
    colours = np.repeat(kind.colours, list(Counter(kind.blocks).values())).tolist()
    axes.add_collection(PolyCollection(list(corners), facecolors=colours, linewidths=0))
    axes.set(xlim=(-0.6, len(heights) - 0.4), ylim=(0, 1.04 * heights.max() or 1))


@house_style()
def burden_figure(samples: pd.DataFrame) -> Figure:
    """From the table of --sample-counts. Samples that were left out are not drawn."""
    kept = samples[samples["left_out"] == ""]
    sizes = kept.groupby("cancer_type")["snvs"].agg(["size", "median"])
    shown = sizes.nlargest(MOST_TYPES, "size").sort_values("median", kind="stable")
    kept = kept[kept["cancer_type"].isin(shown.index)]
    by_type = kept.groupby("cancer_type")["snvs"]
    share = (by_type.rank(method="first") - 0.5) / by_type.transform("size")
    x = shown.index.get_indexer(kept["cancer_type"]) + 0.8 * (share.to_numpy() - 0.5)
    unnamed = "No type" if len(sizes) > 1 else "All"
    names = [f"{short(name) or unnamed} ({size:,})" for name, size in shown["size"].items()]
    is_upright = len(names) > 3
    width = float(np.clip(1.5 + 0.27 * len(names), 5.2, 10))
    below = 0.2 + (0.068 * max(map(len, names)) if is_upright else 0.2)
    figure = Figure((width, 3.6 + below))
    height = figure.get_figheight()
    axes = figure.add_axes((0.8 / width, below / height, 1 - 0.95 / width, 3.2 / height))
    is_high, snvs = kept["hypermutated"].to_numpy(bool), kept["snvs"].to_numpy()
    axes.plot(x[~is_high], snvs[~is_high], "o", color=BLUE, markersize=2.5, mew=0)
    if is_high.any():
        label = f"Hypermutated ({is_high.sum():,})"
        axes.plot(x[is_high], snvs[is_high], "^", color=VERMILION, ms=3.5, mew=0, label=label)
        axes.legend(loc="upper left", handletextpad=0)
    places = np.arange(len(names))
    axes.hlines(shown["median"], places - 0.4, places + 0.4, color=INK, linewidth=1)
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    axes.yaxis.set_major_locator(FixedLocator([0, *np.outer(10 ** np.arange(7), [1, 3]).ravel()]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.set(
        xlim=(-0.6, len(names) - 0.4), ylim=(-0.2, 2 * max(snvs.max(), 5)), ylabel="Coding SNVs"
    )
    axes.set_xticks(places, names, rotation=90 * is_upright, size=8)
    remark = f" ({MOST_TYPES} of {len(sizes)} types)" if len(sizes) > MOST_TYPES else ""
    heading(axes, f"Mutations in each sample, and the median{remark}")
    return figure


def draw_mutability(possible: "PossibleChanges") -> Figure:
    codons = None
    if len(possible.genes) <= MOST_GENES:
        # A copy, or these rows would be counted in the summary.
        codons = pa.concat_tables(replace(possible, summary={}).codon_totals()).to_pandas()
    return mutability_figure(possible.mutabilities.rates, codons)
