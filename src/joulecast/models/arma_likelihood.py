"""The exact Gaussian likelihood of an ARMA(p, q) process, by the innovations algorithm (Brockwell and
Davis 1991, section 5.3), and its maximisation.

`free` holds the unconstrained parameters: p + q values whose tanh are partial autocorrelations, which
keeps every trial stationary and invertible (Monahan 1984), then the mean if there is one.
"""

import numpy as np

from joulecast.core.compiled import kernel

AR, MA, MA_COVARIANCE, PSI, AR_COVARIANCE, COVARIANCE, CROSS, VARIANCE, INNOVATION, SPARE = range(10)
LARGEST_FREE = 5.0  # tanh(5) = 0.9999


@kernel
def workspace(years: int, order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns scratch space for all evaluations: the rows named above, and the weights by year and lag."""
    return np.zeros((10, years + 2 * order + 2)), np.zeros((years, order + 1))


@kernel
def _extend(work: np.ndarray, row: int, order: int, partial: float) -> None:
    """Takes one Durbin-Levinson step, from the coefficients of `order - 1` to those of `order`."""
    for lag in range(1, order):
        work[SPARE, lag] = work[row, lag] - partial * work[row, order - lag]
    for lag in range(1, order):
        work[row, lag] = work[SPARE, lag]
    work[row, order] = partial


@kernel
def _covariances(free: np.ndarray, p: int, q: int, work: np.ndarray) -> None:
    """Fills the coefficients and the autocovariances for a unit innovation variance."""
    m = max(p, q)
    inflation = 1.0
    work[AR_COVARIANCE, 0] = 1.0
    for lag in range(1, m + q + 1):
        if lag <= p:
            partial = np.tanh(free[lag - 1])
            inflation /= 1 - partial * partial
            _extend(work, AR, lag, partial)
        work[AR_COVARIANCE, lag] = 0.0
        for r in range(1, min(lag, p) + 1):
            work[AR_COVARIANCE, lag] += work[AR, r] * work[AR_COVARIANCE, lag - r]
    for lag in range(1, q + 1):
        _extend(work, MA, lag, np.tanh(free[p + lag - 1]))
    work[MA, 0] = -1.0
    for lag in range(q + 1):
        work[MA, lag] = -work[MA, lag]
        work[PSI, lag] = work[MA, lag]
        for r in range(1, min(lag, p) + 1):
            work[PSI, lag] += work[AR, r] * work[PSI, lag - r]
    for lag in range(q + 1):
        work[MA_COVARIANCE, lag] = work[CROSS, lag] = 0.0
        for r in range(lag, q + 1):
            work[MA_COVARIANCE, lag] += work[MA, r] * work[MA, r - lag]
            work[CROSS, lag] += work[MA, r] * work[PSI, r - lag]
    for lag in range(m):
        work[COVARIANCE, lag] = 0.0
        for r in range(-q, q + 1):
            work[COVARIANCE, lag] += (
                inflation * work[MA_COVARIANCE, abs(r)] * work[AR_COVARIANCE, abs(lag - r)]
            )


@kernel
def innovate(
    values: np.ndarray, free: np.ndarray, p: int, q: int, years: int, work: np.ndarray, weights: np.ndarray
) -> None:
    """Fills the weights and variances for `years` years, and the innovations of `values`."""
    _covariances(free, p, q, work)
    m = max(p, q)
    mean = free[p + q] if len(free) > p + q else 0.0
    for t in range(years):
        lags = t if t < m else q
        variance = work[COVARIANCE if t < m else MA_COVARIANCE, 0]
        prediction = mean
        for lag in range(lags, 0, -1):
            s = t - lag
            covariance = work[COVARIANCE if t < m else CROSS if s < m else MA_COVARIANCE, lag]
            for further in range(lag + 1, lags + 1):
                covariance -= weights[t, further] * weights[s, further - lag] * work[VARIANCE, t - further]
            weights[t, lag] = covariance / work[VARIANCE, s]
            variance -= weights[t, lag] * covariance
            prediction += weights[t, lag] * work[INNOVATION, s]
        work[VARIANCE, t] = variance
        work[INNOVATION, t] = 0.0
        if t < len(values):
            for lag in range(1, p + 1 if t >= m else 0):
                prediction += work[AR, lag] * (values[t - lag] - mean)
            work[INNOVATION, t] = values[t] - prediction


@kernel
def scaled_residuals(
    values: np.ndarray,
    free: np.ndarray,
    p: int,
    q: int,
    work: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> float:
    """Fills `out` with residuals whose sum of squares S, which it returns, gives the likelihood.

    -2 log likelihood is n (log(2πS / n) + 1).
    """
    n = len(values)
    innovate(values, free, p, q, n, work, weights)
    determinant = 1.0
    for t in range(n):
        determinant *= work[VARIANCE, t]
    factor, total = determinant ** (1 / n), 0.0
    for t in range(n):
        out[t] = work[INNOVATION, t] * np.sqrt(factor / work[VARIANCE, t])
        total += out[t] * out[t]
    return total


@kernel
def _solve_damped(normal: np.ndarray, damping: float, system: np.ndarray) -> None:
    """Solves the damped normal equations by elimination, leaving the step in `system`'s last column."""
    k = len(normal)
    for i in range(k):
        for j in range(k + 1):
            system[i, j] = normal[i, j]
        system[i, i] += damping
    for i in range(k):
        for j in range(k, i - 1, -1):
            system[i, j] /= system[i, i]
        for row in range(k):
            if row != i:
                for j in range(k, i - 1, -1):
                    system[row, j] -= system[row, i] * system[i, j]


@kernel
def maximise(
    values: np.ndarray,
    free: np.ndarray,
    p: int,
    q: int,
    tolerance: float,
    work: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Moves `free` to the maximum likelihood by Levenberg-Marquardt, and returns -2 log likelihood.

    It stops when a step gains less than `tolerance` of that.
    """
    n, k = len(values), len(free)
    slopes, normal, system = np.empty((k + 2, n)), np.empty((k, k + 1)), np.empty((k, k + 1))
    residuals, tried, trial = slopes[k], slopes[k + 1], free.copy()
    best = scaled_residuals(values, free, p, q, work, weights, residuals)
    damping, gain = 0.01, np.inf
    for _ in range(200 if k else 0):
        for i in range(k):
            free[i] += 1e-6
            scaled_residuals(values, free, p, q, work, weights, slopes[i])
            free[i] -= 1e-6
            for t in range(n):
                slopes[i, t] = (slopes[i, t] - residuals[t]) * 1e6
        for i in range(k):
            for j in range(k + 1):
                total = 0.0
                for t in range(n):
                    total += slopes[i, t] * slopes[j, t]
                normal[i, j] = total
        gain = 0.0
        while gain == 0 and damping < 1e4:
            _solve_damped(normal, damping * best, system)
            for i in range(k):
                trial[i] = free[i] - system[i, k]
                if i < p + q:
                    trial[i] = min(max(trial[i], -LARGEST_FREE), LARGEST_FREE)
            squares = scaled_residuals(values, trial, p, q, work, weights, tried)
            if squares < best:
                gain, best, damping = n * np.log(best / squares), squares, damping / 5
                for i in range(k):
                    free[i] = trial[i]
                for t in range(n):
                    residuals[t] = tried[t]
            else:
                damping *= 8
        if gain < tolerance:
            break
    _covariances(free, p, q, work)  # leaves the coefficients of the maximum, not of the last trial
    return n * (np.log(2 * np.pi * best / n) + 1)
