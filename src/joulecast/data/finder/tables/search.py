"""Finds each table in a sheet, and which way its years run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from joulecast.core.errors import InputError
from joulecast.data.finder.cells.grid import Grid, sample, text
from joulecast.data.finder.cells.numbers import has_numbers, is_number, is_word
from joulecast.data.finder.cells.periods import (
    counts_years,
    header_periods,
    is_timeline,
    period,
    periods,
    serial_dates,
    years_in,
)
from joulecast.data.finder.cells.vocabulary import PROJECTION, TIMES, Role, role_of
from joulecast.data.finder.tables.extent import SheetTable, table_across, table_down
from joulecast.data.names import matches, resolve
from joulecast.data.spec import ReadOptions

SEARCHED_ROWS = 200  # a table must start within so many rows of the top, or of the table before it
_SEARCHED_COLUMNS = 12  # for a column of years that is not called so
Corner = tuple[int, int]  # a row of a sheet, and the first column of its table


class YearColumn(NamedTuple):
    first: int  # the first row with a year
    column: int
    header: int | None  # the row where a word such as Year says so


def find_tables(
    sheet: Grid, options: ReadOptions, year: str, headers: Collection[Corner]
) -> list[SheetTable]:
    """Returns a sheet's tables, each ending before any known `headers`. `year` is the sheet's, if any."""
    if not sheet.cells.size or (options.header_row or 0) >= len(sheet.cells):
        return []
    if tables := list(_tables(sheet, options, headers)):
        return tables
    if dated := _with_serials_as_dates(sheet):
        return list(_tables(dated, options, headers))
    for part, its_year in [(sheet, year)] if year else _year_blocks(sheet):
        header_row = None if part.top else options.header_row
        rows = range(header_row or 1, min(len(part.cells), SEARCHED_ROWS))
        numbers = ((row, set(map(text, filter(is_number, part.cells[row, 1:])))) for row in rows)
        if first := next((row for row, found in numbers if found - {its_year}), None):
            tables.append(table_down(part, first, None, header_row, its_year))
    return tables


def _year_blocks(sheet: Grid) -> list[tuple[Grid, str]]:
    """Splits a sheet that has a table for each year, one under another, into those and their years."""
    rows = np.flatnonzero((sheet.cells != "").sum(axis=1) == 1)[:1000].tolist()
    years = years_in(["".join(sheet.texts(row)) for row in rows])
    starts = {row: year for row, year in zip(rows, years, strict=True) if year}
    spans = pairwise([0, *list(starts)[1:], len(sheet.cells)])
    blocks = (replace(sheet, cells=sheet.cells[top:end], top=top) for top, end in spans)
    return list(zip(blocks, starts.values(), strict=False))


def _tables(sheet: Grid, options: ReadOptions, headers: Collection[Corner]) -> Iterator[SheetTable]:
    below = options.model_copy(update={"header_row": None})
    for side in _cut_at(sheet, _side_table_starts(sheet)):
        for part in _cut_at(side, _second_year_columns(side, options)):
            while len(part.cells) and (table := _first_table(part, below if part.top else options)):
                for row in (row - part.top for row, left in headers if left == part.left):
                    table = table.cut_at(row) if row > table.body[:1].sum() else table
                yield table
                part = part.part(top=table.end if table.more_below else len(part.cells))


def _with_serials_as_dates(grid: Grid) -> Grid | None:
    cells = grid.cells.copy()
    for line in (*cells.T[:_SEARCHED_COLUMNS], *cells[:30]):
        if serial_dates(line[:60]) and (dates := serial_dates(line)):
            line[:] = [dates.get(cell, cell) for cell in line]
            return replace(grid, cells=cells)
    return None


def _cut_at(grid: Grid, columns: list[int]) -> list[Grid]:
    return [grid.part(left=left, right=right) for left, right in pairwise([0, *columns, grid.cells.shape[1]])]


def _side_table_starts(grid: Grid) -> list[int]:
    """Returns the columns where a separate table starts after an empty column that is no mere spacer."""
    cells = grid.cells[:60]
    filled = (cells != "").sum(axis=0)
    starts = (np.flatnonzero((filled[:-1] == 0) & (filled[1:] > 0)) + 1).tolist()
    cuts = [0]
    for start, stop in pairwise([*starts, len(filled)]):
        height = sum(sum(map(is_number, row[:30])) > 1 for row in cells[:, cuts[-1] : start])
        if height and _stands_alone(cells[:, start:stop], height):
            cuts.append(start)
    return cuts[1:]


def _stands_alone(block: np.ndarray, height: int) -> bool:
    """Whether a block has its own years, or is a list of names and numbers no higher than the table."""
    first, rest = block[:, 0], block[:, 1:30]
    if not has_numbers(rest):
        return False
    if has_numbers(first):
        return counts_years(filter(is_number, first))
    lines = (*rest, *(filter(is_number, column) for column in rest.T))
    names = [name for name, row in zip(first, rest, strict=True) if is_word(name) and has_numbers(row)]
    return any(map(counts_years, lines)) or (len(names) > 0 and sum(map(is_word, first)) <= height)


def _second_year_columns(grid: Grid, options: ReadOptions) -> list[int]:
    """Returns the columns where a second table with its own column of years begins."""
    down = None if options.year_column or options.layout == "across" else _named_column(grid, options)
    if down is None or down.header is None:
        return []
    names = grid.texts(down.header)
    twins = [c for c, name in enumerate(names) if name == names[down.column] and c > down.column]
    margin = sum(map(bool, names[: down.column]))
    return [c - margin for c in twins if any(names[c + 1 :]) and any(names[down.column + 1 : c])]


def _first_table(grid: Grid, options: ReadOptions) -> SheetTable | None:
    may_run_down = options.layout != "across"
    down = _named_column(grid, options) if may_run_down else None
    last = down.first + 1 if down else min(len(grid.cells), SEARCHED_ROWS)
    rows = [options.header_row - 1] if options.header_row else range(last)
    if options.layout == "down" or options.year_column:
        rows = []
    row = next((row for row in rows if _is_year_row(grid.cells[row])), None)
    if may_run_down and not down:
        down = _unnamed_column(grid, options, last if row is None else row + 2)
    if down and (row is None or _runs_down(grid, down, row)):
        return table_down(grid, down.first, down.column, options.header_row)
    return None if row is None else table_across(grid, row)


def _is_year_row(cells: np.ndarray) -> bool:
    filled = cells[cells != ""][:120]
    if len(filled) < 2 or re.search(r"(?i)\b(start|end|release|updated?)( date)?:?$", text(filled[0])):
        return False  # a fact about each column, not its period
    return is_timeline(header_periods(filled)[0])


def _runs_down(grid: Grid, down: YearColumn, row: int) -> bool:
    """Whether the years run down, where both a row and a column look like years."""
    found = periods(grid.cells[row])
    dated = found["year"] > 0
    # Years inside names, such as the base years of prices or `2030 (target)`, are no timeline.
    if not dated[down.column] and (found["status"][dated] == PROJECTION).all():
        return True
    if down.header is not None:
        below = periods(grid.cells[row + 1 : row + 14, down.column])["year"]  # Year may be the row's caption
        return down.header != row and (row != down.first or bool(below.any()))
    dated[down.column] = False
    named = row > 0 and all(cell != "" and not is_number(cell) for cell in grid.cells[row - 1, dated])
    return row > down.first or (row == down.first and named)


def _named_column(grid: Grid, options: ReadOptions) -> YearColumn | None:
    """Finds a column of years under a header that says so, or that the user named."""
    rows = [options.header_row - 1] if options.header_row else range(min(len(grid.cells), SEARCHED_ROWS))
    seen: list[str] = []
    for row in rows:
        names = {c: text(cell) for c, cell in enumerate(grid.cells[row]) if isinstance(cell, str) and cell}
        if options.year_column:
            wanted = matches(options.year_column, list(names.values()))
            columns = [c for c, name in names.items() if name in wanted]
            seen += names.values() if len(names) > 1 and not seen else ()
        else:
            columns = [c for role in (*TIMES, Role.MONTH) for c in names if role_of(names[c]) is role]
        for column in columns:
            if (first := _first_year(grid, range(row + 1, row + 13), column)) is not None:
                below = grid.cells[first : first + 100, column]
                if (periods(below[below != ""])["year"] > 0).mean() > 0.3:
                    return YearColumn(first, column, row)
        if sum(map(is_number, grid.cells[row, :30])) > 1:  # the headers are behind us
            break
    by_letter = re.fullmatch("[A-Za-z]{0,2}", options.year_column or "")
    if options.year_column and not (by_letter or grid.sheet or grid.top or grid.left):
        name = resolve("column", options.year_column, seen)
        raise InputError(f"{grid.place}: the column '{name}' holds no years. Choose another --year-column.")
    return None


def _unnamed_column(grid: Grid, options: ReadOptions, stop: int) -> YearColumn | None:
    width = grid.cells.shape[1]
    columns = list(range(min(width, _SEARCHED_COLUMNS)))
    if options.year_column:
        columns = [c for c in range(width) if grid.letter(c) == options.year_column.upper()]
    for column in columns:
        if (first := _first_year(grid, range(options.header_row or 0, stop), column)) is not None:
            cells = np.append(grid.cells[first:, column][:30], sample(grid.cells[first + 30 :, column], 30))
            timeline = is_timeline(periods(cells[cells != ""]))
            if options.year_column or (timeline and not _is_register(grid, first, column)):
                return YearColumn(first, column, None)
    return None


def _is_register(grid: Grid, first: int, column: int) -> bool:
    """Whether a column is no timeline: it has no values, or gives each thing a code or a building year."""
    found = periods(grid.cells[first : first + 500, column])
    dated = found["year"] > 0
    others = np.delete(grid.cells[first : first + 500][dated], column, axis=1)
    steps = set(np.diff(found["year"][dated][:50]))
    coded = first and role_of(text(grid.cells[first - 1, column])) in (Role.CODE, Role.LAST_ACTUAL)
    named = (len(set(names)) == len(names) for names in others[:50].T[:12] if all(map(is_word, names)))
    irregular = len(steps) > 1 and not found["part"].any()
    return not has_numbers(others) or (irregular and bool(coded or any(named)))


def _first_year(grid: Grid, rows: range, column: int) -> int | None:
    """Finds the first row with a year in this column that is no title: it has values, or a period follows."""
    cells = grid.cells
    for row in range(rows.start, min(rows.stop, len(cells))):
        if period(cells[row, column]).year:
            valued = any(is_number(cell) for c, cell in enumerate(cells[row]) if c != column)
            if valued or periods(cells[row : row + 2, column])["year"][1:].any():
                return row
    return None
