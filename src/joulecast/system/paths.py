"""Paths: all blocks under the trend or one scenario, as a Forecast whose paths are worked out on demand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast, quantiles
from joulecast.core.grouping import grouped
from joulecast.core.panel import Key
from joulecast.system.block import Block
from joulecast.system.block_paths import BlockPaths
from joulecast.system.layout import Shape
from joulecast.uncertainty.paths import PATHS

if TYPE_CHECKING:
    from joulecast.system.trend import Trend

BATCHES_KEPT = 2
CHUNKS_KEPT = 16  # of a large region's members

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
        """Every series."""

    @property
    @abstractmethod
    def changed(self) -> Forecast:
        """The series that are worked out here, and not taken as they are from the trend or a model."""

    @property
    @abstractmethod
    def central(self) -> Mapping[Shape, BlockPaths]: ...

    @abstractmethod
    def of_members(self, entities: tuple[str, ...], central: bool) -> BlockPaths:
        """Some members of a region that have one shape."""

    @abstractmethod
    def _new_batch(self, number: int) -> Sequence[BlockPaths]: ...

    def batch(self, number: int) -> list[BlockPaths]:
        """The sample paths of one of the trend's batches. Only the latest are kept."""
        if (batch := self._batches.get(number)) is None:
            batch = list(self._new_batch(number))
            self._batches = dict([*self._batches.items(), (number, batch)][-BATCHES_KEPT:])
        return batch

    def release(self) -> None:
        """Lets go of the paths that are kept between calls."""
        self._batches = {}

    def source(self, entities: Sequence[str], central: bool) -> Source:
        """The entities are of one batch."""
        if central:
            blocks = [self.central[shape] for shape in self.trend.by_shape(entities)]
        else:
            blocks = self.batch(self.trend.batch_of[entities[0]])

        def read(series: str, years: np.ndarray) -> np.ndarray:
            values = np.empty((len(entities), len(years), 1 if central else PATHS))
            for paths in blocks:
                block = paths.block
                if own := [row for row, entity in enumerate(entities) if entity in block.places]:
                    places = [block.places[entities[row]] for row in own]
                    values[own] = block.in_years(series, paths.final(series), places, years)
            return values

        return read

    def _central_points(
        self, chosen: Callable[[BlockPaths, str], np.ndarray | bool]
    ) -> Iterator[tuple[Key, np.ndarray]]:
        """The central path of each series, in the entities that `chosen` marks."""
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
        for number, rows in grouped(
            (trend.batch_of[key.entity], row) for row, key in enumerate(keys)
        ).items():
            by_series = grouped((keys[row].series, row) for row in rows)
            for paths in self.batch(number):
                block = paths.block
                for name, wanted in by_series.items():
                    if own := [row for row in wanted if keys[row].entity in block.places]:
                        places = [block.places[keys[row].entity] for row in own]
                        drawn[own] = block.by_step(name, paths.final(name), places, trend.horizon)
        return drawn


@dataclass(eq=False)
class RegionMembers:
    paths: Paths
    block: Block  # the region's
    _totals: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, paths: Paths, block: Block) -> RegionMembers | None:
        return cls(paths, block) if block.region else None

    def total(self, series: str) -> np.ndarray:
        """The members of a large region are not kept, so related series are added up in one pass."""
        if series not in self._totals:
            structure, region = self.paths.trend.structure, str(self.block.region)
            together = series in structure.related and not (self.block.central or self._is_small)
            names = structure.related if together else [series]
            totals = {name: np.zeros(1) for name in names if Key(region, name) in structure.summed}
            for paths in self._central if self.block.central else self._samples():
                totals = {n: sum_ + paths.final(n).sum(axis=0, keepdims=True) for n, sum_ in totals.items()}
            self._totals |= totals
        return self._totals[series]

    def moved(self, series: str) -> bool:
        return any(paths.moves(series).any() for paths in self._central)  # type: ignore[attr-defined]

    @cached_property
    def _groups(self) -> list[tuple[str, ...]]:
        trend = self.paths.trend
        return list(trend.by_shape(trend.structure.regions[str(self.block.region)]).values())

    @property
    def _is_small(self) -> bool:
        return sum(map(len, self._groups)) <= self.paths.trend.members_kept

    @cached_property
    def _central(self) -> list[BlockPaths]:
        return [self.paths.of_members(group, True) for group in self._groups]

    @cached_property
    def _kept_samples(self) -> list[BlockPaths]:
        return [self.paths.of_members(group, False) for group in self._groups]

    def _samples(self) -> Iterable[BlockPaths]:
        if self._is_small:
            return self._kept_samples
        size = max(int(self.paths.trend.members_kept) // CHUNKS_KEPT, 1)
        chunks = (group[at : at + size] for group in self._groups for at in range(0, len(group), size))
        return (self.paths.of_members(chunk, False) for chunk in chunks)
