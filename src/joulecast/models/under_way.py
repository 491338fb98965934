"""The years after a series' last, estimated from the months that are in.

The months are completed to whole years, and the growth of those carries the yearly series forward. So the
two may come from different publishers, on different levels.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import compress

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.calendar import calendar_factors
from joulecast.core.months import Months
from joulecast.core.panel import Key, Panel
from joulecast.models.seasons import Completed, by_same_months, by_seasons

HISTORY = 15  # years of months, up to a series' last year
YEARS_COMPARED = 10  # the latest, since sources change their methods
MONTHS_FOR_SEASONS = 25
MONTHS_FOR_A_BASE = 9  # in a year from which the growth is taken
UNTESTED_GAP = 0.02  # in the growth of two sources that have never been compared
FARTHEST_GAP = 5.0  # between two sources in one year, in usual gaps
FARTHEST_LEVEL = 3.0  # months that nothing links to the yearly series must lie within this factor of it
SAME_SOURCE = 5e-4  # smaller gaps between months and years are rounding


class Method(StrEnum):
    SEASONS = "seasons"
    SAME_MONTHS = "same months"  # too few years for seasons
    PRO_RATA = "pro rata"  # no month can be set beside the same month of a year with a yearly value
    UNUSED = "not used"  # they disagree with the yearly series, in its changes or far in level


@dataclass(frozen=True, eq=False)
class Estimates:
    """The estimated years of each series: row `i` runs from after `origins[i]` to its last month's year."""

    months: Months  # as observed
    origins: np.ndarray
    methods: np.ndarray
    point: np.ndarray
    scale: np.ndarray  # of the error, which follows Student's t
    lowest: np.ndarray  # what the months that are in add up to, where the others cannot be negative
    completed: np.ndarray  # by row and month of the last year, on the months' own level
    years_compared: np.ndarray  # whole in both sources
    level_gap: np.ndarray  # the months over the yearly values in those years, less 1
    growth_gap: np.ndarray  # the mean absolute difference in their yearly growth; NaN if there is none

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.months.keys

    @cached_property
    def steps(self) -> np.ndarray:
        """Counts the years that are estimated, by row. There are none if the months are not used."""
        return (~np.isnan(self.point)).sum(axis=1)


def has_year_under_way(history: Panel) -> bool:
    return bool(_months_run_past_years(history).any())


def _months_run_past_years(history: Panel) -> np.ndarray:
    """Marks the rows of the months that run past their series' last year."""
    rows = np.array([history.rows[key] for key in history.months.keys], int)
    return history.months.ends // 12 > history.last_years[rows]


def estimate(history: Panel) -> Estimates | None:
    """Estimates each series whose months run past its last year. Returns None if there is none."""
    if not (months := history.months.take(compress(history.months.keys, _months_run_past_years(history)))):
        return None
    rows = np.array([history.rows[key] for key in months.keys])
    origins = history.last_years[rows]
    window = _Window.of(history, months, rows)
    recent = np.where(window.years > window.origin - YEARS_COMPARED, window.yearly, np.nan)
    agreement = _Agreement.of(recent, window.per_mean * window.observed.mean(axis=2))
    seasonal = (~np.isnan(window.observed)).sum(axis=(1, 2)) >= MONTHS_FOR_SEASONS
    completed = _completed(window, months, seasonal)
    point, scale, lowest = _carried_forward(window, completed, agreement)

    unused = agreement.useless | window.is_unrelated
    kinds = np.array([Method.UNUSED, Method.SEASONS, Method.SAME_MONTHS, Method.PRO_RATA], object)
    applies = np.column_stack([unused, seasonal, window.has_base, np.ones(len(rows))])
    width = window.years.shape[1]
    columns = origins[:, None] + 1 + np.arange(width - HISTORY) - window.years[:, :1]

    def by_step(values: np.ndarray) -> np.ndarray:
        picked = np.take_along_axis(values, columns.clip(max=width - 1), axis=1)
        return np.where((columns < width) & ~unused, picked, np.nan)

    return Estimates(
        months,
        origins,
        kinds[applies.argmax(axis=1)],
        by_step(point).clip(*history.bounds[rows].T[..., None]),
        by_step(scale),
        by_step(lowest),
        completed.values[:, -1],
        agreement.years[:, 0],
        np.where(agreement.years > 0, 1 / agreement.slope - 1, np.nan)[:, 0],
        np.where(agreement.changes > 0, agreement.gap, np.nan)[:, 0],
    )


@dataclass(frozen=True, eq=False)
class _Window:
    """The recent years of each series, up to that of its last month. A figure for a series is a column."""

    years: np.ndarray
    observed: np.ndarray  # by row, year and month
    yearly: np.ndarray
    origin: np.ndarray
    latest: np.ndarray  # the yearly value at the origin
    per_mean: np.ndarray  # a year's value over the mean of its months

    @classmethod
    def of(cls, history: Panel, months: Months, rows: np.ndarray) -> _Window:
        rows, last_years = rows[:, None], months.ends[:, None] // 12
        origin = history.last_years[rows]
        years = last_years + np.arange(1 - HISTORY - (last_years - origin).max(), 1)
        observed = months.at(np.arange(len(rows))[:, None, None], 12 * years[..., None] + np.arange(12))
        observed[years <= origin - HISTORY] = np.nan
        per_mean = np.where(months.summed, 12.0, 1.0)[:, None]
        return cls(
            years, observed, history.observed().at(rows, years), origin, history.at(rows, origin), per_mean
        )

    @cached_property
    def signed(self) -> np.ndarray:
        return np.sum(self.observed < 0, axis=(1, 2))[:, None] > 0

    @cached_property
    def base(self) -> np.ndarray:
        """Marks the year that growth is measured from: the latest with a yearly value and most months.

        If there is none, it is the latest with a yearly value and a month that the last year has too.
        """
        known = ~np.isnan(self.observed + self.yearly[..., None])
        full = known.sum(axis=2) >= MONTHS_FOR_A_BASE
        recurs = (known & ~np.isnan(self.observed[:, -1:])).any(axis=2)
        fit = np.where(full.any(axis=1, keepdims=True), full, recurs)
        return fit & (fit[:, ::-1].cumsum(axis=1)[:, ::-1] == 1)

    @cached_property
    def has_base(self) -> np.ndarray:
        return self.base.sum(axis=1, keepdims=True) > 0

    @cached_property
    def mean_month(self) -> np.ndarray:
        return known_mean(self.observed.reshape(len(self.years), -1))

    @property
    def is_unrelated(self) -> np.ndarray:
        """Marks months that have no base year, and lie too far from the yearly level to be trusted."""
        sizes = np.abs(self.per_mean * self.mean_month), np.abs(self.latest)
        return ~self.has_base & ~self.signed & (np.maximum(*sizes) > FARTHEST_LEVEL * np.minimum(*sizes))

    def in_base(self, values: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
        """Returns each row's value in its base year, or `otherwise` if it has none."""
        return np.where(self.has_base, np.where(self.base, values, 0.0).sum(axis=1, keepdims=True), otherwise)


def _carried_forward(window: _Window, completed: Completed, agreement: _Agreement) -> tuple[np.ndarray, ...]:
    """Returns the estimate, its error's scale and its lowest value, by row and year on the yearly level."""
    totals, scale = window.per_mean * completed.values.mean(axis=2), window.per_mean * completed.scale
    start, months_start = window.in_base(window.yearly, window.latest), window.in_base(totals, window.latest)
    proportional = ~window.signed & (months_start > 0) & (start > 0)
    slope = np.where(proportional, ratio(start, months_start), agreement.slope)
    point = start + slope * (totals - months_start)

    doubt = agreement.doubt(slope, window.has_base)
    elapsed = (window.years - window.in_base(window.years, window.origin)).clip(min=0)
    between_sources = doubt * np.sqrt(elapsed) * np.maximum(np.abs(point), agreement.size * window.signed)
    scale = np.hypot(slope * np.hypot(scale, window.in_base(scale, 0.0)), between_sources)
    # What is in can only be added to, though two sources may still differ on it.
    so_far = slope * window.per_mean * np.nansum(window.observed, axis=2) / 12
    return point, scale, np.where(proportional, so_far * (1 - FARTHEST_GAP * doubt), -np.inf)


def _completed(window: _Window, months: Months, seasonal: np.ndarray) -> Completed:
    """Each row is completed in the periods in which it is reported, with the calendar's effects taken out."""
    observed, signed, per_year = window.observed, window.signed[:, 0], months.per_year
    usual = np.where(window.has_base, window.mean_month, window.latest / window.per_mean)[:, 0]
    filled, scale = np.empty_like(observed), np.empty(observed.shape[:2])
    for periods, with_seasons in set(zip(per_year.tolist(), seasonal.tolist(), strict=True)):
        rows = (per_year == periods) & (seasonal == with_seasons)
        values = observed[rows].reshape(rows.sum(), -1, periods, 12 // periods).mean(axis=3)
        starts = (12 * window.years[rows, 0] + months.shifts[rows]) * periods // 12
        calendar = calendar_factors(values.reshape(len(values), -1), starts, months.summed[rows], periods)
        calendar = calendar.reshape(values.shape)
        done = (
            by_seasons(values / calendar, signed[rows])
            if with_seasons
            else by_same_months(values / calendar, signed[rows], usual[rows])
        )
        whole = np.where(np.isnan(values), done.values * calendar, values)
        filled[rows], scale[rows] = whole.repeat(12 // periods, axis=2), done.scale
    return Completed(filled, scale)


@dataclass(frozen=True, eq=False)
class _Agreement:
    """How well the yearly values and whole years of months agree. Each field is a column."""

    years: np.ndarray
    slope: np.ndarray  # the yearly level over that of the months
    size: np.ndarray  # the mean absolute yearly value
    changes: np.ndarray  # how many yearly changes both have
    gap: np.ndarray  # the mean absolute difference between those, relative to the level
    misses: np.ndarray  # in how many the months were further off than no change, and than UNTESTED_GAP

    @classmethod
    def of(cls, yearly: np.ndarray, totals: np.ndarray) -> _Agreement:
        both = ~np.isnan(yearly + totals)
        yearly, totals = (np.where(both, values, np.nan) for values in (yearly, totals))
        size, months_size = known_mean(np.abs(yearly)), known_mean(np.abs(totals))
        slope = np.where((size > 0) & (months_size > 0), ratio(size, months_size), 1.0)
        # A balance may pass through 0, so its changes are measured against its usual size.
        signed = ((yearly < 0) | (totals < 0)).any(axis=1, keepdims=True)
        moves, months_moves = (
            ratio(np.diff(values), np.where(signed, usual, (values[:, 1:] + values[:, :-1]) / 2))
            for values, usual in ((yearly, size), (totals, months_size))
        )
        years, changes = both.sum(axis=1, keepdims=True), (~np.isnan(moves)).sum(axis=1, keepdims=True)
        gaps = np.abs(moves - months_moves)
        misses = (gaps > np.maximum(np.abs(moves), UNTESTED_GAP)).sum(axis=1, keepdims=True)
        return cls(years, slope, size, changes, known_mean(gaps), misses)

    @property
    def useless(self) -> np.ndarray:
        return (self.changes >= 3) & (self.misses > self.changes / 2)

    def doubt(self, slope: np.ndarray, has_base: np.ndarray) -> np.ndarray:
        """Returns the doubt about a year's growth. A gap in level counts as one more gap in growth."""
        untested = np.where(has_base, np.minimum(np.abs(slope - 1), UNTESTED_GAP), UNTESTED_GAP)
        return (self.changes * self.gap + untested) / (self.changes + 1)
