"""The config in a result folder, brought up to today's format."""

import json
from pathlib import Path
from typing import Any

from joulecast.data.names import matches
from joulecast.studies.config.strict_yaml import read_yaml

FORMAT = 3
CONFIG, PROVENANCE = "config.yaml", "provenance.json"
MANIFEST = ".joulecast.json"  # each file that joulecast wrote, with its SHA-256
FORECASTER_KEYS = ("forecaster", "driver_forecaster", "compare_with")


def read_config(path: Path) -> dict[str, Any]:
    """Reads any study file. One that a run saved in an earlier format keeps the meaning that it had."""
    config = read_yaml(path)
    if path.name != CONFIG:
        return config
    stored, chosen = _stored_format(path.parent), config.get("forecaster")
    # A folder from Python has no provenance. From format 2 on, its config states all that would be added.
    if stored == 1 or (stored is None and (path.parent / MANIFEST).exists()):
        config = _from_format_1(config)
    # From format 3 on, `drivers_as` is never saved as null.
    if stored in (1, 2) or (isinstance(chosen, dict) and chosen.get("drivers_as", "") is None):
        config |= {key: _svr_on_levels(config[key]) for key in FORECASTER_KEYS if key in config}
    return config


def _stored_format(folder: Path) -> int | None:
    try:
        return json.loads((folder / PROVENANCE).read_bytes())["format"]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _svr_on_levels(choice: Any) -> Any:
    """Up to format 2, the linear SVR took its drivers as levels unless told otherwise."""
    if isinstance(choice, list):
        return [_svr_on_levels(each) for each in choice]
    settings = choice if isinstance(choice, dict) else {"name": choice}
    if "members" in settings:
        return settings | {"members": _svr_on_levels(settings["members"])}
    is_linear = settings.get("name") == "svr" and settings.get("kernel", "linear") == "linear"
    return settings | {"drivers_as": "levels"} if is_linear and not settings.get("drivers_as") else choice


def _from_format_1(config: dict[str, Any]) -> dict[str, Any]:
    """States what format 1 implied: derived indicators were forecast themselves, and rivals were not
    tuned."""
    data, indicators = config.get("data"), config.get("indicators")
    derived = data.get("derived") if isinstance(data, dict) else None
    has_index = config.get("index") not in (None, "none", {"name": "none"})  # a data option lists some anyway
    if has_index and isinstance(derived, dict) and isinstance(indicators, dict):
        for name in (name for indicator in indicators for name in matches(indicator, derived)):
            entry = derived[name] if isinstance(derived[name], dict) else {"formula": derived[name]}
            derived[name] = entry | {"forecast": entry.get("forecast", "itself")}
    if config.get("compare_with"):
        config.setdefault("tune_rivals", False)
    return config
