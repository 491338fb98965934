"""The default forecaster."""

from __future__ import annotations

from dataclasses import dataclass

from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Panel
from joulecast.forecasters.pooled import PooledHybrid
from joulecast.forecasters.trend import DampedTrend


@dataclass(frozen=True)
class Auto:
    seed: int = 0

    @property
    def min_years(self) -> int:
        return DampedTrend().min_years

    def fit(self, history: Panel) -> PointFitted:
        model = PooledHybrid(seed=self.seed) if history.lengths.sum() >= 1000 else DampedTrend()
        return model.fit(history)
