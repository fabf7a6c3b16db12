"""A cohort without its patients: how many were sequenced where, and how many carry each change."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from mutsift.arrays import Array, look_up, run_starts
from mutsift.cohort.panels import Territory
from mutsift.cohort.rules import Rules
from mutsift.io.cells import codes_of, values_of
from mutsift.reference.changes import Changes, Level
from mutsift.reference.index import Reference

if TYPE_CHECKING:
    from mutsift.cohort.cohort import Cohort

LEVELS: tuple[Level, ...] = ("nucleotide", "codon")


@dataclass(frozen=True, eq=False)
class Coverage:
    """`sizes` counts the patients of each of the `territories`; `territory` is their union."""

    territory: Territory
    territories: list[Territory]
    sizes: Array
    sizes_with_silent: Array  # of those whose silent changes were not stripped

    @classmethod
    def of(cls, cohort: "Cohort") -> Self:
        territory = cohort.patients["territory"].to_numpy()
        has_silent = ~cohort.patients["lacks_silent"].to_numpy()
        sizes = np.bincount(territory)
        with_silent = np.bincount(territory[has_silent], minlength=len(sizes))
        return cls(cohort.territory, cohort.territories, sizes, with_silent)

    @property
    def patients(self) -> int:
        return int(self.sizes.sum())

    @property
    def all_have_silent(self) -> bool:
        return bool((self.sizes == self.sizes_with_silent).all())

    def patients_at(self, sites: Array, with_silent: bool = False) -> Array:
        """N: how many patients were sequenced at each site."""
        sizes = self.sizes_with_silent if with_silent else self.sizes
        total = np.zeros(len(sites), dtype=np.int64)
        for covered, size in zip(self.territories, sizes, strict=True):
            total += covered.holds(sites) * size
        return total

    def patients_for(self, changes: Changes) -> Array:
        """N for each change. Where a panel ends inside a codon, that of its best-covered route."""
        if all(territory.is_whole for territory in self.territories):
            return np.full(len(changes), self.patients)
        routes, owner = changes.routes
        return np.maximum.reduceat(self.patients_at(routes.site), np.flatnonzero(run_starts(owner)))


@dataclass(frozen=True, eq=False)
class Counts:
    """By level: the distinct substitutions that were seen, in the order of their ids."""

    coverage: Coverage
    seen: dict[Level, Changes]
    observed: dict[Level, Array]  # the number of patients with each

    @classmethod
    def of(cls, cohort: "Cohort") -> Self:
        carriers = {level: cohort.carriers(level) for level in LEVELS}
        seen = {level: each.changes for level, each in carriers.items()}
        return cls(Coverage.of(cohort), seen, {lv: each.observed for lv, each in carriers.items()})

    @property
    def territory(self) -> Territory:
        return self.coverage.territory

    @property
    def reference(self) -> Reference:
        return self.territory.reference

    def observed_for(self, changes: Changes) -> Array:
        seen, observed = self.seen[changes.level], self.observed[changes.level]
        return observed if changes is seen else look_up(seen.ids, observed, changes.ids)


@dataclass(frozen=True)
class Origin:
    """What a model may say of the cohort that it rests on."""

    files: list[str]  # only those of several patients: another may bear its patient's name
    cancer_types: dict[str, int]  # with their patients
    panels: list[str]
    rules: Rules

    @classmethod
    def of(cls, cohort: "Cohort") -> Self:
        account, samples = cohort.account, cohort.samples
        file = account.raw.variants["file"]
        patient = pd.factorize(account.samples["patient"])[0][account.sample_of_variant]
        some_patient = np.zeros(len(values_of(file)), patient.dtype)
        some_patient[codes_of(file)] = patient
        others = np.bincount(codes_of(file)[patient != some_patient[codes_of(file)]])
        by_type = samples.groupby("cancer_type")["patient"].nunique().drop("", errors="ignore")
        return cls(
            [values_of(file)[index] for index in np.flatnonzero(others)],
            by_type.to_dict(),
            sorted(set(samples["panel"].unique()) - {""}),
            account.raw.rules,
        )
