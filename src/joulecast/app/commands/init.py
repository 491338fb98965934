"""`joulecast init`: a study file to start from."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from joulecast.app.commands import data_options
from joulecast.core.errors import InputError
from joulecast.studies.config.paths import is_yaml


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data_options.add_files(parser)
    parser.add_argument("--output", "-o", type=Path, default=Path("study.yaml"), help="study.yaml by default")
    data_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from joulecast.data.load import load
    from joulecast.data.starter import starter_study

    if not is_yaml(args.output):
        raise InputError(f"A study's name ends in .yaml, as in --output {args.output.stem or 'study'}.yaml.")
    spec = data_options.data_spec(args)
    dataset = load(spec)
    study, said = starter_study(spec, dataset, args.output)
    try:
        with args.output.open("x", encoding="utf-8") as file:
            file.write(study)
    except FileExistsError:
        raise InputError(f"{args.output} exists and is left as it is. Name another with --output.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write {args.output}: {error.strerror}. Name another with --output."
        ) from None
    print(dataset.notes[0], *said, sep="\n")
    print(f"Wrote {args.output}. Next: joulecast run {shlex.quote(str(args.output))}")
    return 0
