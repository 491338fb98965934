"""SheetTable: the header rows and the body around a row or a column of years."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from joulecast.data.finder.cells.grid import Grid, text
from joulecast.data.finder.cells.numbers import (
    has_numbers,
    is_missing,
    is_mistyped_number,
    is_number,
    is_word,
)
from joulecast.data.finder.cells.periods import (
    counts_years,
    header_periods,
    part_of_year,
    period,
    periods,
    steps_like_years,
)
from joulecast.data.finder.cells.vocabulary import (
    NAMING,
    PROJECTION,
    TIMES,
    Role,
    is_remark,
    is_unit,
    role_of,
    status_of,
    unit_in,
)
from joulecast.data.finder.tables.years import mark_captioned_years, with_group_years, with_noted_years

MOST_HEADERS = 5


@dataclass(frozen=True, eq=False)
class SheetTable:
    """One table of a sheet. Its years are in `year_row`, in `year_column`, or else in the sheet's name."""

    grid: Grid
    headers: list[int]
    names: list[str]  # of each column
    body: np.ndarray  # the rows under the headers, down to the next table
    periods: np.ndarray  # of each column, if there is a `year_row`; else of each row of the body
    year_row: int | None = None
    year_column: int | None = None

    @property
    def top(self) -> int:
        """The first row that is no title."""
        return min([*self.headers, *self.body[:1]])

    @property
    def description(self) -> str:
        if self.year_column is not None:
            return f"years down column {self.grid.letter(self.year_column)}"
        row = self.year_row
        return "one year" if row is None else f"years across row {self.grid.top + row + 1}"

    def cut_at(self, row: int) -> SheetTable:
        """Returns the table as far as `row`, where the header of another stands."""
        kept = self.body < row
        found = self.periods[kept] if self.year_row is None else self.periods
        return replace(self, body=self.body[kept], periods=found)

    @property
    def more_below(self) -> bool:
        return max([*self.headers, *self.body[-1:]]) + 1 < len(self.grid.cells)

    @property
    def end(self) -> int:
        """The row after its last number. The titles of the next table may follow."""
        rows = (row for row in self.body[::-1] if sum(map(is_number, self.grid.cells[row, 1:])))
        return int(next(rows, max([*self.headers, *self.body[:1]]))) + 1


def table_across(grid: Grid, row: int) -> SheetTable:
    """Returns the table whose years run across `row`."""
    found = with_noted_years(header_periods(grid.cells[row], grid.notes)[0], grid.cells[row])
    columns = np.flatnonzero(found["year"])
    years = len(set(found[["year", "part"]][columns].tolist()))
    headers = [row]
    for above in range(row - 1, max(row - MOST_HEADERS, -1), -1):  # over years that repeat, or `Projections`
        words = [text(cell) for cell in grid.cells[above, columns[0] :] if is_word(cell)]
        fits = len(words) > 1 and headers[0] == above + 1 if len(headers) > 1 else words and above >= row - 2
        if fits and (years < len(columns) or all(status_of(word) is not None for word in words)):
            headers.insert(0, above)
    while (below := headers[-1] + 1) < len(grid.cells) and _is_lower_header(grid, below, columns, years):
        headers.append(below)
    start = below + (below < len(grid.cells) and _numbers_columns(grid.cells[below : below + 2]))
    end = _end_across(grid, row, start, columns[0])
    if lower := [grid.texts(header) for header in headers if header > row]:
        found = with_group_years(found, grid.cells[row], list(zip(*lower, strict=True)))
    if years == len(columns):
        mark_captioned_years(found, grid, row)
    first = int((found["year"] > 0).argmax())
    names = [_label_header(grid, row, c) for c in range(first)] + grid.texts(row)[first:]
    return SheetTable(grid, headers, names, np.arange(start, end), found, row)


def table_down(
    grid: Grid, first: int, column: int | None, header_row: int | None, year: str = ""
) -> SheetTable:
    """Returns the table whose values start in row `first`. Without a `column`, all are of one `year`."""
    headers = _headers_over(grid, first, column or 0, header_row)
    texts = [grid.texts(row) for row in headers] or [[""] * grid.cells.shape[1]]
    names = [next(filter(None, cells), "") for cells in zip(*texts, strict=True)]
    start = max(headers, default=first - 1) + 1
    if column is None:
        found = periods(np.full(len(grid.cells) - start, year, object))
    else:
        found = with_noted_years(periods(grid.cells[start:, column], grid.notes), grid.cells[start:, column])
        found = found[: _end_down(grid.cells[start:], found["year"] > 0, column)]
    return SheetTable(grid, sorted(headers), names, start + np.arange(len(found)), found, year_column=column)


def _is_lower_header(grid: Grid, row: int, columns: np.ndarray, years: int) -> bool:
    """Whether a row under the years holds names, quarters or units, and is no heading or series."""
    words = [text(cell) for cell in grid.cells[row, columns[0] :] if is_word(cell)]
    if not words or has_numbers(grid.cells[row, columns]) or any(map(is_mistyped_number, words)):
        return False
    if all(status_of(word) is not None for word in words):
        return True
    return len(words) > years or (len(words) > 1 and all(is_unit(w) or part_of_year(w) for w in words))


def _numbers_columns(rows: np.ndarray) -> bool:
    """Whether the first row is (1), (2), (3), or is 1, 2, 3 without the name that the next row has."""
    names = list(filter(None, map(text, rows[0])))
    forms = ["({})", *["{}"] * any(map(is_word, rows[-1]))]
    return len(names) > 2 and any(names == [f.format(n + 1) for n in range(len(names))] for f in forms)


def _label_header(grid: Grid, header: int, column: int) -> str:
    """Returns a label column's name, which may be just above or below if the corner says TIME or nothing."""
    corner = text(grid.cells[header, column])
    if (parts := re.fullmatch(r"(.*)[\\/](.*)", corner)) and role_of(parts[2].strip()) in TIMES:
        return parts[1].strip()
    if (unit := unit_in(corner)) and role_of(bare := corner[: corner.rindex(unit)].strip(" ,([")) in NAMING:
        return bare
    if corner and role_of(corner) not in TIMES:
        return corner
    rows = (row for row in (header + 1, header - 1) if 0 <= row < len(grid.cells))
    near = (text(grid.cells[row, column]) for row in rows if not has_numbers(grid.cells[row]))
    return next((name for name in near if role_of(name) in (*NAMING, Role.UNIT, Role.SCALE, Role.CODE)), "")


def _end_across(grid: Grid, header: int, start: int, first: int) -> int:
    """Returns the row where the same years or another table's column names stand, or the grid's end."""
    cells = grid.cells
    again, follows_gap = cells[start:, first] == cells[header, first], cells[start - 1 : -1, first] == ""
    for row in (start + np.flatnonzero((again | follows_gap) & (cells[start:, first] != ""))).tolist():
        if grid.texts(row)[first:] == grid.texts(header)[first:]:
            return row
        apart = not has_numbers(cells[row - 1, first:])
        if apart and _names_columns(cells[row], first) and has_numbers(cells[start:row, first:]):
            return row
    return len(cells)


def _names_columns(cells: np.ndarray, first: int) -> bool:
    """Whether a row names another table's columns, and is no heading, row of units or remarks."""
    names = [text(cell) for cell in cells[first:] if cell != ""]
    if not all(map(is_word, names)) or any(map(is_mistyped_number, names)):
        return False
    return (role_of(text(cells[0])) in TIMES and not is_unit(names[0])) or len(set(names)) == len(names) > 1


def _end_down(cells: np.ndarray, dated: np.ndarray, column: int) -> int:
    """Returns the row where another table's header stands, or the end of the cells."""
    first, last = dated.argmax(), len(dated) - dated[::-1].argmax()
    for row in first + np.flatnonzero(~dated[first:]):
        right = [cell for cell in cells[row, column + 1 :] if cell != ""]
        worded = len(right) > has_numbers(cells[row - 1]) and all(map(is_word, right))
        is_header = role_of(text(cells[row, column])) in TIMES or (worded and cells[row, column] == "")
        if (is_header and row < last) or _starts_table_across(cells, dated, row, column):
            return int(row)
    return len(cells)


def _starts_table_across(cells: np.ndarray, dated: np.ndarray, row: int, column: int) -> bool:
    """Tells whether a row under a column of years holds another table's years, and not totals or the like."""
    filled = column + 1 + np.flatnonzero(cells[row, column + 1 :] != "")
    right = cells[row, filled]
    in_a_row = counts_years(right)
    if not in_a_row and not steps_like_years(right):
        return False
    apart = not has_numbers(cells[row - 1])
    if dated[row + 1 : row + 2].any():  # the column of years goes on
        return in_a_row and apart
    corner = text(cells[row, column])
    wider = (cells[:row, filled[-1]] == "").all()
    return wider or (apart and len(right) > 2) or not corner or role_of(corner) in (*NAMING, *TIMES)


def _headers_over(grid: Grid, first: int, corner: int, header_row: int | None) -> list[int]:
    """Returns the header rows over `first`, the main one first. `corner` is the column of years."""
    above = {row: grid.texts(row) for row in range(max(first - 30, 0), first)}
    named = {row: [c for c, name in enumerate(texts) if name and c != corner] for row, texts in above.items()}
    right = {row: [c for c in named[row] if c > corner] for row in above}
    units = [row for row in above if sum(is_unit(above[row][c]) for c in right[row]) * 2 > len(right[row])]
    wordy = [row for row in above if named[row] and not _is_values([above[row][c] for c in named[row]])]
    # A heading such as a country's name may stand between the header and the first year.
    full = [row for row in wordy if named[row][-1] > corner or len(named[row]) > 1]
    anchors = [row for row in above if role_of(above[row][corner]) in TIMES and row >= first - 12]
    facts = [row for row in above if named[row] and above[row][corner]]  # Title, Unit, Next release
    title = next((row for row in facts if role_of(above[row][corner]) is Role.SERIES), None)
    if len(facts) > 3 and title is None:
        title = next((row for row in wordy if not above[row][corner] and row + 1 == facts[0]), None)
    facts = [row for row in facts if title is not None and row > title]
    if header_row:
        main = header_row - 1 - grid.top
    elif title is not None and len(facts) > 1 and not any(named[row] for row in anchors):
        return [title, *(row for row in facts if role_of(above[row][corner]) in (Role.UNIT, Role.ENTITY))]
    elif anchors:
        main = anchors[-1]
    elif full := full or wordy:
        main = full[-1] - (full[-1] in units and full[-1] - 1 in full)
    else:
        return []
    rows = [main, *(row for row in full if row > main and not is_remark(above[row][0]))][:MOST_HEADERS]
    while not header_row and len(rows) < MOST_HEADERS and (beyond := right.get(row := min(rows) - 1)):
        indented = beyond[0] > corner + 1 and not above[row][0] and row not in units
        spans = len(beyond) > 1 or indented
        if not spans and any(named[lower] and lower not in units for lower in rows):  # so it is a title
            break
        rows.append(row)
    return rows


def _is_values(texts: list[str]) -> bool:
    """Whether a row ends in values, as a row of data does even if its year is mistyped."""
    if period(texts[-1]).status == PROJECTION:  # `2030 (target)` is a name, and no number with a note
        return False
    return any(map(is_number, texts)) and (is_number(texts[-1]) or is_missing(texts[-1]))
