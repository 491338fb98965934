"""What a statement implies for another series: generation follows capacity, and demand switches carrier."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from joulecast.system.block_paths import BlockScenario, BlockTrend
from joulecast.system.nodes import Capacity
from joulecast.system.stated import Stated, or_else


def with_consequences(paths: BlockScenario) -> BlockScenario:
    """Adds the statements that follow from stated capacities and from `switches_to`."""
    trend = paths.trend
    stated = dict(paths.stated)
    mechanisms = dict(paths.mechanisms)
    solved = set(paths.solved)
    for name, each in paths.stated.items():
        if isinstance(node := trend.node(name), Capacity):
            generation = node.formula.generation
            stated[generation] = _generation(trend, node, each).overriding(stated.get(generation))
            if each.has_additions and not (name in mechanisms and mechanisms[name].temporary):
                del stated[name]  # the additions come back by way of the generation
            mechanisms |= {generation: mechanisms[name]} if name in mechanisms else {}
            solved |= {generation} if name in solved else set()
    switching = [name for name in stated if name in mechanisms and mechanisms[name].switches_to]
    for name in switching:
        on_trend = trend.final(name)
        left = np.maximum(stated[name](on_trend), trend.block.bounds(name)[0])
        lost = np.where(stated[name].is_stated[..., None], np.maximum(on_trend - left, 0.0), np.nan)
        for other, units in mechanisms[name].switches_to.items():
            gained = np.where(trend.block.is_changeable(other), units * lost, np.nan)
            stated[other] = stated.get(other, Stated()).plus(gained)
    of_demand = {each for name in switching for each in (name, *mechanisms[name].switches_to)}
    return replace(paths, stated=stated, mechanisms=mechanisms, of_demand=of_demand, solved=solved)


def _generation(trend: BlockTrend, node: Capacity, stated: Stated) -> Stated:
    """Turns what is stated for a capacity into a statement about its generation."""
    block, on_trend, name = trend.block, trend.final(node.name), node.formula.generation
    said = stated.is_stated[..., None] & block.is_changeable(name)

    def made_by(capacity: np.ndarray) -> np.ndarray:
        plant_paths, capacity = trend.plant(node.name), or_else(capacity, on_trend)
        if plant_paths.is_growing:
            return np.where(said, plant_paths.generation(capacity), np.nan)
        return np.where(
            said, plant_paths.plant.moved_generation(trend.final(name), on_trend, capacity), np.nan
        )

    if stated.has_additions:
        return Stated(adds=made_by(stated(on_trend)) - made_by(on_trend))
    return Stated(**{form: made_by(each) for form, each in replace(stated, departure=None).forms.items()})
