"""How far a series that has collapsed, or run out, may come back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.constants import SPREAD
from joulecast.core.panel import Panel


@dataclass(frozen=True, eq=False)
class Recovery:
    """Limits to the bands of series that cannot be negative. Arrays are by row and step."""

    rebound: np.ndarray  # what one that has just collapsed may regain, whatever its errors at its new size
    headroom: np.ndarray  # from the point path up to its old peak
    held: np.ndarray  # the share of a rise past that peak that is taken off: all of it, from zero
    spent: np.ndarray  # at zero now, and in the forecast

    @classmethod
    def of(cls, history: Panel, point: np.ndarray, last_error: np.ndarray) -> Recovery:
        floored, peak = history.bounds[:, :1] >= 0, np.nanmax(history.values, axis=1, keepdims=True)
        level, before = history.aligned[:, -1:], history.aligned[:, -2:][:, :1]
        fall = floored * np.nan_to_num(np.minimum(-last_error, before - level)).clip(min=0)
        height = ratio(np.fmax(point, level), SPREAD.far_below * peak).clip(0, 1)
        return cls(
            fall * ratio(fall, fall + np.abs(level)),
            (peak - point).clip(min=0),
            (floored & (peak > 0)) * (1 - height**2),
            floored & (level == 0) & (point == 0),
        )

    def adjust(self, deviations: np.ndarray, rows: np.ndarray, shape: np.ndarray, levels: np.ndarray) -> None:
        """Changes `deviations`, by row, step and level. `shape` holds those of a scale of 1."""
        back = np.flatnonzero(self.rebound[rows, 0] > 0)
        regained = self.rebound[rows[back], :, None] * np.tanh(shape.clip(min=0))
        deviations[back] = np.sign(shape) * np.sqrt(deviations[back] ** 2 + regained**2)
        far = np.flatnonzero(self.held[rows].any(axis=1))
        excess = (deviations[far] - self.headroom[rows[far], :, None]).clip(min=0)
        deviations[far] -= self.held[rows[far], :, None] * excess
        deviations[self.spent[rows]] *= levels > SPREAD.stays_spent
