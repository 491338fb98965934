"""A weighted mean of other forecasters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.forecaster import Account, PointFitted, PointForecaster
from joulecast.core.panel import Key, Panel


@dataclass(frozen=True)
class Combination:
    members: tuple[Any, ...] = ("auto", "arima", "theta")  # anything that `forecaster` accepts
    weights: tuple[float, ...] | None = None  # rescaled to sum to 1; equal by default
    seed: int = 0

    def __post_init__(self) -> None:
        weights = np.array(self.weights or np.ones(len(self.members)), float)
        if len(weights) != len(self.models) or not (np.all(weights >= 0) and 0 < weights.sum() < np.inf):
            raise InputError("A combination needs members and, if any weights, one of 0 or more for each.")

    @cached_property
    def models(self) -> list[PointForecaster]:
        from joulecast.forecasters.registry import make_forecaster  # the table lists this class too

        return [make_forecaster(member, self.seed) for member in self.members]

    @property
    def min_years(self) -> int:
        return max(model.min_years for model in self.models)

    def fit(self, history: Panel) -> "CombinationFit":
        weights = np.array(self.weights or np.ones(len(self.members)), float)
        return CombinationFit(history, [model.fit(history) for model in self.models], weights / weights.sum())


@dataclass(frozen=True, eq=False)
class CombinationFit(PointFitted):
    members: list[PointFitted]
    weights: np.ndarray

    def predict(self, horizon: int) -> np.ndarray:
        return np.average([member.predict(horizon) for member in self.members], 0, self.weights)

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        return np.average([member.hindcast(horizon, depth) for member in self.members], 0, self.weights)

    def optimism(self) -> np.ndarray:
        return np.average([member.optimism() for member in self.members], 0, self.weights)

    def accounts(self) -> Mapping[Key, Account]:
        by_member = [member.accounts() for member in self.members]

        def account(key: Key) -> Account:
            parts = [(w, own.get(key, Account(""))) for w, own in zip(self.weights, by_member, strict=True)]
            return Account(
                "A weighted mean. " + " ".join(f"{weight:.0%}: {part.words}" for weight, part in parts),
                {"members": [{"weight": float(weight), **part.parameters} for weight, part in parts]},
            )

        return {key: account(key) for key in self.history.keys}
