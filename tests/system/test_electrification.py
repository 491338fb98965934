"""Switches, fleets and capacities, on series that stand still, against hand calculations."""

import numpy as np
import pytest
from panels import growing, long

import joulecast
from joulecast.core.errors import InputError

CARS = {"electric_cars": {"inflow": "electric_sales", "life": 15}}


def series(unit, **levels):
    """Make a frame for 2005-2024. A level that is one number is the same in every year."""
    values = {name: np.broadcast_to(level, 20).astype(float) for name, level in levels.items()}
    return long(2005, **values).assign(unit=unit)


def fitted(*frames, derived=None, **study):
    return joulecast.fit(
        {"data": {"files": list(frames), "derived": derived or {}}, "horizon": 2040, **study}
    )


def table(answer, scenario="s"):
    lines = answer["forecast"].query("scenario == @scenario")
    return lines.pivot(index="year", columns="series", values="forecast")


def heat_pumps(**more):
    return {"s": {"gas": {"below_trend": "25%", "in": 2030, "switches_to": {"power": 0.3}}, **more}}


def test_100_pj_of_gas_switched_at_three_tenths_adds_8_33_twh():
    model = fitted(
        series("PJ", gas=400, oil=200, fuels=600),
        series("TWh", coal=60, wind=40, power=100),
        parts={"fuels": ["gas", "oil"], "power": ["coal", "wind"]},
    )
    found = table(model.what_if(heat_pumps())).loc[2030]
    assert found[["gas", "oil", "fuels"]].tolist() == pytest.approx([300, 200, 500])
    assert found[["power", "coal"]].tolist() == pytest.approx([108.333, 65], abs=1e-3)
    also = table(model.what_if(heat_pumps(power={"adds": {2026: 2}, "through": "wind"}))).loc[2030]
    assert also[["power", "coal"]].tolist() == pytest.approx([110.333, 60], abs=1e-3)


def test_a_switch_within_one_total_lowers_it():
    model = fitted(
        series("PJ", gas=400, oil=200, power=100, energy=700), parts={"energy": ["gas", "oil", "power"]}
    )
    answer = model.what_if(heat_pumps())
    assert table(answer).loc[2030, ["gas", "oil", "power", "energy"]].tolist() == pytest.approx(
        [300, 200, 130, 630]
    )
    assert not answer.outlook.moved_totals["s"]


def test_a_switch_holds_on_every_path():
    answer = fitted(series("PJ", gas=growing(1, 20), power=growing(2, 20))).what_if(heat_pumps())
    gas, power = (answer.paths(name, scenario="s") - answer.paths(name) for name in ("gas", "power"))
    np.testing.assert_allclose(power, -0.3 * gas, atol=1e-9)


def test_a_constant_inflow_settles_at_inflow_times_life_on_every_path():
    answer = fitted(series("million", electric_sales=2), stocks=CARS, horizon=2070).what_if()
    np.testing.assert_allclose(answer.paths("electric_cars").loc[2070], 30, rtol=1e-4)


def test_a_goal_on_a_fleet_is_met_through_the_share_of_its_sales():
    model = fitted(
        series("million", car_sales=3),
        series("%", electric_share=np.linspace(1, 20, 20)),
        derived={"electric_sales": "car_sales * electric_share / 100"},
        stocks=CARS,
    )
    found = table(model.what_if({"s": {"electric_cars": {"reaches": 15, "in": 2032}}}))
    assert found.loc[2032, ["electric_cars", "car_sales"]].tolist() == pytest.approx([15, 3])


@pytest.mark.parametrize(("source", "factor"), [("coal", 0.9), ("wind", 0)])
def test_electric_cars_on_a_coal_grid_and_on_a_clean_one(source, factor):
    model = fitted(
        series("million", electric_sales=0),
        series("TWh", coal=60, wind=40, power=100),
        series("Mt", co2_oil=80, co2_coal=54, co2=134),
        stocks=CARS,
        parts={"power": ["coal", "wind"], "co2": ["co2_coal", "co2_oil"]},
        links={
            "power": {"electric_cars": "2 MWh"},
            "co2_oil": {"electric_cars": "-1.5 t"},
            "co2_coal": {"coal": "900 g/kWh"},
        },
    )
    other = {"coal": "wind", "wind": "coal"}[source]
    stated = {"electric_sales": {"adds": {2025: 1}}, other: {"growth": "0%"}}
    found = table(model.what_if({"s": stated})).loc[2028]
    cars = found["electric_cars"]
    assert 3.9 < cars < 4
    assert found[["power", "co2"]].tolist() == pytest.approx(
        [100 + 2 * cars, 134 + cars * (2 * factor - 1.5)]
    )


def test_a_stated_term_is_taken_out_and_the_rest_is_modelled():
    gdp, cars = growing(1, 20, 0.03, 0.03), np.r_[np.full(8, np.nan), np.geomspace(0.01, 9, 12)]
    model = fitted(
        series("TWh", power=gdp**0.7 + 2 * np.nan_to_num(cars)),
        series("million", electric_cars=cars),
        series("billion US$", gdp=gdp),
        links={"power": {"gdp": "fitted", "electric_cars": "2 MWh"}},
    )
    answer = model.what_if(
        {"s": {"electric_cars": {"adds": {2026: 5}}}, "rich": {"gdp": {"above_trend": "10%", "in": 2026}}}
    )
    np.testing.assert_allclose(
        (answer.paths("power", scenario="s") - answer.paths("power")).loc[2026:2030], 10
    )
    trend, rich = (table(answer, name).eval("power - 2 * electric_cars")[2030] for name in ("trend", "rich"))
    assert rich / trend == pytest.approx(1.1**0.7, rel=0.01)


@pytest.fixture(scope="module")
def solar():
    """A GW has yielded 1 TWh, and 2 GW is the most that was built in a year."""
    capacity = np.r_[4, 6, np.full(18, 8)]
    return fitted(
        series("TWh", solar=capacity, wind=23.652, gas=100 - capacity, power=123.652),
        series("GW", solar_capacity=capacity),
        parts={"power": ["solar", "wind", "gas"]},
        technologies={"solar": {"investment": 600, "life": 30}},
    )


def test_a_capacity_and_its_generation_are_one_thing(solar):
    answer = solar.what_if(
        {
            "s": {"solar_capacity": {"reaches": 38, "in": 2030, "then": "flat"}},
            "t": {"solar": {"adds": {2026: 12}}},
        }
    )
    assert table(answer).loc[2040, ["solar_capacity", "solar", "gas"]].tolist() == pytest.approx(
        [38, 38, 62], rel=1e-3
    )
    assert 33 < table(answer).loc[2030, "solar"] < 38  # what is built during a year runs for part of it
    assert table(answer, "t").loc[2035, "solar_capacity"] >= 20


def test_what_is_added_to_a_capacity_counts_once(solar):
    answer = solar.what_if({"s": {"solar_capacity": {"adds": {2026: 10}}}})
    added = (table(answer) - table(answer, "trend")).loc[2035]
    assert added[["solar_capacity", "solar"]].tolist() == pytest.approx([10, 10], rel=0.01)


def test_a_regions_fleet_is_met_through_its_members_sales():
    frames = [
        series("million", electric_sales=sales).assign(entity=name) for name, sales in (("A", 1), ("B", 3))
    ]
    model = fitted(*frames, stocks=CARS, regions={"Both": ["A", "B"]})
    found = model.what_if({"s": {"electric_cars": {"adds": {2025: 2}, "entity": "Both"}}})["forecast"]
    sales = found.query("scenario == 's' and series == 'electric_sales' and year == 2025")
    assert sales["forecast"].tolist() == pytest.approx([1.5, 4.5, 6], rel=1e-3)


def test_repairs_build_no_reactor_and_a_stated_one_gives_the_recent_yield():
    made = np.r_[np.full(17, 420.0), 300, 360, 420]  # 6 TWh a GW over the last three years
    model = fitted(
        series("TWh", nuclear=made, gas=600 - made, power=600),
        series("GW", nuclear_capacity=60),
        parts={"power": ["nuclear", "gas"]},
    )
    answer = model.what_if(
        {"s": {"nuclear_capacity": {"adds": {2030: 2}}}, "t": {"nuclear": {"adds": {2030: 12}}}}
    )
    trend = table(answer, "trend")
    assert set(trend["nuclear_capacity"]) == {60}
    for scenario in "st":
        added = (table(answer, scenario) - trend).loc[2030, ["nuclear_capacity", "nuclear"]]
        assert added.tolist() == pytest.approx([2, 12])


def test_more_cars_than_are_sold_cannot_be_added():
    model = fitted(
        series("million", car_sales=3),
        series("%", electric_share=20),
        derived={"electric_sales": "car_sales * electric_share / 100"},
        stocks=CARS,
    )
    with pytest.raises(InputError, match=r"electric_cars.*cannot be"):
        model.what_if({"s": {"electric_cars": {"adds": {2030: 5}}}})


def test_a_capacity_that_could_not_make_the_generation_is_not_tied_to_it():
    model = fitted(series("TWh", wind=130), series("GW", offshore_wind_capacity=9))
    assert (
        table(model.what_if({"s": {"offshore_wind_capacity": {"reaches": 30, "in": 2030}}})).loc[2030, "wind"]
        == 130
    )


def test_gas_plant_runs_fewer_hours_and_closes_only_when_that_is_stated():
    model = fitted(
        series("TWh", gas=80, wind=20, power=100),
        series("GW", gas_capacity=30),
        parts={"power": ["gas", "wind"]},
    )
    ends = {"reaches": 0, "in": 2030}
    answer = model.what_if(
        {"s": {"wind": {"adds": {2026: 40}}}, "t": {"gas": ends}, "u": {"gas_capacity": ends}}
    )
    found = [table(answer, name).loc[2030, ["gas", "gas_capacity"]].tolist() for name in "stu"]
    assert found == [[40, 30], [0, 0], [0, 0]]


def test_generation_follows_a_stated_total_of_capacities():
    model = fitted(
        series("TWh", wind=20, solar=10),
        series("GW", wind_capacity=10, solar_capacity=10, total_capacity=20),
        parts={"total_capacity": ["wind_capacity", "solar_capacity"]},
    )
    found = table(model.what_if({"s": {"total_capacity": {"reaches": 40, "in": 2028}}})).loc[2040]
    assert found[["total_capacity", "wind", "solar"]].tolist() == pytest.approx([40, 40, 20], rel=1e-3)


def test_a_departure_from_the_trend_comes_on_top_of_what_the_drivers_do():
    model = fitted(
        series("TWh", coal=60, wind=40, power=100),
        series("million", electric_cars=1),
        parts={"power": ["coal", "wind"]},
        links={"power": {"electric_cars": "2 MWh"}},
    )
    answer = model.what_if(
        {"s": {"electric_cars": {"adds": {2026: 5}}, "power": {"above_trend": "10%", "in": 2030}}}
    )
    assert table(answer).loc[2030, "power"] == pytest.approx(1.1 * (100 + 2 * 5))


def test_a_yield_that_no_solar_farm_has_gives_way_to_the_typical_one():
    model = fitted(series("TWh", solar=0.01), series("GW", solar_capacity=2))
    found = table(model.what_if({"s": {"solar_capacity": {"reaches": 10, "in": 2026}}}))
    assert found.loc[2040, "solar"] == pytest.approx(10 * 0.15 * 8.76, rel=1e-3)


def test_capacity_is_last_years_plus_built_less_retired(solar):
    answer = solar.what_if({"s": {"solar_capacity": {"reaches": 38, "in": 2030}}})
    plant = answer["capacity"].query("scenario == 's'").set_index(["series", "year"])
    panels = plant.loc["solar"]
    np.testing.assert_allclose(panels["capacity"], 8 + (panels["built"] - panels["retired"]).cumsum())
    np.testing.assert_allclose(panels["capacity"], table(answer)["solar_capacity"])
    np.testing.assert_allclose(panels["investment"], 0.6 * panels["built"])
    assert set(panels["record"]) == {2} and panels["retired"].min() > 0
    assert plant.loc[("wind", 2030), "capacity"] == pytest.approx(10)  # at the typical 27% of 8,760 hours


def test_a_capacity_that_is_given_makes_the_generation():
    capacity = np.geomspace(1, 20, 12)
    history = long(2013, wind_capacity_gw=capacity, wind_generation_twh=2 * capacity)
    future = long(2025, wind_capacity_gw=np.full(10, 50.0))
    found = joulecast.forecast(history, 10, target="wind_generation_twh", future=future).iloc[-1]
    assert 100 < found["forecast"] < 120 and found["lo80"] < found["forecast"] < found["hi80"]


@pytest.mark.parametrize(
    ("study", "cure"),
    [
        ({"stocks": {"fleet": {"inflow": "cars", "life": 0}}}, "life: 15"),
        ({"links": {"power": {"cars": "2 t"}}}, "links.power.cars.*different things"),
        ({"links": {"power": {"cars": "plenty"}}}, "links.power.cars"),
        (
            {"scenarios": {"s": {"cars": {"growth": "-1%", "switches_to": {"power": 0.3}}}}},
            "switches_to.*convert",
        ),
        ({"scenarios": {"s": {"power": {"adds": {2030: "9 TWh"}}}}}, "series' own unit"),
        ({"scenarios": {"s": {"power": {"growth": "1%"}, "Power": {"growth": "2%"}}}}, "same series"),
        ({"kinds": {"power": "sunshine"}}, "Give a source"),
    ],
)
def test_what_does_not_fit_is_refused_with_its_cure(study, cure):
    with pytest.raises(InputError, match=cure):
        fitted(series("TWh", power=100), series("million", cars=2), **study).what_if()


def test_sales_in_thousands_add_to_a_fleet_in_millions():
    model = fitted(
        series("thousand new cars", electric_sales=2000),
        series("million cars", electric_cars=30),
        stocks=CARS,
    )
    assert table(model.what_if(), "trend").loc[2040, "electric_cars"] == pytest.approx(30, rel=0.01)
