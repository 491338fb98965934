"""Timing of whole commands, start-up included."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MLFLOW_DISABLE_TELEMETRY="true")


class Cost(NamedTuple):
    seconds: float  # of processor time, with the workers that the process waits for
    megabytes: float  # at the peak


def python(*words: str) -> Cost:
    process = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {words}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def command(*words: str) -> Cost:
    return python("-m", "joulecast", *words)


@contextlib.contextmanager
def fresh_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield
