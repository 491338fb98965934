"""The target tracker, as a table and as charts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from joulecast.core.charts import TargetTracker
from joulecast.core.result import OddsCell, OddsGrid, Table
from joulecast.core.topics import Topic
from joulecast.core.words import chance, is_in_percent
from joulecast.policy import targets
from joulecast.policy.spec import PEAK_WATCH
from joulecast.report.sections.focus import FEWEST_IN_A_GROUP, MOST_LEADING, Focus
from joulecast.studies.odds import CLOSE, ON_TRACK, TOGETHER, TOO_CLOSE

MOST_CHARTS = 3
MOST_ROWS = 40
MARKS = ["latest", "goal", "forecast", "lo80", "hi80"]
SHOWN = ("entity", "target", "scenario", "year", "latest", "goal", "forecast", "value_unit")
PACES = ("needed_per_year", "recent_per_year")
HEADINGS = {"value_unit": "unit", "probability": "odds", PACES[1]: "recent pace", "pace_is": "which is"}
MOST_GRID_ROWS = 8


def odds_grid(focus: Focus) -> OddsGrid | None:
    """Gives the odds for the leading entities and, for a group, how many of its members are on track."""
    frame, names, scenarios = focus.outlook.targets, focus.names, list(focus.asked.scenarios)
    rows: dict[str, list[OddsCell]] = {}
    for name, target in focus.targets.items():
        standings = focus.standings[focus.standings["target"] == name]
        entities = focus.leaders_first(standings)["entity"].tolist()
        singles = standings["entity"][standings["entity"].isin(names.singles)]
        if names.chosen is not None or len(singles) >= FEWEST_IN_A_GROUP:
            total = [focus.total(target.series)] * (names.chosen is None)
            entities = [entity for entity in entities if entity in (*names.shown, *total)]
        for entity in entities[:MOST_LEADING]:
            lines = {line.scenario: line for line in focus.cases(entity, name).itertuples()}
            label = f"{names.heading(entity)}: " * bool(focus.whose(entity)) + name
            rows[label] = [_cell(lines[each]) if each in lines else OddsCell("") for each in scenarios]
        if names.chosen is None and len(singles) >= FEWEST_IN_A_GROUP:
            lines = frame[(frame["target"] == name) & frame["entity"].isin(singles)]
            good = lines["verdict"].isin([ON_TRACK, "met"]).groupby(lines["scenario"]).sum()
            label = f"{name}: how many of {names.entities(len(singles))} are on track"
            rows[label] = [OddsCell(f"{good.get(each, 0):,}") for each in scenarios]
    most = MOST_GRID_ROWS if names.chosen is None else len(rows)
    more = f" (the first {most} of {len(rows):,})" * (len(rows) > most)
    shown = tuple((label, tuple(cells)) for label, cells in list(rows.items())[:most])
    columns = tuple(names.scenarios[each] for each in scenarios)
    return OddsGrid(f"The odds of meeting each target{more}", columns, shown) if rows else None


def _cell(line: Any) -> OddsCell:
    return OddsCell(chance(line.probability) if line.status == "open" else line.status, line.verdict)


def tracker_table(focus: Focus) -> Table:
    stated, frame = focus.asked.targets, focus.outlook.all_targets
    places = {each.name: place for place, each in enumerate(stated)} | {TOGETHER: len(stated)}
    ranks = {entity: rank for rank, entity in enumerate(dict.fromkeys(focus.standings["entity"]))}
    order = np.lexsort([frame["target"].map(places), frame["entity"].map(ranks)])
    frame = frame.take(order).reset_index(drop=True)
    points = ", in percentage points for a share" * any(map(is_in_percent, frame["value_unit"].unique()))
    notes = [f"A pace is the change a year{points}; the recent one is over {targets.RECENT_YEARS} years."]
    if any(each.is_budget for each in stated):
        notes.append("For a total, 'latest' is the sum so far, and the paces are yearly amounts.")
    if any(each.peaks_by for each in stated):
        notes.append(f"A peak counts if no value in the {PEAK_WATCH} years after its deadline is higher.")
    notes.append(f"Odds of {CLOSE[0]:.0%} to {CLOSE[1]:.0%} are {TOO_CLOSE}.")
    ways = frame["pace_is"][frame[PACES[0]].notna()].unique()
    paces = [PACES[0], *["pace_is"] * (len(ways) > 1), PACES[1]]
    columns = [*SHOWN[:3], "probability", "verdict", *SHOWN[3:], *paces]
    idle = ["scenario"] * (len(focus.asked.scenarios) == 1) + [n for n in columns if frame[n].isna().all()]
    return Table(
        focus.leaders_first(frame) if focus.names.shown else frame,
        "Target tracker",
        {"break_even": "% a year"},
        tuple(notes),
        odds=("probability",),
        headline=True,
        topic=Topic.TRACK,
        by_entity=True,
        columns=tuple(name for name in columns if name not in idle),
        headings=HEADINGS | {PACES[0]: f"pace {ways[0]}" if len(ways) == 1 else "pace"},
        amounts=("latest", "goal", "forecast"),
        changes=PACES,
        missing="",
    )


def tracker_charts(focus: Focus) -> Iterator[TargetTracker]:
    """Yields a chart for each quantity, so that rows share an axis; or one, if each target has a row."""
    stated, frame = focus.asked.targets, focus.outlook.targets
    frame = frame[frame["target"] != TOGETHER]
    alone = frame["entity"].nunique() == 1
    apart = len(focus.asked.scenarios) > 1 or not alone
    kinds = {each.name: (*each.names, each.is_budget) if apart else () for each in stated}
    places = {each.name: place for place, each in enumerate(stated)}
    for number, kind in enumerate(list(dict.fromkeys(kinds.values()))[:MOST_CHARTS]):
        lines = frame if alone else focus.standings
        lines = lines[lines["target"].isin([name for name in kinds if kinds[name] == kind])]
        if alone or not lines["entity"].is_unique:
            lines = lines.sort_values("target", key=lambda column: column.map(places), kind="stable")
        if len(lines):
            yield _chart(focus, f"targets {number + 1}" if number else "targets", lines, alone)


def _chart(focus: Focus, name: str, lines: pd.DataFrame, alone: bool) -> TargetTracker:
    """Draws every scenario if there is one entity, and otherwise the quoted one."""
    names, captions = focus.names, []
    if not alone and any(focus.asked.scenarios.values()):
        captions.append(f"The forecasts and odds are those {names.under(focus.quoted)}.")
    if len(lines) > MOST_ROWS:
        captions.append(f"Of {len(lines):,} rows, the first and the last, and any that the study shows.")
        from_an_end = np.minimum(np.arange(len(lines)), np.arange(len(lines))[::-1])
        lines = lines[
            (from_an_end < MOST_ROWS // 2) | (lines["entity"].isin(focus.names.shown) & (not alone))
        ]
    one_target = lines["target"].nunique() == 1
    parts = [
        *[lines["entity"].map(names.heading)] * (not alone),
        *[lines["target"]] * (not (one_target or lines["entity"].is_unique)),
        *[lines["scenario"].map(names.scenarios)] * (lines["scenario"].nunique() > 1),
    ]
    rows = lines.assign(unit=lines["value_unit"])
    target = focus.targets[lines["target"].iloc[0]]
    if one_target and not alone and target.change is not None:  # large and small on one axis
        base = targets.base_of(target, rows["goal"])
        rows[MARKS] = 100 * rows[MARKS].sub(base, axis=0).div(base.abs(), axis=0)
        rows["unit"] = f"% change from {target.base_year}"
    return TargetTracker(
        name=name,
        title=f"Target tracker: {target.name}" if one_target else "Target tracker",
        caption=" ".join(captions),
        topic=None if alone else Topic.TRACK,
        frame=rows.set_axis([": ".join(each) for each in zip(*parts or [lines["target"]], strict=True)]),
    )
