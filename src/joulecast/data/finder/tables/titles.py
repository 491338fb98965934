"""What the lines above a table say about it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import combinations

from joulecast.data.finder.cells.grid import Grid, text
from joulecast.data.finder.cells.periods import split_year
from joulecast.data.finder.cells.vocabulary import (
    Role,
    bare_unit,
    clean,
    is_remark,
    is_unit,
    role_of,
    unit_in,
)
from joulecast.data.finder.tables.extent import SheetTable
from joulecast.data.spec import ReadOptions

_TABLE_NUMBER = re.compile(r"(?i)^(tab[el]\w{0,4}|cuadro|表) ?[A-Z]?\d[\d.\-]*[a-z]?([:.]| [-–])?\s*")
_YEARS = r"\d{4}([-–/]\d\d)?( ?([-–—~]|to|bis) ?\d{4}([-–/]\d\d)?)年?"
_SENTENCE = re.compile(r" (is|are|was|were|may|has|have) |.{60}\.$")
_ON_UNITS = re.compile("(?i)(all )?(values|figures|data|units|quantities)")
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Titles:
    names: list[str]  # what the table could be called, best first
    lines: list[str]  # the plain titles, as they stand
    facts: dict[str, str]  # from lines such as `Partner: Russia`
    unit: str
    entity: str
    sheet: str  # its name, without the year of a sheet for each year


def read_titles(table: SheetTable, sheet: Grid, options: ReadOptions) -> Titles:
    grid = table.grid
    units: list[str] = []
    declared, lines, facts, entity = [], [], {}, ""
    for row in range(max(table.top - 30, 0), table.top):
        cells = [cell for cell in grid.texts(row) if cell]
        if not cells and len(left := [cell for cell in sheet.texts(grid.top + row) if cell]) == 1:
            cells = left  # one title over tables side by side
        line = " ".join(cells).lstrip("# ")
        if not line or is_remark(line) or is_remark(cells[0]):
            continue
        key, value = cells if len(cells) == 2 else _key_and_value(line)
        role = role_of(key) if value else None
        if role is Role.UNIT:
            units.insert(0, value)
        elif role is Role.ENTITY:
            entity = value
        elif role is Role.SERIES or (value and key.casefold().rstrip(": ") == "dataset"):
            declared.append(value)
        elif is_unit(line) or (_ON_UNITS.match(line) and " unless " in line):
            units.append(_unit_among_words(bare_unit(line)))
        elif len(cells) == 2 and (unit := _stated_unit(value)):
            units.insert(0, unit)
            lines.append(key)
        elif len(cells) == 2:
            facts[key] = value
        elif len(line) > _LONGEST_TITLE or _SENTENCE.search(line):
            units += [_unit_among_words(line)] * bool(_ON_UNITS.match(line))
        elif role in (None, Role.UNKNOWN, Role.DIMENSION) and len(cells) == 1:
            lines.append(line)
    corner, unit = _corner(table)
    yearless = table.year_row is None and table.year_column is None
    declared = [_as_name(line, yearless) for line in declared]
    lines = [_as_name(line, yearless) for line in (*lines, "" if options.entity_column else corner)]
    numbered = [_TABLE_NUMBER.sub("", line, count=1) for line in lines if _TABLE_NUMBER.match(line)]
    lines = [_TABLE_NUMBER.sub("", line, count=1) for line in lines]
    names = list(filter(None, (*declared, *numbered, *filter(unit_in, lines), *lines)))
    unit = next(filter(None, (unit, *units, *map(unit_in, (*declared, *lines)))), "")
    sheet_name = split_year(grid.sheet)[0] if yearless else grid.sheet
    return Titles(names, list(filter(None, (*lines, *declared))), facts, unit, entity, sheet_name)


def _unit_among_words(line: str) -> str:
    """Picks `metric tons` from `All figures in metric tons of metal`. A short line is kept whole."""
    words = line.rstrip(".").split()[:30]
    if not _ON_UNITS.match(line) and (len(words) < 7 or is_unit(line)) and " unless " not in line:
        return line
    spans = ((start, end) for start, end in combinations(range(len(words) + 1), 2) if end - start <= 8)
    runs = (" ".join(words[start:end]).rstrip(",;.") for start, end in spans)
    found = max(
        (run for run in runs if is_unit(run) and bare_unit(run) == run), key=len, default=unit_in(line)
    )
    return re.sub(r"^(?i:in|of|at) | (in|of|at|per)$", "", found)


def _key_and_value(line: str) -> list[str]:
    return [*re.split(" ?[:：] ?", bare_unit(line), maxsplit=1), ""][:2]


def _stated_unit(written: str) -> str:
    key, unit = _key_and_value(written)
    return unit if unit and role_of(key) is Role.UNIT else bare_unit(written) * is_unit(written)


def _corner(table: SheetTable) -> tuple[str, str]:
    """Returns the title and the unit that a table's top left corner gives, as it often does."""
    first = int((table.periods["year"] > 0).argmax())
    if table.year_row is None:
        return "", _stated_unit(table.names[table.year_column or 0])
    cells = {c: text(cell) for c, cell in enumerate(table.grid.cells[table.year_row, :first]) if cell != ""}
    if not cells:  # it may stand beside the names under the years
        return "", next(filter(None, map(_stated_unit, table.grid.texts(table.headers[-1])[:first])), "")
    if len(cells) != 1:
        return "", ""
    ((column, written),) = cells.items()
    if unit := _stated_unit(written):
        return "", unit
    lone = not any(table.grid.cells[table.body[:50], :first][:, [c != column for c in range(first)]].flat)
    is_title = lone and table.names[column] == written and role_of(written) is Role.UNKNOWN
    return written * is_title, unit_in(written)


def _as_name(title: str, yearless: bool) -> str:
    """Returns a title without its dataset code or its years, so that it still holds next year."""
    title = re.sub(rf",? ?[(（]{_YEARS}[)）]|,? ?{_YEARS}| \[\w+_\w+\]", "", title)
    return clean((split_year(title)[0] if yearless else title).strip(" ,:"))
