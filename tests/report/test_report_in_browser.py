"""The report in headless Chromium: what it lists, finds and remembers."""

import re
from urllib.parse import quote

import pandas as pd
import pytest

import mutsift
from handmade import coding_positions, snv
from mutsift.report import page_tables
from mutsift.report.results import Results
from report_pages import CANCER_TYPE, GENE, PATIENT, TWICE_ILL, UNLISTED, drivers
from support import ROOT, read_tsv


def column(page, table, key):
    return page.locator(f"#{table}-table td[data-key={key}]").all_text_contents()


def listed(page, table):
    """How many rows the table says that it has."""
    return int(page.inner_text(f"#{table}-table .range").split()[-1].replace(",", ""))


def search(page, table, text):
    page.fill(f"#{table}-table input[type=search]", text)


def find(page, text):
    page.locator("#find").fill("")
    page.locator("#find").press_sequentially(text)
    page.press("#find", "Enter")


def focused(page):
    return page.evaluate("document.activeElement.textContent")


@pytest.mark.parametrize("group", ["all", "lung"])
def test_each_tile_leads_to_as_many_rows_as_it_counts(at, analysed, group):
    page, scores = at(f"group={group}"), analysed.table("bscore", group)
    genes = analysed.table("genes", group).query("call == 'driver'")
    for label, table, rows in (
        ("driver genes", "genes", genes),
        ("driver mutations", "mutations", drivers(scores)),
        ("potential drivers", "mutations", drivers(scores, "potential_driver")),
    ):
        tile = page.locator(".tile:visible", has_text=label)
        tile.click()
        assert int(tile.locator("b").inner_text()) == listed(page, table) == len(rows)
    leader = genes.sort_values("mutated_patients").iloc[-1]
    cells = page.locator(".leaders:visible td").all_text_contents()[:3]
    share = f"{leader.mutated_patients / leader.patients:.0%}"
    assert [cell.strip() for cell in cells] == [leader.gene, str(leader.mutated_patients), share]


def test_any_gene_opens_whole_though_the_page_lacks_its_scores(visit, analysed, monkeypatch):
    monkeypatch.setattr(page_tables, "SCORED_CHANGES", 10)
    page, scores = visit(analysed.report("bscore.tsv", "genes.tsv")), analysed.table("bscore")
    quiet = scores[~scores["gene"].isin(scores.query("call != 'not_significant'")["gene"])]
    for gene in ("GENE26", quiet.query("consequence == 'frameshift'")["gene"].iloc[0]):
        find(page, gene.lower())
        rows = scores[scores["gene"] == gene]
        assert page.inner_text("#gene-name") == gene and listed(page, "gene") == len(rows)
        marks = page.locator("#gene-view .mark").evaluate_all("all => all.map(m => m.outerHTML)")
        assert sum(mark.count('"M') + len(re.findall(r"[\dZ]M", mark)) for mark in marks) == len(
            rows
        )
        called = (rows["call"] != "not_significant").sum()
        assert f"{called} of these {len(rows)} rows have their" in page.inner_text("#gene-table")
    assert "frameshift" in page.inner_text("#gene-view")


def test_a_gene_points_to_its_promoter_hotspots(at, analysed):
    page, unscored = at(f"gene={quote(GENE)}"), analysed.table("unscored").query("gene == @GENE")
    page.click(f"#gene-view >> text={len(unscored)} recurrent changes")
    assert column(page, "unscored", "mutation") == unscored["mutation"].tolist()


def test_a_page_that_holds_fewer_rows_says_how_many(visit, analysed, monkeypatch):
    monkeypatch.setattr(page_tables, "SCORED_CHANGES", 10)
    monkeypatch.setattr(page_tables, "MOST_CHANGES", 2000)
    page, every = visit(analysed.report("bscore.tsv")), len(analysed.table("bscore"))
    held = listed(page, "mutations")
    assert held < every
    assert f"strongest {held:,} of {every:,} changes" in page.inner_text("#mutations-table")


def test_an_absent_gene_says_why(visit, shop):
    sites, panel = coding_positions(), shop.folder / "panel.txt"
    panel.write_text("GENE04\nGENE05\n")
    rows = [snv(f"S{at}", site) for at, site in enumerate(sites["GENE04"][:9])]
    page = visit(mutsift.run(shop.read(rows, panel=panel)).report().html)
    assert "2 genes on panels" in page.inner_text(".cohort")
    assert "the 2 genes that the reference shares with panel.txt (9 samples)" in page.inner_text(
        "#methods"
    )
    for gene, reason in (
        ("GENE05", "has no coding mutation"),
        ("GENE13", "is outside the panel"),
        ("KMT2D", "is not among the 60 genes of the reference"),
    ):
        find(page, gene)
        search(page, "mutations", gene)
        for part in ("#gene-view", "#mutations-table"):
            assert f"{gene} {reason}" in page.inner_text(part)


@pytest.mark.parametrize(
    ("text", "gene", "names"),
    [
        ("gene1", "GENE1", ".*"),
        ("GENE04:D49H", "GENE04", "D49H"),
        ("gene04 p.(Asp49His)", "GENE04", "D49H"),
        ("GENE04 D49", "GENE04", r"D49\D.*"),
        ("E536_I540del", ".*", "E536_I540del"),
        ("Glu536_Ile540del", ".*", "E536_I540del"),
        ("Phe78Tyr", ".*", "F78Y"),
        ("GENE05 Arg648Ter", "GENE05", r"R648\*"),
        ("GENE05 R648X", "GENE05", r"R648\*"),
        ("frameshift", ".*", ".*fs"),
    ],
)
def test_search_takes_whole_names_in_usual_spellings(at, analysed, text, gene, names):
    page, scores = at(f"mutations.find={quote(text)}"), analysed.table("bscore")
    wanted = scores[
        scores["gene"].str.fullmatch(gene) & scores["mutation"].str.fullmatch(f"p.{names}")
    ]
    assert listed(page, "mutations") == len(wanted) > 0
    assert set(column(page, "mutations", "mutation")) <= set(wanted["mutation"])


def test_a_long_frameshift_name_finds_the_short_one(at, analysed):
    row = analysed.table("bscore").query("consequence == 'frameshift'").iloc[0]
    page = at()
    find(page, f"{row.gene} {row.mutation[:-2]}CysfsTer12")
    assert column(page, "gene", "mutation") == [row.mutation]


def test_sorting_and_paging_keep_the_focus(at, analysed):
    page, counts = at(), sorted(analysed.table("bscore")["observed"], reverse=True)
    page.press("#mutations-table th[data-key=observed] button", "Enter")
    assert focused(page) == "Patients"
    page.press("#mutations-table >> text=Next", "Enter")
    page.keyboard.press("Enter")
    assert column(page, "mutations", "observed") == list(map(str, counts[40:60]))
    assert focused(page) == "Next"
    page.press("#mutations-table >> text=Previous", "Enter")
    for _ in range(3):
        page.keyboard.press("Enter")
    assert focused(page) == "Previous"
    assert column(page, "mutations", "observed") == list(map(str, counts[:20]))
    for place in ("#gene-chips", "#genes-table"):
        gene = page.locator(f"{place} a").nth(2 + len(place) % 2)
        gene.press("Enter")
        assert focused(page) == page.inner_text("#gene-name") == gene.inner_text()


def test_a_bscore_too_small_for_a_double_is_written_out(at, analysed):
    page = at("mutations.sort=log10_bscore")
    digits, exponent = column(page, "mutations", "log10_bscore")[0].split("e")
    least = analysed.table("bscore")["log10_bscore"].min()
    assert int(exponent) < -324
    assert float(digits) == pytest.approx(10 ** (least - int(exponent)), 0.05)


def test_the_address_survives_a_change_of_type_a_reload_and_back(at, analysed):
    page = at("gene=GENE26")
    page.select_option("#mutations-table select", "indels")
    page.click("#mutations-table th[data-key=observed] button")

    def shows(group):
        rows = analysed.table("bscore", group).query("mutation == 'p.E536_I540del'")
        assert page.input_value("#group") == group and page.inner_text("#gene-name") == "GENE26"
        at = column(page, "mutations", "mutation").index("p.E536_I540del")
        counts = list(map(int, column(page, "mutations", "observed")))
        assert counts == sorted(counts, reverse=True) and counts[at] == rows["observed"].item()
        share = float(column(page, "mutations", "share")[at].rstrip("%")) / 100
        assert share == pytest.approx(counts[at] / rows["patients"].item(), rel=0.05)

    page.select_option("#group", "lung")
    shows("lung")
    page.reload()
    page.wait_for_selector("body:not([aria-busy])")
    shows("lung")
    assert 0 <= page.locator("#gene").bounding_box()["y"] < 100
    page.go_back()
    shows("all")


def test_every_figure_and_table_follows_the_type(at):
    def drawn(page):
        parts = "figure svg, section:not(#types) .listing tbody, .verdict"
        return set(page.locator(parts).evaluate_all("all => all.map(each => each.innerHTML)"))

    pooled = drawn(at("gene=GENE04"))
    lung = drawn(at("group=lung&gene=GENE04"))
    assert len(lung) > 18 and not pooled & lung


def test_types_can_be_searched_sorted_and_chosen(at):
    page = at("group=quiet")
    assert page.inner_text("#notice").startswith("quiet counts in the pool only")
    page.click("#types-table th[data-key=group] button")
    assert column(page, "types", "group") == [CANCER_TYPE, "lung", "quiet", "skin"]
    search(page, "types", "SK")
    page.click("#types-table td a")
    assert page.inner_text(".cohort:visible").startswith("skin")


def test_patients_are_told_apart(at, analysed):
    page, carried = at(), analysed.table("patients", None)
    pooled = set(carried.query("group == 'all'")["patient"])
    nothing = sorted(set(read_tsv(analysed.sheet)["patient"]) - set(carried["patient"]))
    for name, finding in (
        (max(pooled), "driver"),
        (f"{max(pooled)}-t1", "driver"),
        (nothing[-1], "no driver called"),
        (f"{UNLISTED[0]}-T1", "left out"),
    ):
        find(page, name)
        assert column(page, "patients", "status") == [finding]
    search(page, "patients", "P00")
    assert "Unknown: no patient or sample" in page.inner_text("#patients-table")
    page = at(f"group=skin&patients.find={TWICE_ILL}")
    assert "is not in skin" in page.inner_text("#patients-table")


def test_a_driver_of_their_own_type_alone_is_found(visit, analysed):
    carried = analysed.table("patients", None)
    patient = carried.query("group == 'skin'")["patient"].iloc[0]
    results = mutsift.read_results(analysed.results / "bscore.tsv", analysed.reference)
    results.add_tables(patients=carried.query("group != 'all' or patient != @patient"))
    page = visit(mutsift.build_report(results).html, f"patients.find={patient}")
    own = carried.query("group == 'skin' and patient == @patient")
    assert column(page, "patients", "status") == ["driver in their own type"]
    assert column(page, "patients", "other_drivers") == [", ".join(own.gene + " " + own.mutation)]


def test_two_tumours_of_a_patient_stand_under_their_own_types(at, analysed):
    page = at(f"patients.find={TWICE_ILL}")
    assert sorted(column(page, "patients", "cancer_type")) == [CANCER_TYPE, "lung"]
    page.select_option("#group", "lung")
    own = analysed.table("patients", "lung").query("patient == @TWICE_ILL")
    assert column(page, "patients", "cancer_type") == ["lung"] and len(own)
    assert column(page, "patients", "drivers") == [", ".join(own.gene + " " + own.mutation)]


def test_the_oncoplot_counts_the_table_of_patients(at, analysed):
    page, carried = at("group=lung"), analysed.table("patients", "lung")
    genes, shares = (page.locator(f"#oncoplot .{c}").all_text_contents() for c in ("gene", "share"))
    patients = analysed.table("genes", "lung")["patients"].max()
    expected = carried.groupby("gene")["patient"].nunique() / patients
    shown = pd.Series([float(share.rstrip("%")) / 100 for share in shares], genes)
    expected = expected.rename({GENE: f"{GENE[:13]}…"})
    assert shown.to_dict() == pytest.approx(expected.to_dict(), abs=0.005)
    assert f"the {carried['patient'].nunique()} patients" in page.inner_text("#oncoplot")


def test_which_lists_every_sample(at):
    worry = at().locator(".worries:visible details", has_text="Left out")
    worry.get_by_text("Which?").click()
    names = worry.locator(".which").inner_text().split(", ")
    assert sorted({name[:4] for name in names}) == UNLISTED


def test_entropy_and_the_tail_open_with_what_they_mean(at, analysed, visit):
    page, tail = at("group=lung"), analysed.table("gev/groups", "lung").iloc[0]
    opening = page.inner_text("#tails .verdict")
    assert (
        f"of lung is {tail.tail_index:.2f}" in opening and f"from {tail.sites} recurrent" in opening
    )

    results = Results(analysed.reference)
    codons = analysed.table("entropy").head(2).assign(entropy_qvalue=0.001, labels="", candidate="")
    results.add_tables(entropy=codons.assign(changes=["p.R1450*:30,p.R1450Q:1", "p.V600E:9"]))
    hint, no_hint = visit(mutsift.build_report(results).html).inner_text(".verdict").split("Low ")
    stop, missense = codons["gene"]
    assert "1 with missense changes favours" in hint and missense in hint and stop not in hint
    assert f"{stop} R1450*) is no such hint" in no_hint


def test_names_that_are_markup_stay_text(at):
    page = at(f"group={quote(CANCER_TYPE)}&gene={quote(GENE)}&patients.find={quote(PATIENT)}")
    assert page.inner_text("#mutations h2") == f"Mutations in {CANCER_TYPE}"
    assert page.inner_text(".cohort:visible").startswith(CANCER_TYPE)
    assert page.inner_text("#gene-name") == GENE and GENE in column(page, "genes", "gene")
    assert column(page, "patients", "patient")[0].startswith(PATIENT[:20])
    assert page.locator("img, [onerror]").count() == 0 and page.locator("script").count() == 2


@pytest.mark.parametrize(
    ("file", "table"),
    [
        ("genes", "genes"),
        ("bscore", "mutations"),
        ("entropy", "entropy"),
        ("unscored", "unscored"),
        ("gev/selection", "sites"),
    ],
)
def test_a_page_from_one_table_lists_its_rows(visit, analysed, file, table):
    page = visit(analysed.report(f"{file}.tsv"))
    assert page.text_content(f"#{table}-table .range").endswith(f" {len(analysed.table(file)):,}")


def test_a_cohort_without_a_coding_change_gets_a_page(visit, shop):
    page = visit(mutsift.run(shop.read([snv("S1", ("1", 50))])).report().html)
    assert page.inner_text("h1") == "No driver was called"
    assert column(page, "patients", "status") == ["no driver called"]


def test_results_of_the_first_release_give_a_report(visit):
    stored = ROOT / "tests" / "stored" / "1"
    files = [stored / "results", stored / "cohort.parquet"]
    results = mutsift.read_results(files, mutsift.open_reference(stored / "reference.ref"))
    page = visit(mutsift.build_report(results).html, "mutations.show=drivers")
    called = drivers(read_tsv(stored / "results" / "bscore.tsv.gz").query("group == 'all'"))
    headline = f"{called['gene'].nunique()} driver genes and {len(called)} driver mutations"
    assert page.inner_text("h1:visible") == headline and listed(page, "mutations") == len(called)
    assert "indels and multi-base changes were not scored" in page.inner_text("#methods")
    assert "come from a new fit" in page.inner_text("#codon-map")
