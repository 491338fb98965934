"""The plant behind a forecast of generation: gigawatts, what is built and retired, and the investment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from joulecast.core.capacity import Plant, capacity_pairs
from joulecast.core.forecast import Forecast
from joulecast.core.key import Key, key_columns
from joulecast.core.technologies import technology
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import Plan

COLUMNS = ["entity", "series", "scenario", "year", "capacity", "built", "retired", "record", "investment"]
DATA, TYPICAL = "data", "typical capacity factor"  # what the capacity is known from


def capacity_of(outlook: Outlook) -> pd.DataFrame:
    """`capacity_table` for the scenarios that were asked for, within the horizon."""
    forecasts = {name: paths.forecast for name, paths in outlook.scenarios.items()}
    return outlook.asked.horizon.within(capacity_table(outlook.plan, forecasts)).drop(columns="origin")


def capacity_table(plan: Plan, forecasts: Mapping[str, Forecast]) -> pd.DataFrame:
    """COLUMNS, `known_from` and `origin`, for the generation of each growing or firm source.

    `forecasts` are by scenario. The figures are GW, GW a year and billion US$, on the central path.
    """
    frames = [
        frame.assign(scenario=scenario)
        for scenario, forecast in forecasts.items()
        for frame in _plants(plan, forecast.without_paths())
    ]
    columns = [*COLUMNS, "known_from", "origin"]
    return pd.concat(frames, ignore_index=True)[columns] if frames else pd.DataFrame(columns=columns)


def _plants(plan: Plan, forecast: Forecast) -> Iterator[pd.DataFrame]:
    history = plan.series
    capacity_of = {generation: capacity for capacity, generation in capacity_pairs(history).items()}
    for name in history.series_names:
        kind, entities = history.kind(name), [key.entity for key in forecast.keys if key.series == name]
        typical = technology(kind.source, plan.study.technologies)
        if kind.measure != "generation" or kind.role == "flexible" or np.isnan(typical.life):
            continue
        held = [entity for entity in entities if Key(entity, capacity_of.get(name, "")) in forecast.rows]
        for group, capacity in ((held, capacity_of.get(name)), (sorted({*entities} - {*held}), None)):
            if not group:
                continue
            keys = [Key(entity, capacity or name) for entity in group]
            years = history.last_years[[history.rows[key] for key in keys]]
            plant = Plant.at(history, name, capacity, typical, group, years)
            path = forecast.window(history, keys, years + 1, forecast.horizon)[..., 0]
            turnover = plant.turnover(path if capacity else plant.capacity(path))
            frame = key_columns(keys, np.arange(len(keys)).repeat(forecast.horizon)).assign(
                series=name,
                year=(years[:, None] + np.arange(1, forecast.horizon + 1)).ravel(),
                **{column: getattr(turnover, column).ravel() for column in ("capacity", "built", "retired")},
                record=turnover.record.repeat(forecast.horizon),
                investment=turnover.investment.ravel(),
                known_from=DATA if capacity else TYPICAL,
                origin=years.repeat(forecast.horizon),
            )
            if len(frame := frame.dropna(subset="capacity")):
                yield frame
