"""Checks that a scenario's `through`, `replaced_by` and `switches_to` can do what it asks of them."""

from collections.abc import Mapping

from joulecast.core.errors import InputError
from joulecast.core.words import listing
from joulecast.policy.spec import Assumption
from joulecast.system.structure import Structure, members, outermost


def with_free_levers(assumptions: Mapping[str, Assumption], structure: Structure) -> dict[str, Assumption]:
    """Puts generation in place of capacities as levers, and leaves out levers that are set already."""
    generation = {name: plant.generation for name, plant in structure.plants.items()}

    def by_generation(name: str, each: Assumption) -> Assumption:
        behind = structure.graph.series_behind([name])
        replaced_by = {generation.get(part, part): weight for part, weight in each.replaced_by.items()}
        through = [part if part in behind else generation.get(part, part) for part in each.through]
        return each.model_copy(update={"replaced_by": replaced_by, "through": through})

    assumptions = {name: by_generation(name, each) for name, each in assumptions.items()}
    levers = {name: structure.graph.levers(name, each.through) for name, each in assumptions.items()}
    taken, freed = {series[0] for series in levers.values() if len(series) == 1}, dict(assumptions)
    for name, each in assumptions.items():
        free = [lever for lever in levers[name] if lever not in taken]
        if not each.through and 0 < len(free) < len(levers[name]):
            freed[name] = each.model_copy(update={"through": free})
    return freed


def check_mechanism(name: str, assumptions: Mapping[str, Assumption], structure: Structure) -> None:
    """Refuses the assumption on `name` if the series that are to bring it about cannot move."""
    graph, assumption = structure.graph, assumptions[name]
    behind = graph.series_behind([name]) - {name}
    if strangers := [each for each in assumption.through if each not in behind]:
        cure = f"Name some of {listing(sorted(behind), most=12)}." if behind else "Leave it out."
        raise InputError(f"{name} is not worked out from {strangers[0]}. {cure}", key="through")
    levers = graph.levers(name, assumption.through)
    taken = {
        lever: other
        for other, each in assumptions.items()
        if other != name
        and (not assumption.entity or not each.entity or set(assumption.entity) & set(each.entity))
        for lever in graph.levers(other, each.through)
    }
    for lever in (lever for lever in levers if lever in taken and lever != name):
        if name in structure.plants and taken[lever] == lever:
            raise InputError(
                f"{name} and {lever} are one thing: each follows from the other. State just one."
            )
        how = "is set too" if taken[lever] == lever else f"is what {taken[lever]} is set through too"
        raise InputError(
            f"{name} is set through {lever}, which {how}. Name another series in 'through', or leave one out."
        )
    if assumption.through and levers == [name] and set(assumption.through) <= taken.keys():
        raise InputError(
            f"{name} is set through {listing(assumption.through)}, which the scenario sets too. "
            "Name a free part.",
            key="through",
        )
    for other in assumption.switches_to:
        _check_switch(name, other, assumptions.get(other), structure)

    def is_free(part: str) -> bool:
        stated = assumptions.get(taken.get(part, ""))
        return stated is None or bool(stated.adds or (stated.bounds and stated.at_most != 0))

    for part in assumption.replaced_by:  # the share of one that is set passes to the free parts
        if not any(map(is_free, assumption.replaced_by)) or part in levers:
            raise InputError(
                f"{part} cannot replace {name}, as the scenario sets {taken.get(part, name)}. Leave one out.",
                key="replaced_by",
            )
        for lever in levers:
            _check_replacement(lever, part, structure)


def _check_switch(name: str, other: str, stated: Assumption | None, structure: Structure) -> None:
    graph, parts = structure.graph, structure.parts
    for series in (each for each in (name, other) if each in graph.worked_out):
        cure = (
            f"{series} is worked out from other series. Name one of those, such as {graph.levers(series)[0]}."
        )
        raise InputError(cure, key="switches_to")
    if other in members(parts, name) or name in members(parts, other):
        raise InputError(f"{name} and {other} overlap. Name another carrier.", key="switches_to")
    if stated and not (stated.adds or stated.bounds or stated.departure is not None):
        cure = f"the scenario sets {other} too, so nothing can be added to it. State that with 'adds'."
        raise InputError(cure, key="switches_to")


def _check_replacement(name: str, part: str, structure: Structure) -> None:
    parts = structure.parts
    shared = any({name, part} <= set(members(parts, root)) for root in outermost(parts))
    if not shared or part in members(parts, name) or name in members(parts, part):
        raise InputError(
            f"{name} and {part} are not separate parts of one total. Declare it, as in "
            f"parts: {{total: [{name}, {part}, other]}}.",
            key="replaced_by",
        )
