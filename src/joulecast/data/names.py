"""Finds the series or entity that a user means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

from joulecast.core.errors import InputError, unknown
from joulecast.core.quantities import Measure
from joulecast.core.words import listing

Aliases = Mapping[str, Collection[str]]  # a name -> the codes that a file gives for it
BRACKET = re.compile(r"[(\[（【]((?:[^()\[\]（）]|\([^()]*\))+)[)\]）】]")
_LAST_BRACKET = re.compile(rf"(.*?\S)\s*{BRACKET.pattern}", re.DOTALL)


def split_bracket(name: str) -> tuple[str, str]:
    """Splits `Coal (Mt)` into `Coal` and `Mt`."""
    match = _LAST_BRACKET.fullmatch(name) if name.endswith((")", "]", "）", "】")) else None
    return (match[1], match[2].strip()) if match else (name, "")


def fold(name: str, keep_case: bool = False) -> str:
    """Returns a name without what people type differently: case, width, spaces and footnote marks."""
    plain = re.sub(r"[\s*†‡]+", "", unicodedata.normalize("NFKC", name))
    return plain if keep_case else plain.casefold()


def unit_aliases(measures: Mapping[str, Measure]) -> Aliases:
    """Returns aliases by which `Coal (Mt)` finds the series `Coal` in Mt."""
    return {name: [f"{name} ({measure.unit})"] for name, measure in measures.items()}


def matches(wanted: str, names: Collection[str], aliases: Aliases | None = None) -> list[str]:
    """Returns the names that fit best: exactly, in another case, by a code, or without their brackets."""
    if wanted in names:
        return [wanted]
    ways: list[Callable[[str], Iterable[str]]] = [
        lambda name: [name],
        lambda name: (aliases or {}).get(name, ()),
        lambda name: [split_bracket(name)[0]],
    ]
    folded = fold(wanted)
    for forms in ways:
        if found := [name for name in names if folded in map(fold, forms(name))]:
            return found
    return []


def resolve(kind: str, wanted: str, names: Collection[str], aliases: Aliases | None = None) -> str:
    """Returns the one name that `wanted` stands for. A misspelt or partial name is refused."""
    found = matches(wanted, names, aliases)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"The {kind} '{wanted}' could be {_either(found)}. Give the full name.")
    if containing := [name for name in names if fold(wanted) in fold(name)]:
        raise InputError(f"Unknown {kind} '{wanted}'. Did you mean {_either(sorted(containing, key=len))}?")
    raise unknown(kind, wanted, names)


def _either(names: list[str]) -> str:
    return listing((f"'{name}'" for name in names), last=" or ")
