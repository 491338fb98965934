"""The outermost model: it sets aside what cannot be forecast, then adds sample paths and bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from joulecast.core.conditioning import Conditioning
from joulecast.core.forecast import Forecast
from joulecast.core.forecaster import Fitted, ModelSummary, PointFitted, PointForecaster
from joulecast.core.panel import Key, Panel
from joulecast.core.words import count
from joulecast.uncertainty.paths import with_paths
from joulecast.uncertainty.spread import DEPTH, HINDCAST_STEPS


@dataclass(frozen=True)
class Calibrated:
    model: PointForecaster
    seed: int = 0

    def fit(self, history: Panel) -> "CalibratedFit":
        needed = self.model.min_years
        short = history.lengths < needed
        skipped = {
            history.keys[row]: f"It has {count(history.lengths[row], 'year')}, and {needed} are needed."
            for row in np.flatnonzero(short)
        }
        usable = history.keep(~short[:, None]) if skipped else history
        return CalibratedFit(usable, self.model.fit(usable) if len(usable) else None, self.seed, skipped)


@dataclass(frozen=True, eq=False)
class CalibratedFit(Fitted):
    inner: PointFitted | None  # None when every series is too short
    seed: int
    skipped: Mapping[Key, str]

    def forecast(self, horizon: int, conditioning: Conditioning | None = None) -> Forecast:
        if self.inner is None:
            return Forecast.empty(horizon, self.skipped)
        point = self.inner.predict(horizon)
        hindcasts = self.inner.hindcast(HINDCAST_STEPS, DEPTH)
        forecast = with_paths(
            self.history,
            point,
            hindcasts,
            self.seed,
            optimism=self.inner.optimism(),
            growth_doubt=self.inner.growth_doubt(horizon),
        ).bounded(self.history)
        failed = [self.history.keys[row] for row in np.flatnonzero(~np.isfinite(point).all(axis=1))]
        reasons = {}
        if failed:
            summaries, no_summary = self.summaries(), ModelSummary("The model gave no finite forecast.")
            reasons = {key: summaries.get(key, no_summary).words for key in failed}
            forecast = forecast.take([key for key in forecast.keys if key not in reasons])
        return replace(forecast, skipped={**self.skipped, **reasons})

    def rigidity(self) -> Mapping[Key, float]:
        return self.inner.rigidity() if self.inner else {}

    def summaries(self) -> Mapping[Key, ModelSummary]:
        return self.inner.summaries() if self.inner else {}
