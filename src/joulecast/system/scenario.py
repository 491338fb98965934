"""A Scenario is the trend, edited path by path to meet what is stated."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.once import once
from joulecast.system.block_paths import BlockPaths, BlockScenario, BlockTrend
from joulecast.system.consequences import with_consequences
from joulecast.system.layout import Shape
from joulecast.system.levers import Lever, solve
from joulecast.system.mix.ledger import Values
from joulecast.system.mix.scenario import Trial
from joulecast.system.paths import Paths
from joulecast.system.regions import RegionMembers
from joulecast.system.stated import Stated, stated_in
from joulecast.system.structure import leaves_of, members
from joulecast.system.trend import Trend


class RegionalGoal(NamedTuple):
    """The factors by which a region's members scale the same series, to meet the region's goal."""

    entities: Collection[str]
    lever: Lever
    factors: np.ndarray


def under(trend: Trend, conditioning: Conditioning | None) -> Paths:
    """Returns the paths under a scenario, or the trend itself if nothing is stated."""
    return Scenario(trend, conditioning) if conditioning else trend


class Scenario(Paths):
    conditioning: Conditioning

    def __init__(
        self,
        trend: Trend,
        conditioning: Conditioning,
        has_roles: bool = True,
        trial_goals: Callable[[bool], Sequence[RegionalGoal]] | None = None,
    ) -> None:
        """`trial_goals` gives the factors that a solver is trying for the regions, central or sampled."""
        super().__init__()
        self.trend, self.conditioning = trend, conditioning
        self.has_roles, self._trial_goals = has_roles, trial_goals

    @cached_property
    def forecast(self) -> Forecast:
        return self.trend.forecast.merged(self.changed) if self.changed.keys else self.trend.forecast

    @cached_property
    def changed(self) -> Forecast:
        """The series that the scenario moves. One that it leaves undefined stays so."""
        points = self._central_points(lambda paths, name: paths.moves(name))  # type: ignore[attr-defined]
        on_trend = self.trend.forecast.rows
        return self._as_forecast(
            {key: each for key, each in points if key in on_trend or np.isfinite(each[0])}, {}
        )

    @cached_property
    def central(self) -> dict[Shape, BlockScenario]:
        return {shape: self._applied_to(each) for shape, each in self.trend.central.items()}

    def block_paths(self, entities: tuple[str, ...], central: bool) -> BlockScenario:
        return self._applied_to(self.trend.block_paths(entities, central))

    def _new_batch(self, number: int) -> list[BlockPaths]:
        return [self._applied_to(each.trend) for each in self.trend.batch(number)]

    def statements(self, trend: BlockTrend) -> dict[str, Stated]:
        """Returns what is stated for the entities of a block, by series."""
        return {
            name: stated_in(
                trend.block, self.conditioning, name, partial(trend.final, name), partial(trend.centre, name)
            )
            for name, entities in self.conditioning.entities.items()
            if not entities.isdisjoint(trend.block.entities)
        }

    def lever(self, trend: BlockTrend, name: str) -> Lever:
        return Lever.of(trend, name, self.conditioning.mechanism_of(name).through)

    def _applied_to(self, trend: BlockTrend) -> BlockScenario:
        """Returns a block under the scenario, with its levers scaled to meet the goals."""
        block, conditioning = trend.block, self.conditioning
        levers = {name: self.lever(trend, name) for name in conditioning.entities}
        # A series is either set directly, or is a goal that its levers are solved for.
        goals = {n: each for n, each in self.statements(trend).items() if not levers[n].is_summed}
        stated = {name: goals.pop(name) for name in list(goals) if levers[name].series == [name]}
        solved = {series for name in goals for series in levers[name].series}
        for regional in (self._trial_goals or self._regional_goals)(block.central):
            if (inside := np.array([entity in regional.entities for entity in block.entities])).any():
                scaled = regional.lever.scaled(
                    trend, np.where(inside[:, None, None], regional.factors, np.nan)
                )
                solved |= scaled.keys() - stated.keys() - {regional.lever.goal}
                # What is stated for a member stands.
                stated |= {
                    n: stated[n].overriding(each) if n in stated else each for n, each in scaled.items()
                }
        mechanisms = dict(conditioning.mechanisms)
        for name, mechanism in conditioning.mechanisms.items():  # a goal's mechanism passes to its levers
            if name in levers and levers[name].series != [name]:
                mechanisms |= dict.fromkeys(levers[name].series, replace(mechanism, through=()))
        is_trial = self._trial_goals is not None
        region = RegionMembers(self, block, is_trial) if block.region else None

        def paths_at(factors: Values, trial: Trial | None = Trial.ENTITY) -> BlockScenario:
            edits = dict(stated)
            for name, each in factors.items():
                scaled = levers[name].scaled(trend, each)
                edits |= {series: value.overriding(edits.get(series)) for series, value in scaled.items()}
            return with_consequences(
                BlockScenario(trend, region, edits, mechanisms, (), solved, trial, self.has_roles)
            )

        factors = solve(trend, goals, levers, paths_at, conditioning.precision)
        # The central path is quick, so for a region's goal it is tried with all that is built.
        return paths_at(factors, Trial.REGION if is_trial and not block.central else None)

    @once
    def _regional_goals(self, central: bool) -> list[RegionalGoal]:
        regions, found = self.trend.structure.regions, list[RegionalGoal]()
        for region in sorted(regions, key=lambda each: len(members(regions, each))):  # inner ones first
            if any(region in entities for entities in self.conditioning.entities.values()):
                found += self._solve_region(region, central, found)
        return found

    def _solve_region(self, region: str, central: bool, inner: list[RegionalGoal]) -> list[RegionalGoal]:
        """Finds the factors that meet a region's goals, given those of the `inner` regions."""
        trend = self.trend.block_paths((region,), central)
        levers = {name: self.lever(trend, name) for name in self.conditioning.entities}
        if any(levers[n].is_summed and region in each for n, each in self.conditioning.entities.items()):
            self.trend.keep_members(region)
        goals = {name: each for name, each in self.statements(trend).items() if levers[name].is_summed}
        inside = set(leaves_of(self.trend.structure.regions, region))

        def goals_at(factors: Values) -> list[RegionalGoal]:
            return [RegionalGoal(inside, levers[name], each) for name, each in factors.items()]

        def paths_at(factors: Values) -> BlockScenario:
            def tried(on_central: bool) -> list[RegionalGoal]:
                return [*inner, *goals_at(factors)] if on_central == central else self._regional_goals(True)

            return Scenario(self.trend, self.conditioning, self.has_roles, tried)._applied_to(trend)

        return goals_at(solve(trend, goals, levers, paths_at, self.conditioning.precision))
