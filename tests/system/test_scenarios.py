"""What a scenario means, mostly on series that stand still, so that it can be done by hand."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from panels import growing, long

from joulecast.core.errors import InputError

YEARS = 15  # 1990-2004
MIX = {"coal": 40, "gas": 30, "wind": 20, "hydro": 10}
PARTS = {"energy": list(MIX)}
SHARE = {"clean_share": "100 * (wind + hydro) / energy"}


def flat(entity="A", **levels):
    return long(entity=entity, **{name: np.full(YEARS, float(level)) for name, level in levels.items()})


STILL = flat(**MIX, energy=100)


def at(found, year=2009, entity="A", scenario="s"):
    lines = found.table.query("year == @year and entity == @entity and scenario == @scenario")
    return lines.set_index("series")["forecast"]


def reaches(value=0, **more):
    return {"reaches": value, "in": 2008, **more}


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"coal": reaches()}, [0, 54, 36, 10, 100]),
        ({"coal": reaches(10, replaced_by={"wind": 2, "gas": 1})}, [10, 40, 40, 10, 100]),
        ({"coal": reaches(replaced_by=["wind", "hydro"])}, [0, 30, 40, 30, 100]),
        ({"wind": {"above_trend": "50%", "in": 2008, "replaced_by": "coal"}}, [30, 30, 30, 10, 100]),
        (
            {"wind": reaches(80, replaced_by="coal")},
            [0, 10, 80, 10, 100],
        ),  # the excess passes to the free parts
        ({"wind": reaches(130, replaced_by="coal")}, [0, 0, 130, 10, 140]),  # and then to the total
        ({"energy": {"rises_by": "20%", "in": 2008}, "coal": reaches(40)}, [40, 42, 28, 10, 120]),
        ({"energy": reaches(130, through=["wind", "hydro"])}, [40, 30, 40, 20, 130]),
        ({name: reaches(5) for name in MIX}, [5, 5, 5, 5, 20]),
        ({"clean_share": reaches(65, through=["wind", "hydro"])}, [20, 15, 130 / 3, 65 / 3, 100]),
        (
            {"clean_share": reaches(50, replaced_by="coal")},
            [20, 30, 40, 10, 100],
        ),  # through its growing source
        ({"clean_share": reaches(100, through="wind")}, [0, 0, 90, 10, 100]),
    ],
)
def test_the_mix_by_hand(outlook, stated, expected):
    found = outlook(STILL, SHARE, parts=PARTS, scenarios={"s": stated})
    np.testing.assert_allclose(at(found)[[*MIX, "energy"]], expected, atol=1e-6)
    assert bool(found.moved_totals["s"]) == (expected[-1] != 100 and "energy" not in stated)


def test_a_total_does_not_follow_drivers_that_are_its_parts(outlook):
    fuels = {name: growing(seed, YEARS, 0, 0.05, level) for seed, (name, level) in enumerate(MIX.items())}
    found = outlook(
        long(**fuels, energy=sum(fuels.values())),
        parts=PARTS,
        target="energy",
        drivers=list(MIX),
        scenarios={"s": {"coal": reaches()}},
    )
    after, before = at(found), at(found, scenario="trend")
    assert after["coal"] == 0 and after["energy"] == pytest.approx(before["energy"])
    assert after["wind"] > 1.3 * before["wind"]


def test_a_remainder_is_a_free_part(outlook):
    found = outlook(
        flat(coal=40, gas=30, energy=100),
        {"other": "energy - coal - gas"},
        parts={"energy": ["coal", "gas", "other"]},
        scenarios={"s": {"coal": reaches()}},
    )
    assert at(found)[["gas", "other", "energy"]].tolist() == pytest.approx([50, 50, 100])


def test_emissions_that_are_a_weighted_sum_keep_what_the_other_fuels_emit(outlook):
    fuels = {name: growing(seed, 25, -0.01, 0.05, 3) for seed, name in enumerate(["coal", "oil", "gas"])}
    co2 = (95 * fuels["coal"] + 73 * fuels["oil"] + 56 * fuels["gas"]) * growing(9, 25, 0, 0.002, 1)
    left = 73 * fuels["oil"][-1] + 56 * fuels["gas"][-1]
    stated = {"coal": {"reaches": 0, "in": 2020}, "oil": {"growth": "0%"}, "gas": {"growth": "0%"}}
    goal = {"name": "Cap", "series": "co2", "at_most": 0.85 * left, "in": 2020}
    found = outlook(
        long(**fuels, co2=co2), target="co2", scenarios={"s": stated}, policy_targets=[goal], horizon=2020
    )
    assert at(found, 2020)["co2"] == pytest.approx(left, rel=0.03)
    assert found.targets.set_index("scenario").loc["s", "probability"] < 0.05


def test_stated_weights_leave_a_remainder_and_carry_their_total(outlook):
    found = outlook(
        flat(coal=100, co2_coal=150, co2_oil=50, co2=200),
        links={"co2_coal": {"coal": 0.9}},
        parts={"co2": ["co2_coal", "co2_oil"]},
        scenarios={"s": {"coal": reaches()}},
    )
    assert at(found)[["co2_coal", "co2_oil", "co2"]].tolist() == pytest.approx([60, 50, 110])


def test_links_pass_a_scenario_along_a_chain(outlook):
    gdp = growing(1, 30, 0.03, 0.03)
    power = gdp**0.6 * growing(2, 30, 0, 0.002, 1)
    found = outlook(
        long(gdp=gdp, power=power, losses=0.07 * power),
        links={"losses": {"power": 0.07}, "power": ["gdp"]},
        scenarios={"s": {"gdp": {"above_trend": "20%", "in": 2024}}},
    )
    moved = at(found, 2024) / at(found, 2024, scenario="trend")
    assert moved[["gdp", "power", "losses"]].tolist() == pytest.approx([1.2, 1.2**0.6, 1.2**0.6], rel=0.01)


def test_a_series_that_is_forecast_itself_moves_as_far_as_its_formula(outlook):
    history = long(a=growing(1), b=growing(2))
    found = outlook(
        history,
        {"own": {"formula": "a / b", "forecast": "itself"}, "worked": "a / b"},
        scenarios={"s": {"a": {"growth": "4%"}}},
    )
    after, before = at(found, 2024), at(found, 2024, scenario="trend")
    assert before["own"] != before["worked"]
    assert (after - before)["own"] == pytest.approx((after - before)["worked"])


def test_a_goal_on_a_growth_rate_is_solved_year_by_year(outlook):
    found = outlook(
        flat(gdp=100), {"pace": "growth(gdp)"}, scenarios={"s": {"pace": {"values": {2005: 10, 2009: 10}}}}
    )
    assert at(found)["gdp"] == pytest.approx(100 * 1.1**5)


@pytest.mark.parametrize("approach", ["indicators", "direct", "combined"])
def test_the_index_follows_what_is_behind_its_indicators(outlook, approach):
    history = long(imports=growing(1, noise=0.05, start=30), gas=growing(2, start=90), gdp=growing(3))
    found = outlook(
        history,
        {"dependence": "100 * imports / gas"},
        indicators={"dependence": "lower", "gdp": "higher"},
        index={"name": "equal", "approach": approach},
        scenarios={"s": {"imports": {"falls_by": "30%", "in": 2024}}},
        policy_targets=[{"name": "Secure", "series": "index", "at_least": 1.0, "in": 2024}],
    )
    after, before = at(found, 2024), at(found, 2024, scenario="trend")
    past = history.pivot(index="year", columns="series", values="value").eval("100 * imports / gas")
    assert (after - before)["index"] == pytest.approx((before - after)["dependence"] / np.ptp(past) / 2)
    assert after["dependence"] == pytest.approx(100 * after["imports"] / after["gas"])
    assert after["gdp"] == before["gdp"]
    odds = found.targets.set_index("scenario")["probability"]
    assert odds["s"] == pytest.approx((found.paths("index", scenario="s").loc[2024] >= 1).mean(), abs=0.006)
    best = found.grade_odds.query("year == 2024").set_index("scenario")["grade I"]
    assert odds["s"] > odds["trend"] and best["s"] > best["trend"]


def two_countries(*more):
    return pd.concat(
        [flat("A", coal=30, gas=10, coal_price=5), flat("B", coal=10, gas=50, coal_price=7), *more]
    )


def test_a_region_sums_amounts_and_works_out_its_own_formulas(outlook):
    found = outlook(
        two_countries(),
        {"coal_share": "100 * coal / (coal + gas)"},
        regions={"Both": ["A", "B"]},
        scenarios={"s": {"coal": reaches(entity="A")}, "joint": {"coal_share": reaches(25, entity="Both")}},
    )
    assert at(found, entity="Both").to_dict() == pytest.approx({"coal": 10, "gas": 60, "coal_share": 100 / 7})
    assert [at(found, entity=e, scenario="joint")["coal"] for e in ("A", "B", "Both")] == pytest.approx(
        [15, 5, 20]
    )


def test_a_region_in_the_data_keeps_its_own_averages(outlook):
    history = two_countries(flat("Both", coal=40, gas=60, coal_price=5.5))
    found = outlook(history, regions={"Both": ["A", "B"]}, scenarios={"s": {"gas": reaches(5)}})
    assert at(found, entity="Both").to_dict() == pytest.approx({"coal": 40, "gas": 10, "coal_price": 5.5})


def test_budgets_national_goals_and_break_evens(outlook):
    goals = [
        {
            "name": "Budget",
            "series": "co2",
            "total_at_most": 2 * (30 + 27 + 24.3),
            "from": 2004,
            "in": 2006,
            "entity": "A",
        },
        {"name": "National", "series": "coal", "at_most": {"A": 25, "B": 25}, "in": 2006},
        {"name": "Joint", "series": "co2", "at_most": 80 * 0.8**2, "in": 2006, "entity": "Both"},
    ]
    found = outlook(
        two_countries(),
        {"co2": "2 * coal"},
        regions={"Both": ["A", "B"]},
        scenarios={"s": {"coal": {"growth": "-20%"}}},
        policy_targets=goals,
    )
    lines = found.targets.set_index(["scenario", "target", "entity"])
    assert lines.loc[("trend", "Budget", "A"), ["forecast", "break_even"]].tolist() == pytest.approx(
        [180, -10], abs=0.03
    )
    assert lines.loc[("s", "Budget", "A"), "probability"] > 0.99
    assert [lines.loc[("trend", "National", e), "probability"] for e in "AB"] == [0.005, 0.995]
    assert lines.loc[("trend", "Joint", "Both"), "break_even"] == pytest.approx(-20, abs=0.03)


@pytest.mark.parametrize(
    ("study", "named"),
    [
        ({"scenarios": {"s": {"energy": reaches(50), "coal": reaches(60)}}}, "energy.*coal"),
        (
            {"scenarios": {"s": {name: reaches(10) for name in [*MIX, "energy"]}}},
            "energy.*coal, gas, hydro and wind",
        ),
        ({"scenarios": {"s": {"clean_share": reaches(50), "wind": reaches(5)}}}, "clean_share.*wind"),
        ({"scenarios": {"s": {"coal": reaches(replaced_by="gas"), "gas": reaches()}}}, "gas.*coal"),
        (
            {"scenarios": {"s": {"clean_share": reaches(80), "coal": reaches(40), "energy": reaches(100)}}},
            "coal",
        ),
        (
            {"links": {"coal": ["gas"], "gas": ["wind"], "wind": ["coal"]}},
            "circle.*(coal|gas|wind).*(coal|gas|wind)",
        ),
        ({"regions": {"R": ["S"], "S": ["R"]}}, "circle.*R"),
        ({"regions": {"R": ["A"], "S": ["R", "A"]}}, "A .*twice"),
        ({"scenarios": {"s": {"energy": reaches(120, through="wind"), "wind": reaches(20)}}}, "energy.*wind"),
    ],
)
def test_contradictions_and_circles_are_refused_by_name(outlook, study, named):
    with pytest.raises(InputError, match=named):
        outlook(STILL, SHARE, parts=PARTS, **study)


def ending(history, **last):
    return history[history["year"] <= history["series"].map(last).fillna(9999)]


@pytest.mark.parametrize(
    ("last", "stated", "expected"),
    [
        ({"coal": 2001}, {"coal": reaches(replaced_by="wind")}, {"coal": 30, "wind": 30}),
        ({"energy": 2001}, {"energy": {"growth": "10%"}}, {"energy": 110, "coal": 40 + 10 * 40 / 90}),
        ({"energy": 2001}, {"clean_share": reaches(70)}, {"clean_share": 40, "wind": 30, "energy": 100}),
    ],
)
def test_a_scenario_sets_out_after_the_years_that_the_other_series_imply(outlook, last, stated, expected):
    found = outlook(ending(STILL, **last), SHARE, parts=PARTS, scenarios={"s": stated}, horizon=2009)
    assert at(found, 2004).to_dict() == pytest.approx(at(found, 2004, scenario="trend").to_dict())
    assert at(found, 2005)[list(expected)].to_dict() == pytest.approx(expected)


def test_parts_cannot_contradict_a_total_that_is_observed(outlook):
    with pytest.raises(InputError, match=r"(coal|gas).*cannot be.*200[234]"):
        outlook(
            ending(STILL, coal=2001, gas=2001),
            parts=PARTS,
            scenarios={"s": {"coal": reaches(), "gas": reaches()}},
        )


def test_a_year_that_the_other_series_imply_cannot_be_stated(outlook):
    with pytest.raises(InputError, match=r"coal.*2003"):
        outlook(ending(STILL, coal=2001), parts=PARTS, scenarios={"s": {"coal": {"values": {2003: 5}}}})


def test_a_goal_passes_over_years_in_which_its_lever_is_observed(outlook):
    history = ending(flat(energy=100, gdp=50), gdp=2002)
    found = outlook(
        history, {"intensity": "energy / gdp"}, scenarios={"s": {"intensity": reaches(1)}}, horizon=2008
    )
    assert at(found, 2004)["intensity"] == 2 and at(found, 2008)["energy"] == pytest.approx(50)


def test_a_target_follows_the_parts_of_another_total_by_default(outlook):
    fuels = {name: growing(seed, 25, -0.01, 0.05, 3) for seed, name in enumerate(["coal", "oil", "wind"])}
    found = outlook(
        long(**fuels, energy=sum(fuels.values()), co2=95 * fuels["coal"] + 73 * fuels["oil"]),
        parts={"energy": list(fuels)},
        target="co2",
        scenarios={"s": {"coal": {"reaches": 0, "in": 2018, "replaced_by": "wind"}}},
    )
    assert at(found, 2018)["co2"] == pytest.approx(73 * at(found, 2018)["oil"], rel=0.02)


@pytest.mark.parametrize("year", [2020, 2022])
def test_what_a_scenario_leaves_undefined_does_not_fall_back_on_the_trend(outlook, year):
    found = outlook(
        long(imports=growing(1, noise=0.05, start=30), gas=growing(2, start=90), gdp=growing(3)),
        {"dependence": "imports / gas"},
        indicators={"dependence": "lower", "gdp": "higher"},
        index={"name": "equal", "approach": "direct"},
        scenarios={"s": {"gas": {"reaches": 0, "in": year}}},
    )
    assert set(at(found, 2024).index) == {"imports", "gas", "gdp"}
    assert (found.grade_odds.query("scenario == 's'")["year"] < year).all()


def test_odds_are_among_the_paths_that_are_defined(outlook):
    found = outlook(
        flat(gas=100),
        {"root": "sqrt(gas - 99)"},
        scenarios={"s": {"gas": reaches(100, give_or_take="10%")}},
        policy_targets=[{"name": "Low", "series": "root", "at_most": 50, "in": 2008}],
    )
    assert found.paths("root", scenario="s").loc[2008].isna().mean() > 0.3
    assert found.targets["probability"].tolist() == [0.995, 0.995]


def test_a_region_does_not_move_the_inputs_of_what_its_members_forecast_itself(outlook):
    found = outlook(
        two_countries(),
        {"ratio": {"formula": "coal / gas", "forecast": "itself"}},
        regions={"Both": ["A", "B"]},
        scenarios={"s": {"ratio": {"falls_by": "50%", "in": 2008}}},
    )
    assert at(found)[["ratio", "coal"]].tolist() == pytest.approx([1.5, 30])


def test_growth_from_nothing_is_refused(outlook):
    with pytest.raises(InputError, match="nuclear"):
        outlook(flat(coal=5, nuclear=0), scenarios={"s": {"nuclear": {"growth": "20%"}}})


def test_the_free_members_of_a_region_share_its_goal(outlook):
    found = outlook(
        two_countries(flat("C", coal=20)),
        {"co2": "2 * coal"},
        regions={"All": ["Both", "C"], "Both": ["A", "B"]},
        scenarios={
            "s": {"co2": reaches(30, entity="All"), "coal": reaches(entity="A")},
            "nested": {"coal": reaches(8, entity=["All", "Both"])},
        },
    )
    assert [at(found, entity=e)["coal"] for e in "ABC"] == pytest.approx([0, 5, 10])
    assert [at(found, entity=e, scenario="nested")["coal"] for e in "ABC"] == pytest.approx([6, 2, 0])


def test_a_region_adds_up_where_only_some_of_its_parts_are_sums(outlook):
    mixes = {"A": (30, 10), "B": (10, 10), "Both": (40, 35)}
    found = outlook(
        pd.concat(flat(e, coal=coal, wind=wind, energy=coal + wind) for e, (coal, wind) in mixes.items()),
        parts={"energy": ["coal", "wind"]},
        regions={"Both": ["A", "B"]},
        scenarios={"s": {"coal": reaches(entity="A")}},
    )
    assert at(found, entity="Both").to_dict() == pytest.approx({"coal": 10, "wind": 65, "energy": 75})


def test_a_new_region_leaves_its_members_index_as_it_was(outlook):
    history = pd.concat(long(entity=e, gas=growing(n), gdp=growing(n + 5)) for n, e in enumerate("AB"))
    study = {"indicators": {"gas": "lower", "gdp": "higher"}, "index": "entropy"}
    alone, joined = (outlook(history, **study, regions=each).plan.index for each in ({}, {"R": ["A", "B"]}))
    assert joined.scores.query("entity != 'R'")["index"].tolist() == alone.scores["index"].tolist()


def test_a_derived_series_is_a_lever_for_what_it_is_set_through(outlook):
    found = outlook(
        STILL,
        SHARE,
        parts=PARTS,
        scenarios={"s": {"clean_share": reaches(70, through="wind", replaced_by="coal")}},
        policy_targets=[{"name": "Cap", "series": "coal", "at_most": 40 - 30 * (1.1**2 - 1), "in": 2006}],
    )
    line = found.targets.set_index("scenario").loc["s"]
    assert line["lever"] == "clean_share" and line["break_even"] == pytest.approx(10, abs=0.03)
    assert at(found, 2008)["coal"] == 0


def test_a_member_at_0_stays_there_when_its_region_is_scaled(outlook):
    history = two_countries(flat("C", coal=0))
    stated = {"coal": reaches(20, entity="All")}
    found = outlook(history, regions={"All": ["A", "B", "C"]}, scenarios={"s": stated})
    assert [at(found, entity=e)["coal"] for e in "ABC"] == pytest.approx([15, 5, 0])


def test_a_region_without_a_forecast_cannot_be_set(outlook):
    history = two_countries(flat("C", coal=5).tail(2))
    with pytest.raises(InputError, match=r"coal.*All"):
        outlook(history, regions={"All": ["A", "C"]}, scenarios={"s": {"coal": reaches(20, entity="All")}})


def test_a_goal_is_met_on_paths_where_its_lever_has_all_but_ended(outlook):
    table = pd.read_csv(files("joulecast.data") / "examples" / "germany_transition.csv").filter(like="power")
    table = table.drop(columns=["power_demand", "power_net_imports"])
    found = outlook(
        long(**{name: column.to_numpy() for name, column in table.items()}),
        {"co2": "2 * power_coal"},
        parts={"power": list(table.columns.drop("power"))},
        scenarios={"s": {"co2": {"reaches": 10, "in": 2019}}},
    )
    assert found.paths("power_coal").loc[2019].min() < 1e-6
    np.testing.assert_allclose(found.paths("co2", scenario="s").loc[2019], 10, rtol=1e-6)


def test_an_input_that_is_behind_a_driver_too_counts_once(outlook):
    gdp, people = growing(1, 30, 0.03, 0.03), growing(2, 30, 0.01, 0.005)
    found = outlook(
        long(gdp=gdp, people=people, energy=people * (gdp / people) ** 0.6),
        {"income": "gdp / people", "use": "energy / people"},
        links={"use": ["income"]},
        scenarios={"s": {"people": {"above_trend": "20%", "in": 2024}}},
    )
    assert at(found, 2024)["use"] / at(found, 2024, scenario="trend")["use"] == pytest.approx(
        1.2**-0.6, rel=0.02
    )
