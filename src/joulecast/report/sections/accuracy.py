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


def accuracy_section(found: Accuracy, horizon: int, quote: str = "mape", subject: str = "") -> Result:
    """`horizon` is in steps. The sentence on one series gives the metric `quote` if defined, else MASE.

    `subject` says what was tested, in a report that has two backtests.
    """
    own, noun = found.own.frame, NOUNS[found.per_year]
    if not found.tested:
        unknown = f"There are too few {noun}s for a backtest, so accuracy is unknown. {found.own.obstacle}"
        return Result(
            cautions=(unknown.strip(),),
            tables={"backtest": Table(own, "No forecast could be backtested.")},
            metrics=found.metrics,
        )
    chosen, steps, caption = found.chosen, found.by_step, _caption(found)
    by_series = found.by_series[chosen]
    if len(own) > len(found.frames[chosen]):
        by_series, own = scores(own), own.assign(**{COMPARED: own.index.isin(found.frames[chosen].index)})
    several = len(found.by_series[chosen]) > 1
    result = Result(
        details=(_trust(found, quote, subject), *_of_months(found)),
        cautions=tuple(_cautions(found, horizon)),
        tables={
            "accuracy": _summary(found, caption, several),
            "comparisons": _comparisons(found),
            **detailed_comparisons(found.errors, found.pairs, *_apart(found), step=noun),
            **_left_out(found),
            "errors_by_horizon": Table(
                (steps if several else steps.drop(columns="median_mase")).reset_index(),
                f"Backtest error by {noun}s ahead",
                PERCENT,
            ),
            "errors_by_series": Table(by_series, f"Backtest error of {chosen} by series", PERCENT),
            "backtest": Table(own, f"Forecasts by {chosen} from past origins, and what happened"),
            "backtest_models": Table(found.forecasts, "Every model's forecasts from past origins"),
        },
        charts=(
            Lines(
                name="backtest_error",
                title=f"Backtest error by {noun}s ahead",
                caption=f"{caption}. {MASE_NOTE}",
                x_label=f"{noun.capitalize()}s ahead",
                y_label="MASE of the median series" if several else "MASE",
                frame=steps["median_mase"].unstack("model")[list(found.frames)],
            ),
        ),
        metrics=found.metrics,
        curves={
            f"{name}_by_horizon": steps.loc[chosen, name].dropna().to_dict() for name in ("mape", "mase")
        },
    )
    rivals = found.frames.keys() - {chosen, *found.baselines}
    wanted = several and any((found.backtests[label].model or label) != found.own.model for label in rivals)
    return result.then(_across_series(found)) if wanted else result


def _apart(found: Accuracy) -> tuple[str, ...]:
    return (APART_NOTE,) * (len(found.groups) > 1)


def _comparisons(found: Accuracy) -> Table:
    table = comparisons_table(found.comparisons, f"{found.chosen} against the other models", *_apart(found))
    if set(found.pairs.values()) <= {found.chosen}:
        return table
    frame = table.frame.assign(model=list(found.pairs.values()))
    return replace(table, frame=frame[["model", *table.frame]], caption="Tests between the models")


def tested_span(found: Accuracy) -> str:
    years = found.frames[found.chosen]["year"]
    return period_span(int(years.min()), int(years.max()), found.per_year)


def _origins(found: Accuracy, how_many: int) -> str:
    return count(how_many, f"starting {NOUNS[found.per_year]}")


def _caption(found: Accuracy) -> str:
    origins = _origins(found, found.frames[found.chosen]["origin"].nunique())
    return f"Out-of-sample error on {tested_span(found)}, from {origins}"


def _summary(found: Accuracy, caption: str, several: bool) -> Table:
    frame = found.summary.assign(skill=100 * found.summary["skill"]).reset_index()
    notes = [SKILL_NOTE.format(f"{found.baselines[0]}'s"), MASE_NOTE, *_apart(found)]
    if several:
        notes.append("Go by skill: the other columns are means, which one series can swamp.")
    by_series = found.by_series[found.chosen]
    if 0 < (undefined := int(by_series["mape"].isna().sum())) < len(by_series):
        notes.append(f"MAPE leaves out {count(undefined, 'series')} with zero or negative values.")
    if len(found.left_out):
        notes.append(f"All are scored on the same {count(len(found.frames[found.chosen]), 'forecast')}.")
    clear = [label for label, test in found.comparisons.items() if test.p_holm < LEVEL]
    rows = [np.flatnonzero(frame["model"].isin(labels)) for labels in found.groups.values() if labels[1:]]
    whose = found.chosen if len(found.groups) == 1 else "the first model that knew as much"
    emphasis = Emphasis(
        [(int(at[row]), name) for at in rows for row, name in best_in_columns(frame.iloc[at], RANKED)],
        [(row, "skill") for row, label in enumerate(frame["model"]) if label in clear],
        f"Differs from {whose} at {LEVEL:.0%} (Diebold-Mariano test, Holm's correction).",
    )
    # Without a rival, one sentence says it all.
    compared = bool(
        set(found.frames) - {found.chosen, *found.bases.values(), *found.baselines, found.without_months}
    )
    return Table(frame, caption, PERCENT | {"skill": "%"}, tuple(notes), headline=compared, emphasis=emphasis)


def _left_out(found: Accuracy) -> dict[str, Table]:
    caption = "Backtest forecasts that a model did not make, and on which no model is therefore compared"
    return {"left_out": Table(found.left_out, caption)} if len(found.left_out) else {}


def _trust(found: Accuracy, quote: str, subject: str) -> str:
    summary, tests = found.summary, found.comparisons
    own, series = summary.loc[found.chosen], len(found.by_series[found.chosen])
    baselines = [name for name in found.baselines if name in tests]
    measure, chosen = "mase" if np.isnan(own[quote]) else quote, model_words(found.chosen)
    if np.isnan(own[measure]):
        return "The series did not vary before the backtest began, so its errors have no scale."
    if series > 1 and len(found.errors.mae):
        gaps = listing(f"{_gap(found.skill(name))} that of {name}" for name in baselines)
        score = f"over {series:,} series, the typical error of {chosen} was {gaps}"
    else:
        form = {"mape": "{:.1f}%", "mase": "{:.2f}", "mae": "{:.3f}"}[measure]
        beside = listing(f"{form.format(summary.loc[name, measure])} for {name}" for name in baselines)
        score = f"the {measure.upper()} of {chosen} was {form.format(own[measure])}, beside {beside}"
    standing = "".join(f" {_standing(found, name)}" for name in baselines[-1:])
    return (
        f"In backtests{f' of {subject}' * bool(subject)} on {tested_span(found)}, {score}, and its "
        f"80% range held {own['in_80_band']:.0f}% of the time.{standing}"
    )


def _of_months(found: Accuracy) -> Iterator[str]:
    if np.isfinite(skill := found.skill_of_months):
        yield (
            f"Every model knew the months of the year under way. With them, the error was {_gap(skill)} "
            "that of the same model without."
        )


def _gap(skill: float) -> str:
    return "the same as" if abs(skill) < 0.005 else f"{abs(skill):.0%} {'below' if skill > 0 else 'above'}"


def _standing(found: Accuracy, rival: str) -> str:
    test, it = found.comparisons[rival], "it" if found.pairs[rival] == found.chosen else "its true forecast"
    origins = _origins(found, test.origins)
    return {
        "untested": f"With tests from {origins}, the evidence is too thin to tell {it} from {rival}.",
        "tied": f"Over {origins} {it} cannot be told from {rival}.",
    }.get(test.outcome, f"Over {origins} {it} is clearly {test.outcome} than {rival}.")


def _cautions(found: Accuracy, horizon: int) -> Iterator[str]:
    own, common = found.own.frame, found.frames[found.chosen]
    if horizon > (tested := int(own["step"].max())):
        ahead = count(horizon, NOUNS[found.per_year])
        yield f"The forecast runs {ahead} ahead, but no backtest went beyond {tested}."
    if apart := [label for label in found.backtests if label not in found.frames]:
        yield f"The comparison leaves out {listing(apart)}, which made none of the backtest's forecasts."
    if len(common) < len(own):
        yield (
            f"Models are compared on the {len(common):,} backtest forecasts that all of them made, of the "
            f"{len(own):,} that {found.chosen} made. left_out.csv says which model lacks the others."
        )


def _across_series(found: Accuracy) -> Result:
    """For a study that compares models on several series."""
    series = pd.concat(
        {label: each.set_index(["entity", "series"]) for label, each in found.by_series.items()}
    )
    measure = "mape" if series["mape"].notna().all() else "mase"
    errors = series[measure].unstack(0)[list(found.frames)].rename_axis(columns=None)
    places = errors.reset_index(drop=True)
    groups = [labels for labels in found.groups.values() if labels[1:]]
    wide = Table(
        errors.reset_index(),
        f"Out-of-sample {measure.upper()}{' (%)' * (measure == 'mape')} of each model on each series",
        notes=_apart(found),
        emphasis=Emphasis([cell for labels in groups for cell in lowest_in_rows(places[labels])]),
    )
    result = Result(tables={"errors_by_model": wide})
    for basis, ranks in found.ranks.items():
        given = basis == CONDITIONAL
        which = "Models given observed drivers" if given else "True forecasts" if _apart(found) else "Models"
        result = result.then(ranks_section(ranks, found.summary["skill"], which, "_given_drivers" * given))
    return result
