"""CRITIC weights: an indicator counts for more the more it varies and the less it repeats the others.

The weight of indicator j is proportional to sd_j × Σ_k (1 − r_jk), with r the Pearson correlation.
"""

from dataclasses import dataclass

import numpy as np

from joulecast.index.rules.base import Indicators, Weighing, WeightingRule


@dataclass(frozen=True)
class Critic(WeightingRule):
    """An indicator's standard deviation, times the sum of 1 − r with the others."""

    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        conflict = (1 - np.atleast_2d(np.corrcoef(scores.T))).sum(axis=0)
        if conflict.max() < 1e-9:
            return Weighing(np.ones(len(indicators)), "are equal, since CRITIC finds every indicator alike")
        words = "come from CRITIC: each indicator's spread times its disagreement with the others"
        return Weighing(scores.std(axis=0) * conflict, words)
