"""The target tracker, as a table and as charts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from joulecast.core.charts import TargetTracker
from joulecast.core.result import Table
from joulecast.core.words import is_in_percent
from joulecast.policy import targets
from joulecast.policy.spec import PEAK_WATCH
from joulecast.report.sections.focus import Focus
from joulecast.studies.odds import TOGETHER

MOST_CHARTS = 3
MOST_ROWS = 40
MARKS = ["latest", "goal", "forecast", "lo80", "hi80"]
SHOWN = ("entity", "target", "scenario", "year", "latest", "goal", "forecast", "value_unit")
PACES = ("needed_per_year", "recent_per_year")
HEADINGS = {"value_unit": "unit", "probability": "odds", PACES[0]: "pace needed", PACES[1]: "recent pace"}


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
    columns = [*SHOWN, *PACES, "probability", *["status"] * bool((frame["status"] != "open").any())]
    idle = ["scenario"] * (len(focus.asked.scenarios) == 1) + [n for n in columns if frame[n].isna().all()]
    return Table(
        focus.leaders_first(frame) if focus.names.shown else frame,
        "Target tracker",
        {"break_even": "% a year"},
        tuple(notes),
        odds=("probability",),
        headline=True,
        featured=True,
        by_entity=True,
        columns=tuple(name for name in columns if name not in idle),
        headings=HEADINGS,
        missing="",
    )


def tracker_charts(focus: Focus) -> Iterator[TargetTracker]:
    """One for each quantity, so that its rows share an axis; or one in all, if each target has one row."""
    stated, frame = focus.asked.targets, focus.outlook.targets
    frame = frame[frame["target"] != TOGETHER]
    alone = frame["entity"].nunique() == 1
    apart = len(focus.asked.scenarios) > 1 or not alone
    kinds = {each.name: (*each.names, each.is_budget) if apart else () for each in stated}
    places = {each.name: place for place, each in enumerate(stated)}
    for number, kind in enumerate(list(dict.fromkeys(kinds[name] for name in kinds))[:MOST_CHARTS]):
        lines = frame if alone else focus.standings
        lines = lines[lines["target"].isin([name for name in kinds if kinds[name] == kind])]
        if alone or not lines["entity"].is_unique:
            lines = lines.sort_values("target", key=lambda column: column.map(places), kind="stable")
        if len(lines):
            yield _chart(focus, f"targets {number + 1}" if number else "targets", lines, alone)


def _chart(focus: Focus, name: str, lines: pd.DataFrame, alone: bool) -> TargetTracker:
    """Every scenario if there is one entity, and otherwise the quoted one."""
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
    target = next(each for each in focus.asked.targets if each.name == lines["target"].iloc[0])
    if one_target and not alone and target.change is not None:  # large and small on one axis
        base = targets.base_of(target, rows["goal"])
        rows[MARKS] = 100 * rows[MARKS].sub(base, axis=0).div(base.abs(), axis=0)
        rows["unit"] = f"% change from {target.base_year}"
    return TargetTracker(
        name=name,
        title=f"Target tracker: {target.name}" if one_target else "Target tracker",
        caption=" ".join(captions),
        frame=rows.set_axis([": ".join(each) for each in zip(*parts or [lines["target"]], strict=True)]),
    )
