"""The ARIMA-XGBoost hybrid of Li & Zhang (2018, Energies 11(7), 1687).

XGBoost learns ARIMA's one-step residual from the residuals before it. The forecast is ARIMA's plus the
predicted residual, which is fed back as a lag beyond one step.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, NonNegativeFloat, PositiveInt

from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Key, Panel
from joulecast.core.progress import steps
from joulecast.core.settings import field_values
from joulecast.core.words import count
from joulecast.models.arima import Arima
from joulecast.models.corridor import WIDE, within_corridor
from joulecast.models.drivers.training import TrainingData
from joulecast.models.regression import FEWEST_ROWS
from joulecast.models.regression_design import DECIMALS
from joulecast.tuners.ranges import Range

NEGLIGIBLE = 1e-9  # residuals below this share of a series' size are rounding


def _usual_ranges() -> dict[str, Range]:
    return {"depth": Range(1, 4, "integer"), "learning_rate": Range(0.005, 0.3, "log")}


@dataclass(frozen=True)
class Hybrid(Arima):
    """ARIMA, plus XGBoost on that series' own residuals (Li and Zhang 2018)."""

    lags: PositiveInt = 3
    trees: PositiveInt = 100
    depth: PositiveInt = 2
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.05
    reg_lambda: NonNegativeFloat = 1.0
    gamma: NonNegativeFloat = 0.0
    ranges: Mapping[str, Range] = field(default_factory=_usual_ranges)

    @property
    def search_ranges(self) -> Mapping[str, Range]:
        return self.ranges

    def fit(self, history: Panel) -> HybridFit:  # type: ignore[override]
        return HybridFit(history, self, super().fit(history))

    def learn(self, residuals: np.ndarray) -> ResidualModel:
        import xgboost

        spread = residuals.std() or np.abs(residuals).max() or 1.0
        rows = sliding_window_view((residuals / spread).round(DECIMALS), self.lags + 1)
        table = xgboost.DMatrix(rows[:, :-1], rows[:, -1], nthread=1)
        settings = {
            "max_depth": self.depth,
            "eta": self.learning_rate,
            "lambda": self.reg_lambda,
            "gamma": self.gamma,
        }
        booster = xgboost.Booster({**settings, "tree_method": "exact", "nthread": 1}, [table])
        for tree in range(self.trees):  # `xgboost.train` spends as long again on its callbacks
            booster.update(table, tree)
        return ResidualModel(booster, spread)


@dataclass(frozen=True)
class ResidualModel:
    booster: Any
    spread: float

    def predict(self, recent: np.ndarray, horizon: int) -> np.ndarray:
        """Predicts residuals by case and step, from each case's latest ones."""
        lags = recent.shape[1]
        scaled = np.pad((recent / self.spread).round(DECIMALS), ((0, 0), (0, horizon)))
        for step in range(horizon):
            scaled[:, lags + step] = self.booster.inplace_predict(scaled[:, step : step + lags].copy())
        return scaled[:, lags:] * self.spread


@dataclass(frozen=True, eq=False)
class HybridFit(PointFitted):
    model: Hybrid
    arima: PointFitted

    @cached_property
    def residuals(self) -> dict[int, np.ndarray]:
        """These are ARIMA's one-step errors, oldest first, for each row that has enough to learn from."""
        values = self.history.aligned
        errors = values - self.arima.hindcast(1, values.shape[1])[:, ::-1, 0]
        known = {row: each[~np.isnan(each)] for row, each in enumerate(errors)}
        return {
            row: each
            for row, each in known.items()
            if len(each) >= self.model.lags + FEWEST_ROWS
            and np.abs(each).max() > NEGLIGIBLE * np.nanmax(np.abs(values[row]))
        }

    @cached_property
    def residual_models(self) -> dict[int, ResidualModel]:
        return {
            row: self.model.learn(self.residuals[row])
            for row in steps(list(self.residuals), "Fitting XGBoost")
        }

    def predict(self, horizon: int) -> np.ndarray:
        paths = self.arima.predict(horizon).copy()
        samples, no_drivers = TrainingData.each_of(self.history), np.empty((1, horizon + 1, 0))
        for row, trees in self.residual_models.items():
            path = paths[row] + trees.predict(self.residuals[row][None, -self.model.lags :], horizon)
            # Trees and ARIMA cannot feed a rise on itself, but a fall would run straight on to 0.
            within = within_corridor(path, samples[row], samples[row].target[-1:], no_drivers, WIDE)
            paths[row] = np.maximum(path, within)[0]
        return paths

    def hindcast(self, horizon: int, depth: int) -> np.ndarray:
        """XGBoost memorises its few rows, so the later half of them is predicted by a fit that left them out.
        Earlier origins have ARIMA alone."""
        paths, lags = self.arima.hindcast(horizon, depth).copy(), self.model.lags
        for row in steps(list(self.residuals), "Checking XGBoost"):
            residuals = self.residuals[row]
            left_out = min(depth, (len(residuals) - lags) // 2)
            recent = sliding_window_view(residuals[:-1], lags)[::-1][:left_out]
            paths[row, :left_out] += self.model.learn(residuals[:-left_out]).predict(recent, horizon)
        return paths

    def fitted_values(self) -> Sequence[np.ndarray]:
        """These include XGBoost's fit to the residuals that it learnt from, as the paper shows them."""
        values, lags = [each.copy() for each in self.arima.fitted_values()], self.model.lags
        for row, trees in self.residual_models.items():
            recent = sliding_window_view(self.residuals[row][:-1], lags)
            values[row][-len(recent) :] += trees.predict(recent, 1)[:, 0]
        return values

    def optimism(self) -> np.ndarray:
        return self.arima.optimism()

    def summaries(self) -> Mapping[Key, ModelSummary]:
        shared = {each.name for each in fields(Arima)} | {"ranges"}
        settings = {name: value for name, value in field_values(self.model).items() if name not in shared}
        summaries = {}
        for key, arima in self.arima.summaries().items():
            if self.history.rows[key] in self.residuals:
                words = f"XGBoost corrects it from the last {count(self.model.lags, 'residual')}."
                summaries[key] = ModelSummary(f"{arima.words} {words}", {**arima.parameters, **settings})
            else:
                summaries[key] = ModelSummary(
                    f"{arima.words} XGBoost has too few residuals to learn from.", arima.parameters
                )
        return summaries
