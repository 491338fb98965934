"""Any model by month or quarter: the seasons are taken out, it forecasts the rest, and they are put back."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import NOUNS
from joulecast.models.auto import Auto
from joulecast.models.base import Model
from joulecast.models.chronos import Chronos
from joulecast.models.combination import CombinationFit, WeightedMean
from joulecast.models.custom import Custom
from joulecast.models.monthly.auto import MonthlyAuto
from joulecast.models.monthly.past import YEARS, Past
from joulecast.models.tuned import Tuned

OFF_SEASON = 0.1  # a series that falls under this share of its level gets seasons that add
SEASONS_KNOWN_AFTER = 4  # years; a series' first years are adjusted by the seasons known then


def fit_periods(model: Model, history: Panel, per_year: int, averaged: Collection[str] = ()) -> PointFitted:
    """Fits any model to a panel of months or quarters. No series may be shorter than `fewest_periods`."""
    if isinstance(model, Auto):
        return MonthlyAuto(per_year, averaged).fit(history)
    if isinstance(model, WeightedMean):
        members = [fit_periods(member, history, per_year, averaged) for member in model.models]
        return CombinationFit(history, members, model.shares)
    if seasonal := with_season(model, per_year):
        return seasonal.fit(history)
    adjustment = Adjustment.of(history, per_year, averaged)
    return AdjustedFit(history, adjustment, model.fit(adjustment.adjusted))


def fewest_periods(model: Model, per_year: int) -> int:
    if isinstance(model, WeightedMean):
        return max(fewest_periods(member, per_year) for member in model.models)
    return max((with_season(model, per_year) or model).min_years, per_year)


def with_season(model: Model, per_year: int) -> Model | None:
    """Returns the model with its season length set, or None if it cannot handle seasons itself."""
    if isinstance(model, Tuned):
        inner = with_season(model.model, per_year)
        return inner and replace(model, model=inner)
    plain = model.model if isinstance(model, Custom) else model
    if hasattr(plain, "season_length") or (
        callable(plain) and "season_length" in inspect.signature(plain).parameters
    ):
        return model.with_settings(season_length=per_year)
    return model if isinstance(model, Chronos) else None


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The seasonal adjustment of a panel."""

    past: Past

    @classmethod
    def of(cls, history: Panel, per_year: int, averaged: Collection[str]) -> Adjustment:
        past = Past(history, per_year, averaged)
        factors = past.seasons(per_year * np.arange(YEARS)).factors
        return cls(replace(past, additive=factors.min(axis=(1, 2)) < OFF_SEASON))

    @cached_property
    def _past_seasons(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns factors and shifts by row and age. Each year has those that were known a year later."""
        past, per_year = self.past, self.past.per_year
        oldest = (past.history.lengths[:, None] // per_year - SEASONS_KNOWN_AFTER).clip(min=0)
        cells = np.arange(len(oldest))[:, None], (np.arange(YEARS) - 1).clip(0, oldest)
        seasons = past.seasons(per_year * np.arange(YEARS)).at(-np.arange(per_year))
        factors, shifts = (each[cells].reshape(len(oldest), -1) for each in seasons)
        return factors, shifts

    @cached_property
    def adjusted(self) -> Panel:
        """This is the last YEARS of each series, without seasons or calendar effects."""
        history, (factors, shifts) = self.past.history, self._past_seasons
        by_age = (self.past.values - shifts) / factors
        ages = history.last_years[:, None] - history.years
        inside = ages.clip(0, by_age.shape[1] - 1)
        values = np.where(ages == inside, np.take_along_axis(by_age, inside, axis=1), np.nan)
        # A declared range is of the months as they are.
        measures = {name: replace(each, between=None) for name, each in history.measures.items()}
        return Panel.of(history.keys, history.first_year, values, history.filled, measures)

    def future_seasons(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns factors and shifts by row and step. A forecast is its adjusted path × factor + shift."""
        today = np.arange(1)
        factors, shifts = self.past.seasons(today).at(np.arange(1, horizon + 1))
        calendar = self.past.future_calendar(today, horizon)
        return (calendar * factors)[:, 0], (calendar * shifts)[:, 0]

    def explained(self, summary: ModelSummary) -> ModelSummary:
        noun = NOUNS[self.past.per_year]
        words = f"The seasons are taken out and put back. In between, the model takes each {noun} for a year:"
        return replace(summary, words=f"{words} {summary.words}")


@dataclass(frozen=True, eq=False)
class AdjustedFit(PointFitted):
    adjustment: Adjustment
    inner: PointFitted

    def predict(self, horizon: int) -> np.ndarray:
        factors, shifts = self.adjustment.future_seasons(horizon)
        return self.inner.predict(horizon) * factors + shifts

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """There are no hindcasts, since the adjusted series rests on later seasons."""
        return np.full((len(self.history), depth, horizon), np.nan)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return {key: self.adjustment.explained(each) for key, each in self.inner.summaries().items()}
