"""Scenario: the trend, edited path by path to meet what is stated."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.once import once
from joulecast.system.block_paths import BlockScenario, BlockTrend
from joulecast.system.consequences import with_consequences
from joulecast.system.layout import Shape
from joulecast.system.levers import Lever, Values, solve
from joulecast.system.mix.scenario import Trial
from joulecast.system.paths import Paths, RegionMembers
from joulecast.system.stated import Stated, stated_in
from joulecast.system.structure import leaves_of, members
from joulecast.system.trend import Trend


class RegionalGoal(NamedTuple):
    """A region's members meet it by scaling the same series by the same factors."""

    entities: Sequence[str]
    lever: Lever
    factors: np.ndarray


def under(trend: Trend, conditioning: Conditioning | None) -> Paths:
    return Scenario(trend, conditioning) if conditioning else trend


class Scenario(Paths):
    conditioning: Conditioning

    def __init__(
        self,
        trend: Trend,
        conditioning: Conditioning,
        has_roles: bool = True,
        regional: Callable[[bool], Sequence[RegionalGoal]] | None = None,
    ) -> None:
        """`regional` gives the factors that a solver is trying for the regions' goals, central or sampled."""
        super().__init__()
        self.trend, self.conditioning, self.has_roles, self._trial = trend, conditioning, has_roles, regional

    @cached_property
    def forecast(self) -> Forecast:
        return self.trend.forecast.merged(self.changed) if self.changed.keys else self.trend.forecast

    @cached_property
    def changed(self) -> Forecast:
        """The series that it moves. What it leaves undefined does not fall back on the trend."""
        points = self._central_points(lambda paths, name: paths.moves(name))  # type: ignore[attr-defined]
        usual = self.trend.forecast.rows
        return self._as_forecast(
            {key: each for key, each in points if key in usual or np.isfinite(each[0])}, {}
        )

    @cached_property
    def central(self) -> dict[Shape, BlockScenario]:
        return {shape: self._edited(each) for shape, each in self.trend.central.items()}

    def of_members(self, entities: tuple[str, ...], central: bool) -> BlockScenario:
        return self._edited(self.trend.of_members(entities, central))

    def _new_batch(self, number: int) -> list[BlockScenario]:
        return [self._edited(each.trend) for each in self.trend.batch(number)]

    def statements(self, trend: BlockTrend) -> dict[str, Stated]:
        """What is stated for the entities of a block."""
        return {
            name: stated_in(
                trend.block, self.conditioning, name, partial(trend.final, name), partial(trend.centre, name)
            )
            for name, entities in self.conditioning.entities.items()
            if not entities.isdisjoint(trend.block.entities)
        }

    def lever(self, trend: BlockTrend, name: str) -> Lever:
        return Lever.of(trend, name, self.conditioning.means_of(name).through)

    def _edited(self, trend: BlockTrend) -> BlockScenario:
        block, conditioning = trend.block, self.conditioning
        levers = {name: self.lever(trend, name) for name in conditioning.entities}
        goals = {n: each for n, each in self.statements(trend).items() if not levers[n].is_summed(trend)}
        stated = {name: goals.pop(name) for name in list(goals) if levers[name].series == [name]}
        solved = {series for name in goals for series in levers[name].series}
        for each in self._trial(block.central) if self._trial else self._regional_goals(block.central):
            if (inside := np.isin(block.entities, each.entities)).any():
                scaled = each.lever.scaled(trend, np.where(inside[:, None, None], each.factors, np.nan))
                solved |= scaled.keys() - stated.keys() - {each.lever.goal}
                # What is stated for a member stands.
                stated |= {
                    name: stated[name].over(own) if name in stated else own for name, own in scaled.items()
                }
        means = dict(conditioning.means)
        for name, each_means in conditioning.means.items():  # they answer for the series that is really set
            for series in levers[name].series if name in levers and levers[name].series != [name] else ():
                means[series] = replace(each_means, through=())
        members_ = RegionMembers.of(self, block)

        def at(factors: Values, trial: Trial | None = Trial.ENTITY) -> BlockScenario:
            own = dict(stated)
            for name, each in factors.items():
                own |= {n: value.over(own.get(n)) for n, value in levers[name].scaled(trend, each).items()}
            return with_consequences(
                BlockScenario(trend, members_, own, means, (), solved, trial, self.has_roles)
            )

        # The central path is quick, so for a region's goal it is tried with all that is built.
        trial = Trial.REGION if self._trial and not block.central else None
        return at(solve(trend, goals, levers, at, conditioning.precision) if goals else {}, trial)

    @once
    def _regional_goals(self, central: bool) -> list[RegionalGoal]:
        regions, found = self.trend.structure.regions, list[RegionalGoal]()
        for region in sorted(regions, key=lambda each: len(members(regions, each))):  # inner ones first
            if any(region in entities for entities in self.conditioning.entities.values()):
                found += self._met_by_members(region, central, found)
        return found

    def _met_by_members(self, region: str, central: bool, inner: list[RegionalGoal]) -> list[RegionalGoal]:
        regions, trend = self.trend.structure.regions, self.trend.of_members((region,), central)
        levers = {name: self.lever(trend, name) for name in self.conditioning.entities}
        goals = {name: each for name, each in self.statements(trend).items() if levers[name].is_summed(trend)}
        inside = leaves_of(regions, region)

        def scalings(factors: Mapping[str, np.ndarray]) -> list[RegionalGoal]:
            return [RegionalGoal(inside, levers[name], each) for name, each in factors.items()]

        def at(factors: Values) -> BlockScenario:
            def tried(on_central: bool) -> list[RegionalGoal]:
                return [*inner, *scalings(factors)] if on_central == central else self._regional_goals(True)

            return Scenario(self.trend, self.conditioning, self.has_roles, tried)._edited(trend)

        return scalings(solve(trend, goals, levers, at, self.conditioning.precision))
