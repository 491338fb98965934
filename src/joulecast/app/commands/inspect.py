"""`joulecast inspect`: what is read from a file."""

from __future__ import annotations

import argparse
import io
import sys

from joulecast.app.commands import data_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data_options.add_files(parser)
    parser.add_argument("--csv", action="store_true", help="print the values as entity,series,year,value")
    parser.add_argument("--all", action="store_true", help="list every series and entity, however many")
    data_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from joulecast.data.account import account
    from joulecast.data.gather import gather
    from joulecast.data.stored import defused, past_years

    spec = data_options.data_spec(args)
    gathered = gather(spec, {})
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may not carry every name
        sys.stdout.reconfigure(encoding="utf-8" if args.csv else None, errors="backslashreplace")
    if args.csv:
        sys.stdout.write(defused(past_years(gathered.table)).to_csv(index=False, lineterminator="\n"))
    else:
        print(account(spec, gathered, everything=args.all))
    return 0
