"""Totals as stacks of their parts, over history and under each scenario."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.charts import Mix
from joulecast.core.key import Key, lines_of
from joulecast.core.result import Result, findings
from joulecast.core.topics import Topic
from joulecast.core.words import listing
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import capitalised
from joulecast.studies.published import published_points

MOST_TOTALS = 2
MOST_SCENARIOS = 6
MOST_SHARES = 3  # in a sentence


def mixes_section(focus: Focus) -> Result:
    totals = list(mixes(focus))[:MOST_TOTALS]
    sentences = (text for key, charts in totals for text in _shares(focus, key, charts[focus.quoted]))
    charts = (chart for _, by_scenario in totals for chart in list(by_scenario.values())[:MOST_SCENARIOS])
    return Result(findings=findings(Topic.OUTLOOK, sentences), charts=tuple(charts))


def mixes(focus: Focus) -> Iterator[tuple[Key, dict[str, Mix]]]:
    """Yields each total in its leading entity, with a chart for each scenario."""
    rows = focus.outlook.quoted.rows
    for total, leaves in focus.stacks.items():
        complete = (e for e in focus.leaders(total) if all(Key(e, name) in rows for name in leaves))
        if (entity := next(complete, None)) is not None:
            yield Key(entity, total), _charts(focus, Key(entity, total), leaves)


def _charts(focus: Focus, key: Key, leaves: list[str]) -> dict[str, Mix]:
    names, history, table = focus.names, focus.plan.series, focus.outlook.table
    past = pd.DataFrame({name: history.by_year(Key(key.entity, name)) for name in leaves})
    lines = table[(table["entity"] == key.entity) & table["series"].isin(leaves)]
    future = lines.pivot(index=["scenario", "year"], columns="series", values="forecast")
    present = [name for name in leaves if past[name].any() or future[name].any()] or leaves
    frames = {}
    for scenario in lines["scenario"].unique():
        observed, forecast = past.align(future.loc[scenario])  # combine_first is many times slower
        frames[scenario] = observed.where(observed.notna(), forecast)[present].dropna()
    origin, several = int(lines["origin"].min()), len(frames) > 1
    points = lines_of(published_points(focus.plan), key) if focus.plan.study.published else None
    shown = points[points["year"] <= lines["year"].max()].groupby("label") if points is not None else ()
    marks = {str(label): each.set_index("year")["value"] for label, each in shown}
    tops = [frame.clip(lower=0).sum(axis=1).max() for frame in frames.values()]
    return {
        scenario: Mix(
            name=f"mix {key}" + f" {scenario}" * several,
            title=f"{names.title(key)} by part" + f": {names.scenarios[scenario]}" * several,
            caption=f"Observed up to {origin}, and then the central forecast {names.under(scenario)}.",
            y_label=history.unit(key.series),
            frame=frame.rename(columns=names.titles),
            sources={names.titles[name]: history.kind(name).source for name in present},
            marks=marks,
            origin=origin,
            ceiling=max([*tops, *(each.max() for each in marks.values())]),
            topic=Topic.OUTLOOK,
            group=f"mix {key}",
            choice=names.scenarios[scenario],
        )
        for scenario, frame in frames.items()
    }


def _shares(focus: Focus, key: Key, chart: Mix) -> Iterator[str]:
    frame = chart.frame
    ends = frame.reindex([chart.origin, frame.index[-1]])
    if (ends.sum(axis=1) > 0).all() and ends.notna().all(axis=None):
        now, then = (line / line.sum() for _, line in ends.iterrows())
        moved = (then - now)[(ends >= 0).all()].abs().nlargest(MOST_SHARES).index
        yield capitalised(
            f"in the mix of {focus.names.key(key)}, the shares that move most by {frame.index[-1]} "
            f"{focus.names.under(focus.quoted)} are "
            f"{listing(f'{name} ({now[name]:.0%} to {then[name]:.0%})' for name in moved)}."
        )
