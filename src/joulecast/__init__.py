"""Energy security indices, yearly forecasts with calibrated bands, and the odds of policy targets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from joulecast.api.frames import backtest as backtest
    from joulecast.api.frames import build_index as build_index
    from joulecast.api.frames import forecast as forecast
    from joulecast.api.register import register as register
    from joulecast.api.studies import fit as fit
    from joulecast.api.studies import run as run
    from joulecast.core.errors import InputError as InputError
    from joulecast.core.forecast import Forecast as Forecast
    from joulecast.core.panel import Panel as Panel
    from joulecast.data.read import inspect as inspect
    from joulecast.data.read import read as read
    from joulecast.index.registry import register_weighting as register_weighting
    from joulecast.tuners.functions import register_test_function as register_test_function
    from joulecast.tuners.minimize import minimize as minimize
    from joulecast.tuners.problem import Tuner as Tuner

_HOMES = {
    "Forecast": "core.forecast",
    "InputError": "core.errors",
    "Panel": "core.panel",
    "Tuner": "tuners.problem",
    "backtest": "api.frames",
    "build_index": "api.frames",
    "fit": "api.studies",
    "forecast": "api.frames",
    "inspect": "data.read",
    "minimize": "tuners.minimize",
    "read": "data.read",
    "register": "api.register",
    "register_test_function": "tuners.functions",
    "register_weighting": "index.registry",
    "run": "api.studies",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Loads each name on first use, so that `joulecast --help` does not wait for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module 'joulecast' has no attribute '{name}'")
    return getattr(import_module(f"joulecast.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
