"""Every usual spelling of a protein change gives the name of our tables."""

import random

import pytest
from Bio.SeqUtils import seq3

from mutsift.reference.protein_names import NamedChange, canonical_name, parse_change

SPELLINGS = {
    "p.V600E": "V600E|v600e|P.V600E|pV600E|p. V600E|p.(Val600Glu)|VAL600GLU|V600Glu|V600delinsE",
    "p.P72R": "P72R|p72r|pP72R|Pro72Arg|p.[Pro72Arg]|NP_000537.3:p.Pro72Arg",
    "p.R213*": "R213X|Arg213Ter|R213Stop|R213fs*1|R213*fs*1|p.Arg213*",
    "p.T125=": "T125T|Thr125=|Thr125Thr|ENSP00000269305.4:p.Thr125%3D",
    "p.*394Q": "X394Q|Ter394GlnextTer9|*394Qext*?",
    "p.W288fs": "W288Cfs*12|Trp288CysfsTer12|W288fsX12|w288fs|W288fs*>9|W288Ffs*?",
    "p.E746_A750del": "E746_A750delELREA|Glu746_Ala750del|e746-a750del|E746_A750del5",
    "p.746_750del": "p.746_750del",
    "p.V560del": "V560delV|V560_V560del",
    "p.Y772_A775dup": "Y772_A775dupYVMA|Tyr772_Ala775dup",
    "p.D770_N771insSVD": "Asp770_Asn771insSerValAsp|d770_n771inssvd",
    "p.D770_N771insALA": "D770_N771insALA",
    "p.D770_N771insA": "Asp770_Asn771insAla",
    "p.L747_A750delinsP": "L747_A750>P|Leu747_Ala750delinsPro|L747_A750delLREAinsP",
    "c.375+1G>A": "C.375+1g>a|375+1G>A|NM_000546.5:c.375+1G>A",
    "c.376-2A>G": "c.376-2A>G",
    "c.1799T>A": "c.1799T>A",
    "p.X125_splice": "X125_splice|p.T125_splice",
    "p.V600": "V600|Val600",
    "p.600": "600|600.0",
    "p.M1": "p.Met1?",
}
NO_NAMES = [
    *("", "p.", "p.?", "p.=", "BRAF", "NKX2-1", "Amplification", "V0E", "V600B", "V600E/K"),
    *("TERT c.-124C>T", "c.-146C>T", "-124C>T", "TERT -124C>T", "c.*12A>G", "c.*12-1G>A"),
    *("E746_A750", "EGFR E746_A750", "A750_E746del", "D770_N775insG", "D770_N771ins3"),
    *("EGFR exon 19", "EGFR exon 19 del", "19del", "V12345678E", "V600delins", "c.35G>G"),
]


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_gives_our_name(name):
    spellings = [name, *SPELLINGS[name].split("|")]
    assert {text: parse_change(text).name for text in spellings} == dict.fromkeys(spellings, name)
    assert {parse_change(text).gene for text in spellings} == {""}


@pytest.mark.parametrize(
    ("text", "gene", "name"),
    [
        ("BRAF V600E", "BRAF", "p.V600E"),
        ("KRAS:G12D", "KRAS", "p.G12D"),
        ("braf_v600e", "braf", "p.V600E"),
        ("BRAFp.V600E", "BRAF", "p.V600E"),
        ("NKX2-1 (p.Ala10Val)", "NKX2-1", "p.A10V"),
        ("HLA-A-R68K", "HLA-A", "p.R68K"),
        ("C3 R102G", "C3", "p.R102G"),
        ("EGFR E746_A750del", "EGFR", "p.E746_A750del"),
        ("TP53 c.376-2A>G", "TP53", "c.376-2A>G"),
        ("NM_004333.4(BRAF):c.1799T>A (p.Val600Glu)", "BRAF", "p.V600E"),
        ("BRAF:NM_004333:exon15:c.T1799A:p.V600E", "BRAF", "p.V600E"),
    ],
)
def test_a_gene_may_stand_in_front(text, gene, name):
    change = parse_change(text)
    assert (change.gene, change.name) == (gene, name)


def test_the_parts():
    assert parse_change("Leu747_Ala750delinsPro") == NamedChange("delins", 747, 750, "L", "A", "P")
    splice = NamedChange("nucleotide", 376, 376, "A", new="G", intron_offset=-2)
    assert parse_change("c.376-2A>G") == splice


@pytest.mark.parametrize("text", NO_NAMES)
def test_other_text_is_no_name(text):
    assert parse_change(text) is None
    assert canonical_name(text.lower()) == canonical_name(text)


def test_three_letters_and_one_agree():
    rng = random.Random(1)
    for _ in range(300):
        old, last, *new = rng.choices("ACDEFGHIKLMNPQRSTVWY", k=rng.randint(3, 8))
        at, new = rng.randint(1, 5000), "".join(new)
        for event in ("ins", "delins"):
            long = f"p.{seq3(old)}{at}_{seq3(last)}{at + 1}{event}{seq3(new)}"
            assert parse_change(long).name == f"p.{old}{at}_{last}{at + 1}{event}{new}"


def random_names(rng, count):
    pieces = [*"PVETRXAG*=?_-+:()>", "p.", "c.", "Val", "Ter"]
    pieces += ["del", "ins", "dup", "fs", "ext", "splice"]
    pieces += [" ", "1", "12", "13", "600", "0", ".0", "BRAF", "\n", "é", "٣", "\0", "ß"]
    places = ["", "V12", "p.Val12_Glu13", "p.12"]
    for _ in range(count):
        yield rng.choice(places) + "".join(rng.choices(pieces, k=rng.randint(0, 5)))


def test_a_name_that_was_read_reads_as_itself():
    changes = [c for text in random_names(random.Random(2), 5000) if (c := parse_change(text))]
    assert len({change.kind for change in changes}) >= 7
    assert [parse_change(change.name).name for change in changes] == [c.name for c in changes]
