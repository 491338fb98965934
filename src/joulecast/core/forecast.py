"""Forecast: a point path and sample paths for each series."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.arrays import without_residue
from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Panel, key_columns

BANDS = {"lo80": 0.1, "hi80": 0.9, "lo95": 0.025, "hi95": 0.975}
YEARS_AT_ONCE = 1024  # series-years whose paths are in memory together

Levels = Sequence[float] | None
# (rows, levels) -> values by row, step and path; or, given levels, by row, step and level. A series that is
# modelled on its own knows those quantiles without drawing its paths.
Draw = Callable[[np.ndarray, Levels], np.ndarray]


@dataclass(frozen=True, eq=False)
class Forecast:
    """The forecasts of many series, where row `i` holds the years after `origins[i]`.

    Paths are drawn on demand and repeat exactly, so a large panel never holds them all. Path `p` is one
    future for all rows. Without `draw`, the point path is the only path.
    """

    keys: tuple[Key, ...]
    origins: np.ndarray
    point: np.ndarray  # by row and step
    draw: Draw | None = None
    skipped: Mapping[Key, str] = field(default_factory=dict)  # series without a forecast, and why

    @classmethod
    def empty(cls, horizon: int, skipped: Mapping[Key, str]) -> Forecast:
        return cls((), np.empty(0, int), np.empty((0, horizon)), skipped=skipped)

    @classmethod
    def read_off(cls, later: Panel, history: Panel, horizon: int) -> Forecast:
        """Takes as a forecast the values that `later` holds after each series of `history`, with NaN for
        gaps.

        A series for which it has none at all is left out.
        """
        own = np.array([row for row, key in enumerate(history.keys) if key in later.rows], int)
        rows = np.array([later.rows[history.keys[row]] for row in own], int)
        values = later.at(rows[:, None], history.last_years[own, None] + np.arange(1, horizon + 1))
        some = ~np.isnan(values).all(axis=1)
        return cls(tuple(history.keys[row] for row in own[some]), history.last_years[own[some]], values[some])

    @property
    def horizon(self) -> int:
        return self.point.shape[1]

    @cached_property
    def rows(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def last_years(self, history: Panel) -> dict[Key, int]:
        """Returns the last year with a forecast, for each series of `history` that has any."""
        steps = (np.isfinite(self.point) * np.arange(1, self.horizon + 1)).max(axis=1, initial=0)
        lines = zip(self.keys, self.origins.tolist(), steps.tolist(), strict=True)
        return {key: origin + step for key, origin, step in lines if step and key in history.rows}

    def require(self, series: str | None = None) -> None:
        """Refuses a forecast that holds nothing, or nothing of `series`, and says why."""
        if not any(series in (None, key.series) for key in self.keys):
            reasons = [f"{key}: {why}" for key, why in self.skipped.items() if series in (None, key.series)]
            raise InputError("\n".join([f"{series or 'The data'} cannot be forecast.", *reasons[:3]]))

    def paths(self, rows: np.ndarray, levels: Levels = None) -> np.ndarray:
        return self.draw(rows, levels) if self.draw else self.point[rows, :, None]

    def without_paths(self) -> Forecast:
        return replace(self, draw=None)

    def window(
        self, history: Panel, keys: Sequence[Key], starts: np.ndarray | int, length: int
    ) -> np.ndarray:
        """Returns values by key, year and path, for `length` calendar years from each key's start.

        Years up to a series' origin come from `history`, so series that end in different years line up.
        """
        rows = np.array([self.rows[key] for key in keys], int)
        years = np.broadcast_to(starts, len(rows))[:, None] + np.arange(length)
        steps = years - self.origins[rows, None] - 1
        ahead = self.paths(rows)[np.arange(len(rows))[:, None], steps.clip(0, self.horizon - 1)]
        past = history.at(np.array([history.rows[key] for key in keys], int)[:, None], years)
        ahead[steps < 0] = past[steps < 0, None]
        ahead[steps >= self.horizon] = np.nan
        return ahead

    def take(self, keys: Sequence[Key]) -> Forecast:
        picked = np.array([self.rows[key] for key in keys], int)
        draw = (lambda rows, levels: self.paths(picked[rows], levels)) if self.draw else None
        return Forecast(tuple(keys), self.origins[picked], self.point[picked], draw, self.skipped)

    def cut(self, horizon: int) -> Forecast:
        draw = (lambda rows, levels: self.paths(rows, levels)[:, :horizon]) if self.draw else None
        return replace(self, point=self.point[:, :horizon], draw=draw)

    def merged(self, other: Forecast) -> Forecast:
        """Joins both forecasts' rows, up to the shorter horizon. `other` wins where they share a key."""
        keys = tuple(sorted({*self.keys, *other.keys}))
        horizon, own = min(self.horizon, other.horizon), len(self.keys)
        stacked = np.array([own + other.rows[k] if k in other.rows else self.rows[k] for k in keys], int)

        def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
            wanted = stacked[rows]
            sides = [(wanted < own, self, 0), (wanted >= own, other, own)]
            for mask, side, first in sides:
                if mask.all() and len(rows):
                    return side.paths(wanted - first, levels)[:, :horizon]
            drawn = [
                (mask, side.paths(wanted[mask] - first, levels)) for mask, side, first in sides if mask.any()
            ]
            values = np.empty((len(rows), horizon, max(paths.shape[2] for _, paths in drawn)))
            for mask, paths in drawn:
                values[mask] = paths[:, :horizon]
            return values

        return Forecast(
            keys,
            np.concatenate([self.origins, other.origins])[stacked],
            np.vstack([self.point[:, :horizon], other.point[:, :horizon]])[stacked],
            draw if self.draw or other.draw else None,
            {key: why for key, why in {**self.skipped, **other.skipped}.items() if key not in other.rows},
        )

    def bounded(self, history: Panel) -> Forecast:
        """Holds every path within the bounds of its series."""
        low, high = history.bounds[[history.rows[key] for key in self.keys]].T[..., None]

        def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
            return self.paths(rows, levels).clip(low[rows, None], high[rows, None])

        return replace(self, point=self.point.clip(low, high), draw=draw if self.draw else None)

    def summarised(
        self, summary: Callable[[np.ndarray], np.ndarray], width: int, levels: Levels = None
    ) -> np.ndarray:
        """Returns the `width` figures that `summary` makes of the paths or their `levels`, by row and
        step."""
        rows, size = np.arange(len(self.keys)), max(YEARS_AT_ONCE // self.horizon, 1)
        figures = np.empty((*self.point.shape, width))
        for start in range(0, len(rows), size):
            chunk = rows[start : start + size]
            figures[chunk] = summary(self.paths(chunk, levels))
        return figures

    def bands(self) -> np.ndarray:
        """Returns the edges of the bands by row and step. They always hold the point forecast, which the
        paths alone may not where a bound or a ratio bends them."""
        bands = self.summarised(np.asarray, len(BANDS), list(BANDS.values()))
        point, below = self.point[..., None], np.array(list(BANDS.values())) < 0.5
        return np.where(below, np.fmin(bands, point), np.fmax(bands, point))

    def to_frame(self, bands: np.ndarray | None = None, sizes: np.ndarray | None = None) -> pd.DataFrame:
        """Returns `entity, series, origin, year, forecast` and the bands, which may be handed in.

        What is next to nothing beside a series' size, if `sizes` are given, is 0.
        """
        point, bands = self.point, self.bands() if bands is None else bands
        if sizes is not None:
            point = without_residue(point, sizes[:, None])
            bands = without_residue(bands, sizes[:, None, None])
        line_rows = np.arange(len(self.keys)).repeat(self.horizon)
        return key_columns(self.keys, line_rows).assign(
            origin=self.origins[line_rows],
            year=(self.origins[:, None] + np.arange(1, self.horizon + 1)).ravel(),
            forecast=point.ravel(),
            **{name: bands[..., column].ravel() for column, name in enumerate(BANDS)},
        )


def quantiles(paths: np.ndarray, levels: Levels) -> np.ndarray:
    """Picks the paths at `levels` along the last axis, leaving out those where a formula is undefined.

    Picked, not interpolated, so a path that divides by zero cannot turn a band into NaN. Without
    levels, the paths are returned as they are.
    """
    if levels is None:
        return paths
    ordered = np.sort(paths, axis=-1)
    defined = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
    return np.take_along_axis(ordered, np.rint((defined - 1) * np.asarray(levels)).astype(int), axis=-1)
