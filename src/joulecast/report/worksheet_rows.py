"""The rows of a workbook's sheets, a column at a time. XlsxWriter's call for each cell takes far longer."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name

from joulecast.report.cells import is_numeric, printable

LONGEST_TEXT = 32_767  # that Excel takes in a cell
ROWS_AT_ONCE = 10_000


def with_rows(book: io.BytesIO, bodies: Mapping[str, tuple[pd.DataFrame, Sequence[int]]]) -> bytes:
    """Fills a workbook's sheets. `bodies` has, by a sheet's path, its rows and the style of each column."""
    out = io.BytesIO()
    with (
        zipfile.ZipFile(book) as old,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for path in old.namelist():
            if path not in bodies or bodies[path][0].empty:
                new.writestr(path, old.read(path))
                continue
            frame, styles = bodies[path]
            extent = f'<dimension ref="A1:{xl_col_to_name(frame.shape[1] - 1)}{len(frame) + 1}"/>'
            head, end, tail = old.read(path).partition(b"</sheetData>")
            with new.open(path, "w") as sheet:
                sheet.write(re.sub(rb"<dimension [^>]*>", extent.encode(), head, count=1))
                for start in range(0, len(frame), ROWS_AT_ONCE):
                    sheet.write(_rows(frame.iloc[start : start + ROWS_AT_ONCE], start + 2, styles))
                sheet.write(end + tail)
    return out.getvalue()


def _rows(frame: pd.DataFrame, first: int, styles: Sequence[int]) -> bytes:
    # A cell's address is optional, but many readers fail without it.
    numbers = pa.array(np.arange(first, first + len(frame))).cast(pa.string())
    cells = [
        _joined(f'<c r="{xl_col_to_name(place)}', numbers, f'" s="{style}"', _contents(column)).fill_null("")
        for place, ((_, column), style) in enumerate(zip(frame.items(), styles, strict=True))
    ]
    return "".join(_joined('<row r="', numbers, '">', *cells, "</row>").to_pylist()).encode()


def _contents(column: pd.Series) -> pa.Array:
    """Returns each cell's XML from its type onwards, or null where it is empty."""
    if is_numeric(column):
        values = column.to_numpy(float, na_value=np.nan)
        return _joined("><v>", pa.array(values, mask=~np.isfinite(values)).cast(pa.string()), "</v></c>")
    if column.dtype == object:  # of any types, each kept
        return pa.array([_content(value) for value in column], pa.string())
    codes, distinct = pd.factorize(column)
    texts = pa.array([_content(value) for value in distinct.tolist()], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))


def _content(value: object) -> str | None:
    """Returns one cell's XML from its type onwards. Text stays text, whatever it starts with."""
    if pd.isna(value) is True:
        return None
    if isinstance(value, bool | np.bool_):
        return f' t="b"><v>{int(value)}</v></c>'
    if isinstance(value, int | float | np.number):
        return f"><v>{value}</v></c>" if np.isfinite(value) else None
    text = escape(printable(value)[:LONGEST_TEXT])
    text = re.sub("(?=_x[0-9a-fA-F]{4}_)", "_x005F", text)  # Excel's escape
    spaced = ' xml:space="preserve"' * (text != text.strip())
    return f' t="inlineStr"><is><t{spaced}>{text}</t></is></c>'


def _joined(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
