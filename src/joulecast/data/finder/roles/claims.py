"""The use of every cell of a table."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from joulecast.data.finder.cells.grid import text
from joulecast.data.finder.cells.periods import period
from joulecast.data.finder.cells.uses import Claim, Use
from joulecast.data.finder.cells.vocabulary import Role
from joulecast.data.finder.roles.columns import Columns
from joulecast.data.finder.roles.labels import Label
from joulecast.data.finder.roles.rows import Rows
from joulecast.data.finder.tables.extent import SheetTable

_FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]\d*")  # a figure, where a code or a year would be whole


def claims_of(table: SheetTable, columns: Columns, rows: Rows, labels: list[Label]) -> list[Claim]:
    """Returns the use of each cell of a table. Values count as empty until they have been read."""
    grid = table.grid
    down, across = np.divmod(np.array(list(rows.values.marked), int), len(columns.values))
    claims = [
        *_header_claims(table),
        Claim.block(Use.NOTE, grid, rows.notes),
        Claim.block(Use.NAME, grid, rows.heading_rows),
        Claim.block(Use.COLUMN, grid, rows.data),
        *(Claim.block(use, grid, rows.data, [column]) for column, use in columns.counters.items()),
        Claim.block(Use.NAME, grid, rows.data, columns.labels),
        Claim.block(Use.NO_VALUE, grid, rows.data, columns.values),
        Claim(Use.MARKED, (grid.top + rows.data[down], grid.left + columns.values[across])),
    ]
    # The first column is spared, since it may number the rows as 1.1, 1.2.
    lettered = {grid.letter(column): column for column in columns.labels if column}
    for label in (label for label in labels if label.where in lettered and label.role is not Role.CODE):
        if any(map(_FRACTION.fullmatch, label.examples)):
            figures = rows.data[label.each(_FRACTION.fullmatch)]
            claims.append(Claim.block(Use.AMONG_NAMES, grid, figures, [lettered[label.where]]))
    if table.year_column is not None:
        claims.append(Claim.block(Use.YEAR, grid, rows.data, [table.year_column]))
    return claims


def _header_claims(table: SheetTable) -> Iterator[Claim]:
    """Claims the titles and the headers, and the years and figures among them."""
    grid, start = table.grid, int(table.body[0])
    headers = sorted({*table.headers, *range(max(table.headers, default=start), start)})
    yield Claim.block(Use.TITLE, grid, range(start))
    yield Claim.block(Use.HEADER, grid, headers)
    for row in range(max(start - 30, 0), start):
        cells = {column: cell for column, cell in enumerate(grid.cells[row]) if cell != ""}
        yield Claim.block(Use.YEAR, grid, [row], [c for c in cells if 1900 < period(cells[c]).year < 2200])
        if row in headers and row != table.year_row:
            figures = [c for c in cells if _FRACTION.fullmatch(text(cells[c]))]
            yield Claim.block(Use.AMONG_NAMES, grid, [row], figures)
    if table.year_row is not None:
        yield Claim.block(Use.YEAR, grid, [table.year_row], np.flatnonzero(table.periods["year"]))
