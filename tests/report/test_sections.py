"""What a report says and draws, on straight lines, whose forecasts by drift are known."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from panels import growing, long

from joulecast.core.charts import Differences, Mix, TargetTracker, Waterfall
from joulecast.core.errors import InputError
from joulecast.core.key import Key
from joulecast.core.settings import checked
from joulecast.core.topics import Topic
from joulecast.data.frames import to_panel
from joulecast.data.load import load
from joulecast.models.trend import DampedTrend
from joulecast.report.cells import cells
from joulecast.report.compose import result_of
from joulecast.studies.spec import Study

COUNTRIES = ["AT", "FR", "PL", "SE", "PT"]
KAYA = {"per_head": "gdp / people", "intensity": "co2 / gdp"}


def run(history, derived=None, units=None, **written):
    data = {"files": ["none.csv"], "derived": derived or {}}
    usual = {"forecaster": "drift", "horizon": 2030, "split": {"name": "rolling", "origins": 2}}
    study = checked(Study, {"data": data, **usual, **written})
    return result_of(
        study, load(study.data, history.assign(unit=history["series"].map(defaultdict(str, units or {}))))
    )


def line(last, slope):
    """Return a line from 2001 to 2020, with a wobble that leaves both ends where they are."""
    return last + slope * np.arange(-19.0, 1) + 0.1 * np.array([0, *[1, -1] * 9, 0])


def charts(result, kind):
    return [chart for chart in result.charts if isinstance(chart, kind)]


def numbers(sentence):
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", sentence)]


def one(sentences, word):
    (found,) = [each for each in sentences if word in each]
    return found


@pytest.fixture(scope="module")
def group():
    """Return five countries whose wind power reaches 100, 110, 120, 130 and 140 by 2030."""
    return pd.concat(long(2001, name, wind=line(110, k - 1)) for k, name in enumerate(COUNTRIES))


@pytest.fixture(scope="module")
def power():
    coal, wind = line(60, -5), line(140, 7)
    return run(
        long(2001, "Germany", coal=coal, wind=wind, power=coal + wind),
        {"share": {"formula": "100 * wind / power", "unit": "%", "label": "Wind share"}},
        parts={"power": ["coal", "wind"]},
        scenarios={
            "late_exit": {"coal": {"values": {2040: 0}}},
            "early_exit": {"coal": {"reaches": 0, "in": 2025}},
        },
        policy_targets=[{"name": "Mostly wind", "series": "share", "at_least": 90, "in": 2030}],
    )


def test_odds_come_with_the_goal_and_the_forecast_in_plain_words(power):
    assert numbers(one(power.answer, "Mostly wind"))[1:] == pytest.approx([90, 2030, 21000 / 220], abs=0.2)
    opening = " ".join((*power.answer, *power.on(), *power.cautions))
    assert "Wind share" in opening and "'Late exit'" in opening
    assert not re.search("_|origin|true forecast|MAPE|drift", opening)


def test_the_tracker_leads_and_gives_a_shares_pace_in_points(power):
    table = power.tables["targets"]
    assert table.topic is Topic.TRACK and table.by_entity
    assert set(table.frame["unit"]) == {"percentage points"} and set(table.frame["value_unit"]) == {"%"}
    assert "rise of 2 percentage points" in one(
        power.on(Topic.NEEDS), "recent pace"
    )  # from 70 to 90 in ten years
    assert [row[1] for row in cells(table).rows] == ["Trend", "Late exit", "Early exit"]
    (chart,) = charts(power, TargetTracker)
    assert chart.frame["forecast"].tolist() == pytest.approx([21000 / 220, 19000 / 220, 100], rel=2e-3)


def test_a_stated_path_that_lags_the_trend_is_pointed_out_and_a_faster_one_is_not(power):
    sentence = one(power.on(Topic.CHANGES), "slower")
    assert "Early" not in sentence
    assert numbers(sentence) == pytest.approx([30, 2030, 10], abs=0.3)


def test_each_scenario_has_a_mix_that_adds_up_on_one_scale(power):
    mixes = charts(power, Mix)
    assert [chart.frame.loc[2030, "coal"] for chart in mixes] == pytest.approx([10, 30, 0], abs=0.3)
    for chart in mixes:
        assert chart.frame.index.tolist() == list(range(2001, 2031)) and chart.origin == 2020
        assert chart.frame.loc[2030].sum() == pytest.approx(220) == chart.ceiling


def test_scenarios_are_set_against_the_trend(power):
    (chart,) = charts(power, Differences)
    late = chart.scenarios["Late exit"].set_index("year")
    assert late.loc[[2020, 2030], "forecast"].tolist() == pytest.approx([0, -2000 / 220], abs=0.15)
    assert (late["lo80"] <= late["forecast"]).all() and chart.y_label == "percentage points"
    changes = power.tables["scenario_changes"].frame.set_index(["scenario", "series"])
    assert changes.loc[("late_exit", "coal"), "summed_difference"] == pytest.approx(2 * 55, abs=1.5)
    assert ("late_exit", "power") not in changes.index


def test_a_group_gets_its_sum_and_its_extremes_and_every_member_a_row(group):
    result = run(group, units={"wind": "TWh"})
    assert {550, 600} <= set(numbers(result.answer[0]))
    assert re.search(r"rise in 3 of 5.*Portugal.*fall in 1.*Austria", result.answer[0])
    assert result.tables["summary"].by_entity
    assert sorted(result.tables["summary"].frame["entity"]) == sorted(COUNTRIES)


def test_shares_are_never_added_up(group):
    shares = group.assign(value=group["value"] / 2)
    assert "added up" not in " ".join(run(shares, units={"wind": "%"}).answer)


@pytest.mark.parametrize("one_by_one", [False, True])
def test_national_targets_are_counted_however_they_are_written(group, one_by_one):
    goals, shared = (
        dict(zip(COUNTRIES, [50, 100, 200, 125, 150], strict=True)),
        {"series": "wind", "in": 2030},
    )
    each = [
        {"name": f"Plan {name}", "entity": name, "at_least": goal, **shared} for name, goal in goals.items()
    ]
    result = run(
        group, policy_targets=each if one_by_one else [{"name": "Plan", "at_least": goals, **shared}]
    )
    sentence = " ".join(result.answer)
    assert re.match(r"3 of 5 .*Austria.*100.*50.*Poland.*120.*200", sentence)
    assert result.leading[:2] == ("AT", "PL")
    assert len(charts(result, TargetTracker)[0].frame) == 5


def test_show_leads_and_the_regions_total_follows(group):
    result = run(group, show=["SE"], regions={"Five": COUNTRIES})
    assert "Sweden" in result.answer[0] and 130 in numbers(result.answer[0])
    assert "Five" in result.answer[1] and 600 in numbers(result.answer[1])
    assert result.leading == ("SE",) and result.tables["summary"].frame["entity"][0] == "SE"


def test_codes_of_states_are_not_read_as_countries(group):
    states = group.replace({"entity": dict(zip(COUNTRIES, ["CA", "DE", "GA", "IN", "AL"], strict=True))})
    assert not re.search("Canada|Albania|countries", " ".join(run(states).answer))


def test_a_series_whose_range_seldom_held_is_named():
    calm = {f"s{seed}": growing(seed, 30, 0.01) for seed in range(5)}
    broken = np.r_[line(100, 0.1), 102 + 3 * np.arange(1, 11) ** 2]
    result = run(long(**calm, broken=broken), horizon=5, split={"name": "rolling", "origins": 10})
    held = result.tables["errors_by_series"].frame.set_index("series")["in_80_band"]
    assert held["broken"] < 40 and f"{held['broken']:.0f}% of the time for broken" in one(
        result.cautions, "held"
    )


def test_a_published_outlook_needs_no_target(group):
    outlooks = [
        {"name": "Agency", "series": "WIND", "entity": "pl", "values": {2025: 115, 2030: 300, 2050: 400}},
        {"name": "Distant", "entity": "FR", "values": {2050: 1}},
    ]
    result = run(group, published=outlooks)
    table = result.tables["published"].frame
    assert table[["entity", "year"]].to_numpy().tolist() == [["PL", 2025], ["PL", 2030]]
    assert table["paths_below"].tolist() == pytest.approx([0.5, 1], abs=0.15)
    assert "above" in one(result.answer, "Agency") and one(result.cautions, "Distant")
    assert result.fans.fan(Key("PL", "wind")).lines["Agency"][2030] == 300
    assert not result.fans.fan(Key("SE", "wind")).lines
    assert result.leading[0] == "PL"


def test_a_published_outlook_must_say_what_it_is_of(group):
    outlook = [{"name": "Agency", "values": {2030: 1}}]
    with pytest.raises(InputError, match="entity"):
        run(group, published=outlook)
    with pytest.raises(InputError, match="series"):
        run(long(a=growing(), b=growing(1)), published=outlook)


@pytest.fixture(scope="module")
def economy():
    return long(2001, people=line(50, 1), gdp=line(400, 15), co2=line(100, -2))


def test_decompose_splits_the_past_and_each_scenario(economy):
    result = run(
        economy,
        KAYA,
        decompose={"CO2": ["People", "per_head", "intensity"]},
        scenarios={"zero": {"co2": {"reaches": 0, "in": 2030}}},
    )
    table = result.tables["decomposition"].frame
    assert list(table)[:7] == ["entity", "series", "scenario", "from", "to", "factor", "contribution"]
    parts = table.set_index(["scenario", "from", "to"]).sort_index()["contribution"]
    ratios = [50 / 31, (400 / 50) / (115 / 31), (100 / 400) / (138 / 115)]
    assert parts["history", 2001, 2020].tolist() == pytest.approx(-38 / np.log(100 / 138) * np.log(ratios))
    assert parts["trend", 2020, 2030].sum() == pytest.approx(-20)
    assert parts["zero", 2020, 2030].tolist() == pytest.approx([0, 0, -100])
    levels = [[step.value for step in chart.steps if step.is_level] for chart in charts(result, Waterfall)]
    np.testing.assert_allclose(levels, [[138, 100, 80], [138, 100, 0]], atol=1e-9)


@pytest.mark.parametrize("factors", [["people", "intensity"], ["co2", "people"], ["gdp"], ["gdp", "nothing"]])
def test_factors_that_do_not_make_the_series_are_refused(economy, factors):
    with pytest.raises(InputError, match=r"decompose\.co2"):
        run(economy, KAYA, decompose={"co2": factors})


def test_factors_may_be_in_thousands(economy):
    plain, scaled = (
        run(economy, {"intensity": f"{times} * co2 / gdp"}, decompose={"co2": ["gdp", "intensity"]})
        for times in (1, 1000)
    )
    pd.testing.assert_frame_equal(plain.tables["decomposition"].frame, scaled.tables["decomposition"].frame)


def test_factors_that_are_forecast_apart_leave_a_remainder_that_is_said():
    gdp, intensity = line(400, 15), line(30, -1.5)
    result = run(
        long(2001, gdp=gdp, intensity=intensity, co2=gdp * intensity), decompose={"co2": ["gdp", "intensity"]}
    )
    table = result.tables["decomposition"].frame
    assert table.loc[table["factor"] == "remainder", "scenario"].tolist() == ["trend"]
    change = 10 * (400 * 30 - 115 * 58.5) / 19
    assert table.loc[table["scenario"] == "trend", "contribution"].sum() == pytest.approx(change)
    assert one(result.cautions, "remainder")


def test_the_index_has_a_grade_and_odds_for_every_entity_and_scenario(group):
    result = run(
        group,
        index={"name": "equal", "draws": 0},
        indicators={"wind": "higher"},
        scenarios={"stop": {"wind": {"reaches": 53, "in": 2030}}},
    )
    grades = result.tables["grades"].frame.pivot(index="entity", columns="scenario", values="forecast")
    assert grades.shape == (5, 2) and grades["stop"].tolist() == pytest.approx([0] * 5, abs=1e-6)
    assert re.search("relative to the 5 countries in 2001-2020", result.answer[0])


def test_a_series_that_has_turned_is_not_said_to_be_rising():
    people = np.r_[1300 + 8.0 * np.arange(20), 1451, 1449, 1447]
    (summary,) = DampedTrend().fit(to_panel(long(people=people))).summaries().values()
    assert "fell in each of the last 3 years" in summary.words


def test_an_entity_that_stopped_reporting_does_not_count_in_its_group(group):
    history = pd.concat([group, long(1971, "SU", wind=line(5, 0.1))])
    result = run(history, policy_targets=[{"name": "Cap", "series": "wind", "at_most": 125, "in": 2030}])
    assert numbers(one(result.answer, "on track"))[:2] == [3, 5]
    assert "SU" in set(result.tables["targets"].frame["entity"])
