"""How well scores separate drivers from passengers: overall, in subsets and within genes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mutsift.arrays import Array, in_steps, run_starts
from mutsift.evaluation.matching import Matched
from mutsift.runtime import generator_for, in_threads
from mutsift.stats.ranks import BINS, RankSums, bin_of, box_statistics, centred_ranks, ratio

METRICS = ("auroc", "aupr", "mcc", "sensitivity_at_10_fpr")
MAX_FPR = 0.1
CELLS_PER_BATCH = 1_000_000

BASELINE = "gene_only"
INTERVAL = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Curve:
    """The drivers and passengers called at each cut, from none to all, on the last axis."""

    drivers: Array
    passengers: Array

    @property
    def sensitivity(self) -> Array:
        return ratio(self.drivers, self.drivers[..., -1:])

    @property
    def fpr(self) -> Array:
        return ratio(self.passengers, self.passengers[..., -1:])

    @property
    def precision(self) -> Array:
        return ratio(self.drivers, self.drivers + self.passengers)

    @property
    def mcc(self) -> Array:
        """Matthews' correlation; 0 where nothing, or everything, is called."""
        drivers, passengers = self.drivers[..., -1:], self.passengers[..., -1:]
        called = self.drivers + self.passengers
        spread = np.sqrt(drivers * passengers * called * (drivers + passengers - called))
        return (self.drivers * passengers - self.passengers * drivers) / np.maximum(spread, 1)

    def metrics(self) -> Array:
        """METRICS on the last axis; NaN without both labels."""
        sensitivity, fpr = self.sensitivity, self.fpr
        found = [
            np.trapezoid(sensitivity, fpr),
            np.nansum(np.diff(sensitivity) * self.precision[..., 1:], axis=-1),
            self.mcc.max(axis=-1),
            (sensitivity * (fpr <= MAX_FPR)).max(axis=-1),
        ]
        has_both = self.drivers[..., -1:] * self.passengers[..., -1:] > 0
        return np.where(has_both, np.stack(found, axis=-1), np.nan)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows that have a score, strongest first. A cut never parts tied rows."""

    rows: Array
    is_driver: Array  # per entry of `rows`
    cuts: Array  # how many rows each cut calls, from 0

    @classmethod
    def of(cls, strength: Array, is_driver: Array) -> Self:
        """A higher strength says driver, and NaN means that there is no score."""
        rows = np.argsort(-strength, kind="stable")[: np.count_nonzero(~np.isnan(strength))]
        cuts = np.append(np.flatnonzero(run_starts(strength[rows])), len(rows))
        return cls(rows, is_driver[rows], cuts)

    @cached_property
    def _drivers_called(self) -> Array:
        return _running_total(self.is_driver)[self.cuts]

    @property
    def corners(self) -> Self:
        """Without the cuts between two runs of passengers, which change no metric."""
        is_flat = np.diff(self._drivers_called) == 0
        is_kept = np.ones(len(self.cuts), dtype=bool)
        is_kept[1:-1] = ~(is_flat[1:] & is_flat[:-1])
        return type(self)(self.rows, self.is_driver, self.cuts[is_kept])

    def curve(self, weights: Array | None = None) -> Curve:
        """`weights` say how often each row was drawn, with a line for each resample."""
        called = self._drivers_called, self.cuts - self._drivers_called
        if weights is None:
            return Curve(*(count.astype(float) for count in called))
        kinds = self.rows[self.is_driver], self.rows[~self.is_driver]
        totals = (_running_total(weights.take(rows, axis=-1)) for rows in kinds)
        return Curve(*(t.take(at, axis=-1) * 1.0 for t, at in zip(totals, called, strict=True)))


def _running_total(values: Array) -> Array:
    return np.cumulative_sum(values, axis=-1, include_initial=True)


def resampled_weights(
    is_driver: Array, resamples: int, generator: np.random.Generator
) -> Iterator[Array]:
    """Batches of bootstrap weights that keep the number of each label."""
    kinds = np.flatnonzero(is_driver), np.flatnonzero(~is_driver)
    size = len(is_driver)
    for batch in in_steps(resamples, CELLS_PER_BATCH // max(size, 1)):
        lines = batch.stop - batch.start
        drawn = np.hstack([generator.choice(rows, (lines, len(rows))) for rows in kinds])
        drawn += np.arange(lines)[:, None] * size
        yield np.bincount(drawn.ravel(), minlength=lines * size).reshape(lines, size)


def measure(
    strengths: list[Array], is_driver: Array, resamples: int, generator: np.random.Generator
) -> Array:
    """Draw x score x METRICS. Draw 0 is the data; all scores share the resamples that follow."""
    rankings = [Ranking.of(strength, is_driver).corners for strength in strengths]
    draws = [np.stack([ranking.curve().metrics() for ranking in rankings])[None]]
    for weights in resampled_weights(is_driver, resamples, generator):
        draws.append(np.stack([each.curve(weights).metrics() for each in rankings], axis=1))
    return np.concatenate(draws)


@dataclass(frozen=True)
class Settings:
    resamples: int = 1_000
    seed: int = 0
    min_per_gene: int = 10  # labels of each kind that a gene needs to enter the within-gene mean


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of the labelled mutations; `strengths` has a column for each score, and the baseline."""

    name: str
    gene: Array
    is_driver: Array
    values: pd.DataFrame
    strengths: pd.DataFrame
    settings: Settings

    def _measure(self, rows: Array | slice, strengths: pd.DataFrame, *names: str) -> Array:
        generator = generator_for(self.settings.seed, "evaluation", self.name, *names)
        columns = [strengths[score].to_numpy()[rows] for score in strengths]
        return measure(columns, self.is_driver[rows], self.settings.resamples, generator)

    @cached_property
    def _gene_aurocs(self) -> pd.DataFrame:
        """For every gene and score: `drivers`, `passengers`, `auroc` and `in_mean`."""
        code, genes = pd.factorize(pd.Series(self.gene).mask(self.gene == ""), sort=True)
        parts = []
        for score in self.values:
            strength = self.strengths[score].to_numpy()
            rows = np.flatnonzero(~np.isnan(strength) & (code >= 0))
            ones, group = np.ones(len(rows)), ~self.is_driver[rows]
            ranks = centred_ranks(strength[rows], ones, code[rows])
            sums = RankSums.of_ranks(ranks, ones, code[rows], group, (len(genes), 2))
            drivers, passengers = sums.sizes.astype(np.int64).T
            columns = {"drivers": drivers, "passengers": passengers, "auroc": sums.auroc}
            in_mean = np.minimum(drivers, passengers) >= self.settings.min_per_gene
            parts.append(
                pd.DataFrame({"gene": genes, "score": score, **columns, "in_mean": in_mean})
            )
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def _gene_draws(self) -> dict[tuple[str, str], Array]:
        """Draw x METRICS for each gene and score that is in the within-gene mean."""
        chosen = self._gene_aurocs[self._gene_aurocs["in_mean"]]
        rows_of = pd.Series(self.gene).groupby(self.gene).indices
        draws: dict[tuple[str, str], Array] = {}
        for gene, scores in chosen.groupby("gene")["score"]:
            found = self._measure(rows_of[gene], self.strengths[scores.tolist()], gene)
            draws |= {(gene, score): found[:, at] for at, score in enumerate(scores)}
        return draws

    def genes(self) -> pd.DataFrame:
        measured = pd.DataFrame(
            [
                {"gene": gene, "score": score, **_estimates(METRICS, draws)}
                for (gene, score), draws in self._gene_draws.items()
            ],
            columns=["gene", "score", *_estimates(METRICS, np.zeros((1, len(METRICS))))],
        )
        table = self._gene_aurocs.merge(measured.drop(columns="auroc"), how="left")
        table["in_mean"] = np.where(table.pop("in_mean"), "yes", "no")
        return table.sort_values("gene", kind="stable")

    def metrics(self) -> pd.DataFrame:
        draws, lines = self._measure(slice(None), self.strengths), []
        for at, score in enumerate(self.strengths):
            has_score = self.strengths[score].notna().to_numpy()
            within = [d[:, :1] for (_, name), d in self._gene_draws.items() if name == score]
            mean = np.mean(within, axis=0) if within else np.full((1, 1), np.nan)
            lines.append(
                {
                    "score": score,
                    "drivers": (has_score & self.is_driver).sum(),
                    "passengers": (has_score & ~self.is_driver).sum(),
                    "missing": (~has_score).sum(),
                    **_estimates(METRICS, draws[:, at]),
                    **_estimates(["auroc_less_first"], self._lead_over_first(at, draws)),
                    "between_gene_auroc": self._between_gene_auroc(score),
                    "genes_in_mean": len(within),
                    **_estimates(["within_gene_auroc"], mean),
                }
            )
        return pd.DataFrame(lines)

    def _lead_over_first(self, at: int, draws: Array) -> Array:
        """Each draw's difference in AUROC, on the mutations that have both scores."""
        pair = self.strengths.iloc[:, sorted({0, at})]
        if (has_both := pair.notna().all(axis=1)).equals(pair.notna().any(axis=1)):
            return draws[:, at, :1] - draws[:, 0, :1]
        shared = self._measure(has_both.to_numpy(), pair, str(pair.columns[-1]))
        return shared[:, 1, :1] - shared[:, 0, :1]

    def _between_gene_auroc(self, score: str) -> float:
        """The AUROC that is left when each mutation gets its gene's mean rank."""
        flat = _gene_means(self.strengths[score].rank(), self.gene)
        return Ranking.of(flat.to_numpy(), self.is_driver).curve().metrics()[0]

    def curves(self) -> pd.DataFrame:
        parts = []
        for score, strength in self.strengths.items():
            ranking = Ranking.of(strength.to_numpy(), self.is_driver).corners
            curve = ranking.curve()
            values = self.values.get(score, strength).to_numpy()
            columns = {
                "score": score,
                "threshold": np.append(np.nan, values[ranking.rows[ranking.cuts[1:] - 1]]),
                "drivers": curve.drivers.astype(np.int64),
                "passengers": curve.passengers.astype(np.int64),
                **{n: getattr(curve, n) for n in ("fpr", "sensitivity", "precision", "mcc")},
            }
            parts.append(pd.DataFrame(columns)[: None if np.isfinite(curve.metrics()[0]) else 0])
        return pd.concat(parts)


def _gene_means(values: pd.Series, gene: Array) -> pd.Series:
    return values.groupby(gene).transform("mean").where(values.notna() & (gene != ""))


def _estimates(names: list[str] | tuple[str, ...], draws: Array) -> dict[str, float]:
    """Each column's first draw, and the percentile interval of the others."""
    found: dict[str, float] = {}
    for name, column in zip(names, draws.T, strict=True):
        resampled = column[1:][~np.isnan(column[1:])]
        low, high = np.quantile(resampled, INTERVAL) if len(resampled) else (np.nan, np.nan)
        found |= {name: column[0], f"{name}_low": low, f"{name}_high": high}
    return found


def subsets(matched: Matched, settings: Settings) -> Iterator[Subset]:
    mutations = matched.mutations
    masks = {"all": np.ones(len(mutations), dtype=bool)}
    if "observed" in mutations:
        observed = mutations["observed"].to_numpy()
        masks |= {"observed": observed > 0, "seen_once": observed == 1, "unobserved": observed == 0}
    for name, mask in masks.items():
        gene, is_driver = (mutations[column].to_numpy()[mask] for column in ("gene", "is_driver"))
        strengths = matched.strengths[mask]
        if (mutations["gene"] != "").any():
            share = _gene_means(pd.Series(is_driver, strengths.index, dtype=float), gene)
            strengths = strengths.assign(**{BASELINE: share})
        yield Subset(name, gene, is_driver, matched.values[mask], strengths, settings)


def performance_tables(matched: Matched, settings: Settings) -> dict[str, pd.DataFrame]:
    """`metrics`, `curves` and `genes`, each with the subset in its first column."""

    def tables_of(subset: Subset) -> dict[str, pd.DataFrame]:
        tables = {"metrics": subset.metrics(), "curves": subset.curves(), "genes": subset.genes()}
        for table in tables.values():
            table.insert(0, "subset", subset.name)
        return tables

    parts = list(in_threads(tables_of, subsets(matched, settings)))
    return {name: pd.concat([p[name] for p in parts], ignore_index=True) for name in parts[0]}


def mutability_by_label(mutations: pd.DataFrame) -> pd.DataFrame:
    """Box statistics by label and recurrence, and a test of drivers against passengers."""
    rows = mutations.reindex(columns=["is_driver", "mutability", "observed"]).astype(float)
    rows = rows[np.isfinite(rows["mutability"])]
    label = np.where(rows["is_driver"], "driver", "passenger")
    rows = rows.assign(label=label, changes=1, bin=bin_of(rows["observed"]))
    rows = pd.concat([rows.assign(bin="all"), rows.dropna(subset="bin")])
    rows["bin"] = pd.Categorical(rows["bin"], ["all", *BINS])
    boxes = box_statistics(rows, ["bin", "label"])
    stratum, ones = rows["bin"].cat.codes.to_numpy(), np.ones(len(rows))
    ranks = centred_ranks(rows["mutability"].to_numpy(), ones, stratum)
    group = (rows["label"] == "passenger").to_numpy()
    sums = RankSums.of_ranks(ranks, ones, stratum, group, (len(BINS) + 1, 2))
    return boxes.assign(mann_whitney_p=sums.mann_whitney().pvalue[boxes["bin"].cat.codes])
