"""What was read: every series and country that can be chosen, the suspect values, and any open question."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from joulecast.app.web.plain import plain, plain_error
from joulecast.app.web.shelf import Document
from joulecast.app.web.tasks.study import (
    Basis,
    Written,
    basis_of,
    dataset_of,
    default_entity,
    entities_in,
    sources_of,
    spec_of,
    starter_for,
)
from joulecast.core.errors import InputError
from joulecast.core.key import NO_ENTITY, Key
from joulecast.core.kinds import MEASURES, SOURCES
from joulecast.core.panel import Panel
from joulecast.core.words import span
from joulecast.data.corrections import correction_for, finding
from joulecast.data.joining import join
from joulecast.data.names import split_bracket
from joulecast.data.spec import DataSpec
from joulecast.data.starter import short_names
from joulecast.report.numbers import figure
from joulecast.report.sections.naming import Names
from joulecast.studies.questions import Questions

MOST_CHOSEN = 40  # series that a new study starts with
MOST_SUSPECTS = 30
_CHOICES: Written = {"series": {}, "derived": {}, "only": (), "corrections": (), "kinds": {}, "stocks": {}}


def reading(folder: Path, document: Document) -> dict[str, Any]:
    """Returns as much as can be read. It holds a `study` if a new one has just got its first choices."""
    found: dict[str, Any] = {"series": [], "entities": [], "sources": SOURCES, "measures": MEASURES}
    try:
        _read_into(found, folder, document)
    except InputError as error:
        found["refusal"] = plain_error(error)
    return found


def _read_into(found: dict[str, Any], folder: Path, document: Document) -> None:
    written, guessed = document["study"], document.get("guessed")
    spec = spec_of(folder, written["data"])
    everything = join(sources_of(spec), spec.same_entity)[0]
    found["entities"] = entities = entities_in(everything)
    in_file = everything.names("series")
    shorts = {name: short for short, name in short_names(in_file).items()} if guessed else {}
    shorts |= {entry.name or short: short for short, entry in spec.series.items()}
    offered = {shorts.get(name, name): name for name in in_file}
    entries = _entries(offered, dict(everything.lines[["series", "unit"]].to_numpy()))
    found["series"] = [{"name": short, "entry": entry} for short, entry in entries.items()]

    is_new = bool(guessed and not spec.series)
    chosen = [each for each in spec.entities if each in entities]
    if guessed and not chosen and len(entities) > 1:
        chosen = [default_entity(everything)]
    in_use = chosen or entities or [NO_ENTITY]
    entity = document["view"]["entity"] if document["view"].get("entity") in in_use else in_use[0]
    unchosen = spec.model_copy(update=_CHOICES | {"entities": (entity,) if entities else ()})
    if is_new or (guessed and chosen and not spec.entities):
        series = _first_series(unchosen, entries) if is_new else written["data"]["series"]
        choices = {"series": series, "entities": chosen}
        found["study"] = written = written | {"data": written["data"] | choices}
    with suppress(InputError):  # a fault in a series that is not chosen stops only its preview
        preview = dataset_of(unchosen).panel
        for each in found["series"]:
            each |= _facts(preview, Key(entity, offered[each["name"]]))
    basis = basis_of(folder, document | {"study": written})
    found |= _as_chosen(basis, entity, found["series"])
    if guessed:
        found["notes"] += _assumed(written["data"], basis.written["data"])


def _assumed(stated: Written, used: Written) -> Iterator[str]:
    """Says what was added to the data of a study whose structure is guessed."""
    added = [each["unit"] for name, each in used["series"].items() if each != stated["series"][name]]
    if added:
        yield f"The table gives the power mix no unit. If it is not {added[0]}, correct the units."
    if any(each["unit"] == "Mt" for each in used["derived"].values()):
        yield "CO2 from power is worked out with typical factors for each fuel."


def _entries(offered: dict[str, str], units: dict[str, str]) -> dict[str, Written]:
    """Returns what `data.series` would hold for each series if ticked. Its label leaves out any unit."""
    halves = {name: split_bracket(name) for name in offered.values()}
    bare = {name: main for name, (main, unit) in halves.items() if unit and unit == units[name]}
    uses = Counter([*bare.values(), *halves])
    labels = {name: main for name, main in bare.items() if uses[main] == 1}
    return {
        short: {} if short == name else {"name": name, "label": labels.get(name, name)}
        for short, name in offered.items()
    }


def _first_series(spec: DataSpec, entries: dict[str, Written]) -> Written:
    """Returns the entries of the series that `joulecast init` would use."""
    stated = starter_for(dataset_of(spec))["data"]["series"].values()
    used = {each["name"] if isinstance(each, dict) else each for each in stated}
    shorts = [short for short, each in entries.items() if each.get("name", short) in used]
    return {short: entries[short] for short in shorts[:MOST_CHOSEN]}


def _as_chosen(basis: Basis, entity: str, offered: list[dict[str, Any]]) -> dict[str, Any]:
    plan, dataset = basis.fitted.plan, basis.dataset
    names, panel = Names(Questions(plan, plan.study)), plan.panel
    rows = {each["name"]: each for each in offered}
    inputs = (name for formula in plan.structure.formulas.values() for name in formula.names)
    needed = {*plan.structure.related, *inputs, plan.study.target, *(plan.sources if plan.index else ())}
    for name in panel.series_names:
        row = rows.setdefault(name, {"name": name})
        row |= _facts(panel, Key(entity, name)) | {
            "label": names.titles[name],
            "chosen": True,
            "needed": name in needed,
        }
        if name in dataset.formulas or name in plan.study.stocks:
            row["formula"] = str(plan.structure.formulas.get(name, ""))
    return {
        "series": sorted(rows.values(), key=lambda each: not each.get("chosen")),
        "entity": entity,
        "summary": plain(dataset.notes[0]),
        "notes": [plain(note, names.titles) for note in dataset.notes[1:]],
        "sums": [
            f"{names.titles[total]} is the sum of {names.several(parts)}."
            for total, parts in plan.parts.items()
        ],
        "suspects": [
            {
                "text": finding(each, names.title(each.key)),
                "correction": correction_for(each),
                "by_factor": each.kind == "step",
            }
            for each in dataset.suspects[:MOST_SUSPECTS]
        ],
    }


def _facts(panel: Panel, key: Key) -> dict[str, Any]:
    if key not in panel.rows:
        return {}
    values, kind, unit = panel.by_year(key), panel.kind(key.series), panel.unit(key.series)
    return {
        "unit": unit,
        "source": kind.source,
        "measure": kind.measure,
        "years": span(values.index[0], values.index[-1]),
        "latest": figure(values.iloc[-1], unit),
        "values": values.to_numpy(),
    }
