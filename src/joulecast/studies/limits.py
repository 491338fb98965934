"""What a study shows about its series' limits, and where a limit shapes a forecast."""

from __future__ import annotations

import ast
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.core.kinds import STATED
from joulecast.core.panel import Key, Panel
from joulecast.data.formulas import syntax_tree
from joulecast.data.load import Dataset
from joulecast.studies.spec import TRUE_FORECAST, Study

NEAR = 0.2  # of the way from a share's last value to a limit: with so little left, the bend is marked


def signed_series(study: Study, dataset: Dataset) -> set[str]:
    """Names the series that may be negative: balances, differences, and those that a scenario or a target
    takes below 0. No part of a total is among them."""
    panel, parts = dataset.panel, {part for parts in study.parts.values() for part in parts}
    signed = {name for name in panel.series_names if panel.kind(name).can_be_negative}
    for stated in study.scenarios.values():
        signed |= {
            name
            for name, each in stated.items()
            if _crosses([*each.named_values.values(), *each.bounds.values()], each.change)
        }
    for target in study.policy_targets:
        if _crosses(target.by_entity.values() or [target.level_for("")], target.change):
            signed.add(target.series)
    for name, formula in dataset.formulas.items():
        kind = panel.kind(name)
        settled = kind.known_from == STATED or (kind.measure == "share" and "unit" not in kind.known_from)
        if not settled and _can_be_negative(syntax_tree(formula.text), signed - parts):
            signed.add(name)
    return signed - parts


def _crosses(levels: Collection[float], change: float | None) -> bool:
    """Tells whether a statement goes below 0. One that only reaches 0 ends a fuel."""
    return any(level < 0 for level in levels) or (change or 0) < -1


def _can_be_negative(tree: ast.expr, signed: Collection[str]) -> bool:
    pending: list[ast.AST] = [tree]
    while pending:
        match node := pending.pop():
            case ast.Call(func=ast.Name(id="abs" | "max" | "shannon" | "hhi")):
                continue
            case ast.BinOp(op=ast.Sub(), left=ast.Constant()):  # what is left of a whole, as in 100 - share
                continue
            case ast.Sub() | ast.Call(func=ast.Name(id="growth")):
                return True
            case ast.Name(id=name) if name in signed:
                return True
        pending += ast.iter_child_nodes(node)
    return False


@dataclass(frozen=True)
class Binding:
    key: Key
    year: int  # from which it binds
    limit: float
    bends: bool  # a share closes in on its limit; any other series stops there
    assumed: bool  # from its history alone: it is neither declared nor a part of a total


def bindings(table: pd.DataFrame, history: Panel, parts: Collection[str]) -> list[Binding]:
    """Finds where a limit shapes a true forecast in `table` of a series of `history`, the soonest first.

    A series that is already at its limit is left out.
    """
    lines = table[(table["basis"] == TRUE_FORECAST) & table["series"].isin(history.series_names)]
    keys = pd.MultiIndex.from_frame(lines[["entity", "series"]])
    rows = pd.MultiIndex.from_tuples(history.keys).get_indexer(keys) if len(lines) else np.empty(0, int)
    room = np.abs(history.bounds - history.aligned[:, -1:])[rows]
    left = np.abs(history.bounds[rows] - lines["forecast"].to_numpy()[:, None])
    near = np.where(history.shares[rows], NEAR, 1e-9)[:, None]
    places, sides = np.nonzero((left < near * room) & (rows >= 0)[:, None])
    found = pd.DataFrame({"row": rows[places], "year": lines["year"].to_numpy()[places], "side": sides})
    settled = {*parts, *(name for name, measure in history.measures.items() if measure.between)}
    return [
        Binding(
            history.keys[row],
            year,
            float(history.bounds[row, side]),
            bool(history.shares[row]),
            history.keys[row].series not in settled,
        )
        for row, year, side in found.sort_values(["year", "row"]).drop_duplicates("row").to_numpy().tolist()
    ]
