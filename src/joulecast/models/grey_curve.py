"""The curve of the grey models: dX/dt + aX = bX^power, where X accumulates the series to some `order`.

Order 1 and power 0 give GM(1,1) (Deng 1982). Another order gives the fractional model (Wu et al. 2013), and
another power the nonlinear grey Bernoulli model (Chen 2008).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class GreyCurve:
    a: np.ndarray  # by series
    b: np.ndarray  # for the series divided by `size`
    first: np.ndarray
    size: np.ndarray
    order: float
    power: float  # below 1

    @classmethod
    def fit(cls, values: np.ndarray, order: float = 1.0, power: float = 0.0) -> GreyCurve:
        """Fits a curve to each row of positive `values`, by least squares."""
        size = values.mean(axis=1)
        totals = accumulated(values / size[:, None], order)
        background = (totals[:, 1:] + totals[:, :-1]) / 2
        design = np.stack([-background, background**power], axis=-1)
        a, b = np.einsum("skt,st->ks", np.linalg.pinv(design), np.diff(totals))
        return cls(a, b, totals[:, 0], size, order, power)

    def values(self, years: int) -> np.ndarray:
        """Returns the curve from its first fitted year on. The formula holds at a = 0 too."""
        rest, a = 1 - self.power, self.a[:, None]
        elapsed, start = rest * np.arange(years), self.first[:, None] ** rest
        with np.errstate(over="ignore", invalid="ignore"):
            grown = np.where(a == 0, elapsed, -np.expm1(-a * elapsed) / np.where(a == 0, 1, a))
            linear = start + (self.b[:, None] - a * start) * grown
            totals = linear.clip(min=0) ** (1 / rest) if self.power else linear
            return self.size[:, None] * accumulated(totals, -self.order)


def accumulated(values: np.ndarray, order: float) -> np.ndarray:
    """Accumulates each row: order 1 gives its running total, and order -1 undoes that."""
    lags = np.arange(values.shape[1])
    weights = np.cumprod(np.append(1.0, (order + lags[:-1]) / lags[1:]))
    return values @ np.triu(weights[lags - lags[:, None]])
