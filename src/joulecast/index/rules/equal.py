"""Equal weights, for each indicator or for each dimension."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from joulecast.core.errors import InputError
from joulecast.index.rules.base import Indicators, Weighing, WeightingRule, dimensions


@dataclass(frozen=True)
class Equal(WeightingRule):
    """The same weight for each indicator, or for each dimension."""

    reads_data: ClassVar[bool] = False

    by_dimension: bool = False

    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        weights = np.ones(len(indicators))
        if not self.by_dimension:
            return Weighing(weights, "are equal")
        groups = dimensions(indicators)
        if not groups:
            raise InputError(
                "'by_dimension' needs dimensions, as in {better: lower, dimension: Environment}."
            )
        for members in groups.values():
            weights[members] /= len(members)
        return Weighing(weights, "are equal for each dimension, and equal within it")
