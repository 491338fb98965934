"""Processes that do all the reading and forecasting, so that any of it can be cancelled and none blocks.

A worker keeps the models that it has fitted, so a study goes back to the one that served it last.
"""

import multiprocessing
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import anyio.to_thread

from joulecast.app.web import worker

MOST_IDLE = 3
HEARTBEAT = 0.25  # seconds between lines, by which a cancelled request is noticed
CRASHED = (
    b'{"error": {"message": "The work stopped without a result. The computer may be short of memory."}}\n'
)


@dataclass(eq=False)
class _Worker:
    process: Any
    connection: Any
    study: str = ""  # that it served last

    def line(self) -> tuple[bool, bytes]:
        """Waits briefly for the next line, and returns whether it is the task's last, and the line."""
        return self.connection.recv() if self.connection.poll(HEARTBEAT) else (False, b"\n")

    def stop(self) -> None:
        self.process.terminate()
        self.connection.close()


class Workers:
    def __init__(self) -> None:
        # A fork server imports the libraries once for all workers. Forking is safe only on Linux.
        self._context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
        if sys.platform == "linux":
            self._context.set_forkserver_preload(list(worker.MODULES))
        self._busy: set[_Worker] = set()
        self._idle: list[_Worker] = []

    async def ask(self, study: str, task: str, arguments: dict[str, Any]) -> AsyncIterator[bytes]:
        """Yields lines of JSON: `progress`, then `result` or `error`. To stop reading cancels the task."""
        is_long, done = worker.TASKS[task].is_long, False
        taken = (None if is_long else self._take(study)) or await anyio.to_thread.run_sync(self._start)
        self._busy.add(taken)
        try:
            taken.connection.send((task, arguments))
            while not done:
                done, line = await anyio.to_thread.run_sync(taken.line)
                if not done:
                    yield line
        except (EOFError, OSError):
            line = CRASHED
        finally:  # before the last line, on which the page may ask again at once
            self._busy.discard(taken)
            if done and not is_long:
                self._keep(taken, study)
            else:
                taken.stop()
        yield line

    def close(self) -> None:
        for each in (*self._busy, *self._idle):
            each.stop()

    def _take(self, study: str) -> _Worker | None:
        self._idle = [each for each in self._idle if each.process.is_alive()]
        familiar = [each for each in self._idle if each.study == study]
        taken = familiar[-1] if familiar else self._idle[0] if len(self._idle) == MOST_IDLE else None
        if taken:
            self._idle.remove(taken)
        return taken

    def _keep(self, taken: _Worker, study: str) -> None:
        taken.study = study
        self._idle.append(taken)
        if len(self._idle) > MOST_IDLE:
            self._idle.pop(0).stop()

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=worker.work, args=[theirs])
        process.start()
        theirs.close()
        return _Worker(process, ours)
