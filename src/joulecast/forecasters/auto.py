"""The default forecaster."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Panel
from joulecast.forecasters.pooled_lessons import Lessons, corrected, lessons_of
from joulecast.forecasters.trend import DampedTrend
from joulecast.forecasters.trend_pace import codes_of

FEWEST_SERIES = 10  # with fewer, the correction gains nothing
ROUNDS = 5  # of reweighting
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
        names = codes_of(key.series for key in history.keys)
        return corrected(base, lessons, _expected_errors(lessons, names), "A regression")


def _expected_errors(lessons: Lessons, names: np.ndarray) -> np.ndarray:
    """A robust ridge regression, with slopes for the whole panel and an intercept for each series name."""
    features, groups = lessons.features, names[lessons.rows]
    slopes, intercepts = np.zeros(features.shape[1]), np.zeros(names.max() + 1)
    for _ in range(ROUNDS):
        weights = lessons.robust_weights(features @ slopes + intercepts[groups])
        weighted = features.T * weights
        normal = weighted @ features + PENALTY * np.eye(len(slopes))
        slopes = np.linalg.solve(normal, weighted @ (lessons.errors - intercepts[groups]))
        left = np.bincount(groups, weights * (lessons.errors - features @ slopes), len(intercepts))
        intercepts = left / (np.bincount(groups, weights, len(intercepts)) + PENALTY)
    return lessons.features_now @ slopes + intercepts[names]
