"""Arithmetic on arrays that hold NaN and zeros."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def changes_of(windows: np.ndarray) -> np.ndarray:
    """Returns the change from each value to the next in time, for values that come newest first."""
    return windows[..., :-1] - windows[..., 1:]


def known_mean(values: np.ndarray, memory: float = 1.0) -> np.ndarray:
    """Averages along the last axis with weights `memory ** age`, leaving out NaN. It is 0 if all are NaN."""
    known = ~np.isnan(values)
    weights = memory ** np.arange(values.shape[-1])[:, None]
    return ratio(np.where(known, values, 0.0) @ weights, known @ weights)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divides, and gives 0 where `bottom` is 0."""
    return top / np.where(bottom == 0, np.inf, bottom)


def log_odds(shares: np.ndarray) -> np.ndarray:
    """Returns the log odds of fractions, which count as no nearer to 0 or 1 than a billionth."""
    shares = shares.clip(1e-9, 1 - 1e-9)
    return np.log(shares / (1 - shares))


def share_of_odds(odds: np.ndarray) -> np.ndarray:
    """Turns log odds back into fractions."""
    return (1 + np.tanh(odds / 2)) / 2


def codes_of(labels: Iterable[str]) -> np.ndarray:
    """Numbers the distinct labels from 0 upwards."""
    return pd.factorize(np.array(list(labels), object))[0]


def last_true(marks: np.ndarray) -> np.ndarray:
    """Returns the column of each row's last True, or the last column if it has none."""
    return marks.shape[1] - 1 - marks[:, ::-1].argmax(axis=1)


def neighbours(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns each cell's nearest columns with a value on either side, or one past the edge if there is
    none."""
    known, columns = ~np.isnan(values), np.arange(values.shape[1])
    earlier = np.maximum.accumulate(np.where(known, columns, -1), axis=1)
    later = np.minimum.accumulate(np.where(known, columns, len(columns))[:, ::-1], axis=1)[:, ::-1]
    return earlier, later


def known_quantile(values: np.ndarray, level: float = 0.5) -> np.ndarray:
    """Takes a quantile along the last axis, leaving out NaN. numpy's own is far slower, going row by row."""
    places = ((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1).clip(min=0) * level
    ordered = np.sort(values, axis=-1)
    low, high = (np.take_along_axis(ordered, side(places).astype(int), -1) for side in (np.floor, np.ceil))
    return (low + high)[..., 0] / 2


def without_residue(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Sets to 0 the traces that rounding and solvers leave in series of these sizes."""
    return np.where(np.abs(values) < 1e-7 * sizes, 0.0, values)
