"""The config groups: their options, and a study's settings with every default written out."""

import dataclasses
import math
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from joulecast.core.settings import Choice, build, field_values, name_of
from joulecast.core.shipped import CONF
from joulecast.evaluation.splits import SPLITS
from joulecast.index.registry import INDICES, SHARED, index_settings
from joulecast.models.registry import FORECASTERS
from joulecast.studies.spec import Study
from joulecast.tuners.registry import TUNERS

TABLES: dict[str, Mapping[str, type]] = {
    "index": INDICES,
    "forecaster": FORECASTERS,
    "tuner": TUNERS,
    "split": SPLITS,
}
GROUPS = ("data", *TABLES)


@cache
def shipped_options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def option_names(group: str) -> list[str]:
    """Lists a group's options: those with a file in conf/, and those that a plugin registered."""
    return list(dict.fromkeys([*TABLES.get(group, ()), *shipped_options(group)]))


def setting_names(group: str, option: str) -> set[str]:
    kind = TABLES[group].get(option)
    shared = SHARED if group == "index" and option != "none" else ()
    return {*shared, *(each.name for each in dataclasses.fields(kind))} if kind else set()


def resolved(study: Study) -> dict[str, Any]:
    """Returns the study as a study file, with every default written out that is not empty."""
    everything = to_jsonable_python(study.model_dump(exclude={"sweep"}), serialize_unknown=True)
    stated = to_jsonable_python(study.model_dump(exclude_defaults=True), serialize_unknown=True)
    config = _without_blanks(everything, stated) | {g: _spelt_out(g, getattr(study, g)) for g in TABLES}
    for file in config.get("data", {}).get("files", ()):
        file["path"] = _from_home(Path(file["path"]))
    return config


def _from_home(path: Path) -> str:
    """Writes the home folder as `~`, since it holds the user's name and a config is handed on."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises for a user without one
    return (Path("~", path.relative_to(home)) if path.is_relative_to(home) else path).as_posix()


def _spelt_out(group: str, choice: Choice) -> dict[str, Any]:
    stated = {} if isinstance(choice, str) else choice
    values = index_settings(choice) if group == "index" else field_values(build(group, TABLES[group], choice))
    # A model takes the study's seed unless it has its own, so the default must not be pinned here.
    values = {name: value for name, value in values.items() if name != "seed" or "seed" in stated}
    plain = {name: value for name, value in values.items() if _is_plain(value)}
    return to_jsonable_python({"name": name_of(choice)} | stated | plain, serialize_unknown=True)


def _is_plain(value: Any) -> bool:
    """Tells whether a study file can hold the value. It cannot hold a plugin's model, for one."""
    if isinstance(value, dict):
        return all(map(_is_plain, value.values()))
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    return (
        value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    )


def _without_blanks(everything: Any, stated: Any) -> Any:
    if isinstance(everything, list) and isinstance(stated, list):
        return [_without_blanks(*pair) for pair in zip(everything, stated, strict=True)]
    if not isinstance(everything, dict):
        return everything
    stated = stated or {}
    trimmed = {key: _without_blanks(value, stated.get(key)) for key, value in everything.items()}
    return {key: value for key, value in trimmed.items() if key in stated or value not in (None, "", [], {})}
