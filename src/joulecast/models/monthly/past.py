"""A panel of months as it stood at each of several origins, with the seasons that were known then."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.calendar import calendar_factors
from joulecast.core.panel import Panel
from joulecast.core.periods import LAG, LONGEST

YEARS = 15  # of history
SEASON_MEMORY = 0.75  # the weight of each year's pattern, relative to the next
ODD_YEAR = 1.5  # in usual changes of the pattern; a year that is further off counts for less


@dataclass(frozen=True, eq=False)
class Past:
    """A panel of periods by row and age, newest first. An origin goes by its age: 0 is the last period."""

    history: Panel
    per_year: int
    averaged: Collection[str] = ()  # series such as prices, to which a leap day adds nothing
    additive: np.ndarray | bool = False  # by row: its seasons add, though it is never negative

    @cached_property
    def calendar(self) -> np.ndarray:
        """These are the calendar factors by row and period, from the oldest to the longest horizon's end."""
        history, width = self.history, YEARS * self.per_year
        starts = history.last_years + 1 - width
        periods = starts[:, None] + np.arange(width + (LONGEST + LAG) * self.per_year)
        observed = history.observed().at(np.arange(len(history))[:, None], periods)
        summed = np.array([key.series not in self.averaged for key in history.keys], bool)
        return calendar_factors(observed, starts, summed, self.per_year)

    def future_calendar(self, ages: np.ndarray, horizon: int) -> np.ndarray:
        """Returns the calendar factors by row, origin and step."""
        return self.calendar[:, YEARS * self.per_year - ages[:, None] + np.arange(horizon)]

    @cached_property
    def values(self) -> np.ndarray:
        """These are the values by row and age, without the calendar's effects."""
        history, width = self.history, YEARS * self.per_year
        values = history.at(np.arange(len(history))[:, None], history.last_years[:, None] - np.arange(width))
        return values / self.calendar[:, :width][:, ::-1]

    @cached_property
    def signed(self) -> np.ndarray:
        """Marks the rows whose seasons add. Those of the other rows multiply."""
        return (self.history.bounds[:, 0] < 0) | self.additive

    @cached_property
    def levels(self) -> np.ndarray:
        """These are the means, by row and age, of the year that ends at that age."""
        return windows(self.values, np.arange(self.values.shape[1]), np.arange(self.per_year)).mean(axis=-1)

    @cached_property
    def changes(self) -> np.ndarray:
        """These are the changes on the same period a year before, by row and age."""
        return self.values - older(self.values, self.per_year)

    def young_growth(self, ages: np.ndarray) -> np.ndarray:
        """Returns the yearly change of a series that is too short for a yearly trend, by row and origin."""
        changes = windows(self.changes, ages, np.arange(self.per_year))
        years = (~np.isnan(changes)).mean(axis=-1, keepdims=True)
        return known_mean(changes) * years / (years + 0.5)

    def seasons(self, ages: np.ndarray) -> Seasons:
        """Returns the seasons known at each origin. With under two whole years, they are the last year's."""
        per_year, signed = self.per_year, self.signed[:, None, None]
        steps = np.arange(per_year)
        usual = windows(self._patterns, ages, per_year // 2 + (per_year // 2 - 1 - steps) % per_year)
        trend = self.levels[:, ages, None] + self.young_growth(ages) * ((steps + 0.5) / per_year - 0.5)
        last_year = _relative_to(windows(self.values, ages, steps[::-1]), trend, signed)
        pattern = np.where(np.isnan(usual).any(axis=-1, keepdims=True), last_year, usual)
        pattern = np.where(np.isnan(pattern), 1.0 - signed, pattern)
        mean = pattern.mean(axis=-1, keepdims=True)
        factors = np.where(signed | (mean <= 0), 1.0, ratio(pattern, mean))
        return Seasons(factors, np.where(signed, pattern - mean, 0.0))

    @cached_property
    def _patterns(self) -> np.ndarray:
        """This is each period against its centred year, averaged over earlier years, by row and age."""
        half = self.per_year // 2
        centred = np.roll((self.levels + older(self.levels, 1)) / 2, half, axis=1)
        centred[:, :half] = np.nan
        around = _relative_to(self.values, centred, self.signed[:, None]).reshape(len(centred), YEARS, -1)
        patterns = np.empty_like(around)
        mean, weight = np.zeros((2, len(around), self.per_year))
        misses, compared = np.zeros((2, len(around), 1))
        for year in reversed(range(YEARS)):
            known = ~np.isnan(around[:, year])
            miss, again = np.where(known, around[:, year] - mean, 0.0), known & (weight > 0)
            limit = ODD_YEAR * ratio(misses, compared)
            counts = np.where(
                again & (compared > 0) & (np.abs(miss) > limit), ratio(limit, np.abs(miss)), known
            )
            misses = SEASON_MEMORY * misses + (again * np.abs(miss)).sum(axis=1, keepdims=True)
            compared = SEASON_MEMORY * compared + again.sum(axis=1, keepdims=True)
            weight = SEASON_MEMORY * weight + counts
            mean = mean + ratio(counts, weight) * miss
            patterns[:, year] = np.where(weight > 0, mean, np.nan)
        return patterns.reshape(len(around), -1)


@dataclass(frozen=True, eq=False)
class Seasons:
    """A period's value is its level times a factor, plus a shift. Both are by row, origin and step ahead."""

    factors: np.ndarray
    shifts: np.ndarray

    def at(self, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the factors and shifts so many steps after the origin, which is step 0."""
        places = (steps - 1) % self.factors.shape[-1]
        return self.factors[..., places], self.shifts[..., places]


def windows(values: np.ndarray, ages: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Returns the values at each lag before each origin, by row. They are NaN outside the history."""
    wanted = ages[:, None] + lags
    inside = wanted.clip(0, values.shape[1] - 1)
    return np.where(wanted == inside, values[:, inside], np.nan)


def older(values: np.ndarray, lag: int) -> np.ndarray:
    return windows(values, np.arange(values.shape[1]), np.array([lag]))[..., 0]


def _relative_to(values: np.ndarray, trend: np.ndarray, signed: np.ndarray) -> np.ndarray:
    return np.where(signed, values - trend, values / np.where(trend > 0, trend, np.nan))
