"""The protocols of a model: a Forecaster holds its settings, and a Fitted what it learnt from a history."""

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
    """The uncertainty of series that may turn out a multiple or a fraction of their forecast.

    The scales are standard deviations of ln(outturn / forecast), known from other series. For a technology's
    share, they are those of its log odds.
    """

    rows: np.ndarray  # of the history; the other fields are by these rows
    weights: np.ndarray  # against the spread of the series' own past errors
    scales: np.ndarray  # by step and side: below, then above
    ceilings: np.ndarray  # by step

    def take(self, places: np.ndarray) -> GrowthDoubt:
        return GrowthDoubt(**{name: values[places] for name, values in vars(self).items()})

    def merged(self, other: GrowthDoubt) -> GrowthDoubt:
        """Returns the rows of both, in order. This one wins where they share a row."""
        both = GrowthDoubt(**{k: np.concatenate([v, getattr(other, k)]) for k, v in vars(self).items()})
        return both.take(np.unique(both.rows, return_index=True)[1])


class Forecaster(Protocol):
    def fit(self, history: Panel) -> Fitted:
        """Fits the model to `history`, which is the whole panel up to the origin and nothing later."""


@dataclass(frozen=True, eq=False)
class Fitted(ABC):
    history: Panel

    @abstractmethod
    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        """Forecasts `horizon` years after each series' last. Only a system heeds `conditioning`."""

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return {}

    def rigidity(self) -> Mapping[Key, float]:
        """Returns how far each part keeps its own forecast when parts must add up: 0, the default, to 1."""
        return {}

    def observe(self, panel: Panel) -> Panel:
        """Returns later observations on the scale of this model's forecasts. Only an index changes them."""
        return panel


class PointForecaster(Protocol):
    """A model of point paths. `Calibrated` wraps it to add sample paths."""

    @property
    def min_years(self) -> int:
        """The length of the shortest series that `fit` can take."""

    def fit(self, history: Panel) -> PointFitted: ...


@dataclass(frozen=True, eq=False)
class PointFitted(Fitted):
    @abstractmethod
    def predict(self, horizon: int) -> np.ndarray:
        """Returns the point paths, by row of `history` and step.

        A series that the model cannot take is a row of NaN, and its summary says why.
        """

    @abstractmethod
    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Returns what the model would have said before, by row, origin and step; NaN where it could not.

        Origin `k` lies `k + 1` years before the series' last. The errors of these paths set the bands, so
        a model with few parameters may hold them fixed, but one that can memorise must not have seen the
        years that it predicts.
        """

    def fitted_values(self) -> Sequence[np.ndarray]:
        """Returns each row's in-sample value for each of its years; NaN where the model has none."""
        one_step = self.hindcast(1, int(self.history.lengths.max()))[..., 0]
        return [one_step[row, length - 1 :: -1] for row, length in enumerate(self.history.lengths)]

    def optimism(self) -> np.ndarray:
        """Returns how many times larger each row's true errors are than those of its hindcasts."""
        return np.ones(len(self.history))

    def growth_doubt(self, horizon: int) -> GrowthDoubt | None:
        return None

    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        return Forecast(self.history.keys, self.history.last_years, self.predict(horizon))


def optimism_of(parameters: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Returns Akaike's final prediction error, as a ratio of out-of-sample to in-sample error size."""
    return np.sqrt((years + parameters) / np.maximum(years - parameters, 1))


def outturns(history: Panel, horizon: int, depth: int) -> np.ndarray:
    """Returns what happened in the years of `hindcast(horizon, depth)`; NaN in filled and future years."""
    offsets = np.arange(horizon) - np.arange(depth)[:, None]
    rows = np.arange(len(history))[:, None, None]
    return history.observed().at(rows, history.last_years[:, None, None] + offsets)
