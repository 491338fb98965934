"""One run's table in another's names and units, so that neither counts as a change."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from joulecast.app.tracking.stored import StoredRun
from joulecast.core import units
from joulecast.core.grouping import grouped
from joulecast.data.countries import country_of

CONVERSION_NOISE = 1e-12  # relative


def named_like(table: pd.DataFrame, other: pd.DataFrame | None) -> pd.DataFrame:
    """Renames countries as `other` has them, such as `Turkey` to `Türkiye`, where the match is unique."""
    if other is None or "entity" not in table or "entity" not in other:
        return table
    mine, theirs = set(table["entity"].dropna()), set(other["entity"].dropna())
    old, new = (grouped((country_of(n), n) for n in names) for names in (mine - theirs, theirs - mine))
    same = {old[c][0]: new[c][0] for c in old.keys() & new.keys() if c and len(old[c]) == len(new[c]) == 1}
    return table.assign(entity=table["entity"].replace(same)) if same else table


def units_of(history: pd.DataFrame | None) -> dict[str, str]:
    if history is None:
        return {}
    firsts = history.drop_duplicates("series")
    return dict(zip(firsts["series"], firsts["unit"].astype(object).fillna(""), strict=True))


def factors(have: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, float]:
    """Returns what converts each series to its `wanted` unit, or NaN if that is another quantity."""
    found = {}
    for name, unit in have.items():
        try:
            found[name] = units.factor(unit, wanted.get(name, unit)) or 1.0
        except units.Incompatible:
            found[name] = np.nan
    return found


def input_like(run: StoredRun, other: StoredRun) -> pd.DataFrame | None:
    """Returns the data of `run` in the names and units that the study of `other` expects."""
    table, theirs = run.input(), other.input()
    if table is None or theirs is None or run is other:
        return table
    table = named_like(table, theirs)
    times = factors(*(units_of(each.table("history")) for each in (run, other)))
    times = {name: each for name, each in times.items() if each != 1 and np.isfinite(each)}
    if not (converted := table["series"].isin(times.keys() & set(theirs["series"]))).any():
        return table
    values = table["value"].mask(converted, table["value"] * table["series"].map(times))
    keys = [
        name for name in ("entity", "series", "year", "period", "kind") if name in table and name in theirs
    ]
    stored = table[keys].merge(theirs.drop_duplicates(keys), how="left")["value"].to_numpy()
    return table.assign(
        value=values.mask(np.isclose(values, stored, rtol=CONVERSION_NOISE, atol=0), stored),
        unit=table["unit"].mask(converted, table["series"].map(units_of(theirs))),
    )
