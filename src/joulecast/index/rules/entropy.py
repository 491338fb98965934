"""Entropy weights: an indicator counts for more the less evenly its scores are spread.

With shares s = z / Σz over n observations, H = −Σ s ln s / ln n, and the weight is proportional to 1 − H
(Li & Zhang 2018, doi:10.3390/en11071687).
"""

from dataclasses import dataclass

import numpy as np

from joulecast.index.rules.base import Indicators, Weighing, WeightingRule


@dataclass(frozen=True)
class Entropy(WeightingRule):
    """An indicator's weight is 1 less the entropy of its scores."""

    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        shares = scores / scores.sum(axis=0)
        logs = np.log(np.where(shares > 0, shares, 1))  # 0 ln 0 = 0
        entropy = -(shares * logs).sum(axis=0) / np.log(len(scores))
        return Weighing(1 - entropy, "come from the entropy of each indicator's scores")
