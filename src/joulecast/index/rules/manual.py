"""Weights that the study states, beside each indicator or in one mapping."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from joulecast.core.errors import InputError, unknown
from joulecast.core.words import listing
from joulecast.index.rules.base import Indicators, Weighing, WeightingRule
from joulecast.index.spec import as_written


@dataclass(frozen=True)
class Manual(WeightingRule):
    """The weights that you state, rescaled to sum to 1."""

    reads_data: ClassVar[bool] = False

    weights: dict[str, float] = field(default_factory=dict)  # wins over an indicator's own `weight`

    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        for name in self.weights:
            if name not in indicators:
                raise unknown("indicator in index.weights:", name, indicators)
        stated = {name: each.weight for name, each in indicators.items() if each.weight is not None}
        stated |= self.weights
        if lacking := [name for name in indicators if name not in stated]:
            example = as_written({"name": "manual", "weights": dict.fromkeys(indicators, 1) | stated})
            raise InputError(
                f"index=manual needs a weight for {listing(lacking)}. Add 'weight' to each indicator, "
                f"or write:\n  index: {example}"
            )
        for name, weight in stated.items():
            if not (math.isfinite(weight) and weight >= 0):
                raise InputError(f"The weight of {name} is {weight}. Give a finite number, 0 or more.")
        total = sum(stated.values())
        rescaled = f"The stated weights sum to {total:g}, so each was divided by that."
        cautions = () if math.isclose(total, 1) else (rescaled,)
        return Weighing(np.array([stated[name] for name in indicators]), "are stated in the study", cautions)
