"""The share of a new technology, such as electric cars, follows an S-curve towards 100%.

Its odds, share / (1 - share), grow at the *usual pace* of such shares, which slows as the share rises. That
pace is shipped, and moves towards that of the same series in the other entities. A share that has risen
steadily keeps its own pace instead.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from joulecast.core.arrays import changes_of, known_mean, log_odds, share_of_odds
from joulecast.core.constants import ADOPTION
from joulecast.core.forecaster import GrowthDoubt, ModelSummary, PointFitted
from joulecast.core.limits import unbent
from joulecast.core.panel import Key, Panel

COEFFICIENTS = Path(__file__).with_name("adoption.csv")
COLUMNS = ("last_year", "pace", "scale")
PACE_YEARS, NOISE_YEARS = 3, 6


@dataclass(frozen=True, eq=False)
class Shares:
    """Technologies' shares as cases, each a series at one origin. Paces are yearly changes in log odds."""

    rows: np.ndarray  # of the panel
    ages: np.ndarray  # of the origin: how many years before the series' last
    origins: np.ndarray
    odds: np.ndarray  # in logs
    own_pace: np.ndarray
    early_pace: np.ndarray  # the same, as it would have been at a share near 0
    own_weight: np.ndarray  # from 0 to 1, by how steady its pace has been

    @classmethod
    def of(cls, history: Panel, ages: np.ndarray) -> Shares:
        """Returns the shares above 0, among the origins `ages` years before each series' last."""
        adopting = np.flatnonzero(history.adopting)
        rows, ages = np.repeat(adopting, len(ages)), np.tile(ages, len(adopting))
        origins = history.last_years[rows] - ages
        shares = history.at(rows[:, None], origins[:, None] - np.arange(NOISE_YEARS + 1))
        shares = shares / history.bounds[rows, 1:]
        odds = np.where(shares > 0, log_odds(shares), np.nan)
        paces, begun = changes_of(odds), shares[:, 0] > 0
        seen = (~np.isnan(paces)).sum(axis=1)
        noise = known_mean((paces - known_mean(paces)) ** 2)[:, 0] * seen / np.maximum(seen - 1, 1)
        weight = (seen >= PACE_YEARS) / (1 + noise / PACE_YEARS / ADOPTION.own_spread**2)
        pace, early = (
            np.where(np.isnan(paces[:, 0]), np.nan, known_mean(each[:, :PACE_YEARS])[:, 0])
            for each in (paces, paces * slowing(shares[:, 1:]))
        )
        weight = np.where(np.isnan(pace), 0.0, weight)
        return cls(rows, ages, origins, odds[:, 0], pace, early, weight).take(begun)

    def take(self, cases: np.ndarray) -> Shares:
        return Shares(**{name: values[cases] for name, values in vars(self).items()})

    def usual_pace(self, history: Panel, shipped_pace: np.ndarray) -> np.ndarray:
        """Returns the usual pace at a share near 0: the shipped one, moved towards other entities' pace.

        Those count at the same origin, once their share is past the stage of trials.
        """
        counted = pd.Series(self.early_pace).where(self.odds > log_odds(np.array(ADOPTION.smallest_share)))
        peers = counted.groupby([[history.keys[row].series for row in self.rows], self.origins])
        others, median = (peers.transform(how).to_numpy(float) for how in ("count", "median"))
        weight = ADOPTION.peers * others / (others + ADOPTION.few_peers)
        return shipped_pace + weight * np.nan_to_num(median - shipped_pace)

    def future_odds(self, usual_pace: np.ndarray, horizon: int) -> np.ndarray:
        """Returns the future log odds, by case and step."""
        usual, odds = np.empty((len(self.rows), horizon)), self.odds
        for step in range(horizon):
            usual[:, step] = odds = odds + usual_pace / slowing(share_of_odds(odds))
        steady = self.odds[:, None] + np.outer(np.nan_to_num(self.own_pace), np.arange(1, horizon + 1))
        return usual + self.own_weight[:, None] * (steady - usual)

    def doubt(self, horizon: int) -> np.ndarray:
        """Returns the error in log odds by case and step, for each unit of the shipped scale."""
        sizes = (1 - ADOPTION.steady_doubt * self.own_weight) / np.sqrt(slowing(share_of_odds(self.odds)))
        return np.outer(sizes, np.sqrt(np.arange(1, horizon + 1)))


def slowing(shares: np.ndarray) -> np.ndarray:
    """Returns how many times slower the odds grow than at a share near 0."""
    return 1 + ADOPTION.slowing * shares


@dataclass(frozen=True, eq=False)
class Adoptions(PointFitted):
    """Another forecast, with an S-curve in its place for each technology's share."""

    ordinary: PointFitted

    @cached_property
    def now(self) -> Shares:
        return self._cases(np.arange(1))

    def predict(self, horizon: int) -> np.ndarray:
        paths = self.ordinary.predict(horizon).copy()
        paths[self.now.rows] = self._curves(self.now, horizon)
        return paths

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        paths, cases = self.ordinary.hindcast(horizon, depth).copy(), self._cases(np.arange(1, depth + 1))
        paths[cases.rows, cases.ages - 1] = self._curves(cases, horizon)
        return paths

    def growth_doubt(self, horizon: int) -> GrowthDoubt | None:
        now, others = self.now, self.ordinary.growth_doubt(horizon)
        if not len(now.rows):
            return others
        scales = shipped_at(now.origins)[:, 2:] * now.doubt(horizon)
        ceilings = np.broadcast_to(self.history.bounds[now.rows, 1:], scales.shape)
        adopting = GrowthDoubt(now.rows, np.ones(len(scales)), np.stack([scales, scales], axis=-1), ceilings)
        return adopting.merged(others) if others else adopting

    def summaries(self) -> Mapping[Key, ModelSummary]:
        summaries, now = dict(self.ordinary.summaries()), self.now
        lines = shipped_at(now.origins)
        paces = now.future_odds(now.usual_pace(self.history, lines[:, 1]), 1)[:, 0] - now.odds
        for row, pace, weight, year in zip(now.rows, paces, now.own_weight, lines[:, 0], strict=True):
            summaries[self.history.keys[row]] = ModelSummary(
                f"As a technology's share, it follows an S-curve. Its odds change by {np.expm1(pace):+.0%} "
                f"in the first year. That pace is {weight:.0%} its own; the rest is that of electric cars "
                f"in many countries up to {year:.0f}, and of this series in any other entities.",
                {"adoption_pace": float(pace), "own_weight": float(weight), "adoption_fitted_to": int(year)},
            )
        return summaries

    def rigidity(self) -> Mapping[Key, float]:
        return self.ordinary.rigidity()

    def _cases(self, ages: np.ndarray) -> Shares:
        """Leaves out the origins before the first year for which coefficients are shipped."""
        cases = Shares.of(self.history, ages)
        return cases.take(cases.origins >= shipped()[0, 0])

    def _curves(self, cases: Shares, horizon: int) -> np.ndarray:
        """Returns the S-curves, with the bend undone that every share later gets towards its limit."""
        odds = cases.future_odds(cases.usual_pace(self.history, shipped_at(cases.origins)[:, 1]), horizon)
        low, high = self.history.bounds[cases.rows].T[..., None]
        starts = self.history.at(cases.rows, cases.origins)[:, None]
        return unbent(high * share_of_odds(odds), starts, low, high)


@cache
def shipped() -> np.ndarray:
    """Returns the shipped coefficients: a line of COLUMNS for each last year, in order."""
    return np.loadtxt(COEFFICIENTS, delimiter=",", skiprows=1)


def shipped_at(origins: np.ndarray) -> np.ndarray:
    return shipped()[np.searchsorted(shipped()[:, 0], origins, side="right") - 1]
