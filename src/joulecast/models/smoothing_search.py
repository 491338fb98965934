"""The inner loops of exponential smoothing, in error-correction form:

    error = value - (level + φ slope);  level += φ slope + α error;  slope = φ slope + α β error

The errors are linear in the starting level and slope, so those are solved for and only (α, β, φ) is searched.
"""

import numpy as np

from joulecast.core.compiled import kernel

GRID = 3  # starting points along each parameter that is searched
FINEST = 1e-2  # the last step of the search, as a share of a parameter's range


@kernel
def fit(values: np.ndarray, lengths: np.ndarray, box: np.ndarray, sloped: bool) -> tuple[np.ndarray, ...]:
    """Returns, by row, the sum of squared errors, (α, β, φ), and the level and slope after each year.

    `values` are as in `Panel.aligned`, and `box` holds the lowest and the highest (α, β, φ).
    """
    rows, width = values.shape
    squares, parameters = np.empty(rows), np.empty((rows, 3))
    levels, slopes = np.full((rows, width), np.nan), np.full((rows, width), np.nan)
    for row in range(rows):
        first = width - lengths[row]
        series = values[row, first:]
        parameters[row] = _search(series, box, sloped)
        alpha, beta, phi = parameters[row]
        _, level, slope = _least_squares(series, alpha, beta, phi, sloped)
        squares[row] = 0.0
        for year in range(first, width):
            error, level, slope = _step(values[row, year], level, slope, alpha, beta, phi)
            levels[row, year], slopes[row, year] = level, slope
            squares[row] += error**2
    return squares, parameters, levels, slopes


@kernel
def _search(series: np.ndarray, box: np.ndarray, sloped: bool) -> np.ndarray:
    """Starts from the best of a grid, and steps along each parameter. Steps are halved when none helps."""
    low, span = box[0], box[1] - box[0]
    best, trial, least = low.copy(), low.copy(), np.inf
    for corner in np.ndindex((GRID if span[0] else 1, GRID if span[1] else 1, 2 if span[2] else 1)):
        for axis in range(3):
            trial[axis] = low[axis] + span[axis] * (corner[axis] / (GRID - 1) if axis < 2 else corner[axis])
        squares = _least_squares(series, trial[0], trial[1], trial[2], sloped)[0]
        if squares < least:
            best[:], least = trial, squares
    stride = 0.5 / (GRID - 1)
    while stride > FINEST:
        before = least
        for axis in range(3):
            for sign in (1, -1):
                trial[:] = best
                trial[axis] = min(max(best[axis] + sign * stride * span[axis], low[axis]), box[1, axis])
                if trial[axis] != best[axis]:
                    squares = _least_squares(series, trial[0], trial[1], trial[2], sloped)[0]
                    if squares < least:
                        best[axis], least = trial[axis], squares
                        break
        if not before - least > 1e-5 * abs(least) + 1e-12:  # rounding can leave an exact fit below 0
            stride /= 2
    return best


@kernel
def _least_squares(
    series: np.ndarray, alpha: float, beta: float, phi: float, sloped: bool
) -> tuple[float, float, float]:
    """Returns the least sum of squared errors, and the starting level and slope that give it.

    Three filters run side by side: on the values, and on zeros from a unit level and from a unit slope.
    """
    level, slope, level_a, slope_a, level_b, slope_b = series[0], 0.0, 1.0, 0.0, 0.0, 1.0
    ee = ea = eb = aa = ab = bb = 0.0
    for value in series:
        e, level, slope = _step(value, level, slope, alpha, beta, phi)
        a, level_a, slope_a = _step(0.0, level_a, slope_a, alpha, beta, phi)
        b, level_b, slope_b = _step(0.0, level_b, slope_b, alpha, beta, phi)
        ee, ea, eb, aa, ab, bb = ee + e * e, ea + e * a, eb + e * b, aa + a * a, ab + a * b, bb + b * b
    first_slope = (ab * ea - aa * eb) / (aa * bb - ab * ab) if sloped else 0.0
    shift = -(ea + ab * first_slope) / aa
    return ee + shift * ea + first_slope * eb, series[0] + shift, first_slope


@kernel
def _step(
    value: float, level: float, slope: float, alpha: float, beta: float, phi: float
) -> tuple[float, float, float]:
    expected = level + phi * slope
    error = value - expected
    return error, expected + alpha * error, phi * slope + alpha * beta * error
