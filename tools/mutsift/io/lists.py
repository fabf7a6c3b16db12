"""Lists of names, such as genes or transcripts."""

import os
import re

import pandas as pd

from mutsift.errors import InputError
from mutsift.io.layouts import Layout, clean_cell, find_header
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.sources import FRAME_NAME, SAVE_AS_TEXT, Source, TableLike, open_source
from mutsift.io.tables import parse_table

GENE_HEADERS = ("gene", "Hugo_Symbol", "gene_symbol", "gene_name", "symbol", "genes", "gene_id")


def parse_names(source: Source, headers: tuple[str, ...]) -> list[str]:
    """The names in a table's column with one of these headers, or else every word of the file."""
    source.require_text()
    layout = Layout("a list", {"name": headers}, ("name",))
    try:
        find_header(source, [layout])
    except InputError:
        if len(source.sheets) > 1:
            raise source.several_sheets(source.sheets) from None
        if source.name == FRAME_NAME:
            raise
        try:
            text = b"".join(source.blocks()).decode()
        except UnicodeDecodeError:
            raise source.error("this is not UTF-8", SAVE_AS_TEXT) from None
        words = re.split(r"[\s,;]+", re.sub(r"(#|```)[^\r\n]*", "", text))
    else:
        words = parse_table(source, layout).frame["name"].tolist()
    names = [name for name in dict.fromkeys(map(clean_cell, words)) if name and name[0] != "#"]
    if not names:
        raise source.error("the list is empty", "Write one name on each line")
    return names


def read_names(path: TableLike, headers: tuple[str, ...]) -> list[str]:
    with open_source(path) as source:
        return parse_names(source, headers)


def names_a_file(file_or_list: TableLike) -> bool:
    """Also for a data frame, and for a file that is missing, so that the message says so."""
    if isinstance(file_or_list, pd.DataFrame):
        return True
    text = os.fspath(file_or_list)
    looks_like_one = os.sep in text or bool(
        re.search(r"\.(txt|[tc]sv|gz|xlsx?(#.+)?)$", text, re.I)
    )
    return text == STANDARD_STREAM or looks_like_one or os.access(text, os.F_OK)


def gene_names(file_or_list: TableLike) -> list[str]:
    """The genes in a file, or in a comma list such as `TP53,KRAS`."""
    if names_a_file(file_or_list):
        return read_names(file_or_list, GENE_HEADERS)
    return [name for name in re.split(r"[\s,;]+", os.fspath(file_or_list)) if name]
