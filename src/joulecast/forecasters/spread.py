"""How far outturns fall from a point path, judged from the model's past errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.panel import Panel

DEPTH = 25
HINDCAST_STEPS = 5


@dataclass(frozen=True, eq=False)
class Spread:
    scale: np.ndarray

    def deviations(self, rows: np.ndarray, levels: np.ndarray) -> np.ndarray:
        root = np.sqrt(4 * levels * (1 - levels))
        shape = np.sign(levels - 0.5) * 2 * np.sqrt(np.maximum(np.cos(np.arccos(root) / 3) / root - 1, 0))
        return self.scale[rows, :, None] * shape


def spread(history: Panel, point: np.ndarray, errors: np.ndarray) -> Spread:
    first = np.abs(errors[..., 0])
    weights = np.isfinite(first) * 0.9 ** np.arange(first.shape[1])
    scale = (np.nan_to_num(first) * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-300)
    steps = np.arange(1, point.shape[1] + 1)
    return Spread(scale[:, None] * np.sqrt(steps + steps**2 / 6))
