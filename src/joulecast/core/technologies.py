"""Typical figures for each source of energy. technologies.md, beside this file, says where they come from."""

from __future__ import annotations

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, ValidationInfo, field_validator

from joulecast.core import units
from joulecast.core.errors import InputError, unknown
from joulecast.core.panel import Panel
from joulecast.core.settings import Spec

TABLE = Path(__file__).with_name("technologies.csv")
COST_YEARS = (2025, 2050)  # between which the cost trend runs
FIGURES = {  # what a study may state, and how it is written
    "co2": "tonnes of CO2 a TJ of fuel, such as 94.6",
    "efficiency": "a fraction above 0 and up to 1, such as 0.4",
    "capacity_factor": "a fraction above 0 and up to 1, such as 0.25",
    "life": "a number of years above 0, such as 30",
    "investment": "US$ a kW, such as 600",
    "cost_trend": "the cost in 2050 as a multiple of that in 2025, such as 0.7",
}


@dataclass(frozen=True)
class Technology:
    """The typical figures of one source. A figure that is not known is NaN."""

    source: str
    co2: float = np.nan  # tonnes a TJ of fuel, at its net heat value
    efficiency: float = np.nan
    capacity_factor: float = np.nan
    life: float = np.nan  # years
    investment: float = np.nan  # US$ a kW of plant, without grids or storage
    cost_trend: float = np.nan  # the cost in 2050 over that in 2025
    power_co2_low: float = np.nan  # the range of a fitted weight, in tonnes a MWh of power
    power_co2_high: float = np.nan
    fuel_co2_low: float = np.nan  # and in tonnes a TJ of fuel used
    fuel_co2_high: float = np.nan
    cost_basis: str = ""
    stated: tuple[str, ...] = ()  # the figures that the study gave

    def cost_in(self, years: np.ndarray) -> np.ndarray:
        """Returns the cost in US$ a kW. It changes by one percentage each year, and is held after 2050."""
        way = np.interp(years, COST_YEARS, (0, 1))
        return self.investment * np.nan_to_num(self.cost_trend, nan=1.0) ** way


class TechnologySpec(Spec):
    """The figures of one source that a study gives in place of the typical ones."""

    co2: float | None = None
    """Tonnes of CO₂ for a TJ of fuel."""
    efficiency: float | None = None
    """Power over fuel, from 0 to 1."""
    capacity_factor: float | None = None
    """Output over that at full load, from 0 to 1."""
    life: float | None = None
    """The mean life in years."""
    investment: float | None = None
    """US$ a kW. It stays level unless `cost_trend` is stated too."""
    cost_trend: float | None = None
    """The cost in 2050 over that in 2025."""

    @field_validator("*")
    @classmethod
    def _possible(cls, value: float | None, info: ValidationInfo) -> float | None:
        name = info.field_name or ""
        highest = 1 if name in ("efficiency", "capacity_factor") else np.inf
        if value is not None and not (0 < value <= highest or (value == 0 and name in ("co2", "investment"))):
            raise InputError(f"Give {FIGURES[name]}, not {value:g}.")
        return value


def _known_sources(written: Any) -> Any:
    for source in written if isinstance(written, Mapping) else ():
        if source not in _shipped():
            raise unknown("source", source, _shipped())
    return written


# A study's `technologies`.
StatedTechnologies = Annotated[dict[str, TechnologySpec], BeforeValidator(_known_sources)]


def technology(source: str, stated: Mapping[str, TechnologySpec] | None = None) -> Technology:
    """Returns the typical figures of a source, with those that the study states in their place."""
    typical = _shipped().get(source, Technology(source))
    given = stated[source].model_dump(exclude_none=True) if stated and source in stated else {}
    # A stated cost is the cost, unless its trend is stated too.
    flat: dict[str, Any] = {"cost_trend": 1.0, "cost_basis": "stated"} if "investment" in given else {}
    return replace(typical, **(flat | given), stated=tuple(given))


def emission_weights(
    panel: Panel, driver: str, target: str, stated: Mapping[str, TechnologySpec] | None = None
) -> tuple[float, float] | None:
    """Returns the lowest and highest emissions that physics allows for each unit of the driver.

    They are in the target's unit. The result is None unless the driver is a fossil fuel or its power, the
    target is emissions, and both units fit.
    """
    kind, unit = panel.kind(driver), panel.unit(driver)
    if panel.kind(target).measure != "emissions" or kind.measure not in ("generation", "amount"):
        return None
    typical, actual = technology(kind.source), technology(kind.source, stated)
    tonnes, tj = units.factor_or_nan(panel.unit(target), "t CO2"), units.factor_or_nan(unit, "TJ")
    if np.isnan([tonnes, tj, typical.fuel_co2_low]).any():
        return None
    carbon, burnt = np.nan_to_num([actual.co2 / typical.co2, typical.efficiency / actual.efficiency], nan=1.0)
    fuel = carbon * np.array([actual.fuel_co2_low, actual.fuel_co2_high])
    power = carbon * burnt * np.array([actual.power_co2_low, actual.power_co2_high]) / 0.0036  # TJ in a MWh
    if kind.measure == "generation":
        low, high = power
    elif not kind.use and "wh" in unit.casefold():  # `coal` in TWh may be the fuel or its power
        low, high = fuel[0], power[1]
    else:
        low, high = fuel
    return float(low * tj / tonnes), float(high * tj / tonnes)


@cache
def _shipped() -> dict[str, Technology]:
    with TABLE.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    texts = ("source", "cost_basis")
    lines: list[dict[str, Any]] = [
        {name: cell if name in texts else float(cell or "nan") for name, cell in row.items()} for row in rows
    ]
    return {line["source"]: Technology(**line) for line in lines}
