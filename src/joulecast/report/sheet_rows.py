"""The rows of a worksheet as XML, built a column at a time.

XlsxWriter takes about ten seconds for a million cells. So it writes everything but the tables'
rows, and these are added to its file afterwards.
"""

import io
import math
import numbers
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_range

from joulecast.report.cells import is_numeric, printable
from joulecast.report.delimited import written_once

BATCH = 20_000  # rows
LONGEST_TEXT = 32_767  # Excel's limit
_EMPTY = "<c/>"


class Rows(NamedTuple):
    frame: pd.DataFrame
    styles: Sequence[int]  # each column's place among the workbook's cell formats


def with_rows(workbook: bytes, sheets: Mapping[int, Rows]) -> bytes:
    """`workbook` with rows under the heading row of each sheet. Sheets count from 1."""
    parts = {f"xl/worksheets/sheet{number}.xml": rows for number, rows in sheets.items() if rows.frame.size}
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as source,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            content = source.read(name)
            with target.open(name, "w") as part:
                part.writelines(_filled(content, parts[name]) if name in parts else [content])
    return out.getvalue()


def _filled(sheet: bytes, rows: Rows) -> Iterator[bytes]:
    length, width = rows.frame.shape
    head, end, tail = sheet.partition(b"</sheetData>")
    yield re.sub(rb'(?<=<dimension ref=")[^"]*', xl_range(0, 0, length, width - 1).encode(), head, count=1)
    for start in range(0, length, BATCH):
        batch = rows.frame.iloc[start : start + BATCH]
        places = pa.array(np.arange(len(batch)) + start + 2).cast(pa.string())
        cells = [_cells(batch.iloc[:, column], style) for column, style in enumerate(rows.styles)]
        lines = pc.binary_join_element_wise(
            '<row r="', places, '">', *cells, "</row>", "", null_handling="replace", null_replacement=_EMPTY
        )
        yield pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer().to_pybytes()
    yield end + tail


def _cells(column: pd.Series, style: int) -> pa.Array:
    if not is_numeric(column):
        return written_once(column, _cell)
    values = column.to_numpy(float, na_value=np.nan)
    digits = pa.array(values, mask=~np.isfinite(values)).cast(pa.string())
    return pc.binary_join_element_wise(f'<c s="{style}"><v>', digits, "</v></c>", "")


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return f'<c t="b"><v>{int(value)}</v></c>'
    if isinstance(value, numbers.Real):
        return f"<c><v>{value}</v></c>" if math.isfinite(value) else _EMPTY
    # Excel reads _x0041_ as the letter A, unless the first underscore is itself written that way.
    text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", escape(printable(value)[:LONGEST_TEXT]))
    keep_spaces = ' xml:space="preserve"' if text != text.strip() else ""
    return f'<c t="inlineStr"><is><t{keep_spaces}>{text}</t></is></c>'
