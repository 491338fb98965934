"""Arithmetic on series. A formula is parsed and walked, never run as code."""

from __future__ import annotations

import ast
import graphlib
import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from unicodedata import is_normalized

import numpy as np

from joulecast.core.errors import InputError, unknown
from joulecast.data.functions import FUNCTIONS

LONGEST = 1000  # characters
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_Step = Callable[[Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Formula:
    """Arithmetic on series: `Formula("a / b")({"a": x, "b": y})`. What is undefined is NaN or infinite."""

    text: str

    def __post_init__(self) -> None:
        if not self.names:
            raise InputError(f"The formula '{self.text}' uses no series. Write one such as energy / gdp.")

    @property
    def names(self) -> tuple[str, ...]:
        """The series that it uses, in order of appearance."""
        return _parsed(self.text)[1]

    @property
    def looks_back(self) -> bool:
        return _parsed(self.text)[2]

    def renamed(self, new_names: Mapping[str, str]) -> Formula:
        if all(new_names.get(name, name) == name for name in self.names):
            return self
        tree = syntax_tree(self.text)
        for node in _series_in(tree):
            node.id = new_names.get(node.id, node.id)
        return Formula(written(tree))

    def __call__(self, values: Mapping[str, Any]) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(_parsed(self.text)[0](values))

    def __str__(self) -> str:
        return self.text


def in_dependency_order(formulas: Mapping[str, Formula]) -> dict[str, Formula]:
    """Sorts the formulas so that each comes after those that it uses."""
    uses = {name: [used for used in formula.names if used in formulas] for name, formula in formulas.items()}
    try:
        return {name: formulas[name] for name in graphlib.TopologicalSorter(uses).static_order()}
    except graphlib.CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise InputError(f"Derived series go in a circle: {circle}. Rename or rewrite one.") from None


def syntax_tree(text: str) -> ast.expr:
    """Parses a formula. A name in backticks may hold any sign, with a backtick in it doubled."""
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match) -> str:
        quoted[key := f"_quoted_{len(quoted)}_"] = match[1].replace("``", "`")
        return f" {key} "

    plain = re.sub("`((?:[^`]|``)+)`", stand_in, text)
    tree = ast.parse(" ".join(plain.replace("^", "**").split()), mode="eval").body
    for node in _series_in(tree):
        node.id = quoted.get(node.id, node.id)
    return tree


def written(tree: ast.expr) -> str:
    """Returns the text from which `syntax_tree` makes this tree."""
    names = {node: node.id for node in _series_in(tree)}
    for node, name in names.items():
        bare = name.isidentifier() and not keyword.iskeyword(name) and is_normalized("NFKC", name)
        node.id = name if bare else f"`{name.replace('`', '``')}`"
    try:
        return ast.unparse(tree)
    finally:
        for node, name in names.items():
            node.id = name


def _series_in(tree: ast.expr) -> list[ast.Name]:
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[_Step, tuple[str, ...], bool]:
    """Returns a formula's function, the series that it uses, and whether it looks back over years."""
    if len(text) > LONGEST:
        raise InputError(f"A formula may have {LONGEST:,} characters. Split it into several derived series.")
    names: list[str] = []
    try:
        tree = syntax_tree(text)
        step = _step(tree, names)
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        raise InputError(
            f"Cannot read the formula '{text}'. Use numbers, series, + - * / ** and {', '.join(FUNCTIONS)}. "
            "Put a name with spaces or signs in backticks, or give it a short name under 'series'."
        ) from None
    called = (FUNCTIONS[ast.unparse(node.func)] for node in ast.walk(tree) if isinstance(node, ast.Call))
    return step, tuple(dict.fromkeys(names)), any(function.looks_back for function in called)


def _step(node: ast.expr, names: list[str]) -> _Step:
    """Returns the function that evaluates a node, and adds the series that it uses to `names`."""
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            constant = float(number)  # so 9**9**9 overflows at once
            return lambda values: constant
        case ast.Name(id=name):
            names.append(name)
            return lambda values: np.asarray(values[name], float)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            operator = _OPERATORS[type(node.op)]
            left, right = _step(node.left, names), _step(node.right, names)
            return lambda values: operator(left(values), right(values))
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            sign, operand = _OPERATORS[type(node.op)], _step(node.operand, names)
            return lambda values: sign(operand(values))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            if name not in FUNCTIONS:
                raise unknown("function", name, FUNCTIONS)
            _check_call(name, arguments)
            function, inner = FUNCTIONS[name].apply, [_step(argument, names) for argument in arguments]
            return lambda values: function(*(step(values) for step in inner))
    raise SyntaxError


def _check_call(name: str, arguments: list[ast.expr]) -> None:
    function = FUNCTIONS[name]
    if not function.fewest <= len(arguments) <= function.most:
        example = "a, b, c" if function.fewest > 1 else "a"
        raise InputError(f"{name} cannot take {len(arguments)} values. Write it as {name}({example}).")
    if not function.looks_back:
        return
    used: list[str] = []
    _step(arguments[0], used)
    if not used:
        raise InputError(f"{name} needs a series to look back on, as in {name}(energy).")
    if not all(ast.unparse(years).isdigit() and ast.unparse(years) != "0" for years in arguments[1:]):
        raise InputError(f"Give {name} a whole number of years from 1 up, as in {name}(energy, 2).")
