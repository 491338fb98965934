"""A mix under a scenario: the parts that it leaves free make room for those that it moves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.conditioning import Mechanism
from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.merit_order import MeritOrder
from joulecast.system.mix.roles import SHARING, Mix, Role, Rule
from joulecast.system.stated import Stated
from joulecast.system.structure import Parts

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


def _innermost_first(parts: Parts, total: str) -> Iterator[str]:
    for part in parts[total]:
        if part in parts:
            yield from _innermost_first(parts, part)
    yield total


@dataclass(eq=False)
class MixEdit:
    """One scenario's changes to one mix."""

    mix: Mix
    trend: Values  # of the innermost parts, balanced already
    imports: Values  # before balancing, which is above the trend where that exports a surplus
    stated: Mapping[str, Stated]  # of the total and anything under it, with what links make of them
    mechanisms: Mapping[str, Mechanism]
    of_demand: Values  # True where a series' change moves its totals, and no other part
    solved: Collection[str]  # series that are scaled to meet a goal on some other series
    trial: Trial | None = None
    _held: set[str] = field(default_factory=set, init=False)  # parts of an inner total that is stated

    def values(self) -> dict[str, np.ndarray]:
        """Returns the innermost parts under the scenario.

        Additions come after the parts have answered the other statements, unless a goal or an inner total
        must see all at once. Then what is built is kept. A temporary change comes last, so that it leaves
        nothing behind.
        """
        mix, stated = self.mix, self.stated
        self.ledger = Ledger.of(mix, self.trend, {name: mix.block.is_changeable(name) for name in self.trend})
        inner = [name for name in mix.parts if name in stated and name != mix.total]
        apart = [name for name in stated if not any(name in mix.leaves(total) for total in inner)]
        temporary = [name for name in apart if self._mechanism(name).temporary]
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

    def _mechanism(self, name: str) -> Mechanism:
        return self.mechanisms.get(name, Mechanism())

    def _levers(self, total: str) -> list[str]:
        solved = (name for name in self.mix.leaves(total) if name in self.solved and name not in self._held)
        return [name for name in solved if self.mix.block.history.kind(name).role in ("growing", "firm")]

    def _order(self, total: str, temporary: bool = False, is_stated: bool = False) -> MeritOrder:
        ending = [name for name, each in self.mechanisms.items() if each.phase_out]
        return MeritOrder(self.ledger, total, self.trend, ending, self._levers(total), temporary, is_stated)

    def _keep_plant(self) -> None:
        """Keeps the plant that the scenario has built from being taken down in a later year."""
        mix, ledger = self.mix, self.ledger
        for name in (each for each in mix.having(Role.FIRM) if each not in self.stated):
            if ledger.values[name] is not self.trend[name]:  # it answered for another, and keeps its gain
                gain = ledger.values[name] - self.trend[name]
                lost = (np.maximum.accumulate(gain, axis=1) - gain) * (gain >= 0)
                ledger.values[name] = ledger.values[name] + lost
                self._order(mix.total).close(-lost)
        levers = [name for name in mix.built if name in self.solved]
        if levers and not self.trial:  # they make room for each other first, so that their goal holds
            ledger.free |= {name: mix.block.is_changeable(name) for name in levers}
            self._order(mix.total, temporary=True).close(-ledger.keep_built(levers, []))
        if not self.trial or len(levers) < len(mix.built):
            ledger.keep_all_built()

    def _edit(self, stated: Mapping[str, Stated], temporary: bool = False) -> None:
        """Sets the stated parts, and lets the others answer."""
        if not stated:
            return
        mix, ledger = self.mix, self.ledger
        before = {name: ledger.sum(name) for name in mix.parts}
        changes = {name: self._set_part(name, stated[name]) for name in mix.leaves() if name in stated}
        left = {name: self._replace(name, change) for name, change in changes.items()}
        # Totals are met from the innermost outwards, and each passes on what its parts could not answer.
        passed_on = {name: self._as_change(name, change) for name, change in left.items()}
        for name in _innermost_first(mix.parts, mix.total):
            of_parts = (passed_on.get(part, Change()) for part in mix.parts[name])
            unanswered, of_demand = map(summed, zip(*of_parts, strict=True))
            if name == mix.total:
                self._meet(
                    name, stated.get(name), before[name], before[name] + of_demand, of_demand, temporary
                )
                break
            # The nearest total keeps its forecast, if its own parts can see to that. Where they must meet
            # the outer total too, they answer once, for what is left of both.
            if name in stated or mix.having(*SHARING) != mix.having(*SHARING, under=name):
                unanswered = -self._order(name, temporary).close_by_first_choice(-unanswered)
            if name in stated:
                otherwise = ledger.sum(name)
                self._meet(name, stated[name], before[name], otherwise, of_demand, temporary)
                self._hold(name, stated[name].fixing_additions(otherwise))
                more = self._as_change(name, self._replace(name, unanswered + ledger.sum(name) - otherwise))
                unanswered, of_demand = more.unanswered, of_demand + more.of_demand
            passed_on[name] = Change(unanswered, of_demand)

    def _meet(
        self,
        total: str,
        stated: Stated | None,
        before: np.ndarray,
        otherwise: np.ndarray,
        of_demand: np.ndarray,
        temporary: bool,
    ) -> None:
        """Moves a total's parts to what is stated for it, or else to `otherwise`."""
        goal = np.where(
            self.mix.block.is_changeable(total), stated(otherwise) if stated else otherwise, before
        )
        if stated:
            self._through(total, goal - before - of_demand)
        self._reach(total, goal, temporary)

    def _as_change(self, name: str, change: np.ndarray) -> Change:
        if self.mix.rule is Rule.SUM:
            return Change(of_demand=change)
        marks = self.of_demand.get(name)
        return Change(change) if marks is None else Change(change * ~marks, change * marks)

    def _set_part(self, name: str, stated: Stated) -> np.ndarray:
        """Sets a part and returns its change. A part with a bound stays free within it."""
        ledger, before = self.ledger, self.ledger.values[name]
        stated = stated.fixing_additions(before)
        level = np.maximum(stated.level(before), np.minimum(ledger.floors[name], before))
        ledger.values[name] = np.where(self.mix.block.is_changeable(name), level, before)
        if stated.value is not None:
            ledger.free[name] = ledger.free[name] & np.isnan(stated.value)
        ledger.floors[name], ledger.ceilings[name] = stated.narrowed(
            ledger.floors[name], ledger.ceilings[name]
        )
        return ledger.values[name] - before

    def _replace(self, name: str, change: np.ndarray) -> np.ndarray:
        """Lets the parts in `replaced_by` answer the change in `name`, and returns what is left of it."""
        ledger, weights = self.ledger, self._mechanism(name).replaced_by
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
        """Lets the parts in `through` take up a total's change, but not lower firm or built plant."""
        mix, ledger = self.mix, self.ledger
        if named := [
            leaf for part in self._mechanism(total).through for leaf in self._named_leaves(part, total)
        ]:
            sizes = {name: np.abs(self.trend[name]) for name in named}
            # One that is at zero was named for a reason, and counts as an average one.
            average = ratio(summed(sizes.values()), summed(1.0 * (size > 0) for size in sizes.values()))
            shares = {name: np.where(mix.latest(name) == 0, average, size) for name, size in sizes.items()}
            lowest = {name: self.trend[name] for name in named if mix.roles[name] is Role.FIRM}
            lowest |= ledger.unbuilt(name for name in named if name in mix.built).limits
            ledger.close(change, [Tier(shares), Tier(dict.fromkeys(named, 1.0))], [Tier(sizes, lowest)])

    def _named_leaves(self, part: str, total: str) -> list[str]:
        """Returns the innermost parts that `part` stands for. An inner total's firm ones are out."""
        mix = self.mix
        if part in mix.parts:
            return [name for name in mix.leaves(part) if mix.roles[name] is not Role.FIRM]
        return [part] if part in mix.leaves(total) else []

    def _reach(self, total: str, goal: np.ndarray, temporary: bool) -> None:
        """Moves a total's parts in merit order until they add up to `goal`."""
        mix, ledger, gap = self.mix, self.ledger, goal - self.ledger.sum(total)
        if imports := mix.having(Role.IMPORTS, under=total):  # a surplus is used at home first
            gap = ledger.close(gap, [Tier(dict.fromkeys(imports, 1.0), self.imports)], [])
        order = self._order(total, temporary, total in self.stated)
        fuels = mix.having(Role.FLEXIBLE, under=total)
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
        whole, (low, high) = summed(sizes[n] for n in movable), stated.narrowed(np.nan, np.nan)
        for name in leaves:
            if stated.value is not None:
                ledger.free[name] = ledger.free[name] & np.isnan(stated.value)
                self._held.add(name)
            share, value = ratio(sizes[name], whole), ledger.values[name]
            ledger.floors[name] = np.fmax(ledger.floors[name], value + share * (low - level))
            ledger.ceilings[name] = np.fmin(ledger.ceilings[name], value + share * (high - level))
