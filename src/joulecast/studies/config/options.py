"""Options and experiments: the shipped ones, and those in the folders that `--config-dir` names."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from joulecast.core.errors import InputError, unknown
from joulecast.core.shipped import EXPERIMENTS
from joulecast.studies.config import composition
from joulecast.studies.config.composition import SELF, Settings
from joulecast.studies.config.groups import GROUPS, TABLES, option_names, shipped_options
from joulecast.studies.config.paths import anchored, is_yaml
from joulecast.studies.config.strict_yaml import read_yaml

EXPERIMENT = "experiment"
# Keys that also name options of a group: one, or a list.
_ALSO_CHOOSING = {"driver_forecaster": "forecaster", "compare_with": "forecaster"}


@dataclass(frozen=True)
class Library:
    """Finds options and experiments. A user's file wins over a shipped one, and an earlier folder over a
    later."""

    folders: tuple[Path, ...] = ()

    @classmethod
    def of(cls, folders: Iterable[str | os.PathLike]) -> "Library":
        paths = tuple(Path(folder).expanduser() for folder in folders)
        for path in paths:
            if not any((path / group).is_dir() for group in (*GROUPS, EXPERIMENT, f"{EXPERIMENT}s")):
                raise InputError(
                    f"--config-dir {path} holds no options. Put each in the folder of its group, as in "
                    f"{path / 'forecaster' / 'my_svr.yaml'} or {path / EXPERIMENT / 'my_study.yaml'}."
                )
        return cls(paths)

    @cached_property
    def experiments(self) -> dict[str, Path]:
        own = [folder / name for folder in self.folders for name in (EXPERIMENT, f"{EXPERIMENT}s")]
        return _files([*own, EXPERIMENTS])

    def names(self, group: str) -> list[str]:
        if group == EXPERIMENT:
            return list(self.experiments)
        return list(dict.fromkeys([*option_names(group), *self._own[group]])) if group in GROUPS else []

    def composed(self, settings: Settings) -> Settings:
        """Replaces each option's name by its contents, and lays the study's own settings over them."""
        result = settings | self._with_options({group: settings.get(group) for group in GROUPS})
        for key, group in _ALSO_CHOOSING.items():
            if key in settings and self._own[group]:
                result[key] = self._each_with_option(group, settings[key])
        return result

    @cached_property
    def _own(self) -> dict[str, dict[str, Path]]:
        return {group: _files(folder / group for folder in self.folders) for group in GROUPS}

    def _each_with_option(self, group: str, entry: Any) -> Any:
        if isinstance(entry, list):
            return [self._each_with_option(group, item) for item in entry]
        return self._with_options({group: entry})[group]

    def _with_options(self, entries: Settings) -> Settings:
        stated = {
            g: dict(entry) if isinstance(entry, dict) else {"name": entry} for g, entry in entries.items()
        }
        names = {group: name for group in stated if (name := stated[group].pop("name", None)) is not None}
        options = composition.options({group: self._for_hydra(group, name) for group, name in names.items()})
        own = {group: settings for group, settings in stated.items() if settings}
        merged = composition.overridden(options, own, merge=True)
        return {
            group: entry["name"] if group in TABLES and len(entry) == 1 else entry
            for group, entry in merged.items()
            if group in entries
        }

    def _for_hydra(self, group: str, name: Any, needed_by: tuple[str, ...] = ()) -> str:
        """Returns the name that Hydra knows an option by."""
        if name not in self.names(group):
            cure = " A model of your own needs --plugin FILE." if group in ("forecaster", "tuner") else ""
            raise InputError(f"{unknown(group, name, self.names(group))}{cure}").blaming(group)
        if name in self._own[group] and name not in needed_by:
            return self._stored(group, name, needed_by)
        if name in shipped_options(group):
            return name
        if name not in option_names(group):
            raise InputError(f"'{name}' builds on itself. Remove one link.", key="defaults")
        return composition.stored_option(group, {"name": name}, [])  # a plugin's, which has no file

    def _stored(self, group: str, name: str, needed_by: tuple[str, ...]) -> str:
        file = self._own[group][name]
        settings = read_yaml(file)
        try:
            defaults = settings.pop("defaults", [])
            if not isinstance(defaults, list):
                raise InputError(f"list the {group} options to build on, as in [a, b].", key="defaults")
            bases = [base for base in defaults if base != SELF]
            if group == "data":  # its name would make the saved config need this folder
                settings = anchored({group: settings}, file.parent)[group]
                settings.pop("name", None)
            elif not bases and settings.setdefault("name", name) not in list(TABLES[group]):
                raise unknown(f"{group} in 'name':", settings["name"], TABLES[group])
            known = {base: self._for_hydra(group, base, (*needed_by, name)) for base in bases}
        except InputError as error:
            raise InputError(f"{file}: {error}").blaming(group) from None
        return composition.stored_option(group, settings, [known.get(base, SELF) for base in defaults])


def _files(folders: Iterable[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*")) if is_yaml(path)):
        found.setdefault(path.stem, path)
    return found
