"""The policy targets: their odds in words, and the tracker."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from joulecast.core.panel import Key, lines_of
from joulecast.core.result import Result
from joulecast.core.words import amount, chance, difference, listing
from joulecast.policy import targets
from joulecast.policy.spec import PolicyTarget
from joulecast.report.numbers import figure
from joulecast.report.sections.focus import FEWEST_IN_A_GROUP, MOST_LEADING, Focus
from joulecast.report.sections.naming import capitalised
from joulecast.report.sections.tracker import tracker_charts, tracker_table
from joulecast.report.sections.words import change_words, target_words
from joulecast.studies.odds import BESIDE, NO_VERDICT, TOGETHER
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import CONDITIONAL

MOST_TOLD = 3  # targets in the opening
MOST_DETAILED = 10
ON_TRACK = 0.5  # odds
NO_NEW_POLICY = (
    "The odds assume that past behaviour continues: they know of no new policy unless a scenario states it."
)


def targets_section(focus: Focus) -> Result:
    frame = focus.outlook.targets
    stated = {each.name: each for each in focus.asked.targets}
    if frame.empty:
        tables = {"targets": tracker_table(focus)} if len(focus.outlook.all_targets) else {}
        return Result(cautions=tuple(_doubts(focus)), tables=tables)
    told, detailed = list[str](), list[str]()
    for place, lines in enumerate(_families(focus)[:MOST_DETAILED]):
        sentences = list(_sentences(focus, lines, every_scenario=not place))
        room = len(sentences) if not place else int(place < MOST_TOLD)
        told, detailed = told + sentences[:room], detailed + sentences[room:]
    entity = focus.first(frame["entity"])
    own = frame[frame["entity"] == entity]
    for line in own[own["scenario"] == focus.quoted].head(MOST_DETAILED).itertuples():
        if line.target != TOGETHER and line.status == "open":
            detailed += _what_it_takes(focus, stated[line.target], own[own["target"] == line.target])
    if len(together := own[own["target"] == TOGETHER]) and together["status"].iloc[0] == "open":
        detailed.append(f"All targets together{_whose(focus, entity)} have {_odds(focus, together)}.")
    return Result(
        answer=tuple(told),
        details=tuple(detailed),
        cautions=(*_doubts(focus), NO_NEW_POLICY),
        tables={"targets": tracker_table(focus)},
        charts=tuple(tracker_charts(focus)),
        assumptions=tuple(
            f"Target '{each.name}': {target_words(each, focus.names)}." for each in stated.values()
        ),
    )


def _doubts(focus: Focus) -> Iterator[str]:
    lines = focus.outlook.all_targets.drop_duplicates(["entity", "target"])
    for (name, status, note), own in lines[lines["note"] != ""].groupby(
        ["target", "status", "note"], sort=False
    ):
        where = f" for {listing(map(focus.names.entity, own['entity']))}" * (
            len(focus.plan.series.entities) > 1
        )
        state = f"no verdict{where}:" if status == NO_VERDICT else f"odds{where}, though"
        yield f"'{name}' has {state} {note}."
    for target in focus.asked.targets:
        if target.unit and not targets.unit_of(target, focus.plan.series):
            yield (
                f"'{target.name}' is in {target.unit}, but the data give no unit to check that against. "
                "State the series' unit under data.series."
            )


def goals(outlook: Outlook) -> pd.DataFrame:
    """`entity, series, label, year, value` for the targets that can be drawn on a series' figure."""
    drawn = [each.name for each in outlook.asked.targets if not (each.per or each.is_budget)]
    lines = outlook.targets[outlook.targets["target"].isin(drawn)].drop_duplicates(["entity", "target"])
    lines = lines.rename(columns={"target": "label", "goal": "value"}).astype({"year": int, "value": float})
    return lines[["entity", "series", "label", "year", "value"]].dropna()


def _families(focus: Focus) -> list[pd.DataFrame]:
    """The standings of each target. Like targets that are written out entity by entity count as one."""
    lines, family = focus.standings, dict[str, object]()
    for each in focus.asked.targets:
        family[each.name] = (*each.names, each.due, each.is_budget) if each.entity else each.name
    numbers = {kind: number for number, kind in enumerate(dict.fromkeys(family.values()))}
    groups = [
        own for _, own in lines.groupby(lines["target"].map({n: numbers[k] for n, k in family.items()}))
    ]
    return [
        part
        for own in groups
        for part in ([own] if own["entity"].is_unique else [each for _, each in own.groupby("target")])
    ]


def _sentences(focus: Focus, lines: pd.DataFrame, every_scenario: bool) -> Iterator[str]:
    members = lines[lines["entity"].isin(focus.names.singles)]
    named = focus.leaders_first(lines)
    if len(members) >= FEWEST_IN_A_GROUP:
        yield _of_group(focus, members)
        named = named[named["entity"].isin([*focus.names.shown, focus.total(lines["series"].iloc[0])])]
    frame = focus.outlook.targets if every_scenario else lines
    for line in named.head(MOST_LEADING + 1).itertuples():
        yield _of_one(focus, frame[(frame["entity"] == line.entity) & (frame["target"] == line.target)])


def _of_group(focus: Focus, members: pd.DataFrame) -> str:
    names, best, worst = focus.names, members.iloc[0], members.iloc[-1]
    good, done = int((members["probability"] >= ON_TRACK).sum()), (members["status"] != "open").all()
    what = f"'{best['target']}'" if members["target"].nunique() == 1 else "their targets"
    state = f"met {what}" if done else f"{'is' if good < 2 else 'are'} on track for {what}"
    how = "" if done else f", with even odds or better {names.under(focus.quoted)}"
    frame = focus.outlook.targets.merge(members[["entity", "target"]])
    counts = (frame["probability"] >= ON_TRACK).groupby(frame["scenario"], sort=False).sum()
    others = listing(f"{number:,} {names.under(name)}" for name, number in counts.items() if number != good)
    last = "has the least room" if good == len(members) else "is furthest behind"
    return capitalised(
        f"{names.share(good, len(members))} {state} in {best['year']:.0f}{how}. "
        + f"The number is {others}. " * bool(others)
        + f"{_placed(focus, best, 'leads')} {_placed(focus, worst, last)}"
    )


def _placed(focus: Focus, line: pd.Series, verb: str) -> str:
    unit, is_open = line["value_unit"], line["status"] == "open"
    said = f"{focus.names.heading(line['entity'])} {verb}"
    said += f", with odds of {chance(line['probability'])}" * is_open
    if not np.isfinite(line["goal"]):
        return f"{said}: {_against_goal(focus, line)}."
    reached = f"{'a forecast of ' * is_open}{figure(line['forecast'], unit)}"
    return f"{said}: {reached}, against a goal of {figure(line['goal'], unit)}."


def _of_one(focus: Focus, lines: pd.DataFrame) -> str:
    """`lines` are those of one target and entity, under each scenario."""
    first = lines.iloc[0]
    name = f"'{first['target']}'{_whose(focus, first['entity'])}"
    if first["status"] != "open":
        so_far = _target(focus, first).peaks_by and first["status"] == "met"
        state = "met so far" if so_far else f"already {first['status']}"
        return f"{name} is {state}: {_against_goal(focus, first)}."
    under = f" {focus.names.under(first['scenario'])}" if any(focus.asked.scenarios.values()) else ""
    moved = lines.iloc[1:][(lines["basis"] == CONDITIONAL).iloc[1:] | (first["basis"] == CONDITIONAL)]
    others = f" The odds are {_by_scenario(focus, moved)}." if len(moved) else ""
    return f"{name} has odds of {chance(first['probability'])}{under}: {_against_goal(focus, first)}.{others}"


def _odds(focus: Focus, lines: pd.DataFrame) -> str:
    return f"odds of {_by_scenario(focus, lines) if len(lines) > 1 else chance(lines['probability'].iloc[0])}"


def _by_scenario(focus: Focus, lines: pd.DataFrame) -> str:
    alike = lines.groupby(lines["probability"].map(chance), sort=False)["scenario"]
    return listing(f"{odds} {focus.names.under(*names)}" for odds, names in alike)


def _whose(focus: Focus, entity: str) -> str:
    return focus.names.where(entity) if len(focus.plan.history.entities) > 1 else ""


def _target(focus: Focus, line: pd.Series) -> PolicyTarget:
    return next(each for each in focus.asked.targets if each.name == line["target"])


def _against_goal(focus: Focus, line: pd.Series) -> str:
    target, unit = _target(focus, line), line["value_unit"]
    outcome = "the forecast is" if line["status"] == "open" else "the outcome was"
    if target.peaks_by:
        return f"the goal is a peak by {target.due}{_peak(focus, target, line)}"
    goal, reached = figure(line["goal"], unit), figure(line["forecast"], unit)
    if target.change is not None and (base := targets.base_of(target, line["goal"])):
        change = (line["forecast"] - base) / abs(base)
        return (
            f"the goal is {change_words(target)} from {target.base_year} to {target.due}, and "
            f"{outcome} a {'rise' if change > 0 else 'fall'} of {abs(change):.1%}, to {reached}"
        )
    when = f"in total over {target.base_year}-{target.due}" if target.is_budget else f"in {target.due}"
    return f"the goal is at {'least' if target.is_floor else 'most'} {goal} {when}, and {outcome} {reached}"


def _peak(focus: Focus, target: PolicyTarget, line: pd.Series) -> str:
    frame, history = focus.outlook.frame, focus.plan.series

    def path(series: str) -> pd.Series:
        key = Key(line["entity"], series)
        ahead = lines_of(frame, key).set_index(["scenario", "year"])["forecast"]
        known = line["status"] != "open"
        return history.by_year(key) if known else pd.concat([history.by_year(key), ahead[line["scenario"]]])

    values = (path(target.series) / (path(target.per) if target.per else 1)).dropna()
    year, top = values.idxmax(), figure(values.max(), line["value_unit"])
    if year <= line["latest_year"]:
        return f", and the highest value so far is {top}, in {year}"
    return (
        f", and the forecast {'is still rising' if year == values.index[-1] else 'peaks'} in {year}, at {top}"
    )


def _what_it_takes(focus: Focus, target: PolicyTarget, lines: pd.DataFrame) -> Iterator[str]:
    first, names = lines.iloc[0], focus.names
    name, unit = f"'{target.name}'{_whose(focus, first['entity'])}", first["value_unit"]
    needed, recent, sentences = first["needed_per_year"], first["recent_per_year"], []
    if target.is_budget and np.isfinite(needed + recent):
        sentences.append(
            f"{name} {'takes' if target.is_floor else 'leaves'} {amount(needed, unit, 3)} a year, against "
            f"{amount(recent, unit, 3)} in {first['latest_year']:.0f}."
        )
    elif np.isfinite(needed + recent):
        verb = "takes" if (needed > 0) == target.is_floor else "allows"
        sentences.append(
            f"{name} {verb} {_pace(needed, unit)} a year after {first['latest_year']:.0f}; "
            f"the recent pace is {_pace(recent, unit)} a year."
        )
    if np.isfinite(rate := first["break_even"]):
        varies = lines["break_even"].round(1).nunique(dropna=False) > 1
        levers = [first["lever"]] if first["lever"] in names.labels else first["lever"].split(BESIDE)
        seen = (
            100
            * pd.concat([focus.plan.series.by_year(Key(first["entity"], n)) for n in levers], axis=1)
            .sum(axis=1)
            .pct_change()
        )
        unseen = rate < seen.min() - 0.05 or rate > seen.max() + 0.05
        way, wanted = "growing" if rate >= 0 else "falling", "even" if target.odds == "50%" else target.odds
        sentences.append(
            f"{'Its odds' if sentences else 'The odds of ' + name} would be {wanted} with "
            f"{names.several(levers)} {way} by {abs(rate):.1f}% a year"
            f"{', a rate that it has never had' * bool(unseen)}"
            f"{f', and all else {names.under(focus.quoted)}' * varies}."
        )
    yield from [" ".join(sentences)] if sentences else []


def _pace(change: float, unit: str) -> str:
    return f"a {'rise' if change > 0 else 'fall'} of {difference(abs(change), unit, 3)}"
