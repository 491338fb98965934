"""Scales: raw values to scores on which more is better, frozen on the reference years."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.index.spec import Indicator

Curve = Callable[[np.ndarray], np.ndarray]
NO_SCALE = 0.5  # the score of an indicator that never varied; its weight is 0


def merit(indicator: Indicator, values: np.ndarray) -> np.ndarray:
    """Returns the values turned so that more is better."""
    if indicator.to is not None:
        return -np.abs(values - indicator.to)
    return values if indicator.better == "higher" else -values


def _line(worst: float, best: float) -> Curve:
    return lambda merits: (merits - worst) / (best - worst)


def _minmax(reference: np.ndarray, indicator: Indicator) -> Curve:
    """Scores from the worst reference value to the best, or to the ideal value if there is one."""
    return _line(reference.min(), reference.max() if indicator.to is None else 0.0)


def _zscore(reference: np.ndarray, indicator: Indicator) -> Curve:
    """Scores as 0.5 + z / 4, which keeps the order of z-scores on a scale where grades apply."""
    mean, spread = reference.mean(), reference.std(ddof=1)
    return _line(mean - 2 * spread, mean + 2 * spread)


def _rank(reference: np.ndarray, indicator: Indicator) -> Curve:
    """Scores by the share of the other reference values that are worse, a tie counting as half."""
    distinct, repeats = np.unique(reference, return_counts=True)
    places = (repeats.cumsum() - (repeats + 1) / 2) / (len(reference) - 1)
    return lambda merits: np.interp(merits, distinct, places)


def _goalposts(indicator: Indicator) -> Curve:
    ends = merit(indicator, np.array(indicator.goalposts))
    line = _minmax(ends, indicator)
    return lambda merits: line(merits).clip(0, 1)


def _no_scale(merits: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(merits), merits, NO_SCALE)


NORMALISATIONS = {"minmax": _minmax, "zscore": _zscore, "rank": _rank, "goalposts": _minmax}


@dataclass(frozen=True, eq=False)
class Scale:
    """One indicator's scale."""

    indicator: Indicator
    reference: np.ndarray  # merits, winsorised
    curve: Curve
    varies: bool
    fixed: bool  # by goalposts

    @classmethod
    def fit(cls, indicator: Indicator, values: np.ndarray, normalisation: str, winsorise: float) -> Scale:
        merits = merit(indicator, values)
        low, high = np.quantile(merits, [winsorise, 1 - winsorise]) if winsorise else (-np.inf, np.inf)
        reference = merits.clip(low, high)
        # Relative, so that rounding in a formula is not read as variation in any unit.
        varies = bool(np.ptp(reference) > 1e-12 * np.abs(np.median(values)))
        if normalisation == "goalposts" and indicator.goalposts:
            return cls(indicator, reference, _goalposts(indicator), varies, fixed=True)
        if not varies:
            return cls(indicator, reference, _no_scale, varies, fixed=False)
        curve = NORMALISATIONS[normalisation](reference, indicator)
        clipped = (lambda merits: curve(merits.clip(low, high))) if winsorise else curve
        return cls(indicator, reference, clipped, varies, fixed=False)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.curve(merit(self.indicator, values))

    @cached_property
    def minmax_scores(self) -> np.ndarray:
        """The min-max scores of the reference years, on which weights rest under every normalisation."""
        if not self.varies:
            return np.full(len(self.reference), NO_SCALE)
        return (self.reference - self.reference.min()) / np.ptp(self.reference)

    @property
    def reach(self) -> np.ndarray:
        """The lowest and the highest score that any value could get."""
        return self.curve(np.array([-np.inf, np.inf if self.indicator.to is None else 0.0]))
