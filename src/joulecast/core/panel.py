"""Panel: yearly series by entity."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product, repeat
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.arrays import last_true
from joulecast.core.errors import InputError, unknown
from joulecast.core.key import NO_ENTITY as NO_ENTITY
from joulecast.core.key import Key as Key
from joulecast.core.key import key_columns as key_columns
from joulecast.core.kinds import Kind
from joulecast.core.kinds_proposal import propose_kinds
from joulecast.core.limits import bent, declared_range, limits_of
from joulecast.core.months import Months
from joulecast.core.quantities import Measure
from joulecast.core.words import number

LONG_COLUMNS = ["entity", "series", "year", "value"]
Ends = tuple[float | None, float | None]  # a lowest and a highest value; None leaves an end open


@dataclass(frozen=True, eq=False)
class Panel:
    """Yearly values, with one row for each key, in sorted order, and one column for each year.

    Each row is a single unbroken stretch of at least one value, with NaN before and after it.
    """

    keys: tuple[Key, ...]
    first_year: int
    values: np.ndarray
    filled: np.ndarray  # True where a value was interpolated, not observed
    measures: Mapping[str, Measure] = field(default_factory=dict)
    months: Months = field(default_factory=Months)  # of some of the keys; they may run past the last year

    @classmethod
    def of(
        cls,
        keys: Iterable[Key],
        first_year: int,
        values: np.ndarray,
        filled: np.ndarray | None = None,
        measures: Mapping[str, Measure] | None = None,
        months: Months | None = None,
    ) -> Panel:
        """Sorts the rows, and leaves out empty rows and the empty years at either end."""
        keys = tuple(keys)
        present = ~np.isnan(values)
        filled = np.zeros(values.shape, bool) if filled is None else filled & present
        rows = sorted(np.flatnonzero(present.any(axis=1)).tolist(), key=keys.__getitem__)
        used = np.flatnonzero(present.any(axis=0))
        start, stop = (int(used[0]), int(used[-1]) + 1) if used.size else (0, 1)
        shape = (len(rows), stop - start)
        return cls(
            tuple(keys[row] for row in rows),
            first_year + start,
            values[rows, start:stop].astype(float).reshape(shape),
            filled[rows, start:stop].reshape(shape),
            measures or {},
            (months or Months()).take(keys[row] for row in rows),
        )

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def last_year(self) -> int:
        return self.first_year + self.values.shape[1] - 1

    @property
    def years(self) -> np.ndarray:
        return np.arange(self.first_year, self.last_year + 1)

    @cached_property
    def rows(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @cached_property
    def entities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key.entity for key in self.keys))

    @cached_property
    def series_names(self) -> tuple[str, ...]:
        return tuple(sorted({key.series for key in self.keys}))

    @cached_property
    def lengths(self) -> np.ndarray:
        return (~np.isnan(self.values)).sum(axis=1)

    @cached_property
    def last_years(self) -> np.ndarray:
        return self.first_year + last_true(~np.isnan(self.values))

    @cached_property
    def total_rows(self) -> np.ndarray:
        """The row of the total that each row is a part of, or -1."""
        totals = {name: measure.part_of for name, measure in self.measures.items() if measure.part_of}
        rows = [
            self.rows.get(Key(entity, totals[name]), -1) if name in totals else -1
            for entity, name in self.keys
        ]
        return np.array(rows, int)

    @cached_property
    def aligned(self) -> np.ndarray:
        """The values with every series' last year in the last column, and NaN before its first."""
        width = int(self.lengths.max(initial=1))
        return self.at(np.arange(len(self))[:, None], self.last_years[:, None] + np.arange(1 - width, 1))

    @cached_property
    def _limits(self) -> tuple[np.ndarray, np.ndarray]:
        names = [key.series for key in self.keys]
        return limits_of(names, self.measure, self.kind, self.values, self.aligned)

    @property
    def bounds(self) -> np.ndarray:
        """Each row's (lowest, highest) possible value."""
        return self._limits[0]

    @property
    def shares(self) -> np.ndarray:
        """Whether each row's forecast bends towards its bounds, as a share's does, and does not just stop."""
        return self._limits[1]

    @cached_property
    def adopting(self) -> np.ndarray:
        """Whether each row is a technology's share of some whole."""
        names = {name for name in self.series_names if self.kind(name).source == "technology"}
        of_technology = np.array([key.series in names for key in self.keys], bool)
        return self.shares & (self.bounds[:, 0] == 0) & of_technology

    @property
    def stops(self) -> np.ndarray:
        """The bounds at which a model may cut a path short: none for a share, which `held` bends later."""
        return np.where(self.shares[:, None], (-np.inf, np.inf), self.bounds)

    def held(
        self, paths: np.ndarray, starts: np.ndarray, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Returns `paths` within their rows' bounds. Those of a share bend on their way from `starts`."""
        low, high = self.bounds[rows].T.reshape(2, -1, *[1] * (paths.ndim - 1))
        held, shares = paths.clip(low, high), self.shares[rows]
        held[shares] = bent(paths[shares], starts[shares], low[shares], high[shares])
        return held

    def measure(self, series: str) -> Measure:
        return self.measures.get(series, Measure())

    def kind(self, series: str) -> Kind:
        """Returns the series' kind as it was loaded. For a panel built by hand, it is proposed now."""
        measure = self.measure(series)
        return measure.kind or propose_kinds({series: measure})[series]

    def unit(self, series: str) -> str:
        return self.measure(series).unit

    def label(self, series: str) -> str:
        return self.measure(series).label or series

    def signed(self, series: Iterable[str]) -> Panel:
        """Returns the panel with these series allowed below 0. A declared range still stands."""
        measures = {name: replace(self.measure(name), signed=True) for name in series}
        return replace(self, measures={**self.measures, **measures})

    def require(self, series: str, role: str = "series") -> None:
        if series not in self.series_names:
            raise unknown(role, series, self.series_names)

    def at(self, rows: np.ndarray | int, years: np.ndarray | int) -> np.ndarray:
        """Returns the values of `rows` in `years`, broadcast together; NaN where there is none."""
        columns = np.asarray(years) - self.first_year
        inside = columns.clip(0, self.values.shape[1] - 1)
        return np.where(columns == inside, self.values[rows, inside], np.nan)

    def rows_of(self, entities: Iterable[str], names: Sequence[str]) -> np.ndarray:
        """Returns the row of each series, by entity and name; -1 where there is none."""
        pairs: Iterable[Any] = product(entities, names)  # plain pairs find a Key, and are quicker to make
        return np.fromiter(map(self.rows.get, pairs, repeat(-1)), int).reshape(-1, len(names))

    def holding(self, names: Sequence[str], among: Iterable[str] | None = None) -> list[str]:
        """Returns the entities that have all of these series."""
        entities = self.entities if among is None else among
        return [entity for entity in entities if all(Key(entity, name) in self.rows for name in names)]

    def stretch(self, row: int) -> np.ndarray:
        """Returns one series' values, oldest first."""
        return self.aligned[row, -self.lengths[row] :]

    def by_year(self, key: Key) -> pd.Series:
        return pd.Series(self.values[self.rows[key]], index=self.years, name=key.series).dropna()

    def between(self, ends: Mapping[str, Ends]) -> Panel:
        """Returns the panel with declared lowest and highest values. An observation outside is refused."""
        declared = {}
        for name, (low, high) in ends.items():
            self.require(name)
            declared[name] = replace(self.measure(name), between=declared_range(name, low, high))
        panel = replace(self, measures={**self.measures, **declared})
        slack = 1e-9 * np.abs(self.values)  # shares that add up to 100 miss it by rounding
        outside = (self.values + slack < panel.bounds[:, :1]) | (self.values - slack > panel.bounds[:, 1:])
        for row, column in np.argwhere(outside & ~self.filled)[:1]:
            low, high = panel.bounds[row]
            raise InputError(
                f"{self.keys[row]} is {number(self.values[row, column])} in {self.first_year + column}, "
                f"outside its range of {low:g} to {high:g}. Correct the value, or widen 'between'."
            )
        return panel

    def keep(self, cells: np.ndarray) -> Panel:
        """Returns the panel of the cells marked True. A column of marks picks whole rows."""
        values = np.where(cells, self.values, np.nan)
        return Panel.of(self.keys, self.first_year, values, self.filled, self.measures, self.months)

    def take(self, keys: Iterable[Key]) -> Panel:
        rows = [self.rows[key] for key in keys]
        picked = [self.keys[row] for row in rows]
        return Panel.of(
            picked, self.first_year, self.values[rows], self.filled[rows], self.measures, self.months
        )

    def select(self, series: Iterable[str]) -> Panel:
        wanted = set(series)
        return self.take(key for key in self.keys if key.series in wanted)

    def renamed(self, sources: Mapping[str, str]) -> Panel:
        """Returns some series alone, under new names. `sources` maps each new name to the present one."""
        rows = {
            Key(entity, name): self.rows[key]
            for entity in self.entities
            for name, source in sources.items()
            if (key := Key(entity, source)) in self.rows
        }
        picked = list(rows.values())
        measures = {name: replace(self.measure(old), kind=self.kind(old)) for name, old in sources.items()}
        return Panel.of(rows, self.first_year, self.values[picked], self.filled[picked], measures)

    def until(self, origin: int | np.ndarray) -> Panel:
        """Returns what was known in the year `origin`, which may differ by row.

        A fill rests on the next observed value, so it goes when that value goes. The months are those
        that were in on today's date in the year after the origin.
        """
        origins = np.broadcast_to(origin, len(self))[:, None]
        known = self.years <= origins
        observed = known & ~self.filled & ~np.isnan(self.values)
        anchored = np.logical_or.accumulate(observed[:, ::-1], axis=1)[:, ::-1]
        then = self.keep(anchored | (self.last_years[:, None] <= origins))
        if not then.months:
            return then
        rows = [self.rows[key] for key in then.months.keys]
        months = then.months.known_after(
            origins[rows, 0], self.last_years[rows], self.months.ends.max() // 12
        )
        return replace(then, months=months)

    def with_months(self, months: Months) -> Panel:
        """Returns the panel with those rows of `months` that belong to its series."""
        return replace(self, months=months.take(self.keys))

    def observed(self) -> Panel:
        """Returns the same rows and years with NaN in place of every fill, for scoring only."""
        return replace(self, values=np.where(self.filled, np.nan, self.values))

    def merged(self, other: Panel) -> Panel:
        """Returns the rows of both panels. `other` wins where they share a key."""
        kept = [row for row, key in enumerate(self.keys) if key not in other.rows]
        first, last = min(self.first_year, other.first_year), max(self.last_year, other.last_year)

        def widened(panel: Panel, cells: np.ndarray, blank: float) -> np.ndarray:
            margins = ((0, 0), (panel.first_year - first, last - panel.last_year))
            return np.pad(cells, margins, constant_values=blank)

        return Panel.of(
            [*(self.keys[row] for row in kept), *other.keys],
            first,
            np.vstack([widened(self, self.values[kept], np.nan), widened(other, other.values, np.nan)]),
            np.vstack([widened(self, self.filled[kept], False), widened(other, other.filled, False)]),
            {**self.measures, **other.measures},
            self.months.take(self.keys[row] for row in kept).merged(other.months),
        )

    def to_long(self) -> pd.DataFrame:
        """Returns a long frame, with a `filled` column."""
        rows, columns = np.nonzero(~np.isnan(self.values))
        return key_columns(self.keys, rows).assign(
            year=self.first_year + columns,
            value=self.values[rows, columns],
            filled=self.filled[rows, columns],
        )
