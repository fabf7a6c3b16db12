"""Everything that is fitted to one group's frequencies."""

from dataclasses import dataclass, field

import numpy as np

from mutsift.cohort.samples import POOLED
from mutsift.errors import counted
from mutsift.extremes.bayes import DRAWS, Posterior, Priors, sample_posterior
from mutsift.extremes.bootstrap import Bootstrap, bootstrap
from mutsift.extremes.distribution import Distribution, Model
from mutsift.extremes.fitting import Fit, FitTest, check_fit, fit, tail_pvalue
from mutsift.extremes.frequencies import Method, Sample
from mutsift.runtime import generator_for

MODELS: tuple[Model, ...] = ("gev", "gpd", "pareto")
METHODS: tuple[Method, ...] = ("censored", "mle")
MIN_DISTINCT_VALUES = 3
TAIL_LEVEL = 0.05
# A looser maximum-likelihood GEV can be a spike, which would give every site the same coefficient.
MAX_PRIOR_SHAPE_ERROR = 0.25


@dataclass(frozen=True)
class FitSettings:
    """The fields are the options of `gev-fit`."""

    clonal: bool = False
    top: int = 200
    top_per_type: int = 50
    resamples: int = 100_000
    bootstrap_types: bool = False
    priors: Priors = field(default_factory=Priors)
    draws: int = DRAWS
    min_sites: int = 10
    seed: int = 0


@dataclass(frozen=True, repr=False)
class GroupFit:
    """A group's fits. One that is too thin has none, and a `reason`."""

    name: str
    sample: Sample
    reason: str = ""
    fits: dict[tuple[Model, Method], Fit | None] = field(default_factory=dict)
    tests: dict[Model, FitTest] = field(default_factory=dict)
    tail_pvalue: float = np.nan
    bootstraps: list[Bootstrap] = field(default_factory=list)
    posterior: Posterior | None = None

    def __repr__(self) -> str:
        return f"<GroupFit {self.name}: {self.reason or counted(len(self.sample), 'site')}>"

    def main_fit(self, model: Model) -> Fit | None:
        """The fit by the likelihood that suits the values."""
        return None if self.reason else self.fits[model, self.sample.method]

    @property
    def converged_posterior(self) -> Posterior | None:
        return self.posterior if self.posterior and self.posterior.has_converged else None

    @property
    def tail(self) -> str | None:
        found = self.main_fit("gpd")
        return tail_type(found, self.tail_pvalue) if found else None

    @property
    def site_prior(self) -> tuple[str, Distribution] | None:
        """The GEV behind the selection coefficients, and its method.

        As in the paper, a type's is the posterior mean, and the pool's the maximum-likelihood
        fit, if that is well determined. Each stands in where the other is missing.
        """
        found, posterior = self.main_fit("gev"), self.converged_posterior
        is_firm = found and found.standard_errors[0] < MAX_PRIOR_SHAPE_ERROR
        if found and ((is_firm and self.name == POOLED) or not posterior):
            return found.method, found.distribution
        return ("bayes", posterior.mean) if posterior else None


def tail_type(generalised_pareto: Fit, pvalue: float) -> str:
    if not pvalue < TAIL_LEVEL:
        return "undecided"
    return "heavy" if generalised_pareto.distribution.shape > 0 else "bounded"


def fit_group(name: str, sample: Sample, settings: FitSettings) -> GroupFit:
    if len(sample) < settings.min_sites:
        reason = f"too few recurrent sites ({len(sample)}; a fit needs {settings.min_sites})"
        return GroupFit(name, sample, reason)
    if (distinct := len(np.unique(sample.values))) < MIN_DISTINCT_VALUES:
        reason = f"too few distinct frequencies ({distinct}; a fit needs {MIN_DISTINCT_VALUES})"
        return GroupFit(name, sample, reason)

    fits = {(model, method): fit(sample, model, method) for model in MODELS for method in METHODS}
    main = {model: found for model in MODELS if (found := fits[model, sample.method])}
    tests = {
        model: check_fit(sample, found, generator_for(settings.seed, name, "test", model))
        for model, found in main.items()
    }
    pvalue = tail_pvalue(sample, main["gpd"]) if "gpd" in main else np.nan
    resampled = [found for model, found in main.items() if model != "pareto"]
    bootstraps = []
    if resampled and settings.resamples and (name == POOLED or settings.bootstrap_types):
        bootstraps = bootstrap(sample, resampled, settings.resamples, settings.seed, name)
    generator = generator_for(settings.seed, name, "bayes")
    posterior = sample_posterior(sample, settings.priors, generator, settings.draws)
    return GroupFit(name, sample, "", fits, tests, pvalue, bootstraps, posterior)
