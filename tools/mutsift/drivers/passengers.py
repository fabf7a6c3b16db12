"""Which tumours carry a called driver, and each one's chance that a passenger passes for one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mutsift.arrays import Array
from mutsift.cohort.cohort import Carriers, Cohort
from mutsift.cohort.panels import Territory
from mutsift.drivers.genes.fit import POTENTIAL_DRIVER
from mutsift.drivers.model import GroupModel
from mutsift.drivers.scores import score_changes
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import CHANNELS
from mutsift.reference.events import Events

FEWEST_CARRIERS = 3
# A panel that holds less of a gene than this share of the fullest panel would miss its drivers.
WHOLE_GENE = 0.9
ANY_CHANGE = -1

# Burdens are counted apart for the six substitutions, C>T at CpG, indels and multi-base changes.
_CPG, _INDEL, _MULTI_BASE, _CLASSES = 6, 7, 8, 9
_CLASS_OF_CHANNEL = np.array(
    [_CPG if name.endswith("C>T]G") else at // 16 for at, name in enumerate(CHANNELS)]
)


def incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """1 in each of these cells, however often it is named."""
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape).sign()


def _keys(changes: Changes | Events) -> Array:
    """Of protein changes: equal for all that share a row of the B-score table."""
    if isinstance(changes, Changes):
        return changes.ids.astype(np.int64) * 2
    return np.where(changes.twin >= 0, changes.twin.astype(np.int64) * 2, changes.protein_ids | 1)


def called_drivers(cohort: Cohort, fit: GroupModel) -> pd.DataFrame:
    """The cohort's protein changes that are called as drivers, indexed by key."""

    def scored(carriers: Carriers[Any]) -> pd.DataFrame:
        seen = carriers.changes
        seen = seen.take(
            (fit.verdicts.gene_probability[seen.gene] > 0) & (seen.impact != Impact.SILENT)
        )
        scores = score_changes(fit, seen)
        numbers = {name: np.asarray(scores[name]) for name in ("observed", "driver_probability")}
        texts = {name: scores[name].to_pylist() for name in ("mutation", "call")}
        return pd.DataFrame({"gene": seen.gene, "site": seen.site} | numbers | texts, _keys(seen))

    changes = pd.concat([scored(cohort.carriers("codon")), scored(cohort.event_carriers("codon"))])
    return changes[(changes["call"] == "driver") & ~changes.index.duplicated()]


def features_of(drivers: pd.DataFrame, fit: GroupModel) -> pd.DataFrame:
    """What is compared: `gene`, `mutation`, `site` and `key`, which is ANY_CHANGE for a gene."""
    changes = drivers[drivers["observed"] >= FEWEST_CARRIERS]
    genes = np.union1d(np.flatnonzero(fit.genes.is_driver), changes["gene"])
    whole = pd.DataFrame({"key": ANY_CHANGE, "gene": genes, "mutation": "", "site": 0})
    return pd.concat([whole, changes.reset_index(names="key")[list(whole)]], ignore_index=True)


@dataclass(frozen=True, eq=False)
class Tumours:
    """Sets of samples, each of one patient. `members` is tumour x sample.

    The first `distinct` of them hold every sample once.
    """

    cohort: Cohort
    fit: GroupModel
    drivers: pd.DataFrame  # from `called_drivers`
    members: sparse.csr_array
    distinct: int

    @cached_property
    def _mutations(self) -> tuple[pd.DataFrame, sparse.csr_array]:
        """The cohort's distinct changes of the DNA, and which tumours carry each."""
        cohort, events = self.cohort, self.cohort.events
        snvs = cohort.carriers("nucleotide").changes
        proteins = Changes.of_substitutions(cohort.reference, snvs.ids, "codon")
        of_events = np.where(events.alleles.growth == 0, _MULTI_BASE, _INDEL)
        columns = {
            "gene": np.append(snvs.gene, events.gene),
            "impact": np.append(snvs.impact, events.impact),
            "class": np.append(_CLASS_OF_CHANNEL.take(snvs.channel, mode="clip"), of_events),
            "key": np.append(_keys(proteins), _keys(events)),
        }
        hit = np.searchsorted(snvs.ids, cohort.hits["substitution"])
        hit = np.append(hit, len(snvs) + cohort.event_hits["event"])
        sample = np.append(cohort.hits["sample"], cohort.event_hits["sample"])
        by_sample = incidence(sample, hit, (len(cohort.samples), len(snvs) + len(events)))
        return pd.DataFrame(columns), (self.members @ by_sample).sign()

    @cached_property
    def _of_drivers(self) -> tuple[pd.DataFrame, sparse.csr_array]:
        """The same for the called drivers, with the `passengers` expected among their carriers."""
        changes, carried = self._mutations
        probability = changes["key"].map(self.drivers["driver_probability"])
        rows = np.flatnonzero(probability.notna())
        carried = carried[:, rows]
        passengers = carried[: self.distinct].sum(axis=0) * (1 - probability.to_numpy()[rows])
        return changes.iloc[rows].assign(passengers=passengers, row=range(len(rows))), carried

    @cached_property
    def _assays(self) -> tuple[Array, list[Territory], Array]:
        """Each tumour's assay; and each assay's territory, and whether it shows silent changes."""
        samples = self.cohort.samples
        panel, names = pd.factorize(samples["panel"])
        uses = np.column_stack([np.eye(len(names))[panel], ~samples["lacks_silent"]])
        kinds, kind = np.unique(self.members @ uses > 0, axis=0, return_inverse=True)
        return kind, [self.cohort.panels.covering(names[row[:-1]]) for row in kinds], kinds[:, -1]

    @cached_property
    def _is_neutral(self) -> Array:
        """Gene x impact: silent changes, and all in genes without a sign of selection."""
        is_unselected = self.fit.genes.qvalue >= POTENTIAL_DRIVER
        return is_unselected[:, None] | (np.arange(len(Impact)) == Impact.SILENT)

    @cached_property
    def burdens(self) -> Array:
        """Tumour x class: the neutral mutations."""
        changes, carried = self._mutations
        rows = np.flatnonzero(self._is_neutral[changes["gene"], changes["impact"]])
        classes = incidence(rows, changes["class"].to_numpy()[rows], (len(changes), _CLASSES))
        return (carried @ classes).toarray()

    @cached_property
    def _rates(self) -> Array:
        """The burdens for each site where they could have been seen."""
        assay, territories, shows_silent = self._assays
        sites = np.empty((len(territories), _CLASSES))
        for row, territory, has_silent in zip(sites, territories, shows_silent, strict=True):
            seen = np.einsum("gic,gi->ic", territory.counts.by_gene, self._is_neutral * 1.0)
            row[:_INDEL] = np.bincount(
                _CLASS_OF_CHANNEL, seen[0 if has_silent else 1 :].sum(axis=0)
            )
            row[_INDEL:] = seen[1:].sum()
        # Where nobody has a neutral mutation of a class, all tumours are alike in it.
        return self.burdens / sites.clip(1)[assay] + 1e-15

    def states(self, features: pd.DataFrame) -> tuple[Array, sparse.csr_array, Array]:
        """Tumour x feature: sequenced or not, a carrier or not, and the chance of a passenger."""
        assay, territories, _ = self._assays
        gene, site = features["gene"].to_numpy(), features["site"].to_numpy()
        held = np.array([each.counts.codon_changes[gene].sum(axis=1) for each in territories])
        has_gene = held >= np.maximum(WHOLE_GENE * held.max(axis=0), 1)
        has_site = np.array([territory.holds(site) for territory in territories])
        is_sequenced = np.where(features["key"] == ANY_CHANGE, has_gene, has_site)[assay]

        changes, carried = self._of_drivers
        listed = features[["gene", "key"]].assign(feature=range(len(features)))
        pairs = pd.concat([changes.merge(listed), changes.assign(key=ANY_CHANGE).merge(listed)])
        makes = incidence(pairs["row"], pairs["feature"], (len(changes), len(features)))
        carries = (carried @ makes).sign().multiply(is_sequenced).tocsr()

        # The passengers among all carriers are shared out by each tumour's own rates.
        expected = np.zeros((len(features), _CLASSES))
        np.add.at(expected, (pairs["feature"], pairs["class"]), pairs["passengers"])
        exposure = is_sequenced[: self.distinct].T @ self._rates[: self.distinct]
        means = self._rates @ (expected / np.where(exposure > 0, exposure, 1)).T
        return is_sequenced, carries, -np.expm1(-means * is_sequenced)
