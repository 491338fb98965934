"""`decompose`: a series' past and forecast change, split among the factors whose product it is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from joulecast.core.arrays import last_true
from joulecast.core.errors import InputError
from joulecast.core.key import Key
from joulecast.core.lmdi import log_mean_split
from joulecast.core.panel import Panel
from joulecast.core.words import listing, number
from joulecast.studies.outlook import Outlook

PAST = "history"  # in place of a scenario
REMAINDER = "remainder"  # in place of a factor: the change in the series that its factors' product lacks
ROUNDING = 0.02  # by how much published factors may miss their product
COLUMNS = ["entity", "series", "scenario", "from", "to", "factor", "contribution", "start", "end"]


def check_factors(history: Panel, series: str, factors: Sequence[str]) -> None:
    """Refuses factors whose product is not the series. It may be off by a power of ten, as units differ."""
    key = f"decompose.{series}"
    if series in factors or len(factors) < 2 or len(set(factors)) < len(factors):
        raise InputError(f"name two or more different factors, other than {series} itself.", key=key)
    entities, values = _observed(history.observed(), [series, *factors])
    whole, product = values[..., 0], values[..., 1:].prod(axis=-1)
    if not (known := np.isfinite(whole + product)).any():
        raise InputError(f"no entity has {listing([series, *factors], 12)} in one year.", key=key)
    ratios = np.abs(whole[both := known & (whole * product != 0)] / product[both])
    scale = 10 ** np.round(np.median(np.log10(ratios))) if ratios.size else 1
    for row, column in np.argwhere(np.abs(whole - scale * product) > ROUNDING * np.abs(whole))[-1:]:
        raise InputError(
            f"{' × '.join(factors)} is {number(product[row, column])} in {history.years[column]}, but "
            f"{Key(entities[row], series)} is {number(whole[row, column])}. The factors must multiply to the "
            f"series. Add what is missing as a derived factor: {' / '.join([series, *factors])}",
            key=key,
        )


def decomposition(outlook: Outlook) -> pd.DataFrame:
    """Returns each factor's part in each change, as COLUMNS. `start` and `end` are the series' values."""
    frames = [
        frame
        for series, factors in outlook.plan.study.decompose.items()
        for frame in _periods(outlook, [series, *factors])
    ]
    frame = pd.concat(frames) if frames else pd.DataFrame(columns=COLUMNS)
    return frame.sort_values("entity", kind="stable", ignore_index=True)


def _observed(history: Panel, names: Sequence[str]) -> tuple[pd.Index, np.ndarray]:
    """Returns the entities that have all of these series, and their values by entity, year and name."""
    entities = history.holding(names)
    return pd.Index(entities), history.values[history.rows_of(entities, names)].swapaxes(1, 2)


def _periods(outlook: Outlook, names: list[str]) -> list[pd.DataFrame]:
    """Splits the change over the observed years, and then the change to the horizon in each scenario."""
    history, table = outlook.plan.series, outlook.table
    entities, past = _observed(history, names)
    table = table[table["series"].isin(names) & table["entity"].isin(entities)]
    years = np.arange(history.first_year, table["year"].to_numpy().max(initial=history.last_year) + 1)
    past = np.pad(past, ((0, 0), (0, len(years) - past.shape[1]), (0, 0)), constant_values=np.nan)
    first, latest = _ends(past)
    frames = [_split(entities, names, years, past, first, latest).assign(scenario=PAST)]
    for scenario, lines in table.groupby("scenario", sort=False):
        values = past.copy()
        cells = entities.get_indexer(lines["entity"]), lines["year"] - years[0]
        values[(*cells, pd.Index(names).get_indexer(lines["series"]))] = lines["forecast"]
        frames.append(
            _split(entities, names, years, values, latest, _ends(values)[1]).assign(scenario=scenario)
        )
    return [frame[COLUMNS] for frame in frames]


def _ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the places of each entity's first and last year that can be split."""
    usable = np.isfinite(values).all(axis=-1) | ((values[..., 0] == 0) & (values[..., 1:] == 0).any(axis=-1))
    last = last_true(usable)
    return np.where(usable.any(axis=1), usable.argmax(axis=1), last), last


def _split(
    entities: pd.Index,
    names: list[str],
    years: np.ndarray,
    values: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
) -> pd.DataFrame:
    rows = np.flatnonzero(first < last)
    before, after = values[rows, first[rows]], values[rows, last[rows]]
    with np.errstate(all="ignore"):
        ratios = [each[:, 0] / each[:, 1:].prod(axis=1) for each in (before, after)]
        scale = np.nan_to_num(10 ** np.round(np.log10(np.where(np.isfinite(ratios[0]), *ratios))), nan=1)
    parts = scale[:, None] * log_mean_split(before[:, 1:], after[:, 1:])
    parts = np.column_stack([parts, after[:, 0] - before[:, 0] - parts.sum(axis=1)])
    kept = np.isfinite(parts) & np.isfinite(parts[:, -1:])
    kept[:, -1] &= np.abs(parts[:, -1]) > 1e-9 * np.abs(before[:, 0] + after[:, 0])
    line, factor = np.nonzero(kept)
    return pd.DataFrame(
        {
            "entity": entities[rows[line]],
            "series": names[0],
            "from": years[first[rows[line]]],
            "to": years[last[rows[line]]],
            "factor": pd.Index([*names[1:], REMAINDER])[factor],
            "contribution": parts[kept] + 0.0,
            "start": before[line, 0],
            "end": after[line, 0],
        }
    )
