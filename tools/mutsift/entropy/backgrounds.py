"""One background model for each cancer type: fitted to a cohort, written, and read back."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import permutations
from typing import Literal

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges, in_steps
from mutsift.background.profile import Profile, build_profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.panels import Territory
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError, some_of, warn_of
from mutsift.io.layouts import Layout
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import BASES, CHANNELS, NO_CHANNEL, WIDE_CHANNEL, Role
from mutsift.runtime import in_threads

log = logging.getLogger(__name__)

# markov0, the background of Mattiuz et al. 2018, has 12 rates on the coding strand.
BASE_CHANGES = tuple(f"{old}>{new}" for old, new in permutations(BASES, 2))
# Only patients with more coding mutations than this contribute.
BURDEN_THRESHOLD = 100
# What a change that was never seen is taken to have, since a rate of 0 has no logarithm.
LEAST_COUNT = 0.5
CODONS_AT_ONCE = 100_000

_HAS_CONTEXT = (WIDE_CHANNEL.reshape(-1, 4) != NO_CHANNEL).any(axis=1)

BackgroundKind = Literal["trinucleotide", "markov0"]
CHANNELS_OF: dict[BackgroundKind, tuple[str, ...]] = {
    "trinucleotide": CHANNELS,
    "markov0": BASE_CHANGES,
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


@dataclass(frozen=True, eq=False, repr=False)
class Models:
    """The arrays are model x channel. Only the ratios of one model's rates matter."""

    background: BackgroundKind
    names: list[str]
    sources: list[str]  # "own", "average" (of the other types) or "bundled" (TCGA's average)
    count: Array
    sites: Array
    rate: Array
    origin: object = None  # the file that they were read from

    def __repr__(self) -> str:
        return f"<Models, {self.background}: {some_of(self.names)}>"

    def channel_of(self, substitutions: Changes) -> Array:
        is_markov = self.background == "markov0"
        return base_change(substitutions) if is_markov else substitutions.channel

    def rows_for(self, cohort: Cohort) -> Array:
        """Each patient's model: their type's, or else the pool's."""
        kind, names = pd.factorize(cohort.patients["cancer_type"], sort=True)
        exact = {name: row for row, name in enumerate(self.names)}
        loose = {name.casefold(): row for name, row in exact.items()}
        rows = np.array([exact.get(name, loose.get(name.casefold(), -1)) for name in names])
        if (rows < 0).any() and POOLED not in loose:
            lacking = some_of(name or "patients without a type" for name in names[rows < 0])
            cause = f"there is no model for {lacking} (only for {some_of(self.names)})"
            raise InputError(cause, f"Add theirs, or one named {POOLED}", path=self.origin)
        if unlisted := [name for name in names[rows < 0] if name in cohort.fitted_types]:
            warn_of(log, f"{self.origin}: types without a model take {POOLED}", unlisted)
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


def fit_models(
    cohort: Cohort,
    background: BackgroundKind = "trinucleotide",
    profiles: Mapping[str, Profile] | None = None,
) -> Models:
    """A model for each fitted type, and one of the whole cohort for all other patients."""
    names = [POOLED, *cohort.fitted_types]
    if background not in CHANNELS_OF:
        raise InputError(f"there is no background {background!r}", f"Use {some_of(CHANNELS_OF)}")
    if background == "trinucleotide":
        known = dict(profiles or {})
        if not known.keys() >= set(names):
            rest = (group for group in cohort.groups() if group.name not in known)
            known |= in_threads(lambda group: (group.name, build_profile(group)), rest)
        own = [known[name] for name in names]
        count, sites, rate = np.stack([(p.count, p.sites, p.rate) for p in own], axis=1)
        return Models(background, names, ["own"] * len(names), count, sites, rate)

    count, sites = silent_counts(cohort)
    rate = markov0_rates(count, sites)
    is_own = ~np.isnan(rate[:, 0])
    can_average = is_own[1:].any()
    rate[~is_own] = rate[1:][is_own[1:]].mean(axis=0) if can_average else bundled_markov0()
    sources = np.where(is_own, "own", "average" if can_average else "bundled").tolist()
    models = Models(background, names, sources, count, sites, rate)
    if models.borrowed:
        log.info(
            f"No silent change in a patient with over {BURDEN_THRESHOLD} coding mutations, "
            f"so the {'other' if can_average else 'TCGA'} types' average model stands in for "
            f"{some_of(models.borrowed, 12)}."
        )
    return models


def _change_index(old: Array, new: Array) -> Array:
    return old * 3 + new - (new >= old)


def base_change(substitutions: Changes) -> Array:
    """Indices into BASE_CHANGES; meaningless where the base stays the same."""
    old = substitutions.reference.base_at(substitutions.site).astype(np.intp) & 3
    return _change_index(old, substitutions.ids & 3)


@cache
def bundled_markov0() -> Array:
    """The average model of the TCGA cancer types, as scripts/bundle_markov0.py computes it."""
    lines = (files("mutsift.entropy") / "markov0.tsv").read_text().splitlines()[1:]
    rates = dict(line.split("\t") for line in lines)
    return np.array([float(rates[change]) for change in BASE_CHANGES])


def silent_counts(cohort: Cohort) -> tuple[Array, Array]:
    """Silent changes seen and possible, summed over the patients who contribute.

    Each is model x base change: first the whole cohort, then each of its cancer types.
    """
    patients, snvs = cohort.patients, cohort.snvs
    patient = snvs["patient"].to_numpy()
    seen = Changes(cohort.reference, snvs["substitution"].to_numpy())
    is_coding = (seen.consequence != codons.SPLICE) & ~snvs["is_repeat"].to_numpy()
    burden = np.bincount(patient[is_coding], minlength=len(patients))
    contributes = (burden > BURDEN_THRESHOLD) & ~patients["lacks_silent"].to_numpy()
    kind = pd.Index(cohort.fitted_types).get_indexer(patients["cancer_type"]) + 1

    count = np.zeros((len(cohort.fitted_types) + 1, len(BASE_CHANGES)), dtype=np.int64)
    is_used = (seen.consequence == codons.SILENT) & contributes[patient]
    np.add.at(count, (kind[patient[is_used]], base_change(seen.take(is_used))), 1)
    possible, territory = np.zeros_like(count), patients["territory"].to_numpy()
    for index in np.unique(territory[contributes]):
        members = np.bincount(kind[contributes & (territory == index)], minlength=len(count))
        possible += np.outer(members, possible_silent(cohort.territories[index]))
    # So far the first row holds only the patients without a fitted type.
    count[0], possible[0] = count.sum(axis=0), possible.sum(axis=0)
    return count, possible


def possible_silent(territory: Territory) -> Array:
    """How many silent substitutions of each kind the territory allows."""
    reference = territory.reference
    first = territory.starts // 3
    last = (np.minimum(territory.ends, reference.coding_bounds[-1]) + 2) // 3
    first[1:] = np.maximum(first[1:], last[:-1])
    touched, _ = expand_ranges(first, np.maximum(last - first, 0))
    # How often each base of each codon state can be seen to mutate.
    sites = np.zeros((len(Role) * 64, 3), dtype=np.int64)
    for part in in_steps(len(touched), CODONS_AT_ONCE):
        codon = touched[part]
        state = reference.codon_entry(codon * codons.SLOTS) // codons.SLOTS
        for position in range(3):
            site = codon * 3 + position
            is_seen = _HAS_CONTEXT[reference.codes[site]] & territory.holds(site)
            sites[:, position] += np.bincount(state[is_seen], minlength=len(sites))
    state, place, new = np.indices((*sites.shape, 4)).reshape(3, -1)
    old = state >> 2 * (2 - place) & 3
    is_silent = (codons.CONSEQUENCE == codons.SILENT) & (old != new)
    totals = np.bincount(_change_index(old, new)[is_silent], sites[state, place][is_silent])
    return totals.astype(np.int64)


def markov0_rates(count: Array, possible: Array) -> Array:
    """Each model's 12 rates, scaled to sum to 1; NaN where there is nothing to learn from."""
    has_model = count.any(axis=1, keepdims=True) & possible.all(axis=1, keepdims=True)
    rate = np.maximum(count, LEAST_COUNT) / np.where(has_model, possible, np.nan)
    return rate / rate.sum(axis=1, keepdims=True)


def read_models(source: TableLike) -> Models:
    """A table like `Models.table`, or a profile. Its channels tell which background it holds."""
    table = read_table(source, MODELS)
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
