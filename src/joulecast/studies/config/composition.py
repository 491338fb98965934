"""Hydra composes the groups' options, and its OmegaConf lays a study's keys and the overrides on them.

Hydra takes 30 times as long to compose as to set a value, so a sweep composes once for each set of options.
Users' files reach it already parsed, and with any text that it would interpret masked.
"""

import hashlib
import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.utils import JobRuntime
from hydra.errors import HydraException
from hydra.version import VersionBase
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from joulecast.core.errors import InputError
from joulecast.core.shipped import CONF

Settings = dict[str, Any]
REMOVE = object()  # as a value: leave the key out, so that its default holds
SELF = "_self_"  # in a list of defaults: the place of the file's own keys, by default the last

_MASK = "\0"
_INTERPRETED_VALUE = re.compile(r"\$\{|\A\?\?\?\Z|\0")
_INTERPRETED_KEY = re.compile(r"[.\[\]\0]|\A\Z|\A_|\Adefaults\Z")
_ONE_AT_A_TIME = threading.RLock()  # Hydra's state is global


@contextmanager
def hydra_config(overrides: Sequence[str]) -> Iterator[DictConfig]:
    """Composes conf/config.yaml, and keeps Hydra set up meanwhile. A caller's own Hydra app is put back
    after."""
    with _ONE_AT_A_TIME:
        theirs = GlobalHydra.instance().hydra, VersionBase().getbase(), JobRuntime().conf.copy()
        GlobalHydra.instance().clear()
        try:
            with initialize_config_dir(str(CONF), job_name="joulecast", version_base="1.3"):
                yield compose("config", list(overrides), return_hydra_config=True)
        finally:
            GlobalHydra.instance().hydra, VersionBase().version_base, JobRuntime().conf = theirs


def stored_option(group: str, settings: Settings, defaults: Sequence[str]) -> str:
    """Hands Hydra an option that builds on those in `defaults`. Returns Hydra's name for it."""
    node = {"defaults": list(dict.fromkeys([*defaults, SELF])), **_masked(settings)}
    name = f"joulecast_{hashlib.sha256(repr(node).encode()).hexdigest()[:16]}"
    ConfigStore.instance().store(name, node, group, provider="joulecast")
    return name


def options(choices: Mapping[str, str]) -> Settings:
    """Composes each group's option: the one that Hydra knows by the name in `choices`, or else the
    default."""
    return _unmasked(_composed(tuple(f"{group}={name}" for group, name in choices.items())))


@cache
def _composed(overrides: tuple[str, ...]) -> Any:
    try:
        with hydra_config(overrides) as config:
            return {
                key: OmegaConf.to_container(node) for key, node in config.items_ex(False) if key != "hydra"
            }
    except HydraException as error:
        raise InputError(f"An option does not fit those in its 'defaults': {error}") from None


def overridden(settings: Mapping[str, Any], changes: Mapping[str, Any], merge: bool = False) -> Settings:
    """Applies changes. `forecaster` replaces that entry or with `merge` joins it; `forecaster.kernel` sets
    one.

    Wholes go first, so the order in which changes were typed does not matter.
    """
    roots = {key.partition(".")[0] for key in changes}
    touched = {key: value for key, value in settings.items() if key in roots}
    config = OmegaConf.create(_masked(touched), flags={"allow_objects": True})
    for key in sorted(changes, key=lambda key: key.count(".")):
        try:
            path = _opened(config, key)
            (_merge if merge else _replace)(config, path, _masked(changes[key]))
        except InputError:
            raise
        except (OmegaConfBaseException, ValueError, TypeError):
            raise InputError("the list has no such item. They count from 0.", key=key) from None
    changed = _unmasked(OmegaConf.to_container(config))
    return {
        key: value for key, value in {**settings, **changed}.items() if key in changed or key not in roots
    }


def _opened(config: DictConfig, key: str) -> str:
    """Returns OmegaConf's path to `key`. A name on the way, such as `grey`, becomes `{name: grey}`."""
    steps = key.split(".")
    *above, path = accumulate((_mask(step, _INTERPRETED_KEY) for step in steps), "{}.{}".format)
    for each, step in zip(above, steps[1:], strict=True):
        entry = OmegaConf.select(config, each)
        if isinstance(entry, str):
            OmegaConf.update(config, each, {"name": entry})
        elif not (entry is None or OmegaConf.is_config(entry)):
            raise InputError(f"{entry!r:.60} has no part '{step}'. Set the whole of it instead.", key=key)
    return path


def _replace(config: DictConfig, path: str, value: Any) -> None:
    OmegaConf.update(config, path, None if value is REMOVE else value, merge=False)
    if value is REMOVE:
        above, _, last = path.rpartition(".")
        holder = OmegaConf.select(config, above)
        del holder[int(last) if isinstance(holder, ListConfig) else last]


def _merge(config: DictConfig, path: str, value: Any) -> None:
    """Merges a value in. OmegaConf's own merge refuses a list of series in the place of a mapping of them."""
    if isinstance(value, dict) and OmegaConf.is_dict(OmegaConf.select(config, path)):
        for key, item in value.items():
            _merge(config, f"{path}.{key}", item)
    else:
        _replace(config, path, value)


def _masked(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_mask(str(key), _INTERPRETED_KEY): _masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return _masked(value.tolist())
    return _mask(os.fspath(value), _INTERPRETED_VALUE) if isinstance(value, str | os.PathLike) else value


def _mask(text: str, interpreted: re.Pattern[str]) -> str:
    return _MASK + text.encode(errors="surrogatepass").hex() if interpreted.search(text) else text


def _unmasked(value: Any) -> Any:
    if isinstance(value, dict):
        return {_unmasked(key): _unmasked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unmasked(item) for item in value]
    masked = isinstance(value, str) and value.startswith(_MASK)
    return bytes.fromhex(value[1:]).decode(errors="surrogatepass") if masked else value
