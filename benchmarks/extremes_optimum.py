"""Is gev-fit's optimum ever worse than the best regular one of a many-start scipy search?

    python benchmarks/extremes_optimum.py [SETS]

Half of the sets are rounded to counts and fitted `censored`; the rest are fitted by `mle`. Both
optima are scored by the likelihood below, which shares no code with mutsift.
"""

import sys

import numpy as np
from scipy import optimize, stats

from mutsift.extremes.fitting import SHAPE_RANGE, fit
from mutsift.extremes.frequencies import Sample

PATIENTS = 10_000
START_SHAPES = (-0.5, -0.2, 0.1, 0.4, 0.8, 1.3, 2.0, 3.0)
TOLERANCE = 1e-6


def simulate(generator, tied):
    shape, scale = generator.uniform(-0.3, 2), generator.uniform(1, 8)
    size = generator.choice([20, 50, 100, 200])
    counts = stats.genextreme.rvs(-shape, 6 * scale, scale, size=size, random_state=generator)
    return counts.round() if tied else counts


def negative_log_likelihood(counts, tied):
    """A function of shape, log scale and location, in units of counts."""
    values, repeats = np.unique(counts, return_counts=True)
    bounds = np.stack([values - 0.5, values + 0.5])

    def censored(point):
        stretched = np.maximum(point[0] * (bounds - point[2]) / np.exp(point[1]), -1)
        lower, upper = np.exp(-np.log1p(stretched) / point[0])
        # For counts in the millions, `lower - upper` would keep too few digits.
        step = np.maximum(-point[0] / np.exp(point[1]) / (1 + stretched[1]), -1)
        gap = np.where(upper > 0, upper * np.expm1(-np.log1p(step) / point[0]), lower)
        return repeats @ (upper - np.log(-np.expm1(-gap)))

    def exact(point):
        log_base = np.log1p(point[0] * (values - point[2]) / np.exp(point[1]))
        return repeats @ (point[1] + (1 + 1 / point[0]) * log_base + np.exp(-log_base / point[0]))

    def finite(point):
        value = censored(point) if tied else exact(point)
        return value if value < np.inf else np.inf

    return finite


def starts(counts):
    """For each shape, the GEV through the smallest value and the upper quartile."""
    levels = [0.5 / len(counts), 0.75]
    low, high = counts.min(), np.quantile(counts, 0.75) + 0.5
    for shape in START_SHAPES:
        standard = stats.genextreme.ppf(levels, -shape)
        scale = (high - low) / (standard[1] - standard[0])
        if shape < 0:
            scale = max(scale, 1.1 * (counts.max() - low) / (-1 / shape - standard[0]))
        yield np.array([shape, np.log(scale), low - scale * standard[0]])


def best_regular(objective, counts):
    """The lowest point at which Nelder-Mead comes to rest inside the shape's range."""
    options = {"xatol": 1e-6, "fatol": 1e-8, "maxfev": 1500}
    results = [
        optimize.minimize(objective, start, method="Nelder-Mead", options=options)
        for start in starts(counts)
    ]
    regular = [r.fun for r in results if r.success and SHAPE_RANGE[0] < r.x[0] < SHAPE_RANGE[1]]
    return min(regular, default=np.inf)


def main(sets):
    generator = np.random.default_rng(1)
    print("method\tsets\tworse\tbetter\tneither_has_optimum\tlargest_shortfall")
    for method in ("censored", "mle"):
        scores = []
        for _ in range(sets // 2):
            counts = simulate(generator, method == "censored")
            objective = negative_log_likelihood(counts, method == "censored")
            ours = np.inf
            if found := fit(Sample.of(counts / PATIENTS, PATIENTS), "gev", method):
                shape, scale, location = found.parameters * [1, PATIENTS, PATIENTS]
                ours = objective([shape, np.log(scale), location])
            scores.append((ours, best_regular(objective, counts)))
        ours, theirs = np.transpose(scores)
        worse, better = (ours > theirs + TOLERANCE).sum(), (ours < theirs - TOLERANCE).sum()
        neither = (np.isinf(ours) & np.isinf(theirs)).sum()
        print(
            method, len(ours), worse, better, neither, f"{np.nanmax(ours - theirs):.1e}", sep="\t"
        )
        for at in np.flatnonzero(ours > theirs + TOLERANCE):
            print(f"set {at}: ours {-ours[at]:.6f}, scipy {-theirs[at]:.6f}", file=sys.stderr)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(int(sys.argv[1]) if sys.argv[1:] else 1000)
