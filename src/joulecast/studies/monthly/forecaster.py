"""The forecaster of a run in months or quarters: each series' own model, then its drivers, then the sums."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast, Levels, quantiles
from joulecast.core.forecaster import Fitted, ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import LAG, LONGEST, NOUNS
from joulecast.core.words import count
from joulecast.models.auto import Auto
from joulecast.models.base import Model
from joulecast.models.monthly.adjusted import fewest_periods, fit_periods
from joulecast.models.monthly.auto import MonthlyAuto, MonthlyAutoFit
from joulecast.models.monthly.drivers import DriverModel, Effects
from joulecast.studies.monthly.sums import Sums
from joulecast.uncertainty.periods import PeriodErrors


@dataclass(frozen=True, eq=False)
class PeriodForecaster:
    """`model` forecasts the target. It forecasts every other series too, unless there is a `background`."""

    model: Model
    per_year: int
    averaged: Collection[str] = ()
    sums: Sums = field(default_factory=Sums)
    target: str | None = None
    drivers: Sequence[str] = ()
    background: Model | None = None
    seed: int = 0

    def model_of(self, key: Key) -> Model:
        return self.background if self.background and key.series != self.target else self.model

    def fit(self, history: Panel) -> PeriodFit:
        known, noun = self._until_target(history), NOUNS[self.per_year]
        needs = {
            name: fewest_periods(self.model_of(Key("", name)), self.per_year) for name in known.series_names
        }
        skipped = {
            key: f"It has {count(length, noun)}, and {needs[key.series]} are needed."
            for key, length in zip(known.keys, known.lengths.tolist(), strict=True)
            if length < needs[key.series]
        }
        usable = known.take(key for key in known.keys if key not in skipped) if skipped else known
        return PeriodFit(usable, self, history, skipped)

    def _until_target(self, history: Panel) -> Panel:
        """Cuts each driver at its target's last period. Later values are assumptions, and are not fitted."""
        if not self.drivers:
            return history
        ends = dict(zip(history.keys, history.last_years.tolist(), strict=True))
        cuts = [
            ends.get(Key(key.entity, self.target or ""), end) if key.series in self.drivers else end
            for key, end in ends.items()
        ]
        return history.until(np.array(cuts))


@dataclass(frozen=True, eq=False)
class PeriodFit(Fitted):
    forecaster: PeriodForecaster
    data: Panel  # with the drivers' later values
    skipped: Mapping[Key, str]

    @cached_property
    def links(self) -> dict[Key, Effects]:
        spec = self.forecaster
        if not (spec.drivers and spec.model.uses_drivers):
            return {}
        targets = (key for key in self.history.keys if key.series == spec.target)
        found = {key: Effects.of(self.history, key, spec.drivers, spec.per_year) for key in targets}
        return {key: effects for key, effects in found.items() if effects}

    @cached_property
    def reference(self) -> MonthlyAutoFit:
        """This is `auto` on every series, with targets at their drivers' normals. It sets all the bands."""
        history = self.history
        if self.links:
            values = history.values.copy()
            for key, effects in self.links.items():
                values[history.rows[key]] -= effects.past_effect
            history = replace(history, values=values)
        return MonthlyAuto(self.forecaster.per_year, self.forecaster.averaged).fit(history)

    @cached_property
    def own_past_fits(self) -> list[PointFitted]:
        """These are the fits of the series that a model other than `auto` forecasts without drivers."""
        spec, fits = self.forecaster, []
        for model in [spec.model] if spec.background == spec.model else [spec.model, spec.background]:
            keys = [key for key in self.history.keys if spec.model_of(key) == model and key not in self.links]
            if model and keys and not isinstance(model, Auto):
                fits.append(fit_periods(model, self.history.take(keys), spec.per_year, spec.averaged))
        return fits

    @cached_property
    def driver_model(self) -> DriverModel | None:
        spec = self.forecaster
        if not self.links or isinstance(spec.model, Auto):
            return None
        links = list(self.links.values())
        return DriverModel.of(spec.model, self.history, links, spec.per_year, spec.averaged)

    def later_drivers(self, horizon: int) -> Conditioning | None:
        """Returns the values that the data hold for the drivers after their target's last."""
        used = dict.fromkeys(Key(key.entity, name) for key, link in self.links.items() for name in link.names)
        given = Forecast.read_off(self.data, self.history.take(used), horizon) if used else None
        return Conditioning(given) if given and given.keys else None

    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        """`conditioning` gives later values of the drivers."""
        spec, history = self.forecaster, self.history
        if not len(history):
            return Forecast.empty(horizon, self.skipped)
        # A series that ends early is taken as far as those that rest on it.
        lag = min(int(np.ptp(history.last_years)), LAG * spec.per_year) if self.links or spec.sums else 0
        steps = min(horizon + lag, (LONGEST + LAG) * spec.per_year)
        fit, given = self.reference, conditioning.values if conditioning else None
        errors = PeriodErrors(
            fit.history, spec.per_year, fit.tested.ages, fit.tested_paths, fit.tested_outturns
        )
        reference = fit.predict(steps)
        point = reference.copy()
        for each in self.own_past_fits:
            point[[history.rows[key] for key in each.history.keys]] = each.predict(steps)
        point = point.clip(*fit.history.bounds.T[..., None])
        forecast = _with_given(errors.around(point, reference, spec.seed), given)
        if self.driver_model:
            central = forecast.without_paths()
            for key, link in self.links.items():
                drivers, periods = self._drivers(central, link, horizon)
                path = self.driver_model.project(key, drivers[..., 0]) - link.effect(drivers, periods)[1:, 0]
                point[history.rows[key], :horizon] = path
            forecast = _with_given(errors.around(point, reference, spec.seed), given)
        if self.links:
            forecast = forecast.merged(self._with_effects(forecast, steps))
        failed = list(compress(forecast.keys, ~np.isfinite(forecast.point[:, :horizon]).all(axis=1)))
        reasons = {key: f"The model gave no forecast. {self.summaries()[key].words}" for key in failed}
        forecast = forecast.take([key for key in forecast.keys if key not in reasons]) if failed else forecast
        forecast = spec.sums.applied_to(forecast, history, horizon)
        return replace(forecast, skipped={**self.skipped, **reasons})

    def _drivers(self, forecast: Forecast, link: Effects, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns the drivers by name, period and path from the target's last period, and those periods."""
        end = int(self.history.last_years[self.history.rows[link.target]])
        keys = [Key(link.target.entity, name) for name in link.names]
        return forecast.window(self.history, keys, end, horizon + 1), end + np.arange(horizon + 1)

    def _with_effects(self, forecast: Forecast, steps: int) -> Forecast:
        """Adds to the targets, path by path, the effect of their drivers being off their normals."""
        keys, history = list(self.links), self.history

        def moved(source: Forecast, rows: np.ndarray) -> np.ndarray:
            links = [self.links[keys[row]] for row in rows]
            paths = source.paths(np.array([source.rows[link.target] for link in links], int))
            return paths + np.array([link.effect(*self._drivers(source, link, steps))[1:] for link in links])

        point = moved(forecast.without_paths(), np.arange(len(keys)))[..., 0]
        origins = history.last_years[[history.rows[key] for key in keys]]
        return Forecast(
            tuple(keys), origins, point, lambda rows, levels: quantiles(moved(forecast, rows), levels)
        ).bounded(history)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return self._summaries

    @cached_property
    def _summaries(self) -> dict[Key, ModelSummary]:
        spec, summaries = self.forecaster, dict(self.reference.summaries() if len(self.history) else {})
        for each in self.own_past_fits:
            summaries |= dict.fromkeys(each.history.keys, ModelSummary("")) | dict(each.summaries())
        for key in (key for key in summaries if spec.drivers and key.series == spec.target):
            if key not in self.links:
                able = spec.model.uses_drivers
                why = "No driver shares two years with it" if able else "This model cannot use drivers"
                words = f"{summaries[key].words} {why}, so the forecast is from its own past."
                summaries[key] = replace(summaries[key], words=words)
            elif self.driver_model:
                summaries[key] = self.driver_model.summary(key)
            else:
                summaries[key] = self.links[key].explained(summaries[key])
        return spec.sums.explained(summaries)


def _with_given(forecast: Forecast, given: Forecast | None) -> Forecast:
    """Puts the given values into the central path and every sample path."""
    if given is None:
        return forecast
    stated = np.full(forecast.point.shape, np.nan)
    for key, origin, values in zip(given.keys, given.origins, given.point, strict=True):
        if (row := forecast.rows.get(key)) is not None:
            steps = origin - forecast.origins[row] + np.arange(len(values))
            inside = (steps >= 0) & (steps < forecast.horizon)
            stated[row, steps[inside]] = values[inside]

    def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
        return np.where(np.isnan(stated[rows, :, None]), forecast.paths(rows, levels), stated[rows, :, None])

    return replace(forecast, point=np.where(np.isnan(stated), forecast.point, stated), draw=draw)
