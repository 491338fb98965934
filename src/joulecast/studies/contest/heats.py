"""Heat: one tuner's runs on one problem. All heats together make the contest's tables."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from joulecast.core.progress import steps
from joulecast.studies.contest.lineup import Lineup
from joulecast.studies.contest.spec import ContestSpec
from joulecast.tuners.minimize import Bounds, repeat
from joulecast.tuners.problem import Objective, Tuner

CURVE_POINTS = 20

T = TypeVar("T")


class Course(NamedTuple):
    """A problem that every tuner gets. Ranks are averaged over the problems of one suite."""

    suite: str
    problem: str
    objective: Callable[[], Objective]  # made anew for each tuner, so that all meet the same noise
    bounds: Bounds
    seed: int
    least: float = 0.0  # the known minimum


@dataclass(frozen=True, eq=False)
class Heat:
    points: np.ndarray  # each run's best
    values: np.ndarray
    spent: np.ndarray
    curve: pd.Series  # the median run's distance above the known minimum, by evaluations
    seconds: float  # of processor time

    @classmethod
    def unsearched(cls, values: Sequence[float]) -> "Heat":
        """Values that no search was spent on."""
        runs = len(values)
        return cls(np.empty((runs, 0)), np.array(values), np.zeros(runs, int), pd.Series(dtype=float), 0.0)


Heats = dict[tuple[str, str], dict[str, Heat]]  # by suite and problem, then by tuner


def run_heats(courses: Sequence[Course], lineup: Lineup, contest: ContestSpec) -> Heats:
    entries = [(course, label) for course in courses for label in lineup.searchers]
    jobs = [partial(_heat, course, lineup.tuners[label], contest.runs) for course, label in entries]
    heats: Heats = {}
    for (course, label), heat in zip(entries, shared_out(jobs, contest, "Searching"), strict=True):
        heats.setdefault((course.suite, course.problem), {})[label] = heat
    return heats


def shared_out(jobs: Sequence[Callable[[], T]], contest: ContestSpec, label: str) -> list[T]:
    """The jobs' answers, in order, from as many processes as the contest may use."""
    from joblib import Parallel, delayed

    pool = Parallel(n_jobs=-1 if contest.workers == "all" else contest.workers, return_as="generator")
    answers = pool(delayed(job)() for job in jobs)
    return [answer for _, answer in zip(steps(jobs, label), answers, strict=True)]


def _heat(course: Course, tuner: Tuner, runs: int) -> Heat:
    _warm_up(course, tuner)
    f, started = course.objective(), time.thread_time()
    found = repeat(f, course.bounds, tuner, runs, course.seed)
    seconds = time.thread_time() - started
    marks = np.unique(np.linspace(0, tuner.evaluations, CURVE_POINTS + 1).round().clip(1).astype(int))
    median = np.median([each.curve[marks.clip(max=each.nfev) - 1] for each in found], axis=0)
    points, values, spent = (
        np.array([getattr(each, name) for each in found]) for name in ("x", "fun", "nfev")
    )
    return Heat(points, values, spent, pd.Series(median - course.least, marks), seconds)


def _warm_up(course: Course, tuner: Tuner) -> None:
    """Loads libraries and compiled code, so that the first tuner to need them is not charged for it."""
    brief = min(2 * getattr(tuner, "population", 1), tuner.evaluations)
    repeat(course.objective(), course.bounds, replace(tuner, evaluations=brief), 1, course.seed)


def runs_frame(heats: Heats) -> pd.DataFrame:
    """`suite, problem, tuner, run, value, evaluations`."""
    lines = [
        (*course, label, run, value, spent)
        for course, by_tuner in heats.items()
        for label, heat in by_tuner.items()
        for run, (value, spent) in enumerate(zip(heat.values, heat.spent, strict=True), start=1)
    ]
    return pd.DataFrame(lines, columns=["suite", "problem", "tuner", "run", "value", "evaluations"])


def curves_frame(by_tuner: dict[str, Heat], labels: Sequence[str]) -> pd.DataFrame:
    searched = [label for label in labels if label in by_tuner and by_tuner[label].spent.any()]
    return pd.DataFrame({label: by_tuner[label].curve for label in searched})


def step_metrics(heats: Heats, lineup: Lineup) -> dict[str, dict[int, float]]:
    return {
        "/".join(_metric_name(part) for part in ("convergence", *course, label)): curve.to_dict()
        for course, by_tuner in heats.items()
        for label, curve in curves_frame(by_tuner, lineup.drawn).items()
    }


def _metric_name(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text.encode("ascii", "backslashreplace").decode())
