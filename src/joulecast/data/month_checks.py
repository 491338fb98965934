"""Months and quarters that look mistyped, unreported, not yet whole or in another unit.

Each is set beside its neighbours, with the seasons taken out. So a windy month and a reactor's outages are
left alone, and only what is far outside a series' own habits is set aside.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from joulecast.core.arrays import codes_of, known_quantile, last_true
from joulecast.core.panel import Key
from joulecast.data.suspects import CALM, LONGEST_ZEROS, PLAIN, SHOCK, STEP, UNUSUAL, Kind, Suspect

NEIGHBOURS = 3  # on each side
FEWEST_YEARS = 3  # to tell the seasons
PARTIAL = np.log(1.7)  # a last month this far under its season is taken as not yet whole
OTHER_UNIT = np.log(50.0)  # the latest months are set aside if they all moved this far
DWARFS = 10.0  # a balance's value is mistyped if it is this many times any other
RECENT = 3  # years; an older doubt hardly touches a forecast


def month_suspects(keys: Sequence[Key], first_year: int, values: np.ndarray, per_year: int) -> list[Suspect]:
    """Finds the suspect values. `values` are by key and period of whole years, and NaN where missing."""
    months = _Months(keys, first_year, values, per_year)
    found: dict[tuple[Key, int, int], Suspect] = {}
    for each in (*months.last_zeros(), *months.latest(), *months.zeros(), *months.lone(), *months.dwarfing()):
        found.setdefault((each.key, each.year, each.period), each)
    return list(found.values())


@dataclass(frozen=True, eq=False)
class _Months:
    keys: Sequence[Key]
    first_year: int
    values: np.ndarray
    per_year: int

    @cached_property
    def ends(self) -> np.ndarray:
        return last_true(~np.isnan(self.values))

    @cached_property
    def signed(self) -> np.ndarray:
        return (self.values < 0).sum(axis=1) > 1  # one may be a stray sign

    @cached_property
    def logs(self) -> np.ndarray:
        return np.log(np.where((self.values > 0) & ~self.signed[:, None], self.values, np.nan))

    @cached_property
    def seasons(self) -> np.ndarray:
        years = self.logs.reshape(len(self.keys), -1, self.per_year)
        whole = (~np.isnan(years)).mean(axis=2, keepdims=True) > 0.9
        around = np.where(whole, years - known_quantile(years)[..., None], np.nan).swapaxes(1, 2)
        seasons = np.where((~np.isnan(around)).sum(axis=2) >= FEWEST_YEARS, known_quantile(around), 0.0)
        return np.tile(seasons, years.shape[1])

    @cached_property
    def adjusted(self) -> np.ndarray:
        return self.logs - self.seasons

    @cached_property
    def around(self) -> np.ndarray:
        """The adjusted values of each period's neighbours: those before it, and then those after."""
        padded = np.pad(self.adjusted, ((0, 0), (NEIGHBOURS, NEIGHBOURS)), constant_values=np.nan)
        return np.delete(sliding_window_view(padded, 2 * NEIGHBOURS + 1, axis=1), NEIGHBOURS, axis=2)

    @cached_property
    def level(self) -> np.ndarray:
        return known_quantile(self.around)

    @cached_property
    def usual(self) -> np.ndarray:
        """How far each period may ordinarily miss its neighbours' level, for its row or its month."""
        misses = np.abs(self.adjusted - self.level)
        by_month = misses.reshape(len(self.keys), -1, self.per_year).swapaxes(1, 2)
        seen = (~np.isnan(by_month)).sum(axis=2)
        of_month = np.tile(
            np.where(seen > FEWEST_YEARS, known_quantile(by_month, 0.7), 0.0), by_month.shape[2]
        )
        enough = seen.sum(axis=1) >= 2 * NEIGHBOURS + 2
        return np.maximum(of_month, np.where(enough, known_quantile(misses, 0.85), np.inf)[:, None])

    def suspect(
        self, row: int, at: int, kind: Kind, level: float, set_aside: bool, periods: int = 1
    ) -> Suspect:
        year, period = divmod(int(at), self.per_year)
        value, expected = float(self.values[row, at]), float(np.exp(level + self.seasons[row, at]))
        return Suspect(
            *(self.keys[row], self.first_year + year, kind, value, expected, bool(set_aside), int(periods)),
            period=period + 1,
            per_year=self.per_year,
        )

    def lone(self) -> Iterator[Suspect]:
        """Yields single periods amid ordinary ones. A fall may be an outage, unless a decimal point fits."""
        leaps = np.log(np.abs(np.where(self.values == 0, np.nan, self.values))) - self.seasons - self.level
        stray = (self.values < 0) & (self.usual <= CALM)  # a sign, or a code such as -999
        for row, at in np.argwhere(stray | (np.abs(leaps) > np.maximum(STEP, UNUSUAL * self.usual))).tolist():
            leap, level, usual = leaps[row, at], self.level[row, at], self.usual[row, at]
            beside = np.abs(self.around[row, at, NEIGHBOURS - 1 : NEIGHBOURS + 1] - level)
            if at == self.ends[row] and stray[row, at]:  # the whole forecast would start from it
                yield self.suspect(row, at, "lone", level, True)
            if at == self.ends[row] or (beside > max(abs(leap) / 4, SHOCK)).any():
                continue
            powers = round(leap / np.log(10))
            slipped = powers != 0 and abs(leap - powers * np.log(10)) < SHOCK / 2 + usual and usual <= CALM
            plain = (leap > PLAIN or slipped) and not np.isnan(beside).all()
            plain &= self.is_unheard_of(row, at, leap)
            if plain or self.ends[row] - at < RECENT * self.per_year:
                yield self.suspect(row, at, "lone", level, plain)

    def latest(self) -> Iterator[Suspect]:
        """Yields a last period, or the last few together, that leap from the three before."""
        rows, found = np.arange(len(self.keys)), set[int]()
        for periods in range(self.per_year - 1, 0, -1):
            starts = (self.ends + 1 - periods).clip(min=0)
            run = rows[:, None], (starts[:, None] + np.arange(periods)).clip(max=self.values.shape[1] - 1)
            level = known_quantile(self.around[rows, starts, :NEIGHBOURS])
            leaps = self.adjusted[run] - level[:, None]
            least = np.maximum(leaps.min(axis=1), -leaps.max(axis=1))
            # A last month has neighbours on one side only, so it misses by more.
            limit = np.maximum(SHOCK if periods == 1 else STEP, (UNUSUAL + 1) * self.usual[run].max(axis=1))
            for row in set(np.flatnonzero(least > limit).tolist()) - found:
                leap, at = leaps[row, 0], starts[row]
                found.add(row)
                if not self.is_unheard_of(row, at, leap):
                    continue
                if periods > 1:
                    yield self.suspect(row, at, "step", level[row], least[row] > OTHER_UNIT, periods)
                elif leap < 0:
                    yield self.suspect(row, at, "short", level[row], leap < -PARTIAL)
                elif leap > PARTIAL:
                    yield self.suspect(row, at, "last", level[row], leap > PLAIN)

    def is_unheard_of(self, row: int, at: int, leap: float) -> bool:
        """Whether recent years show nothing like the leap, as they do for a plant that has outages."""
        before = slice(max(at - RECENT * self.per_year, 0), at)
        if leap > 0:
            return not (self.values[row, before] > self.values[row, at] / 1.5).any()
        dips = self.adjusted[row, before] - self.level[row, before] < min(max(leap / 2, -PARTIAL), -SHOCK)
        return not (dips | (self.values[row, before] == 0)).any()

    @cached_property
    def _zero_runs(self) -> list[tuple[int, int, int]]:
        """The row, start and length of each run of zeros in a calm series, with no other for years around."""
        zero = np.pad(self.values == 0, ((0, 0), (1, 1)))
        rows, starts = np.nonzero(zero[:, 1:] & ~zero[:, :-1])
        runs, reach = [], RECENT * self.per_year
        for row, start, stop in zip(rows, starts, np.nonzero(~zero[:, 1:] & zero[:, :-1])[1], strict=True):
            alone = (self.values[row, max(start - reach, 0) : stop + reach] == 0).sum() == stop - start
            follows_a_value = np.isfinite(self.around[row, start, NEIGHBOURS - 1])
            if alone and follows_a_value and self.usual[row, start] <= CALM:
                runs.append((int(row), int(start), int(stop - start)))
        return runs

    def zeros(self) -> Iterator[Suspect]:
        for row, at, periods in self._zero_runs:
            if at + periods <= self.ends[row] and periods <= LONGEST_ZEROS:
                yield self.suspect(row, at, "zeros", self.level[row, at], True, periods)

    def last_zeros(self) -> Iterator[Suspect]:
        """Yields the zeros at a series' end. A few count as unreported, and more may be a closure.

        More count as unreported too if all the entity's series have them, or if they fill up the last year of
        its only series, as in a form with twelve cells.
        """
        entities = codes_of(key.entity for key in self.keys)
        for row, at, periods in self._zero_runs:
            if at + periods > self.ends[row] and periods < self.per_year:
                others = self.values[entities == entities[row], at : at + periods]
                agreed = (others == 0).all() and (len(others) > 1 or (at + periods) % self.per_year == 0)
                unreported = agreed or periods <= max(self.per_year // 4, LONGEST_ZEROS)
                yield self.suspect(row, at, "zeros", self.level[row, at], unreported, periods)

    def dwarfing(self) -> Iterator[Suspect]:
        """Yields a value that dwarfs all others of a balance, whose ratios to its neighbours mean nothing."""
        over_a_year = (~np.isnan(self.values)).sum(axis=1) > self.per_year
        for row in np.flatnonzero(self.signed & over_a_year).tolist():
            second, at = np.nan_to_num(np.abs(self.values[row])).argsort()[-2:]
            if abs(self.values[row, at]) > DWARFS * (size := abs(self.values[row, second])):
                yield self.suspect(row, at, "lone", np.log(size), True)
