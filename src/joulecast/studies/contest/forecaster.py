"""A contest on the study's forecaster: each tuner searches the training years, and its choice is tested."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real

import numpy as np
import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.settings import name_of
from joulecast.data.load import Dataset
from joulecast.evaluation.backtest import CASE, Backtest
from joulecast.models.tuned_validation import Validation
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.checks import check_plan
from joulecast.studies.contest.lineup import UNTUNED, Lineup, line_up
from joulecast.studies.contest.runs import AllRuns, BenchmarkProblem, TunerRuns, in_parallel, run_tuners
from joulecast.studies.contest.scores import Scores
from joulecast.studies.contest.spec import ContestSpec
from joulecast.studies.contest.trial import Chosen, Trial
from joulecast.studies.plan import Plan
from joulecast.studies.spec import Study

VALIDATION, TEST = "validation", "test"
SMALL_CHANGE = 0.05  # of the untuned test error: less than this is no difference, however sure
DIGITS = 3  # no analyst cares which tuner wins the fourth digit of an error

Run = tuple[str, int]  # a tuner and the number of its run


@dataclass(frozen=True, eq=False)
class ForecasterContest:
    spec: ContestSpec
    scores: Scores  # its suites are VALIDATION, with a problem for each origin, and TEST
    forecaster: str
    choices: pd.DataFrame  # settings by tuner, run and origin
    errors: pd.DataFrame  # test errors by tuner and run
    measure: str  # the column of `errors` that is ranked
    forecasts: pd.DataFrame  # of each tuner's median run
    baselines: Mapping[str, float]
    unit: str  # of the first series
    test_years: tuple[int, int]
    conditional: bool  # whether the test errors are given the drivers' observed values
    printed: bool  # whether validation followed the paper's protocol

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.errors.groupby("tuner").mean()

    @property
    def tuning_gain(self) -> str:
        """Compares the tuned test error with the untuned: `better`, `tied`, `worse` or `untested`."""
        if not self.scores.enough_runs:
            return "untested"
        tuned, untuned = self.means.loc[[self.scores.lineup.challenger, UNTUNED], self.measure]
        outcome = self.scores.outcomes(TEST)[UNTUNED]
        change = tuned - untuned if outcome == "worse" else untuned - tuned
        return outcome if change > SMALL_CHANGE * untuned else "tied"


def forecaster_contest(contest: ContestSpec, study: Study, dataset: Dataset) -> ForecasterContest:
    if study.tune_per == "series":
        raise InputError("a contest makes one search for all series. Remove this key.", key="tune_per")
    lineup, trial = line_up(contest, study.tuner), Trial(Plan(study, dataset))
    check_plan(trial.plan)
    validations = {origin: Validation(trial.model, data) for origin, data in trial.training.items()}
    problems = [
        BenchmarkProblem(
            *_problem(origin), partial(Validation, each.model, each.data), each.bounds, study.seed
        )
        for origin, each in validations.items()
    ]
    searches = run_tuners(problems, lineup, contest)
    choices = _choices(searches, validations, lineup, contest.runs)
    tested = _backtests(trial, choices, contest)
    errors = pd.DataFrame(list(tested), columns=["tuner", "run"]).join(trial.errors(list(tested.values())))
    measure = "mape" if trial.one_series and errors["mape"].notna().all() else "relative_mae"
    for origin, validation in validations.items():
        searches[_problem(origin)] |= _untuned(validation, contest.runs)
    by_tuner = errors.groupby("tuner", sort=False)[measure]
    searches[TEST, measure] = {
        str(label): TunerRuns.unsearched(values.tolist()) for label, values in by_tuner
    }
    settings = [
        {"tuner": label, "run": run, "origin": origin, **values}
        for (label, run), chosen in choices.items()
        for origin, values in chosen.items()
    ]
    years = trial.untuned[0].frame["year"]
    return ForecasterContest(
        contest,
        Scores(searches, lineup, DIGITS),
        name_of(study.forecaster),
        pd.DataFrame(settings),
        errors,
        measure,
        _median_runs(trial, tested, errors, measure),
        baselines={name: trial.errors_of(trial.baselines[name])[measure] for name in BASELINES},
        unit=trial.plan.history.unit(trial.untuned[0].frame["series"].iloc[0]),
        test_years=(int(years.min()), int(years.max())),
        conditional=trial.conditional,
        printed=any(validation.printed for validation in validations.values()),
    )


def _problem(origin: int) -> tuple[str, str]:
    return VALIDATION, f"up_to_{origin}"


def _choices(
    searches: AllRuns, validations: Mapping[int, Validation], lineup: Lineup, runs: int
) -> dict[Run, Chosen]:
    return {
        (label, run + 1): {
            origin: validation.decode(searches[_problem(origin)][label].points[run])
            for origin, validation in validations.items()
            if label != UNTUNED
        }
        for label in lineup.tuners
        for run in range(runs)
    }


def _backtests(trial: Trial, choices: Mapping[Run, Chosen], contest: ContestSpec) -> dict[Run, Backtest]:
    distinct = {repr(chosen): partial(trial.tested, chosen) for chosen in choices.values()}
    tested = dict(zip(distinct, in_parallel(list(distinct.values()), contest, "Testing"), strict=True))
    return {run: tested[repr(chosen)] for run, chosen in choices.items()}


def _median_runs(
    trial: Trial, tested: Mapping[Run, Backtest], errors: pd.DataFrame, measure: str
) -> pd.DataFrame:
    frames = {}
    for label, runs in errors.groupby("tuner", sort=False):
        median = tested[str(label), runs.sort_values(measure)["run"].iloc[(len(runs) - 1) // 2]]
        frames[label] = (median.conditional or median if trial.conditional else median).frame
    lines = pd.concat(frames, names=["tuner"]).reset_index("tuner")
    return lines[["tuner", *CASE, "actual", "forecast"]].reset_index(drop=True)


def _untuned(validation: Validation, runs: int) -> dict[str, TunerRuns]:
    """Scores the model's default settings, unless a user's model does not expose them."""
    defaults = [getattr(validation.model, name, None) for name in validation.ranges]
    if not all(isinstance(value, Real) for value in defaults):
        return {}
    return {UNTUNED: TunerRuns.unsearched(validation(np.array([defaults], float)).tolist() * runs)}
