"""`joulecast run`: its arguments, and the choice between one run and a sweep."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from joulecast.app.commands import data_options
from joulecast.core.errors import InputError

if TYPE_CHECKING:
    from joulecast.app.job import Job

EPILOG = """\
overrides:
  experiment=NAME                         a shipped study, or one in --config-dir
  data= index= forecaster= tuner= split=  an option of that group; a wrong name lists the right ones
  forecaster.kernel=rbf                   one setting of an option
  horizon=2035 seed=1 scenario=NAME       or any other key of a study file
  tuner=iwoa,pso 'seed=range(10)'         with -m, every combination
  hydra/launcher=joblib                   with -m, use every core; submitit_slurm sends jobs to SLURM

examples:
  joulecast run experiment=china_consumption tuner=pso split=rolling
  joulecast run my.xlsx --target "Total energy" --entity China
  joulecast run -m study.yaml --plugin my_models.py forecaster=auto,mine"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [STUDY.yaml] [FILE ...] [KEY=VALUE ...] [options]"
    parser.epilog = EPILOG
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over the overrides' values")
    parser.add_argument("--target", metavar="NAME", help="forecast this series from the others")
    parser.add_argument(
        "--drivers", "--driver", metavar="NAME", action="extend", nargs="+", help="explain it by these only"
    )
    parser.add_argument("--brief", action="store_true", help="print only the answer, and where the report is")
    parser.add_argument("--dry-run", action="store_true", help="print the config or the jobs, and stop")
    parser.add_argument(
        "-c",
        "--cfg",
        choices=["job", "hydra", "all"],
        help="print each job's config or the launcher's, and stop",
    )
    parser.add_argument(
        "-cd",
        "--config-dir",
        metavar="DIR",
        action="append",
        default=[],
        help="a folder of your own options and experiments, such as DIR/forecaster/my_svr.yaml",
    )
    add_output_arguments(parser)
    data_options.add_arguments(parser)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="DIR", help="the result folder; else a new one in results/")
    parser.add_argument(
        "--formats",
        metavar="LIST",
        help="beside the CSV tables, write all, none, or some of page,figures,word,workbook,latex,iamc",
    )
    parser.add_argument("--log-model", action="store_true", help="also log a model that mlflow.pyfunc loads")
    parser.add_argument(
        "--plugin",
        metavar="FILE",
        action="append",
        default=[],
        help="a Python file that calls joulecast.register; repeat for more",
    )


def run(args: argparse.Namespace) -> int:
    from joulecast.app import plugins, single
    from joulecast.app.sweeps import overrides, plan
    from joulecast.app.sweeps.launch import Launcher
    from joulecast.studies.config.options import Library
    from joulecast.studies.config.strict_yaml import to_yaml

    loaded = plugins.load_files(args.plugin)
    # `--drivers` takes every word after it, so overrides and files among them are handed back.
    handed_back = [w for w in args.drivers or () if overrides.is_override(w) or overrides.is_file(w)]
    drivers = [word for word in args.drivers or () if word not in handed_back]
    named: dict[str, Any] = {"target": args.target, "drivers": drivers or None}
    named |= {f"data.{key}": value for key, value in data_options.data_settings(args).items()}
    request = overrides.parse(
        [*args.words, *handed_back],
        {key: value for key, value in named.items() if value is not None},
        args.multirun,
        Library.of(args.config_dir),
    )
    if args.cfg:
        configs = [{}] if args.cfg == "hydra" else plan.configs(request)
        own = {} if args.cfg == "job" else {"hydra": {"launcher": Launcher(request.hydra).settings}}
        print(*(to_yaml(own | config) for config in configs), sep="---\n", end="")
        return 0
    planned = plan.plan(replace(request, command=_repeating(args.typed)), loaded)
    if request.hydra and not planned.is_sweep:
        raise InputError("A launcher runs the jobs of a sweep. Add -m, or leave out hydra/launcher.")
    if args.brief and planned.is_sweep:
        raise InputError("--brief prints the answer of one run, and this is a sweep. Leave it out.")
    check_model(args, planned.jobs)
    launcher = Launcher(request.hydra)
    if args.dry_run:
        print(planned.described())
        return 0
    if planned.is_sweep:
        from joulecast.app.sweeps import sweep

        return sweep.run(planned, launcher, args.output, args.formats, args.log_model)
    single.run(planned.jobs[0], args.output, args.formats, args.log_model, args.brief)
    return 0


def check_model(args: argparse.Namespace, jobs: Sequence[Job]) -> None:
    if args.log_model and any(job.study.contest for job in jobs):
        raise InputError("A contest of tuners makes no forecast, so it has no model. Leave out --log-model.")


def _repeating(typed: list[str]) -> str:
    """Returns the command without `--output`, so that repeating the run does not replace its report."""
    from joulecast.app.tracking.record import command_line

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-o", "--output")
    return command_line(["joulecast", "run", *parser.parse_known_args(typed)[1]])
