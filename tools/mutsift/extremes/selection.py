"""Each site's frequency under the GEV-binomial model, and its selection coefficient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, xlog1py, xlogy

from mutsift.arrays import Array
from mutsift.cohort.samples import POOLED
from mutsift.extremes.bootstrap import LEVELS
from mutsift.extremes.distribution import Distribution
from mutsift.extremes.group import GroupFit
from mutsift.extremes.tables import from_parts

# On the Gumbel scale. The prior's log density is under -100,000 at one end and -1,000 at the other.
REDUCED_RANGE = (-12.0, 1000.0)
# Each pass narrows the grid to where the log posterior is this near its peak; the last integrates.
GRID_POINTS = (400, 200, 200, 2000)
NEGLIGIBLE_LOG_DENSITY = 25.0

PAPER_MULTIPLE = 1.96
# A violin's outline, as normal scores: the paper leaves out tails of 1 in 1,000.
OUTLINE_SCORES = np.linspace(-3.09, 3.09, 25)


@dataclass(frozen=True)
class Coefficients:
    """Posteriors of selection coefficients: a row for each site, with a grid and its masses."""

    grid: Array
    masses: Array

    @property
    def eap(self) -> Array:
        return (self.masses * self.grid).sum(axis=1)

    @property
    def apsd(self) -> Array:
        return np.sqrt((self.masses * (self.grid - self.eap[:, None]) ** 2).sum(axis=1))

    def quantiles(self, levels: Array) -> Array:
        below = np.cumsum(self.masses, axis=1) - self.masses / 2
        below[:, 0], below[:, -1] = 0, 1
        return np.array([np.interp(levels, *row) for row in zip(below, self.grid, strict=True)])


def posterior_coefficients(prior: Distribution, observed: Array, patients: Array) -> Coefficients:
    """Integrate on (0, 1), which must meet the prior's range.

    The grid is even on the Gumbel scale, where the prior is smooth however heavy its tail.
    """
    mutated, spared = observed[:, None], (patients - observed)[:, None]
    ends = np.clip(prior.reduce(np.array([0.0, 1.0])), *REDUCED_RANGE)
    low, high = (np.full(len(observed), end) for end in ends)
    sites = np.arange(len(observed))
    for points in GRID_POINTS:
        reduced = np.linspace(low, high, points, axis=1)
        grid = np.clip(prior.expand(reduced), 0, 1)
        log_density = xlogy(mutated, grid) + xlog1py(spared, -grid) - reduced - np.exp(-reduced)
        log_density -= log_density.max(axis=1, keepdims=True)
        matters = log_density > -NEGLIGIBLE_LOG_DENSITY
        low = reduced[sites, np.maximum(matters.argmax(axis=1) - 1, 0)]
        high = reduced[sites, np.minimum(points - matters[:, ::-1].argmax(axis=1), points - 1)]
    masses = np.exp(log_density)
    masses[:, [0, -1]] /= 2
    return Coefficients(grid, masses / masses.sum(axis=1, keepdims=True))


def selection_tables(
    groups: Sequence[GroupFit], sites: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The estimates, and the posterior densities. A group without a GEV takes the pool's."""
    pool = next(group for group in groups if group.name == POOLED)
    estimates, densities = [], []
    sites_of = dict(list(sites.groupby("group")))
    for group in groups:
        source = group if group.site_prior else pool
        if source.site_prior is None or group.name not in sites_of:
            continue
        method, prior = source.site_prior
        own = sites_of[group.name]
        if source is not group:
            own = own[_is_in_range(own["mfat"].to_numpy(), pool, prior)]
        if own.empty:
            continue
        columns, outline, density = _estimate(prior, np.c_[own["observed"], own["patients"]])
        estimates.append({**own, **columns, "prior_group": source.name, "prior_method": method})
        site = np.repeat(own["site"].to_numpy(), len(OUTLINE_SCORES))
        densities.append(
            {"group": group.name, "site": site, "coefficient": outline, "density": density}
        )
    return from_parts("selection", estimates), from_parts("selection_density", densities)


def _is_in_range(mfat: Array, pool: GroupFit, prior: Distribution) -> Array:
    """Below the pool's sites, or above the end of its tail, all counts give one answer."""
    return (mfat >= pool.sample.floor) & np.isfinite(prior.reduce(mfat))


def _estimate(prior: Distribution, counts: Array) -> tuple[dict[str, Array], Array, Array]:
    distinct, of_site = np.unique(counts.astype(float), axis=0, return_inverse=True)
    posterior = posterior_coefficients(prior, *distinct.T)
    eap, apsd = posterior.eap[of_site], posterior.apsd[of_site]
    lower, upper = posterior.quantiles(LEVELS)[of_site].T
    outline = posterior.quantiles(ndtr(OUTLINE_SCORES))
    normal_density = np.exp(-(OUTLINE_SCORES**2) / 2) / np.sqrt(2 * np.pi)
    density = normal_density / np.gradient(outline, OUTLINE_SCORES, axis=1).clip(1e-300)
    columns = {
        "eap": eap,
        "apsd": apsd,
        "paper_lower": eap - PAPER_MULTIPLE * apsd,
        "paper_upper": eap + PAPER_MULTIPLE * apsd,
        "credible_lower": lower,
        "credible_upper": upper,
    }
    return columns, outline[of_site].ravel(), density[of_site].ravel()
