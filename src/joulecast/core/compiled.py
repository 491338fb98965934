"""The decorator for inner loops. Importing this loads numba, so kernels live in modules of their own."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba.core import event


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled on first use and cached: beside the source, or in the user's cache if that is read-only."""
    return numba.njit(cache=True, error_model="numpy")(function)


@cache
def _announce() -> None:
    logging.getLogger("joulecast").warning(
        "Compiling the inner loops that this run needs. This happens once for each."
    )


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("joulecast."):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
