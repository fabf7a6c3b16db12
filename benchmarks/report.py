"""The report in Chromium: its size, how soon it answers, and its counts against the tables.

python benchmarks/report.py RESULTS...    # folders of mutsift run
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, sync_playwright

import mutsift

TEST_DATA = Path(__file__).resolve().parents[1] / "test-data"
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
# Sets the address, and gives what the tiles count and what the tables list.
COUNTS = """async (address) => {
  location.hash = new URLSearchParams(address);
  await new Promise((done) => addEventListener("hashchange", done, { once: true }));
  const last = (text) => Number(text.split(" ").at(-1).replaceAll(",", ""));
  const tiles = [...document.querySelectorAll("[data-group]:not([hidden]) .tile b")].slice(0, 3);
  const ranges = ["genes", "mutations", "gene"].map((id) => `#${id}-table .range`);
  const shown = [...tiles, ...ranges.map((each) => document.querySelector(each))];
  return shown.map((each) => last(each.textContent));
}"""


def time_opening(page: Page, report: Path) -> None:
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(report.resolve().as_uri(), wait_until="commit")
    page.wait_for_selector("#genes-table tbody tr")
    answers = time.perf_counter() - start
    page.wait_for_selector("body:not([aria-busy])")
    whole, size = time.perf_counter() - start, report.stat().st_size / 1e6
    print(f"{report}: {size:.1f} MB, answers after {answers:.2f} s, all drawn after {whole:.2f} s")


def check_counts(page: Page, folder: Path) -> None:
    """In each group: three tiles, two filtered tables, and the view of a gene drawn by lot."""
    columns = ["group", "gene", "consequence", "call"]
    changes = pd.read_csv(folder / "bscore.tsv", sep="\t", usecols=columns, keep_default_na=False)
    genes = pd.read_csv(folder / "genes.tsv", sep="\t", keep_default_na=False)
    for group, rows in changes.groupby("group"):
        calls = rows.loc[rows["consequence"] != "silent", "call"]
        drivers, potential = ((calls == call).sum() for call in ("driver", "potential_driver"))
        driver_genes = ((genes["group"] == group) & (genes["call"] == "driver")).sum()
        gene = rows["gene"].sample(random_state=0).item()
        address = {"group": group, "gene": gene}
        shown = page.evaluate(
            COUNTS, address | {"genes.show": "drivers", "mutations.show": "drivers"}
        )
        whole_gene = (rows["gene"] == gene).sum()
        expected = [driver_genes, drivers, potential, driver_genes, drivers, whole_gene]
        if shown != expected:
            raise SystemExit(f"{group}: the page shows {shown}, and the tables have {expected}")
    print(f"  the counts of all {changes['group'].nunique()} groups equal the tables'")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="*", type=Path)
    parser.add_argument("--tiny", action="store_true", help="use the simulated test data")
    options = parser.parse_args()
    if (chromium := shutil.which("chromium")) is None:
        print("Skipped: Chromium is not on the PATH.")
        return
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        if options.tiny:
            options.results = [Path(scratch)]
            genome = mutsift.build_reference(TEST_DATA / "genome.fa", TEST_DATA / "annotation.gtf")
            settings = mutsift.FitSettings(resamples=0)
            mutsift.run(TEST_DATA / "cohort.maf", genome, scratch, settings=settings)
        page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        for folder in options.results:
            time_opening(page, folder / "report.html")
            check_counts(page, folder)


if __name__ == "__main__":
    main()
