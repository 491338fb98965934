"""Runs that were scored on the same data and years, ranked with their seeds pooled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from joulecast.app.tracking.record import METRIC_KEYS, Record, label, telling_keys
from joulecast.app.tracking.stored import read_table
from joulecast.core.grouping import grouped
from joulecast.core.periods import numbered
from joulecast.core.result import METRICS
from joulecast.evaluation.backtest import CASE
from joulecast.evaluation.comparison import Comparison, compare, compared_lines, corrected
from joulecast.evaluation.metrics import shortfall

FileOf = Callable[[Record, str], Path | None]
TRUE = "_true_forecast"  # ends the name of an error that no observed driver has helped
OF_INDEX = "index_"  # starts an index's metrics where the headline is a target's
RIVALS = 9  # tested against the leader


@dataclass(frozen=True, eq=False)
class League:
    """A setup is the runs that differ only in their seed."""

    setups: list[list[Record]]  # best first
    scores: pd.DataFrame  # a line for each setup: each metric's mean and standard deviation
    factors: list[str]
    metric: str
    file_of: FileOf

    @classmethod
    def of(cls, records: list[Record], metric: str | None, file_of: FileOf) -> League:
        pooled = grouped((frozenset({**record.params, "seed": ""}.items()), record) for record in records)
        setups = list(pooled.values())
        values = pd.DataFrame([run.metrics for runs in setups for run in runs], dtype=float)
        values = values[[key for key in values if key in (*METRIC_KEYS, metric) or "_by_" not in key]]
        for key in (key for key in METRICS if f"{key}{TRUE}" in values):
            values[f"{key}{TRUE}"] = true = values[f"{key}{TRUE}"].fillna(values[key])
            if true.equals(values[key]) and metric != f"{key}{TRUE}":
                del values[f"{key}{TRUE}"]
        metric = metric if metric in values else _usual_metric(values, records)
        by_setup = values.groupby(np.repeat(np.arange(len(setups)), [len(runs) for runs in setups]))
        scores = by_setup.mean(skipna=False).join(by_setup.std().add_suffix("_sd"))
        scores = scores.sort_values(metric, key=_shortfall, kind="stable")
        setups = [setups[at] for at in scores.index]
        factors = telling_keys([{**runs[0].params, "seed": ""} for runs in setups])
        return cls(setups, scores.reset_index(drop=True), factors, str(metric), file_of)

    @property
    def scored(self) -> str:
        run = self.setups[0][0]
        data = f"{run.params['data']} (data {run.tags['data'][:8]})" if run.tags.get("data") else ""
        return ": ".join(filter(None, [data, run.tags.get("scored")])) or run.experiment

    @property
    def leader(self) -> Record:
        return self.setups[0][_shortfall(self.by_seed(0)).fillna(np.inf).argmin()]

    def name(self, setup: int) -> str:
        return label(self.setups[setup][0].params, self.factors) or self.setups[setup][0].experiment

    def by_seed(self, setup: int) -> pd.Series:
        values = [run.metrics.get(self.metric) for run in self.setups[setup]]
        return pd.Series(values, name=self.metric, dtype=float)

    def levels(self, keys: Sequence[str]) -> pd.DataFrame:
        named = {key: [runs[0].params.get(key, "") for runs in self.setups] for key in keys}
        return pd.DataFrame(named, self.scores.index)

    def frame(self, keys: Sequence[str]) -> pd.DataFrame:
        rank = _shortfall(self.scores[self.metric]).rank(method="min").astype("Int64").rename("rank")
        seeds = pd.Series(map(len, self.setups), name="seeds")
        return pd.concat([rank, self.levels(keys), seeds, self.scores], axis=1)

    def effects(self) -> pd.DataFrame:
        """For each `value` of each `factor`: its `mean`, and its `effect`, the mean change from the leader's
        value over the `pairs` of setups that differ in nothing else."""
        levels, lines = self.levels(self.factors), []
        for factor, values in levels.items():
            rest = levels.drop(columns=factor).apply(tuple, axis=1).factorize()[0]
            grid = self.scores[self.metric].groupby([rest, values]).mean().unstack()
            for value in values.unique():
                change = (grid[value] - grid[values[0]]).dropna()
                lines.append((factor, value, grid[value].mean(), change.mean(), len(change)))
        return pd.DataFrame(lines, columns=["factor", "value", "mean", "effect", "pairs"])

    @cached_property
    def tests(self) -> dict[int, Comparison]:
        """The leader against the next few setups, less those with the very same errors as a better one.

        The test is of skill, so a ranking by anything else has none.
        """
        truth = self.setups[0][0].tags.get("truth")
        if not truth or self.metric != "skill":
            return {}
        distinct = self.scores.filter(METRICS).drop_duplicates().index[1:]
        rivals = [at for at in distinct if self.setups[at][0].tags.get("truth") == truth][:RIVALS]
        if not rivals or (own := self._backtest(0)) is None:
            return {}
        theirs = ((at, self._backtest(at)) for at in rivals)
        return corrected({at: compare(own, frame) for at, frame in theirs if frame is not None})

    def _backtest(self, setup: int) -> pd.DataFrame | None:
        """A backtest whose every error is the mean absolute error over the seeds."""
        paths = [self.file_of(run, "backtest.csv") for run in self.setups[setup]]
        if not all(path and path.exists() for path in paths):
            return None
        frames = pd.concat(compared_lines(numbered(read_table(path))) for path in paths if path)
        errors = frames.assign(error=(frames["forecast"] - frames["actual"]).abs())
        means = errors.groupby(CASE, as_index=False)[["error", "actual", "scale"]].mean()
        return means.assign(forecast=means["actual"] + means["error"])


def mixes_skills(records: Sequence[Record]) -> bool:
    """Format 1 measured skill by a ratio of mean MASEs."""
    return len({record.tags["format"] == "1" for record in records}) > 1


def _shortfall(scores: pd.Series) -> pd.Series:
    """`scores` is named for its metric."""
    return shortfall(scores, str(scores.name).removeprefix(OF_INDEX))


def _usual_metric(values: pd.DataFrame, records: Sequence[Record]) -> str:
    defined = [key for key in values if values[key].notna().all() and key != "evaluations"]
    same_truth = len({record.tags.get("truth") for record in records}) == 1
    if not same_truth or ("skill" in defined and not mixes_skills(records)):
        return "skill"
    if {"mape", "rmse"} <= set(defined):  # which takes one unit
        return "mape"
    return "mase" if "mase" in defined else next(iter(defined), "mase")
