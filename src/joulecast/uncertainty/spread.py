"""How far outturns fall from a point path, judged from the model's past errors.

The shape is Student's t with 4 degrees of freedom, with one scale below the path and another above it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.arrays import changes_of, codes_of, known_mean, log_odds, ratio, share_of_odds
from joulecast.core.constants import SPREAD
from joulecast.core.forecaster import GrowthDoubt
from joulecast.core.panel import Panel
from joulecast.uncertainty.recovery import Recovery

DEPTH = 25
HINDCAST_STEPS = 5


@dataclass(frozen=True, eq=False)
class Spread:
    scales: np.ndarray  # by row, step and side: below the point path, then above it
    recovery: Recovery | None = None

    def deviations(self, rows: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Returns the quantiles of outturn minus point, by row, step and level."""
        shape = t4_quantiles(np.asarray(levels))
        deviations = self.scales[rows] @ np.stack([shape.clip(max=0), shape.clip(min=0)])
        if self.recovery:
            self.recovery.adjust(deviations, rows, shape, np.asarray(levels))
        return deviations


def spread(history: Panel, point: np.ndarray, errors: np.ndarray, explained: bool = False) -> Spread:
    """Calibrates the spread on `errors`: outturn minus hindcast by row, origin and step, where NaN may stand.

    An `explained` path follows from drivers, whose own paths carry part of the doubt about it.
    """
    past = _Past.of(history, errors.shape[1])
    names = codes_of(key.series for key in history.keys)
    move = np.where(np.isfinite(point), point, np.nan) - past.level
    recovery, errors = Recovery.of(history, point, errors[:, :1, 0]), past.as_yearly(errors)
    yearly, bias = past.yearly_scale(errors, move[:, :1])
    yearly *= _pull_to_peers(past.floored * ratio(yearly, past.size), names)

    steps = np.arange(1, point.shape[1] + 1)
    scale = SPREAD.width * yearly * _growth(len(steps)) / steps ** _reversion(errors, names)
    width, doubt = (SPREAD.explained_width, SPREAD.move_doubt / 2) if explained else (1.0, SPREAD.move_doubt)
    size_ahead = np.maximum(past.size + move, 0.3 * past.size)
    # Limited by the scale, so that a model that has never been wrong keeps bands of no width.
    limit = scale * np.maximum(1 + steps, past.floored * ratio(size_ahead, past.size))
    scale = width * np.hypot(scale, np.minimum(doubt * np.abs(move), limit))
    scale *= np.where(past.floored, ratio(size_ahead, past.size) ** SPREAD.future_power, SPREAD.signed_width)
    relative = ratio(scale, scale + size_ahead).clip(max=0.4)
    tilt = SPREAD.bias * bias + past.floored * (SPREAD.skew * relative - SPREAD.setbacks)
    sides = np.stack([scale / np.exp(tilt), scale * np.exp(tilt)], axis=-1)
    return Spread(sides, recovery)


def with_growth_doubt(
    quantiles: np.ndarray, point: np.ndarray, rows: np.ndarray, doubt: GrowthDoubt, shape: np.ndarray
) -> np.ndarray:
    """Blends the `quantiles` of `rows` around `point`, by row, step and level, with those of `doubt`.

    `shape` holds the standard normal's quantiles at those levels.
    """
    doubted = np.isin(rows, doubt.rows)
    own, point = np.searchsorted(doubt.rows, rows[doubted]), point[doubted]
    below, above = (doubt.scales[own, :, side, None] * shape for side in range(2))
    room = np.log(ratio(doubt.ceilings[own, :, None], point).clip(min=1))
    factors = np.exp(np.where(shape < 0, below, room * np.tanh(ratio(above, room))))
    quantiles[doubted] += doubt.weights[own, None, None] * (point * factors - quantiles[doubted])
    return quantiles


def with_odds_doubt(
    quantiles: np.ndarray, point: np.ndarray, rows: np.ndarray, doubt: GrowthDoubt, shape: np.ndarray
) -> np.ndarray:
    """Does what `with_growth_doubt` does, for shares whose doubt is that of their log odds."""
    doubted = np.isin(rows, doubt.rows)
    own = np.searchsorted(doubt.rows, rows[doubted])
    whole = doubt.ceilings[own, :, None]
    odds = log_odds(point[doubted] / whole) + doubt.scales[own] @ np.stack(
        [shape.clip(max=0), shape.clip(min=0)]
    )
    quantiles[doubted] += doubt.weights[own, None, None] * (whole * share_of_odds(odds) - quantiles[doubted])
    return quantiles


@dataclass(frozen=True, eq=False)
class _Past:
    """Each series' recent history. Arrays are by row, and then by origin as in a hindcast."""

    level: np.ndarray
    size: np.ndarray  # the level, but above 0 for a fuel lately phased out
    floored: np.ndarray  # cannot be negative, so its errors go with its size
    changes: np.ndarray  # in the year after each origin
    to_today: np.ndarray  # what turns an error then into one at today's size
    observed: np.ndarray  # a filled origin rests on a later year, so a hindcast from it knew too much

    @classmethod
    def of(cls, history: Panel, depth: int) -> _Past:
        rows, years = np.arange(len(history))[:, None], history.last_years[:, None] - np.arange(depth + 1)
        values = history.at(rows, years)
        level, changes = values[:, :1], changes_of(values)
        margin = 0.1 * known_mean(np.abs(changes), SPREAD.memory)
        size, floored = np.abs(level) + margin, history.bounds[:, :1] >= 0
        size_then = np.fmax(np.maximum(values[:, :-1], values[:, 1:]), size / 20) + margin
        to_today = np.where(floored, ratio(size, size_then) ** SPREAD.level_power, 1.0)
        observed = ~np.isnan(history.observed().at(rows, years[:, 1:]))
        return cls(level, size, floored, changes, to_today, observed)

    @property
    def largest_error(self) -> np.ndarray:
        return np.where(self.floored, SPREAD.largest_error * self.size, np.inf)

    def as_yearly(self, errors: np.ndarray) -> np.ndarray:
        """Rescales each error to one year's, at today's size."""
        known = np.isfinite(errors) & self.observed[..., None]
        yearly = np.where(known, errors, np.nan) / _growth(errors.shape[2]) * self.to_today[..., None]
        return yearly.clip(-self.largest_error[..., None], self.largest_error[..., None])

    def yearly_scale(self, errors: np.ndarray, first_move: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the mean size of yearly errors, and their bias: from -1, always below the path, to 1."""
        _, depth, steps = errors.shape
        ages = (np.arange(depth)[:, None] - np.arange(steps)).clip(min=0)
        step_weights = SPREAD.later_steps ** np.arange(steps)
        weights = SPREAD.memory**ages * step_weights / step_weights.sum()
        known, errors = ~np.isnan(errors), np.nan_to_num(errors)
        evidence, total, signed = (np.tensordot(x, weights)[:, None] for x in (known, np.abs(errors), errors))
        # How the forecast's first move would have done in each past year: there even without hindcasts.
        stand_ins = np.minimum(np.abs(self.changes - first_move) * self.to_today, self.largest_error)
        total += SPREAD.changes_weight * known_mean(stand_ins, SPREAD.memory)
        evidence += SPREAD.changes_weight
        return total / evidence * (1 + SPREAD.few_errors / evidence), ratio(signed, total)


def _reversion(errors: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Returns the power of the step by which to narrow bands, where errors have clearly not been adding up.

    Hydro output, which swings with the rain, is such a series. The usual growth is otherwise kept: a few
    calm decades say little about the next.
    """
    first, fourth = np.abs(errors[..., 0]), np.abs(errors[..., min(3, errors.shape[2] - 1)])
    both = ~np.isnan(first + fourth)
    first, fourth = (known_mean(np.where(both, sizes, np.nan), 0.96)[:, 0] for sizes in (first, fourth))
    trust = (first > 0) * both.sum(axis=1) / (both.sum(axis=1) + 8)
    own = -trust * np.log(ratio(fourth, first).clip(0.3, 2)) / np.log(4)
    shared = (np.bincount(names, own) / (np.bincount(names, trust) + 2))[names]
    return (SPREAD.reversion * shared - SPREAD.chance_reversion).clip(0, 0.6)[:, None]


def _pull_to_peers(relative: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Returns the factor that draws each relative scale towards those of the same series elsewhere."""
    counted = relative[:, 0] > 1e-6
    logs = np.log(np.where(counted, relative[:, 0], 1.0))
    peers = np.bincount(names, counted)[names]
    gap = (np.bincount(names, logs)[names] - peers * logs) / (peers + 3)
    return np.exp(SPREAD.pooling * counted * gap.clip(-3, 3))[:, None]


def _growth(horizon: int) -> np.ndarray:
    """Returns the scale of each step's error, relative to the first's."""
    steps = np.arange(1, horizon + 1)
    return np.sqrt((steps + SPREAD.slope_variance * steps**2) / (1 + SPREAD.slope_variance))


def t4_quantiles(levels: np.ndarray) -> np.ndarray:
    root = np.sqrt(4 * levels * (1 - levels))
    return 2 * np.sign(levels - 0.5) * np.sqrt((np.cos(np.arccos(root) / 3) / root - 1).clip(min=0))
