"""One run from start to end: answer, test, save, track."""

import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from joulecast.app.job import Job, formats_named, now
from joulecast.app.opening import Opening, in_brief
from joulecast.app.spare_cores import SpareCores
from joulecast.app.tracking.record import Record
from joulecast.app.tracking.tracker import Tracker
from joulecast.core.errors import InputError
from joulecast.report.destination import check_destination, explained
from joulecast.report.names import safe_names
from joulecast.report.progress import progress_bar
from joulecast.report.terminal import show

RESULTS = Path("results")


def run(
    job: Job, output: str | None, formats: str | None, model: bool = False, brief: bool = False, **tags: str
) -> Path:
    """Runs the job and returns its folder. Files are written first, so that trouble with tracking loses
    none."""
    wanted, started, tracker, opening = formats_named(formats), now(), Tracker(), Opening()
    check_destination(output or RESULTS / "new")
    try:
        with progress_bar():
            result = job.compute(opening.show)
    except InputError:
        raise
    except Exception as error:
        _log_failure(tracker, job.failed(error, started))
        raise
    except SystemExit as stop:  # from a plugin, and it must not pass for success
        _log_failure(tracker, job.failed(stop, started))
        raise RuntimeError("A model ended the program.") from stop
    folder = Path(output).expanduser() if output else _fresh_folder(job.experiment)
    try:
        with SpareCores(meanwhile=tracker.load) as cores:
            files = job.save(result, folder, wanted, each=cores.map)
    except BaseException:
        if not output:
            with suppress(OSError):
                folder.rmdir()  # which only takes an empty one
        raise
    record = job.finished(result, started)
    try:
        rest = opening.rest_of(result)
        show(in_brief(rest) if brief else rest, folder, opening.printed)
        sys.stdout.flush()
    finally:  # also when the reader of a pipe has gone
        # From memory, since another run may have replaced the folder's files by now.
        kept = tracker.attempt(lambda store: store.log(record.tagged(**tags), files))
    if kept and not brief:
        print(f"Tracked as run {kept.run_id} in {tracker.place}")
    if kept and model:
        with_model = tracker.attempt(lambda store: store.log_model(kept, job))
        if with_model:
            print(f"Logged its model as runs:/{kept.run_id}/model")
    tracker.report_trouble(f"The results are safe in {folder}. `joulecast rerun` on that folder tracks them.")
    return folder


def _log_failure(tracker: Tracker, record: Record) -> None:
    tracker.attempt(lambda store: store.log(record))


def _fresh_folder(experiment: str) -> Path:
    stem = f"{safe_names([experiment])[0]}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder, copies = RESULTS / stem, count(2)
    while True:
        with explained(folder), suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        folder = RESULTS / f"{stem}-{next(copies)}"
