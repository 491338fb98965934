"""Energy security indices, yearly forecasts with calibrated bands, and the odds of policy targets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from joulecast.api import (
        Forecast,
        InputError,
        Panel,
        Tuner,
        backtest,
        build_index,
        fit,
        forecast,
        minimize,
        read,
        register,
        register_test_function,
        register_weighting,
        run,
    )
    from joulecast.data.read import inspect

__all__ = [
    "Forecast",
    "InputError",
    "Panel",
    "Tuner",
    "backtest",
    "build_index",
    "fit",
    "forecast",
    "inspect",
    "minimize",
    "read",
    "register",
    "register_test_function",
    "register_weighting",
    "run",
]


def __getattr__(name: str) -> Any:
    """The interface loads on first use, so that `joulecast --help` does not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'joulecast' has no attribute '{name}'")
    return getattr(import_module("joulecast.data.read" if name == "inspect" else "joulecast.api"), name)


def __dir__() -> list[str]:
    return __all__
