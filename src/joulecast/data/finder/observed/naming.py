"""Which of a table's labels name the entity, the series and the unit."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from joulecast.core.errors import unknown
from joulecast.data.countries import country_of
from joulecast.data.finder.cells.vocabulary import Role, bare_unit, power_of, role_of, unit_in
from joulecast.data.finder.roles.labels import HEADER, HEADINGS, Label, distinct
from joulecast.data.names import fold
from joulecast.data.places import is_place

SHEET, NOWHERE = "sheet", "none"  # further choices of `entity_column`
_WHOLE = re.compile(r"(?i:all)\b|(?i:(sub)?total|insgesamt|[소합]?계|[合总小]计|)( [a-z].*)?$")
_PACKED = (re.compile(r"(?P<place>.+?)( ?:| [-–]) (?P<name>.+)"), re.compile(r"(?P<name>.+) : (?P<place>.+)"))


@dataclass(frozen=True, eq=False)
class LineNames:
    """A text for each line of a table: "" where the labels give none."""

    entity: np.ndarray
    series: np.ndarray
    unit: np.ndarray
    scale: np.ndarray  # of the unit: `Millions`, or a power of ten
    entity_codes: dict[str, set[str]]
    series_codes: dict[str, set[str]]
    entity_source: str  # for people
    last_resort: str  # a name for the series, if the titles give none either


def name_lines(labels: list[Label], size: int, entity_column: str | None, exact: bool) -> LineNames:
    labels = labels if entity_column or exact else _with_plain_places(labels)
    entity = _chosen_entity(labels, entity_column) if entity_column else _guessed_entity(labels)
    last_resort = next((label.names[0] for label in labels if label.role is Role.VALUE), "")
    rest = [x for x in labels if x is not entity and x.role not in (Role.LAST_ACTUAL, Role.VALUE)]
    units = _unit_labels(rest)
    scales = sorted(filter(_is_scale, rest), key=lambda label: label.holds_codes)
    rest = [label for label in rest if label not in (*units, *scales)]
    about_entity = [label for label in rest if entity and _describes(label, entity)]
    rest = [label for label in rest if label not in about_entity]
    parts = _series_labels(rest, [label for label in (entity, *units[:1]) if label])

    parts = parts or _fallback_names(rest, units)
    series = _joined(parts, size)
    entities = entity.texts if entity else _blank(size)
    return LineNames(
        entity=entities,
        series=series,
        unit=_units(units, [*parts, *(label for label in rest if label not in parts)], size),
        scale=scales[0].texts if scales else _blank(size),
        entity_codes=_codes(entities, [label for label in about_entity if label.holds_codes]),
        series_codes=_codes(series, [label for label in rest if label not in parts and label.holds_codes]),
        entity_source=_source(entity) if entity else "",
        last_resort=last_resort,
    )


def _with_plain_places(labels: list[Label]) -> list[Label]:
    """Merges nested places: `All districts` beside `Wales` is Wales, and a shared name takes its parent's."""
    if not any(label.role is Role.ENTITY or label.holds_places for label in labels):
        return [part for label in labels for part in _places_apart(label)]
    places = [label for label in labels if label.role is Role.ENTITY and not label.holds_codes]
    for outer, inner in pairwise(places):
        inner_names, whole = inner.texts, inner.each(_WHOLE.match)
        parents = Counter(name for name, _ in set(zip(inner_names[~whole], outer.texts[~whole], strict=True)))
        shared = {name for name, seen in parents.items() if seen > 1}
        names = np.where(inner.each(shared.__contains__), inner_names + ", " + outer.texts, inner_names)
        both = Label.of(np.where(whole, outer.texts, names), inner.where, inner.header, str)
        crossed = 2 * len(shared) > len(parents) or any(map(country_of, shared))  # as Rural, or a partner
        if not crossed and len(both.names) == distinct([outer, inner]) > len(outer.names):
            return _with_plain_places([both if x is inner else x for x in labels if x is not outer])
    return labels


def _places_apart(label: Label) -> list[Label]:
    """Splits `Texas : coal`, `Homes : Texas` and `Chile - Coal (Mt)` into a place and a name."""
    for form in _PACKED:
        if 2 * sum(map(bool, map(form.fullmatch, label.examples))) > len(label.examples):
            found = [form.fullmatch(name) or {"place": "", "name": name} for name in label.names]
            places = replace(label, header="", role=Role.UNKNOWN).renamed(f["place"] for f in found)
            if places.holds_places and not places.holds_codes:
                return [places, replace(label, role=Role.SERIES).renamed(f["name"] for f in found)]
    return [label]


def _chosen_entity(labels: list[Label], wanted: str) -> Label | None:
    by_header = [label for label in labels if fold(wanted) == fold(label.header)]
    found = by_header or [label for label in labels if fold(wanted) == fold(label.where)]
    if found:  # of several header rows the top one, and of nested headings the inner one
        found = found if wanted == HEADER else found[::-1]
        return next((label for label in found if label.holds_places), found[0])
    if wanted in (SHEET, NOWHERE):
        return None
    choices = [label.header or label.where for label in labels]
    raise unknown("entity column", wanted, [*choices, SHEET, NOWHERE])


def _guessed_entity(labels: list[Label]) -> Label | None:
    """Returns the finest label that is called a place or holds places, and names before codes."""
    candidates = [label for label in labels if label.role is Role.ENTITY]
    plain = [label for label in labels if label.role in (Role.UNKNOWN, Role.CODE)]
    if not candidates:
        candidates = [label for label in plain if label.holds_places or _is_place_code(label.header)]
    elif candidates[0].varies:  # countries beside their regions
        candidates += [x for x in plain if len(x.names) > len(candidates[0].names) and x.holds_places]
    if not candidates:  # one column may say `Municipalities` of the next
        named = pairwise(label for label in labels if not label.holds_codes and label.where != HEADER)
        return next((x for kind, x in named if set(map(role_of, kind.examples)) == {Role.ENTITY}), None)
    if all(label.holds_codes for label in candidates):  # their names may stand under another header, or none
        candidates += [label for label in labels if _spells_out(label, candidates[0])]
    within_first = [label for label in candidates if distinct([candidates[0], label]) == len(label.names)]
    return max(within_first, key=lambda label: (len(label.names), not label.holds_codes))


def _spells_out(label: Label, codes: Label) -> bool:
    if label.role is not Role.UNKNOWN or label.where == HEADER or not any(map(is_place, label.examples)):
        return False
    return distinct([codes, label]) == len(codes.names) == len(label.names)


def _is_place_code(header: str) -> bool:
    name = header.casefold().replace("code", "").strip(" _()")
    return name.replace(" ", "") in ("iso", "iso2", "iso3") or role_of(name) is Role.ENTITY


def _unit_labels(labels: list[Label]) -> list[Label]:
    """Returns the labels that hold units, the most readable first."""
    units = [label for label in labels if label.role is Role.UNIT]
    several = sum(label.role is not Role.CODE or label.where == HEADER for label in labels) > 1
    several |= any(not label.varies and label.where != HEADER for label in labels)
    if several and all(label.where == HEADINGS for label in units):
        plain = [x for x in labels if x.role is Role.UNKNOWN or (x.role is Role.SERIES and x.holds_codes)]
        units += [label for label in plain if label.holds_units and not _is_scale(label)][-1:]
    return sorted(units, key=lambda label: (label.where == HEADINGS, label.holds_codes))


def _is_scale(label: Label) -> bool:
    worded = label.examples and all(power_of(name) is not None and name.isalpha() for name in label.examples)
    return label.where != HEADER and label.role in (Role.SCALE, Role.UNKNOWN if worded else None)


def _units(units: list[Label], naming: list[Label], size: int) -> np.ndarray:
    """Returns each line's own unit, else that in its name, else that of its heading."""
    found = _blank(size)
    in_columns = [label for label in units if label.where != HEADINGS][:1]
    for label in (*in_columns, *naming, *(label for label in units if label.where == HEADINGS)):
        found = np.where(found == "", label.each(bare_unit if label in units else unit_in, object), found)
    return found


def _describes(label: Label, entity: Label) -> bool:
    """Whether the label only says more about the entity: its code, its continent, its income group."""
    if label.role in (Role.SERIES, Role.DIMENSION) or label.where == HEADER != entity.where:
        return False
    if entity.varies:
        return label.varies and distinct([entity, label]) == len(entity.names)
    is_code = _is_place_code(label.header) or label.header.casefold().startswith(("code", "iso"))
    return not label.varies and (is_code or label.role is Role.ENTITY)


def _series_labels(labels: list[Label], others: list[Label]) -> list[Label]:
    """Returns the labels that make up a series' name. Codes and headings stay only where needed."""
    kept = [label for label in labels if _names_series(label) or label.varies]
    many = sum(not label.holds_codes and not label.merged for label in kept) > 4  # attributes, not one name
    spare = [
        x for x in reversed(kept) if x.holds_codes or x.where == HEADINGS or (many and not _names_series(x))
    ]
    for label in sorted(
        spare, key=lambda x: (x.role is not Role.CODE, x.where == HEADINGS, _names_series(x))
    ):
        without = [other for other in kept if other is not label]
        if _names_series(label):  # a code for the same thing as a name
            replaced = any(
                _names_series(x) and (x.where == HEADER) == (label.where == HEADER) for x in without
            )
        else:
            replaced = bool(without) or label.where == HEADINGS
        known = [
            x for x in others if x.role is not Role.UNIT or label.role is Role.CODE or not label.holds_codes
        ]
        if replaced and distinct([*known, *without]) == distinct([*known, *kept]):
            kept = without
    named = [label for label in kept if label.role in (Role.SERIES, Role.DIMENSION) and not label.holds_codes]
    plain = [label for label in kept if label.role is Role.UNKNOWN and label.where not in (HEADER, HEADINGS)]
    kept = [label for label in kept if label not in plain or not any(_echoes(label, x) for x in named)]
    return sorted(kept, key=lambda label: label.role is not Role.SERIES and not label.merged)


def _echoes(label: Label, other: Label) -> bool:
    """Whether a label only repeats another at more length, as `01. Coal` does `Coal`."""
    return all(name in longer for name, longer in zip(other.texts, label.texts, strict=True))


def _fallback_names(labels: list[Label], units: list[Label]) -> list[Label]:
    """Returns what names the series if nothing else does: unit codes that differ, or a constant text."""
    if units and units[0].varies and units[0].holds_codes:
        return units[:1]
    constant = [x for x in labels if not x.varies and x.names[0].strip("0123456789.") and not x.holds_places]
    return [label for label in constant if not label.holds_codes] or constant


def _names_series(label: Label) -> bool:
    return label.role is Role.SERIES or (label.where == HEADER and label.role is Role.UNKNOWN)


def _joined(labels: list[Label], size: int) -> np.ndarray:
    if len(labels) <= 1:
        return labels[0].texts if labels else _blank(size)
    lines = (dict.fromkeys(filter(None, parts)) for parts in zip(*(x.texts for x in labels), strict=True))
    return np.array([", ".join(parts).replace(", (", " (") for parts in lines], object)


def _codes(names: np.ndarray, labels: list[Label]) -> dict[str, set[str]]:
    """Returns the texts of `labels` that belong to one name alone, by name."""
    codes: dict[str, set[str]] = defaultdict(set)
    for label in labels:
        pairs = set(zip(label.texts, names, strict=True))
        owners = Counter(code for code, _ in pairs)
        for code, name in pairs:
            codes[name] |= {code} if code and owners[code] == 1 else set()
    return dict(codes)


def _source(label: Label) -> str:
    if label.where in (HEADER, HEADINGS):
        return f"the {label.where}"
    return f"column {label.where}" + (f" ({label.header})" if label.role is not Role.UNKNOWN else "")


def _blank(size: int) -> np.ndarray:
    return np.full(size, "", object)
