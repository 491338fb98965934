"""Why the results moved between two runs: revised history, new data, and changed settings or method.

The old study is run again by today's code, on the old data, then with the revisions, then on all the new
data. What those steps leave unexplained, a new release's method included, is put down to the settings.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulecast.app.commands.rerun import stored_job
from joulecast.app.comparisons.alike import factors, input_like, named_like, units_of
from joulecast.app.comparisons.changes import TOLERANCE, code_of
from joulecast.app.job import Job
from joulecast.app.plugins import Plugin
from joulecast.app.tracking.stored import StoredRun
from joulecast.core.errors import InputError
from joulecast.core.forecast import BANDS
from joulecast.core.periods import numbered, periods_a_year
from joulecast.data.load import load
from joulecast.data.stored import FURTHER_COLUMNS, fingerprint, observed, with_further_columns
from joulecast.studies.fitted import FittedStudy
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import TREND

PARTS = ["revisions", "new_data", "settings"]
FORECAST_KEYS = ["entity", "series", "scenario", "year"]
ODDS_KEYS = ["entity", "target", "scenario"]
_KEY = ["entity", "series"]
_TABLES = ("forecast", "targets", "history")
Outputs = Mapping[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Update:
    forecasts: pd.DataFrame  # FORECAST_KEYS, old, new and PARTS, for all that both runs forecast
    odds: pd.DataFrame  # the same by ODDS_KEYS
    outturns: pd.DataFrame  # entity, series, year, the old forecast and its bands, and what is now observed
    units: Mapping[str, str]  # by series: the new run's, to which the old one's figures are converted
    obstacle: str = ""  # why the old study could not be run again
    by_new_settings: bool = False  # the new study stood in for it. If that failed too, PARTS are NaN
    per_year: int = 1  # 12 or 4 if `year` numbers months or quarters


def explain(before: StoredRun, after: StoredRun, plugins: tuple[Plugin, ...] = ()) -> Update:
    old, new = (
        {name: t for name in _TABLES if (t := run.table(name)) is not None} for run in (before, after)
    )
    per_year, old_per_year = (periods_a_year(each.get("forecast", pd.DataFrame())) for each in (new, old))
    old, new = ({name: numbered(table) for name, table in each.items()} for each in (old, new))
    if per_year != old_per_year:  # no year, month or quarter is in both
        old = {}
    unit_of, obstacle, steps = units_of(new.get("history")), "", None
    for run in (before, after):
        try:
            steps = _steps(run, before, after, old, new, plugins)
            break
        except InputError as error:
            obstacle = obstacle or str(error)
    stages = [_converted(outputs, new) for outputs in (old, *(steps or ()), new)]
    return Update(
        _split(stages, "forecast", FORECAST_KEYS, "forecast"),
        _split(stages, "targets", ODDS_KEYS, "probability"),
        _outturns(stages[0], new),
        unit_of,
        obstacle,
        bool(obstacle and steps),
        per_year,
    )


def _steps(
    run: StoredRun,
    before: StoredRun,
    after: StoredRun,
    old: Outputs,
    new: Outputs,
    plugins: tuple[Plugin, ...],
) -> list[Outputs]:
    """Returns what the study of `run` gives on the old, the revised and the new data. None is run twice."""
    old_data, new_data = input_like(before, run), input_like(after, run)
    if old_data is None or new_data is None or not {"forecast", "targets"} & old.keys() & new.keys():
        return [old] * 3
    tables = [old_data, *_vintages(old_data, new_data, _first_year(before) != _first_year(after))]
    fingerprints = [fingerprint(table) for table in tables]
    if len(set(fingerprints)) == 1:
        return [old] * 3
    job = stored_job(run, plugins)
    known = {
        fingerprint(data): outputs
        for stored, data, outputs in ((before, old_data, old), (after, new_data, new))
        if code_of(stored.provenance) == code_of(job.provenance) and _settings(stored) == _settings(run)
    }
    for digest, table in zip(fingerprints, tables, strict=True):
        known[digest] = known.get(digest) or _computed(job, table)
    return [known[digest] for digest in fingerprints]


def _computed(job: Job, table: pd.DataFrame) -> Outputs:
    """Computes the forecasts and odds alone. Backtests would take most of the time, and change neither."""
    assert job.study.data
    dataset = load(job.study.data, table)
    answer = FittedStudy.of(job.study, dataset).answer()
    tables = dict.fromkeys(("forecast", "history"), numbered(answer.table))  # the second for its units
    tables |= {"targets": answer.targets} if isinstance(answer, Outlook) else {}
    return {name: table for name, table in tables.items() if len(table)}


def _settings(run: StoredRun) -> dict:
    """Returns a run's settings without its title and its files' names, since their contents are the data."""
    return run.config | {"title": "", "data": run.config.get("data", {}) | {"files": []}}


def _first_year(run: StoredRun) -> int | None:
    return run.config.get("data", {}).get("years", {}).get("from")


def _vintages(old: pd.DataFrame, new: pd.DataFrame, other_start: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the new data as far as the old went, and all of the new data.

    To leave out a series, or to choose another first year, is a setting, so neither is applied here.
    """
    further = FURTHER_COLUMNS * ("kind" in old or "kind" in new)
    old, new = with_further_columns(old), with_further_columns(new)
    old_keys, new_keys = (pd.MultiIndex.from_frame(table[_KEY]) for table in (old, new))
    left_out = ~old_keys.isin(new_keys)
    if other_start:
        left_out |= (old["year"] < new["year"].min()).to_numpy()
        new = new[new["year"] >= old["year"].min()]
    new = pd.concat([old[left_out], new], ignore_index=True)

    def time(table: pd.DataFrame) -> pd.Series:
        return table["year"] + (table["period"] / table["per_year"]).where(table["period"] > 0, 1)

    def end(rows: pd.DataFrame, keys: list[str]) -> np.ndarray:
        ends = rows[keys].assign(end=time(rows)).groupby(keys, as_index=False).max()
        return new[keys].merge(ends, how="left")["end"].to_numpy()

    # A year that had only months or a projection is new once observed. The months of an old year are not.
    was_known = time(new) <= np.fmax(end(old, [*_KEY, "kind"]), end(old[old["kind"] == ""], _KEY))
    new = new[[*observed(new), *further, *["title"] * ("title" in new)]]
    return new[was_known], new


def _converted(outputs: Outputs, new: Outputs) -> Outputs:
    """Converts `outputs` to the names and units of the `new` run."""
    outputs = {name: named_like(table, new.get("history")) for name, table in outputs.items()}
    if "forecast" not in outputs:
        return outputs
    table = outputs["forecast"]
    by_series = factors(units_of(outputs.get("history")), units_of(new.get("history")))
    times = table["series"].map(lambda name: by_series.get(name, 1.0)).astype(float)
    scaled = {column: table[column] * times for column in ("forecast", *BANDS)}
    return {**outputs, "forecast": table.assign(**scaled)[times.notna()]}


def _lines(outputs: Outputs, name: str, keys: list[str], columns: list[str]) -> pd.DataFrame:
    if name not in outputs:
        return pd.DataFrame(columns=[*keys, *columns])
    table = outputs[name] if "scenario" in outputs[name] else outputs[name].assign(scenario=TREND)
    return table[[*keys, *columns]].dropna(subset=columns[:1]).drop_duplicates(keys)


def _split(stages: list[Outputs], name: str, keys: list[str], column: str) -> pd.DataFrame:
    """Splits the move of each line, from the first stage to the last, into PARTS."""
    old, *between, new = (_lines(stage, name, keys, [column]).set_index(keys)[column] for stage in stages)
    shared = new.index[new.index.isin(old.index)]
    values = [lines.reindex(shared).astype(float) for lines in (old, *between, new)]
    # A step that has no figure for a line did not move it.
    table = pd.concat(values, axis=1, ignore_index=True).ffill(axis=1)
    lines = pd.DataFrame({"old": values[0], "new": values[-1]})
    if not between:
        return lines.assign(**dict.fromkeys(PARTS, np.nan)).reset_index()
    moves = table.diff(axis=1)
    parts = pd.DataFrame(dict(zip(PARTS, (moves[2], moves[3], moves[1] + moves[4]), strict=True)))
    rounding = parts.abs().le(TOLERANCE * table.abs().max(axis=1), axis=0)
    return lines.join(parts.mask(rounding, 0.0)).reset_index()


def _outturns(old: Outputs, new: Outputs) -> pd.DataFrame:
    """Sets new observations beside the old trend, or beside the only scenario that was run."""
    columns = [*_KEY, "year", "forecast", *BANDS, "actual"]
    if "forecast" not in old or "history" not in new:
        return pd.DataFrame(columns=columns)
    lines = _lines(old, "forecast", FORECAST_KEYS, ["forecast", *BANDS])
    lines = lines[(lines["scenario"] == TREND) | (lines["scenario"].nunique() == 1)]
    history = new["history"][~new["history"]["filled"].astype(bool)].rename(columns={"value": "actual"})
    both = lines.merge(history[[*_KEY, "year", "actual"]])
    if "history" in old:  # years that the old run held back were no news to it
        both = both.merge(old["history"][[*_KEY, "year"]], how="left", indicator=True)
        both = both[both["_merge"] == "left_only"]
    return both[columns].reset_index(drop=True)
