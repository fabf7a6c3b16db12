"""Every substitution of an index, against one worked out letter by letter."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
import pytest
from Bio.Seq import complement, reverse_complement, translate
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import gene_models
from gene_models import Model, lay_out, write_inputs
from mutsift.reference import counting
from mutsift.reference.build import build_reference
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import CHANNELS
from mutsift.reference.contigs import locus
from mutsift.reference.integrity import is_consistent

IMPACTS = {"silent": 0, "missense": 1, "stop_lost": 1, "start_lost": 1, "nonsense": 2, "splice": 2}
SENSE = [codon for codon in map("".join, product("ACGT", repeat=3)) if translate(codon) != "*"]


def wide_channel(dna, position, alt):
    """The channel and the two outer bases, on the strand that has the pyrimidine."""
    window = f"NN{dna}NN"[position - 1 : position + 4]
    if "N" in window[1:4]:
        return None
    if window[2] in "AG":
        window, alt = reverse_complement(window), complement(alt)
    return f"{window[1]}[{window[2]}>{alt}]{window[3]}", window[0] + window[4]


def effects(dna, model):
    """(position, forward-strand alt, name, consequence) for each substitution in a gene."""
    turn = str if model.strand == "+" else complement
    step = 1 if model.strand == "+" else -1
    sites = model.coding[model.phase :]
    codons = [sites[at : at + 3] for at in range(0, len(sites) - 2, 3)]
    last = "".join(turn(dna[at - 1]) for at in sites[-3:])
    is_whole = len(sites) % 3 == 0 and last in ("TAA", "TAG", "TGA")
    starts = ("ATG", "CTG") if is_whole else ("ATG",)
    for index, positions in enumerate(codons):
        codon = "".join(turn(dna[at - 1]) for at in positions)
        if "N" in codon:
            continue
        old = "U" if codon == "TGA" and index < len(codons) - 1 else translate(codon)
        is_start = index == 0 and model.phase == 0 and codon in starts
        old = "M" if is_start else old
        for place, base in product(range(3), "ACGT"):
            if base == codon[place]:
                continue
            new = translate(codon[:place] + base + codon[place + 1 :])
            if new == old:
                new, consequence = "=", "silent"
            elif is_start:
                consequence = "start_lost"
            elif old == "*":
                consequence = "stop_lost"
            else:
                consequence = "nonsense" if new == "*" else "missense"
            number = index + 1 + (model.phase > 0)
            yield positions[place], turn(base), f"p.{old}{number}{new}", consequence
    for number, (last, first) in enumerate(pairwise(model.coding), 1 + -model.phase % 3):
        if abs(first - last) - 1 >= 10:
            ends = [(last, number, 1), (last, number, 2)]
            ends += [(first, number + 1, -2), (first, number + 1, -1)]
            for (edge, coding_position, distance), base in product(ends, "ACGT"):
                at = edge + distance * step
                if base != (ref := turn(dna[at - 1])):
                    yield at, turn(base), f"c.{coding_position}{distance:+}{ref}>{base}", "splice"


def check(reference, contigs, models):
    expected = [
        (model.gene, model.chrom, at, dna[at - 1], alt, name, consequence, *channel)
        for model in models
        for dna in [contigs[model.chrom].upper()]
        for at, alt, name, consequence in effects(dna, model)
        if (channel := wide_channel(dna, at, alt))
    ]
    sites = reference.sites_of(np.arange(len(models)))
    changes = Changes.possible_at(reference, sites, "nucleotide")
    changes = changes.take(changes.has_context)
    table = pa.table(changes.columns()).to_pydict()
    names = ("gene", "chrom", "pos", "ref", "alt", "mutation", "consequence")
    channels = [CHANNELS[channel] for channel in changes.channel]
    found = list(zip(*(table[name] for name in names), channels, strict=True))
    assert sorted(found) == sorted(row[:-1] for row in expected)

    # An unknown outer base may be read as any base.
    outer_of = {row[:-1]: row[-1] for row in expected}
    for row, wide in zip(found, changes.wide_channel, strict=True):
        outer = "ACGT"[wide % 16 // 4] + "ACGT"[wide % 4]
        assert all(want in (got, "N") for want, got in zip(outer_of[row], outer, strict=True))

    loci = locus(reference.contigs.find(table["chrom"]), np.array(table["pos"], dtype=np.int64))
    located = set(zip(*reference.intervals.locate(loci), strict=True))
    assert located >= set(enumerate(changes.site))
    hidden = {
        (model.gene, name)
        for model in models
        for dna in [contigs[model.chrom].upper()]
        for at, alt, name, _ in effects(dna, model)
        if not wide_channel(dna, at, alt)
    }
    check_counts(reference, expected, hidden)
    assert is_consistent(reference)


def check_counts(reference, expected, hidden):
    def cells(array):
        return {cell: array[cell] for cell in zip(*np.nonzero(array), strict=True)}

    genes, counts = reference.genes["gene"].tolist(), reference.counts
    by_gene, distinct, by_outer, protein_changes = Counter(), Counter(), Counter(), set()
    for gene, chrom, at, _, alt, name, consequence, channel, outer in expected:
        cell = IMPACTS[consequence], CHANNELS.index(channel)
        by_gene[genes.index(gene), *cell] += 1
        distinct[cell[1], chrom, at, alt] = 1
        by_outer[*cell, outer] += 1
        if (gene, name) not in hidden:
            protein_changes.add((genes.index(gene), cell[0], name))
    assert cells(counts.by_gene) == by_gene
    assert cells(counts.distinct.sum(axis=0)) == Counter(key[:1] for key in distinct)
    assert (counts.distinct <= counts.by_gene.sum(axis=0)).all()
    assert cells(counts.codon_changes) == Counter(change[:2] for change in protein_changes)
    wide = counts.by_wide_channel.reshape(3, 96, 16)
    assert (wide.sum(axis=2) == counts.by_gene.sum(axis=0)).all()
    for (impact, channel, outer), count in by_outer.items():
        if "N" not in outer:
            assert (
                wide[impact, channel, "ACGT".index(outer[0]) * 4 + "ACGT".index(outer[1])] >= count
            )


INTRON = "gtaagccttcag"
SKETCHES = {
    "one exon": "ccgtATGCGATGGCTGTAAgcta",
    "spliced codons": f"ccgtATGC{INTRON}GATG{INTRON}GCTGTAAgcta",
    "a codon over three exons": f"ccgtATGC{INTRON}G{INTRON}ATGGTAGgcta",
    "a stop in its own exon": f"ccgtATGCGATGG{INTRON}TGAgcta",
    "a spliced stop": f"ccgtATGCGATGGTA{INTRON}Agcta",
    "a frameshift bridged by an intron": "ccgtATGCGAcTGGTAAgcta",
    "selenocysteine": "ccgtATGTGACGATAAgcta",
    "unknown bases": f"ccgnATGCNATGGCTGAAA{INTRON[:2]}nnnnnnnnagCCCTAAgnta",
    "a hidden second route": "ccgtATGAGAnnnnnnnnnnnnCGATGAgcta",
    "at the contig's ends": "ATGCGATGGTAA",
}


@pytest.mark.parametrize("dialect", ["ensembl_gtf", "gtf_without_stops", "refseq_gff3"])
def test_hand_made_genes_on_both_strands(tmp_path, dialect, monkeypatch):
    monkeypatch.setattr(counting.batches, "__defaults__", (7,))
    contigs, models = {}, []
    for number, (sketch, strand) in enumerate(product(SKETCHES.values(), "+-"), 1):
        contigs[f"s{number}"], model = lay_out(sketch, strand, f"G{number}", f"s{number}")
        models.append(model)
    inputs = write_inputs(tmp_path, contigs, models, getattr(gene_models, dialect))
    check(build_reference(*inputs), contigs, models)


def test_a_locus_counts_where_only_the_second_of_two_genes_can_score_it(tmp_path):
    dna, first = lay_out("ccgtATGNCACGATGGCTGTAAgcta", "+", "G")
    models = [first, Model("O", "O-1", "1", "+", list(range(10, 19)))]
    inputs = write_inputs(tmp_path, {"1": dna}, models, gene_models.ensembl_gtf)
    check(build_reference(*inputs), {"1": dna}, models)


@st.composite
def sketched_gene(draw):
    phase = draw(st.integers(0, 2))
    codons = draw(st.lists(st.sampled_from(["ATG", *SENSE]), min_size=3, max_size=8))
    if draw(st.booleans()):
        codons[draw(st.integers(0, 2))] = draw(st.sampled_from(["NCA", "CNA", "CAN"]))
    ending = draw(st.sampled_from(["TAA", "TAG", "TGA", "C", "CA"]))
    coding = "GC"[:phase] + "".join(codons) + ending
    cuts = sorted(draw(st.sets(st.integers(1, len(coding) - 1), max_size=4)))
    sketch = draw(st.text("acgtn", max_size=5))
    for start, end in pairwise([0, *cuts, len(coding)]):
        size = draw(st.sampled_from([1, 9, 10, 14]))
        sketch += coding[start:end] + draw(st.text("acgtacgtn", min_size=size, max_size=size))
    return sketch, phase, draw(st.sampled_from("+-"))


@settings(max_examples=25, phases=[Phase.generate])
@given(st.lists(sketched_gene(), min_size=1, max_size=4), st.randoms())
def test_drawn_genes_with_others_overlapping_them(tmp_path_factory, genes, random):
    dna, models = "", []
    for number, (sketch, phase, strand) in enumerate(genes):
        part, model = lay_out(sketch, strand, f"G{number}", offset=len(dna), phase=phase)
        dna += part
        models.append(model)
    for number in range(6):
        start, strand = random.randint(1, len(dna) - 8), random.choice("+-")
        text, coding = dna[start - 1 : start + 8].upper(), list(range(start, start + 9))
        if strand == "-":
            text, coding = reverse_complement(text), coding[::-1]
        if "N" not in text and "*" not in translate(text):
            models.append(Model(f"O{number}", f"O{number}-1", "1", strand, coding))

    def with_closed_ends(model):
        # An exon row keeps the builder from taking a stop that follows by chance.
        rows = list(gene_models.ensembl_gff3(model))
        return rows + [row.replace("\tCDS\t", "\texon\t") for row in rows if "\tCDS\t" in row]

    inputs = write_inputs(tmp_path_factory.mktemp("drawn"), {"1": dna}, models, with_closed_ends)
    check(build_reference(*inputs), {"1": dna}, models)
