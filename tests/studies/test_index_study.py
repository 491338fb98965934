"""Index studies from end to end."""

import re

import numpy as np
import pytest
from index.tables import over_time, wandering

from joulecast.core.charts import Fan, Heatmap
from joulecast.core.errors import InputError
from joulecast.core.settings import checked
from joulecast.core.shipped import CONF, EXPERIMENTS
from joulecast.core.topics import Topic
from joulecast.data.load import Dataset, load
from joulecast.report.compose import result_of
from joulecast.studies.config.strict_yaml import read_yaml
from joulecast.studies.spec import Study

CHINA = read_yaml(CONF / "data" / "china_security.yaml")
DIRECTIONS = {"a": "higher", "b": "lower", "c": "higher"}


def china(**changes):
    study = checked(Study, read_yaml(EXPERIMENTS / "china_security.yaml") | {"data": CHINA} | changes)
    return result_of(study, load(study.data))


def run(panel, **changes):
    settings = {
        "data": CHINA,
        "indicators": DIRECTIONS,
        "reference_years": {"from": 1900},
        "index": "entropy",
    }
    study = checked(Study, settings | {"forecaster": "drift"} | changes)
    return result_of(study, Dataset(panel, {}, (), panel.to_long()))


@pytest.fixture(scope="module")
def security():
    return china()


def test_china_matches_the_independent_calculation(security):
    index = security.tables["index"].frame.set_index("year").loc[[1990, 2007, 2016, 2021]]
    assert index["index"].round(3).tolist() == [0.632, 0.209, 0.568, 0.747]
    assert index["grade"].tolist() == ["II", "IV", "III", "II"]
    weights = security.tables["weights"].frame.set_index("indicator")["weight"]
    assert weights[["y1", "y11"]].round(3).tolist() == [0.131, 0.170]


def test_china_is_tested_on_the_papers_split_and_forecast_from_the_last_year(security):
    tested, forecast = security.tables["backtest"].frame, security.tables["forecast"].frame
    assert tested[["series", "origin", "year"]].values.tolist() == [
        ["index", 2008, y] for y in range(2009, 2017)
    ]
    assert security.metrics["mae"] == pytest.approx((tested["forecast"] - tested["actual"]).abs().mean())
    assert set(forecast["series"]) > {"index", *CHINA["indicators"]} and forecast["year"].min() == 2023
    compared = security.tables["approaches"].frame.groupby("model", sort=False)["approach"].size()
    assert compared.to_dict() == {"hybrid": 3, "arima": 3, "naive": 1, "drift": 1}
    assert isinstance(security.charts[0], Fan) and len(security.charts[0].zones) == 5
    assert "in 2022: grade II" in security.answer[0]


def test_grade_odds_agree_with_the_bands(security):
    odds = security.tables["grade_odds"].frame
    shares = odds.filter(like="grade ")
    assert shares.sum(axis=1).tolist() == pytest.approx([1] * 5) and (shares > 0).all(axis=None)
    for _, line in odds.iterrows():
        assert (line["grade I"] > 0.1) == (line["hi80"] >= 0.8)
        assert (line["grade I"] > 0.5) == (line["forecast"] >= 0.8) or abs(line["forecast"] - 0.8) < 0.02


def test_printed_procedures_are_labelled_and_change_the_result(security):
    printed = read_yaml(CONF / "index" / "printed_weights.yaml") | {"reverse": ["y2"], "look_ahead": True}
    orders = {"y7": [12, 3, 6], "y3": [1, 2, 1]}
    result = china(index=printed, forecaster={"name": "arima", "orders": orders}, compare_with=[])
    assert "Those of SO2 emissions are not estimable in 2008" in " ".join(result.cautions)
    for label in (
        "printed by Li and Zhang",
        "sum to 1.0001",
        "Concentration of production is reversed",
        "look ahead",
    ):
        assert label in " ".join(result.cautions) and label not in " ".join(security.cautions)
    index = result.tables["index"].frame.set_index("year")["index"]
    assert result.tables["backtest"].frame["actual"].tolist() == pytest.approx(index.loc[2009:2016].tolist())


@pytest.mark.parametrize(("approach", "name"), [(1, "indicators"), (2, "direct"), ("combined", "combined")])
def test_the_headline_follows_the_approach(approach, name):
    result = run(wandering(1, 14), index={"name": "equal", "aggregation": "geometric", "approach": approach})
    errors = result.tables["approaches"].frame.set_index(["model", "approach"]).loc["drift"]
    assert errors["mae"].nunique() == 3 and result.metrics["mae"] == pytest.approx(errors.at[name, "mae"])
    assert 100 * result.metrics["skill"] == pytest.approx(errors.at[name, "skill"])
    forecast = result.tables["forecast"].frame.query("series == 'index'")
    assert forecast["forecast"].tolist() == result.tables["index_approaches"].frame[name].tolist()


def test_one_year_of_provinces_is_ranked_but_not_forecast():
    result = run(wandering(30, 1))
    assert result.tables["ranking"].frame["rank"].tolist() == list(range(1, 31))
    assert "forecast" not in result.tables and np.isnan(result.metrics["mase"])
    assert any("not forecast. It has 1 year" in caution for caution in result.cautions)
    assert len(result.tables["robustness"].frame) == 30
    bars = next(chart for chart in result.charts if chart.name == "index").frame
    assert bars.index.tolist() == result.tables["ranking"].frame["entity"].tolist()


def test_a_ragged_panel_names_whom_it_cannot_serve_and_charts_a_few():
    panel = wandering(6, 12)
    cells = np.ones(panel.values.shape, bool)
    cells[0], cells[3, -2:], cells[6, :-1] = (
        False,
        False,
        False,
    )  # e00 lacks a; e01 ends early; e02 has one year
    result = run(panel.keep(cells), horizon=2014, index={"name": "critic", "show": ["E01", "e02"]})
    years = result.tables["grade_odds"].frame.groupby("entity")["year"].agg(["min", "max"])
    assert years.loc["e01"].tolist() == [2010, 2014] and years.loc["e05"].tolist() == [2012, 2014]
    assert "a is missing for e00" in result.cautions[0]
    assert any("not forecast for e02" in caution for caution in result.cautions)
    assert [chart.name for chart in result.charts if isinstance(chart, Fan)] == ["index e01", "index e02"]
    assert any(isinstance(chart, Heatmap) for chart in result.charts)


def test_a_forecast_off_the_scale_is_kept_graded_and_names_its_cause():
    panel = over_time(a=range(10, 21), b=[5] * 11)
    result = run(panel, indicators={"a": "higher", "b": "lower"})
    last = result.tables["grade_odds"].frame.iloc[-1]
    assert (last["forecast"], last["grade"], last["outside_scale"]) == (pytest.approx(1.5), "I", True)
    assert "Forecasts of a lie beyond" in " ".join(result.cautions)


def test_years_held_back_do_not_reach_the_forecast():
    panel = wandering(1, 16)
    held, cut = run(panel, forecast_from=2011), run(panel.until(2011))
    assert all(
        held.tables[name].frame.equals(table.frame) for name, table in cut.tables.items() if name != "history"
    )
    assert held.answer[0] == cut.answer[0] and "in 2011" in held.answer[0]
    frozen = run(panel, reference_years={"to": 2011}).tables["index"].frame["index"].iloc[-4:]
    since = held.tables["index_outturn"].frame
    assert since["actual"].tolist() == pytest.approx(frozen.tolist())
    missed = np.abs(since["forecast"] - frozen.to_numpy()).mean()
    assert f"in 2012-2015, the forecast missed the index by {missed:.3f}" in held.answer[2]
    assert held.charts[0].outturn.index.tolist() == [2012, 2013, 2014, 2015]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"forecast_from": 2030}, "year of the data, 2000-2011"),
        ({"forecast_from": 1980}, "year of the data, 2000-2011"),
        ({"horizon": 2005}, "not after the data's last year, 2011"),
    ],
)
def test_years_that_cannot_be_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        run(wandering(1, 12), **changes)


def test_the_seed_decides_the_paths_and_the_draws():
    first, again, other = (run(wandering(1, 12), seed=seed) for seed in (1, 1, 2))
    for name in ("grade_odds", "robustness"):
        assert first.tables[name].frame.equals(again.tables[name].frame)
        assert not first.tables[name].frame.equals(other.tables[name].frame)


def test_entities_yet_to_report_do_not_lift_the_others_ranks():
    panel = wandering(10, 8)
    cells = np.ones(panel.values.shape, bool)
    cells[0, -2:] = cells[3, -1] = cells[6, -1] = False  # a of e00 ends in 2005, and of e01 and e02 in 2006
    result = run(panel.keep(cells))
    assert result.answer[0].startswith("Of 9 entities in 2006")
    ranks = next(chart for chart in result.charts if chart.name == "index_ranks")
    assert ranks.frame.index.tolist() == list(range(2000, 2007))
    assert "a is missing for e00, e01 and e02, in some of 2006-2007" in result.cautions[0]


def test_chinas_doubts_run_forwards_in_time_and_hold_its_own_score(security):
    ranges = next(chart for chart in security.charts if chart.name == "index_robustness").frame
    assert list(ranges.index) == [str(year) for year in range(1990, 2023)]
    index = security.tables["index"].frame["index"].to_numpy()
    assert (ranges["low"] <= index).all() and (index <= ranges["high"]).all()


def test_chinas_opening_says_what_the_grade_and_the_flat_forecast_rest_on(security):
    opening, sides = " ".join(security.answer), security.tables["index_approaches"].frame.iloc[-1]
    assert "1990-2016" in security.answer[0]
    assert f"rise to {sides['indicators']:.3f}" in opening and f"fall to {sides['direct']:.3f}" in opening
    assert f"{security.metrics['mae']:.3f}" not in opening  # it is on the backtest's scale
    assert not re.search(r"\by\d+\b|origin|true forecast", opening + " ".join(security.cautions))


def test_a_backtest_of_the_index_shows_each_outcome_on_both_scales(security):
    line = security.tables["backtest"].frame.set_index("year").loc[2016]
    assert line["index_on_study_scale"] == security.tables["index"].frame.set_index("year")["index"][2016]
    note = security.tables["backtest"].notes[0]
    assert f"{line['actual']:.3f}" in note and f"{line['index_on_study_scale']:.3f}" in note


def test_beside_a_target_the_index_leaves_it_the_plain_names():
    result = run(wandering(1, 12), target="a")
    assert {"index", "weights", "index_forecast", "index_backtest"} <= set(result.tables)
    assert "index_forecast" in result.tables and result.metrics["index_mase"] != result.metrics["mase"]


def test_an_indicator_cannot_take_the_name_of_the_index():
    with pytest.raises(InputError, match="name of the result"):
        run(wandering(1, 5, names=["index"]), indicators={"index": "higher"})


def test_chinas_index_is_told_in_its_fall_and_its_recovery_with_its_true_obstacle(security):
    scores = security.tables["index"].frame.set_index("year")
    why, obstacle = security.on(Topic.INDEX)
    low = scores["index"].idxmin()
    assert f"to {scores['index'].min():.3f} in {low} (grade IV)" in why and "then rose to 0.756" in why
    parts = security.tables["contributions"].frame.query("year == 2022")
    assert f"{parts['shortfall'].max() / (1 - scores.loc[2022, 'index']):.0%} of the gap" in obstacle
    holds = security.tables["robustness"].frame.set_index("year").loc[2022, "grade_holds"]
    assert holds < 0.5 and any(f"under only {holds:.0%}" in caution for caution in security.cautions)
