"""A mix under a scenario: the parts that it leaves free make room for those that it moves."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.conditioning import Means
from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.merit_order import MeritOrder
from joulecast.system.mix.roles import Mix, Role, Rule
from joulecast.system.stated import Stated

NOTHING = np.zeros(1)
ROUNDING = 1e-9


class Trial(Enum):
    """A solver's attempt at a goal. Each year then stands alone, whatever was built before."""

    ENTITY = auto()  # the goal is the entity's own
    REGION = auto()


class Change(NamedTuple):
    """A change in a part or an inner total, as the total above it sees it."""

    unanswered: np.ndarray = NOTHING  # other parts must make up for it
    of_demand: np.ndarray = NOTHING  # the total follows it


@dataclass(eq=False)
class MixEdit:
    mix: Mix
    trend: Values  # of the innermost parts, balanced already
    imports: Values  # their own forecast, which is above the trend where that exports a surplus
    stated: Mapping[str, Stated]  # of the total and anything under it, with what links make of them
    means: Mapping[str, Means]
    of_demand: Values  # True where a series' change is one of demand, which its totals follow
    solved: Collection[str]  # scaled to meet a goal on some other series
    trial: Trial | None = None
    _held: set[str] = field(default_factory=set, init=False)  # parts of an inner total that is stated

    def values(self) -> dict[str, np.ndarray]:
        """The innermost parts.

        What a part gains is more than otherwise, so it comes after the part has answered the rest, unless a
        goal or an inner total must see all at once. Then what is built is kept. A temporary change comes
        last, so that it leaves nothing behind.
        """
        mix, stated = self.mix, self.stated
        self.ledger = Ledger.of(mix, self.trend, {name: mix.block.open(name) for name in self.trend})
        inner = [name for name in mix.parts if name in stated and name != mix.total]
        apart = [name for name in stated if not any(name in mix.leaves(total) for total in inner)]
        temporary = [name for name in apart if self._means(name).temporary]
        gains = [n for n in apart if n not in mix.parts and stated[n].has_additions and not self.solved]
        self._edit({name: each for name, each in stated.items() if name not in (*temporary, *gains)})
        self._edit({name: stated[name] for name in gains if name not in temporary})
        self._keep_plant()
        self._edit({name: stated[name] for name in temporary}, temporary=True)
        # A ratio to what rounding leaves of 0 would be huge.
        return {
            name: each if each is self.trend[name] else each * (np.abs(each) >= ROUNDING * self.trend[name])
            for name, each in self.ledger.values.items()
        }

    def _means(self, name: str) -> Means:
        return self.means.get(name, Means())

    def _levers(self, total: str) -> list[str]:
        solved = (name for name in self.mix.leaves(total) if name in self.solved and name not in self._held)
        return [name for name in solved if self.mix.block.history.kind(name).role in ("growing", "firm")]

    def _order(self, total: str, temporary: bool = False, is_stated: bool = False) -> MeritOrder:
        ending = [name for name, each in self.means.items() if each.phase_out]
        return MeritOrder(self.ledger, total, self.trend, ending, self._levers(total), temporary, is_stated)

    def _keep_plant(self) -> None:
        mix, ledger = self.mix, self.ledger
        for name in (each for each in mix.having(Role.FIRM) if each not in self.stated):
            if ledger.values[name] is not self.trend[name]:  # it answered for another, and keeps its gain
                gain = ledger.values[name] - self.trend[name]
                lost = (np.maximum.accumulate(gain, axis=1) - gain) * (gain >= 0)
                ledger.values[name] = ledger.values[name] + lost
                self._order(mix.total).close(-lost)
        levers = [name for name in mix.built if name in self.solved]
        if levers and not self.trial:  # they make room for each other first, so that their goal holds
            ledger.free |= {name: mix.block.open(name) for name in levers}
            self._order(mix.total, temporary=True).close(-ledger.keep_built(levers, []))
        if not self.trial or len(levers) < len(mix.built):
            ledger.keep_all_built()

    def _edit(self, stated: Mapping[str, Stated], temporary: bool = False) -> None:
        if not stated:
            return
        mix, ledger = self.mix, self.ledger
        before = {name: ledger.sum(name) for name in mix.parts}
        changes = {name: self._set_part(name, stated[name]) for name in mix.leaves() if name in stated}
        left = {name: self._replace(name, change) for name, change in changes.items()}

        def meet(total: str, usual: np.ndarray, of_demand: np.ndarray) -> None:
            goal = stated[total](usual) if total in stated else usual
            goal = np.where(mix.block.open(total), goal, before[total])
            if total in stated:
                self._through(total, goal - before[total] - of_demand)
            self._reach(total, goal, temporary)

        def change_in(name: str) -> Change:
            """Totals are settled from the innermost outwards."""
            if name not in mix.parts:
                return self._as_change(name, left[name]) if name in left else Change()
            unanswered, of_demand = map(summed, zip(*map(change_in, mix.parts[name]), strict=True))
            if name == mix.total:
                meet(name, before[name] + of_demand, of_demand)
                return Change()
            # The nearest total keeps its forecast, if its own parts can see to that. Where they must meet
            # the outer total too, they answer once, for what is left of both.
            sharing = (Role.FLEXIBLE, Role.GROWING, Role.SECTOR)
            if name in stated or mix.having(*sharing) != mix.having(*sharing, under=name):
                unanswered = -self._order(name, temporary).close_by_first_choice(-unanswered)
            if name not in stated:
                return Change(unanswered, of_demand)
            meet(name, usual := ledger.sum(name), of_demand)
            self._hold(name, stated[name].fixing_additions(usual))
            more = self._as_change(name, self._replace(name, unanswered + ledger.sum(name) - usual))
            return more._replace(of_demand=of_demand + more.of_demand)

        change_in(mix.total)

    def _as_change(self, name: str, change: np.ndarray) -> Change:
        if self.mix.rule is Rule.SUM:
            return Change(of_demand=change)
        marks = self.of_demand.get(name)
        return Change(change) if marks is None else Change(change * ~marks, change * marks)

    def _set_part(self, name: str, stated: Stated) -> np.ndarray:
        """Returns the change. A part with a bound stays free within it."""
        ledger, before = self.ledger, self.ledger.values[name]
        stated = stated.fixing_additions(before)
        level = np.maximum(stated.level(before), np.minimum(ledger.floors[name], before))
        ledger.values[name] = np.where(self.mix.block.open(name), level, before)
        if stated.value is not None:
            ledger.free[name] = ledger.free[name] & np.isnan(stated.value)
        ledger.floors[name], ledger.ceilings[name] = stated.within(ledger.floors[name], ledger.ceilings[name])
        return ledger.values[name] - before

    def _replace(self, name: str, change: np.ndarray) -> np.ndarray:
        """The parts in `replaced_by` answer the change in `name`. Returns what is left of it."""
        ledger, weights = self.ledger, self._means(name).replaced_by
        weights = {part: w for part, w in weights.items() if part in ledger.values or part in self.mix.parts}
        left = []
        for part, weight in weights.items():
            gap = -change * (weight / sum(weights.values()))
            if part in self.mix.parts:
                left.append(self._order(part).close(gap))
                continue
            left.append(ledger.close(gap, *[[Tier({part: 1.0})]] * 2))
            if self.mix.roles[part] is Role.GROWING:  # it is named, so it may fall below what is built
                ledger.free[part] = ledger.free[part] & (gap >= 0)
        return -summed(left) if weights else change

    def _through(self, total: str, change: np.ndarray) -> None:
        """The parts in `through` take up a total's change. They do not lower a firm or a built source."""
        mix, ledger = self.mix, self.ledger
        if named := [leaf for part in self._means(total).through for leaf in self._named_leaves(part, total)]:
            sizes = {name: np.abs(self.trend[name]) for name in named}
            # One that is at zero was named for a reason, and counts as an average one.
            average = ratio(summed(sizes.values()), summed(1.0 * (size > 0) for size in sizes.values()))
            shares = {name: np.where(mix.latest(name) == 0, average, size) for name, size in sizes.items()}
            lowest = {name: self.trend[name] for name in named if mix.roles[name] is Role.FIRM}
            lowest |= ledger.unbuilt(name for name in named if name in mix.built).limits
            ledger.close(change, [Tier(shares), Tier(dict.fromkeys(named, 1.0))], [Tier(sizes, lowest)])

    def _named_leaves(self, part: str, total: str) -> list[str]:
        """Naming an inner total does not name the firm sources in it."""
        mix = self.mix
        if part in mix.parts:
            return [name for name in mix.leaves(part) if mix.roles[name] is not Role.FIRM]
        return [part] if part in mix.leaves(total) else []

    def _reach(self, total: str, goal: np.ndarray, temporary: bool) -> None:
        mix, ledger, gap = self.mix, self.ledger, goal - self.ledger.sum(total)
        if imports := mix.having(Role.IMPORTS, under=total):  # a surplus is used at home first
            gap = ledger.close(gap, [Tier(dict.fromkeys(imports, 1.0), self.imports)], [])
        order, fuels = (
            self._order(total, temporary, total in self.stated),
            mix.having(Role.FLEXIBLE, under=total),
        )
        if self.trial is Trial.ENTITY and order.levers and fuels:
            # A fuel takes what is left, even below zero, so the goal is linear and solved in one step.
            left = order.close_at_home(gap)
            ledger.values[fuels[0]] = ledger.values[fuels[0]] + left
        else:
            order.close(gap)

    def _hold(self, total: str, stated: Stated) -> None:
        """Keeps the totals above a stated one from undoing it."""
        ledger, leaves = self.ledger, self.mix.leaves(total)
        ledger.keep_all_built(total)
        level, sizes = ledger.sum(total), ledger.sizes(leaves)
        movable = [name for name in leaves if self.mix.roles[name] is not Role.FIRM]
        whole, (low, high) = summed(sizes[n] for n in movable), stated.within(np.nan, np.nan)
        for name in leaves:
            if stated.value is not None:
                ledger.free[name] = ledger.free[name] & np.isnan(stated.value)
                self._held.add(name)
            share, own = ratio(sizes[name], whole), ledger.values[name]
            ledger.floors[name] = np.fmax(ledger.floors[name], own + share * (low - level))
            ledger.ceilings[name] = np.fmin(ledger.ceilings[name], own + share * (high - level))
