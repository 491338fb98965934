"""Months: the monthly or quarterly observations behind yearly series."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.arrays import last_true
from joulecast.core.key import Key, factorize_keys, key_columns

MONTH_COLUMNS = ["entity", "series", "year", "period", "per_year", "value", "summed"]


@dataclass(frozen=True, eq=False)
class Months:
    """Monthly values, with a row for each key and a column for each month of whole years; NaN if missing.

    A quarter fills its three months evenly. A row may have gaps, end in any month, and lie on another
    level than the yearly series of the same key.
    """

    keys: tuple[Key, ...] = ()
    first_year: int = 0
    values: np.ndarray = field(default_factory=lambda: np.empty((0, 12)))
    summed: np.ndarray = field(default_factory=lambda: np.empty(0, bool))  # a flow; a level is averaged
    per_year: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # 12, 4 or 2, as last reported
    # Row by row, how many months after January its years begin. Its columns then count fiscal years.
    shifts: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    @classmethod
    def from_long(cls, table: pd.DataFrame) -> Months:
        """Builds it from a frame of `MONTH_COLUMNS`. `period` counts from 1, and none may come twice."""
        if table["value"].hasnans:
            table = table.dropna(subset="value")
        if table.empty:
            return cls()
        rows, keys = factorize_keys(table)
        years, spans = table["year"].to_numpy(int), 12 // table["per_year"].to_numpy(int)
        latest = np.lexsort((years, rows))[np.bincount(rows).cumsum() - 1]
        summed, first_year = table["summed"].to_numpy(bool)[latest], int(years.min())
        starts = 12 * (years - first_year) + spans * (table["period"].to_numpy(int) - 1)
        monthly = table["value"].to_numpy(float) / np.where(summed[rows], spans, 1)
        values = np.full((len(latest), 12 * (years.max() - first_year + 1)), np.nan)
        for month in range(spans.max()):
            values[rows[spans > month], starts[spans > month] + month] = monthly[spans > month]
        return cls(tuple(keys), first_year, values, summed, 12 // spans[latest], np.zeros(len(latest), int))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def last_year(self) -> int:
        return self.first_year + self.values.shape[1] // 12 - 1

    @cached_property
    def rows(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @cached_property
    def ends(self) -> np.ndarray:
        """Each row's last month, as 12 * year + month - 1."""
        return 12 * self.first_year + last_true(~np.isnan(self.values))

    def at(self, rows: np.ndarray, months: np.ndarray) -> np.ndarray:
        """Returns the values of `rows` in `months`, counted as `ends` are; NaN where there is none."""
        columns = months - 12 * self.first_year
        inside = columns.clip(0, self.values.shape[1] - 1)
        return np.where(columns == inside, self.values[rows, inside], np.nan)

    def take(self, keys: Iterable[Key]) -> Months:
        """Returns the rows of those `keys` that have months."""
        if not self.keys:
            return self
        rows = [self.rows[key] for key in keys if key in self.rows]
        picked = tuple(self.keys[row] for row in rows)
        by_row = (each[rows] for each in (self.values, self.summed, self.per_year, self.shifts))
        return Months(picked, self.first_year, *by_row)

    def shifted(self, shifts: np.ndarray) -> Months:
        """Returns the same values on years that begin `shifts` months later, by row."""
        months = np.arange(12 * (self.first_year - 1), 12 * (self.last_year + 2))
        values = self.at(np.arange(len(self))[:, None], months + shifts[:, None])
        return replace(self, first_year=self.first_year - 1, values=values, shifts=self.shifts + shifts)

    def known_after(self, origins: np.ndarray, last_years: np.ndarray, latest: int) -> Months:
        """Returns the months that were in on today's date in the year after each row's origin.

        `last_years` are those of the yearly series, and `latest` is the year of the newest month of all.
        """
        # A year that is whole in the months and in the yearly series is not under way.
        finished = np.minimum(last_years, (self.ends + 1) // 12 - 1)
        years = np.maximum(latest - 1, finished) - origins
        months = 12 * self.first_year + np.arange(self.values.shape[1])
        values = np.where(months <= (self.ends - 12 * years)[:, None], self.values, np.nan)
        left = ~np.isnan(values).all(axis=1)
        return replace(self, values=values).take(self.keys[row] for row in np.flatnonzero(left))

    def merged(self, other: Months) -> Months:
        """Returns the rows of both. `other` wins where they share a key."""
        kept = self.take(key for key in self.keys if key not in other.rows)
        if not kept or not other:
            return kept or other
        first, last = min(kept.first_year, other.first_year), max(kept.last_year, other.last_year)
        months = np.arange(12 * first, 12 * (last + 1))
        return Months(
            kept.keys + other.keys,
            first,
            np.vstack([side.at(np.arange(len(side))[:, None], months) for side in (kept, other)]),
            np.concatenate([kept.summed, other.summed]),
            np.concatenate([kept.per_year, other.per_year]),
            np.concatenate([kept.shifts, other.shifts]),
        )

    def to_long(self) -> pd.DataFrame:
        """Returns a frame of `MONTH_COLUMNS`, each series in the periods in which it was last reported."""
        spans = 12 // self.per_year
        starts = np.arange(self.values.shape[1]) % spans[:, None] == 0
        rows, columns = np.nonzero(starts & ~np.isnan(self.values))
        return key_columns(self.keys, rows).assign(
            year=self.first_year + columns // 12,
            period=columns % 12 // spans[rows] + 1,
            per_year=self.per_year[rows],
            value=self.values[rows, columns] * np.where(self.summed, spans, 1)[rows],
            summed=self.summed[rows],
        )
