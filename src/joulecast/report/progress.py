"""A progress bar for work that lasts, shown only where someone is watching."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from joulecast.core.progress import shown_by
from joulecast.report.cells import printable

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 1.0  # seconds before a bar appears
REFRESH = 0.1  # seconds between redraws


@contextmanager
def progress_bar() -> Iterator[None]:
    in_notebook = "ipykernel" in sys.modules
    if not (in_notebook or (sys.stderr and sys.stderr.isatty())):
        yield
        return
    bar = _Bar()
    try:
        with shown_by(bar.follow):
            yield
    finally:
        bar.close()


class _Bar:
    """One bar, named after the outermost loop. Inner loops fill in the step that it has reached."""

    def __init__(self) -> None:
        self._next_draw = time.monotonic() + PATIENCE
        self._progress: Progress | None = None
        self._loops: list[tuple[str, float, float]] = []  # label, share done, share of one step

    def follow(self, items: Sequence, label: str) -> Iterator:
        depth = len(self._loops)
        label, start, width = self._loops[-1] if depth else (label, 0.0, 1.0)
        try:
            for done, item in enumerate(items):
                self._loops[depth:] = [(label, start + width * done / len(items), width / len(items))]
                if time.monotonic() >= self._next_draw:
                    self._draw(*self._loops[-1][:2])
                yield item
        finally:
            del self._loops[depth:]
            if not depth:
                self.close()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()
            self._progress = None

    def _draw(self, label: str, share: float) -> None:
        self._progress = progress = self._progress or _started()
        progress.update(progress.task_ids[0], description=printable(label), completed=share, refresh=True)
        self._next_draw = time.monotonic() + REFRESH


def _started() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        # In a notebook rich would need ipywidgets; a line that rewrites itself needs nothing.
        console=Console(stderr=True, force_jupyter=False, force_terminal=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    progress.add_task("", total=1)
    progress.start()
    return progress
