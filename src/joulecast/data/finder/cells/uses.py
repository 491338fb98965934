"""What became of each cell of a sheet."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from joulecast.data.finder.cells.grid import Grid, address, as_slice
from joulecast.data.finder.cells.numbers import is_number


class Use(StrEnum):
    """A cell's role, or the reason for which a number was left out."""

    VALUE = "value"
    YEAR = "year"
    NAME = "name"
    CODE = "code"
    HEADER = "header"
    NO_VALUE = "no value"
    TEXT = "text"
    EMPTY = "empty"

    OUTSIDE = "outside any table of years"
    TITLE = "above the table"
    NOTE = "in a row without a year or a name"
    COLUMN = "in a column that holds no year's values"
    AMONG_NAMES = "among names"
    ROW_NUMBER = "row numbers"
    SECOND_YEAR = "years again"
    MARKED = "marked as missing"
    UNREPORTED = "zeros that mean not reported"
    UNREADABLE = "unreadable"
    DOUBTFUL = "in a series with a fault"
    FAULTY_SHEET = "on a sheet that was not understood"
    SCENARIO = "in a projection beside the history"
    MONTHS = "months or quarters that make no year"
    NOT_CHOSEN = "not chosen"


USES = list(Use)
FIRST_REASON = USES.index(Use.OUTSIDE)


class Claim(NamedTuple):
    """Cells of a sheet, as an index into it, and their use."""

    use: Use
    cells: tuple[Any, Any]

    @classmethod
    def block(cls, use: Use, part: Grid, rows: Iterable[int], columns: Iterable[int] | None = None) -> Claim:
        """Claims rising `rows` and `columns` of a part of a sheet; by default, all its columns."""
        down = as_slice(part.top + np.asarray(rows, int))
        across = as_slice(
            part.left + np.asarray(range(part.cells.shape[1]) if columns is None else columns, int)
        )
        both_arrays = isinstance(down, np.ndarray) and isinstance(across, np.ndarray)
        return cls(use, np.ix_(down, across) if both_arrays else (down, across))  # type: ignore[arg-type]


class LeftOut(NamedTuple):
    reason: Use
    numbers: int
    where: list[str]  # ranges of cells, such as B2:D9


@dataclass(frozen=True, eq=False)
class SheetUses:
    grid: Grid
    claims: list[Claim] = field(default_factory=list)  # a later one overrules those before

    def claimed(self, *claims: Claim) -> SheetUses:
        return SheetUses(self.grid, [*self.claims, *claims])

    @cached_property
    def left_out(self) -> list[LeftOut]:
        rows, columns = self._left_out
        reasons = self._codes[rows, columns]
        return [
            LeftOut(
                USES[code],
                int((has_reason := reasons == code).sum()),
                _ranges(rows[has_reason], columns[has_reason]),
            )
            for code in np.unique(reasons)
        ]

    def uses(self) -> np.ndarray:
        """Returns the Use of each cell. Only numbers are left out: a word that is not needed is just text."""
        cells, codes = self.grid.cells, self._codes
        uses, why = np.array(USES, object)[codes], np.array(USES, object)[codes[self._left_out]]
        uses[(codes >= FIRST_REASON) & (codes != USES.index(Use.UNREADABLE))] = Use.TEXT
        uses[self._left_out] = why
        names = np.isin(codes, [USES.index(Use.NAME), USES.index(Use.HEADER)])
        uses[names] = np.where(_are_numbers(cells[names]), Use.CODE.value, uses[names])
        uses[cells == ""] = Use.EMPTY
        return uses

    @cached_property
    def _codes(self) -> np.ndarray:
        codes = np.full(self.grid.cells.shape, FIRST_REASON, np.int8)
        for use, cells in self.claims:
            codes[cells] = USES.index(use)
        return codes

    @cached_property
    def _left_out(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = np.nonzero(self._codes >= FIRST_REASON)
        numbers = _are_numbers(self.grid.cells[rows, columns])
        return rows[numbers], columns[numbers]


def _are_numbers(cells: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return np.fromiter(map(is_number, distinct), bool, len(distinct))[codes]


def _ranges(rows: np.ndarray, columns: np.ndarray) -> list[str]:
    """Returns ranges such as B2:D9 around the cells, by runs of columns or, if tighter, of rows."""
    options = []
    for along in (columns, rows):
        order = np.argsort(along, kind="stable")
        starts = np.flatnonzero(np.diff(along[order], prepend=-2) > 1)
        ends = [
            end.reduceat(axis[order], starts) for axis in (rows, columns) for end in (np.minimum, np.maximum)
        ]
        options.append(np.transpose(ends).tolist())
    best = min(options, key=lambda boxes: sum((b[1] - b[0] + 1) * (b[3] - b[2] + 1) + 20 for b in boxes))
    return [
        ":".join(dict.fromkeys([address(top, left), address(end, right)])) for top, end, left, right in best
    ]
