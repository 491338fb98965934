"""Payoff: whether tuning a forecaster was worth it, in sentences, one table and two figures."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from joulecast.core.charts import Chart, Lines, Ranges
from joulecast.core.result import Result, Table
from joulecast.core.settings import name_of
from joulecast.core.words import listing, number, span
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.contest.heats import curves_frame
from joulecast.studies.contest.lineup import UNTUNED
from joulecast.studies.contest.scores import Scores
from joulecast.studies.contest.trial import Trial

VALIDATION, TEST = "validation", "test"
SMALL_CHANGE = 0.05  # of the untuned test error: less than this is no difference, however sure


@dataclass(frozen=True, eq=False)
class Payoff:
    trial: Trial
    scores: Scores
    errors: pd.DataFrame  # test errors by tuner and run
    measure: str
    printed: bool  # whether validation followed the paper's protocol

    def result(self) -> Result:
        return Result(
            title=f"Tuners on {self._name}",
            answer=(
                self._worth(),
                self.scores.verdict(VALIDATION, "On validation error"),
                self.scores.verdict(TEST, "On test error"),
            ),
            cautions=(
                *self._conditional(),
                "Runs differ only in the tuner's seed, so the tests say nothing about other years or data.",
            ),
            tables={"standings": self._standings()},
            charts=self._charts(),
            method=(f"Validation error is {self._validation_words}, inside the training years.",),
        )

    @property
    def _name(self) -> str:
        return name_of(self.trial.plan.study.forecaster)

    @property
    def _validation_words(self) -> str:
        if self.printed:
            return "1 less the mean R² of five shuffled folds, as in the paper"
        return "the mean absolute error of forward-chaining folds, in percent of the series' mean"

    @property
    def _test_words(self) -> str:
        years = self.trial.untuned[0].frame["year"]
        given = ", given observed drivers" * self.trial.conditional
        return f"{self.measure.upper()} on {span(years.min(), years.max())}{given}"

    @cached_property
    def _means(self) -> pd.DataFrame:
        return self.errors.groupby("tuner").mean()

    @cached_property
    def _baselines(self) -> dict[str, float]:
        return {name: self.trial.baseline(name)[self.measure] for name in BASELINES}

    def _written(self, error: float) -> str:
        return number(error, 3) + "%" * (self.measure == "mape")

    def _worth(self) -> str:
        challenger = self.scores.lineup.challenger
        tuned, untuned = self._means.loc[[challenger, UNTUNED], self.measure]
        test = self.scores.record(TEST).loc[UNTUNED]
        if test["better"] and tuned < (1 - SMALL_CHANGE) * untuned:
            verdict = "helps"
        elif test["worse"] and tuned > (1 + SMALL_CHANGE) * untuned:
            verdict = "does harm"
        else:
            verdict = "makes no clear difference" if self.scores.enough_runs else "needs more runs to judge"
        beside = {"untuned": untuned} | {f"for {name}": error for name, error in self._baselines.items()}
        return (
            f"Tuning {self._name} with {challenger} {verdict}: its mean test error ({self._test_words}) is "
            f"{self._written(tuned)}, beside {listing(f'{self._written(v)} {k}' for k, v in beside.items())}."
        )

    def _conditional(self) -> tuple[str, ...]:
        if not self.trial.conditional:
            return ()
        tuned, untuned = self._means.loc[[self.scores.lineup.challenger, UNTUNED], f"true_{self.measure}"]
        return (
            "These test errors are conditional on the drivers' observed values, which naive and drift do not "
            f"get. With the drivers forecast too, they are {self._written(tuned)} tuned and "
            f"{self._written(untuned)} untuned.",
        )

    def _standings(self) -> Table:
        by_run = self.scores.runs.groupby(["suite", "tuner", "run"])["value"].mean()
        columns: dict[str, pd.Series] = {}
        for suite in (VALIDATION, TEST):
            values = by_run[suite].groupby("tuner")
            ranks = self.scores.rankings[suite].mean_ranks
            columns |= {suite: values.mean(), f"{suite}_sd": values.std(), f"{suite}_rank": ranks}
        columns["seconds"] = self.scores.seconds
        frame = pd.DataFrame(columns).sort_values(f"{VALIDATION}_rank").rename_axis("tuner").reset_index()
        in_percent = {VALIDATION: not self.printed, TEST: self.measure == "mape"}
        units = {name: "%" for suite, yes in in_percent.items() if yes for name in (suite, f"{suite}_sd")}
        note = f"Test error is {self._test_words}. {UNTUNED} keeps the forecaster's own settings."
        return Table(
            frame, "Mean error over the runs, its spread and its mean rank", units, (note,), headline=True
        )

    def _charts(self) -> tuple[Chart, ...]:
        drawn = self.scores.lineup.drawn
        latest = [heats for (suite, _), heats in self.scores.heats.items() if suite == VALIDATION][-1]
        spread = self.errors.groupby("tuner")[self.measure].agg(low="min", middle="median", high="max")
        return (
            Ranges(
                name="test_error",
                title="Test error of each tuner's choices",
                caption="The best, median and worst run.",
                x_label=self._test_words + " (%)" * (self.measure == "mape"),
                frame=spread.loc[drawn],
            ),
            Lines(
                name="convergence",
                title="Convergence of the validation error",
                caption="The median run's best so far, at the latest origin.",
                x_label="Evaluations",
                y_label="Validation error" + " (%)" * (not self.printed),
                frame=curves_frame(latest, drawn).iloc[1:],  # the first point would flatten the rest
            ),
        )
