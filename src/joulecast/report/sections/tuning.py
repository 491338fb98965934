"""What the tuner chose, and how its search converged."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.charts import Lines
from joulecast.core.forecaster import ModelSummary
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table
from joulecast.core.settings import name_of
from joulecast.core.words import count
from joulecast.models.registry import make_forecaster
from joulecast.models.tuned import TRIALS
from joulecast.studies.accuracy import Accuracy
from joulecast.studies.spec import Study

BEST = "best_validation_error"
OPENING = 10  # evaluations
MOST_STEPS = 1000  # of the curve that is tracked


def tuning_section(study: Study, summaries: Mapping[Key, ModelSummary], tested: Accuracy | None) -> Result:
    """Reports the searches behind the final fit, whose `summaries` these are."""
    if not (searches := _searches(summaries)):
        return Result()
    frame = pd.concat(searches, ignore_index=True)
    curve, tuner = convergence(frame), name_of(study.tuner)
    steps = np.linspace(0, len(curve) - 1, min(len(curve), MOST_STEPS)).round().astype(int)
    note = (
        "The error is on folds of the training years, so it is no measure of accuracy. Each backtest origin "
        "had a search of its own; fitted.json holds what they chose."
    )
    chart = search_chart(
        curve.to_frame(tuner),
        f"The search of {tuner} for the final fit of {name_of(study.forecaster)}",
        note + f" The line is the mean of {len(searches):,} searches." * (len(searches) > 1),
    )
    return Result(
        tables={"search": Table(frame, f"Each setting that {tuner} tried for the final fit", notes=(note,))},
        charts=(chart,) if len(curve) else (),
        curves={BEST: curve.iloc[steps].to_dict()},
        fitted=_choices(study, summaries, tested),
    )


def search_chart(curves: pd.DataFrame, title: str, caption: str) -> Lines:
    """Draws the searches without their first guesses, whose errors would flatten the rest."""
    skipped = min(len(curves) // 10, OPENING)
    return Lines(
        name="search",
        title=title,
        caption=caption + f" The first {count(skipped, 'evaluation')} are left out." * (skipped > 1),
        x_label="Evaluations",
        y_label="Best validation error",
        frame=curves.iloc[skipped * (skipped > 1) :],
    )


def convergence(search: pd.DataFrame) -> pd.Series:
    """Returns the best error so far, by evaluation, as a mean over the searches in a `search` table."""
    by_search = search.pivot(index="evaluation", columns="search", values=BEST)
    return by_search.ffill().mean(axis=1, skipna=False).dropna()


def _searches(summaries: Mapping[Key, ModelSummary]) -> list[pd.DataFrame]:
    """Returns a table for each search. One that serves several series goes by the first of them."""
    tried = {key: each.parameters[TRIALS] for key, each in summaries.items() if TRIALS in each.parameters}
    frames = []
    for number, (key, trials) in enumerate(tried.items(), 1):
        errors = pd.Series(trials["validation_error"], dtype=float)
        whose = {"search": number, **key._asdict(), "evaluation": errors.index + 1}
        frames.append(
            pd.DataFrame(whose | trials | {"validation_error": errors, BEST: errors.cummin().ffill()})
        )
    return frames


def _choices(study: Study, summaries: Mapping[Key, ModelSummary], tested: Accuracy | None) -> dict[str, Any]:
    """Returns what the tuner chose for the final fit and at each origin; a list if searches differ."""
    names = make_forecaster(study.forecaster).search_ranges

    def chosen(summaries: Mapping[Key, ModelSummary]) -> dict[Key, dict[str, Any]]:
        tuned = {key: each.parameters for key, each in summaries.items() if "tuner" in each.parameters}
        return {
            key: {name: each[name] for name in (*names, "validation_error")} for key, each in tuned.items()
        }

    final = chosen(summaries)
    values = {name: list(dict.fromkeys(each[name] for each in final.values())) for name in names}
    by_origin = tested.backtests[tested.bases.get("true_forecast", tested.chosen)].summaries if tested else {}
    return {
        "tuned": {name: each[0] if len(each) == 1 else each for name, each in values.items()},
        "backtests": [
            {"origin": origin, "entity": key.entity, "series": key.series, **settings}
            for origin, summaries in by_origin.items()
            for key, settings in chosen(summaries).items()
        ],
    }
