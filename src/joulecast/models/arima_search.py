"""ARIMA for a whole panel at once: the choice of orders, and forecasts from any origin."""

import numpy as np

from joulecast.core.compiled import kernel
from joulecast.models.arma_likelihood import AR, INNOVATION, MA, innovate, maximise, workspace

KPSS_CRITICAL = 0.463  # level stationarity at 5% (Kwiatkowski et al. 1992, table 1)
KPSS_MIN_YEARS = 10  # on fewer the test cannot see a trend, so the series is differenced once
SEARCH_TOLERANCE, FINAL_TOLERANCE = 0.02, 1e-5  # in -2 log likelihood
NEAR_UNIT_ROOT = 1.01


@kernel
def kpss(values: np.ndarray, lags: int) -> float:
    """Returns the KPSS statistic for level stationarity, with Bartlett weights on `lags` lags."""
    n = len(values)
    mean = values.sum() / n
    running = numerator = long_run = 0.0
    for t in range(n):
        running += values[t] - mean
        numerator += running * running
        for lag in range(min(lags, t) + 1):
            weight = 2 * (1 - lag / (lags + 1)) if lag else 1.0
            long_run += weight * (values[t] - mean) * (values[t - lag] - mean)
    return numerator / (n * long_run)


@kernel
def _differenced(values: np.ndarray, times: int) -> np.ndarray:
    out = values.copy()
    for done in range(times):
        for t in range(len(out) - 1, done, -1):
            out[t] -= out[t - 1]
    return out[times:]


@kernel
def _is_flat(changes: np.ndarray, values: np.ndarray) -> bool:
    """Tells whether `changes` is constant but for the rounding of `values`."""
    largest = variation = 0.0
    for value in values:
        largest = max(largest, abs(value))
    for change in changes:
        variation = max(variation, abs(change - changes[0]))
    return variation <= 1e-12 * largest


@kernel
def _choose_differences(values: np.ndarray, most: int) -> int:
    for d in range(most + 1):
        if _is_flat(_differenced(values, d), values):
            return d
    if len(values) < KPSS_MIN_YEARS:
        return min(1, most)
    for d in range(most):
        # Few lags for the level, so that a trend is seen. Growth comes in runs, which the longer rule of
        # Kwiatkowski et al. allows for; a needless second difference extrapolates a run for ever.
        n = len(values) - d
        lags = int(4 * (n / 100) ** 0.25) if d else int(3 * np.sqrt(n) / 13)
        if kpss(_differenced(values, d), lags) <= KPSS_CRITICAL:
            return d
    return most


@kernel
def _near_unit_root(coefficients: np.ndarray, order: int, sign: float) -> bool:
    """Tells by the Schur-Cohn recursion whether 1 - sign Σ c z^lag has a root inside NEAR_UNIT_ROOT."""
    scaled, lower = np.empty(order + 1), np.empty(order + 1)
    for lag in range(1, order + 1):
        scaled[lag] = sign * coefficients[lag] * NEAR_UNIT_ROOT**lag
    for k in range(order, 0, -1):
        if abs(scaled[k]) >= 1:
            return True
        for lag in range(1, k):
            lower[lag] = (scaled[lag] + scaled[k] * scaled[k - lag]) / (1 - scaled[k] ** 2)
        scaled, lower = lower, scaled
    return False


@kernel
def _fit_one(values: np.ndarray, order: np.ndarray, max_order: np.ndarray, free: np.ndarray) -> None:
    """Fits one series into `free` and `order` (p, d, q, has a mean). A p below 0 asks for a search."""
    stated = order[0] >= 0
    if not stated:
        order[0], order[1], order[2] = 0, _choose_differences(values, max_order[1]), 0
    d = order[1]
    changes = _differenced(values, d)
    n = len(changes)
    centre = changes.sum() / n
    if _is_flat(changes, values):
        order[0], order[2], order[3], free[0] = 0, 0, 1, centre
        return
    scale = np.sqrt(((changes - centre) ** 2).sum() / n)
    for t in range(n):
        changes[t] = np.rint(changes[t] / scale * 1e9) / 1e9  # the same numbers in any unit
    work, weights = workspace(n, len(free))
    first_p, first_q = order[0], order[2]
    last_p, last_q = (first_p, first_q) if stated else (max_order[0], max_order[2])
    best = np.inf
    for has_mean in range(1 if d == 0 else 0, 2 if d < 2 else 1):
        for p in range(first_p, last_p + 1):
            for q in range(first_q, last_q + 1):
                k = p + q + has_mean + 1
                if not stated and p + q > 0 and n <= k + 2:
                    continue
                trial = np.zeros(k - 1)
                if has_mean:
                    trial[-1] = np.rint(centre / scale * 1e6) / 1e6
                deviance = maximise(changes, trial, p, q, SEARCH_TOLERANCE, work, weights)
                aicc = deviance + 2 * k * n / max(n - k - 1, 0.5)
                if aicc >= best:
                    continue
                maximise(changes, trial, p, q, FINAL_TOLERANCE, work, weights)
                if stated or not (_near_unit_root(work[AR], p, 1.0) or _near_unit_root(work[MA], q, -1.0)):
                    best, order[0], order[2], order[3] = aicc, p, q, has_mean
                    for i in range(k - 1):
                        free[i] = trial[i] * (scale if i == p + q else 1.0)


@kernel
def fit_all(
    aligned: np.ndarray, lengths: np.ndarray, orders: np.ndarray, max_order: np.ndarray, free: np.ndarray
) -> None:
    for row in range(len(aligned)):
        _fit_one(aligned[row, aligned.shape[1] - lengths[row] :], orders[row], max_order, free[row])


@kernel
def project_all(
    aligned: np.ndarray,
    lengths: np.ndarray,
    orders: np.ndarray,
    free: np.ndarray,
    out: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Forecasts from each origin with the parameters held fixed.

    It fills `out` by row, years before the last and step, and `terms` with the AR and then MA coefficients.
    """
    horizon = out.shape[2]
    for row in range(len(aligned)):
        values = aligned[row, aligned.shape[1] - lengths[row] :]
        p, d, q, has_mean = orders[row, 0], orders[row, 1], orders[row, 2], orders[row, 3]
        changes, m = _differenced(values, d), max(p, q)
        work, weights = workspace(len(changes) + horizon, m)
        innovate(changes, free[row, : p + q + has_mean], p, q, len(changes) + horizon, work, weights)
        for i in range(p + q):
            terms[row, i] = work[AR, i + 1] if i < p else work[MA, i - p + 1]
        mean = free[row, p + q] if has_mean else 0.0
        centred, levels = np.empty(len(changes) + horizon), np.empty(len(values) + horizon)
        for t in range(len(values)):
            levels[t] = values[t]
            centred[t - d] = changes[t - d] - mean if t >= d else 0.0
        # Going back in time, each origin overwrites only years that the next one forecasts too.
        for back in range(min(out.shape[1], len(values) - max(d, 1) + 1)):
            known = len(changes) - back
            for t in range(known, known + horizon):
                centred[t] = 0.0
                for lag in range(1, p + 1 if t >= m else 0):
                    centred[t] += work[AR, lag] * centred[t - lag]
                for lag in range(t - known + 1, (t if t < m else q) + 1):
                    centred[t] += weights[t, lag] * work[INNOVATION, t - lag]
                levels[t + d], binomial = centred[t] + mean, -1.0
                for lag in range(1, d + 1):
                    binomial *= -(d - lag + 1) / lag
                    levels[t + d] += binomial * levels[t + d - lag]
                out[row, back, t - known] = levels[t + d]
