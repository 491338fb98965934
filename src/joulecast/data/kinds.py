"""Decides the kinds of a panel's series, and lists them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.core.errors import about
from joulecast.core.kinds_proposal import propose_kinds
from joulecast.core.panel import Measure, Panel
from joulecast.core.words import listing
from joulecast.data.names import resolve, unit_aliases

Listed = Mapping[str, Sequence[str]]

CURE = "A study's 'kinds' corrects a wrong guess."
MOST_NAMED = 12
MOST_COMPARED = 50  # entities


def with_kinds(panel: Panel, stated: Listed | None = None, parts: Listed | None = None) -> Panel:
    """Decides every kind in the panel afresh. `stated` is a study's `kinds`, and `parts` its totals."""
    measures = {name: panel.measure(name) for name in panel.series_names} | dict(panel.measures)
    return replace(panel, measures=measures_with_kinds(measures, stated, parts, _shown_by_values(panel)))


def measures_with_kinds(
    measures: Mapping[str, Measure],
    stated: Listed | None = None,
    parts: Listed | None = None,
    by_values: Mapping[str, str] | None = None,
) -> dict[str, Measure]:
    aliases = unit_aliases(measures)
    with about("kinds"):
        named = {resolve("series", name, measures, aliases): words for name, words in (stated or {}).items()}
    kinds = propose_kinds(measures, named, parts, by_values)
    return {name: replace(measure, kind=kinds[name]) for name, measure in measures.items()}


def series_table(panel: Panel) -> pd.DataFrame:
    """Returns the lines of series.csv."""
    kinds = {name: panel.kind(name) for name in panel.series_names}
    return pd.DataFrame(
        [
            (name, panel.unit(name), kind.source, kind.measure, kind.known_from)
            for name, kind in kinds.items()
        ],
        columns=["series", "unit", "source", "measure", "known_from"],
    )


def kinds_note(panel: Panel) -> tuple[str, ...]:
    """Returns a sentence on the series that are taken as more than a plain amount, if there are any."""
    known = [
        f"{name} as {kind}" for name in panel.series_names if (kind := panel.kind(name)).words != ["amount"]
    ]
    return (f"The series are taken as follows: {listing(known, MOST_NAMED)}. {CURE}",) if known else ()


def _shown_by_values(panel: Panel) -> dict[str, str]:
    """Returns the measures that the values alone point to, by series."""
    return dict.fromkeys(_negative(panel), "balance") | dict.fromkeys(_same_everywhere(panel), "average")


def _same_everywhere(panel: Panel) -> list[str]:
    """Returns the series that move but are the same in entities that differ, as a world price is."""
    rows = panel.rows_of(panel.entities[:MOST_COMPARED], panel.series_names)
    values = np.where(rows[..., None] >= 0, panel.values[rows], np.nan)
    shared = (~np.isnan(values)).sum(axis=0) > 1
    highest, lowest = (np.where(shared, each.reduce(values), np.nan) for each in (np.fmax, np.fmin))
    differs = (highest > lowest).any(axis=1)
    moves = np.fmax.reduce(highest, axis=1) > np.fmin.reduce(lowest, axis=1)
    return [panel.series_names[place] for place in np.flatnonzero(moves & ~differs & differs.any())]


def _negative(panel: Panel) -> list[str]:
    """Returns the series that are below 0 more than once in half of their entities. Once may be a typo."""
    below = Counter(panel.keys[row].series for row in np.flatnonzero((panel.values < 0).sum(axis=1) > 1))
    entities = Counter(key.series for key in panel.keys) if below else below
    return [name for name, found in below.items() if 2 * found >= entities[name]]
