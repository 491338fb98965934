"""`joulecast ui`: MLflow's own UI on this store, on loopback, with one worker."""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import IO

from joulecast.core.errors import InputError

HOST = "127.0.0.1"
PORTS = range(5000, 5020)
MOST_LINKS = 10
# What MLflow's Share button saves. Sorted by a metric, the list shows a sweep's runs unfolded.
VIEW_KEY = "joulecast"
VIEW = {
    "orderByKey": "metrics.`mape`",
    "orderByAsc": True,
    "selectedColumns": [f"metrics.`{name}`" for name in ("mape", "rmse", "r2", "mape_true_forecast")],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-p", "--port", type=int, help=f"by default the first free one from {PORTS[0]}")


def run(args: argparse.Namespace) -> int:
    from joulecast.app.tracking import location
    from joulecast.app.tracking.tracker import reading

    if location.is_server():
        print(f"The runs are on a server, which has the UI already: open {location.place()}")
        return 0
    port = _free_port(PORTS if args.port is None else [args.port])
    if (file := location.database()) and not file.exists():
        location.prepare(file)
    with reading() as store:
        experiments = [pair for pair in store.experiments().items() if pair[0] != "Default"][:MOST_LINKS]
        for _, number in experiments:
            store.client.set_experiment_tag(number, f"mlflow.sharedViewState.{VIEW_KEY}", json.dumps(VIEW))
    print(f"Starting the MLflow UI on {location.place()} ...", flush=True)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        server = _started(store.uri, port, log)
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.2)
            if server.poll() is None:
                print(_invitation(f"http://{HOST}:{port}", experiments), flush=True)
            server.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            server.terminate()
            server.wait()
        log.seek(0)
        raise InputError(f"The MLflow UI stopped:\n{location.hidden(''.join(log.readlines()[-3:])).rstrip()}")


def _invitation(address: str, experiments: list[tuple[str, str]]) -> str:
    """Returns links straight to each experiment's runs, since MLflow opens on its pages for chatbots."""
    view = f"workflowType=machine_learning&viewStateShareKey={VIEW_KEY}"
    links = [f"  {name}: {address}/#/experiments/{number}/runs?{view}" for name, number in experiments]
    return "\n".join([f'Open {address} and choose "Model training", or go to:', *links, "Ctrl-C stops it."])


def _started(uri: str, port: int, log: IO[str]) -> subprocess.Popen:
    settings = {
        "MLFLOW_BACKEND_STORE_URI": uri,  # not an argument, where any user could read its password
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # a dozen idle processes
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
    }
    command = [sys.executable, "-m", "mlflow", "server", f"--host={HOST}", f"--port={port}", "--workers=1"]
    return subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log)


def _free_port(ports: range | list[int]) -> int:
    for port in ports:
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise InputError(f"Port {ports[0]} is in use or not allowed. Choose another with --port.")


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
