"""CSV that opens correctly in Excel and in pandas."""

import codecs
import csv
import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from joulecast.report.cells import is_numeric

# What a spreadsheet would run. A signed number or percentage, or a lone dash, is harmless.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.]*%?\Z))")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Writes a frame with every digit of its numbers. Arrow does so ten times as fast as pandas."""
    header = io.StringIO()
    csv.writer(header).writerow(_inert(name) for name in frame.columns)
    columns = [_arrow(column) for _, column in frame.infer_objects().items()]
    body = io.BytesIO()
    pyarrow.csv.write_csv(
        pa.table(columns, names=[str(place) for place in range(len(columns))]),
        body,
        pyarrow.csv.WriteOptions(include_header=False),
    )
    text = f"{header.getvalue()[:-2]}\n".encode() + body.getvalue()
    # Without a byte order mark, Excel reads UTF-8 in the local code page. ASCII needs none, and many
    # programs would take it for part of the first column's name.
    return text if text.isascii() else codecs.BOM_UTF8 + text


def _arrow(column: pd.Series) -> pa.Array:
    """Converts a column for Arrow, and defuses each distinct text that a spreadsheet would run."""
    if is_numeric(column):
        return pa.array(column, from_pandas=True)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists or mappings
        codes, distinct = pd.factorize(column.map(str, na_action="ignore"))
    texts = pa.array([_inert(value) for value in distinct.tolist()], pa.string())
    return texts.take(pa.array(codes, mask=np.less(codes, 0)))


def _inert(value: object) -> str:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else str(value)
