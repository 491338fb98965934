"""The recent pace of a series, read from windows of its values: by row, origin and age, newest first."""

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
    """Each field keeps a last axis of length 1, to broadcast over steps."""

    robust_drift: np.ndarray  # a mean of the changes that favours recent years and resists shocks
    noise: np.ndarray  # their mean deviation
    usual: np.ndarray  # the same, without jumps
    surprise: np.ndarray  # how far the last change, tamed, lay from the typical one
    persistence: np.ndarray  # how far surprises have carried into the next year, from -1 to 1

    @property
    def noise_share(self) -> np.ndarray:
        """0 for a perfectly steady pace, 1 for noise without a trend."""
        return ratio(self.noise, self.noise + np.abs(self.robust_drift))

    @property
    def nonlinearity(self) -> np.ndarray:
        """0 for a straight line, and near 1 for nearly anything else."""
        return self.noise_share**2 / (self.noise_share**2 + PACE.straight**2)


def pace_of(changes: np.ndarray, memory: float) -> Pace:
    known = 1.0 - np.isnan(changes)
    changes = np.where(known, changes, 0.0)
    ages = np.arange(changes.shape[-1])[:, None]
    long, short = memory**ages, PACE.short_memory**ages
    total, short_total = known @ long, known @ short
    robust_drift = ratio(changes @ long, total)
    noise = usual = ratio((np.abs(changes - robust_drift) * known) @ short, short_total)
    for _ in range(3):  # towards Huber's estimates of the centre and the spread
        tamed = changes.clip(robust_drift - PACE.outlier * usual, robust_drift + PACE.outlier * usual) * known
        robust_drift = ratio(tamed @ long, total)
        surprises = (changes - robust_drift) * known
        usual = ratio(np.minimum(np.abs(surprises), PACE.jump * usual) @ short, short_total)
    persistence = ratio((surprises[..., :-1] * surprises[..., 1:]) @ short[:-1], surprises**2 @ short)
    last, before = ((tamed[..., age, None] - robust_drift) * known[..., age, None] for age in range(2))
    rebound = persistence.clip(max=0) * before  # was to be expected, so is no surprise
    return Pace(robust_drift, noise, usual, last - rebound, persistence)


def growth_of(windows: np.ndarray) -> np.ndarray:
    """Log growth; NaN to or from zero, and across it."""
    factors = ratio(windows[..., :-1], windows[..., 1:])
    return np.log(np.where(factors > 0, factors, np.nan))


def compounding(windows: np.ndarray) -> np.ndarray:
    """1 where a growth rate means something, fading to 0 if a series changes sign or has lately been zero."""
    values = windows * np.sign(windows[..., :1])
    slack = NEAR * values[..., :1]
    lately, ever = (np.fmin.reduce(each, axis=-1, keepdims=True) for each in (values[..., :4], values))
    return np.nan_to_num(ratio(lately, slack).clip(0, 1) * (1 + ratio(ever, slack)).clip(0, 1))


def motion(windows: np.ndarray, pace: Pace) -> np.ndarray:
    """1, fading to 0 for a series that has stopped: the same for three years, or zero for two."""
    last, before, earlier = (windows[..., age, None] for age in range(3))
    stir = (
        np.abs(last - before) + np.minimum(np.abs(before - earlier), np.abs(last)) - ROUNDING * np.abs(last)
    )
    return np.nan_to_num(ratio(stir, STILL * (np.abs(pace.robust_drift) + pace.usual)).clip(0, 1))


def paces_of(windows: np.ndarray, memory: float) -> np.ndarray:
    """The fields of the pace of the changes, and then of the growth, side by side."""
    paces = (pace_of(each, memory) for each in (changes_of(windows), growth_of(windows)))
    return np.concatenate([values for pace in paces for values in vars(pace).values()], axis=-1)


def added_and_grown(paces: np.ndarray) -> tuple[Pace, Pace]:
    """The result of `paces_of` as the pace of the changes and that of the growth."""
    added, grown = np.split(np.moveaxis(paces, -1, 0)[..., None].copy(), 2)
    return Pace(*added), Pace(*grown)


def in_blocks(
    history: Panel, ages: np.ndarray, read: Callable[..., np.ndarray], *beside: np.ndarray
) -> np.ndarray:
    """`read` applied to the windows that end `ages` years before each series' last, and to the same rows of
    the arrays `beside`."""
    width = WINDOW + int(ages.max(initial=0))
    newest_first = history.aligned[:, ::-1][:, :width]
    padded = np.pad(newest_first, ((0, 0), (0, width - newest_first.shape[1])), constant_values=np.nan)
    windows = sliding_window_view(padded, WINDOW, axis=1)
    size = max(WINDOWS_AT_ONCE // max(len(ages), 1), 1)
    blocks = (slice(start, start + size) for start in range(0, max(len(history), 1), size))
    return np.concatenate([read(windows[rows, ages], *(each[rows] for each in beside)) for rows in blocks])
