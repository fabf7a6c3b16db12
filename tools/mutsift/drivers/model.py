"""The fitted model: all that is learnt from a cohort, with no patient in it."""

from collections.abc import Callable
from dataclasses import dataclass

from mutsift.background.fit import Background
from mutsift.background.mutability import Mutabilities, MutabilityModel
from mutsift.background.profile import Profile, build_profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import Counts, Origin
from mutsift.cohort.samples import POOLED
from mutsift.drivers.backgrounds import fit_backgrounds
from mutsift.drivers.genes.fit import GeneTests, fit_genes
from mutsift.drivers.indels import IndelScores, fit_indels
from mutsift.drivers.selection.fit import Selection, fit_selection
from mutsift.drivers.verdicts import NEGLIGIBLE, Verdicts, fit_verdicts
from mutsift.effects.effects import Effects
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
    genes: GeneTests
    selection: Selection
    indels: IndelScores
    verdicts: Verdicts

    @property
    def counts(self) -> Counts:
        return self.background.counts

    @property
    def patients(self) -> int:
        return self.counts.coverage.patients

    @property
    def driver_genes(self) -> list[str]:
        return self.counts.reference.genes["gene"][self.genes.is_driver].tolist()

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

    @property
    def driver_genes(self) -> dict[str, list[str]]:
        return {name: group.driver_genes for name, group in self.groups.items()}

    def __repr__(self) -> str:
        return f"<Model of {counted(self.pooled.patients, 'patient')}: {some_of(self.groups)}>"


def fit_model(
    cohort: Cohort,
    *,
    per_type: bool | None = None,
    level: Level = "codon",
    mutability: MutabilityModel | None = None,
    effects: Effects | None = None,
    after_each: Callable[[Cohort, GroupModel], None] = lambda group, fit: None,
) -> Model:
    """Fit the pool and, by default if there are several, each cancer type.

    Every model can call protein changes; at `level` nucleotide it can call substitutions too.
    `mutability`, from `mutability_model`, sets `mutability` and `bscore`. The calls stay fitted to
    the cohort, with that profile as the shape that the fit starts from. `effects`, from
    `read_effects`, inform `selection` and `driver_probability` in the genes that have them.
    `after_each` is given each group as soon as it is fitted.
    """
    per_type = cohort.has_several_types if per_type is None else per_type
    fits: dict[str, GroupModel] = {}
    for group in track(cohort.groups(per_type), "Fitting", 1 + per_type * len(cohort.fitted_types)):
        pool = fits.get(POOLED)
        fits[group.name] = _fit_group(group, level, mutability or MutabilityModel(), effects, pool)
        after_each(group, fits[group.name])
    return Model(cohort.reference, fits, Origin.of(cohort))


def _fit_group(
    cohort: Cohort,
    level: Level,
    mutability: MutabilityModel,
    effects: Effects | None,
    pool: GroupModel | None,
) -> GroupModel:
    profile = build_profile(cohort)
    mutabilities = mutability.for_cohort(cohort, profile)
    prior = None if mutability.profile is None else mutabilities.rates
    backgrounds = fit_backgrounds(cohort, prior, pool.background if pool else None)
    background, reads = backgrounds.substitutions, backgrounds.reads
    indels = fit_indels(cohort, background, backgrounds.indels, mutabilities)
    genes, selection = side_by_side(
        lambda: fit_genes(cohort, backgrounds, pool.genes if pool else None),
        lambda: (
            pool.selection.lent_to(background)
            if pool
            else fit_selection(background).with_effects(effects)
        ),
    )
    levels: list[Level] = ["codon", *([level] if level != "codon" else [])]
    shares = {
        each: (events, indels.share(events, genes.probability[events.gene] >= NEGLIGIBLE))
        for each, events in indels.seen.items()
        if each in levels
    }
    verdicts = fit_verdicts(cohort, selection, genes.probability, reads, shares)
    return GroupModel(
        cohort.name, profile, mutabilities, background, genes, selection, indels, verdicts
    )
