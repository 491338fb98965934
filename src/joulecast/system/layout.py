"""Which totals add up in each entity, and which entities can be worked out together."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from joulecast.core.errors import InputError
from joulecast.core.panel import Key, Panel
from joulecast.core.words import listing
from joulecast.data.conversion import check_parts
from joulecast.data.regions import LARGEST_DISCREPANCY
from joulecast.system.structure import Parts, Structure

ROUNDING = 0.002  # of a total, by which its published parts may miss it


class Shape(NamedTuple):
    """What entities must have in common to be worked out as one block."""

    first_year: int  # the earliest origin
    last_year: int
    totals: tuple[str, ...]  # those that add up
    region: str | None


def adding_up(history: Panel, total: str, parts: Sequence[str]) -> list[str]:
    """Returns the entities in which the total is about the sum of the parts."""
    entities = history.holding([total, *parts])
    rows = history.rows_of(entities, [total, *parts]).T
    values = history.at(rows, history.last_years[rows].min(axis=0))
    close = np.abs(values[0] - values[1:].sum(axis=0)) <= LARGEST_DISCREPANCY * np.abs(values[1:]).sum(axis=0)
    return [entity for entity, adds_up in zip(entities, close, strict=True) if adds_up]


def with_blank_parts(history: Panel, parts: Parts) -> Panel:
    """Adds a part that an entity lacks as 0, if the other parts make the total in every year."""
    zeros: dict[Key, np.ndarray] = {}
    for total, names in parts.items():
        entities = history.holding([total])
        rows = history.rows_of(entities, [total, *names])
        for place in np.flatnonzero((rows < 0).any(axis=1) & (rows[:, 1:] >= 0).any(axis=1)):
            whole, *others = history.values[rows[place][rows[place] >= 0]]
            if np.fmax.reduce(np.abs(whole - sum(others)) - ROUNDING * np.abs(whole)) <= 0:
                blank = (name for name, row in zip(names, rows[place, 1:], strict=True) if row < 0)
                zeros |= {Key(entities[place], name): 0 * whole for name in blank if name not in parts}
    return (
        history.merged(Panel.of(zeros, history.first_year, np.array([*zeros.values()]))) if zeros else history
    )


def check_totals(history: Panel, parts: Parts) -> None:
    """Refuses a total that its parts add up to in no entity."""
    check_parts(parts, history)
    for total, names in parts.items():
        if not adding_up(history, total, names):
            raise InputError(
                f"{listing(names)} do not add up to {total} in the data. Check their units, or add the "
                f"remainder as a derived series and a part: other: {' - '.join([total, *names])}",
                key="parts",
            )


def shapes(
    history: Panel,
    structure: Structure,
    related: Collection[str],
    failed: Container[Key],
    horizon: int,
    until: int | None,
) -> dict[str, Shape]:
    """Returns the shape of each entity that has a `related` series. Regions and members share their years."""
    in_regions = structure.in_regions
    origins: dict[str | None, list[int]] = {}
    for key, origin in zip(history.keys, history.last_years.tolist(), strict=True):
        if key.entity in in_regions or key.series in related:
            origins.setdefault(None if key.entity in in_regions else key.entity, []).append(origin)
    spans = {who: (min(years), _last_year(max(years), horizon, until)) for who, years in origins.items()}
    balanced: Mapping[str, set[str]] = {
        total: {
            entity
            for entity in adding_up(history, total, parts)
            if not any(Key(entity, name) in failed for name in (total, *parts))
            and not all(Key(entity, name) in structure.summed for name in (total, *parts))
        }
        for total, parts in structure.parts.items()
    }
    return {
        entity: Shape(
            *spans[None if entity in in_regions else entity],
            tuple(total for total, entities in balanced.items() if entity in entities),
            entity if entity in structure.regions else None,
        )
        for entity in history.entities
        if entity in in_regions or entity in spans
    }


def _last_year(origin: int, horizon: int, until: int | None) -> int:
    return max(min(origin + horizon, until or origin + horizon), origin + 1)
