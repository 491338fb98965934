"""Values that are missing where series end in different years, but that follow from those observed."""

import numpy as np

from joulecast.core.panel import Key, Panel
from joulecast.system.layout import adding_up
from joulecast.system.structure import Structure


def implied_years(history: Panel, structure: Structure) -> dict[Key, int]:
    """Returns the last implied year of each series that has one.

    A part is implied while its total and the other parts go on. A region's sum counts as known while any
    member's is, since the others cannot make up for that one.
    """
    names = structure.related.union(name for _, name in structure.summed)
    if not names or (history.last_years == history.last_year).all():
        return {}
    places = {entity: place for place, entity in enumerate(history.entities)}
    rows = {name: history.rows_of(places, [name])[:, 0] for name in names}
    known = {
        name: np.where(series_rows >= 0, history.last_years[series_rows], 0)
        for name, series_rows in rows.items()
    }
    everywhere = np.ones(len(places), bool)
    rules = [(name, structure.formulas[name].names, everywhere) for name in structure.graph.worked_out]
    for total, parts in structure.parts.items():
        family, where = {total, *parts}, np.isin(history.entities, adding_up(history, total, parts))
        rules += [(name, tuple(family - {name}), where) for name in family]
    sums = [
        (name, places[region], [places[member] for member in structure.regions[region]])
        for region, name in structure.summed
        if name in known and places.keys() >= {region, *structure.regions[region]}
    ]
    before = None
    while before != (before := sum(years.sum() for years in known.values())):
        for name, others, where in rules:
            known[name] = np.maximum(known[name], where * np.min([known[each] for each in others], axis=0))
        for name, region, members in sums:
            known[name][region] = max(known[name][region], known[name][members].max())
    return {
        history.keys[series_rows[place]]: int(known[name][place])
        for name, series_rows in rows.items()
        for place in np.flatnonzero((series_rows >= 0) & (known[name] > history.last_years[series_rows]))
    }
