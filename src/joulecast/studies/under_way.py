"""The year under way: the months that are in, and the year that they are likely to make."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.arrays import known_mean, ratio
from joulecast.core.forecast import BANDS
from joulecast.core.panel import Key, Panel, key_columns
from joulecast.models.under_way import Estimates
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import TREND


@dataclass(frozen=True, eq=False)
class UnderWay:
    estimates: Estimates
    frame: pd.DataFrame  # a line for each series that is forecast, and the year of its last month
    overruled: list[tuple[str, str, int]]  # the scenario, series and year of values that the months settle


def year_under_way(outlook: Outlook) -> UnderWay | None:
    """Describes the year under way. The estimates are the trend's, since a total may move its parts'."""
    history, estimates = outlook.fitted.history, outlook.fitted.starts.estimates
    if estimates is None:
        return None
    months, rows = estimates.months, np.arange(len(estimates.keys))
    years = months.ends // 12
    now, before = (months.at(rows[:, None], 12 * (years[:, None] - lag) + np.arange(12)) for lag in (0, 1))
    paired = ~np.isnan(now + before)
    now_sum, before_sum = (np.where(paired, values, 0.0).sum(axis=1) for values in (now, before))
    periods = months.per_year / 12
    frame = key_columns(estimates.keys, rows).assign(
        year=years,
        periods_in=np.rint((~np.isnan(now)).sum(axis=1) * periods).astype(int),
        last_period=np.rint((months.ends % 12 + 1) * periods).astype(int),
        per_year=months.per_year,
        so_far=np.where(months.summed, np.nansum(now, axis=1), np.nanmean(now, axis=1)),
        change_so_far=np.where(
            (before_sum > 0) & (now_sum >= 0), 100 * (ratio(now_sum, before_sum) - 1), np.nan
        ),
        unit=[history.unit(key.series) for key in estimates.keys],
        method=estimates.methods.astype(str),
        years_compared=estimates.years_compared,
        level_gap=100 * estimates.level_gap,
        growth_gap=100 * estimates.growth_gap,
    )
    trend = outlook.frame[outlook.frame["scenario"] == TREND]
    forecast = trend[["entity", "series", "year", "forecast", *BANDS]].rename(
        columns={"forecast": "estimate"}
    )
    frame = frame.join(_changes(history, estimates)).merge(forecast)
    last_year, own = frame.pop("last_year"), frame.pop("own_estimate")
    frame["change"] = 100 * (frame["estimate"] / last_year.where(last_year > 0) - 1)
    frame["own_change"] = 100 * (own / last_year.where(last_year > 0) - 1)
    return UnderWay(estimates, frame, list(_overruled(outlook))) if len(frame) else None


def _changes(history: Panel, estimates: Estimates) -> pd.DataFrame:
    """Returns the percent changes that explain why an estimate moves against the months so far."""
    months, rows = estimates.months, np.arange(len(estimates.keys))
    years, to_come = months.ends // 12, np.arange(12) > months.ends[:, None] % 12
    past = months.at(rows[:, None, None], 12 * (years[:, None] - np.arange(1, 5))[..., None] + np.arange(12))
    rest = (past * to_come[:, None]).sum(axis=2)
    shares = rest / _positive(past.sum(axis=2) - rest)
    latest, before = (
        months.at(rows[:, None], months.ends[:, None] - lag - np.arange(3)).sum(axis=1) for lag in (0, 12)
    )
    yearly = history.at(np.array([history.rows[key] for key in estimates.keys]), years - 1)
    own, earlier = (estimates.point[rows, (estimates.steps - back).clip(min=0)] for back in (1, 2))
    changes = {
        "change_to_come": (estimates.completed * to_come).sum(axis=1) / _positive(rest[:, 0]),
        "change_latest": latest / _positive(before),
        "last_year_off_season": shares[:, 0] / _positive(known_mean(shares[:, 1:])[:, 0]),
    }
    frame = 100 * (pd.DataFrame(changes) - 1)
    return frame.assign(last_year=np.where(estimates.steps > 1, earlier, yearly), own_estimate=own)


def _positive(values: np.ndarray) -> np.ndarray:
    return np.where(values > 0, values, np.nan)


def _overruled(outlook: Outlook) -> Iterator[tuple[str, str, int]]:
    for scenario, assumptions in outlook.asked.assumptions.items():
        for series, assumption in assumptions.items() if scenario in outlook.scenarios else ():
            keys = (Key(entity, series) for entity in assumption.entity or outlook.fitted.history.entities)
            settled = max(map(outlook.fitted.starts.under_way, keys))
            yield from ((scenario, series, year) for year in assumption.named_years if year <= settled)
