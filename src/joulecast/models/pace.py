"""The recent pace of a series, as it was known at each origin.

It is read from *windows* of values, which are by row, origin and age, with the newest value first.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from joulecast.core.arrays import changes_of, ratio
from joulecast.core.constants import PACE
from joulecast.core.panel import Panel

WINDOW = 31  # older years would carry almost no weight
WINDOWS_AT_ONCE = 1_000  # few enough to stay in the processor's cache
NEAR = 0.01  # a value under this share of the level is nearly zero
STILL = 0.1  # two years' changes under this share of a typical one are nearly none
ROUNDING = 1e-11  # differences below this share of a value are floating-point noise


@dataclass(frozen=True, eq=False)
class Pace:
    """Robust statistics of yearly changes. Each keeps a last axis of length 1, to broadcast over steps."""

    robust_drift: np.ndarray  # a mean of the changes that favours recent years and resists shocks
    noise: np.ndarray  # their mean deviation
    robust_noise: np.ndarray  # the same, with jumps capped
    surprise: np.ndarray  # how far the last change, capped, lay from the typical one
    persistence: np.ndarray  # how far surprises have carried into the next year, from -1 to 1

    @property
    def noise_share(self) -> np.ndarray:
        """This is 0 for a perfectly steady pace, and 1 for noise without a trend."""
        return ratio(self.noise, self.noise + np.abs(self.robust_drift))

    @property
    def nonlinearity(self) -> np.ndarray:
        """This is 0 for a straight line, and near 1 for nearly anything else."""
        squared = self.noise_share**2
        return squared / (squared + PACE.straight**2)


@dataclass(frozen=True, eq=False)
class TrendState:
    """What the damped trend knows of each series at each origin."""

    change: Pace  # of the yearly changes
    growth: Pace  # of the log growth rates
    compounding: np.ndarray
    motion: np.ndarray

    @classmethod
    def unpack(cls, packed: np.ndarray) -> TrendState:
        """Names the columns that `packed_states` returns."""
        *paces, compounds, moves = np.moveaxis(packed, -1, 0)[..., None].copy()
        return cls(Pace(*paces[: len(paces) // 2]), Pace(*paces[len(paces) // 2 :]), compounds, moves)


def packed_states(windows: np.ndarray, growths: np.ndarray, memory: float) -> np.ndarray:
    """Returns the TrendState of each window as one array, which can be sliced by row and origin."""
    change, growth = pace_of(changes_of(windows), memory), pace_of(growths, memory)
    columns = [*vars(change).values(), *vars(growth).values(), _compounding(windows), motion(windows, change)]
    return np.concatenate(columns, axis=-1)


def pace_of(changes: np.ndarray, memory: float) -> Pace:
    """Estimates the pace from changes that come newest first, and are NaN where unknown."""
    missing = np.isnan(changes)
    known, changes = (~missing).astype(float), np.where(missing, 0.0, changes)
    ages = np.arange(changes.shape[-1])[:, None]
    long, short = memory**ages, PACE.short_memory**ages
    total, short_total = known @ long, known @ short
    drift = ratio(changes @ long, total)
    # This is most of the time that `auto` takes, so the large arrays are updated in place.
    surprises = changes - drift
    surprises *= known
    sizes, capped = np.abs(surprises), np.empty_like(surprises)
    noise = robust_noise = ratio(sizes @ short, short_total)
    for _ in range(3):  # towards Huber's estimates of the centre and the spread
        np.maximum(changes, drift - PACE.outlier * robust_noise, out=capped)
        np.minimum(capped, drift + PACE.outlier * robust_noise, out=capped)
        capped *= known
        drift = ratio(capped @ long, total)
        np.subtract(changes, drift, out=surprises)
        surprises *= known
        np.minimum(np.abs(surprises, out=sizes), PACE.jump * robust_noise, out=sizes)
        robust_noise = ratio(sizes @ short, short_total)
    persistence = ratio((surprises[..., :-1] * surprises[..., 1:]) @ short[:-1], surprises**2 @ short)
    last, before = ((capped[..., age, None] - drift) * known[..., age, None] for age in range(2))
    rebound = persistence.clip(max=0) * before  # was to be expected, so is no surprise
    return Pace(drift, noise, robust_noise, last - rebound, persistence)


def growth_of(values: np.ndarray) -> np.ndarray:
    """Returns the log growth of values that come newest first. It is NaN to, from and across zero."""
    factors = ratio(values[..., :-1], values[..., 1:])
    return np.log(np.where(factors > 0, factors, np.nan))


def lowest_of(windows: np.ndarray) -> np.ndarray:
    """Returns the lowest known value of each window. numpy is slow to reduce along a short last axis."""
    return np.fmin.reduce(np.moveaxis(windows, -1, 0).copy())[..., None]


def _compounding(windows: np.ndarray) -> np.ndarray:
    """Returns 1 where a growth rate means something, fading to 0 after a change of sign or a recent zero."""
    values = windows * np.sign(windows[..., :1])
    slack = NEAR * values[..., :1]
    lately, ever = lowest_of(values[..., :4]), lowest_of(values)
    return np.nan_to_num(ratio(lately, slack).clip(0, 1) * (1 + ratio(ever, slack)).clip(0, 1))


def motion(windows: np.ndarray, pace: Pace) -> np.ndarray:
    """Returns 1, fading to 0 for a series that has stopped: the same for three years, or zero for two."""
    last, before, earlier = (windows[..., age, None] for age in range(3))
    moved = np.abs(last - before) + np.minimum(np.abs(before - earlier), np.abs(last))
    moved -= ROUNDING * np.abs(last)
    return np.nan_to_num(ratio(moved, STILL * (np.abs(pace.robust_drift) + pace.robust_noise)).clip(0, 1))


def windows_of(history: Panel, origins: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the windows of the values and of their log growth, for each series' last `origins` years."""
    values = np.full((len(history), WINDOW + origins - 1), np.nan)
    newest_first = history.aligned[:, ::-1][:, : values.shape[1]]
    values[:, : newest_first.shape[1]] = newest_first
    return sliding_window_view(values, WINDOW, 1), sliding_window_view(growth_of(values), WINDOW - 1, 1)


def in_blocks(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """Applies `function` to a few rows at a time of arrays that are by row and origin."""
    rows, origins = arrays[0].shape[:2]
    size = max(WINDOWS_AT_ONCE // max(origins, 1), 1)
    starts = range(0, max(rows, 1), size)
    return np.concatenate([function(*(each[start : start + size] for each in arrays)) for start in starts])
