"""The power mix in a table, and the first questions to ask of it, for `joulecast init`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from joulecast.core import units
from joulecast.core.kinds import FOSSIL, RENEWABLE
from joulecast.core.panel import Key, Panel
from joulecast.core.technologies import technology

FEWEST_SOURCES = 3
LAG = 2  # years by which a part may end before the others
SLACK = 0.02  # of a subtotal, beside the sum of its parts
USUAL_UNIT = "TWh"
# A source that may stand for others, and those others.
_COVERS = {
    "fossil": FOSSIL,
    "renewables": {"wind", "solar"},
    "other_renewables": {"bioenergy", "geothermal", "other_renewables"},
}


@dataclass(frozen=True, eq=False)
class PowerMix:
    panel: Panel  # of one entity
    parts: list[str]
    total: str | None  # if the table has it
    subtotals: list[str]  # which would count some parts twice

    @property
    def unit_is_assumed(self) -> bool:
        return not self.panel.unit(self.parts[0])

    @property
    def unit(self) -> str:
        return self.panel.unit(self.parts[0]) or USUAL_UNIT

    @property
    def goal_year(self) -> int:
        """The first round year that is at least ten away."""
        return 5 * math.ceil((self.panel.select(self.parts).last_year + 10) / 5)

    def of(self, *sources: str) -> list[str]:
        return [name for name in self.parts if self.panel.kind(name).source in sources]

    def level(self, names: Sequence[str]) -> float:
        return float(self.panel.select(names).aligned[:, -1].sum()) if names else 0.0

    def derived(self, short: Mapping[str, str], total: str, share: str, co2: str) -> dict[str, Any]:
        """Returns the entries of `data.derived`. `short` gives each series' name in the study."""

        def added(names: Sequence[str]) -> str:
            return " + ".join(short[name] for name in names)

        made = {}
        if not self.total:
            made[total] = {"formula": added(self.parts), "unit": self.unit, "label": "Power generation"}
        if renewable := self.of(*RENEWABLE):
            formula = f"100 * ({added(renewable)}) / {total}"
            made[share] = {"formula": formula, "unit": "%", "label": "Renewable share of generation"}
        if fossil := self.of(*FOSSIL):
            formula = " + ".join(f"{self._emission_factor(name):.3g} * {short[name]}" for name in fossil)
            made[co2] = {"formula": formula, "unit": "Mt", "label": "CO2 from power"}
        return made

    def scenarios(self, short: Mapping[str, str]) -> dict[str, dict[str, Any]]:
        year, whole = self.goal_year, self.level(self.parts)
        burnt = (source for source in ("coal", "fossil") if self.level(self.of(source)) > 0)
        made: dict[str, dict[str, Any]] = {}
        if fuel := next(burnt, ""):
            made[f"{fuel}_exit"] = {short[name]: {"reaches": 0, "in": year} for name in self.of(fuel)}
        growing = self.of("solar") + self.of("wind", "renewables")
        faster: dict[str, dict[str, Any]]
        if self.level(growing) > 0.01 * whole:
            faster = {name: {"above_trend": "50%"} for name in growing if self.level([name]) > 0}
        else:  # half as much again of next to nothing would show nothing
            faster = {name: {"reaches": float(f"{whole / 5:.2g}")} for name in growing[:1]}
        if faster:
            made["faster_renewables"] = {short[name]: {**how, "in": year} for name, how in faster.items()}
        return made

    def target(self, share: str) -> dict[str, Any]:
        """Returns a target a third of the way from today's renewable share to 100%."""
        now = 100 * self.level(self.of(*RENEWABLE)) / self.level(self.parts)
        goal = min(5 * math.ceil((now + (100 - now) / 3) / 5), 99)
        return {"name": f"{goal}% renewable power", "series": share, "at_least": goal, "in": self.goal_year}

    def _emission_factor(self, name: str) -> float:
        """Returns the Mt of CO2 for a unit of a fuel's power: the middle of its stations' range."""
        fuel = technology(self.panel.kind(name).source)
        return (fuel.power_co2_low + fuel.power_co2_high) / 2 * units.required_factor(self.unit, "TWh")


def find_power_mix(
    panel: Panel, names: Sequence[str], totals: Mapping[str, Sequence[str]]
) -> PowerMix | None:
    """Finds the mix among `names`, in a panel of one entity. `totals` are those that its numbers show."""
    sourced = [n for n in names if panel.kind(n).measure == "generation" and panel.kind(n).source]
    if len(panel.entities) > 1 or not sourced:
        return None
    ends = {name: panel.select([name]).last_year for name in sourced}
    sourced = [name for name in sourced if ends[name] >= max(ends.values()) - LAG]
    unit = max((panel.unit(name) for name in sourced), key=[panel.unit(name) for name in sourced].count)
    parts, subtotals = _without_subtotals(panel, [name for name in sourced if panel.unit(name) == unit])
    if len(parts) < FEWEST_SOURCES or math.isnan(units.factor_or_nan(unit or USUAL_UNIT, "TWh")):
        return None
    running = {name for name in parts if _values(panel, name).any()}
    whole = [total for total in totals if running <= set(_all_parts(total, totals))]
    total = min(whole, key=lambda name: len(_all_parts(name, totals)), default=None)
    for name in _all_parts(total, totals) if total else ():
        if name not in (*parts, *subtotals):
            (subtotals if name in totals else parts).append(name)
    mix = PowerMix(panel, parts, total, subtotals)
    return mix if mix.level(parts) > 0 else None


def _without_subtotals(panel: Panel, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Splits `names` into parts and subtotals. `fossil` is a subtotal if as large as coal plus gas."""
    parts: list[str] = []
    general = {name: panel.kind(name).source in ("fossil", "renewables") for name in names}
    for name in sorted(
        names, key=lambda n: (general[n], _values(panel, n).sum(), panel.kind(n).source in _COVERS)
    ):
        source = panel.kind(name).source
        covered = [part for part in parts if panel.kind(part).source in _COVERS.get(source, {source})]
        values, covered_sum = _values(panel, name), sum(_values(panel, part) for part in covered)
        most = np.inf if general[name] else 1 + SLACK
        if not (np.any(covered_sum) and 1 - SLACK <= values.sum() / np.sum(covered_sum) <= most):
            parts.append(name)
    return [name for name in names if name in parts], [name for name in names if name not in parts]


def _values(panel: Panel, name: str) -> np.ndarray:
    """Returns the series' values in the last ten years."""
    return np.nan_to_num(panel.values[panel.rows[Key(panel.entities[0], name)], -10:])


def _all_parts(total: str, totals: Mapping[str, Sequence[str]]) -> list[str]:
    return [name for part in totals.get(total, ()) for name in (part, *_all_parts(part, totals))]
