"""`auto` by month or quarter: a yearly trend, spread by the seasons and moved by the latest months."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import NAMES, NOUNS
from joulecast.core.words import count, number
from joulecast.models.base import Model
from joulecast.models.monthly.past import YEARS, Past, Seasons, older, windows
from joulecast.models.pace import growth_of, packed_states
from joulecast.models.trend import DampedTrend

# The latest months' departure from the trend: how many months, the share that is kept, and how it fades.
DEPARTURES = ((1, 0.35, 0.7), (3, 0.25, 0.97), (6, 0.4, 1.0))
REVERSION = 0.2  # the share of the last year's gap to the three-year line that is taken back
YOUNG_FADING = 0.6  # of a young series' growth, each year
TESTED_YEARS = 2  # that are forecast from each past origin
MONTHS_APART = 3  # between those origins
MEMORY = 0.98  # the weight of each month, relative to the next
CORRECTION = 0.7  # the share of the regression's correction that is applied
PENALTY = 10.0  # pulls the regression towards none, as this many errors of zero would
ORDINARY_ERROR = 0.3  # in scales; larger errors count in proportion, not squared
ENOUGH_ORIGINS = 30_000  # over all series; more cost memory and teach nothing new
ROUNDS = 4  # of reweighting


@dataclass(frozen=True)
class MonthlyAuto(Model):
    """Follows the damped trend of the twelve-month means, plus part of the latest months' departure from it.

    A ridge regression on that rule's past errors, across the panel, corrects it.
    """

    per_year: int = 12
    averaged: Collection[str] = ()

    @property
    def min_years(self) -> int:
        return self.per_year

    def fit(self, history: Panel) -> MonthlyAutoFit:
        return MonthlyAutoFit(history, Past(history, self.per_year, self.averaged))


@dataclass(frozen=True, eq=False)
class MonthlyAutoFit(PointFitted):
    past: Past

    def predict(self, horizon: int) -> np.ndarray:
        return self._corrected(Origins(self.past, np.arange(1)), horizon)[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        ages = np.arange(1, min(depth + 1, self.past.values.shape[1]))
        paths = self._corrected(Origins(self.past, ages), horizon)
        return np.pad(paths, ((0, 0), (0, depth - len(ages)), (0, 0)), constant_values=np.nan)

    @cached_property
    def tested(self) -> Origins:
        """These are the origins whose errors train the regression and set the bands. The first is today's."""
        per_year = self.past.per_year
        return Origins(self.past, np.arange(0, (YEARS - 2) * per_year, MONTHS_APART * per_year // 12))

    @cached_property
    def tested_paths(self) -> np.ndarray:
        return self._corrected(self.tested, TESTED_YEARS * self.past.per_year)

    @cached_property
    def tested_outturns(self) -> np.ndarray:
        """These are NaN in filled and future periods, and after an origin that was filled."""
        history, steps = self.history, np.arange(TESTED_YEARS * self.past.per_year + 1)
        periods = history.last_years[:, None, None] - self.tested.ages[:, None] + steps
        observed = history.observed().at(np.arange(len(history))[:, None, None], periods)
        return observed[..., 1:] + 0 * observed[..., :1]

    def _corrected(self, origins: Origins, horizon: int) -> np.ndarray:
        paths, factors = origins.uncorrected(horizon)
        slopes = self._slopes[np.arange(horizon).clip(max=len(self._slopes) - 1)]
        paths = paths + CORRECTION * factors * origins.scale * (origins.features @ slopes.T)
        return paths.clip(*self.history.bounds.T[..., None, None])

    @cached_property
    def _slopes(self) -> np.ndarray:
        """These are the correction's slopes by step and feature, fitted for the least absolute error."""
        origins, months = self.tested, 12 // self.past.per_year
        paths, factors = origins.uncorrected(self.tested_outturns.shape[-1])
        errors = ratio(self.tested_outturns - paths, origins.scale)
        known = ~np.isnan(errors) & (origins.scale > 0)
        used = known.any(axis=-1)
        used &= (used.cumsum().reshape(used.shape) % (1 + used.sum() // ENOUGH_ORIGINS)) == 0
        features, errors, factors = origins.features[used], np.nan_to_num(errors[used]), factors[used]
        recency = (known * MEMORY ** (months * origins.ages / 2)[:, None])[used]
        steps, width = errors.shape[1], features.shape[1]
        products = (features[:, :, None] * features[:, None]).reshape(-1, width**2)
        slopes = np.zeros((steps, width))
        for _ in range(ROUNDS):
            weights = recency * factors / np.hypot(ORDINARY_ERROR, errors - factors * (features @ slopes.T))
            normal = ((weights * factors).T @ products).reshape(steps, width, width) + PENALTY * np.eye(width)
            slopes = np.linalg.solve(normal, ((weights * errors).T @ features)[..., None])[..., 0]
        return slopes

    def summaries(self) -> Mapping[Key, ModelSummary]:
        per_year, history = self.past.per_year, self.history
        noun, levels, paths = NOUNS[per_year], self.past.levels[:, 0], self.tested_paths[:, 0, :per_year]
        summaries = {}
        for key, end, level, path in zip(history.keys, history.last_years, levels, paths, strict=True):
            high, low = (NAMES[per_year][(end + 1 + at) % per_year] for at in (path.argmax(), path.argmin()))
            words = (
                f"A damped yearly trend, moved by the latest {noun}s, takes the mean {noun} from "
                f"{number(level)} to {number(path.mean())} in the next {count(per_year, noun)}."
            )
            seasons = f" It is highest in {high} and lowest in {low}." * (high != low)
            summaries[key] = ModelSummary(words + seasons, {"level": level, "next_level": path.mean()})
        return summaries


@dataclass(frozen=True, eq=False)
class Origins:
    """What was known at each origin. Arrays are by row and origin, with a last axis for the steps."""

    past: Past
    ages: np.ndarray

    @cached_property
    def years(self) -> np.ndarray:
        """These are the means of the years that end at the origin, newest first."""
        return windows(self.past.levels, self.ages, self.past.per_year * np.arange(YEARS))

    @cached_property
    def seasons(self) -> Seasons:
        return self.past.seasons(self.ages)

    def trend(self, steps: np.ndarray) -> np.ndarray:
        """Returns the trend at `steps`, on straight lines between the middles of the last and later years."""
        per_year, level = self.past.per_year, self.years[..., :1]
        places = (steps + (per_year - 1) / 2) / per_year
        whole = places.astype(int)
        future = self._yearly if whole.max() < self._yearly.shape[-1] else self._yearly_trend(whole.max() + 1)
        knots = np.concatenate([level, future], axis=-1)
        return knots[..., whole] + (places - whole) * np.diff(knots)[..., whole]

    @cached_property
    def _yearly(self) -> np.ndarray:
        return self._yearly_trend(TESTED_YEARS + 1)

    def _yearly_trend(self, years: int) -> np.ndarray:
        trend = DampedTrend()
        states = packed_states(self.years, growth_of(self.years), trend.memory)
        damped = trend.project(self.years, states, years)
        young = self.past.young_growth(self.ages) * (YOUNG_FADING ** np.arange(years)).cumsum()
        return np.where(np.isnan(damped), self.years[..., :1] + young, damped)

    @cached_property
    def departures(self) -> np.ndarray:
        """These are the mean gaps to the trend, one for each of DEPARTURES. Off-season months count less."""
        lags = np.arange(self.past.per_year // 2)
        factors, shifts = self.seasons.at(-lags)
        gaps = windows(self.past.values, self.ages, lags) - shifts - factors * self.trend(-lags)
        means = gaps.cumsum(axis=-1) / np.maximum(factors.cumsum(axis=-1), 0.5 * (lags + 1))
        return means[..., [max(months * self.past.per_year // 12, 1) - 1 for months, _, _ in DEPARTURES]]

    @cached_property
    def running(self) -> np.ndarray:
        """This is False for a series that has been zero for half a year, unless that is its off season."""
        lags = np.arange(self.past.per_year // 2)
        stopped = (windows(self.past.values, self.ages, lags) == 0).all(axis=-1, keepdims=True)
        return ~stopped | (self.seasons.at(-lags)[0].mean(axis=-1, keepdims=True) < 0.5)

    @cached_property
    def scale(self) -> np.ndarray:
        """This is the usual change on the year before, or 0 where nothing is to be learnt or corrected."""
        usual = self._recent_size(self.past.changes)
        return usual * (self.running & (usual > 1e-9 * np.abs(self.years[..., :1])))

    def _recent_size(self, values: np.ndarray) -> np.ndarray:
        """Returns the mean size of `values` up to each origin, in which recent periods count most."""
        lags = np.arange(values.shape[1])[:, None] - self.ages
        weights = (lags >= 0) * MEMORY ** (12 // self.past.per_year * lags.clip(min=0))
        return ratio(np.nan_to_num(np.abs(values)) @ weights, ~np.isnan(values) @ weights)[..., None]

    @cached_property
    def features(self) -> np.ndarray:
        """These are the regression's inputs, in units of `scale`.

        Each comes twice, the second time weighted by how far the series' yearly changes are undone.
        """
        level, changes = self.years[..., :1], self.past.changes
        above = [level - self.years[..., :years].mean(axis=-1, keepdims=True) for years in (2, 3)]
        features = np.concatenate([self.departures, *above, self._yearly[..., :1] - level], axis=-1)
        features = np.nan_to_num(ratio(features, self.scale)).clip(-8, 8)
        # About 1 where one year's change says nothing of the next, and more where it is undone.
        reversal = ratio(self._recent_size(changes - older(changes, self.past.per_year)), 2**0.5 * self.scale)
        return np.concatenate(
            [features, 2 * (reversal.clip(max=1.5) - 1.1) * features, features[..., [1, 3]].clip(min=0)], -1
        )

    def uncorrected(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns the paths before the correction, and their seasonal factors, by row, origin and step."""
        steps = np.arange(1, horizon + 1)
        months = steps * 12 / self.past.per_year
        kept = np.array([share * fading**months for _, share, fading in DEPARTURES])
        level = self.years[..., :1]
        line = self.years[..., :3].mean(axis=-1, keepdims=True) + self._yearly[..., :1] - level
        levels = self.trend(steps) + self.departures @ kept - REVERSION * np.nan_to_num(level - line)
        (factors, shifts), calendar = self.seasons.at(steps), self.past.future_calendar(self.ages, horizon)
        return self.running * calendar * (factors * levels + shifts), calendar * factors
