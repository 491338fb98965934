"""What the page's script needs to show any entity: its series as packed numbers, and its rows as text."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.fans import BANDED, Fans
from joulecast.core.panel import NO_ENTITY
from joulecast.core.result import Result, Table
from joulecast.report.cells import cells, printable
from joulecast.report.chart_data import fan_look, scale, zones
from joulecast.report.colours import mix_colours


def lookup(result: Result, tables: Mapping[str, Table]) -> dict[str, Any] | None:
    """Returns the look-up's data, or None if there is only one series, which the figures show already."""
    fans = result.fans or Fans(forecasts=pd.DataFrame(columns=["entity", "series"]), history=pd.DataFrame())
    own = [table for table in tables.values() if table.by_entity and "entity" in table.frame]
    own.sort(key=lambda table: not table.odds)  # the first is shown above the figures
    named = [frame["entity"].unique() for frame in (fans.forecasts, *(table.frame for table in own))]
    entities = pd.Index(sorted({name for names in named for name in names}, key=lambda n: (n.casefold(), n)))
    series = pd.Index(fans.forecasts["series"].unique())
    if len(entities) < 2 and len(series) < 2:
        return None
    return {
        "entities": [printable(name) * (name != NO_ENTITY or len(entities) > 1) for name in entities],
        "tables": [_rows(table, entities) for table in own if table.frame["entity"].nunique() > 1],
        **(_figures(fans, entities, series) if len(series) else {"series": [], "layers": {}, "mixes": []}),
    }


def _figures(fans: Fans, entities: pd.Index, series: pd.Index) -> dict[str, Any]:
    forecasts = fans.forecasts.rename(columns={"scenario": "label"})
    first = forecasts["label"] == forecasts["label"].iloc[0]
    sizes = forecasts["forecast"].abs().groupby(forecasts["series"]).median()
    layers = {
        "history": (fans.history.assign(label=""), ["value"]),
        "first": (forecasts[first], BANDED),
        "others": (forecasts[~first], BANDED[:3]),
        "lines": (fans.lines, ["value"]),
        "goals": (fans.goals, ["value"]),
        "changes": (fans.changes, ["value", "since"]),
    }
    packed = {name: _packed(frame, values, entities, series) for name, (frame, values) in layers.items()}
    for name, layer in packed.items():
        legends = fans.legends if name in ("first", "others") else {}
        layer["labels"] = [printable(legends.get(label, label)) for label in layer["labels"]]
    return {
        "series": [_about(fans, name, sizes[name]) for name in series],
        "layers": packed,
        "mixes": [
            {
                "total": series.get_loc(total),
                "parts": series.get_indexer(pd.Index(list(parts))).tolist(),
                "colours": mix_colours(parts, parts),
            }
            for total, parts in fans.mixes.items()
            if total in series
        ],
        "look": fan_look(fans.per_year),
    }


def _about(fans: Fans, series: str, size: float) -> dict[str, Any]:
    grades = zones(fans.zones.get(series, ()))
    title = printable(fans.label(series))
    return {"title": title, "zones": grades, **scale(fans.units.get(series, ""), size, bool(grades))}


def _packed(
    frame: pd.DataFrame, columns: Sequence[str], entities: pd.Index, series: pd.Index
) -> dict[str, Any]:
    """Packs a frame as runs of years, each (entity, series, label, first year, length), and their values.

    A number takes five characters this way, and needs no parsing until its entity is chosen.
    """
    label, labels = pd.factorize(frame["label"])
    keys = np.column_stack(
        [
            _places(frame["entity"], entities),
            _places(frame["series"], series),
            label,
            frame["year"].to_numpy(int),
        ]
    )
    values = frame.reindex(columns=columns).to_numpy(float)
    kept = np.flatnonzero((keys >= 0).all(axis=1) & np.isfinite(values[:, 0]))
    kept = kept[np.lexsort(keys[kept].T[::-1])]
    keys = keys[kept]
    starts = np.flatnonzero((np.diff(keys, axis=0, prepend=-1) != (0, 0, 0, 1)).any(axis=1))
    runs = np.column_stack([keys[starts], np.diff(starts, append=len(keys))])
    with np.errstate(over="ignore"):
        numbers = values[kept].astype("<f4")
    return {
        "labels": labels.tolist(),
        "width": len(columns),
        "runs": base64.b64encode(runs.astype("<i4").tobytes()).decode(),
        "values": base64.b64encode(numbers.tobytes()).decode(),
    }


def _places(column: pd.Series, among: pd.Index) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    return among.get_indexer(distinct)[codes]


def _rows(table: Table, entities: pd.Index) -> dict[str, Any]:
    """Joins each entity's rows into one text, with tabs and line breaks, which no cell holds."""
    shown = cells(table)
    places = [place for place, name in enumerate(shown.names) if name != "entity"]
    rows: list[list[str]] = [[] for _ in entities]
    for entity, row in zip(_places(table.frame["entity"], entities), shown.rows, strict=True):
        rows[entity].append("\t".join([row[place] for place in places]))
    return {
        "caption": shown.title,
        "headings": [shown.headings[place] for place in places],
        "numeric": [shown.numeric[place] for place in places],
        "rows": ["\n".join(own) for own in rows],
    }
