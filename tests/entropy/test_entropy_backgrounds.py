"""From calls to probabilities, checked from the genome's letters with Biopython."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement, translate

from mutsift.entropy import backgrounds
from mutsift.entropy.backgrounds import fit_models, read_models
from mutsift.entropy.scores import score_entropy
from mutsift.errors import InputError
from mutsift.reference.changes import Changes
from mutsift.reference.codons import SILENT
from mutsift.simulation.cohort import (
    AGEING,
    APOBEC,
    SMOKING,
    ULTRAVIOLET,
    CancerType,
    CohortSimulator,
    spectrum,
)


class Gene:
    """The first gene on a strand, as genomic positions in reading order."""

    def __init__(self, genome, strand):
        row = np.flatnonzero(genome.genes["strand"] == strand)[0]
        self.name, self.chrom = genome.genes.iloc[row][["gene", "chrom"]]
        self.letters, self.strand = genome.sequence(self.chrom).tobytes().decode().upper(), strand
        exons = genome.exons[genome.exons["gene"] == row].itertuples()
        self.positions = [p for e in exons for p in range(e.start, e.end + 1)[::strand]]

    def on_strand(self, text):
        return text if self.strand > 0 else reverse_complement(text)

    def substitutions(self, number):
        """Each of a codon's nine, with the amino acid that it gives."""
        positions = self.positions[3 * number - 3 : 3 * number]
        codon = "".join(self.on_strand(self.letters[p - 1]) for p in positions)
        rows = []
        for place, pos in enumerate(positions):
            context = self.letters[pos - 2 : pos + 1]
            for alt in sorted(set("ACGT") - {context[1]}):
                new = translate(codon[:place] + self.on_strand(alt) + codon[place + 1 :])
                flip = reverse_complement if context[1] in "AG" else str
                before, base, after = flip(context)
                rows.append(
                    {"chrom": self.chrom, "pos": pos, "ref": context[1], "alt": alt, "new": new}
                    | {"is_silent": new == translate(codon), "place": place}
                    | {"trinucleotide": f"{before}[{base}>{flip(alt)}]{after}"}
                    | {"markov0": f"{codon[place]}>{self.on_strand(alt)}"}
                )
        return pd.DataFrame(rows)

    def changes(self, number):
        return self.substitutions(number).query("not is_silent").reset_index(drop=True)


def log_chance(possible, new, models, group):
    rates = models.table.query("group == @group").set_index("channel")["rate"]
    weights = possible[models.background].map(rates)
    return math.log(weights[possible["new"] == new].sum() / weights.sum())


def sheet_of(types, **columns):
    samples = [f"S{n}" for n in range(len(types))]
    return pd.DataFrame({"sample": samples, "cancer_type": types, **columns})


@pytest.fixture(scope="module")
def simulated(reference):
    types = [
        CancerType("skin", ULTRAVIOLET, burden=250),
        CancerType("lung", SMOKING, burden=200),
        CancerType("quiet", AGEING, burden=10, spread=0.1),
    ]
    return CohortSimulator(reference).draw(240, types, seed=1)


@pytest.fixture(scope="module")
def cohort(simulated, read_calls):
    return read_calls(simulated.mutations, simulated.patients[["sample", "cancer_type"]])


@pytest.mark.parametrize("strand", [1, -1])
@pytest.mark.parametrize("background", ["trinucleotide", "markov0"])
def test_each_patient_is_scored_by_their_own_type(genome, cohort, read_calls, strand, background):
    gene, models = Gene(genome, strand), fit_models(cohort, background)
    types, calls, expected = ["skin", "lung", "", "skin"], [], {}
    # The start and the stop are among them, and so is a codon that an intron splits.
    split = next(n for n in range(1, 999) if abs(np.ptp(gene.positions[3 * n - 3 : 3 * n])) > 2)
    for number in (1, 5, 9, 13, split, len(gene.positions) // 3):
        possible = gene.changes(number)
        seen = possible.iloc[[0, 4, -1, 0]].assign(sample=sheet_of(types)["sample"].array)
        pairs = zip(seen["new"], types, strict=True)
        expected[number] = sum(log_chance(possible, new, models, t or "all") for new, t in pairs)
        calls.append(seen)
    table = score_entropy(read_calls(pd.concat(calls), sheet_of(types)), models=models).table
    own = table[table["gene"] == gene.name]
    assert dict(zip(own["codon"], own["likeliness"], strict=True)) == pytest.approx(expected)


def test_a_codon_needs_three_patients_with_non_silent_changes(genome, read_calls):
    gene = Gene(genome, 1)
    number = next(n for n in range(20, 99) if gene.substitutions(n)["is_silent"].any())
    silent = gene.substitutions(number).query("is_silent").iloc[[0]]
    calls = [
        gene.changes(5).iloc[[0, 1, 0, 0, 0]].assign(sample=["S0", "S1", "S2", "S3", "S4"]),
        gene.changes(9).iloc[[0, 1, 0]].assign(sample=["S0", "S1", "S2"]),
        pd.concat([gene.changes(number).iloc[:2], silent]).assign(sample=["S2", "S3", "S0"]),
    ]
    sheet = sheet_of(["a"] * 5, patient=["A", "A", "B", "C", "C"])
    (row,) = score_entropy(read_calls(pd.concat(calls), sheet)).table.itertuples()
    first, second = (f"p.{row.amino_acid}5{new}" for new in gene.changes(5)["new"][:2])
    assert (row.codon, row.observed, row.changes) == (5, 3, f"{first}:3,{second}:1")


def test_bases_outside_a_patients_panel_are_not_expected(genome, cohort, read_calls, tmp_path):
    gene, models = Gene(genome, 1), fit_models(cohort)
    possible = gene.changes(5)
    (tmp_path / "part.bed").write_text(f"{gene.chrom}\t0\t{possible['pos'][0]}\n")
    sheet = sheet_of(["lung"] * 3, panel=[tmp_path / "part.bed", "exome", "exome"])
    calls = possible.iloc[[0, 0, 0]].assign(sample=sheet["sample"].array)
    (row,) = score_entropy(read_calls(calls, sheet), models=models).table.itertuples()
    whole, part = (
        log_chance(each, possible["new"][0], models, "lung")
        for each in (possible, possible.query("place == 0"))
    )
    assert part > whole
    assert row.likeliness == pytest.approx(part + 2 * whole)


def test_bases_without_a_context_are_not_expected(genome, cohort, read_calls):
    gene, reference = Gene(genome, 1), cohort.reference
    codes = reference.codes.copy()
    third = reference.coding_bounds[reference.gene_rows([gene.name])[0]] + 14
    codes[third] += 5 * (4 - codes[third] // 5 % 5)  # an N follows the codon
    possible, sheet = gene.changes(5), sheet_of(["lung"] * 3)
    calls = possible.iloc[[0, 0, 0]].assign(sample=sheet["sample"].array)
    masked = read_calls(calls, sheet, replace(reference, codes=codes))
    for background in ("trinucleotide", "markov0"):
        models = fit_models(cohort, background)
        expected = log_chance(possible.query("place < 2"), possible["new"][0], models, "lung")
        assert score_entropy(masked, models=models).table["likeliness"][0] == pytest.approx(
            3 * expected
        )


def test_possible_silent_changes_equal_a_count_by_hand(genome, read_calls, tmp_path):
    gene = Gene(genome, -1)
    every = pd.concat(gene.substitutions(number) for number in range(3, 13)).iloc[3:-3]
    bed = tmp_path / "part.bed"
    bed.write_text("".join(f"{gene.chrom}\t{pos - 1}\t{pos}\n" for pos in set(every["pos"])))
    cohort = read_calls(every.iloc[[0]].assign(sample="S0"), sheet_of(["a"]), panel=bed)
    expected = Counter(every.query("is_silent")["markov0"])
    counted = backgrounds.possible_silent(cohort.territory)
    assert counted.tolist() == [expected[change] for change in backgrounds.BASE_CHANGES]


def test_markov0_counts_silent_changes_of_patients_with_over_100_mutations(cohort):
    snvs = cohort.snvs.join(cohort.patients["cancer_type"], on="patient")
    named = Changes(cohort.reference, snvs["substitution"].to_numpy())
    snvs["name"] = named.names().to_pylist()
    old, new = cohort.reference.base_at(named.site), named.ids & 3
    snvs["change"] = [f"{'ACGT'[a]}>{'ACGT'[b]}" for a, b in zip(old, new, strict=True)]
    burden = snvs[snvs["name"].str.startswith("p.") & ~snvs["is_repeat"]]["patient"].value_counts()
    used = snvs[snvs["patient"].isin(burden.index[burden > 100]) & snvs["name"].str.endswith("=")]

    table = fit_models(cohort, "markov0").table.set_index(["group", "channel"])
    skin = table.loc["skin"]
    assert skin["count"].to_dict() == Counter(used.query("cancer_type == 'skin'")["change"])
    per_site = (skin["count"] / skin["sites"]).to_numpy(float)
    assert skin["rate"].to_numpy() == pytest.approx(per_site / per_site.sum())
    assert set(table.loc["quiet", "source"]) == {"average"}
    average = (table.loc["skin", "rate"] + table.loc["lung", "rate"]) / 2
    assert table.loc["quiet", "rate"].to_numpy() == pytest.approx(average.to_numpy())


def test_a_cohort_stripped_of_silent_changes_takes_the_bundled_model(simulated, read_calls, cohort):
    calls = simulated.mutations
    calls = calls[Changes(cohort.reference, calls["substitution"].to_numpy()).consequence != SILENT]
    stripped = read_calls(calls, simulated.patients[["sample", "cancer_type"]])
    models = fit_models(stripped, "markov0")
    assert set(models.sources) == {"bundled"}
    rates = dict(zip(backgrounds.BASE_CHANGES, models.rate[1], strict=True))
    assert sum(rates.values()) == pytest.approx(1, abs=1e-5)
    assert set(sorted(rates, key=rates.get)[-2:]) == {"C>T", "G>A"}


@pytest.mark.parametrize("background", ["trinucleotide", "markov0"])
def test_z_scores_are_standard_without_selection(reference, read_calls, background):
    by_background = {
        "trinucleotide": (AGEING, APOBEC),
        "markov0": (spectrum({"C>T": 8}), spectrum({"C>A": 6, "T>C": 3})),
    }
    types = [CancerType(f"t{n}", each, 150) for n, each in enumerate(by_background[background])]
    drawn = CohortSimulator(reference).draw(400, types, seed=3)
    cohort = read_calls(drawn.mutations, drawn.patients[["sample", "cancer_type"]])
    table = score_entropy(cohort, background=background).table
    assert len(table) > 1000
    for score in ("likeliness", "entropy"):
        assert abs(table[f"{score}_z"].mean()) < 0.1
        assert abs(table[f"{score}_z"].std() - 1) < 0.15
        assert (table[f"{score}_pvalue"] <= 0.05).mean() < 0.06
        assert table[f"{score}_qvalue"].min() > 0.05


def test_a_type_scores_the_same_alone_as_among_others(simulated, cohort, read_calls):
    among = score_entropy(cohort, per_type=True).table.query("group == 'skin'")
    sheet = simulated.patients.query("cancer_type == 'skin'")[["sample", "cancer_type"]]
    alone = score_entropy(read_calls(simulated.mutations.query("cancer_type == 'skin'"), sheet))
    assert len(among) > 100
    assert among.iloc[:, 1:].to_csv(index=False) == alone.table.iloc[:, 1:].to_csv(index=False)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: rows.drop(index=3), "all has no rate for C>A"),
        (lambda rows: rows.iloc[[0, 1, 1]], "line 4: all has A>G twice"),
        (lambda rows: rows.replace({"channel": {"C>T": "C>U"}}), "line 7: 'C>U' is no channel"),
        (lambda rows: rows.assign(rate=rows["rate"] * (rows.index > 0)), "line 2: the rate of A>C"),
        (lambda rows: rows.query("group == 'skin'"), "there is no model for lung, quiet"),
        (lambda rows: rows.iloc[:0], "the table has no rows"),
    ],
)
def test_damaged_models_are_refused(cohort, tmp_path, damage, message):
    damage(fit_models(cohort, "markov0").table).to_csv(tmp_path / "models.csv", index=False)
    with pytest.raises(InputError, match=message):
        score_entropy(cohort, models=read_models(tmp_path / "models.csv"))
