"""Every tuner's runs on every problem of a contest."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from joulecast.core.processes import end_with
from joulecast.core.progress import steps
from joulecast.studies.contest.lineup import Lineup
from joulecast.studies.contest.spec import ContestSpec
from joulecast.tuners.minimize import Bounds, repeat
from joulecast.tuners.problem import Objective, Tuner

CURVE_POINTS = 20

T = TypeVar("T")


class BenchmarkProblem(NamedTuple):
    """A problem that every tuner gets. Ranks are averaged over the problems of one suite."""

    suite: str
    name: str
    objective: Callable[[], Objective]  # made anew for each tuner, so that all meet the same noise
    bounds: Bounds
    seed: int
    least: float = 0.0  # the known minimum


@dataclass(frozen=True, eq=False)
class TunerRuns:
    """One tuner's runs on one problem."""

    points: np.ndarray  # each run's best
    values: np.ndarray
    spent: np.ndarray
    curve: pd.Series  # the median run's distance above the known minimum, by evaluations
    seconds: float  # of processor time

    @classmethod
    def unsearched(cls, values: Sequence[float]) -> "TunerRuns":
        """Wraps values that no search was spent on, such as the untuned model's errors."""
        runs = len(values)
        return cls(np.empty((runs, 0)), np.array(values), np.zeros(runs, int), pd.Series(dtype=float), 0.0)


AllRuns = dict[tuple[str, str], dict[str, TunerRuns]]  # by suite and problem, then by tuner


def run_tuners(problems: Sequence[BenchmarkProblem], lineup: Lineup, contest: ContestSpec) -> AllRuns:
    entries = [(problem, label) for problem in problems for label in lineup.searchers]
    jobs = [partial(_runs, problem, lineup.tuners[label], contest.runs) for problem, label in entries]
    searches: AllRuns = {}
    for (problem, label), found in zip(entries, in_parallel(jobs, contest, "Searching"), strict=True):
        searches.setdefault((problem.suite, problem.name), {})[label] = found
    return searches


def in_parallel(jobs: Sequence[Callable[[], T]], contest: ContestSpec, label: str) -> list[T]:
    """Returns the jobs' answers in order, from as many processes as the contest may use."""
    from joblib import Parallel, delayed

    workers = -1 if contest.workers == "all" else contest.workers
    pool = Parallel(workers, return_as="generator", initializer=end_with, initargs=(os.getpid(),))
    answers = pool(delayed(job)() for job in jobs)
    return [answer for _, answer in zip(steps(jobs, label), answers, strict=True)]


def _runs(problem: BenchmarkProblem, tuner: Tuner, runs: int) -> TunerRuns:
    _warm_up(problem, tuner)
    f, started = problem.objective(), time.thread_time()
    found = repeat(f, problem.bounds, tuner, runs, problem.seed)
    seconds = time.thread_time() - started
    marks = np.unique(np.linspace(0, tuner.evaluations, CURVE_POINTS + 1).round().clip(1).astype(int))
    median = np.median([each.curve[marks.clip(max=each.nfev) - 1] for each in found], axis=0)
    points, values, spent = map(
        np.array, zip(*((each.x, each.fun, each.nfev) for each in found), strict=True)
    )
    return TunerRuns(points, values, spent, pd.Series(median - problem.least, marks), seconds)


def _warm_up(problem: BenchmarkProblem, tuner: Tuner) -> None:
    """Loads libraries and compiled code, so that the first tuner to need them is not charged for it."""
    brief = min(2 * getattr(tuner, "population", 1), tuner.evaluations)
    repeat(problem.objective(), problem.bounds, replace(tuner, evaluations=brief), 1, problem.seed)


def runs_frame(searches: AllRuns) -> pd.DataFrame:
    """Returns a line for each run, with its final value and the evaluations that it spent."""
    lines = [
        (*problem, label, run, value, spent)
        for problem, by_tuner in searches.items()
        for label, found in by_tuner.items()
        for run, (value, spent) in enumerate(zip(found.values, found.spent, strict=True), start=1)
    ]
    return pd.DataFrame(lines, columns=["suite", "problem", "tuner", "run", "value", "evaluations"])


def curves_frame(by_tuner: dict[str, TunerRuns], labels: Sequence[str]) -> pd.DataFrame:
    searched = [label for label in labels if label in by_tuner and by_tuner[label].spent.any()]
    return pd.DataFrame({label: by_tuner[label].curve for label in searched})
