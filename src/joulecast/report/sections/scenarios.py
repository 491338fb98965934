"""What each scenario assumes, and how the series hang together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from joulecast.core.grouping import grouped
from joulecast.core.result import Result
from joulecast.core.words import count, listing
from joulecast.report.numbers import change, figure
from joulecast.report.sections.naming import Names, capitalised
from joulecast.report.sections.words import assumption_words
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import TREND
from joulecast.system.layout import adding_up
from joulecast.system.outcomes import Miss, MovedTotal

MOST_NAMED = 3
MATERIAL = 0.01  # of a total's latest value


def scenarios_section(outlook: Outlook, names: Names) -> Result:
    plan = outlook.plan
    found = [
        f"{names.series(n)} is the sum of {names.several(parts)}" for n, parts in plan.found_totals.items()
    ]
    return Result(
        details=(f"In every year, {'; '.join(found)}. The forecasts add up too.",) if found else (),
        data_notes=("Totals were found in the data; find_totals=false turns this off.",) if found else (),
        cautions=scenario_cautions(outlook, names),
        assumptions=tuple(_assumptions(names)) if any(names.asked.scenarios.values()) or plan.drivers else (),
    )


def scenario_cautions(outlook: Outlook, names: Names) -> tuple[str, ...]:
    by_scenario = {
        name: [
            *_replaced(names, name),
            *_moved(names, outlook.moved_totals[name]),
            *_missed(names, outlook.missed_goals[name]),
        ]
        for name in names.asked.scenarios
    }
    return (*under_scenarios(names, by_scenario), *_unreconciled(names), *map(capitalised, _unsummed(names)))


def under_scenarios(names: Names, cautions: Mapping[str, Iterable[str]]) -> list[str]:
    """Gives each caution once, with its scenarios unless it holds under all."""
    holds = grouped((caution, scenario) for scenario, texts in cautions.items() for caution in texts)
    return [
        capitalised(caution if len(scenarios) == len(cautions) else f"{names.under(*scenarios)}: {caution}")
        for caution, scenarios in holds.items()
    ]


def legend_name(names: Names, scenario: str) -> str:
    """Names a scenario in a legend, and says that it is one, as a figure may lose its caption."""
    if not any(names.asked.scenarios.values()):
        return "Forecast"
    return f"{names.scenarios[scenario]} ({'scenario' if names.asked.scenarios[scenario] else 'forecast'})"


def bases(names: Names) -> str:
    """Says, for a figure's caption, what is forecast and what is assumed."""
    plan = names.plan
    if not any(names.asked.scenarios.values()):
        return "The drivers are forecast too." if plan.drivers else ""
    trend = "The trend is forecast from the past alone. " * (TREND in names.asked.scenarios)
    return f"{trend}A scenario holds only if its assumptions do."


def _assumptions(names: Names) -> Iterator[str]:
    plan = names.plan
    for name, given in names.asked.scenarios.items():
        if given is None:
            yield "The trend assumes nothing: every series is forecast from the past."
            continue
        stated = names.asked.assumptions.get(name, {})
        parts = [
            f"{names.series(series)} {assumption_words(each, plan.series.unit(series), names)}"
            for series, each in stated.items()
        ]
        if from_file := [series for series in given.entities if series not in stated]:
            parts.append(f"{names.several(from_file)} as in the data's rows after the target's last year")
        yield f"Scenario {names.scenario(name)}: {'; '.join(parts)}."
    if any(names.asked.scenarios.values()):
        yield "A series that a scenario leaves out moves only along a formula, a total, a region or a link."


def _replaced(names: Names, scenario: str) -> Iterator[str]:
    plan = names.plan
    in_file = names.asked.future_rows.entities if names.asked.future_rows else {}
    if drivers := [name for name in names.asked.assumptions.get(scenario, {}) if name in in_file]:
        yield (
            f"The data's values of {names.several(drivers)} after {plan.subject.last_year}, the target's "
            "last year, are replaced by what the scenario states."
        )


def _moved(names: Names, totals: Sequence[MovedTotal]) -> Iterator[str]:
    history = names.plan.history
    totals = [
        each for each in totals if abs(each.largest) >= MATERIAL * abs(history.by_year(each.key).iloc[-1])
    ]
    for each in totals[:MOST_NAMED]:
        size = change(abs(each.largest), names.plan.history.unit(each.key.series))
        yield (
            f"From {each.first_year} no part of {names.key(each.key)} is left to take up the change, so "
            f"the total is up to {size} {'above' if each.largest > 0 else 'below'} its own forecast."
        )
    if len(totals) > MOST_NAMED:
        yield f"So it is for {count(len(totals) - MOST_NAMED, 'more total')}."


def _missed(names: Names, misses: Sequence[Miss]) -> Iterator[str]:
    for each in misses[:MOST_NAMED]:
        goal, reached = (
            figure(value, names.plan.series.unit(each.key.series)) for value in (each.goal, each.reached)
        )
        yield (
            f"{names.key(each.key)} comes to {reached} in {each.year}, and not the {goal} that is stated: "
            "dams, reactors and plant that is built stay, unless the scenario says that they give way."
        )
    if len(misses) > MOST_NAMED:
        yield f"So it is for {count(len(misses) - MOST_NAMED, 'more goal')}."


def _unreconciled(names: Names) -> Iterator[str]:
    plan = names.plan
    for total, parts in plan.structure.parts.items():
        with_total = set(plan.history.select([total]).entities)
        if left := sorted(with_total - set(adding_up(plan.history, total, parts))):
            yield (
                f"Not reconciled for {listing(left)}: "
                f"parts of {names.series(total)} are missing or do not add up."
            )


def _unsummed(names: Names) -> Iterator[str]:
    plan = names.plan
    for key, share in list(plan.regions.mismatched.items())[:MOST_NAMED]:
        yield f"{names.key(key)} is forecast on its own: its members add up to {share:.0%} of it."
    for key, years in list(plan.regions.disjoint.items())[:MOST_NAMED]:
        yield f"{names.key(key)} is not summed. {years}."
    for key, lacking in list(plan.regions.incomplete.items())[:MOST_NAMED]:
        yield f"{names.key(key)} is not summed, as there are no figures for {listing(lacking, MOST_NAMED)}."
