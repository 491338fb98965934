"""A sweep from start to end: skip what is done, run the rest, track each job, rank them all."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from joulecast.app.comparisons.ranking import Ranking, show_tables
from joulecast.app.job import Job, formats_named
from joulecast.app.single import RESULTS
from joulecast.app.sweeps import report
from joulecast.app.sweeps.launch import Launcher
from joulecast.app.sweeps.plan import JobPlan
from joulecast.app.sweeps.worker import Workplace
from joulecast.app.tracking import location, notes
from joulecast.app.tracking.record import Record, digest
from joulecast.app.tracking.tracker import Tracker, report_trouble
from joulecast.core.errors import InputError
from joulecast.report.cells import printable
from joulecast.report.delimited import csv_bytes
from joulecast.report.destination import check_destination, explained, read_folder, write_file, write_folder
from joulecast.report.folder import FORMATS
from joulecast.report.names import safe_names

if TYPE_CHECKING:
    from joulecast.app.tracking.store import Store

RANKING, REPORT = "ranking.csv", "report"
MOST_REPORTS = 3  # a sweep over horizons or data has a leader for each
MOST_CAUTIONS_SHOWN = 5


def run(
    plan: JobPlan, launcher: Launcher, output: str | None, formats: str | None, model: bool = False
) -> int:
    key = digest(sorted(job.key for job in plan.jobs))
    root = Path(output) if output else RESULTS / f"{safe_names([plan.jobs[0].experiment])[0]}-sweep-{key[:8]}"
    # A full report takes longer than most jobs, so by default only a leader gets one.
    workplace = Workplace(root.expanduser().absolute(), formats_named(formats or "none"), formats is None)
    jobs = [job.repeated_from(str(root / workplace.folder(job).name)) for job in plan.jobs]
    plan = replace(plan, jobs=tuple(jobs))
    if not workplace.notes.is_dir():
        check_destination(workplace.root)
    with explained(root):
        workplace.notes.mkdir(parents=True, exist_ok=True)
    with FileLock(workplace.notes / "lock"):  # the same sweep, started twice, takes turns
        _check_ranking(workplace)
        check_destination(workplace.root / REPORT)
        sweep = _Sweep(plan, key, workplace, launcher, model)
        try:
            sweep.run()
        except BaseException as stop:
            sweep.close("KILLED")
            done = len(sweep.finished())
            stop.add_note(f"{done} of {len(plan.jobs)} jobs are done; the same command runs the rest.")
            raise
        return sweep.conclude(root)


def _check_ranking(workplace: Workplace) -> None:
    ranking, copy = workplace.root / RANKING, workplace.notes / RANKING
    if ranking.exists() and not (copy.exists() and copy.read_bytes() == ranking.read_bytes()):
        raise InputError(f"The sweep would replace {ranking}, which you added or edited. Rename or move it.")


class _Sweep:
    """A sweep under way. Its parent run gets one finished child for each job, whoever did the work."""

    def __init__(
        self, plan: JobPlan, key: str, workplace: Workplace, launcher: Launcher, model: bool
    ) -> None:
        self.plan, self.key, self.workplace, self.launcher, self.model = plan, key, workplace, launcher, model
        self.in_full = replace(workplace, formats=FORMATS, lead_figure=False)  # for the leaders
        self.tracker = Tracker()
        self.jobs = {job.key: job for job in plan.jobs}
        self.parents: dict[str, str] = {}  # by experiment
        self.earlier: dict[str, Record] = {}  # by job: its finished run, in this sweep if there is one
        self.records: dict[str, Record] = {}  # by job

    def run(self) -> None:
        for experiment in dict.fromkeys(job.experiment for job in self.plan.jobs):
            self._begin(experiment)
        missing = [job for job in self.plan.jobs if not self._is_done(job, self.workplace)]
        done = f" {len(self.records):,} already done, {len(missing):,} to run." if self.records else ""
        print(f"{self.plan.size()}{done}", flush=True)
        self._launch(missing, self.workplace)
        if self.workplace.lead_figure:
            leaders = [self.jobs[each.tags["job"]] for each in self._leaders(self.ranking)]
            self._launch([job for job in leaders if not self._is_done(job, self.in_full)], self.in_full)

    @cached_property
    def ranking(self) -> Ranking:
        """This is cached, so it must not be read before every job has ended."""
        return Ranking(self.finished(), file_of=lambda record, name: self._folder(record) / name)

    def finished(self) -> list[Record]:
        return [record for key in self.jobs if (record := self.records.get(key)) and not record.error]

    def failed(self) -> list[Record]:
        return [record for key in self.jobs if (record := self.records.get(key)) and record.error]

    def close(self, status: str, concluded: bool = False) -> None:
        def end(store: Store) -> None:
            for parent in dict.fromkeys(self.parents.values()):
                if concluded:
                    self._describe(store, parent)
                store.end(parent, status)

        self.tracker.attempt(end)

    def _describe(self, store: Store, parent: str) -> None:
        if leaders := self._leaders(self.ranking):
            # The whole report, so that its page's links lead somewhere.
            files = read_folder(self.workplace.root / REPORT) | {RANKING: csv_bytes(self.ranking.export())}
            store.attach(parent, files)
            store.tag(parent, {"leader": leaders[0].name, "leader_run": leaders[0].run_id})
        failures = report.causes(self.failed())
        store.describe(parent, notes.of_sweep(leaders, self.ranking.verdicts(), failures, store.page_of))

    def conclude(self, root: Path) -> int:
        """Ranks the jobs and says which failed. Returns the exit status."""
        failed, ranking, first = self.failed(), self.ranking, self.plan.jobs[0]
        if ranking.leagues:
            for folder in (self.workplace.root, self.workplace.notes):  # the copy shows up later edits
                write_file(csv_bytes(ranking.export()), folder / RANKING)
            result = ranking.report(f"Sweep: {first.study.title or first.experiment}")
            formats = FORMATS if self.workplace.lead_figure else self.workplace.formats
            report.write(
                report.failures(failed, len(self.jobs)).then(result), self.workplace.root / REPORT, formats
            )
        self.close("FAILED" if failed else "FINISHED", concluded=True)
        for job in self.plan.jobs if not self.tracker.trouble else ():
            self.workplace.forget(job)
            self.in_full.forget(job)
        show_tables(ranking.tables() if ranking.leagues else [])
        for leader, (verdict, *_) in zip(self._leaders(ranking), ranking.verdicts(), strict=False):
            self._print_leader(leader, verdict, root)
        page = Path(REPORT, "report.html")
        print(f"\nResults: {root}{os.sep}" + f" (open {page})" * (self.workplace.root / page).exists())
        if not self.tracker.trouble:
            parents = " and ".join(dict.fromkeys(self.parents.values()))
            print(f"Tracked as sweep {parents} in {location.place()}")
        report_trouble(
            self.tracker.trouble, f"The results are safe in {root}. The same command tracks them later."
        )
        if failed:
            heading = (
                f"joulecast: {report.failed_share(failed, len(self.jobs))} The same command tries them again."
            )
            print(heading, *report.causes(failed), sep="\n  ", file=sys.stderr)
        return 0 if not failed else 1 if any(record.trace for record in failed) else 2

    @staticmethod
    def _leaders(ranking: Ranking) -> list[Record]:
        return ranking.leaders()[:MOST_REPORTS]

    def _folder(self, record: Record) -> Path:
        return self.workplace.folder(self.jobs[record.tags["job"]])

    def _print_leader(self, leader: Record, verdict: str, root: Path) -> None:
        folder = self._folder(leader)
        page = "report.html" if (folder / "report.html").exists() else notes.SUMMARY
        print(f"\n{printable(verdict)}\nBefore you quote {leader.name}, read {root / folder.name / page}")
        for caution in notes.cautions_of(leader)[:MOST_CAUTIONS_SHOWN]:
            print(f"Caution: {printable(caution)}")

    def _begin(self, experiment: str) -> None:
        parent = self.tracker.attempt(
            lambda store: store.begin_sweep(experiment, self.key, self.plan.name, list(self.jobs))
        )
        self.parents[experiment] = parent or ""
        records = self.tracker.attempt(lambda store: store.records([store.home(experiment)])) or ()
        for record in sorted(records, key=lambda record: record.tags["parent"] != parent):
            if record.tags["job"] in self.jobs and record.tags["parent"]:
                self.earlier.setdefault(record.tags["job"], record)

    def _launch(self, jobs: Sequence[Job], workplace: Workplace) -> None:
        for job in jobs:
            workplace.forget(job)
        if jobs:
            self.launcher.run(jobs, workplace, lambda job: self._track(job, workplace.outcome(job)))

    def _is_done(self, job: Job, workplace: Workplace) -> bool:
        """Reuses the job's earlier work if it has the files that `workplace` asks for, and says so."""
        earlier = self.earlier.get(job.key)
        if earlier and not workplace.holds(job):
            self.tracker.attempt(lambda store: _fetch(store, earlier, job, workplace))
        if not workplace.holds(job):
            return False
        if earlier:
            self._track(job, replace(earlier, name=job.name, params=job.params))
        elif workplace.has_ended(job) and not workplace.outcome(job).error:
            # It ended while the server was down, or on a cluster after the sweep was stopped.
            self._track(job, workplace.outcome(job))
        return job.key in self.records

    def _track(self, job: Job, record: Record) -> None:
        """Tracks a job as a new run, as a copy of another sweep's run, or by adding to this sweep's run."""
        parent, earlier = self.parents[job.experiment], self.earlier.get(job.key)

        def tracked(store: Store) -> Record:
            if record.error:
                return store.log(record, parent=parent)
            folder, kept = self.workplace.folder(job), earlier
            if kept is None:
                kept = store.log(record, read_folder(folder), parent)
            elif kept.tags["parent"] != parent:
                same = replace(store.whole(kept), name=job.name, params=job.params)
                files = store.files(kept.run_id) or read_folder(folder)
                kept = store.log(same.tagged(command=job.command, copy_of=kept.run_id), files, parent)
            if self.workplace.formats_held(job) - kept.formats:
                kept = store.add_files(kept, read_folder(folder))
            return kept

        kept = self.tracker.attempt(tracked)
        if kept and not record.error:
            self.earlier[job.key] = kept
            if self.model:
                self.earlier[job.key] = self.tracker.attempt(lambda store: store.log_model(kept, job)) or kept
        self.records[job.key] = replace(record, run_id=kept.run_id if kept else "")


def _fetch(store: Store, record: Record, job: Job, workplace: Workplace) -> None:
    """A job that another sweep did is copied from the store, so that this sweep's folder is whole."""
    usable = set(workplace.formats) <= record.formats and not record.tags.get("left_out")
    if usable and (files := store.files(record.run_id)):
        with suppress(InputError):  # the job then runs, and says what is wrong with its folder
            write_folder(files, workplace.folder(job))
