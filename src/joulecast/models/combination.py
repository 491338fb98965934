"""A weighted mean of other forecasters."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.forecaster import GrowthDoubt, ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.models.base import LinkContext, Model
from joulecast.models.drivers.blend import Blend, WithoutDrivers, mean_summary
from joulecast.models.drivers.training import DriverFitted, TrainingData


@dataclass(frozen=True)
class WeightedMean(Model):
    members: tuple[Any, ...] = ("auto", "arima", "theta")  # anything that `forecaster` accepts
    weights: tuple[float, ...] | None = None  # rescaled to sum to 1; equal by default
    seed: int = 0

    def __post_init__(self) -> None:
        weights = self.weights or [1.0] * len(self.members)
        if len(weights) != len(self.models) or not (0 < sum(weights) < np.inf and min(weights) >= 0):
            raise InputError("A combination needs members and, if any weights, one of 0 or more for each.")

    @property
    @abstractmethod
    def models(self) -> Sequence[Model]:
        """Returns the members as models. registry.py builds them, since it knows their names."""

    @property
    def shares(self) -> np.ndarray:
        weights = np.array(self.weights or np.ones(len(self.members)), float)
        return weights / weights.sum()

    @property
    def min_years(self) -> int:
        return max(model.min_years for model in self.models)

    @property
    def uses_drivers(self) -> bool:
        return any(model.uses_drivers for model in self.models)

    @property
    def named_series(self) -> Collection[str]:
        return [name for model in self.models for name in model.named_series]

    def fit_drivers(
        self, samples: Sequence[TrainingData], context: LinkContext | None = None
    ) -> DriverFitted:
        """A member that cannot use drivers forecasts the target from its own past."""
        assert context and context.history
        members = [
            model.fit_drivers(samples, context)
            if model.uses_drivers
            else WithoutDrivers(model, context.history, samples)
            for model in self.models
        ]
        return Blend(members, self.shares)

    def fit(self, history: Panel) -> "CombinationFit":
        return CombinationFit(history, [model.fit(history) for model in self.models], self.shares)


@dataclass(frozen=True, eq=False)
class CombinationFit(PointFitted):
    members: list[PointFitted]
    weights: np.ndarray

    def predict(self, horizon: int) -> np.ndarray:
        return np.average([member.predict(horizon) for member in self.members], 0, self.weights)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return np.average([member.hindcast(horizon, depth) for member in self.members], 0, self.weights)

    def fitted_values(self) -> Sequence[np.ndarray]:
        by_row = zip(*(member.fitted_values() for member in self.members), strict=True)
        return [np.average(values, 0, self.weights) for values in by_row]

    def optimism(self) -> np.ndarray:
        return np.average([member.optimism() for member in self.members], 0, self.weights)

    def growth_doubt(self, horizon: int) -> GrowthDoubt | None:
        """Takes the doubt of the first member that has any, scaled by that member's weight."""
        for member, weight in zip(self.members, self.weights, strict=True):
            if doubt := member.growth_doubt(horizon):
                return replace(doubt, weights=weight * doubt.weights)
        return None

    def rigidity(self) -> Mapping[Key, float]:
        by_member = [member.rigidity() for member in self.members]
        return {key: self.weights @ [each.get(key, 0.0) for each in by_member] for key in self.history.keys}

    def summaries(self) -> Mapping[Key, ModelSummary]:
        by_member = [member.summaries() for member in self.members]
        return {
            key: mean_summary([each.get(key, ModelSummary("")) for each in by_member], self.weights)
            for key in self.history.keys
        }
