"""The fitted model: all that is learnt from a cohort, with no patient in it."""

from dataclasses import dataclass

from mutsift.background.fit import Background, fit_background
from mutsift.background.mutability import Mutabilities, MutabilityModel
from mutsift.background.profile import Profile, build_profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import Counts, Origin
from mutsift.cohort.samples import POOLED
from mutsift.drivers.calls import Caller
from mutsift.drivers.genes import SelectedGenes, select_genes
from mutsift.drivers.selection.fit import Selection, fit_selection
from mutsift.errors import counted, some_of
from mutsift.reference.changes import Level
from mutsift.reference.index import Reference
from mutsift.runtime import side_by_side, track


@dataclass(frozen=True, eq=False, repr=False)
class GroupModel:
    """The fit of the pooled cohort, or of one cancer type."""

    name: str
    profile: Profile  # the group's own, whatever sets `mutabilities`
    mutabilities: Mutabilities
    background: Background
    genes: SelectedGenes
    selection: Selection
    callers: dict[Level, Caller]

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
    genes = select_genes(background, cohort)
    levels: list[Level] = ["codon", *([level] if level != "codon" else [])]
    selection, callers = side_by_side(
        lambda: fit_selection(background),
        lambda: {each: Caller(background, genes, each) for each in levels},
    )
    return GroupModel(cohort.name, profile, mutabilities, background, genes, selection, callers)
