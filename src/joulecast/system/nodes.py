"""The kinds of node in the graph. Each turns its inputs' paths into a series' own, before it is balanced.

Arrays are by entity, year and path.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core.panel import Key
from joulecast.system.block import Block
from joulecast.system.links import FittedLink
from joulecast.system.stated import or_else
from joulecast.system.structure import Calculation, CapacityOf, Input, StockOf, Structure, Value

if TYPE_CHECKING:
    from joulecast.system.block_paths import BlockPaths, BlockScenario, BlockTrend


def node_of(structure: Structure, links: Mapping[str, FittedLink], name: str, region: str | None) -> Node:
    graph, formula = structure.graph, structure.formulas.get(name)
    if region and Key(region, name) in structure.summed:
        return RegionSum(name)
    capacities = [
        n for n, each in structure.plants.items() if each.generation == name and n in graph.worked_out
    ]
    own: Node = (
        Generation(name, capacities[0]) if capacities and name in structure.growing else Modelled(name)
    )
    own = Linked(name, links[name], graph.inputs[name]) if name in links else own
    if formula is None:
        return own
    if isinstance(formula, StockOf):
        worked_out: WorkedOut = Stock(name, formula)
    else:
        worked_out = Capacity(name, formula) if isinstance(formula, CapacityOf) else Formula(name, formula)
    if region or name in graph.worked_out:
        return worked_out
    if name not in graph.moved_by_formula:
        return own
    return ForecastItself(name, own, worked_out, graph.through_drivers[name] if name in links else ())


@dataclass(frozen=True, eq=False)
class Node:
    name: str

    def trend(self, paths: BlockTrend) -> np.ndarray:
        raise NotImplementedError

    def scenario(self, paths: BlockScenario) -> np.ndarray:
        """What the scenario makes of the series through its inputs, apart from what it states of it."""
        return paths.trend.own(self.name)

    def moves(self, paths: BlockScenario) -> np.ndarray:
        """By entity, whether the scenario reaches its inputs."""
        return np.zeros(len(paths.block.entities), bool)

    def estimated(self, block: Block) -> np.ndarray:
        """By entity, the last year that months tell of, or 0."""
        return block.estimated(self.name)


class Modelled(Node):
    """Forecast from its own past."""

    def trend(self, paths: BlockTrend) -> np.ndarray:
        return paths.block.window(paths.block.base, self.name)


class RegionSum(Node):
    def trend(self, paths: BlockPaths) -> np.ndarray:
        assert paths.members
        return paths.members.total(self.name)

    scenario = trend

    def moves(self, paths: BlockScenario) -> np.ndarray:
        assert paths.members
        return np.array([paths.members.moved(self.name)])


@dataclass(frozen=True, eq=False)
class WorkedOut(Node):
    formula: Calculation | StockOf | CapacityOf

    def trend(self, paths: BlockPaths) -> np.ndarray:
        low, high = paths.block.bounds(self.name)
        # Its formula says whether it can be negative.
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
        return paths.block.onward(inflow, paths.block.origins(self.name), stock.ahead)


@dataclass(frozen=True, eq=False)
class Capacity(WorkedOut):
    formula: CapacityOf

    def worked_out(self, paths: BlockPaths, at_trend: Collection[str] = ()) -> np.ndarray:
        block, capacity = (
            paths.block,
            paths.trend.plant(self.name).capacity(paths.final(self.formula.generation)),
        )
        if block.history.kind(self.name).role == "flexible":  # it runs fewer hours, and does not close
            return or_else(block.window(block.base, self.name), capacity)
        if np.isnan(capacity[:, -1, 0]).any():  # an entity without the generation has a forecast of its own
            return or_else(capacity, block.window(block.base, self.name))
        return capacity

    def scenario(self, paths: BlockScenario) -> np.ndarray:  # type: ignore[override]
        trend, name, plant_paths = paths.trend, self.formula.generation, paths.trend.plant(self.name)
        if name in paths.means and paths.means[name].temporary:  # a dry year closes no dam
            return trend.own(self.name)
        if plant_paths.is_growing:
            return super().scenario(paths)
        if paths.block.history.kind(name).role == "flexible" and name not in paths.stated:
            return trend.own(self.name)
        return plant_paths.plant.moved_capacity(trend.own(self.name), trend.final(name), paths.final(name))


@dataclass(frozen=True, eq=False)
class Generation(Modelled):
    """Wind or solar power, from the forecast of its capacity, which has no weather in it."""

    capacity: str

    def trend(self, paths: BlockTrend) -> np.ndarray:
        block, own = paths.block, super().trend(paths)
        stays = np.maximum.accumulate(block.window(block.base, self.capacity), axis=1)
        made = paths.plant(self.capacity).generation(stays)
        usable = (block.origins(self.capacity) >= block.origins(self.name)) & (block.rows(self.capacity) >= 0)
        values = or_else(np.where(usable[:, None, None], made, np.nan), own)
        if block.starts.estimated and (last := block.estimated(self.name)).any():
            values = block.continued(self.name, values, own, last)
        return values


@dataclass(frozen=True, eq=False)
class Linked(Node):
    """Modelled from its drivers' paths, with the errors of that model."""

    link: FittedLink
    inputs: Mapping[str, Input]

    def trend(self, paths: BlockTrend) -> np.ndarray:
        block, values = paths.block, paths.linked(self)
        if block.starts.estimated and (last := block.estimated(self.name)).any():
            values = block.continued(self.name, values, block.window(block.base, self.name), last)
        return values.clip(*block.bounds(self.name))

    def scenario(self, paths: BlockScenario) -> np.ndarray:
        block, trend, values = paths.block, paths.trend, self.driven(paths)
        if block.starts.estimated:  # an estimate moves the series as far as it moves the trend
            estimated = paths.node(self.name).estimated(block)[:, None, None] > 0
            moved = self.link.moved(block, values, trend.linked(self), trend.own(self.name))
            values = np.where(block.open(self.name), np.where(estimated, moved, values), trend.own(self.name))
        return values.clip(*block.bounds(self.name))

    def moves(self, paths: BlockScenario) -> np.ndarray:
        moves = super().moves(paths)
        for driver, ((series, final), at_trend) in self.inputs.items():
            if not at_trend and (moved := paths.moves(series) if final else paths.moves_own(series)).any():
                moves = moves | moved & [driver in self.link.drivers_in(e) for e in paths.block.entities]
        return moves

    def drivers(self, paths: BlockPaths) -> dict[str, np.ndarray]:
        used = {driver for entity in paths.block.entities for driver in self.link.drivers_in(entity)}
        return {driver: paths.read(self.inputs[driver]) for driver in used}

    def centres(self, central: BlockTrend) -> tuple[np.ndarray, np.ndarray]:
        """The central forecast, and what the drivers alone make of it; both without the stated terms."""
        block, link, drivers = central.block, self.link, self.drivers(central)
        own, terms = block.window(block.base, self.name), link.terms(block, drivers)
        return link.modelled(block, drivers, own) - terms, link.modelled(block, drivers) - terms

    def driven(self, paths: BlockPaths) -> np.ndarray:
        """The paths around the central forecast, moved as far as these drivers move the model."""
        block, link, drivers = paths.block, self.link, self.drivers(paths)
        (around, plain), terms = paths.trend.around(self), link.terms(block, drivers)
        values = link.moved(block, link.modelled(block, drivers) - terms, plain, around) + terms
        values = block.bent(self.name, values, around)
        driven = np.array([entity in link.driven for entity in block.entities])[:, None, None]
        return values if driven.all() else np.where(driven, values, block.window(block.base, self.name))


@dataclass(frozen=True, eq=False)
class ForecastItself(Node):
    """A derived series that is forecast itself. A scenario moves it as far as it moves its formula."""

    own: Node
    formula: WorkedOut
    counted: Collection[str]  # the formula's inputs that reach it through its drivers already

    def trend(self, paths: BlockTrend) -> np.ndarray:
        block, values = paths.block, self.own.trend(paths)
        if block.starts.estimated and (last := self.estimated(block)).any():
            values = block.continued(self.name, values, self.formula.worked_out(paths), last)
        return values

    def scenario(self, paths: BlockScenario) -> np.ndarray:
        block, values = paths.block, self.own.scenario(paths)
        if self.formula.moves(paths).any():
            before, after = self.formula.worked_out(paths.trend), self.formula.worked_out(paths, self.counted)
            values = values + np.where(np.isnan(before), 0.0, after - before)
        if block.starts.estimated:
            values = np.where(block.open(self.name), values, paths.trend.own(self.name))
        return values.clip(*block.bounds(self.name))

    def moves(self, paths: BlockScenario) -> np.ndarray:
        return self.own.moves(paths) | self.formula.moves(paths)

    def estimated(self, block: Block) -> np.ndarray:
        return np.max([block.under_way(used) for used in self.formula.formula.names], axis=0)
