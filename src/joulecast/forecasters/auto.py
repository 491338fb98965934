"""The default forecaster."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Panel
from joulecast.forecasters.pooled_lessons import Lessons, corrected, lessons_of
from joulecast.forecasters.trend import DampedTrend

FEWEST_SERIES = 10  # with fewer, the correction gains nothing
PENALTY = 200.0  # pulls the regression towards no correction, as this many errors of zero would


@dataclass(frozen=True)
class Auto:
    """A damped trend for each series, corrected by a ridge regression on its errors across the panel.

    The regression has the inputs of `pooled_hybrid`'s trees. It is more accurate than they are, and faster.
    """

    @property
    def min_years(self) -> int:
        return DampedTrend().min_years

    def fit(self, history: Panel) -> PointFitted:
        base = DampedTrend().fit(history)
        if len(history) < FEWEST_SERIES:
            return base
        lessons = lessons_of(base)
        return corrected(base, lessons, lessons.features_now @ _robust_ridge(lessons), "A regression")


def _robust_ridge(lessons: Lessons) -> np.ndarray:
    features = lessons.features
    coefficients = np.zeros(features.shape[1])
    for _ in range(5):
        weighted = features.T * lessons.robust_weights(features @ coefficients)
        normal = weighted @ features + PENALTY * np.eye(len(coefficients))
        coefficients = np.linalg.solve(normal, weighted @ lessons.errors)
    return coefficients
