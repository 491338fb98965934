"""The odds of a policy target, read off sample paths."""

from collections.abc import Callable, Sequence

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.forecast import Forecast, quantiles
from joulecast.core.panel import Key, Panel
from joulecast.core.words import amount
from joulecast.policy.spec import PolicyTarget

SEARCHED_GROWTH = (-0.1, 0.2)  # a year, for the break-even
HALVINGS = 4  # after which a straight line between the ends is within a few hundredths of a point


def series_of(target: PolicyTarget) -> list[str]:
    return [target.series, target.per] if target.per else [target.series]


def unit_of(target: PolicyTarget, history: Panel) -> str:
    units = [history.unit(name) for name in series_of(target)]
    return " per ".join(units) if all(units) else ""


def described(target: PolicyTarget, unit: str) -> str:
    what = " per ".join(series_of(target))
    if target.peaks_by:
        return f"{what} peaks by {target.due}"
    if target.change is not None:
        verb = "falls by" if target.falls_by else "rises by" if target.rises_by else "rises by at most"
        return f"{what} {verb} {abs(100 * target.change):g}% from {target.base_year} to {target.due}"
    bound = "at least" if target.is_floor else "at most"
    return f"{what} is {bound} {amount(limit(target), unit)} in {target.due}"


def limit(target: PolicyTarget, base: float = np.nan) -> float:
    """The level that just meets the target, given the value in its base year; NaN for a peak."""
    if target.change is not None:
        return base + target.change * abs(base)
    return next((level for level in (target.at_most, target.at_least) if level is not None), np.nan)


def check(target: PolicyTarget, history: Panel) -> None:
    unit = unit_of(target, history)
    if target.unit and unit and "".join(target.unit.split()) != "".join(unit.split()):
        raise InputError(
            f"unit: the target is in {target.unit}, but the series in {unit}. State it in {unit}."
        )
    if not (entities := entities_of(target, history)):
        raise InputError(
            f"series: no entity has {' and '.join(series_of(target))}. Check 'entity' and 'per'."
        )
    earliest = target.base_year or target.due
    starts = [
        max(history.by_year(Key(entity, name)).index[0] for name in series_of(target)) for entity in entities
    ]
    if earliest < min(starts):
        key = "from" if target.base_year else "peaks_by" if target.peaks_by else "in"
        raise InputError(f"{key}: {earliest} is before the data begin, in {min(starts)}. Name a later year.")


def entities_of(target: PolicyTarget, source: Panel | Forecast) -> list[str]:
    entities = dict.fromkeys(key.entity for key in source.keys if target.entity in (None, key.entity))
    return [e for e in entities if all(Key(e, name) in source.rows for name in series_of(target))]


def last_observed(target: PolicyTarget, history: Panel, entity: str) -> int:
    return int(min(history.last_years[history.rows[Key(entity, name)]] for name in series_of(target)))


def is_settled(target: PolicyTarget, history: Panel, entity: str) -> bool:
    """A peak can be judged only from the year after its deadline."""
    return last_observed(target, history, entity) >= target.due + bool(target.peaks_by)


def margins(target: PolicyTarget, forecast: Forecast, history: Panel, entity: str) -> np.ndarray:
    """On each path, by how much the target is met (0 or more) or missed: in the series' unit, or for a
    change in percentage points. A settled target has one value."""
    settled = is_settled(target, history, entity)
    first = history.first_year if target.peaks_by else target.base_year or target.due
    last = last_observed(target, history, entity) if settled and target.peaks_by else target.last_year
    keys, years = [Key(entity, name) for name in series_of(target)], np.arange(first, last + 1)
    if settled:
        values = history.at(np.array([history.rows[key] for key in keys])[:, None], years)[..., None]
    else:
        values = forecast.window(history, keys, first, len(years))
    with np.errstate(all="ignore"):
        path = values[0] / values[1] if target.per else values[0]
        if target.peaks_by:
            return np.fmax.reduce(path[years <= target.due]) - np.fmax.reduce(path[years > target.due])
        if target.change is None:
            excess = path[-1] - limit(target)
        else:  # rounded, so that a change of exactly the stated size counts as met
            size = np.where(path[0] == 0, np.nan, np.abs(path[0]))
            excess = (100 * ((path[-1] - path[0]) / size - target.change)).round(9)
    return excess if target.is_floor else -excess


def break_even(
    target: PolicyTarget, entities: Sequence[str], history: Panel, at_growth: Callable[[np.ndarray], Forecast]
) -> np.ndarray:
    """For each entity, the driver's constant growth at which the odds are even; NaN if none is in range.

    `at_growth` gives the forecast for one rate an entity.
    """

    def middle_margin(rates: np.ndarray) -> np.ndarray:
        forecast = at_growth(rates)
        return np.array([quantiles(margins(target, forecast, history, each), [0.5])[0] for each in entities])

    low, high = (np.full(len(entities), rate) for rate in SEARCHED_GROWTH)
    at_low, at_high = middle_margin(low), middle_margin(high)
    crosses = (at_low >= 0) != (at_high >= 0)
    for _ in range(HALVINGS if crosses.any() else 0):
        middle = (low + high) / 2
        at_middle = middle_margin(middle)
        upwards = (at_middle >= 0) == (at_low >= 0)
        low, at_low = np.where(upwards, (middle, at_middle), (low, at_low))
        high, at_high = np.where(upwards, (high, at_high), (middle, at_middle))
    with np.errstate(all="ignore"):
        return np.where(crosses, low + (high - low) * at_low / (at_low - at_high), np.nan)
