"""Precedence: how the command line, a sweep or a further study is laid over a study's settings."""

from collections.abc import Mapping
from typing import Any

from joulecast.core.errors import InputError

Settings = dict[str, Any]
REMOVE = object()  # as a value: leave the key out, so that its default holds
VARIANTS = "variants"  # in `sweep`: named sets of changes


def overridden(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> Settings:
    """`forecaster` replaces that whole entry, and `forecaster.kernel` one setting in it.

    Wholes go first, so the order in which changes were typed does not matter.
    """
    result = dict(settings)
    for key in sorted(changes, key=lambda key: key.count(".")):
        result = _with(result, key.split("."), changes[key], key)
    return result


def settled(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> Settings:
    """As `overridden`, and what `changes` decide is no longer swept, by a list of values or by a variant."""
    sweep = settings.get("sweep")
    if isinstance(sweep, dict):
        sweep = _uncovered(sweep, changes)
        if isinstance(sweep.get(VARIANTS), dict):
            sweep[VARIANTS] = {name: _uncovered(each, changes) for name, each in sweep[VARIANTS].items()}
        settings = {**settings, "sweep": sweep}
    return overridden(settings, changes)


def _uncovered(entry: Any, changes: Mapping[str, Any]) -> Any:
    if not isinstance(entry, dict):
        return entry
    return {key: value for key, value in entry.items() if not any(covers(own, key) for own in changes)}


def covers(key: str, other: str) -> bool:
    """Whether setting `key` also replaces `other`."""
    return f"{other}.".startswith(f"{key}.")


def merged(base: Any, over: Any) -> Any:
    """Mappings are joined at every depth. Anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merged(base.get(key), value) for key, value in over.items()}


def _with(entry: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(entry, list) and step.isdecimal() and int(step) < len(entry):
        items = [_with(item, rest, value, key) if at == int(step) else item for at, item in enumerate(entry)]
        return [item for item in items if item is not REMOVE]
    entry = {"name": entry} if isinstance(entry, str) else {} if entry is None else entry
    if not isinstance(entry, dict):
        raise InputError(f"{key}: {entry!r:.60} has no part '{step}'. Set the whole of it instead.")
    changed = entry | {step: _with(entry.get(step), rest, value, key)}
    return {name: item for name, item in changed.items() if item is not REMOVE}
