"""Several files as one, though they label their entities differently."""

from __future__ import annotations

from collections.abc import Sequence

from joulecast.core.errors import InputError
from joulecast.core.panel import NO_ENTITY
from joulecast.core.words import listing, span
from joulecast.data.finder.source import Source
from joulecast.data.names import fold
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
    """Entities that share a name or a code take one name: the first in `same_entity`, else the first seen."""
    declared = {fold(label): group[0] for group in same_entity for label in group}
    known: dict[str, str] = {}
    renamed = []
    for part in parts:
        new_names, learnt = {}, {}
        for name in part.names("entity"):
            # Numbers are no common ground: each office counts in its own way.
            codes = [code for code in sorted(part.entity_codes.get(name, ())) if not code.isdecimal()]
            labels = [fold(label) for label in (name, *codes)]
            common = [names[label] for names in (declared, known) for label in labels if label in names]
            new_names[name] = common[0] if common else name
            learnt |= dict.fromkeys(labels, new_names[name])
        known = learnt | known
        renamed.append(new_names)
    # An earlier file's DEU joins a later file's Germany, which may have been declared the same as DE.
    for earlier, new_names in enumerate(renamed):
        for part, later in zip(parts[earlier + 1 :], renamed[earlier + 1 :], strict=True):
            by_code = {code: later[name] for name in later for code in part.entity_codes.get(name, ())}
            new_names |= {name: by_code[name] for name in new_names if by_code.get(name) in declared.values()}
    everything = {label: group for group in same_entity for label in group[:1]}
    return [
        part.with_entities_renamed(
            {label: name for name in new.values() for label in everything.get(name, ())} | new
        )
        for part, new in zip(parts, renamed, strict=True)
    ]


def _refuse_empty_join(name: str, own: Observations, others: Observations) -> None:
    if set(own.names("series")) & set(others.names("series")):
        return  # the same series for more entities or years
    mine, theirs = own.names("entity"), others.names("entity")
    if not set(mine) & set(theirs):
        if NO_ENTITY in (*mine, *theirs):
            cure = "One file names no entity: name it with --entity, or with 'entity' beside its path in a study."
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
