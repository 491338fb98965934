"""Reconciles a total and its parts in years that are observed or estimated for only some of them."""

from __future__ import annotations

import numpy as np

from joulecast.core.arrays import ratio
from joulecast.system.block import Block
from joulecast.system.mix.ledger import Ledger, Tier, Values, summed
from joulecast.system.mix.roles import Mix, Role, Rule, rule_of


def reconcile_known_years(
    block: Block, totals: list[str], unbalanced: Values, known: Values, last: np.ndarray
) -> Values:
    """Makes the forecasts add up until each entity's year `last`, and goes on from there.

    `totals` come outermost first, and `known` marks the observed and estimated years. A total that is not
    known moves to the sum of its parts as far as those are. Parts that are not known take up the rest.
    """
    values, known_share = dict(unbalanced), {name: marks.astype(float) for name, marks in known.items()}
    for total in reversed(totals):
        parts = block.parts[total]
        sizes = {part: np.abs(block.recent(part, 1))[..., None] for part in parts}
        share = ratio(summed(sizes[part] * known_share[part] for part in parts), summed(sizes.values()))
        trust = 1.0 if rule_of(block.history, block.parts, total) is Rule.SUM else share
        gap = summed(values[part] for part in parts) - values[total]
        values[total] = values[total] + (1 - known_share[total]) * trust * gap
        known_share[total] = np.maximum(known_share[total], share)
    for total in totals:
        mix = Mix.of(block, total, unsplit=totals)
        ledger = Ledger.of(mix, values, {name: block.is_forecast(name) for name in mix.leaves()})
        sizes = ledger.sizes(mix.leaves())
        unsure = {name: size * (1 - known_share[name]) for name, size in sizes.items()}
        tiers = [
            Tier({name: 1 - known_share[name] for name in mix.having(Role.TRADE)}),
            Tier({name: unsure[name] for name in mix.having(Role.FLEXIBLE, Role.SECTOR)}),
            Tier(unsure),
            Tier(sizes),
            Tier(dict.fromkeys(sizes, 1.0)),
        ]
        ledger.close(values[total] - ledger.sum(total), tiers, tiers)
        values |= ledger.values
    return {name: block.continued(name, unbalanced[name], values[name], last) for name in unbalanced}
