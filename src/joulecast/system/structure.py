"""How a study's series depend on one another: by formulas, totals, links and regions."""

from __future__ import annotations

import graphlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.panel import Key
from joulecast.core.stocks import StockSpec
from joulecast.core.technologies import Technology, TechnologySpec
from joulecast.models.drivers.selection import Screening

if TYPE_CHECKING:
    from joulecast.system.graph import Graph

Parts = Mapping[str, Sequence[str]]


class Calculation(Protocol):
    """A formula or an index, which takes and returns arrays by entity, year and path."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def looks_back(self) -> bool:
        """Tells whether a year's value depends on earlier years."""

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray: ...


@dataclass(frozen=True)
class StockOf:
    """The rule for a stock: it is what survives of an inflow."""

    spec: StockSpec
    looks_back = True

    @property
    def names(self) -> tuple[str, ...]:
        return (self.spec.inflow,)

    def __str__(self) -> str:
        return f"what survives of {self.spec.inflow}, with a mean life of {self.spec.life:g} years"


@dataclass(frozen=True)
class CapacityOf:
    """The rule for a capacity: it is the plant that a generation series needs."""

    generation: str
    technology: Technology
    looks_back = True

    @property
    def names(self) -> tuple[str, ...]:
        return (self.generation,)

    def __str__(self) -> str:
        return f"the plant that {self.generation} needs at its recent yield"


@dataclass(frozen=True)
class Link:
    """The drivers that a series is modelled from, and what the study states about them."""

    candidates: Sequence[str]
    weights: Mapping[str, float] = field(default_factory=dict)  # stated; the other drivers' are fitted
    screening: Screening = "none"
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # candidate -> what is modelled in its place
    screen_only: Sequence[str] = ()  # graded with the candidates, but never modelled
    elasticities: Mapping[str, float] = field(default_factory=dict)  # priors, by candidate
    technologies: Mapping[str, TechnologySpec] = field(default_factory=dict)  # for emission factors

    @property
    def drivers(self) -> list[str]:
        """The series that may enter the model."""
        modelled = (
            self.stand_ins.get(name, name) for name in self.candidates if name not in self.screen_only
        )
        return list(dict.fromkeys(modelled))


@dataclass(frozen=True, eq=False)
class Structure:
    formulas: Mapping[str, Calculation | StockOf | CapacityOf] = field(default_factory=dict)
    forecast_itself: Collection[str] = ()  # derived series that the study wants forecast from their past
    parts: Parts = field(default_factory=dict)
    links: Mapping[str, Link] = field(default_factory=dict)
    regions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    summed: Collection[Key] = frozenset()  # the regions' series that are sums of their members'
    growing: Collection[str] = ()  # the series of wind, solar and other technologies that take off

    def __post_init__(self) -> None:
        _refuse_circle("parts", self.parts, "is a total of")
        _refuse_circle("regions", self.regions, "holds")
        _refuse_circle("links", {name: link.drivers for name, link in self.links.items()}, "is modelled from")
        for region in self.regions:
            inside = Counter(members(self.regions, region))
            if twice := [entity for entity, times in inside.items() if times > 1]:
                raise InputError(f"{twice[0]} would be counted twice. List it once.", key=f"regions.{region}")
        listed = [part for parts in self.parts.values() for part in parts]
        if repeated := {part for part in listed if listed.count(part) > 1}:
            cure = f"{min(repeated)} is under two totals. Nest them: list one total under the other."
            raise InputError(cure, key="parts")

    @cached_property
    def graph(self) -> Graph:
        from joulecast.system.graph import Graph  # it imports this module

        return Graph(self)

    @cached_property
    def plants(self) -> dict[str, CapacityOf]:
        return {name: each for name, each in self.formulas.items() if isinstance(each, CapacityOf)}

    @cached_property
    def in_regions(self) -> frozenset[str]:
        """The regions and their members."""
        return frozenset(self.regions).union(*self.regions.values())

    @cached_property
    def related(self) -> frozenset[str]:
        """Every series that has a part in a formula, a link or a total."""
        groups = [*(each.names for each in self.formulas.values()), *(x.drivers for x in self.links.values())]
        return frozenset({*self.formulas, *self.links, *self.parts}.union(*groups, *self.parts.values()))


def outermost(parts: Parts) -> list[str]:
    """Returns the totals that are no part of another total."""
    listed = {part for each in parts.values() for part in each}
    return [total for total in parts if total not in listed]


def members(parts: Parts, total: str) -> list[str]:
    """Returns the total and everything under it, each before its own parts."""
    return [total, *(name for part in parts.get(total, ()) for name in members(parts, part))]


def leaves_of(parts: Parts, total: str) -> list[str]:
    """Returns the members of a total that have no parts of their own."""
    return [name for name in members(parts, total) if name not in parts]


def no_default_drivers(parts: Parts, target: str) -> set[str]:
    """Returns the series that are never default drivers: all totals, and the target's own family."""
    _refuse_circle("parts", parts, "is a total of")
    families = (members(parts, root) for root in outermost(parts))
    return {target, *parts}.union(*(family for family in families if target in family))


def _refuse_circle(key: str, needs: Mapping[str, Sequence[str]], verb: str) -> None:
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        first, *rest = reversed(error.args[1])
        circle = f"{first} {verb} {f', which {verb} '.join(rest)}"
        raise InputError(f"These go in a circle: {circle}. Take one of them out.", key=key) from None
