"""The accuracy of likeliness and entropy, their findings in TCGA, and their speed.

python benchmarks/entropy.py moments|tails|null
python benchmarks/entropy.py tcga --reference GRCh37.ref --data DATA
python benchmarks/entropy.py speed --reference genome.ref   (of human size: see inputs.py)
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import mutsift
from entropy_plain import Multinomials, simulate
from measure import BIN, markdown_table, measure
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.known_drivers import read_drivers
from mutsift.entropy.backgrounds import fit_models
from mutsift.entropy.groups import OUTCOMES, Draws, find_groups
from mutsift.entropy.null import SCORES, standings
from mutsift.entropy.scores import score_entropy
from mutsift.io.outputs import Outputs
from mutsift.runtime import settings
from mutsift.simulation.cohort import (
    CANCER_TYPES,
    CancerType,
    CohortSimulator,
    choose_drivers,
    spectrum,
)
from mutsift.simulation.genome import GenomePlan, simulate_genome

BACKGROUNDS = ("trinucleotide", "markov0")
# Spectra that ignore the neighbouring bases, as markov0 assumes.
CONTEXT_FREE = (
    CancerType("transitions", spectrum({"C>T": 8, "T>C": 3}), burden=200),
    CancerType("transversions", spectrum({"C>A": 6, "C>T": 2}), burden=200),
)


def moments(options: argparse.Namespace) -> None:
    """How far 200,000 simulated groups lie from our moments, in their own standard errors."""
    random, rows = np.random.default_rng(1), []
    draws = 2_000 if options.tiny else 200_000
    for size, types in [(3, 1), (3, 3), (10, 4), (11, 1), (40, 12), (500, 1), (500, 8)]:
        errors = []
        for _ in range(1 if options.tiny else 10):
            chances = random.dirichlet([0.7] * OUTCOMES, types)[np.arange(size) * types // size]
            group = Draws(np.array([size]), chances, chances.argmax(axis=1))
            ours = standings(group, np.random.default_rng).values()
            for score, drawn in zip(ours, simulate(chances, draws, random), strict=True):
                squares = (drawn - drawn.mean()) ** 2
                for exact, terms in (score.mean[0], drawn), (score.deviation[0] ** 2, squares):
                    errors.append((terms.mean() - exact) / terms.std() * len(terms) ** 0.5)
        rms, worst = np.sqrt(np.square(errors).mean()), np.abs(errors).max()
        rows.append((size, types, f"{rms:.2f}", f"{worst:.2f}"))
    print(markdown_table(("Mutations", "Types", "Root mean square", "Largest of 40"), rows))


def tails(options: argparse.Namespace) -> None:
    """Sampled tails against full enumeration, as the factor between the two."""
    random, rows = np.random.default_rng(1), []
    for size, outcomes in [(11, 7), (20, 7), (45, 5), (150, 4), (900, 3)][
        : 1 if options.tiny else None
    ]:
        every = Multinomials(size, outcomes)
        for case in range(3 if options.tiny else 150):
            chances = random.dirichlet([(0.4, 2, 30)[case % 3]] * outcomes) + 1e-3
            chances /= chances.sum()
            pull = min(1, random.random() * (8 if case % 2 else 40) / size**0.5)
            selected = (1 - pull) * chances + pull * random.dirichlet([0.3] * outcomes)
            seen = random.choice(outcomes, size, p=selected)
            padded = np.tile(np.pad(chances, (0, OUTCOMES - outcomes)), (size, 1))
            ours = standings(Draws(np.array([size]), padded, seen), lambda _: random)
            exact = every.log_tails(chances, np.bincount(seen, minlength=outcomes))
            rows += [(n, e, ours[n].log_tail[0] - e) for n, e in zip(SCORES, exact, strict=True)]
    frame = pd.DataFrame(rows, columns=["score", "exact", "error"])
    names = ["below 1e-10", "1e-10 to 1e-3", "above 1e-3"]
    frame["p"] = pd.cut(frame["exact"], [-np.inf, np.log(1e-10), np.log(1e-3), 1], labels=names)
    lines = [
        (
            *key,
            len(part),
            *(f"{np.exp(part['error'].abs().quantile(q)):.2f}" for q in (0.5, 0.95, 1)),
        )
        for key, part in frame.groupby(["score", "p"], observed=True)
    ]
    print(markdown_table(("Score", "True p", "Groups", "Median", "95%", "Largest"), lines))


def _written(
    simulator: CohortSimulator,
    patients: int,
    types: Sequence[CancerType],
    folder: Path,
    drivers: pd.DataFrame | None = None,
) -> Cohort:
    drawn = simulator.draw(patients, types, drivers, seed=1)
    calls, sheet = folder / "calls.tsv", folder / "samples.tsv"
    with Outputs() as outputs:
        outputs.write_table(calls, drawn.mutations[["sample", "chrom", "pos", "ref", "alt"]])
        outputs.write_table(sheet, drawn.patients[["sample", "cancer_type"]])
    return mutsift.read_cohort(calls, simulator.reference, samples=sheet)


def _calibration(table: pd.DataFrame) -> list[str]:
    cells = [f"{len(table):,}"]
    for name in SCORES:
        z = table[f"{name}_z"]
        cells += [
            f"{z.mean():.2f} ± {z.std():.2f}",
            f"{(table[f'{name}_pvalue'] <= 0.05).mean():.1%}",
        ]
    return [*cells, ", ".join(str((table[f"{name}_qvalue"] < 0.05).sum()) for name in SCORES)]


CALIBRATION = ("Codons", "Likeliness Z", "p ≤ 0.05", "Entropy Z", "p ≤ 0.05", "q < 0.05")


def null(options: argparse.Namespace) -> None:
    """Z-scores and tails in cohorts without selection."""
    size = 48 if options.tiny else 1000
    reference = simulate_genome(GenomePlan(genes=size), seed=1).reference()
    even, uneven = CohortSimulator(reference), CohortSimulator(reference, 4, 8)
    many = [replace(k, name=f"{k.name}{n}") for k in CANCER_TYPES for n in range(125)]
    rows = []
    for name, simulator, types, backgrounds in [
        ("4 types", even, CANCER_TYPES, BACKGROUNDS),
        ("500 types of 2 patients", even, many, BACKGROUNDS[:1]),
        ("2 types without context effects", even, CONTEXT_FREE, BACKGROUNDS),
        ("4 types; rates vary by gene and site", uneven, CANCER_TYPES, BACKGROUNDS[:1]),
    ]:
        cohort = _written(simulator, size, types, options.scratch)
        for background in backgrounds:
            table = score_entropy(cohort, background=background).table
            rows.append((name, f"`{background}`", *_calibration(table)))
    print(markdown_table(("Cohort", "Background", *CALIBRATION), rows))


def tcga(options: argparse.Namespace) -> None:
    """The paper's findings in pooled TCGA without COAD."""
    reference, truth = mutsift.open_reference(options.reference), options.data / "truth"
    files = [f for f in sorted((options.data / "cohorts/tcga").iterdir()) if "COAD" not in f.name]
    cohort = mutsift.read_cohort(files, reference, by_file=True)
    drivers = read_drivers(truth / "bailey2018_tableS1.tsv", reference)
    roles = [
        (r, read_drivers(truth / f"2020plus_{r}s.txt", reference)) for r in ("oncogene", "tsg")
    ]
    tests, others = [], []
    for background in BACKGROUNDS:
        scores = score_entropy(cohort, background=background, drivers=drivers, labels=roles)
        for row in scores.comparisons.itertuples():
            if (row.first, row.second) in (("driver", "other"), ("oncogene", "tsg")):
                sets = f"{row.first} ({row.first_codons}), {row.second} ({row.second_codons})"
                medians = f"{row.first_median:.2f}, {row.second_median:.2f}"
                figures = f"{row.first_is_lower:.3f}", f"{row.pvalue:.1e}", f"{row.bonferroni:.1e}"
                tests.append((f"`{background}`", row.score, sets, medians, *figures))
        table = scores.table
        others.append((f"`{background}`", *_calibration(table[table["labels"] == "other"])))
        a161 = table.query("gene == 'TP53' and codon == 161").iloc[0]
        print(f"{background}: TP53 A161 ({a161['changes']}) has entropy Z {a161['entropy_z']:.2f};")
        print(scores.summary["groups"]["all"])
    header = ("Background", "Score", "Sets (codons)", "Median Z", "AUROC", "p", "Bonferroni")
    print(markdown_table(header, tests), end="\n\n")
    print(markdown_table(("Outside drivers", *CALIBRATION), others))


def speed(options: argparse.Namespace) -> None:
    """At the paper's size: scoring against 10,000 draws a group, and the two whole commands."""
    reference, patients = mutsift.open_reference(options.reference), 11_000
    types = [
        replace(k, name=f"{k.name}{n}", burden=0.82 * k.burden)
        for k in CANCER_TYPES
        for n in range(10)
    ]
    drivers = choose_drivers(reference, patients, 100, 100, 0.05, seed=1)
    simulator = CohortSimulator(reference, gene_shape=2, site_shape=0.95, seed=1)
    cohort = _written(simulator, patients, types, options.scratch, drivers)

    settings.threads, started = 1, time.process_time()
    models = fit_models(cohort)
    fitted = time.process_time()
    score_entropy(cohort, models=models)
    scoring = time.process_time() - fitted
    draws, random = find_groups(cohort, models).draws, np.random.default_rng(1)
    timed = np.argsort(draws.size, kind="stable")[options.every // 2 :: options.every]
    before = time.process_time()
    for group in timed:
        for drawn in simulate(draws.probability[draws.rows(group)], 10_000, random):
            drawn.mean(), drawn.std()
    plain = (time.process_time() - before) * len(draws) / len(timed)
    print(f"{len(cohort.snvs):,} SNVs, {len(draws):,} groups, the largest {draws.size.max():,}.")
    print(f"CPU on one thread: models {fitted - started:.2f} s, scoring {scoring:.2f} s,")
    print(
        f"10,000 draws a group {plain:.1f} s ({len(timed):,} timed): {plain / scoring:.1f} times."
    )

    folder = options.scratch
    inputs = [
        folder / "calls.tsv",
        "--samples",
        folder / "samples.tsv",
        "--reference",
        options.reference,
    ]
    built, scored = (
        measure([BIN / name, *inputs, "-o", folder / name], options.repeats)
        for name in ("cohort-builder", "entropy-score")
    )
    for unit in ("seconds", "cpu_seconds"):
        base, ours = getattr(built, unit), getattr(scored, unit)
        print(
            f"{unit}: cohort-builder {base:.2f}, entropy-score {ours:.2f}: {ours / base:.2f} times."
        )


def main() -> None:
    parts = {part.__name__: part for part in (moments, tails, null, tcga, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", nargs="?", choices=parts, default="null")
    parser.add_argument("--tiny", action="store_true", help="a few seconds of the simulations")
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--data", type=Path, help="holds cohorts/tcga/ and truth/")
    parser.add_argument("--every", type=int, default=1, help="draw for every nth group, and scale")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for part in (moments, tails, null) if options.tiny else [parts[options.part]]:
            part(options)


if __name__ == "__main__":
    main()
