"""The decorator for inner loops. Importing this loads numba, so kernels live in modules of their own."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import is_jitted


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a function on first use, and caches it beside the source or else in the user's cache."""
    compiled = numba.njit(error_model="numpy")(function)
    if is_jitted(compiled):  # NUMBA_DISABLE_JIT leaves it a plain function
        with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
            compiled._cache = _Cache(compiled)
    return compiled


class _Cache(FunctionCache):
    """numba watches only a function's own file, though it compiles in the kernels and constants of others.

    Here a cached file is named after all of those, so stale code is never found.
    """

    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._turn_to(signature)
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        self._turn_to(signature)
        with suppress(OSError):  # a full disk costs only the time to compile again
            super().save_overload(signature, code)

    def _turn_to(self, signature: Any) -> None:
        parts = repr([signature, *_ingredients(self._compiled, set())])
        name = f"{self._impl.filename_base}.{hashlib.sha256(parts.encode()).hexdigest()[:16]}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, source_stamp=None)


def _ingredients(value: Any, seen: set[int]) -> Iterator[Any]:
    """Yields all that goes into the machine code of a kernel, or of a value that one reads."""
    if is_jitted(value) and id(value) not in seen:
        seen.add(id(value))
        function = value.py_func
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        names = list(_names(function.__code__))
        modules = [each for each in map(function.__globals__.get, names) if isinstance(each, ModuleType)]
        scopes = [function.__globals__, *map(vars, modules)]
        read = tuple(scope[name] for name in names for scope in scopes if name in scope)
        yield sorted(value.targetoptions.items())
        yield from _ingredients((function.__code__, function.__defaults__, cells, read), seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _ingredients(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield len(value)
        for item in value:
            yield from _ingredients(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, int | float | complex | str | frozenset | np.generic | None):
        yield value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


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
