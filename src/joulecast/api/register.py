"""Adding a forecaster or a tuner of one's own."""

import inspect
from collections.abc import Mapping
from typing import Any

from joulecast.models.registry import register_forecaster
from joulecast.tuners.problem import Tuner
from joulecast.tuners.registry import register_tuner


def register(name: str, model: Any, ranges: Mapping[str, Any] | None = None) -> None:
    """Makes `forecaster=name` work for any forecaster, with `ranges` for a tuner to search; or `tuner=name`
    for a Tuner or a function of one argument, `search(problem)`."""
    if _is_tuner(model):
        register_tuner(name, model)
    else:
        register_forecaster(name, model, ranges)


def _is_tuner(model: Any) -> bool:
    if inspect.isfunction(model):
        return len(inspect.signature(model).parameters) == 1
    return isinstance(model, Tuner) or (isinstance(model, type) and issubclass(model, Tuner))
