"""A random forest (Breiman 2001)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from joulecast.models.regression import Regression, fitted_rule
from joulecast.models.regression_design import Rule
from joulecast.tuners.ranges import Range


@dataclass(frozen=True, kw_only=True)
class Forest(Regression):
    """A random forest on the last yearly changes, or on the drivers."""

    trees: PositiveInt = 50
    depth: PositiveInt = 3
    leaf: PositiveInt = 2  # fewest years in a leaf

    title: ClassVar[str] = "Random forest"

    def usual_ranges(self) -> dict[str, Range]:
        return {"depth": Range(1, 4, "integer"), "leaf": Range(1, 4, "integer")}

    def learn(self, inputs: np.ndarray, outputs: np.ndarray) -> Rule:
        from sklearn.ensemble import RandomForestRegressor

        forest = RandomForestRegressor(
            self.trees, max_depth=self.depth, min_samples_leaf=self.leaf, random_state=self.seed
        )
        return fitted_rule(forest, inputs, outputs)
