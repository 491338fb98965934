"""`joulecast ui`: MLflow's own UI on this store, on loopback, with one worker."""

import argparse
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

from joulecast.core.errors import InputError

HOST = "127.0.0.1"
PORTS = range(5000, 5020)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-p", "--port", type=int, help=f"by default the first free one from {PORTS[0]}")


def run(args: argparse.Namespace) -> int:
    from joulecast.app import location

    if location.tracking_uri().startswith(("http://", "https://")):
        print(f"The runs are on a server, which has the UI already: open {location.place()}")
        return 0
    port = _free_port(PORTS if args.port is None else [args.port])
    if file := location.database():
        location.prepare(file)
    # The store's address may hold a password, which the list of processes would show.
    settings = {
        "MLFLOW_BACKEND_STORE_URI": location.tracking_uri(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--host",
        HOST,
        "--port",
        str(port),
        "--workers",
        "1",
    ]
    print(f"Starting the MLflow UI on {location.place()} ...", flush=True)
    server = subprocess.Popen([*command, "--uvicorn-opts", "--log-level warning"], env=os.environ | settings)
    try:
        while server.poll() is None and not _answers(port):
            time.sleep(0.2)
        if server.poll() is None:
            print(f"Open http://{HOST}:{port} in a browser. Ctrl-C stops it.", flush=True)
        return server.wait()
    except KeyboardInterrupt:
        return 0
    finally:
        server.terminate()
        server.wait()


def _free_port(ports: range | list[int]) -> int:
    for port in ports:
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise InputError(f"Port {ports[0]} is in use or not allowed. Choose another with --port.")


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
