"""Balances a family, which is an outermost total with all that lies under it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.core.panel import Key
from joulecast.system.block import Block
from joulecast.system.mix import trend
from joulecast.system.mix.known_years import reconcile_known_years
from joulecast.system.mix.ledger import Values, summed
from joulecast.system.mix.roles import Mix, Role
from joulecast.system.mix.scenario import MixEdit
from joulecast.system.nodes import ForecastItself, Linked, Modelled
from joulecast.system.stated import Stated, or_else
from joulecast.system.structure import leaves_of, members

if TYPE_CHECKING:
    from joulecast.system.block_paths import BlockScenario, BlockTrend


def on_trend(paths: BlockTrend, root: str) -> dict[str, np.ndarray]:
    """Returns the members of a family on the trend, balanced so that they add up."""
    block, family = paths.block, paths.block.family(root)
    values: Values = {name: paths.unbalanced(name) for name in family}
    known = {
        name: np.maximum(block.origins(name), paths.node(name).last_estimated_year(block)) for name in family
    }
    last = np.max([*known.values(), block.year_under_way(root)], axis=0)
    if any((block.origins(name) < last).any() for name in family):
        marks = {name: (block.years <= year[:, None])[..., None] for name, year in known.items()}
        values = reconcile_known_years(
            block, [name for name in family if name in block.parts], values, marks, last
        )
    later = (block.years > last[:, None])[..., None]
    free = {name: later & (not paths.is_summed(name)) for name in family}
    driven = [
        n
        for n in family
        if n in paths.whole.links or not isinstance(paths.node(n), Modelled | ForecastItself)
    ]
    for mix in mixes(block, root, driven):
        rigidity = {
            name: np.array([[[paths.whole.rigidity.get(Key(e, name), 0.0)]] for e in block.entities])
            for name in mix.having(Role.SECTOR)
        }
        follows_paths = block.central and mix.having(Role.FLEXIBLE, Role.GROWING) and not block.region
        middles = _middles(paths, root, mix) if follows_paths else None
        values = {**values, **trend.balanced(mix, values, free, rigidity, driven, middles)}
    return _with_totals(block, root, values)


def _middles(central: BlockTrend, root: str, mix: Mix) -> trend.Middles:
    """Returns the quantiles of the sample paths that the central path of a mix follows."""
    found = [trend.middles_of(mix, each.balanced(root)) for each in central.whole.samples_of(central.block)]
    return {name: np.concatenate([each[name] for each in found]) for name in found[0]}


def under_scenario(paths: BlockScenario, root: str) -> dict[str, np.ndarray]:
    """Returns the members of a family after the free parts have answered the scenario."""
    block, family, links = paths.block, paths.block.family(root), paths.trend.whole.links
    before = paths.trend.balanced(root)
    stated = {name: each for name in family if (each := statement_of(paths, name))}
    # A part that is a weighted sum of its drivers takes its total with it, as coal's CO2 does all CO2.
    of_demand = {
        n: links[n].is_sum(block)[:, None, None] for n in family if n in links and n not in paths.stated
    }
    of_demand |= dict.fromkeys(paths.of_demand, np.ones(1, bool))
    values = dict(before)
    for mix in paths.trend.mixes(root):
        in_mix = {name: stated[name] for name in members(mix.parts, mix.total) if name in stated}
        if mix.total != root and values[mix.total] is not before[mix.total]:  # the outer total has set it
            in_mix[mix.total] = Stated(values[mix.total])
        imports = {name: paths.trend.unbalanced(name) for name in mix.having(Role.IMPORTS)}
        mix, parts = mix if paths.has_roles else mix.without_roles(), {n: before[n] for n in mix.leaves()}
        values |= MixEdit(
            mix, parts, imports, in_mix, paths.mechanisms, of_demand, paths.solved, paths.trial
        ).values()
    for total in (
        name for name in family if name in block.parts and not block.is_forecast(name)[:, 1:].all()
    ):
        # A total that is observed cannot give way, so in such a year its parts stay as they were.
        leaves = leaves_of(block.parts, total)
        now, then = (summed(each[name] for name in leaves) for each in (values, before))
        held = ~block.is_forecast(total) & ~np.isclose(now, then)
        values = {name: np.where(held, before[name], values[name]) for name in family}
    return _with_totals(block, root, values)


def statement_of(paths: BlockScenario, name: str) -> Stated | None:
    """Returns where the scenario puts a series, directly or by its inputs, before other parts answer."""
    stated, moved = paths.stated.get(name), paths.moves_inputs(name)[:, None, None]
    if paths.is_summed(name):
        return Stated(paths.unbalanced(name))
    if not moved.any():
        return stated
    unbalanced = paths.trend.unbalanced(name)
    balanced = paths.trend.final(name)
    low = paths.block.bounds(name)[0]
    scaled = (low >= 0) & (unbalanced > 0) & (not isinstance(paths.node(name), ForecastItself))
    values = balanced + (paths.before_statement(name) - unbalanced) * np.where(
        scaled, ratio(balanced, unbalanced), 1.0
    )
    stated = (
        stated.departing_from(values)
        if stated and isinstance(paths.node(name), Linked)
        else stated or Stated()
    )
    return replace(stated, value=or_else(stated.value, np.where(moved, np.maximum(values, low), np.nan)))


def mixes(block: Block, total: str, unsplit: Collection[str] = ()) -> Iterator[Mix]:
    """Yields the mixes of a family, the outermost first, since it sets the totals of the others."""
    yield (mix := Mix.of(block, total, unsplit))
    for inner in (name for name in mix.leaves() if name in block.parts):
        yield from mixes(block, inner, unsplit)


def _with_totals(block: Block, root: str, parts: Values) -> dict[str, np.ndarray]:
    """Returns the innermost parts together with every total that they add up to."""
    values: dict[str, np.ndarray] = {}
    for name in reversed(block.family(root)):
        forecast = summed(values[part] for part in block.parts[name]) if name in block.parts else parts[name]
        values[name] = block.with_observed(name, forecast)
    return values
