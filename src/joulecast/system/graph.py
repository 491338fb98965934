"""The graph of a Structure: what each series needs, and which series are set in order to set another.

Each series has two values. The *unbalanced* one comes from its model, link or formula. The *final* one is the
same, unless the series belongs to a total, whose members are then balanced together.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from joulecast.data.formulas import Formula, syntax_tree
from joulecast.system.structure import StockOf, Structure, leaves_of, members, outermost


class Value(NamedTuple):
    """A series' final value, or its unbalanced one."""

    series: str
    final: bool = True


class Input(NamedTuple):
    """A value that a link or a formula reads."""

    value: Value
    at_trend: bool = False  # read the trend, as a scenario's effect comes by another way or must not come


class Graph:
    def __init__(self, structure: Structure) -> None:
        formulas, parts, links = structure.formulas, structure.parts, structure.links
        self.structure = structure
        self.needs: dict[Value, list[Value]] = {}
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
        # These have a forecast of their own, which a scenario moves as far as it moves their formula.
        self.moved_by_formula = {
            name for name in derived if name not in self.worked_out and self._add_formula(name)
        }
        self.through_drivers: dict[str, set[str]] = {}  # a formula's inputs that the series' link carries
        for name in self.moved_by_formula & links.keys():
            behind = self.behind(map(Value, formulas[name].names))
            self.inputs[name] = {
                driver: each._replace(at_trend=each.at_trend or each.value in behind)
                for driver, each in self.inputs[name].items()
            }
            driving = self.behind(each.value for each in self.inputs[name].values() if not each.at_trend)
            self.through_drivers[name] = {used for used in formulas[name].names if Value(used) in driving}

    def behind(self, values: Iterable[Value]) -> set[Value]:
        """Returns `values` and every value that they depend on."""
        return _reachable(self.needs, values)

    def series_behind(self, names: Iterable[str]) -> set[str]:
        """Returns `names` and every series that they depend on."""
        return {value.series for value in self.behind(map(Value, names))}

    def levers(
        self, name: str, through: Sequence[str] = (), calculated: Collection[str] | None = None
    ) -> list[str]:
        """Returns the series that are set in order to set `name`.

        For one that is worked out, they are the growing sources in its numerator, or else its formula's first
        series. A total that is set through some of its parts is set itself, and they take up the change.
        """
        parts, formulas = self.structure.parts, self.structure.formulas
        if name in parts and self.structure.plants.keys() >= set(leaves := leaves_of(parts, name)):
            through = through or leaves  # each capacity is set, so that its generation follows
        elif through and set(through) <= set(members(parts, name)[1:]):
            return [name]
        worked_out = self.worked_out if calculated is None else calculated

        def inputs(series: str, first_only: bool) -> list[str]:
            if series not in worked_out:
                return [series]
            formula = formulas[series]
            if isinstance(formula, Formula) and not first_only:
                used = _numerator(syntax_tree(formula.text))
            else:
                used = list(formula.names[:1])
            return [each for name in used for each in inputs(name, first_only)]

        def settable(series: str) -> list[str]:
            growing = [each for each in inputs(series, False) if each in self.structure.growing]
            return growing or inputs(series, True)

        return list(dict.fromkeys(each for series in through or [name] for each in settable(series)))

    def reaches(self, name: str, others: Iterable[str], through: Sequence[str] = ()) -> bool:
        """Tells whether setting `name` can move any of `others`."""
        return not self.series_behind(others).isdisjoint(self.levers(name, through))

    def needed_for(self, names: Iterable[str]) -> set[str]:
        """Returns the series that it takes to forecast the trend of `names`."""
        needed = {value.series for value in _reachable(self._trend_needs, map(Value, names))}
        return needed | {name for name, each in self.structure.plants.items() if each.generation in needed}

    def _add_formula(self, name: str) -> bool:
        """Makes a series depend on its formula's inputs, or returns False if that would close a circle."""
        unbalanced, inputs = Value(name, False), [Value(used) for used in self.structure.formulas[name].names]
        if unbalanced in self.behind(inputs):
            return False
        self.needs[unbalanced] = [*self.needs.get(unbalanced, ()), *inputs]
        return True

    def _link_inputs(self) -> dict[str, dict[str, Input]]:
        """Returns what each link reads: a driver's final value, unless that depends on the link itself.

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
    """Returns the series of a formula that are neither divided by nor subtracted, nor inside a function."""
    match tree:
        case ast.Name(id=name):
            return [name]
        case ast.BinOp(left=left, op=ast.Add() | ast.Mult(), right=right):
            return _numerator(left) + _numerator(right)
        case ast.BinOp(left=left):
            return _numerator(left)
    return []


def _reachable(needs: Mapping[Value, Sequence[Value]], values: Iterable[Value]) -> set[Value]:
    found, waiting = set(), list(values)
    while waiting:
        if (value := waiting.pop()) not in found:
            found.add(value)
            waiting += needs.get(value, [Value(value.series, False)])
    return found
