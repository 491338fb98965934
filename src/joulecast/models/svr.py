"""Support vector regression, the model of the IWOA paper (Sustainability 13(15), 8670)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from joulecast.core.errors import InputError
from joulecast.models.regression import DriversAs, Regression, fitted_rule
from joulecast.models.regression_design import Rule
from joulecast.tuners.ranges import Range


@dataclass(frozen=True, kw_only=True)
class Svr(Regression):
    """Support vector regression on the last yearly changes, or on the drivers.

    `protocol: printed` is the paper's: scikit-learn's LinearSVR stopped at `tol`, with C and `tol` tuned
    for mean R² over five shuffled folds. `exact` solves each fit fully and is tuned on later years only.
    """

    kernel: Literal["linear", "rbf"] = "linear"
    protocol: Literal["exact", "printed"] = "exact"
    C: PositiveFloat = 1.0
    epsilon: NonNegativeFloat = 0.0
    gamma: PositiveFloat = 0.1  # of the rbf kernel
    tol: PositiveFloat = 1e-4  # of the printed protocol

    def __post_init__(self) -> None:
        if self.protocol == "printed" and self.kernel != "linear":
            raise InputError(
                "The printed protocol is for the linear kernel. Set kernel: linear, or protocol: exact."
            )
        super().__post_init__()

    @property
    def title(self) -> str:
        if self.protocol == "printed":
            return "Linear SVR (the paper's printed protocol)"
        return "Linear SVR" if self.kernel == "linear" else "RBF SVR"

    def usual_drivers_as(self) -> DriversAs:
        if self.protocol == "printed":
            return "levels"
        return "anchored" if self.kernel == "linear" else "changes"

    def usual_ranges(self) -> dict[str, Range]:
        if self.protocol == "printed":
            return {"C": Range(1e-6, 200), "tol": Range(1e-6, 200)}
        ranges = {"C": Range(1e-3, 200, "log"), "epsilon": Range(0, 0.1)}
        return ranges | ({"gamma": Range(1e-3, 10, "log")} if self.kernel == "rbf" else {})

    def learn(self, inputs: np.ndarray, outputs: np.ndarray) -> Rule:
        if self.kernel == "linear" and self.protocol == "exact":
            return linear_rules(inputs, outputs, np.array([self.C], float), np.array([self.epsilon], float))
        from sklearn.svm import SVR, LinearSVR

        if self.kernel == "rbf":
            return fitted_rule(SVR(C=self.C, epsilon=self.epsilon, gamma=self.gamma), inputs, outputs)
        stopped = LinearSVR(C=self.C, epsilon=self.epsilon, tol=self.tol, random_state=self.seed)
        return fitted_rule(stopped, inputs, outputs)


def linear_rules(
    inputs: np.ndarray, outputs: np.ndarray, penalties: np.ndarray, epsilons: np.ndarray
) -> Rule:
    """Solves for many pairs of C and ε at once. The rule's inputs and answers are by pair first."""
    from joulecast.models.svr_solver import solve

    weights = solve(np.ascontiguousarray(inputs), outputs, penalties, epsilons)
    slopes, intercepts = weights[:, :-1], weights[:, -1]
    return lambda rows: (np.einsum("c...k,ck->c...", rows, slopes).T + intercepts).T
