"""Combines scores and weights into an index, and splits a change in the index among its indicators.

Indicators lie along the last axis of the scores. Weights sum to 1; a matrix of them, one set a column,
gives one index for each set. The parts that `change` returns add up to the change exactly.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.lmdi import log_mean_split


class Aggregation(Protocol):
    @property
    def words(self) -> str: ...

    def __call__(self, scores: np.ndarray, weights: np.ndarray) -> np.ndarray: ...

    def change(self, before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray: ...


class WeightedSum:
    words = "the weighted sum of the scores"

    def __call__(self, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return scores @ weights

    def change(self, before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (after - before) * weights


@dataclass(frozen=True)
class GeometricMean:
    floor: float  # or one zero would erase every other indicator

    @property
    def words(self) -> str:
        return f"the weighted geometric mean of the scores, each counted as at least {self.floor:g}"

    def __call__(self, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.exp(self._logs(scores) @ weights)

    def change(self, before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return log_mean_split(*(np.exp(self._logs(scores) * weights) for scores in (before, after)))

    def _logs(self, scores: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(scores, self.floor))


class Topsis:
    """Closeness to the ideal: d⁻ / (d⁻ + d⁺), the distances to scores of all 0 and all 1.

    Only falling short of the ideal counts as distance from it, so passing it never lowers the index.
    """

    words = "the TOPSIS closeness of the weighted scores to the best on every indicator"

    def __call__(self, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
        gained, lacking = np.sqrt(self._squares(scores) @ weights**2)
        return gained / (gained + lacking)

    def change(self, before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Splits each distance's change as its squares' changes over the sum of its old and new length."""
        old, new = self._squares(before) * weights**2, self._squares(after) * weights**2
        was, now = np.sqrt(old.sum(axis=-1, keepdims=True)), np.sqrt(new.sum(axis=-1, keepdims=True))
        gained, lacking = ratio(new - old, was + now)
        mean_gained, mean_lacking = (was + now) / 2
        return (mean_lacking * gained - mean_gained * lacking) / (was.sum(axis=0) * now.sum(axis=0))

    def _squares(self, scores: np.ndarray) -> np.ndarray:
        return np.maximum(np.stack([scores, 1 - scores]), 0) ** 2


def aggregations(floor: float) -> dict[str, Aggregation]:
    return {"sum": WeightedSum(), "geometric": GeometricMean(floor), "topsis": Topsis()}
