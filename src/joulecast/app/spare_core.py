"""A worker process on a second core, for what a run can do side by side."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

from joulecast.core.processes import end_with

T = TypeVar("T")
_SECONDS_TO_UNWIND = 30
_stopped = False  # whether this process, as a worker, has had SIGTERM


class SpareCore:
    """A worker that lasts for a `with` block. Whatever it cannot do, this process does itself."""

    _pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        if _cores() > 1:
            with suppress(OSError, NotImplementedError):  # some sandboxes allow no workers
                self._pool = ProcessPoolExecutor(1, initializer=_set_up_worker, initargs=(os.getpid(),))
        self._worker = self.start(os.getpid)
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
            return self._pool.submit(_stoppable, function, *arguments) if self._pool else None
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


def _set_up_worker(leader: int) -> None:
    end_with(leader)
    signal.signal(signal.SIGTERM, _note_stop)


def _stoppable(function: Callable[..., T], *arguments: Any) -> T:
    """Runs a task that SIGTERM unwinds, so that a run in the store is closed. A stopped worker starts none.

    Between tasks the signal is only noted: the pool would swallow an exit there, or send half a result.
    """
    try:
        signal.signal(signal.SIGTERM, _unwind)
        if _stopped:
            raise BrokenExecutor("The worker was stopped.")
        return function(*arguments)
    finally:
        signal.signal(signal.SIGTERM, _note_stop)


def _note_stop(*_: object) -> None:
    global _stopped
    _stopped = True
    signal.alarm(_SECONDS_TO_UNWIND)  # ends the worker if the pool has not by then


def _unwind(*_: object) -> None:
    signal.signal(signal.SIGTERM, _note_stop)  # a second one would cut the unwinding short
    _note_stop()
    sys.exit(1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
