"""Presents all blocks, under the trend or one scenario, as a Forecast whose paths are drawn on demand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast, quantiles
from joulecast.core.grouping import grouped
from joulecast.core.panel import Key
from joulecast.system.block_paths import BlockPaths
from joulecast.system.layout import Shape
from joulecast.uncertainty.paths import PATHS

if TYPE_CHECKING:
    from joulecast.system.trend import Trend

BATCHES_KEPT = 2

# (series, years) -> values by entity, year and path: observed as far as they are, and then forecast
Source = Callable[[str, np.ndarray], np.ndarray]


class Paths(ABC):
    trend: Trend
    conditioning: Conditioning | None

    def __init__(self) -> None:
        self._batches: dict[int, list[BlockPaths]] = {}

    @property
    @abstractmethod
    def forecast(self) -> Forecast:
        """The forecast of every series."""

    @property
    @abstractmethod
    def changed(self) -> Forecast:
        """The series that are worked out here, and not just taken from the trend or a model."""

    @property
    @abstractmethod
    def central(self) -> Mapping[Shape, BlockPaths]: ...

    @abstractmethod
    def block_paths(self, entities: tuple[str, ...], central: bool) -> BlockPaths:
        """Returns the central or the sample paths of some entities that have one shape."""

    @abstractmethod
    def _new_batch(self, number: int) -> list[BlockPaths]: ...

    def batch(self, number: int) -> list[BlockPaths]:
        """Returns the sample paths of one of the trend's batches. Only the latest few are kept."""
        if (batch := self._batches.get(number)) is None:
            batch = self._new_batch(number)
            self._batches = dict([*self._batches.items(), (number, batch)][-BATCHES_KEPT:])
        return batch

    def release(self) -> None:
        """Lets go of the batches that are kept between calls."""
        self._batches = {}

    def source(self, entities: Sequence[str], central: bool) -> Source:
        """Returns a reader of these entities' values. For sample paths, they must be of one batch."""
        if central:
            blocks = [self.central[shape] for shape in self.trend.by_shape(entities)]
        else:
            blocks = self.batch(self.trend.batch_of[entities[0]])

        def read(series: str, years: np.ndarray) -> np.ndarray:
            values = np.empty((len(entities), len(years), 1 if central else PATHS))
            for paths in blocks:
                block = paths.block
                if in_block := [row for row, entity in enumerate(entities) if entity in block.places]:
                    places = [block.places[entities[row]] for row in in_block]
                    values[in_block] = block.in_years(series, paths.final(series), places, years)
            return values

        return read

    def _central_points(
        self, chosen: Callable[[BlockPaths, str], np.ndarray | bool]
    ) -> Iterator[tuple[Key, np.ndarray]]:
        """Yields the central path of each series, in the entities that `chosen` marks."""
        trend = self.trend
        for paths in self.central.values():
            block = paths.block
            for name in trend.history.series_names if block.region else sorted(trend.related):
                if (places := np.flatnonzero(chosen(paths, name) & (block.rows(name) >= 0))).size:
                    point = block.by_step(name, paths.final(name), places, trend.horizon)[..., 0]
                    yield from zip((Key(block.entities[place], name) for place in places), point, strict=True)

    def _as_forecast(self, points: Mapping[Key, np.ndarray], skipped: Mapping[Key, str]) -> Forecast:
        history, keys = self.trend.history, sorted(points)
        return Forecast(
            tuple(keys),
            history.last_years[[history.rows[key] for key in keys]],
            np.array([points[key] for key in keys]).reshape(-1, self.trend.horizon),
            lambda rows, levels: quantiles(self._draw([keys[row] for row in rows]), levels),
            skipped,
        )

    def _draw(self, keys: Sequence[Key]) -> np.ndarray:
        trend = self.trend
        drawn = np.empty((len(keys), trend.horizon, PATHS))
        by_batch = grouped((trend.batch_of[key.entity], row) for row, key in enumerate(keys))
        for number, rows in by_batch.items():
            by_series = grouped((keys[row].series, row) for row in rows)
            for paths in self.batch(number):
                block = paths.block
                for name, wanted in by_series.items():
                    if in_block := [row for row in wanted if keys[row].entity in block.places]:
                        places = [block.places[keys[row].entity] for row in in_block]
                        drawn[in_block] = block.by_step(name, paths.final(name), places, trend.horizon)
        return drawn
