"""Work for the computer's other cores, while this process does something else."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

import psutil

MOST_WORKERS = 3
ITEMS_A_WORKER = 3  # at least, or starting it is not worth while


class SpareCores(ExitStack):
    """Worker processes that end with the `with` block. `meanwhile` is called before they are waited for."""

    def __init__(self, meanwhile: Callable[[], object]) -> None:
        super().__init__()
        self._meanwhile = meanwhile

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Like `map`, but workers begin at once. This process takes the items that they have not reached."""
        if (workers := min(_cores() - 1, MOST_WORKERS, len(items) // ITEMS_A_WORKER)) > 0:
            with suppress(OSError, NotImplementedError):  # some sandboxes allow no worker processes
                pool = ProcessPoolExecutor(workers, initializer=follow, initargs=(os.getpid(),))
                self.callback(pool.shutdown, cancel_futures=True)
                return self._results(function, items, [pool.submit(function, item) for item in items])
        return map(function, items)

    def _results(
        self, function: Callable[[Any], Any], items: Sequence[Any], futures: list[Future]
    ) -> Iterator:
        self._meanwhile()
        results = [
            # An item whose worker failed is done here too, so that only a real fault stops the run.
            function(item) if future.cancel() or future.exception() else future.result()
            for item, future in zip(items[::-1], futures[::-1], strict=True)
        ]
        yield from reversed(results)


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
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
