"""Forecaster: a model's settings. Fitted: what it learnt from a history."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key, Panel


@dataclass(frozen=True)
class ModelSummary:
    """What a model did for one series: a plain sentence, and the fitted parameters as JSON values."""

    words: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    evaluations: int = 0  # spent on tuning


@dataclass(frozen=True, eq=False)
class GrowthDoubt:
    """For the series that may turn out a multiple of their forecast, or a fraction: standard deviations of
    ln(outturn / forecast), which the model knows from other series. For a technology's share, they are
    those of its log odds."""

    rows: np.ndarray  # of the history; the other fields are by these rows
    weights: np.ndarray  # against the spread of the series' own past errors
    scales: np.ndarray  # by step and side: below, then above
    ceilings: np.ndarray  # by step

    def take(self, places: np.ndarray) -> GrowthDoubt:
        return GrowthDoubt(**{name: values[places] for name, values in vars(self).items()})

    def merged(self, other: GrowthDoubt) -> GrowthDoubt:
        """In the order of their rows. This one wins where they share a row."""
        both = GrowthDoubt(**{k: np.concatenate([v, getattr(other, k)]) for k, v in vars(self).items()})
        return both.take(np.unique(both.rows, return_index=True)[1])


class Forecaster(Protocol):
    def fit(self, history: Panel) -> Fitted:
        """`history` is the whole panel up to the origin, and nothing later."""


@dataclass(frozen=True, eq=False)
class Fitted(ABC):
    history: Panel

    @abstractmethod
    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        """`horizon` years after each series' last. A model of separate series ignores `conditioning`."""

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return {}

    def rigidity(self) -> Mapping[Key, float]:
        """How far a part keeps its own forecast when parts are made to add up: 0, the default, to 1."""
        return {}

    def observe(self, panel: Panel) -> Panel:
        """Later observations on the scale of this model's forecasts. Only an index changes them."""
        return panel


class PointForecaster(Protocol):
    """A model of point paths. `Calibrated` wraps it to add sample paths."""

    @property
    def min_years(self) -> int:
        """`fit` is never handed a shorter series."""

    def fit(self, history: Panel) -> PointFitted: ...


@dataclass(frozen=True, eq=False)
class PointFitted(Fitted):
    @abstractmethod
    def predict(self, horizon: int) -> np.ndarray:
        """Point paths by row of `history` and step. A series that the model cannot take is a row of NaN,
        and its summary says why."""

    @abstractmethod
    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """What the model would have said before, by row, origin and step; NaN where it could not.

        Origin `k` lies `k + 1` years before the series' last. The errors of these paths set the bands, so
        a model with few parameters may hold them fixed, but one that can memorise must not have seen the
        years that it predicts.
        """

    def fitted_values(self) -> Sequence[np.ndarray]:
        """In sample, by row: a value for each year of the series, NaN where the model has none."""
        ahead = self.hindcast(1, int(self.history.lengths.max()))[..., 0]
        return [ahead[row, length - 1 :: -1] for row, length in enumerate(self.history.lengths)]

    def optimism(self) -> np.ndarray:
        """By row, how many times larger true errors are than those of hindcasts with fixed parameters."""
        return np.ones(len(self.history))

    def growth_doubt(self, horizon: int) -> GrowthDoubt | None:
        return None

    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        return Forecast(self.history.keys, self.history.last_years, self.predict(horizon))


def optimism_of(parameters: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Akaike's final prediction error, as a ratio of out-of-sample to in-sample error size."""
    return np.sqrt((years + parameters) / np.maximum(years - parameters, 1))


def outturns(history: Panel, horizon: int, depth: int) -> np.ndarray:
    """What happened in the years of `hindcast(horizon, depth)`; NaN in filled and future years."""
    offsets = np.arange(horizon) - np.arange(depth)[:, None]
    rows = np.arange(len(history))[:, None, None]
    return history.observed().at(rows, history.last_years[:, None, None] + offsets)
