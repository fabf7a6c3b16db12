"""Writing an analysis into a folder of tables and figures with fixed names."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from mutsift.io.outputs import Outputs
from mutsift.second_process import aside

if TYPE_CHECKING:
    from mutsift.extremes.results import ExtremeValues

# Each is a module here, with a `draw_figure(name, tables)`.
Analysis = Literal["extremes", "evaluation", "recurrence"]
FIGURES: dict[Analysis, tuple[str, ...]] = {
    "extremes": (
        *("density", "density_types", "qq", "frechet", "frechet_types", "frechet_genes"),
        *("bootstrap", "posterior", "selection"),
    ),
    "evaluation": ("roc", "precision_recall", "genes", "mutability"),
    "recurrence": ("recurrence", "roles", "types", "genes"),
}
IMAGE_FORMATS = ("png", "pdf", "svg")


def _draw(
    analysis: Analysis, tables: Mapping[str, pd.DataFrame], endings: tuple[str, ...]
) -> dict[str, bytes]:
    # Imported here: a run without figures need not wait for matplotlib.
    from mutsift.figures.canvas import render

    draw = import_module(f"mutsift.figures.{analysis}").draw_figure
    return {
        f"{name}.{ending}": render(figure, ending)
        for name in FIGURES[analysis]
        if (figure := draw(name, tables))
        for ending in endings
    }


def write_analysis(
    outputs: Outputs,
    folder: Path,
    analysis: Analysis,
    tables: Mapping[str, pd.DataFrame],
    *,
    figures: bool = True,
    svg: bool = False,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Write the tables and their figures, and retire an earlier run's.

    `meanwhile` is other work, to be done while a second process draws.
    """
    images = aside(_draw, analysis, tables, IMAGE_FORMATS[: 2 + svg]) if figures else dict
    for name, table in tables.items():
        outputs.write_table(folder / f"{name}.tsv", table)
    outputs.supersede(folder / f"{n}.{end}" for n in FIGURES[analysis] for end in IMAGE_FORMATS)
    meanwhile()
    for name, image in images().items():
        with outputs.open(folder / name) as stream:
            stream.write(image)


def write_extremes(
    outputs: Outputs,
    folder: Path,
    result: "ExtremeValues",
    *,
    replicates: bool = False,
    **options: Any,
) -> None:
    """`options` are those of `write_analysis`."""
    outputs.supersede([folder / "replicates.tsv"])
    tables = result.tables | ({"replicates": result.replicates} if replicates else {})
    write_analysis(outputs, folder, "extremes", tables, **options)
