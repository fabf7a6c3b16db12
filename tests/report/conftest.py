import shutil
from functools import cache
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

import mutsift
from report_pages import CANCER_TYPE, FORMULA, GENE, PATIENT, TWICE_ILL, UNLISTED
from support import TEST_DATA, read_tsv, run

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def awkward_sheet():
    """Markup and a formula as names, a patient of two types, a tiny type, unlisted samples."""
    sheet = read_tsv(TEST_DATA / "samples.tsv")
    sheet = sheet[~sheet["patient"].isin(UNLISTED)]
    first_lung = sheet.loc[sheet["cancer_type"] == "lung", "patient"].iloc[0]
    renamed = {"P001": PATIENT, "P002": FORMULA, first_lung: TWICE_ILL, "colon": CANCER_TYPE}
    rows = [*sheet.replace(renamed).itertuples(index=False), ("Q1", "Q1", "quiet")]
    return "".join("\t".join(row) + "\n" for row in [sheet.columns, *rows])


@pytest.fixture(scope="session")
def analysed(tmp_path_factory):
    """`mutsift run` on the toy cohort. One gene's name is markup, and GENE1 starts like GENE13."""
    folder = tmp_path_factory.mktemp("report")
    annotation, sheet, path = (folder / name for name in ("genes.gtf", "samples.tsv", "toy.ref"))
    genes = (TEST_DATA / "annotation.gtf").read_text()
    annotation.write_text(genes.replace("GENE58", GENE).replace("GENE01", "GENE1"))
    sheet.write_text(awkward_sheet())
    with path.open("wb") as stream:
        mutsift.write_reference(
            mutsift.build_reference(TEST_DATA / "genome.fa", annotation), stream
        )
    results = folder / "results"
    options = ["--samples", sheet, "--reference", path, "--resamples", 50, "--no-figures"]
    run("mutsift", "run", TEST_DATA / "cohort.maf", *options, "-o", results)
    reference = mutsift.open_reference(path)

    def report(*files):
        found = mutsift.read_results([results / file for file in files], reference)
        return mutsift.build_report(found).html

    @cache
    def table(name, group="all"):
        rows = read_tsv(results / f"{name}.tsv")
        return rows if group is None else rows[rows["group"] == group]

    return SimpleNamespace(
        results=results,
        sheet=sheet,
        reference_path=path,
        reference=reference,
        page=(results / "report.html").read_text(),
        report=report,
        table=table,
    )


@pytest.fixture(scope="session")
def tab():
    """One page of one browser for all tests, and what it has complained of or asked for."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--no-first-run", "--disable-sync", *OFFLINE]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page, events = browser.new_page(has_touch=True), []
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.stack))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: events.append(request.url))
        yield page, events


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a file or a text. The test fails on any console message, or request for more."""
    page, events = tab
    own = {"about:blank"}

    def go(source, address="", width=1360):
        if isinstance(source, str):
            source, text = tmp_path / f"page{len(own)}.html", source
            source.write_text(text)
        own.add(source.as_uri())
        page.set_viewport_size({"width": width, "height": 900})
        if page.url.partition("#")[0] == source.as_uri():
            page.evaluate("address => { location.hash = address }", address)
        else:
            page.goto(f"{source.as_uri()}#{address}")
        page.wait_for_selector("body:not([aria-busy])")
        return page

    events.clear()
    yield go
    assert {e.partition("#")[0] for e in events if not e.startswith(("data:", "blob:"))} <= own


@pytest.fixture
def at(visit, analysed):
    """The toy cohort's report at an address."""
    return lambda *where, **how: visit(analysed.results / "report.html", *where, **how)
