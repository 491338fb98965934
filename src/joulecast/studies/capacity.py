"""The plant behind a forecast of generation: gigawatts, what is built and retired, and the investment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from joulecast.core.capacity import Plant, Turnover, capacity_pairs
from joulecast.core.forecast import Forecast
from joulecast.core.grouping import grouped
from joulecast.core.key import Key, key_columns
from joulecast.core.technologies import technology
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import Plan
from joulecast.system.paths import Paths
from joulecast.system.structure import leaves_of

COLUMNS = ["entity", "series", "scenario", "year", "capacity", "built", "retired", "record", "investment"]
DATA, TYPICAL = "data", "typical capacity factor"  # what the capacity is known from


def capacity_of(outlook: Outlook) -> pd.DataFrame:
    """Returns `capacity_table` for the scenarios that were asked for, within the horizon."""
    trend = outlook.trend.forecast

    def lasting(paths: Paths) -> Forecast:
        """Leaves out any change that later returns to 0, since that builds and closes nothing."""
        mechanisms = paths.conditioning.mechanisms if paths.conditioning else {}
        passing = [key for key in trend.keys if key.series in mechanisms and mechanisms[key.series].temporary]
        return paths.forecast.merged(trend.take(passing)) if passing else paths.forecast

    table = capacity_table(
        outlook.plan, {name: lasting(paths) for name, paths in outlook.scenarios.items()}, trend
    )
    return outlook.asked.horizon.within(table).drop(columns="origin")


def capacity_table(
    plan: Plan, forecasts: Mapping[str, Forecast], trend: Forecast | None = None
) -> pd.DataFrame:
    """Returns COLUMNS, `known_from` and `origin`, for the generation of each growing or firm source.

    `forecasts` are by scenario. The figures are GW, GW a year and billion US$, on the central path.
    """
    frames = [
        _with_regions(plan, frame).assign(scenario=scenario)
        for scenario, forecast in forecasts.items()
        for frame in _plants(plan, forecast.without_paths(), (trend or forecast).without_paths())
    ]
    columns = [*COLUMNS, "known_from", "origin"]
    return pd.concat(frames, ignore_index=True)[columns] if frames else pd.DataFrame(columns=columns)


def _with_regions(plan: Plan, frame: pd.DataFrame) -> pd.DataFrame:
    """Gives a region that has no capacity of its own its members' sum, in one source's lines."""
    regions, added = plan.study.regions, ["capacity", "built", "retired", "investment"]
    for region in regions:
        own = (frame["entity"] == region) & (frame["known_from"] == TYPICAL)
        inside = leaves_of(regions, region)
        if own.any() and Key(region, frame["series"].iloc[0]) in plan.structure.summed:
            sums = frame[frame["entity"].isin(inside)].groupby("year")[added].sum(min_count=len(inside))
            frame.loc[own, added] = sums.reindex(frame.loc[own, "year"]).to_numpy()
    return frame.dropna(subset="capacity")


def _plants(plan: Plan, forecast: Forecast, trend: Forecast) -> Iterator[pd.DataFrame]:
    """Yields a frame of capacity, building and retirement for each source."""
    history = plan.series
    capacities = {generation: capacity for capacity, generation in capacity_pairs(history).items()}
    for name, entities in grouped((key.series, key.entity) for key in forecast.keys).items():
        kind = history.kind(name)
        typical = technology(kind.source, plan.study.technologies)
        if kind.measure != "generation" or kind.role == "flexible" or np.isnan(typical.life):
            continue
        paired, frames = capacities.get(name, ""), []
        for is_held, group in grouped((Key(e, paired) in forecast.rows, e) for e in entities).items():
            keys = [Key(entity, paired if is_held else name) for entity in group]
            years = history.last_years[[history.rows[key] for key in keys]]
            plant = Plant.at(history, name, paired if is_held else None, typical, group, years)
            path, usual = (
                each.window(history, keys, years + 1, forecast.horizon)[..., 0] for each in (forecast, trend)
            )
            if not is_held and kind.role == "firm":
                path = plant.moved_capacity(plant.firm_capacity(usual), usual, path)
            elif not is_held:
                path = plant.capacity(path)
            frames.append(
                _lines(keys, years, plant.turnover(path)).assign(
                    series=name, known_from=DATA if is_held else TYPICAL
                )
            )
        if (frame := pd.concat(frames, ignore_index=True))["capacity"].notna().any():
            yield frame


def _lines(keys: list[Key], origins: np.ndarray, turnover: Turnover) -> pd.DataFrame:
    steps = turnover.capacity.shape[1]
    return key_columns(keys, np.arange(len(keys)).repeat(steps)).assign(
        year=(origins[:, None] + np.arange(1, steps + 1)).ravel(),
        **{name: getattr(turnover, name).ravel() for name in ("capacity", "built", "retired", "investment")},
        record=turnover.record.repeat(steps),
        origin=origins.repeat(steps),
    )
