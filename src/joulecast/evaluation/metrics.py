"""Scores of a backtest table."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from joulecast.core.result import METRICS

SERIES = ["entity", "series"]
COVERAGE = ("in_80_band", "in_95_band")
# The best value of each metric for which it is not the lowest. Skill may be a share or in percent.
IDEALS = {"skill": np.inf, "skill_drift": np.inf, "r2": np.inf, "in_80_band": 80, "in_95_band": 95}


def shortfall(values: pd.Series, metric: str) -> pd.Series:
    """Turns a metric's values into ones of which the lowest is the best."""
    ideal = IDEALS.get(metric)
    return values if ideal is None else -values if ideal == np.inf else (values - ideal).abs()


def scores(frame: pd.DataFrame, by: Sequence[str] = SERIES) -> pd.DataFrame:
    """Returns METRICS and band coverage for each group. MAPE and coverage are in percent.

    MAPE needs every actual value of the group to be positive, and MASE a history that varies.
    """
    actual, error = frame["actual"], frame["forecast"] - frame["actual"]
    groups = frame.groupby(list(by), sort=True)
    terms = pd.DataFrame(
        {
            "mape": 100 * error.abs() / actual.where(actual > 0),
            "rmse": error**2,
            "mae": error.abs(),
            "r2": (actual - groups["actual"].transform("mean")) ** 2,
            "mase": error.abs() / frame["scale"],
            "in_80_band": 100.0 * in_band(frame, 80),
            "in_95_band": 100.0 * in_band(frame, 95),
        }
    )
    extremes = groups["actual"].agg(["min", "max", "size"])
    means = terms.groupby(groups.ngroup()).mean().set_axis(extremes.index)
    return means.assign(
        mape=means["mape"].where(extremes["min"] > 0),
        r2=1 - means["rmse"] / means["r2"].where(extremes["max"] > extremes["min"]),
        rmse=np.sqrt(means["rmse"]),
        forecasts=extremes["size"],
    ).reset_index()


def in_band(frame: pd.DataFrame, level: int) -> pd.Series:
    slack = 1e-9 * frame["actual"].abs()  # an exact line has bands of no width
    return frame["actual"].between(frame[f"lo{level}"] - slack, frame[f"hi{level}"] + slack)


def headline(by_series: pd.DataFrame, unit_of: Callable[[str], str]) -> dict[str, float]:
    """Averages the series' scores. RMSE and MAE are undefined unless all series share a unit."""
    means = {name: float(by_series[name].mean()) for name in (*METRICS, *COVERAGE)}
    units = {unit_of(name) or (name,) for name in by_series["series"].unique()}
    return means if len(units) == 1 else means | {"rmse": np.nan, "mae": np.nan}
