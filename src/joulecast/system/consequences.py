"""What a statement means for another series: generation follows capacity, and demand switches carrier."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from joulecast.system.block_paths import BlockScenario, BlockTrend
from joulecast.system.nodes import Capacity
from joulecast.system.stated import Stated, or_else


def with_consequences(paths: BlockScenario) -> BlockScenario:
    trend, stated, means, solved = paths.trend, dict(paths.stated), dict(paths.means), set(paths.solved)
    for name, each in paths.stated.items():
        if isinstance(node := trend.node(name), Capacity):
            generation = node.formula.generation
            stated[generation] = _generation(trend, node, each).over(stated.get(generation))
            if each.has_additions and not (
                name in means and means[name].temporary
            ):  # they come back by way of the generation
                del stated[name]
            means |= {generation: means[name]} if name in means else {}
            solved |= {generation} if name in solved else set()
    switching = [name for name in stated if name in means and means[name].switches_to]
    for name in switching:
        usual = trend.final(name)
        left = np.maximum(stated[name](usual), trend.block.bounds(name)[0])
        lost = np.where(stated[name].cells[..., None], np.maximum(usual - left, 0.0), np.nan)
        for other, units in means[name].switches_to.items():
            gained = np.where(trend.block.open(other), units * lost, np.nan)
            stated[other] = stated.get(other, Stated()).plus(gained)
    of_demand = {each for name in switching for each in (name, *means[name].switches_to)}
    return replace(paths, stated=stated, means=means, of_demand=of_demand, solved=solved)


def _generation(trend: BlockTrend, node: Capacity, stated: Stated) -> Stated:
    block, usual, name = trend.block, trend.final(node.name), node.formula.generation
    said = stated.cells[..., None] & block.open(name)

    def made_by(capacity: np.ndarray) -> np.ndarray:
        plant_paths, capacity = trend.plant(node.name), or_else(capacity, usual)
        if plant_paths.is_growing:
            return np.where(said, plant_paths.generation(capacity), np.nan)
        return np.where(said, plant_paths.plant.moved_generation(trend.final(name), usual, capacity), np.nan)

    if stated.has_additions:
        return Stated(adds=made_by(stated(usual)) - made_by(usual))
    return Stated(**{form: made_by(each) for form, each in replace(stated, departure=None).forms.items()})
