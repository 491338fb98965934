"""Finds each table in a grid, and which way its years run."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from joulecast.core.errors import InputError
from joulecast.data.finder.across import is_year_row, lay_out_across
from joulecast.data.finder.down import lay_out_down
from joulecast.data.finder.grid import Grid, address, sample, text
from joulecast.data.finder.layout import Layout
from joulecast.data.finder.periods import is_timeline, period, periods
from joulecast.data.finder.sides import apart_columns, cut_at
from joulecast.data.finder.values import is_number
from joulecast.data.finder.vocabulary import Role, role_of
from joulecast.data.names import matches, resolve
from joulecast.data.spec import Reading

SEARCHED_ROWS = 200  # a table must start within so many rows of the top, or of the table before it
_SEARCHED_COLUMNS = 12  # for a column of years that is not called so


class YearColumn(NamedTuple):
    first: int  # the first row with a year
    column: int
    header: int | None  # the row where a word such as Year says so


def find_tables(grid: Grid, reading: Reading) -> tuple[list[Layout], list[str]]:
    """The tables, and lines for `inspect` on the parts of the grid that hold none."""
    layouts: list[Layout] = []
    skipped: list[str] = []
    if not grid.cells.size or (reading.header_row or 0) >= len(grid.cells):
        return layouts, skipped
    below = reading.model_copy(update={"header_row": None})
    for part in (part for side in cut_at(grid, apart_columns(grid)) for part in _twins(side, reading)):
        while layout := _first_table(part, below if part.top else reading):
            layouts.append(layout)
            if not layout.more_below:
                break
            part = part.part(top=layout.end)
        else:
            skipped.append(f"from cell {address(part.top, part.left)}: no table of years")
    return layouts, skipped


def _twins(grid: Grid, reading: Reading) -> list[Grid]:
    """The grid, cut where a second table with its own column of years begins."""
    down = None if reading.year_column or reading.layout == "across" else _named_column(grid, reading)
    if down is None or down.header is None:
        return [grid]
    names = grid.texts(down.header)
    twins = [c for c, name in enumerate(names) if name == names[down.column] and c > down.column]
    twins = [c for c in twins if any(names[c + 1 :]) and any(names[down.column + 1 : c])]
    margin = sum(map(bool, names[: down.column]))
    return cut_at(grid, [column - margin for column in twins])


def _first_table(grid: Grid, reading: Reading) -> Layout | None:
    may_run_down = reading.layout != "across"
    may_run_across = reading.layout != "down" and not reading.year_column
    down = _named_column(grid, reading) if may_run_down else None
    last = down.first + 1 if down else min(len(grid.cells), SEARCHED_ROWS)
    rows = [reading.header_row - 1] if reading.header_row else range(last)
    row = next((row for row in rows if is_year_row(grid.cells[row])), None) if may_run_across else None
    if may_run_down and not down:
        down = _unnamed_column(grid, reading, last if row is None else row + 1)
    if down and (row is None or _runs_down(grid, down, row)):
        return lay_out_down(grid, down.first, down.column, reading)
    return None if row is None else lay_out_across(grid, row, reading)


def _runs_down(grid: Grid, down: YearColumn, row: int) -> bool:
    """Settles it where values that look like years make both a row and a column of them."""
    if down.header is not None:
        return down.header != row
    dated = periods(grid.cells[row]).year > 0
    dated[down.column] = False
    return row > down.first or (
        row > 0 and all(cell != "" and not is_number(cell) for cell in grid.cells[row - 1, dated])
    )


def _named_column(grid: Grid, reading: Reading) -> YearColumn | None:
    """A column of years under a header that says so, or that the user named."""
    rows = [reading.header_row - 1] if reading.header_row else range(min(len(grid.cells), SEARCHED_ROWS))
    seen: list[str] = []
    for row in rows:
        names = {c: text(cell) for c, cell in enumerate(grid.cells[row]) if isinstance(cell, str) and cell}
        if reading.year_column:
            wanted = matches(reading.year_column, list(names.values()))
            columns = [c for c, name in names.items() if name in wanted]
            seen += names.values() if len(names) > 1 and not seen else ()
        else:
            columns = [c for role in (Role.YEAR, Role.DATE) for c in names if role_of(names[c]) is role]
        for column in columns:
            if (first := _first_year(grid, range(row + 1, row + 13), column)) is not None:
                below = grid.cells[first : first + 100, column]
                if (periods(below[below != ""]).year > 0).mean() > 0.3:
                    return YearColumn(first, column, row)
        if sum(map(is_number, grid.cells[row, :30])) > 1:  # the headers are behind us
            break
    wanted_name = reading.year_column if not re.fullmatch("[A-Za-z]{0,2}", reading.year_column or "") else ""
    if wanted_name and not (grid.sheet or grid.top or grid.left):
        name = resolve("column", wanted_name, seen)
        raise InputError(f"{grid.place}: the column '{name}' holds no years. Choose another --year-column.")
    return None


def _unnamed_column(grid: Grid, reading: Reading, stop: int) -> YearColumn | None:
    width = grid.cells.shape[1]
    columns = list(range(min(width, _SEARCHED_COLUMNS)))
    if reading.year_column:
        columns = [c for c in range(width) if grid.letter(c) == reading.year_column.upper()]
    for column in columns:
        if (first := _first_year(grid, range(reading.header_row or 0, stop), column)) is not None:
            cells = np.append(grid.cells[first:, column][:30], sample(grid.cells[first + 30 :, column], 30))
            found = periods(cells[cells != ""])
            timeline = is_timeline(found[np.arange(np.flatnonzero(found.year)[-1] + 1)])
            if reading.year_column or (timeline and not _is_register(grid, first, column)):
                return YearColumn(first, column, None)
    return None


def _is_register(grid: Grid, first: int, column: int) -> bool:
    """A list of things with a year each, such as countries and their latest census."""
    names, years = grid.cells[first : first + 50, 0], periods(grid.cells[first : first + 50, column]).year
    steps = np.diff(years[years > 0])
    in_order = (steps >= 0).all() or (steps <= 0).all()
    return column > 0 and not in_order and len(set(names)) == len(names) and not any(map(is_number, names))


def _first_year(grid: Grid, rows: range, column: int) -> int | None:
    """The first row with a year in this column that is no title: it has values, or a year follows."""
    cells = grid.cells
    for row in range(rows.start, min(rows.stop, len(cells))):
        if period(cells[row, column]).year:
            followed = row + 1 < len(cells) and period(cells[row + 1, column]).year
            if followed or any(is_number(cell) for c, cell in enumerate(cells[row]) if c != column):
                return row
    return None
