"""An annotated cohort: who was sequenced where, and which changes each of them carries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs, expand_ranges, run_starts, stable_order
from mutsift.cohort.counts import Coverage
from mutsift.cohort.panels import Panels, Territory
from mutsift.cohort.samples import POOLED
from mutsift.errors import counted
from mutsift.reference.changes import Changes, Level
from mutsift.reference.events import Events
from mutsift.reference.index import Reference

if TYPE_CHECKING:
    from mutsift.cohort.raw import Account

Kind = TypeVar("Kind", Changes, Events)


@dataclass(frozen=True, eq=False)
class Carriers(Generic[Kind]):
    """The distinct changes that a cohort shows at one level, in the order of their ids."""

    changes: Kind
    observed: Array  # per change: the number of patients
    patient: Array  # rows of `Cohort.patients`: `observed[0]` for the first change, and so on
    sample: Array  # for each of those, the first row of `Cohort.samples` that carries it
    vaf: Array  # and its highest fraction in any of that patient's samples

    def entries_of(self, ids: Array) -> tuple[Array, Array]:
        """The entries of `patient` that belong to these ids, and which id each belongs to."""
        bounds = np.append(0, np.cumsum(self.observed))
        first, end = (bounds[np.searchsorted(self.changes.ids, ids + step)] for step in (0, 1))
        return expand_ranges(first, end - first)


@dataclass(frozen=True, eq=False)
class Fates:
    """What the calls became. Of those that form one event, a leader stands for all."""

    leader: Array  # per call
    is_snv: Array  # per call: an SNV that is part of nothing larger
    substitutions: pd.DataFrame  # `variant` (a leader) and `substitution`, for each gene
    events: pd.DataFrame  # `variant` and `event` (a row of `Cohort.events`)


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """The samples that count, and the changes in genes that they carry.

    `samples` has `sample`, `patient`, `cancer_type` ("" if unknown), `panel` ("" for the whole
    reference) and `lacks_silent` (silent changes were stripped from its data). It is sorted by
    patient, each patient's primary sample first.

    `hits` has a row for each SNV and gene: `substitution`, `sample` (a row of `samples`), `vaf`
    (NaN if unknown) and `is_repeat` (the same call in a further, overlapping gene). It is sorted
    by substitution and sample.

    `events` are the distinct indels and multi-base changes, at nucleotide level. `event_hits` is
    like `hits`, with `event` (a row of `events`) in place of `substitution`.

    `account` is the account of the rows that were read; a part of a cohort shares the whole's,
    and its `events` and `fates`.
    """

    reference: Reference
    samples: pd.DataFrame
    hits: pd.DataFrame
    events: Events
    event_hits: pd.DataFrame
    panels: Panels
    account: "Account"
    fates: Fates
    name: str = POOLED

    def __repr__(self) -> str:
        sizes = (
            counted(len(self.patients), "patient"),
            counted(len(self.hits), "SNV"),
            counted(len(self.event_hits), "other change"),
        )
        return f"<Cohort {self.name}: {', '.join(sizes)}>"

    @cached_property
    def patient_of_sample(self) -> Array:
        return pd.factorize(self.samples["patient"])[0].astype(np.int32)

    @property
    def sample_of_variant(self) -> Array:
        """For each row that was read, its row of `samples`, or -1."""
        rows = pd.Index(self.samples["sample"]).get_indexer(self.account.samples["sample"])
        return rows[self.account.sample_of_variant]

    @cached_property
    def _coverage(self) -> tuple[Array, list[Territory]]:
        panel, names = pd.factorize(self.samples["panel"], sort=True)
        uses = np.zeros((self.patient_of_sample[-1] + 1, len(names)), dtype=bool)
        uses[self.patient_of_sample, panel] = True
        kinds, kind = np.unique(uses, axis=0, return_inverse=True)
        covered = [self.panels.covering(names[row]) for row in kinds]
        territories = list(dict.fromkeys(covered))
        return np.array([territories.index(each) for each in covered])[kind], territories

    @property
    def territories(self) -> list[Territory]:
        """What was sequenced: one territory, unless the cohort mixes panels."""
        return self._coverage[1]

    @cached_property
    def territory(self) -> Territory:
        """What was sequenced in anyone."""
        return self.panels.covering(self.samples["panel"].unique())

    @cached_property
    def patients(self) -> pd.DataFrame:
        """`patient`, `cancer_type`, `lacks_silent` and `territory` (index into `territories`)."""
        leads = self.samples[run_starts(self.patient_of_sample)].reset_index(drop=True)
        return leads[["patient", "cancer_type", "lacks_silent"]].assign(territory=self._coverage[0])

    @cached_property
    def snvs(self) -> pd.DataFrame:
        """`hits` once for each patient: `patient` (a row of `patients`) and the highest `vaf`."""
        substitution = self.hits["substitution"].to_numpy()
        patient = self.patient_of_sample[self.hits["sample"].to_numpy()]
        first = np.flatnonzero(run_starts(substitution, patient))
        columns = {
            "substitution": substitution[first],
            "patient": patient[first],
            "vaf": np.fmax.reduceat(self.hits["vaf"].to_numpy(), first),
            "is_repeat": self.hits["is_repeat"].to_numpy()[first],
        }
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage.of(self)

    def patients_at(self, sites: Array, with_silent: bool = False) -> Array:
        return self.coverage.patients_at(sites, with_silent)

    def patients_for(self, changes: Changes) -> Array:
        return self.coverage.patients_for(changes)

    @cached_property
    def _carriers(self) -> dict[Level, Carriers[Changes]]:
        return {}

    @cached_property
    def _event_carriers(self) -> dict[Level, Carriers[Events]]:
        return {}

    def carriers(self, level: Level) -> Carriers[Changes]:
        """Each SNV or protein change that was seen, counted once for each patient.

        A multi-base substitution is one more route to a protein change that an SNV can make.
        """
        if level not in self._carriers:
            ids, sample, vaf = _columns(self.hits, "substitution")
            if level == "codon":
                event, *others = _columns(self.event_hits, "event")
                twin = self._folded_into[event]
                ids = Changes.of_substitutions(self.reference, ids, level).ids
                ids, sample, vaf = (
                    np.append(ours, theirs[twin >= 0])
                    for ours, theirs in zip((ids, sample, vaf), (twin, *others), strict=True)
                )
            distinct, *counts = self._once_each(ids, sample, vaf)
            self._carriers[level] = Carriers(Changes(self.reference, distinct, level), *counts)
        return self._carriers[level]

    def event_carriers(self, level: Level) -> Carriers[Events]:
        """The same for indels and for the multi-base changes that `carriers` does not hold.

        An indel may make a stop that an SNV makes too. It then has that change's carriers as well.
        """
        if level not in self._event_carriers:
            events, (row, sample, vaf) = self.events, _columns(self.event_hits, "event")
            if level == "codon":
                is_own = self._folded_into[row] < 0
                events, protein = events.at_codon_level
                row, sample, vaf = protein[row[is_own]], sample[is_own], vaf[is_own]
                shared = np.unique(row[events.twin[row] >= 0])
                snvs = self.carriers(level)
                entry, owner = snvs.entries_of(events.twin[shared])
                row = np.append(row, shared[owner])
                sample, vaf = np.append(sample, snvs.sample[entry]), np.append(vaf, snvs.vaf[entry])
            distinct, *counts = self._once_each(row, sample, vaf)
            self._event_carriers[level] = Carriers(events.take(distinct), *counts)
        return self._event_carriers[level]

    @property
    def _folded_into(self) -> Array:
        return np.where(self.events.alleles.growth == 0, self.events.twin, -1)

    def _once_each(self, ids: Array, sample: Array, vaf: Array) -> tuple[Array, ...]:
        keys = ids.astype(np.int64) * len(self.samples) + sample
        if (keys[1:] < keys[:-1]).any():
            order = np.argsort(keys, kind="stable")  # quick, as they are nearly in order
            ids, sample, vaf = ids[order], sample[order], vaf[order]
        patient = self.patient_of_sample[sample]
        first = np.flatnonzero(run_starts(ids, patient))
        return *count_runs(ids[first]), patient[first], sample[first], np.fmax.reduceat(vaf, first)

    @cached_property
    def cancer_types(self) -> list[str]:
        return sorted(set(self.samples["cancer_type"].tolist()) - {""})

    @property
    def has_several_types(self) -> bool:
        return len(self.cancer_types) > 1

    @cached_property
    def fitted_types(self) -> list[str]:
        """The cancer types with enough patients to be fitted apart from the pool."""
        sizes = self.samples.groupby("cancer_type")["patient"].nunique()
        least = self.account.raw.rules.least_type_size
        return [name for name in self.cancer_types if sizes[name] >= least]

    def groups(self, per_type: bool = True) -> Iterator["Cohort"]:
        """The pooled cohort, named "all", and then each fitted type as a cohort of its own."""
        yield self
        if per_type and self.fitted_types:
            yield from self._types

    @cached_property
    def _types(self) -> list["Cohort"]:
        """Kept, so that the steps of an analysis share what each has counted."""
        part = pd.Index(self.fitted_types).get_indexer(self.samples["cancer_type"])
        return list(self.parts(part, self.fitted_types))

    def subset(self, is_member: Array, name: str) -> "Cohort":
        """Some of the samples as a cohort of their own."""
        return next(self.parts(is_member - 1, [name]))

    def parts(self, part: Array, names: list[str]) -> Iterator["Cohort"]:
        """A cohort for each name. `part` gives each sample's index into them, or -1."""

        def divided(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
            sample = table["sample"].to_numpy()
            order = stable_order(part[sample] + 1)
            ends = np.cumsum(np.bincount(part[sample] + 1, minlength=len(names) + 1))
            for index in range(len(names)):
                rows = order[ends[index] : ends[index + 1]]
                own = table.take(rows).reset_index(drop=True)
                own["sample"] = (np.cumsum(part == index) - 1)[sample[rows]]
                yield own

        tables = zip(names, divided(self.hits), divided(self.event_hits), strict=True)
        for index, (name, hits, event_hits) in enumerate(tables):
            samples = self.samples[part == index].reset_index(drop=True)
            yield replace(self, samples=samples, hits=hits, event_hits=event_hits, name=name)


def _columns(hits: pd.DataFrame, change: str) -> tuple[Array, ...]:
    return tuple(hits[name].to_numpy() for name in (change, "sample", "vaf"))


def sorted_hits(columns: dict[str, Array], sample_count: int) -> pd.DataFrame:
    """`Cohort.hits` or `event_hits` from its rows in any order. The change is the first column."""
    order = stable_order(next(iter(columns.values())) * sample_count + columns["sample"])
    return pd.DataFrame({name: values[order] for name, values in columns.items()}, copy=False)
