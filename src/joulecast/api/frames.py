"""The functions that take a pandas frame and return frames."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.conditioning import Conditioning
from joulecast.core.errors import InputError, about, unknown
from joulecast.core.forecast import BANDS
from joulecast.core.panel import NO_ENTITY, Ends, Key, Panel
from joulecast.core.periods import NOUNS, PeriodHorizon, dated, period_name
from joulecast.core.settings import Choice, checked
from joulecast.core.words import count
from joulecast.data.frames import to_panel
from joulecast.data.load import Dataset
from joulecast.data.months import monthly_setting_for_periods
from joulecast.data.periods import read_periods
from joulecast.data.read import read
from joulecast.evaluation import backtest as backtesting
from joulecast.evaluation.horizon import LONGEST, Horizon
from joulecast.evaluation.splits import make_split
from joulecast.index import build
from joulecast.models.base import Model
from joulecast.models.registry import make_forecaster
from joulecast.models.tuned import Tuned
from joulecast.policy.scenarios import stated_values
from joulecast.report.progress import progress_bar
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.plan import Plan
from joulecast.studies.spec import Study
from joulecast.system.effects import unheeded
from joulecast.system.outcomes import missed_goals
from joulecast.system.scenario import under
from joulecast.system.structure import Parts
from joulecast.tuners.registry import make_tuner


def forecast(
    history: pd.DataFrame,
    horizon: int | str,
    forecaster: Any = "auto",
    target: str | None = None,
    future: pd.DataFrame | None = None,
    seed: int = 0,
    *,
    drivers: Sequence[str] | None = None,
    tuner: Any = "none",
    between: Mapping[str, Ends] | None = None,
    parts: Parts | None = None,
    kinds: Mapping[str, Any] | None = None,
    corrections: Sequence[Mapping[str, Any]] = (),
    monthly: str | Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Forecasts every series, and returns `entity, series, year, forecast, lo80, hi80, lo95, hi95, origin`.

    A series that cannot be forecast is left out, with a warning that says why.

    - `horizon`: a number of years, a last year, or text such as "24 months" or "8 quarters".
    - `forecaster`: a name, a dict of `name` and settings, a function or a scikit-learn regressor.
    - `target`, `drivers`: the series to explain, and its candidates; by default the entity's other series.
    - `future`: a long frame of the drivers' later values. Those that it lacks are forecast.
    - `between`: limits by series, as in `{"coal_share": (0, 100)}`.
    - `monthly`: whether a year is the "sum" or the "mean" of a `month` or `quarter` column.
    - `tuner`, `seed`, `parts`, `kinds`, `corrections`: as in a study file.
    """
    ahead = _horizon(horizon)
    panel = _panel(history, between, corrections, _ways(monthly, ahead), kinds)
    plan = _plan(panel, target, drivers, parts, kinds, seed, forecaster)
    if isinstance(ahead, PeriodHorizon):
        return _by_period(
            PeriodStudy(plan.study, plan.dataset, ahead), _model(plan, forecaster, tuner), future
        )
    panel, target, model = plan.panel, plan.study.target, plan.system(_model(plan, forecaster, tuner))
    ahead.ahead(panel.select([target]) if target else panel)
    steps = ahead.steps(panel)
    if future is not None and not (target or parts):
        raise InputError(
            "`future` gives drivers, which need a target. Name the series to explain with target=."
        )
    given = None if future is None else _given(future, panel, target, steps)
    with progress_bar():
        fitted = model.fit(panel)
        missed = (
            missed_goals(under(fitted.trend(steps, stated=given.entities), given)) if given and parts else []
        )
        made = fitted.forecast(steps, given)
        made.require(target)
        table = ahead.within(made.to_frame())
    _warn_of_skipped(made.skipped)
    for miss in missed[:3]:
        warnings.warn(str(miss), stacklevel=2)
    if given and (unused := unheeded(fitted, given, target)):
        from joulecast.report.sections.drivers import unheeded_words

        warnings.warn(" ".join(list(unheeded_words(unused))[:10]), stacklevel=2)
    return table[["entity", "series", "year", "forecast", *BANDS, "origin"]]


def backtest(
    history: pd.DataFrame,
    horizon: int | str,
    forecaster: Any = "auto",
    target: str | None = None,
    seed: int = 0,
    *,
    split: Choice = "rolling",
    drivers: Sequence[str] | None = None,
    tuner: Any = "none",
    between: Mapping[str, Ends] | None = None,
    parts: Parts | None = None,
    kinds: Mapping[str, Any] | None = None,
    corrections: Sequence[Mapping[str, Any]] = (),
    monthly: str | Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Forecasts from past years, each time seeing only what was known then.

    It takes the arguments of `forecast`, and adds the columns `actual`, `step` and `scale`. An error over
    `scale` is its part in MASE. With `target`, only that series is scored.
    """
    ahead = _horizon(horizon)
    panel = _panel(history, between, corrections, _ways(monthly, ahead), kinds)
    plan = _plan(panel, target, drivers, parts, kinds, seed, forecaster)
    panel, target, model = plan.panel, plan.study.target, _model(plan, forecaster, tuner)
    with progress_bar():
        if isinstance(ahead, PeriodHorizon):
            tested = PeriodStudy(plan.study, plan.dataset, ahead).backtest(model, split)
            tested = replace(tested, frame=dated(tested.frame, ahead.per_year))
        else:
            years = ahead.ahead(panel.select([target]) if target else panel)
            tested = backtesting.backtest(
                plan.system(model), panel, make_split(split), years, series=[target] if target else None
            )
    if tested.frame.empty:
        raise InputError(f"There are too few years for a backtest. {tested.obstacle}".strip())
    return tested.frame


def build_index(
    history: pd.DataFrame,
    directions: Mapping[str, Any],
    method: Choice = "entropy",
    *,
    corrections: Sequence[Mapping[str, Any]] = (),
    **settings: Any,
) -> build.Index:
    """Builds an index from `directions` such as `{"so2": "lower"}`.

    `settings` are `reference_years=(2005, 2022)` and the keys of a study's `index`. The result has `scores`,
    `weights`, `subindices`, `contributions`, `change(first, last)`, `robustness()`, `one_at_a_time`,
    `leave_one_out` and `cautions`.
    """
    return build.build_index(_panel(history, None, corrections), directions, method, **settings)


def _horizon(written: Any) -> Horizon | PeriodHorizon:
    if isinstance(written, str):
        with about("horizon"):
            written = PeriodHorizon.of(written)
    return written if isinstance(written, PeriodHorizon) else Horizon(written)


def _ways(monthly: Any, horizon: Horizon | PeriodHorizon) -> Any:
    return monthly_setting_for_periods(monthly) if isinstance(horizon, PeriodHorizon) else monthly


def _by_period(study: PeriodStudy, model: Model, future: pd.DataFrame | None) -> pd.DataFrame:
    steps, per_year, target = study.horizon.steps, study.horizon.per_year, study.study.target
    with progress_bar():
        fitted = study.forecaster(model).fit(study.history)
        given = fitted.later_drivers(steps)
        if future is not None and (stated := _given(future, fitted.history, target, steps, per_year)):
            for name in stated.entities.keys() - {
                name for link in fitted.links.values() for name in link.names
            }:
                raise InputError(
                    f"`future` gives {name}, which is no driver here. Name the series to explain with "
                    "target=, and a forecaster that uses drivers."
                )
            given = given.merged(stated) if given else stated
        made = fitted.forecast(steps, given)
        made.require(target)
        table = made.to_frame()[["entity", "series", "year", "forecast", *BANDS, "origin"]]
    _warn_of_skipped({**study.data.lacking, **made.skipped}, 4)
    return dated(table, per_year)


def _warn_of_skipped(skipped: Mapping[Key, str], stacklevel: int = 3) -> None:
    if skipped:
        reasons = " ".join(f"{key}: {why}" for key, why in list(skipped.items())[:10])
        warnings.warn(f"No forecast for {count(len(skipped), 'series')}. {reasons}", stacklevel=stacklevel)


def _panel(
    history: pd.DataFrame,
    between: Mapping[str, Ends] | None,
    corrections: Any,
    monthly: Any = None,
    kinds: Any = None,
) -> Panel:
    panel = to_panel(history, lambda notes: warnings.warn(notes, stacklevel=5), monthly, corrections, kinds)
    return panel.between(checked(dict[str, Ends], between, "between")) if between else panel


def _plan(
    panel: Panel, target: str | None, drivers: Any, parts: Any, kinds: Any, seed: int, forecaster: Any
) -> Plan:
    """Turns the arguments into a study, so that they mean what its keys do."""
    listed = [drivers] if isinstance(drivers, str) else drivers
    if listed and target is None:
        raise InputError("Drivers need a target. Name the series to explain with target=.")
    written = {
        "data": {},
        "target": target,
        "drivers": listed,
        "parts": parts or {},
        "kinds": kinds or {},
        "seed": seed,
    }
    study = checked(Study, written | {"forecaster": "auto" if forecaster == "auto" else "naive"})
    return FittedStudy.of(study, Dataset(panel, {}, (), pd.DataFrame())).plan


def _model(plan: Plan, forecaster: Any, tuner: Any) -> Model:
    seed, names = plan.study.seed, plan.panel.series_names
    model, search = make_forecaster(forecaster, seed), make_tuner(tuner)
    for name in model.named_series:
        if name.casefold() not in map(str.casefold, names):
            raise unknown("series in the forecaster's settings:", name, names)
    return Tuned(model, search, seed) if tuner != "none" and model.search_ranges else model


def _given(
    future: pd.DataFrame, history: Panel, target: str | None, steps: int, per_year: int = 1
) -> Conditioning | None:
    if not isinstance(future, pd.DataFrame):
        raise InputError("`future` must be a frame, with the columns entity, series, year and value.")
    if future.empty or ("value" in future and future["value"].isna().all()):
        return None
    values = read(future) if per_year == 1 else read_periods(future, per_year)
    if len(history.entities) == 1:
        values["entity"] = values["entity"].replace(NO_ENTITY, history.entities[0])
    for name in values["series"].unique():
        history.require(name, "driver in `future`:")
        if name == target:
            raise InputError(f"'{name}' is the target, so its future cannot be given. Give only its drivers.")
    for entity in set(values["entity"]).difference(history.entities):
        raise unknown("entity in `future`:", entity, history.entities)
    if (years := values["year"].max() - history.last_year) > LONGEST:
        last, most = period_name(values["year"].max(), per_year), count(LONGEST, NOUNS[per_year])
        raise InputError(f"`future` runs to {last}, and the limit is {most} ahead.")
    given = stated_values(values, history, max(steps, years) + int(np.ptp(history.last_years)))
    if not given.keys:
        end = period_name(history.select(values["series"]).last_year, per_year)
        raise InputError(f"`future` has no value after the history, where its series end in {end}.")
    return Conditioning(given)
