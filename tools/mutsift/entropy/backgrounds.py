"""One background model for each cancer type: fitted to a cohort, written, and read back."""

import logging
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.background.profile import build_profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.samples import POOLED
from mutsift.entropy import markov0
from mutsift.errors import InputError, some_of
from mutsift.io.layouts import Layout
from mutsift.io.sources import PathLike
from mutsift.io.tables import read_table
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import CHANNELS
from mutsift.runtime import in_threads

log = logging.getLogger(__name__)

BackgroundKind = Literal["trinucleotide", "markov0"]
CHANNELS_OF: dict[BackgroundKind, tuple[str, ...]] = {
    "trinucleotide": CHANNELS,
    "markov0": markov0.BASE_CHANGES,
}
# Within a model; the product of ten such ratios is still a double.
WIDEST_RATIO = 1e12

MODELS = Layout(
    "a table of background models",
    {
        "group": ("group", "cancer_type"),
        **{name: (name,) for name in ("channel", "rate", "count", "sites", "source")},
    },
    ("group", "channel", "rate"),
    {"rate": "number", "count": "optional_number", "sites": "optional_number"},
)


@dataclass(frozen=True, eq=False)
class Models:
    """The arrays are model x channel. Only the ratios of one model's rates matter."""

    background: BackgroundKind
    names: list[str]
    sources: list[str]  # "own", "average" (of the other types) or "bundled" (TCGA's average)
    count: Array
    sites: Array
    rate: Array
    origin: object = None  # the file that they were read from

    def channel_of(self, substitutions: Changes) -> Array:
        is_markov = self.background == "markov0"
        return markov0.base_change(substitutions) if is_markov else substitutions.channel

    def rows_for(self, cancer_types: pd.Series) -> Array:
        """Each patient's model: their type's, or else the pool's."""
        kind, names = pd.factorize(cancer_types, sort=True)
        exact = {name: row for row, name in enumerate(self.names)}
        loose = {name.casefold(): row for name, row in exact.items()}
        rows = np.array([exact.get(name, loose.get(name.casefold(), -1)) for name in names])
        if (rows < 0).any() and POOLED not in loose:
            lacking = some_of(name or "patients without a type" for name in names[rows < 0])
            cause = f"there is no model for {lacking} (only for {some_of(self.names)})"
            raise InputError(cause, f"Add theirs, or one named {POOLED}", path=self.origin)
        if unlisted := [name for name in names[rows < 0] if name]:
            log.warning(f"{self.origin}: types without a model take {POOLED}: {some_of(unlisted)}.")
        return np.where(rows < 0, loose.get(POOLED, -1), rows)[kind]

    @property
    def borrowed(self) -> list[str]:
        """The models that fell back on an average."""
        pairs = zip(self.names, self.sources, strict=True)
        return [name for name, source in pairs if source in ("average", "bundled")]

    @property
    def table(self) -> pd.DataFrame:
        channels = CHANNELS_OF[self.background]
        return pd.DataFrame(
            {
                "group": np.repeat(self.names, len(channels)),
                "channel": np.tile(channels, len(self.names)),
                "count": pd.array(self.count.ravel().round(), dtype="Int64"),
                "sites": pd.array(self.sites.ravel().round(), dtype="Int64"),
                "rate": self.rate.ravel(),
                "source": np.repeat(self.sources, len(channels)),
            }
        )


def fit_models(cohort: Cohort, background: BackgroundKind = "trinucleotide") -> Models:
    """A model for the whole cohort, which patients without a type take, and one for each type."""
    names = [POOLED, *cohort.cancer_types]
    if background not in CHANNELS_OF:
        raise InputError(f"there is no background {background!r}", f"Use {some_of(CHANNELS_OF)}")
    if background == "trinucleotide":
        profiles = list(in_threads(build_profile, cohort.groups()))
        count, sites, rate = np.stack([(p.count, p.sites, p.rate) for p in profiles], axis=1)
        return Models(background, names, ["own"] * len(names), count, sites, rate)

    count, sites = markov0.silent_counts(cohort)
    rate = markov0.relative_rates(count, sites)
    is_own = ~np.isnan(rate[:, 0])
    can_average = is_own[1:].any()
    rate[~is_own] = rate[1:][is_own[1:]].mean(axis=0) if can_average else markov0.bundled_average()
    sources = np.where(is_own, "own", "average" if can_average else "bundled").tolist()
    models = Models(background, names, sources, count, sites, rate)
    if models.borrowed:
        log.info(
            f"No silent change in a patient with over {markov0.BURDEN_THRESHOLD} coding mutations, "
            f"so the {'other' if can_average else 'TCGA'} types' average model stands in for "
            f"{some_of(models.borrowed, 12)}."
        )
    return models


def read_models(path: PathLike) -> Models:
    """A table like `Models.table`, or a profile. Its channels tell which background it holds."""
    table = read_table(path, MODELS)
    rows = table.frame
    if rows.empty:
        raise InputError("the table has no rows", "Write one with --write-models", path=table.name)
    channel = rows["channel"].str.upper().str.replace(" ", "")
    background: BackgroundKind = "trinucleotide" if "[" in channel.iloc[0] else "markov0"
    channels = CHANNELS_OF[background]
    column = pd.Index(channels).get_indexer(channel)
    row, names = pd.factorize(rows["group"], sort=True)
    table.refuse(rows["group"] == "", "the group is missing", f"Name a cancer type, or {POOLED}")
    table.refuse(column < 0, "{channel!r} is no channel", f"Write all like {channels[0]}")
    is_repeat = pd.Index(row * len(channels) + column).duplicated()
    table.refuse(is_repeat, "{group} has {channel} twice", "Remove one")
    rate = rows["rate"].to_numpy(float)
    is_usable = np.isfinite(rate) & (rate > 0)
    table.refuse(
        ~is_usable, "the rate of {channel} is not a number above 0", "Give every change a rate"
    )
    highest = rows.groupby("group")["rate"].transform("max").to_numpy()
    cause = (
        f"the rate of {{channel}} is over {WIDEST_RATIO:.0e} times below the highest of {{group}}"
    )
    table.refuse(rate < highest / WIDEST_RATIO, cause, "Raise it")

    def spread(name: str) -> Array:
        cells = np.full((len(names), len(channels)), np.nan)
        cells[row, column] = rows.get(name, np.nan)
        return cells

    if len(gaps := np.argwhere(np.isnan(spread("rate")))):
        cause = f"{names[gaps[0, 0]]} has no rate for {channels[gaps[0, 1]]}"
        raise InputError(cause, f"Each group needs all {len(channels)} channels", path=table.name)
    sources = rows.assign(source=rows.get("source", "")).groupby("group")["source"].first()
    count, sites, rate = map(spread, ("count", "sites", "rate"))
    return Models(
        background, list(names), list(sources.str.lower()), count, sites, rate, table.name
    )
