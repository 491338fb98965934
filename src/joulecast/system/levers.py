"""Meets a goal on a calculated series by scaling the series that it is calculated from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from joulecast.core.roots import root
from joulecast.system.block_paths import BlockScenario, BlockTrend
from joulecast.system.mix.ledger import Values
from joulecast.system.stated import Stated
from joulecast.system.structure import StockOf

MOST_ROUNDS = 20  # over goals that pull at each other
IDLE = 1e-3  # of a series' largest value
LARGEST_FACTOR = 1e6


@dataclass(frozen=True, eq=False)
class Lever:
    """The series that are scaled together to meet one goal."""

    goal: str
    series: list[str]
    only_raised: list[str]  # firm sources, which `through` may not lower
    trend: BlockTrend  # of the entity that has the goal

    @classmethod
    def of(cls, trend: BlockTrend, goal: str, through: Sequence[str]) -> Lever:
        structure, block = trend.whole.structure, trend.block
        # A capacity is set itself, and its generation follows.
        calculated = set(filter(trend.is_worked_out, structure.formulas.keys() - structure.plants.keys()))
        # A region's stock is met through its members' inflows, if those add up too.
        stocks = (name for name, each in structure.formulas.items() if isinstance(each, StockOf))
        calculated |= {name for name in stocks if trend.is_summed(structure.formulas[name].names[0])}
        series, by_default = (structure.graph.levers(goal, each, calculated) for each in (through, ()))
        named = [name for name in series if name in block.root_of and name not in by_default]
        return cls(goal, series, [name for name in named if block.history.kind(name).role == "firm"], trend)

    @property
    def is_summed(self) -> bool:
        """Tells whether the goal is a region's, which its members have to meet."""
        return any(map(self.trend.is_summed, self.series))

    @cached_property
    def seed(self) -> np.ndarray:
        """A small amount to add before scaling, wherever the trend is too near 0 to be scaled.

        For a region's goal the region's sum decides, so a member at 0 stays there while others have some.
        """
        block = self.trend.block
        past = [np.abs(block.observed_in(name, block.history.years)) for name in self.series]
        size = sum(np.fmax.reduce(each, axis=1, keepdims=True) for each in past)
        idle = sum(np.abs(self.trend.final(name)) for name in self.series) <= IDLE * size
        return idle * np.where(size > 0, IDLE * size, 1.0)

    def scaled(self, trend: BlockTrend, factors: np.ndarray) -> dict[str, Stated]:
        """States the series at `factors` times their trend, wherever there is a factor."""
        stated = {}
        for name in self.series:
            allowed = np.maximum(factors, 1) if name in self.only_raised else factors
            stated[name] = Stated((allowed * (trend.final(name) + self.seed)).clip(*trend.block.bounds(name)))
        return stated


def solve(
    trend: BlockTrend,
    stated: Mapping[str, Stated],
    levers: Mapping[str, Lever],
    paths_at: Callable[[Values], BlockScenario],
    precision: float,
) -> dict[str, np.ndarray]:
    """Returns the factors on each goal's lever that meet it. `paths_at` works out the graph at any
    factors."""
    factors: dict[str, np.ndarray] = {}
    for _ in range(MOST_ROUNDS if len(stated) > 1 else 1):
        before = dict(factors)
        for name, each in stated.items():
            others = {other: found for other, found in factors.items() if other != name}
            is_plain = each.at_least is each.at_most is None and not each.has_additions
            goal = (
                each.value if is_plain and each.value is not None else each.goal(paths_at(others).final(name))
            )
            factors[name] = _factors(
                lambda trial, name=name, others=others: paths_at({**others, name: trial}).final(name),  # type: ignore[misc]
                goal,
                np.where(np.isnan(goal), np.nan, np.nan_to_num(factors.get(name, 1.0), nan=1.0)),
                trend,
                levers[name],
                precision,
            )
        if before and not any((np.abs(factors[n] - before[n]) > 100 * precision).any() for n in stated):
            break
    return factors


def _factors(
    outcome: Callable[[np.ndarray], np.ndarray],
    goal: np.ndarray,
    start: np.ndarray,
    trend: BlockTrend,
    lever: Lever,
    precision: float,
) -> np.ndarray:
    """Solves for one goal's factors by entity, year and path; year by year if a formula looks back."""
    structure, on_trend = trend.whole.structure, trend.final(lever.goal)
    between = structure.graph.series_behind([lever.goal]) - structure.graph.series_behind(lever.series)
    in_turn = any(structure.formulas[name].looks_back for name in between & structure.formulas.keys())
    lowest = max(-LARGEST_FACTOR if trend.block.bounds(name)[0].min() < 0 else 0.0 for name in lever.series)
    tolerance = precision * np.fmax(np.abs(goal), np.abs(on_trend))
    # Past this, every series of the lever is at its ceiling.
    ceilings = (
        trend.block.bounds(n)[1] / (trend.final(n) + lever.seed).clip(min=1 / LARGEST_FACTOR)
        for n in lever.series
    )
    highest = np.broadcast_to(reduce(np.fmax, ceilings).clip(1, LARGEST_FACTOR), tolerance.shape)
    factors = np.array(np.broadcast_to(start, tolerance.shape))

    def excess(years: slice, trial: np.ndarray) -> np.ndarray:
        factors[:, years] = trial
        return outcome(factors)[:, years] - goal[:, years]

    for years in (slice(year, year + 1) for year in range(goal.shape[1])) if in_turn else [slice(None)]:
        if np.isfinite(goal[:, years]).any():
            limits = (lowest, highest[:, years])
            factors[:, years], _ = root(
                partial(excess, years), factors[:, years].copy(), limits, tolerance[:, years]
            )
    return np.where(np.abs(factors) < 10 * precision, 0.0, factors)
