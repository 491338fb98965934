"""A neural network with one hidden layer."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from joulecast.models.regression import Regression, fitted_rule
from joulecast.models.regression_design import Rule
from joulecast.tuners.ranges import Range


@dataclass(frozen=True, kw_only=True)
class Mlp(Regression):
    """A small neural network on the last yearly changes, or on the drivers."""

    units: PositiveInt = 8
    penalty: NonNegativeFloat = 3.0  # on squared weights; strong, because there are few years
    iterations: PositiveInt = 100

    title: ClassVar[str] = "Neural network"

    def usual_ranges(self) -> dict[str, Range]:
        return {"units": Range(2, 12, "integer"), "penalty": Range(0.1, 30, "log")}

    def learn(self, inputs: np.ndarray, outputs: np.ndarray) -> Rule:
        from sklearn.neural_network import MLPRegressor

        network = MLPRegressor(
            hidden_layer_sizes=(self.units,),
            activation="tanh",
            solver="lbfgs",
            alpha=self.penalty,
            max_iter=self.iterations,
            random_state=self.seed,
        )
        return fitted_rule(network, inputs, outputs)
