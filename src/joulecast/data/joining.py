"""Joins several files, though they label their entities differently."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from joulecast.core.errors import InputError
from joulecast.core.panel import NO_ENTITY
from joulecast.core.words import listing, span
from joulecast.data.countries import country_of
from joulecast.data.finder.source import Source
from joulecast.data.names import fold, matches
from joulecast.data.observations import Observations
from joulecast.data.places import is_province, is_total

_BELOW_NATIONS = re.compile(
    r"(?<!member )\b(states?|provinces?|county|canton|kanton|uf|plant)\)", re.IGNORECASE
)


def join(sources: Sequence[Source], same_entity: Sequence[Sequence[str]]) -> tuple[Observations, list[str]]:
    """Returns all the files' observations, and a note on the labels that were matched."""
    parts = [source.observations for source in sources]
    if len(parts) == 1 and not same_entity:
        return parts[0], []
    new_names = _common_names(sources, same_entity)
    matched: dict[str, dict[str, None]] = {}
    for name in (name for part in parts for name in part.names("entity") if new_names[name] != name):
        matched.setdefault(new_names[name], {new_names[name]: None})[name] = None
    parts = _months_beside_years([part.with_entities_renamed(new_names) for part in parts])
    for index, source in enumerate(sources if len(parts) > 1 else ()):
        _refuse_empty_join(source.name, parts[index], Observations.joined(parts[:index] + parts[index + 1 :]))
    notes = [f"Matched as one entity: {'; '.join(map(' = '.join, matched.values()))}."] * bool(matched)
    return Observations.joined(parts).with_one_unit_each(), notes


def _months_beside_years(parts: Sequence[Observations]) -> list[Observations]:
    """Renames `Coal (TWh)` by month to the `Coal` that another file gives by year, if their units agree."""

    def forms(part: Observations) -> dict[str, tuple[str, str]]:
        first = part.lines.drop_duplicates("series")
        return {
            name: (fold(name.removesuffix(f"({unit})")), fold(unit, keep_case=True))
            for name, unit in zip(first["series"], first["unit"], strict=True)
        }

    by_month = [bool((part.cells["part"] > 0).all()) for part in parts]
    by_year = [part for part, monthly in zip(parts, by_month, strict=True) if not monthly]
    yearly = {name: form for part in by_year for name, form in forms(part).items()}
    named = {form: name for name, form in yearly.items()}

    def paired(part: Observations) -> Observations:
        names = {
            name: name if name in yearly else named.get(form, name) for name, form in forms(part).items()
        }
        return replace(part, lines=part.lines.assign(series=part.lines["series"].map(names)))

    return [
        paired(part) if monthly and yearly else part for part, monthly in zip(parts, by_month, strict=True)
    ]


def countries_in(source: Source) -> dict[str, str]:
    """Maps each entity to its country's code, if the file is one of countries. CA among states is none."""
    names = source.observations.names("entity")
    found = {name: code for name in names if (code := country_of(name))}
    doubtful = [name for name in found if is_province(name) or (name.isupper() and len(name) <= 3)]
    others = [name for name in names if name not in found and not is_total(name) and name != NO_ENTITY]
    provinces = sum(map(is_province, names))
    many_others = len(others) > max(len(found), 1) * (1 if len(doubtful) < len(found) / 2 else 0.4)
    wholes = sum(country_of(name) == "US" or is_total(name) for name in names) if provinces > 1 else 0
    only_provinces = provinces > 1 and provinces >= len(names) - wholes
    if _BELOW_NATIONS.search(source.entity_header) or many_others or only_provinces:
        found = {name: code for name, code in found.items() if name not in doubtful or code == "US"}
    uses = Counter(found.values())
    return {name: code for name, code in found.items() if uses[code] == 1}


def _common_names(sources: Sequence[Source], same_entity: Sequence[Sequence[str]]) -> dict[str, str]:
    """Gives one name to the entities that share a name, a code or a country.

    It is the first in `same_entity`, else a file's, and a name rather than a code.
    """
    labelled = []
    for source in sources:
        countries, codes = countries_in(source), source.observations.entity_codes
        for name in source.observations.names("entity"):
            # Numbers are no common ground: each office counts in its own way.
            lettered = [code for code in sorted(codes.get(name, ())) if not code.isdecimal()]
            labelled.append([name, *lettered, *([f"country:{countries[name]}"] if name in countries else [])])
    names = list(dict.fromkeys(labels[0] for labels in labelled))
    declared = [
        [*group, *(m[0] for label in group if len(m := matches(label, names)) == 1)] for group in same_entity
    ]
    common = _first_labels([*declared, *sorted(labelled, key=lambda labels: labels[0].isupper())])
    return {
        label: common[fold(label)] for label in (*names, *(label for group in same_entity for label in group))
    }


def _first_labels(groups: list[list[str]]) -> dict[str, str]:
    """Maps each folded label to the first label of the first group that it is linked to, at any remove."""
    first_group: dict[str, int] = {}
    for index, group in enumerate(groups):
        linked = {first_group[fold(label)] for label in group if fold(label) in first_group}
        target = min(linked, default=index)
        if len(linked) > 1:
            first_group = {label: target if at in linked else at for label, at in first_group.items()}
        first_group |= dict.fromkeys(map(fold, group), target)
    return {label: groups[index][0] for label, index in first_group.items()}


def _refuse_empty_join(name: str, file: Observations, others: Observations) -> None:
    if set(file.names("series")) & set(others.names("series")):
        return  # the same series for more entities or years
    entities, their_entities = file.names("entity"), others.names("entity")
    if not set(entities) & set(their_entities):
        if NO_ENTITY in (*entities, *their_entities):
            cure = "One file names no entity. Pass --entity, or set 'entity' beside its path in a study."
        else:
            cure = (
                "Say which labels are the same, as in --same-entity Germany=DE, or 'same_entity' in a study."
            )
        raise InputError(
            f"The files have no entity in common: {name} has {listing(entities, most=4)}; "
            f"the rest have {listing(their_entities, most=4)}. {cure}"
        )
    years, their_years = file.cells["year"], others.cells["year"]
    if len(years) and len(their_years) and not years.isin(their_years.unique()).any():
        raise InputError(
            f"The files have no year in common: {name} covers {span(years.min(), years.max())}, "
            f"the rest {span(their_years.min(), their_years.max())}. Download the same years from each."
        )
