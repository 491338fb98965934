"""The rows of names and units above a table whose years run down."""

from __future__ import annotations

from dataclasses import dataclass, replace

from joulecast.data.finder.grid import Grid, text
from joulecast.data.finder.labels import HEADER, Label, tidying
from joulecast.data.finder.values import is_missing, is_number
from joulecast.data.finder.vocabulary import Role, is_unit, role_of
from joulecast.data.names import split_bracket

MOST_ROWS = 4
_NO_UNIT = ("-", "–", "—")


@dataclass(frozen=True)
class Headers:
    rows: list[int]
    end: int  # the first row under them
    names: list[str]  # of each column: from the main row, else from another
    year_column: int

    def labels(self, grid: Grid, columns: list[int]) -> list[Label]:
        """A label from each row, for the columns of values."""
        labels: list[Label] = []
        for row in reversed(self.rows):
            cells = ["" if cell in _NO_UNIT else cell for cell in grid.cells[row, columns]]
            label = Label.of(cells, HEADER, tidy=tidying(grid))
            role = role_of(text(grid.cells[row, self.year_column]))
            if role in (Role.UNIT, Role.ENTITY, Role.CODE, Role.REMARK):
                label = replace(label, role=role)
            if (
                label.looks_merged()
                and any(not lower.holds_units for lower in labels)
                and not label.holds_units
            ):
                label = label.filled_on()
            if any(label.names):
                labels[:0] = label.unpacked() if label.holds_places and not grid.exact else [label]
        if len(columns) == 1:  # a lone column called Value has no name, but may have a unit
            return [label for old in labels for label in _without_value_word(old)]
        return [labels[0].qualified()] if len(labels) == 1 else labels


def _without_value_word(label: Label) -> list[Label]:
    if role_of(label.names[0]) is not Role.VALUE:
        return [label]
    unit = split_bracket(label.names[0])[1]
    return [replace(label, role=Role.VALUE), *([Label.of([unit], HEADER, "unit")] if unit else [])]


def find_headers(grid: Grid, first: int, year_column: int, header_row: int | None) -> Headers:
    """The header rows over `first`, the first row with a year."""
    above = {row: grid.texts(row) for row in range(max(first - 12, 0), first)}
    named = {
        row: [c for c, name in enumerate(texts) if name and c != year_column] for row, texts in above.items()
    }
    # A heading such as a country's name may stand between the header and the first year.
    worded = [row for row in above if max(named[row], default=-1) > year_column or len(named[row]) > 1]
    anchors = [row for row in above if role_of(above[row][year_column]) in (Role.YEAR, Role.DATE)]
    if not header_row and not anchors and (keyed := _keyed_rows(above, named, year_column)):
        return Headers(keyed, first, above[keyed[0]], year_column)
    if header_row:
        main = header_row - 1 - grid.top
        above[main] = grid.texts(main)
    elif anchors:
        main = anchors[-1]
    else:
        worded = worded or [row for row in above if named[row]]
        full = [row for row in worded if not _is_values(above[row], named[row])]
        if not full:
            return Headers([], first, [""] * grid.cells.shape[1], year_column)
        main = full[-1]
        if main - 1 in full and _is_units(above[main], named[main]):
            main -= 1
    rows = [main, *(row for row in worded if row > main and not _is_values(above[row], named[row]))][
        :MOST_ROWS
    ]
    while not header_row and len(rows) < MOST_ROWS and (row := rows[0] - 1) in above:
        unnamed = all(not named[r] or _is_units(above[r], named[r]) for r in rows)
        if not named[row] or not (unnamed or _is_upper_header(above[row], named[row], year_column)):
            break
        rows.insert(0, row)
    names = [next(filter(None, (above[r][c] for r in (main, *rows))), "") for c in range(grid.cells.shape[1])]
    return Headers(rows, rows[-1] + 1, names, year_column)


def _keyed_rows(above: dict[int, list[str]], named: dict[int, list[int]], year_column: int) -> list[int]:
    """Of a block of facts on each column (Title, Unit, Source, Next release), the rows that name it."""
    keys = {row: above[row][year_column] for row in above if named[row]}
    title = next((row for row in keys if role_of(keys[row]) is Role.SERIES), None)
    if title is None:
        return []
    later = [row for row in keys if row > title]
    if len(later) < 2 or not all(keys[row] and set(named[row]) <= set(named[title]) for row in later):
        return []
    return [title, *(row for row in later if role_of(keys[row]) in (Role.UNIT, Role.ENTITY))]


def _is_upper_header(texts: list[str], named: list[int], year_column: int) -> bool:
    """As opposed to a title, or a line such as `Source, Eurostat`."""
    beyond = [column for column in named if column > year_column]
    return len(beyond) > 1 or (bool(beyond) and beyond[0] > year_column + 1 and not texts[0])


def _is_units(texts: list[str], named: list[int]) -> bool:
    return sum(is_unit(texts[column]) for column in named) > len(named) / 2


def _is_values(texts: list[str], named: list[int]) -> bool:
    """A row of data whose year is mistyped is no header."""
    return any(is_number(texts[c]) for c in named) and all(
        is_number(texts[c]) or is_missing(texts[c]) for c in named[-1:]
    )
