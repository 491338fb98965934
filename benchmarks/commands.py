"""Timing of whole commands, start-up included."""

import contextlib
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

# Commands run as they do for a user: with bytecode kept, and with output that only a flush sends on.
for name in ("MLFLOW_TRACKING_URI", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
    os.environ.pop(name, None)
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MLFLOW_DISABLE_TELEMETRY="true")


FLOOR = "import mlflow, xgboost, statsmodels.api, matplotlib.pyplot"


class Cost(NamedTuple):
    seconds: float  # of processor time, with the workers that the process waits for
    megabytes: float  # at the peak
    clock: float  # seconds to the end
    answered: float  # seconds by the clock until the first line with a range, or else the first line


def python(*words: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE)
    lines = [(b"80% range of" not in line, time.perf_counter() - start) for line in process.stdout]
    _, answered = min(lines, default=(True, math.nan))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {words}")
    clock = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, clock, answered)


def floor() -> float:
    """The unit that times are compared in: the processor seconds of a fixed set of imports."""
    return statistics.median(python("-c", FLOOR).seconds for _ in range(3))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def command(*words: str) -> Cost:
    return python("-m", "joulecast", *words)


@contextlib.contextmanager
def fresh_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield
