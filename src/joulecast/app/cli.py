"""The `joulecast` command. Nothing heavy is imported until a command runs."""

import argparse
import errno
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from types import FrameType

from joulecast.core.errors import InputError, unknown

COMMANDS = {
    "app": "ask what if, in a web page on this computer",
    "run": "run a study, an experiment or a data file; with -m, a sweep",
    "inspect": "show what is read from a data file",
    "init": "write a commented study.yaml for a data file",
    "compare": "rank tracked runs, or show what changed between two",
    "rerun": "repeat a tracked run and say whether the numbers match",
    "ui": "open the tracked runs in the MLflow UI, on loopback",
}
OVERVIEW = """\
Energy security indices, yearly forecasts with calibrated bands, and the odds of meeting policy targets.

commands:
{commands}

examples:
  joulecast run experiment=china_security
  joulecast run my.xlsx horizon=2035
  joulecast run -m experiment=china_consumption tuner=iwoa,pso 'seed=range(3)'

`joulecast COMMAND --help` lists a command's options."""
# Fits are tiny, so threads only get in each other's way, and their number would change the last digits.
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
DISK_FAULTS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command. The exit status is 2 for a fault in the input, and 1 for a crash or a rerun that
    differs."""
    os.environ.update(dict.fromkeys(THREADS, "1"))
    if argv is None:  # this process is ours
        gc.set_threshold(100_000)  # collecting during the imports would take a third of their time
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may not carry every name
            sys.stdout.reconfigure(errors="backslashreplace")
        warnings.formatwarning = lambda message, *where: f"joulecast: {message}\n"
    try:
        with _interrupted_by_sigterm():
            status = _dispatch(list(sys.argv[1:] if argv is None else argv))
            sys.stdout.flush()
            return status
    except SystemExit as stop:  # from argparse, which has said why
        return int(stop.code or 0)
    except InputError as error:
        print(f"joulecast: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as stop:
        print(" ".join(["joulecast: Stopped.", *getattr(stop, "__notes__", ())]), file=sys.stderr)
        return 128 + (stop.args[0] if stop.args else signal.SIGINT)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if error.errno not in DISK_FAULTS:
            raise
        print(
            f"joulecast: {error}. Check the folder's permissions, its free space and `ulimit -f`.",
            file=sys.stderr,
        )
        return 2
    finally:
        if argv is None:
            gc.freeze()  # spares the collection at exit


def _dispatch(words: list[str]) -> int:
    name = words[0] if words else "--help"
    if name in ("-h", "--help", "help"):
        commands = "\n".join(f"  {command:9}{text}" for command, text in COMMANDS.items())
        print(f"usage: joulecast COMMAND [...]\n\n{OVERVIEW.format(commands=commands)}")
        return 0
    if name == "--version":
        print("joulecast", import_module("importlib.metadata").version("joulecast"))
        return 0
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    command = import_module(f"joulecast.app.commands.{name}")
    parser = _Parser(
        prog=f"joulecast {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    args, rest = parser.parse_known_intermixed_args(words[1:], argparse.Namespace(typed=words[1:]))
    if rest and not rest[0].startswith("-"):
        parser.error(f"'{rest[0]}' is one argument too many")
    if rest:
        options = [flag for action in parser._actions for flag in action.option_strings if len(flag) > 2]
        raise unknown("option", rest[0].partition("=")[0], options)
    return command.run(args)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str):  # type: ignore[no-untyped-def]
        raise InputError(f"{message}. See `{self.prog} --help`.")


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    """A scheduler's SIGTERM unwinds the program as Ctrl-C does, so that a sweep records how it ended."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise KeyboardInterrupt(number)

    before = signal.getsignal(signal.SIGTERM)
    with suppress(ValueError):  # only the main thread has signals
        signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        with suppress(ValueError, TypeError):
            signal.signal(signal.SIGTERM, before)
