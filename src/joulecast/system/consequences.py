"""What a statement means for another series: generation follows capacity, and demand switches carrier."""

from __future__ import annotations

import zlib
from dataclasses import replace

import numpy as np

from joulecast.system.block import Block
from joulecast.system.block_paths import BlockScenario, BlockTrend
from joulecast.system.nodes import Capacity
from joulecast.system.stated import Stated, or_else
from joulecast.uncertainty.paths import NORMAL

YIELD_YEARS = 10
LEAST_WEATHER, MOST_WEATHER = 0.03, 0.15  # the standard deviation of a year's yield, as a share of it


def with_consequences(paths: BlockScenario) -> BlockScenario:
    trend, stated, means, solved = paths.trend, dict(paths.stated), dict(paths.means), set(paths.solved)
    for name, each in paths.stated.items():
        if isinstance(node := trend.node(name), Capacity):
            generation = node.formula.generation
            stated[generation] = _generation(trend, node, each).over(stated.get(generation))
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
    carriers = {each for name in switching for each in (name, *means[name].switches_to)}
    return replace(paths, stated=stated, means=means, carriers=carriers, solved=solved)


def _generation(trend: BlockTrend, node: Capacity, stated: Stated) -> Stated:
    block, usual, name = trend.block, trend.final(node.name), node.formula.generation
    said = stated.cells[..., None] & block.open(name)

    def made_by(capacity: np.ndarray) -> np.ndarray:
        return np.where(said, node.generation(block, or_else(capacity, usual)), np.nan)

    if stated.has_additions:
        return Stated(adds=made_by(stated(usual)) - made_by(usual))
    levels = {
        form: made_by(each) * _weather(block, node) for form, each in vars(stated).items() if each is not None
    }
    return Stated(**levels)


def _weather(block: Block, node: Capacity) -> np.ndarray | float:
    """The yield on each path over the recent one. It varies by the year as it has, and as much for good."""
    if block.central:
        return 1.0
    made, stood = (block.recent(name, YIELD_YEARS) for name in (node.formula.generation, node.name))
    with np.errstate(all="ignore"):
        changes = np.abs(np.diff(np.log(made[:, :-1] / np.sqrt(stood[:, :-1] * stood[:, 1:]))))
    typical = np.nan_to_num(np.sort(changes)[:, (YIELD_YEARS - 2) // 2], nan=MOST_WEATHER)
    random = np.random.default_rng(zlib.crc32(node.name.encode()))
    lasting, *yearly = (random.permutation(NORMAL) for _ in range(len(block.years) + 1))
    return np.exp(typical.clip(LEAST_WEATHER, MOST_WEATHER)[:, None, None] * (lasting + np.array(yearly)))
