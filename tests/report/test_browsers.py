import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from panels import growing, long
from report.firefox import firefox_tab
from report.samples import AWKWARD, charts, result, with_countries

import joulecast
from joulecast.core.charts import Mix
from joulecast.core.result import Result, Table
from joulecast.report.folder import save
from joulecast.report.page import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = "</script><img src=x onerror=alert(1)>"
NAMES = ["Poland", HOSTILE, "NA", *(f"County {number}" for number in range(4, 3001))]
A4 = 672  # pixels within its margins


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    names = pd.DataFrame({"entity": ["Poland", "NA"], "series": ["coal", "oil"]})
    wide = Table(names.assign(**{f"measure_{place}": 123456.0 for place in range(24)}), "Wide")
    middling = Table(wide.frame.iloc[:, :11], "Middling", headline=True)
    whole = replace(with_countries(NAMES), charts=charts(AWKWARD)[:1], leading=("Poland", "NA"))
    whole = whole.then(Result(tables={"wide": wide, "middling": middling}))
    return save(whole, tmp_path_factory.mktemp("results"), ["page"]) / "report.html"


@pytest.fixture(scope="module")
def chromium():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page(offline=True)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("Firefox is not on PATH")
    with firefox_tab(FIREFOX, tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    return request.getfixturevalue(request.param)


def visit(tab, path, width=1280, place=""):
    tab.goto("about:blank")
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto(path.as_uri() + place)


def first(selector):
    return f"document.querySelector('{selector}')"


def every(selector):
    return f"[...document.querySelectorAll('{selector}')]"


def test_any_of_3000_entities_is_one_choice_away(report, tab):
    visit(tab, report)
    tab.evaluate(f"{every('option')}.find(option => option.text == 'County 2222').selected = true")
    tab.evaluate(f"{first('#entity')}.dispatchEvent(new Event('change'))")
    profile = tab.evaluate(f"{first('#profile')}.innerText")
    # 2222 times the sample's 100 in 2023, 114.33 and 65.33 in 2030, and its goal of 90.
    for expected in ("222,200 PJ in 2023", "254,000 PJ in 2030", "145,200 PJ", "200,000 PJ in 2030", "42%"):
        assert expected in profile
    assert "0.500 in 2023, grade III" in profile
    assert "0.572 in 2030, grade II " in profile
    bands = "canvas => Chart.getChart(canvas).data.datasets.filter(each => each.fill).length"
    assert tab.evaluate(f"{every('#profile canvas')}.map({bands})") == [2, 2]
    tab.evaluate(f"{every('td button')}.find(button => button.textContent == 'NA').click()")
    assert tab.evaluate(f"{first('#profile h2')}.textContent") == "NA"


def test_the_page_asks_for_nothing_and_names_stay_text(report, chromium):
    requests, faults = [], []
    chromium.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        chromium.on(event, lambda fault: faults.append(fault))
    visit(chromium, report)
    chromium.select_option("#entity", label=HOSTILE)
    chromium.reload()
    assert chromium.inner_text("#profile h2") == HOSTILE
    assert chromium.inner_text("h1") == result().title
    assert chromium.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == {report.as_uri()}
    assert faults == []


def test_a_phone_keeps_the_key_columns_in_view_and_a_desktop_uses_its_margins(report, tab):
    visit(tab, report, width=360, place="#entity=Poland")
    tab.evaluate(f"{every('details')}.forEach(table => table.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    box = f"{every('details')}.find(table => table.textContent.includes('Middling')).querySelector('.scroll')"
    assert tab.evaluate(f"({box}.scrollLeft = 400, {box}.scrollLeft)") == 400
    assert tab.evaluate(f"{box}.querySelector('td').getBoundingClientRect().left") > 0
    tab.set_viewport_size({"width": 1400, "height": 800})
    assert 800 < tab.evaluate(f"{box}.clientWidth") == tab.evaluate(f"{box}.scrollWidth")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 1400


def test_without_scripts_print_has_every_column_on_the_sheet_at_7_points_or_more(report, tab):
    # Firefox cannot be made to pretend to print, so the two media change places.
    html = (
        report.read_text("utf-8")
        .replace("@media print", "@media all")
        .replace("@media screen", "@media print")
    )
    paper = report.with_name("paper.html")
    paper.write_text(html.replace("script-src", "font-src"), "utf-8")
    visit(tab, paper, width=A4)
    printed = f"{every('table')}.filter(table => table.checkVisibility())"
    assert tab.evaluate(f"{first('#choices')}.hidden")
    assert tab.evaluate("document.documentElement.scrollWidth") <= A4
    assert min(tab.evaluate(f"{printed}.map(table => parseFloat(getComputedStyle(table).fontSize))")) >= 9.3
    text = " ".join(tab.evaluate(f"{printed}.map(table => table.textContent)"))
    assert all(part in text for part in ("measure 23", "Poland", "MAPE"))


def test_contents_and_entities_work_in_a_sandboxed_frame_as_mlflow_shows_it(report, chromium):
    viewer = report.with_name("viewer.html")
    viewer.write_text('<iframe sandbox="allow-scripts" width="900" height="600"></iframe>')
    visit(chromium, viewer)
    chromium.evaluate(
        f"html => {first('iframe')}.src = URL.createObjectURL(new Blob([html], {{type: 'text/html'}}))",
        page(with_countries(NAMES[:40]), [], ["targets.csv"]),
    )
    frame = chromium.frame_locator("iframe")
    frame.locator("#entity").select_option(label="Poland")
    assert frame.locator("#profile h2").inner_text() == "Poland"
    frame.locator("nav a", has_text="Tables").click()
    assert 0 <= frame.locator("#tables").evaluate("part => part.getBoundingClientRect().top") < 300
    assert frame.locator("a.file[href]").count() == 0


@pytest.fixture(scope="module")
def study_page(tmp_path_factory):
    """Two countries with a mix, an index, five scenarios and two targets."""
    series = ({"coal": growing(k, rate=-0.02), "wind": growing(k + 2, rate=0.04, start=20)} for k in (0, 1))
    named = zip(("Poland", "Spain"), series, strict=True)
    data = pd.concat(long(1990, name, **own, power=own["coal"] + own["wind"]) for name, own in named)
    study = {
        "title": "Power in two countries, and whether it gets clean in time",
        "data": data.assign(unit="TWh"),
        "forecaster": "drift",
        "split": {"name": "rolling", "origins": 1},
        "horizon": 2035,
        "show": ["Poland"],
        "parts": {"power": ["coal", "wind"]},
        "index": {"name": "equal", "draws": 0},
        "indicators": {"coal": "lower", "wind": "higher"},
        "scenarios": {f"coal_ends_{y}": {"coal": {"reaches": 0, "in": y}} for y in range(2030, 2046, 4)},
        "policy_targets": [
            {"name": "Much more wind", "series": "wind", "at_least": 100, "in": 2030, "entity": "Poland"},
            {"name": "Less coal", "series": "coal", "at_most": 30, "in": 2030, "entity": "Poland"},
        ],
    }
    report = joulecast.run(study)
    kept = [report.charts[0], *[chart for chart in report.charts if isinstance(chart, Mix)][:2]]
    return (
        save(replace(report, charts=tuple(kept)), tmp_path_factory.mktemp("study"), ["page"]) / "report.html"
    )


def boxes(tab, selector):
    return tab.evaluate(f"{every(selector)}.map(node => node.getBoundingClientRect().toJSON())")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_first_screen_has_the_answer_the_figure_and_the_odds(study_page, tab, width):
    visit(tab, study_page, width)
    assert 2 <= len(boxes(tab, ".answer span")) <= 3
    (plot,), odds = boxes(tab, "header canvas"), boxes(tab, ".odds td")
    assert plot["bottom"] < 800 and plot["width"] > 0.3 * width and plot["height"] >= 200
    assert len(odds) == 10 and all(0 <= cell["left"] < cell["right"] <= width for cell in odds)
    on_screen = odds if width > 600 else odds[:5]  # a phone has room for the first target's
    assert max(cell["bottom"] for cell in on_screen) < 800
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_no_table_hides_rows_or_columns_without_a_cue(study_page, chromium):
    visit(chromium, study_page, 390, "#entity=Spain")
    chromium.evaluate(f"{every('details')}.forEach(table => table.open = true)")
    cued = "box => box.scrollWidth <= box.clientWidth + 1 || box.classList.contains('more')"
    chromium.wait_for_function(f"() => {every('.scroll')}.every({cued})")
    assert chromium.evaluate(f"{every('.scroll')}.every(box => box.scrollHeight <= box.clientHeight + 1)")
    assert chromium.locator(".scroll.more").count()
    assert re.search(r"\(20 of [\d,]+ rows\)", chromium.inner_text("#tables"))


def test_figures_answer_to_the_pointer_and_buttons_choose_the_scenario(study_page, chromium):
    visit(chromium, study_page)
    at = chromium.evaluate(f"Chart.getChart({first('header canvas')}).scales.x.getPixelForValue(2030)")
    chromium.hover("header canvas", position={"x": at, "y": 100})
    said = chromium.locator("header .readout:visible").inner_text()
    forecast = re.search(r"the forecast is ([\d.]+ TWh)", chromium.inner_text(".answer"))[1]
    assert said.startswith("2030") and f"Trend (forecast): {forecast}" in said and "100 TWh" in said
    chromium.click("#outlook figure:visible button:text('Coal ends 2030')")
    assert chromium.locator("#outlook figure:visible h3").inner_text().endswith("Coal ends 2030")


def test_an_entity_has_its_mix_and_its_reasons_and_back_and_reload_keep_the_choice(study_page, chromium):
    def titles():
        return chromium.locator("#profile:visible h3").all_inner_texts()

    visit(chromium, study_page)
    chromium.select_option("#entity", label="Spain")
    whole = titles()
    assert whole[0].startswith("power by part") and "Why the index moved, 1990-2019" in whole
    chromium.select_option("#series", label="coal")
    chromium.click("nav a:text('Tables')")
    chromium.reload()
    assert titles() == ["coal"] and chromium.url.endswith("#entity=Spain&series=coal")
    chromium.go_back()
    assert titles() == whole
    chromium.go_back()
    assert titles() == []
