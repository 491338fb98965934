"""Settings as users write them, checked strictly."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic import Field as PydanticField

from joulecast.core.errors import InputError, unknown

T = TypeVar("T")


def _not_true_or_false(written: Any) -> Any:
    if isinstance(written, bool):
        raise InputError(f"Give a whole number, not {str(written).lower()}.")
    return written


Whole = Annotated[int, BeforeValidator(_not_true_or_false)]
Seed = Annotated[Whole, PydanticField(ge=0, lt=2**31)]


class Spec(BaseModel):
    """A part of a study file. An unknown key is refused with the valid ones."""

    model_config = ConfigDict(
        frozen=True,
        populate_by_name=True,
        serialize_by_alias=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, written: Any) -> Any:
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in written if isinstance(written, Mapping) else ():
            if key not in valid and key not in cls.model_fields:
                raise unknown("key", key, valid).blaming(str(key))
        return written


class Years(Spec):
    """A range of years, `{from: 2005, to: 2022}`, with both ends included. Either may be left open."""

    first: int | None = PydanticField(default=None, alias="from")
    last: int | None = PydanticField(default=None, alias="to")

    @model_validator(mode="after")
    def _in_order(self) -> Years:
        if self.first is not None and self.last is not None and self.first > self.last:
            raise InputError(f"'from' ({self.first}) is after 'to' ({self.last}). Swap them.")
        return self


# A group's option: its name, or a mapping of `name` and the settings that differ from its defaults.
Choice = str | dict[str, Any]


def name_of(choice: Choice) -> str:
    return choice if isinstance(choice, str) else str(choice.get("name"))


def field_values(instance: Any) -> dict[str, Any]:
    """Returns a dataclass's fields as they are, where `dataclasses.asdict` would copy and unpack them."""
    return {each.name: getattr(instance, each.name) for each in dataclasses.fields(instance)}


def checked(kind: type[T], written: Any, where: str = "") -> T:
    """Validates `written` as a Spec or a dataclass. The InputError gives the key of each fault."""
    try:
        return _adapter(kind).validate_python(written)  # type: ignore[arg-type]
    except ValidationError as error:
        faults, keys = [], []
        for fault in error.errors()[:3]:
            key = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
            cause = fault.get("ctx", {}).get("error")
            got = "" if fault["type"] == "missing" else f", not {fault['input']!r:.60}"
            message = str(cause) if cause else f"{fault['msg']}{got}."
            faults.append(f"{key}: {message}" if key else message)
            keys.append(key or (cause.key if isinstance(cause, InputError) else ""))
        raise InputError("\n".join(faults)).blaming(keys[0]) from None


def build(
    group: str, table: Mapping[str, type[T]], choice: Choice, also: Sequence[str] = (), **shared: Any
) -> T:
    """Builds the dataclass that `choice` names in `table`, with its settings.

    `shared` values, such as the seed, go to a class that has such a field and was given no other.
    `also` are settings that the caller takes itself, which an error offers too.
    """
    name = name_of(choice)
    if name not in table:
        raise unknown(group, name, table).blaming(group)
    settings = {} if isinstance(choice, str) else {k: v for k, v in choice.items() if k != "name"}
    valid = [field.name for field in dataclasses.fields(table[name])]  # type: ignore[arg-type]
    for key in settings:
        if key not in valid:
            raise unknown(f"setting of {group} {name}:", key, [*valid, *also]).blaming(f"{group}.{key}")
    return checked(table[name], {k: v for k, v in shared.items() if k in valid} | settings, group)


@cache
def _adapter(kind: type) -> TypeAdapter:
    return TypeAdapter(kind)
