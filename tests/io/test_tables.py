import bz2
import csv
import gzip
import io
import lzma
import os
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mutation_files import write
from mutsift.errors import InputError
from mutsift.io import sources, tables
from mutsift.io.cells import parse_integer, parse_number
from mutsift.io.layouts import Layout
from mutsift.io.lists import gene_names
from mutsift.io.tables import read_table

LAYOUT = Layout(
    "a tally",
    {"name": ("name",), "count": ("count", "n_seen"), "note": ("note",)},
    ("name", "count"),
    {"count": "integer"},
    positional=("name", "count", "note"),
    row_pattern=r"[^\t]+\t\d+\t",
)
CLEAN = "name\tcount\tnote\na\t1\tx\nb\t2000\ty\n"


@pytest.fixture
def read(tmp_path):
    return lambda text: read_table(write(tmp_path / "f.gz", text), LAYOUT).frame


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace("\t", separator) for separator in (",", ";", "|", "   ", ", ")),
        "Table 1, counts\n\n# made today\n" + CLEAN + "\n\t\t\n    \n",
        "```tsv\n" + CLEAN + "```\n",
        "#" + CLEAN,
        CLEAN.partition("\n")[2],
        CLEAN.replace("b\t", "name\tcount\tnote\nb\t"),
        'NOTE\tN seen\t Name \nx\t1.0\t"a"\ny\t2,000\t b\n',
        "name\tcount\tnote\n1\ta\t1\tx\n2\tb\t2.000E+03\ty\n",
        *(pack(CLEAN.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress)),
    ],
)
def test_ways_of_saving_give_the_same_table(read, text):
    assert read(text)[["name", "count", "note"]].values.tolist() == [
        ["a", 1, "x"],
        ["b", 2000, "y"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04rest", "zip archive"),
        (gzip.compress(CLEAN.encode())[:-9], "truncated"),
        (CLEAN.encode() + b"caf\xe9\t3\tz\n", "line 4: this is not UTF-8"),
        ("name\tnote\na\tx\n", "line 1: the header has no column count"),
        ("name\tcount\tcount\na\t1\t2\n", "two columns are named count"),
        (CLEAN + "c\tmany\tz\n", "line 4: count 'many' is not a number"),
        (CLEAN + "c\t1.40453E+08\tz\n", "line 4: .* rounded by a spreadsheet"),
        (CLEAN + "c\t3\tz\tmore\n", "line 4: this row has 4 cells and the header 3"),
        (CLEAN + "c\n", "line 4: this row has only 1 of 3 cells"),
        (CLEAN + "c\t3\tz\n" * 20 + "d\t4", "line 24: the file ends in mid-row"),
        (CLEAN + "Total\t2001\t\n", "line 4: this row is a total"),
        ("a\t#DIV/0!\tx\nb\t2\ty\n", "line 1: count '#DIV/0!' is not a number"),
    ],
)
def test_bad_tables_are_refused_with_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_quoted_tabs_and_line_breaks_stay_in_their_cell(read):
    frame = read('name\tcount\tnote\na\t1\t"x\ty"\nb\t2\t"two\nlines"\nc\t3\tz\n')
    assert frame[["line", "note"]].values.tolist() == [[2, "x y"], [3, "two lines"], [5, "z"]]


def test_stray_quotes_swallow_no_row(read):
    frame = read('name\tcount\tnote\na\t1\t"x\nb\t2\ty"\nc\t3\n')
    assert frame["name"].tolist() == ["a", "b", "c"]


def test_lines_are_counted_across_blocks(read, monkeypatch):
    for module in (sources, tables):
        monkeypatch.setattr(module, "BLOCK_BYTES", 64)
    text = "name,count\r\n" + "".join(f"a,{n}\r\n" if n % 9 else "\r\n" for n in range(2, 300))
    frame = read(text)
    assert frame["line"].tolist() == frame["count"].tolist() == [n for n in range(2, 300) if n % 9]
    with pytest.raises(InputError, match="line 300: count 'x'"):
        read(text + "a,x\r\n")


def test_input_past_the_limits_is_refused(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="over 10 rows"):
        read(CLEAN + "c\t3\tz\n" * 10)
    monkeypatch.setattr(sources, "BLOCK_BYTES", 64)
    monkeypatch.setattr(sources, "MAX_LINE_BYTES", 200)
    with pytest.raises(InputError, match="a line is over"):
        read(CLEAN + "c" * 1000)


@given(
    st.lists(
        st.tuples(st.from_regex(r"[a-c][a-c ,;é]*[a-c]", fullmatch=True), st.integers(0, 2**53))
    ),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("name", "count"), *rows])
    frame = read_table(write(tmp_path_factory.getbasetemp() / "csv", text.getvalue()), LAYOUT).frame
    assert list(zip(frame["name"], frame["count"], strict=True)) == rows


def test_numbers_are_never_guessed():
    assert [parse_integer(text) for text in ("1e+05", "1,234,567", "12.0")] == [10**5, 1234567, 12]
    assert [parse_number(text, ",") for text in ("0,25", "1,250", "25 %")] == [0.25, 1.25, 0.25]
    with pytest.raises(ValueError, match="thousands"):
        parse_integer("22.000")
    with pytest.raises(ValueError, match="thousands"):
        parse_number("1,250", "")


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nKRAS\nTP53\n",
        "# drivers\r\nTP53, KRAS",
        "Gene\nTP53\n\nKRAS\n",
        "rank,Hugo_Symbol\n1,TP53\n2,KRAS\n",
        '```\n"TP53"\n"KRAS"\n```\n',
    ],
)
def test_gene_lists(tmp_path, text):
    assert gene_names(write(tmp_path / "f", text)) == gene_names("TP53,KRAS") == ["TP53", "KRAS"]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_running_out_of_memory_while_parsing_is_no_crash(tmp_path):
    (tmp_path / "table").write_text("a\tb\n" + "x\ty\n" * 400_000)
    script = """
import re, resource, sys
from mutsift.io.layouts import Layout
from mutsift.io.tables import read_table

used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
for spare in range(2, 40, 2):
    resource.setrlimit(resource.RLIMIT_DATA, (used + (spare << 20), -1))
    try:
        read_table(sys.argv[1], Layout("a table", {"a": ("a",), "b": ("b",)}, ("a", "b")))
    except MemoryError:
        print("refused")
"""
    command = [sys.executable, "-c", script, tmp_path / "table"]
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (result.returncode, result.stdout[:7]) == (0, "refused"), result.stderr


NUMBERS = Layout("a table", {"name": ("name",), "x": ("x",)}, ("name", "x"), {"x": "number"})


def columns_of_numbers(tmp_path, cells, note):
    path = tmp_path / "f"
    path.write_text("name\tx\tnote\n" + "".join(f"a\t{cell}\t{note}\n" for cell in cells))
    return (
        lambda: read_table(path, NUMBERS).arrow["x"].to_pylist(),
        lambda: read_table(path, replace(NUMBERS, kinds={})).numbers("x").tolist(),
    )


@pytest.mark.parametrize(
    ("cells", "note", "values"),
    [
        (["1.200", "0.5"], "", [1.2, 0.5]),
        (["1.200", "0,5"], "", [1200, 0.5]),
        (["1.200", "2.300.000"], "", [1200, 2_300_000]),
        (["1,200", "2,300.5"], "", [1200, 2300.5]),
        (["1.200", "3.400"], "0.25", [1.2, 3.4]),
    ],
)
def test_other_cells_tell_a_decimal_mark(tmp_path, cells, note, values):
    assert [column() for column in columns_of_numbers(tmp_path, cells, note)] == [values] * 2


@pytest.mark.parametrize(("cells", "note"), [(["950", "1.200"], "0.25"), (["", "1.200"], "")])
def test_a_mark_that_nothing_explains_is_refused(tmp_path, cells, note):
    for column in columns_of_numbers(tmp_path, cells, note):
        with pytest.raises(InputError, match=r"line 3: x '1\.200' may hold a decimal point or"):
            column()


def test_a_data_frames_numbers_need_no_explaining():
    frame = pd.DataFrame({"name": ["a", "b"], "x": [950, 1.234]})
    assert read_table(frame, NUMBERS).arrow["x"].to_pylist() == [950, 1.234]
