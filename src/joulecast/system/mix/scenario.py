"""A mix under a scenario: the parts that it leaves free make room for those that it moves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.conditioning import Means
from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.roles import Mix, Role, Rule
from joulecast.system.stated import Stated

NOTHING = np.zeros(1)
ROUNDING = 1e-9


class Trial(Enum):
    """Whose goal a solver is trying. In a trial each year stands alone, whatever was built before."""

    OWN = auto()
    REGIONAL = auto()


@dataclass(eq=False)
class MixEdit:
    mix: Mix
    trend: Values  # of the innermost parts, balanced already
    imports: Values  # their own forecast, which is above the trend where that exports a surplus
    stated: Mapping[str, Stated]  # of the total and anything under it, with what links make of them
    means: Mapping[str, Means]
    carriers: Values  # True where a change is a change in demand, which the totals above it follow
    solved: Collection[str]  # scaled to meet a goal on some other series
    trial: Trial | None = None

    def values(self) -> dict[str, np.ndarray]:
        """The innermost parts."""
        mix, stated = self.mix, self.stated
        self.ledger = ledger = Ledger.of(mix, self.trend, {name: mix.block.open(name) for name in self.trend})
        passing = [name for name in stated if self._means(name).temporary]
        # What a part gains is more than otherwise, so it comes after the part has answered the rest. A goal
        # that is solved for must see all at once.
        later = [n for n in mix.leaves() if n in stated and stated[n].has_additions and not self.solved]
        self._edit({name: each for name, each in stated.items() if name not in (*passing, *later)})
        self._edit({name: stated[name] for name in later if name not in passing})
        self._keep_raised()
        if not self.trial and (levers := [name for name in mix.built if name in self.solved]):
            ledger.free |= {name: mix.block.open(name) for name in levers}
            surplus = ledger.keep_built(levers, [])  # first among themselves, so that the goal holds
            ledger.move(surplus, self._falling(mix.total, temporary=True), -1)
        if not (self.trial and self._levers(mix.total)) or set(mix.built) - set(self.solved):
            ledger.keep_all_built()
        self._edit({name: stated[name] for name in passing}, temporary=True)
        # A ratio to what rounding leaves of 0 would be huge.
        return {
            name: each if each is self.trend[name] else each * (np.abs(each) >= ROUNDING * self.trend[name])
            for name, each in ledger.values.items()
        }

    def _means(self, name: str) -> Means:
        return self.means.get(name, Means())

    def _keep_raised(self) -> None:
        """A firm source that was raised to answer for another keeps the most that it gained."""
        mix, ledger = self.mix, self.ledger
        for name in (each for each in mix.having(Role.FIRM) if each not in self.stated):
            if ledger.values[name] is not self.trend[name]:
                gain = ledger.values[name] - self.trend[name]
                lost = (np.maximum.accumulate(gain, axis=1) - gain) * (gain >= 0)
                ledger.values[name] = ledger.values[name] + lost
                ledger.move(lost, self._falling(mix.total), -1)

    def _edit(self, stated: Mapping[str, Stated], temporary: bool = False) -> None:
        if not stated:
            return
        mix, ledger = self.mix, self.ledger
        before = {name: ledger.sum(name) for name in (*mix.parts, *stated)}
        changes = {name: self._set_part(name, stated[name]) for name in mix.leaves() if name in stated}
        left = {name: self._replace(name, change) for name, change in changes.items()}

        def settle(name: str) -> tuple[np.ndarray, np.ndarray]:
            """Of the change in `name`: what no part has answered yet, and what its total follows."""
            if name not in mix.parts:
                return self._split(name, left[name]) if name in left else (NOTHING, NOTHING)
            unanswered, carried = map(summed, zip(*map(settle, mix.parts[name]), strict=True))
            if name != mix.total:  # the nearest total keeps its forecast, if its own parts can see to that
                rising, falling = self._rising(name, temporary), self._falling(name, temporary)
                unanswered = -ledger.close(-unanswered, islice(rising, 1), islice(falling, 1))
                if name not in stated:
                    return unanswered, carried
            start = ledger.sum(name)
            usual = before[name] + carried if name == mix.total else start
            goal = stated[name](usual) if name in stated else usual
            goal = np.where(mix.block.open(name), goal, before[name])
            if name in stated:
                self._through(name, goal - before[name] - carried)
            self._reach(name, goal, temporary)
            if name == mix.total:
                return NOTHING, NOTHING
            self._close_off(name, stated[name].fixing_additions(usual))
            more = self._split(name, self._replace(name, unanswered + ledger.sum(name) - start))
            return more[0], carried + more[1]

        settle(mix.total)

    def _split(self, name: str, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.mix.rule is Rule.SUM:
            return NOTHING, change
        carries = self.carriers.get(name)
        return (change, NOTHING) if carries is None else (change * ~carries, change * carries)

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
                left.append(ledger.close(gap, self._rising(part), self._falling(part)))
                continue
            left.append(ledger.close(gap, *[[Tier({part: 1.0})]] * 2))
            if self.mix.roles[part] is Role.GROWING:  # it is named, so it may fall below what is built
                ledger.free[part] = ledger.free[part] & (gap >= 0)
        return -summed(left) if weights else change

    def _through(self, total: str, change: np.ndarray) -> None:
        """The parts in `through` take up a total's change. They do not lower a firm or a built source."""
        mix, ledger = self.mix, self.ledger
        named = [leaf for part in self._means(total).through for leaf in self._named_leaves(part, total)]
        if named:
            sizes = {name: np.abs(self.trend[name]) for name in named}
            # One that is at zero was named for a reason, and counts as an average one.
            average = ratio(summed(sizes.values()), summed(1.0 * (size > 0) for size in sizes.values()))
            shares = {n: np.where(mix.latest(n) == 0, average, size) for n, size in sizes.items()}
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
        ledger, gap = self.ledger, goal - self.ledger.sum(total)
        if imports := self.mix.having(Role.IMPORTS, under=total):  # a surplus is used at home first
            at_home = Tier(dict.fromkeys(imports, 1.0), self.imports)
            gap = ledger.close(gap, [at_home], [])
        left = ledger.close(gap, self._rising(total, temporary, stated=True), self._falling(total, temporary))
        if self._overdraft and total == self.mix.total:
            ledger.values[self._overdraft] = ledger.values[self._overdraft] + left

    @cached_property
    def _overdraft(self) -> str:
        """In a solver's trial, this fuel takes what is left, even below zero, so a goal stays linear."""
        is_building = self.trial is Trial.OWN and self._levers(self.mix.total)
        return next(iter(self.mix.having(Role.FLEXIBLE)), "") if is_building else ""

    def _close_off(self, total: str, stated: Stated) -> None:
        """Keeps the totals above a stated one from undoing it."""
        ledger, leaves = self.ledger, self.mix.leaves(total)
        ledger.keep_all_built(total)
        level, sizes = ledger.sum(total), ledger.sizes(leaves)
        movable = [name for name in leaves if self.mix.roles[name] is not Role.FIRM]
        whole, (low, high) = summed(sizes[n] for n in movable), stated.within(np.nan, np.nan)
        for name in leaves:
            if stated.value is not None:
                ledger.free[name] = ledger.free[name] & np.isnan(stated.value)
            share, own = ratio(sizes[name], whole), ledger.values[name]
            ledger.floors[name] = np.fmax(ledger.floors[name], own + share * (low - level))
            ledger.ceilings[name] = np.fmin(ledger.ceilings[name], own + share * (high - level))

    def _levers(self, total: str) -> list[str]:
        """The plant under `total` that is solved for."""
        return [name for name in self.mix.having(Role.GROWING, Role.FIRM, under=total) if name in self.solved]

    def _rising(self, total: str, temporary: bool = False, stated: bool = False) -> Iterator[Tier]:
        """Who meets a shortfall, each by the size of its trend."""
        mix, trend = self.mix, self.trend

        def by_size(names: Sequence[str]) -> dict[str, np.ndarray]:
            return {name: np.abs(trend[name]) for name in names if not self._means(name).phase_out}

        growing, under = mix.having(Role.GROWING, under=total), mix.leaves(total)
        first = [*mix.having(Role.FLEXIBLE, Role.SECTOR, under=total), *(() if temporary else growing)]
        raised = stated and total in self.stated
        dams = {n: trend[n] * marks for n, marks in mix.dominant_hydro.items() if raised and n in under}
        no_faster = {name: trend[name] + mix.pace(name) * mix.block.steps(name) for name in dams}
        swing = dict.fromkeys(mix.having(Role.SWING, under=total), np.ones(1))
        yield Tier(by_size([n for n in first if n not in mix.last_resorts]) | dams | swing, no_faster)
        yield Tier(by_size([name for name in mix.last_resorts if name in under]))
        # On a path whose fossil fuels have run out, the plant is still there.
        yield Tier({name: mix.latest(name) for name in by_size(mix.having(Role.FLEXIBLE, under=total))})
        imports = Tier(dict.fromkeys(mix.having(Role.IMPORTS, under=total), 1.0))
        if temporary:
            yield imports
        yield Tier(by_size(growing + mix.having(Role.OWN, under=total)) | dams)
        if self._overdraft:
            return
        # A goal is not met by building less than the total needs.
        spared = {
            name: np.maximum(trend[name] - self.ledger.values[name], 0.0) for name in self._levers(total)
        }
        yield Tier(spared, trend, forced=True)
        yield Tier(dict.fromkeys(by_size(mix.having(Role.GROWING, Role.SECTOR, Role.OWN, under=total)), 1.0))
        yield imports

    def _falling(self, total: str, temporary: bool = False) -> Iterator[Tier]:
        """Who gives way: flexible parts, then growth that is not yet built, and last the rest is exported."""
        mix, ledger = self.mix, self.ledger
        swing = dict.fromkeys(mix.having(Role.SWING, under=total), np.ones(1))
        yield Tier(ledger.sizes(mix.having(Role.FLEXIBLE, Role.SECTOR, under=total)) | swing)
        if not temporary:
            yield ledger.unbuilt(mix.having(Role.GROWING, under=total))
            if self._overdraft:
                return
            # A goal is not met by building more than there is room for.
            extra = {n: np.maximum(ledger.values[n] - self.trend[n], 0.0) for n in self._levers(total)}
            yield Tier(extra, self.trend, forced=True)
        yield Tier(dict.fromkeys(mix.having(Role.IMPORTS, under=total), 1.0))
        yield Tier(ledger.sizes(mix.having(Role.OWN, under=total)))
