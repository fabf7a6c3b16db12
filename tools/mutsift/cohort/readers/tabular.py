"""Mutations in tables: MAF, ICGC, COSMIC and plain lists."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.cohort.ledger import Ledger, Reason, reason_named
from mutsift.cohort.readers import annotators
from mutsift.cohort.readers.dialects import ANNOVAR, CHANGE_LIST, COSMIC, ICGC, LAYOUTS, VEP
from mutsift.cohort.readers.evidence import population_frequency
from mutsift.cohort.readers.rows import (
    MODEL_SAMPLE,
    ROW_SCHEMA,
    UNNAMED,
    Columns,
    Rows,
    Sample,
    flaw_column,
    is_generic,
    status_flaw,
)
from mutsift.cohort.readers.table_reads import allele_fraction, is_in_normal, is_unsupported
from mutsift.cohort.variants import is_written_allele
from mutsift.errors import InputError
from mutsift.io.cells import MISSING, codes_of, per_value, values_of
from mutsift.io.layouts import Layout, clean_cell, find_header, split_line
from mutsift.io.sources import Source
from mutsift.io.tables import Table, constant, parse_rows, recode
from mutsift.reference.index import Reference

NO_ROWS = "have a header, but no row and no sample's name, so they add nothing to N"
BY_POSITION = "have unknown headers, and were read as sample, chromosome, position, ref and alt"
TARGETED = "hold targeted screens; give the genes tested with --panel"
OUTDATED_LIST = "list far more samples in the header than have rows, so the list was ignored"

MIN_ROWS_TO_TELL_ROW_NAMES = 20
MIN_ROWS_TO_DOUBT_ALLELES = 5
MIN_SAMPLES_TO_COMPARE_SCREENS = 10
_NAME_THE_COLUMNS = "Name other headers with --column, as in --column sample=Case"
_NO_SAMPLE_HEADER = re.compile(r"$|.*(gene|symbol|hugo|mutation|variant|rsid|build)", re.I)


def _layouts(headers: Mapping[str, str], may_lack_samples: bool = False) -> list[Layout]:
    layouts = [*LAYOUTS, *[CHANGE_LIST] * may_lack_samples]
    return [layout.with_headers(headers) for layout in layouts] if headers else layouts


def is_tabular(source: Source, headers: Mapping[str, str]) -> bool:
    try:
        find_header(source, _layouts(headers))
    except InputError:
        return False
    return True


def read_tabular(
    source: Source, may_lack_samples: bool, headers: Mapping[str, str], reference: Reference | None
) -> Rows:
    header = find_header(source, _layouts(headers, may_lack_samples), _NAME_THE_COLUMNS)
    table, dialect = parse_rows(source, header), header.layout.name
    columns = {name: table.arrow[name].combine_chunks() for name in table.arrow.column_names}
    ledger = Ledger(np.zeros(table.arrow.num_rows))
    if dialect == VEP.name:
        columns |= annotators.vep_columns(table, columns, ledger, reference)
    has_sample_column = "sample" in columns
    is_blank = has_sample_column and values_of(columns["sample"]) == [""]
    columns["sample"] = _sample_column(table, columns)
    is_unnamed = dialect == ANNOVAR.name or (is_blank and "patient" not in columns)
    if is_unnamed and dialect != VEP.name and not may_lack_samples:
        annotators.require_one_tumour(table, columns)
    is_guessed = has_sample_column and _guessed_sample_column(table, columns["sample"])
    samples = _described_samples(columns)
    if dialect == ICGC.name:
        # ICGC puts an insertion on the base after it, a MAF on the base before.
        is_insertion = per_value(columns["ref"], lambda allele: allele == "-", np.int64)
        columns["pos"] = pc.subtract(columns["pos"], is_insertion)
    elif dialect == COSMIC.name:
        _require_shared_genes(table, columns)
        columns |= _cosmic_alleles(columns)
        samples += _judge_cosmic(columns, ledger)
    elif "filter" in columns and _is_open_gdc_file(table):
        columns["filter"] = recode(
            columns["filter"], lambda flags: flags.replace("panel_of_normals", "PASS")
        )
    columns |= _judged(table, columns, ledger)
    records = annotators.embedded_records(source, table, columns, has_sample_column)
    if records is not None:
        columns = annotators.with_records(columns, records)
    else:
        _require_alleles(table, columns, ledger)

    names_samples = dialect != CHANGE_LIST.name
    listed, is_outdated = _listed_samples(table, len(columns["sample"].dictionary))
    signs = {
        NO_ROWS: names_samples and not samples and not listed,
        BY_POSITION: is_guessed,
        TARGETED: "screen" in columns,
        OUTDATED_LIST: is_outdated,
    }
    kept = {f.name: columns[f.name].cast(f.type) for f in ROW_SCHEMA if f.name in columns}
    return Rows(
        pa.table(kept),
        samples + listed,
        names_samples,
        warnings=tuple(warning for warning, applies in signs.items() if applies),
        named_columns=header.has(headers),
    )


def _judged(table: Table, columns: Columns, ledger: Ledger) -> Columns:
    """`flaw`, and the fractions that the table gives."""
    for name, judge in (("status", status_flaw), ("validation", _validation_flaw)):
        if name in columns:
            flaws = per_value(recode(columns[name], judge), reason_named, np.int8)
            ledger.skip(flaws > 0, flaws[flaws > 0])
    judged, vaf = {}, allele_fraction(columns)
    if "vaf" in columns or "alt_count" in columns:
        judged["vaf"] = pa.array(vaf)
        ledger.skip(is_unsupported(columns, vaf), Reason.not_in_tumour)
    ledger.skip(is_in_normal(columns, vaf), Reason.not_somatic)
    numeric = [name for name, column in columns.items() if pa.types.is_floating(column.type)]
    frequency = population_frequency(
        numeric, lambda name: columns[name].to_numpy(zero_copy_only=False), table.arrow.num_rows
    )
    if not np.isnan(frequency).all():
        judged["population_af"] = pa.array(frequency)
    return judged | {"flaw": flaw_column(ledger.reasons)}


def _require_alleles(table: Table, columns: Columns, ledger: Ledger) -> None:
    """Samples whose changes cannot be read would count as samples without any."""
    is_placed = columns["pos"].is_valid().to_numpy(zero_copy_only=False)
    is_placed &= per_value(columns["chrom"], lambda name: name not in MISSING)
    if ledger.is_open.any() and not is_placed.any():
        table.refuse(~is_placed, "no row has a chromosome and a position", _NAME_THE_COLUMNS)
    ref, alt = (per_value(columns[name], is_written_allele) for name in ("ref", "alt"))
    if "other_alt" in columns and not alt.all():
        other = columns["other_alt"].cast(pa.string())
        differs = pc.not_equal(other, columns["ref"].cast(pa.string()))
        alt |= per_value(columns["other_alt"], is_written_allele) & np.asarray(differs)
    is_judged = is_placed & ledger.is_open
    if not (is_bad := is_judged & ~(ref & alt)).any():
        return
    sample = codes_of(columns["sample"])
    bad, judged = np.bincount(sample, is_bad), np.bincount(sample, is_judged)
    if bad.sum() <= judged.sum() / 2:
        is_bad &= ((bad > judged / 2) & (bad >= MIN_ROWS_TO_DOUBT_ALLELES))[sample]
    if is_bad.any():
        row = is_bad.argmax()
        name = "alt" if ref[row] else "ref"
        label = table.header.cells[table.header.positions.get(name, 0)]
        cell, line = (columns[each][row].as_py() for each in (name, "line"))
        cause = f"{label} holds no bases here ({cell[:40]!r}), as in most of the sample's rows"
        remedy = f"Fill it in, or name another column with --column {name}=HEADER"
        raise InputError(cause, remedy, path=table.name, line=line)


def _require_shared_genes(table: Table, columns: Columns) -> None:
    """Targeted screens have a row for each gene tested, mutated or not."""
    if {"screen", "gene"} <= columns.keys():
        tested = pa.table({name: columns[name] for name in ("sample", "gene")})
        pairs = tested.group_by(["sample", "gene"], use_threads=False).aggregate([]).num_rows
        samples, genes = (len(columns[name].dictionary) for name in ("sample", "gene"))
        if samples >= MIN_SAMPLES_TO_COMPARE_SCREENS and pairs < samples * genes / 2:
            cause = "these targeted screens differ in the genes tested, so no one N fits them"
            remedy = "Use the genome-wide screens, or the samples of one panel with --panel"
            raise InputError(cause, remedy, path=table.name)


def _sample_column(table: Table, columns: Columns) -> pa.Array:
    """The sample; where all rows have one stand-in such as TUMOR, the patient or UNNAMED."""
    for name in ("sample", "patient"):
        names = values_of(columns[name]) if name in columns else [UNNAMED]
        if len(names) != 1 or not (is_generic(names[0]) or names[0] in MISSING):
            if not set(names).isdisjoint(MISSING):
                is_unnamed = per_value(columns[name], MISSING.__contains__)
                missing = columns[name][is_unnamed.argmax()].as_py()
                cause = f"this row names no sample ({missing!r} stands for a missing value)"
                table.refuse(is_unnamed, cause, "Give every row a name, other than NA or None")
            return columns[name]
    return constant(UNNAMED, table.arrow.num_rows)


def _guessed_sample_column(table: Table, sample: pa.Array) -> bool:
    """Whether the samples come from a first column whose header we do not know."""
    header = table.header
    if not (header.is_positional and header.preamble):
        return False
    above = [clean_cell(cell) for cell in split_line(header.preamble[-1], header.separator)]
    if len(above) != len(header.cells) or not all(above[1:5]):
        return False
    is_one_for_each_row = len(sample.dictionary) == len(sample) >= MIN_ROWS_TO_TELL_ROW_NAMES
    if is_one_for_each_row or _NO_SAMPLE_HEADER.match(above[0]):
        cause = "the header has no column Tumor_Sample_Barcode or sample"
        remedy = "Name it with --column sample=HEADER, or give the file's sample in --inputs"
        raise InputError(cause, remedy, path=table.name, line=header.first_line - 1)
    return True


def _validation_flaw(status: str) -> str:
    """Here "None" says that nothing was tested, not that nothing was found."""
    return "" if status in MISSING else status_flaw(status)


def _is_open_gdc_file(table: Table) -> bool:
    """The GDC has filtered these, and has kept the panel_of_normals rows that it trusts."""
    header = table.header
    is_protected = "vcf_region" in header.cells or any("protected" in t for t in header.preamble)
    return "GDC_FILTER" in header.cells and not is_protected


def _cosmic_alleles(columns: Columns) -> Columns:
    """An empty cell is the missing side of an indel."""
    return {name: recode(columns[name], lambda allele: allele or "-") for name in ("ref", "alt")}


def _judge_cosmic(columns: Columns, ledger: Ledger) -> list[Sample]:
    """Skip SNPs and unconfirmed calls. Returns the samples that are to be left out."""
    names, sample = columns["sample"].dictionary, columns["sample"].indices.to_numpy()
    flawed = {}
    if "confirmation" in columns:
        status = columns["confirmation"]
        is_confirmed = per_value(status, lambda text: text.lower().startswith("confirmed somatic"))
        is_doubtful = per_value(status, lambda text: text not in MISSING) & ~is_confirmed
        # Without one confirmed call a sample had no normal, and must not swell N.
        is_unmatched = is_doubtful & (np.bincount(sample, is_confirmed) == 0)[sample]
        flawed[Reason.no_matched_normal] = is_unmatched
        ledger.skip(is_doubtful & ~is_unmatched, Reason.not_somatic)
    if "snp" in columns:
        is_snp = per_value(columns["snp"], lambda text: text.lower() in ("y", "yes", "true"))
        ledger.skip(is_snp, Reason.known_snp)
    if "sample_type" in columns:
        is_model = per_value(columns["sample_type"], lambda text: bool(MODEL_SAMPLE.search(text)))
        flawed[Reason.cell_line_or_xenograft] = is_model
    return [
        Sample(name, flaw=reason.name)
        for reason, rows in flawed.items()
        for name in names.take(np.unique(sample[rows])).to_pylist()
    ]


def _described_samples(columns: Columns) -> list[Sample]:
    facts = {n: columns[n] for n in ("sample", "patient", "cancer_type") if n in columns}
    if len(facts) == 1:
        return list(map(Sample, values_of(columns["sample"])))
    distinct = pa.table(facts).group_by(list(facts), use_threads=False).aggregate([]).to_pylist()
    return [
        replace(
            Sample(row["sample"]), **{n: text for n, text in row.items() if text not in MISSING}
        )
        for row in distinct
    ]


def _listed_samples(table: Table, with_rows: int) -> tuple[list[Sample], bool]:
    """The samples that comments name, mutated or not; and whether a list had to be ignored."""

    def listed(key: str) -> list[str]:
        lines = (re.match(rf'"?#\s*{key}(.*)', line, re.I) for line in table.header.preamble)
        return [name for line in lines if line for name in re.findall(r'[^\s,;"]+', line[1])]

    aliquots = listed(r"tumor\.aliquots\.submitter_id\s")
    # Few exomes have no mutation at all, so such a file was cut down after its header was written.
    is_outdated = with_rows < len(aliquots) / 2
    names = listed("sequenced_samples:") + ([] if is_outdated else aliquots)
    if not with_rows:
        names += listed(r"tumor\.aliquot\s")
    return list(map(Sample, names)), is_outdated
