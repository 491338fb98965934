"""A Mix is a total with its innermost parts, and the role that each part has in it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from joulecast.core.arrays import known_mean
from joulecast.core.once import once
from joulecast.core.panel import Panel
from joulecast.models.firm import FADING
from joulecast.system.block import Block
from joulecast.system.structure import Parts, leaves_of, members

SUMMED = ("emissions", "capacity", "production")
WEATHER = 0.9  # wind and solar yield at least this share of what is built, in a poor year
DOMINANT = 0.8  # hydro with more than this share of its total may meet a rise in it
DRY_YEAR, WET_YEAR = 0.75, 1.25  # of the lowest recent year, and of the highest ever


class Rule(Enum):
    """How a total relates to its parts."""

    ROLES = auto()  # generation or energy use
    SUM = auto()  # emissions, capacity or fuel production
    TRADE = auto()  # production and a balance
    SECTORS = auto()  # parts of no known source


class Role(Enum):
    """What a part does when the parts do not add up to their total."""

    FLEXIBLE = auto()  # takes up swings, and gives way first
    GROWING = auto()  # what is built stays
    FIRM = auto()  # runs first
    IMPORTS = auto()  # net imports in a mix, which carry off a surplus
    TRADE = auto()  # the balance beside production, which takes the whole gap
    SUMMED = auto()  # keeps its own forecast, unless its total is stated
    SECTOR = auto()  # of no known source


SHARING = (Role.FLEXIBLE, Role.GROWING, Role.SECTOR)  # the roles that share a gap


def rule_of(history: Panel, parts: Parts, total: str) -> Rule:
    kinds = [history.kind(part) for part in parts[total]]
    if all(kind.measure in SUMMED for kind in kinds):
        return Rule.SUM
    traded = {kind.source for kind in kinds if kind.measure == "balance"}
    supplies = [history.kind(n) for n in members(parts, total)[1:] if history.kind(n).measure != "balance"]
    # Beside its own net imports, a plain amount of a fuel is its output.
    if traded and all(
        kind.measure == "production" or (kind.measure == "amount" and kind.source in ("", *traded))
        for kind in supplies
    ):
        return Rule.TRADE
    has_roles = any(_role_in_mix(history, name) is not Role.SECTOR for name in members(parts, total)[1:])
    return Rule.ROLES if has_roles else Rule.SECTORS


def _role_in_mix(history: Panel, name: str) -> Role:
    kind = history.kind(name)
    if kind.measure == "balance":
        return Role.IMPORTS
    is_energy = kind.measure in ("amount", "generation") and kind.source != "technology"
    return Role[kind.role.upper()] if is_energy and kind.role else Role.SECTOR


@dataclass(frozen=True, eq=False)
class Mix:
    """One total and its parts. An inner total with another rule counts as one part, and is a Mix itself."""

    block: Block
    total: str
    rule: Rule
    parts: Parts  # of the total, and of the inner totals that are sums of their parts

    @classmethod
    def of(cls, block: Block, total: str, unsplit: Collection[str] = ()) -> Mix:
        """Builds the mix of a total. The inner totals in `unsplit` count as one part too."""
        rule, parts, waiting = rule_of(block.history, block.parts, total), {}, [total]
        alike = (Rule.SUM,) if rule in (Rule.SUM, Rule.TRADE) else (Rule.ROLES, Rule.SECTORS)
        while waiting:
            name = waiting.pop()
            parts[name] = block.parts[name]
            inner = [part for part in parts[name] if part in block.parts and part not in unsplit]
            waiting += [part for part in inner if rule_of(block.history, block.parts, part) in alike]
        return cls(block, total, rule, parts)

    def without_roles(self) -> Mix:
        return replace(self, rule=Rule.SECTORS) if self.rule is Rule.ROLES else self

    @once
    def leaves(self, name: str = "") -> list[str]:
        """Returns the innermost parts under `name`, by default under the total."""
        return leaves_of(self.parts, name or self.total)

    @cached_property
    def roles(self) -> dict[str, Role]:
        history = self.block.history
        if self.rule is Rule.ROLES:
            return {name: _role_in_mix(history, name) for name in self.leaves()}
        if self.rule is Rule.SECTORS:
            return dict.fromkeys(self.leaves(), Role.SECTOR)
        return {n: Role.TRADE if history.kind(n).measure == "balance" else Role.SUMMED for n in self.leaves()}

    def having(self, *roles: Role, under: str = "") -> list[str]:
        """Returns the innermost parts that have any of these roles."""
        return [name for name in self.leaves(under) if self.roles[name] in roles]

    @cached_property
    def last_resorts(self) -> list[str]:
        """The parts that replace another fuel only after the rest: oil, outside power."""
        kinds = {name: self.block.history.kind(name) for name in self.having(Role.FLEXIBLE)}
        return [name for name, kind in kinds.items() if kind.source == "oil" and kind.measure != "generation"]

    @cached_property
    def built(self) -> dict[str, np.ndarray]:
        """Each growing source's last level. A year below the mean of three counts as poor weather."""
        recent = {name: self.block.recent(name, 3) for name in self.having(Role.GROWING)}
        return {
            name: known_mean(past).clip(past[:, :1], past[:, :1] / WEATHER)[..., None]
            for name, past in recent.items()
        }

    @property
    def least_yield(self) -> float:
        """The least share of what is built that a year yields. The central path has no weather."""
        return 1.0 if self.block.central else WEATHER

    @cached_property
    def dominant_hydro(self) -> dict[str, np.ndarray]:
        """Marks, for each hydro series, the entities in which hydro is most of the total."""
        block, dams = self.block, [name for name in self.having(Role.FIRM) if self._is_hydro(name)]
        domestic = [name for name, role in self.roles.items() if role is not Role.IMPORTS]
        hydro, whole = (sum(known_mean(block.recent(n, 3)) for n in names) for names in (dams, domestic))
        return dict.fromkeys(dams, np.asarray(hydro > DOMINANT * whole)[..., None])

    def corridor(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Returns the lowest and highest that a firm source can plausibly be, whatever its forecaster."""
        block, past = self.block, self.block.recent(name, 20)
        lowest = DRY_YEAR * np.fmin.reduce(past[:, :10], axis=1) * self._is_hydro(name)
        fading = FADING * (1 - FADING ** block.years_ahead(name)) / (1 - FADING)
        return lowest[:, None, None], WET_YEAR * self.record(name) + self.pace(name) * fading

    def record(self, name: str) -> np.ndarray:
        return np.fmax.reduce(self.block.history.aligned[self.block.rows(name)], axis=1)[:, None, None]

    @once
    def latest(self, name: str) -> np.ndarray:
        return self.block.recent(name, 1)[..., None]

    @once
    def pace(self, name: str) -> np.ndarray:
        """Returns a source's fastest yearly addition over five of the last twenty years."""
        past = self.block.recent(name, 20)
        return np.fmax.reduce((past[:, :-5] - past[:, 5:]) / 5, axis=1, initial=0.0)[:, None, None]

    def _is_hydro(self, name: str) -> bool:
        return self.block.history.kind(name).source == "hydro"
