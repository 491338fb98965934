import re
from dataclasses import replace
from urllib.parse import unquote

import pandas as pd
import pytest
from report.samples import AWKWARD, charts, countries, result

from joulecast.core.errors import InputError
from joulecast.core.panel import Key
from joulecast.core.result import Result, Table
from joulecast.report.destination import written
from joulecast.report.folder import save
from joulecast.report.notebook import Report
from joulecast.report.page import page


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    drawn = replace(result(), charts=charts(AWKWARD)[:2])
    return save(drawn, tmp_path_factory.mktemp("results"), ["page", "figures"])


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_every_chart_is_a_file_of_each_kind_inside_the_folder(folder, suffix, start):
    assert len(list(folder.glob(f"figures/*.{suffix}"))) == 2
    assert (folder / "figures" / f"能源消费总量.{suffix}").read_bytes().startswith(start)


def test_the_page_links_to_the_files_beside_it_and_to_no_others(folder):
    links = {
        unquote(link)
        for link in re.findall('class="file" href="(.*?)"', (folder / "report.html").read_text("utf-8"))
    }
    assert links == set(written(folder)) - {"report.html"}


def test_a_fan_for_the_figures_comes_from_the_frames_that_the_page_draws():
    fans = countries(["A", "B"]).fans
    later = pd.DataFrame({"entity": ["B"], "series": "coal", "year": 2024, "value": 7.0})
    fan = replace(fans, history=pd.concat([fans.history, later])).fan(Key("B", "coal"))
    assert (fan.history[2023], fan.outturn.to_dict(), fan.goals) == (200, {2024: 7}, (("Cap", 2030, 180),))
    assert list(fan.forecasts) == ["trend", AWKWARD[1]]


def test_the_page_runs_from_the_answer_to_the_command(folder):
    html = (folder / "report.html").read_text("utf-8")
    order = ["Demand reaches", "Figure 1", "Few years", "Table 1<", "Read 8", ">Method</h2>", "joulecast run"]
    places = [html.index(part) for part in order]
    assert places == sorted(places)


def test_a_huge_result_makes_a_small_page_that_states_what_it_leaves_out():
    huge = Table(pd.DataFrame({"value": range(1_000_000)}), "Backtest")
    html = page(Result(tables={"backtest": huge}, data_notes=tuple(map(str, range(5000)))), [])
    assert len(html) < 30_000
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
    assert repr(report).count("Tables: ") == 1
    assert report.figures[AWKWARD[0]]._repr_png_().startswith(b"\x89PNG")

    del report["forecast"]["year"]
    assert "forecast" in report
    assert "year" in pd.read_csv(report.save(tmp_path, formats=()) / "forecast.csv")
    with pytest.raises(InputError, match="Did you mean 'forecast'"):
        report["forecasts"]
