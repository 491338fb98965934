"""Assumptions and targets, in words."""

from joulecast.core.settings import name_of
from joulecast.core.words import difference, listing
from joulecast.policy.fields import fraction
from joulecast.policy.scenarios import RECENT_YEARS
from joulecast.policy.spec import Assumption, PolicyTarget
from joulecast.policy.targets import unit_of
from joulecast.report.numbers import figure
from joulecast.report.sections.naming import Names

AFTERWARDS = {"forecast": "", "flat": ", then stays there", "same_slope": ", and on at that slope"}


def assumption_words(assumption: Assumption, unit: str, names: Names) -> str:
    words = _course(assumption, unit)
    if assumption.entity:
        words = f"in {listing(map(names.entity, assumption.entity))} {words}"
    if assumption.give_or_take:
        of_a_rate = assumption.growth or assumption.peaks
        spread = (
            difference(100 * fraction(assumption.give_or_take), "%") if of_a_rate else assumption.give_or_take
        )
        words += f", give or take {spread}"
    if assumption.through:
        words += f", through {names.several(assumption.through)}"
    if switches := assumption.switches_to:
        gains = (f"{gained:g} to {names.series(name)}" for name, gained in switches.items())
        words += f", and each unit that it loses adds {listing(gains, 12)}"
    if weights := assumption.replaced_by:
        whole = sum(weights.values())
        parts = [
            names.series(name) + f" ({weight / whole:.0%})" * (len(weights) > 1)
            for name, weight in weights.items()
        ]
        words += f", with the difference taken up by {listing(parts, 12)}"
    return words


def _course(assumption: Assumption, unit: str) -> str:
    then = AFTERWARDS[assumption.then]
    if assumption.forecaster:
        return f"follows its forecast by {name_of(assumption.forecaster)}"
    if assumption.adds:
        steps = [
            (year, each if isinstance(each, str) else figure(each, unit))
            for year, each in assumption.adds.items()
        ]
        sizes = (
            f"{size.lstrip('+-−')} {'less' if size[0] in '-−' else 'more'} from {year}"
            for year, size in sorted(steps)
        )
        return f"is {listing(sizes, 12)} than otherwise"
    if assumption.bounds:
        ends = (
            f"{side.replace('_', ' ')} {figure(level, unit)}" for side, level in assumption.bounds.items()
        )
        return f"is {listing(ends)} from {assumption.year} on"
    if assumption.reaches == 0:
        return f"is down to {figure(0, unit)} by {assumption.year}"
    if assumption.peaks:
        start = assumption.growth or f"its mean rate of the last {RECENT_YEARS} years"
        return f"grows ever more slowly, from {start} to nothing in {assumption.peaks}"
    if isinstance(assumption.growth, dict):
        return "grows by " + listing((f"{rate} in {year}" for year, rate in assumption.growth.items()), 12)
    if assumption.growth:
        return f"grows by {assumption.growth} a year"
    if assumption.departure is not None:
        side = "above" if assumption.above_trend else "below"
        size = assumption.above_trend or assumption.below_trend
        return f"moves to {size} {side} its trend by {assumption.year}, and stays that far from it"
    if assumption.change is not None:
        verb = "rises" if assumption.rises_by else "falls"
        return f"{verb} by {assumption.rises_by or assumption.falls_by} up to {assumption.year}{then}"
    stops = [f"{figure(value, unit)} in {year}" for year, value in assumption.named_values.items()]
    return f"goes in a straight line to {listing(stops, 12)}{then}"


def change_words(target: PolicyTarget) -> str:
    kind = "a fall of" if target.falls_by else "a rise of" if target.rises_by else "a rise of at most"
    return f"{kind} {abs(100 * (target.change or 0)):g}%"


def target_words(target: PolicyTarget, names: Names) -> str:
    what = " per ".join(map(names.series, target.names))
    what += names.where(target.entity) if target.entity else ""
    unit = target.unit or unit_of(target, names.plan.series)
    if target.peaks_by:
        return f"{what} peaks by {target.due}"
    if target.change is not None:
        return f"{change_words(target)} in {what} from {target.base_year} to {target.due}"
    levels = [
        f"{figure(level, unit)} for {names.entity(entity)}" for entity, level in target.by_entity.items()
    ]
    level_words = listing(levels) or figure(target.level_for(""), unit)
    bound = f"at {'least' if target.is_floor else 'most'} {level_words}"
    if target.is_budget:
        return f"{what} adds up to {bound} over {target.base_year}-{target.due}"
    return f"{what} is {bound} in {target.due}"
