"""Protein effects: the cost of building and using them, and what they add to a ranking.

python benchmarks/effects.py building [--genes 27500]
python benchmarks/effects.py ranking overhead --reference GRCh37.ref --data FOLDER --effects FILE
python benchmarks/effects.py --tiny

building  effect-builder on a simulated exome's scores, in AlphaMissense's two forms
ranking   AUROC within genes; to report, never to choose a model by
overhead  bscore on pooled TCGA, without effects and with simulated ones for every gene
neutral   calls on simulated cohorts without selection, without effects and with
"""

import argparse
import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from scipy.stats import mannwhitneyu
from xopen import xopen

import mutsift
from driver_cohorts import as_cohort, cancer_types, simulated_reference, simulator_for
from measure import BIN, markdown_table, measure
from mutsift.effects.effects import COLUMN_OF_AMINO_ACID, COLUMNS, Effects, gene_states
from mutsift.effects.storage import read_effects, write_effects
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE
from mutsift.reference.counting import batches

LEAST_LABELS = 10
FORMS = {
    "by position": "#CHROM POS REF ALT genome uniprot_id transcript_id protein_variant",
    "by protein change": "transcript_id protein_variant",
}


def missense_rows(reference, genes, random):
    changes = Changes.possible_at(reference, reference.sites_of(genes), "nucleotide")
    changes = changes.take(changes.consequence == MISSENSE)
    place, transcript = changes.genomic_columns(), changes.gene_columns()["transcript"]
    columns = {
        **dict(zip(["#CHROM", "POS", "REF", "ALT"], place.values(), strict=True)),
        "genome": pa.repeat("hg38", len(changes)),
        "uniprot_id": pa.repeat("A0A024", len(changes)),
        "transcript_id": transcript,
        "protein_variant": pc.utf8_slice_codeunits(changes.names(), 2),
        "am_pathogenicity": random.beta(0.5, 0.7, len(changes)).round(4),
        "am_class": pa.repeat("likely_benign", len(changes)),
    }
    return pa.table(columns).sort_by("POS")


def write_tables(reference, paths):
    """Gives the number of rows in each."""
    random, rows = np.random.default_rng(1), 0
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    headers = [[*form.split(), "am_pathogenicity", "am_class"] for form in FORMS.values()]
    with ExitStack() as stack:
        streams = [stack.enter_context(xopen(path, "wb", 1, threads=0)) for path in paths]
        for stream, header in zip(streams, headers, strict=True):
            stream.write(("# Simulated\n" + "\t".join(header) + "\n").encode())
        for genes in batches(reference.genes["codons"].to_numpy(), 50_000):
            table = missense_rows(reference, genes, random)
            rows += len(table)
            for stream, header in zip(streams, headers, strict=True):
                csv.write_csv(table.select(header), stream, options)
    return rows


def building(genes, folder, threads):
    reference, output = simulated_reference(genes), folder / "built.effects"
    with (folder / "exome.ref").open("wb") as stream:
        mutsift.write_reference(reference, stream)
    paths = [folder / f"{at}.tsv.gz" for at in range(len(FORMS))]
    rows, lines = write_tables(reference, paths), []
    for form, path in zip(FORMS, paths, strict=True):
        files = ["--table", path, "--reference", folder / "exome.ref", "-o", output]
        cost = measure([BIN / "effect-builder", *files, "--threads", threads])
        assert f"used {rows:,} of {rows:,} rows" in cost.stderr, cost.stderr
        costs = (cost.seconds, cost.cpu_seconds, cost.megabytes, output.stat().st_size / 1e6)
        lines.append([form, f"{rows:,}", *(f"{each:,.0f}" for each in costs)])
    return markdown_table(
        ["Table", "Rows", "Seconds", "CPU seconds", "Memory, MB", "File, MB"], lines
    )


def random_effects(reference):
    random = np.random.default_rng(2)

    def scores(gene):
        changes = (COLUMN_OF_AMINO_ACID[gene_states(reference, gene)] >= 0).sum(axis=1)
        is_change = np.arange(COLUMNS) < changes[:, None]
        return gene, np.where(is_change, random.normal(size=is_change.shape), np.nan)

    return Effects.from_genes(reference, map(scores, range(len(reference.genes))), "simulated")


def ranking(cohort, effects, truth):
    labels = pd.read_csv(truth, sep="\t", dtype={"chrom": str})
    query, key = mutsift.read_query(truth, cohort), ["chrom", "pos", "ref", "alt"]
    tables = []
    for each in (None, effects):
        model = mutsift.fit_model(cohort, per_type=False, level="nucleotide", effects=each)
        tables.append(
            mutsift.score_mutations(cohort, level="nucleotide", query=query, model=model).table
        )
    plain, informed = (
        table.astype(dict.fromkeys(["gene", "chrom", "ref", "alt"], str)) for table in tables
    )
    plain = plain[["gene", *key, "selection"]].rename(
        columns={"selection": "selection without effects"}
    )
    rows = (
        labels.drop(columns="mutation")
        .merge(informed)
        .merge(plain)
        .drop_duplicates(["gene", "mutation"])
    )
    rows["effect"] = rows["effect"].fillna(0)
    names, lines = ["selection without effects", "selection", "effect", "priority"], {}
    for gene, own in rows.groupby("gene"):
        drivers, others = (
            own.loc[(own["label"] == "driver") == kind, names] for kind in (True, False)
        )
        if min(len(drivers), len(others)) >= LEAST_LABELS:
            lines[gene] = mannwhitneyu(drivers, others).statistic / len(drivers) / len(others)
    lines["mean"] = np.mean(list(lines.values()), axis=0)
    cells = ([gene, *(f"{area:.3f}" for area in areas)] for gene, areas in lines.items())
    return markdown_table(["Gene", *names], cells)


def overhead(inputs, reference, folder, threads, repeats):
    with (folder / "every.effects").open("wb") as stream:
        write_effects(random_effects(mutsift.open_reference(reference)), stream)
    command = [BIN / "bscore", *inputs, "--reference", reference, "--threads", threads]
    lines = []
    for name, options in (("without", []), ("with", ["--effects", folder / "every.effects"])):
        cost = measure([*command, *options, "-o", folder / "scores.tsv"], repeats)
        lines.append(
            [name, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.megabytes:,.0f}"]
        )
    return markdown_table(["Effects", "Seconds", "CPU seconds", "Memory, MB"], lines)


def neutral(genes, patients, seeds):
    reference = simulated_reference(genes)
    simulator, effects = simulator_for(reference, "log-normal"), random_effects(reference)
    calls = {"without": 0, "with": 0}
    for seed in range(seeds):
        drawn = simulator.draw(patients, cancer_types(reference), seed=seed)
        cohort = as_cohort(reference, drawn.mutations)
        for name, each in zip(calls, (None, effects), strict=True):
            model = mutsift.fit_model(cohort, per_type=False, effects=each)
            table = mutsift.score_mutations(cohort, model=model).table
            calls[name] += table["call"].isin(["driver", "potential_driver"]).sum()
    return markdown_table(["Effects", f"Calls in {seeds} cohorts of {patients:,}"], calls.items())


def tiny(folder, threads):
    """Every part, with the test data's own mutations under made-up labels."""
    data = Path(__file__).resolve().parents[1] / "test-data"
    reference = mutsift.build_reference(data / "genome.fa", data / "annotation.gtf")
    with (folder / "toy.ref").open("wb") as stream:
        mutsift.write_reference(reference, stream)
    cohort = mutsift.read_cohort(maf := next(data.glob("*.maf")), reference)
    labels = mutsift.score_mutations(cohort, level="nucleotide").table.query(
        "consequence == 'missense'"
    )
    labels = labels[["gene", "mutation", "chrom", "pos", "ref", "alt"]]
    labels["label"] = np.resize(["driver", "neutral"], len(labels))
    labels.to_csv(folder / "labels.tsv", sep="\t", index=False)
    yield building(30, folder, threads)
    yield ranking(cohort, random_effects(reference), folder / "labels.tsv")
    yield overhead([maf], folder / "toy.ref", folder, threads, 1)
    yield neutral(30, 100, 1)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["building"])
    parser.add_argument("--genes", type=int, default=27_500, help="of the simulated exome")
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--data", type=Path, help="holds cohorts/ and truth/brown2019.tsv")
    parser.add_argument("--cohort", type=Path, help="a cohort file to use in place of TCGA's MAFs")
    parser.add_argument("--effects", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tiny", action="store_true", help="every part, on small simulated data")
    options = parser.parse_args()
    logging.disable(logging.WARNING)

    def inputs():
        return (
            [options.cohort]
            if options.cohort
            else sorted((options.data / "cohorts/tcga").iterdir())
        )

    def real_ranking():
        reference = mutsift.open_reference(options.reference)
        cohort = mutsift.read_cohort(inputs(), reference, by_file=not options.cohort)
        truth = options.data / "truth/brown2019.tsv"
        return ranking(cohort, read_effects(options.effects, reference), truth)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts = {
            "building": lambda: building(options.genes, folder, options.threads),
            "ranking": real_ranking,
            "overhead": lambda: overhead(inputs(), options.reference, folder, options.threads, 3),
            "neutral": lambda: neutral(1000, 1000, 5),
        }
        chosen = (parts[part]() for part in options.parts)
        for table in tiny(folder, options.threads) if options.tiny else chosen:
            print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
