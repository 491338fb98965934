"""`joulecast compare`: a ranking of tracked runs, or what changed between two."""

from __future__ import annotations

import argparse
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from joulecast.core import words
from joulecast.core.errors import InputError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from joulecast.app.record import Record
    from joulecast.app.store import Store

_ID = re.compile(r"[0-9a-f]{6,32}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [EXPERIMENT ... | SWEEP_ID | RUN_ID RUN_ID] [options]"
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="experiments or sweeps to rank (by default all), or two runs or folders to set side by side",
    )
    parser.add_argument("--metric", help="rank by this: mape, mase, rmse, mae, r2, skill, ...")
    parser.add_argument("--top", type=int, metavar="N", help="show this many lines of each ranking")
    parser.add_argument("-o", "--output", metavar="FILE.csv", help="export the whole table")


def run(args: argparse.Namespace) -> int:
    from joulecast.app.record import PROVENANCE
    from joulecast.app.tracker import reading, scratch_folder

    if args.output and Path(args.output).suffix.lower() != ".csv":
        raise InputError(
            f"--output exports a CSV table. Name a file such as ranking.csv, not '{args.output}'."
        )
    if args.top is not None and args.top < 1:
        raise InputError("--top takes a number of lines, from 1.")
    folders = [(Path(name) / PROVENANCE).exists() for name in args.names]
    with scratch_folder() as scratch:
        if folders == [True, True]:
            table = _two_runs(args.names, scratch)
        else:
            with reading() as store:
                runs = [
                    known or _is_run(store, name) for known, name in zip(folders, args.names, strict=True)
                ]
                table = (
                    _two_runs(args.names, scratch) if runs == [True, True] else _rank(store, args, scratch)
                )
    if args.output:
        from joulecast.report.delimited import csv_bytes
        from joulecast.report.destination import write_file

        write_file(csv_bytes(table), Path(args.output).expanduser())
        print(f"\nExported to {args.output}")
    return 0


def _is_run(store: Store, name: str) -> bool:
    return bool(_ID.fullmatch(name)) and name not in store.experiments() and "job" in store.find(name)[0].tags


def _rank(store: Store, args: argparse.Namespace, scratch: Path) -> pd.DataFrame:
    from joulecast.app.ranking import TOP, Ranking, show_tables
    from joulecast.app.record import FORMAT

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
    ranking = Ranking(records, args.metric)
    show_tables(ranking.tables(file_of, args.top or TOP))
    return ranking.export()


def _named(store: Store, name: str, scratch: Path) -> list[Record]:
    """The finished runs of an experiment or a sweep, or one run."""
    experiments = store.experiments()
    for experiment in (name, Path(name).stem):  # a study's file stands for its name
        if experiment in experiments:
            return store.records([experiment])
    if not _ID.fullmatch(name):
        raise unknown("experiment", name, [each for each in experiments if each != "Default"])
    record, status = store.find(name)
    if "sweep" not in record.tags:
        return [record] if status == "FINISHED" and "job" in record.tags else []
    # Jobs that an earlier sweep had done already are that sweep's children.
    jobs = set(json.loads(store.download(record.run_id, "jobs.json", scratch).read_bytes())["jobs"])
    return [
        run for run in store.records([record.experiment]) if run.tags["job"] in jobs and run.tags["parent"]
    ]


def _two_runs(references: list[str], scratch: Path) -> pd.DataFrame:
    import pandas as pd

    from joulecast.app import changes
    from joulecast.app.ranking import show_tables
    from joulecast.app.stored import StoredRun

    before, after = (StoredRun.fetch(reference, scratch) for reference in references)
    causes, effects = changes.causes(before, after), changes.effects(before, after)
    print(f"From {before.label} (before) to {after.label} (after)")
    show_tables([changes.shortened(table) for table in causes + effects])
    if not effects:
        print("\nThe metrics, forecasts, grades and odds are the same.")
    elif not changes.scored_alike(before, after):
        print("\nThese runs were scored on different data or years, so their errors do not rank them.")
    frames = [table.frame.astype(object).assign(table=table.caption) for table in causes + effects]
    return pd.concat(frames) if frames else pd.DataFrame(columns=["table", "before", "after"])
