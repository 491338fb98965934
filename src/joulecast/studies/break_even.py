"""What it would take: the constant growth of a target's levers at which it has the odds that it asks for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from joulecast.core.conditioning import Conditioning, Mechanism
from joulecast.core.forecast import Forecast
from joulecast.core.panel import Key, Panel
from joulecast.policy import targets
from joulecast.policy.fields import fraction
from joulecast.policy.scenarios import growing
from joulecast.policy.spec import PolicyTarget
from joulecast.policy.targets import USUAL_GROWTH
from joulecast.studies.judging import judge_of
from joulecast.studies.questions import Questions
from joulecast.system.model import SystemFit
from joulecast.system.paths import Paths
from joulecast.system.scenario import under
from joulecast.system.stated import or_else
from joulecast.system.structure import members
from joulecast.system.trend import Trend

SEARCH_PRECISION = 1e-4  # enough for a rate that is given to a tenth of a percent
GONE = 1e-5  # of its latest value
NUDGE = 0.01
EARLY = 0.75  # of the horizon
MOST_TRIED = 4  # default levers

Levers = tuple[str, ...]

# The trend's break-evens hold for every question that is asked of it.
_ON_TREND: WeakKeyDictionary[Trend, dict[tuple, np.ndarray]] = WeakKeyDictionary()


@dataclass(eq=False)
class BreakEvens:
    asked: Questions
    fitted: SystemFit
    trend: Trend
    _levers: dict[str, Levers] = field(default_factory=dict)
    _rates: dict[tuple, np.ndarray] = field(default_factory=dict)

    def levers(self, target: PolicyTarget, entities: Sequence[str], stated: Conditioning | None) -> Levers:
        """Returns the target's own levers, or else the first that can meet it, at a usual rate if any can."""
        if not self.asked.break_even:
            return ()
        if not target.lever and target.name not in self._levers and entities:
            tried: dict[Levers, int] = {}
            for levers in islice(self._possible_levers(target, entities), MOST_TRIED):
                rates = np.array([*self.rates(target, levers, entities, stated).values()])
                usual = (rates.clip(*USUAL_GROWTH) == rates).any()
                tried[levers] = int(usual) + int(np.isfinite(rates).any())
                if usual:
                    break
            self._levers[target.name] = max(tried, key=tried.__getitem__, default=())
        return self.levers_of(target)

    def levers_of(self, target: PolicyTarget) -> Levers:
        return tuple(target.lever) or self._levers.get(target.name, ())

    def _possible_levers(self, target: PolicyTarget, entities: Sequence[str]) -> Iterator[Levers]:
        """Yields possible levers: the growing sources that the target is made of, the first series that a
        scenario states, all the growing and all the fossil sources behind it, other stated series,
        drivers."""
        asked, plan = self.asked, self.asked.plan
        structure, kind = plan.whole_structure, plan.series.kind
        graph, calculated = structure.graph, structure.graph.worked_out - structure.plants.keys()
        made_of = graph.levers(target.series, (), calculated) if target.series in structure.related else ()
        named = [name for assumptions in asked.assumptions.values() for name in assumptions]
        drivers = [*plan.drivers, *(driver for link in structure.links.values() for driver in link.drivers)]
        each = [(name,) for name in (*named, *(name for name in drivers if name not in calculated))]
        behind = graph.series_behind(target.names) - graph.worked_out - {target.series, *structure.parts}
        sources = [n for n in plan.series.series_names if n in behind and kind(n).measure != "emissions"]
        together = [tuple(n for n in sources if kind(n).role == role) for role in ("growing", "flexible")]
        own = tuple(name for name in made_of if name in structure.growing)
        for levers in dict.fromkeys([own, *each[:1], *together, *each]):
            held = plan.series.holding(levers, entities) if levers else []
            if held and asked.reaches(levers[0], target.names) and self._moves(target, levers, held):
                yield levers

    def _moves(self, target: PolicyTarget, levers: Levers, entities: list[str]) -> bool:
        """Nudges the levers to see if the target moves. It may not, as other parts can make up for one."""
        stated = [each for each in self.asked.scenarios.values() if each and levers[0] in each.mechanisms]
        mechanism = stated[0].mechanism_of(levers[0]) if stated else Mechanism()
        case = (target.model_dump_json(), levers, repr(replace(mechanism, goal_years=())), *entities)
        if case not in (known := _ON_TREND.setdefault(self.trend, {})):
            start, steps = self._start(levers, entities), self.asked.stated_steps
            nudge = Forecast(start.keys, start.last_years, np.full((len(start), steps), NUDGE))
            nudged = Conditioning(Forecast.empty(steps, {}), {"departure": nudge}, {levers[0]: mechanism})
            judge = judge_of(self.asked.plan, target, entities)
            before, after = (
                judge.margins(each.source(entities, True)) for each in (self.trend, under(self.trend, nudged))
            )
            known[case] = ~np.isclose(before, after, rtol=1e-9, atol=1e-9, equal_nan=True)
        return bool(known[case].any())

    def rates(
        self, target: PolicyTarget, levers: Levers, entities: Sequence[str], stated: Conditioning | None
    ) -> dict[str, float]:
        """Returns the break-even rate of each entity that has the levers. The scenario's other assumptions
        hold."""
        regions, rates = self.asked.study.regions, dict[str, float]()
        entities = self.asked.plan.series.holding(levers, entities) if levers else []
        if stated and not regions and stated.entities.keys() <= set(levers):
            # Without a mechanism of its own, a scenario on the levers alone has the trend's break-even.
            mechanisms = [stated.mechanism_of(name) for name in levers]
            stated = stated if any(m.replaced_by or m.through or m.switches_to for m in mechanisms) else None
        for group in [*([e] for e in entities if e in regions), [e for e in entities if e not in regions]]:
            if group:
                known = self._rates if stated else _ON_TREND.setdefault(self.trend, {})
                if (case := (target.model_dump_json(), levers, stated, tuple(group))) not in known:
                    known[case] = self._search(target, levers, group, stated)
                rates |= zip(group, known[case].tolist(), strict=True)
        return rates

    def level(self, target: PolicyTarget, levers: Levers, entity: str, rate: float) -> float:
        """Returns the levers' sum in the target's year, if they grow at `rate`."""
        start, level = self.trend.start, 0.0
        for row in (start.rows[Key(entity, name)] for name in levers):
            grown = start.aligned[row, -1] * (1 + rate) ** (target.due - start.last_years[row])
            if abs(grown) > GONE * abs(start.aligned[row, -1]):
                level += float(min(max(grown, start.bounds[row, 0]), start.bounds[row, 1]))
        return level

    def at(self, target: PolicyTarget, entity: str, rate: float, stated: Conditioning | None) -> Paths:
        """Returns the scenario with the target's levers growing at `rate` in one entity."""
        levers = self.levers_of(target)
        beside = stated and self._without_levers(stated, levers, [entity])
        return self._grown(
            self._trend_until(target), self._start(levers, [entity]), np.full(len(levers), rate), beside
        )

    def _grown(self, trend: Trend, start: Panel, rates: np.ndarray, beside: Conditioning | None) -> Paths:
        values = growing(start, rates[:, None].repeat(self.asked.stated_steps, axis=1)).bounded(start)
        path = Conditioning(values, precision=SEARCH_PRECISION)
        return under(trend, beside.merged(path) if beside else path)

    def _start(self, levers: Levers, entities: Sequence[str]) -> Panel:
        return self.trend.start.take(Key(entity, name) for entity in entities for name in levers)

    def _search(
        self, target: PolicyTarget, levers: Levers, entities: list[str], stated: Conditioning | None
    ) -> np.ndarray:
        asked, start, trend = self.asked, self._start(levers, entities), self._trend_until(target)
        stated = stated and self._without_levers(stated, levers, entities)
        judge = judge_of(asked.plan, target, entities)
        places = np.array([entities.index(key.entity) for key in start.keys])

        def margins_at(rates: np.ndarray) -> np.ndarray:
            return judge.margins(self._grown(trend, start, rates[places], stated).source(entities, False))

        usual, due = self.trend.source(entities, True), np.array([target.due])
        now = np.bincount(places, start.aligned[:, -1])
        then = sum(usual(name, due)[:, 0, 0] for name in levers)
        with np.errstate(all="ignore"):
            guess = (then / now) ** (1 / max(target.due - start.last_year, 1)) - 1
        guess = np.nan_to_num(guess, posinf=0.0).clip(*USUAL_GROWTH)
        if stated:  # a scenario's is seldom far from the trend's
            guess = or_else(np.array([*self.rates(target, levers, entities, None).values()]), guess)
        return targets.break_even(margins_at, guess, fraction(target.odds))

    def _trend_until(self, target: PolicyTarget) -> Trend:
        """Returns a shorter trend for a target that is due early. No year rests on a later one."""
        trend, first = self.trend, self.trend.history.last_year
        if target.last_year - first > EARLY * (max(each.last_year for each in trend.shapes.values()) - first):
            return trend
        return self.fitted.trend(trend.horizon, target.last_year, trend.related)

    def _without_levers(self, stated: Conditioning, levers: Levers, entities: list[str]) -> Conditioning:
        """Returns the scenario without the statements that would undo the levers."""
        regions, graph = self.asked.study.regions, self.asked.plan.whole_structure.graph
        if all(regions.keys().isdisjoint(each) for each in (entities, *stated.entities.values())):
            stated = stated.only(entities)
        moved = {
            name: set(graph.levers(name, stated.mechanism_of(name).through))
            for name in {*stated.entities, *levers}
        }
        own = set().union(*(moved[name] for name in levers))
        around = [region for region in regions if {*entities} & {*members(regions, region)}]
        return stated.without(
            {name for name in moved if own & moved[name]},
            [*members(regions, entities[0]), *entities, *around],
        )
