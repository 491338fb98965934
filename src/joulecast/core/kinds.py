"""What a series is: its measure, such as generation or a share, and its source, such as coal or wind."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator

from joulecast.core.errors import InputError, unknown

ADDITIVE = ("amount", "generation", "production", "capacity", "emissions", "balance")
MEASURES = (*ADDITIVE, "share", "average", "change")
ROLES = {
    **dict.fromkeys(["coal", "gas", "oil", "fossil"], "flexible"),
    **dict.fromkeys(["wind", "solar", "renewables", "technology"], "growing"),
    **dict.fromkeys(["hydro", "nuclear", "bioenergy", "geothermal", "other_renewables"], "firm"),
}
SOURCES = tuple(ROLES)
FOSSIL = frozenset({"coal", "gas", "oil", "fossil"})
RENEWABLE = frozenset({"wind", "solar", "renewables", "hydro", "bioenergy", "geothermal", "other_renewables"})
NO_SOURCE = "none"  # in `kinds`, takes a wrongly guessed source away
STATED = "kinds"


@dataclass(frozen=True)
class Kind:
    measure: str = "amount"
    source: str = ""
    known_from: str = "default"  # the clues that decided, such as "name" or "name, unit"
    net: bool = False  # it can be negative though its measure cannot: net imports as a share, net emissions
    percent: bool = False  # a share that is known to run to 100, and not to 1
    use: bool = False  # an amount that is known to be a use of energy, where generation was possible too

    @property
    def role(self) -> str:
        """Its part in a mix: "flexible", "growing", "firm", or "" without a source."""
        return ROLES.get(self.source, "")

    @property
    def additive(self) -> bool:
        """Whether the series of several places add up to that of their region."""
        return self.measure in ADDITIVE

    @property
    def can_be_negative(self) -> bool:
        return self.net or self.measure in ("balance", "change")

    @property
    def words(self) -> list[str]:
        """The source, if there is one, and the measure, as a study's `kinds` would state them."""
        return [self.source, self.measure] if self.source else [self.measure]

    def __str__(self) -> str:
        return " ".join(self.words)


def _source_and_measure(written: Any) -> list[str]:
    given = written if isinstance(written, list | tuple) else [written]
    words = [str(word).strip().casefold().replace(" ", "_") for word in given]
    for word in words:
        if word not in (*SOURCES, NO_SOURCE, *MEASURES):
            nearest = str(unknown("kind", word, [*SOURCES, *MEASURES])).partition(" Choose from")[0]
            raise InputError(
                f"{nearest} Give a source ({', '.join(SOURCES)}, or {NO_SOURCE}), "
                f"a measure ({', '.join(MEASURES)}), or one of each."
            )
    measures = sum(word in MEASURES for word in words)
    if not words or measures > 1 or len(words) - measures > 1:
        raise InputError("Give one source, one measure, or one of each, as in [solar, capacity].")
    return words


# A study's `kinds`: for each series a source, a measure, or one of each.
StatedKinds = dict[str, Annotated[list[str], BeforeValidator(_source_and_measure)]]
