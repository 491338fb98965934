"""Converts units: for `convert_to`, and in formulas whose terms are in different ones."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import pandas as pd

from joulecast.core import units
from joulecast.core.errors import InputError, about
from joulecast.core.panel import Panel
from joulecast.core.words import listing
from joulecast.data.formulas import Formula, syntax_tree, written
from joulecast.data.spec import DataSpec, Declared

Powers = dict[str, float]  # a product of units
_COMPARING = ("min", "max", "shannon", "hhi")  # their arguments must share a unit, as the terms of a sum do
_KEEPING = ("min", "max", "abs", "lag", "cumsum")  # their result is in their first argument's unit
_UNLABELLED = "the unit of "


def converted(
    table: pd.DataFrame, formulas: Mapping[str, Formula], spec: DataSpec
) -> tuple[pd.DataFrame, dict[str, Formula], dict[str, str], list[str]]:
    """Returns the observations and formulas in the units wanted, the unit of every series, and notes.

    A factor is written into its formula, so that it holds on every path as it does in the data.
    """
    firsts = table.drop_duplicates("series")
    in_file = {name: entry.name for name, entry in spec.series.items()}
    unit_of = {
        name: unit or units.in_name(in_file.get(name) or name)
        for name, unit in zip(firsts["series"], firsts["unit"], strict=True)
    }
    declared: dict[str, Declared] = {**spec.series, **spec.derived}
    notes: list[str] = []

    def convert(group: str, name: str) -> float:
        if name not in declared or not (to := declared[name].convert_to):
            return 1.0
        with about(f"{group}.{name}.convert_to"):
            if not unit_of[name]:
                raise InputError(f"{name} has no unit to convert from. State its 'unit' as well.")
            times = units.required_factor(unit_of[name], to, spec.warming_potential)
        if times != 1:
            notes.append(f"{name} is converted from {unit_of[name]} to {to}: multiplied by {times:.6g}.")
        unit_of[name] = to
        return times

    for name in unit_of:
        if (
            times := convert("series", name)
        ) != 1:  # with its new unit, a stored table is not converted twice
            rows = table["series"] == name
            table = table.assign(
                value=table["value"].mask(rows, table["value"] * times),
                unit=table["unit"].mask(rows, unit_of[name]),
            )
    rewritten = {}
    for name, formula in formulas.items():
        stated = declared[name].unit or ""
        with about(f"derived.{name}"):
            try:
                terms = _Terms(unit_of, stated, syntax_tree(formula.text), spec.warming_potential)
            except RecursionError:
                raise InputError("This formula is too deep. Split it into several derived series.") from None
        unit_of[name] = stated or terms.unit
        notes += [f"In {name}, {note}" for note in dict.fromkeys(terms.notes)]
        times = convert("derived", name)
        changed = terms.converts or times != 1
        rewritten[name] = Formula(written(_times(times, terms.tree))) if changed else formula
    return table, rewritten, unit_of, notes


def check_parts(parts: Mapping[str, Sequence[str]], panel: Panel) -> None:
    """Refuses parts in different units, since converting one would change what scenarios state for it."""
    for total, names in parts.items():
        first, *others = [name for name in (total, *names) if panel.unit(name)] or [total]
        for at, name in enumerate(others):
            for other in (*others[:at], first):  # gross and net each go with a unit that states neither
                with about("parts"), about(f"{name} does not go with {other}"):
                    times = units.required_factor(panel.unit(name), panel.unit(other))
            if times != 1:
                raise InputError(
                    f"{name} is in {panel.unit(name)} but {first} in {panel.unit(first)}. "
                    f"Add 'convert_to: {panel.unit(first)}' to {name} under data.series or data.derived.",
                    key="parts",
                )


@dataclass
class _Terms:
    """A formula's tree with its terms brought to one unit.

    A term times a number is left as written, since that may be the user's own conversion or an emission
    factor.
    """

    unit_of: Mapping[str, str]
    stated: str
    tree: ast.expr
    warming_potential: str | None
    notes: list[str] = field(default_factory=list)
    unit: str = ""
    converts: bool = False

    def __post_init__(self) -> None:
        numbers = {node.value for node in ast.walk(self.tree) if isinstance(node, ast.Constant)}
        self.is_share = numbers <= {1, 100} and "per " not in self.stated and "/" not in self.stated
        powers, scaled = self._walk(self.tree)
        plain = not scaled and list(powers.values()) == [1] and not next(iter(powers)).startswith(_UNLABELLED)
        self.unit = next(iter(powers)) if plain else ""
        if self.unit and self.stated and self.converts:  # the terms differed, so the stated unit decides
            self.tree = _times(
                units.required_factor(self.unit, self.stated, self.warming_potential), self.tree
            )

    def _walk(self, node: ast.expr) -> tuple[Powers, bool]:
        """Returns the node's units, and whether a number has scaled it."""
        match node:
            case ast.Name(id=name):
                return {self.unit_of.get(name) or _UNLABELLED + name: 1}, False
            case ast.UnaryOp():
                return self._walk(node.operand)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(node)
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                return self._product(node)
            case ast.BinOp():
                self._walk(node.left)
            case ast.Call(func=ast.Name(id=function)):
                if function in _COMPARING:
                    node.args, result = self._alike(node.args)
                else:
                    result = self._walk(node.args[0])
                if function in _KEEPING:
                    return result
        return {}, True

    def _sum(self, node: ast.BinOp) -> tuple[Powers, bool]:
        chain = [node]
        while isinstance(left := chain[0].left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
            chain.insert(0, left)
        (chain[0].left, *rights), result = self._alike([chain[0].left, *(link.right for link in chain)])
        for link, right in zip(chain, rights, strict=True):
            link.right = right
        return result

    def _product(self, node: ast.BinOp) -> tuple[Powers, bool]:
        (left, left_scaled), (right, right_scaled) = self._walk(node.left), self._walk(node.right)
        sign = -1 if isinstance(node.op, ast.Div) else 1
        times = self._ratio_if_alike(right, left) if sign < 0 and self.is_share and left and right else None
        if times and times != 1:
            self.notes.append(f"{written(node.right)} is converted to {listing(left)}.")
            node.right, right, self.converts = _times(times, node.right), left, True
        powers = {unit: left.get(unit, 0) + sign * right.get(unit, 0) for unit in {**left, **right}}
        return {unit: power for unit, power in powers.items() if power}, left_scaled or right_scaled

    def _alike(self, nodes: list[ast.expr]) -> tuple[list[ast.expr], tuple[Powers, bool]]:
        """Converts terms to a common unit. Returns them, and what `_walk` would for their sum."""
        walked = [self._walk(node) for node in nodes]
        terms = [(place, *each) for place, each in enumerate(walked) if each[0]]
        labelled = [each for each in terms if not all(unit.startswith(_UNLABELLED) for unit in each[1])]
        if not terms:
            return nodes, ({}, True)
        first, common, _ = next((each for each in labelled if not each[2]), (labelled or terms)[0])
        checked = {tuple(powers.items()): place for place, powers, scaled in labelled if not scaled}
        for (one, place), (other, later) in combinations(checked.items(), 2):
            with about(f"{written(nodes[later])} does not go with {written(nodes[place])}"):
                self._ratio(dict(other), dict(one))
        target = f"the unit of {written(nodes[first])}"
        if self.warming_potential:
            labels = [label for powers in checked for label, _ in powers]
            weighed = {
                units.in_co2_equivalents(labels, u, self.warming_potential): n for u, n in common.items()
            }
            common, target = weighed, target if weighed == common else listing(weighed)
        for place, powers, scaled in labelled:
            term = written(nodes[place])
            if scaled:
                if self._ratio_if_alike(powers, common) != 1:
                    self.notes.append(f"{term} is taken as written, though its unit differs from the rest.")
            elif (times := self._ratio(powers, common)) != 1:
                self.notes.append(f"{term} is converted to {target}: multiplied by {times:.6g}.")
                nodes[place], self.converts = _times(times, nodes[place]), True
        return nodes, (common, walked[first][1])

    def _ratio(self, powers: Powers, to: Powers) -> float:
        """Returns the factor between two products of units, or 1 if a missing unit leaves it open."""
        if any(u.startswith(_UNLABELLED) and powers.get(u) != to.get(u) for u in {**powers, **to}):
            return 1
        return units.ratio(powers, to, self.warming_potential)

    def _ratio_if_alike(self, powers: Powers, to: Powers) -> float | None:
        try:
            return self._ratio(powers, to)
        except InputError:
            return None


def _times(factor: float, node: ast.expr) -> ast.expr:
    return node if factor == 1 else ast.BinOp(ast.Constant(factor), ast.Mult(), node)
