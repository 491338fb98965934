"""Every series under every scenario, with the odds of targets and grades, all read off the same paths."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.conditioning import VALUES
from joulecast.core.errors import InputError, about, unknown
from joulecast.core.forecast import BANDS, Forecast
from joulecast.core.grouping import grouped
from joulecast.core.panel import Key
from joulecast.core.progress import steps
from joulecast.data.names import resolve
from joulecast.index.forecaster import APPROACHES, INDEX
from joulecast.studies.break_even import BreakEvens
from joulecast.studies.odds import NO_VERDICT, Odds
from joulecast.studies.plan import Plan
from joulecast.studies.questions import Questions
from joulecast.studies.spec import CONDITIONAL, GIVEN, TREND, TRUE_FORECAST
from joulecast.system.model import SystemFit
from joulecast.system.outcomes import Miss, MovedTotal, missed_goals, moved_totals
from joulecast.system.paths import Paths
from joulecast.system.scenario import under
from joulecast.system.trend import Trend
from joulecast.uncertainty.paths import PATHS

SAME = 1e-6  # a line within this share of what is stated for it counts as given


@dataclass(frozen=True, eq=False)
class Outlook:
    asked: Questions
    fitted: SystemFit
    scenarios: Mapping[str, Paths]  # those that were asked for, the one to quote first
    trend: Trend
    # entity, series, scenario, year, forecast, the bands, origin, unit, basis; up to the last year that the
    # horizon or a policy target needs. It holds the trend too, whether or not that was asked for.
    frame: pd.DataFrame
    all_targets: pd.DataFrame  # see `Odds.frame`
    grade_odds: pd.DataFrame  # entity, scenario, year, and a column for each grade
    moved_totals: Mapping[str, Sequence[MovedTotal]]
    missed_goals: Mapping[str, Sequence[Miss]]
    break_evens: BreakEvens

    @property
    def plan(self) -> Plan:
        return self.asked.plan

    @cached_property
    def targets(self) -> pd.DataFrame:
        """The lines of `all_targets` that have odds or a verdict."""
        return self.all_targets[self.all_targets["status"] != NO_VERDICT].reset_index(drop=True)

    @property
    def quoted(self) -> Forecast:
        return next(iter(self.scenarios.values())).forecast

    @cached_property
    def table(self) -> pd.DataFrame:
        """The lines of the scenarios that were asked for, within the horizon, wherever they are defined."""
        asked = self.frame if TREND in self.scenarios else self.frame[self.frame["scenario"] != TREND]
        return self.asked.horizon.within(asked.dropna(subset="forecast"))

    def paths(self, series: str, entity: str | None = None, scenario: str = TREND) -> pd.DataFrame:
        """Returns years down and paths across. A column is one future in every series, entity and
        scenario."""
        scenarios = {TREND: self.trend, **self.scenarios}
        if scenario not in scenarios:
            raise unknown("scenario", scenario, scenarios)
        forecast = scenarios[scenario].forecast
        series = series if series in self.plan.series.series_names else self.plan.dataset.named(series)
        row = row_named(forecast, series, entity)
        years = forecast.origins[row] + np.arange(1, forecast.horizon + 1)
        values = np.broadcast_to(forecast.paths(np.array([row]))[0], (len(years), PATHS))
        frame = pd.DataFrame(
            values, pd.Index(years, name="year"), pd.RangeIndex(PATHS, name="path"), copy=True
        )
        return frame.loc[: max(self.asked.horizon.last_year(forecast.origins[row]), self.asked.due)]


def row_named(forecast: Forecast, series: str, entity: str | None) -> int:
    """Finds a series' row, for an entity as a user typed it or for the only entity that has the series."""
    forecast.require(series)
    entities = [key.entity for key in forecast.keys if key.series == series]
    if entity is None and len(entities) > 1:
        raise InputError(f"Several entities have {series}. Name one, as in entity={entities[0]!r}.")
    return forecast.rows[Key(entities[0] if entity is None else resolve("entity", entity, entities), series)]


def outlook(asked: Questions, fitted: SystemFit) -> Outlook:
    plan, study, conditionings = asked.plan, asked.study, asked.scenarios
    stated = {name for each in conditionings.values() if each for name in each.entities}
    stated |= {
        name for own in asked.assumptions.values() for each in own.values() for name in each.switches_to
    }
    judged = {name for each in study.policy_targets for name in (*each.names, *each.lever)}
    trend = fitted.trend(asked.steps, asked.until, {*stated, *judged})
    if study.target or not plan.index:  # an index stands without a forecast
        trend.forecast.require(study.target)
    if fitted.starts.fixed_until:
        conditionings = asked.scenarios_from(trend.start)
    scenarios = {name: under(trend, each) for name, each in conditionings.items()}
    missed = {}
    for name, each in scenarios.items():
        with about(f"scenarios.{name}"):
            missed[name] = missed_goals(each)

    # Batch by batch, so that the scenarios share the trend's paths, and no paths have to be kept.
    readers = {TREND: _Reader(plan, trend.forecast)}
    readers |= {name: _Reader(plan, each.changed) for name, each in scenarios.items() if each is not trend}
    odds = Odds(asked, scenarios, BreakEvens(asked, fitted, trend))
    for batch in steps(trend.batches, "Forecasting"):
        for name, paths in {TREND: trend, **scenarios}.items():
            if name in readers:
                readers[name].read(batch)
            if name in scenarios:
                odds.judge(name, batch)
            if len(trend.batches) > 1 and paths is not trend:
                paths.release()

    frames, grades = [], []
    for name, paths in ({TREND: trend} | scenarios if TREND not in scenarios else scenarios).items():
        forecast = paths.forecast.take(readers[TREND].forecast.keys)
        bands, shares = readers[TREND].overlaid(readers.get(name) if paths is not trend else None)
        frames.append(_frame(plan, name, paths, forecast, bands))
        if plan.index and name in scenarios:
            grades.append(_grade_frame(plan, name, forecast, shares))
    frame = asked.horizon.within(pd.concat(frames, ignore_index=True), at_least=asked.due)
    leads = frame["series"] == (study.target or INDEX)
    return Outlook(
        asked,
        fitted,
        scenarios,
        trend,
        pd.concat([frame[leads], frame[~leads]], ignore_index=True),
        odds.frame(),
        pd.concat(grades, ignore_index=True) if grades else pd.DataFrame(),
        {name: list(moved_totals(each)) for name, each in scenarios.items()},
        missed,
        odds.break_evens,
    )


class _Reader:
    """Collects a forecast's bands, and the share of its index paths in each grade."""

    def __init__(self, plan: Plan, forecast: Forecast) -> None:
        self.grading = plan.index.method.grading if plan.index and plan.forecasts_index else None
        hidden = set(APPROACHES.values()) if self.grading else set()
        self.forecast = forecast.take([key for key in forecast.keys if key.series not in hidden])
        self.bands = np.empty((*self.forecast.point.shape, len(BANDS)))
        self.shares: dict[Key, np.ndarray] = {}
        self.rows = grouped((key.entity, row) for row, key in enumerate(self.forecast.keys))

    def read(self, entities: Sequence[str]) -> None:
        rows = [row for entity in entities for row in self.rows.get(entity, ())]
        keys = [self.forecast.keys[row] for row in rows]
        self.bands[rows] = self.forecast.take(keys).bands()
        if self.grading:
            index = self.forecast.take([key for key in keys if key.series == INDEX])
            self.shares |= zip(
                index.keys, index.summarised(self.grading.odds, len(self.grading.names)), strict=True
            )

    def overlaid(self, other: _Reader | None) -> tuple[np.ndarray, dict[Key, np.ndarray]]:
        """Returns the bands and the grades' shares, taking `other`'s for the series that it has."""
        if other is None:
            return self.bands, self.shares
        bands, keys = self.bands.copy(), [key for key in other.forecast.keys if key in self.forecast.rows]
        bands[[self.forecast.rows[key] for key in keys]] = other.bands[
            [other.forecast.rows[key] for key in keys]
        ]
        return bands, self.shares | other.shares


def _frame(plan: Plan, scenario: str, paths: Paths, forecast: Forecast, bands: np.ndarray) -> pd.DataFrame:
    past = plan.series.values[[plan.series.rows[key] for key in forecast.keys]]
    frame = forecast.to_frame(bands, np.fmax.reduce(np.abs(past), axis=1, initial=0))
    frame.insert(2, "scenario", scenario)
    frame["origin"] = frame.pop("origin")
    units = np.array([plan.series.unit(key.series) for key in forecast.keys], object)
    return frame.assign(unit=units.repeat(forecast.horizon), basis=_basis(forecast, paths).ravel())


def _basis(forecast: Forecast, paths: Paths) -> np.ndarray:
    basis = np.full(forecast.point.shape, TRUE_FORECAST, object)
    if conditioning := paths.conditioning:
        basis[[forecast.rows[key] for key in paths.changed.keys if key in forecast.rows]] = CONDITIONAL
        levels = [
            each for form, each in conditioning.forms.items() if form in (VALUES, "at_most", "at_least")
        ]
        for stated, key, row in ((each, *line) for each in levels for line in each.rows.items()):
            if (own := forecast.rows.get(key)) is not None:
                lead = stated.origins[row] - forecast.origins[own]
                shown = forecast.point[own, lead : lead + stated.horizon]
                given = np.isclose(shown, stated.point[row, : len(shown)], rtol=SAME)
                basis[own, lead + np.flatnonzero(given)] = GIVEN
    return basis


def _grade_frame(
    plan: Plan, scenario: str, forecast: Forecast, shares: Mapping[Key, np.ndarray]
) -> pd.DataFrame:
    assert plan.index
    names, index = plan.index.method.grading.names, forecast.take(list(shares))
    odds = np.reshape(list(shares.values()), (-1, len(names)))
    odds = (PATHS * odds + 1 / len(names)) / (PATHS + 1)  # never certain, and the sum stays 1
    frame = index.without_paths().to_frame()[["entity", "year"]].assign(scenario=scenario)
    return frame.assign(**{f"grade {name}": odds[:, place] for place, name in enumerate(names)}).dropna()
