"""How well the index would have been forecast, by each model and each approach."""

from dataclasses import replace

import numpy as np
import pandas as pd

from joulecast.core.panel import Panel
from joulecast.core.result import Result, Table
from joulecast.core.words import listing, p_value, span
from joulecast.evaluation.backtest import Backtest
from joulecast.evaluation.metrics import COVERAGE, scores
from joulecast.index.forecaster import APPROACHES, INDEX
from joulecast.index.scored import outside
from joulecast.report.sections.accuracy import PERCENT, accuracy_section
from joulecast.report.sections.index.view import View
from joulecast.report.sections.model_tests import verdict
from joulecast.report.sections.trust import trust_section
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.run import Findings

APPROACH_WORDS = {
    "indicators": "from forecasts of its indicators (approach 1)",
    "direct": "from its own history (approach 2)",
    "combined": "as the mean of a forecast from its indicators and one from its own history",
}
SOUND = (
    "At each start of the backtest, the scales and weights are fitted again on the years known by then, "
    "and both the forecast and the outcome are measured on them."
)
THEN = ", on the scale known at each test's start"
LOOK_AHEAD = (
    "The study lets the backtest look ahead, to the scales and weights of all reference years, test years "
    "among them. Its errors may therefore look smaller than they would have been."
)


def track_record(found: Findings, view: View, leads: bool) -> Result:
    """Reports the index's backtest, in plain words too if the index `leads` the report."""
    scored, tests = found.backtests.index, found.backtests.approaches
    assert scored
    result = trust_section(scored, view.names, view.shown, (), of_index=True, in_words=leads)
    result = result.then(accuracy_section(scored, found.plan.ahead, "mae", "" if leads else "the index"))
    labelled = Result(cautions=(LOOK_AHEAD,)) if view.method.look_ahead else Result(method=(SOUND,))
    if not scored.tested:
        return result.then(labelled)
    result = _on_two_scales(view, _in_points(result))
    tables = {
        "approaches" if leads else "approach_errors": _approaches(view, found, scored.chosen_backtest.frame),
        "indicator_errors": _indicator_errors(tests[scored.chosen].frame, scored.chosen),
    }
    return labelled.then(result).then(
        Result(tables=tables, cautions=_stated_orders(view, scored.chosen_backtest))
    )


def outturn(forecast: pd.DataFrame, observed: Panel) -> pd.DataFrame:
    """Returns the forecast's years that have been observed since, on the same scale and weights."""
    actual = observed.observed().to_long()[["entity", "year", "value"]].rename(columns={"value": "actual"})
    frame = forecast[["entity", "year", "forecast", "lo80", "hi80"]].merge(actual)
    return frame.assign(error=frame["forecast"] - frame["actual"])


def against_outturn(frame: pd.DataFrame) -> Result:
    if frame.empty:
        return Result()
    held = frame["actual"].between(frame["lo80"], frame["hi80"]).mean()
    note = "An error below 0 means that the forecast was too low."
    return Result(
        answer=(
            f"Against what happened in {span(frame['year'].min(), frame['year'].max())}, the forecast missed "
            f"the index by {frame['error'].abs().mean():.3f} on average, and its 80% range held {held:.0%} "
            "of the time.",
        ),
        tables={"index_outturn": Table(frame, "The forecast beside what has happened since", notes=(note,))},
    )


def _stated_orders(view: View, tested: Backtest) -> tuple[str, ...]:
    """Says that the ARIMA orders were stated, and names those that the first origin could not fit."""
    origin = int(tested.frame["origin"].min())
    orders = {
        key: each.parameters.get("stated_order") for key, each in tested.summaries.get(origin, {}).items()
    }
    if not any(orders.values()):
        return ()
    names = {APPROACHES["direct"]: INDEX}
    refused = dict.fromkeys(
        names.get(key.series, key.series) for key, use in orders.items() if use == "refused"
    )
    which = listing(map(view.label, refused))
    but = f" Those of {which} are not estimable in {origin}, so others were selected there."
    return (f"The ARIMA orders are stated in the study, not selected.{but if refused else ''}",)


def _in_points(result: Result) -> Result:
    """Warns against errors in percent, since an index has no natural zero."""
    table = result.tables["accuracy"]
    note = "MAPE exaggerates errors where an index is near 0; go by MAE or MASE."
    table = replace(table, notes=(*table.notes, note), headline=False)
    return replace(result, tables={**result.tables, "accuracy": table})


def _on_two_scales(view: View, result: Result) -> Result:
    """Adds the outcomes on the study's scale, which rests on years that a backtest may not know."""
    table, today = result.tables["backtest"], view.index.scores[["entity", "year", "index"]]
    frame = table.frame.merge(today.rename(columns={"index": "index_on_study_scale"}), how="left")
    if not ((frame["actual"] - frame["index_on_study_scale"]).abs() > 5e-4).any():
        return result
    shown = frame[frame["entity"] == view.shown[0]].dropna(subset="index_on_study_scale")
    lines = shown if len(shown) else frame
    line = lines.loc[(lines["actual"] - lines["index_on_study_scale"]).abs().idxmax()]
    note = (
        f"A backtest fixes the scale and weights on the years known at its start, so its figures are not "
        f"on the study's scale. Seen from {line['origin']}, the index{view.for_entity(line['entity'])} in "
        f"{line['year']} is {line['actual']:.3f}; on the study's scale, {line['index_on_study_scale']:.3f}."
    )
    headings = {
        "actual": "outcome on the test's scale",
        "index_on_study_scale": "outcome on the study's scale",
    }
    tables = {
        name: replace(
            result.tables[name],
            caption=result.tables[name].caption + THEN,
            notes=(note, *result.tables[name].notes),
        )
        for name in ("accuracy", "backtest")
    }
    tables["backtest"] = replace(tables["backtest"], frame=frame, headings=headings)
    return replace(result, details=(*result.details, note), tables={**result.tables, **tables})


def _approaches(view: View, found: Findings, forecasts: pd.DataFrame) -> Table:
    (errors, duel), tests = found.approaches, found.backtests.approaches
    notes = ["Skill is how much lower the MAE is than that of naive, which repeats the last value."]
    if duel.origins:
        p = "" if np.isnan(duel.p_value) else f" ({p_value(duel.p_value)})"
        notes.append(f"For {next(iter(tests))}, direct against indicators: {verdict(duel)}{p}.")
    if beyond := np.mean(outside(forecasts["actual"].to_numpy())):
        notes.append(
            f"On the scale known when they were forecast, {beyond:.0%} of the outcomes lie outside 0 to 1."
        )
    years = span(forecasts["year"].min(), forecasts["year"].max())
    caption = f"Out-of-sample error on {years}, by approach{THEN * (not view.method.look_ahead)}"
    return Table(
        errors,
        caption,
        PERCENT | {"skill": "%"},
        tuple(notes),
        headline=len(tests) > len(BASELINES) + 1,
    )


def _indicator_errors(frame: pd.DataFrame, chosen: str) -> Table:
    by_series = scores(frame[~frame["series"].isin(APPROACHES.values())])
    means = by_series.groupby("series", as_index=False)[["mape", "mase", *COVERAGE]].mean()
    note = "MAPE leaves out series with zero or negative outcomes. A MASE of 1 is the mean yearly change."
    return Table(means, f"Backtest error of {chosen} on each indicator", PERCENT, (note,))
