"""ARIMAX: a regression of the target on its drivers, with ARIMA(p,1,q) errors and a drift."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from joulecast.core.arrays import ratio
from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Panel
from joulecast.core.words import listing
from joulecast.models.arima import Arima
from joulecast.models.drivers.equation import EquationModel
from joulecast.models.drivers.training import TrainingData
from joulecast.models.regression_design import DriverChanges
from joulecast.tuners.ranges import Range

Terms = Annotated[int, Field(ge=0, le=5)]
SPARE_ROWS = 3  # beyond one for each parameter; with fewer, the ARMA terms are left out


@dataclass(frozen=True, kw_only=True)
class Arimax(EquationModel):
    """A regression on the drivers with ARIMA(p,1,q) errors. Without drivers it is `arima`."""

    p: Terms = 1
    q: Terms = 0
    ranges: Mapping[str, Range] = field(
        default_factory=lambda: {"p": Range(0, 2, "integer"), "q": Range(0, 2, "integer")}
    )

    min_years: ClassVar[int] = Arima.min_years

    def fit(self, history: Panel) -> PointFitted:
        return Arima(order=(self.p, 1, self.q)).fit(history)

    def estimate(self, sample: TrainingData) -> _Equation:
        """Fits on standardised yearly changes, so that units cannot move the optimiser."""
        design = DriverChanges(sample)
        inputs = np.column_stack([np.ones(len(design.inputs)), design.inputs])
        weights, _, rank, _ = np.linalg.lstsq(inputs, design.outputs)
        ar = ma = np.empty(0)
        exact = np.abs(design.outputs - inputs @ weights).max() < 1e-6
        if self.p + self.q and not exact and len(inputs) >= rank + self.p + self.q + SPARE_ROWS:
            # The likelihood needs independent columns, and drivers may be constant or move as one.
            basis = np.linalg.svd(inputs, full_matrices=False).Vh[:rank].T
            found, ar, ma = _maximum_likelihood(design.outputs, inputs @ basis, self.p, self.q)
            weights = basis @ found
        slopes = ratio(weights[1:] * design.output_scale.width, design.input_scale.width)
        drift = design.output_scale.undo(weights[0]) - slopes @ design.input_scale.centre
        return _Equation(sample.names, float(drift), slopes, ar, ma)


def _maximum_likelihood(outputs: np.ndarray, inputs: np.ndarray, p: int, q: int) -> list[np.ndarray]:
    """Returns the regression's weights, the AR terms and the MA terms."""
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about starting values, on every short series
        model = SARIMAX(outputs, inputs, order=(p, 0, q), concentrate_scale=True)
        found = model.fit(disp=False, return_params=True)
    return np.split(found, [inputs.shape[1], inputs.shape[1] + p])


@dataclass(frozen=True, eq=False)
class _Equation:
    names: tuple[str, ...]
    drift: float
    slopes: np.ndarray
    ar: np.ndarray
    ma: np.ndarray

    def project(self, known: TrainingData, level: float, drivers: np.ndarray) -> np.ndarray:
        errors = np.diff(known.target) - self._explained(known.drivers)
        changes = self._explained(drivers) + self._expected_errors(errors, drivers.shape[1] - 1)
        return level + changes.cumsum(axis=1)

    def _explained(self, drivers: np.ndarray) -> np.ndarray:
        return self.drift + np.diff(drivers, axis=-2) @ self.slopes

    def _expected_errors(self, errors: np.ndarray, horizon: int) -> np.ndarray:
        """Returns the best linear forecast of the ARMA errors, from their autocovariances."""
        from scipy.linalg import toeplitz
        from statsmodels.tsa.arima_process import arma_acovf

        if not (past := len(errors)) or not len(self.ar) + len(self.ma):
            return np.zeros(horizon)
        covariances = toeplitz(arma_acovf(np.r_[1, -self.ar], np.r_[1, self.ma], past + horizon))
        return covariances[past:, :past] @ np.linalg.lstsq(covariances[:past, :past], errors)[0]

    def summary(self) -> ModelSummary:
        order = [len(self.ar), 1, len(self.ma)]
        return ModelSummary(
            f"Regression on {listing(self.names, most=12)}, with a drift and "
            f"ARIMA({','.join(map(str, order))}) errors.",
            {
                "order": order,
                "drift": self.drift,
                "slopes": dict(zip(self.names, self.slopes.tolist(), strict=True)),
                "ar": self.ar.tolist(),
                "ma": self.ma.tolist(),
            },
        )
