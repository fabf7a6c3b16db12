"""Profiles and mutabilities of the toy genome, worked out from its FASTA and GTF with strings."""

import math
import random
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from Bio.Seq import translate

from handmade import genome
from support import TEST_DATA

PAIR = dict(zip("ACGTN", "TGCAN", strict=True))
CHANNELS = [
    f"{before}[{ref}>{alt}]{after}"
    for ref in "CT"
    for alt in "ACGT".replace(ref, "")
    for before in "ACGT"
    for after in "ACGT"
]
amino_acid = cache(translate)


class Substitution(NamedTuple):
    gene: str
    chrom: str
    pos: int
    ref: str
    alt: str
    name: str
    codon: int | None
    channel: str

    @property
    def key(self):
        return self.chrom, self.pos, self.alt


def channel_at(chrom, pos, alt):
    before, ref, after = f"N{genome()[chrom][max(pos - 2, 0) : pos + 1]}N"[pos > 1 :][:3]
    if ref in "AG":
        before, ref, alt, after = PAIR[after], PAIR[ref], PAIR[alt], PAIR[before]
    return None if "N" in before + ref + after else f"{before}[{ref}>{alt}]{after}"


@cache
def gene_models(transcripts):
    """Gene to its contig, its direction and its coding positions in reading order."""
    found = defaultdict(set)
    for line in (TEST_DATA / "annotation.gtf").read_text().splitlines():
        cells = line.split("\t")
        if len(cells) == 9 and cells[2] in ("CDS", "stop_codon"):
            facts = dict(re.findall(r'(\w+) "([^"]*)"', cells[8]))
            if facts["transcript_id"] in transcripts:
                key = facts["gene_name"], cells[0], 1 if cells[6] == "+" else -1
                found[key].update(range(int(cells[3]), int(cells[4]) + 1))
    return {
        gene: (chrom, step, sorted(positions)[::step])
        for (gene, chrom, step), positions in found.items()
    }


@cache
def _substitutions(transcripts):
    rows = []
    for gene, (chrom, step, positions) in gene_models(transcripts).items():
        dna, turn = genome()[chrom], str if step == 1 else PAIR.get
        coding = "".join(turn(dna[pos - 1]) for pos in positions)
        named = []
        for index, pos in enumerate(positions):
            number, place = divmod(index, 3)
            codon = coding[number * 3 : number * 3 + 3]
            for base in "ACGT".replace(codon[place], ""):
                old, new = amino_acid(codon), amino_acid(codon[:place] + base + codon[place + 1 :])
                name = f"p.{old}{number + 1}{'=' if old == new else new}"
                named.append((pos, turn(base), name, number + 1))
        for number, (last, first) in enumerate(pairwise(positions), start=1):
            for distance in (1, 2, -2, -1) if abs(first - last) > 1 else ():
                pos = (last if distance > 0 else first) + distance * step
                ref, label = turn(dna[pos - 1]), f"c.{number + (distance < 0)}{distance:+}"
                named += [(pos, turn(b), f"{label}{ref}>{b}", None) for b in "ACGT" if b != ref]
        rows += [
            Substitution(gene, chrom, pos, dna[pos - 1], alt, *rest, channel_at(chrom, pos, alt))
            for pos, alt, *rest in named
        ]
    return rows


def substitutions(reference):
    """Every substitution in every gene. The reference lends only its choice of transcripts."""
    return _substitutions(frozenset(reference.genes["transcript"]))


def chance(routes, rates):
    """1 - prod_i (1 - sum_j p_ij)."""
    at_site = Counter()
    for route in routes:
        at_site[route.pos] += rates[route.channel]
    return -math.expm1(sum(math.log1p(-total) for total in at_site.values()))


def chances_by(key, rows, rates):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return {name: chance(routes, rates) for name, routes in groups.items()}


def draw_calls(candidates, patients, each, seed=0):
    """Patient to substitutions, none of them near enough to another to be joined."""
    generator, calls = random.Random(seed), {}
    for patient in patients:
        apart = {}
        for row in generator.sample(candidates, each):
            if not any((row.chrom, row.pos + shift) in apart for shift in range(-2, 3)):
                apart[row.chrom, row.pos] = row
        calls[patient] = list(apart.values())
    return calls


def maf_rows(calls):
    return [(name, r.chrom, r.pos, r.ref, r.alt) for name, rows in calls.items() for r in rows]


def profile(calls, readable, prior):
    """Counts, sites and rates. `readable` gives each patient's possible substitutions."""
    channel, sequenced, carriers = {}, Counter(), Counter()
    kinds = {id(rows): rows for rows in readable.values()}
    for kind, rows in kinds.items():
        keys = {row.key: row.channel for row in rows}
        channel.update(keys)
        members = [patient for patient in readable if id(readable[patient]) == kind]
        sequenced.update(dict.fromkeys(keys, len(members)))
        for patient in members:
            carriers.update({row.key for row in calls.get(patient, ()) if row.key in keys})
    count = Counter(channel[key] for key, patients in carriers.items() if patients == 1)
    exposure = Counter()
    for key, patients in sequenced.items():
        exposure[channel[key]] += patients * (key not in carriers)
    total = count.total()
    scale = total / sum(prior[name] * exposure[name] for name in CHANNELS)
    rate = {
        name: (total * count[name] / exposure[name] + 32 * scale * prior[name]) / (total + 32)
        for name in CHANNELS
    }
    return count, Counter(channel.values()), rate


def pan_cancer_rates():
    table = TEST_DATA.parent / "tools/mutsift/background/profiles.tsv"
    rows = [line.split("\t") for line in table.read_text().splitlines()]
    return {row[1]: float(row[4]) for row in rows if row[0] == "pan-cancer"}
