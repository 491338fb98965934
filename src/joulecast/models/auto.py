"""The default forecaster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from joulecast.core.arrays import codes_of
from joulecast.core.constants import CORRECTION, TREND
from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Panel
from joulecast.models.base import LinkContext, Model
from joulecast.models.drivers.elasticity import Elasticity
from joulecast.models.drivers.training import DriverFitted, TrainingData
from joulecast.models.drivers.weighted_sum import with_weighted_sums
from joulecast.models.firm import FirmCourses
from joulecast.models.residuals import ResidualTrainingSet, corrected, residual_training_set
from joulecast.models.takeoff.adoption import Adoptions
from joulecast.models.takeoff.model import TakeOffs
from joulecast.models.trend import DampedTrend

FEW_SERIES, ENOUGH_SERIES = 5, 10  # the correction gains nothing on few, and fades in between the two
ROUNDS = 5  # of reweighting


@dataclass(frozen=True)
class Auto(Model):
    """A damped trend for each series, corrected by a ridge regression on its errors across the panel.

    The regression has the inputs of `pooled_hybrid`'s trees. It is more accurate than they are, and faster.
    A series that looks like a technology taking off is then moved towards the course of such technologies,
    and a technology's share follows an S-curve.
    """

    uses_drivers: ClassVar[bool] = True
    general_purpose: ClassVar[bool] = True

    @property
    def min_years(self) -> int:
        return DampedTrend().min_years

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> DriverFitted:
        context = context or LinkContext()
        fitted = Elasticity(context.elasticities, context.leans).fit_drivers(samples)
        return fitted if context.elasticities else with_weighted_sums(samples, fitted, context.weights)

    def fit(self, history: Panel) -> PointFitted:
        fitted = TakeOffs(history, FirmCourses(history, self._corrected_trend(history)))
        return Adoptions(history, fitted) if history.adopting.any() else fitted

    def _corrected_trend(self, history: Panel) -> PointFitted:
        base = DampedTrend(TREND.memory).fit(history)
        trust = min((len(history) - FEW_SERIES) / (ENOUGH_SERIES - FEW_SERIES), 1)
        if trust <= 0:
            return base
        training = residual_training_set(base)
        names = codes_of(key.series for key in history.keys)
        return corrected(base, training, trust * _expected_errors(training, names), "A regression")


def _expected_errors(training: ResidualTrainingSet, names: np.ndarray) -> np.ndarray:
    """Predicts the trend's errors by a robust ridge regression, with an intercept for each series name."""
    features, groups = training.features, names[training.rows]
    slopes, intercepts = np.zeros(features.shape[1]), np.zeros(names.max() + 1)
    for _ in range(ROUNDS):
        weights = training.robust_weights(features @ slopes + intercepts[groups])
        weighted = features.T * weights
        normal = weighted @ features + CORRECTION.penalty * np.eye(len(slopes))
        slopes = np.linalg.solve(normal, weighted @ (training.errors - intercepts[groups]))
        residuals = np.bincount(groups, weights * (training.errors - features @ slopes), len(intercepts))
        intercepts = residuals / (np.bincount(groups, weights, len(intercepts)) + CORRECTION.penalty)
    return training.states @ slopes + intercepts[names, None]
