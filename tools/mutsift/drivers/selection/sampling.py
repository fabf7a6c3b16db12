"""A weighted sample that stands in for every possible change, seen or not.

It is the same for the same cohort. Most changes are unseen and most genes unremarkable, so rows are
spent on recurrent changes, on the rest of their codons, and on genes with an excess.
"""

import numpy as np

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.drivers.selection.tallies import Tallies
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

SEEN_ROWS = 8000
HOTSPOTS = 400
HOTSPOT_COUNT = 2
# Unseen substitutions that are looked at for each seen row; about one in five is kept.
CANDIDATES_PER_ROW = 14
SPARE_ROWS = 200
MOST_EMPHASIS, MOST_UNSEEN_EMPHASIS = 30, 3
# Silent changes have only two weights to fit.
SILENT_EMPHASIS = 0.4
# An unseen change is always kept if it holds this share of an average codon's expected count.
SURE_SHARE = 0.4


def scatter(keys: Array) -> Array:
    """A number from 0 to 1 for each key, spread evenly (multiples of the golden ratio)."""
    return (keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) / 2.0**24


def sample_changes(tallies: Tallies, rows: int = SEEN_ROWS) -> tuple[Changes, Array, Array]:
    """The changes, sorted by id, their expected counts, and how many each stands for."""
    seen, counts, reference = tallies.seen, tallies.counts, tallies.seen.reference
    emphasis = _emphasis(tallies)
    is_silent = seen.impact == Impact.SILENT
    appeal = np.where(is_silent, SILENT_EMPHASIS, emphasis.take(seen.gene)) * np.square(counts)
    rate = _rate_for(appeal, rows)
    chance = np.minimum(appeal * rate, 1)
    kept = np.flatnonzero(scatter(seen.ids) < chance)

    share = (tallies.changes.sum(axis=1) + tallies.expected.sum(axis=1)) / 2
    share *= np.minimum(emphasis * min(rate, 1), MOST_UNSEEN_EMPHASIS)
    wanted = CANDIDATES_PER_ROW * (len(kept) + SPARE_ROWS)
    unseen, stands_for = _spread_over(tallies, share * wanted / (share.sum() or 1))
    expected = np.nan_to_num(tallies.background.expected(unseen))
    # An unseen change counts in proportion to its expectation, so the unlikely ones are thinned.
    per_codon = (tallies.expected.sum(axis=1) / tallies.covered)[unseen.gene]
    survival = expected / np.maximum(expected, per_codon * SURE_SHARE + np.finfo(float).tiny)
    survival[unseen.impact == Impact.SILENT] *= SILENT_EMPHASIS
    stays = (scatter(unseen.ids) < survival) & (tallies.count_of(unseen) == 0)
    ids = np.concatenate([seen.ids[kept], unseen.ids[stays]])
    weight = np.concatenate([1 / chance[kept], stands_for[stays] / survival[stays]])

    hot = np.flatnonzero((counts >= HOTSPOT_COUNT) & (seen.impact == Impact.ALTERING))
    hot = hot[np.argsort(-counts[hot], kind="stable")[: HOTSPOTS * rows // SEEN_ROWS]]
    hot = np.unique(seen.ids[hot] // codons.SLOTS)
    whole = Changes.possible_at(reference, (hot[:, None] * 3 + np.arange(3)).ravel(), "codon")
    is_elsewhere = ~np.isin(ids // codons.SLOTS, hot)
    ids = np.concatenate([ids[is_elsewhere], whole.ids])
    weight = np.concatenate([weight[is_elsewhere], np.ones(len(whole))])

    order = np.argsort(ids)
    changes = Changes(reference, ids[order], "codon")
    expected = tallies.background.expected(changes)
    is_usable = (expected > 0) & ~tallies.is_blind_to(changes)
    return changes.take(is_usable), expected[is_usable], weight[order][is_usable]


def _emphasis(tallies: Tallies) -> Array:
    """1 for an ordinary gene, and more where non-silent changes are in clear excess."""
    observed, expected = (a[:, Impact.ALTERING :] for a in (tallies.patients, tallies.expected))
    deviations = (observed - expected) / np.sqrt(1 + expected + 0.1 * np.square(expected))
    return np.clip(np.square(np.maximum(deviations.max(axis=1), 0) / 2), 1, MOST_EMPHASIS)


def _rate_for(appeal: Array, rows: int) -> float:
    """About the factor at which `min(appeal * factor, 1)` sums to `rows`."""
    if len(appeal) <= rows:
        return 2.0
    rate = rows / len(appeal)
    for _ in range(2):
        rate *= rows / max(np.minimum(appeal * rate, 1).sum(), 1)
    return rate


def _spread_over(tallies: Tallies, per_gene: Array) -> tuple[Changes, Array]:
    """Evenly spaced changes in what was sequenced, and how many each stands for."""
    reference, territory = tallies.seen.reference, tallies.background.counts.territory
    bounds = [reference.coding_bounds, reference.splice_bounds, territory.starts, territory.ends]
    cuts = np.sort(np.concatenate(bounds), kind="stable")
    cuts = cuts[run_starts(cuts)]
    is_held = territory.holds(cuts[:-1])
    start, size = cuts[:-1][is_held] * 4, np.diff(cuts)[is_held] * 4
    density = np.minimum(per_gene / (tallies.covered * codons.SLOTS), 1)
    density = density[reference.gene_of(start // 4)]
    # Each piece is cut into equal strata, with one substitution drawn from each.
    strata = np.floor(size * density + scatter(start)).astype(np.int64)
    index, piece = expand_ranges(np.zeros(len(strata), dtype=np.int64), strata)
    low, high = ((index + side) * size[piece] // strata[piece] for side in (0, 1))
    ids = start[piece] + low + (scatter(np.arange(len(low)) ** 2) * (high - low)).astype(np.int64)
    # A piece that is too small to be sure of a stratum stands for those that got none.
    stands_for = np.where((size * density)[piece] < 1, 1 / density[piece], high - low)
    is_change = reference.base_at(ids >> 2) != ids & 3
    is_change &= Changes.of_substitutions(reference, ids, "codon").ids == ids
    return Changes(reference, ids[is_change], "codon"), stands_for[is_change]
