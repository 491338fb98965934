"""Applies corrections and checks to months, and updates the yearly values that they make."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from joulecast.core.months import Months
from joulecast.core.panel import Key
from joulecast.data.finder.cells.periods import HALF, QUARTER
from joulecast.data.month_checks import month_suspects
from joulecast.data.spec import Correction
from joulecast.data.suspects import Suspect

_ROUNDS = 3  # a mistyped last month hides the one before
_FIRST_PART = {12: 0, 4: QUARTER, 2: HALF}  # the reader's number for a period is this plus its place


@dataclass(frozen=True, eq=False)
class CheckedMonths:
    read: Months
    months: Months
    expected: np.ndarray  # `months.values`, with a likely value in place of each that was set aside
    suspects: tuple[Suspect, ...]

    def updated_years(self, keys: Sequence[Key], first_year: int, values: np.ndarray) -> np.ndarray:
        """Returns yearly `values` in which each sum or mean of months follows what was done to those.

        One whose last months were set aside is dropped, so that it becomes the year under way.
        """
        read, values, rows = self.read, values.copy(), {key: row for row, key in enumerate(keys)}
        before, after = (each.reshape(len(read), -1, 12) for each in (read.values, self.expected))
        changed = (self.months.values != read.values) & ~np.isnan(np.fmax(self.months.values, read.values))
        for row, year in np.argwhere(changed.reshape(before.shape).any(axis=2)).tolist():
            at, per_mean = read.first_year + year - first_year, 12 if read.summed[row] else 1
            if read.keys[row] not in rows or not 0 <= at < values.shape[1]:
                continue
            cell = rows[read.keys[row]], at
            if np.isclose(values[cell], per_mean * before[row, year].mean(), rtol=1e-6, atol=0):
                under_way = self.months.ends[row] < 12 * (read.first_year + year) + 11
                dropped = under_way and np.isfinite(values[cell[0], :at]).any()
                values[cell] = np.nan if dropped else per_mean * after[row, year].mean()
        return values


def month_cells(
    correction: Correction,
    wanted: set[Key],
    months: Months,
    keys: Sequence[Key],
    first_year: int,
    yearly: np.ndarray,
) -> np.ndarray:
    """Marks the months that a correction is about, by row and month.

    A correction of whole years reaches the months of a series whose `yearly` values are their sums or means.
    """
    rows = np.array([key in wanted for key in months.keys], bool)
    if correction.months is None:
        for row in np.flatnonzero(rows):
            made = months.values[row].reshape(-1, 12).mean(axis=1) * (12 if months.summed[row] else 1)
            given = pd.Series(yearly[keys.index(months.keys[row])]).reindex(
                np.arange(len(made)) + months.first_year - first_year
            )
            rows[row] = (
                not isinstance(correction.value, float) and np.isclose(made, given, rtol=1e-6, atol=0).any()
            )
    (first, last), (start, end) = correction.year, correction.months or (1, 12)
    dates = 12 * months.first_year + np.arange(months.values.shape[1]) + 1
    cells = rows[:, None] & (dates >= 12 * first + start) & (dates <= 12 * last + end)
    return cells & (isinstance(correction.value, float) | ~np.isnan(months.values))


def checked_months(
    read: Months, corrections: Sequence[tuple[Correction, np.ndarray]], cell: Callable[..., str]
) -> CheckedMonths:
    """Applies the corrections, each with its cells by row and month, and sets aside plainly wrong months."""
    values, corrected = read.values.copy(), np.zeros(read.values.shape, bool)
    per_month = np.where(read.summed, read.per_year / 12, 1.0)  # a quarter's sum lies spread over its months
    for correction, cells in corrections:
        corrected |= cells
        if correction.times is not None:
            values[cells] *= correction.times
        elif correction.value != "keep":
            value = np.nan if correction.value == "drop" else correction.value
            values = np.where(cells, value * per_month[:, None], values)
    expected, suspects = values.copy(), dict[tuple[Key, int], Suspect]()
    for per_year in np.unique(read.per_year).tolist():
        rows, span = np.flatnonzero(read.per_year == per_year), 12 // per_year
        for _ in range(_ROUNDS):
            periods, again = values[rows, ::span] / per_month[rows, None], set()
            for found in month_suspects([read.keys[row] for row in rows], read.first_year, periods, per_year):
                row = read.rows[found.key]
                at = 12 * (found.year - read.first_year) + span * (found.period - 1)
                its_months = np.s_[row, at : at + span * found.years]
                if corrected[its_months].any():
                    continue
                where = cell(found.key, found.year, _FIRST_PART[per_year] + found.period)
                suspects[found.key, at] = replace(found, cell=where)
                if found.set_aside:
                    values[its_months], expected[its_months] = np.nan, found.beside * per_month[row]
                    again.add(row)
            if not len(rows := np.array(sorted(again), int)):
                break
    return CheckedMonths(read, replace(read, values=values), expected, tuple(suspects.values()))
