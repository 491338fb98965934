"""Takes the manual's pictures of the app and of MLflow. Needs Playwright, and Chromium on the path."""

import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from manual.examples import ROOT

SHOT = Path("screen.png")


@contextmanager
def _opened(*command: str, height: int) -> Iterator[Page]:
    """A browser at the first address that a joulecast command prints."""
    program = [sys.executable, "-u", "-m", "joulecast", *command]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                found[0] for line in server.stdout if (found := re.search(r"http://\S+/\S+", line))
            )
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1800, "height": height})
                page.set_default_timeout(120_000)
                page.goto(address)
                yield page
        finally:
            server.send_signal(signal.SIGINT)


def mlflow() -> Path:
    with _opened("ui", height=720) as page:
        page.get_by_text("svr pso").first.wait_for()
        page.wait_for_timeout(2000)
        page.screenshot(path=SHOT)
    return SHOT


def app() -> Path:
    subprocess.run([sys.executable, ROOT / "benchmarks" / "app.py", "--picture", SHOT], check=True)
    return SHOT


SCREENS = {"app": app, "mlflow": mlflow}
