"""A contest on the test functions."""

from functools import partial

import numpy as np
import pandas as pd

from joulecast.core.charts import Chart, Lines, Ranges
from joulecast.core.errors import InputError
from joulecast.core.result import Result, Table
from joulecast.core.settings import Choice
from joulecast.core.words import count
from joulecast.studies.contest.ablation import ablation
from joulecast.studies.contest.heats import Course, curves_frame, run_heats
from joulecast.studies.contest.lineup import line_up
from joulecast.studies.contest.scores import Scores
from joulecast.studies.contest.spec import ContestSpec
from joulecast.tuners.functions import FUNCTIONS, LARGEST_SHIFT


def function_contest(contest: ContestSpec, tuner: Choice, seed: int) -> Result:
    lineup = line_up(contest, tuner)
    scores = Scores(run_heats(_courses(contest, seed), lineup, contest), lineup)
    sizes = scores.summary.groupby("suite", sort=False)["problem"].nunique()
    places = {str(suite): count(size, f"{suite} function") for suite, size in sizes.items()}
    own = Result(
        title="Tuners on the test functions",
        answer=tuple(
            scores.verdict(suite, f"On {where}") for suite, where in places.items() if not contest.ablation
        ),
        cautions=_cautions(contest),
        tables={"standings": _standings(scores, not contest.ablation), "means": _means(scores)},
        charts=_charts(scores),
        method=(
            f"The test functions are those of Yao, Liu and Lin (1999), in {contest.dimensions} dimensions. "
            f"A shift moves each coordinate of the minimum by up to {LARGEST_SHIFT:.0%} of the way to the "
            "edge of the box. f8 has no shifted form.",
        ),
    )
    return (ablation(scores, places) if contest.ablation else Result()).then(own).then(scores.result("value"))


def _courses(contest: ContestSpec, seed: int) -> list[Course]:
    # A function's seed does not depend on which others are run.
    seeds = dict(
        zip(FUNCTIONS, np.random.SeedSequence(seed).generate_state(len(FUNCTIONS)).tolist(), strict=True)
    )
    size = contest.dimensions
    courses = [
        Course(
            form,
            name,
            partial(function.objective, size, form == "shifted", seeds[name]),
            function.box(size),
            seeds[name],
            function.least * size,
        )
        for form in dict.fromkeys(contest.forms)
        for name, function in FUNCTIONS.items()
        if name in contest.functions and (form == "plain" or function.shiftable)
    ]
    if not courses:
        raise InputError("f8 has no shifted form. Add plain to contest.forms, or another function.")
    return courses


def _cautions(contest: ContestSpec) -> tuple[str, ...]:
    centred = (
        "Most plain functions have their minimum at the centre of the box, which favours tuners that drift "
        "towards it. Judge by the shifted ones."
    )
    return (centred,) if "plain" in contest.forms else ()


def _standings(scores: Scores, with_record: bool) -> Table:
    columns = {}
    for suite, ranking in scores.rankings.items():
        columns[f"{suite}_rank"] = ranking.mean_ranks
        if with_record:
            record = scores.record(suite).astype(str).agg(" / ".join, axis=1)
            columns[f"{suite}_record"] = record.reindex(ranking.mean_ranks.index, fill_value="")
    frame = pd.DataFrame(columns | {"seconds": scores.seconds}).sort_values(
        next(iter(columns)), kind="stable"
    )
    note = (
        f"A record counts the functions on which {scores.lineup.challenger} was better than / tied with / "
        "worse than that tuner."
    )
    return Table(
        frame.rename_axis("tuner").reset_index(),
        "Mean ranks over the functions",
        notes=(note,) if with_record else (),
        headline=with_record,
    )


def _means(scores: Scores) -> Table:
    """The paper's layout: a column a tuner."""
    lines = [
        {"suite": suite, "problem": problem, "statistic": statistic}
        | dict(zip(results["tuner"], results[statistic], strict=True))
        for (suite, problem), results in scores.summary.groupby(["suite", "problem"], sort=False)
        for statistic in ("mean", "sd")
    ]
    frame = pd.DataFrame(lines)[["suite", "problem", "statistic", *scores.lineup.drawn]]
    return Table(frame, "Mean and standard deviation of the final value")


def _charts(scores: Scores) -> tuple[Chart, ...]:
    """Of one unimodal and one multimodal function in each suite; the tables have them all."""
    shown: dict[tuple[str, bool], tuple[str, str]] = {}
    for suite, problem in scores.heats:
        if FUNCTIONS[problem].shiftable or len(scores.heats) == 1:
            shown.setdefault((suite, FUNCTIONS[problem].multimodal), (suite, problem))
    courses = list(shown.values())
    suite = "shifted" if "shifted" in dict(courses) else "plain"  # many plain runs differ only by rounding
    return (*(_convergence(scores, *each) for each in courses), _spread(scores, suite, dict(courses)[suite]))


def _convergence(scores: Scores, suite: str, problem: str) -> Lines:
    curves = curves_frame(scores.heats[suite, problem], scores.lineup.drawn)
    return Lines(
        name=f"convergence_{suite}_{problem}",
        title=f"Convergence on {suite} {problem} ({FUNCTIONS[problem].title})",
        caption="The median run's best value so far. A line ends where it reaches the minimum.",
        x_label="Evaluations",
        y_label="Distance above the minimum",
        frame=curves.where(curves > 0),
        log=True,
    )


def _spread(scores: Scores, suite: str, problem: str) -> Ranges:
    heats = scores.heats[suite, problem]
    ends = {label: np.quantile(heats[label].values, [0, 0.5, 1]) for label in scores.lineup.drawn}
    return Ranges(
        name=f"spread_{suite}_{problem}",
        title=f"Final values on {suite} {problem} ({FUNCTIONS[problem].title})",
        caption="The best, median and worst run.",
        x_label="Final value",
        frame=pd.DataFrame.from_dict(ends, orient="index", columns=["low", "middle", "high"]).sort_values(
            "middle"
        ),
    )
