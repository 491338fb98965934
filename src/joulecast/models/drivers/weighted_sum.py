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
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.trend import DampedTrend

MEMORY = 0.92  # a year's weight, relative to the next year's
WEIGHT_SPREAD = 0.25  # of a weight around the equal one, as a share of it
REMAINDER_SPREAD = 0.02  # as a share of the target, unless the changes alone point to a larger one
MOST_UNEXPLAINED = 0.35  # of the variance of the yearly changes; GDP leaves about all of energy's
STEADY_REMAINDER = 0.03  # with no more than this spread in the remainder's share, twice that is allowed
YEARS_A_WEIGHT = 3
FARTHEST_FROM_EQUAL = 3  # weights further apart are of drivers in different units
SMOOTH = 0.01  # a driver whose growth varies less, as population's does, can pass for a remainder
NEARLY_ALL = 0.88
WANING = 0.7  # of its peak

Ranges = Mapping[str, tuple[float, float]]  # the lowest and highest weight, by driver


def fit_sums(samples: Sequence[TrainingData], stated: Mapping[str, float]) -> FittedSums:
    return FittedSums(samples, [np.array([stated[name] for name in each.names]) for each in samples], True)


def sums_or_else(samples: Sequence[TrainingData], other: DriverFitted, ranges: Ranges) -> DriverFitted:
    """A weighted sum for emissions from fuels and where the numbers show one, and `other` for the rest."""
    found = {}
    for index, sample in enumerate(samples):
        physical = weights_within(sample, ranges)
        if (weights := weights_of(sample) if physical is None else physical) is not None:
            found[index] = weights
    if not found:
        return other
    sums = FittedSums([samples[index] for index in found], list(found.values()), False)
    return _Either(sums, dict(zip(found, range(len(found)), strict=True)), other)


def weights_within(sample: TrainingData, ranges: Ranges) -> np.ndarray | None:
    """Weights inside their ranges, drawn towards the middle. A driver without one may have any from 0 up.

    None without a fuel among the drivers, or if the target is too small to hold what they must emit.
    """
    from scipy.optimize import lsq_linear

    low, high = np.array([ranges.get(name, (0.0, np.inf)) for name in sample.names]).T
    size = sample.target[-1]
    if not low.any() or not 0 < sample.drivers[-1] @ low < (1 + WEIGHT_SPREAD) * size:
        return None
    used, known = high > 0, np.isfinite(high)
    recency = np.sqrt(MEMORY ** np.arange(len(sample) - 1)[::-1])
    changes, moves = np.diff(sample.target) * recency, np.diff(sample.drivers, axis=0) * recency[:, None]
    usual = np.where(known, (low + high) / 2, 0.0)
    spreads = np.where(
        known, (high - low) / 4, ratio(REMAINDER_SPREAD * size, np.abs(sample.drivers).mean(axis=0))
    )
    noise = np.sqrt(np.sum((changes - moves @ usual) ** 2) / (recency @ recency)) + 1e-9 * size
    leeway = np.hypot(REMAINDER_SPREAD * size, size - sample.drivers[-1] @ usual)  # towards no remainder
    rows = np.vstack([moves / noise, np.diag(ratio(np.ones(len(low)), spreads)), sample.drivers[-1] / leeway])
    wanted = np.concatenate([changes / noise, ratio(usual, spreads), [size / leeway]])
    weights = np.zeros(len(low))
    weights[used] = lsq_linear(rows[:, used], wanted, (low[used], high[used]), method="bvls").x
    return weights


def weights_of(sample: TrainingData) -> np.ndarray | None:
    """None if the target does not move as a weighted sum of these drivers."""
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
    weights = _weights(
        changes,
        moves,
        recency @ recency,
        terms[-1] / target[-1],
        sizes / (drivers[-1].sum() / target[-1] or np.inf),
    )
    shares = terms * weights / target[:, None]
    steady = len(weights) > 1 and shares.sum(axis=1).std() < STEADY_REMAINDER
    # A sum cannot be much less than its terms: that is a target that swings more than its driver does.
    if (
        np.sum((changes - moves @ weights) ** 2) > allowed * (1 + steady)
        or shares[-1].sum() > 1 + WEIGHT_SPREAD
    ):
        return None
    # Near today's values, a sum with a remainder moves just as an elasticity below 1 does. It is taken for a
    # sum if it fits far better, if little remains, or if a main term is on its way out.
    growth = 2 * ratio(np.diff(drivers, axis=0), drivers[1:] + drivers[:-1])
    by_elasticities = _unexplained(changes, np.column_stack([growth * recency[:, None], recency]))
    complete = shares[-1, growth.std(axis=0) > SMOOTH].sum() > NEARLY_ALL
    waning = ((drivers[-1] < WANING * drivers.max(axis=0)) & (shares.max(axis=0) > 1 - NEARLY_ALL)).any()
    return weights / sizes if least < by_elasticities / 2 or complete or waning else None


def _unexplained(changes: np.ndarray, inputs: np.ndarray) -> float:
    return float(np.sum((changes - inputs @ np.linalg.lstsq(inputs, changes)[0]) ** 2))


def _weights(
    changes: np.ndarray, moves: np.ndarray, years: float, latest: np.ndarray, equal: np.ndarray
) -> np.ndarray:
    """`latest @ weights` is the share of the target's last value that they explain."""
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
            row[-len(remainder) :] = remainder * (
                np.abs(remainder).max() > 1e-9 * np.abs(sample.target).max()
            )
        keys = tuple(Key(f"{index:09}", "remainder") for index in range(len(samples)))
        self.panel = Panel.of(keys, 0, values)
        self.trend = DampedTrend().fit(self.panel)
        shares = np.abs(self.panel.aligned[:, -1] / [each.target[-1] or 1.0 for each in samples])
        # A small remainder is mostly the error of fitted weights, whose course says nothing of the future.
        self.trust = np.ones_like(shares) if stated else (shares / WEIGHT_SPREAD).clip(max=1)
        self._moves = cache(self._remainder_moves)

    def _remainder_moves(self, horizon: int) -> np.ndarray:
        low, high = self.panel.bounds.T[..., None]
        return self.trust[:, None] * (
            self.trend.predict(horizon).clip(low, high) - self.panel.aligned[:, -1:]
        )

    def is_sum(self, index: int) -> bool:
        return True

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        explained = drivers @ self.weights[index]
        return level + explained[:, 1:] - explained[:, :1] + self._moves(drivers.shape[1] - 1)[index]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        starts = self.panel.at(
            np.arange(len(self.panel))[:, None], self.panel.last_year - 1 - np.arange(depth)
        )[..., None]
        paths = starts + self.trust[:, None, None] * (self.trend.hindcast(horizon, depth) - starts)
        for path, sample, weights in zip(paths, self.samples, self.weights, strict=True):
            path += (
                sample.drivers_from((len(sample) - 2 - np.arange(depth)).clip(0), horizon)[:, 1:] @ weights
            )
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
class _Either(DriverFitted):
    sums: FittedSums
    places: Mapping[int, int]  # among the sums
    other: DriverFitted

    def _model(self, index: int) -> tuple[DriverFitted, int]:
        return (self.sums, self.places[index]) if index in self.places else (self.other, index)

    def is_sum(self, index: int) -> bool:
        return index in self.places

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        model, place = self._model(index)
        return model.project(place, level, drivers)

    def project_many(
        self, indices: np.ndarray, levels: np.ndarray, drivers: Sequence[np.ndarray]
    ) -> np.ndarray:
        paths = self.other.project_many(indices, levels, drivers)
        if own := [row for row, index in enumerate(indices.tolist()) if index in self.places]:
            places = np.array([self.places[index] for index in indices[own].tolist()])
            paths[own] = self.sums.project_many(places, levels[own], [each[own] for each in drivers])
        return paths

    def usual(self, index: int, level: float, drivers: np.ndarray, own: np.ndarray) -> np.ndarray:
        model, place = self._model(index)
        return model.usual(place, level, drivers, own)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths = self.other.hindcast(horizon, depth)
        paths[list(self.places)] = self.sums.hindcast(horizon, depth)
        return paths

    def summary(self, index: int) -> ModelSummary:
        model, place = self._model(index)
        return model.summary(place)
