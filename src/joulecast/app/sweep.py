"""A sweep from start to end: skip what is done, run the rest, track each job, rank them all."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from joulecast.app.job import Job, formats_named
from joulecast.app.launch import Launcher
from joulecast.app.plan import Plan
from joulecast.app.ranking import Ranking, show_tables
from joulecast.app.record import PROVENANCE, Record, digest
from joulecast.app.single import RESULTS
from joulecast.app.tracker import Tracker, scratch_folder
from joulecast.app.worker import Workplace
from joulecast.core import words
from joulecast.core.errors import InputError
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import write_file, write_folder
from joulecast.report.folder import check_destination
from joulecast.report.names import safe_names

if TYPE_CHECKING:
    from joulecast.app.store import Store

RANKING = "ranking.csv"
MOST_CAUSES_SHOWN = 5


def run(plan: Plan, launcher: Launcher, output: str | None, formats: str | None) -> int:
    key = digest(sorted(job.key for job in plan.jobs))
    root = Path(output) if output else RESULTS / f"{safe_names([plan.jobs[0].experiment])[0]}-sweep-{key[:8]}"
    # A full report takes longer than most jobs. `joulecast rerun` writes it for a job that is worth one.
    workplace = Workplace(root.expanduser().absolute(), formats_named(formats or "none"), formats is None)
    jobs = [job.repeated_from(str(root / workplace.folder(job).name)) for job in plan.jobs]
    plan = replace(plan, jobs=tuple(jobs))
    if not workplace.notes.is_dir():
        check_destination(workplace.root)
    workplace.notes.mkdir(parents=True, exist_ok=True)
    with FileLock(workplace.notes / "lock"):  # the same sweep, started twice, takes turns
        _check_ranking(workplace)
        sweep = _Sweep(plan, key, workplace)
        try:
            sweep.run(launcher)
        except BaseException as stop:
            sweep.close("KILLED")
            done = sum(not record.error for record in sweep.records.values())
            stop.add_note(f"{done} of {len(plan.jobs)} jobs are done; the same command runs the rest.")
            raise
        return sweep.conclude(root)


def _check_ranking(workplace: Workplace) -> None:
    ranking, copy = workplace.root / RANKING, workplace.notes / RANKING
    if ranking.exists() and not (copy.exists() and copy.read_bytes() == ranking.read_bytes()):
        raise InputError(f"The sweep would replace {ranking}, which you added or edited. Rename or move it.")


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

    def close(self, status: str, files: Sequence[str] = ()) -> None:
        def end(store: Store) -> None:
            for parent in self.parents.values():
                store.attach(parent, self.workplace.root, files)
                store.end(parent, status)

        self.tracker.attempt(end)

    def conclude(self, root: Path) -> int:
        """Ranks the jobs and says which failed. Returns the exit status."""
        folders = {job.key: self.workplace.folder(job) for job in self.plan.jobs}
        records = [self.records[job.key] for job in self.plan.jobs]
        failed = [record for record in records if record.error]
        ranking = Ranking([record for record in records if not record.error])
        tables = ranking.tables(lambda record, name: folders[record.tags["job"]] / name)
        if tables:
            for folder in (self.workplace.root, self.workplace.notes):  # the copy shows up later edits
                write_file(csv_bytes(ranking.export()), folder / RANKING)
        self.close("FAILED" if failed else "FINISHED", [RANKING] if tables else [])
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
            job = jobs.get(record.tags["job"])
            has_files = set(self.workplace.formats) <= set(record.tags.get("formats", "").split(","))
            if job and job.key not in self.records and record.tags["parent"] and has_files:
                self._reuse(job, record)

    def _reuse(self, job: Job, record: Record) -> None:
        """A job that another sweep did is copied from the store, so that this sweep's folder is whole."""
        folder = self.workplace.folder(job)

        def fetch(store: Store) -> None:
            with scratch_folder() as scratch, suppress(InputError):
                source = store.download(record.run_id, "", scratch)
                files = [path for path in source.rglob("*") if path.is_file()]
                if (source / PROVENANCE).exists():
                    write_folder({p.relative_to(source).as_posix(): p.read_bytes() for p in files}, folder)

        if not folder.exists():
            self.tracker.attempt(fetch)
        if folder.exists():
            self.records[job.key] = replace(record, params=job.params)

    def _track(self, job: Job) -> None:
        record = self.workplace.outcome(job)
        record = replace(record, tags={**record.tags, "formats": ",".join(self.workplace.formats)})
        folder = None if record.error else self.workplace.folder(job)
        self.records[job.key] = self.tracker.log(record, folder, self.parents[job.experiment])


def _report(failed: Sequence[Record], total: int) -> None:
    """Each cause once."""
    names: dict[str, list[str]] = {}
    for record in failed:
        names.setdefault(record.error, []).append(record.name)
    lines = [f"  {words.listing(jobs, most=3)}: {error}" for error, jobs in names.items()]
    if (more := len(lines) - MOST_CAUSES_SHOWN) > 0:
        lines[MOST_CAUSES_SHOWN:] = [f"  and {words.count(more, 'other cause')}"]
    if failed:
        heading = f"{len(failed):,} of {words.count(total, 'job')} failed. The same command tries them again."
        print(f"joulecast: {heading}", *lines, sep="\n", file=sys.stderr)
