"""The options of the `index` group."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from joulecast.core.errors import InputError
from joulecast.core.settings import Choice, build, checked, name_of
from joulecast.index.rules.ahp import Ahp
from joulecast.index.rules.base import WeightingRule
from joulecast.index.rules.critic import Critic
from joulecast.index.rules.custom import rule_of
from joulecast.index.rules.entropy import Entropy
from joulecast.index.rules.equal import Equal
from joulecast.index.rules.manual import Manual
from joulecast.index.rules.pca import Pca
from joulecast.index.settings import IndexSpec


@dataclass(frozen=True)
class NoIndex:
    """A study that builds no index."""


SHARED = [each.name for each in fields(IndexSpec) if each.name != "rule"]
INDICES: dict[str, type] = {
    "none": NoIndex,
    "entropy": Entropy,
    "equal": Equal,
    "critic": Critic,
    "pca": Pca,
    "ahp": Ahp,
    "manual": Manual,
}
_BUILT_IN = frozenset(INDICES)


def register_weighting(name: str, rule: Callable[[pd.DataFrame], Any]) -> None:
    """Makes `index=name` work. `rule` takes the reference years' scores, a column for each indicator that
    varies, from 0 (worst) to 1. It returns their weights, which are rescaled to sum to 1."""
    if name in _BUILT_IN:
        raise InputError(f"'{name}' is a built-in weighting rule. Register yours under another name.")
    if not callable(rule):
        raise InputError(f"A weighting rule is a function of a frame of scores, not {rule!r:.60}.")
    INDICES[name] = rule_of(name, rule)


def make_index(choice: Choice) -> IndexSpec | None:
    """Builds an IndexSpec from a study's `index`, which mixes the rule's settings with the index's."""
    written = {"name": choice} if isinstance(choice, str) else choice
    shared = {} if name_of(choice) == "none" else {key: written[key] for key in SHARED if key in written}
    rule: object = build("index", INDICES, {k: v for k, v in written.items() if k not in shared}, also=SHARED)
    return checked(IndexSpec, {**shared, "rule": rule}, "index") if isinstance(rule, WeightingRule) else None


def index_settings(choice: Choice) -> dict[str, Any]:
    """Returns every setting of an index and its rule, defaults included, as a study would write them."""
    spec = make_index(choice)
    return {key: vars(spec)[key] for key in SHARED} | vars(spec.rule) if spec else {}
