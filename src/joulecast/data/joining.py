"""Several files as one, though they label their entities differently."""

from __future__ import annotations

from collections.abc import Sequence

from joulecast.core.errors import InputError
from joulecast.core.panel import NO_ENTITY
from joulecast.core.words import listing, span
from joulecast.data.finder.source import Source
from joulecast.data.names import fold, matches
from joulecast.data.observations import Observations


def join(sources: Sequence[Source], same_entity: Sequence[Sequence[str]]) -> Observations:
    parts = [source.observations for source in sources]
    if len(parts) > 1 or same_entity:
        parts = _with_common_names(parts, same_entity)
    if len(parts) > 1:
        for index, source in enumerate(sources):
            _refuse_empty_join(
                source.name, parts[index], Observations.joined(parts[:index] + parts[index + 1 :])
            )
        return Observations.joined(parts).with_one_unit_each()
    return parts[0]


def _with_common_names(parts: list[Observations], same_entity: Sequence[Sequence[str]]) -> list[Observations]:
    """Entities that share a name or a code take one name: the first in `same_entity`, else a file's."""
    # Numbers are no common ground: each office counts in its own way.
    labelled = [
        [name, *(code for code in sorted(part.entity_codes.get(name, ())) if not code.isdecimal())]
        for part in parts
        for name in part.names("entity")
    ]
    names = list(dict.fromkeys(labels[0] for labels in labelled))
    declared = [
        [*group, *(m[0] for label in group if len(m := matches(label, names)) == 1)] for group in same_entity
    ]
    common = _first_labels([*declared, *sorted(labelled, key=lambda labels: len(labels) == 1)])
    new_names = {
        label: common[fold(label)] for label in (*names, *(label for group in same_entity for label in group))
    }
    return [part.with_entities_renamed(new_names) for part in parts]


def _first_labels(groups: list[list[str]]) -> dict[str, str]:
    """Each folded label -> the first label of the first group that it is linked to, however indirectly."""
    first_group: dict[str, int] = {}
    for index, group in enumerate(groups):
        linked = {first_group[fold(label)] for label in group if fold(label) in first_group}
        target = min(linked, default=index)
        if len(linked) > 1:
            first_group = {label: target if at in linked else at for label, at in first_group.items()}
        first_group |= dict.fromkeys(map(fold, group), target)
    return {label: groups[index][0] for label, index in first_group.items()}


def _refuse_empty_join(name: str, own: Observations, others: Observations) -> None:
    if set(own.names("series")) & set(others.names("series")):
        return  # the same series for more entities or years
    mine, theirs = own.names("entity"), others.names("entity")
    if not set(mine) & set(theirs):
        if NO_ENTITY in (*mine, *theirs):
            cure = "One file names no entity. Pass --entity, or set 'entity' beside its path in a study."
        else:
            cure = (
                "Say which labels are the same, as in --same-entity Germany=DE, or 'same_entity' in a study."
            )
        raise InputError(
            f"The files have no entity in common: {name} has {listing(mine, most=4)}; "
            f"the rest have {listing(theirs, most=4)}. {cure}"
        )
    years, their_years = own.cells["year"], others.cells["year"]
    if len(years) and len(their_years) and not years.isin(their_years.unique()).any():
        raise InputError(
            f"The files have no year in common: {name} covers {span(years.min(), years.max())}, "
            f"the rest {span(their_years.min(), their_years.max())}. Download the same years from each."
        )
