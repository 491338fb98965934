"""Tables whose years run across a header row."""

from __future__ import annotations

import re

import numpy as np

from joulecast.data.finder.grid import Grid, text
from joulecast.data.finder.labels import HEADER, Label, last_marked, tidying, unmerged
from joulecast.data.finder.layout import Layout, refuse_overlong_rows, skipped_columns, skipped_rows
from joulecast.data.finder.periods import (
    FIRST_YEAR,
    LAST_YEAR,
    Periods,
    counts_years,
    is_mistyped_year,
    is_timeline,
    period,
    periods,
)
from joulecast.data.finder.rows import classify_rows, heading_labels, indent_parents, with_totals
from joulecast.data.finder.values import (
    is_measured,
    is_missing,
    is_mistyped_number,
    is_number,
    is_word,
    read_values,
)
from joulecast.data.finder.vocabulary import NAMING, Role, is_unit, role_of
from joulecast.data.spec import Reading

_YEAR_CELLS = frozenset(form(year) for year in range(FIRST_YEAR, LAST_YEAR + 1) for form in (str, float))
_NAMING = (*NAMING, Role.UNIT, Role.SCALE, Role.CODE)


def is_year_row(cells: np.ndarray) -> bool:
    filled = cells[cells != ""][:60]
    found = periods(filled)
    dated = np.flatnonzero(found.year)
    return len(dated) >= 2 and is_timeline(found[np.arange(dated[0], dated[-1] + 1)])


def lay_out_across(grid: Grid, header: int, reading: Reading) -> Layout | None:
    headers = grid.texts(header)
    columns, found, column_labels, start = _year_columns(grid, header)
    if not len(columns):
        return None
    start += start < len(grid.cells) and _numbers_columns(grid.texts(start))
    stop = _next_header(grid, header, start, columns)
    rows = np.arange(start, stop)
    beside = _beside(grid, headers, rows, columns)
    others = sorted(set(range(len(headers))) - {*beside, *columns})
    others = [c for c in others if any(map(is_number, grid.cells[start:stop, c][:200]))]
    for column in [*others, *beside[1:]]:
        if is_mistyped_year(headers[column]) or (not headers[column] and columns[0] < column < columns[-1]):
            raise grid.fault(
                header, column, f"'{headers[column]}' is not a year. Write the year of this column."
            )

    values = read_values(grid.block(rows, columns), grid, reading)
    labels = _label_columns(grid, header, rows, beside)
    used, is_heading = classify_rows(grid.cells[start:stop], columns, values, labels)
    if not used.any():
        return None
    refuse_overlong_rows(grid, list(range(header, start)), rows[used])
    end = int(rows[used][-1]) + 1
    is_heading &= rows < end
    inner = with_totals([label[used] for label in labels], values.numbers[used])
    outer = [
        *(label[used] for label in heading_labels(labels, is_heading)),
        *(indent_parents(grid.cells[rows[used], beside[-1]]) if beside and not grid.exact else ()),
        *unmerged(inner[:-1]),
    ]
    is_title = len(labels) == 1 and labels[0].role is Role.UNKNOWN and not reading.entity_column
    ignored = rows[~used & ~is_heading & ((rows < end) | (stop == len(grid.cells)))]
    return Layout(
        grid=grid,
        header=header - any(label.where == HEADER and label.header == "above" for label in column_labels),
        end=end,
        rows=rows,
        columns=columns,
        values=values,
        used=used,
        row_labels=[*outer, *(label if outer else label.qualified() for label in inner[-1:])],
        column_labels=column_labels,
        periods=found,
        across=True,
        description=f"years across row {grid.top + header + 1}",
        skipped=[
            *skipped_rows(grid, ignored, "notes, without numbers"),
            *skipped_columns(grid, others, headers, "not a year's values"),
        ],
        corner=labels[0].header if is_title else "",
        more_below=stop < len(grid.cells),
    )


def _beside(grid: Grid, headers: list[str], rows: np.ndarray, columns: np.ndarray) -> list[int]:
    """The columns of labels: left of the years, else right of them, and any with a header that says so."""

    def is_figures(column: int) -> bool:
        cells = [cell for cell in grid.cells[rows[:50], column] if not is_missing(cell)]
        measured = column > 0 and all(map(is_number, cells)) and is_measured(cells)
        return measured or period(headers[column]).year > 0

    named = [c for c, name in enumerate(headers) if role_of(name) in _NAMING]
    left = [c for c in range(columns[0]) if not is_figures(c)]
    return sorted({*left, *named}) or [c for c in range(columns[-1] + 1, len(headers)) if not is_figures(c)]


def _year_columns(grid: Grid, header: int) -> tuple[np.ndarray, Periods, list[Label], int]:
    """The columns of values, their periods and their labels, and the first row under the header."""
    found = periods(grid.cells[header])
    columns = np.flatnonzero(found.year)
    if len(columns) < 2:
        return columns, found[columns], [], header + 1
    if header + 1 < len(grid.cells):  # names under each year: Coal, Oil, Coal, Oil
        below = grid.cells[header + 1]
        named = np.flatnonzero([c >= columns[0] and is_word(cell) for c, cell in enumerate(below)])
        owners = last_marked(grid.cells[header] != "")[named]
        dated = found.year[owners] > 0
        if dated.sum() > len(np.unique(found.year[columns])) and not any(map(is_number, below[columns])):
            label = Label.of(below[named[dated]], HEADER)
            return named[dated], found[owners[dated]], [label], header + 2
    columns, labels = _captioned(grid, header, columns, found)
    units = Label.of(grid.cells[min(header + 1, len(grid.cells) - 1), columns], HEADER, "unit")
    if not units.varies and is_unit(units.names[0]) and is_word(units.names[0]):
        return columns, found[columns], [*labels, units], header + 2
    return columns, found[columns], labels, header + 1


def _numbers_columns(texts: list[str]) -> bool:
    """A row such as (1), (2), (3)."""
    names = list(filter(None, texts))
    return len(names) > 2 and names == [f"({number + 1})" for number in range(len(names))]


def _captioned(
    grid: Grid, header: int, columns: np.ndarray, found: Periods
) -> tuple[np.ndarray, list[Label]]:
    """Where years repeat, a caption above tells a second series from a growth rate or a share."""
    stamps = (found.year * 2000 + found.part)[columns]
    distinct, counts = np.unique(stamps, return_counts=True)
    if not header or len(distinct) == len(stamps):
        return columns, []
    row = header - 1 - (header > 1 and not any(map(is_word, grid.cells[header - 1, columns])))
    above = Label.of(grid.cells[row], HEADER, "above")
    plain = above.texts[columns] == ""
    if (counts > 1).mean() < 0.5 and sorted(stamps[plain]) == list(distinct):
        return columns[plain], []
    captions = above.filled_on()[columns]
    sizes = np.array([len(set(stamps[captions.codes == code])) for code in range(len(captions.names))])
    kept = sizes[captions.codes] > min(2, sizes.max() - 1)
    return columns[kept], [captions[kept]] if captions[kept].varies else []


def _next_header(grid: Grid, header: int, start: int, columns: np.ndarray) -> int:
    """The row where another table's years or column names stand, or the end of the grid."""
    cells, first = grid.cells, columns[0]
    own = set(periods(cells[header, columns]).year)
    likely = _YEAR_CELLS | set(cells[header, columns])
    follows_gap = cells[start - 1 : -1, first] == ""
    for at in np.flatnonzero(follows_gap | np.fromiter(map(likely.__contains__, cells[start:, first]), bool)):
        row = start + int(at)
        if cells[row, first] == "" or (cells[row, first] not in likely and is_number(cells[row, first])):
            continue
        if cells[row, first] in likely and grid.texts(row) == grid.texts(header):
            return row
        apart = not any(map(is_number, cells[row - 1, first:]))
        same_corner = not any(cells[row, :first]) or cells[row, 0] == cells[header, 0] != cells[row - 1, 0]
        if counts_years(cells[row, first:]):
            years = periods(cells[row, first:]).year
            if same_corner or (apart and not own.isdisjoint([*(years - 1), *(years + 1)])):
                return row
        elif (
            apart
            and _names_columns(cells[row], first)
            and any(map(is_number, cells[start:row, columns].flat))
        ):
            return row
    return len(cells)


def _names_columns(cells: np.ndarray, first: int) -> bool:
    """As opposed to a heading, a row of units, or a series with remarks in place of values."""
    names = [text(cell) for cell in cells[first:] if cell != ""]
    if not all(map(is_word, names)) or any(map(is_mistyped_number, names)):
        return False
    of_years = role_of(text(cells[0])) in (Role.YEAR, Role.DATE)
    return (of_years and not is_unit(names[0])) or len(set(names)) == len(names) > 1


def _label_columns(grid: Grid, header: int, rows: np.ndarray, columns: list[int]) -> list[Label]:
    labels = []
    for column in columns:
        cells, name = grid.cells[rows, column], _header_of(grid, header, column)
        names = name.split(",")
        packed = [str(cell).count(",") == len(names) - 1 for cell in cells[:20]]
        if len(names) > 1 and sum(packed) > len(packed) / 2:
            # Several dimensions packed in one column.
            parts = [(str(cell).split(",") + [""] * len(names))[: len(names)] for cell in cells]
            labels += [
                Label.of(p, grid.letter(column), n)
                for n, p in zip(names, np.array(parts, object).T, strict=True)
            ]
        else:
            label = Label.of(cells, grid.letter(column), name, tidying(grid))
            labels += [label] if grid.exact else label.unpacked()
    return [label for label in labels if any(label.names)]


def _header_of(grid: Grid, header: int, column: int) -> str:
    """A label column's name. Where the corner says TIME or nothing, it may stand just below or above."""
    own = text(grid.cells[header, column])
    if (parts := re.fullmatch(r"(.*)[\\/](.*)", own)) and role_of(parts[2]) in (Role.YEAR, Role.DATE):
        return parts[1].strip()
    if own and role_of(own) not in (Role.YEAR, Role.DATE):
        return own
    for row in (header + 1, header - 1):
        if 0 <= row < len(grid.cells) and not any(map(is_number, grid.cells[row])):
            near = text(grid.cells[row, column])
            if role_of(near) in _NAMING:
                return near
    return ""
