"""How a capacity and its generation follow from each other. Arrays are by entity, year and path."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.capacity import Plant
from joulecast.system.block import Block
from joulecast.system.mix.roles import WEATHER
from joulecast.system.structure import CapacityOf
from joulecast.uncertainty.paths import NORMAL

YIELD_YEARS = 8
LEAST_SPREAD, MOST_SPREAD = 0.03, 0.15  # the standard deviation of a year's yield, as a share of it


@dataclass(frozen=True, eq=False)
class PlantPaths:
    """The plant of one source, in the entities of a block."""

    block: Block
    name: str  # of the capacity
    rule: CapacityOf

    @cached_property
    def plant(self) -> Plant:
        block, generation = self.block, self.rule.generation
        years = np.minimum(block.origins(self.name), block.origins(generation))
        return Plant.at(block.history, generation, self.name, self.rule.technology, block.entities, years)

    @cached_property
    def _yields(self) -> np.ndarray:
        """Each path's yield as a multiple of the recent one, varying as much as it has."""
        block = self.block
        if block.central:
            return np.ones(1)
        made, stood = (block.recent(name, YIELD_YEARS) for name in (self.rule.generation, self.name))
        with np.errstate(all="ignore"):
            changes = np.abs(np.diff(np.log(made[:, :-1] / np.sqrt(stood[:, :-1] * stood[:, 1:]))))
        spread = known_mean(np.where(np.isfinite(changes), changes, MOST_SPREAD))
        shocks = np.random.default_rng(zlib.crc32(self.name.encode())).permutation(NORMAL)
        return np.exp(spread.clip(LEAST_SPREAD, MOST_SPREAD)[..., None] * shocks)

    @property
    def is_growing(self) -> bool:
        return self.block.history.kind(self.name).role == "growing"

    def generation(self, capacity: np.ndarray) -> np.ndarray:
        capacity = self.block.with_observed(self.name, capacity)
        return self.block.transformed_after(capacity, self.plant.years, self.plant.generation) * self._yields

    def capacity(self, generation: np.ndarray) -> np.ndarray:
        block, plant = self.block, self.plant
        if not self.is_growing:
            return plant.firm_capacity(generation)
        needed = block.transformed_after(generation / self._yields, plant.years, plant.capacity)
        capacity = block.with_observed(self.name, needed)
        # A poor year takes no plant down, but a fall in generation beyond the weather does.
        most = np.fmax.accumulate(np.where(block.is_forecast(self.name), generation, np.nan), axis=1)
        running = ratio(generation, most * (1.0 if block.central else WEATHER)).clip(max=1)
        return np.fmax.accumulate(capacity, axis=1) * running
