"""Recent growth, damped: the base of `auto` and `pooled_hybrid`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np

from joulecast.core.arrays import changes_of, ratio
from joulecast.core.constants import TREND
from joulecast.core.errors import InputError
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.words import difference, number
from joulecast.models.base import Model
from joulecast.models.pace import Pace, TrendState, in_blocks, motion, pace_of, packed_states, windows_of


@dataclass(frozen=True)
class DampedTrend(Model):
    """Carries on a series' recent pace, the further the steadier it has been.

    The forecast blends two paths: one adds the typical yearly change, one compounds the typical growth
    rate. Nothing is estimated by search, so it is fast, and a hindcast sees nothing after its origin.
    """

    memory: float = TREND.memory  # the weight of each year, relative to the next

    min_years: ClassVar[int] = 3

    def __post_init__(self) -> None:
        if not 0 < self.memory <= 1:
            raise InputError(f"memory is {self.memory}. Give a weight above 0 and at most 1.")

    def fit(self, history: Panel) -> FittedTrend:
        return FittedTrend(history, self)

    def project(self, windows: np.ndarray, states: np.ndarray, horizon: int) -> np.ndarray:
        """Returns the path from the end of each window, given its `packed_states`."""
        level, state, steps = windows[..., :1], TrendState.unpack(states), np.arange(1, horizon + 1)
        line = _cumulative_change(state.change, (1 + TREND.fading * state.change.noise_share**2) ** -steps)
        slowing = 1 + TREND.saturation * np.abs(state.growth.robust_drift) * steps
        curve = level * np.expm1(_cumulative_change(state.growth, 1 / slowing).clip(max=10))
        weight = TREND.compounding * state.compounding * state.change.nonlinearity
        move = state.motion * ((1 - weight) * line + weight * curve)
        return np.where(np.isnan(windows[..., self.min_years - 1, None]), np.nan, level + move)


def _cumulative_change(pace: Pace, damping: np.ndarray) -> np.ndarray:
    """Returns the total change by each step, where `damping` is the share of the pace left in each."""
    direction = ratio(10 * pace.robust_drift, pace.noise).clip(-1, 1)  # its sign, without a jump at 0
    quickening = np.sign(direction) * (direction * pace.surprise).clip(min=0)
    lasting = (pace.robust_drift + TREND.quickening * quickening) * (1 - TREND.doubt * pace.noise_share**2)
    # In a series as smooth as a population, a new pace is there to stay.
    smoothness = ((pace.persistence - TREND.smooth) / (TREND.very_smooth - TREND.smooth)).clip(0, 1)
    left = TREND.echo + (1 - TREND.echo) * smoothness
    echo = pace.persistence * pace.surprise * left ** np.arange(1, damping.shape[-1] + 1)
    echo *= 1 - smoothness * (1 - damping)
    return (lasting * damping + echo).cumsum(axis=-1)


@dataclass(frozen=True, eq=False)
class FittedTrend(PointFitted):
    model: DampedTrend
    _paths: dict[tuple[int, int, int], np.ndarray] = field(default_factory=dict, repr=False)
    _states: list[np.ndarray] = field(default_factory=list, repr=False)

    def states(self, origins: int) -> np.ndarray:
        """Returns the `packed_states` of each series' last `origins` years. They are computed once."""
        if not self._states or self._states[0].shape[1] < origins:
            read = partial(packed_states, memory=self.model.memory)
            self._states[:] = [in_blocks(read, *windows_of(self.history, origins))]
        return self._states[0][:, :origins]

    def predict(self, horizon: int) -> np.ndarray:
        return self.bounded(self.unbounded(horizon, 0, 1))[:, 0]

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return self.bounded(self.unbounded(horizon, 1, depth))

    def unbounded(self, horizon: int, first_age: int, origins: int) -> np.ndarray:
        """Returns the paths by row, origin and step. They are kept, as correction and bands share them."""
        if (asked := (horizon, first_age, origins)) not in self._paths:
            years = first_age + origins
            windows, states = windows_of(self.history, years)[0], self.states(years)
            project = partial(self.model.project, horizon=horizon)
            self._paths[asked] = in_blocks(project, windows[:, first_age:], states[:, first_age:])
        return self._paths[asked]

    def bounded(self, paths: np.ndarray) -> np.ndarray:
        return paths.clip(*self.history.stops.T[..., None, None])

    def summaries(self) -> Mapping[Key, ModelSummary]:
        windows = windows_of(self.history, 1)[0][:, 0]
        pace = pace_of(changes_of(windows), self.model.memory)
        moves = np.diff(self.predict(5), prepend=windows[:, :1])
        contrary = np.cumprod(changes_of(windows) * pace.robust_drift < 0, axis=1).sum(axis=1, keepdims=True)
        columns = np.hstack(
            [
                pace.robust_drift,
                pace.noise_share,
                pace.persistence,
                moves[:, [0, -1]],
                motion(windows, pace),
                contrary,
            ]
        )
        return {
            key: _summary(self.history.unit(key.series), *row)
            for key, row in zip(self.history.keys, columns.tolist(), strict=True)
        }


def _summary(
    unit: str,
    robust_drift: float,
    noise_share: float,
    persistence: float,
    first: float,
    fifth: float,
    moving: float,
    contrary: float,  # the latest years in a row that went against the drift
) -> ModelSummary:
    if not moving:
        return ModelSummary("It has stopped changing, so it is held at its last value.")
    going = f"{'risen' if robust_drift > 0 else 'fallen'} by {difference(abs(robust_drift), unit, 3)} a year"
    if noise_share < 1e-6:
        return ModelSummary(
            f"It has {going} in a straight line, which is continued.", {"yearly_change": robust_drift}
        )
    manner = "steadily" if noise_share < 0.4 else "unevenly" if noise_share < 0.75 else "erratically"
    turn = "fell" if robust_drift > 0 else "rose"
    lately = f"each of the last {contrary:.0f} years" if contrary > 1 else "the last year"
    record = f"but it {turn} in {lately}" if contrary else manner
    words = (
        f"Over the years it has typically {going}, {record}. Its damped trend changes by "
        f"{number(first, 3)} in the first year and {number(fifth, 3)} in the fifth."
    )
    return ModelSummary(
        words, {"yearly_change": robust_drift, "erratic": noise_share, "persistence": persistence}
    )
