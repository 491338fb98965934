"""The use of every cell of a study's files, and the numbers that were left out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from joulecast.core.words import count, listing
from joulecast.data.finder.cells.periods import HALF, QUARTER
from joulecast.data.finder.cells.uses import SheetUses, Use
from joulecast.data.finder.cells.vocabulary import PROJECTION
from joulecast.data.finder.source import with_use
from joulecast.data.gather import Gathered

_MOST_PLACES = 3  # named in one line


def sheets_of(gathered: Gathered, with_choices: bool = False) -> list[SheetUses]:
    """Returns the use of each cell of each sheet. `with_choices` also marks what was not chosen."""
    sheets = [sheet for source in gathered.sources for sheet in source.sheets]
    chosen, table = gathered.chosen, gathered.table
    if chosen is None or gathered.years is None:
        return sheets
    chosen = chosen.during(gathered.years)
    if with_choices:
        for source in gathered.sources:
            sheets = with_use(sheets, source.observations, Use.NOT_CHOSEN)
        sheets = with_use(sheets, chosen, Use.VALUE)
    if not chosen.cells["part"].to_numpy().any():
        return sheets
    used = (
        table.loc[table["period"] > 0, ["entity", "series", "per_year"]] if "period" in table else table[:0]
    )
    kept = {(e, gathered.file_names.get(s, s), n) for e, s, n, *_ in used.drop_duplicates().to_numpy()}
    cells = chosen.cells[chosen.cells["part"] > 0]
    per_year = np.select([cells["part"] > HALF, cells["part"] > QUARTER], [2, 4], 12)
    unused = cells["status"] >= PROJECTION
    for length in np.unique(per_year):
        keys = zip(chosen.lines["entity"], chosen.lines["series"], strict=True)
        lacking = chosen.lines.index[[(*key, length) not in kept for key in keys]]
        unused |= (per_year == length) & cells["line"].isin(lacking)
    return with_use(sheets, replace(chosen, cells=cells[unused]), Use.MONTHS)


def places(sheets: Sequence[SheetUses]) -> list[str]:
    """Returns a line for each sheet and reason, with the cells of the numbers that were left out."""
    return [
        f"{_prefix(sheet, sheets)}{listing(where, most=_MOST_PLACES)}: {count(numbers, 'number')}, {reason}"
        for sheet in sheets
        for reason, numbers, where in sheet.left_out
    ]


def summary(sheets: Sequence[SheetUses]) -> str:
    """Says how many numbers were left out, and where most of them are. It is empty if none was."""
    found = sorted(((s, left) for s in sheets for left in s.left_out), key=lambda pair: -pair[1].numbers)
    if not found:
        return ""
    sheet, most = found[0]
    total = sum(left.numbers for _, left in found)
    where = f"{_prefix(sheet, sheets)}{listing(most.where, most=2)} ({most.reason})"
    if len(found) == 1:
        return f"Left out {count(total, 'number')}: {where}."
    return (
        f"Left out {count(total, 'number')}: {most.numbers:,} in {where}; `joulecast inspect` lists the rest."
    )


def _prefix(sheet: SheetUses, sheets: Sequence[SheetUses]) -> str:
    grid = sheet.grid
    file = f"{grid.file} " * (len({other.grid.file for other in sheets}) > 1)
    return file + f"'{grid.sheet}' " * bool(grid.sheet)
