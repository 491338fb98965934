"""The months or quarters that a year still lacks.

Every function takes values by row, year and period, with NaN where none is in, and the year under way
last. A row that is `signed` has seasons that add; the others have seasons that multiply.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from joulecast.core.arrays import known_mean, known_quantile, neighbours, ratio

SEASON_MEMORY = 0.75  # the weight of each year's pattern, relative to the next
ERROR_MEMORY = 0.98  # and of each month's error
FADING = 0.7  # what is left of a passing swing after a month
EVIDENCE = 0.7  # how far a smoother's likelihood counts towards its weight
# Each smoother's gains: the shares of an error that go to the level, the slope and the passing swing.
GAINS = np.array(list(product((0.02, 0.08, 0.2, 0.45), (0, 0.003, 0.01), (0.1, 0.4, 0.7)))).T
WIDTH = 1.08  # the scale of true errors, relative to that which past one-step errors imply
ALIKE = 0.25  # how far a period's errors count for the periods beside it
USUAL_PERIOD = 2.0  # and how many years of the usual error they are set against
LAST_PERIODS = 0.15  # the errors of n periods are widened by this / n, since few do not average out
OUTAGE = 3.0  # in upper quartiles of the misses: how far a period counts as off those around it
FEW_YEARS = 2.0  # seasons from n years flatter those errors by this / n
HALF_TRUSTED = 0.15  # a change seen in this share of a year counts by half for the rest
LASTING = 0.8  # the doubt about the rest, relative to the changes seen
STRAY = 0.02  # the least doubt about a month taken from another year, as a share of it
UNKNOWN_SEASONS = 0.3  # and about one taken from a yearly value


class Completed(NamedTuple):
    values: np.ndarray  # with every period filled
    scale: np.ndarray  # by row and year: of the error in the mean of its periods


def by_seasons(values: np.ndarray, signed: np.ndarray) -> Completed:
    """Takes out the seasons, interpolates gaps, and carries what is left to the end of the year."""
    rows, _, per_year = values.shape
    flat, signed = values.reshape(rows, -1), signed[:, None]
    adjusted, factor, shift = _without_seasons(_without_outages(values, signed), signed)
    # Roots keep errors of one size as a series grows, much as logarithms would, and bear zeros.
    roots = np.where(signed, adjusted, np.sqrt(np.abs(adjusted)))
    predicted, error, by_period, gains = _smoothed(roots, np.minimum(factor, 1), per_year)

    to_come = np.arange(per_year) >= per_year - np.isnan(flat[:, ::-1]).argmin(axis=1)[:, None]
    filled = _interpolated(roots)
    filled[:, -per_year:] = np.where(to_come, predicted, filled[:, -per_year:])
    filled = np.where(signed, filled, filled.clip(0) ** 2)
    recent = filled[:, -2 * per_year :].mean(axis=1, keepdims=True)
    error = error * np.where(signed, 1.0, 2 * np.sqrt(np.abs(recent)))

    # A gap brings its own error alone. A shock in a period to come lingers in those after it.
    reach = (np.isnan(flat) * factor).reshape(values.shape)
    lags = np.arange(per_year) - np.arange(per_year)[:, None]
    level, slope, swing = gains[..., None, None]
    lingering = (lags > 0) * (level + slope * lags + swing * _fading(per_year) ** np.abs(lags))
    reach[:, -1] += to_come * np.einsum("rst,rt->rs", lingering, reach[:, -1])
    reach *= by_period[:, None]
    reach[:, -1] *= 1 + LAST_PERIODS / np.maximum(to_come.sum(axis=1, keepdims=True), 1)
    years_in = (~np.isnan(flat)).sum(axis=1, keepdims=True) / per_year
    scale = WIDTH * (1 + FEW_YEARS / years_in) * error * np.linalg.norm(reach, axis=2) / per_year
    return Completed(np.where(np.isnan(flat), filled * factor + shift, flat).reshape(values.shape), scale)


def by_same_months(values: np.ndarray, signed: np.ndarray, usual: np.ndarray) -> Completed:
    """Moves a missing period from the year before as the others moved. It serves where seasons are unknown.

    A period that the year before lacks is taken from the year after, or else from `usual`, a row's mean.
    """
    signed, per_year = signed[:, None], values.shape[2]
    filled, scale = values.copy(), np.zeros(values.shape[:2])
    before = np.full_like(values[:, 0], np.nan)
    for year in range(np.isnan(values).all(axis=(0, 2)).argmin(), values.shape[1]):
        current = values[:, year]
        after = values[:, year + 1] if year + 1 < values.shape[1] else np.full_like(current, np.nan)
        other = np.where(np.isnan(before), after, before)
        paired = ~np.isnan(current + other).all(axis=1, keepdims=True)
        other = np.where(paired, other, usual[:, None])
        change, pairs = known_mean(current - other), (~np.isnan(current + other)).sum(axis=1, keepdims=True)
        size = known_mean(np.abs(other + 0 * current))
        share = pairs / per_year
        trust = np.where(paired, share / (share + HALF_TRUSTED), share**2)
        unmatched = np.isnan(other) | ~paired
        other = np.where(np.isnan(other), known_mean(other), other)
        guess = np.where(signed, other + trust * change, other * (1 + trust * ratio(change, size)))
        filled[:, year] = np.where(np.isnan(current), guess, current)
        stray = ratio(known_mean(np.abs(current - other)), size).clip(max=1)
        doubt = np.hypot(LASTING * stray, np.maximum(unmatched * UNKNOWN_SEASONS * np.sqrt(share), STRAY))
        scale[:, year] = (np.isnan(current) * doubt * np.abs(other)).mean(axis=1)
        before = current
    return Completed(filled, scale)


def _without_outages(values: np.ndarray, signed: np.ndarray) -> np.ndarray:
    """Draws in periods that lie far off those on both sides, so that they bend neither seasons nor level."""
    rows, _, per_year = values.shape
    flat, half = values.reshape(rows, -1), per_year // 2
    adjusted, factor, shift = _without_seasons(values, signed)
    padded = np.pad(adjusted, ((0, 0), (half, half)), constant_values=np.nan)
    around = sliding_window_view(padded, per_year + 1, axis=1)
    level = known_quantile(around)
    size = np.where(signed, 1.0, np.abs(level))
    room = OUTAGE * size * known_quantile(np.abs(ratio(adjusted - level, size)), 0.75)[:, None]
    passed = (~np.isnan(around[..., half + 1 :])).sum(axis=-1) > half / 2  # the latest may have come to stay
    capped = adjusted.clip(level - room, level + room) * factor + shift
    return np.where(passed & np.isfinite(capped), capped, flat).reshape(values.shape)


def _without_seasons(values: np.ndarray, signed: np.ndarray) -> tuple[np.ndarray, ...]:
    """Returns the adjusted values, and the factors and shifts that restore them, each as one long row."""
    seasons = np.tile(_seasons(values, signed), values.shape[1])
    factor, shift = np.where(signed, 1.0, seasons), np.where(signed, seasons, 0.0)
    return (values.reshape(seasons.shape) - shift) / np.where(factor > 0, factor, np.nan), factor, shift


def _seasons(values: np.ndarray, signed: np.ndarray) -> np.ndarray:
    """Returns each period's usual ratio to a centred mean of one year, or difference from it, by row."""
    rows, _, per_year = values.shape
    flat, half = values.reshape(rows, -1), per_year // 2
    running = np.pad(_interpolated(flat).cumsum(axis=1), ((0, 0), (1, 0)))
    yearly = (running[:, per_year:] - running[:, :-per_year]) / per_year
    trend = np.pad((yearly[:, 1:] + yearly[:, :-1]) / 2, ((0, 0), (half, half)), constant_values=np.nan)
    earlier, later = neighbours(flat)
    inside = (np.roll(earlier, half, axis=1) >= 0) & (np.roll(later, -half, axis=1) < flat.shape[1])
    alive = trend > 1e-9 * np.abs(running[:, -1:])  # differences of running sums leave dust in place of 0
    around = np.where(signed, flat - trend, flat / np.where(alive, trend, np.nan))
    around = np.where(inside, around, np.nan).reshape(values.shape)[:, ::-1].swapaxes(1, 2)
    seasons = _typical(around - ~signed[..., None])
    mean = seasons.mean(axis=1, keepdims=True)
    return np.where(signed, seasons - mean, ratio(1 + seasons, 1 + mean))


def _typical(values: np.ndarray) -> np.ndarray:
    """Averages over years, which come newest first, so that an odd year counts for less."""
    misses = np.abs(values - known_mean(values, SEASON_MEMORY))
    usual = known_mean(misses, SEASON_MEMORY).mean(axis=1, keepdims=True)
    weights = np.where(misses > usual, ratio(usual, misses), 1 + 0 * misses)
    return ratio(known_mean(weights * values, SEASON_MEMORY), known_mean(weights, SEASON_MEMORY))[..., 0]


def _smoothed(series: np.ndarray, weights: np.ndarray, per_year: int) -> tuple[np.ndarray, ...]:
    """Averages many smoothers, weighted by how well each has predicted the next period.

    It returns the predictions for the last year's periods, the mean size of the errors, each period's errors
    relative to that, and the mean gains.
    """
    known, months = ~np.isnan(series), 12 // per_year
    gains = GAINS * np.array([[months**0.5], [months], [months**-0.5]])
    first_year = known & (known.cumsum(axis=1) <= per_year)
    level = np.repeat(known_mean(np.where(first_year, series, np.nan)), gains.shape[1], axis=1)
    slope, swing, errors = (np.zeros_like(level) for _ in range(3))
    # Ages count observed periods only, so that a gap or an early end forgets nothing.
    ages = known[:, ::-1].cumsum(axis=1)[:, ::-1]
    counts = (known * ERROR_MEMORY ** (months * ages)).T[..., None]
    observed, weights = np.nan_to_num(series).T[..., None], (known * weights).T[..., None]
    predictions: list[np.ndarray] = []
    misses = np.zeros((per_year, *level.shape))
    for period in range(min(known.argmax(axis=1).min(), len(observed) - per_year), len(observed)):
        level += slope
        swing *= _fading(per_year)
        predictions = [*predictions[1 - per_year :], level + swing]
        error = (observed[period] - predictions[-1]) * weights[period]
        errors += counts[period] * np.abs(error)
        misses[period % per_year] += counts[period] * np.abs(observed[period] - predictions[-1])
        level += gains[0] * error
        slope += gains[1] * error
        swing += gains[2] * error
    evidence = counts.sum(axis=0)
    errors = ratio(errors, evidence)
    best = errors.min(axis=1, keepdims=True)
    shares = np.where(errors > best, ratio(best, errors), 1.0) ** (EVIDENCE * evidence)
    shares /= shares.sum(axis=1, keepdims=True)
    predicted = np.einsum("prs,rs->rp", np.array(predictions), shares)
    error = (errors * shares).sum(axis=1, keepdims=True)
    # Winter months are the hardest to foresee, and late in the year they are all that is left.
    seen = counts.reshape(-1, per_year, len(series)).sum(axis=0).T
    missed = np.einsum("prs,rs->rp", misses, shares)
    seen, missed = (each + ALIKE * (np.roll(each, 1, 1) + np.roll(each, -1, 1)) for each in (seen, missed))
    usual = ratio(missed.sum(axis=1, keepdims=True), seen.sum(axis=1, keepdims=True))
    by_period = ratio(missed + USUAL_PERIOD * usual, (seen + USUAL_PERIOD) * usual)
    return predicted, error, by_period, gains @ shares.T


def _fading(per_year: int) -> float:
    return FADING ** (12 / per_year)


def _interpolated(series: np.ndarray) -> np.ndarray:
    """Fills gaps with straight lines, and holds the values level beyond the ends."""
    (earlier, later), last = neighbours(series), series.shape[1] - 1
    earlier, later = np.where(earlier < 0, later, earlier), np.where(later > last, earlier, later)
    start, end = (np.take_along_axis(series, side.clip(0, last), axis=1) for side in (earlier, later))
    return np.nan_to_num(start + (end - start) * ratio(np.arange(last + 1) - earlier, later - earlier))
