"""SheetTable: the header rows and the body around a row or a column of years."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import numpy as np

from joulecast.data.finder.cells.grid import Grid, last_marked, text
from joulecast.data.finder.cells.numbers import is_missing, is_mistyped_number, is_number, is_word
from joulecast.data.finder.cells.periods import (
    counts_years,
    header_periods,
    part_of_year,
    period,
    periods,
    stamps_of,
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
    status_of_caption,
    unit_in,
)

MOST_HEADERS = 5
_SEARCHED_HEADINGS = 500  # rows
_NOTED_YEAR = re.compile(r"((?:1[89]|20)\d\d) ?[1-9]\d?(?:, ?\d\d?)*")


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
    found = _with_noted_years(header_periods(grid.cells[row], grid.notes)[0], grid.cells[row])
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
        found = _with_group_years(found, grid.cells[row], list(zip(*lower, strict=True)))
    if years == len(columns):
        _mark_captioned_years(found, grid, row)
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
        found = _with_noted_years(periods(grid.cells[start:, column], grid.notes), grid.cells[start:, column])
        found = found[: _end_down(grid.cells[start:], found["year"] > 0, column)]
    return SheetTable(grid, sorted(headers), names, start + np.arange(len(found)), found, year_column=column)


def year_captions(grid: Grid, year_row: int, found: np.ndarray) -> Iterator[tuple[int, dict[int, str]]]:
    """Yields the row over the years and then the row under them, each with its words by column."""
    columns = np.flatnonzero(found["year"])
    for row in (year_row - 1, year_row + 1):
        if 0 <= row < len(grid.cells) and not _has_numbers(grid.cells[row, columns]):
            yield row, {c: text(grid.cells[row, c]) for c in columns.tolist() if is_word(grid.cells[row, c])}


def _mark_captioned_years(found: np.ndarray, grid: Grid, year_row: int) -> None:
    """Gives the status of a caption such as `Target` to its year and later ones, up to the next caption."""
    stamps = stamps_of(found)
    dated = np.flatnonzero(stamps)
    earliest = int(dated[stamps[dated].argmin()])
    for row, captions in year_captions(grid, year_row, found):
        labels = filter(None, grid.texts(row)[: dated[0]])
        if any(role_of(label) is Role.UNKNOWN and not is_unit(label) for label in labels):
            continue  # a series of words, or a title
        if row > year_row and len(captions) == 1 and _is_heading(grid, row, min(captions), found["year"]):
            continue
        for start, end in pairwise([*captions, len(found)]):
            status = status_of_caption(captions[start])
            if status and captions[start] != captions.get(earliest):  # that one is about the whole table
                found["status"][start:end][stamps[start:end] >= stamps[start]] = status


def _is_heading(grid: Grid, row: int, column: int, years: np.ndarray) -> bool:
    """Tells whether a lone word under a year heads rows: the next year follows it, or more such words."""
    below = grid.cells[row + 1 : row + _SEARCHED_HEADINGS]
    alone = below[(below != "").sum(axis=1) == 1, column]
    return years[column] + 1 in years or any(map(is_word, alone))


def _with_noted_years(found: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Reads `19968` between 1995 and 1997 as 1996 with a note's number, and so `199611` among years."""
    whole = (found["year"] > 0) & (found["part"] == 0)
    doubtful = np.flatnonzero(~whole & (whole.sum() > (found["part"] > 0).sum()))
    noted = {at: match for at in doubtful[:5000] if (match := _NOTED_YEAR.fullmatch(text(cells[at])))}
    if not noted:
        return found
    years = found["year"] * whole
    years[list(noted)] = [int(match[1]) for match in noted.values()]
    places = np.flatnonzero(years)
    steps = np.diff(years[places])
    usual = {step for step in steps[whole[places[1:]] & whole[places[:-1]]] if abs(step) <= 10} or {1, -1}
    in_months = set(found["year"][(found["part"] > 0) & ~np.isin(np.arange(len(found)), list(noted))])
    for at, place in zip(noted, np.searchsorted(places, list(noted)), strict=True):
        around = steps[max(place - 1, 0) : place + 1].astype(int)
        between = len(around) == 2 and around.prod() > 0
        is_month = found["part"][at] > 0 and (years[at] in in_months or not around.all())
        if (between or (not usual.isdisjoint(around) and (0 in usual or around.all()))) and not is_month:
            found["year"][at], found["part"][at] = years[at], 0
    return found


def _with_group_years(found: np.ndarray, captions: np.ndarray, names: list[tuple]) -> np.ndarray:
    """Gives a year that is written once to all the columns of its group, which have `names` under it.

    It stands over the first of them, unless names that recur further on show that the group began before.
    """
    dated, places = np.flatnonzero(found["year"]), np.arange(len(found))
    named = np.array([any(name) for name in names])
    start, later = dated[0], set(names[dated[0] + 1 : dated[-1] + 1])
    while start > 1 and named[start - 1] and names[start - 1] in later and captions[start - 1] == "":
        start -= 1
    if start == dated[0]:
        return found[np.where(named, last_marked(captions != ""), places)]
    pairs = zip(names[dated[0] + 1 : dated[1]], names[dated[-1] + 1 :], strict=False)
    beyond = len(list(takewhile(lambda pair: pair[0] == pair[1] not in names[start : dated[0]], pairs)))
    ends = np.flatnonzero(captions != "")
    caption = np.append(ends, 0)[np.searchsorted(ends + beyond, places)]  # the first column holds no year
    return found[np.where(named & (places >= start), caption, places)]


def _is_lower_header(grid: Grid, row: int, columns: np.ndarray, years: int) -> bool:
    """Whether a row under the years holds names, quarters or units, and is no heading or series."""
    words = [text(cell) for cell in grid.cells[row, columns[0] :] if is_word(cell)]
    if not words or any(map(is_number, grid.cells[row, columns])) or any(map(is_mistyped_number, words)):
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
    near = (text(grid.cells[row, column]) for row in rows if not any(map(is_number, grid.cells[row])))
    return next((name for name in near if role_of(name) in (*NAMING, Role.UNIT, Role.SCALE, Role.CODE)), "")


def _end_across(grid: Grid, header: int, start: int, first: int) -> int:
    """Returns the row where the same years or another table's column names stand, or the grid's end."""
    cells = grid.cells
    again, follows_gap = cells[start:, first] == cells[header, first], cells[start - 1 : -1, first] == ""
    for row in (start + np.flatnonzero((again | follows_gap) & (cells[start:, first] != ""))).tolist():
        if grid.texts(row)[first:] == grid.texts(header)[first:]:
            return row
        apart = not _has_numbers(cells[row - 1, first:])
        if apart and _names_columns(cells[row], first) and _has_numbers(cells[start:row, first:]):
            return row
    return len(cells)


def _has_numbers(cells: np.ndarray) -> bool:
    return any(map(is_number, cells.flat))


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
        worded = len(right) > _has_numbers(cells[row - 1]) and all(map(is_word, right))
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
    apart = not _has_numbers(cells[row - 1])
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
