"""A study with a horizon in months or quarters, as findings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError, unknown
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import PeriodHorizon, dated
from joulecast.core.settings import Choice, name_of
from joulecast.data.load import Dataset
from joulecast.data.periods import PeriodData, period_data
from joulecast.evaluation.backtest import Backtest, backtest
from joulecast.evaluation.splits import make_split
from joulecast.models.base import Model
from joulecast.models.registry import make_forecaster
from joulecast.studies.accuracy import SEASONAL_BASELINES, Accuracy, accuracy_of_models
from joulecast.studies.checks import check_plan
from joulecast.studies.models import is_tuned, point_models
from joulecast.studies.monthly.forecaster import PeriodFit, PeriodForecaster
from joulecast.studies.monthly.sums import Sums
from joulecast.studies.outlook import row_named
from joulecast.studies.plan import Plan
from joulecast.studies.spec import CONDITIONAL, FROM_FILE, TREND, TRUE_FORECAST, Study

# The keys of a study that a run in months or quarters heeds. Any other needs a yearly horizon.
KEYS = {
    *("title", "data", "kinds", "target", "drivers", "parts", "find_totals", "regions", "show", "sweep"),
    *("forecaster", "driver_forecaster", "compare_with", "tuner", "tune_per", "tune_rivals"),
    *("split", "score_with", "horizon", "forecast_from", "seed"),
}


@dataclass(frozen=True, eq=False)
class PeriodStudy:
    """A study in months or quarters, in the data's own names. Each finding is computed when first read."""

    study: Study
    dataset: Dataset
    horizon: PeriodHorizon

    def __post_init__(self) -> None:
        study = self.study
        _refuse_yearly_keys(study)
        in_totals = [name for total, parts in study.parts.items() for name in (total, *parts)]
        named = {"target": [study.target or ""], "drivers": study.drivers or [], "parts": in_totals}
        for key, names in named.items():
            for name in (name for name in names if name and name not in self.data.panel.series_names):
                cure = f"{name} has no {self.horizon.noun}s. Leave it out, or give the horizon in years."
                raise InputError(cure, key=key)
        check_plan(self.plan)

    @cached_property
    def data(self) -> PeriodData:
        return period_data(self.dataset.panel, self.horizon.per_year, self.dataset.formulas)

    @cached_property
    def plan(self) -> Plan:
        """This holds the study's totals, formulas, regions and drivers, on the panel of periods."""
        panel, per_year, origin = self.data.panel, self.horizon.per_year, self.study.forecast_from
        if origin is not None:
            first, last = panel.first_year // per_year, panel.last_year // per_year
            if not first <= origin <= last:
                raise InputError(f"name a year of the data, {first}-{last}.", key="forecast_from")
            origin = min(per_year * (origin + 1) - 1, panel.last_year)
        formulas = {name: each for name, each in self.dataset.formulas.items() if name in panel.series_names}
        study = self.study.model_copy(update={"forecast_from": origin})
        return Plan(study, replace(self.dataset, panel=panel, formulas=formulas))

    @property
    def panel(self) -> Panel:
        """This holds all periods, even those that the study holds back."""
        return self.plan.panel

    @property
    def history(self) -> Panel:
        return self.plan.known

    @cached_property
    def sums(self) -> Sums:
        structure = self.plan.structure
        formulas = {
            n: each for n, each in self.plan.dataset.formulas.items() if n in structure.graph.worked_out
        }
        return Sums(structure.parts, formulas, structure.regions, structure.summed)

    @property
    def drivers(self) -> list[str]:
        return self.plan.drivers if self.study.target in self.plan.structure.links else []

    @cached_property
    def models(self) -> dict[str, Model]:
        return point_models(self.study, SEASONAL_BASELINES)

    @property
    def background(self) -> str:
        """Names the forecaster of the target's drivers."""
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
    def scenarios(self) -> dict[str, Forecast]:
        """These are the forecasts by scenario. One with the drivers' later values, if any, comes first."""
        steps = self.horizon.steps
        given = self.fitted.later_drivers(steps)
        forecasts = {FROM_FILE: self.fitted.forecast(steps, given)} if given else {}
        forecasts[TREND] = self.fitted.forecast(steps)
        forecasts[TREND].require(self.study.target)
        return forecasts

    @cached_property
    def frame(self) -> pd.DataFrame:
        """This is the forecast table, with periods' numbers as `year` and `origin`."""
        frames, units = [], {series: self.panel.unit(series) for series in self.panel.series_names}
        for name, forecast in self.scenarios.items():
            frame = forecast.to_frame().dropna(subset="forecast")
            frame.insert(2, "scenario", name)
            frame["origin"] = frame.pop("origin")
            basis = CONDITIONAL if name == FROM_FILE else TRUE_FORECAST
            frames.append(frame.assign(unit=frame["series"].map(units), basis=basis))
        frame = pd.concat(frames, ignore_index=True)
        return frame.sort_values(
            "series", key=lambda each: each != self.study.target, kind="stable", ignore_index=True
        )

    @property
    def table(self) -> pd.DataFrame:
        return dated(self.frame, self.horizon.per_year)

    def backtest(self, model: Model, split: Choice, given_drivers: bool = False) -> Backtest:
        return backtest(
            self.forecaster(model),
            self.history,
            make_split(split),
            self.horizon.steps,
            series=[self.study.target] if self.study.target else None,
            drivers=self.drivers if given_drivers and model.uses_drivers else (),
            summarise=is_tuned(self.study),
            per_year=self.horizon.per_year,
        )

    @cached_property
    def accuracy(self) -> Accuracy:
        tests = {label: self.backtest(model, self.study.split, True) for label, model in self.models.items()}
        return accuracy_of_models(tests, self.study.score_with, self.panel.unit, self.horizon.per_year)

    @cached_property
    def skipped(self) -> Mapping[Key, str]:
        return {**self.data.lacking, **self.scenarios[TREND].skipped}

    def paths(self, series: str, entity: str | None = None, scenario: str = TREND) -> pd.DataFrame:
        """Returns the sample paths of a series, with a row for each period and a column for each path."""
        if scenario not in self.scenarios:
            raise unknown("scenario", scenario, self.scenarios)
        forecast, per_year = self.scenarios[scenario], self.horizon.per_year
        row = row_named(forecast, self.dataset.named(series), entity)
        years, periods = divmod(forecast.origins[row] + 1 + np.arange(forecast.horizon), per_year)
        index = pd.MultiIndex.from_arrays([years, periods + 1], names=["year", self.horizon.noun])
        return pd.DataFrame(forecast.paths(np.array([row]))[0], index).rename_axis(columns="path")


def _refuse_yearly_keys(study: Study) -> None:
    for key, about in Study.model_fields.items():
        value, default = getattr(study, key), about.get_default(call_default_factory=True)
        if key not in KEYS and value != default and not (key == "index" and name_of(value) == "none"):
            raise InputError(
                "this needs a yearly horizon. Give one, such as horizon=2035, whose run also "
                "writes months.csv; or take this key out.",
                key=key,
            )
