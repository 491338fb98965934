"""XGBoost on a base model's out-of-sample errors, across all the series of a panel."""

from dataclasses import dataclass, field

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.forecaster import PointFitted
from joulecast.core.panel import Panel
from joulecast.models.base import Model
from joulecast.models.residuals import ResidualTrainingSet, corrected, residual_training_set
from joulecast.models.trend import DampedTrend

LEAST_LEAF_WEIGHT = 20
DIGITS = 4  # kept of each input, so that a change of unit cannot move a split


@dataclass(frozen=True)
class PooledHybrid(Model):
    """The damped trend, plus XGBoost on its out-of-sample errors in all series.

    One series has a few dozen errors, and trees fitted to them learn noise. A panel has thousands.
    """

    base: DampedTrend = field(default_factory=DampedTrend)
    trees: int = 40
    depth: int = 3
    learning_rate: float = 0.07
    penalty: float = 300.0  # pulls each leaf towards no correction, as this many errors of zero would

    def __post_init__(self) -> None:
        for name in ("trees", "depth", "learning_rate", "penalty"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name} is {getattr(self, name)}. Give a number above 0.")

    @property
    def min_years(self) -> int:
        return self.base.min_years

    def fit(self, history: Panel) -> PointFitted:
        base = self.base.fit(history)
        training = residual_training_set(base)
        if training.weights.sum() < 2 * LEAST_LEAF_WEIGHT:  # no tree could split
            return base
        return corrected(base, training, self._expected_errors(_canonical(training)), "XGBoost trained")

    def _expected_errors(self, training: ResidualTrainingSet) -> np.ndarray:
        import xgboost

        def slope_and_curvature(fitted: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
            weights = training.robust_weights(fitted)
            return weights * (fitted - training.errors), weights

        settings = {
            "max_depth": self.depth,
            "eta": self.learning_rate,
            "lambda": self.penalty,
            "min_child_weight": LEAST_LEAF_WEIGHT,
            "max_bin": 32,
            "base_score": 0,
            "nthread": 1,
        }
        table = xgboost.DMatrix(training.features, nthread=1)
        booster = xgboost.train(settings, table, self.trees, obj=slope_and_curvature)
        return booster.inplace_predict(training.states[:, 0]).astype(float)[:, None]


def _canonical(training: ResidualTrainingSet) -> ResidualTrainingSet:
    """Rounds the training set and sorts it by value, so that neither units nor names reach the trees."""
    lines = np.column_stack([training.features, training.errors, training.weights]).round(DIGITS)
    order = np.lexsort(lines.T)
    lines, rows, now = lines[order], training.rows[order], training.states[:, :1].round(DIGITS)
    return ResidualTrainingSet(lines[:, :-2], lines[:, -2], lines[:, -1], rows, now, training.scales)
