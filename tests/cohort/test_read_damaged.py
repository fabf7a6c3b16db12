"""Whatever is done to a file, it is read or refused with a message."""

import gzip
import random
import re
from contextlib import suppress
from functools import partial

import pytest

from mutation_files import rows_of, tabbed, vcf_text, workbook, write
from mutsift.cohort.readers.detect import begin_reading
from mutsift.cohort.readers.vcf_records import RecordPool
from mutsift.cohort.variants import to_variants
from mutsift.errors import InputError
from mutsift.io.sources import open_source
from mutsift.reference.storage import open_reference

VCF_HEADER = ['INFO=<ID=CSQ,Description="Format: Allele|gnomADe_AF">', "reference=hg19.fa"]
SOUND = {
    "pair": vcf_text(
        "a b",
        "1 5 . C T,G . PASS AS_FilterStatus=x|SITE;POPAF=6,2 GT:AD:PS 0/0:9,0,0 0|1:9,5,0:5",
        "1 9 . CA C . PASS SS=2;CSQ=-|0.1,-|0.1 GT:SS:FREQ 0/0:0:0% 0/1:2:9,5%",
        "2 9 . C A . . SOMATIC AU:CU:GU:TU 0,0:9,9:0,0:0,0 5,5:9,9:0,0:0,0",
        meta=VCF_HEADER,
    ),
    "joint": vcf_text("n x y", *["1 5 . C T . PASS . GT:AD ./.:9,0 ./.:9,5 0/1:9,5"] * 2),
    "sites": vcf_text("", "1 5 . C T . PASS VAF=0.2", "1 9 . C <DEL> . PASS SVTYPE=DEL"),
    "maf": tabbed(
        "sample chrom pos ref Tumor_Seq_Allele1 alt t_alt_count t_ref_count n_alt_count n_depth "
        "Match_Norm_Seq_Allele2 vaf gnomAD_AF FILTER",
        "a 1 5 C C T 5 9 0 9 C 0.3 0.1 PASS",
        "b 1 5 C C - 0 9 4 9 - 0 . x",
    ),
    "csv": 'sample,chr,pos,ref,alt\n"a",1,1e+05,C,T\nb,X,"1,200",G,INS\n',
    "annovar": tabbed(
        "Chr Start End Ref Alt Func.refGene Otherinfo",
        "1 5 5 C T x het 1 5 . C T,G . PASS . GT:AD 0/0:9,0,0 0/1:9,5,0",
        "1 9 9 C T x het 1 9 . C T . PASS . GT:AD 0/0:9,0 0/1:9,5",
    ),
    "vep": tabbed(
        "#Uploaded_variation Location Allele Consequence Codons Extra",
        "1_5_C/T 1:5 T x Gca/Tca IND=a",
        ". 1:900-901 AA frameshift -/AA IND=a;gnomAD_AF=0.1",
    ),
    "workbook": workbook(calls=[["sample", "chr", "pos", "ref", "alt"], ["a", 1, 5, "C", "T"]]),
}
PIECES = [
    *(bytes([byte]) for byte in b'\t\n\r,;:|/=."#-0{ \xff'),
    *(b"", b"nan", b"inf", b"1e999", b"-1", b"9" * 25, b"\xc3\xa9", b"\xd9\xa3", b"<*>", b"NA"),
]


def damaged(text, chance):
    parts = re.split(rb"([\t\n,;:=|])", text if isinstance(text, bytes) else text.encode())
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(parts))
        piece = chance.choice(chance.choice([PIECES, PIECES, parts]))
        parts[at] = chance.choice([piece, piece, parts[at] + piece])
    return b"".join(parts)[: chance.choice([None] * 9 + [chance.randrange(len(text))])]


def read_or_refuse(path, reference):
    with suppress(InputError):
        rows = rows_of(path, reference=reference)
        rows.table.validate(full=True)
        variants = to_variants([rows.table], reference.contigs)
        assert set(variants["sample"]) <= {sample.sample for sample in rows.samples}
        assert not (variants["vaf"] > 1).any()


@pytest.mark.parametrize("kind", SOUND)
def test_random_damage(tmp_path, toy_reference, kind):
    reference, chance = open_reference(toy_reference), random.Random(kind)
    assert rows_of(write(tmp_path / "f", SOUND[kind]), reference=reference).table.num_rows
    for _ in range(20):
        read_or_refuse(write(tmp_path / "f", damaged(SOUND[kind], chance)), reference)


def test_a_vcf_gives_the_same_alone_and_among_others(tmp_path):
    def outcome(step):
        try:
            rows = step()
        except InputError as error:
            return str(error)
        return repr((rows.table.to_pylist(), rows.samples))

    chance, pool, begun = random.Random(1), RecordPool(), {}
    texts = [SOUND[kind] for kind in ("pair", "joint", "sites")]
    texts += [vcf_text("TUMOR NORMAL", "3 7 . G A . . DP=1 GT:AF 0/1:0.2 0/0:0")]
    texts += [vcf_text("NORMAL TUMOR", "4 8 . GT G . q . RO:AO 9:0 9:3"), SOUND["joint"]]
    for round_ in range(3):
        for at, text in enumerate(texts):
            path = write(tmp_path / f"{round_}{at}", damaged(text, chance) if round_ else text)
            with suppress(InputError), open_source(path) as source:
                begun[path] = begin_reading(source, pool)
        assert begun
        for path in list(begun):
            assert outcome(begun.pop(path)) == outcome(partial(rows_of, path))


@pytest.mark.parametrize("kind", ["sites", "maf"])
@pytest.mark.parametrize("rows", [0, 200_000])
def test_endless_empty_lines_are_refused_before_their_end(tmp_path, kind, rows):
    text = SOUND[kind] + SOUND[kind].splitlines(keepends=True)[-1] * rows
    # The stream is cut short, which only a reader that went on to the end would notice.
    content = gzip.compress(text.encode() + b"\n" * (40 << 20), compresslevel=1)[:-20]
    with pytest.raises(InputError, match="empty lines"):
        rows_of(write(tmp_path / "f", content))
