"""PCA weights: an indicator counts for the share of its variance that the leading components explain.

That share is the sum of its squared loadings, so it is never negative and no rotation changes it.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from joulecast.core.words import count
from joulecast.index.rules.base import Indicators, Weighing, WeightingRule


@dataclass(frozen=True)
class Pca(WeightingRule):
    """The sum of an indicator's squared loadings on the leading principal components."""

    components: Annotated[int, Field(ge=1)] | None = None  # those with an eigenvalue of 1 or more if None

    def weigh(self, scores: np.ndarray, indicators: Indicators) -> Weighing:
        variances, vectors = np.linalg.eigh(np.atleast_2d(np.corrcoef(scores.T)))
        least = variances[-min(self.components, len(variances))] if self.components else 1.0
        kept = variances >= least - 1e-9  # tied components have no order, so they stay or go together
        explained = float(variances[kept].sum() / variances.sum())
        return Weighing(
            vectors[:, kept] ** 2 @ variances[kept],
            f"are the squared loadings on {count(int(kept.sum()), 'principal component')}, "
            f"explaining {explained:.0%} of the variance",
            facts={"components": int(kept.sum()), "variance_explained": explained},
        )
