"""What differs between two runs: settings, code, data, metrics, forecasts, grades and odds."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from joulecast.app.comparisons.alike import input_like, named_like
from joulecast.app.tracking.record import flat_params
from joulecast.app.tracking.stored import StoredRun
from joulecast.core import words
from joulecast.core.result import Table

TOLERANCE = 1e-9  # relative; another processor may round the last digits differently
MOST_LINES = 12
KEYS = ("entity", "scenario", "series", "target", "indicator", "year", "month", "quarter", "period")
UNSTATED = {"scenario": "trend", "period": 0}  # what a table without such a column means
# table -> its caption, and the column that is followed
FOLLOWED = {
    "weights": ("Weights that changed", "weight"),
    "index": ("Grades that changed", "grade"),
    "forecast": ("Forecasts that changed", "forecast"),
    "targets": ("Odds that changed", "probability"),
}


def causes(before: StoredRun, after: StoredRun) -> list[Table]:
    """Returns the differences in what went in: settings, versions and data."""
    settings = [flat_params(run.config) | code_of(run.provenance) for run in (before, after)]
    tables = [_side_by_side("Settings and versions that differ", "setting", *settings)]
    inputs = [input_like(run, after) for run in (before, after)]
    tables.append(_changed("Data that were revised, added or removed", inputs[0], inputs[1], "value"))
    return [table for table in tables if table]


def effects(before: StoredRun, after: StoredRun, explained: Collection[str] = ()) -> list[Table]:
    """Returns the differences in what came out, but for the tables that are `explained` elsewhere."""
    tables = [_side_by_side("Metrics that differ", "metric", before.metrics, after.metrics)]
    for name, (caption, column) in FOLLOWED.items():
        if name not in explained:
            tables.append(_changed(caption, before.table(name), after.table(name), column))
    return [table for table in tables if table]


def mismatches(before: StoredRun, after: StoredRun) -> Iterator[str]:
    """Yields each stored table whose numbers were not repeated. Added columns and timings do not count."""
    for name in sorted(before.table_names(), key=lambda name: name not in FOLLOWED):
        if (old := before.table(name)) is not None:
            numbers = old[[column for column in old.select_dtypes("number") if "seconds" not in column]]
            if not _repeats(numbers, after.table(name)):
                yield f"{name}.csv"
    if not all(_equal(value, after.metrics.get(key)) for key, value in before.metrics.items()):
        yield "metrics.json"


def _repeats(old: pd.DataFrame, new: pd.DataFrame | None) -> bool:
    if new is None or len(new) != len(old) or not set(old) <= set(new):
        return old.empty
    return all(_close(old[column], pd.to_numeric(new[column], errors="coerce")).all() for column in old)


def _close(old: pd.Series, new: pd.Series) -> np.ndarray:
    return np.isclose(old.to_numpy(float), new.to_numpy(float), rtol=TOLERANCE, atol=0, equal_nan=True)


def _equal(old: Any, new: Any) -> bool:
    numbers = isinstance(old, int | float) and isinstance(new, int | float)
    return bool(np.isclose(old, new, rtol=TOLERANCE, atol=0)) if numbers else old == new


def code_of(provenance: Mapping[str, Any]) -> dict[str, str]:
    plugins = {f"plugin {name}": digest[:12] for name, digest in provenance["plugins"].items()}
    return provenance["versions"] | plugins


def _side_by_side(caption: str, kind: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Table | None:
    differing = [key for key in {**old, **new} if not _equal(old.get(key), new.get(key))]
    # Another option has other settings, which would only bury the change itself.
    lines = [
        (k, old.get(k), new.get(k)) for k in differing if "." not in k or k.split(".")[0] not in differing
    ]
    return Table(pd.DataFrame(lines, columns=[kind, "before", "after"]), caption) if lines else None


def _changed(caption: str, old: pd.DataFrame | None, new: pd.DataFrame | None, column: str) -> Table | None:
    """Lists the lines whose `column` differs or that only one table has, with the largest changes first."""
    if old is None or new is None or column not in old or column not in new:
        return None
    old = named_like(old, new)
    shared = {*old} & {*new} | UNSTATED.keys() & {*old, *new}
    keys = [key for key in KEYS if key in shared]
    old, new = (t.assign(**{k: UNSTATED[k] for k in keys if k not in t})[[*keys, column]] for t in (old, new))
    both = old.merge(new, how="outer", on=keys).set_axis([*keys, "before", "after"], axis=1)
    units = {}
    if column == "grade":
        lines = both[both["before"].fillna("") != both["after"].fillna("")]
    else:
        lines = both[~_close(both["before"], both["after"])]
        change = lines["after"] - lines["before"]
        absolute = column in ("probability", "weight")
        lines = lines.assign(change=change if absolute else 100 * change / lines["before"].abs())
        lines = lines.sort_values("change", key=abs, ascending=False, kind="stable")
        units = {} if absolute else {"change": "%"}
    if lines.empty:
        return None
    one_sided = int(lines[["before", "after"]].isna().any(axis=1).sum())
    counts = f"{len(lines) - one_sided:,} of {words.count(len(both), 'value')} changed"
    note = f"{counts}, and {one_sided:,} are in one run only." if one_sided else f"{counts}."
    odds = ("before", "after") if column == "probability" else ()
    return Table(lines.reset_index(drop=True), caption, units, (note,), odds)


def shortened(table: Table) -> Table:
    """Cuts a table to a length that suits the terminal."""
    if len(table.frame) <= MOST_LINES:
        return table
    note = f"{len(table.frame) - MOST_LINES:,} more lines are not shown."
    return replace(table, frame=table.frame.head(MOST_LINES), notes=(*table.notes, note))


def scored_alike(before: StoredRun, after: StoredRun) -> bool:
    """Tells whether both runs were backtested on the same years and observed values."""
    old, new = before.table("backtest"), after.table("backtest")
    return old is None or new is None or _repeats(old[["origin", "year", "actual"]], new)
