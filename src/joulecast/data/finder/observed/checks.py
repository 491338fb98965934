"""Signs in what was read that its layout was misjudged."""

from __future__ import annotations

import numpy as np
import pandas as pd

from joulecast.core.errors import Question
from joulecast.data.finder.cells.grid import text
from joulecast.data.finder.cells.numbers import is_mistyped_number, is_number, is_word
from joulecast.data.finder.cells.periods import is_timeline, periods
from joulecast.data.finder.cells.vocabulary import NAMING, TIMES, is_unit, role_of, status_of
from joulecast.data.finder.roles.layout import Layout
from joulecast.data.finder.tables.extent import SheetTable

_FEWEST_YEARS = 5  # in a row, before a named series of them is doubted
_FEWEST_FALLS = 3
_FALL = 100  # times: a growth rate or a share beside amounts is about a thousandth of them
_MOST_ROWS = 500  # looked at one by one


def inner_headers(table: SheetTable, layout: Layout) -> list[int]:
    """The rows among a table's values that head another table: years without a name, or columns' names."""
    cells, data, columns = table.grid.cells, layout.rows.places, layout.columns.places
    between = np.setdiff1d(np.arange(data[0], data[-1]), data, assume_unique=True)[:_MOST_ROWS]
    found = [row for row in between if _names_columns(table, row, columns)]
    if table.year_row is None:
        return found
    numbers = layout.values.numbers
    with np.errstate(invalid="ignore"):
        low, high = np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)
    like_years = ~((low < 1900) | (high > 2200))  # so also a row whose years are text, such as 2016-17
    for row in np.union1d(data[1:-1][like_years[1:-1]][:_MOST_ROWS], between):
        filled = cells[row, columns][cells[row, columns] != ""]
        dated = periods(filled)
        if len(filled) < 2 or not dated["year"].all() or not is_timeline(dated):
            continue
        names = [text(cell) for cell in cells[row, : columns[0]] if cell != ""]
        nameless = all(role_of(name) in TIMES or is_unit(name) for name in names)
        steps = set(np.diff(dated["year"]))
        yearly = steps in ({1}, {-1})
        counts = yearly or (not (dated["year"] % 5).any() and 0 not in steps)
        corner = table.grid.texts(table.year_row)[: columns[0]]
        headed = yearly and len(filled) > 2 and all(role_of(n) in NAMING or n in corner for n in names)
        apart = not any(map(is_number, cells[row - 1, columns]))
        long = len(filled) > 3 or len(filled) < len(columns) or (cells[row - 2 : row] == "").all(axis=1).any()
        outlook = not yearly and len(filled) > 2 and 0 <= dated["year"][0] - table.periods["year"].max() <= 10
        unlike_values = nameless or headed or outlook or (apart and long) or dated["status"].any()
        if not any(map(is_number, filled)) or (counts and unlike_values) or (nameless and apart):
            found.append(row)
    return found


def _names_columns(table: SheetTable, row: int, columns: np.ndarray) -> bool:
    """As opposed to a heading, units, the same header again, or remarks in place of a series' values."""
    words = [text(cell) for cell in table.grid.cells[row, columns] if cell != ""]
    if len(set(words)) < max(len(words), 2, min(3, len(columns))) or not all(map(is_word, words)):
        return False
    if any(map(is_mistyped_number, words)) or all(is_unit(w) or status_of(w) is not None for w in words):
        return False
    return not set(words) <= {name for header in table.headers for name in table.grid.texts(header)}


def doubt_values(layout: Layout, lines: np.ndarray) -> None:
    """Makes problems of a series of years, and of a last year that is tiny in most series at once."""
    down, across, values = layout.rows.periods, layout.columns.periods, layout.values
    way = "across" if across["year"].any() else "down"
    year = np.broadcast_to(across["year"] if way == "across" else down["year"][:, None], lines.shape)

    def doubt(places: np.ndarray, problem: str) -> None:
        for at in places.tolist():
            values.problems[at] = f"{problem} If the numbers are right, pass --layout {way}."
            values.questions[at] = Question("layout", (way,))

    numbers = values.numbers.ravel()
    doubt(
        _series_of_years(numbers, lines, year),
        "the values from here on are years, so this may be the header of a table. Point to it with "
        "--header-row, or delete it.",
    )
    if not (down["part"].any() or across["part"].any()) and (last := year.max()) > year.min():
        doubt(
            _sudden_falls(numbers, lines, year, last),
            f"in most series {last} is under a hundredth of the year before, as a growth rate, a share or "
            f"another unit would be. Leave it out with --years :{last - 1}.",
        )


def _series_of_years(numbers: np.ndarray, lines: np.ndarray, year: np.ndarray) -> np.ndarray:
    """The first cell of each line whose values all are years, and step as its years do, or backwards."""
    at = np.flatnonzero((numbers >= 1900) & (numbers <= 2100))
    at = at[numbers[at] % 1 == 0]
    if len(at) < _FEWEST_YEARS:
        return at[:0]
    sizes = np.bincount(lines.ravel(), ~np.isnan(numbers))
    whole = (np.bincount(lines.flat[at], minlength=len(sizes)) == sizes) & (sizes >= _FEWEST_YEARS)
    at = at[whole[lines.flat[at]]]
    own, years = numbers[at], year.flat[at]
    cells = pd.DataFrame({"at": at, "year": years, "ahead": own - years, "back": own + years})
    each = cells.groupby(lines.flat[at]).agg(dict.fromkeys(cells, "nunique") | {"at": "min"})
    in_step = (each["ahead"] == 1) | (each["back"] == 1)
    return each["at"][in_step & (each["year"] >= _FEWEST_YEARS)].to_numpy()


def _sudden_falls(numbers: np.ndarray, lines: np.ndarray, year: np.ndarray, last: int) -> np.ndarray:
    """The cells of the `last` year, if most of them are a tiny part of the year before. Zero is not tiny."""
    now, then = np.flatnonzero(year == last), np.flatnonzero(year == year[year < last].max())
    before = np.full(lines.max() + 1, np.nan)
    before[lines.flat[then]] = np.abs(numbers[then])
    sizes, earlier = np.abs(numbers[now]), before[lines.flat[now]]
    compared = (sizes > 0) & (earlier > 0)
    falls = compared & (sizes * _FALL < earlier)
    many = falls.sum() >= _FEWEST_FALLS and falls.sum() > compared.sum() / 2
    twice = many and len(set(lines.flat[now])) < len(now)  # that is refused as two values for one year
    return now[sizes > 0] if many and not twice else now[:0]
