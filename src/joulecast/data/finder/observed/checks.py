"""Signs in what was read that its layout was misjudged."""

from __future__ import annotations

from collections.abc import Collection
from itertools import compress

import numpy as np
import pandas as pd

from joulecast.core.errors import Question
from joulecast.data.finder.cells.grid import Grid, text
from joulecast.data.finder.cells.numbers import has_numbers, is_mistyped_number, is_number, is_word
from joulecast.data.finder.cells.periods import counts_years, is_timeline, period, periods, steps_like_years
from joulecast.data.finder.cells.vocabulary import (
    NAMING,
    TIMES,
    is_remark,
    is_unit,
    mentions_unit,
    role_of,
    status_of,
)
from joulecast.data.finder.roles.layout import Layout
from joulecast.data.finder.tables.extent import SheetTable
from joulecast.data.finder.tables.years import year_captions
from joulecast.data.names import split_bracket

_FEWEST_YEARS = 5  # in a row, before a named series of them is doubted
_SIZE_OF_YEARS = 1000  # among values as large as this, a few that look like years are no surprise
_FEWEST_FALLS = 3
_FALL = 100  # times: a growth rate or a share beside amounts is about a thousandth of them
_MOST_ROWS = 500  # looked at one by one


def inner_headers(table: SheetTable, layout: Layout, missing: Collection[str]) -> list[int]:
    """Returns the rows among a table's values that head another table. `missing` are the user's marks."""
    data, columns = layout.rows.places, layout.columns.places
    between = np.setdiff1d(np.arange(data[0], data[-1]), data, assume_unique=True)[:_MOST_ROWS]
    found = [
        row
        for row in between
        if _names_columns(table, row, columns) or _heads_years_down(table, row, missing)
    ]
    if table.year_row is None:
        return found
    numbers = layout.values.numbers
    with np.errstate(invalid="ignore"):
        low, high = np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)
    like_years = ~((low < 1900) | (high > 2200))  # so also a row whose years are text, such as 2016-17
    rows = np.union1d(data[1:-1][like_years[1:-1]][:_MOST_ROWS], between)
    return found + [row for row in rows if _heads_years_across(table, table.year_row, row, columns)]


def _heads_years_across(table: SheetTable, year_row: int, row: int, columns: np.ndarray) -> bool:
    """Whether a row holds the years of another table, and not values that happen to look like years."""
    cells = table.grid.cells
    filled = cells[row, columns][cells[row, columns] != ""]
    dated = periods(filled)
    if len(filled) < 2 or not dated["year"].all() or not is_timeline(dated):
        return False
    names = [text(cell) for cell in cells[row, : columns[0]] if cell != ""]
    nameless = all(role_of(name) in TIMES or is_unit(name) for name in names)
    steps = set(np.diff(dated["year"]))
    yearly = steps in ({1}, {-1})
    counts = yearly or (not (dated["year"] % 5).any() and 0 not in steps)
    corner = table.grid.texts(year_row)[: columns[0]]
    above, here, below = cells[row - 1 : row + 2, columns[0] :] != ""
    # A series that starts late or ends early has another width too, but is not wider than the header.
    wider = (here & (cells[year_row, columns[0] :] == "") & ~above).any()
    new_width = (here == below).all() and (here != above).any() and here[0] and (yearly or wider)
    named = all(role_of(name) in NAMING or name in corner for name in names)
    headed = steps_like_years(filled) and (named or (new_width and len(filled) > 2))
    apart = not has_numbers(cells[row - 1, columns])
    long = len(filled) > 3 or len(filled) < len(columns) or (cells[row - 2 : row] == "").all(axis=1).any()
    outlook = not yearly and 0 <= dated["year"][0] - table.periods["year"].max() <= 10
    finer = (
        yearly and steps_like_years(cells[year_row, columns]) and not counts_years(cells[year_row, columns])
    )
    new_step = len(filled) > 2 and (outlook or finer)
    unlike_values = nameless or headed or new_step or (apart and long) or dated["status"].any()
    return not has_numbers(filled) or bool(counts and unlike_values) or (nameless and apart)


def _heads_years_down(table: SheetTable, row: int, missing: Collection[str]) -> bool:
    """Whether a row names every column that has a number under it, where a run of years begins.

    Raises an InputError for a lone word that could as well be a remark between two years of one series.
    """
    grid, column = table.grid, table.year_column or 0
    corner, *texts = grid.texts(row)[column:]
    words = [word for word in texts if word]
    if not words or not _are_names(words) or any(map(is_remark, (corner, *words))) or words[0] in missing:
        return False
    under = list(filter(None, grid.texts(row + 1)))
    has_unit_row = bool(under) and all(is_unit(each) and not is_number(each) for each in under)
    start = row + 1 + has_unit_row
    above, below = ([is_number(cell) for cell in grid.cells[at, column + 1 :]] for at in (row - 1, start))
    later = [has_numbers(cells) for cells in grid.cells[start : start + 2, column + 1 :].T]
    if not any(below) or not all(compress(texts, later)):
        return False
    if table.year_column is None:
        return steps_like_years(grid.cells[start : start + 2, 0])
    years = periods(grid.cells[[row - 1, start], column])["year"]
    if not years[1] or set(words) <= set(table.names):
        return False
    step = years[0] - period(grid.cells[max(row - 2, 0), column]).year
    runs_on = above == below and years[1] - years[0] in (0, 1, -1, step)
    if runs_on and len(words) == 1 and corner != table.names[column]:
        if " " in split_bracket(words[0])[0]:  # a phrase such as `Break in series`
            return False
        problem = (
            f"'{words[0]}' could head another table, or be a remark. Put an empty row above a header, or "
            "name a remark with --missing."
        )
        raise grid.fault(row, column + 1 + texts.index(words[0]), problem, Question("missing", (words[0],)))
    return True


def _names_columns(table: SheetTable, row: int, columns: np.ndarray) -> bool:
    """Whether a row gives the columns of values several new names, which a heading or a remark does not."""
    words = [text(cell) for cell in table.grid.cells[row, columns] if cell != ""]
    if len(set(words)) < max(len(words), 2, min(3, len(columns))) or not _are_names(words):
        return False
    return not set(words) <= {name for header in table.headers for name in table.grid.texts(header)}


def _are_names(texts: list[str]) -> bool:
    """Whether the texts could name series: none is a number, and not all are units or statuses."""
    if not all(map(is_word, texts)) or any(map(is_mistyped_number, texts)):
        return False
    return not all(is_unit(each) or status_of(each) is not None for each in texts)


def unknown_caption_notes(table: SheetTable) -> list[str]:
    """Returns a note on a caption of the latest year alone that is not understood, as `Net zero` is not."""
    if table.year_row is None:
        return []
    years, last = table.periods["year"], int(table.periods["year"].argmax())
    if table.periods["status"][last] or (years == years[last]).sum() > 1:
        return []
    return [
        f"The values of {years[last]} count as observed, though they are captioned '{caption}' in column "
        f"{table.grid.letter(last)}. If they are targets or projections, pass --years :{years[last] - 1}."
        for _, captions in year_captions(table.grid, table.year_row, table.periods)
        if (caption := captions.get(last)) and list(captions.values()).count(caption) == 1
        if _are_names([caption]) and not is_remark(caption) and not mentions_unit(caption)
    ]


def refuse_overlong_rows(grid: Grid, headers: list[int], rows: np.ndarray) -> None:
    """Refuses a number beyond the last header, which means that a stray delimiter has shifted the row."""
    if grid.widths is None or not headers:
        return
    width = grid.widths[grid.top + np.array(headers)].max()
    cure = f"Put any name or number that contains '{grid.delimiter}' in quotes, or give the column a header."
    for row in rows[grid.widths[grid.top + rows] > width]:
        for column in range(width - grid.left, grid.cells.shape[1]):
            if is_number(grid.cells[row, column]):
                raise grid.fault(row, column, f"the row has more cells than the header. {cure}")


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
    of_years = _series_of_years(numbers, lines, year)
    if way == "across":
        of_years = np.union1d(of_years, _rows_like_headers(values.numbers))
    doubt(
        of_years,
        "the values from here on are years, so this may be the header of a table. Point to it with "
        "--header-row, or delete it.",
    )
    if not (down["part"].any() or across["part"].any()) and (last := year.max()) > year.min():
        doubt(
            _sudden_falls(numbers, lines, year, last),
            f"in most series {last} is under a hundredth of the year before, as a growth rate, a share or "
            f"another unit would be. Leave it out with --years :{last - 1}.",
        )


def _could_be_years(numbers: np.ndarray) -> np.ndarray:
    found = (numbers >= 1900) & (numbers <= 2100)
    found[found] = numbers[found] % 1 == 0
    return found


def _series_of_years(numbers: np.ndarray, lines: np.ndarray, year: np.ndarray) -> np.ndarray:
    """Returns the first cell of each line whose values are years that step as its own do, or backwards."""
    at = np.flatnonzero(_could_be_years(numbers))
    if len(at) < _FEWEST_YEARS:
        return at[:0]
    sizes = np.bincount(lines.ravel(), ~np.isnan(numbers))
    whole = (np.bincount(lines.flat[at], minlength=len(sizes)) == sizes) & (sizes >= _FEWEST_YEARS)
    at = at[whole[lines.flat[at]]]
    values, years = numbers[at], year.flat[at]
    cells = pd.DataFrame({"at": at, "year": years, "offset": values - years, "back": values + years})
    each = cells.groupby(lines.flat[at]).agg(dict.fromkeys(cells, "nunique") | {"at": "min"})
    in_step = (each["offset"] == 1) | (each["back"] == 1)
    return each["at"][in_step & (each["year"] >= _FEWEST_YEARS)].to_numpy()


def _rows_like_headers(numbers: np.ndarray) -> np.ndarray:
    """Returns the first cell of each row that steps like years, between two rows of much smaller values."""
    large = np.fmax.reduce(numbers, axis=1) >= _SIZE_OF_YEARS
    inner = 1 + np.flatnonzero(large[1:-1] & ~large[:-2] & ~large[2:])
    of_years = np.isnan(numbers[inner]) | _could_be_years(numbers[inner])
    found = []
    for row in inner[of_years.all(axis=1)][:_MOST_ROWS]:
        filled = np.flatnonzero(~np.isnan(numbers[row]))
        if len(filled) > 2 and steps_like_years(numbers[row, filled].astype(int).tolist()):
            found.append(row * numbers.shape[1] + filled[0])
    return np.array(found, int)


def _sudden_falls(numbers: np.ndarray, lines: np.ndarray, year: np.ndarray, last: int) -> np.ndarray:
    """Returns the cells of the `last` year, if most are a tiny part of the year before. Zero is not tiny."""
    now, then = np.flatnonzero(year == last), np.flatnonzero(year == year[year < last].max())
    before = np.full(lines.max() + 1, np.nan)
    before[lines.flat[then]] = np.abs(numbers[then])
    sizes, earlier = np.abs(numbers[now]), before[lines.flat[now]]
    compared = (sizes > 0) & (earlier > 0)
    falls = compared & (sizes * _FALL < earlier)
    many = falls.sum() >= _FEWEST_FALLS and falls.sum() > compared.sum() / 2
    twice = many and len(set(lines.flat[now])) < len(now)  # that is refused as two values for one year
    return now[sizes > 0] if many and not twice else now[:0]
