"""The words after `joulecast run`, sorted into files, values to try, and settings for Hydra's launcher."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from os.path import isfile
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
from hydra.errors import HydraException

from joulecast.core.errors import InputError
from joulecast.studies.config.composition import REMOVE
from joulecast.studies.config.options import Library

MOST_JOBS = 100_000
_OVERRIDE = re.compile(r"(\+{0,2})([\w./@-]+)=(.*)|~([\w.]+)", re.DOTALL)
_ESCAPED = re.compile(r"_codepoint_([0-9a-f]{6})")
_SWEEP = re.compile(r"(choice|range|sort|shuffle|tag)\(.*\)", re.DOTALL)
# Hydra's grammar would refuse or retype these.
_USERS_TEXT = ("title", "target", "scenario", "variant")


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...]
    library: Library
    axes: Mapping[str, list[Any]]  # key -> its values, of which only a sweep has several
    hydra: tuple[str, ...] = ()
    multirun: bool = False
    command: str = ""  # repeats a single run


def is_override(word: str) -> bool:
    return bool(_OVERRIDE.fullmatch(word)) and not is_file(word)


def is_file(word: str) -> bool:
    return "." in word and isfile(word)  # noqa: PTH113 - Path.is_file raises on a very long word


def parse(words: Sequence[str], named: Mapping[str, Any], multirun: bool, library: Library) -> Request:
    """`named` holds what came as ordinary options, which Hydra never sees."""
    sources, hydra, axes = [], [], dict[str, list[Any]]()
    for word in _with_whole_horizon(words):
        key, _, text = word.lstrip("+~").partition("=")
        if not is_override(word):
            sources.append(word)
        elif re.match(r"hydra[./]", key):
            hydra.append(_for_launcher(key, word))
        elif word.startswith("~"):
            axes[key] = [REMOVE]
        else:
            if key not in _USERS_TEXT:
                axes[key] = values_of(key, text, library)
            elif multirun and _SWEEP.fullmatch(text):
                axes[key] = [
                    value if value is None else str(value) for value in values_of(key, text, library)
                ]
            else:
                axes[key] = _texts(text, multirun)
            if len(axes[key]) > 1 and not multirun:
                raise InputError(f"{word} gives several values. Add -m to sweep over them, or give one.")
    axes |= {key: [value] for key, value in named.items()}
    return Request(tuple(sources), library, axes, tuple(hydra), multirun)


def _with_whole_horizon(words: Sequence[str]) -> list[str]:
    """Joins an unquoted `horizon=24 months` again, which the shell cuts in two."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"horizon=\d+ (month|quarter|year)s?", f"{joined[-1]} {word}"):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def values_of(key: str, text: str, library: Library) -> list[Any]:
    """Returns the values that `key=text` stands for in Hydra's grammar. Nothing is interpolated."""
    try:
        override = _parser().parse_override(f"key={_in_ascii(text)}")
    except HydraException:
        raise InputError(
            f"Cannot read the override {key}={text}. A name with brackets or other signs is quoted twice:\n"
            f"""{_quoted(key, text)}. Or use a study file. Files need no key."""
        ) from None
    values = (
        _swept(override, library.names(key), f"{key}={text}")
        if override.is_sweep_override()
        else [override.value()]
    )
    if not 0 < len(values) <= MOST_JOBS:
        raise InputError(f"{key}={text} must give between 1 and {MOST_JOBS:,} values.")
    return [_unquoted(value) for value in values]


def _swept(override: Override, options: list[str], word: str) -> list[Any]:
    sweep = override.value()
    if isinstance(sweep, Glob):
        return sweep.filter([_in_ascii(name) for name in options])
    if not override.is_discrete_sweep():
        raise InputError(f"{word} is not a list of values. Write 1,2,3 or range(1,4).")
    return list(islice(override.sweep_iterator(), MOST_JOBS + 1))


def _unquoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(_unquoted(key)): _unquoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unquoted(item) for item in value]
    value = value.text if isinstance(value, QuotedString) else value
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value) if isinstance(value, str) else value


def _in_ascii(text: str) -> str:
    """Hydra's grammar knows no other letters, so they pass through it as their numbers."""
    return re.sub(r"[^\0-\x7f]", lambda match: f"_codepoint_{ord(match[0]):06x}", text)


def _quoted(key: str, text: str) -> str:
    """Returns the override as a shell must be given it, if its values are all names."""
    is_list = text.startswith("[") and text.endswith("]")
    names = [name.strip() for name in text[1:-1].split(",")] if is_list else [text]
    quoted = ",".join(QuotedString(name, Quote.single).with_quotes() for name in names)
    return f'"{key}=[{quoted}]"' if is_list else f'"{key}={quoted}"'


def _texts(text: str, multirun: bool) -> list[str | None]:
    quote = text[0] if text[:1] in ("'", '"') else '"'
    parts = next(csv.reader([" ".join(text.splitlines())], quotechar=quote)) or [""]
    return [None if part == "null" else part for part in (parts if multirun else [",".join(parts)])]


def _for_launcher(key: str, word: str) -> str:
    if key != "hydra/launcher" and not re.fullmatch(r"hydra\.launcher(\.[a-z][\w-]*)+", key):
        raise InputError(
            f"{key} cannot be set. Of Hydra's own settings, joulecast takes hydra/launcher and "
            "hydra.launcher.*; use --output for the folder and -m for a sweep."
        )
    return word


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()
