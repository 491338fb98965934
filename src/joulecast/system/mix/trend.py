"""The trend of a mix: the parts' own forecasts, made to add up to the total's."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from joulecast.core.arrays import last_true, ratio
from joulecast.core.forecast import quantiles
from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.roles import Mix, Role, Rule

EASINGS = 4
MIDDLE = (0.5, 0.3, 0.7)  # the median, and the range within which the central path may leave it
FOSSIL = "flexible parts together"


def balanced(
    mix: Mix,
    own: Values,
    free: Values,
    firmness: Values,
    linked: Collection[str],
    middles: Values | None = None,
) -> dict[str, np.ndarray]:
    """The innermost parts. The total keeps its forecast as far as they can meet it.

    `firmness` is how far a part of no known source keeps its own forecast, from 0 to 1. A `linked` part keeps
    what its drivers make of it for as long as the others can take up the gap. `middles` are those of the
    sample paths, for the central path to follow.
    """
    ledger, total = Ledger.of(mix, own, free), own[mix.total]
    if mix.rule is Rule.SUM and mix.total not in linked:
        return ledger.values
    ledger.free |= {name: np.zeros_like(free[name]) for name in mix.leaves() if name in linked}
    _hold_sources(ledger)
    if middles is not None:
        _move_to_middle(ledger, total, middles)
    willingness = {name: 1 - firmness[name] for name in mix.having(Role.SECTOR)}
    if any((each < 1).any() for each in willingness.values()):
        _ease(ledger, total, willingness)
    gap = total - ledger.sum(mix.total)
    gap = ledger.close(gap, _merit_order(ledger, willingness, True), _merit_order(ledger, willingness, False))
    ledger.keep_all_built()
    if held := [name for name in mix.leaves() if name in linked]:
        ledger.free |= {name: free[name] for name in held}
        ledger.close(gap, *[[Tier(ledger.sizes(held))]] * 2)
    return ledger.values


def _hold_sources(ledger: Ledger) -> None:
    """A source at zero stays there, a firm one near its past, and a growing one at least as it is."""
    mix = ledger.mix
    for name in mix.having(Role.FLEXIBLE, Role.GROWING, Role.FIRM):
        own, free = ledger.values[name], ledger.free[name]
        held = own.clip(*mix.corridor(name)) if mix.roles[name] is Role.FIRM else own
        held = np.maximum(held, mix.kept * mix.built[name]) if name in mix.built else held
        latest = own[np.arange(len(own)), last_true(~free[..., 0])][:, None]
        ledger.values[name] = np.where(free, held * (latest != 0), own)


def _sharers(ledger: Ledger, willingness: Values) -> Tier:
    mix = ledger.mix
    growth, sectors = ledger.unbuilt(mix.having(Role.GROWING)), ledger.sizes(willingness)
    weights = {name: size * willingness[name] for name, size in sectors.items()}
    weights |= dict.fromkeys(mix.having(Role.SWING), np.ones(1))
    return Tier({**ledger.sizes(mix.having(Role.FLEXIBLE)), **growth.weights, **weights}, growth.limits)


def _merit_order(ledger: Ledger, willingness: Values, rising: bool) -> Iterator[Tier]:
    mix, first = ledger.mix, _sharers(ledger, willingness)
    yield Tier(first.weights) if rising else first
    yield Tier(ledger.sizes(mix.having(Role.SECTOR, Role.OWN)))
    if rising:
        dams = {name: ledger.values[name] * marks for name, marks in mix.dominant_hydro.items()}
        yield Tier(ledger.sizes(mix.having(Role.GROWING)) | dams)
    if mix.rule is not Rule.ROLES:
        yield Tier(dict.fromkeys(mix.leaves(), 1.0))
    yield Tier(dict.fromkeys(mix.having(Role.IMPORTS), 1.0))


def _ease(ledger: Ledger, total: np.ndarray, willingness: Values) -> None:
    """A part that shrinks has less to give, so it nears 0 while firmer ones begin to give."""
    for _ in range(EASINGS):
        weights = {n: each * ledger.free[n] for n, each in _sharers(ledger, willingness).weights.items()}
        step = ratio(total - ledger.sum(ledger.mix.total), summed(weights.values()))
        for name, weight in weights.items():
            move = step * weight
            if ledger.floors[name].min() >= 0:
                size = ratio(weight, willingness.get(name, np.ones(1)))
                move = np.where(move < 0, size * np.expm1(ratio(move, size).clip(max=0)), move)
            ledger.values[name] = np.minimum(ledger.values[name] + move, ledger.ceilings[name])


def middles_of(mix: Mix, paths: Values) -> dict[str, np.ndarray]:
    """By entity, year and MIDDLE: the balanced sample paths of the parts that share the gap."""
    parts = {name: paths[name] for name in mix.having(Role.FLEXIBLE, Role.GROWING, Role.SECTOR)}
    if flexible := mix.having(Role.FLEXIBLE):
        parts[FOSSIL] = summed(paths[name] for name in flexible)
    return {name: quantiles(values, MIDDLE) for name, values in parts.items()}


def _move_to_middle(ledger: Ledger, total: np.ndarray, middles: Mapping[str, np.ndarray]) -> None:
    """Medians do not add up. Fossil fuels together take theirs, and the other parts stay near their own."""
    mix, before = ledger.mix, dict(ledger.values)
    median, low, high = ({n: each[..., [side]] for n, each in middles.items()} for side in range(3))
    others = mix.having(Role.GROWING, Role.SECTOR)
    ledger.values |= {n: np.where(ledger.free[n], median[n], before[n]) for n in before if n in median}
    widths = {name: high[name] - low[name] for name in median}
    if flexible := mix.having(Role.FLEXIBLE):
        fuels = [Tier({name: widths[name] for name in flexible}), Tier(ledger.sizes(flexible))]
        ledger.close(median[FOSSIL] - summed(ledger.values[name] for name in flexible), fuels, fuels)
    spread = {name: widths[name] for name in others}
    ledger.close(total - ledger.sum(mix.total), [Tier(spread, high)], [Tier(spread, low)])
