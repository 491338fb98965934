"""The side of a sweep that computes. It leaves each job's outcome in a file, for the sweep to track.

So only one process writes to the store, and a cluster needs nothing but a shared folder.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from joulecast.app.job import Job, now
from joulecast.app.tracking.record import NOTES, Record, formats_in
from joulecast.core.processes import end_with
from joulecast.report.destination import recover, write_file
from joulecast.report.names import safe_names
from joulecast.studies.config.saved import PROVENANCE


@dataclass(frozen=True)
class Workplace:
    """A sweep's folder: one result folder for each job, and hidden notes on those not yet tracked."""

    root: Path
    formats: tuple[str, ...]
    lead_figure: bool  # in place of `formats`, draw just the first figure

    @property
    def notes(self) -> Path:
        return self.root / NOTES

    def folder(self, job: Job) -> Path:
        return self.root / f"{safe_names([job.name])[0]}-{job.key[:8]}"

    def holds(self, job: Job) -> bool:
        """Tells whether the job's folder is there, with the formats that are wanted."""
        recover(self.folder(job))
        return (self.folder(job) / PROVENANCE).exists() and set(self.formats) <= self.formats_held(job)

    def formats_held(self, job: Job) -> set[str]:
        return formats_in((self.folder(job) / PROVENANCE).read_bytes())

    def execute(self, job: Job) -> None:
        started = now()
        self._start_marker(job).touch()
        try:
            result = job.compute()
            held = self.formats_held(job) if (self.folder(job) / PROVENANCE).exists() else set()
            job.save(result, self.folder(job), sorted({*self.formats, *held}), self.lead_figure and not held)
            record = job.finished(result, started)
        except (Exception, SystemExit) as error:
            record = job.failed(error, started)
        self.save_outcome(job, record)

    def save_outcome(self, job: Job, record: Record) -> None:
        write_file(json.dumps(asdict(record)).encode(), self._outcome(job))

    def has_begun(self, job: Job) -> bool:
        return self._start_marker(job).exists()

    def has_ended(self, job: Job) -> bool:
        return self._outcome(job).exists()

    def outcome(self, job: Job) -> Record:
        return Record(**json.loads(self._outcome(job).read_bytes()))

    def forget(self, job: Job) -> None:
        self._start_marker(job).unlink(missing_ok=True)
        self._outcome(job).unlink(missing_ok=True)

    def _start_marker(self, job: Job) -> Path:
        return self.notes / f"{job.key}.begun"

    def _outcome(self, job: Job) -> Path:
        return self.notes / f"{'-'.join([job.key, *self.formats])}.json"


@dataclass(frozen=True)
class Batches:
    """Hydra's task function. A batch holds several jobs, since Hydra's set-up costs more than a small job."""

    workplace: Workplace
    batches: Sequence[Sequence[Job]]
    sweep_process: int | None  # for a launcher that starts a process here for each batch

    def __call__(self, config: dict) -> None:
        jobs = self.batches[config["batch"]]
        if self.sweep_process:
            end_with(self.sweep_process)
        for plugin in jobs[0].plugins:
            plugin.load()
        for job in jobs:
            if not self.workplace.has_ended(job):  # a cluster may start a batch twice
                self.workplace.execute(job)
