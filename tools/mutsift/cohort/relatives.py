"""Samples that share mutations: copies of one tumour, and several samples of one patient."""

from typing import TYPE_CHECKING

import numpy as np

from mutsift.arrays import Array, run_starts, stable_order
from mutsift.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_JACCARD_DISTANCE = 0.3
# Unrelated tumours share a few hotspots by chance.
MIN_SHARED_SITES = 6
MAX_CANDIDATE_PAIRS = 20_000_000
_SITES_PER_BATCH = 4_000_000
_SLACK = 1e-9

# Of the larger sample's SNVs. Artefacts of a batch, and contamination, reach 11% in TCGA.
MIN_SHARE_OF_RELATIVES = 0.15
MIN_SHARED_BY_RELATIVES = 4
# A change with more carriers is a hotspot or an artefact, and no patient's own.
MAX_CARRIERS_OF_PRIVATE = 100
# Whatever a sample shares with more samples than this counts as chance, as germline variants do.
MAX_RELATIVES_BEYOND_CHANCE = 30
# Few other samples cannot show that a change is rare, so each is given this many shared in advance.
PRIOR_SHARED = 5
FALSE_UNIONS_PER_COHORT = 0.01
_PROBES = 32
_SAMPLES_PER_BATCH = 2_000


def representatives(sample: Array, loci: Array, sample_count: int) -> Array:
    """For each sample, the one that stands for its cluster. The variants are sorted by locus."""
    is_distinct = run_starts(loci, sample)
    sample, loci = sample[is_distinct], loci[is_distinct]
    site = np.cumsum(run_starts(loci)) - 1
    carriers = np.bincount(site)[site]
    size = np.bincount(sample, minlength=sample_count)
    needed = np.maximum(np.ceil((1 - MAX_JACCARD_DISTANCE) * size - _SLACK), MIN_SHARED_SITES)
    may_match = np.bincount(sample[carriers > 1], minlength=sample_count) >= needed
    chosen = np.arange(sample_count)
    if may_match.sum() > 1:
        rows = np.flatnonzero(may_match[sample])
        rows = rows[
            stable_order(sample[rows].astype(np.int64) * (carriers.max() + 1) + carriers[rows])
        ]
        for cluster in _clusters(*_close_pairs(sample[rows], site[rows], size, needed)):
            chosen[cluster] = cluster[np.argmax(size[cluster])]
    return chosen


def _close_pairs(sample: Array, site: Array, size: Array, needed: Array) -> tuple[Array, ...]:
    """Pairs within the cut-off, and their distances. Each sample's sites come rarest first."""
    from scipy import sparse

    def incidence(rows: Array | slice) -> sparse.csr_array:
        ones = np.ones(len(site[rows]), dtype=bool)
        shape = (len(size), site.max() + 1)
        return sparse.csr_array((ones, (sample[rows], site[rows])), shape=shape)

    # Two sets that overlap enough must share one of their rarest sites, so hotspots, which would
    # pair everyone with everyone, rarely enter the product.
    place = np.arange(len(sample)) - np.searchsorted(sample, sample)
    rarest = incidence(place <= (size - needed)[sample])
    if (rarest.sum(axis=0).astype(np.float64) ** 2).sum() > 50 * MAX_CANDIDATE_PAIRS:
        raise _too_alike()
    first, second = sparse.triu(rarest @ rarest.T, k=1).nonzero()
    if len(first) > MAX_CANDIDATE_PAIRS:
        raise _too_alike()
    shared = _shared(incidence(slice(None)), first, second)
    distance = 1 - shared / (size[first] + size[second] - shared)
    is_close = (distance <= MAX_JACCARD_DISTANCE + _SLACK) & (shared >= MIN_SHARED_SITES)
    return first[is_close], second[is_close], distance[is_close]


def _too_alike() -> InputError:
    cause = "thousands of samples share most of their mutations, as germline calls do"
    return InputError(cause, "Give somatic calls, or skip this check with --keep duplicates")


def _clusters(first: Array, second: Array, distance: Array) -> list[Array]:
    """Complete linkage within each connected set of samples."""
    if not len(first):
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    component = families(first, second, int(second.max()) + 1)[first]
    order = np.argsort(component, kind="stable")
    clusters = []
    for edges in np.split(order, np.flatnonzero(run_starts(component[order]))[1:]):
        members, ends = np.unique([first[edges], second[edges]], return_inverse=True)
        row, column = ends.reshape(2, -1)
        count = len(members)
        condensed = np.ones(count * (count - 1) // 2)
        condensed[count * row - row * (row + 1) // 2 + column - row - 1] = distance[edges]
        label = fcluster(linkage(condensed, "complete"), MAX_JACCARD_DISTANCE + _SLACK, "distance")
        clusters += [members[label == each] for each in np.flatnonzero(np.bincount(label) > 1)]
    return clusters


def related_pairs(sample: Array, is_new: Array, sample_count: int) -> tuple[Array, Array]:
    """Pairs that share far more private SNVs than chance allows.

    The SNVs are sorted by change, and `is_new` marks each change's first carrier.
    """
    nobody = np.zeros(0, np.intp), np.zeros(0, np.intp)
    carriers = np.diff(np.flatnonzero(is_new), append=len(is_new))
    is_private = (carriers > 1) & (carriers <= MAX_CARRIERS_OF_PRIVATE)
    size = np.bincount(sample, minlength=sample_count)
    sample, carriers = sample[np.repeat(is_private, carriers)], carriers[is_private]
    in_common = np.bincount(sample, minlength=sample_count)
    needed = np.maximum(MIN_SHARE_OF_RELATIVES * size, MIN_SHARED_BY_RELATIVES)
    if (in_common >= needed).sum() < 2:
        return nobody
    from scipy import sparse
    from scipy.special import pdtrc

    bounds = np.append(0, np.cumsum(carriers)).astype(np.int32)
    shape = (len(carriers), sample_count)
    by_change = sparse.csr_array((np.ones(len(sample), np.int32), sample, bounds), shape=shape)
    first, second = _likely_pairs(by_change, in_common, needed)
    if not len(first):
        return nobody
    involved, ends = np.unique([first, second], return_inverse=True)
    shared = _shared(by_change[:, involved].T.tocsr(), *ends.reshape(2, -1))
    is_close = shared >= np.maximum(needed[first], needed[second])
    first, second, shared = first[is_close], second[is_close], shared[is_close]

    # Chance is what each of the two shares with the average sample that is not close to it.
    both, cohort = np.append(first, second), np.count_nonzero(size)
    close = np.bincount(both, minlength=sample_count)
    set_aside = np.minimum(MAX_RELATIVES_BEYOND_CHANCE / np.maximum(close, 1), 1)
    with_close = np.bincount(both, np.tile(shared, 2), sample_count)
    with_others = by_change.T @ (carriers - 1) - set_aside * with_close
    chance = (with_others + PRIOR_SHARED) / (cohort - set_aside * close)
    tail = pdtrc(shared - 1, np.maximum(chance[first], chance[second]))
    is_related = tail * cohort * (cohort - 1) / 2 < FALSE_UNIONS_PER_COHORT
    return first[is_related], second[is_related]


def _likely_pairs(by_change: "csr_array", in_common: Array, needed: Array) -> tuple[Array, Array]:
    """Pairs worth counting, found from a few of each sample's changes: time stays linear."""
    from scipy import sparse

    rate = np.minimum(_PROBES / np.maximum(in_common, 1), 1) * (in_common >= needed)
    draws = np.random.default_rng(0).random(by_change.nnz, np.float32)
    entry = np.flatnonzero(draws < rate.astype(np.float32)[by_change.indices])
    change = np.searchsorted(by_change.indptr, entry, side="right") - 1
    at = by_change.indices[entry], change.astype(np.int32)
    probes = sparse.csr_array((by_change.data[entry], at), shape=by_change.shape[::-1])
    keys = []
    for start in range(0, len(rate), _SAMPLES_PER_BATCH):
        met = (probes[start : start + _SAMPLES_PER_BATCH] @ by_change).tocoo()
        again = np.flatnonzero(met.data > 1)
        one, other = met.row[again].astype(np.int64) + start, met.col[again]
        expected = np.maximum(needed[one], needed[other]) * rate[one]
        is_likely = (one != other) & (met.data[again] >= expected / 2)
        keys.append((np.minimum(one, other) * len(rate) + np.maximum(one, other))[is_likely])
    pairs = np.unique(np.concatenate(keys))
    if len(pairs) > MAX_CANDIDATE_PAIRS:
        raise _too_alike()
    return np.divmod(pairs, len(rate))


def _shared(by_sample: "csr_array", first: Array, second: Array) -> Array:
    """How many columns each pair of rows has in common."""
    step = max(_SITES_PER_BATCH // max(int(np.diff(by_sample.indptr).max()), 1), 1)
    shared = np.zeros(len(first))
    for at in range(0, len(first), step):
        batch = slice(at, at + step)
        shared[batch] = by_sample[first[batch]].multiply(by_sample[second[batch]]).sum(axis=1)
    return shared


def families(first: Array, second: Array, sample_count: int) -> Array:
    """A number for each sample, the same for those that a chain of pairs links."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(sample_count,) * 2)
    return connected_components(graph, directed=False)[1]
