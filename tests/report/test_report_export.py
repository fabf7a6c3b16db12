"""The report in headless Chromium: files saved from it, paper, and a telephone."""

import re
import struct
from xml.etree import ElementTree

import pandas as pd
import pytest

import mutsift
from report_pages import FORMULA, GENE, drivers
from support import read_tsv

A4_TEXT_WIDTH = round((210 - 2 * 12) / 25.4 * 96)
# Whatever sticks out of its chart, or out of the page.
CUT_OFF = """[...document.querySelectorAll("svg text, svg, table")].filter((each) => {
  const frame = (each.parentNode.closest("svg") ?? document.body).getBoundingClientRect();
  const box = each.getBoundingClientRect();
  const beyond = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top);
  return box.width && beyond > 1;
}).map((each) => each.textContent.slice(0, 40))"""


def saved(page, button):
    with page.expect_download() as download:
        page.locator(button).click()
    return download.value


@pytest.mark.parametrize(
    ("address", "table", "file", "rows"),
    [
        ("mutations.show=drivers", "mutations", "bscore", drivers),
        ("gene=GENE26", "gene", "bscore", lambda rows: rows.query("gene == 'GENE26'")),
        ("", "genes", "genes", lambda rows: rows),
        ("", "entropy", "entropy", lambda rows: rows),
    ],
)
def test_a_table_is_saved_filtered_and_unrounded(at, analysed, address, table, file, rows):
    download = saved(at(f"group=lung&{address}"), f"#{table}-table .save")
    assert download.suggested_filename.endswith("_lung.tsv")
    found, expected = read_tsv(download.path()), rows(analysed.table(file, "lung"))
    shared = [name for name in expected if name in found and expected[name].notna().any()]
    assert len(shared) >= 10 and ("qvalue" in shared or "entropy_qvalue" in shared)
    keys = [name for name in ("gene", "mutation", "codon") if name in shared]
    found, expected = (t[shared].sort_values(keys, ignore_index=True) for t in (found, expected))
    single = {name: "float32" for name in shared if name.startswith("selection")}
    found, expected = found.astype(single), expected.astype(single)
    pd.testing.assert_frame_equal(found, expected, check_exact=True, check_dtype=False)


def test_text_that_a_spreadsheet_would_run_stays_text(at):
    patients = read_tsv(saved(at(), "#patients-table .save").path())
    assert f"'{FORMULA}" in set(patients["patient"]) and FORMULA not in set(patients["patient"])


def test_every_figure_is_saved_as_svg_and_png(at):
    page = at()
    page.evaluate("document.querySelector('#tails details').open = true")
    names = page.locator("figure").evaluate_all("all => all.map((each) => each.dataset.name)")
    assert {"oncoplot", "profile", "qq", "burden", "entropy", "tail_density"} < set(names)
    assert page.locator("figure .save").count() == 2 * len(names) == 2 * page.locator("svg").count()
    page = at("gene=" + GENE)
    for place in ("#gene-view", "#oncoplot"):
        drawing = ElementTree.parse(saved(page, f"{place} .save:text('SVG')").path()).getroot()
        texts = [text.text for text in drawing.findall(".//{http://www.w3.org/2000/svg}text")]
        assert texts == page.locator(f"{place} svg text").all_text_contents()
        assert "missense" in texts
        image = saved(page, f"{place} .save:text('PNG')").path().read_bytes()
        size = tuple(3 * int(drawing.get(side)) for side in ("width", "height"))
        assert struct.unpack(">II", image[16:24]) == size and len(image) > 50_000


def test_nothing_is_cut_off_on_a4(at):
    page = at("mutations.columns=all", width=A4_TEXT_WIDTH)
    page.emulate_media(media="print")
    try:
        assert page.evaluate(CUT_OFF) == []
    finally:
        page.emulate_media(media="screen")
    page = at()
    page.evaluate("""addEventListener("beforeprint", () => {
      window.printed = [...document.querySelectorAll("svg")].map((s) => s.viewBox.baseVal.width);
    }, { once: true })""")
    page.pdf(prefer_css_page_size=True)
    assert 690 < max(page.evaluate("printed")) <= A4_TEXT_WIDTH
    assert page.locator("#oncoplot svg").bounding_box()["width"] > 1200


def test_a_telephone_shows_the_counts_and_answers_a_touch(at, analysed):
    page = at("gene=GENE04", width=390)
    page.wait_for_function("document.querySelector('#gene-view svg').viewBox.baseVal.width < 390")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for cell in (
        ".leaders:visible td.number >> nth=1",
        "#genes-table td[data-key=mutated_share] >> nth=0",
        "#gene-table td[data-key=share] >> nth=0",
        "#mutations-table td[data-key=observed] >> nth=0",
    ):
        box = page.locator(cell).bounding_box()
        assert box["x"] + box["width"] <= 390
    top = analysed.table("bscore").query("gene == 'GENE04'").nlargest(1, "observed").iloc[0]
    name = page.locator("#gene-view svg text", has_text=top.mutation[2:])
    name.evaluate("name => name.scrollIntoView({ block: 'center' })")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    box = name.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] + 4)
    assert page.locator("#tooltip").is_visible()
    assert page.inner_text("#tooltip").startswith(f"GENE04 {top.mutation}: driver\n{top.observed} ")
    page.tap("#gene h2")
    assert not page.locator("#tooltip").is_visible()


def test_a_comparison_gets_a_forest_plot(visit, analysed):
    results = mutsift.read_results(analysed.results / "genes.tsv", analysed.reference)
    late = pd.DataFrame(
        {
            "gene": ["GENE04", "GENE13", "GENE26"],
            "mutation": ["", "p.F78Y", ""],
            "odds_ratio": [4, float("inf"), None],
            "odds_ratio_low": [2, 3, None],
            "odds_ratio_high": [8, float("inf"), None],
            "pvalue": [0.002, 0.001, 1],
            "qvalue": [0.003, 0.003, 1],
            "call": ["enriched", "enriched", "not_significant"],
        }
    ).assign(group="late", carriers=20, patients=50, other_carriers=5, other_patients=250)
    early = late.assign(group="early", odds_ratio=1 / late["odds_ratio"], call="depleted")
    results.add_tables(comparison=pd.concat([late, early]))
    page = visit(mutsift.build_report(results).html)
    texts = page.locator("#comparison svg text").all_text_contents()
    assert texts[:2] == ["GENE13 F78Y", "GENE04"] and "Odds ratio, late against the rest" in texts
    assert "late is compared with early" in page.inner_text("#comparison .verdict")
    found = read_tsv(saved(page, "#comparison-table .save").path())
    assert found["odds_ratio"].tolist()[:2] == [float("inf"), 4]
    page.select_option("#comparison-table select", "genes")
    assert "F78Y" not in page.inner_text("#comparison figure")


def test_scored_labels_get_their_curves(visit, analysed):
    results = mutsift.read_results(analysed.results / "summary.json", analysed.reference)
    both = {"subset": "all", "score": "bscore"}
    steps = {"fpr": [0, 0, 1], "sensitivity": [0, 0.5, 1], "precision": [None, 1, 0.2]}
    areas = {"drivers": 2, "passengers": 8, "missing": 0, "auroc": 0.75, "aupr": 0.6}
    results.add_tables(curves=pd.DataFrame(both | steps), metrics=pd.DataFrame([both | areas]))
    text = visit(mutsift.build_report(results).html).inner_text("#evaluation")
    assert re.findall(r"bscore (\S+)", text) == ["0.750", "0.600"]
