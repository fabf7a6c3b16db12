"""A Poisson count whose mean is uncertain: the chance of the count, and what it says of the mean.

The log of the mean is `location + scale * z`, and z is logistic. Tails this heavy let a hotspot
keep its own rate while the changes around it are shrunken.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import gammaln

from mutsift.arrays import Array, run_starts

# The log density of a log ratio, given the scale. It must be concave.
Prior = Callable[[Array, Array], Array]

TAILS = (0.025, 0.975)
# Where the grid starts, its step and its number of nodes.
LOCATIONS = (-24.0, 0.25, 145)
LOG_SCALES = (-2.25, 0.125, 21)
# Parts of a posterior that lie this many logs below its peak are left out.
NEGLIGIBLE = 11


def logistic(log_ratio: Array, scale: Array) -> Array:
    distance = np.abs(log_ratio) / scale
    return -distance - 2 * np.log1p(np.exp(-distance)) - np.log(scale)


def integrate(count: Array, location: Array, scale: Array, prior: Prior = logistic) -> Array:
    """Four logs in each row: the count's probability, and the posterior's mean and two `TAILS`.

    The last three are of the ratio of the Poisson mean to `exp(location)`.
    """
    count, location, scale = count[:, None], location[:, None], scale[:, None]
    likeliest = np.log(count + 1) - location
    at, step, height = _cover(
        lambda at: count * (at + location) - np.exp(at + location) + prior(at, scale),
        np.minimum(likeliest, 0) - 30,
        np.maximum(likeliest, 0) + 4,
        powers=(0, 1),
    )
    peak = height.max(axis=1, keepdims=True)
    mass = np.exp(height - peak)
    below, rows = np.cumsum(mass, axis=1), np.arange(len(count))[:, None]
    total = below[:, -1:]
    columns = [
        np.log(total * step) + peak - gammaln(count + 1),
        np.log((mass * np.exp(at)).sum(axis=1, keepdims=True) / total),
    ]
    for tail in TAILS:
        cell = (below < tail * total).sum(axis=1, keepdims=True)
        overshoot = (below[rows, cell] - tail * total) / mass[rows, cell]
        columns.append(at[rows, cell] + step * (0.5 - overshoot))

    # Millions of zeros are each all but certain, and what matters is how far short of it they fall.
    is_likely = (count[:, 0] == 0) & (columns[0][:, 0] > -0.2)
    columns[0][is_likely] = np.log1p(-_chance_of_any(location[is_likely], scale[is_likely], prior))
    return np.hstack(columns)


def _chance_of_any(location: Array, scale: Array, prior: Prior) -> Array:
    _, step, height = _cover(
        lambda at: np.log(-np.expm1(-np.exp(at + location))) + prior(at, scale),
        np.full_like(location, -15),
        20 - location,
        powers=(0,),
    )
    return np.exp(height).sum(axis=1, keepdims=True) * step


def _cover(
    log_density: Callable[[Array], Array], low: Array, high: Array, powers: tuple[int, ...]
) -> tuple[Array, Array, Array]:
    """A grid for each row that spans these moments of the ratio: points, step and log density."""
    rows = np.arange(len(low))[:, None]
    # A log-concave density has one peak, so each coarse grid brackets it for the next.
    for points in (16, 16, 16, 64):
        step = (high - low) / (points - 1)
        at = low + step * np.arange(points)
        height = log_density(at)
        matters = np.zeros(at.shape, dtype=bool)
        for moment in (height + power * at for power in powers):
            matters |= moment > moment.max(axis=1, keepdims=True) - NEGLIGIBLE
        low = at[rows, matters.argmax(axis=1)[:, None]] - step
        high = at[rows, -1 - matters[:, ::-1].argmax(axis=1)[:, None]] + step
    return at, step, height


@lru_cache(maxsize=256)
def _known_nodes(count: int, prior: Prior) -> Array:
    """What `integrate` has given for one count, node x 4, and NaN elsewhere. Groups share it."""
    return np.full((LOCATIONS[2] * LOG_SCALES[2], 4), np.nan, dtype=np.float32)


class Lattice:
    """`integrate` for a fixed array of counts, interpolated between the nodes of a grid.

    A node is integrated when it is first needed: a million changes share a few thousand.
    """

    def __init__(self, counts: Array, prior: Prior = logistic) -> None:
        is_present = np.bincount(counts) > 0
        self._counts, self._prior = np.flatnonzero(is_present), prior
        self._shape = (len(self._counts), LOCATIONS[2], LOG_SCALES[2])
        self._plane = ((np.cumsum(is_present) - 1) * LOCATIONS[2] * LOG_SCALES[2])[counts]
        self._values = np.zeros((4, np.prod(self._shape)), dtype=np.float32)
        self._has_cell = np.zeros(np.prod(self._shape), dtype=bool)

    def likelihood(self, location: Array, log_scale: Array) -> tuple[Array, Array, Array]:
        """Each count's log probability, and its slopes in the location and the log scale."""
        cell, along, across = self._locate(location, log_scale, slice(None))
        near, near_rise, far, far_rise = self._edges(0, cell, across)
        is_free = (log_scale > LOG_SCALES[0]) & (across < 1)
        scale_slope = (near_rise + (far_rise - near_rise) * along) * is_free / LOG_SCALES[1]
        return near + (far - near) * along, (far - near) / LOCATIONS[1], scale_slope

    def ratios(self, location: Array, log_scale: Array, rows: Array | slice = slice(None)) -> Array:
        """The logs of the posterior's mean and `TAILS` (3 x counts), for some of the counts."""
        cell, along, across = self._locate(location, log_scale, rows)
        edges = (self._edges(column, cell, across) for column in (1, 2, 3))
        return np.stack([near + (far - near) * along for near, _, far, _ in edges])

    def _edges(self, column: int, cell: Array, across: Array) -> tuple[Array, Array, Array, Array]:
        """At the cell's two locations: the value at the wanted scale, and its rise with scale."""
        values, width = self._values[column], LOG_SCALES[2]
        near, far = values.take(cell), values[width:].take(cell)
        near_rise, far_rise = values[1:].take(cell) - near, values[width + 1 :].take(cell) - far
        return near + near_rise * across, near_rise, far + far_rise * across, far_rise

    def _locate(
        self, location: Array, log_scale: Array, rows: Array | slice
    ) -> tuple[Array, Array, Array]:
        (row, along), (column, across) = _place(location, LOCATIONS), _place(log_scale, LOG_SCALES)
        width = LOG_SCALES[2]
        cell = self._plane[rows] + (row * width + column).astype(np.intp)
        new = cell[~self._has_cell.take(cell)]
        if len(new):
            self._has_cell[new] = True
            self._fill(np.unique(np.unique(new)[:, None] + [0, 1, width, width + 1]))
        return cell, along, across

    def _fill(self, nodes: Array) -> None:
        plane, node = np.divmod(nodes, LOCATIONS[2] * LOG_SCALES[2])
        firsts = np.flatnonzero(run_starts(plane))
        tables = [
            _known_nodes(count, self._prior) for count in self._counts[plane[firsts]].tolist()
        ]
        parts = np.split(np.arange(len(nodes)), firsts[1:])
        values = np.concatenate(
            [table[node[rows]] for table, rows in zip(tables, parts, strict=True)]
        )
        if (new := np.flatnonzero(np.isnan(values).any(axis=1))).size:
            row, column = np.divmod(node[new], LOG_SCALES[2])
            location = LOCATIONS[0] + row * LOCATIONS[1]
            scale = np.exp(LOG_SCALES[0] + column * LOG_SCALES[1])
            values[new] = integrate(self._counts[plane[new]], location, scale, self._prior)
            for table, rows in zip(tables, parts, strict=True):
                table[node[rows]] = values[rows]
        self._values[:, nodes] = values.T


def _place(values: Array, grid: tuple[float, float, int]) -> tuple[Array, Array]:
    """The cell of the grid that holds each value, and how far into it. Outside, the nearest end."""
    start, step, nodes = grid
    position = np.clip((values - start) / step, 0, nodes - 1)
    cell = np.minimum(np.floor(position), nodes - 2)
    return cell, position - cell
