"""Grids of cells from text files and workbooks, within stated limits."""

from __future__ import annotations

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from charset_normalizer import CharsetMatch, from_bytes

from joulecast.core.errors import InputError, unknown
from joulecast.core.words import listing
from joulecast.data.finder.grid import Grid, address
from joulecast.data.names import matches, resolve
from joulecast.data.spec import Reading

MOST_BYTES = 250_000_000
MOST_UNPACKED_BYTES = 1_000_000_000
MOST_CELLS = 30_000_000
_SMALLER = "Export only the countries and series that you need."
# Left to choose among all encodings, charset-normalizer is often wrong on a small file.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "cp1252"]
_FIGURES = re.compile(r"\d{4}.*[,;\t|]|[,;\t|]\W*\d[^,;\t|]*[,;\t|]")
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Opened:
    grids: list[Grid]
    form: str  # what kind of file it is, for people
    hidden_sheets: tuple[str, ...] = ()


def open_file(path: Path, reading: Reading) -> Opened:
    content = _content(path)
    if content.startswith((_ZIP, _OLD_EXCEL)):
        return _workbook(content, path.name, reading.sheet)
    return _text_file(content, path.name, reading)


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a CSV, TSV, xlsx, xls or ods file in it.")
        if not path.exists():
            beside = [file.name for file in path.parent.glob("*.*") if file.is_file()]
            raise InputError(f"There is no file {path}. {unknown('file', path.name, sorted(beside))}")
        _within(path.stat().st_size, MOST_BYTES, path.name, "bytes")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    _within(len(content), MOST_BYTES, path.name, "bytes")
    if not content.strip():
        raise InputError(f"{path.name} is empty. Save or download it again.")
    return content


def _within(size: int, most: int, name: str, what: str) -> None:
    if size > most:
        raise InputError(f"{name} is too large: {size:,} {what}, where the limit is {most:,}. {_SMALLER}")


def _text_file(content: bytes, name: str, reading: Reading) -> Opened:
    text, encoding = _decode(content, name, reading.encoding)
    if re.match(r"\s*(<[!?a-zA-Z]|%PDF|\{\s*\")", text) or "\0" in text[:1000]:
        raise InputError(f"{name} is not a table of text. Open it and save it as CSV or xlsx.")
    delimiter = reading.delimiter or _delimiter(text)
    if len(text) > MOST_CELLS:
        _within(text.count(delimiter) + text.count("\n"), MOST_CELLS, name, "cells")
    cells, widths = _split(text, delimiter, name)
    shape = (len(widths), int(widths.max(initial=1)))
    _within(shape[0] * shape[1], MOST_CELLS, name, "cells")
    if len(cells) < shape[0] * shape[1]:
        ragged, cells = cells, np.full(shape, "", object)
        cells[np.arange(shape[1]) < widths[:, None]] = ragged
    grid = Grid(cells.reshape(shape), name, delimiter=delimiter, widths=widths)
    separator = "tabs" if delimiter == "\t" else f"'{delimiter}'"
    return Opened([grid], f"{encoding} text separated by {separator}")


def _decode(content: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, ValueError) as error:
            raise InputError(f"Cannot read {name} as {encoding}: {error}. Try another --encoding.") from None
    # Any UTF-8 is valid cp1252 too, and the library ranks by how much the result looks like prose.
    best = min(from_bytes(content, cp_isolation=_ENCODINGS, threshold=1), key=_not_utf8, default=None)
    if best is None:
        raise InputError(
            f"{name} is not text in a usual encoding, nor a workbook. Unpack it if it is packed, "
            "or name its encoding, as in --encoding cp1251."
        )
    return str(best), best.encoding.replace("_", "-")


def _not_utf8(match: CharsetMatch) -> bool:
    return "utf_8" not in match.could_be_from_charset


def _delimiter(text: str) -> str:
    # Titles and footnotes mislead the library, so it sees only lines of figures and the header above them.
    lines = [line for line in text[:30_000].splitlines() if re.search(r"\w", line)][:250]
    figures = [bool(_FIGURES.search(line)) for line in lines]
    shown = "\n".join([line[:400] for at, line in enumerate(lines) if any(figures[at : at + 2])][:15])
    candidates = [delimiter for delimiter in ",;\t|" if delimiter in shown] or [","]
    if all("\t" in line for line in shown.splitlines()[-3:]) and "\t" in candidates:
        return "\t"  # labels often hold commas, and hardly ever tabs
    if len(candidates) == 1:
        return candidates[0]
    from clevercsv import Detector

    dialect = Detector().detect(shown, delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter else candidates[0]


def _split(text: str, delimiter: str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """All cells in one run, and how many each row has. A list kept for each row would busy the collector."""
    spaced = f'{delimiter} "' in text[:5000]  # otherwise leading spaces are kept, as an indent
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes twice as long
    cells: list[str] = []
    widths: list[int] = []
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced):
            cells += row
            widths.append(len(row))
        if cells and "\n" in cells[-1].strip() and text.count('"') % 2:
            widths.pop()
            raise csv.Error
    except csv.Error:
        raise InputError(
            f"{name}, row {len(widths) + 1}: a quotation mark is never closed. Close it."
        ) from None
    return np.fromiter(cells, object, len(cells)), np.array(widths, int)


def _workbook(content: bytes, name: str, wanted: tuple[str, ...]) -> Opened:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if content.startswith(_ZIP):
            _check_archive(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        hidden = () if wanted else tuple(s.name for s in sheets if s.visible != SheetVisibleEnum.Visible)
        grids, cells = [], 0
        for title in dict.fromkeys(_sheet(w, names) for w in wanted) or (n for n in names if n not in hidden):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            cells += (sheet.total_height + 1) * (sheet.total_width + 1)
            _within(cells, MOST_CELLS, name, "cells")
            grids.append(Grid(np.array(sheet.to_python(skip_empty_area=False), object, ndmin=2), name, title))
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise InputError(
            f"Cannot open {name} as a workbook ({error}). Save it again as xlsx, without a password."
        ) from None
    return Opened(grids, "workbook", hidden)


def _sheet(wanted: str, names: list[str]) -> str:
    if wanted.isdecimal() and not matches(wanted, names) and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    return resolve("sheet", wanted, names)


def _check_archive(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _within(
            sum(part.file_size for part in archive.infolist()), MOST_UNPACKED_BYTES, name, "unpacked bytes"
        )
        parts = archive.namelist()
        if not {"[Content_Types].xml", "content.xml"} & set(parts):
            raise InputError(
                f"{name} is an archive of {listing(parts)}. Unpack it and name the file to read."
            )
        for part in parts:
            if part == "content.xml":
                _check_extent(_ods_cells(archive.read(part)), name)
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                _check_extent(_xlsx_cells(archive, part), name)


def _check_extent(filled: Iterable[tuple[int, int]], name: str) -> None:
    """The library allocates a sheet's whole rectangle, so one stray far cell could exhaust the memory."""
    rows = columns = 0
    for row, column in filled:
        rows, columns = max(rows, row), max(columns, column)
        if rows * columns > MOST_CELLS:
            raise InputError(
                f"{name} is too large: with cell {address(row - 1, column - 1)}, a sheet spans "
                f"more than the limit of {MOST_CELLS:,} cells. Delete stray cells. {_SMALLER}"
            )


def _xlsx_cells(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, int]]:
    """The filled cells, unless the sheet declares a small extent, which counts formatted cells too."""
    with archive.open(part) as sheet:
        declared = re.search(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', sheet.read(4096))
    if not declared or _column_number(declared[1]) * int(declared[2]) > MOST_CELLS:
        for cell in re.finditer(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)', archive.read(part)):
            yield int(cell[2]), _column_number(cell[1])


def _ods_cells(content: bytes) -> Iterator[tuple[int, int]]:
    """The last filled cell of each row. One tag may stand for many rows or cells."""
    for sheet in content.split(b"</table:table>"):
        height = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            height += int(times[1]) if (times := re.search(rb'rows-repeated="(\d{1,12})"', row)) else 1
            if (last := row.rfind(b"office:value-type")) >= 0:
                used = row[: row.find(b">", last)]
                more = sum(int(n) - 1 for n in re.findall(rb'columns-repeated="(\d{1,12})"', used))
                yield height, used.count(b"<table:table-cell") + more


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**place for place, code in enumerate(reversed(letters)))
