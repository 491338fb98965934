"""Whether residuals look like normal white noise, and whether a series has a unit root."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

FEWEST_VALUES = 8
LAGS = 6  # of the Ljung-Box test


class ResidualTests(NamedTuple):
    """P-values, NaN where there are too few values or they do not vary."""

    ljung_box: float  # low: the residuals are correlated
    shapiro_wilk: float  # low: they are not normal


class UnitRootTests(NamedTuple):
    adf: float  # low: it has no unit root
    kpss: float  # low: it is not stationary. The test's table runs from 0.01 to 0.1 only


def ljung_box(residuals: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """Returns each row's p-value for white noise, or NaN if it has too few residuals or none that vary."""
    from scipy.special import chdtrc

    n = (~np.isnan(residuals)).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = np.nan_to_num(residuals - (np.nansum(residuals, axis=1) / n)[:, None])
        products = [(centred[:, lag:] * centred[:, :-lag]).sum(axis=1) for lag in range(1, LAGS + 1)]
        squared = (np.array(products) / (centred**2).sum(axis=1)) ** 2
        statistic = n * (n + 2) * (squared / (n - np.arange(1, LAGS + 1)[:, None])).sum(axis=0)
    return np.where(
        (n > 2 * LAGS) & (parameters < LAGS), chdtrc(np.maximum(LAGS - parameters, 1), statistic), np.nan
    )


def residual_tests(residuals: np.ndarray, arma_terms: int = 0) -> ResidualTests:
    from scipy.stats import shapiro

    return ResidualTests(
        _p(lambda values: ljung_box(values[None], np.array([arma_terms])).item(), residuals),
        _p(lambda values: shapiro(values).pvalue, residuals),
    )


def unit_root_tests(values: np.ndarray) -> UnitRootTests:
    """Runs ADF and KPSS with a constant and no trend. AIC picks ADF's lags, up to the length's cube root."""
    from statsmodels.tsa.stattools import adfuller, kpss

    most = int(np.cbrt(max(len(values) - 1, 0)))
    return UnitRootTests(_p(lambda x: adfuller(x, most)[1], values), _p(lambda x: kpss(x)[1], values))


def autocorrelations(residuals: np.ndarray) -> pd.Series:
    """Returns the autocorrelations by lag, from 1."""
    from statsmodels.tsa.stattools import acf

    return pd.Series(acf(residuals, nlags=min(10, len(residuals) // 2))).iloc[1:]


def normal_quantiles(residuals: np.ndarray) -> pd.Series:
    """Returns the standardised residuals in order, indexed by where a normal sample would have them."""
    from scipy.stats import probplot, zscore

    expected, found = probplot(zscore(residuals, ddof=1), fit=False)
    return pd.Series(found, expected)


def testable(values: np.ndarray) -> bool:
    return len(values) >= FEWEST_VALUES and bool(np.ptp(values) > 1e-9 * np.abs(values).max())


def _p(test: Callable[[np.ndarray], float], values: np.ndarray) -> float:
    if not testable(values):
        return np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # KPSS warns at the ends of its table
        try:
            return float(test((values - values.mean()) / values.std()))
        except (ValueError, OverflowError):  # an exact pattern leaves nothing to estimate
            return np.nan
