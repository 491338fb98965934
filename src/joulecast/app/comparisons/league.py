"""Runs that were scored on the same data and years, ranked with their seeds pooled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from joulecast.app.comparisons.naming import distinguishing_keys, label
from joulecast.app.tracking.record import METRIC_KEYS, Record
from joulecast.app.tracking.stored import read_table
from joulecast.core.grouping import grouped
from joulecast.core.periods import numbered, periods_a_year
from joulecast.core.result import METRICS
from joulecast.evaluation.comparison import Comparison, compare, compared_lines, corrected
from joulecast.evaluation.metrics import shortfall
from joulecast.studies.accuracy import BASELINES, SEASONAL_BASELINES

FileOf = Callable[[Record, str], Path | None]
TRUE = "_true_forecast"  # ends the name of an error that no observed driver has helped
GIVEN = "_given_drivers"
OF_INDEX = "index_"  # starts an index's metrics where the headline is a target's
RIVALS = 9  # tested against the leader


@dataclass(frozen=True, eq=False)
class League:
    """A ranking of setups that were scored alike. A setup is the runs that differ only in their seed."""

    setups: list[list[Record]]  # best first
    scores: pd.DataFrame  # a line for each setup: each metric's mean and standard deviation
    factors: list[str]  # the parameters that tell the setups apart
    metric: str
    file_of: FileOf
    _baselines: dict[str | None, dict[str, pd.DataFrame]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, records: list[Record], metric: str | None, file_of: FileOf) -> League:
        pooled = grouped((frozenset({**record.params, "seed": ""}.items()), record) for record in records)
        setups = list(pooled.values())
        values = pd.DataFrame([run.metrics for runs in setups for run in runs], dtype=float)
        values = values[[key for key in values if key in (*METRIC_KEYS, metric) or "_by_" not in key]]
        for key in (key for key in (*METRICS, "skill") if f"{key}{TRUE}" in values):
            values[f"{key}{TRUE}"] = true = values[f"{key}{TRUE}"].fillna(values[key])
            if true.equals(values[key]) and metric != f"{key}{TRUE}":
                del values[f"{key}{TRUE}"]
        metric = metric if metric in values else _usual_metric(values, records)
        by_setup = values.groupby(np.repeat(np.arange(len(setups)), [len(runs) for runs in setups]))
        scores = by_setup.mean(skipna=False).join(by_setup.std().add_suffix("_sd"))
        scores = scores.sort_values(metric, key=_shortfall, kind="stable")
        setups = [setups[at] for at in scores.index]
        factors = distinguishing_keys([{**runs[0].params, "seed": ""} for runs in setups])
        return cls(setups, scores.reset_index(drop=True), factors, str(metric), file_of)

    @property
    def scored_on(self) -> str:
        """Names the data and the years on which the runs were scored."""
        run = self.setups[0][0]
        data = run.params["data"] if run.tags.get("data") else ""
        return ": ".join(filter(None, [data, run.tags.get("scored")])) or run.experiment

    @property
    def scale(self) -> int:
        """This factor turns the metric into the unit that is shown. Skill is stored as a share."""
        return 100 if "skill" in self.metric else 1

    @property
    def saw_drivers(self) -> bool:
        return any(saw_drivers(runs[0]) for runs in self.setups)

    @cached_property
    def ranks(self) -> pd.Series:
        shortfalls = _shortfall(self.scores[self.metric]).round(12)
        return shortfalls.rank(method="min").astype("Int64").rename("rank")

    @property
    def joint_first(self) -> list[int]:
        """Lists the setups that share the first place."""
        return self.ranks.index[self.ranks.fillna(0) == 1].tolist()

    @property
    def leader(self) -> Record:
        return self.setups[0][_shortfall(self.by_seed(0)).fillna(np.inf).argmin()]

    def name(self, setup: int) -> str:
        """A setup that lacks every factor, such as the only one, goes by its forecaster."""
        run = self.setups[setup][0]
        return label(run.params, self.factors) or run.params.get("forecaster", run.experiment)

    def by_seed(self, setup: int) -> pd.Series:
        values = [run.metrics.get(self.metric) for run in self.setups[setup]]
        return pd.Series(values, name=self.metric, dtype=float)

    def levels(self, keys: Sequence[str]) -> pd.DataFrame:
        named = {key: [runs[0].params.get(key, "") for runs in self.setups] for key in keys}
        return pd.DataFrame(named, self.scores.index)

    def frame(self, keys: Sequence[str]) -> pd.DataFrame:
        seeds = pd.Series(map(len, self.setups), name="seeds")
        return pd.concat([self.ranks, self.levels(keys), seeds, self.scores], axis=1)

    def same_truth(self, setup: int) -> bool:
        """Tells whether a setup was scored against the same values as the leader."""
        return self.setups[setup][0].tags.get("truth", "") == self.setups[0][0].tags.get("truth")

    @property
    def tests(self) -> dict[int, Comparison]:
        """These are the tests of the leader against the next few setups."""
        return self._tested[0]

    @property
    def untested(self) -> dict[int, str]:
        """Says why each of the other setups was not tested."""
        return self._tested[1]

    @cached_property
    def _tested(self) -> tuple[dict[int, Comparison], dict[int, str]]:
        tests, reasons = dict[int, Comparison](), {}
        repeats, leaders = self.scores.filter(METRICS).duplicated(), cache(lambda: self.backtest(0))
        for at in range(1, len(self.setups)):
            if self.metric != "skill":
                reasons[at] = f"the test is of skill, and the ranking is by {self.metric}"
            elif not self.same_truth(at):
                reasons[at] = "they were not scored against the same values"
            elif repeats[at]:
                reasons[at] = "the errors are the same as those of a setup that is listed earlier"
            elif len(tests) == RIVALS:
                reasons[at] = f"only the next {RIVALS} are"
            elif (leader := leaders()) is None or (theirs := self.backtest(at)) is None:
                reasons[at] = "a backtest's file is missing"
            else:
                tests[at] = compare(leader, theirs)
        return corrected(tests), reasons

    @cached_property
    def per_year(self) -> int:
        """This is 12 or 4 if the backtests step by months or quarters, and otherwise 1."""
        frame = self.table(self.setups[0][0], "backtest")
        return 1 if frame is None else periods_a_year(frame)

    @property
    def baseline_names(self) -> tuple[str, ...]:
        """Skill is measured against the first of these."""
        return BASELINES if self.per_year == 1 else SEASONAL_BASELINES

    def table(self, run: Record, name: str) -> pd.DataFrame | None:
        path = self.file_of(run, f"{name}.csv")
        return read_table(path) if path and path.exists() else None

    def backtest(self, setup: int) -> pd.DataFrame | None:
        """Returns the backtests of all of a setup's runs, which the column `seed` numbers."""
        frames = []
        for seed, run in enumerate(self.setups[setup]):
            if (frame := self.table(run, "backtest")) is None or frame.empty:
                return None
            frames.append(compared_lines(numbered(frame)).assign(seed=seed))
        return pd.concat(frames, ignore_index=True)

    def baselines(self, setup: int) -> dict[str, pd.DataFrame]:
        """Returns the baselines' backtests on a setup's series. Runs before format 3 did not keep them."""
        run = self.setups[setup][0]
        if not self._baselines.get(truth := run.tags.get("truth")):
            frame = self.table(run, "backtest_models") if int(run.tags["format"]) >= 3 else None
            by_model = () if frame is None else numbered(frame).groupby("model", sort=False)
            self._baselines[truth] = {
                str(name): lines for name, lines in by_model if name in self.baseline_names
            }
        return self._baselines[truth]


def saw_drivers(record: Record) -> bool:
    """Tells whether a run's errors are conditional on observed drivers. Format 1 is taken to use them."""
    used_them = f"mape{GIVEN}" in record.metrics or record.tags["format"] == "1"
    return used_them and record.params.get("score_with") == "observed_drivers"


def mixes_skills(records: Sequence[Record]) -> bool:
    """Tells whether some runs, but not all, have format 1, whose skill is a ratio of mean MASEs."""
    return len({record.tags["format"] == "1" for record in records}) > 1


def _shortfall(scores: pd.Series) -> pd.Series:
    """Returns how far each score is from perfect. `scores` is named for its metric."""
    return shortfall(scores, str(scores.name).removeprefix(OF_INDEX).removesuffix(TRUE).removesuffix(GIVEN))


def _usual_metric(values: pd.DataFrame, records: Sequence[Record]) -> str:
    defined = [key for key in values if values[key].notna().all() and key != "evaluations"]
    same_truth = len({record.tags.get("truth") for record in records}) == 1
    if not same_truth or ("skill" in defined and not mixes_skills(records)):
        return "skill"
    if {"mape", "rmse"} <= set(defined):  # which takes one unit
        return "mape"
    return "mase" if "mase" in defined else next(iter(defined), "mase")
