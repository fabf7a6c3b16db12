"""A cohort as tables for people: its mutations, skipped rows, samples and unscored changes."""

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.ledger import REASON_NAMES, Reason
from mutsift.cohort.variants import NO_BASES, contig_rows
from mutsift.io.cells import categorical, codes_of
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.contexts import CHANNELS
from mutsift.reference.contigs import locus, split_locus
from mutsift.reference.event_classes import DBS78, ID83, doublet_classes, indel_classes
from mutsift.reference.index import Reference

LEAST_PATIENTS = 2
NEAR_A_GENE = 5_000
CHANGE = ["chrom", "pos", "ref", "alt"]
# A call with one of these fates is sound, but lies where nothing can be scored.
UNSCORED = [Reason.outside_genes, Reason.outside_panel, Reason.unknown_context]


def annotated_mutations(cohort: Cohort) -> pd.DataFrame:
    """A row for each scored change of each sample, and each gene that it lies in."""

    def rows(hits: pd.DataFrame, names: dict[str, pa.Array], channel: pa.Array) -> pa.Table:
        sample, owners = hits["sample"].to_numpy(), ("sample", "patient", "cancer_type")
        columns = {name: labelled(sample, cohort.samples[name]) for name in owners}
        vaf = pa.array(hits["vaf"], from_pandas=True)
        return pa.table({**columns, **names, "channel": channel, "vaf": vaf})

    snvs = Changes(cohort.reference, cohort.hits["substitution"].to_numpy())
    events = cohort.events.take(cohort.event_hits["event"].to_numpy())
    indel, doublet = indel_classes(events.alleles), doublet_classes(events.alleles)
    channel = np.where(doublet < 0, indel, len(ID83) + doublet.astype(int)) + 1
    tables = [
        rows(cohort.hits, snvs.columns(), labelled(snvs.channel, CHANNELS)),
        rows(cohort.event_hits, events.columns(), labelled(channel, ["", *ID83, *DBS78])),
    ]
    return pa.concat_tables(tables).to_pandas()


def skipped_rows(cohort: Cohort) -> pd.DataFrame:
    """Every row that was not scored, by file and line, with the reason."""
    variants, reasons = cohort.account.raw.variants, cohort.account.ledger.reasons
    rows = np.flatnonzero(reasons)
    rows = rows[np.lexsort((variants["line"].to_numpy()[rows], codes_of(variants["file"])[rows]))]
    table = variants[["file", "line", "sample", "chrom", "pos", "ref", "alt", "filter"]].take(rows)
    table.insert(2, "reason", categorical(reasons[rows], REASON_NAMES))
    return table.reset_index(drop=True)


def sample_counts(cohort: Cohort) -> pd.DataFrame:
    """Every sample, also those of the cohort's cancer types that were left out."""
    samples = cohort.account.samples
    is_ours = samples["sample"].isin(cohort.samples["sample"])
    if (is_ours != (samples["left_out"] == "")).any():
        is_of_type = samples["cancer_type"].isin(cohort.samples["cancer_type"])
        samples = samples[is_ours | (is_of_type & (samples["left_out"] != ""))]
    columns = ["sample", "patient", "cancer_type", "panel", "rows", "snvs", "hypermutated"]
    return samples[[*columns, "left_out"]].reset_index(drop=True)


def unscored_changes(cohort: Cohort, per_type: bool = False) -> pd.DataFrame:
    """What recurs but is not scored, and why: the most frequent first, group after group."""
    account = cohort.account
    variants, sample = account.raw.variants, cohort.sample_of_variant
    rows = np.flatnonzero(np.isin(account.ledger.reasons, UNSCORED) & (sample >= 0))
    is_new = run_starts(
        variants["pos"].to_numpy()[rows],
        *(codes_of(variants[name])[rows] for name in ("chrom", "ref", "alt")),
    )
    recurs = ~(is_new & np.roll(is_new, -1))
    rows, is_new = rows[recurs], is_new[recurs]
    types = cohort.fitted_types if per_type else []
    group = pd.Index(types).get_indexer(cohort.samples["cancer_type"]) + 1
    members = pd.DataFrame({"group": group, "patient": cohort.patient_of_sample})
    calls = members.take(sample[rows]).assign(change=np.cumsum(is_new) - 1)

    def with_pool(table: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([table.assign(group=0), table[table["group"] > 0]]).drop_duplicates()

    counts = with_pool(calls).groupby(["group", "change"]).size().reset_index(name="observed")
    counts = counts[counts["observed"] >= LEAST_PATIENTS]
    counts = counts.sort_values(["group", "observed"], ascending=[True, False], kind="stable")
    first, group = rows[is_new][counts["change"]], counts["group"].to_numpy()
    changes = variants[CHANGE].take(first).reset_index(drop=True)
    loci = locus(contig_rows(changes["chrom"], cohort.reference.contigs), changes["pos"].to_numpy())
    gene, location, distance = surroundings(cohort.reference, loci)
    return pd.DataFrame(
        {
            "group": np.array([cohort.name, *types])[group],
            "gene": gene,
            "mutation": _genomic_names(changes),
            "reason": np.array(REASON_NAMES)[account.ledger.reasons[first]],
            "location": location,
            "distance": distance,
            **changes.astype(dict.fromkeys(["chrom", "ref", "alt"], "str")),
            "observed": counts["observed"].to_numpy(),
            "patients": np.bincount(with_pool(members)["group"])[group],
        }
    )


def surroundings(reference: Reference, loci: Array) -> tuple[Array, Array, pd.Series]:
    """The gene with the nearest site, where the locus lies to it, and how far from that site."""
    runs, genes = reference.intervals, reference.genes
    after = np.searchsorted(runs.start, loci, side="right")
    before = np.searchsorted(runs.reach, runs.reach[np.maximum(after - 1, 0)])
    both = np.stack([before, np.minimum(after, len(runs.start) - 1)])
    gaps = np.abs(loci - np.clip(loci, runs.start[both], runs.start[both] + runs.length[both] - 1))
    gene = reference.gene_of(runs.site[np.choose(gaps.argmin(axis=0), both)])
    distance, position = gaps.min(axis=0), split_locus(loci)[1]
    start, end, strand = (genes[name].to_numpy()[gene] for name in ("start", "end", "strand"))
    side = ((position > end).astype(int) - (position < start)) * strand
    # However long an intron is, it belongs to its gene.
    is_far = (distance > NEAR_A_GENE) & ((side != 0) | (distance > end - start))
    location = np.select(
        [is_far, side < 0, side > 0, distance > 0],
        ["", "upstream", "downstream", "intron"],
        "coding",
    )
    names = np.where(is_far, "", genes["gene"].to_numpy()[gene])
    return names, location, pd.Series(distance, dtype="Int64").mask(is_far)


def _genomic_names(changes: pd.DataFrame) -> pd.Series:
    ref, alt = (changes[name].astype("str") for name in ("ref", "alt"))
    is_insertion, size = ref == NO_BASES, ref.str.len().astype(int)
    first, last = changes["pos"].astype("str"), changes["pos"] + size - 1 + is_insertion
    place = first.where(last == changes["pos"], first + "_" + last.astype("str"))
    outcome = ("delins" + alt).case_when(
        [
            (is_insertion, "ins" + alt),
            (alt == NO_BASES, "del"),
            ((size == 1) & (alt.str.len() == 1), ref + ">" + alt),
        ]
    )
    return "g." + place + outcome
