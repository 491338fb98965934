"""Regions: entities whose series are the sums of other entities'."""

from __future__ import annotations

import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Panel
from joulecast.core.words import listing, span
from joulecast.data.derived import derive
from joulecast.data.formulas import Formula
from joulecast.data.gaps import GapRules

LARGEST_DISCREPANCY = 0.03  # between a sum and its terms, in their last common year
FEWEST_SHARED_YEARS = 5  # members that share fewer have most likely taken one another's place


@dataclass(frozen=True, eq=False)
class Regions:
    panel: Panel  # with the regions' series
    summed: set[Key] = field(default_factory=set)
    mismatched: dict[Key, float] = field(default_factory=dict)  # the members' sum, as a share of its own
    incomplete: dict[Key, list[str]] = field(default_factory=dict)  # the members that lack the series
    disjoint: dict[Key, str] = field(default_factory=dict)  # the members' years, where they hardly meet


def with_regions(
    panel: Panel, regions: Mapping[str, Sequence[str]], formulas: Mapping[str, Formula]
) -> Regions:
    """Adds each region's sums. One that the data hold keeps its history; shares are never summed."""
    found, given = Regions(panel), panel.entities
    names = [*(name for name in panel.series_names if name not in formulas), *formulas]
    for region in graphlib.TopologicalSorter(regions).static_order():
        for name in names if region in regions else ():
            key = Key(region, name)
            if name in formulas and key not in panel.rows:
                made = derive(panel, name, formulas[name], GapRules(), [region])[0]
                if not len(made):
                    continue
                panel = panel.merged(made)
            if not panel.kind(name).additive:
                continue
            lacking = [member for member in regions[region] if Key(member, name) not in panel.rows]
            if lacking and len(lacking) < len(regions[region]):
                found.incomplete[key] = lacking
            elif not lacking:
                panel = _with_sum(panel, key, regions[region], name in formulas, found)
        unsummed = [years for key, years in found.disjoint.items() if key.entity == region]
        if unsummed and not any(key.entity == region for key in found.summed) and region not in given:
            raise InputError(
                f"{unsummed[0]}. If a member split or merged, list it or its successors, not both.",
                key=f"regions.{region}",
            )
    return replace(found, panel=panel)


def _with_sum(panel: Panel, key: Key, members: Sequence[str], derived: bool, found: Regions) -> Panel:
    """Adds the members' sum if the region lacks the series, and notes in `found` how the two compare."""
    rows = [panel.rows[Key(member, key.series)] for member in members]
    total = panel.values[rows].sum(axis=0)
    if key not in panel.rows:
        if np.isfinite(total).sum() < min(FEWEST_SHARED_YEARS, panel.lengths[rows].min()):
            found.disjoint[key] = _years_of(panel, rows)
            return panel
        found.summed.add(key)
        filled = np.any(panel.filled[rows], axis=0, keepdims=True)
        return panel.merged(Panel.of([key], panel.first_year, total[None], filled))
    reported = panel.values[panel.rows[key]]
    both = np.flatnonzero(np.isfinite(total + reported))
    # A derived series is a sum only if its formula is linear, as a remainder's is; that shows in every year.
    years = both if derived else both[-1:]
    sizes = np.abs(panel.values[rows][:, years]).sum(axis=0)
    if years.size and (np.abs(reported - total)[years] <= LARGEST_DISCREPANCY * sizes).all():
        found.summed.add(key)
    elif years.size and not derived:
        found.mismatched[key] = total[years[0]] / reported[years[0]] if reported[years[0]] else np.inf
    return panel


def _years_of(panel: Panel, rows: Sequence[int]) -> str:
    """Words the members' years, led by the member that ends first and the one that begins last."""
    ends = panel.last_years
    starts = ends - panel.lengths + 1
    ordered = dict.fromkeys([min(rows, key=ends.__getitem__), max(rows, key=starts.__getitem__), *rows])
    spans = listing((f"{panel.keys[row].entity} has {span(starts[row], ends[row])}" for row in ordered), 6)
    return f"The members share too few years of {panel.keys[rows[0]].series} to be added up: {spans}"
