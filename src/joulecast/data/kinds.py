"""Settles the kinds of a panel's series, and lists them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.core.errors import about
from joulecast.core.kinds_proposal import propose_kinds
from joulecast.core.panel import Measure, Panel
from joulecast.data.names import resolve

Listed = Mapping[str, Sequence[str]]


def with_kinds(panel: Panel, stated: Listed | None = None, parts: Listed | None = None) -> Panel:
    """The panel with every kind settled afresh. `stated` is a study's `kinds`, and `parts` its totals."""
    measures = {name: panel.measure(name) for name in panel.series_names} | dict(panel.measures)
    return replace(panel, measures=settled(measures, stated, parts, _negative(panel)))


def settled(
    measures: Mapping[str, Measure],
    stated: Listed | None = None,
    parts: Listed | None = None,
    negative: Collection[str] = (),
) -> dict[str, Measure]:
    """The measures, each with its kind."""
    units = {name: [f"{name} ({measure.unit})"] for name, measure in measures.items()}
    with about("kinds"):
        named = {resolve("series", name, measures, units): words for name, words in (stated or {}).items()}
    kinds = propose_kinds(measures, named, parts, negative)
    return {name: replace(measure, kind=kinds[name]) for name, measure in measures.items()}


def series_table(panel: Panel) -> pd.DataFrame:
    """The lines of series.csv."""
    kinds = {name: panel.kind(name) for name in panel.series_names}
    return pd.DataFrame(
        [
            (name, panel.unit(name), kind.source, kind.measure, kind.known_from)
            for name, kind in kinds.items()
        ],
        columns=["series", "unit", "source", "measure", "known_from"],
    )


def _negative(panel: Panel) -> list[str]:
    """The series that are below 0 more than once in half of their entities. One may be a stray sign."""
    below = Counter(panel.keys[row].series for row in np.flatnonzero((panel.values < 0).sum(axis=1) > 1))
    entities = Counter(key.series for key in panel.keys) if below else below
    return [name for name, found in below.items() if 2 * found >= entities[name]]
