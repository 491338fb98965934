"""A combination as a driver model: a weighted mean of its members' projections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from joulecast.core.forecaster import ModelSummary, PointForecaster
from joulecast.core.panel import Panel
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.uncertainty.calibrated import Calibrated


@dataclass(frozen=True, eq=False)
class Blend(DriverFitted):
    members: Sequence[DriverFitted]
    weights: np.ndarray

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        return np.average([each.project(index, level, drivers) for each in self.members], 0, self.weights)

    def project_leaning(
        self, index: int, level: float, drivers: np.ndarray, baseline: np.ndarray
    ) -> np.ndarray:
        paths = [each.project_leaning(index, level, drivers, baseline) for each in self.members]
        return np.average(paths, 0, self.weights)

    def is_sum(self, index: int) -> bool:
        return bool(np.average([each.is_sum(index) for each in self.members], 0, self.weights) > 0.5)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return np.average([each.hindcast(horizon, depth) for each in self.members], 0, self.weights)

    def summary(self, index: int) -> ModelSummary:
        return mean_summary([each.summary(index) for each in self.members], self.weights)


def mean_summary(summaries: Sequence[ModelSummary], weights: np.ndarray) -> ModelSummary:
    parts = list(zip(weights.tolist(), summaries, strict=True))
    return ModelSummary(
        "A weighted mean. " + " ".join(f"{weight:.0%}: {part.words}" for weight, part in parts),
        {"members": [{"weight": weight, **part.parameters} for weight, part in parts]},
    )


class WithoutDrivers(DriverFitted):
    """A member that forecasts each target from its whole own past, whatever the drivers do."""

    def __init__(self, model: PointForecaster, history: Panel, samples: Sequence[TrainingData]) -> None:
        self.samples = samples
        self.fitted = Calibrated(model).fit(history.take(sample.key for sample in samples))
        self.forecast, self.summaries = cache(self.fitted.forecast), cache(self.fitted.summaries)

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        forecast = self.forecast(drivers.shape[1] - 1)
        row = forecast.rows.get(self.samples[index].key)
        return np.full((len(drivers), forecast.horizon), np.nan if row is None else forecast.point[row])

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Origins count back from each sample's last year, which may be earlier than its target's."""
        paths, history = np.full((len(self.samples), depth, horizon), np.nan), self.fitted.history
        if self.fitted.inner:
            by_row = self.fitted.inner.hindcast(horizon, depth)
            for path, sample in zip(paths, self.samples, strict=True):
                if (row := history.rows.get(sample.key)) is not None:
                    lag = history.last_years[row] - sample.last_year
                    path[: depth - lag] = by_row[row, lag:]
        return paths

    def summary(self, index: int) -> ModelSummary:
        key = self.samples[index].key
        return self.summaries().get(key, ModelSummary(self.fitted.skipped.get(key, "")))
