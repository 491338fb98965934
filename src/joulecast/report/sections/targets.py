"""The policy targets in words: their odds, and who is on track."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from joulecast.core.result import MOST_IN_ANSWER, Result, findings
from joulecast.core.topics import Topic
from joulecast.core.words import chance, count, listing
from joulecast.policy import targets
from joulecast.report.numbers import figure
from joulecast.report.sections.focus import FEWEST_IN_A_GROUP, MOST_LEADING, Focus
from joulecast.report.sections.gaps import gap_sentence
from joulecast.report.sections.naming import capitalised
from joulecast.report.sections.tracker import odds_grid, tracker_charts, tracker_table
from joulecast.report.sections.words import change_words, target_words
from joulecast.studies.odds import NO_VERDICT, ON_TRACK, TOGETHER, TOO_CLOSE
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import TREND

MOST_DETAILED = 10
MOST_LISTED = 15
NOTICEABLE = 0.025  # a difference in odds
NO_NEW_POLICY = (
    "The odds assume that past behaviour continues: they know of no new policy unless a scenario states it."
)


def targets_section(focus: Focus) -> Result:
    stated, doubts = focus.asked.targets, tuple(target_doubts(focus))
    unchecked = tuple(
        f"'{each.name}' is in {each.unit}, but the data give no unit to check that against. "
        "State the series' unit under data.series."
        for each in stated
        if each.unit and not targets.unit_of(each, focus.plan.series)
    )
    if focus.outlook.targets.empty:
        tables = {"targets": tracker_table(focus)} if len(focus.outlook.all_targets) else {}
        return Result(cautions=doubts, fixes=unchecked, tables=tables)
    answer = targets_answer(focus)
    each = (text for lines in _target_groups(focus)[:MOST_DETAILED] for text in _standing(focus, lines))
    return Result(
        answer=answer,
        odds=odds_grid(focus),
        findings=findings(Topic.TRACK, [*(text for text in each if text not in answer), _together(focus)]),
        cautions=(*doubts, NO_NEW_POLICY),
        fixes=unchecked,
        tables={"targets": tracker_table(focus)},
        charts=tuple(tracker_charts(focus)),
        assumptions=tuple(f"Target '{each.name}': {target_words(each, focus.names)}." for each in stated),
    )


def targets_answer(focus: Focus) -> tuple[str, ...]:
    """Gives the first target's odds, what moves them, who makes its gap, and the other targets."""
    if not (groups := _target_groups(focus)):
        return ()
    first, *others = groups
    named = _named_lines(focus, first)
    if named.empty:
        return tuple(_standing(focus, first))[:2] + tuple(_others(focus, others))
    line = named.iloc[0]
    scenario = _best_scenario(focus, line)
    group = [] if focus.names.chosen else list(_standing(focus, first))[1:]
    further = [scenario, gap_sentence(focus, line), *group[:1], *_others(focus, others), *group[1:2]]
    if len(focus.asked.scenarios) > 1 and line["status"] == "open" and not scenario:
        further.append(f"No scenario moves the odds of '{line['target']}' by more than a point or two.")
    return (_verdict_of_one(focus, line), *filter(None, further))[:MOST_IN_ANSWER]


def target_doubts(focus: Focus) -> Iterator[str]:
    lines = focus.outlook.all_targets.drop_duplicates(["entity", "target"])
    doubted = lines[lines["note"] != ""].groupby(["target", "status", "note"], sort=False)
    for (name, status, note), group in doubted:
        several = len(focus.plan.series.entities) > 1
        where = f" for {listing(map(focus.names.entity, group['entity']))}" * several
        state = f"no verdict{where}:" if status == NO_VERDICT else f"odds{where}, though"
        yield f"'{name}' has {state} {note}."


def goals(outlook: Outlook) -> pd.DataFrame:
    """Returns `entity, series, label, year, value` for the targets that can be drawn on a series' figure."""
    drawn = [each.name for each in outlook.asked.targets if not (each.per or each.is_budget)]
    lines = outlook.targets[outlook.targets["target"].isin(drawn)].drop_duplicates(["entity", "target"])
    lines = lines.rename(columns={"target": "label", "goal": "value"}).astype({"year": int, "value": float})
    return lines[["entity", "series", "label", "year", "value"]].dropna()


def _target_groups(focus: Focus) -> list[pd.DataFrame]:
    """Returns each target's standings. Like targets that are written entity by entity count as one."""
    lines, alike = focus.standings, dict[object, list[str]]()
    if focus.names.chosen is not None:
        lines = lines[lines["entity"] == focus.names.chosen]
    for each in focus.asked.targets:
        kind = (*each.names, each.due, each.is_budget) if each.entity else each.name
        alike.setdefault(kind, []).append(each.name)
    groups = []
    for names in alike.values():
        group = lines[lines["target"].isin(names)]
        groups += [group] if group["entity"].is_unique else [group[group["target"] == name] for name in names]
    return [group for group in groups if len(group)]


def _counted_members(focus: Focus, lines: pd.DataFrame) -> pd.DataFrame:
    """Returns the single entities' lines, if they are so many that they are counted and not named."""
    members = lines[lines["entity"].isin(focus.names.singles)]
    return members if len(members) >= FEWEST_IN_A_GROUP else members.iloc[:0]


def _named_lines(focus: Focus, lines: pd.DataFrame) -> pd.DataFrame:
    named = focus.leaders_first(lines)
    if len(_counted_members(focus, lines)):
        named = named[named["entity"].isin([*focus.names.shown, focus.total(lines["series"].iloc[0])])]
    return named.head(MOST_LEADING + 1)


def _standing(focus: Focus, lines: pd.DataFrame) -> Iterator[str]:
    named = _named_lines(focus, lines)
    yield from (_verdict_of_one(focus, line) for _, line in named.iterrows())
    if len(members := _counted_members(focus, lines)):
        yield capitalised("taken one by one, " * bool(len(named)) + _verdict_of_group(focus, members))
        yield _extremes(focus, members)
        yield from _by_name(focus, members)


def _by_name(focus: Focus, members: pd.DataFrame) -> Iterator[str]:
    groups = (
        f"{verdict}: {listing(map(focus.names.entity, entities), MOST_LISTED)}."
        for verdict in (ON_TRACK, TOO_CLOSE)
        if 0 < len(entities := members.loc[members["verdict"] == verdict, "entity"]) < len(members)
    )
    yield from filter(None, [" ".join(map(capitalised, groups))])


def _others(focus: Focus, groups: list[pd.DataFrame]) -> Iterator[str]:
    """Sums up all the targets after the first in one sentence."""
    if len(groups) == 1:
        yield next(_standing(focus, groups[0]))
    elif groups and len(lines := pd.concat([_named_lines(focus, group).head(1) for group in groups])) > 1:
        sizes = lines["verdict"].value_counts().items()
        text = listing(f"{size} {'is' if size == 1 else 'are'} {verdict}" for verdict, size in sizes)
        if lines["verdict"].nunique() == 1:
            text = f"all are {lines['verdict'].iloc[0]}"
        yield f"Of the {count(len(lines), 'other target')}, {text} {focus.names.under(focus.quoted)}."


def _together(focus: Focus) -> str:
    entity = focus.first(focus.outlook.targets["entity"])
    lines = focus.cases(entity, TOGETHER)
    alike = lines.groupby(lines["probability"].map(chance), sort=False)["scenario"]
    odds = listing(f"{each} {focus.names.under(*names)}" for each, names in alike)
    return f"{TOGETHER}{focus.whose(entity)} have odds of {odds}." * bool((lines["status"] == "open").any())


def _verdict_of_group(focus: Focus, members: pd.DataFrame) -> str:
    names, first, verdicts = focus.names, members.iloc[0], members["verdict"]
    good, close = int(verdicts.isin([ON_TRACK, "met"]).sum()), int((verdicts == TOO_CLOSE).sum())
    what = f"'{first['target']}'" if members["target"].nunique() == 1 else "their targets"
    share = names.share(good, len(members))
    if (members["status"] != "open").all():
        return f"{share} met {what} in {first['year']:.0f}."
    near = f", and {close:,} {'is' if close == 1 else 'are'} {TOO_CLOSE}" * bool(close)
    verb, under = "is" if good < 2 else "are", names.under(focus.quoted)
    return f"{share} {verb} on track for {what} in {first['year']:.0f} {under}{near}."


def _extremes(focus: Focus, members: pd.DataFrame) -> str:
    """Names the best and the worst placed. For an amount, the worst has the largest shortfall."""
    best, worst = members.iloc[0], members.iloc[-1]
    target = focus.targets[best["target"]]
    short = (members["goal"] - members["forecast"]) * (1 if target.is_floor else -1)
    verb = "has the least room" if worst["verdict"] in (ON_TRACK, "met") else "is furthest behind"
    if not target.per and focus.plan.series.kind(target.series).additive and short.max() > 0:
        worst, verb = members.loc[short.idxmax()], "falls short by most"
    return f"{_placed(focus, best, 'is best placed')}; {_placed(focus, worst, verb)}."


def _placed(focus: Focus, line: pd.Series, verb: str) -> str:
    unit, is_open, names = line["value_unit"], line["status"] == "open", focus.names
    text = f"{(names.heading if verb == 'is best placed' else names.entity)(line['entity'])} {verb}"
    if not np.isfinite(line["goal"]):
        return text + f", with odds of {chance(line['probability'])}" * is_open
    reached = f"{'a forecast of ' * is_open}{figure(line['forecast'], unit)}"
    return f"{text}, with {reached} against a goal of {figure(line['goal'], unit)}"


def _verdict_of_one(focus: Focus, line: pd.Series) -> str:
    name, against = focus.target_name(line), _against_goal(focus, line)
    if line["status"] != "open":
        so_far = focus.targets[line["target"]].peaks_by and line["status"] == "met"
        return f"{name} is {'met so far' if so_far else 'already ' + line['status']}: {against}."
    odds, under = chance(line["probability"]), focus.names.under(line["scenario"])
    return f"{name} is {line['verdict']} {under}, with odds of {odds}: {against}."


def _best_scenario(focus: Focus, line: pd.Series) -> str:
    """Names the scenario that raises the odds most or, if none does, the one that lowers them most."""
    lines = focus.cases(line["entity"], line["target"])
    if len(lines) == 1 or line["status"] != "open":
        return ""
    moves = lines["probability"] - line["probability"]
    if focus.scenario not in (None, TREND) and len(trend := lines[lines["scenario"] == TREND]):
        return f"On past trends the odds are {chance(trend['probability'].iloc[0])}."
    if moves.abs().max() < NOTICEABLE:
        return ""
    rises = moves.max() >= NOTICEABLE
    odds = lines["probability"].max() if rises else lines["probability"].min()
    under = focus.names.under(*lines.loc[lines["probability"] == odds, "scenario"])
    if not rises:
        return f"No scenario raises those odds, and {under} they fall to {chance(odds)}."
    return f"The odds {'are best' if len(lines) > 2 else 'are better'} {under}, at {chance(odds)}."


def _against_goal(focus: Focus, line: pd.Series) -> str:
    target, unit = focus.targets[line["target"]], line["value_unit"]
    outcome = "the forecast is" if line["status"] == "open" else "the outcome was"
    if target.peaks_by:
        year, is_open = line["likely_year"], line["status"] == "open"
        if not np.isfinite(year):
            return f"the goal is a peak by {target.due}, and it is more likely to go on rising"
        when = "the peak is expected in about" if is_open else "the highest value so far was in"
        peak = f", and {when} {year:.0f}" if is_open or year <= line["latest_year"] else ""
        return f"the goal is a peak by {target.due}{peak}"
    goal, reached = figure(line["goal"], unit), figure(line["forecast"], unit)
    if target.change is not None and (base := targets.base_of(target, line["goal"])):
        change = (line["forecast"] - base) / abs(base)
        return (
            f"the goal is {change_words(target)} from {target.base_year} to {target.due}, and "
            f"{outcome} a {'rise' if change > 0 else 'fall'} of {abs(change):.1%}, to {reached}"
        )
    when = f"in total over {target.base_year}-{target.due}" if target.is_budget else f"in {target.due}"
    return f"the goal is at {'least' if target.is_floor else 'most'} {goal} {when}, and {outcome} {reached}"
