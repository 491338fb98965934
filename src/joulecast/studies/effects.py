"""What a scenario changes against the trend in one entity, in the year in which it changes most."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from joulecast.core.panel import Key
from joulecast.index.forecaster import INDEX
from joulecast.policy.spec import PolicyTarget
from joulecast.studies.outlook import Outlook
from joulecast.system.structure import members, outermost

SLIGHT = 1e-5  # of a series' size; a smaller difference is what the solvers leave behind
AS_MUCH = 0.999  # of the largest difference; the first year with so much is the one


@dataclass(frozen=True)
class Shift:
    """How one total differs from the trend, and how its parts do, the largest first."""

    total: str
    difference: float
    parts: dict[str, float]


@dataclass(frozen=True, eq=False)
class Effect:
    outlook: Outlook
    scenario: str
    entity: str

    @cached_property
    def stated(self) -> list[str]:
        conditioning = self.outlook.scenarios[self.scenario].conditioning
        written = self.outlook.asked.assumptions.get(self.scenario)
        return list(written or (conditioning.entities if conditioning else ()))

    @cached_property
    def differences(self) -> dict[str, dict[int, float]]:
        """The differences from the trend by series and year, for the series that move."""
        outlook, found = self.outlook, {}
        changed, trend = outlook.scenarios[self.scenario].changed, outlook.trend.forecast
        for name in outlook.plan.series.series_names:
            key = Key(self.entity, name)
            if key in changed.rows and key in trend.rows:
                origin, usual = int(trend.origins[trend.rows[key]]), trend.point[trend.rows[key]]
                last = max(outlook.asked.horizon.last_year(origin), outlook.asked.due)
                gaps = np.nan_to_num(changed.point[changed.rows[key]] - usual)[: last - origin]
                gaps[np.abs(gaps) <= SLIGHT * self._size(name)] = 0
                if gaps.any():
                    found[name] = dict(enumerate(gaps.tolist(), origin + 1))
        return found

    def _size(self, series: str) -> float:
        """Returns the size of the series or, so that the parts of a mix are weighed alike, of its total."""
        plan, trend = self.outlook.plan, self.outlook.trend.forecast
        parts = plan.structure.parts
        totals = [total for total in outermost(parts) if series in members(parts, total)]
        key = next(key for name in (*totals, series) if (key := Key(self.entity, name)) in trend.rows)
        values = np.r_[plan.series.aligned[plan.series.rows[key], -1], trend.point[trend.rows[key]]]
        return float(np.fmax.reduce(np.abs(values))) or 1.0

    @cached_property
    def year(self) -> int | None:
        """The year in which the stated series are furthest from their trends, or None if nothing moves."""
        sizes: dict[int, float] = {}
        for name in [name for name in self.stated if name in self.differences] or self.differences:
            size = self._size(name)
            for year, gap in self.differences[name].items():
                sizes[year] = sizes.get(year, 0) + abs(gap) / size
        largest = max(sizes.values(), default=0)
        return min((year for year, size in sizes.items() if size >= AS_MUCH * largest), default=None)

    def then(self, series: str) -> float:
        return self.differences.get(series, {}).get(self.year or 0, 0.0)

    def in_total(self, series: str) -> tuple[float, int]:
        """Returns a series' difference summed over the forecast, and the last year of that sum."""
        return sum(self.differences[series].values()), max(self.differences[series])

    @cached_property
    def shifts(self) -> list[Shift]:
        parts, found = self.outlook.plan.structure.parts, []
        for total in outermost(parts):
            moved = {n: self.then(n) for n in members(parts, total) if n not in parts and self.then(n)}
            if moved and total != self.emissions:
                ordered = sorted(moved.items(), key=lambda each: -abs(each[1]))
                found.append(Shift(total, self.then(total), dict(ordered)))
        return found

    @cached_property
    def emissions(self) -> str | None:
        """The widest series of emissions that moves: CO2, and not the CO2 from coal."""
        plan = self.outlook.plan
        structure = plan.structure
        moved = [name for name in self.differences if plan.series.kind(name).measure == "emissions"]

        def breadth(name: str) -> tuple[int, int]:
            return len(members(structure.parts, name)), len(structure.graph.series_behind([name]))

        return max(moved, key=breadth, default=None)

    @cached_property
    def indicators(self) -> dict[str, float]:
        """Each indicator's part in the difference that they make to the index, the largest first."""
        plan, year = self.outlook.plan, self.year
        if not (plan.index and year and INDEX in self.differences):
            return {}
        fitted, source = plan.index.scored.fitted_index, self.outlook.trend.source([self.entity], True)
        usual = np.array([source(name, np.array([year])).item() for name in plan.sources])
        before, after = fitted.scores(np.column_stack([usual, usual + list(map(self.then, plan.sources))]))
        parts = fitted.aggregation.change(before[None], after[None], fitted.weights)[0]
        ordered = sorted(zip(fitted.indicators, parts.tolist(), strict=True), key=lambda each: -abs(each[1]))
        return {name: part for name, part in ordered if abs(part) > SLIGHT}

    @cached_property
    def unlinked(self) -> list[PolicyTarget]:
        """The targets that nothing in the scenario is linked to."""
        asked = self.outlook.asked
        return [
            target
            for target in asked.targets
            if self.differences.keys().isdisjoint(target.names)
            and not any(asked.reaches(name, target.names) for name in self.stated)
        ]


def moved_entities(outlook: Outlook, scenario: str) -> list[str]:
    """Lists the entities that the scenario states something of, and the regions that hold them."""
    conditioning, regions = outlook.scenarios[scenario].conditioning, outlook.plan.study.regions
    stated = dict.fromkeys(e for own in conditioning.entities.values() for e in own) if conditioning else {}
    around = [name for name in regions if not stated.keys().isdisjoint(members(regions, name))]
    return [*stated, *around]
