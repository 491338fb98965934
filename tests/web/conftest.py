import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Server(NamedTuple):
    address: str  # as printed, with its token
    port: int
    token: str
    folder: Path


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    command = [sys.executable, "-m", "joulecast", "app", "--port", "0", "--no-browser"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_")}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = (re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\w+)", line) for line in process.stdout)
            address = next(filter(None, printed))
            yield Server(address[0], int(address[1]), address[2], folder)
        finally:
            process.terminate()
        assert process.wait(10) == 0


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
