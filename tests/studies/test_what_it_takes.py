"""What a target would take, when it is met, what decides it and who is short, against sums done by hand."""

import numpy as np
import pandas as pd
import pytest
from panels import growing, long

import joulecast
from joulecast.core.topics import Topic
from joulecast.report.first_screen import FirstScreen
from joulecast.studies.building import at_break_even
from joulecast.studies.odds import _verdict

WIND, SOLAR = growing(1, 30, 0.05, 0.03, 25), growing(2, 30, 0.06, 0.04, 8)
POWER = growing(3, 30, 0.005, 0.015, 500)
COAL = POWER - WIND - SOLAR
SHARE = {"name": "Clean", "series": "share", "at_least": 35, "in": 2030}
CAP = {"name": "Cap", "series": "co2", "at_most": 0.7 * COAL[-1], "in": 2030}
BUDGET = {"name": "Budget", "series": "co2", "total_at_most": 9 * COAL[-1], "from": 2020, "in": 2030}


@pytest.fixture(scope="module")
def model():
    """Observed up to 2019."""
    series = long(wind=WIND, solar=SOLAR, coal=COAL, power=POWER, co2=COAL * growing(4, 30, 0, 0.01, 1))
    series = pd.concat([series, long(people=growing(5))])
    units = series["series"].map({"co2": "Mt", "people": "million"}).fillna("TWh")
    derived = {"share": {"formula": "100 * (wind + solar) / power", "unit": "%"}}
    study = {"parts": {"power": ["coal", "wind", "solar"]}, "links": {"co2": {"coal": 1.0}}, "horizon": 2045}
    return joulecast.fit({"data": {"files": series.assign(unit=units), "derived": derived}, **study})


def line_of(answer, scenario="trend"):
    return answer["targets"].set_index("scenario").loc[scenario]


@pytest.mark.parametrize(
    ("target", "levers"),
    [
        (SHARE | {"odds": "80%"}, ["wind", "solar"]),
        (SHARE | {"odds": "20%", "lever": "solar"}, ["solar"]),
        (CAP | {"odds": "80%", "lever": ["wind", "solar"]}, ["wind", "solar"]),
        (BUDGET | {"odds": "70%", "lever": "coal"}, ["coal"]),
    ],
)
@pytest.mark.parametrize("stated", [{}, {"power": {"above_trend": "10%", "in": 2030}}])
def test_a_break_even_gives_its_odds_when_fed_back(model, target, levers, stated):
    scenarios = {"asked": stated} if stated else {}
    line = line_of(model.what_if(scenarios, [target]), next(iter(scenarios), "trend"))
    assert line["lever"] == " + ".join(levers)
    fed = {name: {"growth": f"{line['break_even']}%"} for name in levers}
    again = line_of(model.what_if({"fed": stated | fed}, [target], 2030), "fed")
    assert again["probability"] == pytest.approx(float(target["odds"][:-1]) / 100, abs=0.021)
    now = sum({"wind": WIND, "solar": SOLAR, "coal": COAL}[name][-1] for name in levers)
    assert line["break_even_level"] == pytest.approx(now * (1 + line["break_even"] / 100) ** 11)


@pytest.mark.parametrize("goal", [{"at_least": 2 * WIND[-1]}, {"at_most": 1.3 * WIND[-1]}])
def test_a_break_even_that_leaves_no_doubt_meets_its_goal(model, goal):
    target = {"name": "Own", "series": "wind", "in": 2030, "lever": "wind", **goal}
    answer = model.what_if({}, [target])
    rate = line_of(answer)["break_even"]
    assert rate == pytest.approx(100 * ((sum(goal.values()) / WIND[-1]) ** (1 / 11) - 1), abs=0.01)
    assert (
        line_of(model.what_if({"fed": {"wind": {"growth": f"{rate}%"}}}, [target]), "fed")["probability"]
        > 0.99
    )
    assert "be met with wind" in FirstScreen(answer.outlook).needs("Own")


def test_the_default_lever_is_one_that_can_reach_the_target(model):
    line = line_of(model.what_if({"crowd": {"people": {"growth": "3%"}}}, [CAP]))
    assert line["lever"] == "solar + wind" and 0 < line["break_even"] < 30


def test_a_break_even_is_given_in_gigawatts_beside_the_record(model):
    answer = model.what_if({}, [SHARE | {"lever": "wind"}])
    rate, outlook = line_of(answer)["break_even"], answer.outlook
    (plant,), certain = at_break_even(outlook, outlook.asked.targets[0], "A", "trend", rate / 100)
    assert not certain
    fed = model.what_if({"fed": {"wind": {"growth": f"{rate}%"}}}, [])["capacity"]
    fed = fed[(fed["scenario"] == "fed") & (fed["series"] == "wind") & (fed["year"] <= 2030)]
    assert plant == ("wind", pytest.approx(fed["built"].mean()), pytest.approx(fed["record"].iloc[0]))
    assert f"building {plant.built:.2g} GW a year for wind" in FirstScreen(outlook).needs("Clean")


def years_of(firsts):
    return np.quantile(firsts, [0.5, 0.1, 0.9], method="inverted_cdf").tolist()


def first_year(met):
    return met.idxmax().where(met.any(), np.inf)


def found_years(answer):
    return line_of(answer)[["likely_year", "year_lo80", "year_hi80"]].astype(float).fillna(np.inf).tolist()


def test_the_likely_year_is_the_middle_of_each_paths_first_year_at_the_goal(model):
    answer = model.what_if({}, [SHARE])
    expected = years_of(first_year(answer.paths("share") >= 35))
    assert found_years(answer) == expected and 2020 < expected[1] < expected[0] < 2045
    assert f"in about {expected[0]:.0f}" in FirstScreen(answer.outlook).when("Clean")


def test_a_budget_has_the_year_in_which_it_is_used_up(model):
    answer = model.what_if({}, [BUDGET])
    assert found_years(answer) == years_of(
        first_year(answer.paths("co2").cumsum() >= BUDGET["total_at_most"])
    )


def test_a_peak_has_the_year_of_each_paths_highest_value_unless_it_is_still_rising(model):
    answer = model.what_if({}, [{"name": "Peak", "series": "power", "peaks_by": 2030}])
    paths = answer.paths("power")
    tops = paths.idxmax().replace(2045, np.inf).where(paths.max() > POWER.max(), 1990 + POWER.argmax())
    assert found_years(answer) == years_of(tops)


def test_a_stated_line_meets_its_goal_in_a_known_year_and_a_goal_met_already_in_a_past_one(model):
    targets = [{"name": "Half", "series": "wind", "at_least": 1.5 * WIND[-1], "in": 2030}]
    answer = model.what_if({"line": {"wind": {"growth": "10%"}}}, targets)
    assert line_of(answer, "line")[["likely_year", "year_lo80", "year_hi80"]].tolist() == [2024] * 3  # 1.1^5
    past = model.what_if({}, [targets[0] | {"at_least": WIND[-3] - 1e-6}])
    assert found_years(past) == [1991 + np.flatnonzero(WIND[-3] - 1e-6 > WIND).max()] * 3


def test_the_tornado_is_read_off_the_lowest_and_highest_fifth_of_the_paths(model):
    answer = model.what_if({"fixed": {"wind": {"growth": "6%"}}}, [SHARE])
    table, met = answer["uncertainty"], answer.paths("share").loc[2030] >= 35
    trend = table[table["scenario"] == "trend"].set_index("series")
    assert set(trend.index) == {"wind", "solar", "coal", "power"}
    for name, line in trend.iterrows():
        ranked = met[answer.paths(name).loc[2030].sort_values(kind="stable").index]
        by_hand = [ranked.iloc[:200].mean(), ranked.iloc[-200:].mean()]
        assert [line["odds_if_low"], line["odds_if_high"]] == pytest.approx(by_hand, abs=0.0051)
    assert (trend["odds_if_high"] - trend["odds_if_low"]).abs().is_monotonic_decreasing
    assert "wind" not in set(table.loc[table["scenario"] == "fixed", "series"])  # it is certain there


@pytest.mark.parametrize(
    ("paths_met", "verdict"),
    [(44, "off track"), (45, "too close to call"), (55, "too close to call"), (56, "on track")],
)
def test_odds_near_a_half_are_too_close_to_call(paths_met, verdict):
    assert _verdict((np.arange(100) < paths_met).astype(float), False, False)["verdict"] == verdict


def straight(first, last):
    """From 2000 to 2020, with a wobble that leaves both ends where they are."""
    return np.linspace(first, last, 21) + 0.001 * np.array([0, *[1, -1] * 9, 1, 0])


@pytest.fixture(scope="module")
def union():
    """By drift, CO2 in 2030 is 340, 70 and 13, and wind is 70, 130 and 0.5 of a power of 700, 200 and 10."""
    members = {
        "Spain": {"co2": straight(400, 360), "wind": straight(10, 50), "power": straight(700, 700)},
        "Denmark": {"co2": straight(250, 130), "wind": straight(40, 100), "power": straight(200, 200)},
        "Cyprus": {"co2": straight(4, 10), "wind": straight(0.2, 0.4), "power": straight(10, 10)},
    }
    data = pd.concat(long(2000, name, **series) for name, series in members.items())
    derived = {"share": {"formula": "100 * wind / power", "unit": "%"}}
    study = {"forecaster": "drift", "horizon": 2030, "regions": {"EU": list(members)}}
    return {"data": {"files": data, "derived": derived}, "split": {"name": "rolling", "origins": 1}, **study}


@pytest.mark.parametrize(
    ("target", "gaps"),
    [
        ({"series": "co2", "falls_by": "50%", "from": 2000}, [340 - 200, 70 - 125, 13 - 2]),
        # A cap of half the latest total is half of each member's latest.
        ({"series": "co2", "at_most": 250}, [340 - 180, 70 - 65, 13 - 5]),
        # 40% of each member's power, less its wind, in points of the region's power.
        ({"series": "share", "at_least": 40}, np.array([280 - 70, 80 - 130, 4 - 0.5]) / 9.1),
        ({"series": "wind", "per": "power", "at_least": 0.4}, np.array([280 - 70, 80 - 130, 4 - 0.5]) / 910),
    ],
)
def test_the_members_gaps_add_up_to_the_regions(union, target, gaps):
    answer = joulecast.fit(union).what_if(
        policy_targets=[{"name": "Goal", "entity": "EU", "in": 2030, **target}]
    )
    found, line = answer["member_gaps"].set_index("entity")["gap"], line_of(answer)
    assert found[["Spain", "Denmark", "Cyprus"]].tolist() == pytest.approx(gaps, rel=1e-3)
    assert found.sum() == pytest.approx(abs(line["forecast"] - line["goal"]))


def test_the_report_names_the_member_with_the_largest_gap_and_not_the_lowest_odds(union):
    cut = {"name": "Cut", "series": "co2", "falls_by": "50%", "from": 2000, "in": 2030}
    report = joulecast.run(union | {"policy_targets": [cut]})
    assert "The gap is 96, and Spain and Cyprus fall short by most, together 151." in report.answer
    assert "Spain (140) and Cyprus (11). Furthest ahead: Denmark (55)" in report.on(Topic.GAPS)[0]
