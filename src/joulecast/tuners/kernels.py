"""The loops that run once a generation. Points are indexed by run, member and coordinate."""

import numpy as np

from joulecast.core.compiled import kernel


@kernel
def _within(value: float, low: float, high: float) -> float:
    raised = value if value > low else low  # NaN goes to the lower end
    return raised if raised < high else high


@kernel
def clipped(points: np.ndarray, count: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Returns a copy of each run's first `count` points, one a row, held inside the box."""
    runs, _, size = points.shape
    rows = np.empty((runs * count, size))
    for run in range(runs):
        for member in range(count):
            for j in range(size):
                rows[run * count + member, j] = _within(points[run, member, j], low[j], high[j])
    return rows


@kernel
def record(
    points: np.ndarray,
    found: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    best: np.ndarray,
    curve: np.ndarray,
    spent: int,
) -> np.ndarray:
    """Updates each run's best point and curve. Returns values by run and member, inf for NaN or untried."""
    runs, members, size = points.shape
    count = len(found) // runs
    values = np.full((runs, members), np.inf)
    for run in range(runs):
        lowest = curve[run, spent - 1] if spent else np.inf
        winner = -1 if spent else 0
        for member in range(count):
            value = found[run * count + member]
            if not np.isnan(value):
                values[run, member] = value
            if value < lowest:
                lowest, winner = value, member
            curve[run, spent + member] = lowest
        if winner >= 0:
            for j in range(size):
                best[run, j] = _within(points[run, winner, j], low[j], high[j])
    return values


@kernel
def move_whales(
    whales: np.ndarray, best: np.ndarray, a: float, draws: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Returns the whales' next positions. `draws` holds four uniform numbers for each whale."""
    runs, members, size = whales.shape
    moved = np.empty_like(whales)
    for run in range(runs):
        for i in range(members):
            leader = -1
            if draws[run, i, 0] < 0.5:
                step, reach = a * (1 - 2 * draws[run, i, 1]), 2 * draws[run, i, 2]  # -A and C
                if abs(step) >= 1:
                    leader = int(draws[run, i, 3] * members)
            else:
                turn = 2 * draws[run, i, 1] - 1
                step, reach = np.exp(turn) * np.cos(2 * np.pi * turn), 1.0
            centre = best[run] if leader < 0 else whales[run, leader]
            for j in range(size):
                position = centre[j] + step * abs(reach * centre[j] - whales[run, i, j])
                moved[run, i, j] = _within(position, low[j], high[j])
    return moved
