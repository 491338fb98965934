"""What the central path shows of a scenario: goals that it misses, and totals that had to give way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.panel import Key
from joulecast.core.words import listing, number
from joulecast.system.block_paths import BlockScenario
from joulecast.system.families import statement_of
from joulecast.system.mix.roles import Rule, rule_of
from joulecast.system.nodes import Linked
from joulecast.system.paths import Paths
from joulecast.system.scenario import Scenario
from joulecast.system.stated import Stated, or_else
from joulecast.system.structure import members, outermost

ROUNDING = 1e-6
SLACK = 0.005  # between a stated total and its stated parts, beyond what they differ by in the data


class MovedTotal(NamedTuple):
    """A total that left its own forecast, since no free part could take up what the scenario states."""

    key: Key
    first_year: int
    largest: float  # the largest departure, with its sign


class Miss(NamedTuple):
    """A year in which a series does not reach what the scenario states for it."""

    key: Key
    year: int
    goal: float
    reached: float

    def __str__(self) -> str:
        said = f"{self.key} is {number(self.reached)} in {self.year}, and not {number(self.goal)}"
        return f"{said}: firm plant, and what is built, does not give way."


def missed_goals(paths: Paths) -> list[Miss]:
    """Returns the goals that firm or built plant stands in the way of, and refuses any other miss."""
    if not isinstance(paths, Scenario) or not (misses := list(_unmet_statements(paths))):
        return []

    def is_goal(miss: Miss) -> bool:
        """Tells whether the miss is in a year that the scenario names, and not just on the way."""
        years = paths.conditioning.mechanism_of(miss.key.series).goal_years
        return miss.year in years or not years

    missed = {each.key for each in misses}
    without_roles = _unmet_statements(Scenario(paths.trend, paths.conditioning, has_roles=False))
    for miss in sorted(without_roles, key=lambda each: -abs(each.goal - each.reached)):
        through, others = _obstacles(paths, miss.key)
        if miss.key in missed and (others or is_goal(miss)):
            beside = f", with what is stated for {listing(others, most=12)}" * bool(others)
            cure = "Change one of them, or leave it free" if others else "State less"
            cure += ", or name more series in 'through'" * bool(through)
            raise InputError(
                f"{miss.key} cannot be {number(miss.goal)} in {miss.year}{through}{beside}: the nearest is "
                f"{number(miss.reached)}. {cure}."
            )
    return list({each.key: each for each in misses if is_goal(each)}.values())


def _unmet_statements(scenario: Scenario) -> Iterator[Miss]:
    """Yields each year in which the central path is not where the scenario states it."""
    for paths in scenario.central.values():
        block, trend = paths.block, paths.trend
        for name, stated in scenario.statements(trend).items():
            said, reached = _years_to_check(scenario, paths, name), paths.final(name)
            if block.region and said.any() and np.isnan(reached[said]).all():
                raise InputError(f"{Key(block.region, name)} cannot be set: a member has no forecast of it.")
            goal = _goal(scenario, paths, name, stated)
            slack = ROUNDING * np.fmax(np.abs(goal), np.abs(trend.final(name))) + _slack(paths, name)
            gaps = np.nan_to_num(said * (np.abs(reached - goal) - slack))[..., 0]
            for place, column in np.argwhere(gaps > 0):
                figures = (float(each[place, column, 0]) for each in (goal, reached))
                yield Miss(Key(block.entities[place], name), int(block.years[column]), *figures)


def _years_to_check(scenario: Scenario, paths: BlockScenario, name: str) -> np.ndarray:
    """Marks the years in which something is stated for the series, and could be brought about."""
    block, conditioning = paths.block, scenario.conditioning
    windows = [
        conditioning.window(form, name, block.entities, block.years, True) for form in conditioning.forms
    ]
    said = np.any([np.isfinite(each) for each in windows if each is not None], axis=0) & block.is_changeable(
        name
    )
    # On the way to a goal, a year is passed over if all of its levers are known already.
    movable = np.any([block.is_changeable(each) for each in scenario.lever(paths.trend, name).series], axis=0)
    return said & (movable | ~(said & movable).any(axis=1, keepdims=True))


def _goal(scenario: Scenario, paths: BlockScenario, name: str, stated: Stated) -> np.ndarray:
    """Returns the values that the series should have."""
    block, reached = paths.block, paths.final(name)
    if stated.has_additions and (
        block.root_of.get(name) == name or scenario.lever(paths.trend, name).series != [name]
    ):
        rest = Scenario(
            scenario.trend, scenario.conditioning.without([name], block.entities), scenario.has_roles
        )
        return stated(rest.block_paths(block.entities, central=True).final(name))
    if paths.stated.get(name, stated).has_additions:  # its own, or what another switches to it
        return Stated(None, stated.at_least, stated.at_most).level(reached)
    if isinstance(paths.node(name), Linked):  # it departs from where its drivers put it
        stated = statement_of(paths, name) or stated
    return stated.level(reached)


def _slack(paths: BlockScenario, name: str) -> np.ndarray | float:
    """Returns how far a total may miss, given how far it is from the sum of its parts in the data."""
    block = paths.block
    if name not in block.parts:
        return 0.0
    family = np.array([block.rows(each) for each in (name, *block.parts[name])])
    total, *parts = block.history.at(family, block.history.last_years[family].min(axis=0))
    return (2 * np.abs(total - sum(parts)) + SLACK * np.abs(total))[:, None, None]


def _obstacles(scenario: Scenario, key: Key) -> tuple[str, list[str]]:
    """Returns what a series is set through, in words, and the other stated series that bear on it."""
    trend, name = scenario.trend.central[scenario.trend.shapes[key.entity]], key.series
    levers = {each: scenario.lever(trend, each).series for each in scenario.conditioning.entities}
    behind = scenario.trend.structure.graph.series_behind([name])
    others = sorted(other for other in levers if other != name and behind & {other, *levers[other]})
    through = "" if levers[name] == [name] else f" through {listing(levers[name])}"
    return through, others


def moved_totals(scenario: Paths) -> Iterator[MovedTotal]:
    """Yields the totals that had to leave their own forecast under a scenario."""
    for paths in scenario.central.values() if isinstance(scenario, Scenario) else ():
        block, trend, links = paths.block, paths.trend, scenario.trend.links
        for root in outermost(block.parts):
            family = members(block.parts, root)
            is_sum = rule_of(block.history, block.parts, root) is Rule.SUM
            follows = is_sum or any(part in paths.of_demand for part in family[1:])
            if follows or root in paths.stated or not paths.moves(root).any():
                continue
            moved_to = statement_of(paths, root)
            expected = or_else(moved_to.value if moved_to else None, trend.final(root))
            excess = (paths.final(root) - expected)[..., 0]
            moved = np.abs(excess) > ROUNDING * np.abs(expected[..., 0])
            for name in links.keys() & family[1:]:  # these carry their total with them
                moved &= ~links[name].is_sum(block)[:, None]
            for place in np.flatnonzero(moved.any(axis=1)):
                departures = excess[place, moved[place]]
                largest = float(departures[np.abs(departures).argmax()])
                yield MovedTotal(
                    Key(block.entities[place], root), int(block.years[moved[place].argmax()]), largest
                )
