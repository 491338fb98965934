"""How far a regression may take a series: as far as its own pace, its noise and its drivers could.

A rule learnt from a few rows can feed on its own answers, or give a driver a weight that only cancels
another's. Nothing in the fit shows that, so the limits come from the data alone.
"""

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.models.drivers.training import TrainingData

NOISE = 1.5  # standard deviations of a random walk, to either side
WIDE = 4.0  # the same, for single sample paths and other values that may stray further
RECENT_YEARS = 3
FADING = 0.8  # the share of the recent pace's lead over the long-run one that is left a year later
DECLINE_FADING = 0.95  # the same for a long-run rate of decline, or one bad decade would end a series
SLACK = 1.5  # times what the drivers' yearly changes imply
PENALTIES = 10.0 ** np.arange(-6, 0.1, 0.5)
TOLERANT_YEARS = 8  # on this many years, twice the least squared error is as good as the least
SETBACK = 0.05  # a year's fall, in proportion, that needs no precedent
SMALL = 0.02  # of a series' largest value: above it moves count in proportion, and below it as amounts


def within_corridor(
    paths: np.ndarray, sample: TrainingData, levels: np.ndarray, drivers: np.ndarray, noise: float = NOISE
) -> np.ndarray:
    """Clips `paths`, by case and step, to the corridor that opens from each case's level at its origin.

    `drivers` is by case, year and driver, from the origin on.
    """
    paths = paths.clip(*_edges(sample.target, levels, sample.drivers, drivers, noise))
    if sample.signed or sample.target.min() < 0:
        return paths
    # In proportion as well, so that a fall slows as it nears 0, and a driver that takes off counts for less.
    unit, units = (_arcsinh_unit(each) for each in (sample.target, sample.drivers))
    target, starts = np.arcsinh(sample.target / unit), np.arcsinh(levels / unit)
    past, future = np.arcsinh(sample.drivers / units), np.arcsinh(drivers / units)
    edges = _edges(target, starts, past, future, noise, in_logs=True)
    return paths.clip(*(unit * np.sinh(edge.clip(-50, 50)) for edge in edges))


def shift_into_corridor(
    paths: np.ndarray, sample: TrainingData, level: float, drivers: np.ndarray
) -> np.ndarray:
    """Shifts the sample paths of one origin together, until their median lies in the corridor.

    Clipping each at its edge would narrow the bands, so only a wide corridor clips them one by one.
    """
    levels = np.array([level])
    if len(paths) == 1:
        return within_corridor(paths, sample, levels, drivers)
    middle, central = (np.median(each, axis=0, keepdims=True) for each in (paths, drivers))
    shifted = paths + within_corridor(middle, sample, levels, central) - middle
    return within_corridor(shifted, sample, levels, drivers, WIDE)


def _arcsinh_unit(values: np.ndarray) -> np.ndarray:
    largest = np.abs(values).max(axis=0)
    return SMALL * np.where(largest > 0, largest, 1.0)


def _edges(
    target: np.ndarray,
    levels: np.ndarray,
    past: np.ndarray,
    drivers: np.ndarray,
    noise: float,
    in_logs: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the lowest and the highest value that each case may take at each step."""
    changes, steps = np.diff(target), np.arange(1, drivers.shape[1])
    lasting = DECLINE_FADING if in_logs and changes.mean() < 0 else 1.0
    steady = changes.mean() * (lasting ** (steps - 1)).cumsum()
    recent = steady + (changes[-RECENT_YEARS:].mean() - changes.mean()) * (FADING ** (steps - 1)).cumsum()
    driven = SLACK * (drivers[:, 1:] - drivers[:, :1]) @ _slopes(np.diff(past, axis=0), changes)
    # Uneven rises, as in a take-off, are no sign that it could fall as far.
    above, below = changes.std(), min(changes.std(), max(-changes.min(), SETBACK if in_logs else np.inf))
    down = np.minimum(np.minimum(steady, recent).clip(max=0), driven) - noise * below * np.sqrt(steps)
    up = np.maximum(np.maximum(steady, recent).clip(min=0), driven) + noise * above * np.sqrt(steps)
    return levels[:, None] + down, levels[:, None] + up


def _slopes(inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Fits a ridge through 0, with the largest penalty that predicts unseen years about as well as any."""
    if not inputs.size:
        return np.zeros(inputs.shape[1])
    sizes = np.linalg.norm(inputs, axis=0)
    left, values, right = np.linalg.svd(ratio(inputs, sizes), full_matrices=False)
    kept = values**2 / (values**2 + PENALTIES[:, None])  # by penalty and direction
    along = left.T @ outputs
    errors = ratio(outputs - (kept * along) @ left.T, 1 - kept @ (left**2).T)
    squares = (errors**2).sum(axis=1)
    penalty = PENALTIES[squares <= (1 + (TOLERANT_YEARS / len(outputs)) ** 2) * squares.min()].max()
    return ratio((values / (values**2 + penalty) * along) @ right, sizes)
