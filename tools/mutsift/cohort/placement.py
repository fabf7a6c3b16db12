"""Placing variants on the reference, and checking their reference alleles against it."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.mixtures import DECISIVE, second_kind
from mutsift.cohort.readers.rows import BUILD_SEPARATOR
from mutsift.cohort.regions import require_known_contigs
from mutsift.cohort.variants import NO_BASES, contig_rows
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.cells import codes_of, per_value, values_of
from mutsift.reference.contexts import BASE_OF_BYTE, BASES, COMPLEMENT, N
from mutsift.reference.contigs import locus, split_locus
from mutsift.reference.index import Reference
from mutsift.runtime import in_threads

log = logging.getLogger(__name__)

MAX_MISMATCH_RATE = 0.1
# One small file among many is not condemned by a mismatch or two.
MIN_MISMATCHES_IN_A_FILE = 5
# This many matching alleles outweigh a build that a file declares; a liftover leaves the old name.
MIN_CHECKS_TO_OVERRULE_BUILD = 20
# On another build a base is wrong about three times in four, and most rows miss the genes.
FOREIGN_MISMATCH_RATE, FOREIGN_SHARE_IN_GENES = 0.7, 0.25
LEAST_MISMATCH_RATE = 0.002
MAX_BASES_CHECKED = 1_000
MISMATCHES_LISTED = 100
VARIANTS_PER_BLOCK = 100_000


@dataclass(frozen=True, eq=False)
class Placement:
    """Where variants touch the reference: an entry for each base of one and each gene there."""

    loci: Array  # per variant
    variant: Array  # ascending
    site: Array
    is_reversed: Array  # the gene is on the minus strand


def place(
    variants: pd.DataFrame, ledger: Ledger, reference: Reference
) -> tuple[Placement, list[Any]]:
    """Skip and list variants that contradict the reference; stop if the build is wrong."""
    contig = contig_rows(variants["chrom"], reference.contigs)
    _check_contigs(variants, contig, ledger, reference)
    position = variants["pos"].to_numpy()
    loci = locus(contig, position)

    rows = np.flatnonzero(ledger.is_open)
    alleles = [allele[:MAX_BASES_CHECKED] for allele in values_of(variants["ref"])]
    # An insertion lies between two bases, and claims nothing about either.
    spelled = ["NN" if allele == NO_BASES else allele for allele in alleles]
    lengths = np.array([len(allele) for allele in spelled], dtype=np.int64)
    bases = BASE_OF_BYTE[np.frombuffer("".join(spelled).encode("ascii", "replace"), np.uint8)]
    allele_of_variant, first_base = codes_of(variants["ref"]), np.cumsum(lengths) - lengths
    is_minus = reference.genes["strand"].to_numpy() < 0
    is_checked, is_wrong = np.zeros((2, len(variants)), dtype=bool)

    def check(rows: Array) -> tuple[Array, ...]:
        allele = allele_of_variant[rows]
        base_loci, owner = expand_ranges(loci[rows], lengths[allele])
        at, site = reference.intervals.locate(base_loci)
        variant, is_reversed = rows[owner[at]], is_minus[reference.gene_of(site)]
        claimed = bases[first_base[allele_of_variant[variant]] + base_loci[at] - loci[variant]]
        actual = reference.base_at(site)
        actual = np.where(is_reversed, COMPLEMENT[actual], actual)
        is_comparable = (claimed != N) & (actual != N)
        differs = np.flatnonzero(is_comparable & (claimed != actual))
        is_wrong[rows] = position[rows] > reference.contigs.lengths[contig[rows]]
        is_wrong[variant[differs]] = is_checked[variant[is_comparable]] = True
        wrong = variant[differs], base_loci[at[differs]], claimed[differs], actual[differs]
        return variant, site, is_reversed, *wrong

    blocks = np.array_split(rows, len(rows) // VARIANTS_PER_BLOCK + 1)
    parts = zip(*in_threads(check, blocks), strict=True)
    variant, site, is_reversed, wrong_variant, wrong_loci, claimed, actual = map(
        np.concatenate, parts
    )
    _check_build(variants, ledger.is_open, is_checked | is_wrong, is_wrong, reference)
    _check_samples(variants, ledger.is_open, is_checked | is_wrong, is_wrong, reference)
    ledger.skip(is_wrong, Reason.reference_mismatch)

    letters = np.array(list(BASES))
    found = pd.DataFrame(
        {"pos": split_locus(wrong_loci)[1], "ref": letters[claimed], "genome": letters[actual]},
        index=wrong_variant,
    )
    mismatches = _list_mismatches(variants, is_wrong, found[~found.index.duplicated()])
    return Placement(loci, variant, site, is_reversed), mismatches


def _list_mismatches(variants: pd.DataFrame, is_wrong: Array, found: pd.DataFrame) -> list[Any]:
    """`found` has the first wrong base of each variant, unless that lies beyond its contig."""
    if not is_wrong.any():
        return []
    listed = variants.loc[is_wrong, ["file", "line", "chrom", "pos", "ref"]].astype({"ref": "str"})
    listed = listed.assign(genome="no base").sort_values(["file", "line"]).head(MISMATCHES_LISTED)
    listed.update(found)
    mismatches = listed.to_dict("records")
    where = (
        "{file} line {line} ({ref} at {chrom}:{pos}; the genome has {genome})".format_map(row)
        for row in mismatches
    )
    gist = (
        f"Skipped {counted(is_wrong.sum(), 'row')} whose reference allele does not match the genome"
    )
    warn_of(log, gist, where, most=3)
    return mismatches


def _check_contigs(
    variants: pd.DataFrame, contig: Array, ledger: Ledger, reference: Reference
) -> None:
    is_unknown = (contig < 0) & ledger.is_open
    if not is_unknown.any():
        return
    names = variants["chrom"][is_unknown].unique().tolist()
    if (contig < 0).all():
        require_known_contigs(names, reference.contigs, some_of(values_of(variants["file"]), 2))
    ledger.skip(is_unknown, Reason.unknown_contig)
    log.log(
        logging.WARNING if is_unknown.mean() > 0.01 else logging.INFO,
        f"Skipped {counted(is_unknown.sum(), 'row')} on contigs that the genome lacks: "
        f"{some_of(names)}.",
    )


def _check_build(
    variants: pd.DataFrame, is_open: Array, is_checked: Array, is_wrong: Array, reference: Reference
) -> None:
    ours = reference.contigs.build
    is_foreign = per_value(
        variants["build"], lambda build: bool(ours and build) and build != ours, bool
    )
    # A header that names our build and another, as in "GRCh37 or GRCh38", leaves it to the alleles.
    is_doubtful = per_value(
        variants["build"], lambda build: ours in build.split(BUILD_SEPARATOR), bool
    )
    # A file's rows that declare another build are judged apart from its other rows.
    part = codes_of(variants["file"]).astype(np.int32) * 2 + is_foreign
    parts = 2 * len(values_of(variants["file"]))
    checked, wrong = (np.bincount(part[mask], minlength=parts) for mask in (is_checked, is_wrong))
    declares = np.bincount(part[is_foreign & is_open], minlength=parts) > 0
    is_high = wrong > MAX_MISMATCH_RATE * checked
    overall_high = wrong.sum() > MAX_MISMATCH_RATE * checked.sum()
    fails = is_high & ((wrong >= MIN_MISMATCHES_IN_A_FILE) | overall_high | declares)
    is_torn = np.bincount(part[is_foreign & is_doubtful], minlength=parts) > 0
    fails |= declares & (checked < np.where(is_torn, 1, MIN_CHECKS_TO_OVERRULE_BUILD))
    if not declares.any() and not fails.any():
        return
    culprit = np.argmax(fails if fails.any() else declares)
    first = variants.iloc[
        np.flatnonzero((part == culprit) & (is_wrong if wrong[culprit] else is_open))
    ]
    row = first.loc[first["line"].idxmin()]
    if not fails.any():
        log.warning(f"{row['file']} says it is on {row['build']}, but its alleles match {ours}.")
        return
    if is_torn[culprit] and not checked[culprit]:
        cause = (
            f"its header names two genome builds ({row['build']}), and none of its rows meets a "
            f"gene of the reference ({ours}), so it is probably on the other build"
        )
    elif declares[culprit]:
        cause = f"these mutations are on genome build {row['build']}, but the reference is {ours}"
    else:
        cause = (
            f"{wrong[culprit]:,} of {counted(checked[culprit], 'reference allele')} checked "
            f"did not match the genome, so the mutations are {_on_another_build(ours)}"
        )
    remedy = "Use a reference of the mutations' build, or lift them over"
    raise InputError(cause, remedy, path=row["file"], line=row["line"])


def _on_another_build(ours: str | None) -> str:
    other = {"GRCh37": ", such as GRCh38", "GRCh38": ", such as GRCh37"}.get(ours or "", "")
    return f"probably on another genome build than the reference ({ours or 'build unknown'}){other}"


def _check_samples(
    variants: pd.DataFrame, is_open: Array, is_checked: Array, is_wrong: Array, reference: Reference
) -> None:
    """Stray mismatches fall on all samples alike; those of another build gather in a few."""
    if not is_wrong.any():
        return
    sample, names = codes_of(variants["sample"]), np.array(values_of(variants["sample"]))
    rows, checked, wrong = (
        np.bincount(sample[mask], minlength=len(names)) for mask in (is_open, is_checked, is_wrong)
    )
    stray = np.clip(wrong.sum() / checked.sum(), LEAST_MISMATCH_RATE, MAX_MISMATCH_RATE)
    log_ratio = wrong * np.log(FOREIGN_MISMATCH_RATE / stray)
    log_ratio += (checked - wrong) * np.log((1 - FOREIGN_MISMATCH_RATE) / (1 - stray))
    # A genome's rows miss the genes too, so that counts only beside a mismatch, and never alone.
    usual = (checked[wrong == 0].sum() + 1) / (rows[wrong == 0].sum() + 2)
    misses = (rows - checked) * np.log((1 - FOREIGN_SHARE_IN_GENES * usual) / (1 - usual))
    misses += checked * np.log(FOREIGN_SHARE_IN_GENES)
    log_ratio += (wrong > 0) * np.clip(misses, 0, DECISIVE / 2)
    probability, (evidence,) = second_kind(log_ratio, np.zeros(len(names), np.intp))
    is_foreign = (probability > 0.5) & (wrong > 0)
    if evidence < DECISIVE or not is_foreign.any():
        return
    first = variants[is_wrong & is_foreign[sample]].sort_values(["file", "line"]).iloc[0]
    cause = (
        f"in {counted(is_foreign.sum(), 'sample')} ({some_of(names[is_foreign], 3)}), "
        f"{wrong[is_foreign].sum():,} of {checked[is_foreign].sum():,} reference alleles checked "
        "did not match the genome, though the other samples' do. These, and perhaps more, are "
        f"{_on_another_build(reference.contigs.build)}"
    )
    remedy = "Bring all samples to one build"
    raise InputError(cause, remedy, path=first["file"], line=first["line"])
