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
    key: Key
    year: int
    goal: float
    reached: float

    def __str__(self) -> str:
        said = f"{self.key} is {number(self.reached)} in {self.year}, and not {number(self.goal)}"
        return f"{said}: firm plant, and what is built, does not give way."


def missed_goals(paths: Paths) -> list[Miss]:
    """The goals that firm or built plant stands in the way of. Any other miss is a contradiction."""
    if not isinstance(paths, Scenario) or not (misses := list(_misses(paths))):
        return []

    def is_goal(miss: Miss) -> bool:
        """A miss on the way to a goal is no miss of the goal."""
        years = paths.conditioning.means_of(miss.key.series).goal_years
        return miss.year in years or not years

    missed = {each.key for each in misses}
    anyhow = _misses(Scenario(paths.trend, paths.conditioning, has_roles=False))
    for miss in sorted(anyhow, key=lambda each: -abs(each.goal - each.reached)):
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


def _misses(scenario: Scenario) -> Iterator[Miss]:
    conditioning = scenario.conditioning
    for shape, paths in scenario.central.items():
        block, trend = paths.block, paths.trend
        for name, stated in scenario.statements(trend).items():
            windows = [
                conditioning.window(form, name, block.entities, block.years, True)
                for form in conditioning.forms
            ]
            said = np.any([np.isfinite(each) for each in windows if each is not None], axis=0) & block.open(
                name
            )
            # On the way to a goal, a year is passed over if all that it is set through is known already.
            movable = np.any([block.open(each) for each in scenario.lever(trend, name).series], axis=0)
            said &= movable | ~(said & movable).any(axis=1, keepdims=True)
            reached = paths.final(name)
            if block.region and said.any() and np.isnan(reached[said]).all():
                raise InputError(f"{Key(block.region, name)} cannot be set: a member has no forecast of it.")
            if stated.has_additions and (
                block.root_of.get(name) == name or scenario.lever(trend, name).series != [name]
            ):
                rest = Scenario(
                    scenario.trend, conditioning.without([name], block.entities), scenario.has_roles
                )
                goal = stated(rest.central[shape].final(name))
            elif paths.stated.get(name, stated).has_additions:  # its own, or what another switches to it
                goal = Stated(None, stated.at_least, stated.at_most).level(reached)
            else:
                is_linked = isinstance(
                    paths.node(name), Linked
                )  # it may depart from where its drivers put it
                goal = ((is_linked and statement_of(paths, name)) or stated).level(reached)
            slack = ROUNDING * np.fmax(np.abs(goal), np.abs(trend.final(name))) + _slack(paths, name)
            gaps = np.nan_to_num(said * (np.abs(reached - goal) - slack))[..., 0]
            for place, column in np.argwhere(gaps > 0):
                figures = (float(each[place, column, 0]) for each in (goal, reached))
                yield Miss(Key(block.entities[place], name), int(block.years[column]), *figures)


def _slack(paths: BlockScenario, name: str) -> np.ndarray | float:
    block = paths.block
    if name not in block.parts:
        return 0.0
    family = np.array([block.rows(each) for each in (name, *block.parts[name])])
    total, *parts = block.history.at(family, block.history.last_years[family].min(axis=0))
    return (2 * np.abs(total - sum(parts)) + SLACK * np.abs(total))[:, None, None]


def _obstacles(scenario: Scenario, key: Key) -> tuple[str, list[str]]:
    """What a series is set through, in words, and the other stated series that bear on it."""
    trend, name = scenario.trend.central[scenario.trend.shapes[key.entity]], key.series
    levers = {each: scenario.lever(trend, each).series for each in scenario.conditioning.entities}
    behind = scenario.trend.structure.graph.series_behind([name])
    others = sorted(other for other in levers if other != name and behind & {other, *levers[other]})
    through = "" if levers[name] == [name] else f" through {listing(levers[name])}"
    return through, others


def moved_totals(scenario: Paths) -> Iterator[MovedTotal]:
    for paths in scenario.central.values() if isinstance(scenario, Scenario) else ():
        block, trend, links = paths.block, paths.trend, scenario.trend.links
        for root in outermost(block.parts):
            family = members(block.parts, root)
            follows = rule_of(block.history, block.parts, root) is Rule.SUM or set(family[1:]) & {
                *paths.of_demand
            }
            if follows or root in paths.stated or not paths.moves(root).any():
                continue
            moved_to = statement_of(paths, root)
            own = or_else(moved_to.value if moved_to else None, trend.final(root))
            excess = (paths.final(root) - own)[..., 0]
            moved = np.abs(excess) > ROUNDING * np.abs(own[..., 0])
            for name in links.keys() & family[1:]:  # these carry their total with them
                moved &= ~links[name].is_sum(block)[:, None]
            for place in np.flatnonzero(moved.any(axis=1)):
                departures = excess[place, moved[place]]
                largest = float(departures[np.abs(departures).argmax()])
                yield MovedTotal(
                    Key(block.entities[place], root), int(block.years[moved[place].argmax()]), largest
                )
