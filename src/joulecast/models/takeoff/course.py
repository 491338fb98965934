"""How far a series looks like a technology that is taking off, from its course alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.arrays import changes_of, ratio
from joulecast.core.constants import TAKE_OFF, TREND
from joulecast.core.panel import Panel
from joulecast.models.pace import NEAR, WINDOW, motion, pace_of

GROWTH_LIMITS = (-0.3, 1.0)  # of a year's log growth, which is infinite from zero
BACKCAST_YEARS = 12  # for which a record that opens in growth is taken to have been growing already
TINY = 1e-4  # a smaller share says no more than this one


@dataclass(frozen=True, eq=False)
class Course:
    """The recent course of each case, which is a series at one origin. All growth is in logs."""

    rows: np.ndarray  # of the panel
    ages: np.ndarray  # of the origin: how many years before the series' last
    origins: np.ndarray
    level: np.ndarray
    total: np.ndarray  # of which it is a part; NaN if unknown
    limit: np.ndarray  # the growth that would take it to its highest possible value
    last_growth: np.ndarray
    mean_growth: np.ndarray  # over three years
    steadiness: np.ndarray  # the slowest of those years' growth, over the fastest
    lump: np.ndarray  # the share of its level that came in its one best year: near 1 for a single plant
    motion: np.ndarray  # 0 if it has stopped changing
    newness: np.ndarray  # from 0 to 1: it has lately risen from next to nothing

    @property
    def has_total(self) -> np.ndarray:
        """Marks the cases whose total is known."""
        return ~np.isnan(self.total)

    @property
    def gap(self) -> np.ndarray:
        """This is the log growth that would fill the total."""
        return -np.log((self.level / self.total).clip(min=TINY))

    @property
    def likeness(self) -> np.ndarray:
        """This is how far a case looks like a take-off, from 0 to 1: new, and either growing or small."""
        growing = self.motion * _ramp(self.mean_growth, 0, TAKE_OFF.full_growth)
        small = _ramp(-self.gap, *np.log([TAKE_OFF.largest_share, TAKE_OFF.smallest_share]))
        return self.newness * np.fmax(growing, small)

    def take(self, cases: np.ndarray) -> Course:
        return Course(**{name: values[cases] for name, values in vars(self).items()})


def courses(history: Panel, ages: np.ndarray) -> Course:
    """Returns the cases that are at all new, among the origins `ages` years before each series' last."""
    rows, values = _risen(history, WINDOW + int(ages.max(initial=0)))
    level, sums = values[:, ages], np.cumsum(values, axis=1)
    earlier_output = sums[:, ages + WINDOW - 1] - sums[:, ages]
    stock = 1 + ratio(earlier_output, level)  # all output so far, in years at that level
    row, at = np.nonzero((level > 0) & (stock < TAKE_OFF.oldest) & (history.lengths[rows, None] - ages >= 3))
    rows, ages, level, stock = rows[row], ages[at], level[row, at], stock[row, at]
    origins = history.last_years[rows] - ages

    windows = values[row[:, None], ages[:, None] + np.arange(WINDOW)]
    observed = history.at(rows[:, None], origins[:, None] - np.arange(WINDOW))
    growth = _growth(windows[:, :3], windows[:, 1:4])
    fastest, lowest = growth.max(axis=1), windows.min(axis=1)
    pace = pace_of(changes_of(observed), TREND.memory)
    newness = (
        (1 + lowest / (NEAR * level)).clip(0, 1)
        * _ramp(_growth(level, windows[:, -1]), *np.log([TAKE_OFF.least_rise, TAKE_OFF.full_rise]))
        * _ramp(np.log(stock.clip(min=1)), *np.log([TAKE_OFF.oldest, TAKE_OFF.youngest]))
        * pace.nonlinearity[:, 0]
    )
    totals = history.total_rows[rows]
    total = history.at(totals, np.minimum(origins, history.last_years[totals]))
    course = Course(
        rows,
        ages,
        origins,
        level,
        np.where((totals >= 0) & (total >= level), total, np.nan),
        np.log(history.bounds[rows, 1] / level),
        growth[:, 0].clip(*GROWTH_LIMITS),
        (_growth(level, windows[:, 3]) / 3).clip(*GROWTH_LIMITS),
        ratio(growth.min(axis=1).clip(min=0), fastest),
        (changes_of(windows).max(axis=1) / level).clip(0, 1),
        motion(observed, pace)[:, 0],
        newness,
    )
    return course.take(newness > 1e-6)


def _risen(history: Panel, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the rows that ever rose enough, and their last `width` values, newest first.

    The years before a record opens are backcast, so that a short file is read as a long one would be.
    """
    first_years = (history.last_years - history.lengths)[:, None] + [1, 2, 3]
    opening = history.at(np.arange(len(history))[:, None], first_years)
    pace = np.nan_to_num(_growth(opening[:, 1:], opening[:, :-1]).min(axis=1)).clip(0, GROWTH_LIMITS[1])
    lowest = np.nanmin(history.values, axis=1) * np.exp(-pace * BACKCAST_YEARS)
    rows = np.flatnonzero(np.nanmax(history.values, axis=1) > TAKE_OFF.least_rise * lowest)
    able = {name for name in history.series_names if _can_take_off(history, name)}
    rows = rows[[history.keys[row].series in able and not history.adopting[row] for row in rows]]
    ages = np.arange(width)
    values = history.at(rows[:, None], history.last_years[rows, None] - ages)
    before = (ages + 1 - history.lengths[rows, None]).clip(0, BACKCAST_YEARS)
    return rows, np.where(before > 0, opening[rows, :1] * np.exp(-pace[rows, None] * before), values)


def _can_take_off(history: Panel, name: str) -> bool:
    """Firm sources and balances cannot: a first reactor rises from nothing too, and a balance passes 0.

    The production of a fuel can, since new fields do ramp up for years.
    """
    kind = history.kind(name)
    grows = kind.role in ("growing", "") or (kind.measure == "production" and kind.role == "flexible")
    return grows and not (kind.can_be_negative or history.measure(name).signed)


def _growth(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Returns log growth, which is large but finite to or from zero, and 0 between two zeros."""
    floor = np.maximum(1e-9 * np.maximum(later, earlier), np.finfo(float).tiny)
    return np.log(np.maximum(later, floor) / np.maximum(earlier, floor))


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """Rises smoothly from 0 at `start` to 1 at `end`, so that no forecast jumps at a threshold."""
    way = ((values - start) / (end - start)).clip(0, 1)
    return way**2 * (3 - 2 * way)
