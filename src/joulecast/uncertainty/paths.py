"""Sample paths around a point forecast.

Each year's values are evenly spaced quantiles of the calibrated spread, so bands do not move with the
seed. The seed only decides how those values are strung into paths: by the ranks of Gaussian shocks that
accumulate over the years, and that two series share as far as their past errors went together.
"""

from functools import cached_property, lru_cache
from statistics import NormalDist

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from joulecast.core.arrays import codes_of, ratio
from joulecast.core.forecast import Forecast, Levels
from joulecast.core.forecaster import GrowthDoubt, outturns
from joulecast.core.panel import Panel
from joulecast.uncertainty.spread import spread, with_growth_doubt, with_odds_doubt

PATHS = 1000
LEVELS = (np.arange(PATHS) + 0.5) / PATHS
NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
COMMON_SHOCKS = 48  # one for each past calendar year, reused beyond this many
TREND_SHOCK = 6**-0.5  # a lasting error in the slope, relative to one year's shock
STEPS_AT_ONCE = 8  # of shocks, so that the many horizons of a backtest share a few draws
LARGEST_LOADING = 3.0  # in mean errors, so that one crisis does not decide a correlation


def ranks_of(levels: Levels) -> np.ndarray:
    """Returns the ranks that `quantiles` picks for these levels, or all ranks if there are no levels."""
    return np.arange(PATHS) if levels is None else np.rint((PATHS - 1) * np.asarray(levels)).astype(int)


def with_paths(
    history: Panel,
    point: np.ndarray,
    hindcasts: np.ndarray,
    seed: int,
    *,
    optimism: np.ndarray | float = 1.0,
    explained: bool = False,
    growth_doubt: GrowthDoubt | None = None,
) -> Forecast:
    """Gives `point` sample paths, calibrated on the errors of `hindcasts`. It bounds only those of shares."""
    _, depth, steps = hindcasts.shape
    starts = history.at(np.arange(len(history))[:, None], history.last_years[:, None] - np.arange(depth + 1))
    point = history.held(point, starts[:, :1])
    errors = outturns(history, steps, depth) - history.held(hindcasts, starts[:, 1:, None])
    marginals = spread(history, point, (errors.T * optimism).T, explained)
    coupling = _Coupling(history, errors[:, :, 0].copy(), seed)

    def draw(rows: np.ndarray, levels: Levels) -> np.ndarray:
        ranks = ranks_of(levels)
        centre = point[rows, :, None]
        ascending = centre + marginals.deviations(rows, LEVELS[ranks])
        if growth_doubt:
            of_amounts = growth_doubt.take(~history.adopting[growth_doubt.rows])
            ascending = with_growth_doubt(ascending, centre, rows, of_amounts, NORMAL[ranks])
        if (shares := history.shares[rows]).any():
            ascending[shares] = history.held(ascending[shares], centre[shares], rows[shares])
        if growth_doubt:
            of_shares = growth_doubt.take(history.adopting[growth_doubt.rows])
            ascending = with_odds_doubt(ascending, centre, rows, of_shares, NORMAL[ranks])
        if levels is not None:
            return ascending
        return in_order_of(coupling.shocks(rows, point.shape[1]), ascending)

    return Forecast(history.keys, history.last_years, point, draw)


def in_order_of(shocks: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """Rearranges the `ascending` values along the last axis to rank as `shocks` do. It overwrites those.

    Each shock carries its path's number in its last bits, since a sort takes half the time of `argsort`.
    """
    places, mask = shocks.view(np.int64), 2 ** PATHS.bit_length() - 1
    places &= ~mask
    places |= np.arange(PATHS)
    shocks.sort(axis=-1)
    places &= mask
    places += np.arange(0, places.size, PATHS).reshape(*places.shape[:-1], 1)
    paths = np.empty(ascending.shape)
    paths.reshape(-1)[places.ravel()] = ascending.ravel()
    return paths


class _Coupling:
    """Each series loads on one common shock for each past year, by its one-step error in that year."""

    def __init__(self, history: Panel, one_step_errors: np.ndarray, seed: int) -> None:
        self.history, self.errors, self.seed = history, one_step_errors[:, :COMMON_SHOCKS], seed

    @cached_property
    def loadings(self) -> np.ndarray:
        """Each series' weights on the shocks, of length 1. The last is on its own, in case errors are few."""
        sizes = np.nan_to_num(np.abs(self.errors))
        typical = sizes.sum(axis=1, keepdims=True) / np.maximum((sizes > 0).sum(axis=1, keepdims=True), 1)
        scaled = np.divide(self.errors, typical, out=np.zeros_like(sizes), where=sizes > 0)
        years = self.history.last_years[:, None] - np.arange(self.errors.shape[1])
        loadings = np.zeros((len(scaled), COMMON_SHOCKS + 1))
        np.put_along_axis(loadings, years % COMMON_SHOCKS, scaled.clip(-LARGEST_LOADING, LARGEST_LOADING), 1)
        loadings[:, -1] = 1.0
        loadings = _unit(loadings)
        loadings[:, :-1] += _lasting_part(loadings[:, :-1], codes_of(key.series for key in self.history.keys))
        return _unit(loadings)

    @cached_property
    def turns(self) -> np.ndarray:
        """How far each series rolls one shared array of shocks, to get shocks of its own.

        It comes from the digits of the latest changes, so that neither a name nor a unit moves a path.
        """
        changes = np.nan_to_num(np.abs(np.diff(self.history.aligned[:, -10:])))
        digits = np.rint(999_983 * ratio(changes, changes.sum(axis=1, keepdims=True))).astype(int)
        return digits[:, ::-1] @ np.arange(1, digits.shape[1] + 1) % PATHS

    def shocks(self, rows: np.ndarray, horizon: int) -> np.ndarray:
        """Returns these rows' shocks, by row, step and path."""
        accumulated = _accumulated_shocks(self.seed, horizon)
        common = np.tensordot(self.loadings[rows, :-1], accumulated[:-1], axes=1)
        rolled = sliding_window_view(np.tile(accumulated[-1], 2), PATHS, axis=1)
        for shocks, row in zip(common, rows, strict=True):
            shocks += self.loadings[row, -1] * rolled[:, PATHS - self.turns[row]]
        return common


def _lasting_part(loadings: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Returns what each row shares with the same series in the other entities, to be counted once more.

    One year's errors understate how far places move together over several: what is a country's own, such as
    an outage, passes, and what it shares, such as a recession or a new technology, lasts. Few entities show
    less of what is shared, and one shows nothing.
    """
    sums = np.zeros((series.max(initial=0) + 1, loadings.shape[1]))
    np.add.at(sums, series, loadings)
    others, entities = _unit(sums[series] - loadings), np.bincount(series)[series, None]
    shared = (loadings * others).sum(axis=1, keepdims=True).clip(min=0)
    return (entities - 1) / (entities + 1) * shared * others


def _unit(rows: np.ndarray) -> np.ndarray:
    return ratio(rows, np.linalg.norm(rows, axis=1, keepdims=True))


@lru_cache(maxsize=4)
def _accumulated_shocks(seed: int, horizon: int) -> np.ndarray:
    """Draws shocks by shock, step and path. A longer horizon leaves the earlier steps as they were."""
    if horizon % STEPS_AT_ONCE:
        return _accumulated_shocks(seed, horizon + -horizon % STEPS_AT_ONCE)[:, :horizon].copy()
    draws = np.random.default_rng(seed).standard_normal((horizon + 1, COMMON_SHOCKS + 1, PATHS))
    steps = np.arange(1, horizon + 1)[:, None, None]
    return np.ascontiguousarray((draws[1:].cumsum(axis=0) + TREND_SHOCK * steps * draws[0]).swapaxes(0, 1))
