"""What a target would take, when it would be met, and which uncertainty decides it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from joulecast.core.charts import Tornado
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table, findings
from joulecast.core.topics import Topic
from joulecast.core.words import chance, listing, number
from joulecast.policy.fields import fraction
from joulecast.report.numbers import change, figure
from joulecast.report.sections.focus import Focus, same_case
from joulecast.report.sections.naming import capitalised
from joulecast.studies.building import at_break_even
from joulecast.studies.odds import YEARS
from joulecast.studies.uncertainty import uncertainty

MOST_TARGETS = 10
MOST_TORNADOES = 2
MOST_BARS = 8
MOST_ENTITIES = 100  # for which a run draws the paths again, to rank them
ALMOST_NOTHING = 0.001  # of the latest value
NOTICEABLE = 0.05  # a difference in odds


def needs_section(focus: Focus) -> Result:
    lines = _open_targets(focus)
    needs = findings(Topic.NEEDS, (what_it_takes(focus, line) for line in lines))
    return Result(findings=needs + findings(Topic.WHEN, (when(focus, line) for line in lines)))


def _open_targets(focus: Focus) -> list[pd.Series]:
    """Returns the quoted line of each open target, for the entity that leads it."""
    lines = focus.standings[focus.standings["status"] == "open"]
    each = (group for name in focus.targets if len(group := lines[lines["target"] == name]))
    leading = [group[group["entity"] == focus.first(group["entity"])].iloc[0] for group in each]
    wanted = [line for line in leading if line["entity"] in focus.entities]
    return (wanted or leading)[:MOST_TARGETS]


def what_it_takes(focus: Focus, line: pd.Series) -> str:
    pace = _pace(focus, line)
    subject = "It" if pace else focus.target_name(line)
    return " ".join(filter(None, [pace, *_break_even(focus, line, subject)]))


def _pace(focus: Focus, line: pd.Series) -> str:
    target, name, unit = focus.targets[line["target"]], focus.target_name(line), line["value_unit"]
    needed, recent, year = line["needed_per_year"], line["recent_per_year"], line["latest_year"]
    if not np.isfinite(needed + recent):
        return ""
    if target.is_budget:
        verb = "takes" if target.is_floor else "allows"
        return f"{name} {verb} {change(needed, unit)} a year, against {change(recent, unit)} in {year:.0f}."
    first, second = (f"a {'rise' if n > 0 else 'fall'} of {change(abs(n), unit)}" for n in (needed, recent))
    verb = "takes" if (needed > 0) == target.is_floor else "allows"
    return f"{name} {verb} {first} a year after {year:.0f}; the recent pace is {second} a year."


def _break_even(focus: Focus, line: pd.Series, subject: str) -> Iterator[str]:
    target, names, history = focus.targets[line["target"]], focus.names, focus.plan.series
    if not line["lever"]:
        return
    levers, rate = focus.outlook.break_evens.levers_of(target), line["break_even"]
    wanted = "even odds" if fraction(target.odds) == 0.5 else f"odds of {target.odds}"
    already = bool(line["probability"] > fraction(target.odds))
    if not np.isfinite(rate):
        how = "keeps {} or better at any" if already else "would not get {} from any"
        yield f"{subject} {how.format(wanted)} steady rate of change in {names.several(levers)} alone."
        return
    found = at_break_even(focus.outlook, target, line["entity"], line["scenario"], rate / 100)
    past = pd.concat([history.by_year(Key(line["entity"], name)) for name in levers], axis=1).sum(axis=1)
    seen, units = 100 * past.pct_change(), {history.unit(name) for name in levers}
    level = figure(line["break_even_level"], min(units)) + " together" * (len(levers) > 1)
    level = "almost nothing" if line["break_even_level"] < ALMOST_NOTHING * past.iloc[-1] else level
    yield (
        f"{subject} would {'still ' * already}{'be met' if found.certain else f'have {wanted}'} with "
        f"{names.several(levers)} {'growing' if rate >= 0 else 'falling'} by {abs(rate):.1f}% a year"
        + f", to {level} in {target.due}" * (len(units) == 1)
        + f", and all else as {names.under(line['scenario'])}" * (len(focus.asked.scenarios) > 1)
        + "."
    )
    if rate < seen.min() - 0.05 or rate > seen.max() + 0.05:
        slower = 0 <= rate < seen.min() or seen.max() < rate < 0
        yield f"That is {'slower' if slower else 'faster'} than in any past year."
    paces = (
        f"{number(built, 2)} GW a year for {names.series(series)} (the record is {number(record, 2)})"
        for series, built, record in found.plants
    )
    yield f"It means building {listing(paces)}." * bool(found.plants)


def when(focus: Focus, line: pd.Series) -> str:
    target, names = focus.targets[line["target"]], focus.names
    year, early, late = line[list(YEARS)]
    last = max(focus.asked.horizon.last_year(int(line["latest_year"])), focus.asked.due)
    under, name = capitalised(names.under(line["scenario"])), focus.target_name(line)
    event = "be used up" if target.total_at_most is not None else "be met"
    subject, event = (f"the peak for {name}", "come") if target.peaks_by else (name, event)
    if year <= line["latest_year"] and not target.is_budget:
        been = f"was in {year:.0f}" if target.peaks_by else f"has been at its goal since {year:.0f}"
        return capitalised(f"{subject} {'most likely ' * bool(target.peaks_by)}{been}.")
    if np.isfinite(year):
        end = f"{late:.0f}" if np.isfinite(late) else f"after {last}"
        text = f"would {event} in about {year:.0f}"
        text += f", with an 80% range of {early:.0f} to {end}" if early != late else ""
    else:
        text = f"would probably not {event} by {last}, where the forecast ends"
        text += f"; there is one chance in ten of {early:.0f} or sooner" if np.isfinite(early) else ""
    cases = focus.cases(line["entity"], line["target"])
    others = cases[cases["likely_year"].fillna(np.inf) != (year if np.isfinite(year) else np.inf)]
    years = listing(
        f"{f'{each:.0f}' if np.isfinite(each) else f'after {last}'} {names.under(*scenarios)}"
        for each, scenarios in others.groupby("likely_year", dropna=False)["scenario"]
    )
    return f"{under}, {subject} {text}." + f" The likely year is {years}." * bool(years)


def uncertainty_section(focus: Focus) -> Result:
    if not (lines := _open_targets(focus)):
        return Result()
    whole = focus.names.chosen is None and focus.outlook.targets["entity"].nunique() <= MOST_ENTITIES
    frame = uncertainty(focus.outlook, None if whole else {line["entity"] for line in lines})
    if frame.empty:
        return Result()
    frame, texts, charts = focus.leaders_first(frame), [], []
    for line in lines:
        case = same_case(frame, line)
        if (case["odds_if_high"] - case["odds_if_low"]).abs().max() >= NOTICEABLE:
            top = case.iloc[0]
            texts.append(
                f"The odds of {focus.target_name(line)} turn most on {focus.names.series(top['series'])}: "
                f"they are {chance(top['odds_if_low'])} if that comes out low, "
                f"and {chance(top['odds_if_high'])} if high."
            )
            charts += [_tornado(focus, line, case)] * (len(case) > 1)
    notes = [
        "Low and high are the fifth of the simulated futures in which the series is lowest, and highest."
    ]
    notes += ["Of so many entities only the leading ones are ranked."] * (not whole)
    table = Table(
        frame,
        "The odds if a series comes out low or high",
        notes=tuple(notes),
        odds=tuple(frame.columns[-2:]),
    )
    return Result(
        findings=findings(Topic.UNCERTAINTY, texts),
        tables={"uncertainty": table},
        charts=tuple(charts[:MOST_TORNADOES]),
    )


def _tornado(focus: Focus, line: pd.Series, lines: pd.DataFrame) -> Tornado:
    odds = 100 * lines.head(MOST_BARS).set_index("series")[["odds_if_low", "odds_if_high"]]
    return Tornado(
        name=f"uncertainty {line['target']}",
        title=f"What decides {focus.target_name(line)}",
        caption=f"The odds are {chance(line['probability'])} {focus.names.under(line['scenario'])}. Each bar "
        "runs from there to the odds in the fifth of the futures in which that series is lowest, or highest.",
        y_label="% odds",
        frame=odds.set_axis(["If it is low", "If it is high"], axis=1).rename(index=focus.names.titles),
        base=100 * line["probability"],
        topic=Topic.UNCERTAINTY,
    )
