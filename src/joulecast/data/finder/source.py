"""One file or frame, read: its observations, and an account of what was understood."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.words import count, listing
from joulecast.data.finder.cells.files import open_file
from joulecast.data.finder.cells.grid import Grid
from joulecast.data.finder.cells.periods import years_in
from joulecast.data.finder.cells.uses import Claim, SheetUses, Use
from joulecast.data.finder.cells.workbooks import Opened
from joulecast.data.finder.observed.checks import inner_headers
from joulecast.data.finder.observed.lines import TableLines, read_lines
from joulecast.data.finder.observed.sheets import observations_of
from joulecast.data.finder.roles.layout import lay_out
from joulecast.data.finder.tables.search import Corner, find_tables
from joulecast.data.finder.tables.titles import read_titles
from joulecast.data.observations import Observations
from joulecast.data.spec import ReadOptions


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    observations: Observations
    form: str = ""  # the encoding and delimiter, or the sheets
    understood: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # why some sheets or series were left out
    entity_header: str = ""  # such as State
    unchosen_sheets: bool = False  # it has several, so a fault in one need not stop the rest
    sheets: Sequence[SheetUses] = ()

    def __str__(self) -> str:
        return f"{self.name} ({self.form})" if self.form else self.name

    def keeping(self, kept: Observations, reason: Use) -> Source:
        """Returns the source with only some observations, and the `reason` on the cells of the rest."""
        sheets = with_use(with_use(self.sheets, self.observations, reason), kept, Use.VALUE)
        return replace(self, observations=kept, sheets=sheets)


def with_use(sheets: Sequence[SheetUses], observations: Observations, use: Use) -> list[SheetUses]:
    """Gives a `use` to the cells of `observations`."""
    return [sheet.claimed(Claim(use, observations.cells_in(sheet.grid.place))) for sheet in sheets]


def read_file(path: Path, options: ReadOptions) -> Source:
    return read_grids(path.name, open_file(path, options), options)


def read_grids(name: str, opened: Opened, options: ReadOptions) -> Source:
    tables: list[TableLines] = []
    skipped, faults, uses = list(opened.skipped), list(opened.faults), []
    for grid, year in zip(opened.grids, years_in([grid.sheet for grid in opened.grids]), strict=True):
        try:
            found = _read_sheet(grid, year, options)
        except Exception as fault:  # whatever goes wrong on one sheet, the others are still read
            if not isinstance(fault, InputError) and len(opened.grids) == 1:
                raise
            unforeseen = InputError(
                f"{grid.place}: it was not understood ({fault!r}). Save its table as CSV."
            )
            faults.append(fault if isinstance(fault, InputError) else unforeseen)
            uses.append(not_understood(grid))
            continue
        tables += found
        uses.append(SheetUses(grid, [claim for table in found for claim in _claims(table)]))
        skipped += [(grid.sheet, line) for table in found for line in table.skipped]
        skipped += [(grid.sheet, "no table of years")] * (not found)
    if faults and (options.sheet or not tables):
        raise faults[0]
    if not tables:
        sheets = listing(f"'{grid.sheet}'" for grid in opened.grids if grid.sheet)
        raise InputError(
            f"Found no table of yearly numbers in {name} ({sheets or opened.form}). It needs a row or a "
            "column of four-digit years, with numbers beside them. If it has one, point to it with "
            "--header-row, --year-column or --delimiter."
        )
    used = list(dict.fromkeys(table.grid.sheet for table in tables if table.grid.sheet))
    source = Source(
        name,
        observations_of(tables, options),
        form=count(len(used), "sheet") if len(used) > 1 else f"sheet '{used[0]}'" if used else opened.form,
        understood=_by_sheet((table.grid.sheet, line) for table in tables for line in table.understood),
        skipped=_by_sheet(skipped),
        assumed=list(dict.fromkeys(line for table in tables for line in table.assumed)),
        faults=[f"Skipped {fault}" for fault in faults],
        entity_header=tables[0].names.entity_source,
        unchosen_sheets=len(used) > 1 and not options.sheet,
        sheets=uses,
    )
    if "0" in options.zero or tables[0].grid.exact:
        return source
    reported, notes = source.observations.without_unreported_zeros()
    return (
        replace(source.keeping(reported, Use.UNREPORTED), assumed=source.assumed + notes) if notes else source
    )


def not_understood(grid: Grid) -> SheetUses:
    return SheetUses(grid, [Claim(Use.FAULTY_SHEET, np.s_[:, :])])


def _read_sheet(sheet: Grid, year: str, options: ReadOptions) -> list[TableLines]:
    """Reads the sheet again for as long as a table turns out to hold the header of another."""
    headers: set[Corner] = set()
    while True:
        tables = find_tables(sheet, options, year, headers)
        laid = [(table, layout) for table in tables if (layout := lay_out(table, options))]
        if sheet.exact:
            break
        inner = {
            (table.grid.top + row, table.grid.left)
            for table, layout in laid
            for row in inner_headers(table, layout, options.missing)
        }
        if inner <= headers:
            break
        headers |= inner
    found = [read_lines(table, layout, read_titles(table, sheet, options), options) for table, layout in laid]
    return [lines for lines in found if len(lines.cells) + len(lines.problems)]


def _claims(table: TableLines) -> list[Claim]:
    read = ((Use.VALUE, table.cells), (Use.UNREADABLE, table.problems))
    return [*table.claims, *(Claim(use, (at["row"].to_numpy(), at["column"].to_numpy())) for use, at in read)]


def _by_sheet(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """Returns each remark once, after the names of the sheets that it holds for."""
    sheets: dict[str, dict[str, None]] = {}
    for sheet, remark in remarks:
        sheets.setdefault(remark, {}).update({f"'{sheet}'": None} if sheet else {})
    return [f"{listing(names, most=4)}: {remark}" if names else remark for remark, names in sheets.items()]
