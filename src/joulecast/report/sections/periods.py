"""Forecasts by month or quarter: a whole run of them, or the months of a yearly run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from joulecast.core.charts import Fan
from joulecast.core.fans import Fans
from joulecast.core.panel import Key, Panel, lines_of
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
MOST_TOLD = 2
MOST_FIGURES = 6
METHOD = (
    "Seasons are ratios to a centred year, in which recent years count most. Leap days are allowed for, and "
    "so is the Chinese New Year in series that have clearly followed it.",
    "Bands are calibrated on the errors of auto from past origins. Those of another model are wider by its "
    "distance from auto.",
    "In each backtest, everything is fitted again on what was known at its start.",
)


def period_run_sections(found: PeriodStudy, names: Names) -> Result:
    """Everything that a run with a horizon in months or quarters reports."""
    study, per_year, tested = found.study, found.horizon.per_year, found.accuracy
    keys, summary = _leading(found), _summary(found)
    legends = {name: names.scenarios.get(name, "As in the data") for name in found.scenarios}
    fans = period_fans(found.frame, found.panel, per_year, names, legends)
    subject = (
        f" of {names.series(keys[0].series)}" if study.target or len(found.panel.series_names) == 1 else ""
    )
    forecasts = Result(
        title=f"Forecast{subject} to {period_name(int(found.frame['year'].max()), per_year)}",
        answer=tuple(_course(found, key, names) for key in keys[: 1 if study.target else MOST_TOLD]),
        details=tuple(_given(found, names)),
        tables={
            "forecast": Table(found.frame, "Forecasts, with 80% and 95% ranges"),
            "summary": replace(summary, headline=len(summary.frame) > MOST_TOLD and not study.target),
        },
        charts=tuple(fans.fan(key) for key in keys[:MOST_FIGURES]),
        fans=fans,
        leading=tuple(dict.fromkeys(key.entity for key in keys[:MOST_TOLD])),
        data_notes=found.data.notes,
        method=METHOD,
    )
    summaries, chosen = found.fitted.summaries(), next(iter(found.models))
    lines = [
        (
            *key,
            chosen if found.fitted.forecaster.model_of(key) == found.models[chosen] else found.background,
            each,
        )
        for key, each in summaries.items()
        if key not in found.skipped
    ]
    sections = [
        trust_section(tested, names, forecasts.leading, [keys[0].series]),
        accuracy_section(tested, found.horizon.steps),
        what_was_done(study, lines, found.skipped, names),
        tuning_section(study, summaries, tested),
        data_section(found.panel),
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
    """The months of a yearly run, and its quarters."""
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


def _leading(found: PeriodStudy) -> list[Key]:
    """The target, or else totals and then the data's order; of each, the entities shown, or the largest."""
    study, history = found.study, found.history
    order = [
        study.target,
        *found.sums.parts,
        *chain(*found.sums.parts.values()),
        *found.dataset.table["series"].unique(),
        *history.series_names,
    ]
    places = {name: place for place, name in reversed(list(enumerate(order)))}
    sizes = dict(
        zip(history.keys, abs(history.aligned[:, -found.horizon.per_year :]).sum(axis=1), strict=True)
    )
    first = [*study.show, *study.regions]
    keys = [key for key in next(iter(found.scenarios.values())).keys if study.target in (None, key.series)]
    return sorted(
        keys,
        key=lambda key: (
            key.entity not in study.show,
            places[key.series],
            key.entity not in first,
            -sizes[key],
        ),
    )


def _course(found: PeriodStudy, key: Key, names: Names) -> str:
    per_year, noun, unit = found.horizon.per_year, found.horizon.noun, found.panel.unit(key.series)
    lines = lines_of(found.frame, key)
    lines = lines[lines["scenario"] == lines["scenario"].iloc[0]]
    first, year = lines.iloc[0], lines.head(per_year)
    when = period_name(first["year"], per_year)
    said = f"{names.key(key)} would be {figure(first['forecast'], unit)} in {when}"
    if first["hi80"] > first["lo80"]:
        said += f" (80% range {figures([first['lo80'], first['hi80']], unit)})"
    if len(year) > 1:
        summary = lines_of(_totals(found, year), key).iloc[0]
        verb = "average" if key.series in found.data.averaged else "add up to"
        change = summary["change"]
        moved = "" if pd.isna(change) else f", {beside(change)} a year before"
        peak = year.loc[year["forecast"].idxmax()]
        said += f". The next {count(len(year), noun)} would {verb} {figure(summary['forecast'], unit)}{moved}"
        if year["forecast"].max() > year["forecast"].min():
            when = period_name(peak["year"], per_year)
            said += f", with the highest in {when} at {figure(peak['forecast'], unit)}"
    return capitalised(f"{said}.")


def _totals(found: PeriodStudy, lines: pd.DataFrame) -> pd.DataFrame:
    """The sum or mean of each series' `lines`, beside that of the same periods a year before."""
    history = found.history
    rows = pd.MultiIndex.from_tuples(history.keys).get_indexer(
        pd.MultiIndex.from_frame(lines[["entity", "series"]])
    )
    lines = lines.assign(year_before=history.at(rows, lines["year"].to_numpy() - found.horizon.per_year))
    groups = lines.groupby(["entity", "series", "scenario", "origin", "unit"], sort=False)
    frame = groups[["year_before", "forecast"]].mean().assign(periods=groups.size()).reset_index()
    periods = frame.pop("periods").mask(frame["series"].isin(found.data.averaged), 1)
    frame[["year_before", "forecast"]] = frame[["year_before", "forecast"]].mul(periods, axis=0)
    frame["change"] = 100 * (frame["forecast"] / frame["year_before"].where(frame["year_before"] > 0) - 1)
    return frame.assign(unit=frame.pop("unit"))


def _summary(found: PeriodStudy) -> Table:
    steps, frame = min(found.horizon.steps, found.horizon.per_year), found.frame
    totals = _totals(found, frame[frame["year"] <= frame["origin"] + steps])
    return Table(
        totals,
        f"The next {count(steps, found.horizon.noun)}, beside the same a year before",
        {"change": "%"},
        ("Amounts are added up. Prices, shares and the like are averaged.",),
        by_entity=True,
        columns=tuple(totals.columns.drop(["origin", *["scenario"] * (len(found.scenarios) == 1)])),
    )


def _given(found: PeriodStudy, names: Names) -> Iterator[str]:
    if given := found.fitted.later_drivers(found.horizon.steps):
        ends = given.values.last_years(found.history)
        when = period_span(int(given.values.origins.min()) + 1, max(ends.values()), found.horizon.per_year)
        yield (
            f"The forecast takes {names.several(dict.fromkeys(key.series for key in ends))} from the data "
            f"for {when}. In forecast.csv that is the scenario '{FROM_FILE}'; 'trend' has no such values."
        )
