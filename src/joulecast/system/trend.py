"""The Trend is a fitted system's forecast with nothing stated. Every scenario is an edit of it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice

import numpy as np

from joulecast.core.forecast import Forecast
from joulecast.core.grouping import grouped
from joulecast.core.once import once
from joulecast.core.panel import Key, Panel
from joulecast.core.words import listing
from joulecast.system.block import Block
from joulecast.system.block_paths import BlockPaths, BlockTrend
from joulecast.system.layout import Shape, shapes
from joulecast.system.links import FittedLink
from joulecast.system.nodes import Linked, Modelled, Node, node_of
from joulecast.system.paths import Paths
from joulecast.system.regions import RegionMembers, check_region_size
from joulecast.system.starts import Starts
from joulecast.system.structure import members

YEARS_IN_A_BATCH = 2048  # series-years whose paths are worked out together
YEARS_KEPT = 32_768  # series-years of regions' members whose paths every scenario reuses; about 0.5 GB


class Trend(Paths):
    conditioning = None

    def __init__(
        self,
        starts: Starts,
        base: Callable[[int], Forecast],
        links: Mapping[str, FittedLink],
        rigidity: Mapping[Key, float],
        seed: int,
        horizon: int,
        until: int | None,
        related: Collection[str],
    ) -> None:
        """`base` forecasts the modelled series. The `related` ones get years in common, up to `until`."""
        super().__init__()
        self.trend, self.starts, self.history, self.structure = self, starts, starts.history, starts.structure
        self.rigidity, self.seed, self.horizon, self.related = rigidity, seed, horizon, related
        self.links: Mapping[str, FittedLink] = {name: link for name, link in links.items() if link.driven}
        self.shapes = shapes(self.history, self.structure, related, base(horizon).skipped, horizon, until)
        self.base = base(max([horizon, *(each.last_year - each.first_year for each in self.shapes.values())]))
        years = max(len(self.history) / max(len(self.history.entities), 1) * self.base.horizon, 1)
        self.batch_size = max(int(YEARS_IN_A_BATCH / years), 1)
        in_regions = (name for name in self.history.entities if name in self.structure.in_regions)
        self._entities_kept = set(islice(in_regions, int(YEARS_KEPT / years)))
        self._kept: dict[tuple[tuple[str, ...], bool], BlockTrend] = {}

    @cached_property
    def forecast(self) -> Forecast:
        base, changed = self.base.cut(self.horizon), self.changed
        return base.merged(changed) if changed.keys or changed.skipped else base

    @cached_property
    def changed(self) -> Forecast:
        """The series that are linked, calculated, summed or balanced."""

        def is_related(paths: BlockPaths, name: str) -> bool:
            return name in paths.block.root_of or type(paths.node(name)) is not Modelled

        points = dict(self._central_points(is_related))
        failed = [key for key, point in points.items() if np.isnan(point[0])]
        skipped = {key: self._why_skipped(key) for key in failed if key not in self.base.skipped}
        return self._as_forecast(
            {key: each for key, each in points.items() if not np.isnan(each[0])}, skipped
        )

    @cached_property
    def start(self) -> Panel:
        """What scenarios set out from: the history, and the trend in years that they cannot change."""
        return self.starts.extended(self.forecast) if self.starts.fixed_until else self.history

    @cached_property
    def central(self) -> dict[Shape, BlockTrend]:
        return {shape: self.block_paths(group, True) for shape, group in self.by_shape(self.shapes).items()}

    @cached_property
    def batches(self) -> list[tuple[str, ...]]:
        """The entities in order, a few at a time. Paths are cheapest if asked for batch by batch."""
        entities, size = self.history.entities, self.batch_size
        return [entities[start : start + size] for start in range(0, len(entities), size)]

    @cached_property
    def batch_of(self) -> dict[str, int]:
        return {entity: number for number, batch in enumerate(self.batches) for entity in batch}

    def by_shape(self, entities: Iterable[str]) -> dict[Shape, tuple[str, ...]]:
        groups = grouped((self.shapes[entity], entity) for entity in entities if entity in self.shapes)
        return {shape: tuple(group) for shape, group in groups.items()}

    def keep_members(self, region: str) -> None:
        """Keeps the paths of all of a region's members from now on, as a solver reads them many times."""
        check_region_size(self.history, self.structure.regions, region, self.shapes[region].last_year)
        self._entities_kept.update(members(self.structure.regions, region))

    def block_paths(self, entities: tuple[str, ...], central: bool) -> BlockTrend:
        if (paths := self._kept.get((entities, central))) is not None:
            return paths
        shape = self.shapes[entities[0]]
        block = Block(
            self.history,
            self.base.without_paths() if central else self.base,
            self.starts,
            entities,
            np.arange(shape.first_year, shape.last_year + 1),
            {total: self.structure.parts[total] for total in shape.totals},
            central,
            shape.region,
        )
        paths = BlockTrend(self, block, RegionMembers(self, block) if block.region else None)
        if central or self._entities_kept.issuperset(entities):
            self._kept[entities, central] = paths
        return paths

    def _new_batch(self, number: int) -> list[BlockPaths]:
        return [self.block_paths(group, False) for group in self.by_shape(self.batches[number]).values()]

    @once
    def node(self, name: str, region: str | None) -> Node:
        return node_of(self.structure, self.links, name, region)

    def central_of(self, block: Block) -> BlockTrend:
        """Returns the central path of a block's entities and of all others with their shape."""
        return self.central[self.shapes[block.entities[0]]]

    def samples_of(self, central: Block) -> Iterator[BlockTrend]:
        """Yields the sample paths of a central block's entities, in order, a few at a time."""
        for number in dict.fromkeys(self.batch_of[entity] for entity in central.entities):
            yield from (each.trend for each in self.batch(number) if each.block.entities[0] in central.places)

    @once
    def link_errors(self, name: str) -> Forecast:
        """Returns paths around a linked series' forecast, from its model's errors alone."""
        link, points = self.links[name], dict[str, np.ndarray]()
        for paths in self.central.values():
            block, node = paths.block, Linked(name, link, self.structure.graph.inputs[name])
            if places := [place for place, entity in enumerate(block.entities) if entity in link.driven]:
                steps = block.by_step(name, paths.link_centres(node)[0], places, self.base.horizon)[..., 0]
                points |= dict(zip((block.entities[place] for place in places), steps, strict=True))
        keys = tuple(Key(entity, name) for entity in link.driven)
        origins = self.history.last_years[[self.history.rows[key] for key in keys]]
        central = Forecast(keys, origins, np.array([points[key.entity] for key in keys]))
        return link.with_errors(central, self.seed)

    def _why_skipped(self, key: Key) -> str:
        paths, name = self.central[self.shapes[key.entity]], key.series
        if not paths.is_worked_out(name):
            return f"A {'member of the region' if paths.is_summed(name) else 'driver'} has no forecast."
        formula, block = self.structure.formulas[name], paths.block
        place = block.places[key.entity]
        if lacking := [used for used in formula.names if np.isnan(paths.final(used)[place, -1, 0])]:
            return f"It needs a forecast of {listing(lacking)}."
        late = all(block.origins(used)[place] > block.origins(name)[place] for used in formula.names)
        return f"{formula} is undefined {'in the latest years' if late else 'on the forecast'}."
