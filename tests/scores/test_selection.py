from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from Bio.Align import substitution_matrices
from Bio.Seq import Seq

import mutsift
from handmade import snv, write_maf
from mutsift.background.fit import fit_background
from mutsift.cohort.counts import Counts
from mutsift.drivers.selection import features
from mutsift.drivers.selection.features import Features
from mutsift.drivers.selection.fit import COLUMNS, fit_selection
from mutsift.drivers.selection.sampling import sample_changes
from mutsift.drivers.selection.tallies import Tallies, Track
from mutsift.drivers.selection.terms import TERMS
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.simulation.cohort import AGEING, CancerType, CohortSimulator
from support import TEST_DATA, read_tsv, run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def reference(toy_reference):
    return mutsift.open_reference(toy_reference)


@pytest.fixture(scope="module")
def cohort(reference):
    return mutsift.read_cohort(TEST_DATA / "cohort.maf", reference)


@pytest.fixture(scope="module")
def model(cohort):
    return fit_selection(fit_background(cohort))


def possible(reference, genes=None, level="codon"):
    genes = np.arange(len(reference.genes)) if genes is None else np.array(genes)
    changes = Changes.possible_at(reference, np.sort(reference.sites_of(genes)), level)
    return changes.take(changes.has_context)


def simulated(reference, path, patients=400, burden=20, drivers=None):
    kind = CancerType("colon", AGEING, burden=burden)
    drawn = CohortSimulator(reference).draw(patients, [kind], drivers, seed=4)
    rows = drawn.mutations[["sample", "chrom", "pos", "ref", "alt"]].itertuples(index=False)
    return mutsift.read_cohort(write_maf(path / "drawn.maf", rows), reference)


def test_windows_agree_with_a_sum_over_every_change():
    random = np.random.default_rng(0)
    place, counts = np.sort(random.integers(0, 3000, 400)), random.geometric(0.4, 400)
    asked = random.integers(0, 3400, 200)
    track = Track(place, counts)
    row, sums = track.around(asked, (5, 160))
    distance = np.abs(asked[:, None] - place)
    assert track.patients[row].tolist() == ((distance == 0) @ counts).tolist()
    for width, found in zip((5, 160), sums, strict=True):
        kernel = np.maximum(1 - distance / width, 0) * (distance > 0)
        assert found == pytest.approx(kernel @ np.round(8 + 8 * np.log(counts)) / 8, abs=1e-9)


def test_residue_tables_agree_with_biopython(reference):
    blosum, letters = substitution_matrices.load("BLOSUM62"), features.STANDARD
    scores = [blosum[old][new] for old in letters for new in letters]
    assert np.corrcoef(scores, features.SEVERITY[:20, :20].ravel())[0, 1] == pytest.approx(-1)
    assert (letters[features.VOLUME.argmin()], letters[features.VOLUME.argmax()]) == ("G", "W")

    start, end = reference.coding_bounds[3:5]
    protein = Seq("".join("ACGT"[b] for b in reference.base_at(np.arange(start, end)))).translate()
    flanks = protein[20:30] + protein[31:41]
    (found,) = features.disorder(reference, np.array([start // 3 + 30]), np.array([3]))
    assert found == pytest.approx(sum(letter in "AEGKPQS" for letter in flanks) / 4 - 2.5)


@pytest.mark.parametrize("consequence", [codons.MISSENSE, codons.NONSENSE, codons.SPLICE])
def test_no_feature_depends_on_the_count_that_it_predicts(cohort, model, consequence):
    background, whole = model.background, Tallies(model.background)
    seen = whole.seen
    row = np.argmax(whole.counts * (seen.consequence == consequence))
    change = seen.take([row])
    made = Changes.of_substitutions(
        cohort.reference, cohort.hits["substitution"].to_numpy(), "codon"
    )
    rest = replace(cohort, hits=cohort.hits[made.ids != change.ids[0]])
    erased = replace(background, counts=Counts.of(rest))

    impact, found = change.impact[0], []
    for tallies in (whole, Tallies(erased)):
        count = tallies.count_of(change)
        features = Features(tallies, impact, change, count, background.expected(change))
        names = [*TERMS[impact].location, *TERMS[impact].log_scale]
        found.append((count[0], [features.term(name)[0] for name in names]))
    assert found[0][0] > 0
    assert found[1][0] == 0
    assert found[0][1] == found[1][1]


@pytest.mark.parametrize("rows", [800, 8000])
def test_the_sample_stands_in_for_every_possible_change(reference, model, rows):
    tallies, every = Tallies(model.background), possible(reference)
    changes, expected, stands_for = sample_changes(tallies, rows)
    assert len(np.unique(changes.ids)) == len(changes) < len(every) / 5
    total = tallies.background.expected(every).sum()
    assert stands_for @ expected == pytest.approx(total, rel=0.07)
    assert stands_for @ tallies.count_of(changes) == pytest.approx(tallies.counts.sum(), rel=0.07)


def test_a_change_has_one_value_however_it_is_asked_for(reference, model):
    every = possible(reference)
    values = model.estimate(every)
    assert (values[1] > 0).all()
    assert (np.diff(values[[1, 0, 2]], axis=0) > 0).all()

    some = np.random.default_rng(0).choice(len(every), 500)
    assert np.array_equal(model.estimate(every.take(some)), values[:, some])
    assert np.array_equal(model.estimate(every.take(some[:1])), values[:, some[:1]])
    seen = Tallies(model.background).seen
    assert np.array_equal(model.estimate(seen), values[:, np.searchsorted(every.ids, seen.ids)])
    routes, owner = every.take(some).routes
    assert np.array_equal(model.estimate(routes), values[:, some[owner]])


def test_without_selection_the_estimates_gather_at_one(reference, tmp_path):
    model = fit_selection(fit_background(simulated(reference, tmp_path)))
    mean, low, high = model.estimate(possible(reference))
    assert np.median(mean) == pytest.approx(1, abs=0.15)
    assert np.mean((low < 1) & (high > 1)) > 0.99
    assert np.quantile(mean, 0.999) < 3


def test_unseen_changes_borrow_from_their_codon_region_and_gene(reference, tmp_path):
    gene, other = np.argsort(reference.genes["codons"].to_numpy())[-2:]
    changes = possible(reference, [gene])
    changes = changes.take(changes.consequence == codons.MISSENSE)
    number, is_chosen = changes.codon_number, np.arange(len(changes)) % 2 == 0
    is_domain, is_hot = (number > 100) & (number < 140), np.isin(number, [105, 115, 125, 135])
    is_planted = is_chosen & is_domain & (number % 5 == 0)
    drivers = pd.DataFrame(
        {"substitution": changes.ids[is_planted], "patients": np.where(is_hot[is_planted], 12, 3)}
    )
    model = fit_selection(fit_background(simulated(reference, tmp_path, burden=5, drivers=drivers)))
    mean, is_unseen = model.estimate(changes)[0], Tallies(model.background).count_of(changes) == 0
    places = is_hot, is_domain & (number % 5 > 0), number > 400
    codon, region, far_away = (np.median(mean[is_unseen & place]) for place in places)
    elsewhere = np.median(model.estimate(possible(reference, [other]))[0])
    assert codon > 1.5 * region
    assert region > 2 * far_away
    assert elsewhere == pytest.approx(1, abs=0.5)


def test_a_hotspot_keeps_its_own_ratio(model):
    tallies = Tallies(model.background)
    top = tallies.seen.take([tallies.counts.argmax()])
    ratio = tallies.counts.max() / tallies.background.expected(top)[0]
    mean, low, high = model.estimate(top)[:, 0]
    assert low < ratio < high
    assert mean == pytest.approx(ratio, rel=0.05)


@pytest.mark.parametrize("mutations", [0, 1, 12])
def test_one_sample_says_little(reference, tmp_path, mutations):
    one = mutsift.read_cohort(
        write_maf(tmp_path / "one.maf", [snv("A", i) for i in range(12)]), reference
    )
    model = fit_selection(fit_background(replace(one, hits=one.hits[:mutations])))
    mean, low, high = model.estimate(possible(reference))
    assert 0.4 < mean.min() <= mean.max() < 6
    assert (low < 1).all()
    assert (high > 1).all()


def test_a_panel_has_no_estimate_outside_itself(reference, tmp_path):
    (tmp_path / "panel.txt").write_text("\n".join(reference.genes["gene"][:20]))
    cohort = mutsift.read_cohort(TEST_DATA / "cohort.maf", reference, panel=tmp_path / "panel.txt")
    changes = possible(reference, [0, 7, 40])
    values = fit_selection(fit_background(cohort)).estimate(changes)
    assert (np.isnan(values) == (changes.gene == 40)).all()


def test_stripped_silent_changes_are_not_taken_for_negative_selection(reference, tmp_path):
    whole = simulated(reference, tmp_path, burden=100)
    is_kept = Changes(reference, whole.hits["substitution"].to_numpy()).impact != Impact.SILENT
    is_kept[::500] = True
    cohort = replace(
        whole, samples=whole.samples.assign(lacks_silent=True), hits=whole.hits[is_kept]
    )
    changes = possible(reference)
    mean = fit_selection(fit_background(cohort)).estimate(changes)[0]
    assert mean[changes.impact == Impact.SILENT] == pytest.approx(1, abs=0.1)
    assert np.median(mean[changes.impact != Impact.SILENT]) == pytest.approx(1, abs=0.15)


def test_bscore_writes_the_same_values_for_observed_queried_and_listed_changes(
    toy_reference, tmp_path
):
    def scored(*options):
        inputs = TEST_DATA / "cohort.maf", "--reference", toy_reference
        run("bscore", *inputs, "-o", tmp_path / "out.tsv", *options)
        return read_tsv(tmp_path / "out.tsv").set_index(["gene", "mutation"])[list(COLUMNS)]

    observed = scored("--summary", tmp_path / "summary.json")
    genes = ",".join(observed.index.get_level_values("gene").unique()[:5])
    listed = scored("--genes", genes, "--all-substitutions", "--threads", 1)
    for table in (observed, scored("--query", TEST_DATA / "query.tsv")):
        shared = table.index.intersection(listed.index)
        assert len(shared) > 0
        assert table.loc[shared].equals(listed.loc[shared])
    assert "selection_weights" in (tmp_path / "summary.json").read_text()
