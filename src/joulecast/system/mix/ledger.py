"""A Ledger holds the parts of one total, and moves them in merit order until they add up to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.system.mix.roles import Mix, Role

Values = Mapping[str, np.ndarray]  # by series, then by entity, year and path


class Tier(NamedTuple):
    """Parts that take up a gap together."""

    weights: Mapping[str, Any]
    limits: Values = MappingProxyType({})  # where some stop, short of their own floor or ceiling
    forced: bool = False  # they move even where they are not free


@dataclass(eq=False)
class Ledger:
    """Only the innermost parts hold a value, and every total is their sum, so the accounts always add up."""

    mix: Mix
    values: dict[str, np.ndarray]
    free: dict[str, np.ndarray]  # False where a value is observed or stated, and so stays
    floors: dict[str, np.ndarray]
    ceilings: dict[str, np.ndarray]

    @classmethod
    def of(cls, mix: Mix, values: Values, free: Values) -> Ledger:
        bounds = {name: mix.block.bounds(name) for name in mix.leaves()}
        floors, ceilings = ({name: ends[side] for name, ends in bounds.items()} for side in range(2))
        return cls(mix, {n: values[n] for n in bounds}, {n: free[n] for n in bounds}, floors, ceilings)

    def sum(self, name: str) -> np.ndarray:
        return summed(map(self.sum, self.mix.parts[name])) if name in self.mix.parts else self.values[name]

    def sizes(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        return {name: np.abs(self.values[name]) for name in names}

    def unbuilt(self, names: Iterable[str]) -> Tier:
        """Returns a tier of growing sources, weighted by their growth that is not yet built."""
        built = {name: self.mix.least_yield * self.mix.built[name] for name in names}
        return Tier({name: np.maximum(self.values[name] - low, 0.0) for name, low in built.items()}, built)

    def close(self, gap: np.ndarray, rising: Iterable[Tier], falling: Iterable[Tier]) -> np.ndarray:
        """Adds `gap` to the free parts, one tier after another, and returns what they cannot take up."""
        return self.move(np.fmax(gap, 0.0), rising, 1) - self.move(np.fmax(-gap, 0.0), falling, -1)

    def move(self, amount: np.ndarray, tiers: Iterable[Tier], direction: int) -> np.ndarray:
        """Moves the parts by a positive `amount` in one direction, and returns what is left of it."""
        for tier in tiers if amount.any() else ():
            if tier.weights and not (amount := self._share(amount, tier, direction)).any():
                break
        return amount

    def _share(self, amount: np.ndarray, tier: Tier, direction: int) -> np.ndarray:
        ends, nearer = (self.ceilings, np.minimum) if direction > 0 else (self.floors, np.maximum)
        limits = {n: nearer(ends[n], tier.limits[n]) if n in tier.limits else ends[n] for n in tier.weights}
        limits = {name: limit for name, limit in limits.items() if np.isfinite(limit).any()}
        weights = {
            name: each if tier.forced else each * self.free[name] for name, each in tier.weights.items()
        }
        for _ in range(len(weights)):  # what a part at its limit leaves goes round again
            whole = summed(weights.values())
            each, amount, stopped = ratio(direction * amount, whole), amount * (whole == 0), False
            for name, weight in weights.items():
                before = self.values[name]
                self.values[name] = wanted = before + each * weight
                if name in limits:
                    # A part that is past its limit already is not pulled back to it.
                    limit = (np.maximum if direction > 0 else np.minimum)(limits[name], before)
                    self.values[name] = nearer(wanted, limit)
                    if (excess := np.abs(wanted - self.values[name])).any():
                        amount, weights[name], stopped = amount + excess, weight * (excess == 0), True
            if not stopped:
                break
        return amount

    def keep_built(self, growing: Sequence[str], flexible: Sequence[str]) -> np.ndarray:
        """Holds the `growing` sources at the most that they have built, and returns the surplus.

        The `flexible` parts make room first, and then growth that is not yet built.
        """
        growing, mix = [name for name in growing if self.free[name].any()], self.mix
        if not growing:
            return np.zeros(1)

        def stacked(arrays: Iterable[np.ndarray], like: np.ndarray | None = None) -> np.ndarray:
            """Stacks arrays by year, source, entity and path, since the work goes year by year."""
            stack = np.stack(np.broadcast_arrays(*arrays)).transpose(2, 0, 1, 3)
            return stack if like is None else np.broadcast_to(stack, (len(like), *stack.shape[1:]))

        spare = summed((self.values[name] - self.floors[name]) * self.free[name] for name in flexible)
        *wanted, spare = np.broadcast_arrays(*(self.values[name] for name in growing), spare)
        levels = np.ascontiguousarray(stacked(wanted))
        free, floors, ceilings = (
            stacked((each[n] for n in growing), levels) for each in (self.free, self.floors, self.ceilings)
        )
        is_forecast = stacked(map(mix.block.is_forecast, growing))
        built = stacked(mix.built[n] for n in growing)[0]
        all_free, bounded = [each.all() for each in free], np.isfinite(ceilings).any() or floors.any()
        for year, level in enumerate(levels):
            floor = (
                (mix.least_yield * built).clip(floors[year], ceilings[year])
                if bounded
                else mix.least_yield * built
            )
            floor = floor if all_free[year] else np.where(free[year], floor, level)
            if (short := np.maximum(floor - level, 0.0)).any():
                level += short
                growth, excess = level - floor, short.sum(axis=0) - spare[:, year]
                level -= growth * ratio(excess, growth.sum(axis=0)).clip(0, 1)
            most = np.maximum(built, level)
            built = (
                most
                if all_free[year]
                else np.where(free[year], most, np.where(is_forecast[year], level, built))
            )
        kept = dict(zip(growing, levels.transpose(1, 2, 0, 3), strict=True))
        added = summed(kept[name] - self.values[name] for name in growing)
        self.values |= kept
        return self.move(np.fmax(added, 0.0), [Tier(self.sizes(flexible))], -1)

    def keep_all_built(self, total: str = "") -> None:
        """Keeps what is built under `total`. A surplus is exported, or else raises the total."""
        having = self.mix.having
        growing, flexible = having(Role.GROWING, under=total), having(Role.FLEXIBLE, Role.SECTOR, under=total)
        exports = Tier(dict.fromkeys(having(Role.IMPORTS, under=total), 1.0))
        self.move(self.keep_built(growing, [n for n in flexible if self.floors[n].min() >= 0]), [exports], -1)


def summed(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """Adds up arrays of any shapes that broadcast; the sum of none is 0."""
    first, *rest = [*arrays] or [np.zeros(1)]
    return sum(rest, first)
