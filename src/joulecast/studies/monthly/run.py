"""A study with a horizon in months or quarters, as findings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, unknown
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import PeriodHorizon
from joulecast.core.settings import name_of
from joulecast.data.formulas import Formula
from joulecast.data.load import Dataset
from joulecast.data.names import resolve
from joulecast.data.periods import PeriodData, period_data
from joulecast.data.regions import Regions, with_regions
from joulecast.data.totals import find_totals
from joulecast.evaluation.backtest import backtest
from joulecast.evaluation.splits import make_split
from joulecast.models.base import Model
from joulecast.models.registry import make_forecaster
from joulecast.studies.accuracy import SEASONAL_BASELINES, Accuracy, accuracy
from joulecast.studies.models import is_tuned, point_models
from joulecast.studies.monthly.forecaster import PeriodFit, PeriodForecaster
from joulecast.studies.monthly.sums import Sums
from joulecast.studies.spec import CONDITIONAL, FROM_FILE, TREND, TRUE_FORECAST, Study
from joulecast.system.layout import check_totals
from joulecast.system.structure import no_default_drivers

# The keys of a study that a run in months or quarters heeds. Any other needs a yearly horizon.
KEYS = {
    *("title", "data", "kinds", "target", "drivers", "parts", "find_totals", "regions", "show", "sweep"),
    *("forecaster", "driver_forecaster", "compare_with", "tuner", "tune_per", "tune_rivals"),
    *("split", "score_with", "horizon", "forecast_from", "seed"),
}


@dataclass(frozen=True, eq=False)
class PeriodStudy:
    """A study, with the data's own names, and its months or quarters. Each finding waits until asked for."""

    study: Study
    dataset: Dataset
    horizon: PeriodHorizon

    def __post_init__(self) -> None:
        refuse_yearly_keys(self.study)
        check_totals(self.history, self.sums.parts)
        if target := self.study.target:
            if target in (self.study.drivers or ()):
                cure = f"'{target}' is the target, so it cannot be a driver too. Take it off the list."
                raise InputError(cure, key="drivers")
            for name in {target, *(self.study.drivers or ())}.difference(self.history.series_names):
                cure = f"{name} has no {self.horizon.noun}s. Leave it out, or give the horizon in years."
                raise InputError(cure, key="target" if name == target else "drivers")

    @cached_property
    def data(self) -> PeriodData:
        return period_data(self.dataset.panel, self.horizon.per_year, self.dataset.formulas)

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        return {
            name: each for name, each in self.dataset.formulas.items() if name in self.data.panel.series_names
        }

    @cached_property
    def panel(self) -> Panel:
        """All periods, even those that the study holds back."""
        return self._regions.panel

    @cached_property
    def _regions(self) -> Regions:
        return with_regions(self.data.panel, self.study.regions, self._formulas)

    @cached_property
    def history(self) -> Panel:
        if (year := self.study.forecast_from) is None:
            return self.panel
        per_year, panel = self.horizon.per_year, self.panel
        if not panel.first_year // per_year <= year <= panel.last_year // per_year:
            years = f"{panel.first_year // per_year}-{panel.last_year // per_year}"
            raise InputError(f"name a year of the data, {years}.", key="forecast_from")
        return panel.until(per_year * (year + 1) - 1)

    @cached_property
    def sums(self) -> Sums:
        study, derived = self.study, self.study.data.derived if self.study.data else {}
        parts = study.parts
        if study.find_totals and not (parts or study.target):
            parts = find_totals(
                self.history, [name for name in self.history.series_names if name not in derived]
            )
        for name in {name for total, own in parts.items() for name in (total, *own)}.difference(
            self.history.series_names
        ):
            raise InputError(f"{name} has no {self.horizon.noun}s. Give the horizon in years.", key="parts")
        modelled = {name for name in derived if derived[name].forecast == "itself"}
        modelled |= {study.target} if study.drivers and study.target else set()
        formulas = {name: each for name, each in self._formulas.items() if name not in modelled}
        return Sums(parts, formulas, study.regions, self._regions.summed)

    @cached_property
    def drivers(self) -> list[str]:
        study = self.study
        if not study.target or study.target in self.sums.formulas:
            return []
        others = {*self._formulas, *no_default_drivers(study.parts, study.target)}
        return (
            [name for name in self.history.series_names if name not in others]
            if study.drivers is None
            else study.drivers
        )

    @cached_property
    def models(self) -> dict[str, Model]:
        return point_models(self.study, SEASONAL_BASELINES)

    @property
    def background(self) -> str:
        """The name of the forecaster of the target's drivers."""
        return name_of(self.study.driver_forecaster)

    def forecaster(self, model: Model) -> PeriodForecaster:
        study = self.study
        background = make_forecaster(study.driver_forecaster, study.seed) if self.drivers else None
        return PeriodForecaster(
            model,
            self.horizon.per_year,
            self.data.averaged,
            self.sums,
            study.target,
            self.drivers,
            background,
            study.seed,
        )

    @cached_property
    def fitted(self) -> PeriodFit:
        return self.forecaster(next(iter(self.models.values()))).fit(self.history)

    @cached_property
    def forecasts(self) -> dict[str, Forecast]:
        """By scenario, the one to quote first: with the drivers' later values if the data hold any."""
        steps = self.horizon.steps
        given = self.fitted.later_drivers(steps)
        forecasts = {FROM_FILE: self.fitted.forecast(steps, given)} if given else {}
        forecasts[TREND] = self.fitted.forecast(steps)
        forecasts[TREND].require(self.study.target)
        return forecasts

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The forecast table, with periods' numbers as `year` and `origin`."""
        frames = []
        for name, forecast in self.forecasts.items():
            frame = forecast.to_frame().dropna(subset="forecast")
            frame.insert(2, "scenario", name)
            frame["origin"] = frame.pop("origin")
            units = {series: self.panel.unit(series) for series in self.panel.series_names}
            frames.append(
                frame.assign(
                    unit=frame["series"].map(units), basis=CONDITIONAL if name == FROM_FILE else TRUE_FORECAST
                )
            )
        frame = pd.concat(frames, ignore_index=True)
        return frame.sort_values(
            "series", key=lambda each: each != self.study.target, kind="stable", ignore_index=True
        )

    @cached_property
    def accuracy(self) -> Accuracy:
        study, tests, bases = self.study, {}, dict[str, str]()
        for label, model in self.models.items():
            tested = backtest(
                self.forecaster(model),
                self.history,
                make_split(study.split),
                self.horizon.steps,
                series=[study.target] if study.target else None,
                drivers=self.drivers if model.uses_drivers else (),
                summarise=is_tuned(study),
                per_year=self.horizon.per_year,
            )
            if tested.conditional is None:
                tests[label] = tested.labelled(label, TRUE_FORECAST)
                continue
            both = {
                "true_forecast": f"{label} (true forecast)",
                "given_drivers": f"{label} (given observed drivers)",
            }
            bases = bases if tests else both
            true = {both["true_forecast"]: tested.labelled(label, TRUE_FORECAST)}
            given = {both["given_drivers"]: tested.conditional.labelled(label, CONDITIONAL)}
            tests |= given | true if study.score_with == "observed_drivers" else true | given
        return replace(accuracy(tests, self.panel.unit, self.horizon.per_year), bases=bases)

    @cached_property
    def skipped(self) -> Mapping[Key, str]:
        return {**self.data.lacking, **self.forecasts[TREND].skipped}

    def paths(self, series: str, entity: str | None = None, scenario: str = TREND) -> pd.DataFrame:
        """Periods down, paths across."""
        if scenario not in self.forecasts:
            raise unknown("scenario", scenario, self.forecasts)
        forecast, series, per_year = (
            self.forecasts[scenario],
            self.dataset.named(series),
            self.horizon.per_year,
        )
        forecast.require(series)
        entities = [key.entity for key in forecast.keys if key.series == series]
        if entity is None and len(entities) > 1:
            raise InputError(f"Several entities have {series}. Name one, as in entity={entities[0]!r}.")
        row = forecast.rows[
            Key(entities[0] if entity is None else resolve("entity", entity, entities), series)
        ]
        years, periods = divmod(forecast.origins[row] + 1 + np.arange(forecast.horizon), per_year)
        index = pd.MultiIndex.from_arrays([years, periods + 1], names=["year", self.horizon.noun])
        return pd.DataFrame(forecast.paths(np.array([row]))[0], index).rename_axis(columns="path")


def refuse_yearly_keys(study: Study) -> None:
    for key, about in Study.model_fields.items():
        value, default = getattr(study, key), about.get_default(call_default_factory=True)
        if key not in KEYS and value != default and not (key == "index" and name_of(value) == "none"):
            raise InputError(
                "this needs a yearly horizon. Give one, such as horizon=2035, whose run also "
                "writes months.csv; or take this key out.",
                key=key,
            )
