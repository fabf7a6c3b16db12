"""A cohort as tables for people: its mutations, skipped rows, samples and unscored changes."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.ledger import REASON_NAMES, Reason
from mutsift.cohort.variants import NO_BASES, contig_rows
from mutsift.io.cells import categorical, codes_of
from mutsift.reference import codons
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.contexts import BASES, CHANNELS, COMPLEMENT, N
from mutsift.reference.contigs import locus
from mutsift.reference.index import Reference

LEAST_PATIENTS = 2
CHANGE = ["chrom", "pos", "ref", "alt"]
COLUMNS = ["gene", "transcript", "mutation", "class", "codon", *CHANGE, "observed", "patients"]


def annotated_mutations(cohort: Cohort) -> pd.DataFrame:
    """A row for each scored SNV of each sample, and each gene that it lies in."""
    sample = cohort.hits["sample"].to_numpy()
    snvs = Changes(cohort.reference, cohort.hits["substitution"].to_numpy())
    owners = ("sample", "patient", "cancer_type")
    return pa.table(
        {
            **{name: labelled(sample, cohort.samples[name]) for name in owners},
            **snvs.columns(),
            "channel": labelled(snvs.channel, CHANNELS),
            "vaf": pa.array(cohort.hits["vaf"], from_pandas=True),
        }
    ).to_pandas()


def skipped_rows(cohort: Cohort) -> pd.DataFrame:
    """Every row that was not scored, by file and line, with the reason."""
    variants, reasons = cohort.account.raw.variants, cohort.account.ledger.reasons
    rows = np.flatnonzero(reasons)
    rows = rows[np.lexsort((variants["line"].to_numpy()[rows], codes_of(variants["file"])[rows]))]
    table = variants[["file", "line", "sample", "chrom", "pos", "ref", "alt", "filter"]].take(rows)
    table.insert(2, "reason", categorical(reasons[rows], REASON_NAMES))
    return table.reset_index(drop=True)


def sample_counts(cohort: Cohort) -> pd.DataFrame:
    """Every sample, also those that were left out."""
    columns = ["sample", "patient", "cancer_type", "panel", "rows", "snvs", "hypermutated"]
    return cohort.account.samples[[*columns, "left_out"]]


def unscored_changes(cohort: Cohort) -> pd.DataFrame:
    """A row for each such change and gene, the most frequent first."""
    counts = _events(cohort).groupby(CHANGE)["patient"].nunique().rename("observed").reset_index()
    changes = counts[counts["observed"] >= LEAST_PATIENTS].reset_index(drop=True)
    reference = cohort.reference
    ref_length, alt_length = (
        changes[name].str.strip(NO_BASES).str.len().to_numpy(np.int64) for name in ("ref", "alt")
    )
    start = locus(reference.contigs.find(changes["chrom"]), changes["pos"].to_numpy(np.int64))
    loci, owner = expand_ranges(start, np.where(ref_length, ref_length, 2))
    at, site = reference.intervals.locate(loci)
    covered = cohort.territory.holds(site)
    touched = pd.DataFrame({"change": owner[at], "gene": reference.gene_of(site), "site": site})
    spans = touched[covered].groupby(["change", "gene"])["site"].agg(["min", "max", "size"])
    change, gene = (spans.index.get_level_values(name).to_numpy() for name in ("change", "gene"))
    first, last = spans["min"].to_numpy(), spans["max"].to_numpy()

    table = changes.take(change).reset_index(drop=True)
    ref_length, alt_length = ref_length[change], alt_length[change]
    is_coding = first < reference.coding_bounds[-1]
    is_multi_base, growth = ref_length == alt_length, alt_length - ref_length
    hits_splice_site = (last >= reference.coding_bounds[-1]) & ~(is_coding & (ref_length == 0))
    table["class"] = np.select(
        [is_multi_base, hits_splice_site, growth % 3 != 0, growth < 0],
        ["multi_base", "splice_indel", "frameshift", "inframe_deletion"],
        "inframe_insertion",
    )
    table["codon"] = pd.Series(Changes(reference, first * 4).codon_number, dtype="Int64")
    table["codon"] = table["codon"].where(is_coding)
    in_one_codon = is_multi_base & is_coding & (first // 3 == last // 3)
    in_one_codon &= spans["size"].to_numpy() == ref_length
    table["mutation"] = [
        _protein_change(reference, first[row], gene[row], alt) or _genomic_change(pos, ref, alt)
        if in_one_codon[row]
        else _genomic_change(pos, ref, alt)
        for row, (pos, ref, alt) in enumerate(table[CHANGE[1:]].itertuples(index=False))
    ]
    for name in ("gene", "transcript"):
        table[name] = reference.genes[name].array.take(gene)
    table["patients"] = cohort.patients_at(first)
    order = ["observed", "gene", *CHANGE]
    return table.sort_values(order, ascending=[name != "observed" for name in order])[COLUMNS]


def _events(cohort: Cohort) -> pd.DataFrame:
    """Each sample's indels and multi-base changes, adjacent SNVs joined."""
    account = cohort.account
    variants, sample = account.raw.variants, account.sample_of_variant
    is_kept = (account.samples["left_out"] == "").to_numpy()[sample]
    is_whole = np.isin(account.ledger.reasons, [Reason.indel, Reason.multi_base_change]) & is_kept
    is_whole[account.joined] = False

    def events(rows: Array) -> pd.DataFrame:
        chosen = variants[CHANGE].take(rows).astype(dict.fromkeys(["chrom", "ref", "alt"], "str"))
        return chosen.assign(patient=account.samples["patient"].array.take(sample[rows]))

    rows = account.joined[is_kept[account.joined]]
    parts = variants[["chrom", "pos"]].take(rows)
    loci = locus(contig_rows(parts["chrom"], cohort.reference.contigs), parts["pos"].to_numpy())
    is_first_allele = run_starts(sample[rows], loci)
    rows, loci = rows[is_first_allele], loci[is_first_allele]
    starts = np.flatnonzero(run_starts(sample[rows], loci - np.arange(len(loci))))
    bases, joined = events(rows), events(rows[starts])
    for name in ("ref", "alt"):
        joined[name] = pd.array(np.add.reduceat(bases[name].to_numpy(object), starts), "str")
    return pd.concat([events(np.flatnonzero(is_whole)), joined])


def _protein_change(reference: Reference, first_site: int, gene: int, alt: str) -> str:
    """The name of a change within one codon, or "" if the codon holds an N."""
    new_bases = np.array([BASES.index(base) for base in alt])
    if reference.genes["strand"].iat[gene] < 0:
        new_bases = COMPLEMENT[new_bases[::-1]]
    codon = reference.base_at(first_site // 3 * 3 + np.arange(3))
    if (codon == N).any():
        return ""
    codon[first_site % 3 : first_site % 3 + len(alt)] = new_bases
    site = Changes(reference, np.array([first_site * 4]))
    old, new = site.old_amino_acid[0], codons.TRANSLATION[codon @ [16, 4, 1]]
    outcome = "=" if old == new else codons.AMINO_ACIDS[new]
    return f"p.{codons.AMINO_ACIDS[old]}{site.codon_number[0]}{outcome}"


def _genomic_change(pos: int, ref: str, alt: str) -> str:
    if ref == NO_BASES:
        return f"g.{pos}_{pos + 1}ins{alt}"
    span = f"{pos}_{pos + len(ref) - 1}" if len(ref) > 1 else pos
    return f"g.{span}del" if alt == NO_BASES else f"g.{span}delins{alt}"
