"""The order in which parts rise when a scenario leaves a total short, and fall when it leaves too much."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.roles import Role


@dataclass(frozen=True, eq=False)
class MeritOrder:
    """The tiers of one total's parts. A tier is worked out only if those before it leave something."""

    ledger: Ledger
    total: str
    trend: Values
    phased_out: Collection[str]
    levers: Collection[str] = ()  # plant that is scaled to meet a goal on some other series
    temporary: bool = False  # the change later returns to 0, so nothing is built for it
    is_stated: bool = False  # the scenario states the total itself

    def close(self, gap: np.ndarray) -> np.ndarray:
        """Closes the gap, and returns what no part could take up."""
        return self.ledger.close(gap, self.rising(), self.falling())

    def close_by_first_choice(self, gap: np.ndarray) -> np.ndarray:
        return self.ledger.close(gap, [self._first_to_rise()], [self._first_to_fall()])

    def close_at_home(self, gap: np.ndarray) -> np.ndarray:
        """Closes the gap without trade, and without touching the levers."""
        return self.ledger.close(gap, self._free_plant(), self._fuels_and_growth())

    def rising(self) -> Iterator[Tier]:
        yield from self._free_plant()
        # A goal is not met by building less than the total needs.
        lowered = {n: np.maximum(self.trend[n] - self.ledger.values[n], 0.0) for n in self.levers}
        yield Tier(lowered, self.trend, forced=True)
        # Wind and solar start from zero if nothing else can.
        yield Tier(dict.fromkeys(self._running(Role.GROWING, Role.SECTOR, Role.SUMMED), 1.0))
        yield self._imports()

    def falling(self) -> Iterator[Tier]:
        yield from self._fuels_and_growth()
        if self.levers and not self.temporary:
            # A goal may double what is made, for export. Beyond that it is not met by building more.
            most = summed(np.abs(self.trend[name]) for name in self._having(*Role))
            yield self._imports()._replace(
                limits={n: self.trend[n] - most for n in self._having(Role.IMPORTS)}
            )
            raised = {n: np.maximum(self.ledger.values[n] - self.trend[n], 0.0) for n in self.levers}
            yield Tier(raised, self.trend, forced=True)
        yield self._imports()
        yield Tier(self.ledger.sizes(self._having(Role.SUMMED)))

    def _free_plant(self) -> Iterator[Tier]:
        mix = self.ledger.mix
        yield self._first_to_rise()
        yield Tier(self._by_trend(name for name in self._running(Role.FLEXIBLE) if name in mix.last_resorts))
        # On a path whose fossil fuels have run out, the plant is still there.
        idle = {name: mix.latest(name) for name in self._running(Role.FLEXIBLE)}
        can_import = self.temporary and self._having(Role.IMPORTS)
        yield Tier(idle, {name: mix.record(name) for name in idle if can_import})
        if can_import:
            yield self._imports()
        yield Tier(self._by_trend(self._running(Role.GROWING, Role.SUMMED)) | self._dams())

    def _fuels_and_growth(self) -> Iterator[Tier]:
        yield self._first_to_fall()
        if not self.temporary:
            yield self.ledger.unbuilt(self._having(Role.GROWING))

    def _first_to_rise(self) -> Tier:
        """Raises fossil fuels, wind and solar by their size, and dams at their past pace."""
        mix, dams = self.ledger.mix, self._dams()
        running = self._running(Role.FLEXIBLE, Role.SECTOR, *(() if self.temporary else (Role.GROWING,)))
        weights = self._by_trend(name for name in running if name not in mix.last_resorts)
        no_faster = {name: self.trend[name] + mix.pace(name) * mix.block.years_ahead(name) for name in dams}
        return Tier(weights | dams | self._trade_balance(), no_faster)

    def _first_to_fall(self) -> Tier:
        return Tier(self.ledger.sizes(self._having(Role.FLEXIBLE, Role.SECTOR)) | self._trade_balance())

    def _dams(self) -> dict[str, np.ndarray]:
        """Returns the weights of hydro, which may meet a stated rise if it is nearly all of the total."""
        dominant = self.ledger.mix.dominant_hydro if self.is_stated else {}
        return {
            name: self.trend[name] * dominant[name] for name in self._having(Role.FIRM) if name in dominant
        }

    def _imports(self) -> Tier:
        return Tier(dict.fromkeys(self._having(Role.IMPORTS), 1.0))

    def _trade_balance(self) -> dict[str, np.ndarray]:
        return dict.fromkeys(self._having(Role.TRADE), np.ones(1))

    def _by_trend(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        return {name: np.abs(self.trend[name]) for name in names}

    def _having(self, *roles: Role) -> list[str]:
        return self.ledger.mix.having(*roles, under=self.total)

    def _running(self, *roles: Role) -> list[str]:
        """Returns the parts with these roles that are not being phased out."""
        return [name for name in self._having(*roles) if name not in self.phased_out]
