"""One run from start to end: answer, test, save, track."""

import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from joulecast.app.job import Job, formats_named, now
from joulecast.app.opening import Opening, in_brief
from joulecast.app.spare_core import SpareCore
from joulecast.app.tracking import location
from joulecast.app.tracking.record import Record
from joulecast.app.tracking.tracker import Tracker, import_mlflow, report_trouble
from joulecast.core.errors import InputError
from joulecast.core.result import Result
from joulecast.report.destination import check_destination, explained
from joulecast.report.folder import DRAWN_AS
from joulecast.report.names import safe_names
from joulecast.report.pictures import import_matplotlib
from joulecast.report.progress import progress_bar
from joulecast.report.terminal import show

RESULTS = Path("results")


def run(
    job: Job, output: str | None, formats: str | None, model: bool = False, brief: bool = False, **tags: str
) -> Path:
    """Runs the job and returns its folder. Files are written first, so that trouble with tracking loses
    none."""
    wanted, started, opening = formats_named(formats), now(), Opening()
    check_destination(output or RESULTS / "new")
    with SpareCore() as worker:
        worker.start(_import_ahead, wanted)
        result = _computed(job, opening, started)
        folder = Path(output).expanduser() if output else _fresh_folder(job.experiment)
        try:
            files = job.save(result, folder, wanted, each=worker.map)
        except BaseException:
            if not output:
                with suppress(OSError):
                    folder.rmdir()  # which only takes an empty one
            raise
        record = job.finished(result, started).tagged(**tags)
        try:
            rest = opening.rest_of(result)
            show(in_brief(rest) if brief else rest, folder, opening.printed)
            sys.stdout.flush()
        finally:  # also when the reader of a pipe has gone
            # From memory, since another run may have replaced the folder's files by now.
            tracked, trouble = worker.call(_track, record, files, job if model else None)
    if tracked and not brief:
        print(f"Tracked as run {tracked.run_id} in {location.place()}")
    if tracked and tracked.tags.get("model"):
        print(f"Logged its model as runs:/{tracked.run_id}/model")
    report_trouble(
        trouble, f"The results are safe in {folder}. `joulecast rerun` on that folder tracks them."
    )
    return folder


def _import_ahead(formats: Sequence[str]) -> None:
    import_mlflow()
    if DRAWN_AS.keys() & formats:
        import_matplotlib()


def _computed(job: Job, opening: Opening, started: int) -> Result:
    """Runs the study. A crash is tracked as a failed run, and a fault in the input is not."""
    try:
        with progress_bar():
            return job.compute(opening.show)
    except InputError:
        raise
    except Exception as error:
        _track(job.failed(error, started))
        raise
    except SystemExit as stop:  # from a plugin, and it must not pass for success
        _track(job.failed(stop, started))
        raise RuntimeError("A model ended the program.") from stop


def _track(
    record: Record, files: Mapping[str, bytes] | None = None, as_model: Job | None = None
) -> tuple[Record | None, str]:
    """Returns the run as it was logged, and the cause of any trouble."""
    tracker = Tracker()
    tracked = tracker.attempt(lambda store: store.log(record, files))
    with_model = tracked and as_model and tracker.attempt(lambda store: store.log_model(tracked, as_model))
    return with_model or tracked, tracker.trouble


def _fresh_folder(experiment: str) -> Path:
    stem = f"{safe_names([experiment])[0]}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder, copies = RESULTS / stem, count(2)
    while True:
        with explained(folder), suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        folder = RESULTS / f"{stem}-{next(copies)}"
