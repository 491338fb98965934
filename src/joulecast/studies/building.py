"""The plant that a break-even needs, beside the most that was ever built in a year."""

from typing import NamedTuple

from joulecast.core.capacity import capacity_pairs
from joulecast.policy.spec import PolicyTarget
from joulecast.studies.capacity import capacity_table
from joulecast.studies.outlook import Outlook


class Building(NamedTuple):
    series: str  # of generation
    built: float  # GW a year up to the target's year, with the replacement of plant that wears out
    record: float


def building(
    outlook: Outlook, target: PolicyTarget, entity: str, scenario: str, rate: float
) -> list[Building]:
    """For each of the target's levers that is plant, if they all grow at `rate`."""
    plan, levers = outlook.plan, outlook.break_evens.levers_of(target)
    generation = [capacity_pairs(plan.series).get(name, name) for name in levers]
    if not any(plan.series.kind(name).role in ("growing", "firm") for name in generation):
        return []
    forecast = outlook.break_evens.at(target, entity, rate, outlook.scenarios[scenario].conditioning).forecast
    own = forecast.take([key for key in forecast.keys if key.entity == entity])
    lines = capacity_table(plan, {scenario: own})
    lines = lines[lines["series"].isin(generation) & (lines["year"] <= target.due)]
    return [
        Building(str(name), each["built"].mean(), each["record"].iloc[0])
        for name, each in lines.groupby("series", sort=False)
    ]
