"""A cohort's profiles, as our table and in other tools' formats."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.background.indel_classes import CLASSES
from mutsift.background.indels import fit_indel_background
from mutsift.background.profile import Profile, build_profile
from mutsift.background.profile_files import burden_of, channel_sites
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.samples import POOLED
from mutsift.errors import some_of
from mutsift.io.sources import PathLike
from mutsift.reference.changes import labelled
from mutsift.reference.contexts import CHANNELS, NO_CHANNEL, OUTER_PAIRS
from mutsift.reference.event_classes import DBS78, ID83, doublet_classes, indel_classes
from mutsift.runtime import in_threads

if TYPE_CHECKING:
    from mutsift.background.noncoding import Noncoding

log = logging.getLogger(__name__)

_SIGPROFILER_ORDER = np.argsort(CHANNELS)
_MUTAGENE_ORDER = np.argsort([label[0] + label[6] + label[2:5] for label in CHANNELS])


@dataclass(frozen=True, eq=False, repr=False)
class Profiles:
    """The profile of the pooled cohort, `all`, and of each cancer type."""

    cohort: Cohort
    by_group: dict[str, Profile]
    summary: dict[str, Any]
    noncoding: "Noncoding | None" = None

    def __repr__(self) -> str:
        return f"<Profiles of {some_of(self.by_group)}>"

    @cached_property
    def arrow(self) -> pa.Table:
        return profile_table(self.by_group)

    @property
    def table(self) -> pd.DataFrame:
        return self.arrow.to_pandas()

    def group_matrix(self) -> pa.Table:
        """SigProfiler's SBS96 matrix of every SNV, recurrent or not, once for each patient."""
        counts = []
        for group in self.cohort.groups():
            count = np.bincount(_channels(group, group.snvs)[0], minlength=len(CHANNELS))
            if self.noncoding is not None:
                count += np.bincount(*self.noncoding.carriers(group), len(CHANNELS)).astype(int)
            counts.append(count)
        return _matrix(list(self.by_group), np.array(counts))

    def sample_matrix(self) -> pa.Table:
        """The same with a column for each sample, even one without mutations."""
        cohort, names = self.cohort, self.cohort.samples["sample"].tolist()
        channel, is_counted = _channels(cohort, cohort.hits)
        cells = cohort.hits["sample"].to_numpy(np.int64)[is_counted] * len(CHANNELS) + channel
        if self.noncoding is not None:
            entries, sample = self.noncoding.of_samples(cohort)
            cells = np.append(cells, sample * len(CHANNELS) + self.noncoding.channel[entries])
        counts = np.bincount(cells, minlength=len(names) * len(CHANNELS)).reshape(len(names), -1)
        return _matrix(sorted(names), counts[np.argsort(names)])

    def event_matrix(self, kind: Literal["ID83", "DBS78"], by_sample: bool = False) -> pa.Table:
        """SigProfiler's matrix of the indels or doublets in genes, laid out as the two above."""
        labels, classify = (ID83, indel_classes) if kind == "ID83" else (DBS78, doublet_classes)
        cohort, classes = self.cohort, classify(self.cohort.events.alleles)
        hits = cohort.event_hits[~cohort.event_hits["is_repeat"]]
        hits = hits[classes[hits["event"]] != NO_CHANNEL]
        sample, event = hits["sample"].to_numpy(), hits["event"].to_numpy()
        if by_sample:
            names = sorted(cohort.samples["sample"])
            column = pd.Index(names).get_indexer(cohort.samples["sample"])[sample]
        else:
            names, patient = list(self.by_group), cohort.patient_of_sample[sample]
            own = pd.Index(names[1:]).get_indexer(cohort.samples["cancer_type"])[sample] + 1
            rows = pd.DataFrame({"column": own, "event": event, "patient": patient})
            rows = pd.concat([rows.assign(column=0), rows[own > 0]]).drop_duplicates()
            column, event = rows["column"].to_numpy(), rows["event"].to_numpy()
        counts = np.bincount(column * len(labels) + classes[event], None, len(names) * len(labels))
        columns = [list(labels), *counts.reshape(len(names), -1)]
        return pa.table(columns, names=["MutationType", *names])

    def indel_rates(self) -> pa.Table:
        """Each group's fitted background: the chance of one event of a class in one patient."""
        rates = [fit_indel_background(group).rates for group in self.cohort.groups()]
        group, row = np.divmod(np.arange(len(rates) * len(CLASSES)), len(CLASSES))
        names = {"group": labelled(group, list(self.by_group)), "class": labelled(row, CLASSES)}
        return pa.table(names | {"rate": np.concatenate(rates)})

    def mutagene_text(self) -> str:
        """The pooled profile as MutaGene reads it.

        MutaGene divides by the sites of its own exome, so the counts are those that the rates
        would give there, whatever territory they came from.
        """
        patients = len(self.cohort.patients)
        counts = self.by_group[POOLED].rate * channel_sites("mutagene") * patients
        rows = [f"{CHANNELS[channel]}\t{counts[channel]}\n" for channel in _MUTAGENE_ORDER]
        return f"#NSAMPLES\t{patients}\n" + "".join(rows)


def build_profiles(
    cohort: Cohort, *, genome: PathLike | None = None, fitted: dict[str, Profile] | None = None
) -> Profiles:
    """Profiles of the pool and each cancer type; with `genome`, of SNVs outside genes too.

    `fitted` is a model's `profiles`, which then need not be built again.
    """
    if genome is None:
        by_group = dict(
            in_threads(
                lambda group: (group.name, (fitted or {}).get(group.name) or build_profile(group)),
                cohort.groups(),
                ahead=len(cohort.cancer_types),
            )
        )
        return Profiles(cohort, by_group, {"groups": _described(by_group)})

    from mutsift.background.noncoding import genome_profile, read_noncoding

    noncoding = read_noncoding(cohort, genome)
    results = {group.name: genome_profile(group, noncoding) for group in cohort.groups()}
    by_group = {name: profile for name, (profile, _) in results.items()}
    groups = _described(by_group)
    for name, (_, is_whole) in results.items():
        groups[name]["rates_from"] = "genome" if is_whole else "genes"
    if partial := [name for name, (_, is_whole) in results.items() if not is_whole]:
        log.warning(
            f"Too few SNVs lie outside genes for whole genomes ({some_of(partial)}). They are in "
            "the counts, but the rates come from the genes alone."
        )
    outside = {"used": len(noncoding.change), "skipped": noncoding.skipped}
    return Profiles(cohort, by_group, {"groups": groups, "outside_genes": outside}, noncoding)


def profile_table(by_group: dict[str, Profile]) -> pa.Table:
    group, channel = np.divmod(np.arange(len(by_group) * len(CHANNELS)), len(CHANNELS))
    numbers = {
        name: np.concatenate([getattr(profile, name) for profile in by_group.values()]).astype(kind)
        for name, kind in (("count", np.int64), ("sites", np.int64), ("rate", float))
    }
    names = {"group": labelled(group, list(by_group)), "channel": labelled(channel, CHANNELS)}
    return pa.table(names | numbers)


def _described(by_group: dict[str, Profile]) -> dict[str, dict[str, Any]]:
    return {
        name: {"singletons": int(profile.count.sum()), "burden": burden_of(profile.rate)}
        for name, profile in by_group.items()
    }


def _channels(cohort: Cohort, hits: pd.DataFrame) -> tuple[Array, Array]:
    """The channels of the hits that count, and which those are: a call in two genes counts once."""
    is_counted = ~hits["is_repeat"].to_numpy()
    substitutions = hits["substitution"].to_numpy()[is_counted]
    return cohort.reference.wide_channel(substitutions) // OUTER_PAIRS, is_counted


def _matrix(names: list[str], counts: Array) -> pa.Table:
    labels = np.array(CHANNELS)[_SIGPROFILER_ORDER]
    return pa.table([labels, *counts[:, _SIGPROFILER_ORDER]], names=["MutationType", *names])
