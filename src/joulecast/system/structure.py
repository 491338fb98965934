"""Structure: how a study's series depend on one another, and the graph that follows from it.

Each series has two values. Its *own* value comes from its model, link or formula. Its *final* value is the
same, unless the series belongs to a total: then all the members' own values are balanced together.
"""

from __future__ import annotations

import ast
import graphlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.panel import Key
from joulecast.core.stocks import StockSpec
from joulecast.core.technologies import Technology, TechnologySpec
from joulecast.data.formulas import Formula, syntax_tree
from joulecast.models.drivers.selection import Screening

Parts = Mapping[str, Sequence[str]]


class Calculation(Protocol):
    """A formula, or an index. Values are by entity, year and path."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def looks_back(self) -> bool:
        """Whether a year's value rests on earlier years."""

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray: ...


@dataclass(frozen=True)
class StockOf:
    spec: StockSpec
    looks_back = True

    @property
    def names(self) -> tuple[str, ...]:
        return (self.spec.inflow,)

    def __str__(self) -> str:
        return f"what survives of {self.spec.inflow}, with a mean life of {self.spec.life:g} years"


@dataclass(frozen=True)
class CapacityOf:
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
    """A series that is modelled from others."""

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


class Value(NamedTuple):
    series: str
    final: bool = True


class Input(NamedTuple):
    value: Value
    at_trend: bool = False  # what a scenario does to it arrives by another way, or must not arrive


@dataclass(frozen=True, eq=False)
class Structure:
    formulas: Mapping[str, Calculation | StockOf | CapacityOf] = field(default_factory=dict)
    forecast_itself: Collection[str] = ()  # derived series that are declared so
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
        return Graph(self)

    @cached_property
    def plants(self) -> dict[str, CapacityOf]:
        return {name: each for name, each in self.formulas.items() if isinstance(each, CapacityOf)}

    @cached_property
    def related(self) -> frozenset[str]:
        """Every series that stands in some relation to another."""
        groups = [*(each.names for each in self.formulas.values()), *(x.drivers for x in self.links.values())]
        return frozenset({*self.formulas, *self.links, *self.parts}.union(*groups, *self.parts.values()))


class Graph:
    def __init__(self, structure: Structure) -> None:
        formulas, parts, links = structure.formulas, structure.parts, structure.links
        self.structure, self.needs = structure, dict[Value, list[Value]]()
        for root in outermost(parts):
            family = members(parts, root)
            self.needs |= {Value(name): [Value(each, False) for each in family] for name in family}
        modelled = {*structure.forecast_itself, *links}.union(*parts.values())
        modelled = modelled.union(*(link.drivers for link in links.values()))
        # Totals come last: one whose formula adds up its own parts would go in a circle.
        derived = sorted(formulas, key=lambda name: name in parts)
        self.worked_out = {name for name in derived if name not in modelled and self._add_formula(name)}
        self.inputs = self._link_inputs()
        # Stocks, their inflows and capacities are worked out even where they are drivers or parts.
        stocks = {name: each.names[0] for name, each in formulas.items() if isinstance(each, StockOf)}
        always = {*stocks, *stocks.values(), *structure.plants} - self.worked_out
        self.worked_out |= {name for name in derived if name in always and self._add_formula(name)}
        self._trend_needs = dict(self.needs)
        # Forecast themselves, and moved by a scenario as far as their formula is.
        self.moved_by_formula = {
            name for name in derived if name not in self.worked_out and self._add_formula(name)
        }
        self.through_drivers: dict[str, set[str]] = {}  # inputs that reach a series by its link already
        for name in self.moved_by_formula & links.keys():
            behind = self.behind(map(Value, formulas[name].names))
            self.inputs[name] = {
                driver: each._replace(at_trend=each.at_trend or each.value in behind)
                for driver, each in self.inputs[name].items()
            }
            driving = self.behind(each.value for each in self.inputs[name].values() if not each.at_trend)
            self.through_drivers[name] = {used for used in formulas[name].names if Value(used) in driving}

    def behind(self, values: Iterable[Value]) -> set[Value]:
        """`values`, and every value that they rest on."""
        return _reach(self.needs, values)

    def series_behind(self, names: Iterable[str]) -> set[str]:
        return {value.series for value in self.behind(map(Value, names))}

    def levers(
        self, name: str, through: Sequence[str] = (), calculated: Collection[str] | None = None
    ) -> list[str]:
        """The series that are set in order to set `name`.

        For one that is worked out, they are the growing sources in its numerator, or else its formula's first
        series. A total that is set through some of its parts is set itself, and they take up the change.
        """
        leaves = [
            each for each in members(self.structure.parts, name)[1:] if each not in self.structure.parts
        ]
        if leaves and self.structure.plants.keys() >= set(leaves):  # so that their generation follows
            through = through or leaves
        elif self.is_shared_out(name, through):
            return [name]
        formulas, worked_out = self.structure.formulas, self.worked_out if calculated is None else calculated

        def inputs(series: str, first_only: bool) -> list[str]:
            if series not in worked_out:
                return [series]
            formula = formulas[series]
            above = (
                _numerator(syntax_tree(formula.text)) if isinstance(formula, Formula) else formula.names[:1]
            )
            used = formula.names[:1] if first_only else above
            return [each for name in used for each in inputs(name, first_only)]

        def settable(series: str) -> list[str]:
            growing = [each for each in inputs(series, False) if each in self.structure.growing]
            return growing or inputs(series, True)

        return list(dict.fromkeys(each for series in through or [name] for each in settable(series)))

    def reaches(self, name: str, others: Iterable[str], through: Sequence[str] = ()) -> bool:
        """Whether setting `name` can move any of `others`."""
        return not self.series_behind(others).isdisjoint(self.levers(name, through))

    def is_shared_out(self, name: str, through: Sequence[str]) -> bool:
        return bool(through) and set(through) <= set(members(self.structure.parts, name)[1:])

    def needed_for(self, names: Iterable[str]) -> set[str]:
        """The series that it takes to forecast the trend of `names`."""
        needed = {value.series for value in _reach(self._trend_needs, map(Value, names))}
        return needed | {name for name, each in self.structure.plants.items() if each.generation in needed}

    def _add_formula(self, name: str) -> bool:
        """False, and nothing is added, if the formula would close a circle."""
        own, inputs = Value(name, False), [Value(used) for used in self.structure.formulas[name].names]
        if own in self.behind(inputs):
            return False
        self.needs[own] = [*self.needs.get(own, ()), *inputs]
        return True

    def _link_inputs(self) -> dict[str, dict[str, Input]]:
        """A link reads its drivers' final values, or their own where it feeds into the same balance.

        A total does not follow its own parts: it is demand, which other parts meet when one falls.
        """
        links, parts = self.structure.links, self.structure.parts
        self.needs |= {Value(name, False): list(map(Value, link.drivers)) for name, link in links.items()}
        inputs = {
            name: {
                driver: Input(
                    Value(driver, Value(name, False) not in self.behind([Value(driver)])),
                    at_trend=driver in members(parts, name),
                )
                for driver in link.drivers
            }
            for name, link in links.items()
        }
        self.needs |= {Value(name, False): [each.value for each in inputs[name].values()] for name in links}
        return inputs


def _numerator(tree: ast.expr) -> list[str]:
    """The series of a formula that are neither divided by nor subtracted, nor inside a function."""
    match tree:
        case ast.Name(id=name):
            return [name]
        case ast.BinOp(left=left, op=ast.Add() | ast.Mult(), right=right):
            return _numerator(left) + _numerator(right)
        case ast.BinOp(left=left):
            return _numerator(left)
    return []


def _reach(needs: Mapping[Value, Sequence[Value]], values: Iterable[Value]) -> set[Value]:
    found, waiting = set(), list(values)
    while waiting:
        if (value := waiting.pop()) not in found:
            found.add(value)
            waiting += needs.get(value, [Value(value.series, False)])
    return found


def outermost(parts: Parts) -> list[str]:
    listed = {part for each in parts.values() for part in each}
    return [total for total in parts if total not in listed]


def members(parts: Parts, total: str) -> list[str]:
    """The total and everything under it, each before its own parts."""
    return [total, *(name for part in parts.get(total, ()) for name in members(parts, part))]


def leaves_of(parts: Parts, total: str) -> list[str]:
    """Return the members of a total that have no parts of their own."""
    return [name for name in members(parts, total) if name not in parts]


def no_default_drivers(parts: Parts, target: str) -> set[str]:
    """Totals, which repeat their parts, and all that adds up to the same total as the target."""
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
