"""Filters that judge whole samples: who counts toward N, and why the others do not."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.ledger import REASON_NAMES, Ledger, Reason, reason_named
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.relatives import families, related_pairs, representatives
from mutsift.cohort.samples import sample_table
from mutsift.cohort.variants import NO_BASES
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.cells import codes_of, per_value, values_of

log = logging.getLogger(__name__)

# About 1,000 in an exome, the paper's limit. The other bounds keep a small territory from
# making everyone a hypermutator.
HYPERMUTATED_SNVS = 1_000
HYPERMUTATED_PER_BASE = 30e-6
HYPERMUTATED_TIMES_MEDIAN = 5
HYPERMUTATED_AT_LEAST = 20
# In a table of many samples, one with fewer rows may well have no somatic mutation.
MIN_ROWS_TO_DOUBT_A_SAMPLE = 20

KEPT_BY = {
    Reason.cell_line_or_xenograft: "models",
    Reason.no_matched_normal: "unmatched",
    Reason.duplicate_sample: "duplicates",
    Reason.known_snp: "snps",
}
_WHY = {
    Reason.sample_not_in_sheet: (
        "that the sample sheet does not list",
        "To use them, add them to it",
    ),
    Reason.not_sequenced: ("in the sample sheet with no sign of a sequenced tumour", ""),
    Reason.normal_sample: ("of normal tissue", "Only tumours count"),
    Reason.not_somatic: ("whose rows are all germline", ""),
    Reason.unknown_contig: ("whose rows are all on contigs that the genome lacks", ""),
    Reason.cell_line_or_xenograft: ("from a cell line, xenograft or organoid", ""),
    Reason.no_matched_normal: ("without a matched normal", ""),
    Reason.failed_filter: ("whose rows all fail FILTER", "Allow flags with --allow-filter"),
    Reason.duplicate_sample: ("duplicated in another patient", ""),
    Reason.not_primary_sample: ("beside the patient's primary", ""),
    Reason.hypermutated_sample: ("above --max-mutations", "Raise --max-mutations"),
}


class Roster:
    """Every sample, sorted by patient with the primary first. Leaving one out skips its rows."""

    def __init__(self, raw: RawCohort, ledger: Ledger) -> None:
        self.rules, self._ledger = raw.rules, ledger
        table, named = sample_table(raw.samples), raw.variants["sample"]
        rows = np.bincount(codes_of(named), minlength=len(values_of(named)))
        table["rows"] = (
            pd.Series(rows, values_of(named)).reindex(table["sample"], fill_value=0).array
        )
        table["left_out"] = np.int8(0)
        self.table = table
        self.of_variant = (
            pd.Index(table["sample"])
            .get_indexer(values_of(named))
            .astype(np.int32)[codes_of(named)]
        )
        self._sort()
        self.findings: dict[str, Any] = {"samples_left_out": {}}
        flaws = self.table["flaw"].to_numpy(copy=True)
        # Rows show that a sample was sequenced, whatever a list says.
        flaws[(flaws == Reason.not_sequenced.name) & (self.table["rows"] > 0)] = ""
        for reason in map(reason_named, sorted(set(flaws) - {""})):
            self.leave_out(flaws == reason.name, reason)

    def _sort(self) -> None:
        rank = self.table["stage"].map({"primary": 0, "": 1, "later": 2})
        keys = self.table.assign(rank=rank, is_empty=self.table["rows"] == 0)
        order = keys.sort_values(["patient", "rank", "is_empty", "sample"]).index.to_numpy()
        self.table = self.table.take(order).reset_index(drop=True)
        self.of_variant = np.argsort(order).astype(np.int32)[self.of_variant]

    @property
    def is_kept(self) -> Array:
        return self.table["left_out"].to_numpy() == 0

    def count(self, variants: Array) -> Array:
        """How many of these variants, a mask or indices, each sample has."""
        return np.bincount(self.of_variant[variants], minlength=len(self.table))

    def leave_out(self, chosen: Array, reason: Reason) -> None:
        chosen = chosen & self.is_kept
        if KEPT_BY.get(reason) in self.rules.keep or not chosen.any():
            return
        self.table.loc[chosen, "left_out"] = np.int8(reason)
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
        if reason == Reason.not_primary_sample:
            log.info(f"Left out {dropped}: {some_of(names)}.")
        else:
            warn_of(log, f"Left out {dropped}", names, remedy and f"{remedy}.")

    def drop_failed(self, fails_filter: Array) -> None:
        """A sample without one sound row says nothing, unless a sample sheet vouches for it."""
        rows = self.table["rows"].to_numpy()
        all_fail = (rows > 0) & (self.count(fails_filter) == rows)
        self.leave_out(all_fail & ~self.table["is_listed"].to_numpy(), Reason.failed_filter)

    def drop_void(self, file: Array) -> None:
        """A file that can show no somatic mutation does not say that its tumour has none."""
        fates, rows = self._ledger.reasons, self.table["rows"].to_numpy()
        for reason, is_void, is_vouched in (
            (Reason.not_somatic, fates == Reason.not_somatic, self.table["is_listed"].to_numpy()),
            (Reason.unknown_contig, fates == Reason.unknown_contig, np.False_),
        ):
            is_empty = (rows > 0) & (self.count(is_void) == rows) & ~is_vouched
            if is_empty.any() and (self.is_kept & ~is_empty).any():
                says_more = np.bincount(file[~is_void], minlength=int(file.max()) + 1) > 0
                is_alone = self.count(is_void & says_more[file]) == 0
                self.leave_out(is_empty & (is_alone | (rows >= MIN_ROWS_TO_DOUBT_A_SAMPLE)), reason)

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

    def unite_relatives(self, variants: pd.DataFrame, loci: Array) -> None:
        """Make one patient of samples that share private SNVs, unless they are said to be two."""
        if KEPT_BY[Reason.duplicate_sample] in self.rules.keep:
            return
        rows = self._ledger.is_open
        for allele in ("ref", "alt"):
            rows &= per_value(variants[allele], lambda bases: len(bases) == 1 and bases != NO_BASES)
        is_new = run_starts(loci[rows], codes_of(variants["alt"])[rows])
        first, second = related_pairs(self.of_variant[rows], is_new, len(self.table))
        table, patient = self.table, pd.factorize(self.table["patient"])[0]
        is_stated = table["has_patient"].to_numpy()
        is_apart = patient[first] != patient[second]
        is_denied = is_apart & is_stated[first] & is_stated[second]
        if is_denied.any():
            name = table["sample"].to_numpy()
            pairs = name[first[is_denied]] + " and " + name[second[is_denied]]
            gist = "These samples are said to be of different patients, yet share private mutations"
            warn_of(log, gist, pairs, "Check their labels.", most=3)
        if not (is_linked := is_apart & ~is_denied).any():
            return
        family = families(patient[first[is_linked]], patient[second[is_linked]], len(table))[
            patient
        ]
        # A stated patient's name goes before a sample's.
        leads = table.assign(family=family).sort_values(
            "has_patient", ascending=False, kind="stable"
        )
        united = leads.groupby("family")["patient"].transform("first").sort_index()
        members = table["sample"][united.isin(united[united != table["patient"]])]
        self.findings["samples_united"] = groups = members.groupby(united).agg(sorted).to_dict()
        table["patient"] = united
        self._sort()
        gist = (
            f"Counted {counted(len(members), 'sample')} as {counted(len(groups), 'patient')}, "
            "since they share far more private mutations than chance allows"
        )
        advice = "A `patient` column in --samples overrules this."
        warn_of(log, gist, (" + ".join(group) for group in groups.values()), advice, most=3)

    def drop_later_samples(self) -> None:
        is_later = np.zeros(len(self.table), dtype=bool)
        is_later[self.is_kept] = self.table["patient"][self.is_kept].duplicated()
        self.leave_out(is_later, Reason.not_primary_sample)

    def cap_burden(self, snvs: Array) -> None:
        self.table["snvs"] = snvs
        if self.rules.max_mutations is not None:
            self.leave_out(snvs > self.rules.max_mutations, Reason.hypermutated_sample)

    def name_hypermutated(self, territory_sizes: Array) -> None:
        snvs = self.table["snvs"].to_numpy()
        rate = snvs / np.maximum(territory_sizes, 1)
        typical = np.median(rate[self.is_kept])
        is_outlier = rate > max(HYPERMUTATED_PER_BASE, HYPERMUTATED_TIMES_MEDIAN * typical)
        is_high = (is_outlier & (snvs >= HYPERMUTATED_AT_LEAST)) | (snvs >= HYPERMUTATED_SNVS)
        self.table["hypermutated"] = is_high
        kept = self.table[is_high & self.is_kept].sort_values(
            ["snvs", "sample"], ascending=[False, True]
        )
        self.findings["hypermutated"] = dict(
            zip(kept["sample"], kept["snvs"].tolist(), strict=True)
        )
        if len(kept):
            gist = (
                f"{counted(len(kept), 'hypermutated sample holds', 'hypermutated samples hold')} "
                f"{kept['snvs'].sum() / snvs[self.is_kept].sum():.0%} of the coding SNVs"
            )
            warn_of(log, gist, kept["sample"], "--max-mutations leaves such samples out.", most=3)

    def finished(self) -> pd.DataFrame:
        left_out = np.array(["", *REASON_NAMES[1:]])[self.table["left_out"]]
        working = ["flaw", "is_listed", "named_after", "has_patient", "left_out"]
        return self.table.drop(columns=working).assign(left_out=left_out)
