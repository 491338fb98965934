"""A contest on the test functions."""

import numpy as np
import pandas as pd

from joulecast.core.charts import Chart, Lines, Ranges
from joulecast.core.result import Emphasis, Result, Table
from joulecast.core.words import count
from joulecast.evaluation.ranks import LEVEL
from joulecast.report.sections.contest.ablation import ablation_section
from joulecast.report.sections.contest.ranks import ranks_section, standing_marks, verdict
from joulecast.report.sections.emphasis import lowest_in_rows
from joulecast.studies.contest.functions import FunctionContest
from joulecast.studies.contest.runs import curves_frame
from joulecast.studies.contest.scores import PROBLEM, Scores
from joulecast.studies.contest.spec import ContestSpec
from joulecast.tuners.functions import FUNCTIONS, LARGEST_SHIFT


def functions_section(found: FunctionContest) -> Result:
    contest, scores = found.spec, found.scores
    sizes = scores.summary.groupby("suite", sort=False)["problem"].nunique()
    suite_names = {str(suite): count(size, f"{suite} function") for suite, size in sizes.items()}
    result = Result(
        title="Tuners on the test functions",
        answer=tuple(
            verdict(scores, suite, f"On {where}")
            for suite, where in suite_names.items()
            if not contest.ablation
        ),
        cautions=_cautions(contest),
        tables={"standings": _standings(scores, not contest.ablation), "means": _means(scores)},
        charts=_charts(scores),
        method=(
            f"The functions have {contest.dimensions} dimensions; f1 to f13 are those of Yao, Liu and Lin "
            f"(1999). A shift moves each coordinate of the minimum by up to {LARGEST_SHIFT:.0%} of the way "
            "to the edge of the box. A rotated function is shifted, and its axes are turned at random. "
            "f8 has only its plain form.",
        ),
    )
    effects = ablation_section(scores, suite_names) if contest.ablation else Result()
    return effects.then(result).then(ranks_section(scores, "value"))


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
    frame = pd.DataFrame(columns | {"seconds": scores.seconds})
    frame = frame.sort_values(next(iter(columns)), kind="stable").rename_axis("tuner").reset_index()
    note = (
        f"A record counts the functions on which {scores.lineup.challenger} was better than / tied with / "
        "worse than that tuner."
    )
    return Table(
        frame,
        "Mean ranks over the functions",
        notes=(note,) if with_record else (),
        headline=with_record,
        emphasis=standing_marks(scores, frame),
    )


def _means(scores: Scores) -> Table:
    """Lays the results out as the paper does, with a column for each tuner."""
    lines = [
        {"suite": suite, "problem": problem, "statistic": statistic}
        | dict(zip(results["tuner"], results[statistic], strict=True))
        for (suite, problem), results in scores.summary.groupby(["suite", "problem"], sort=False)
        for statistic in ("mean", "sd")
    ]
    frame = pd.DataFrame(lines)[["suite", "problem", "statistic", *scores.lineup.drawn]]
    means, challenger = frame[frame["statistic"] == "mean"], scores.lineup.challenger
    clear = scores.tests[(scores.tests["tuner"] == challenger) & (scores.tests["outcome"] != "tied")]
    cells = means[PROBLEM].reset_index(names="row").merge(clear)
    emphasis = Emphasis(
        lowest_in_rows(means[scores.lineup.drawn]),
        list(zip(cells["row"], cells["rival"], strict=True)),
        f"Differs from {challenger} at {LEVEL:.0%} (rank-sum test, Holm's correction).",
    )
    return Table(frame, "Mean and standard deviation of the final value", emphasis=emphasis)


def _charts(scores: Scores) -> tuple[Chart, ...]:
    # Many plain runs differ only by rounding, so the spread is that of a moved function if there is one.
    moved = min(scores.searches, key=lambda problem: problem[0] == "plain")
    return (_spread(scores, *moved), *(_convergence(scores, *each) for each in scores.searches))


def _convergence(scores: Scores, suite: str, problem: str) -> Lines:
    curves = curves_frame(scores.searches[suite, problem], scores.lineup.drawn)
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
    searches = scores.searches[suite, problem]
    ends = {label: np.quantile(searches[label].values, [0, 0.5, 1]) for label in scores.lineup.drawn}
    frame = pd.DataFrame.from_dict(ends, orient="index", columns=["low", "middle", "high"])
    return Ranges(
        name=f"spread_{suite}_{problem}",
        title=f"Final values on {suite} {problem} ({FUNCTIONS[problem].title})",
        caption="The best, median and worst run.",
        x_label="Final value",
        frame=frame.sort_values("middle"),
    )
