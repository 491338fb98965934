"""Models that take the months as they are. On yearly data their season is one step long."""

import warnings
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Panel
from joulecast.models.arima import Arima, Order
from joulecast.models.base import Model
from joulecast.models.projected import REFITS, Projected

SeasonLength = Annotated[int, Field(ge=1, le=12)]  # a run in months or quarters sets it


@dataclass(frozen=True)
class SeasonalNaive(Model):
    """Every month equals the same month of the last year."""

    season_length: SeasonLength = 1

    pools_series: ClassVar[bool] = False

    @property
    def min_years(self) -> int:
        return max(self.season_length, 2)

    def fit(self, history: Panel) -> Projected:
        summary = ModelSummary("The last year is repeated.")
        return Projected(history, self._project, self.season_length, lambda _: summary)

    def _project(self, values: np.ndarray, horizon: int) -> np.ndarray:
        return values[:, np.arange(horizon) % self.season_length - self.season_length]


@dataclass(frozen=True)
class Sarima(Model):
    """Seasonal ARIMA, fitted by statsmodels. The default is Box and Jenkins's airline model."""

    order: Order = (0, 1, 1)  # p, d, q
    seasonal_order: Order = (0, 1, 1)  # P, D, Q
    season_length: SeasonLength = 1

    pools_series: ClassVar[bool] = False

    @property
    def min_years(self) -> int:
        if self.season_length == 1:
            return Arima.min_years
        return sum(self.order) + self.season_length * max(sum(self.seasonal_order), 1) + 3

    def fit(self, history: Panel) -> PointFitted:
        if self.season_length == 1:
            return Arima(order=None if self.order == Sarima.order else self.order).fit(history)
        orders = "".join(f"({','.join(map(str, each))})" for each in (self.order, self.seasonal_order))
        summary = ModelSummary(
            f"SARIMA{orders}[{self.season_length}].",
            {"order": list(self.order), "seasonal_order": list(self.seasonal_order)},
        )
        return Projected(history, self._project, self.min_years, lambda _: summary, REFITS)

    def _project(self, aligned: np.ndarray, horizon: int) -> np.ndarray:
        return np.array([self._path(row[~np.isnan(row)], horizon) for row in aligned])

    def _path(self, values: np.ndarray, horizon: int) -> np.ndarray:
        """The differences are taken here, which halves the state that statsmodels has to filter."""
        from scipy.signal import lfilter, lfiltic

        differences = np.ones(1)
        for lag in [1] * self.order[1] + [self.season_length] * self.seasonal_order[1]:
            differences = np.convolve(differences, [1, *[0] * (lag - 1), -1])
        changes = np.convolve(values, differences, "valid")
        # As in Hyndman and Khandakar's procedure, a series that is differenced twice gets no constant.
        mean = changes.mean() * (self.order[1] + self.seasonal_order[1] < 2)
        future, spread = np.full(horizon, mean), np.sqrt(np.mean((changes - mean) ** 2))
        if spread > 1e-10 * np.abs(values).max():
            future += spread * self._arma(((changes - mean) / spread).round(9), horizon)
        return lfilter([1], differences, future, zi=lfiltic([1], differences, values[::-1]))[0]

    def _arma(self, changes: np.ndarray, horizon: int) -> np.ndarray:
        from statsmodels.tsa.statespace.sarimax import SARIMAX

        (p, _, q), (seasonal_p, _, seasonal_q) = self.order, self.seasonal_order
        if not p + q + seasonal_p + seasonal_q:
            return np.zeros(horizon)
        seasonal = (seasonal_p, 0, seasonal_q, self.season_length)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of starting values that it replaces itself
            try:
                model = SARIMAX(changes, order=(p, 0, q), seasonal_order=seasonal, concentrate_scale=True)
                return model.fit(disp=False, cov_type="none", low_memory=True).forecast(horizon)
            except (ValueError, np.linalg.LinAlgError):
                return np.full(horizon, np.nan)
