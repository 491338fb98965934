"""What each scenario changes, in a short paragraph."""

from collections.abc import Iterator

import pandas as pd

from joulecast.core.words import chance, listing
from joulecast.index.forecaster import INDEX, INDEX_UNIT
from joulecast.report.numbers import change
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import Names, capitalised
from joulecast.studies.effects import Effect, Shift, moved_entities
from joulecast.studies.odds import TOGETHER
from joulecast.studies.spec import TREND

MOST_PARTS = 4
MOST_INDICATORS = 3
MOST_TARGETS = 6
NO_TARGET = "It reaches none of the targets"
WORTH_NAMING = 0.02  # of all that moves the same way


def effects(focus: Focus) -> dict[str, Effect]:
    """Returns each scenario's effect on the leading entity among those that it reaches."""
    found = {}
    for scenario, stated in focus.asked.scenarios.items():
        if stated and (entities := moved_entities(focus.outlook, scenario)):
            entity = focus.names.chosen or focus.first(pd.Series(entities))
            found[scenario] = Effect(focus.outlook, scenario, entity)
    return found


def paragraph(focus: Focus, effect: Effect) -> str:
    names = focus.names
    name = names.scenario(effect.scenario) + focus.whose(effect.entity)
    if effect.year is None:
        opening = f"{name} leaves the forecast as it is on past trends."
    else:
        opening = (
            f"{name} differs most from past trends in {effect.year}, when {'; '.join(_moves(names, effect))}."
        )
    return " ".join([opening, *_outcomes(focus, effect), *_odds(focus, effect)])


def missing_links(effect: Effect) -> Iterator[str]:
    """Tells the analyst, in the study's syntax, which link a scenario lacks to reach a target."""
    if judged := list(dict.fromkeys(each.series for each in effect.unlinked)):
        example = next((f"links: {{{name}: [{effect.stated[0]}]}}" for name in judged if name != INDEX), "")
        cure = f" If something should, add a link, as in {example}." * bool(example)
        yield f"Nothing leads from {listing(effect.stated)} to {listing(judged, last=' or ')}.{cure}"


def _higher_or_lower(names: Names, series: str, difference: float) -> str:
    return (
        f"{change(abs(difference), names.plan.series.unit(series))} {'higher' if difference > 0 else 'lower'}"
    )


def _moves(names: Names, effect: Effect) -> Iterator[str]:
    in_a_mix = {name for shift in effect.shifts for name in (shift.total, *shift.parts)}
    stated = [name for name in effect.stated if effect.then(name)]
    alone = [name for name in stated or filter(effect.then, effect.differences) if name not in in_a_mix]
    if alone:
        yield listing(
            (f"{names.series(n)} is {_higher_or_lower(names, n, effect.then(n))}" for n in alone), MOST_PARTS
        )
    yield from (_shift(names, shift) for shift in effect.shifts)


def _shift(names: Names, shift: Shift) -> str:
    unit = names.plan.series.unit(shift.total)

    def named(sign: int, sized: bool = True) -> str:
        parts = {name: sign * gap for name, gap in shift.parts.items() if sign * gap > 0}
        parts = {name: gap for name, gap in parts.items() if gap >= WORTH_NAMING * sum(parts.values())}
        sized = sized or len(parts) > 1
        return listing(
            (names.series(n) + f" ({change(gap, unit)})" * sized for n, gap in parts.items()), MOST_PARTS
        )

    if not shift.difference and named(1) and named(-1):
        swapped = change(sum(gap for gap in shift.parts.values() if gap > 0), unit)
        return f"{swapped} of {named(-1, False)} gives way to {named(1, False)}"
    sides = [f"{word} {named(sign)}" for sign, word in ((1, "more"), (-1, "less")) if named(sign)]
    total = f"{names.series(shift.total)} is {_higher_or_lower(names, shift.total, shift.difference)}"
    return f"{total}, with {', and '.join(sides)}"


def _outcomes(focus: Focus, effect: Effect) -> Iterator[str]:
    names = focus.names
    mentioned = {*effect.stated, *(n for each in effect.shifts for n in (each.total, *each.parts))}
    lead = focus.plan.study.target
    if lead and lead not in {*mentioned, effect.emissions} and effect.then(lead):
        yield capitalised(f"{names.series(lead)} is then {_higher_or_lower(names, lead, effect.then(lead))}.")
    if series := effect.emissions:
        (total, last), gap = effect.in_total(series), effect.then(series)
        then = f"then {_higher_or_lower(names, series, gap)}, and " * bool(gap and series not in mentioned)
        yield capitalised(
            f"{names.series(series)} is {then}{_higher_or_lower(names, series, total)} in total up to {last}."
        )
    if abs(gap := effect.then(INDEX) if focus.plan.index else 0) >= 0.0005:
        parts = list(effect.indicators.items())[:MOST_INDICATORS]
        sides = [
            f"{verb} by {listing(indicators)}"
            for verb, sign in (("raised", 1), ("lowered", -1))
            if (indicators := [names.indicators[name] for name, part in parts if sign * part > 0])
        ]
        moved = f"{change(abs(gap), INDEX_UNIT)} {'higher' if gap > 0 else 'lower'}"
        yield f"The index is then {moved}{': it is ' * bool(sides)}{', and '.join(sides)}."


def _odds(focus: Focus, effect: Effect) -> Iterator[str]:
    names, frame = focus.names, focus.outlook.targets
    unlinked = listing(dict.fromkeys(names.series(each.series) for each in effect.unlinked), last=" or ")
    missing = f"links {names.several(effect.stated)} to {unlinked}"
    if unlinked and len(effect.unlinked) == len(focus.targets):
        yield f"{NO_TARGET}: nothing {missing}."
        return
    is_open = (frame["entity"] == effect.entity) & (frame["status"] == "open") & (frame["target"] != TOGETHER)
    odds = {(line.target, line.scenario): chance(line.probability) for line in frame[is_open].itertuples()}
    moved, same = list[str](), list[str]()
    for name in focus.targets:
        before, now = odds.get((name, TREND)), odds.get((name, effect.scenario))
        if now and before in (None, now):
            same.append(f"{now} for '{name}'")
        elif now:
            moved.append(f"from {before} to {now} for '{name}'")
    series = dict.fromkeys(name for target in focus.asked.targets for name in target.names)
    if same and not moved and effect.year and series.keys().isdisjoint(effect.differences):
        judged = listing(map(names.series, series), last=" or ")
        yield f"{NO_TARGET}: other series make up for it, and leave {judged} unchanged."
    elif moved or same:
        stay = "stay at" if TREND in focus.asked.scenarios else "are"
        groups = {"go": moved, stay: same}
        sides = (f"{verb} {listing(each, MOST_TARGETS)}" for verb, each in groups.items() if each)
        yield f"The odds {'; they '.join(sides)}." + f" Nothing {missing}." * bool(unlinked)
