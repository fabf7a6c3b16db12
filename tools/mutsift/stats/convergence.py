"""R-hat and effective sample size on rank-normalised split chains (Vehtari et al. 2021)."""

import numpy as np
from scipy.special import ndtri

from mutsift.arrays import Array


def rhat_and_ess(chains: Array) -> tuple[float, float]:
    """From one parameter's draws, a chain in each row. NaN if a chain never moved."""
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
