"""The least-squares support vector machine (Suykens and Vandewalle 1999)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from joulecast.models.regression import Regression
from joulecast.models.regression_design import Rule
from joulecast.tuners.ranges import Range


@dataclass(frozen=True, kw_only=True)
class Lssvm(Regression):
    """A least-squares support vector machine: kernel ridge regression with a free intercept."""

    kernel: Literal["rbf", "linear"] = "rbf"
    C: PositiveFloat = 1.0  # the weight of the squared errors, which Suykens calls γ
    gamma: PositiveFloat = 0.1  # of the rbf kernel

    @property
    def title(self) -> str:
        return "Linear LSSVM" if self.kernel == "linear" else "RBF LSSVM"

    def usual_ranges(self) -> dict[str, Range]:
        ranges = {"C": Range(1e-2, 1e3, "log")}
        return ranges | ({"gamma": Range(1e-3, 10, "log")} if self.kernel == "rbf" else {})

    def learn(self, inputs: np.ndarray, outputs: np.ndarray) -> Rule:
        from sklearn.kernel_ridge import KernelRidge

        # KernelRidge has no intercept. A second fit, to a column of ones, gives the one
        # under which the dual coefficients sum to zero.
        ridge = KernelRidge(alpha=1 / self.C, kernel=self.kernel, gamma=self.gamma)
        ridge.fit(inputs, np.column_stack([outputs, np.ones_like(outputs)]))
        of_outputs, of_ones = ridge.dual_coef_.sum(axis=0)
        intercept = of_outputs / of_ones

        def rule(rows: np.ndarray) -> np.ndarray:
            both = ridge.predict(rows.reshape(-1, rows.shape[-1]))
            return (intercept + both @ [1, -intercept]).reshape(rows.shape[:-1])

        return rule
