"""Forecasts from past origins, beside what happened."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from joulecast.core.conditioning import Conditioning
from joulecast.core.errors import InputError
from joulecast.core.forecast import BANDS, Forecast
from joulecast.core.forecaster import Forecaster, ModelSummary
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import NOUNS, period_name
from joulecast.core.progress import steps
from joulecast.evaluation.splits import Holdout, Split, shortest_window

CASE = ["entity", "series", "origin", "year"]
COLUMNS = ["entity", "series", "year", "forecast", *BANDS, "origin", "actual", "step", "scale"]


@dataclass(frozen=True, eq=False)
class Backtest:
    frame: pd.DataFrame  # COLUMNS; `scale` is the mean absolute yearly change up to the origin
    conditional: Backtest | None = None  # the same fits, given the values that the drivers really took
    evaluations: int = 0  # spent on tuning
    obstacle: str = ""  # why some series could not be forecast, at the last origin where that happened
    summaries: Mapping[int, Mapping[Key, ModelSummary]] = field(default_factory=dict)  # by origin, if asked
    model: str = ""  # which one model's true and conditional backtests have in common

    def labelled(self, model: str, basis: str) -> Backtest:
        return replace(self, model=model, frame=self.frame.assign(basis=basis))

    def only(self, series: Collection[str]) -> Backtest:
        frame = self.frame[self.frame["series"].isin(series)].reset_index(drop=True)
        return replace(self, frame=frame, conditional=self.conditional and self.conditional.only(series))

    def renamed(self, series: str, name: str) -> Backtest:
        """Returns the backtest of one series alone, under another name."""
        return replace(self, frame=self.only([series]).frame.assign(series=name), conditional=None)


def backtest(
    model: Forecaster,
    panel: Panel,
    split: Split,
    horizon: int,
    *,
    series: Collection[str] | None = None,
    years: Panel | None = None,
    size: int = 0,
    drivers: Collection[str] = (),
    summarise: bool = False,
    per_year: int = 1,
) -> Backtest:
    """Refits `model` at each origin of `split`, and scores `series` (all by default) on observed years.

    The split is of the years of `series`, or of `years`; and for a table of `size` series, so that models
    that are handed different parts of one table get the same origins.
    With `drivers`, each fit also forecasts given their later values. `summarise` keeps what was fitted.
    `per_year` is 12 or 4 for a panel that counts months or quarters.
    """
    true, conditional, summaries = [], [], {}
    series = None if series is None else set(series)
    subject = panel.select(series) if series and set(series) & set(panel.series_names) else panel
    folds = split.folds(years or subject, horizon, size or len(panel), per_year)
    obstacle = "" if folds else f"It takes {shortest_window(per_year) + 1} {NOUNS[per_year]}s or more."
    for origin, length in steps(folds, "Backtesting"):
        history = panel.until(origin)
        if not len(history):
            continue
        fitted = model.fit(history)
        truth = fitted.observe(panel)
        forecast = fitted.forecast(length)
        true.append(_scored(forecast, truth, origin, series, per_year))
        if drivers:
            given = Forecast.read_off(panel, history.select(drivers), length)
            conditional.append(
                _scored(fitted.forecast(length, Conditioning(given)), truth, origin, series, per_year)
            )
        if summarise:
            summaries[origin] = fitted.summaries()
        missed = (f"{key} in {period_name(origin, per_year)}: {why}" for key, why in forecast.skipped.items())
        obstacle = next(missed, obstacle)
    frame = _stacked(true)
    if frame.empty and isinstance(split, Holdout):
        raise InputError(
            f"nothing can be scored. {obstacle} Train on more years (split.last_year).", key="split"
        )
    evaluations = sum(each.evaluations for fit in summaries.values() for each in fit.values())
    return Backtest(
        frame, Backtest(_stacked(conditional)) if drivers else None, evaluations, obstacle, summaries
    )


def _scored(
    forecast: Forecast, truth: Panel, origin: int, series: Collection[str] | None, per_year: int
) -> pd.DataFrame:
    # A series whose value at the origin is missing or filled was scored from its own last year already.
    keys = [
        key
        for key, start in zip(forecast.keys, forecast.origins, strict=True)
        if start == origin and key in truth.rows and (series is None or key.series in series)
    ]
    rows = np.array([truth.rows[key] for key in keys], int)
    known = truth.values[rows, : origin - truth.first_year + 1]
    changes = np.abs(known[:, per_year:] - known[:, :-per_year])
    scale = np.nansum(changes, axis=1) / np.maximum((~np.isnan(changes)).sum(axis=1), 1)
    frame = forecast.take(keys).to_frame(sizes=np.fmax.reduce(np.abs(known), axis=1, initial=0))
    frame = frame.assign(
        actual=truth.observed().at(rows.repeat(forecast.horizon), frame["year"].to_numpy()),
        step=frame["year"] - origin,
        scale=np.where(scale > 0, scale, np.nan).repeat(forecast.horizon),
    )
    return frame.dropna(subset=["forecast", "actual"])[COLUMNS]


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    frames = [frame for frame in frames if len(frame)]
    if not frames:
        return pd.DataFrame({name: pd.Series(dtype=str if name in CASE[:2] else float) for name in COLUMNS})
    return pd.concat(frames).sort_values(CASE, ignore_index=True)
