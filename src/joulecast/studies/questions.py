"""What is asked of a fitted study: its scenarios, its policy targets and its horizon."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from joulecast.core.conditioning import Conditioning
from joulecast.core.errors import about, unknown
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Panel
from joulecast.evaluation.horizon import Horizon
from joulecast.policy.scenarios import conditioning_of, stated_values
from joulecast.policy.spec import Assumption, PolicyTarget
from joulecast.studies.plan import Plan
from joulecast.studies.spec import FROM_FILE, TREND, Study


@dataclass(frozen=True, eq=False)
class Questions:
    plan: Plan
    study: Study  # the plan's, perhaps with other scenarios, targets and horizon
    break_even: bool = True  # whether to search for what each target would take

    @property
    def assumptions(self) -> dict[str, dict[str, Assumption]]:
        """The statements as they were written, by scenario and series."""
        return self.study.scenarios

    @property
    def targets(self) -> list[PolicyTarget]:
        return self.study.policy_targets

    @property
    def horizon(self) -> Horizon:
        return Horizon(self.study.horizon)

    @cached_property
    def due(self) -> int:
        """The last year that any policy target needs."""
        return max((target.last_year for target in self.targets), default=0)

    @cached_property
    def steps(self) -> int:
        """The number of years to forecast: enough for the horizon and for every policy target."""
        series = self.plan.series
        targeted = series.select(name for each in self.targets for name in each.names)
        own = self.horizon.steps(series) if self.horizon.is_year else self.horizon.written
        return max(own, self.due - int(targeted.last_years.min(initial=self.due)), 1)

    @property
    def until(self) -> int | None:
        return max(self.horizon.written, self.due) if self.horizon.is_year else None

    @cached_property
    def stated_steps(self) -> int:
        """The number of years from the end of the earliest-ending series to the end of any forecast."""
        series = self.plan.series
        return (self.until or series.last_year + self.steps) - int(series.last_years.min())

    def reaches(self, lever: str, names: list[str]) -> bool:
        """Tells whether the graph leads from `lever` to any of `names`, by default or in some scenario."""
        stated = [each[lever] for each in self.assumptions.values() if lever in each]
        graph, switched = self.plan.whole_structure.graph, [n for each in stated for n in each.switches_to]
        ways = [(lever, []), *((lever, each.through) for each in stated), *((name, []) for name in switched)]
        return any(graph.reaches(start, names, through) for start, through in ways)

    @cached_property
    def future_rows(self) -> Conditioning | None:
        """The drivers' assumed values in the data. A scenario keeps those that it does not state anew."""
        plan, links = self.plan, self.plan.declared_links
        names = {driver for link in links.values() for driver in link.drivers} - links.keys()
        drivers, projected = plan.history.select(names), plan.dataset.projections
        rows = Forecast.read_off(plan.known, drivers, self.stated_steps)
        if len(projected) and self.study.forecast_from is None and projected["series"].isin(names).any():
            assumed = [plan.known.select(names).to_long(), projected[projected["series"].isin(names)]]
            rows = stated_values(pd.concat(assumed), drivers, self.stated_steps)
        rows = rows.take([key for key in rows.keys if key not in plan.structure.summed])
        return Conditioning(rows) if rows.keys else None

    @cached_property
    def scenarios(self) -> dict[str, Conditioning | None]:
        """What each scenario states, the one to quote first."""
        return self.scenarios_from(self.plan.series)

    def scenarios_from(self, start: Panel) -> dict[str, Conditioning | None]:
        """Works out each scenario from `start`: the plan's series, run on to the end of any year under
        way."""
        plan, study, in_file = self.plan, self.study, self.future_rows
        scenarios: dict[str, Conditioning | None] = {FROM_FILE: in_file} if in_file else {}
        scenarios[TREND] = None
        for name, assumptions in study.scenarios.items():
            with about(f"scenarios.{name}"):
                own = conditioning_of(
                    assumptions, plan.series, start, plan.whole_structure, self.stated_steps, study.seed
                )
            scenarios[name] = in_file.merged(own) if in_file and own else own
        if study.scenario is None:
            return scenarios
        if study.scenario not in scenarios:
            raise unknown("scenario", study.scenario, scenarios)
        return {study.scenario: scenarios[study.scenario]}
