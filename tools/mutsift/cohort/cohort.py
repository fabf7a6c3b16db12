"""An annotated cohort: who was sequenced where, and which substitutions each of them carries."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs, run_starts, stable_order
from mutsift.cohort.panels import Panels, Territory
from mutsift.cohort.samples import POOLED
from mutsift.reference.changes import Changes, Level
from mutsift.reference.index import Reference

if TYPE_CHECKING:
    from mutsift.cohort.raw import Account


@dataclass(frozen=True, eq=False)
class Carriers:
    """The distinct changes that a cohort shows at one level, in the order of their ids."""

    changes: Changes
    observed: Array  # per change: the number of patients
    patient: Array  # rows of `Cohort.patients`: `observed[0]` for the first change, and so on


@dataclass(frozen=True, eq=False)
class Cohort:
    """The samples that count, and their scorable single-base substitutions.

    `samples` has `sample`, `patient`, `cancer_type` ("" if unknown), `panel` ("" for the whole
    reference) and `lacks_silent` (silent changes were stripped from its data). It is sorted by
    patient, each patient's primary sample first.

    `hits` has a row for each call and gene: `substitution`, `sample` (a row of `samples`), `vaf`
    (NaN if unknown) and `is_repeat` (the same call in a further, overlapping gene). It is sorted
    by substitution and sample.

    `account` is the account of the rows that were read; a part of a cohort shares the whole's.
    """

    reference: Reference
    samples: pd.DataFrame
    hits: pd.DataFrame
    panels: Panels
    account: "Account"
    name: str = POOLED

    @cached_property
    def patient_of_sample(self) -> Array:
        return pd.factorize(self.samples["patient"])[0].astype(np.int32)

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
    def _carriers(self) -> dict[Level, Carriers]:
        return {}

    def carriers(self, level: Level) -> Carriers:
        """Each change that was seen, counted once for each patient."""
        if level not in self._carriers:
            ids, patient = self.snvs["substitution"].to_numpy(), self.snvs["patient"].to_numpy()
            if level == "codon":
                size = len(self.patients)
                pairs = Changes.of_substitutions(self.reference, ids, level).ids * size + patient
                pairs.sort()
                ids, patient = np.divmod(pairs[run_starts(pairs)], size)
            distinct, observed = count_runs(ids)
            changes = Changes(self.reference, distinct, level)
            self._carriers[level] = Carriers(changes, observed, patient)
        return self._carriers[level]

    def patients_at(self, sites: Array, among: Array | None = None) -> Array:
        """N: how many patients, or of those in the mask `among`, were sequenced at each site."""
        territory = self.patients["territory"].to_numpy()
        sizes = np.bincount(territory[among] if among is not None else territory)
        total = np.zeros(len(sites), dtype=np.int64)
        for covered, size in zip(self.territories, sizes, strict=False):
            total += covered.holds(sites) * size
        return total

    def patients_for(self, changes: Changes) -> Array:
        """N for each change. Where a panel ends inside a codon, that of its best-covered route."""
        if all(territory.is_whole for territory in self.territories):
            return np.full(len(changes), len(self.patients))
        routes, owner = changes.routes
        return np.maximum.reduceat(self.patients_at(routes.site), np.flatnonzero(run_starts(owner)))

    @cached_property
    def cancer_types(self) -> list[str]:
        return sorted(set(self.samples["cancer_type"].tolist()) - {""})

    @property
    def has_several_types(self) -> bool:
        return len(self.cancer_types) > 1

    def groups(self, per_type: bool = True) -> Iterator["Cohort"]:
        """The pooled cohort, named "all", and then each cancer type as a cohort of its own."""
        yield self
        if not (per_type and self.cancer_types):
            return
        kind = pd.Index(self.cancer_types).get_indexer(self.samples["cancer_type"]) + 1
        sample = self.hits["sample"].to_numpy()
        order = stable_order(kind[sample])
        ends = np.cumsum(np.bincount(kind[sample], minlength=len(self.cancer_types) + 1))
        for index, name in enumerate(self.cancer_types, start=1):
            rows, is_member = order[ends[index - 1] : ends[index]], kind == index
            hits = self.hits.take(rows).reset_index(drop=True)
            hits["sample"] = (np.cumsum(is_member) - 1)[sample[rows]]
            samples = self.samples[is_member].reset_index(drop=True)
            yield Cohort(self.reference, samples, hits, self.panels, self.account, name)


def sorted_hits(columns: dict[str, Array], sample_count: int) -> pd.DataFrame:
    """`Cohort.hits` from its columns in any order."""
    order = stable_order(columns["substitution"] * sample_count + columns["sample"])
    return pd.DataFrame({name: values[order] for name, values in columns.items()}, copy=False)
