"""What each scenario changes against the trend."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from joulecast.core.charts import Differences
from joulecast.core.key import lines_of
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.core.words import difference_unit, listing
from joulecast.report.numbers import figure
from joulecast.report.sections.effects import effects, missing_links, paragraph
from joulecast.report.sections.focus import Focus
from joulecast.studies.effects import SLIGHT
from joulecast.studies.spec import TREND

MOST_PARAGRAPHS = 12
NOTICEABLE = 0.02  # of a series' latest value


def differences_section(focus: Focus) -> Result:
    plan, frame, same = focus.plan, focus.outlook.frame, ["entity", "series", "year"]
    if not any(focus.asked.scenarios.values()):
        return Result()
    trend = frame.loc[frame["scenario"] == TREND, [*same, "forecast"]].rename(columns={"forecast": "trend"})
    table = focus.outlook.table
    lines = table.loc[table["scenario"] != TREND, ["scenario", *same, "origin", "unit", "forecast"]].merge(
        trend
    )
    lines["difference"] = lines["forecast"] - lines["trend"]
    larger = lines[["trend", "forecast"]].abs().max(axis=1)
    sizes = larger.groupby([lines["entity"], lines["series"]]).transform("max")
    moves = lines["difference"].abs() > SLIGHT * sizes
    lines["difference"] = lines["difference"].where(moves, 0.0)
    groups = [lines[name] for name in ("entity", "series", "scenario")]
    moved = lines[moves.groupby(groups).transform("any")]
    by_scenario = effects(focus)
    paragraphs = Result(
        findings=findings(
            Topic.CHANGES, (paragraph(focus, each) for each in list(by_scenario.values())[:MOST_PARAGRAPHS])
        ),
        fixes=tuple(fix for each in by_scenario.values() for fix in missing_links(each)),
    )
    if moved.empty:
        return paragraphs
    stated = {name for assumptions in focus.asked.assumptions.values() for name in assumptions}
    held = set(moved["series"].unique())
    # An effect tells more than the assumption behind it, unless that is what the study is about.
    assumed = stated - {plan.study.target, *(each.series for each in focus.asked.targets)}
    series = min((name for name in focus.series if name in held), key=assumed.__contains__)
    key = Key(focus.first(moved.loc[moved["series"] == series, "entity"]), series)
    return paragraphs.then(
        Result(
            findings=findings(Topic.CHANGES, _slower_than_trend(focus, moved)),
            tables={"scenario_changes": _table(focus, moved)},
            charts=(_chart(focus, key, lines_of(lines, key)),),
        )
    )


def _table(focus: Focus, moved: pd.DataFrame) -> Table:
    same = ["entity", "series", "scenario"]
    frame = moved.assign(summed_difference=moved.groupby(same)["difference"].transform("sum"))
    largest = frame["difference"].abs().groupby([frame[name] for name in same]).transform("idxmax")
    frame["largest_difference"], frame["largest_in"] = (
        frame.loc[largest, n].array for n in ("difference", "year")
    )
    differences = ["difference", "summed_difference", "largest_difference"]
    columns = [*same, "year", "trend", "forecast", *differences, "largest_in", "unit"]
    frame = frame.drop_duplicates(same, keep="last")[columns].sort_values("entity", kind="stable")
    note = "The summed difference is over all forecast years. Those of a share are in percentage points."
    caption = "What each scenario changes against the trend"
    return Table(
        focus.leaders_first(frame),
        caption,
        notes=(note,),
        by_entity=True,
        amounts=("trend", "forecast"),
        changes=tuple(differences),
    )


def _chart(focus: Focus, key: Key, lines: pd.DataFrame) -> Differences:
    trend, scenarios = focus.outlook.paths(key.series, key.entity), {}
    for scenario, course in lines.groupby("scenario", sort=False):
        gaps = (focus.outlook.paths(key.series, key.entity, scenario) - trend).loc[course["year"]]
        (low, high), central = gaps.quantile([0.1, 0.9], axis=1).to_numpy(), course["difference"].to_numpy()
        path = {"forecast": central, "lo80": np.fmin(low, central), "hi80": np.fmax(high, central)}
        scenarios[focus.names.scenarios[scenario]] = pd.DataFrame(
            {"year": [course["origin"].iloc[0], *course["year"]]}
            | {name: [0, *each] for name, each in path.items()}
        )
    return Differences(
        name=f"against_trend {key}",
        title=f"{focus.names.title(key)}: each scenario against the trend",
        caption="The scenario less the trend, in the same future: what the two have in common cancels.",
        y_label=difference_unit(lines["unit"].iloc[0]),
        scenarios=scenarios,
        topic=Topic.CHANGES,
    )


def _slower_than_trend(focus: Focus, moved: pd.DataFrame) -> Iterator[str]:
    """Points out stated paths that lag the trend, and so lower the odds that they were to raise."""
    plan, names = focus.plan, focus.names
    due = [target.due for target in focus.asked.targets]
    lags: dict[tuple[Key, int, str, str], list[str]] = {}
    for scenario, stated in focus.asked.assumptions.items():
        for series in (name for name, each in stated.items() if each.named_values or each.change is not None):
            lines = moved[(moved["scenario"] == scenario) & (moved["series"] == series)]
            if lines.empty:
                continue
            key = Key(focus.first(lines["entity"]), series)
            lines, latest = lines_of(lines, key).set_index("year"), plan.series.by_year(key).iloc[-1]
            lines = lines.loc[: max(stated[series].named_years)]
            lag = -lines["difference"] * np.sign(lines["forecast"] - latest)
            if len(lag := lag[lag > NOTICEABLE * abs(latest)]):
                line = lines.loc[year := next((each for each in due if each in lag.index), lag.idxmax())]
                values = figure(line["forecast"], line["unit"]), figure(line["trend"], line["unit"])
                lags.setdefault((key, year, *values), []).append(scenario)
    for (key, year, value, trend_value), scenarios in lags.items():
        who = listing(map(names.scenario, scenarios))
        yield (
            f"{who} {'are' if len(scenarios) > 1 else 'is'} slower than the trend: the stated path has "
            f"{names.key(key)} at {value} in {year}, when the trend has reached {trend_value}."
        )
