"""A forecast table as sentences, a summary and fan charts."""

from collections.abc import Iterator, Mapping

import pandas as pd

from joulecast.core.fans import BANDED, Fans, no_points
from joulecast.core.grouping import grouped
from joulecast.core.key import lines_of
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table
from joulecast.core.words import count, is_in_percent, listing
from joulecast.index.forecaster import INDEX
from joulecast.report.numbers import change, figure, figures
from joulecast.report.sections.focus import MOST_LEADING, Focus
from joulecast.report.sections.index.view import View
from joulecast.report.sections.naming import capitalised
from joulecast.report.sections.scenarios import bases, legend_name
from joulecast.report.sections.targets import goals
from joulecast.studies.accuracy import BASELINES
from joulecast.studies.outlook import Outlook
from joulecast.studies.published import published_points

MOST_FIGURES = 6
MOST_IN_OPENING = 2  # series
SUMMARY = ["entity", "series", "scenario", "origin", "last_value", "year", "forecast", "lo80", "hi80"]


def forecast_table(outlook: Outlook) -> Result:
    table = Table(outlook.table, "Forecasts, with 80% and 95% ranges", amounts=tuple(BANDED))
    return Result(tables={"forecast": table} if len(table.frame) else {})


def fans_of(focus: Focus, rivals: Mapping[str, pd.DataFrame] | None = None) -> Fans:
    """Gathers what the fan charts draw. `rivals` are other models' forecasts, by label."""
    outlook, plan = focus.outlook, focus.plan
    lines = [
        paths[paths["series"] == plan.study.target].assign(label=label).rename(columns={"forecast": "value"})
        for label, paths in (rivals or {}).items()
        if label not in BASELINES
    ]
    lines += [published_points(plan)] if plan.study.published else []
    held_back = outlook.fitted.observe(plan.panel) if plan.study.forecast_from else plan.series
    frame = outlook.frame.dropna(subset="forecast")
    return Fans(
        forecasts=focus.quoted_first(frame[frame["scenario"].isin(focus.asked.scenarios)]),
        history=held_back.to_long(),
        lines=pd.concat(lines) if lines else no_points(),
        goals=goals(outlook),
        labels=focus.names.titles,
        units={name: plan.series.unit(name) for name in plan.series.series_names},
        zones={INDEX: View(plan.index, focus.names).zones} if plan.index else {},
        mixes={
            total: {n: plan.series.kind(n).source for n in parts} for total, parts in focus.stacks.items()
        },
        legends={name: legend_name(focus.names, name) for name in focus.asked.scenarios},
    )


def forecast_section(focus: Focus, fans: Fans, tested: pd.DataFrame | None) -> Result:
    """Reports the forecasts. `tested` holds each series' backtest scores."""
    plan = focus.plan
    series = [name for name in focus.series if name in plan.subject.series_names]
    if not series:
        return Result()
    ends = focus.ends[focus.ends["series"].isin(series)]
    alone = len(focus.asked.scenarios) == 1 and not focus.asked.targets
    room = 1 if not alone else MOST_IN_OPENING if len(plan.history.entities) > 1 else MOST_LEADING
    judged = {each.series for each in focus.asked.targets}
    further = [name for name in series[room : room + MOST_LEADING] if alone or name in judged]
    answer = [text for name in series[:room] for text in series_sentences(focus, name)]
    details = [text for name in further for text in series_sentences(focus, name)]
    headline = len(ends) > len(answer) * len(focus.asked.scenarios)
    tables = {"summary": _summary(focus, ends, tested, headline)}
    charted = _charted(focus, series)
    if (total := int((ends["scenario"] == focus.quoted).sum())) > len(charted):
        details.append(
            f"{count(total, 'series')} were forecast. The list on the page draws any of them, "
            "and summary.csv has them all."
        )
        if len(focus.names.singles) > 1:
            tables["overview"] = _overview(ends[ends["single"]])
    subject = f" of {focus.names.series(series[0])}" if len(series) == 1 else ""
    return Result(
        title=f"Forecast{subject} to {ends['year'].max()}",
        answer=tuple(answer),
        details=tuple(details),
        tables=tables,
        charts=tuple(fans.fan(key, bases(focus.names)) for key in charted),
    )


def series_sentences(focus: Focus, series: str) -> Iterator[str]:
    leaders, shown = focus.leaders(series), focus.names.shown
    if not leaders:
        return
    if focus.is_group and focus.names.chosen is None:
        asked_for = [entity for entity in leaders[:MOST_LEADING] if entity in shown]
        leaders = list(dict.fromkeys(filter(None, [*asked_for, focus.total(series)])))
    for entity in leaders[: MOST_LEADING + 1]:
        lines = lines_of(focus.ends, Key(entity, series))
        yield _course(focus, lines.iloc[0]) + _under_other_scenarios(focus, lines)
    if focus.is_group and focus.names.chosen is None and len(members := focus.members(series)) > 1:
        total = list(_sum(focus, series, members))
        yield " ".join([*total, _spread(focus, "it" if total else focus.names.series(series), members)])


def _course(focus: Focus, line: pd.Series) -> str:
    names, unit = focus.names, line["unit"]
    low, high = line["lo80"], line["hi80"]
    band = f", with an 80% range of {figures([low, high], unit)}" if high > low else ""
    return capitalised(
        f"{names.key(Key(line['entity'], line['series']))} would {_move(line, unit)} "
        f"{names.under(line['scenario'])}{band}."
    )


def _move(line: pd.Series, unit: str) -> str:
    start, end = figure(line["last_value"], unit), figure(line["forecast"], unit)
    if start == end:
        return f"stay at {end} up to {line['year']:.0f}"
    verb = "rise" if line["forecast"] > line["last_value"] else "fall"
    return f"{verb} from {start} in {line['origin']:.0f} to {end} in {line['year']:.0f}"


def _under_other_scenarios(focus: Focus, lines: pd.DataFrame) -> str:
    """Gives the last year's figure under the scenarios in which it differs from the first."""
    first, *others = lines.itertuples()
    alike = grouped((figure(line.forecast, line.unit), line.scenario) for line in others)
    alike.pop(figure(first.forecast, first.unit), None)
    values = listing(
        (f"{value} {focus.names.under(*names)}" for value, names in alike.items()), last=", and "
    )
    return f" The figure for {first.year} is {values}." * bool(alike)


def _sum(focus: Focus, series: str, members: pd.DataFrame) -> Iterator[str]:
    """Adds up the members if they are countries, which cannot overlap, and the data have no total."""
    names, panel = focus.names, focus.plan.series
    if focus.total(series) is None and names.are_countries and panel.kind(series).additive:
        lines = members[members["origin"] == members["origin"].mode().max()]
        line = pd.concat([lines[["last_value", "forecast"]].sum(), lines[["origin", "year"]].max()])
        yield capitalised(
            f"{names.series(series)}, added up over {names.entities(len(lines))}, would "
            f"{_move(line, panel.unit(series))} {names.under(focus.quoted)}."
        )


def _spread(focus: Focus, subject: str, members: pd.DataFrame) -> str:
    names, unit = focus.names, members["unit"].iloc[0]
    moves = members["forecast"] - members["last_value"]
    by_growth = not is_in_percent(unit) and members["growth"].notna().mean() > 0.5
    pace = members["growth"] if by_growth else moves / (members["year"] - members["origin"])
    clauses = list[str]()
    for verb, sign in (("rise", 1), ("fall", -1)):
        if not (moving := sign * moves > 1e-9 * members["last_value"].abs()).any():
            continue
        clause = f"{verb} in {f'{moving.sum():,}' if clauses else names.share(moving.sum(), len(members))}"
        if len(paces := sign * pace[moving].dropna()):
            size = f"{paces.max():.1f}%" if by_growth else change(paces.max(), unit)
            clause += f", fastest in {names.entity(members['entity'][paces.idxmax()])} at {size} a year"
        clauses.append(clause)
    said = ", and ".join(clauses) or f"stay as it is in all {names.entities(len(members))}"
    return capitalised(f"{subject} would {said}.")


def _summary(focus: Focus, ends: pd.DataFrame, tested: pd.DataFrame | None, headline: bool) -> Table:
    places = {name: place for place, name in enumerate(focus.series)}
    frame = ends[[*SUMMARY, "growth", "unit", "basis"]].assign(place=ends["series"].map(places))
    frame = focus.leaders_first(frame.sort_values(["entity", "place"], kind="stable").drop(columns="place"))
    if tested is not None:
        frame = frame.merge(tested[["entity", "series", "in_80_band"]].round(), how="left")
    if len(focus.asked.scenarios) == 1:
        frame = frame.drop(columns="scenario")
    hidden = ["basis", *["growth"] * any(map(is_in_percent, frame["unit"].unique()))]  # percent of a percent
    return Table(
        frame,
        "The forecast in its last year",
        {"growth": "% a year", "in_80_band": "% of tests"},
        headline=headline and not focus.asked.targets,
        by_entity=True,
        columns=tuple(frame.columns.drop(hidden)),
        amounts=("last_value", *BANDED),
        headings={"last_value": "latest", "in_80_band": "range held"},
    )


def _overview(ends: pd.DataFrame) -> Table:
    groups = ends.assign(rising=100 * (ends["forecast"] > ends["last_value"])).groupby(["series", "scenario"])
    frame = groups.agg(
        entities=("entity", "size"), median_growth=("growth", "median"), rising=("rising", "mean")
    ).reset_index()
    unnamed = ["scenario"] * (frame["scenario"].nunique() == 1)
    units = {"median_growth": "% a year", "rising": "% of entities"}
    return Table(frame.drop(columns=unnamed), "All forecasts, by series", units)


def _charted(focus: Focus, series: list[str]) -> list[Key]:
    """Chooses the series to draw: each leading one for its leaders in turn, and those with a target."""
    study = focus.asked.study
    most = 1 if study.parts and not focus.is_group else MOST_FIGURES  # mixes show the others
    asked = [name for name in series if name in focus.asked_about]
    each = most if focus.names.shown or not asked else MOST_LEADING
    leaders = {name: focus.leaders(name)[:each] for name in (asked or series)[:most]}
    keys = [
        Key(entities[turn], name)
        for turn in range(most)
        for name, entities in leaders.items()
        if turn < len(entities)
    ]
    targeted = [t.series for t in study.policy_targets if not t.per and t.series != INDEX]
    others = [Key(entity, name) for name in dict.fromkeys(targeted) for entity in focus.leaders(name)[:1]]
    return list(dict.fromkeys([*others[:1], *keys[:most], *others]))
