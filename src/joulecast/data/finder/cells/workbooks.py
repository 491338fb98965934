"""The sheets of xlsx, xls and ods files, and the limits on any file's size."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from joulecast.core.errors import InputError
from joulecast.data.finder.cells.grid import Grid, address
from joulecast.data.names import matches, resolve

LIMITS = {"bytes": 250_000_000, "unpacked bytes": 1_000_000_000, "cells": 30_000_000}
_RAISED_RUN = re.compile(r'(val="superscript".{0,400}?</rPr>\s*<t[^>]*>)([^<]*)', re.DOTALL)
_ROWS_ONLY = re.compile(rb'<dimension ref="\d[^>]*/>')
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


class Opened(NamedTuple):
    grids: list[Grid]
    form: str  # what kind of file it is, for people
    skipped: Sequence[tuple[str, str]] = ()  # a sheet, and why
    faults: Sequence[InputError] = ()  # of the sheets that could not be opened


def within(size: int, what: str, name: str, cure: str = "Export only the series that you need.") -> None:
    """Refuses a file whose `size` is over the limit on `what`."""
    if size > LIMITS[what]:
        raise InputError(f"{name} is too large: {size:,} {what}, where the limit is {LIMITS[what]:,}. {cure}")


def is_workbook(archive: bytes) -> bool:
    parts = zipfile.ZipFile(io.BytesIO(archive)).namelist()
    return "[Content_Types].xml" in parts or "content.xml" in parts


def chosen(wanted: Sequence[str], names: list[str]) -> list[str]:
    """Returns the sheets that are `wanted` by name, or by their number from 1."""
    numbered = {str(at + 1): name for at, name in enumerate(names) if not matches(str(at + 1), names)}
    return list(dict.fromkeys(numbered.get(one) or resolve("sheet", one, names) for one in wanted))


def open_workbook(content: bytes, name: str, wanted: Sequence[str]) -> Opened:
    try:
        content, too_large = _repaired(content, name) if content.startswith(b"PK") else (content, {})
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError as error:
        raise InputError(
            f"Cannot open {name} as a workbook ({error}). Save it again as xlsx, without a password."
        ) from None
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible and not wanted]
    names = [sheet.name for sheet in sheets if sheet.name not in hidden]
    grids, faults, cells = [], [], 0
    for title in chosen(wanted, names) if wanted else names:
        try:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        except CalamineError as error:
            unreadable = f"cannot open it ({error}). Save the workbook again as xlsx."
            problem = next((fault for part, fault in too_large.items() if part in str(error)), unreadable)
            faults.append(InputError(f"{name}, sheet '{title}': {problem}"))
            continue
        within(cells := cells + (sheet.total_height + 1) * (sheet.total_width + 1), "cells", name)
        grids.append(Grid(np.array(sheet.to_python(skip_empty_area=False), object, ndmin=2), name, title))
    return Opened(grids, "workbook", [(sheet, "hidden") for sheet in hidden], faults)


def _repaired(content: bytes, name: str) -> tuple[bytes, dict[str, str]]:
    """Returns the archive without what the library gets wrong, and the fault of each part too large for it.

    The library runs raised text into the rest, so that 44.1 with a note 3 would become 44.13, and it refuses
    an extent without columns, which LibreOffice writes.
    """
    archive, changed, too_large = zipfile.ZipFile(io.BytesIO(content)), {}, {}
    within(sum(part.file_size for part in archive.infolist()), "unpacked bytes", name)
    parts = archive.namelist()
    sheets = list(filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, parts))
    if "content.xml" in parts:
        _check_size(_ods_cells(archive, "content.xml"), name)
    for part in [part for part in parts if part == "xl/sharedStrings.xml"] or sheets:
        if b'"superscript"' in (xml := archive.read(part)):
            changed[part] = _RAISED_RUN.sub(_as_note_mark, xml.decode()).encode()
    for part in sheets:
        with archive.open(part) as sheet:
            if _ROWS_ONLY.search(sheet.read(4096)):
                changed[part] = _ROWS_ONLY.sub(b"", changed.get(part) or archive.read(part), count=1)
        try:
            _check_size(_xlsx_cells(archive, part), "it")
        except InputError as fault:
            too_large[part] = str(fault)
            # Broken on purpose, so that the library's error tells which sheet this part is.
            changed[part] = f"<worksheet><sheetData><row><c t='{part}'><v>0</v></c>".encode()
    if not changed:
        return content, {}
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        for part in parts:
            copy.writestr(part, changed.get(part) or archive.read(part))
    return rewritten.getvalue(), too_large


def _as_note_mark(run: re.Match) -> str:
    mark = run[2].strip().strip("()[]")
    return run[1] + (mark.translate(_RAISED) if mark.lstrip("-").isdecimal() or not mark else f"[{mark}]")


def _check_size(filled: Iterator[tuple[int, int]], name: str) -> None:
    """Refuses a sheet with a stray far cell, since the library allocates the whole rectangle."""
    rows = columns = 0
    for row, column in filled:
        rows, columns = max(rows, row), max(columns, column)
        if rows * columns > LIMITS["cells"]:
            cure = f"Delete stray cells, such as cell {address(row - 1, column - 1)}."
            within(rows * columns, "cells", name, cure)


def _xlsx_cells(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, int]]:
    """Yields the filled cells' rows and columns, unless the sheet declares a small extent."""
    with archive.open(part) as sheet:
        declared = re.search(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', sheet.read(4096))
    if not declared or _column_number(declared[1]) * int(declared[2]) > LIMITS["cells"]:
        for cell in re.finditer(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)', archive.read(part)):
            yield int(cell[2]), _column_number(cell[1])


def _ods_cells(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, int]]:
    """Yields the last filled cell of each row. One tag may stand for many rows or cells."""
    for sheet in archive.read(part).split(b"</table:table>"):
        height = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            height += int(times[1]) if (times := re.search(rb'rows-repeated="(\d{1,12})"', row)) else 1
            if (last := row.rfind(b"office:value-type")) >= 0:
                used = row[: row.find(b">", last)]
                more = sum(int(n) - 1 for n in re.findall(rb'columns-repeated="(\d{1,12})"', used))
                yield height, used.count(b"<table:table-cell") + more


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**place for place, code in enumerate(reversed(letters)))
