"""The fitted model: all that is learnt from a cohort, with no patient in it."""

from dataclasses import dataclass

import numpy as np

from mutsift.arrays import Array
from mutsift.background.fit import Background, fit_background
from mutsift.background.mutability import Mutabilities, MutabilityModel
from mutsift.background.profile import Profile, build_profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import LEVELS, Counts, Origin
from mutsift.cohort.samples import POOLED
from mutsift.drivers.flags import Fractions, Tumours, carrier_fractions
from mutsift.drivers.genes import SelectedGenes, select_genes
from mutsift.drivers.selection.fit import Selection, fit_selection
from mutsift.drivers.verdicts import Verdicts, fit_verdicts
from mutsift.errors import counted, some_of
from mutsift.reference.changes import Level
from mutsift.reference.codons import Impact
from mutsift.reference.index import Reference
from mutsift.runtime import side_by_side, track
from mutsift.stats.tails import log_negative_binomial_tail


@dataclass(frozen=True, eq=False, repr=False)
class GroupModel:
    """The fit of the pooled cohort, or of one cancer type."""

    name: str
    profile: Profile  # the group's own, whatever sets `mutabilities`
    mutabilities: Mutabilities
    background: Background
    genes: SelectedGenes
    selection: Selection
    verdicts: Verdicts

    @property
    def counts(self) -> Counts:
        return self.background.counts

    @property
    def patients(self) -> int:
        return self.counts.coverage.patients

    def __repr__(self) -> str:
        return f"<GroupModel {self.name}: {counted(self.patients, 'patient')}>"


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`groups` has the pool first, and then the cancer types that were fitted."""

    reference: Reference
    groups: dict[str, GroupModel]
    origin: Origin

    @property
    def pooled(self) -> GroupModel:
        return self.groups[POOLED]

    @property
    def profiles(self) -> dict[str, Profile]:
        return {name: group.profile for name, group in self.groups.items()}

    @property
    def mutabilities(self) -> dict[str, Mutabilities]:
        return {name: group.mutabilities for name, group in self.groups.items()}

    def __repr__(self) -> str:
        return f"<Model of {counted(self.pooled.patients, 'patient')}: {some_of(self.groups)}>"


def fit_model(
    cohort: Cohort,
    *,
    per_type: bool | None = None,
    level: Level = "codon",
    mutability: MutabilityModel | None = None,
) -> Model:
    """Fit the pool and, by default if there are several, each cancer type.

    Every model can call protein changes; at `level` nucleotide it can call substitutions too.
    `mutability`, from `mutability_model`, sets `mutability` and `bscore`. The calls stay fitted to
    the cohort, with that profile as the shape that the fit starts from.
    """
    per_type = cohort.has_several_types if per_type is None else per_type
    groups = track(cohort.groups(per_type), "Fitting", 1 + per_type * len(cohort.cancer_types))
    fits = (_fit_group(group, level, mutability or MutabilityModel()) for group in groups)
    return Model(cohort.reference, {fit.name: fit for fit in fits}, Origin.of(cohort))


def _fit_group(cohort: Cohort, level: Level, mutability: MutabilityModel) -> GroupModel:
    # Both jobs start from this, which is counted once and kept.
    cohort.carriers("nucleotide")
    profile, _ = side_by_side(lambda: build_profile(cohort), lambda: cohort.carriers("codon"))
    mutabilities = mutability.for_cohort(cohort, profile)
    background = fit_background(cohort, None if mutability.profile is None else mutabilities.rates)
    tumours = Tumours.of(cohort)
    fractions = {
        each: Fractions.fit(cohort.carriers(each), tumours, carrier_fractions(cohort, each))
        for each in LEVELS
    }
    genes, selection = side_by_side(
        lambda: select_genes(background, cohort), lambda: fit_selection(background)
    )
    levels: list[Level] = ["codon", *([level] if level != "codon" else [])]
    probability = _gene_probability(background, genes, fractions["codon"])
    verdicts = fit_verdicts(selection, probability, fractions, levels)
    return GroupModel(cohort.name, profile, mutabilities, background, genes, selection, verdicts)


def _gene_probability(background: Background, genes: SelectedGenes, fractions: Fractions) -> Array:
    """1 for a gene with an excess, or with a hotspot that leads every silent change."""
    counts = background.counts
    seen = counts.seen["codon"]
    observed = background.comparable(seen, counts.observed["codon"])
    logs = log_negative_binomial_tail(observed, *background.predict(seen))
    is_silent = seen.impact == Impact.SILENT
    limit = np.log(0.01 / counts.territory.counts.codon_changes.sum())
    is_decoy = is_silent & ~genes.is_selected[seen.gene]
    is_hot = logs < np.nanmin(logs[is_decoy], initial=limit)
    probability = genes.is_selected.astype(float)
    probability[seen.gene[is_hot & ~is_silent & ~fractions.is_flagged(seen.ids)]] = 1
    return probability
