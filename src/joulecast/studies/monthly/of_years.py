"""The months of a yearly run: the rest of this year and the next, adding up to the yearly figures."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from joulecast.core.arrays import ratio
from joulecast.core.forecast import BANDS
from joulecast.core.panel import Key, Panel, key_columns
from joulecast.core.periods import NOUNS, dated
from joulecast.data.periods import period_data
from joulecast.models.auto import Auto
from joulecast.models.under_way import SAME_SOURCE, Method, estimate
from joulecast.studies.monthly.forecaster import PeriodForecaster
from joulecast.studies.outlook import Outlook
from joulecast.system.layout import adding_up
from joulecast.system.structure import Parts, members, outermost

YEARS = 2
ROUNDS = 50  # of fitting parts to their total's months, and to their own years, in turn


@dataclass(frozen=True, eq=False)
class YearsByPeriod:
    per_year: int
    history: Panel  # of periods, on the yearly series' level
    frame: pd.DataFrame  # entity, series, scenario, year, forecast, the bands, unit; `year` numbers periods


def years_by_period(history: Panel, table: pd.DataFrame, parts: Parts) -> list[YearsByPeriod]:
    """Spreads the yearly forecast `table` over months, and over quarters, for the series that have them."""
    if not history.months:
        return []
    months, estimates, spread = history.months, estimate(history), []
    unused = set(compress(estimates.keys, estimates.methods == Method.UNUSED)) if estimates else ()
    for per_year in (12, 4):
        keys = [key for key in compress(months.keys, months.per_year == per_year) if key not in unused]
        if keys and (each := _by_period(history.take(keys), table, parts, per_year)):
            spread.append(each)
    return spread


def period_table(outlook: Outlook, per_year: int) -> pd.DataFrame:
    """Returns the lines of months.csv or quarters.csv. There are none if the data lack such periods."""
    plan = outlook.asked.plan
    for each in years_by_period(plan.history, outlook.table, plan.structure.parts):
        if each.per_year == per_year:
            return dated(each.frame, per_year)
    return pd.DataFrame(
        columns=["entity", "series", "scenario", "year", NOUNS[per_year], "forecast", *BANDS, "unit"]
    )


def _by_period(yearly: Panel, table: pd.DataFrame, parts: Parts, per_year: int) -> YearsByPeriod | None:
    data = period_data(yearly, per_year)
    shape = PeriodForecaster(Auto(), per_year, data.averaged).fit(data.panel).forecast(YEARS * per_year)
    if not shape.keys:
        return None
    keys, panel, months = shape.keys, data.panel.take(shape.keys), yearly.months.take(shape.keys)
    rows, level = np.arange(len(keys))[:, None, None], _level_ratios(yearly, keys)
    shifts = months.shifts * per_year // 12
    years = (shape.origins + 1 - shifts)[:, None] // per_year + np.arange(YEARS)
    # All of these are by row, year and period.
    periods = per_year * years[..., None] + shifts[:, None, None] + np.arange(per_year)
    steps = periods - shape.origins[:, None, None] - 1
    future, cells = steps >= 0, (rows, steps.clip(min=0))
    unscaled = level[:, None, None] * np.where(future, shape.point[cells], panel.at(rows, periods))
    band_offsets = level[:, None, None, None] * (shape.bands() - shape.point[..., None])[cells]
    low, high = panel.bounds.T[..., None, None] * level[:, None, None]

    families = _families(panel, parts, periods[:, 0, 0] + future.sum(axis=(1, 2)) / 100)
    wanted = pd.MultiIndex.from_frame(
        key_columns(keys, np.arange(len(keys)).repeat(YEARS)).assign(year=years.ravel())
    )
    frames = []
    for scenario, lines in table.groupby("scenario", sort=False):
        totals = lines.set_index(["entity", "series", "year"])["forecast"].reindex(wanted).to_numpy()
        totals = (totals.reshape(years.shape) * np.where(months.summed, 1, per_year)[:, None])[..., None]
        values = _to_totals(unscaled, totals, future, high)
        for total_rows, part_rows in families:
            for _ in range(ROUNDS):
                moved = _share_gap(values[part_rows], values[total_rows], future[part_rows], axis=0)
                values[part_rows] = _to_totals(moved, totals[part_rows], future[part_rows], high[part_rows])
        scalable = (low >= 0) & np.isinf(high) & (unscaled > 0)
        widths = np.where(scalable, ratio(values, unscaled).clip(0, 3), 1.0)
        bands = values[..., None] + widths[..., None] * band_offsets
        bands = bands.clip(np.minimum(low, values)[..., None], np.maximum(high, values)[..., None])
        kept = np.nonzero(future & np.isfinite(totals) & np.isfinite(values))
        frame = key_columns(keys, kept[0]).assign(
            scenario=scenario, year=periods[kept], forecast=values[kept]
        )
        frame[list(BANDS)] = bands[kept]
        frames.append(frame.assign(fiscal_year=years[kept[:2]]) if shifts.any() else frame)
    if not any(map(len, frames)):
        return None
    frame = pd.concat(frames, ignore_index=True)
    frame["unit"] = frame["series"].map({name: panel.unit(name) for name in panel.series_names})
    history = Panel.of(keys, panel.first_year, level[:, None] * panel.values, panel.filled, panel.measures)
    return YearsByPeriod(per_year, history, frame)


def _level_ratios(yearly: Panel, keys: tuple[Key, ...]) -> np.ndarray:
    """Returns the yearly value over its months' sum or mean in the last year with both; 1 if they agree."""
    months, rows = yearly.months.take(keys), np.array([yearly.rows[key] for key in keys])
    made = months.values.reshape(len(keys), -1, 12).mean(axis=2) * np.where(months.summed, 12, 1)[:, None]
    values = yearly.observed().at(rows[:, None], np.arange(months.first_year, months.last_year + 1))
    levels = pd.DataFrame(values / np.where(made > 0, made, np.nan)).ffill(axis=1).iloc[:, -1].to_numpy()
    apart = (levels > 0) & (np.abs(levels - 1) > SAME_SOURCE) & (yearly.bounds[rows, 0] >= 0)
    return np.where(apart, levels, 1.0)


def _families(panel: Panel, parts: Parts, calendars: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Returns the rows of each total and of its parts, outermost first, where all end in the same month."""
    families = []
    for total in (name for root in outermost(parts) for name in members(parts, root) if name in parts):
        rows = panel.rows_of(adding_up(panel, total, parts[total]), [total, *parts[total]]).T
        rows = rows[:, (calendars[rows] == calendars[rows[0]]).all(axis=0)]
        families += [(rows[:1], rows[1:])] * bool(rows.size)
    return families


def _share_gap(values: np.ndarray, totals: np.ndarray, free: np.ndarray, axis: int) -> np.ndarray:
    """Shares the gap to `totals` among the `free` values by their size, or evenly if they are all 0."""
    sizes = free * np.abs(values)
    sizes = np.where(sizes.sum(axis=axis, keepdims=True) > 0, sizes, free)
    gap = np.nan_to_num(totals - values.sum(axis=axis, keepdims=True))
    return values + gap * ratio(sizes, sizes.sum(axis=axis, keepdims=True))


def _to_totals(values: np.ndarray, totals: np.ndarray, free: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Moves the `free` periods to meet their years' `totals`. A share rises by its room under the ceiling."""
    top = np.where(np.isfinite(high) & (totals > values.sum(axis=-1, keepdims=True)), high, 0.0)
    return top + _share_gap(values - top, totals - top * values.shape[-1], free, axis=-1)
