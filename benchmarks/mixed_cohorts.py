"""Cohorts that mix assays, builds or one patient's samples, beside their clean forms.

benchmarks/mixed_cohorts.py REFERENCE

The simulated tumours have no selection, so every driver call in them is false. With --speed it
times the checks on 50,000 exomes instead.
"""

import argparse
import logging
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import mutsift
from measure import markdown_table
from mutsift.arrays import run_starts, stable_order
from mutsift.cohort.assays import Assays, infer_panels, lacks_silent
from mutsift.cohort.panels import Panels
from mutsift.cohort.relatives import related_pairs
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import NO_CHANNEL

TOY_REFERENCE = Path(__file__).resolve().parents[1] / "tests" / "stored" / "1" / "reference.ref"
COLUMNS = ["sample", "chrom", "pos", "ref", "alt"]


def random_snvs(reference, sites, count, random):
    ids = random.choice(sites, 2 * count) * 4 + random.integers(4, size=2 * count)
    return ids[reference.wide_channel(ids) != NO_CHANNEL][:count]


def tumours(reference, prefix, count, burden, sites, random):
    """Burdens vary about `burden` as in a real cohort. A tumour without an SNV has no row."""
    sizes = random.poisson(burden * random.lognormal(-0.32, 0.8, count))
    snvs = Changes(reference, random_snvs(reference, sites, sizes.sum(), random))
    table = pa.table(snvs.genomic_columns()).to_pandas().astype({"chrom": str})
    names = np.repeat([f"{prefix}{number}" for number in range(count)], sizes)
    return table.assign(sample=names[: len(table)], is_silent=snvs.impact == Impact.SILENT)


def outcome(reference, rows, **options):
    try:
        cohort = mutsift.read_cohort(rows[COLUMNS], reference, **options)
    except mutsift.InputError as error:
        return "refused" + ": another build" * ("another genome build" in str(error))
    drivers = (mutsift.score_mutations(cohort).table["call"] == "driver").sum()
    on_panel, stripped = (cohort.samples["panel"] != "").sum(), cohort.samples["lacks_silent"].sum()
    return f"{drivers} / {len(cohort.patients):,} / {on_panel:,} / {stripped:,}"


def comparisons(reference, scale):
    random = np.random.default_rng(1)
    genes = random.choice(len(reference.genes), len(reference.genes) // 16, replace=False)
    panel = pd.DataFrame({"gene": reference.genes["gene"].to_numpy()[genes]})
    everywhere, in_panel = np.arange(reference.coding_bounds[-1]), reference.sites_of(genes)
    exomes = tumours(reference, "E", 410 // scale, 40, everywhere, random)
    targeted = tumours(reference, "P", 3500 // scale, 4, in_panel, random)

    def labelled(rows, **columns):
        names = pd.Series(rows["sample"].unique())
        return pd.DataFrame({"sample": names, **{k: names.map(v) for k, v in columns.items()}})

    both = pd.concat([exomes, targeted])
    sheet = labelled(both, panel=lambda name: "data frame" * name.startswith("P"))
    yield "410 exomes and 3,500 panel samples", both, both, {"samples": sheet, "panel": panel}
    few = tumours(reference, "P", 30, 4, in_panel, random)
    yield "30 panel samples", few, few, {"panel": panel}
    is_stripped = exomes["sample"].str.contains(r"[0-4]$")
    half = exomes[~(is_stripped & exomes["is_silent"])]
    yield "410 exomes, half without silent changes", half, exomes, {}
    moved = exomes["pos"] + 54_321 * exomes["sample"].str.contains(r"[0-2]$")
    yield "410 exomes, 30% on another build", exomes.assign(pos=moved), exomes, {}
    private = tumours(reference, "R", 8, 100, everywhere, random).groupby("sample").head(16)
    trunk = tumours(reference, "R", 1, 400, everywhere, random).head(24)
    regions = pd.concat([exomes, private, *(trunk.assign(sample=f"R{n}") for n in range(8))])
    sheet = labelled(regions, patient=lambda name: "R" if name.startswith("R") else name)
    yield "410 exomes and 8 regions that share 60%", regions, regions, {"samples": sheet}


def real_mix(reference, data):
    """Bladder exomes and 3,500 samples of MSK-IMPACT in one table, unlabelled."""
    headers = ["Tumor_Sample_Barcode", "Chromosome", "Start_Position", "Reference_Allele"]
    names = dict(zip([*headers, "Tumor_Seq_Allele2"], COLUMNS, strict=True))
    folder = data / "cohorts" / "msk-impact"
    exomes, targeted = (
        pd.read_csv(path, sep="\t", usecols=list(names), dtype=str).rename(columns=names)
        for path in (next(data.glob("cohorts/tcga/BLCA*")), folder / "MSK-IMPACT-2017.maf.gz")
    )
    chosen = np.random.default_rng(1).permutation(sorted(set(targeted["sample"])))[:3500]
    rows = pd.concat([exomes, targeted[targeted["sample"].isin(chosen)]])
    sheet = pd.DataFrame({"sample": rows["sample"].unique()})
    sheet["panel"] = sheet["sample"].str[-3:].map({"IM3": "IMPACT341", "IM5": "IMPACT410"})
    given = {"samples": sheet, "panel": list(folder.glob("*gene_panel*"))}
    return "Real: TCGA BLCA and 3,500 of MSK-IMPACT", rows, rows, given


def speed(reference, samples, rows):
    random = np.random.default_rng(1)
    weight = random.lognormal(0, 1, samples)
    sample = np.repeat(
        np.arange(samples, dtype=np.int32), random.poisson(rows * weight / weight.sum())
    )
    ids = random.integers(4 * reference.coding_bounds[-1], size=len(sample))
    order = stable_order(ids)
    sample, snvs = sample[order], Changes(reference, ids[order])
    names = {"sample": np.arange(samples), "patient": np.arange(samples)}
    table = pd.DataFrame(names | {"cancer_type": np.arange(samples) % 33, "rows": 1})
    none, labels = np.zeros(0, int), np.full(samples, "", object)
    assays = Assays(table, np.zeros(samples, int), snvs, sample, none, none)
    for name, check in {
        "Samples of one patient": lambda: related_pairs(sample, run_starts(snvs.ids), samples),
        "Panels": lambda: infer_panels(assays, labels, Panels(reference)),
        "Stripped silent changes": lambda: lacks_silent(assays, labels),
    }.items():
        start = time.process_time()
        check()
        yield name, f"{time.process_time() - start:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path, nargs="?", default=TOY_REFERENCE)
    parser.add_argument("--real", type=Path, metavar="DATA", help="the folder of public cohorts")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--tiny", action="store_true", help="a tenth of the tumours")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    reference = mutsift.open_reference(options.reference)
    if options.speed:
        size = (500, 20_000) if options.tiny else (50_000, 20_000_000)
        print(markdown_table(["Check", "CPU seconds"], speed(reference, *size)))
        return
    cohorts = list(comparisons(reference, 10 if options.tiny else 1))
    cohorts += [real_mix(reference, options.real)] if options.real else []
    rows = [
        (
            name,
            outcome(reference, mixed),
            outcome(reference, clean, **given),
            outcome(reference, mixed, exome=True, keep="duplicates"),
        )
        for name, mixed, clean, given in cohorts
    ]
    print("Drivers / patients / samples on a panel / samples without silent changes")
    print(
        markdown_table(
            ["Cohort", "As it comes", "Clean form", "With --exome --keep duplicates"], rows
        )
    )


if __name__ == "__main__":
    main()
