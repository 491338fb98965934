import shutil
from dataclasses import replace

import pandas as pd
import pytest
from report.samples import AWKWARD, charts, result

from joulecast.core.errors import InputError
from joulecast.core.result import Result, Table
from joulecast.report.folder import save
from joulecast.report.notebook import Report
from joulecast.report.page import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    wide = Table(pd.DataFrame({f"measure_{place}": [123456.0] for place in range(16)}), "Wide")
    return save(result(drawn=True).then(Result(tables={"wide": wide})), tmp_path_factory.mktemp("results"))


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.mark.parametrize("width", [1280, 360], ids=["desktop", "phone"])
def test_the_page_opens_offline_without_errors_or_sideways_scroll(folder, browser, width):
    tab = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, faults = [], []
    tab.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda fault: faults.append(fault))
    address = (folder / "report.html").as_uri()
    tab.goto(address)
    tab.evaluate("document.querySelectorAll('details').forEach(table => table.open = true)")

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert faults == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
    assert tab.inner_text("h1") == result().title
    assert tab.locator("script").count() == 0


def test_print_opens_every_table_and_keeps_it_on_the_sheet(folder, browser):
    tab = browser.new_page(viewport={"width": 670, "height": 1000}, offline=True)  # A4 within its margins
    tab.goto((folder / "report.html").as_uri())
    tab.emulate_media(media="print")
    assert tab.evaluate("[...document.querySelectorAll('table')].every(table => table.checkVisibility())")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 670


def test_every_chart_is_a_file_of_both_kinds_inside_the_folder(folder):
    for suffix in ("svg", "png"):
        assert (
            len(list(folder.glob(f"figures/*.{suffix}")))
            == len(list(folder.parent.rglob(f"*.{suffix}")))
            == 7
        )
    assert (folder / "figures" / "能源消费总量.png").exists()


def test_the_page_runs_from_the_answer_to_the_command(folder):
    html = (folder / "report.html").read_text("utf-8")
    order = ["Demand reaches", "Few years", "Figure 1", "Table 1", "Read 8", ">Method</h2>", "joulecast run"]
    places = [html.index(part) for part in order]
    assert places == sorted(places)


def test_a_huge_result_makes_a_small_page_that_states_what_it_leaves_out():
    huge = Table(pd.DataFrame({"value": range(1_000_000)}), "Backtest")
    html = page(Result(tables={"backtest": huge}, data_notes=tuple(map(str, range(5000)))), [])
    assert len(html) < 20_000
    assert "The first 20 of 1,000,000 rows. All are in backtest.csv." in html
    assert "And 4,900 more" in html


def test_a_report_displays_itself_and_hands_out_its_parts(tmp_path):
    report = Report.of(replace(result(), charts=charts(AWKWARD)[:1]))
    html = report._repr_html_()
    assert html.count("<img") == 1
    assert "<script" not in html
    assert "<body" not in html
    assert "Demand reaches" in repr(report)
    assert len(repr(report).splitlines()) < 10
    assert report.figures[AWKWARD[0]]._repr_png_().startswith(b"\x89PNG")

    del report["forecast"]["year"]
    assert "forecast" in report
    assert "year" in pd.read_csv(report.save(tmp_path, formats=()) / "forecast.csv")
    with pytest.raises(InputError, match="Did you mean 'forecast'"):
        report["forecasts"]
