"""The outlook under the scenario on show: the report's first screen for one entity, and its levers."""

from pathlib import Path
from typing import Any

from joulecast.app.web.plain import plain_error
from joulecast.app.web.shelf import Document
from joulecast.app.web.tasks.levers import levers
from joulecast.app.web.tasks.shown import chart
from joulecast.app.web.tasks.study import Basis, basis_of
from joulecast.core.charts import Fan
from joulecast.core.errors import InputError
from joulecast.core.key import Key
from joulecast.core.periods import NOUNS
from joulecast.core.words import listing
from joulecast.index.forecaster import INDEX
from joulecast.report.first_screen import FirstScreen
from joulecast.report.sections.capacity import capacity_section
from joulecast.report.sections.focus import Focus
from joulecast.report.sections.naming import Names
from joulecast.report.sections.periods import period_fans
from joulecast.report.sections.scenarios import legend_name
from joulecast.report.sections.words import assumption_words
from joulecast.studies.monthly.of_years import years_by_period
from joulecast.studies.outlook import Outlook
from joulecast.studies.spec import TREND


def answer(folder: Path, document: Document) -> dict[str, Any]:
    """Returns what the outlook shows. With a `refusal` it shows the trend, so that the levers can mend it."""
    basis, view = basis_of(folder, document), document["view"]
    asked, left_out = basis.questions(document["study"])
    suggested = {key: value for key, value in basis.suggested.items() if key not in document["study"]}
    scenario = view["scenario"] if view.get("scenario") in asked["scenarios"] else TREND
    if not view.get("compare"):
        asked["scenarios"] = {name: each for name, each in asked["scenarios"].items() if name == scenario}
    refusal = None
    try:
        outlook = basis.fitted.what_if(asked, break_even=False)
    except InputError as error:
        outlook, scenario = basis.fitted.what_if(), TREND
        refusal = plain_error(error, Names(outlook.asked).titles)
    found = _shown(basis, outlook, scenario, view)
    if left_out:
        found["cautions"].insert(
            0, f"These data have no {listing(left_out)}, so what names that is left out."
        )
    return found | {"refusal": refusal, "suggested": suggested}


def needs(folder: Path, document: Document, entity: str, scenario: str, target: str) -> dict[str, Any]:
    """Says what one target would take, and what decides it. The search is slow, so no slider waits for it."""
    basis = basis_of(folder, document)
    asked = basis.questions(document["study"])[0]
    asked["scenarios"] = {name: each for name, each in asked["scenarios"].items() if name == scenario}
    asked["policy_targets"] = [each for each in asked["policy_targets"] if each["name"] == target]
    screen = FirstScreen(basis.fitted.what_if(asked), entity, scenario=scenario)
    said = [screen.needs(target, scenario), screen.when(target, scenario), *screen.uncertainty.on()]
    return {"said": list(filter(None, said)), "chart": chart(next(iter(screen.uncertainty.charts), None))}


def _shown(basis: Basis, outlook: Outlook, scenario: str, view: dict[str, Any]) -> dict[str, Any]:
    plan, names = outlook.plan, Names(outlook.asked)
    entities = list(plan.series.entities)
    entity = next(each for each in (view.get("entity"), *plan.study.show, *entities) if each in entities)
    entity_levers = levers(outlook, names, entity)
    series_names = [each["name"] for each in entity_levers]
    wanted = view["series"] if view.get("series") in series_names else None
    screen = FirstScreen(outlook, entity, wanted, scenario)
    series = screen.lead and screen.lead.series
    by_period = _by_period(outlook, names, screen.lead, scenario) if view.get("by") == "period" else None
    mixes = screen.mixes
    in_order = [scenario, *(mixes if view.get("compare") else ())]
    stated = outlook.asked.assumptions.get(scenario, {})
    found = {
        "entity": entity,
        "chosen": entities,
        "entities": sorted({*entities, *basis.all_entities}),
        "scenario": scenario,
        "horizon": outlook.asked.horizon.last_year(plan.lead.last_year),
        "levers": entity_levers,
        "series": series,
        "periods": _periods(outlook, screen.lead),
        "assumptions": {n: assumption_words(each, plan.series.unit(n), names) for n, each in stated.items()},
        "answer": screen.answer,
        "change": screen.changes.get(scenario),
        "cautions": list(screen.cautions),
        "fan": chart(by_period or screen.fan),
        "mixes": [chart(mixes[name]) for name in dict.fromkeys(in_order) if name in mixes],
        "odds": screen.odds,
    }
    if view.get("building"):  # only on request, as it would slow every slider
        built = capacity_section(Focus(outlook, Names(outlook.asked, entity), scenario))
        found["building"] = [*built.on(), *built.details, *built.cautions]
    if plan.index:
        index = {"answer": screen.index_answer, "odds": screen.index_odds}
        found["index"] = index | {"fan": chart(screen.index_fan), "name": INDEX}
    return found


def _periods(outlook: Outlook, key: Key | None) -> str | None:
    """Returns `months` or `quarters` if the series has them."""
    months = outlook.plan.history.months
    per_year = int(months.per_year[months.rows[key]]) if key in months.rows else 0
    return f"{NOUNS[per_year]}s" if per_year in (12, 4) else None


def _by_period(outlook: Outlook, names: Names, key: Key | None, scenario: str) -> Fan | None:
    plan = outlook.plan
    for each in years_by_period(plan.history, outlook.table, plan.structure.parts):
        if key and key in each.history.rows:
            legends = {name: legend_name(names, name) for name in each.frame["scenario"].unique()}
            frame = each.frame.sort_values("scenario", key=lambda column: column != scenario, kind="stable")
            return period_fans(frame, each.history.take([key]), each.per_year, names, legends).fan(key)
    return None
