"""The Excel workbook: a summary, then a sheet for each table with its column names in the first row."""

import io
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import pandas as pd
from rich.cells import cell_len
from xlsxwriter import Workbook

from joulecast.core.result import Result, Table
from joulecast.report.cells import cut, decimals, is_numeric, printable
from joulecast.report.names import safe_names
from joulecast.report.worksheet_rows import with_rows

MOST_ROWS = 5000  # the CSV file has them all
WHOLE = ("forecast", "index", "index_forecast")  # the tables that may be longer,
EXCEL_ROWS = 1_048_575  # up to Excel's limit
SUMMARY = "About"
TEXT_WIDTH = 110  # characters
Styles = Callable[..., Any]  # settings -> the workbook's one format that has them


def workbook(result: Result) -> bytes:
    out = io.BytesIO()
    book = Workbook(out, {"in_memory": True})
    book.set_properties({"title": printable(result.title)})
    style = cache(lambda **settings: book.add_format(settings))
    # Excel keeps the name History for itself.
    wanted = ["observed" if name.casefold() == "history" else name for name in result.tables]
    parts = [
        cut(table, EXCEL_ROWS if name in WHOLE else MOST_ROWS, f"{name}.csv", result.leading)
        for name, table in result.tables.items()
    ]
    tables = dict(zip(safe_names(wanted, 31, [SUMMARY, "history"]), parts, strict=True))
    _write_summary(book.add_worksheet(SUMMARY), result, tables, style)
    looks = [_write_heading(book.add_worksheet(name), table, style) for name, table in tables.items()]
    book.close()
    bodies = {
        f"xl/worksheets/sheet{number}.xml": (table.frame, [look.xf_index for look in own])
        for number, (table, own) in enumerate(zip(tables.values(), looks, strict=True), start=2)
    }
    return with_rows(out, bodies)


def _write_summary(sheet: Any, result: Result, tables: dict[str, Table], style: Styles) -> None:
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 26, style(bold=True, valign="top"))
    sheet.set_column(1, 1, TEXT_WIDTH, style(text_wrap=True, valign="top"))
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.write_string(0, 0, printable(result.title or "Results"), style(bold=True, font_size=15))
    row = 2

    def section(heading: str, lines: Iterable[str], link: bool = False) -> None:
        nonlocal row
        texts = [printable(line) for line in lines if line]
        if link:
            look = style(font_color="#005c91", underline=1, valign="top")
            sheet.write_url(row, 0, f"internal:'{heading}'!A1", look, heading)
        elif texts:
            sheet.write_string(row, 0, heading)
        for place, text in enumerate(texts):
            sheet.write_string(row + place, 1, text)
            sheet.set_row(row + place, 15 * (cell_len(text) // (TEXT_WIDTH - 10) + 1) + 2)
        row += len(texts) + 1 if texts or link else 0

    section("Answer", result.answer)
    section("Cautions", result.cautions)
    section("Findings", result.on())
    section("Detail", result.details)
    for name, table in tables.items():
        section(name, _about(table), link=True)
    section("Data", (*result.fixes, *result.data_notes))
    section("Assumptions", result.assumptions)
    section("Method", result.method)
    section("Repeat this run", [result.command])


def _about(table: Table) -> list[str]:
    units = "; ".join(f"{column}: {unit}" for column, unit in table.units.items() if unit)
    return [printable(line) for line in (table.caption, *table.notes, units and f"Units. {units}") if line]


def _write_heading(sheet: Any, table: Table, style: Styles) -> list[Any]:
    """Writes all of a table's sheet but its rows, and returns each column's format."""
    looks = []
    for place, (name, column) in enumerate(table.frame.items()):
        numeric = is_numeric(column)
        look = style(num_format="0.0%" if name in table.odds else _pattern(column, table.units.get(name, "")))
        longest = 10 if numeric else max((cell_len(str(value)) for value in column.iloc[:200]), default=0)
        sheet.set_column(place, place, min(max(longest, cell_len(str(name)) + 3) + 3, 60), look)
        side = {"align": "right", "indent": 2} if numeric else {}  # clear of the filter's button
        sheet.write_string(0, place, printable(name), style(bold=True, bottom=1, bg_color="#e8f1f7", **side))
        looks.append(look)
    length, width = table.frame.shape
    if width:
        sheet.autofilter(0, 0, length, width - 1)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    # In a box, not in cells, so that sorting, pivot tables and pandas find only the table.
    about = _about(table)[:20]
    height = 20 * sum(cell_len(line) // 55 + 1 for line in about) + 20
    box = {"width": 420, "height": height, "object_position": 3, "line": {"color": "#d5d9de"}}
    sheet.insert_textbox(1, width + 1, "\n".join(about), box)
    return looks


def _pattern(column: pd.Series, unit: str) -> str:
    if not is_numeric(column):
        return "General"
    sizes = column.astype(float).abs()
    places, largest = decimals(column, unit), sizes.max()
    if places is None and largest < 1e7 and sizes[sizes > 0].min() >= 0.01:
        return "#,##0.0##"
    if places is None or largest >= 1e9:  # General narrows to fit the column
        return "General"
    if places == 0:
        return "#,##0" if largest >= 10_000 else "0"
    return "#,##0." + "0" * places
