"""A worker process on a second core, for what a run can do side by side."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, Self, TypeVar

import psutil

T = TypeVar("T")


class SpareCore:
    """A worker that lasts for a `with` block. Whatever it cannot do, this process does itself."""

    _pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        if _cores() > 1:
            with suppress(OSError, NotImplementedError):  # some sandboxes allow no workers
                self._pool = ProcessPoolExecutor(1)
        self._worker = self.start(_set_up_worker, os.getpid())
        return self

    def __exit__(self, *error: object) -> None:
        if any(error) and self._worker:  # a refusal or Ctrl-C does not wait for the work in hand
            with suppress(OSError, BrokenExecutor):
                os.kill(self._worker.result(), signal.SIGTERM)
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start(self, function: Callable[..., T], *arguments: Any) -> Future[T] | None:
        """Hands a call to the worker, if there is one, and does not wait for it."""
        with suppress(OSError, BrokenExecutor):
            return self._pool.submit(function, *arguments) if self._pool else None
        return None

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls a function in the worker, to use what that has imported."""
        future = self.start(function, *arguments)
        if future is None or isinstance(future.exception(), Exception):
            return function(*arguments)
        return future.result()

    def map(self, function: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
        """Starts the worker on the first items. When they are read, this process works from the last."""
        futures = [self.start(function, item) for item in items]

        def results() -> Iterator[T]:
            backwards = [
                function(item) if not future or future.cancel() or future.exception() else future.result()
                for item, future in zip(items[::-1], futures[::-1], strict=True)
            ]
            yield from reversed(backwards)

        return results()


def _set_up_worker(leader: int) -> int:
    """Returns the worker's process id. SIGTERM then unwinds it, so that a run in the store is closed."""

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one would cut that short
        sys.exit(1)

    follow(leader)
    signal.signal(signal.SIGTERM, unwind)
    return os.getpid()


@cache
def follow(leader: int) -> None:
    """Makes this worker leave Ctrl-C to the process `leader`, and end with it even if that is killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):  # not os.getppid, which never changes on Windows
            process = psutil.Process(leader)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
