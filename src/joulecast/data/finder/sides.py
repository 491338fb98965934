"""Cuts a sheet where another table, or a block of notes, stands beside the first."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from joulecast.data.finder.grid import Grid
from joulecast.data.finder.periods import counts_years
from joulecast.data.finder.values import is_number, is_word

_SEEN_ROWS = 60


def cut_at(grid: Grid, columns: list[int]) -> list[Grid]:
    return [grid.part(left=left, right=right) for left, right in pairwise([0, *columns, grid.cells.shape[1]])]


def apart_columns(grid: Grid) -> list[int]:
    """Where something of its own starts after an empty column. A mere spacer cuts nothing."""
    cells = grid.cells[:_SEEN_ROWS]
    filled = (cells != "").sum(axis=0)
    starts = (np.flatnonzero((filled[:-1] == 0) & (filled[1:] > 0)) + 1).tolist()
    cuts = [0]
    for start, stop in pairwise([*starts, len(filled)]):
        height = sum(sum(map(is_number, row[:30])) > 1 for row in cells[:, cuts[-1] : start])
        if height and _stands_alone(cells[:, start:stop], height):
            cuts.append(start)
    return cuts[1:]


def _stands_alone(block: np.ndarray, height: int) -> bool:
    """Whether it has its own years, or is a list of names and numbers no higher than the table."""
    first, rest = block[:, 0], block[:, 1:30]
    if not any(map(is_number, rest.flat)):
        return False
    if any(map(is_number, first)):
        return counts_years([cell for cell in first if is_number(cell)])
    has_years = any(
        counts_years(line) for line in (*rest, *([c for c in col if is_number(c)] for col in rest.T))
    )
    return has_years or 0 < sum(map(is_word, first)) <= height
