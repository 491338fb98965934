"""Series made from others by a formula."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from joulecast.core.errors import InputError, unknown
from joulecast.core.panel import Key, Panel
from joulecast.core.words import listing
from joulecast.data.formulas import Formula
from joulecast.data.gaps import GapRules, cells_note


def with_derived(panel: Panel, formulas: Mapping[str, Formula], rules: GapRules) -> tuple[Panel, list[str]]:
    """Adds each formula's series to the panel, for every entity that has its inputs. Also returns notes."""
    notes: list[str] = []
    for name, formula in formulas.items():
        if name in panel.series_names:
            raise InputError(f"'{name}' is both a series in the data and a derived one. Rename one of them.")
        for used in formula.names:
            if used not in panel.series_names:
                raise InputError(f"derived.{name}: {unknown('series', used, panel.series_names)}")
        made, its_notes = derive(panel, name, formula, rules, panel.entities)
        if not len(made):
            raise InputError(
                f"Cannot derive {name} = {formula}: it is undefined in every year, or no entity has all its "
                "series in one year. Check the formula and the data."
            )
        if lacking := sorted(set(panel.entities) - set(made.entities)):
            its_notes.append(
                f"No {name} for {listing(lacking)}: no year has all of {listing(formula.names)}."
            )
        panel = panel.merged(made)
        notes += its_notes
    return panel, notes


def with_inputs(names: Iterable[str], formulas: Mapping[str, Formula]) -> set[str]:
    """Returns `names` and everything that they are made from. `formulas` are in dependency order."""
    needed = set(names)
    for name in reversed(list(formulas)):
        if name in needed:
            needed.update(formulas[name].names)
    return needed


def derive(
    panel: Panel, name: str, formula: Formula, rules: GapRules, among: Iterable[str]
) -> tuple[Panel, list[str]]:
    """Returns the panel of one formula's series, for the entities `among` that have its inputs, and notes."""
    entities = panel.holding(formula.names, among)
    rows = panel.rows_of(entities, formula.names).T
    if not entities:
        return panel.take([]), []
    inputs = panel.values[rows]
    known = ~np.isnan(inputs).any(axis=0)
    values = formula(dict(zip(formula.names, inputs, strict=True)))
    defined = known & np.isfinite(values)
    if formula.looks_back:  # its first years have nothing to look back on, which is no gap
        known &= np.logical_or.accumulate(defined, axis=1)
    keys = [Key(entity, name) for entity in entities]
    undefined = cells_note(
        "A formula is undefined for {}, taken as gaps: {}.", known & ~defined, keys, panel.first_year
    )
    inside_only = GapRules(rules.longest_gap, fill_ends=False)
    values, filled, notes = inside_only.fill(keys, panel.first_year, np.where(defined, values, np.nan))
    filled = filled | panel.filled[rows].any(axis=0)
    return Panel.of(keys, panel.first_year, values, filled), undefined + notes
