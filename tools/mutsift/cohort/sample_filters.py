"""Filters that judge whole samples: who counts toward N, and why the others do not."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts, stable_order
from mutsift.cohort.ledger import REASON_NAMES, Ledger, Reason, reason_named
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.samples import sample_table
from mutsift.errors import InputError, counted, some_of
from mutsift.io.cells import codes_of, values_of

MAX_JACCARD_DISTANCE = 0.3
# Unrelated tumours share a few hotspots by chance.
MIN_SHARED_SITES = 6
MAX_CANDIDATE_PAIRS = 20_000_000
_SITES_PER_BATCH = 4_000_000
_SLACK = 1e-9

log = logging.getLogger(__name__)

# About 1,000 in an exome, the paper's limit. The other bounds keep a small territory from
# making everyone a hypermutator.
HYPERMUTATED_SNVS = 1_000
HYPERMUTATED_PER_BASE = 30e-6
HYPERMUTATED_TIMES_MEDIAN = 5
HYPERMUTATED_AT_LEAST = 20

KEPT_BY = {
    Reason.cell_line_or_xenograft: "models",
    Reason.no_matched_normal: "unmatched",
    Reason.duplicate_sample: "duplicates",
    Reason.known_snp: "snps",
}
_WHY = {
    Reason.sample_not_in_sheet: ("that the sample sheet does not list", "Add them to it"),
    Reason.normal_sample: ("with the barcode of a normal tissue", "Give the tumours' calls"),
    Reason.cell_line_or_xenograft: ("from a cell line, xenograft or organoid", ""),
    Reason.no_matched_normal: ("without a matched normal", ""),
    Reason.failed_filter: ("whose rows all fail FILTER", "Allow flags with --allow-filter"),
    Reason.duplicate_sample: ("duplicated in another patient", ""),
    Reason.not_primary_sample: ("beside the patient's primary", ""),
    Reason.hypermutated_sample: ("above --max-mutations", "Raise --max-mutations"),
}


def representatives(sample: Array, loci: Array, sample_count: int) -> Array:
    """For each sample, the one that stands for its cluster. The calls are sorted by locus."""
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
    whole = incidence(slice(None))
    step = max(_SITES_PER_BATCH // int(size.max()), 1)
    shared = np.zeros(len(first))
    for at in range(0, len(first), step):
        batch = slice(at, at + step)
        shared[batch] = whole[first[batch]].multiply(whole[second[batch]]).sum(axis=1)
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
    from scipy import sparse
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.sparse.csgraph import connected_components

    nodes = int(second.max()) + 1
    graph = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(nodes, nodes))
    component = connected_components(graph, directed=False)[1][first]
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


class Roster:
    """Every sample, sorted by patient with the primary first. Leaving one out skips its rows."""

    def __init__(self, raw: RawCohort, ledger: Ledger) -> None:
        self.rules, self._ledger = raw.rules, ledger
        table, named = sample_table(raw.samples), raw.variants["sample"]
        rows = np.bincount(codes_of(named), minlength=len(values_of(named)))
        table["rows"] = (
            pd.Series(rows, values_of(named)).reindex(table["sample"], fill_value=0).array
        )
        table["rank"] = table["stage"].map({"primary": 0, "": 1, "later": 2})
        table["is_empty"] = table["rows"] == 0
        table = table.sort_values(["patient", "rank", "is_empty", "sample"], ignore_index=True)
        self.table = table.drop(columns=["rank", "is_empty"])
        self.of_variant = (
            pd.Index(table["sample"])
            .get_indexer(values_of(named))
            .astype(np.int32)[codes_of(named)]
        )
        self.reasons = np.zeros(len(table), dtype=np.int8)
        self.findings: dict[str, Any] = {"samples_left_out": {}}
        flaws = table["flaw"].to_numpy()
        for reason in map(reason_named, sorted(set(flaws) - {""})):
            self.leave_out(flaws == reason.name, reason)

    @property
    def is_kept(self) -> Array:
        return self.reasons == 0

    def count(self, variants: Array) -> Array:
        """How many of these calls, a mask or indices, each sample has."""
        return np.bincount(self.of_variant[variants], minlength=len(self.table))

    def leave_out(self, chosen: Array, reason: Reason) -> None:
        chosen = chosen & self.is_kept
        if KEPT_BY.get(reason) in self.rules.keep or not chosen.any():
            return
        self.reasons[chosen] = reason
        self._ledger.skip(chosen[self.of_variant], reason)
        names = sorted(self.table["sample"][chosen])
        self.findings["samples_left_out"][reason.name] = names
        why, remedy = _WHY[reason]
        remedy = remedy or (f"Keep them with --keep {KEPT_BY[reason]}" if reason in KEPT_BY else "")
        dropped = f"{counted(len(names), 'sample')} {why}"
        if not self.is_kept.any():
            raise InputError(
                f"no sample is left after dropping {dropped} ({some_of(names, 3)})", remedy
            )
        level = logging.INFO if reason == Reason.not_primary_sample else logging.WARNING
        log.log(level, f"Left out {dropped}: {some_of(names)}.")

    def drop_failed(self, fails_filter: Array) -> None:
        """A sample without one sound call says nothing, unless a sample sheet vouches for it."""
        rows = self.table["rows"].to_numpy()
        all_fail = (rows > 0) & (self.count(fails_filter) == rows)
        self.leave_out(all_fail & ~self.table["is_listed"].to_numpy(), Reason.failed_filter)

    def drop_duplicates(self, loci: Array) -> None:
        if KEPT_BY[Reason.duplicate_sample] in self.rules.keep:
            return
        rows = self._ledger.is_open
        chosen = representatives(self.of_variant[rows], loci[rows], len(self.table))
        patient, name = (self.table[column].to_numpy() for column in ("patient", "sample"))
        # One patient's samples are alike by nature, and are united anyway.
        is_duplicate = patient[chosen] != patient
        pairs = zip(name[is_duplicate], name[chosen[is_duplicate]], strict=True)
        self.findings["duplicate_of"] = dict(sorted(pairs))
        self.leave_out(is_duplicate, Reason.duplicate_sample)

    def drop_later_samples(self) -> None:
        is_later = np.zeros(len(self.table), dtype=bool)
        is_later[self.is_kept] = self.table["patient"][self.is_kept].duplicated()
        self.leave_out(is_later, Reason.not_primary_sample)

    def judge_burden(self, snvs: Array, territory_sizes: Array) -> None:
        """Name hypermutated samples, and leave out those above the cap."""
        self.table["snvs"] = snvs
        rate = snvs / territory_sizes
        typical = np.median(rate[self.is_kept])
        is_outlier = rate > max(HYPERMUTATED_PER_BASE, HYPERMUTATED_TIMES_MEDIAN * typical)
        is_high = (is_outlier & (snvs >= HYPERMUTATED_AT_LEAST)) | (snvs >= HYPERMUTATED_SNVS)
        self.table["hypermutated"] = is_high
        if self.rules.max_mutations is not None:
            self.leave_out(snvs > self.rules.max_mutations, Reason.hypermutated_sample)
        kept = self.table[is_high & self.is_kept].sort_values(
            ["snvs", "sample"], ascending=[False, True]
        )
        self.findings["hypermutated"] = dict(
            zip(kept["sample"], kept["snvs"].tolist(), strict=True)
        )
        if len(kept):
            log.warning(
                f"{counted(len(kept), 'hypermutated sample holds', 'hypermutated samples hold')} "
                f"{kept['snvs'].sum() / snvs[self.is_kept].sum():.0%} of the coding SNVs: "
                f"{some_of(kept['sample'], 3)}. --max-mutations leaves such samples out."
            )

    def finished(self) -> pd.DataFrame:
        left_out = np.array(["", *REASON_NAMES[1:]])[self.reasons]
        return self.table.drop(columns=["flaw", "is_listed", "named_after"]).assign(
            left_out=left_out
        )
