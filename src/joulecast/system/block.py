"""A Block holds a few entities whose graphs have the same shape, on one range of years."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.forecast import Forecast
from joulecast.core.limits import bent
from joulecast.core.once import once
from joulecast.core.panel import Key, Panel
from joulecast.system.starts import Starts, continued
from joulecast.system.structure import Parts, members, outermost


@dataclass(frozen=True, eq=False)
class Block:
    """A group of entities. Arrays are by entity, year and path, with NaN where one lacks the series."""

    history: Panel
    base: Forecast  # of the series that are modelled from their own past
    starts: Starts
    entities: tuple[str, ...]
    years: np.ndarray  # the first is observed, in every series that has a part in the graph
    parts: Parts  # the totals that add up in these entities
    central: bool  # on the central path alone
    region: str | None = None  # a region is a block of its own

    @cached_property
    def root_of(self) -> Mapping[str, str]:
        """The outermost total of each series that belongs to one."""
        return {name: root for root in outermost(self.parts) for name in members(self.parts, root)}

    @cached_property
    def places(self) -> dict[str, int]:
        return {entity: place for place, entity in enumerate(self.entities)}

    @once
    def family(self, name: str) -> list[str]:
        """Returns the series and all that lies under it."""
        return members(self.parts, name)

    @once
    def rows(self, series: str) -> np.ndarray:
        """Returns each entity's row in the history, or -1 if it lacks the series."""
        return self.history.rows_of(self.entities, [series])[:, 0]

    @once
    def origins(self, series: str) -> np.ndarray:
        """Returns each entity's last observed year."""
        return np.where(self.rows(series) >= 0, self.history.last_years[self.rows(series)], self.years[-1])

    @once
    def years_ahead(self, series: str) -> np.ndarray:
        """Returns the number of years since the last observed one, which is 0 up to then."""
        return (self.years - self.origins(series)[:, None]).clip(min=0)[..., None]

    @once
    def is_forecast(self, series: str) -> np.ndarray:
        return self.years_ahead(series) > 0

    def recent(self, series: str, years: int) -> np.ndarray:
        """Returns each entity's last observed values, the newest first."""
        return self.history.at(self.rows(series)[:, None], self.origins(series)[:, None] - np.arange(years))

    def last_estimated_year(self, series: str) -> np.ndarray:
        """Returns each entity's last year that is estimated from the series' own months, or 0."""
        return np.array([self.starts.estimated.get(Key(entity, series), 0) for entity in self.entities])

    def year_under_way(self, series: str) -> np.ndarray:
        """Returns each entity's last year with months of this series or of one tied to it, or 0."""
        return np.array([self.starts.under_way(Key(entity, series)) for entity in self.entities])

    @once
    def is_changeable(self, series: str) -> np.ndarray:
        """Marks the years that a scenario may change."""
        fixed = np.array([self.starts.fixed_until.get(Key(entity, series), 0) for entity in self.entities])
        return self.is_forecast(series) & (self.years > fixed[:, None])[..., None]

    def with_observed(self, series: str, values: np.ndarray) -> np.ndarray:
        """Returns `values` with the observations in place of the observed years."""
        return np.where(self.is_forecast(series), values, self.observed(series))

    def continued(self, series: str, paths: np.ndarray, starts: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Follows `starts` up to each entity's year `last`, and from there the changes of `paths`."""
        columns = np.where(last > self.origins(series), last - self.years[0], -1)
        return continued(paths, starts, columns, *self.bounds(series))

    @once
    def bounds(self, series: str) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.history.bounds[self.rows(series)].T[..., None, None]
        return low, high

    def bent(self, series: str, values: np.ndarray, starts: np.ndarray | None = None) -> np.ndarray:
        """Bends a share's values towards its limits, on their way from `starts` or its last value."""
        rows = self.rows(series)
        if not self.history.shares[rows].any():
            return values
        starts = self.history.aligned[rows, -1:, None] if starts is None else starts
        shares = self.history.shares[rows, None, None] & self.is_forecast(series)
        return np.where(shares, bent(values, starts, *self.bounds(series)), values)

    @once
    def observed(self, series: str) -> np.ndarray:
        return self.observed_in(series, self.years)

    def observed_in(self, series: str, years: np.ndarray) -> np.ndarray:
        rows = self.rows(series)[:, None]
        return np.where(rows >= 0, self.history.at(rows, years), np.nan)[..., None]

    def in_years(
        self, series: str, values: np.ndarray, places: Sequence[int], years: np.ndarray
    ) -> np.ndarray:
        """Returns some entities' values in any years: observed before the block's, and NaN after."""
        columns = years - self.years[0]
        picked = values[np.asarray(places)[:, None], columns.clip(0, len(self.years) - 1)]
        earlier = self.history.at(self.rows(series)[places, None], years[columns < 0])
        picked[:, columns < 0] = earlier[..., None]
        picked[:, columns >= len(self.years)] = np.nan
        return picked

    def by_step(
        self, series: str, values: np.ndarray, places: Sequence[int] | np.ndarray, horizon: int
    ) -> np.ndarray:
        """Returns some entities' values by step after their last year, as a Forecast holds them."""
        columns = self.origins(series)[places, None] - self.years[0] + np.arange(1, horizon + 1)
        steps = values[np.asarray(places)[:, None], columns.clip(max=len(self.years) - 1)]
        steps[columns >= len(self.years)] = np.nan
        return steps

    def transformed_after(
        self, values: np.ndarray, starts: np.ndarray, transform: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Applies `transform` to the values after each entity's year in `starts`, with NaN before."""
        places, first = np.arange(len(starts))[:, None], starts[:, None] + 1 - self.years[0]
        columns = np.arange(len(self.years))
        made = transform(values[places, (first + columns).clip(0, len(columns) - 1)])
        return np.where((columns >= first)[..., None], made[places, (columns - first).clip(min=0)], np.nan)

    def base_paths(self, series: str) -> np.ndarray:
        """Returns the series as it is forecast from its own past."""
        return self.paths_from(self.base, series)

    def paths_from(self, forecast: Forecast, series: str) -> np.ndarray:
        """Returns a forecast's paths on the block's years, with the observations before them."""
        keys = [Key(entity, series) for entity in self.entities]
        held = np.array([key in forecast.rows for key in keys])
        if not held.any():
            return self.observed(series)
        kept = [key for key in keys if key in forecast.rows]
        paths = forecast.window(self.history, kept, int(self.years[0]), len(self.years))
        if held.all():
            return paths
        window = self.observed(series).repeat(paths.shape[2], axis=2)
        window[held] = paths
        return window
