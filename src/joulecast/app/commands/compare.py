"""`joulecast compare`: a ranking of tracked runs, or what changed between two."""

from __future__ import annotations

import argparse
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from joulecast.core import words
from joulecast.core.errors import InputError, unknown

if TYPE_CHECKING:
    from joulecast.app.tracking.record import Record
    from joulecast.app.tracking.store import Store
    from joulecast.core.result import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [EXPERIMENT ... | SWEEP_ID | OLD NEW] [options]"
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="experiments or sweeps to rank (by default all), or an old and a new run or folder",
    )
    parser.add_argument("--metric", help="rank by this in place of skill: mape, mase, rmse, mae, r2, ...")
    parser.add_argument("--top", type=int, metavar="N", help="show this many lines of each ranking")
    parser.add_argument(
        "--plugin",
        metavar="FILE",
        action="append",
        default=[],
        help="your own models, if two runs used them: the old study is run again to explain the change",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="export the whole table as .csv, .xlsx or .tex"
    )


def run(args: argparse.Namespace) -> int:
    from joulecast.app.commands.export import check_export, export_table
    from joulecast.app.tracking.tracker import reading
    from joulecast.report.destination import scratch_folder

    if output := args.output and Path(args.output).expanduser():
        check_export(output)
    if args.top is not None and args.top < 1:
        raise InputError("--top takes a number of lines, from 1.")
    with scratch_folder() as scratch:
        if len(args.names) == 2 and all(map(_is_result, args.names)):  # which needs no store
            table = _two_runs(args, scratch)
        else:
            with reading() as store:
                two = len(args.names) == 2 and all(_is_run(store, name) for name in args.names)
                table = _two_runs(args, scratch) if two else _rank(store, args, scratch)
    if output:
        export_table(table, output)
        print(f"\nExported to {args.output}")
    return 0


def _is_result(name: str) -> bool:
    from joulecast.report.destination import UNFINISHED
    from joulecast.studies.config.saved import PROVENANCE

    # Path.exists raises on a very long word. A kill may have left the provenance aside.
    return any(os.path.lexists(Path(name, each)) for each in (PROVENANCE, UNFINISHED))


def _is_run(store: Store, name: str) -> bool:
    if store.is_id(name) and name not in store.experiments():
        return "job" in store.find(name)[0].tags
    return _is_result(name) and name not in store.experiments()


def _rank(store: Store, args: argparse.Namespace, scratch: Path) -> Table:
    from joulecast.app.comparisons.league_report import TOP
    from joulecast.app.comparisons.ranking import Ranking, show_tables
    from joulecast.core.result import Table
    from joulecast.studies.config.saved import FORMAT

    def file_of(record: Record, name: str) -> Path | None:
        with suppress(InputError):
            return store.download(record.run_id, name, scratch)
        return None

    found = (
        [run for name in args.names for run in _named(store, name, scratch)]
        if args.names
        else store.records()
    )
    records = [record for record in found if int(record.tags["format"]) <= FORMAT]
    if later := len(found) - len(records):
        print(f"Left out: {words.count(later, 'run')} from a later joulecast. Upgrade to rank them.")
    if not records:
        raise InputError("There is no finished run to rank. `joulecast ui` also shows those that failed.")
    ranking = Ranking(records, args.metric, file_of)
    show_tables(ranking.tables(args.top or TOP))
    if Path(args.output or "").suffix.lower() == ".tex":
        return ranking.brief()
    return Table(ranking.export(), "Runs ranked within groups that were scored on the same data and years")


def _named(store: Store, name: str, scratch: Path) -> list[Record]:
    """Returns the finished runs of the experiment, sweep or single run that `name` names."""
    experiments = store.experiments()
    for experiment in (name, Path(name).stem):  # a study's file stands for its name
        if experiment in experiments:
            return store.records([experiment])
    if os.path.isdir(name):  # noqa: PTH112
        raise InputError(f"{name} is a folder. Name two that both exist, or rank an experiment or a sweep.")
    if not store.is_id(name):
        if runs := [run for run in store.records() if run.params.get("experiment") == Path(name).stem]:
            return runs  # of a study that MLFLOW_EXPERIMENT_NAME sent elsewhere
        raise unknown("experiment", name, [each for each in experiments if each != "Default"])
    record, status = store.find(name)
    if "sweep" not in record.tags:
        return [record] if status == "FINISHED" and "job" in record.tags else []
    # In format 1, jobs that an earlier sweep had done already are only that sweep's children.
    jobs = set(json.loads(store.download(record.run_id, "jobs.json", scratch).read_bytes())["jobs"])
    runs = [
        run for run in store.records([record.experiment]) if run.tags["job"] in jobs and run.tags["parent"]
    ]
    return sorted(runs, key=lambda run: run.tags["parent"] != record.run_id)


def _two_runs(args: argparse.Namespace, scratch: Path) -> Table:
    import pandas as pd

    from joulecast.app.comparisons import changes
    from joulecast.app.comparisons.ranking import show_tables
    from joulecast.app.comparisons.update import explain
    from joulecast.app.comparisons.update_summary import summary
    from joulecast.app.plugins import load_files
    from joulecast.app.tracking.stored import StoredRun
    from joulecast.core.periods import dated
    from joulecast.core.result import Table
    from joulecast.report.progress import progress_bar
    from joulecast.report.terminal import print_lines

    before, after = (StoredRun.fetch(reference, scratch) for reference in args.names)
    with progress_bar():
        update = explain(before, after, load_files(args.plugin))
    sentences, moves = summary(update, before, after)
    causes, effects = changes.causes(before, after), changes.effects(before, after, ("forecast", "targets"))
    caption = f"From {before.label} (old) to {after.label} (new)"
    print_lines([caption, "", *sentences])
    same = not changes.effects(before, after)
    show_tables([changes.shortened(table) for table in (causes if same else moves + causes + effects)])
    if same:
        print("\nThe metrics, forecasts, grades and odds are the same.")
    elif not changes.scored_alike(before, after):
        print("\nThese runs were scored on different data or years, so their errors do not rank them.")
    if any(run.table("forecast") is not None for run in (before, after)):
        return Table(dated(update.forecasts, update.per_year), caption)
    frames = [table.frame.astype(object).assign(table=table.caption) for table in causes + effects]
    frames = frames or [pd.DataFrame(columns=["table", "before", "after"])]
    return Table(pd.concat(frames, ignore_index=True), caption)
