"""The two steps of the test functions in which numpy is slow."""

import math

import numpy as np

from joulecast.core.compiled import kernel

_SINE_SERIES = tuple((-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(11))[::-1]


@kernel
def sin_pi_squared(x: np.ndarray) -> np.ndarray:
    """Returns sin²(πx) to full precision. The series vectorises, so it is twenty times as fast as `sin`."""
    flat = x.ravel()
    squares = np.empty_like(flat)
    for i in range(len(flat)):
        near = flat[i] - np.rint(flat[i])
        total = 0.0
        for coefficient in _SINE_SERIES:
            total = total * (near * near) + coefficient
        squares[i] = (total * near) ** 2
    return squares.reshape(x.shape)


@kernel
def shifted_columns(points: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Returns `(points - offset).T`, laid out so that sums over coordinates add whole rows."""
    x = np.empty((points.shape[1], points.shape[0]))
    for j in range(x.shape[0]):
        for p in range(x.shape[1]):
            x[j, p] = points[p, j] - offset[j]
    return x
