"""The one loader of study files, experiments and bare data files."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from joulecast.core.errors import InputError, unknown
from joulecast.core.settings import checked
from joulecast.core.shipped import EXPERIMENTS
from joulecast.core.words import listing
from joulecast.studies.config.composition import SELF, Settings, overridden
from joulecast.studies.config.groups import GROUPS, resolved
from joulecast.studies.config.options import Library
from joulecast.studies.config.paths import VARIANTS, anchored, is_yaml
from joulecast.studies.config.saved import read_config
from joulecast.studies.spec import Study


@dataclass(frozen=True)
class Origin:
    """Where a study's settings came from: its file, and the keys that were typed over it."""

    file: str = ""
    typed: tuple[str, ...] = ()

    @contextmanager
    def named(self) -> Iterator[None]:
        """Puts the file before the message of an InputError, unless that is about a typed key."""
        try:
            yield
        except InputError as error:
            if not self.file or error.key.partition(".")[0] in {key.partition(".")[0] for key in self.typed}:
                raise
            raise InputError(f"{self.file}: {error}") from None


@dataclass(frozen=True)
class Draft:
    """A study as written, before its options are filled in and it is checked."""

    name: str = ""
    settings: Settings = field(default_factory=dict)
    file: str = ""
    library: Library = field(default_factory=Library)

    def origin(self, typed: Iterable[str]) -> Origin:
        return Origin(self.file, tuple(typed))

    def changed(self, changes: Mapping[str, Any], folder: Path = Path()) -> "Draft":
        """Applies `changes`. What they set is no longer swept, by a list of values or by a variant."""
        _check_keys(changes)
        settings = dict(self.settings)
        if isinstance(sweep := settings.get("sweep"), dict):
            settings["sweep"] = sweep = _undecided(sweep, changes)
            if isinstance(sweep.get(VARIANTS), dict):
                sweep[VARIANTS] = {name: _undecided(each, changes) for name, each in sweep[VARIANTS].items()}
        return replace(self, settings=overridden(settings, anchored(changes, folder)))

    def composed(self) -> Settings:
        return self.library.composed(self.settings)

    def study(self) -> Study:
        study = checked(Study, self.composed())
        resolved(study)  # checks each group's settings
        return study


def load_study(
    source: str | os.PathLike, config_dir: str | os.PathLike | None = None, **overrides: Any
) -> Study:
    """Loads a study file, a data file or an experiment by name, with overrides as on the command line.

    One setting of a group is a dotted key: `load_study("study.yaml", **{"tuner.evaluations": 60})`.
    """
    draft = read_draft([os.fspath(source)], Library.of([config_dir] if config_dir else []))
    with draft.origin(overrides).named():
        study = draft.changed(overrides).study()
    if study.sweep:
        warnings.warn(
            f"{draft.name} sweeps over {listing(study.sweep)}, but only its base settings run here. "
            f"`joulecast run {os.fspath(source)}` runs the whole sweep; sweep={{}} drops this warning.",
            stacklevel=3,  # the line that called joulecast.run
        )
    return study


def read_draft(sources: Sequence[str], library: Library, experiment: str | None = None) -> Draft:
    """Reads at most one study or experiment, and any data files, which take the place of its own."""
    paths = [_located(source, library) for source in sources]
    paths += [] if experiment is None else [_experiment(experiment, library)]
    studies = [path for path in paths if is_yaml(path)]
    tables = [path for path in paths if not is_yaml(path)]
    if len(studies) > 1:
        raise InputError(
            f"{studies[0].name} and {studies[1].name} are both studies. Name one; 'extends:' in a study "
            "builds on another."
        )
    draft = _read_study(studies[0], library) if studies else Draft(library=library)
    draft = draft.changed({"find_totals": True}) if tables and not studies else draft
    draft = draft.changed({"data.files": tables}) if tables else draft
    return replace(draft, name=[*studies, *tables][0].stem if paths else "")


def covers(key: str, other: str) -> bool:
    """Tells whether setting `key` also replaces `other`."""
    return f"{other}.".startswith(f"{key}.")


def _undecided(entry: Any, changes: Mapping[str, Any]) -> Any:
    if not isinstance(entry, dict):
        return entry
    return {key: value for key, value in entry.items() if not any(covers(own, key) for own in changes)}


def _experiment(name: str, library: Library, kind: str = "experiment") -> Path:
    if name not in library.experiments:
        raise unknown(kind, name, library.experiments)
    return library.experiments[name]


def _located(source: str, library: Library, folder: Path = Path()) -> Path:
    """Finds a file, or else an experiment, or else a study without its `.yaml`, as Hydra names one."""
    path = folder / os.path.expanduser(source)  # noqa: PTH111
    if path.suffix or path.is_file() or len(Path(source).parts) > 1:
        return path
    if source not in library.experiments and (study := folder / f"{source}.yaml").is_file():
        return study
    return _experiment(source, library, "experiment or file")


def _read_study(path: Path, library: Library, extended_by: tuple[Path, ...] = ()) -> Draft:
    if path.resolve() in extended_by:
        raise InputError(f"{path}: extends: the studies extend each other in a circle. Remove one link.")
    written = read_config(path)
    with Origin(str(path)).named():
        later = _after_self(written.get("defaults"))
        written = _with_defaults_lifted(written, later, library)
        base = written.pop("extends", None)
        parent = None if base is None else _located(str(base), library, path.parent)
    draft = _read_study(parent, library, (*extended_by, path.resolve())) if parent else Draft(library=library)
    with Origin(str(path)).named():
        if base in later:
            draft = Draft(library=library).changed(written, path.parent).changed(draft.settings)
        else:
            draft = draft.changed(written, path.parent)
    return replace(draft, file=path.name if path.parent == EXPERIMENTS else str(path))


def _after_self(defaults: Any) -> list[Any]:
    """Returns the entries of `defaults` that Hydra lays over the file's own keys."""
    return defaults[defaults.index(SELF) + 1 :] if isinstance(defaults, list) and SELF in defaults else []


def _with_defaults_lifted(written: Settings, later: list[Any], library: Library) -> Settings:
    """Turns Hydra's `defaults: [base, override /forecaster: svr]` into the keys of a study."""
    lifted, defaults = dict(written), written.get("defaults", [])
    lifted.pop("defaults", None)
    for entry in defaults if isinstance(defaults, list) else [None]:
        if isinstance(entry, str) and entry != SELF and "extends" not in lifted:
            lifted["extends"] = entry
        elif isinstance(entry, dict):
            for key, name in entry.items():
                if (group := key.removeprefix("override ").lstrip("/")) not in GROUPS:
                    raise unknown("group in 'defaults':", group, GROUPS)
                own = lifted.get(group, {})
                if entry in later and not key.startswith("override "):  # an override keeps its group's place
                    option = library.composed({group: name})[group]
                    stated = option if isinstance(option, dict) else {"name": option}
                    lifted[group] = own | stated if isinstance(own, dict) else stated
                else:
                    lifted[group] = {"name": name} | own if isinstance(own, dict) else own
        elif entry != SELF:
            raise InputError("list options, as in [forecaster: svr], and at most one study.", key="defaults")
    return lifted


def _check_keys(written: Iterable[str]) -> None:
    for key in (key.partition(".")[0] for key in written):
        if key == "hydra":
            raise InputError("'hydra:' has no place in a study. Choose a launcher on the command line.")
        if key not in Study.model_fields:
            raise unknown("key", key, [*Study.model_fields, "extends"]).blaming(key)
