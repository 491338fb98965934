"""What each row of a table's body is: data, a heading, or a note."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from joulecast.data.finder.cells.grid import last_marked, text
from joulecast.data.finder.cells.numbers import (
    Values,
    has_numbers,
    is_missing,
    is_mistyped_number,
    is_word,
    read_values,
)
from joulecast.data.finder.cells.periods import FIRST_YEAR, is_mistyped_year
from joulecast.data.finder.cells.vocabulary import (
    RELATIVE,
    Role,
    is_remark,
    is_total_word,
    is_unit,
    role_of,
    status_of_caption,
)
from joulecast.data.finder.roles.columns import Columns
from joulecast.data.finder.roles.labels import HEADINGS, Label
from joulecast.data.finder.tables.extent import SheetTable
from joulecast.data.spec import ReadOptions


class Rows(NamedTuple):
    data: np.ndarray  # rows of the grid
    periods: np.ndarray  # of each of those; empty ones if the years run across
    values: Values
    headings: list[Label]  # for each row of data, outermost first
    heading_rows: np.ndarray
    notes: np.ndarray


def classify_rows(table: SheetTable, columns: Columns, options: ReadOptions) -> Rows:
    grid, body = table.grid, table.body
    found = table.periods if table.year_row is None else np.zeros(len(body), table.periods.dtype)
    if table.year_column is None:
        values = read_values(grid.block(body, columns.values), grid, options)
        is_data = _with_numbers(table, columns, values)
        values = values.of_rows(is_data)
    else:
        found = _with_merged_years(table, columns, table.year_column)
        is_data = found["year"] > 0
        values = read_values(grid.block(body[is_data], columns.values), grid, options)
    last = np.flatnonzero(is_data).max(initial=-1)
    others = np.flatnonzero(~is_data).tolist()
    headings = {at: heading for at in others if at < last and (heading := _heading(table, columns, body[at]))}
    notes = [at for at in others if at not in headings and (at < last or not table.more_below)]
    labels = [label[is_data] for label in _heading_labels(headings, len(body))]
    if table.year_row is not None and columns.labels and not grid.exact and last >= 0:
        named = [c for c in columns.labels if c < columns.values[0]] or columns.labels
        units = [grid.cells[body[is_data], c] for c in named if role_of(table.names[c]) is Role.UNIT][:1]
        names = [c for c in named if role_of(table.names[c]) not in (Role.UNIT, Role.CODE)] or named
        sections = np.searchsorted(list(headings), np.flatnonzero(is_data))
        labels += _indent_parents(grid.cells[body[is_data], names[-1]], units, sections)
    return Rows(body[is_data], found[is_data], values, labels, body[list(headings)], body[notes])


def _with_numbers(table: SheetTable, columns: Columns, values: Values) -> np.ndarray:
    """Marks the rows that are series, even empty ones."""
    cells = table.grid.cells[table.body[0] : table.body[-1] + 1]
    numbers = (~np.isnan(values.numbers)).sum(axis=1)
    is_data, worded = numbers > 0, np.zeros(len(cells), bool)
    for at in values.problems:
        row, column = divmod(at, len(columns.values))
        (is_data if is_mistyped_number(cells[row, columns.values[column]]) else worded)[row] = True
    last, labels = np.flatnonzero(is_data).max(initial=-1), cells[:, columns.labels]
    known = set(labels[is_data].ravel()) if (numbers <= 1).any() else set()
    for row in np.flatnonzero((numbers <= 1) & (is_data | ~worded)).tolist():
        names = [name for name in labels[row] if text(name)]
        if is_data[row]:
            is_data[row] = len(names) != 1 or not is_remark(text(names[0]))
        elif names and not set(table.names).issuperset(map(text, names)):
            is_legend = row > last and len(text(names[0])) <= 2 and (cells[row] != "").sum() == 2
            has_marks = (cells[row, columns.values] != "").any() and not is_legend
            like_next = row < last and (labels[row + 1] != "").sum() >= len(names) > 1
            is_data[row] = has_marks or like_next or (row < last and len(names) == 1 and names[0] in known)
    return is_data


def _with_merged_years(table: SheetTable, columns: Columns, column: int) -> np.ndarray:
    """Returns the body's periods, with a year written once given to all its rows. Typos are refused."""
    grid, body, dated = table.grid, table.body, table.periods["year"] > 0
    last = np.flatnonzero(dated).max(initial=-1)
    continues = np.zeros(len(body), bool)
    early = {year for cell in grid.cells[body[~dated], column] if (year := text(cell)).isdecimal()}
    end = dated[-200:]  # where quarters may follow years
    merged = bool(columns.labels) and (end[1:] & end[:-1]).sum() < end.sum() / 2 - 0.5
    in_parts = table.periods["part"].any()
    for at in np.flatnonzero(~dated):
        cells = grid.cells[body[at]]
        written, is_total = text(cells[column]), any(is_total_word(text(cell)) for cell in cells)
        follows = at and not written and (dated[at - 1] or continues[at - 1])
        if not has_numbers(cells[columns.values]):
            continues[at] = follows and any(cells[columns.values])
        elif follows and merged:
            continues[at] = True
        elif written in early and len(early) > 1 and int(written) < FIRST_YEAR:  # history, not a typo
            continue
        elif in_parts and re.fullmatch(r"\d{4}\W?[MQ]?\d\d?(\W\d\d?)?|(\d\d?\W){1,2}\d{4}", written):
            raise grid.fault(body[at], column, f"'{written}' is no month or quarter. Correct it.")
        elif is_mistyped_year(written) or (is_missing(written) and at < last and not is_total):
            problem = f"'{written}' is not a year" if written else "this row has values but no year"
            raise grid.fault(body[at], column, f"{problem}. Write the year with four digits.")
    rows = np.where(continues, last_marked(dated), np.arange(len(body)))
    return table.periods[rows] if merged else table.periods


def _heading(table: SheetTable, columns: Columns, row: int) -> tuple[str, str] | None:
    """Returns the name and the unit that a row without values gives to those below, if it is a heading."""
    texts = table.grid.texts(row)[: max([*columns.values, *columns.labels]) + 1]
    if row - 1 == table.year_row and any(
        table.periods["status"][c] and status_of_caption(name) for c, name in enumerate(texts)
    ):  # the row marks years, and gives the rows below only a unit
        texts = list(filter(is_unit, texts))
    texts = list(filter(None, texts))
    units = [name for name in texts if is_unit(name)]
    names = [name for name in texts if name not in units]
    if not texts or len(names) > 1 or len(set(units)) > 1 or set(table.names).issuperset(texts):
        return None
    fits = not names or (is_word(names[0]) and not is_remark(names[0]))
    return ("".join(names), "".join(units[:1])) if fits else None


def _heading_labels(headings: dict[int, tuple[str, str]], size: int) -> list[Label]:
    """Returns labels for each row's heading, the heading over that if there is one, and their unit."""
    names, units = np.full((2, size), "", object)
    for row, heading in headings.items():
        names[row], units[row] = heading
    named = names != ""
    is_outer = named & np.append(named[1:], False)
    levels = [marks for marks in (is_outer, named & ~is_outer) if marks.any()]
    labels = [Label.of(np.where(marks, names, ""), HEADINGS).filled_forward() for marks in levels]
    if not units.any():
        return labels
    alone = (named[units != ""]).mean() <= 0.5  # units have rows of their own, so a name does not end one
    return [*labels, Label.of(units[last_marked((units != "") | (named & ~alone))], HEADINGS, "unit")]


def _indent_parents(cells: np.ndarray, units: list[np.ndarray], sections: np.ndarray) -> list[Label]:
    """Returns labels for the rows above that are indented less, as `Industry` is for `  of which coal`.

    A heading starts a new section, in which no row belongs to one before.
    """
    if not any(str(cell)[:1].isspace() for cell in set(cells)):
        return []
    indents = [len(name) - len(name.lstrip()) for name in map(str, cells)]
    parents = np.full(len(cells) + 1, -1)  # the last stands for no row
    for row, indent in enumerate(indents):
        parents[row] = row - 1 if sections[row] == sections[row - 1] else -1
        while parents[row] >= 0 and indents[parents[row]] >= indent:
            parents[row] = parents[parents[row]]
    levels = [parents[:-1]]
    while len(levels) < 4 and (higher := parents[levels[0]]).max() >= 0:
        levels.insert(0, higher)
    labels = [replace(Label.of(np.append(cells, "")[up], HEADINGS), role=Role.DIMENSION) for up in levels]
    passed = ~Label.of(cells, HEADINGS).each(RELATIVE.search)
    inherited = (np.append(unit, "")[np.where(passed, up, -1)] for unit in units for up in levels[::-1])
    return [*labels, *(Label.of(names, HEADINGS, "unit") for names in inherited)]
