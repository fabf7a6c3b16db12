"""The page's pictures: the tools' own figures, each with a caption that says how to read it."""

import struct
from base64 import b64encode
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from mutsift.cohort.tables import sample_counts
from mutsift.figures import entropy as entropy_figures
from mutsift.figures import evaluation as evaluation_figures
from mutsift.figures import extremes as extreme_figures
from mutsift.figures import recurrence as recurrence_figures
from mutsift.figures.calls import Possible, qq_figure
from mutsift.figures.canvas import render
from mutsift.figures.profiles import burden_figure, profile_figure
from mutsift.report.findings import Group
from mutsift.report.results import Results

# Screen pixels for each of an image's own, which makes its 9-point text as large as the page's.
SCALE = 0.7

CAPTIONS = {
    "profile": (
        "Mutational profile",
        "Each substitution between each pair of neighbours. Recurrent changes may be selected, "
        "and are left out. The rates, which give mutability, are per site where the substitution "
        "can happen; with few mutations they lean on the pan-cancer shape.",
    ),
    "burden": ("Mutation burden", "Each point is a sample, and each line a median."),
    "qq": (
        "Is the background right?",
        "Silent changes should stay on or below the line; counts are whole numbers, so below is "
        "normal. Non-silent changes above it are the signal, though a gene with many rare "
        "changes can hold drivers without it. If silent ones rise too, suspect germline variants "
        "or artefacts.",
    ),
    "recurrence": (
        "Mutability by recurrence",
        "Passengers recur where mutability is high. If missense and nonsense changes of 3 or "
        "more patients are less mutable than silent ones, selection put them there. Boxes hold "
        "half of the changes, and whiskers 90%.",
    ),
    "entropy_scatter": (
        "Likeliness against entropy",
        "Each point is a codon changed in 3 or more patients. To the left, its changes are "
        "unlike the background's. Toward the bottom, few amino acids are favoured, as with a "
        "gain of function.",
    ),
    "entropy_sets": ("Z-scores by set", "Known drivers and labelled sets, beside other codons."),
    "gev_density": (
        "Frequencies of driver sites",
        "MFaT is the share of patients with a site mutated. Bars are the cohort, and lines the "
        "fitted models.",
    ),
    "gev_qq": ("Fit of the models", "The closer to the line, the better a model fits."),
    "gev_frechet": ("Fréchet plot", "A straight line means a heavy, power-law tail."),
    "gev_selection": (
        "Selection coefficients",
        "The posterior of each leading site's share of patients; the dot is its mean.",
    ),
    "gev_bootstrap": ("Bootstrap", "How much each parameter varies when the sites are resampled."),
    "gev_posterior": ("Bayesian fits", "A shape above 0 means a heavy tail."),
    "gev_density_types": ("Frequencies by cancer type", "The same fit within each cancer type."),
    "gev_frechet_types": ("Fréchet plots by cancer type", "Straight lines mean heavy tails."),
    "gev_frechet_genes": ("Fréchet plots by gene", "The genes with the most recurrent sites."),
    "roc": ("ROC curves", "Labelled drivers against passengers. The legend gives each area."),
    "precision_recall": ("Precision and recall", "The legend gives the area under each curve."),
}


class Picture(NamedTuple):
    title: str
    caption: str
    source: str
    width: int
    height: int


def pictures(results: Results, pooled: Group) -> dict[str, Picture]:
    """Those that the results allow, by their names in CAPTIONS."""
    images = {name: render(figure, "png") for name, figure in _figures(results, pooled) if figure}
    images |= {f"gev_{name}": image for name, image in results.extreme_images.items()}
    return {name: _picture(name, image) for name, image in images.items() if name in CAPTIONS}


def _picture(name: str, png: bytes) -> Picture:
    width, height = (round(SCALE * side) for side in struct.unpack(">II", png[16:24]))
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return Picture(*CAPTIONS[name], source, width, height)


def _figures(results: Results, pooled: Group) -> Iterator[tuple[str, Figure | None]]:
    tables = results.tables
    if len(tables.get("profile", ())):
        yield "profile", profile_figure(tables["profile"])
    if results.cohort is not None and len(results.cohort.samples) > 1:
        yield "burden", burden_figure(sample_counts(results.cohort))
    if pooled.ranked is not None and not results.is_partial:
        yield "qq", qq_figure(pooled.ranked, possible_changes(results))
    if "recurrence" in tables:
        yield "recurrence", recurrence_figures.draw_figure("recurrence", tables)
    if (codons := tables.get("entropy")) is not None:
        yield "entropy_scatter", entropy_figures.likeliness_against_entropy(codons)
        if codons["labels"].nunique() > 1:
            yield "entropy_sets", entropy_figures.z_distributions(codons)
    for name in () if results.extreme_images else extreme_figures.RECIPES:
        yield f"gev_{name}", extreme_figures.draw_figure(name, tables)
    if "curves" in tables and "metrics" in tables:
        for name in ("roc", "precision_recall"):
            yield name, evaluation_figures.draw_figure(name, tables)


def possible_changes(results: Results) -> Possible:
    """In what was sequenced. Without a cohort, the summary's total is split as the reference's."""
    if results.cohort is not None:
        return Possible.of(results.cohort.territory.counts, results.level)
    whole = Possible.of(results.reference.counts, results.level)
    share = results.call_facts().get("tests", sum(whole)) / sum(whole)
    return Possible(*(share * count for count in whole))
