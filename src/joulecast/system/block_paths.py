"""The graph worked out for one block, under the trend or a scenario, on its central or its sample paths.

Each series is worked out when it is first asked for.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core import stocks
from joulecast.core.conditioning import Mechanism
from joulecast.core.once import once
from joulecast.system import families
from joulecast.system.block import Block
from joulecast.system.graph import Input
from joulecast.system.mix.roles import Mix
from joulecast.system.mix.scenario import Trial
from joulecast.system.nodes import Linked, Node, RegionSum, Stock, WorkedOut
from joulecast.system.plants import PlantPaths
from joulecast.system.regions import RegionMembers
from joulecast.system.stated import Stated

if TYPE_CHECKING:
    from joulecast.system.trend import Trend


class BlockPaths:
    block: Block
    members: RegionMembers | None
    trend: BlockTrend

    def unbalanced(self, name: str) -> np.ndarray:
        """Returns the series before it is balanced with the other members of its total."""
        raise NotImplementedError

    def final(self, name: str) -> np.ndarray:
        raise NotImplementedError

    def node(self, name: str) -> Node:
        return self.trend.whole.node(name, self.block.region)

    def read(self, wanted: Input) -> np.ndarray:
        paths, (series, final) = self.trend if wanted.at_trend else self, wanted.value
        return paths.final(series) if final else paths.unbalanced(series)

    def is_worked_out(self, name: str) -> bool:
        return isinstance(self.node(name), WorkedOut)

    def is_summed(self, name: str) -> bool:
        return isinstance(self.node(name), RegionSum)


@dataclass(eq=False)
class BlockTrend(BlockPaths):
    whole: Trend  # of all entities
    block: Block
    members: RegionMembers | None = None

    @property
    def trend(self) -> BlockTrend:  # type: ignore[override]
        return self

    @once
    def unbalanced(self, name: str) -> np.ndarray:
        return self.block.with_observed(name, self.node(name).trend(self))

    def final(self, name: str) -> np.ndarray:
        root = self.block.root_of.get(name)
        return self.balanced(root)[name] if root else self.unbalanced(name)

    @once
    def balanced(self, root: str) -> dict[str, np.ndarray]:
        if self.block.central and self.whole.central_of(self.block) is not self:
            return {name: self.centre(name) for name in self.block.family(root)}
        return families.on_trend(self, root)

    @once
    def mixes(self, root: str) -> list[Mix]:
        return list(families.mixes(self.block, root))

    @once
    def stock(self, node: Stock) -> stocks.Stock:
        block, name = self.block, node.name
        return stocks.stock_at(block.history, name, node.formula.spec, block.entities, block.origins(name))

    @once
    def plant(self, capacity: str) -> PlantPaths:
        return PlantPaths(self.block, capacity, self.whole.structure.plants[capacity])

    def centre(self, name: str) -> np.ndarray:
        """Returns the series on the central path."""
        return self._block_rows(self.whole.central_of(self.block).final(name))

    @once
    def link_centres(self, node: Linked) -> tuple[np.ndarray, ...]:
        if (central := self.whole.central_of(self.block)) is self:
            return node.centres(self)
        return tuple(map(self._block_rows, central.link_centres(node)))

    @once
    def around(self, node: Linked) -> tuple[np.ndarray, ...]:
        """Returns `Linked.centres`, with the model's errors around the first of the two."""
        block, (forecast, drivers_alone) = self.block, self.link_centres(node)
        if block.central:  # sample paths are bent as they are drawn
            return block.bent(node.name, forecast), drivers_alone
        return block.paths_from(self.whole.link_errors(node.name), node.name), drivers_alone

    @once
    def linked(self, node: Linked) -> np.ndarray:
        return node.driven(self)

    def _block_rows(self, central: np.ndarray) -> np.ndarray:
        places = self.whole.central_of(self.block).block.places
        return central[[places[entity] for entity in self.block.entities]]


@dataclass(eq=False)
class BlockScenario(BlockPaths):
    """A block under a scenario. A series that it does not reach is the trend's, to the last digit."""

    trend: BlockTrend
    members: RegionMembers | None
    stated: Mapping[str, Stated]
    mechanisms: Mapping[str, Mechanism]
    of_demand: Collection[str] = ()  # parts whose change moves their total, and no other part
    solved: Collection[str] = ()  # series that are scaled to meet a goal on some other series
    trial: Trial | None = None
    has_roles: bool = True  # False shows what could be reached if any part could move
    block: Block = field(init=False)

    def __post_init__(self) -> None:
        self.block = self.trend.block

    @once
    def unbalanced(self, name: str) -> np.ndarray:
        if not self.moves_unbalanced(name).any():
            return self.trend.unbalanced(name)
        if (stated := self.stated.get(name)) is None:
            return self.block.with_observed(name, self.before_statement(name))
        if isinstance(self.node(name), Linked) and self.moves_inputs(name).any():
            stated = stated.departing_from(self.before_statement(name))
        given = stated.value
        is_given = given is not None and not (np.isnan(given) & self.block.is_forecast(name)).any()
        values = stated(given if is_given else self.before_statement(name))  # type: ignore[arg-type]
        if stated.has_additions:
            values = values.clip(*self.block.bounds(name))
        return self.block.with_observed(name, values)

    @once
    def before_statement(self, name: str) -> np.ndarray:
        """Returns the unbalanced series as it would be if nothing were stated about it."""
        return (
            self.node(name).scenario(self) if self.moves_inputs(name).any() else self.trend.unbalanced(name)
        )

    def final(self, name: str) -> np.ndarray:
        if not self.moves(name).any():
            return self.trend.final(name)
        root = self.block.root_of.get(name)
        return self.balanced(root)[name] if root else self.unbalanced(name)

    @once
    def balanced(self, root: str) -> dict[str, np.ndarray]:
        return families.under_scenario(self, root)

    @once
    def moves(self, name: str) -> np.ndarray:
        """Marks the entities in which the scenario reaches the series."""
        root = self.block.root_of.get(name)
        if root and root != name:
            return self.moves(root)
        return reduce(np.logical_or, map(self.moves_unbalanced, self.block.family(name)))

    @once
    def moves_unbalanced(self, name: str) -> np.ndarray:
        is_stated = self.stated[name].is_stated.any(axis=1) if name in self.stated else False
        return self.moves_inputs(name) | is_stated

    @once
    def moves_inputs(self, name: str) -> np.ndarray:
        return self.node(name).moves(self)
