"""Which members make a region's gap to its target."""

import ast

import numpy as np
import pandas as pd

from joulecast.core.panel import Key
from joulecast.data.formulas import Formula, syntax_tree, written
from joulecast.data.regions import LARGEST_DISCREPANCY
from joulecast.policy.spec import PolicyTarget
from joulecast.policy.targets import Judge
from joulecast.studies.judging import judge_of
from joulecast.studies.outlook import Outlook
from joulecast.system.paths import Source
from joulecast.system.structure import leaves_of

COLUMNS = ["region", "target", "scenario", "entity", "gap", "unit", "split"]
# How the region's goal is shared among its members.
OWN_CHANGE, SAME_CHANGE, SAME_LEVEL = "own change", "same change", "same level"
NEGLIGIBLE = 1e-9  # of the region's figure


def member_gaps(outlook: Outlook) -> pd.DataFrame:
    """Splits each region's gap on the central forecast. A gap is positive when short; the largest is
    first."""
    regions, history, lines = outlook.plan.study.regions, outlook.plan.series, []
    stated = {target.name: target for target in outlook.asked.targets}
    judged = outlook.targets[outlook.targets["entity"].isin(list(regions))].dropna(subset="goal")
    for line in judged.itertuples():
        target, inside = stated[line.target], leaves_of(regions, line.entity)
        if len(history.holding(target.names, inside)) < len(inside):
            continue
        source = outlook.scenarios[line.scenario].source(inside, central=True)
        if found := _split(outlook, judge_of(outlook.plan, target, inside), source, line.forecast, line.goal):
            gaps, split = found
            lines += [
                (line.entity, line.target, line.scenario, inside[at], gaps[at], line.value_unit, split)
                for at in np.argsort(-gaps, kind="stable")
            ]
    return pd.DataFrame(lines, columns=COLUMNS).astype({"gap": float})


def _split(
    outlook: Outlook, judge: Judge, source: Source, forecast: float, goal: float
) -> tuple[np.ndarray, str] | None:
    """Returns the members' gaps and the rule used, or None if they do not add up, as for an index or a
    price."""
    target, history = judge.target, judge.history
    adds_up = not target.per and history.kind(target.series).additive
    weights = np.ones(len(judge.entities)) if adds_up else _weights(outlook, target, source)
    if weights is None:
        return None
    if target.change is not None and target.base_year:
        split, shares = OWN_CHANGE, judge.values(source, [target.base_year])[:, 0, 0]
    elif adds_up:
        year = int(judge.latest_year.min())
        split, shares = (
            SAME_CHANGE,
            np.array([history.by_year(Key(e, target.series))[year] for e in judge.entities]),
        )
    else:
        split, shares = SAME_LEVEL, np.ones(len(weights))
    parts = weights * judge.outcome(source)[:, 0]
    if not abs(parts.sum() - forecast) <= LARGEST_DISCREPANCY * np.abs(parts).sum():
        return None
    excess = _made_up_to(parts, forecast) - _made_up_to(weights * shares, goal)
    excess[np.abs(excess) < NEGLIGIBLE * abs(forecast)] = 0
    return (0 - excess if target.is_floor else excess, split) if np.isfinite(excess).all() else None


def _made_up_to(parts: np.ndarray, total: float) -> np.ndarray:
    """Makes the parts add up to `total`, by moving each the same percentage of its size."""
    sizes = np.abs(parts) if parts.any() else np.ones(len(parts))
    return parts + (total - parts.sum()) * sizes / sizes.sum()


def _weights(outlook: Outlook, target: PolicyTarget, source: Source) -> np.ndarray | None:
    """Returns each member's share of what a ratio divides by, in the target's year."""
    formula, years = outlook.plan.structure.formulas.get(target.series), np.array([target.due])
    if target.per:
        sizes = source(target.per, years)
    elif isinstance(formula, Formula) and (below := _divisor(syntax_tree(formula.text))):
        sizes = below({name: source(name, years) for name in below.names})
    else:
        return None
    return sizes[:, 0, 0] / sizes.sum()


def _divisor(tree: ast.expr) -> Formula | None:
    """Returns the formula's first divisor that holds a series."""
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(op=ast.Div(), right=right) if any(
                isinstance(n, ast.Name) for n in ast.walk(right)
            ):
                return Formula(written(right))
    return None
