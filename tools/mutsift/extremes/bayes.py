"""The priors and posterior of the GEV's parameters, by independence Metropolis-Hastings.

Proposals do not depend on the chain's state, so their likelihoods are computed as one array. The
proposal is fitted to the posterior beforehand, and is fixed while the chains run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from mutsift.arrays import Array
from mutsift.extremes.distribution import (
    Distribution,
    Likelihood,
    blocks_of,
    off_zero,
    to_parameters,
)
from mutsift.extremes.fitting import quantile_starts
from mutsift.extremes.frequencies import Sample

LOG_SCALE_SD = 1.5

CHAINS = 4
DRAWS = 20_000
BURN_IN = 200
LENGTHENING = 5
MAX_RHAT = 1.01
MIN_ESS = 400

WARM_UP_DRAWS = 1_500
WARM_UP_ROUNDS = (4, 30)
# While the proposal is poor, the best draws share the weight, or it would collapse onto one.
SHARED_BY = 50
GOOD_EFFICIENCY = 0.25
DEGREES_OF_FREEDOM = 4


class Normal(NamedTuple):
    mean: float
    sd: float

    def log_density(self, values: Array) -> Array:
        """Up to a constant."""
        return -0.5 * ((values - self.mean) / self.sd) ** 2


SHAPE_PRIOR = Normal(1.0, 0.5)
PUBLISHED_SCALE = Normal(2.5e-4, 3.2e-4)
PUBLISHED_LOCATION = Normal(1.5e-3, 1e-4)


@dataclass(frozen=True)
class Priors:
    """Normal priors. A scale or location that is left out is set from each group's size."""

    shape: Normal = SHAPE_PRIOR
    scale: Normal | None = None
    location: Normal | None = None

    def log_density(self, parameters: Array, sample: Sample) -> Array:
        """The density of shape, log scale and location, up to a constant."""
        shape, scale, location = parameters
        if self.scale is None:
            one_patient = 1 / sample.patients.max()
            of_scale = Normal(np.log(one_patient), LOG_SCALE_SD).log_density(np.log(scale))
        else:
            of_scale = self.scale.log_density(scale) + np.log(scale)
        of_location = self.location or Normal(sample.values[0], sample.values[0])
        return self.shape.log_density(shape) + of_scale + of_location.log_density(location)


PUBLISHED_PRIORS = Priors(SHAPE_PRIOR, PUBLISHED_SCALE, PUBLISHED_LOCATION)


@dataclass(frozen=True)
class Posterior:
    """Draws, indexed by parameter (shape, scale, location), chain and step."""

    draws: Array
    rhat: Array
    ess: Array

    @property
    def has_converged(self) -> bool:
        return bool((self.rhat < MAX_RHAT).all() and (self.ess >= MIN_ESS).all())

    @property
    def mean(self) -> Distribution:
        return Distribution("gev", *self.draws.mean(axis=(1, 2)).tolist())


def sample_posterior(
    sample: Sample, priors: Priors, generator: np.random.Generator, draws: int = DRAWS
) -> Posterior:
    """Run the chains; if they have not converged, run longer ones once."""
    batch = sample.repeated(sample.method)
    anchor = batch.lowest_top
    excess = batch.edges - anchor

    def log_posterior(points: Array) -> Array:
        likelihoods = [
            Likelihood(points[:, block], excess, batch.weights, is_gev=True).value
            for block in blocks_of(points.shape[1], excess.size)
        ]
        prior = priors.log_density(to_parameters(points, anchor), sample)
        # The width is the Jacobian of the change from shape, log scale and location.
        return np.concatenate(likelihoods) + prior + points[1]

    with np.errstate(all="ignore"):
        start = quantile_starts(batch, anchor, np.array([0.5]), is_gev=True)
        proposal = _Proposal.around(start + generator.standard_normal((3, WARM_UP_DRAWS)))
        for length in (draws // CHAINS, draws // CHAINS * LENGTHENING):
            proposal = _adapt(proposal, log_posterior, generator)
            chains = [_run_chain(proposal, log_posterior, length, generator) for _ in range(CHAINS)]
            # Sums round by the order in memory, which must be the same in either process.
            found = np.ascontiguousarray(to_parameters(np.stack(chains, axis=1), anchor))
            posterior = Posterior(found, *np.transpose([rhat_and_ess(one) for one in found]))
            if posterior.has_converged:
                break
    return posterior


@dataclass(frozen=True)
class _Student:
    centre: Array
    root: Array  # the Cholesky factor of the scale matrix
    inverse_root: Array

    @classmethod
    def around(cls, points: Array, weights: Array) -> Self:
        centre = np.average(points, axis=1, weights=weights)[:, None]
        covariance = (points - centre) * weights @ (points - centre).T / weights.sum()
        covariance += np.diag(np.diag(covariance) * 1e-9 + 1e-300)
        root = np.linalg.cholesky(covariance)
        return cls(centre, root, np.linalg.inv(root))

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        stretch = np.sqrt(DEGREES_OF_FREEDOM / generator.chisquare(DEGREES_OF_FREEDOM, count))
        return self.centre + self.root @ generator.standard_normal((3, count)) * stretch

    def log_density(self, points: Array) -> Array:
        distance = ((self.inverse_root @ (points - self.centre)) ** 2).sum(axis=0)
        fall = (DEGREES_OF_FREEDOM + 3) / 2 * np.log1p(distance / DEGREES_OF_FREEDOM)
        return -fall + np.log(np.diag(self.inverse_root)).sum()


@dataclass(frozen=True)
class _Proposal:
    """An even mixture of two t distributions.

    Where the data rule, the posterior is nearly normal in the likelihood's own coordinates;
    where the priors do, in shape, log scale and location.
    """

    anchored: _Student
    natural: _Student

    @classmethod
    def around(cls, points: Array, weights: Array | None = None) -> Self:
        weights = np.ones(points.shape[1]) if weights is None else weights
        points, weights = points[:, weights > 0], weights[weights > 0]
        return cls(_Student.around(points, weights), _Student.around(_natural(points), weights))

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        natural = _anchored(self.natural.draw(count, generator))
        is_natural = generator.random(count) < 0.5
        return np.where(is_natural, natural, self.anchored.draw(count, generator))

    def log_density(self, points: Array) -> Array:
        natural = self.natural.log_density(_natural(points)) + points[1]
        return np.logaddexp(self.anchored.log_density(points), natural)


def _natural(points: Array) -> Array:
    """Shape, log scale, and location less the anchor."""
    shape, scale, location = to_parameters(points, 0.0)
    return np.stack([shape, np.log(scale), location])


def _anchored(natural: Array) -> Array:
    shape, log_scale, location = natural
    log_base = np.log1p(-off_zero(shape) * location * np.exp(-log_scale))
    return np.stack([shape, log_scale + log_base, log_base / off_zero(shape)])


def _propose(
    proposal: _Proposal,
    log_posterior: Callable[[Array], Array],
    count: int,
    generator: np.random.Generator,
) -> tuple[Array, Array]:
    """Points, and the logarithm of each one's posterior over its proposal density."""
    points = proposal.draw(count, generator)
    log_weights = log_posterior(points) - proposal.log_density(points)
    return points, np.where(np.isfinite(log_weights), log_weights, -np.inf)


def _adapt(
    proposal: _Proposal, log_posterior: Callable[[Array], Array], generator: np.random.Generator
) -> _Proposal:
    """Move the proposal onto the posterior by rounds of importance sampling."""
    for finished in range(1, WARM_UP_ROUNDS[1] + 1):
        points, log_weights = _propose(proposal, log_posterior, WARM_UP_DRAWS, generator)
        ceiling = np.sort(log_weights)[-SHARED_BY]
        if not np.isfinite(ceiling):
            break
        weights = np.exp(log_weights - log_weights.max())
        is_good = weights.sum() ** 2 / (weights**2).sum() > GOOD_EFFICIENCY * WARM_UP_DRAWS
        proposal = _Proposal.around(points, np.exp(np.minimum(log_weights - ceiling, 0)))
        if is_good and finished >= WARM_UP_ROUNDS[0]:
            break
    return proposal


def _run_chain(
    proposal: _Proposal,
    log_posterior: Callable[[Array], Array],
    length: int,
    generator: np.random.Generator,
) -> Array:
    points, log_weights = _propose(proposal, log_posterior, BURN_IN + length, generator)
    offers = log_weights + generator.standard_exponential(len(log_weights))
    visited, current, held = [], 0, -np.inf
    for step, (offer, weight) in enumerate(zip(offers.tolist(), log_weights.tolist(), strict=True)):
        if offer > held:
            current, held = step, weight
        visited.append(current)
    return points[:, visited[BURN_IN:]]


def rhat_and_ess(chains: Array) -> tuple[float, float]:
    """R-hat and effective size on rank-normalised split chains (Vehtari et al. 2021).

    `chains` has one parameter's draws, a chain in each row. NaN if a chain never moved.
    """
    half = chains.shape[1] // 2
    split = np.concatenate([chains[:, :half], chains[:, -half:]])
    if not np.ptp(split, axis=1).all():
        return np.nan, np.nan
    bulk = _normal_scores(split)
    spread = _normal_scores(np.abs(split - np.median(split)))
    return max(_rhat(bulk), _rhat(spread)), _effective_size(bulk)


def _normal_scores(draws: Array) -> Array:
    _, distinct, repeats = np.unique(draws, return_inverse=True, return_counts=True)
    mean_ranks = np.cumsum(repeats) - (repeats - 1) / 2
    return ndtri((mean_ranks - 3 / 8) / (draws.size + 1 / 4))[distinct]


def _variances(chains: Array) -> tuple[float, float]:
    """The variance within chains, and the estimate that also counts their differences."""
    within = chains.var(axis=1, ddof=1).mean()
    return within, within * (1 - 1 / chains.shape[1]) + chains.mean(axis=1).var(ddof=1)


def _rhat(chains: Array) -> float:
    within, overall = _variances(chains)
    return float(np.sqrt(overall / within)) if within else np.inf


def _effective_size(chains: Array) -> float:
    length = chains.shape[1]
    spectrum = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)
    covariances = np.fft.irfft((np.abs(spectrum) ** 2).mean(axis=0))[:length] / length
    within, overall = _variances(chains)
    correlations = 1 - (within - covariances) / overall
    # Geyer's rule: sum pairs of lags, as long as they are positive, and never rising.
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    lag = 2 * np.maximum(np.minimum.accumulate(pairs), 0).sum() - 1
    return float(chains.size / max(lag, 1))
