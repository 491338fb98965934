"""How far to trust the chosen model: its backtest beside the other models'."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.core.charts import Lines
from joulecast.core.periods import NOUNS, period_span
from joulecast.core.result import METRICS, Emphasis, Result, Table
from joulecast.core.words import count, listing
from joulecast.evaluation.comparison import COMPARED
from joulecast.evaluation.metrics import COVERAGE, scores
from joulecast.evaluation.ranks import LEVEL
from joulecast.report.sections.emphasis import best_in_columns, lowest_in_rows
from joulecast.report.sections.model_tests import (
    SKILL_NOTE,
    comparisons_table,
    detailed_comparisons,
    ranks_section,
)
from joulecast.report.sections.naming import model_words
from joulecast.studies.accuracy import Accuracy
from joulecast.studies.spec import CONDITIONAL

PERCENT = dict.fromkeys(("mape", *COVERAGE), "%")
RANKED = ("skill", *METRICS)
MASE_NOTE = "MASE is the mean absolute error in units of the series' mean yearly change. Lower is better."
APART_NOTE = "Forecasts given the drivers' observed values are ranked and tested only among themselves."


def accuracy_section(accuracy: Accuracy, horizon: int, quote: str = "mape", subject: str = "") -> Result:
    """Reports the backtest of a forecast that runs `horizon` steps ahead.

    The sentence on one series gives the metric `quote` if it is defined, or else MASE. `subject` says what
    was tested, in a report that has two backtests.
    """
    forecasts, noun = accuracy.chosen_backtest.frame, NOUNS[accuracy.per_year]
    if not accuracy.tested:
        obstacle = accuracy.chosen_backtest.obstacle
        unknown = f"There are too few {noun}s for a backtest, so accuracy is unknown. {obstacle}"
        return Result(
            cautions=(unknown.strip(),),
            tables={"backtest": Table(forecasts, "No forecast could be backtested.")},
            metrics=accuracy.metrics,
        )
    chosen, steps, caption = accuracy.chosen, accuracy.by_step, _caption(accuracy)
    by_series = accuracy.by_series[chosen]
    if len(forecasts) > len(accuracy.frames[chosen]):
        by_series = scores(forecasts)
        forecasts = forecasts.assign(**{COMPARED: forecasts.index.isin(accuracy.frames[chosen].index)})
    several = len(accuracy.by_series[chosen]) > 1
    result = Result(
        details=(_score_sentence(accuracy, quote, subject), *_of_months(accuracy)),
        cautions=tuple(_cautions(accuracy, horizon)),
        tables={
            "accuracy": _summary(accuracy, caption, several),
            "comparisons": _comparisons(accuracy),
            **detailed_comparisons(accuracy.errors, accuracy.pairs, *_apart_note(accuracy), step=noun),
            **_left_out(accuracy),
            "errors_by_horizon": Table(
                (steps if several else steps.drop(columns="median_mase")).reset_index(),
                f"Backtest error by {noun}s ahead",
                PERCENT,
            ),
            "errors_by_series": Table(by_series, f"Backtest error of {chosen} by series", PERCENT),
            "backtest": Table(forecasts, f"Forecasts by {chosen} from past origins, and what happened"),
            "backtest_models": Table(accuracy.forecasts, "Every model's forecasts from past origins"),
        },
        charts=(
            Lines(
                name="backtest_error",
                title=f"Backtest error by {noun}s ahead",
                caption=f"{caption}. {MASE_NOTE}",
                x_label=f"{noun.capitalize()}s ahead",
                y_label="MASE of the median series" if several else "MASE",
                frame=steps["median_mase"].unstack("model")[list(accuracy.frames)],
            ),
        ),
        metrics=accuracy.metrics,
        curves={
            f"{name}_by_horizon": steps.loc[chosen, name].dropna().to_dict() for name in ("mape", "mase")
        },
    )
    rivals = accuracy.frames.keys() - {chosen, *accuracy.baselines}
    models = {accuracy.backtests[label].model or label for label in rivals}
    wanted = several and models - {accuracy.chosen_backtest.model}
    return result.then(_across_series(accuracy)) if wanted else result


def _apart_note(accuracy: Accuracy) -> tuple[str, ...]:
    return (APART_NOTE,) * (len(accuracy.groups) > 1)


def _comparisons(accuracy: Accuracy) -> Table:
    caption = f"{accuracy.chosen} against the other models"
    table = comparisons_table(accuracy.comparisons, caption, *_apart_note(accuracy))
    if set(accuracy.pairs.values()) <= {accuracy.chosen}:
        return table
    frame = table.frame.assign(model=list(accuracy.pairs.values()))
    return replace(table, frame=frame[["model", *table.frame]], caption="Tests between the models")


def tested_span(accuracy: Accuracy) -> str:
    years = accuracy.frames[accuracy.chosen]["year"]
    return period_span(int(years.min()), int(years.max()), accuracy.per_year)


def _origins(accuracy: Accuracy, how_many: int) -> str:
    return count(how_many, f"starting {NOUNS[accuracy.per_year]}")


def _caption(accuracy: Accuracy) -> str:
    origins = _origins(accuracy, accuracy.frames[accuracy.chosen]["origin"].nunique())
    return f"Out-of-sample error on {tested_span(accuracy)}, from {origins}"


def _summary(accuracy: Accuracy, caption: str, several: bool) -> Table:
    frame = accuracy.summary.assign(skill=100 * accuracy.summary["skill"]).reset_index()
    notes = [SKILL_NOTE.format(f"{accuracy.baselines[0]}'s"), MASE_NOTE, *_apart_note(accuracy)]
    if several:
        notes.append("Go by skill: the other columns are means, which one series can swamp.")
    by_series = accuracy.by_series[accuracy.chosen]
    if 0 < (undefined := int(by_series["mape"].isna().sum())) < len(by_series):
        notes.append(f"MAPE leaves out {count(undefined, 'series')} with zero or negative values.")
    if len(accuracy.left_out):
        common = count(len(accuracy.frames[accuracy.chosen]), "forecast")
        notes.append(f"All are scored on the same {common}.")
    clear = [label for label, test in accuracy.comparisons.items() if test.p_holm < LEVEL]
    rows = [np.flatnonzero(frame["model"].isin(labels)) for labels in accuracy.groups.values() if labels[1:]]
    whose = accuracy.chosen if len(accuracy.groups) == 1 else "the first model that knew as much"
    emphasis = Emphasis(
        [(int(at[row]), name) for at in rows for row, name in best_in_columns(frame.iloc[at], RANKED)],
        [(row, "skill") for row, label in enumerate(frame["model"]) if label in clear],
        f"Differs from {whose} at {LEVEL:.0%} (Diebold-Mariano test, Holm's correction).",
    )
    # Without a rival, one sentence says it all.
    no_rivals = {accuracy.chosen, *accuracy.bases.values(), *accuracy.baselines, accuracy.without_months}
    compared = bool(accuracy.frames.keys() - no_rivals)
    return Table(frame, caption, PERCENT | {"skill": "%"}, tuple(notes), headline=compared, emphasis=emphasis)


def _left_out(accuracy: Accuracy) -> dict[str, Table]:
    caption = "Backtest forecasts that a model did not make, and on which no model is therefore compared"
    return {"left_out": Table(accuracy.left_out, caption)} if len(accuracy.left_out) else {}


def _score_sentence(accuracy: Accuracy, quote: str, subject: str) -> str:
    summary, tests = accuracy.summary, accuracy.comparisons
    score_line, series = summary.loc[accuracy.chosen], len(accuracy.by_series[accuracy.chosen])
    baselines = [name for name in accuracy.baselines if name in tests]
    measure, chosen = "mase" if np.isnan(score_line[quote]) else quote, model_words(accuracy.chosen)
    if np.isnan(score_line[measure]):
        return "The series did not vary before the backtest began, so its errors have no scale."
    if series > 1 and len(accuracy.errors.mae):
        gaps = listing(f"{_gap(accuracy.skill(name))} that of {name}" for name in baselines)
        score = f"over {series:,} series, the typical error of {chosen} was {gaps}"
    else:
        form = {"mape": "{:.1f}%", "mase": "{:.2f}", "mae": "{:.3f}"}[measure]
        beside = listing(f"{form.format(summary.loc[name, measure])} for {name}" for name in baselines)
        score = f"the {measure.upper()} of {chosen} was {form.format(score_line[measure])}, beside {beside}"
    standing = "".join(f" {_verdict_sentence(accuracy, name)}" for name in baselines[-1:])
    return (
        f"In backtests{f' of {subject}' * bool(subject)} on {tested_span(accuracy)}, {score}, and its "
        f"80% range held {score_line['in_80_band']:.0f}% of the time.{standing}"
    )


def _of_months(accuracy: Accuracy) -> Iterator[str]:
    if np.isfinite(skill := accuracy.skill_of_months):
        yield (
            f"Every model knew the months of the year under way. With them, the error was {_gap(skill)} "
            "that of the same model without."
        )


def _gap(skill: float) -> str:
    return "the same as" if abs(skill) < 0.005 else f"{abs(skill):.0%} {'below' if skill > 0 else 'above'}"


def _verdict_sentence(accuracy: Accuracy, rival: str) -> str:
    test = accuracy.comparisons[rival]
    it = "it" if accuracy.pairs[rival] == accuracy.chosen else "its true forecast"
    origins = _origins(accuracy, test.origins)
    return {
        "untested": f"With tests from {origins}, the evidence is too thin to tell {it} from {rival}.",
        "tied": f"Over {origins} {it} cannot be told from {rival}.",
    }.get(test.outcome, f"Over {origins} {it} is clearly {test.outcome} than {rival}.")


def _cautions(accuracy: Accuracy, horizon: int) -> Iterator[str]:
    forecasts, common = accuracy.chosen_backtest.frame, accuracy.frames[accuracy.chosen]
    if horizon > (tested := int(forecasts["step"].max())):
        ahead = count(horizon, NOUNS[accuracy.per_year])
        yield f"The forecast runs {ahead} ahead, but no backtest went beyond {tested}."
    if left_out := [label for label in accuracy.backtests if label not in accuracy.frames]:
        yield f"The comparison leaves out {listing(left_out)}, which made none of the backtest's forecasts."
    if len(common) < len(forecasts):
        yield (
            f"Models are compared on the {len(common):,} backtest forecasts that all of them made, of the "
            f"{len(forecasts):,} that {accuracy.chosen} made. left_out.csv says which model lacks the others."
        )


def _across_series(accuracy: Accuracy) -> Result:
    """Tabulates and ranks the models' errors on each series, for a study that compares several."""
    series = pd.concat(
        {label: each.set_index(["entity", "series"]) for label, each in accuracy.by_series.items()}
    )
    measure = "mape" if series["mape"].notna().all() else "mase"
    errors = series[measure].unstack(0)[list(accuracy.frames)].rename_axis(columns=None)
    places = errors.reset_index(drop=True)
    groups = [labels for labels in accuracy.groups.values() if labels[1:]]
    wide = Table(
        errors.reset_index(),
        f"Out-of-sample {measure.upper()}{' (%)' * (measure == 'mape')} of each model on each series",
        notes=_apart_note(accuracy),
        emphasis=Emphasis([cell for labels in groups for cell in lowest_in_rows(places[labels])]),
    )
    result = Result(tables={"errors_by_model": wide})
    for basis, ranks in accuracy.ranks.items():
        given = basis == CONDITIONAL
        unaided = "True forecasts" if len(accuracy.groups) > 1 else "Models"
        which = "Models given observed drivers" if given else unaided
        result = result.then(ranks_section(ranks, accuracy.summary["skill"], which, "_given_drivers" * given))
    return result
