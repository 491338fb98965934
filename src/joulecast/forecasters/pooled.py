"""XGBoost on a base model's out-of-sample errors, across all the series of a panel."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from joulecast.core.forecaster import PointFitted, outturns
from joulecast.core.panel import Panel
from joulecast.forecasters.trend import DampedTrend, recent_mean

STEPS = 5
ORIGINS = 25


@dataclass(frozen=True)
class PooledHybrid:
    base: DampedTrend = field(default_factory=DampedTrend)
    trees: int = 60
    most_rows: int = 30_000
    seed: int = 0

    @property
    def min_years(self) -> int:
        return self.base.min_years

    def fit(self, history: Panel) -> PointFitted:
        import xgboost as xgb

        base = self.base.fit(history)
        changes = np.diff(np.pad(history.aligned, ((0, 0), (ORIGINS + 6, 0)), constant_values=np.nan))
        scale = recent_mean(np.abs(changes - recent_mean(changes, 0.9)), 0.9)
        scale[~(scale > 1e-9 * np.nanmax(np.abs(history.aligned), axis=1, keepdims=True))] = np.nan
        columns = -1 - np.arange(ORIGINS + 1)
        scale = scale[:, columns, None]
        features = (changes[:, columns[:, None] - np.arange(5)] / scale).round(4)
        errors = outturns(history, STEPS, ORIGINS) - base.hindcast(STEPS, ORIGINS)
        labels = (errors / scale[:, 1:] / np.arange(1, STEPS + 1)).mean(axis=-1).round(4)
        known = np.isfinite(labels)
        if not known.any():
            return base
        every = -(-known.sum() // self.most_rows)
        rows = xgb.DMatrix(features[:, 1:][known][::every], labels[known][::every], nthread=1)
        settings = {
            "objective": "reg:pseudohubererror",
            "max_depth": 3,
            "eta": 0.1,
            "base_score": 0,
            "nthread": 1,
        }
        trees = xgb.train(settings | {"min_child_weight": 20}, rows, self.trees)
        return FittedPool(
            history, base, np.nan_to_num(0.7 * trees.inplace_predict(features[:, 0]) * scale[:, 0, 0])
        )


@dataclass(frozen=True, eq=False)
class FittedPool(PointFitted):
    base: PointFitted
    correction: np.ndarray

    def predict(self, horizon: int) -> np.ndarray:
        return self.base.predict(horizon) + self.correction[:, None] * np.arange(1, horizon + 1)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self.base.hindcast(horizon, depth)

    def accounts(self):  # type: ignore[no-untyped-def]
        return self.base.accounts()
