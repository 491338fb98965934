"""The ranks and tests of a contest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from joulecast.evaluation.ranks import LEVEL, Friedman, can_tell_apart, friedman, pairwise, sign_tests, tally
from joulecast.studies.contest.lineup import Lineup
from joulecast.studies.contest.runs import AllRuns, runs_frame

PROBLEM = ["suite", "problem"]


@dataclass(frozen=True, eq=False)
class Scores:
    searches: AllRuns
    lineup: Lineup
    digits: int | None = None  # values that agree to this many significant digits are ranked as equal

    @cached_property
    def runs(self) -> pd.DataFrame:
        return runs_frame(self.searches)

    @cached_property
    def summary(self) -> pd.DataFrame:
        values = self.runs.groupby([*PROBLEM, "tuner"], sort=False)["value"]
        summary = values.agg(mean="mean", sd="std", median="median", best="min", worst="max").reset_index()
        seconds = [found.seconds for by_tuner in self.searches.values() for found in by_tuner.values()]
        ranks = summary.assign(mean=self._rounded(summary["mean"])).groupby(PROBLEM)["mean"].rank()
        return summary.assign(rank=ranks, seconds=seconds)

    @cached_property
    def tests(self) -> pd.DataFrame:
        by_problem = {}
        for problem, by_tuner in self.searches.items():
            pairs = [pair for pair in self.lineup.pairs if set(pair) <= by_tuner.keys()]
            if pairs:
                by_problem[problem] = pairwise(
                    {label: self._rounded(found.values) for label, found in by_tuner.items()}, pairs
                )
        return pd.concat(by_problem, names=PROBLEM).reset_index(PROBLEM).reset_index(drop=True)

    @cached_property
    def rankings(self) -> dict[str, Friedman]:
        """These are the Friedman tests by suite: over its problems' means, or its one problem's runs."""
        rankings = {}
        for suite, runs in self.runs.groupby("suite", sort=False):
            block = "problem" if runs["problem"].nunique() > 1 else "run"
            means = runs.groupby([block, "tuner"], sort=False)["value"].mean().unstack()
            rankings[str(suite)] = friedman(means.apply(self._rounded))
        return rankings

    def _rounded(self, values: np.ndarray | pd.Series) -> np.ndarray:
        return np.array([float(f"{value:.{self.digits}g}") for value in values] if self.digits else values)

    def record(self, suite: str) -> pd.DataFrame:
        """Counts the problems on which the challenger was better, tied and worse, by rival."""
        tests = self.tests
        return tally(tests[(tests["suite"] == suite) & (tests["tuner"] == self.lineup.challenger)], ["rival"])

    @property
    def enough_runs(self) -> bool:
        return can_tell_apart(int(self.runs["run"].max()), len(self.lineup.pairs))

    @property
    def seconds(self) -> pd.Series:
        return self.summary.groupby("tuner")["seconds"].sum()

    def outcomes(self, suite: str) -> pd.Series:
        """Says if the challenger is `better`, `tied` or `worse` than each rival over a suite.

        The tuners must differ by the Friedman test. A lead must then hold on every problem, or on more of
        them than chance would give.
        """
        record = self.record(suite)
        unanimous = record[["better", "worse"]].max(axis=1) == record.sum(axis=1)
        clear = (unanimous | (sign_tests(record) < LEVEL)) & (self.rankings[suite].p < LEVEL)
        return record[["better", "worse"]].idxmax(axis=1).where(clear, "tied")
