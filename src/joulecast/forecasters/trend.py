"""Recent growth, damped: the base of `auto` and `pooled_hybrid`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from joulecast.core.forecaster import Account, PointFitted
from joulecast.core.panel import Key, Panel


def recent_mean(values: np.ndarray, memory: float) -> np.ndarray:
    """The mean up to each column, with weights `memory ** age`; 0 before the first value."""
    known = ~np.isnan(values)
    sums = np.stack([np.where(known, values, 0.0).T, known.T], axis=1)
    for year in range(1, len(sums)):
        sums[year] += memory * sums[year - 1]
    return (sums[:, 0] / np.maximum(sums[:, 1], 1e-300)).T


@dataclass(frozen=True)
class DampedTrend:
    memory: float = 0.9
    damping: float = 0.95

    @property
    def min_years(self) -> int:
        return 3

    def fit(self, history: Panel) -> FittedTrend:
        changes = np.diff(history.aligned, prepend=np.nan)
        slope = recent_mean(changes, self.memory)
        steady = recent_mean(np.abs(changes - slope), self.memory) <= 1e-9 * np.abs(slope)
        level = np.where(np.isnan(changes), np.nan, history.aligned)
        return FittedTrend(history, level, slope, np.where(steady, 1.0, self.damping))


@dataclass(frozen=True, eq=False)
class FittedTrend(PointFitted):
    level: np.ndarray
    slope: np.ndarray
    damping: np.ndarray

    def paths(self, horizon: int, ages: np.ndarray) -> np.ndarray:
        columns = (-1 - ages).clip(-self.level.shape[1])
        reach = (self.damping[:, columns, None] ** np.arange(1, horizon + 1)).cumsum(axis=-1)
        return self.level[:, columns, None] + self.slope[:, columns, None] * reach

    def predict(self, horizon: int) -> np.ndarray:
        return self.paths(horizon, np.arange(1))[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self.paths(horizon, np.arange(1, depth + 1))

    def accounts(self) -> Mapping[Key, Account]:
        return {key: Account("Recent growth, damped.") for key in self.history.keys}
