"""GM(1,N), the grey model with drivers: x(k) + a·z(k) = Σ bᵢ·Xᵢ(k) + u.

Xᵢ is a driver's running total, and z(k) lies between the target's running totals at k - 1 and k. The textbook
model explodes on many real series. This one has the constant u, keeps `a` where the equation is stable, and
steps the equation itself from the latest value, in the place of the approximate time response.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from joulecast.core.forecaster import ModelSummary, PointFitted
from joulecast.core.panel import Panel
from joulecast.core.words import listing
from joulecast.models.drivers.equation import EquationModel
from joulecast.models.drivers.training import TrainingData
from joulecast.models.grey import Grey
from joulecast.tuners.ranges import Range


@dataclass(frozen=True, kw_only=True)
class GreyDrivers(EquationModel):
    """GM(1,N), the grey model with drivers, in a stable form. Without drivers it is GM(1,1)."""

    window: Annotated[int, Field(ge=4)] | None = 20  # fit to this many latest years; null is all of them
    background: Annotated[float, Field(ge=0, lt=1)] = 0.5  # the weight of year k in z(k)
    ranges: Mapping[str, Range] = field(
        default_factory=lambda: {"window": Range(8, 30, "integer"), "background": Range(0.1, 0.9)}
    )

    min_years: ClassVar[int] = Grey.min_years

    def fit(self, history: Panel) -> PointFitted:
        return Grey(window=self.window).fit(history)

    def estimate(self, sample: TrainingData) -> _Equation:
        from scipy.optimize import lsq_linear

        values = np.column_stack([sample.target, sample.drivers])[-(self.window or 0) :]
        sizes = np.abs(values).mean(axis=0)
        sizes[sizes == 0] = 1
        totals = (values / sizes).cumsum(axis=0)
        changes = np.diff(totals[:, 0])
        background = totals[:-1, 0] + self.background * changes
        design = np.column_stack([-background, totals[1:, 1:], np.ones(len(changes))])
        # Below 0 the target feeds on itself, and above the upper bound it swings from year to year.
        low, high = np.full(design.shape[1], -np.inf), np.full(design.shape[1], np.inf)
        low[0], high[0] = 0, 1 / (1 - self.background)
        a, *b, u = lsq_linear(design, changes, (low, high), method="bvls").x
        return _Equation(
            sample.names, len(values), self.background, a, np.array(b) * sizes[0] / sizes[1:], u * sizes[0]
        )


@dataclass(frozen=True, eq=False)
class _Equation:
    names: tuple[str, ...]
    years: int
    background: float
    a: float
    b: np.ndarray
    u: float

    def project(self, known: TrainingData, level: float, drivers: np.ndarray) -> np.ndarray:
        """Steps the difference of the equations at k and k - 1, in which no running total is left."""
        kept, scale = 1 - self.a * (1 - self.background), 1 + self.a * self.background
        levels = [np.full(len(drivers), level)]
        for driven in (drivers[:, 1:] @ self.b).T:
            levels.append((kept * levels[-1] + driven) / scale)
        return np.column_stack(levels[1:])

    def summary(self) -> ModelSummary:
        return ModelSummary(
            f"GM(1,{len(self.names) + 1}) on {listing(self.names, most=12)}, over {self.years} years.",
            {
                "a": float(self.a),
                "b": dict(zip(self.names, self.b.tolist(), strict=True)),
                "u": float(self.u),
            },
        )
