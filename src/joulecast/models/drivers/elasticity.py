"""Growth on growth with shrunk elasticities: the driver model of `auto`.

    growth of the target = trend + Σ elasticity × growth of a driver

Twenty years cannot fix several elasticities, so each entity's estimates are drawn towards a prior. That
starts from the belief that one driver leads, with an elasticity of a half or of one, and that the rest matter
little. Which one leads is weighed by how well it explains the target, and by how fast it grows, as measures
of activity do. Entities with the same drivers then move the prior towards what they have in common.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from joulecast.core.forecaster import ModelSummary
from joulecast.core.words import count, listing
from joulecast.models.drivers.training import DriverFitted, Drivers, TrainingData

MEMORY = 0.92  # a year's weight, relative to the next year's
TAILS = 4  # degrees of freedom of the errors, so that a crisis does not decide an elasticity
LEADING = (0.5, 1.0)  # the elasticities that a leading driver is believed to have
TREND_SPREAD = 0.01  # of an entity's own trend around the prior
ELASTICITY_SPREAD = 0.25  # the same for each of up to FEW drivers; more drivers share it
FEW = 4
START_WEIGHT = 3  # the starting belief counts as this many entities
ROUNDS = 4
FEWEST_CHANGES = 4
MOST_LEANING = 0.8  # the largest weight of the forecast without drivers
FADING = 0.15  # of growth that the drivers do not explain, each year; gains in efficiency last
POOR_FIT = 0.25  # both apply in full where the drivers leave this share of the variance unexplained
REFIT_EVERY = 3  # years, in hindcasts


class Growth(NamedTuple):
    """Puts each column on a scale whose differences are growth rates.

    That is the logarithm, continued as a straight line well below the history so that a path may reach zero.
    A column that has not always been positive is divided by its mean size instead.
    """

    positive: np.ndarray
    knee: np.ndarray

    @classmethod
    def of(cls, history: np.ndarray) -> Growth:
        lowest = history.min(axis=0)
        return cls(lowest > 0, np.where(lowest > 0, lowest / 4, np.abs(history).mean(axis=0)))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        ratio = values / self.knee
        if self.positive.all() and ratio.min(initial=np.inf) > 1:
            return np.log(ratio)
        return np.where(self.positive & (ratio > 1), np.log(np.maximum(ratio, 1.0)), ratio - 1)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        if self.positive.all() and scaled.min(initial=1) > 0 and scaled.max(initial=1) < 50:
            return self.knee * np.exp(scaled)
        return self.knee * np.where(self.positive & (scaled > 0), np.exp(scaled.clip(0, 50)), scaled + 1)


@dataclass(frozen=True)
class Elasticity:
    priors: Mapping[str, float] = field(default_factory=dict)  # stated, in place of the learnt prior
    leans: bool = True  # towards the forecast without drivers; two fair forecasts beat either alone

    def fit_drivers(self, samples: Sequence[TrainingData]) -> FittedElasticity:
        return FittedElasticity(self, samples)

    def estimate(self, names: Sequence[str], growth: np.ndarray) -> np.ndarray:
        """Returns the trend and the elasticities by entity.

        `growth` is by entity, year and series, the target first, with NaN before an entity's first year.
        """
        known = ~np.isnan(growth[..., 0])
        recency = known * MEMORY ** np.arange(known.shape[1])[::-1]
        years = recency.sum(axis=1, keepdims=True)
        design = np.nan_to_num(growth)
        target = design[..., 0].copy()
        design[..., 0] = known
        spread = ELASTICITY_SPREAD * min(FEW / len(names), 1) ** 0.5
        precision = np.array([TREND_SPREAD] + [spread] * len(names)) ** -2.0
        pace = design[..., 1:].sum(axis=1) / known.sum(axis=1, keepdims=True)
        weights, errors = recency, target - (recency * target).sum(axis=1, keepdims=True) / years
        for _ in range(ROUNDS):
            variance = ((weights * errors**2).sum(axis=1, keepdims=True) / years).clip(1e-12)
            weights = recency * (TAILS + 1) / (TAILS + errors**2 / variance)
            weighted = (design * (weights / variance)[..., None]).swapaxes(1, 2)
            covariance = np.linalg.inv(weighted @ design + np.diag(precision))
            from_data = (covariance @ (weighted @ target[..., None]))[..., 0]
            from_prior = covariance * precision
            # The log-likelihood of a prior m, over all entities, is m·slope - m·curvature·m / 2.
            slope = precision * from_data.sum(axis=0)
            curvature = precision[:, None] * (np.eye(len(precision)) - from_prior).sum(axis=0)
            prior = self._prior(names, pace, slope, curvature, START_WEIGHT * precision)
            estimates = from_data + from_prior @ prior
            errors = target - (design @ estimates[..., None])[..., 0]
        return estimates

    def _prior(
        self,
        names: Sequence[str],
        pace: np.ndarray,
        slope: np.ndarray,
        curvature: np.ndarray,
        start_precision: np.ndarray,
    ) -> np.ndarray:
        """Returns the prior of the trend and the elasticities: the starting belief, moved by all entities."""
        stated = np.array([np.nan, *(self.priors.get(name, np.nan) for name in names)])
        free = np.isnan(stated)
        if free.all():
            beliefs = np.vstack([size * np.eye(len(stated))[1:] for size in LEADING])
            support = beliefs @ slope - ((beliefs @ curvature) * beliefs).sum(axis=1) / 2
            support += np.tile(2 * np.log(pace.clip(0.001)).sum(axis=0), len(LEADING))
            odds = np.exp(support - support.max())
            start = odds @ beliefs / odds.sum()
        else:
            start = np.nan_to_num(stated)
        stiffness = (curvature + np.diag(start_precision))[np.ix_(free, free)]
        start[free] += np.linalg.solve(stiffness, (slope - curvature @ start)[free])
        return start


class FittedElasticity(DriverFitted):
    def __init__(self, model: Elasticity, samples: Sequence[TrainingData]) -> None:
        self.model, self.samples = model, samples
        self.scales = [Growth.of(np.column_stack([sample.target, sample.drivers])) for sample in samples]
        self._last_scaled: dict[int, tuple[tuple[np.ndarray, ...], np.ndarray]] = {}
        self.groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, sample in enumerate(samples):
            self.groups[sample.names].append(index)
        self.growth = {names: self._growth(members) for names, members in self.groups.items()}
        self.estimates = {
            index: estimate
            for names, members in self.groups.items()
            for index, estimate in zip(members, model.estimate(names, self.growth[names]), strict=True)
        }

    def _growth(self, members: Sequence[int]) -> np.ndarray:
        longest = max(len(self.samples[index]) for index in members)
        levels = np.full((len(members), longest, 1 + len(self.samples[members[0]].names)), np.nan)
        for table, index in zip(levels, members, strict=True):
            sample = self.samples[index]
            table[-len(sample) :] = self.scales[index](np.column_stack([sample.target, sample.drivers]))
        return np.diff(levels, axis=1)

    def project(self, index: int, level: float, drivers: np.ndarray) -> np.ndarray:
        return self.project_many(np.array([index]), np.array([level]), drivers.T[:, None])[0].T

    def project_many(
        self, indices: np.ndarray, levels: np.ndarray, drivers: Drivers, baselines: np.ndarray | None = None
    ) -> np.ndarray:
        estimates = np.array([self.estimates[index] for index in indices.tolist()])
        paths = self._paths(indices, estimates[..., None], levels[:, None], drivers)
        if baselines is None:
            return paths
        leaning = paths + self._leanings[indices, None, None] * (baselines[..., None] - paths)
        return np.where(np.isfinite(baselines[:, :1, None]), leaning, paths)

    def _paths(
        self, indices: Sequence[int] | np.ndarray, estimates: np.ndarray, levels: np.ndarray, drivers: Drivers
    ) -> np.ndarray:
        """Returns paths by sample, step and case. `estimates` and `levels` end in an axis of cases."""
        positive, knee = (
            np.array([self.scales[index][side] for index in indices]).T[..., None, None] for side in (0, 1)
        )
        target, *scales = map(Growth, positive, knee)
        retained = 1 - FADING * self._misfits[indices, None, None] * (estimates[:, :1] > 0)
        years = (retained ** np.arange(1, drivers[0].shape[1])[:, None]).cumsum(axis=1)
        scaled = target(levels[:, None]) + estimates[:, :1] * years
        for column, (scale, values) in enumerate(zip(scales, drivers, strict=True), 1):
            driver_scaled = self._scaled(column, scale, values)
            scaled = scaled + estimates[:, column, None] * (driver_scaled[:, 1:] - driver_scaled[:, :1])
        return target.undo(scaled)

    def _scaled(self, column: int, scale: Growth, values: np.ndarray) -> np.ndarray:
        """Scales a driver. Its last paths are kept, as most scenarios and searches leave it as it was."""
        inputs, scaled = self._last_scaled.get(column, ((), values))
        if not (inputs and all(map(np.array_equal, inputs, (*scale, values)))):
            self._last_scaled[column] = (*scale, values.copy()), (scaled := scale(values))
        return scaled

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """Each origin uses estimates from the years up to it, which are renewed every few years."""
        paths = np.full((len(self.samples), depth, horizon), np.nan)
        for names, members in self.groups.items():
            growth = self.growth[names]
            changes = (~np.isnan(growth[..., 0])).sum(axis=1)
            estimates = np.full((len(members), depth, growth.shape[2]), np.nan)
            for age in range(0, min(depth, changes.max() - FEWEST_CHANGES), REFIT_EVERY):
                left_out = min(age + REFIT_EVERY, changes.max() - FEWEST_CHANGES)
                enough = changes - left_out >= FEWEST_CHANGES
                refitted = self.model.estimate(names, growth[enough, :-left_out])
                estimates[enough, age:left_out] = refitted[:, None]
            cases = [(self.samples[index], self.samples[index].hindcast_origins(depth)) for index in members]
            levels = np.array([sample.target[origins] for sample, origins in cases])
            drivers = np.array([sample.drivers_from(origins, horizon).T for sample, origins in cases])
            by_step = self._paths(members, estimates.swapaxes(1, 2), levels, drivers.swapaxes(0, 1))
            paths[members] = by_step.swapaxes(1, 2)
        return paths

    def project_leaning(
        self, index: int, level: float, drivers: np.ndarray, baseline: np.ndarray
    ) -> np.ndarray:
        projected = self.project(index, level, drivers)
        return projected + self._leanings[index] * (baseline - projected)

    @cached_property
    def _leanings(self) -> np.ndarray:
        """These are the weights of the forecast without drivers, by sample."""
        return self.model.leans * MOST_LEANING * self._misfits

    @cached_property
    def _misfits(self) -> np.ndarray:
        """This is 0 for a sample whose drivers explain all its variance in growth, and 1 for a poor fit."""
        misfits = np.zeros(len(self.samples))
        for names, members in self.groups.items():
            growth, estimates = self.growth[names], np.array([self.estimates[index] for index in members])
            rest = growth[..., 0] - (growth[..., 1:] @ estimates[:, 1:, None])[..., 0]
            shares = np.nanvar(rest, axis=1) / np.nanvar(growth[..., 0], axis=1).clip(1e-12)
            misfits[members] = (shares / POOR_FIT).clip(max=1)
        return misfits

    def summary(self, index: int) -> ModelSummary:
        names, (trend, *values) = self.samples[index].names, self.estimates[index].tolist()
        elasticities = dict(zip(names, values, strict=True))
        peers = len(self.groups[names])
        prior = "a prior learnt from " + (count(peers, "entity") if peers > 1 else "these series")
        if self.model.priors.keys() & elasticities.keys():
            prior = "the stated prior"
        each = listing((f"{name} {value:z.2f}" for name, value in elasticities.items()), most=12)
        fading = ", which fades" if trend > 0 and round(self._misfits[index], 1) else ""
        words = (
            f"Growth from the drivers' growth and a trend of {trend:+z.1%} a year{fading}. "
            f"Elasticities, drawn towards {prior}: {each}."
        )
        if leaning := round(float(self._leanings[index]), 2):
            words += f" Its trend leans {leaning:.0%} towards the forecast without drivers."
        return ModelSummary(words, {"trend": trend, "elasticities": elasticities})
