"""Inside a worker: runs each task that comes, and reports its progress and its result."""

import gc
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from joulecast.core.errors import InputError
from joulecast.core.progress import shown_by

UNFORESEEN = "joulecast could not work this out, which is its own fault. The terminal has the details."


class Task(NamedTuple):
    module: str  # in tasks/, with a function of the task's name
    is_long: bool = False  # it gets a process of its own


TASKS = {
    "from_uploads": Task("opening"),
    "from_example": Task("opening"),
    "sheets": Task("sheets"),
    "reading": Task("reading"),
    "answer": Task("answer"),
    "needs": Task("answer"),
    "study_file": Task("export"),
    "backtest": Task("backtest", is_long=True),
    "tracked_run": Task("export", is_long=True),
}
MODULES = dict.fromkeys(f"joulecast.app.web.tasks.{task.module}" for task in TASKS.values())


def work(connection: Any) -> None:
    """Runs tasks until the server closes the connection, or is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops its workers
    gc.freeze()  # or a collection would go through all the libraries' objects while a slider waits
    gc.set_threshold(100_000)
    with suppress(EOFError, OSError):
        while True:
            task, arguments = connection.recv()
            with shown_by(_Progress(lambda message: connection.send((False, _line(message)))).follow):
                connection.send((True, _outcome(task, arguments)))


def _outcome(task: str, arguments: dict[str, Any]) -> bytes:
    from joulecast.app.web.plain import plain_error

    try:
        function = getattr(import_module(f"joulecast.app.web.tasks.{TASKS[task].module}"), task)
        return _line({"result": function(**arguments)})
    except InputError as error:
        return _line({"error": plain_error(error)})
    except Exception:
        traceback.print_exc()
        return _line({"error": {"message": UNFORESEEN}})


def _line(message: dict[str, Any]) -> bytes:
    from pydantic_core import to_json

    return to_json(message, inf_nan_mode="null", fallback=lambda array: array.tolist()) + b"\n"


class _Progress:
    """Reports the outermost loop that has several steps."""

    def __init__(self, report: Callable[[dict[str, Any]], None]) -> None:
        self._report, self._in_loop = report, False

    def follow(self, items: Sequence, label: str) -> Iterator:
        if self._in_loop or len(items) < 2:
            yield from items
            return
        self._in_loop = True
        try:
            for done, item in enumerate(items):
                self._report({"progress": {"label": label, "share": done / len(items)}})
                yield item
        finally:
            self._in_loop = False
