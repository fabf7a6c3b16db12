"""The SNVs outside the reference's genes, whose contexts only the genome can give."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs, run_starts
from mutsift.background.profile import Profile, build_profile, shrunken_rates, singletons
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.joining import single_bases
from mutsift.cohort.ledger import Reason
from mutsift.cohort.placement import MAX_MISMATCH_RATE, MIN_MISMATCHES_IN_A_FILE
from mutsift.cohort.variants import contig_rows
from mutsift.errors import InputError, some_of
from mutsift.io.sources import PathLike
from mutsift.reference.contexts import BASE_OF_BYTE, CHANNELS, NO_CHANNEL, N, channel_of
from mutsift.reference.contigs import Contigs, locus
from mutsift.reference.genome import read_genome
from mutsift.runtime import in_threads, track

log = logging.getLogger(__name__)

BASES_PER_BLOCK = 1 << 20
# In whole genomes, genes have at most about the genome's rate; in exomes, tens of times more.
MOST_CODING_EXCESS = 1.2

_SAME_GENOME = "Give the genome that the reference was built from"


@dataclass(frozen=True, eq=False)
class Noncoding:
    """An entry for each SNV and sample, and the whole genome's possible substitutions."""

    change: Array  # numbers the distinct substitutions
    channel: Array
    sample: pd.Categorical  # names
    genome_sites: Array  # per channel
    skipped: dict[str, int]

    def of_samples(self, cohort: Cohort) -> tuple[Array, Array]:
        """The entries of this cohort or group, and their rows in its `samples`."""
        rows = pd.Index(cohort.samples["sample"]).get_indexer(self.sample.categories)
        rows = rows[self.sample.codes]
        entries = np.flatnonzero(rows >= 0)
        return entries, rows[entries]

    def carriers(self, cohort: Cohort) -> tuple[Array, Array]:
        """The channel of each substitution in this cohort or group, and its number of patients."""
        entries, sample = self.of_samples(cohort)
        size = len(cohort.patients)
        key = self.change[entries] * len(CHANNELS) + self.channel[entries]
        pairs = np.sort(key * size + cohort.patient_of_sample[sample])
        key, observed = count_runs(pairs[run_starts(pairs)] // size)
        return key % len(CHANNELS), observed


def read_noncoding(cohort: Cohort, genome: PathLike) -> Noncoding:
    """Look up the calls that passed every rule but lie outside genes."""
    account, contigs = cohort.account, cohort.reference.contigs
    variants, fate = account.raw.variants, account.ledger.reasons
    ref, alt = (single_bases(variants[name]) for name in ("ref", "alt"))
    contig, position = contig_rows(variants["chrom"], contigs), variants["pos"].to_numpy()
    loci = locus(contig, position)
    sample = cohort.sample_of_variant
    is_open, skipped = fate == Reason.outside_genes, {}

    def skip(is_unusable: Array, reason: str) -> None:
        if count := int((is_open & is_unusable).sum()):
            skipped[reason] = count
        is_open[is_unusable] = False

    skip(sample < 0, "sample_left_out")
    skip((cohort.samples["panel"] != "").to_numpy()[sample], Reason.outside_panel.name)
    skip(~cohort.fates.is_snv, "indel_or_multi_base_change")
    around = np.full((3, len(variants)), N, np.uint8)
    around[:, is_open], sites = _scan(genome, contigs, contig[is_open], position[is_open])
    is_checked = around[1] != N
    is_wrong = is_checked & (around[1] != ref)
    _check_alleles(variants, is_wrong, int(is_checked.sum()), genome)
    skip(is_wrong, Reason.reference_mismatch.name)
    channel = channel_of(around[0], around[1], around[2], alt)
    skip(channel == NO_CHANNEL, Reason.unknown_context.name)
    if Reason.outside_panel.name in skipped:
        log.warning("Samples with a panel add no SNV outside genes: a panel keeps only its genes.")

    change = np.cumsum(run_starts(loci[is_open], alt[is_open]))
    names = pd.Categorical.from_codes(sample[is_open], pd.Index(cohort.samples["sample"]))
    log.info(f"Counted {len(change):,} SNVs outside genes.")
    return Noncoding(change, channel[is_open], names, sites, skipped)


def genome_profile(cohort: Cohort, noncoding: Noncoding) -> tuple[Profile, bool]:
    """Counts and sites over the genome, and whether the cohort was sequenced all over it.

    If it was not, nothing says which non-coding sites were read, and the genes give the rates.
    """
    coding, (coding_count, coding_exposure) = build_profile(cohort), singletons(cohort)
    channel, observed = noncoding.carriers(cohort)
    count = coding_count + np.bincount(channel[observed == 1], minlength=len(CHANNELS))
    unmutated = noncoding.genome_sites - cohort.reference.counts.distinct.sum(axis=0)
    unmutated = unmutated - np.bincount(channel, minlength=len(CHANNELS))
    exposure = coding_exposure + np.maximum(unmutated, 0) * len(cohort.patients)
    rate = shrunken_rates(count, exposure)
    expected = (rate * coding_exposure).sum()
    is_whole = coding_count.sum() <= MOST_CODING_EXCESS * expected + 3 * np.sqrt(expected)
    is_whole &= (observed == 1).any()
    return Profile(count, noncoding.genome_sites, rate if is_whole else coding.rate), bool(is_whole)


def _scan(
    genome: PathLike, contigs: Contigs, contig: Array, position: Array
) -> tuple[Array, Array]:
    """The bases before, at and after sorted positions, and the genome's sites by channel."""
    around = np.full((3, len(position)), N, np.uint8)
    triplets, is_read = np.zeros(5**3, np.int64), np.zeros(len(contigs.names), dtype=bool)
    for name, letters in track(read_genome(genome), "Contigs", len(contigs.names)):
        (index,) = contigs.find([name])
        if index < 0 or is_read[index]:
            continue
        if len(letters) != contigs.lengths[index]:
            cause = f"{name} has {len(letters):,} bases, not {contigs.lengths[index]:,}"
            raise InputError(f"{cause} as in the reference", _SAME_GENOME, path=genome)
        is_read[index] = True
        rows = slice(*np.searchsorted(contig, [index, index + 1]))
        at = position[rows] + np.array([[-2], [-1], [0]])
        bases = BASE_OF_BYTE[letters.take(at, mode="clip")]
        around[:, rows] = np.where((at >= 0) & (at < len(letters)), bases, N)
        starts = range(0, len(letters), BASES_PER_BLOCK)
        blocks = [letters[start : start + BASES_PER_BLOCK + 2] for start in starts]
        triplets += sum(in_threads(_count_triplets, blocks))
    is_needed = np.bincount(contig, minlength=len(is_read)) > 0
    if not is_read.any() or (is_needed & ~is_read).any():
        missing = some_of(np.array(contigs.names)[~is_read])
        raise InputError(f"it lacks the contigs {missing}", _SAME_GENOME, path=genome)
    channel = channel_of(*np.indices((5, 5, 5, 4))).ravel()
    sites = np.bincount(channel + 1, np.repeat(triplets, 4), len(CHANNELS) + 1)[1:]
    return around, sites.astype(np.int64)


def _count_triplets(letters: Array) -> Array:
    bases = BASE_OF_BYTE.take(letters)
    return np.bincount(bases[:-2] * 25 + bases[1:-1] * 5 + bases[2:], minlength=5**3)


def _check_alleles(variants: pd.DataFrame, is_wrong: Array, checked: int, genome: PathLike) -> None:
    if not (wrong := int(is_wrong.sum())):
        return
    first = variants.iloc[np.argmax(is_wrong)]
    cause = (
        f"{wrong:,} of {checked:,} reference alleles outside genes differ from the genome, "
        f"as in {first['file']} line {first['line']}"
    )
    if wrong >= MIN_MISMATCHES_IN_A_FILE and wrong > MAX_MISMATCH_RATE * checked:
        raise InputError(cause, "Give the genome that the mutations were called on", path=genome)
    log.warning(f"{cause}; they were skipped.")
