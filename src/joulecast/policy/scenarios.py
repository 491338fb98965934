"""Turns an assumption about a series into its future path."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from statistics import NormalDist

import numpy as np
import pandas as pd

from joulecast.core import units
from joulecast.core.conditioning import VALUES, Conditioning, Mechanism
from joulecast.core.errors import InputError, about
from joulecast.core.forecast import Forecast, Levels, quantiles
from joulecast.core.panel import Key, Panel
from joulecast.models.registry import make_forecaster
from joulecast.policy.fields import fraction
from joulecast.policy.mechanisms import check_mechanism, with_free_levers
from joulecast.policy.spec import Assumption
from joulecast.system.structure import Structure
from joulecast.uncertainty.calibrated import Calibrated
from joulecast.uncertainty.paths import NORMAL

RECENT_YEARS = 5  # whose mean growth a taper starts from


def conditioning_of(
    assumptions: Mapping[str, Assumption],
    history: Panel,
    start: Panel,
    structure: Structure,
    horizon: int,
    seed: int,
) -> Conditioning | None:
    """Returns what one scenario states, for every entity that it is about.

    Its paths set out from `start`, which is the history run on to the end of any year under way.
    """
    forms, mechanisms = {VALUES: [Forecast.empty(horizon, {})]}, {}
    assumptions = with_free_levers(assumptions, structure)
    for name, assumption in assumptions.items():
        with about(name):
            check_mechanism(name, assumptions, structure)
            observed = _series_meant(name, assumption, history, structure)
            starts = start.take(observed.keys)
            _check_years(
                assumption, observed if history.months else starts
            )  # months overrule, with a caution
            for form, paths in _paths(assumption, observed, starts, horizon, seed).items():
                forms.setdefault(form, []).append(paths)
            mechanisms[name] = _mechanism(name, assumption, observed)
    if not assumptions:
        return None
    merged = {form: reduce(Forecast.merged, paths) for form, paths in forms.items()}
    return Conditioning(merged.pop(VALUES), merged, mechanisms)


def _mechanism(name: str, assumption: Assumption, history: Panel) -> Mechanism:
    with about("switches_to"):
        switches = {
            other: gained * units.required_factor(history.unit(name), history.unit(other))
            for other, gained in assumption.switches_to.items()
        }
    added = [amount for _, amount in sorted((assumption.adds or {}).items())]
    return Mechanism(
        assumption.replaced_by,
        assumption.through,
        switches,
        phase_out=_is_phase_out(assumption, history) or assumption.at_most == 0,
        temporary=bool(added) and not any(_amount_and_share(added[-1])),
        goal_years=[assumption.year] if assumption.year else list(assumption.named_values),
    )


def _is_phase_out(assumption: Assumption, series: Panel) -> bool:
    ends = assumption.reaches == 0 or assumption.change == -1
    return ends and bool((series.bounds[:, 0] >= 0).all())


def _series_meant(name: str, assumption: Assumption, history: Panel, structure: Structure) -> Panel:
    """Returns the series in the entities meant. Unless it is named, a region follows its members."""
    if name not in history.series_names:
        raise InputError("it has no values up to the year of the forecast. Add its history.")
    if assumption.entity:
        if lacking := [entity for entity in assumption.entity if Key(entity, name) not in history.rows]:
            raise InputError(f"{lacking[0]} has no {name}. Name another entity.")
        return history.take(Key(entity, name) for entity in assumption.entity)

    def follows(region: str) -> bool:
        calculated = [each for each in structure.formulas if Key(region, each) not in structure.summed]
        levers = structure.graph.levers(name, assumption.through, calculated)
        return any(Key(region, each) in structure.summed for each in (name, *levers))

    left_out = set(filter(follows, structure.regions))
    return history.take(key for key in history.keys if key.series == name and key.entity not in left_out)


def stated_values(values: pd.DataFrame, history: Panel, horizon: int) -> Forecast:
    """Returns a long frame's values after each series' last year, without filling any gaps."""
    wide = values.pivot(index=["entity", "series"], columns="year", values="value")
    years = range(wide.columns.min(), wide.columns.max() + 1)
    later = Panel.of([Key(*key) for key in wide.index], years[0], wide.reindex(columns=years).to_numpy(float))
    return Forecast.read_off(later, history, horizon)


def growing(series: Panel, rates: np.ndarray) -> Forecast:
    """Returns the series grown at `rates`, which are by row and step."""
    return Forecast(series.keys, series.last_years, series.aligned[:, -1:] * np.cumprod(1 + rates, axis=1))


def _paths(
    assumption: Assumption, observed: Panel, series: Panel, horizon: int, seed: int
) -> dict[str, Forecast]:
    """Returns the assumption's paths, by the form in which a Conditioning holds them."""
    years = series.last_years[:, None] + np.arange(1, horizon + 1)
    due = max(assumption.named_years, default=years.max())
    progress = ((years - years[:, :1] + 1) / (due - years[:, :1] + 1).clip(1)).clip(max=1)
    as_forecast, last = partial(Forecast, series.keys, series.last_years), series.aligned[:, -1:]
    if assumption.forecaster:
        fitted = Calibrated(make_forecaster(assumption.forecaster, seed), seed).fit(series)
        (forecast := fitted.forecast(horizon)).require(series.series_names[0])
        return {VALUES: forecast}
    _check_values(assumption, observed)
    if assumption.departure is not None:
        return {"departure": as_forecast(assumption.departure * progress)}
    if assumption.adds:
        named = sorted(assumption.adds)
        steps = np.array([(np.nan, np.nan), *(_amount_and_share(assumption.adds[year]) for year in named)])
        amounts, shares = np.moveaxis(steps[np.searchsorted(named, years, side="right")], -1, 0)
        return {"adds": as_forecast(amounts), "adds_share": as_forecast(shares)}
    if assumption.bounds:
        lines = {side: last + progress * (level - last) for side, level in assumption.bounds.items()}
        looser = {"at_least": np.minimum, "at_most": np.maximum}
        lines = {side: looser[side](line, assumption.bounds[side]) for side, line in lines.items()}
        return {
            side: _with_range(assumption, as_forecast(line), progress, seed) for side, line in lines.items()
        }
    if _is_phase_out(assumption, observed):
        return {"at_most": _with_range(assumption, as_forecast(last * (1 - progress)), progress, seed)}
    if assumption.named_values or assumption.change is not None:
        stated = as_forecast(_through_values(assumption, observed, series, years))
        return {VALUES: _with_range(assumption, stated, progress, seed).bounded(series)}
    rates = _rates(assumption, series, years)

    def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
        surprises = _surprises(assumption, series.series_names[0], seed)
        return quantiles(
            last[rows, :, None] * np.cumprod(1 + rates[rows, :, None] + surprises, axis=1), levels
        )

    grown = replace(growing(series, rates), draw=draw if assumption.give_or_take else None)
    return {VALUES: grown.bounded(series)}


def _amount_and_share(added: float | str) -> tuple[float, float]:
    return (0.0, fraction(added)) if isinstance(added, str) else (added, 0.0)


def _with_range(assumption: Assumption, stated: Forecast, progress: np.ndarray, seed: int) -> Forecast:
    """Adds the range of `give_or_take`, which widens with each year's `progress` to the stated value."""

    def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
        surprises = _surprises(assumption, stated.keys[0].series, seed)
        return quantiles(stated.point[rows, :, None] * (1 + progress[rows, :, None] * surprises), levels)

    return replace(stated, draw=draw) if assumption.give_or_take else stated


def _check_years(assumption: Assumption, series: Panel) -> None:
    latest = int(series.last_years.max())
    if past := [year for year in assumption.named_years if year <= latest]:
        raise InputError(f"{past[0]} is not in the future: the data run to {latest}. Name a later year.")


def _check_values(assumption: Assumption, series: Panel) -> None:
    low, high = series.bounds[:, 0].max(), series.bounds[:, 1].min()
    named = [*assumption.named_values.values(), *assumption.bounds.values()]
    if outside := [value for value in named if not low <= value <= high]:
        raise InputError(f"{outside[0]:g} is outside the series' range, {low:g} to {high:g}. Check its unit.")
    if assumption.rises and not series.aligned[:, -1].any():
        raise InputError("it is at 0, from which no percentage leads up. State a value, as with 'reaches'.")
    if assumption.change is not None:
        (lows, highs), last = series.bounds.T, series.aligned[:, -1]
        goals = last + assumption.change * np.abs(last)
        for row in np.flatnonzero((goals < lows) | (goals > highs))[:1]:
            raise InputError(
                f"this takes {series.keys[row]} to {goals[row]:g}, outside its range of {lows[row]:g} to "
                f"{highs[row]:g}. State a smaller change."
            )


def _rates(assumption: Assumption, series: Panel, years: np.ndarray) -> np.ndarray:
    """Returns the growth in each year. It moves in a straight line between named years, and holds beyond."""
    if isinstance(assumption.growth, dict):
        named = sorted(assumption.growth.items())
        return np.interp(years, [year for year, _ in named], [fraction(rate) for _, rate in named])
    rate = np.array(fraction(assumption.growth)) if assumption.growth else _recent_growth(series)
    if assumption.peaks is None:
        return np.broadcast_to(rate, years.shape)
    taper = (assumption.peaks - years) / (assumption.peaks - series.last_years[:, None]).clip(min=1)
    return rate * taper.clip(min=0)


def _recent_growth(series: Panel) -> np.ndarray:
    """Returns each entity's mean growth of the last few years, or NaN if it has none."""
    recent = series.aligned[:, -RECENT_YEARS - 1 :]
    usable = ~(recent <= 0).any(axis=1) & (series.lengths > 1)
    if not usable.any():
        raise InputError("it has no recent growth rate to start from. Add one, as in 'growth: 2%'.")
    rates = np.full((len(series), 1), np.nan)
    rates[usable, 0] = np.expm1(np.nanmean(np.diff(np.log(recent[usable])), axis=1))
    return rates


def _through_values(assumption: Assumption, observed: Panel, series: Panel, years: np.ndarray) -> np.ndarray:
    """Joins the named values by straight lines. An estimate in `series` overrules one for its year."""
    named, paths = assumption.named_values, []
    for path_years, last, start in zip(years, observed.aligned[:, -1], series.aligned[:, -1], strict=True):
        if assumption.change is not None and assumption.year:
            named = {assumption.year: last + assumption.change * abs(last)}
        later = {year: value for year, value in named.items() if year >= path_years[0]}
        points = (
            {path_years[0] - 1: start, **later}
            if later
            else {path_years[0] - 2: last, path_years[0] - 1: start}
        )
        at, values = list(points), list(points.values())
        slope = (values[-1] - values[-2]) / (at[-1] - at[-2])
        onward = {"forecast": np.nan, "flat": 0.0, "same_slope": slope}[assumption.then]
        beyond = values[-1] + onward * (path_years - at[-1])
        paths.append(np.where(path_years > at[-1], beyond, np.interp(path_years, at, values)))
    return np.array(paths)


def _surprises(assumption: Assumption, series: str, seed: int) -> np.ndarray:
    """Returns one normal draw for each path, scaled so that 80% lie within `give_or_take`."""
    spaced = fraction(assumption.give_or_take or "0%") * NORMAL / NormalDist().inv_cdf(0.9)
    return np.random.default_rng([seed, zlib.crc32(series.encode())]).permutation(spaced)
