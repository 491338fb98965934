"""`joulecast rerun`: a stored config on its stored input, checked against the stored numbers."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from joulecast.app.commands.run import add_output_arguments, check_model
from joulecast.app.plugins import Plugin, load_files
from joulecast.core import words
from joulecast.core.errors import InputError

if TYPE_CHECKING:
    from joulecast.app.job import Job
    from joulecast.app.tracking.stored import StoredRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", metavar="RUN_ID", help="a run's id, its first characters, or its result folder"
    )
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from joulecast.app import single
    from joulecast.app.comparisons import changes
    from joulecast.app.comparisons.ranking import show_tables
    from joulecast.app.tracking.stored import StoredRun
    from joulecast.report.destination import scratch_folder

    with scratch_folder() as scratch:
        before = StoredRun.fetch(args.run, scratch)
        job = stored_job(before, load_files(args.plugin)).repeated_from(before.run_id or args.run)
        check_model(args, [job])
        if not before.run_id:  # --output may name this very folder
            before = before.copied_to(scratch / "before")
        folder = single.run(job, args.output, args.formats, args.log_model, rerun_of=before.run_id)
        after = StoredRun(folder, str(folder))
        differing = list(changes.mismatches(before, after))
        tables = changes.causes(before, after) + (changes.effects(before, after) if differing else [])
        show_tables([changes.shortened(table) for table in tables])
    if differing:
        print(f"\nThe numbers differ from those of {before.label}, in {words.listing(differing)}.")
        return 1
    print(f"\nThe numbers match those of {before.label}.")
    return 0


def stored_job(stored: StoredRun, plugins: tuple[Plugin, ...]) -> Job:
    from joulecast.app.job import Job
    from joulecast.core.settings import checked
    from joulecast.data.load import load
    from joulecast.studies.config.groups import resolved
    from joulecast.studies.spec import Study

    try:
        study = checked(Study, stored.config)
        resolved(study)
    except InputError as error:
        used = [f"{name} (SHA-256 {digest[:12]})" for name, digest in stored.provenance["plugins"].items()]
        if used and not plugins:
            cure = "Stored code is never run: name your own copy with --plugin FILE."
            raise InputError(f"{stored.label} used the plugin {words.listing(used)}. {cure}") from None
        raise InputError(f"The config of {stored.label}: {error}") from None
    table = stored.input()
    if study.data and table is None:
        raise InputError(f"The input table of {stored.label} is missing, so it cannot be repeated.")
    dataset = load(study.data, table) if study.data else None
    experiment = stored.provenance["experiment"]
    name = (stored.provenance.get("name") or experiment).removeprefix("rerun of ")
    return Job(experiment, study, dataset, plugins, f"rerun of {name}")
