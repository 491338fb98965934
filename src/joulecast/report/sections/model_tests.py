"""Tests between models as tables and charts, for one run and for a sweep alike."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.charts import CriticalDifference
from joulecast.core.result import Emphasis, Result, Table
from joulecast.core.words import count, listing, p_value
from joulecast.evaluation.comparison import FEWEST_ORIGINS, POWERS, CommonErrors, Comparison, corrected
from joulecast.evaluation.metrics import SERIES
from joulecast.evaluation.ranks import FEWEST_FOR_A_SET, LEVEL, Friedman, SeriesRanks
from joulecast.report.sections.emphasis import best_in_columns

SKILL_NOTE = "Skill is how much lower the MAE is than {}: one less the geometric mean of the series' ratios."
TEST_NOTE = (
    "The test is Diebold and Mariano's, with the small-sample correction, and with Holm's for the number "
    "of {}. All forecasts from one origin count as one observation."
)
INTERVAL_NOTE = f"Low and high bound its {1 - LEVEL:.0%} interval, uncorrected."


def verdict(test: Comparison) -> str:
    return {
        "untested": f"too few origins ({test.origins}) to tell",
        "tied": f"no clear difference over {count(test.origins, 'origin')}",
    }.get(test.outcome, test.outcome)


def comparisons_table(tests: Mapping[str, Comparison], caption: str, *notes: str) -> Table:
    """Tabulates the tests against each rival."""
    skill = SKILL_NOTE.format("the rival's")
    notes = (f"{skill} {INTERVAL_NOTE}", TEST_NOTE.format("rivals"), *notes)
    return _tests_table(pd.DataFrame({"against": list(tests)}), tests.values(), caption, notes)


def detailed_comparisons(
    errors: CommonErrors, pairs: Mapping[str, str], *notes: str, step: str = "year"
) -> dict[str, Table]:
    """Tabulates tests by series and by horizon, if there are enough origins.

    `pairs` gives the model that each rival is tested against.
    """
    if not pairs or errors.errors.index.unique("origin").size < FEWEST_ORIGINS:
        return {}
    notes = (
        f"Skill is how much lower the mean loss is than the rival's. {INTERVAL_NOTE}",
        TEST_NOTE.format("tests on the same loss in this table"),
        *notes,
    )

    def table(tests_of: Callable[..., Mapping[Any, Comparison]], columns: list[str], caption: str) -> Table:
        tests: dict[tuple, Comparison] = {}
        for loss in POWERS:
            tests |= corrected(
                {
                    (*(key if isinstance(key, tuple) else [key]), model, rival, loss): test
                    for rival, model in pairs.items()
                    for key, test in tests_of(model, rival, loss).items()
                }
            )
        lines = pd.DataFrame(list(tests), columns=[*columns, "model", "against", "loss"])
        tests_table = _tests_table(lines, tests.values(), caption, notes)
        return replace(tests_table, headings={"step": f"{step}s ahead"})

    return {
        "comparisons_by_series": table(errors.by_series, SERIES, "Diebold-Mariano tests on each series"),
        "comparisons_by_horizon": table(errors.by_step, ["step"], "Diebold-Mariano tests at each horizon"),
    }


def _tests_table(
    lines: pd.DataFrame, tests: Collection[Comparison], caption: str, notes: tuple[str, ...]
) -> Table:
    in_percent = ["skill", "skill_low", "skill_high"]
    figures = pd.DataFrame(
        [(test.skill, *test.interval, test.p_value, test.p_holm, verdict(test)) for test in tests],
        columns=[*in_percent, "p_value", "p_holm", "verdict"],
    )
    figures[in_percent] *= 100
    clear = [(row, "skill") for row, test in enumerate(tests) if test.p_holm < LEVEL]
    emphasis = Emphasis(significant=clear, test=f"Differs from 0 at {LEVEL:.0%}.")
    return Table(lines.join(figures), caption, dict.fromkeys(in_percent, "%"), notes, emphasis=emphasis)


def rank_diagram(ranking: Friedman, name: str, title: str) -> CriticalDifference:
    distance = ranking.critical_difference
    return CriticalDifference(
        name=name,
        title=title,
        caption=f"Friedman test, {p_value(ranking.p)}. Nemenyi's critical difference at {LEVEL:.0%} is "
        f"{distance:.2f} ranks.",
        x_label="Mean rank (1 is the best)",
        ranks=ranking.mean_ranks,
        distance=distance if ranking.p < LEVEL else np.inf,
    )


def ranks_section(
    ranks: SeriesRanks, skill: pd.Series | None, which: str = "Models", ending: str = ""
) -> Result:
    """Ranks the models, and tests the first against the rest.

    `which` says what was ranked, and `ending` is added to the names of the table and the chart.
    """
    ranking, p = ranks
    means, first = ranking.mean_ranks, ranking.mean_ranks.index[0]
    frame = pd.DataFrame(
        {"mean_rank": means} | ({} if skill is None else {"skill": 100 * skill[means.index]})
    )
    best = means.index[means == means.min()]
    lead = f"{listing(best)} {'rank' if len(best) > 1 else 'ranks'} first"
    lead = lead if ranking.p < LEVEL else "no model is clearly ahead"
    among = f"Among {which.lower()}, and counting" if which != "Models" else "Counting"
    answer = f"{among} the series as independent, {lead} (Friedman test, {p_value(ranking.p)})."
    notes = [
        f"Ranks are of the MAE within each series. Friedman's statistic is {ranking.statistic:.2f} "
        f"({p_value(ranking.p)}), and the critical difference {ranking.critical_difference:.2f}.",
        "These tests count the series as independent. Where they share shocks, trust the test over origins.",
    ]
    if p is None:
        notes.append(f"A model confidence set takes {FEWEST_FOR_A_SET} series.")
    else:
        frame = frame.assign(p_confidence_set=p, in_confidence_set=p >= LEVEL)
        answer += f" The {1 - LEVEL:.0%} model confidence set holds {listing(p.index[p >= LEVEL], 8)}."
    frame = frame.sort_values("mean_rank", kind="stable").rename_axis("model").reset_index()
    outcomes = ranking.outcomes(first)
    emphasis = Emphasis(
        best_in_columns(frame, frame.columns.intersection(["mean_rank", "skill"])),
        [
            (row, "mean_rank")
            for row, name in enumerate(frame["model"])
            if outcomes.get(name, "tied") != "tied"
        ],
        f"Differs from {first} at {LEVEL:.0%} (Nemenyi test).",
    )
    caption = f"{which} ranked over {ranking.blocks:,} series"
    return Result(
        answer=(answer,),
        tables={
            f"model_ranks{ending}": Table(frame, caption, {"skill": "%"}, tuple(notes), emphasis=emphasis)
        },
        charts=(rank_diagram(ranking, f"critical_difference{ending}", caption),),
    )
