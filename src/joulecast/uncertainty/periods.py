"""Bands and sample paths by month or quarter, from the errors of forecasts made at past origins."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.forecast import Forecast, Levels
from joulecast.core.panel import Panel
from joulecast.uncertainty.paths import LEVELS, PATHS, in_order_of, ranks_of
from joulecast.uncertainty.spread import t4_quantiles

WIDTH = 0.97  # the t distribution's scale, in mean absolute errors
MEMORY = 0.98  # the weight of each month's errors, relative to the next
SIZE_POWER = 0.8  # how errors grow with the value that is forecast
DRIFT = 0.25  # the variance of the error after m months goes as 1 + this * m, and faster after two years
NEARBY = 0.6  # errors count for the steps around their own, within about this many powers of e
SEASON_TRUST = 10.0  # a month's own errors count by half after this many years
STAND_IN = 1.0  # how many origins the series' own changes count for
FEW_ERRORS = 1.0  # a scale from n origins is widened by this / n
MOVE_DOUBT = 0.2  # the scale of the error in the forecast change on the last year, as a share of it
SKEW = 1.0  # the tilt upwards of a series that cannot be negative, for each unit of relative scale
SETBACKS = 0.1  # the tilt downwards of a calm one
BIAS = 0.3  # the tilt towards the side on which past errors fell
DISAGREEMENT = 0.7  # the scale that another model's distance from the reference adds, as a share of it


@dataclass(frozen=True, eq=False)
class PeriodErrors:
    """Past forecasts and outturns by row, origin and step. The origins lie `ages` before each series' end."""

    history: Panel
    per_year: int
    ages: np.ndarray
    paths: np.ndarray
    outturns: np.ndarray

    def around(self, point: np.ndarray, reference: np.ndarray, seed: int) -> Forecast:
        """Gives `point` sample paths. `reference` is today's forecast by the model whose errors these are.

        Another model's bands are wider by its distance from that, so a slow model is never refitted for them.
        """
        scales = np.hypot(self._scales(reference), DISAGREEMENT * (point - reference)[..., None])

        def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
            shape = t4_quantiles(LEVELS[ranks_of(levels)])
            ascending = point[rows, :, None] + scales[rows] @ np.stack([shape.clip(max=0), shape.clip(min=0)])
            if levels is not None:
                return ascending
            return in_order_of(self._shocks(rows, point.shape[1], seed), ascending)

        return Forecast(self.history.keys, self.history.last_years, point, draw).bounded(self.history)

    @cached_property
    def _recent(self) -> np.ndarray:
        """Each row's last three years of values, newest first."""
        rows, ends = np.arange(len(self.history))[:, None], self.history.last_years[:, None]
        return self.history.at(rows, ends - np.arange(3 * self.per_year))

    def _size(self, values: np.ndarray) -> np.ndarray:
        """Returns the size that errors are in proportion to. For a balance it is the same at any value."""
        margin = 0.05 * known_mean(np.abs(self._recent))
        sizes = np.where(self.history.bounds[:, :1] >= 0, np.abs(values.reshape(len(margin), -1)), 0) + margin
        return sizes.reshape(values.shape) ** SIZE_POWER

    def _growth(self, horizon: int) -> np.ndarray:
        months = np.arange(1, horizon + 1) * 12 / self.per_year
        return np.sqrt(1 + DRIFT * months * np.maximum(months / 24, 1) ** 0.5)

    @cached_property
    def _errors(self) -> np.ndarray:
        """The past errors, divided by their size and by their usual growth with the step."""
        sizes = self._size(np.fmax(self.paths, self.outturns / 3))
        return ratio(self.outturns - self.paths, sizes) / self._growth(self.paths.shape[-1])

    def _scales(self, point: np.ndarray) -> np.ndarray:
        """Returns the scales of the errors below and above the point path, by row, step and side."""
        per_year, tested, horizon = self.per_year, np.arange(self.paths.shape[-1]), np.arange(point.shape[1])
        ages = (self.ages[:, None] - tested - 1).clip(min=0)
        weights = ~np.isnan(self._errors) * MEMORY ** (ages * 12 / per_year)
        signed = weights * np.nan_to_num(self._errors)
        sizes = np.abs(signed)

        distance = np.log(tested + 2)[:, None] - np.log(horizon.clip(max=tested[-1]) + 2)
        nearby = np.exp(-0.5 * (distance / NEARBY) ** 2)
        nearby /= nearby.sum(axis=0)
        evidence = weights.sum(axis=1) @ nearby + STAND_IN
        scale = (sizes.sum(axis=1) @ nearby + STAND_IN * self._stand_in()) / evidence
        scale *= (1 + FEW_ERRORS / evidence) * self._size(point) * self._growth(len(horizon))

        season = np.eye(per_year)[(tested - self.ages[:, None]) % per_year]
        usual = ratio(sizes.sum(axis=1, keepdims=True), weights.sum(axis=1, keepdims=True))
        own, expected = (np.tensordot(each, season) for each in (sizes, weights * usual))
        years = (self.history.lengths[:, None] / per_year - 2).clip(0, 8)
        trust = years / (years + SEASON_TRUST) * (expected > 0)
        scale *= (1 + trust * (ratio(own, expected) - 1))[:, horizon % per_year]

        move = point - self._recent[:, per_year - 1 - horizon % per_year]
        scale = WIDTH * np.hypot(scale, np.minimum(MOVE_DOUBT * np.abs(move), 3 * scale))
        relative = ratio(scale, scale + np.abs(point)).clip(max=0.4)
        tilt = (self.history.bounds[:, :1] >= 0) * (SKEW * relative - SETBACKS)
        tilt = tilt + BIAS * ratio(signed.sum(axis=(1, 2)), sizes.sum(axis=(1, 2)))[:, None]
        return np.stack([scale / np.exp(tilt), scale * np.exp(tilt)], axis=-1)

    def _stand_in(self) -> np.ndarray:
        """Returns a scale for a series with few errors, from its changes on the year or period before."""
        recent, per_year = self._recent, self.per_year
        yearly, next_period = (
            ratio(np.abs(recent[:, :-lag] - recent[:, lag:]), self._size(recent[:, :-lag]))
            for lag in (per_year, 1)
        )
        young = np.isnan(yearly[:, per_year // 4 : per_year // 4 + 1])
        return np.where(young, known_mean(next_period), known_mean(yearly)) / self._growth(per_year)[-1]

    def _shocks(self, rows: np.ndarray, horizon: int, seed: int) -> np.ndarray:
        """Draws shocks by row, step and path. A path is a random mix of the past origins' errors, so series
        and steps go together as those did. A shock of its own stands in where they are few."""
        tested = self.paths.shape[-1]
        steps = np.arange(horizon)
        steps = np.where(steps < tested, steps, tested - self.per_year + steps % self.per_year)
        errors = np.nan_to_num(self._errors[rows][..., steps])
        usual = ratio(np.abs(errors).sum(axis=1, keepdims=True), (errors != 0).sum(axis=1, keepdims=True))
        loadings = ratio(errors, usual).clip(-3, 3)
        # Origins go by their date, so series that end in different months still share their shocks.
        common = np.random.default_rng(seed).standard_normal((len(self.ages), PATHS))
        turns = self.history.last_years[rows] // self.ages[1]
        shocks = np.empty((len(rows), horizon, PATHS))
        for at, (row, turn) in enumerate(zip(rows.tolist(), turns.tolist(), strict=True)):
            own = np.random.default_rng([seed, row + 1]).standard_normal((horizon, PATHS)).cumsum(axis=0)
            shocks[at] = (
                loadings[at].T @ np.roll(common, turn, axis=0)
                + own / np.sqrt(1 + np.arange(horizon))[:, None]
            )
        return shocks
