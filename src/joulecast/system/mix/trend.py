"""Makes the parts' forecasts add up to their total's, on the trend."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cache

import numpy as np

from joulecast.core.arrays import last_true, ratio
from joulecast.core.forecast import quantiles
from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.roles import SHARING, Mix, Role, Rule

EASINGS = 4
# Quantiles: the median's sampling noise, the range that the central path keeps to, and a measure of spread.
MIDDLE = (0.495, 0.505, 0.48, 0.52, 0.3, 0.7)
GROWTH_GIVES = 0.5  # growth that is not yet built gives way half as readily as fossil fuels
MEMORY = 0.75  # a year's weight in the line through the medians, relative to the next year's

Middles = Mapping[str | Role, np.ndarray]


def balanced(
    mix: Mix,
    unbalanced: Values,
    free: Values,
    rigidity: Values,
    linked: Collection[str],
    middles: Middles | None = None,
) -> dict[str, np.ndarray]:
    """Returns the innermost parts, moved so that the total keeps its forecast as far as they can meet it.

    `rigidity` is how far a part of no known source keeps its forecast, from 0 to 1. A `linked` part keeps
    what its drivers give for as long as the others can take up the gap. `middles` come from the sample paths,
    and the central path follows them.
    """
    ledger, total = Ledger.of(mix, unbalanced, free), unbalanced[mix.total]
    if mix.rule is Rule.SUM and mix.total not in linked:
        return ledger.values
    ledger.free |= {name: np.zeros_like(free[name]) for name in mix.leaves() if name in linked}
    _hold_sources(ledger)
    willingness = {name: 1 - rigidity[name] for name in mix.having(Role.SECTOR)}
    if any((each < 1).any() for each in willingness.values()):
        _ease(ledger, total, willingness)
    gap = _close(ledger, total, willingness)
    if middles is not None:
        _move_to_middle(ledger, total, middles)
        gap = _close(ledger, total, willingness)
    ledger.keep_all_built()
    if held := [name for name in mix.leaves() if name in linked]:
        ledger.free |= {name: free[name] for name in held}
        ledger.close(gap, *[[Tier(ledger.sizes(held))]] * 2)
    return ledger.values


def _hold_sources(ledger: Ledger) -> None:
    """Keeps a source that is at zero there, a firm one near its past, and a growing one as built."""
    mix = ledger.mix
    for name in mix.having(Role.FLEXIBLE, Role.GROWING, Role.FIRM):
        values, free = ledger.values[name], ledger.free[name]
        held = values.clip(*mix.corridor(name)) if mix.roles[name] is Role.FIRM else values
        held = np.maximum(held, mix.least_yield * mix.built[name]) if name in mix.built else held
        latest = values[np.arange(len(values)), last_true(~free[..., 0])][:, None]
        ledger.values[name] = np.where(free, held * (latest != 0), values)


def _sharers(ledger: Ledger, willingness: Values) -> Tier:
    """Returns the parts that share a gap first, with their weights."""
    mix = ledger.mix
    growth, sectors = ledger.unbuilt(mix.having(Role.GROWING)), ledger.sizes(willingness)
    weights = {name: size * willingness[name] for name, size in sectors.items()}
    weights |= dict.fromkeys(mix.having(Role.TRADE), np.ones(1))
    return Tier({**ledger.sizes(mix.having(Role.FLEXIBLE)), **growth.weights, **weights}, growth.limits)


def _close(ledger: Ledger, total: np.ndarray, willingness: Values) -> np.ndarray:
    """Moves the parts to meet `total`, and returns the gap that is left."""
    orders = (_merit_order(ledger, willingness, rising) for rising in (True, False))
    return ledger.close(total - ledger.sum(ledger.mix.total), *orders)


def _merit_order(ledger: Ledger, willingness: Values, rising: bool) -> Iterator[Tier]:
    mix, first = ledger.mix, _sharers(ledger, willingness)
    slower = {name: GROWTH_GIVES * first.weights[name] for name in mix.built}
    yield Tier(first.weights) if rising else Tier({**first.weights, **slower}, first.limits)
    yield Tier(ledger.sizes(mix.having(Role.SECTOR, Role.SUMMED)))
    if rising:
        dams = {name: ledger.values[name] * marks for name, marks in mix.dominant_hydro.items()}
        yield Tier(ledger.sizes(mix.having(Role.GROWING)) | dams)
    if mix.rule is not Rule.ROLES:
        yield Tier(dict.fromkeys(mix.leaves(), 1.0))
    yield Tier(dict.fromkeys(mix.having(Role.IMPORTS), 1.0))


def _ease(ledger: Ledger, total: np.ndarray, willingness: Values) -> None:
    """Shares the gap in a few steps, so that a shrinking part nears 0 while more rigid ones begin to give."""
    for _ in range(EASINGS):
        weights = {n: each * ledger.free[n] for n, each in _sharers(ledger, willingness).weights.items()}
        step = ratio(total - ledger.sum(ledger.mix.total), summed(weights.values()))
        for name, weight in weights.items():
            move = step * weight
            if ledger.floors[name].min() >= 0:
                size = ratio(weight, willingness.get(name, np.ones(1)))
                move = np.where(move < 0, size * np.expm1(ratio(move, size).clip(max=0)), move)
            ledger.values[name] = np.minimum(ledger.values[name] + move, ledger.ceilings[name])


def middles_of(mix: Mix, paths: Values) -> dict[str | Role, np.ndarray]:
    """Returns the MIDDLE quantiles of each part that shares the gap, and of each role's sum."""
    parts: dict[str | Role, np.ndarray] = {name: paths[name] for name in mix.having(*SHARING)}
    parts |= {role: summed(paths[name] for name in mix.having(role)) for role in SHARING if mix.having(role)}
    return {name: quantiles(values, MIDDLE) for name, values in parts.items()}


def _move_to_middle(ledger: Ledger, total: np.ndarray, middles: Middles) -> None:
    """Moves the central path to the medians. They do not add up, so roles come before parts."""
    mix, roles = ledger.mix, [role for role in SHARING if role in middles]
    before: dict[str | Role, np.ndarray] = {name: ledger.values[name] for name in mix.leaves()}
    before |= {role: summed(map(ledger.sum, mix.having(role))) for role in roles}
    medians, widths = dict[str | Role, np.ndarray](), dict[str | Role, np.ndarray]()
    for name, each in middles.items():
        *ranges, low, high = np.split(each, len(MIDDLE), axis=2)
        shift = np.nan_to_num(before[name].clip(*ranges[:2]) - before[name])
        smooth = before[name] + _running_line(shift.shape[1]) @ shift
        medians[name], widths[name] = smooth.clip(*ranges[2:]), high - low
    ledger.values |= {n: np.where(ledger.free[n], medians[n], before[n]) for n in mix.having(*SHARING)}
    left = total - summed(medians[role] for role in roles)
    left -= summed(ledger.values[name] for name in mix.leaves() if name not in medians)
    for role in roles:
        goal = medians[role] + left * ratio(widths[role], summed(widths[each] for each in roles))
        tiers = [Tier({name: widths[name] for name in mix.having(role)})]
        ledger.close(goal - summed(map(ledger.sum, mix.having(role))), tiers, tiers)


@cache
def _running_line(years: int) -> np.ndarray:
    """Returns the matrix that gives each year's point on a line fitted through the years up to it.

    It takes the sampling noise out of the medians, and a longer horizon leaves the earlier years as they are.
    """
    weights = np.eye(years)
    for year in range(2, years):
        ages = np.arange(year, -1, -1)
        design = np.column_stack([np.ones(year + 1), ages]) * MEMORY ** (ages[:, None] / 2)
        weights[year, : year + 1] = np.linalg.pinv(design)[0] * design[:, 0]
    return weights
