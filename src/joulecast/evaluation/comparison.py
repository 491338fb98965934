"""Whether one model's backtest errors are really smaller than another's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.words import count
from joulecast.evaluation.backtest import CASE
from joulecast.evaluation.metrics import SERIES, scaled_errors

FEWEST_ORIGINS = 6
LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    skill: float  # 1 - MASE / the rival's MASE, on the forecasts that both made; above 0 is better
    origins: int
    statistic: float = np.nan  # below 0 is better; NaN where there are too few origins
    p_value: float = np.nan

    @property
    def verdict(self) -> str:
        if np.isnan(self.p_value):
            return f"too few origins ({self.origins}) to tell"
        if self.p_value >= LEVEL:
            return f"no clear difference over {count(self.origins, 'origin')}"
        return "better" if self.statistic < 0 else "worse"


def compare(frame: pd.DataFrame, rival: pd.DataFrame) -> Comparison:
    """Two backtest tables, paired on the forecasts that both made.

    Series in one year share their shocks, so all forecasts from an origin count as one observation.
    Neighbouring origins overlap too, so the test needs twice as many origins as steps.
    """
    both = (
        frame[CASE]
        .assign(own=scaled_errors(frame))
        .merge(rival[CASE].assign(rival=scaled_errors(rival)), on=CASE)
        .dropna()
    )
    if both.empty:
        return Comparison(np.nan, 0)
    own, theirs = both.groupby(SERIES)[["own", "rival"]].mean().mean()
    skill = 1 - own / theirs if theirs > 1e-9 else np.nan
    differences = (both["own"] - both["rival"]).groupby(both["origin"]).mean().to_numpy()
    steps = int((both["year"] - both["origin"]).max())
    if len(differences) < max(FEWEST_ORIGINS, 2 * steps):
        return Comparison(skill, len(differences))
    return Comparison(skill, len(differences), *diebold_mariano(differences.round(9), steps))


def diebold_mariano(differences: np.ndarray, steps: int) -> tuple[float, float]:
    """The statistic and two-sided p-value, with the correction of Harvey, Leybourne and Newbold (1997).

    Overlapping forecasts can only add to the variance, so an estimate below that of independent
    origins, which a short sample often gives, is raised to it.
    """
    from scipy.special import stdtr

    n, centred = len(differences), differences - differences.mean()
    covariances = np.array([centred[lag:] @ centred[: n - lag] for lag in range(steps)]) / n
    variance = (covariances[0] + 2 * max(covariances[1:].sum(), 0)) / n
    if variance == 0:
        return (0.0, 1.0) if differences[0] == 0 else (float(np.sign(differences[0]) * np.inf), 0.0)
    correction = np.sqrt((n + 1 - 2 * steps + steps * (steps - 1) / n) / n)
    statistic = float(correction * differences.mean() / np.sqrt(variance))
    return statistic, float(2 * stdtr(n - 1, -abs(statistic)))
