"""The kinds of node in the graph. Each turns its inputs' paths into its series' unbalanced paths.

Arrays are by entity, year and path.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core.panel import Key
from joulecast.system.block import Block
from joulecast.system.graph import Input, Value
from joulecast.system.links import FittedLink
from joulecast.system.stated import or_else
from joulecast.system.structure import Calculation, CapacityOf, StockOf, Structure

if TYPE_CHECKING:
    from joulecast.system.block_paths import BlockPaths, BlockScenario, BlockTrend


def node_of(structure: Structure, links: Mapping[str, FittedLink], name: str, region: str | None) -> Node:
    """Returns the node of a series, in a region or else in any plain entity."""
    graph, formula = structure.graph, structure.formulas.get(name)
    if region and Key(region, name) in structure.summed:
        return RegionSum(name)
    capacities = [
        n for n, each in structure.plants.items() if each.generation == name and n in graph.worked_out
    ]
    modelled: Node = Modelled(name)
    if name in links:
        modelled = Linked(name, links[name], graph.inputs[name])
    elif capacities and name in structure.growing:
        modelled = Generation(name, capacities[0])
    if formula is None:
        return modelled
    if isinstance(formula, StockOf):
        worked_out: WorkedOut = Stock(name, formula)
    else:
        worked_out = Capacity(name, formula) if isinstance(formula, CapacityOf) else Formula(name, formula)
    if region or name in graph.worked_out:
        return worked_out
    if name not in graph.moved_by_formula:
        return modelled
    return ForecastItself(name, modelled, worked_out, graph.through_drivers[name] if name in links else ())


@dataclass(frozen=True, eq=False)
class Node:
    name: str

    def trend(self, paths: BlockTrend) -> np.ndarray:
        raise NotImplementedError

    def scenario(self, paths: BlockScenario) -> np.ndarray:
        """Returns the series as the scenario's inputs make it, before anything stated about it."""
        return paths.trend.unbalanced(self.name)

    def moves(self, paths: BlockScenario) -> np.ndarray:
        """Marks the entities in which the scenario reaches the node's inputs."""
        return np.zeros(len(paths.block.entities), bool)

    def last_estimated_year(self, block: Block) -> np.ndarray:
        """Returns each entity's last year that is estimated from months, or 0."""
        return block.last_estimated_year(self.name)

    def from_estimate(
        self, block: Block, values: np.ndarray, estimate: Callable[[], np.ndarray]
    ) -> np.ndarray:
        """Follows `estimate` in the years that are estimated from months, and then the changes of
        `values`."""
        if block.starts.estimated and (last := self.last_estimated_year(block)).any():
            return block.continued(self.name, values, estimate(), last)
        return values


class Modelled(Node):
    """A series that is forecast from its own past."""

    def trend(self, paths: BlockTrend) -> np.ndarray:
        return paths.block.base_paths(self.name)


class RegionSum(Node):
    """A region's series that is the sum of its members'."""

    def trend(self, paths: BlockPaths) -> np.ndarray:
        assert paths.members
        return paths.members.total(self.name)

    scenario = trend

    def moves(self, paths: BlockScenario) -> np.ndarray:
        assert paths.members
        return np.array([paths.members.moved(self.name)])


@dataclass(frozen=True, eq=False)
class WorkedOut(Node):
    """A series that is calculated from others."""

    formula: Calculation | StockOf | CapacityOf

    def trend(self, paths: BlockPaths) -> np.ndarray:
        low, high = paths.block.bounds(self.name)
        # A formula may go below 0 even if its past never has.
        return self.worked_out(paths).clip(np.where((low == 0) & np.isinf(high), -np.inf, low), high)

    scenario = trend

    def moves(self, paths: BlockScenario) -> np.ndarray:
        return reduce(np.logical_or, map(paths.moves, self.formula.names))

    def worked_out(self, paths: BlockPaths, at_trend: Collection[str] = ()) -> np.ndarray:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Formula(WorkedOut):
    formula: Calculation

    def worked_out(self, paths: BlockPaths, at_trend: Collection[str] = ()) -> np.ndarray:
        block = paths.block
        inputs = {used: paths.read(Input(Value(used), used in at_trend)) for used in self.formula.names}
        if self.formula.looks_back:
            earlier = np.arange(block.history.first_year, block.years[0])
            inputs = {
                used: np.hstack([block.observed_in(used, earlier).repeat(values.shape[2], axis=2), values])
                for used, values in inputs.items()
            }
        values = self.formula(inputs)[:, -len(block.years) :]
        return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True, eq=False)
class Stock(WorkedOut):
    formula: StockOf

    def worked_out(self, paths: BlockPaths, at_trend: Collection[str] = ()) -> np.ndarray:
        inflow, stock = paths.final(self.formula.spec.inflow), paths.trend.stock(self)
        return paths.block.transformed_after(inflow, paths.block.origins(self.name), stock.levels_after)


@dataclass(frozen=True, eq=False)
class Capacity(WorkedOut):
    formula: CapacityOf

    def worked_out(self, paths: BlockPaths, at_trend: Collection[str] = ()) -> np.ndarray:
        block = paths.block
        capacity = paths.trend.plant(self.name).capacity(paths.final(self.formula.generation))
        if block.history.kind(self.name).role == "flexible":  # it runs fewer hours, and does not close
            return or_else(block.base_paths(self.name), capacity)
        if np.isnan(capacity[:, -1, 0]).any():  # an entity without the generation has a forecast of its own
            return or_else(capacity, block.base_paths(self.name))
        return capacity

    def scenario(self, paths: BlockScenario) -> np.ndarray:  # type: ignore[override]
        trend, name, plant_paths = paths.trend, self.formula.generation, paths.trend.plant(self.name)
        if name in paths.mechanisms and paths.mechanisms[name].temporary:  # a dry year closes no dam
            return trend.unbalanced(self.name)
        if plant_paths.is_growing:
            return super().scenario(paths)
        if paths.block.history.kind(name).role == "flexible" and name not in paths.stated:
            return trend.unbalanced(self.name)
        return plant_paths.plant.moved_capacity(
            trend.unbalanced(self.name), trend.final(name), paths.final(name)
        )


@dataclass(frozen=True, eq=False)
class Generation(Modelled):
    """Wind or solar power that follows the forecast of its capacity, which has no weather in it."""

    capacity: str

    def trend(self, paths: BlockTrend) -> np.ndarray:
        block, from_past = paths.block, super().trend(paths)
        built = np.maximum.accumulate(block.base_paths(self.capacity), axis=1)
        made = paths.plant(self.capacity).generation(built)
        usable = (block.origins(self.capacity) >= block.origins(self.name)) & (block.rows(self.capacity) >= 0)
        values = or_else(np.where(usable[:, None, None], made, np.nan), from_past)
        return self.from_estimate(block, values, lambda: from_past)


@dataclass(frozen=True, eq=False)
class Linked(Node):
    """A series that is modelled from its drivers' paths, with the errors of that model."""

    link: FittedLink
    inputs: Mapping[str, Input]

    def trend(self, paths: BlockTrend) -> np.ndarray:
        block = paths.block
        values = self.from_estimate(block, paths.linked(self), lambda: block.base_paths(self.name))
        return values.clip(*block.bounds(self.name))

    def scenario(self, paths: BlockScenario) -> np.ndarray:
        block, trend, values = paths.block, paths.trend, self.driven(paths)
        if block.starts.estimated:  # an estimate moves the series as far as it moves the trend
            estimated = paths.node(self.name).last_estimated_year(block)[:, None, None] > 0
            moved = self.link.moved(block, values, trend.linked(self), trend.unbalanced(self.name))
            values = np.where(
                block.is_changeable(self.name),
                np.where(estimated, moved, values),
                trend.unbalanced(self.name),
            )
        return values.clip(*block.bounds(self.name))

    def moves(self, paths: BlockScenario) -> np.ndarray:
        moves = super().moves(paths)
        for driver, ((series, final), at_trend) in self.inputs.items():
            if (
                not at_trend
                and (moved := paths.moves(series) if final else paths.moves_unbalanced(series)).any()
            ):
                moves = moves | moved & [driver in self.link.drivers_in(e) for e in paths.block.entities]
        return moves

    def drivers(self, paths: BlockPaths) -> dict[str, np.ndarray]:
        used = {driver for entity in paths.block.entities for driver in self.link.drivers_in(entity)}
        return {driver: paths.read(self.inputs[driver]) for driver in used}

    def centres(self, central: BlockTrend) -> tuple[np.ndarray, np.ndarray]:
        """Returns the central forecast, and what the drivers alone give; both less the stated terms."""
        block, link, drivers = central.block, self.link, self.drivers(central)
        from_past, terms = block.base_paths(self.name), link.terms(block, drivers)
        return link.modelled(block, drivers, from_past) - terms, link.modelled(block, drivers) - terms

    def driven(self, paths: BlockPaths) -> np.ndarray:
        """Returns the paths around the central forecast, moved as far as these drivers move the model."""
        block, link, drivers = paths.block, self.link, self.drivers(paths)
        (around, drivers_alone), terms = paths.trend.around(self), link.terms(block, drivers)
        values = link.moved(block, link.modelled(block, drivers) - terms, drivers_alone, around) + terms
        values = block.bent(self.name, values, around)
        driven = np.array([entity in link.driven for entity in block.entities])[:, None, None]
        return values if driven.all() else np.where(driven, values, block.base_paths(self.name))


@dataclass(frozen=True, eq=False)
class ForecastItself(Node):
    """A derived series that is forecast itself. A scenario moves it as far as it moves its formula."""

    modelled: Node
    formula: WorkedOut
    through_drivers: Collection[str]  # the formula's inputs that reach it through its drivers already

    def trend(self, paths: BlockTrend) -> np.ndarray:
        values = self.modelled.trend(paths)
        return self.from_estimate(paths.block, values, lambda: self.formula.worked_out(paths))

    def scenario(self, paths: BlockScenario) -> np.ndarray:
        block, values = paths.block, self.modelled.scenario(paths)
        if self.formula.moves(paths).any():
            before = self.formula.worked_out(paths.trend)
            after = self.formula.worked_out(paths, self.through_drivers)
            values = values + np.where(np.isnan(before), 0.0, after - before)
        if block.starts.estimated:
            values = np.where(block.is_changeable(self.name), values, paths.trend.unbalanced(self.name))
        return values.clip(*block.bounds(self.name))

    def moves(self, paths: BlockScenario) -> np.ndarray:
        return self.modelled.moves(paths) | self.formula.moves(paths)

    def last_estimated_year(self, block: Block) -> np.ndarray:
        return np.max([block.year_under_way(used) for used in self.formula.formula.names], axis=0)
