"""A forecast from an earlier year, scored against what has happened since."""

from collections.abc import Mapping

import pandas as pd

from joulecast.core.result import Result, Table
from joulecast.core.words import listing, span
from joulecast.report.sections.naming import Names
from joulecast.studies.published import published_points


def against_outturn(names: Names, table: pd.DataFrame, rivals: Mapping[str, pd.DataFrame]) -> Result:
    plan = names.plan
    if plan.study.forecast_from is None:
        return Result()
    actual = plan.panel.select(plan.subject.series_names).observed().to_long()
    actual = actual.drop(columns="filled").rename(columns={"value": "actual"})
    paths = [table.rename(columns={"scenario": "path"})]
    paths += [frame.assign(path=label) for label, frame in rivals.items()]
    if plan.study.published:
        paths.append(published_points(plan).rename(columns={"label": "path", "value": "forecast"}))
    frame = pd.concat(paths)[["entity", "series", "path", "year", "forecast"]].merge(actual)
    frame = frame[frame["year"] > plan.study.forecast_from].reset_index(drop=True)
    if frame.empty:
        return Result()
    frame["error"] = 100 * (frame["forecast"] / frame["actual"].where(frame["actual"] > 0) - 1)
    years = span(frame["year"].min(), frame["year"].max())
    errors = frame.assign(mape=frame["error"].abs()).groupby("path", sort=False)[["mape", "error"]].mean()
    summary = errors.rename(columns={"error": "mean_error"}).reset_index()
    called = {"drift": "for a straight line"} | {name: names.under(name) for name in names.asked.scenarios}
    quoted = {next(iter(names.asked.scenarios)), "drift", *(each.name for each in plan.study.published)}
    misses = errors.loc[errors.index.isin(quoted), "mape"].dropna().items()
    scores = listing((f"{mape:.1f}% {called.get(path, f'for {path}')}" for path, mape in misses), most=8)
    note = (
        "An error below 0 means that the forecast was too low. Scenarios are conditional on their drivers.",
    )
    return Result(
        answer=(f"Against what happened in {years}, the average miss was {scores}.",) if scores else (),
        tables={
            "outturn_errors": Table(summary, f"Error on {years}", {"mape": "%", "mean_error": "%"}, note),
            "outturn": Table(frame, "Each forecast beside what has happened since", {"error": "%"}, note),
        },
    )
