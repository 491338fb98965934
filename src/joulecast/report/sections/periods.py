"""Forecasts by month or quarter: a whole run of them, or the months of a yearly run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from joulecast.core.charts import Fan
from joulecast.core.fans import Fans
from joulecast.core.key import lines_of
from joulecast.core.panel import Key, Panel
from joulecast.core.periods import NOUNS, dated, period_name, period_span
from joulecast.core.result import Result, Table
from joulecast.core.words import count
from joulecast.report.numbers import figure, figures
from joulecast.report.sections.accuracy import accuracy_section
from joulecast.report.sections.data import data_section
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.models import what_was_done
from joulecast.report.sections.naming import Names, capitalised
from joulecast.report.sections.scenarios import legend_name
from joulecast.report.sections.trust import trust_section
from joulecast.report.sections.tuning import tuning_section
from joulecast.report.sections.under_way import beside
from joulecast.studies.monthly.of_years import YearsByPeriod
from joulecast.studies.monthly.run import PeriodStudy
from joulecast.studies.spec import FROM_FILE

YEARS_DRAWN = 5  # of history
MOST_IN_OPENING = 2
MOST_FIGURES = 6
METHOD = (
    "Seasons are ratios to a centred year, in which recent years count most. Leap days are allowed for, and "
    "so is the Chinese New Year in series that have clearly followed it.",
    "Bands are calibrated on the errors of auto from past origins. Those of another model are wider by its "
    "distance from auto.",
    "In each backtest, everything is fitted again on what was known at its start.",
)


def period_run_sections(run: PeriodStudy, names: Names) -> Result:
    """Reports a run whose horizon is in months or quarters."""
    study, per_year, tested = run.study, run.horizon.per_year, run.accuracy
    keys, summary = _leading(run), _summary(run)
    legends = {name: names.scenarios.get(name, "As in the data") for name in run.scenarios}
    fans = period_fans(run.frame, run.panel, per_year, names, legends)
    is_alone = study.target or len(run.panel.series_names) == 1
    subject = f" of {names.series(keys[0].series)}" if is_alone else ""
    forecasts = Result(
        title=f"Forecast{subject} to {period_name(int(run.frame['year'].max()), per_year)}",
        answer=tuple(_course(run, key, names) for key in keys[: 1 if study.target else MOST_IN_OPENING]),
        details=tuple(_given(run, names)),
        tables={
            "forecast": Table(run.frame, "Forecasts, with 80% and 95% ranges"),
            "summary": replace(summary, headline=len(summary.frame) > MOST_IN_OPENING and not study.target),
        },
        charts=tuple(fans.fan(key) for key in keys[:MOST_FIGURES]),
        fans=fans,
        leading=tuple(dict.fromkeys(key.entity for key in keys[:MOST_IN_OPENING])),
        data_notes=run.data.notes,
        method=METHOD,
    )
    summaries, chosen = run.fitted.summaries(), next(iter(run.models))
    model_of = run.fitted.forecaster.model_of
    lines = [
        (*key, chosen if model_of(key) == run.models[chosen] else run.background, each)
        for key, each in summaries.items()
        if key not in run.skipped
    ]
    sections = [
        trust_section(tested, names, forecasts.leading, [keys[0].series]),
        accuracy_section(tested, run.horizon.steps),
        what_was_done(study, lines, run.skipped, names),
        tuning_section(study, summaries, tested),
        data_section(run.panel),
    ]
    for section in sections:
        forecasts = forecasts.then(section)
    spent = tested.metrics["evaluations"] + sum(each.evaluations for each in summaries.values())
    return replace(
        forecasts,
        tables={name: names.labelled(_dated(table, per_year)) for name, table in forecasts.tables.items()},
        metrics={**forecasts.metrics, "evaluations": spent},
    )


def months_section(spread: Sequence[YearsByPeriod], focus: Focus) -> Result:
    """Reports the months and the quarters of a yearly run."""
    result, names = Result(), focus.names
    stated = [name for each in focus.asked.study.scenarios.values() for name in each]
    for each in spread:
        noun, held = NOUNS[each.per_year], set(map(Key, each.frame["entity"], each.frame["series"]))
        wanted = (Key(entity, name) for name in (*stated, *focus.series) for entity in focus.leaders(name))
        key = next((key for key in wanted if key in held), min(held))
        legends = {name: legend_name(names, name) for name in each.frame["scenario"].unique()}
        fan = period_fans(each.frame, each.history.take([key]), each.per_year, names, legends).fan(key)
        caption = f"The {noun}s add up, or average, to the yearly forecast."
        table = Table(each.frame, f"Forecasts by {noun}, with 80% and 95% ranges", notes=(caption,))
        chart: Fan = replace(fan, name=f"{noun}s", title=f"{fan.title}, by {noun}", caption=caption)
        result = result.then(Result(tables={f"{noun}s": _dated(table, each.per_year)}, charts=(chart,)))
    return result


def _dated(table: Table, per_year: int) -> Table:
    noun = NOUNS[per_year]
    return replace(
        table, frame=dated(table.frame, per_year), headings={**table.headings, f"origin_{noun}": noun}
    )


def period_fans(
    frame: pd.DataFrame, panel: Panel, per_year: int, names: Names, legends: dict[str, str]
) -> Fans:
    history = panel.to_long().merge(
        frame.groupby(["entity", "series"], as_index=False).agg(start=("year", "min"))
    )
    return Fans(
        forecasts=frame,
        history=history[history["year"] >= history["start"] - YEARS_DRAWN * per_year],
        labels=names.titles,
        units={name: panel.unit(name) for name in panel.series_names},
        legends=legends,
        per_year=per_year,
    )


def _leading(run: PeriodStudy) -> list[Key]:
    """Orders the keys: the target, totals, and then the rest; within each, those shown or the largest."""
    study, history = run.study, run.history
    order = [
        study.target,
        *run.sums.parts,
        *chain(*run.sums.parts.values()),
        *run.dataset.table["series"].unique(),
        *history.series_names,
    ]
    places = {name: place for place, name in reversed(list(enumerate(order)))}
    sizes = dict(zip(history.keys, abs(history.aligned[:, -run.horizon.per_year :]).sum(axis=1), strict=True))
    first = [*study.show, *study.regions]
    keys = [key for key in next(iter(run.scenarios.values())).keys if study.target in (None, key.series)]
    return sorted(
        keys,
        key=lambda key: (
            key.entity not in study.show,
            places[key.series],
            key.entity not in first,
            -sizes[key],
        ),
    )


def _course(run: PeriodStudy, key: Key, names: Names) -> str:
    per_year, noun, unit = run.horizon.per_year, run.horizon.noun, run.panel.unit(key.series)
    lines = lines_of(run.frame, key)
    lines = lines[lines["scenario"] == lines["scenario"].iloc[0]]
    first, year = lines.iloc[0], lines.head(per_year)
    when = period_name(first["year"], per_year)
    text = f"{names.key(key)} would be {figure(first['forecast'], unit)} in {when}"
    if first["hi80"] > first["lo80"]:
        text += f" (80% range {figures([first['lo80'], first['hi80']], unit)})"
    if len(year) > 1:
        summary = lines_of(_totals(run, year), key).iloc[0]
        verb = "average" if key.series in run.data.averaged else "add up to"
        change = summary["change"]
        moved = "" if pd.isna(change) else f", {beside(change)} a year before"
        peak = year.loc[year["forecast"].idxmax()]
        text += f". The next {count(len(year), noun)} would {verb} {figure(summary['forecast'], unit)}{moved}"
        if year["forecast"].max() > year["forecast"].min():
            when = period_name(peak["year"], per_year)
            text += f", with the highest in {when} at {figure(peak['forecast'], unit)}"
    return capitalised(f"{text}.")


def _totals(run: PeriodStudy, lines: pd.DataFrame) -> pd.DataFrame:
    """Returns the sum or mean of each series' `lines`, beside that of the same periods a year before."""
    history = run.history
    rows = pd.MultiIndex.from_tuples(history.keys).get_indexer(
        pd.MultiIndex.from_frame(lines[["entity", "series"]])
    )
    lines = lines.assign(year_before=history.at(rows, lines["year"].to_numpy() - run.horizon.per_year))
    groups = lines.groupby(["entity", "series", "scenario", "origin", "unit"], sort=False)
    frame = groups[["year_before", "forecast"]].mean().assign(periods=groups.size()).reset_index()
    periods = frame.pop("periods").mask(frame["series"].isin(run.data.averaged), 1)
    frame[["year_before", "forecast"]] = frame[["year_before", "forecast"]].mul(periods, axis=0)
    frame["change"] = 100 * (frame["forecast"] / frame["year_before"].where(frame["year_before"] > 0) - 1)
    return frame.assign(unit=frame.pop("unit"))


def _summary(run: PeriodStudy) -> Table:
    steps, frame = min(run.horizon.steps, run.horizon.per_year), run.frame
    totals = _totals(run, frame[frame["year"] <= frame["origin"] + steps])
    return Table(
        totals,
        f"The next {count(steps, run.horizon.noun)}, beside the same a year before",
        {"change": "%"},
        ("Amounts are added up. Prices, shares and the like are averaged.",),
        by_entity=True,
        columns=tuple(totals.columns.drop(["origin", *["scenario"] * (len(run.scenarios) == 1)])),
    )


def _given(run: PeriodStudy, names: Names) -> Iterator[str]:
    if given := run.fitted.later_drivers(run.horizon.steps):
        ends = given.values.last_years(run.history)
        when = period_span(int(given.values.origins.min()) + 1, max(ends.values()), run.horizon.per_year)
        yield (
            f"The forecast takes {names.several(dict.fromkeys(key.series for key in ends))} from the data "
            f"for {when}. In forecast.csv that is the scenario '{FROM_FILE}'; 'trend' has no such values."
        )
