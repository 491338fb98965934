import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from joulecast.app.cli import main
from joulecast.app.tracking import location
from joulecast.models.registry import FORECASTERS
from joulecast.tuners.registry import TUNERS

STUDY = """\
data: {files: [table.csv]}
forecaster: drift
horizon: 2
"""
PLUGIN = """\
import os
import pathlib
import time

import numpy as np

import joulecast


def damped(values, horizon, damping=0.5):
    return values[-1] + (values[-1] - values[-2]) * np.cumsum(damping ** np.arange(1, horizon + 1))


def broken(values, horizon):
    raise RuntimeError("no luck")


def fatal(values, horizon):
    os._exit(1)


def slow(values, horizon):
    if not pathlib.Path("slept").exists():
        pathlib.Path("slept").touch()
        time.sleep(5)
    return np.full(horizon, values[-1])


def leaving(values, horizon):
    raise SystemExit


def stuck(values, horizon):
    while pathlib.Path("hold").exists():
        pathlib.Path("worker").write_text(str(os.getpid()))
        time.sleep(0.05)
    return np.full(horizon, values[-1])


def corners(problem):
    problem.evaluate(np.array([problem.low, problem.high]))


joulecast.register("mine", damped, ranges={"damping": (0.1, 1.0)})
for each in (broken, fatal, slow, leaving, stuck, corners):
    joulecast.register(each.__name__, each)
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    """An analyst's folder, with a table, a study, a plugin and a store."""

    def __init__(self, capsys):
        self._capsys = capsys
        self.processes = []

    def __call__(self, *words):
        """A command, in this process. A run writes only its tables unless it asks for formats."""
        return Outcome(main(self._quick(words)), *self._capsys.readouterr())

    def ok(self, *words):
        outcome = self(*words)
        assert outcome.status == 0, outcome.err
        return outcome.out

    def start(self, *words):
        command = [sys.executable, "-m", "joulecast", *self._quick(words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
        self.processes.append(subprocess.Popen(command, text=True, start_new_session=True, **pipes))
        signal.signal(signal.SIGINT, before)
        return self.processes[-1]

    @property
    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(location.tracking_uri())

    def runs(self, status="FINISHED", sweeps=False):
        """Oldest first."""
        ids = [experiment.experiment_id for experiment in self.client.search_experiments()]
        runs = self.client.search_runs(ids, f"attributes.status = '{status}'")[::-1]
        return [run for run in runs if ("joulecast.sweep" in run.data.tags) == sweeps]

    def finished_so_far(self):
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect("file:mlruns/mlflow.db?mode=ro", uri=True)) as db,
        ):
            return db.execute("SELECT count(*) FROM runs WHERE status = 'FINISHED'").fetchone()[0]
        return 0

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    @staticmethod
    def metrics(folder):
        return json.loads(Path(folder, "metrics.json").read_text())

    @staticmethod
    def _quick(words):
        plain = words[:1] in (("run",), ("rerun",)) and "--formats" not in words
        return [*words, *(["--formats", "none"] if plain else [])]


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    file = tmp_path_factory.mktemp("store") / "mlruns" / "mlflow.db"
    location.prepare(file)
    return file.parent


@pytest.fixture
def joulecast(tmp_path, monkeypatch, capsys, empty_store):
    home = tmp_path / "project"
    shutil.copytree(empty_store, home / "mlruns")
    monkeypatch.chdir(home)
    # A worker's output would pass capsys by. The commands that `start` runs do have one.
    monkeypatch.setattr("joulecast.app.spare_core._cores", lambda: 1)
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID"):
        monkeypatch.delenv(name, raising=False)
    noise = np.random.default_rng(0).normal(size=(2, 24))
    years = np.arange(2000, 2024)
    gdp = 200 + 8 * (years - 2000) + 2 * noise[0]
    table = pd.DataFrame({"year": years, "energy": 60 + 0.4 * gdp + noise[1], "gdp": gdp}).round(2)
    table.to_csv("table.csv", index=False)
    Path("study.yaml").write_text(STUDY)
    Path("my_models.py").write_text(PLUGIN)
    tables = [(table, dict(table)) for table in (FORECASTERS, TUNERS)]
    project = Project(capsys)
    yield project
    for table, before in tables:
        table.clear()
        table.update(before)
    for process in project.processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.communicate()
