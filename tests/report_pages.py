"""What the report's tests share: awkward names, and reading a page without a browser."""

import html
import json
import re
import zlib
from base64 import b64decode

import numpy as np
import pandas as pd

CANCER_TYPE = "<img src=x onerror=alert(1)>"
GENE = "</script><b>GENE58"
PATIENT = "</script><script>alert(2)</script>&amp"
FORMULA = "=1+1"
TWICE_ILL = "P003"
UNLISTED = [f"P{number}" for number in range(281, 288)]


def data_of(page):
    return json.loads(re.search(r'id="data" type="application/json">(.*?)</script>', page)[1])


def unpacked(table):
    columns = {}
    for key, column in table["columns"].items():
        kind = np.dtype(column["type"].lower())
        content = np.frombuffer(zlib.decompress(b64decode(column["cells"])), np.uint8)
        if kind.kind != "f":
            content = content.reshape(kind.itemsize, -1).T.ravel()
        columns[key] = pd.Series(content.view(kind))
        if "labels" in column:
            labels = json.loads(zlib.decompress(b64decode(column["labels"])))
            columns[key] = columns[key].map(dict(enumerate(labels)))
    return pd.DataFrame(columns)


def table_of(page, name):
    rows = unpacked(data_of(page)["tables"][name])
    if name == "changes":
        names = zip(rows["name"], rows["number"], strict=True)
        rows["mutation"] = [pattern.replace("#", str(number)) for pattern, number in names]
    return rows


def text_of(page):
    visible = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", page, flags=re.S)
    return " ".join(html.unescape(visible).split())


def sections_of(page):
    return re.findall(r'<section id="(\w+)"', page)


def drivers(table, call="driver"):
    return table[(table["call"] == call) & (table["consequence"] != "silent")]
