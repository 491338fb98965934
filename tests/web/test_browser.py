"""The app as a person uses it: a real browser on the real server."""

import sqlite3
import zipfile
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import joulecast
from joulecast.core.words import chance

HOSTILE = "<img src=x onerror=alert(1)>"
PATIENCE = 90_000  # milliseconds; the first forecast may have to compile its loops
expect.set_options(timeout=PATIENCE)


@pytest.fixture
def page(browser, server):
    """Fails a test in which a script breaks, markup is obeyed, or anything but the server is asked."""
    faults = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda fault: faults.append(fault.error))
        server_address = f"127.0.0.1:{server.port}"
        context.on(
            "request",
            lambda sent: urlsplit(sent.url).netloc in (server_address, "") or faults.append(sent.url),
        )
        page = context.new_page()
        page.goto(server.address)
        yield page
        assert not faults
        assert page.locator("main img").count() == 0


@pytest.fixture
def power(tmp_path):
    """Two countries' power mixes, with a decimal point that slipped in Eastland's hydropower in 2015."""
    years, rng = np.arange(2005, 2025), np.random.default_rng(0)
    step = years - 2005
    lines = {"Coal": 120 - 2.5 * step, "Gas": 30 + step, "Hydro": 20 + 0 * step, "Wind": 3 + 2 * step}
    frames = [
        pd.DataFrame({"country": country, "year": years})
        .assign(**{f"{n} generation (TWh)": size * v * rng.normal(1, 0.02, 20) for n, v in lines.items()})
        .round(1)
        for country, size in (("Eastland", 1), (HOSTILE, 0.5))
    ]
    frames[0].loc[10, "Hydro generation (TWh)"] = 200.0
    pd.concat(frames).to_csv(tmp_path / "power.csv", index=False)
    return tmp_path / "power.csv"


def upload(page, *files):
    page.locator(".drop input").set_input_files(files)
    expect(page.get_by_role("heading", name="What was read")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def wait_for_answer(page):
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")


def screen(page, name):
    page.get_by_role("navigation").get_by_role("button", name=name).click()


def enter(box, text):
    box.fill(text)
    box.press("Enter")


def drawn(page, place=0):
    """The labelled lines of a chart, as {label: {x: y}}."""
    script = "c => Chart.getChart(c).data.datasets.filter(d => d.label).map(d => [d.label, d.data])"
    lines = page.locator(".results canvas:visible").nth(place).evaluate(script)
    return {label: {point["x"]: point["y"] for point in points} for label, points in lines}


def coal(page):
    return next(line for label, line in drawn(page, 1).items() if label.startswith("Coal"))


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_from_an_upload_to_the_downloads(page, server, power, tmp_path):
    before = power.read_bytes()
    upload(page, power)
    expect(page.locator(".grid td.year").first).to_be_visible()
    expect(page.get_by_label("Source of Wind")).to_have_value("wind")
    expect(page.locator(".suspects")).to_contain_text("cell E12")
    enter(page.get_by_label("The right value"), "20")
    expect(page.locator(".suspects")).to_contain_text("set to 20")

    press(page, "See the outlook")
    enter(page.get_by_role("spinbutton", name="Coal generation: ends in"), "2033")
    page.get_by_label("What replaces Coal").select_option(label="Wind generation")
    page.get_by_role("button", name="Rename scenario").click()
    enter(page.get_by_role("dialog").get_by_label("Name"), HOSTILE)
    press(page, "Add a target")
    page.get_by_role("dialog").get_by_label("Value").fill("70")
    enter(page.get_by_label("Name, if you like"), "Mine")
    expect(page.locator(".needs")).to_contain_text("% a year")
    wait_for_answer(page)
    assert coal(page)[2032] > 0 == coal(page)[2033]

    screen(page, "Index")
    for name, better in (("CO2 from power", "lower"), ("Renewable share of generation", "higher")):
        page.get_by_label(f"{name} in the index").check()
        page.get_by_label(f"Which way is better for {name}").select_option(better)
    expect(page.get_by_role("rowheader", name="Grade I (secure)")).to_be_visible()

    screen(page, "Outlook")
    wait_for_answer(page)
    shown = drawn(page)
    odds = page.get_by_role("row", name="Mine").first.locator("strong").all_inner_texts()

    screen(page, "Export")
    press(page, "Make the report")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    study, table = (download(page, name, elsewhere) for name in ("Study file", "Data"))
    assert table.read_bytes() == power.read_bytes() == before
    answer = joulecast.fit(study).what_if()
    share = answer["forecast"].query("series == 'renewable_share' and scenario == @HOSTILE")
    assert shown[f"{HOSTILE} (scenario)"][2035] == pytest.approx(share.set_index("year")["forecast"][2035])
    chances = answer["targets"].query("target == 'Mine'").set_index("scenario")["probability"]
    assert odds == [chance(chances[name]) for name in ("trend", HOSTILE)]
    assert chances[HOSTILE] > chances["trend"]

    assert "Mine" in download(page, "Report", elsewhere).read_text("utf-8")
    assert all(zipfile.is_zipfile(download(page, name, elsewhere)) for name in ("Briefing", "Workbook"))
    with closing(sqlite3.connect(server.folder / "mlruns" / "mlflow.db")) as store:
        assert store.execute("select status from runs").fetchall() == [("FINISHED",)]


def test_the_answer_on_the_screen_is_the_latest_good_one_and_nothing_is_lost(page, power):
    upload(page, power)
    press(page, "See the outlook")
    slider = page.get_by_role("slider", name="Coal")
    for _ in range(9):  # faster than they are answered
        slider.press("ArrowLeft")
    year = int(slider.input_value())
    wait_for_answer(page)
    assert coal(page)[year - 1] > 0 == coal(page)[year]

    enter(page.get_by_role("spinbutton", name="Coal generation: ends in"), "2010")
    expect(page.locator(".lever .problem")).to_have_text(
        "2010 is not in the future: the data run to 2024. Name a later year."
    )
    expect(page.locator(".outdated")).to_contain_text("last good answer")
    assert coal(page)[year - 1] > 0 == coal(page)[year]
    press(page, "Go back to it")
    page.get_by_label("Country").select_option(HOSTILE)
    wait_for_answer(page)
    assert coal(page)[2005] == pytest.approx(60, rel=0.1)

    page.reload()
    expect(slider).to_have_value(str(year))
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_role("slider", name="Coal")).to_have_value(str(year))
    with page.expect_response(lambda response: response.request.method == "PUT"):
        slider.press("ArrowLeft")
    other.get_by_role("slider", name="Coal").press("ArrowRight")
    expect(other.locator("#notice")).to_contain_text("copy")
    for tab, expected in ((page, year - 1), (other, year + 1)):
        tab.reload()
        expect(tab.get_by_role("slider", name="Coal")).to_have_value(str(expected))


def test_long_work_blocks_nothing_and_can_be_cancelled(page, power):
    upload(page, power)
    screen(page, "Backtests")
    page.get_by_label("Try another").select_option("forest")
    press(page, "Run the backtests")
    screen(page, "Outlook")
    expect(page.get_by_role("slider", name="Coal")).to_be_visible()
    screen(page, "Backtests")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_visible()

    page.get_by_label("Try another").select_option("theta")
    press(page, "Run the backtests")
    expect(page.locator(".table").first.locator("tbody td:first-child")).to_have_text(
        ["auto", "theta", "naive", "drift"]
    )


def test_the_readers_questions_are_choices_and_months_get_a_view(page, tmp_path):
    months = pd.period_range("2015-01", "2024-06", freq="M")
    lines = [f"{month};1,{250 + 200 * (month.month in (1, 12))}" for month in months]
    (tmp_path / "gas.csv").write_text("\n".join(["Monat;Gas (TWh)", *lines]))
    upload(page, tmp_path / "gas.csv")
    press(page, "A comma: 1.234,5")
    press(page, "Their sum, as for amounts")
    expect(page.locator(".series")).to_contain_text("15.4")  # ten months of 1.25, and two of 1.45
    press(page, "See the outlook")
    press(page, "months")
    wait_for_answer(page)
    forecast = drawn(page)["Forecast"]
    assert [forecast[12 * 2025 + month] for month in (0, 6)] == pytest.approx([1.45, 1.25], rel=0.03)


def test_a_user_can_point_to_what_the_reader_missed(page, tmp_path):
    rows = [
        f"{plant},{year},{year - 2000 + size}"
        for plant, size in (("A", 0), ("B", 9))
        for year in range(2010, 2020)
    ]
    (tmp_path / "plants.csv").write_text("\n".join(["unit name,year,output", *rows]))
    upload(page, tmp_path / "plants.csv")
    page.locator(".grid td", has_text="unit name").click()
    press(page, "Column A holds the countries")
    expect(page.locator(".ticks label")).to_have_text(["B", "A"])


def test_changes_made_while_the_data_are_being_read_are_all_kept(page, tmp_path):
    slips = {2010: 10, 2016: 10}  # a decimal point, twice
    rows = [
        f"{country},{year},{size * (year - 1900) * (slips.get(year, 1) if country == 'A' else 1)}"
        for country, size in (("A", 4), ("B", 3), ("C", 2), ("D", 1))
        for year in range(2000, 2025)
    ]
    (tmp_path / "coal.csv").write_text("\n".join(["country,year,Coal generation (TWh)", *rows]))
    upload(page, tmp_path / "coal.csv")
    expect(page.get_by_role("button", name="Drop it")).to_have_count(2)
    page.get_by_text("How the file is read").click()

    page.route("**/tasks/*", lambda unanswered: None)
    for country in "BC":
        page.get_by_role("checkbox", name=country, exact=True).check()
    for name, place in (("It is real", 0), ("Drop it", 0), ("Drop it", 1)):
        page.get_by_role("button", name=name).nth(place).click()
    page.get_by_label("Source of Coal").select_option("gas")
    page.get_by_label("Measure of Coal").select_option("capacity")
    enter(page.get_by_label("Use years from"), "2002")
    with page.expect_request(lambda sent: sent.method == "PUT" and "2022" in sent.post_data) as saved:
        enter(page.get_by_label("Use years up to"), "2022")

    study = saved.value.post_data_json["study"]
    assert study["data"]["entities"] == ["A", "B", "C"]
    assert {each["year"]: each["value"] for each in study["data"]["corrections"]} == dict.fromkeys(
        slips, "drop"
    )
    assert len(study["data"]["corrections"]) == 2
    assert list(study["kinds"].values()) == [["gas", "capacity"]]
    assert study["data"]["years"] == {"from": 2002, "to": 2022}
