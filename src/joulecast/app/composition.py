"""Hydra's composition of conf/."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from hydra import compose, initialize_config_dir
from omegaconf import DictConfig, OmegaConf

from joulecast.core.shipped import CONF


def composed_options(names: Mapping[str, str]) -> Mapping[str, Any]:
    """conf/config.yaml with these options chosen. Only shipped names come here, never a user's text."""
    return _composed(tuple(f"{group}={name}" for group, name in names.items()))


@cache
def _composed(choices: tuple[str, ...]) -> Any:
    with hydra_config(choices) as config:
        del config["hydra"]
        return OmegaConf.to_container(config)


@contextmanager
def hydra_config(overrides: Sequence[str]) -> Iterator[DictConfig]:
    """The whole config, with Hydra set up for as long as it is in use."""
    with initialize_config_dir(str(CONF), job_name="joulecast", version_base="1.3"):
        config = compose("config", list(overrides), return_hydra_config=True)
        OmegaConf.set_struct(config, False)
        yield config
