"""What each column of a table holds: values, labels, or neither."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from joulecast.data.finder.cells.grid import sample, text
from joulecast.data.finder.cells.numbers import (
    has_numbers,
    is_measured,
    is_missing,
    is_mistyped_number,
    is_number,
)
from joulecast.data.finder.cells.periods import (
    header_periods,
    is_mistyped_year,
    part_of_year,
    period,
    stamps_of,
)
from joulecast.data.finder.cells.uses import Use
from joulecast.data.finder.cells.vocabulary import NAMING, RELATIVE, TIMES, Role, role_of, status_of, unit_in
from joulecast.data.finder.roles.labels import HEADER, Label, unmerged, with_parents
from joulecast.data.finder.tables.extent import SheetTable
from joulecast.data.names import fold
from joulecast.data.spec import ReadOptions

_NEVER_VALUES = (Role.CODE, Role.MONTH, Role.UNIT, Role.LAST_ACTUAL)
_COUNTER = re.compile(r"(?i)n[or°]|index|idx|row.*|obs|(\w?|object|.*[ _])id")
_DESCRIBING = (*NAMING, *_NEVER_VALUES, Role.SCALE)


class Columns(NamedTuple):
    values: np.ndarray
    labels: list[int]
    periods: np.ndarray  # of each column of values; empty ones unless the years run across
    above: list[Label]  # for the columns of values
    counters: Mapping[int, Use] = {}  # columns that only count rows or years


def classify_columns(table: SheetTable, options: ReadOptions) -> Columns:
    if table.year_row is not None:
        return _by_years(table, table.year_row)
    values, labels, counters = _by_content(table, options)
    parts = [None if table.names[c].isdecimal() else part_of_year(table.names[c]) for c in values[:40]]
    if len(values) < 40 and set(parts) >= set(range(1, 13)):  # beside twelve months: seasons, changes
        values = values[[part is not None for part in parts]]
    no_periods = np.zeros(len(values), table.periods.dtype)
    return Columns(
        values, labels, no_periods, with_parents(_header_labels(table, table.headers, values)), counters
    )


def _header_labels(table: SheetTable, rows: list[int], columns: np.ndarray) -> list[Label]:
    """Returns a label from each header row. A text may begin over a spacer, and span to the right."""
    grid, labels = table.grid, []
    for row in rows if len(columns) else ():
        cells = _captions(table, row, columns)
        before = grid.cells[row, np.maximum(columns - 1, 0)]
        spacer = np.append(False, np.diff(columns) > 1) & (cells == "") & (row < rows[-1])
        label = Label.typed(grid, np.where(spacer, before, cells), HEADER)
        role = role_of(text(grid.cells[row, table.year_column or 0]))
        if role in (Role.UNIT, Role.ENTITY, Role.CODE, Role.REMARK) and table.year_column is not None:
            label = replace(label, role=role)
        if not label.varies and role_of(label.names[0]) is Role.VALUE:  # no name, but it may have a unit
            labels += [replace(label, role=Role.VALUE), Label.of(label.each(unit_in, object), HEADER, "unit")]
        elif label.examples and all(status_of(name) is not None for name in label.examples):
            labels.append(label.filled_forward() if table.year_row is not None else label)
        elif grid.exact:
            labels.append(label)
        # A lone `Indicator` over all the names is no part of them.
        elif row == rows[-1] or list(map(role_of, label.examples)) != [Role.SERIES]:
            labels += label.unpacked() if label.holds_places else [label]
    return unmerged([label for label in labels if any(label.names)], np.zeros(len(columns), int))


def _captions(table: SheetTable, row: int, columns: np.ndarray) -> np.ndarray:
    """Returns a header row's cells, with a lone one over a recurring group moved to the group's start."""
    cells, lowest = table.grid.cells[row, columns], max(table.headers)
    if row == lowest or cells[0] != "":
        return cells
    starts = [0]
    seen: set[object] = set()
    for at, name in enumerate(table.grid.cells[lowest, columns]):
        if name in seen:
            starts, seen = [*starts, at], set()
        seen.add(name)
    written = np.flatnonzero(cells != "")
    groups = np.searchsorted(starts, written, side="right").tolist()
    if len(starts) < 2 or groups != list(range(1, len(starts) + 1)):
        return cells
    moved = np.full(len(cells), "", object)
    moved[starts] = cells[written]
    return moved


def _by_years(table: SheetTable, row: int) -> Columns:
    """Sorts the columns where years run across: those under a year hold values, and those before labels."""
    grid, found, names = table.grid, table.periods, table.names
    lower = [header for header in table.headers if header > row]
    flags = [any(role_of(text(cell)) is Role.REMARK for cell in cells) for cells in grid.cells[lower].T]
    for again in [] if lower else 1 + np.flatnonzero(np.diff(stamps_of(found)) == 0):  # Y2020F beside Y2020
        flags[again] = not any(map(is_number, set(grid.cells[table.body[:500], again])))
    columns = np.flatnonzero((found["year"] > 0) & ~np.array(flags, bool))
    if not len(columns):
        return Columns(columns, [], found[columns], [])
    first, last = columns[0], columns[-1]
    upper = [header for header in table.headers if header < row]
    if upper and not lower:
        columns = _without_extras(
            columns, found[columns], Label.of(_captions(table, upper[0], columns), HEADER)
        )
    elif lower:
        columns = _without_relative_groups(table, columns, [*upper, row], lower[0])
    above = [label for label in _header_labels(table, upper, columns) if label.varies]
    above = [label if label.role is Role.VALUE else label.filled_forward() for label in above]
    inside = Label.of(header_periods(grid.cells[row])[1][columns], HEADER)
    above += [*[inside] * any(inside.names), *_header_labels(table, lower, columns)]

    def is_figures(column: int) -> bool:
        cells = [cell for cell in grid.cells[table.body[:50], column] if not is_missing(cell)]
        measured = column > 0 and sum(map(is_number, cells)) * 2 > len(cells) and is_measured(cells)
        return measured or period(names[column]).year > 0

    described = [c for c, name in enumerate(names) if role_of(name) in _DESCRIBING and not found["year"][c]]
    labels = sorted({*(c for c in range(first) if not is_figures(c)), *described})
    labels = labels or [c for c in range(last + 1, len(names)) if not is_figures(c)]
    for column in np.flatnonzero(found["year"] == 0).tolist():
        unnamed = not names[column] and first < column < last
        suspect = column not in labels[:1] and (unnamed or is_mistyped_year(names[column]))
        if suspect and has_numbers(grid.cells[table.body[:200], column]):
            raise grid.fault(row, column, f"'{names[column]}' is not a year. Write the year of this column.")
    return Columns(columns, labels, found[columns], above)


def _without_extras(columns: np.ndarray, found: np.ndarray, captions: Label) -> np.ndarray:
    """Drops repeated years whose caption shows a growth rate or a share, and no second series."""
    stamps = stamps_of(found)
    years, counts = np.unique(stamps, return_counts=True)
    plain = captions.texts == ""
    if len(years) == len(stamps):
        return columns
    if (counts > 1).mean() < 0.5 and sorted(stamps[plain]) == list(years):
        return columns[plain]
    codes = captions.filled_forward().codes
    sizes = np.array([len(set(stamps[codes == code])) for code in range(codes.max() + 1)])
    return columns[sizes[codes] > min(2, sizes.max() - 1)]


def _without_relative_groups(
    table: SheetTable, columns: np.ndarray, captions: list[int], lower: int
) -> np.ndarray:
    """Drops a year's group of columns that comes again under `Growth rate` or `Share`."""
    cells = table.grid.cells
    keys = list(zip(stamps_of(table.periods[columns]), cells[lower, columns], strict=True))
    again = np.array([keys.index(key) < at for at, key in enumerate(keys)]) & (cells[lower, columns] != "")
    is_extra = again.any() and again[again.argmax() :].all() and len(set(keys)) > 2 * again.sum() - 1
    relative = is_extra and any(
        RELATIVE.search(text(cell)) for cell in cells[captions][:, columns[again]].flat
    )
    return columns[~again] if relative else columns


def _by_content(table: SheetTable, options: ReadOptions) -> tuple[np.ndarray, list[int], dict[int, Use]]:
    """Sorts the columns where years run down into values, labels and counters, by headers and cells."""
    grid, dated = table.grid, table.body[table.periods["year"] > 0]
    roles, year_column = [role_of(name) for name in table.names], table.year_column or 0
    value_names = {fold(name) for name, role in zip(table.names, roles, strict=True) if role is Role.VALUE}
    # In a long table other numbers describe the value; beside a Quantity they are series.
    described = not {Role.SERIES, Role.DIMENSION, Role.UNIT}.isdisjoint(roles)
    is_long = described and bool(value_names - {"amount", "quantity"})
    years_repeat = len(np.unique(stamps_of(table.periods[table.periods["year"] > 0]))) < len(dated)
    marks = (*options.missing, *options.zero)

    def holds_values(column: int, cells: list) -> bool | None:
        """Returns True for values, False for labels, and None for a column that is of no use."""
        name, role = table.names[column], roles[column]
        if options.entity_column and fold(options.entity_column) in (fold(name), grid.letter(column).lower()):
            return False
        varied = len(set(cells)) > 1 and all(type(cell) in (int, float) for cell in cells)
        if grid.exact and not years_repeat and role is not Role.YEAR and varied:  # whatever its name
            return True
        if role in TIMES:  # quarters or months, beside a column of years
            return False if cells and all(map(_is_part, map(text, cells))) else None
        if role is Role.VALUE:
            return bool(cells) or None
        if role in _NEVER_VALUES or (role is Role.SCALE and (years_repeat or is_long)):
            return False
        if role is Role.REMARK and (is_long or not is_measured(cells)):
            return False
        # A column of values with typos in it must be reported, not taken for names.
        numbers = sum(is_number(cell) or (not value_names and is_mistyped_number(cell)) for cell in cells)
        if numbers < len(cells) * (0.75 if value_names else 0.3):
            return False
        if role in NAMING or (years_repeat and role is Role.UNKNOWN and column < year_column):
            names = set(grid.cells[dated, column])  # numbers that stand for plants or provinces
            repeats = years_repeat or (len(names) == 1 and role is not Role.DIMENSION)
            if repeats and len(names) <= len(dated) / 2 and not is_measured(list(names)[:40]):
                return False
        return None if is_long or (table.headers and not name) else True

    def informative(cells: Iterable) -> list:
        return [cell for cell in cells if not is_missing(cell) and cell not in marks]

    shown, kinds = grid.cells[sample(dated, 40 if len(roles) < 200 else 8)], {}
    for column in range(len(roles)):
        cells = informative(shown[:, column]) or informative(set(grid.cells[dated, column]))
        if column != table.year_column and (cells or table.names[column]):
            kinds[column] = holds_values(column, cells[:40])
    values = [c for c in kinds if kinds[c]]
    counters = {c: what for c in values if (what := _counter_use(table, dated, c, years_repeat, options))}
    counters = counters if len(counters) < len(values) else {}
    values = [c for c in values if c not in counters]
    return np.array(values, int), [c for c in kinds if kinds[c] is False], counters


def _is_part(written: str) -> bool:
    return period(written).part > 0 or part_of_year(written) is not None


def _counter_use(
    table: SheetTable, rows: np.ndarray, column: int, repeat: bool, options: ReadOptions
) -> Use | None:
    """Returns the Use of a column of numbers that only counts the years or the rows, and else None.

    A series may rise by 1 a year, so it takes more: the name or the place of a counter, or a count that
    runs on where the years `repeat`.
    """
    cells, years = table.grid.cells[:, column], table.periods["year"][table.periods["year"] > 0]
    if len(rows) < 2 or (table.grid.exact and not repeat):
        return None
    if not all(text(cell).isdecimal() for cell in cells[rows[:5]]):
        return None
    shown = sample(np.arange(len(rows)), 50)
    numbers = np.array(
        [int(t) if (t := text(c)).isdecimal() and len(t) < 12 else -1 for c in cells[rows[shown]]]
    )
    guessing = not options.layout and not table.grid.exact
    offsets, name = set(numbers - years[shown]), table.names[column]
    like_years = not unit_in(name) and 1900 < numbers.min() <= numbers.max() < 2100
    called_so = like_years and re.search(r"(?i)(\b|_)(year|jahr|ann[ée]e|vintage)(\b|_)", name)
    if offsets == {0} or (guessing and (called_so or (len(set(years)) >= 5 and offsets in ({1}, {-1})))):
        return Use.SECOND_YEAR
    first = column < (table.year_column or 0) and numbers[0] <= 1
    likely = _COUNTER.fullmatch(table.names[column]) or (guessing and len(rows) >= 8 and (repeat or first))
    return Use.ROW_NUMBER if likely and len(set(numbers - shown)) == 1 else None
