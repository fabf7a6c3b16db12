"""Placing calls on the reference, and checking their reference alleles against it."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.regions import require_known_contigs
from mutsift.cohort.variants import NO_BASES, contig_rows
from mutsift.errors import InputError, counted, some_of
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
MAX_BASES_CHECKED = 1_000
MISMATCHES_LISTED = 100
VARIANTS_PER_BLOCK = 100_000


@dataclass(frozen=True, eq=False)
class Placement:
    """Where calls touch the reference: an entry for each base of a call and each gene there."""

    loci: Array  # per call
    variant: Array  # ascending
    site: Array
    is_reversed: Array  # the gene is on the minus strand


def place(
    variants: pd.DataFrame, ledger: Ledger, reference: Reference
) -> tuple[Placement, list[Any]]:
    """Skip calls that contradict the reference, and list them; stop if the build is wrong."""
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
    ledger.skip(is_wrong, Reason.reference_mismatch)

    letters = np.array(list(BASES))
    found = pd.DataFrame(
        {"pos": split_locus(wrong_loci)[1], "ref": letters[claimed], "genome": letters[actual]},
        index=wrong_variant,
    )
    mismatches = _list_mismatches(variants, is_wrong, found[~found.index.duplicated()])
    return Placement(loci, variant, site, is_reversed), mismatches


def _list_mismatches(variants: pd.DataFrame, is_wrong: Array, found: pd.DataFrame) -> list[Any]:
    """`found` has the first wrong base of each call, unless that lies beyond its contig's end."""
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
    log.warning(
        f"Skipped {counted(is_wrong.sum(), 'row')} whose reference allele does not match the "
        f"genome: {some_of(where, 3)}."
    )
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
    # A file's rows that declare another build are judged apart from its other rows.
    part = codes_of(variants["file"]).astype(np.int32) * 2 + is_foreign
    parts = 2 * len(values_of(variants["file"]))
    checked, wrong = (np.bincount(part[mask], minlength=parts) for mask in (is_checked, is_wrong))
    declares = np.bincount(part[is_foreign & is_open], minlength=parts) > 0
    is_high = wrong > MAX_MISMATCH_RATE * checked
    overall_high = wrong.sum() > MAX_MISMATCH_RATE * checked.sum()
    fails = is_high & ((wrong >= MIN_MISMATCHES_IN_A_FILE) | overall_high | declares)
    fails |= declares & (checked < MIN_CHECKS_TO_OVERRULE_BUILD)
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
    if declares[culprit]:
        cause = f"these mutations are on genome build {row['build']}, but the reference is {ours}"
    else:
        cause = (
            f"{wrong[culprit]:,} of {counted(checked[culprit], 'reference allele')} checked "
            "did not match the genome, so the mutations are probably on another genome build "
            f"than the reference ({ours or 'build unknown'})"
        )
        if other := {"GRCh37": "GRCh38", "GRCh38": "GRCh37"}.get(ours or ""):
            cause += f", such as {other}"
    remedy = "Use a reference of the mutations' build, or lift them over"
    raise InputError(cause, remedy, path=row["file"], line=row["line"])
