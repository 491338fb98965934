"""A target that is a weighted sum of its drivers, as emissions are of fuels.

    target = Σ weight × driver + remainder

The weights are not negative, and are fitted on yearly changes. They are drawn a little towards being equal
and towards leaving no remainder. The remainder is forecast from its own past.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key, Panel
from joulecast.core.words import listing, number
from joulecast.models.drivers.training import DriverFitted, Drivers, TrainingData
from joulecast.models.trend import DampedTrend

MEMORY = 0.92  # a year's weight, relative to the next year's
WEIGHT_SPREAD = 0.25  # of a weight around the equal one, as a share of it
REMAINDER_SPREAD = 0.02  # as a share of the target, unless the changes alone point to a larger one
MOST_UNEXPLAINED = 0.35  # of the variance of the yearly changes; GDP leaves about all of energy's
STEADY_REMAINDER = 0.03  # with no more than this spread in the remainder's share, twice that is allowed
YEARS_A_WEIGHT = 3  # that a sample needs
FARTHEST_FROM_EQUAL = 3  # weights further apart are of drivers in different units
SMOOTH = 0.01  # a driver whose growth varies less, as population's does, can pass for a remainder
NEARLY_ALL = 0.88  # of the target; a term that is larger than the rest is a main one
WANING = 0.7  # a driver under this share of its peak is on its way out

WeightRanges = Mapping[str, tuple[float, float]]  # the lowest and highest weight, by driver


def fit_sums(samples: Sequence[TrainingData], stated: Mapping[str, float]) -> FittedSums:
    return FittedSums(samples, [np.array([stated[name] for name in each.names]) for each in samples], True)


def with_weighted_sums(
    samples: Sequence[TrainingData], other: DriverFitted, ranges: WeightRanges
) -> DriverFitted:
    """Fits a weighted sum for emissions from fuels and where the data show one. The rest keep `other`."""
    found = {}
    for index, sample in enumerate(samples):
        physical = _physical_weights(sample, ranges)
        if (weights := _evident_weights(sample) if physical is None else physical) is not None:
            found[index] = weights
    if not found:
        return other
    sums = FittedSums([samples[index] for index in found], list(found.values()), False)
    return _SumsOrOther(sums, dict(zip(found, range(len(found)), strict=True)), other)


def _physical_weights(sample: TrainingData, ranges: WeightRanges) -> np.ndarray | None:
    """Fits weights inside their ranges, drawn towards the middle. Without a range, a weight is 0 or more.

    It returns None if no driver is a fuel, or if the target is too small to hold what they must emit.
    """
    low, high = np.array([ranges.get(name, (0.0, np.inf)) for name in sample.names]).T
    size = sample.target[-1]
    if not low.any() or not 0 < sample.drivers[-1] @ low < (1 + WEIGHT_SPREAD) * size:
        return None
    from scipy.optimize import lsq_linear

    used, bounded = high > 0, np.isfinite(high)
    recency = np.sqrt(MEMORY ** np.arange(len(sample) - 1)[::-1])
    changes, moves = np.diff(sample.target) * recency, np.diff(sample.drivers, axis=0) * recency[:, None]
    middle = np.where(bounded, (low + high) / 2, 0.0)
    spreads = np.where(
        bounded, (high - low) / 4, ratio(REMAINDER_SPREAD * size, np.abs(sample.drivers).mean(axis=0))
    )
    noise = np.sqrt(np.sum((changes - moves @ middle) ** 2) / (recency @ recency)) + 1e-9 * size
    leeway = np.hypot(REMAINDER_SPREAD * size, size - sample.drivers[-1] @ middle)  # towards no remainder
    rows = np.vstack([moves / noise, np.diag(ratio(np.ones(len(low)), spreads)), sample.drivers[-1] / leeway])
    wanted = np.concatenate([changes / noise, ratio(middle, spreads), [size / leeway]])
    weights = np.zeros(len(low))
    weights[used] = lsq_linear(rows[:, used], wanted, (low[used], high[used]), method="bvls").x
    return weights


def _evident_weights(sample: TrainingData) -> np.ndarray | None:
    """Returns the weights if the target moves as a weighted sum of its drivers, and otherwise None."""
    target, drivers = sample.target, sample.drivers
    if target.min() <= 0 or drivers.min() < 0 or YEARS_A_WEIGHT * drivers.shape[1] > len(target):
        return None
    recency = np.sqrt(MEMORY ** np.arange(len(target) - 1)[::-1])
    scale, sizes = 2 * recency / (target[1:] + target[:-1]), drivers.mean(axis=0) / target.mean()
    terms = drivers / sizes  # so that each weight is near its driver's share of the target, in any unit
    changes, moves = np.diff(target) * scale, np.diff(terms, axis=0) * scale[:, None]
    variance = np.sum((changes - recency * (changes @ recency) / (recency @ recency)) ** 2)
    allowed = MOST_UNEXPLAINED * variance + 1e-18 * (changes @ changes)
    if (least := _unexplained(changes, moves)) > allowed * (1 + (len(sizes) > 1)):
        return None
    equal = sizes / (drivers[-1].sum() / target[-1] or np.inf)
    weights = _shrunk_weights(changes, moves, recency @ recency, terms[-1] / target[-1], equal)
    shares = terms * weights / target[:, None]
    steady = len(weights) > 1 and shares.sum(axis=1).std() < STEADY_REMAINDER
    # A sum cannot be much less than its terms: that is a target that swings more than its driver does.
    too_large = shares[-1].sum() > 1 + WEIGHT_SPREAD
    if too_large or np.sum((changes - moves @ weights) ** 2) > allowed * (1 + steady):
        return None
    # Near today's values, a sum with a remainder moves just as an elasticity below 1 does. It is taken for a
    # sum if it fits far better, if little remains, or if a main term is on its way out.
    growth = 2 * ratio(np.diff(drivers, axis=0), drivers[1:] + drivers[:-1])
    complete = shares[-1, growth.std(axis=0) > SMOOTH].sum() > NEARLY_ALL
    waning = ((drivers[-1] < WANING * drivers.max(axis=0)) & (shares.max(axis=0) > 1 - NEARLY_ALL)).any()
    if complete or waning:
        return weights / sizes
    by_elasticities = _unexplained(changes, np.column_stack([growth * recency[:, None], recency]))
    return weights / sizes if least < by_elasticities / 2 else None


def _unexplained(changes: np.ndarray, inputs: np.ndarray) -> float:
    """Returns the sum of squares that a least-squares fit leaves."""
    return float(np.sum((changes - inputs @ np.linalg.lstsq(inputs, changes)[0]) ** 2))


def _shrunk_weights(
    changes: np.ndarray, moves: np.ndarray, years: float, latest: np.ndarray, equal: np.ndarray
) -> np.ndarray:
    """Fits weights of 0 or more, drawn towards `equal` and towards leaving no remainder.

    `latest @ weights` is the share of the target's last value that they explain.
    """
    from scipy.optimize import nnls

    free, error = nnls(moves, changes)
    noise = max(error / np.sqrt(max(years - len(free), 1)), 1e-12)
    material = latest * free > 1 - NEARLY_ALL
    one_unit = (np.maximum(free, equal) < FARTHEST_FROM_EQUAL * np.minimum(free, equal))[material].all()
    prior = equal if one_unit else free
    spreads = WEIGHT_SPREAD * np.maximum(prior, free).clip(1e-9)
    leeway = np.hypot(REMAINDER_SPREAD, 1 - latest @ free)
    rows = np.vstack([moves / noise, np.diag(1 / spreads), latest / leeway])
    return nnls(rows, np.concatenate([changes / noise, prior / spreads, [1 / leeway]]))[0]


class FittedSums(DriverFitted):
    def __init__(self, samples: Sequence[TrainingData], weights: Sequence[np.ndarray], stated: bool) -> None:
        self.samples, self.weights, self.stated = samples, weights, stated
        self.remainders = [each.target - each.drivers @ w for each, w in zip(samples, weights, strict=True)]
        values = np.full((len(samples), max(map(len, samples))), np.nan)
        for row, sample, remainder in zip(values, samples, self.remainders, strict=True):
            above_rounding = np.abs(remainder).max() > 1e-9 * np.abs(sample.target).max()
            row[-len(remainder) :] = remainder * above_rounding
        keys = tuple(Key(f"{index:09}", "remainder") for index in range(len(samples)))
        self.panel = Panel.of(keys, 0, values)
        self.trend = DampedTrend().fit(self.panel)
        shares = np.abs(self.panel.aligned[:, -1] / [each.target[-1] or 1.0 for each in samples])
        # A small remainder is mostly the error of fitted weights, whose course says nothing of the future.
        self.trust = np.ones_like(shares) if stated else (shares / WEIGHT_SPREAD).clip(max=1)
        self._moves = cache(self._remainder_moves)

    def _remainder_moves(self, horizon: int) -> np.ndarray:
        low, high = self.panel.bounds.T[..., None]
        moves = self.trend.predict(horizon).clip(low, high) - self.panel.aligned[:, -1:]
        return self.trust[:, None] * moves

    def is_sum(self, index: int) -> bool:
        return True

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        explained = drivers @ self.weights[index]
        return level + explained[:, 1:] - explained[:, :1] + self._moves(drivers.shape[1] - 1)[index]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        origins = self.panel.last_year - 1 - np.arange(depth)
        starts = self.panel.at(np.arange(len(self.panel))[:, None], origins)[..., None]
        paths = starts + self.trust[:, None, None] * (self.trend.hindcast(horizon, depth) - starts)
        for path, sample, weights in zip(paths, self.samples, self.weights, strict=True):
            path += sample.drivers_from(sample.hindcast_origins(depth), horizon)[:, 1:] @ weights
        return paths

    def summary(self, index: int) -> ModelSummary:
        weights = dict(zip(self.samples[index].names, self.weights[index].tolist(), strict=True))
        terms = listing((f"{number(weight, 3)} × {name}" for name, weight in weights.items()), most=12)
        remainder = float(self.panel.aligned[index, -1])
        words = (
            f"A weighted sum, with {'the stated' if self.stated else 'fitted'} weights: {terms}. "
            f"The remainder, {number(remainder, 3)} in {self.samples[index].last_year}, is forecast itself."
        )
        return ModelSummary(words, {"weights": weights, "remainder": remainder})


@dataclass(frozen=True, eq=False)
class _SumsOrOther(DriverFitted):
    sums: FittedSums
    places: Mapping[int, int]  # a sample's index -> its index among the sums
    other: DriverFitted

    def _model(self, index: int) -> tuple[DriverFitted, int]:
        return (self.sums, self.places[index]) if index in self.places else (self.other, index)

    def is_sum(self, index: int) -> bool:
        return index in self.places

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        model, place = self._model(index)
        return model.project(place, level, drivers)

    def project_many(
        self, indices: np.ndarray, levels: np.ndarray, drivers: Drivers, baselines: np.ndarray | None = None
    ) -> np.ndarray:
        paths = self.other.project_many(indices, levels, drivers, baselines)
        if rows := [row for row, index in enumerate(indices.tolist()) if index in self.places]:
            places = np.array([self.places[index] for index in indices[rows].tolist()])
            paths[rows] = self.sums.project_many(places, levels[rows], [each[rows] for each in drivers])
        return paths

    def project_leaning(
        self, index: int, level: float, drivers: np.ndarray, baseline: np.ndarray
    ) -> np.ndarray:
        model, place = self._model(index)
        return model.project_leaning(place, level, drivers, baseline)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths = self.other.hindcast(horizon, depth)
        paths[list(self.places)] = self.sums.hindcast(horizon, depth)
        return paths

    def summary(self, index: int) -> ModelSummary:
        model, place = self._model(index)
        return model.summary(place)
