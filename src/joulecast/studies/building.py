"""What a break-even means: the plant that it needs, and whether any doubt is left."""

from typing import NamedTuple

from joulecast.core.capacity import capacity_pairs
from joulecast.policy.spec import PolicyTarget
from joulecast.policy.targets import is_certain
from joulecast.studies.capacity import capacity_table
from joulecast.studies.judging import judge_of
from joulecast.studies.outlook import Outlook
from joulecast.system.structure import members


class Building(NamedTuple):
    series: str  # of generation
    built: float  # GW a year up to the target's year, with the replacement of plant that wears out
    record: float


class AtBreakEven(NamedTuple):
    plants: list[Building]  # one for each lever that is plant
    certain: bool  # the levers and the scenario decide the outcome, so there are no odds to speak of


def at_break_even(
    outlook: Outlook, target: PolicyTarget, entity: str, scenario: str, rate: float
) -> AtBreakEven:
    """Works out the plant that is built if all of the target's levers grow at `rate`."""
    plan, levers = outlook.plan, outlook.break_evens.levers_of(target)
    paths = outlook.break_evens.at(target, entity, rate, outlook.scenarios[scenario].conditioning)
    certain = bool(is_certain(judge_of(plan, target, [entity]).margins(paths.source([entity], False)))[0])
    pairs = capacity_pairs(plan.series)
    generation = [pairs.get(name, name) for name in levers]
    if not any(plan.series.kind(name).role in ("growing", "firm") for name in generation):
        return AtBreakEven([], certain)
    inside = set(members(plan.study.regions, entity))  # a region's plant is its members'
    wanted = {*generation, *(name for name, made in pairs.items() if made in generation)}
    keys = [key for key in paths.forecast.keys if key.entity in inside and key.series in wanted]
    lines = capacity_table(plan, {scenario: paths.forecast.take(keys)})
    lines = lines[(lines["entity"] == entity) & (lines["year"] <= target.due)]
    plants = lines.groupby("series", sort=False).agg({"built": "mean", "record": "first"})
    return AtBreakEven([Building(*each) for each in plants.itertuples()], certain)
