"""From a cohort and its drivers to the sites that are fitted."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from Bio.SeqUtils import seq3

from mutsift.cohort.known_drivers import read_drivers
from mutsift.cohort.read import read_cohort
from mutsift.drivers.table import Scores
from mutsift.errors import InputError
from mutsift.extremes.frequencies import larger_ranks, recurrent_sites
from mutsift.extremes.group import FitSettings
from mutsift.extremes.results import fit_extremes
from mutsift.reference.changes import Changes
from mutsift.reference.storage import open_reference
from support import TEST_DATA

GENE, OTHER_GENE = "GENE04", "GENE13"
PATIENTS = 40
QUICK = {"resamples": 0, "draws": 4_000}


@pytest.fixture(scope="module")
def reference(toy_reference):
    return open_reference(toy_reference)


@pytest.fixture(scope="module")
def possible(reference):
    sites = reference.sites_of(reference.gene_rows([GENE, OTHER_GENE]))
    columns = Changes.possible_at(reference, sites, "nucleotide").columns()
    return pd.DataFrame({name: column.to_pylist() for name, column in columns.items()})


@pytest.fixture(scope="module")
def missense(possible):
    """Changes of the one gene, too far apart to be joined into multi-base changes."""
    own = possible.query("gene == @GENE and consequence == 'missense'")
    return [row for _, row in own.drop_duplicates("pos").iloc[::4].iterrows()]


def cohort_of(folder, reference, carriers, types=("a",) * PATIENTS, vaf=lambda patient: 0.4):
    """`carriers` pairs a change with the numbers of the patients who have it."""
    rows = [
        (f"P{patient}", *change[["chrom", "pos", "ref", "alt"]], vaf(patient))
        for change, patients in carriers
        for patient in patients
    ]
    columns = ["sample", "chrom", "pos", "ref", "alt", "vaf"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "calls.tsv", sep="\t", index=False)
    sheet = pd.DataFrame({"sample": [f"P{n}" for n in range(len(types))], "cancer_type": types})
    sheet.to_csv(folder / "samples.tsv", sep="\t", index=False)
    options = {"samples": folder / "samples.tsv", "keep": ("duplicates",), "exome": True}
    options["min_type_size"] = 1
    return read_cohort(folder / "calls.tsv", reference, **options)


def test_ranks_of_the_papers_example():
    assert larger_ranks(np.array([0.1, 0.3, 0.3, 0.5])).tolist() == [4, 3, 3, 1]


def test_only_the_commonest_recurrent_protein_change_of_a_driver_site_counts(
    tmp_path, reference, possible, missense
):
    rivals = possible.query("gene == @GENE and consequence == 'missense'")
    rivals = rivals[
        (rivals["pos"] > missense[0]["pos"] + 99) & rivals.duplicated("pos", keep=False)
    ]
    first = {kind: rows.iloc[0] for kind, rows in possible.groupby(["gene", "consequence"])}
    carriers = [
        (rivals.iloc[0], range(3)),
        (rivals.iloc[1], range(3, 8)),
        (first[GENE, "nonsense"], range(8, 10)),
        (missense[5], [10]),
        (first[GENE, "silent"], range(11, 17)),
        (possible.query("consequence == 'splice'").iloc[0], range(17, 23)),
        (first[OTHER_GENE, "missense"], range(23, 30)),
    ]
    cohort = cohort_of(tmp_path, reference, carriers)
    sites = recurrent_sites(cohort, read_drivers(GENE, reference), clonal=False)
    assert sites[["mutation", "observed", "patients", "mfat"]].to_numpy().tolist() == [
        [rivals.iloc[1]["mutation"], 5, PATIENTS, 5 / PATIENTS],
        [first[GENE, "nonsense"]["mutation"], 2, PATIENTS, 2 / PATIENTS],
    ]


def test_a_tie_across_the_last_rank_is_left_out_whole(tmp_path, reference, missense):
    carriers = zip(missense, map(range, [9, 5, 5, 3, 3, 2]), strict=False)
    cohort = cohort_of(tmp_path, reference, carriers)
    result = fit_extremes(cohort, [GENE], FitSettings(top=4, top_per_type=2, **QUICK))
    kept = result.tables["sites"][["group", "observed", "rank"]].to_numpy().tolist()
    assert kept == [["all", 9, 1], ["all", 5, 3], ["all", 5, 3], ["a", 9, 1]]


def test_clonal_drops_low_vafs_but_not_their_patients(tmp_path, reference, missense):
    vafs = [0.1, 0.24, 0.25, 0.9, None]
    cohort = cohort_of(tmp_path, reference, [(missense[0], range(5))], vaf=vafs.__getitem__)
    sites = fit_extremes(cohort, [GENE], FitSettings(clonal=True)).tables["sites"]
    assert sites.loc[0, ["observed", "patients"]].tolist() == [3, PATIENTS]
    cohort = cohort_of(tmp_path, reference, [(missense[0], range(5))], vaf=lambda _: None)
    with pytest.raises(InputError, match="--clonal needs variant allele fractions"):
        fit_extremes(cohort, [GENE], FitSettings(clonal=True))


def test_a_thin_type_gets_a_reason_and_borrows_the_pools_prior(tmp_path, reference, missense):
    counts = [20, 9, 6, 4, 4, 3, 3, 3, 2, 2, 2, 2]
    carriers = [*zip(missense, map(range, counts), strict=False), (missense[20], range(30, 36))]
    cohort = cohort_of(tmp_path, reference, carriers, ["rich"] * 30 + ["thin"] * 10)
    tables = fit_extremes(cohort, [GENE], FitSettings(**QUICK)).tables
    note = tables["groups"].set_index("group").loc["thin", "note"]
    assert note == "too few recurrent sites (1; a fit needs 10)"
    assert set(tables["fit"]["group"]) == {"all", "rich"}
    priors = tables["selection"][["group", "prior_group"]].drop_duplicates()
    assert priors.to_numpy().tolist() == [["all", "all"], ["rich", "rich"], ["thin", "all"]]


def test_no_drivers_give_empty_tables_and_the_reason(tmp_path, reference, missense):
    result = fit_extremes(cohort_of(tmp_path, reference, [(missense[0], range(5))]), [])
    assert [name for name, table in result.tables.items() if len(table)] == ["groups"]
    assert "no driver genes" in result.summary["groups"]["all"]["note"]


def test_called_genes_are_those_of_pooled_non_silent_driver_calls():
    rows = [
        ("all", "A", "missense", "driver"),
        ("all", "B", "silent", "driver"),
        ("all", "C", "missense", "potential_driver"),
        ("lung", "D", "nonsense", "driver"),
    ]
    table = pa.table(pd.DataFrame(rows, columns=["group", "gene", "consequence", "call"]))
    assert Scores(table, table, {}, {}).drivers["gene"].tolist() == ["A"]


@pytest.mark.parametrize(
    "text",
    [
        "chrom\tpos\n{chrom}\t{pos}\n",
        "Gene,Chromosome,Start_Position,Reference_Allele\n{gene},{chrom},{pos},{ref}\n",
        "{chrom} {pos} {ref} {alt}\n",
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\n{chrom}\t{pos}\t.\t{ref}\t{alt}\n",
        "{chrom}:{pos}:{ref}:{alt}:{gene}\n",
        "{chrom}\t{before}\t{pos}\n",
        "gene\tmutation\n{gene}\t{mutation}\n",
        "{gene} {mutation}\n",
        "{gene}\t{in_threes}\n",
        "gene\tmutation\tcall\n{gene}\t{mutation}\tdriver\n{gene}\t{other}\tnot_significant\n",
    ],
)
def test_every_way_to_name_a_driver_site(tmp_path, reference, missense, text):
    wanted, other = missense[3], missense[4]
    path = tmp_path / "drivers.dat"
    in_threes = re.sub("[A-Z]", lambda letter: seq3(letter[0]), wanted["mutation"])
    text = text.replace("{in_threes}", in_threes)
    path.write_text(text.format(**wanted, before=wanted["pos"] - 1, other=other["mutation"]))
    cohort = cohort_of(tmp_path, reference, [(wanted, range(3)), (other, range(4))])
    sites = recurrent_sites(cohort, read_drivers(path, reference), clonal=False)
    assert sites["mutation"].tolist() == [wanted["mutation"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NOSUCH1\nNOSUCH2\n", "has none of these genes"),
        ("chrom\tpos\n{chrom}\t1\n", "none of these sites lies in"),
        ("chrom\tpos\tref\n{chrom}\t{pos}\t{alt}\n", "1 of 1 reference alleles differ"),
        ("chrom\tpos\n{chrom}\tNA\n", "line 2: the position is missing"),
        ("gene\tmutation\n{gene}\tfusion\n", "1 row with no substitution .*fusion"),
        ("gene\tmutation\n{gene}\tp.W1C\n", "no substitution of the reference's transcripts"),
    ],
)
def test_unusable_driver_files_are_refused(tmp_path, reference, missense, text, message):
    (tmp_path / "drivers").write_text(text.format(**missense[0]))
    with pytest.raises(InputError, match=message):
        read_drivers(tmp_path / "drivers", reference)


def test_a_type_has_the_same_fit_alone_and_in_a_pool(toy_reference):
    reference = open_reference(toy_reference)
    pool = read_cohort(TEST_DATA / "cohort.maf", reference, samples=TEST_DATA / "samples.tsv")
    name, genes = pool.fitted_types[0], reference.genes["gene"].tolist()
    alone = pool.subset((pool.samples["cancer_type"] == name).to_numpy(), "all")
    settings = FitSettings(resamples=0, draws=40)
    apart, pooled = (
        fit_extremes(cohort, drivers, settings).tables["sites"].set_index("group")
        for cohort, drivers in ((alone, genes[::2]), (pool, {"all": genes, name: genes[::2]}))
    )
    assert len(apart.loc[name]) > 1 and apart.loc[name].equals(pooled.loc[name])
    assert not set(pooled.loc["all", "gene"]) <= set(genes[::2])
