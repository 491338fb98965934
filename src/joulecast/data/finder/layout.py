"""Layout: where a table's years, values and labels are. `across` and `down` each make one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.words import listing
from joulecast.data.finder.grid import Grid
from joulecast.data.finder.labels import Label
from joulecast.data.finder.periods import Periods
from joulecast.data.finder.values import Values, is_number
from joulecast.data.gaps import spans


@dataclass(frozen=True, eq=False)
class Layout:
    grid: Grid
    header: int  # the first row that is not a title
    end: int  # the row after the last one with data
    rows: np.ndarray  # of the grid: together, the block that `values` was read from
    columns: np.ndarray
    values: Values
    used: np.ndarray  # which of `rows` hold data; the row labels are for these
    row_labels: list[Label]
    column_labels: list[Label]
    periods: Periods  # for each column if the years run across, else for each used row
    across: bool
    description: str
    skipped: list[str]
    corner: str = ""  # the header of the only label column, which often is a title or a unit
    more_below: bool = False


def skipped_rows(grid: Grid, rows: np.ndarray, why: str) -> list[str]:
    """A line for `inspect` on those of `rows` that are not empty."""
    rows = rows[(grid.cells[rows] != "").any(axis=1)]
    return [f"row{'s' * (len(rows) > 1)} {spans(grid.top + rows + 1)}: {why}"] if len(rows) else []


def skipped_columns(grid: Grid, columns: list[int], headers: list[str], why: str) -> list[str]:
    named = listing(grid.letter(c) + (f" ({headers[c]:.40})" if headers[c] else "") for c in columns)
    return [f"column{'s' * (len(columns) > 1)} {named}: {why}"] if columns else []


def refuse_overlong_rows(grid: Grid, headers: list[int], rows: np.ndarray) -> None:
    """A number beyond the last header means that a stray delimiter has shifted the row."""
    if grid.widths is None or not headers:
        return
    width = grid.widths[grid.top + np.array(headers)].max()
    for row in rows[grid.widths[grid.top + rows] > width]:
        for column in range(width - grid.left, grid.cells.shape[1]):
            if is_number(grid.cells[row, column]):
                raise grid.fault(
                    row,
                    column,
                    f"the row has more cells than the header. Put any name or number that contains "
                    f"'{grid.delimiter}' in quotes, or give the column a header.",
                )
