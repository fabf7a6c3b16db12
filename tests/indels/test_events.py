"""Names and spellings of indels and multi-base changes, against plain translation."""

import random
from itertools import count

import numpy as np
import pyarrow as pa
import pytest
from Bio.Seq import reverse_complement, translate

import mutsift
from gene_models import lay_out, write_inputs
from handmade import skipped, write_maf
from mutsift.reference.build import build_reference
from mutsift.reference.events import Events
from mutsift.reference.protein_names import parse_change

# Few codons, so that bases and residues repeat, and shifted frames soon stop.
CODONS = ["AAA", "AAG", "TTT", "TTA", "CTG", "GAA", "GAG", "ATA", "TAC", "GGC", "TCT"]
INTRON = "gtaagtccccccccccccacag"


def gene_on(strand, sketch, folder):
    dna, model = lay_out(sketch, strand)
    return dna.upper(), model, build_reference(*write_inputs(folder, {"1": dna}, [model]))


def plain_name(cds, altered):
    """HGVS from the two proteins alone."""
    old = translate(cds)
    new = translate(altered[: len(altered) // 3 * 3])
    if new == old:
        return "="
    at = next(at for at in count() if old[at] != new[at])

    def span(first, last):
        ends = dict.fromkeys(f"{old[each]}{each + 1}" for each in (first, last))
        return "p." + "_".join(ends)

    if new[at] == "*":
        return span(at, at) + "*"
    if (len(cds) - len(altered)) % 3:
        return span(at, at) + "fs"
    if "*" in new[:-1]:
        put = new[at : new.index("*") + 1]
        return span(at, at + len(put) - 1) + "delins" + put
    lost, put = old[at:], new[at:]
    while lost and put and lost[-1] == put[-1]:
        lost, put = lost[:-1], put[:-1]
    if len(lost) == len(put) == 1:
        return span(at, at) + put
    if lost:
        return span(at, at + len(lost) - 1) + (f"delins{put}" if put else "del")
    if old[:at].endswith(put):
        return span(at - len(put), at - 1) + "dup"
    return span(at - 1, at) + "ins" + put


def spellings(dna, altered, low, high):
    """Each way to write the change between two positions, as lists of (pos, ref, alt)."""
    growth = len(altered) - len(dna)
    for start in range(low, high):
        for size in range(max(-growth, 0), high - start):
            ref, alt = dna[start : start + size], altered[start : start + size + growth]
            if dna[:start] + alt + dna[start + size :] != altered:
                continue
            yield [(start + bool(ref), ref or "-", alt or "-")]
            if len(ref) > 1 and alt and ref[-1] != alt[-1] and ref[:-1] != alt[:-1]:
                head = (start + 1, ref[:-1], alt[:-1] or "-")
                if ref[0] != alt[0] and ref[-2:-1] != alt[-2:-1]:
                    yield [head, (start + size, ref[-1], alt[-1])]


def rows_of(cohort, level):
    """For each sample, the names of its rows at that level."""
    found = {}
    for carriers in (cohort.carriers(level), cohort.event_carriers(level)):
        columns = pa.table(carriers.changes.columns()).to_pylist()
        owner = np.repeat(np.arange(len(columns)), carriers.observed)
        for sample, row in zip(carriers.sample, owner, strict=True):
            found.setdefault(cohort.samples["sample"][sample], []).append(columns[row])
    return found


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("seed", range(3))
def test_every_spelling_gives_one_row_named_as_plain_translation_names_it(tmp_path, strand, seed):
    draw = random.Random(seed)
    cds = "ATGCCC" + "".join(draw.choices(CODONS, k=40)) + "CATTGG" * 4 + "TAA"
    cut = 64 + seed
    sketch = "cccccc" + cds[:cut] + INTRON + cds[cut:] + "cccccc"
    dna, _, reference = gene_on(strand, sketch, tmp_path)
    turn = str if strand == "+" else reverse_complement

    rows, expected = [], {}
    for number in range(120):
        size = draw.choice([0, 0, 1, 1, 2, 3, 3, 4, 6, 9])
        at = draw.choice([*range(15, cut - 12), *range(cut + 3, 110)])
        copy = cds[at - draw.choice([1, 2, 3, 6]) : at]
        put = draw.choice(["", copy, "".join(draw.choices("ACGT", k=draw.choice([1, 2, 3, 6])))])
        altered = cds[:at] + put + cds[at + size :]
        if altered == cds:
            continue
        place = 6 + at + len(INTRON) * (at > cut)
        genome = turn(sketch[:place].upper() + put + sketch[place + size :].upper())
        centre = place if strand == "+" else len(dna) - place - size
        ways = list(spellings(dna, genome, centre - 8, centre + size + 8))
        for way, calls in enumerate(draw.sample(ways, min(len(ways), 6))):
            rows += [(f"{number}-{way}", "1", *call) for call in calls]
            expected[f"{number}-{way}"] = plain_name(cds, altered)
    cohort = mutsift.read_cohort(write_maf(tmp_path / "maf", rows), reference, keep=["duplicates"])

    assert not skipped(cohort)
    by_allele, by_protein = rows_of(cohort, "nucleotide"), rows_of(cohort, "codon")
    assert len(set(expected.values())) > 60
    for sample, name in expected.items():
        (row,) = by_allele[sample]
        assert row == by_allele[sample.split("-")[0] + "-0"][0]
        assert row["mutation"].endswith(name) and (name == "=" or row["mutation"] == name)
        assert {each["mutation"] for each in by_protein[sample]} == {row["mutation"]}

    events = cohort.event_carriers("codon").changes
    events = events.take(~np.char.endswith(events.names().to_pylist(), "="))
    assert len(set(events.names().to_pylist())) == len(events)
    assert named(reference, *events.names().to_pylist()).ids.tolist() == events.ids.tolist()


def named(reference, *names):
    parts = [parse_change(name) for name in names]
    fields = ([getattr(part, name) for part in parts] for name in ("kind", "first", "last", "new"))
    return Events.from_protein(reference, [0] * len(names), *fields)


# M1 K2 Q3 Q4 Q5 W6 | G7 L8 P9 F10 *11
SKETCH = "ccgcca" + "ATGAAACAGCAACAGTGG" + INTRON + "GGCCTACCGTTCTAA" + "ccgcgc"


def test_a_name_that_ignores_the_3_prime_rule_finds_its_event(tmp_path):
    *_, reference = gene_on("+", SKETCH, tmp_path)
    events = named(reference, "Q3del", "K2_Q3insQ", "Q3_Q4dup", "K2_Q3delinsKW", "L8Pfs*12")
    assert events.names().to_pylist() == ["p.Q5del", "p.Q5dup", "p.Q4_Q5dup", "p.Q3W", "p.L8fs"]


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize(
    ("at", "size", "put", "name", "consequence"),
    [
        (24, 2, "", "c.18+1_18+2del", "splice"),
        (23, 3, "", "c.18_18+2del", "splice"),
        (25, 0, "C", "c.18+1_18+2insC", "splice"),
        (23, 2, "AA", "c.18_18+1delinsAA", "splice"),
        (41, 4, "", "c.19-5_19-2del", "splice"),
        (21, 27, "", "c.16_20del", "splice"),
        # One of these Gs is the donor's, but the result is an exon that lacks one.
        (24, 1, "", "p.G7fs", "frameshift"),
        (45, 1, "", "p.G7fs", "frameshift"),
        (26, 1, "", None, None),
        (4, 4, "", "p.M1?", "start_lost"),
        (5, 2, "TC", "p.M1L", "start_lost"),
        (6, 1, "", None, None),
        (59, 1, "", "p.*11fs", "stop_lost"),
        (58, 2, "CT", "p.*11L", "stop_lost"),
        (56, 7, "", "p.F10fs", "frameshift"),
        (55, 3, "", "p.F10*", "nonsense"),
    ],
)
def test_changes_at_the_edges_of_exons(tmp_path, strand, at, size, put, name, consequence):
    dna, _, reference = gene_on(strand, SKETCH, tmp_path)
    if strand == "-":
        at, put = len(dna) - at - size, reverse_complement(put)
    row = ("a", "1", at + bool(size), dna[at : at + size] or "-", put or "-")
    cohort = mutsift.read_cohort(write_maf(tmp_path / "maf", [row]), reference)
    table = mutsift.annotated_mutations(cohort)
    assert table[["mutation", "consequence"]].to_numpy().tolist() == (
        [[name, consequence]] if name else []
    )
    assert skipped(cohort) == ({} if name else {"outside_genes": 1})
