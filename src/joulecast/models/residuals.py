"""The past errors of the damped trend across a panel, as a training set for a model that corrects it.

Everything is free of units, so series of any size and kind can be pooled.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.arrays import codes_of, known_mean, ratio
from joulecast.core.constants import CORRECTION
from joulecast.core.forecaster import ModelSummary, PointFitted, outturns
from joulecast.core.panel import Key
from joulecast.core.words import count, number
from joulecast.models.pace import ROUNDING, TrendState, in_blocks, lowest_of, windows_of
from joulecast.models.trend import FittedTrend

ORIGINS = 25
STEPS = 5
FEWEST_YEARS = 5  # before a series' state is read


@dataclass(frozen=True, eq=False)
class ResidualTrainingSet:
    features: np.ndarray  # a line for each series and past origin
    errors: np.ndarray  # the trend's mean error for each year ahead, in units of the scale
    weights: np.ndarray
    rows: np.ndarray  # of the panel
    states: np.ndarray  # the features by row and origin, from the last year back
    scales: np.ndarray  # the size of a year's error, by row and origin; 0 where nothing is corrected

    def robust_weights(self, fitted: np.ndarray) -> np.ndarray:
        """Least squares with these weights is a step towards the least pseudo-Huber loss."""
        return self.weights / np.hypot(1, (fitted - self.errors) / CORRECTION.ordinary_error)


def residual_training_set(base: FittedTrend) -> ResidualTrainingSet:
    history, ages = base.history, np.arange(ORIGINS + 1)
    states = in_blocks(_scale_and_features, *windows_of(history, len(ages)), base.states(len(ages)))
    years = history.last_years[:, None] - ages
    # A filled year rests on a later one, so a forecast from it is not out of sample.
    observed = ~np.isnan(history.observed().at(np.arange(len(history))[:, None], years))
    scales = np.where(observed, states[..., 0], 0.0)
    usable = scales > 0
    entities, names = zip(*history.keys, strict=True)
    pace, growth = states[..., 1].clip(-3, 3), states[..., 2].clip(-3, 3)
    neighbours = [
        _mean_of_others(pace, names, years, usable),
        _mean_of_others(growth, entities, years, usable),
    ]
    features = 2 * np.tanh(np.dstack([states[..., 1:], *neighbours]) / 2)

    yearly = (outturns(history, STEPS, ORIGINS) - base.hindcast(STEPS, ORIGINS)) / np.arange(1, STEPS + 1)
    errors = ratio(known_mean(yearly)[..., 0], scales[:, 1:])
    # An error counts for less if its scale was small for that series, as in its early years.
    weight_of_size = np.sqrt(ratio(scales, known_mean(np.where(usable, scales, np.nan))).clip(max=3))
    weights = np.isfinite(yearly).mean(axis=-1) ** 2 * (weight_of_size * CORRECTION.memory**ages)[:, 1:]
    used = weights > 0
    rows = used.nonzero()[0]
    return ResidualTrainingSet(features[:, 1:][used], errors[used], weights[used], rows, features, scales)


def _scale_and_features(windows: np.ndarray, growths: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Returns the scale of a year's error, and then the features that need no other series."""
    level, state = windows[..., :1], TrendState.unpack(states)
    change, rate, positive = state.change, state.growth, state.compounding * (level > 0)
    relative = np.sqrt(change.robust_noise * rate.robust_noise.clip(max=0.5) * np.abs(level))
    noise = change.robust_noise + positive * (relative - change.robust_noise)
    scale = noise + 0.1 * np.abs(change.robust_drift) * change.nonlinearity
    readable = ~np.isnan(windows[..., FEWEST_YEARS - 1, None])
    scale = np.where(readable & (change.noise > ROUNDING * np.abs(level)), scale * state.motion, 0.0)
    growth = positive * rate.robust_drift / CORRECTION.ordinary_growth
    rise = level - lowest_of(windows[..., :10])
    columns = [
        scale,
        ratio(change.robust_drift, scale),
        growth,
        np.abs(growth),
        positive * known_mean(growths, 0.98) / CORRECTION.ordinary_growth - growth,  # in the long run
        positive * np.log(rate.noise / CORRECTION.ordinary_growth + 0.002),
        2 * change.persistence,
        np.log1p(ratio(rise, scale)),  # above the lowest of ten years
    ]
    return np.concatenate(columns, axis=-1)


def _mean_of_others(
    values: np.ndarray, labels: tuple[str, ...], years: np.ndarray, usable: np.ndarray
) -> np.ndarray:
    """Averages the other series with the same label in the same year, drawn towards 0 if they are few."""
    groups = pd.factorize((codes_of(labels)[:, None] + len(labels) * years).ravel())[0].reshape(years.shape)
    values = np.where(usable, values, 0.0)
    sums, counts = (np.bincount(groups.ravel(), cells.ravel())[groups] - cells for cells in (values, usable))
    return sums / (counts + 1)


@dataclass(frozen=True, eq=False)
class Corrected(PointFitted):
    """A base model's paths, tilted by what was learnt from its errors."""

    base: FittedTrend
    tilts: np.ndarray  # added in each year, by row and origin; none for the origins that it lacks
    learner: str

    def predict(self, horizon: int) -> np.ndarray:
        return self._tilted(horizon, 0, 1)[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self._tilted(horizon, 1, depth)

    def _tilted(self, horizon: int, first_age: int, origins: int) -> np.ndarray:
        """The paths are bounded only after the tilt, so that it cannot revive a spent fuel."""
        tilts = np.pad(self.tilts, ((0, 0), (0, origins)))[:, first_age : first_age + origins, None]
        shifts = tilts * (CORRECTION.fading ** np.arange(horizon)).cumsum()
        return self.base.bounded(self.base.unbounded(horizon, first_age, origins) + shifts)

    def summaries(self) -> Mapping[Key, ModelSummary]:
        source = f"{self.learner} on that trend's past errors in {count(len(self.history), 'series')}"
        summaries = dict(self.base.summaries())
        for key, tilt in zip(self.history.keys, self.tilts[:, 0].tolist(), strict=True):
            if tilt:
                base, verb = summaries[key], "adds" if tilt > 0 else "takes off"
                words = f"{base.words} {source} {verb} {number(abs(tilt), 2)} a year."
                summaries[key] = ModelSummary(words, {**base.parameters, "yearly_correction": tilt})
        return summaries


def corrected(
    base: FittedTrend, training: ResidualTrainingSet, expected_errors: np.ndarray, learner: str
) -> Corrected:
    """Tilts `base` by the errors expected by row and origin. A learner that can memorise gives one origin."""
    scales = training.scales[:, : expected_errors.shape[1]]
    return Corrected(base.history, base, expected_errors * scales, learner)
