"""Writing small mutation files, and seeing what the readers make of them."""

import io
import zipfile

import pysam

from mutsift.cohort.readers.detect import begin_reading
from mutsift.cohort.readers.vcf_records import RecordPool
from mutsift.io.sources import open_source

FIXED = "#CHROM POS ID REF ALT QUAL FILTER INFO"


def tabbed(*lines):
    """Lines whose cells are written with spaces between them; ~ is an empty cell."""
    return "".join("\t".join(line.split()).replace("~", "") + "\n" for line in lines)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def vcf_text(columns, *records, meta=()):
    header = "".join(f"##{line}\n" for line in ("fileformat=VCFv4.2", *meta))
    return header + tabbed(f"{FIXED} FORMAT {columns}" if columns else FIXED, *records)


def bgzipped(path, target):
    pysam.tabix_compress(str(path), str(target))
    return target


def as_bcf(path, target, mode="wb"):
    with (
        pysam.VariantFile(path) as source,
        pysam.VariantFile(target, mode, header=source.header) as sink,
    ):
        for record in source:
            sink.write(record)
    return target


def workbook(merged="A1:A1", **sheets):
    """The bytes of an Excel file, from each sheet's rows and one range of merged cells."""

    def cell(row, column, value):
        place = f'<c r="{chr(ord("A") + column)}{row}"'
        if isinstance(value, str):
            return f'{place} t="inlineStr"><is><t>{value}</t></is></c>'
        return f"{place}><v>{value}</v></c>"

    def tags(template, items):
        return "".join(template.format(*item) for item in items)

    numbered = list(enumerate(sheets, start=1))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="r{{0}}" Type="{kind}/{{1}}" Target="{{2}}"/>'
    listed = tags('<sheet name="{1}" sheetId="{0}" r:id="r{0}"/>', numbered)
    links = tags(link, [(at, "worksheet", f"worksheets/{at}.xml") for at, _ in numbered])
    book = link.format(0, "officeDocument", "xl/workbook.xml")
    members = {
        "_rels/.rels": f"<Relationships>{book}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for at, name in numbered:
        rows = [
            (row, "".join(cell(row, *each) for each in enumerate(values)))
            for row, values in enumerate(sheets[name], start=1)
        ]
        data = tags('<row r="{}">{}</row>', rows)
        data = f'<sheetData>{data}</sheetData><mergeCells><mergeCell ref="{merged}"/></mergeCells>'
        members[f"xl/worksheets/{at}.xml"] = f"<worksheet>{data}</worksheet>"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()


def rows_of(path, *tumor_samples, **options):
    with open_source(path) as source:
        return begin_reading(source, RecordPool(), tumor_samples, **options)()


def cells(rows, *names):
    """A list of one column's values, or of tuples of several."""
    columns = [rows.table[name].to_pylist() for name in names]
    return columns[0] if len(names) == 1 else list(zip(*columns, strict=True))
