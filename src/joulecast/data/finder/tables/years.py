"""Which year each column or row of a table stands for, given its captions, notes and groups."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

import numpy as np

from joulecast.data.finder.cells.grid import Grid, last_marked, text
from joulecast.data.finder.cells.numbers import has_numbers, is_word
from joulecast.data.finder.cells.periods import stamps_of
from joulecast.data.finder.cells.vocabulary import Role, is_unit, role_of, status_of_caption

SEARCHED_HEADINGS = 500  # rows
_NOTED_YEAR = re.compile(r"((?:1[89]|20)\d\d) ?[1-9]\d?(?:, ?\d\d?)*")


def year_captions(grid: Grid, year_row: int, found: np.ndarray) -> Iterator[tuple[int, dict[int, str]]]:
    """Yields the row over the years and then the row under them, each with its words by column."""
    columns = np.flatnonzero(found["year"])
    for row in (year_row - 1, year_row + 1):
        if 0 <= row < len(grid.cells) and not has_numbers(grid.cells[row, columns]):
            yield row, {c: text(grid.cells[row, c]) for c in columns.tolist() if is_word(grid.cells[row, c])}


def mark_captioned_years(found: np.ndarray, grid: Grid, year_row: int) -> None:
    """Gives the status of a caption such as `Target` to its year and later ones, up to the next caption."""
    stamps = stamps_of(found)
    dated = np.flatnonzero(stamps)
    earliest = int(dated[stamps[dated].argmin()])
    for row, captions in year_captions(grid, year_row, found):
        labels = filter(None, grid.texts(row)[: dated[0]])
        if any(role_of(label) is Role.UNKNOWN and not is_unit(label) for label in labels):
            continue  # a series of words, or a title
        if row > year_row and len(captions) == 1 and _is_heading(grid, row, min(captions), found["year"]):
            continue
        for start, end in pairwise([*captions, len(found)]):
            status = status_of_caption(captions[start])
            if status and captions[start] != captions.get(earliest):  # that one is about the whole table
                found["status"][start:end][stamps[start:end] >= stamps[start]] = status


def _is_heading(grid: Grid, row: int, column: int, years: np.ndarray) -> bool:
    """Tells whether a lone word under a year heads rows: the next year follows it, or more such words."""
    below = grid.cells[row + 1 : row + SEARCHED_HEADINGS]
    alone = below[(below != "").sum(axis=1) == 1, column]
    return years[column] + 1 in years or any(map(is_word, alone))


def with_noted_years(found: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Reads `19968` between 1995 and 1997 as 1996 with a note's number, and so `199611` among years."""
    whole = (found["year"] > 0) & (found["part"] == 0)
    doubtful = np.flatnonzero(~whole & (whole.sum() > (found["part"] > 0).sum()))
    noted = {at: match for at in doubtful[:5000] if (match := _NOTED_YEAR.fullmatch(text(cells[at])))}
    if not noted:
        return found
    years = found["year"] * whole
    years[list(noted)] = [int(match[1]) for match in noted.values()]
    places = np.flatnonzero(years)
    steps = np.diff(years[places])
    usual = {step for step in steps[whole[places[1:]] & whole[places[:-1]]] if abs(step) <= 10} or {1, -1}
    in_months = set(found["year"][(found["part"] > 0) & ~np.isin(np.arange(len(found)), list(noted))])
    for at, place in zip(noted, np.searchsorted(places, list(noted)), strict=True):
        around = steps[max(place - 1, 0) : place + 1].astype(int)
        between = len(around) == 2 and around.prod() > 0
        is_month = found["part"][at] > 0 and (years[at] in in_months or not around.all())
        if (between or (not usual.isdisjoint(around) and (0 in usual or around.all()))) and not is_month:
            found["year"][at], found["part"][at] = years[at], 0
    return found


def with_group_years(found: np.ndarray, captions: np.ndarray, names: list[tuple]) -> np.ndarray:
    """Gives a year that is written once to all the columns of its group, which have `names` under it.

    It stands over the first of them, unless names that recur further on show that the group began before.
    """
    dated, places = np.flatnonzero(found["year"]), np.arange(len(found))
    named = np.array([any(name) for name in names])
    start, later = dated[0], set(names[dated[0] + 1 : dated[-1] + 1])
    while start > 1 and named[start - 1] and names[start - 1] in later and captions[start - 1] == "":
        start -= 1
    if start == dated[0]:
        return found[np.where(named, last_marked(captions != ""), places)]
    pairs = zip(names[dated[0] + 1 : dated[1]], names[dated[-1] + 1 :], strict=False)
    beyond = len(list(takewhile(lambda pair: pair[0] == pair[1] not in names[start : dated[0]], pairs)))
    ends = np.flatnonzero(captions != "")
    caption = np.append(ends, 0)[np.searchsorted(ends + beyond, places)]  # the first column holds no year
    return found[np.where(named & (places >= start), caption, places)]
