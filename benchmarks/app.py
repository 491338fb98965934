"""Times the app from a slider's release to the redrawn answer, and takes its picture for the manual.

    python benchmarks/app.py [WORLD] [--picture docs/figures/app.png]

`WORLD` is the table that `cases.py` describes. Times are by the clock, in Chromium, and so is the floor: the
time to import mlflow, xgboost, statsmodels and pyplot. It needs the `dev` extra, and Chromium on the PATH.
"""

import argparse
import contextlib
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from commands import FLOOR, fresh_folder, python
from playwright.sync_api import Browser, Locator, Page, sync_playwright

MOVES = 9
# Starts a clock at the pointer's release, which stops in the frame after the answer is drawn.
STOPWATCH = """() => { window.drawn = new Promise(done => addEventListener("pointerup", ({ timeStamp }) => {
  const look = () => requestAnimationFrame(document.querySelector(".results").ariaBusy === "true" ? look :
    () => done((performance.now() - timeStamp) / 1000));
  look();
}, { once: true })); }"""


@contextlib.contextmanager
def opened(browser: Browser, source: str) -> Iterator[Page]:
    command = [sys.executable, "-m", "joulecast", "app", source, "--port", "0", "--no-browser"]
    with fresh_folder(), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = browser.new_page(viewport={"width": 1440, "height": 832})
            page.goto(next(filter(None, (re.search(r"http\S+", line) for line in server.stdout)))[0])
            page.get_by_role("navigation").get_by_role("button", name="Outlook").click()
            yield page
        finally:
            server.terminate()


def drag(page: Page, slider: Locator, start: float, end: float) -> float:
    """Seconds from the release. `start` and `end` are shares of the slider's length."""
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    page.evaluate(STOPWATCH)
    page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()
    return page.evaluate("window.drawn")


def floor() -> float:
    started = time.perf_counter()
    python("-c", FLOOR)
    return time.perf_counter() - started


def time_sliders(browser: Browser, sources: list[str]) -> None:
    print(f"{'':32}{'seconds':>8}{'slowest':>8}{'floor':>8}{'floors':>8}")
    for source in sources:
        with opened(browser, source) as page:
            slider, before = page.get_by_role("slider", name="coal").first, floor()
            seconds = [drag(page, slider, 0.95, 0.1 + 0.8 * move / MOVES) for move in range(MOVES)]
            assert not page.locator(".problem").count()
            middle, unit = statistics.median(seconds), (before + floor()) / 2
        print(f"{Path(source).name:32}{middle:8.2f}{max(seconds):8.2f}{unit:8.2f}{middle / unit:8.3f}")


def take_picture(browser: Browser, path: Path) -> None:
    with opened(browser, "experiment=germany_transition") as page:
        page.get_by_role("button", name="Electrification").click()
        page.locator(".results[aria-busy=false] th", has_text="Electrification").wait_for()
        page.screenshot(path=path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("world", nargs="*", type=Path)
    parser.add_argument("--picture", type=Path, help="only save a picture here")
    args = parser.parse_args()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        if args.picture:
            take_picture(chromium, args.picture.absolute())
        else:
            time_sliders(
                chromium, ["experiment=germany_transition", *(str(w.absolute()) for w in args.world)]
            )
