"""What is known about a series besides its values."""

from __future__ import annotations

from dataclasses import dataclass

from joulecast.core.kinds import Kind


@dataclass(frozen=True)
class Measure:
    """What is declared about a series, for every entity."""

    unit: str = ""
    between: tuple[float, float] | None = None
    label: str = ""  # for sentences and figures, in place of the name
    part_of: str = ""  # the outermost total that it is a part of
    name_in_file: str = ""  # where a short name replaces it; it may say more of the kind of quantity
    signed: bool = False  # it can be negative, whatever its kind and its history say
    title: str = ""  # of the table that it was read from
    kind: Kind | None = None  # None until it is settled
