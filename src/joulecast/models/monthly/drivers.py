"""A monthly series and its drivers, such as degree days."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import LAG
from joulecast.core.words import listing, number
from joulecast.models.base import LinkContext, Model
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.monthly.adjusted import Adjustment, with_season
from joulecast.models.monthly.past import YEARS, Past

MEMORY = 0.85  # the weight of each year, relative to the next
PENALTY = 0.01  # of the ridge, for each driver, relative to its own variance
ROUNDS = 3  # of reweighting, so that an outage does not decide an effect


@dataclass(frozen=True, eq=False)
class Effects:
    """How far a target moves when a driver is one unit off its normal for the month.

    The effects come from a regression of changes on the year before, in which seasons and levels cancel.
    What is left of the target is that of normal weather, as a utility would say.
    """

    target: Key
    names: tuple[str, ...]
    slopes: np.ndarray  # by driver
    normals: np.ndarray  # by driver and period of the year
    past_effect: np.ndarray  # by period of the history

    @classmethod
    def of(cls, history: Panel, target: Key, drivers: Sequence[str], per_year: int) -> Effects | None:
        """Fits the effects. Returns None if no driver shares two years with the target and ends near it."""
        row, periods = history.rows[target], history.years
        end = history.last_years[row]
        window = (periods <= end) & (periods > end - YEARS * per_year) & ~np.isnan(history.values[row])
        rows = [
            driver
            for driver in history.rows_of([target.entity], drivers)[0].tolist()
            if driver >= 0
            and history.last_years[driver] >= end - LAG * per_year
            and np.isfinite(history.values[driver, window]).sum() >= 2 * per_year
        ]
        if not rows:
            return None
        values = np.where(window, history.values[rows], np.nan)
        normals = np.hstack([known_mean(values[:, periods % per_year == each]) for each in range(per_year)])
        anomalies = np.array([_extended(each, per_year) for each in values - normals[:, periods % per_year]])

        observed = np.where(window, history.observed().values[[row, *rows]], np.nan)
        changes = observed[:, per_year:] - observed[:, :-per_year]
        known = ~np.isnan(changes).any(axis=0)
        if known.sum() < per_year:
            return None
        slopes = _slopes(
            changes[1:, known].T, changes[0, known], (end - periods[per_year:][known]) / per_year
        )
        names = tuple(history.keys[driver].series for driver in rows)
        return cls(target, names, slopes, normals, slopes @ anomalies)

    def effect(self, drivers: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """Returns the drivers' effect by period and path. `drivers` is by name, period and path."""
        anomalies = drivers - self.normals[:, periods % self.normals.shape[1], None]
        return np.tensordot(self.slopes, anomalies, axes=1)

    def explained(self, summary: ModelSummary) -> ModelSummary:
        slopes = dict(zip(self.names, self.slopes.tolist(), strict=True))
        effects = listing(f"{number(slope, 3)} for each unit of {name}" for name, slope in slopes.items())
        words = f"It moves by {effects}. With those at their normals: {summary.words}"
        return replace(summary, words=words, parameters={**summary.parameters, "effects": slopes})


def _extended(anomalies: np.ndarray, per_year: int) -> np.ndarray:
    """Fills a driver's gaps. Beyond its ends, it stays as far off its normal as in its nearest year."""
    known = np.flatnonzero(~np.isnan(anomalies))
    first, last = anomalies[known[:per_year]].mean(), anomalies[known[-per_year:]].mean()
    return np.interp(np.arange(len(anomalies)), known, anomalies[known], first, last)


def _slopes(drivers: np.ndarray, target: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Fits a robust ridge regression in which older years count for less."""
    weights = recency = MEMORY**ages
    for _ in range(ROUNDS):
        x, y = (each - np.average(each, axis=0, weights=weights) for each in (drivers, target))
        sizes = np.sqrt(weights @ x**2)
        sizes[sizes < 1e-9 * np.abs(drivers).max(axis=0)] = 0  # a driver that rises by the same each year
        x = ratio(x, sizes)
        slopes = np.linalg.solve(
            (x.T * weights) @ x + PENALTY * len(sizes) * np.eye(len(sizes)), x.T @ (weights * y)
        )
        misses = np.abs(y - x @ slopes)
        weights = recency / np.hypot(1, ratio(misses, 2 * np.average(misses, weights=recency)))
    return ratio(slopes, sizes)


@dataclass(frozen=True, eq=False)
class DriverModel:
    """A driver model other than `auto`, fitted on adjusted series unless it handles seasons itself."""

    history: Panel
    adjustment: Adjustment | None
    samples: Mapping[Key, TrainingData]
    fitted: DriverFitted

    @classmethod
    def of(
        cls, model: Model, history: Panel, links: Sequence[Effects], per_year: int, averaged: Collection[str]
    ) -> DriverModel:
        """`history` holds the targets and their drivers, none of which runs past its target."""
        seasonal = with_season(model, per_year)
        # Seasons that add keep the target in step with drivers that are zero for half the year.
        adjustment = None if seasonal else Adjustment(Past(history, per_year, averaged, additive=True))
        panel, samples = adjustment.adjusted if adjustment else history, {}
        for link in links:
            rows = panel.rows_of([link.target.entity], [link.target.series, *link.names])[0]
            shared = np.flatnonzero(~np.isnan(panel.values[rows]).any(axis=0))
            target, *drivers = panel.values[rows][:, shared]
            last, signed = panel.first_year + int(shared[-1]), bool(panel.bounds[rows[0], 0] < 0)
            samples[link.target] = TrainingData(
                link.target, last, target, link.names, np.array(drivers).T, signed
            )
        fitted = (seasonal or model).fit_drivers(list(samples.values()), LinkContext(panel.take(samples)))
        return cls(history, adjustment, samples, fitted)

    def project(self, key: Key, drivers: np.ndarray) -> np.ndarray:
        """Returns the target's path. `drivers` is by name and period, from the target's last period."""
        history, sample = self.history, self.samples[key]
        rows = history.rows_of([key.entity], [key.series, *sample.names])[0]
        steps = history.last_years[rows[0]] - history.last_years[rows, None] + np.arange(drivers.shape[1])
        factors, shifts, latest = np.ones(steps.shape), np.zeros(steps.shape), history.aligned[rows, -1]
        if self.adjustment:
            seasons = self.adjustment.future_seasons(steps.max())
            factors, shifts = (each[rows[:, None], steps - 1] for each in seasons)
            latest = self.adjustment.adjusted.aligned[rows, -1]
        adjusted = np.where(steps[1:] == 0, latest[1:, None], (drivers - shifts[1:]) / factors[1:])
        path = self.fitted.project(list(self.samples).index(key), latest[0], adjusted.T[None])[0]
        return path * factors[0, 1:] + shifts[0, 1:]

    def summary(self, key: Key) -> ModelSummary:
        summary = self.fitted.summary(list(self.samples).index(key))
        return self.adjustment.explained(summary) if self.adjustment else summary
