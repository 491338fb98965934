"""A user's own weighting rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError
from joulecast.index.rules.base import Indicators, Weighing, WeightingRule


def rule_of(name: str, weigh: Callable[[pd.DataFrame], Any]) -> type[WeightingRule]:
    """Wraps a user's function from a frame of scores to weights as a weighting rule."""

    @dataclass(frozen=True)
    class Custom(WeightingRule):
        def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
            names = list(indicators)
            returned = weigh(pd.DataFrame(scores, columns=names, copy=True))
            try:
                weights = pd.Series(returned, names, float).to_numpy()
            except (TypeError, ValueError):
                weights = np.array([np.nan])
            if not (np.isfinite(weights).all() and weights.min() >= 0):
                raise InputError(
                    f"{name} must return a weight of 0 or more for each of its {len(names)} indicators, in "
                    f"their order or by name, not {returned!r:.60}."
                )
            return Weighing(weights, f"come from your rule, {name}")

    return Custom
