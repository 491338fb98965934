"""What each column holds in a table whose years run down."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from joulecast.data.finder.grid import Grid, sample, text
from joulecast.data.finder.headers import Headers
from joulecast.data.finder.periods import FIRST_YEAR, LAST_YEAR, part_of_year
from joulecast.data.finder.values import is_measured, is_missing, is_mistyped_number, is_number
from joulecast.data.finder.vocabulary import NAMING, Role, role_of
from joulecast.data.names import fold
from joulecast.data.spec import Reading

_VALUES, _LABELS, _NEITHER = range(3)


def classify_columns(
    grid: Grid, headers: Headers, dated: np.ndarray, reading: Reading
) -> tuple[list[int], list[int], list[int]]:
    """The columns of values, those of labels, and those of neither. `dated` are the rows with a year."""
    roles = [role_of(name) for name in headers.names]
    value_names = {fold(name) for name, role in zip(headers.names, roles, strict=True) if role is Role.VALUE}
    described = bool({Role.SERIES, Role.DIMENSION, Role.UNIT} & set(roles))
    table = _Table(
        grid,
        headers,
        dated,
        has_value=bool(value_names),
        is_long=described and bool(value_names - {"amount", "quantity"}),
        years_repeat=len(dated) > LAST_YEAR - FIRST_YEAR
        or len(set(grid.cells[dated, headers.year_column])) < len(dated),
        entity_column=fold(reading.entity_column or ""),
    )
    shown = grid.cells[sample(dated, 40 if len(roles) < 200 else 8)]
    kinds: tuple[list[int], list[int], list[int]] = ([], [], [])
    for column, role in enumerate(roles):
        cells = _telling(shown[:, column], reading) or _telling(set(grid.cells[dated, column]), reading)
        if column != headers.year_column and (cells or headers.names[column]):
            kinds[table.kind(column, role, cells[:40])].append(column)
    return kinds


@dataclass(frozen=True, eq=False)
class _Table:
    grid: Grid
    headers: Headers
    dated: np.ndarray
    has_value: bool  # a column is called Value, or the like
    is_long: bool  # so other numbers beside it describe it; beside a Quantity they are series
    years_repeat: bool
    entity_column: str

    def kind(self, column: int, role: Role, cells: list) -> int:
        name = self.headers.names[column]
        if self.entity_column and self.entity_column in (fold(name), self.grid.letter(column).lower()):
            return _LABELS
        if self._is_frame_series(role, cells):
            return _VALUES
        if role is Role.DATE and cells and all(part_of_year(text(cell)) is not None for cell in cells):
            return _LABELS  # quarters or months, beside a column of years
        if role in (Role.YEAR, Role.DATE) or self._counts_rows(column):
            return _NEITHER
        if role is Role.REMARK and (self.is_long or not is_measured(cells)):
            return _NEITHER
        if role is Role.VALUE:
            return _VALUES if cells else _NEITHER
        if role in (Role.CODE, Role.MONTH, Role.UNIT) or (role is Role.SCALE and self.is_long):
            return _LABELS
        if not self._is_numeric(cells) or self._is_numbered(column, role):
            return _LABELS
        return _NEITHER if self.is_long or (self.headers.rows and not name) else _VALUES

    def _is_frame_series(self, role: Role, cells: list) -> bool:
        """In a frame with a row for each year, numbers that vary are a series, whatever their name."""
        wide = self.grid.exact and not self.years_repeat and role is not Role.YEAR
        return wide and len(set(cells)) > 1 and all(isinstance(cell, int | float) for cell in cells)

    def _counts_rows(self, column: int) -> bool:
        named = self.headers.names[column].casefold() in ("no", "index", "idx", "row")
        if not named or column > self.headers.year_column:
            return False
        numbers = list(map(text, self.grid.cells[self.dated[:20], column]))
        return any(numbers == [str(start + step) for step in range(len(numbers))] for start in (0, 1))

    def _is_numeric(self, cells: list) -> bool:
        """A column of values with typos in it must be reported, not taken for names."""
        if self.has_value:
            return sum(map(is_number, cells)) >= len(cells) * 0.75
        return sum(is_number(cell) or is_mistyped_number(cell) for cell in cells) >= len(cells) * 0.3

    def _is_numbered(self, column: int, role: Role) -> bool:
        """Whether numbers under a header such as Region, or before years that repeat, are names."""
        leads = self.years_repeat and role is Role.UNKNOWN and column < self.headers.year_column
        if role not in NAMING and not leads:
            return False
        names = set(self.grid.cells[self.dated, column])
        repeats = self.years_repeat or (len(names) == 1 and role is not Role.DIMENSION)
        return repeats and len(names) <= len(self.dated) / 2 and not is_measured(list(names)[:40])


def _telling(cells: Iterable, reading: Reading) -> list:
    marks = (*reading.missing, *reading.zero)
    return [cell for cell in cells if not is_missing(cell) and cell not in marks]
