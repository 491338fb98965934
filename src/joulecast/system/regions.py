"""A region's paths as the sum of its members', and the limit on the size of a region with a goal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.grouping import grouped
from joulecast.core.panel import Key, Panel
from joulecast.system.structure import Parts, leaves_of

if TYPE_CHECKING:
    from joulecast.system.block import Block
    from joulecast.system.block_paths import BlockPaths
    from joulecast.system.paths import Paths

MOST_MEMBER_YEARS = 200_000  # of members' series, whose paths a search keeps: about 3 GB


def check_region_size(history: Panel, regions: Parts, region: str, last_year: int) -> None:
    """Refuses a goal for a region if its members' paths up to `last_year` are too many to keep in memory."""
    inside = set(leaves_of(regions, region))
    series, years = sum(key.entity in inside for key in history.keys), last_year - history.last_year
    if series * years > MOST_MEMBER_YEARS:
        raise InputError(
            f"{region} is too large for a target or a scenario of its own: its members have {series:,} "
            f"series, which over {years} years come to {series * years:,} values, and the limit is "
            f"{MOST_MEMBER_YEARS:,}. Load fewer series, end the forecast earlier, or split the region."
        )


@dataclass(eq=False)
class RegionMembers:
    """The members of one region, under the trend or a scenario."""

    paths: Paths
    block: Block  # the region's
    is_trial: bool = False  # a solver reads one series and moves on
    _totals: dict[str, np.ndarray] = field(default_factory=dict)

    def total(self, series: str) -> np.ndarray:
        """Returns the sum of the members' paths.

        A scenario's paths for the members are not kept, so one pass adds up the series related to this too.
        """
        if series not in self._totals:
            structure, region = self.paths.trend.structure, str(self.block.region)
            names = structure.graph.series_behind([series])
            if series in structure.related and not self.is_trial:
                names |= structure.related
            totals = {
                n: np.zeros(1) for n in names - self._totals.keys() if Key(region, n) in structure.summed
            }
            for paths in self._central if self.block.central else self._samples():
                totals = {n: sum_ + paths.final(n).sum(axis=0, keepdims=True) for n, sum_ in totals.items()}
            self._totals |= totals
        return self._totals[series]

    def moved(self, series: str) -> bool:
        """Tells whether the scenario reaches the series in any member."""
        return any(paths.moves(series).any() for paths in self._central)  # type: ignore[attr-defined]

    @cached_property
    def _groups(self) -> list[tuple[str, ...]]:
        trend = self.paths.trend
        return list(trend.by_shape(trend.structure.regions[str(self.block.region)]).values())

    @cached_property
    def _central(self) -> list[BlockPaths]:
        return [self.paths.block_paths(group, central=True) for group in self._groups]

    def _samples(self) -> Iterator[BlockPaths]:
        """Yields the members batch by batch, so that their own forecasts and the sum share the same
        blocks."""
        batch_of = self.paths.trend.batch_of
        for group in self._groups:
            for batch in grouped((batch_of[entity], entity) for entity in sorted(group)).values():
                yield self.paths.block_paths(tuple(batch), central=False)
