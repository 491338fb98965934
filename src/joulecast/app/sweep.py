"""A sweep from start to end: skip what is done, run the rest, track each job, rank them all."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from joulecast.app.job import Job, formats_named
from joulecast.app.launch import Launcher
from joulecast.app.plan import Plan
from joulecast.app.ranking import Ranking, show_tables
from joulecast.app.record import Record, digest
from joulecast.app.single import RESULTS
from joulecast.app.tracker import Tracker, scratch_folder
from joulecast.app.worker import Workplace
from joulecast.core import words
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import write_file
from joulecast.report.folder import check_destination
from joulecast.report.names import safe_names

RANKING = "ranking.csv"
MOST_FAILURES_SHOWN = 5


def run(plan: Plan, hydra: Sequence[str], output: str | None, formats: str | None) -> int:
    launcher, key = Launcher(hydra), digest(sorted(job.key for job in plan.jobs))
    root = Path(output) if output else RESULTS / f"{safe_names([plan.jobs[0].experiment])[0]}-sweep-{key[:8]}"
    # A full report takes longer than most jobs. `joulecast rerun` writes it for a job that is worth one.
    workplace = Workplace(root.expanduser().absolute(), formats_named(formats or "none"), formats is None)
    if not workplace.notes.is_dir():
        check_destination(workplace.root)
    workplace.notes.mkdir(parents=True, exist_ok=True)
    with FileLock(workplace.notes / "lock"):  # the same sweep, started twice, takes turns
        sweep = _Sweep(plan, key, workplace)
        try:
            sweep.run(launcher)
        except BaseException as stop:
            sweep.close("KILLED")
            done = sum(not record.error for record in sweep.records.values())
            stop.add_note(f"{done} of {len(plan.jobs)} jobs are done; the same command runs the rest.")
            raise
        return sweep.conclude(root)


class _Sweep:
    def __init__(self, plan: Plan, key: str, workplace: Workplace) -> None:
        self.plan, self.key, self.workplace, self.tracker = plan, key, workplace, Tracker()
        self.parents: dict[str, str] = {}  # by experiment
        self.records: dict[str, Record] = {}  # by job

    def run(self, launcher: Launcher) -> None:
        jobs, workplace = self.plan.jobs, self.workplace
        for experiment in dict.fromkeys(job.experiment for job in jobs):
            self._begin(experiment)
        missing = []
        for job in (job for job in jobs if job.key not in self.records):
            # A job may have ended while the server was down, or on a cluster after the sweep was stopped.
            if (
                workplace.has_ended(job)
                and not workplace.outcome(job).error
                and workplace.folder(job).is_dir()
            ):
                self._track(job)
            else:
                workplace.forget(job)
                missing.append(job)
        done = f" {len(self.records):,} already done, {len(missing):,} to run." if self.records else ""
        print(f"{self.plan.size()}{done}", flush=True)
        if missing:
            launcher.run(missing, workplace, self._track)

    def close(self, status: str) -> None:
        for parent in self.parents.values():
            self.tracker.attempt(lambda store, parent=parent: store.end_sweep(parent, status))  # type: ignore[misc]

    def conclude(self, root: Path) -> int:
        """Ranks the jobs and says which failed. Returns the exit status."""
        folders = {job.key: self.workplace.folder(job) for job in self.plan.jobs}
        records = [self.records[job.key] for job in self.plan.jobs]
        failed = [record for record in records if record.error]
        with scratch_folder() as scratch:

            def file_of(record: Record, name: str) -> Path | None:
                own = folders[record.tags["job"]] / name
                return (
                    own
                    if own.exists()
                    else self.tracker.attempt(lambda s: s.download(record.run_id, name, scratch))
                )

            ranking = Ranking([record for record in records if not record.error])
            tables = ranking.tables(file_of)
        if tables:
            write_file(csv_bytes(ranking.export()), root.expanduser() / RANKING)
            for parent in self.parents.values():
                self.tracker.attempt(lambda s, p=parent: s.attach(p, self.workplace.root, [RANKING]))  # type: ignore[misc]
        self.close("FAILED" if failed else "FINISHED")
        for job in self.plan.jobs if not self.tracker.trouble else ():
            self.workplace.forget(job)
        show_tables(tables)
        print(f"\nResults: {root}{os.sep}")
        if not self.tracker.trouble:
            print(f"Tracked as sweep {' and '.join(self.parents.values())} in {self.tracker.place}")
        self.tracker.report_trouble(f"The results are safe in {root}. The same command tracks them later.")
        _report(failed, len(records))
        return 0 if not failed else 1 if any(record.trace for record in failed) else 2

    def _begin(self, experiment: str) -> None:
        jobs = {job.key: job for job in self.plan.jobs if job.experiment == experiment}
        parent = self.tracker.attempt(
            lambda s: s.begin_sweep(experiment, self.key, self.plan.name, list(jobs))
        )
        self.parents[experiment] = parent or ""
        for record in self.tracker.attempt(lambda store: store.records([experiment])) or ():
            has_files = set(self.workplace.formats) <= set(record.tags.get("formats", "").split(","))
            if record.tags["parent"] and has_files and (job := jobs.get(record.tags["job"])):
                self.records.setdefault(job.key, replace(record, params=job.params))

    def _track(self, job: Job) -> None:
        record = self.workplace.outcome(job)
        record = replace(record, tags={**record.tags, "formats": ",".join(self.workplace.formats)})
        folder = None if record.error else self.workplace.folder(job)
        self.records[job.key] = self.tracker.log(record, folder, self.parents[job.experiment])


def _report(failed: Sequence[Record], total: int) -> None:
    if failed:
        lines = [f"  {record.name}: {record.error}" for record in failed[:MOST_FAILURES_SHOWN]]
        more = [f"  and {len(failed) - len(lines):,} more"] if len(failed) > len(lines) else []
        heading = (
            f"joulecast: {len(failed):,} of {words.count(total, 'job')} failed. The same command retries:"
        )
        print(heading, *lines, *more, sep="\n", file=sys.stderr)
