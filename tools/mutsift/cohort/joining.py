"""One event, one spelling: calls are aligned, and a sample's neighbouring calls are joined."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs, run_starts, stable_order
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.variants import NO_BASES
from mutsift.io.cells import codes_of, per_value, values_of
from mutsift.reference.alleles import LETTERS, Alleles, genome_bases
from mutsift.reference.contexts import BASES, N
from mutsift.reference.index import Reference
from mutsift.reference.sequences import Sequences

# The same reads show both parts of one event, so their fractions all but agree.
MOST_VAF_RATIO, VAF_NOISE = 2, 0.05
# Misaligned reads add calls near the ends of a deletion. One further in is on the other allele.
DEEPEST_OVERLAP = 12
_BASE_OF_ALLELE = {letter: code for code, letter in enumerate(BASES)}


@dataclass(frozen=True, eq=False)
class Joined:
    """What the open variants come to. One of the variants of an event stands for it."""

    leader: Array  # per variant: the one that stands for it, which mostly is itself
    is_joined: Array  # per variant: it is one of several that form an event
    base: Array  # per variant: the new base if it comes to an SNV, else N
    alleles: Alleles  # aligned
    variant: Array  # the leaders of indels and multi-base changes
    allele: Array  # and their rows of `alleles`
    snv_variant: Array  # the leaders of joined calls that come to an SNV
    snv_loci: Array


def join_calls(
    variants: pd.DataFrame,
    loci: Array,
    sample: Array,
    ledger: Ledger,
    reference: Reference,
    joins_neighbours: bool,
) -> Joined:
    """Skips a sample's second spelling of an indel, and calls that undo each other."""
    ref, base = single_bases(variants["ref"]), single_bases(variants["alt"])
    base[ref == N] = N
    leader, is_joined = np.arange(len(variants), dtype=np.int32), np.zeros(len(variants), bool)

    rows = np.flatnonzero(ledger.is_open & (base == N))
    is_new = run_starts(loci[rows], *(codes_of(variants[name])[rows] for name in ("ref", "alt")))
    alleles = _as_written(variants, loci, rows[is_new]).aligned(reference)
    allele = np.cumsum(is_new) - 1
    same = pd.factorize(alleles.hashes())[0][allele] * (sample.max(initial=0) + 1) + sample[rows]
    _, first, inverse = np.unique(same, return_index=True, return_inverse=True)
    leader[rows] = rows[first[inverse]]
    ledger.skip(rows[leader[rows] != rows], Reason.repeated_row)

    # A call reaches as far as any of its spellings.
    low, high = loci.copy(), loci + 1
    low[rows], high[rows] = alleles.start[allele], (alleles.end + alleles.slack)[allele]
    near = _near_another(np.flatnonzero(ledger.is_open & joins_neighbours), sample, low, high)
    members, calls, cluster = _clusters(variants, near, sample, loci, low, high, reference)
    leaders = members[run_starts(cluster)]
    leader[members], is_joined[members], base[members] = leaders[cluster], True, N
    leader[rows] = leader[leader[rows]]

    whole = _composed(calls, cluster, reference).trimmed().aligned(reference)
    is_snv = (whole.ref.lengths == 1) & (whole.alt.lengths == 1)
    is_nothing = whole.ref.lengths + whole.alt.lengths == 0
    ledger.skip(members[is_nothing[cluster]], Reason.same_as_reference)
    base[leaders[is_snv]] = whole.alt.take(is_snv).codes
    is_event, is_alone = ~is_snv & ~is_nothing, ledger.is_open[rows] & ~is_joined[rows]
    return Joined(
        leader,
        is_joined,
        base,
        Alleles.stacked([alleles, whole.take(is_event)]),
        np.append(rows[is_alone], leaders[is_event]),
        np.append(allele[is_alone], len(alleles) + np.arange(is_event.sum())),
        leaders[is_snv],
        whole.start[is_snv],
    )


def single_bases(alleles: pd.Series) -> Array:
    """Each allele's base, or N unless it is one base."""
    return per_value(alleles, lambda allele: _BASE_OF_ALLELE.get(allele, N), np.uint8)


def _as_written(variants: pd.DataFrame, loci: Array, rows: Array) -> Alleles:
    def bases(column: pd.Series) -> Sequences:
        texts = [allele.strip(NO_BASES) for allele in values_of(column)]
        return Sequences.of_text(texts, LETTERS).take(codes_of(column)[rows])

    ref, alt = bases(variants["ref"]), bases(variants["alt"])
    return Alleles.of(loci[rows] + (ref.lengths == 0), ref, alt)


def _reach_before(ends: Array, group: Array) -> Array:
    """The furthest end among the earlier rows of each row's group; the groups are runs."""
    reach = np.roll(pd.Series(ends).groupby(group, sort=False).cummax().to_numpy(), 1)
    reach[run_starts(group)] = -2
    return reach


def _near_another(rows: Array, sample: Array, low: Array, high: Array) -> Array:
    """Those of the rows, which are sorted by locus, that lie within a base of their sample's."""
    rows = rows[stable_order(sample[rows])]
    is_near = low[rows] <= _reach_before(high[rows], sample[rows]) + 1
    return rows[is_near | np.roll(is_near, -1)]


def _clusters(
    variants: pd.DataFrame,
    rows: Array,
    sample: Array,
    loci: Array,
    low: Array,
    high: Array,
    reference: Reference,
) -> tuple[Array, Alleles, Array]:
    """The rows that are parts of an event, in order, their alleles, and their event's number."""
    calls = _as_written(variants, loci, rows)
    order = np.lexsort((-calls.end, calls.ref.lengths > 0, calls.start, sample[rows]))
    rows, calls = rows[order], calls.take(order)
    # Two alleles of the very same bases exclude each other, and so do two lengths of one repeat.
    is_linked = ~run_starts(sample[rows]) & run_starts(calls.start, calls.end)
    is_linked &= run_starts(low[rows], high[rows], calls.is_plain)
    is_linked &= _may_share_a_molecule(*(variants[c].to_numpy()[rows] for c in ("vaf", "phase")))
    is_near_start = low[rows] - np.roll(low[rows], 1) <= DEEPEST_OVERLAP
    while True:
        gap = low[rows] - _reach_before(high[rows], np.cumsum(~is_linked))
        is_close = (gap <= 0) & (is_near_start | (gap >= -DEEPEST_OVERLAP))
        is_close[gap == 1] = _share_a_codon(reference, low[rows[gap == 1]] - 2)
        # Cutting one link may take away the reach on which a later one rested.
        if is_close[is_linked].all():
            break
        is_linked &= is_close
    is_member = is_linked | np.roll(is_linked, -1)
    return rows[is_member], calls.take(is_member), np.cumsum(~is_linked[is_member]) - 1


def _may_share_a_molecule(vaf: Array, phase: Array) -> Array:
    """Whether each call may lie on the molecule of the one before it."""
    lower, higher = np.sort([vaf, np.roll(vaf, 1)], axis=0)
    differs = (higher > MOST_VAF_RATIO * lower) & (higher - lower > VAF_NOISE)
    is_phased = (phase != 0) & (np.abs(phase) == np.abs(np.roll(phase, 1)))
    return np.where(is_phased, phase == np.roll(phase, 1), ~differs)


def _share_a_codon(reference: Reference, loci: Array) -> Array:
    """Whether each locus and the next but one are the ends of a codon."""
    at, site = reference.intervals.locate((loci[:, None] + np.arange(3)).ravel())
    pairs, bases = count_runs(
        np.sort((at // 3 << 32 | site // 3)[site < reference.coding_bounds[-1]])
    )
    return np.isin(np.arange(len(loci)), pairs[bases == 3] >> 32)


def _composed(calls: Alleles, cluster: Array, reference: Reference) -> Alleles:
    """One allele for each cluster. A call that overlaps an earlier one only restates it."""
    adds = calls.start >= _reach_before(calls.end, cluster)
    calls, cluster = calls.take(adds), cluster[adds]
    is_first = run_starts(cluster)
    gap_start = np.where(is_first, calls.start, np.roll(calls.end, 1))
    between = Sequences.read(
        lambda rows, k: genome_bases(reference, gap_start[rows] + k), calls.start - gap_start
    )

    def whole(parts: Sequences) -> Sequences:
        parts = between.followed_by(parts)
        return Sequences(parts.codes, np.bincount(cluster, parts.lengths).astype(np.int64))

    return Alleles.of(calls.start[is_first], whole(calls.ref), whole(calls.alt))
