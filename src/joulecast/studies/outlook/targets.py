"""Policy targets under each scenario: odds, margins and break-even growth."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.charts import Goal
from joulecast.core.forecast import Forecast, quantiles
from joulecast.core.forecaster import Fitted
from joulecast.core.panel import NO_ENTITY, Key, Panel
from joulecast.core.result import Result, Table
from joulecast.core.words import chance, listing, odds
from joulecast.policy import targets
from joulecast.policy.scenarios import growing
from joulecast.policy.spec import PEAK_WATCH, PolicyTarget
from joulecast.studies.outlook.drivers import basis_by_entity
from joulecast.studies.outlook.plan import Plan
from joulecast.studies.spec import TREND

TOGETHER = "All targets together"
MOST_SENTENCES = 5
NOTES = (
    "The odds assume that past behaviour continues: they know of no new policy unless a scenario states it.",
    "The margin is the middle of the paths, with its 80% range; above 0, the target is met.",
    "Break-even is the lever's constant yearly growth at which the odds are even, with the scenario's other "
    f"assumptions kept. It is empty if no rate from {targets.SEARCHED_GROWTH[0]:.0%} to "
    f"{targets.SEARCHED_GROWTH[1]:.0%} gives even odds.",
)


def target_findings(plan: Plan, fitted: Fitted, forecasts: Mapping[str, Forecast]) -> Result:
    stated, break_evens = plan.study.policy_targets, _BreakEvens(plan, fitted)
    lines = [line for name, each in forecasts.items() for line in _lines(plan, break_evens, name, each)]
    if not lines:
        return Result(cautions=tuple(_doubts(plan, set())))
    frame = pd.DataFrame(lines).sort_values("entity", kind="stable", ignore_index=True)
    peak_note = f"A peak counts if no value in the {PEAK_WATCH} years after its deadline is higher."
    peak_note += " Once a later year is observed, it is judged on the observed years."
    notes = (*NOTES, *([peak_note] if any(target.peaks_by for target in stated) else []))
    caption = "The odds of meeting each target"
    return Result(
        answer=tuple(_sentences(plan, frame)),
        cautions=(*_doubts(plan, set(frame["target"])), NOTES[0]),
        tables={"targets": Table(frame, caption, {"break_even": "% a year"}, notes, odds=("probability",))},
        assumptions=tuple(
            f"Target '{each.name}': {targets.described(each, targets.unit_of(each, plan.history))}."
            for each in stated
        ),
    )


def _doubts(plan: Plan, judged: set[str]) -> Iterator[str]:
    for target in plan.study.policy_targets:
        if target.name not in judged:
            base = f", or its value in {target.base_year} is 0 or missing" if target.base_year else ""
            yield f"'{target.name}' has no odds: {target.series} has no forecast{base}."
        elif target.unit and not targets.unit_of(target, plan.history):
            yield (
                f"'{target.name}' is in {target.unit}, but the data give no unit to check that against. "
                "State the series' unit under data.series."
            )


def goals_on(plan: Plan, key: Key, lines: pd.DataFrame) -> tuple[Goal, ...]:
    """The targets that can be drawn on one series' figure. `lines` are its forecasts."""
    levels = pd.concat(
        [plan.history.by_year(key), lines.drop_duplicates("year").set_index("year")["forecast"]]
    )
    goals = [
        Goal(target.name, target.due, targets.limit(target, levels.get(target.base_year, np.nan)))
        for target in plan.study.policy_targets
        if targets.series_of(target) == [key.series] and target.entity in (None, key.entity)
    ]
    return tuple(goal for goal in goals if np.isfinite(goal.value))


def _lines(
    plan: Plan, break_evens: "_BreakEvens", scenario: str, forecast: Forecast
) -> Iterator[dict[str, Any]]:
    history, stated = plan.history, plan.study.policy_targets
    outcomes: dict[str, list[tuple[np.ndarray, bool]]] = {}
    basis = basis_by_entity(plan, scenario)

    def line(entity: str, name: str, met: np.ndarray, settled: bool) -> dict[str, Any]:
        return {
            "entity": entity,
            "scenario": scenario,
            "target": name,
            "probability": float(met.all()) if settled else odds(met.mean()),
            "status": ("met" if met.all() else "missed") if settled else "open",
            "basis": "observed" if settled else basis[entity],
        }

    for target in stated:
        entities = targets.entities_of(target, forecast)
        lever, rates = break_evens.lever(target), break_evens.rates(scenario, target, entities)
        unit = targets.unit_of(target, history) if target.change is None else "percentage points"
        for entity in entities:
            margins = targets.margins(target, forecast, history, entity)
            if np.isnan(margins).all():  # this entity's base year has no value, or one of 0
                continue
            outcome = (margins >= 0, targets.is_settled(target, history, entity))
            outcomes.setdefault(entity, []).append(outcome)
            middle, low, high = quantiles(margins, [0.5, 0.1, 0.9])
            yield line(entity, target.name, *outcome) | {
                "margin": middle,
                "margin_lo80": low,
                "margin_hi80": high,
                "unit": unit,
                "lever": lever if entity in rates else "",
                "break_even": 100 * rates.get(entity, np.nan),
            }
    for entity, each in outcomes.items():
        if len(each) > 1:
            met = np.logical_and.reduce(np.broadcast_arrays(*(met for met, _ in each)))
            lost = any(settled and not met.all() for met, settled in each)
            yield line(entity, TOGETHER, met, lost or all(settled for _, settled in each)) | {
                "unit": "",
                "lever": "",
            }


@dataclass(frozen=True, eq=False)
class _BreakEvens:
    """Searched once for all the scenarios that differ only in the lever."""

    plan: Plan
    fitted: Fitted
    found: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict)

    def lever(self, target: PolicyTarget) -> str:
        """The target's own, or else the first driver that a scenario states, or else the first."""
        stated = [driver for assumptions in self.plan.study.scenarios.values() for driver in assumptions]
        return next(filter(None, [target.lever, *stated, *self.plan.drivers]), "")

    def rates(self, scenario: str, target: PolicyTarget, entities: list[str]) -> dict[str, float]:
        given, lever = self.plan.scenarios[scenario], self.lever(target)
        alike = given is None or all(key.series == lever for key in given.keys)
        case = (target.name, TREND if alike else scenario)
        if case not in self.found:
            self.found[case] = self._search(given, target, entities)
        return self.found[case]

    def _search(self, given: Forecast | None, target: PolicyTarget, entities: list[str]) -> dict[str, float]:
        history, steps, lever = self.plan.history, self.plan.steps, self.lever(target)
        entities = [
            e
            for e in entities
            if Key(e, lever) in history.rows and not targets.is_settled(target, history, e)
        ]
        if not entities:
            return {}
        driver = history.take(Key(entity, lever) for entity in entities)

        def at_growth(rates: np.ndarray) -> Forecast:
            path = growing(driver, rates[:, None].repeat(steps, axis=1)).bounded(driver)
            return self.fitted.forecast(steps, given.merged(path) if given else path)

        return dict(zip(entities, targets.break_even(target, entities, history, at_growth), strict=True))


def _sentences(plan: Plan, frame: pd.DataFrame) -> Iterator[str]:
    """Of one entity: its first targets, and all of them together."""
    entity = plan.leading(frame["entity"].unique())
    whose = f" ({entity})" if len(plan.history.entities) > 1 and entity != NO_ENTITY else ""
    peaks = {target.name for target in plan.study.policy_targets if target.peaks_by}
    for place, (name, lines) in enumerate(frame[frame["entity"] == entity].groupby("target", sort=False)):
        first = lines.iloc[0]
        if place >= MOST_SENTENCES and name != TOGETHER:
            continue
        if first["status"] != "open":
            so_far = name in peaks and first["status"] == "met"
            yield f"{name}{whose}: {'met so far' if so_far else 'already ' + first['status']}."
            continue
        by_scenario = [f"{chance(line.probability)} under '{line.scenario}'" for line in lines.itertuples()]
        words = listing(by_scenario) if len(lines) > 1 else chance(first["probability"])
        yield f"{name}{whose}: the odds are {words}.{_even(plan.history, lines)}"


def _even(history: Panel, lines: pd.DataFrame) -> str:
    first = lines.iloc[0]
    if np.isnan(rate := first["break_even"]):
        return ""
    under = f" under '{first['scenario']}'" if lines["break_even"].round(1).nunique(dropna=False) > 1 else ""
    seen = 100 * history.by_year(Key(first["entity"], first["lever"])).pct_change()
    unseen = ", a rate that it has never had" if rate < seen.min() - 0.05 or rate > seen.max() + 0.05 else ""
    return f" They are even{under} with {history.label(first['lever'])} at {rate:+z.1f}% a year{unseen}."
