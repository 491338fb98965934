"""The levers that suit a study's series, from their kinds and their places in its graph."""

import math
from typing import Any

from joulecast.core import units
from joulecast.core.key import Key
from joulecast.index.forecaster import INDEX
from joulecast.report.numbers import figure
from joulecast.report.sections.naming import Names
from joulecast.studies.outlook import Outlook
from joulecast.studies.plan import Plan
from joulecast.studies.spec import TREND
from joulecast.system.structure import leaves_of, members, outermost

GROUPS = ("Fuels", "Wind and solar", "Demand", "New plant", "Electrification", "Drivers", "Indicators")
MOST_IN_A_GROUP = 5
ENERGY = ("generation", "amount")
SMALL = 0.01  # of its mix; a multiple of less than this would show nothing


def levers(outlook: Outlook, names: Names, entity: str) -> list[dict[str, Any]]:
    """Returns a lever for each series. Those with a `group` are on show; `forms` are the ways to state it."""
    plan, frame = outlook.plan, outlook.frame
    lines = frame[(frame["entity"] == entity) & (frame["scenario"] == TREND)].dropna(subset="forecast")
    trend = lines.drop_duplicates("series", keep="last").set_index("series")
    present = [name for name in names.titles if name in trend.index and name != INDEX]
    in_data = {name: place for place, name in enumerate(plan.dataset.table["series"].unique())}
    latest = {name: plan.series.by_year(Key(entity, name)).iloc[-1] for name in present}
    parts = plan.structure.parts
    totals = [total for total in outermost(parts) if total in present]
    mixes = {total: [name for name in leaves_of(parts, total) if name in present] for total in totals}
    power = _power(plan, present, mixes)
    switching = [name for name in present if _can_switch(plan, name, power)]

    found: list[dict[str, Any]] = []
    for name in sorted(present, key=lambda name: in_data.get(name, len(in_data))):
        total = next((total for total, leaves in mixes.items() if name in leaves), None)
        size, (low, high) = latest[total or name], plan.series.bounds[plan.series.rows[Key(entity, name)]]
        switches = name in switching
        group, form = _group_and_form(plan, name, switches, latest[name], size)
        if name == power and switching and form == "growth":  # a stated growth would leave no room for them
            form = "versus"
        forms = [form, *["switches"] * switches, "growth", "reaches", "versus", "adds", "at_most"]
        forms += ["ends"] * bool(low >= 0)
        found.append(
            {
                "name": name,
                "label": names.titles[name],
                "unit": plan.series.unit(name),
                "group": group,
                "forms": list(dict.fromkeys(forms)),
                "latest": latest[name],
                "latest_year": trend["origin"][name],
                "trend": trend["forecast"][name],
                "trend_year": trend["year"][name],
                "size": size,
                "is_linked": name in plan.structure.related,
                "states": [name, *([plan.plants[name].generation] if name in plan.plants else [])],
                "now": f"{figure(latest[name], plan.series.unit(name))} in {trend['origin'][name]}",
                "place": len(found),
                "is_growing": plan.series.kind(name).role == "growing",
                "low": low,
                "high": high,
                "others": [each for each in mixes.get(total or "", ()) if each != name],
                "power": power if switches else None,
            }
        )
    for group in GROUPS[:-2]:  # drivers and indicators were chosen one by one
        largest_first = sorted(
            (each for each in found if each["group"] == group), key=lambda each: -each["latest"]
        )
        for each in largest_first[MOST_IN_A_GROUP:]:
            each["group"] = ""
    return sorted(found, key=lambda each: (*GROUPS, "").index(each["group"]))


def _group_and_form(plan: Plan, name: str, can_switch: bool, latest: float, size: float) -> tuple[str, str]:
    """Returns a lever's group, if it has one, and the form of assumption that suits it best."""
    kind, structure = plan.series.kind(name), plan.structure
    usual = "growth" if latest > 0 and kind.measure not in ("share", "change", "balance") else "reaches"
    is_energy, is_part = kind.measure in ENERGY, any(name in parts for parts in structure.parts.values())
    is_driver = any(name in link.drivers for link in structure.links.values())
    with_capacity = {plant.generation for plant in plan.plants.values()}
    if name in structure.parts and not is_part and is_energy:
        return "Demand", usual
    if name not in (*structure.graph.worked_out - plan.plants.keys(), *structure.parts, *with_capacity):
        # Beside a mix, a source that is not in it would move nothing else.
        stands_alone = not structure.parts and (kind.use or kind.measure in ("generation", "capacity"))
        role = kind.role if is_part or is_driver or stands_alone or name in plan.plants else ""
        if kind.source == "technology":
            return "Electrification", usual
        if role == "growing" and (is_energy or kind.measure == "capacity"):
            return "Wind and solar", "versus" if is_energy and latest > SMALL * size else "reaches"
        if role == "flexible" and is_energy and latest > 0:
            return (
                ("Electrification", "switches") if can_switch and kind.source != "coal" else ("Fuels", "ends")
            )
        if role and kind.source in ("nuclear", "hydro") and is_energy:
            return "New plant", "adds"
        if is_driver and name not in structure.links:
            return "Drivers", usual
    return "Indicators" * bool(plan.index and name in plan.sources), usual


def _power(plan: Plan, present: list[str], mixes: dict[str, list[str]]) -> str | None:
    """Names the total of the power mix, or else the only series of generation that has no source."""
    kind = plan.series.kind
    for total, leaves in mixes.items():
        if any(kind(name).measure == "generation" for name in leaves):
            return total
    whole = [name for name in present if kind(name).measure == "generation" and not kind(name).source]
    return whole[0] if len(whole) == 1 else None


def _can_switch(plan: Plan, name: str, power: str | None) -> bool:
    """Tells whether it is a fuel that is burnt outside power stations, and has a unit of energy."""
    kind, parts = plan.series.kind(name), plan.structure.parts
    if not power or kind.role != "flexible" or kind.measure != "amount" or name in members(parts, power):
        return False
    return not math.isnan(units.factor_or_nan(plan.series.unit(name), plan.series.unit(power)))
