"""Yearly figures that run from April to March, say, and the months that belong to them."""

from __future__ import annotations

import numpy as np

from joulecast.core.arrays import known_mean
from joulecast.core.months import Months
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import MONTH_NAMES
from joulecast.core.words import listing

SAME = 2e-4  # two sources that differ by less than this share are one
FEWEST_CHANGES = 5  # to tell the year's start from two sources' growth
CLEARER = 4.0  # times, than under calendar years


def on_fiscal_years(months: Months, yearly: Panel) -> tuple[Months, list[str]]:
    """Moves the months to the years in which they clearly add up to the yearly figures, with notes."""
    months = months.take(yearly.keys)
    if not months:
        return months, []
    years, rows = np.arange(months.first_year - 1, months.last_year + 2), np.arange(len(months))
    values = yearly.observed().at(np.array([yearly.rows[key] for key in months.keys])[:, None], years)
    values = np.where(values > 0, values / np.where(months.summed, 12, 1)[:, None], np.nan)

    def gaps(rows: np.ndarray, shift: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns how far shifted months miss the years in level and growth; infinity for too few."""
        means = months.at(rows[:, None, None], 12 * years[:, None] + shift + np.arange(12)).mean(axis=2)
        logs = np.log(np.where(means > 0, means, np.nan) / values[rows])
        level, growth = (
            np.where((~np.isnan(each)).sum(axis=1) >= fewest, known_mean(np.abs(each))[:, 0], np.inf)
            for each, fewest in ((logs, 3), (np.diff(logs), FEWEST_CHANGES))
        )
        return level, growth

    level, growth = gaps(rows, 0)
    rows = np.flatnonzero((level > SAME) & (growth > SAME))
    if not len(rows):
        return months, []
    shifts = np.arange(-11, 12)
    levels, growths = np.array([gaps(rows, shift) for shift in shifts.tolist()]).transpose(1, 2, 0)
    by_level = (levels < SAME) & (CLEARER * levels < level[rows, None])
    # Years that straddle two others are smoother, so the months must also follow the yearly ups and downs.
    changes = np.diff(np.log(values[rows]))
    unevenness = known_mean(np.abs(changes - known_mean(changes)))
    calendar_growth = growth[rows, None]
    by_growth = (CLEARER * growths < np.minimum(calendar_growth, unevenness)) & np.isfinite(calendar_growth)
    misfits = np.where(by_level, levels - 1, np.where(by_growth, growths, np.inf))
    misfits[shifts % (12 // months.per_year[rows, None]) != 0] = np.inf
    chosen = np.zeros(len(months), int)
    chosen[rows] = np.where(np.isfinite(misfits.min(axis=1)), shifts[misfits.argmin(axis=1)], 0)
    notes = [
        _note([months.keys[row] for row in np.flatnonzero(chosen == shift)], shift)
        for shift in np.unique(chosen[chosen != 0])
    ]
    return months.shifted(chosen) if notes else months, notes


def _note(keys: list[Key], shift: int) -> str:
    year = f"{MONTH_NAMES[shift % 12]} to {MONTH_NAMES[(shift - 1) % 12]}"
    return f"The years of {listing(keys, most=3)} run from {year}, as their months show."
